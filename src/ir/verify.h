/* verify.h - checking that a function keeps the IR's rules. */
#ifndef SW_IR_VERIFY_H
#define SW_IR_VERIFY_H

#include "ir/ir.h"

/* Checks lists, edges, phis, types and dominance, in near-linear time. Fails with SW_INTERNAL_ERROR. */
void sw_verify(const sw_function *function);

/* The same for a function that is as the user wrote it: fails with SW_INVALID_INPUT. */
void sw_verify_input(const sw_function *function);

#endif
