/* memory.c - allocations, addresses, and loads and stores of any type as those of scalars. */
#include "front/llvm/scalars.h"

enum { LARGEST_ALIGNMENT_LOG2 = 16 };

sw_value sw_llvm_size_of(llvm_reader *reader, const llvm_type *type)
{
    if (type->size > INT32_MAX)
        sw_llvm_refuse(reader, "2 GiB or more of private memory is not supported");
    return sw_constant(reader->builder->function, SW_TYPE_I32, type->size);
}

sw_value sw_llvm_allocate(llvm_reader *reader, llvm_type *pointer, sw_value bytes, uint32_t alignment)
{
    if (pointer->part != SW_TYPE_PRIVATE_POINTER && pointer->part != SW_TYPE_GENERIC_POINTER)
        sw_llvm_refuse(reader, "private memory in address space %u is not supported; use addrspace(5)",
                       pointer->space);
    if (alignment > 1U << LARGEST_ALIGNMENT_LOG2)
        sw_llvm_refuse(reader, "private memory aligned to more than 64 KiB is not supported");
    sw_value memory = sw_build_list(reader->builder, SW_OP_ALLOCATE, SW_TYPE_PRIVATE_POINTER,
                                    sw_trailing_zeros(alignment), &bytes, 1);
    return sw_convert(reader->builder, SW_OP_SPACE_CAST, pointer->part, memory);
}

/* Too large a count must not wrap round to a size that fits. It gives 2 GiB or so, which no stack has. */
static sw_value bytes_for(sw_builder *builder, sw_value count, uint64_t size)
{
    if (sw_type_of(builder->function, count) != SW_TYPE_I64)
        count = sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, count);
    count = sw_binary_with(builder, SW_OP_UMIN, count, INT32_MAX / SW_MAX(size, 1));
    return sw_binary_with(builder, SW_OP_MUL, sw_resize(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, count),
                          size);
}

llvm_value sw_llvm_read_alloca(llvm_reader *reader)
{
    llvm_type *type = sw_llvm_read_sized_type(reader);
    sw_value bytes = sw_llvm_size_of(reader, type);
    if (sw_llvm_read_comma(reader)) {
        llvm_value count = sw_llvm_read_operand(reader);
        uint64_t known;
        require(reader, count.type->kind == KIND_INTEGER, count.type, "an integer as the count");
        if (sw_is_constant(reader->builder->function, count.parts[0], &known))
            bytes = sw_llvm_size_of(reader, &(llvm_type){.size = SW_MIN(known, UINT32_MAX) * type->size});
        else
            bytes = bytes_for(reader->builder, count.parts[0], type->size);
        sw_llvm_read_trailer(reader);
    }
    llvm_type *pointer = sw_llvm_pointer_type(reader->types, reader->trailer.space);
    return single(reader, pointer,
                  sw_llvm_allocate(reader, pointer, bytes,
                                   reader->trailer.alignment ? reader->trailer.alignment : type->alignment));
}

/* getelementptr */

typedef struct address {
    llvm_type *type; /* a pointer, or a vector of them */
    sw_value *parts;
    uint64_t offset; /* the constant part, which is added last */
    uint16_t flags;
} address;

static void match_lanes(llvm_reader *reader, address *sum, const llvm_type *index)
{
    if (index->kind != KIND_VECTOR || have_same_shape(sum->type, index))
        return;
    require(reader, sum->type->kind != KIND_VECTOR, index, "vectors of one length");
    sw_value base = sum->parts[0];
    sum->type = sw_llvm_type_like(reader->types, index, sum->type);
    sum->parts = new_parts(reader, index->lanes);
    for (uint32_t i = 0; i < index->lanes; i++)
        sum->parts[i] = base;
}

static void add_index(llvm_reader *reader, address *sum, llvm_value index, uint64_t scale)
{
    sw_builder *builder = reader->builder;
    unsigned bits = sum->type->lane->bits;
    uint64_t known;
    if (index.type->kind == KIND_INTEGER && sw_is_constant(builder->function, index.parts[0], &known)) {
        sum->offset += (uint64_t)sw_sign_extend(known, SW_MIN(index.type->bits, 64)) * scale;
        return;
    }
    for (uint32_t i = 0; i < sum->type->lanes; i++) {
        sw_value bytes =
            sw_llvm_resize(builder, SW_OP_SIGN_EXTEND, index.type->lane->bits, bits, lane_of(index, i)).low;
        if (scale != 1) {
            bool shifts = sw_is_power_of_two(scale) && scale < UINT32_MAX;
            sw_value by = sw_constant(builder->function, shifts ? SW_TYPE_I32 : sw_integer_type(bits),
                                      shifts ? sw_trailing_zeros(scale) : scale);
            bytes = sw_build(builder, (sw_inst){.few_args = {bytes, by},
                                                .op = shifts ? SW_OP_SHL : SW_OP_MUL,
                                                .type = (uint8_t)sw_integer_type(bits),
                                                .flags = sum->flags,
                                                .arg_count = 2});
        }
        sum->parts[i] = sw_build_list(builder, SW_OP_POINTER_ADD, sum->type->lane->part, 0,
                                      (sw_value[]){sum->parts[i], bytes}, 2);
    }
}

