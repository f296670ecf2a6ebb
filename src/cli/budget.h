/* budget.h - limits on what a compile makes, so that CI can fail on a regression. None changes the code. */
#ifndef SW_CLI_BUDGET_H
#define SW_CLI_BUDGET_H

#include "seawall/seawall.h"

typedef enum measure {
    MEASURE_SCRATCH,
    MEASURE_SPILLS,
    MEASURE_OCCUPANCY,
    MEASURE_INSTRUCTIONS,
    MEASURE_LOCAL_BYTES,
    MEASURE_BOUNDS_CHECKS,
    MEASURE_COUNT
} measure;

typedef struct budget {
    struct limit {
        const char *option; /* NULL when there is no such limit */
        uint64_t value;
    } limits[MEASURE_COUNT];
} budget;

/* Then the compile needs its details. */
bool has_limits(const budget *allowed);

/* Names every limit that a kernel or function breaks, and then exits. */
void check_budget(const budget *allowed, const sw_compiled *compiled, const char *input);

#endif
