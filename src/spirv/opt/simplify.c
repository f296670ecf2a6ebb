/* simplify.c - one sweep down the dominator tree that folds, numbers values and forwards memory.
 *
 * A block counts as reached only by an edge that may be taken, so constants pass through the phis of branches
 * that they decide. An earlier value stands for a later one only if the two have the same decorations. */
#include "spirv/opt/fold.h"
#include "spirv/opt/forward.h"
#include "spirv/opt/passes.h"

enum { MOST_REWRITES = 4, FIRST_CAPACITY = 256, MOST_INDEXES = 32 };
#define ANYWHERE UINT32_MAX
#define NOWHERE (UINT32_MAX - 1)

typedef struct numbered {
    uint32_t hash, id;
} numbered;

typedef struct simplifier {
    sw_optimiser *o;
    sw_edit_flow flow;
    uint32_t *goes_to; /* by block: one block, ANYWHERE or NOWHERE; 0 until the sweep comes to it */
    numbered *table;
    uint32_t table_count, table_capacity;
    sw_opt_twins twins;
    sw_opt_memory memory;
    bool changed, has_insertions;
    bool is_stale; /* the change may let another sweep, or promotion, do more */
} simplifier;

/* Numbering */

static bool commutes(const sw_edit_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_I_ADD:
    case SPV_OP_F_ADD:
    case SPV_OP_I_MUL:
    case SPV_OP_F_MUL:
    case SPV_OP_I_EQUAL:
    case SPV_OP_I_NOT_EQUAL:
    case SPV_OP_LOGICAL_OR:
    case SPV_OP_LOGICAL_AND:
    case SPV_OP_BITWISE_OR:
    case SPV_OP_BITWISE_XOR:
    case SPV_OP_BITWISE_AND: return true;
    default: return false;
    }
}

static uint32_t hash_of(const sw_edit_inst *inst, bool in_block)
{
    uint64_t hash =
        sw_pair_key(inst->words[0], inst->type) + (in_block ? (uint64_t)inst->block->number << 16 : 0);
    if (commutes(inst))
        return (uint32_t)sw_hash_mix(
            sw_hash_mix(0, hash),
            sw_pair_key(SW_MIN(inst->words[3], inst->words[4]), SW_MAX(inst->words[3], inst->words[4])));
    for (uint32_t word = 3; word < inst->count; word++)
        hash = (hash + inst->words[word]) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)sw_hash_mix(0, hash);
}

static bool are_alike(const sw_editor *e, const sw_edit_inst *a, const sw_edit_inst *b)
{
    if (a->words[0] != b->words[0] || a->type != b->type)
        return false;
    for (uint32_t word = 3; word < a->count; word++)
        if (a->words[word] != b->words[word] &&
            !(commutes(a) && a->words[3] == b->words[4] && a->words[4] == b->words[3]))
            return false;
    return sw_edit_have_same_decorations(e, a->id, b->id);
}

static void grow_table(simplifier *s)
{
    const numbered *old = s->table, *end = old ? old + s->table_capacity : NULL;
    s->table_capacity = old ? 4 * s->table_capacity : FIRST_CAPACITY;
    s->table = SW_NEW(s->o->scratch, numbered, s->table_capacity);
    for (; old != end; old++) {
        uint32_t at = old->hash;
        while (old->id && s->table[at & (s->table_capacity - 1)].id)
            at++;
        if (old->id)
            s->table[at & (s->table_capacity - 1)] = *old;
    }
}

/* An equal value that may be used here, or 0. */
static uint32_t number(simplifier *s, const sw_edit_inst *inst, bool in_block)
{
    if (s->table_count >= s->table_capacity / 2)
        grow_table(s);
    uint32_t hash = hash_of(inst, in_block);
    for (uint32_t at = hash;; at++) {
        numbered *slot = &s->table[at & (s->table_capacity - 1)];
        if (slot->id) {
            const sw_edit_inst *earlier = slot->hash == hash ? sw_edit_def(s->o->editor, slot->id) : NULL;
            if (!earlier || !earlier->count || !are_alike(s->o->editor, earlier, inst))
                continue;
            if (earlier->block == inst->block ||
                (!in_block &&
                 sw_dominates(&s->flow.facts.dominators, earlier->block->number, inst->block->number)))
                return earlier->id;
        }
        s->table_count += !slot->id;
        *slot = (numbered){hash, inst->id};
        return 0;
    }
}

/* Phis */

static bool may_come_from(simplifier *s, sw_edit_block *from, const sw_edit_block *to)
{
    uint32_t goes_to = s->goes_to[from->number];
    if (goes_to)
        return goes_to == ANYWHERE || goes_to == to->number;
    uint32_t only = sw_opt_only_target(s->o, from);
    return sw_is_reachable(&s->flow.facts.dominators, from->number) && (!only || only == sw_edit_label(to));
}

