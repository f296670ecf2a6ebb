/* frame.h - giving private variables their addresses, on a stack that each lane has for itself.
 *
 * This stack holds the program's data and nothing else. It starts at address 0 and grows towards
 * `private_limit`. A target keeps spilled registers and return addresses above that, where no allocation can
 * reach. */
#ifndef SW_PASSES_FRAME_H
#define SW_PASSES_FRAME_H

#include "ir/ir.h"

enum {
    SW_STACK_ALIGNMENT = 16,
    /* Of a call's arguments or results. The rest lie from the top of the caller's stack on. */
    SW_WORDS_IN_REGISTERS = 32,
    SW_WORDS_PER_RESULT = 2 /* whatever its type, so that an indirect call can drop results that it ignores */
};

/* Replaces every `allocate` by an address, fills in `function->frame`, and gives every call the top of the
 * stack as one more argument. Whatever might overflow a stack tests for that first, and traps. It runs after
 * lowering, and adds only what any target has. */
void sw_lay_out_frame(sw_function *function);

#endif
