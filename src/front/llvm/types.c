/* types.c - reading types, and laying them out as AMDGPU's data layout does. */
#include "front/llvm/types.h"

#include "base/buffer.h"

enum { NOT_LAID_OUT, BEING_LAID_OUT, LAID_OUT };
enum { WIDEST_IN_LLVM = 1 << 23, LONGEST_TYPE_TEXT = 100 };

/* The first rows are in llvm_basic_type's order. A part of `void` marks what Seawall cannot hold. */
static const struct basic_type {
    char name[13];
    uint8_t kind, part, bits;
} basic_types[BASIC_LIMIT] = {
    {"float", KIND_FLOAT, SW_TYPE_F32, 32},      {"half", KIND_FLOAT, SW_TYPE_F16, 16},
    {"void", KIND_UNSIZED, SW_TYPE_VOID, 0},     {"double", KIND_FLOAT, SW_TYPE_F64, 64},
    {"bfloat", KIND_FLOAT, SW_TYPE_I16, 16},     {"label", KIND_UNSIZED, SW_TYPE_VOID, 0},
    {"metadata", KIND_UNSIZED, SW_TYPE_VOID, 0}, {"token", KIND_INTEGER, SW_TYPE_VOID, 8},
    {"fp128", KIND_FLOAT, SW_TYPE_VOID, 128},    {"ppc_fp128", KIND_FLOAT, SW_TYPE_VOID, 128},
    {"x86_fp80", KIND_FLOAT, SW_TYPE_VOID, 80},  {"target", KIND_INTEGER, SW_TYPE_VOID, 64},
};

/* By AMDGPU's numbers. */
static const struct address_space {
    uint8_t part, bits;
} address_spaces[] = {
    {SW_TYPE_GENERIC_POINTER, 64},
    {SW_TYPE_GLOBAL_POINTER, 64},
    {SW_TYPE_VOID, 32},
    {SW_TYPE_WORKGROUP_POINTER, 32},
    {SW_TYPE_CONSTANT_POINTER, 64},
    {SW_TYPE_PRIVATE_POINTER, 32},
    {SW_TYPE_VOID, 32},
    {SW_TYPE_VOID, 160},
    {SW_TYPE_VOID, 128},
    {SW_TYPE_VOID, 192},
};

static const struct address_space spir_spaces[] = {
    {SW_TYPE_PRIVATE_POINTER, 32},   {SW_TYPE_GLOBAL_POINTER, 64},  {SW_TYPE_CONSTANT_POINTER, 64},
    {SW_TYPE_WORKGROUP_POINTER, 32}, {SW_TYPE_GENERIC_POINTER, 64},
};

static llvm_type *new_type(llvm_types *types, llvm_type type)
{
    llvm_type *made = sw_copy(types->arena, &type, 1, sizeof type);
    SW_PUSH(types->arena, &types->all, made);
    made->id = types->all.count;
    return made;
}

static void finish_layout(llvm_type *type, uint64_t size, uint64_t part_count)
{
    type->size = sw_align_up(size, type->alignment);
    type->part_count = (uint32_t)SW_MIN(part_count, LLVM_MOST_PARTS + 1);
    type->has_values = !type->lacking && part_count <= LLVM_MOST_PARTS;
    type->layout = LAID_OUT;
}

static uint32_t natural_alignment(uint64_t size)
{
    return 1U << SW_MIN(sw_bit_length(size - 1), 31);
}

static llvm_type *new_scalar(llvm_types *types, llvm_kind kind, sw_type part, uint32_t bits)
{
    llvm_type *type =
        new_type(types, (llvm_type){.kind = (uint8_t)kind, .part = (uint8_t)part, .bits = bits, .lanes = 1});
    uint32_t size = (bits + 7) / 8;
    type->lane = type;
    type->lacking = part == SW_TYPE_VOID ? type : NULL;
    type->alignment = natural_alignment(kind == KIND_INTEGER ? SW_MIN(size, 8) : size);
    finish_layout(type, size, bits > 64 ? 2 : 1);
    return type;
}

