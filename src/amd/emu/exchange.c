/* exchange.c - instructions that move values between lanes or registers: DPP, swizzles, permutes, lane reads.
 */
#include "amd/emu/numbers.h"
#include "amd/emu/wave.h"

enum { NO_LANE = SW_EMU_LANES };

static unsigned quad_lane(unsigned lane, unsigned control)
{
    return (lane & ~3U) | (control >> 2 * (lane % 4) & 3);
}

/* Table 81 of the Vega manual, and section 7.7.1 of RDNA3's. */
static unsigned dpp_source(unsigned lane, unsigned control)
{
    unsigned row = lane & ~15U, column = lane % 16, count = control % 16;
    if (control < SW_AMD_ROW_SHL)
        return quad_lane(lane, control);
    if (control < SW_AMD_ROW_SHR)
        return column + count < 16 ? lane + count : NO_LANE;
    if (control < SW_AMD_ROW_ROR)
        return column >= count ? lane - count : NO_LANE;
    if (control < SW_AMD_WAVE_SHL1)
        return row + (column - count) % 16;
    if (control >= SW_AMD_ROW_SHARE)
        return control < SW_AMD_ROW_XMASK ? row + count : lane ^ count;
    switch (control) {
    case SW_AMD_WAVE_SHL1: return lane + 1;
    case SW_AMD_WAVE_ROL1: return (lane + 1) % SW_EMU_LANES;
    case SW_AMD_WAVE_SHR1: return lane > 0 ? lane - 1 : NO_LANE;
    case SW_AMD_WAVE_ROR1: return (lane - 1) % SW_EMU_LANES;
    case SW_AMD_ROW_MIRROR: return lane ^ 15;
    case SW_AMD_ROW_HALF_MIRROR: return lane ^ 7;
    case SW_AMD_ROW_BCAST15: return row > 0 ? row - 1 : NO_LANE;
    case SW_AMD_ROW_BCAST31: return lane > 31 ? 31 : NO_LANE;
    default: return NO_LANE;
    }
}

uint64_t sw_emu_apply_dpp(const sw_emu_wave *wave, const sw_emu_step *step, uint32_t *results)
{
    const sw_amd_inst *inst = &step->inst;
    const uint32_t *values = sw_emu_vector(wave, inst->sources[0]);
    uint64_t exec = sw_emu_exec(wave), readable = inst->flags & SW_AMD_FI ? wave->all_lanes : exec;
    if (inst->encoding == SW_AMD_DPP8 || inst->encoding == SW_AMD_E64_DPP8) {
        for (unsigned lane = 0; lane < SW_EMU_LANES; lane++) {
            unsigned source = (lane & ~7U) | (inst->dpp8 >> 3 * (lane % 8) & 7);
            results[lane] = readable >> source & 1 ? values[source] : 0;
        }
        return exec;
    }
    uint64_t taking_part = 0;
    for (unsigned lane = 0; lane < SW_EMU_LANES; lane++) {
        unsigned source = dpp_source(lane, inst->dpp.control);
        bool has_source = source != NO_LANE && readable >> source & 1;
        bool is_enabled = inst->dpp.row_mask >> lane / 16 & inst->dpp.bank_mask >> lane / 4 % 4 & 1;
        results[lane] = has_source ? values[source] : 0;
        taking_part |= (uint64_t)(is_enabled && (has_source || inst->flags & SW_AMD_BOUND_CTRL)) << lane;
    }
    return taking_part & exec;
}

/* v_permlane16 picks within a row of 16 lanes, v_permlanex16 from the next row, and v_permlane64 takes the
 * same lane of the wave's other half. Inactive lanes are treated as in DPP. */
static bool permute_rows(sw_emu_wave *wave, const sw_emu_step *step)
{
    const sw_amd_inst *inst = &step->inst;
    bool swaps_halves = inst->opcode == SW_V_PERMLANE64_B32;
    if (swaps_halves && wave->lanes == 32)
        return true;
    uint64_t selects = sw_emu_scalar_source(wave, step, 1) | sw_emu_scalar_source(wave, step, 2) << 32;
    uint64_t exec = sw_emu_exec(wave), readable = swaps_halves || inst->op_sel & 1 ? wave->all_lanes : exec;
    uint64_t other_row = inst->opcode == SW_V_PERMLANEX16_B32 ? 16 : 0;
    uint32_t values[SW_EMU_LANES], *results = sw_emu_vector(wave, inst->destinations[0]);
    memcpy(values, sw_emu_vector(wave, inst->sources[0]), sizeof values);
    SW_EMU_EACH_LANE (lane, exec) {
        uint64_t source =
            swaps_halves ? lane ^ 32 : ((lane & 48) ^ other_row) | (selects >> 4 * (lane % 16) & 15);
        if (readable >> source & 1)
            results[lane] = values[source];
        else if (inst->op_sel & 2)
            results[lane] = 0;
    }
    return true;
}

