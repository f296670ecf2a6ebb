/* whole.c - what a module as a whole must have, and how many variables it may. */
#include "spirv/val/subjects.h"

static void count_variable(sw_validator *v, val_inst *inst, uint32_t *count, sw_spirv_limit limit,
                           const char *owner)
{
    if ((*count)++ == v->options.limits[limit])
        sw_report(v, inst, NULL, "with this one, the %s has more than its limit of %u variables", owner,
                  v->options.limits[limit]);
}

static void check_memory_model(sw_validator *v, val_inst *inst)
{
    bool physical = v->addressing_model == SPV_ADDRESSING_MODEL_PHYSICAL32 ||
                    v->addressing_model == SPV_ADDRESSING_MODEL_PHYSICAL64;
    if (has_capability(v, SPV_CAPABILITY_VULKAN_MEMORY_MODEL) && v->memory_model != SPV_MEMORY_MODEL_VULKAN)
        sw_report(v, inst, NULL, "with the capability VulkanMemoryModel, the memory model must be Vulkan");
    if (has_capability(v, SPV_CAPABILITY_COOPERATIVE_MATRIX_KHR) &&
        has_capability(v, SPV_CAPABILITY_SHADER) && !has_capability(v, SPV_CAPABILITY_VULKAN_MEMORY_MODEL))
        sw_report(v, inst, NULL,
                  "a shader with the capability CooperativeMatrixKHR needs the Vulkan memory model");
    if (v->opencl && (!physical || v->memory_model != SPV_MEMORY_MODEL_OPEN_CL))
        sw_report(v, inst, NULL,
                  "OpenCL needs Physical32 or Physical64 addressing and the OpenCL memory model");
    if (v->vulkan && physical)
        sw_report(v, inst, "VUID-StandaloneSpirv-None-04635",
                  "Vulkan needs Logical or PhysicalStorageBuffer64 addressing");
}

void sw_check_whole(sw_validator *v)
{
    uint32_t globals = 0, locals = 0, addressing_modes = 0, graph_entry_points = 0;
    SW_SPIRV_EACH_INST (inst, v->module) {
        switch (inst->opcode) {
        case SPV_OP_MEMORY_MODEL: check_memory_model(v, inst); break;
        case SPV_OP_GRAPH_ENTRY_POINT_ARM: graph_entry_points++; break;
        case SPV_OP_FUNCTION: locals = 0; break;
        case SPV_OP_VARIABLE:
        case SPV_OP_UNTYPED_VARIABLE_KHR:
            if (inst->block)
                count_variable(v, inst, &locals, SW_LIMIT_LOCAL_VARIABLES, "function");
            else
                count_variable(v, inst, &globals, SW_LIMIT_GLOBAL_VARIABLES, "module");
            break;
        case SPV_OP_SAMPLER_IMAGE_ADDRESSING_MODE_NV:
            if (addressing_modes++ || (inst->words[1] != 32 && inst->words[1] != 64))
                sw_report(v, inst, NULL, "a module has one sampler addressing mode, of 32 or 64 bits");
            break;
        default: break;
        }
    }
    if (!graph_entry_points && has_capability(v, SPV_CAPABILITY_GRAPH_ARM))
        sw_report(v, NULL, NULL, "the capability GraphARM needs an OpGraphEntryPointARM");
    if (!addressing_modes && has_capability(v, SPV_CAPABILITY_BINDLESS_TEXTURE_NV))
        sw_report(v, NULL, NULL, "the capability BindlessTextureNV needs an OpSamplerImageAddressingModeNV");
    if (!v->functions.entry_points.count && !has_capability(v, SPV_CAPABILITY_LINKAGE) &&
        !has_capability(v, SPV_CAPABILITY_GRAPH_ARM))
        sw_report(v, NULL, NULL, "the module has no entry point, and lacks the capability Linkage");
}
