/* outline.c - a depth-first walk that goes to a construct's merge block before its body, and is then
 * reversed. */
#include "spirv/outline.h"

#include "base/map.h"

/* Deeper nesting gets no more room, so that the text stays in proportion to the module. */
enum { DEEPEST = 2046 };

typedef struct block {
    sw_spirv_paragraph paragraph;
    bool has_depth, visited;
} block;

typedef struct visit {
    uint32_t block;
    bool leaving;
} visit;

typedef struct walk {
    sw_arena *arena;
    SW_VECTOR(block) blocks; /* from 1; number 0 stands for any label that is not in the function */
    sw_map by_label;
    SW_VECTOR(visit) pending;
} walk;

static void find_blocks(walk *self, const sw_spirv_inst *inst, const sw_spirv_inst *end)
{
    SW_PUSH(self->arena, &self->blocks, (block){.visited = true});
    for (; inst < end && inst->opcode != SPV_OP_FUNCTION_END && inst->opcode != SPV_OP_FUNCTION; inst++) {
        if (inst->opcode == SPV_OP_LABEL) {
            *sw_map_slot(&self->by_label, inst->id) = self->blocks.count;
            SW_PUSH(self->arena, &self->blocks, (block){.paragraph.label = inst});
        }
        SW_LAST(&self->blocks).paragraph.end = inst + 1;
    }
}

static uint32_t set_depth(walk *self, uint32_t label, uint32_t depth)
{
    uint32_t number = sw_map_get(&self->by_label, label);
    block *target = &self->blocks.items[number];
    if (!target->has_depth)
        target->paragraph.depth = SW_MIN(depth, DEEPEST);
    target->has_depth = true;
    return number;
}

static void plan_visit(walk *self, uint32_t number)
{
    SW_PUSH(self->arena, &self->pending, (visit){.block = number});
}

static bool is_branch(unsigned opcode)
{
    return opcode == SPV_OP_BRANCH || opcode == SPV_OP_BRANCH_CONDITIONAL || opcode == SPV_OP_SWITCH;
}

static void plan_successors(walk *self, sw_spirv_paragraph from)
{
    const sw_spirv_inst *branch = from.end - 1;
    while (branch > from.label && !is_branch(branch->opcode))
        branch--;
    if (branch == from.label)
        return;
    const sw_spirv_inst *merge = branch - 1;
    bool is_loop = merge->opcode == SPV_OP_LOOP_MERGE,
         is_header = is_loop || merge->opcode == SPV_OP_SELECTION_MERGE;
    uint32_t after = is_header ? set_depth(self, merge->words[1], from.depth) : 0;
    uint32_t latch = is_loop ? set_depth(self, merge->words[2], from.depth + 1) : 0;
    bool is_jump = branch->opcode == SPV_OP_BRANCH;
    for (uint32_t word = is_jump ? 1 : 2; word < branch->count; word++)
        if (branch->kinds[word] == SPV_KIND_ID_REF)
            plan_visit(self,
                       set_depth(self, branch->words[word], from.depth + (is_jump && !is_loop ? 0 : 2)));
    plan_visit(self, latch);
    plan_visit(self, after);
}

sw_spirv_outline sw_spirv_outline_blocks(sw_arena *arena, const sw_spirv_module *module,
                                         const sw_spirv_inst *label, bool reorder)
{
    walk self = {.arena = arena, .by_label = {.arena = arena}};
    find_blocks(&self, label, sw_spirv_end(module));
    sw_ids finished = {0};
    plan_visit(&self, set_depth(&self, label->id, 0));
    while (self.pending.count) {
        visit next = SW_POP(&self.pending);
        block *current = &self.blocks.items[next.block];
        if (next.leaving) {
            SW_PUSH(arena, &finished, next.block);
        } else if (!current->visited) {
            current->visited = true;
            SW_PUSH(arena, &self.pending, (visit){next.block, true});
            plan_successors(&self, current->paragraph);
        }
    }
    sw_spirv_outline outline = {0};
    while (reorder && finished.count)
        SW_PUSH(arena, &outline, self.blocks.items[SW_POP(&finished)].paragraph);
    for (uint32_t i = 1; i < self.blocks.count; i++)
        if (!reorder || !self.blocks.items[i].visited)
            SW_PUSH(arena, &outline, self.blocks.items[i].paragraph);
    return outline;
}
