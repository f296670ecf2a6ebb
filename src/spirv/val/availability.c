/* availability.c - what the module declares, and whether that, its version and the environment allow each
 * opcode and enumerant. */
#include "spirv/val/frame.h"

/* From the first version of the API that takes a capability without an extension. */
typedef struct core_capability {
    uint16_t capability;
    uint8_t since; /* 12 for 1.2 */
} core_capability;

#define SINCE(version, name)           \
    {                                  \
        SPV_CAPABILITY_##name, version \
    }

/* clang-format off */
static const core_capability vulkan_capabilities[] = {
    SINCE(10, MATRIX), SINCE(10, SHADER), SINCE(10, GEOMETRY), SINCE(10, TESSELLATION), SINCE(10, FLOAT16),
    SINCE(10, FLOAT64), SINCE(10, INT8), SINCE(10, INT16), SINCE(10, INT64), SINCE(10, INT64_ATOMICS),
    SINCE(10, CLIP_DISTANCE), SINCE(10, CULL_DISTANCE), SINCE(10, DERIVATIVE_CONTROL),
    SINCE(10, GEOMETRY_POINT_SIZE), SINCE(10, GEOMETRY_STREAMS), SINCE(10, TESSELLATION_POINT_SIZE),
    SINCE(10, TRANSFORM_FEEDBACK), SINCE(10, MULTI_VIEWPORT), SINCE(10, SAMPLE_RATE_SHADING),
    SINCE(10, INTERPOLATION_FUNCTION), SINCE(10, INPUT_ATTACHMENT), SINCE(10, MIN_LOD),
    SINCE(10, SPARSE_RESIDENCY), SINCE(10, IMAGE1D), SINCE(10, IMAGE_BUFFER), SINCE(10, IMAGE_CUBE_ARRAY),
    SINCE(10, IMAGE_GATHER_EXTENDED), SINCE(10, IMAGE_MS_ARRAY), SINCE(10, IMAGE_QUERY), SINCE(10, SAMPLED1D),
    SINCE(10, SAMPLED_BUFFER), SINCE(10, SAMPLED_CUBE_ARRAY), SINCE(10, STORAGE_IMAGE_EXTENDED_FORMATS),
    SINCE(10, STORAGE_IMAGE_MULTISAMPLE), SINCE(10, STORAGE_IMAGE_READ_WITHOUT_FORMAT),
    SINCE(10, STORAGE_IMAGE_WRITE_WITHOUT_FORMAT), SINCE(10, SAMPLED_IMAGE_ARRAY_DYNAMIC_INDEXING),
    SINCE(10, STORAGE_BUFFER_ARRAY_DYNAMIC_INDEXING), SINCE(10, STORAGE_IMAGE_ARRAY_DYNAMIC_INDEXING),
    SINCE(10, UNIFORM_BUFFER_ARRAY_DYNAMIC_INDEXING),

    SINCE(11, DEVICE_GROUP), SINCE(11, DRAW_PARAMETERS), SINCE(11, MULTI_VIEW), SINCE(11, GROUP_NON_UNIFORM),
    SINCE(11, GROUP_NON_UNIFORM_ARITHMETIC), SINCE(11, GROUP_NON_UNIFORM_BALLOT),
    SINCE(11, GROUP_NON_UNIFORM_CLUSTERED), SINCE(11, GROUP_NON_UNIFORM_QUAD),
    SINCE(11, GROUP_NON_UNIFORM_SHUFFLE), SINCE(11, GROUP_NON_UNIFORM_SHUFFLE_RELATIVE),
    SINCE(11, GROUP_NON_UNIFORM_VOTE), SINCE(11, STORAGE_BUFFER16_BIT_ACCESS),
    SINCE(11, UNIFORM_AND_STORAGE_BUFFER16_BIT_ACCESS), SINCE(11, STORAGE_INPUT_OUTPUT16),
    SINCE(11, STORAGE_PUSH_CONSTANT16), SINCE(11, VARIABLE_POINTERS),
    SINCE(11, VARIABLE_POINTERS_STORAGE_BUFFER),

    SINCE(12, SHADER_NON_UNIFORM), SINCE(12, SHADER_VIEWPORT_INDEX), SINCE(12, SHADER_LAYER),
    SINCE(12, STORAGE_BUFFER8_BIT_ACCESS), SINCE(12, UNIFORM_AND_STORAGE_BUFFER8_BIT_ACCESS),
    SINCE(12, STORAGE_PUSH_CONSTANT8), SINCE(12, DENORM_PRESERVE), SINCE(12, DENORM_FLUSH_TO_ZERO),
    SINCE(12, SIGNED_ZERO_INF_NAN_PRESERVE), SINCE(12, ROUNDING_MODE_RTE), SINCE(12, ROUNDING_MODE_RTZ),
    SINCE(12, VULKAN_MEMORY_MODEL), SINCE(12, VULKAN_MEMORY_MODEL_DEVICE_SCOPE),
    SINCE(12, PHYSICAL_STORAGE_BUFFER_ADDRESSES), SINCE(12, RUNTIME_DESCRIPTOR_ARRAY),
    SINCE(12, INPUT_ATTACHMENT_ARRAY_DYNAMIC_INDEXING), SINCE(12, UNIFORM_TEXEL_BUFFER_ARRAY_DYNAMIC_INDEXING),
    SINCE(12, STORAGE_TEXEL_BUFFER_ARRAY_DYNAMIC_INDEXING), SINCE(12, UNIFORM_BUFFER_ARRAY_NON_UNIFORM_INDEXING),
    SINCE(12, SAMPLED_IMAGE_ARRAY_NON_UNIFORM_INDEXING), SINCE(12, STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING),
    SINCE(12, STORAGE_IMAGE_ARRAY_NON_UNIFORM_INDEXING), SINCE(12, INPUT_ATTACHMENT_ARRAY_NON_UNIFORM_INDEXING),
    SINCE(12, UNIFORM_TEXEL_BUFFER_ARRAY_NON_UNIFORM_INDEXING),
    SINCE(12, STORAGE_TEXEL_BUFFER_ARRAY_NON_UNIFORM_INDEXING),

    SINCE(13, DEMOTE_TO_HELPER_INVOCATION), SINCE(13, DOT_PRODUCT), SINCE(13, DOT_PRODUCT_INPUT_ALL),
    SINCE(13, DOT_PRODUCT_INPUT4X8_BIT), SINCE(13, DOT_PRODUCT_INPUT4X8_BIT_PACKED),

    SINCE(14, FLOAT_CONTROLS2),
};

