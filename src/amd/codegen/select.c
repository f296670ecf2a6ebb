/* select.c - blocks, phis and branches, and which file takes each other op. */
#include "amd/codegen/patterns.h"

#include "ir/edit.h"
#include "passes/inline_call.h"

void sw_amd_refuse(const sw_amd_selector *selector, sw_value value)
{
    const sw_inst *inst = sw_inst_of(selector->function, value);
    sw_fail(sw_context_of(selector->function), SW_UNSUPPORTED, sw_place_of(selector->function, value),
            "the operation `%s` giving %s is not supported on %s", sw_op_table[inst->op].text,
            sw_type_table[inst->type].text, selector->writer->target->name);
}

static void count_uses(sw_amd_selector *selector)
{
    const sw_function *function = selector->function;
    sw_each_block (block, function) {
        sw_each_inst (value, function, block) {
            sw_each_arg (arg, function, value) {
                selector->values[*arg].use_count++;
                selector->values[value].sibling = selector->values[*arg].user;
                selector->values[*arg].user = value;
            }
        }
    }
}

static bool is_pair(sw_type type)
{
    return sw_type_bits(type) == 64;
}

static sw_amd_value in_vector_bank(sw_amd_writer *writer, sw_amd_value value, bool keep_numbers)
{
    sw_virtual *parts[] = {&value.low, &value.high};
    for (unsigned i = 0; i < 2; i++)
        if (*parts[i] && !(keep_numbers && sw_virtual_of(writer->machine, *parts[i])->kind == SW_IMMEDIATE))
            *parts[i] = sw_amd_in_bank(writer, *parts[i], SW_BANK_VECTOR);
    return value;
}

static sw_amd_value select_move(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_amd_value source = sw_amd_arg(selector, inst, 0);
    if (inst->op == SW_OP_EXTRACT && sw_is_call(sw_op_of(selector->function, inst->few_args[0])))
        return sw_amd_value_of(selector, value); /* its call has seen to it */
    if (inst->op == SW_OP_EXTRACT) {
        sw_virtual first = source.low + inst->immediate;
        return sw_amd_pair(first, is_pair(inst->type) ? first + 1 : 0);
    }
    if (sw_type_bits(inst->type) != sw_type_bits(sw_type_of(selector->function, inst->few_args[0])))
        sw_amd_refuse(selector, value);
    return inst->op == SW_OP_PER_LANE ? in_vector_bank(selector->writer, source, true) : source;
}

static sw_amd_select_function *selector_for(const sw_inst *inst)
{
    switch (inst->op) {
    case SW_OP_EXTRACT:
    case SW_OP_PER_LANE:
    case SW_OP_BITCAST:
    case SW_OP_SPACE_CAST: return select_move;
    case SW_OP_SELECT: return sw_amd_select_choice;
    case SW_OP_CALL:
    case SW_OP_CALL_INDIRECT: return sw_amd_select_call;
    case SW_OP_JOIN:
    case SW_OP_HIGH_HALF:
    case SW_OP_TRUNCATE:
    case SW_OP_ZERO_EXTEND:
    case SW_OP_SIGN_EXTEND: return sw_amd_select_resize;
    case SW_OP_UCOMPARE:
    case SW_OP_SCOMPARE:
    case SW_OP_FCOMPARE:
    case SW_OP_FCLASS: return sw_amd_select_compare;
    case SW_OP_DOT: return sw_amd_select_dot;
    case SW_OP_AMD_WMMA: return sw_amd_select_matrix_product;
    case SW_OP_CLOCK:
    case SW_OP_SLEEP: return sw_amd_select_time;
    default: break;
    }
    if ((inst->op >= SW_OP_ADD && inst->op <= SW_OP_BYTE_SWAP) || inst->op == SW_OP_POINTER_ADD)
        return inst->type == SW_TYPE_I1 ? sw_amd_select_logic
               : is_pair(inst->type)    ? sw_amd_select_wide
                                        : sw_amd_select_integer;
    if ((inst->op >= SW_OP_FNEG && inst->op <= SW_OP_NATIVE_COS) ||
        (inst->op >= SW_OP_AMD_FMED3 && inst->op <= SW_OP_AMD_TRIG_PREOP))
        return sw_amd_select_float;
    if (inst->op >= SW_OP_FCONVERT && inst->op <= SW_OP_FLOAT_TO_SIGNED)
        return sw_amd_select_conversion;
    return inst->op >= SW_OP_ALLOCATE && inst->op <= SW_OP_BARRIER ? sw_amd_select_memory
                                                                   : sw_amd_select_lanes;
}

static void select_inst(sw_amd_selector *selector, sw_value value)
{
    sw_inst *inst = sw_inst_of(selector->function, value);
    if (sw_has_effect(inst))
        sw_amd_note_effect(selector, value, inst);
    else if (selector->values[value].use_count == 0)
        return;
    sw_match match = {.function = selector->function,
                      .root = inst,
                      .value = value,
                      .memo = selector->memo,
                      .owner = selector};
    sw_amd_value result = sw_amd_match_patterns(&match);
    selector->values[value].is_combined = result.low != 0;
    if (!result.low)
        result = selector_for(inst)(selector, value, inst);
    /* A divergent value may outlive its loop as it is, so no half of it may stay scalar there. */
    if (selector->divergence->uneven_loop[selector->block] && !sw_amd_is_uniform(selector, value) &&
        inst->type != SW_TYPE_I1 && inst->type != SW_TYPE_TUPLE)
        result = in_vector_bank(selector->writer, result, true);
    sw_amd_set_value(selector, value, result);
}

/* What comes round a loop has not been selected yet, and reads as scalar. Floats end up in the vector unit.
 */
