/* trim.c - skipping the insertions whose members nothing reads, and the halves of shuffles likewise.
 *
 * Each value's `mark` is the set of its members that are wanted, spread backwards until nothing changes. A
 * set can grow at most 32 times. Members past the last bit share it. */
#include "spirv/opt/passes.h"

#define ALL UINT32_MAX

typedef struct trimmer {
    sw_optimiser *o;
    SW_VECTOR(sw_edit_inst *) pending;
} trimmer;

static uint32_t bit_of(uint32_t index)
{
    return UINT32_C(1) << SW_MIN(index, 31);
}

static bool passes_members_on(const sw_edit_inst *inst)
{
    return inst->opcode == SPV_OP_COMPOSITE_INSERT || inst->opcode == SPV_OP_VECTOR_SHUFFLE ||
           inst->opcode == SPV_OP_PHI || inst->opcode == SPV_OP_COMPOSITE_CONSTRUCT;
}

static void want(trimmer *t, sw_edit_inst *user, uint32_t word, uint32_t members)
{
    sw_edit_inst *def = sw_opt_operand(t->o, user, word);
    if (!passes_members_on(def) || !(members & ~def->mark))
        return;
    def->mark |= members;
    SW_PUSH(t->o->scratch, &t->pending, def);
}

static uint32_t lanes_at(trimmer *t, sw_edit_inst *inst, uint32_t word)
{
    return sw_edit_member_count(t->o->editor, sw_opt_operand(t->o, inst, word)->type);
}

/* What is wanted of each of a shuffle's two vectors. */
static void find_shuffled(trimmer *t, sw_edit_inst *shuffle, uint32_t *wanted)
{
    uint32_t first = lanes_at(t, shuffle, 3);
    wanted[0] = wanted[1] = first ? 0 : ALL;
    for (uint32_t word = 5; word < shuffle->count; word++) {
        uint32_t lane = shuffle->words[word];
        if (shuffle->mark & bit_of(word - 5) && lane != UINT32_MAX)
            wanted[lane >= first] |= bit_of(lane >= first ? lane - first : lane);
    }
}

static bool has_each_member(const trimmer *t, const sw_edit_inst *construct)
{
    return sw_edit_member_count(t->o->editor, construct->type) == construct->count - 3u;
}

static void pass_on(trimmer *t, sw_edit_inst *inst)
{
    uint32_t wanted[2];
    if (inst->opcode == SPV_OP_COMPOSITE_INSERT) {
        uint32_t index = sw_edit_word(inst, 5);
        want(t, inst, 3, inst->mark & bit_of(index) ? ALL : 0);
        want(t, inst, 4, inst->count == 6 && index < 31 ? inst->mark & ~bit_of(index) : inst->mark);
    } else if (inst->opcode == SPV_OP_VECTOR_SHUFFLE) {
        find_shuffled(t, inst, wanted);
        want(t, inst, 3, wanted[0]);
        want(t, inst, 4, wanted[1]);
    } else {
        for (uint32_t word = 3; word < inst->count; word++)
            want(t, inst, word,
                 inst->opcode == SPV_OP_PHI                                   ? inst->mark
                 : inst->mark & bit_of(word - 3) || !has_each_member(t, inst) ? ALL
                                                                              : 0);
    }
}

/* An unwanted operand becomes another that is there anyway, or else undefined if that frees some code. */
static bool drop_operand(trimmer *t, sw_edit_inst *inst, uint32_t word, uint32_t other)
{
    sw_editor *e = t->o->editor;
    const sw_edit_inst *def = sw_opt_operand(t->o, inst, word);
    if (!def->block || !def->block->label || def->id == other || sw_opt_holdings(t->o, def->type))
        return false;
    inst->words[word] = sw_edit_def(e, other)->type == def->type ? other : sw_edit_undef(e, def->type);
    return true;
}

static bool is_skipped(const sw_edit_inst *inst)
{
    return inst->opcode == SPV_OP_COMPOSITE_INSERT && !(inst->mark & bit_of(sw_edit_word(inst, 5)));
}

/* A debugger would show the value from before the insertion. */
static void forget_skipped_values(sw_optimiser *o, sw_edit_function *function)
{
    SW_EDIT_EACH_IN_FUNCTION (inst, function)
        if (sw_opt_is_debug(inst, SPV_SHADER_DEBUG_VALUE) && inst->count > 6 &&
            is_skipped(sw_opt_operand(o, inst, 6)))
            sw_edit_remove(o->editor, inst);
}

static bool trim(trimmer *t, sw_edit_inst *inst)
{
    bool changed = false;
    uint32_t wanted[2];
    if (inst->opcode == SPV_OP_COMPOSITE_INSERT) {
        uint32_t index = sw_edit_word(inst, 5), count = sw_edit_member_count(t->o->editor, inst->type);
        if (is_skipped(inst))
            sw_opt_forward(t->o, inst, sw_opt_operand(t->o, inst, 4)->id);
        else if (inst->count == 6 && count && count < 32 &&
                 (inst->mark & sw_low_mask(count)) == bit_of(index))
            return drop_operand(t, inst, 4, 0);
        return !(inst->mark & bit_of(index));
    }
    if (inst->opcode == SPV_OP_VECTOR_SHUFFLE) {
        find_shuffled(t, inst, wanted);
        for (uint32_t side = 0; side < 2 && !changed; side++)
            changed = !wanted[side] && drop_operand(t, inst, 3 + side, inst->words[4 - side]);
    } else if (inst->opcode == SPV_OP_COMPOSITE_CONSTRUCT && has_each_member(t, inst)) {
        uint32_t other =
            sw_edit_resolved(t->o->editor, sw_edit_word(inst, 3 + sw_trailing_zeros(inst->mark)));
        for (uint32_t word = 3; word < inst->count; word++)
            changed |= !(inst->mark & bit_of(word - 3)) && drop_operand(t, inst, word, other);
    }
    return changed;
}

bool sw_opt_trim_composites(sw_optimiser *o, sw_edit_function *function)
{
    trimmer t = {.o = o};
    SW_VECTOR(sw_edit_inst *) builders = {0};
    bool changed = false;
    SW_EDIT_EACH_IN_FUNCTION (inst, function) {
        inst->mark = 0;
        if (passes_members_on(inst))
            SW_PUSH(o->scratch, &builders, inst);
    }
    SW_EDIT_EACH_IN_FUNCTION (inst, function) {
        if (inst->opcode == SPV_OP_COMPOSITE_EXTRACT && inst->count > 4)
            want(&t, inst, 3, bit_of(inst->words[4]));
        else if (!passes_members_on(inst) && !sw_edit_is_debug_info(inst))
            for (uint32_t word = inst->type ? 3 : 1; word < inst->count; word++)
                if (inst->kinds[word] == SPV_KIND_ID_REF)
                    want(&t, inst, word, ALL);
    }
    while (t.pending.count)
        pass_on(&t, SW_POP(&t.pending));
    if (o->has_debug_info)
        forget_skipped_values(o, function);
    SW_EACH (inst, &builders) {
        if ((*inst)->mark)
            changed |= trim(&t, *inst);
        else if (is_skipped(*inst)) /* nothing that is wanted uses it, so no more can be gained */
            trim(&t, *inst);
    }
    return changed;
}
