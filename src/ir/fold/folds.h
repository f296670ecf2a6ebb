/* folds.h - how the matcher that is generated from this folder's rules builds its results. */
#ifndef SW_IR_FOLD_FOLDS_H
#define SW_IR_FOLD_FOLDS_H

#include "ir/fold.h"
#include "ir/match.h"

/* The match's owner is the builder. Gives the simpler value, or 0. */
sw_value sw_match_folds(sw_match *match);

sw_value sw_fold_constant(const sw_match *match, sw_type type, uint64_t bits);

/* Arguments that the operation lacks are 0. A conversion to the type that `a` has gives `a`. */
sw_value sw_fold_build(const sw_match *match, sw_op op, sw_type type, uint64_t relation, uint64_t flags,
                       sw_value a, sw_value b, sw_value c);

#endif
