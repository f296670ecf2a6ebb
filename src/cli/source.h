/* source.h - the program that `compile`, `run` and `report` are given. */
#ifndef SW_CLI_SOURCE_H
#define SW_CLI_SOURCE_H

#include "options.h"
#include "workspace.h"

/* A source language is translated first, and its compiler's messages are shown. Free the data.
 * It gives the settings libclc if the program may need it, and they must not move afterwards. */
sw_source read_source(settings *chosen);

/* The same, with a context whose memory is cheap to touch. */
void open_source(workspace *work, settings *chosen);

/* Exits if one of the settings' outputs is this file, which was read on the input's behalf. */
void check_not_replaced(const settings *chosen, const char *path);

/* Exits if it fails, or if the result breaks one of the settings' limits. */
const sw_compiled *compile_source(sw_context *context, const settings *chosen, const sw_source *source);

#endif
