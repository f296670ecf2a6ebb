/* option_table.c - what the commands say of their options and targets. */
#include "option_table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "flags.h"
#include "messages.h"

#define AS_ROW(id, commands, name, value, help) {OPTION_##id, commands, name, value, help},
const option option_table[] = {OPTIONS(AS_ROW){0}};

const char *command_name(command which)
{
    return which == RUN ? "run" : which == TEST ? "test" : which == REPORT ? "report" : "compile";
}

static const char *target_name(command which, size_t index)
{
    return which & WRITES ? sw_target_name(index) : sw_run_target_name(index);
}

const char *target_list(command which)
{
    static char list[256];
    size_t length = 0;
    for (size_t i = 0; target_name(which, i) && length < sizeof list; i++)
        length += (size_t)snprintf(list + length, sizeof list - length, "%s%s", i ? ", " : "",
                                   target_name(which, i));
    return list;
}

static const char *synopsis_of(command which)
{
    switch (which) {
    case RUN:
        return "usage: seawall run IN --global X[,Y,Z] [--arg SPEC]... [OPTION]...\n\n"
               "Runs a kernel from a code object or a source, with no GPU.\n";
    case REPORT:
        return "usage: seawall report IN -t TARGET -o OUT.html [OPTION]...\n\n"
               "Writes one HTML page that links the source, the IR and the machine code, and shows register "
               "pressure,\n"
               "occupancy, spills and bounds checks. With --global it also runs the kernel, and shows what "
               "is hot.\n";
    case TEST:
        return "usage: seawall test SCRIPT... [-t TARGET | --device vulkan] [OPTION]...\n\n"
               "Runs AmberScript and VkScript compute tests. Shaders are for vulkan1.0 by default.\n";
    default:
        return "usage: seawall compile IN... -t TARGET -o OUT [OPTION]...\n\n"
               "Compiles LLVM IR text, SPIR-V, GLSL, OpenCL C or HIP into a code object.\n";
    }
}

void print_help(command which)
{
    puts(synopsis_of(which));
    for (const option *row = option_table; row->name; row++)
        if (row->commands & which)
            print_option(row->name, row->value ? row->value : "", 22, row->help);
    printf("\nTargets: %s. A file named - is standard input or output.\n", target_list(which));
    if (which == TEST)
        printf("The default is %s. A workgroup may run %" PRIu64 " instructions by default.\n",
               sw_run_target_name(0), SW_DEFAULT_MAX_INSTRUCTIONS);
    if (which == RUN)
        printf("A source runs on %s unless -t says otherwise; ref is the IR interpreter.\n",
               sw_run_target_name(0));
    if (which & LAUNCH)
        printf("A workgroup may run %" PRIu64 " instructions by default.\n\n"
               "SPEC is one of (with the types i8 to i64, u8 to u64, f16, f32 and f64):\n"
               "  i32:7   f32:1,2,3,4     a value or a vector\n"
               "  bytes:0a000000          a value as bytes in memory order\n"
               "  f32[64] f32[2]:1,2      a buffer, zeroed or filled\n"
               "  @FILE                   a buffer from a .npy file, or any other file's bytes\n"
               "  local:256   null        bytes of workgroup memory; a null pointer\n",
               SW_DEFAULT_MAX_INSTRUCTIONS);
    leave_after_printing();
}

/* Those get "not supported" rather than "unknown". */
static bool is_named_like_an_amd_gpu(const char *name)
{
    if (strncmp(name, "gfx", strlen("gfx")) != 0)
        return false;
    const char *number = name + strlen("gfx");
    size_t length = strspn(number, "0123456789abcdef");
    return !number[length] && length == (number[0] == '1' ? 4 : 3);
}

const char *known_target(command which, const char *name)
{
    for (size_t i = 0; target_name(which, i); i++)
        if (strcmp(name, target_name(which, i)) == 0)
            return name;
    if (is_named_like_an_amd_gpu(name))
        fail(EXIT_UNSUPPORTED, NULL, "the target %s is not supported; the targets are %s", name,
             target_list(which));
    fail(EXIT_USAGE, NULL, "unknown target `%s`; the targets of `%s` are %s", name, command_name(which),
         target_list(which));
}
