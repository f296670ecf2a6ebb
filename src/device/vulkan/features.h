/* features.h - Vulkan's optional features, by the names that test scripts give them. */
#ifndef SW_DEVICE_VULKAN_FEATURES_H
#define SW_DEVICE_VULKAN_FEATURES_H

#include "seawall/run.h"

/* Takes "shaderInt64", "Float16Int8Features.shaderInt8", "SubgroupSupportedOperations.vote" or
 * "VK_KHR_spirv_1_4". A NULL device stands for Seawall's own compiler, which claims all that concerns compute
 * shaders on buffers, and leaves it to the front end to refuse a capability. */
bool sw_vulkan_has(const sw_device *device, const char *name);

#endif
