/* stream.h - a function as one run of instructions: the form that the assembler's steps share. */
#ifndef SW_AMD_ASSEMBLE_STREAM_H
#define SW_AMD_ASSEMBLE_STREAM_H

#include "amd/assemble/assemble.h"

/* Vector instructions that change nothing. */
typedef enum sw_amd_separator {
    SW_AMD_BY_NOTHING,
    SW_AMD_BY_NOP,
    SW_AMD_BY_MOVE,
    SW_AMD_BY_SCALAR_READ
} sw_amd_separator;

/* Consecutive registers, by operand code. */
typedef struct sw_amd_span {
    uint16_t first, count;
} sw_amd_span;

static inline bool sw_amd_overlap(sw_amd_span a, sw_amd_span b)
{
    return a.first < b.first + b.count && b.first < a.first + a.count;
}

/* The registers in an instruction's slots, and VCC and FLAT_SCRATCH where they are implied. M0, EXEC and SCC
 * appear only when a slot names them. The results come first, and of those the ones that are also read come
 * last. The `literal` of v_movrels or v_movreld says how many registers its index may reach. */
enum { SW_AMD_MAX_SPANS = 7 };
typedef struct sw_amd_registers {
    sw_amd_span items[SW_AMD_MAX_SPANS];
    uint8_t count, results, first_read;
} sw_amd_registers;

void sw_amd_find_registers(const sw_amd_target *target, const sw_amd_inst *inst, sw_amd_registers *found);

/* Views of those, for SW_EACH. */
typedef struct sw_amd_spans {
    const sw_amd_span *items;
    unsigned count;
} sw_amd_spans;

static inline sw_amd_spans sw_amd_writes(const sw_amd_registers *registers)
{
    return (sw_amd_spans){registers->items, registers->results};
}

static inline sw_amd_spans sw_amd_reads(const sw_amd_registers *registers)
{
    return (sw_amd_spans){registers->items + registers->first_read,
                          (unsigned)(registers->count - registers->first_read)};
}

/* An instruction, with what must be put in front of it. A branch lands before those additions. */
typedef struct sw_amd_item {
    sw_amd_inst inst; /* a branch's immediate is the index of an item; an s_waitcnt only asks for `wait` */
    sw_amd_registers registers;
    sw_amd_wait wait;
    bool waits_for_stores;
    uint8_t nops;           /* GFX9: wait states */
    uint8_t separates;      /* GFX11: an sw_amd_separator */
    uint16_t drains;        /* GFX11: the SW_AMD_DEPCTR fields to wait for */
    uint16_t delay;         /* GFX11: s_delay_alu's immediate, or 0 */
    uint8_t clause;         /* RDNA: how many more instructions follow in the clause that this one begins */
    uint32_t first_arrival; /* one more than the index of the last branch that comes here, or 0 */
    uint32_t next_arrival;  /* in a branch: likewise for the previous one with the same target */
    uint32_t given;         /* one more than its index in the function, or 0 if the assembler made it */
} sw_amd_item;

typedef struct sw_amd_window sw_amd_window;

typedef struct sw_amd_stream {
    sw_arena *scratch;
    const sw_amd_target *target;
    sw_amd_item *items;
    uint32_t count;
    uint32_t *offsets;     /* the function's */
    sw_amd_window *window; /* interleave.c's, from one block to the next */
} sw_amd_stream;

/* In an s_waitcnt's literal: it stands where a loop is entered, and may take over waits from inside. */
enum { SW_AMD_LOOP_ENTRY = 1 };

static inline bool sw_amd_item_waits(const sw_amd_item *item)
{
    return item->wait.vm < SW_AMD_MAX_VMCNT || item->wait.lgkm < SW_AMD_NO_WAIT.lgkm;
}

/* In dwords: one each, but two for a scalar read. */
static inline unsigned sw_amd_additions(const sw_amd_item *item)
{
    return (unsigned)(sw_amd_item_waits(item) + item->waits_for_stores + !!item->nops + !!item->separates +
                      (item->separates == SW_AMD_BY_SCALAR_READ) + !!item->drains + !!item->delay +
                      !!item->clause);
}

/* It is no instruction of its own: what it asks for is among the additions. */
static inline bool sw_amd_only_asks(const sw_amd_inst *inst)
{
    return inst->opcode == SW_S_WAITCNT || inst->opcode == SW_S_WAITCNT_VSCNT;
}

static inline bool sw_amd_has_trait(const sw_amd_inst *inst, uint32_t traits)
{
    return sw_amd_info_of(inst)->traits & traits;
}

bool sw_amd_any_overlap(sw_amd_spans a, sw_amd_spans b);

static inline bool sw_amd_writes_exec(const sw_amd_inst *inst)
{
    return sw_amd_has_trait(inst, SW_AMD_WRITES_EXEC) ||
           (sw_amd_info_of(inst)->destinations[0] && (inst->destinations[0] | 1) == SW_AMD_EXEC + 1);
}

/* RDNA issues these only when every earlier vector instruction has written its result. */
static inline bool sw_amd_drains_valu(const sw_amd_inst *inst)
{
    return sw_amd_info_of(inst)->format >= SW_AMD_DS;
}

/* The branch with the opposite condition. */
sw_amd_opcode sw_amd_inverse_branch(sw_amd_opcode opcode);

/* The steps, in order. */
void sw_amd_flatten(sw_amd_stream *stream, const sw_amd_function *function);
void sw_amd_interleave(sw_amd_stream *stream, uint32_t first); /* RDNA: the block that ends the stream */
void sw_amd_insert_waits(sw_amd_stream *stream);
void sw_amd_insert_wait_states(sw_amd_stream *stream); /* GFX9 */
void sw_amd_cure_gfx11_hazards(sw_amd_stream *stream);
void sw_amd_mark_clauses(sw_amd_stream *stream);
void sw_amd_mark_delays(sw_amd_stream *stream);

#endif
