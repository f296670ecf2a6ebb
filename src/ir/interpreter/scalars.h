/* scalars.h - the pure operations on one lane's values. */
#ifndef SW_IR_INTERPRETER_SCALARS_H
#define SW_IR_INTERPRETER_SCALARS_H

#include "ir/interpreter/state.h"

typedef struct sw_scalars {
    sw_op op;
    sw_type result, first; /* the types of the result and of the first argument */
    uint32_t immediate;
    const sw_function *function; /* for its denormal modes */
    uint64_t args[4];
} sw_scalars;

/* The caller cuts the result to its type's width. */
uint64_t sw_interpret_integers(const sw_scalars *operation); /* and pointers */
uint64_t sw_interpret_floats(const sw_scalars *operation);   /* if the result or first argument is a float */

/* floats.c: a float of this type as a double, and the way back. Neither flushes a denormal. */
double sw_decode_float(sw_type type, uint64_t bits);
uint64_t sw_encode_float(sw_type type, double value);

/* products.c */
uint64_t sw_interpret_dot(uint32_t how, const uint64_t args[3]);
void sw_interpret_matrix_product(const sw_interpreter *self, sw_frame *frame, sw_inst *inst);

#endif
