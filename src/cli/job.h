/* job.h - one launch from the command line, step by step: for `run`, and for a report with a run. */
#ifndef SW_CLI_JOB_H
#define SW_CLI_JOB_H

#include "argument.h"
#include "options.h"
#include "outputs.h"

typedef struct job {
    const settings *chosen;
    const sw_source *source; /* for messages */
    argument *arguments;
    sw_program *program;
    sw_context *launcher;
    const sw_run_statistics *statistics; /* after the launch */
} job;

/* Reads the arguments. Everything that can be wrong with them or with the outputs is found now. */
job begin_job(const settings *chosen);

/* Needs the source and the program. Prints the buffers that were asked for, and exits on a fault. */
void launch_job(job *self);

/* Writes the saved buffers together with the other outputs. */
void write_results(const job *self, const output *others, size_t other_count);

void end_job(job *self);

#endif
