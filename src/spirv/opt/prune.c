/* prune.c - removing the branches that constants decide, and the blocks that nothing then reaches.
 *
 * A construct that no longer branches is dissolved, inner ones first, unless a break still needs its merge
 * block. If all those breaks are at its own level, it shrinks to a selection that starts at the first of
 * them. A dead merge block or continue target of a construct that stays is left as a stub. Linear. */
#include "spirv/opt/passes.h"

typedef enum stub { NO_STUB, MERGE_STUB, CONTINUE_STUB } stub;

typedef struct block_state {
    uint32_t only;      /* the block that it always goes to, or 0 */
    uint32_t new_merge; /* of the selection that now starts here */
    uint32_t header;    /* of a continue stub's loop */
    uint8_t stub;
    bool live, dissolved;
} block_state;

typedef struct pruner {
    sw_optimiser *o;
    sw_edit_flow flow;
    block_state *states;
    uint32_t *standing; /* by construct: itself, or one further out if it is dissolved */
    bool changed, keeps_dead_code;
} pruner;

uint32_t sw_opt_only_target(const sw_optimiser *o, sw_edit_block *block)
{
    sw_edit_inst *branch = block->last;
    uint64_t bits;
    if (branch->opcode != SPV_OP_BRANCH_CONDITIONAL && branch->opcode != SPV_OP_SWITCH)
        return branch->opcode == SPV_OP_BRANCH ? branch->words[1] : 0;
    const sw_edit_inst *selector = sw_opt_operand(o, branch, 1);
    if (!sw_edit_scalar_bits(o->editor, selector->id, &bits)) {
        SW_EDIT_EACH_TARGET (word, branch)
            if (branch->words[word] != branch->words[2])
                return 0;
        return branch->words[2];
    }
    if (branch->opcode == SPV_OP_BRANCH_CONDITIONAL)
        return branch->words[bits ? 2 : 3];
    uint32_t width = sw_edit_word(sw_edit_def(o->editor, selector->type), 2), wide = width > 32;
    for (uint32_t word = 3; word + 1 + wide < branch->count; word += 2 + wide)
        if ((sw_pair_key(wide ? branch->words[word + 1] : 0, branch->words[word]) & sw_low_mask(width)) ==
            bits)
            return branch->words[word + 1 + wide];
    return branch->words[2];
}

static void reach(pruner *p, sw_ids *pending, uint32_t block)
{
    if (!p->states[block].live)
        SW_PUSH(p->o->scratch, pending, block);
    p->states[block].live = true;
}

static void find_live_blocks(pruner *p)
{
    const sw_spirv_flow *facts = &p->flow.facts;
    sw_ids pending = {0}, awaited = {0};
    reach(p, &pending, 1);
    while (pending.count) {
        uint32_t number = SW_POP(&pending);
        const sw_edit_block *only =
            sw_edit_block_named(p->o->editor, sw_opt_only_target(p->o, p->flow.blocks[number]));
        p->states[number].only = only ? only->number : 0;
        sw_ids successors = sw_list(facts->graph.successors, number);
        SW_EACH (next, &successors)
            if (!only || *next == only->number)
                reach(p, &pending, *next);
        /* In a continue construct even a dead merge block must go on to the back edge, so it cannot be a
         * stub. */
        const sw_block_structure *block = &facts->blocks[number];
        if (block->merge && (block->continue_target || !only) &&
            facts->constructs.items[block->around].continued)
            SW_PUSH(p->o->scratch, &awaited, block->merge);
        while (!pending.count && awaited.count) {
            reach(p, &pending, SW_POP(&awaited));
            p->keeps_dead_code |= pending.count;
        }
    }
}

static bool takes(const pruner *p, uint32_t from, uint32_t to)
{
    return p->states[from].live && (!p->states[from].only || p->states[from].only == to);
}

static uint32_t standing_around(pruner *p, uint32_t block)
{
    uint32_t construct = p->flow.facts.blocks[block].inside;
    while (p->standing[construct] != construct)
        construct = p->standing[construct] = p->standing[p->standing[construct]];
    return construct;
}