/* Holds the id of the one type that these three describe. */
static uint32_t *derived_slot(llvm_types *types, llvm_kind kind, uint32_t base, uint32_t number)
{
    return sw_map_slot(&types->derived, sw_pair_key(base << 3 | kind, number));
}

llvm_type *sw_llvm_basic_type(llvm_types *types, unsigned basic)
{
    const struct basic_type *row = &basic_types[basic];
    if (!types->basic[basic]) {
        types->basic[basic] = row->bits ? new_scalar(types, row->kind, row->part, row->bits)
                                        : new_type(types, (llvm_type){.kind = row->kind});
        types->basic[basic]->name = sw_string_of(row->name);
    }
    return types->basic[basic];
}

llvm_type *sw_llvm_integer_type(llvm_types *types, uint32_t bits)
{
    if (bits <= LLVM_WIDEST_INTEGER) {
        if (!types->integers[bits])
            types->integers[bits] = new_scalar(types, KIND_INTEGER, sw_integer_type(SW_MIN(bits, 64)), bits);
        return types->integers[bits];
    }
    uint32_t *id = derived_slot(types, KIND_INTEGER, 0, bits);
    if (!*id)
        *id = new_scalar(types, KIND_INTEGER, SW_TYPE_VOID, bits)->id;
    return types->all.items[*id - 1];
}

static llvm_type *new_pointer(llvm_types *types, uint32_t space)
{
    struct address_space row = {SW_TYPE_VOID, 64};
    if (space < (types->is_spir ? SW_COUNT_OF(spir_spaces) : SW_COUNT_OF(address_spaces)))
        row = (types->is_spir ? spir_spaces : address_spaces)[space];
    llvm_type *type = new_scalar(types, KIND_POINTER, row.part, row.bits);
    type->space = space;
    if (types->is_spir)
        type->size = type->alignment = 8;
    return type;
}

llvm_type *sw_llvm_pointer_type(llvm_types *types, uint32_t space)
{
    if (space < SW_COUNT_OF(types->pointers))
        return types->pointers[space] ? types->pointers[space]
                                      : (types->pointers[space] = new_pointer(types, space));
    uint32_t *id = derived_slot(types, KIND_POINTER, 0, space);
    if (!*id)
        *id = new_pointer(types, space)->id;
    return types->all.items[*id - 1];
}

static llvm_type *derived_type(llvm_types *types, llvm_kind kind, llvm_type *element, uint64_t count)
{
    /* Arrays of 2^32 elements or more share a slot. They only ever serve to compute addresses. */
    uint32_t *id = derived_slot(types, kind, element->id, (uint32_t)SW_MIN(count, UINT32_MAX));
    if (!*id || types->all.items[*id - 1]->count != count)
        *id = new_type(types, (llvm_type){.kind = (uint8_t)kind, .element = element, .count = count})->id;
    return types->all.items[*id - 1];
}

static llvm_type *vector_type(llvm_types *types, llvm_type *lane, uint32_t lanes)
{
    llvm_type *type = types->latest_vector;
    if (type && type->lane == lane && type->lanes == lanes)
        return type;
    type = derived_type(types, KIND_VECTOR, lane, lanes);
    uint64_t size = ((uint64_t)lanes * lane->bits + 7) / 8;
    type->lane = lane;
    type->lanes = lanes;
    type->lacking = is_padded(lane) ? type : lane->lacking;
    type->alignment = natural_alignment(size);
    finish_layout(type, size, (uint64_t)lanes * lane->part_count);
    return types->latest_vector = type;
}

llvm_type *sw_llvm_type_like(llvm_types *types, const llvm_type *shape, llvm_type *scalar)
{
    return shape->kind == KIND_VECTOR ? vector_type(types, scalar, shape->lanes) : scalar;
}

static void set_members(llvm_types *types, llvm_type *type, const llvm_member *members, uint32_t count,
                        bool packed)
{
    type->members = sw_copy(types->arena, members, count, sizeof *members);
    type->count = count;
    type->is_packed = packed;
}

