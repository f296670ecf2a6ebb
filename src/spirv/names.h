/* names.h - a name for every id, for people to read: %main, %v4float, %uint_0, %gl_FragCoord, or else %12. */
#ifndef SW_SPIRV_NAMES_H
#define SW_SPIRV_NAMES_H

#include "spirv/module.h"
#include "spirv/numbers.h"

typedef struct sw_spirv_names sw_spirv_names;

sw_spirv_names *sw_spirv_name_ids(sw_arena *arena, const sw_spirv_module *module);

/* The names that a text gave, by id. */
sw_spirv_names *sw_spirv_given_names(sw_arena *arena, const sw_string *by_id, uint32_t count);

/* Without the %. Empty for an id that goes by its number, as all do when `names` is NULL. */
sw_string sw_spirv_id_name(const sw_spirv_names *names, uint32_t id);

/* The type and the bits of the literal number that starts at the word. */
sw_spirv_number_type sw_spirv_literal_type(const sw_spirv_module *module, const sw_spirv_inst *inst,
                                           uint32_t word);
uint64_t sw_spirv_literal_bits(const sw_spirv_inst *inst, uint32_t word, sw_spirv_number_type type);

#endif
