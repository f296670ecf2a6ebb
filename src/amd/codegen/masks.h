/* masks.h - from the graph that each lane follows to the one that the wave follows. */
#ifndef SW_AMD_CODEGEN_MASKS_H
#define SW_AMD_CODEGEN_MASKS_H

#include "amd/codegen/frame.h"
#include "passes/divergence.h"

/* Replaces the machine's blocks, which are one for each step and have their vector registers. Divergent
 * branches become changes of EXEC, and the allocator's moves become instructions. */
void sw_amd_lower_to_masks(sw_amd_writer *writer, sw_amd_frame *frame, const sw_divergence *divergence);

#endif