/* A list of members gets its number from that of the list without its last member. */
static llvm_type *struct_type(llvm_types *types, const llvm_member *members, uint32_t count, bool packed)
{
    uint32_t list = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *longer = sw_map_slot(&types->member_lists, sw_pair_key(list, members[i].type->id));
        list = *longer ? *longer : (*longer = types->member_lists.count);
    }
    uint32_t *id = derived_slot(types, KIND_STRUCT, packed, list);
    if (!*id) {
        llvm_type *type = new_type(types, (llvm_type){.kind = KIND_STRUCT});
        set_members(types, type, members, count, packed);
        *id = type->id;
    }
    return types->all.items[*id - 1];
}

llvm_type *sw_llvm_pair_type(llvm_types *types, llvm_type *first, llvm_type *second)
{
    return struct_type(types, (llvm_member[]){{.type = first}, {.type = second}}, 2, false);
}

/* Reading */

static _Noreturn void fail_too_deep(const llvm_types *types, sw_place place)
{
    sw_fail(types->arena->context, SW_UNSUPPORTED, place, "types nested more than %d deep are not supported",
            LLVM_DEEPEST_NESTING);
}

/* 0 unless the word is like `i32`. */
static uint32_t integer_width(const llvm_token *token)
{
    uint32_t bits = 0;
    if (token->text[0] != 'i' || token->length > 8)
        return 0;
    for (uint32_t i = 1; i < token->length; i++) {
        if (token->text[i] < '0' || token->text[i] > '9')
            return 0;
        bits = bits * 10 + (uint32_t)(token->text[i] - '0');
    }
    return bits <= WIDEST_IN_LLVM ? bits : 0;
}

bool sw_llvm_at_type(const llvm_lexer *lexer)
{
    if (!at_token(lexer, TOKEN_WORD))
        return at_token(lexer, TOKEN_LOCAL) || at_opening_bracket(lexer);
    return integer_width(&lexer->token) || at_word(lexer, "ptr") || FIND_WORD(lexer, basic_types) >= 0;
}

uint32_t sw_llvm_read_space(llvm_lexer *lexer)
{
    if (!take_word(lexer, "addrspace"))
        return 0;
    expect_mark(lexer, '(');
    llvm_token token = lexer->token;
    uint64_t space;
    if (take_token(lexer, TOKEN_STRING)) /* the data layout's spaces for allocas, globals and programs */
        space = token_is(&token, "A")   ? 5
                : token_is(&token, "G") ? 1
                : token_is(&token, "P") ? 0
                                        : UINT32_MAX;
    else
        space = sw_llvm_read_count(lexer, "an address space's number");
    if (space >= 1 << 24)
        sw_fail(lexer->context, SW_INVALID_INPUT, token.place,
                "an address space must be a number below 2^24");
    expect_mark(lexer, ')');
    return (uint32_t)space;
}

static llvm_type *read_element(llvm_types *types, llvm_lexer *lexer)
{
    sw_place place = lexer->token.place;
    if (++types->depth > LLVM_DEEPEST_NESTING)
        fail_too_deep(types, place);
    llvm_type *type = sw_llvm_read_type(types, lexer);
    types->depth--;
    return type;
}

/* After the first `{`, or `<{`. The members go to `named` if that is not NULL. */
static llvm_type *read_struct(llvm_types *types, llvm_lexer *lexer, bool packed, llvm_type *named)
{
    uint32_t first = types->open_members.count;
    SW_RESERVE(types->arena, &types->open_members, 1);
    if (!at_token(lexer, '}'))
        do
            SW_PUSH(types->arena, &types->open_members, (llvm_member){.type = read_element(types, lexer)});
        while (take_token(lexer, ','));
    expect_mark(lexer, '}');
    if (packed)
        expect_mark(lexer, '>');
    uint32_t count = types->open_members.count - first;
    types->open_members.count = first;
    if (!named)
        return struct_type(types, types->open_members.items + first, count, packed);
    set_members(types, named, types->open_members.items + first, count, packed);
    return named;
}

