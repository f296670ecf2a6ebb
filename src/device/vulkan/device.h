/* device.h - an open Vulkan device, and a shader that its driver has compiled.
 *
 * The loader is opened on demand, so nothing links with it. A failure is a jump (base/context.h), so whoever
 * makes one of the driver's objects records it where it will be released afterwards. */
#ifndef SW_DEVICE_VULKAN_DEVICE_H
#define SW_DEVICE_VULKAN_DEVICE_H

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "device/launch.h"
#include "spirv/module.h"

/* clang-format off */
#define SW_VULKAN_FUNCTIONS(X)                                                                                 \
    X(DestroyInstance) X(EnumeratePhysicalDevices) X(EnumerateDeviceExtensionProperties)                       \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceFeatures2)               \
    X(GetPhysicalDeviceQueueFamilyProperties) X(GetPhysicalDeviceMemoryProperties)                             \
    X(CreateDevice) X(DestroyDevice) X(GetDeviceQueue) X(QueueSubmit)                                          \
    X(CreateShaderModule) X(DestroyShaderModule) X(CreateComputePipelines) X(DestroyPipeline)                  \
    X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout) X(CreatePipelineLayout) X(DestroyPipelineLayout) \
    X(CreateDescriptorPool) X(DestroyDescriptorPool) X(AllocateDescriptorSets) X(UpdateDescriptorSets)         \
    X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory) X(GetBufferDeviceAddress)                        \
    X(AllocateMemory) X(FreeMemory) X(MapMemory) X(CreateFence) X(DestroyFence) X(WaitForFences)               \
    X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers)                                       \
    X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdBindPipeline) X(CmdBindDescriptorSets)                      \
    X(CmdPushConstants) X(CmdDispatch) X(CmdPipelineBarrier)
/* clang-format on */
#define SW_VULKAN_AS_FIELD(name) PFN_vk##name name;

enum { SW_VULKAN_MAX_SETS = 32 };

struct sw_device {
    sw_kept_arena storage; /* holds this struct too */
    PFN_vkGetInstanceProcAddr find;
    SW_VULKAN_FUNCTIONS(SW_VULKAN_AS_FIELD)
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice logical;
    VkQueue queue;
    uint32_t queue_family;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    struct sw_vulkan_features *features;
    bool is_stuck; /* a dispatch never ended, so nothing may be destroyed */
};

/* Fails the call unless the result is a success. `doing` fits after "cannot". */
void sw_vulkan_check(sw_context *context, VkResult result, const char *doing);

/* features.c */

/* Finds what the device has, and asks for all of it that a compute shader can use. */
void sw_vulkan_choose_features(sw_context *context, sw_device *device, bool robust,
                               VkDeviceCreateInfo *creation);

/* Refuses a module whose version, capabilities or extensions the device lacks. */
void sw_vulkan_check_module(sw_context *context, const sw_device *device, const sw_spirv_module *module);

bool sw_vulkan_allows_subgroup_size(const sw_device *device, uint32_t size);
bool sw_vulkan_is_driver(const sw_device *device, VkDriverId id, const char *version_prefix);

/* errata.c. The module is not to be used afterwards. */
sw_string sw_vulkan_write_for_driver(const sw_device *device, sw_spirv_module *module);

/* reflect.c */

typedef struct sw_vulkan_shader {
    sw_device *device;
    SW_VECTOR(sw_parameter_info) parameters;
    SW_VECTOR(VkSpecializationMapEntry) specialised;
    sw_buffer specialised_data;
    VkShaderModule module;
    VkDescriptorSetLayout set_layouts[SW_VULKAN_MAX_SETS];
    uint32_t set_count;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} sw_vulkan_shader;

/* Fills in the shader's parameters and specialisations, and gives its entry point as a kernel. */
sw_device_kernel sw_vulkan_reflect(sw_context *context, sw_spirv_module *module,
                                   const sw_compile_options *options, sw_vulkan_shader *shader);

static inline VkDescriptorType sw_vulkan_descriptor_type(const sw_parameter_info *parameter)
{
    return parameter->resource == SW_RESOURCE_UNIFORM_BUFFER ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                             : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

/* dispatch.c */
void sw_vulkan_dispatch(sw_launcher *launcher, const sw_program *program, sw_run_statistics *statistics);

#endif
