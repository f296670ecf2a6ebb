/* generate.h - Gen machine code for a kernel. */
#ifndef SW_INTEL_CODEGEN_GENERATE_H
#define SW_INTEL_CODEGEN_GENERATE_H

#include "base/trace.h"
#include "intel/object/object.h"

/* The back end's passes, for the trace's options, with commas between. Only `schedule` may be skipped. */
#define SW_INTEL_PASSES "divergence,select,schedule,allocate-flags,allocate-scalar,allocate-vector,assemble"

/* Adds the kernel to the module. Needs the lowering passes, sw_lay_out_frame and sw_structure, and no calls.
 */
sw_kernel_statistics sw_intel_generate(sw_intel_module *module, sw_function *function, sw_trace *trace);

#endif
