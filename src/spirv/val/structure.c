/* structure.c - headers and their merge blocks, and where a branch may go from inside each kind of construct.
 */
#include "spirv/val/structure.h"

typedef struct block_facts {
    uint32_t back_edge_block;       /* of a loop header */
    uint32_t falls_to, fallen_from; /* of a case's first block */
    bool announced;                 /* an earlier merge instruction or conditional branch names it */
} block_facts;

typedef struct checker {
    sw_validator *v;
    const sw_spirv_flow *flow;
    const sw_dominators *tree;
    const sw_spirv_block *blocks;
    block_facts *facts;
} checker;

static const sw_construct *construct_at(const checker *c, uint32_t number)
{
    return &c->flow->constructs.items[number];
}

static const char *show_construct(const checker *c, uint32_t number)
{
    static const char kinds[][20] = {"", "selection", "switch", "case", "loop", "continue construct"};
    const sw_construct *construct = construct_at(c, number);
    if (!number)
        return "the function's outermost level";
    sw_buffer text = {.arena = c->v->arena};
    sw_print(&text, "the %s at %s", kinds[construct->kind], show_block(c->v, construct->header));
    return sw_buffer_text(&text);
}

static bool check_header(checker *c, uint32_t number)
{
    const sw_block_structure *block = &c->flow->blocks[number];
    val_inst *merge = sw_spirv_merge_of(&c->blocks[number]);
    sw_validator *v = c->v;
    if (!merge)
        return true;
    return REQUIRE(v, merge, block->merge != number, NULL, "a block cannot be its own merge block") &&
           REQUIRE(v, merge, sw_dominates(c->tree, number, block->merge), NULL,
                   "the merge block %s can be reached without passing through its header %s",
                   show_block(v, block->merge), show_block(v, number)) &&
           REQUIRE(v, merge, !block->continue_target || sw_dominates(c->tree, number, block->continue_target),
                   NULL, "the continue target %s can be reached without passing through its loop's header %s",
                   show_block(v, block->continue_target), show_block(v, number));
}

static bool check_back_edge(checker *c, uint32_t from, uint32_t to)
{
    sw_validator *v = c->v;
    val_inst *branch = c->blocks[from].last;
    const sw_block_structure *header = &c->flow->blocks[to];
    if (!header->continue_target)
        return sw_report(v, branch, NULL, "it branches back to %s, which has no OpLoopMerge",
                         show_block(v, to));
    const sw_construct *here = construct_at(c, c->flow->blocks[from].inside);
    bool continues = header->continue_target == to
                         ? from == to
                         : here->kind == SW_CONSTRUCT_CONTINUE && here->parent == header->inside;
    if (!continues)
        return sw_report(
            v, branch, NULL,
            "it branches back to %s from %s, but only the end of that loop's continue construct may",
            show_block(v, to), show_construct(c, c->flow->blocks[from].inside));
    if (c->facts[to].back_edge_block)
        return sw_report(v, branch, NULL, "a loop has one back edge, and %s branches back to %s already",
                         show_block(v, c->facts[to].back_edge_block), show_block(v, to));
    c->facts[to].back_edge_block = from;
    sw_ids successors = sw_list(c->flow->graph.successors, from);
    SW_EACH (other, &successors)
        if (*other != to && *other != header->merge)
            return sw_report(
                v, branch, NULL,
                "a back-edge block may branch only to its loop's header and merge block, not to %s",
                show_block(v, *other));
    return true;
}

static bool check_fall_through(checker *c, uint32_t from_case, val_inst *branch, uint32_t to)
{
    const sw_dominators *real = &c->flow->dominators;
    if (sw_is_reachable(real, from_case) && !sw_is_reachable(real, branch->block))
        return true;
    block_facts *source = &c->facts[from_case], *target = &c->facts[to];
    if (source->falls_to && source->falls_to != to)
        return sw_report(c->v, branch, NULL, "the case at %s falls through to both %s and %s",
                         show_block(c->v, from_case), show_block(c->v, source->falls_to),
                         show_block(c->v, to));
    if (target->fallen_from && target->fallen_from != from_case)
        return sw_report(c->v, branch, NULL, "both %s and %s fall through to the case at %s",
                         show_block(c->v, target->fallen_from), show_block(c->v, from_case),
                         show_block(c->v, to));
    source->falls_to = to;
    target->fallen_from = from_case;
    return true;
}

