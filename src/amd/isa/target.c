/* target.c - the list of processors, and how many waves fit on them. */
#include "amd/isa/target.h"

/* A wave's private memory is a count of kilobytes in 13 bits; on GFX11, of 256 bytes in 15. */
#define VEGA(text, machine, its_column, its_features)                                                     \
    {                                                                                                     \
        .name = text, .generation = SW_AMD_GFX9, .column = its_column,                                    \
        .features = SW_AMD_XNACK | (its_features), .elf_machine = machine, .wave_size = 64, .simds = 4,   \
        .max_waves = 10, .max_workgroups = 16, .max_lgkmcnt = 15, .max_workgroup_size = 1024,             \
        .max_vgprs = 256, .vgpr_file = 256, .vgpr_granule = 4, .max_sgprs = 102, .sgpr_file = 800,        \
        .sgpr_granule = 16, .lds_bytes = 65536, .lds_granule = 512, .max_private_bytes = 8191 * 1024 / 64 \
    }

/* Every wave has all of its SGPRs, so they never limit occupancy. */
#define RDNA(text, machine, vgprs)                                                                        \
    .name = text, .elf_machine = machine, .wave_size = 32, .wgp_mode = true, .simds = 4, .max_waves = 16, \
    .max_workgroups = 32, .max_lgkmcnt = 63, .max_workgroup_size = 1024, .max_vgprs = 256,                \
    .vgpr_file = (vgprs), .vgpr_granule = (vgprs) / 64, .max_sgprs = 106, .sgpr_file = 16 * 128,          \
    .sgpr_granule = 128, .lds_bytes = 65536, .lds_granule = 512
#define RDNA2(text, machine)                                                                               \
    {                                                                                                      \
        RDNA(text, machine, 1024), .generation = SW_AMD_GFX10, .column = SW_AMD_GFX1030, .max_clause = 63, \
                                   .max_private_bytes = 8191 * 1024 / 32                                   \
    }
#define RDNA3(text, machine, vgprs, errata)                                                       \
    {                                                                                             \
        RDNA(text, machine, vgprs),                                                               \
            .generation = SW_AMD_GFX11, .column = SW_AMD_GFX1100,                                 \
            .features = SW_AMD_PACKED_IDS | SW_AMD_ARCHITECTED_SCRATCH | SW_AMD_MAD_FORWARD_BUG | \
                        SW_AMD_IGNORED_TRAP_BUG | SW_AMD_SCRATCH_CARRY_BUG | (errata),            \
            .max_clause = 32, .max_private_bytes = 32767 * 256 / 32                               \
    }

static const sw_amd_target targets[] = {
    VEGA("gfx900", 0x2c, SW_AMD_GFX900, 0),
    VEGA("gfx902", 0x2d, SW_AMD_GFX900, 0),
    VEGA("gfx906", 0x2f, SW_AMD_GFX906, SW_AMD_SRAM_ECC),
    VEGA("gfx909", 0x31, SW_AMD_GFX900, 0),
    VEGA("gfx90c", 0x32, SW_AMD_GFX900, 0),
    RDNA2("gfx1030", 0x36),
    RDNA2("gfx1031", 0x37),
    RDNA2("gfx1032", 0x38),
    RDNA2("gfx1033", 0x39),
    RDNA2("gfx1034", 0x3e),
    RDNA2("gfx1035", 0x3d),
    RDNA2("gfx1036", 0x45),
    RDNA3("gfx1100", 0x41, 1536, SW_AMD_USER_SGPR_BUG),
    RDNA3("gfx1101", 0x46, 1536, 0),
    RDNA3("gfx1102", 0x47, 1024, SW_AMD_USER_SGPR_BUG),
    RDNA3("gfx1103", 0x44, 1024, 0),
};

const sw_amd_target *sw_amd_target_at(size_t index)
{
    return index < SW_COUNT_OF(targets) ? &targets[index] : NULL;
}

const sw_amd_target *sw_amd_target_named(const char *name)
{
    for (size_t i = 0; i < SW_COUNT_OF(targets); i++)
        if (strcmp(targets[i].name, name) == 0)
            return &targets[i];
    return NULL;
}

sw_amd_target sw_amd_configure(const sw_amd_target *target, unsigned wave_size, bool wgp_mode)
{
    sw_amd_target changed = *target;
    if (!sw_amd_is_rdna(target))
        return changed;
    changed.wave_size = (uint8_t)wave_size;
    changed.vgpr_file = (uint16_t)(target->vgpr_file * target->wave_size / wave_size);
    changed.vgpr_granule = (uint16_t)(target->vgpr_granule * target->wave_size / wave_size);
    changed.max_private_bytes = target->max_private_bytes * target->wave_size / wave_size;
    changed.wgp_mode = wgp_mode;
    changed.simds = wgp_mode ? 4 : 2;
    changed.max_workgroups = wgp_mode ? 32 : 16;
    return changed;
}

/* The pairs have fixed places, so using FLAT_SCRATCH, the lowest, takes room for all three. */
unsigned sw_amd_extra_sgprs(const sw_amd_target *target, bool uses_vcc, bool uses_flat_scratch)
{
    return uses_flat_scratch && !sw_amd_is_rdna(target) ? 6 : uses_vcc ? 2 : 0;
}

/* A granule need not be a power of two. */
static unsigned how_many_fit(uint32_t room, uint32_t each, uint32_t granule)
{
    return room / granule / ((SW_MAX(each, 1) - 1) / granule + 1);
}

unsigned sw_amd_occupancy(const sw_amd_target *target, unsigned vgprs, unsigned sgprs, uint32_t lds_bytes,
                          unsigned workgroup_size)
{
    unsigned group_waves = (SW_MAX(workgroup_size, 1) + target->wave_size - 1) / target->wave_size;
    unsigned groups =
        SW_MIN(how_many_fit(target->lds_bytes << target->wgp_mode, lds_bytes, target->lds_granule),
               target->max_waves * target->simds / group_waves);
    if (group_waves > 1)
        groups = SW_MIN(groups, target->max_workgroups);
    unsigned waves = (groups * group_waves + target->simds - 1) / target->simds;
    waves = SW_MIN(waves, how_many_fit(target->vgpr_file, vgprs, target->vgpr_granule));
    return SW_MIN(waves, how_many_fit(target->sgpr_file, sgprs, target->sgpr_granule));
}

static unsigned share(unsigned file, unsigned waves, unsigned granule, unsigned limit)
{
    return SW_MIN(file / SW_MAX(waves, 1) / granule * granule, limit);
}

unsigned sw_amd_vgpr_budget(const sw_amd_target *target, unsigned waves)
{
    return share(target->vgpr_file, waves, target->vgpr_granule, target->max_vgprs);
}

unsigned sw_amd_sgpr_budget(const sw_amd_target *target, unsigned waves)
{
    return share(target->sgpr_file, waves, target->sgpr_granule,
                 target->max_sgprs + sw_amd_extra_sgprs(target, true, true));
}
