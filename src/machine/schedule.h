/* schedule.h - ordering the instructions within each block, before registers are allocated. */
#ifndef SW_MACHINE_SCHEDULE_H
#define SW_MACHINE_SCHEDULE_H

#include "machine/machine.h"

/* First for the fewest registers of this file, which sets the occupancy; then, as far as that occupancy
 * leaves room, for starting loads early. */
void sw_schedule(sw_machine *machine, const sw_register_file *file);

#endif
