/* select_float.c - float arithmetic and conversions. Only the vector unit has them. */
#include "amd/codegen/selector.h"

/* clang-format off */
#define ALL(name) {SW_V_##name##_F16, SW_V_##name##_F32, SW_V_##name##_F64}
#define NARROW(name) {SW_V_##name##_F16, SW_V_##name##_F32}

/* By the type of the first argument: f16, f32, f64. */
static const uint16_t opcodes[SW_OP_COUNT][3] = {
    [SW_OP_FADD]              = ALL(ADD),
    [SW_OP_FSUB]              = NARROW(SUB),
    [SW_OP_FMUL]              = ALL(MUL),
    [SW_OP_FMA]               = ALL(FMA),
    [SW_OP_FMIN]              = ALL(MIN),
    [SW_OP_FMAX]              = ALL(MAX),
    [SW_OP_FFLOOR]            = ALL(FLOOR),
    [SW_OP_FCEIL]             = ALL(CEIL),
    [SW_OP_FTRUNC]            = ALL(TRUNC),
    [SW_OP_FROUND_EVEN]       = ALL(RNDNE),
    [SW_OP_FFRACT]            = ALL(FRACT),
    [SW_OP_FLDEXP]            = ALL(LDEXP),
    [SW_OP_FMANTISSA]         = ALL(FREXP_MANT),
    [SW_OP_FEXPONENT]         = {SW_V_FREXP_EXP_I16_F16, SW_V_FREXP_EXP_I32_F32, SW_V_FREXP_EXP_I32_F64},
    [SW_OP_NATIVE_RECIPROCAL] = ALL(RCP),
    [SW_OP_NATIVE_SQRT]       = ALL(SQRT),
    [SW_OP_NATIVE_RSQRT]      = ALL(RSQ),
    [SW_OP_NATIVE_EXP2]       = NARROW(EXP),
    [SW_OP_NATIVE_LOG2]       = NARROW(LOG),
    [SW_OP_NATIVE_SIN]        = NARROW(SIN),
    [SW_OP_NATIVE_COS]        = NARROW(COS),
    [SW_OP_AMD_FMED3]         = NARROW(MED3),
    [SW_OP_AMD_DIV_SCALE]     = {0, SW_V_DIV_SCALE_F32, SW_V_DIV_SCALE_F64},
    [SW_OP_AMD_DIV_SCALED]    = {0, SW_V_DIV_SCALE_F32, SW_V_DIV_SCALE_F64},
    [SW_OP_AMD_DIV_FMAS]      = {0, SW_V_DIV_FMAS_F32, SW_V_DIV_FMAS_F64},
    [SW_OP_AMD_DIV_FIXUP]     = ALL(DIV_FIXUP),
    [SW_OP_AMD_TRIG_PREOP]    = {0, 0, SW_V_TRIG_PREOP_F64},
};

typedef struct conversion {
    uint8_t op, from, to;
    uint16_t opcode;
} conversion;

static const conversion conversions[] = {
    {SW_OP_FCONVERT,          SW_TYPE_F16, SW_TYPE_F32, SW_V_CVT_F32_F16},
    {SW_OP_FCONVERT,          SW_TYPE_F32, SW_TYPE_F16, SW_V_CVT_F16_F32},
    {SW_OP_FCONVERT,          SW_TYPE_F32, SW_TYPE_F64, SW_V_CVT_F64_F32},
    {SW_OP_FCONVERT,          SW_TYPE_F64, SW_TYPE_F32, SW_V_CVT_F32_F64},
    {SW_OP_FCONVERT_TO_ZERO,  SW_TYPE_F32, SW_TYPE_F16, SW_V_CVT_PKRTZ_F16_F32},
    {SW_OP_UNSIGNED_TO_FLOAT, SW_TYPE_I32, SW_TYPE_F32, SW_V_CVT_F32_U32},
    {SW_OP_UNSIGNED_TO_FLOAT, SW_TYPE_I32, SW_TYPE_F64, SW_V_CVT_F64_U32},
    {SW_OP_SIGNED_TO_FLOAT,   SW_TYPE_I32, SW_TYPE_F32, SW_V_CVT_F32_I32},
    {SW_OP_SIGNED_TO_FLOAT,   SW_TYPE_I32, SW_TYPE_F64, SW_V_CVT_F64_I32},
    {SW_OP_FLOAT_TO_UNSIGNED, SW_TYPE_F32, SW_TYPE_I32, SW_V_CVT_U32_F32},
    {SW_OP_FLOAT_TO_UNSIGNED, SW_TYPE_F64, SW_TYPE_I32, SW_V_CVT_U32_F64},
    {SW_OP_FLOAT_TO_SIGNED,   SW_TYPE_F32, SW_TYPE_I32, SW_V_CVT_I32_F32},
    {SW_OP_FLOAT_TO_SIGNED,   SW_TYPE_F64, SW_TYPE_I32, SW_V_CVT_I32_F64},
};
/* clang-format on */

