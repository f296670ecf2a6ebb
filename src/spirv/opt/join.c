/* join.c - fewer blocks: joining those that always follow one another, and selects in place of short arms.
 *
 * A label that goes is replaced by the one that stands in for it, which mends phis and merge instructions. */
#include "spirv/opt/passes.h"

enum { MERGE = 1, CONTINUE = 2 };
enum { MOST_SPECULATED = 12 }; /* instructions, in both arms */

typedef struct joiner {
    sw_optimiser *o;
    sw_edit_flow flow;
    uint8_t *roles;
    uint32_t *ways_in; /* by block: how many others branch to it */
} joiner;

static joiner begin(sw_optimiser *o, sw_edit_function *function)
{
    joiner j = {.o = o, .flow = sw_opt_flow(o, function)};
    const sw_spirv_flow *facts = &j.flow.facts;
    j.roles = SW_NEW(o->scratch, uint8_t, facts->graph.limit);
    j.ways_in = SW_NEW_UNSET(o->scratch, uint32_t, facts->graph.limit);
    for (uint32_t block = 0; block < facts->graph.limit; block++) {
        j.roles[facts->blocks[block].merge] |= MERGE;
        j.roles[facts->blocks[block].continue_target] |= CONTINUE;
        j.ways_in[block] = sw_list(facts->graph.predecessors, block).count;
    }
    return j;
}

static bool finish(joiner *j, sw_edit_function *function, bool changed)
{
    if (!changed)
        return false;
    SW_EDIT_EACH (block, function) {
        SW_EDIT_EACH_PHI (phi, block)
            sw_edit_resolve(j->o->editor, phi);
        if (sw_edit_merge_of(block))
            sw_edit_resolve(j->o->editor, sw_edit_merge_of(block));
    }
    sw_opt_forget_flow(j->o, function);
    return true;
}

static sw_edit_block *target_at(const joiner *j, sw_edit_inst *inst, uint32_t word)
{
    return sw_opt_operand(j->o, inst, word)->block;
}

static sw_edit_block *sole_successor(const joiner *j, sw_edit_block *block)
{
    return block->last->opcode == SPV_OP_BRANCH ? target_at(j, block->last, 1) : NULL;
}

static void absorb_label(joiner *j, sw_edit_block *block, const sw_edit_block *heir)
{
    sw_edit_replace(j->o->editor, sw_edit_label(block), sw_edit_label(heir));
    sw_edit_remove_block(j->o->editor, block);
}

/* Joining */

static bool is_empty(const sw_edit_block *block)
{
    const sw_edit_inst *inst = block->first;
    while (sw_edit_is_debug_info(inst))
        inst = inst->next;
    return inst->opcode == SPV_OP_BRANCH;
}

/* An arm that only breaks, continues or goes to the merge block is left out. */
static bool skip_empty_arms(joiner *j, sw_edit_block *block)
{
    sw_edit_inst *branch = block->last;
    bool changed = false;
    for (uint32_t word = 2; branch->opcode == SPV_OP_BRANCH_CONDITIONAL && word <= 3; word++) {
        sw_edit_block *arm = target_at(j, branch, word), *other = target_at(j, branch, 5 - word);
        if (arm == other || j->roles[arm->number] & (MERGE | CONTINUE) || j->ways_in[arm->number] != 1 ||
            !is_empty(arm))
            continue;
        sw_edit_block *next = sole_successor(j, arm);
        bool is_header = j->flow.facts.blocks[next->number].continue_target;
        if (next == other ||
            (j->o->is_structured && (is_header || !(j->roles[next->number] & (MERGE | CONTINUE)))))
            continue;
        branch->words[word] = sw_edit_label(next);
        absorb_label(j, arm, block);
        changed = true;
    }
    return changed;
}

/* Would it matter if more invocations ran the block together? It would to an index into descriptors. */
static bool depends_on_others(const joiner *j, const sw_edit_block *block)
{
    SW_EDIT_EACH (inst, block) {
        sw_opt_nature nature = sw_opt_nature_of(j->o, inst);
        if (nature == SW_OPT_IN_BLOCK || nature == SW_OPT_CONVERGENT ||
            (nature == SW_OPT_EFFECT && inst->opcode != SPV_OP_STORE))
            return true;
        if (j->o->has_descriptor_arrays && nature != SW_OPT_PURE && nature != SW_OPT_DESCRIBES &&
            nature != SW_OPT_FLOW)
            return true;
    }
    return false;
}

