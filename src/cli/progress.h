/* progress.h - a line on the terminal that shows how far a long launch has come. */
#ifndef SW_CLI_PROGRESS_H
#define SW_CLI_PROGRESS_H

#include "seawall/run.h"

typedef struct progress {
    double started, next_update; /* in seconds */
    bool shown;
} progress;

/* Does nothing unless standard error is a terminal. */
void start_progress(progress *line, sw_launch_options *launch);
void erase_progress(const progress *line);

#endif
