/* memory_rules.h - what AMD's memory instructions can do, for sw_lower_memory. */
#ifndef SW_AMD_CODEGEN_MEMORY_RULES_H
#define SW_AMD_CODEGEN_MEMORY_RULES_H

#include "passes/lower_memory.h"

extern const sw_memory_rules sw_gfx9_memory_rules;

#endif
