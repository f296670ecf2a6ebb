/* abi.c - registers of the calling convention, and the needs of callees. */
#include "amd/codegen/abi.h"

#include "base/bits.h"
#include "machine/machine.h"
#include "passes/calls.h"

/* A call to an unknown function costs the kernel all the registers that one may use. This leaves four waves.
 */
enum { VGPRS_WITH_UNKNOWN_CALLS = 64 };

unsigned sw_amd_input_register(sw_amd_input input)
{
    static const uint8_t scalars[SW_AMD_INPUT_LOCAL_ID] = {
        [SW_AMD_INPUT_DISPATCH_POINTER] = 0,  [SW_AMD_INPUT_QUEUE_POINTER] = 2,
        [SW_AMD_INPUT_HIDDEN_ARGUMENTS] = 4,  [SW_AMD_INPUT_DISPATCH_ID] = 6,
        [SW_AMD_INPUT_RETURN_ADDRESS] = 8,    [SW_AMD_INPUT_WORKGROUP_ID] = 10,
        [SW_AMD_INPUT_WORKGROUP_ID + 1] = 11, [SW_AMD_INPUT_WORKGROUP_ID + 2] = 12,
        [SW_AMD_INPUT_SAVE_POINTER] = 13,     [SW_AMD_INPUT_SAVE_LIMIT] = 14,
        [SW_AMD_INPUT_PRIVATE_LIMIT] = 15,    [SW_AMD_INPUT_WORKGROUP_BYTES] = 16};
    return input < SW_AMD_INPUT_LOCAL_ID ? scalars[input] : input - SW_AMD_INPUT_LOCAL_ID;
}

sw_amd_input sw_amd_input_for(const sw_function *function, const sw_inst *inst)
{
    switch (inst->op) {
    case SW_OP_LOCAL_ID: return SW_AMD_INPUT_LOCAL_ID + inst->immediate;
    case SW_OP_WORKGROUP_ID: return SW_AMD_INPUT_WORKGROUP_ID + inst->immediate;
    case SW_OP_HIDDEN_ARGUMENTS: return SW_AMD_INPUT_HIDDEN_ARGUMENTS;
    case SW_OP_DISPATCH_PACKET: return SW_AMD_INPUT_DISPATCH_POINTER;
    case SW_OP_QUEUE: return SW_AMD_INPUT_QUEUE_POINTER;
    case SW_OP_DISPATCH_ID: return SW_AMD_INPUT_DISPATCH_ID;
    case SW_OP_WORKGROUP_BYTES: return SW_AMD_INPUT_WORKGROUP_BYTES;
    case SW_OP_PRIVATE_LIMIT: return SW_AMD_INPUT_PRIVATE_LIMIT;
    case SW_OP_STACK_BASE: return SW_AMD_INPUT_STACK;
    case SW_OP_ARGUMENT_BLOCK: return function->is_kernel ? SW_AMD_INPUT_KERNARG_POINTER : SW_AMD_INPUT_COUNT;
    case SW_OP_GLOBAL_ADDRESS:
        return sw_is_sized_by_launch(&function->module->globals.items[inst->immediate])
                   ? SW_AMD_INPUT_WORKGROUP_BYTES
                   : SW_AMD_INPUT_COUNT;
    default: return SW_AMD_INPUT_COUNT;
    }
}

void sw_amd_merge_needs(sw_amd_needs *into, const sw_amd_needs *other)
{
    into->inputs |= other->inputs;
    for (unsigned bank = 0; bank < SW_COUNT_OF(into->clobbers); bank++)
        into->clobbers[bank] = SW_MAX(into->clobbers[bank], other->clobbers[bank]);
    into->vgprs = SW_MAX(into->vgprs, other->vgprs);
    into->sgprs = SW_MAX(into->sgprs, other->sgprs);
    into->data_bytes = SW_MAX(into->data_bytes, other->data_bytes);
    into->saved_bytes = SW_MAX(into->saved_bytes, other->saved_bytes);
    into->is_unbounded |= other->is_unbounded;
    into->uses_workgroup_memory |= other->uses_workgroup_memory;
}

static void survey_function(sw_amd_callees *callees, const sw_function *function, sw_bits listed)
{
    const sw_module *module = function->module;
    sw_each_block (block, function) {
        sw_each_inst (value, function, block) {
            /* This has yet to be expanded, and will then ask the packet where workgroup memory ends. */
            if (sw_op_of(function, value) == SW_OP_IS_CONFINED && module->robustness == SW_ROBUST_ALL)
                callees->unknown.inputs |= 1U << SW_AMD_INPUT_DISPATCH_POINTER;
            sw_each_arg (arg, function, value) {
                const sw_inst *inst = sw_inst_of(function, *arg);
                sw_amd_input input = sw_amd_input_for(function, inst);
                if (input != SW_AMD_INPUT_COUNT)
                    callees->unknown.inputs |= 1U << input;
                if (inst->op == SW_OP_GLOBAL_ADDRESS &&
                    module->globals.items[inst->immediate].space == SW_SPACE_WORKGROUP &&
                    sw_bits_add(listed, inst->immediate))
                    SW_PUSH(module->arena, &callees->workgroup_globals, inst->immediate);
            }
        }
    }
}

sw_amd_callees sw_amd_survey_callees(const sw_module *module, const sw_ids *order, uint32_t vgpr_limit,
                                     uint32_t sgpr_limit)
{
    sw_amd_callees callees = {.needs = SW_NEW(module->arena, sw_amd_needs, module->functions.count)};
    sw_bits listed = sw_bits_new(&module->context->scratch, module->globals.count);
    SW_EACH (index, order) {
        const sw_function *function = module->functions.items[*index];
        if (!function->is_kernel)
            survey_function(&callees, function, listed);
        if (sw_may_recur(function))
            vgpr_limit = SW_MIN(vgpr_limit, VGPRS_WITH_UNKNOWN_CALLS);
    }
    callees.vgpr_limit = vgpr_limit - SW_AMD_MOST_LANE_VGPRS;
    sw_amd_needs *unknown = &callees.unknown;
    unknown->inputs |= 1U << SW_AMD_INPUT_SAVE_POINTER | 1U << SW_AMD_INPUT_SAVE_LIMIT |
                       1U << SW_AMD_INPUT_PRIVATE_LIMIT | 1U << SW_AMD_INPUT_STACK;
    unknown->vgprs = unknown->clobbers[SW_BANK_VECTOR] = callees.vgpr_limit;
    unknown->sgprs = unknown->clobbers[SW_BANK_SCALAR] = sgpr_limit;
    unknown->is_unbounded = true;
    unknown->uses_workgroup_memory = callees.workgroup_globals.count > 0;
    return callees;
}

const sw_amd_needs *sw_amd_needs_of_call(const sw_amd_callees *callees, const sw_inst *call)
{
    bool is_known = call->op == SW_OP_CALL && callees->needs[call->immediate].clobbers[SW_BANK_SCALAR];
    return is_known ? &callees->needs[call->immediate] : &callees->unknown;
}
