/* page.c - puts the facts into page.html as JSON, whose layout facts.js reads.
 *
 * Nothing of the user's goes anywhere else in the file, and the script makes only text nodes of it. */
#define _POSIX_C_SOURCE 200809L
#include "page.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../allocation.h"
#include "../json.h"
#include "texts.h"

/* page.html with its style and scripts in place, from cmake/embed_page.cmake. It ends in a zero. */
extern const unsigned char page_template[];
static const char facts_marker[] = "@facts@";

typedef struct collector {
    const subject *about;
    json_t *sources;
    json_t *source_numbers; /* by name: from 1, or 0 for a file that has no text */
} collector;

static json_int_t number_of_source(collector *self, const char *name)
{
    name = usual_name_of(self->about, name);
    json_t *known = json_object_get(self->source_numbers, name);
    if (known)
        return json_integer_value(known);
    json_t *text = find_source_text(self->about, name);
    if (text)
        append_item(self->sources, json_pack("{so so}", "name", name_as_json(name), "text", text));
    json_int_t number = text ? (json_int_t)json_array_size(self->sources) : 0;
    set_member(self->source_numbers, name, json_integer(number));
    return number;
}

/* The input's line, and then the innermost place that is in a file with a text. */
static json_t *origin_as_json(collector *self, const sw_origin *origin)
{
    for (const sw_origin *place = origin; place && place->file; place = place->inlined_at) {
        json_int_t number = number_of_source(self, place->file);
        if (number)
            return json_pack("[III]", (json_int_t)origin->input_line, number, (json_int_t)place->line);
    }
    return json_pack("[I]", (json_int_t)origin->input_line);
}

static json_t *ir_as_json(collector *self, const sw_function_details *function)
{
    json_t *lines = new_list();
    for (size_t i = 0; i < function->ir_line_count; i++) {
        const sw_ir_line *line = function->ir_lines[i];
        append_item(lines, json_pack("[ooii]", name_as_json(line->text), origin_as_json(self, line->origin),
                                     line->is_label, line->is_check));
    }
    return lines;
}

static json_t *code_as_json(const sw_function_details *function)
{
    json_t *code = new_list();
    for (size_t i = 0; i < function->instruction_count; i++) {
        const sw_instruction *one = function->instructions[i];
        append_item(code, json_pack("[oIiIIIII]", name_as_json(one->text), (json_int_t)one->offset,
                                    (int)one->role, (json_int_t)one->ir_lines[0],
                                    (json_int_t)one->ir_lines[1], (json_int_t)one->target,
                                    (json_int_t)one->vector_pressure, (json_int_t)one->scalar_pressure));
    }
    return code;
}

static json_t *checks_as_json(collector *self, const sw_function_details *function)
{
    json_t *checks = new_list();
    for (size_t i = 0; i < function->bounds_check_count; i++) {
        const sw_bounds_check *check = function->bounds_checks[i];
        append_item(checks, json_pack("[ssoI]", check->access, check->memory,
                                      origin_as_json(self, check->origin), (json_int_t)check->ir_line));
    }
    return checks;
}

static json_t *functions_as_json(collector *self)
{
    const subject *about = self->about;
    const char *wanted = about->run ? about->run->kernel : about->chosen->launch.kernel;
    json_t *functions = new_list();
    for (size_t i = 0; i < about->details->function_count; i++) {
        const sw_function_details *function = about->details->functions[i];
        json_t *ir = ir_as_json(self, function);
        append_item(functions, json_pack("{so sb sb sI so so so}", "name", name_as_json(function->name),
                                         "isKernel", function->statistics != NULL, "isChosen",
                                         wanted && strcmp(wanted, function->name) == 0, "address",
                                         (json_int_t)function->address, "ir", ir, "code",
                                         code_as_json(function), "checks", checks_as_json(self, function)));
    }
    return functions;
}

static json_t *profile_as_json(const sw_run_statistics *run)
{
    json_t *profile = new_list();
    for (size_t i = 0; run && i < run->profile_count; i++) {
        const sw_executed_instruction *one = run->profile[i];
        append_item(profile, json_pack("[III]", (json_int_t)one->address, (json_int_t)one->executions,
                                       (json_int_t)one->active_lanes));
    }
    return profile;
}

static json_t *words_as_json(word_list list)
{
    json_t *words = new_list();
    for (size_t i = 0; i < list.count; i++)
        append_item(words, name_as_json(list.words[i]));
    return words;
}

static char *facts_as_text(const subject *about)
{
    const settings *chosen = about->chosen;
    collector self = {about, new_list(), or_out_of_memory(json_object())};
    if (chosen->untranslated.data)
        number_of_source(&self, chosen->untranslated.name);
    json_t *functions = functions_as_json(&self);
    json_t *facts =
        json_pack("{ss so so sb sb so so so so so}", "release", sw_version(), "name",
                  name_as_json(chosen->untranslated.data ? chosen->untranslated.name : about->input->name),
                  "words", words_as_json(about->words), "isTranslated", chosen->translation != NULL,
                  "isRobust", chosen->compile.robustness != SW_ROBUST_NONE, "statistics",
                  json_loads(about->statistics, 0, NULL), "input", input_as_json(about->input), "sources",
                  self.sources, "functions", functions, "profile", profile_as_json(about->run));
    char *text = or_out_of_memory(json_dumps(or_out_of_memory(facts), JSON_COMPACT));
    json_decref(facts);
    json_decref(self.source_numbers);
    return text;
}

bytes make_page(const subject *about)
{
    const char *start = (const char *)page_template, *marker = strstr(start, facts_marker);
    char *facts = facts_as_text(about), *text;
    size_t size;
    FILE *out = or_out_of_memory(open_memstream(&text, &size));
    fwrite(start, 1, (size_t)(marker - start), out);
    /* With no `<`, nothing can end its element or begin a comment. */
    for (const char *at = facts; *at; at++) {
        if (*at == '<')
            fputs("\\u003c", out);
        else
            putc(*at, out);
    }
    fputs(marker + strlen(facts_marker), out);
    if (ferror(out) || fclose(out) != 0)
        or_out_of_memory(NULL);
    free(facts);
    return (bytes){(uint8_t *)text, size};
}
