/* bindings.h - how a Vulkan shader's parameters say what they stand for (docs/vulkan-abi.md).
 *
 * They do it with their names and type names, because every container keeps those, and runtimes refuse keys
 * that they do not know. */
#ifndef SW_BASE_BINDINGS_H
#define SW_BASE_BINDINGS_H

#include "base/kernel.h"

#define SW_STORAGE_BUFFER_TYPE "vulkan1.storage_buffer"
#define SW_UNIFORM_BUFFER_TYPE "vulkan1.uniform_buffer"
#define SW_PUSH_CONSTANTS_TYPE "vulkan1.push_constants"
#define SW_BUFFER_SIZE_TYPE "vulkan1.buffer_size"

typedef struct sw_descriptor {
    uint32_t set, binding, element;
} sw_descriptor;

/* "set0.binding1", or for an array "set0.binding1[2]". */
const char *sw_name_of_descriptor(sw_arena *arena, sw_descriptor descriptor, bool is_in_array);
sw_descriptor sw_descriptor_named(const char *name); /* what is not there, even the name, gives zeros */

static inline bool sw_has_type_name(const sw_parameter *parameter, const char *type_name)
{
    return parameter->type_name && strcmp(parameter->type_name, type_name) == 0;
}

#endif
