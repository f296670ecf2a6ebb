/* hazards.c - the wait states that GFX9 leaves to software. docs/amd-hazards.md has the evidence.
 *
 * An instruction that may be the second of a pair looks back along every path for the first. No hazard spans
 * more than five wait states and each branch is one, so the searches are shallow and their total is linear.
 */
#include "amd/assemble/stream.h"

typedef enum cause { VALU_WRITE, SALU_WRITE, WIDE_STORE, SETREG, SETVSKIP, VSKIP_BY_SETREG } cause;

enum { HWREG_MODE = 1, HWREG_TRAPSTS = 3, VSKIP_BIT = 28 };

typedef struct hazard {
    cause cause;
    sw_amd_span registers; /* for SETREG, the hardware register's number */
} hazard;

typedef struct search {
    sw_amd_item *items;
    uint32_t at;
    unsigned causes; /* a bit for each that has a chance of being found in this function */
} search;

/* All that the sizes of operands depend on, where the compiler can see it. */
static const sw_amd_target gfx9 = {.generation = SW_AMD_GFX9, .wave_size = 64};

static const sw_amd_span vcc = {SW_AMD_VCC, 2}, exec = {SW_AMD_EXEC, 2}, m0 = {SW_AMD_M0, 1};

static inline sw_amd_span destination(const sw_amd_inst *inst, unsigned slot)
{
    uint16_t count = (uint16_t)sw_amd_destination_dwords(&gfx9, inst, slot);
    return (sw_amd_span){count ? inst->destinations[slot] : 0, count};
}

static sw_amd_span source(const sw_amd_inst *inst, unsigned slot)
{
    uint16_t count = (uint16_t)sw_amd_source_dwords(&gfx9, inst, slot);
    return (sw_amd_span){count ? inst->sources[slot] : 0, count};
}

static bool writes(const sw_amd_inst *inst, sw_amd_span registers)
{
    return sw_amd_overlap(destination(inst, 0), registers) ||
           sw_amd_overlap(destination(inst, 1), registers) ||
           (sw_amd_has_trait(inst, SW_AMD_WRITES_EXEC) && sw_amd_overlap(exec, registers)) ||
           (sw_amd_has_trait(inst, SW_AMD_WRITES_M0) && sw_amd_overlap(m0, registers));
}

static bool is_setreg(const sw_amd_inst *inst)
{
    return inst->opcode == SW_S_SETREG_B32 || inst->opcode == SW_S_SETREG_IMM32_B32;
}

static sw_amd_span hardware_register(const sw_amd_inst *inst)
{
    return (sw_amd_span){inst->immediate & 63, 1};
}

static bool is_wide_store(const sw_amd_inst *inst)
{
    sw_amd_format format = sw_amd_info_of(inst)->format;
    return sw_amd_is_vmem(format) && source(inst, 1).count > 2 &&
           !(format == SW_AMD_MUBUF && sw_amd_is_scalar_register(inst->sources[3]));
}

static bool causes(const sw_amd_inst *inst, hazard h)
{
    switch (h.cause) {
    case VALU_WRITE: return sw_amd_is_valu(sw_amd_info_of(inst)->format) && writes(inst, h.registers);
    case SALU_WRITE: return sw_amd_is_salu(sw_amd_info_of(inst)->format) && writes(inst, h.registers);
    case WIDE_STORE: return is_wide_store(inst) && sw_amd_overlap(source(inst, 1), h.registers);
    case SETREG: return is_setreg(inst) && sw_amd_overlap(hardware_register(inst), h.registers);
    case SETVSKIP: return inst->opcode == SW_S_SETVSKIP;
    default:
        return is_setreg(inst) && hardware_register(inst).first == HWREG_MODE &&
               sw_amd_overlap(
                   (sw_amd_span){inst->immediate >> 6 & 31, (uint16_t)((inst->immediate >> 11 & 31) + 1)},
                   (sw_amd_span){VSKIP_BIT, 1});
    }
}

static int wait_states_of(const sw_amd_inst *inst)
{
    switch (inst->opcode) {
    case SW_S_WAITCNT: return 0;
    case SW_S_NOP: return (inst->immediate & 7) + 1;
    case SW_P_SYMBOL_ADDRESS: return 3;
    default: return 1;
    }
}

/* How many of the `wanted` wait states are missing on the worst path to the instruction at `index`. Code that
 * has not had its turn yet can only gain wait states, so the answer stays safe. */
static int shortfall(const sw_amd_item *items, uint32_t index, hazard h, int wanted)
{
    int worst = 0;
    for (;; index--) {
        wanted -= sw_amd_item_waits(&items[index]) + items[index].nops;
        if (wanted <= worst)
            return worst;
        for (uint32_t from = items[index].first_arrival; from && wanted - 1 > worst;
             from = items[from - 1].next_arrival) {
            int missing = shortfall(items, from - 1, h, wanted - 1);
            worst = SW_MAX(worst, missing);
        }
        if (index == 0 || sw_amd_has_trait(&items[index - 1].inst, SW_AMD_ENDS))
            return worst;
        if (causes(&items[index - 1].inst, h))
            return wanted;
        wanted -= wait_states_of(&items[index - 1].inst);
    }
}

