/* select_products.c - dot products and matrix products. */
#include "amd/codegen/selector.h"

enum { MOST_DWORDS = 8, ALL_HIGH_HALVES = 7, HIGH_SUMS = 4 };

static void begin_product(sw_amd_draft *draft, sw_amd_opcode opcode, uint32_t how)
{
    sw_amd_begin(draft, opcode);
    draft->native.op_sel_hi = ALL_HIGH_HALVES;
    draft->native.flags = how & SW_DOT_SATURATES && !sw_dot_is_float(how) ? SW_AMD_CLAMPED : 0;
}

/* In the opcodes that take either kind, neg marks a factor as signed. */
static uint8_t signs_of(uint32_t how)
{
    return (uint8_t)((how & SW_DOT_SIGNED) / SW_DOT_FIRST_SIGNED);
}

sw_amd_value sw_amd_select_dot(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    enum { UNSIGNED, SIGNED, EITHER };
    static const uint16_t opcodes[][3] = {
        [SW_DOT_16] = {SW_V_DOT2_U32_U16, SW_V_DOT2_I32_I16},
        [SW_DOT_8] = {SW_V_DOT4_U32_U8, SW_V_DOT4_I32_I8, SW_V_DOT4_I32_IU8},
        [SW_DOT_4] = {SW_V_DOT8_U32_U4, SW_V_DOT8_I32_I4, SW_V_DOT8_I32_IU4},
        [SW_DOT_F16] = {SW_V_DOT2_F32_F16},
        [SW_DOT_BF16] = {SW_V_DOT2_F32_BF16}};
    sw_amd_writer *writer = selector->writer;
    uint32_t how = inst->immediate;
    unsigned form = !signs_of(how) || sw_dot_is_float(how)       ? UNSIGNED
                    : writer->target->generation >= SW_AMD_GFX11 ? EITHER
                                                                 : SIGNED;
    sw_amd_value sources[4] = {sw_amd_arg(selector, inst, 0), sw_amd_arg(selector, inst, 1),
                               sw_amd_arg(selector, inst, 2)};
    /* The manuals leave open what an inline constant means as a pair of 16-bit factors. */
    uint64_t bits;
    for (unsigned side = 0; side < 2 && sw_dot_factor_bits(how) == 16; side++)
        if (sw_amd_is_number(writer, sources[side], &bits))
            sources[side] = sw_amd_alu1(writer, SW_S_MOV_B32, sources[side]);
    sw_amd_draft draft;
    begin_product(&draft, opcodes[how & SW_DOT_KINDS][form], how);
    draft.native.neg = form == EITHER ? signs_of(how) : 0;
    (void)value;
    return sw_amd_finish_alu(writer, &draft, sources, NULL);
}

/* The sums are updated in place, so they must share no register with a factor. */
static sw_virtual apart_from_factors(sw_amd_writer *writer, const sw_amd_draft *draft, sw_virtual sum)
{
    sum = sw_amd_in_bank(writer, sum, SW_BANK_VECTOR);
    for (unsigned i = 0; i < draft->use_count; i++)
        if (draft->uses[i].value == sum)
            return sw_amd_alu1(writer, SW_V_MOV_B32, sw_amd_word(sum)).low;
    return sum;
}

sw_amd_value sw_amd_select_matrix_product(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    static const uint16_t opcodes[][2] = {
        [SW_DOT_8] = {SW_V_WMMA_I32_16X16X16_IU8, SW_V_WMMA_I32_16X16X16_IU8},
        [SW_DOT_4] = {SW_V_WMMA_I32_16X16X16_IU4, SW_V_WMMA_I32_16X16X16_IU4},
        [SW_DOT_F16] = {SW_V_WMMA_F32_16X16X16_F16, SW_V_WMMA_F16_16X16X16_F16},
        [SW_DOT_BF16] = {SW_V_WMMA_F32_16X16X16_BF16, SW_V_WMMA_BF16_16X16X16_BF16}};
    sw_amd_writer *writer = selector->writer;
    uint32_t how = inst->immediate, factors = sw_wmma_factor_dwords(how), sums = sw_wmma_result_dwords(inst);
    sw_amd_opcode opcode = opcodes[how & SW_DOT_KINDS][!!(how & SW_WMMA_NARROW)];
    if (!sw_amd_has_opcode(writer->target, opcode) ||
        sums != sw_amd_slot_dwords(writer->target, SW_AMD_TYPE_TILE))
        sw_amd_refuse(selector, value);
    sw_amd_draft draft;
    begin_product(&draft, opcode, how);
    draft.native.neg = sw_dot_is_float(how) ? 0 : signs_of(how);
    draft.native.op_sel = how & SW_WMMA_NARROW && how & SW_WMMA_HIGH_HALF ? HIGH_SUMS : 0;
    sw_virtual parts[MOST_DWORDS];
    for (unsigned side = 0; side < 2; side++) {
        for (unsigned i = 0; i < factors; i++)
            parts[i] = sw_amd_arg(selector, inst, side * factors + i).low;
        sw_amd_use(writer, &draft, side, SW_BANK_VECTOR, parts, factors);
    }
    for (unsigned i = 0; i < sums; i++)
        parts[i] = apart_from_factors(writer, &draft, sw_amd_arg(selector, inst, 2 * factors + i).low);
    sw_amd_use(writer, &draft, 2, SW_BANK_VECTOR, parts, sums)->flags |= SW_TIED;
    selector->frame->has_wide_groups = true;
    return sw_amd_word(sw_amd_finish_with_result(writer, &draft, SW_BANK_VECTOR, sums).low);
}
