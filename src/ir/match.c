/* match.c - the steps that hundreds of rules share. Inline, they would make up most of a matcher. */
#include "ir/match.h"

#include "base/buffer.h"

sw_matched sw_matched_arg(const sw_match *match, const sw_inst *inst, unsigned index)
{
    sw_value value = sw_current(match->function, inst->few_args[index]);
    return (sw_matched){value, sw_inst_of(match->function, value)};
}

sw_known sw_ask(const sw_match *match, sw_value value)
{
    return match->only_glances ? sw_known_at_a_glance(match->function, value)
                               : sw_known_with_memo(match->function, value, match->memo);
}

void sw_note_rule(const sw_match *match, const char *name)
{
    sw_buffer *trace = sw_context_of(match->function)->rule_trace;
    if (trace)
        sw_print(trace, "; rule %s in %s\n", name, match->function->name);
}

uint64_t sw_mask_of(sw_type type)
{
    return sw_low_mask(sw_type_bits(type));
}

uint64_t sw_signed_bits_of(const sw_inst *constant)
{
    return (uint64_t)sw_sign_extend(constant->bits, sw_type_bits(constant->type));
}
