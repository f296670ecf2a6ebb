/* scalar.c - the scalar ALU: sections 12.1 to 12.4 of the Vega manual. */
#include "amd/emu/numbers.h"
#include "amd/emu/wave.h"

typedef enum scc_rule { SCC_CLEAR, SCC_SET, SCC_NONZERO, NO_SUCH_OPERATION } scc_rule;

/* The value is cut to the destination's size. SCC changes only for opcodes that the table says write it. */
typedef struct outcome {
    uint64_t value;
    scc_rule scc;
} outcome;

static outcome value(uint64_t result)
{
    return (outcome){result, SCC_NONZERO};
}

static outcome flagged(uint64_t result, bool scc)
{
    return (outcome){result, scc ? SCC_SET : SCC_CLEAR};
}

static outcome test(bool holds)
{
    return flagged(0, holds);
}

static outcome with_carry(uint64_t result)
{
    return flagged(result, result >> 32 != 0);
}

static outcome with_overflow(int64_t result)
{
    return flagged((uint64_t)result, result < INT32_MIN || result > INT32_MAX);
}

static outcome pick(bool first, uint64_t a, uint64_t b)
{
    return flagged(first ? a : b, first);
}

static uint64_t magnitude(int64_t number)
{
    return (uint64_t)(number < 0 ? -number : number);
}

/* `source` is already extended to 64 bits, with its sign if the field is signed. */
static uint64_t bit_field(uint64_t source, uint64_t control, unsigned bits, bool is_signed)
{
    unsigned offset = control & (bits - 1), width = control >> 16 & 127;
    if (!is_signed || width == 0)
        return source >> offset & sw_low_mask(width);
    return (uint64_t)sw_sign_extend((uint64_t)((int64_t)source >> offset), SW_MIN(width, 64));
}

/* Each group of `from` bits becomes `to` bits, all set if any was. */
static uint64_t regroup(uint64_t source, unsigned from, unsigned to)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 64 / SW_MAX(from, to); i++)
        if (source >> from * i & sw_low_mask(from))
            result |= sw_low_mask(to) << to * i;
    return result;
}

/* clang-format off */
#define BOTH_WIDTHS(name) case SW_S_##name##_B32: case SW_S_##name##_B64
#define LOGIC(name) BOTH_WIDTHS(name): BOTH_WIDTHS(name##_SAVEEXEC)
#define COMPARE(name) case SW_S_CMP_##name: case SW_S_CMPK_##name

