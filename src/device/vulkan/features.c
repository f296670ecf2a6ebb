/* features.c - what a device has, and what a module needs of it. */
#include "device/vulkan/features.h"

#include "device/vulkan/device.h"

/* Vulkan's structures of features all have this shape. */
typedef struct flags {
    VkStructureType type;
    void *next;
    VkBool32 each[sizeof(VkPhysicalDeviceFeatures) / sizeof(VkBool32)];
} flags;

typedef enum group {
    CORE,
    VULKAN_11,
    VULKAN_12,
    VULKAN_13,
    EXPLICIT_LAYOUT,
    UNIFORM_FLOW,
    ATOMIC_FLOAT,
    ATOMIC_FLOAT_2,
    RECONVERGENCE,
    ROTATE,
    FLOAT_CONTROLS_2,
    EXPECT_ASSUME,
    REPLICATED,
    GROUP_COUNT
} group;

typedef struct sw_vulkan_features {
    flags groups[GROUP_COUNT];
    VkPhysicalDeviceVulkan11Properties properties_11;
    VkPhysicalDeviceVulkan12Properties properties_12;
    VkPhysicalDeviceVulkan13Properties properties_13;
    SW_VECTOR(const char *) extensions;
} sw_vulkan_features;

/* clang-format off */
#define TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

static const struct {
    char name[48];  /* after VK_ */
    char spirv[40]; /* after SPV_ */
    uint32_t core;  /* the minor version of Vulkan that took it in, or 0 */
    group group;
    uint32_t type;  /* of its features; a number where Debian 12's headers lack the name */
} extensions[] = {
    {"KHR_storage_buffer_storage_class", "KHR_storage_buffer_storage_class", 1, CORE, 0},
    {"KHR_variable_pointers", "KHR_variable_pointers", 1, CORE, 0},
    {"KHR_16bit_storage", "KHR_16bit_storage", 1, CORE, 0},
    {"KHR_device_group", "KHR_device_group", 1, CORE, 0},
    {"KHR_relaxed_block_layout", "", 1, CORE, 0},
    {"KHR_get_physical_device_properties2", "", 1, CORE, 0},
    {"KHR_8bit_storage", "KHR_8bit_storage", 2, CORE, 0},
    {"KHR_shader_float_controls", "KHR_float_controls", 2, CORE, 0},
    {"KHR_vulkan_memory_model", "KHR_vulkan_memory_model", 2, CORE, 0},
    {"KHR_buffer_device_address", "KHR_physical_storage_buffer", 2, CORE, 0},
    {"EXT_buffer_device_address", "EXT_physical_storage_buffer", 2, CORE, 0},
    {"EXT_descriptor_indexing", "EXT_descriptor_indexing", 2, CORE, 0},
    {"KHR_shader_float16_int8", "", 2, CORE, 0},
    {"KHR_shader_atomic_int64", "", 2, CORE, 0},
    {"KHR_shader_subgroup_extended_types", "", 2, CORE, 0},
    {"KHR_spirv_1_4", "", 2, CORE, 0},
    {"KHR_uniform_buffer_standard_layout", "", 2, CORE, 0},
    {"EXT_scalar_block_layout", "", 2, CORE, 0},
    {"KHR_shader_non_semantic_info", "KHR_non_semantic_info", 3, CORE, 0},
    {"KHR_shader_integer_dot_product", "KHR_integer_dot_product", 3, CORE, 0},
    {"KHR_shader_terminate_invocation", "KHR_terminate_invocation", 3, CORE, 0},
    {"KHR_zero_initialize_workgroup_memory", "", 3, CORE, 0},
    {"KHR_maintenance4", "", 3, CORE, 0},
    {"EXT_subgroup_size_control", "", 3, CORE, 0},
    {"EXT_shader_subgroup_ballot", "KHR_shader_ballot", 0, CORE, 0},
    {"EXT_shader_subgroup_vote", "KHR_subgroup_vote", 0, CORE, 0},
    {"GOOGLE_decorate_string", "GOOGLE_decorate_string", 0, CORE, 0},
    {"GOOGLE_hlsl_functionality1", "GOOGLE_hlsl_functionality1", 0, CORE, 0},
    {"GOOGLE_user_type", "GOOGLE_user_type", 0, CORE, 0},
    {"AMD_gpu_shader_half_float", "AMD_gpu_shader_half_float", 0, CORE, 0},
    {"AMD_gpu_shader_int16", "AMD_gpu_shader_int16", 0, CORE, 0},
    {"KHR_workgroup_memory_explicit_layout", "KHR_workgroup_memory_explicit_layout", 0, EXPLICIT_LAYOUT,
     TYPE(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR)},
    {"KHR_shader_subgroup_uniform_control_flow", "KHR_subgroup_uniform_control_flow", 0, UNIFORM_FLOW,
     TYPE(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR)},
    {"EXT_shader_atomic_float", "EXT_shader_atomic_float_add", 0, ATOMIC_FLOAT, TYPE(SHADER_ATOMIC_FLOAT_FEATURES_EXT)},
    {"EXT_shader_atomic_float2", "EXT_shader_atomic_float_min_max", 0, ATOMIC_FLOAT_2,
     TYPE(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT)},
    {"KHR_shader_maximal_reconvergence", "KHR_maximal_reconvergence", 0, RECONVERGENCE, 1000434000},
    {"KHR_shader_subgroup_rotate", "KHR_subgroup_rotate", 0, ROTATE, 1000416000},
    {"KHR_shader_float_controls2", "KHR_float_controls2", 0, FLOAT_CONTROLS_2, 1000528000},
    {"KHR_shader_expect_assume", "KHR_expect_assume", 0, EXPECT_ASSUME, 1000544000},
    {"EXT_shader_replicated_composites", "EXT_replicated_composites", 0, REPLICATED, 1000564000},
};

