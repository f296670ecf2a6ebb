/* start.c - reads a kernel's descriptor, and sets up a wave as it asks.
 *
 * The initial state is that of "Initial Kernel Execution State" in LLVM's AMDGPU usage guide. */
#include "amd/emu/resource.h"
#include "amd/object/descriptor.h"

static unsigned field_of(const sw_emu_program *program, sw_amd_descriptor_field field)
{
    return (unsigned)sw_amd_descriptor_get(program->descriptor, field);
}

/* Starting a wave */

static uint32_t initial_mode(const sw_emu_program *program)
{
    uint32_t rounding = field_of(program, SW_AMD_KD_ROUND_32) | field_of(program, SW_AMD_KD_ROUND_16_64) << 2;
    uint32_t denormals =
        field_of(program, SW_AMD_KD_DENORMALS_32) | field_of(program, SW_AMD_KD_DENORMALS_16_64) << 2;
    return rounding << SW_EMU_ROUNDING_SHIFT | denormals << SW_EMU_DENORMAL_SHIFT |
           field_of(program, SW_AMD_KD_DX10_CLAMP) * SW_EMU_DX10_CLAMP |
           field_of(program, SW_AMD_KD_IEEE_MODE) * SW_EMU_IEEE |
           field_of(program, SW_AMD_KD_FP16_OVERFLOW) * SW_EMU_FP16_OVERFLOW;
}

static void set_user_sgprs(sw_emu_wave *wave)
{
    const sw_dispatch *dispatch = wave->core->program->dispatch;
    const uint64_t pairs[] = {dispatch->packet, dispatch->queue, dispatch->arguments, 0, SW_SCRATCH_WINDOW};
    unsigned enabled = field_of(wave->core->program, SW_AMD_KD_USER_SGPRS), next = 0;
    if (enabled & SW_AMD_USER_PRIVATE_SEGMENT_BUFFER) {
        sw_emu_set_scratch_resource(wave, 0);
        next = 4;
    }
    for (unsigned i = 0; i < SW_COUNT_OF(pairs); i++)
        if (enabled & SW_AMD_USER_DISPATCH_POINTER << i) {
            sw_emu_set_pair(wave, next, pairs[i]);
            next += 2;
        }
    if (enabled & SW_AMD_USER_PRIVATE_SEGMENT_SIZE)
        wave->scalars[next] = (uint32_t)(wave->core->program->scratch_bytes / wave->lanes);
}

static void set_system_sgprs(sw_emu_wave *wave)
{
    const sw_emu_program *program = wave->core->program;
    uint32_t *next = &wave->scalars[field_of(program, SW_AMD_KD_USER_SGPR_COUNT)];
    for (unsigned axis = 0; axis < 3; axis++)
        if (field_of(program, SW_AMD_KD_WORKGROUP_IDS) >> axis & 1)
            *next++ = wave->core->worker->workgroup[axis];
    if (field_of(program, SW_AMD_KD_WORKGROUP_INFO))
        *next++ = (uint32_t)(wave->index == 0) << 31 |
                  wave->index << (sw_amd_is_rdna(program->target) ? 20 : 6) | wave->core->wave_count;
    wave->flat_scratch = 0;
    if (field_of(program, SW_AMD_KD_WAVE_OFFSET) && program->target->features & SW_AMD_ARCHITECTED_SCRATCH)
        wave->flat_scratch = wave->scratch.address;
    else if (field_of(program, SW_AMD_KD_WAVE_OFFSET))
        *next = (uint32_t)(wave->scratch.address - SW_SCRATCH_WINDOW);
}

static void set_work_items(sw_emu_wave *wave)
{
    const uint32_t *size = wave->core->worker->workgroup_size;
    uint32_t first = wave->index * wave->lanes;
    uint32_t count = SW_MIN(size[0] * size[1] * size[2] - first, wave->lanes);
    uint32_t id[3] = {first % size[0], first / size[0] % size[1], first / size[0] / size[1]};
    unsigned last_axis = field_of(wave->core->program, SW_AMD_KD_WORK_ITEM_IDS);
    bool are_packed = wave->core->program->target->features & SW_AMD_PACKED_IDS;
    for (unsigned lane = 0; lane < count; lane++) {
        if (are_packed)
            wave->vectors[lane] =
                (id[0] | id[1] << 10 | id[2] << 20) & (uint32_t)sw_low_mask(10 * (last_axis + 1));
        for (unsigned axis = 0; axis < 3 && axis <= last_axis && !are_packed; axis++)
            sw_emu_vector(wave, SW_AMD_VGPR + axis)[lane] = id[axis];
        for (unsigned axis = 0; axis < 3 && ++id[axis] == size[axis]; axis++)
            id[axis] = 0;
    }
    sw_emu_set_pair(wave, SW_AMD_EXEC, sw_low_mask(count));
}

