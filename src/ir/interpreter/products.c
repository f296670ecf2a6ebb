/* products.c - dot products, and the matrix products of section 7.9 of the RDNA3 manual. Every sum is made in
 * a double, which holds an integer one exactly, and is rounded once. */
#include <math.h>

#include "ir/interpreter/scalars.h"

enum { MATRIX_SIZE = 16 };

static double decode_factor(uint32_t how, uint64_t bits, bool is_signed)
{
    unsigned width = sw_dot_factor_bits(how);
    bits &= sw_low_mask(width);
    switch (how & SW_DOT_KINDS) {
    case SW_DOT_F16: return sw_decode_float(SW_TYPE_F16, bits);
    case SW_DOT_BF16: return sw_decode_float(SW_TYPE_F32, bits << 16);
    default: return is_signed ? (double)sw_sign_extend(bits, width) : (double)bits;
    }
}

static double sum_of_products(uint32_t how, uint64_t a, uint64_t b)
{
    double sum = -0.0;
    for (unsigned at = 0; at < 32; at += sw_dot_factor_bits(how))
        sum += decode_factor(how, a >> at, how & SW_DOT_FIRST_SIGNED) *
               decode_factor(how, b >> at, how & SW_DOT_SECOND_SIGNED);
    return sum;
}

static uint64_t accumulate(uint32_t how, double products, uint64_t addend, bool is_signed)
{
    if (sw_dot_is_float(how))
        return sw_encode_float(SW_TYPE_F32, products + sw_decode_float(SW_TYPE_F32, addend));
    double sum = products + (is_signed ? (double)sw_sign_extend(addend, 32) : (double)addend);
    if (how & SW_DOT_SATURATES)
        sum = is_signed ? fmin(fmax(sum, INT32_MIN), INT32_MAX) : fmin(sum, UINT32_MAX);
    return (uint32_t)(int64_t)sum;
}

uint64_t sw_interpret_dot(uint32_t how, const uint64_t args[3])
{
    return accumulate(how, sum_of_products(how, args[0], args[1]), args[2], how & SW_DOT_SIGNED);
}

static uint64_t accumulate_narrow(uint32_t how, double products, uint64_t dword)
{
    unsigned shift = how & SW_WMMA_HIGH_HALF ? 16 : 0;
    double sum = products + decode_factor(how, dword >> shift, false);
    uint64_t bits = sw_encode_float(SW_TYPE_F16, sum);
    if ((how & SW_DOT_KINDS) == SW_DOT_BF16) {
        bits = sw_encode_float(SW_TYPE_F32, sum);
        bits = (isnan(sum) ? bits : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
    return (dword & UINT64_C(0xffff0000) >> shift) | bits << shift;
}

/* Lane i has row i of A and column i of B. The result goes row by row through the lanes, dword after dword.
 */
void sw_interpret_matrix_product(const sw_interpreter *self, sw_frame *frame, sw_inst *inst)
{
    uint32_t how = inst->immediate, factors = sw_wmma_factor_dwords(how);
    for (uint32_t dword = 0; dword < sw_wmma_result_dwords(inst); dword++) {
        const uint64_t *addends = sw_arg_row(frame, inst, 2 * factors + dword);
        sw_each_lane (lane, frame->active) {
            uint64_t element = (uint64_t)dword * self->plan->subgroup_size + lane;
            uint64_t row = element / MATRIX_SIZE % MATRIX_SIZE, column = element % MATRIX_SIZE;
            double products = -0.0;
            for (uint32_t i = 0; i < factors; i++)
                products += sum_of_products(how, sw_arg_row(frame, inst, i)[row],
                                            sw_arg_row(frame, inst, factors + i)[column]);
            sw_row_of(frame, frame->current, dword)[lane] =
                how & SW_WMMA_NARROW ? accumulate_narrow(how, products, addends[lane])
                                     : accumulate(how, products, addends[lane], true);
        }
    }
}
