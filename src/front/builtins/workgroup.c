/* workgroup.c - what a workgroup does together: copies, reductions and scans.
 *
 * They have loops, so each kind is a function of its own, which is always inlined. */
#include <stdio.h>

#include "front/builtins/opencl.h"
#include "front/builtins/work_items.h"
#include "ir/subgroup.h"

enum { MOST_SUBGROUPS = 1024 / 8 };

static void synchronise(sw_builder *builder, sw_op op, sw_ordering ordering, sw_scope scope)
{
    sw_build(builder, (sw_inst){.access = {.ordering = (uint8_t)ordering, .scope = (uint8_t)scope},
                                .op = (uint8_t)op});
}

void sw_fenced_barrier(sw_builder *builder, sw_scope scope, sw_scope memory)
{
    synchronise(builder, SW_OP_FENCE, SW_RELEASE, memory);
    synchronise(builder, SW_OP_BARRIER, SW_NOT_ATOMIC, scope);
    synchronise(builder, SW_OP_FENCE, SW_ACQUIRE, memory);
}

/* False if the function has been made already. Otherwise the builder is put at its start. */
static bool begin_function(sw_builder *builder, sw_module *module, uint32_t index)
{
    sw_function *function = module->functions.items[index];
    if (function->blocks.count > 0)
        return false;
    function->inlining = SW_INLINE_ALWAYS;
    *builder =
        (sw_builder){.function = function, .block = sw_add_block(function), .line = function->place.line};
    return true;
}

static sw_value parameter(sw_function *function, sw_type type)
{
    SW_PUSH(function->module->arena, &function->parameter_types, (uint8_t)type);
    return sw_floating(function, SW_OP_PARAMETER, type, function->parameter_types.count - 1);
}

/* for (index = first; index < limit; index += step), with a value that is carried round if `carried` is set.
 */
typedef struct loop {
    sw_value index, carried;
    sw_block test, done;
} loop;

static loop begin_loop(sw_builder *builder, sw_value first, sw_value limit, sw_value carried)
{
    sw_function *function = builder->function;
    sw_block test = sw_add_block(function), body = sw_add_block(function), done = sw_add_block(function);
    sw_jump(builder, test);
    builder->block = test;
    loop made = {sw_add_phi(function, test, type_of(builder, first)), 0, test, done};
    sw_add_arg(function, made.index, first);
    if (carried) {
        made.carried = sw_add_phi(function, test, type_of(builder, carried));
        sw_add_arg(function, made.carried, carried);
    }
    /* Folds must not look through phis that still lack an argument. */
    builder->literal = true;
    sw_branch(builder, sw_compare(builder, SW_OP_UCOMPARE, SW_LESS, made.index, limit), body, done);
    builder->block = body;
    return made;
}

static void end_loop(sw_builder *builder, const loop *open, sw_value step, sw_value carried)
{
    sw_add_arg(builder->function, open->index, sw_binary(builder, SW_OP_ADD, open->index, step));
    if (carried)
        sw_add_arg(builder->function, open->carried, carried);
    sw_jump(builder, open->test);
    builder->block = open->done;
    builder->literal = false;
}

static sw_value wide_position(sw_builder *builder, sw_position which)
{
    return sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, sw_work_item_value(builder, which, 0));
}

static void define_copy(sw_builder *builder, sw_type to_type, sw_type from_type, const sw_group_copy *copy)
{
    sw_function *function = builder->function;
    sw_value to = parameter(function, to_type), from = parameter(function, from_type);
    sw_value count = parameter(function, SW_TYPE_I64), stride = parameter(function, SW_TYPE_I64);
    sw_value step = wide_position(builder, SW_POSITION_WORKGROUP_ITEMS);
    loop each = begin_loop(builder, wide_position(builder, SW_POSITION_LOCAL_INDEX), count, 0);
    bool gathers = to_type == SW_TYPE_WORKGROUP_POINTER;
    sw_value strided = sw_binary(builder, SW_OP_MUL, each.index, stride);
    to = sw_element_address(builder, to, gathers ? each.index : strided, copy->element_bytes);
    from = sw_element_address(builder, from, gathers ? strided : each.index, copy->element_bytes);
    sw_build(builder,
             (sw_inst){.few_args = {to, from, sw_constant(function, SW_TYPE_I32, copy->element_bytes)},
                       .access = aligned_to(copy->alignment | copy->element_bytes),
                       .op = SW_OP_COPY_MEMORY,
                       .flags = SW_DISJOINT,
                       .arg_count = 3});
    end_loop(builder, &each, step, 0);
    sw_build_list(builder, SW_OP_RETURN, SW_TYPE_VOID, 0, NULL, 0);
}

