/* type_syntax.c - reading types, and the definitions of named ones. */
#include "front/llvm/types.h"

enum { WIDEST_IN_LLVM = 1 << 23 };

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
    return integer_width(&lexer->token) || at_word(lexer, "ptr") ||
           FIND_WORD(lexer, sw_llvm_basic_types) >= 0;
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
        sw_llvm_fail_too_deep(types, place);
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
        return sw_llvm_struct_type(types, types->open_members.items + first, count, packed);
    sw_llvm_set_members(types, named, types->open_members.items + first, count, packed);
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
    return sw_llvm_vector_type(types, lane, (uint32_t)lanes);
}

static llvm_type *read_array(llvm_types *types, llvm_lexer *lexer)
{
    uint64_t count = sw_llvm_read_count(lexer, "an array's length");
    expect_word(lexer, "x");
    llvm_type *type = sw_llvm_derived_type(types, KIND_ARRAY, read_element(types, lexer), count);
    expect_mark(lexer, ']');
    return type;
}

/* Until it is defined, it is an opaque struct. */
static llvm_type *named_type(llvm_types *types, const llvm_token *name)
{
    uint32_t *id = sw_name_map_slot(&types->named, token_text(name));
    if (!*id)
        *id = sw_llvm_new_type(types, (llvm_type){.kind = KIND_STRUCT,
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
        llvm_type *type = sw_llvm_new_scalar(types, KIND_INTEGER, SW_TYPE_VOID, 64);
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
    int basic = FIND_WORD(lexer, sw_llvm_basic_types);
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
    llvm_type *type = sw_llvm_derived_type(types, KIND_FUNCTION, result, variadic);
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
