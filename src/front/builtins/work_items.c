/* work_items.c - the indices that follow from the IR's own. */
#include "front/builtins/work_items.h"

static sw_value word(sw_builder *builder, sw_op op, uint32_t axis)
{
    uint32_t required = builder->function->signature.required_size[axis];
    if ((op == SW_OP_WORKGROUP_SIZE && required) || (op == SW_OP_LOCAL_ID && required == 1))
        return sw_constant(builder->function, SW_TYPE_I32, op == SW_OP_WORKGROUP_SIZE ? required : 0);
    return sw_floating(builder->function, op, SW_TYPE_I32, axis);
}

static sw_value widened(sw_builder *builder, sw_value a)
{
    return sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, a);
}

/* A grid has fewer than 2^32 work-items along each axis. */
static sw_value in_items(sw_builder *builder, sw_op workgroups, uint32_t axis)
{
    sw_value count = word(builder, workgroups, axis);
    return sw_binary(builder, SW_OP_MUL, count, word(builder, SW_OP_WORKGROUP_SIZE, axis));
}

static sw_value place_in_grid(sw_builder *builder, uint32_t axis)
{
    sw_value first = in_items(builder, SW_OP_WORKGROUP_ID, axis);
    return sw_binary(builder, SW_OP_ADD, first, word(builder, SW_OP_LOCAL_ID, axis));
}

static sw_value linear_index(sw_builder *builder, bool in_grid)
{
    sw_value index = 0;
    for (uint32_t axis = 3; axis-- > 0;) {
        sw_value id =
            in_grid ? widened(builder, place_in_grid(builder, axis)) : word(builder, SW_OP_LOCAL_ID, axis);
        if (index) {
            sw_value size = in_grid ? widened(builder, in_items(builder, SW_OP_WORKGROUP_COUNT, axis))
                                    : word(builder, SW_OP_WORKGROUP_SIZE, axis);
            id = sw_binary(builder, SW_OP_ADD, sw_binary(builder, SW_OP_MUL, index, size), id);
        }
        index = id;
    }
    return index;
}

static sw_value workgroup_items(sw_builder *builder)
{
    sw_value count = word(builder, SW_OP_WORKGROUP_SIZE, 0);
    for (uint32_t axis = 1; axis < 3; axis++)
        count = sw_binary(builder, SW_OP_MUL, count, word(builder, SW_OP_WORKGROUP_SIZE, axis));
    return count;
}

static sw_value in_subgroups(sw_builder *builder, sw_value items)
{
    sw_value log2 = sw_unary(builder, SW_OP_TRAILING_ZEROS, word(builder, SW_OP_SUBGROUP_SIZE, 0));
    return sw_binary(builder, SW_OP_LSHR, items, log2);
}

static sw_value first_of_subgroup(sw_builder *builder)
{
    sw_value index = linear_index(builder, false);
    index = sw_binary(builder, SW_OP_SUB, index, word(builder, SW_OP_SUBGROUP_LANE, 0));
    return sw_unary(builder, SW_OP_READ_FIRST_LANE, index); /* which tells the passes that it is uniform */
}

sw_value sw_work_item_value(sw_builder *builder, sw_position which, uint32_t axis)
{
    switch (which) {
    case SW_POSITION_LOCAL_ID: return word(builder, SW_OP_LOCAL_ID, axis);
    case SW_POSITION_WORKGROUP_ID: return word(builder, SW_OP_WORKGROUP_ID, axis);
    case SW_POSITION_IN_GRID: return place_in_grid(builder, axis);
    case SW_POSITION_GLOBAL_OFFSET:
    case SW_POSITION_GLOBAL_ID: {
        sw_value offset = sw_floating(builder->function, SW_OP_GLOBAL_OFFSET, SW_TYPE_I64, axis);
        return which == SW_POSITION_GLOBAL_ID
                   ? sw_binary(builder, SW_OP_ADD, offset, widened(builder, place_in_grid(builder, axis)))
                   : offset;
    }
    case SW_POSITION_WORKGROUP_SIZE: return word(builder, SW_OP_WORKGROUP_SIZE, axis);
    case SW_POSITION_WORKGROUP_COUNT: return word(builder, SW_OP_WORKGROUP_COUNT, axis);
    case SW_POSITION_GLOBAL_SIZE: return widened(builder, in_items(builder, SW_OP_WORKGROUP_COUNT, axis));
    case SW_POSITION_DIMENSIONS: return word(builder, SW_OP_DIMENSIONS, 0);
    case SW_POSITION_LOCAL_INDEX: return linear_index(builder, false);
    case SW_POSITION_GLOBAL_INDEX: return linear_index(builder, true);
    case SW_POSITION_WORKGROUP_ITEMS: return workgroup_items(builder);
    case SW_POSITION_SUBGROUP_ID: return in_subgroups(builder, first_of_subgroup(builder));
    case SW_POSITION_SUBGROUP_COUNT: {
        sw_value last = sw_binary_with(builder, SW_OP_SUB, workgroup_items(builder), 1);
        return sw_binary_with(builder, SW_OP_ADD, in_subgroups(builder, last), 1);
    }
    case SW_POSITION_SUBGROUP_ITEMS: {
        sw_value items = workgroup_items(builder);
        sw_value left = sw_binary(builder, SW_OP_SUB, items, first_of_subgroup(builder));
        return sw_binary(builder, SW_OP_UMIN, left, word(builder, SW_OP_SUBGROUP_SIZE, 0));
    }
    case SW_POSITION_SUBGROUP_SIZE: return word(builder, SW_OP_SUBGROUP_SIZE, 0);
    default: return word(builder, SW_OP_SUBGROUP_LANE, 0);
    }
}
