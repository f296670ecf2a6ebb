/* messagepack.h - a MessagePack document as a tree in an arena. */
#ifndef SW_DEVICE_MESSAGEPACK_H
#define SW_DEVICE_MESSAGEPACK_H

#include "base/context.h"

typedef enum sw_packed_kind {
    SW_PACKED_OTHER,
    SW_PACKED_NUMBER, /* a whole number that is not negative, or a boolean */
    SW_PACKED_STRING,
    SW_PACKED_ARRAY,
    SW_PACKED_MAP /* its items are keys and values in turn */
} sw_packed_kind;

typedef struct sw_packed {
    sw_packed_kind kind;
    uint32_t count;
    struct sw_packed *items;
    uint64_t number;
    sw_string string; /* points into the document */
} sw_packed;

/* False when the document is malformed or cut short. */
bool sw_unpack(sw_arena *arena, sw_string document, sw_packed *root);

/* NULL when `map` is not a map or lacks the key. */
const sw_packed *sw_packed_field(const sw_packed *map, const char *key);

#endif
