/* select_packed.c - two 16-bit operations in one instruction.
 *
 * The IR is scalar, so pairs are found from where two halves are joined, going back through operations that
 * are alike. A source may take each half from either half of one register; any other costs a join. The single
 * operations were selected already, and are pruned when a pair replaces them. */
#include "amd/codegen/selector.h"

enum { DEEPEST_PAIR = 8, JOIN_COST = 1 };

typedef struct pair {
    sw_value halves[2];
} pair;

typedef struct packed_source {
    sw_amd_value word;
    bool from_high[2];
} packed_source;

typedef struct packed_operation {
    sw_amd_opcode opcode;
    pair sources[3];
    unsigned count, negated; /* a bit for each source */
} packed_operation;

static sw_value uncast(const sw_amd_selector *selector, sw_value value)
{
    const sw_inst *cast = sw_amd_look_into(selector, value, SW_OP_BITCAST);
    return cast ? cast->few_args[0] : value;
}

static pair arguments_of(const sw_inst *const insts[2], unsigned index)
{
    return (pair){{insts[0]->few_args[index], insts[1]->few_args[index]}};
}

/* Both must be vector instructions of one op in this block, which nothing else needs. */
static bool are_alike(const sw_amd_selector *selector, pair both, const sw_inst *insts[2])
{
    for (unsigned h = 0; h < 2; h++) {
        sw_value value = uncast(selector, both.halves[h]);
        insts[h] = sw_inst_of(selector->function, value);
        if (insts[h]->block != selector->block || selector->values[value].use_count != 1 ||
            selector->values[both.halves[h]].use_count != 1 ||
            sw_amd_is_scalar(selector->writer, sw_amd_value_of(selector, value)))
            return false;
    }
    return insts[0]->op == insts[1]->op;
}

static sw_amd_opcode packed_opcode(sw_op op)
{
    switch (op) {
    case SW_OP_FADD:
    case SW_OP_FSUB: return SW_V_PK_ADD_F16;
    case SW_OP_FMUL: return SW_V_PK_MUL_F16;
    case SW_OP_FMA: return SW_V_PK_FMA_F16;
    case SW_OP_FMIN: return SW_V_PK_MIN_F16;
    case SW_OP_FMAX: return SW_V_PK_MAX_F16;
    case SW_OP_ADD: return SW_V_PK_ADD_U16;
    case SW_OP_SUB: return SW_V_PK_SUB_U16;
    case SW_OP_MUL: return SW_V_PK_MUL_LO_U16;
    default: return SW_AMD_NO_OPCODE;
    }
}

static bool may_contract(const sw_inst *const insts[2])
{
    return insts[0]->flags & insts[1]->flags & SW_MAY_CONTRACT;
}

static packed_operation fused(const sw_amd_selector *selector, packed_operation sum)
{
    const sw_inst *products[2];
    for (unsigned side = 0; side < 2; side++)
        if (are_alike(selector, sum.sources[side], products) && products[0]->op == SW_OP_FMUL &&
            may_contract(products))
            return (packed_operation){
                SW_V_PK_FMA_F16,
                {arguments_of(products, 0), arguments_of(products, 1), sum.sources[!side]},
                3,
                (sum.negated >> side & 1) | (sum.negated >> !side & 1) << 2};
    return sum;
}

/* Its opcode is 0 if there is none. */
static packed_operation operation_for(const sw_amd_selector *selector, pair both)
{
    const sw_inst *insts[2];
    if (!are_alike(selector, both, insts) || !packed_opcode(insts[0]->op))
        return (packed_operation){0};
    packed_operation found = {.opcode = packed_opcode(insts[0]->op),
                              .count = insts[0]->arg_count,
                              .negated = insts[0]->op == SW_OP_FSUB ? 2 : 0};
    for (unsigned i = 0; i < found.count; i++)
        found.sources[i] = arguments_of(insts, i);
    return found.opcode == SW_V_PK_ADD_F16 && may_contract(insts) ? fused(selector, found) : found;
}

