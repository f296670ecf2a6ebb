/* descriptor.h - the 64 bytes that tell the hardware how to start a kernel, found at the symbol NAME.kd. */
#ifndef SW_AMD_OBJECT_DESCRIPTOR_H
#define SW_AMD_OBJECT_DESCRIPTOR_H

#include "base/common.h"

enum { SW_AMD_DESCRIPTOR_BYTES = 64, SW_AMD_ENTRY_ALIGNMENT = 256 };

#define SW_AMD_FIELD(byte, bit, width) ((byte) << 16 | (bit) << 8 | (width))

typedef enum sw_amd_descriptor_field {
    SW_AMD_KD_WORKGROUP_BYTES = SW_AMD_FIELD(0, 0, 32),
    SW_AMD_KD_PRIVATE_BYTES = SW_AMD_FIELD(4, 0, 32),
    SW_AMD_KD_ARGUMENT_BYTES = SW_AMD_FIELD(8, 0, 32),
    SW_AMD_KD_ENTRY_OFFSET = SW_AMD_FIELD(16, 0, 64), /* signed, from the descriptor */

    /* COMPUTE_PGM_RSRC1 */
    SW_AMD_KD_VGPR_BLOCKS = SW_AMD_FIELD(48, 0, 6), /* blocks of 4, less one */
    SW_AMD_KD_SGPR_BLOCKS = SW_AMD_FIELD(48, 6, 4), /* blocks of 8, less one */
    SW_AMD_KD_ROUND_32 = SW_AMD_FIELD(48, 12, 2),
    SW_AMD_KD_ROUND_16_64 = SW_AMD_FIELD(48, 14, 2),
    SW_AMD_KD_DENORMALS_32 = SW_AMD_FIELD(48, 16, 2), /* bit 0 keeps them in sources, bit 1 in results */
    SW_AMD_KD_DENORMALS_16_64 = SW_AMD_FIELD(48, 18, 2),
    SW_AMD_KD_DX10_CLAMP = SW_AMD_FIELD(48, 21, 1),
    SW_AMD_KD_IEEE_MODE = SW_AMD_FIELD(48, 23, 1),
    SW_AMD_KD_FP16_OVERFLOW = SW_AMD_FIELD(48, 26, 1),
    SW_AMD_KD_WGP_MODE = SW_AMD_FIELD(48, 29, 1),
    SW_AMD_KD_MEM_ORDERED = SW_AMD_FIELD(48, 30, 1), /* loads count in order; this and the last are RDNA's */

    /* COMPUTE_PGM_RSRC2 */
    SW_AMD_KD_WAVE_OFFSET = SW_AMD_FIELD(52, 0, 1),
    SW_AMD_KD_USER_SGPR_COUNT = SW_AMD_FIELD(52, 1, 5),
    SW_AMD_KD_WORKGROUP_IDS = SW_AMD_FIELD(52, 7, 3), /* a bit for each dimension */
    SW_AMD_KD_WORKGROUP_INFO = SW_AMD_FIELD(52, 10, 1),
    SW_AMD_KD_WORK_ITEM_IDS = SW_AMD_FIELD(52, 11, 2), /* how many, less one */

    SW_AMD_KD_USER_SGPRS = SW_AMD_FIELD(56, 0, 7), /* sw_amd_user_sgpr */
    SW_AMD_KD_WAVE32 = SW_AMD_FIELD(56, 10, 1),
    SW_AMD_KD_DYNAMIC_STACK = SW_AMD_FIELD(56, 11, 1)
} sw_amd_descriptor_field;

/* Those that are enabled fill the SGPRs from s0 in this order. */
typedef enum sw_amd_user_sgpr {
    SW_AMD_USER_PRIVATE_SEGMENT_BUFFER = 1 << 0, /* four registers */
    SW_AMD_USER_DISPATCH_POINTER = 1 << 1,       /* two each from here */
    SW_AMD_USER_QUEUE_POINTER = 1 << 2,
    SW_AMD_USER_KERNARG_POINTER = 1 << 3,
    SW_AMD_USER_DISPATCH_ID = 1 << 4,
    SW_AMD_USER_FLAT_SCRATCH_INIT = 1 << 5,
    SW_AMD_USER_PRIVATE_SEGMENT_SIZE = 1 << 6 /* one */
} sw_amd_user_sgpr;

/* With `enabled & (one - 1)`, it gives that one's first register. */
static inline unsigned sw_amd_user_sgpr_count(unsigned enabled)
{
    return 2 * sw_bit_count(enabled) + (enabled & SW_AMD_USER_PRIVATE_SEGMENT_BUFFER ? 2 : 0) -
           (enabled & SW_AMD_USER_PRIVATE_SEGMENT_SIZE ? 1 : 0);
}

static inline uint64_t sw_amd_descriptor_get(const uint8_t *descriptor, sw_amd_descriptor_field field)
{
    return sw_load_little(descriptor + (field >> 16), 8) >> (field >> 8 & 63) & sw_low_mask(field & 255);
}

/* The field must still be zero. */
static inline void sw_amd_descriptor_set(uint8_t *descriptor, sw_amd_descriptor_field field, uint64_t value)
{
    uint8_t *place = descriptor + (field >> 16);
    sw_store_little(place, sw_load_little(place, 8) | (value & sw_low_mask(field & 255)) << (field >> 8 & 63),
                    8);
}

#endif
