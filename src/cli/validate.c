/* validate.c - the `val` command. Its flags and exit statuses are spirv-val's, so wrong usage exits with 1.
 */
#define _POSIX_C_SOURCE 200809L
#include "validate.h"

#include <dirent.h>
#include <errno.h>
#include <jansson.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "files.h"
#include "flags.h"
#include "messages.h"
#include "seawall/run.h"
#include "seawall/spirv.h"
#include "verdict.h"
#include "workspace.h"

enum { MOST_THREADS = 64, LARGE_INPUT = 64 << 10 };

#define SWITCH(flag, field, help)                        \
    {                                                    \
        flag, offsetof(sw_validate_options, field), help \
    }
static const struct {
    char flag[36];
    size_t offset;
    char help[72];
} switches[] = {
    SWITCH("--relax-logical-pointer", relax_logical_pointer, "allow storing and returning logical pointers"),
    SWITCH("--relax-block-layout", relax_block_layout,
           "VK_KHR_relaxed_block_layout; implied from Vulkan 1.1"),
    SWITCH("--uniform-buffer-standard-layout", uniform_buffer_standard_layout,
           "lay uniform buffers out like storage buffers"),
    SWITCH("--scalar-block-layout", scalar_block_layout, "VK_EXT_scalar_block_layout"),
    SWITCH("--workgroup-scalar-block-layout", workgroup_scalar_block_layout, "the same for Workgroup blocks"),
    SWITCH("--skip-block-layout", skip_block_layout, "do not check the layout of blocks"),
    SWITCH("--relax-struct-store", relax_struct_store,
           "allow storing a structure as another of the same layout"),
    SWITCH("--allow-localsizeid", allow_local_size_id, "allow LocalSizeId before Vulkan 1.3"),
    SWITCH("--allow-offset-texture-operand", allow_offset_texture_operand,
           "allow the image operand Offset outside gathers"),
    SWITCH("--allow-vulkan-32-bit-bitwise", allow_vulkan_32_bit_bitwise,
           "allow bit-field instructions at any width"),
    SWITCH("--before-hlsl-legalization", before_hlsl_legalization, "allow what legalising HLSL will remove"),
};

static const char limit_flags[SW_LIMIT_COUNT][36] = {
    [SW_LIMIT_STRUCT_MEMBERS] = "--max-struct-members",
    [SW_LIMIT_STRUCT_DEPTH] = "--max-struct-depth",
    [SW_LIMIT_LOCAL_VARIABLES] = "--max-local-variables",
    [SW_LIMIT_GLOBAL_VARIABLES] = "--max-global-variables",
    [SW_LIMIT_SWITCH_BRANCHES] = "--max-switch-branches",
    [SW_LIMIT_FUNCTION_ARGUMENTS] = "--max-function-args",
    [SW_LIMIT_CONTROL_FLOW_DEPTH] = "--max-control-flow-nesting-depth",
    [SW_LIMIT_ACCESS_CHAIN_INDEXES] = "--max-access-chain-indexes",
    [SW_LIMIT_ID_BOUND] = "--max-id-bound",
};

typedef struct job {
    char *path;
    char *said; /* kept until the files before it have had their say */
    size_t said_size;
    sw_status status;
} job;

typedef struct batch {
    sw_validate_options options;
    bool json, has_paths;
    job *jobs;
    size_t count, capacity;
    atomic_size_t next;
} batch;

static void print_help(void)
{
    puts("usage: seawall val [OPTION]... [FILE | FOLDER]...\n\n"
         "Checks SPIR-V modules, binary or text. A folder stands for every .spv file in or below it,\n"
         "and \"-\" or no file for standard input. Exits with 0 if all are valid, and otherwise 1.\n");
    printf("  %-36s%s\n", "--target-env ENVIRONMENT", "the rules to apply; spv1.6 unless given");
    printf("  %-36s%s\n", "--json", "a line of JSON for each file, on standard output");
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        printf("  %-36s%s\n", switches[i].flag, switches[i].help);
    printf("  %-36s%s\n  %-36s%s\n", "--version", "print the version", "-h, --help", "print this");
    puts("\nThese replace the specification's universal limits:");
    for (size_t i = 0; i < SW_LIMIT_COUNT; i++)
        printf("  %s N\n", limit_flags[i]);
    putchar('\n');
    print_environments();
}

