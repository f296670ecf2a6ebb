/* launch.h - the steps of sw_launch. Each checks its share of the options and fills in the dispatch. */
#ifndef SW_DEVICE_LAUNCH_H
#define SW_DEVICE_LAUNCH_H

#include "device/program.h"

typedef struct sw_launcher {
    sw_context *context;
    sw_launch_options options;
    const sw_device_kernel *kernel;
    sw_memory memory;
    sw_dispatch dispatch;
} sw_launcher;

void sw_choose_grid(sw_launcher *launcher);

/* Maps the buffers, lays out workgroup memory and writes the kernel's own arguments into the block. */
void sw_bind_arguments(sw_launcher *launcher, uint8_t *block);

#define SW_FAIL_LAUNCH(launcher, ...) sw_fail((launcher)->context, SW_INVALID_USAGE, SW_NOWHERE, __VA_ARGS__)

#endif
