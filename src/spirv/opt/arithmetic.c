/* arithmetic.c - SPIR-V's arithmetic in the IR's terms, and so its results on constants.
 *
 * Floats are computed exactly as IEEE 754 says, which every environment allows unless the module asks for
 * another mode. What SPIR-V leaves undefined, such as too long a shift, is not computed, and nor is
 * anything with a denormal, which one device flushes and another keeps. */
#include "base/arithmetic.h"
#include "ir/fold.h"
#include "spirv/opt/fold.h"

#define IS(name)                         \
    {                                    \
        SW_OP_##name, 0, SW_OPT_ANY_SIGN \
    }
#define AS(name, form)                 \
    {                                  \
        SW_OP_##name, 0, SW_OPT_##form \
    }
#define COMPARES(kind, relation)                         \
    {                                                    \
        SW_OP_##kind##COMPARE, relation, SW_OPT_ANY_SIGN \
    }
#define BOTH_WAYS(name, relation)                  \
    [SPV_OP_F_ORD_##name] = COMPARES(F, relation), \
    [SPV_OP_F_UNORD_##name] = COMPARES(F, (relation) | SW_UNORDERED)
#define ALL_WAYS(name, relation)                                                          \
    [SPV_OP_U_##name] = COMPARES(U, relation), [SPV_OP_S_##name] = COMPARES(S, relation), \
    BOTH_WAYS(name, relation)

static const sw_opt_operation core[] = {
    [SPV_OP_CONVERT_F_TO_U] = AS(FLOAT_TO_UNSIGNED, CONSTANTS_ONLY),
    [SPV_OP_CONVERT_F_TO_S] = AS(FLOAT_TO_SIGNED, CONSTANTS_ONLY),
    [SPV_OP_CONVERT_S_TO_F] = IS(SIGNED_TO_FLOAT),
    [SPV_OP_CONVERT_U_TO_F] = IS(UNSIGNED_TO_FLOAT),
    [SPV_OP_U_CONVERT] = AS(ZERO_EXTEND, NEVER_MADE),
    [SPV_OP_S_CONVERT] = AS(SIGN_EXTEND, NEVER_MADE),
    [SPV_OP_F_CONVERT] = AS(FCONVERT, NEVER_MADE),
    [SPV_OP_BITCAST] = AS(BITCAST, NEVER_MADE),
    [SPV_OP_S_NEGATE] = AS(SUB, FROM_ZERO),
    [SPV_OP_F_NEGATE] = IS(FNEG),
    [SPV_OP_I_ADD] = IS(ADD),
    [SPV_OP_F_ADD] = IS(FADD),
    [SPV_OP_I_SUB] = IS(SUB),
    [SPV_OP_F_SUB] = IS(FSUB),
    [SPV_OP_I_MUL] = IS(MUL),
    [SPV_OP_F_MUL] = IS(FMUL),
    [SPV_OP_U_DIV] = AS(UDIV, NEVER_MADE),
    [SPV_OP_S_DIV] = AS(SDIV, NEVER_MADE),
    [SPV_OP_F_DIV] = IS(FDIV),
    [SPV_OP_U_MOD] = AS(UREM, NEVER_MADE),
    [SPV_OP_S_REM] = AS(SREM, NEVER_MADE),
    [SPV_OP_S_MOD] = AS(SREM, CONSTANTS_ONLY),
    [SPV_OP_VECTOR_TIMES_SCALAR] = AS(FMUL, NEVER_MADE),
    [SPV_OP_IS_NAN] = {SW_OP_FCOMPARE, SW_UNORDERED, SW_OPT_WITH_ITSELF},
    [SPV_OP_LOGICAL_EQUAL] = COMPARES(U, SW_EQUAL),
    [SPV_OP_LOGICAL_NOT_EQUAL] = IS(XOR),
    [SPV_OP_LOGICAL_OR] = IS(OR),
    [SPV_OP_LOGICAL_AND] = IS(AND),
    [SPV_OP_LOGICAL_NOT] = AS(XOR, WITH_ONES),
    [SPV_OP_SELECT] = AS(SELECT, SAME_TYPES),
    [SPV_OP_I_EQUAL] = COMPARES(U, SW_EQUAL),
    [SPV_OP_I_NOT_EQUAL] = COMPARES(U, SW_NOT_EQUAL),
    ALL_WAYS(GREATER_THAN, SW_GREATER),
    ALL_WAYS(GREATER_THAN_EQUAL, SW_GREATER_OR_EQUAL),
    ALL_WAYS(LESS_THAN, SW_LESS),
    ALL_WAYS(LESS_THAN_EQUAL, SW_LESS_OR_EQUAL),
    BOTH_WAYS(EQUAL, SW_EQUAL),
    BOTH_WAYS(NOT_EQUAL, SW_NOT_EQUAL),
    [SPV_OP_SHIFT_RIGHT_LOGICAL] = IS(LSHR),
    [SPV_OP_SHIFT_RIGHT_ARITHMETIC] = IS(ASHR),
    [SPV_OP_SHIFT_LEFT_LOGICAL] = IS(SHL),
    [SPV_OP_BITWISE_OR] = IS(OR),
    [SPV_OP_BITWISE_XOR] = IS(XOR),
    [SPV_OP_BITWISE_AND] = IS(AND),
    [SPV_OP_NOT] = AS(XOR, WITH_ONES),
    [SPV_OP_BIT_REVERSE] = AS(BIT_REVERSE, NEVER_MADE),
    [SPV_OP_BIT_COUNT] = AS(BIT_COUNT, CONSTANTS_ONLY),
};

#define GLSL(name) [SPV_GLSL_STD_450_##name]
static const sw_opt_operation glsl[] = {
    GLSL(ROUND_EVEN) = AS(FROUND_EVEN, NEVER_MADE),
    GLSL(TRUNC) = AS(FTRUNC, NEVER_MADE),
    GLSL(F_ABS) = AS(FABS, NEVER_MADE),
    GLSL(S_ABS) = AS(ABS, NEVER_MADE),
    GLSL(FLOOR) = AS(FFLOOR, NEVER_MADE),
    GLSL(CEIL) = AS(FCEIL, NEVER_MADE),
    GLSL(FRACT) = AS(FFRACT, CONSTANTS_ONLY),
    GLSL(SQRT) = AS(FSQRT, CONSTANTS_ONLY),
    GLSL(F_MIN) = AS(FMIN, NEVER_MADE),
    GLSL(F_MAX) = AS(FMAX, NEVER_MADE),
    GLSL(U_MIN) = AS(UMIN, NEVER_MADE),
    GLSL(U_MAX) = AS(UMAX, NEVER_MADE),
    GLSL(S_MIN) = AS(SMIN, NEVER_MADE),
    GLSL(S_MAX) = AS(SMAX, NEVER_MADE),
    GLSL(N_MIN) = AS(FMIN, NEVER_MADE),
    GLSL(N_MAX) = AS(FMAX, NEVER_MADE),
    /* A clamp is the larger of its first two operands, and then the smaller. */
    GLSL(F_CLAMP) = AS(FMAX, CONSTANTS_ONLY),
    GLSL(N_CLAMP) = AS(FMAX, CONSTANTS_ONLY),
    GLSL(U_CLAMP) = AS(UMAX, CONSTANTS_ONLY),
    GLSL(S_CLAMP) = AS(SMAX, CONSTANTS_ONLY),
};

static bool may_compute(const sw_optimiser *o, const sw_edit_inst *inst, sw_type from, sw_type to)
{
    if (!from || !to || (o->has_float_modes && (sw_is_float(from) || sw_is_float(to))))
        return false;
    SW_EDIT_EACH_NOTE (note, o->editor, inst->id) {
        uint32_t kind = sw_edit_decoration_kind(note);
        if (kind == SPV_DECORATION_FP_ROUNDING_MODE || kind == SPV_DECORATION_SATURATED_CONVERSION)
            return false;
    }
    return true;
}

static sw_opt_shape shape_at(const sw_optimiser *o, const sw_edit_inst *inst, uint32_t word)
{
    return sw_opt_shape_of(o, sw_edit_def(o->editor, sw_edit_word(inst, word))->type);
}

static sw_opt_operation look_up(const sw_edit_inst *inst)
{
    if (inst->opcode == SPV_OP_EXT_INST && inst->set == SPV_SET_GLSL_STD_450 &&
        inst->words[4] < SW_COUNT_OF(glsl))
        return glsl[inst->words[4]];
    return core[inst->opcode < SW_COUNT_OF(core) ? inst->opcode : 0];
}

bool sw_opt_may_be_operation(const sw_edit_inst *inst)
{
    return look_up(inst).op;
}

sw_opt_operation sw_opt_operation_of(const sw_optimiser *o, const sw_edit_inst *inst)
{
    sw_opt_operation found = look_up(inst);
    if (!found.op)
        return found;
    sw_opt_shape from = shape_at(o, inst, sw_opt_first_operand(inst)), to = sw_opt_shape_of(o, inst->type);
    if (!may_compute(o, inst, from.type, to.type) || (from.lanes != to.lanes && found.op != SW_OP_SELECT))
        found.op = SW_OP_NONE;
    if ((found.op == SW_OP_ZERO_EXTEND || found.op == SW_OP_SIGN_EXTEND) && to.type < from.type)
        found.op = SW_OP_TRUNCATE;
    return found;
}

uint32_t sw_opt_opcode_for(const sw_inst *inst, bool on_booleans, sw_opt_form *form)
{
    for (uint32_t opcode = SPV_OP_CONVERT_F_TO_U; opcode < SW_COUNT_OF(core); opcode++) {
        bool is_logical = opcode >= SPV_OP_LOGICAL_EQUAL && opcode <= SPV_OP_LOGICAL_NOT;
        if (core[opcode].op == inst->op && core[opcode].relation == inst->immediate &&
            core[opcode].form <= SW_OPT_SAME_TYPES &&
            (is_logical == on_booleans || opcode == SPV_OP_SELECT)) {
            *form = core[opcode].form;
            return opcode;
        }
    }
    return 0;
}

/* Constants */

typedef struct constants {
    uint64_t bits[3][SW_OPT_MOST_LANES]; /* by operand; a scalar fills every lane */
    uint32_t count;
    sw_opt_shape from, to;
} constants;

static bool compute(sw_op op, unsigned relation, const constants *c, const uint64_t *args, uint64_t *result)
{
    const sw_inst inst = {.op = (uint8_t)op, .type = (uint8_t)c->to.type, .immediate = relation};
    return sw_evaluate_bits(&inst, c->from.type, args, result);
}

bool sw_opt_has_denormal(sw_type type, uint32_t lanes, const uint64_t *bits)
{
    for (uint32_t lane = 0; lane < lanes && sw_is_float(type); lane++)
        if (sw_float_kind_of(sw_type_bits(type), bits[lane]) == SW_FLOAT_DENORMAL)
            return true;
    return false;
}

static bool compute_lane(const sw_edit_inst *inst, sw_opt_operation operation, const constants *c,
                         uint32_t lane, uint64_t *result)
{
    unsigned width = sw_type_bits(c->from.type);
    uint64_t a = c->bits[0][lane], b = c->bits[1][lane], args[] = {a, b, c->bits[2][lane]};
    if (operation.form == SW_OPT_FROM_ZERO)
        SW_SWAP(uint64_t, args[0], args[1]);
    else if (operation.form == SW_OPT_WITH_ONES || operation.form == SW_OPT_WITH_ITSELF)
        args[1] = operation.form == SW_OPT_WITH_ONES ? sw_low_mask(width) : a;
    if ((sw_opt_is_shift(operation.op) && b >= width) ||
        !compute(operation.op, operation.relation, c, args, result))
        return false;
    if (inst->opcode == SPV_OP_S_MOD && *result && (*result ^ b) & sw_top_bit(width))
        *result += b;
    if (inst->opcode != SPV_OP_EXT_INST || c->count < 3)
        return true;
    sw_op least = operation.op == SW_OP_FMAX   ? SW_OP_FMIN
                  : operation.op == SW_OP_UMAX ? SW_OP_UMIN
                                               : SW_OP_SMIN;
    return compute(least, 0, c, (uint64_t[]){*result, args[2], 0}, result);
}

static uint64_t dot_product(const constants *c)
{
    unsigned width = sw_type_bits(c->from.type);
    uint64_t sum = sw_top_bit(width);
    for (uint32_t lane = 0; lane < c->from.lanes; lane++)
        sum = sw_float_add(width, sum, sw_float_multiply(width, c->bits[0][lane], c->bits[1][lane]));
    return sum;
}

static void regroup_bits(const constants *c, uint64_t *result)
{
    unsigned from = sw_type_bits(c->from.type), to = sw_type_bits(c->to.type);
    for (unsigned bit = 0; bit < from * c->from.lanes; bit += 8)
        result[bit / to] |= (c->bits[0][bit / from] >> bit % from & 0xff) << bit % to;
}

/* Those whose lanes are not each computed alone. */
static bool compute_across(const sw_edit_inst *inst, const constants *c, uint64_t *result)
{
    uint32_t ones = 0;
    for (uint32_t lane = 0; lane < c->from.lanes; lane++)
        ones += c->bits[0][lane] == 1;
    switch (inst->opcode) {
    case SPV_OP_ANY: *result = ones > 0; return true;
    case SPV_OP_ALL: *result = ones == c->from.lanes; return true;
    case SPV_OP_DOT: *result = dot_product(c); return true;
    case SPV_OP_BITCAST: regroup_bits(c, result); return true;
    default: return false;
    }
}

uint32_t sw_opt_evaluate(sw_optimiser *o, const sw_edit_inst *inst)
{
    uint32_t first = sw_opt_first_operand(inst);
    if (inst->count <= first || inst->count > first + 3)
        return 0;
    for (uint32_t word = first; word < inst->count; word++)
        if (!sw_opt_is_constant(o, inst->words[word]) || inst->kinds[word] != SPV_KIND_ID_REF)
            return 0;
    constants c = {
        .count = inst->count - first, .from = shape_at(o, inst, first), .to = sw_opt_shape_of(o, inst->type)};
    if (!may_compute(o, inst, c.from.type, c.to.type))
        return 0;
    uint32_t lanes = inst->opcode == SPV_OP_SELECT ? c.to.lanes : c.from.lanes;
    for (uint32_t i = 0; i < c.count; i++)
        if (!shape_at(o, inst, first + i).type ||
            !sw_opt_read_lanes(o, inst->words[first + i], lanes, c.bits[i]))
            return 0;
    uint64_t result[SW_OPT_MOST_LANES] = {0};
    if (!compute_across(inst, &c, result)) {
        sw_opt_operation operation = sw_opt_operation_of(o, inst);
        for (uint32_t lane = 0; lane < lanes; lane++)
            if (!operation.op || !compute_lane(inst, operation, &c, lane, &result[lane]))
                return 0;
    }
    bool has_denormal = sw_opt_has_denormal(c.to.type, c.to.lanes, result);
    for (uint32_t i = 0; i < c.count; i++)
        has_denormal |= sw_opt_has_denormal(c.from.type, lanes, c.bits[i]);
    bool moves_bits = inst->opcode == SPV_OP_BITCAST || inst->opcode == SPV_OP_SELECT;
    return has_denormal && !moves_bits ? 0 : sw_opt_make_lanes(o, inst->type, result);
}