static void add_job(batch *work, const char *path)
{
    if (work->count == work->capacity) {
        work->capacity = 2 * work->capacity + 1;
        work->jobs = or_out_of_memory(realloc(work->jobs, work->capacity * sizeof(job)));
    }
    work->jobs[work->count++] = (job){.path = or_out_of_memory(strdup(path))};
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
        size_t size = strlen(folder) + strlen(name) + 2;
        char *path = allocate_zeroed(size, 1);
        snprintf(path, size, "%s%s%s", folder, has_suffix(folder, "/") ? "" : "/", name);
        struct stat status;
        if (has_suffix(name, ".spv") && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            add_job(work, path);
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
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        add_folder(work, path);
    else
        add_job(work, path);
}

/* The value of "--flag VALUE" or "--flag=VALUE", or NULL if the word is not that flag. */
static const char *value_of(const char *name, char ***cursor)
{
    const char *word = **cursor;
    size_t length = strlen(name);
    if (strncmp(word, name, length) != 0 || (word[length] && word[length] != '='))
        return NULL;
    const char *value = word[length] ? word + length + 1 : *++*cursor;
    if (!value)
        fail(EXIT_INVALID, NULL, "%s needs a value", name);
    return value;
}

static const char *known_environment(const char *name)
{
    for (size_t i = 0; sw_spirv_environment_name(i); i++)
        if (strcmp(name, sw_spirv_environment_name(i)) == 0)
            return name;
    fail(EXIT_INVALID, NULL, "unknown target environment `%s`; `seawall val --help` lists them", name);
}

bool read_validation_flag(sw_validate_options *options, char ***cursor)
{
    const char *value = value_of("--target-env", cursor);
    if (value) {
        options->environment = known_environment(value);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (strcmp(**cursor, switches[i].flag) == 0) {
            *(bool *)((char *)options + switches[i].offset) = true;
            return true;
        }
    }
    for (unsigned limit = 0; limit < SW_LIMIT_COUNT; limit++) {
        const char *rest = value = value_of(limit_flags[limit], cursor);
        uint64_t number;
        if (!value)
            continue;
        if (!read_count(&rest, &number) || *rest || number > UINT32_MAX)
            fail(EXIT_INVALID, NULL, "%s takes a number below 2^32, not `%s`", limit_flags[limit], value);
        options->limits[limit] = (uint32_t)number;
        options->limits_given |= 1u << limit;
        return true;
    }
    return false;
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

static void *take_jobs(void *argument)
{
    batch *work = argument;
    for (size_t index; (index = atomic_fetch_add(&work->next, 1)) < work->count;) {
        job *file = &work->jobs[index];
        FILE *out = or_out_of_memory(open_memstream(&file->said, &file->said_size));
        file->status = validate_file(work, file->path, out);
        or_out_of_memory(fclose(out) == 0 ? file->said : NULL);
    }
    return NULL;
}

static void run_jobs(batch *work)
{
    pthread_t threads[MOST_THREADS];
    long wanted = work->count > 1 ? (long)sw_processor_count() : 1, started = 0;
    json_object_seed(1); /* before any thread; the keys are ours, so they need no randomness */
    while (started + 1 < wanted && (size_t)started + 1 < work->count && started < MOST_THREADS &&
           pthread_create(&threads[started], NULL, take_jobs, work) == 0)
        started++;
    take_jobs(work);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}

/* An invalid file decides the status. Failing that, one that could not be judged does. */
static int finish_jobs(batch *work)
{
    int status = EXIT_SUCCESS;
    for (job *file = work->jobs; file != work->jobs + work->count; file++) {
        fwrite(file->said, 1, file->said_size, work->json ? stdout : stderr);
        if (file->status != SW_OK && status != EXIT_INVALID)
            status = file->status == SW_UNSUPPORTED      ? EXIT_UNSUPPORTED
                     : file->status == SW_INTERNAL_ERROR ? EXIT_INTERNAL
                                                         : EXIT_INVALID;
        free(file->said);
        free(file->path);
    }
    free(work->jobs);
    return status;
}

bool answer_help_or_version(int count, char **words, void (*help)(void))
{
    for (int i = 0; i < count; i++) {
        if (strcmp(words[i], "--help") == 0 || strcmp(words[i], "-h") == 0) {
            help();
            return true;
        }
        if (strcmp(words[i], "--version") == 0) {
            printf("seawall %s\n", sw_version());
            return true;
        }
    }
    return false;
}

void validate_command(int count, char **words)
{
    batch work = {.options = {.size = sizeof work.options}};
    if (answer_help_or_version(count, words, print_help))
        return;
    for (char **cursor = words; cursor < words + count; cursor++) {
        if (strcmp(*cursor, "--json") == 0)
            work.json = true;
        else if ((*cursor)[0] != '-' || !(*cursor)[1])
            add_path(&work, *cursor);
        else if (!read_validation_flag(&work.options, &cursor))
            fail(EXIT_INVALID, NULL, "unknown option `%s`; see `seawall val --help`", *cursor);
    }
    if (!work.has_paths)
        add_job(&work, "-");
    run_jobs(&work);
    int status = finish_jobs(&work);
    if (status != EXIT_SUCCESS)
        exit(status);
}
