/* disassemble.c - sw_disassemble_object: the code of an AMD object as llvm-objdump lays it out, and that of a
 * zebin as iga64 does. Bytes that are no known instruction are shown as data, and the listing goes on. */
#include <inttypes.h>

#include "amd/isa/isa.h"
#include "amd/object/descriptor.h"
#include "base/bits.h"
#include "base/buffer.h"
#include "base/map.h"
#include "base/sort.h"
#include "device/object_targets.h"
#include "device/program.h"
#include "intel/isa/fields.h"

enum { LONGEST_REPEATED_NAME = 512 }; /* so that the text stays in proportion to the file */

typedef struct disassembler {
    const sw_source *source;
    sw_context *context;
    sw_elf elf;
    sw_buffer out;
    const char *text;
} disassembler;

/* A name may be any bytes, but must neither break its line nor drive a terminal. */
static void print_name(sw_buffer *out, sw_string name)
{
    for (size_t i = 0; i < name.length; i++) {
        unsigned char byte = (unsigned char)name.text[i];
        sw_print(out, byte < ' ' || byte == 0x7f ? "\\x%02x" : "%c", byte);
    }
}

/* AMD */

typedef struct amd_function {
    sw_amd_target target;
    sw_string name;
    uint64_t address;
    sw_slice code;
} amd_function;

/* NULL unless so many bytes of a section lie at the symbol. */
static const uint8_t *bytes_at(const sw_elf *elf, const sw_elf_symbol *symbol, uint64_t size)
{
    if (symbol->section >= elf->sections.count)
        return NULL;
    const sw_elf_section *section = &elf->sections.items[symbol->section];
    uint64_t offset = symbol->value - section->address, room = section->contents.size;
    return offset < room && size <= room - offset ? section->contents.bytes + offset : NULL;
}

/* The code does not tell how wide a lane mask is, but a kernel's descriptor does. Gives the first one's. */
static uint32_t find_wave_sizes(const sw_elf *elf, sw_name_map *sizes, uint32_t usual)
{
    uint32_t first = 0;
    SW_EACH (symbol, &elf->symbols) {
        sw_string name = symbol->name;
        const uint8_t *descriptor = bytes_at(elf, symbol, SW_AMD_DESCRIPTOR_BYTES);
        if (!descriptor || name.length < 3 || memcmp(name.text + name.length - 3, ".kd", 3) != 0)
            continue;
        uint32_t size = sw_amd_descriptor_get(descriptor, SW_AMD_KD_WAVE32) ? 32 : 64;
        *sw_name_map_slot(sizes, (sw_string){name.text, name.length - 3}) = size;
        first = first ? first : size;
    }
    return first ? first : usual;
}

static uint64_t list_amd_instruction(sw_buffer *out, const amd_function *function, uint64_t at)
{
    const uint8_t *bytes = function->code.bytes + at;
    uint64_t left = function->code.size - at, address = function->address + at;
    sw_amd_inst inst;
    sw_amd_decoded decoded = sw_amd_decode(&function->target, bytes, left, &inst);
    unsigned unit = left < 4 ? 1 : 4, size = decoded.problem ? unit : decoded.size;
    if (decoded.problem)
        sw_print(out, "\t%s 0x%0*" PRIx64 "%*s", unit == 1 ? ".byte" : ".long", 2 * (int)unit,
                 sw_load_little(bytes, unit), 50 - 2 * (int)unit, "");
    else
        sw_print(out, "\t%-58s", sw_amd_text_of(&function->target, &inst).text);
    sw_print(out, " // %012" PRIX64 ":", address);
    for (unsigned i = 0; i < size; i += unit)
        sw_print(out, " %0*" PRIX64, 2 * (int)unit, sw_load_little(bytes + i, unit));
    uint64_t target = decoded.problem ? 0 : at + 4 + 4 * (uint64_t)inst.immediate;
    if (!decoded.problem && sw_amd_info_of(&inst)->traits & SW_AMD_BRANCH && target < function->code.size) {
        sw_append_text(out, " <");
        print_name(out,
                   (sw_string){function->name.text, SW_MIN(function->name.length, LONGEST_REPEATED_NAME)});
        sw_print(out, "+0x%" PRIx64 ">", target);
    }
    sw_append_text(out, "\n");
    return size;
}

static void list_amd_function(sw_buffer *out, const amd_function *function)
{
    sw_print(out, "\n%016" PRIx64 " <", function->address);
    print_name(out, function->name);
    sw_append_text(out, ">:\n");
    for (uint64_t at = 0; at < function->code.size;)
        at += list_amd_instruction(out, function, at);
}

/* Each key is an offset in the file, and then a symbol's index. */
static sw_keys sort_amd_functions(const disassembler *self)
{
    const sw_elf *elf = &self->elf;
    sw_keys starts = {0};
    for (uint32_t i = 1; i < elf->symbols.count; i++) {
        const sw_elf_symbol *symbol = &elf->symbols.items[i];
        const uint8_t *code = symbol->is_function ? bytes_at(elf, symbol, 1) : NULL;
        if (code && elf->sections.items[symbol->section].executable)
            SW_PUSH(&self->context->work, &starts, sw_pair_key((uint32_t)(code - elf->file.bytes), i));
    }
    sw_sort_keys(&starts);
    return starts;
}

