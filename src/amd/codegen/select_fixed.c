/* select_fixed.c - constants, what the launch or the caller supplies, and the addresses of variables. */
#include "amd/codegen/resident.h"

#include "passes/inline_call.h"

typedef struct workgroup_layout {
    sw_map addresses; /* by global: the address, plus one */
    uint64_t end, launch_alignment;
} workgroup_layout;

/* The most aligned come first, to leave no gaps. Those that the launch sizes all begin where the rest end. */
static void lay_out(workgroup_layout *layout, const sw_module *module, const sw_ids *globals)
{
    for (uint64_t alignment = UINT64_C(1) << 31; alignment > 0 && globals->count > 0; alignment /= 2) {
        SW_EACH (index, globals) {
            const sw_global *variable = &module->globals.items[*index];
            if (SW_MAX(variable->alignment, 1) != alignment || sw_map_get(&layout->addresses, *index))
                continue;
            if (sw_is_sized_by_launch(variable)) {
                layout->launch_alignment = SW_MAX(layout->launch_alignment, alignment);
                continue;
            }
            layout->end = sw_align_up(layout->end, alignment);
            *sw_map_slot(&layout->addresses, *index) = (uint32_t)layout->end + 1;
            layout->end += variable->size;
        }
    }
}

static workgroup_layout lay_out_workgroup_memory(sw_amd_selector *selector, const sw_ids *values)
{
    const sw_function *function = selector->function;
    sw_amd_frame *frame = selector->frame;
    sw_ids own = {0};
    SW_EACH (value, values) {
        const sw_inst *inst = sw_inst_of(function, *value);
        if (inst->op == SW_OP_GLOBAL_ADDRESS &&
            function->module->globals.items[inst->immediate].space == SW_SPACE_WORKGROUP)
            SW_PUSH(sw_scratch(function), &own, inst->immediate);
    }
    /* It ends on a dword at least, because an atomic on the last byte takes the whole dword. */
    workgroup_layout layout = {.addresses = {.arena = sw_scratch(function)}, .launch_alignment = 4};
    if (frame->called.uses_workgroup_memory || (!function->is_kernel && own.count > 0))
        lay_out(&layout, function->module, &frame->callees->workgroup_globals);
    lay_out(&layout, function->module, &own);
    frame->uses_workgroup_memory = own.count > 0;
    frame->workgroup_bytes = sw_align_up(layout.end, layout.launch_alignment);
    return layout;
}

sw_amd_value sw_amd_symbol_address(sw_amd_writer *writer, uint32_t symbol)
{
    sw_amd_draft draft;
    sw_amd_begin(&draft, SW_P_SYMBOL_ADDRESS);
    draft.native.literal = symbol;
    return sw_amd_finish_with_result(writer, &draft, SW_BANK_SCALAR, 2);
}

static sw_amd_value select_constant(sw_amd_writer *writer, sw_type type, uint64_t bits)
{
    if (type == SW_TYPE_I1)
        return sw_amd_every_lane(writer, bits != 0);
    if (sw_type_bits(type) == 64)
        return sw_amd_wide_number(writer, bits);
    /* The upper bits of a narrow value are free, and its sign makes small negative numbers inline constants.
     */
    return sw_amd_number(writer,
                         (uint32_t)sw_sign_extend(bits, sw_is_integer(type) ? sw_type_bits(type) : 32));
}

static sw_amd_value test_depth(sw_amd_writer *writer, sw_amd_frame *frame)
{
    sw_amd_value pointer = sw_amd_input_value(writer, frame, SW_AMD_INPUT_SAVE_POINTER);
    sw_amd_alu2(writer, SW_S_CMP_GT_U32, pointer, sw_amd_input_value(writer, frame, SW_AMD_INPUT_SAVE_LIMIT));
    return sw_amd_mask_from_scc(writer);
}

static sw_amd_value count_lower_lanes(sw_amd_selector *selector)
{
    sw_amd_writer *writer = selector->writer;
    sw_amd_value all = sw_amd_number(writer, UINT32_MAX);
    sw_amd_value count = sw_amd_alu2(writer, SW_V_MBCNT_LO_U32_B32, all, sw_amd_number(writer, 0));
    return selector->writer->target->wave_size == 32 ? count
                                                     : sw_amd_alu2(writer, SW_V_MBCNT_HI_U32_B32, all, count);
}

