/* checks.c - gives each access the condition under which it may happen.
 *
 * A load, store or atomic gets a `guard`, which keeps the control flow as it is for the passes that follow.
 * A copy or fill gets a branch, because it will be cut into pieces. Linear. */
#include "ir/flow.h"
#include "passes/copies.h"
#include "passes/pointers.h"
#include "passes/promote.h"
#include "passes/robust/bounds.h"
#include "passes/robust/conditions.h"
#include "passes/robust/promises.h"
#include "passes/robust/robust.h"
#include "passes/robust/triples.h"

/* Lanes' private memory is interleaved by dword, so an access that is less aligned than it claims to be could
 * reach the next lane's. Objects are aligned this far, and offsets are tested. */
enum { DWORD_LOG2 = 2, LARGEST_PLAIN_VARIABLE = 64 };

typedef struct checked_copy {
    sw_value copy, may_write, may_read;
} checked_copy;

typedef struct checker {
    sw_function *function;
    sw_tracker tracker;
    sw_builder builder;
    sw_ids spans;
    sw_map span_alignments; /* by span: the alignment of its first part */
    SW_VECTOR(checked_copy) copies;
} checker;

static bool is_always(const sw_function *function, sw_value condition)
{
    uint64_t bits;
    return sw_is_constant(function, condition, &bits) && bits;
}

/* `width` is an unsigned integer of any type. If it is zero, the answer does not matter. */
static sw_value may_access(checker *state, sw_value pointer, sw_value width, unsigned alignment_log2)
{
    sw_function *function = state->function;
    sw_builder *builder = &state->builder;
    sw_type type = sw_type_of(function, pointer);
    if (!sw_needs_checks(function, pointer))
        return sw_constant(function, SW_TYPE_I1, 1);
    sw_bounds bounds = sw_bounds_of(&state->tracker, builder, pointer);
    uint32_t low_bits =
        type == SW_TYPE_WORKGROUP_POINTER ? 0 : (uint32_t)sw_low_mask(SW_MIN(alignment_log2, DWORD_LOG2));
    sw_value narrow_width = width;
    if (sw_type_of(function, width) == SW_TYPE_I64)
        narrow_width = sw_binary_with(builder, SW_OP_UMIN, width, UINT32_MAX);
    narrow_width = sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, narrow_width);
    sw_value inside = sw_fits_within(builder, bounds.offset, narrow_width, bounds.size, low_bits);
    if (type != SW_TYPE_GENERIC_POINTER)
        return inside;
    sw_value has_object =
        sw_compare_with(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, bounds.space, SW_SPACE_GENERIC);
    if (is_always(function, has_object))
        return inside;
    sw_value confined = sw_build_list(builder, SW_OP_IS_CONFINED, SW_TYPE_I1, low_bits,
                                      (sw_value[]){pointer, narrow_width}, 2);
    return sw_select(builder, has_object, inside, confined);
}

/* The parts of one access in the source stand or fall together. */
static void guard_access(checker *state, sw_value access)
{
    sw_function *function = state->function;
    sw_inst *inst = sw_inst_of(function, access);
    sw_value pointer = sw_arg(function, access, 0), start = pointer;
    sw_value given = sw_condition_of(function, access); /* by a front end that checks indexes */
    if (given && sw_inst_of(function, pointer)->immediate)
        return;
    if (given)
        start = pointer = sw_arg(function, pointer, 0);
    uint32_t width = sw_access_size(function, access);
    /* An atomic cannot be split, whatever it says of its alignment. */
    bool is_atomic = inst->access.ordering != SW_NOT_ATOMIC;
    unsigned alignment_log2 = is_atomic ? sw_trailing_zeros(width) : inst->access.alignment_log2;
    sw_value whole = sw_peel_offset(function, pointer).base;
    if (sw_op_of(function, whole) == SW_OP_SPAN) {
        start = sw_arg(function, whole, 0);
        width = sw_inst_of(function, whole)->immediate;
        uint32_t *first_alignment = sw_map_slot(&state->span_alignments, whole);
        alignment_log2 = *first_alignment = SW_MAX(*first_alignment, alignment_log2);
    }
    sw_value allowed = may_access(state, start, sw_constant(function, SW_TYPE_I32, width), alignment_log2);
    if (given)
        allowed = sw_binary(&state->builder, SW_OP_AND, given, allowed);
    if (!is_always(function, allowed) || given)
        sw_arg_slots(inst)[0] = sw_binary(&state->builder, SW_OP_GUARD, pointer, allowed);
}

