/* verdict.c - the two forms of a file's errors. */
#include "verdict.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "messages.h"

/* Names and source lines come from the input, whose control characters must not reach a terminal. */
static void print_tamely(FILE *out, const char *before, const char *text)
{
    fputs(before, out);
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++)
        fputc((*byte < ' ' && *byte != '\t') || *byte == 0x7f ? '?' : *byte, out);
}

static void print_finding(FILE *out, const char *path, const sw_finding *finding)
{
    print_tamely(out, "", path);
    if (finding->line)
        fprintf(out, ":%u", finding->line);
    print_tamely(out, ": error: ", finding->message);
    if (finding->rule)
        fprintf(out, " [%s]", finding->rule);
    if (finding->instruction) {
        print_tamely(out, "\n  ", finding->instruction);
        fprintf(out, "\n  at word %u", finding->word);
    }
    if (finding->function)
        print_tamely(out, ", in ", finding->function);
    if (finding->source_file) {
        print_tamely(out, ", from ", finding->source_file);
        fprintf(out, ":%u", finding->source_line);
    }
    if (finding->source_column)
        fprintf(out, ":%u", finding->source_column);
    if (finding->source_text)
        print_tamely(out, "\n  | ", finding->source_text);
    fputc('\n', out);
}

void print_verdict(FILE *out, const char *path, const sw_validated *result)
{
    for (size_t i = 0; i < result->finding_count; i++)
        print_finding(out, path, result->findings[i]);
    if (result->omitted_count) {
        print_tamely(out, "", path);
        fprintf(out, ": error: and %zu more\n", result->omitted_count);
    }
}

static void set(json_t *object, const char *key, json_t *value)
{
    or_out_of_memory(json_object_set_new(object, key, value) == 0 ? object : NULL);
}

/* JSON holds only UTF-8. */
static void set_text(json_t *object, const char *key, const char *text)
{
    if (!text)
        return;
    json_t *string = json_string(text);
    if (!string) {
        char *plain = allocate_zeroed(strlen(text) + 1, 1);
        for (size_t i = 0; text[i]; i++)
            plain[i] = (char)(text[i] & 0x80 ? '?' : text[i]);
        string = json_string(plain);
        free(plain);
    }
    set(object, key, string);
}

static void set_number(json_t *object, const char *key, size_t number)
{
    if (number)
        set(object, key, json_integer((json_int_t)number));
}

static json_t *describe(const sw_finding *finding)
{
    json_t *object = or_out_of_memory(json_object());
    set_text(object, "message", finding->message);
    set_text(object, "rule", finding->rule);
    set_text(object, "instruction", finding->instruction);
    set_text(object, "function", finding->function);
    set_number(object, "word", finding->word);
    set_number(object, "line", finding->line);
    set_text(object, "source_file", finding->source_file);
    set_number(object, "source_line", finding->source_line);
    set_number(object, "source_column", finding->source_column);
    set_text(object, "source_text", finding->source_text);
    return object;
}

void print_verdict_as_json(FILE *out, const char *path, const sw_validated *result)
{
    json_t *object = or_out_of_memory(json_object()), *errors = or_out_of_memory(json_array());
    set_text(object, "file", path);
    set(object, "valid", json_boolean(result->finding_count == 0));
    set(object, "errors", errors);
    for (size_t i = 0; i < result->finding_count; i++)
        or_out_of_memory(json_array_append_new(errors, describe(result->findings[i])) == 0 ? errors : NULL);
    set_number(object, "omitted", result->omitted_count);
    json_dumpf(object, out, JSON_COMPACT);
    fputc('\n', out);
    json_decref(object);
}