void sw_copy_as_group(sw_builder *builder, sw_name_map *functions, const sw_group_copy *copy)
{
    sw_type to_type = type_of(builder, copy->to), from_type = type_of(builder, copy->from);
    char name[64];
    snprintf(name, sizeof name, "workgroup_copy.%s.%s.%u.%u", sw_type_table[to_type].text,
             sw_type_table[from_type].text, copy->element_bytes, copy->alignment);
    uint32_t index = sw_find_or_add_function(builder, functions, name);
    sw_builder inner;
    if (begin_function(&inner, builder->function->module, index))
        define_copy(&inner, to_type, from_type, copy);
    sw_value args[] = {copy->to, copy->from, copy->count, copy->stride};
    sw_build_list(builder, SW_OP_CALL, SW_TYPE_VOID, index, args, SW_COUNT_OF(args));
}

static void store_from_first_lane(sw_builder *builder, sw_value pointer, sw_value value)
{
    sw_block first = sw_add_block(builder->function), all = sw_add_block(builder->function);
    sw_value lane = sw_work_item_value(builder, SW_POSITION_SUBGROUP_LANE, 0);
    sw_branch(builder, sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, lane, 0), first, all);
    builder->block = first;
    sw_store(builder, pointer, value, aligned_to(bits_of(builder, value) / 8), 0);
    sw_jump(builder, all);
    builder->block = all;
}

/* Each subgroup leaves its total in workgroup memory, and then combines those that it needs. */
static void define_scan(sw_builder *builder, sw_op op, uint32_t immediate, sw_type type)
{
    sw_function *function = builder->function;
    sw_module *module = function->module;
    uint32_t bytes = sw_type_bits(type) / 8;
    SW_PUSH(module->arena, &function->result_types, (uint8_t)type);
    SW_PUSH(module->arena, &module->globals,
            (sw_global){.name = function->name,
                        .place = function->place,
                        .space = SW_SPACE_WORKGROUP,
                        .size = MOST_SUBGROUPS * bytes,
                        .alignment = bytes});
    sw_value totals =
        sw_floating(function, SW_OP_GLOBAL_ADDRESS, SW_TYPE_WORKGROUP_POINTER, module->globals.count - 1);
    sw_value a = parameter(function, type), own = sw_work_item_value(builder, SW_POSITION_SUBGROUP_ID, 0);
    sw_value total = sw_build_list(builder, SW_OP_REDUCE, type, immediate & SW_SCAN_COMBINERS, &a, 1);
    store_from_first_lane(builder, sw_element_address(builder, totals, own, bytes), total);
    sw_fenced_barrier(builder, SW_SCOPE_WORKGROUP, SW_SCOPE_WORKGROUP);

    sw_value start = op == SW_OP_SCAN ? sw_build_list(builder, op, type, immediate, &a, 1)
                                      : sw_constant(function, type, sw_scan_identity(immediate, type));
    sw_value limit = op == SW_OP_SCAN ? own : sw_work_item_value(builder, SW_POSITION_SUBGROUP_COUNT, 0);
    loop each = begin_loop(builder, bits_like(builder, own, 0), limit, start);
    sw_value other =
        sw_load(builder, type, sw_element_address(builder, totals, each.index, bytes), aligned_to(bytes), 0);
    sw_value sum = sw_binary(builder, sw_scan_combiner(immediate), each.carried, other);
    end_loop(builder, &each, bits_like(builder, own, 1), sum);
    sw_fenced_barrier(builder, SW_SCOPE_WORKGROUP, SW_SCOPE_WORKGROUP); /* before the totals are used again */
    sw_build_list(builder, SW_OP_RETURN, SW_TYPE_VOID, 0, &each.carried, 1);
}

sw_value sw_scan_workgroup(sw_builder *builder, sw_name_map *functions, sw_op op, uint32_t immediate,
                           sw_value a)
{
    sw_type type = type_of(builder, a);
    char name[64];
    snprintf(name, sizeof name, "workgroup_%s.%s.%u", sw_op_table[op].text, sw_type_table[type].text,
             immediate);
    uint32_t index = sw_find_or_add_function(builder, functions, name);
    sw_builder inner;
    if (begin_function(&inner, builder->function->module, index))
        define_scan(&inner, op, immediate, type);
    return sw_build_list(builder, SW_OP_CALL, type, index, &a, 1);
}

sw_value sw_broadcast_in_workgroup(sw_builder *builder, sw_name_map *functions, sw_value a,
                                   const sw_value *ids, uint32_t id_count)
{
    sw_value bits = to_bits(builder, a), zero = bits_like(builder, bits, 0);
    for (uint32_t axis = 0; axis < 3; axis++) {
        sw_value own = sw_work_item_value(builder, SW_POSITION_LOCAL_ID, axis);
        sw_value id = axis < id_count ? sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, ids[axis])
                                      : bits_like(builder, own, 0);
        bits = sw_select(builder, sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, own, id), bits, zero);
    }
    bits = sw_scan_workgroup(builder, functions, SW_OP_REDUCE, SW_SCAN_OR, bits);
    return sw_convert(builder, SW_OP_BITCAST, type_of(builder, a), bits);
}
