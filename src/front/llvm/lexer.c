/* lexer.c - bytes into tokens. The text is copied with zeros after it, so no loop need look for its end. */
#include "front/llvm/lexer.h"

enum { PADDING = 24 };

/* What a character may begin. The last three kinds also continue a name. */
enum { O, S, P, G, C, W, D };
enum { OTHER = O, SPACE = S, PUNCTUATION = P, SIGIL = G, DOLLAR = C, LETTER = W, DIGIT_OR_MINUS = D };

/* clang-format off */
static const uint8_t classes[256] = {
    O, O, O, O, O, O, O, O, O, S, O, S, S, S, O, O, O, O, O, O, O, O, O, O, O, O, O, O, O, O, O, O,
    S, G, O, G, C, G, O, O, P, P, P, O, P, D, W, O, D, D, D, D, D, D, D, D, D, D, P, O, P, P, P, O,
    G, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, P, O, P, G, W,
    O, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, P, P, P, O, O,
};
/* clang-format on */

static const char sigils[] = {[TOKEN_LOCAL] = '%', [TOKEN_GLOBAL] = '@', [TOKEN_METADATA] = '!',
                              [TOKEN_HASH] = '#',  [TOKEN_COMDAT] = '$', [TOKEN_SUMMARY] = '^'};

static unsigned class_of(const char *at)
{
    return classes[(uint8_t)*at];
}

static sw_place place_of(const llvm_lexer *lexer, const char *at)
{
    return (sw_place){lexer->line, (uint32_t)(at - lexer->line_start) + 1};
}

static const char *begin_line(llvm_lexer *lexer, const char *newline)
{
    lexer->line++;
    return lexer->line_start = newline + 1;
}

static void count_lines(llvm_lexer *lexer, const char *at, const char *end)
{
    while ((at = memchr(at, '\n', (size_t)(end - at))))
        at = begin_line(lexer, at);
}

static _Noreturn void fail_at_stray_byte(const llvm_lexer *lexer, const char *at)
{
    if (*at > ' ' && *at < 127)
        sw_fail(lexer->context, SW_INVALID_INPUT, place_of(lexer, at),
                "stray '%c', which LLVM IR has no use for here", *at);
    sw_fail(lexer->context, SW_INVALID_INPUT, place_of(lexer, at),
            "stray byte 0x%02x; the input must be LLVM IR text, as from clang -S -emit-llvm", (uint8_t)*at);
}

/* A lone carriage return ends a comment too, as in LLVM. */
static const char *end_of_line(const llvm_lexer *lexer, const char *at)
{
    for (at += strcspn(at, "\r\n"); *at == '\0' && at != lexer->end;)
        at += 1 + strcspn(at + 1, "\r\n");
    return at;
}

/* From a slash and star to beyond the star and slash. */
static const char *skip_comment(llvm_lexer *lexer, const char *at)
{
    const char *close = strstr(at + 2, "*/");
    if (!close)
        sw_fail(lexer->context, SW_INVALID_INPUT, place_of(lexer, at), "this comment has no closing '*/'");
    count_lines(lexer, at, close);
    return close + 2;
}

static const char *find_closing_quote(llvm_lexer *lexer, const char *quote)
{
    const char *close = memchr(quote + 1, '"', (size_t)(lexer->end - quote - 1));
    if (!close)
        sw_fail(lexer->context, SW_INVALID_INPUT, place_of(lexer, quote), "this string has no closing quote");
    count_lines(lexer, quote, close);
    return close;
}

static const char *end_of_name(const char *at)
{
    while (class_of(at) >= DOLLAR)
        at++;
    return at;
}

static inline void set_text(llvm_token *token, const char *text, const char *end)
{
    static const uint8_t ones_then_zeros[16] = {255, 255, 255, 255, 255, 255, 255, 255};
    uint64_t head, mask;
    size_t length = (size_t)(end - text);
    memcpy(&head, text, 8);
    memcpy(&mask, ones_then_zeros + 8 - SW_MIN(length, 8), 8);
    token->text = text;
    token->length = (uint32_t)length;
    token->head = head & mask;
}

static void remove_escapes(llvm_lexer *lexer)
{
    const char *at = lexer->token.text, *end = at + lexer->token.length;
    char *text = SW_NEW(&lexer->context->work, char, lexer->token.length + PADDING), *out = text;
    while (at < end) {
        if (at[0] == '\\' && hexadecimal_digit(at[1]) < 16 && hexadecimal_digit(at[2]) < 16) {
            *out++ = (char)(hexadecimal_digit(at[1]) << 4 | hexadecimal_digit(at[2]));
            at += 3;
        } else {
            *out++ = *at;
            at += at[0] == '\\' && at[1] == '\\' ? 2 : 1;
        }
    }
    set_text(&lexer->token, text, out);
}

