/* trial.h - building a small function, lowering it, and running it on one lane.
 *
 * Single operations are the interpreter's, which uses the host's arithmetic. The native estimates are made as
 * poor as ops.h allows, so that no expansion can lean on a kind emulator. */
#ifndef SW_TESTS_PASSES_LOWER_TRIAL_H
#define SW_TESTS_PASSES_LOWER_TRIAL_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "amd/codegen/lowering.h"
#include "ir/build.h"
#include "ir/interpreter/scalars.h"
#include "ir/verify.h"
#include "passes/simplify.h"

typedef struct trial trial;
struct trial {
    sw_context *context;
    sw_function *function;
    sw_builder builder;
    uint64_t seed, *values;
    uint64_t (*access_memory)(trial *, const sw_inst *, const uint64_t *args);
    void *state;
    void (*body)(trial *);
};

static inline uint64_t random_bits(trial *t)
{
    t->seed += 1;
    return sw_hash_mix(sw_hash_mix(0, t->seed), 1);
}

/* Mostly values near a power of two, or with runs of ones and zeros, where carries go wrong. */
static inline uint64_t awkward_integer(trial *t, unsigned bits)
{
    uint64_t choice = random_bits(t), any = random_bits(t);
    unsigned first = (choice >> 8) % (bits + 1), second = (choice >> 24) % (bits + 1);
    uint64_t shapes[] = {any, any & sw_low_mask(first), sw_low_mask(first) + any % 5 - 2,
                         (sw_low_mask(first) ^ sw_low_mask(second)) + any % 3 - 1};
    return (choice & 12 ? shapes[choice % 4] : ~shapes[choice % 4]) & sw_low_mask(bits);
}

static inline unsigned fraction_bits(sw_type type)
{
    return type == SW_TYPE_F16 ? 10 : type == SW_TYPE_F32 ? 23 : 52;
}

/* Exponents gather at both ends of the range, and from a little below 1 to beyond the integers. */
static inline uint64_t awkward_float(trial *t, sw_type type)
{
    unsigned fraction = fraction_bits(type), exponent_bits = sw_type_bits(type) - 1 - fraction;
    uint64_t choice = random_bits(t), any = choice >> 16, top = sw_low_mask(exponent_bits);
    uint64_t exponents[] = {
        any, any, any % 3, top - any % 4, top / 2 - 4 + any % 14, top / 2 - 30 + any % 160};
    uint64_t sign_and_exponent = (choice >> 15 & 1) << exponent_bits | (exponents[choice % 6] & top);
    return sign_and_exponent << fraction | awkward_integer(t, fraction);
}

static inline uint64_t awkward(trial *t, sw_type type)
{
    return sw_is_float(type) ? awkward_float(t, type) : awkward_integer(t, sw_type_bits(type));
}

static inline uint64_t compute(const sw_scalars *operation)
{
    bool on_floats = (sw_is_float(operation->result) || sw_is_float(operation->first)) &&
                     operation->op != SW_OP_SELECT && operation->op != SW_OP_BITCAST;
    uint64_t result = on_floats ? sw_interpret_floats(operation) : sw_interpret_integers(operation);
    return result & sw_low_mask(sw_type_bits(operation->result));
}

