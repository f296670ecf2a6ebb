/* workspace.h - one input and a context to work on it, in memory that is cheap to touch.
 *
 * For a tool that runs a millisecond, page faults cost as much as the work. Where the system has huge pages,
 * a larger input and all that is made from it go in those. */
#ifndef SW_CLI_WORKSPACE_H
#define SW_CLI_WORKSPACE_H

#include "seawall/seawall.h"

typedef struct workspace {
    sw_source source;
    sw_context *context;
    char *start, *next, *end; /* the huge pages, or NULL */
} workspace;

/* The workspace must not move while it is open. */
void open_workspace(workspace *self, const char *path);

/* For a tool that needs less memory, and so gains only from inputs of `large` bytes or more. False sets
 * errno. */
bool try_to_open_workspace(workspace *self, const char *path, long large);

void close_workspace(workspace *self);

#endif
