/* launch_all_tool.c - launch each kernel of the code object on standard input with one buffer, and print its
 * fault. */
#include <stdio.h>

#include "seawall/run.h"

int main(void)
{
    static uint8_t bytes[1 << 23];
    static uint64_t data[64];
    sw_source source = {"input", bytes, fread(bytes, 1, sizeof bytes, stdin)};
    sw_context *context = sw_context_create(NULL);
    sw_program *program;
    if (sw_program_load(context, &source, NULL, &program, NULL) != SW_OK)
        return 1;
    const sw_kernel_info *kernel;
    for (size_t i = 0; (kernel = sw_program_kernel(program, i)); i++) {
        sw_argument buffer = {SW_ARGUMENT_BUFFER, data, sizeof data};
        sw_launch_options options = {sizeof options, kernel->name,           &buffer, 1, 1,
                                     {13},           .max_instructions = 100};
        if (sw_launch(context, program, &options, NULL) != SW_OK)
            puts(sw_context_diagnostic(context, 0)->message);
    }
    sw_program_destroy(program);
    sw_context_destroy(context);
    return 0;
}
