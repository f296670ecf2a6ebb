/* structure.c - one tool, the hub, makes loops of irreducible cycles, gives loops their latch and
 * preheader, and gathers the exits of a loop that has very many.
 *
 * A hub is a new block that takes over a set of edges. A phi in it remembers where each edge led, and
 * branches send the lanes on. The ways into an irreducible cycle are always siblings in the dominator tree,
 * so cycles among siblings are all there is to find, and a hub over them keeps every definition above its
 * uses. */
#include "passes/structure.h"

#include "ir/build.h"
#include "ir/flow.h"
#include "passes/repair.h"

/* Lanes wait at each of a loop's exits under a mask of its own, which every path round the loop must carry.
 */
enum { MOST_EXITS = 16 };

typedef struct hub {
    sw_function *function;
    sw_block block;
    sw_ids targets;
    sw_edges edges;    /* those taken over, with the index of a target as `to` */
    sw_ids carried;    /* for each phi of each target, the value that brings its input through the hub */
    uint32_t next_phi; /* in `carried` */
    sw_map carriers;   /* the hub's phis, by type and rank */
} hub;

/* Edges to one target must be given together. */
static void take_edge(hub *state, sw_block from, sw_block to)
{
    sw_function *function = state->function;
    if (state->targets.count == 0 || SW_LAST(&state->targets) != to)
        SW_PUSH(sw_scratch(function), &state->targets, to);
    SW_PUSH(sw_scratch(function), &state->edges, (sw_edge){from, state->targets.count - 1});
}

/* Each edge leads to one target, so the targets can share their carriers: the first of a type, the second...
 */
static sw_value find_carrier(hub *state, sw_type type, uint32_t rank)
{
    sw_function *function = state->function;
    sw_value *carrier = sw_map_slot(&state->carriers, sw_pair_key(type, rank));
    if (!*carrier) {
        *carrier = sw_add_phi(function, state->block, type);
        for (uint32_t i = 0; i < state->edges.count; i++)
            sw_add_arg(function, *carrier, sw_undefined(function, type));
    }
    return *carrier;
}

/* For the target of the edges from `first` to before `end`. */
static void carry_phis(hub *state, uint32_t first, uint32_t end)
{
    sw_function *function = state->function;
    const sw_edge *edges = state->edges.items;
    uint32_t ranks[SW_TYPE_COUNT] = {0};
    sw_each_phi (phi, function, state->targets.items[edges[first].to]) {
        sw_type type = sw_type_of(function, phi);
        sw_value carrier = state->edges.count > 1 ? find_carrier(state, type, ranks[type]++)
                                                  : sw_phi_input(function, phi, edges[0].from);
        for (uint32_t i = first; state->edges.count > 1 && i < end; i++)
            sw_arg_slots(sw_inst_of(function, carrier))[i] = sw_phi_input(function, phi, edges[i].from);
        SW_PUSH(sw_scratch(function), &state->carried, carrier);
    }
}

static void redirect_edges(hub *state)
{
    sw_function *function = state->function;
    SW_EACH (edge, &state->edges) {
        sw_block from = edge->from;
        unsigned successor = sw_successor_index(function, from, state->targets.items[edge->to]);
        if (sw_block_of(function, from)->successors[!successor] == state->block) {
            from = sw_split_edge(function, from, successor);
            successor = 0;
        }
        sw_remove_edge(function, from, successor);
        sw_add_edge(function, from, successor, state->block);
    }
}

static void complete_phis(hub *state, sw_block target)
{
    sw_each_phi (phi, state->function, target)
        sw_add_arg(state->function, phi, state->carried.items[state->next_phi++]);
}

static void dispatch(hub *state)
{
    sw_function *function = state->function;
    sw_builder builder = {.function = function, .block = state->block, .literal = true};
    sw_value way = 0;
    if (state->targets.count > 1) {
        way = sw_add_phi(function, state->block, SW_TYPE_I32);
        SW_EACH (edge, &state->edges)
            sw_add_arg(function, way, sw_constant(function, SW_TYPE_I32, edge->to));
    }
    for (uint32_t i = 0; i + 1 < state->targets.count; i++) {
        sw_block rest = sw_add_block(function);
        sw_value taken = sw_compare_with(&builder, SW_OP_UCOMPARE, SW_EQUAL, way, i);
        sw_branch(&builder, taken, state->targets.items[i], rest);
        complete_phis(state, state->targets.items[i]);
        builder.block = rest;
    }
    sw_jump(&builder, SW_LAST(&state->targets));
    complete_phis(state, SW_LAST(&state->targets));
}

static void build_hub(hub *state)
{
    sw_function *function = state->function;
    state->block = sw_add_block(function);
    state->carriers.arena = sw_scratch(function);
    for (uint32_t first = 0, end = 1; end <= state->edges.count; end++) {
        if (end == state->edges.count || state->edges.items[end].to != state->edges.items[first].to) {
            carry_phis(state, first, end);
            first = end;
        }
    }
    redirect_edges(state);
    dispatch(state);
}