static void lex_string(llvm_lexer *lexer, const char *quote, int kind)
{
    const char *close = find_closing_quote(lexer, quote);
    bool is_label = kind == TOKEN_STRING && close[1] == ':';
    lexer->token.kind = (uint8_t)(is_label ? TOKEN_LABEL : kind);
    lexer->token.quoted = true;
    lexer->at = close + 1 + is_label;
    set_text(&lexer->token, quote + 1, close);
    if (memchr(quote, '\\', (size_t)(close - quote)))
        remove_escapes(lexer);
}

static inline void finish_token(llvm_lexer *lexer, int kind, const char *text, const char *end)
{
    lexer->token.kind = (uint8_t)kind;
    lexer->at = end + (kind == TOKEN_LABEL);
    set_text(&lexer->token, text, end);
}

/* Only the kind of a mark is ever compared, so it needs no head. */
static inline void finish_mark(llvm_lexer *lexer, const char *at)
{
    lexer->token.kind = (uint8_t)*at;
    lexer->token.text = at;
    lexer->token.length = 1;
    lexer->at = at + 1;
}

static SW_OUT_OF_LINE void lex_number(llvm_lexer *lexer, const char *at)
{
    const char *end = end_of_name(at + 1);
    if (*end == '+' && ((end[-1] | 32) == 'e' || (end[-1] | 32) == 'p'))
        end = end_of_name(end + 1);
    finish_token(lexer, *end == ':' ? TOKEN_LABEL : TOKEN_NUMBER, at, end);
}

static void lex_rare_name(llvm_lexer *lexer, const char *at)
{
    int kind = *at == '!' ? TOKEN_METADATA : TOKEN_LOCAL;
    while (sigils[kind] != *at)
        kind++;
    const char *end = end_of_name(at + 1);
    while (kind == TOKEN_METADATA && *end == '\\')
        end = end_of_name(end + 1);
    if (kind == TOKEN_COMDAT && *end == ':')
        finish_token(lexer, TOKEN_LABEL, at, end);
    else if (end != at + 1)
        finish_token(lexer, kind, at + 1, end);
    else if (kind == TOKEN_METADATA)
        finish_token(lexer, '!', at, end);
    else if (*end == '"')
        lex_string(lexer, end, kind);
    else
        sw_fail(lexer->context, SW_INVALID_INPUT, place_of(lexer, at), "expected a name after '%c'", *at);
}

static SW_OUT_OF_LINE void lex_rare_token(llvm_lexer *lexer, const char *at)
{
    if (class_of(at) == SIGIL || class_of(at) == DOLLAR)
        lex_rare_name(lexer, at);
    else if (*at == '"')
        lex_string(lexer, at, TOKEN_STRING);
    else if (*at == 'c')
        lex_string(lexer, at + 1, TOKEN_BYTES);
    else if (*at == '+')
        lex_number(lexer, at);
    else if (at == lexer->end)
        finish_token(lexer, TOKEN_END, at, at);
    else
        fail_at_stray_byte(lexer, at);
}

static inline __attribute__((always_inline)) void lex_token(llvm_lexer *lexer, const char *at)
{
    unsigned class = class_of(at);
    lexer->token.place = place_of(lexer, at);
    lexer->token.quoted = false;
    if (class == LETTER && (at[1] != '"' || *at != 'c')) {
        const char *end = end_of_name(at + 1);
        finish_token(lexer, *end == ':' ? TOKEN_LABEL : TOKEN_WORD, at, end);
    } else if (class == PUNCTUATION) {
        finish_mark(lexer, at);
    } else if (*at == '%' && class_of(at + 1) >= DOLLAR) {
        finish_token(lexer, TOKEN_LOCAL, at + 1, end_of_name(at + 2));
    } else if (class == DIGIT_OR_MINUS) {
        lex_number(lexer, at);
    } else {
        lex_rare_token(lexer, at);
    }
}

static SW_OUT_OF_LINE void lex_after_comments(llvm_lexer *lexer, const char *at)
{
    for (;;) {
        if (class_of(at) == SPACE)
            at++;
        else if (*at == '\n')
            at = begin_line(lexer, at);
        else if (*at == ';')
            at = end_of_line(lexer, at);
        else if (at[0] == '/' && at[1] == '*')
            at = skip_comment(lexer, at);
        else
            break;
    }
    lex_token(lexer, at);
}

void sw_llvm_advance(llvm_lexer *lexer)
{
    const char *at = lexer->at;
    at += *at == ' ';
    if (*at == '\n')
        for (at = begin_line(lexer, at); *at == ' ';)
            at++;
    if (class_of(at) <= SPACE)
        lex_after_comments(lexer, at);
    else
        lex_token(lexer, at);
}

