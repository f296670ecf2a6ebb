/* flow.c - the graph of blocks, and constructs from one walk down the structural dominator tree.
 *
 * The specification defines each construct as a set of blocks, and building those sets takes quadratic time.
 * But a block is in whatever its immediate dominator is in, unless it is that one's merge block, continue
 * target or case, so the innermost construct of each block says it all. */
#include "spirv/flow.h"

uint32_t sw_spirv_block_named(const sw_spirv_functions *functions, uint32_t from, uint32_t id)
{
    const sw_spirv_inst *label = sw_spirv_def(functions->module, id);
    const sw_spirv_block *blocks = functions->blocks.items;
    return label->opcode == SPV_OP_LABEL && blocks[label->block].function == blocks[from].function
               ? label->block
               : 0;
}

uint32_t sw_spirv_next_target(const sw_spirv_inst *inst, uint32_t word)
{
    if (inst->opcode == SPV_OP_BRANCH)
        return word == 0;
    if (inst->opcode == SPV_OP_BRANCH_CONDITIONAL || inst->opcode == SPV_OP_SWITCH)
        for (word = SW_MAX(word + 1, 2); word < inst->count; word++)
            if (inst->kinds[word] == SPV_KIND_ID_REF)
                return word;
    return 0;
}

bool sw_spirv_names_block(const sw_spirv_inst *inst, uint32_t word)
{
    switch (inst->opcode) {
    case SPV_OP_BRANCH:
    case SPV_OP_SELECTION_MERGE: return true;
    case SPV_OP_LOOP_MERGE: return word <= 2;
    case SPV_OP_BRANCH_CONDITIONAL:
    case SPV_OP_SWITCH: return word > 1;
    case SPV_OP_PHI: return word > 3 && word % 2 == 0;
    default: return false;
    }
}

const sw_spirv_inst *sw_spirv_merge_of(const sw_spirv_block *block)
{
    if (block->last == block->label)
        return NULL;
    const sw_spirv_inst *inst = block->last - 1;
    return sw_spirv_is_merge(inst->opcode) ? inst : NULL;
}

static sw_edges find_branches(sw_arena *arena, const sw_spirv_functions *functions)
{
    uint32_t root = functions->blocks.count;
    uint32_t *latest_source = SW_NEW(arena, uint32_t, root);
    sw_edges edges = {0};
    SW_RESERVE(arena, &edges, 2 * (size_t)root);
    SW_EACH (function, &functions->functions)
        if (function->block_count)
            SW_PUSH(arena, &edges, (sw_edge){root, function->first_block});
    for (uint32_t from = 1; from < root; from++) {
        const sw_spirv_inst *last = functions->blocks.items[from].last;
        for (uint32_t word = 0; (word = sw_spirv_next_target(last, word));) {
            uint32_t to = sw_spirv_block_named(functions, from, last->words[word]);
            if (to && latest_source[to] != from)
                SW_PUSH(arena, &edges, (sw_edge){from, to});
            latest_source[to] = from;
        }
    }
    return edges;
}

static sw_block_structure *find_headers(sw_arena *arena, const sw_spirv_functions *functions)
{
    sw_block_structure *blocks = SW_NEW(arena, sw_block_structure, functions->blocks.count + 1);
    for (uint32_t number = 1; number < functions->blocks.count; number++) {
        const sw_spirv_inst *merge = sw_spirv_merge_of(&functions->blocks.items[number]);
        if (!merge)
            continue;
        blocks[number].merge = sw_spirv_block_named(functions, number, merge->words[1]);
        if (merge->opcode == SPV_OP_LOOP_MERGE)
            blocks[number].continue_target = sw_spirv_block_named(functions, number, merge->words[2]);
        blocks[number].switches = merge[1].opcode == SPV_OP_SWITCH;
    }
    return blocks;
}

