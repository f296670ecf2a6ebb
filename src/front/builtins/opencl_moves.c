/* opencl_moves.c - vector loads and stores, shuffles, and copies that a workgroup shares. */
#include <stdio.h>

#include "front/builtins/opencl.h"
#include "front/builtins/work_items.h"

sw_value sw_element_address(sw_builder *builder, sw_value pointer, sw_value index, uint64_t element_bytes)
{
    index = sw_resize(builder, SW_OP_ZERO_EXTEND, sw_integer_type(bits_of(builder, pointer)), index);
    return sw_binary(builder, SW_OP_POINTER_ADD, pointer,
                     sw_binary_with(builder, SW_OP_MUL, index, element_bytes));
}

void sw_store_parts(sw_builder *builder, sw_value pointer, sw_operand parts, unsigned alignment)
{
    for (unsigned i = 0, offset = 0; i < parts.count; offset += bits_of(builder, parts.parts[i++]) / 8)
        sw_store(builder, sw_binary_with(builder, SW_OP_POINTER_ADD, pointer, offset), parts.parts[i],
                 aligned_to(alignment | offset), 0);
}

/* Where `count` elements lie in an array of such groups. */
typedef struct group {
    sw_value pointer;
    unsigned alignment;
} group;

static group find_group(sw_builtin_call *call, const sw_operand *index_and_base, sw_type element,
                        uint32_t count)
{
    bool is_aligned = call->number >= OPENCL(VLOADA_HALFN);
    unsigned bytes = sw_type_bits(element) / 8, stride = bytes * (is_aligned && count == 3 ? 4 : count);
    return (group){
        sw_element_address(call->builder, index_and_base[1].parts[0], index_and_base[0].parts[0], stride),
        is_aligned ? stride : bytes};
}

static void load_vector(sw_builtin_call *call, sw_type element)
{
    sw_builder *builder = call->builder;
    group from = find_group(call, call->operands, element, call->count);
    for (unsigned i = 0, offset = 0; i < call->count; i++, offset += sw_type_bits(element) / 8) {
        sw_value pointer = sw_binary_with(builder, SW_OP_POINTER_ADD, from.pointer, offset);
        sw_value part = sw_load(builder, element, pointer, aligned_to(from.alignment | offset), 0);
        call->results[i] = to_float(builder, call->type, part);
    }
}

static void store_vector(sw_builtin_call *call, sw_type element)
{
    sw_builder *builder = call->builder;
    sw_operand data = call->operands[0];
    sw_value parts[SW_MOST_BUILTIN_PARTS];
    uint64_t mode = 0;
    if (call->operand_count > 3)
        (void)sw_is_constant(builder->function, call->operands[3].parts[0], &mode);
    sw_conversion narrowing = {element, .rounding = sw_rounding_of_mode((uint32_t)mode)};
    for (uint32_t i = 0; i < data.count; i++)
        parts[i] = sw_convert_number(builder, narrowing, data.parts[i]);
    group to = find_group(call, call->operands + 1, element, data.count);
    sw_store_parts(builder, to.pointer, (sw_operand){parts, data.count}, to.alignment);
}

/* A tree of selects, with a level for each bit of the index. */
static sw_value pick(sw_builder *builder, const sw_value *choices, size_t count, sw_value index)
{
    uint64_t known;
    if (sw_is_constant(builder->function, index, &known))
        return choices[known & (count - 1)];
    sw_value level[2 * SW_MOST_BUILTIN_PARTS];
    memcpy(level, choices, count * sizeof *level);
    index = sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, index);
    for (size_t half = count / 2; half > 0; half /= 2) {
        sw_value bit = sw_binary_with(builder, SW_OP_AND, index, half);
        sw_value is_upper = sw_compare_with(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, bit, 0);
        for (size_t i = 0; i < half; i++)
            level[i] = sw_select(builder, is_upper, level[half + i], level[i]);
    }
    return level[0];
}