static inline double as_double(sw_type type, uint64_t bits)
{
    static const sw_function keeps_denormals;
    bits = compute(&(sw_scalars){SW_OP_FCONVERT, SW_TYPE_F64, type, 0, &keeps_denormals, {bits}});
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* An f32 goes to either side of the true value, and an f64 keeps only 23 good bits. */
static inline uint64_t spoil_estimate(trial *t, const sw_scalars *operation, uint64_t nearest)
{
    double value = as_double(operation->result, nearest);
    /* Newton's steps cannot mend a low reciprocal of a mantissa that is all ones, so AMD's own
     * division needs that one to be rounded well too. */
    uint64_t all_ones = sw_low_mask(fraction_bits(operation->first));
    if (operation->op == SW_OP_NATIVE_RECIPROCAL && (operation->args[0] & all_ones) == all_ones)
        return nearest;
    if (operation->result == SW_TYPE_F64 && isnormal(value) && fabs(value) > 0x1p-1021 &&
        fabs(value) < 0x1p1023)
        return nearest + random_bits(t) % (1U << 30) - (1U << 29);
    if (operation->result != SW_TYPE_F32 || !isnormal(value) || random_bits(t) % 2)
        return nearest;
    sw_scalars finer = *operation;
    finer.result = SW_TYPE_F64;
    double truth = fabs(as_double(SW_TYPE_F64, compute(&finer)));
    uint64_t other = nearest + (truth > fabs(value)) - (truth < fabs(value));
    return isnormal((float)as_double(SW_TYPE_F32, other)) ? other : nearest;
}

static inline uint64_t value_of(const trial *t, sw_value value, const uint64_t *inputs)
{
    const sw_inst *inst = sw_inst_of(t->function, value);
    switch (inst->op) {
    case SW_OP_CONSTANT: return inst->bits;
    case SW_OP_PARAMETER: return inputs[inst->immediate];
    case SW_OP_APERTURE:
        return (inst->immediate == SW_SPACE_PRIVATE ? SW_PRIVATE_APERTURE : SW_WORKGROUP_APERTURE) >> 32;
    default: return t->values[value];
    }
}

static inline uint64_t step(trial *t, const sw_inst *inst, const sw_scalars *operation)
{
    if (!sw_op_has(inst->op, SW_PURE))
        return t->access_memory(t, inst, operation->args);
    uint64_t result = compute(operation);
    bool is_estimate = inst->op >= SW_OP_NATIVE_RECIPROCAL && inst->op <= SW_OP_NATIVE_LOG2;
    return is_estimate ? spoil_estimate(t, operation, result) : result;
}

/* Gives what the function returns, as `args`. No phi may use another of its own block. */
static inline sw_scalars run(trial *t, const uint64_t *inputs)
{
    const sw_function *function = t->function;
    sw_block from = 0;
    for (sw_value value = sw_block_of(function, SW_ENTRY_BLOCK)->first;;) {
        const sw_inst *inst = sw_inst_of(function, value);
        sw_scalars operation = {inst->op, inst->type, SW_TYPE_VOID, inst->immediate, function, {0}};
        for (uint32_t i = inst->arg_count; i-- > 0 && inst->op != SW_OP_PHI;) {
            operation.args[i] = value_of(t, sw_arg(function, value, i), inputs);
            operation.first = sw_type_of(function, sw_arg(function, value, i));
        }
        if (inst->op == SW_OP_RETURN)
            return operation;
        if (sw_op_has(inst->op, SW_ENDS_BLOCK)) {
            from = inst->block;
            sw_block to =
                sw_block_of(function, from)->successors[inst->op == SW_OP_BRANCH && !operation.args[0]];
            value = sw_block_of(function, to)->first;
            continue;
        }
        t->values[value] = inst->op == SW_OP_PHI ? value_of(t, sw_phi_input(function, value, from), inputs)
                                                 : step(t, inst, &operation);
        value = inst->next;
    }
}

/* Drops the previous function, and begins another. */
static inline void begin(trial *t)
{
    sw_arena_clear(&t->context->work);
    sw_arena_clear(&t->context->scratch);
    t->function = sw_add_function(sw_new_module(&t->context->work), "trial");
    t->builder = (sw_builder){.function = t->function, .block = sw_add_block(t->function), .literal = true};
}

static inline sw_value parameter(trial *t, sw_type type)
{
    SW_PUSH(t->function->arena, &t->function->parameter_types, (uint8_t)type);
    return sw_floating(t->function, SW_OP_PARAMETER, type, t->function->parameter_types.count - 1);
}

static inline void make_room_to_run(trial *t)
{
    sw_verify(t->function);
    t->values = SW_NEW(t->function->arena, uint64_t, t->function->value_limit);
}

static inline void give_back(trial *t, const sw_value *results, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        SW_PUSH(t->function->arena, &t->function->result_types, (uint8_t)sw_type_of(t->function, results[i]));
    sw_build_list(&t->builder, SW_OP_RETURN, SW_TYPE_VOID, 0, results, count);
    make_room_to_run(t);
}

/* Cleaning must bring back nothing that the target lacks, so lowering again must find no work. */
static inline void lower_for(trial *t, const sw_lowering *target)
{
    sw_lower(t->function, target);
    sw_verify(t->function);
    sw_clean(t->function);
    make_room_to_run(t);
    if (t->access_memory)
        return; /* a generic atomic would be given its test for private memory again */
    uint32_t before = t->function->value_limit;
    sw_lower(t->function, target);
    assert_int_equal(t->function->value_limit, before);
}

static inline unsigned count_ops(const trial *t, sw_op op)
{
    unsigned count = 0;
    sw_each_block (block, t->function)
        sw_each_inst (value, t->function, block)
            count += sw_op_of(t->function, value) == op;
    return count;
}

static inline void call_body(sw_context *context, void *argument)
{
    trial *t = argument;
    t->context = context;
    t->body(t);
}

static inline void expect_status(void (*body)(trial *), sw_status expected, const char *message)
{
    sw_context *context = sw_context_create(NULL);
    sw_status status = sw_guarded_call(context, call_body, &(trial){.body = body});
    const sw_diagnostic *said = sw_context_diagnostic(context, 0);
    assert_string_equal(said ? said->message : "", message);
    assert_int_equal(status, expected);
    sw_context_destroy(context);
}

/* Defines a cmocka test whose body has a trial `t`. */
#define TRIAL(name)                            \
    static void name##_body(trial *t);         \
    static void name(void **state)             \
    {                                          \
        (void)state;                           \
        expect_status(name##_body, SW_OK, ""); \
    }                                          \
    static void name##_body(trial *t)

#endif
