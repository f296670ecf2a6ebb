/* random_ir.h - seeded functions that are rich in the patterns that folds and passes look for. */
#ifndef SW_TESTS_IR_RANDOM_IR_H
#define SW_TESTS_IR_RANDOM_IR_H

#include <stdio.h>
#include <stdlib.h>

#include "amd/random.h"
#include "ir/build.h"
#include "ir/trial.h"
#include "passes/dead_code.h"
#include "passes/promote.h"

enum { VARIABLES = 4 };

typedef struct maker {
    uint64_t seed;
    sw_builder builder;
    sw_ids made;
    unsigned types, theme; /* the set of types to use; the first of a run of ops to favour */
    bool has_flags;
    bool (*allows)(const sw_function *, const sw_inst *); /* NULL for anything */
    sw_value variables[VARIABLES];
} maker;

static inline uint64_t edgy_float(uint64_t *seed, unsigned width)
{
    uint64_t sign = below(seed, 2) ? sw_top_bit(width) : 0, one = sw_float_one(width), unit = one & (0 - one);
    uint64_t infinity = sw_top_bit(width) - unit;
    switch (below(seed, 8)) {
    case 0: return sign;
    case 1: return sign | one;
    case 2: return sign | ((below(seed, 2) ? infinity : unit) + below(seed, 3) - 1);
    case 3: return sign | (next_random(seed) & (unit - 1)) >> below(seed, 10);
    case 4: return sign | (one + below(seed, 64) * (unit / 4) - 2 * unit);
    case 5: return sign | (one + (next_random(seed) & (4 * unit - 1)));
    default: return next_random(seed) & sw_low_mask(width);
    }
}

static inline uint64_t edgy_bits(uint64_t *seed, sw_type type)
{
    unsigned width = sw_type_bits(type);
    uint64_t bits = next_random(seed);
    if (sw_is_float(type))
        return edgy_float(seed, width);
    switch (below(seed, 9)) {
    case 0: bits = 0; break;
    case 1: bits = (uint64_t)below(seed, 5) - 2; break;
    case 2: bits = (uint64_t)8 * below(seed, 5) - below(seed, 2); break;
    case 3: bits = sw_top_bit(width) + below(seed, 3) - 1; break;
    case 4: bits = (UINT64_C(1) << below(seed, width)) - below(seed, 2); break;
    case 5: bits = sw_low_mask(8U << below(seed, 4)); break;
    case 6: bits %= 40; break;
    default: break;
    }
    return bits & sw_low_mask(width);
}

/* Each type has two parameters. */
static inline sw_type parameter_type(unsigned index)
{
    return (sw_type)(SW_TYPE_I1 + index / 2);
}

static inline void choose_parameters(uint64_t *seed, uint64_t *parameters)
{
    for (unsigned i = 0; i < MOST_PARAMETERS; i++)
        parameters[i] = edgy_bits(seed, parameter_type(i));
}

static inline maker new_maker(sw_context *context, uint64_t seed)
{
    sw_function *function = sw_add_function(sw_new_module(&context->work), "f");
    for (unsigned i = 0; i < MOST_PARAMETERS; i++)
        SW_PUSH(function->arena, &function->parameter_types, (uint8_t)parameter_type(i));
    return (maker){.seed = seed,
                   .builder = {.function = function, .block = sw_add_block(function), .literal = true}};
}

/* Mostly something recent, so that chains form. */
static inline sw_value some_value(maker *make, sw_type type, bool prefers_constant)
{
    sw_function *function = make->builder.function;
    if (below(&make->seed, 10) < (prefers_constant ? 5U : 1U))
        return sw_constant(function, type, edgy_bits(&make->seed, type));
    for (uint32_t i = make->made.count; i-- > 0;)
        if (sw_type_of(function, make->made.items[i]) == type && below(&make->seed, 3))
            return make->made.items[i];
    return sw_floating(function, SW_OP_PARAMETER, type, 2 * (type - SW_TYPE_I1) + below(&make->seed, 2));
}

/* Void when the maker has no type for the letter. */
static inline sw_type some_type(maker *make, char letter)
{
    static const char fixed[] = "?b??wlhsd";
    if (strchr(fixed, letter))
        return (sw_type)(strchr(fixed, letter) - fixed);
    for (unsigned tries = 0; tries < 12; tries++) {
        sw_type type = (sw_type)(SW_TYPE_I1 + below(&make->seed, 8));
        if (make->types >> type & 1 &&
            ((letter | 0x20) == 't' || (letter | 0x20) == (sw_is_float(type) ? 'f' : 'i')))
            return type;
    }
    return SW_TYPE_VOID;
}

