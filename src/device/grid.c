/* grid.c - check the grid against the kernel, and choose a workgroup size when none is given. */
#include <inttypes.h>

#include "device/launch.h"

enum { USUAL_WORKGROUP_SIZE = 256 };

static const char axis_names[] = "xyz";

static void read_grid(sw_launcher *launcher)
{
    const sw_launch_options *options = &launcher->options;
    sw_grid *grid = &launcher->dispatch.grid;
    if (options->dimensions < 1 || options->dimensions > 3)
        SW_FAIL_LAUNCH(launcher, "a grid has 1 to 3 dimensions, not %" PRIu32, options->dimensions);
    *grid = (sw_grid){.dimensions = options->dimensions, .size = {1, 1, 1}, .workgroup_size = {1, 1, 1}};
    int64_t work_items = 1;
    for (unsigned axis = 0; axis < grid->dimensions; axis++) {
        uint64_t size = options->global_size[axis];
        if (size == 0 || size > UINT32_MAX)
            SW_FAIL_LAUNCH(launcher, "the global size in %c is %" PRIu64 "; it must be from 1 to %" PRIu32,
                           axis_names[axis], size, UINT32_MAX);
        if (options->global_offset[axis] > UINT64_MAX - size)
            SW_FAIL_LAUNCH(launcher, "the offset in %c takes work-item ids past 64 bits", axis_names[axis]);
        if (__builtin_mul_overflow(work_items, size, &work_items))
            SW_FAIL_LAUNCH(launcher, "the grid has too many work-items to count");
        grid->size[axis] = (uint32_t)size;
        grid->offset[axis] = options->global_offset[axis];
        grid->workgroup_size[axis] = options->workgroup_size[axis];
    }
}

static void pick_dividing_size(sw_grid *grid, uint32_t room)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t size = room;
        while (grid->size[axis] % size != 0)
            size--;
        grid->workgroup_size[axis] = size;
        room /= size;
    }
}

static void check_workgroup_size(sw_launcher *launcher)
{
    const sw_grid *grid = &launcher->dispatch.grid;
    const sw_signature *signature = &launcher->kernel->signature;
    const uint32_t *size = grid->workgroup_size, *required = signature->required_size;
    const char *name = launcher->kernel->info.name;
    if (required[0] && memcmp(size, required, sizeof grid->workgroup_size) != 0)
        SW_FAIL_LAUNCH(launcher, "kernel %s requires workgroups of %u,%u,%u work-items, not %u,%u,%u", name,
                       required[0], required[1], required[2], size[0], size[1], size[2]);
    uint64_t work_items = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (size[axis] == 0)
            SW_FAIL_LAUNCH(launcher, "the workgroup size in %c is 0", axis_names[axis]);
        if ((work_items *= size[axis]) > signature->max_workgroup_size)
            SW_FAIL_LAUNCH(launcher, "kernel %s allows at most %u work-items in a workgroup, not %u,%u,%u",
                           name, signature->max_workgroup_size, size[0], size[1], size[2]);
    }
    for (unsigned axis = 0; axis < 3; axis++)
        if (signature->whole_workgroups && grid->size[axis] % size[axis] != 0)
            SW_FAIL_LAUNCH(launcher,
                           "kernel %s needs whole workgroups, but the global size in %c, %u, is not a "
                           "multiple of %u",
                           name, axis_names[axis], grid->size[axis], size[axis]);
}

void sw_choose_grid(sw_launcher *launcher)
{
    sw_grid *grid = &launcher->dispatch.grid;
    const sw_signature *signature = &launcher->kernel->signature;
    read_grid(launcher);
    bool given = false;
    for (unsigned axis = 0; axis < grid->dimensions; axis++)
        given |= grid->workgroup_size[axis] != 0;
    if (!given && signature->required_size[0])
        memcpy(grid->workgroup_size, signature->required_size, sizeof grid->workgroup_size);
    else if (!given)
        pick_dividing_size(grid, SW_MIN(USUAL_WORKGROUP_SIZE, signature->max_workgroup_size));
    check_workgroup_size(launcher);
    for (unsigned axis = 0; axis < 3; axis++)
        grid->workgroups[axis] = (grid->size[axis] - 1) / grid->workgroup_size[axis] + 1;
    if ((uint64_t)grid->workgroups[0] * grid->workgroups[1] * grid->workgroups[2] > UINT32_MAX)
        sw_fail(launcher->context, SW_UNSUPPORTED, SW_NOWHERE,
                "a launch of more than %" PRIu32 " workgroups is not supported", UINT32_MAX);
}
