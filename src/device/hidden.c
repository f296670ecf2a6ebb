/* hidden.c - hidden arguments, the dispatch packet and the queue, after LLVM's AMDGPUUsage. */
#include "device/hidden.h"

static const sw_hidden_argument standard[] = {
    {"hidden_block_count_x", SW_HIDDEN_WHOLE_WORKGROUPS, 0, 0, 4},
    {"hidden_block_count_y", SW_HIDDEN_WHOLE_WORKGROUPS, 1, 4, 4},
    {"hidden_block_count_z", SW_HIDDEN_WHOLE_WORKGROUPS, 2, 8, 4},
    {"hidden_group_size_x", SW_HIDDEN_WORKGROUP_SIZE, 0, 12, 2},
    {"hidden_group_size_y", SW_HIDDEN_WORKGROUP_SIZE, 1, 14, 2},
    {"hidden_group_size_z", SW_HIDDEN_WORKGROUP_SIZE, 2, 16, 2},
    {"hidden_remainder_x", SW_HIDDEN_REMAINDER, 0, 18, 2},
    {"hidden_remainder_y", SW_HIDDEN_REMAINDER, 1, 20, 2},
    {"hidden_remainder_z", SW_HIDDEN_REMAINDER, 2, 22, 2},
    {"hidden_none", SW_HIDDEN_NULL, 0, 32, 8},
    {"hidden_global_offset_x", SW_HIDDEN_OFFSET, 0, 40, 8},
    {"hidden_global_offset_y", SW_HIDDEN_OFFSET, 1, 48, 8},
    {"hidden_global_offset_z", SW_HIDDEN_OFFSET, 2, 56, 8},
    {"hidden_grid_dims", SW_HIDDEN_DIMENSIONS, 0, 64, 2},
    {"hidden_printf_buffer", SW_HIDDEN_NULL, 0, 72, 8},
    {"hidden_hostcall_buffer", SW_HIDDEN_NULL, 0, 80, 8},
    {"hidden_multigrid_sync_arg", SW_HIDDEN_NULL, 0, 88, 8},
    {"hidden_heap_v1", SW_HIDDEN_NULL, 0, 96, 8},
    {"hidden_default_queue", SW_HIDDEN_NULL, 0, 104, 8},
    {"hidden_completion_action", SW_HIDDEN_NULL, 0, 112, 8},
    {"hidden_dynamic_lds_size", SW_HIDDEN_DYNAMIC_WORKGROUP_BYTES, 0, 120, 4},
    {"hidden_private_base", SW_HIDDEN_PRIVATE_APERTURE, 0, 192, 4},
    {"hidden_shared_base", SW_HIDDEN_WORKGROUP_APERTURE, 0, 196, 4},
    {"hidden_queue_ptr", SW_HIDDEN_QUEUE, 0, 200, 8},
};

const sw_hidden_argument *sw_standard_hidden_argument(size_t index)
{
    return index < SW_COUNT_OF(standard) ? &standard[index] : NULL;
}

uint64_t sw_hidden_value(const sw_hidden_argument *argument, const sw_dispatch *dispatch)
{
    const sw_grid *grid = &dispatch->grid;
    uint32_t axis = argument->axis;
    switch (argument->kind) {
    case SW_HIDDEN_WHOLE_WORKGROUPS: return grid->size[axis] / grid->workgroup_size[axis];
    case SW_HIDDEN_WORKGROUP_SIZE: return grid->workgroup_size[axis];
    case SW_HIDDEN_REMAINDER: return grid->size[axis] % grid->workgroup_size[axis];
    case SW_HIDDEN_OFFSET: return grid->offset[axis];
    case SW_HIDDEN_DIMENSIONS: return grid->dimensions;
    case SW_HIDDEN_DYNAMIC_WORKGROUP_BYTES: return dispatch->dynamic_workgroup_bytes;
    case SW_HIDDEN_PRIVATE_APERTURE: return SW_PRIVATE_APERTURE >> 32;
    case SW_HIDDEN_WORKGROUP_APERTURE: return SW_WORKGROUP_APERTURE >> 32;
    case SW_HIDDEN_QUEUE: return dispatch->queue;
    case SW_HIDDEN_NULL: break;
    }
    return 0;
}

void sw_write_packet(uint8_t *packet, const sw_dispatch *dispatch, uint64_t kernel_object)
{
    enum { KERNEL_DISPATCH = 2, ACQUIRE_SYSTEM = 2 << 9, RELEASE_SYSTEM = 2 << 11 };
    sw_store_little(packet, KERNEL_DISPATCH | ACQUIRE_SYSTEM | RELEASE_SYSTEM, 2);
    sw_store_little(packet + 2, dispatch->grid.dimensions, 2);
    for (size_t axis = 0; axis < 3; axis++) {
        sw_store_little(packet + 4 + 2 * axis, dispatch->grid.workgroup_size[axis], 2);
        sw_store_little(packet + 12 + 4 * axis, dispatch->grid.size[axis], 4);
    }
    sw_store_little(packet + 24, dispatch->private_bytes, 4);
    sw_store_little(packet + 28, dispatch->workgroup_bytes, 4);
    sw_store_little(packet + 32, kernel_object, 8);
    sw_store_little(packet + 40, dispatch->arguments, 8);
}

/* Compiled code reads only the apertures. */
void sw_write_queue(uint8_t *queue)
{
    sw_store_little(queue + 64, SW_WORKGROUP_APERTURE >> 32, 4);
    sw_store_little(queue + 68, SW_PRIVATE_APERTURE >> 32, 4);
}
