/* select.c - blocks, phis and branches, and which file takes each other op. */
#include "intel/codegen/selector.h"

#include "ir/edit.h"

static const char *obstacle_of(const sw_function *function, sw_value value)
{
    const sw_inst *inst = sw_inst_of(function, value);
    if (inst->op == SW_OP_CALL_INDIRECT || inst->op == SW_OP_FUNCTION_ADDRESS)
        return "a function pointer";
    if (inst->op == SW_OP_ATOMIC || inst->op == SW_OP_COMPARE_SWAP || inst->op == SW_OP_LOAD ||
        inst->op == SW_OP_STORE)
        return "a 64-bit atomic";
    if (inst->type == SW_TYPE_F64 ||
        (inst->arg_count > 0 && sw_type_of(function, sw_arg(function, value, 0)) == SW_TYPE_F64))
        return "arithmetic on doubles (f64)";
    return NULL;
}

void sw_intel_refuse(const sw_intel_selector *selector, sw_value value)
{
    const sw_function *function = selector->function;
    const sw_inst *inst = sw_inst_of(function, value);
    const char *target = selector->writer->target->name, *obstacle = obstacle_of(function, value);
    sw_place place = sw_place_of(function, value);
    if (obstacle)
        sw_fail(sw_context_of(function), SW_UNSUPPORTED, place, "%s is not supported for %s", obstacle,
                target);
    sw_fail(sw_context_of(function), SW_UNSUPPORTED, place,
            "the operation `%s` giving %s is not supported for %s", sw_op_table[inst->op].text,
            sw_type_table[inst->type].text, target);
}

static sw_intel_value select_move(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    sw_intel_value source = sw_intel_arg(selector, value, 0);
    if (inst->op != SW_OP_EXTRACT)
        return source;
    sw_intel_value part = {.low = source.low};
    uint32_t step = part.low.kind == SW_INTEL_PAYLOAD ? 4 : 1;
    part.low.number += inst->immediate * step;
    if (sw_type_bits(inst->type) == 64)
        part.high = (sw_intel_word){.number = part.low.number + step, .kind = part.low.kind};
    return part;
}

static sw_intel_select_function *selector_for(const sw_inst *inst)
{
    switch (inst->op) {
    case SW_OP_EXTRACT:
    case SW_OP_PER_LANE:
    case SW_OP_BITCAST:
    case SW_OP_SPACE_CAST: return select_move;
    case SW_OP_SELECT: return sw_intel_select_choice;
    case SW_OP_JOIN:
    case SW_OP_HIGH_HALF:
    case SW_OP_TRUNCATE:
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND: return sw_intel_select_resize;
    case SW_OP_ADD:
    case SW_OP_SUB:
    case SW_OP_POINTER_ADD:
        return sw_type_bits(inst->type) == 64 ? sw_intel_select_wide_sum : sw_intel_select_integer;
    default: break;
    }
    if (inst->op >= SW_OP_ADD && inst->op <= SW_OP_BYTE_SWAP)
        return inst->type == SW_TYPE_I1 ? sw_intel_select_logic : sw_intel_select_integer;
    if (inst->op >= SW_OP_UCOMPARE && inst->op <= SW_OP_FCLASS)
        return sw_intel_select_compare;
    if (inst->op >= SW_OP_FNEG && inst->op <= SW_OP_NATIVE_COS)
        return sw_intel_select_float;
    if (inst->op >= SW_OP_FCONVERT && inst->op <= SW_OP_FLOAT_TO_SIGNED)
        return sw_intel_select_conversion;
    return inst->op >= SW_OP_LOAD && inst->op <= SW_OP_BARRIER ? sw_intel_select_memory
                                                               : sw_intel_select_lanes;
}

enum { PART_COUNT = 3 };

static sw_intel_word *part_of(sw_intel_value *value, unsigned index)
{
    return index == 0 ? &value->low : index == 1 ? &value->high : &value->offset;
}

static bool is_uniform(const sw_intel_selector *selector, sw_value value)
{
    return !selector->avoids_scalars && !sw_bits_has(selector->divergence->values, value);
}

/* A divergent value may outlive its loop as it is, so no part of it may stay scalar there. */
static void select_inst(sw_intel_selector *selector, sw_value value)
{
    const sw_inst *inst = sw_inst_of(selector->function, value);
    sw_intel_selected *selected = &selector->values[value];
    if (selected->use_count == 0 && !sw_has_effect(inst))
        return;
    selected->value = selector_for(inst)(selector, value, inst);
    selected->test_block = selected->value.test.flag && !selector->avoids_scalars ? selector->block : 0;
    if (is_uniform(selector, value) || inst->type == SW_TYPE_TUPLE ||
        !(selector->avoids_scalars || selector->divergence->uneven_loop[selector->block]))
        return;
    for (unsigned i = 0; i < PART_COUNT; i++) {
        sw_intel_word *part = part_of(&selected->value, i);
        if (part->kind == SW_INTEL_VIRTUAL)
            part->number = sw_intel_in_bank(selector->writer, *part, SW_BANK_VECTOR);
    }
}

