/* members.c - the pass that takes out the members of structures that no instruction picks. */
#include "spirv/reduce/reducer.h"

typedef struct pruner {
    sw_reducer *r;
    sw_map used;    /* by structure and member */
    sw_map numbers; /* likewise, for a structure that loses some: the new number from 1, or GONE */
    bool renumbers; /* rather than notes what is used */
} pruner;

enum { GONE = INT32_MAX };

static uint32_t visit_member(pruner *self, uint32_t type, uint32_t member)
{
    *sw_map_slot(&self->used, sw_pair_key(type, member)) = true;
    uint32_t number = self->renumbers ? sw_map_get(&self->numbers, sw_pair_key(type, member)) : 0;
    return number ? number - 1 : member;
}

/* The indexes from that word on lead into the type. The structures themselves are still whole. */
static void visit_indexes(pruner *self, sw_edit_inst *inst, uint32_t word, uint32_t type)
{
    sw_editor *editor = self->r->editor;
    for (; word < inst->count && type; word++) {
        uint64_t index = inst->words[word];
        bool is_id = sw_spirv_is_reference(inst->kinds[word]);
        if (is_id)
            sw_edit_scalar_bits(editor, inst->words[word], &index);
        uint32_t number = sw_edit_def(editor, type)->opcode == SPV_OP_TYPE_STRUCT
                              ? visit_member(self, type, (uint32_t)index)
                              : (uint32_t)index;
        if (number != (uint32_t)index)
            inst->words[word] =
                is_id ? sw_edit_scalar(editor, sw_edit_def(editor, inst->words[word])->type, number) : number;
        type = sw_edit_member_type(editor, type, index);
    }
}

static void visit_accesses(pruner *self)
{
    sw_editor *editor = self->r->editor;
    SW_EDIT_EACH_IN_MODULE (inst, editor) {
        switch (inst->opcode) {
        case SPV_OP_ACCESS_CHAIN:
        case SPV_OP_IN_BOUNDS_ACCESS_CHAIN:
        case SPV_OP_ARRAY_LENGTH:
            visit_indexes(self, inst, 4, sw_edit_pointee(editor, inst->words[3]));
            break;
        case SPV_OP_PTR_ACCESS_CHAIN:
        case SPV_OP_IN_BOUNDS_PTR_ACCESS_CHAIN:
            visit_indexes(self, inst, 5, sw_edit_pointee(editor, inst->words[3]));
            break;
        case SPV_OP_COMPOSITE_EXTRACT:
            visit_indexes(self, inst, 4, sw_edit_def(editor, inst->words[3])->type);
            break;
        case SPV_OP_COMPOSITE_INSERT: visit_indexes(self, inst, 5, inst->type); break;
        default: break;
        }
    }
}

static void choose_members(pruner *self)
{
    SW_EDIT_EACH (inst, &self->r->editor->sections[SW_SECTION_DECLARATIONS]) {
        for (uint32_t member = 0, kept = 0; inst->opcode == SPV_OP_TYPE_STRUCT && member + 2 < inst->count;
             member++) {
            uint64_t key = sw_pair_key(inst->id, member);
            bool goes = !sw_map_get(&self->used, key) && takes(self->r);
            *sw_map_slot(&self->numbers, key) = goes ? GONE : ++kept;
        }
    }
}

/* The instruction has a word for each member, from `first` on. */
static void drop_words(pruner *self, sw_edit_inst *inst, uint32_t first, uint32_t type)
{
    for (uint32_t word = inst->count; word-- > first;)
        if (sw_map_get(&self->numbers, sw_pair_key(type, word - first)) == GONE)
            sw_edit_remove_words(inst, word, 1);
}

void sw_reduce_members(sw_reducer *r)
{
    pruner self = {r, {.arena = r->arena}, {.arena = r->arena}, false};
    if (r->target)
        return;
    visit_accesses(&self);
    choose_members(&self);
    self.renumbers = true;
    visit_accesses(&self);
    SW_EDIT_EACH_IN_MODULE (inst, r->editor) {
        uint32_t number = sw_edit_is_of_member(inst)
                              ? sw_map_get(&self.numbers, sw_pair_key(inst->words[1], inst->words[2]))
                              : 0;
        if (number == GONE)
            sw_drop(r, inst);
        else if (number)
            inst->words[2] = number - 1;
        else if (inst->opcode == SPV_OP_TYPE_STRUCT)
            drop_words(&self, inst, 2, inst->id);
        else if (inst->opcode == SPV_OP_COMPOSITE_CONSTRUCT || inst->opcode == SPV_OP_CONSTANT_COMPOSITE ||
                 inst->opcode == SPV_OP_SPEC_CONSTANT_COMPOSITE)
            drop_words(&self, inst, 3, inst->type);
    }
}
