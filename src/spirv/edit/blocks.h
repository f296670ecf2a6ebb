/* blocks.h - the branches and phis of an editable function, and its dominance and constructs. */
#ifndef SW_SPIRV_EDIT_BLOCKS_H
#define SW_SPIRV_EDIT_BLOCKS_H

#include "spirv/edit/editor.h"
#include "spirv/flow.h"

static inline uint32_t sw_edit_label(const sw_edit_block *block)
{
    return block->label->id;
}

/* The block's OpSelectionMerge or OpLoopMerge, or NULL. */
static inline sw_edit_inst *sw_edit_merge_of(const sw_edit_block *block)
{
    sw_edit_inst *inst = block->last ? block->last->previous : NULL;
    return inst && sw_spirv_is_merge(inst->opcode) ? inst : NULL;
}

/* The first and last places for ordinary instructions: after phis and variables; before merge and branch. */
sw_edit_cursor sw_edit_top_of(sw_edit_block *block);
static inline sw_edit_cursor sw_edit_bottom_of(sw_edit_block *block)
{
    sw_edit_inst *merge = sw_edit_merge_of(block);
    return (sw_edit_cursor){block, merge ? merge : block->last};
}

/* `word` counts through the words of a terminator that name its targets, repeats included. */
#define SW_EDIT_EACH_TARGET(word, inst) for (uint32_t word = 0; (word = sw_edit_next_target(inst, word));)
static inline uint32_t sw_edit_next_target(const sw_edit_inst *inst, uint32_t word)
{
    sw_spirv_inst view = sw_edit_view(inst);
    return sw_spirv_next_target(&view, word);
}

/* The body may remove the phi. */
#define SW_EDIT_EACH_PHI(phi, block)                                        \
    for (sw_edit_inst *phi = sw_edit_phi_from((block)->first), *phi##_next; \
         phi && (phi##_next = sw_edit_phi_from(phi->next), 1); phi = phi##_next)

/* Lines and debug information may stand among phis. */
static inline sw_edit_inst *sw_edit_phi_from(sw_edit_inst *inst)
{
    while (inst && (sw_spirv_is_line(inst->opcode) || sw_edit_is_debug_info(inst)))
        inst = inst->next;
    return inst && inst->opcode == SPV_OP_PHI ? inst : NULL;
}

/* The word of the value that comes from the block with that label, or 0. The label is in the next word. */
uint32_t sw_edit_phi_word(const sw_edit_inst *phi, uint32_t label);

/* In the block's phis. */
void sw_edit_drop_predecessor(sw_edit_block *block, uint32_t label);

/* In a terminator. Phis are the caller's business. */
void sw_edit_retarget(sw_edit_inst *branch, uint32_t old_label, uint32_t new_label);

/* Moves the instruction and all after it to a new next block, and mends its successors' phis. The old block
 * is left with no terminator. `id` is the new label, or 0 for a fresh one. */
sw_edit_block *sw_edit_split_block(sw_editor *editor, sw_edit_inst *first, uint32_t id);

/* The reverse: `next`, which has no phis and no other predecessor, takes the place of the block's branch. */
void sw_edit_join_blocks(sw_editor *editor, sw_edit_block *block, sw_edit_block *next);

/* If the block heads a loop, leaves it only its phis and its merge instruction, which must stay where the
 * back edge leads, so that the rest can be split. */
void sw_edit_empty_loop_header(sw_editor *editor, sw_edit_block *block);

/* A variable of the Function storage class. `initialiser` may be 0. */
sw_edit_inst *sw_edit_add_local(sw_editor *editor, sw_edit_function *function, uint32_t pointee,
                                uint32_t initialiser);

/* One function's flow.h, as it is now. Blocks are numbered from 1 in order, and `facts.graph.entry` is a root
 * before the first that is not a block. Finding it also resolves the labels in branches and merges. */
typedef struct sw_edit_flow {
    sw_edit_block **blocks; /* by number; NULL for 0 and the root */
    sw_spirv_flow facts;
} sw_edit_flow;

sw_edit_flow sw_edit_find_flow(sw_editor *editor, sw_arena *arena, sw_edit_function *function);

#endif
