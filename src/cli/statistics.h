/* statistics.h - the JSON of --stats. Keys may be added; `version` rises when one changes or goes. */
#ifndef SW_CLI_STATISTICS_H
#define SW_CLI_STATISTICS_H

#include <jansson.h>

#include "files.h"
#include "seawall/run.h"

/* `compiled` may be NULL. */
json_t *start_statistics(const char *target, const sw_compiled *compiled);
void add_run_statistics(json_t *document, const sw_run_statistics *run);

/* Frees the document. */
bytes finish_statistics(json_t *document);

#endif
