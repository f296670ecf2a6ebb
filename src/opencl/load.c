/* load.c - from a build's units to a program that can be launched. */
#include "program.h"

void sw_cl_print_diagnostics(const sw_context *context, FILE *log)
{
    const sw_diagnostic *found;
    for (size_t i = 0; (found = sw_context_diagnostic(context, i)); i++) {
        fputs(found->file ? found->file : "program", log);
        if (found->line)
            fprintf(log, ":%u:%u", found->line, found->column);
        fprintf(log, ": error: %s\n", found->message);
    }
}

/* The sanitizer interprets, and would find only at a launch what makes the device's own build fail. */
static sw_status load_sanitized(sw_context *context, const sw_source *units, sw_compile_options options,
                                sw_program **program)
{
    const sw_compiled *compiled;
    sw_compile_options plain = options;
    plain.sanitize = false;
    plain.robustness = SW_ROBUST_NONE;
    bool is_code_object = units->size > 0 && *(const char *)units->data == '\177';
    if (strcmp(options.target, "ref") != 0 && !is_code_object) {
        sw_status status = sw_compile(context, units, &plain, &compiled);
        if (status != SW_OK)
            return status;
        sw_cl_keep_code(context, units, plain);
    }
    return sw_program_load(context, units, &options, program, NULL);
}

static sw_program *load(sw_context *context, const sw_source *units, sw_compile_options options, FILE *log)
{
    sw_source library;
    sw_program *program = NULL;
    const sw_compiled *compiled = NULL;
    options.library = sw_libclc_open(NULL, &library) ? &library : NULL;
    fenv_t programs = reset_floats();
    sw_status status = options.sanitize ? load_sanitized(context, units, options, &program)
                                        : sw_program_load(context, units, &options, &program, &compiled);
    if (status != SW_OK && log)
        sw_cl_print_diagnostics(context, log);
    if (program && compiled)
        sw_cl_keep_code(context, units, options);
    fesetenv(&programs);
    sw_libclc_close(&library);
    return program;
}

sw_program *sw_cl_load(const build *from, const char *target, bool optimises, FILE *log)
{
    const driver_settings *settings = &sw_cl_platform()->settings;
    sw_source *units = calloc(from->unit_count, sizeof *units);
    sw_context *context = units ? sw_context_create(NULL) : NULL;
    sw_program *program = NULL;
    if (context) {
        /* Places are in what clang made, so they must not pass for the source's. */
        for (size_t i = 0; i < from->unit_count; i++)
            units[i] = (sw_source){"program (translated)", from->units[i].data, from->units[i].size};
        program =
            load(context, units,
                 (sw_compile_options){.size = sizeof(sw_compile_options),
                                      .target = target,
                                      .optimisation = optimises ? SW_OPTIMISE_FULLY : SW_OPTIMISE_NOTHING,
                                      .sanitize = settings->sanitizes,
                                      .robustness = settings->robustness,
                                      .linked = units + 1,
                                      .linked_count = from->unit_count - 1},
                 log);
        sw_context_destroy(context);
    }
    free(units);
    return program;
}
