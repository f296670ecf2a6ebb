/* interest.c - runs the command on a file that holds the candidate. Exit status 0 means "interesting". */
#define _POSIX_C_SOURCE 200809L
#include "interest.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "allocation.h"
#include "messages.h"
#include "outputs.h"
#include "seawall/host.h"

volatile sig_atomic_t interruption;

static void note_interruption(int number)
{
    interruption = number;
}

void catch_interruptions(void)
{
    struct sigaction action = {.sa_handler = note_interruption, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void start_examining(examiner *self)
{
    catch_interruptions();
    start_progress(&self->line, NULL);
    if (!self->file_prefix)
        self->folder = make_temporary_folder();
}

static int status_after_stop(const examiner *self)
{
    return self->has_failed ? EXIT_INVALID : 128 + interruption;
}

/* The command may have left files of its own beside the module. */
void stop_examining(examiner *self)
{
    erase_progress(&self->line);
    if (self->folder && rmdir(self->folder) != 0)
        warn(self->folder, "the command left files in this folder");
    free(self->folder);
    self->folder = NULL;
    if (self->has_stopped_at_once)
        leave(status_after_stop(self));
}

static sw_process_result run_command_on(const examiner *self, const char *path)
{
    const char **words = allocate_zeroed(self->command.count + 2, sizeof *words);
    memcpy(words, self->command.words, self->command.count * sizeof *words);
    words[self->command.count] = path;
    sw_process_options options = {.size = sizeof options,
                                  .words = words,
                                  .milliseconds = milliseconds_in(self->seconds),
                                  .stop = &interruption};
    sw_process_result result = sw_process_run(&options);
    free(words);
    return result;
}

static void explain_first_refusal(const examiner *self, const sw_process_result *result)
{
    fputs(result->output, stderr);
    fputs(result->errors, stderr);
    if (result->ending == SW_PROCESS_TIMED_OUT)
        warn(NULL, "`%s` was stopped after %u s; --timeout gives it longer", self->command.words[0],
             (unsigned)self->seconds);
    else
        warn(NULL, "`%s` ended with %s %d, and only exit status 0 means interesting", self->command.words[0],
             result->ending == SW_PROCESS_EXITED ? "exit status" : "signal", result->code);
}

static sw_interest interpret(examiner *self, const sw_candidate *candidate, const sw_process_result *result)
{
    if (result->ending == SW_PROCESS_EXITED && result->code == 0 && !interruption) {
        self->best_length = candidate->length;
        return SW_INTERESTING;
    }
    if (interruption)
        return SW_STOP;
    if (result->ending == SW_PROCESS_FAILED) {
        self->has_failed = true;
        warn(NULL, "cannot run `%s`: %s", self->command.words[0], strerror(result->code));
        return SW_STOP;
    }
    if (candidate->step == 0)
        explain_first_refusal(self, result);
    self->timeouts += result->ending == SW_PROCESS_TIMED_OUT;
    return SW_BORING;
}

sw_interest examine(void *user, const sw_candidate *candidate)
{
    examiner *self = user;
    if (candidate->step == 0)
        self->first_length = self->best_length = candidate->length;
    show_progress(&self->line, "step %u: %u of %u %s left", candidate->step, self->best_length,
                  self->first_length, self->unit);
    char *path = self->folder ? format_text("%s/%04u.spv", self->folder, candidate->step)
                              : format_text("%s%04u.spv", self->file_prefix, candidate->step);
    sw_interest interest = SW_STOP;
    if (try_to_write_file(path, candidate->data, candidate->size)) {
        sw_process_result result = run_command_on(self, path);
        interest = interpret(self, candidate, &result);
        sw_process_result_free(&result);
    } else {
        self->has_failed = true;
        warn(path, "cannot write the file: %s", strerror(errno));
    }
    if (self->folder)
        unlink(path);
    free(path);
    self->has_stopped_at_once = interest == SW_STOP && candidate->step == 0;
    return interest;
}

void conclude_search(const examiner *self, uint32_t steps, sw_search_ending ending, const char *limit_flag)
{
    fprintf(stderr, "%u of %u %s left after %u steps", self->best_length, self->first_length, self->unit,
            steps);
    if (self->timeouts)
        fprintf(stderr, ", of which %u timed out", self->timeouts);
    if (ending == SW_SEARCH_AT_LIMIT)
        fprintf(stderr, "; a higher %s may leave fewer", limit_flag);
    fputs(ending == SW_SEARCH_STOPPED ? "; stopped early, and saved the best so far\n" : "\n", stderr);
    if (ending == SW_SEARCH_STOPPED)
        leave(status_after_stop(self));
}
