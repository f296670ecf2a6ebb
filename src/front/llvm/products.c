/* products.c - AMD's intrinsics for dot products and for RDNA3's matrix products. */
#include "front/llvm/intrinsics.h"

enum { MOST_DWORDS = 24, MATRIX_ELEMENTS = 256 };

/* Some put a flag for its sign before each of the two factors, and some have one more flag at the end. */
typedef struct product {
    llvm_value factors[2], addend;
    uint32_t how;
    bool has_last_flag;
} product;

static product take_apart(llvm_reader *reader, const llvm_call *call)
{
    uint32_t step = call->row->shape[2] == 'b' ? 2 : 1, sum = 2 * step;
    product parts = {.factors = {call->args[step - 1], call->args[sum - 1]},
                     .addend = call->args[sum],
                     .how = call->row->detail};
    for (unsigned side = 0; side < 2 && step == 2; side++)
        parts.how |= sw_llvm_immediate(reader, call, 2 * side) ? SW_DOT_FIRST_SIGNED << side : 0;
    parts.has_last_flag = call->count > sum + 1 && sw_llvm_immediate(reader, call, sum + 1);
    return parts;
}

/* Pairs are joined as a load's halves are, so that a fold or a packed instruction can match them. */
static void add_dwords(llvm_reader *reader, sw_value *dwords, llvm_value value, uint32_t count)
{
    const llvm_type *type = value.type;
    require(reader,
            type->lane && type->lane->kind != KIND_POINTER && type->lanes * type->lane->bits == 32 * count,
            type, "as many bits as the instruction has there");
    llvm_bits row = {0};
    sw_llvm_put_bits(reader, &row, value);
    for (uint32_t i = 0; i < count; i++) {
        dwords[i] = sw_llvm_take_bits(reader, &row, type->lane->bits == 16 ? 16 : 32);
        if (type->lane->bits == 16)
            dwords[i] =
                sw_binary(reader->builder, SW_OP_JOIN, dwords[i], sw_llvm_take_bits(reader, &row, 16));
    }
}

static llvm_value dot_product(llvm_reader *reader, const llvm_call *call, product parts)
{
    sw_builder *builder = reader->builder;
    sw_value args[3] = {0, 0, parts.addend.parts[0]};
    for (unsigned side = 0; side < 2; side++)
        add_dwords(reader, &args[side], parts.factors[side], 1);
    if (!sw_dot_is_float(parts.how))
        return single(reader, call->result,
                      sw_build_list(builder, SW_OP_DOT, SW_TYPE_I32,
                                    parts.how | (parts.has_last_flag ? SW_DOT_SATURATES : 0), args, 3));
    require(reader, call->result->kind == KIND_FLOAT && call->result->bits <= 32, call->result,
            "one float as the result");
    args[2] =
        sw_convert(builder, SW_OP_FCONVERT, SW_TYPE_F32, sw_llvm_open_float(builder, call->result, args[2]));
    sw_value sum = sw_build_list(builder, SW_OP_DOT, SW_TYPE_F32, parts.how, args, 3);
    if (parts.has_last_flag) {
        sum = sw_binary(builder, SW_OP_FMAX, sum, sw_llvm_float(builder, SW_TYPE_F32, 0));
        sum = sw_binary(builder, SW_OP_FMIN, sum, sw_llvm_float(builder, SW_TYPE_F32, 1));
    }
    return single(reader, call->result, sw_llvm_close_float(builder, call->result, sum));
}

/* How many sums a lane holds tells how wide the wave must be. */
static uint32_t count_sums(llvm_reader *reader, const llvm_type *type)
{
    uint32_t count = type->lanes * type->lane->bits / 32, *lanes = &reader->module->subgroup_size;
    require(reader, count == 4 || count == 8, type, "four or eight dwords of sums");
    if (*lanes && *lanes * count != MATRIX_ELEMENTS)
        sw_llvm_refuse(reader, "a matrix product for %u lanes in a module for %u is not supported",
                       MATRIX_ELEMENTS / count, *lanes);
    *lanes = MATRIX_ELEMENTS / count;
    return count;
}

static llvm_value matrix_product(llvm_reader *reader, const llvm_call *call, product parts)
{
    uint32_t factors = sw_wmma_factor_dwords(parts.how), sums = count_sums(reader, call->result), count = 0;
    const llvm_type *given = parts.factors[0].type;
    if (given->lane && given->lanes * given->lane->bits < 32 * factors)
        sw_llvm_refuse(reader, "RDNA4's form of llvm.%s is not supported", call->row->name);
    if (parts.has_last_flag)
        parts.how |= sw_dot_is_float(parts.how) ? SW_WMMA_HIGH_HALF : SW_DOT_SATURATES;
    sw_value args[MOST_DWORDS];
    for (unsigned side = 0; side < 2; side++, count += factors)
        add_dwords(reader, args + count, parts.factors[side], factors);
    add_dwords(reader, args + count, parts.addend, sums);
    sw_value tuple =
        sw_build_list(reader->builder, SW_OP_AMD_WMMA, SW_TYPE_TUPLE, parts.how, args, count + sums);
    llvm_bits result = {0};
    for (uint32_t i = 0; i < sums; i++)
        SW_PUSH(&reader->context->scratch, &result.pieces,
                (struct llvm_piece){sw_build_list(reader->builder, SW_OP_EXTRACT, SW_TYPE_I32, i, &tuple, 1),
                                    32});
    return sw_llvm_take_value(reader, &result, call->result);
}

llvm_value sw_llvm_expand_product(llvm_reader *reader, const llvm_call *call)
{
    return (call->row->recipe == DO_DOT ? dot_product : matrix_product)(reader, call,
                                                                        take_apart(reader, call));
}
