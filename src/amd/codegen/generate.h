/* generate.h - AMD machine code for a module's kernels and functions. */
#ifndef SW_AMD_CODEGEN_GENERATE_H
#define SW_AMD_CODEGEN_GENERATE_H

#include "amd/codegen/abi.h"
#include "amd/codegen/symbols.h"
#include "base/trace.h"

/* The back end's passes, for the trace's options, with commas between. Only `schedule` may be skipped. */
#define SW_AMD_PASSES "divergence,select,schedule,allocate-vector,masks,allocate-scalar,assemble"

typedef struct sw_amd_unit {
    sw_amd_module object;
    sw_amd_symbols symbols;
    sw_amd_callees callees;
    sw_trace *trace;
} sw_amd_unit;

/* `order` lists the indices of what will be generated: every function before any kernel, and callees before
 * their callers except where sw_may_recur holds. */
void sw_amd_begin_unit(sw_amd_unit *unit, const sw_module *module, const sw_ids *order,
                       const sw_amd_target *target, sw_trace *trace);

/* Needs the lowering passes, sw_lay_out_frame and sw_structure. */
void sw_amd_generate(sw_amd_unit *unit, uint32_t index);

#endif
