/* spaces.c - finding the one address space that a generic pointer leads to.
 *
 * The set of spaces that each pointer may come from is spread through pointer_add, select and phi. Those that
 * end with one space change their type in place, so the order of the blocks does not matter. Linear. */
#include "passes/spaces.h"

#include "ir/build.h"
#include "passes/pointers.h"

typedef struct inference {
    sw_function *function;
    sw_arena *arena;
    uint32_t limit;
    uint64_t *sets; /* by value: a bit for each sw_space; empty for null */
    sw_edges redundant_casts;
} inference;

enum {
    ANYWHERE = 1 << SW_SPACE_GENERIC,
    IN_GLOBAL = 1 << SW_SPACE_GLOBAL,
    IN_CONSTANT = 1 << SW_SPACE_CONSTANT
};

static bool is_generic(const sw_function *function, sw_value value)
{
    return sw_type_of(function, value) == SW_TYPE_GENERIC_POINTER;
}

/* The host can only name global memory, whether in an argument or in constant memory. */
static uint64_t own_spaces(const sw_function *function, sw_value value)
{
    const sw_inst *inst = sw_inst_of(function, value);
    switch (inst->op) {
    case SW_OP_GUARD:
    case SW_OP_POINTER_ADD:
    case SW_OP_SELECT:
    case SW_OP_PHI:
    case SW_OP_UNDEFINED: return 0;
    case SW_OP_CONSTANT: return inst->bits ? ANYWHERE : 0;
    case SW_OP_SPACE_CAST: return 1U << sw_pointer_space(sw_type_of(function, sw_arg(function, value, 0)));
    case SW_OP_KERNEL_PARAMETER: return IN_GLOBAL;
    case SW_OP_LOAD:
        return sw_type_of(function, sw_arg(function, value, 0)) == SW_TYPE_CONSTANT_POINTER ? IN_GLOBAL
                                                                                            : ANYWHERE;
    default: return ANYWHERE;
    }
}

static void keep_generic(inference *in, sw_ids *pending, sw_value value)
{
    uint64_t set = in->sets[value];
    if ((set == 1U << SW_SPACE_PRIVATE || set == 1U << SW_SPACE_WORKGROUP) &&
        sw_passed_pointers(sw_inst_of(in->function, value)).end > 0) {
        in->sets[value] = ANYWHERE;
        SW_PUSH(in->arena, pending, value);
    }
}

/* A pointer that has strayed may not survive being narrowed and widened again, and would then disagree with
 * the bounds that a robust module keeps beside it. So all that is joined to such a use stays generic. */
static void keep_what_would_widen(inference *in, const sw_edges *edges)
{
    const sw_function *function = in->function;
    sw_ids pending = {0};
    SW_EACH (edge, edges)
        if (in->sets[edge->to] != in->sets[edge->from])
            keep_generic(in, &pending, edge->from);
    sw_each_block (block, function)
        sw_each_inst (value, function, block) {
            sw_op op = sw_op_of(function, value);
            if (sw_is_call(op) || op == SW_OP_RETURN)
                sw_each_arg (arg, function, value)
                    keep_generic(in, &pending, *arg);
        }
    sw_lists joined[2] = {sw_group_edges(in->arena, edges, in->limit, false),
                          sw_group_edges(in->arena, edges, in->limit, true)};
    while (pending.count > 0) {
        sw_value value = SW_POP(&pending);
        for (unsigned way = 0; way < 2; way++) {
            sw_ids list = sw_list(joined[way], value);
            SW_EACH (other, &list)
                keep_generic(in, &pending, *other);
        }
    }
}

