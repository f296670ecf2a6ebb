/* expansions_tool.c - prints each wide-integer expansion as IR text, for tools/rules/expansions.py to prove.
 *
 * A function is named "OP HALF" or "OP HALF by constants". It returns the operation's arguments and then its
 * result, with the low half of a pair first. Nothing is folded, since the folds have proofs of their own. */
#include <stdio.h>

#include "ir/text.h"
#include "ir/verify.h"
#include "ir/wide.h"
#include "passes/lower/expand.h"

typedef struct sample {
    sw_builder builder;
    sw_type half;
    sw_ids shown;
} sample;

static sample begin(sw_module *module, const char *op, sw_type half, const char *note)
{
    enum { ROOM = 64 };
    char *name = SW_NEW(module->arena, char, ROOM);
    snprintf(name, ROOM, "%s i%u%s", op, sw_type_bits(half), note);
    sw_function *function = sw_add_function(module, name);
    return (sample){{.function = function, .block = sw_add_block(function), .literal = true}, half, {0}};
}

static sw_value show(sample *s, sw_value value)
{
    sw_function *function = s->builder.function;
    SW_PUSH(function->arena, &s->shown, value);
    SW_PUSH(function->arena, &function->result_types, (uint8_t)sw_type_of(function, value));
    return value;
}

static sw_wide show_pair(sample *s, sw_wide a)
{
    show(s, a.low);
    show(s, a.high);
    return a;
}

static void finish(sample *s)
{
    sw_build_list(&s->builder, SW_OP_RETURN, SW_TYPE_VOID, 0, s->shown.items, s->shown.count);
    sw_verify(s->builder.function);
}

static sw_value parameter(sample *s, sw_type type)
{
    sw_function *function = s->builder.function;
    SW_PUSH(function->arena, &function->parameter_types, (uint8_t)type);
    return sw_floating(function, SW_OP_PARAMETER, type, function->parameter_types.count - 1);
}

static sw_wide any_pair(sample *s)
{
    sw_value low = parameter(s, s->half);
    return show_pair(s, (sw_wide){low, parameter(s, s->half)});
}

static sw_wide expand(sample *s, sw_op op)
{
    const char *shape = sw_op_table[op].shape;
    sw_wide a = any_pair(s);
    if (strcmp(shape, "i:i") == 0)
        return sw_wide_unary(&s->builder, op, a);
    if (strcmp(shape, "i:iw") == 0)
        return sw_wide_shift(&s->builder, op, a, show(s, parameter(s, SW_TYPE_I32)));
    sw_wide b = any_pair(s);
    if (op == SW_OP_FUNNEL_RIGHT)
        return sw_wide_funnel_right(&s->builder, a, b, show(s, parameter(s, SW_TYPE_I32)));
    return sw_wide_binary(&s->builder, op, a, b);
}

static void add_arithmetic(sw_module *module, sw_type half)
{
    for (sw_op op = SW_OP_ADD; op <= SW_OP_BYTE_SWAP; op++) {
        if (sw_op_table[op].shape[0] != 'i')
            continue;
        sample s = begin(module, sw_op_table[op].text, half, "");
        show_pair(&s, expand(&s, op));
        finish(&s);
    }
}

/* No other shift looks at whether its amount is a constant. */
static void add_constant_shifts(sw_module *module, sw_type half)
{
    for (unsigned amount = 0; amount <= 2 * sw_type_bits(half); amount++) {
        sample s = begin(module, "shl", half, " by constants");
        sw_wide a = any_pair(&s);
        sw_value by = show(&s, sw_constant(s.builder.function, SW_TYPE_I32, amount));
        show_pair(&s, sw_wide_shift(&s.builder, SW_OP_SHL, a, by));
        finish(&s);
    }
}

/* The relation is shown as a first argument. */
static void add_compares(sw_module *module, sw_op op, sw_type half)
{
    for (unsigned relation = SW_LESS; relation < SW_ORDERED; relation++) {
        sample s = begin(module, sw_op_table[op].text, half, "");
        show(&s, sw_constant(s.builder.function, SW_TYPE_I8, relation));
        sw_wide a = any_pair(&s), b = any_pair(&s);
        show(&s, sw_wide_compare(&s.builder, op, relation, a, b));
        finish(&s);
    }
}

static void add_conversions(sw_module *module, sw_op to_float, sw_op from_float, sw_type half)
{
    static const char *const notes[][2] = {
        {" to f16", " from f16"}, {" to f32", " from f32"}, {" to f64", " from f64"}};
    for (sw_type type = SW_TYPE_F16; type <= SW_TYPE_F64; type++) {
        sample s = begin(module, sw_op_table[to_float].text, half, notes[type - SW_TYPE_F16][0]);
        show(&s, sw_wide_to_float(&s.builder, to_float, type, any_pair(&s)));
        finish(&s);
        s = begin(module, sw_op_table[from_float].text, half, notes[type - SW_TYPE_F16][1]);
        show_pair(&s, sw_wide_from_float(&s.builder, from_float, half, show(&s, parameter(&s, type))));
        finish(&s);
    }
}

/* These divisors reach each way of dividing: by shifts, by a compare, and by multipliers that fit or do not.
 */
static void add_constant_divisions(sw_module *module, sw_op op, sw_type half)
{
    static const int64_t divisors[] = {1, 2, 3, 7, 14, 16, 1000, -1, -7};
    sw_type whole = sw_integer_type(2 * sw_type_bits(half));
    for (size_t i = 0; i < SW_COUNT_OF(divisors); i++) {
        sample s = begin(module, sw_op_table[op].text, half, " by constants");
        sw_value a = sw_wide_join(&s.builder, any_pair(&s));
        sw_value b = sw_constant(s.builder.function, whole, (uint64_t)divisors[i]);
        show(&s, sw_constant(s.builder.function, half, (uint64_t)divisors[i]));
        show(&s, sw_constant(s.builder.function, half, (uint64_t)divisors[i] >> sw_type_bits(half)));
        sw_inst division = {.op = op, .type = whole, .arg_count = 2, .few_args = {a, b}};
        show_pair(&s, sw_wide_split(&s.builder, sw_expand_division(&s.builder, &division)));
        finish(&s);
    }
}

static void print_all(sw_context *context, void *unused)
{
    (void)unused;
    sw_module *module = sw_new_module(&context->work);
    for (sw_type half = SW_TYPE_I8; half <= SW_TYPE_I64; half++) {
        add_arithmetic(module, half);
        add_constant_shifts(module, half);
        add_compares(module, SW_OP_UCOMPARE, half);
        add_compares(module, SW_OP_SCOMPARE, half);
        add_conversions(module, SW_OP_UNSIGNED_TO_FLOAT, SW_OP_FLOAT_TO_UNSIGNED, half);
        add_conversions(module, SW_OP_SIGNED_TO_FLOAT, SW_OP_FLOAT_TO_SIGNED, half);
    }
    for (sw_type half = SW_TYPE_I16; half <= SW_TYPE_I32; half++) {
        add_constant_divisions(module, SW_OP_UDIV, half);
        add_constant_divisions(module, SW_OP_SDIV, half);
    }
    sw_buffer out = {.arena = &context->work};
    sw_print_module(&out, module);
    fwrite(out.items, 1, out.count, stdout);
}

int main(void)
{
    sw_context *context = sw_context_create(NULL);
    sw_status status = sw_guarded_call(context, print_all, NULL);
    const sw_diagnostic *diagnostic = sw_context_diagnostic(context, 0);
    if (diagnostic)
        fprintf(stderr, "%s\n", diagnostic->message);
    sw_context_destroy(context);
    return status != SW_OK;
}
