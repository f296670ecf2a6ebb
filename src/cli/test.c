/* test.c - `seawall test`: run each script, whatever becomes of the others. */
#include <stdio.h>
#include <stdlib.h>

#include "allocation.h"
#include "apart.h"
#include "commands.h"
#include "messages.h"
#include "options.h"
#include "script_file.h"

static sw_status test_script(const settings *chosen, sw_context *context, sw_device *device, const char *path)
{
    script_file file;
    sw_status status = open_script(&file, context, path, chosen->environment);
    if (status == SW_OK) {
        sw_script_run_options options = {.size = sizeof options,
                                         .modules = file.modules,
                                         .compile = &chosen->compile,
                                         .device = device,
                                         .optimisations = chosen->optimisations.words,
                                         .optimisation_count = chosen->optimisations.count,
                                         .instrument = chosen->instruments,
                                         .threads = chosen->launch.threads,
                                         .max_instructions = chosen->launch.max_instructions};
        status = sw_script_run(context, file.script, &options, NULL);
        print_diagnostics(context, &file.source);
    }
    close_script(&file);
    if (status == SW_INVALID_USAGE)
        leave(EXIT_USAGE);
    return status;
}

/* Shared with the processes that use a driver. */
typedef struct tally {
    const settings *chosen;
    size_t done, failed, refused;
    int exit_status;
} tally;

static const char *next_script(const tally *self)
{
    return self->chosen->inputs.words[self->done];
}

/* A failure outranks a refusal. */
static void record(tally *self, sw_status status)
{
    printf("%-11s %s\n",
           status == SW_OK            ? "pass"
           : status == SW_UNSUPPORTED ? "unsupported"
                                      : "FAIL",
           next_script(self));
    fflush(stdout);
    if (status != SW_OK && (self->failed == 0 || status == SW_INTERNAL_ERROR))
        self->exit_status = exit_status_of(status);
    self->refused += status == SW_UNSUPPORTED;
    self->failed += status != SW_OK && status != SW_UNSUPPORTED;
    self->done++;
}

static void test_the_rest(void *state)
{
    tally *self = state;
    sw_context *context = new_context();
    sw_device *device = open_device(self->chosen, context);
    while (self->done < self->chosen->inputs.count)
        record(self, test_script(self->chosen, context, device, next_script(self)));
    sw_device_close(device);
    sw_context_destroy(context);
}

void test_command(int count, char **words)
{
    settings chosen = read_settings(TEST, count, words);
    split_optimisations(&chosen.optimisations);
    size_t total = chosen.inputs.count;
    tally *self = share_memory(sizeof *self);
    self->chosen = &chosen;
    while (self->done < total) {
        if (!chosen.device)
            test_the_rest(self);
        else if (!work_apart(test_the_rest, self) && self->done < total)
            record(self, report_crash(next_script(self)));
    }
    if (total > 1)
        printf("%zu of %zu pass, %zu fail, %zu unsupported\n", total - self->failed - self->refused, total,
               self->failed, self->refused);
    free_settings(&chosen);
    if (self->exit_status != EXIT_SUCCESS)
        leave(self->exit_status);
}
