/* dual.c - VOPD: two vector instructions in one, under the rules of section 7.6 of the RDNA3 manual.
 *
 * Half h has destination h and sources 2h and 2h + 1. The second of those is its VGPR; the literal of
 * v_fmamk and v_fmaak, and v_cndmask's VCC, have no slot. */
#include "amd/isa/layout.h"

enum { FIRST_ONLY_IN_Y = 16 };

static const uint16_t dual_opcodes[] = {SW_V_FMAC_F32,      SW_V_FMAAK_F32,
                                        SW_V_FMAMK_F32,     SW_V_MUL_F32,
                                        SW_V_ADD_F32,       SW_V_SUB_F32,
                                        SW_V_SUBREV_F32,    SW_V_MUL_LEGACY_F32,
                                        SW_V_MOV_B32,       SW_V_CNDMASK_B32,
                                        SW_V_MAX_F32,       SW_V_MIN_F32,
                                        SW_V_DOT2C_F32_F16, [FIRST_ONLY_IN_Y] = SW_V_ADD_U32,
                                        SW_V_LSHLREV_B32,   SW_V_AND_B32};

unsigned sw_amd_dual_number(sw_amd_opcode opcode)
{
    for (unsigned number = 0; opcode && number < SW_COUNT_OF(dual_opcodes); number++)
        if (dual_opcodes[number] == opcode)
            return number;
    return SW_AMD_NO_NUMBER;
}

sw_amd_opcode sw_amd_dual_opcode(unsigned number)
{
    return number < SW_COUNT_OF(dual_opcodes) ? dual_opcodes[number] : SW_AMD_NO_OPCODE;
}

static unsigned vgpr_slot(const sw_amd_inst *half)
{
    return half->opcode == SW_V_FMAMK_F32 ? 2 : 1;
}

void sw_amd_split_dual(const sw_amd_inst *dual, sw_amd_inst halves[2])
{
    for (size_t h = 0; h < 2; h++) {
        sw_amd_inst *half = &halves[h];
        *half = sw_amd_blank(dual->dual[h] < SW_AMD_OPCODE_COUNT ? dual->dual[h] : SW_AMD_NO_OPCODE);
        const sw_amd_info *info = sw_amd_info_of(half);
        half->destinations[0] = dual->destinations[h];
        half->sources[0] = dual->sources[2 * h];
        if (info->sources[2])
            half->sources[1] = half->sources[2] = sw_amd_literal_slot(info) ? SW_AMD_LITERAL : SW_AMD_VCC;
        if (info->sources[1])
            half->sources[vgpr_slot(half)] = dual->sources[2 * h + 1];
        if (sw_amd_has_literal(half))
            half->literal = dual->literal;
    }
}

/* The register that a half reads through each of the three ports. */
static unsigned port_user(const sw_amd_inst *half, unsigned port)
{
    const sw_amd_info *info = sw_amd_info_of(half);
    if (port == 2 && info->traits & SW_AMD_TIED)
        return half->destinations[0];
    return info->sources[port] ? half->sources[port] : SW_AMD_NONE;
}

/* The rules beyond those that each half must keep alone. The cheapest come first. */
static const char *check_pairing(const sw_amd_target *target, const sw_amd_inst *x, const sw_amd_inst *y)
{
    if (target->wave_size != 32)
        return "dual issue in a wave of 64";
    if (x->destinations[0] % 2 == y->destinations[0] % 2)
        return "a pair whose destinations are both even or both odd";
    for (unsigned port = 0; port < 3; port++) {
        unsigned a = port_user(x, port), b = port_user(y, port), bank_bits = port == 2 ? 1 : 3;
        if (sw_amd_is_vgpr(a) && sw_amd_is_vgpr(b) && ((a ^ b) & bank_bits) == 0)
            return "a pair whose sources are in the same bank";
    }
    if (sw_amd_dual_number(x->opcode) >= FIRST_ONLY_IN_Y || sw_amd_dual_number(y->opcode) == SW_AMD_NO_NUMBER)
        return "an opcode that cannot be issued in that half of a pair";
    sw_amd_bus bus = {0};
    sw_amd_load_bus(target, x, &bus);
    sw_amd_load_bus(target, y, &bus);
    return bus.count > 2 ? "too many scalar registers and literals on the constant bus" : NULL;
}

const char *sw_amd_check_dual(const sw_amd_target *target, const sw_amd_inst *dual)
{
    sw_amd_inst halves[2];
    sw_amd_split_dual(dual, halves);
    const char *problem = check_pairing(target, &halves[0], &halves[1]);
    for (unsigned h = 0; h < 2 && !problem; h++)
        problem = sw_amd_check(target, &halves[h]);
    return problem;
}

/* LLVM's assembler counts VCC once for two selections, but its code generator counts it for each, and the
 * manual does not say that they may share it. */
static bool may_overload_bus(const sw_amd_target *target, const sw_amd_inst *a, const sw_amd_inst *b)
{
    if (a->opcode != SW_V_CNDMASK_B32 || b->opcode != SW_V_CNDMASK_B32)
        return false;
    sw_amd_bus bus = {0};
    sw_amd_load_bus(target, a, &bus);
    sw_amd_load_bus(target, b, &bus);
    return bus.count > 1;
}

bool sw_amd_make_dual(const sw_amd_target *target, const sw_amd_inst *a, const sw_amd_inst *b,
                      sw_amd_inst *dual)
{
    if (sw_amd_dual_number(a->opcode) >= FIRST_ONLY_IN_Y)
        SW_SWAP(const sw_amd_inst *, a, b);
    if (a->encoding != SW_AMD_PLAIN || b->encoding != SW_AMD_PLAIN || !sw_amd_has_opcode(target, SW_V_DUAL) ||
        check_pairing(target, a, b) ||
        (sw_amd_has_literal(a) && sw_amd_has_literal(b) && a->literal != b->literal) ||
        may_overload_bus(target, a, b))
        return false;
    sw_amd_inst pair = sw_amd_blank(SW_V_DUAL);
    for (size_t h = 0; h < 2; h++) {
        const sw_amd_inst *half = h ? b : a;
        pair.dual[h] = half->opcode;
        pair.destinations[h] = half->destinations[0];
        pair.sources[2 * h] = half->sources[0];
        if (sw_amd_info_of(half)->sources[1])
            pair.sources[2 * h + 1] = half->sources[vgpr_slot(half)];
        if (sw_amd_has_literal(half))
            pair.literal = half->literal;
    }
    *dual = pair;
    return true;
}
