/* listing.c - a module as text for LLVM's assembler. The code is decoded from the finished bytes, so the
 * listing cannot show anything but what the code object holds. */
#include <inttypes.h>

#include "amd/object/module.h"
#include "base/bits.h"

enum { BYTES_PER_LINE = 16 };

static bool is_plain_name(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return name[strspn(name, allowed)] == 0 && name[0] > '9';
}

/* The assembler has quotes for names, but no escapes. */
static const char *spell(sw_context *context, const char *name)
{
    if (is_plain_name(name))
        return name;
    if (!name[0] || strpbrk(name, "\"\\\r\n") || strncmp(name, ".L", 2) == 0)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "the name '%s' cannot be written in assembly text",
                name);
    sw_buffer quoted = {.arena = &context->scratch};
    sw_print(&quoted, "\"%s\"", name);
    return sw_buffer_text(&quoted);
}

static void begin_exported(sw_buffer *out, const char *name, const char *type, uint64_t size)
{
    sw_print(out, "\t.protected %s\n\t.globl %s\n\t.type %s,@%s\n\t.size %s, %" PRIu64 "\n%s:\n", name, name,
             name, type, name, size, name);
}

static uint32_t decode(sw_context *context, const sw_amd_target *target, const sw_amd_code *code, uint32_t at,
                       sw_amd_inst *inst)
{
    sw_amd_decoded decoded = sw_amd_decode(target, code->bytes + at, code->size - at, inst);
    SW_ASSERT(context, decoded.status == SW_OK);
    return decoded.size;
}

static uint32_t branch_target(const sw_amd_inst *branch, uint32_t at)
{
    return at + 4 + 4 * (uint32_t)branch->immediate;
}

static sw_bits find_labels(sw_context *context, const sw_amd_target *target, const sw_amd_code *code)
{
    sw_bits labels = sw_bits_new(&context->scratch, code->size / 4);
    sw_amd_inst inst;
    for (uint32_t at = 0, size; at < code->size; at += size) {
        size = decode(context, target, code, at, &inst);
        if (sw_amd_info_of(&inst)->traits & SW_AMD_BRANCH) {
            SW_ASSERT(context, branch_target(&inst, at) < code->size);
            sw_bits_add(labels, branch_target(&inst, at) / 4);
        }
    }
    return labels;
}

/* Prints all of an instruction but its last operand. */
static void begin_instruction(sw_buffer *out, const sw_amd_target *target, const sw_amd_inst *inst)
{
    sw_amd_text text = sw_amd_text_of(target, inst);
    sw_print(out, "\t%.*s ", (int)(strrchr(text.text, ' ') - text.text), text.text);
}

static void list_code(sw_buffer *out, const sw_amd_target *target, const sw_amd_code *code, uint32_t number)
{
    sw_context *context = out->arena->context;
    sw_bits labels = find_labels(context, target, code);
    sw_amd_inst inst;
    for (uint32_t at = 0, size, next = 0; at < code->size; at += size) {
        const sw_amd_reference *reference =
            next < code->references.count ? &code->references.items[next] : NULL;
        size = decode(context, target, code, at, &inst);
        if (sw_bits_has(labels, at / 4))
            sw_print(out, ".L%u_%x:\n", number, at);
        if (sw_amd_info_of(&inst)->traits & SW_AMD_BRANCH) {
            begin_instruction(out, target, &inst);
            sw_print(out, ".L%u_%x\n", number, branch_target(&inst, at));
        } else if (reference && at >= reference->offset) {
            /* The relocation counts from the literal itself, and the code from where s_getpc_b64 ended. */
            bool is_high = at > reference->offset;
            begin_instruction(out, target, &inst);
            sw_print(out, ".Lsymbol%u@rel32@%s%+" PRId64 "\n", reference->symbol, is_high ? "hi" : "lo",
                     (int64_t)reference->addend + (at + 4 - reference->offset));
            next += is_high;
        } else {
            sw_print(out, "\t%s\n", sw_amd_text_of(target, &inst).text);
        }
    }
}