static llvm_type *step_into(llvm_reader *reader, address *sum, llvm_type *type, llvm_value index)
{
    uint64_t known;
    require(reader, type != type->lane, type, "a struct, array or vector for each index after the first");
    if (type->kind != KIND_STRUCT) {
        add_index(reader, sum, index, type->element->size);
        return type->element;
    }
    if (!sw_is_constant(reader->builder->function, index.parts[0], &known) || known >= type->count)
        fail_here(reader, "an index into %s must be a constant below %llu", TYPE_TEXT(reader, type),
                  (unsigned long long)type->count);
    sum->offset += type->members[known].offset;
    return type->members[known].type;
}

llvm_value sw_llvm_read_address(llvm_reader *reader, uint16_t flags)
{
    llvm_type *type = sw_llvm_read_sized_type(reader);
    llvm_value base = read_next_operand(reader);
    require(reader, has_lanes_of(base.type, KIND_POINTER), base.type, "a pointer");
    if (type->size >= LLVM_HUGE)
        sw_llvm_refuse(reader, "a type of 2^60 bytes or more is not supported");
    address sum = {base.type, new_parts(reader, base.type->lanes), 0,
                   flags & (SW_NO_SIGNED_WRAP | SW_NO_UNSIGNED_WRAP)};
    for (uint32_t i = 0; i < base.type->lanes; i++)
        sum.parts[i] = base.parts[i];
    for (bool is_first = true; sw_llvm_read_comma(reader); is_first = false) {
        (void)take_word(reader->lexer, "inrange");
        llvm_value index = sw_llvm_read_operand(reader);
        require(reader, has_lanes_of(index.type, KIND_INTEGER), index.type, "an integer as the index");
        match_lanes(reader, &sum, index.type);
        if (is_first)
            add_index(reader, &sum, index, type->size);
        else
            type = step_into(reader, &sum, type, index);
    }
    for (uint32_t i = 0; sum.offset && i < sum.type->lanes; i++)
        sum.parts[i] = sw_binary_with(reader->builder, SW_OP_POINTER_ADD, sum.parts[i], sum.offset);
    return (llvm_value){sum.type, sum.parts};
}

/* Loads and stores */

static sw_value pointer_at(llvm_reader *reader, const llvm_memory *memory, uint64_t offset, sw_access *access)
{
    *access = memory->access;
    access->alignment_log2 = (uint8_t)SW_MIN(access->alignment_log2, sw_trailing_zeros(offset));
    return offset ? sw_binary_with(reader->builder, SW_OP_POINTER_ADD, memory->pointer, offset)
                  : memory->pointer;
}

static sw_value load_part(llvm_reader *reader, const llvm_memory *memory, uint64_t offset, sw_type type)
{
    if (!memory->pointer)
        return sw_floating(reader->builder->function, SW_OP_KERNEL_PARAMETER, type, (uint32_t)offset);
    sw_access access;
    sw_value pointer = pointer_at(reader, memory, offset, &access);
    return sw_load(reader->builder, type, pointer, access, memory->flags);
}

static void store_part(llvm_reader *reader, const llvm_memory *memory, uint64_t offset, sw_value value)
{
    if (!memory->pointer) {
        sw_llvm_initialise(reader, memory->global, offset, value);
        return;
    }
    sw_access access;
    sw_value pointer = pointer_at(reader, memory, offset, &access);
    sw_store(reader->builder, pointer, value, access, memory->flags);
}

/* Does each part fill its bytes in memory? Other lanes are packed bit by bit. */
static bool has_whole_parts(const llvm_type *type)
{
    return type->lane->bits >= 8 && sw_is_power_of_two(type->lane->bits);
}

/* The widest access that begins at a byte of a packed value and stays within it; 0 at its end. */
static unsigned packed_bits_at(const llvm_type *type, uint32_t at)
{
    uint32_t left = (type->lanes * type->lane->bits + 7) / 8 - at;
    return left ? 8U << (sw_bit_length(SW_MIN(left, 4)) - 1) : 0;
}

static void load_parts(llvm_reader *reader, const llvm_memory *memory, uint64_t offset, llvm_type *type,
                       sw_value *parts)
{
    if (!type->lane) {
        for (uint32_t i = 0; type->part_count && i < type->count; i++) {
            llvm_member member = member_of(type, i);
            load_parts(reader, memory, offset + member.offset, member.type, parts + member.first_part);
        }
    } else if (is_padded(type)) {
        sw_value low = load_part(reader, memory, offset, type->part);
        *parts = sw_llvm_pointer_from_halves(reader->builder, low,
                                             load_part(reader, memory, offset + 4, SW_TYPE_I32));
    } else if (has_whole_parts(type)) {
        for (uint32_t i = 0; i < type->part_count; i++)
            parts[i] =
                load_part(reader, memory, offset + i * sw_type_bits(type->lane->part) / 8, type->lane->part);
    } else {
        llvm_bits row = {0};
        for (unsigned at = 0, bits; (bits = packed_bits_at(type, at)) > 0; at += bits / 8)
            SW_PUSH(&reader->context->scratch, &row.pieces,
                    (struct llvm_piece){load_part(reader, memory, offset + at, sw_integer_type(bits)), bits});
        memcpy(parts, sw_llvm_take_value(reader, &row, type).parts, type->part_count * sizeof *parts);
    }
}

