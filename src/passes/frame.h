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
    /* A call with no more arguments and results than this needs no memory for them. Otherwise it may use so
     * many bytes for each, from the top of the caller's stack on. */
    SW_VALUES_IN_REGISTERS = 8,
    SW_BYTES_PER_VALUE = 8
};

/* Replaces every `allocate` by an address, fills in `function->frame`, and gives every call the top of the
 * stack as one more argument. Whatever might overflow a stack tests for that first, and traps. It runs after
 * lowering, and adds only what any target has. */
void sw_lay_out_frame(sw_function *function);

#endif