static inline bool has_one_result(sw_op op)
{
    return sw_op_has(op, SW_PURE) && op != SW_OP_DOT &&
           (op <= SW_OP_FSQRT || (op >= SW_OP_TRUNCATE && op <= SW_OP_FLOAT_TO_SIGNED));
}

static inline bool is_well_typed(sw_op op, sw_type result, sw_type first)
{
    unsigned to = sw_type_bits(result), from = sw_type_bits(first);
    switch (op) {
    case SW_OP_TRUNCATE: return to < from;
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND: return to > from;
    case SW_OP_BITCAST: return to == from;
    case SW_OP_FCONVERT: return to != from;
    case SW_OP_JOIN: return to == 2 * from;
    case SW_OP_HIGH_HALF: return from == 2 * to;
    case SW_OP_UCOMPARE: return !sw_is_float(first);
    case SW_OP_FLOAT_TO_UNSIGNED:
    case SW_OP_FLOAT_TO_SIGNED: return to == 32;
    case SW_OP_AND:
    case SW_OP_OR:
    case SW_OP_XOR: return true;
    default: return to > 1 || sw_op_table[op].shape[0] != 'i';
    }
}

/* False when the types that were drawn do not suit the op. */
static inline bool draw_inst(maker *make, sw_op op, sw_inst *inst)
{
    const char *shape = sw_op_table[op].shape;
    sw_type types[SW_FEW_ARGS + 2] = {0};
    *inst = (sw_inst){.op = (uint8_t)op, .arg_count = (uint32_t)strlen(shape + 2)};
    for (size_t i = 0; shape[i]; i += i ? 1 : 2) {
        size_t first = (size_t)(strchr(shape, shape[i]) - shape);
        if (!(types[i] = first < i ? types[first] : some_type(make, shape[i])))
            return false;
        if (i > 0)
            inst->few_args[i - 2] = some_value(make, types[i], i > 2);
    }
    inst->type = (uint8_t)types[0];
    if (op >= SW_OP_UCOMPARE && op <= SW_OP_FCOMPARE)
        inst->immediate = below(&make->seed, op == SW_OP_FCOMPARE ? 16 : 8);
    if (make->has_flags && (op == SW_OP_ADD || op == SW_OP_SUB || op == SW_OP_MUL || op == SW_OP_SHL))
        inst->flags = (uint16_t)(below(&make->seed, 4) * SW_NO_UNSIGNED_WRAP);
    return is_well_typed(op, types[0], types[2]) &&
           (!make->allows || make->allows(make->builder.function, inst));
}

static inline sw_op some_op(maker *make)
{
    static const sw_op favourites[] = {
        SW_OP_SUB,       SW_OP_ADD,      SW_OP_ADD,         SW_OP_MUL, SW_OP_SHL,      SW_OP_LSHR,
        SW_OP_ASHR,      SW_OP_TRUNCATE, SW_OP_ZERO_EXTEND, SW_OP_SHL, SW_OP_OR,       SW_OP_JOIN,
        SW_OP_HIGH_HALF, SW_OP_TRUNCATE, SW_OP_SIGN_EXTEND, SW_OP_XOR, SW_OP_AND,      SW_OP_OR,
        SW_OP_UCOMPARE,  SW_OP_SCOMPARE, SW_OP_SELECT,      SW_OP_SUB, SW_OP_FCOMPARE, SW_OP_FNEG,
        SW_OP_FMUL,      SW_OP_FSUB,     SW_OP_FCONVERT};
    if (below(&make->seed, 4))
        return favourites[(make->theme + below(&make->seed, 6)) % SW_COUNT_OF(favourites)];
    return (sw_op)below(&make->seed, SW_OP_COUNT);
}

static inline sw_value add_some_inst(maker *make)
{
    sw_inst inst;
    for (sw_op op = some_op(make); !has_one_result(op) || !draw_inst(make, op, &inst);)
        op = some_op(make);
    SW_PUSH(make->builder.function->arena, &make->made, sw_build(&make->builder, inst));
    return SW_LAST(&make->made);
}