static llvm_type *read_vector(llvm_types *types, llvm_lexer *lexer)
{
    sw_place place = lexer->token.place;
    if (at_word(lexer, "vscale"))
        sw_fail(lexer->context, SW_UNSUPPORTED, place, "scalable vectors are not supported");
    uint64_t lanes = sw_llvm_read_count(lexer, "a vector's length");
    expect_word(lexer, "x");
    llvm_type *lane = read_element(types, lexer);
    expect_mark(lexer, '>');
    if (lanes == 0 || lanes > UINT32_MAX || lane->lane != lane)
        sw_fail(lexer->context, SW_INVALID_INPUT, place,
                "a vector must have from 1 to 2^32 - 1 integers, floats or pointers");
    return vector_type(types, lane, (uint32_t)lanes);
}

static llvm_type *read_array(llvm_types *types, llvm_lexer *lexer)
{
    uint64_t count = sw_llvm_read_count(lexer, "an array's length");
    expect_word(lexer, "x");
    llvm_type *type = derived_type(types, KIND_ARRAY, read_element(types, lexer), count);
    expect_mark(lexer, ']');
    return type;
}

/* Until it is defined, it is an opaque struct. */
static llvm_type *named_type(llvm_types *types, const llvm_token *name)
{
    uint32_t *id = sw_name_map_slot(&types->named, token_text(name));
    if (!*id)
        *id = new_type(types, (llvm_type){.kind = KIND_STRUCT,
                                          .is_named = true,
                                          .name = token_text(name),
                                          .place = name->place})
                  ->id;
    return types->all.items[*id - 1];
}

/* target("name", ...). Each name is one type, which Seawall lacks unless it is OpenCL's event. */
static llvm_type *read_target_type(llvm_types *types, llvm_lexer *lexer)
{
    llvm_lexer inside = *lexer;
    sw_llvm_advance(&inside);
    sw_string name = token_text(&inside.token);
    sw_llvm_skip_brackets(lexer);
    if (sw_string_is(name, "spirv.Event"))
        return sw_llvm_integer_type(types, 64);
    uint32_t *id = sw_name_map_slot(&types->target_names, name);
    if (!*id) {
        llvm_type *type = new_scalar(types, KIND_INTEGER, SW_TYPE_VOID, 64);
        type->name = name;
        *id = type->id;
    }
    return types->all.items[*id - 1];
}

static llvm_type *read_word_type(llvm_types *types, llvm_lexer *lexer)
{
    uint32_t bits = integer_width(&lexer->token);
    if (advance_if(lexer, bits != 0))
        return sw_llvm_integer_type(types, bits);
    if (take_word(lexer, "ptr"))
        return sw_llvm_pointer_type(types, sw_llvm_read_space(lexer));
    int basic = FIND_WORD(lexer, basic_types);
    if (basic < 0)
        sw_llvm_fail_expecting(lexer, "a type");
    sw_llvm_advance(lexer);
    if (basic == BASIC_LIMIT - 1 && at_token(lexer, '('))
        return read_target_type(types, lexer);
    return sw_llvm_basic_type(types, (unsigned)basic);
}

static llvm_type *read_other_type(llvm_types *types, llvm_lexer *lexer)
{
    if (take_token(lexer, '<'))
        return take_token(lexer, '{') ? read_struct(types, lexer, true, NULL) : read_vector(types, lexer);
    if (take_token(lexer, '['))
        return read_array(types, lexer);
    if (take_token(lexer, '{'))
        return read_struct(types, lexer, false, NULL);
    llvm_token name = expect_token(lexer, TOKEN_LOCAL, "a type");
    return named_type(types, &name);
}

static llvm_type *read_function_type(llvm_types *types, llvm_lexer *lexer, llvm_type *result)
{
    bool variadic = false;
    if (!at_token(lexer, ')'))
        do {
            variadic = take_word(lexer, "...");
            if (!variadic)
                read_element(types, lexer);
        } while (!variadic && take_token(lexer, ','));
    expect_mark(lexer, ')');
    llvm_type *type = derived_type(types, KIND_FUNCTION, result, variadic);
    type->is_variadic = variadic;
    return type;
}

