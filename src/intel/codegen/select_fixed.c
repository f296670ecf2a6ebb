/* select_fixed.c - constants, what the payload holds, and the addresses of variables. */
#include "intel/codegen/selector.h"

#include "passes/bytes.h"

enum { SHARED_DATA = SW_INTEL_SHARED_DATA * SW_INTEL_REGISTER_BYTES };

/* The high halves of generic addresses. No global memory is there. */
enum { PRIVATE_APERTURE = 0x20000000, WORKGROUP_APERTURE = 0x40000000 };

sw_intel_word sw_intel_ask_for(sw_intel_kernel *kernel, sw_arena *arena, sw_intel_field_kind kind,
                               uint32_t parameter)
{
    SW_EACH (field, &kernel->fields)
        if (field->kind == kind && field->parameter == parameter)
            return sw_intel_payload(SHARED_DATA + field->offset);
    sw_intel_payload_field field = {kind, (uint32_t)sw_align_up(kernel->shared_bytes, 4),
                                    kind < SW_INTEL_DIMENSIONS ? 12 : 4, parameter};
    SW_PUSH(arena, &kernel->fields, field);
    kernel->shared_bytes = field.offset + field.size;
    return sw_intel_payload(SHARED_DATA + field.offset);
}

static sw_intel_word launch_field(sw_intel_selector *selector, sw_intel_field_kind kind, uint32_t dimension)
{
    sw_intel_word field = sw_intel_ask_for(selector->kernel, selector->function->arena, kind, 0);
    field.number += 4 * dimension;
    return field;
}

static sw_intel_word read_unaligned(sw_intel_writer *writer, uint32_t byte, unsigned bytes)
{
    sw_intel_word whole = sw_intel_number(0);
    for (unsigned i = 0; i < bytes; i++) {
        sw_intel_word part =
            sw_intel_move(writer, SW_INTEL_UD, sw_intel_as(sw_intel_payload(byte + i), SW_INTEL_UB));
        whole = sw_intel_add(writer, whole,
                             i ? sw_intel_alu(writer, SW_INTEL_SHL, SW_INTEL_UD, part, sw_intel_number(8 * i))
                               : part);
    }
    return whole;
}

sw_intel_value sw_intel_read_arguments(sw_intel_writer *writer, uint32_t offset, unsigned bytes)
{
    sw_intel_word words[2] = {{0}};
    for (unsigned i = 0; i < (bytes == 8 ? 2U : 1U); i++) {
        uint32_t byte = SHARED_DATA + offset + 4 * i;
        words[i] = byte % 4 ? read_unaligned(writer, byte, SW_MIN(bytes, 4)) : sw_intel_payload(byte);
    }
    return sw_intel_pair(words[0], words[1]);
}

static sw_intel_value select_parameter(sw_intel_selector *selector, const sw_inst *inst)
{
    sw_intel_writer *writer = selector->writer;
    sw_intel_value value =
        sw_intel_read_arguments(writer, inst->immediate, SW_MAX(sw_type_size(inst->type), 1));
    if (inst->type == SW_TYPE_I1)
        value.low =
            sw_intel_subtract(writer, sw_intel_number(0),
                              sw_intel_alu(writer, SW_INTEL_AND, SW_INTEL_UD, value.low, sw_intel_number(1)));
    /* The runtime counts from the end of the kernel's own variables. */
    if (inst->type == SW_TYPE_WORKGROUP_POINTER)
        value.low = sw_intel_add(writer, value.low, sw_intel_number(selector->kernel->workgroup_bytes));
    return value;
}

static sw_intel_value select_constant(sw_type type, uint64_t bits)
{
    if (sw_type_bits(type) == 64)
        return sw_intel_pair(sw_intel_number((uint32_t)bits), sw_intel_number((uint32_t)(bits >> 32)));
    return sw_intel_single(sw_intel_number((uint32_t)(type == SW_TYPE_I1 ? 0 - bits : bits)));
}