static bool find_sets(inference *in)
{
    const sw_function *function = in->function;
    sw_edges edges = {0};
    for (sw_value value = 1; value < in->limit; value++) {
        const sw_inst *inst = sw_inst_of(function, value);
        if (!is_generic(function, value) || (!inst->block && !sw_op_has(inst->op, SW_FLOATING)))
            continue;
        if (!in->sets)
            in->sets = SW_NEW(in->arena, uint64_t, in->limit);
        in->sets[value] = own_spaces(function, value);
        sw_arg_span span = sw_passed_pointers(inst);
        for (uint32_t i = span.first; i < span.end; i++)
            SW_PUSH(in->arena, &edges, (sw_edge){sw_arg(function, value, i), value});
    }
    sw_spread_sets(in->arena, &edges, in->sets, in->limit);
    /* What is computed from null alone is a number, and may be any address. */
    bool from_null = false;
    SW_EACH (edge, &edges)
        if (!in->sets[edge->to]) {
            in->sets[edge->to] = ANYWHERE;
            from_null = true;
        }
    if (from_null)
        sw_spread_sets(in->arena, &edges, in->sets, in->limit);
    if (edges.count > 0 && function->module->robustness != SW_ROBUST_NONE)
        keep_what_would_widen(in, &edges);
    return in->sets != NULL;
}

/* The type that a generic pointer gets, or void if it stays as it is. */
static sw_type inferred_type(const inference *in, sw_value value)
{
    uint64_t set = value < in->limit ? in->sets[value] : 0;
    if (set == (IN_GLOBAL | IN_CONSTANT))
        return SW_TYPE_GLOBAL_POINTER;
    return set != ANYWHERE && sw_is_power_of_two(set) ? sw_pointer_type((sw_space)sw_trailing_zeros(set))
                                                      : SW_TYPE_VOID;
}

/* Casts and floating values stay generic, because their narrow forms are at hand. */
static bool changes_in_place(const inference *in, sw_value value)
{
    sw_op op = sw_op_of(in->function, value);
    return inferred_type(in, value) && op != SW_OP_SPACE_CAST && !sw_op_has(op, SW_FLOATING);
}

/* Nothing may fold here, because other instructions' types may not agree yet. */
static sw_value convert_for(inference *in, sw_value user, uint32_t index, sw_op op, sw_type type,
                            sw_value value)
{
    sw_function *function = in->function;
    const sw_inst *inst = sw_inst_of(function, user);
    if (inst->op == SW_OP_PHI)
        user = sw_block_of(function, sw_block_of(function, inst->block)->predecessors.items[index])->last;
    sw_builder builder = sw_builder_before(function, user);
    builder.literal = true;
    return sw_convert(&builder, op, type, value);
}

/* Gives an argument a pointer type: its inferred one, or a wider one. */
static void retype_arg(inference *in, sw_value user, uint32_t index, sw_type type)
{
    sw_function *function = in->function;
    sw_value arg = sw_arg(function, user, index);
    const sw_inst *inst = sw_inst_of(function, arg);
    if (inst->type == type)
        return;
    if (inst->op == SW_OP_CONSTANT)
        arg = sw_constant(function, type, sw_null_bits(type));
    else if (sw_op_has(inst->op, SW_FLOATING))
        arg = sw_floating(function, inst->op, type, inst->immediate);
    else if (inst->op == SW_OP_SPACE_CAST)
        arg = sw_arg(function, arg, 0);
    arg = convert_for(in, user, index, SW_OP_SPACE_CAST, type, arg);
    sw_arg_slots(sw_inst_of(function, user))[index] = arg;
}

static void narrow_offset(inference *in, sw_value add)
{
    sw_function *function = in->function;
    sw_value offset = sw_arg(function, add, 1);
    uint64_t bits;
    offset = sw_is_constant(function, offset, &bits)
                 ? sw_constant(function, SW_TYPE_I32, bits)
                 : convert_for(in, add, 1, SW_OP_TRUNCATE, SW_TYPE_I32, offset);
    sw_inst_of(function, add)->few_args[1] = offset;
    sw_inst_of(function, add)->flags = 0;
}

