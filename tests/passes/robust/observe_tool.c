/* observe_tool.c - runs a code object's kernel on one buffer, and reports what touched private memory.
 *
 * usage: observe_tool OBJECT BUFFER WORK_ITEMS
 * The program's accesses must all be `nontemporal`, which tells them from the compiler's. The buffer's file
 * is rewritten, and the report is JSON. */
#include <stdio.h>
#include <stdlib.h>

#include "seawall/run.h"

enum { MOST_PRIVATE_BYTES = 1 << 17, LARGEST_FILE = 1 << 22, BY_PROGRAM = 1, BY_COMPILER = 2 };

typedef struct record {
    unsigned char touches[MOST_PRIVATE_BYTES];
    unsigned long program, compiler, beyond_lane;
} record;

/* Lanes are interleaved by dword, so what runs over the edge of one is the next lane's. */
static void observe(void *user, const sw_private_access *access)
{
    record *seen = user;
    ++*(access->is_streaming ? &seen->program : &seen->compiler);
    if (access->address % 4 + (access->size < 4 ? access->size : 4) > 4 ||
        access->address > MOST_PRIVATE_BYTES - access->size) {
        seen->beyond_lane++;
        return;
    }
    for (uint32_t i = 0; i < access->size; i++)
        seen->touches[access->address + i] |= access->is_streaming ? BY_PROGRAM : BY_COMPILER;
}

static size_t transfer(const char *path, const char *mode, void *bytes, size_t size)
{
    FILE *file = fopen(path, mode);
    if (!file)
        abort();
    size = mode[0] == 'r' ? fread(bytes, 1, size, file) : fwrite(bytes, 1, size, file);
    if (fclose(file) != 0)
        abort();
    return size;
}

static void report(const record *seen, sw_status status)
{
    unsigned long shared = 0;
    for (size_t i = 0; i < MOST_PRIVATE_BYTES; i++)
        shared += seen->touches[i] == (BY_PROGRAM | BY_COMPILER);
    printf(
        "{\"ended\": %d, \"program\": %lu, \"compiler\": %lu, \"beyond_lane\": %lu, \"shared_bytes\": %lu}\n",
        status == SW_OK, seen->program, seen->compiler, seen->beyond_lane, shared);
}

int main(int count, char **words)
{
    static char object[LARGEST_FILE], buffer[LARGEST_FILE];
    static record seen;
    if (count != 4)
        return 2;
    sw_source source = {words[1], object, transfer(words[1], "rb", object, sizeof object)};
    sw_argument argument = {SW_ARGUMENT_BUFFER, buffer, transfer(words[2], "rb", buffer, sizeof buffer)};
    uint32_t work_items = (uint32_t)strtoul(words[3], NULL, 10);
    sw_launch_options options = {.size = sizeof options,
                                 .arguments = &argument,
                                 .argument_count = 1,
                                 .dimensions = 1,
                                 .global_size = {work_items},
                                 .workgroup_size = {work_items},
                                 .user = &seen,
                                 .observe_private = observe};
    sw_context *context = sw_context_create(NULL);
    sw_program *program;
    sw_status status = sw_program_load(context, &source, NULL, &program, NULL);
    if (status == SW_OK)
        status = sw_launch(context, program, &options, NULL);
    if (status != SW_OK)
        (void)fprintf(stderr, "%s\n", sw_context_diagnostic(context, 0)->message);
    report(&seen, status);
    transfer(words[2], "wb", buffer, argument.size);
    sw_program_destroy(program);
    sw_context_destroy(context);
    return 0;
}
