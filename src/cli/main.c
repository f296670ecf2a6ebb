/* main.c - the seawall command: choose a subcommand. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "flags.h"
#include "messages.h"
#include "paths.h"

static const char usage[] = "usage: seawall compile IN... -t TARGET -o OUT [OPTION]...\n"
                            "       seawall run IN --global X[,Y,Z] [--arg SPEC]... [OPTION]...\n"
                            "       seawall report IN -t TARGET -o OUT.html [OPTION]...\n"
                            "       seawall test SCRIPT... [-t TARGET | --device vulkan] [OPTION]...\n"
                            "       seawall as | dis | val | opt [OPTION]... [IN]\n"
                            "       seawall fuzz | reduce IN -o OUT [OPTION]... [-- COMMAND...]\n"
                            "       seawall hunt SCRIPT... [-t TARGET | --device vulkan] [OPTION]...\n"
                            "       seawall instrument IN -o OUT [OPTION]...\n"
                            "       seawall exec [-t TARGET] [OPTION]... -- PROGRAM...\n"
                            "       seawall --version\n\n"
                            "Compiles GPU kernels, and runs them with no GPU.\n"
                            "Assembles, disassembles, validates and optimises SPIR-V.\n"
                            "Finds faults in compilers with fuzzed shaders, and makes the cases small.\n"
                            "`seawall COMMAND --help` lists the options.\n";

static const struct {
    const char *name;
    void (*perform)(int count, char **words);
} commands[] = {{"compile", compile_command}, {"run", run_command},
                {"test", test_command},       {"as", assemble_command},
                {"dis", disassemble_command}, {"val", validate_command},
                {"opt", optimise_command},    {"reduce", reduce_command},
                {"fuzz", fuzz_command},       {"instrument", instrument_command},
                {"hunt", hunt_command},       {"report", report_command},
                {"exec", exec_command}};

static void print_usage(void)
{
    fputs(usage, stdout);
}

static void perform(const char *name, int count, char **words)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i].name) != 0)
            continue;
        commands[i].perform(count, words);
        return;
    }
    fail(EXIT_USAGE, NULL, "unknown command `%s`; see `seawall --help`", name);
}

/* Through a link named spirv-as, the program is `seawall as`, and so on. */
static const char *command_of_link(const char *path)
{
    const char *name = file_name_of(path);
    return strncmp(name, "spirv-", strlen("spirv-")) == 0 ? name + strlen("spirv-") : NULL;
}

int main(int count, char **words)
{
    const char *linked = count > 0 ? command_of_link(words[0]) : NULL;
    if (count < 2 && !linked) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    if (!linked)
        answer_help_or_version(1, words + 1, print_usage);
    if (linked && strcmp(linked, "dis") == 0)
        spirv_dis_command(count - 1, words + 1);
    else if (linked)
        perform(linked, count - 1, words + 1);
    else
        perform(words[1], count - 2, words + 2);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_INVALID;
}
