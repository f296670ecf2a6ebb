/* divergence.h - which values may differ between the lanes of a wave, and where lanes wait for one another.
 *
 * A wave runs the blocks in one fixed order, going back only from a latch to its header. When its lanes part
 * at a branch, those bound for the later block wait there; the wave never jumps over a block where lanes may
 * be waiting. So uniform branches stay real jumps, lanes meet again as early as they can, and no block is
 * copied. This is Moll and Hack's partial linearisation (PLDI 2018). */
#ifndef SW_PASSES_DIVERGENCE_H
#define SW_PASSES_DIVERGENCE_H

#include "base/bits.h"
#include "ir/flow.h"

/* A block's place in the wave's order. Steps are numbered from 0. The last has no block: it is where every
 * lane ends. */
typedef struct sw_step {
    sw_block block;
    uint32_t successors[2], successor_count;
    uint32_t loop_end;      /* of a header: its latch; else 0 */
    uint32_t next_waiting;  /* the first later step where lanes may be waiting while this one runs */
    uint32_t same_lanes_as; /* with `has_same_lanes`: an earlier step, all of whose lanes get here */
    bool has_same_lanes;
    bool gathers;         /* lanes may wait here, so they may have come by different edges */
    bool parts;           /* its branch is divergent */
    bool leaves_unevenly; /* of a header: lanes may leave its loop in different iterations */
} sw_step;

typedef struct sw_divergence {
    sw_bits values; /* those that may differ; it knows nothing of values made since */
    sw_flow flow;
    sw_step *steps;
    uint32_t step_count;
    uint32_t *step_of;     /* by block */
    sw_block *uneven_loop; /* by block: the innermost loop around it that lanes leave unevenly */
} sw_divergence;

/* Needs sw_structure. Allocates from the scratch arena. */
sw_divergence sw_find_divergence(const sw_function *function);

/* The same for a target that masks lanes at every branch, uniform or not. */
sw_divergence sw_find_divergence_without_jumps(const sw_function *function);

/* Is this a use outside a loop that lanes leave unevenly, of a value made inside? Then each lane wants the
 * value from its own last iteration, even if that was uniform. */
static inline bool sw_outlives_loop(const sw_divergence *divergence, sw_block definition, sw_block use)
{
    return !sw_loop_contains(&divergence->flow.loops, divergence->uneven_loop[definition], use);
}

/* Copies every uniform value and boolean that outlives its loop with `per_lane`, as a target keeps those once
 * for the whole wave. Keeps `divergence` up to date. */
void sw_keep_per_lane(sw_function *function, sw_divergence *divergence);

#endif