static const core_capability opencl_capabilities[] = {
    SINCE(12, ADDRESSES), SINCE(12, KERNEL), SINCE(12, LINKAGE), SINCE(12, FLOAT16), SINCE(12, FLOAT16_BUFFER),
    SINCE(12, FLOAT64), SINCE(12, INT8), SINCE(12, INT16), SINCE(12, VECTOR16), SINCE(12, IMAGE_BASIC),
    SINCE(20, DEVICE_ENQUEUE), SINCE(20, GENERIC_POINTER), SINCE(20, GROUPS), SINCE(20, PIPES),
    SINCE(22, PIPE_STORAGE), SINCE(22, SUBGROUP_DISPATCH),
};

/* These come with ImageBasic. */
static const core_capability opencl_image_capabilities[] = {
    SINCE(12, LITERAL_SAMPLER), SINCE(12, SAMPLED1D), SINCE(12, IMAGE1D), SINCE(12, SAMPLED_BUFFER),
    SINCE(12, IMAGE_BUFFER), SINCE(20, IMAGE_READ_WRITE),
};
/* clang-format on */

/* Extensions that are written against a later SPIR-V than 1.0. */
static const struct {
    uint16_t extension;
    uint8_t minor;
} late_extensions[] = {
    {SPV_EXTENSION_KHR_VULKAN_MEMORY_MODEL, 3},
    {SPV_EXTENSION_QCOM_COOPERATIVE_MATRIX_CONVERSION, 3},
    {SPV_EXTENSION_EXT_MESH_SHADER, 4},
    {SPV_EXTENSION_EXT_SHADER_INVOCATION_REORDER, 4},
    {SPV_EXTENSION_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT, 4},
    {SPV_EXTENSION_NV_CLUSTER_ACCELERATION_STRUCTURE, 4},
    {SPV_EXTENSION_NV_LINEAR_SWEPT_SPHERES, 4},
    {SPV_EXTENSION_NV_SHADER_INVOCATION_REORDER, 4},
    {SPV_EXTENSION_QCOM_IMAGE_PROCESSING, 4},
    {SPV_EXTENSION_QCOM_IMAGE_PROCESSING2, 4},
};