llvm_lexer sw_llvm_start_lexer(sw_context *context, sw_string text)
{
    if (sw_starts_with(text, "BC\xc0\xde") || sw_starts_with(text, "\xde\xc0\x17\x0b"))
        sw_fail(context, SW_UNSUPPORTED, (sw_place){1, 1},
                "LLVM bitcode is not supported; make text with llvm-dis, or with clang -S -emit-llvm");
    char *copy = SW_NEW_UNSET(&context->scratch, char, text.length + PADDING);
    if (text.length)
        memcpy(copy, text.text, text.length);
    memset(copy + text.length, 0, PADDING);
    llvm_lexer lexer = {
        .at = copy, .line_start = copy, .end = copy + text.length, .line = 1, .context = context};
    sw_llvm_advance(&lexer);
    return lexer;
}

static _Noreturn void fail_unclosed(const llvm_lexer *lexer)
{
    sw_fail(lexer->context, SW_INVALID_INPUT, lexer->token.place,
            "the file ends before this '%c' is closed; is it cut short?", lexer->token.kind);
}

void sw_llvm_skip_brackets(llvm_lexer *lexer)
{
    llvm_lexer start = *lexer;
    size_t depth = 0;
    do {
        if (at_token(lexer, TOKEN_END))
            fail_unclosed(&start);
        depth += at_opening_bracket(lexer);
        depth -= at_token(lexer, ')') || at_token(lexer, ']') || at_token(lexer, '}') || at_token(lexer, '>');
        sw_llvm_advance(lexer);
    } while (depth > 0);
}

void sw_llvm_skip_body(llvm_lexer *lexer)
{
    const char *at = lexer->at;
    for (size_t depth = 1; depth > 0;) {
        at += strcspn(at, "\n{};\"/");
        switch (*at) {
        case '\n': at = begin_line(lexer, at); break;
        case ';': at = end_of_line(lexer, at); break;
        case '"': at = find_closing_quote(lexer, at) + 1; break;
        case '/': at = at[1] == '*' ? skip_comment(lexer, at) : at + 1; break;
        case '{':
        case '}': depth = *at++ == '{' ? depth + 1 : depth - 1; break;
        default:
            if (at == lexer->end)
                fail_unclosed(lexer);
            fail_at_stray_byte(lexer, at);
        }
    }
    lexer->at = at;
    sw_llvm_advance(lexer);
}

void sw_llvm_fail_expecting(const llvm_lexer *lexer, const char *wanted)
{
    const llvm_token *token = &lexer->token;
    if (token->kind == TOKEN_END)
        sw_fail(lexer->context, SW_INVALID_INPUT, token->place,
                "expected %s, but the file ends; is it cut short?", wanted);
    if (token->quoted)
        sw_fail(lexer->context, SW_INVALID_INPUT, token->place, "expected %s, but found text in quotes",
                wanted);
    char sigil[2] = {token->kind < sizeof sigils ? sigils[token->kind] : '\0'};
    sw_fail(lexer->context, SW_INVALID_INPUT, token->place, "expected %s, but found '%s%.*s%s'", wanted,
            sigil, TOKEN_ARGS(*token), token->kind == TOKEN_LABEL ? ":" : "");
}

void sw_llvm_fail_expecting_mark(const llvm_lexer *lexer, char mark)
{
    sw_llvm_fail_expecting(lexer, (char[]){'\'', mark, '\'', '\0'});
}

bool sw_llvm_long_token_number(const llvm_token *token, uint64_t *number)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < token->length; i++) {
        unsigned digit = (unsigned)(token->text[i] - '0');
        if (digit > 9 || (i >= 19 && sum > (UINT64_MAX - digit) / 10))
            return false;
        sum = sum * 10 + digit;
    }
    *number = sum;
    return token->length > 0 && !token->quoted;
}

uint64_t sw_llvm_read_count(llvm_lexer *lexer, const char *wanted)
{
    uint64_t count;
    if (!at_token(lexer, TOKEN_NUMBER) || !sw_llvm_token_number(&lexer->token, &count))
        sw_llvm_fail_expecting(lexer, wanted);
    sw_llvm_advance(lexer);
    return count;
}

int sw_llvm_find_word(const llvm_lexer *lexer, const void *rows, size_t count, size_t row_size)
{
    const llvm_token *token = &lexer->token;
    if (token->kind != TOKEN_WORD)
        return -1;
    for (const char *row = rows, *end = row + count * row_size; row != end; row += row_size) {
        if (memcmp(row, &token->head, 8) != 0)
            continue;
        uint32_t same = 8;
        while (same < token->length && row[same] == token->text[same])
            same++;
        if (token->length < 8 || (same == token->length && row[same] == '\0'))
            return (int)((size_t)(row - (const char *)rows) / row_size);
    }
    return -1;
}
