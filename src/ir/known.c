/* known.c - known bits and ranges, worked out on demand from the instructions that make a value.
 *
 * Each rule says what it can in whichever of the three forms suits it, and `reconcile` lets each form sharpen
 * the others. A budget bounds the work, and with it the recursion. */
#include "ir/known.h"

#include "base/arithmetic.h"

enum {
    BUDGET = 20, /* instructions for one question */
    DEEPEST = 8,
    MOST_PHI_ARGS = 4,
    FARTHEST_TEST = 4, /* blocks between a loop's test and its back edge */
    LARGEST_WORKGROUP = 1024
};

typedef struct inquiry {
    const sw_function *function;
    sw_known_memo *memo;
    unsigned budget, depth;
    unsigned cuts; /* how often the search has stopped short */
} inquiry;

static sw_known look_at(inquiry *state, sw_value value);

static sw_known look_at_arg(inquiry *state, sw_value value, uint32_t index)
{
    return look_at(state, sw_arg(state->function, value, index));
}

/* Facts */

static sw_known anything(unsigned width)
{
    uint64_t mask = sw_low_mask(width);
    return (sw_known){~mask, 0, 0, mask, -(int64_t)(mask >> 1) - 1, (int64_t)(mask >> 1)};
}

static sw_known exactly(unsigned width, uint64_t bits)
{
    int64_t number = sw_sign_extend(bits, width);
    return (sw_known){~bits, bits, bits, bits, number, number};
}

static void bound_unsigned(sw_known *known, uint64_t least, uint64_t most)
{
    known->umin = SW_MAX(known->umin, least);
    known->umax = SW_MIN(known->umax, most);
}

static void bound_signed(sw_known *known, int64_t least, int64_t most)
{
    known->smin = SW_MAX(known->smin, least);
    known->smax = SW_MIN(known->smax, most);
}

static void copy_bits(sw_known *known, const sw_known *from, uint64_t which)
{
    known->zeros |= from->zeros & which;
    known->ones |= from->ones & which;
}

static sw_known either(sw_known a, sw_known b)
{
    return (sw_known){a.zeros & b.zeros,      a.ones & b.ones,        SW_MIN(a.umin, b.umin),
                      SW_MAX(a.umax, b.umax), SW_MIN(a.smin, b.smin), SW_MAX(a.smax, b.smax)};
}

static unsigned low_zeros(const sw_known *known)
{
    return sw_trailing_zeros(~known->zeros);
}

static void reconcile(sw_known *known, unsigned width)
{
    uint64_t mask = sw_low_mask(width), sign = sw_top_bit(width);
    bound_unsigned(known, known->ones, ~known->zeros);
    if (known->smin >= 0 || known->smax < 0)
        bound_unsigned(known, (uint64_t)known->smin & mask, (uint64_t)known->smax & mask);
    if (!((known->umin ^ known->umax) & sign))
        bound_signed(known, sw_sign_extend(known->umin, width), sw_sign_extend(known->umax, width));
    uint64_t shared = ~sw_low_mask(sw_bit_length(known->umin ^ known->umax));
    known->zeros |= ~known->umin & shared;
    known->ones |= known->umin & shared;
    /* Only a no-wrap flag that cannot be true leads here. */
    if (known->umin > known->umax || known->smin > known->smax || known->zeros & known->ones)
        *known = anything(width);
}

/* Arithmetic. Each rule is given a result about which nothing is known yet. */

/* The ends of a range of exact results hold if neither wraps. Under a no-wrap flag, each holds by itself. */
static void bound_unsigned_result(sw_known *known, uint64_t least, bool least_wraps, uint64_t most,
                                  bool most_wraps, unsigned flags)
{
    least_wraps |= least > known->umax;
    most_wraps |= most > known->umax;
    if (flags & SW_NO_UNSIGNED_WRAP || (!least_wraps && !most_wraps))
        bound_unsigned(known, least_wraps ? 0 : least, most_wraps ? UINT64_MAX : most);
}

static void bound_signed_result(sw_known *known, int64_t least, bool least_wraps, int64_t most,
                                bool most_wraps, unsigned flags)
{
    least_wraps |= least < known->smin || least > known->smax;
    most_wraps |= most < known->smin || most > known->smax;
    if (flags & SW_NO_SIGNED_WRAP || (!least_wraps && !most_wraps))
        bound_signed(known, least_wraps ? INT64_MIN : least, most_wraps ? INT64_MAX : most);
}