/* As deep as the grammar's chains of implication. */
static void add_capability(sw_validator *v, uint32_t capability)
{
    if (has_capability(v, capability))
        return;
    v->capabilities[capability / 64] |= UINT64_C(1) << capability % 64;
    const sw_spirv_entry *entry = sw_spirv_find_enumerant(SPV_KIND_CAPABILITY, capability);
    for (unsigned i = 0; i < entry->capability_count; i++)
        add_capability(v, sw_spirv_entry_capabilities(entry)[i]);
}

static void add_extension(sw_validator *v, val_inst *inst, uint32_t word)
{
    const sw_spirv_entry *entry =
        sw_spirv_extension_named(sw_string_of(sw_spirv_string(v->arena, inst, word)));
    if (!entry)
        return;
    sw_bits_add(v->extensions, entry->value);
    for (size_t i = 0; i < SW_COUNT_OF(late_extensions); i++)
        if (late_extensions[i].extension == entry->value && SPV_MINOR(v->version) < late_extensions[i].minor)
            sw_report(v, inst, NULL, "this extension needs SPIR-V 1.%u, but the module is 1.%u",
                      late_extensions[i].minor, SPV_MINOR(v->version));
}

void sw_read_declarations(sw_validator *v)
{
    val_inst *model = NULL;
    v->extensions = sw_bits_new(v->arena, SPV_EXTENSION_COUNT);
    SW_SPIRV_EACH_INST (inst, v->module) {
        if (inst->opcode == SPV_OP_FUNCTION)
            break;
        if (inst->opcode == SPV_OP_CAPABILITY || inst->opcode == SPV_OP_CONDITIONAL_CAPABILITY_INTEL)
            add_capability(v, inst->words[inst->count - 1]);
        else if (inst->opcode == SPV_OP_EXTENSION || inst->opcode == SPV_OP_CONDITIONAL_EXTENSION_INTEL)
            add_extension(v, inst, inst->opcode == SPV_OP_EXTENSION ? 1 : 2);
        else if (inst->opcode == SPV_OP_MEMORY_MODEL &&
                 REQUIRE(v, inst, !model, NULL, "a module has only one OpMemoryModel"))
            model = inst;
    }
    if (REQUIRE(v, NULL, model, NULL, "the module has no OpMemoryModel")) {
        v->addressing_model = model->words[1];
        v->memory_model = model->words[2];
    }
    if (v->version > v->environment->spirv_version)
        sw_report(v, NULL, NULL, "the module is SPIR-V 1.%u, but %s takes at most 1.%u",
                  SPV_MINOR(v->version), v->environment->name, SPV_MINOR(v->environment->spirv_version));
}

static bool has_capability_for(const sw_validator *v, const sw_spirv_entry *entry)
{
    for (unsigned i = 0; i < entry->capability_count; i++)
        if (has_capability(v, sw_spirv_entry_capabilities(entry)[i]))
            return true;
    return entry->capability_count == 0;
}

static bool has_extension_for(const sw_validator *v, const sw_spirv_entry *entry)
{
    for (unsigned i = 0; i < entry->extension_count; i++)
        if (has_extension(v, sw_spirv_entry_extensions(entry)[i]))
            return true;
    return false;
}

