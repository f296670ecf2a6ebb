/* intrinsics.h - a call to an intrinsic, and the recipes that expand one. The table is intrinsics.def. */
#ifndef SW_FRONT_LLVM_INTRINSICS_H
#define SW_FRONT_LLVM_INTRINSICS_H

#include "front/llvm/scalars.h"

enum { MOST_LANE_ARGUMENTS = 6 };

/* clang-format off */
typedef enum llvm_recipe {
    /* generic.c, for the whole call */
    DO_NOTHING, DO_IDENTITY, DO_TRAP, DO_COPY, DO_FILL, DO_REDUCE, DO_OVERFLOW, DO_SPLIT_FLOAT, DO_MASKED,
    /* generic.c, lane by lane */
    DO_OP, DO_SIGN_OP, DO_INTEGER_OP, DO_FLOATING, DO_FUNNEL, DO_THREE_WAY, DO_SHIFT_SATURATE, DO_STRICT_EXTREME,
    DO_NUMBER_EXTREME, DO_LDEXP, DO_TURNS, DO_POWER, DO_ROUND_TO_INTEGER, DO_SATURATING_CAST, DO_POINTER_MASK,
    DO_OBJECT_SIZE, DO_TO_HALF, DO_FROM_HALF, DO_WHOLE_POWER,
    /* amdgcn.c, for the whole call */
    DO_ACROSS_LANES, DO_DIV_SCALE, DO_PACK,
    /* products.c */
    DO_MATRIX_PRODUCT, DO_DOT,
    /* amdgcn.c, on scalars */
    DO_BARRIER, DO_FENCE, DO_SLEEP, DO_CLOCK, DO_ATOMIC, DO_BALLOT, DO_INVERSE_BALLOT, DO_COMPARE_LANES,
    DO_REDUCE_LANES, DO_IS_IN_SPACE, DO_EXPONENT, DO_CLAMPED_RSQRT, DO_FAST_DIVIDE, DO_LEGACY_MULTIPLY, DO_CUBE,
    DO_DIFFERENCES, DO_LERP, DO_PACK_BYTE, DO_BIT_FIELD, DO_MULTIPLY_24, DO_ALIGN, DO_SIGN_BITS, DO_FLUSHED_MAD
} llvm_recipe;
/* clang-format on */

enum { CUBE_FACE, CUBE_S, CUBE_T, CUBE_MAJOR };

typedef struct llvm_intrinsic {
    char name[40], shape[10];
    uint8_t recipe, op, detail;
} llvm_intrinsic;

typedef struct llvm_call {
    llvm_type *result;
    llvm_value *args; /* metadata has no parts */
    uint32_t count;
    uint32_t alignments[2]; /* that the first arguments are said to have; 0 if unsaid */
    const llvm_intrinsic *row;
} llvm_call;

llvm_value sw_llvm_expand_intrinsic(llvm_reader *reader, const llvm_call *call);
llvm_value sw_llvm_expand_masked(llvm_reader *reader, const llvm_call *call);
llvm_value sw_llvm_expand_amdgcn(llvm_reader *reader, const llvm_call *call);
llvm_value sw_llvm_expand_product(llvm_reader *reader, const llvm_call *call);
llvm_value sw_llvm_call_builtin(llvm_reader *reader, const llvm_call *call, const llvm_symbol *callee);

/* a * b, plus the addend if there is one, where zero times anything is zero. */
sw_value sw_llvm_legacy_multiply(sw_builder *builder, sw_value a, sw_value b, sw_value addend);

/* The value of an argument that must be a constant. */
uint64_t sw_llvm_immediate(llvm_reader *reader, const llvm_call *call, uint32_t index);

#endif
