/* edit.c - making modules, and the linked lists and edges of their functions. */
#include "ir/edit.h"

enum { RECORDS_AT_ONCE = 32 };

sw_module *sw_new_module(sw_arena *arena)
{
    sw_module *module = SW_NEW(arena, sw_module, 1);
    module->context = arena->context;
    module->arena = arena;
    return module;
}

sw_function *sw_add_function(sw_module *module, const char *name)
{
    sw_function *function = SW_NEW(module->arena, sw_function, 1);
    function->module = module;
    function->arena = module->arena;
    function->name = name;
    SW_PUSH(module->arena, &module->functions, function);
    return function;
}

/* A long list's room is its length rounded up to a power of two, so no capacity need be kept. */
static sw_value *copy_args(sw_function *function, const sw_value *args, uint32_t count, uint32_t needed)
{
    sw_value *copy = SW_NEW_UNSET(function->arena, sw_value, (size_t)1 << sw_bit_length(needed - 1));
    return memcpy(copy, args, count * sizeof *args);
}

static SW_OUT_OF_LINE void add_records(sw_function *function)
{
    SW_RESERVE(function->arena, &function->insts, (size_t)function->insts.count + RECORDS_AT_ONCE);
    sw_inst *records = SW_NEW_UNSET(function->arena, sw_inst, RECORDS_AT_ONCE);
    sw_inst **entries = function->insts.items + function->insts.count;
    for (size_t i = 0; i < RECORDS_AT_ONCE; i++)
        entries[i] = &records[i];
    function->insts.count += RECORDS_AT_ONCE;
}

void sw_expect_values(sw_function *function, uint32_t count)
{
    SW_RESERVE(function->arena, &function->insts, sw_align_up(count, RECORDS_AT_ONCE));
}

static inline sw_inst *append_inst(sw_function *function)
{
    if (SW_RARELY(function->value_limit == function->insts.count))
        add_records(function);
    return sw_inst_of(function, function->value_limit++);
}

static void reserve_value_zero(sw_function *function)
{
    if (function->value_limit == 0)
        *append_inst(function) = (sw_inst){.op = SW_OP_NONE};
}

static bool are_same(const sw_types *a, const sw_types *b)
{
    return a->count == b->count && (a->count == 0 || memcmp(a->items, b->items, a->count) == 0);
}

bool sw_have_same_type(const sw_function *a, const sw_function *b)
{
    return are_same(&a->parameter_types, &b->parameter_types) && are_same(&a->result_types, &b->result_types);
}

sw_value sw_new_value(sw_function *function, const sw_inst *inst)
{
    reserve_value_zero(function);
    sw_inst *made = append_inst(function);
    *made = *inst;
    function->has_had_op[inst->op] = true;
    function->has_had_generic_pointer |= inst->type == SW_TYPE_GENERIC_POINTER;
    made->block = made->previous = made->next = 0;
    if (inst->arg_count > SW_FEW_ARGS)
        made->many_args = copy_args(function, inst->many_args, inst->arg_count, inst->arg_count);
    return function->value_limit - 1;
}

void sw_insert(sw_function *function, sw_value value, sw_block block, sw_value before)
{
    sw_block_data *data = sw_block_of(function, block);
    sw_inst *inst = sw_inst_of(function, value);
    sw_value *backward_link = before ? &sw_inst_of(function, before)->previous : &data->last;
    inst->block = block;
    inst->next = before;
    inst->previous = *backward_link;
    *backward_link = value;
    *(inst->previous ? &sw_inst_of(function, inst->previous)->next : &data->first) = value;
}

void sw_unlink(sw_function *function, sw_value value)
{
    sw_inst *inst = sw_inst_of(function, value);
    if (!inst->block)
        return;
    sw_block_data *data = sw_block_of(function, inst->block);
    *(inst->previous ? &sw_inst_of(function, inst->previous)->next : &data->first) = inst->next;
    *(inst->next ? &sw_inst_of(function, inst->next)->previous : &data->last) = inst->previous;
    inst->block = inst->previous = inst->next = 0;
}

void sw_change_op(sw_function *function, sw_value value, sw_op op)
{
    sw_inst_of(function, value)->op = (uint8_t)op;
    function->has_had_op[op] = true;
}

void sw_remove(sw_function *function, sw_value value)
{
    sw_unlink(function, value);
    *sw_inst_of(function, value) = (sw_inst){.op = SW_OP_NONE};
}

void sw_replace(sw_function *function, sw_value old, sw_value new_value)
{
    new_value = sw_current(function, new_value);
    SW_ASSERT(sw_context_of(function), old != new_value);
    sw_unlink(function, old);
    sw_inst *inst = sw_inst_of(function, old);
    inst->op = SW_OP_REPLACED;
    inst->arg_count = 1;
    inst->few_args[0] = new_value;
}