/* A bit of a sum is known where both terms' are, and the least and the greatest sum carry alike into it. */
static void add_bits(sw_known *known, const sw_known *a, uint64_t b_zeros, uint64_t b_ones, unsigned carry)
{
    uint64_t least = a->ones + b_ones + carry, greatest = ~a->zeros + ~b_zeros + carry;
    uint64_t certain = (a->zeros | a->ones) & (b_zeros | b_ones) & ~(least ^ greatest) & ~known->zeros;
    known->zeros |= ~least & certain;
    known->ones |= least & certain;
}

static void add(sw_known *known, const sw_known *a, const sw_known *b, unsigned flags)
{
    uint64_t umin = a->umin + b->umin, umax = a->umax + b->umax;
    int64_t smin, smax;
    bool low = __builtin_add_overflow(a->smin, b->smin, &smin),
         high = __builtin_add_overflow(a->smax, b->smax, &smax);
    bound_unsigned_result(known, umin, umin < a->umin, umax, umax < a->umax, flags);
    bound_signed_result(known, smin, low, smax, high, flags);
    add_bits(known, a, b->zeros, b->ones, 0);
}

static void subtract(sw_known *known, const sw_known *a, const sw_known *b, unsigned flags)
{
    int64_t smin, smax;
    bool low = __builtin_sub_overflow(a->smin, b->smax, &smin),
         high = __builtin_sub_overflow(a->smax, b->smin, &smax);
    bound_unsigned_result(known, a->umin - b->umax, a->umin < b->umax, a->umax - b->umin, a->umax < b->umin,
                          flags);
    bound_signed_result(known, smin, low, smax, high, flags);
    add_bits(known, a, b->ones, b->zeros, 1);
}

static void multiply(sw_known *known, const sw_known *a, const sw_known *b, unsigned flags)
{
    uint64_t umin, umax;
    bool low = __builtin_mul_overflow(a->umin, b->umin, &umin),
         high = __builtin_mul_overflow(a->umax, b->umax, &umax);
    bound_unsigned_result(known, umin, low, umax, high, flags);
    int64_t least = INT64_MAX, most = INT64_MIN;
    bool wraps = false;
    for (unsigned corner = 0; corner < 4; corner++) {
        int64_t product;
        wraps |=
            __builtin_mul_overflow(corner & 1 ? a->smin : a->smax, corner & 2 ? b->smin : b->smax, &product);
        least = SW_MIN(least, product);
        most = SW_MAX(most, product);
    }
    bound_signed_result(known, least, wraps, most, wraps, flags);
    if (flags & SW_NO_SIGNED_WRAP && a->smin >= 0 && b->smin >= 0)
        bound_signed(known, 0, INT64_MAX);
    known->zeros |= sw_low_mask(low_zeros(a) + low_zeros(b));
}

static sw_known extend(sw_known from, unsigned width, bool is_signed, unsigned from_width)
{
    sw_known known = anything(width);
    copy_bits(&known, &from, sw_low_mask(from_width));
    if (is_signed)
        bound_signed(&known, from.smin, from.smax);
    else
        bound_unsigned(&known, from.umin, from.umax);
    reconcile(&known, width);
    return known;
}

static void truncate(sw_known *known, const sw_known *a)
{
    uint64_t mask = known->umax;
    if ((a->umin ^ a->umax) <= mask)
        bound_unsigned(known, a->umin & mask, a->umax & mask);
    bound_signed_result(known, a->smin, false, a->smax, false, 0);
    copy_bits(known, a, mask);
}

static int64_t floor_shift(int64_t number, unsigned amount)
{
    return number < 0 ? ~(~number >> amount) : number >> amount;
}

static void shift_left(sw_known *known, const sw_known *a, unsigned amount, unsigned width, unsigned flags)
{
    uint64_t mask = sw_low_mask(width);
    sw_known factor = exactly(width, UINT64_C(1) << amount & mask);
    multiply(known, a, &factor, amount + 1 < width ? flags : 0);
    known->zeros |= a->zeros << amount;
    known->ones |= a->ones << amount & mask;
}

