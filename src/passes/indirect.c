/* indirect.c - a wave has one program counter, so it calls one target at a time. */
#include "passes/indirect.h"

#include "ir/build.h"

static sw_value first_lanes_target(sw_builder *builder, sw_value target)
{
    sw_value bits = sw_convert(builder, SW_OP_BITCAST, SW_TYPE_I64, target);
    sw_value low =
        sw_unary(builder, SW_OP_READ_FIRST_LANE, sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, bits));
    sw_value high = sw_unary(builder, SW_OP_READ_FIRST_LANE, sw_unary(builder, SW_OP_HIGH_HALF, bits));
    return sw_convert(builder, SW_OP_BITCAST, sw_type_of(builder->function, target),
                      sw_binary(builder, SW_OP_JOIN, low, high));
}

/* Remakes a result in the block of the call, and lets a phi in the latch take over its uses. */
static sw_value bring_out(sw_function *function, sw_value old, sw_block turn, sw_block latch)
{
    sw_type type = sw_type_of(function, old);
    sw_args(function, sw_inst_of(function, old));
    sw_value moved = sw_new_value(function, sw_inst_of(function, old));
    sw_insert(function, moved, turn, sw_block_of(function, turn)->last);
    if (type == SW_TYPE_VOID || type == SW_TYPE_TUPLE) {
        sw_replace(function, old, moved);
        return moved;
    }
    sw_value phi = sw_add_phi(function, latch, type);
    sw_add_arg(function, phi, sw_undefined(function, type));
    sw_add_arg(function, phi, moved);
    sw_replace(function, old, phi);
    return moved;
}

static void serialise(sw_function *function, sw_value call, sw_ids extracts)
{
    sw_builder builder = {.function = function,
                          .block = sw_inst_of(function, call)->block,
                          .line = sw_inst_of(function, call)->line,
                          .literal = true};
    sw_block rest = sw_split_block(function, call), header = sw_add_block(function);
    sw_block turn = sw_add_block(function), latch = sw_add_block(function);
    sw_jump(&builder, header);
    builder.block = header;
    sw_value own = sw_arg(function, call, 0), shared = first_lanes_target(&builder, own);
    sw_value is_served = sw_compare(&builder, SW_OP_UCOMPARE, SW_EQUAL, own, shared);
    sw_branch(&builder, is_served, turn, latch);
    builder.block = turn;
    sw_jump(&builder, latch);
    builder.block = latch;
    sw_branch(&builder, is_served, rest, header);
    sw_arg_slots(sw_inst_of(function, bring_out(function, call, turn, latch)))[0] = shared;
    SW_EACH (extract, &extracts)
        bring_out(function, *extract, turn, latch);
}

void sw_serialise_indirect_calls(sw_function *function)
{
    if (!function->has_had_op[SW_OP_CALL_INDIRECT])
        return;
    sw_arena *scratch = sw_scratch(function);
    sw_ids calls = {0};
    sw_edges extracts = {0};
    sw_each_block (block, function) {
        sw_each_inst (value, function, block) {
            sw_op op = sw_op_of(function, value);
            if (op == SW_OP_CALL_INDIRECT)
                SW_PUSH(scratch, &calls, value);
            else if (op == SW_OP_EXTRACT &&
                     sw_op_of(function, sw_arg(function, value, 0)) == SW_OP_CALL_INDIRECT)
                SW_PUSH(scratch, &extracts, (sw_edge){sw_arg(function, value, 0), value});
        }
    }
    if (calls.count == 0)
        return;
    sw_lists results = sw_group_edges(scratch, &extracts, function->value_limit, false);
    for (uint32_t i = calls.count; i-- > 0;)
        serialise(function, calls.items[i], sw_list(results, calls.items[i]));
}
