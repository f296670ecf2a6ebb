/* dead_code.c - removes instructions that nothing can observe. Linear in the arguments.
 *
 * It marks outwards from effects rather than counting uses, so a ring of phis that feed only one another goes
 * too. A write into an allocation is no effect in itself: it lives only if something else that lives uses the
 * allocation's address. */
#include "passes/dead_code.h"

#include "base/bits.h"
#include "ir/edit.h"

enum { LONGEST_ADDRESS = 8 };

typedef struct marking {
    sw_function *function;
    sw_bits live;
    sw_value *pending;
    uint32_t pending_count;
    sw_map first_write; /* by allocation */
    sw_map next_write;  /* by write */
} marking;

static inline void mark(marking *state, sw_value value)
{
    state->pending[state->pending_count] = value; /* with no branch, which could not be predicted */
    state->pending_count += sw_bits_add(state->live, value);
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

static void note_effect(marking *state, sw_value value)
{
    sw_value allocation = allocation_written(state->function, value);
    if (!allocation) {
        mark(state, value);
        return;
    }
    sw_value *first = sw_map_slot(&state->first_write, allocation);
    *sw_map_slot(&state->next_write, value) = *first;
    *first = value;
}

static void mark_what_is_needed(marking *state)
{
    while (state->pending_count > 0) {
        sw_value value = state->pending[--state->pending_count];
        sw_each_arg (arg, state->function, value)
            mark(state, *arg);
        if (sw_op_of(state->function, value) == SW_OP_ALLOCATE)
            for (sw_value write = sw_map_get(&state->first_write, value); write;
                 write = sw_map_get(&state->next_write, write))
                mark(state, write);
    }
}

bool sw_remove_dead_code(sw_function *function)
{
    sw_arena *scratch = sw_scratch(function);
    sw_arena_mark start = sw_arena_here(scratch);
    marking state = {.function = function,
                     .live = sw_bits_new(scratch, function->value_limit),
                     .pending = SW_NEW_UNSET(scratch, sw_value, function->value_limit + 1),
                     .first_write = {.arena = scratch},
                     .next_write = {.arena = scratch}};
    sw_value *all = SW_NEW_UNSET(scratch, sw_value, function->value_limit);
    uint32_t count = 0;
    sw_each_block (block, function) {
        sw_each_inst (value, function, block) {
            all[count++] = value;
            if (sw_has_effect(sw_inst_of(function, value)))
                note_effect(&state, value);
        }
    }
    mark_what_is_needed(&state);

    bool removed = false;
    for (uint32_t i = 0; i < count; i++) {
        if (!sw_bits_has(state.live, all[i])) {
            sw_remove(function, all[i]);
            removed = true;
        }
    }
    sw_arena_rewind(scratch, start);
    return removed;
}
