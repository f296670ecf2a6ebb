/* launch.c - the built-in variables, which say where a work-item is in the launch and in its subgroup. */
#include "front/builtins/work_items.h"
#include "front/spirv/reader.h"
#include "ir/subgroup.h"

/* clang-format off */
#define IS(built_in, position) {SPV_BUILT_IN_##built_in, SW_POSITION_##position}
static const struct { uint8_t built_in, position; } positions[] = {
    IS(LOCAL_INVOCATION_ID,    LOCAL_ID),        IS(LOCAL_INVOCATION_INDEX,       LOCAL_INDEX),
    IS(GLOBAL_INVOCATION_ID,   GLOBAL_ID),       IS(GLOBAL_LINEAR_ID,             GLOBAL_INDEX),
    IS(GLOBAL_SIZE,            GLOBAL_SIZE),     IS(GLOBAL_OFFSET,                GLOBAL_OFFSET),
    IS(WORKGROUP_ID,           WORKGROUP_ID),    IS(NUM_WORKGROUPS,               WORKGROUP_COUNT),
    IS(WORKGROUP_SIZE,         WORKGROUP_SIZE),  IS(ENQUEUED_WORKGROUP_SIZE,      WORKGROUP_SIZE),
    IS(SUBGROUP_ID,            SUBGROUP_ID),     IS(SUBGROUP_LOCAL_INVOCATION_ID, SUBGROUP_LANE),
    IS(NUM_SUBGROUPS,          SUBGROUP_COUNT),  IS(NUM_ENQUEUED_SUBGROUPS,       SUBGROUP_COUNT),
    IS(SUBGROUP_SIZE,          SUBGROUP_ITEMS),  IS(SUBGROUP_MAX_SIZE,            SUBGROUP_SIZE),
    IS(WORK_DIM,               DIMENSIONS)};
/* clang-format on */

/* A shader's ids have no offset, and its last subgroup counts as whole. */
static sw_position for_shaders(sw_position position)
{
    return position == SW_POSITION_GLOBAL_ID        ? SW_POSITION_IN_GRID
           : position == SW_POSITION_SUBGROUP_ITEMS ? SW_POSITION_SUBGROUP_SIZE
                                                    : position;
}

static sw_value component(spv_reader *reader, uint32_t built_in, uint32_t axis)
{
    for (size_t i = 0; i < SW_COUNT_OF(positions); i++)
        if (positions[i].built_in == built_in)
            return sw_work_item_value(
                reader->builder,
                reader->is_shader ? for_shaders(positions[i].position) : positions[i].position, axis);
    if (built_in != SPV_BUILT_IN_DEVICE_INDEX)
        sw_spv_refuse(reader, "the built-in variable %s is not supported",
                      sw_spirv_enumerant_name(SPV_KIND_BUILT_IN, built_in));
    return constant(reader, SW_TYPE_I32, 0);
}

void sw_spv_spread_lanes(spv_reader *reader, sw_value lanes, const spv_form *form, sw_value *parts)
{
    for (uint32_t i = 0; i < form->part_count; i++) {
        uint64_t shift = (uint64_t)i * sw_type_bits(form->part);
        parts[i] = shift < 64 ? sw_resize(reader->builder, SW_OP_ZERO_EXTEND, form->part,
                                          sw_binary_with(reader->builder, SW_OP_LSHR, lanes, shift))
                              : constant(reader, form->part, 0);
    }
}

/* 0 if it is no mask. */
static sw_value lane_mask(sw_builder *builder, uint32_t built_in)
{
    switch (built_in) {
    case SPV_BUILT_IN_SUBGROUP_LT_MASK:
    case SPV_BUILT_IN_SUBGROUP_LE_MASK:
        return sw_lanes_below(builder, built_in == SPV_BUILT_IN_SUBGROUP_LE_MASK);
    case SPV_BUILT_IN_SUBGROUP_GT_MASK:
    case SPV_BUILT_IN_SUBGROUP_GE_MASK: {
        sw_value below = sw_lanes_below(builder, built_in == SPV_BUILT_IN_SUBGROUP_GT_MASK);
        return sw_binary(builder, SW_OP_XOR, below, sw_all_lanes(builder));
    }
    case SPV_BUILT_IN_SUBGROUP_EQ_MASK: {
        sw_value one = sw_constant(builder->function, SW_TYPE_I64, 1);
        return sw_binary(builder, SW_OP_SHL, one,
                         sw_floating(builder->function, SW_OP_SUBGROUP_LANE, SW_TYPE_I32, 0));
    }
    default: return 0;
    }
}

void sw_spv_built_in(spv_reader *reader, uint32_t built_in, const spv_form *form, sw_value *parts)
{
    if ((form->kind != FORM_SCALAR && form->kind != FORM_VECTOR) || !sw_is_integer(form->part))
        sw_spv_refuse(reader, "the built-in variable %s is not supported with this type",
                      sw_spirv_enumerant_name(SPV_KIND_BUILT_IN, built_in));
    sw_value mask = lane_mask(reader->builder, built_in);
    if (mask)
        sw_spv_spread_lanes(reader, mask, form, parts);
    for (uint32_t i = 0; !mask && i < form->part_count; i++)
        parts[i] =
            sw_resize(reader->builder, SW_OP_ZERO_EXTEND, form->part, component(reader, built_in, i % 3));
}
