/* emit.h - from allocated machine IR to what the assembler takes. */
#ifndef SW_AMD_CODEGEN_EMIT_H
#define SW_AMD_CODEGEN_EMIT_H

#include "amd/assemble/assemble.h"
#include "machine/machine.h"

/* Spilled scalars live in the lanes of the vector registers from `first_spill_vgpr` up. The result is in the
 * machine's arena, and lacks only its spare pair. */
sw_amd_function sw_amd_emit(const sw_machine *machine, const sw_amd_target *target,
                            uint32_t first_spill_vgpr);

#endif
