/* expand.h - the expansions that sw_lower chooses from.
 *
 * Each gives the value that takes an instruction's place. The builder lowers whatever they make in turn, so
 * they may use any operation that is simpler than their own. It gives them no float permissions, since their
 * steps must stay as written; those of the original are in its flags. */
#ifndef SW_PASSES_LOWER_EXPAND_H
#define SW_PASSES_LOWER_EXPAND_H

#include "ir/build.h"
#include "passes/lower/lower.h"

static inline const sw_lowering *sw_target_of(const sw_builder *builder)
{
    return builder->expand_state;
}

static inline bool sw_target_has(const sw_builder *builder, sw_op op, sw_type type)
{
    return !(sw_target_of(builder)->lacks[op] >> type & 1);
}

static inline sw_value sw_power_of_two(const sw_builder *builder, sw_type type, int exponent)
{
    return sw_constant(builder->function, type, sw_power_of_two_bits(type, exponent));
}

static inline sw_value sw_to_bits(sw_builder *builder, sw_value a)
{
    return sw_convert(builder, SW_OP_BITCAST, sw_integer_type(sw_type_bits(sw_type_of(builder->function, a))),
                      a);
}

/* The constant `bits` if the condition holds, and otherwise zero. */
static inline sw_value sw_constant_if(sw_builder *builder, sw_value condition, sw_type type, uint64_t bits)
{
    sw_value zero = sw_constant(builder->function, type, 0);
    return sw_select(builder, condition, sw_constant(builder->function, type, bits), zero);
}

/* a * 2^exponent if the condition holds, and otherwise a. */
static inline sw_value sw_scale_if(sw_builder *builder, sw_value condition, sw_value a, int exponent)
{
    return sw_binary(builder, SW_OP_FLDEXP, a,
                     sw_constant_if(builder, condition, SW_TYPE_I32, (uint64_t)exponent));
}

/* from - a * b, with one rounding. */
static inline sw_value sw_subtract_product(sw_builder *builder, sw_value from, sw_value a, sw_value b)
{
    return sw_ternary(builder, SW_OP_FMA, sw_unary(builder, SW_OP_FNEG, a), b, from);
}

/* These give 0 when they have no way. */
sw_value sw_expand_integer(sw_builder *builder, const sw_inst *inst);
sw_value sw_expand_float(sw_builder *builder, const sw_inst *inst);
sw_value sw_expand_exponential(sw_builder *builder, const sw_inst *inst);

sw_value sw_expand_division(sw_builder *builder, const sw_inst *inst);
sw_value sw_expand_fdiv(sw_builder *builder, const sw_inst *inst);

/* float_parts.c. The first three take f32. */
sw_value sw_expand_ldexp(sw_builder *builder, sw_value a, sw_value exponent);
sw_value sw_expand_frexp(sw_builder *builder, sw_op op, sw_value a);
sw_value sw_expand_half_towards_zero(sw_builder *builder, sw_value a);
sw_value sw_expand_fract(sw_builder *builder, sw_value a);
sw_value sw_widen_halves(sw_builder *builder, const sw_inst *inst);

/* The neighbour of an f32 in the direction of its error, if the condition holds and there is an error. */
sw_value sw_step_towards(sw_builder *builder, sw_value condition, sw_value a, sw_value error);

bool sw_is_basic_conversion(sw_op op, sw_type to, sw_type from);
sw_value sw_expand_conversion(sw_builder *builder, const sw_inst *inst);
sw_value sw_expand_space_cast(sw_builder *builder, const sw_inst *inst);

/* These are given a block that has no end yet. They add control flow that leads from there to `tail`. */
sw_value sw_expand_frem(sw_builder *builder, const sw_inst *inst, sw_block tail);
sw_value sw_bypass_long_division(sw_builder *builder, const sw_inst *inst, sw_block tail);
sw_value sw_expand_atomic(sw_builder *builder, const sw_inst *inst, sw_block tail, bool may_be_private);

/* Is it a division of i64 by a variable, whose operands may or may not fit in words? */
bool sw_is_long_division(const sw_function *function, const sw_inst *inst);

bool sw_is_native_atomic(const sw_function *function, const sw_lowering *target, const sw_inst *inst);

/* An atomic on memory that only this work-item can see: a load and a store. */
sw_value sw_expand_private_atomic(sw_builder *builder, const sw_inst *inst, sw_value pointer);

/* dot.c */
bool sw_is_native_dot(const sw_lowering *target, uint32_t how);
sw_value sw_expand_dot(sw_builder *builder, const sw_inst *inst);

static inline bool sw_is_scan(const sw_inst *inst)
{
    return inst->op == SW_OP_REDUCE || inst->op == SW_OP_SCAN;
}

/* scan.c: `reduce` too. The first marks those that have every lane of the subgroup, for the second. */
void sw_find_full_scans(sw_function *function);
sw_value sw_expand_scan(sw_builder *builder, const sw_inst *inst);

#endif
