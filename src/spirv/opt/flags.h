/* flags.h - spirv-opt's flags, and which of Seawall's few passes gives each one's effect. */
#ifndef SW_SPIRV_OPT_FLAGS_H
#define SW_SPIRV_OPT_FLAGS_H

#include "spirv/opt/optimiser.h"

typedef struct sw_opt_step {
    const char *flag;  /* as it was given */
    const char *value; /* what follows its equals sign, or NULL */
    uint8_t action;
} sw_opt_step;

typedef struct sw_opt_plan {
    SW_VECTOR(sw_opt_step) steps;
    bool preserve_bindings, preserve_interface, preserve_spec_constants;
    bool legalises, compacts, skips_validation, validates_each, prints_each, times_each;
} sw_opt_plan;

/* Fails on a flag that it cannot follow. */
sw_opt_plan sw_opt_read_flags(sw_arena *arena, const char *const *given, size_t count);

void sw_opt_take_step(sw_optimiser *o, sw_opt_step step);

#endif
