/* test.c - `seawall test`: run each script, whatever becomes of the others. */
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "options.h"
#include "report.h"
#include "script_file.h"

static sw_status test_script(const settings *chosen, sw_context *context, sw_device *device, const char *path)
{
    script_file file;
    sw_status status = open_script(&file, context, path, chosen->environment);
    if (status == SW_OK) {
        sw_script_run_options options = {.size = sizeof options,
                                         .modules = file.modules,
                                         .compile = &chosen->compile,
                                         .device = device,
                                         .threads = chosen->launch.threads,
                                         .max_instructions = chosen->launch.max_instructions};
        status = sw_script_run(context, file.script, &options, NULL);
        print_diagnostics(context, &file.source);
    }
    close_script(&file);
    if (status == SW_INVALID_USAGE)
        leave(EXIT_USAGE);
    return status;
}

void test_command(int count, char **words)
{
    settings chosen = read_settings(TEST, count, words);
    sw_context *context = or_out_of_memory(sw_context_create(NULL));
    sw_device *device = open_device(&chosen, context);
    size_t failed = 0, refused = 0, total = chosen.scripts.count;
    int worst = EXIT_SUCCESS;
    for (size_t i = 0; i < total; i++) {
        sw_status status = test_script(&chosen, context, device, chosen.scripts.words[i]);
        printf("%-11s %s\n",
               status == SW_OK            ? "pass"
               : status == SW_UNSUPPORTED ? "unsupported"
                                          : "FAIL",
               chosen.scripts.words[i]);
        fflush(stdout);
        refused += status == SW_UNSUPPORTED;
        failed += status != SW_OK && status != SW_UNSUPPORTED;
        if (status != SW_OK &&
            (worst == EXIT_SUCCESS || worst == EXIT_UNSUPPORTED || status == SW_INTERNAL_ERROR))
            worst = exit_status_of(status);
    }
    if (total > 1)
        printf("%zu of %zu pass, %zu fail, %zu unsupported\n", total - failed - refused, total, failed,
               refused);
    sw_device_close(device);
    sw_context_destroy(context);
    free_settings(&chosen);
    if (worst != EXIT_SUCCESS)
        leave(worst);
}
