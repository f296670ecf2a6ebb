/* meaning_test.c - folding and the simplifying passes keep the meaning of random functions, and what is said
 * to be known about their values is true. */
#include "ir/fold.h"
#include "ir/random_ir.h"
#include "passes/flatten.h"
#include "passes/rotate.h"
#include "passes/simplify.h"
#include "passes/unroll.h"

static unsigned judge_constants(maker *make)
{
    sw_function *function = make->builder.function;
    sw_op op = (sw_op)below(&make->seed, SW_OP_COUNT);
    sw_inst inst;
    make->types = UINT32_MAX;
    function->flushes_f32_denormals = below(&make->seed, 4) == 0;
    function->flushes_other_denormals = below(&make->seed, 4) == 0;
    while (!has_one_result(op) || !draw_inst(make, op, &inst))
        op = (sw_op)below(&make->seed, SW_OP_COUNT);
    sw_scalars operation = {op,       inst.type, sw_type_of(function, inst.few_args[0]), inst.immediate,
                            function, {0}};
    unsigned judged = 0;
    for (unsigned round = 0; round < 4 * INPUTS; round++) {
        uint64_t result;
        for (uint32_t i = 0; i < inst.arg_count; i++)
            operation.args[i] = edgy_bits(&make->seed, sw_type_of(function, inst.few_args[i]));
        if (is_unspecified(&inst, &operation) || !sw_evaluate(function, &inst, operation.args, &result))
            continue;
        if (without_payload(inst.type, result) != without_payload(inst.type, interpret(&operation)))
            fail_msg("%s on %s %#llx, %#llx, %#llx gave %#llx", sw_op_table[op].text,
                     sw_type_table[operation.first].text, (unsigned long long)operation.args[0],
                     (unsigned long long)operation.args[1], (unsigned long long)operation.args[2],
                     (unsigned long long)result);
        judged++;
    }
    assert_true(judged > INPUTS);
    return judged;
}

static void constants_fold_as_the_interpreter_computes(void **state)
{
    (void)state;
    for_many_seeds(20000, judge_constants);
}

static void check_all_bytes(sw_context *context, void *argument)
{
    (void)argument;
    maker make = new_maker(context, 0);
    sw_function *function = make.builder.function;
    make.types = 1U << SW_TYPE_I8;
    for (sw_op op = SW_OP_ADD; op <= SW_OP_SCOMPARE; op++) {
        sw_inst inst;
        if (!draw_inst(&make, op, &inst) || sw_type_of(function, inst.few_args[0]) != SW_TYPE_I8)
            continue;
        for (uint64_t pair = 0, result; pair <= UINT16_MAX; pair++) {
            sw_scalars operation = {
                op, inst.type, SW_TYPE_I8, inst.immediate, function, {pair & 255, pair >> 8, pair % 11}};
            if (is_unspecified(&inst, &operation))
                continue;
            assert_true(sw_evaluate(function, &inst, operation.args, &result));
            assert_int_equal(result, interpret(&operation));
        }
    }
}

static void every_pair_of_bytes_folds_so_too(void **state)
{
    (void)state;
    with_context(check_all_bytes, NULL);
}

static unsigned check_knowledge(const sw_function *function, uint64_t seed)
{
    sw_known *claims = SW_NEW(function->arena, sw_known, function->value_limit);
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            claims[value] = sw_known_of(function, value);
    unsigned judged = 0;
    for (unsigned i = 0; i < INPUTS; i++) {
        uint64_t parameters[MOST_PARAMETERS];
        choose_parameters(&seed, parameters);
        judged += !run_trial(function, parameters, claims).is_void;
    }
    return judged;
}

static unsigned judge_expressions(maker *make)
{
    sw_function *function = make_expressions(make);
    check_knowledge(function, make->seed);
    return check_pass(function, sw_simplify, make->seed);
}

static void expressions_keep_their_values(void **state)
{
    (void)state;
    for_many_seeds(20000, judge_expressions);
}

/* The integer operations that a back end can be counted on to select. */
static bool is_selectable(const sw_function *function, const sw_inst *inst)
{
    unsigned to = sw_type_bits(inst->type),
             from = inst->arg_count ? sw_type_bits(sw_type_of(function, inst->few_args[0])) : 0;
    switch (inst->op) {
    case SW_OP_AND:
    case SW_OP_OR:
    case SW_OP_XOR:
    case SW_OP_ADD:
    case SW_OP_SUB:
    case SW_OP_SHL:
    case SW_OP_UMUL_WIDE:
    case SW_OP_SMUL_WIDE:
    case SW_OP_SELECT:
    case SW_OP_BITCAST:
    case SW_OP_FCOMPARE:
    case SW_OP_FCLASS:
    case SW_OP_STORE:
    case SW_OP_RETURN: return true;
    case SW_OP_UDIV:
    case SW_OP_SDIV:
    case SW_OP_UREM:
    case SW_OP_SREM:
    case SW_OP_BYTE_SWAP:
    case SW_OP_FCOPYSIGN:
    case SW_OP_FDIV:
    case SW_OP_FREM:
    case SW_OP_FSQRT:
    case SW_OP_FROUND_AWAY: return false;
    case SW_OP_MUL: return to <= 32;
    case SW_OP_LSHR:
    case SW_OP_ASHR:
    case SW_OP_JOIN: return to >= 32;
    case SW_OP_UCOMPARE:
    case SW_OP_SCOMPARE: return from >= 32;
    case SW_OP_TRUNCATE: return to > 1 && (from < 64 || to == 32);
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND: return to == 32 || from == 32 || (from == 8 && to == 16);
    case SW_OP_FCONVERT: return to == 32 || from == 32;
    case SW_OP_SIGNED_TO_FLOAT:
    case SW_OP_UNSIGNED_TO_FLOAT: return from == 32 && to >= 32;
    default: return sw_is_float(inst->type) || to == 32;
    }
}

static unsigned judge_cleaning(maker *make)
{
    make->allows = is_selectable;
    sw_function *function = make_expressions(make);
    unsigned judged = check_pass(function, sw_clean, make->seed);
    sw_each_inst (value, function, SW_ENTRY_BLOCK)
        if (!is_selectable(function, sw_inst_of(function, value)))
            fail_msg("a %s came back in\n%s", sw_op_table[sw_op_of(function, value)].text,
                     text_of(function->module));
    return judged;
}

static void cleaning_undoes_no_lowering(void **state)
{
    (void)state;
    for_many_seeds(10000, judge_cleaning);
}

static unsigned judge_flow(maker *make)
{
    static void (*const passes[])(sw_function *) = {sw_simplify, sw_rotate_loops, sw_flatten,
                                                    sw_unroll_loops};
    sw_function *function = make_flow(make);
    bool in_order = below(&make->seed, 3);
    unsigned judged = 0;
    for (unsigned i = 0; i < SW_COUNT_OF(passes); i++) {
        check_knowledge(function, make->seed);
        judged =
            check_pass(function, passes[in_order ? i : below(&make->seed, SW_COUNT_OF(passes))], make->seed);
    }
    return judged;
}

static void control_flow_keeps_its_effects(void **state)
{
    (void)state;
    for_many_seeds(400, judge_flow);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constants_fold_as_the_interpreter_computes),
        cmocka_unit_test(every_pair_of_bytes_folds_so_too), cmocka_unit_test(expressions_keep_their_values),
        cmocka_unit_test(cleaning_undoes_no_lowering), cmocka_unit_test(control_flow_keeps_its_effects)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
