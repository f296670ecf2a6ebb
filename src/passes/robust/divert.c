/* divert.c - a cheaper way to obey a guard whose condition differs between lanes.
 *
 * Masking takes two instructions around every access, and another for a load's zero. Sending the lanes that
 * fail to a few spare bytes, the sink, takes one for each address and one for each load. That is worth the
 * bytes in a loop. Linear. */
#include "ir/known.h"
#include "passes/bytes.h"
#include "passes/divergence.h"
#include "passes/pointers.h"
#include "passes/robust/robust.h"
#include "passes/structure.h"

enum { SINK_LOG2 = 4, SINK_BYTES = 1 << SINK_LOG2, ALL_WORKGROUP_BYTES = 1 << 16, LARGEST_ARRAY = 1 << 20 };

typedef struct diverter {
    sw_function *function;
    sw_builder builder;
    sw_value private_sink;
    sw_map origins;    /* by condition: the latest pointer that was diverted under it */
    sw_map array_ends; /* by allocation that has been lengthened: its size before */
} diverter;

void sw_reserve_workgroup_sink(sw_module *module)
{
    uint64_t total = SINK_BYTES;
    SW_EACH (global, &module->globals)
        if (global->space == SW_SPACE_WORKGROUP)
            total += (uint64_t)global->size + SW_MAX(global->alignment, SINK_BYTES);
    if (total > ALL_WORKGROUP_BYTES)
        return;
    SW_PUSH(
        module->arena, &module->globals,
        (sw_global){
            .name = "robust.sink", .space = SW_SPACE_WORKGROUP, .size = SINK_BYTES, .alignment = SINK_BYTES});
    module->workgroup_sink = module->globals.count;
}

/* 0 if there is none for pointers of this type. */
static sw_value sink_for(diverter *state, sw_type type)
{
    sw_function *function = state->function;
    uint32_t number = function->module->workgroup_sink;
    if (type == SW_TYPE_WORKGROUP_POINTER && number && function->is_kernel)
        return sw_floating(function, SW_OP_GLOBAL_ADDRESS, type, number - 1);
    if (type != SW_TYPE_PRIVATE_POINTER)
        return 0;
    if (!state->private_sink) {
        sw_builder entry = sw_builder_before(function, sw_block_of(function, SW_ENTRY_BLOCK)->first);
        sw_value size = sw_constant(function, SW_TYPE_I32, SINK_BYTES);
        state->private_sink = sw_build_list(&entry, SW_OP_ALLOCATE, type, SINK_LOG2, &size, 1);
    }
    return state->private_sink;
}

/* The parts of a wide access keep their distances, so that they can still be merged. */
static sw_value choose_pointer(diverter *state, sw_value access, sw_value sink)
{
    sw_function *function = state->function;
    sw_inst *inst = sw_inst_of(function, access);
    sw_value condition = sw_condition_of(function, access);
    sw_value pointer = sw_arg(function, sw_arg(function, access, 0), 0);
    sw_value *origin = sw_map_slot(&state->origins, condition);
    inst->access.alignment_log2 = SW_MIN(inst->access.alignment_log2, SINK_LOG2);
    sw_based own = sw_peel_offset(function, pointer), earlier = sw_peel_offset(function, *origin);
    int64_t distance = own.offset - earlier.offset;
    if (own.base != earlier.base || sw_inst_of(function, *origin)->block != inst->block || distance < 0 ||
        distance + sw_access_size(function, access) > SINK_BYTES ||
        sw_trailing_zeros((uint64_t)distance) < inst->access.alignment_log2) {
        *origin = pointer;
        distance = 0;
    }
    return sw_offset_pointer(&state->builder, sw_select(&state->builder, condition, *origin, sink), distance);
}

/* An array whose index is all that a guard tests can have its own sink, just past its end. Then the choice is
 * a minimum, and the array's address can still go in the instruction. Gives 0 for any other access. */
static sw_value clamp_pointer(diverter *state, sw_value access)
{
    sw_function *function = state->function;
    sw_value condition = sw_condition_of(function, access);
    sw_value pointer = sw_arg(function, sw_arg(function, access, 0), 0);
    const sw_inst *test = sw_inst_of(function, condition);
    if (sw_op_of(function, pointer) != SW_OP_POINTER_ADD || test->op != SW_OP_UCOMPARE ||
        test->immediate != SW_LESS)
        return 0;
    sw_value array = sw_arg(function, pointer, 0), offset = sw_arg(function, pointer, 1);
    uint64_t size, starts, width = sw_access_size(function, access);
    if (sw_op_of(function, array) != SW_OP_ALLOCATE || sw_arg(function, condition, 0) != offset ||
        !sw_is_constant(function, sw_arg(function, array, 0), &size) || size > LARGEST_ARRAY ||
        !sw_is_constant(function, sw_arg(function, condition, 1), &starts) ||
        sw_known_trailing_zeros(function, offset) < sw_trailing_zeros(width))
        return 0;
    uint32_t *end = sw_map_slot(&state->array_ends, array);
    uint64_t old_size = *end ? *end : size;
    if (old_size == 0 || sw_align_up(starts, width) != old_size)
        return 0;
    *end = (uint32_t)old_size;
    sw_inst_of(function, array)->few_args[0] =
        sw_constant(function, SW_TYPE_I32, SW_MAX(size, old_size + width));
    sw_access *how = &sw_inst_of(function, access)->access;
    how->alignment_log2 = sw_alignment_at(how->alignment_log2, (int64_t)width);
    return sw_binary(&state->builder, SW_OP_POINTER_ADD, array,
                     sw_binary_with(&state->builder, SW_OP_UMIN, offset, old_size));
}

static void divert(diverter *state, sw_value access)
{
    sw_function *function = state->function;
    sw_inst *inst = sw_inst_of(function, access);
    sw_value condition = sw_condition_of(function, access);
    state->builder.before = access;
    state->builder.line = inst->line;
    sw_value pointer = clamp_pointer(state, access);
    sw_value sink = pointer ? 0 : sink_for(state, sw_type_of(function, sw_arg(function, access, 0)));
    if (!pointer && !sink)
        return;
    inst->few_args[0] = pointer ? pointer : choose_pointer(state, access, sink);
    if (inst->op == SW_OP_LOAD) {
        sw_value loaded = sw_build(&state->builder, *inst);
        sw_replace(function, access,
                   sw_select(&state->builder, condition, loaded, sw_constant(function, inst->type, 0)));
    }
}

static bool has_guards(const sw_function *function)
{
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            if (sw_condition_of(function, value))
                return true;
    return false;
}

void sw_divert_guards(sw_function *function)
{
    if (function->module->robustness == SW_ROBUST_NONE || !has_guards(function))
        return;
    sw_structure(function);
    sw_divergence divergence = sw_find_divergence(function);
    sw_arena *scratch = sw_scratch(function);
    sw_value surveyed = function->value_limit;
    diverter state = {.function = function,
                      .builder = {.function = function,
                                  .numbers_arena = scratch,
                                  .dominators = &divergence.flow.dominators},
                      .origins.arena = scratch,
                      .array_ends.arena = scratch};
    SW_EACH (block, &divergence.flow.dominators.order) {
        if (!divergence.flow.loops.innermost[*block])
            continue;
        state.builder.block = *block;
        sw_each_inst (value, function, *block) {
            sw_value condition = sw_condition_of(function, value);
            if (condition && condition < surveyed && sw_bits_has(divergence.values, condition) &&
                sw_is_plain_access(sw_inst_of(function, value)))
                divert(&state, value);
        }
    }
}
