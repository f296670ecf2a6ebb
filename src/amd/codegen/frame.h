/* frame.h - how a kernel or function begins and ends, and the memory that it takes.
 *
 * Private memory holds the program's data from 0 up to the private limit, and above that the spilled
 * registers of the kernel and then of each function that is running. */
#ifndef SW_AMD_CODEGEN_FRAME_H
#define SW_AMD_CODEGEN_FRAME_H

#include "amd/codegen/abi.h"
#include "amd/codegen/writer.h"

/* Private memory that is kept in vector registers, one for each cell. */
typedef struct sw_amd_resident {
    uint32_t room;                  /* how many it may take */
    uint32_t cell_size, cell_count; /* 0 if it is in scratch after all */
    SW_VECTOR(sw_amd_inst *) insts; /* those that name cells */
} sw_amd_resident;

typedef struct sw_amd_frame {
    const sw_function *function;
    const sw_amd_callees *callees;
    sw_amd_value inputs[SW_AMD_INPUT_COUNT]; /* those that have been asked for */
    sw_amd_needs called;                     /* of all the calls that it makes */
    uint64_t private_limit, workgroup_bytes; /* of a kernel */
    sw_amd_resident resident;
    uint32_t spill_bytes;
    sw_virtual spill_base;
    SW_VECTOR(sw_amd_inst *) past_spills; /* their literals will be the offset of the spills' end */
    uint8_t packed_ids; /* where the launch packs a kernel's work-item ids into one register: how many */
    bool uses_hidden_arguments, uses_workgroup_memory;
    bool has_wide_groups;     /* matrices or indexed registers */
    bool has_room_for_groups; /* they would not raise the limit on vector registers */
    bool crosses_halves;      /* it needs a vector register to itself, in all lanes */
} sw_amd_frame;

/* Any that a callee may want. A kernel works out those that the launch does not give it. */
sw_amd_value sw_amd_input_value(sw_amd_writer *writer, sw_amd_frame *frame, sw_amd_input input);

/* The value of SW_AMD_INPUT_SAVE_POINTER for a callee. */
sw_amd_value sw_amd_past_spills(sw_amd_writer *writer, sw_amd_frame *frame);

/* `needed` is by virtual. */
void sw_amd_drop_unneeded_inputs(sw_amd_frame *frame, const bool *needed);

/* Each begins the entry block with the definitions of one bank's inputs, and notes them in the kernel. The
 * scalar ones come later, because spilling vector registers adds to them. */
void sw_amd_define_vector_inputs(sw_amd_writer *writer, sw_amd_frame *frame, sw_amd_kernel *kernel);
void sw_amd_define_scalar_inputs(sw_amd_writer *writer, sw_amd_frame *frame, sw_amd_kernel *kernel);

void sw_amd_reserve_spill_slots(sw_amd_writer *writer, sw_amd_frame *frame, uint32_t count);

/* Of a kernel, for each lane. Needs the spill slots. */
uint64_t sw_amd_private_bytes(const sw_amd_frame *frame);

/* Writes one of the allocator's moves among vector registers and private memory. */
void sw_amd_write_vector_move(sw_amd_writer *writer, const sw_amd_frame *frame, const sw_move *move);

/* Ends the kernel, or returns from the function with all its lanes active. */
void sw_amd_write_exit(sw_amd_writer *writer, sw_amd_frame *frame);

/* Once the scalar registers are allocated: a function saves `lane_vgprs` registers above its other spills. */
void sw_amd_close_frame(sw_amd_frame *frame, uint32_t lane_vgprs);

#endif