static bool shuffle(sw_builtin_call *call)
{
    sw_value choices[2 * SW_MOST_BUILTIN_PARTS];
    size_t count = 0;
    sw_operand indices = call->operands[call->operand_count - 1];
    for (uint32_t i = 0; i + 1 < call->operand_count; count += call->operands[i++].count)
        memcpy(choices + count, call->operands[i].parts, call->operands[i].count * sizeof *choices);
    if (!sw_is_power_of_two(count) || indices.count != call->count)
        return false;
    for (uint32_t i = 0; i < call->count; i++)
        call->results[i] = pick(call->builder, choices, count, indices.parts[i]);
    return true;
}

bool sw_opencl_move(sw_builtin_call *call)
{
    switch (call->number) {
    case OPENCL(SHUFFLE):
    case OPENCL(SHUFFLE2): return shuffle(call);
    case OPENCL(PREFETCH): break;
    case OPENCL(VLOADN): load_vector(call, call->type); break;
    case OPENCL(VSTOREN): store_vector(call, type_of(call->builder, call->operands[0].parts[0])); break;
    default: (call->count ? load_vector : store_vector)(call, SW_TYPE_F16); break;
    }
    return true;
}

static sw_value parameter(sw_function *function, sw_type type)
{
    SW_PUSH(function->module->arena, &function->parameter_types, (uint8_t)type);
    return sw_floating(function, SW_OP_PARAMETER, type, function->parameter_types.count - 1);
}

/* The parameters are those of sw_group_copy, then this work-item's index and the workgroup's size. */
static void define_copy(sw_function *function, sw_type to_type, sw_type from_type, const sw_group_copy *copy)
{
    sw_value to = parameter(function, to_type), from = parameter(function, from_type);
    sw_value count = parameter(function, SW_TYPE_I64), stride = parameter(function, SW_TYPE_I64);
    sw_value first = parameter(function, SW_TYPE_I64), step = parameter(function, SW_TYPE_I64);
    sw_builder builder[1] = {
        {.function = function, .block = sw_add_block(function), .line = function->place.line}};
    sw_block test = sw_add_block(function), body = sw_add_block(function), done = sw_add_block(function);
    sw_jump(builder, test);

    builder->block = test;
    sw_value index = sw_add_phi(function, test, SW_TYPE_I64);
    sw_add_arg(function, index, first);
    sw_branch(builder, sw_compare(builder, SW_OP_UCOMPARE, SW_LESS, index, count), body, done);

    builder->block = body;
    bool gathers = to_type == SW_TYPE_WORKGROUP_POINTER;
    sw_value strided = sw_binary(builder, SW_OP_MUL, index, stride);
    to = sw_element_address(builder, to, gathers ? index : strided, copy->element_bytes);
    from = sw_element_address(builder, from, gathers ? strided : index, copy->element_bytes);
    sw_build(builder,
             (sw_inst){.few_args = {to, from, sw_constant(function, SW_TYPE_I32, copy->element_bytes)},
                       .access = aligned_to(copy->alignment | copy->element_bytes),
                       .op = SW_OP_COPY_MEMORY,
                       .flags = SW_DISJOINT,
                       .arg_count = 3});
    sw_value next = sw_binary(builder, SW_OP_ADD, index, step);
    sw_jump(builder, test);
    sw_add_arg(function, index, next);

    builder->block = done;
    sw_build_list(builder, SW_OP_RETURN, SW_TYPE_VOID, 0, NULL, 0);
}

void sw_copy_as_group(sw_builder *builder, sw_name_map *functions, const sw_group_copy *copy)
{
    sw_type to_type = type_of(builder, copy->to), from_type = type_of(builder, copy->from);
    char name[64];
    snprintf(name, sizeof name, "group_copy.%s.%s.%u.%u", sw_type_table[to_type].text,
             sw_type_table[from_type].text, copy->element_bytes, copy->alignment);
    uint32_t index = sw_find_or_add_function(builder, functions, name);
    sw_function *callee = builder->function->module->functions.items[index];
    if (callee->blocks.count == 0) {
        callee->inlining = SW_INLINE_ALWAYS;
        define_copy(callee, to_type, from_type, copy);
    }
    sw_value first = sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, sw_index_in_workgroup(builder));
    sw_value step = sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, sw_items_in_workgroup(builder));
    sw_value args[] = {copy->to, copy->from, copy->count, copy->stride, first, step};
    sw_build_list(builder, SW_OP_CALL, SW_TYPE_VOID, index, args, SW_COUNT_OF(args));
}
