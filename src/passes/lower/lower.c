/* lower.c - finds what a target lacks, and chooses its expansion.
 *
 * One look at every instruction tells whether there is work. What needs control flow goes first, so that the
 * blocks stand still for the sweep that does the rest. */
#include "passes/lower/lower.h"

#include "ir/flow.h"
#include "ir/known.h"
#include "passes/lower/expand.h"

static bool is_atomic(const sw_inst *inst)
{
    return inst->op == SW_OP_ATOMIC || inst->op == SW_OP_COMPARE_SWAP;
}

static sw_type first_arg_type(const sw_function *function, const sw_inst *inst)
{
    return sw_type_of(function, inst->few_args[0]);
}

static sw_type deciding_type(const sw_function *function, const sw_inst *inst)
{
    return inst->op == SW_OP_JOIN || inst->op == SW_OP_SELECT ? inst->type : first_arg_type(function, inst);
}

static bool is_conversion(sw_op op)
{
    switch (op) {
    case SW_OP_TRUNCATE:
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND:
    case SW_OP_FCONVERT:
    case SW_OP_UNSIGNED_TO_FLOAT:
    case SW_OP_SIGNED_TO_FLOAT:
    case SW_OP_FLOAT_TO_UNSIGNED:
    case SW_OP_FLOAT_TO_SIGNED:
    case SW_OP_SPACE_CAST: return true;
    default: return false;
    }
}

/* A long shift is slow, and hides from folding that a constant amount empties one half. */
static bool shifts_out_a_half(const sw_function *function, const sw_inst *inst)
{
    uint64_t amount;
    return (inst->op == SW_OP_SHL || inst->op == SW_OP_LSHR || inst->op == SW_OP_ASHR) &&
           inst->type == SW_TYPE_I64 &&
           sw_is_constant(function, sw_current(function, inst->few_args[1]), &amount) && amount % 64 >= 32;
}

static bool is_native_division(const sw_function *function, const sw_lowering *target, const sw_inst *inst)
{
    return target->divides_words && (inst->op == SW_OP_UDIV || inst->op == SW_OP_UREM) &&
           inst->type == SW_TYPE_I32 &&
           sw_op_of(function, sw_current(function, inst->few_args[1])) != SW_OP_CONSTANT;
}

static bool needs_expanding(const sw_function *function, const sw_lowering *target, const sw_inst *inst)
{
    if (!sw_op_has(inst->op, SW_PURE))
        return sw_is_scan(inst) ||
               (is_atomic(inst) && first_arg_type(function, inst) == SW_TYPE_PRIVATE_POINTER);
    if (is_conversion(inst->op))
        return !sw_is_basic_conversion(inst->op, inst->type, first_arg_type(function, inst));
    if (inst->op == SW_OP_DOT)
        return !sw_is_native_dot(target, inst->immediate);
    sw_type_set lacking = target->lacks[inst->op];
    return (lacking && lacking >> deciding_type(function, inst) & 1 &&
            !is_native_division(function, target, inst)) ||
           shifts_out_a_half(function, inst);
}

static sw_value choose_expansion(sw_builder *builder, const sw_inst *inst)
{
    if (is_atomic(inst))
        return sw_expand_private_atomic(builder, inst, inst->few_args[0]);
    if (sw_is_scan(inst))
        return sw_expand_scan(builder, inst);
    if (inst->op == SW_OP_DOT)
        return sw_expand_dot(builder, inst);
    if (inst->op == SW_OP_SPACE_CAST)
        return sw_expand_space_cast(builder, inst);
    if (is_conversion(inst->op))
        return sw_expand_conversion(builder, inst);
    bool on_integers = sw_is_integer(deciding_type(builder->function, inst));
    return on_integers ? sw_expand_integer(builder, inst) : sw_expand_float(builder, inst);
}

