/* run_tool.c - reads IR text from standard input, runs the passes named as arguments on every function that
 * has a body, verifying after each, and prints the module. */
#include <stdio.h>

#include "ir/text.h"
#include "ir/verify.h"
#include "passes/flatten.h"
#include "passes/rotate.h"
#include "passes/simplify.h"
#include "passes/unroll.h"

static const struct pass {
    const char *name;
    void (*run)(sw_function *);
} passes[] = {{"simplify", sw_simplify},
              {"clean", sw_clean},
              {"rotate", sw_rotate_loops},
              {"flatten", sw_flatten},
              {"unroll", sw_unroll_loops}};

static const struct pass *pass_named(sw_context *context, const char *name)
{
    for (size_t i = 0; i < SW_COUNT_OF(passes); i++)
        if (strcmp(passes[i].name, name) == 0)
            return &passes[i];
    sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "there is no pass called %s", name);
}

static void run_passes(sw_context *context, void *names)
{
    sw_buffer input = {.arena = &context->work}, output = {.arena = &context->work};
    char chunk[4096];
    while (!feof(stdin) && !ferror(stdin))
        sw_append(&input, chunk, fread(chunk, 1, sizeof chunk, stdin));
    sw_module *module = sw_read_ir_text(context, (sw_string){sw_buffer_text(&input), input.count});
    for (char **name = names; *name; name++) {
        SW_EACH (function, &module->functions) {
            if ((*function)->blocks.count > 0)
                pass_named(context, *name)->run(*function);
            sw_verify(*function);
            sw_arena_clear(&context->scratch);
        }
    }
    sw_print_module(&output, module);
    (void)fputs(sw_buffer_text(&output), stdout);
}

int main(int count, char **arguments)
{
    sw_context *context = sw_context_create(NULL);
    sw_status status = sw_guarded_call(context, run_passes, arguments + (count > 0));
    if (status != SW_OK)
        (void)fprintf(stderr, "line %u: %s\n", (unsigned)sw_context_diagnostic(context, 0)->line,
                      sw_context_diagnostic(context, 0)->message);
    sw_context_destroy(context);
    return status != SW_OK;
}
