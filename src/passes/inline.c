/* inline.c - which calls are inlined. They are taken depth first, so that results fold into what follows.
 *
 * A call is dear on a GPU: it waits for all memory traffic, makes uniform values divergent, and hides what
 * pointers lead to. So only a large function with several callers is left alone for its size. */
#include "passes/inline.h"

#include "ir/build.h"
#include "ir/flow.h"
#include "passes/calls.h"
#include "passes/inline_call.h"
#include "passes/promote.h"
#include "passes/simplify.h"

/* Sizes count values. A few lines can ask for exponential growth, so even `alwaysinline` has a limit. */
enum { CHEAPER_THAN_A_CALL = 24, LARGEST_TO_COPY = 2000, USUAL_GROWTH = 1 << 16, MOST_GROWTH = 1 << 20 };

/* In a larger module no caller grows more than usual, or each of many could ask for the most. */
enum { LARGEST_GROWING_MODULE = 1 << 21 };

/* A round simplifies, to learn the targets of indirect calls. */
enum { MOST_ROUNDS = 8 };

typedef struct inliner {
    sw_function *function;
    sw_arena *arena;
    sw_callee **callees; /* by function, made when first needed */
    sw_ids tasks;        /* calls, and extracts from them */
    sw_ids results;
    sw_map first_result; /* by inlined call */
    size_t growth;
    size_t most_growth; /* 0 until the growth is more than usual */
    bool progressed;
    bool has_unknown_target;
    sw_value obstacle; /* the first call that can neither be inlined nor made */
} inliner;

static bool find_target(const sw_function *function, sw_value call, uint32_t *index)
{
    const sw_inst *inst = sw_inst_of(function, call);
    if (inst->op == SW_OP_CALL_INDIRECT) {
        sw_value target = sw_arg(function, call, 0);
        while (sw_op_of(function, target) == SW_OP_SPACE_CAST || sw_op_of(function, target) == SW_OP_BITCAST)
            target = sw_arg(function, target, 0);
        inst = sw_inst_of(function, target);
    }
    *index = inst->immediate;
    return inst->op == SW_OP_CALL || inst->op == SW_OP_FUNCTION_ADDRESS;
}

static bool fits_signature(const sw_function *function, sw_value call, const sw_function *callee)
{
    const sw_inst *inst = sw_inst_of(function, call);
    uint32_t first = inst->op == SW_OP_CALL_INDIRECT;
    if (inst->arg_count - first != callee->parameter_types.count)
        return false;
    for (uint32_t i = first; i < inst->arg_count; i++)
        if (sw_type_of(function, sw_arg(function, call, i)) != callee->parameter_types.items[i - first])
            return false;
    const sw_types *results = &callee->result_types;
    return inst->type == SW_TYPE_VOID || inst->type == SW_TYPE_TUPLE ||
           (results->count == 1 && results->items[0] == inst->type);
}

/* What is wrong with a callee, to follow its name, or NULL. */
static const char *objection_to(const sw_function *function, sw_value call, const sw_function *callee)
{
    if (callee->refusal)
        return callee->refusal;
    if (callee->blocks.count == 0)
        return "it is only declared, and linking is not supported";
    if (callee->is_kernel)
        return "calls to kernels are not supported";
    return fits_signature(function, call, callee) ? NULL : "the call's signature differs from the function's";
}

static _Noreturn void refuse(const sw_function *function, sw_value call)
{
    uint32_t index;
    find_target(function, call, &index);
    const sw_function *callee = function->module->functions.items[index];
    sw_fail(sw_context_of(function), SW_UNSUPPORTED, sw_place_of(function, call), "cannot call '%s': %s",
            callee->name, objection_to(function, call, callee));
}

static bool may_add_blocks(const sw_function *function, sw_value call)
{
    uint32_t index;
    return !find_target(function, call, &index) ||
           !sw_is_straight_line(function->module->functions.items[index]);
}

/* Inlining moves all that follows a call in its block. Cutting the block between its calls beforehand, from
 * the end, keeps that linear. */
static void schedule(inliner *in, const sw_ids *found)
{
    sw_function *function = in->function;
    sw_value later = 0;
    for (uint32_t i = found->count; i-- > 0;) {
        sw_value value = found->items[i];
        SW_PUSH(in->arena, &in->tasks, value);
        if (!sw_is_call(sw_op_of(function, value)) || !may_add_blocks(function, value))
            continue;
        sw_builder builder = {.function = function, .block = sw_inst_of(function, value)->block};
        if (later && sw_inst_of(function, later)->block == builder.block)
            sw_jump(&builder, sw_split_block(function, later));
        later = value;
    }
}

static bool has_room(inliner *in, size_t size)
{
    if (in->growth + size <= USUAL_GROWTH)
        return true;
    if (!in->most_growth) {
        size_t total = 0;
        SW_EACH (function, &in->function->module->functions)
            total += (*function)->value_limit;
        in->most_growth = total > LARGEST_GROWING_MODULE ? USUAL_GROWTH : MOST_GROWTH;
    }
    return in->growth + size <= in->most_growth;
}