static inline void observe(maker *make, sw_value value)
{
    sw_builder *builder = &make->builder;
    if (sw_type_of(builder->function, value) == SW_TYPE_I1)
        value = sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, value);
    sw_store(builder, sw_constant(builder->function, SW_TYPE_GLOBAL_POINTER, 64), value, (sw_access){0}, 0);
}

static inline void add_return(maker *make)
{
    sw_build_list(&make->builder, SW_OP_RETURN, SW_TYPE_VOID, 0, NULL, 0);
}

static inline sw_value some_test(maker *make, sw_value left, sw_value right)
{
    sw_op op = below(&make->seed, 2) ? SW_OP_UCOMPARE : SW_OP_SCOMPARE;
    return sw_compare(&make->builder, op, 1 + below(&make->seed, 6), left, right);
}

/* Idioms too long to come about by chance, and near misses of them. */
static inline sw_value add_some_idiom(maker *make)
{
    sw_builder *builder = &make->builder;
    sw_function *function = builder->function;
    sw_value x = some_value(make, SW_TYPE_I32, false), y = some_value(make, SW_TYPE_I32, true);
    sw_value sign =
        some_test(make, x, sw_constant(function, SW_TYPE_I32, (uint64_t)below(&make->seed, 3) - 1));
    unsigned amount = 8 * below(&make->seed, 5), miss = below(&make->seed, 4) == 0;
    sw_value other;
    switch (below(&make->seed, 5)) {
    case 0:
        other = some_test(make, x, y);
        return sw_binary(builder, below(&make->seed, 2) ? SW_OP_AND : SW_OP_OR, sign, other);
    case 1:
        other = sw_binary(builder, SW_OP_SUB, sw_constant(function, SW_TYPE_I32, miss), x);
        return below(&make->seed, 2) ? sw_select(builder, sign, x, other)
                                     : sw_select(builder, sign, other, x);
    case 2:
        other = sw_binary_with(builder, SW_OP_LSHR, y, 32 - amount + miss);
        return sw_binary(builder, SW_OP_OR, sw_binary_with(builder, SW_OP_SHL, x, amount), other);
    default:
        other = sw_convert(builder, below(&make->seed, 2) ? SW_OP_ZERO_EXTEND : SW_OP_SIGN_EXTEND,
                           SW_TYPE_I64, y);
        x = sw_binary_with(builder, SW_OP_SHL, sw_convert(builder, SW_OP_SIGN_EXTEND, SW_TYPE_I64, x),
                           32 - miss);
        x = sw_binary_with(builder, SW_OP_LSHR, sw_binary(builder, SW_OP_OR, x, other), amount + 8 * miss);
        return sw_convert(builder, SW_OP_TRUNCATE, (sw_type)(SW_TYPE_I8 + below(&make->seed, 3)), x);
    }
}

static inline sw_function *make_expressions(maker *make)
{
    sw_function *function = make->builder.function;
    make->types = (unsigned)next_random(&make->seed);
    make->types &= (unsigned)next_random(&make->seed);
    make->types |= 1U << (SW_TYPE_I8 + below(&make->seed, 7));
    make->theme = below(&make->seed, 1000);
    make->has_flags = below(&make->seed, 3) == 0;
    function->flushes_f32_denormals = below(&make->seed, 4) == 0;
    function->flushes_other_denormals = below(&make->seed, 4) == 0;
    for (unsigned left = 3 + below(&make->seed, 14); left-- > 0;) {
        sw_value value = add_some_inst(make);
        if (left == 0 || below(&make->seed, 2))
            observe(make, value);
    }
    if (!make->allows && below(&make->seed, 2))
        observe(make, add_some_idiom(make));
    add_return(make);
    return function;
}

/* Control flow. Values cross blocks in variables, which are promoted at the end. */

static inline sw_value load_variable(maker *make, sw_value variable)
{
    return sw_load(&make->builder, SW_TYPE_I32, variable, (sw_access){.alignment_log2 = 2}, 0);
}

static inline void store_variable(maker *make, sw_value variable, sw_value value)
{
    sw_store(&make->builder, variable, value, (sw_access){.alignment_log2 = 2}, 0);
}

