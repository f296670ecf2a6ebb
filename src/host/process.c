/* process.c - runs a program and collects what it writes.
 *
 * Its input is a file with no name, so neither side can wait for the other and no write can raise SIGPIPE. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/sized.h"
#include "seawall/host.h"

enum { MOST_KEPT = 256 << 20, STREAM_COUNT = 2, LONGEST_NAP = 50 };

typedef struct stream {
    int ends[2]; /* ours, then the program's; -1 once closed */
    char *text;
    size_t size, capacity;
} stream;

typedef struct process {
    sw_process_options options;
    FILE *input;
    stream streams[STREAM_COUNT];
    pid_t id;
    int status;
    bool has_ended, has_lost_status;
} process;

static void close_end(int *end)
{
    if (*end >= 0)
        close(*end);
    *end = -1;
}

static int64_t milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool may_be_stopped(const process *self)
{
    return self->options.milliseconds || self->options.stop;
}

/* The steps give 0, or an errno. */
static int open_streams(process *self)
{
    size_t size = self->options.input_size;
    self->input = size ? tmpfile() : fopen("/dev/null", "re");
    if (!self->input || fcntl(fileno(self->input), F_SETFD, FD_CLOEXEC) != 0)
        return errno;
    if (size && (fwrite(self->options.input, 1, size, self->input) != size || fflush(self->input) != 0 ||
                 lseek(fileno(self->input), 0, SEEK_SET) != 0))
        return errno;
    for (stream *each = self->streams; each < self->streams + STREAM_COUNT; each++) {
        each->text = calloc(each->capacity = 1, 1);
        if (!each->text || pipe2(each->ends, O_CLOEXEC) != 0)
            return errno;
    }
    return 0;
}

/* If it may be stopped it leads a process group, so that its children can be killed with it. Otherwise it
 * stays in ours, where an interrupt from the terminal reaches it. */
static int spawn(process *self, posix_spawn_file_actions_t *actions, posix_spawnattr_t *attributes)
{
    int files[] = {fileno(self->input), self->streams[0].ends[1], self->streams[1].ends[1]}, error = 0;
    for (int number = 0; number < 3 && !error; number++)
        error = posix_spawn_file_actions_adddup2(actions, files[number], number);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setflags(attributes,
                             POSIX_SPAWN_SETSIGMASK | (may_be_stopped(self) ? POSIX_SPAWN_SETPGROUP : 0));
    char *const *words = (char *const *)self->options.words;
    return error ? error : posix_spawnp(&self->id, words[0], actions, attributes, words, environ);
}

static int start(process *self)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    if (!(error = posix_spawnattr_init(&attributes))) {
        error = spawn(self, &actions, &attributes);
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        self->id = 0;
    return error;
}

static int take_some(stream *from)
{
    char block[1 << 14];
    ssize_t got = read(from->ends[0], block, sizeof block);
    if (got < 0)
        return errno == EINTR ? 0 : errno;
    if (got == 0)
        close_end(&from->ends[0]);
    size_t kept = SW_MIN((size_t)got, MOST_KEPT - from->size);
    if (from->size + kept >= from->capacity) {
        char *grown = realloc(from->text, from->capacity = 2 * (from->size + kept));
        if (!grown)
            return ENOMEM;
        from->text = grown;
    }
    memcpy(from->text + from->size, block, kept);
    from->text[from->size += kept] = '\0';
    return 0;
}

/* ETIMEDOUT if nothing came in that time. */
static int take_what_comes(process *self, int milliseconds)
{
    struct pollfd watched[STREAM_COUNT];
    for (int i = 0; i < STREAM_COUNT; i++)
        watched[i] = (struct pollfd){.fd = self->streams[i].ends[0], .events = POLLIN};
    int ready = poll(watched, STREAM_COUNT, milliseconds), error = 0;
    if (ready <= 0)
        return ready == 0 ? ETIMEDOUT : errno == EINTR ? 0 : errno;
    for (int i = 0; i < STREAM_COUNT && !error; i++)
        if (watched[i].revents)
            error = take_some(&self->streams[i]);
    return error;
}

static int see_if_ended(process *self, int how)
{
    pid_t ended = waitpid(self->id, &self->status, how);
    self->has_lost_status = ended < 0 && errno == ECHILD; /* SIGCHLD is ignored, or its handler came first */
    self->has_ended = ended == self->id || self->has_lost_status;
    return ended < 0 && errno != EINTR && !self->has_ended ? errno : 0;
}

/* The streams do not tell when it ends: it may close them early, or leave a child that holds them. */
static int follow(process *self)
{
    int64_t deadline =
        self->options.milliseconds ? milliseconds_now() + self->options.milliseconds : INT64_MAX;
    for (int nap = 1, error = 0;;) {
        bool is_open = self->streams[0].ends[0] >= 0 || self->streams[1].ends[0] >= 0;
        if (!self->has_ended && (error = see_if_ended(self, is_open || may_be_stopped(self) ? WNOHANG : 0)))
            return error;
        int64_t left = deadline - milliseconds_now();
        if (!self->has_ended && (left <= 0 || (self->options.stop && *self->options.stop)))
            return ETIMEDOUT;
        error = take_what_comes(self, self->has_ended ? 0 : (int)SW_MIN(left, is_open ? LONGEST_NAP : nap));
        if (error && error != ETIMEDOUT)
            return error;
        if (self->has_ended && (error || left < -LONGEST_NAP))
            return 0;
        if (!is_open)
            nap = SW_MIN(2 * nap, LONGEST_NAP);
    }
}

static void stop(process *self)
{
    if (self->id > 0 && !self->has_ended) {
        kill(may_be_stopped(self) ? -self->id : self->id, SIGKILL);
        while (!self->has_ended && see_if_ended(self, 0) == 0) {
        }
    }
    if (self->input)
        fclose(self->input);
    for (int i = 0; i < STREAM_COUNT; i++)
        close_end(&self->streams[i].ends[0]);
}

sw_process_result sw_process_run(const sw_process_options *options)
{
    process self = {.streams = {{.ends = {-1, -1}}, {.ends = {-1, -1}}}};
    bool is_known = sw_copy_sized_struct(&self.options, sizeof self.options, options) == SW_OK;
    int error = is_known && self.options.words && self.options.words[0] ? open_streams(&self) : EINVAL;
    error = error ? error : start(&self);
    for (int i = 0; i < STREAM_COUNT; i++)
        close_end(&self.streams[i].ends[1]);
    error = error ? error : follow(&self);
    stop(&self);

    sw_process_result result = {.output = self.streams[0].text,
                                .errors = self.streams[1].text,
                                .output_size = self.streams[0].size,
                                .errors_size = self.streams[1].size};
    if (error == ETIMEDOUT) {
        result.ending = SW_PROCESS_TIMED_OUT;
    } else if (error) {
        sw_process_result_free(&result);
        result = (sw_process_result){.ending = SW_PROCESS_FAILED, .code = error};
    } else if (self.has_lost_status) {
        result.ending = SW_PROCESS_FAILED;
        result.code = ECHILD;
    } else {
        result.ending = WIFEXITED(self.status) ? SW_PROCESS_EXITED : SW_PROCESS_SIGNALLED;
        result.code = WIFEXITED(self.status) ? WEXITSTATUS(self.status) : WTERMSIG(self.status);
    }
    return result;
}

void sw_process_result_free(sw_process_result *result)
{
    free(result->output);
    free(result->errors);
    *result = (sw_process_result){.ending = result->ending, .code = result->code};
}
