/* profile.h - how often each instruction of a launch ran. */
#ifndef SW_DEVICE_PROFILE_H
#define SW_DEVICE_PROFILE_H

#include "base/dispatch.h"

/* Adds up the workers' tallies, into the context's results. */
void sw_gather_profile(sw_context *context, sw_executor executor, sw_worker *const *workers, uint32_t count,
                       sw_run_statistics *statistics);

#endif
