/* allocate.h - the three banks, and where each lies in the register file.
 *
 *     payload | scalars | vectors | ... | far addresses, if needed | staging | labels
 */
#ifndef SW_INTEL_CODEGEN_ALLOCATE_H
#define SW_INTEL_CODEGEN_ALLOCATE_H

#include "intel/codegen/writer.h"
#include "machine/allocate.h"
#include "passes/divergence.h"

/* Lanes on different paths share vector registers, so whatever ignores the mask or changes the layout works
 * in the staging registers instead. They hold nothing from one machine instruction to the next. */
enum { SW_INTEL_LABELS = SW_INTEL_REGISTERS - 2, SW_INTEL_STAGING = SW_INTEL_LABELS - 4 };

/* A file keeps so many registers back, for moves on edges. */
enum { SW_INTEL_EDGE_REGISTERS = 2 };

typedef struct sw_intel_registers {
    uint32_t first_scalar, first_vector; /* general registers */
    sw_bank_allocation flags, scalars, vectors;
    const sw_machine_block *scalar_blocks; /* for the moves of scalars on edges */
    bool spills_far; /* beyond the scratch space, so two more registers hold addresses */
} sw_intel_registers;

enum { SW_INTEL_FAR_ADDRESSES = SW_INTEL_STAGING - 2 };

/* Turns the allocator's moves of flags into instructions, which keep a spilled one in a new virtual. */
void sw_intel_rewrite_flag_moves(sw_intel_writer *writer);

/* A machine with the same instructions, on the path that the whole thread follows: every step in turn, and
 * back from each latch. Edge 0 leads on, and edge 1 back. */
sw_machine sw_intel_chain_blocks(const sw_machine *machine, const sw_divergence *divergence);

#endif
