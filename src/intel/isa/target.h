/* target.h - what differs between Intel processors, beyond their opcodes. */
#ifndef SW_INTEL_ISA_TARGET_H
#define SW_INTEL_ISA_TARGET_H

#include "base/common.h"

typedef enum sw_intel_generation {
    SW_INTEL_GEN7,  /* Ivy Bridge */
    SW_INTEL_GEN75, /* Haswell */
    SW_INTEL_GEN12  /* Xe-LP */
} sw_intel_generation;

typedef struct sw_intel_target {
    char name[8];
    sw_intel_generation generation;
    uint32_t product;               /* Intel's product family, as a zebin's note gives it */
    uint8_t unit_threads;           /* that an execution unit holds */
    bool has_halves;                /* for arithmetic; all can convert between halves and singles */
    bool has_wide_addresses;        /* the A64 messages; without them all memory lies below 4 GiB */
    uint16_t max_workgroup_size;    /* in work-items */
    uint16_t max_workgroup_threads; /* the hardware threads that one barrier can join */
    uint32_t local_bytes;           /* shared local memory, for one workgroup */
    uint32_t max_scratch_bytes;     /* for one thread */
} sw_intel_target;

enum { SW_INTEL_MOST_PRIVATE_BYTES = 2 << 20 }; /* for one thread */

/* A zebin's last parameter of this name points to the end of the workgroup's memory. It is not the source's.
 */
#define SW_INTEL_LOCAL_END_NAME "seawall.local_end"

/* The section of a zebin whose note names the processor. */
#define SW_INTEL_NOTE_SECTION ".note.intelgt.compat"

/* These return NULL when there is none. */
const sw_intel_target *sw_intel_target_at(size_t index);
const sw_intel_target *sw_intel_target_named(const char *name);

#endif