/* `old` is the destination's value. In SOPK `b` is the immediate, and where EXEC is written it is EXEC. */
SW_LANE_INLINE outcome compute(sw_amd_opcode opcode, uint64_t a, uint64_t b, uint64_t old, bool scc)
{
    int64_t x = (int32_t)a, y = (int32_t)b;
    switch (opcode) {
    case SW_S_ADD_U32:           return with_carry(a + b);
    case SW_S_SUB_U32:           return with_carry(a - b);
    case SW_S_ADDC_U32:          return with_carry(a + b + scc);
    case SW_S_SUBB_U32:          return with_carry(a - b - scc);
    case SW_S_LSHL1_ADD_U32:     return with_carry((a << 1) + b);
    case SW_S_LSHL2_ADD_U32:     return with_carry((a << 2) + b);
    case SW_S_LSHL3_ADD_U32:     return with_carry((a << 3) + b);
    case SW_S_LSHL4_ADD_U32:     return with_carry((a << 4) + b);
    case SW_S_ADD_I32:           return with_overflow(x + y);
    case SW_S_SUB_I32:           return with_overflow(x - y);
    case SW_S_ADDK_I32:          return with_overflow((int32_t)old + y);
    case SW_S_MUL_I32:           return value(a * b);
    case SW_S_MULK_I32:          return value(old * b);
    case SW_S_MUL_HI_U32:        return value(a * b >> 32);
    case SW_S_MUL_HI_I32:        return value((uint64_t)(x * y) >> 32);
    case SW_S_ABS_I32:           return value(magnitude(x));
    case SW_S_ABSDIFF_I32:       return value(magnitude((int32_t)(a - b)));
    case SW_S_MIN_I32:           return pick(x < y, a, b);
    case SW_S_MIN_U32:           return pick(a < b, a, b);
    case SW_S_MAX_I32:           return pick(x > y, a, b);
    case SW_S_MAX_U32:           return pick(a > b, a, b);

    BOTH_WIDTHS(MOV):
    case SW_S_MOVRELSD_2_B32:
    BOTH_WIDTHS(MOVRELS):
    BOTH_WIDTHS(MOVRELD):        return value(a);
    BOTH_WIDTHS(CMOV):           return value(scc ? a : old);
    BOTH_WIDTHS(CSELECT):        return value(scc ? a : b);
    case SW_S_MOVK_I32:          return value(b);
    case SW_S_CMOVK_I32:         return value(scc ? b : old);

    BOTH_WIDTHS(NOT):            return value(~a);
    LOGIC(AND):                  return value(a & b);
    LOGIC(OR):                   return value(a | b);
    LOGIC(XOR):                  return value(a ^ b);
    LOGIC(NAND):                 return value(~(a & b));
    LOGIC(NOR):                  return value(~(a | b));
    LOGIC(XNOR):                 return value(~(a ^ b));
    LOGIC(ORN2):                 return value(a | ~b);
    LOGIC(ANDN2):
    BOTH_WIDTHS(ANDN2_WREXEC):   return value(a & ~b);
    BOTH_WIDTHS(ANDN1_SAVEEXEC):
    BOTH_WIDTHS(ANDN1_WREXEC):   return value(~a & b);
    BOTH_WIDTHS(ORN1_SAVEEXEC):  return value(~a | b);

    case SW_S_LSHL_B32:          return value(a << b % 32);
    case SW_S_LSHL_B64:          return value(a << b % 64);
    case SW_S_LSHR_B32:          return value(a >> b % 32);
    case SW_S_LSHR_B64:          return value(a >> b % 64);
    case SW_S_ASHR_I32:          return value((uint64_t)(x >> b % 32));
    case SW_S_ASHR_I64:          return value((uint64_t)((int64_t)a >> b % 64));
    case SW_S_BFM_B32:           return value(sw_low_mask(a % 32) << b % 32);
    case SW_S_BFM_B64:           return value(sw_low_mask(a % 64) << b % 64);
    case SW_S_BFE_U32:           return value(bit_field(a, b, 32, false));
    case SW_S_BFE_I32:           return value(bit_field((uint64_t)x, b, 32, true));
    case SW_S_BFE_U64:           return value(bit_field(a, b, 64, false));
    case SW_S_BFE_I64:           return value(bit_field(a, b, 64, true));
    case SW_S_SEXT_I32_I8:       return value((uint64_t)sw_sign_extend(a, 8));
    case SW_S_SEXT_I32_I16:      return value((uint64_t)sw_sign_extend(a, 16));
    case SW_S_PACK_LL_B32_B16:   return value((a & 0xffff) | b << 16);
    case SW_S_PACK_LH_B32_B16:   return value((a & 0xffff) | (b & 0xffff0000));
    case SW_S_PACK_HL_B32_B16:   return value(a >> 16 | b << 16);
    case SW_S_PACK_HH_B32_B16:   return value(a >> 16 | (b & 0xffff0000));
    case SW_S_BITSET0_B32:       return value(old & ~(UINT64_C(1) << a % 32));
    case SW_S_BITSET0_B64:       return value(old & ~(UINT64_C(1) << a % 64));
    case SW_S_BITSET1_B32:       return value(old | UINT64_C(1) << a % 32);
    case SW_S_BITSET1_B64:       return value(old | UINT64_C(1) << a % 64);
    case SW_S_BREV_B32:          return value(reverse_bits((uint32_t)a));
    case SW_S_BREV_B64:          return value((uint64_t)reverse_bits((uint32_t)a) << 32 |
                                              reverse_bits((uint32_t)(a >> 32)));
    BOTH_WIDTHS(WQM):            return value(regroup(a, 4, 4));
    BOTH_WIDTHS(QUADMASK):       return value(regroup(a, 4, 1));
    case SW_S_BITREPLICATE_B64_B32: return value(regroup(a, 1, 2));

    case SW_S_BCNT0_I32_B32:     return value(32 - sw_bit_count(a));
    case SW_S_BCNT0_I32_B64:     return value(64 - sw_bit_count(a));
    BOTH_WIDTHS(BCNT1_I32):      return value(sw_bit_count(a));
    case SW_S_FF0_I32_B32:       return value(first_one_from_bottom((uint32_t)~a));
    case SW_S_FF0_I32_B64:       return value(first_one_from_bottom(~a));
    BOTH_WIDTHS(FF1_I32):        return value(first_one_from_bottom(a));
    case SW_S_FLBIT_I32_B32:     return value(first_one_from_top(a, 32));
    case SW_S_FLBIT_I32_B64:     return value(first_one_from_top(a, 64));
    case SW_S_FLBIT_I32:         return value(first_one_from_top((uint64_t)(x < 0 ? ~x : x), 32));
    case SW_S_FLBIT_I32_I64:     return value(first_one_from_top(a >> 63 ? ~a : a, 64));

    COMPARE(EQ_I32): COMPARE(EQ_U32): case SW_S_CMP_EQ_U64: return test(a == b);
    COMPARE(LG_I32): COMPARE(LG_U32): case SW_S_CMP_LG_U64: return test(a != b);
    COMPARE(GT_I32):             return test(x > y);
    COMPARE(GE_I32):             return test(x >= y);
    COMPARE(LT_I32):             return test(x < y);
    COMPARE(LE_I32):             return test(x <= y);
    COMPARE(GT_U32):             return test(a > b);
    COMPARE(GE_U32):             return test(a >= b);
    COMPARE(LT_U32):             return test(a < b);
    COMPARE(LE_U32):             return test(a <= b);
    case SW_S_BITCMP0_B32:       return test(!(a >> b % 32 & 1));
    case SW_S_BITCMP1_B32:       return test(a >> b % 32 & 1);
    case SW_S_BITCMP0_B64:       return test(!(a >> b % 64 & 1));
    case SW_S_BITCMP1_B64:       return test(a >> b % 64 & 1);
    default:                     return (outcome){0, NO_SUCH_OPERATION};
    }
}
/* clang-format on */

