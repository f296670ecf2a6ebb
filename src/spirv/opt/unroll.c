/* unroll.c - unrolling the loops that ask for it.
 *
 * A loop is unrolled by putting a copy of it in front for each time that it repeats. The original then runs
 * once, so the uses after it stay right, and pruning dissolves it. */
#include "spirv/opt/fold.h"
#include "spirv/opt/passes.h"

enum { MOST_TRIPS = 1 << 16 };

typedef struct loop {
    sw_optimiser *o;
    sw_edit_flow flow;
    sw_edit_block *header, *entry, *latch, *exit; /* `exit` has the one branch to the merge block */
    uint32_t merge;                               /* its label */
    SW_VECTOR(sw_edit_block *) blocks;
} loop;

/* The blocks that the header dominates and its merge block does not. */
static void find_blocks(loop *l)
{
    const sw_dominators *tree = &l->flow.facts.structural_dominators;
    uint32_t header = l->header->number, merge = l->flow.facts.blocks[header].merge;
    for (uint32_t at = tree->position[header]; at <= tree->last[header]; at++) {
        if (at == tree->position[merge])
            at = tree->last[merge];
        else
            SW_PUSH(l->o->scratch, &l->blocks, l->flow.blocks[tree->order.items[at - 1]]);
    }
}

static bool is_inside(const loop *l, const sw_edit_inst *def)
{
    const sw_dominators *tree = &l->flow.facts.structural_dominators;
    return def->block && def->block->label && sw_dominates(tree, l->header->number, def->block->number) &&
           !sw_dominates(tree, l->flow.facts.blocks[l->header->number].merge, def->block->number);
}

static bool find_ends(loop *l)
{
    sw_ids predecessors = sw_list(l->flow.facts.graph.predecessors, l->header->number);
    if (predecessors.count != 2)
        return false;
    SW_EACH (from, &predecessors)
        *(is_inside(l, l->flow.blocks[*from]->label) ? &l->latch : &l->entry) = l->flow.blocks[*from];
    return l->latch && l->entry;
}

static bool is_at_top_level(const loop *l, uint32_t block)
{
    const sw_spirv_flow *facts = &l->flow.facts;
    uint32_t inside = facts->blocks[block].inside, own = facts->blocks[l->header->number].inside;
    return inside == own || (facts->constructs.items[inside].kind == SW_CONSTRUCT_CONTINUE &&
                             facts->constructs.items[inside].parent == own);
}

/* One exit that every trip comes to, and no `continue`. */
static bool has_plain_shape(loop *l)
{
    const sw_spirv_flow *facts = &l->flow.facts;
    const sw_block_structure *structure = &facts->blocks[l->header->number];
    sw_ids exits = sw_list(facts->graph.predecessors, structure->merge),
           continues = sw_list(facts->graph.predecessors, structure->continue_target);
    if (!find_ends(l) || exits.count != 1 || !is_at_top_level(l, exits.items[0]) ||
        !sw_dominates(&facts->dominators, exits.items[0], l->latch->number))
        return false;
    l->exit = l->flow.blocks[exits.items[0]];
    l->merge = sw_edit_label(l->flow.blocks[structure->merge]);
    if (l->exit->last->opcode != SPV_OP_BRANCH_CONDITIONAL)
        return false;
    return structure->continue_target == l->header->number ||
           (continues.count == 1 && is_at_top_level(l, continues.items[0]) &&
            !facts->blocks[structure->continue_target].merged_header);
}

/* What the instruction gives when `phi` has that constant value, through at most `depth` instructions; or 0.
 */
static uint32_t value_in_trip(loop *l, uint32_t id, sw_edit_inst **phi, uint32_t value, unsigned depth)
{
    sw_editor *e = l->o->editor;
    sw_edit_inst *def = sw_edit_def(e, sw_edit_resolved(e, id));
    if (def->opcode == SPV_OP_PHI && def->block == l->header && (!*phi || *phi == def)) {
        *phi = def;
        return value ? value : sw_opt_operand(l->o, def, sw_edit_phi_word(def, sw_edit_label(l->entry)))->id;
    }
    if (!is_inside(l, def))
        return def->id;
    uint32_t words[8];
    if (!depth || def->count > SW_COUNT_OF(words) || sw_opt_nature_of(l->o, def) > SW_OPT_GUARDED)
        return 0;
    sw_edit_inst trial = *def;
    trial.words = memcpy(words, def->words, def->count * sizeof(uint32_t));
    for (uint32_t word = sw_opt_first_operand(def); word < def->count; word++)
        if (def->kinds[word] != SPV_KIND_ID_REF ||
            !(words[word] = value_in_trip(l, words[word], phi, value, depth - 1)))
            return 0;
    return sw_opt_evaluate(l->o, &trial);
}

