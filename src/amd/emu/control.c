/* control.c - branches, calls, barriers and the hardware registers. */
#include "amd/emu/coherence.h"

static bool do_nothing(sw_emu_wave *wave, const sw_emu_step *step)
{
    (void)wave, (void)step;
    return true;
}

/* The instruction has already counted as one wait state. */
static bool pause(sw_emu_wave *wave, const sw_emu_step *step)
{
    unsigned more = (unsigned)step->inst.immediate & 15;
    wave->hazard_history = more < SW_EMU_HISTORY ? wave->hazard_history << 8 * more : 0;
    for (; more > 0; more--)
        wave->recent[++wave->clock % SW_EMU_HISTORY] = step;
    return true;
}

static bool stop(sw_emu_wave *wave, const sw_emu_step *step)
{
    wave->state = step->inst.opcode == SW_S_BARRIER ? SW_EMU_AT_BARRIER : SW_EMU_ENDED;
    return false;
}

static bool trap(sw_emu_wave *wave, const sw_emu_step *step)
{
    sw_emu_fault(wave)->work_item = sw_trailing_zeros(sw_emu_exec(wave)) % SW_EMU_LANES;
    if (step->inst.immediate == SW_AMD_TRAP_OUT_OF_STACK)
        return sw_fault_report(sw_emu_fault(wave),
                               "the kernel ran out of stack: compile it with a larger --stack-size");
    return sw_fault_report(sw_emu_fault(wave), "the kernel raised trap %d", step->inst.immediate & 0xff);
}

static bool is_taken(const sw_emu_wave *wave, sw_amd_opcode opcode)
{
    switch (opcode) {
    case SW_S_CBRANCH_SCC0: return !wave->scc;
    case SW_S_CBRANCH_SCC1: return wave->scc;
    case SW_S_CBRANCH_VCCZ: return sw_emu_mask(wave, SW_AMD_VCC) == 0;
    case SW_S_CBRANCH_VCCNZ: return sw_emu_mask(wave, SW_AMD_VCC) != 0;
    case SW_S_CBRANCH_EXECZ: return sw_emu_exec(wave) == 0;
    case SW_S_CBRANCH_EXECNZ: return sw_emu_exec(wave) != 0;
    default: return true;
    }
}

static bool branch(sw_emu_wave *wave, const sw_emu_step *step)
{
    if (is_taken(wave, step->inst.opcode))
        wave->next = step->target;
    return true;
}

/* Jumps if there is a target or a source, and saves the return address if there is a destination. */
static bool call(sw_emu_wave *wave, const sw_emu_step *step)
{
    if (step->target)
        wave->next = step->target;
    else if (step->source_dwords[0])
        wave->next = sw_emu_jump_target(wave, sw_emu_scalar_source(wave, step, 0));
    if (step->inst.destinations[0] != SW_AMD_NONE)
        sw_emu_set_pair(wave, step->inst.destinations[0],
                        wave->core->program->code->address + step->offset + step->size);
    return wave->next != NULL;
}

static void set_bits(uint32_t *word, uint32_t mask, uint64_t bits)
{
    *word = (*word & ~mask) | ((uint32_t)bits & mask);
}

static bool set_indexing(sw_emu_wave *wave, const sw_emu_step *step)
{
    sw_amd_opcode opcode = step->inst.opcode;
    if (opcode == SW_S_SET_GPR_IDX_ON || opcode == SW_S_SET_GPR_IDX_IDX)
        set_bits(&wave->scalars[SW_AMD_M0], 0xff, sw_emu_scalar_source(wave, step, 0));
    if (opcode == SW_S_SET_GPR_IDX_ON || opcode == SW_S_SET_GPR_IDX_MODE)
        set_bits(&wave->scalars[SW_AMD_M0], 0xf000, (uint32_t)step->inst.immediate << 12);
    if (opcode == SW_S_SET_GPR_IDX_ON || opcode == SW_S_SET_GPR_IDX_OFF)
        set_bits(&wave->mode, SW_EMU_GPR_INDEXING, opcode == SW_S_SET_GPR_IDX_ON ? UINT32_MAX : 0);
    return true;
}

static bool set_vskip(sw_emu_wave *wave, const sw_emu_step *step)
{
    uint64_t bit = sw_emu_scalar_source(wave, step, 0) >> sw_emu_scalar_source(wave, step, 1) % 32 & 1;
    set_bits(&wave->mode, SW_EMU_VSKIP, 0 - bit);
    return true;
}

typedef struct register_field {
    unsigned id, offset;
    uint32_t mask;
} register_field;

static register_field field_of(const sw_emu_step *step)
{
    unsigned immediate = (unsigned)step->inst.immediate, offset = immediate >> 6 & 31;
    return (register_field){immediate & 63, offset,
                            (uint32_t)(sw_low_mask((immediate >> 11 & 31) + 1) << offset)};
}