sw_value sw_follow_replacements(const sw_function *function, sw_value value)
{
    sw_value end = value;
    while (sw_op_of(function, end) == SW_OP_REPLACED)
        end = sw_inst_of(function, end)->few_args[0];
    while (value != end) {
        sw_value *link = &sw_inst_of(function, value)->few_args[0];
        value = *link;
        *link = end;
    }
    return end;
}

void sw_add_arg(sw_function *function, sw_value value, sw_value arg)
{
    sw_inst *inst = sw_inst_of(function, value);
    uint32_t count = inst->arg_count;
    if (count == SW_FEW_ARGS || (count > SW_FEW_ARGS && sw_is_power_of_two(count)))
        inst->many_args = copy_args(function, sw_arg_slots(inst), count, count + 1);
    inst->arg_count++;
    sw_arg_slots(inst)[count] = arg;
}

static void remove_arg(sw_inst *inst, uint32_t index)
{
    sw_value *args = sw_arg_slots(inst);
    args[index] = args[--inst->arg_count];
    if (inst->arg_count == SW_FEW_ARGS)
        memcpy(inst->few_args, args, sizeof inst->few_args);
}

sw_value sw_add_phi(sw_function *function, sw_block block, sw_type type)
{
    sw_value phi = sw_new_value(function, &(sw_inst){.op = SW_OP_PHI, .type = (uint8_t)type});
    sw_insert(function, phi, block, sw_block_of(function, block)->first);
    return phi;
}

sw_value sw_first_after_phis(const sw_function *function, sw_block block)
{
    sw_value value = sw_block_of(function, block)->first;
    while (sw_op_of(function, value) == SW_OP_PHI)
        value = sw_inst_of(function, value)->next;
    return value;
}

sw_block sw_add_block(sw_function *function)
{
    reserve_value_zero(function);
    if (function->blocks.count == 0)
        SW_PUSH(function->arena, &function->blocks, (sw_block_data){0});
    SW_PUSH(function->arena, &function->blocks, (sw_block_data){0});
    return function->blocks.count - 1;
}

void sw_add_edge(sw_function *function, sw_block from, unsigned successor, sw_block to)
{
    sw_block_data *source = sw_block_of(function, from), *target = sw_block_of(function, to);
    SW_ASSERT(sw_context_of(function), source->successors[!successor] != to);
    source->successors[successor] = to;
    source->phi_positions[successor] = target->predecessors.count;
    SW_PUSH(function->arena, &target->predecessors, from);
}

void sw_remove_edge(sw_function *function, sw_block from, unsigned successor)
{
    sw_block_data *source = sw_block_of(function, from);
    sw_block to = source->successors[successor];
    uint32_t position = source->phi_positions[successor];
    sw_ids *predecessors = &sw_block_of(function, to)->predecessors;
    sw_block moved = SW_POP(predecessors);
    predecessors->items[position] = moved;
    sw_block_of(function, moved)->phi_positions[sw_successor_index(function, moved, to)] = position;
    sw_each_phi (phi, function, to)
        remove_arg(sw_inst_of(function, phi), position);
    source->successors[successor] = 0;
}

void sw_keep_only_successor(sw_function *function, sw_block block, unsigned successor)
{
    sw_remove_edge(function, block, !successor);
    sw_block_data *data = sw_block_of(function, block);
    data->successors[0] = data->successors[successor];
    data->phi_positions[0] = data->phi_positions[successor];
    data->successors[1] = 0;
    sw_change_op(function, data->last, SW_OP_JUMP);
    sw_inst_of(function, data->last)->arg_count = 0;
}

static void hand_over_edge(sw_function *function, sw_block from, unsigned successor, sw_block to,
                           unsigned slot)
{
    sw_block_data *giver = sw_block_of(function, from), *taker = sw_block_of(function, to);
    taker->successors[slot] = giver->successors[successor];
    taker->phi_positions[slot] = giver->phi_positions[successor];
    giver->successors[successor] = 0;
    sw_block_of(function, taker->successors[slot])->predecessors.items[taker->phi_positions[slot]] = to;
}

sw_block sw_split_edge(sw_function *function, sw_block from, unsigned successor)
{
    sw_block middle = sw_add_block(function);
    sw_insert(function, sw_new_value(function, &(sw_inst){.op = SW_OP_JUMP}), middle, 0);
    hand_over_edge(function, from, successor, middle, 0);
    sw_add_edge(function, from, successor, middle);
    return middle;
}

void sw_move_successors(sw_function *function, sw_block from, sw_block to)
{
    for (unsigned i = 0; i < 2; i++)
        if (sw_block_of(function, from)->successors[i])
            hand_over_edge(function, from, i, to, i);
}

sw_block sw_split_block(sw_function *function, sw_value first_moved)
{
    sw_block head = sw_inst_of(function, first_moved)->block, tail = sw_add_block(function);
    for (sw_value value = first_moved, next; value; value = next) {
        next = sw_inst_of(function, value)->next;
        sw_unlink(function, value);
        sw_insert(function, value, tail, 0);
    }
    sw_move_successors(function, head, tail);
    return tail;
}
