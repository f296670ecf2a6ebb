/* bytes.h - values as the bytes that they would be in memory, for passes that cut and join accesses. */
#ifndef SW_PASSES_BYTES_H
#define SW_PASSES_BYTES_H

#include "ir/build.h"

/* A value, and the address of its first byte. */
typedef struct sw_part {
    sw_value value;
    int32_t offset;
} sw_part;

static inline unsigned sw_type_size(sw_type type)
{
    return sw_type_bits(type) / 8;
}

/* What a load of `type` would find `offset` bytes into a stored value. It must lie within. */
sw_value sw_take_bytes(sw_builder *builder, sw_value value, unsigned offset, sw_type type);

/* Likewise from several parts, which between them have every byte. */
sw_value sw_gather_bytes(sw_builder *builder, const sw_part *parts, uint32_t count, int32_t offset,
                         sw_type type);

/* Gives the pointer itself for an offset of 0. */
sw_value sw_offset_pointer(sw_builder *builder, sw_value pointer, int64_t offset);

#endif