static bool is_available_at_top(const simplifier *s, const sw_edit_inst *def, const sw_edit_block *block)
{
    return def->block &&
           (!def->block->label || (def->block != block && sw_dominates(&s->flow.facts.dominators,
                                                                       def->block->number, block->number)));
}

static uint32_t fold_phi(simplifier *s, sw_edit_inst *phi)
{
    const sw_edit_inst *only = NULL, *undefined = NULL;
    for (uint32_t word = 3; word + 1 < phi->count; word += 2) {
        const sw_edit_inst *value = sw_opt_operand(s->o, phi, word);
        if (value == phi || value == only ||
            !may_come_from(s, sw_opt_operand(s->o, phi, word + 1)->block, phi->block))
            continue;
        if (value->opcode == SPV_OP_UNDEF)
            undefined = value;
        else if (only)
            return 0;
        else
            only = value;
    }
    if (!only)
        return undefined ? sw_edit_undef(s->o->editor, phi->type) : 0;
    return only->block != phi->block && (!undefined || is_available_at_top(s, only, phi->block)) ? only->id
                                                                                                 : 0;
}

/* Folds */

static uint32_t combine_chains(simplifier *s, sw_edit_inst *chain)
{
    sw_editor *e = s->o->editor;
    sw_edit_inst *base = sw_edit_def(e, chain->words[3]);
    if (chain->count == 4)
        return base->type == chain->type ? base->id : 0;
    if (!sw_opt_is_chain(base) || base->count + chain->count > MOST_INDEXES ||
        !sw_edit_has_decorations_of(e, chain->id, base->id))
        return 0;
    uint32_t words[MOST_INDEXES], count = base->count - 3u;
    memcpy(words, base->words + 3, count * sizeof(uint32_t));
    memcpy(words + count, chain->words + 4, (chain->count - 4u) * sizeof(uint32_t));
    sw_edit_rewrite(e, chain, chain->opcode == base->opcode ? chain->opcode : SPV_OP_ACCESS_CHAIN,
                    chain->type, (sw_operands){words, count + chain->count - 4});
    return chain->id;
}

static uint32_t fold_select(const simplifier *s, const sw_edit_inst *inst)
{
    const sw_editor *e = s->o->editor;
    uint64_t condition;
    if (sw_edit_scalar_bits(e, inst->words[3], &condition))
        return inst->words[condition ? 4 : 5];
    if (sw_edit_def(e, inst->words[4])->opcode == SPV_OP_UNDEF)
        return inst->words[5];
    return inst->words[4] == inst->words[5] || sw_edit_def(e, inst->words[5])->opcode == SPV_OP_UNDEF
               ? inst->words[4]
               : 0;
}

static uint32_t fold(simplifier *s, sw_edit_inst *inst)
{
    uint32_t found = 0;
    if (sw_opt_is_chain(inst))
        return combine_chains(s, inst);
    if (inst->opcode == SPV_OP_COPY_OBJECT)
        return inst->words[3];
    if ((inst->opcode >= SPV_OP_VECTOR_EXTRACT_DYNAMIC && inst->opcode <= SPV_OP_COMPOSITE_INSERT) ||
        inst->opcode == SPV_OP_COPY_LOGICAL)
        return sw_opt_fold_composite(s->o, inst);
    if (inst->opcode == SPV_OP_IMAGE &&
        sw_edit_def(s->o->editor, inst->words[3])->opcode == SPV_OP_SAMPLED_IMAGE) {
        const sw_edit_inst *image = sw_opt_operand(s->o, sw_edit_def(s->o->editor, inst->words[3]), 3);
        return image->type == inst->type ? image->id : 0;
    }
    if (inst->opcode == SPV_OP_SELECT)
        found = fold_select(s, inst);
    if (!found)
        found = sw_opt_evaluate(s->o, inst);
    return found ? found : sw_opt_apply_rules(&s->twins, inst);
}

static bool replace(simplifier *s, sw_edit_inst *inst, uint32_t value)
{
    if (!value || !sw_opt_may_forward(s->o, inst, value))
        return false;
    sw_opt_forward(s->o, inst, value);
    s->changed = true;
    return true;
}

static void visit_computation(simplifier *s, sw_edit_inst *inst, bool in_block)
{
    uint32_t found = fold(s, inst);
    for (unsigned round = 0; found == inst->id; round++) {
        s->changed = true;
        found = round < MOST_REWRITES ? fold(s, inst) : 0;
    }
    if (found && inst->opcode != SPV_OP_COPY_OBJECT && !sw_opt_may_forward(s->o, inst, found))
        sw_opt_forward(s->o, inst, found);
    else if (replace(s, inst, found))
        return;
    s->has_insertions |= inst->opcode == SPV_OP_COMPOSITE_INSERT;
    replace(s, inst, number(s, inst, in_block));
}

static void visit_load(simplifier *s, sw_edit_inst *load)
{
    bool is_fixed =
        sw_opt_is_plain_access(load) && sw_opt_is_read_only(s->o, sw_opt_root_of(s->o, load->words[3]));
    replace(s, load, is_fixed ? number(s, load, false) : sw_opt_note_load(&s->memory, load));
}

