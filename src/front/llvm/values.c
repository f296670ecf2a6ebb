/* values.c - operands: names and constants. */
#include "base/decimal.h"
#include "front/llvm/scalars.h"

enum { SPARE_PARTS = 256 };

sw_value *sw_llvm_more_parts(llvm_reader *reader, uint32_t count)
{
    sw_value *parts = SW_NEW_UNSET(&reader->context->scratch, sw_value, count + SPARE_PARTS);
    reader->body.spare_parts = parts + count;
    reader->body.spare_parts_end = parts + count + SPARE_PARTS;
    return parts;
}

void sw_llvm_fail_type(llvm_reader *reader, const llvm_type *found, const char *wanted)
{
    fail_here(reader, "expected %s, but found %s", wanted, TYPE_TEXT(reader, found));
}

static llvm_type *sized(llvm_reader *reader, llvm_type *type)
{
    require(reader, type->has_values || sw_llvm_lay_out(reader->types, type, reader->place), type,
            "a type that has a size");
    return type;
}

llvm_type *sw_llvm_read_sized_type(llvm_reader *reader)
{
    return sized(reader, read_type(reader));
}

void sw_llvm_check_holdable(llvm_reader *reader, llvm_type *type)
{
    if (sized(reader, type)->lacking)
        sw_llvm_refuse(reader, "values of type %s are not supported", TYPE_TEXT(reader, type->lacking));
    if (!type->has_values)
        sw_llvm_refuse(reader, "values of more than %d scalars, such as %s, are not supported",
                       LLVM_MOST_PARTS, TYPE_TEXT(reader, type));
}

static sw_value make_part(llvm_reader *reader, sw_type type, sw_op op, uint32_t index)
{
    sw_function *function = reader->builder->function;
    sw_inst inst = {.op = (uint8_t)op, .type = (uint8_t)type};
    switch (op) {
    case SW_OP_CONSTANT: return sw_constant(function, type, 0);
    case SW_OP_UNDEFINED: return sw_undefined(function, type);
    case SW_OP_PHI: return sw_llvm_open_phi(reader, type);
    case SW_OP_EXTRACT: return sw_build_list(reader->builder, op, type, index, &reader->body.latest_call, 1);
    default: return sw_new_value(function, &inst);
    }
}

static void fill(llvm_reader *reader, const llvm_type *type, sw_op op, sw_value *parts, uint32_t first)
{
    if (op == SW_OP_CONSTANT && is_padded(type)) {
        parts[first] = sw_constant(reader->builder->function, type->part, sw_null_bits(type->part));
        return;
    }
    for (uint32_t i = first; type->lane && i < first + type->part_count; i++)
        parts[i] = i > first && sw_op_has(op, SW_FLOATING) ? parts[first]
                                                           : make_part(reader, type->lane->part, op, i);
    for (uint32_t i = 0; !type->lane && type->part_count && i < type->count; i++)
        fill(reader, member_of(type, i).type, op, parts, first + member_of(type, i).first_part);
}

llvm_value sw_llvm_filled(llvm_reader *reader, llvm_type *type, sw_op op)
{
    sw_value *parts = new_parts(reader, type->part_count);
    fill(reader, type, op, parts, 0);
    return (llvm_value){type, parts};
}

static _Noreturn void fail_expecting_value(llvm_reader *reader, const llvm_type *type)
{
    sw_buffer wanted = {.arena = reader->module->arena};
    sw_print(&wanted, "a value of type %s", TYPE_TEXT(reader, type));
    sw_llvm_fail_expecting(reader->lexer, sw_buffer_text(&wanted));
}

/* Modulo 2^128. False if a character is no digit. */
static bool read_digits(const char *at, const char *end, unsigned base, uint64_t *low, uint64_t *high)
{
    *low = *high = 0;
    for (const char *digit = at; digit < end; digit++) {
        uint64_t value = hexadecimal_digit(*digit);
        if (value >= base)
            return false;
        *high = *high * base + (((*low >> 32) * base + (((*low & UINT32_MAX) * base + value) >> 32)) >> 32);
        *low = *low * base + value;
    }
    return at < end;
}

/* In LLVM's `s0x` form, the highest bit that is set is the sign. */
static void extend_highest_bit(uint64_t *low, uint64_t *high)
{
    if (*high) {
        *high |= ~sw_low_mask(sw_bit_length(*high));
    } else if (*low) {
        *low |= ~sw_low_mask(sw_bit_length(*low));
        *high = UINT64_MAX;
    }
}

