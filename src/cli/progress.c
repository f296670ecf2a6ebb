/* progress.c - the progress line. Work that ends within a second shows none. */
#define _POSIX_C_SOURCE 200809L
#include "progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void show_progress(progress *line, const char *format, ...)
{
    double time = seconds_now();
    if (time < line->next_update)
        return;
    va_list arguments;
    va_start(arguments, format);
    fputs(ERASE_LINE, stderr);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, " after %.0f s", time - line->started);
    va_end(arguments);
    line->next_update = time + 0.2;
    line->shown = true;
}

static bool update(void *user, uint64_t done, uint64_t total)
{
    show_progress(user, "running: %" PRIu64 " of %" PRIu64 " workgroups done", done, total);
    return true;
}

void start_progress(progress *line, sw_launch_options *launch)
{
    double time = seconds_now();
    bool is_seen = isatty(STDERR_FILENO);
    *line = (progress){.started = time, .next_update = is_seen ? time + 1 : INFINITY};
    if (is_seen && launch) {
        launch->progress = update;
        launch->user = line;
    }
}

void erase_progress(const progress *line)
{
    if (line->shown)
        fputs(ERASE_LINE, stderr);
}

void clear_for_output(void)
{
    erase_progress(&(progress){.shown = isatty(STDERR_FILENO)});
}