llvm_value sw_llvm_load(llvm_reader *reader, const llvm_memory *memory, uint64_t offset, llvm_type *type)
{
    sw_value *parts = new_parts(reader, type->part_count);
    load_parts(reader, memory, offset, type, parts);
    return (llvm_value){type, parts};
}

void sw_llvm_store(llvm_reader *reader, const llvm_memory *memory, uint64_t offset, llvm_value value)
{
    const llvm_type *type = value.type;
    if (!type->lane) {
        for (uint32_t i = 0; type->part_count && i < type->count; i++) {
            llvm_member member = member_of(type, i);
            sw_llvm_store(reader, memory, offset + member.offset,
                          (llvm_value){member.type, value.parts + member.first_part});
        }
    } else if (is_padded(type)) {
        store_part(reader, memory, offset, value.parts[0]);
        store_part(reader, memory, offset + 4, sw_constant(reader->builder->function, SW_TYPE_I32, 1));
    } else if (has_whole_parts(type)) {
        for (uint32_t i = 0; i < type->part_count; i++)
            store_part(reader, memory, offset + i * sw_type_bits(type->lane->part) / 8, value.parts[i]);
    } else {
        llvm_bits row = {0};
        sw_llvm_put_bits(reader, &row, value);
        for (unsigned at = 0, bits; (bits = packed_bits_at(type, at)) > 0; at += bits / 8)
            store_part(reader, memory, offset + at, sw_llvm_take_bits(reader, &row, bits));
    }
}

/* Tells the checks of a robust module which bytes several scalar accesses take between them. */
static sw_value span_of(llvm_reader *reader, sw_value pointer, const llvm_type *type)
{
    if (reader->module->robustness == SW_ROBUST_NONE ||
        (type->lane && type->part_count == 1 && has_whole_parts(type)))
        return pointer;
    uint64_t bytes = type->lane ? ((uint64_t)type->lanes * type->lane->bits + 7) / 8 : type->size;
    return sw_build_list(reader->builder, SW_OP_SPAN, sw_type_of(reader->builder->function, pointer),
                         (uint32_t)SW_MIN(bytes, UINT32_MAX), &pointer, 1);
}

/* From the comma before the pointer to the instruction's end. */
static llvm_memory read_memory(llvm_reader *reader, const llvm_type *type, bool is_atomic, bool is_volatile,
                               sw_ordering forbidden)
{
    llvm_value pointer = read_next_operand(reader);
    require(reader, pointer.type->kind == KIND_POINTER, pointer.type, "a pointer");
    llvm_memory memory = {.pointer = span_of(reader, pointer.parts[0], type)};
    if (is_atomic) {
        memory.access = sw_llvm_read_synchronisation(reader);
        if (memory.access.ordering & forbidden && memory.access.ordering != SW_SEQUENTIAL)
            fail_here(reader, "a load cannot release, and a store cannot acquire");
        sw_llvm_check_atomic(reader, type);
    }
    sw_llvm_read_trailer(reader);
    uint32_t alignment = reader->trailer.alignment ? reader->trailer.alignment : type->alignment;
    memory.access.alignment_log2 = (uint8_t)SW_MIN(sw_trailing_zeros(alignment), LARGEST_ALIGNMENT_LOG2);
    memory.flags = is_volatile ? SW_VOLATILE : is_atomic ? 0 : reader->trailer.attachments.memory_flags;
    return memory;
}

llvm_value sw_llvm_read_load(llvm_reader *reader)
{
    bool is_atomic = take_word(reader->lexer, "atomic"), is_volatile = take_word(reader->lexer, "volatile");
    llvm_type *type = holdable(reader, read_type(reader));
    llvm_memory memory = read_memory(reader, type, is_atomic, is_volatile, SW_RELEASE);
    return sw_llvm_load(reader, &memory, 0, type);
}

void sw_llvm_read_store(llvm_reader *reader)
{
    bool is_atomic = take_word(reader->lexer, "atomic"), is_volatile = take_word(reader->lexer, "volatile");
    llvm_value value = sw_llvm_read_operand(reader);
    llvm_memory memory = read_memory(reader, value.type, is_atomic, is_volatile, SW_ACQUIRE);
    memory.flags &= (uint16_t)~SW_INVARIANT;
    sw_llvm_store(reader, &memory, 0, value);
}