static void note_copy(checker *state, sw_value copy)
{
    sw_function *function = state->function;
    sw_inst *inst = sw_inst_of(function, copy);
    const sw_value *args = sw_args(function, inst);
    checked_copy checked = {.copy = copy};
    checked.may_write = may_access(state, args[0], args[2], inst->access.alignment_log2);
    checked.may_read = may_access(state, args[1], args[2], inst->access.alignment_log2);
    SW_PUSH(sw_scratch(function), &state->copies, checked);
}

static sw_value add_fill(sw_builder *builder, sw_value pointer, sw_value size, sw_access access)
{
    sw_value zero = sw_constant(builder->function, SW_TYPE_I8, 0);
    return sw_build(builder, (sw_inst){.few_args = {pointer, zero, size},
                                       .access = access,
                                       .op = SW_OP_FILL_MEMORY,
                                       .arg_count = 3});
}

/* A source that is out of bounds reads as zeros, all of it. */
static void branch_around_copy(sw_function *function, const checked_copy *checked)
{
    sw_inst *inst = sw_inst_of(function, checked->copy);
    if (!is_always(function, checked->may_write))
        sw_run_only_if(function, checked->copy, checked->copy, checked->may_write);
    if (is_always(function, checked->may_read))
        return;
    sw_builder builder = sw_builder_before(function, checked->copy);
    sw_value may_not_read = sw_not(&builder, checked->may_read);
    const sw_value *args = sw_args(function, inst);
    sw_value fill = add_fill(&builder, args[0], args[2], inst->access);
    sw_run_only_if(function, checked->copy, checked->copy, checked->may_read);
    sw_run_only_if(function, fill, fill, may_not_read);
}

/* Such a function must never return whatever happens to be in its registers. */
static bool returns_bounds(const checker *state)
{
    return state->function->result_types.count > state->tracker.own->result_count;
}

static void check_inst(checker *state, sw_value value)
{
    sw_function *function = state->function;
    const sw_inst *inst = sw_inst_of(function, value);
    state->builder.before = value;
    state->builder.line = inst->line;
    if (inst->op == SW_OP_COPY_MEMORY || inst->op == SW_OP_FILL_MEMORY)
        note_copy(state, value);
    else if (sw_address_count(inst->op))
        guard_access(state, value);
    else if (inst->op == SW_OP_SPAN)
        SW_PUSH(sw_scratch(function), &state->spans, value);
    else if (inst->op == SW_OP_UNREACHABLE && returns_bounds(state))
        sw_change_op(function, value, SW_OP_TRAP);
    sw_track(&state->tracker, &state->builder, value);
}

static void zero_allocation(sw_function *function, sw_value allocation)
{
    const sw_inst *inst = sw_inst_of(function, allocation);
    sw_builder builder = sw_builder_before(function, inst->next);
    builder.line = inst->line;
    sw_value size = sw_arg(function, allocation, 0);
    sw_value fill =
        add_fill(&builder, allocation, size, (sw_access){.alignment_log2 = (uint8_t)inst->immediate});
    uint64_t bytes;
    if (sw_is_constant(function, size, &bytes) && bytes <= LARGEST_PLAIN_VARIABLE)
        sw_expand_short_copy(function, fill);
}

