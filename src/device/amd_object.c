/* amd_object.c - load a linked AMDHSA code object: place its segments, relocate them, find its kernels. */
#include <inttypes.h>

#include "amd/emu/emulator.h"
#include "amd/isa/target.h"
#include "amd/object/descriptor.h"
#include "base/map.h"
#include "device/amd_metadata.h"
#include "device/object_targets.h"

enum { ET_REL = 1, ET_DYN = 3, EM_AMDGPU = 224, ELFOSABI_AMDGPU_HSA = 64 };
enum { NT_AMDGPU_METADATA = 32 };
enum { SRAM_ECC_FIELD = 0xc00, SRAM_ECC_OFF = 0x800 }; /* in the ELF flags */

#define IMAGE_BASE SW_REGION_SPACING /* the device address of the file's address 0 */

/* Well-known processors that are no target, so that a refusal can name them. */
static const struct {
    uint8_t number; /* the low byte of the ELF flags */
    char name[8];
} other_processors[] = {{0x30, "gfx908"},  {0x33, "gfx1010"}, {0x3f, "gfx90a"}, {0x43, "gfx1150"},
                        {0x48, "gfx1200"}, {0x4c, "gfx942"},  {0x4e, "gfx1201"}};

typedef enum relocation_base { FROM_ZERO, FROM_PLACE, FROM_IMAGE } relocation_base;

static const struct {
    uint8_t size, shift;
    relocation_base base;
} relocation_types[] = {
    [1] = {4, 0, FROM_ZERO},    /* R_AMDGPU_ABS32_LO */
    [2] = {4, 32, FROM_ZERO},   /* R_AMDGPU_ABS32_HI */
    [3] = {8, 0, FROM_ZERO},    /* R_AMDGPU_ABS64 */
    [4] = {4, 0, FROM_PLACE},   /* R_AMDGPU_REL32 */
    [5] = {8, 0, FROM_PLACE},   /* R_AMDGPU_REL64 */
    [6] = {4, 0, FROM_ZERO},    /* R_AMDGPU_ABS32 */
    [10] = {4, 0, FROM_PLACE},  /* R_AMDGPU_REL32_LO */
    [11] = {4, 32, FROM_PLACE}, /* R_AMDGPU_REL32_HI */
    [13] = {8, 0, FROM_IMAGE},  /* R_AMDGPU_RELATIVE64 */
};

typedef struct loader {
    sw_context *context;
    sw_program *program;
    sw_elf elf;
} loader;

static void check_header(sw_context *context, const sw_elf *elf)
{
    if (elf->os != ELFOSABI_AMDGPU_HSA)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE,
                "only HSA code objects are supported: compile for amdgcn-amd-amdhsa");
    uint32_t version = elf->abi_version + 2;
    if (version != 4 && version != 5)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE,
                "code object version %" PRIu32 " is not supported: compile with -mcode-object-version=5",
                version);
    if (elf->type == ET_REL)
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE,
                "the code object is not linked: link it with `ld.lld -shared`");
    if (elf->type != ET_DYN)
        SW_FAIL_DAMAGED(context, "its ELF type is %" PRIu32 ", not that of a shared object", elf->type);
}

const char *sw_amd_object_target(sw_context *context, const sw_elf *elf)
{
    if (elf->machine != EM_AMDGPU)
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE,
                "this ELF file is not a GPU code object (its machine is %" PRIu32 ")", elf->machine);
    uint8_t number = (uint8_t)elf->flags;
    for (size_t i = 0; sw_amd_target_at(i); i++)
        if (sw_amd_target_at(i)->elf_machine == number)
            return sw_amd_target_at(i)->name;
    for (size_t i = 0; i < SW_COUNT_OF(other_processors); i++)
        if (other_processors[i].number == number)
            return other_processors[i].name;
    sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "the code object's processor (number 0x%x) is not supported",
            number);
}

static void place_segments(loader *self)
{
    sw_arena *arena = &self->context->work;
    uint64_t end = 0;
    SW_EACH (segment, &self->elf.segments) {
        if (segment->size == 0)
            continue;
        if (segment->address < end)
            SW_FAIL_DAMAGED(self->context, "its segments overlap or are out of order");
        if (segment->address > SW_MAX_IMAGE_BYTES || segment->size > SW_MAX_IMAGE_BYTES - segment->address)
            sw_fail(self->context, SW_UNSUPPORTED, SW_NOWHERE,
                    "code objects that take more than 1 GiB of memory are not supported");
        end = segment->address + segment->size;
        sw_region region = {.address = IMAGE_BASE + segment->address,
                            .size = segment->size,
                            .host = sw_allocate_device_bytes(arena, segment->address, segment->size),
                            .writable = segment->writable,
                            .name = segment->executable ? "the program's code"
                                    : segment->writable ? "the program's variables"
                                                        : "the program's constants"};
        memcpy(region.host, segment->contents.bytes, segment->contents.size);
        sw_memory_add(arena, &self->program->memory, region);
    }
}

