/* emit.h - from allocated machine IR to what the assembler takes. */
#ifndef SW_AMD_CODEGEN_EMIT_H
#define SW_AMD_CODEGEN_EMIT_H

#include "amd/assemble/assemble.h"
#include "machine/machine.h"

/* The vector registers that are written whichever lanes are active: spilled scalars live in their lanes, and
 * an SW_P_CROSS_HALVES has the last. A function saves them as it begins, for all lanes, because the lanes
 * that did not make the call may have values there. */
typedef struct sw_amd_lane_store {
    uint32_t first_vgpr, count;
    bool is_saved;
    uint32_t save_offset; /* from the save pointer */
} sw_amd_lane_store;

/* The result is in the machine's arena, and lacks only its spare pair. */
sw_amd_function sw_amd_emit(const sw_machine *machine, const sw_amd_target *target, sw_amd_lane_store lanes);

#endif
