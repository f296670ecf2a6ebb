/* damage_tool.c - load every prefix of a code object, and copies with each byte changed, and launch those
 * that load. Prints how many were refused. A crash, or a refusal without a message, is the failure. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "seawall/run.h"

static bool stop(void *user, uint64_t done, uint64_t total)
{
    (void)user, (void)done, (void)total;
    return false;
}

static void check(sw_context *context, sw_status status)
{
    if (status == SW_INTERNAL_ERROR || (status != SW_OK && !sw_context_diagnostic(context, 0)))
        abort();
}

/* The launch is set up in full, but no instruction runs: those are the emulator's to distrust. */
static void launch(sw_context *context, sw_program *program, const sw_kernel_info *kernel)
{
    static uint64_t data[64];
    sw_argument arguments[8];
    size_t count = 0;
    for (; count < kernel->parameter_count && count < 8; count++)
        arguments[count] = (sw_argument){kernel->parameters[count]->kind, data,
                                         kernel->parameters[count]->size % sizeof data};
    sw_launch_options options = {sizeof options, kernel->name, arguments, count, 1, {1}, .progress = stop};
    check(context, sw_launch(context, program, &options, NULL));
}

static bool is_refused(sw_context *context, const uint8_t *bytes, size_t size)
{
    uint8_t *exact = malloc(size); /* so that AddressSanitizer sees a read past the end */
    sw_program *program;
    sw_status status = sw_program_load(context, &(sw_source){"damaged", memcpy(exact, bytes, size), size},
                                       NULL, &program, NULL);
    free(exact);
    check(context, status);
    for (size_t i = 0; program && sw_program_kernel(program, i); i++)
        launch(context, program, sw_program_kernel(program, i));
    sw_program_destroy(program);
    return status != SW_OK;
}

int main(void)
{
    static uint8_t bytes[1 << 16];
    static const uint8_t changes[] = {0x01, 0x10, 0xff};
    size_t size = fread(bytes, 1, sizeof bytes, stdin), prefixes = 0, copies = 0;
    sw_context *context = sw_context_create(NULL);
    for (size_t at = 4; at < size; at++) {
        prefixes += is_refused(context, bytes, at);
        for (size_t i = 0; i < sizeof changes; i++) {
            bytes[at] ^= changes[i];
            copies += is_refused(context, bytes, size);
            bytes[at] ^= changes[i];
        }
    }
    printf("%d %zu %zu\n", is_refused(context, bytes, size), prefixes, copies);
    sw_context_destroy(context);
    return 0;
}
