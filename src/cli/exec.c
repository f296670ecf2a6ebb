/* exec.c - `seawall exec`: become a program whose only OpenCL platform is Seawall's. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "flags.h"
#include "messages.h"
#include "options.h"

enum { EXIT_NOT_FOUND = 127, EXIT_NOT_STARTED = 126 }; /* as shells have them */

static void set(const char *name, const char *value)
{
    if (value && setenv(name, value, 1) != 0)
        fail(EXIT_INVALID, NULL, "cannot set %s: %s", name, strerror(errno));
}

static void set_number(const char *name, uint64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, value);
    set(name, value ? text : NULL);
}

/* It is beside the command in a build folder, and in ../lib/seawall once installed. */
static void choose_driver(void)
{
    static const char *const places[] = {"/libseawall-opencl.so",
                                         "/" SW_DRIVER_FROM_COMMAND "/libseawall-opencl.so"};
    char own[PATH_MAX] = "", path[2 * PATH_MAX];
    char *slash = readlink("/proc/self/exe", own, sizeof own - 1) > 0 ? strrchr(own, '/') : NULL;
    for (size_t i = 0; slash && i < COUNT_OF(places); i++) {
        snprintf(path, sizeof path, "%.*s%s", (int)(slash - own), own, places[i]);
        if (access(path, R_OK) == 0) {
            set("OCL_ICD_VENDORS", path);   /* for ocl-icd */
            set("OCL_ICD_FILENAMES", path); /* for Khronos's loader */
            return;
        }
    }
    fail(EXIT_UNSUPPORTED, NULL,
         "the OpenCL driver, libseawall-opencl.so, was not built or installed with this command");
}

static void choose_targets(const word_list *targets)
{
    char list[1024] = "";
    for (size_t i = 0, length = 0; i < targets->count && length < sizeof list; i++)
        length += (size_t)snprintf(list + length, sizeof list - length, "%s%s", i ? "," : "",
                                   known_target(RUN, targets->words[i]));
    set("SEAWALL_TARGETS", targets->count ? list : sw_run_target_name(0));
}

/* The program may change its folder, so the path must be whole. */
static void set_path(const char *name, const char *given)
{
    char here[PATH_MAX] = "", path[2 * PATH_MAX];
    if (given[0] != '/' && !getcwd(here, sizeof here))
        fail(EXIT_INVALID, given, "cannot find the current folder: %s", strerror(errno));
    snprintf(path, sizeof path, "%s%s%s", here, here[0] ? "/" : "", given);
    set(name, path);
}

static void choose_folder(const char *folder)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        fail(EXIT_INVALID, folder, "cannot make the folder: %s", strerror(errno));
    if (access(folder, W_OK | X_OK) != 0)
        fail(EXIT_INVALID, folder, "cannot write in the folder: %s", strerror(errno));
    set_path("SEAWALL_KEEP", folder);
}

void exec_command(int count, char **words)
{
    word_list targets = {0};
    const char *keep = NULL, *cache = NULL;
    bool is_robust = false, is_private = false, sanitizes = false;
    uint64_t threads = 0, limit = 0;
    const flag flags[] = {
        {"-t", "TARGET", "a device to offer; may be repeated (gfx900)", .list = &targets},
        {"--robust=private", NULL, "make stray accesses to private memory harmless", .set = &is_private,
         .to = true},
        {"--robust", NULL, "those to workgroup memory too", .set = &is_robust, .to = true},
        {"--sanitize", NULL, "report stray accesses, unset reads, races and lone barriers", .set = &sanitizes,
         .to = true},
        {"--keep", "FOLDER", "leave each program's code and each launch's statistics there", .value = &keep},
        {"--cache", "FOLDER", "where clang's output is kept, or `off`", .value = &cache},
        {"--threads", "N", "default: one for each processor", .number = &threads},
        {"--max-instructions", "N", "stop a workgroup that runs more", .number = &limit}};
    const tool self = {"exec",
                       "Runs an unchanged OpenCL program on an emulated GPU.",
                       "The targets are those of `seawall run`. The exit status is the program's.",
                       flags,
                       COUNT_OF(flags),
                       "[OPTION]... -- PROGRAM [ARGUMENT]...",
                       EXIT_USAGE};
    int own = 0;
    while (own < count && strcmp(words[own], "--") != 0)
        own++;
    if (read_flags(&self, own, words).count > 0 || own + 1 >= count)
        fail(EXIT_USAGE, NULL, "name the program after `--`; see `seawall exec --help`");
    choose_targets(&targets);
    free(targets.words);
    choose_driver();
    if (keep)
        choose_folder(keep);
    if (cache)
        (strcmp(cache, "off") == 0 ? set : set_path)("SEAWALL_CACHE", cache);
    set("SEAWALL_ROBUST", is_robust ? "all" : is_private ? "private" : NULL);
    set_number("SEAWALL_SANITIZE", sanitizes);
    set_number("SEAWALL_THREADS", threads);
    set_number("SEAWALL_MAX_INSTRUCTIONS", limit);
    execvp(words[own + 1], words + own + 1);
    fail(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_STARTED, words[own + 1], "cannot run the program: %s",
         strerror(errno));
}
