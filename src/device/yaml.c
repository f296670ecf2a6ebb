/* yaml.c - libyaml's events, as a tree.
 *
 * The parser holds memory of its own, so nothing may fail while it is open. The text is therefore parsed
 * twice: once to measure it, and once into memory that is already there. */
#include "device/yaml.h"

#include <yaml.h>

enum { DEEPEST = 32 };

typedef struct builder {
    sw_yaml *nodes; /* NULL while measuring */
    char *texts;
    size_t node_count, text_bytes;
    const sw_yaml *root, **links[DEEPEST + 1]; /* where the next node goes, at each depth */
    unsigned depth;
    const char *problem;
    size_t line;
} builder;

static void add_node(builder *self, const yaml_event_t *event)
{
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    size_t bytes = is_scalar ? event->data.scalar.length + 1 : 0;
    if (!is_scalar && self->depth == DEEPEST) {
        self->problem = "it is nested too deeply";
        return;
    }
    if (self->nodes) {
        sw_yaml *node = &self->nodes[self->node_count];
        if (is_scalar)
            node->text = memcpy(self->texts + self->text_bytes, event->data.scalar.value, bytes);
        else
            self->links[self->depth + 1] = &node->first;
        *self->links[self->depth] = node;
        self->links[self->depth] = &node->following;
    }
    self->node_count++;
    self->text_bytes += bytes;
    self->depth += !is_scalar;
}

static bool take_event(builder *self, const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
    case YAML_SEQUENCE_START_EVENT:
    case YAML_MAPPING_START_EVENT: add_node(self, event); break;
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT: self->depth--; break;
    case YAML_ALIAS_EVENT: self->problem = "it has an alias"; break;
    default: break;
    }
    self->line = event->start_mark.line;
    return !self->problem && event->type != YAML_DOCUMENT_END_EVENT && event->type != YAML_STREAM_END_EVENT;
}

static void parse(sw_context *context, builder *self, sw_string text, const char *what)
{
    yaml_parser_t parser;
    yaml_event_t event;
    if (!yaml_parser_initialize(&parser))
        sw_fail_out_of_memory(context);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text.text, text.length);
    self->links[0] = &self->root;
    for (bool goes_on = true; goes_on && yaml_parser_parse(&parser, &event); yaml_event_delete(&event))
        goes_on = take_event(self, &event);
    bool lacks_memory = parser.error == YAML_MEMORY_ERROR;
    if (parser.error != YAML_NO_ERROR) {
        self->problem = parser.problem;
        self->line = parser.problem_mark.line;
    }
    yaml_parser_delete(&parser);
    if (lacks_memory)
        sw_fail_out_of_memory(context);
    if (self->problem)
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE, "%s cannot be read at line %zu: %s", what,
                self->line + 1, self->problem);
}

const sw_yaml *sw_read_yaml(sw_arena *arena, sw_string text, const char *what)
{
    builder measured = {0};
    parse(arena->context, &measured, text, what);
    builder built = {.nodes = SW_NEW(arena, sw_yaml, measured.node_count + 1),
                     .texts = SW_NEW(arena, char, measured.text_bytes + 1)};
    parse(arena->context, &built, text, what);
    return built.root;
}

const sw_yaml *sw_yaml_member(const sw_yaml *mapping, const char *key)
{
    for (const sw_yaml *name = sw_yaml_first(mapping); name && name->following;
         name = name->following->following)
        if (name->text && strcmp(name->text, key) == 0)
            return name->following;
    return NULL;
}
