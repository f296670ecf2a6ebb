/* integers.c - operations on integers and pointers, bit by bit where that is plainest. */
#include "ir/interpreter/scalars.h"

__extension__ typedef __int128 wide;
__extension__ typedef unsigned __int128 unsigned_wide;

static uint64_t saturate(wide value, wide least, wide most)
{
    return (uint64_t)(value < least ? least : value > most ? most : value);
}

static uint64_t holds(uint32_t relation, wide a, wide b)
{
    return (relation & (a < b ? SW_LESS : a == b ? SW_EQUAL : SW_GREATER)) != 0;
}

/* Reverses the order of the pieces of `piece` bits. */
static uint64_t reverse(uint64_t value, unsigned bits, unsigned piece)
{
    uint64_t result = 0;
    for (unsigned at = 0; at < bits; at += piece)
        result = result << piece | (value >> at & sw_low_mask(piece));
    return result;
}

static uint64_t zeros_at_bottom(uint64_t value, unsigned bits)
{
    unsigned count = 0;
    while (count < bits && !(value >> count & 1))
        count++;
    return count;
}

static uint64_t ones(uint64_t value)
{
    uint64_t count = 0;
    for (; value; value >>= 1)
        count += value & 1;
    return count;
}

static uint64_t permute_bytes(uint64_t bytes, uint64_t selectors)
{
    uint64_t result = 0;
    for (unsigned at = 0; at < 32; at += 8) {
        unsigned selector = selectors >> at & 0xff;
        uint64_t byte = selector == 12 ? 0 : 0xff;
        if (selector < 8)
            byte = bytes >> 8 * selector & 0xff;
        else if (selector < 12) /* the sign of a 16-bit piece */
            byte *= bytes >> (16 * (selector - 8) + 15) & 1;
        result |= byte << at;
    }
    return result;
}

static uint64_t cast_space(uint64_t pointer, sw_type from, sw_type to)
{
    if (pointer == sw_null_bits(from))
        return sw_null_bits(to);
    if (from == SW_TYPE_WORKGROUP_POINTER)
        return SW_WORKGROUP_APERTURE | pointer;
    return from == SW_TYPE_PRIVATE_POINTER ? SW_PRIVATE_APERTURE | pointer : pointer;
}

uint64_t sw_interpret_integers(const sw_scalars *operation)
{
    unsigned bits = sw_type_bits(operation->first);
    uint64_t a = operation->args[0], b = operation->args[1], c = operation->args[2];
    wide signed_a = sw_sign_extend(a, bits), signed_b = sw_sign_extend(b, bits);
    wide most = sw_low_mask(bits), signed_most = most / 2;
    unsigned amount = b & (bits == 64 ? 63 : 31);
    switch (operation->op) {
    case SW_OP_SELECT: return a ? b : c;
    case SW_OP_POINTER_ADD:
    case SW_OP_ADD: return a + b;
    case SW_OP_SUB: return a - b;
    case SW_OP_UMUL_WIDE:
    case SW_OP_MUL: return a * b;
    case SW_OP_SMUL_WIDE: return (uint64_t)(signed_a * signed_b);
    case SW_OP_UMUL_HIGH: return (uint64_t)((unsigned_wide)a * b >> bits);
    case SW_OP_SMUL_HIGH: return (uint64_t)(signed_a * signed_b >> bits);
    case SW_OP_UDIV: return b ? a / b : SW_UNSPECIFIED;
    case SW_OP_UREM: return b ? a % b : SW_UNSPECIFIED;
    case SW_OP_SDIV: return signed_b ? (uint64_t)(signed_a / signed_b) : SW_UNSPECIFIED;
    case SW_OP_SREM: return signed_b ? (uint64_t)(signed_a % signed_b) : SW_UNSPECIFIED;
    case SW_OP_AND: return a & b;
    case SW_OP_OR: return a | b;
    case SW_OP_XOR: return a ^ b;
    case SW_OP_SHL: return a << amount;
    case SW_OP_LSHR: return a >> amount;
    case SW_OP_ASHR: return (uint64_t)(signed_a >> amount);
    case SW_OP_FUNNEL_RIGHT: return (uint64_t)(((unsigned_wide)a << bits | b) >> (c & (bits - 1) & 63));
    case SW_OP_UMIN: return SW_MIN(a, b);
    case SW_OP_UMAX: return SW_MAX(a, b);
    case SW_OP_SMIN: return signed_a < signed_b ? a : b;
    case SW_OP_SMAX: return signed_a > signed_b ? a : b;
    case SW_OP_ABS: return signed_a < 0 ? -a : a;
    case SW_OP_UADD_SATURATE: return saturate((wide)a + b, 0, most);
    case SW_OP_USUB_SATURATE: return saturate((wide)a - b, 0, most);
    case SW_OP_SADD_SATURATE: return saturate(signed_a + signed_b, -signed_most - 1, signed_most);
    case SW_OP_SSUB_SATURATE: return saturate(signed_a - signed_b, -signed_most - 1, signed_most);
    case SW_OP_SQUEEZE:
        return (saturate((int32_t)a, INT16_MIN, INT16_MAX) & UINT16_MAX) |
               saturate(signed_a >> 32, INT16_MIN, INT16_MAX) << 16;
    case SW_OP_LEADING_ZEROS: return zeros_at_bottom(reverse(a, bits, 1), bits);
    case SW_OP_TRAILING_ZEROS: return zeros_at_bottom(a, bits);
    case SW_OP_BIT_COUNT: return ones(a);
    case SW_OP_BIT_REVERSE: return reverse(a, bits, 1);
    case SW_OP_BYTE_SWAP: return reverse(a, bits, 8);
    case SW_OP_JOIN: return (uint64_t)((unsigned_wide)b << bits | a);
    case SW_OP_HIGH_HALF: return a >> bits / 2;
    case SW_OP_UCOMPARE: return holds(operation->immediate, a, b);
    case SW_OP_SCOMPARE: return holds(operation->immediate, signed_a, signed_b);
    case SW_OP_PER_LANE:
    case SW_OP_BITCAST:
    case SW_OP_TRUNCATE:
    case SW_OP_ZERO_EXTEND: return a;
    case SW_OP_SIGN_EXTEND: return (uint64_t)signed_a;
    case SW_OP_SPACE_CAST: return cast_space(a, operation->first, operation->result);
    case SW_OP_DOT: return sw_interpret_dot(operation->immediate, operation->args);
    case SW_OP_AMD_PERM: return permute_bytes(a << 32 | b, c);
    default: return SW_UNSPECIFIED;
    }
}
