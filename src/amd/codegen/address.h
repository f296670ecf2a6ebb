/* address.h - fitting a pointer into the fields of a memory instruction. */
#ifndef SW_AMD_CODEGEN_ADDRESS_H
#define SW_AMD_CODEGEN_ADDRESS_H

#include "amd/codegen/selector.h"

/* The sum of its parts. A part whose `low` is 0 is absent. */
typedef struct sw_amd_address {
    sw_amd_value vector; /* 32 bits beside a scalar part */
    sw_amd_value scalar;
    sw_amd_value scalar_offset; /* only for a scalar load */
    int32_t offset;
} sw_amd_address;

/* The offset is a multiple of `step`, from `least` to `greatest`. */
typedef struct sw_amd_offsets {
    int32_t least, greatest, step;
} sw_amd_offsets;

sw_amd_address sw_amd_vector_address(sw_amd_selector *selector, sw_value pointer, sw_amd_offsets offsets);

/* The pointer must be in scalar registers. */
sw_amd_address sw_amd_scalar_address(sw_amd_selector *selector, sw_value pointer);

#endif