/* clang-format off */
enum { GFX9 = 1 << SW_AMD_GFX9, GFX10 = 1 << SW_AMD_GFX10, GFX11 = 1 << SW_AMD_GFX11, ALL = GFX9 | GFX10 | GFX11 };
static const struct directive {
    char name[48];
    sw_amd_descriptor_field field;
    uint8_t generations;
    uint8_t bit; /* when the directive sets only this bit of the field */
} directives[] = {
    {"group_segment_fixed_size",         SW_AMD_KD_WORKGROUP_BYTES, ALL, 0},
    {"private_segment_fixed_size",       SW_AMD_KD_PRIVATE_BYTES,   ALL, 0},
    {"kernarg_size",                     SW_AMD_KD_ARGUMENT_BYTES,  ALL, 0},
    {"user_sgpr_count",                  SW_AMD_KD_USER_SGPR_COUNT, GFX11, 0},
    {"user_sgpr_private_segment_buffer", SW_AMD_KD_USER_SGPRS,      GFX9 | GFX10, SW_AMD_USER_PRIVATE_SEGMENT_BUFFER},
    {"user_sgpr_dispatch_ptr",           SW_AMD_KD_USER_SGPRS,      ALL, SW_AMD_USER_DISPATCH_POINTER},
    {"user_sgpr_queue_ptr",              SW_AMD_KD_USER_SGPRS,      ALL, SW_AMD_USER_QUEUE_POINTER},
    {"user_sgpr_kernarg_segment_ptr",    SW_AMD_KD_USER_SGPRS,      ALL, SW_AMD_USER_KERNARG_POINTER},
    {"user_sgpr_dispatch_id",            SW_AMD_KD_USER_SGPRS,      ALL, SW_AMD_USER_DISPATCH_ID},
    {"user_sgpr_flat_scratch_init",      SW_AMD_KD_USER_SGPRS,      GFX9 | GFX10, SW_AMD_USER_FLAT_SCRATCH_INIT},
    {"user_sgpr_private_segment_size",   SW_AMD_KD_USER_SGPRS,      ALL, SW_AMD_USER_PRIVATE_SEGMENT_SIZE},
    {"wavefront_size32",                 SW_AMD_KD_WAVE32,          GFX10 | GFX11, 0},
    {"uses_dynamic_stack",               SW_AMD_KD_DYNAMIC_STACK,   ALL, 0},
    {"system_sgpr_private_segment_wavefront_offset", SW_AMD_KD_WAVE_OFFSET, GFX9 | GFX10, 0},
    {"enable_private_segment",           SW_AMD_KD_WAVE_OFFSET,     GFX11, 0},
    {"system_sgpr_workgroup_id_x",       SW_AMD_KD_WORKGROUP_IDS,   ALL, 1},
    {"system_sgpr_workgroup_id_y",       SW_AMD_KD_WORKGROUP_IDS,   ALL, 2},
    {"system_sgpr_workgroup_id_z",       SW_AMD_KD_WORKGROUP_IDS,   ALL, 4},
    {"system_vgpr_workitem_id",          SW_AMD_KD_WORK_ITEM_IDS,   ALL, 0},
    {"float_denorm_mode_32",             SW_AMD_KD_DENORMALS_32,    ALL, 0},
    {"float_denorm_mode_16_64",          SW_AMD_KD_DENORMALS_16_64, ALL, 0},
    {"dx10_clamp",                       SW_AMD_KD_DX10_CLAMP,      ALL, 0},
    {"ieee_mode",                        SW_AMD_KD_IEEE_MODE,       ALL, 0},
    {"workgroup_processor_mode",         SW_AMD_KD_WGP_MODE,        GFX10 | GFX11, 0},
    {"memory_ordered",                   SW_AMD_KD_MEM_ORDERED,     GFX10 | GFX11, 0},
};
/* clang-format on */

static void list_descriptor(sw_buffer *out, const sw_amd_target *target, const sw_amd_kernel *kernel,
                            const char *name)
{
    const sw_amd_code *code = &kernel->code;
    sw_amd_register_counts registers = sw_amd_kernel_registers(target, kernel);
    uint8_t descriptor[SW_AMD_DESCRIPTOR_BYTES];
    sw_amd_fill_descriptor(descriptor, target, kernel);
    sw_print(out, "\n\t.section .rodata\n\t.p2align 6\n\t.amdhsa_kernel %s\n", name);
    for (const struct directive *row = directives; row != directives + SW_COUNT_OF(directives); row++) {
        uint64_t value = sw_amd_descriptor_get(descriptor, row->field);
        if (row->generations >> target->generation & 1)
            sw_print(out, "\t\t.amdhsa_%s %" PRIu64 "\n", row->name, row->bit ? !!(value & row->bit) : value);
    }
    sw_print(out, "\t\t.amdhsa_next_free_vgpr %u\n\t\t.amdhsa_next_free_sgpr %u\n", registers.vgprs,
             registers.sgprs - sw_amd_extra_sgprs(target, code->uses_vcc, code->uses_flat_scratch));
    if (!(target->features & SW_AMD_ARCHITECTED_SCRATCH))
        sw_print(out, "\t\t.amdhsa_reserve_flat_scratch %d\n", code->uses_flat_scratch);
    sw_print(out, "\t\t.amdhsa_reserve_vcc %d\n\t.end_amdhsa_kernel\n", code->uses_vcc);
}

