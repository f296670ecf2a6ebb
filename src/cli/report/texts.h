/* texts.h - the input and the source files that a report shows, as JSON. */
#ifndef SW_CLI_REPORT_TEXTS_H
#define SW_CLI_REPORT_TEXTS_H

#include <jansson.h>

#include "page.h"

/* A SPIR-V binary is disassembled, with one line for each instruction. */
json_t *input_as_json(const sw_source *input);

/* A translated input's own name, if debug information means that by `name`. Otherwise `name`. */
const char *usual_name_of(const subject *about, const char *name);

/* The text of a file that debug information names, or NULL if it cannot be had. */
json_t *find_source_text(const subject *about, const char *name);

#endif
