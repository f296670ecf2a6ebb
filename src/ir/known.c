/* known.c - known bits and ranges, worked out on demand from the instructions that make a value.
 *
 * A budget bounds the work, and with it the recursion. */
#include "ir/known.h"

#include "ir/known_rules.h"

enum {
    BUDGET = 20, /* instructions for one question */
    DEEPEST = 8,
    MOST_PHI_ARGS = 4,
    FARTHEST_TEST = 4, /* blocks between a loop's test and its back edge */
};

typedef struct inquiry {
    const sw_function *function;
    sw_known_memo *memo;
    unsigned budget, depth;
    unsigned cuts; /* how often the search has stopped short */
} inquiry;

/* The answer is in `room` or in the memo. It is never copied: a copy so soon after its fields were written
 * would stall the processor. */
static const sw_known *look_at(inquiry *state, sw_value value, sw_known *room);

static const sw_known *look_at_arg(inquiry *state, sw_value value, uint32_t index, sw_known *room)
{
    return look_at(state, sw_arg(state->function, value, index), room);
}

/* Loop counters */

/* Before the counter goes round again, it stands in this signed relation to the limit. */
typedef struct loop_test {
    unsigned relation;
    const sw_known *limit;
    sw_known room;
    bool is_after_step;
} loop_test;

static bool read_test(inquiry *state, sw_value condition, bool holds, sw_value phi, sw_value next,
                      loop_test *test)
{
    const sw_function *function = state->function;
    const sw_inst *compare = sw_inst_of(function, condition);
    if (compare->op != SW_OP_UCOMPARE && compare->op != SW_OP_SCOMPARE)
        return false;
    for (unsigned side = 0; side < 2; side++) {
        sw_value tested = sw_arg(function, condition, side);
        if (tested != phi && tested != next)
            continue;
        unsigned relation = holds ? compare->immediate : compare->immediate ^ SW_ORDERED;
        test->relation = side ? sw_mirror_relation(relation) : relation;
        test->limit = look_at_arg(state, condition, !side, &test->room);
        test->is_after_step = tested == next;
        return compare->op == SW_OP_SCOMPARE || relation == SW_NOT_EQUAL ||
               (!(test->relation & SW_GREATER) && test->limit->smin >= 0);
    }
    return false;
}

static bool find_test(inquiry *state, sw_value phi, unsigned back_edge, loop_test *test)
{
    const sw_function *function = state->function;
    sw_value next = sw_arg(function, phi, back_edge);
    sw_block to = sw_inst_of(function, phi)->block,
             from = sw_block_of(function, to)->predecessors.items[back_edge];
    for (unsigned i = 0; i < FARTHEST_TEST; i++) {
        const sw_block_data *data = sw_block_of(function, from);
        if (sw_op_of(function, data->last) == SW_OP_BRANCH &&
            read_test(state, sw_arg(function, data->last, 0), data->successors[0] == to, phi, next, test))
            return true;
        if (data->predecessors.count != 1)
            break;
        to = from;
        from = data->predecessors.items[0];
    }
    return false;
}

/* A counter that runs until it equals its limit stays on one side, if it cannot jump over. */
static unsigned side_of_limit(const sw_known *start, int64_t step, const sw_known *limit)
{
    bool rises = step > 0, begins_short = rises ? start->smax < limit->smin : start->smin > limit->smax;
    uint64_t stride = rises ? (uint64_t)step : 0 - (uint64_t)step;
    uint64_t distance =
        rises ? (uint64_t)limit->smin - (uint64_t)start->smin : (uint64_t)start->smin - (uint64_t)limit->smin;
    bool lands =
        limit->smin == limit->smax && (stride == 1 || (start->smin == start->smax && distance % stride == 0));
    return !begins_short || !lands ? SW_ORDERED : rises ? SW_LESS : SW_GREATER;
}

static void bound_counter(sw_known *known, const sw_known *start, int64_t step, const loop_test *test,
                          unsigned width)
{
    unsigned relation =
        test->relation == SW_NOT_EQUAL ? side_of_limit(start, step, test->limit) : test->relation;
    bool rises = step > 0;
    int64_t margin = relation & SW_EQUAL ? 0 : rises ? -1 : 1, farthest, beyond;
    if (relation & (rises ? SW_GREATER : SW_LESS) ||
        __builtin_add_overflow(rises ? test->limit->smax : test->limit->smin, margin, &farthest) ||
        __builtin_add_overflow(farthest, test->is_after_step ? 0 : step, &farthest))
        return;
    farthest = rises ? SW_MAX(farthest, start->smax) : SW_MIN(farthest, start->smin);
    if (__builtin_add_overflow(farthest, test->is_after_step ? step : 0, &beyond) ||
        beyond != sw_sign_extend((uint64_t)beyond, width))
        return;
    sw_bound_signed(known, rises ? start->smin : farthest, rises ? farthest : start->smax);
}

