/* lowering.h - what sw_lower must take away before instructions are selected for GFX9. */
#ifndef SW_AMD_CODEGEN_LOWERING_H
#define SW_AMD_CODEGEN_LOWERING_H

#include "amd/isa/isa.h"
#include "passes/lower/lower.h"

/* What every processor has, and that with one processor's dot products. */
const sw_lowering *sw_amd_lowering(void);
sw_lowering sw_amd_lowering_for(const sw_amd_target *target);

#endif
