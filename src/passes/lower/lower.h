/* lower.h - expanding the operations that a target lacks into ones that it has. */
#ifndef SW_PASSES_LOWER_LOWER_H
#define SW_PASSES_LOWER_LOWER_H

#include "ir/ir.h"

typedef uint16_t sw_type_set;
#define SW_AT(type) (1U << SW_TYPE_##type)

typedef struct sw_lowering {
    const char *name; /* of the target, for refusals */

    /* The types at which the target lacks each operation. That is the type of the result for `join` and
     * `select`, and otherwise of the first argument. An operation with no expansion is refused.
     *
     * Conversions are not listed. They become these: between i32 and any other integer (but not to i1), from
     * i8 to i16 and back, between i32 and f32 or f64, and between f32 and another float. */
    sw_type_set lacks[SW_OP_COUNT];

    /* The sw_atomic operations that each space has, a bit for each, at 32 and at 64 bits. Every space but the
     * private one must have compare_swap at both widths. */
    struct {
        uint16_t at_32, at_64;
    } atomics[SW_SPACE_COUNT];

    /* A bit for each kind of sw_dot that it has, and whether one factor may be signed and the other not. */
    uint8_t dots;
    bool has_mixed_dots;

    /* It has `udiv` and `urem` of i32 after all, by a variable. A long division then branches to those when
     * its operands are small. */
    bool divides_words;
} sw_lowering;

/* Needs SSA. Adds blocks only for atomics, frem and long divisions. Leaves dead code behind, for sw_clean. */
void sw_lower(sw_function *function, const sw_lowering *target);

#endif
