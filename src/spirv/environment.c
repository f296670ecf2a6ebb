/* environment.c - the one list of target environments. */
#include "spirv/environment.h"

#include "base/buffer.h"
#include "base/context.h"
#include "seawall/spirv.h"

#define DEFAULT_ENVIRONMENT "spv1.6"

static const sw_spirv_environment environments[] = {
    {"spv1.0", SW_SPIRV_UNIVERSAL, SPV_VERSION(1, 0), SPV_VERSION(1, 0), false},
    {"spv1.1", SW_SPIRV_UNIVERSAL, SPV_VERSION(1, 1), SPV_VERSION(1, 1), false},
    {"spv1.2", SW_SPIRV_UNIVERSAL, SPV_VERSION(1, 2), SPV_VERSION(1, 2), false},
    {"spv1.3", SW_SPIRV_UNIVERSAL, SPV_VERSION(1, 3), SPV_VERSION(1, 3), false},
    {"spv1.4", SW_SPIRV_UNIVERSAL, SPV_VERSION(1, 4), SPV_VERSION(1, 4), false},
    {"spv1.5", SW_SPIRV_UNIVERSAL, SPV_VERSION(1, 5), SPV_VERSION(1, 5), false},
    {"spv1.6", SW_SPIRV_UNIVERSAL, SPV_VERSION(1, 6), SPV_VERSION(1, 6), false},
    {"vulkan1.0", SW_SPIRV_VULKAN, SPV_VERSION(1, 0), SPV_VERSION(1, 0), false},
    {"vulkan1.1", SW_SPIRV_VULKAN, SPV_VERSION(1, 1), SPV_VERSION(1, 3), false},
    {"vulkan1.1spv1.4", SW_SPIRV_VULKAN, SPV_VERSION(1, 1), SPV_VERSION(1, 4), false},
    {"vulkan1.2", SW_SPIRV_VULKAN, SPV_VERSION(1, 2), SPV_VERSION(1, 5), false},
    {"vulkan1.3", SW_SPIRV_VULKAN, SPV_VERSION(1, 3), SPV_VERSION(1, 6), false},
    {"vulkan1.4", SW_SPIRV_VULKAN, SPV_VERSION(1, 4), SPV_VERSION(1, 6), false},
    {"opencl1.2", SW_SPIRV_OPENCL, SPV_VERSION(1, 2), SPV_VERSION(1, 0), false},
    {"opencl1.2embedded", SW_SPIRV_OPENCL, SPV_VERSION(1, 2), SPV_VERSION(1, 0), true},
    {"opencl2.0", SW_SPIRV_OPENCL, SPV_VERSION(2, 0), SPV_VERSION(1, 0), false},
    {"opencl2.0embedded", SW_SPIRV_OPENCL, SPV_VERSION(2, 0), SPV_VERSION(1, 0), true},
    {"opencl2.1", SW_SPIRV_OPENCL, SPV_VERSION(2, 1), SPV_VERSION(1, 0), false},
    {"opencl2.1embedded", SW_SPIRV_OPENCL, SPV_VERSION(2, 1), SPV_VERSION(1, 0), true},
    {"opencl2.2", SW_SPIRV_OPENCL, SPV_VERSION(2, 2), SPV_VERSION(1, 2), false},
    {"opencl2.2embedded", SW_SPIRV_OPENCL, SPV_VERSION(2, 2), SPV_VERSION(1, 2), true},
    {"opengl4.0", SW_SPIRV_OPENGL, SPV_VERSION(4, 0), SPV_VERSION(1, 0), false},
    {"opengl4.1", SW_SPIRV_OPENGL, SPV_VERSION(4, 1), SPV_VERSION(1, 0), false},
    {"opengl4.2", SW_SPIRV_OPENGL, SPV_VERSION(4, 2), SPV_VERSION(1, 0), false},
    {"opengl4.3", SW_SPIRV_OPENGL, SPV_VERSION(4, 3), SPV_VERSION(1, 0), false},
    {"opengl4.5", SW_SPIRV_OPENGL, SPV_VERSION(4, 5), SPV_VERSION(1, 0), false},
};

const char *sw_spirv_environment_name(size_t index)
{
    return index < SW_COUNT_OF(environments) ? environments[index].name : NULL;
}

const sw_spirv_environment *sw_spirv_find_environment(const char *name)
{
    for (size_t i = 0; i < SW_COUNT_OF(environments); i++)
        if (strcmp(environments[i].name, name ? name : DEFAULT_ENVIRONMENT) == 0)
            return &environments[i];
    return NULL;
}

const sw_spirv_environment *sw_spirv_require_environment(sw_context *context, const char *name)
{
    const sw_spirv_environment *found = sw_spirv_find_environment(name);
    if (found)
        return found;
    sw_buffer names = {.arena = &context->scratch};
    for (size_t i = 0; i < SW_COUNT_OF(environments); i++)
        sw_print(&names, "%s%s", i ? ", " : "", environments[i].name);
    sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "there is no target environment '%s'; choose from %s",
            name, sw_buffer_text(&names));
}
