/* select_boolean.c - compares, logic and choices.
 *
 * A boolean has two forms: a flag, which serves only in its own block, and a mask in a general register. */
#include "intel/codegen/selector.h"

static const uint8_t conditions[] = {
    [SW_LESS] = SW_INTEL_LT,          [SW_EQUAL] = SW_INTEL_EQ,     [SW_GREATER] = SW_INTEL_GT,
    [SW_LESS_OR_EQUAL] = SW_INTEL_LE, [SW_NOT_EQUAL] = SW_INTEL_NE, [SW_GREATER_OR_EQUAL] = SW_INTEL_GE,
};

sw_intel_test sw_intel_test_of(sw_intel_selector *selector, sw_value boolean)
{
    sw_intel_selected *selected = &selector->values[boolean];
    if (selected->test_block != selector->block)
        selected->value.test = sw_intel_test_of_mask(selector->writer, selected->value.low);
    selected->test_block = selector->block;
    return selected->value.test;
}

static sw_intel_value from_test(sw_intel_writer *writer, sw_intel_test test)
{
    return (sw_intel_value){.low = sw_intel_mask_of_test(writer, test), .test = test};
}

static sw_intel_value from_comparison(sw_intel_writer *writer, sw_intel_comparison comparison)
{
    sw_intel_test test = sw_intel_compare(writer, comparison);
    return (sw_intel_value){.low = sw_intel_compare_to_mask(writer, comparison), .test = test};
}

static sw_intel_value constant_boolean(bool holds)
{
    return sw_intel_single(sw_intel_number(holds ? UINT32_MAX : 0));
}

static sw_intel_comparison float_comparison(const sw_intel_selector *selector, sw_value value,
                                            sw_intel_condition condition)
{
    const sw_function *function = selector->function;
    return (sw_intel_comparison){condition, sw_intel_float_source(selector, sw_arg(function, value, 0)),
                                 sw_intel_float_source(selector, sw_arg(function, value, 1))};
}

/* Is the boolean what a single `cmp` gives? Of floats, `ne` is the one condition that holds for a NaN. */
static bool is_one_compare(const sw_intel_selector *selector, sw_value value, sw_intel_comparison *comparison)
{
    const sw_inst *inst = sw_inst_of(selector->function, value);
    unsigned relation = inst->immediate & SW_ORDERED;
    if (inst->op < SW_OP_UCOMPARE || inst->op > SW_OP_FCOMPARE || relation == 0 || relation == SW_ORDERED)
        return false;
    if (inst->op == SW_OP_FCOMPARE) {
        *comparison = float_comparison(selector, value, conditions[relation]);
        return (relation == SW_NOT_EQUAL) == !!(inst->immediate & SW_UNORDERED) || inst->flags & SW_NO_NAN;
    }
    sw_intel_value a = sw_intel_arg(selector, value, 0), b = sw_intel_arg(selector, value, 1);
    sw_intel_type type = inst->op == SW_OP_SCOMPARE ? SW_INTEL_D : SW_INTEL_UD;
    *comparison =
        (sw_intel_comparison){conditions[relation], sw_intel_as(a.low, type), sw_intel_as(b.low, type)};
    return !a.high.kind;
}

static sw_intel_value compare_floats(sw_intel_selector *selector, sw_value value, unsigned relation)
{
    sw_intel_writer *writer = selector->writer;
    bool is_inverted = relation & SW_UNORDERED;
    relation = (is_inverted ? ~relation : relation) & SW_ORDERED;
    if (relation == 0)
        return constant_boolean(is_inverted);
    /* Those that no condition covers are `less` or something else. */
    bool takes_two = relation == SW_NOT_EQUAL || relation == SW_ORDERED;
    sw_intel_test test = sw_intel_compare(
        writer,
        float_comparison(selector, value, conditions[takes_two ? relation & ~(unsigned)SW_LESS : relation]));
    if (takes_two)
        test = sw_intel_compare_further(writer, test, true, float_comparison(selector, value, SW_INTEL_LT));
    test.is_inverted = is_inverted;
    return from_test(writer, test);
}

/* The low halves decide where the high ones are equal. It all takes one flag. */
static sw_intel_test compare_pairs(sw_intel_writer *writer, unsigned relation, sw_intel_type type,
                                   sw_intel_value a, sw_intel_value b)
{
    sw_intel_test test = sw_intel_compare(writer, (sw_intel_comparison){conditions[relation], a.low, b.low});
    if (relation == SW_NOT_EQUAL)
        return sw_intel_compare_further(writer, test, true,
                                        (sw_intel_comparison){SW_INTEL_NE, a.high, b.high});
    test = sw_intel_compare_further(writer, test, false, (sw_intel_comparison){SW_INTEL_EQ, a.high, b.high});
    if (relation == SW_EQUAL)
        return test;
    return sw_intel_compare_further(writer, test, true,
                                    (sw_intel_comparison){conditions[relation & SW_NOT_EQUAL],
                                                          sw_intel_as(a.high, type),
                                                          sw_intel_as(b.high, type)});
}

/* The classes in the order of their bits, from zero to the quiet NaNs. */
static unsigned classes_of_sign(uint32_t classes, bool is_negative)
{
    unsigned ordered = (classes & (SW_CLASS_SIGNALLING_NAN | SW_CLASS_QUIET_NAN)) << 4;
    for (unsigned i = 0; i < 4; i++)
        if (classes & (is_negative ? SW_CLASS_NEGATIVE_ZERO >> i : SW_CLASS_POSITIVE_ZERO << i))
            ordered |= 1U << i;
    return ordered;
}

