/* work_items.h - where a work-item stands in its launch, and what a workgroup does together. */
#ifndef SW_FRONT_BUILTINS_WORK_ITEMS_H
#define SW_FRONT_BUILTINS_WORK_ITEMS_H

#include "ir/build.h"

typedef enum sw_position {
    /* Along an axis. */
    SW_POSITION_LOCAL_ID,
    SW_POSITION_WORKGROUP_ID,
    SW_POSITION_IN_GRID,       /* the global id without the offset */
    SW_POSITION_GLOBAL_OFFSET, /* i64 */
    SW_POSITION_GLOBAL_ID,     /* i64, with the offset */
    SW_POSITION_WORKGROUP_SIZE,
    SW_POSITION_WORKGROUP_COUNT,
    SW_POSITION_GLOBAL_SIZE, /* i64 */
    /* Over all three, with x fastest. */
    SW_POSITION_DIMENSIONS,
    SW_POSITION_LOCAL_INDEX,
    SW_POSITION_GLOBAL_INDEX, /* i64, without the offset */
    SW_POSITION_WORKGROUP_ITEMS,
    SW_POSITION_SUBGROUP_ID,
    SW_POSITION_SUBGROUP_COUNT,
    SW_POSITION_SUBGROUP_ITEMS, /* fewer in a workgroup's last one */
    SW_POSITION_SUBGROUP_SIZE,
    SW_POSITION_SUBGROUP_LANE
} sw_position;

/* An i32 unless the list says otherwise. The kernel must have whole workgroups. */
sw_value sw_work_item_value(sw_builder *builder, sw_position which, uint32_t axis);

/* A barrier of that scope, before which all that was written becomes visible in the memory's scope. */
void sw_fenced_barrier(sw_builder *builder, sw_scope scope, sw_scope memory);

/* `reduce` or `scan` over the whole workgroup, all of which must come here. Not for i1, nor for clusters. */
sw_value sw_scan_workgroup(sw_builder *builder, sw_name_map *functions, sw_op op, uint32_t immediate,
                           sw_value a);

/* The value of the work-item whose local ids these are. Those of the last axes may be left out. */
sw_value sw_broadcast_in_workgroup(sw_builder *builder, sw_name_map *functions, sw_value a,
                                   const sw_value *ids, uint32_t id_count);

#endif
