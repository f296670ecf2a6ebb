/* patterns.c - building the results of selection rules. */
#include "amd/codegen/patterns.h"

bool sw_amd_share_bus(const sw_match *match, sw_value a, sw_value b, sw_value c)
{
    const sw_amd_selector *selector = match->owner;
    return sw_amd_fit_constant_bus(selector->writer, sw_amd_value_of(selector, a),
                                   sw_amd_value_of(selector, b), sw_amd_value_of(selector, c));
}

sw_amd_value sw_amd_rule_source(const sw_match *match, sw_value value)
{
    return sw_amd_float_source(match->owner, value);
}

sw_amd_value sw_amd_rule_number(const sw_match *match, uint64_t bits)
{
    return sw_amd_number(sw_amd_selector_of(match)->writer, (uint32_t)bits);
}

sw_amd_value sw_amd_rule_alu(const sw_match *match, sw_amd_opcode opcode, sw_amd_value a, sw_amd_value b,
                             sw_amd_value c)
{
    return sw_amd_alu3(sw_amd_selector_of(match)->writer, opcode, a, b, c);
}

sw_amd_value sw_amd_rule_float(const sw_match *match, sw_op op, sw_type type, unsigned flags,
                               const sw_amd_value *sources)
{
    sw_amd_draft draft;
    sw_amd_begin(&draft, sw_amd_float_opcode(op, type));
    draft.native.flags = (uint16_t)flags;
    return sw_amd_finish_float(sw_amd_selector_of(match), &draft, sources);
}

sw_amd_value sw_amd_shift_byte(const sw_match *match, sw_amd_value amount, sw_amd_value word, unsigned byte)
{
    sw_amd_draft draft;
    sw_amd_begin(&draft, SW_V_LSHLREV_B32);
    draft.native.encoding = SW_AMD_SDWA;
    draft.native.sdwa.destination_select = draft.native.sdwa.source_select[0] = SW_AMD_DWORD;
    draft.native.sdwa.source_select[1] = (uint8_t)(SW_AMD_BYTE_0 + byte);
    return sw_amd_finish_alu(sw_amd_selector_of(match)->writer, &draft, (sw_amd_value[]){amount, word}, NULL);
}

/* GFX11 has no SDWA. */
static sw_amd_value convert_high_half(sw_amd_writer *writer, sw_amd_value word)
{
    sw_amd_draft draft;
    if (writer->target->generation >= SW_AMD_GFX11)
        return sw_amd_alu1(writer, SW_V_CVT_F32_F16,
                           sw_amd_apply(writer, SW_OP_LSHR, word, sw_amd_number(writer, 16)));
    sw_amd_begin(&draft, SW_V_CVT_F32_F16);
    draft.native.encoding = SW_AMD_SDWA;
    draft.native.sdwa.destination_select = SW_AMD_DWORD;
    draft.native.sdwa.source_select[0] = SW_AMD_WORD_1;
    return sw_amd_finish_alu(writer, &draft, &word, NULL);
}

sw_amd_value sw_amd_convert_high_half(const sw_match *match, sw_amd_value word)
{
    sw_amd_selector *selector = sw_amd_selector_of(match);
    sw_amd_value single = convert_high_half(selector->writer, word);
    sw_amd_note_widened(selector, match->value, single, word, true);
    return single;
}
