/* prune.c - dead code removal. Selection folds an operand into its user and leaves the original to this pass.
 *
 * It marks outwards from effects, so a ring of phis that feed only one another goes as well. */
#include "machine/machine.h"

typedef struct definition {
    uint32_t block : 31, is_phi : 1;
    uint32_t index; /* from 1; 0 for a virtual that nothing defines */
} definition;

typedef struct pruner {
    sw_machine *machine;
    definition *definitions;
    bool *needed;
    sw_ids pending;
} pruner;

static void need(pruner *state, sw_virtual value)
{
    if (!state->needed[value])
        state->pending.items[state->pending.count++] = value;
    state->needed[value] = true;
}

static void need_uses(pruner *state, sw_machine_inst **inst)
{
    for (;; inst--) {
        sw_each_use (use, *inst)
            need(state, use->value);
        if (!((*inst)->traits & SW_ATTACHED))
            return;
    }
}

static void find_roots(pruner *state, uint32_t index)
{
    sw_machine_block *block = &state->machine->blocks.items[index];
    for (uint32_t i = 0; i < block->phis.count; i++)
        state->definitions[block->phis.items[i].value] = (definition){index, true, i + 1};
    for (uint32_t i = 0; i < block->insts.count; i++) {
        sw_each_definition (result, block->insts.items[i])
            state->definitions[result->value] = (definition){index, false, i + 1};
        if (block->insts.items[i]->traits & SW_HAS_EFFECT)
            need_uses(state, &block->insts.items[i]);
    }
    for (uint32_t i = 0; block->condition && i < state->machine->mask_size; i++)
        need(state, block->condition + i);
}

static void follow(pruner *state, definition source)
{
    sw_machine_block *block = &state->machine->blocks.items[source.block];
    if (source.is_phi)
        for (uint32_t i = 0; i < block->predecessors.count; i++)
            need(state, block->phis.items[source.index - 1].inputs[i]);
    else if (source.index)
        need_uses(state, &block->insts.items[source.index - 1]);
}

static bool is_needed(const pruner *state, sw_machine_inst *inst)
{
    sw_each_definition (result, inst)
        if (state->needed[result->value])
            return true;
    return inst->traits & SW_HAS_EFFECT;
}

static void sweep(const pruner *state, sw_machine_block *block)
{
    uint32_t kept = 0;
    SW_EACH (phi, &block->phis)
        if (state->needed[phi->value])
            block->phis.items[kept++] = *phi;
    block->phis.count = kept;

    bool is_leaned_on = false;
    uint32_t first = block->insts.count;
    for (uint32_t i = block->insts.count; i-- > 0;) {
        sw_machine_inst *inst = block->insts.items[i];
        if (!is_leaned_on && !is_needed(state, inst))
            continue;
        block->insts.items[--first] = inst;
        is_leaned_on = inst->traits & SW_ATTACHED;
    }
    if (first > 0) {
        block->insts.items += first;
        block->insts.count -= first;
        block->insts.capacity -= first;
    }
}

bool *sw_prune(sw_machine *machine)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    uint32_t count = machine->virtuals.count;
    bool *needed = SW_NEW(scratch, bool, count);
    sw_arena_mark mark = sw_arena_here(scratch);
    pruner state = {machine,
                    SW_NEW(scratch, definition, count),
                    needed,
                    {SW_NEW_UNSET(scratch, uint32_t, count), 0, count}};
    for (uint32_t i = 0; i < machine->blocks.count; i++)
        find_roots(&state, i);
    while (state.pending.count > 0)
        follow(&state, state.definitions[SW_POP(&state.pending)]);
    SW_EACH (block, &machine->blocks)
        sweep(&state, block);
    sw_arena_rewind(scratch, mark);
    return needed;
}
