/* pipeline.c - sw_device_load: have the driver compile a shader.
 *
 * A driver may crash on what is invalid or beyond its limits, so all of that is refused first. */
#include "device/vulkan/device.h"
#include "device/vulkan/features.h"
#include "seawall/validate.h"
#include "spirv/source.h"

typedef struct load_call {
    const sw_source *source;
    const sw_compile_options *given;
    sw_compile_options options;
    sw_vulkan_shader
        shader; /* here until it is whole, as a failure frees the arena before it can be released */
    sw_program *program;
} load_call;

static void release(const void *code)
{
    const sw_vulkan_shader *shader = code;
    const sw_device *device = shader->device;
    if (!device || device->is_stuck)
        return;
    device->DestroyPipeline(device->logical, shader->pipeline, NULL);
    device->DestroyPipelineLayout(device->logical, shader->layout, NULL);
    for (uint32_t i = 0; i < shader->set_count; i++)
        device->DestroyDescriptorSetLayout(device->logical, shader->set_layouts[i], NULL);
    device->DestroyShaderModule(device->logical, shader->module, NULL);
}

static void check_limit(sw_context *context, const sw_device *device, const char *what, uint64_t needed,
                        uint32_t limit)
{
    if (needed > limit)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "the shader needs %llu %s, but %s has %u",
                (unsigned long long)needed, what, device->properties.deviceName, limit);
}

static void check_limits(sw_context *context, const sw_vulkan_shader *shader, const sw_kernel_info *kernel)
{
    const sw_device *device = shader->device;
    const VkPhysicalDeviceLimits *limits = &device->properties.limits;
    uint64_t storage = 0, uniform = 0, work_items = 1;
    SW_EACH (parameter, &shader->parameters) {
        storage += parameter->resource == SW_RESOURCE_STORAGE_BUFFER;
        uniform += parameter->resource == SW_RESOURCE_UNIFORM_BUFFER;
        check_limit(context, device, "descriptor sets", (uint64_t)parameter->set + 1,
                    SW_MIN(limits->maxBoundDescriptorSets, SW_VULKAN_MAX_SETS));
        if (parameter->resource == SW_RESOURCE_PUSH_CONSTANTS)
            check_limit(context, device, "bytes of push constants", parameter->size,
                        limits->maxPushConstantsSize);
    }
    check_limit(context, device, "storage buffers", storage, limits->maxPerStageDescriptorStorageBuffers);
    check_limit(context, device, "uniform buffers", uniform, limits->maxPerStageDescriptorUniformBuffers);
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t size = kernel->required_workgroup_size[axis];
        if (size == 0)
            sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE, "the workgroup's size in %c is 0", "xyz"[axis]);
        check_limit(context, device, "work-items along a workgroup", size,
                    limits->maxComputeWorkGroupSize[axis]);
        check_limit(context, device, "work-items in a workgroup", work_items *= size,
                    limits->maxComputeWorkGroupInvocations);
    }
}

static void add_set_layout(sw_context *context, sw_vulkan_shader *shader)
{
    SW_VECTOR(VkDescriptorSetLayoutBinding) bindings = {0};
    SW_EACH (parameter, &shader->parameters) {
        if (parameter->kind != SW_ARGUMENT_BUFFER || parameter->set != shader->set_count)
            continue;
        if (parameter->element == 0)
            SW_PUSH(&context->scratch, &bindings,
                    (VkDescriptorSetLayoutBinding){parameter->binding, sw_vulkan_descriptor_type(parameter),
                                                   0, VK_SHADER_STAGE_COMPUTE_BIT, NULL});
        if (bindings.count > 0)
            SW_LAST(&bindings).descriptorCount++;
    }
    VkDescriptorSetLayoutCreateInfo creation = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = bindings.count,
                                                .pBindings = bindings.items};
    const sw_device *device = shader->device;
    sw_vulkan_check(context,
                    device->CreateDescriptorSetLayout(device->logical, &creation, NULL,
                                                      &shader->set_layouts[shader->set_count]),
                    "lay out a descriptor set");
    shader->set_count++;
}

static void make_layout(sw_context *context, sw_vulkan_shader *shader)
{
    VkPushConstantRange range = {.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
    SW_EACH (parameter, &shader->parameters) {
        if (parameter->resource == SW_RESOURCE_PUSH_CONSTANTS)
            range.size = parameter->size;
        while (parameter->kind == SW_ARGUMENT_BUFFER && shader->set_count <= parameter->set)
            add_set_layout(context, shader);
    }
    VkPipelineLayoutCreateInfo creation = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                           .setLayoutCount = shader->set_count,
                                           .pSetLayouts = shader->set_layouts,
                                           .pushConstantRangeCount = range.size > 0,
                                           .pPushConstantRanges = &range};
    const sw_device *device = shader->device;
    sw_vulkan_check(context, device->CreatePipelineLayout(device->logical, &creation, NULL, &shader->layout),
                    "lay out the pipeline");
}

