/* reader.c - split statements into words, and read the kinds of word. */
#include "amber/reader.h"

enum { MOST_BUFFER_BYTES = 1 << 30 };

void sw_amber_start_reading(sw_amber_reader *reader, sw_string text)
{
    reader->next = reader->line_start = text.text;
    reader->end = text.text + text.length;
    reader->line = 1;
}

sw_string sw_amber_take_line(sw_amber_reader *reader)
{
    const char *start = reader->next, *newline = memchr(start, '\n', (size_t)(reader->end - start));
    reader->next = newline ? newline + 1 : reader->end;
    if (newline) {
        reader->line_start = reader->next;
        reader->line++;
    }
    return (sw_string){start, (size_t)(reader->next - start)};
}

static bool is_blank(char character)
{
    return character == ' ' || character == '\t' || character == '\r' || character == '\f' ||
           character == ',';
}

static bool at_continuation(const sw_amber_reader *reader, const char *at)
{
    if (*at++ != '\\')
        return false;
    while (at < reader->end && is_blank(*at))
        at++;
    return at == reader->end || *at == '\n';
}

sw_string sw_amber_peek(sw_amber_reader *reader)
{
    while (reader->next < reader->end && (is_blank(*reader->next) || at_continuation(reader, reader->next))) {
        if (*reader->next == '\\')
            sw_amber_take_line(reader);
        else
            reader->next++;
    }
    const char *start = reader->next, *stop = start;
    reader->place = (sw_place){reader->line, (uint32_t)(start - reader->line_start) + 1};
    if (start < reader->end && (*start == ':' || *start == '%'))
        return (sw_string){start, 1};
    while (stop < reader->end && !is_blank(*stop) && *stop != '\n' && *stop != '#' && *stop != ':' &&
           *stop != '%' && !at_continuation(reader, stop))
        stop++;
    return (sw_string){start, (size_t)(stop - start)};
}

bool sw_amber_next_statement(sw_amber_reader *reader)
{
    while (sw_amber_peek(reader).length == 0 && reader->next < reader->end)
        sw_amber_take_line(reader);
    return reader->next < reader->end;
}

void sw_amber_fail_expecting(sw_amber_reader *reader, const char *wanted)
{
    sw_string found = sw_amber_peek(reader);
    if (found.length == 0)
        SW_AMBER_FAIL(reader, "expected %s before the end of the %s", wanted,
                      reader->next < reader->end ? "line" : "script");
    found.length = SW_MIN(found.length, 60);
    SW_AMBER_FAIL(reader, "expected %s, but found `%.*s`", wanted, SW_STRING_ARGS(found));
}

void sw_amber_end_statement(sw_amber_reader *reader)
{
    if (sw_amber_peek(reader).length > 0)
        sw_amber_fail_expecting(reader, "the end of the line");
    sw_amber_take_line(reader);
}

bool sw_amber_accept(sw_amber_reader *reader, const char *keyword)
{
    sw_string word = sw_amber_peek(reader);
    bool found = sw_string_is(word, keyword);
    reader->next += found ? word.length : 0;
    return found;
}

int sw_amber_accept_any(sw_amber_reader *reader, const char *const *keywords)
{
    for (int i = 0; keywords[i]; i++)
        if (sw_amber_accept(reader, keywords[i]))
            return i;
    return -1;
}

void sw_amber_expect(sw_amber_reader *reader, const char *keyword)
{
    if (!sw_amber_accept(reader, keyword))
        sw_amber_fail_expecting(reader, keyword);
}

sw_string sw_amber_word(sw_amber_reader *reader, const char *wanted)
{
    sw_string word = sw_amber_peek(reader);
    if (word.length == 0)
        sw_amber_fail_expecting(reader, wanted);
    reader->next += word.length;
    return word;
}

const char *sw_amber_name(sw_amber_reader *reader, const char *wanted)
{
    return sw_copy_string(reader->arena, sw_amber_word(reader, wanted));
}

bool sw_amber_at_number(sw_amber_reader *reader)
{
    uint64_t value;
    return sw_amber_read_value(SW_AMBER_DOUBLE, sw_amber_peek(reader), &value);
}

uint32_t sw_amber_count(sw_amber_reader *reader, const char *wanted)
{
    sw_string word = sw_amber_peek(reader);
    uint64_t value;
    if (!sw_amber_read_value((sw_amber_format){.kind = SW_SPIRV_UNSIGNED, .size = 8}, word, &value) ||
        value > UINT32_MAX)
        sw_amber_fail_expecting(reader, wanted);
    reader->next += word.length;
    return (uint32_t)value;
}

uint64_t sw_amber_value(sw_amber_reader *reader, sw_amber_format format)
{
    sw_string word = sw_amber_peek(reader);
    uint64_t value;
    if (!sw_amber_read_value(format, word, &value))
        sw_amber_fail_expecting(reader, format.kind == SW_SPIRV_FLOAT ? "a number" : "an integer");
    reader->next += word.length;
    return value;
}

void sw_amber_read_values(sw_amber_reader *reader, sw_amber_format format, sw_amber_values *values)
{
    do
        SW_PUSH(reader->arena, values, sw_amber_value(reader, format));
    while (sw_amber_peek(reader).length > 0);
}

sw_amber_tolerances sw_amber_read_tolerances(sw_amber_reader *reader)
{
    sw_amber_tolerances tolerances = {.count = 0};
    do {
        sw_amber_tolerance *tolerance = &tolerances.each[tolerances.count++];
        tolerance->size = sw_amber_as_double(SW_AMBER_DOUBLE, sw_amber_value(reader, SW_AMBER_DOUBLE));
        tolerance->is_percentage = sw_amber_accept(reader, "%");
    } while (tolerances.count < SW_COUNT_OF(tolerances.each) && sw_amber_at_number(reader));
    return tolerances;
}

sw_amber_command sw_amber_read_dispatch(sw_amber_reader *reader, uint32_t pipeline)
{
    sw_amber_command command = {
        .action = SW_AMBER_DISPATCH, .place = {reader->line, 0}, .pipeline = pipeline};
    for (unsigned axis = 0; axis < 3; axis++)
        command.workgroups[axis] = sw_amber_count(reader, "a number of workgroups");
    return command;
}

void sw_amber_read_requirement(sw_amber_reader *reader)
{
    const char *name = sw_amber_name(reader, "the name of a feature or an extension");
    SW_PUSH(reader->arena, &reader->script->requirements, (sw_amber_requirement){name, reader->place});
}

void sw_amber_grow_buffer(sw_amber_reader *reader, sw_amber_buffer *buffer, uint64_t size)
{
    buffer->initial.arena = reader->arena;
    if (size <= buffer->initial.count)
        return;
    uint64_t growth = size - buffer->initial.count;
    if (growth > MOST_BUFFER_BYTES - reader->buffer_bytes)
        SW_AMBER_REFUSE(reader, "buffers of more than 1 GiB in all are not supported");
    reader->buffer_bytes += (uint32_t)growth;
    sw_append_zeros(&buffer->initial, growth);
}
