/* json.h - building JSON. */
#ifndef SW_CLI_JSON_H
#define SW_CLI_JSON_H

#include <jansson.h>

/* The value, which its parent then owns, is NULL if memory ran out. */
json_t *set_member(json_t *object, const char *key, json_t *value);
void append_item(json_t *list, json_t *value);
json_t *new_list(void);

/* A string of any bytes. Those that are not UTF-8 become U+FFFD. */
json_t *text_as_json(const void *data, size_t size);
json_t *name_as_json(const char *name);

#endif