static sw_intel_value select_address(sw_intel_selector *selector, uint32_t global)
{
    sw_intel_word halves[2];
    for (unsigned i = 0; i < 2; i++) {
        sw_intel_word late = {.number = global, .kind = i ? SW_INTEL_ADDRESS_HIGH : SW_INTEL_ADDRESS_LOW};
        halves[i] = sw_intel_virtual(sw_intel_in_bank(
            selector->writer, late, selector->avoids_scalars ? SW_BANK_VECTOR : SW_BANK_SCALAR));
    }
    return sw_intel_pair(halves[0], halves[1]);
}

static sw_intel_word select_workgroup_bytes(sw_intel_selector *selector)
{
    const sw_function *function = selector->function;
    bool is_added = false;
    SW_EACH (parameter, &function->signature.parameters)
        is_added |= parameter->kind == SW_PARAMETER_WORKGROUP;
    SW_EACH (global, &function->module->globals)
        is_added |= sw_is_sized_by_launch(global);
    sw_intel_word own = sw_intel_number(selector->kernel->workgroup_bytes);
    return is_added ? sw_intel_add(selector->writer, launch_field(selector, SW_INTEL_LOCAL_END, 0), own)
                    : own;
}

static sw_intel_word select_word(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    static const uint8_t group_ids[] = {1 * 4, 6 * 4, 7 * 4};
    uint32_t dimension = inst->immediate % 3,
             required = selector->function->signature.required_size[dimension];
    sw_intel_word ids = {
        .number = SW_INTEL_LOCAL_IDS + dimension, .kind = SW_INTEL_LANE_WORDS, .type = SW_INTEL_UW};
    switch (inst->op) {
    case SW_OP_LOCAL_ID: return sw_intel_move(selector->writer, SW_INTEL_UD, ids);
    case SW_OP_WORKGROUP_ID: return sw_intel_payload(group_ids[dimension]);
    case SW_OP_WORKGROUP_SIZE:
        return required ? sw_intel_number(required) : launch_field(selector, SW_INTEL_LOCAL_SIZE, dimension);
    case SW_OP_WORKGROUP_COUNT: return launch_field(selector, SW_INTEL_GROUP_COUNT, dimension);
    case SW_OP_DIMENSIONS: return launch_field(selector, SW_INTEL_DIMENSIONS, 0);
    case SW_OP_WORKGROUP_BYTES: return select_workgroup_bytes(selector);
    case SW_OP_SUBGROUP_SIZE: return sw_intel_number(selector->writer->lanes);
    case SW_OP_SUBGROUP_LANE: return sw_intel_lane_index(selector->writer);
    case SW_OP_PRIVATE_LIMIT: return sw_intel_number(selector->private_bytes);
    case SW_OP_APERTURE:
        return sw_intel_number(inst->immediate == SW_SPACE_PRIVATE ? PRIVATE_APERTURE : WORKGROUP_APERTURE);
    default: sw_intel_refuse(selector, value);
    }
}

static sw_intel_value select_floating(sw_intel_selector *selector, sw_value value, const sw_inst *inst)
{
    switch (inst->op) {
    case SW_OP_CONSTANT: return select_constant(inst->type, inst->bits);
    case SW_OP_UNDEFINED: return select_constant(inst->type, 0);
    case SW_OP_KERNEL_PARAMETER: return select_parameter(selector, inst);
    case SW_OP_GLOBAL_ADDRESS: return select_address(selector, inst->immediate);
    case SW_OP_GLOBAL_OFFSET:
        return sw_intel_pair(launch_field(selector, SW_INTEL_GLOBAL_OFFSET, inst->immediate % 3),
                             sw_intel_number(0));
    case SW_OP_ARGUMENT_BLOCK:
        selector->argument_address = sw_new_virtuals(selector->writer->machine, SW_BANK_SCALAR, 1);
        return sw_intel_pair(sw_intel_virtual(selector->argument_address), sw_intel_number(0));
    default: return sw_intel_single(select_word(selector, value, inst));
    }
}

static const sw_global *workgroup_variable(const sw_function *function, sw_value value)
{
    const sw_inst *inst = sw_inst_of(function, value);
    const sw_global *global =
        inst->op == SW_OP_GLOBAL_ADDRESS ? &function->module->globals.items[inst->immediate] : NULL;
    return global && global->space == SW_SPACE_WORKGROUP ? global : NULL;
}

