/* tokens.h - the words of assembly text. White space and comments part them, except within quotes. */
#ifndef SW_SPIRV_TOKENS_H
#define SW_SPIRV_TOKENS_H

#include "base/context.h"

typedef struct sw_spirv_token {
    sw_string text; /* empty at the end */
    sw_place place;
} sw_spirv_token;

typedef struct sw_spirv_lexer {
    const char *at, *end, *line_start;
    uint32_t line;
} sw_spirv_lexer;

sw_spirv_lexer sw_spirv_start_lexer(sw_string text);

/* False at the end of the text. */
bool sw_spirv_next_token(sw_spirv_lexer *lexer, sw_spirv_token *token);

/* The version in a "; Version: 1.3" among the comments that open the text, or 0. */
uint32_t sw_spirv_version_in_comments(sw_string text);

/* A binary module may be given as text: words or bytes in hexadecimal, with or without 0x and commas. This
 * returns its bytes, or an empty string if the text does not begin with the magic number. */
sw_string sw_spirv_read_hexadecimal_module(sw_arena *arena, sw_string text);

#endif
