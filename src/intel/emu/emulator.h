/* emulator.h - runs Intel Gen machine code on the host, more strictly than hardware would.
 *
 * docs/intel-emulator.md lists what it checks, what it approximates and what it refuses. */
#ifndef SW_INTEL_EMU_EMULATOR_H
#define SW_INTEL_EMU_EMULATOR_H

#include "base/dispatch.h"
#include "intel/isa/target.h"

/* What the runtime can put in the data that all the threads of a workgroup start with. */
typedef enum sw_intel_payload_kind {
    SW_INTEL_PAYLOAD_ZERO,
    SW_INTEL_PAYLOAD_ARGUMENT,      /* bytes of the argument block */
    SW_INTEL_PAYLOAD_LOCAL_POINTER, /* likewise, but counted from the end of the kernel's own local memory */
    SW_INTEL_PAYLOAD_LOCAL_END,     /* the end of local memory, counted likewise */
    SW_INTEL_PAYLOAD_GLOBAL_OFFSET, /* these five have a dword for each axis */
    SW_INTEL_PAYLOAD_LOCAL_SIZE,
    SW_INTEL_PAYLOAD_ENQUEUED_LOCAL_SIZE,
    SW_INTEL_PAYLOAD_GROUP_COUNT,
    SW_INTEL_PAYLOAD_GLOBAL_SIZE,
    SW_INTEL_PAYLOAD_DIMENSIONS,
    SW_INTEL_PAYLOAD_PRIVATE_BASE
} sw_intel_payload_kind;

typedef struct sw_intel_payload_item {
    sw_intel_payload_kind kind;
    uint32_t offset, size;    /* in the cross-thread data */
    uint32_t from, from_size; /* in the argument block; zeros follow */
} sw_intel_payload_item;

enum { SW_INTEL_SURFACES = 240 };

/* An entry of the binding table: the buffer whose address is at `from` in the argument block. */
typedef struct sw_intel_surface {
    uint32_t index, from;
} sw_intel_surface;

/* The loader has checked that the payload fits the registers and that the sizes are within the target's. */
typedef struct sw_intel_emulated_kernel {
    const sw_intel_target *target;
    const uint8_t *code;
    uint32_t code_size, entry;
    uint32_t width;                        /* the work-items of a thread: 8, 16 or 32 */
    uint32_t local_id_axes;                /* how many of them the payload has */
    uint32_t local_bytes;                  /* the kernel's own */
    uint32_t scratch_bytes, private_bytes; /* for each thread */
    SW_VECTOR(sw_intel_payload_item) payload;
    SW_VECTOR(sw_intel_surface) surfaces;
} sw_intel_emulated_kernel;

/* Where the cross-thread data starts, in bytes from r0. Without local ids, r1 is left out all the same. */
static inline uint32_t sw_intel_cross_thread_start(const sw_intel_emulated_kernel *kernel)
{
    return 32 + SW_MAX(32, kernel->local_id_axes * SW_MAX(32, kernel->width * 2));
}

/* The result lives in `arena` and refers to the other two. */
sw_executor sw_intel_emulator_prepare(sw_arena *arena, const sw_dispatch *dispatch,
                                      const sw_intel_emulated_kernel *kernel);

#endif
