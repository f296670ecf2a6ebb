/* plan.h - what the interpreter works out about a module and a kernel before anything runs. */
#ifndef SW_IR_INTERPRETER_PLAN_H
#define SW_IR_INTERPRETER_PLAN_H

#include "ir/interpreter/interpreter.h"

/* Functions have addresses, but no memory lies there. */
#define SW_FUNCTION_ADDRESSES SW_SCRATCH_WINDOW
enum { SW_FUNCTION_SPACING = 256 };

enum { SW_PRIVATE_GAP = 32 }; /* bytes before each private object, which nothing may touch */

/* Of lanes that have parted, those with the lowest turn go first, and lanes with equal turns go together.
 * A block's turn comes after those of all that lead to it, and a loop ends before what follows it begins. */
typedef struct sw_turns {
    uint32_t entering;
    uint32_t repeating; /* for lanes that come back to a loop's header: after the whole body */
} sw_turns;

/* By block. */
sw_turns *sw_order_blocks(sw_arena *arena, const sw_function *function);

typedef struct sw_function_plan {
    const sw_function *function;
    sw_turns *turns;
    uint32_t *first_row; /* by value, and one beyond: a row holds a scalar for every lane */
    sw_ids floating;     /* the values that are set on entry */
    sw_ids mentions;     /* the symbols it uses */
    uint64_t private_bytes;
    bool needs_stack; /* it calls, or allocates an amount that only running it can tell */
} sw_function_plan;

/* A symbol is a function's index, or a global's index plus the number of functions. */
struct sw_interpreted {
    const sw_module *module;
    sw_debug_info debug;
    sw_function_plan *plans;
    uint64_t *addresses; /* by global; 0 in workgroup memory, where each kernel has its own layout */
};

typedef struct sw_kernel_plan {
    const sw_interpreted *program;
    const sw_dispatch *dispatch;
    const sw_function_plan *kernel;
    uint64_t *addresses; /* by global */
    bool *is_reached;    /* likewise */
    bool *is_callable;   /* by function */
    uint32_t workgroup_bytes, private_bytes;
    uint32_t subgroup_size;
    size_t frame_bytes; /* for all of one subgroup's frames */
} sw_kernel_plan;

static inline uint32_t sw_row_count(const sw_function_plan *plan)
{
    return plan->first_row[plan->function->value_limit];
}

#endif
