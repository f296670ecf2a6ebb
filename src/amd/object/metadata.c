/* metadata.c - what the runtime is told about each kernel: MessagePack in a code object, YAML in a listing.
 *
 * The keys are those of "Code Object V5 Metadata" in LLVM's AMDGPUUsage. */
#include "amd/object/module.h"

enum { MAX_DEPTH = 5 };
enum {
    PACK_FIXSTR = 0xa0,
    PACK_FALSE = 0xc2,
    PACK_UINT32 = 0xce,
    PACK_STR32 = 0xdb,
    PACK_ARRAY32 = 0xdd,
    PACK_MAP16 = 0xde
};

typedef struct collection {
    uint32_t start, count;
    bool is_map, is_one_line;
} collection;

typedef struct writer {
    sw_buffer *out;
    bool is_yaml;
    unsigned depth;
    collection open[MAX_DEPTH];
} writer;

static void store_big(uint8_t *to, uint32_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        to[i] = (uint8_t)(value >> 8 * (size - 1 - i));
}

static void pack(writer *w, unsigned tag, uint32_t value, unsigned size)
{
    uint8_t bytes[5] = {(uint8_t)tag};
    store_big(bytes + 1, value, size);
    sw_append(w->out, bytes, 1 + size);
}

static void pack_text(writer *w, const char *text)
{
    uint32_t length = (uint32_t)strlen(text);
    pack(w, length < 32 ? PACK_FIXSTR | length : PACK_STR32, length, length < 32 ? 0 : 4);
    sw_append(w->out, text, length);
}

/* Starts an entry of the open collection. `key` is NULL in an array. */
static void begin_entry(writer *w, const char *key)
{
    if (w->depth == 0)
        return;
    collection *in = &w->open[w->depth - 1];
    in->count++;
    if (!w->is_yaml) {
        if (key)
            pack_text(w, key);
        return;
    }
    sw_append_text(w->out, in->count > 1 ? "," : "");
    if (in->is_one_line)
        sw_append_text(w->out, in->count > 1 ? " " : "");
    else
        sw_print(w->out, "\n%*s", 2 * (int)w->depth, "");
    if (key)
        sw_print(w->out, "%s: ", key);
}

static void begin(writer *w, const char *key, collection what)
{
    begin_entry(w, key);
    what.start = w->out->count;
    w->open[w->depth++] = what;
    if (w->is_yaml)
        sw_append_text(w->out, what.is_map ? "{" : "[");
    else
        pack(w, what.is_map ? PACK_MAP16 : PACK_ARRAY32, 0, what.is_map ? 2 : 4);
}

static void end(writer *w)
{
    collection what = w->open[--w->depth];
    if (w->is_yaml)
        sw_append_text(w->out, what.is_map ? "}" : "]");
    else
        store_big(w->out->items + what.start + 1, what.count, what.is_map ? 2 : 4);
}

static void put_number(writer *w, const char *key, uint32_t value)
{
    begin_entry(w, key);
    if (w->is_yaml)
        sw_print(w->out, "%u", value);
    else
        pack(w, value < 128 ? value : PACK_UINT32, value, value < 128 ? 0 : 4);
}

static void put_truth(writer *w, const char *key, bool value)
{
    begin_entry(w, key);
    if (w->is_yaml)
        sw_append_text(w->out, value ? "true" : "false");
    else
        pack(w, PACK_FALSE + value, 0, 0);
}

/* One of the format's own words. */
static void put_word(writer *w, const char *key, const char *word)
{
    begin_entry(w, key);
    if (w->is_yaml)
        sw_append_text(w->out, word);
    else
        pack_text(w, word);
}

/* Without its tag LLVM would read a name such as "n" as a truth value, quoted or not. The assembler looks for
 * comments before it reads the YAML, so whatever could begin one is escaped too. */
static void put_text(writer *w, const char *key, const char *text)
{
    begin_entry(w, key);
    if (!w->is_yaml) {
        pack_text(w, text);
        return;
    }
    sw_append_text(w->out, "!str \"");
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        sw_print(w->out, *at < ' ' || strchr("\"\\;/#\x7f", *at) ? "\\x%02x" : "%c", *at);
    sw_append_text(w->out, "\"");
}

static void put_numbers(writer *w, const char *key, const uint32_t *values, unsigned count)
{
    begin(w, key, (collection){.is_one_line = true});
    for (unsigned i = 0; i < count; i++)
        put_number(w, NULL, values[i]);
    end(w);
}

static void begin_argument(writer *w, const char *kind, uint32_t offset, uint32_t size)
{
    begin(w, NULL, (collection){.is_map = true, .is_one_line = true});
    put_number(w, ".offset", offset);
    put_number(w, ".size", size);
    put_word(w, ".value_kind", kind);
}

