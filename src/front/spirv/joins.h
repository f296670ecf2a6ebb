/* joins.h - the values that meet at a block or after an inlined call: those of OpPhis or of the result, and
 * then those of held variables. A phi is made only for a part that differs, or may yet. */
#ifndef SW_FRONT_SPIRV_JOINS_H
#define SW_FRONT_SPIRV_JOINS_H

#include "front/spirv/held.h"

typedef struct spv_arrival {
    sw_block from;
    spv_contents *values;
} spv_arrival;

struct spv_block {
    sw_block start; /* where it begins in the function that is being made; 0 until it is reached */
    uint32_t trail; /* the length of the trail at its end */
    bool is_open;   /* it is being read or has been, and an edge may yet lead back to it */
    uint32_t phi_count;
    SW_VECTOR(spv_arrival) arrivals; /* once it is open, only the first, which has its phis */
};

/* For the edge from the current instruction to the block that was added last. */
void sw_spv_arrive(spv_reader *reader, uint32_t block);

/* Goes on in a block that has been reached, after all that lead forwards to it. */
void sw_spv_enter_block(spv_reader *reader, uint32_t block);

/* The returns of an inlined function arrive at its first block, which nothing else can. Each leaves the
 * builder's block without an end. */
void sw_spv_note_return(spv_reader *reader, uint32_t first_block, spv_contents result);

/* Defines the current instruction, a call, and goes on after it. There must have been a return. */
void sw_spv_join_returns(spv_reader *reader, uint32_t first_block);

#endif
