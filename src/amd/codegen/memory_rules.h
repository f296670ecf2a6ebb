/* memory_rules.h - what AMD's memory instructions can do, for sw_lower_memory and the selector. */
#ifndef SW_AMD_CODEGEN_MEMORY_RULES_H
#define SW_AMD_CODEGEN_MEMORY_RULES_H

#include "amd/isa/target.h"
#include "passes/lower_memory.h"

const sw_memory_rules *sw_amd_memory_rules(const sw_amd_target *target);

/* The bytes that a scratch instruction's offset spans: a power of two. */
static inline uint32_t sw_amd_scratch_reach(const sw_amd_target *target)
{
    return (uint32_t)sw_amd_memory_rules(target)->spaces[SW_SPACE_PRIVATE].greatest_offset + 1;
}

#endif
