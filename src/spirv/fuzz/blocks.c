/* blocks.c - transformations of the order of blocks and the branches between them. */
#include "spirv/fuzz/fuzzer.h"

static bool may_split(sw_fuzzer *f, const sw_change *change)
{
    return sw_can_split_before(f, change->before);
}

static void split_block(sw_fuzzer *f, const sw_change *change)
{
    EMIT(f, BRANCH, 0, sw_edit_label(sw_split_before(f, change->before)));
}

/* The target of a plain branch that ends a block which heads nothing, or NULL. */
static sw_edit_block *sole_successor(const sw_fuzzer *f, const sw_edit_block *block)
{
    bool is_plain = block->last->opcode == SPV_OP_BRANCH && !sw_edit_merge_of(block);
    return is_plain ? sw_edit_block_named(f->editor, block->last->words[1]) : NULL;
}

static const sw_construct *construct_of(const sw_spirv_flow *flow, const sw_edit_block *block)
{
    return &flow->constructs.items[flow->blocks[block->number].inside];
}

static bool may_merge(sw_fuzzer *f, const sw_change *change)
{
    const sw_edit_block *next = sole_successor(f, change->block);
    if (!next || sw_edit_phi_from(next->first) || is_loop_header(next) ||
        sw_list(f->flow.facts.graph.predecessors, next->number).count != 1)
        return false;
    SW_EDIT_EACH (block, next->function) {
        const sw_block_structure *structure = &f->flow.facts.blocks[block->number];
        if (structure->merge == next->number || structure->continue_target == next->number)
            return false;
    }
    return true;
}

static void merge_blocks(sw_fuzzer *f, const sw_change *change)
{
    sw_edit_join_blocks(f->editor, change->block, sole_successor(f, change->block));
}

/* An unreachable block may use what it likes of those before it, so it keeps its place among them. */
static bool may_move_down(sw_fuzzer *f, const sw_change *change)
{
    const sw_edit_block *block = change->block, *next = block->next;
    const sw_spirv_flow *flow = sw_fuzz_flow(f, block);
    return next && sw_is_reachable(&flow->dominators, next->number) &&
           !sw_dominates(&flow->dominators, block->number, next->number);
}

static void move_down(sw_fuzzer *f, const sw_change *change)
{
    (void)f;
    sw_edit_move_block(change->block, change->block->function, change->block->next);
}

/* Dead code. The values are a condition, and whether the dead way is that of "true". */

static bool may_add_dead_block(sw_fuzzer *f, const sw_change *change)
{
    return sw_has_condition(f, change->values[0]) && may_split(f, change);
}

static void add_dead_block(sw_fuzzer *f, const sw_change *change)
{
    bool negated = change->values[1];
    sw_edit_block *merge = sw_split_before(f, change->before), *dead = sw_start_block(f, change->block);
    EMIT(f, BRANCH, 0, sw_edit_label(merge));
    f->cursor = sw_edit_end_of(change->block);
    sw_emit_selection(f, sw_emit_condition(f, change->values[0], !negated), negated ? dead : merge,
                      negated ? merge : dead, merge);
    *sw_map_slot(&f->facts.dead_blocks, sw_edit_label(dead)) = true;
}

/* A new edge takes dominance from the blocks that dominate its end but not its start. Nothing may rely on it.
 */
static bool keeps_definitions(sw_fuzzer *f, const sw_edit_block *from, const sw_edit_block *to)
{
    const sw_dominators *tree = &f->flow.facts.dominators;
    SW_EDIT_EACH_IN_FUNCTION (inst, from->function) {
        SW_EDIT_EACH_REFERENCE (word, inst) {
            const sw_edit_inst *def = def_of(f, inst->words[word]);
            const sw_edit_block *home = def->block, *user = inst->block;
            if (!def->type || !home->label || home == to)
                continue;
            if (inst->opcode == SPV_OP_PHI)
                user = sw_edit_block_named(f->editor, inst->words[word + 1]);
            if (home != user && sw_dominates(tree, home->number, to->number) &&
                !sw_dominates(tree, home->number, from->number))
                return false;
        }
    }
    return true;
}

static bool may_add_dead_edge(sw_fuzzer *f, const sw_change *change, const sw_edit_block *to)
{
    const sw_edit_block *next = sole_successor(f, change->block);
    if (!to || !next || next == to || !sw_has_condition(f, change->values[0]) ||
        !sw_is_reachable(&f->flow.facts.dominators, to->number))
        return false;
    SW_EDIT_EACH_PHI (phi, to)
        if (!sw_is_plain_type(f, phi->type))
            return false;
    return keeps_definitions(f, change->block, to);
}

