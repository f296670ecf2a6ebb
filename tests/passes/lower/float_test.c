/* float_test.c - lowered float operations and conversions, against the host's arithmetic and libm. */
#include "passes/lower/trial.h"

typedef struct job {
    sw_op op;
    sw_type result, type;
    uint16_t permissions;
    double ulps;           /* from the true value; 0 asks for the correctly rounded one */
    uint64_t constants[2]; /* arguments that are constant, where not 0 */
} job;

static double smallest_normal(sw_type type)
{
    return type == SW_TYPE_F16 ? 0x1p-14 : type == SW_TYPE_F32 ? 0x1p-126 : 0x1p-1022;
}

static double finely(sw_scalars whole)
{
    whole.result = SW_TYPE_F64;
    return as_double(SW_TYPE_F64, compute(&whole));
}

/* Infinity counts as the number that follows the largest one. */
static double error_in_ulps(sw_type type, double got, double truth, bool flushes)
{
    double smallest = smallest_normal(type), beyond = 4 / smallest;
    got = fmax(fmin(got, beyond), -beyond);
    truth = fmax(fmin(truth, beyond), -beyond);
    if (flushes && (got == 0 || truth == 0))
        return fmax(fabs(got - truth) - smallest, 0) / ldexp(smallest, -(int)fraction_bits(type));
    return fabs(got - truth) / ldexp(1, ilogb(fmax(fabs(truth), smallest)) - (int)fraction_bits(type));
}

static bool is_acceptable(const job *what, const sw_scalars *whole, uint64_t got)
{
    uint64_t wanted = compute(whole);
    if (got == wanted || !sw_is_float(what->result))
        return got == wanted;
    double value = as_double(what->result, got), rounded = as_double(what->result, wanted);
    if (isnan(value) || isnan(rounded))
        return isnan(value) && isnan(rounded);
    bool flushes = whole->function->flushes_f32_denormals;
    if (what->op == SW_OP_FREM && flushes && rounded == 0) /* the dividend itself may come through */
        return fabs(value) < smallest_normal(what->result) && signbit(value) == signbit(rounded);
    if (what->op == SW_OP_FDIV && flushes && rounded == 0 && fabs(value) == smallest_normal(what->result))
        return error_in_ulps(what->result, value, finely(*whole), false) <
               1; /* it may round up or be flushed */
    return what->ulps > 0 && error_in_ulps(what->result, value, finely(*whole), flushes) <= what->ulps;
}

static bool is_ordinary(sw_type type, double value)
{
    double limit = type == SW_TYPE_F16 ? 0x1p7 : 0x1p60;
    return fabs(value) < limit && fabs(value) > 1 / limit;
}

static bool has_promised_result(const job *what, const sw_scalars *whole)
{
    if (!sw_is_float(what->type))
        return true;
    double a = as_double(what->type, whole->args[0]), b = as_double(what->type, whole->args[1]);
    bool is_signed = what->op == SW_OP_FLOAT_TO_SIGNED;
    double limit = ldexp(1, (int)sw_type_bits(what->result) - is_signed);
    if (sw_is_integer(what->result))
        return what->result == SW_TYPE_I32 || (trunc(a) < limit && trunc(a) >= (is_signed ? -limit : 0));
    if (what->permissions & (SW_MAY_APPROXIMATE | SW_MAY_USE_RECIPROCAL))
        return is_ordinary(what->type, a) && is_ordinary(what->type, b) &&
               is_ordinary(what->type, finely(*whole));
    return true;
}

static void try_in_mode(trial *t, const job *what, bool flushes, unsigned runs)
{
    begin(t);
    t->function->flushes_f32_denormals = t->function->flushes_other_denormals = flushes;
    t->builder.permissions = what->permissions;
    sw_value args[] = {parameter(t, what->type), parameter(t, what->type)};
    for (unsigned i = 0; i < 2; i++)
        if (what->constants[i])
            args[i] = sw_constant(t->function, what->type, what->constants[i]);
    uint32_t count = (uint32_t)strlen(sw_op_table[what->op].shape) - 2;
    give_back(t, (sw_value[]){sw_build_list(&t->builder, what->op, what->result, 0, args, count)}, 1);
    lower_for(t, sw_amd_lowering());

    unsigned judged = 0;
    for (unsigned i = 0; i < runs; i++) {
        sw_scalars whole = {what->op, what->result, what->type, 0, t->function, {0}};
        for (unsigned j = 0; j < 2; j++)
            whole.args[j] = what->constants[j] ? what->constants[j] : awkward(t, what->type);
        if (!has_promised_result(what, &whole))
            continue;
        judged++;
        uint64_t got = run(t, whole.args).args[0];
        if (!is_acceptable(what, &whole, got))
            fail_msg("%s %s of %#jx and %#jx gave %#jx, not %#jx (permissions %#x, flushing %d)",
                     sw_op_table[what->op].text, sw_type_table[what->type].text, (uintmax_t)whole.args[0],
                     (uintmax_t)whole.args[1], (uintmax_t)got, (uintmax_t)compute(&whole), what->permissions,
                     flushes);
    }
    assert_true(judged > runs / 50);
}

static void try_op(trial *t, job what, unsigned runs)
{
    what.result = what.result ? what.result : what.type;
    try_in_mode(t, &what, false, runs);
    try_in_mode(t, &what, true, runs);
}

TRIAL(division_is_correctly_rounded)
{
    for (sw_type type = SW_TYPE_F16; type <= SW_TYPE_F64; type++)
        try_op(t, (job){SW_OP_FDIV, .type = type}, 30000);
}

