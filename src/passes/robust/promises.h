/* promises.h - dropping the no-wrap flags that could weaken a check. */
#ifndef SW_PASSES_ROBUST_PROMISES_H
#define SW_PASSES_ROBUST_PROMISES_H

#include "ir/ir.h"

void sw_drop_promises(sw_function *function);

#endif