void sw_emu_start_wave(sw_emu_wave *wave)
{
    const sw_emu_program *program = wave->core->program;
    memcpy(wave->vectors, program->garbage, sizeof(uint32_t) * SW_EMU_LANES * program->vgprs);
    memcpy(wave->scalars, program->garbage, sizeof(uint32_t) * SW_AMD_ZERO);
    set_user_sgprs(wave);
    set_system_sgprs(wave);
    set_work_items(wave);
    wave->next = sw_emu_jump_target(wave, program->entry);
    wave->mode = initial_mode(program);
    wave->trap_status = 0;
    wave->scc = wave->index % 2 == 0;
    wave->state = SW_EMU_RUNNING;
    wave->hazard_history = 0;
    wave->clock = wave->relocations = 0;
    wave->maybe_pending = (sw_emu_registers){0};
    memset(wave->counters, 0, sizeof wave->counters);
    wave->stores = (sw_emu_counter){0};
    wave->private_store = 0;
    wave->trail = (sw_emu_trail){0};
    wave->scratch.size = 0;
}

/* Reading the descriptor */

static const char *descriptor_problem(const sw_emu_program *program)
{
    const sw_amd_target *target = program->target;
    unsigned user_sgprs = field_of(program, SW_AMD_KD_USER_SGPR_COUNT);
    unsigned system_sgprs = sw_bit_count(field_of(program, SW_AMD_KD_WORKGROUP_IDS)) +
                            field_of(program, SW_AMD_KD_WORKGROUP_INFO);
    unsigned for_scratch = SW_AMD_USER_PRIVATE_SEGMENT_BUFFER | SW_AMD_USER_FLAT_SCRATCH_INIT;
    if (!sw_region_bytes(program->code, program->entry, 4))
        return "puts its entry outside the code";
    if (program->entry % SW_AMD_ENTRY_ALIGNMENT != 0)
        return "puts its entry at an address that is not a multiple of 256";
    if (field_of(program, SW_AMD_KD_WAVE32) && !sw_amd_is_rdna(target))
        return "asks for waves of 32, which the target lacks";
    if (user_sgprs > 16 || user_sgprs < sw_amd_user_sgpr_count(field_of(program, SW_AMD_KD_USER_SGPRS)))
        return "counts fewer user SGPRs than it enables, or more than 16";
    if (target->features & SW_AMD_USER_SGPR_BUG && target->wave_size == 32 && user_sgprs + system_sgprs < 16)
        return "has fewer than 16 SGPRs set, which this processor gets wrong in waves of 32";
    if (target->features & SW_AMD_ARCHITECTED_SCRATCH &&
        field_of(program, SW_AMD_KD_USER_SGPRS) & for_scratch)
        return "asks for scratch in user SGPRs, which the target lacks";
    if (program->vgprs > target->max_vgprs)
        return "declares more than 256 VGPRs";
    if (user_sgprs + system_sgprs + field_of(program, SW_AMD_KD_WAVE_OFFSET) > program->sgprs)
        return "declares fewer SGPRs than it asks to have set";
    if (field_of(program, SW_AMD_KD_WORK_ITEM_IDS) > 2)
        return "asks for work-item ids in four dimensions";
    return NULL;
}

void sw_emu_read_descriptor(sw_arena *arena, sw_emu_program *program, const sw_amd_emulated_kernel *kernel)
{
    const sw_memory *memory = program->dispatch->memory;
    const sw_region *region = sw_memory_find(memory, kernel->descriptor);
    const char *problem = "or its code lies outside the code object";
    program->code = sw_memory_find(memory, kernel->code);
    program->descriptor =
        region ? sw_region_bytes(region, kernel->descriptor, SW_AMD_DESCRIPTOR_BYTES) : NULL;
    if (program->code && program->code->size <= UINT32_MAX && program->descriptor) {
        program->entry =
            kernel->descriptor + sw_amd_descriptor_get(program->descriptor, SW_AMD_KD_ENTRY_OFFSET);
        sw_amd_target *target = SW_NEW(arena, sw_amd_target, 1);
        *target = sw_amd_configure(program->target, field_of(program, SW_AMD_KD_WAVE32) ? 32 : 64,
                                   field_of(program, SW_AMD_KD_WGP_MODE));
        program->target = target;
        program->vgprs = sw_amd_vgpr_block(target) * (field_of(program, SW_AMD_KD_VGPR_BLOCKS) + 1);
        /* GFX9 allots 16 at a time, and RDNA all of them. */
        program->sgprs = sw_amd_is_rdna(target) ? target->max_sgprs
                                                : 16 * (field_of(program, SW_AMD_KD_SGPR_BLOCKS) / 2 + 1);
        problem = descriptor_problem(program);
    }
    if (problem)
        sw_fail(arena->context, SW_INVALID_INPUT, SW_NOWHERE, "the descriptor of kernel '%s' %s",
                program->dispatch->kernel_name, problem);
}