static void add_dead_edge(sw_fuzzer *f, const sw_change *change, sw_edit_block *to)
{
    bool negated = change->values[1];
    sw_edit_inst *branch = change->block->last;
    uint32_t targets[] = {branch->words[1], sw_edit_label(to)},
             condition = sw_emit_condition(f, change->values[0], !negated);
    sw_edit_rewrite(f->editor, branch, SPV_OP_BRANCH_CONDITIONAL, 0,
                    SW_OPERANDS(condition, targets[negated], targets[!negated]));
    SW_EDIT_EACH_PHI (phi, to) {
        uint32_t value = change->values[2] ? sw_edit_undef(f->editor, phi->type) : sw_splat(f, phi->type, 1);
        sw_edit_add_words(f->editor, phi, SW_OPERANDS(value, sw_edit_label(change->block)));
    }
}

/* Only its last block may leave a continue construct. */
static const sw_block_structure *header_to_leave(sw_fuzzer *f, const sw_edit_block *block, uint32_t construct)
{
    const sw_spirv_flow *flow = sw_fuzz_flow(f, block);
    bool may_leave = construct && construct_of(flow, block)->continued != construct;
    return &flow->blocks[may_leave ? flow->constructs.items[construct].header : 0];
}

enum { FROM_LOOP, FROM_LOOP_OR_SWITCH, FROM_SELECTION, BREAK_COUNT };

static sw_edit_block *break_target(sw_fuzzer *f, const sw_change *change)
{
    const sw_spirv_flow *flow = sw_fuzz_flow(f, change->block);
    const sw_construct *here = construct_of(flow, change->block);
    uint32_t selection =
        here->kind == SW_CONSTRUCT_SELECTION ? flow->blocks[change->block->number].inside : 0;
    uint32_t constructs[BREAK_COUNT] = {here->loop, here->breakable, selection};
    return f->flow.blocks[header_to_leave(f, change->block, constructs[change->values[3]])->merge];
}

static sw_edit_block *continue_target(sw_fuzzer *f, const sw_change *change)
{
    const sw_construct *here = construct_of(sw_fuzz_flow(f, change->block), change->block);
    return f->flow.blocks[header_to_leave(f, change->block, here->loop)->continue_target];
}

static bool may_break(sw_fuzzer *f, const sw_change *change)
{
    return may_add_dead_edge(f, change, break_target(f, change));
}

static void add_dead_break(sw_fuzzer *f, const sw_change *change)
{
    add_dead_edge(f, change, break_target(f, change));
}

/* Where a loop is its own continue target, a second edge to it would be a second back edge. */
static bool may_continue(sw_fuzzer *f, const sw_change *change)
{
    const sw_edit_block *to = continue_target(f, change);
    return to && f->flow.facts.blocks[to->number].continue_target != to->number &&
           may_add_dead_edge(f, change, to);
}

static void add_dead_continue(sw_fuzzer *f, const sw_change *change)
{
    add_dead_edge(f, change, continue_target(f, change));
}

enum { BY_RETURNING, AS_UNREACHABLE, BY_KILLING, ENDING_COUNT };

/* If the successor's dominator branches straight to it, losing another edge changes no dominance. */
static bool may_end(sw_fuzzer *f, const sw_change *change)
{
    const sw_edit_block *block = change->block, *next = sole_successor(f, block);
    const sw_spirv_flow *flow = sw_fuzz_flow(f, block);
    uint32_t returned = block->function->head.first->type, ending = change->values[0];
    if (!next || construct_of(flow, block)->continued || !sw_is_dead(f, block) ||
        (ending == BY_KILLING && !(f->is_fragment && sw_is_entry_point(f, block->function))) ||
        (def_of(f, returned)->opcode != SPV_OP_TYPE_VOID && !sw_is_plain_type(f, returned)))
        return false;
    sw_ids predecessors = sw_list(flow->graph.predecessors, next->number);
    SW_EACH (other, &predecessors)
        if (*other != block->number && *other == flow->dominators.parent[next->number])
            return !sw_dominates(&flow->dominators, next->number, block->number);
    return false;
}