static sw_bank bank_for_phi(const sw_amd_selector *selector, sw_value phi)
{
    sw_type type = sw_type_of(selector->function, phi);
    if (type == SW_TYPE_I1)
        return SW_BANK_SCALAR;
    bool is_scalar = sw_amd_is_uniform(selector, phi) && !sw_is_float(type);
    sw_each_arg (arg, selector->function, phi)
        is_scalar &= sw_amd_is_scalar(selector->writer, sw_amd_value_of(selector, *arg));
    return is_scalar ? SW_BANK_SCALAR : SW_BANK_VECTOR;
}

static void select_phi(sw_amd_selector *selector, sw_value phi)
{
    sw_machine *machine = selector->writer->machine;
    const sw_inst *inst = sw_inst_of(selector->function, phi);
    unsigned count = inst->type == SW_TYPE_I1 ? machine->mask_size : 1U + is_pair(inst->type);
    sw_virtual first = sw_new_virtuals(machine, bank_for_phi(selector, phi), count);
    sw_amd_set_value(selector, phi, sw_amd_starting_at(first, count));
    for (unsigned i = 0; i < count; i++)
        SW_PUSH(machine->arena, &machine->blocks.items[selector->writer->block].phis,
                (sw_machine_phi){.value = first + i,
                                 .inputs = SW_NEW(machine->arena, sw_virtual, inst->arg_count)});
}

static void enter_step(sw_amd_selector *selector, uint32_t at)
{
    selector->writer->block = at;
    selector->block = selector->divergence->steps[at].block;
    selector->stores.count = 0;
}

static void select_body(sw_amd_selector *selector)
{
    sw_each_inst (value, selector->function, selector->block) {
        sw_op op = sw_op_of(selector->function, value);
        sw_note_origin(selector->writer->machine, SW_ROLE_WORK, value);
        if (op == SW_OP_PHI)
            select_phi(selector, value);
        else if (!sw_op_has(op, SW_ENDS_BLOCK))
            select_inst(selector, value);
    }
}

static void feed_phis(sw_amd_selector *selector, const sw_machine_edge *edge, sw_block target)
{
    sw_amd_writer *writer = selector->writer;
    sw_machine_phi *part = writer->machine->blocks.items[edge->target].phis.items;
    sw_each_phi (phi, selector->function, target) {
        sw_value input = sw_phi_input(selector->function, phi, selector->block);
        sw_amd_value value = sw_amd_value_of(selector, input);
        sw_bank bank = sw_virtual_of(writer->machine, part->value)->bank;
        if (sw_op_of(selector->function, input) != SW_OP_UNDEFINED) {
            part[0].inputs[edge->position] = sw_amd_in_bank(writer, value.low, bank);
            if (value.high)
                part[1].inputs[edge->position] = sw_amd_in_bank(writer, value.high, bank);
        }
        part += value.high ? 2 : 1;
    }
}

static void select_branch(sw_amd_selector *selector, const sw_step *step, sw_inst *branch)
{
    sw_amd_writer *writer = selector->writer;
    if (!step->parts) {
        sw_amd_set_scc(selector, branch->few_args[0], SW_HAS_EFFECT | SW_STAYS_LAST);
        return;
    }
    sw_amd_value mask = sw_amd_arg(selector, branch, 0);
    if (mask.high ? mask.high != mask.low + 1
                  : sw_virtual_of(writer->machine, mask.low)->kind == SW_IMMEDIATE)
        mask = sw_amd_copy_mask(writer, mask);
    writer->machine->blocks.items[writer->block].condition = mask.low;
}

static void select_end(sw_amd_selector *selector, const sw_step *step)
{
    sw_amd_writer *writer = selector->writer;
    const sw_block_data *data = sw_block_of(selector->function, selector->block);
    sw_note_origin(writer->machine, SW_ROLE_WORK, data->last);
    for (unsigned i = 0; i < step->successor_count; i++) {
        sw_add_machine_edge(writer->machine, writer->block, i, step->successors[i]);
        if (data->successors[i])
            feed_phis(selector, &writer->machine->blocks.items[writer->block].edges[i], data->successors[i]);
    }
    sw_inst *end = sw_inst_of(selector->function, data->last);
    if (end->op == SW_OP_BRANCH)
        select_branch(selector, step, end);
    if (end->op == SW_OP_RETURN && end->arg_count > 0)
        sw_amd_select_return(selector, end);
    if (end->op == SW_OP_TRAP)
        sw_amd_select_trap(writer, end);
}

void sw_amd_select(sw_amd_selector *selector)
{
    sw_amd_writer *writer = selector->writer;
    sw_machine *machine = writer->machine;
    const sw_divergence *divergence = selector->divergence;
    uint32_t end = divergence->step_count - 1, outermost_end = 0;
    machine->blocks.items = SW_NEW(machine->arena, sw_machine_block, divergence->step_count);
    machine->blocks.count = machine->blocks.capacity = divergence->step_count;
    selector->values =
        SW_NEW(sw_scratch(selector->function), sw_amd_selected, selector->function->value_limit);
    selector->widened.arena = sw_scratch(selector->function);
    count_uses(selector);
    enter_step(selector, 0);
    sw_amd_select_fixed_values(selector);
    for (uint32_t at = 0; at < end; at++) {
        if (at > outermost_end) {
            outermost_end = divergence->steps[at].loop_end;
            writer->preheader = outermost_end ? at : 0; /* it is the step before */
        }
        enter_step(selector, at);
        select_body(selector);
    }
    writer->preheader = 0;
    for (uint32_t at = 0; at < end; at++) {
        enter_step(selector, at);
        select_end(selector, &divergence->steps[at]);
    }
}
