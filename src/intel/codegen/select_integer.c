/* select_integer.c - integers of up to 32 bits, and the sums and products of longer ones. */
#include "intel/codegen/selector.h"

#include "ir/known.h"

enum { ACCUMULATOR_LANES = 8 };

/* A boolean's mask is the negation of its value as a number, which a sum can undo for nothing. */
static sw_intel_word summand(const sw_intel_selector *selector, sw_value value)
{
    const sw_function *function = selector->function;
    if (sw_op_of(function, value) == SW_OP_ZERO_EXTEND &&
        sw_type_of(function, sw_arg(function, value, 0)) == SW_TYPE_I1 &&
        sw_inst_of(function, value)->block == selector->block)
        return sw_intel_negated(sw_intel_arg(selector, value, 0).low);
    return selector->values[value].value.low;
}

static sw_intel_word select_product(sw_intel_selector *selector, sw_value value, sw_intel_word a,
                                    sw_intel_word b)
{
    const sw_function *function = selector->function;
    if (sw_type_bits(sw_type_of(function, value)) <= 16 ||
        sw_known_unsigned_bits(function, sw_arg(function, value, 1)) <= 16)
        return sw_intel_multiply(selector->writer, a, sw_intel_half_of(b, false));
    if (sw_known_unsigned_bits(function, sw_arg(function, value, 0)) <= 16)
        return sw_intel_multiply(selector->writer, b, sw_intel_half_of(a, false));
    return sw_intel_multiply(selector->writer, a, b);
}

static sw_intel_value whole_product(sw_intel_writer *writer, sw_intel_type type, sw_intel_word a,
                                    sw_intel_word b)
{
    if (a.kind == SW_INTEL_NUMBER)
        SW_SWAP(sw_intel_word, a, b);
    sw_intel_draft draft;
    sw_intel_begin(&draft, SW_INTEL_PRODUCT, SW_INTEL_MACH, type);
    sw_intel_use_source(writer, &draft, 0, sw_intel_as(a, type), false);
    sw_intel_use_source(writer, &draft, 1, sw_intel_as(b, type), true);
    sw_intel_word low = sw_intel_define(writer, &draft, SW_INTEL_RESULT, 1, 0);
    sw_intel_word high = sw_intel_define(writer, &draft, SW_INTEL_HIGH_RESULT, 1, 0);
    sw_intel_finish(writer, &draft);
    return sw_intel_pair(low, high);
}

static sw_intel_word saturated_sum(sw_intel_writer *writer, sw_intel_type type, sw_intel_word a,
                                   sw_intel_word b)
{
    sw_intel_draft draft;
    sw_intel_begin_alu(writer, &draft, SW_INTEL_ADD, type, sw_intel_as(a, type), sw_intel_as(b, type));
    draft.native.options |= SW_INTEL_SATURATE;
    return sw_intel_finish_result(writer, &draft);
}

static sw_intel_word divide(sw_intel_writer *writer, sw_intel_math_function function, sw_intel_word a,
                            sw_intel_word b)
{
    sw_intel_draft draft;
    sw_intel_begin(&draft, SW_INTEL_PLAIN, SW_INTEL_MATH, SW_INTEL_UD);
    sw_intel_use_source(writer, &draft, 0, a, false);
    sw_intel_use_source(writer, &draft, 1, b, false);
    draft.native.function = (uint8_t)function;
    return sw_intel_finish_result(writer, &draft);
}

static sw_intel_word unary(sw_intel_writer *writer, sw_intel_opcode opcode, sw_intel_word a)
{
    return sw_intel_alu(writer, opcode, SW_INTEL_UD, a, SW_INTEL_NO_WORD);
}

static sw_intel_word binary(sw_intel_writer *writer, sw_intel_opcode opcode, sw_intel_word a, sw_intel_word b)
{
    return sw_intel_alu(writer, opcode, opcode == SW_INTEL_ASR ? SW_INTEL_D : SW_INTEL_UD, a, b);
}

static sw_intel_word funnel_right(sw_intel_writer *writer, sw_intel_word high, sw_intel_word low,
                                  sw_intel_word amount)
{
    if (sw_intel_is_same(high, low) && sw_intel_has_opcode(writer->target, SW_INTEL_ROR))
        return binary(writer, SW_INTEL_ROR, low, amount);
    if (amount.kind == SW_INTEL_NUMBER && amount.number % 32 != 0) {
        high = binary(writer, SW_INTEL_SHL, high, sw_intel_number(32 - amount.number % 32));
    } else {
        sw_intel_word rest = unary(writer, SW_INTEL_NOT, amount);
        high = binary(writer, SW_INTEL_SHL, binary(writer, SW_INTEL_SHL, high, sw_intel_number(1)), rest);
    }
    return binary(writer, SW_INTEL_OR, high, binary(writer, SW_INTEL_SHR, low, amount));
}

