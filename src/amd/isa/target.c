/* target.c - the list of processors, and how many waves fit on them. */
#include "amd/isa/target.h"

static const sw_amd_target targets[] = {
    {
        .name = "gfx900",
        .generation = SW_AMD_GFX9,
        .elf_machine = 0x2c,
        .wave_size = 64,
        .simds = 4,
        .max_waves = 10,
        .max_workgroups = 16,
        .max_workgroup_size = 1024,
        .max_vgprs = 256,
        .vgpr_file = 256,
        .vgpr_granule = 4,
        .max_sgprs = 102,
        .sgpr_file = 800,
        .sgpr_granule = 16,
        .lds_bytes = 65536,
        .lds_granule = 512,
        .max_private_bytes = 8191 * 1024 / 64, /* a wave's share is a 13-bit count of kilobytes */
    },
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

/* The pairs have fixed places, so using FLAT_SCRATCH, the lowest, takes room for all three. */
unsigned sw_amd_extra_sgprs(const sw_amd_target *target, bool uses_vcc, bool uses_flat_scratch)
{
    (void)target;
    return uses_flat_scratch ? 6 : uses_vcc ? 2 : 0;
}

static unsigned how_many_fit(uint32_t room, uint32_t each, uint32_t granule)
{
    return (unsigned)(room / sw_align_up(SW_MAX(each, 1), granule));
}

unsigned sw_amd_occupancy(const sw_amd_target *target, unsigned vgprs, unsigned sgprs, uint32_t lds_bytes,
                          unsigned workgroup_size)
{
    unsigned group_waves = (SW_MAX(workgroup_size, 1) + target->wave_size - 1) / target->wave_size;
    unsigned groups = SW_MIN(how_many_fit(target->lds_bytes, lds_bytes, target->lds_granule),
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
