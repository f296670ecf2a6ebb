/* program.h - a loaded program, as the loaders fill it in and a launch reads it. */
#ifndef SW_DEVICE_PROGRAM_H
#define SW_DEVICE_PROGRAM_H

#include "base/dispatch.h"
#include "base/kept.h"
#include "base/kernel.h"
#include "device/hidden.h"
#include "seawall/run.h"

enum {
    SW_MAX_WORKGROUP_BYTES = 64 << 10,
    SW_MAX_PRIVATE_BYTES = 128 << 10,
    SW_MAX_ARGUMENT_BYTES = 16 << 20,
    SW_MAX_IMAGE_BYTES = 1 << 30 /* code and global variables */
};

typedef struct sw_device_kernel {
    sw_kernel_info info; /* the loader sets the name and the memory sizes; the rest repeats the signature */
    sw_signature signature;
    SW_VECTOR(sw_hidden_argument) hidden;
    uint32_t argument_bytes; /* hidden ones included */
    bool needs_stack;        /* its private memory has no bound that the compiler knew */
    const char *refusal;     /* what it needs that Seawall lacks, or NULL */
    sw_place refusal_place;
    uint64_t entry; /* its descriptor's address, or its function's number in the IR */
} sw_device_kernel;

struct sw_launcher;
struct sw_program {
    sw_kept_arena storage; /* holds all of the program, this struct too */
    const char *target, *source_name;
    bool sanitizes, has_timing_model;
    sw_memory memory;
    SW_VECTOR(sw_device_kernel) kernels;
    sw_executor (*prepare)(sw_context *, const sw_program *, const sw_device_kernel *, const sw_dispatch *);
    const void *code; /* for `prepare` */

    /* A driver, or a program that wraps another, has these in place of `prepare`. */
    void (*hand_over)(struct sw_launcher *, const sw_program *, sw_run_statistics *);
    void (*release)(const void *code);
};

/* Zeroed host memory that may stand at the device address. */
uint8_t *sw_allocate_device_bytes(sw_arena *arena, uint64_t address, size_t size);

/* The loaders. They allocate in the context's work arena, which then becomes the program's storage. */
void sw_load_amd_object(sw_context *context, sw_program *program, const uint8_t *bytes, size_t size);
void sw_load_intel_object(sw_context *context, sw_program *program, const uint8_t *bytes, size_t size);
void sw_load_for_interpreter(sw_context *context, sw_program *program, const sw_source *source,
                             const sw_compile_options *options);

#endif
