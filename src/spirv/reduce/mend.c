/* mend.c - making a module whole again after a pass has taken things out. */
#include "base/bits.h"
#include "spirv/reduce/reducer.h"

void sw_drop(sw_reducer *r, sw_edit_inst *inst)
{
    if (inst->id)
        *sw_map_slot(&r->lost_types, inst->id) = inst->type;
    sw_edit_remove(r->editor, inst);
}

static void empty_block(sw_reducer *r, sw_edit_block *block)
{
    SW_EDIT_EACH (inst, block)
        sw_drop(r, inst);
}

static void drop_block(sw_reducer *r, sw_edit_block *block)
{
    empty_block(r, block);
    sw_edit_remove_block(r->editor, block);
}

/* The first that the module has costs nothing. */
uint32_t sw_stand_in(sw_reducer *r, uint32_t type)
{
    if (!r->stand_ins.count)
        for (const sw_edit_inst *inst = r->editor->sections[SW_SECTION_DECLARATIONS].last; inst;
             inst = inst->previous)
            if (inst->opcode >= SPV_OP_CONSTANT_TRUE && inst->opcode <= SPV_OP_CONSTANT_NULL)
                *sw_map_slot(&r->stand_ins, inst->type) = inst->id;
    uint32_t *slot = sw_map_slot(&r->stand_ins, type);
    if (sw_edit_is_defined(r->editor, *slot))
        return *slot;
    switch (sw_edit_def(r->editor, type)->opcode) {
    case SPV_OP_TYPE_BOOL:
    case SPV_OP_TYPE_INT:
    case SPV_OP_TYPE_FLOAT:
    case SPV_OP_TYPE_VECTOR:
    case SPV_OP_TYPE_MATRIX:
    case SPV_OP_TYPE_ARRAY:
    case SPV_OP_TYPE_STRUCT: return *slot = sw_edit_null(r->editor, type);
    default: return 0;
    }
}

static void mend_phi(sw_reducer *r, sw_edit_inst *phi, const sw_edit_flow *flow)
{
    sw_ids predecessors = sw_list(flow->facts.graph.predecessors, phi->block->number), words = {0};
    sw_map values = {.arena = r->arena};
    for (uint32_t word = 3; word + 1 < phi->count; word += 2)
        *sw_map_slot(&values, phi->words[word + 1]) = phi->words[word];
    SW_EACH (number, &predecessors) {
        uint32_t label = sw_edit_label(flow->blocks[*number]), value = sw_map_get(&values, label);
        if (!value && !(value = sw_stand_in(r, phi->type)))
            value = sw_edit_undef(r->editor, phi->type);
        SW_PUSH(r->arena, &words, value);
        SW_PUSH(r->arena, &words, label);
    }
    sw_edit_rewrite(r->editor, phi, SPV_OP_PHI, phi->type, SW_OPERANDS_IN(words));
}

static void make_stub(sw_reducer *r, sw_edit_block *block, uint32_t opcode, sw_operands operands)
{
    empty_block(r, block);
    sw_edit_emit(r->editor, sw_edit_end_of(block), opcode, 0, operands);
}

/* A header needs its merge block and continue target, even if nothing gets there. */
void sw_mend_flow(sw_reducer *r, sw_edit_function *function)
{
    sw_edit_flow flow = sw_edit_find_flow(r->editor, r->arena, function);
    const sw_dominators *tree = &flow.facts.dominators;
    sw_bits stubs = sw_bits_new(r->arena, flow.facts.graph.limit);
    SW_EACH (number, &tree->order) {
        const sw_block_structure *header = &flow.facts.blocks[*number];
        if (header->merge && !sw_is_reachable(tree, header->merge) && sw_bits_add(stubs, header->merge))
            make_stub(r, flow.blocks[header->merge], SPV_OP_UNREACHABLE, SW_NO_OPERANDS);
        if (header->continue_target && !sw_is_reachable(tree, header->continue_target)) {
            sw_bits_add(stubs, header->continue_target);
            make_stub(r, flow.blocks[header->continue_target], SPV_OP_BRANCH,
                      SW_OPERANDS(sw_edit_label(flow.blocks[*number])));
        }
    }
    SW_EDIT_EACH (block, function)
        if (!sw_is_reachable(tree, block->number) && !sw_bits_has(stubs, block->number))
            drop_block(r, block);
    flow = sw_edit_find_flow(r->editor, r->arena, function);
    SW_EDIT_EACH (block, function)
        SW_EDIT_EACH_PHI (phi, block)
            mend_phi(r, phi, &flow);
}

/* False if it cannot do without what it has lost. */
static bool mend_operands(sw_reducer *r, sw_edit_inst *inst)
{
    uint32_t interface = inst->opcode == SPV_OP_ENTRY_POINT ? sw_edit_interface_start(inst) : inst->count;
    for (uint32_t word = inst->count - 1u; word > 0; word--) {
        if (!sw_spirv_is_reference(inst->kinds[word]) || sw_edit_is_defined(r->editor, inst->words[word]))
            continue;
        uint32_t type = sw_map_get(&r->lost_types, inst->words[word]), stand_in;
        if (word >= interface)
            sw_edit_remove_words(inst, word, 1);
        else if (inst->block->label && !sw_edit_is_debug_info(inst) && type &&
                 (stand_in = sw_stand_in(r, type)))
            inst->words[word] = stand_in;
        else
            return inst == inst->block->last && inst->block->label;
    }
    return true;
}

/* Few references lead forwards, so few sweeps are needed. After that many the validator has the last word. */
void sw_mend_uses(sw_reducer *r)
{
    const uint32_t most_sweeps = 8;
    sw_edit_settle(r->editor);
    for (uint32_t sweep = 0, has_dropped = true; has_dropped && sweep < most_sweeps; sweep++) {
        has_dropped = false;
        SW_EDIT_EACH_IN_MODULE (inst, r->editor) {
            bool is_frame = inst->block->function && !inst->block->label && inst->opcode != SPV_OP_EXT_INST;
            bool is_grouping =
                inst->opcode == SPV_OP_GROUP_DECORATE || inst->opcode == SPV_OP_GROUP_MEMBER_DECORATE;
            if (!is_frame && !(is_grouping && sw_edit_is_defined(r->editor, inst->words[1])) &&
                !mend_operands(r, inst)) {
                sw_drop(r, inst);
                has_dropped = true;
            }
        }
    }
}
