/* verdict.c - the two forms of a file's errors. */
#include "verdict.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "allocation.h"
#include "json.h"
#include "messages.h"

static void print_after(FILE *out, const char *before, const char *text)
{
    fputs(before, out);
    print_tamely(out, text, strlen(text), "\t");
}

static void print_finding(FILE *out, const char *path, const sw_finding *finding)
{
    print_after(out, "", path);
    if (finding->line)
        fprintf(out, ":%u", finding->line);
    print_after(out, ": error: ", finding->message);
    if (finding->rule)
        fprintf(out, " [%s]", finding->rule);
    if (finding->instruction) {
        print_after(out, "\n  ", finding->instruction);
        fprintf(out, "\n  at word %u", finding->word);
    }
    if (finding->function)
        print_after(out, ", in ", finding->function);
    if (finding->source_file) {
        print_after(out, ", from ", finding->source_file);
        fprintf(out, ":%u", finding->source_line);
    }
    if (finding->source_column)
        fprintf(out, ":%u", finding->source_column);
    if (finding->source_text)
        print_after(out, "\n  | ", finding->source_text);
    fputc('\n', out);
}

void print_verdict(FILE *out, const char *path, const sw_validated *result)
{
    for (size_t i = 0; i < result->finding_count; i++)
        print_finding(out, path, result->findings[i]);
    if (result->omitted_count) {
        print_after(out, "", path);
        fprintf(out, ": error: and %zu more\n", result->omitted_count);
    }
}

static void set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        set_member(object, key, name_as_json(text));
}

static void set_number(json_t *object, const char *key, size_t number)
{
    if (number)
        set_member(object, key, json_integer((json_int_t)number));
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
    json_t *object = or_out_of_memory(json_object()), *errors = new_list();
    set_text(object, "file", path);
    set_member(object, "valid", json_boolean(result->finding_count == 0));
    set_member(object, "errors", errors);
    for (size_t i = 0; i < result->finding_count; i++)
        append_item(errors, describe(result->findings[i]));
    set_number(object, "omitted", result->omitted_count);
    json_dumpf(object, out, JSON_COMPACT);
    fputc('\n', out);
    json_decref(object);
}
