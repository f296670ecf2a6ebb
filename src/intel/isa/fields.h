/* fields.h - the 128 bits of an instruction, and runs of bits in them. */
#ifndef SW_INTEL_ISA_FIELDS_H
#define SW_INTEL_ISA_FIELDS_H

#include "intel/isa/isa.h"

typedef struct sw_intel_bits {
    uint64_t words[2];
} sw_intel_bits;

/* From the highest bit to the lowest, as the manuals write them. None crosses bit 64. */
typedef struct sw_intel_field {
    uint8_t high, low;
} sw_intel_field;

enum { SW_INTEL_COMPACT_BIT = 29 };

static inline unsigned sw_intel_field_width(sw_intel_field field)
{
    return field.high - field.low + 1u;
}

static inline uint32_t sw_intel_get_field(const sw_intel_bits *bits, sw_intel_field field)
{
    return (uint32_t)(bits->words[field.low / 64] >> field.low % 64 &
                      sw_low_mask(sw_intel_field_width(field)));
}

/* Takes as many of the value's bits as fit. */
static inline void sw_intel_set_field(sw_intel_bits *bits, sw_intel_field field, uint64_t value)
{
    uint64_t mask = sw_low_mask(sw_intel_field_width(field)) << field.low % 64;
    uint64_t *word = &bits->words[field.low / 64];
    *word = (*word & ~mask) | (value << field.low % 64 & mask);
}

/* The full form of a compact instruction. */
sw_intel_bits sw_intel_expand(const sw_intel_target *target, uint64_t compact, bool is_ternary);

#endif