static void visit_phi(simplifier *s, sw_edit_inst *phi)
{
    uint32_t value = fold_phi(s, phi);
    if (value && !sw_opt_may_forward(s->o, phi, value))
        value = 0;
    replace(s, phi, value ? value : number(s, phi, true));
}

static void drop_negation(simplifier *s, sw_edit_inst *branch)
{
    sw_edit_inst *condition = sw_edit_def(s->o->editor, branch->words[1]);
    if (condition->opcode != SPV_OP_LOGICAL_NOT || sw_edit_is_decorated(s->o->editor, condition->id))
        return;
    branch->words[1] = sw_opt_operand(s->o, condition, 3)->id;
    SW_SWAP(uint32_t, branch->words[2], branch->words[3]);
    if (branch->count == 6)
        SW_SWAP(uint32_t, branch->words[4], branch->words[5]);
}

static void visit(simplifier *s, sw_edit_inst *inst)
{
    const sw_edit_id *ids = s->o->editor->ids.items;
    for (uint32_t word = inst->type ? 3 : 1; word < inst->count; word++)
        if (sw_spirv_is_reference(inst->kinds[word]) && ids[inst->words[word]].replacement)
            inst->words[word] = sw_edit_follow_replacements(s->o->editor, inst->words[word]);
    sw_opt_nature nature = sw_opt_nature_of(s->o, inst);
    if (nature <= SW_OPT_IN_BLOCK)
        visit_computation(s, inst, nature == SW_OPT_IN_BLOCK);
    else if (inst->opcode == SPV_OP_LOAD && nature == SW_OPT_READS)
        visit_load(s, inst);
    else if (inst->opcode == SPV_OP_STORE)
        s->changed |= sw_opt_note_store(&s->memory, inst);
    else if (inst->opcode == SPV_OP_PHI)
        visit_phi(s, inst);
    else if (inst->opcode == SPV_OP_UNDEF && !sw_edit_is_decorated(s->o->editor, inst->id))
        replace(s, inst, sw_edit_undef(s->o->editor, inst->type));
    else if (inst->opcode == SPV_OP_BRANCH_CONDITIONAL)
        drop_negation(s, inst);
    else if (nature == SW_OPT_READS || nature == SW_OPT_CONVERGENT)
        sw_opt_anything_may_be_read(&s->memory);
    else if (nature == SW_OPT_EFFECT)
        sw_opt_anything_may_happen(&s->memory);
}

/* How many edges may lead in, and one of them. An edge from later on counts if it is not a loop's own. */
static uint32_t count_ways_in(simplifier *s, const sw_edit_block *block, uint32_t *from, bool *is_header)
{
    sw_ids predecessors = sw_list(s->flow.facts.graph.predecessors, block->number);
    uint32_t count = 0;
    SW_EACH (other, &predecessors) {
        if (sw_dominates(&s->flow.facts.dominators, block->number, *other)) {
            *is_header = true;
        } else if (!s->flow.blocks[*other] || may_come_from(s, s->flow.blocks[*other], block)) {
            *from = *other;
            count++;
        }
    }
    return count;
}

/* What a loop brings round is known only after its phis have been passed. */
static void revisit_phis(simplifier *s, sw_edit_block *header)
{
    SW_EDIT_EACH_PHI (phi, header)
        s->is_stale |= replace(s, phi, fold_phi(s, phi));
}

bool sw_opt_simplify(sw_optimiser *o, sw_edit_function *function)
{
    simplifier s = {.o = o, .flow = sw_opt_flow(o, function), .twins = {.o = o}, .memory = {.o = o}};
    s.goes_to = SW_NEW(o->scratch, uint32_t, s.flow.facts.graph.limit);
    sw_ids headers = {0};
    uint32_t previous = 0;
    SW_OPT_EACH_IN_ORDER (block, s.flow, s.flow.facts.dominators) {
        uint32_t from = 0;
        bool is_header = false;
        uint32_t ways_in = count_ways_in(&s, block, &from, &is_header);
        if (!ways_in) {
            s.goes_to[block->number] = NOWHERE;
            continue;
        }
        if (is_header)
            SW_PUSH(o->scratch, &headers, block->number);
        if (is_header || ways_in > 1 || from != previous)
            sw_opt_anything_may_happen(&s.memory);
        SW_EDIT_EACH (inst, block)
            visit(&s, inst);
        const sw_edit_block *only = sw_edit_block_named(o->editor, sw_opt_only_target(o, block));
        s.goes_to[previous = block->number] = only ? only->number : ANYWHERE;
    }
    while (headers.count)
        revisit_phis(&s, s.flow.blocks[SW_POP(&headers)]);
    bool pruned = sw_opt_prune(o, function);
    sw_opt_state(o, function)->is_stale = s.is_stale || pruned;
    sw_opt_state(o, function)->has_insertions = s.has_insertions;
    return s.changed || pruned;
}
