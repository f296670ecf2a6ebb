/* calls.c - passes on the parameters of functions, and on calls of short ones. */
#include "spirv/reduce/reducer.h"

static void drop_parameter(sw_reducer *r, sw_edit_use_list calls, sw_edit_inst *parameter, uint32_t index)
{
    sw_edit_inst *header = parameter->block->first;
    SW_EACH (call, &calls)
        if (call->inst->opcode == SPV_OP_FUNCTION_CALL)
            sw_edit_remove_words(call->inst, 4 + index, 1);
    sw_operands old = sw_edit_words_from(sw_edit_def(r->editor, header->words[4]), 2);
    sw_ids types = {0};
    for (uint32_t i = 0; i < old.count; i++)
        if (i != index + 1)
            SW_PUSH(r->arena, &types, old.items[i]);
    header->words[4] = sw_edit_declare(r->editor, SPV_OP_TYPE_FUNCTION, 0, SW_OPERANDS_IN(types));
    sw_drop(r, parameter);
}

void sw_reduce_parameters(sw_reducer *r)
{
    sw_edit_uses uses = sw_edit_find_uses(r->editor, r->arena);
    SW_EDIT_EACH (function, r->editor) {
        uint32_t index = 0;
        SW_EDIT_EACH (inst, &function->head) {
            if (inst->opcode != SPV_OP_FUNCTION_PARAMETER || r->target)
                continue;
            if (takes(r))
                drop_parameter(r, sw_edit_uses_of(&uses, function->head.first->id), inst, index);
            else
                index++;
        }
    }
}

static void move_into_caller(sw_reducer *r, sw_edit_function *function, sw_edit_inst *call)
{
    sw_editor *editor = r->editor;
    sw_edit_block *body = function->first, *top = call->block->function->first;
    uint32_t word = 4;
    SW_EDIT_EACH (inst, &function->head)
        if (inst->opcode == SPV_OP_FUNCTION_PARAMETER)
            sw_edit_replace(editor, inst->id, call->words[word++]);
    if (body->last->opcode == SPV_OP_RETURN_VALUE)
        sw_edit_replace(editor, call->id, body->last->words[1]);
    SW_EDIT_EACH (inst, body)
        if (inst != body->last)
            sw_edit_insert(editor, sw_edit_before(inst->opcode == SPV_OP_VARIABLE ? top->first : call), inst);
    sw_drop(r, call);
    sw_edit_remove_function(editor, function);
}

/* A function of one block that is called once. */
void sw_reduce_calls(sw_reducer *r)
{
    sw_edit_uses uses = sw_edit_find_uses(r->editor, r->arena);
    SW_EDIT_EACH (function, r->editor) {
        sw_edit_use_list calls = sw_edit_uses_of(&uses, function->head.first->id);
        if (r->target || !function->first || function->first != function->last || calls.count != 1)
            continue;
        sw_edit_inst *call = calls.items[0].inst;
        if (call->opcode == SPV_OP_FUNCTION_CALL && call->block->function != function && takes(r))
            move_into_caller(r, function, call);
    }
}