/* Handles phi(start, phi + step). */
static bool look_at_counter(inquiry *state, sw_known *known, sw_value phi, unsigned back_edge)
{
    const sw_function *function = state->function;
    sw_value next = sw_arg(function, phi, back_edge);
    const sw_inst *sum = sw_inst_of(function, next);
    if ((sum->op != SW_OP_ADD && sum->op != SW_OP_POINTER_ADD) ||
        (sw_arg(function, next, 0) != phi && sw_arg(function, next, 1) != phi))
        return false;
    sw_known rooms[2];
    const sw_known *start = look_at_arg(state, phi, !back_edge, &rooms[0]),
                   *step = look_at_arg(state, next, sw_arg(function, next, 0) == phi, &rooms[1]);
    sw_copy_known_bits(known, start, sw_low_mask(sw_low_zeros(step)));
    if (sum->op == SW_OP_POINTER_ADD)
        return true;
    if (sum->flags & SW_NO_UNSIGNED_WRAP)
        sw_bound_unsigned(known, start->umin, UINT64_MAX);
    if (sum->flags & SW_NO_SIGNED_WRAP)
        sw_bound_signed(known, step->smin >= 0 ? start->smin : INT64_MIN,
                        step->smax <= 0 ? start->smax : INT64_MAX);
    loop_test test;
    if (step->smin == step->smax && step->smin != 0 && find_test(state, phi, back_edge, &test))
        bound_counter(known, start, step->smin, &test, sw_type_bits(sum->type));
    return true;
}

static void look_at_phi(inquiry *state, sw_known *known, sw_value phi)
{
    const sw_inst *inst = sw_inst_of(state->function, phi);
    uint32_t count = inst->arg_count;
    if (count < 2 || count > MOST_PHI_ARGS ||
        count != sw_block_of(state->function, inst->block)->predecessors.count)
        return;
    for (uint32_t i = 0; i < count; i++)
        if (sw_type_of(state->function, sw_arg(state->function, phi, i)) != inst->type)
            return; /* not filled in yet */
    if (count == 2 && (look_at_counter(state, known, phi, 1) || look_at_counter(state, known, phi, 0)))
        return;
    sw_known rooms[2];
    const sw_known *so_far = look_at_arg(state, phi, 0, &rooms[0]);
    for (uint32_t i = 1; i < count; i++, so_far = known)
        sw_know_either(known, so_far, look_at_arg(state, phi, i, &rooms[1]));
}

/* Values with no arguments */

uint32_t sw_largest_local_size(const sw_function *function, uint32_t dimension)
{
    const sw_signature *signature = &function->signature;
    if (dimension < 3 && signature->required_size[dimension])
        return signature->required_size[dimension];
    return function->is_kernel && signature->max_workgroup_size ? signature->max_workgroup_size
                                                                : SW_LARGEST_WORKGROUP;
}

static uint32_t parameter_alignment(const sw_signature *signature, uint32_t offset)
{
    const sw_parameter *parameter = sw_parameter_at(signature, offset);
    return parameter ? parameter->pointee_alignment : 0;
}

static void align(sw_known *known, uint64_t alignment)
{
    if (sw_is_power_of_two(alignment))
        known->zeros |= alignment - 1;
}

/* An object is never at the null address. */
static void place_object(sw_known *known, sw_type type, uint64_t alignment)
{
    align(known, alignment);
    if (sw_type_bits(type) == 32)
        sw_bound_unsigned(known, 0, INT32_MAX);
    else
        sw_bound_unsigned(known, 1, UINT64_MAX);
}

