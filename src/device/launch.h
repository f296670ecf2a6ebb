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

/* All that follows the choice of the kernel. */
void sw_run_kernel(sw_launcher *launcher, const sw_program *program, sw_run_statistics *statistics);

void sw_choose_grid(sw_launcher *launcher);
void sw_check_arguments(sw_launcher *launcher);

/* Buffers that overlap on the host share one region, so that they overlap on the device too. */
typedef struct sw_byte_span {
    uint8_t *host;
    size_t size;
    uint64_t address; /* 0 until it is mapped */
} sw_byte_span;

/* For each argument that is a buffer, the span that holds it. */
sw_byte_span **sw_gather_spans(sw_arena *arena, const sw_argument *arguments, size_t count);

/* Maps the buffers, lays out workgroup memory and writes the kernel's own arguments into the block. */
void sw_bind_arguments(sw_launcher *launcher, uint8_t *block);

#define SW_FAIL_LAUNCH(launcher, ...) sw_fail((launcher)->context, SW_INVALID_USAGE, SW_NOWHERE, __VA_ARGS__)

#endif