sw_amd_opcode sw_amd_float_opcode(sw_op op, sw_type type)
{
    return opcodes[op][type - SW_TYPE_F16];
}

sw_amd_value sw_amd_float_source(const sw_amd_selector *selector, sw_value value)
{
    const sw_inst *negation = sw_amd_look_into(selector, value, SW_OP_FNEG);
    if (negation)
        value = negation->few_args[0];
    const sw_inst *magnitude = sw_amd_look_into(selector, value, SW_OP_FABS);
    sw_amd_value source = sw_amd_value_of(selector, magnitude ? magnitude->few_args[0] : value);
    source.neg = negation != NULL;
    source.abs = magnitude != NULL;
    return source;
}

void sw_amd_note_widened(sw_amd_selector *selector, sw_value value, sw_amd_value single, sw_amd_value word,
                         bool is_high)
{
    if (selector->values[value].use_count == 1 && !word.neg && !word.abs &&
        !selector->function->flushes_other_denormals &&
        sw_amd_has_opcode(selector->writer->target, SW_V_FMA_MIX_F32))
        *sw_map_slot(&selector->widened, sw_pair_key(selector->block, single.low)) = 2 * word.low + is_high;
}

/* A constant there would have to be encoded by its source's width, which matters for all but zero. */
static sw_amd_value try_mixed(sw_amd_selector *selector, const sw_amd_value *singles, uint16_t flags)
{
    sw_amd_value sources[4] = {singles[0], singles[1], singles[2]};
    sw_amd_draft draft;
    sw_amd_begin(&draft, SW_V_FMA_MIX_F32);
    draft.native.flags = flags;
    draft.native.op_sel_hi = 0;
    for (unsigned i = 0; i < 3; i++) {
        uint32_t half = sw_map_get(&selector->widened, sw_pair_key(selector->block, sources[i].low));
        uint64_t bits;
        if (half)
            sources[i].low = half / 2;
        if (sources[i].abs || (sw_amd_is_number(selector->writer, sources[i], &bits) && bits))
            return SW_AMD_NO_VALUE;
        draft.native.op_sel_hi |= (uint8_t)((half != 0) << i);
        draft.native.op_sel |= (uint8_t)(half % 2 << i);
    }
    return draft.native.op_sel_hi ? sw_amd_finish_alu(selector->writer, &draft, sources, NULL)
                                  : SW_AMD_NO_VALUE;
}

sw_amd_value sw_amd_finish_float(sw_amd_selector *selector, sw_amd_draft *draft, const sw_amd_value *sources)
{
    sw_amd_value mixed = SW_AMD_NO_VALUE;
    if (draft->native.opcode == SW_V_FMA_F32 && selector->widened.count > 0)
        mixed = try_mixed(selector, sources, draft->native.flags);
    return mixed.low ? mixed : sw_amd_finish_alu(selector->writer, draft, sources, NULL);
}

static sw_amd_value change_sign(sw_amd_writer *writer, const sw_inst *inst, sw_amd_value value)
{
    uint32_t sign = inst->type == SW_TYPE_F16 ? 0x8000 : 0x80000000;
    sw_virtual *top = value.high ? &value.high : &value.low;
    *top = inst->op == SW_OP_FNEG
               ? sw_amd_apply(writer, SW_OP_XOR, sw_amd_word(*top), sw_amd_number(writer, sign)).low
               : sw_amd_apply(writer, SW_OP_AND, sw_amd_word(*top), sw_amd_number(writer, sign - 1)).low;
    return value;
}

/* One instruction gives both the scaled value and the flag, which the IR asks for apart. */
static sw_amd_value select_div_scale(sw_amd_selector *selector, sw_value value, sw_inst *inst,
                                     sw_amd_opcode opcode)
{
    const sw_inst *last = sw_inst_of(selector->function, selector->last_div_scale.value);
    bool wants_flag = inst->op == SW_OP_AMD_DIV_SCALED;
    if (last->block != inst->block || memcmp(last->few_args, inst->few_args, sizeof inst->few_args) != 0) {
        sw_amd_value sources[4] = {sw_amd_arg(selector, inst, 0), sw_amd_arg(selector, inst, 1),
                                   sw_amd_arg(selector, inst, 2)};
        sw_amd_draft draft;
        sw_amd_begin(&draft, opcode);
        selector->last_div_scale.value = value;
        selector->last_div_scale.scaled =
            sw_amd_finish_alu(selector->writer, &draft, sources, &selector->last_div_scale.flag);
    }
    return wants_flag ? selector->last_div_scale.flag : selector->last_div_scale.scaled;
}

