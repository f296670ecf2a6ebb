/* evaluate.c - the result of a pure operation on constants, for every operation that has only one. */
#include "ir/fold/folds.h"

/* Integers. A result may have stray bits above its width. */

static uint64_t reverse_fields(uint64_t a, unsigned width, unsigned field)
{
    uint64_t reversed = 0;
    for (unsigned at = 0; at < width; at += field)
        reversed = reversed << field | (a >> at & sw_low_mask(field));
    return reversed;
}

static uint64_t squeeze_half(uint64_t half)
{
    int64_t number = sw_sign_extend(half, 32);
    return (uint16_t)(number < INT16_MIN ? INT16_MIN : SW_MIN(number, INT16_MAX));
}

/* A signed sum overflows when its terms have one sign and it has the other. */
static uint64_t saturate(uint64_t a, uint64_t b, uint64_t sum, unsigned width)
{
    uint64_t sign = sw_top_bit(width);
    return (sum ^ a) & (sum ^ b) & sign ? sign - !(a & sign) : sum;
}

static uint64_t magnitude(int64_t number)
{
    return number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
}

static uint64_t with_sign(bool negative, uint64_t number)
{
    return negative ? 0 - number : number;
}

static bool divide(sw_op op, unsigned width, uint64_t a, uint64_t b, uint64_t *result)
{
    int64_t x = sw_sign_extend(a, width), y = sw_sign_extend(b, width);
    if (b == 0)
        return false;
    switch (op) {
    case SW_OP_UDIV: *result = a / b; break;
    case SW_OP_UREM: *result = a % b; break;
    case SW_OP_SDIV: *result = with_sign((x < 0) != (y < 0), magnitude(x) / magnitude(y)); break;
    default: *result = with_sign(x < 0, magnitude(x) % magnitude(y));
    }
    return true;
}

static bool relation_holds(unsigned relations, bool less, bool equal)
{
    return relations & (less ? SW_LESS : equal ? SW_EQUAL : SW_GREATER);
}

static bool on_integers(const sw_inst *inst, unsigned width, const uint64_t *args, uint64_t *result)
{
    uint64_t a = args[0], b = args[1];
    int64_t x = sw_sign_extend(a, width), y = sw_sign_extend(b, width);
    unsigned amount = b & (width == 64 ? 63 : 31), turn = args[2] & (width - 1);
    switch (inst->op) {
    case SW_OP_ADD:
    case SW_OP_POINTER_ADD: *result = a + b; break;
    case SW_OP_SUB: *result = a - b; break;
    case SW_OP_MUL:
    case SW_OP_UMUL_WIDE: *result = a * b; break;
    case SW_OP_SMUL_WIDE: *result = (uint64_t)x * (uint64_t)y; break;
    case SW_OP_UMUL_HIGH: *result = sw_unsigned_high_product(width, a, b); break;
    case SW_OP_SMUL_HIGH: *result = sw_signed_high_product(width, a, b); break;
    case SW_OP_UDIV:
    case SW_OP_SDIV:
    case SW_OP_UREM:
    case SW_OP_SREM: return divide(inst->op, width, a, b, result);
    case SW_OP_AND: *result = a & b; break;
    case SW_OP_OR: *result = a | b; break;
    case SW_OP_XOR: *result = a ^ b; break;
    case SW_OP_SHL: *result = a << amount; break;
    case SW_OP_LSHR: *result = a >> amount; break;
    case SW_OP_ASHR: *result = x < 0 ? ~(~(uint64_t)x >> amount) : a >> amount; break;
    case SW_OP_FUNNEL_RIGHT: *result = turn ? a << (width - turn) | b >> turn : b; break;
    case SW_OP_UMIN: *result = SW_MIN(a, b); break;
    case SW_OP_UMAX: *result = SW_MAX(a, b); break;
    case SW_OP_SMIN: *result = x < y ? a : b; break;
    case SW_OP_SMAX: *result = x > y ? a : b; break;
    case SW_OP_ABS: *result = magnitude(x); break;
    case SW_OP_UADD_SATURATE: *result = a > sw_low_mask(width) - b ? UINT64_MAX : a + b; break;
    case SW_OP_USUB_SATURATE: *result = a < b ? 0 : a - b; break;
    case SW_OP_SADD_SATURATE: *result = saturate(a, b, a + b, width); break;
    case SW_OP_SSUB_SATURATE: *result = saturate(a, ~b, a - b, width); break;
    case SW_OP_LEADING_ZEROS: *result = width - sw_bit_length(a); break;
    case SW_OP_TRAILING_ZEROS: *result = SW_MIN(sw_trailing_zeros(a), width); break;
    case SW_OP_BIT_COUNT: *result = sw_bit_count(a); break;
    case SW_OP_BIT_REVERSE: *result = reverse_fields(a, width, 1); break;
    case SW_OP_BYTE_SWAP: *result = reverse_fields(a, width, 8); break;
    case SW_OP_JOIN: *result = a | b << (width & 63); break;
    case SW_OP_HIGH_HALF: *result = a >> width / 2; break;
    case SW_OP_SQUEEZE: *result = squeeze_half(a) | squeeze_half(a >> 32) << 16; break;
    case SW_OP_UCOMPARE: *result = relation_holds(inst->immediate, a < b, a == b); break;
    case SW_OP_SCOMPARE: *result = relation_holds(inst->immediate, x < y, a == b); break;
    case SW_OP_TRUNCATE:
    case SW_OP_ZERO_EXTEND: *result = a; break;
    case SW_OP_SIGN_EXTEND: *result = (uint64_t)x; break;
    case SW_OP_UNSIGNED_TO_FLOAT: *result = sw_float_from_integer(sw_type_bits(inst->type), false, a); break;
    case SW_OP_SIGNED_TO_FLOAT:
        *result = sw_float_from_integer(sw_type_bits(inst->type), x < 0, magnitude(x));
        break;
    default: return false;
    }
    return true;
}

