/* pointers.c - folds of pointers. */
#include "ir/fold/folds.h"

sw_value sw_fold_pointer_add(const sw_folding *fold)
{
    sw_value base;
    uint64_t inner;
    if (sw_by_constant(fold, 0))
        return fold->a;
    /* Lowering splits an offset that no instruction can hold, and it must stay split. */
    if (fold->has_constant && !fold->function->is_lowered &&
        sw_match_with(fold, fold->a, SW_OP_POINTER_ADD, &base, &inner))
        return sw_make_with(fold, SW_OP_POINTER_ADD, base, inner + fold->constant, 0);
    return 0;
}

sw_value sw_fold_guard(const sw_folding *fold)
{
    return sw_by_constant(fold, 1) ? fold->a : 0;
}

sw_value sw_fold_space_cast(const sw_folding *fold)
{
    sw_type from = sw_type_of(fold->function, fold->a);
    sw_value x;
    if (from == fold->type)
        return fold->a;
    if (sw_has_bits(fold, fold->a, sw_null_bits(from)))
        return sw_result_constant(fold, sw_null_bits(fold->type));
    if (!sw_match_unary(fold, fold->a, SW_OP_SPACE_CAST, &x) || sw_type_of(fold->function, x) != fold->type)
        return 0;
    bool loses_nothing = from == SW_TYPE_GENERIC_POINTER || (sw_type_bits(from) == 64 && fold->width == 64);
    return loses_nothing ? x : 0;
}
