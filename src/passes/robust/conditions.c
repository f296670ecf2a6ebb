/* conditions.c - the test that an access lies within an object, and the branch that obeys it. */
#include "passes/robust/conditions.h"

sw_value sw_excess(sw_builder *builder, sw_value a, sw_value b)
{
    return sw_binary(builder, SW_OP_SUB, sw_binary(builder, SW_OP_UMAX, a, b), b);
}

/* The width comes off the size, where nothing can wrap and the result is usually a constant. */
sw_value sw_fits_within(sw_builder *builder, sw_value offset, sw_value width, sw_value size,
                        uint32_t low_bits)
{
    sw_value starts = sw_excess(builder, size, sw_binary_with(builder, SW_OP_SUB, width, 1));
    starts = sw_resize(builder, SW_OP_ZERO_EXTEND, sw_type_of(builder->function, offset), starts);
    sw_value is_inside = sw_compare(builder, SW_OP_UCOMPARE, SW_LESS, offset, starts);
    if (!low_bits)
        return is_inside;
    sw_value stray_bits = sw_binary_with(builder, SW_OP_AND,
                                         sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, offset), low_bits);
    return sw_binary(builder, SW_OP_AND, is_inside,
                     sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, stray_bits, 0));
}

sw_block sw_run_only_if(sw_function *function, sw_value first, sw_value last, sw_value condition)
{
    const sw_inst *inst = sw_inst_of(function, first);
    sw_block before = inst->block;
    sw_block after = sw_split_block(function, sw_inst_of(function, last)->next);
    sw_block stretch = sw_split_block(function, first);
    sw_builder builder = {.function = function, .block = stretch, .line = inst->line, .literal = true};
    sw_jump(&builder, after);
    builder.block = before;
    sw_branch(&builder, condition, stretch, after);
    return after;
}
