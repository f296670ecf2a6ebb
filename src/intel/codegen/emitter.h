/* emitter.h - from allocated machine IR to Gen instructions. */
#ifndef SW_INTEL_CODEGEN_EMITTER_H
#define SW_INTEL_CODEGEN_EMITTER_H

#include "intel/codegen/allocate.h"
#include "intel/codegen/scoreboard.h"

/* A register holds a dword for so many lanes, and many instructions take no more at once. */
enum { SW_INTEL_PART = 8 };

typedef struct sw_intel_emitter {
    const sw_intel_target *target;
    const sw_machine *machine;
    const sw_intel_registers *registers;
    sw_intel_kernel *kernel;
    sw_arena *arena;                  /* for the kernel's parts */
    sw_intel_scoreboard *scoreboard;  /* NULL before Gen12 */
    bool writes_global, writes_local; /* some message so far has written there */
} sw_intel_emitter;

/* A machine instruction's operands, where they have been put. Those that it lacks are null. */
typedef struct sw_intel_placed {
    const sw_intel_native *native;
    sw_intel_instruction plain; /* its width, mask, flag, first result and sources */
    sw_intel_operand high_result, data;
    const sw_machine_inst *inst;
} sw_intel_placed;

/* nest.c: the whole kernel. */
void sw_intel_emit(sw_intel_emitter *emitter, const sw_divergence *divergence);

/* emit.c */

/* With no operands. It has all the lanes, or is a scalar one. */
sw_intel_instruction sw_intel_blank(const sw_intel_emitter *emitter, sw_intel_opcode opcode, bool is_scalar);

/* Adds a copy of `like` with this opcode and these operands, in two halves if the target needs that. */
void sw_intel_put_like(sw_intel_emitter *emitter, sw_intel_instruction like, sw_intel_opcode opcode,
                       sw_intel_operand destination, sw_intel_operand a, sw_intel_operand b);
void sw_intel_put(sw_intel_emitter *emitter, sw_intel_instruction instruction);

/* The part of an instruction that runs 8 lanes from `first`. */
sw_intel_instruction sw_intel_part_of(sw_intel_instruction instruction, unsigned first);
sw_intel_operand sw_intel_from_lane(sw_intel_operand operand, unsigned lane);

sw_intel_operand sw_intel_register(const sw_intel_emitter *emitter, sw_bank bank, sw_location at);

/* It uses the first staging register. */
void sw_intel_emit_lane_index(sw_intel_emitter *emitter, const sw_intel_instruction *plain);

/* `like` gives a vector move its predicate. */
void sw_intel_emit_move(sw_intel_emitter *emitter, sw_intel_instruction like, const sw_move *move);
void sw_intel_emit_inst(sw_intel_emitter *emitter, const sw_machine_inst *inst);

/* emit_messages.c */
void sw_intel_emit_access(sw_intel_emitter *emitter, const sw_intel_placed *placed);
void sw_intel_emit_far_addresses(sw_intel_emitter *emitter);
void sw_intel_emit_spill(sw_intel_emitter *emitter, sw_intel_instruction like, const sw_move *move);
void sw_intel_emit_fence(sw_intel_emitter *emitter, uint8_t surface);
void sw_intel_emit_barrier(sw_intel_emitter *emitter);
void sw_intel_emit_end(sw_intel_emitter *emitter);

#define SW_INTEL_NONE sw_intel_null(SW_INTEL_UD)

static inline sw_intel_operand sw_intel_staging(unsigned index, sw_intel_type type, unsigned stride)
{
    return sw_intel_grf(SW_INTEL_STAGING + index, 0, type, stride);
}

/* An instruction on so many lanes, active or not. */
static inline sw_intel_instruction sw_intel_unmasked(const sw_intel_emitter *emitter, unsigned lanes)
{
    sw_intel_instruction instruction = sw_intel_blank(emitter, SW_INTEL_MOV, true);
    instruction.size = (uint8_t)lanes;
    return instruction;
}

static inline void sw_intel_put_move(sw_intel_emitter *emitter, sw_intel_instruction like,
                                     sw_intel_operand destination, sw_intel_operand source)
{
    sw_intel_put_like(emitter, like, SW_INTEL_MOV, destination, source, SW_INTEL_NONE);
}

static inline uint32_t sw_intel_spill_bytes(const sw_intel_registers *registers, uint32_t lanes)
{
    return registers->vectors.slots * lanes * 4;
}

#endif
