/* integer_test.c - every integer operation, once lowered, gives what the host's arithmetic gives. */
#include "passes/lower/trial.h"

/* An argument: a constant, or a parameter cut to so many bits in a way that known bits can see. */
typedef struct operand {
    unsigned bits; /* 0 for a constant */
    bool is_signed;
    uint64_t constant;
} operand;

static const operand anything = {.bits = 64};

static sw_value make_operand(trial *t, sw_type type, operand shape)
{
    sw_value value = parameter(t, type);
    if (shape.bits == 0)
        return sw_constant(t->function, type, shape.constant);
    if (shape.bits >= sw_type_bits(type))
        return value;
    return sw_binary_with(&t->builder, shape.is_signed ? SW_OP_ASHR : SW_OP_LSHR, value,
                          sw_type_bits(type) - shape.bits);
}

static uint64_t pick_operand(trial *t, sw_type type, operand shape)
{
    unsigned bits = SW_MIN(shape.bits, sw_type_bits(type));
    uint64_t value = bits == 0 ? shape.constant : awkward_integer(t, bits);
    return (shape.is_signed ? (uint64_t)sw_sign_extend(value, bits) : value) &
           sw_low_mask(sw_type_bits(type));
}

static uint64_t as_input(uint64_t value, sw_type type, operand shape)
{
    bool is_cut = shape.bits > 0 && shape.bits < sw_type_bits(type);
    return is_cut ? value << (sw_type_bits(type) - shape.bits) & sw_low_mask(sw_type_bits(type)) : value;
}

static bool divides(sw_op op)
{
    return op >= SW_OP_UDIV && op <= SW_OP_SREM;
}

/* A quotient is hardest at a multiple of the divisor, and just below one. */
static void move_to_a_step(trial *t, sw_scalars *operation, operand shape)
{
    sw_scalars remainder = *operation;
    bool is_signed = operation->op == SW_OP_SDIV || operation->op == SW_OP_SREM;
    remainder.op = is_signed ? SW_OP_SREM : SW_OP_UREM;
    uint64_t moved = operation->args[0] - compute(&remainder) + random_bits(t) % 3 - 1;
    unsigned bits = SW_MIN(shape.bits, sw_type_bits(operation->first));
    moved = shape.is_signed ? (uint64_t)sw_sign_extend(moved, bits) : moved & sw_low_mask(bits);
    operation->args[0] = moved & sw_low_mask(sw_type_bits(operation->first));
}

typedef struct job {
    sw_op op;
    sw_type result, type;
    unsigned relation;
    operand operands[3];
    const sw_lowering *target;
} job;

static void try_job(trial *t, job what, unsigned runs)
{
    begin(t);
    const char *letters = sw_op_table[what.op].shape + 2;
    uint32_t count = (uint32_t)strlen(letters);
    sw_type types[3];
    sw_value args[3];
    for (uint32_t i = 0; i < count; i++) {
        types[i] = letters[i] == 'w' ? SW_TYPE_I32 : letters[i] == 'b' ? SW_TYPE_I1 : what.type;
        args[i] = make_operand(t, types[i], what.operands[i]);
    }
    give_back(t, (sw_value[]){sw_build_list(&t->builder, what.op, what.result, what.relation, args, count)},
              1);
    lower_for(t, what.target ? what.target : sw_amd_lowering());

    while (runs-- > 0) {
        sw_scalars whole = {what.op, what.result, types[0], what.relation, t->function, {0}};
        for (uint32_t i = 0; i < count; i++)
            whole.args[i] = pick_operand(t, types[i], what.operands[i]);
        if (divides(what.op) && whole.args[1] == 0)
            continue;
        if (divides(what.op) && runs % 2 && what.operands[0].bits)
            move_to_a_step(t, &whole, what.operands[0]);
        uint64_t inputs[3];
        for (uint32_t i = 0; i < count; i++)
            inputs[i] = as_input(whole.args[i], types[i], what.operands[i]);
        uint64_t got = run(t, inputs).args[0];
        if (got != compute(&whole))
            fail_msg("%s %s of %#jx (%u bits) and %#jx (%u bits) gave %#jx", sw_op_table[what.op].text,
                     sw_type_table[what.type].text, (uintmax_t)whole.args[0], what.operands[0].bits,
                     (uintmax_t)whole.args[1], what.operands[1].bits, (uintmax_t)got);
    }
}

static job plain_job(sw_op op, sw_type result, sw_type type)
{
    return (job){op, result, type, .operands = {anything, anything, anything}};
}

static void try_every_op(trial *t, sw_type type, const sw_lowering *target)
{
    for (sw_op op = SW_OP_SELECT; op <= SW_OP_SCOMPARE; op++) {
        char result = sw_op_table[op].shape[0];
        if (!sw_op_has(op, SW_PURE) || op == SW_OP_DOT || !strchr("itb", result) ||
            (op == SW_OP_BYTE_SWAP && type == SW_TYPE_I8))
            continue;
        job what = plain_job(op, result == 'b' ? SW_TYPE_I1 : type, type);
        what.target = target;
        for (unsigned i = 0; i < (result == 'b' ? 6 : 1); i++) {
            what.relation = result == 'b' ? i + 1 : 0;
            if (op != SW_OP_SCOMPARE || (what.relation != SW_EQUAL && what.relation != SW_NOT_EQUAL))
                try_job(t, what, 1500);
        }
    }
}

