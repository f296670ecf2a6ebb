/* compile.c - `seawall compile`. */
#define _POSIX_C_SOURCE 200809L
#include <stdlib.h>
#include <unistd.h>

#include "allocation.h"
#include "batch.h"
#include "commands.h"
#include "dependencies.h"
#include "messages.h"
#include "options.h"
#include "outputs.h"
#include "paths.h"
#include "source.h"

static void compile_one(settings *chosen)
{
    if (chosen->compile.output == SW_OUTPUT_OBJECT && is_standard_stream(chosen->output) &&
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
    const output outputs[] = {{chosen->output, compiled->data, compiled->size},
                              text_output(chosen->statistics, statistics),
                              text_output(chosen->dependency_file, rule)};
    write_outputs(outputs, COUNT_OF(outputs));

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