static inline sw_value new_variable(maker *make)
{
    sw_builder entry = make->builder;
    entry.block = SW_ENTRY_BLOCK;
    entry.before = sw_block_of(entry.function, SW_ENTRY_BLOCK)->first;
    sw_value size = sw_constant(entry.function, SW_TYPE_I32, 4);
    return sw_build_list(&entry, SW_OP_ALLOCATE, SW_TYPE_PRIVATE_POINTER, 2, &size, 1);
}

static inline sw_value some_number(maker *make)
{
    unsigned which = below(&make->seed, VARIABLES + 1);
    return which < VARIABLES ? load_variable(make, make->variables[which])
                             : some_value(make, SW_TYPE_I32, true);
}

static inline sw_value some_condition(maker *make)
{
    if (below(&make->seed, 4) == 0)
        return some_value(make, SW_TYPE_I1, below(&make->seed, 2));
    sw_value left = some_number(make);
    sw_value test = some_test(make, left, some_number(make));
    return below(&make->seed, 4) ? test : sw_not(&make->builder, test);
}

static inline void add_assignment(maker *make)
{
    static const sw_op ops[] = {SW_OP_ADD, SW_OP_SUB, SW_OP_XOR, SW_OP_AND, SW_OP_MUL};
    sw_value value = some_number(make), other = some_number(make);
    if (below(&make->seed, 3))
        value = sw_binary(&make->builder, ops[below(&make->seed, SW_COUNT_OF(ops))], value, other);
    if (below(&make->seed, 4))
        store_variable(make, make->variables[below(&make->seed, VARIABLES)], value);
    else
        observe(make, value);
}

static inline void continue_in(maker *make, sw_block block)
{
    sw_jump(&make->builder, block);
    make->builder.block = block;
}

/* Goes to `target` or, by the condition, on in a new block. */
static inline void maybe_go(maker *make, sw_value condition, sw_block target)
{
    sw_block next = sw_add_block(make->builder.function);
    bool swapped = below(&make->seed, 2);
    sw_branch(&make->builder, condition, swapped ? next : target, swapped ? target : next);
    make->builder.block = next;
}

static inline void add_statements(maker *make, unsigned depth, sw_block escape);

static inline void add_choice(maker *make, unsigned depth, sw_block escape)
{
    sw_block otherwise = sw_add_block(make->builder.function), join = sw_add_block(make->builder.function);
    do
        maybe_go(make, some_condition(make), below(&make->seed, 4) ? otherwise : join);
    while (below(&make->seed, 3) == 0);
    add_statements(make, depth, escape);
    sw_jump(&make->builder, join);
    make->builder.block = otherwise;
    add_statements(make, depth, escape);
    continue_in(make, join);
}

/* The counter mostly meets its limit within a few steps, sometimes close to where it would wrap. */
static inline void add_loop(maker *make, unsigned depth)
{
    sw_builder *builder = &make->builder;
    sw_function *function = builder->function;
    uint64_t step = below(&make->seed, 2) ? 1 : (uint64_t)below(&make->seed, 9) - 4;
    uint64_t start = below(&make->seed, 2) ? below(&make->seed, 20) : edgy_bits(&make->seed, SW_TYPE_I32);
    sw_value limit =
        sw_constant(function, SW_TYPE_I32,
                    start + step * below(&make->seed, depth ? 5 : 50) + (below(&make->seed, 4) == 0));
    if (below(&make->seed, 4) == 0)
        limit =
            sw_binary(builder, SW_OP_ADD, sw_binary_with(builder, SW_OP_AND, some_number(make), 3), limit);
    sw_value counter = new_variable(make);
    sw_block header = sw_add_block(function), exit = sw_add_block(function);
    store_variable(make, counter, sw_constant(function, SW_TYPE_I32, start));
    if (below(&make->seed, 8) == 0) { /* a second way in, which makes the cycle irreducible */
        sw_block middle = sw_add_block(function);
        maybe_go(make, some_condition(make), middle);
        continue_in(make, header);
        continue_in(make, middle);
    } else {
        continue_in(make, header);
    }
    sw_value now = load_variable(make, counter), next = sw_binary_with(builder, SW_OP_ADD, now, step);
    if (below(&make->seed, 8) == 0)
        sw_inst_of(function, next)->flags =
            (int64_t)step < 0 || below(&make->seed, 2) ? SW_NO_SIGNED_WRAP : SW_NO_UNSIGNED_WRAP;
    store_variable(make, counter, next);
    store_variable(make, make->variables[below(&make->seed, VARIABLES)], now);
    bool tests_first = below(&make->seed, 2);
    if (!tests_first)
        add_statements(make, depth, exit);
    unsigned relation = (int64_t)step < 0 ? SW_GREATER : SW_LESS;
    relation |= below(&make->seed, 2) ? 0 : below(&make->seed, 2) ? SW_EQUAL : SW_NOT_EQUAL;
    sw_op compare = below(&make->seed, 2) ? SW_OP_UCOMPARE : SW_OP_SCOMPARE;
    sw_block body = sw_add_block(function);
    sw_branch(builder, sw_compare(builder, compare, relation, below(&make->seed, 2) ? now : next, limit),
              body, exit);
    builder->block = body;
    if (tests_first)
        add_statements(make, depth, below(&make->seed, 2) ? exit : header);
    sw_jump(builder, header);
    builder->block = exit;
}