/* The entry block may be split, and an allocation of constant size must stay in it. */
static void prepare_allocation(sw_function *function, sw_value allocation, sw_value *first_other)
{
    sw_inst *inst = sw_inst_of(function, allocation);
    inst->immediate = SW_MAX(inst->immediate, DWORD_LOG2);
    if (function->module->robustness == SW_ROBUST_ALL)
        zero_allocation(function, allocation);
    if (inst->block != SW_ENTRY_BLOCK ||
        sw_op_of(function, sw_arg(function, allocation, 0)) != SW_OP_CONSTANT)
        return;
    if (*first_other == allocation) {
        *first_other = inst->next;
        return;
    }
    sw_unlink(function, allocation);
    sw_insert(function, allocation, SW_ENTRY_BLOCK, *first_other);
}

/* Unoptimised code keeps its pointers in variables, and would lose their objects if those stayed in memory.
 */
static void prepare(sw_function *function)
{
    sw_value first_other = sw_block_of(function, SW_ENTRY_BLOCK)->first;
    bool allocates = false;
    sw_each_block (block, function)
        sw_each_inst (value, function, block) {
            if (sw_op_of(function, value) != SW_OP_ALLOCATE)
                continue;
            prepare_allocation(function, value, &first_other);
            allocates = true;
        }
    if (allocates)
        sw_promote_plainly(function);
    sw_drop_promises(function);
}

/* A phi may take any value for an undefined one, and need not take the same for an address and its check. */
static void settle_undefined_values(sw_function *function)
{
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            sw_each_arg (arg, function, value)
                if (sw_op_of(function, *arg) == SW_OP_UNDEFINED)
                    *arg = sw_constant(function, sw_type_of(function, *arg), 0);
}

static void check_function(sw_function *function, const sw_extension *extensions, uint32_t index)
{
    sw_arena *scratch = sw_scratch(function);
    sw_narrow_loads_of_three(function);
    prepare(function);
    sw_dominators dominators = sw_find_flow(function).dominators;
    sw_remove_unreachable_blocks(function, &dominators);
    checker state = {.function = function,
                     .tracker = sw_new_tracker(function, extensions, index),
                     .builder = {.function = function, .numbers_arena = scratch, .dominators = &dominators},
                     .span_alignments.arena = scratch};
    SW_EACH (block, &dominators.order) {
        state.builder.block = *block;
        sw_each_inst (value, function, *block)
            check_inst(&state, value);
    }
    sw_finish_tracking(&state.tracker);
    SW_EACH (span, &state.spans)
        sw_replace(function, *span, sw_arg(function, *span, 0));
    while (state.copies.count > 0)
        branch_around_copy(function, &SW_POP(&state.copies));
    settle_undefined_values(function);
}

void sw_add_guards(sw_module *module)
{
    if (module->robustness == SW_ROBUST_NONE)
        return;
    SW_EACH (global, &module->globals)
        if (global->space == SW_SPACE_WORKGROUP && module->robustness == SW_ROBUST_ALL)
            global->alignment = SW_MAX(global->alignment, 1U << DWORD_LOG2);
    if (module->robustness == SW_ROBUST_ALL)
        sw_reserve_workgroup_sink(module);
    sw_arena *scratch = &module->context->scratch;
    const sw_extension *extensions = sw_extend_signatures(module);
    sw_arena_mark mark = sw_arena_here(scratch);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        if (module->functions.items[i]->blocks.count > 0)
            check_function(module->functions.items[i], extensions, i);
        sw_arena_rewind(scratch, mark);
    }
}

void sw_make_robust(sw_module *module)
{
    sw_add_guards(module);
    SW_EACH (function, &module->functions) {
        sw_arena_mark mark = sw_arena_here(sw_scratch(*function));
        if ((*function)->blocks.count > 0)
            sw_lower_guards(*function);
        sw_arena_rewind(sw_scratch(*function), mark);
    }
}
