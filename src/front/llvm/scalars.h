/* scalars.h - arithmetic on one lane of any of LLVM's scalar types, in the forms that reader.h describes. */
#ifndef SW_FRONT_LLVM_SCALARS_H
#define SW_FRONT_LLVM_SCALARS_H

#include "base/buffer.h"
#include "base/decimal.h"
#include "front/llvm/reader.h"

static inline sw_wide narrow(sw_value value)
{
    return (sw_wide){value, 0};
}

static inline sw_binary_format format_of(const llvm_type *type)
{
    return is_bfloat(type)    ? SW_BFLOAT16
           : type->bits == 16 ? SW_BINARY16
           : type->bits == 32 ? SW_BINARY32
                              : SW_BINARY64;
}

/* integers.c: each operation means what ops.h says, at a width of `bits`. A shift's amount is that wide too.
 */
sw_wide sw_llvm_integer(sw_builder *builder, unsigned bits, uint64_t low, uint64_t high);
sw_wide sw_llvm_resize(sw_builder *builder, sw_op extension, unsigned from, unsigned to, sw_wide a);
sw_wide sw_llvm_integer_unary(sw_builder *builder, sw_op op, unsigned bits, sw_wide a);
sw_wide sw_llvm_integer_binary(sw_builder *builder, sw_op op, unsigned bits, sw_wide a, sw_wide b);
sw_value sw_llvm_compare(sw_builder *builder, sw_op op, unsigned relation, unsigned bits, sw_wide a,
                         sw_wide b);
sw_wide sw_llvm_select(sw_builder *builder, sw_value condition, sw_wide if_true, sw_wide if_false);
sw_wide sw_llvm_funnel(sw_builder *builder, bool left, unsigned bits, sw_wide high, sw_wide low,
                       sw_wide amount);

/* Would add, sub or mul wrap? */
sw_value sw_llvm_overflows(sw_builder *builder, sw_op op, bool is_signed, unsigned bits, sw_wide a,
                           sw_wide b);

/* generic.c: fmin or fmax, but a NaN wins. */
sw_value sw_llvm_strict_extreme(sw_builder *builder, sw_op op, sw_value a, sw_value b);

/* instructions.c */
sw_value sw_llvm_compare_floats(sw_builder *builder, unsigned relation, const llvm_type *type, sw_value a,
                                sw_value b);

/* casts.c */

/* A float in a type that has arithmetic, and the way back, from a float of any type. */
sw_value sw_llvm_open_float(sw_builder *builder, const llvm_type *type, sw_value a);
sw_value sw_llvm_close_float(sw_builder *builder, const llvm_type *type, sw_value a);

/* For a result that is known to need no rounding, and keeps a NaN as it is. */
sw_value sw_llvm_close_exact_float(sw_builder *builder, const llvm_type *type, sw_value a);
sw_value sw_llvm_float(sw_builder *builder, sw_type type, double number);
sw_wide sw_llvm_float_to_integer(sw_builder *builder, sw_op op, unsigned bits, sw_value a);

/* After the opcode and flags. `op` is the IR's nearest, and a bitcast to or from a pointer has its own. */
enum { CAST_FROM_POINTER = SW_OP_COUNT, CAST_TO_POINTER, CAST_TO_NARROWER_FLOAT };
llvm_value sw_llvm_read_cast(llvm_reader *reader, unsigned op);

/* bits.c: values as a row of bits, the lowest first, that can be cut up anew. Zeros follow the last piece. */
typedef struct llvm_bits {
    SW_VECTOR(struct llvm_piece {
        sw_value value;
        uint32_t bits;
    })
    pieces;
    uint32_t next, used;
} llvm_bits;

void sw_llvm_put_bits(llvm_reader *reader, llvm_bits *row, llvm_value value);
sw_value sw_llvm_take_bits(llvm_reader *reader, llvm_bits *row, unsigned bits);
llvm_value sw_llvm_take_value(llvm_reader *reader, llvm_bits *row, llvm_type *type);

#endif
