/* opencl_moves.c - vector loads and stores, and shuffles. */
#include "front/builtins/opencl.h"

sw_value sw_element_address(sw_builder *builder, sw_value pointer, sw_value index, uint64_t element_bytes)
{
    index = sw_resize(builder, SW_OP_ZERO_EXTEND, sw_integer_type(bits_of(builder, pointer)), index);
    return sw_binary(builder, SW_OP_POINTER_ADD, pointer,
                     sw_binary_with(builder, SW_OP_MUL, index, element_bytes));
}

void sw_store_parts(sw_builder *builder, sw_value pointer, sw_builtin_operand parts, unsigned alignment)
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

static group find_group(sw_builtin_call *call, const sw_builtin_operand *index_and_base, sw_type element,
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
    sw_builtin_operand data = call->operands[0];
    sw_value parts[SW_MOST_BUILTIN_PARTS];
    uint64_t mode = 0;
    if (call->operand_count > 3)
        (void)sw_is_constant(builder->function, call->operands[3].parts[0], &mode);
    sw_conversion narrowing = {element, .rounding = sw_rounding_of_mode((uint32_t)mode)};
    for (uint32_t i = 0; i < data.count; i++)
        parts[i] = sw_convert_number(builder, narrowing, data.parts[i]);
    group to = find_group(call, call->operands + 1, element, data.count);
    sw_store_parts(builder, to.pointer, (sw_builtin_operand){parts, data.count}, to.alignment);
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
    sw_builtin_operand indices = call->operands[call->operand_count - 1];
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