static sw_amd_value register_of(const sw_amd_selector *selector, sw_value value, bool *is_high)
{
    const sw_inst *cut = sw_amd_look_into(selector, uncast(selector, value), SW_OP_TRUNCATE);
    const sw_inst *shift = cut ? sw_amd_look_into(selector, cut->few_args[0], SW_OP_LSHR) : NULL;
    uint64_t amount;
    *is_high = shift && shift->type == SW_TYPE_I32 &&
               sw_is_constant(selector->function, shift->few_args[1], &amount) && amount == 16;
    return sw_amd_word(sw_amd_value_of(selector, *is_high ? shift->few_args[0] : value).low);
}

/* No word, unless the two are constants or lie in one register. */
static packed_source at_hand(const sw_amd_selector *selector, pair both)
{
    packed_source source;
    uint64_t low, high;
    if (sw_is_constant(selector->function, both.halves[0], &low) &&
        sw_is_constant(selector->function, both.halves[1], &high))
        return (packed_source){
            sw_amd_number(selector->writer, (uint32_t)(low == high ? low : high << 16 | low)),
            {false, low != high}};
    source.word = register_of(selector, both.halves[0], &source.from_high[0]);
    if (register_of(selector, both.halves[1], &source.from_high[1]).low != source.word.low)
        source.word = SW_AMD_NO_VALUE;
    return source;
}

/* The instructions that are saved by making this operation a packed one, over joining its two results. */
static int gain_of(const sw_amd_selector *selector, const packed_operation *operation, unsigned depth)
{
    if (!operation->opcode || depth == DEEPEST_PAIR)
        return 0;
    int gain = 1 + JOIN_COST;
    for (unsigned i = 0; i < operation->count; i++) {
        if (at_hand(selector, operation->sources[i]).word.low)
            continue;
        packed_operation inner = operation_for(selector, operation->sources[i]);
        gain += gain_of(selector, &inner, depth + 1) - JOIN_COST;
    }
    return SW_MAX(gain, 0);
}

static sw_amd_value join_halves(sw_amd_selector *selector, pair both)
{
    enum { LOW_HALVES = 0x05040100 }; /* v_perm_b32's selectors, a byte for each */
    sw_amd_writer *writer = selector->writer;
    sw_amd_value low = sw_amd_value_of(selector, both.halves[0]),
                 high = sw_amd_value_of(selector, both.halves[1]);
    if (sw_amd_is_scalar(writer, low) && sw_amd_is_scalar(writer, high))
        return sw_amd_alu2(writer, SW_S_PACK_LL_B32_B16, low, high);
    return sw_amd_alu3(writer, SW_V_PERM_B32, high, low, sw_amd_number(writer, LOW_HALVES));
}

static sw_amd_value make_pair(sw_amd_selector *selector, pair both, unsigned depth)
{
    packed_operation operation = operation_for(selector, both);
    if (gain_of(selector, &operation, depth) == 0)
        return join_halves(selector, both);
    sw_amd_value words[4] = {0};
    unsigned from_high[2] = {0};
    for (unsigned i = 0; i < operation.count; i++) {
        packed_source source = at_hand(selector, operation.sources[i]);
        if (!source.word.low)
            source = (packed_source){make_pair(selector, operation.sources[i], depth + 1), {false, true}};
        words[i] = source.word;
        for (unsigned h = 0; h < 2; h++)
            from_high[h] |= (unsigned)source.from_high[h] << i;
    }
    sw_amd_draft draft;
    sw_amd_begin(&draft, operation.opcode);
    draft.native.op_sel = (uint8_t)from_high[0];
    draft.native.op_sel_hi = (uint8_t)from_high[1];
    draft.native.neg = draft.native.neg_hi = (uint8_t)operation.negated;
    return sw_amd_finish_alu(selector->writer, &draft, words, NULL);
}

sw_amd_value sw_amd_join_halfwords(sw_amd_selector *selector, sw_value low, sw_value high)
{
    return make_pair(selector, (pair){{low, high}}, 0);
}
