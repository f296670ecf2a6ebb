/* passes_tool.c - runs passes on the kernels of an IR text, verifying after each, and prints the result.
 *
 * Usage: passes_memory_passes_tool PASS... < IN > OUT. A refusal gives status 77 and "LINE: MESSAGE". */
#include <stdio.h>

#include "amd/codegen/memory_rules.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "passes/calls.h"
#include "passes/forward.h"
#include "passes/inline.h"
#include "passes/promote.h"
#include "passes/simplify.h"
#include "passes/spaces.h"

static void survey_and_inline(sw_function *function)
{
    sw_ids all = {0};
    for (uint32_t i = 0; i < function->module->functions.count; i++)
        SW_PUSH(function->arena, &all, i);
    sw_survey_calls(function->module, &all);
    sw_inline(function);
}

static void lower_memory(sw_function *function)
{
    sw_lower_memory(function, sw_amd_memory_rules(sw_amd_target_named("gfx900")));
    sw_clean(function);
}

static const struct {
    const char *name;
    void (*run)(sw_function *);
} passes[] = {{"inline", survey_and_inline}, {"simplify", sw_simplify},      {"spaces", sw_infer_spaces},
              {"promote", sw_promote},       {"forward", sw_forward_memory}, {"lower", lower_memory}};

static void run_pass(sw_function *function, const char *name)
{
    for (size_t i = 0; i < SW_COUNT_OF(passes); i++)
        if (strcmp(passes[i].name, name) == 0) {
            sw_arena_mark mark = sw_arena_here(sw_scratch(function));
            passes[i].run(function);
            sw_verify(function);
            sw_arena_rewind(sw_scratch(function), mark);
            return;
        }
    sw_fail(sw_context_of(function), SW_INVALID_USAGE, SW_NOWHERE, "there is no pass '%s'", name);
}

static void transform(sw_context *context, void *argument)
{
    SW_VECTOR(char) text = {0};
    for (int letter; (letter = getchar()) != EOF;)
        SW_PUSH(&context->work, &text, (char)letter);
    sw_module *module = sw_read_ir_text(context, (sw_string){text.items, text.count});
    SW_EACH (function, &module->functions)
        for (char **name = argument; *name && (*function)->is_kernel; name++)
            run_pass(*function, *name);
    sw_buffer out = {.arena = &context->work};
    sw_print_module(&out, module);
    fwrite(out.items, 1, out.count, stdout);
}

int main(int argc, char **argv)
{
    sw_context *context = sw_context_create(NULL);
    sw_status status = sw_guarded_call(context, transform, argv + (argc > 0));
    const sw_diagnostic *diagnostic = sw_context_diagnostic(context, 0);
    if (diagnostic)
        fprintf(stderr, "%u: %s\n", (unsigned)diagnostic->line, diagnostic->message);
    sw_context_destroy(context);
    return status == SW_UNSUPPORTED ? 77 : status != SW_OK;
}
