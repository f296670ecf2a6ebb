/* compile.c - `seawall compile`. */
#define _POSIX_C_SOURCE 200809L
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "batch.h"
#include "commands.h"
#include "dependencies.h"
#include "files.h"
#include "messages.h"
#include "options.h"
#include "source.h"

static void compile_one(settings *chosen)
{
    if (chosen->compile.output == SW_OUTPUT_OBJECT && strcmp(chosen->output, "-") == 0 &&
        isatty(STDOUT_FILENO))
        fail(EXIT_USAGE, NULL, "a code object is not text: name a file with -o, or ask for assembly with -S");
    workspace work;
    open_source(&work, chosen);
    check_writable(chosen->output, chosen->input);
    if (chosen->statistics)
        check_writable(chosen->statistics, chosen->input);
    if (chosen->dependency_file)
        check_writable(chosen->dependency_file, chosen->input);

    const sw_compiled *compiled = compile_source(work.context, chosen, &work.source);

    char *statistics = chosen->statistics
                           ? or_out_of_memory(sw_statistics_as_json(chosen->compile.target, compiled, NULL))
                           : NULL;
    char *rule = chosen->dependency_file ? dependency_rule(chosen) : NULL;
    output outputs[3] = {{chosen->output, compiled->data, compiled->size}};
    size_t count = 1;
    if (statistics)
        outputs[count++] = (output){chosen->statistics, statistics, strlen(statistics)};
    if (rule)
        outputs[count++] = (output){chosen->dependency_file, rule, strlen(rule)};
    write_outputs(outputs, count);

    free(rule);
    free(statistics);
    close_workspace(&work);
}

void compile_command(int count, char **words)
{
    settings chosen = read_settings(COMPILE, count, words);
    int status = EXIT_SUCCESS;
    if (chosen.inputs.count > 1 || has_suffix(chosen.output, "/"))
        status = compile_batch(&chosen, compile_one);
    else
        compile_one(&chosen);
    if (status != EXIT_SUCCESS)
        leave(status);
    free_settings(&chosen);
}
