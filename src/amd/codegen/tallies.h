/* tallies.h - lane masks that build up as the wave goes by, kept in SSA form.
 *
 * A step where lanes gather has a tally of the lanes that wait there, and one for each of its boolean phis. A
 * tally starts empty, gains lanes along each edge to its step, and ends there. */
#ifndef SW_AMD_CODEGEN_TALLIES_H
#define SW_AMD_CODEGEN_TALLIES_H

#include "amd/codegen/writer.h"

typedef struct sw_amd_tally {
    uint32_t step, index; /* 0 for the waiting lanes, then the phis */
    sw_amd_value lanes;
} sw_amd_tally;

/* Those that are not empty at some point, ordered by step and index. Never changed once made. */
typedef SW_VECTOR(sw_amd_tally) sw_amd_tallies;

sw_amd_value sw_amd_read_tally(sw_amd_writer *writer, sw_amd_tallies tallies, uint32_t step, uint32_t index);
sw_amd_tallies sw_amd_add_to_tally(sw_amd_writer *writer, sw_amd_tallies tallies, sw_amd_tally gain);

/* The tallies of the steps after `step`. */
sw_amd_tallies sw_amd_tallies_after(sw_amd_tallies tallies, uint32_t step);

/* Joins what each predecessor of the writer's block brings, with phis where they differ. */
sw_amd_tallies sw_amd_merge_tallies(sw_amd_writer *writer, const sw_amd_tallies *incoming, uint32_t count);

/* Gives a tally a phi in the writer's block, a loop's header, whose second input is left for the latch. */
sw_amd_tallies sw_amd_carry_tally(sw_amd_writer *writer, sw_amd_tallies tallies, uint32_t step,
                                  uint32_t index);

#endif
