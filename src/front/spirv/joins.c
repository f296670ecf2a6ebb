/* joins.c - each edge takes a snapshot of the values that meet at its target, and entering that compares
 * them.
 */
#include "front/spirv/joins.h"

enum { LONGEST_SEARCHED_PHI = 3 + 2 * 8 }; /* in words */

static spv_inst *label_of(const spv_reader *reader, uint32_t block)
{
    return reader->source.functions.blocks.items[block].label;
}

/* Debug instructions may stand among the phis. Start with the label. */
static spv_inst *next_phi(spv_inst *inst)
{
    do
        inst++;
    while (inst->opcode == SPV_OP_LINE || inst->opcode == SPV_OP_NO_LINE || inst->opcode == SPV_OP_EXT_INST);
    return inst->opcode == SPV_OP_PHI ? inst : NULL;
}

static uint32_t input_from(spv_reader *reader, spv_inst *phi, uint32_t label)
{
    if (phi->count <= LONGEST_SEARCHED_PHI) {
        for (uint32_t word = 3; word + 1 < phi->count; word += 2)
            if (phi->words[word + 1] == label)
                return phi->words[word];
        return 0;
    }
    if (!sw_map_get(&reader->phi_inputs, sw_pair_key(phi->id, phi->words[4])))
        for (uint32_t word = 3; word + 1 < phi->count; word += 2)
            *sw_map_slot(&reader->phi_inputs, sw_pair_key(phi->id, phi->words[word + 1])) = phi->words[word];
    return sw_map_get(&reader->phi_inputs, sw_pair_key(phi->id, label));
}

static spv_contents phi_input(spv_reader *reader, spv_inst *phi)
{
    uint32_t id = input_from(reader, phi, label_of(reader, reader->inst->block)->id);
    if (!id)
        sw_spv_fail(reader, "a phi in the target has no value for this branch");
    const spv_value *input = sw_spv_value(reader, id);
    if (input->form->part_count != form_named(reader, phi->type)->part_count)
        sw_spv_fail(reader, "a phi in the target has a value of another type for this branch");
    return (spv_contents){input->parts, input->form->part_count};
}

/* Leaves room for so many values before those of the variables. */
static spv_arrival take_snapshot(spv_reader *reader, uint32_t block, uint32_t first)
{
    sw_ids variables = sw_list(reader->held->meeting, block);
    spv_contents *values = SW_NEW_UNSET(reader->arena, spv_contents, first + variables.count);
    sw_spv_spend(reader, first + variables.count);
    for (uint32_t i = 0; i < variables.count; i++)
        values[first + i] = sw_spv_contents(reader, variables.items[i]);
    return (spv_arrival){reader->builder->block, values};
}

static void add_input(spv_reader *reader, sw_value phi, sw_value input)
{
    if (type_of(reader, phi) != type_of(reader, input))
        sw_spv_refuse(reader, "choosing between pointers of this storage class is not supported");
    sw_add_arg(reader->builder->function, phi, input);
}

static void feed_open_block(spv_reader *reader, uint32_t block, spv_arrival late)
{
    const spv_block *target = &reader->blocks[block];
    const spv_contents *phis = target->arrivals.items[0].values;
    for (uint32_t i = 0; i < target->phi_count + sw_list(reader->held->meeting, block).count; i++) {
        sw_spv_spend(reader, phis[i].count);
        for (uint32_t part = 0; part < phis[i].count; part++)
            add_input(reader, phis[i].parts[part], late.values[i].parts[part]);
    }
}

void sw_spv_arrive(spv_reader *reader, uint32_t block)
{
    spv_block *target = &reader->blocks[block];
    if (!target->arrivals.count)
        for (spv_inst *phi = label_of(reader, block); (phi = next_phi(phi));)
            target->phi_count++;
    if (!target->phi_count && !sw_list(reader->held->meeting, block).count)
        return;
    spv_arrival arrival = take_snapshot(reader, block, target->phi_count);
    spv_inst *phi = label_of(reader, block);
    for (uint32_t i = 0; i < target->phi_count; i++)
        arrival.values[i] = phi_input(reader, phi = next_phi(phi));
    if (target->is_open)
        feed_open_block(reader, block, arrival);
    else
        SW_PUSH(reader->arena, &target->arrivals, arrival);
}

