/* match.h - what the matchers that are generated from rules stand on. See docs/rules.md. */
#ifndef SW_IR_MATCH_H
#define SW_IR_MATCH_H

#include "base/arithmetic.h"
#include "ir/known.h"

typedef struct sw_match {
    const sw_function *function;
    sw_inst *root;       /* its arguments are up to date, and a commuting constant is on the right */
    sw_value value;      /* the root's, or 0 if it has none yet */
    sw_known_memo *memo; /* may be NULL */
    bool only_glances;   /* phis may lack arguments, so nothing may be followed through them */
    void *owner;         /* what the set of rules builds with */
} sw_match;

typedef struct sw_matched {
    sw_value value;
    sw_inst *inst;
} sw_matched;

sw_matched sw_matched_arg(const sw_match *match, const sw_inst *inst, unsigned index);
sw_known sw_ask(const sw_match *match, sw_value value);

/* Adds a line to the context's trace of rules, if it has one. */
void sw_note_rule(const sw_match *match, const char *name);

uint64_t sw_mask_of(sw_type type) __attribute__((const));
uint64_t sw_signed_bits_of(const sw_inst *constant) __attribute__((pure));

/* An operation of the IR on constants, the first of which has the type `from`. Zero if it is unspecified. */
uint64_t sw_compute(const sw_match *match, sw_op op, sw_type type, sw_type from, uint64_t relation,
                    uint64_t a, uint64_t b, uint64_t c);

static inline uint64_t sw_float_form(sw_type type, uint64_t f16, uint64_t f32, uint64_t f64)
{
    return type == SW_TYPE_F16 ? f16 : type == SW_TYPE_F32 ? f32 : f64;
}

/* Shifts by any amount, as the prover has them. */

static inline uint64_t sw_shifted_left(uint64_t a, uint64_t amount)
{
    return amount < 64 ? a << amount : 0;
}

static inline uint64_t sw_shifted_right(uint64_t a, uint64_t amount)
{
    return amount < 64 ? a >> amount : 0;
}

static inline uint64_t sw_shifted_with_sign(uint64_t a, uint64_t amount)
{
    return a >> 63 ? ~sw_shifted_right(~a, amount) : sw_shifted_right(a, amount);
}

#endif