static bool keeps_new_exec(sw_amd_opcode opcode)
{
    return opcode == SW_S_ANDN1_WREXEC_B64 || opcode == SW_S_ANDN2_WREXEC_B64 ||
           opcode == SW_S_ANDN1_WREXEC_B32 || opcode == SW_S_ANDN2_WREXEC_B32;
}

static bool run_scalar(sw_emu_wave *wave, const sw_emu_step *step)
{
    const sw_amd_inst *inst = &step->inst;
    uint32_t traits = sw_amd_info_of(inst)->traits;
    unsigned destination = inst->destinations[0];
    bool is_wide = step->result_dwords == 2;
    uint64_t b = traits & SW_AMD_WRITES_EXEC ? sw_emu_pair(wave, SW_AMD_EXEC)
                                             : sw_emu_scalar_source(wave, step, 1),
             old = 0;
    if (traits & SW_AMD_TIED)
        old = is_wide ? sw_emu_pair(wave, destination) : wave->scalars[destination];

    outcome result = compute(inst->opcode, sw_emu_scalar_source(wave, step, 0), b, old, wave->scc);
    uint64_t written = is_wide ? result.value : (uint32_t)result.value;
    if (traits & SW_AMD_WRITES_SCC)
        wave->scc = result.scc == SCC_NONZERO ? written != 0 : result.scc == SCC_SET;
    if (traits & SW_AMD_WRITES_EXEC && !keeps_new_exec(inst->opcode))
        written = b;

    if (is_wide)
        sw_emu_set_pair(wave, destination, written);
    else if (destination != SW_AMD_NONE)
        wave->scalars[destination] = (uint32_t)written;
    if (traits & SW_AMD_WRITES_EXEC)
        memcpy(&wave->scalars[SW_AMD_EXEC], &result.value, is_wide ? 8 : 4);
    return true;
}

void sw_emu_choose_scalar(sw_emu_step *step)
{
    const sw_amd_inst *inst = &step->inst;
    if (compute(inst->opcode, 0, 0, 0, false).scc == NO_SUCH_OPERATION)
        return;
    if (sw_amd_info_of(inst)->format == SW_AMD_SOPK)
        step->constants[1] = (uint32_t)inst->immediate;
    step->action = run_scalar;
}