/* What the launch adds begins where the variables end. */
static void lay_out_workgroup_memory(sw_intel_selector *selector, const sw_ids *values)
{
    const sw_function *function = selector->function;
    uint64_t end = 0, last_alignment = 4;
    SW_EACH (parameter, &function->signature.parameters) {
        selector->kernel->has_local_memory |= parameter->kind == SW_PARAMETER_WORKGROUP;
        last_alignment = SW_MAX(last_alignment, parameter->pointee_alignment);
    }
    SW_EACH (value, values) {
        const sw_global *variable = workgroup_variable(function, *value);
        selector->kernel->has_local_memory |= variable != NULL;
        if (variable && sw_is_sized_by_launch(variable)) {
            last_alignment = SW_MAX(last_alignment, variable->alignment);
        } else if (variable) {
            end = sw_align_up(end, SW_MAX(variable->alignment, 1));
            selector->values[*value].value.low = sw_intel_number((uint32_t)end);
            end += variable->size;
        }
    }
    end = sw_align_up(end, last_alignment);
    if (end > selector->writer->target->local_bytes)
        sw_fail(sw_context_of(function), SW_UNSUPPORTED, function->place,
                "%s needs %llu bytes of workgroup memory, and more than %u are not supported for %s",
                function->name, (unsigned long long)end, selector->writer->target->local_bytes,
                selector->writer->target->name);
    selector->kernel->workgroup_bytes = (uint32_t)end;
}

/* A thread's private memory follows its spilled registers in the scratch space, or starts its part of a
 * buffer. */
static sw_intel_word find_thread_base(sw_intel_selector *selector)
{
    sw_intel_writer *writer = selector->writer;
    bool has_buffer = sw_intel_has_private_buffer(writer->target);
    sw_intel_word place = sw_intel_alu(
        writer, SW_INTEL_AND, SW_INTEL_UD, sw_intel_payload(SW_INTEL_SCRATCH_POINTER),
        sw_intel_number(has_buffer ? SW_INTEL_THREAD_NUMBER_MASK : 0U - SW_INTEL_SCRATCH_ALIGNMENT));
    if (!has_buffer)
        return sw_intel_add(writer, place, (sw_intel_word){.kind = SW_INTEL_SPILL_BYTES});
    sw_intel_word apart = sw_intel_move(writer, SW_INTEL_UD, (sw_intel_word){.kind = SW_INTEL_THREAD_BYTES});
    sw_intel_word base = launch_field(selector, SW_INTEL_PRIVATE_BASE, 0);
    return sw_intel_add(writer, sw_intel_multiply(writer, apart, sw_intel_half_of(place, false)), base);
}

static sw_intel_word find_private_base(sw_intel_selector *selector)
{
    sw_intel_writer *writer = selector->writer;
    sw_intel_word first = find_thread_base(selector);
    return sw_intel_add(
        writer,
        sw_intel_multiply(writer, sw_intel_lane_index(writer), sw_intel_number(selector->private_bytes)),
        first);
}

void sw_intel_select_fixed_values(sw_intel_selector *selector)
{
    const sw_function *function = selector->function;
    sw_ids values = {0};
    for (sw_value value = 1; value < function->value_limit; value++)
        if (!sw_inst_of(function, value)->block && selector->values[value].use_count > 0)
            SW_PUSH(sw_scratch(function), &values, value);
    lay_out_workgroup_memory(selector, &values);
    SW_EACH (value, &values) {
        sw_intel_value *selected = &selector->values[*value].value;
        const sw_global *variable = workgroup_variable(function, *value);
        if (!variable)
            *selected = select_floating(selector, *value, sw_inst_of(function, *value));
        else if (sw_is_sized_by_launch(variable))
            selected->low = sw_intel_number(selector->kernel->workgroup_bytes);
        if (selector->origins[*value] != UINT64_C(1) << SW_INTEL_FROM_ANYWHERE)
            selected->offset = sw_intel_number(0);
    }
    selector->private_base = find_private_base(selector);
}
