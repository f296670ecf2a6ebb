/* opencl.h - the parts of OpenCL.std. The table is opencl.def. */
#ifndef SW_FRONT_BUILTINS_OPENCL_H
#define SW_FRONT_BUILTINS_OPENCL_H

#include "front/builtins/formulas.h"
#include "spirv/generated/enums.h"

#define OPENCL(name) SPV_OPENCL_STD_##name

#define SW_WRONG_BUILTIN_TYPES "an OpenCL built-in function with these types is not supported"

typedef enum sw_opencl_way {
    /* Lane by lane. */
    BY_OP,      /* the IR's operation */
    BY_LIBRARY, /* or for f16 and f32 the IR's operation, if the row has one */
    BY_INTEGER,
    BY_FLOAT,
    /* On whole vectors. */
    BY_GEOMETRY,
    BY_MOVING,
    BY_PRINTING
} sw_opencl_way;

typedef struct sw_opencl_row {
    char name[16]; /* in OpenCL C; empty where there is no instruction */
    char shape[8];
    uint8_t way, op;
} sw_opencl_row;

enum { SW_OPENCL_ROW_COUNT = OPENCL(U_MAD_HI) + 1 };
extern const sw_opencl_row sw_opencl_rows[SW_OPENCL_ROW_COUNT];

/* Do the call's types and its count of operands agree with a shape, as opencl.def explains them? */
bool sw_fits_shape(const sw_builtin_call *call, const char *shape);

/* One lane of a call. `second` is what goes through its pointer, if it has one. */
typedef struct sw_opencl_lane {
    sw_builtin_call *call;
    sw_value args[SW_FEW_ARGS], second;
} sw_opencl_lane;

sw_value sw_opencl_integer(const sw_opencl_lane *lane);
sw_value sw_opencl_float(sw_opencl_lane *lane);
sw_value sw_opencl_gamma(const sw_opencl_lane *lane);

/* These are false if the vectors' lengths do not agree. */
bool sw_opencl_geometry(sw_builtin_call *call);
bool sw_opencl_move(sw_builtin_call *call);

const char *sw_opencl_printf(sw_builtin_call *call);

/* Calls libclc's function for the instruction `number`, with the lane's arguments. */
sw_value sw_call_library(sw_opencl_lane *lane, uint32_t number);

/* The index of the function that was added under this name. If it is added now, it has no blocks. */
uint32_t sw_find_or_add_function(sw_builder *builder, sw_name_map *functions, const char *name);

/* The address of an element, and an access to it. */
sw_value sw_element_address(sw_builder *builder, sw_value pointer, sw_value index, uint64_t element_bytes);

static inline sw_access aligned_to(unsigned bytes)
{
    return (sw_access){.alignment_log2 = (uint8_t)sw_trailing_zeros(bytes)};
}

/* Scalars side by side, from an address that is so aligned. */
void sw_store_parts(sw_builder *builder, sw_value pointer, sw_builtin_operand parts, unsigned alignment);

#endif