/* The padding after a function is left out. Of several names for one address, the last serves. */
static void list_amd_object(disassembler *self)
{
    const sw_elf *elf = &self->elf;
    const char *name = sw_amd_object_target(self->context, elf);
    const sw_amd_target *target = sw_amd_target_named(name);
    if (!target)
        sw_fail(self->context, SW_UNSUPPORTED, SW_NOWHERE, "disassembling %s code is not supported", name);
    sw_read_elf_sections(&self->context->work, &self->elf, "");
    sw_print(&self->out, "// code object for %s\n", name);
    sw_name_map wave_sizes = {.arena = &self->context->work};
    uint32_t usual = find_wave_sizes(elf, &wave_sizes, target->wave_size);
    sw_keys starts = sort_amd_functions(self);
    for (uint32_t i = 0; i < starts.count; i++) {
        const sw_elf_symbol *symbol = &elf->symbols.items[(uint32_t)starts.items[i]];
        const sw_slice *section = &elf->sections.items[symbol->section].contents;
        const uint8_t *start = bytes_at(elf, symbol, 1), *end = section->bytes + section->size;
        if (i + 1 < starts.count)
            end = SW_MIN(end, elf->file.bytes + (starts.items[i + 1] >> 32));
        uint64_t room = (uint64_t)(end - start);
        uint32_t wave_size = sw_name_map_get(&wave_sizes, symbol->name);
        amd_function function = {sw_amd_configure(target, wave_size ? wave_size : usual, true),
                                 symbol->name,
                                 symbol->value,
                                 {self->context, start, symbol->size ? SW_MIN(symbol->size, room) : room}};
        if (room > 0)
            list_amd_function(&self->out, &function);
    }
}

/* Intel */

/* Gives its size. What cannot be decoded is skipped by the size that its compaction bit gives. */
static uint32_t decode_intel(const sw_intel_target *target, sw_slice code, uint32_t at,
                             sw_intel_instruction *instruction, const char **problem)
{

    uint32_t left = (uint32_t)code.size - at;
    *problem = sw_intel_decode(target, code.bytes + at, left, instruction);
    bool is_compacted = sw_load_little(code.bytes + at, SW_MIN(left, 4)) >> SW_INTEL_COMPACT_BIT & 1;
    return SW_MIN(left, is_compacted ? SW_INTEL_COMPACT_BYTES : SW_INTEL_INSTRUCTION_BYTES);
}

static sw_bits find_intel_labels(const sw_intel_target *target, sw_slice code)
{
    sw_bits labels = sw_bits_new(&code.context->work, code.size);
    for (uint32_t at = 0, size; at < code.size; at += size) {
        sw_intel_instruction instruction;
        const char *problem;
        size = decode_intel(target, code, at, &instruction, &problem);
        for (unsigned i = 0; i < 2 && !problem; i++) {
            uint32_t distance = (uint32_t)(i ? instruction.uip : instruction.jip);
            if (distance && at + distance < code.size)
                sw_bits_add(labels, at + distance);
        }
    }
    return labels;
}

static void list_intel_kernel(sw_buffer *out, const sw_intel_target *target, sw_slice code)
{
    while (code.size >= SW_INTEL_INSTRUCTION_BYTES && sw_load_little(code.bytes + code.size - 8, 8) == 0 &&
           sw_load_little(code.bytes + code.size - 16, 8) == 0)
        code.size -= SW_INTEL_INSTRUCTION_BYTES; /* padding */
    sw_bits labels = find_intel_labels(target, code);
    for (uint32_t at = 0, size; at < code.size; at += size) {
        sw_intel_instruction instruction;
        const char *problem;
        char text[SW_INTEL_TEXT_BYTES] = "illegal";
        size = decode_intel(target, code, at, &instruction, &problem);
        if (!problem)
            sw_intel_print(target, &instruction, at, text);
        if (sw_bits_has(labels, at))
            sw_print(out, "L%u:\n", at);
        sw_print(out, "\t%-78s // %06X:", text, at);
        for (uint32_t i = 0; i < size; i += 4)
            sw_print(out, " %08" PRIX64, sw_load_little(code.bytes + at + i, SW_MIN(size - i, 4)));
        sw_print(out, problem ? " (%s)\n" : "\n", problem);
    }
}

static void list_intel_object(disassembler *self)
{
    static const char prefix[] = ".text.";
    sw_read_elf_sections(&self->context->work, &self->elf, SW_INTEL_NOTE_SECTION);
    const sw_intel_target *target = sw_intel_object_target(self->context, &self->elf);
    sw_print(&self->out, "// code object for %s\n", target->name);
    SW_EACH (section, &self->elf.sections) {
        sw_string name = section->name;
        if (name.length < strlen(prefix) || memcmp(name.text, prefix, strlen(prefix)) != 0)
            continue;
        sw_append_text(&self->out, "\n// kernel ");
        print_name(&self->out, (sw_string){name.text + strlen(prefix), name.length - strlen(prefix)});
        sw_append_text(&self->out, "\n");
        list_intel_kernel(&self->out, target, section->contents);
    }
}

static void disassemble(sw_context *context, void *argument)
{
    disassembler *self = argument;
    const sw_source *source = self->source;
    if (!source || (!source->data && source->size > 0))
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "there is no code object to disassemble");
    sw_set_source_name(context, source->name);
    if (!sw_is_elf(source->data, source->size))
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE, "this is not a code object, which is an ELF file");
    if (source->size > SW_MAX_IMAGE_BYTES)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "code objects of more than 1 GiB are not supported");
    self->elf = sw_read_elf_header(context, source->data, source->size);
    (self->elf.machine == SW_ELF_INTEL_GPU ? list_intel_object : list_amd_object)(self);
    self->text = sw_buffer_text(&self->out);
}

sw_status sw_disassemble_object(sw_context *context, const sw_source *object, const char **text)
{
    disassembler self = {.source = object, .context = context, .out.arena = &context->results};
    sw_status status = sw_guarded_call(context, disassemble, &self);
    *text = self.text;
    return status;
}
