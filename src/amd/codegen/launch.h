/* launch.h - where HSA keeps the facts of a launch that arrive in no register. */
#ifndef SW_AMD_CODEGEN_LAUNCH_H
#define SW_AMD_CODEGEN_LAUNCH_H

#include "ir/ir.h"

/* Leaves no use of workgroup_size, workgroup_count, global_offset or dimensions. */
void sw_amd_load_launch_values(sw_function *function);

#endif
