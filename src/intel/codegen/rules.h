/* rules.h - what the passes must do for the Intel selector. */
#ifndef SW_INTEL_CODEGEN_RULES_H
#define SW_INTEL_CODEGEN_RULES_H

#include "passes/lower/lower.h"
#include "passes/lower_memory.h"

extern const sw_lowering sw_intel_lowering;
extern const sw_memory_rules sw_intel_memory_rules;

/* Turns loads from HSA's dispatch packet and hidden arguments into the operations that any target has. */
void sw_intel_replace_hsa_loads(sw_function *kernel);

#endif