static sw_intel_word select_word(sw_intel_selector *selector, sw_value value, sw_intel_word a,
                                 sw_intel_word b)
{
    static const uint8_t plain[SW_OP_COUNT] = {
        [SW_OP_AND] = SW_INTEL_AND,           [SW_OP_OR] = SW_INTEL_OR,
        [SW_OP_XOR] = SW_INTEL_XOR,           [SW_OP_SHL] = SW_INTEL_SHL,
        [SW_OP_LSHR] = SW_INTEL_SHR,          [SW_OP_ASHR] = SW_INTEL_ASR,
        [SW_OP_LEADING_ZEROS] = SW_INTEL_LZD, [SW_OP_BIT_COUNT] = SW_INTEL_CBIT,
        [SW_OP_BIT_REVERSE] = SW_INTEL_BFREV,
    };
    sw_intel_writer *writer = selector->writer;
    const sw_function *function = selector->function;
    sw_op op = sw_op_of(function, value);
    if (plain[op])
        return binary(writer, plain[op], a, b);
    switch (op) {
    case SW_OP_ADD:
    case SW_OP_POINTER_ADD:
        return sw_intel_add(writer, summand(selector, sw_arg(function, value, 0)),
                            summand(selector, sw_arg(function, value, 1)));
    case SW_OP_SUB: return sw_intel_subtract(writer, a, summand(selector, sw_arg(function, value, 1)));
    case SW_OP_MUL: return select_product(selector, value, a, b);
    case SW_OP_UDIV: return divide(writer, SW_INTEL_QUOTIENT, a, b);
    case SW_OP_UREM: return divide(writer, SW_INTEL_REMAINDER, a, b);
    case SW_OP_UMUL_HIGH: return whole_product(writer, SW_INTEL_UD, a, b).high;
    case SW_OP_SMUL_HIGH: return whole_product(writer, SW_INTEL_D, a, b).high;
    case SW_OP_FUNNEL_RIGHT: return funnel_right(writer, a, b, sw_intel_arg(selector, value, 2).low);
    case SW_OP_UMIN: return sw_intel_extreme(writer, SW_INTEL_LT, SW_INTEL_UD, a, b);
    case SW_OP_UMAX: return sw_intel_extreme(writer, SW_INTEL_GE, SW_INTEL_UD, a, b);
    case SW_OP_SMIN: return sw_intel_extreme(writer, SW_INTEL_LT, SW_INTEL_D, a, b);
    case SW_OP_SMAX: return sw_intel_extreme(writer, SW_INTEL_GE, SW_INTEL_D, a, b);
    case SW_OP_ABS: return sw_intel_move(writer, SW_INTEL_D, sw_intel_magnitude(sw_intel_as(a, SW_INTEL_D)));
    case SW_OP_UADD_SATURATE: return saturated_sum(writer, SW_INTEL_UD, a, b);
    case SW_OP_SADD_SATURATE: return saturated_sum(writer, SW_INTEL_D, a, b);
    /* Negating a source may wrap before the sum saturates, so these two do without. */
    case SW_OP_USUB_SATURATE:
        return sw_intel_subtract(writer, sw_intel_extreme(writer, SW_INTEL_GE, SW_INTEL_UD, a, b), b);
    case SW_OP_SSUB_SATURATE:
        return unary(writer, SW_INTEL_NOT,
                     saturated_sum(writer, SW_INTEL_D, unary(writer, SW_INTEL_NOT, a), b));
    case SW_OP_TRAILING_ZEROS:
        return sw_intel_extreme(writer, SW_INTEL_LT, SW_INTEL_UD, unary(writer, SW_INTEL_FBL, a),
                                sw_intel_number(32));
    default: sw_intel_refuse(selector, value);
    }
}

sw_intel_value sw_intel_select_integer(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    sw_intel_word a = sw_intel_arg(selector, value, 0).low;
    sw_intel_word b = inst->arg_count > 1 ? sw_intel_arg(selector, value, 1).low : SW_INTEL_NO_WORD;
    if (inst->op == SW_OP_UMUL_WIDE || inst->op == SW_OP_SMUL_WIDE)
        return whole_product(selector->writer, inst->op == SW_OP_UMUL_WIDE ? SW_INTEL_UD : SW_INTEL_D, a, b);
    if (inst->type == SW_TYPE_I64)
        sw_intel_refuse(selector, value);
    return sw_intel_single(select_word(selector, value, a, b));
}

