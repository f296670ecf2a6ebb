/* graph_test.c - dominators and loops of random graphs, against their definitions. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "amd/random.h"
#include "base/context.h"
#include "base/graph.h"
#include "base/heap.h"

enum { LIMIT = 14 };

/* The nodes that can be reached from `start` without passing through `avoided`, a bit for each. */
static uint32_t reach(const sw_edges *edges, uint32_t start, uint32_t avoided)
{
    uint32_t reached = start == avoided ? 0 : 1U << start;
    for (unsigned round = 0; round < LIMIT; round++)
        SW_EACH (edge, edges)
            if (reached >> edge->from & 1 && edge->to != avoided)
                reached |= 1U << edge->to;
    return reached;
}

static bool dominates(const sw_edges *edges, uint32_t above, uint32_t below)
{
    return (reach(edges, 1, 0) & ~reach(edges, 1, above)) >> below & 1;
}

static bool is_in_loop(const sw_edges *edges, uint32_t header, uint32_t node)
{
    SW_EACH (edge, edges)
        if (edge->to == header && dominates(edges, header, edge->from) && dominates(edges, header, node) &&
            (node == header || reach(edges, node, header) >> edge->from & 1))
            return true;
    return false;
}

static bool is_irreducible(sw_arena *arena, const sw_edges *edges)
{
    sw_edges forward = {0};
    SW_EACH (edge, edges)
        if (dominates(edges, 1, edge->from) && !dominates(edges, edge->to, edge->from))
            SW_PUSH(arena, &forward, *edge);
    SW_EACH (edge, &forward)
        if (reach(&forward, edge->to, 0) >> edge->from & 1)
            return true;
    return false;
}

static void check_graph(sw_context *context, void *argument)
{
    sw_edges edges = {0};
    for (unsigned count = 8 + below(argument, 16); count > 0; count--) {
        uint32_t from = 1 + below(argument, LIMIT - 1);
        SW_PUSH(&context->work, &edges,
                (sw_edge){from, 2 + (below(argument, 2) ? from - 1 : below(argument, LIMIT)) % (LIMIT - 2)});
    }
    sw_graph graph = sw_make_graph(&context->work, &edges, LIMIT, 1);
    sw_dominators tree = sw_find_dominators(&context->work, &graph);
    sw_loops loops = sw_find_loops(&context->work, &graph, &tree);
    assert_int_equal(loops.irreducible, is_irreducible(&context->work, &edges));
    for (uint32_t above = 1; above < LIMIT; above++) {
        for (uint32_t node = 1; node < LIMIT; node++) {
            assert_int_equal(sw_dominates(&tree, above, node), dominates(&edges, above, node));
            assert_int_equal(loops.innermost[above] == above && sw_loop_contains(&loops, above, node),
                             is_in_loop(&edges, above, node));
        }
    }
    SW_EACH (edge, &edges)
        if (!loops.irreducible && sw_is_reachable(&tree, edge->from) &&
            !dominates(&edges, edge->to, edge->from))
            assert_true(tree.position[edge->from] < tree.position[edge->to]);
}

static void check_heap(sw_context *context, void *argument)
{
    sw_heap heap = {0};
    unsigned present[50] = {0};
    for (unsigned step = 0; step < 60; step++) {
        unsigned number = below(argument, SW_COUNT_OF(present));
        if (heap.count == 0 || below(argument, 3)) {
            sw_heap_push(&context->work, &heap, number);
            present[number]++;
            continue;
        }
        for (number = 0; !present[number];)
            number++;
        assert_int_equal(sw_heap_pop(&heap), number);
        present[number]--;
    }
}

static void repeat(void (*check)(sw_context *, void *))
{
    sw_context *context = sw_context_create(NULL);
    uint64_t seed = 1;
    for (unsigned round = 0; round < 1500; round++)
        assert_int_equal(sw_guarded_call(context, check, &seed), SW_OK);
    sw_context_destroy(context);
}

static void dominators_and_loops_meet_their_definitions(void **state)
{
    (void)state;
    repeat(check_graph);
}

static void the_heap_gives_its_least(void **state)
{
    (void)state;
    repeat(check_heap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(dominators_and_loops_meet_their_definitions),
                                       cmocka_unit_test(the_heap_gives_its_least)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
