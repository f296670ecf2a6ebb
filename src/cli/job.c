/* job.c - the arguments of a launch, and what becomes of them afterwards. */
#include "job.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "allocation.h"
#include "files.h"
#include "messages.h"
#include "paths.h"
#include "progress.h"
#include "words.h"

/* Reads the N of --print or --save, and moves past it. */
static const array *chosen_buffer(const job *self, const char *option, const char **text)
{
    const char *whole = *text;
    uint64_t index;
    if (!read_count(text, &index) || index >= self->chosen->arguments.count)
        fail(EXIT_USAGE, NULL, "`%s %s` names no argument: they are counted from 0, and --arg gave %zu",
             option, whole, self->chosen->arguments.count);
    if (self->arguments[index].kind != SW_ARGUMENT_BUFFER)
        fail(EXIT_USAGE, NULL, "`%s %s` names an argument that is not a buffer", option, whole);
    return &self->arguments[index].values;
}

static const array *buffer_to_print(const job *self, size_t index)
{
    const char *word = self->chosen->prints.words[index], *rest = word;
    const array *buffer = chosen_buffer(self, "--print", &rest);
    if (*rest != '\0')
        fail(EXIT_USAGE, NULL, "--print takes an argument's number, not `%s`", word);
    return buffer;
}

static const array *buffer_to_save(const job *self, size_t index, const char **path)
{
    const char *word = self->chosen->saves.words[index], *rest = word;
    const array *buffer = chosen_buffer(self, "--save", &rest);
    if (rest[0] != '=' || rest[1] == '\0')
        fail(EXIT_USAGE, NULL, "--save takes N=FILE, not `%s`", word);
    *path = rest + 1;
    return buffer;
}

/* Reads the N:OFFSET=M of an --address. */
static uint8_t *place_for_address(const job *self, size_t index, size_t *buffer)
{
    const char *word = self->chosen->addresses.words[index], *rest = word;
    uint64_t holder, offset, target, count = self->chosen->arguments.count;
    if (!read_count(&rest, &holder) || *rest++ != ':' || !read_count(&rest, &offset) || *rest++ != '=' ||
        !read_count(&rest, &target) || *rest)
        fail(EXIT_USAGE, NULL, "--address takes N:OFFSET=M, not `%s`", word);
    if (holder >= count || target >= count || self->arguments[target].kind != SW_ARGUMENT_BUFFER)
        fail(EXIT_USAGE, NULL,
             "`--address %s` must name two of the arguments, counted from 0, the second a buffer", word);
    const bytes *contents = &self->arguments[holder].values.contents;
    if (!contents->data || offset > contents->size || contents->size - offset < sizeof(uint64_t))
        fail(EXIT_USAGE, NULL, "`--address %s` leaves no room in that argument for 8 bytes", word);
    *buffer = target;
    return contents->data + offset;
}

static void read_arguments(job *self)
{
    const word_list *specs = &self->chosen->arguments;
    bool input_taken = is_standard_stream(self->chosen->input);
    self->arguments = allocate_zeroed(specs->count, sizeof(argument));
    for (size_t i = 0; i < specs->count; i++) {
        bool takes_input = strcmp(specs->words[i], "@-") == 0;
        if (takes_input && input_taken)
            fail(EXIT_USAGE, NULL, "standard input can be read only once");
        input_taken |= takes_input;
        self->arguments[i] = read_argument(specs->words[i]);
        if (specs->words[i][0] == '@') { /* Only --save may replace it. */
            check_differs(self->chosen->output, specs->words[i] + 1);
            check_differs(self->chosen->statistics, specs->words[i] + 1);
        }
    }
}

static void check_outputs(const job *self)
{
    for (size_t i = 0, buffer; i < self->chosen->addresses.count; i++)
        place_for_address(self, i, &buffer);
    for (size_t i = 0; i < self->chosen->prints.count; i++)
        buffer_to_print(self, i);
    for (size_t i = 0; i < self->chosen->saves.count; i++) {
        const char *path;
        buffer_to_save(self, i, &path);
        check_writable(path, self->chosen->input);
    }
    if (self->chosen->statistics)
        check_writable(self->chosen->statistics, self->chosen->input);
}

job begin_job(const settings *chosen)
{
    job self = {.chosen = chosen};
    read_arguments(&self);
    check_outputs(&self);
    return self;
}

