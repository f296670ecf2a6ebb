/* returns.c - leaving a function one return, outside every construct.
 *
 * In a shader the body goes into a switch of one case, and a return becomes a break. Where that is a break
 * from an inner loop or switch, a new merge block learns from a phi that it must break again. The new edges
 * may bypass definitions, which mend.c then carries in variables. */
#include "spirv/opt/passes.h"

typedef struct merger {
    sw_optimiser *o;
    sw_edit_function *function;
    sw_edit_flow flow;
    sw_ids *leavers; /* by construct: the labels of the blocks that break from it in order to return */
    uint32_t result; /* a variable */
} merger;

static bool is_end(const sw_edit_inst *inst, bool all_ends)
{
    return sw_spirv_is_return(inst->opcode) || (all_ends && inst->opcode == SPV_OP_UNREACHABLE);
}

static uint32_t breakable_in(const merger *m, uint32_t construct)
{
    return m->o->is_structured ? m->flow.facts.constructs.items[construct].breakable : 0;
}

static void push_pair(const merger *m, sw_ids *words, uint32_t value, uint32_t label)
{
    SW_PUSH(m->o->scratch, words, value);
    SW_PUSH(m->o->scratch, words, label);
}

/* What is not a back edge comes to `relay` instead, and so do the phis' values for those edges. */
static void move_phi(merger *m, sw_edit_inst *phi, sw_edit_block *relay, const sw_ids *leavers)
{
    sw_editor *e = m->o->editor;
    sw_ids moved = {0}, kept = {0};
    sw_edit_resolve(e, phi);
    for (uint32_t word = 3; word + 1 < phi->count; word += 2) {
        const sw_edit_block *from = sw_edit_block_named(e, phi->words[word + 1]);
        bool is_back_edge =
            sw_dominates(&m->flow.facts.structural_dominators, phi->block->number, from->number);
        push_pair(m, is_back_edge ? &kept : &moved, phi->words[word], phi->words[word + 1]);
    }
    bool is_handle = sw_opt_holdings(m->o, phi->type) && moved.count;
    SW_EACH (label, leavers)
        push_pair(m, &moved, is_handle ? moved.items[0] : sw_edit_undef(e, phi->type), *label);
    uint32_t value = sw_edit_emit(e, sw_edit_end_of(relay), SPV_OP_PHI, phi->type, SW_OPERANDS_IN(moved))->id;
    sw_edit_copy_decorations(e, phi->id, value);
    push_pair(m, &kept, value, sw_edit_label(relay));
    sw_edit_rewrite(e, phi, SPV_OP_PHI, phi->type, SW_OPERANDS_IN(kept));
}

/* Until now, each leaver's first target has been itself. */
static void send_leavers(const merger *m, const sw_ids *leavers, const sw_edit_block *to)
{
    SW_EACH (label, leavers) {
        sw_edit_inst *branch = sw_edit_block_named(m->o->editor, *label)->last;
        branch->words[sw_edit_next_target(branch, 0)] = sw_edit_label(to);
    }
}

static void add_relay(merger *m, uint32_t construct)
{
    sw_editor *e = m->o->editor;
    const sw_spirv_flow *facts = &m->flow.facts;
    const sw_ids *leavers = &m->leavers[construct];
    uint32_t header = facts->constructs.items[construct].header;
    sw_edit_block *merge = m->flow.blocks[facts->blocks[header].merge];
    sw_edit_block *relay = sw_edit_add_block(e, m->function, merge->previous, 0);
    relay->number = header;
    sw_edit_merge_of(m->flow.blocks[header])->words[1] = sw_edit_label(relay);
    SW_EDIT_EACH_PHI (phi, merge)
        move_phi(m, phi, relay, leavers);
    sw_ids returned = {0}, predecessors = sw_list(facts->graph.predecessors, merge->number);
    SW_EACH (from, &predecessors) {
        if (sw_dominates(&facts->structural_dominators, merge->number, *from))
            continue;
        sw_edit_retarget(m->flow.blocks[*from]->last, sw_edit_label(merge), sw_edit_label(relay));
        push_pair(m, &returned, sw_edit_boolean(e, false), sw_edit_label(m->flow.blocks[*from]));
    }
    SW_EACH (label, leavers)
        push_pair(m, &returned, sw_edit_boolean(e, true), *label);
    send_leavers(m, leavers, relay);
    uint32_t flag =
        sw_edit_emit(e, sw_edit_end_of(relay), SPV_OP_PHI, sw_edit_bool_type(e), SW_OPERANDS_IN(returned))
            ->id;
    sw_edit_emit(e, sw_edit_end_of(relay), SPV_OP_BRANCH_CONDITIONAL, 0,
                 SW_OPERANDS(flag, sw_edit_label(relay), sw_edit_label(merge)));
    SW_PUSH(m->o->scratch, &m->leavers[breakable_in(m, facts->blocks[header].around)], sw_edit_label(relay));
}

