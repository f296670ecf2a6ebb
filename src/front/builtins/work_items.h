/* work_items.h - where a work-item stands in its launch, as OpenCL and Vulkan count it. */
#ifndef SW_FRONT_BUILTINS_WORK_ITEMS_H
#define SW_FRONT_BUILTINS_WORK_ITEMS_H

#include "ir/build.h"

/* These give an i32. The index runs with x fastest. */
sw_value sw_index_in_workgroup(sw_builder *builder);
sw_value sw_items_in_workgroup(sw_builder *builder);

#endif
