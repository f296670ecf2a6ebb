/* progress.c - the progress line. A launch that ends within a second shows none. */
#define _POSIX_C_SOURCE 200809L
#include "progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool update(void *user, uint64_t done, uint64_t total)
{
    progress *line = user;
    double time = now();
    if (time >= line->next_update) {
        fprintf(stderr, ERASE_LINE "running: %" PRIu64 " of %" PRIu64 " workgroups done after %.0f s", done,
                total, time - line->started);
        line->next_update = time + 0.2;
        line->shown = true;
    }
    return true;
}

void start_progress(progress *line, sw_launch_options *launch)
{
    double time = now();
    *line = (progress){.started = time, .next_update = time + 1};
    if (isatty(STDERR_FILENO)) {
        launch->progress = update;
        launch->user = line;
    }
}

void erase_progress(const progress *line)
{
    if (line->shown)
        fputs(ERASE_LINE, stderr);
}