/* Floats */

static unsigned class_of(unsigned width, uint64_t a)
{
    sw_float_kind kind = sw_float_kind_of(width, a);
    if (kind >= SW_FLOAT_QUIET_NAN)
        return kind == SW_FLOAT_QUIET_NAN ? SW_CLASS_QUIET_NAN : SW_CLASS_SIGNALLING_NAN;
    return a & sw_top_bit(width) ? SW_CLASS_NEGATIVE_ZERO >> kind : SW_CLASS_POSITIVE_ZERO << kind;
}

static bool compare_floats(unsigned relations, unsigned width, uint64_t a, uint64_t b)
{
    if (sw_float_is_nan(width, a) || sw_float_is_nan(width, b))
        return relations & SW_UNORDERED;
    int order = sw_float_order(width, a, b);
    return relation_holds(relations, order < 0, order == 0);
}

static uint64_t canonical(unsigned width, uint64_t a)
{
    return sw_float_scale(width, a, 0);
}

static uint64_t choose(unsigned width, uint64_t a, uint64_t b, bool least)
{
    if (sw_float_is_nan(width, a) || sw_float_is_nan(width, b))
        return canonical(width, sw_float_is_nan(width, a) ? b : a);
    int order = sw_float_order(width, a, b);
    bool a_is_less = order < 0 || (order == 0 && a & sw_top_bit(width));
    return a_is_less == least ? a : b;
}

static uint64_t fraction(unsigned width, uint64_t a)
{
    uint64_t rest =
        sw_float_add(width, a, sw_float_round_to_whole(width, a, SW_ROUND_DOWN) ^ sw_top_bit(width));
    return rest - (rest == sw_float_one(width));
}

static bool to_integer(const sw_inst *inst, unsigned width, uint64_t a, uint64_t *result)
{
    bool negative = a & sw_top_bit(width), is_signed = inst->op == SW_OP_FLOAT_TO_SIGNED;
    unsigned to_width = sw_type_bits(inst->type);
    uint64_t largest = is_signed  ? sw_top_bit(to_width) - !negative
                       : negative ? 0
                                  : sw_low_mask(to_width),
             whole;
    bool fits = sw_float_whole_magnitude(width, a, &whole) && whole <= largest;
    *result = with_sign(negative, fits ? whole : largest);
    return fits || (inst->type == SW_TYPE_I32 && !sw_float_is_nan(width, a));
}

