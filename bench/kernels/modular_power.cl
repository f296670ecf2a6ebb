/* Raises each base to its exponent modulo an odd number below 2 to the 63rd, with Montgomery's products. */
static ulong product(ulong a, ulong b, ulong modulus, ulong inverse)
{
    ulong high = mul_hi(a, b), excess = mul_hi(a * b * inverse, modulus);
    return high - excess + (high < excess ? modulus : 0);
}

kernel void modular_power(global ulong *restrict out, global const ulong *restrict bases,
                          global const ulong *restrict exponents, ulong modulus, ulong radix_squared)
{
    ulong inverse = modulus; /* Newton's method doubles the bits that are right */
    for (int i = 0; i < 5; i++)
        inverse *= 2 - modulus * inverse;

    size_t id = get_global_id(0);
    ulong base = product(bases[id] % modulus, radix_squared, modulus, inverse), result = 1;
    for (ulong exponent = exponents[id]; exponent != 0; exponent >>= 1) {
        if (exponent & 1)
            result = product(result, base, modulus, inverse);
        base = product(base, base, modulus, inverse);
    }
    out[id] = result;
}
