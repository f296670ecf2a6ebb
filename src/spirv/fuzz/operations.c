/* operations.c - transformations that say one instruction's work differently. */
#include "spirv/fuzz/fuzzer.h"

/* `mirror` gives the same result from swapped operands, and `opposite` the other truth value. */
typedef struct relative {
    uint16_t opcode, mirror, opposite;
} relative;

#define COMMUTES(name)                  \
    {                                   \
        SPV_OP_##name, SPV_OP_##name, 0 \
    }
#define EQUALITY(a, b)                     \
    {SPV_OP_##a, SPV_OP_##a, SPV_OP_##b},  \
    {                                      \
        SPV_OP_##b, SPV_OP_##b, SPV_OP_##a \
    }
#define RELATION(kind, other, name, mirror, opposite)                                 \
    {                                                                                 \
        SPV_OP_##kind##_##name, SPV_OP_##kind##_##mirror, SPV_OP_##other##_##opposite \
    }
#define ORDER(kind, other)                                                        \
    RELATION(kind, other, LESS_THAN, GREATER_THAN, GREATER_THAN_EQUAL),           \
        RELATION(kind, other, GREATER_THAN, LESS_THAN, LESS_THAN_EQUAL),          \
        RELATION(kind, other, LESS_THAN_EQUAL, GREATER_THAN_EQUAL, GREATER_THAN), \
        RELATION(kind, other, GREATER_THAN_EQUAL, LESS_THAN_EQUAL, LESS_THAN)

/* clang-format off */
static const relative relatives[] = {
    COMMUTES(I_ADD), COMMUTES(I_MUL), COMMUTES(F_ADD), COMMUTES(F_MUL), COMMUTES(DOT), COMMUTES(BITWISE_AND),
    COMMUTES(BITWISE_OR), COMMUTES(BITWISE_XOR), COMMUTES(LOGICAL_AND), COMMUTES(LOGICAL_OR),
    EQUALITY(I_EQUAL, I_NOT_EQUAL), EQUALITY(LOGICAL_EQUAL, LOGICAL_NOT_EQUAL),
    EQUALITY(F_ORD_EQUAL, F_UNORD_NOT_EQUAL), EQUALITY(F_UNORD_EQUAL, F_ORD_NOT_EQUAL),
    ORDER(U, U), ORDER(S, S), ORDER(F_ORD, F_UNORD), ORDER(F_UNORD, F_ORD)};
/* clang-format on */

static relative relative_of(const sw_edit_inst *inst)
{
    for (size_t i = 0; i < SW_COUNT_OF(relatives); i++)
        if (relatives[i].opcode == inst->opcode)
            return relatives[i];
    return (relative){0};
}

static bool may_swap(sw_fuzzer *f, const sw_change *change)
{
    (void)f;
    return relative_of(change->at).mirror && change->at->words[3] != change->at->words[4];
}

static void swap_operands(sw_fuzzer *f, const sw_change *change)
{
    sw_edit_inst *inst = change->at;
    sw_edit_rewrite(f->editor, inst, relative_of(inst).mirror, inst->type,
                    SW_OPERANDS(inst->words[4], inst->words[3]));
}

/* Decorations would not suit the instruction that takes over the id. */
static bool may_invert(sw_fuzzer *f, const sw_change *change)
{
    return relative_of(change->at).opposite && !sw_edit_is_decorated(f->editor, change->at->id);
}

static void invert_comparison(sw_fuzzer *f, const sw_change *change)
{
    sw_edit_inst *inst = change->at;
    uint32_t opposite = sw_fuzz_emit(f, relative_of(inst).opposite, inst->type, sw_edit_words_from(inst, 3));
    sw_edit_rewrite(f->editor, inst, SPV_OP_LOGICAL_NOT, inst->type, SW_OPERANDS(opposite));
}

static bool may_permute(sw_fuzzer *f, const sw_change *change)
{
    (void)f;
    return change->at->opcode == SPV_OP_PHI && 5 + 2 * change->values[0] < change->at->count;
}

/* The first pair changes places with a later one. */
static void permute_phi(sw_fuzzer *f, const sw_change *change)
{
    uint32_t *first = &change->at->words[3], *later = first + 2 + 2 * change->values[0];
    (void)f;
    SW_SWAP(uint32_t, first[0], later[0]);
    SW_SWAP(uint32_t, first[1], later[1]);
}

/* Its condition may differ between lanes. */
static bool may_branch_instead(sw_fuzzer *f, const sw_change *change)
{
    const sw_edit_inst *inst = change->at;
    return inst->opcode == SPV_OP_SELECT && f->may_diverge &&
           sw_edit_type_of(f->editor, inst->words[3])->opcode == SPV_OP_TYPE_BOOL &&
           sw_is_plain_type(f, inst->type) && sw_can_split_before(f, inst);
}

static void replace_select(sw_fuzzer *f, const sw_change *change)
{
    sw_edit_inst *inst = change->at;
    sw_edit_block *merge = sw_split_before(f, inst), *arm = sw_start_block(f, change->block);
    EMIT(f, BRANCH, 0, sw_edit_label(merge));
    f->cursor = sw_edit_end_of(change->block);
    sw_emit_selection(f, inst->words[3], arm, merge, merge);
    sw_edit_rewrite(
        f->editor, inst, SPV_OP_PHI, inst->type,
        SW_OPERANDS(inst->words[4], sw_edit_label(arm), inst->words[5], sw_edit_label(change->block)));
}

/* What has no effect may wait until the next instruction is done, unless that one needs it. */
static bool may_move_down(sw_fuzzer *f, const sw_change *change)
{
    const sw_edit_inst *inst = change->at, *next = inst->next;
    bool is_pure = inst->opcode >= SPV_OP_CONVERT_F_TO_U && inst->opcode <= SPV_OP_BIT_COUNT;
    (void)f;
    if (!is_pure || next == sw_edit_bottom_of(inst->block).before)
        return false;
    SW_EDIT_EACH_REFERENCE (word, next)
        if (next->words[word] == inst->id)
            return false;
    return true;
}

static void move_down(sw_fuzzer *f, const sw_change *change)
{
    sw_edit_insert(f->editor, sw_edit_after(change->at->next), change->at);
}

/* clang-format off */
const sw_fuzz_kind sw_operation_kinds[] = {
    {{"swapOperands", SW_ON_INSTRUCTION, {NULL}, NULL}, {0}, 3, may_swap, swap_operands, NULL},
    {{"invertComparison", SW_ON_INSTRUCTION, {NULL}, NULL}, {0}, 3, may_invert, invert_comparison, NULL},
    {{"permutePhi", SW_ON_INSTRUCTION, {"pair"}, NULL}, {3}, 3, may_permute, permute_phi, NULL},
    {{"replaceSelectWithBranch", SW_ON_INSTRUCTION, {NULL}, NULL}, {0}, 3, may_branch_instead, replace_select, NULL},
    {{"moveInstructionDown", SW_ON_INSTRUCTION, {NULL}, NULL}, {0}, 2, may_move_down, move_down, NULL},
    {.weight = 0}};
/* clang-format on */