static void put_parameter(writer *w, const sw_parameter *parameter)
{
    static const char kinds[][24] = {[SW_PARAMETER_VALUE] = "by_value",
                                     [SW_PARAMETER_BUFFER] = "global_buffer",
                                     [SW_PARAMETER_WORKGROUP] = "dynamic_shared_pointer"};
    static const char spaces[SW_SPACE_COUNT][9] = {[SW_SPACE_GENERIC] = "generic",
                                                   [SW_SPACE_GLOBAL] = "global",
                                                   [SW_SPACE_CONSTANT] = "constant",
                                                   [SW_SPACE_WORKGROUP] = "local",
                                                   [SW_SPACE_PRIVATE] = "private"};
    begin_argument(w, kinds[parameter->kind], parameter->offset, parameter->size);
    if (parameter->name)
        put_text(w, ".name", parameter->name);
    if (parameter->type_name)
        put_text(w, ".type_name", parameter->type_name);
    if (parameter->kind == SW_PARAMETER_WORKGROUP) {
        put_word(w, ".address_space", spaces[SW_SPACE_WORKGROUP]);
        put_number(w, ".pointee_align", SW_MAX(parameter->pointee_alignment, 1));
    } else if (parameter->kind == SW_PARAMETER_BUFFER) {
        put_word(w, ".address_space", spaces[parameter->space]);
        if (parameter->is_restrict)
            put_truth(w, ".is_restrict", true);
        if (parameter->is_restrict &&
            parameter->is_read_only) /* or another argument might write the buffer */
            put_word(w, ".actual_access", "read_only");
    }
    end(w);
}

/* The rest of the block is for services such as host calls, which a runtime would set up if they were listed.
 */
static void put_hidden_arguments(writer *w, uint32_t start, bool has_dynamic_workgroup_memory)
{
    static const struct {
        char kind[24];
        uint8_t offset, size;
    } always[] = {
        {"hidden_block_count_x", 0, 4},    {"hidden_block_count_y", 4, 4},
        {"hidden_block_count_z", 8, 4},    {"hidden_group_size_x", 12, 2},
        {"hidden_group_size_y", 14, 2},    {"hidden_group_size_z", 16, 2},
        {"hidden_remainder_x", 18, 2},     {"hidden_remainder_y", 20, 2},
        {"hidden_remainder_z", 22, 2},     {"hidden_global_offset_x", 40, 8},
        {"hidden_global_offset_y", 48, 8}, {"hidden_global_offset_z", 56, 8},
        {"hidden_grid_dims", 64, 2},
    };
    for (size_t i = 0; i < SW_COUNT_OF(always); i++) {
        begin_argument(w, always[i].kind, start + always[i].offset, always[i].size);
        end(w);
    }
    if (has_dynamic_workgroup_memory) {
        begin_argument(w, "hidden_dynamic_lds_size", start + 120, 4);
        end(w);
    }
}

static void put_arguments(writer *w, const sw_amd_kernel *kernel)
{
    bool has_workgroup_pointer = false;
    begin(w, ".args", (collection){0});
    SW_EACH (parameter, &kernel->signature->parameters) {
        put_parameter(w, parameter);
        has_workgroup_pointer |= parameter->kind == SW_PARAMETER_WORKGROUP;
    }
    if (kernel->hidden_arguments)
        put_hidden_arguments(w, sw_amd_hidden_offset(kernel), has_workgroup_pointer);
    end(w);
    put_number(w, ".kernarg_segment_size", sw_amd_argument_bytes(kernel));
    put_number(w, ".kernarg_segment_align",
               SW_MAX(kernel->signature->alignment, kernel->hidden_arguments ? SW_AMD_HIDDEN_ALIGNMENT : 4u));
}

static void put_kernel(writer *w, const sw_amd_target *target, const sw_amd_kernel *kernel)
{
    const sw_signature *signature = kernel->signature;
    sw_amd_register_counts registers = sw_amd_kernel_registers(target, kernel);
    sw_buffer symbol = {.arena = &w->out->arena->context->work};
    sw_append_text(&symbol, kernel->name);
    sw_append_text(&symbol, ".kd");
    begin(w, NULL, (collection){.is_map = true});
    put_text(w, ".name", kernel->name);
    put_text(w, ".symbol", sw_buffer_text(&symbol));
    put_arguments(w, kernel);
    put_number(w, ".group_segment_fixed_size", kernel->workgroup_bytes);
    put_number(w, ".private_segment_fixed_size", kernel->private_bytes);
    put_truth(w, ".uses_dynamic_stack", kernel->dynamic_stack);
    put_number(w, ".max_flat_workgroup_size",
               signature->max_workgroup_size ? signature->max_workgroup_size : target->max_workgroup_size);
    if (signature->required_size[0])
        put_numbers(w, ".reqd_workgroup_size", signature->required_size, 3);
    if (signature->whole_workgroups)
        put_number(w, ".uniform_work_group_size", 1);
    put_number(w, ".wavefront_size", target->wave_size);
    if (sw_amd_is_rdna(target))
        put_number(w, ".workgroup_processor_mode", target->wgp_mode);
    put_number(w, ".sgpr_count", registers.sgprs);
    put_number(w, ".vgpr_count", registers.vgprs);
    put_number(w, ".sgpr_spill_count", kernel->spilled_sgprs);
    put_number(w, ".vgpr_spill_count", kernel->spilled_vgprs);
    end(w);
}

void sw_amd_write_metadata(sw_buffer *out, const sw_amd_module *module, sw_amd_notation notation)
{
    writer w = {.out = out, .is_yaml = notation == SW_AMD_YAML};
    char target[48] = "amdgcn-amd-amdhsa--";
    size_t prefix = strlen(target), name = strlen(module->target->name);
    memcpy(target + prefix, module->target->name, name);
    if (module->target->features & SW_AMD_XNACK)
        memcpy(target + prefix + name, ":xnack-", sizeof ":xnack-");

    begin(&w, NULL, (collection){.is_map = true});
    put_numbers(&w, "amdhsa.version", (const uint32_t[]){1, 2}, 2);
    put_text(&w, "amdhsa.target", target);
    begin(&w, "amdhsa.kernels", (collection){0});
    SW_EACH (kernel, &module->kernels)
        put_kernel(&w, module->target, kernel);
    end(&w);
    end(&w);
}