static void shift_right(sw_known *known, const sw_known *a, unsigned least, unsigned most, unsigned width,
                        bool is_signed)
{
    if (is_signed)
        bound_signed(known, floor_shift(a->smin, a->smin < 0 ? least : most),
                     floor_shift(a->smax, a->smax < 0 ? most : least));
    else
        bound_unsigned(known, a->umin >> most, a->umax >> least);
    if (least == most) {
        known->zeros |= (a->zeros & sw_low_mask(width)) >> least;
        known->ones |= a->ones >> least;
    }
}

static void shift(sw_known *known, const sw_inst *inst, const sw_known *a, const sw_known *amount)
{
    unsigned width = sw_type_bits(inst->type), largest = width == 64 ? 63 : 31;
    bool in_range = amount->umax <= largest;
    unsigned least = in_range ? (unsigned)amount->umin : 0,
             most = in_range ? (unsigned)amount->umax : largest;
    if (inst->op != SW_OP_SHL)
        shift_right(known, a, least, most, width, inst->op == SW_OP_ASHR);
    else if (least == most)
        shift_left(known, a, least, width, inst->flags);
    else
        known->zeros |= sw_low_mask(low_zeros(a) + least) | ~sw_low_mask(sw_bit_length(a->umax) + most);
}

/* Nothing is known of a division that may be by zero. */
static void divide(sw_known *known, sw_op op, const sw_known *a, const sw_known *b)
{
    if (op == SW_OP_UDIV && b->umin > 0)
        bound_unsigned(known, a->umin / b->umax, a->umax / b->umin);
    if (op == SW_OP_UREM && b->umin > 0)
        bound_unsigned(known, 0, SW_MIN(a->umax, b->umax - 1));
    if (op == SW_OP_SDIV && b->smin > 0)
        bound_signed(known, SW_MIN(a->smin / b->smin, 0), SW_MAX(a->smax / b->smin, 0));
    if (op == SW_OP_SREM && b->smin > 0)
        bound_signed(known, a->smin < 0 ? 1 - b->smax : 0, b->smax - 1);
}

static void combine_bits(sw_known *known, sw_op op, const sw_known *a, const sw_known *b)
{
    if (op == SW_OP_AND) {
        known->zeros = a->zeros | b->zeros;
        known->ones = a->ones & b->ones;
        bound_unsigned(known, 0, SW_MIN(a->umax, b->umax));
    } else if (op == SW_OP_OR) {
        known->zeros = a->zeros & b->zeros;
        known->ones = a->ones | b->ones;
    } else {
        known->zeros = (a->zeros & b->zeros) | (a->ones & b->ones);
        known->ones = (a->zeros & b->ones) | (a->ones & b->zeros);
    }
}

static void combine(sw_known *known, const sw_inst *inst, sw_known a, sw_known b)
{
    unsigned width = sw_type_bits(inst->type);
    switch (inst->op) {
    case SW_OP_ADD: add(known, &a, &b, inst->flags); break;
    case SW_OP_POINTER_ADD: add(known, &a, &b, 0); break;
    case SW_OP_SUB: subtract(known, &a, &b, inst->flags); break;
    case SW_OP_MUL: multiply(known, &a, &b, inst->flags); break;
    case SW_OP_UMUL_WIDE:
    case SW_OP_SMUL_WIDE:
        a = extend(a, 64, inst->op == SW_OP_SMUL_WIDE, 32);
        b = extend(b, 64, inst->op == SW_OP_SMUL_WIDE, 32);
        multiply(known, &a, &b, 0);
        break;
    case SW_OP_UMUL_HIGH: bound_unsigned(known, 0, sw_unsigned_high_product(width, a.umax, b.umax)); break;
    case SW_OP_AND:
    case SW_OP_OR:
    case SW_OP_XOR: combine_bits(known, inst->op, &a, &b); break;
    case SW_OP_SHL:
    case SW_OP_LSHR:
    case SW_OP_ASHR: shift(known, inst, &a, &b); break;
    case SW_OP_UMIN: *known = either(a, b), known->umax = SW_MIN(a.umax, b.umax); break;
    case SW_OP_UMAX: *known = either(a, b), known->umin = SW_MAX(a.umin, b.umin); break;
    case SW_OP_SMIN: *known = either(a, b), known->smax = SW_MIN(a.smax, b.smax); break;
    case SW_OP_SMAX: *known = either(a, b), known->smin = SW_MAX(a.smin, b.smin); break;
    case SW_OP_JOIN:
        known->zeros |= (a.zeros & sw_low_mask(width / 2)) | b.zeros << width / 2;
        known->ones = a.ones | b.ones << width / 2;
        bound_unsigned(known, a.umin | b.umin << width / 2, a.umax | b.umax << width / 2);
        break;
    case SW_OP_AMD_MBCNT_LO:
    case SW_OP_AMD_MBCNT_HI:
        a = anything(32);
        bound_unsigned(&a, 0, inst->op == SW_OP_AMD_MBCNT_LO ? 32 : 31);
        reconcile(&a, 32);
        add(known, &a, &b, 0);
        break;
    default: divide(known, inst->op, &a, &b);
    }
}