static void end_dead_block(sw_fuzzer *f, const sw_change *change)
{
    static const uint16_t opcodes[ENDING_COUNT] = {SPV_OP_RETURN, SPV_OP_UNREACHABLE, SPV_OP_KILL};
    sw_edit_block *block = change->block;
    uint32_t returned = block->function->head.first->type, ending = change->values[0];
    sw_edit_drop_predecessor(sole_successor(f, block), sw_edit_label(block));
    if (ending == BY_RETURNING && def_of(f, returned)->opcode != SPV_OP_TYPE_VOID)
        sw_edit_rewrite(f->editor, block->last, SPV_OP_RETURN_VALUE, 0,
                        SW_OPERANDS(sw_splat(f, returned, 1)));
    else
        sw_edit_rewrite(f->editor, block->last, opcodes[ending], 0, SW_NO_OPERANDS);
}

/* Branches and hints */

static bool is_conditional(sw_fuzzer *f, const sw_change *change)
{
    (void)f;
    return change->block->last->opcode == SPV_OP_BRANCH_CONDITIONAL;
}

static void swap_targets(sw_fuzzer *f, const sw_change *change)
{
    sw_edit_inst *branch = change->block->last;
    branch->words[1] = EMIT(f, LOGICAL_NOT, sw_edit_bool_type(f->editor), branch->words[1]);
    for (uint32_t word = 2; word + 1 < branch->count; word += 2)
        SW_SWAP(uint32_t, branch->words[word], branch->words[word + 1]);
}

/* In all three masks, 1 asks for something (Flatten, Unroll, Inline) and 2 forbids it. */
static bool may_set_construct_control(sw_fuzzer *f, const sw_change *change)
{
    const sw_edit_inst *merge = sw_edit_merge_of(change->block);
    uint32_t word = 2 + is_loop_header(change->block);
    (void)f;
    return merge && merge->words[word] < 3 && merge->words[word] != change->values[0];
}

static void set_construct_control(sw_fuzzer *f, const sw_change *change)
{
    (void)f;
    sw_edit_merge_of(change->block)->words[2 + is_loop_header(change->block)] = change->values[0];
}

static bool may_set_function_control(sw_fuzzer *f, const sw_change *change)
{
    const sw_edit_function *function = change->block->function;
    return !sw_is_entry_point(f, function) && (function->head.first->words[3] & 3) != change->values[0];
}

static void set_function_control(sw_fuzzer *f, const sw_change *change)
{
    uint32_t *control = &change->block->function->head.first->words[3];
    (void)f;
    *control = (*control & ~3u) | change->values[0];
}

/* clang-format off */
const sw_fuzz_kind sw_block_kinds[] = {
    {{"splitBlock", SW_ON_INSTRUCTION, {NULL}, NULL}, {0}, 6, may_split, split_block, NULL},
    {{"mergeBlocks", SW_ON_BLOCK, {NULL}, NULL}, {0}, 2, may_merge, merge_blocks, NULL},
    {{"moveBlockDown", SW_ON_BLOCK, {NULL}, NULL}, {0}, 4, may_move_down, move_down, NULL},
    {{"addDeadBlock", SW_ON_INSTRUCTION, {"condition", "negated"}, NULL}, {SW_CONDITION_COUNT, 2}, 6,
     may_add_dead_block, add_dead_block, NULL},
    {{"addDeadBreak", SW_ON_BLOCK, {"condition", "negated", "undefined", "construct"}, NULL},
     {SW_CONDITION_COUNT, 2, 2, BREAK_COUNT}, 8, may_break, add_dead_break, NULL},
    {{"addDeadContinue", SW_ON_BLOCK, {"condition", "negated", "undefined"}, NULL}, {SW_CONDITION_COUNT, 2, 2}, 6,
     may_continue, add_dead_continue, NULL},
    {{"endDeadBlock", SW_ON_BLOCK, {"ending"}, NULL}, {ENDING_COUNT}, 3, may_end, end_dead_block, NULL},
    {{"swapBranchTargets", SW_ON_BLOCK, {NULL}, NULL}, {0}, 3, is_conditional, swap_targets, NULL},
    {{"setConstructControl", SW_ON_BLOCK, {"control"}, NULL}, {3}, 1,
     may_set_construct_control, set_construct_control, NULL},
    {{"setFunctionControl", SW_ON_BLOCK, {"control"}, NULL}, {3}, 1,
     may_set_function_control, set_function_control, NULL},
    {.weight = 0}};
/* clang-format on */