/* Section 12.13.1. Every pattern stays within its half of the wave. */
static unsigned swizzle_source(unsigned lane, unsigned pattern)
{
    unsigned mask = pattern & 31, amount = pattern >> 5 & 31, within;
    if (pattern >= 0xe000)
        within = reverse_bits(lane % 32) >> 27 >> sw_bit_count(mask) | (lane & mask);
    else if (pattern >= 0xc000)
        within = (lane & mask) | ((pattern >> 10 & 1 ? lane - amount : lane + amount) & ~mask);
    else if (pattern >= 0x8000)
        within = quad_lane(lane, pattern);
    else
        within = ((lane & mask) | amount) ^ pattern >> 10;
    return (lane & 32) | (within & 31);
}

static bool permute(sw_emu_wave *wave, const sw_emu_step *step)
{
    const sw_amd_inst *inst = &step->inst;
    bool is_swizzle = inst->opcode == SW_DS_SWIZZLE_B32;
    const uint32_t *addresses = sw_emu_vector(wave, inst->sources[0]);
    const uint32_t *values = is_swizzle ? addresses : sw_emu_vector(wave, inst->sources[1]);
    uint32_t offset = (uint32_t)inst->immediate, moved[SW_EMU_LANES] = {0};
    uint64_t exec = sw_emu_exec(wave);
    unsigned reach = sw_amd_is_rdna(step->processor) ? 32 : 64; /* RDNA keeps a wave's halves apart */
    SW_EMU_EACH_LANE (lane, exec) {
        unsigned other = is_swizzle
                             ? swizzle_source((unsigned)lane, offset)
                             : ((unsigned)lane & reach) | ((addresses[lane] + offset) / 4 & (reach - 1));
        if (inst->opcode == SW_DS_PERMUTE_B32)
            moved[other] = values[lane];
        else if (exec >> other & 1)
            moved[lane] = values[other];
    }
    SW_EMU_EACH_LANE (lane, exec)
        sw_emu_vector(wave, inst->destinations[0])[lane] = moved[lane];
    sw_emu_issue(wave, step);
    return true;
}

static bool read_lane(sw_emu_wave *wave, const sw_emu_step *step)
{
    uint64_t lane = step->inst.opcode == SW_V_READLANE_B32 ? sw_emu_scalar_source(wave, step, 1)
                                                           : sw_trailing_zeros(sw_emu_exec(wave));
    wave->scalars[step->inst.destinations[0]] =
        sw_emu_vector(wave, step->inst.sources[0])[lane % wave->lanes];
    return true;
}

static bool write_lane(sw_emu_wave *wave, const sw_emu_step *step)
{
    uint64_t lane = sw_emu_scalar_source(wave, step, 1) % wave->lanes;
    sw_emu_vector(wave, step->inst.destinations[0])[lane] = (uint32_t)sw_emu_scalar_source(wave, step, 0);
    return true;
}

static bool swap_registers(sw_emu_wave *wave, const sw_emu_step *step)
{
    uint32_t *a = sw_emu_vector(wave, step->inst.destinations[0]),
             *b = sw_emu_vector(wave, step->inst.sources[0]);
    SW_EMU_EACH_LANE (lane, sw_emu_exec(wave))
        SW_SWAP(uint32_t, a[lane], b[lane]);
    return true;
}

static sw_emu_action *action_of(sw_amd_opcode opcode)
{
    switch (opcode) {
    case SW_DS_SWIZZLE_B32:
    case SW_DS_PERMUTE_B32:
    case SW_DS_BPERMUTE_B32: return permute;
    case SW_V_READLANE_B32:
    case SW_V_READFIRSTLANE_B32: return read_lane;
    case SW_V_WRITELANE_B32: return write_lane;
    case SW_V_PERMLANE16_B32:
    case SW_V_PERMLANEX16_B32:
    case SW_V_PERMLANE64_B32: return permute_rows;
    case SW_V_SWAPREL_B32:
    case SW_V_SWAP_B32: return swap_registers;
    default: return NULL;
    }
}

void sw_emu_choose_exchange(sw_emu_step *step)
{
    if (!(step->inst.flags & SW_AMD_GDS))
        step->action = action_of(step->inst.opcode);
}
