/* dead_code.c - removes instructions that nothing can observe. Linear in the arguments.
 *
 * It marks outwards from effects rather than counting uses, so a ring of phis that feed only one another goes
 * too. One walk backwards meets most uses before their definitions; the others take a list. A write into an
 * allocation is no effect in itself: it lives only if something else that lives uses the allocation's
 * address.
 */
#include "passes/dead_code.h"

#include "ir/edit.h"

enum { LONGEST_ADDRESS = 8 };

typedef enum fate { UNSEEN, PASSED_OVER, LIVE } fate;

typedef struct marking {
    sw_function *function;
    uint8_t *fates;
    sw_ids passed_over, revived;
    sw_map first_write; /* by allocation */
    sw_map next_write;  /* by write */
} marking;

static inline void mark(marking *state, uint8_t *fates, sw_value value)
{
    if (SW_RARELY(fates[value] == PASSED_OVER))
        state->revived.items[state->revived.count++] = value;
    fates[value] = LIVE;
}

/* The allocation that a plain write goes into, if that is evident. */
static sw_value allocation_written(const sw_function *function, sw_value value)
{
    const sw_inst *inst = sw_inst_of(function, value);
    bool writes = inst->op == SW_OP_STORE || inst->op == SW_OP_COPY_MEMORY || inst->op == SW_OP_FILL_MEMORY;
    if (!writes || inst->flags & SW_VOLATILE || inst->access.ordering != SW_NOT_ATOMIC)
        return 0;
    sw_value address = sw_arg(function, value, 0);
    if (sw_type_of(function, address) != SW_TYPE_PRIVATE_POINTER)
        return 0;
    for (unsigned i = 0; i < LONGEST_ADDRESS && sw_op_of(function, address) == SW_OP_POINTER_ADD; i++)
        address = sw_arg(function, address, 0);
    return sw_op_of(function, address) == SW_OP_ALLOCATE ? address : 0;
}

/* True if the effect is sure to matter. Otherwise it waits for its allocation to come alive. */
static SW_OUT_OF_LINE bool note_effect(marking *state, sw_value value)
{
    sw_value allocation = allocation_written(state->function, value);
    if (!allocation || state->fates[allocation] == LIVE)
        return true;
    sw_value *first = sw_map_slot(&state->first_write, allocation);
    *sw_map_slot(&state->next_write, value) = *first;
    *first = value;
    return false;
}

static SW_OUT_OF_LINE void mark_writes(marking *state, sw_value allocation)
{
    for (sw_value write = sw_map_get(&state->first_write, allocation); write;
         write = sw_map_get(&state->next_write, write))
        mark(state, state->fates, write);
}

static inline void keep(marking *state, const sw_function *function, uint8_t *fates, sw_value value)
{
    if (SW_RARELY(sw_op_of(function, value) == SW_OP_ALLOCATE))
        mark_writes(state, value);
    sw_each_arg (arg, function, value)
        mark(state, fates, *arg);
}

static void walk_back(marking *state, sw_block block)
{
    const sw_function *function = state->function;
    uint8_t *fates = state->fates;
    for (sw_value value = sw_block_of(function, block)->last; value;) {
        const sw_inst *inst = sw_inst_of(function, value);
        if (fates[value] == LIVE || (sw_has_effect(inst) && note_effect(state, value))) {
            keep(state, function, fates, value);
        } else {
            fates[value] = PASSED_OVER;
            state->passed_over.items[state->passed_over.count++] = value;
        }
        value = inst->previous;
    }
}

bool sw_remove_dead_code(sw_function *function)
{
    sw_arena *scratch = sw_scratch(function);
    sw_arena_mark start = sw_arena_here(scratch);
    marking state = {.function = function,
                     .fates = SW_NEW(scratch, uint8_t, function->value_limit),
                     .passed_over.items = SW_NEW_UNSET(scratch, sw_value, function->value_limit),
                     .revived.items = SW_NEW_UNSET(scratch, sw_value, function->value_limit),
                     .first_write = {.arena = scratch},
                     .next_write = {.arena = scratch}};
    for (sw_block block = function->blocks.count; block-- > SW_ENTRY_BLOCK;)
        walk_back(&state, block);
    while (state.revived.count > 0) {
        sw_value value = SW_POP(&state.revived);
        keep(&state, function, state.fates, value);
    }

    bool removed = false;
    SW_EACH (value, &state.passed_over) {
        if (state.fates[*value] != LIVE) {
            sw_remove(function, *value);
            removed = true;
        }
    }
    sw_arena_rewind(scratch, start);
    return removed;
}
