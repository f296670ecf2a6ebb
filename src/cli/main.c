/* main.c - the seawall command: choose a subcommand. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "report.h"

static const char usage[] = "usage: seawall compile IN -t TARGET -o OUT [OPTION]...\n"
                            "       seawall run IN --global X[,Y,Z] [--arg SPEC]... [OPTION]...\n"
                            "       seawall --version\n\n"
                            "Compiles GPU kernels, and runs them with no GPU.\n"
                            "`seawall compile --help` and `seawall run --help` list the options.\n";

/* Those without a function are reserved, and refused as unsupported. */
static const struct {
    const char *name;
    void (*perform)(int count, char **words);
} commands[] = {{"compile", compile_command},
                {"run", run_command},
                {"test", NULL},
                {"as", NULL},
                {"dis", NULL},
                {"val", NULL},
                {"opt", NULL},
                {"reduce", NULL},
                {"fuzz", NULL},
                {"instrument", NULL},
                {"hunt", NULL},
                {"report", NULL},
                {"exec", NULL}};

static void perform(const char *name, int count, char **words)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i].name) != 0)
            continue;
        if (!commands[i].perform)
            fail(EXIT_UNSUPPORTED, NULL, "the command `%s` is not supported", name);
        commands[i].perform(count, words);
        return;
    }
    fail(EXIT_USAGE, NULL, "unknown command `%s`; see `seawall --help`", name);
}

int main(int count, char **words)
{
    if (count < 2) {
        fputs(usage, stderr);
        return EXIT_USAGE;
    }
    if (strcmp(words[1], "--help") == 0 || strcmp(words[1], "-h") == 0)
        fputs(usage, stdout);
    else if (strcmp(words[1], "--version") == 0)
        printf("seawall %s\n", sw_version());
    else
        perform(words[1], count - 2, words + 2);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_INVALID;
}