static bool branches_to(const checker *c, uint32_t from, uint32_t to)
{
    sw_ids successors = sw_list(c->flow->graph.successors, from);
    return successors.count <= 2 && (successors.items[0] == to || SW_LAST(&successors) == to);
}

static bool starts_case(const checker *c, uint32_t block)
{
    const sw_construct *inner = construct_at(c, c->flow->blocks[block].inside);
    const sw_construct *outer = c->flow->blocks[block].merge ? construct_at(c, inner->parent) : inner;
    return outer->kind == SW_CONSTRUCT_CASE && outer->header == block;
}

static bool check_forward_edge(checker *c, uint32_t from, uint32_t to)
{
    const sw_block_structure *blocks = c->flow->blocks;
    uint32_t inside = blocks[from].inside, around = blocks[to].around;
    const sw_construct *here = construct_at(c, inside), *loop = construct_at(c, here->loop);
    val_inst *branch = c->blocks[from].last;
    if (to == blocks[loop->header].merge)
        return REQUIRE(c->v, branch, here->continued != here->loop || branches_to(c, from, loop->header),
                       NULL, "only its back-edge block may leave the continue construct of %s",
                       show_construct(c, here->loop));
    if (around == inside || to == blocks[loop->header].continue_target ||
        to == blocks[construct_at(c, here->breakable)->header].merge ||
        (here->kind == SW_CONSTRUCT_SELECTION && to == blocks[here->header].merge))
        return true;
    if (here->kind == SW_CONSTRUCT_CASE && around == here->parent && starts_case(c, to))
        return check_fall_through(c, here->header, branch, to);
    if (construct_at(c, around)->depth > here->depth)
        return sw_report(c->v, branch, NULL, "it branches to %s, into the middle of %s", show_block(c->v, to),
                         show_construct(c, around));
    return sw_report(c->v, branch, NULL,
                     "it branches from %s to %s, which is not its merge block, nor a break or continue of "
                     "the innermost loop or switch",
                     show_construct(c, inside), show_block(c->v, to));
}

static bool announce(checker *c, uint32_t block)
{
    bool fresh = !c->facts[block].announced;
    c->facts[block].announced = true;
    return fresh;
}

/* A conditional branch needs no merge instruction if one of its ways is a break, a continue or the like. */
static bool check_divergence_is_declared(checker *c, uint32_t number)
{
    const sw_block_structure *block = &c->flow->blocks[number];
    val_inst *branch = c->blocks[number].last;
    announce(c, block->merge);
    announce(c, block->continue_target);
    if (block->continue_target)
        announce(c, number);
    if (branch->opcode == SPV_OP_BRANCH)
        return true;
    uint32_t fresh = 0;
    sw_ids successors = sw_list(c->flow->graph.successors, number);
    SW_EACH (successor, &successors)
        fresh += announce(c, *successor);
    bool declared = block->merge && !block->continue_target;
    return REQUIRE(c->v, branch, declared || (branch->opcode != SPV_OP_SWITCH && fresh < 2), NULL,
                   "control flow splits here, so the block needs an OpSelectionMerge");
}

static bool check_branches(checker *c, uint32_t from)
{
    sw_validator *v = c->v;
    const sw_block_structure *block = &c->flow->blocks[from];
    val_inst *branch = c->blocks[from].last;
    sw_ids successors = sw_list(c->flow->graph.successors, from);
    if (!successors.count && construct_at(c, block->inside)->continued)
        return sw_report(v, branch, NULL,
                         "every way through a continue construct must lead to the loop's back edge");
    if (!check_divergence_is_declared(c, from))
        return false;
    SW_EACH (to, &successors) {
        if (branch->opcode == SPV_OP_SWITCH && !sw_dominates(c->tree, from, *to))
            return sw_report(v, branch, NULL,
                             "the case %s can be reached without passing through this switch",
                             show_block(v, *to));
        bool backwards = c->tree->position[*to] <= c->tree->position[from];
        if (!(backwards ? check_back_edge : check_forward_edge)(c, from, *to))
            return false;
    }
    return true;
}

