/* reducer.h - the passes of the reducer.
 *
 * A pass walks the module and asks `takes` at each chance to make it smaller. It need not keep the module
 * valid: what it removes is mended afterwards, and the validator turns away the rest before the judge sees
 * it. */
#ifndef SW_SPIRV_REDUCE_REDUCER_H
#define SW_SPIRV_REDUCE_REDUCER_H

#include "spirv/edit/blocks.h"
#include "spirv/edit/declare.h"

typedef struct sw_reducer {
    sw_editor *editor;
    sw_arena *arena;
    uint32_t target;              /* the id of the only function that may change, or 0 */
    uint32_t chances, start, end; /* those seen so far, and the range to take */
    sw_map lost_types;            /* by the id of a value that was dropped */
    const sw_map *refused;        /* the names of chances that the judge refused on their own */
    uint64_t taken;               /* the name of the latest that was taken, or 0 */
    sw_map stand_ins;             /* by type */
} sw_reducer;

static inline bool takes(sw_reducer *r)
{
    uint32_t chance = r->chances++;
    return chance >= r->start && chance < r->end;
}

/* For a chance that is not worth a second question for as long as its name stays the same. */
static inline bool takes_named(sw_reducer *r, uint64_t name)
{
    bool is_taken = !sw_map_get(r->refused, name) && takes(r);
    r->taken = is_taken ? name : r->taken;
    return is_taken;
}

/* `function` is NULL for what is outside them all. */
static inline bool may_change(const sw_reducer *r, const sw_edit_function *function)
{
    return !r->target || (function && function->head.first->id == r->target);
}

/* mend.c */

/* Its users will get a constant instead, or be dropped in turn if its type has none. */
void sw_drop(sw_reducer *r, sw_edit_inst *inst);
uint32_t sw_stand_in(sw_reducer *r, uint32_t type); /* 0 if the type has no constants */

/* After changing branches: drops what cannot be reached, and gives each phi its block's predecessors. */
void sw_mend_flow(sw_reducer *r, sw_edit_function *function);

void sw_mend_uses(sw_reducer *r);

/* instructions.c */
void sw_reduce_debug_information(sw_reducer *r);
void sw_reduce_functions(sw_reducer *r);
void sw_reduce_unused(sw_reducer *r);
void sw_reduce_effects(sw_reducer *r);
void sw_reduce_values(sw_reducer *r);
void sw_reduce_to_operands(sw_reducer *r);
void sw_reduce_constants(sw_reducer *r);
void sw_reduce_preamble(sw_reducer *r);

/* branches.c */
void sw_reduce_bodies(sw_reducer *r);
void sw_reduce_constructs(sw_reducer *r);
void sw_reduce_loops(sw_reducer *r);
void sw_reduce_to_first_target(sw_reducer *r);
void sw_reduce_to_last_target(sw_reducer *r);
void sw_reduce_cases(sw_reducer *r);
void sw_reduce_blocks(sw_reducer *r);
void sw_reduce_named_blocks(sw_reducer *r);

/* calls.c */
void sw_reduce_parameters(sw_reducer *r);
void sw_reduce_calls(sw_reducer *r);

/* members.c */
void sw_reduce_members(sw_reducer *r);

#endif