/* For each block, the siblings from whose subtrees an edge leads to it. */
static sw_lists find_sibling_edges(const sw_function *function, const sw_dominators *tree)
{
    sw_arena *scratch = sw_scratch(function);
    sw_block *open_child = SW_NEW(scratch, sw_block, function->blocks.count);
    sw_edges edges = {0};
    SW_EACH (block, &tree->order) {
        open_child[tree->parent[*block]] = *block;
        const sw_block_data *data = sw_block_of(function, *block);
        for (unsigned i = 0; i < sw_successor_count(data); i++) {
            sw_block to = data->successors[i];
            if (tree->parent[to] != *block && !sw_dominates(tree, to, *block))
                SW_PUSH(scratch, &edges, (sw_edge){to, open_child[tree->parent[to]]});
        }
    }
    return sw_group_edges(scratch, &edges, function->blocks.count, false);
}

/* Siblings stand in reverse postorder, so this is the second half of Kosaraju's search for components. */
static sw_ids collect_cycle(sw_arena *scratch, sw_lists sources, bool *taken, sw_block first)
{
    sw_ids members = {0};
    taken[first] = true;
    SW_PUSH(scratch, &members, first);
    for (uint32_t i = 0; i < members.count; i++) {
        sw_ids siblings = sw_list(sources, members.items[i]);
        SW_EACH (sibling, &siblings) {
            if (!taken[*sibling])
                SW_PUSH(scratch, &members, *sibling);
            taken[*sibling] = true;
        }
    }
    return members;
}

static void make_reducible(sw_function *function, const sw_flow *flow)
{
    sw_arena *scratch = sw_scratch(function);
    sw_lists sources = find_sibling_edges(function, &flow->dominators);
    uint32_t old_limit = function->blocks.count;
    bool *taken = SW_NEW(scratch, bool, old_limit);
    SW_EACH (block, &flow->dominators.order) {
        if (taken[*block])
            continue;
        sw_ids members = collect_cycle(scratch, sources, taken, *block);
        if (members.count == 1)
            continue;
        hub state = {.function = function};
        SW_EACH (member, &members)
            SW_EACH (from, &sw_block_of(function, *member)->predecessors)
                if (!sw_dominates(&flow->dominators, *member, *from))
                    take_edge(&state, *from, *member);
        build_hub(&state);
    }
}

static void shape_loop(sw_function *function, const sw_flow *flow, sw_block header)
{
    hub entries = {.function = function}, latches = {.function = function};
    SW_EACH (from, &sw_block_of(function, header)->predecessors)
        take_edge(sw_dominates(&flow->dominators, header, *from) ? &latches : &entries, *from, header);
    if (entries.edges.count > 1 || sw_block_of(function, entries.edges.items[0].from)->successors[1])
        build_hub(&entries);
    if (latches.edges.count > 1 || flow->loops.innermost[latches.edges.items[0].from] != header)
        build_hub(&latches);
}

/* The outermost loop that an edge leaves, or 0. */
static sw_block loop_left(const sw_loops *loops, sw_block from, sw_block to)
{
    sw_block left = 0;
    for (sw_block loop = loops->innermost[from]; !sw_loop_contains(loops, loop, to);
         loop = loops->outer[loop])
        left = loop;
    return left;
}

/* True if any loop had too many. */
static bool gather_exits(sw_function *function, const sw_flow *flow)
{
    if (flow->dominators.order.count <= 2 * MOST_EXITS)
        return false;
    hub **exits = SW_NEW(sw_scratch(function), hub *, function->blocks.count);
    SW_EACH (to, &flow->dominators.order) {
        SW_EACH (from, &sw_block_of(function, *to)->predecessors) {
            sw_block loop = loop_left(&flow->loops, *from, *to);
            if (loop && !exits[loop])
                (exits[loop] = SW_NEW(sw_scratch(function), hub, 1))->function = function;
            if (loop)
                take_edge(exits[loop], *from, *to);
        }
    }
    sw_ids crowded = {0};
    sw_block *loop_before = SW_NEW(sw_scratch(function), sw_block, function->blocks.count);
    SW_EACH (loop, &flow->dominators.order) {
        if (!exits[*loop] || exits[*loop]->targets.count <= MOST_EXITS)
            continue;
        SW_PUSH(sw_scratch(function), &crowded, *loop);
        SW_EACH (target, &exits[*loop]->targets)
            loop_before[*target] = *loop;
    }
    if (crowded.count > 0)
        sw_pass_through_phis(function, flow, loop_before);
    SW_EACH (loop, &crowded)
        build_hub(exits[*loop]);
    return crowded.count > 0;
}

void sw_structure(sw_function *function)
{
    sw_arena_mark mark = sw_arena_here(sw_scratch(function));
    sw_flow flow = sw_find_flow_and_loops(function);
    sw_remove_unreachable_blocks(function, &flow.dominators);
    if (flow.loops.irreducible) {
        make_reducible(function, &flow);
        flow = sw_find_flow_and_loops(function);
        SW_ASSERT(sw_context_of(function), !flow.loops.irreducible);
    }
    if (gather_exits(function, &flow)) {
        sw_restore_dominance(function);
        flow = sw_find_flow_and_loops(function);
    }
    SW_EACH (block, &flow.dominators.order)
        if (flow.loops.innermost[*block] == *block)
            shape_loop(function, &flow, *block);
    sw_arena_rewind(sw_scratch(function), mark);
}
