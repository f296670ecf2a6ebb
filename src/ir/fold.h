/* fold.h - replacing an instruction by something simpler. */
#ifndef SW_IR_FOLD_H
#define SW_IR_FOLD_H

#include "ir/build.h"

/* Gives a value that equals the instruction's result, building what it needs, or 0. It may also put the
 * instruction into its usual form in place. The instruction need not be in the function yet; its arguments
 * are up to date. */
sw_value sw_fold(sw_builder *builder, sw_inst *inst);

/* What a pure instruction would give if its arguments had these bits. False when that is unspecified, or is
 * for the target to say. */
bool sw_evaluate(const sw_function *function, const sw_inst *inst, const uint64_t *args, uint64_t *result);

/* The same outside any function, with denormals kept. There are three `args`, and the first has the type
 * `from`. */
bool sw_evaluate_bits(const sw_inst *inst, sw_type from, const uint64_t *args, uint64_t *result);

#endif
