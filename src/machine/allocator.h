/* allocator.h - the state that the parts of the register allocator share. */
#ifndef SW_MACHINE_ALLOCATOR_H
#define SW_MACHINE_ALLOCATOR_H

#include "machine/allocate.h"
#include "machine/families.h"

typedef struct sw_residence {
    sw_virtual value;
    sw_location location;
} sw_residence;
typedef SW_VECTOR(sw_residence) sw_residences;

typedef struct sw_block_state {
    sw_residences on_entry, on_exit; /* what is in registers; on entry, without the phis */
    uint32_t loop;                   /* the header of its innermost loop, or 0 */
    uint32_t loop_end;               /* of a header: its last block */
} sw_block_state;

typedef struct sw_virtual_state {
    uint32_t next_use; /* remembered from the last time of asking */
    uint32_t slot;     /* its location, once slots are given out */
    uint16_t home;     /* its register plus one, or 0 */
    bool is_spilled;
} sw_virtual_state;

enum sw_lock { SW_LOCKED_FOR_USE = 1, SW_LOCKED_FOR_DEFINITION = 2, SW_ANY_LOCK = 3 };

typedef struct sw_allocator_state {
    sw_machine *machine;
    const sw_register_file *file;
    sw_liveness liveness;
    sw_member *members;
    sw_lists use_positions; /* only once something has to be spilled */
    sw_block_state *blocks;
    sw_virtual_state *virtuals;
    uint32_t comfortable; /* registers from here up cost occupancy */
    bool has_spills;
    sw_bank_allocation result;

    uint32_t block, position;
    sw_machine_insts insts; /* the block's so far, with moves */
    uint32_t top;           /* above every register that has had an owner */
    sw_location turn;       /* where the search for a register to rotate to begins */
    sw_virtual owners[SW_MOST_REGISTERS];
    uint64_t owned[SW_MOST_REGISTERS / 64]; /* the same as a set */
    uint32_t wanted_at[SW_MOST_REGISTERS];  /* where a family's next member will ask for the register */
    uint8_t locks[SW_MOST_REGISTERS];       /* sw_lock: by the instruction in hand */
} sw_allocator_state;

static inline sw_location sw_home_of(const sw_allocator_state *state, sw_virtual value)
{
    return state->virtuals[value].home ? state->virtuals[value].home - 1U : SW_NO_LOCATION;
}

/* choose.c. None of these changes what is in any register. `locks` are those that put a register out of
 * reach. */

/* A register that is free now, or SW_NO_LOCATION. */
sw_location sw_find_free_register(const sw_allocator_state *state, sw_virtual value, unsigned locks);

/* For a file with a spread: a free register that lets a result's chain overlap with others, or
 * SW_NO_LOCATION. */
sw_location sw_rotate_register(sw_allocator_state *state, sw_machine_inst *inst, sw_virtual value,
                               unsigned locks);

/* Where a definition's family wants it, if that is free, or SW_NO_LOCATION. */
sw_location sw_follow_family(sw_allocator_state *state, const sw_operand *group, unsigned locks);

/* The registers that are cheapest to clear for a group, counting on the parts that are in place. */
sw_location sw_choose_window(sw_allocator_state *state, const sw_operand *group, unsigned locks);

/* How far off a value's next use is. Those after the present loop count as very far. */
uint32_t sw_distance_to_use(sw_allocator_state *state, sw_virtual value);
enum { SW_BEYOND_LOOP = 1 << 28 };

/* The register whose owner is needed last, or SW_NO_LOCATION. */
sw_location sw_find_victim(sw_allocator_state *state, unsigned locks);

/* resolve.c. Gives out slots, stores spilled values after their definitions, and fills in the edges' moves.
 */
void sw_resolve_allocation(sw_allocator_state *state);

#endif
