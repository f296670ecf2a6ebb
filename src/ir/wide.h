/* wide.h - integers twice as wide as a type, held as pairs of values.
 *
 * The halves are i8, i16, i32 or i64, and every operation means what ops.h says, at the double width. The
 * code is straight-line. A half that is known to be zero should be passed as the constant, so that it folds.
 *
 * Add, sub, mul, the bitwise operations, shifts and compares use nothing wider than a half, but for
 * umul_wide. The others are made from those, and use the whole type for that where the IR has one. */
#ifndef SW_IR_WIDE_H
#define SW_IR_WIDE_H

#include "ir/build.h"

typedef struct sw_wide {
    sw_value low, high;
} sw_wide;

/* Between a pair and one value, for halves of up to 32 bits. */
sw_wide sw_wide_split(sw_builder *builder, sw_value whole);
sw_value sw_wide_join(sw_builder *builder, sw_wide a);

/* `low` with a high half, by zero_extend or sign_extend. */
sw_wide sw_wide_extend(sw_builder *builder, sw_op extension, sw_value low);
sw_wide sw_wide_select(sw_builder *builder, sw_value condition, sw_wide if_true, sw_wide if_false);

/* Any operation whose shape is "i:i", and any whose shape is "i:ii". */
sw_wide sw_wide_unary(sw_builder *builder, sw_op op, sw_wide a);
sw_wide sw_wide_binary(sw_builder *builder, sw_op op, sw_wide a, sw_wide b);

/* The amount is an i32, taken modulo the double width. */
sw_wide sw_wide_shift(sw_builder *builder, sw_op op, sw_wide a, sw_value amount);
sw_wide sw_wide_funnel_right(sw_builder *builder, sw_wide high, sw_wide low, sw_value amount);

/* ucompare or scompare. */
sw_value sw_wide_compare(sw_builder *builder, sw_op op, unsigned relation, sw_wide a, sw_wide b);

/* unsigned_to_float or signed_to_float, with one rounding. */
sw_value sw_wide_to_float(sw_builder *builder, sw_op op, sw_type type, sw_wide a);

/* float_to_unsigned or float_to_signed. Out of range, the result is unspecified. */
sw_wide sw_wide_from_float(sw_builder *builder, sw_op op, sw_type half, sw_value a);

#endif