/* The half-precision forms hold their exponents in 16 bits. */
static sw_amd_value select_half_exponent(sw_amd_writer *writer, sw_op op, const sw_amd_value *sources)
{
    if (op == SW_OP_FEXPONENT)
        return sw_amd_alu3(writer, SW_V_BFE_I32, sw_amd_alu1(writer, SW_V_FREXP_EXP_I16_F16, sources[0]),
                           sw_amd_number(writer, 0), sw_amd_number(writer, 16));
    sw_amd_value bounded = sw_amd_alu3(writer, SW_V_MED3_I32, sources[1],
                                       sw_amd_number(writer, (uint32_t)-64), sw_amd_number(writer, 64));
    return sw_amd_alu2(writer, SW_V_LDEXP_F16, sources[0], bounded);
}

sw_amd_value sw_amd_select_float(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    if (inst->op == SW_OP_FNEG || inst->op == SW_OP_FABS)
        return change_sign(writer, inst, sw_amd_arg(selector, inst, 0));
    sw_amd_value sources[4] = {0};
    for (unsigned i = 0; i < inst->arg_count; i++)
        sources[i] = sw_amd_float_source(selector, sw_arg_slots(inst)[i]);
    sw_type type = sw_type_of(selector->function, sw_arg_slots(inst)[0]);
    if (inst->op == SW_OP_FSUB && type == SW_TYPE_F64)
        return sw_amd_alu2(writer, SW_V_ADD_F64, sources[0], sw_amd_negated(sources[1]));
    if (inst->op == SW_OP_FADD && type != SW_TYPE_F64 && sources[0].neg != sources[1].neg) /* it is shorter */
        return sw_amd_alu2(writer, sw_amd_float_opcode(SW_OP_FSUB, type), sources[sources[0].neg],
                           sw_amd_negated(sources[sources[1].neg]));
    if (inst->op == SW_OP_FCANONICALISE)
        return sw_amd_alu2(writer, sw_amd_float_opcode(SW_OP_FMAX, type), sources[0], sources[0]);
    sw_amd_opcode opcode = sw_amd_float_opcode(inst->op, type);
    if (!opcode)
        sw_amd_refuse(selector, value);
    if (inst->op == SW_OP_AMD_DIV_SCALE || inst->op == SW_OP_AMD_DIV_SCALED)
        return select_div_scale(selector, value, inst, opcode);
    if (type == SW_TYPE_F16 && (inst->op == SW_OP_FEXPONENT || inst->op == SW_OP_FLDEXP))
        return select_half_exponent(writer, inst->op, sources);
    sw_amd_draft draft;
    sw_amd_begin(&draft, opcode);
    return sw_amd_finish_float(selector, &draft, sources);
}

/* A uniform division of words begins with a reciprocal, and the scalar unit can do all the rest. */
static bool starts_scalar_work(const sw_amd_selector *selector, sw_value value)
{
    const sw_inst *user = sw_inst_of(selector->function, selector->values[value].user);
    return selector->values[value].use_count > 1 && user->op == SW_OP_ADD && user->type == SW_TYPE_I32 &&
           sw_amd_is_uniform(selector, value);
}

sw_amd_value sw_amd_select_conversion(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_type from = sw_type_of(selector->function, inst->few_args[0]);
    for (const conversion *row = conversions; row != conversions + SW_COUNT_OF(conversions); row++) {
        if (row->op != inst->op || row->from != from || row->to != inst->type)
            continue;
        sw_amd_value source = sw_amd_float_source(selector, inst->few_args[0]);
        sw_amd_value result =
            sw_amd_alu2(selector->writer, row->opcode, source, sw_amd_number(selector->writer, 0));
        if (row->opcode == SW_V_CVT_F32_F16)
            sw_amd_note_widened(selector, value, result, source, false);
        if (starts_scalar_work(selector, value))
            result.low = sw_amd_in_bank(selector->writer, result.low, SW_BANK_SCALAR);
        return result;
    }
    sw_amd_refuse(selector, value);
}
