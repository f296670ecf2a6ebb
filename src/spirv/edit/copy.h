/* copy.h - cloning code. The editor keeps one map from ids to their copies until it is told to forget it. */
#ifndef SW_SPIRV_EDIT_COPY_H
#define SW_SPIRV_EDIT_COPY_H

#include "spirv/edit/editor.h"

/* The same words, in no list and without decorations. Its result, if any, is `id`, or a fresh one for 0. */
sw_edit_inst *sw_edit_duplicate(sw_editor *editor, const sw_edit_inst *inst, uint32_t id);

/* Inserts a duplicate with a fresh id and the same decorations. */
sw_edit_inst *sw_edit_repeat(sw_editor *editor, sw_edit_cursor at, const sw_edit_inst *inst);

/* An OpSampledImage must be in the block of each of its users, so this repeats those that are not. */
void sw_edit_bring_sampled_images(sw_editor *editor, sw_edit_inst *user);

/* Uses of `id` in copies become `copy`: a parameter its argument, say. */
void sw_edit_map(sw_editor *editor, uint32_t id, uint32_t copy);
void sw_edit_forget_copies(sw_editor *editor);

/* The id itself if it has no copy. */
static inline uint32_t sw_edit_copy_of(const sw_editor *editor, uint32_t id)
{
    return id < editor->ids.count && editor->ids.items[id].copy ? editor->ids.items[id].copy : id;
}

/* Maps the label and each result that has no copy yet to a fresh id. Do so for all the blocks before copying
 * one, since branches and phis refer forwards. */
void sw_edit_map_block(sw_editor *editor, const sw_edit_block *block);

/* A copy with its decorations and mapped ids, in no list. A result with no copy gets a fresh one. */
sw_edit_inst *sw_edit_copy(sw_editor *editor, sw_edit_inst *inst);

sw_edit_block *sw_edit_copy_block(sw_editor *editor, const sw_edit_block *block, sw_edit_function *function,
                                  sw_edit_block *after);

#endif