static inline void keep_apart(search *s, cause first, sw_amd_span registers, int wait_states)
{
    if (s->causes >> first & 1 && registers.count)
        s->items[s->at].nops += (uint8_t)shortfall(s->items, s->at, (hazard){first, registers}, wait_states);
}

static void guard_dpp(search *s, const sw_amd_inst *inst)
{
    keep_apart(s, VALU_WRITE, exec, 5);
    keep_apart(s, VALU_WRITE, destination(inst, 0), 2);
    keep_apart(s, VALU_WRITE, source(inst, 0), 2);
    keep_apart(s, VALU_WRITE, source(inst, 1), 2);
}

static void guard_valu(search *s, const sw_amd_inst *inst, const sw_amd_info *info)
{
    for (unsigned slot = 0; slot < 3 && info->sources[slot]; slot++) {
        if (inst->sources[slot] == SW_AMD_VCCZ || inst->sources[slot] == SW_AMD_EXECZ) {
            keep_apart(s, VALU_WRITE, vcc, 5);
            keep_apart(s, VALU_WRITE, exec, 5);
        }
    }
    if (info->traits & SW_AMD_ANY_LANE && sw_amd_is_scalar_register(inst->sources[1]))
        keep_apart(s, VALU_WRITE, source(inst, 1), 4);
    if (inst->opcode == SW_V_DIV_FMAS_F32 || inst->opcode == SW_V_DIV_FMAS_F64)
        keep_apart(s, VALU_WRITE, vcc, 4);
    if (inst->encoding == SW_AMD_DPP)
        guard_dpp(s, inst);
    if (!(s->causes >> WIDE_STORE & 1))
        return;
    keep_apart(s, WIDE_STORE, destination(inst, 0), 1);
    if (inst->opcode == SW_V_SWAP_B32)
        keep_apart(s, WIDE_STORE, destination(inst, 1), 1);
}

static void guard_vmem(search *s)
{
    const sw_amd_registers *registers = &s->items[s->at].registers;
    for (unsigned i = registers->count; i-- > 0;)
        if (sw_amd_is_scalar_register(registers->items[i].first))
            keep_apart(s, VALU_WRITE, registers->items[i], 5);
    keep_apart(s, VALU_WRITE, exec, 5);
}

/* Anything may follow a call or a return, and the jump itself is one wait state. */
static void guard_jump(search *s)
{
    keep_apart(s, VALU_WRITE, (sw_amd_span){0, SW_AMD_ZERO}, 4);
    keep_apart(s, VALU_WRITE, (sw_amd_span){SW_AMD_VGPR, SW_AMD_NONE - SW_AMD_VGPR}, 1);
}

static void guard_salu(search *s, const sw_amd_inst *inst)
{
    if (inst->opcode == SW_S_SWAPPC_B64 || inst->opcode == SW_S_SETPC_B64)
        guard_jump(s);
    if (inst->opcode == SW_S_GETREG_B32 || is_setreg(inst))
        keep_apart(s, SETREG, hardware_register(inst), 2);
    if (inst->opcode == SW_S_GETREG_B32 && hardware_register(inst).first == HWREG_MODE)
        keep_apart(s, SETVSKIP, hardware_register(inst), 2);
    if (inst->opcode == SW_S_RFE_B64 || inst->opcode == SW_S_RFE_RESTORE_B64)
        keep_apart(s, SETREG, (sw_amd_span){HWREG_TRAPSTS, 1}, 1);
}

static void guard(search *s, const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (sw_amd_is_valu(info->format))
        guard_valu(s, inst, info);
    else if (sw_amd_is_vmem(info->format))
        guard_vmem(s);
    else
        guard_salu(s, inst);
    if (info->format >= SW_AMD_VOP2)
        keep_apart(s, VSKIP_BY_SETREG, (sw_amd_span){HWREG_MODE, 1}, 2);
    if ((info->traits & (SW_AMD_READS_M0 | SW_AMD_WRITES_M0)) == SW_AMD_READS_M0 ||
        inst->flags & (SW_AMD_GDS | SW_AMD_LDS))
        keep_apart(s, SALU_WRITE, m0, 1);
}

void sw_amd_insert_wait_states(sw_amd_stream *stream)
{
    search s = {.items = stream->items,
                .causes = 1 << VALU_WRITE | 1 << SALU_WRITE | 1 << SETREG | 1 << SETVSKIP};
    for (uint32_t i = 0; i < stream->count; i++) {
        const sw_amd_inst *inst = &stream->items[i].inst;
        s.causes |= (unsigned)(is_wide_store(inst) << WIDE_STORE | is_setreg(inst) << VSKIP_BY_SETREG);
    }
    for (; s.at < stream->count; s.at++)
        guard(&s, &stream->items[s.at].inst);
}
