/* twin.c - copying a block behind a test. However many are copied, one sweep then mends the uses. */
#include "passes/robust/twin.h"

#include "passes/simplify.h"

sw_limit_test sw_read_limit_test(const sw_function *function, sw_value guard)
{
    sw_value condition = sw_op_of(function, guard) == SW_OP_GUARD ? sw_arg(function, guard, 1) : 0;
    const sw_inst *inst = sw_inst_of(function, condition);
    if (inst->op != SW_OP_UCOMPARE || (inst->immediate != SW_LESS && inst->immediate != SW_GREATER))
        return (sw_limit_test){0};
    unsigned side = inst->immediate == SW_GREATER;
    sw_limit_test test = {sw_arg(function, condition, side), sw_arg(function, condition, !side)};
    sw_type type = sw_type_of(function, test.offset);
    return type == SW_TYPE_I32 || type == SW_TYPE_I64 ? test : (sw_limit_test){0};
}

static sw_map copy_block(sw_function *function, sw_block block, sw_block twin)
{
    sw_map copies = {.arena = sw_scratch(function)};
    sw_each_inst (value, function, block) {
        sw_value copy = sw_new_value(function, sw_inst_of(function, value));
        sw_insert(function, copy, twin, 0);
        *sw_map_slot(&copies, value) = copy;
    }
    sw_each_inst (copy, function, twin)
        sw_each_arg (arg, function, copy)
            *arg = sw_map_get(&copies, *arg) ? sw_map_get(&copies, *arg) : *arg;
    return copies;
}

static void branch_to_twin(sw_function *function, sw_block before, sw_value is_safe, sw_block twin)
{
    sw_builder builder = sw_builder_before(function, sw_block_of(function, before)->last);
    sw_inst *end = sw_inst_of(function, builder.before);
    end->few_args[0] = sw_not(&builder, is_safe);
    sw_change_op(function, builder.before, SW_OP_BRANCH);
    end->arg_count = 1;
    sw_add_edge(function, before, 1, twin);
}

void sw_make_twin(sw_function *function, sw_block block, sw_value is_safe, const sw_ids *guards,
                  sw_map *afterwards)
{
    sw_block twin = sw_add_block(function);
    sw_map copies = copy_block(function, block, twin);
    SW_EACH (guard, guards)
        sw_inst_of(function, sw_map_get(&copies, *guard))->few_args[1] = sw_constant(function, SW_TYPE_I1, 1);
    const sw_block_data *data = sw_block_of(function, block);
    unsigned way_out = data->successors[0] == block;
    SW_EACH (source, &data->predecessors)
        if (*source == block)
            sw_add_edge(function, twin, !way_out, twin);
        else
            branch_to_twin(function, *source, is_safe, twin);
    sw_block after = data->successors[way_out];
    sw_add_edge(function, twin, way_out, after);
    sw_each_inst (value, function, block) {
        if (sw_type_of(function, value) == SW_TYPE_VOID || sw_op_of(function, value) == SW_OP_GUARD)
            continue;
        sw_value phi = sw_add_phi(function, after, sw_type_of(function, value));
        sw_add_arg(function, phi, value);
        sw_add_arg(function, phi, sw_map_get(&copies, value));
        *sw_map_slot(afterwards, value) = phi;
    }
}

void sw_finish_twins(sw_function *function, const sw_map *afterwards)
{
    if (afterwards->count == 0)
        return;
    sw_each_block (block, function)
        sw_each_inst (user, function, block)
            sw_each_arg (arg, function, user) {
                sw_value phi = sw_map_get(afterwards, *arg);
                if (phi && phi != user && sw_inst_of(function, *arg)->block != block)
                    *arg = phi;
            }
    sw_simplify(function);
}
