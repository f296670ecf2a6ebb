/* memory.h - moving data between registers and memory, once the addresses are known. */
#ifndef SW_AMD_EMU_MEMORY_H
#define SW_AMD_EMU_MEMORY_H

#include "amd/emu/wave.h"
#include "base/kernel.h"

typedef enum sw_emu_atomic {
    SW_EMU_NOT_ATOMIC,
    SW_EMU_SWAP,
    SW_EMU_ADD,
    SW_EMU_SUB,
    SW_EMU_REVERSE_SUB,
    SW_EMU_CLAMPED_SUB,
    SW_EMU_INC,
    SW_EMU_DEC,
    SW_EMU_SMIN,
    SW_EMU_SMAX,
    SW_EMU_UMIN,
    SW_EMU_UMAX,
    SW_EMU_AND,
    SW_EMU_OR,
    SW_EMU_XOR,
    SW_EMU_FLOAT_ADD,
    SW_EMU_FLOAT_MIN,
    SW_EMU_FLOAT_MAX,
    /* These have a second operand. */
    SW_EMU_SWAP_IF_SECOND,
    SW_EMU_SWAP_IF_SECOND_FLOAT,
    SW_EMU_SECOND_IF_FIRST,
    SW_EMU_SECOND_IF_FIRST_FLOAT,
    SW_EMU_MASK_OR,
    SW_EMU_WRAP
} sw_emu_atomic;

/* SW_EMU_NOT_ATOMIC also for an atomic that is not emulated. */
sw_emu_atomic sw_emu_atomic_of(sw_amd_opcode opcode);

typedef struct sw_emu_update {
    sw_emu_atomic atomic;
    unsigned size; /* 4 or 8 */
    uint64_t first, second;
    uint32_t mode;  /* the wave's */
    bool is_shared; /* other host threads can reach the place */
} sw_emu_update;

/* `place` is aligned. Returns what was there before. */
uint64_t sw_emu_apply_atomic(uint8_t *place, const sw_emu_update *update);

/* An instruction's work, or a part of it. The step says whether it loads, stores or updates, and how a value
 * narrower than a register is placed. */
typedef struct sw_emu_request {
    sw_space
        space; /* global, workgroup or private; a private address counts bytes of the lane's own memory */
    uint64_t lanes;
    unsigned size;                      /* in bytes, for each lane */
    unsigned result, data, second_data; /* operand codes, or SW_AMD_NONE */
    uint64_t addresses[SW_EMU_LANES];
} sw_emu_request;

/* Where a byte of a lane's private memory lies in the wave's scratch. */
static inline uint64_t sw_emu_private_offset(const sw_emu_wave *wave, uint32_t address, size_t lane)
{
    return (uint64_t)(address / 4) * sw_emu_row_bytes(wave) + 4 * lane + address % 4;
}

/* It is wide enough for any 32-bit offset, swizzled. */
static inline bool sw_emu_is_in_scratch_window(uint64_t address)
{
    return address >> 40 == SW_SCRATCH_WINDOW >> 40;
}

bool sw_emu_transfer(sw_emu_wave *wave, const sw_emu_step *step, const sw_emu_request *request);

/* What a load gives in the lanes that fail a buffer's range check. */
void sw_emu_load_zeros(sw_emu_wave *wave, const sw_emu_step *step, const sw_emu_request *request,
                       uint64_t lanes);

/* Where the host keeps these bytes of global memory. A read that runs into the slack after a buffer is copied
 * to `spare`; a write passes NULL for that. */
uint8_t *sw_emu_locate(sw_emu_wave *wave, uint64_t address, unsigned size, uint8_t *spare);

bool sw_emu_check_atomic_alignment(sw_emu_wave *wave, uint64_t address, unsigned size);

#endif
