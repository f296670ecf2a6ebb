/* known_rules.h - how what is known of an instruction's arguments carries over to its result. */
#ifndef SW_IR_KNOWN_RULES_H
#define SW_IR_KNOWN_RULES_H

#include "ir/known.h"

static inline sw_known sw_known_anything(unsigned width)
{
    uint64_t mask = sw_low_mask(width);
    return (sw_known){~mask, 0, 0, mask, -(int64_t)(mask >> 1) - 1, (int64_t)(mask >> 1)};
}

static inline sw_known sw_known_exactly(unsigned width, uint64_t bits)
{
    int64_t number = sw_sign_extend(bits, width);
    return (sw_known){~bits, bits, bits, bits, number, number};
}

static inline void sw_bound_unsigned(sw_known *known, uint64_t least, uint64_t most)
{
    known->umin = SW_MAX(known->umin, least);
    known->umax = SW_MIN(known->umax, most);
}

static inline void sw_bound_signed(sw_known *known, int64_t least, int64_t most)
{
    known->smin = SW_MAX(known->smin, least);
    known->smax = SW_MIN(known->smax, most);
}

static inline void sw_copy_known_bits(sw_known *known, const sw_known *from, uint64_t which)
{
    known->zeros |= from->zeros & which;
    known->ones |= from->ones & which;
}

static inline void sw_know_either(sw_known *known, const sw_known *a, const sw_known *b)
{
    *known = (sw_known){a->zeros & b->zeros,      a->ones & b->ones,        SW_MIN(a->umin, b->umin),
                        SW_MAX(a->umax, b->umax), SW_MIN(a->smin, b->smin), SW_MAX(a->smax, b->smax)};
}

static inline unsigned sw_low_zeros(const sw_known *known)
{
    return sw_trailing_zeros(~known->zeros);
}

/* `known` starts as anything of the result's width. */
void sw_know_unary(sw_known *known, const sw_inst *inst, const sw_known *a, unsigned from_width);
void sw_know_binary(sw_known *known, const sw_inst *inst, const sw_known *a, const sw_known *b);

/* Lets the bits and the two ranges sharpen one another. */
void sw_reconcile_known(sw_known *known, unsigned width);

#endif
