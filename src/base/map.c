/* map.c - open addressing with linear probing, at most five eighths full. */
#include "base/map.h"

enum { FIRST_CAPACITY = 32 };

typedef struct sw_map_entry {
    uint64_t key;
    uint32_t id;
    bool used;
} sw_map_entry;

typedef struct sw_name_entry {
    sw_string name;
    uint32_t id;
    uint32_t hash; /* 0 marks a free entry */
} sw_name_entry;

static bool is_crowded(uint32_t count, uint32_t capacity)
{
    return count >= capacity - capacity / 8 * 3;
}

static inline sw_map_entry *find_key(const sw_map *map, uint64_t key)
{
    for (uint64_t probe = sw_hash_mix(0, key);; probe++) {
        sw_map_entry *entry = &map->entries[probe & (map->capacity - 1)];
        if (!entry->used || entry->key == key)
            return entry;
    }
}

static SW_OUT_OF_LINE void grow_map(sw_map *map)
{
    sw_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->entries = SW_NEW(map->arena, sw_map_entry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].used)
            *find_key(map, old.entries[i].key) = old.entries[i];
}

uint32_t sw_map_get(const sw_map *map, uint64_t key)
{
    return map->count ? find_key(map, key)->id : 0;
}

uint32_t *sw_map_slot(sw_map *map, uint64_t key)
{
    sw_map_entry *entry = map->count ? find_key(map, key) : NULL;
    if (entry && entry->used)
        return &entry->id;
    if (!entry || is_crowded(map->count, map->capacity)) {
        grow_map(map);
        entry = find_key(map, key);
    }
    *entry = (sw_map_entry){.key = key, .used = true};
    map->count++;
    return &entry->id;
}

static uint32_t hash_name(sw_string name)
{
    uint64_t hash = name.length;
    for (size_t at = 0; name.length >= 8 && at < name.length; at += 8) {
        uint64_t word; /* the last one overlaps the one before */
        memcpy(&word, name.text + SW_MIN(at, name.length - 8), 8);
        hash = sw_hash_mix(hash, word);
    }
    if (name.length < 8)
        hash = sw_hash_mix(hash, sw_load_little(name.text, (unsigned)name.length));
    return (uint32_t)hash | UINT32_C(1) << 31;
}

static sw_name_entry *find_name(const sw_name_map *map, sw_string name, uint32_t hash)
{
    for (uint32_t probe = hash;; probe++) {
        sw_name_entry *entry = &map->entries[probe & (map->capacity - 1)];
        if (!entry->hash || (entry->hash == hash && sw_string_equal(entry->name, name)))
            return entry;
    }
}

static void grow_name_map(sw_name_map *map)
{
    sw_name_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->entries = SW_NEW(map->arena, sw_name_entry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].hash)
            *find_name(map, old.entries[i].name, old.entries[i].hash) = old.entries[i];
}

uint32_t sw_name_map_get(const sw_name_map *map, sw_string name)
{
    return map->count ? find_name(map, name, hash_name(name))->id : 0;
}

uint32_t *sw_name_map_slot(sw_name_map *map, sw_string name)
{
    uint32_t hash = hash_name(name);
    sw_name_entry *entry = map->count ? find_name(map, name, hash) : NULL;
    if (entry && entry->hash)
        return &entry->id;
    if (!entry || is_crowded(map->count, map->capacity)) {
        grow_name_map(map);
        entry = find_name(map, name, hash);
    }
    *entry = (sw_name_entry){.name = name, .hash = hash};
    map->count++;
    return &entry->id;
}