/* The block would become the merge block or continue target that `next` is. */
static bool may_take_role(const joiner *j, const sw_edit_block *block, const sw_edit_block *next)
{
    const sw_spirv_flow *facts = &j->flow.facts;
    const sw_construct *here = &facts->constructs.items[facts->blocks[block->number].inside];
    if (j->roles[block->number] || j->roles[next->number] == (MERGE | CONTINUE))
        return false;
    if (j->roles[next->number] == CONTINUE)
        return here->kind == SW_CONSTRUCT_LOOP && facts->blocks[here->header].continue_target == next->number;
    uint32_t left = facts->blocks[facts->blocks[next->number].merged_header].inside;
    bool in_other_switch = here->breakable > left;
    return !here->continued && !in_other_switch && !depends_on_others(j, block);
}

static bool may_join(const joiner *j, const sw_edit_block *block, sw_edit_block *next)
{
    if (!next || next == block || j->ways_in[next->number] != 1)
        return false;
    if (!sw_edit_merge_of(block))
        return !j->roles[next->number] || may_take_role(j, block, next);
    if (sw_edit_merge_of(next) || j->roles[next->number] & MERGE ||
        (next->last->opcode != SPV_OP_BRANCH && next->last->opcode != SPV_OP_BRANCH_CONDITIONAL))
        return false;
    SW_EDIT_EACH_TARGET (word, next->last)
        if (target_at(j, next->last, word) == block)
            return true;
    return !j->roles[next->number];
}

static void join(joiner *j, sw_edit_block *block, sw_edit_block *next)
{
    sw_editor *e = j->o->editor;
    sw_edit_inst *loop_merge = sw_edit_merge_of(block);
    sw_edit_remove(e, block->last);
    SW_EDIT_EACH_PHI (phi, next)
        sw_opt_forward(j->o, phi, sw_opt_operand(j->o, phi, 3)->id);
    SW_EDIT_EACH (inst, next)
        sw_edit_insert(e, sw_edit_end_of(block), inst);
    if (loop_merge)
        sw_edit_insert(e, sw_edit_before(block->last), loop_merge);
    j->roles[block->number] |= j->roles[next->number];
    if (j->roles[next->number] && !loop_merge)
        j->flow.facts.blocks[block->number].merged_header = j->flow.facts.blocks[next->number].merged_header;
    j->flow.facts.blocks[block->number].inside = j->flow.facts.blocks[next->number].inside;
    absorb_label(j, next, block);
}

bool sw_opt_merge_blocks(sw_optimiser *o, sw_edit_function *function)
{
    if (function->first == function->last)
        return false;
    joiner j = begin(o, function);
    bool changed = false;
    for (sw_edit_block *block = function->first; block; block = block->next) {
        if (!sw_is_reachable(&j.flow.facts.dominators, block->number))
            continue;
        for (sw_edit_block *next; may_join(&j, block, next = sole_successor(&j, block)); changed = true)
            join(&j, block, next);
    }
    for (sw_edit_block *block = function->first; block; block = block->next)
        changed |= skip_empty_arms(&j, block);
    return finish(&j, function, changed);
}

/* Selects */

/* Follows an arm to the merge block, and gives the block that it arrives from, or NULL if it is too costly.
 */
static sw_edit_block *measure_arm(const joiner *j, sw_edit_block *header, uint32_t word,
                                  const sw_edit_block *merge, unsigned *cost)
{
    sw_edit_block *last = header;
    for (sw_edit_block *block = target_at(j, header->last, word); block != merge;
         block = sole_successor(j, block)) {
        if (!block || j->roles[block->number] || j->ways_in[block->number] != 1 || sw_edit_merge_of(block))
            return NULL;
        for (const sw_edit_inst *inst = block->first; inst != block->last; inst = inst->next) {
            sw_opt_nature nature = sw_opt_nature_of(j->o, inst);
            if (nature != SW_OPT_DESCRIBES &&
                (nature != SW_OPT_PURE || (*cost += inst->set ? 4 : 1) > MOST_SPECULATED))
                return NULL;
        }
        last = block;
    }
    return last;
}