static void make_module(sw_context *context, sw_vulkan_shader *shader, sw_spirv_module *module)
{
    sw_string words = sw_vulkan_write_for_driver(shader->device, module);
    VkShaderModuleCreateInfo creation = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                         .codeSize = words.length,
                                         .pCode = (const void *)words.text};
    const sw_device *device = shader->device;
    sw_vulkan_check(context, device->CreateShaderModule(device->logical, &creation, NULL, &shader->module),
                    "read the module");
}

static void make_pipeline(sw_context *context, sw_vulkan_shader *shader, const char *name,
                          uint32_t subgroup_size)
{
    const sw_device *device = shader->device;
    if (subgroup_size && !sw_vulkan_allows_subgroup_size(device, subgroup_size))
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "a required subgroup size of %u is not supported on %s",
                subgroup_size, device->properties.deviceName);
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = subgroup_size};
    VkSpecializationInfo specialised = {shader->specialised.count, shader->specialised.items,
                                        shader->specialised_data.count, shader->specialised_data.items};
    VkComputePipelineCreateInfo creation = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .pNext = subgroup_size ? &required : NULL,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = shader->module,
                  .pName = name,
                  .pSpecializationInfo = &specialised},
        .layout = shader->layout};
    sw_vulkan_check(context,
                    device->CreateComputePipelines(device->logical, VK_NULL_HANDLE, 1, &creation, NULL,
                                                   &shader->pipeline),
                    "compile the shader");
}

/* Later ones forbid some of what older modules do. */
static const char *first_environment_for(uint32_t version)
{
    return version <= SPV_VERSION(1, 3)   ? "vulkan1.1"
           : version == SPV_VERSION(1, 4) ? "vulkan1.1spv1.4"
           : version == SPV_VERSION(1, 5) ? "vulkan1.2"
                                          : "vulkan1.3";
}

static void read_options(sw_context *context, void *argument)
{
    load_call *call = argument;
    if (!call->shader.device || !call->source || !call->source->data)
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "there is no device, or no source to load");
    sw_read_sized_struct(context, &call->options, sizeof call->options, call->given);
    sw_set_source_name(context, call->source->name);
    uint32_t version =
        sw_spirv_parse_source(&context->scratch, call->source, call->options.environment)->version;
    if (!call->options.environment || strncmp(call->options.environment, "vulkan", strlen("vulkan")) != 0)
        call->options.environment = first_environment_for(version);
}

static void load(sw_context *context, void *argument)
{
    load_call *call = argument;
    sw_vulkan_shader *shader = &call->shader;
    sw_set_source_name(context, call->source->name);
    sw_spirv_module *module =
        sw_spirv_parse_source(&context->scratch, call->source, call->options.environment);
    sw_vulkan_check_module(context, shader->device, module);
    sw_device_kernel kernel = sw_vulkan_reflect(context, module, &call->options, shader);
    check_limits(context, shader, &kernel.info);
    make_module(context, shader, module);
    make_layout(context, shader);
    make_pipeline(context, shader, kernel.info.name, call->options.subgroup_size);

    sw_program *program = SW_NEW(&context->work, sw_program, 1);
    program->target = "vulkan";
    program->source_name =
        call->source->name ? sw_copy_string(&context->work, sw_string_of(call->source->name)) : NULL;
    program->code = sw_copy(&context->work, shader, 1, sizeof *shader);
    program->hand_over = sw_vulkan_dispatch;
    program->release = release;
    SW_PUSH(&context->work, &program->kernels, kernel);
    program->storage = sw_keep_work(context);
    call->program = program;
}

static sw_status validate(sw_context *context, const sw_device *device, const sw_source *source,
                          const char *environment)
{
    sw_validate_options options = {
        .size = sizeof options,
        .environment = environment,
        .relax_block_layout = true,
        .allow_local_size_id = sw_vulkan_has(device, "maintenance4"),
        .uniform_buffer_standard_layout = sw_vulkan_has(device, "uniformBufferStandardLayout"),
        .scalar_block_layout = sw_vulkan_has(device, "scalarBlockLayout"),
        .workgroup_scalar_block_layout =
            sw_vulkan_has(device, "workgroupMemoryExplicitLayoutScalarBlockLayout")};
    return sw_spirv_validate(context, source, &options, NULL);
}

sw_status sw_device_load(sw_context *context, sw_device *device, const sw_source *source,
                         const sw_compile_options *options, sw_program **program)
{
    load_call call = {.source = source, .given = options, .shader = {.device = device}};
    sw_status status = sw_guarded_call(context, read_options, &call);
    if (status == SW_OK)
        status = validate(context, device, source, call.options.environment);
    if (status == SW_OK)
        status = sw_guarded_call(context, load, &call);
    if (status != SW_OK)
        release(&call.shader);
    *program = call.program;
    return status;
}
