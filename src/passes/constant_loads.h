/* constant_loads.h - reading a read-only global while compiling. */
#ifndef SW_PASSES_CONSTANT_LOADS_H
#define SW_PASSES_CONSTANT_LOADS_H

#include "ir/ir.h"

/* Replaces a load from a constant offset in a read-only global, and says whether it did. */
bool sw_fold_constant_load(sw_function *function, sw_value load);

#endif
