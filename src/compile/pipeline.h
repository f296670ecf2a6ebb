/* pipeline.h - the passes that take a function from a front end to a back end. */
#ifndef SW_COMPILE_PIPELINE_H
#define SW_COMPILE_PIPELINE_H

#include "compile/target.h"

/* The early passes leave a function fit to be inlined elsewhere; the late ones do not. */
void sw_run_early_passes(const sw_job *job, sw_function *function);
void sw_run_late_passes(const sw_job *job, sw_function *function);

/* Fails on a name in the options that is no pass, or none that may be skipped. */
void sw_check_pass_names(sw_context *context, const sw_target *target, const sw_compile_options *options);

#endif
