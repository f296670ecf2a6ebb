/* reconvergence.c - keeps an operation across lanes in the loop that the source has it in.
 *
 * In `for (;;) if (x == first(x)) { y = sum(y); break; }` the sum is over the lanes that leave on one trip.
 * But its block cannot reach the loop's head, so by the graph it comes after the loop, where all lanes have
 * met again. An edge back to the head, which is never taken, puts the block inside. */
#include "front/spirv/joins.h"
#include "ir/subgroup.h"

/* Some lane is always active, but no pass knows that. */
static void add_idle_edge(sw_builder *builder, sw_block head)
{
    sw_function *function = builder->function;
    sw_block rest = sw_add_block(function);
    sw_branch(builder, sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, sw_active_lanes(builder), 0), head,
              rest);
    sw_each_phi (phi, function, head)
        sw_add_arg(function, phi, sw_undefined(function, sw_type_of(function, phi)));
    builder->block = rest;
}

const sw_loops *sw_spv_loops(spv_reader *reader)
{
    const sw_spirv_flow *flow = &reader->source.flow;
    if (!reader->loops.innermost)
        reader->loops = sw_find_loops(reader->module->arena, &flow->graph, &flow->dominators);
    return &reader->loops;
}

void sw_spv_stay_in_loops(spv_reader *reader)
{
    const sw_spirv_flow *flow = &reader->source.flow;
    const sw_loops *loops = sw_spv_loops(reader);
    const sw_construct *constructs = flow->constructs.items;
    uint32_t block = reader->inst->block;
    for (uint32_t loop = constructs[flow->blocks[block].inside].loop; loop;
         loop = constructs[constructs[loop].parent].loop) {
        uint32_t head = constructs[loop].header;
        if (loops->innermost[head] == head && !sw_loop_contains(loops, head, block))
            add_idle_edge(reader->builder, reader->blocks[head].start);
    }
}