static sw_intel_word extend(sw_intel_writer *writer, sw_intel_word word, sw_type from, bool is_signed)
{
    if (from == SW_TYPE_I32 || (from == SW_TYPE_I1 && is_signed))
        return word;
    if (!is_signed)
        return binary(writer, SW_INTEL_AND, word, sw_intel_number((uint32_t)sw_low_mask(sw_type_bits(from))));
    return sw_intel_move(writer, SW_INTEL_D, sw_intel_as(word, from == SW_TYPE_I8 ? SW_INTEL_B : SW_INTEL_W));
}

sw_intel_value sw_intel_select_resize(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    sw_intel_writer *writer = selector->writer;
    sw_intel_value a = sw_intel_arg(selector, value, 0);
    sw_type from = sw_type_of(selector->function, sw_arg(selector->function, value, 0));
    bool is_signed = inst->op == SW_OP_SIGN_EXTEND;
    switch (inst->op) {
    case SW_OP_JOIN: return sw_intel_pair(a.low, sw_intel_arg(selector, value, 1).low);
    case SW_OP_HIGH_HALF: return sw_intel_single(a.high);
    case SW_OP_TRUNCATE: return sw_intel_single(a.low);
    default: break;
    }
    sw_intel_value extended = sw_intel_single(extend(writer, a.low, from, is_signed));
    if (inst->type == SW_TYPE_I64)
        extended.high =
            is_signed ? binary(writer, SW_INTEL_ASR, extended.low, sw_intel_number(31)) : sw_intel_number(0);
    return extended;
}

/* The accumulator has 8 lanes. With 16, finding the carry by a compare takes one instruction less than two
 * rounds of `addc`. The plain sum comes right before the CARRY, for sw_intel_merge_carries. */
static sw_intel_value add_pairs(sw_intel_writer *writer, sw_intel_value a, sw_intel_value b)
{
    sw_intel_word high = sw_intel_add(writer, a.high, b.high), low = sw_intel_add(writer, a.low, b.low);
    if (sw_intel_is_number(a.low, 0) || sw_intel_is_number(b.low, 0))
        return sw_intel_pair(low, high);
    if (writer->lanes != ACCUMULATOR_LANES || sw_intel_is_uniform(writer, low)) {
        sw_intel_word carry =
            sw_intel_compare_to_mask(writer, (sw_intel_comparison){SW_INTEL_LT, low, b.low});
        return sw_intel_pair(low, sw_intel_subtract(writer, high, carry));
    }
    if (a.low.kind == SW_INTEL_NUMBER)
        SW_SWAP(sw_intel_value, a, b);
    sw_intel_draft draft;
    sw_intel_begin(&draft, SW_INTEL_CARRY, SW_INTEL_ADDC, SW_INTEL_UD);
    sw_intel_use_source(writer, &draft, 0, a.low, false);
    sw_intel_use_source(writer, &draft, 1, b.low, true);
    sw_intel_use_source(writer, &draft, 2, high, true);
    draft.native.twin = low.number;
    sw_intel_define(writer, &draft, SW_INTEL_RESULT, 1, high.kind == SW_INTEL_VIRTUAL ? SW_EARLY : 0);
    high = sw_intel_define(writer, &draft, SW_INTEL_HIGH_RESULT, 1, 0);
    sw_intel_finish(writer, &draft);
    return sw_intel_pair(low, high);
}

void sw_intel_merge_carries(sw_machine *machine)
{
    SW_EACH (block, &machine->blocks) {
        uint32_t kept = 0;
        SW_EACH (entry, &block->insts) {
            sw_machine_inst *inst = *entry, *last = kept ? block->insts.items[kept - 1] : NULL;
            const sw_intel_native *native = inst->native;
            if (native->form == SW_INTEL_CARRY && last && last->definition_count == 1 &&
                last->operands[0].value == native->twin) {
                inst->operands[0].value = native->twin;
                kept--;
            }
            block->insts.items[kept++] = inst;
        }
        block->insts.count = kept;
    }
}

static sw_intel_value subtract_pairs(sw_intel_writer *writer, sw_intel_value a, sw_intel_value b)
{
    sw_intel_word high = sw_intel_subtract(writer, a.high, b.high);
    if (!sw_intel_is_number(b.low, 0))
        high = sw_intel_add(
            writer, high, sw_intel_compare_to_mask(writer, (sw_intel_comparison){SW_INTEL_LT, a.low, b.low}));
    return sw_intel_pair(sw_intel_subtract(writer, a.low, b.low), high);
}

sw_intel_value sw_intel_select_wide_sum(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    sw_intel_value a = sw_intel_arg(selector, value, 0), b = sw_intel_arg(selector, value, 1);
    sw_intel_value sum = (inst->op == SW_OP_SUB ? subtract_pairs : add_pairs)(selector->writer, a, b);
    if (inst->op == SW_OP_POINTER_ADD && a.offset.kind)
        sum.offset = sw_intel_add(selector->writer, a.offset, b.low);
    return sum;
}