/* Like LLVM, this cuts a number that is too large. */
static bool read_integer(llvm_reader *reader, const llvm_type *type, sw_wide *result)
{
    const llvm_token *token = &reader->lexer->token;
    const char *text = token->text, *end = text + token->length;
    uint64_t low, high;
    if (token->kind == TOKEN_NUMBER && sw_llvm_token_number(token, &low)) {
        high = 0;
    } else if (token->kind == TOKEN_NUMBER) {
        if (!read_digits(text + (*text == '-'), end, 10, &low, &high))
            return false;
        if (*text == '-') {
            high = ~high + (low == 0);
            low = -low;
        }
    } else if (type->bits == 1 && (token_is(token, "true") || token_is(token, "false"))) {
        low = high = *text == 't';
    } else if ((memcmp(text, "u0x", 3) != 0 && memcmp(text, "s0x", 3) != 0) ||
               !read_digits(text + 3, end, 16, &low, &high)) {
        return false;
    } else if (*text == 's') {
        extend_highest_bit(&low, &high);
    }
    *result = sw_llvm_integer(reader->builder, type->bits, low, high);
    return true;
}

static bool read_float(llvm_reader *reader, const llvm_type *type, sw_wide *result)
{
    const llvm_token *token = &reader->lexer->token;
    const char *text = token->text, *end = text + token->length;
    sw_binary_format format = format_of(type);
    uint64_t bits, high, sign = (uint64_t)(*text == '-') << 63;
    bool are_own_bits = memcmp(text, "f0x", 3) == 0 ||
                        (type->bits == 16 && memcmp(text, is_bfloat(type) ? "0xR" : "0xH", 3) == 0);
    if (are_own_bits) {
        if (token->length > 3 + type->bits / 4 || !read_digits(text + 3, end, 16, &bits, &high))
            return false;
    } else if (memcmp(text, "0x", 2) == 0 && read_digits(text + 2, end, 16, &bits, &high)) {
        if (token->length > 18)
            return false;
        if (!sw_narrow_double(bits, format, &bits))
            fail_at(reader, token->place, "%.*s is the bits of a double that %s cannot hold exactly",
                    TOKEN_ARGS(*token), TYPE_TEXT(reader, type));
    } else if (token_is(token, "+inf") || token_is(token, "-inf")) {
        sw_narrow_double(sign | UINT64_C(0x7ff0) << 48, format, &bits);
    } else if (token_is(token, "+qnan") || token_is(token, "-qnan")) {
        sw_narrow_double(sign | UINT64_C(0x7ff8) << 48, format, &bits);
    } else if (!sw_read_decimal(token_text(token), format, &bits)) {
        return false;
    }
    *result = (sw_wide){sw_constant(reader->builder->function, type->part, bits), 0};
    return true;
}

static bool read_scalar(llvm_reader *reader, llvm_type *type, sw_wide *result)
{
    const llvm_token *token = &reader->lexer->token;
    if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_WORD) {
        if (type->kind == KIND_INTEGER)
            return read_integer(reader, type, result);
        if (type->kind == KIND_FLOAT)
            return read_float(reader, type, result);
    }
    if (type->kind != KIND_POINTER || !(token->kind == TOKEN_GLOBAL || at_word(reader->lexer, "null")))
        return false;
    /* On amdgcn `null` is zero in every address space, even where that is an address. */
    result->low = token->kind == TOKEN_GLOBAL
                      ? sw_llvm_address_of(reader, token, type)
                      : sw_constant(reader->builder->function, type->part, is_padded(type) ? UINT32_MAX : 0);
    result->high = 0;
    return true;
}

static void expect_type(llvm_reader *reader, const llvm_type *type)
{
    sw_place place = reader->lexer->token.place;
    llvm_type *found = read_type(reader);
    if (found != type)
        fail_at(reader, place, "expected %s, but found %s", TYPE_TEXT(reader, type),
                TYPE_TEXT(reader, found));
}

bool sw_llvm_read_members(llvm_reader *reader, llvm_type *type, llvm_member_reader *read, void *state)
{
    llvm_lexer *lexer = reader->lexer;
    const char *brackets = type->kind == KIND_VECTOR  ? "<>"
                           : type->kind == KIND_ARRAY ? "[]"
                           : type->is_packed          ? "<>"
                                                      : "{}";
    if (type == type->lane || !take_token(lexer, brackets[0]))
        return false;
    if (type->is_packed)
        expect_mark(lexer, '{');
    for (uint64_t i = 0; i < type->count; i++) {
        if (i > 0 && !take_token(lexer, ','))
            fail_at(reader, lexer->token.place, "this constant has too few members for %s",
                    TYPE_TEXT(reader, type));
        expect_type(reader, member_of(type, i).type);
        read(reader, member_of(type, i), state);
    }
    if (type->is_packed)
        expect_mark(lexer, '}');
    expect_mark(lexer, brackets[1]);
    return true;
}