static void list_assembler_command(sw_buffer *out, const sw_amd_target *target)
{
    sw_print(out, "; llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=%s -mattr=", target->name);
    if (sw_amd_is_rdna(target))
        sw_print(out, "+wavefrontsize%u%s", target->wave_size, target->wgp_mode ? "" : ",+cumode");
    else
        sw_append_text(out, "-xnack");
    sw_append_text(out, " -filetype=obj\n");
}

static void list_code_end(sw_buffer *out, const sw_amd_target *target)
{
    uint32_t line = sw_amd_prefetch_line(target), word = line ? sw_amd_filler(target, SW_S_CODE_END) : 0;
    if (line)
        sw_print(out, "\n\t.text\n\t.p2alignl %u, 0x%x\n\t.fill %u, 4, 0x%x\n", sw_trailing_zeros(line), word,
                 SW_AMD_PREFETCHED_LINES * line / 4, word);
}

static void list_bytes(sw_buffer *out, const uint8_t *bytes, uint64_t from, uint64_t to)
{
    if (!bytes && to > from)
        sw_print(out, "\t.zero %" PRIu64 "\n", to - from);
    for (uint64_t at = from; bytes && at < to; at++) {
        uint64_t column = (at - from) % BYTES_PER_LINE;
        sw_print(out, "%s0x%02x%s", column ? ", " : "\t.byte ", bytes[at],
                 column + 1 == BYTES_PER_LINE || at + 1 == to ? "\n" : "");
    }
}

/* References use a numbered label, because a variable may be nameless or named like a register. */
static void list_symbol(sw_buffer *out, const sw_amd_module *module, uint32_t number)
{
    const sw_amd_symbol *symbol = &module->symbols.items[number];
    static const char sections[][8] = {
        [SW_AMD_RODATA] = "rodata", [SW_AMD_DATA] = "data", [SW_AMD_BSS] = "bss", [SW_AMD_TEXT] = "text"};
    sw_print(out, "\n\t.section .%s\n\t.p2align %u\n", sections[sw_amd_storage_of(symbol)],
             sw_trailing_zeros(SW_MAX(symbol->alignment, 1)));
    if (symbol->is_exported)
        begin_exported(out, spell(out->arena->context, symbol->name), symbol->code ? "function" : "object",
                       symbol->size);
    else if (symbol->name)
        sw_print(out, "; %.*s\n", (int)strcspn(symbol->name, "\r\n"), symbol->name);
    sw_print(out, ".Lsymbol%u:\n", number);
    if (symbol->code) {
        list_code(out, module->target, symbol->code, module->kernels.count + number);
        return;
    }
    uint64_t done = 0;
    for (uint32_t i = 0; i < symbol->pointer_count; i++) {
        const sw_amd_pointer *pointer = &symbol->pointers[i];
        list_bytes(out, symbol->bytes, done, pointer->offset);
        sw_print(out, "\t.quad .Lsymbol%u%+" PRId64 "\n", pointer->symbol, pointer->addend);
        done = pointer->offset + 8;
    }
    list_bytes(out, symbol->bytes, done, symbol->size);
}

void sw_amd_write_listing(sw_buffer *out, const sw_amd_module *module)
{
    sw_context *context = out->arena->context;
    SW_ASSERT(context, out->arena != &context->scratch);
    sw_amd_check_module(context, module);
    sw_arena_mark mark = sw_arena_here(&context->scratch);
    list_assembler_command(out, module->target);
    sw_append_text(out, "\t.amdhsa_code_object_version 5\n");
    for (uint32_t i = 0; i < module->kernels.count; i++) {
        const sw_amd_kernel *kernel = &module->kernels.items[i];
        const char *name = spell(context, kernel->name);
        sw_append_text(out, "\n\t.text\n\t.p2align 8\n");
        begin_exported(out, name, "function", kernel->code.size);
        list_code(out, module->target, &kernel->code, i);
        list_descriptor(out, module->target, kernel, name);
    }
    for (uint32_t i = 0; i < module->symbols.count; i++)
        list_symbol(out, module, i);
    list_code_end(out, module->target);
    sw_append_text(out, "\n\t.amdgpu_metadata\n---\n");
    sw_amd_write_metadata(out, module, SW_AMD_YAML);
    sw_append_text(out, "\n...\n\t.end_amdgpu_metadata\n");
    sw_arena_rewind(&context->scratch, mark);
}
