/* races.h - finding accesses to workgroup memory that nothing puts in order.
 *
 * Each subgroup has a vector clock: up to what time it knows of each subgroup's accesses. Each byte remembers
 * two reads and two writes. What is simplified can only hide a race, never invent one: all atomic variables
 * count as one, and a subgroup learns what any of its lanes does. */
#ifndef SW_BASE_RACES_H
#define SW_BASE_RACES_H

#include "base/arena.h"

typedef struct sw_races sw_races;

typedef struct sw_touch {
    uint64_t time; /* sw_races_touch sets it */
    uint32_t site; /* the executor's number for the instruction */
    uint16_t work_item;
    uint8_t value; /* the byte that it left there; sw_races_touch sets it */
    bool writes : 1, is_atomic : 1;
    bool in_lockstep : 1; /* it is in order with others like it in its subgroup */
} sw_touch;

/* A subgroup has 32 or 64 lanes. */
sw_races *sw_new_races(sw_arena *arena, uint32_t workgroup_bytes, uint32_t subgroup_size);

/* Orders all that came before. A workgroup begins with one. */
void sw_races_barrier(sw_races *races);
void sw_races_subgroup_barrier(sw_races *races, uint32_t subgroup);

/* The steps by which one subgroup's accesses come before another's: a release, then an atomic write, then an
 * atomic read, then an acquire. */
typedef enum sw_handover {
    SW_HANDOVER_RELEASE,
    SW_HANDOVER_WRITE,
    SW_HANDOVER_READ,
    SW_HANDOVER_ACQUIRE
} sw_handover;
void sw_races_hand_over(sw_races *races, uint32_t subgroup, sw_handover step);

/* Notes an access that has just been made to `memory`. Gives an earlier one that it races with, or one whose
 * time is 0. Two plain writes of the same value are no race. */
sw_touch sw_races_touch(sw_races *races, sw_touch touch, const uint8_t *memory, uint32_t address,
                        uint32_t size);

/* "read", "write", "atomic read" or "atomic write". */
const char *sw_touch_text(sw_touch touch);

#endif
