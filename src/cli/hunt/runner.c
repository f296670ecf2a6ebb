/* runner.c - the worker's end of a runner: starting it, asking it, and finding out how it died. */
#define _DEFAULT_SOURCE
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../apart.h"
#include "hunt.h"

enum { NAP_MILLISECONDS = 100 };

outcome make_outcome(outcome_kind kind, const char *format, ...)
{
    outcome self = {.kind = kind};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self.message, sizeof self.message, format, arguments);
    va_end(arguments);
    self.message[strcspn(self.message, "\n")] = '\0';
    return self;
}

bool send_all(int socket, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

static void start_runner(runner *self)
{
    int ends[2];
    if (!(self->errors = tmpfile()) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        fail(EXIT_INVALID, NULL, "cannot prepare a process for the runs: %s", strerror(errno));
    self->process = start_apart();
    if (self->process == 0) {
        signal(SIGINT, SIG_IGN);
        dup2(fileno(self->errors), STDOUT_FILENO);
        dup2(fileno(self->errors), STDERR_FILENO);
        close(ends[0]);
        serve_trials(self->plan, self->file, ends[1]);
        leave(0);
    }
    close(ends[1]);
    self->socket = ends[0];
}

/* Returns how it ended. */
static int end_runner(runner *self)
{
    int ending = 0;
    kill(self->process, SIGKILL);
    while (waitpid(self->process, &ending, 0) < 0 && errno == EINTR)
        continue;
    close(self->socket);
    self->process = 0;
    return ending;
}

void dismiss_runner(runner *self)
{
    if (self->process)
        end_runner(self);
    if (self->errors)
        fclose(self->errors);
    self->errors = NULL;
}

/* A failed assertion is the last thing that it said. */
static outcome explain_death(runner *self)
{
    char line[300] = "", last[sizeof line] = "";
    int ending = end_runner(self);
    rewind(self->errors);
    while (fgets(line, sizeof line, self->errors))
        if (line[0] != '\n')
            memcpy(last, line, sizeof line);
    return make_outcome(OUTCOME_CRASH, "%s%s%s",
                        WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "it exited", *last ? ": " : "",
                        last);
}

static outcome await_answer(runner *self)
{
    double deadline = seconds_now() + (double)self->plan->seconds;
    while (poll(&(struct pollfd){self->socket, POLLIN, 0}, 1, NAP_MILLISECONDS) <= 0) {
        if (must_stop(self->plan))
            return (outcome){.kind = OUTCOME_STOPPED};
        if (self->plan->seconds && seconds_now() > deadline)
            return make_outcome(OUTCOME_HANG, "no answer in the time that --timeout allows");
    }
    outcome answer;
    return recv(self->socket, &answer, sizeof answer, MSG_WAITALL) == sizeof answer ? answer
                                                                                    : explain_death(self);
}

/* After a fault or an error a device may be lost, so the next run gets a new one. */
outcome run_apart(runner *self, size_t place, size_t shader, const sw_source *module)
{
    if (!self->process)
        start_runner(self);
    trial_request request = {place, shader, module ? module->size : 0};
    bool is_sent = send_all(self->socket, &request, sizeof request) &&
                   (!module || send_all(self->socket, module->data, module->size));
    outcome answer = is_sent ? await_answer(self) : explain_death(self);
    if (answer.kind == OUTCOME_STOPPED || answer.kind >= OUTCOME_CRASH ||
        (answer.kind > OUTCOME_WRONG && self->plan->places.words[place] == self->plan->device))
        dismiss_runner(self);
    return answer;
}
