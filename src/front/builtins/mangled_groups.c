/* mangled_groups.c - the sub_group_ and work_group_ functions, with those of Khronos's subgroup extensions.
 */
#include "front/builtins/mangled.h"
#include "front/builtins/work_items.h"
#include "ir/subgroup.h"

enum { NO_SCAN = SW_SCAN_COMBINERS };

/* clang-format off */
static const struct combiner {
    char name[4];
    uint8_t with_sign, without_sign, on_floats; /* sw_scan */
} combiners[] = {
    {"add", SW_SCAN_ADD,  SW_SCAN_ADD,  SW_SCAN_FADD}, {"mul", SW_SCAN_MUL,  SW_SCAN_MUL,  SW_SCAN_FMUL},
    {"min", SW_SCAN_SMIN, SW_SCAN_UMIN, SW_SCAN_FMIN}, {"max", SW_SCAN_SMAX, SW_SCAN_UMAX, SW_SCAN_FMAX},
    {"and", SW_SCAN_AND,  SW_SCAN_AND,  NO_SCAN},      {"or",  SW_SCAN_OR,   SW_SCAN_OR,   NO_SCAN},
    {"xor", SW_SCAN_XOR,  SW_SCAN_XOR,  NO_SCAN}};
/* clang-format on */

static sw_value as_word(sw_builder *builder, sw_value a)
{
    return sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, a);
}

static sw_value is_set(sw_builder *builder, sw_value a)
{
    return sw_compare_with(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, a, 0);
}

static sw_value own_lane(sw_builder *builder)
{
    return sw_work_item_value(builder, SW_POSITION_SUBGROUP_LANE, 0);
}

static sw_value combine(sw_builtin_call *call, sw_scope scope, sw_op op, uint32_t immediate, sw_value a)
{
    if (scope == SW_SCOPE_WORKGROUP)
        return sw_scan_workgroup(call->builder, call->functions, op, immediate, a);
    return sw_build_list(call->builder, op, type_of(call->builder, a), immediate, &a, 1);
}

static uint32_t find_combiner(sw_mangled symbol, sw_type type)
{
    for (const struct combiner *row = combiners; row < combiners + SW_COUNT_OF(combiners); row++)
        if (sw_string_is(symbol.name, row->name))
            return sw_is_float(type)    ? row->on_floats
                   : symbol.kind == 's' ? row->with_sign
                                        : row->without_sign;
    return NO_SCAN;
}

static sw_value scan(sw_builtin_call *call, sw_mangled symbol, sw_scope scope)
{
    sw_builder *builder = call->builder;
    sw_op op = SW_OP_SCAN;
    uint32_t kind = 0;
    uint64_t cluster;
    if (take_prefix(&symbol.name, "reduce_"))
        op = SW_OP_REDUCE;
    else if (take_prefix(&symbol.name, "scan_exclusive_"))
        kind = SW_SCAN_EXCLUSIVE;
    else if (scope == SW_SCOPE_SUBGROUP && take_prefix(&symbol.name, "clustered_reduce_"))
        kind = SW_SCAN_CLUSTERED;
    else if (!take_prefix(&symbol.name, "scan_inclusive_"))
        return 0;
    bool is_logical = take_prefix(&symbol.name, "logical_");
    uint32_t combiner = find_combiner(symbol, call->type);
    if (combiner == NO_SCAN || !sw_fits_scalar_shape(call, kind == SW_SCAN_CLUSTERED ? "t:tw"
                                                           : is_logical              ? "w:w"
                                                                                     : "t:t"))
        return 0;
    if (kind == SW_SCAN_CLUSTERED) {
        if (!sw_is_constant(builder->function, scalar_operand(call, 1), &cluster) ||
            !sw_is_power_of_two(cluster) || cluster > 64 || (is_logical && call->type != SW_TYPE_I32))
            return 0;
        kind += sw_trailing_zeros(cluster) * SW_SCAN_CLUSTER_UNIT;
    }
    sw_value a = scalar_operand(call, 0);
    if (!is_logical)
        return combine(call, scope, op, combiner + kind, a);
    return sw_binary_with(builder, SW_OP_AND,
                          combine(call, scope, op, combiner + kind, as_word(builder, is_set(builder, a))), 1);
}