static void leave(merger *m, sw_edit_block *block)
{
    sw_editor *e = m->o->editor;
    sw_edit_inst *end = block->last;
    if (end->opcode == SPV_OP_RETURN_VALUE)
        sw_edit_emit(e, sw_edit_before(end), SPV_OP_STORE, 0, SW_OPERANDS(m->result, end->words[1]));
    sw_edit_rewrite(e, end, SPV_OP_BRANCH, 0, SW_OPERANDS(sw_edit_label(block)));
    uint32_t construct = breakable_in(m, m->flow.facts.blocks[block->number].inside);
    SW_PUSH(m->o->scratch, &m->leavers[construct], sw_edit_label(block));
}

static void wrap_in_switch(merger *m, const sw_edit_block *exit)
{
    sw_editor *e = m->o->editor;
    sw_edit_block *entry = m->function->first;
    sw_edit_block *body = sw_edit_split_block(e, sw_edit_top_of(entry).before, 0);
    SW_EDIT_EACH (inst, body)
        if (sw_opt_is_debug(inst, SPV_SHADER_DEBUG_FUNCTION_DEFINITION))
            sw_edit_insert(e, sw_edit_end_of(entry), inst);
    sw_edit_emit(e, sw_edit_end_of(entry), SPV_OP_SELECTION_MERGE, 0, SW_OPERANDS(sw_edit_label(exit), 0));
    sw_edit_emit(e, sw_edit_end_of(entry), SPV_OP_SWITCH, 0,
                 SW_OPERANDS(sw_edit_uint(e, 0), sw_edit_label(body)));
}

static bool needs_merging(sw_optimiser *o, sw_edit_function *function, bool all_ends)
{
    const sw_edit_block *only = NULL;
    SW_EDIT_EACH (block, function) {
        if (!is_end(block->last, all_ends))
            continue;
        if (only || block->last->opcode == SPV_OP_UNREACHABLE)
            return true;
        only = block;
    }
    if (!only || !o->is_structured || only == function->first)
        return false;
    const sw_block_structure *structure = sw_opt_flow(o, function).facts.blocks;
    return structure[only->number].inside != 0;
}

bool sw_opt_merge_ends(sw_optimiser *o, sw_edit_function *function, bool all_ends)
{
    sw_editor *e = o->editor;
    if (!needs_merging(o, function, all_ends))
        return false;
    if (sw_opt_prune(o, function) && !needs_merging(o, function, all_ends))
        return true;
    merger m = {.o = o, .function = function, .flow = sw_opt_flow(o, function)};
    m.leavers = SW_NEW(o->scratch, sw_ids, m.flow.facts.constructs.count);
    uint32_t type = function->head.first->type;
    if (sw_edit_def(e, type)->opcode != SPV_OP_TYPE_VOID) {
        m.result = sw_edit_add_local(e, function, type, 0)->id;
        sw_edit_pass_on(e, function->head.first->id, m.result, SPV_DECORATION_RELAXED_PRECISION);
        sw_opt_mark_aliased(o, m.result);
    }
    SW_EDIT_EACH (block, function)
        if (is_end(block->last, all_ends))
            leave(&m, block);
    bool has_relays = false;
    for (uint32_t construct = m.flow.facts.constructs.count; construct-- > 1;) {
        has_relays |= m.leavers[construct].count;
        if (m.leavers[construct].count)
            add_relay(&m, construct);
    }
    sw_edit_block *exit = sw_edit_add_block(e, function, function->last, 0);
    uint32_t value =
        m.result ? sw_edit_emit(e, sw_edit_end_of(exit), SPV_OP_LOAD, type, SW_OPERANDS(m.result))->id : 0;
    sw_edit_emit(e, sw_edit_end_of(exit), value ? SPV_OP_RETURN_VALUE : SPV_OP_RETURN, 0,
                 (sw_operands){&value, value != 0});
    send_leavers(&m, &m.leavers[0], exit);
    if (o->is_structured)
        wrap_in_switch(&m, exit);
    sw_opt_forget_flow(o, function);
    if (has_relays)
        sw_opt_mend_dominance(o, function);
    return true;
}

bool sw_opt_merge_returns(sw_optimiser *o, sw_edit_function *function)
{
    return sw_opt_merge_ends(o, function, false);
}
