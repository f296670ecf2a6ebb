/* map.h - hash maps to 32-bit ids, from 64-bit numbers or from names.
 *
 * `{.arena = arena}` is an empty map. An absent key reads as 0. There is no iteration, so no output can
 * depend on the hash function. */
#ifndef SW_BASE_MAP_H
#define SW_BASE_MAP_H

#include "base/arena.h"

typedef struct sw_map {
    sw_arena *arena;
    struct sw_map_entry *entries;
    uint32_t count, capacity;
} sw_map;

uint32_t sw_map_get(const sw_map *map, uint64_t key);

/* Where the key's id is kept, added as 0 if it was absent. Valid until another key is added. */
uint32_t *sw_map_slot(sw_map *map, uint64_t key);

/* The names are not copied. */
typedef struct sw_name_map {
    sw_arena *arena;
    struct sw_name_entry *entries;
    uint32_t count, capacity;
} sw_name_map;

uint32_t sw_name_map_get(const sw_name_map *map, sw_string name);
uint32_t *sw_name_map_slot(sw_name_map *map, sw_string name);

static inline uint64_t sw_pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Folds a word into a hash. Every bit of the result depends on every bit of the word. */
static inline uint64_t sw_hash_mix(uint64_t hash, uint64_t word)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = (hash ^ word) * golden;
    mixed = (mixed ^ mixed >> 32) * golden;
    return mixed ^ mixed >> 32;
}

#endif
