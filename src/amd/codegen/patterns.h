/* patterns.h - what the matcher that is generated from selection.rules tests and builds with. */
#ifndef SW_AMD_CODEGEN_PATTERNS_H
#define SW_AMD_CODEGEN_PATTERNS_H

#include "amd/codegen/selector.h"
#include "ir/match.h"

/* The match's owner is the selector. The result's `low` is 0 if no rule applies. */
sw_amd_value sw_amd_match_patterns(sw_match *match);

static inline sw_amd_selector *sw_amd_selector_of(const sw_match *match)
{
    return match->owner;
}

static inline bool sw_amd_may_look_into(const sw_match *match, sw_value value)
{
    const sw_amd_selector *selector = match->owner;
    return !sw_outlives_loop(selector->divergence, sw_inst_of(match->function, value)->block,
                             selector->block);
}

static inline bool sw_amd_is_vector(const sw_match *match, sw_value value)
{
    const sw_amd_selector *selector = match->owner;
    return !sw_amd_is_scalar(selector->writer, sw_amd_value_of(selector, value));
}

static inline bool sw_amd_is_here(const sw_match *match, sw_value value)
{
    return sw_inst_of(match->function, value)->block == sw_amd_selector_of(match)->block;
}

static inline bool sw_amd_is_in_this_loop(const sw_match *match, sw_value value)
{
    const sw_amd_selector *selector = match->owner;
    const sw_block *innermost = selector->divergence->flow.loops.innermost;
    return innermost[sw_inst_of(match->function, value)->block] == innermost[selector->block];
}

static inline bool sw_amd_has_one_use(const sw_match *match, sw_value value)
{
    return sw_amd_selector_of(match)->values[value].use_count == 1 && sw_amd_is_here(match, value);
}

/* Covering it saves a vector instruction. */
static inline bool sw_amd_is_only_here(const sw_match *match, sw_value value)
{
    return sw_amd_has_one_use(match, value) && sw_amd_is_vector(match, value);
}

/* Covering an instruction that has covered another would only bring the other back. */
static inline bool sw_amd_is_worth_absorbing(const sw_match *match, sw_value value)
{
    return sw_amd_is_only_here(match, value) && !sw_amd_selector_of(match)->values[value].is_combined;
}

bool sw_amd_share_bus(const sw_match *match, sw_value a, sw_value b, sw_value c);

/* A float comes with its modifiers. */
sw_amd_value sw_amd_rule_source(const sw_match *match, sw_value value);
sw_amd_value sw_amd_rule_number(const sw_match *match, uint64_t bits);
sw_amd_value sw_amd_rule_alu(const sw_match *match, sw_amd_opcode opcode, sw_amd_value a, sw_amd_value b,
                             sw_amd_value c);
sw_amd_value sw_amd_rule_float(const sw_match *match, sw_op op, sw_type type, unsigned flags,
                               const sw_amd_value *sources);
sw_amd_value sw_amd_shift_byte(const sw_match *match, sw_amd_value amount, sw_amd_value word, unsigned byte);
sw_amd_value sw_amd_convert_high_half(const sw_match *match, sw_amd_value word);

#endif