/* How many of the first 16 bytes hold plain words in one pair of brackets, or 0. */
static uint32_t length_of_spelling(const char *text)
{
    unsigned opened = 0;
    for (uint32_t length = 1; length <= sizeof(uint64_t[2]); length++) {
        char c = text[length - 1];
        if (c == '>' || c == ']' || c == ')')
            return opened == 1 ? length : 0;
        if (c == '<' || c == '[' || c == '(')
            opened++;
        else if (c != ' ' && !(c >= 'a' && c <= 'z') && !(c >= '0' && c <= '9'))
            break;
    }
    return 0;
}

static SW_OUT_OF_LINE llvm_type *read_new_spelling(llvm_types *types, llvm_lexer *lexer)
{
    const char *text = lexer->token.text;
    bool is_word = at_token(lexer, TOKEN_WORD);
    llvm_spelling spelling = {.length = length_of_spelling(text)};
    spelling.type = is_word ? read_word_type(types, lexer) : read_other_type(types, lexer);
    if (spelling.length && (!is_word || memcmp(text, "ptr addrspace(", 14) == 0)) {
        memcpy(spelling.words, text, spelling.length);
        memset(spelling.masks, 0xff, spelling.length);
        memmove(types->spellings + 1, types->spellings, sizeof types->spellings - sizeof spelling);
        types->spellings[0] = spelling;
    }
    return spelling.type;
}

/* Pointers and vectors take five tokens each, and a function names the same few again and again. */
static llvm_type *read_spelling(llvm_types *types, llvm_lexer *lexer)
{
    uint64_t words[2];
    memcpy(words, lexer->token.text, sizeof words);
    for (const llvm_spelling *known = types->spellings;
         known != types->spellings + SW_COUNT_OF(types->spellings) && known->length; known++) {
        if ((words[0] & known->masks[0]) == known->words[0] &&
            (words[1] & known->masks[1]) == known->words[1]) {
            lexer->at = lexer->token.text + known->length;
            sw_llvm_advance(lexer);
            return known->type;
        }
    }
    return read_new_spelling(types, lexer);
}

static inline llvm_type *read_plain_type(llvm_types *types, llvm_lexer *lexer)
{
    if (at_token(lexer, '<') || at_token(lexer, '[') || at_word(lexer, "ptr"))
        return read_spelling(types, lexer);
    if (take_word(lexer, "float"))
        return sw_llvm_basic_type(types, BASIC_FLOAT);
    return at_token(lexer, TOKEN_WORD) ? read_word_type(types, lexer) : read_other_type(types, lexer);
}

llvm_type *sw_llvm_read_type(llvm_types *types, llvm_lexer *lexer)
{
    llvm_type *type = read_plain_type(types, lexer);
    for (;;) {
        if (at_token(lexer, '*') || at_word(lexer, "addrspace")) {
            types->latest_pointee = type;
            type = sw_llvm_pointer_type(types, sw_llvm_read_space(lexer));
            expect_mark(lexer, '*');
        } else if (take_token(lexer, '(')) {
            type = read_function_type(types, lexer, type);
        } else {
            return type;
        }
    }
}

void sw_llvm_define_type(llvm_types *types, llvm_lexer *lexer)
{
    llvm_token name = expect_token(lexer, TOKEN_LOCAL, "a type's name");
    expect_mark(lexer, '=');
    expect_word(lexer, "type");
    bool is_new = !sw_name_map_get(&types->named, token_text(&name));
    llvm_type *type = named_type(types, &name);
    if (!type->is_named || type->is_defined)
        sw_fail(lexer->context, SW_INVALID_INPUT, name.place, "the type '%%%.*s' is defined twice",
                TOKEN_ARGS(name));
    type->is_defined = true;
    llvm_lexer start = *lexer;
    bool packed = take_token(lexer, '<');
    if (take_token(lexer, '{')) {
        read_struct(types, lexer, packed, type);
    } else if (packed || !take_word(lexer, "opaque")) {
        *lexer = start;
        uint32_t id = sw_llvm_read_type(types, lexer)->id;
        if (!is_new)
            sw_fail(lexer->context, SW_INVALID_INPUT, name.place,
                    "'%%%.*s' is not a struct, so it must be defined before it is used", TOKEN_ARGS(name));
        *sw_name_map_slot(&types->named, token_text(&name)) = id;
    }
}

