/* frame.c - the top of the stack is an ordinary value.
 *
 * It is passed to callees by value, so nothing has to restore it, and lanes may allocate different amounts.
 */
#include "passes/frame.h"

#include "ir/build.h"
#include "passes/calls.h"
#include "passes/inline_call.h"
#include "passes/variables.h"

/* More than any target has, and small enough that a few of them cannot wrap round. */
enum { TOO_MANY_BYTES = 1 << 28, TOP = 0 };

typedef struct framer {
    sw_function *function;
    sw_ids fixed, users; /* the allocations of the frame; the calls and the other allocations */
    uint32_t alignment;
    uint32_t headroom; /* what calls may need above the top */
    sw_ids tests;      /* booleans that mean overflow, in order */
} framer;

static uint32_t bytes_beyond_registers(uint64_t words)
{
    return (uint32_t)SW_MIN(4 * (SW_MAX(words, SW_WORDS_IN_REGISTERS) - SW_WORDS_IN_REGISTERS),
                            TOO_MANY_BYTES);
}

static uint32_t bytes_for_arguments(const sw_function *function, sw_value call)
{
    uint64_t words = 0;
    sw_each_arg (arg, function, call)
        words += sw_type_bits(sw_type_of(function, *arg)) == 64 ? 2 : 1;
    return bytes_beyond_registers(words);
}

static uint32_t alignment_of(const sw_function *function, sw_value allocation)
{
    return SW_MIN(UINT32_C(1) << SW_MIN(sw_inst_of(function, allocation)->immediate, 31),
                  (uint32_t)TOO_MANY_BYTES);
}

static void survey(framer *state, const sw_dominators *tree)
{
    sw_function *function = state->function;
    sw_arena *scratch = sw_scratch(function);
    SW_EACH (block, &tree->order) {
        sw_each_inst (value, function, *block) {
            const sw_inst *inst = sw_inst_of(function, value);
            if (sw_is_call(inst->op)) {
                state->headroom = SW_MAX(state->headroom, bytes_for_arguments(function, value));
                SW_PUSH(scratch, &state->users, value);
            } else if (sw_is_dynamic_allocation(function, value)) {
                function->frame.grows = true;
                SW_PUSH(scratch, &state->users, value);
            } else if (inst->op == SW_OP_ALLOCATE) {
                state->alignment = SW_MAX(state->alignment, alignment_of(function, value));
                SW_PUSH(scratch, &state->fixed, value);
            }
        }
    }
}

static sw_value round_up(sw_builder *builder, sw_value address, uint32_t alignment)
{
    return sw_binary_with(builder, SW_OP_AND, sw_binary_with(builder, SW_OP_ADD, address, alignment - 1),
                          ~(alignment - 1));
}

static sw_value as_pointer(sw_builder *builder, sw_value address)
{
    return sw_convert(builder, SW_OP_BITCAST, SW_TYPE_PRIVATE_POINTER, address);
}

static void trap_beyond_limit(framer *state, sw_builder *builder, sw_value end)
{
    sw_value limit = sw_floating(state->function, SW_OP_PRIVATE_LIMIT, SW_TYPE_I32, 0);
    SW_PUSH(sw_scratch(state->function), &state->tests,
            sw_compare(builder, SW_OP_UCOMPARE, SW_GREATER, end, limit));
}

static sw_value first_in_body(const sw_function *function)
{
    sw_value value = sw_block_of(function, SW_ENTRY_BLOCK)->first;
    while (sw_op_of(function, value) == SW_OP_ALLOCATE && !sw_is_dynamic_allocation(function, value))
        value = sw_inst_of(function, value)->next;
    return value;
}

/* Returns the top of the stack, as an integer. */
static sw_value place_fixed(framer *state)
{
    sw_function *function = state->function;
    sw_builder builder = sw_builder_before(function, first_in_body(function));
    sw_value base = sw_constant(function, SW_TYPE_I32, 0);
    uint64_t size = 0, padding = 0;
    if (!function->is_kernel) {
        base = sw_convert(&builder, SW_OP_BITCAST, SW_TYPE_I32,
                          sw_floating(function, SW_OP_STACK_BASE, SW_TYPE_PRIVATE_POINTER, 0));
        padding = state->alignment > SW_STACK_ALIGNMENT ? state->alignment : 0;
        base = padding ? round_up(&builder, base, state->alignment) : base;
    }
    SW_EACH (allocation, &state->fixed) {
        uint64_t start = sw_align_up(size, alignment_of(function, *allocation));
        size = SW_MIN(start + sw_inst_of(function, sw_arg(function, *allocation, 0))->bits, TOO_MANY_BYTES);
        sw_replace(function, *allocation,
                   as_pointer(&builder, sw_binary_with(&builder, SW_OP_ADD, base, start)));
    }
    size = sw_align_up(size, state->users.count > 0 || !function->is_kernel ? SW_STACK_ALIGNMENT : 4);
    uint32_t reach =
        SW_MAX((uint32_t)size + state->headroom,
               bytes_beyond_registers((uint64_t)SW_WORDS_PER_RESULT * function->result_types.count));
    function->frame.bytes = reach + (uint32_t)padding;
    if (!function->is_kernel && reach > 0)
        trap_beyond_limit(state, &builder, sw_binary_with(&builder, SW_OP_ADD, base, reach));
    return sw_binary_with(&builder, SW_OP_ADD, base, size);
}

