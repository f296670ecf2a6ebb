/* messagepack.c - msgpack-c's parser, building its tree in an arena.
 *
 * Its ready-made unpacker calls malloc, and for as many items as a damaged header claims. Its parser
 * template takes callbacks instead, which keeps all memory with the context. */
#include "device/messagepack.h"

#include <msgpack/unpack.h>
#include <msgpack/unpack_define.h>

typedef struct unpacker {
    sw_arena *arena;
    size_t items_left; /* every item takes a byte at least */
} unpacker;

enum { ACCEPTED = 0, REJECTED = -1 };

static int make(sw_packed *result, sw_packed value)
{
    *result = value;
    return ACCEPTED;
}

static int make_container(unpacker *self, sw_packed_kind kind, uint64_t count, sw_packed *result)
{
    if (count > self->items_left)
        return REJECTED;
    self->items_left -= count;
    return make(result, (sw_packed){.kind = kind, .items = SW_NEW(self->arena, sw_packed, count)});
}

static int add_item(sw_packed *container, sw_packed item)
{
    return make(&container->items[container->count++], item);
}

static sw_packed number(uint64_t value)
{
    return (sw_packed){.kind = SW_PACKED_NUMBER, .number = value};
}

static sw_packed signed_number(int64_t value)
{
    return value < 0 ? (sw_packed){0} : number((uint64_t)value);
}

#define on_root(self) ((void)(self), (sw_packed){0})
#define on_nil(self, result) make(result, (sw_packed){0})
#define on_false(self, result) make(result, number(0))
#define on_true(self, result) make(result, number(1))
#define on_uint64(self, value, result) make(result, number(value))
#define on_uint32 on_uint64
#define on_uint16 on_uint64
#define on_uint8 on_uint64
#define on_int64(self, value, result) make(result, signed_number(value))
#define on_int32 on_int64
#define on_int16 on_int64
#define on_int8 on_int64
#define on_double(self, value, result) on_nil(self, result)
#define on_float on_double
#define on_str(self, base, text, length, result) \
    make(result, (sw_packed){.kind = SW_PACKED_STRING, .string = {text, length}})
#define on_bin(self, base, bytes, length, result) on_nil(self, result)
#define on_ext on_bin
#define on_array(self, count, result) make_container(self, SW_PACKED_ARRAY, count, result)
#define on_map(self, count, result) make_container(self, SW_PACKED_MAP, 2 * (uint64_t)(count), result)
#define on_array_item(self, array, item) add_item(array, item)
#define on_map_item(self, map, key, value) (add_item(map, key), add_item(map, value))

#define msgpack_unpack_struct(name) struct parser##name
#define msgpack_unpack_func(type, name) static inline type parser##name
#define msgpack_unpack_callback(name) on##name
#define msgpack_unpack_object sw_packed
#define msgpack_unpack_user unpacker
#include <msgpack/unpack_template.h>

bool sw_unpack(sw_arena *arena, sw_string document, sw_packed *root)
{
    struct parser_context parser = {.user = {arena, document.length}};
    size_t used = 0;
    parser_init(&parser);
    if (parser_execute(&parser, document.text, document.length, &used) != 1)
        return false;
    *root = parser_data(&parser);
    return true;
}

const sw_packed *sw_packed_field(const sw_packed *map, const char *key)
{
    if (map->kind == SW_PACKED_MAP)
        for (uint32_t i = 0; i < map->count; i += 2)
            if (map->items[i].kind == SW_PACKED_STRING && sw_string_is(map->items[i].string, key))
                return &map->items[i + 1];
    return NULL;
}
