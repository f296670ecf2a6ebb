/* constants.c - the values that an operand code can stand for. */
#include "amd/isa/isa.h"

enum { FLOAT_CONSTANTS = SW_AMD_INVERSE_TAU - SW_AMD_HALF + 1 };

static unsigned width_of(sw_amd_type type)
{
    return type <= SW_AMD_TYPE_F16 ? 16 : type <= SW_AMD_TYPE_F32 || type == SW_AMD_TYPE_TILE ? 32 : 64;
}

/* Integer slots see the float constants too. A 16-bit one sees part of the single-precision pattern. */
static uint64_t float_constant(unsigned index, sw_amd_type type)
{
    static const uint16_t halves[FLOAT_CONSTANTS] = {0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000,
                                                     0xc000, 0x4400, 0xc400, 0x3118};
    static const uint32_t singles[FLOAT_CONSTANTS] = {0x3f000000, 0xbf000000, 0x3f800000,
                                                      0xbf800000, 0x40000000, 0xc0000000,
                                                      0x40800000, 0xc0800000, 0x3e22f983};
    static const uint64_t doubles[FLOAT_CONSTANTS] = {
        0x3fe0000000000000, 0xbfe0000000000000, 0x3ff0000000000000, 0xbff0000000000000, 0x4000000000000000,
        0xc000000000000000, 0x4010000000000000, 0xc010000000000000, 0x3fc45f306dc9c882};
    if (type == SW_AMD_TYPE_F16 || type == SW_AMD_TYPE_PK_F16)
        return halves[index];
    return width_of(type) == 64 ? doubles[index] : singles[index];
}

unsigned sw_amd_inline_constant(uint64_t bits, sw_amd_type type)
{
    int64_t number = sw_sign_extend(bits, width_of(type));
    if (number >= -16 && number <= 64)
        return (unsigned)(number >= 0 ? SW_AMD_ZERO + number : SW_AMD_MINUS_ONE - 1 - number);
    bits &= sw_low_mask(width_of(type));
    for (unsigned i = 0; i < FLOAT_CONSTANTS; i++)
        if (float_constant(i, type) == bits)
            return SW_AMD_HALF + i;
    return SW_AMD_NONE;
}

uint64_t sw_amd_constant_value(unsigned code, uint32_t literal, sw_amd_type type)
{
    uint64_t bits = literal;
    if (code < SW_AMD_MINUS_ONE)
        bits = code - SW_AMD_ZERO;
    else if (code < SW_AMD_HALF)
        bits = ~(uint64_t)(code - SW_AMD_MINUS_ONE);
    else if (code <= SW_AMD_INVERSE_TAU)
        bits = float_constant(code - SW_AMD_HALF, type);
    else if (type == SW_AMD_TYPE_I64)
        bits = (uint64_t)sw_sign_extend(literal, 32);
    else if (type == SW_AMD_TYPE_F64)
        bits <<= 32;
    return bits & sw_low_mask(width_of(type));
}
