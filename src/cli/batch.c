/* batch.c - names each input's outputs, and keeps a number of processes busy with them. */
#define _POSIX_C_SOURCE 200809L
#include "batch.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "allocation.h"
#include "apart.h"
#include "messages.h"
#include "outputs.h"
#include "paths.h"

typedef struct child {
    pid_t process;
    size_t input;
} child;

typedef struct identity {
    dev_t device;
    ino_t inode;
    const char *path;
} identity;

typedef struct batch {
    const settings *chosen;
    child *running;
    size_t running_count;
    size_t first_failure;
    int status;
} batch;

static const char *const suffixes[] = {
    [SW_OUTPUT_OBJECT] = ".o", [SW_OUTPUT_ASSEMBLY] = ".s", [SW_OUTPUT_IR] = ".ir"};

/* The input's own suffix stays, so that blur.comp and blur.cl do not collide. */
static char *output_path(const char *folder, const char *input, const char *suffix)
{
    return path_in(folder, file_name_of(input), suffix);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(file_name_of(*(const char *const *)left), file_name_of(*(const char *const *)right));
}

static int compare_identities(const void *left, const void *right)
{
    const identity *a = left, *b = right;
    return a->device != b->device ? (a->device > b->device) - (a->device < b->device)
                                  : (a->inode > b->inode) - (a->inode < b->inode);
}

/* All zeros for a file that is not there. */
static identity identify(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (identity){status.st_dev, status.st_ino, path} : (identity){0};
}

/* Through a link, an output may be any of the inputs, whatever their names. */
static void check_folder(const char *option, const char *folder, const word_list *inputs,
                         const identity *sorted, const char *suffix)
{
    struct stat status;
    if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
        fail(EXIT_USAGE, NULL, "here %s must name a folder that exists, and `%s` is none", option, folder);
    for (size_t i = 0; i < inputs->count; i++) {
        char *path = output_path(folder, inputs->words[i], suffix);
        identity output_file = identify(path);
        const identity *same =
            bsearch(&output_file, sorted, inputs->count, sizeof *sorted, compare_identities);
        check_writable(path, same ? same->path : NULL);
        free(path);
    }
}

/* No output may replace an input. */
static void check_folders(const settings *chosen)
{
    const word_list *inputs = &chosen->inputs;
    identity *sorted = allocate_zeroed(inputs->count, sizeof *sorted);
    for (size_t i = 0; i < inputs->count; i++)
        sorted[i] = identify(inputs->words[i]);
    qsort(sorted, inputs->count, sizeof *sorted, compare_identities);
    check_folder("-o", chosen->output, inputs, sorted, suffixes[chosen->compile.output]);
    if (chosen->statistics)
        check_folder("--stats", chosen->statistics, inputs, sorted, ".json");
    if (chosen->dependency_file)
        check_folder("--depfile", chosen->dependency_file, inputs, sorted, ".d");
    free(sorted);
}

/* Nor may one replace another. */
static void check_names(const settings *chosen)
{
    size_t count = chosen->inputs.count;
    word_list by_name = {copy_bytes(chosen->inputs.words, count * sizeof(const char *)), count};
    qsort(by_name.words, count, sizeof(const char *), compare_names);
    for (size_t i = 0; i < count; i++) {
        if (is_standard_stream(by_name.words[i]))
            fail(EXIT_USAGE, NULL,
                 "standard input has no name to give its output; compile it alone, to a file");
        if (i > 0 && compare_names(&by_name.words[i - 1], &by_name.words[i]) == 0)
            fail(EXIT_USAGE, NULL, "two inputs, `%s` and `%s`, have one name, and would have one output",
                 by_name.words[i - 1], by_name.words[i]);
    }
    free(by_name.words);
}

static _Noreturn void work(const settings *chosen, const char *input, void (*compile)(settings *))
{
    static char messages[1 << 16]; /* They come out together, not among those of other inputs. */
    (void)setvbuf(stderr, messages, _IOFBF, sizeof messages);
    settings one = *chosen;
    one.input = input;
    one.output = output_path(chosen->output, input, suffixes[chosen->compile.output]);
    one.statistics = chosen->statistics ? output_path(chosen->statistics, input, ".json") : NULL;
    one.dependency_file = chosen->dependency_file ? output_path(chosen->dependency_file, input, ".d") : NULL;
    compile(&one);
    leave(EXIT_SUCCESS);
}

static void note_ending(batch *self, size_t input, int ending)
{
    int status = WIFEXITED(ending) ? WEXITSTATUS(ending) : EXIT_INTERNAL;
    if (WIFSIGNALED(ending))
        complain(self->chosen->inputs.words[input], "the compiler ended with signal %d", WTERMSIG(ending));
    if (status != EXIT_SUCCESS && input < self->first_failure) {
        self->first_failure = input;
        self->status = status;
    }
}

/* The child that ends may be none of ours: a shell that runs us with exec leaves us its own. */
static void await_child(batch *self)
{
    int ending = 0;
    pid_t process = wait(&ending);
    if (process < 0 && errno != EINTR)
        fail(EXIT_INVALID, NULL, "cannot follow the processes that compile: %s", strerror(errno));
    for (size_t i = 0; i < self->running_count; i++)
        if (self->running[i].process == process) {
            note_ending(self, self->running[i].input, ending);
            self->running[i] = self->running[--self->running_count];
            return;
        }
}

int compile_batch(const settings *chosen, void (*compile)(settings *one))
{
    check_names(chosen);
    check_folders(chosen);
    pid_t parent = getpid();
    (void)signal(SIGCHLD, SIG_DFL); /* If it were ignored, the children would leave no status. */
    size_t count = chosen->inputs.count, most = chosen->jobs ? chosen->jobs : sw_processor_count();
    batch self = {.chosen = chosen, .running = allocate_zeroed(count, sizeof(child)), .first_failure = count};
    for (size_t next = 0; next < count || self.running_count > 0;) {
        if (next == count || self.running_count == most) {
            await_child(&self);
            continue;
        }
        pid_t process = fork();
        if (process == 0) {
            end_with_parent(parent, SIGTERM); /* which waits while a file is being replaced */
            work(chosen, chosen->inputs.words[next], compile);
        }
        if (process > 0)
            self.running[self.running_count++] = (child){process, next++};
        else if (self.running_count > 0)
            most = self.running_count; /* The system allows no more. */
        else
            fail(EXIT_INVALID, NULL, "cannot start a process: %s", strerror(errno));
    }
    free(self.running);
    return self.status;
}
