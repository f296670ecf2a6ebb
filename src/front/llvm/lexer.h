/* lexer.h - LLVM IR text as tokens, with one token of lookahead.
 *
 * Keywords are not looked up: the parser knows which words may come next, and compares with those. A lexer is
 * a plain value, so a copy of it is a bookmark. */
#ifndef SW_FRONT_LLVM_LEXER_H
#define SW_FRONT_LLVM_LEXER_H

#include "base/context.h"

/* Punctuation goes by its character. */
enum llvm_token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,   /* anything that begins like one */
    TOKEN_STRING,   /* "text" */
    TOKEN_BYTES,    /* c"text" */
    TOKEN_LABEL,    /* name: */
    TOKEN_LOCAL,    /* %name */
    TOKEN_GLOBAL,   /* @name */
    TOKEN_METADATA, /* !name */
    TOKEN_HASH,     /* #0, #dbg_value */
    TOKEN_COMDAT,   /* $name */
    TOKEN_SUMMARY   /* ^0 */
};

typedef struct llvm_token {
    const char *text; /* without sigil, quotes or escapes; sixteen bytes may be read beyond it */
    uint64_t head;    /* its first eight bytes, filled up with zeros; not set for punctuation */
    uint32_t length;
    uint8_t kind;
    bool quoted;
    sw_place place;
} llvm_token;

typedef struct llvm_lexer {
    llvm_token token;
    const char *at, *line_start, *end;
    uint32_t line;
    sw_context *context;
} llvm_lexer;

/* Copies the text to the scratch arena, and reads the first token. */
llvm_lexer sw_llvm_start_lexer(sw_context *context, sw_string text);
void sw_llvm_advance(llvm_lexer *lexer);

/* From an opening bracket of any kind to beyond its partner. */
void sw_llvm_skip_brackets(llvm_lexer *lexer);

/* The same for a function's braces, much faster. */
void sw_llvm_skip_body(llvm_lexer *lexer);

_Noreturn void sw_llvm_fail_expecting(const llvm_lexer *lexer, const char *wanted);
_Noreturn void sw_llvm_fail_expecting_mark(const llvm_lexer *lexer, char mark);

bool sw_llvm_long_token_number(const llvm_token *token, uint64_t *number);

/* False unless the token is all digits, and their number fits. */
static inline bool sw_llvm_token_number(const llvm_token *token, uint64_t *number)
{
    if (SW_RARELY(token->length - 1 >= 9 || token->quoted))
        return sw_llvm_long_token_number(token, number);
    uint32_t sum = 0;
    for (const char *at = token->text, *end = at + token->length; at != end; at++) {
        unsigned digit = (unsigned)(*at - '0');
        if (digit > 9)
            return false;
        sum = sum * 10 + digit;
    }
    *number = sum;
    return true;
}

/* Takes a number with no sign. */
uint64_t sw_llvm_read_count(llvm_lexer *lexer, const char *wanted);

/* The index of the row that begins with the current word, filled up with zeros to eight bytes or more; or -1.
 */
int sw_llvm_find_word(const llvm_lexer *lexer, const void *rows, size_t count, size_t row_size);
#define FIND_WORD(lexer, table) sw_llvm_find_word(lexer, table, SW_COUNT_OF(table), sizeof((table)[0]))

/* For "%.*s" in a message, which a huge name should not drown. */
#define TOKEN_ARGS(token) (int)SW_MIN((token).length, 80), (token).text

static inline sw_string token_text(const llvm_token *token)
{
    return (sw_string){token->text, token->length};
}

static inline bool token_is(const llvm_token *token, const char *text)
{
    return token->length == strlen(text) && memcmp(token->text, text, strlen(text)) == 0;
}

static inline bool at_token(const llvm_lexer *lexer, int kind)
{
    return lexer->token.kind == kind;
}

static inline bool at_word(const llvm_lexer *lexer, const char *word)
{
    return token_is(&lexer->token, word) && at_token(lexer, TOKEN_WORD);
}

static inline bool at_opening_bracket(const llvm_lexer *lexer)
{
    return at_token(lexer, '(') || at_token(lexer, '[') || at_token(lexer, '{') || at_token(lexer, '<');
}

static inline bool advance_if(llvm_lexer *lexer, bool condition)
{
    if (condition)
        sw_llvm_advance(lexer);
    return condition;
}

static inline bool take_token(llvm_lexer *lexer, int kind)
{
    return advance_if(lexer, at_token(lexer, kind));
}

/* A macro, so that the comparison is always with a constant. */
#define take_word(lexer, word) advance_if(lexer, at_word(lexer, word))

static inline void expect_mark(llvm_lexer *lexer, char mark)
{
    if (!take_token(lexer, mark))
        sw_llvm_fail_expecting_mark(lexer, mark);
}

#define expect_word(lexer, word) \
    (take_word(lexer, word) ? (void)0 : sw_llvm_fail_expecting(lexer, "'" word "'"))

static inline llvm_token expect_token(llvm_lexer *lexer, int kind, const char *wanted)
{
    llvm_token token = lexer->token;
    if (!take_token(lexer, kind))
        sw_llvm_fail_expecting(lexer, wanted);
    return token;
}

/* 16 for any other character. */
static inline unsigned hexadecimal_digit(char c)
{
    return c >= '0' && c <= '9'                 ? (unsigned)(c - '0')
           : (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10U
                                                : 16;
}

#endif