/* Each run of neighbouring classes is a range of the float's bits. */
static sw_intel_value select_class(sw_intel_selector *selector, sw_value value)
{
    sw_intel_writer *writer = selector->writer;
    uint64_t classes;
    if (!sw_is_constant(selector->function, sw_arg(selector->function, value, 1), &classes))
        sw_intel_refuse(selector, value);
    sw_type type = sw_type_of(selector->function, sw_arg(selector->function, value, 0));
    uint32_t normal = type == SW_TYPE_F16 ? 1U << 10 : 1U << 23, sign = 1U << (sw_type_bits(type) - 1);
    const uint32_t starts[] = {0, 1, normal, sign - normal, sign - normal + 1, sign - normal / 2, sign};
    bool ignores_sign = classes_of_sign((uint32_t)classes, false) == classes_of_sign((uint32_t)classes, true);
    sw_intel_word bits = sw_intel_alu(writer, SW_INTEL_AND, SW_INTEL_UD, sw_intel_arg(selector, value, 0).low,
                                      sw_intel_number((ignores_sign ? sign : 2 * sign) - 1));
    sw_intel_value result = constant_boolean(false);
    for (unsigned is_negative = 0; is_negative <= !ignores_sign; is_negative++) {
        unsigned wanted = classes_of_sign((uint32_t)classes, is_negative);
        for (unsigned first = 0, end = 0; wanted >> end;) {
            first = end + sw_trailing_zeros(wanted >> end);
            end = first + sw_trailing_zeros(~(wanted >> first));
            sw_intel_word above =
                sw_intel_subtract(writer, bits, sw_intel_number(starts[first] + is_negative * sign));
            sw_intel_comparison within = {SW_INTEL_LT, above, sw_intel_number(starts[end] - starts[first])};
            result = result.test.flag
                         ? from_test(writer, sw_intel_compare_further(writer, result.test, true, within))
                         : from_comparison(writer, within);
        }
    }
    return result;
}

sw_intel_value sw_intel_select_compare(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    sw_intel_comparison comparison;
    if (inst->op == SW_OP_FCLASS)
        return select_class(selector, value);
    if (is_one_compare(selector, value, &comparison))
        return from_comparison(selector->writer, comparison);
    if (inst->op == SW_OP_FCOMPARE)
        return compare_floats(selector, value, inst->immediate);
    unsigned relation = inst->immediate & SW_ORDERED;
    if (relation == 0 || relation == SW_ORDERED)
        return constant_boolean(relation != 0);
    return from_test(selector->writer,
                     compare_pairs(selector->writer, relation,
                                   inst->op == SW_OP_SCOMPARE ? SW_INTEL_D : SW_INTEL_UD,
                                   sw_intel_arg(selector, value, 0), sw_intel_arg(selector, value, 1)));
}

static bool is_flag_for_one_use(const sw_intel_selector *selector, sw_value boolean)
{
    const sw_intel_selected *selected = &selector->values[boolean];
    return selected->use_count == 1 && selected->test_block == selector->block &&
           !selected->value.test.is_inverted;
}

sw_intel_value sw_intel_select_logic(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    sw_intel_writer *writer = selector->writer;
    sw_value a = sw_arg(selector->function, value, 0), b = sw_arg(selector->function, value, 1);
    sw_intel_value first = selector->values[a].value, second = selector->values[b].value;
    sw_intel_opcode opcode = inst->op == SW_OP_AND  ? SW_INTEL_AND
                             : inst->op == SW_OP_OR ? SW_INTEL_OR
                                                    : SW_INTEL_XOR;
    sw_intel_value result = sw_intel_single(sw_intel_alu(writer, opcode, SW_INTEL_UD, first.low, second.low));
    sw_intel_comparison comparison;
    if (inst->op == SW_OP_XOR) {
        if (sw_intel_is_number(second.low, UINT32_MAX) && selector->values[a].test_block == selector->block)
            result.test = (sw_intel_test){first.test.flag, !first.test.is_inverted};
        return result;
    }
    if (!is_flag_for_one_use(selector, a) || !is_flag_for_one_use(selector, b))
        return result;
    if (is_one_compare(selector, b, &comparison))
        result.test = sw_intel_compare_further(writer, first.test, inst->op == SW_OP_OR, comparison);
    else if (is_one_compare(selector, a, &comparison))
        result.test = sw_intel_compare_further(writer, second.test, inst->op == SW_OP_OR, comparison);
    return result;
}

sw_intel_value sw_intel_select_choice(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    (void)inst;
    sw_intel_writer *writer = selector->writer;
    sw_intel_test test = sw_intel_test_of(selector, sw_arg(selector->function, value, 0));
    sw_intel_value a = sw_intel_arg(selector, value, 1), b = sw_intel_arg(selector, value, 2);
    sw_intel_value chosen = sw_intel_single(sw_intel_choose(writer, test, a.low, b.low));
    chosen.high = sw_intel_choose(writer, test, a.high, b.high);
    if (a.offset.kind && b.offset.kind)
        chosen.offset = sw_intel_choose(writer, test, a.offset, b.offset);
    return chosen;
}