static sw_amd_value select_floating(sw_amd_selector *selector, sw_value value, const workgroup_layout *layout)
{
    sw_amd_writer *writer = selector->writer;
    const sw_inst *inst = sw_inst_of(selector->function, value);
    sw_amd_input input = sw_amd_input_for(selector->function, inst);
    if (input != SW_AMD_INPUT_COUNT)
        return sw_amd_input_value(writer, selector->frame, input);
    switch (inst->op) {
    case SW_OP_CONSTANT: return select_constant(writer, inst->type, inst->bits);
    case SW_OP_UNDEFINED:
    case SW_OP_ARGUMENT_BLOCK:
        return select_constant(writer, inst->type, 0); /* a function has none, as in LLVM */
    case SW_OP_GLOBAL_ADDRESS:
        return selector->function->module->globals.items[inst->immediate].space == SW_SPACE_WORKGROUP
                   ? sw_amd_number(writer, sw_map_get(&layout->addresses, inst->immediate) - 1)
                   : sw_amd_symbol_address(writer,
                                           sw_amd_symbol_of_global(selector->symbols, inst->immediate));
    case SW_OP_FUNCTION_ADDRESS:
        return sw_amd_symbol_address(writer, sw_amd_symbol_of_function(selector->symbols, inst->immediate));
    case SW_OP_SUBGROUP_SIZE: return sw_amd_number(writer, selector->writer->target->wave_size);
    case SW_OP_SUBGROUP_LANE: return count_lower_lanes(selector);
    case SW_OP_CALLS_TOO_DEEP: return test_depth(writer, selector->frame);
    case SW_OP_APERTURE: {
        sw_amd_value base = {.code = inst->immediate == SW_SPACE_PRIVATE ? SW_AMD_PRIVATE_BASE
                                                                         : SW_AMD_SHARED_BASE};
        return sw_amd_word(sw_amd_alu1(writer, SW_S_MOV_B64, base).high);
    }
    default: sw_amd_refuse(selector, value);
    }
}

static uint8_t count_work_item_ids(const sw_amd_frame *frame, const sw_ids *values)
{
    uint32_t axes = 1 | (frame->called.inputs >> SW_AMD_INPUT_LOCAL_ID & 7);
    SW_EACH (value, values)
        if (sw_op_of(frame->function, *value) == SW_OP_LOCAL_ID)
            axes |= 1U << sw_inst_of(frame->function, *value)->immediate;
    return (uint8_t)sw_bit_length(axes);
}

void sw_amd_select_fixed_values(sw_amd_selector *selector)
{
    const sw_function *function = selector->function;
    sw_amd_frame *frame = selector->frame;
    sw_value *parameters = SW_NEW(sw_scratch(function), sw_value, function->parameter_types.count);
    sw_ids values = {0};
    for (sw_value value = 1; value < function->value_limit; value++) {
        const sw_inst *inst = sw_inst_of(function, value);
        if (inst->block && sw_is_call(inst->op))
            sw_amd_merge_needs(&frame->called, sw_amd_needs_of_call(frame->callees, inst));
        else if (inst->op == SW_OP_PARAMETER && selector->values[value].use_count > 0)
            parameters[inst->immediate] = value;
        else if (!inst->block && selector->values[value].use_count > 0)
            SW_PUSH(sw_scratch(function), &values, value);
    }
    frame->called.is_unbounded |= function->frame.grows;
    sw_amd_consider_residence(selector);
    frame->private_limit = (frame->resident.cell_count ? 0 : function->frame.bytes) +
                           frame->called.data_bytes +
                           (frame->called.is_unbounded ? frame->callees->stack_bytes : 0);
    if (function->is_kernel && selector->writer->target->features & SW_AMD_PACKED_IDS)
        frame->packed_ids = count_work_item_ids(frame, &values);
    workgroup_layout layout = lay_out_workgroup_memory(selector, &values);
    sw_amd_select_parameters(selector, parameters);
    SW_EACH (value, &values)
        sw_amd_set_value(selector, *value, select_floating(selector, *value, &layout));
}
