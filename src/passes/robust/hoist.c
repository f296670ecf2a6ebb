/* hoist.c - tests a counted loop's guards once, before it.
 *
 * An offset that is a multiple of the counter plus something fixed is in bounds on every trip if it is on the
 * first and the last. The loop is copied: one version for when that holds, and the guarded one for when it
 * does not. Only loops of one block are taken. Linear. */
#include "passes/counter.h"
#include "passes/robust/robust.h"
#include "passes/robust/twin.h"

/* With counters and slopes this small, and objects under 2 GiB, no offset can wrap between the two ends. */
enum { LARGEST_COUNT = 1 << 16, STEEPEST = 1 << 14, DEEPEST_OFFSET = 5, MOST_GUARDS = 8 };

typedef struct loop {
    sw_function *function;
    sw_block block;
    sw_counter counter;
    sw_ids guards;
} loop;

static bool is_inside(const loop *shape, sw_value value)
{
    return sw_inst_of(shape->function, value)->block == shape->block;
}

static bool is_gentle(int64_t slope)
{
    return slope > 0 && slope <= STEEPEST;
}

/* The counter must rise, and the loop go on while it is below the limit or has yet to meet it. */
static bool read_counter(loop *shape, unsigned side)
{
    sw_counter *counter = &shape->counter;
    if (!sw_read_counter(shape->function, shape->block, shape->block, side, counter) ||
        is_inside(shape, counter->limit) || !is_gentle(counter->step) ||
        (counter->offset != 0 && counter->offset != counter->step))
        return false;
    return counter->goes_on == SW_LESS || counter->goes_on == SW_LESS_OR_EQUAL ||
           (counter->goes_on == SW_NOT_EQUAL && counter->step == 1);
}

/* How much the value can change when the counter goes up by one; more than STEEPEST if that is not steady. */
static int64_t steepness(const loop *shape, sw_value value, unsigned depth)
{
    const sw_function *function = shape->function;
    sw_op op = sw_op_of(function, value);
    if (!is_inside(shape, value) || value == shape->counter.phi)
        return value == shape->counter.phi;
    bool is_sum = op == SW_OP_ADD || op == SW_OP_SUB, is_scaled = op == SW_OP_MUL || op == SW_OP_SHL;
    bool converts_counter = (op == SW_OP_TRUNCATE || op == SW_OP_ZERO_EXTEND || op == SW_OP_SIGN_EXTEND) &&
                            sw_arg(function, value, 0) == shape->counter.phi;
    if (converts_counter && sw_type_bits(sw_type_of(function, value)) >= 32)
        return 1;
    int64_t factor = 1;
    if (depth == DEEPEST_OFFSET || (!is_sum && !is_scaled) ||
        (is_scaled &&
         !(sw_read_small_constant(function, sw_arg(function, value, 1), &factor) && is_gentle(factor))))
        return STEEPEST + 1;
    int64_t slope = steepness(shape, sw_arg(function, value, 0), depth + 1);
    slope = is_sum            ? slope + steepness(shape, sw_arg(function, value, 1), depth + 1)
            : op == SW_OP_SHL ? slope << SW_MIN(factor, 31)
                              : slope * factor;
    return SW_MIN(slope, STEEPEST + 1);
}

static bool find_guards(loop *shape)
{
    const sw_function *function = shape->function;
    unsigned length = 0;
    sw_each_inst (value, function, shape->block) {
        if (++length > SW_LONGEST_TWIN || !sw_may_be_copied(sw_inst_of(function, value)))
            return false;
        sw_limit_test test = sw_read_limit_test(function, value);
        if (test.starts && shape->guards.count < MOST_GUARDS && !is_inside(shape, test.starts) &&
            steepness(shape, test.offset, 0) <= STEEPEST)
            SW_PUSH(sw_scratch(function), &shape->guards, value);
    }
    return shape->guards.count > 0;
}

static bool examine(sw_function *function, sw_block block, loop *shape)
{
    *shape = (loop){.function = function, .block = block};
    return sw_is_one_block_loop(function, block) && (read_counter(shape, 0) || read_counter(shape, 1)) &&
           find_guards(shape);
}

/* The test */

/* The recursion is as deep as that of `steepness`. */
static sw_value value_when(const loop *shape, sw_builder *builder, sw_value value, sw_value count)
{
    if (value == shape->counter.phi || !is_inside(shape, value))
        return value == shape->counter.phi ? count : value;
    sw_inst copy = *sw_inst_of(shape->function, value);
    copy.flags = 0;
    for (uint32_t i = 0; i < copy.arg_count; i++)
        copy.few_args[i] = value_when(shape, builder, sw_arg(shape->function, value, i), count);
    return sw_build(builder, copy);
}

static void require(sw_builder *builder, sw_value *all, sw_value condition)
{
    *all = sw_binary(builder, SW_OP_AND, *all, condition);
}

static sw_value build_test(const loop *shape, sw_builder *builder)
{
    sw_function *function = shape->function;
    const sw_counter *counter = &shape->counter;
    /* The most by which the counter can pass the limit in a trip that begins. */
    int64_t beyond_limit = counter->step - counter->offset - (counter->goes_on != SW_LESS_OR_EQUAL);
    sw_value first = counter->first,
             last = sw_binary_with(builder, SW_OP_ADD, counter->limit, (uint64_t)beyond_limit);
    sw_value all = sw_compare(builder, SW_OP_UCOMPARE, SW_LESS_OR_EQUAL, first, last);
    require(builder, &all, sw_compare_with(builder, SW_OP_UCOMPARE, SW_LESS, last, LARGEST_COUNT));
    require(builder, &all,
            sw_compare_with(builder, SW_OP_UCOMPARE, SW_LESS_OR_EQUAL, counter->limit, LARGEST_COUNT));
    SW_EACH (guard, &shape->guards) {
        sw_value condition = sw_arg(function, *guard, 1),
                 starts = sw_read_limit_test(function, *guard).starts;
        require(builder, &all, sw_compare_with(builder, SW_OP_UCOMPARE, SW_LESS_OR_EQUAL, starts, INT32_MAX));
        require(builder, &all, value_when(shape, builder, condition, first));
        require(builder, &all, value_when(shape, builder, condition, last));
    }
    return all;
}

static void hoist(const loop *shape, sw_map *afterwards)
{
    sw_function *function = shape->function;
    const sw_block *sources = sw_block_of(function, shape->block)->predecessors.items;
    sw_block source = sources[sources[0] == shape->block];
    sw_block before = sw_split_edge(function, source, sw_successor_index(function, source, shape->block));
    sw_split_edge(function, shape->block, !sw_successor_index(function, shape->block, shape->block));
    sw_builder builder = sw_builder_before(function, sw_block_of(function, before)->last);
    sw_make_twin(function, shape->block, build_test(shape, &builder), &shape->guards, afterwards);
    sw_value step = sw_twin_of(function, afterwards, shape->counter.next);
    sw_inst_of(function, step)->flags |= SW_NO_SIGNED_WRAP | SW_NO_UNSIGNED_WRAP;
}

void sw_hoist_guards(sw_function *function)
{
    if (function->module->robustness == SW_ROBUST_NONE)
        return;
    sw_map afterwards = {.arena = sw_scratch(function)};
    sw_block block_limit = function->blocks.count;
    for (sw_block block = SW_ENTRY_BLOCK; block < block_limit; block++) {
        loop shape;
        if (sw_block_of(function, block)->first && examine(function, block, &shape))
            hoist(&shape, &afterwards);
    }
    sw_finish_twins(function, &afterwards);
}
