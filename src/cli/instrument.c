/* instrument.c - `seawall instrument`. */
#include "seawall/instrument.h"

#include <stdio.h>
#include <string.h>

#include "commands.h"
#include "flags.h"
#include "messages.h"
#include "outputs.h"
#include "paths.h"
#include "workspace.h"

static uint32_t read_checks(const char *list)
{
    static const char *const names[] = {"index", "written", "address"};
    uint32_t checks = 0;
    for (size_t length; list; list = list[length] ? list + length + 1 : NULL) {
        length = strcspn(list, ",");
        size_t i = 0;
        while (strncmp(names[i], list, length) != 0 || names[i][length] != '\0')
            if (++i == COUNT_OF(names))
                fail(EXIT_USAGE, NULL, "unknown check `%.*s`; there are index, written and address",
                     (int)length, list);
        checks |= 1U << i;
    }
    return checks;
}

static uint32_t word_for(const char *name, uint64_t number)
{
    if (number > UINT32_MAX)
        fail(EXIT_USAGE, NULL, "%s takes a number of 32 bits", name);
    return (uint32_t)number;
}

static void list_accesses(const sw_instrumented *result)
{
    printf("set %u\n", result->set);
    for (size_t i = 0; i < result->access_count; i++) {
        const sw_checked_access *access = result->accesses[i];
        printf("%u\t%s\t%s", access->instruction, access->operation,
               access->descriptor ? access->descriptor : "");
        if (access->source_file)
            printf("\t%s:%u", access->source_file, access->source_line);
        putchar('\n');
    }
}

void instrument_command(int count, char **words)
{
    sw_validate_options validation = {
        .size = sizeof validation, .skip_block_layout = true, .allow_local_size_id = true};
    const char *path = NULL, *checks = NULL;
    uint64_t set = UINT64_MAX, shader_id = 0;
    bool lists = false;
    /* clang-format off */
    const flag flags[] = {
        {"-o",           "FILE",   "where the module goes",                                      .value = &path},
        {"--checks",     "LIST",   "some of index,written,address; default: all",                .value = &checks},
        {"--set",        "N",      "the set of the added buffers; default: the one after the last", .number = &set},
        {"--shader-id",  "N",      "goes in each record; default: 0",                            .number = &shader_id},
        {"--list",       NULL,     "print that set, and each checked access by its number",      .set = &lists, true},
        {"--target-env", "NAME",   "validate the input for this environment",                    .value = &validation.environment}};
    /* clang-format on */
    const tool self = {
        "instrument",
        "Makes a Vulkan shader check its descriptors and buffer addresses, and record what is wrong.",
        "`seawall run` and `seawall test` do all of this, and print the records, with --instrument.",
        flags,
        COUNT_OF(flags),
        "IN -o OUT [OPTION]...",
        EXIT_USAGE};
    word_list inputs = read_flags(&self, count, words);
    if (inputs.count != 1 || !path)
        fail(EXIT_USAGE, NULL, "give one input, and the output with -o; see `seawall instrument --help`");
    if (lists && is_standard_stream(path))
        fail(EXIT_USAGE, NULL, "--list and -o - cannot share standard output");
    sw_instrument_options options = {.size = sizeof options,
                                     .validation = &validation,
                                     .checks = read_checks(checks),
                                     .has_set = set != UINT64_MAX,
                                     .set = set == UINT64_MAX ? 0 : word_for("--set", set),
                                     .shader_id = word_for("--shader-id", shader_id)};
    workspace work;
    open_workspace(&work, inputs.words[0]);
    const sw_instrumented *result;
    check_call(sw_spirv_instrument(work.context, &work.source, &options, &result), work.context,
               &work.source);
    if (lists)
        list_accesses(result);
    write_outputs(&(output){path, result->data, result->size}, 1);
    close_workspace(&work);
}
