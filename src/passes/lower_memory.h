/* lower_memory.h - giving accesses the addresses and sizes that a target has. */
#ifndef SW_PASSES_LOWER_MEMORY_H
#define SW_PASSES_LOWER_MEMORY_H

#include "ir/ir.h"

enum { SW_WIDEST_ACCESS = 16, SW_WIDEST_UNIFORM_LOAD = 64 };

/* What one kind of memory instruction can do. */
typedef struct sw_access_rules {
    int32_t least_offset, greatest_offset; /* of its constant field */
    bool takes_lane_offset;                /* a uniform base and an unsigned 32-bit offset for each lane */
    bool checks_base;                      /* the address must be in range before the constant is added */
    uint8_t widest_merge;                  /* in bytes; 0 where merging gains nothing */
    /* An access of 8 or 16 bytes that is aligned to only half of that goes as two elements, and its offset
     * must be below this many of them. 0 where there is no such form. */
    uint8_t pair_reach;
    /* By size in bytes: the least alignment in bytes, or 0 when there is no access of that size. */
    uint8_t alignments[SW_WIDEST_ACCESS + 1];
} sw_access_rules;

typedef struct sw_memory_rules {
    sw_access_rules spaces[SW_SPACE_COUNT];
    /* Loads of whole aligned dwords that nothing writes, from one address for all lanes. Their sizes are
     * powers of two. Only the offsets and `widest_merge` count, and a target without such loads leaves them
     * 0. */
    sw_access_rules uniform_loads;
    bool lacks_generic_accesses;
    bool keeps_parameters; /* they arrive in registers, so they do not become loads */
} sw_memory_rules;

/* Turns kernel parameters into loads, rebuilds addresses as (uniform part + lane part) + constant, merges
 * neighbouring accesses and splits those that are not aligned well enough. Runs sw_structure. May leave dead
 * code. */
void sw_lower_memory(sw_function *function, const sw_memory_rules *rules);

#endif
