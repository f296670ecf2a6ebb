/* trace.h - timing, dumping and skipping the passes of a compile, by name. */
#ifndef SW_BASE_TRACE_H
#define SW_BASE_TRACE_H

#include "base/buffer.h"

typedef struct sw_trace {
    const sw_compile_options *options;
    sw_buffer log;
    SW_VECTOR(sw_pass_time) times; /* in the log's arena */
    uint64_t last_time;
    struct sw_recorder *recorder; /* NULL unless details are wanted */
} sw_trace;

/* Is the name in a list with commas between? The list may be NULL. */
bool sw_is_listed(const char *list, const char *name);

void sw_start_clock(sw_trace *trace);

/* Charges the time since the clock last started to the pass. True if the caller should now print its result
 * to the log, where a heading has been put. Start the clock again after printing or checking. */
bool sw_pass_ended(sw_trace *trace, const char *pass, const char *subject);

#endif