/* False if a nested construct branches to `target`. Otherwise `*first` is the first to do so conditionally.
 */
static bool find_first_break(pruner *p, uint32_t header, uint32_t target, uint32_t *first)
{
    const sw_spirv_flow *facts = &p->flow.facts;
    const uint32_t *position = facts->structural_dominators.position;
    sw_ids predecessors = sw_list(facts->graph.predecessors, target);
    *first = 0;
    SW_EACH (from, &predecessors) {
        if (!takes(p, *from, target) || sw_dominates(&facts->structural_dominators, target, *from))
            continue;
        if (standing_around(p, *from) != facts->blocks[header].inside)
            return false;
        if (!p->states[*from].only && (!*first || position[*from] < position[*first]))
            *first = *from;
    }
    return true;
}

static bool is_back_edge(const pruner *p, uint32_t from, uint32_t header)
{
    return sw_dominates(&p->flow.facts.structural_dominators, header, from);
}

static bool repeats(const pruner *p, uint32_t header)
{
    sw_ids predecessors = sw_list(p->flow.facts.graph.predecessors, header);
    SW_EACH (from, &predecessors)
        if (is_back_edge(p, *from, header) && takes(p, *from, header))
            return true;
    return false;
}

static bool dissolve(pruner *p, uint32_t header)
{
    const sw_block_structure *block = &p->flow.facts.blocks[header];
    uint32_t first = 0;
    if (block->continue_target ? repeats(p, header) : !p->states[header].only)
        return false;
    if (p->o->is_structured) {
        bool continues = block->continue_target && block->continue_target != header;
        if (continues && (!find_first_break(p, header, block->continue_target, &first) || first))
            return false;
        if (!find_first_break(p, header, block->merge, &first))
            return false;
    }
    p->states[header].dissolved = p->changed = true;
    if (first)
        p->states[first].new_merge = block->merge;
    else
        p->standing[block->inside] = block->around;
    return true;
}

static void keep_construct(pruner *p, uint32_t header)
{
    const sw_block_structure *block = &p->flow.facts.blocks[header];
    block_state *merge = &p->states[block->merge], *target = &p->states[block->continue_target];
    if (!merge->live && !merge->stub)
        merge->stub = MERGE_STUB;
    if (!block->continue_target)
        return;
    if (!target->live) {
        target->stub = CONTINUE_STUB;
        target->header = header;
    }
    sw_ids predecessors = sw_list(p->flow.facts.graph.predecessors, header);
    SW_EACH (from, &predecessors) {
        block_state *latch = &p->states[*from];
        if (is_back_edge(p, *from, header) && latch->only != header)
            latch->only = 0;
    }
}

static void settle_constructs(pruner *p)
{
    const sw_spirv_flow *facts = &p->flow.facts;
    p->standing = SW_NEW_UNSET(p->o->scratch, uint32_t, facts->constructs.count);
    for (uint32_t i = 0; i < facts->constructs.count; i++) {
        const sw_construct *construct = &facts->constructs.items[i];
        p->standing[i] = construct->kind == SW_CONSTRUCT_CASE || construct->kind == SW_CONSTRUCT_CONTINUE
                             ? construct->parent
                             : i;
    }
    const sw_ids *order = &facts->structural_dominators.order;
    for (uint32_t at = order->count; at-- > 1;) {
        uint32_t header = order->items[at];
        if (p->states[header].live && facts->blocks[header].merge && !dissolve(p, header))
            keep_construct(p, header);
    }
}

static void rewrite_branch(pruner *p, sw_edit_block *block)
{
    sw_editor *e = p->o->editor;
    const block_state *state = &p->states[block->number];
    sw_edit_inst *branch = block->last, *merge = sw_edit_merge_of(block);
    if (state->dissolved) {
        sw_edit_remove(e, merge);
        merge = NULL;
    }
    if (state->new_merge)
        sw_edit_emit(e, sw_edit_before(branch), SPV_OP_SELECTION_MERGE, 0,
                     SW_OPERANDS(sw_edit_label(p->flow.blocks[state->new_merge]), 0));
    if (!state->only || branch->opcode == SPV_OP_BRANCH)
        return;
    uint32_t target = sw_edit_label(p->flow.blocks[state->only]);
    if (!merge || merge->opcode == SPV_OP_LOOP_MERGE)
        sw_edit_rewrite(e, branch, SPV_OP_BRANCH, 0, SW_OPERANDS(target));
    else if (branch->opcode != SPV_OP_SWITCH || branch->count > 3)
        sw_edit_rewrite(e, branch, SPV_OP_SWITCH, 0, SW_OPERANDS(sw_edit_uint(e, 0), target));
    else
        return;
    p->changed = true;
}

