/* scheduler.h - what the two halves of the scheduler share. */
#ifndef SW_MACHINE_SCHEDULER_H
#define SW_MACHINE_SCHEDULER_H

#include "machine/liveness.h"

/* An instruction with those that are attached to it: they move as one. */
typedef struct sw_bundle {
    sw_machine_inst **insts;
    uint32_t pressure; /* registers alive after it, in the order chosen */
    uint8_t inst_count;
    uint8_t traits, reads, writes, queue; /* of all its instructions together */
    bool is_call;
    uint8_t results; /* registers that it defines */
} sw_bundle;
typedef SW_VECTOR(sw_bundle) sw_bundles;

typedef struct sw_pressure_scheduler sw_pressure_scheduler;

/* pressure.c. Both allocate from the scratch arena. */
sw_pressure_scheduler *sw_new_pressure_scheduler(const sw_machine *machine, const sw_register_file *file);
sw_bundles sw_order_for_pressure(sw_pressure_scheduler *state, uint32_t block);

#endif