static void look_at_source(const sw_function *function, sw_known *known, const sw_inst *inst)
{
    uint32_t most_lanes = function->module->subgroup_size ? function->module->subgroup_size : 64;
    switch (inst->op) {
    case SW_OP_LOCAL_ID:
        sw_bound_unsigned(known, 0, sw_largest_local_size(function, inst->immediate) - 1);
        break;
    case SW_OP_WORKGROUP_ID: /* a grid has fewer than 2^32 work-items in each dimension */
        sw_bound_unsigned(known, 0,
                          UINT32_MAX / SW_MAX(function->signature.required_size[inst->immediate % 3], 1));
        break;
    case SW_OP_WORKGROUP_SIZE:
        sw_bound_unsigned(known, SW_MAX(function->signature.required_size[inst->immediate % 3], 1),
                          sw_largest_local_size(function, inst->immediate));
        break;
    case SW_OP_SUBGROUP_LANE: sw_bound_unsigned(known, 0, most_lanes - 1); break;
    case SW_OP_SUBGROUP_SIZE:
        sw_bound_unsigned(known, SW_MAX(function->module->subgroup_size, 1), most_lanes);
        break;
    case SW_OP_ARGUMENT_BLOCK: place_object(known, inst->type, 16); break;
    case SW_OP_HIDDEN_ARGUMENTS: align(known, 8); break;
    case SW_OP_DISPATCH_PACKET: place_object(known, inst->type, 64); break;
    case SW_OP_ALLOCATE: place_object(known, inst->type, UINT64_C(1) << (inst->immediate & 63)); break;
    case SW_OP_KERNEL_PARAMETER:
        if (sw_is_pointer(inst->type))
            align(known, parameter_alignment(&function->signature, inst->immediate));
        break;
    case SW_OP_GLOBAL_ADDRESS: {
        const sw_global *global = &function->module->globals.items[inst->immediate];
        if (global->is_external)
            align(known, global->alignment);
        else
            place_object(known, inst->type, global->alignment);
        break;
    }
    case SW_OP_LEADING_ZEROS:
    case SW_OP_TRAILING_ZEROS:
    case SW_OP_BIT_COUNT: sw_bound_unsigned(known, 0, sw_type_bits(inst->type)); break;
    default: break;
    }
}

/* The search */

typedef enum approach { OPAQUE, SOURCE, UNARY, BINARY, SELECTION, MERGE } approach;

/* clang-format off */
static const uint8_t approaches[SW_OP_COUNT] = {
    [SW_OP_LOCAL_ID] = SOURCE, [SW_OP_WORKGROUP_ID] = SOURCE, [SW_OP_SUBGROUP_SIZE] = SOURCE,
    [SW_OP_WORKGROUP_SIZE] = SOURCE, [SW_OP_SUBGROUP_LANE] = SOURCE,
    [SW_OP_ARGUMENT_BLOCK] = SOURCE, [SW_OP_HIDDEN_ARGUMENTS] = SOURCE, [SW_OP_DISPATCH_PACKET] = SOURCE,
    [SW_OP_ALLOCATE] = SOURCE, [SW_OP_KERNEL_PARAMETER] = SOURCE, [SW_OP_GLOBAL_ADDRESS] = SOURCE,
    [SW_OP_LEADING_ZEROS] = SOURCE, [SW_OP_TRAILING_ZEROS] = SOURCE, [SW_OP_BIT_COUNT] = SOURCE,

    [SW_OP_TRUNCATE] = UNARY, [SW_OP_ZERO_EXTEND] = UNARY, [SW_OP_SIGN_EXTEND] = UNARY, [SW_OP_HIGH_HALF] = UNARY,
    [SW_OP_ABS] = UNARY, [SW_OP_BITCAST] = UNARY, [SW_OP_PER_LANE] = UNARY, [SW_OP_READ_FIRST_LANE] = UNARY,

    [SW_OP_ADD] = BINARY, [SW_OP_SUB] = BINARY, [SW_OP_MUL] = BINARY, [SW_OP_POINTER_ADD] = BINARY,
    [SW_OP_UMUL_WIDE] = BINARY, [SW_OP_SMUL_WIDE] = BINARY, [SW_OP_UMUL_HIGH] = BINARY,
    [SW_OP_UDIV] = BINARY, [SW_OP_SDIV] = BINARY, [SW_OP_UREM] = BINARY, [SW_OP_SREM] = BINARY,
    [SW_OP_AND] = BINARY, [SW_OP_OR] = BINARY, [SW_OP_XOR] = BINARY,
    [SW_OP_SHL] = BINARY, [SW_OP_LSHR] = BINARY, [SW_OP_ASHR] = BINARY,
    [SW_OP_UMIN] = BINARY, [SW_OP_UMAX] = BINARY, [SW_OP_SMIN] = BINARY, [SW_OP_SMAX] = BINARY,
    [SW_OP_JOIN] = BINARY, [SW_OP_AMD_MBCNT_LO] = BINARY, [SW_OP_AMD_MBCNT_HI] = BINARY,

    [SW_OP_SELECT] = SELECTION, [SW_OP_PHI] = MERGE};