static bool on_floats(const sw_inst *inst, unsigned width, const uint64_t *args, uint64_t *result)
{
    uint64_t a = args[0], b = args[1];
    unsigned to_width = sw_type_bits(inst->type);
    switch (inst->op) {
    case SW_OP_FADD: *result = sw_float_add(width, a, b); break;
    case SW_OP_FSUB: *result = sw_float_add(width, a, b ^ sw_top_bit(width)); break;
    case SW_OP_FMUL: *result = sw_float_multiply(width, a, b); break;
    case SW_OP_FDIV: *result = sw_float_divide(width, a, b); break;
    case SW_OP_FREM: *result = sw_float_remainder(width, a, b); break;
    case SW_OP_FMA: *result = sw_float_multiply_add(width, a, b, args[2]); break;
    case SW_OP_FMIN:
    case SW_OP_FMAX: *result = choose(width, a, b, inst->op == SW_OP_FMIN); break;
    case SW_OP_FCANONICALISE: *result = canonical(width, a); break;
    case SW_OP_FFLOOR: *result = sw_float_round_to_whole(width, a, SW_ROUND_DOWN); break;
    case SW_OP_FCEIL: *result = sw_float_round_to_whole(width, a, SW_ROUND_UP); break;
    case SW_OP_FTRUNC: *result = sw_float_round_to_whole(width, a, SW_ROUND_TO_ZERO); break;
    case SW_OP_FROUND_EVEN: *result = sw_float_round_to_whole(width, a, SW_ROUND_TO_EVEN); break;
    case SW_OP_FROUND_AWAY: *result = sw_float_round_to_whole(width, a, SW_ROUND_TIES_AWAY); break;
    case SW_OP_FFRACT: *result = fraction(width, a); break;
    case SW_OP_FLDEXP: *result = sw_float_scale(width, a, (int32_t)sw_sign_extend(b, 32)); break;
    case SW_OP_FMANTISSA: *result = sw_float_scale(width, a, -sw_float_exponent(width, a)); break;
    case SW_OP_FEXPONENT: *result = (uint64_t)sw_float_exponent(width, a); break;
    case SW_OP_FSQRT: *result = sw_float_square_root(width, a); break;
    case SW_OP_FCOMPARE: *result = compare_floats(inst->immediate, width, a, b); break;
    case SW_OP_FCONVERT: *result = sw_float_convert(to_width, width, a, SW_ROUND_TO_EVEN); break;
    case SW_OP_FCONVERT_TO_ZERO: *result = sw_float_convert(to_width, width, a, SW_ROUND_TO_ZERO); break;
    case SW_OP_FLOAT_TO_UNSIGNED:
    case SW_OP_FLOAT_TO_SIGNED: return to_integer(inst, width, a, result);
    default: return false;
    }
    return true;
}

/* These see a float as bits, so no denormal is flushed. */
static bool on_bits(const sw_inst *inst, unsigned width, const uint64_t *args, uint64_t *result)
{
    uint64_t a = args[0], sign = sw_top_bit(width);
    switch (inst->op) {
    case SW_OP_SELECT: *result = args[a ? 1 : 2]; break;
    case SW_OP_BITCAST: *result = a; break;
    case SW_OP_FNEG: *result = a ^ sign; break;
    case SW_OP_FABS: *result = a & ~sign; break;
    case SW_OP_FCOPYSIGN: *result = (a & ~sign) | (args[1] & sign); break;
    case SW_OP_FCLASS: *result = (class_of(width, a) & args[1]) != 0; break;
    default: return false;
    }
    return true;
}

static uint64_t in_denormal_mode(const sw_function *function, sw_type type, uint64_t bits)
{
    return sw_is_float(type) && sw_flushes(function, type) ? sw_float_flush(sw_type_bits(type), bits) : bits;
}

static bool evaluate(const sw_function *function, const sw_inst *inst, sw_type from, uint64_t *inputs,
                     uint64_t *result)
{
    unsigned width = sw_type_bits(from);
    if (on_bits(inst, width, inputs, result))
        return true;
    for (uint32_t i = 0; i < (inst->op == SW_OP_FLDEXP ? 1 : SW_FEW_ARGS); i++)
        inputs[i] = in_denormal_mode(function, from, inputs[i]);
    if (!(sw_is_float(from) ? on_floats : on_integers)(inst, width, inputs, result))
        return false;
    *result = in_denormal_mode(function, inst->type, *result & sw_mask_of(inst->type));
    return true;
}

bool sw_evaluate(const sw_function *function, const sw_inst *inst, const uint64_t *args, uint64_t *result)
{
    if (inst->arg_count == 0 || inst->arg_count > SW_FEW_ARGS)
        return false;
    uint64_t inputs[SW_FEW_ARGS] = {0};
    memcpy(inputs, args, inst->arg_count * sizeof *args);
    return evaluate(function, inst, sw_type_of(function, inst->few_args[0]), inputs, result);
}

bool sw_evaluate_bits(const sw_inst *inst, sw_type from, const uint64_t *args, uint64_t *result)
{
    static const sw_function keeps_denormals = {0};
    return evaluate(&keeps_denormals, inst, from, (uint64_t[]){args[0], args[1], args[2]}, result);
}

uint64_t sw_compute(const sw_match *match, sw_op op, sw_type type, sw_type from, uint64_t relation,
                    uint64_t a, uint64_t b, uint64_t c)
{
    sw_inst inst = {.immediate = (uint32_t)relation, .op = (uint8_t)op, .type = (uint8_t)type};
    uint64_t result;
    return evaluate(match->function, &inst, from, (uint64_t[]){a, b, c}, &result) ? result : 0;
}
