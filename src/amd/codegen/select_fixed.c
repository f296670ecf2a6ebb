/* select_fixed.c - constants, what the launch supplies, and the addresses of variables. */
#include "amd/codegen/selector.h"

static bool is_workgroup_variable(const sw_amd_selector *selector, const sw_inst *inst)
{
    return inst->op == SW_OP_GLOBAL_ADDRESS &&
           selector->function->module->globals.items[inst->immediate].space == SW_SPACE_WORKGROUP;
}

static const sw_global *variable_of(const sw_amd_selector *selector, sw_value value)
{
    return &selector->function->module->globals.items[sw_inst_of(selector->function, value)->immediate];
}

/* The most aligned come first, to leave no gaps. Those that the launch sizes all begin where the rest end. */
static void lay_out_workgroup_memory(sw_amd_selector *selector, const sw_ids *variables)
{
    uint64_t end = 0, dynamic_alignment = 1;
    for (uint64_t alignment = UINT64_C(1) << 31; alignment > 0 && variables->count > 0; alignment /= 2) {
        SW_EACH (value, variables) {
            const sw_global *variable = variable_of(selector, *value);
            if (SW_MAX(variable->alignment, 1) != alignment)
                continue;
            if (variable->is_external && variable->size == 0) {
                dynamic_alignment = SW_MAX(dynamic_alignment, alignment);
                continue;
            }
            end = sw_align_up(end, alignment);
            selector->values[*value].low = sw_amd_immediate(selector->writer, (uint32_t)end);
            end += variable->size;
        }
    }
    selector->frame->workgroup_bytes = sw_align_up(end, dynamic_alignment);
    SW_EACH (value, variables)
        if (!selector->values[*value].low)
            selector->values[*value].low =
                sw_amd_immediate(selector->writer, (uint32_t)selector->frame->workgroup_bytes);
}

static sw_amd_value select_symbol(sw_amd_selector *selector, const sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    sw_amd_draft draft;
    sw_amd_begin(&draft, SW_P_SYMBOL_ADDRESS);
    draft.native.literal = sw_amd_symbol_of(selector->symbols, inst->immediate);
    sw_virtual first = sw_new_virtuals(writer->machine, SW_BANK_SCALAR, 2);
    sw_amd_define(writer, &draft, 0, first, 2);
    sw_amd_finish(writer, &draft);
    return sw_amd_pair(first, first + 1);
}

static sw_amd_value select_constant(sw_amd_writer *writer, sw_type type, uint64_t bits)
{
    if (type == SW_TYPE_I1)
        return sw_amd_wide_number(writer, bits ? UINT64_MAX : 0);
    if (sw_type_bits(type) == 64)
        return sw_amd_wide_number(writer, bits);
    /* The upper bits of a narrow value are free, and its sign makes small negative numbers inline constants.
     */
    return sw_amd_number(writer,
                         (uint32_t)sw_sign_extend(bits, sw_is_integer(type) ? sw_type_bits(type) : 32));
}

static sw_amd_value select_hidden_arguments(sw_amd_selector *selector)
{
    sw_amd_writer *writer = selector->writer;
    selector->frame->uses_hidden_arguments = true;
    return sw_amd_add_wide(
        writer, sw_amd_input_value(writer, selector->frame, SW_AMD_INPUT_KERNARG_POINTER),
        sw_amd_wide_number(writer, sw_align_up(selector->function->signature.size, SW_AMD_HIDDEN_ALIGNMENT)));
}

static sw_amd_value select_floating(sw_amd_selector *selector, sw_value value, const sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    sw_amd_frame *frame = selector->frame;
    switch (inst->op) {
    case SW_OP_CONSTANT: return select_constant(writer, inst->type, inst->bits);
    case SW_OP_UNDEFINED: return select_constant(writer, inst->type, 0);
    case SW_OP_GLOBAL_ADDRESS: return select_symbol(selector, inst);
    case SW_OP_LOCAL_ID: return sw_amd_input_value(writer, frame, SW_AMD_INPUT_LOCAL_ID + inst->immediate);
    case SW_OP_WORKGROUP_ID:
        return sw_amd_input_value(writer, frame, SW_AMD_INPUT_WORKGROUP_ID + inst->immediate);
    case SW_OP_ARGUMENT_BLOCK: return sw_amd_input_value(writer, frame, SW_AMD_INPUT_KERNARG_POINTER);
    case SW_OP_HIDDEN_ARGUMENTS: return select_hidden_arguments(selector);
    case SW_OP_DISPATCH_PACKET: return sw_amd_input_value(writer, frame, SW_AMD_INPUT_DISPATCH_POINTER);
    case SW_OP_QUEUE: return sw_amd_input_value(writer, frame, SW_AMD_INPUT_QUEUE_POINTER);
    case SW_OP_DISPATCH_ID: return sw_amd_input_value(writer, frame, SW_AMD_INPUT_DISPATCH_ID);
    case SW_OP_WORKGROUP_BYTES: return sw_amd_number(writer, (uint32_t)frame->workgroup_bytes);
    case SW_OP_SUBGROUP_SIZE: return sw_amd_number(writer, selector->symbols->object->target->wave_size);
    case SW_OP_APERTURE: {
        sw_amd_value base = {.code = inst->immediate == SW_SPACE_PRIVATE ? SW_AMD_PRIVATE_BASE
                                                                         : SW_AMD_SHARED_BASE};
        return sw_amd_word(sw_amd_alu1(writer, SW_S_MOV_B64, base).high);
    }
    default: sw_amd_refuse(selector, value);
    }
}

void sw_amd_select_fixed_values(sw_amd_selector *selector)
{
    const sw_function *function = selector->function;
    sw_ids variables = {0}, others = {0};
    for (sw_value value = 1; value < function->value_limit; value++) {
        const sw_inst *inst = sw_inst_of(function, value);
        if (selector->values[value].use_count > 0 && !inst->block) {
            sw_ids *list = is_workgroup_variable(selector, inst) ? &variables : &others;
            SW_PUSH(sw_scratch(function), list, value);
        }
    }
    lay_out_workgroup_memory(selector, &variables);
    SW_EACH (value, &others) {
        sw_amd_value result = select_floating(selector, *value, sw_inst_of(function, *value));
        selector->values[*value].low = result.low;
        selector->values[*value].high = result.high;
    }
}
