/* fold.h - replacing an instruction by something simpler. */
#ifndef SW_IR_FOLD_H
#define SW_IR_FOLD_H

#include "ir/build.h"

/* Gives a value that equals the instruction's result, building what it needs, or 0. It may also put the
 * instruction into its usual form in place. The instruction need not be in the function yet; its arguments
 * are up to date. */
sw_value sw_fold(sw_builder *builder, sw_inst *inst);

#endif
