/* ze_info.c - the kernels' description, in the part of YAML that Intel's runtime reads. */
#include "intel/object/object.h"

static const char *const field_names[] = {
    [SW_INTEL_GLOBAL_OFFSET] = "global_id_offset", [SW_INTEL_LOCAL_SIZE] = "local_size",
    [SW_INTEL_GROUP_COUNT] = "group_count",        [SW_INTEL_DIMENSIONS] = "work_dimensions",
    [SW_INTEL_BUFFER_OFFSET] = "buffer_offset",    [SW_INTEL_PRIVATE_BASE] = "private_base_stateless",
};

/* No field gives the size of the workgroup's memory. But the runtime puts each local argument after the one
 * before, so one more points to the end. */
static sw_parameter end_parameter(const sw_intel_payload_field *field)
{
    return (sw_parameter){.name = SW_INTEL_LOCAL_END_NAME,
                          .type_name = "char*",
                          .kind = SW_PARAMETER_WORKGROUP,
                          .offset = field->offset,
                          .size = field->size,
                          .pointee_alignment = 1};
}

/* Of a letter beyond ASCII, in UTF-8. It is 0 for other bytes, and for what YAML bars or takes for a line's
 * end. */
static size_t letter_length(const uint8_t *at)
{
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    size_t length = *at < 0xc0 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : *at < 0xf8 ? 4 : 0;
    uint32_t letter = *at & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        letter = letter << 6 | (at[i] & 0x3fU);
    }
    bool is_barred = letter >> 11 == 0xd800 >> 11 || (letter | 1) == 0x2029 || (letter | 1) == 0xffff;
    return letter >= least[length] && letter <= 0x10ffff && !is_barred ? length : 0;
}

/* YAML's escapes stand for letters, not bytes, so they cannot spell a name that is not text. */
static void escape(sw_buffer *out, const char *text)
{
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        size_t length = *at < 0x80 ? 1 : letter_length(at);
        if (length == 0)
            sw_fail(out->arena->context, SW_UNSUPPORTED, SW_NOWHERE,
                    "the name '%s' is not printable UTF-8, which Intel's code objects need", text);
        if (*at < ' ' || *at == '"' || *at == '\\' || *at == 0x7f)
            sw_print(out, "\\x%02x", *at);
        else
            sw_append(out, at, length);
        at += length;
    }
}

void sw_intel_quote(sw_buffer *out, const char *name)
{
    sw_append_text(out, "\"");
    escape(out, name);
    sw_append_text(out, "\"");
}

/* In `kernels_misc_info`, Intel's runtime takes quotes to be part of a name. So an identifier has none. */
static void write_name(sw_buffer *out, const char *key, const char *name)
{
    static const char characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789.";
    sw_print(out, "%s: ", key);
    if (*name >= 'A' && name[strspn(name, characters)] == 0)
        sw_append_text(out, name);
    else
        sw_intel_quote(out, name);
    sw_append_text(out, "\n");
}

static void write_environment(sw_buffer *out, const sw_intel_target *target, const sw_intel_kernel *kernel)
{
    const uint32_t *size = kernel->source->signature.required_size;
    sw_print(out, "    execution_env:\n      grf_count: %u\n      simd_size: %u\n", SW_INTEL_REGISTERS,
             kernel->lanes);
    if (kernel->has_barrier)
        sw_append_text(out, "      barrier_count: 1\n");
    if (kernel->has_atomics)
        sw_append_text(out, "      has_global_atomics: true\n");
    /* Fused units run each other's branches with no lanes on, and scalar instructions do not heed that. */
    if (kernel->has_branches && target->generation == SW_INTEL_GEN12)
        sw_append_text(out, "      require_disable_eufusion: true\n");
    if (size[0])
        sw_print(out, "      required_work_group_size: [ %u, %u, %u ]\n", size[0], size[1], size[2]);
    if (kernel->workgroup_bytes)
        sw_print(out, "      slm_size: %u\n", kernel->workgroup_bytes);
}

static void write_argument(sw_buffer *out, const char *type, uint32_t offset, uint32_t size)
{
    sw_print(out, "      - arg_type: %s\n        offset: %u\n        size: %u\n", type, offset, size);
}

static const char *space_name(const sw_parameter *parameter)
{
    return parameter->kind == SW_PARAMETER_VALUE       ? "private"
           : parameter->kind == SW_PARAMETER_WORKGROUP ? "local"
           : parameter->space == SW_SPACE_CONSTANT     ? "constant"
                                                       : "global";
}

