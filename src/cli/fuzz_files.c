/* fuzz_files.c - the JSON of logs, which follows the library's table of kinds, and of spirv-fuzz's facts. */
#define _POSIX_C_SOURCE 200809L
#include "fuzz_files.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "allocation.h"
#include "files.h"
#include "json.h"
#include "messages.h"
#include "words.h"

#define LOG_FORMAT "seawall-transformations"
enum { LOG_VERSION = 1 };

static json_t *read_json(const char *path)
{
    bytes contents = read_input(path);
    json_error_t error;
    json_t *document = json_loadb((const char *)contents.data, contents.size, 0, &error);
    free(contents.data);
    if (!document)
        fail(EXIT_INVALID, format_text("%s:%d:%d", path, error.line, error.column), "%s", error.text);
    return document;
}

/* Protocol buffers' JSON may put a number in quotes, and leaves out one that is 0. */
static bool read_word(const json_t *value, uint32_t *word)
{
    uint64_t number = (uint64_t)json_integer_value(value);
    const char *text = json_string_value(value);
    bool is_number = !value || json_is_integer(value) || (text && is_count(text, &number));
    *word = (uint32_t)number;
    return is_number && number <= UINT32_MAX;
}

static bool read_words(const json_t *list, const uint32_t **words, size_t *count)
{
    *count = json_array_size(list);
    uint32_t *items = allocate_zeroed(*count, sizeof *items);
    *words = items;
    for (size_t i = 0; i < *count; i++)
        if (!read_word(json_array_get(list, i), &items[i]))
            return false;
    return !list || json_is_array(list);
}

static json_t *list_of(const uint32_t *words, size_t count)
{
    json_t *list = new_list();
    for (size_t i = 0; i < count; i++)
        append_item(list, json_integer(words[i]));
    return list;
}

/* Logs. One walk over a transformation's fields serves for reading and for writing. */

typedef struct field {
    const char *group, *name; /* a descriptor's three numbers are in an object of their own */
    uint32_t *word;
} field;

enum { MOST_FIELDS = 8 + SW_TRANSFORMATION_VALUES };

static field *add_descriptor(field *next, const char *group, sw_instruction_descriptor *descriptor)
{
    *next++ = (field){group, "base", &descriptor->base};
    *next++ = (field){group, "opcode", &descriptor->opcode};
    *next++ = (field){group, "skip", &descriptor->skip};
    return next;
}

/* Returns the end of the fields. */
static field *list_fields(sw_transformation *self, field *next)
{
    const sw_transformation_kind *kind = sw_transformation_kind_at(self->kind);
    if (kind->subject == SW_ON_BLOCK)
        *next++ = (field){NULL, "block", &self->at.base};
    else if (kind->subject != SW_ON_MODULE)
        next = add_descriptor(next, "at", &self->at);
    if (kind->subject == SW_ON_USE)
        *next++ = (field){NULL, "word", &self->word};
    if (kind->subject == SW_ON_REGION)
        next = add_descriptor(next, "end", &self->end);
    for (size_t i = 0; i < SW_TRANSFORMATION_VALUES && kind->values[i]; i++)
        *next++ = (field){NULL, kind->values[i], &self->values[i]};
    *next++ = (field){NULL, "fresh", &self->fresh};
    return next;
}

static sw_transformation read_transformation(const char *path, size_t number, const json_t *object)
{
    sw_transformation self = {0};
    const char *name = json_string_value(json_object_get(object, "kind"));
    const sw_transformation_kind *kind;
    while ((kind = sw_transformation_kind_at(self.kind)) && (!name || strcmp(kind->name, name) != 0))
        self.kind++;
    if (!kind)
        fail(EXIT_INVALID, path, "the `kind` of transformation %zu is none that this Seawall knows", number);
    field fields[MOST_FIELDS];
    for (field *each = fields, *end = list_fields(&self, fields); each < end; each++) {
        const json_t *holder = each->group ? json_object_get(object, each->group) : object;
        const json_t *value = json_object_get(holder, each->name);
        if (!value || !read_word(value, each->word))
            fail(EXIT_INVALID, path, "transformation %zu, %s, needs a 32-bit number as `%s%s%s`", number,
                 name, each->group ? each->group : "", each->group ? "." : "", each->name);
    }
    const json_t *list = kind->list ? json_object_get(object, kind->list) : NULL;
    if (kind->list && (!list || !read_words(list, &self.list, &self.list_count)))
        fail(EXIT_INVALID, path, "transformation %zu, %s, needs a list of 32-bit numbers as `%s`", number,
             name, kind->list);
    return self;
}

transformation_log read_log(const char *path)
{
    json_t *document = read_json(path), *list = json_object_get(document, "transformations");
    const char *format = json_string_value(json_object_get(document, "format"));
    json_int_t version = json_integer_value(json_object_get(document, "version"));
    if (!format || strcmp(format, LOG_FORMAT) != 0 || version < 1 ||
        (version <= LOG_VERSION && !json_is_array(list)))
        fail(EXIT_INVALID, path,
             "this is not a log of `seawall fuzz`, which has the format \"" LOG_FORMAT
             "\", a version and a list of transformations");
    if (version > LOG_VERSION)
        fail(EXIT_UNSUPPORTED, path, "a log of version %lld is not supported; the latest is %d",
             (long long)version, LOG_VERSION);
    transformation_log log = {.count = json_array_size(list)};
    log.items = allocate_zeroed(log.count, sizeof *log.items);
    for (size_t i = 0; i < log.count; i++)
        log.items[i] = read_transformation(path, i + 1, json_array_get(list, i));
    json_decref(document);
    return log;
}

