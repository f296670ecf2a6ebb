/* select_float.c - f32 arithmetic, and conversions. */
#include "intel/codegen/selector.h"

enum { ONE = 0x3f800000, TWO_PI = 0x40c90fdb };

/* A scalar that was made in a loop is out of date after it, so only this block's instructions are seen
 * through. */
static bool is_here(const sw_intel_selector *selector, sw_value value, sw_op op)
{
    const sw_inst *inst = sw_inst_of(selector->function, value);
    return inst->op == op && inst->block == selector->block;
}

sw_intel_word sw_intel_float_source(const sw_intel_selector *selector, sw_value value)
{
    bool is_negated = is_here(selector, value, SW_OP_FNEG);
    value = is_negated ? sw_arg(selector->function, value, 0) : value;
    bool is_magnitude = is_here(selector, value, SW_OP_FABS);
    value = is_magnitude ? sw_arg(selector->function, value, 0) : value;
    sw_intel_word word = sw_intel_as(selector->values[value].value.low, SW_INTEL_F);
    word = is_magnitude ? sw_intel_magnitude(word) : word;
    return is_negated ? sw_intel_negated(word) : word;
}

static sw_intel_word source(const sw_intel_selector *selector, sw_value value, uint32_t index)
{
    return sw_intel_float_source(selector, sw_arg(selector->function, value, index));
}

static sw_intel_word fused(sw_intel_writer *writer, sw_intel_word a, sw_intel_word b, sw_intel_word addend)
{
    sw_intel_draft draft;
    sw_intel_begin(&draft, SW_INTEL_PLAIN, SW_INTEL_MAD, SW_INTEL_F);
    sw_intel_use_source(writer, &draft, 0, addend, false);
    sw_intel_use_source(writer, &draft, 1, a, false);
    sw_intel_use_source(writer, &draft, 2, b, false);
    return sw_intel_finish_result(writer, &draft);
}

static sw_intel_word select_sum(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    sw_intel_word terms[] = {source(selector, value, 0), source(selector, value, 1)};
    if (inst->op == SW_OP_FSUB)
        terms[1] = sw_intel_negated(terms[1]);
    for (uint32_t i = 0; i < 2; i++) {
        sw_value product = sw_arg(selector->function, value, i);
        if (!is_here(selector, product, SW_OP_FMUL) || selector->values[product].use_count > 1 ||
            !(inst->flags & sw_inst_of(selector->function, product)->flags & SW_MAY_CONTRACT))
            continue;
        sw_intel_word a = source(selector, product, 0);
        return fused(selector->writer, inst->op == SW_OP_FSUB && i == 1 ? sw_intel_negated(a) : a,
                     source(selector, product, 1), terms[!i]);
    }
    return sw_intel_alu(selector->writer, SW_INTEL_ADD, SW_INTEL_F, terms[0], terms[1]);
}

static sw_intel_word math(sw_intel_writer *writer, sw_intel_math_function function, sw_intel_word a)
{
    if (function == SW_INTEL_SIN || function == SW_INTEL_COS) {
        sw_intel_word whole = sw_intel_alu(writer, SW_INTEL_RNDE, SW_INTEL_F, a, SW_INTEL_NO_WORD);
        sw_intel_word turn = sw_intel_alu(writer, SW_INTEL_ADD, SW_INTEL_F, a, sw_intel_negated(whole));
        a = sw_intel_alu(writer, SW_INTEL_MUL, SW_INTEL_F, turn, sw_intel_number(TWO_PI));
    }
    sw_intel_draft draft;
    sw_intel_begin_alu(writer, &draft, SW_INTEL_MATH, SW_INTEL_F, sw_intel_as(a, SW_INTEL_F),
                       SW_INTEL_NO_WORD);
    draft.native.function = (uint8_t)function;
    return sw_intel_finish_result(writer, &draft);
}

