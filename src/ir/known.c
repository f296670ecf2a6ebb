/* known.c - known bits and ranges. */
#include "ir/known.h"

sw_known sw_known_of(const sw_function *function, sw_value value)
{
    unsigned width = sw_type_bits(sw_type_of(function, value));
    uint64_t mask = sw_low_mask(width), bits;
    if (sw_is_constant(function, value, &bits))
        return (sw_known){~bits, bits, bits, bits, sw_sign_extend(bits, width), sw_sign_extend(bits, width)};
    return (sw_known){~mask, 0, 0, mask, -(int64_t)(mask >> 1) - 1, (int64_t)(mask >> 1)};
}
