/* allocate.h - giving registers to the virtuals of one bank, and checking the result. */
#ifndef SW_MACHINE_ALLOCATE_H
#define SW_MACHINE_ALLOCATE_H

#include "machine/machine.h"

typedef struct sw_bank_allocation {
    uint32_t registers; /* one more than the highest that was chosen freely */
    uint32_t slots, spilled_values;
} sw_bank_allocation;

/* Sets `assigned` in the bank's operands and `location` in its phis, and adds moves to blocks and edges.
 * There must be no moves on the edges yet. */
sw_bank_allocation sw_allocate_registers(sw_machine *machine, const sw_register_file *file);

/* Replays an allocation on names instead of values, trusting nothing that the allocator worked out. Fails
 * with SW_INTERNAL_ERROR unless every use finds its value along every path. */
void sw_check_allocation(const sw_machine *machine, const sw_register_file *file,
                         sw_bank_allocation allocation);

#endif
