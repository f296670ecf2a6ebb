/* divergence.h - which values may differ between the lanes of a wave, and where lanes wait for one another.
 */
#ifndef SW_PASSES_DIVERGENCE_H
#define SW_PASSES_DIVERGENCE_H

#include "base/bits.h"
#include "ir/flow.h"

typedef struct sw_divergence {
    sw_bits values; /* those that may differ; it knows nothing of values made since */
} sw_divergence;

/* Needs sw_structure. Allocates from the scratch arena. */
sw_divergence sw_find_divergence(const sw_function *function);

#endif
