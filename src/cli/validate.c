/* validate.c - the `val` command. Its flags and exit statuses are spirv-val's, so wrong usage exits with 1.
 */
#define _POSIX_C_SOURCE 200809L

#include <dirent.h>
#include <errno.h>
#include <jansson.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "allocation.h"
#include "commands.h"
#include "files.h"
#include "flags.h"
#include "messages.h"
#include "paths.h"
#include "seawall/run.h"
#include "seawall/validate.h"
#include "validator_flags.h"
#include "verdict.h"
#include "workspace.h"

enum { MOST_THREADS = 64, LARGE_INPUT = 64 << 10 };

typedef struct task {
    char *path;
    char *said; /* kept until the files before it have had their say */
    size_t said_size;
    sw_status status;
} task;

typedef struct batch {
    sw_validate_options options;
    bool json, has_paths;
    task *tasks;
    size_t count, capacity;
    atomic_size_t next;
} batch;

static void print_help(void)
{
    puts("usage: seawall val [OPTION]... [FILE | FOLDER]...\n\n"
         "Checks SPIR-V modules, binary or text. A folder stands for every .spv file in or below it,\n"
         "and \"-\" or no file for standard input. Exits with 0 if all are valid, and otherwise 1.\n");
    const int width = 34;
    print_option("--target-env", "ENVIRONMENT", width, "the rules to apply; spv1.6 unless given");
    print_option("--json", "", width, "a line of JSON for each file, on standard output");
    print_validator_switches(width);
    print_usual_options(width);
    puts("\nThese replace the specification's universal limits:");
    print_validator_limits();
    putchar('\n');
    print_environments();
}

static void add_task(batch *work, const char *path)
{
    if (work->count == work->capacity) {
        work->capacity = 2 * work->capacity + 1;
        work->tasks = or_out_of_memory(realloc(work->tasks, work->capacity * sizeof(task)));
    }
    work->tasks[work->count++] = (task){.path = or_out_of_memory(strdup(path))};
}

/* Links to folders are not followed, so the depth is bounded by the longest path. */
static void add_folder(batch *work, const char *folder)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        fail(EXIT_INVALID, folder, "cannot read the folder: %s", strerror(errno));
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char *path = path_in(folder, name, "");
        struct stat status;
        if (has_suffix(name, ".spv") && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            add_task(work, path);
        else if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && lstat(path, &status) == 0 &&
                 S_ISDIR(status.st_mode))
            add_folder(work, path);
        free(path);
        free(entries[i]);
    }
    free(entries);
}

static void add_path(batch *work, const char *path)
{
    struct stat status;
    work->has_paths = true;
    if (!is_standard_stream(path) && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        add_folder(work, path);
    else
        add_task(work, path);
}

static void say(const batch *work, FILE *out, const char *name, const sw_validated *result)
{
    (work->json ? print_verdict_as_json : print_verdict)(out, name, result);
}

static void say_refusal(const batch *work, FILE *out, const char *name, const char *message, uint32_t line)
{
    const sw_finding *refusal = &(sw_finding){.message = message, .line = line};
    say(work, out, name, &(sw_validated){&refusal, 1, 0});
}

static sw_status validate_file(const batch *work, const char *path, FILE *out)
{
    workspace space;
    if (!try_to_open_workspace(&space, path, LARGE_INPUT)) {
        char message[160];
        int error = errno;
        snprintf(message, sizeof message, "cannot read the file: %s", why_unreadable(error));
        say_refusal(work, out, path, message, 0);
        return error == EFBIG ? SW_UNSUPPORTED : SW_INVALID_INPUT;
    }
    const sw_validated *result;
    sw_status status = sw_spirv_validate(space.context, &space.source, &work->options, &result);
    const sw_diagnostic *diagnostic = sw_context_diagnostic(space.context, 0);
    if (result)
        say(work, out, space.source.name, result);
    else
        say_refusal(work, out, space.source.name, diagnostic->message, diagnostic->line);
    close_workspace(&space);
    return status;
}

static void *take_tasks(void *argument)
{
    batch *work = argument;
    for (size_t index; (index = atomic_fetch_add(&work->next, 1)) < work->count;) {
        task *file = &work->tasks[index];
        FILE *out = or_out_of_memory(open_memstream(&file->said, &file->said_size));
        file->status = validate_file(work, file->path, out);
        or_out_of_memory(fclose(out) == 0 ? file->said : NULL);
    }
    return NULL;
}

static void run_tasks(batch *work)
{
    pthread_t threads[MOST_THREADS];
    long wanted = work->count > 1 ? (long)sw_processor_count() : 1, started = 0;
    json_object_seed(1); /* before any thread; the keys are ours, so they need no randomness */
    while (started + 1 < wanted && (size_t)started + 1 < work->count && started < MOST_THREADS &&
           pthread_create(&threads[started], NULL, take_tasks, work) == 0)
        started++;
    take_tasks(work);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

/* An invalid file decides the status. Failing that, one that could not be judged does. */
static int finish_tasks(batch *work)
{
    int status = EXIT_SUCCESS;
    for (task *file = work->tasks; file != work->tasks + work->count; file++) {
        fwrite(file->said, 1, file->said_size, work->json ? stdout : stderr);
        if (file->status != SW_OK && status != EXIT_INVALID)
            status = file->status == SW_INVALID_USAGE ? EXIT_INVALID : exit_status_of(file->status);
        free(file->said);
        free(file->path);
    }
    free(work->tasks);
    return status;
}

void validate_command(int count, char **words)
{
    batch work = {.options = {.size = sizeof work.options}};
    answer_help_or_version(count, words, print_help);
    for (char **cursor = words; cursor < words + count; cursor++) {
        if (strcmp(*cursor, "--json") == 0)
            work.json = true;
        else if ((*cursor)[0] != '-' || !(*cursor)[1])
            add_path(&work, *cursor);
        else if (!read_validation_flag(&work.options, &cursor))
            fail(EXIT_INVALID, NULL, "unknown option `%s`; see `seawall val --help`", *cursor);
    }
    if (!work.has_paths)
        add_task(&work, "-");
    run_tasks(&work);
    int status = finish_tasks(&work);
    if (status != EXIT_SUCCESS)
        exit(status);
}