static inline void add_statements(maker *make, unsigned depth, sw_block escape)
{
    for (unsigned left = below(&make->seed, 4); left > 0; left--) {
        unsigned kind = below(&make->seed, 10);
        if (kind == 0)
            maybe_go(make, some_condition(make), escape);
        else if (kind <= 3 && depth > 0)
            add_choice(make, depth - 1, escape);
        else if (kind <= 5 && depth > 0)
            add_loop(make, depth - 1);
        else
            add_assignment(make);
    }
}

static inline sw_function *make_flow(maker *make)
{
    sw_function *function = make->builder.function;
    sw_block end = sw_add_block(function);
    for (unsigned i = 0; i < VARIABLES; i++) {
        make->variables[i] = new_variable(make);
        store_variable(make, make->variables[i], some_value(make, SW_TYPE_I32, true));
    }
    for (unsigned i = 0; i < 2; i++)
        add_statements(make, 1 + below(&make->seed, 3), end);
    continue_in(make, end);
    for (unsigned i = 0; i < VARIABLES; i++)
        observe(make, load_variable(make, make->variables[i]));
    add_return(make);
    sw_promote(function);
    sw_remove_dead_code(function);
    return function;
}

/* Judging */

enum { INPUTS = 12 };

/* Gives the number of inputs that could be judged. */
static inline unsigned check_pass(sw_function *function, void (*pass)(sw_function *), uint64_t seed)
{
    uint64_t parameters[INPUTS][MOST_PARAMETERS];
    trial before[INPUTS];
    sw_verify(function);
    const char *original = text_of(function->module);
    for (unsigned i = 0; i < INPUTS; i++) {
        choose_parameters(&seed, parameters[i]);
        before[i] = run_trial(function, parameters[i], NULL);
    }
    pass(function);
    sw_verify(function);
    unsigned judged = 0;
    for (unsigned i = 0; i < INPUTS; i++) {
        if (before[i].is_void)
            continue;
        trial after = run_trial(function, parameters[i], NULL);
        if (after.stored != before[i].stored || after.is_void) {
            (void)fprintf(stderr, "%s\n%s\n", original, text_of(function->module));
            fail_msg("the second does not do what the first does");
        }
        judged++;
    }
    return judged;
}

typedef struct seeded_call {
    unsigned (*judge)(maker *make);
    uint64_t seed, judged;
} seeded_call;

static inline void call_with_seed(sw_context *context, void *argument)
{
    seeded_call *call = argument;
    maker make = new_maker(context, call->seed);
    call->judged += call->judge(&make);
}

/* SEAWALL_ROUNDS multiplies the number of seeds, for a longer search. */
static inline void for_many_seeds(unsigned count, unsigned (*judge)(maker *make))
{
    const char *rounds = getenv("SEAWALL_ROUNDS");
    uint64_t seeds = count * (rounds ? strtoull(rounds, NULL, 10) : 1);
    seeded_call call = {judge, 0, 0};
    sw_context *context = sw_context_create(NULL);
    for (; call.seed < seeds; call.seed++)
        if (sw_guarded_call(context, call_with_seed, &call) != SW_OK)
            fail_msg("seed %llu: %s", (unsigned long long)call.seed,
                     sw_context_diagnostic(context, 0)->message);
    sw_context_destroy(context);
    assert_true(call.judged > seeds * INPUTS / 2);
}

#endif