static sw_value expand(sw_builder *builder, const sw_inst *inst)
{
    sw_function *function = builder->function;
    if (!needs_expanding(function, sw_target_of(builder), inst))
        return 0;
    uint16_t permissions = builder->permissions;
    builder->permissions = 0;
    sw_value result = choose_expansion(builder, inst);
    builder->permissions = permissions;
    if (!result)
        sw_fail(sw_context_of(function), SW_UNSUPPORTED, sw_place_of(function, builder->before),
                "%s on %s is not supported for %s", sw_op_table[inst->op].text,
                sw_type_table[deciding_type(function, inst)].text, sw_target_of(builder)->name);
    return result;
}

static void expand_in_place(sw_function *function, const sw_lowering *target)
{
    sw_flow flow = sw_find_flow(function);
    sw_remove_unreachable_blocks(function, &flow.dominators);
    sw_builder builder = {.function = function,
                          .numbers_arena = sw_scratch(function),
                          .dominators = &flow.dominators,
                          .memo = sw_new_known_memo(function),
                          .expand = expand,
                          .expand_state = target};
    SW_EACH (block, &flow.dominators.order) {
        builder.block = *block;
        sw_each_inst (value, function, *block) {
            sw_inst *inst = sw_inst_of(function, value);
            if (!needs_expanding(function, target, inst))
                continue;
            sw_args(function, inst);
            builder.before = value;
            builder.line = inst->line;
            sw_replace(function, value, expand(&builder, inst));
        }
    }
}

typedef struct survey {
    bool has_work, has_private_memory, has_scans;
    sw_ids may_branch; /* atomics, frems and long divisions, in order within each block */
} survey;

static survey take_survey(sw_function *function, const sw_lowering *target)
{
    survey found = {.has_private_memory = !function->is_kernel};
    sw_each_block (block, function) {
        sw_each_inst (value, function, block) {
            const sw_inst *inst = sw_inst_of(function, value);
            found.has_work = found.has_work || needs_expanding(function, target, inst);
            found.has_private_memory |= inst->op == SW_OP_ALLOCATE;
            found.has_scans |= sw_is_scan(inst);
            if (is_atomic(inst) || inst->op == SW_OP_FREM ||
                (target->divides_words && sw_is_long_division(function, inst)))
                SW_PUSH(sw_scratch(function), &found.may_branch, value);
        }
    }
    return found;
}

static bool needs_branches(const sw_function *function, const sw_lowering *target, const sw_inst *inst,
                           bool may_be_private)
{
    if (inst->op == SW_OP_FREM)
        return needs_expanding(function, target, inst) && !(inst->flags & SW_MAY_APPROXIMATE);
    if (!is_atomic(inst))
        return true;
    return first_arg_type(function, inst) != SW_TYPE_PRIVATE_POINTER &&
           (may_be_private || !sw_is_native_atomic(function, target, inst));
}

static bool expand_with_branches(sw_function *function, const sw_lowering *target, sw_value value,
                                 bool has_private_memory)
{
    sw_inst *inst = sw_inst_of(function, value);
    bool may_be_private = has_private_memory && first_arg_type(function, inst) == SW_TYPE_GENERIC_POINTER;
    if (!needs_branches(function, target, inst, may_be_private))
        return false;
    sw_args(function, inst);
    sw_builder builder = {
        .function = function, .block = inst->block, .line = inst->line, .expand_state = target};
    sw_block tail = sw_split_block(function, value);
    sw_replace(function, value,
               is_atomic(inst)          ? sw_expand_atomic(&builder, inst, tail, may_be_private)
               : inst->op == SW_OP_FREM ? sw_expand_frem(&builder, inst, tail)
                                        : sw_bypass_long_division(&builder, inst, tail));
    return true;
}

void sw_lower(sw_function *function, const sw_lowering *target)
{
    function->is_lowered = true;
    survey found = take_survey(function, target);
    if (found.has_scans)
        sw_find_full_scans(function);
    /* Backwards, so that splitting a block moves each instruction only once. */
    while (found.may_branch.count > 0)
        found.has_work |=
            expand_with_branches(function, target, SW_POP(&found.may_branch), found.has_private_memory);
    if (found.has_work)
        expand_in_place(function, target);
}