#define NONE SPV_CAPABILITY_SHADER
#define ROW(name, offset, bit, capability) {name, offset, bit, capability}
#define IN(group, type, name, capability) \
    ROW(#name, offsetof(sw_vulkan_features, groups[group]) + offsetof(type, name), 1, capability)
#define AT(group, index, name, capability) ROW(#name, offsetof(sw_vulkan_features, groups[group].each[index]), 1, capability)
#define V10(name, capability) AT(CORE, offsetof(VkPhysicalDeviceFeatures, name) / sizeof(VkBool32), name, capability)
#define V11(name, capability) IN(VULKAN_11, VkPhysicalDeviceVulkan11Features, name, capability)
#define V12(name, capability) IN(VULKAN_12, VkPhysicalDeviceVulkan12Features, name, capability)
#define V13(name, capability) IN(VULKAN_13, VkPhysicalDeviceVulkan13Features, name, capability)
#define LAYOUT(name, capability) IN(EXPLICIT_LAYOUT, VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR, name, capability)
#define ATOMIC(name, capability) IN(ATOMIC_FLOAT, VkPhysicalDeviceShaderAtomicFloatFeaturesEXT, name, capability)
#define ATOMIC2(name, capability) IN(ATOMIC_FLOAT_2, VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT, name, capability)
#define PROPERTY(name) ROW(#name, offsetof(sw_vulkan_features, properties_12.name), 1, NONE)
#define WIDTHS(name) PROPERTY(name##Float16), PROPERTY(name##Float32), PROPERTY(name##Float64)
#define SUBGROUP(name, bit, capability) \
    ROW(#name, offsetof(sw_vulkan_features, properties_11.subgroupSupportedOperations), VK_SUBGROUP_FEATURE_##bit##_BIT, capability)

/* A capability that stands in several rows needs any one of them. */
static const struct feature {
    char name[48];
    uint16_t offset, bit; /* of a word in sw_vulkan_features */
    uint16_t capability;
} features[] = {
    V10(robustBufferAccess, NONE),
    V10(shaderFloat64, SPV_CAPABILITY_FLOAT64),
    V10(shaderInt64, SPV_CAPABILITY_INT64),
    V10(shaderInt16, SPV_CAPABILITY_INT16),
    V10(shaderUniformBufferArrayDynamicIndexing, SPV_CAPABILITY_UNIFORM_BUFFER_ARRAY_DYNAMIC_INDEXING),
    V10(shaderStorageBufferArrayDynamicIndexing, SPV_CAPABILITY_STORAGE_BUFFER_ARRAY_DYNAMIC_INDEXING),
    V10(vertexPipelineStoresAndAtomics, NONE),
    V10(fragmentStoresAndAtomics, NONE),
    V11(storageBuffer16BitAccess, SPV_CAPABILITY_STORAGE_BUFFER16_BIT_ACCESS),
    V11(uniformAndStorageBuffer16BitAccess, SPV_CAPABILITY_UNIFORM_AND_STORAGE_BUFFER16_BIT_ACCESS),
    V11(storagePushConstant16, SPV_CAPABILITY_STORAGE_PUSH_CONSTANT16),
    V11(storageInputOutput16, SPV_CAPABILITY_STORAGE_INPUT_OUTPUT16),
    V11(variablePointersStorageBuffer, SPV_CAPABILITY_VARIABLE_POINTERS_STORAGE_BUFFER),
    V11(variablePointers, SPV_CAPABILITY_VARIABLE_POINTERS),
    V12(storageBuffer8BitAccess, SPV_CAPABILITY_STORAGE_BUFFER8_BIT_ACCESS),
    V12(uniformAndStorageBuffer8BitAccess, SPV_CAPABILITY_UNIFORM_AND_STORAGE_BUFFER8_BIT_ACCESS),
    V12(storagePushConstant8, SPV_CAPABILITY_STORAGE_PUSH_CONSTANT8),
    V12(shaderBufferInt64Atomics, SPV_CAPABILITY_INT64_ATOMICS),
    V12(shaderSharedInt64Atomics, SPV_CAPABILITY_INT64_ATOMICS),
    V12(shaderFloat16, SPV_CAPABILITY_FLOAT16),
    V12(shaderInt8, SPV_CAPABILITY_INT8),
    V12(descriptorIndexing, NONE),
    V12(shaderUniformBufferArrayNonUniformIndexing, SPV_CAPABILITY_UNIFORM_BUFFER_ARRAY_NON_UNIFORM_INDEXING),
    V12(shaderStorageBufferArrayNonUniformIndexing, SPV_CAPABILITY_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING),
    V12(runtimeDescriptorArray, SPV_CAPABILITY_RUNTIME_DESCRIPTOR_ARRAY),
    V12(scalarBlockLayout, NONE),
    V12(uniformBufferStandardLayout, NONE),
    V12(shaderSubgroupExtendedTypes, NONE),
    V12(subgroupBroadcastDynamicId, NONE),
    V12(bufferDeviceAddress, SPV_CAPABILITY_PHYSICAL_STORAGE_BUFFER_ADDRESSES),
    V12(vulkanMemoryModel, SPV_CAPABILITY_VULKAN_MEMORY_MODEL),
    V12(vulkanMemoryModelDeviceScope, SPV_CAPABILITY_VULKAN_MEMORY_MODEL_DEVICE_SCOPE),
    V12(vulkanMemoryModelAvailabilityVisibilityChains, NONE),
    V13(subgroupSizeControl, NONE),
    V13(computeFullSubgroups, NONE),
    V13(shaderZeroInitializeWorkgroupMemory, NONE),
    V13(shaderIntegerDotProduct, SPV_CAPABILITY_DOT_PRODUCT),
    V13(maintenance4, NONE),
    LAYOUT(workgroupMemoryExplicitLayout, SPV_CAPABILITY_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_KHR),
    LAYOUT(workgroupMemoryExplicitLayoutScalarBlockLayout, NONE),
    LAYOUT(workgroupMemoryExplicitLayout8BitAccess, SPV_CAPABILITY_WORKGROUP_MEMORY_EXPLICIT_LAYOUT8_BIT_ACCESS_KHR),
    LAYOUT(workgroupMemoryExplicitLayout16BitAccess, SPV_CAPABILITY_WORKGROUP_MEMORY_EXPLICIT_LAYOUT16_BIT_ACCESS_KHR),
    ATOMIC(shaderBufferFloat32Atomics, NONE),
    ATOMIC(shaderSharedFloat32Atomics, NONE),
    ATOMIC(shaderBufferFloat32AtomicAdd, SPV_CAPABILITY_ATOMIC_FLOAT32_ADD_EXT),
    ATOMIC(shaderSharedFloat32AtomicAdd, SPV_CAPABILITY_ATOMIC_FLOAT32_ADD_EXT),
    ATOMIC(shaderBufferFloat64AtomicAdd, SPV_CAPABILITY_ATOMIC_FLOAT64_ADD_EXT),
    ATOMIC(shaderSharedFloat64AtomicAdd, SPV_CAPABILITY_ATOMIC_FLOAT64_ADD_EXT),
    ATOMIC2(shaderBufferFloat16AtomicAdd, SPV_CAPABILITY_ATOMIC_FLOAT16_ADD_EXT),
    ATOMIC2(shaderBufferFloat16AtomicMinMax, SPV_CAPABILITY_ATOMIC_FLOAT16_MIN_MAX_EXT),
    ATOMIC2(shaderBufferFloat32AtomicMinMax, SPV_CAPABILITY_ATOMIC_FLOAT32_MIN_MAX_EXT),
    ATOMIC2(shaderBufferFloat64AtomicMinMax, SPV_CAPABILITY_ATOMIC_FLOAT64_MIN_MAX_EXT),
    AT(UNIFORM_FLOW, 0, shaderSubgroupUniformControlFlow, NONE),
    AT(RECONVERGENCE, 0, shaderMaximalReconvergence, NONE),
    AT(ROTATE, 0, shaderSubgroupRotate, SPV_CAPABILITY_GROUP_NON_UNIFORM_ROTATE_KHR),
    AT(ROTATE, 1, shaderSubgroupRotateClustered, NONE),
    AT(FLOAT_CONTROLS_2, 0, shaderFloatControls2, SPV_CAPABILITY_FLOAT_CONTROLS2),
    AT(EXPECT_ASSUME, 0, shaderExpectAssume, SPV_CAPABILITY_EXPECT_ASSUME_KHR),
    AT(REPLICATED, 0, shaderReplicatedComposites, SPV_CAPABILITY_REPLICATED_COMPOSITES_EXT),
    WIDTHS(shaderDenormPreserve),
    WIDTHS(shaderDenormFlushToZero),
    WIDTHS(shaderSignedZeroInfNanPreserve),
    WIDTHS(shaderRoundingModeRTE),
    WIDTHS(shaderRoundingModeRTZ),
    SUBGROUP(basic, BASIC, SPV_CAPABILITY_GROUP_NON_UNIFORM),
    SUBGROUP(vote, VOTE, SPV_CAPABILITY_GROUP_NON_UNIFORM_VOTE),
    SUBGROUP(arithmetic, ARITHMETIC, SPV_CAPABILITY_GROUP_NON_UNIFORM_ARITHMETIC),
    SUBGROUP(ballot, BALLOT, SPV_CAPABILITY_GROUP_NON_UNIFORM_BALLOT),
    SUBGROUP(shuffle, SHUFFLE, SPV_CAPABILITY_GROUP_NON_UNIFORM_SHUFFLE),
    SUBGROUP(shuffleRelative, SHUFFLE_RELATIVE, SPV_CAPABILITY_GROUP_NON_UNIFORM_SHUFFLE_RELATIVE),
    SUBGROUP(clustered, CLUSTERED, SPV_CAPABILITY_GROUP_NON_UNIFORM_CLUSTERED),
    SUBGROUP(quad, QUAD, SPV_CAPABILITY_GROUP_NON_UNIFORM_QUAD),
    ROW("compute", offsetof(sw_vulkan_features, properties_11.subgroupSupportedStages), VK_SHADER_STAGE_COMPUTE_BIT, NONE),
};
/* clang-format on */

static uint32_t minor_version(const sw_device *device)
{
    return VK_API_VERSION_MINOR(device->properties.apiVersion);
}

static bool has_feature(const sw_device *device, const struct feature *feature)
{
    uint32_t word;
    memcpy(&word, (const char *)device->features + feature->offset, sizeof word);
    return word & feature->bit;
}

static bool lists_extension(const sw_device *device, const char *name)
{
    SW_EACH (listed, &device->features->extensions)
        if (strcmp(*listed + strlen("VK_"), name) == 0)
            return true;
    return false;
}

static bool has_extension(const sw_device *device, size_t index)
{
    return (extensions[index].core && extensions[index].core <= minor_version(device)) ||
           lists_extension(device, extensions[index].name);
}

bool sw_vulkan_has(const sw_device *device, const char *name)
{
    const char *dot = strchr(name, '.');
    for (const struct feature *feature = features; feature < features + SW_COUNT_OF(features); feature++)
        if (strcmp(feature->name, dot ? dot + 1 : name) == 0)
            return !device || has_feature(device, feature);
    for (size_t i = 0; i < SW_COUNT_OF(extensions) && strncmp(name, "VK_", 3) == 0; i++)
        if (strcmp(extensions[i].name, name + 3) == 0)
            return !device || has_extension(device, i);
    return false;
}

bool sw_vulkan_allows_subgroup_size(const sw_device *device, uint32_t size)
{
    const VkPhysicalDeviceVulkan13Properties *limits = &device->features->properties_13;
    return limits->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT &&
           size >= limits->minSubgroupSize && size <= limits->maxSubgroupSize && sw_is_power_of_two(size);
}

bool sw_vulkan_is_driver(const sw_device *device, VkDriverId id, const char *version_prefix)
{
    const VkPhysicalDeviceVulkan12Properties *driver = &device->features->properties_12;
    return driver->driverID == id && strncmp(driver->driverInfo, version_prefix, strlen(version_prefix)) == 0;
}

static void find_properties(sw_device *device)
{
    sw_vulkan_features *found = device->features;
    found->properties_13.sType = TYPE(VULKAN_1_3_PROPERTIES);
    found->properties_12.sType = TYPE(VULKAN_1_2_PROPERTIES);
    found->properties_12.pNext = minor_version(device) >= 3 ? &found->properties_13 : NULL;
    found->properties_11.sType = TYPE(VULKAN_1_1_PROPERTIES);
    found->properties_11.pNext = &found->properties_12;
    VkPhysicalDeviceProperties2 all = {.sType = TYPE(PROPERTIES_2), .pNext = &found->properties_11};
    device->GetPhysicalDeviceProperties2(device->physical, &all);
}

static void chain(sw_vulkan_features *found, group which, uint32_t type)
{
    found->groups[which] = (flags){.type = (VkStructureType)type, .next = found->groups[CORE].next};
    found->groups[CORE].next = &found->groups[which];
}

static void find_extensions(sw_context *context, sw_device *device)
{
    uint32_t count = 0;
    device->EnumerateDeviceExtensionProperties(device->physical, NULL, &count, NULL);
    VkExtensionProperties *listed = SW_NEW(&context->work, VkExtensionProperties, count);
    sw_vulkan_check(context,
                    device->EnumerateDeviceExtensionProperties(device->physical, NULL, &count, listed),
                    "list its extensions");
    for (uint32_t i = 0; i < count; i++)
        for (size_t k = 0; k < SW_COUNT_OF(extensions); k++) {
            bool is_core = extensions[k].core && extensions[k].core <= minor_version(device);
            if (is_core || strcmp(listed[i].extensionName + strlen("VK_"), extensions[k].name) != 0)
                continue;
            SW_PUSH(&context->work, &device->features->extensions, listed[i].extensionName);
            if (extensions[k].type)
                chain(device->features, extensions[k].group, extensions[k].type);
        }
}

void sw_vulkan_choose_features(sw_context *context, sw_device *device, bool robust,
                               VkDeviceCreateInfo *creation)
{
    sw_vulkan_features *found = device->features = SW_NEW(&context->work, sw_vulkan_features, 1);
    find_properties(device);
    find_extensions(context, device);
    found->groups[CORE].type = TYPE(FEATURES_2);
    chain(found, VULKAN_11, TYPE(VULKAN_1_1_FEATURES));
    chain(found, VULKAN_12, TYPE(VULKAN_1_2_FEATURES));
    if (minor_version(device) >= 3)
        chain(found, VULKAN_13, TYPE(VULKAN_1_3_FEATURES));
    device->GetPhysicalDeviceFeatures2(device->physical, (VkPhysicalDeviceFeatures2 *)&found->groups[CORE]);
    found->groups[CORE].each[offsetof(VkPhysicalDeviceFeatures, robustBufferAccess)] = robust;
    creation->pNext = &found->groups[CORE];
    creation->enabledExtensionCount = found->extensions.count;
    creation->ppEnabledExtensionNames = found->extensions.items;
}

static _Noreturn void refuse(sw_context *context, const sw_device *device, const char *prefix,
                             const char *name)
{
    sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "the shader needs %s%s, which is not supported on %s",
            prefix, name, device->properties.deviceName);
}

static void check_capability(sw_context *context, const sw_device *device, uint32_t capability)
{
    bool is_optional = false;
    for (const struct feature *feature = features; feature < features + SW_COUNT_OF(features); feature++) {
        if (feature->capability == capability && (capability == NONE || has_feature(device, feature)))
            return;
        is_optional |= feature->capability == capability;
    }
    if (is_optional)
        refuse(context, device, "the capability ", sw_spirv_enumerant_name(SPV_KIND_CAPABILITY, capability));
}

static void check_extension(sw_context *context, const sw_device *device, const char *name)
{
    for (size_t i = 0; i < SW_COUNT_OF(extensions) && strncmp(name, "SPV_", 4) == 0; i++) {
        if (strcmp(extensions[i].spirv, name + 4) != 0)
            continue;
        if (!has_extension(device, i))
            refuse(context, device, "VK_", extensions[i].name);
        return;
    }
    refuse(context, device, "", name);
}

static void check_float_control(sw_context *context, const sw_device *device, const sw_spirv_inst *inst)
{
    uint32_t mode = sw_spirv_word(inst, 2);
    if (mode < SPV_EXECUTION_MODE_DENORM_PRESERVE || mode > SPV_EXECUTION_MODE_ROUNDING_MODE_RTZ)
        return;
    sw_buffer name = {.arena = &context->scratch};
    sw_print(&name, "shader%sFloat%u", sw_spirv_enumerant_name(SPV_KIND_EXECUTION_MODE, mode),
             sw_spirv_word(inst, 3));
    if (!sw_vulkan_has(device, sw_buffer_text(&name)))
        refuse(context, device, "", sw_buffer_text(&name));
}

void sw_vulkan_check_module(sw_context *context, const sw_device *device, const sw_spirv_module *module)
{
    if (module->version > SPV_VERSION(1, 5) && minor_version(device) < 3)
        refuse(context, device, "", "SPIR-V 1.6");
    SW_SPIRV_EACH_INST (inst, module) {
        if (inst->opcode == SPV_OP_CAPABILITY)
            check_capability(context, device, inst->words[1]);
        else if (inst->opcode == SPV_OP_EXTENSION)
            check_extension(context, device, sw_spirv_string(&context->scratch, inst, 1));
        else if (inst->opcode == SPV_OP_EXECUTION_MODE)
            check_float_control(context, device, inst);
    }
}
