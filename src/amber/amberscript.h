/* amberscript.h - what the two files that read AmberScript share. */
#ifndef SW_AMBER_AMBERSCRIPT_H
#define SW_AMBER_AMBERSCRIPT_H

#include "amber/reader.h"
#include "base/map.h"

typedef struct sw_amber_names {
    const char *kind;
    sw_name_map numbers; /* from 1 */
} sw_amber_names;

typedef struct sw_amber_parser {
    sw_amber_reader *reader;
    sw_script *script;
    sw_amber_names shaders, buffers, pipelines, virtual_files;
    SW_VECTOR(sw_script_shader) texts; /* of the virtual files */
} sw_amber_parser;

/* Both read a name. Things of a kind are numbered from 0, in the order of their definitions. */
const char *sw_amber_define(sw_amber_parser *self, sw_amber_names *known);
uint32_t sw_amber_find(sw_amber_parser *self, const sw_amber_names *known);

/* Refuses any of the keywords by name. */
void sw_amber_refuse_any(sw_amber_reader *reader, const char *const *keywords);

/* False once the END of a block has been taken. */
bool sw_amber_next_in_block(sw_amber_reader *reader);

void sw_amber_read_pipeline(sw_amber_parser *self);
void sw_amber_read_derived_pipeline(sw_amber_parser *self);

#endif
