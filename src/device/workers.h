/* workers.h - the threads that run a launch. */
#ifndef SW_DEVICE_WORKERS_H
#define SW_DEVICE_WORKERS_H

#include "base/dispatch.h"
#include "seawall/run.h"

/* Fails with the fault of the lowest-numbered workgroup that has one, however many threads there are. */
void sw_run_workgroups(sw_context *context, const sw_dispatch *dispatch, sw_executor executor,
                       const sw_launch_options *options, sw_run_statistics *statistics);

#endif
