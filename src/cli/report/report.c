/* report.c - `seawall report`: compile with details, launch if a grid is given, and write the page. */
#include <stdlib.h>
#include <string.h>

#include "../allocation.h"
#include "../commands.h"
#include "../files.h"
#include "../job.h"
#include "../messages.h"
#include "../outputs.h"
#include "../source.h"
#include "page.h"

static void check_subject(const settings *chosen, const sw_details *details)
{
    const char *wanted = chosen->launch.kernel;
    for (size_t i = 0; i < details->function_count; i++)
        if (!wanted || strcmp(details->functions[i]->name, wanted) == 0)
            return;
    if (wanted)
        fail(EXIT_USAGE, chosen->input, "there is no kernel `%s`", wanted);
    fail(EXIT_INVALID, chosen->input, "there is no kernel or function to report on");
}

/* The very object that the page shows is what runs. */
static void launch_compiled(job *launch, const sw_compiled *compiled)
{
    sw_context *loader = new_context();
    sw_source object = {launch->source->name, compiled->data, compiled->size};
    check_call(sw_program_load(loader, &object, NULL, &launch->program, NULL), loader, launch->source);
    sw_context_destroy(loader);
    launch_job(launch);
}

void report_command(int count, char **words)
{
    settings chosen = read_settings(REPORT, count, words);
    chosen.compile.entry_point = NULL; /* the page has them all, and opens at the one that was named */
    check_writable(chosen.output, chosen.input);
    job launch = begin_job(&chosen);
    sw_source source = read_source(&chosen);
    launch.source = &source;
    sw_context *context = new_context();
    const sw_compiled *compiled = compile_source(context, &chosen, &source);
    check_subject(&chosen, compiled->details);
    if (chosen.launch.dimensions > 0)
        launch_compiled(&launch, compiled);

    char *statistics =
        or_out_of_memory(sw_statistics_as_json(chosen.compile.target, compiled, launch.statistics));
    bytes page = make_page(&(subject){&chosen,
                                      {(const char **)words, (size_t)count},
                                      &source,
                                      compiled->details,
                                      launch.statistics,
                                      statistics});
    const output outputs[] = {{chosen.output, page.data, page.size},
                              text_output(chosen.statistics, statistics)};
    write_results(&launch, outputs, COUNT_OF(outputs));

    free(page.data);
    free(statistics);
    end_job(&launch);
    sw_context_destroy(context);
    free((void *)source.data);
    free_settings(&chosen);
}