static void select_phi(sw_intel_selector *selector, sw_value phi, sw_machine_block *block)
{
    sw_machine *machine = selector->writer->machine;
    const sw_inst *inst = sw_inst_of(selector->function, phi);
    unsigned count = sw_intel_origin(selector, phi) != SW_INTEL_FROM_ANYWHERE ? 3
                     : sw_type_bits(inst->type) == 64                         ? 2
                                                                              : 1;
    for (unsigned i = 0; i < count; i++) {
        sw_virtual part =
            sw_new_virtuals(machine, is_uniform(selector, phi) ? SW_BANK_SCALAR : SW_BANK_VECTOR, 1);
        *part_of(&selector->values[phi].value, i) = sw_intel_virtual(part);
        SW_PUSH(
            machine->arena, &block->phis,
            (sw_machine_phi){.value = part, .inputs = SW_NEW(machine->arena, sw_virtual, inst->arg_count)});
    }
}

static sw_machine_block *enter_step(sw_intel_selector *selector, uint32_t at)
{
    sw_machine_block *block = &selector->writer->machine->blocks.items[at];
    selector->writer->insts = &block->insts;
    selector->block = selector->divergence->steps[at].block;
    return block;
}

static void select_body(sw_intel_selector *selector, uint32_t at)
{
    sw_machine_block *block = enter_step(selector, at);
    sw_each_inst (value, selector->function, selector->block) {
        sw_op op = sw_op_of(selector->function, value);
        sw_note_origin(selector->writer->machine, SW_ROLE_WORK, value);
        if (op == SW_OP_PHI)
            select_phi(selector, value, block);
        else if (!sw_op_has(op, SW_ENDS_BLOCK))
            select_inst(selector, value);
    }
}

static void feed_phis(sw_intel_selector *selector, const sw_machine_edge *edge, sw_block target)
{
    sw_machine *machine = selector->writer->machine;
    sw_machine_phi *next = machine->blocks.items[edge->target].phis.items;
    sw_each_phi (phi, selector->function, target) {
        sw_value input = sw_phi_input(selector->function, phi, selector->block);
        for (unsigned i = 0; i < PART_COUNT && part_of(&selector->values[phi].value, i)->kind; i++, next++) {
            sw_intel_word part = *part_of(&selector->values[input].value, i);
            /* Any value will not do for a boolean, which must be all ones or zero. */
            if (sw_op_of(selector->function, input) == SW_OP_UNDEFINED &&
                sw_type_of(selector->function, phi) != SW_TYPE_I1)
                continue;
            next->inputs[edge->position] =
                sw_intel_in_bank(selector->writer, part.kind ? part : sw_intel_number(0),
                                 sw_virtual_of(machine, next->value)->bank);
        }
    }
}

static void select_end(sw_intel_selector *selector, uint32_t at)
{
    sw_intel_writer *writer = selector->writer;
    const sw_step *step = &selector->divergence->steps[at];
    sw_machine_block *block = enter_step(selector, at);
    const sw_block_data *data = sw_block_of(selector->function, selector->block);
    sw_note_origin(writer->machine, SW_ROLE_WORK, data->last);
    for (unsigned i = 0; i < step->successor_count; i++) {
        sw_add_machine_edge(writer->machine, at, i, step->successors[i]);
        if (data->successors[i])
            feed_phis(selector, &block->edges[i], data->successors[i]);
    }
    sw_op end = sw_op_of(selector->function, data->last);
    if (end != SW_OP_BRANCH && end != SW_OP_TRAP)
        return;
    sw_intel_draft draft;
    sw_intel_begin(&draft, end == SW_OP_BRANCH ? SW_INTEL_BRANCH : SW_INTEL_PLAIN, SW_INTEL_ILLEGAL,
                   SW_INTEL_UD);
    if (end == SW_OP_BRANCH)
        sw_intel_use_test(writer, &draft,
                          sw_intel_test_of(selector, sw_arg(selector->function, data->last, 0)));
    sw_intel_finish(writer, &draft)->traits = SW_HAS_EFFECT | SW_STAYS_LAST;
}

void sw_intel_select(sw_intel_selector *selector)
{
    const sw_function *function = selector->function;
    sw_machine *machine = selector->writer->machine;
    uint32_t end = selector->divergence->step_count - 1;
    machine->blocks.items = SW_NEW(machine->arena, sw_machine_block, end + 1);
    machine->blocks.count = machine->blocks.capacity = end + 1;
    selector->values = SW_NEW(sw_scratch(function), sw_intel_selected, function->value_limit);
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            sw_each_arg (arg, function, value)
                selector->values[*arg].use_count++;
    sw_intel_find_origins(selector);
    enter_step(selector, 0);
    sw_intel_select_fixed_values(selector);
    for (uint32_t at = 0; at < end; at++)
        select_body(selector, at);
    for (uint32_t at = 0; at < end; at++)
        select_end(selector, at);
    const bool *is_needed = sw_prune(machine);
    if (selector->argument_address && is_needed[selector->argument_address])
        sw_fail(sw_context_of(function), SW_UNSUPPORTED, function->place,
                "%s needs the address of its arguments, which is not supported for %s: they are in registers",
                function->name, selector->writer->target->name);
    sw_intel_merge_carries(machine);
    sw_intel_shorten_loads(machine, is_needed);
}
