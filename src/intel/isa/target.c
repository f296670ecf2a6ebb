/* target.c - a row for each Intel processor. */
#include "intel/isa/target.h"

static const sw_intel_target targets[] = {
    {"ivb", SW_INTEL_GEN7, 14, 8, false, false, 1024, 64, 64 << 10, 12 << 10},
    {"hsw", SW_INTEL_GEN75, 15, 7, false, false, 1024, 64, 64 << 10, 2 << 20},
    {"tgllp", SW_INTEL_GEN12, 29, 7, true, true, 1024, 64, 64 << 10, 2 << 20},
};

const sw_intel_target *sw_intel_target_at(size_t index)
{
    return index < SW_COUNT_OF(targets) ? &targets[index] : NULL;
}

const sw_intel_target *sw_intel_target_named(const char *name)
{
    for (size_t i = 0; i < SW_COUNT_OF(targets); i++)
        if (strcmp(targets[i].name, name) == 0)
            return &targets[i];
    return NULL;
}
