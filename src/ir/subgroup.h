/* subgroup.h - what the operations across lanes need in order to serve values of any type. */
#ifndef SW_IR_SUBGROUP_H
#define SW_IR_SUBGROUP_H

#include "ir/build.h"

/* `shuffle`, `read_lane`, or `read_first_lane` (which ignores `lane`) for a scalar of any type. */
sw_value sw_move_across_lanes(sw_builder *builder, sw_op op, sw_value value, sw_value lane);

/* The lanes that are active, as a ballot. */
sw_value sw_active_lanes(sw_builder *builder);

/* Likewise every lane of the subgroup, and those below this one. */
sw_value sw_all_lanes(sw_builder *builder);
sw_value sw_lanes_below(sw_builder *builder, bool with_own);

/* The operation that a `scan` or `reduce` with this immediate applies, and the bits that it leaves alone. */
sw_op sw_scan_combiner(uint32_t immediate);
uint64_t sw_scan_identity(uint32_t immediate, sw_type type);

#endif