static void convert(sw_known *known, const sw_inst *inst, sw_known a, unsigned from_width)
{
    unsigned width = sw_type_bits(inst->type);
    switch (inst->op) {
    case SW_OP_TRUNCATE: truncate(known, &a); break;
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND: *known = extend(a, width, inst->op == SW_OP_SIGN_EXTEND, from_width); break;
    case SW_OP_HIGH_HALF:
        shift_right(known, &a, width, width, from_width, false);
        shift_right(known, &a, width, width, from_width, true);
        break;
    case SW_OP_ABS:
        bound_unsigned(known, 0,
                       SW_MAX(a.smin < 0 ? 0 - (uint64_t)a.smin : 0, a.smax > 0 ? (uint64_t)a.smax : 0));
        break;
    default: *known = a;
    }
}

/* Loop counters */

/* Before the counter goes round again, it stands in this signed relation to the limit. */
typedef struct loop_test {
    unsigned relation;
    sw_known limit;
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
        *test = (loop_test){side ? sw_mirror_relation(relation) : relation,
                            look_at_arg(state, condition, !side), tested == next};
        return compare->op == SW_OP_SCOMPARE || relation == SW_NOT_EQUAL ||
               (!(test->relation & SW_GREATER) && test->limit.smin >= 0);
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
        test->relation == SW_NOT_EQUAL ? side_of_limit(start, step, &test->limit) : test->relation;
    bool rises = step > 0;
    int64_t margin = relation & SW_EQUAL ? 0 : rises ? -1 : 1, farthest, beyond;
    if (relation & (rises ? SW_GREATER : SW_LESS) ||
        __builtin_add_overflow(rises ? test->limit.smax : test->limit.smin, margin, &farthest) ||
        __builtin_add_overflow(farthest, test->is_after_step ? 0 : step, &farthest))
        return;
    farthest = rises ? SW_MAX(farthest, start->smax) : SW_MIN(farthest, start->smin);
    if (__builtin_add_overflow(farthest, test->is_after_step ? step : 0, &beyond) ||
        beyond != sw_sign_extend((uint64_t)beyond, width))
        return;
    bound_signed(known, rises ? start->smin : farthest, rises ? farthest : start->smax);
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
    sw_known start = look_at_arg(state, phi, !back_edge),
             step = look_at_arg(state, next, sw_arg(function, next, 0) == phi);
    copy_bits(known, &start, sw_low_mask(low_zeros(&step)));
    if (sum->op == SW_OP_POINTER_ADD)
        return true;
    if (sum->flags & SW_NO_UNSIGNED_WRAP)
        bound_unsigned(known, start.umin, UINT64_MAX);
    if (sum->flags & SW_NO_SIGNED_WRAP)
        bound_signed(known, step.smin >= 0 ? start.smin : INT64_MIN, step.smax <= 0 ? start.smax : INT64_MAX);
    loop_test test;
    if (step.smin == step.smax && step.smin != 0 && find_test(state, phi, back_edge, &test))
        bound_counter(known, &start, step.smin, &test, sw_type_bits(sum->type));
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
    *known = look_at_arg(state, phi, 0);
    for (uint32_t i = 1; i < count; i++)
        *known = either(*known, look_at_arg(state, phi, i));
}

/* Values with no arguments */