static json_t *describe_transformation(const sw_fuzzed *result, size_t index)
{
    sw_transformation self = result->transformations[index];
    const sw_transformation_kind *kind = sw_transformation_kind_at(self.kind);
    json_t *object = or_out_of_memory(json_pack("{ss}", "kind", kind->name));
    field fields[MOST_FIELDS];
    for (field *each = fields, *end = list_fields(&self, fields); each < end; each++) {
        json_t *holder = each->group ? json_object_get(object, each->group) : object;
        set_member(holder ? holder : set_member(object, each->group, json_object()), each->name,
                   json_integer(*each->word));
    }
    if (kind->list)
        set_member(object, kind->list, list_of(self.list, self.list_count));
    return object;
}

/* A line for each item, so that a person can delete some. */
static char *print_list(const char *opening, const sw_fuzzed *result, size_t count,
                        json_t *(*describe)(const sw_fuzzed *, size_t))
{
    char *text;
    size_t size;
    FILE *out = or_out_of_memory(open_memstream(&text, &size));
    fputs(opening, out);
    for (size_t i = 0; i < count; i++) {
        json_t *item = describe(result, i);
        fputs(i ? ",\n  " : "\n  ", out);
        json_dumpf(item, out, 0);
        json_decref(item);
    }
    fputs("\n]}\n", out);
    return or_out_of_memory(fclose(out) == 0 ? text : NULL);
}

char *print_log(const sw_fuzzed *result)
{
    _Static_assert(LOG_VERSION == 1, "the opening says so");
    return print_list("{\"format\": \"" LOG_FORMAT "\", \"version\": 1, \"transformations\": [", result,
                      result->transformation_count, describe_transformation);
}

transformation_log copy_log(const sw_fuzzed *result)
{
    transformation_log log = {.count = result->transformation_count};
    log.items = allocate_zeroed(log.count, sizeof *log.items);
    for (size_t i = 0; i < log.count; i++) {
        sw_transformation *item = &log.items[i];
        *item = result->transformations[i];
        item->list = copy_bytes(item->list, item->list_count * sizeof *item->list);
    }
    return log;
}

void free_log(transformation_log *log)
{
    for (size_t i = 0; i < log->count; i++)
        free((void *)log->items[i].list);
    free(log->items);
}

/* Facts */

/* The key may be in camel case, as given, or in snake case. */
static const json_t *member(const json_t *object, const char *key)
{
    char snake[64] = "", *end = snake;
    for (const char *letter = key; *letter; letter++) {
        if (isupper((unsigned char)*letter))
            *end++ = '_';
        *end++ = (char)tolower((unsigned char)*letter);
    }
    const json_t *value = json_object_get(object, key);
    return value ? value : json_object_get(object, snake);
}

/* A number that is left out is 0, so a misspelt key would give a fact about some other element. */
static bool read_fact(const json_t *object, sw_uniform_fact *fact)
{
    const json_t *element = member(object, "uniformBufferElementDescriptor");
    const json_t *set = member(element, "descriptorSet"), *binding = member(element, "binding"),
                 *path = member(element, "index");
    return json_is_object(element) && json_object_size(element) == (size_t) !!set + !!binding + !!path &&
           read_word(set, &fact->set) && read_word(binding, &fact->binding) &&
           read_words(path, &fact->path, &fact->path_count) &&
           read_words(member(object, "constantWord"), &fact->words, &fact->word_count);
}

fact_list read_facts(const char *path)
{
    json_t *document = read_json(path), *list = json_object_get(document, "fact");
    if (!json_is_array(list) && (!json_is_object(document) || json_object_size(document)))
        fail(EXIT_INVALID, path, "this is not a file of facts, which has a list named `fact`");
    size_t count = json_array_size(list);
    fact_list facts = {.items = allocate_zeroed(count, sizeof *facts.items),
                       .numbers = allocate_zeroed(count, sizeof *facts.numbers)};
    for (size_t i = 0; i < count; i++) {
        const json_t *fact = member(json_array_get(list, i), "constantUniformFact");
        if (!fact) {
            warn(path, "fact %zu is ignored: it is not a `constantUniformFact`", i + 1);
            continue;
        }
        facts.numbers[facts.count] = i + 1;
        if (!read_fact(fact, &facts.items[facts.count++]))
            fail(EXIT_INVALID, path,
                 "fact %zu needs a `constantWord`, and a `uniformBufferElementDescriptor` with no keys but "
                 "`descriptorSet`, `binding` and `index`, all of 32-bit numbers",
                 i + 1);
    }
    json_decref(document);
    return facts;
}

static json_t *describe_fact(const sw_fuzzed *result, size_t index)
{
    const sw_uniform_fact *fact = &result->facts[index];
    return or_out_of_memory(json_pack(
        "{s{s{sIsIso}so}}", "constantUniformFact", "uniformBufferElementDescriptor", "descriptorSet",
        (json_int_t)fact->set, "binding", (json_int_t)fact->binding, "index",
        list_of(fact->path, fact->path_count), "constantWord", list_of(fact->words, fact->word_count)));
}

char *print_facts(const sw_fuzzed *result)
{
    return print_list("{\"fact\": [", result, result->fact_count, describe_fact);
}

void free_facts(fact_list *facts)
{
    for (size_t i = 0; i < facts->count; i++) {
        free((void *)facts->items[i].path);
        free((void *)facts->items[i].words);
    }
    free(facts->items);
    free(facts->numbers);
}
