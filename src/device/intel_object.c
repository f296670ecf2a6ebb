/* intel_object.c - load a zebin: place its data, relocate it and the code, and find its kernels. */
#include <inttypes.h>

#include "base/buffer.h"
#include "base/map.h"
#include "device/intel_metadata.h"
#include "device/object_targets.h"

enum { NT_INTELGT_PRODUCT_FAMILY = 1 };
enum { R_ZE_SYM_ADDR = 1, R_ZE_SYM_ADDR_32, R_ZE_SYM_ADDR_32_HI };

typedef struct placed_section {
    uint8_t *host;       /* NULL unless it is code or data */
    uint64_t address;    /* 0 unless it is data */
    const char *refusal; /* why its code cannot run */
} placed_section;

typedef struct loader {
    sw_context *context;
    sw_program *program;
    sw_elf elf;
    placed_section *placed;
    sw_name_map code_sections; /* by the kernel's name */
} loader;

const sw_intel_target *sw_intel_object_target(sw_context *context, const sw_elf *elf)
{
    SW_EACH (note, &elf->notes) {
        if (note->type != NT_INTELGT_PRODUCT_FAMILY || !sw_string_is(note->owner, "IntelGT") ||
            note->contents.length != 4)
            continue;
        uint64_t product = sw_load_little(note->contents.text, 4);
        for (size_t i = 0; sw_intel_target_at(i); i++)
            if (sw_intel_target_at(i)->product == product)
                return sw_intel_target_at(i);
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE,
                "the code object's processor (Intel's product family %" PRIu64 ") is not supported", product);
    }
    SW_FAIL_DAMAGED(context, "no note names its processor");
}

static void place_sections(loader *self)
{
    sw_arena *arena = &self->context->work;
    sw_memory *memory = &self->program->memory;
    uint64_t total = 0;
    self->placed = SW_NEW(&self->context->scratch, placed_section, self->elf.sections.count);
    for (uint32_t i = 1; i < self->elf.sections.count; i++) {
        const sw_elf_section *section = &self->elf.sections.items[i];
        placed_section *placed = &self->placed[i];
        bool is_data = sw_starts_with(section->name, ".data") || sw_starts_with(section->name, ".bss");
        if (!is_data && !sw_starts_with(section->name, ".text."))
            continue;
        if (section->size > SW_MAX_IMAGE_BYTES || (total += section->size) > SW_MAX_IMAGE_BYTES)
            sw_fail(self->context, SW_UNSUPPORTED, SW_NOWHERE,
                    "code objects that take more than 1 GiB of memory are not supported");
        placed->address = is_data ? sw_memory_next_address(memory) : 0;
        placed->host = sw_allocate_device_bytes(arena, placed->address, section->size);
        memcpy(placed->host, section->contents.bytes, section->contents.size);
        bool is_constant =
            sw_starts_with(section->name, ".data.const") || sw_starts_with(section->name, ".bss.const");
        if (is_data)
            sw_memory_add(arena, memory,
                          (sw_region){placed->address, section->size, placed->host, !is_constant,
                                      is_constant ? "the program's constants" : "the program's variables"});
        else
            *sw_name_map_slot(&self->code_sections,
                              (sw_string){section->name.text + 6, section->name.length - 6}) = i;
    }
}

/* In data the addend lies in place. In code, what lies there is only a placeholder. */
static void relocate(const loader *self, const sw_elf_relocation *relocation)
{
    const sw_elf *elf = &self->elf;
    if (relocation->section >= elf->sections.count || relocation->symbol >= elf->symbols.count)
        SW_FAIL_DAMAGED(self->context, "a relocation names a section or a symbol that is not there");
    placed_section *placed = &self->placed[relocation->section];
    const sw_elf_symbol *symbol = &elf->symbols.items[relocation->symbol];
    if (!placed->host || relocation->type == 0)
        return;
    uint64_t base = symbol->section < elf->sections.count ? self->placed[symbol->section].address : 0;
    if (base == 0 || relocation->type > R_ZE_SYM_ADDR_32_HI) {
        sw_buffer text = {.arena = &self->context->work};
        sw_print(&text,
                 "a relocation of type %" PRIu32 " for `%.*s` is not supported: only addresses of data are",
                 relocation->type, SW_STRING_ARGS(symbol->name));
        placed->refusal = sw_buffer_text(&text);
        if (placed->address)
            sw_fail(self->context, SW_UNSUPPORTED, SW_NOWHERE, "%s", placed->refusal);
        return;
    }
    unsigned size = relocation->type == R_ZE_SYM_ADDR ? 8 : 4;
    uint64_t room = elf->sections.items[relocation->section].size,
             value = base + symbol->value + relocation->addend;
    if (room < size || relocation->address > room - size)
        SW_FAIL_DAMAGED(self->context, "a relocation lies outside its section");
    if (placed->address && relocation->type != R_ZE_SYM_ADDR_32_HI)
        value += sw_load_little(placed->host + relocation->address, size);
    sw_store_little(placed->host + relocation->address,
                    relocation->type == R_ZE_SYM_ADDR_32_HI ? value >> 32 : value, size);
}

static sw_string metadata_of(const loader *self)
{
    SW_EACH (section, &self->elf.sections)
        if (sw_string_is(section->name, ".ze_info"))
            return (sw_string){(const char *)section->contents.bytes, section->contents.size};
    SW_FAIL_DAMAGED(self->context, "it has no .ze_info");
}

static void find_code(const loader *self, sw_device_kernel *kernel, sw_intel_emulated_kernel *emulated)
{
    uint32_t index = sw_name_map_get(&self->code_sections, sw_string_of(kernel->info.name));
    if (index == 0)
        SW_FAIL_DAMAGED(self->context, "the code of kernel %s is not there", kernel->info.name);
    emulated->code = self->placed[index].host;
    emulated->code_size = (uint32_t)self->elf.sections.items[index].contents.size;
    if (emulated->entry >= emulated->code_size || emulated->entry % 8 != 0)
        SW_FAIL_DAMAGED(self->context, "kernel %s starts where there is no instruction", kernel->info.name);
    if (!kernel->refusal)
        kernel->refusal = self->placed[index].refusal;
}

static sw_executor prepare(sw_context *context, const sw_program *program, const sw_device_kernel *kernel,
                           const sw_dispatch *dispatch)
{
    const sw_intel_emulated_kernel *kernels = program->code;
    const uint64_t *offset = dispatch->grid.offset;
    if ((offset[0] | offset[1] | offset[2]) > UINT32_MAX)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE,
                "a global offset of more than 32 bits is not supported for %s", program->target);
    return sw_intel_emulator_prepare(&context->work, dispatch, &kernels[kernel->entry]);
}

void sw_load_intel_object(sw_context *context, sw_program *program, const uint8_t *bytes, size_t size)
{
    loader self = {.context = context,
                   .program = program,
                   .elf = sw_read_elf_header(context, bytes, size),
                   .code_sections.arena = &context->scratch};
    sw_read_elf_sections(&context->scratch, &self.elf, SW_INTEL_NOTE_SECTION);
    const sw_intel_target *target = sw_intel_object_target(context, &self.elf);
    program->target = target->name;
    program->prepare = prepare;
    program->memory.is_narrow = !target->has_wide_addresses;
    place_sections(&self);
    SW_EACH (relocation, &self.elf.relocations)
        relocate(&self, relocation);
    sw_intel_emulated_kernel *kernels = sw_read_intel_metadata(context, program, target, metadata_of(&self));
    SW_EACH (kernel, &program->kernels)
        find_code(&self, kernel, &kernels[kernel->entry]);
    program->code = kernels;
}
