/* environment.h - the target environments: where a module is meant to run. */
#ifndef SW_SPIRV_ENVIRONMENT_H
#define SW_SPIRV_ENVIRONMENT_H

#include "spirv/grammar.h"

typedef enum sw_spirv_api {
    SW_SPIRV_UNIVERSAL,
    SW_SPIRV_VULKAN,
    SW_SPIRV_OPENCL,
    SW_SPIRV_OPENGL
} sw_spirv_api;

typedef struct sw_spirv_environment {
    char name[20];
    sw_spirv_api api;
    uint32_t api_version;   /* SPV_VERSION(1, 3) for Vulkan 1.3 */
    uint32_t spirv_version; /* the latest that it takes */
    bool embedded;          /* OpenCL's embedded profile */
} sw_spirv_environment;

/* NULL if there is none of that name. A NULL name gives the default, the latest universal one. */
const sw_spirv_environment *sw_spirv_find_environment(const char *name);

/* Likewise, but an unknown name fails the call with SW_INVALID_USAGE and the list of names. */
struct sw_context;
const sw_spirv_environment *sw_spirv_require_environment(struct sw_context *context, const char *name);

#endif
