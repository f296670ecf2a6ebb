/* reconvergence.c - keeps an operation across lanes in the loop that the source has it in.
 *
 * In `for (;;) if (x == first(x)) { y = sum(y); break; }` the sum is over the lanes that leave on one trip.
 * But its block cannot reach the loop's head, so by the graph it comes after the loop, where all lanes have
 * met again. An edge back to the head, which is never taken, puts the block inside. */
#include "front/spirv/reader.h"
#include "ir/subgroup.h"
#include "spirv/flow.h"

typedef struct spv_structure {
    sw_spirv_flow flow;
    sw_loops loops;
} spv_structure;

static const spv_structure *structure_of(spv_reader *reader)
{
    if (!reader->structure) {
        sw_arena *arena = reader->module->arena;
        spv_structure *made = SW_NEW(arena, spv_structure, 1);
        made->flow = sw_spirv_find_flow(arena, &reader->source.functions);
        made->loops = sw_find_loops(arena, &made->flow.graph, &made->flow.dominators);
        reader->structure = made;
    }
    return reader->structure;
}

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

void sw_spv_stay_in_loops(spv_reader *reader)
{
    const spv_structure *structure = structure_of(reader);
    const sw_construct *constructs = structure->flow.constructs.items;
    uint32_t block = reader->inst->block;
    for (uint32_t loop = constructs[structure->flow.blocks[block].inside].loop; loop;
         loop = constructs[constructs[loop].parent].loop) {
        uint32_t head = constructs[loop].header;
        if (structure->loops.innermost[head] == head && !sw_loop_contains(&structure->loops, head, block))
            add_idle_edge(reader->builder, reader->blocks[head]);
    }
}
