/* progress.h - a line on the terminal that shows how far a long launch or search has come. */
#ifndef SW_CLI_PROGRESS_H
#define SW_CLI_PROGRESS_H

#include "seawall/run.h"

typedef struct progress {
    double started, next_update; /* in seconds */
    bool shown;
} progress;

double seconds_now(void);

/* Nothing is shown unless standard error is a terminal. `launch` is NULL for other work. */
void start_progress(progress *line, sw_launch_options *launch);

/* Adds the time so far. It may be called as often as you like. */
void show_progress(progress *line, const char *format, ...) __attribute__((format(printf, 2, 3)));

void erase_progress(const progress *line);

/* For a process that prints while another may be showing the line. */
void clear_for_output(void);

#endif
