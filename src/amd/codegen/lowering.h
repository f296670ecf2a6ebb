/* lowering.h - what sw_lower must take away before instructions are selected for GFX9. */
#ifndef SW_AMD_CODEGEN_LOWERING_H
#define SW_AMD_CODEGEN_LOWERING_H

#include "passes/lower/lower.h"

const sw_lowering *sw_amd_lowering(void);

#endif
