/* reader.h - the words of a script, and the pieces that its two syntaxes share.
 *
 * A statement is a line, which a backslash continues. A `#` starts a comment. */
#ifndef SW_AMBER_READER_H
#define SW_AMBER_READER_H

#include "amber/script.h"

typedef struct sw_amber_reader {
    sw_context *context;
    sw_arena *arena;
    sw_script *script;
    sw_script_read_options options;
    const char *next, *end, *line_start;
    uint32_t line;
    sw_place place; /* of the latest word that was taken or looked at */
    uint32_t buffer_bytes;
} sw_amber_reader;

#define SW_AMBER_FAIL(reader, ...) sw_fail((reader)->context, SW_INVALID_INPUT, (reader)->place, __VA_ARGS__)
#define SW_AMBER_REFUSE(reader, ...) sw_fail((reader)->context, SW_UNSUPPORTED, (reader)->place, __VA_ARGS__)

void sw_amber_start_reading(sw_amber_reader *reader, sw_string text);

/* Moves past empty lines. False at the end of the text. */
bool sw_amber_next_statement(sw_amber_reader *reader);
void sw_amber_end_statement(sw_amber_reader *reader);  /* fails if it has more words */
sw_string sw_amber_take_line(sw_amber_reader *reader); /* the rest of it as it is, with its line break */

sw_string sw_amber_peek(sw_amber_reader *reader); /* empty at the end of the statement */
bool sw_amber_accept(sw_amber_reader *reader, const char *keyword);
void sw_amber_expect(sw_amber_reader *reader, const char *keyword);
bool sw_amber_at_number(sw_amber_reader *reader);

/* The index of the keyword that comes next, which is then taken, or -1. NULL ends the list. */
int sw_amber_accept_any(sw_amber_reader *reader, const char *const *keywords);

/* `wanted` fits after "expected". */
_Noreturn void sw_amber_fail_expecting(sw_amber_reader *reader, const char *wanted);
sw_string sw_amber_word(sw_amber_reader *reader, const char *wanted);
const char *sw_amber_name(sw_amber_reader *reader, const char *wanted);
uint32_t sw_amber_count(sw_amber_reader *reader, const char *wanted);
uint64_t sw_amber_value(sw_amber_reader *reader, sw_amber_format format);

/* Adds those up to the end of the statement, of which there must be one at least. */
void sw_amber_read_values(sw_amber_reader *reader, sw_amber_format format, sw_amber_values *values);
sw_amber_tolerances sw_amber_read_tolerances(sw_amber_reader *reader);
sw_amber_command sw_amber_read_dispatch(sw_amber_reader *reader, uint32_t pipeline);
void sw_amber_read_requirement(sw_amber_reader *reader);

/* Adds zeros until the buffer has that size. */
void sw_amber_grow_buffer(sw_amber_reader *reader, sw_amber_buffer *buffer, uint64_t size);

/* Shaders */

typedef enum sw_amber_notation {
    SW_AMBER_GLSL,
    SW_AMBER_HLSL,
    SW_AMBER_ASSEMBLY,
    SW_AMBER_HEXADECIMAL,
    SW_AMBER_BINARY
} sw_amber_notation;

/* The shader's code is as the script gives it. Whatever is SPIR-V becomes words. */
void sw_amber_add_shader(sw_amber_reader *reader, sw_amber_shader shader, sw_amber_notation notation);

/* The two syntaxes. */
void sw_read_amberscript(sw_amber_reader *reader);
void sw_read_vkscript(sw_amber_reader *reader);

#endif