/* Returns the new top. */
static sw_value use_stack(framer *state, sw_value user, sw_value top)
{
    sw_function *function = state->function;
    sw_builder builder = sw_builder_before(function, user);
    if (sw_op_of(function, user) != SW_OP_ALLOCATE) {
        sw_add_arg(function, user, as_pointer(&builder, top));
        return top;
    }
    uint32_t alignment = alignment_of(function, user);
    sw_value start = alignment > SW_STACK_ALIGNMENT ? round_up(&builder, top, alignment) : top;
    sw_value size = sw_binary_with(&builder, SW_OP_UMIN, sw_arg(function, user, 0), TOO_MANY_BYTES);
    top = round_up(&builder, sw_binary(&builder, SW_OP_ADD, start, size), SW_STACK_ALIGNMENT);
    trap_beyond_limit(state, &builder, sw_binary_with(&builder, SW_OP_ADD, top, state->headroom));
    sw_replace(function, user, as_pointer(&builder, start));
    return top;
}

static void thread_top(framer *state, const sw_flow *flow, sw_value first_top)
{
    sw_function *function = state->function;
    sw_variables *variables = sw_new_variables(function, flow, 1);
    sw_mention_variable(variables, TOP, SW_ENTRY_BLOCK, true);
    SW_EACH (user, &state->users) {
        const sw_inst *inst = sw_inst_of(function, *user);
        sw_mention_variable(variables, TOP, inst->block, false);
        if (inst->op == SW_OP_ALLOCATE)
            sw_mention_variable(variables, TOP, inst->block, true);
    }
    sw_place_phis(variables);
    uint32_t next = 0;
    SW_EACH (block, &flow->dominators.order) {
        sw_enter_block(variables, *block);
        if (*block == SW_ENTRY_BLOCK)
            sw_write_variable(variables, TOP, first_top);
        for (; next < state->users.count && sw_inst_of(function, state->users.items[next])->block == *block;
             next++) {
            sw_value top = sw_read_variable(variables, TOP, SW_TYPE_I32);
            sw_write_variable(variables, TOP, use_stack(state, state->users.items[next], top));
        }
    }
    sw_finish_variables(variables);
}

/* From the last, so that no instruction is moved twice. */
static void add_traps(framer *state)
{
    sw_function *function = state->function;
    for (uint32_t i = state->tests.count; i-- > 0;) {
        sw_value overflows = state->tests.items[i];
        const sw_inst *test = sw_inst_of(function, overflows);
        sw_builder builder = {
            .function = function, .block = test->block ? test->block : SW_ENTRY_BLOCK, .literal = true};
        sw_block rest =
            sw_split_block(function, test->block ? test->next : sw_block_of(function, SW_ENTRY_BLOCK)->first);
        sw_block trap = sw_add_block(function);
        sw_branch(&builder, overflows, trap, rest);
        builder.block = trap;
        sw_build_list(&builder, SW_OP_TRAP, SW_TYPE_VOID, SW_TRAP_STACK_OVERFLOW, NULL, 0);
    }
}

void sw_lay_out_frame(sw_function *function)
{
    sw_flow flow = sw_find_flow(function);
    sw_remove_unreachable_blocks(function, &flow.dominators);
    framer state = {.function = function};
    function->frame.grows = false;
    if (sw_may_call(function) || function->has_had_op[SW_OP_ALLOCATE])
        survey(&state, &flow.dominators);
    function->frame.is_laid_out = true;
    if (function->is_kernel && state.fixed.count + state.users.count == 0)
        return;
    if (sw_may_recur(function))
        SW_PUSH(sw_scratch(function), &state.tests,
                sw_floating(function, SW_OP_CALLS_TOO_DEEP, SW_TYPE_I1, 0));
    sw_value top = place_fixed(&state);
    if (state.users.count > 0)
        thread_top(&state, &flow, top);
    add_traps(&state);
}
