/* target.h - what differs between AMD processors, beyond their opcodes. */
#ifndef SW_AMD_ISA_TARGET_H
#define SW_AMD_ISA_TARGET_H

#include "base/common.h"

/* GFX10 stands for RDNA2 (gfx103x), and GFX11 for RDNA3. */
typedef enum sw_amd_generation {
    SW_AMD_GFX9,
    SW_AMD_GFX10,
    SW_AMD_GFX11,
    SW_AMD_GENERATION_COUNT
} sw_amd_generation;

/* The columns of opcodes.def. Processors that share one have the same instructions. */
typedef enum sw_amd_column {
    SW_AMD_GFX900,
    SW_AMD_GFX906,
    SW_AMD_GFX1030,
    SW_AMD_GFX1100,
    SW_AMD_COLUMN_COUNT
} sw_amd_column;

enum sw_amd_feature {
    SW_AMD_XNACK = 1 << 0,               /* e_flags has a field for replay after a page fault */
    SW_AMD_SRAM_ECC = 1 << 1,            /* likewise. While it is on, a d16 load clears the other half */
    SW_AMD_PACKED_IDS = 1 << 2,          /* v0 holds all three work-item ids, in ten bits each */
    SW_AMD_ARCHITECTED_SCRATCH = 1 << 3, /* scratch_* needs no set-up, and no SGPR tells of scratch */

    /* Errata, other than the hazards that a whole generation has. */
    SW_AMD_USER_SGPR_BUG = 1 << 4,    /* a wave32 kernel must start with at least 16 SGPRs set */
    SW_AMD_MAD_FORWARD_BUG = 1 << 5,  /* the result of v_mad_[iu]64_[iu]32 must not overlap a source */
    SW_AMD_IGNORED_TRAP_BUG = 1 << 6, /* s_trap 2 does nothing in a privileged wave */
    SW_AMD_SCRATCH_CARRY_BUG = 1 << 7 /* a scratch VGPR and SGPR + offset must not carry out of bit 1 */
};

/* A processor, at one wave size and in one mode. */
typedef struct sw_amd_target {
    char name[8];
    sw_amd_generation generation;
    sw_amd_column column;
    uint16_t features;   /* sw_amd_feature */
    uint8_t elf_machine; /* the low byte of e_flags */
    uint8_t wave_size;
    bool wgp_mode;          /* a workgroup may spread over two compute units, which then count as one */
    uint8_t simds;          /* in a compute unit */
    uint8_t max_waves;      /* on one SIMD */
    uint8_t max_workgroups; /* of more than one wave, on a compute unit */
    uint8_t max_lgkmcnt;
    uint8_t max_clause; /* instructions under one s_clause */
    uint16_t max_workgroup_size;
    uint16_t max_vgprs, vgpr_file, vgpr_granule; /* for one wave; on one SIMD; the step of allocation */
    uint16_t max_sgprs, sgpr_file, sgpr_granule; /* max_sgprs leaves out VCC and the other named pairs */
    uint32_t lds_bytes, lds_granule;             /* lds_bytes is the most for one workgroup */
    uint32_t max_private_bytes;                  /* for each work-item */
} sw_amd_target;

/* These return NULL when there is none. RDNA comes as LLVM has it by default: wave32, in WGP mode. */
const sw_amd_target *sw_amd_target_at(size_t index);
const sw_amd_target *sw_amd_target_named(const char *name);

/* The same processor at another wave size, 32 or 64, or in another mode. GFX9 stays as it is. */
sw_amd_target sw_amd_configure(const sw_amd_target *target, unsigned wave_size, bool wgp_mode);

static inline bool sw_amd_is_rdna(const sw_amd_target *target)
{
    return target->generation >= SW_AMD_GFX10;
}

/* The unit in which a kernel descriptor counts VGPRs. */
static inline unsigned sw_amd_vgpr_block(const sw_amd_target *target)
{
    return target->wave_size == 32 ? 8 : 4;
}

/* VCC, XNACK_MASK and FLAT_SCRATCH are stored above a wave's numbered SGPRs, and count towards its share. */
unsigned sw_amd_extra_sgprs(const sw_amd_target *target, bool uses_vcc, bool uses_flat_scratch);

/* Waves that fit on one SIMD. `sgprs` includes the extra ones. */
unsigned sw_amd_occupancy(const sw_amd_target *target, unsigned vgprs, unsigned sgprs, uint32_t lds_bytes,
                          unsigned workgroup_size);

/* The most registers that still allow so many waves. The SGPRs include the extra ones. */
unsigned sw_amd_vgpr_budget(const sw_amd_target *target, unsigned waves);
unsigned sw_amd_sgpr_budget(const sw_amd_target *target, unsigned waves);

#endif
