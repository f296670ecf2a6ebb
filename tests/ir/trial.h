/* trial.h - runs a function for one lane with the interpreter's arithmetic, which shares nothing with the
 * folder's, and judges a pass by what the function stores before and after it. */
#ifndef SW_TESTS_IR_TRIAL_H
#define SW_TESTS_IR_TRIAL_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/arithmetic.h"
#include "ir/edit.h"
#include "ir/interpreter/scalars.h"
#include "ir/known.h"
#include "ir/text.h"
#include "ir/verify.h"

enum { MOST_PARAMETERS = 16, MOST_STEPS = 20000 };

__extension__ typedef __int128 exact;

typedef struct trial {
    const sw_function *function;
    const uint64_t *parameters;
    const sw_known *claims; /* by value; checked when not NULL */
    uint64_t *values, *incoming;
    uint64_t stored; /* a hash of all that was */
    bool is_void;    /* it ran too long, broke a promise, or depended on something unspecified */
} trial;

static inline void with_context(void (*body)(sw_context *, void *), void *argument)
{
    sw_context *context = sw_context_create(NULL);
    if (sw_guarded_call(context, body, argument) != SW_OK)
        fail_msg("line %u: %s", (unsigned)sw_context_diagnostic(context, 0)->line,
                 sw_context_diagnostic(context, 0)->message);
    sw_context_destroy(context);
}

static inline const char *text_of(const sw_module *module)
{
    sw_buffer text = {.arena = module->arena};
    sw_print_module(&text, module);
    return sw_buffer_text(&text);
}

static inline uint64_t value_in(const trial *run, sw_value value)
{
    const sw_inst *inst = sw_inst_of(run->function, value);
    if (inst->op == SW_OP_PARAMETER)
        return run->parameters[inst->immediate];
    return inst->op == SW_OP_CONSTANT ? inst->bits : inst->op == SW_OP_UNDEFINED ? 0 : run->values[value];
}

static inline bool wraps(sw_op op, unsigned width, uint64_t a, uint64_t b, bool is_signed)
{
    exact x = is_signed ? (exact)sw_sign_extend(a, width) : (exact)a,
          y = is_signed ? (exact)sw_sign_extend(b, width) : (exact)b, result;
    if (op == SW_OP_SHL)
        y = (exact)1 << (b & (width == 64 ? 63 : 31));
    if (op == SW_OP_ADD || op == SW_OP_SUB)
        result = op == SW_OP_ADD ? x + y : x - y;
    else if (__builtin_mul_overflow(x, y, &result))
        return true;
    return result != (is_signed ? (exact)sw_sign_extend((uint64_t)result, width)
                                : (exact)((uint64_t)result & sw_low_mask(width)));
}

static inline bool is_signalling(sw_type type, uint64_t bits)
{
    return sw_is_float(type) && sw_float_kind_of(sw_type_bits(type), bits) == SW_FLOAT_SIGNALLING_NAN;
}

static inline bool is_unspecified(const sw_inst *inst, const sw_scalars *operation)
{
    unsigned width = sw_type_bits(operation->first);
    uint64_t a = operation->args[0], b = operation->args[1];
    if ((inst->flags & SW_NO_UNSIGNED_WRAP && wraps(inst->op, width, a, b, false)) ||
        (inst->flags & SW_NO_SIGNED_WRAP && wraps(inst->op, width, a, b, true)))
        return true;
    switch (inst->op) {
    case SW_OP_UDIV:
    case SW_OP_SDIV:
    case SW_OP_UREM:
    case SW_OP_SREM: return b == 0;
    case SW_OP_BITCAST:
    case SW_OP_FCLASS: return sw_is_float(operation->first) && sw_float_is_nan(width, a);
    case SW_OP_FCOPYSIGN: return sw_float_is_nan(width, b);
    case SW_OP_FMIN:
    case SW_OP_FMAX: return is_signalling(operation->first, a) || is_signalling(operation->first, b);
    default: return false;
    }
}