static bool report_capabilities(sw_validator *v, val_inst *inst, const sw_spirv_entry *entry)
{
    if (!sw_is_first_want(v, inst, sw_pair_key(1, sw_spirv_entry_capabilities(entry)[0])))
        return false;
    sw_buffer names = {.arena = v->arena};
    for (unsigned i = 0; i < entry->capability_count; i++)
        sw_print(&names, "%s%s", sw_list_separator(i, entry->capability_count),
                 sw_spirv_enumerant_name(SPV_KIND_CAPABILITY, sw_spirv_entry_capabilities(entry)[i]));
    return sw_report(v, inst, NULL, "%s needs the capability %s", sw_spirv_entry_name(entry),
                     sw_buffer_text(&names));
}

static bool check_not_removed(sw_validator *v, val_inst *inst, const sw_spirv_entry *entry)
{
    return REQUIRE(v, inst, v->version <= sw_spirv_last_version(entry), NULL,
                   "%s was removed after SPIR-V 1.%u, and the module is 1.%u", sw_spirv_entry_name(entry),
                   SPV_MINOR(sw_spirv_last_version(entry)), SPV_MINOR(v->version));
}

static bool check_introduced(sw_validator *v, val_inst *inst, const sw_spirv_entry *entry)
{
    uint32_t first = sw_spirv_first_version(entry);
    if (first <= v->version || has_extension_for(v, entry))
        return true;
    sw_buffer ways = {.arena = v->arena};
    size_t index = 0, count = entry->extension_count + (first != SPV_NO_VERSION);
    if (first != SPV_NO_VERSION)
        sw_print(&ways, "%sSPIR-V 1.%u (the module is 1.%u)", sw_list_separator(index++, count),
                 SPV_MINOR(first), SPV_MINOR(v->version));
    for (unsigned i = 0; i < entry->extension_count; i++)
        sw_print(&ways, "%s%s%s", sw_list_separator(index++, count), i ? "" : "the extension ",
                 sw_spirv_extension_name(sw_spirv_entry_extensions(entry)[i]));
    return sw_report(v, inst, NULL, "%s %s%s", sw_spirv_entry_name(entry), count ? "needs " : "is reserved",
                     sw_buffer_text(&ways));
}

static bool check_opcode(sw_validator *v, val_inst *inst)
{
    const sw_spirv_entry *entry = sw_spirv_find_opcode(inst->opcode);
    bool through_ballot = inst->opcode >= SPV_OP_GROUP_I_ADD_NON_UNIFORM_AMD &&
                          inst->opcode <= SPV_OP_GROUP_S_MAX_NON_UNIFORM_AMD &&
                          has_extension(v, SPV_EXTENSION_AMD_SHADER_BALLOT);
    if (!has_capability_for(v, entry) && !through_ballot)
        return report_capabilities(v, inst, entry);
    /* A capability has a version and extensions of its own, which stand for those of its instructions. */
    bool vouched_for = entry->capability_count && inst->opcode != SPV_OP_TERMINATE_INVOCATION;
    return check_not_removed(v, inst, entry) && (vouched_for || check_introduced(v, inst, entry));
}

static bool has_16_bit_storage(const sw_validator *v)
{
    return has_capability(v, SPV_CAPABILITY_STORAGE_BUFFER16_BIT_ACCESS) ||
           has_capability(v, SPV_CAPABILITY_STORAGE_PUSH_CONSTANT16) ||
           has_capability(v, SPV_CAPABILITY_STORAGE_INPUT_OUTPUT16);
}

static bool is_exempt(const sw_validator *v, spv_kind kind, uint32_t value)
{
    switch (kind) {
    case SPV_KIND_BUILT_IN: /* gl_PerVertex declares these whether or not they are used */
        return value == SPV_BUILT_IN_POINT_SIZE || value == SPV_BUILT_IN_CLIP_DISTANCE ||
               value == SPV_BUILT_IN_CULL_DISTANCE;
    case SPV_KIND_GROUP_OPERATION:
        return value <= SPV_GROUP_OPERATION_EXCLUSIVE_SCAN &&
               has_extension(v, SPV_EXTENSION_AMD_SHADER_BALLOT);
    default: return false;
    }
}

