/* folds.h - what the files of folds share: the instruction at hand, and ways to match and to build.
 *
 * No fold knows how many uses a value has, so each must do no harm when what it matched stays alive. */
#ifndef SW_IR_FOLD_FOLDS_H
#define SW_IR_FOLD_FOLDS_H

#include "ir/fold.h"
#include "ir/known.h"

typedef struct sw_folding {
    sw_builder *builder;
    sw_function *function;
    sw_inst *inst;
    sw_op op;
    sw_type type;
    unsigned width;
    uint64_t all_ones;
    sw_value a, b, c;  /* the arguments, not all of them constants; 0 where there is none */
    bool has_constant; /* `b` is one */
    uint64_t constant;
} sw_folding;

/* Gives the simpler value, or 0. */
typedef sw_value sw_folder(const sw_folding *fold);

/* integers.c */
sw_folder sw_fold_add, sw_fold_sub, sw_fold_mul, sw_fold_long_mul, sw_fold_division, sw_fold_min_max,
    sw_fold_abs, sw_fold_saturating;
/* bits.c */
sw_folder sw_fold_and, sw_fold_or, sw_fold_xor, sw_fold_shift, sw_fold_funnel;
/* widths.c */
sw_folder sw_fold_truncate, sw_fold_extension, sw_fold_join, sw_fold_high_half, sw_fold_bitcast;
/* conditions.c */
sw_folder sw_fold_compare, sw_fold_fcompare, sw_fold_select, sw_fold_not, sw_fold_two_tests;
/* floats.c */
sw_folder sw_fold_sign, sw_fold_fadd, sw_fold_fsub, sw_fold_fmul, sw_fold_fdiv, sw_fold_fma, sw_fold_rounding,
    sw_fold_fcanonicalise, sw_fold_fldexp, sw_fold_fconvert, sw_fold_to_float;
/* pointers.c */
sw_folder sw_fold_pointer_add, sw_fold_guard, sw_fold_space_cast;

static inline bool sw_flushes(const sw_function *function, sw_type type)
{
    return type == SW_TYPE_F32 ? function->flushes_f32_denormals : function->flushes_other_denormals;
}

static inline unsigned sw_shift_mask(unsigned width)
{
    return width == 64 ? 63 : 31;
}

/* Matching. The outputs are written only when the op matches. */

static inline bool sw_match_unary(const sw_folding *fold, sw_value value, sw_op op, sw_value *x)
{
    if (sw_op_of(fold->function, value) != op)
        return false;
    *x = sw_arg(fold->function, value, 0);
    return true;
}

static inline bool sw_match(const sw_folding *fold, sw_value value, sw_op op, sw_value *x, sw_value *y)
{
    if (!sw_match_unary(fold, value, op, x))
        return false;
    *y = sw_arg(fold->function, value, 1);
    return true;
}

static inline bool sw_match_with(const sw_folding *fold, sw_value value, sw_op op, sw_value *x,
                                 uint64_t *bits)
{
    return sw_match_unary(fold, value, op, x) &&
           sw_is_constant(fold->function, sw_arg(fold->function, value, 1), bits);
}

/* A shift by a constant below the width. */
static inline bool sw_match_shift(const sw_folding *fold, sw_value value, sw_op op, sw_value *x,
                                  uint64_t *amount)
{
    return sw_match_with(fold, value, op, x, amount) &&
           *amount < sw_type_bits(sw_type_of(fold->function, value));
}

/* If `value` is `op` on `known` and something else, in either order, gives the something else. */
static inline sw_value sw_other_arg(const sw_folding *fold, sw_value value, sw_op op, sw_value known)
{
    sw_value x, y;
    return !sw_match(fold, value, op, &x, &y) ? 0 : x == known ? y : y == known ? x : 0;
}

static inline bool sw_has_bits(const sw_folding *fold, sw_value value, uint64_t wanted)
{
    const sw_inst *inst = sw_inst_of(fold->function, value);
    return inst->op == SW_OP_CONSTANT && inst->bits == wanted;
}

static inline bool sw_by_constant(const sw_folding *fold, uint64_t wanted)
{
    return fold->has_constant && fold->constant == wanted;
}

static inline unsigned sw_flags_of(const sw_folding *fold, sw_value value)
{
    return sw_inst_of(fold->function, value)->flags;
}

static inline unsigned sw_width_of(const sw_folding *fold, sw_value value)
{
    return sw_type_bits(sw_type_of(fold->function, value));
}

/* Only a sweep over a finished function asks in earnest. Elsewhere phis may lack arguments, and a sweep
 * follows. */
static inline sw_known sw_ask(const sw_folding *fold, sw_value value)
{
    return fold->builder->dominators ? sw_known_with_memo(fold->function, value, fold->builder->memo)
                                     : sw_known_at_a_glance(fold->function, value);
}

/* Building */

/* May a fold bring in a new integer operation of this type? After lowering, every target has the plain ones
 * on i32, and of other types nothing can be assumed. */
static inline bool sw_may_compute_in(const sw_folding *fold, sw_type type)
{
    return !fold->function->is_lowered || type == SW_TYPE_I32;
}

static inline sw_value sw_result_constant(const sw_folding *fold, uint64_t bits)
{
    return sw_constant(fold->function, fold->type, bits);
}

/* An instruction of the result's type with exactly these flags. `y` is 0 for a unary one. */
sw_value sw_make(const sw_folding *fold, sw_op op, sw_value x, sw_value y, unsigned flags);
sw_value sw_make_with(const sw_folding *fold, sw_op op, sw_value x, uint64_t bits, unsigned flags);

#endif