TRIAL(every_operation)
{
    for (sw_type type = SW_TYPE_I8; type <= SW_TYPE_I64; type++)
        try_every_op(t, type, NULL);
}

TRIAL(a_target_with_no_long_arithmetic)
{
    sw_lowering target = *sw_amd_lowering();
    static const sw_op ops[] = {SW_OP_ADD,  SW_OP_SUB,      SW_OP_SHL,     SW_OP_LSHR,
                                SW_OP_ASHR, SW_OP_UCOMPARE, SW_OP_SCOMPARE};
    for (size_t i = 0; i < SW_COUNT_OF(ops); i++)
        target.lacks[ops[i]] |= SW_AT(I64);
    try_every_op(t, SW_TYPE_I64, &target);
}

TRIAL(resizing)
{
    for (sw_type wide = SW_TYPE_I8; wide <= SW_TYPE_I64; wide++)
        for (sw_type narrow = SW_TYPE_I1; narrow < wide; narrow++) {
            try_job(t, plain_job(SW_OP_TRUNCATE, narrow, wide), 100);
            try_job(t, plain_job(SW_OP_ZERO_EXTEND, wide, narrow), 100);
            try_job(t, plain_job(SW_OP_SIGN_EXTEND, wide, narrow), 100);
            if (sw_type_bits(wide) == 2 * sw_type_bits(narrow)) {
                try_job(t, plain_job(SW_OP_JOIN, wide, narrow), 100);
                try_job(t, plain_job(SW_OP_HIGH_HALF, narrow, wide), 100);
            }
        }
}

TRIAL(long_shifts_by_constants)
{
    for (sw_op op = SW_OP_SHL; op <= SW_OP_FUNNEL_RIGHT; op++)
        for (unsigned amount = 0; amount < 130; amount++) {
            job what = plain_job(op, SW_TYPE_I64, SW_TYPE_I64);
            what.operands[op == SW_OP_FUNNEL_RIGHT ? 2 : 1] = (operand){.constant = amount};
            try_job(t, what, 20);
        }
}

/* On both sides of every width at which a shorter form is chosen. */
static operand awkward_shape(trial *t)
{
    static const unsigned widths[] = {1,  8,  15, 16, 17, 20, 21, 22, 23, 24,
                                      25, 31, 32, 33, 63, 64, 64, 64, 64, 64};
    uint64_t choice = random_bits(t);
    return (operand){.bits = widths[choice % SW_COUNT_OF(widths)], .is_signed = choice >> 32 & 1};
}

TRIAL(operands_of_known_size)
{
    static const sw_op ops[] = {SW_OP_MUL, SW_OP_UMUL_HIGH, SW_OP_UDIV, SW_OP_SDIV, SW_OP_UREM, SW_OP_SREM};
    for (unsigned i = 0; i < 1500; i++) {
        sw_type type = i % 2 ? SW_TYPE_I32 : SW_TYPE_I64;
        job what = plain_job(ops[i / 2 % SW_COUNT_OF(ops)], type, type);
        what.operands[0] = awkward_shape(t);
        what.operands[1] = awkward_shape(t);
        try_job(t, what, 100);
    }
}

TRIAL(constant_divisors)
{
    for (unsigned i = 0; i < 12000; i++) {
        sw_type type = i % 5 == 0 ? SW_TYPE_I16 : i % 5 < 3 ? SW_TYPE_I32 : SW_TYPE_I64;
        job what = plain_job(SW_OP_UDIV + i % 4, type, type);
        what.operands[0] = awkward_shape(t);
        what.operands[1] = (operand){.constant = i % 3 ? awkward(t, type) : random_bits(t) % 200 - 50};
        try_job(t, what, 40);
    }
}

TRIAL(a_quotient_and_its_remainder_share_their_steps)
{
    for (sw_type type = SW_TYPE_I16; type <= SW_TYPE_I64; type++) {
        begin(t);
        sw_value a = parameter(t, type), b = parameter(t, type);
        give_back(
            t,
            (sw_value[]){sw_binary(&t->builder, SW_OP_SDIV, a, b), sw_binary(&t->builder, SW_OP_SREM, a, b)},
            2);
        lower_for(t, sw_amd_lowering());
        assert_int_equal(count_ops(t, SW_OP_NATIVE_RECIPROCAL), 1);
    }
}

TRIAL(extended_factors_take_one_multiply)
{
    for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
        job what = plain_job(SW_OP_MUL, SW_TYPE_I64, SW_TYPE_I64);
        what.operands[0] = what.operands[1] = (operand){.bits = 32, .is_signed = is_signed};
        try_job(t, what, 100);
        assert_int_equal(count_ops(t, is_signed ? SW_OP_SMUL_WIDE : SW_OP_UMUL_WIDE), 1);
        assert_int_equal(count_ops(t, SW_OP_MUL), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation),
        cmocka_unit_test(a_target_with_no_long_arithmetic),
        cmocka_unit_test(resizing),
        cmocka_unit_test(long_shifts_by_constants),
        cmocka_unit_test(operands_of_known_size),
        cmocka_unit_test(constant_divisors),
        cmocka_unit_test(a_quotient_and_its_remainder_share_their_steps),
        cmocka_unit_test(extended_factors_take_one_multiply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
