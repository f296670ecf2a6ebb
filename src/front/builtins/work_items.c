/* work_items.c - indices that follow from the IR's own. */
#include "front/builtins/work_items.h"

static sw_value along(sw_builder *builder, sw_op op, uint32_t axis)
{
    return sw_floating(builder->function, op, SW_TYPE_I32, axis);
}

sw_value sw_index_in_workgroup(sw_builder *builder)
{
    sw_value index = along(builder, SW_OP_LOCAL_ID, 2);
    for (uint32_t axis = 2; axis-- > 0;) {
        index = sw_binary(builder, SW_OP_MUL, index, along(builder, SW_OP_WORKGROUP_SIZE, axis));
        index = sw_binary(builder, SW_OP_ADD, index, along(builder, SW_OP_LOCAL_ID, axis));
    }
    return index;
}

sw_value sw_items_in_workgroup(sw_builder *builder)
{
    sw_value count = along(builder, SW_OP_WORKGROUP_SIZE, 0);
    for (uint32_t axis = 1; axis < 3; axis++)
        count = sw_binary(builder, SW_OP_MUL, count, along(builder, SW_OP_WORKGROUP_SIZE, axis));
    return count;
}
