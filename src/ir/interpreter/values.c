/* values.c - the instructions that only give a value. */
#include "ir/interpreter/scalars.h"

static uint64_t local_id(const sw_interpreter *self, uint64_t lane, uint32_t axis)
{
    const uint32_t *size = self->worker->workgroup_size;
    uint64_t index = self->subgroup->first_work_item + lane;
    for (uint32_t lower = 0; lower < axis; lower++)
        index /= size[lower];
    return index % size[axis];
}

static uint64_t kernel_parameter(const sw_dispatch *dispatch, uint32_t offset)
{
    uint8_t bytes[8] = {0};
    for (unsigned i = 0; i < sizeof bytes; i++) /* one by one, because the block may end sooner */
        sw_memory_read(dispatch->memory, dispatch->arguments + offset + i, &bytes[i], 1);
    return sw_load_little(bytes, sizeof bytes);
}

static uint64_t uniform_value(const sw_interpreter *self, const sw_inst *inst)
{
    const sw_dispatch *dispatch = self->plan->dispatch;
    switch (inst->op) {
    case SW_OP_CONSTANT: return inst->bits;
    case SW_OP_GLOBAL_ADDRESS: return self->plan->addresses[inst->immediate];
    case SW_OP_FUNCTION_ADDRESS:
        return SW_FUNCTION_ADDRESSES + (uint64_t)inst->immediate * SW_FUNCTION_SPACING;
    case SW_OP_KERNEL_PARAMETER: return kernel_parameter(dispatch, inst->immediate);
    case SW_OP_WORKGROUP_ID: return self->worker->workgroup[inst->immediate];
    case SW_OP_WORKGROUP_SIZE: return dispatch->grid.workgroup_size[inst->immediate];
    case SW_OP_WORKGROUP_COUNT: return dispatch->grid.workgroups[inst->immediate];
    case SW_OP_GLOBAL_OFFSET: return dispatch->grid.offset[inst->immediate];
    case SW_OP_DIMENSIONS: return dispatch->grid.dimensions;
    case SW_OP_ARGUMENT_BLOCK: return dispatch->arguments;
    case SW_OP_HIDDEN_ARGUMENTS: return dispatch->hidden_arguments;
    case SW_OP_DISPATCH_PACKET: return dispatch->packet;
    case SW_OP_QUEUE: return dispatch->queue;
    case SW_OP_WORKGROUP_BYTES: return self->plan->workgroup_bytes;
    case SW_OP_PRIVATE_LIMIT: return self->plan->private_bytes;
    case SW_OP_SUBGROUP_SIZE: return self->plan->subgroup_size;
    case SW_OP_APERTURE:
        return (inst->immediate == SW_SPACE_WORKGROUP ? SW_WORKGROUP_APERTURE : SW_PRIVATE_APERTURE) >> 32;
    case SW_OP_DISPATCH_ID:
    case SW_OP_UNDEFINED: return 0;
    default: return SW_UNSPECIFIED;
    }
}

const uint64_t *sw_argument_of_call(sw_frame *caller, uint32_t index)
{
    sw_inst *call = sw_inst_of(caller->plan->function, caller->current);
    return sw_arg_row(caller, call, index + (call->op == SW_OP_CALL_INDIRECT));
}

void sw_set_floating_values(sw_interpreter *self, sw_frame *frame)
{
    SW_EACH (value, &frame->plan->floating) {
        const sw_inst *inst = sw_inst_of(frame->plan->function, *value);
        uint64_t *row = sw_row_of(frame, *value, 0);
        uint64_t mask = sw_low_mask(sw_type_bits(inst->type)), uniform = uniform_value(self, inst);
        const uint64_t *passed = inst->op == SW_OP_PARAMETER && frame->caller
                                     ? sw_argument_of_call(frame->caller, inst->immediate)
                                     : NULL;
        sw_each_lane (lane, frame->active)
            row[lane] = mask & (inst->op == SW_OP_LOCAL_ID        ? local_id(self, lane, inst->immediate)
                                : inst->op == SW_OP_SUBGROUP_LANE ? lane
                                : passed                          ? passed[lane]
                                                                  : uniform);
    }
}

static void extract(sw_frame *frame, sw_inst *inst, uint64_t *result)
{
    sw_value tuple = sw_arg_slots(inst)[0];
    unsigned bits = sw_type_bits(inst->type);
    bool takes_two_dwords = sw_op_of(frame->plan->function, tuple) == SW_OP_LOAD && bits == 64;
    sw_each_lane (lane, frame->active) {
        result[lane] = sw_row_of(frame, tuple, inst->immediate)[lane] & sw_low_mask(bits);
        if (takes_two_dwords)
            result[lane] |= sw_row_of(frame, tuple, inst->immediate + 1)[lane] << 32;
    }
}

static void compute(sw_frame *frame, sw_inst *inst, uint64_t *result)
{
    sw_scalars operation = {.op = inst->op,
                            .result = inst->type,
                            .first = sw_arg_type(frame, inst, 0),
                            .immediate = inst->immediate,
                            .function = frame->plan->function};
    bool only_moves = inst->op == SW_OP_SELECT || inst->op == SW_OP_BITCAST || inst->op == SW_OP_PER_LANE;
    bool on_floats = !only_moves && (sw_is_float(operation.result) || sw_is_float(operation.first));
    uint32_t count = SW_MIN(inst->arg_count, SW_COUNT_OF(operation.args));
    const uint64_t *rows[SW_COUNT_OF(operation.args)];
    for (uint32_t i = 0; i < count; i++)
        rows[i] = sw_arg_row(frame, inst, i);
    uint64_t mask = sw_low_mask(sw_type_bits(inst->type));
    sw_each_lane (lane, frame->active) {
        for (uint32_t i = 0; i < count; i++)
            operation.args[i] = rows[i][lane];
        result[lane] =
            mask & (on_floats ? sw_interpret_floats(&operation) : sw_interpret_integers(&operation));
    }
}

void sw_interpret_value(sw_interpreter *self, sw_frame *frame, sw_inst *inst)
{
    uint64_t *result = sw_row_of(frame, frame->current, 0);
    if (inst->op == SW_OP_PHI) {
        sw_each_lane (lane, frame->active)
            result[lane] = sw_row_of(frame, frame->current, 1)[lane];
    } else if (inst->op == SW_OP_CLOCK) {
        sw_each_lane (lane, frame->active)
            result[lane] = self->clock;
    } else if (inst->op == SW_OP_EXTRACT) {
        extract(frame, inst, result);
    } else if (inst->op == SW_OP_AMD_WMMA) {
        sw_interpret_matrix_product(self, frame, inst);
    } else if (!sw_interpret_across_lanes(self, frame, inst)) {
        compute(frame, inst, result);
    }
}