TRIAL(shorter_divisions)
{
    static const uint16_t permissions[] = {SW_MAY_ROUND_LOOSELY, SW_MAY_ROUND_LOOSELY | SW_MAY_USE_RECIPROCAL,
                                           SW_MAY_APPROXIMATE};
    static const uint64_t numerators[] = {0, 0x3f800000, 0xbf800000};
    for (size_t i = 0; i < SW_COUNT_OF(permissions); i++) {
        job what = {SW_OP_FDIV, .permissions = permissions[i], .ulps = 2.5};
        for (what.type = SW_TYPE_F16; what.type <= SW_TYPE_F64; what.type++)
            for (size_t j = 0; j < (what.type == SW_TYPE_F32 ? SW_COUNT_OF(numerators) : 1); j++) {
                what.constants[0] = numerators[j];
                try_op(t, what, 5000);
            }
    }
}

TRIAL(constant_divisors)
{
    for (unsigned i = 0; i < 600; i++) {
        job what = {SW_OP_FDIV, .type = SW_TYPE_F16 + i % 3};
        what.constants[1] = awkward(t, what.type);
        try_op(t, what, 30);
        what.permissions = SW_MAY_ROUND_LOOSELY;
        what.ulps = 2.5;
        try_op(t, what, 30);
    }
    const uint64_t three = 0x40400000;
    try_op(t, (job){SW_OP_FDIV, .type = SW_TYPE_F32, SW_MAY_ROUND_LOOSELY, 2.5, {0, three}}, 100);
    assert_int_equal(count_ops(t, SW_OP_NATIVE_RECIPROCAL), 0);
}

TRIAL(remainders_are_exact)
{
    for (sw_type type = SW_TYPE_F16; type <= SW_TYPE_F64; type++)
        try_op(t, (job){SW_OP_FREM, .type = type}, 8000);
}

TRIAL(approximate_remainders_need_no_loop)
{
    begin(t);
    t->builder.permissions = SW_MAY_APPROXIMATE;
    sw_value a = parameter(t, SW_TYPE_F32), b = parameter(t, SW_TYPE_F32);
    give_back(t, (sw_value[]){sw_binary(&t->builder, SW_OP_FREM, a, b)}, 1);
    lower_for(t, sw_amd_lowering());
    assert_int_equal(count_ops(t, SW_OP_BRANCH), 0);
    const uint64_t minus_ten = 0xc1200000, three = 0x40400000;
    assert_true(as_double(SW_TYPE_F32, run(t, (uint64_t[]){minus_ten, three}).args[0]) == -1);
}

TRIAL(square_roots)
{
    for (sw_type type = SW_TYPE_F16; type <= SW_TYPE_F64; type++) {
        try_op(t, (job){SW_OP_FSQRT, .type = type}, 20000);
        try_op(t, (job){SW_OP_FSQRT, .type = type, .permissions = SW_MAY_ROUND_LOOSELY, .ulps = 2.5}, 3000);
        try_op(t, (job){SW_OP_FSQRT, .type = type, .permissions = SW_MAY_APPROXIMATE, .ulps = 2.5}, 3000);
    }
}

TRIAL(exponentials_and_logarithms)
{
    for (sw_op op = SW_OP_FEXP2; op <= SW_OP_FLOG10; op++) {
        try_op(t, (job){op, .type = SW_TYPE_F16, .ulps = 1}, 5000);
        try_op(t, (job){op, .type = SW_TYPE_F32, .ulps = 3}, 15000);
        try_op(t, (job){op, .type = SW_TYPE_F32, .permissions = SW_MAY_APPROXIMATE, .ulps = 100}, 3000);
    }
}

TRIAL(signs_and_rounding)
{
    for (sw_type type = SW_TYPE_F16; type <= SW_TYPE_F64; type++) {
        try_op(t, (job){SW_OP_FCOPYSIGN, .type = type}, 1000);
        try_op(t, (job){SW_OP_FROUND_AWAY, .type = type}, 10000);
    }
}

TRIAL(conversions)
{
    try_op(t, (job){SW_OP_FCONVERT, .result = SW_TYPE_F16, .type = SW_TYPE_F64}, 50000);
    try_op(t, (job){SW_OP_FCONVERT, .result = SW_TYPE_F64, .type = SW_TYPE_F16}, 2000);
    for (sw_type real = SW_TYPE_F16; real <= SW_TYPE_F64; real++)
        for (sw_type integer = SW_TYPE_I1; integer <= SW_TYPE_I64; integer++) {
            try_op(t, (job){SW_OP_UNSIGNED_TO_FLOAT, .result = real, .type = integer}, 2000);
            try_op(t, (job){SW_OP_SIGNED_TO_FLOAT, .result = real, .type = integer}, 2000);
            try_op(t, (job){SW_OP_FLOAT_TO_UNSIGNED, .result = integer, .type = real}, 2000);
            try_op(t, (job){SW_OP_FLOAT_TO_SIGNED, .result = integer, .type = real}, 2000);
        }
}

static void lower_a_long_exponential(trial *t)
{
    try_op(t, (job){SW_OP_FEXP, .type = SW_TYPE_F64}, 1);
}

static void long_exponentials_are_refused(void **state)
{
    (void)state;
    expect_status(lower_a_long_exponential, SW_UNSUPPORTED, "fexp on f64 is not supported for AMD targets");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(division_is_correctly_rounded),
        cmocka_unit_test(shorter_divisions),
        cmocka_unit_test(constant_divisors),
        cmocka_unit_test(remainders_are_exact),
        cmocka_unit_test(approximate_remainders_need_no_loop),
        cmocka_unit_test(square_roots),
        cmocka_unit_test(exponentials_and_logarithms),
        cmocka_unit_test(signs_and_rounding),
        cmocka_unit_test(conversions),
        cmocka_unit_test(long_exponentials_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