static bool is_wide(sw_type type)
{
    return type == SW_TYPE_GLOBAL_POINTER || type == SW_TYPE_CONSTANT_POINTER;
}

/* Null's place in the order of addresses depends on the space, so it only narrows in a test of equality. */
static sw_type compared_type(const inference *in, sw_value compare)
{
    const sw_function *function = in->function;
    sw_value a = sw_arg(function, compare, 0), b = sw_arg(function, compare, 1);
    uint32_t relation = sw_inst_of(function, compare)->immediate;
    uint64_t bits;
    if (sw_is_constant(function, a, &bits))
        SW_SWAP(sw_value, a, b);
    if (sw_is_constant(function, b, &bits))
        return bits == 0 && (relation == SW_EQUAL || relation == SW_NOT_EQUAL) ? inferred_type(in, a)
                                                                               : SW_TYPE_VOID;
    return inferred_type(in, a) == inferred_type(in, b) ? inferred_type(in, a) : SW_TYPE_VOID;
}

/* Narrows the arguments that the instruction can take in their own space, and says which they are. */
static sw_arg_span narrow_args(inference *in, sw_value value)
{
    sw_function *function = in->function;
    const sw_inst *inst = sw_inst_of(function, value);
    sw_arg_span span = {0, sw_address_count(inst->op)};
    sw_type common = SW_TYPE_VOID;
    if (inst->op == SW_OP_UCOMPARE) {
        common = compared_type(in, value);
        span.end = common ? 2 : 0;
    } else if (inst->op == SW_OP_SPACE_CAST) {
        sw_type from = inferred_type(in, sw_arg(function, value, 0));
        span.end = from == inst->type || (is_wide(from) && is_wide(inst->type));
    } else if (span.end == 0 && (common = inferred_type(in, value))) {
        span = sw_passed_pointers(inst);
    }
    for (uint32_t i = span.first; i < span.end; i++) {
        sw_type type = common ? common : inferred_type(in, sw_arg(function, value, i));
        if (type)
            retype_arg(in, value, i, type);
    }
    if (inst->op == SW_OP_POINTER_ADD && sw_type_bits(common) == 32)
        narrow_offset(in, value);
    return span;
}

static void update_user(inference *in, sw_value value)
{
    sw_function *function = in->function;
    const sw_inst *inst = sw_inst_of(function, value);
    sw_arg_span narrowed = narrow_args(in, value);
    for (uint32_t i = 0; i < inst->arg_count; i++)
        if ((i < narrowed.first || i >= narrowed.end) && changes_in_place(in, sw_arg(function, value, i)))
            retype_arg(in, value, i, SW_TYPE_GENERIC_POINTER);
    if (inst->op == SW_OP_SPACE_CAST && sw_type_of(function, sw_arg(function, value, 0)) == inst->type)
        SW_PUSH(in->arena, &in->redundant_casts, (sw_edge){value, sw_arg(function, value, 0)});
}

static bool has_pointer_arg(const sw_function *function, sw_value value)
{
    sw_each_arg (arg, function, value)
        if (sw_is_pointer(sw_type_of(function, *arg)))
            return true;
    return false;
}

void sw_infer_spaces(sw_function *function)
{
    inference in = {.function = function, .arena = sw_scratch(function), .limit = function->value_limit};
    if (!function->has_had_generic_pointer || !find_sets(&in))
        return;
    for (sw_value value = 1; value < in.limit; value++)
        if (changes_in_place(&in, value))
            sw_inst_of(function, value)->type = (uint8_t)inferred_type(&in, value);
    for (sw_value value = 1; value < in.limit; value++)
        if (sw_inst_of(function, value)->block && has_pointer_arg(function, value))
            update_user(&in, value);
    /* Only unreachable code can cast in a circle. */
    SW_EACH (cast, &in.redundant_casts)
        if (sw_current(function, cast->to) != cast->from)
            sw_replace(function, cast->from, cast->to);
}
