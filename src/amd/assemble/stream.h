/* stream.h - a function as one run of instructions: the form that the assembler's steps share. */
#ifndef SW_AMD_ASSEMBLE_STREAM_H
#define SW_AMD_ASSEMBLE_STREAM_H

#include "amd/assemble/assemble.h"

/* An instruction, with what must be put in front of it. A branch lands before those additions. */
typedef struct sw_amd_item {
    sw_amd_inst inst; /* a branch's immediate is the index of an item; an s_waitcnt only asks for `wait` */
    sw_amd_wait wait;
    uint8_t nops;           /* wait states */
    uint32_t first_arrival; /* one more than the index of the last branch that comes here, or 0 */
    uint32_t next_arrival;  /* in a branch: likewise for the previous one with the same target */
} sw_amd_item;

typedef struct sw_amd_stream {
    sw_arena *scratch;
    const sw_amd_target *target;
    sw_amd_item *items;
    uint32_t count;
} sw_amd_stream;

#define SW_AMD_NO_WAIT ((sw_amd_wait){SW_AMD_MAX_VMCNT, SW_AMD_MAX_EXPCNT, SW_AMD_MAX_LGKMCNT})

/* In an s_waitcnt's literal: it stands where a loop is entered, and may take over waits from inside. */
enum { SW_AMD_LOOP_ENTRY = 1 };

static inline bool sw_amd_item_waits(const sw_amd_item *item)
{
    return item->wait.vm < SW_AMD_MAX_VMCNT || item->wait.lgkm < SW_AMD_MAX_LGKMCNT;
}

static inline bool sw_amd_has_trait(const sw_amd_inst *inst, uint32_t traits)
{
    return sw_amd_info_of(inst)->traits & traits;
}

/* Consecutive registers, by operand code. */
typedef struct sw_amd_span {
    uint16_t first, count;
} sw_amd_span;

enum { SW_AMD_MAX_SPANS = 8 };

/* The registers in an instruction's slots, destinations first, and VCC and FLAT_SCRATCH where they are
 * implied. M0, EXEC and SCC appear only when a slot names them. Returns how many. */
unsigned sw_amd_registers_of(const sw_amd_target *target, const sw_amd_inst *inst,
                             sw_amd_span spans[SW_AMD_MAX_SPANS]);

/* The branch with the opposite condition. */
sw_amd_opcode sw_amd_inverse_branch(sw_amd_opcode opcode);

/* The steps, in order. */
void sw_amd_flatten(sw_amd_stream *stream, const sw_amd_function *function);
void sw_amd_insert_waits(sw_amd_stream *stream);
void sw_amd_insert_wait_states(sw_amd_stream *stream);

#endif
