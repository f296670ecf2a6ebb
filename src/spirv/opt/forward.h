/* forward.h - what memory is known to hold, along a run of blocks that each have one way in. */
#ifndef SW_SPIRV_OPT_FORWARD_H
#define SW_SPIRV_OPT_FORWARD_H

#include "spirv/opt/optimiser.h"

/* Of one pointer. Times count accesses, from 1. */
typedef struct sw_opt_cell {
    uint32_t pointer;
    uint32_t value, time;   /* what it held, and when */
    uint32_t written, read; /* of a variable: when any part of it last was */
    sw_edit_inst *store;    /* that put the value there, or NULL */
} sw_opt_cell;

/* `{.o = o}` knows nothing. */
typedef struct sw_opt_memory {
    sw_optimiser *o;
    SW_VECTOR(sw_opt_cell) cells; /* by each pointer's `mark` */
    uint32_t now;
    uint32_t all_written, all_read;
    sw_opt_cell buffers; /* any two of which may be the same memory */
} sw_opt_memory;

static inline void sw_opt_anything_may_be_read(sw_opt_memory *memory)
{
    memory->all_read = ++memory->now;
}

static inline void sw_opt_anything_may_happen(sw_opt_memory *memory)
{
    memory->all_written = memory->all_read = ++memory->now;
}

/* The value that the load must give, or 0. */
uint32_t sw_opt_note_load(sw_opt_memory *memory, sw_edit_inst *load);

/* Removes it if it changes nothing, or an earlier store that it makes needless, and says if it did. */
bool sw_opt_note_store(sw_opt_memory *memory, sw_edit_inst *store);

#endif