static bool may_select(const joiner *j, uint32_t type)
{
    uint32_t opcode = sw_edit_def(j->o->editor, type)->opcode;
    return !sw_opt_holdings(j->o, type) && (opcode == SPV_OP_TYPE_BOOL || opcode == SPV_OP_TYPE_INT ||
                                            opcode == SPV_OP_TYPE_FLOAT || opcode == SPV_OP_TYPE_VECTOR);
}

/* Before version 1.4, a vector is selected by a vector. */
static uint32_t condition_for(sw_editor *e, sw_edit_block *header, uint32_t type)
{
    uint32_t condition = header->last->words[1], count = sw_edit_member_count(e, type), parts[16];
    if (!count || count > SW_COUNT_OF(parts) || e->version >= SPV_VERSION(1, 4))
        return condition;
    for (uint32_t i = 0; i < count; i++)
        parts[i] = condition;
    uint32_t vector = sw_edit_vector_type(e, sw_edit_bool_type(e), count);
    return sw_edit_emit(e, sw_edit_before(header->last), SPV_OP_COMPOSITE_CONSTRUCT, vector,
                        (sw_operands){parts, count})
        ->id;
}

static void lift_arm(joiner *j, sw_edit_block *header, uint32_t word, const sw_edit_block *merge)
{
    for (sw_edit_block *block = target_at(j, header->last, word), *next; block != merge; block = next) {
        next = sole_successor(j, block);
        SW_EDIT_EACH (inst, block)
            if (inst != block->last && !sw_edit_is_debug_info(inst))
                sw_opt_speculate(j->o, sw_edit_before(header->last), inst);
        absorb_label(j, block, header);
    }
}

static bool convert_if(joiner *j, sw_edit_block *header)
{
    sw_editor *e = j->o->editor;
    sw_edit_inst *branch = header->last, *selection = sw_edit_merge_of(header);
    if (!selection || selection->opcode != SPV_OP_SELECTION_MERGE ||
        branch->opcode != SPV_OP_BRANCH_CONDITIONAL ||
        selection->words[2] & SPV_SELECTION_CONTROL_DONT_FLATTEN)
        return false;
    sw_edit_block *merge = target_at(j, selection, 1);
    unsigned cost = 0;
    const sw_edit_block *if_true = measure_arm(j, header, 2, merge, &cost);
    const sw_edit_block *if_false = if_true ? measure_arm(j, header, 3, merge, &cost) : NULL;
    if (!if_false || if_true == if_false || j->ways_in[merge->number] != 2)
        return false;
    SW_EDIT_EACH_PHI (phi, merge) {
        if (!may_select(j, phi->type))
            return false;
        sw_edit_resolve(e, phi);
        if (phi->words[4] != sw_edit_label(if_true)) {
            SW_SWAP(uint32_t, phi->words[3], phi->words[5]);
            SW_SWAP(uint32_t, phi->words[4], phi->words[6]);
        }
    }
    sw_edit_remove(e, selection);
    lift_arm(j, header, 2, merge);
    lift_arm(j, header, 3, merge);
    SW_EDIT_EACH_PHI (phi, merge) {
        uint32_t condition = condition_for(e, header, phi->type);
        sw_edit_rewrite(e, phi, SPV_OP_SELECT, phi->type,
                        SW_OPERANDS(condition, phi->words[3], phi->words[5]));
        sw_edit_insert(e, sw_edit_before(branch), phi)->place = branch->place;
    }
    sw_edit_rewrite(e, branch, SPV_OP_BRANCH, 0, SW_OPERANDS(sw_edit_label(merge)));
    j->roles[merge->number] &= (uint8_t)~MERGE;
    j->ways_in[merge->number] = 1;
    return true;
}

bool sw_opt_convert_ifs(sw_optimiser *o, sw_edit_function *function)
{
    if (function->first == function->last)
        return false;
    joiner j = begin(o, function);
    bool changed = false;
    for (sw_edit_block *block = function->last; block; block = block->previous)
        changed |= sw_is_reachable(&j.flow.facts.dominators, block->number) && convert_if(&j, block);
    return finish(&j, function, changed);
}