/* NULL when there is none, which the launch will complain of. */
static const sw_kernel_info *chosen_kernel(const job *self)
{
    const char *name = self->chosen->launch.kernel;
    const sw_kernel_info *kernel;
    for (size_t i = 0; (kernel = sw_program_kernel(self->program, i)); i++)
        if (!name || strcmp(kernel->name, name) == 0)
            break;
    return kernel;
}

static void print_text(void *user, const char *text, size_t length)
{
    (void)user;
    fwrite(text, 1, length, stdout);
}

/* For when standard output is taken. */
static void print_aside(void *user, const char *text, size_t length)
{
    (void)user;
    fwrite(text, 1, length, stderr);
}

static size_t parameter_size(const job *self, size_t index)
{
    const sw_kernel_info *kernel = chosen_kernel(self);
    return kernel && index < kernel->parameter_count ? kernel->parameters[index]->size : 0;
}

static void write_addresses(void *user, const uint64_t *addresses)
{
    for (size_t i = 0; i < ((const job *)user)->chosen->addresses.count; i++) {
        size_t buffer;
        uint8_t *place = place_for_address(user, i, &buffer);
        for (unsigned byte = 0; byte < sizeof *addresses; byte++)
            place[byte] = (uint8_t)(addresses[buffer] >> 8 * byte);
    }
}

/* Arguments beyond the kernel's own are there for their addresses. */
static void ask_for_addresses(job *self, sw_launch_options *options)
{
    const sw_kernel_info *kernel = chosen_kernel(self);
    options->tell_addresses = write_addresses;
    options->address_user = self;
    if (kernel && options->argument_count > kernel->parameter_count)
        options->addressed_buffer_count = options->argument_count - kernel->parameter_count;
}

static void print_buffers(const job *self)
{
    for (size_t i = 0; i < self->chosen->prints.count; i++) {
        const array *buffer = buffer_to_print(self, i);
        for (size_t at = 0; at < buffer->contents.size; at += buffer->type.size) {
            if (at > 0)
                putchar(' ');
            print_element(stdout, buffer->type, buffer->contents.data + at);
        }
        putchar('\n');
    }
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(EXIT_INVALID, "<stdout>", "cannot write the file: %s", strerror(errno));
}

void launch_job(job *self)
{
    sw_launch_options options = self->chosen->launch;
    options.argument_count = self->chosen->arguments.count;
    sw_argument *arguments = allocate_zeroed(options.argument_count, sizeof *arguments);
    for (size_t i = 0; i < options.argument_count; i++) {
        const argument *given = &self->arguments[i];
        arguments[i] = (sw_argument){given->kind, given->values.contents.data, given->values.contents.size};
        if (given->is_triple && parameter_size(self, i) == arguments[i].size + given->values.type.size)
            arguments[i].size += given->values.type.size;
    }
    options.arguments = arguments;
    const char *page = self->chosen->output;
    options.print = page && is_standard_stream(page) ? print_aside : print_text;
    if (self->chosen->addresses.count > 0)
        ask_for_addresses(self, &options);

    progress line;
    start_progress(&line, &options);
    self->launcher = new_context();
    sw_status status = sw_launch(self->launcher, self->program, &options, &self->statistics);
    erase_progress(&line);
    if (status == SW_OK || (status == SW_KERNEL_FAULT && self->chosen->instruments))
        print_buffers(self);
    check_call(status, self->launcher, self->source);
    free(arguments);
}

void write_results(const job *self, const output *others, size_t other_count)
{
    size_t save_count = self->chosen->saves.count, count = 0;
    output *outputs = allocate_zeroed(save_count + other_count, sizeof *outputs);
    bytes *made = allocate_zeroed(save_count, sizeof *made);
    for (size_t i = 0; i < save_count; i++) {
        const char *path;
        const array *buffer = buffer_to_save(self, i, &path);
        bytes contents = buffer->contents;
        if (has_suffix(path, ".npy"))
            contents = made[i] = write_npy(buffer);
        outputs[count++] = (output){path, contents.data, contents.size};
    }
    for (size_t i = 0; i < other_count; i++)
        outputs[count++] = others[i];
    write_outputs(outputs, count);
    for (size_t i = 0; i < save_count; i++)
        free(made[i].data);
    free(made);
    free(outputs);
}

void end_job(job *self)
{
    for (size_t i = 0; i < self->chosen->arguments.count; i++)
        free(self->arguments[i].values.contents.data);
    free(self->arguments);
    sw_program_destroy(self->program);
    sw_context_destroy(self->launcher);
}
