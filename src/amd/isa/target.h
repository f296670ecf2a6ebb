/* target.h - what differs between AMD processors, beyond their opcodes. */
#ifndef SW_AMD_ISA_TARGET_H
#define SW_AMD_ISA_TARGET_H

#include "base/common.h"

typedef enum sw_amd_generation { SW_AMD_GFX9, SW_AMD_GENERATION_COUNT } sw_amd_generation;

typedef struct sw_amd_target {
    char name[8];
    sw_amd_generation generation;
    uint8_t elf_machine; /* the low byte of e_flags */
    uint8_t wave_size;
    uint8_t simds;          /* in a compute unit */
    uint8_t max_waves;      /* on one SIMD */
    uint8_t max_workgroups; /* of more than one wave, on a compute unit */
    uint16_t max_workgroup_size;
    uint16_t max_vgprs, vgpr_file, vgpr_granule; /* for one wave; on one SIMD; the step of allocation */
    uint16_t max_sgprs, sgpr_file, sgpr_granule; /* max_sgprs leaves out VCC and the other named pairs */
    uint32_t lds_bytes, lds_granule;
    uint32_t max_private_bytes; /* for each work-item */
} sw_amd_target;

/* These return NULL when there is none. */
const sw_amd_target *sw_amd_target_at(size_t index);
const sw_amd_target *sw_amd_target_named(const char *name);

/* VCC, XNACK_MASK and FLAT_SCRATCH are stored above a wave's numbered SGPRs, and count towards its share. */
unsigned sw_amd_extra_sgprs(const sw_amd_target *target, bool uses_vcc, bool uses_flat_scratch);

/* Waves that fit on one SIMD. `sgprs` includes the extra ones. */
unsigned sw_amd_occupancy(const sw_amd_target *target, unsigned vgprs, unsigned sgprs, uint32_t lds_bytes,
                          unsigned workgroup_size);

/* The most registers that still allow so many waves. The SGPRs include the extra ones. */
unsigned sw_amd_vgpr_budget(const sw_amd_target *target, unsigned waves);
unsigned sw_amd_sgpr_budget(const sw_amd_target *target, unsigned waves);

#endif
