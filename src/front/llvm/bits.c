/* bits.c - values as a row of bits that can be cut up anew, for bitcast and for memory. */
#include "front/llvm/scalars.h"

void sw_llvm_put_bits(llvm_reader *reader, llvm_bits *row, llvm_value value)
{
    uint32_t bits = value.type->lane->bits;
    for (uint32_t i = 0; i < value.type->part_count; i++) {
        uint32_t width = bits <= 64 ? bits : i % 2 ? bits - 64 : 64;
        sw_type type = sw_integer_type(SW_MIN(bits, 64));
        sw_value part = sw_convert(reader->builder, SW_OP_BITCAST, type, value.parts[i]);
        SW_PUSH(&reader->context->scratch, &row->pieces, (struct llvm_piece){part, width});
    }
}

/* So many bits of the next piece, zero-extended to `width`. */
static sw_value take_from_piece(sw_builder *builder, llvm_bits *row, unsigned bits, unsigned width)
{
    struct llvm_piece piece = row->pieces.items[row->next];
    unsigned offset = row->used;
    row->used += bits;
    if (row->used == piece.bits) {
        row->next++;
        row->used = 0;
    }
    if (piece.bits > 32 && (offset >= 32 || offset + bits <= 32)) {
        piece.value = offset >= 32 ? sw_unary(builder, SW_OP_HIGH_HALF, piece.value)
                                   : sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, piece.value);
        piece.bits = 32;
        offset %= 32;
    }
    if (offset)
        piece.value = sw_binary_with(builder, SW_OP_LSHR, piece.value, offset);
    sw_wide taken = sw_llvm_resize(builder, SW_OP_ZERO_EXTEND, piece.bits, bits, narrow(piece.value));
    return sw_llvm_resize(builder, SW_OP_ZERO_EXTEND, bits, width, taken).low;
}

static unsigned left_in_piece(const llvm_bits *row)
{
    return row->next < row->pieces.count ? row->pieces.items[row->next].bits - row->used : 0;
}

sw_value sw_llvm_take_bits(llvm_reader *reader, llvm_bits *row, unsigned bits)
{
    sw_builder *builder = reader->builder;
    if ((bits == 64 || bits == 32) && left_in_piece(row) <= bits / 2) {
        sw_value low = sw_llvm_take_bits(reader, row, bits / 2);
        return sw_binary(builder, SW_OP_JOIN, low, sw_llvm_take_bits(reader, row, bits / 2));
    }
    sw_value result = 0;
    for (unsigned done = 0, more; (more = SW_MIN(left_in_piece(row), bits - done)) > 0; done += more) {
        sw_value piece = take_from_piece(builder, row, more, bits);
        result = done ? sw_binary(builder, SW_OP_OR, result, sw_binary_with(builder, SW_OP_SHL, piece, done))
                      : piece;
    }
    return result ? result : sw_constant(builder->function, sw_integer_type(bits), 0);
}

llvm_value sw_llvm_take_value(llvm_reader *reader, llvm_bits *row, llvm_type *type)
{
    sw_value *parts = new_parts(reader, type->part_count);
    uint32_t bits = type->lane->bits;
    for (uint32_t i = 0; i < type->part_count; i++) {
        sw_value part = sw_llvm_take_bits(reader, row, bits <= 64 ? bits : i % 2 ? bits - 64 : 64);
        parts[i] = sw_convert(reader->builder, bits > 64 ? SW_OP_ZERO_EXTEND : SW_OP_BITCAST,
                              type->lane->part, part);
    }
    return (llvm_value){type, parts};
}
