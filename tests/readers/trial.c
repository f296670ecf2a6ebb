/* trial.c - the table of readers, and the watch on their time, memory and statuses. */
#define _XOPEN_SOURCE 700
#include "trial.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/context.h"

/* Inputs are a few kilobytes, and take milliseconds. The time is the processor's, so load does not count. */
enum { HANG_SECONDS = 20, ORDINARY_BYTES = 8 << 20, RUNAWAY_BYTES = 1 << 30 };
#define BEYOND_EVERY_LIMIT (UINT64_C(5) << 30)

static const reader readers[] = {{"llvm", FORM_TEXT, read_llvm},
                                 {"spirv", FORM_SPIRV_WORDS, read_spirv},
                                 {"spirv-text", FORM_TEXT, read_spirv_text},
                                 {"object", FORM_BYTES, read_object},
                                 {"amber", FORM_TEXT, read_script},
                                 {"npy", FORM_BYTES, read_array},
                                 {"logs", FORM_TEXT, read_log_and_facts}};

static const reader *chosen;
static const char *findings_folder;
static bool is_unpooled;
static trial current;
static size_t bytes_held;

static uint64_t hash(uint64_t state, uint8_t byte)
{
    return (state ^ byte) * UINT64_C(0x100000001b3);
}

unsigned choose(trial *self, unsigned count)
{
    self->choices = self->choices * UINT64_C(6364136223846793005) + 1;
    return (unsigned)(self->choices >> 33) % count;
}

void describe(trial *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->doing, sizeof self->doing, format, arguments);
    va_end(arguments);
}

/* Messages that differ only in numbers and quoted names are taken for the same finding. */
static uint16_t kind_of(const char *message)
{
    uint64_t state = 1;
    for (bool is_name = false; *message; message++) {
        is_name = *message == '%' || *message == '@' || (is_name && *message != ' ');
        if (!is_name && *message > '9')
            state = hash(state, (uint8_t)*message);
    }
    return (uint16_t)(state >> 32);
}

void report_finding(trial *self, const char *message)
{
    if (!findings_folder) {
        fprintf(stderr, "finding: %s: %s\n", self->doing, message);
        abort();
    }
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/wrong-%04x", findings_folder, kind_of(message));
    FILE *file = fopen(path, "wx");
    if (file) {
        fwrite(self->input.data, 1, self->input.size, file);
        fclose(file);
    }
}

bool succeeded(trial *self, sw_context *context, sw_status status)
{
    const sw_diagnostic *diagnostic = sw_context_diagnostic(context, 0);
    if (status != SW_OK && (!diagnostic || !diagnostic->message[0]))
        report_finding(self, "a failure with no message");
    else if (status == SW_INTERNAL_ERROR)
        report_finding(self, diagnostic->message);
    return status == SW_OK;
}

bool must_succeed(trial *self, sw_context *context, sw_status status)
{
    if (status == SW_INVALID_INPUT || status == SW_INVALID_USAGE)
        status = SW_INTERNAL_ERROR;
    return succeeded(self, context, status);
}

/* A sudden large request is for a size that the input declares, such as a buffer's. Refusing it keeps trials
 * fast. Steady growth is let through until it is plainly a runaway. */
static void *allocate(void *user, size_t size)
{
    bool is_sudden = size > ORDINARY_BYTES && size > 2 * bytes_held;
    if (is_sudden ? size > BEYOND_EVERY_LIMIT : bytes_held + size > RUNAWAY_BYTES) {
        report_finding(user, is_sudden ? "a request for memory beyond every limit" : "runaway memory");
        return NULL;
    }
    void *memory = is_sudden ? NULL : malloc(size);
    bytes_held += memory ? size : 0;
    return memory;
}

static void release(void *user, void *memory, size_t size)
{
    (void)user;
    bytes_held -= size;
    free(memory);
}

/* Contexts are kept between trials, as their users keep them, until they have grown. */
static void renew_contexts(void)
{
    sw_context_destroy(current.context);
    sw_context_destroy(current.second);
    if (bytes_held != 0)
        report_finding(&current, "memory was not given back");
    const sw_allocator allocator = {allocate, release, &current};
    current.context = sw_context_create(&allocator);
    current.second = sw_context_create(&allocator);
    current.context->pools_nothing = current.second->pools_nothing = is_unpooled;
}

static void report_hang(int number)
{
    static const char message[] = "finding: a hang\n";
    (void)number;
    if (write(STDERR_FILENO, message, sizeof message - 1) >= 0)
        abort();
}

sw_source read_whole_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *data = size < 0 ? NULL : malloc((size_t)size); /* exact, so that a read past the end is seen */
    if (!data || fseek(file, 0, SEEK_SET) != 0 || fread(data, 1, (size_t)size, file) != (size_t)size) {
        perror(path);
        exit(2);
    }
    fclose(file);
    return (sw_source){path, data, (size_t)size};
}

static const char *value_of(int count, char **words, const char *option)
{
    for (int i = 1; i < count; i++)
        if (strncmp(words[i], option, strlen(option)) == 0)
            return words[i] + strlen(option);
    return NULL;
}

const reader *start_trials(int count, char **words)
{
    const char *name = value_of(count, words, "--reader="), *module = value_of(count, words, "--module=");
    for (size_t i = 0; name && i < SW_COUNT_OF(readers); i++)
        if (strcmp(readers[i].name, name) == 0)
            chosen = &readers[i];
    if (!chosen) {
        fputs("error: name a reader with --reader=NAME\n", stderr);
        exit(2);
    }
    if (module)
        current.module = read_whole_file(module);
    findings_folder = value_of(count, words, "--findings=");
    is_unpooled = value_of(count, words, "--unpooled") != NULL;
    signal(SIGVTALRM, report_hang);
    renew_contexts();
    return chosen;
}

void try_input(const uint8_t *data, size_t size)
{
    current.input = (sw_source){"input", data, size};
    current.choices = 1;
    for (size_t i = 0; i < size; i++)
        current.choices = hash(current.choices, data[i]);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = HANG_SECONDS}, NULL);
    chosen->read(&current);
    if (bytes_held > ORDINARY_BYTES)
        renew_contexts();
}
