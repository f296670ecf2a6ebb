/* run.c - `seawall run`. */
#include <stdlib.h>

#include "allocation.h"
#include "apart.h"
#include "commands.h"
#include "job.h"
#include "messages.h"
#include "outputs.h"
#include "source.h"

typedef struct session {
    settings chosen;
    job launch;
    sw_source source;
    sw_context *context;
    sw_device *device;
} session;

/* Gives what was compiled, or NULL. It lasts until the context's next call, so launching has its own. */
static const sw_compiled *load(session *self)
{
    const sw_compiled *compiled = NULL;
    sw_program **program = &self->launch.program;
    self->source = read_source(&self->chosen);
    self->launch.source = &self->source;
    self->context = new_context();
    self->device = open_device(&self->chosen, self->context);
    sw_compile_options *options = &self->chosen.compile;
    sw_status status;
    if (self->chosen.instruments)
        status = sw_program_load_instrumented(self->context, self->device, &self->source, options, program,
                                              &compiled);
    else if (self->device)
        status = sw_device_load(self->context, self->device, &self->source, options, program);
    else
        status = sw_program_load(self->context, &self->source, options, program, &compiled);
    print_compiler_log(compiled);
    check_call(status, self->context, &self->source);
    return compiled;
}

static void perform(void *state)
{
    session *self = state;
    const sw_compiled *compiled = load(self);
    launch_job(&self->launch);
    const char *target = sw_program_target(self->launch.program);
    char *statistics =
        self->chosen.statistics
            ? or_out_of_memory(sw_statistics_as_json(target, compiled, self->launch.statistics))
            : NULL;
    output figures = text_output(self->chosen.statistics, statistics);
    write_results(&self->launch, &figures, 1);
    free(statistics);
}

void run_command(int count, char **words)
{
    session self = {.chosen = read_settings(RUN, count, words)};
    self.launch = begin_job(&self.chosen);
    if (!self.chosen.device)
        perform(&self);
    else if (!work_apart(perform, &self))
        leave(exit_status_of(report_crash(self.chosen.input)));

    end_job(&self.launch);
    sw_device_close(self.device);
    sw_context_destroy(self.context);
    free((void *)self.source.data);
    free_settings(&self.chosen);
}
