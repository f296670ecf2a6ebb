/* peel.c - a row of copies of a loop's body, each of which jumps to the next. */
#include "passes/peel.h"

#include "base/map.h"
#include "ir/edit.h"

typedef struct peeler {
    sw_function *function;
    sw_block header, latch;
    sw_map values, blocks; /* what stands for each in the trip being made */
} peeler;

static sw_value in_this_trip(const peeler *state, sw_value value)
{
    sw_value copy = sw_map_get(&state->values, value);
    return copy ? copy : value;
}

static void copy_block(peeler *state, sw_block block)
{
    sw_function *function = state->function;
    sw_block copy = *sw_map_slot(&state->blocks, block) = sw_add_block(function);
    if (block != state->header)
        SW_EACH (source, &sw_block_of(function, block)->predecessors)
            sw_add_edge(function, sw_map_get(&state->blocks, *source),
                        sw_successor_index(function, *source, block), copy);
    sw_each_inst (value, function, block) {
        if (block == state->header && sw_op_of(function, value) == SW_OP_PHI)
            continue;
        bool ends_trip = value == sw_block_of(function, state->latch)->last;
        sw_value made =
            sw_new_value(function, ends_trip ? &(sw_inst){.op = SW_OP_JUMP} : sw_inst_of(function, value));
        sw_each_arg (arg, function, made)
            *arg = in_this_trip(state, *arg);
        sw_insert(function, made, copy, 0);
        *sw_map_slot(&state->values, value) = made;
    }
}

/* All at once, since one phi may feed another. */
static void set_phis(peeler *state, uint32_t position)
{
    sw_ids inputs = {0};
    sw_each_phi (phi, state->function, state->header)
        SW_PUSH(state->values.arena, &inputs, in_this_trip(state, sw_arg(state->function, phi, position)));
    uint32_t next = 0;
    sw_each_phi (phi, state->function, state->header)
        *sw_map_slot(&state->values, phi) = inputs.items[next++];
}

void sw_peel_trips(sw_function *function, const sw_ids *blocks, uint32_t trips)
{
    sw_map empty = {.arena = sw_scratch(function)};
    peeler state = {function, blocks->items[0], SW_LAST(blocks), empty, empty};
    uint32_t way_in = sw_block_of(function, state.header)->predecessors.items[0] == state.latch;
    sw_block source = sw_block_of(function, state.header)->predecessors.items[way_in];
    sw_block before = sw_split_edge(function, source, sw_successor_index(function, source, state.header));
    set_phis(&state, way_in);
    for (uint32_t trip = 0; trip < trips; trip++) {
        SW_EACH (block, blocks)
            copy_block(&state, *block);
        sw_block last = sw_map_get(&state.blocks, state.latch);
        sw_move_successors(function, before, last);
        sw_add_edge(function, before, 0, sw_map_get(&state.blocks, state.header));
        before = last;
        set_phis(&state, !way_in);
    }
    sw_each_phi (phi, function, state.header)
        sw_arg_slots(sw_inst_of(function, phi))[way_in] = sw_map_get(&state.values, phi);
}