static bool is_worth_inlining(inliner *in, const sw_function *callee)
{
    size_t size = callee->value_limit;
    if (callee == in->function || callee->closes_cycle || callee->inlining == SW_INLINE_NEVER ||
        !has_room(in, size))
        return false;
    bool replaces_original = callee->call_count == 1 && !callee->is_exported;
    return callee->inlining == SW_INLINE_ALWAYS || size <= CHEAPER_THAN_A_CALL ||
           (in->growth < USUAL_GROWTH && (size <= LARGEST_TO_COPY || replaces_original));
}

static void make_direct(sw_function *function, sw_value call, uint32_t index)
{
    sw_inst *inst = sw_inst_of(function, call);
    if (inst->op == SW_OP_CALL)
        return;
    const sw_value *args =
        sw_copy(sw_scratch(function), sw_args(function, inst), inst->arg_count, sizeof *args);
    uint32_t count = inst->arg_count;
    sw_change_op(function, call, SW_OP_CALL);
    inst->immediate = index;
    inst->arg_count = 0;
    for (uint32_t i = 1; i < count; i++)
        sw_add_arg(function, call, args[i]);
}

static void visit_call(inliner *in, sw_value call)
{
    sw_function *function = in->function, **functions = function->module->functions.items;
    uint32_t index;
    if (!find_target(function, call, &index)) {
        in->has_unknown_target = true;
        return;
    }
    if (objection_to(function, call, functions[index])) {
        in->obstacle = in->obstacle ? in->obstacle : call;
        return;
    }
    /* Memory that is allocated at run time is freed by returning. */
    if (!is_worth_inlining(in, functions[index]) || functions[index]->frame.grows) {
        make_direct(function, call, index);
        return;
    }
    in->growth += functions[index]->value_limit;
    if (!in->callees[index])
        in->callees[index] = sw_prepare_callee(functions[index]);
    sw_inlined inlined = sw_inline_call(function, call, in->callees[index]);
    if (sw_op_of(function, call) == SW_OP_NONE) {
        SW_PUSH(in->arena, &in->results, inlined.results.count);
        *sw_map_slot(&in->first_result, call) = in->results.count;
        SW_EACH (result, &inlined.results)
            SW_PUSH(in->arena, &in->results, *result);
    }
    schedule(in, &inlined.calls);
    in->progressed = true;
}

/* A call's results are kept after their count. */
static void visit_extract(inliner *in, sw_value extract)
{
    sw_function *function = in->function;
    const sw_inst *inst = sw_inst_of(function, extract);
    uint32_t first = sw_map_get(&in->first_result, sw_arg(function, extract, 0));
    if (!first)
        return;
    if (inst->immediate >= in->results.items[first - 1] ||
        sw_type_of(function, in->results.items[first + inst->immediate]) != inst->type)
        sw_fail(sw_context_of(function), SW_UNSUPPORTED, sw_place_of(function, extract),
                "the call's signature differs from the function's");
    sw_replace(function, extract, in->results.items[first + inst->immediate]);
}

static void inline_round(inliner *in)
{
    sw_function *function = in->function;
    sw_flow flow = sw_find_flow(function);
    sw_remove_unreachable_blocks(function, &flow.dominators);
    sw_ids found = {0};
    SW_EACH (block, &flow.dominators.order)
        sw_each_inst (value, function, *block)
            if (sw_belongs_to_call(function, value))
                SW_PUSH(in->arena, &found, value);
    schedule(in, &found);
    in->obstacle = 0;
    in->progressed = in->has_unknown_target = false;
    while (in->tasks.count > 0) {
        sw_value next = SW_POP(&in->tasks);
        if (sw_op_of(function, next) == SW_OP_EXTRACT)
            visit_extract(in, next);
        else
            visit_call(in, next);
    }
}

static bool has_calls(const sw_function *function)
{
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            if (sw_is_call(sw_op_of(function, value)))
                return true;
    return false;
}

void sw_inline(sw_function *function)
{
    if (function->refusal)
        sw_fail(sw_context_of(function), SW_UNSUPPORTED, function->refusal_place, "%s", function->refusal);
    if (!sw_may_call(function) || !has_calls(function))
        return;
    sw_arena *arena = sw_scratch(function);
    uint32_t count = function->module->functions.count;
    inliner in = {.function = function,
                  .arena = arena,
                  .callees = SW_NEW(arena, sw_callee *, count),
                  .first_result = {.arena = arena}};
    inline_round(&in);
    /* A call that had to stay may prove dead, or its target may be waiting in memory. */
    for (unsigned round = 1;
         (in.obstacle || in.has_unknown_target) && round < MOST_ROUNDS && (round == 1 || in.progressed);
         round++) {
        sw_simplify(function);
        sw_promote(function);
        sw_simplify(function);
        inline_round(&in);
    }
    if (in.obstacle)
        refuse(function, in.obstacle);
}