void sw_llvm_check_types_defined(const llvm_types *types)
{
    SW_EACH (type, &types->all)
        if ((*type)->is_named && !(*type)->is_defined)
            sw_fail(types->arena->context, SW_INVALID_INPUT, (*type)->place,
                    "the type '%%%.*s' is never defined", TOKEN_ARGS((*type)->name));
}

/* Layout */

static bool lay_out_member(llvm_types *types, llvm_type *whole, llvm_type *member, sw_place place)
{
    if (!sw_llvm_lay_out(types, member, place))
        return false;
    if (member->depth >= LLVM_DEEPEST_NESTING)
        fail_too_deep(types, place);
    whole->depth = (uint8_t)SW_MAX(whole->depth, member->depth + 1);
    whole->alignment = SW_MAX(whole->alignment, whole->is_packed ? 1 : member->alignment);
    whole->lacking = whole->lacking ? whole->lacking : member->lacking;
    return true;
}

static uint64_t capped_product(uint64_t a, uint64_t b)
{
    return b && a > LLVM_HUGE / b ? LLVM_HUGE : a * b;
}

static bool lay_out_array(llvm_types *types, llvm_type *type, sw_place place)
{
    if (!lay_out_member(types, type, type->element, place))
        return false;
    finish_layout(type, capped_product(type->count, type->element->size),
                  capped_product(type->count, type->element->part_count));
    return true;
}

static bool lay_out_struct(llvm_types *types, llvm_type *type, sw_place place)
{
    uint64_t size = 0, parts = 0;
    for (llvm_member *member = type->members; member != type->members + type->count; member++) {
        if (!lay_out_member(types, type, member->type, place))
            return false;
        member->offset = sw_align_up(size, type->is_packed ? 1 : member->type->alignment);
        member->first_part = (uint32_t)parts;
        size = SW_MIN(member->offset + member->type->size, LLVM_HUGE);
        parts += member->type->part_count;
    }
    finish_layout(type, size, parts);
    return true;
}

bool sw_llvm_lay_out(llvm_types *types, llvm_type *type, sw_place place)
{
    /* One that is left unfinished has no size: it holds itself, or something that has none. */
    if (type->layout != NOT_LAID_OUT || (type->kind != KIND_ARRAY && !type->members))
        return type->layout == LAID_OUT;
    if (++types->depth > LLVM_DEEPEST_NESTING)
        fail_too_deep(types, place);
    type->layout = BEING_LAID_OUT;
    type->alignment = 1;
    bool sized =
        type->kind == KIND_ARRAY ? lay_out_array(types, type, place) : lay_out_struct(types, type, place);
    types->depth--;
    return sized;
}

/* Text */

static void print_type(sw_buffer *out, const llvm_type *type)
{
    if (out->count > LONGEST_TYPE_TEXT || type->kind == KIND_FUNCTION) {
        sw_append_text(out, type->kind == KIND_FUNCTION ? "function" : "...");
    } else if (type->name.text) {
        sw_print(out, "%s%.*s", type->is_named ? "%" : "", TOKEN_ARGS(type->name));
    } else if (type->kind == KIND_INTEGER) {
        sw_print(out, "i%u", type->bits);
    } else if (type->kind == KIND_POINTER) {
        sw_append_text(out, "ptr");
        if (type->space)
            sw_print(out, " addrspace(%u)", type->space);
    } else if (type->kind == KIND_STRUCT) {
        sw_append_text(out, type->is_packed ? "<{" : "{");
        for (uint32_t i = 0; i < type->count && out->count <= LONGEST_TYPE_TEXT; i++) {
            sw_append_text(out, i ? ", " : " ");
            print_type(out, type->members[i].type);
        }
        sw_append_text(out, type->is_packed ? " }>" : " }");
    } else {
        sw_print(out, "%c%llu x ", type->lane ? '<' : '[', (unsigned long long)type->count);
        print_type(out, type->element);
        sw_append_text(out, type->lane ? ">" : "]");
    }
}

const char *sw_llvm_type_text(const llvm_types *types, const llvm_type *type)
{
    sw_buffer out = {.arena = types->arena};
    print_type(&out, type);
    return sw_buffer_text(&out);
}
