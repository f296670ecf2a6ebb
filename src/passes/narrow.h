/* narrow.h - doing 64-bit arithmetic in 32 bits when only its low half is used. */
#ifndef SW_PASSES_NARROW_H
#define SW_PASSES_NARROW_H

#include "base/bits.h"
#include "ir/build.h"

/* The values that sw_narrow may be given, from the scratch arena. It holds until such a value gains a use. */
sw_bits sw_find_narrowable(const sw_function *function);

/* Builds a value whose low half is the same. */
sw_value sw_narrow(sw_builder *builder, sw_value value);

#endif