static uint8_t *image_bytes(const loader *self, uint64_t address, uint64_t size, const char *what)
{
    const sw_region *region = sw_memory_find(&self->program->memory, address);
    uint8_t *bytes = region ? sw_region_bytes(region, address, size) : NULL;
    if (!bytes)
        SW_FAIL_DAMAGED(self->context, "%s lies outside its segments", what);
    return bytes;
}

static uint64_t symbol_address(const loader *self, uint32_t index)
{
    if (index == 0)
        return 0;
    if (index >= self->elf.symbols.count)
        SW_FAIL_DAMAGED(self->context, "a relocation names symbol %" PRIu32 ", which is not there", index);
    const sw_elf_symbol *symbol = &self->elf.symbols.items[index];
    if (symbol->defined)
        return symbol->value + (symbol->absolute ? 0 : IMAGE_BASE);
    if (!symbol->weak)
        sw_fail(self->context, SW_INVALID_INPUT, SW_NOWHERE,
                "the code object uses `%.*s` but does not define it: link in whatever does",
                SW_STRING_ARGS(symbol->name));
    return 0;
}

static void relocate(const loader *self, const sw_elf_relocation *relocation)
{
    if (relocation->type == 0)
        return;
    if (relocation->type >= SW_COUNT_OF(relocation_types) || relocation_types[relocation->type].size == 0)
        sw_fail(self->context, SW_UNSUPPORTED, SW_NOWHERE, "relocation type %" PRIu32 " is not supported",
                relocation->type);
    unsigned size = relocation_types[relocation->type].size;
    relocation_base base = relocation_types[relocation->type].base;
    uint64_t place = IMAGE_BASE + relocation->address;
    uint64_t value = base == FROM_IMAGE ? IMAGE_BASE : symbol_address(self, relocation->symbol);
    value += relocation->addend - (base == FROM_PLACE ? place : 0);
    sw_store_little(image_bytes(self, place, size, "a relocation"),
                    value >> relocation_types[relocation->type].shift, size);
}

static sw_string metadata_note(const loader *self)
{
    const sw_elf_note *found = NULL;
    SW_EACH (note, &self->elf.notes) {
        if (note->type != NT_AMDGPU_METADATA || !sw_string_is(note->owner, "AMDGPU"))
            continue;
        if (found)
            sw_fail(self->context, SW_UNSUPPORTED, SW_NOWHERE,
                    "code objects with several metadata notes are not supported: link the IR, not objects");
        found = note;
    }
    if (!found)
        SW_FAIL_DAMAGED(self->context, "it has no metadata note");
    return found->contents;
}

/* The address of a kernel's first instruction. The descriptor holds it relative to itself. */
static uint64_t code_address(const sw_memory *memory, uint64_t descriptor)
{
    uint8_t offset[8] = {0};
    sw_memory_read(memory, descriptor + 16, offset, sizeof offset);
    return descriptor + sw_load_little(offset, sizeof offset);
}

static void find_kernels(const loader *self)
{
    sw_program *program = self->program;
    sw_name_map symbols = {.arena = &self->context->scratch};
    for (uint32_t i = 1; i < self->elf.symbols.count; i++)
        *sw_name_map_slot(&symbols, self->elf.symbols.items[i].name) = i;

    const char **descriptors = sw_read_amd_metadata(self->context, program, metadata_note(self));
    for (uint32_t i = 0; i < program->kernels.count; i++) {
        uint32_t symbol = sw_name_map_get(&symbols, sw_string_of(descriptors[i]));
        if (symbol == 0)
            SW_FAIL_DAMAGED(self->context, "the kernel descriptor `%s` is not there", descriptors[i]);
        uint64_t descriptor = symbol_address(self, symbol);
        image_bytes(self, descriptor, SW_AMD_DESCRIPTOR_BYTES, "a kernel's descriptor");
        image_bytes(self, code_address(&program->memory, descriptor), 4, "a kernel's code");
        program->kernels.items[i].entry = descriptor;
    }
}

static sw_executor prepare(sw_context *context, const sw_program *program, const sw_device_kernel *kernel,
                           const sw_dispatch *dispatch)
{
    const uint32_t *elf_flags = program->code;
    sw_amd_emulated_kernel emulated = {.target = program->target,
                                       .code = code_address(dispatch->memory, kernel->entry),
                                       .descriptor = kernel->entry,
                                       .load_base = IMAGE_BASE,
                                       .without_sram_ecc = (*elf_flags & SRAM_ECC_FIELD) == SRAM_ECC_OFF};
    return sw_amd_emulator_prepare(&context->work, dispatch, &emulated);
}

void sw_load_amd_object(sw_context *context, sw_program *program, const uint8_t *bytes, size_t size)
{
    loader self = {context, program, sw_read_elf_header(context, bytes, size)};
    program->target = sw_amd_object_target(context, &self.elf);
    check_header(context, &self.elf);
    program->prepare = prepare;
    program->has_timing_model = true;
    uint32_t *elf_flags = SW_NEW(&context->work, uint32_t, 1);
    *elf_flags = self.elf.flags;
    program->code = elf_flags;
    sw_read_elf_tables(&context->scratch, &self.elf);
    place_segments(&self);
    SW_EACH (relocation, &self.elf.relocations)
        relocate(&self, relocation);
    find_kernels(&self);
}
