/* per_lane.c - saving, lane by lane, what a wave would overwrite in the iterations that some lanes sit out.
 */
#include "ir/build.h"
#include "passes/divergence.h"

typedef struct keeper {
    sw_function *function;
    const sw_divergence *divergence;
    uint32_t old_limit;
    sw_value *copies;
} keeper;

static sw_value copy_of(keeper *state, sw_value value)
{
    sw_function *function = state->function;
    if (!state->copies[value]) {
        const sw_inst *inst = sw_inst_of(function, value);
        sw_builder builder = sw_builder_before(
            function, inst->op == SW_OP_PHI ? sw_first_after_phis(function, inst->block) : inst->next);
        builder.literal = true;
        bool is_boolean = inst->type == SW_TYPE_I1;
        sw_value word = is_boolean ? sw_convert(&builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, value) : value;
        state->copies[value] = sw_unary(&builder, SW_OP_PER_LANE, word);
    }
    return state->copies[value];
}

static sw_value value_for_use(keeper *state, sw_value value, sw_value user)
{
    sw_function *function = state->function;
    const sw_inst *inst = sw_inst_of(function, value);
    if (value >= state->old_limit ||
        !sw_outlives_loop(state->divergence, inst->block, sw_inst_of(function, user)->block))
        return value;
    if (inst->type != SW_TYPE_I1)
        return sw_bits_has(state->divergence->values, value) ? value : copy_of(state, value);
    sw_builder builder = sw_builder_before(function, user);
    builder.literal = true;
    return sw_compare_with(&builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, copy_of(state, value), 0);
}

static void keep_args(keeper *state, sw_value value, sw_block block)
{
    sw_function *function = state->function;
    sw_inst *inst = sw_inst_of(function, value);
    sw_value *args = sw_args(function, inst);
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        sw_value user = value;
        if (inst->op == SW_OP_PHI)
            user = sw_block_of(function, sw_block_of(function, block)->predecessors.items[i])->last;
        args[i] = value_for_use(state, args[i], user);
    }
}

static bool has_uneven_loop(const sw_divergence *divergence)
{
    for (uint32_t at = 0; at < divergence->step_count; at++)
        if (divergence->steps[at].leaves_unevenly)
            return true;
    return false;
}

void sw_keep_per_lane(sw_function *function, sw_divergence *divergence)
{
    if (!has_uneven_loop(divergence))
        return;
    sw_arena *scratch = sw_scratch(function);
    keeper state = {function, divergence, function->value_limit,
                    SW_NEW(scratch, sw_value, function->value_limit)};
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            keep_args(&state, value, block);
    sw_bits values = sw_bits_new(scratch, function->value_limit);
    for (sw_value value = 1; value < function->value_limit; value++)
        if (value < state.old_limit ? sw_bits_has(divergence->values, value)
                                    : sw_inst_of(function, value)->block != 0)
            sw_bits_add(values, value);
    divergence->values = values;
}