static sw_value merge_part(spv_reader *reader, const spv_block *join, uint32_t index, uint32_t part)
{
    sw_value first = join->arrivals.items[0].values[index].parts[part];
    bool differs = join->is_open;
    SW_EACH (arrival, &join->arrivals)
        differs |= arrival->values[index].parts[part] != first;
    if (!differs)
        return first;
    sw_value phi = sw_add_phi(reader->builder->function, reader->builder->block, type_of(reader, first));
    SW_EACH (arrival, &join->arrivals)
        add_input(reader, phi, arrival->values[index].parts[part]);
    return phi;
}

/* The result takes the place of the first arrival's value. */
static const sw_value *merge(spv_reader *reader, spv_block *join, uint32_t index)
{
    spv_contents *first = &join->arrivals.items[0].values[index];
    if (join->arrivals.count == 1 && !join->is_open)
        return first->parts;
    sw_spv_spend(reader, (uint64_t)first->count * join->arrivals.count);
    sw_value *parts = SW_NEW_UNSET(reader->arena, sw_value, first->count);
    for (uint32_t part = 0; part < first->count; part++)
        parts[part] = merge_part(reader, join, index, part);
    return first->parts = parts;
}

static void merge_variables(spv_reader *reader, uint32_t block, uint32_t first)
{
    spv_block *join = &reader->blocks[block];
    sw_ids variables = sw_list(reader->held->meeting, block);
    for (uint32_t i = 0; i < variables.count; i++)
        if (join->arrivals.items[0].values[first + i].count)
            sw_spv_set_contents(reader, variables.items[i], merge(reader, join, first + i));
}

static bool has_back_edge(const sw_spirv_flow *flow, uint32_t block)
{
    sw_ids predecessors = sw_list(flow->graph.predecessors, block);
    SW_EACH (from, &predecessors)
        if (flow->dominators.position[*from] >= flow->dominators.position[block])
            return true;
    return false;
}

void sw_spv_enter_block(spv_reader *reader, uint32_t block)
{
    spv_block *join = &reader->blocks[block];
    reader->builder->block = join->start;
    sw_spv_retrace(reader, reader->blocks[reader->source.flow.dominators.parent[block]].trail);
    if (!join->arrivals.count)
        return;
    join->is_open = has_back_edge(&reader->source.flow, block);
    reader->inst = label_of(reader, block);
    for (uint32_t i = 0; i < join->phi_count; i++) {
        reader->inst = next_phi(reader->inst);
        sw_spv_define(reader, merge(reader, join, i), sw_spv_unknown_traits(reader));
    }
    merge_variables(reader, block, join->phi_count);
}

void sw_spv_note_return(spv_reader *reader, uint32_t first_block, spv_contents result)
{
    spv_arrival arrival = take_snapshot(reader, first_block, 1);
    arrival.values[0] = result;
    SW_PUSH(reader->arena, &reader->blocks[first_block].arrivals, arrival);
}

void sw_spv_join_returns(spv_reader *reader, uint32_t first_block)
{
    sw_builder *builder = reader->builder;
    spv_block *join = &reader->blocks[first_block];
    sw_block after =
        join->arrivals.count > 1 ? sw_add_block(builder->function) : join->arrivals.items[0].from;
    for (uint32_t i = 0; join->arrivals.count > 1 && i < join->arrivals.count; i++) {
        builder->block = join->arrivals.items[i].from;
        sw_jump(builder, after);
    }
    builder->block = after;
    sw_spv_define(reader, merge(reader, join, 0), sw_spv_unknown_traits(reader));
    merge_variables(reader, first_block, 1);
}
