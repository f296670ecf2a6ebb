/* scoreboard.h - marking Gen12's dependencies as a kernel's instructions are added. Branches must nest. */
#ifndef SW_INTEL_CODEGEN_SCOREBOARD_H
#define SW_INTEL_CODEGEN_SCOREBOARD_H

#include "intel/object/object.h"

typedef struct sw_intel_scoreboard sw_intel_scoreboard;

/* From the scratch arena. `arena` is that of the kernel's code. */
sw_intel_scoreboard *sw_intel_new_scoreboard(const sw_intel_target *target, sw_intel_kernel *kernel,
                                             sw_arena *arena);

/* For the instruction that is about to be added. It may add `sync.nop` first. */
void sw_intel_mark_dependencies(sw_intel_scoreboard *state, sw_intel_instruction *instruction);

/* A `while` will lead back to the next instruction. */
void sw_intel_mark_loop(sw_intel_scoreboard *state);

#endif
