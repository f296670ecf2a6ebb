/* mangled.h - the families of OpenCL C's functions that are not in OpenCL.std. */
#ifndef SW_FRONT_BUILTINS_MANGLED_H
#define SW_FRONT_BUILTINS_MANGLED_H

#include "front/builtins/opencl.h"

/* What a symbol says that the call's own types do not. */
typedef struct sw_mangled {
    sw_string name; /* what is left of it: a family takes its prefix off */
    char kind;      /* of the first parameter, or what it points to: s, u or f as in a shape, or 0 */
    uint32_t bytes; /* likewise */
} sw_mangled;

static inline bool take_prefix(sw_string *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if (text->length < length || memcmp(text->text, prefix, length) != 0)
        return false;
    *text = (sw_string){text->text + length, text->length - length};
    return true;
}

static inline sw_value scalar_operand(const sw_builtin_call *call, uint32_t index)
{
    return call->operands[index].parts[0];
}

/* Like sw_fits_shape, where nothing may be a vector. */
bool sw_fits_scalar_shape(const sw_builtin_call *call, const char *shape);

/* Of an operand that is a memory_scope. One that is absent means `otherwise`; one that varies, the widest. */
sw_scope sw_scope_operand(const sw_builtin_call *call, uint32_t index, sw_scope otherwise);

/* These are false if there is no such function. They take what follows `atomic_`, and `_group_`. */
bool sw_opencl_atomic(sw_builtin_call *call, sw_mangled symbol);
bool sw_opencl_fence(sw_builtin_call *call, sw_ordering ordering);
bool sw_opencl_group(sw_builtin_call *call, sw_mangled symbol, sw_scope scope);
bool sw_opencl_lane_mask(sw_builtin_call *call, unsigned relation); /* of each lane to this one */

#endif
