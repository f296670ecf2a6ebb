/* terms.h - an address as a base, a sum of scaled values, and a constant. */
#ifndef SW_PASSES_TERMS_H
#define SW_PASSES_TERMS_H

#include "ir/known.h"
#include "passes/divergence.h"

enum { SW_MOST_TERMS = 12 };

/* The numbers that something may be. Beyond SW_UNBOUNDED either way, nothing is known. */
typedef struct sw_extent {
    int64_t least, greatest;
} sw_extent;
#define SW_UNBOUNDED (INT64_C(1) << 40)

static inline sw_extent sw_add_extents(sw_extent a, sw_extent b)
{
    sw_extent sum = {a.least + b.least, a.greatest + b.greatest};
    return sum.least <= -SW_UNBOUNDED / 2 || sum.greatest >= SW_UNBOUNDED / 2
               ? (sw_extent){-SW_UNBOUNDED, SW_UNBOUNDED}
               : sum;
}

/* An integer, brought to the address's width and then multiplied. */
typedef struct sw_term {
    sw_value value;
    bool is_signed; /* how it is extended */
    bool is_divergent;
    uint64_t scale;
    sw_extent extent; /* of the product */
} sw_term;

typedef struct sw_terms {
    uint32_t count;
    sw_term items[SW_MOST_TERMS];
} sw_terms;

/* Both lists add up to the same. */
typedef struct sw_address {
    sw_value base;
    uint64_t constant;
    uint32_t steps;     /* the pointer_adds of something other than a constant that led from the base */
    sw_terms canonical; /* taken fully apart and sorted, so that equal sums have equal lists */
    sw_terms cheapest;  /* with existing values for those partial sums that need not come apart */
} sw_address;

/* What is kept between addresses. It lives in the scratch arena, and knows nothing of values made since. */
typedef struct sw_address_reader {
    const sw_function *function;
    const sw_divergence *divergence;
    sw_block block; /* where the address is used */
    sw_known_memo *memo;
} sw_address_reader;

sw_address_reader sw_new_address_reader(const sw_function *function, const sw_divergence *divergence);

/* May the value differ between lanes, as seen from the reader's block? */
bool sw_differs_here(const sw_address_reader *reader, sw_value value);

/* With `apart`, no term of the cheapest list mixes what is uniform with what is not, if that can be helped.
 * Takes bounded time. */
void sw_read_address(sw_address_reader *reader, sw_value pointer, bool apart, sw_address *address);

static inline sw_known sw_recall_known(sw_address_reader *reader, sw_value value)
{
    return sw_known_with_memo(reader->function, value, reader->memo);
}

#endif