/* clang-format on */

static void look_through(inquiry *state, sw_known *known, sw_value value, approach how)
{
    const sw_function *function = state->function;
    const sw_inst *inst = sw_inst_of(function, value);
    if (how == MERGE) {
        look_at_phi(state, known, value);
        return;
    }
    sw_known rooms[2];
    const sw_known *last = look_at_arg(state, value, inst->arg_count - 1, &rooms[1]);
    if (how == UNARY)
        sw_know_unary(known, inst, last, sw_type_bits(sw_type_of(function, sw_arg(function, value, 0))));
    else if (how == BINARY)
        sw_know_binary(known, inst, look_at_arg(state, value, 0, &rooms[0]), last);
    else
        sw_know_either(known, look_at_arg(state, value, 1, &rooms[0]), last);
}

sw_known sw_known_at_a_glance(const sw_function *function, sw_value value)
{
    const sw_inst *inst = sw_inst_of(function, value);
    unsigned width = sw_type_bits(inst->type);
    return inst->op == SW_OP_CONSTANT ? sw_known_exactly(width, inst->bits) : sw_known_anything(width);
}

static void work_out(inquiry *state, sw_value value, approach how, sw_known *known)
{
    const sw_inst *inst = sw_inst_of(state->function, value);
    unsigned width = sw_type_bits(inst->type);
    *known = sw_known_anything(width);
    if (how == SOURCE) {
        look_at_source(state->function, known, inst);
    } else {
        state->budget--;
        state->depth++;
        look_through(state, known, value, how);
        state->depth--;
    }
    sw_reconcile_known(known, width);
}

/* An answer that was cut short serves only where asking afresh would have no more room. */
static const sw_known *recall(inquiry *state, sw_value value)
{
    const sw_known_memo *memo = state->memo;
    uint32_t place = memo->places[value % SW_MEMO_SIZE];
    const sw_known_answer *answer = &memo->answers[place];
    if (place >= memo->count || answer->value != value || answer->depth > state->depth + 1)
        return NULL;
    state->cuts += answer->depth != 0;
    return &answer->known;
}

static const sw_known *look_at(inquiry *state, sw_value value, sw_known *room)
{
    approach how = approaches[sw_op_of(state->function, value)];
    sw_known_memo *memo = state->memo;
    const sw_known *recalled = how != OPAQUE && memo ? recall(state, value) : NULL;
    if (recalled)
        return recalled;
    bool stops_short = how > SOURCE && (state->budget == 0 || state->depth == DEEPEST);
    if (how == OPAQUE || stops_short) {
        state->cuts += stops_short;
        *room = sw_known_at_a_glance(state->function, value);
        return room;
    }
    if (!memo || memo->count == SW_MEMO_SIZE) {
        work_out(state, value, how, room);
        return room;
    }
    unsigned place = memo->count++, cuts = state->cuts;
    sw_known_answer *answer = &memo->answers[place];
    answer->value = 0;
    work_out(state, value, how, &answer->known);
    answer->value = value;
    answer->depth = state->cuts == cuts ? 0 : state->depth + 1;
    memo->places[value % SW_MEMO_SIZE] = (uint16_t)place;
    return &answer->known;
}

sw_known_memo *sw_new_known_memo(const sw_function *function)
{
    sw_known_memo *memo = SW_NEW_UNSET(sw_scratch(function), sw_known_memo, 1);
    memset(memo, 0, offsetof(sw_known_memo, answers));
    return memo;
}

sw_known sw_known_with_memo(const sw_function *function, sw_value value, sw_known_memo *memo)
{
    if (memo && memo->count > SW_MEMO_SIZE - 2 * BUDGET)
        sw_forget_known(memo);
    sw_known room;
    return *look_at(&(inquiry){.function = function, .memo = memo, .budget = BUDGET},
                    sw_current(function, value), &room);
}

sw_known sw_known_of(const sw_function *function, sw_value value)
{
    return sw_known_with_memo(function, value, NULL);
}
