/* order.c - the order in which parted lanes run, so that they meet again as early as they can.
 *
 * Loops are found as in Havlak, "Nesting of reducible and irreducible loops" (1997): a cycle with several
 * ways in is a loop too, headed by the block that a depth-first search meets first. Blocks then stand in
 * reverse postorder, except that each loop is gathered at its header. */
#include "ir/interpreter/plan.h"

typedef struct edge {
    sw_block from;
    struct edge *next;
} edge;

typedef struct node {
    uint32_t first, last; /* its own preorder number, from 1, and its descendants' highest */
    unsigned successors_seen;
    edge *incoming;          /* for a loop's header, the edges into anywhere in the loop */
    sw_block merged_into;    /* union-find: towards the outermost loop found so far */
    sw_block loop;           /* the header of the loop around it */
    sw_block child, sibling; /* a loop's own blocks and inner loops, in reverse postorder */
} node;

typedef struct search {
    sw_arena *scratch;
    node *nodes;
    sw_ids preorder, postorder, stack;
} search;

static void visit(search *self, sw_block block)
{
    SW_PUSH(self->scratch, &self->preorder, block);
    SW_PUSH(self->scratch, &self->stack, block);
    self->nodes[block].first = self->preorder.count;
}

static void search_depth_first(search *self, const sw_function *function)
{
    visit(self, SW_ENTRY_BLOCK);
    while (self->stack.count > 0) {
        sw_block block = SW_LAST(&self->stack);
        node *from = &self->nodes[block];
        if (from->successors_seen == 2) {
            from->last = self->preorder.count;
            SW_PUSH(self->scratch, &self->postorder, SW_POP(&self->stack));
            continue;
        }
        sw_block next = sw_block_of(function, block)->successors[1 - from->successors_seen++];
        if (next == 0)
            continue;
        edge *link = SW_NEW(self->scratch, edge, 1);
        *link = (edge){block, self->nodes[next].incoming};
        self->nodes[next].incoming = link;
        if (self->nodes[next].first == 0)
            visit(self, next);
    }
}

static sw_block outermost(node *nodes, sw_block block)
{
    sw_block root = block;
    while (nodes[root].merged_into)
        root = nodes[root].merged_into;
    while (block != root) {
        sw_block next = nodes[block].merged_into;
        nodes[block].merged_into = root;
        block = next;
    }
    return root;
}

/* The loop is whichever of the header's descendants lead back to it. Inner loops are found already. */
static void gather_loop(search *self, sw_block header)
{
    node *nodes = self->nodes;
    edge *entries = NULL;
    SW_PUSH(self->scratch, &self->stack, header);
    while (self->stack.count > 0) {
        for (edge *link = nodes[SW_POP(&self->stack)].incoming, *next; link; link = next) {
            next = link->next;
            sw_block from = outermost(nodes, link->from);
            if (nodes[from].first < nodes[header].first || nodes[from].first > nodes[header].last) {
                link->next = entries;
                entries = link;
            } else if (from != header) {
                nodes[from].merged_into = nodes[from].loop = header;
                SW_PUSH(self->scratch, &self->stack, from);
            }
        }
    }
    nodes[header].incoming = entries;
}

static void number_turns(node *nodes, sw_turns *turns)
{
    uint32_t turn = 0;
    for (sw_block block = nodes[0].child; block != 0;) {
        if (turns[block].entering == 0) {
            turns[block].entering = ++turn;
            block = nodes[block].child ? nodes[block].child : block;
        } else {
            turns[block].repeating = ++turn;
            block = nodes[block].sibling ? nodes[block].sibling : nodes[block].loop;
        }
    }
}

sw_turns *sw_order_blocks(sw_arena *arena, const sw_function *function)
{
    sw_turns *turns = SW_NEW(arena, sw_turns, function->blocks.count);
    sw_arena *scratch = sw_scratch(function);
    search self = {.scratch = scratch, .nodes = SW_NEW(scratch, node, function->blocks.count)};
    search_depth_first(&self, function);
    for (uint32_t i = self.preorder.count; i-- > 0;)
        gather_loop(&self, self.preorder.items[i]);
    SW_EACH (block, &self.postorder) {
        node *loop = &self.nodes[self.nodes[*block].loop];
        self.nodes[*block].sibling = loop->child;
        loop->child = *block;
    }
    number_turns(self.nodes, turns);
    return turns;
}