static uint32_t status_of(const sw_emu_wave *wave)
{
    const uint32_t execz = 1 << 9, vccz = 1 << 10, in_workgroup = 1 << 11, valid = 1 << 16;
    return wave->scc | (sw_emu_exec(wave) ? 0 : execz) | (sw_emu_mask(wave, SW_AMD_VCC) ? 0 : vccz) |
           (wave->core->wave_count > 1 ? in_workgroup : 0) | valid;
}

static bool get_register(sw_emu_wave *wave, const sw_emu_step *step)
{
    register_field field = field_of(step);
    uint32_t whole = 0;
    bool is_rdnas = field.id >= SW_EMU_HW_FLAT_SCRATCH, is_rdna = sw_amd_is_rdna(step->processor);
    switch ((is_rdna ? field.id == SW_EMU_HW_ID : is_rdnas) ? 0 : field.id) {
    case SW_EMU_HW_MODE: whole = wave->mode; break;
    case SW_EMU_HW_STATUS: whole = status_of(wave); break;
    case SW_EMU_HW_TRAPSTS: whole = wave->trap_status; break;
    case SW_EMU_HW_ID1: whole = wave->index / 2 | wave->index % 2 << 8; break;
    case SW_EMU_HW_CYCLES: whole = wave->clock & 0xfffff; break;
    case SW_EMU_HW_FLAT_SCRATCH:
    case SW_EMU_HW_FLAT_SCRATCH + 1: whole = (uint32_t)(wave->flat_scratch >> 32 * (field.id % 2)); break;
    case SW_EMU_HW_ID: whole = wave->index / 4 | wave->index % 4 << 4; break; /* its slot and its SIMD */
    case SW_EMU_HW_MEMORY_BASES: whole = SW_PRIVATE_APERTURE >> 48 | SW_WORKGROUP_APERTURE >> 32; break;
    default: return sw_emu_refuse(wave, "s_getreg_b32 of this register");
    }
    wave->scalars[step->inst.destinations[0]] = (whole & field.mask) >> field.offset;
    return true;
}

static bool set_register(sw_emu_wave *wave, const sw_emu_step *step)
{
    register_field field = field_of(step);
    uint64_t bits = sw_emu_scalar_source(wave, step, 0) << field.offset;
    if (field.id == SW_EMU_HW_MODE) {
        uint32_t absent = sw_amd_is_rdna(step->processor) ? SW_EMU_GPR_INDEXING | SW_EMU_VSKIP : 0;
        set_bits(&wave->mode, field.mask & ~absent, bits);
    } else if (field.id == SW_EMU_HW_TRAPSTS) {
        set_bits(&wave->trap_status, field.mask, bits);
    } else if (field.id / 2 == SW_EMU_HW_FLAT_SCRATCH / 2 && step->processor->generation == SW_AMD_GFX10) {
        unsigned shift = 32 * (field.id % 2);
        uint64_t changed = (uint64_t)field.mask << shift;
        wave->flat_scratch = (wave->flat_scratch & ~changed) | (bits << shift & changed);
    } else {
        return sw_fault_report(sw_emu_fault(wave), "a kernel cannot write hardware register %u", field.id);
    }
    return true;
}

static bool set_float_mode(sw_emu_wave *wave, const sw_emu_step *step)
{
    unsigned shift = step->inst.opcode == SW_S_ROUND_MODE ? SW_EMU_ROUNDING_SHIFT : SW_EMU_DENORMAL_SHIFT;
    set_bits(&wave->mode, 15U << shift, (uint32_t)step->inst.immediate << shift);
    return true;
}

/* The clock ticks once for each instruction of the wave. */
static bool read_clock(sw_emu_wave *wave, const sw_emu_step *step)
{
    memcpy(&wave->scalars[step->inst.destinations[0]], &(uint64_t){wave->clock},
           (size_t)4 * step->result_dwords);
    sw_emu_issue(wave, step);
    return true;
}

static bool invalidate_cache(sw_emu_wave *wave, const sw_emu_step *step)
{
    (void)step;
    if (wave->core->coherence)
        sw_emu_cohere_invalidation(wave);
    return true;
}

/* GFX11 lets a wave give up its VGPRs while its last stores finish. LLVM knows of the two conditions that the
 * manual does not: an s_nop comes first, and the wave's scratch goes with its VGPRs. */
