/* trace.c - the clock and the lists of pass names. */
#include "base/trace.h"

#include <time.h>

bool sw_is_listed(const char *list, const char *name)
{
    while (list && *list) {
        size_t length = strcspn(list, ",");
        if (sw_string_is((sw_string){list, length}, name))
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

static uint64_t nanoseconds_now(void)
{
#ifdef TIME_UTC
    struct timespec now;
    return timespec_get(&now, TIME_UTC) ? (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec : 0;
#else /* Windows's older C library */
    return (uint64_t)clock() * (1000000000 / CLOCKS_PER_SEC);
#endif
}

void sw_start_clock(sw_trace *trace)
{
    if (trace->options->time_passes)
        trace->last_time = nanoseconds_now();
}

static void charge(sw_trace *trace, const char *pass)
{
    uint64_t start = trace->last_time;
    sw_start_clock(trace);
    uint64_t spent = trace->last_time > start ? trace->last_time - start : 0;
    SW_EACH (time, &trace->times) {
        if (strcmp(time->name, pass) == 0) {
            time->nanoseconds += spent;
            return;
        }
    }
    SW_PUSH(trace->log.arena, &trace->times, (sw_pass_time){pass, spent});
}

bool sw_pass_ended(sw_trace *trace, const char *pass, const char *subject)
{
    const sw_compile_options *options = trace->options;
    if (options->time_passes)
        charge(trace, pass);
    bool wants_dump = sw_is_listed(options->dump_after, pass) || sw_is_listed(options->dump_after, "all");
    if (wants_dump && subject)
        sw_print(&trace->log, "; %s after %s\n", subject, pass);
    return wants_dump && subject;
}
