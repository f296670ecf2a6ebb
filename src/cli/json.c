/* json.c - Jansson's setters with one way to fail, and strings of any bytes. */
#include "json.h"

#include <stdlib.h>
#include <string.h>

#include "allocation.h"

json_t *set_member(json_t *object, const char *key, json_t *value)
{
    return or_out_of_memory(json_object_set_new_nocheck(object, key, value) == 0 ? value : NULL);
}

void append_item(json_t *list, json_t *value)
{
    or_out_of_memory(json_array_append_new(list, value) == 0 ? value : NULL);
}

json_t *new_list(void)
{
    return or_out_of_memory(json_array());
}

/* The length of the UTF-8 sequence there, or 0 if it is none. */
static size_t sequence_length(const uint8_t *at, size_t left)
{
    size_t length = *at < 0x80 ? 1 : *at < 0xc2 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : *at < 0xf5 ? 4 : 0;
    uint8_t least = *at == 0xe0 ? 0xa0 : *at == 0xf0 ? 0x90 : 0x80;
    uint8_t most = *at == 0xed ? 0x9f : *at == 0xf4 ? 0x8f : 0xbf;
    for (size_t i = 1; i < length; i++, least = 0x80, most = 0xbf)
        if (i >= left || at[i] < least || at[i] > most)
            return 0;
    return length;
}

json_t *text_as_json(const void *data, size_t size)
{
    static const char replacement[3] = {'\xef', '\xbf', '\xbd'};
    const uint8_t *text = data;
    char *valid = allocate_zeroed(size, sizeof replacement), *end = valid;
    for (size_t at = 0; at < size;) {
        size_t length = sequence_length(text + at, size - at), written = length ? length : sizeof replacement;
        memcpy(end, length ? (const char *)text + at : replacement, written);
        end += written;
        at += length ? length : 1;
    }
    json_t *string = or_out_of_memory(json_stringn_nocheck(valid, (size_t)(end - valid)));
    free(valid);
    return string;
}

json_t *name_as_json(const char *name)
{
    return text_as_json(name, strlen(name));
}
