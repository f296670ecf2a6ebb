/* builtins.h - the built-in functions of GLSL and OpenCL C, on lists of scalars, for any front end.
 *
 * Nothing here adds a block to the caller's function. What needs control flow, or comes from the library of
 * maths, is a call to a function that is added to the module. */
#ifndef SW_FRONT_BUILTINS_BUILTINS_H
#define SW_FRONT_BUILTINS_BUILTINS_H

#include "base/arithmetic.h"
#include "ir/build.h"

enum { SW_MOST_BUILTIN_PARTS = 16 }; /* of a vector or a matrix */

/* A scalar, a vector, or a square matrix column by column. A literal is a constant i32, in its place. */
typedef struct sw_builtin_operand {
    const sw_value *parts;
    uint32_t count;
} sw_builtin_operand;

/* The builder's permissions hold for the arithmetic that a function is defined by, such as `mix`'s. */
typedef struct sw_builtin_call {
    sw_builder *builder;
    sw_name_map *functions; /* those added to the module so far: the caller keeps one, empty at first */
    uint32_t number;        /* in GLSL.std.450 or OpenCL.std */
    const sw_builtin_operand *operands;
    uint32_t operand_count;
    sw_type type; /* these two: of the result, or of a struct's first member; void and 0 if there is none */
    uint32_t count;

    /* What comes back. GLSL's Modf and Frexp, with a pointer or a struct, put `count` more values after the
     * first `count`: whole parts, or exponents as i32. Their pointer is not looked at; the caller stores. */
    sw_value results[SW_MOST_BUILTIN_PARTS];
} sw_builtin_call;

/* These give NULL, or a whole message that names what is not supported. For GLSL the types must be valid. */
const char *sw_glsl_builtin(sw_builtin_call *call);
const char *sw_opencl_builtin(sw_builtin_call *call);

/* OpenCL C's functions as clang names them, such as _Z13get_global_idj. The call's number is not used. */
bool sw_is_opencl_function(sw_string symbol);
const char *sw_opencl_function(sw_builtin_call *call, sw_string symbol);

/* Once the library has been linked: tells it what the IR promises, where it asks. */
void sw_answer_library(sw_module *module);

/* Once the module has been read: gives a last parameter, the buffer, to each function that leads to printf.
 */
void sw_add_printf_buffers(sw_module *module);

typedef struct sw_conversion {
    sw_type to;
    bool from_signed, to_signed; /* of integers */
    bool saturates;              /* to an integer: clamps, and makes zero of a NaN */
    sw_rounding rounding; /* the languages' default is to zero for an integer, and to even for a float */
} sw_conversion;

/* Between any two types of number but i1. */
sw_value sw_convert_number(sw_builder *builder, sw_conversion conversion, sw_value a);

/* SPIR-V's FPRoundingMode. */
static inline sw_rounding sw_rounding_of_mode(uint32_t mode)
{
    return mode % 4 == 0   ? SW_ROUND_TO_EVEN
           : mode % 4 == 1 ? SW_ROUND_TO_ZERO
           : mode % 4 == 2 ? SW_ROUND_UP
                           : SW_ROUND_DOWN;
}

/* OpenCL's async_work_group_strided_copy, which the workgroup shares out. The stride counts elements on the
 * side that is not workgroup memory. It and the count are i64. Waiting for the copy is a barrier. */
typedef struct sw_group_copy {
    sw_value to, from, count, stride;
    uint32_t element_bytes, alignment;
} sw_group_copy;
void sw_copy_as_group(sw_builder *builder, sw_name_map *functions, const sw_group_copy *copy);

#endif
