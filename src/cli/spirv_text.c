/* spirv_text.c - `seawall as` and `seawall dis`, with the options and exit statuses of spirv-as and
 * spirv-dis. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "files.h"
#include "report.h"
#include "seawall/spirv.h"
#include "workspace.h"

enum { EXIT_BAD_TEXT = 251, EXIT_BAD_MODULE = 252, HELP_WIDTH = 100 };

typedef struct flag {
    const char *name, *value_name, *help;
    const char **value; /* if it takes one */
    bool *set, to;      /* otherwise */
} flag;

typedef struct tool {
    const char *name, *summary, *footnote;
    const flag *flags;
    size_t flag_count;
} tool;

void print_environments(void)
{
    int column = printf("Target environments:");
    for (size_t i = 0; sw_spirv_environment_name(i); i++) {
        if (column + 1 + (int)strlen(sw_spirv_environment_name(i)) > HELP_WIDTH)
            column = printf("\n ") - 1;
        column += printf(" %s", sw_spirv_environment_name(i));
    }
    putchar('\n');
}

static _Noreturn void succeed(void)
{
    _Exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_INVALID);
}

static _Noreturn void print_help(const tool *self)
{
    bool has_environment = false;
    printf("usage: seawall %s [OPTION]... [IN]\n\n%s\n\n", self->name, self->summary);
    for (const flag *row = self->flags; row < self->flags + self->flag_count; row++) {
        printf("  %s %-*s %s\n", row->name, 24 - (int)strlen(row->name), row->value ? row->value_name : "",
               row->help);
        has_environment |= strcmp(row->name, "--target-env") == 0;
    }
    printf("  %-25s print the version\n  %-25s print this\n\n", "--version", "-h, --help");
    printf("Without IN, standard input is read. A file named - is standard input or output.\n%s\n",
           self->footnote);
    if (has_environment)
        print_environments();
    succeed();
}

/* Returns how many words the option took: its value follows an equals sign, or is the next word. */
static int read_flag(const tool *self, const char *word, const char *next)
{
    if (strcmp(word, "-h") == 0 || strcmp(word, "--help") == 0)
        print_help(self);
    if (strcmp(word, "--version") == 0) {
        printf("seawall %s\n", sw_version());
        succeed();
    }
    size_t length = strcspn(word, "=");
    const flag *row = self->flags;
    while (strncmp(row->name, word, length) != 0 || row->name[length] != '\0')
        if (++row == self->flags + self->flag_count)
            fail(EXIT_INVALID, NULL, "unknown option `%s`; see `seawall %s --help`", word, self->name);
    const char *attached = word[length] ? word + length + 1 : NULL;
    if (row->value) {
        *row->value = attached ? attached : next;
        if (!*row->value || !**row->value)
            fail(EXIT_INVALID, NULL, "%s needs a value: %s %s", row->name, row->name, row->value_name);
        return attached ? 1 : 2;
    }
    if (attached && strcmp(attached, "true") != 0 && strcmp(attached, "false") != 0)
        fail(EXIT_INVALID, NULL, "%s takes no value but true or false", row->name);
    if (!attached || strcmp(attached, "true") == 0)
        *row->set = row->to;
    return 1;
}

/* Returns the input's path. */
static const char *read_flags(const tool *self, int count, char **words)
{
    const char *path = NULL;
    bool flags_ended = false;
    for (int i = 0; i < count;) {
        if (!flags_ended && strcmp(words[i], "--") == 0) {
            flags_ended = true;
            i++;
        } else if (!flags_ended && words[i][0] == '-' && words[i][1] != '\0') {
            i += read_flag(self, words[i], i + 1 < count ? words[i + 1] : NULL);
        } else if (path) {
            fail(EXIT_INVALID, NULL, "there are two inputs, `%s` and `%s`; give one", path, words[i]);
        } else {
            path = words[i++];
        }
    }
    return path ? path : "-";
}

static void conclude(workspace *work, sw_status status, int bad_input, const sw_spirv_output *result,
                     const char *path)
{
    if (status == SW_INVALID_INPUT || status == SW_INVALID_USAGE)
        fail_with_diagnostics(status == SW_INVALID_INPUT ? bad_input : EXIT_INVALID, work->context,
                              &work->source);
    check_call(status, work->context, &work->source);
    write_outputs(&(output){path, result->data, result->size}, 1);
    close_workspace(work);
}

void assemble_command(int count, char **words)
{
    sw_spirv_assemble_options options = {.size = sizeof options};
    const char *path = "out.spv";
    const flag flags[] = {{"-o", "FILE", "where the module goes; default: out.spv", .value = &path},
                          {"--target-env", "NAME", "give the module this environment's version of SPIR-V",
                           .value = &options.environment},
                          {"--preserve-numeric-ids",
                           .help = "%12 becomes id 12, and names take the numbers left over",
                           .set = &options.preserve_numeric_ids, .to = true}};
    const tool self = {
        "as", "Assembles SPIR-V text into a binary module, without validating it.",
        "The default version is that of an opening \"; Version: 1.3\" comment, or else the latest.", flags,
        COUNT_OF(flags)};
    workspace work;
    open_workspace(&work, read_flags(&self, count, words));
    const sw_spirv_output *result;
    sw_status status = sw_spirv_assemble(work.context, &work.source, &options, &result);
    conclude(&work, status, EXIT_BAD_TEXT, result, path);
}

void disassemble_command(int count, char **words)
{
    sw_spirv_disassemble_options options = {.size = sizeof options, .colour = isatty(STDOUT_FILENO)};
    const char *path = "-";
    /* clang-format off */
    const flag flags[] = {
        {"-o", "FILE",             "where the text goes; default: standard output",    &path, NULL, false},
        {"--raw-id",         NULL, "print ids as numbers, not names",                  NULL, &options.raw_ids, true},
        {"--no-header",      NULL, "leave out the opening comments",                   NULL, &options.no_header, true},
        {"--no-indent",      NULL, "start every line at the left",                     NULL, &options.no_indent, true},
        {"--nested-indent",  NULL, "indent blocks by their structured control flow",   NULL, &options.nested_indent, true},
        {"--reorder-blocks", NULL, "put blocks in the order of that structure",        NULL, &options.reorder_blocks, true},
        {"--offsets",        NULL, "show each instruction's offset in bytes",          NULL, &options.offsets, true},
        {"--comment",        NULL, "add headings, and show decorations beside ids",    NULL, &options.comments, true},
        {"--color",          NULL, "colour standard output; default: on a terminal",   NULL, &options.colour, true},
        {"--no-color",       NULL, "do not; the later of the two wins",                NULL, &options.colour, false},
        {"--handle-unknown-opcodes", NULL, "print what the grammar lacks as OpUnknown", NULL, &options.unknown_opcodes, true}};
    /* clang-format on */
    const tool self = {
        "dis", "Prints a SPIR-V module as text.",
        "IN may be a binary of either byte order, its words or bytes in hexadecimal, or assembly text.",
        flags, COUNT_OF(flags)};
    workspace work;
    open_workspace(&work, read_flags(&self, count, words));
    options.colour &= strcmp(path, "-") == 0;
    const sw_spirv_output *result;
    sw_status status = sw_spirv_disassemble(work.context, &work.source, &options, &result);
    conclude(&work, status, work.source.size % sizeof(uint32_t) ? EXIT_INVALID : EXIT_BAD_MODULE, result,
             path);
}
