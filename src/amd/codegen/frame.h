/* frame.h - what a kernel is given when it starts, and the memory that it takes. */
#ifndef SW_AMD_CODEGEN_FRAME_H
#define SW_AMD_CODEGEN_FRAME_H

#include "amd/codegen/writer.h"
#include "amd/object/object.h"

typedef enum sw_amd_input {
    SW_AMD_INPUT_DISPATCH_POINTER, /* the user SGPRs, in their order */
    SW_AMD_INPUT_QUEUE_POINTER,
    SW_AMD_INPUT_KERNARG_POINTER,
    SW_AMD_INPUT_DISPATCH_ID,
    SW_AMD_INPUT_SCRATCH_BASE,
    SW_AMD_INPUT_WORKGROUP_ID, /* three of them */
    SW_AMD_INPUT_WAVE_OFFSET = SW_AMD_INPUT_WORKGROUP_ID + 3,
    SW_AMD_INPUT_LOCAL_ID, /* likewise */
    SW_AMD_INPUT_COUNT = SW_AMD_INPUT_LOCAL_ID + 3
} sw_amd_input;

typedef struct sw_amd_frame {
    sw_amd_value inputs[SW_AMD_INPUT_COUNT]; /* those that have been asked for */
    uint64_t private_bytes, workgroup_bytes;
    uint64_t first_spill; /* where the slots begin in private memory */
    sw_virtual spill_base;
    bool uses_hidden_arguments;
} sw_amd_frame;

sw_amd_value sw_amd_input_value(sw_amd_writer *writer, sw_amd_frame *frame, sw_amd_input input);

/* `needed` is by virtual. */
void sw_amd_drop_unneeded_inputs(sw_amd_frame *frame, const bool *needed);

/* Each begins the entry block with the definitions of one bank's inputs, and notes them in the kernel. The
 * scalar ones come later, because spilling vector registers adds to them. */
void sw_amd_define_vector_inputs(sw_amd_writer *writer, sw_amd_frame *frame, sw_amd_kernel *kernel);
void sw_amd_define_scalar_inputs(sw_amd_writer *writer, sw_amd_frame *frame, sw_amd_kernel *kernel);

void sw_amd_reserve_spill_slots(sw_amd_writer *writer, sw_amd_frame *frame, uint32_t count);

/* Writes one of the allocator's moves among vector registers and private memory. */
void sw_amd_write_vector_move(sw_amd_writer *writer, const sw_amd_frame *frame, const sw_move *move);

#endif
