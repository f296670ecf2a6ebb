/* zeroing.h - clearing workgroup memory when a kernel begins. */
#ifndef SW_PASSES_ROBUST_ZEROING_H
#define SW_PASSES_ROBUST_ZEROING_H

#include "ir/ir.h"

void sw_zero_workgroup_memory(sw_function *kernel);

#endif
