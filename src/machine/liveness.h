/* liveness.h - where the virtual registers of one bank are alive.
 *
 * Positions count along the blocks: one for a block's phis, one for each instruction, and one for its end.
 * An immediate is alive only from its first use in a block to its last.
 *
 * Thousands of values that each pass through thousands of blocks would make the lists quadratic, and could
 * not be in registers anyway. So beyond a limit such a value is "distant": it is in no block's list, and must
 * be stored when it is defined and loaded in each block that uses it. */
#ifndef SW_MACHINE_LIVENESS_H
#define SW_MACHINE_LIVENESS_H

#include "base/graph.h"
#include "machine/machine.h"

/* The virtuals that are alive as each block begins, not counting its phis. From the scratch arena. */
sw_lists sw_find_live_in(const sw_machine *machine, sw_bank bank);

/* Sets `marks[value] = mark` for all that are alive at a block's end, and lists them in `live_out`. */
void sw_find_live_out(const sw_machine *machine, sw_bank bank, sw_lists live_in, uint32_t block,
                      uint32_t *marks, uint32_t mark, sw_ids *live_out);

/* From its definition to the last position where it is alive. It may be dead in places between. */
typedef struct sw_span {
    uint32_t start, end;
} sw_span;

typedef struct sw_liveness {
    sw_lists live_in;
    sw_span *spans;         /* by virtual */
    uint32_t *block_starts; /* and one more, for the end */
    uint32_t *pressures;    /* by block: the most that are alive at once */
    uint32_t pressure;
    sw_ids definitions;                   /* the bank's virtuals, in the order of their definitions */
    SW_VECTOR(const sw_operand *) groups; /* its operands of several dwords, in order */
    sw_edges distant;                     /* from each such virtual to the last block that may need it */
} sw_liveness;

/* Also sets SW_DIES on the bank's operands. From the scratch arena. */
sw_liveness sw_find_liveness(sw_machine *machine, sw_bank bank);

/* The rising positions at which each virtual is used. A phi uses its input at the predecessor's end. */
sw_lists sw_find_use_positions(const sw_machine *machine, sw_bank bank);

static inline bool sw_is_in_bank(const sw_machine *machine, sw_virtual value, sw_bank bank)
{
    return value && sw_virtual_of(machine, value)->bank == bank;
}

static inline bool sw_is_immediate(const sw_machine *machine, sw_virtual value)
{
    return sw_virtual_of(machine, value)->kind == SW_IMMEDIATE;
}

#endif
