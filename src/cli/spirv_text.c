/* spirv_text.c - `seawall as` and `seawall dis`, with the options and exit statuses of spirv-as and
 * spirv-dis. Under its own name, `dis` also takes code objects. */
#define _POSIX_C_SOURCE 200809L
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "flags.h"
#include "messages.h"
#include "outputs.h"
#include "paths.h"
#include "seawall/run.h"
#include "seawall/spirv.h"
#include "workspace.h"

enum { EXIT_BAD_TEXT = 251, EXIT_BAD_MODULE = 252 };

#define STREAMS "Without IN, standard input is read. A file named - is standard input or output.\n"

/* Returns the input's path. */
static const char *read_command_line(tool self, int count, char **words)
{
    self.synopsis = "[OPTION]... [IN]";
    self.usage_status = EXIT_INVALID;
    word_list inputs = read_flags(&self, count, words);
    if (inputs.count > 1)
        fail(EXIT_INVALID, NULL, "there are two inputs, `%s` and `%s`; give one", inputs.words[0],
             inputs.words[1]);
    return inputs.count ? inputs.words[0] : "-";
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
    sw_assemble_options options = {.size = sizeof options};
    const char *path = "out.spv";
    const flag flags[] = {{"-o", "FILE", "where the module goes; default: out.spv", .value = &path},
                          {"--target-env", "NAME", "give the module this environment's version of SPIR-V",
                           .value = &options.environment},
                          {"--preserve-numeric-ids",
                           .help = "%12 becomes id 12, and names take the numbers left over",
                           .set = &options.preserve_numeric_ids, .to = true}};
    const tool self = {
        "as", "Assembles SPIR-V text into a binary module, without validating it.",
        STREAMS "The default version is that of an opening \"; Version: 1.3\" comment, or else the latest.",
        .flags = flags, .flag_count = COUNT_OF(flags)};
    workspace work;
    open_workspace(&work, read_command_line(self, count, words));
    const sw_spirv_output *result;
    sw_status status = sw_spirv_assemble(work.context, &work.source, &options, &result);
    conclude(&work, status, EXIT_BAD_TEXT, result, path);
}

static void disassemble_object(workspace *work, const char *path)
{
    const char *text;
    check_call(sw_disassemble_object(work->context, &work->source, &text), work->context, &work->source);
    write_outputs(&(output){path, text, strlen(text)}, 1);
    close_workspace(work);
}

static void disassemble(int count, char **words, bool takes_objects)
{
    sw_disassemble_options options = {.size = sizeof options, .colour = isatty(STDOUT_FILENO)};
    const char *path = "-";
    /* clang-format off */
    const flag flags[] = {
        {"-o", "FILE",             "where the text goes; default: standard output",    .value = &path},
        {"--raw-id",         NULL, "print ids as numbers, not names",                  .set = &options.raw_ids, true},
        {"--no-header",      NULL, "leave out the opening comments",                   .set = &options.no_header, true},
        {"--no-indent",      NULL, "start every line at the left",                     .set = &options.no_indent, true},
        {"--nested-indent",  NULL, "indent blocks by their structured control flow",   .set = &options.nested_indent, true},
        {"--reorder-blocks", NULL, "put blocks in the order of that structure",        .set = &options.reorder_blocks, true},
        {"--offsets",        NULL, "show each instruction's offset in bytes",          .set = &options.offsets, true},
        {"--comment",        NULL, "add headings, and show decorations beside ids",    .set = &options.comments, true},
        {"--color",          NULL, "colour standard output; default: on a terminal",   .set = &options.colour, true},
        {"--no-color",       NULL, "do not; the later of the two wins",                .set = &options.colour, false},
        {"--handle-unknown-opcodes", NULL, "print what the grammar lacks as OpUnknown", .set = &options.unknown_opcodes, true}};
    /* clang-format on */
    const tool self = {
        "dis",
        takes_objects
            ? "Prints a SPIR-V module, or the machine code in an AMD code object or a zebin, as text."
            : "Prints a SPIR-V module as text.",
        STREAMS
        "A module may be a binary of either byte order, its words or bytes in hexadecimal, or assembly text.",
        .flags = flags, .flag_count = COUNT_OF(flags)};
    workspace work;
    const char *input = read_command_line(self, count, words);
    open_workspace(&work, input);
    if (takes_objects && work.source.size >= 4 && memcmp(work.source.data, "\177ELF", 4) == 0) {
        check_writable(path, input); /* unlike a module, it could not be made again from its text */
        disassemble_object(&work, path);
        return;
    }
    options.colour &= is_standard_stream(path);
    const sw_spirv_output *result;
    sw_status status = sw_spirv_disassemble(work.context, &work.source, &options, &result);
    conclude(&work, status, work.source.size % sizeof(uint32_t) ? EXIT_INVALID : EXIT_BAD_MODULE, result,
             path);
}

void disassemble_command(int count, char **words)
{
    disassemble(count, words, true);
}

void spirv_dis_command(int count, char **words)
{
    disassemble(count, words, false);
}
