/* read_tool.c - reads and verifies LLVM IR files, and prints a line for each: its name, then what became of
 * it. */
#include <stdio.h>

#include "base/buffer.h"
#include "front/llvm/llvm.h"
#include "ir/verify.h"

static void read_file(sw_context *context, void *file)
{
    sw_buffer text = {.arena = &context->results};
    char piece[4096];
    for (size_t size; (size = fread(piece, 1, sizeof piece, file)) > 0;)
        sw_append(&text, piece, size);
    sw_module *module =
        sw_read_llvm(context, (sw_string){(const char *)text.items, text.count}, NULL, SW_ROBUST_NONE, NULL);
    SW_EACH (function, &module->functions)
        if ((*function)->blocks.count)
            sw_verify(*function);
    SW_EACH (function, &module->functions)
        if ((*function)->refusal && (*function)->is_kernel)
            sw_fail(context, SW_UNSUPPORTED, (*function)->refusal_place, "%s", (*function)->refusal);
}

int main(int count, char **names)
{
    sw_context *context = sw_context_create(NULL);
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(names[i], "rb");
        if (!file || !context)
            return 1;
        sw_status status = sw_guarded_call(context, read_file, file);
        const sw_diagnostic *why = sw_context_diagnostic(context, 0);
        if (status == SW_OK)
            printf("%s read\n", names[i]);
        else
            printf("%s %s %u:%u %s\n", names[i],
                   status == SW_UNSUPPORTED     ? "refused"
                   : status == SW_INVALID_INPUT ? "invalid"
                                                : "broken",
                   why->line, why->column, why->message);
        fclose(file);
    }
    sw_context_destroy(context);
    return 0;
}