static void read_member(llvm_reader *reader, llvm_member member, void *parts)
{
    llvm_value value = sw_llvm_read_value(reader, member.type);
    memcpy((sw_value *)parts + member.first_part, value.parts, member.type->part_count * sizeof(sw_value));
}

static bool read_composite(llvm_reader *reader, llvm_type *type, sw_value *parts)
{
    llvm_lexer *lexer = reader->lexer;
    if (type->kind == KIND_VECTOR && take_word(lexer, "splat")) {
        expect_mark(lexer, '(');
        llvm_value scalar = sw_llvm_read_operand_of(reader, type->lane);
        for (uint32_t i = 0; i < type->lanes; i++)
            set_lane(parts, i, lane_of(scalar, 0));
        expect_mark(lexer, ')');
        return true;
    }
    if (at_token(lexer, TOKEN_BYTES) && type->kind == KIND_ARRAY && is_integer_of(type->element, 8) &&
        type->count == lexer->token.length) {
        for (uint32_t i = 0; i < type->count; i++)
            parts[i] = sw_constant(reader->builder->function, SW_TYPE_I8, (uint8_t)lexer->token.text[i]);
        return take_token(lexer, TOKEN_BYTES);
    }
    return sw_llvm_read_members(reader, type, read_member, parts);
}

/* It is built in the entry block, where even a phi can use it. */
static llvm_value read_nested_constant(llvm_reader *reader, llvm_type *type)
{
    sw_builder *builder = reader->builder;
    sw_place place = reader->lexer->token.place;
    sw_block block = builder->block;
    uint16_t permissions = builder->permissions;
    sw_value before = builder->before;
    if (++reader->constant_depth > LLVM_DEEPEST_NESTING)
        sw_llvm_refuse(reader, "constants nested more than %d deep are not supported", LLVM_DEEPEST_NESTING);
    if (block != SW_ENTRY_BLOCK)
        builder->before = sw_block_of(builder->function, builder->block = SW_ENTRY_BLOCK)->last;
    sw_value *parts = new_parts(reader, type->part_count);
    llvm_value value = {type, parts};
    if (sw_llvm_at_opcode(reader->lexer))
        value = sw_llvm_read_constant_expression(reader);
    else if (!read_composite(reader, type, parts))
        fail_expecting_value(reader, type);
    if (value.type != type)
        fail_at(reader, place, "expected %s, but this constant is %s", TYPE_TEXT(reader, type),
                TYPE_TEXT(reader, value.type));
    reader->constant_depth--;
    builder->block = block;
    builder->before = before;
    builder->permissions = permissions;
    return value;
}

llvm_value sw_llvm_read_value(llvm_reader *reader, llvm_type *type)
{
    llvm_lexer *lexer = reader->lexer;
    holdable(reader, type);
    if (at_token(lexer, TOKEN_LOCAL))
        return sw_llvm_use_local(reader, type);
    if (take_word(lexer, "poison") || take_word(lexer, "undef"))
        return sw_llvm_filled(reader, type, SW_OP_UNDEFINED);
    if (take_word(lexer, "zeroinitializer"))
        return sw_llvm_filled(reader, type, SW_OP_CONSTANT);
    if (at_word(lexer, "blockaddress"))
        sw_llvm_refuse(reader, "blockaddress is not supported");
    if (!take_word(lexer, "dso_local_equivalent"))
        (void)take_word(lexer, "no_cfi");
    sw_wide scalar;
    if (!read_scalar(reader, type, &scalar))
        return read_nested_constant(reader, type);
    sw_value *parts = new_parts(reader, type->part_count);
    set_lane(parts, 0, scalar);
    sw_llvm_advance(lexer);
    return (llvm_value){type, parts};
}

llvm_value sw_llvm_read_operand(llvm_reader *reader)
{
    return sw_llvm_read_value(reader, read_type(reader));
}

llvm_value sw_llvm_read_operand_of(llvm_reader *reader, llvm_type *type)
{
    expect_type(reader, type);
    return sw_llvm_read_value(reader, type);
}