static bool check_enumerant(sw_validator *v, val_inst *inst, spv_kind kind, uint32_t value)
{
    if (is_exempt(v, kind, value))
        return true;
    const sw_spirv_entry *entry = sw_spirv_find_enumerant(kind, value);
    if (v->vulkan && kind == SPV_KIND_DECORATION && value == SPV_DECORATION_FP_ROUNDING_MODE)
        return REQUIRE(v, inst, has_16_bit_storage(v), NULL,
                       "in Vulkan, FPRoundingMode needs a capability for 16-bit storage");
    if (kind != SPV_KIND_CAPABILITY && !has_capability_for(v, entry))
        return report_capabilities(v, inst, entry);
    bool only_by_capability = sw_spirv_first_version(entry) == SPV_NO_VERSION && !entry->extension_count;
    return check_not_removed(v, inst, entry) && (only_by_capability || check_introduced(v, inst, entry));
}

static bool is_core(const sw_validator *v, const core_capability *table, size_t count, uint32_t capability)
{
    for (size_t i = 0; i < count; i++)
        if (table[i].capability == capability)
            return SPV_VERSION(table[i].since / 10, table[i].since % 10) <= v->environment->api_version;
    return false;
}
#define IS_CORE(v, table, capability) is_core(v, table, SW_COUNT_OF(table), capability)

static bool environment_takes(const sw_validator *v, uint32_t capability)
{
    /* Vulkan 1.1 takes SPIR-V 1.4 only through a device extension, so what else the device has is unknown. */
    if (v->vulkan)
        return IS_CORE(v, vulkan_capabilities, capability) ||
               v->environment->spirv_version == SPV_VERSION(1, 4);
    if (v->opencl)
        return IS_CORE(v, opencl_capabilities, capability) ||
               (capability == SPV_CAPABILITY_INT64 && !v->environment->embedded) ||
               (has_capability(v, SPV_CAPABILITY_IMAGE_BASIC) &&
                IS_CORE(v, opencl_image_capabilities, capability));
    return true;
}

static bool check_capability(sw_validator *v, val_inst *inst)
{
    const sw_spirv_entry *entry = sw_spirv_find_enumerant(SPV_KIND_CAPABILITY, inst->words[1]);
    return REQUIRE(v, inst, environment_takes(v, entry->value) || has_extension_for(v, entry), NULL,
                   "%s does not have the capability %s%s%s", v->environment->name, sw_spirv_entry_name(entry),
                   entry->extension_count ? " without the extension " : "",
                   entry->extension_count ? sw_spirv_extension_name(sw_spirv_entry_extensions(entry)[0])
                                          : "");
}

static bool check_import(sw_validator *v, val_inst *inst)
{
    return REQUIRE(v, inst,
                   !sw_spirv_set_is_non_semantic((spv_set)inst->set) || v->version >= SPV_VERSION(1, 6) ||
                       has_extension(v, SPV_EXTENSION_KHR_NON_SEMANTIC_INFO),
                   NULL, "a non-semantic set needs SPIR-V 1.6 or the extension SPV_KHR_non_semantic_info");
}

static bool is_always_available(const sw_spirv_entry *entry)
{
    return !entry->capability_count && sw_spirv_first_version(entry) == SPV_VERSION(1, 0) &&
           sw_spirv_last_version(entry) == SPV_NO_VERSION;
}

bool sw_check_opcode_available(sw_validator *v, val_inst *inst)
{
    if (inst->opcode == SPV_OP_CAPABILITY)
        return check_capability(v, inst);
    return inst->opcode == SPV_OP_EXT_INST_IMPORT
               ? check_import(v, inst)
               : is_always_available(sw_spirv_find_opcode(inst->opcode)) || check_opcode(v, inst);
}

bool sw_check_enumerants_available(sw_validator *v, val_inst *inst, uint32_t word)
{
    spv_kind kind = inst->kinds[word];
    if (sw_spirv_kind_category(kind) == SW_SPIRV_VALUE)
        return check_enumerant(v, inst, kind, inst->words[word]);
    for (uint32_t rest = inst->words[word]; rest; rest &= rest - 1)
        if (!check_enumerant(v, inst, kind, rest & -rest))
            return false;
    return true;
}
