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

#endif