uint32_t sw_largest_local_size(const sw_function *function, uint32_t dimension)
{
    const sw_signature *signature = &function->signature;
    if (dimension < 3 && signature->required_size[dimension])
        return signature->required_size[dimension];
    return function->is_kernel && signature->max_workgroup_size ? signature->max_workgroup_size
                                                                : LARGEST_WORKGROUP;
}

static uint32_t parameter_alignment(const sw_signature *signature, uint32_t offset)
{
    for (uint32_t low = 0, high = signature->parameters.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const sw_parameter *parameter = &signature->parameters.items[middle];
        if (parameter->offset == offset)
            return parameter->pointee_alignment;
        if (parameter->offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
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
        bound_unsigned(known, 0, INT32_MAX);
    else
        bound_unsigned(known, 1, UINT64_MAX);
}

static void look_at_source(const sw_function *function, sw_known *known, const sw_inst *inst)
{
    switch (inst->op) {
    case SW_OP_LOCAL_ID:
        bound_unsigned(known, 0, sw_largest_local_size(function, inst->immediate) - 1);
        break;
    case SW_OP_WORKGROUP_ID: /* a grid has fewer than 2^32 work-items in each dimension */
        bound_unsigned(known, 0,
                       UINT32_MAX / SW_MAX(function->signature.required_size[inst->immediate % 3], 1));
        break;
    case SW_OP_SUBGROUP_SIZE: bound_unsigned(known, 1, 64); break;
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
    case SW_OP_BIT_COUNT: bound_unsigned(known, 0, sw_type_bits(inst->type)); break;
    default: break;
    }
}

/* The search */

typedef enum approach { OPAQUE, SOURCE, UNARY, BINARY, SELECTION, MERGE } approach;

/* clang-format off */
static const uint8_t approaches[SW_OP_COUNT] = {
    [SW_OP_LOCAL_ID] = SOURCE, [SW_OP_WORKGROUP_ID] = SOURCE, [SW_OP_SUBGROUP_SIZE] = SOURCE,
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
    sw_known last = look_at_arg(state, value, inst->arg_count - 1);
    if (how == UNARY)
        convert(known, inst, last, sw_type_bits(sw_type_of(function, sw_arg(function, value, 0))));
    else if (how == BINARY)
        combine(known, inst, look_at_arg(state, value, 0), last);
    else
        *known = either(look_at_arg(state, value, 1), last);
}

sw_known sw_known_at_a_glance(const sw_function *function, sw_value value)
{
    const sw_inst *inst = sw_inst_of(function, value);
    unsigned width = sw_type_bits(inst->type);
    return inst->op == SW_OP_CONSTANT ? exactly(width, inst->bits) : anything(width);
}

static sw_known work_out(inquiry *state, sw_value value, approach how)
{
    const sw_inst *inst = sw_inst_of(state->function, value);
    unsigned width = sw_type_bits(inst->type);
    sw_known known = anything(width);
    if (how == SOURCE) {
        look_at_source(state->function, &known, inst);
    } else if (state->budget == 0 || state->depth == DEEPEST) {
        state->cuts++;
        return known;
    } else {
        state->budget--;
        state->depth++;
        look_through(state, &known, value, how);
        state->depth--;
    }
    reconcile(&known, width);
    return known;
}

/* An answer that was cut short is kept only if asking afresh could not better it. */
static sw_known look_at(inquiry *state, sw_value value)
{
    approach how = approaches[sw_op_of(state->function, value)];
    if (how == OPAQUE)
        return sw_known_at_a_glance(state->function, value);
    sw_known_memo *memo = state->memo;
    unsigned slot = value % SW_MEMO_SIZE, cuts = state->cuts;
    if (memo && memo->values[slot] == value)
        return memo->answers[slot];
    sw_known known = work_out(state, value, how);
    if (memo && (state->cuts == cuts || state->depth == 0)) {
        memo->values[slot] = value;
        memo->answers[slot] = known;
    }
    return known;
}

sw_known sw_known_with_memo(const sw_function *function, sw_value value, sw_known_memo *memo)
{
    return look_at(&(inquiry){.function = function, .memo = memo, .budget = BUDGET},
                   sw_current(function, value));
}

sw_known sw_known_of(const sw_function *function, sw_value value)
{
    return sw_known_with_memo(function, value, NULL);
}