static bool release_vgprs(sw_emu_wave *wave, const sw_emu_step *step)
{
    if (!step->next->action && !sw_emu_decode(wave, step->next))
        return false;
    bool follows_nop =
        wave->clock > 1 && wave->recent[(wave->clock - 1) % SW_EMU_HISTORY]->inst.opcode == SW_S_NOP;
    if (!follows_nop || step->next->inst.opcode != SW_S_ENDPGM)
        return sw_fault_report(sw_emu_fault(wave), "VGPRs may only be released between s_nop and s_endpgm");
    return wave->private_store <= wave->stores.finished ||
           sw_fault_report(
               sw_emu_fault(wave),
               "missing s_waitcnt_vscnt: VGPRs are released before a store to scratch has finished");
}

static sw_emu_action *message_action(const sw_emu_step *step)
{
    enum { RELEASE_VGPRS = 3, GET_REALTIME = 0x83 };
    if (step->inst.opcode != SW_S_SENDMSG)
        return step->inst.immediate == GET_REALTIME ? read_clock : NULL;
    return step->inst.immediate == RELEASE_VGPRS && step->processor->generation == SW_AMD_GFX11
               ? release_vgprs
               : NULL;
}

static bool run_into_padding(sw_emu_wave *wave, const sw_emu_step *step)
{
    (void)step;
    return sw_fault_report(sw_emu_fault(wave), "execution left the code");
}

static sw_emu_action *action_of(const sw_emu_step *step)
{
    switch (step->inst.opcode) {
    case SW_S_NOP: return pause;
    case SW_S_WAITCNT:
    case SW_S_WAITCNT_VSCNT:
    case SW_S_WAITCNT_VMCNT:
    case SW_S_WAITCNT_EXPCNT:
    case SW_S_WAITCNT_LGKMCNT:
    case SW_S_WAIT_IDLE: return sw_emu_wait;
    case SW_S_CODE_END: return run_into_padding;
    case SW_S_ENDPGM:
    case SW_S_BARRIER: return stop;
    case SW_S_TRAP: return trap;
    case SW_S_BRANCH:
    case SW_S_CBRANCH_SCC0:
    case SW_S_CBRANCH_SCC1:
    case SW_S_CBRANCH_VCCZ:
    case SW_S_CBRANCH_VCCNZ:
    case SW_S_CBRANCH_EXECZ:
    case SW_S_CBRANCH_EXECNZ: return branch;
    case SW_S_GETPC_B64:
    case SW_S_SETPC_B64:
    case SW_S_SWAPPC_B64:
    case SW_S_CALL_B64: return call;
    case SW_S_SET_GPR_IDX_ON:
    case SW_S_SET_GPR_IDX_OFF:
    case SW_S_SET_GPR_IDX_IDX:
    case SW_S_SET_GPR_IDX_MODE: return set_indexing;
    case SW_S_SETVSKIP: return set_vskip;
    case SW_S_GETREG_B32: return get_register;
    case SW_S_SETREG_B32:
    case SW_S_SETREG_IMM32_B32: return set_register;
    case SW_S_MEMTIME:
    case SW_S_MEMREALTIME: return read_clock;
    case SW_S_ROUND_MODE:
    case SW_S_DENORM_MODE: return set_float_mode;
    case SW_S_SENDMSG:
    case SW_S_SENDMSG_RTN_B32:
    case SW_S_SENDMSG_RTN_B64: return message_action(step);
    case SW_BUFFER_GL0_INV: return invalidate_cache;

    /* These matter to speed, or to forwarding.c and clauses.c. */
    case SW_S_VERSION:
    case SW_S_INST_PREFETCH:
    case SW_S_CLAUSE:
    case SW_S_DELAY_ALU:
    case SW_S_WAITCNT_DEPCTR:
    case SW_V_PIPEFLUSH:

    /* There are no caches, priorities or debugger here. Nothing promises that these count towards a wait. */
    case SW_S_SLEEP:
    case SW_S_WAKEUP:
    case SW_S_SETPRIO:
    case SW_S_INCPERFLEVEL:
    case SW_S_DECPERFLEVEL:
    case SW_S_CBRANCH_CDBGSYS:
    case SW_S_CBRANCH_CDBGUSER:
    case SW_S_CBRANCH_CDBGSYS_OR_USER:
    case SW_S_CBRANCH_CDBGSYS_AND_USER:
    case SW_S_ICACHE_INV:
    case SW_S_DCACHE_INV:
    case SW_S_DCACHE_INV_VOL:
    case SW_S_DCACHE_WB:
    case SW_S_DCACHE_WB_VOL:
    case SW_S_GL1_INV:
    case SW_BUFFER_GL1_INV:
    case SW_BUFFER_WBINVL1:
    case SW_BUFFER_WBINVL1_VOL:
    case SW_DS_NOP:
    case SW_V_NOP:
    case SW_V_CLREXCP: return do_nothing;
    default: return NULL;
    }
}

void sw_emu_choose_control(sw_emu_step *step)
{
    step->action = action_of(step);
}