static inline uint64_t interpret(const sw_scalars *operation)
{
    bool only_moves = operation->op == SW_OP_SELECT || operation->op == SW_OP_BITCAST;
    bool on_floats = !only_moves && (sw_is_float(operation->result) || sw_is_float(operation->first));
    return (on_floats ? sw_interpret_floats
                      : sw_interpret_integers)(operation)&sw_low_mask(sw_type_bits(operation->result));
}

static inline uint64_t without_payload(sw_type type, uint64_t bits)
{
    return sw_is_float(type) && sw_float_is_nan(sw_type_bits(type), bits) ? UINT64_MAX : bits;
}

static inline void check_claim(const trial *run, sw_value value)
{
    const sw_known *known = &run->claims[value];
    uint64_t bits = run->values[value];
    int64_t number = sw_sign_extend(bits, sw_type_bits(sw_type_of(run->function, value)));
    if (bits & known->zeros || ~bits & known->ones || bits < known->umin || bits > known->umax ||
        number < known->smin || number > known->smax) {
        sw_buffer text = {.arena = run->function->arena};
        sw_print_function(&text, run->function);
        fail_msg("%%%u is %#llx, which was ruled out, in\n%s", (unsigned)value, (unsigned long long)bits,
                 sw_buffer_text(&text));
    }
}

static inline void execute(trial *run, sw_value value)
{
    const sw_function *function = run->function;
    const sw_inst *inst = sw_inst_of(function, value);
    if (inst->op == SW_OP_STORE) {
        sw_value stored = sw_arg(function, value, 1);
        run->stored = sw_hash_mix(run->stored + 1,
                                  without_payload(sw_type_of(function, stored), value_in(run, stored)));
        return;
    }
    if (inst->op == SW_OP_PHI) {
        run->values[value] = run->incoming[value];
    } else if (sw_op_has(inst->op, SW_PURE)) {
        sw_scalars operation = {inst->op,        inst->type, sw_type_of(function, sw_arg(function, value, 0)),
                                inst->immediate, function,   {0}};
        for (uint32_t i = 0; i < inst->arg_count; i++)
            operation.args[i] = value_in(run, sw_arg(function, value, i));
        run->is_void |= is_unspecified(inst, &operation);
        run->values[value] = interpret(&operation);
        for (uint32_t i = 0; i < inst->arg_count; i++) /* arithmetic that folds away does not quiet a NaN */
            run->is_void |=
                is_signalling(sw_type_of(function, sw_arg(function, value, i)), operation.args[i]);
    } else {
        return;
    }
    if (run->claims && !run->is_void)
        check_claim(run, value);
}

/* Stores are only recorded, so the function must not load. */
static inline trial run_trial(const sw_function *function, const uint64_t *parameters, const sw_known *claims)
{
    sw_arena *scratch = sw_scratch(function);
    sw_arena_mark mark = sw_arena_here(scratch);
    trial run = {function,
                 parameters,
                 claims,
                 SW_NEW(scratch, uint64_t, function->value_limit),
                 SW_NEW(scratch, uint64_t, function->value_limit),
                 0,
                 false};
    unsigned steps = 0;
    for (sw_block block = SW_ENTRY_BLOCK; block && steps <= MOST_STEPS;) {
        const sw_block_data *data = sw_block_of(function, block);
        sw_each_inst (value, function, block) {
            execute(&run, value);
            steps++;
        }
        sw_block next =
            data->successors[data->successors[1] && !value_in(&run, sw_arg(function, data->last, 0))];
        sw_each_phi (phi, function, next)
            run.incoming[phi] = value_in(&run, sw_phi_input(function, phi, block));
        block = next;
    }
    run.is_void |= steps > MOST_STEPS;
    sw_arena_rewind(scratch, mark);
    return run;
}

#endif