static void add_structural_edges(sw_arena *arena, sw_block_structure *blocks, uint32_t root, sw_edges *edges)
{
    for (uint32_t number = 1; number < root; number++) {
        const sw_block_structure *block = &blocks[number];
        if (block->continue_target)
            SW_PUSH(arena, edges, (sw_edge){number, block->continue_target});
        if (block->merge)
            SW_PUSH(arena, edges, (sw_edge){number, block->merge});
        if (block->merge && !blocks[block->merge].merged_header)
            blocks[block->merge].merged_header = number;
    }
}

static void open_construct(sw_arena *arena, sw_spirv_flow *flow, uint32_t block, sw_construct_kind kind)
{
    uint32_t number = flow->constructs.count, parent = flow->blocks[block].inside;
    sw_construct construct = flow->constructs.items[parent];
    construct.kind = kind;
    construct.header = block;
    construct.parent = parent;
    construct.depth += kind != SW_CONSTRUCT_CASE && kind != SW_CONSTRUCT_CONTINUE;
    if (kind == SW_CONSTRUCT_CONTINUE)
        construct.continued = parent;
    if (kind == SW_CONSTRUCT_LOOP)
        construct.loop = number;
    if (kind == SW_CONSTRUCT_LOOP || kind == SW_CONSTRUCT_SWITCH)
        construct.breakable = number;
    SW_PUSH(arena, &flow->constructs, construct);
    flow->blocks[block].inside = number;
}

static bool follows(const sw_spirv_flow *flow, uint32_t block, uint32_t predecessor)
{
    sw_ids predecessors = sw_list(flow->graph.predecessors, block);
    SW_EACH (other, &predecessors)
        if (*other == predecessor)
            return true;
    return false;
}

static void place_block(sw_arena *arena, sw_spirv_flow *flow, uint32_t number)
{
    uint32_t dominator = flow->structural_dominators.parent[number];
    const sw_block_structure *above = &flow->blocks[dominator];
    sw_construct outer = flow->constructs.items[above->inside];
    sw_block_structure *block = &flow->blocks[number];
    block->inside = block->around = above->merge == number ? outer.parent : above->inside;
    if (above->continue_target == number)
        open_construct(arena, flow, number, SW_CONSTRUCT_CONTINUE);
    else if (outer.kind == SW_CONSTRUCT_SWITCH && outer.header == dominator && above->merge != number &&
             follows(flow, number, dominator))
        open_construct(arena, flow, number, SW_CONSTRUCT_CASE);
    if (block->merge)
        open_construct(arena, flow, number,
                       block->continue_target ? SW_CONSTRUCT_LOOP
                       : block->switches      ? SW_CONSTRUCT_SWITCH
                                              : SW_CONSTRUCT_SELECTION);
}

sw_spirv_flow sw_spirv_flow_from(sw_arena *arena, sw_edges edges, sw_block_structure *blocks, uint32_t root)
{
    sw_spirv_flow flow = {.blocks = blocks, .graph = sw_make_graph(arena, &edges, root + 1, root)};
    flow.dominators = flow.structural_dominators = sw_find_dominators(arena, &flow.graph);
    add_structural_edges(arena, blocks, root, &edges);
    if (edges.count > flow.graph.successors.starts[root + 1]) {
        sw_graph structural = sw_make_graph(arena, &edges, root + 1, root);
        flow.structural_dominators = sw_find_dominators(arena, &structural);
    }
    SW_PUSH(arena, &flow.constructs, (sw_construct){.kind = SW_CONSTRUCT_NONE});
    SW_EACH (block, &flow.structural_dominators.order)
        if (*block != root)
            place_block(arena, &flow, *block);
    return flow;
}

sw_spirv_flow sw_spirv_find_flow(sw_arena *arena, const sw_spirv_functions *functions)
{
    sw_block_structure *blocks = find_headers(arena, functions);
    return sw_spirv_flow_from(arena, find_branches(arena, functions), blocks, functions->blocks.count);
}
