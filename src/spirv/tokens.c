/* tokens.c - splitting text into words. */
#include "spirv/tokens.h"

#include "base/buffer.h"
#include "spirv/grammar.h"
#include "spirv/numbers.h"

enum { PLAIN, SPACE, NEWLINE, COMMENT, PUNCTUATION, QUOTE };

static const uint8_t classes[256] = {
    [' '] = SPACE,       ['\t'] = SPACE,      ['\r'] = SPACE,      ['\n'] = NEWLINE, [';'] = COMMENT,
    ['('] = PUNCTUATION, [')'] = PUNCTUATION, [','] = PUNCTUATION, ['"'] = QUOTE};

sw_spirv_lexer sw_spirv_start_lexer(sw_string text)
{
    const char *start = text.length ? text.text : "", *end = start + text.length;
    if (text.length >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0) /* a byte order mark */
        start += 3;
    return (sw_spirv_lexer){start, end, start, 1};
}

static uint64_t load_eight(const char *at)
{
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(bytes) : bytes;
}

#define EIGHT(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Indentation is a third of most texts. */
static const char *skip_indentation(const char *at, const char *end)
{
    for (; end - at >= 8; at += 8) {
        uint64_t others = load_eight(at) ^ EIGHT(' ');
        if (others)
            return at + sw_trailing_zeros(others) / 8;
    }
    return at;
}

static inline const char *skip_blanks(sw_spirv_lexer *lexer)
{
    const char *at = lexer->at, *end = lexer->end;
    while (at < end) {
        unsigned class = classes[(uint8_t)*at];
        if (class == SPACE) {
            at++;
        } else if (class == NEWLINE) {
            lexer->line++;
            lexer->line_start = at + 1;
            at = skip_indentation(at + 1, end);
        } else if (class == COMMENT) {
            const char *newline = memchr(at, '\n', (size_t)(end - at));
            at = newline ? newline : end;
        } else {
            break;
        }
    }
    return at;
}

/* Eight characters at a time, it runs to the first that is a semicolon or comes no later than a comma in
 * ASCII. */
static const char *skip_plain(const char *at, const char *end)
{
    while (at < end && classes[(uint8_t)*at] == PLAIN) {
        for (at++; end - at >= 8; at += 8) {
            uint64_t bytes = load_eight(at), semicolons = bytes ^ EIGHT(';');
            uint64_t stops =
                (((bytes - EIGHT(',' + 1)) & ~bytes) | ((semicolons - EIGHT(1)) & ~semicolons)) & EIGHT(0x80);
            if (stops) {
                at += sw_trailing_zeros(stops) / 8;
                break;
            }
        }
    }
    return at;
}

/* From an opening quote to after the closing one, or to the end. */
static const char *skip_string(sw_spirv_lexer *lexer, const char *start)
{
    const char *at = start + 1;
    for (bool escaped = true; escaped;) {
        const char *quote = memchr(at, '"', (size_t)(lexer->end - at));
        at = quote ? quote + 1 : lexer->end;
        escaped = false;
        for (; quote && quote[-1] == '\\'; quote--)
            escaped = !escaped;
    }
    while ((start = memchr(start, '\n', (size_t)(at - start)))) {
        lexer->line++;
        lexer->line_start = ++start;
    }
    return at;
}

bool sw_spirv_next_token(sw_spirv_lexer *lexer, sw_spirv_token *token)
{
    const char *start = skip_blanks(lexer), *at = start, *end = lexer->end;
    sw_place place = {lexer->line, (uint32_t)(start - lexer->line_start) + 1};
    for (;;) {
        at = skip_plain(at, end);
        if (at == end || *at != '"')
            break;
        at = skip_string(lexer, at);
    }
    lexer->at = at == start && at < end ? at + 1 : at; /* punctuation stands alone */
    *token = (sw_spirv_token){{start, (size_t)(lexer->at - start)}, place};
    return start < end;
}

uint32_t sw_spirv_version_in_comments(sw_string text)
{
    static const char label[] = "; Version: 1.";
    const ptrdiff_t length = sizeof label - 1;
    sw_spirv_lexer lexer = sw_spirv_start_lexer(text);
    const char *end = skip_blanks(&lexer);
    for (const char *at = lexer.at; end - at > length; at++) {
        const char *minor = at + length;
        if (memcmp(at, label, (size_t)length) == 0 && *minor >= '0' && *minor <= '9')
            return minor + 1 == end || classes[(uint8_t)minor[1]] != PLAIN ? SPV_VERSION(1, *minor - '0') : 0;
    }
    return 0;
}

/* The digits of "0x1f", "x1f" or "1f". */
static sw_string without_prefix(sw_string word)
{
    size_t zero = word.length > 1 && word.text[0] == '0';
    size_t prefix = word.length > zero && (word.text[zero] | 0x20) == 'x' ? zero + 1 : 0;
    return (sw_string){word.text + prefix, word.length - prefix};
}

static bool read_hexadecimal(sw_string word, unsigned size, uint64_t *value)
{
    char text[12] = "0x";
    sw_string digits = without_prefix(word);
    if (digits.length > 2 * (size_t)size)
        return false;
    memcpy(text + 2, digits.text, digits.length);
    return sw_spirv_read_number((sw_string){text, digits.length + 2}, SW_SPIRV_WORD_TYPE, value) ==
           SW_SPIRV_READ;
}

sw_string sw_spirv_read_hexadecimal_module(sw_arena *arena, sw_string text)
{
    if (sw_spirv_has_magic(text))
        return (sw_string){NULL, 0};
    sw_spirv_lexer lexer = sw_spirv_start_lexer(text);
    sw_spirv_token token;
    sw_spirv_next_token(&lexer, &token);
    unsigned size = without_prefix(token.text).length > 2 ? 4 : 1;
    uint64_t value;
    if (!read_hexadecimal(token.text, size, &value) ||
        (value != (SPV_MAGIC & sw_low_mask(8 * size)) &&
         value != (__builtin_bswap32(SPV_MAGIC) & sw_low_mask(8 * size))))
        return (sw_string){NULL, 0};
    sw_buffer bytes = {.arena = arena};
    for (; token.text.length; sw_spirv_next_token(&lexer, &token)) {
        if (sw_string_is(token.text, ","))
            continue;
        if (!read_hexadecimal(token.text, size, &value))
            sw_fail(arena->context, SW_INVALID_INPUT, token.place,
                    "expected a %s in hexadecimal, like the first one", size == 4 ? "word" : "byte");
        sw_append_little(&bytes, value, size);
    }
    return (sw_string){(const char *)bytes.items, bytes.count};
}
