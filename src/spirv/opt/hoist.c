/* hoist.c - lifting what does not change out of loops.
 *
 * Vulkan lets a descriptor be unwritten, or its buffer short, as long as no invocation accesses it. So a load
 * through one moves only within a "run": a stretch of code that goes from its start to its end for certain.
 */
#include "spirv/opt/passes.h"

/* Is it a pointer to a fixed part of a variable that is not an array? */
static bool is_fixed_place(sw_optimiser *o, sw_edit_inst *pointer)
{
    for (uint32_t word = 4; sw_opt_is_chain(pointer) && word < pointer->count; word++)
        if (sw_opt_operand(o, pointer, word)->opcode != SPV_OP_CONSTANT)
            return false;
    const sw_edit_inst *base = sw_opt_is_chain(pointer) ? sw_opt_operand(o, pointer, 3) : pointer;
    uint32_t type = sw_edit_pointee(o->editor, base->id);
    return base->opcode == SPV_OP_VARIABLE && sw_opt_without_arrays(o, type)->id == type;
}

static bool may_run_early(sw_optimiser *o, sw_edit_inst *inst)
{
    if (inst->opcode == SPV_OP_LOAD)
        return sw_opt_is_plain_access(inst) && sw_opt_is_read_only(o, sw_opt_root_of(o, inst->words[3])) &&
               is_fixed_place(o, sw_opt_operand(o, inst, 3));
    return sw_opt_is_chain(inst) ? is_fixed_place(o, inst) : sw_opt_nature_of(o, inst) == SW_OPT_PURE;
}

static bool is_invariant(sw_optimiser *o, sw_edit_inst *inst, const sw_dominators *tree, uint32_t header)
{
    SW_EDIT_EACH_REFERENCE (word, inst) {
        const sw_edit_block *block = sw_opt_operand(o, inst, word)->block;
        if (block && block->label && sw_dominates(tree, header, block->number))
            return false;
    }
    return true;
}

static bool uses_descriptor(const sw_optimiser *o, const sw_edit_inst *inst)
{
    return inst->opcode == SPV_OP_LOAD &&
           sw_edit_find_decoration(o->editor, sw_opt_root_of(o, inst->words[3])->id, SPV_DECORATION_BINDING);
}

bool sw_opt_hoist(sw_optimiser *o, sw_edit_function *function)
{
    sw_edit_flow flow = sw_opt_flow(o, function);
    const sw_dominators *tree = &flow.facts.dominators;
    sw_loops loops = sw_find_loops(o->scratch, &flow.facts.graph, tree);
    uint32_t *runs = SW_NEW(o->scratch, uint32_t, flow.facts.graph.limit); /* by block, at its end */
    uint32_t run_count = 0;
    bool changed = false;
    SW_OPT_EACH_IN_ORDER (block, flow, *tree) {
        const sw_edit_block *above = flow.blocks[tree->parent[block->number]];
        uint32_t *run = &runs[block->number];
        *run = above && above->last->opcode == SPV_OP_BRANCH ? runs[above->number] : ++run_count;
        SW_EDIT_EACH (inst, block) {
            uint32_t home = block->number;
            if (inst->opcode != SPV_OP_STORE && sw_opt_nature_of(o, inst) == SW_OPT_EFFECT)
                *run = ++run_count; /* a call, say, may end the invocation */
            if (!loops.innermost[home] || !may_run_early(o, inst))
                continue;
            while (loops.innermost[home] && is_invariant(o, inst, tree, loops.innermost[home])) {
                uint32_t before = tree->parent[loops.innermost[home]];
                if (runs[before] != *run && uses_descriptor(o, inst))
                    break;
                home = before;
            }
            if (home == block->number)
                continue;
            sw_opt_speculate(o, sw_edit_bottom_of(flow.blocks[home]), inst);
            changed = true;
        }
    }
    return changed;
}