/* How often the back edge is taken, or UINT32_MAX if that is unknown or above `most`. */
static uint32_t count_repeats(loop *l, uint32_t most)
{
    const sw_edit_inst *branch = l->exit->last;
    sw_edit_inst *phi = NULL;
    for (uint32_t repeats = 0, value = 0; repeats <= most; repeats++) {
        uint64_t condition;
        if (!sw_edit_scalar_bits(l->o->editor, value_in_trip(l, branch->words[1], &phi, value, 3),
                                 &condition))
            break;
        if (branch->words[condition ? 2 : 3] == l->merge)
            return repeats;
        uint32_t next =
            phi ? value_in_trip(l, phi->words[sw_edit_phi_word(phi, sw_edit_label(l->latch))], &phi, value, 3)
                : 0;
        if (!next || next == value)
            break;
        value = next;
    }
    return UINT32_MAX;
}

static void copy_trip(loop *l, sw_edit_block **after)
{
    sw_editor *e = l->o->editor;
    uint32_t entry = sw_edit_label(l->entry), header = sw_edit_label(l->header),
             latch = sw_edit_label(l->latch);
    SW_EDIT_EACH_PHI (phi, l->header)
        sw_edit_map(e, phi->id, sw_opt_operand(l->o, phi, sw_edit_phi_word(phi, entry))->id);
    SW_EACH (block, &l->blocks)
        sw_edit_map_block(e, *block);
    SW_EACH (block, &l->blocks) {
        *after = sw_edit_add_block(e, l->header->function, *after, sw_edit_copy_of(e, sw_edit_label(*block)));
        SW_EDIT_EACH (inst, *block)
            if (*block != l->header || (inst->opcode != SPV_OP_PHI && inst->opcode != SPV_OP_LOOP_MERGE))
                sw_edit_insert(e, sw_edit_end_of(*after), sw_edit_copy(e, inst));
    }
    sw_edit_inst *exit = sw_edit_block_named(e, sw_edit_copy_of(e, sw_edit_label(l->exit)))->last;
    sw_edit_rewrite(e, exit, SPV_OP_BRANCH, 0, SW_OPERANDS(exit->words[exit->words[2] == l->merge ? 3 : 2]));
    sw_edit_retarget(l->entry->last, header, sw_edit_copy_of(e, header));
    l->entry = sw_edit_block_named(e, sw_edit_copy_of(e, latch));
    sw_edit_retarget(l->entry->last, sw_edit_copy_of(e, header), header);
    SW_EDIT_EACH_PHI (phi, l->header) {
        uint32_t word = sw_edit_phi_word(phi, entry);
        phi->words[word] = sw_edit_copy_of(e, sw_opt_operand(l->o, phi, sw_edit_phi_word(phi, latch))->id);
        phi->words[word + 1] = sw_edit_label(l->entry);
    }
    sw_edit_forget_copies(e);
}

/* A copy could not take the header's place as a merge block or a continue target, or keep a phi's NonUniform.
 */
static bool has_other_role(const loop *l)
{
    const sw_spirv_flow *facts = &l->flow.facts;
    const sw_block_structure *structure = &facts->blocks[l->header->number];
    SW_EDIT_EACH_PHI (phi, l->header)
        if (sw_edit_find_decoration(l->o->editor, phi->id, SPV_DECORATION_NON_UNIFORM))
            return true;
    return structure->merged_header || facts->constructs.items[structure->inside].parent != structure->around;
}

static bool unroll(loop *l)
{
    sw_editor *e = l->o->editor;
    if (!has_plain_shape(l) || has_other_role(l))
        return false;
    find_blocks(l);
    uint64_t size = 0;
    SW_EACH (block, &l->blocks)
        SW_EDIT_EACH (inst, *block)
            size += !sw_edit_is_debug_info(inst);
    uint32_t repeats = count_repeats(l, (uint32_t)SW_MIN(MOST_TRIPS, l->o->growth_left / SW_MAX(size, 1)));
    if (repeats == UINT32_MAX)
        return false;
    l->o->growth_left -= repeats * size;
    sw_edit_block *after = l->header->previous;
    for (uint32_t trip = 0; trip < repeats; trip++)
        copy_trip(l, &after);
    sw_edit_inst *exit = l->exit->last;
    exit->words[1] = sw_edit_boolean(e, exit->words[2] == l->merge);
    return true;
}

static bool asks_to_be_unrolled(const sw_edit_block *block)
{
    const sw_edit_inst *merge = sw_edit_merge_of(block);
    return merge && merge->opcode == SPV_OP_LOOP_MERGE && merge->words[3] & SPV_LOOP_CONTROL_UNROLL;
}

/* The loops within one that is unrolled wait for the next time. */
bool sw_opt_unroll(sw_optimiser *o, sw_edit_function *function)
{
    bool asked = false, changed = false;
    SW_EDIT_EACH (block, function)
        asked |= asks_to_be_unrolled(block);
    if (!asked || !o->is_structured)
        return false;
    sw_edit_flow flow = sw_opt_flow(o, function);
    loop latest = {0};
    SW_OPT_EACH_IN_ORDER (block, flow, flow.facts.structural_dominators) {
        loop l = {o, flow, .header = block};
        if (!asks_to_be_unrolled(block) || (changed && is_inside(&latest, block->label)) || !unroll(&l))
            continue;
        latest = l;
        changed = true;
    }
    if (changed)
        sw_opt_forget_flow(o, function);
    return changed;
}
