/* plan.h - deciding which of a module's functions are emitted, and in what order. */
#ifndef SW_COMPILE_PLAN_H
#define SW_COMPILE_PLAN_H

#include "compile/target.h"

/* Kernels, exported functions, and whatever those still call or point to after inlining, which this does.
 * Returns their indices in the module's arena: the functions, callees first, and then the kernels in the
 * module's order. */
sw_ids sw_plan_module(const sw_job *job);

#endif
