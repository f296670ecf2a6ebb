/* facts.h - what is known about a module beyond its text: from the caller, and from transformations. */
#ifndef SW_SPIRV_FUZZ_FACTS_H
#define SW_SPIRV_FUZZ_FACTS_H

#include "seawall/fuzz.h"
#include "spirv/edit/editor.h"

typedef struct sw_known_uniform {
    sw_uniform_fact fact;
    uint32_t variable, type;
    uint64_t bits;
} sw_known_uniform;

/* They name only the input's own ids, so they hold for every sequence of transformations. */
typedef struct sw_uniforms {
    SW_VECTOR(sw_known_uniform) known;
    sw_map by_place; /* from a hash of set, binding and path to one more than an index */
} sw_uniforms;

/* Keeps a copy in the map's arena. Returns why the fact does not fit the module, or NULL if it does. */
const char *sw_learn_uniform(sw_uniforms *uniforms, const sw_editor *editor, const sw_uniform_fact *fact);

/* Learns the first few scalars of the block, and of each array in it. */
void sw_learn_buffer(sw_uniforms *uniforms, const sw_editor *editor, const sw_uniform_buffer *buffer);

/* NULL if nothing is known of that place. The words of `place` do not count. */
const sw_known_uniform *sw_find_uniform(const sw_uniforms *uniforms, const sw_uniform_fact *place);

typedef struct sw_facts {
    const sw_uniforms *uniforms;
    sw_map dead_blocks;          /* by label: no invocation gets there */
    sw_map irrelevant_variables; /* what they hold has no effect on the results */
    sw_map families;             /* from an id to the first of its synonyms */
    sw_map next_synonyms;        /* from that one onwards, a list of the others */
} sw_facts;

/* Wherever both ids are available, they have the same value. `fresh` has no synonym yet. */
void sw_learn_synonym(sw_facts *facts, uint32_t id, uint32_t fresh);

static inline uint32_t sw_first_synonym(const sw_facts *facts, uint32_t id)
{
    uint32_t first = sw_map_get(&facts->families, id);
    return first ? first : id;
}

#endif