static sw_intel_word select_arithmetic(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    static const uint8_t plain[SW_OP_COUNT] = {
        [SW_OP_FMUL] = SW_INTEL_MUL,    [SW_OP_FFLOOR] = SW_INTEL_RNDD,      [SW_OP_FCEIL] = SW_INTEL_RNDU,
        [SW_OP_FTRUNC] = SW_INTEL_RNDZ, [SW_OP_FROUND_EVEN] = SW_INTEL_RNDE,
    };
    static const uint8_t functions[SW_OP_COUNT] = {
        [SW_OP_NATIVE_RECIPROCAL] = SW_INTEL_INV, [SW_OP_NATIVE_SQRT] = SW_INTEL_SQRT,
        [SW_OP_NATIVE_RSQRT] = SW_INTEL_RSQRT,    [SW_OP_NATIVE_EXP2] = SW_INTEL_EXP,
        [SW_OP_NATIVE_LOG2] = SW_INTEL_LOG,       [SW_OP_NATIVE_SIN] = SW_INTEL_SIN,
        [SW_OP_NATIVE_COS] = SW_INTEL_COS,
    };
    sw_intel_writer *writer = selector->writer;
    sw_intel_word a = source(selector, value, 0),
                  b = inst->arg_count > 1 ? source(selector, value, 1) : SW_INTEL_NO_WORD;
    if (plain[inst->op])
        return sw_intel_alu(writer, plain[inst->op], SW_INTEL_F, a, b);
    if (functions[inst->op])
        return math(writer, functions[inst->op], a);
    switch (inst->op) {
    case SW_OP_FADD:
    case SW_OP_FSUB: return select_sum(selector, value, inst);
    case SW_OP_FMA: return fused(writer, a, b, source(selector, value, 2));
    case SW_OP_FMIN: return sw_intel_extreme(writer, SW_INTEL_LT, SW_INTEL_F, a, b);
    case SW_OP_FMAX: return sw_intel_extreme(writer, SW_INTEL_GE, SW_INTEL_F, a, b);
    case SW_OP_FCANONICALISE: return sw_intel_alu(writer, SW_INTEL_MUL, SW_INTEL_F, a, sw_intel_number(ONE));
    default: sw_intel_refuse(selector, value);
    }
}

sw_intel_value sw_intel_select_float(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    if (inst->op != SW_OP_FNEG && inst->op != SW_OP_FABS)
        return sw_intel_single(select_arithmetic(selector, value, inst));
    sw_intel_value result = sw_intel_arg(selector, value, 0);
    sw_intel_word *top = result.high.kind ? &result.high : &result.low;
    uint32_t sign = inst->type == SW_TYPE_F16 ? 1U << 15 : 1U << 31;
    *top = sw_intel_alu(selector->writer, inst->op == SW_OP_FNEG ? SW_INTEL_XOR : SW_INTEL_AND, SW_INTEL_UD,
                        *top, sw_intel_number(inst->op == SW_OP_FNEG ? sign : ~sign));
    return result;
}

/* Gen7 has no half type, but two instructions that take a word for one. */
static sw_intel_word convert_half(sw_intel_writer *writer, sw_intel_word a, bool narrows)
{
    bool has_type = writer->target->has_halves;
    sw_intel_type half = has_type ? SW_INTEL_HF : SW_INTEL_W;
    sw_intel_draft draft;
    sw_intel_begin_alu(writer, &draft,
                       has_type  ? SW_INTEL_MOV
                       : narrows ? SW_INTEL_F32TO16
                                 : SW_INTEL_F16TO32,
                       narrows ? half : SW_INTEL_F, sw_intel_as(a, narrows ? SW_INTEL_F : half),
                       SW_INTEL_NO_WORD);
    return sw_intel_finish_result(writer, &draft);
}

sw_intel_value sw_intel_select_conversion(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    sw_intel_writer *writer = selector->writer;
    sw_intel_value a = sw_intel_arg(selector, value, 0);
    if (inst->type == SW_TYPE_F64 || a.high.kind)
        sw_intel_refuse(selector, value);
    switch (inst->op) {
    case SW_OP_FCONVERT: return sw_intel_single(convert_half(writer, a.low, inst->type == SW_TYPE_F16));
    case SW_OP_UNSIGNED_TO_FLOAT: return sw_intel_single(sw_intel_move(writer, SW_INTEL_F, a.low));
    case SW_OP_SIGNED_TO_FLOAT:
        return sw_intel_single(sw_intel_move(writer, SW_INTEL_F, sw_intel_as(a.low, SW_INTEL_D)));
    case SW_OP_FLOAT_TO_UNSIGNED:
        return sw_intel_single(sw_intel_move(writer, SW_INTEL_UD, source(selector, value, 0)));
    case SW_OP_FLOAT_TO_SIGNED:
        return sw_intel_single(sw_intel_move(writer, SW_INTEL_D, source(selector, value, 0)));
    default: sw_intel_refuse(selector, value);
    }
}