static sw_value holds_somewhere(sw_builtin_call *call, sw_scope scope, sw_value condition)
{
    sw_builder *builder = call->builder;
    return is_set(builder, scope == SW_SCOPE_SUBGROUP
                               ? sw_unary(builder, SW_OP_BALLOT, condition)
                               : combine(call, scope, SW_OP_REDUCE, SW_SCAN_OR, as_word(builder, condition)));
}

/* An i1, or 0 if it is no vote. */
static sw_value vote(sw_builtin_call *call, sw_string name, sw_scope scope)
{
    sw_builder *builder = call->builder;
    if (sw_string_is(name, "elect") && sw_fits_scalar_shape(call, "w:")) {
        sw_value lane = own_lane(builder);
        return sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, lane,
                          sw_unary(builder, SW_OP_READ_FIRST_LANE, lane));
    }
    if (sw_string_is(name, "all_equal") && sw_fits_scalar_shape(call, "w:t")) {
        sw_value a = scalar_operand(call, 0),
                 first = sw_move_across_lanes(builder, SW_OP_READ_FIRST_LANE, a, 0);
        sw_value same = sw_compare(
            builder, sw_is_float(type_of(builder, a)) ? SW_OP_FCOMPARE : SW_OP_UCOMPARE, SW_EQUAL, a, first);
        return sw_not(builder, holds_somewhere(call, scope, sw_not(builder, same)));
    }
    bool all = sw_string_is(name, "all");
    if (!(all || sw_string_is(name, "any")) || !sw_fits_scalar_shape(call, "w:w"))
        return 0;
    sw_value holds = is_set(builder, scalar_operand(call, 0));
    return all ? sw_not(builder, holds_somewhere(call, scope, sw_not(builder, holds)))
               : holds_somewhere(call, scope, holds);
}

static bool move(sw_builtin_call *call, sw_string name)
{
    sw_builder *builder = call->builder;
    sw_op op = sw_string_is(name, "broadcast_first") ? SW_OP_READ_FIRST_LANE
               : sw_string_is(name, "broadcast")     ? SW_OP_READ_LANE
                                                     : SW_OP_SHUFFLE;
    sw_op step = sw_string_is(name, "shuffle_xor")    ? SW_OP_XOR
                 : sw_string_is(name, "shuffle_up")   ? SW_OP_SUB
                 : sw_string_is(name, "shuffle_down") ? SW_OP_ADD
                                                      : SW_OP_NONE;
    if ((op == SW_OP_SHUFFLE && !step && !sw_string_is(name, "shuffle")) ||
        !sw_fits_shape(call, op == SW_OP_READ_FIRST_LANE ? "t:t" : "t:tw") ||
        call->operands[0].count != call->count)
        return false;
    sw_value lane = scalar_operand(call, call->operand_count - 1);
    if (step)
        lane = sw_binary(builder, step, own_lane(builder), lane);
    if (op == SW_OP_READ_LANE)
        lane = sw_unary(builder, SW_OP_READ_FIRST_LANE, lane);
    for (uint32_t i = 0; i < call->count; i++)
        call->results[i] = sw_move_across_lanes(builder, op, call->operands[0].parts[i], lane);
    return true;
}

static void give_mask(sw_builtin_call *call, sw_value mask)
{
    call->results[0] = as_word(call->builder, mask);
    call->results[1] = sw_unary(call->builder, SW_OP_HIGH_HALF, mask);
    call->results[2] = call->results[3] = bits_like(call->builder, call->results[0], 0);
}