static void write_parameter(sw_buffer *out, const sw_parameter *parameter, uint32_t index, bool as_surface)
{
    bool is_local = parameter->kind == SW_PARAMETER_WORKGROUP;
    write_argument(out, parameter->kind == SW_PARAMETER_VALUE ? "arg_byvalue" : "arg_bypointer",
                   as_surface ? 0 : parameter->offset, as_surface ? 0 : parameter->size);
    sw_print(out, "        arg_index: %u\n", index);
    if (parameter->kind != SW_PARAMETER_VALUE)
        sw_print(out, "        addrmode: %s\n        addrspace: %s\n        access_type: %s\n",
                 as_surface ? "stateful"
                 : is_local ? "slm"
                            : "stateless",
                 space_name(parameter), parameter->is_read_only ? "readonly" : "readwrite");
    if (is_local)
        sw_print(out, "        slm_alignment: %u\n",
                 parameter->pointee_alignment ? parameter->pointee_alignment : 4);
}

static void write_payload(sw_buffer *out, const sw_intel_kernel *kernel)
{
    const sw_signature *signature = &kernel->source->signature;
    if (signature->parameters.count + kernel->fields.count > 0)
        sw_append_text(out, "    payload_arguments:\n");
    SW_EACH (parameter, &kernel->surfaces)
        write_parameter(out, &signature->parameters.items[*parameter], *parameter, true);
    for (uint32_t i = 0; i < signature->parameters.count; i++)
        write_parameter(out, &signature->parameters.items[i], i, false);
    SW_EACH (field, &kernel->fields) {
        sw_parameter end = end_parameter(field);
        if (field->kind == SW_INTEL_LOCAL_END)
            write_parameter(out, &end, signature->parameters.count, false);
        else
            write_argument(out, field_names[field->kind], field->offset, field->size);
        if (field->kind == SW_INTEL_BUFFER_OFFSET)
            sw_print(out, "        arg_index: %u\n", field->parameter);
    }
    sw_append_text(out, "    per_thread_payload_arguments:\n");
    write_argument(out, "local_id", 0, (SW_INTEL_SHARED_DATA - SW_INTEL_LOCAL_IDS) * SW_INTEL_REGISTER_BYTES);
}

static void write_buffer(sw_buffer *out, const char *type, const char *usage, uint32_t size)
{
    if (size)
        sw_print(out, "      - type: %s\n        usage: %s\n        size: %u\n", type, usage, size);
}

static void write_memory(sw_buffer *out, const sw_intel_kernel *kernel)
{
    if (kernel->surfaces.count > 0)
        sw_append_text(out, "    binding_table_indices:\n");
    for (uint32_t i = 0; i < kernel->surfaces.count; i++)
        sw_print(out, "      - bti_value: %u\n        arg_index: %u\n", i, kernel->surfaces.items[i]);
    if (kernel->scratch_bytes || kernel->private_bytes)
        sw_append_text(out, "    per_thread_memory_buffers:\n");
    write_buffer(out, "scratch", "single_space", kernel->scratch_bytes);
    write_buffer(out, "global", "private_space", kernel->private_bytes);
}

static void write_declaration(sw_buffer *out, const sw_parameter *parameter, uint32_t index)
{
    sw_print(out, "%s      - index: %u\n", index == 0 ? "    args_info:\n" : "", index);
    if (parameter->name && *parameter->name)
        write_name(out, "        name", parameter->name);
    sw_print(out, "        address_qualifier: __%s\n        access_qualifier: NONE\n        type_name: \"",
             space_name(parameter));
    escape(out, parameter->type_name ? parameter->type_name : "");
    sw_print(out, ";%u\"\n        type_qualifiers: %s\n", parameter->size,
             parameter->is_restrict ? "restrict" : "NONE");
}

static void write_declarations(sw_buffer *out, const sw_intel_kernel *kernel)
{
    const sw_signature *signature = &kernel->source->signature;
    for (uint32_t i = 0; i < signature->parameters.count; i++)
        write_declaration(out, &signature->parameters.items[i], i);
    SW_EACH (field, &kernel->fields) {
        sw_parameter end = end_parameter(field);
        if (field->kind == SW_INTEL_LOCAL_END)
            write_declaration(out, &end, signature->parameters.count);
    }
}

void sw_intel_write_ze_info(sw_buffer *out, const sw_intel_module *module)
{
    sw_append_text(out, "---\nversion: '" SW_INTEL_ZE_INFO_VERSION "'\n");
    sw_append_text(out, module->kernels.count > 0 ? "kernels:\n" : "kernels: []\n");
    SW_EACH (kernel, &module->kernels) {
        write_name(out, "  - name", kernel->source->name);
        write_environment(out, module->target, kernel);
        write_payload(out, kernel);
        write_memory(out, kernel);
    }
    if (module->kernels.count > 0)
        sw_append_text(out, "kernels_misc_info:\n");
    SW_EACH (kernel, &module->kernels) {
        write_name(out, "  - name", kernel->source->name);
        write_declarations(out, kernel);
    }
    sw_append_text(out, "...\n");
}
