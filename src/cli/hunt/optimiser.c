/* optimiser.c - passing a module through someone else's optimiser. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "hunt.h"

enum { SHELL_SIGNAL_BASE = 128 };

/* Its placeholders become the shell's parameters, so no path needs quoting. */
static char *shell_text(const char *line)
{
    static const char *const placeholders[] = {"{in}", "{out}", "{env}"};
    char *text = format_text("%s%s", line, strstr(line, "{in}") ? "" : " {in} -o {out}");
    for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
        for (char *found; (found = strstr(text, placeholders[i]));) {
            char *old = text;
            text = format_text("%.*s\"$%zu\"%s", (int)(found - old), old, i + 1,
                               found + strlen(placeholders[i]));
            free(old);
        }
    }
    return text;
}

static outcome judge_process(const hunt_plan *plan, const sw_process_result *result)
{
    int signal = result->ending == SW_PROCESS_SIGNALLED ? result->code : result->code - SHELL_SIGNAL_BASE;
    if (must_stop(plan))
        return (outcome){.kind = OUTCOME_STOPPED};
    if (result->ending == SW_PROCESS_FAILED)
        fail(EXIT_INVALID, NULL, "cannot start the optimiser: %s", strerror(result->code));
    if (result->ending == SW_PROCESS_TIMED_OUT)
        return make_outcome(OUTCOME_HANG, "the optimiser did not end in the time that --timeout allows");
    if (signal > 0)
        return make_outcome(OUTCOME_CRASH, "the optimiser: %s: %s", strsignal(signal), result->errors);
    if (result->code)
        return make_outcome(result->code == EXIT_UNSUPPORTED ? OUTCOME_REFUSED : OUTCOME_ERROR,
                            "the optimiser exited with %d: %s", result->code, result->errors);
    return (outcome){.kind = OUTCOME_SAME};
}

outcome optimise_outside(const hunt_plan *plan, const char *folder, const char *environment,
                         const sw_source *module, bytes *optimised)
{
    char *in = format_text("%s/in.spv", folder), *out = format_text("%s/out.spv", folder),
         *text = shell_text(plan->optimiser);
    if (!try_to_write_file(in, module->data, module->size))
        fail(EXIT_INVALID, in, "cannot write the file: %s", strerror(errno));
    const char *words[] = {"sh", "-c", text, "sh", in, out, environment, NULL};
    sw_process_options options = {.size = sizeof options,
                                  .words = words,
                                  .milliseconds = milliseconds_in(plan->seconds),
                                  .stop = &plan->tally->stop};
    sw_process_result result = sw_process_run(&options);
    outcome answer = judge_process(plan, &result);
    *optimised = (bytes){0};
    if (answer.kind == OUTCOME_SAME && (!try_to_read_file(out, optimised) || !optimised->size))
        answer = make_outcome(OUTCOME_ERROR, "the optimiser wrote no module");
    sw_process_result_free(&result);
    unlink(in);
    unlink(out);
    free(in);
    free(out);
    free(text);
    return answer;
}
