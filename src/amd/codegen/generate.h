/* generate.h - AMD machine code for a kernel. */
#ifndef SW_AMD_CODEGEN_GENERATE_H
#define SW_AMD_CODEGEN_GENERATE_H

#include "amd/codegen/symbols.h"
#include "base/trace.h"

/* The back end's passes, for the trace's options, with commas between. Only `schedule` may be skipped. */
#define SW_AMD_PASSES "divergence,select,schedule,allocate-vector,masks,allocate-scalar,assemble"

/* Needs sw_lower_memory, sw_lower and sw_structure. Adds the kernel to the symbols' object. */
void sw_amd_generate_kernel(sw_function *function, sw_amd_symbols *symbols, sw_trace *trace);

#endif