/* Nothing comes from a stub, so the phi's own value will do. */
static void filter_phis(pruner *p, sw_edit_block *block)
{
    sw_editor *e = p->o->editor;
    uint32_t target = p->flow.facts.blocks[block->number].continue_target;
    bool has_stub = p->states[target].stub == CONTINUE_STUB && p->states[target].header == block->number;
    SW_EDIT_EACH_PHI (phi, block) {
        uint32_t kept = 3;
        for (uint32_t word = 3; word + 1 < phi->count; word += 2) {
            const sw_edit_block *from = sw_opt_operand(p->o, phi, word + 1)->block;
            if (from && takes(p, from->number, block->number)) {
                phi->words[kept++] = phi->words[word];
                phi->words[kept++] = phi->words[word + 1];
            }
        }
        sw_edit_remove_words(phi, kept, phi->count - kept);
        if (has_stub)
            sw_edit_add_words(e, phi, SW_OPERANDS(phi->id, sw_edit_label(p->flow.blocks[target])));
        else if (kept == 3)
            sw_opt_forward(p->o, phi, sw_edit_undef(e, phi->type));
    }
}

static void clear_block(pruner *p, sw_edit_block *block)
{
    sw_editor *e = p->o->editor;
    const block_state *state = &p->states[block->number];
    uint32_t ending = state->stub == CONTINUE_STUB ? SPV_OP_BRANCH : SPV_OP_UNREACHABLE;
    uint32_t header = state->stub == CONTINUE_STUB ? sw_edit_label(p->flow.blocks[state->header]) : 0;
    if (state->stub && block->first->opcode == ending && sw_edit_word(block->first, 1) == header)
        return;
    p->changed = true;
    SW_EDIT_EACH (inst, block) {
        if (p->keeps_dead_code && inst->type && sw_edit_def(e, inst->type)->opcode != SPV_OP_TYPE_VOID)
            sw_edit_replace(e, inst->id, sw_edit_undef(e, inst->type));
        sw_edit_remove(e, inst);
    }
    if (state->stub)
        sw_edit_emit(e, sw_edit_end_of(block), ending, 0, (sw_operands){&header, header != 0});
    else
        sw_edit_remove_block(e, block);
}

/* Without structure, a loop may have had several ways in, and its order depends on which are left. */
static void lay_out(pruner *p, sw_edit_function *function)
{
    sw_edit_flow flow = p->o->is_structured ? p->flow : sw_opt_flow(p->o, function);
    sw_edit_block *previous = NULL;
    SW_OPT_EACH_IN_ORDER (block, flow, flow.facts.structural_dominators) {
        if (!block->function)
            continue;
        if (block->previous != previous)
            sw_edit_move_block(block, function, previous);
        previous = block;
    }
}

bool sw_opt_prune(sw_optimiser *o, sw_edit_function *function)
{
    if (function->first == function->last)
        return false;
    pruner p = {.o = o, .flow = sw_opt_flow(o, function)};
    p.states = SW_NEW(o->scratch, block_state, p.flow.facts.graph.limit);
    find_live_blocks(&p);
    settle_constructs(&p);
    SW_EDIT_EACH (block, function) {
        if (!p.states[block->number].live)
            continue;
        filter_phis(&p, block);
        rewrite_branch(&p, block);
    }
    SW_EDIT_EACH (block, function)
        if (!p.states[block->number].live)
            clear_block(&p, block);
    if (p.changed)
        sw_opt_forget_flow(o, function);
    lay_out(&p, function);
    return p.changed;
}