static uint32_t target_at(const checker *c, val_inst *branch, uint32_t word)
{
    return word ? def_at(c->v, branch, word)->block : 0;
}

/* A default that is not also a case has no place in the order, and passes on to what it falls through to. */
static bool check_case_order(checker *c, val_inst *branch)
{
    uint32_t unplaced_default = target_at(c, branch, 2);
    for (uint32_t word = 2; (word = sw_spirv_next_target(branch, word));)
        if (target_at(c, branch, word) == unplaced_default)
            unplaced_default = 0;
    for (uint32_t word = 2; (word = sw_spirv_next_target(branch, word));) {
        uint32_t target = target_at(c, branch, word),
                 next = target_at(c, branch, sw_spirv_next_target(branch, word));
        uint32_t wanted = target == c->flow->blocks[branch->block].merge ? 0 : c->facts[target].falls_to;
        if (wanted == unplaced_default)
            wanted = c->facts[wanted].falls_to;
        if (wanted && next != target && next != wanted)
            return sw_report(c->v, branch, NULL,
                             "the case %s falls through to %s, so it must be listed just before it",
                             show_block(c->v, target), show_block(c->v, wanted));
    }
    return true;
}

static bool check_whole_construct(checker *c, uint32_t number)
{
    const sw_block_structure *block = &c->flow->blocks[number];
    const sw_spirv_block *source = &c->blocks[number];
    uint32_t depth = construct_at(c, block->around)->depth,
             limit = c->v->options.limits[SW_LIMIT_CONTROL_FLOW_DEPTH];
    if (block->continue_target && !c->facts[number].back_edge_block)
        return sw_report(c->v, sw_spirv_merge_of(source), NULL,
                         "nothing branches back to this loop's header %s", show_block(c->v, number));
    return REQUIRE(c->v, source->label, depth <= limit, NULL,
                   "control flow nests %u deep here, above the limit of %u", depth, limit) &&
           (source->last->opcode != SPV_OP_SWITCH || check_case_order(c, source->last));
}

/* Dead code is free of the other rules, but its cycles too must pass through a loop header. Peeling off the
 * blocks that nothing else leads to leaves those that do not. */
static void check_dead_cycles(checker *c, sw_bits broken)
{
    const sw_graph *graph = &c->flow->graph;
    uint32_t *waiting = SW_NEW(c->v->arena, uint32_t, graph->limit);
    sw_ids ready = {0};
    for (uint32_t block = 1; block < graph->entry; block++) {
        if (sw_is_reachable(c->tree, block))
            continue;
        waiting[block] =
            c->flow->blocks[block].continue_target ? 0 : sw_list(graph->predecessors, block).count;
        if (!waiting[block])
            SW_PUSH(c->v->arena, &ready, block);
    }
    while (ready.count) {
        sw_ids successors = sw_list(graph->successors, SW_POP(&ready));
        SW_EACH (next, &successors)
            if (waiting[*next] && --waiting[*next] == 0)
                SW_PUSH(c->v->arena, &ready, *next);
    }
    for (uint32_t block = 1; block < graph->entry; block++)
        if (waiting[block] && sw_bits_add(broken, c->blocks[block].function))
            sw_report(c->v, c->blocks[block].label, NULL,
                      "this dead code is in or after a cycle that has no OpLoopMerge");
}

void sw_check_structure(sw_validator *v, const sw_spirv_flow *flow, sw_bits broken)
{
    static bool (*const steps[])(checker *, uint32_t) = {check_header, check_branches, check_whole_construct};
    checker c = {v, flow, &flow->structural_dominators, v->functions.blocks.items,
                 SW_NEW(v->arena, block_facts, v->functions.blocks.count)};
    for (size_t step = 0; step < SW_COUNT_OF(steps); step++)
        SW_EACH (block, &c.tree->order)
            if (*block != flow->graph.entry && !sw_bits_has(broken, c.blocks[*block].function) &&
                !steps[step](&c, *block))
                sw_bits_add(broken, c.blocks[*block].function);
    if (c.tree->order.count < flow->graph.entry)
        check_dead_cycles(&c, broken);
}
