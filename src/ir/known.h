/* known.h - what is certain about an integer or a pointer: some of its bits, and its range. */
#ifndef SW_IR_KNOWN_H
#define SW_IR_KNOWN_H

#include "ir/ir.h"

/* The ranges include their ends. All are in the value's own width; `zeros` has the bits above it set too. */
typedef struct sw_known {
    uint64_t zeros, ones;
    uint64_t umin, umax;
    int64_t smin, smax;
} sw_known;

/* Looks at a bounded number of instructions, and needs no preparation. The answer holds wherever the value is
 * used, provided that the no-wrap flags on the way tell the truth. A float's bits count as an integer's.
 * It looks through phis, so one that has two arguments or more must have all of them. */
sw_known sw_known_of(const sw_function *function, sw_value value);

enum { SW_MEMO_SIZE = 256 };

typedef struct sw_known_answer {
    sw_known known;
    sw_value value;
    uint32_t depth; /* at which a search that was cut short found it, plus one; 0 if it is complete */
} sw_known_answer;

/* Recent answers, for a pass that asks often and changes no value's meaning. */
typedef struct sw_known_memo {
    uint32_t count;
    uint16_t places[SW_MEMO_SIZE]; /* by a value's low bits: where its answer may be */
    sw_known_answer answers[SW_MEMO_SIZE];
} sw_known_memo;

/* From the scratch arena. */
sw_known_memo *sw_new_known_memo(const sw_function *function);

/* `memo` may be NULL. */
sw_known sw_known_with_memo(const sw_function *function, sw_value value, sw_known_memo *memo);

/* Needed whenever an instruction loses a no-wrap flag. */
static inline void sw_forget_known(sw_known_memo *memo)
{
    memo->count = 0;
}

/* Only what the value's type says, or its bits if it is a constant. */
sw_known sw_known_at_a_glance(const sw_function *function, sw_value value);

/* The most work-items that a workgroup can have along one dimension. */
uint32_t sw_largest_local_size(const sw_function *function, uint32_t dimension);

static inline bool sw_known_non_negative(const sw_function *function, sw_value value)
{
    return sw_known_of(function, value).smin >= 0;
}

/* How many bits hold the value, read as unsigned or as signed. */
static inline unsigned sw_known_unsigned_bits(const sw_function *function, sw_value value)
{
    return sw_bit_length(sw_known_of(function, value).umax);
}

static inline unsigned sw_known_signed_bits(const sw_function *function, sw_value value)
{
    sw_known known = sw_known_of(function, value);
    uint64_t below = known.smin < 0 ? ~(uint64_t)known.smin : 0;
    return 1 + sw_bit_length(below | (known.smax > 0 ? (uint64_t)known.smax : 0));
}

/* For a pointer, the log2 of its alignment. 64 for zero. */
static inline unsigned sw_known_trailing_zeros(const sw_function *function, sw_value value)
{
    return sw_trailing_zeros(~sw_known_of(function, value).zeros);
}

#endif
