/* edit.h - changing a function in place. Nothing here folds: to make new values, use build.h. */
#ifndef SW_IR_EDIT_H
#define SW_IR_EDIT_H

#include "ir/ir.h"

/* Copies an instruction, its arguments too, as a value in no block. They need not be the function's own yet.
 */
sw_value sw_new_value(sw_function *function, const sw_inst *inst);

/* Optional: a guess at how many values there will be saves growing their table. */
void sw_expect_values(sw_function *function, uint32_t count);

/* Puts a value that is in no block before `before`, or at the end when that is 0. */
void sw_insert(sw_function *function, sw_value value, sw_block block, sw_value before);
void sw_unlink(sw_function *function, sw_value value);

void sw_change_op(sw_function *function, sw_value value, sw_op op);

/* For an instruction that nothing will use. Edges are not touched. */
void sw_remove(sw_function *function, sw_value value);

/* Removes `old`, and makes every use of it mean `new_value`. Takes constant time. */
void sw_replace(sw_function *function, sw_value old, sw_value new_value);

void sw_add_arg(sw_function *function, sw_value value, sw_value arg);

/* A phi at the top of the block, with no arguments yet. */
sw_value sw_add_phi(sw_function *function, sw_block block, sw_type type);
sw_value sw_first_after_phis(const sw_function *function, sw_block block);

sw_block sw_add_block(sw_function *function);

/* Makes `from` the last predecessor of `to`. The caller adds an argument to each phi there. */
void sw_add_edge(sw_function *function, sw_block from, unsigned successor, sw_block to);

/* Takes the edge and its phi arguments away, leaving that successor 0. The last predecessor takes its place.
 */
void sw_remove_edge(sw_function *function, sw_block from, unsigned successor);

/* Turns a block's branch into a jump to the one successor. */
void sw_keep_only_successor(sw_function *function, sw_block block, unsigned successor);

/* Puts a block that only jumps on an edge, and returns it. */
sw_block sw_split_edge(sw_function *function, sw_block from, unsigned successor);

/* Moves `first_moved` and all after it, with the block's successors, to a new block, and returns that. The
 * old block is left without an end. Costs as much as it moves, so split a long block from its end backwards.
 */
sw_block sw_split_block(sw_function *function, sw_value first_moved);

/* Gives the successors of one block to another, which has none. The phis there stay as they are. */
void sw_move_successors(sw_function *function, sw_block from, sw_block to);

/* Which of a block's successors `to` is. */
static inline unsigned sw_successor_index(const sw_function *function, sw_block from, sw_block to)
{
    return sw_block_of(function, from)->successors[0] != to;
}

/* Whether a block is a whole loop, with one way in and one way out. */
static inline bool sw_is_one_block_loop(const sw_function *function, sw_block block)
{
    const sw_block_data *data = sw_block_of(function, block);
    return data->successors[1] && data->successors[sw_successor_index(function, block, block)] == block &&
           data->predecessors.count == 2;
}

/* What a phi in a block's successor is given along that edge. */
static inline sw_value sw_phi_input(const sw_function *function, sw_value phi, sw_block from)
{
    unsigned successor = sw_successor_index(function, from, sw_inst_of(function, phi)->block);
    return sw_arg(function, phi, sw_block_of(function, from)->phi_positions[successor]);
}

#endif
