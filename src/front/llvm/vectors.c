/* vectors.c - taking vectors and aggregates apart and putting them together, which is mostly free. */
#include "front/llvm/scalars.h"

static llvm_value read_vector(llvm_reader *reader)
{
    llvm_value vector = sw_llvm_read_operand(reader);
    require(reader, vector.type->kind == KIND_VECTOR, vector.type, "a vector");
    return vector;
}

/* As an i32, which is all of any index that is in range. */
static sw_value read_index(llvm_reader *reader)
{
    llvm_value index = read_next_operand(reader);
    require(reader, index.type->kind == KIND_INTEGER, index.type, "an integer as the index");
    return sw_resize(reader->builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, index.parts[0]);
}

static llvm_value with_part_replaced(llvm_reader *reader, llvm_value whole, uint64_t first, llvm_value member)
{
    sw_value *parts = new_parts(reader, whole.type->part_count);
    memcpy(parts, whole.parts, whole.type->part_count * sizeof *parts);
    memcpy(parts + first, member.parts, member.type->part_count * sizeof *parts);
    return (llvm_value){whole.type, parts};
}

llvm_value sw_llvm_read_extract_element(llvm_reader *reader)
{
    llvm_value vector = read_vector(reader);
    llvm_type *lane = vector.type->lane;
    sw_value index = read_index(reader);
    uint64_t known;
    if (sw_is_constant(reader->builder->function, index, &known))
        return known < vector.type->lanes ? (llvm_value){lane, vector.parts + known * lane->part_count}
                                          : sw_llvm_filled(reader, lane, SW_OP_UNDEFINED);
    sw_wide chosen = lane_of(vector, 0);
    for (uint32_t i = 1; i < vector.type->lanes; i++)
        chosen = sw_llvm_select(reader->builder,
                                sw_compare_with(reader->builder, SW_OP_UCOMPARE, SW_EQUAL, index, i),
                                lane_of(vector, i), chosen);
    sw_value *parts = new_parts(reader, lane->part_count);
    set_lane(parts, 0, chosen);
    return (llvm_value){lane, parts};
}

llvm_value sw_llvm_read_insert_element(llvm_reader *reader)
{
    llvm_value vector = read_vector(reader);
    expect_mark(reader->lexer, ',');
    llvm_value element = sw_llvm_read_operand_of(reader, vector.type->lane);
    sw_value index = read_index(reader);
    uint64_t known;
    if (sw_is_constant(reader->builder->function, index, &known))
        return known < vector.type->lanes
                   ? with_part_replaced(reader, vector, known * element.type->part_count, element)
                   : vector;
    sw_value *parts = new_parts(reader, vector.type->part_count);
    for (uint32_t i = 0; i < vector.type->lanes; i++) {
        sw_value is_here = sw_compare_with(reader->builder, SW_OP_UCOMPARE, SW_EQUAL, index, i);
        set_lane(parts, i, sw_llvm_select(reader->builder, is_here, lane_of(element, 0), lane_of(vector, i)));
    }
    return (llvm_value){vector.type, parts};
}

llvm_value sw_llvm_read_shuffle(llvm_reader *reader)
{
    sw_function *function = reader->builder->function;
    llvm_value a = read_vector(reader);
    expect_mark(reader->lexer, ',');
    llvm_value b = sw_llvm_read_operand_of(reader, a.type), mask = read_next_operand(reader);
    require(reader, mask.type->kind == KIND_VECTOR && is_integer_of(mask.type->lane, 32), mask.type,
            "a vector of i32 as the mask");
    llvm_type *type = holdable(reader, sw_llvm_type_like(reader->types, mask.type, a.type->lane));
    sw_value *parts = new_parts(reader, type->part_count);
    for (uint32_t i = 0, lanes = a.type->lanes; i < type->lanes; i++) {
        uint64_t index;
        if (sw_op_of(function, mask.parts[i]) == SW_OP_UNDEFINED)
            set_lane(parts, i, lane_of(sw_llvm_filled(reader, type->lane, SW_OP_UNDEFINED), 0));
        else if (sw_is_constant(function, mask.parts[i], &index) && index < 2 * lanes)
            set_lane(parts, i, lane_of(index < lanes ? a : b, (uint32_t)index % lanes));
        else
            fail_here(reader, "each element of this mask must be poison or a constant below %u", 2 * lanes);
    }
    return (llvm_value){type, parts};
}

static llvm_member read_path(llvm_reader *reader, llvm_type *type)
{
    llvm_member member = {.type = type};
    expect_mark(reader->lexer, ',');
    do {
        sw_place place = reader->lexer->token.place;
        uint64_t index = sw_llvm_read_count(reader->lexer, "an index");
        if (member.type->lane || index >= member.type->count)
            fail_at(reader, place, "%s has no member %llu", TYPE_TEXT(reader, member.type),
                    (unsigned long long)index);
        member.first_part += member_of(member.type, index).first_part;
        member.type = member_of(member.type, index).type;
    } while (sw_llvm_read_comma(reader));
    return member;
}

llvm_value sw_llvm_read_extract_value(llvm_reader *reader)
{
    llvm_value whole = sw_llvm_read_operand(reader);
    llvm_member member = read_path(reader, whole.type);
    return (llvm_value){member.type, whole.parts + member.first_part};
}

llvm_value sw_llvm_read_insert_value(llvm_reader *reader)
{
    llvm_value whole = sw_llvm_read_operand(reader), value = read_next_operand(reader);
    llvm_member member = read_path(reader, whole.type);
    if (member.type != value.type)
        sw_llvm_fail_type(reader, value.type, TYPE_TEXT(reader, member.type));
    return with_part_replaced(reader, whole, member.first_part, value);
}