bool sw_opencl_lane_mask(sw_builtin_call *call, unsigned relation)
{
    sw_builder *builder = call->builder;
    if (call->count != 4)
        return false;
    sw_value below = sw_lanes_below(builder, false), through = sw_lanes_below(builder, true);
    sw_value end = relation & SW_GREATER ? sw_all_lanes(builder) : relation & SW_EQUAL ? through : below;
    give_mask(call, relation & SW_LESS
                        ? end
                        : sw_binary(builder, SW_OP_XOR, end, relation & SW_EQUAL ? below : through));
    return true;
}

static sw_value read_ballot(sw_builtin_call *call, sw_string name)
{
    sw_builder *builder = call->builder;
    bool extracts = sw_string_is(name, "ballot_bit_extract");
    if (!sw_fits_shape(call, extracts ? "w:ww" : "w:w") || call->operands[0].count != 4 || call->count != 1)
        return 0;
    sw_value mask = sw_binary(builder, SW_OP_JOIN, call->operands[0].parts[0], call->operands[0].parts[1]);
    sw_value lane = extracts ? scalar_operand(call, 1) : own_lane(builder);
    if (extracts || sw_string_is(name, "inverse_ballot"))
        return sw_binary_with(builder, SW_OP_AND, sw_binary(builder, SW_OP_LSHR, mask, lane), 1);
    bool inclusive = sw_string_is(name, "ballot_inclusive_scan");
    if (inclusive || sw_string_is(name, "ballot_exclusive_scan"))
        return sw_unary(builder, SW_OP_BIT_COUNT,
                        sw_binary(builder, SW_OP_AND, mask, sw_lanes_below(builder, inclusive)));
    mask = sw_binary(builder, SW_OP_AND, mask, sw_all_lanes(builder));
    if (sw_string_is(name, "ballot_find_msb"))
        return sw_binary_with(builder, SW_OP_XOR, sw_unary(builder, SW_OP_LEADING_ZEROS, mask), 63);
    if (sw_string_is(name, "ballot_find_lsb"))
        return sw_unary(builder, SW_OP_TRAILING_ZEROS, mask);
    return sw_string_is(name, "ballot_bit_count") ? sw_unary(builder, SW_OP_BIT_COUNT, mask) : 0;
}

static sw_value broadcast_in_workgroup(sw_builtin_call *call)
{
    static const char shapes[][7] = {"t:ti", "t:tii", "t:tiii"};
    uint32_t count = call->operand_count - 1;
    if (count - 1 >= SW_COUNT_OF(shapes) || !sw_fits_scalar_shape(call, shapes[count - 1]))
        return 0;
    sw_value ids[3];
    for (uint32_t i = 0; i < count; i++)
        ids[i] = scalar_operand(call, i + 1);
    return sw_broadcast_in_workgroup(call->builder, call->functions, scalar_operand(call, 0), ids, count);
}

bool sw_opencl_group(sw_builtin_call *call, sw_mangled symbol, sw_scope scope)
{
    sw_builder *builder = call->builder;
    bool in_subgroup = scope == SW_SCOPE_SUBGROUP;
    (void)take_prefix(&symbol.name, "non_uniform_");
    if (sw_string_is(symbol.name, "barrier") && sw_fits_scalar_shape(call, "v:w*")) {
        sw_fenced_barrier(builder, scope, sw_scope_operand(call, 1, scope));
        return true;
    }
    if (in_subgroup && sw_string_is(symbol.name, "ballot") && sw_fits_shape(call, "w:w") &&
        call->count == 4) {
        give_mask(call, sw_unary(builder, SW_OP_BALLOT, is_set(builder, scalar_operand(call, 0))));
        return true;
    }
    if (in_subgroup && move(call, symbol.name))
        return true;
    sw_value word = vote(call, symbol.name, scope);
    if (!word && in_subgroup)
        word = read_ballot(call, symbol.name);
    call->results[0] = word                                     ? as_word(builder, word)
                       : sw_string_is(symbol.name, "broadcast") ? broadcast_in_workgroup(call)
                                                                : scan(call, symbol, scope);
    return call->results[0] != 0;
}
