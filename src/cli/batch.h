/* batch.h - compiling several inputs into a folder, some at once. */
#ifndef SW_CLI_BATCH_H
#define SW_CLI_BATCH_H

#include "options.h"

/* Calls `compile` with the settings for each input, in a process of its own, so that an input which fails
 * stops no other. Returns the exit status of the first in the list that failed, or 0. */
int compile_batch(const settings *chosen, void (*compile)(settings *one));

#endif
