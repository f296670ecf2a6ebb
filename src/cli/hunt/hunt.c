/* hunt.c - `seawall hunt`: its command line, its workers and its summary. */
#define _DEFAULT_SOURCE
#include "hunt.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../apart.h"
#include "../commands.h"

enum { MOST_JOBS = 1024, NAP_MICROSECONDS = 20000 };

static void open_and_close_device(void *name)
{
    sw_context *context = new_context();
    sw_device *device;
    sw_device_options options = {.size = sizeof options, .name = name};
    check_call(sw_device_open(context, &options, &device), context, NULL);
    sw_device_close(device);
}

static void settle_places(hunt_plan *plan)
{
    for (size_t i = 0; i < plan->places.count; i++) {
        size_t known = 0;
        while (sw_run_target_name(known) && strcmp(sw_run_target_name(known), plan->places.words[i]) != 0)
            known++;
        if (!sw_run_target_name(known))
            fail(EXIT_USAGE, NULL, "there is no target `%s`; `seawall run --help` lists them",
                 plan->places.words[i]);
    }
    if (plan->device && !work_apart(open_and_close_device, (void *)plan->device))
        fail(EXIT_INVALID, NULL, "the Vulkan driver crashed on being opened");
    if (plan->device)
        append_word(&plan->places, plan->device);
    if (!plan->places.count)
        append_word(&plan->places, plan->opt.count || plan->optimiser ? "ref" : sw_target_name(0));
}

static void read_shard(hunt_plan *plan, const char *given)
{
    const char *text = given;
    if (!read_count(&text, &plan->shard) || *text++ != '/' || !read_count(&text, &plan->shard_count) ||
        *text || !plan->shard_count || plan->shard > plan->shard_count)
        fail(EXIT_USAGE, NULL, "--shard takes I/N with I no more than N, such as 2/8, not `%s`", given);
}

/* Nothing is added for a NULL value. */
static void add_run_flag(hunt_plan *plan, const char *name, const char *value)
{
    char *old = plan->run_flags;
    if (value) {
        plan->run_flags = format_text("%s %s%s", old, name, value);
        free(old);
    }
}

static uint32_t pass_number_on(hunt_plan *plan, const char *name, uint64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    add_run_flag(plan, name, number ? text : NULL);
    return at_most_32_bits(number);
}

/* Returns how many workers to start. */
static uint64_t read_plan(hunt_plan *plan, int count, char **words)
{
    uint64_t jobs = 0, registers = 0, subgroup_size = 0;
    const char *shard = "1/1";
    bool is_plain = false, is_robust = false;
    const flag flags[] = {
        {"-o", "FOLDER", "for the findings and the journal; default: findings", .value = &plan->folder},
        {"-t", "TARGET", "run there; may be repeated; default: gfx900, or ref with an optimiser",
         .list = &plan->places},
        {"--device", "NAME", "run on a driver: vulkan, or vulkan:PART-OF-ITS-NAME", .value = &plan->device},
        {"--opt", "FLAGS", "first put each variant through `seawall opt FLAGS`", .list = &plan->opt},
        {"--optimiser", "COMMAND", "or through this, such as 'spirv-opt -O {in} -o {out}'",
         .value = &plan->optimiser},
        {"--variants", "N", "of each script; default: 100", .number = &plan->variants},
        {"--seed", "N", "of the first of them; default: 1", .number = &plan->first_seed},
        {"--length", "N", "about how many transformations; default: each seed decides",
         .number = &plan->length},
        {"--shard", "I/N", "do only part I of N, counting from either 0 or 1", .value = &shard},
        {"--jobs", "N", "default: one for each processor", .number = &jobs},
        {"--timeout", "SECONDS", "a longer run is a hang; default: 20; 0 for no limit",
         .number = &plan->seconds},
        {"--max-instructions", "N", "for a workgroup of the unfuzzed script; default: 1000000",
         .number = &plan->max_instructions},
        {"--target-env", "NAME", "of the shaders for which a script names none", .value = &plan->environment},
        {"-O0", .help = "this and the next four are as for `seawall test`", .set = &is_plain, .to = true},
        {"--robust", .help = "make every access safe", .set = &is_robust, .to = true},
        {"--verify", .help = "check the program after every pass", .set = &plan->compile.verify, .to = true},
        {"--max-vgprs", "N", "spill rather than use more vector registers", .number = &registers},
        {"--subgroup-size", "N", "where the target has a choice", .number = &subgroup_size}};
    const tool self = {
        "hunt",
        "Fuzzes the shaders of Amber scripts, runs them, and shrinks those whose results change.",
        "Exits with 1 if it finds anything. Run it again with the same folder to go on where it stopped.",
        flags,
        COUNT_OF(flags),
        "[OPTION]... SCRIPT...",
        EXIT_USAGE};
    plan->scripts = read_flags(&self, count, words);
    if (!plan->scripts.count)
        fail(EXIT_USAGE, NULL, "there is no script: seawall hunt %s", self.synopsis);
    if (plan->opt.count && plan->optimiser)
        fail(EXIT_USAGE, NULL, "give only one of --opt and --optimiser");
    read_shard(plan, shard);
    plan->max_instructions = at_most_32_bits(plan->max_instructions);
    plan->compile.optimisation = is_plain ? SW_OPTIMISE_NOTHING : SW_OPTIMISE_FULLY;
    plan->compile.robustness = is_robust ? SW_ROBUST_ALL : SW_ROBUST_NONE;
    plan->compile.max_vector_registers = pass_number_on(plan, "--max-vgprs=", registers);
    plan->compile.subgroup_size = pass_number_on(plan, "--subgroup-size=", subgroup_size);
    add_run_flag(plan, "-O0", is_plain ? "" : NULL);
    add_run_flag(plan, "--robust", is_robust ? "" : NULL);
    add_run_flag(plan, "--verify", plan->compile.verify ? "" : NULL);
    split_optimisations(&plan->opt);
    for (size_t i = 0; i < plan->opt.count; i++)
        add_run_flag(plan, "--opt=", plan->opt.words[i]);
    add_run_flag(plan, "--target-env=", plan->environment);
    jobs = jobs ? jobs : sw_processor_count();
    return jobs < MOST_JOBS ? jobs : MOST_JOBS;
}

/* False for any other child: `exec` hands some down, and a container's first process adopts all orphans. */
static bool strike_off(pid_t *workers, uint64_t *count, pid_t ended)
{
    for (uint64_t i = 0; i < *count; i++) {
        if (workers[i] == ended) {
            workers[i] = workers[--*count];
            return true;
        }
    }
    return false;
}

/* Returns the exit status of the first worker that failed, or 0. */
static int await_workers(const hunt_plan *plan, pid_t *workers, uint64_t count)
{
    hunt_tally *tally = plan->tally;
    progress line;
    int status = 0;
    start_progress(&line, NULL);
    while (count > 0) {
        int ending;
        bool has_ended = strike_off(workers, &count, waitpid(-1, &ending, WNOHANG));
        if (has_ended && ending != 0 && !status && !interruption)
            status = WIFEXITED(ending) ? WEXITSTATUS(ending) : EXIT_INTERNAL;
        if (has_ended && WIFSIGNALED(ending) && !interruption)
            warn(NULL, "a worker ended early: %s", strsignal(WTERMSIG(ending)));
        if (interruption || status)
            tally->stop = true;
        show_progress(&line, "%llu of %" PRIu64 " variants, %llu findings", tally->variants + tally->resumed,
                      plan->variants * plan->scripts.count / plan->shard_count, tally->findings + 0);
        if (!has_ended)
            usleep(NAP_MICROSECONDS);
    }
    erase_progress(&line);
    return status;
}

static void summarise(const hunt_plan *plan)
{
    const hunt_tally *tally = plan->tally;
    const struct {
        unsigned long long count;
        const char *what;
    } asides[] = {{tally->resumed, "variants were done before"},
                  {tally->refusals, "runs were refused as unsupported"},
                  {tally->flukes, "failures did not recur"},
                  {tally->skipped, "scripts were skipped"}};
    printf("%llu variants in %llu runs, %llu findings", tally->variants + 0, tally->runs + 0,
           tally->findings + 0);
    for (size_t i = 0; i < COUNT_OF(asides); i++)
        if (asides[i].count)
            printf("; %llu %s", asides[i].count, asides[i].what);
    puts(tally->stop ? "; stopped early, and the same command goes on from here" : "");
}

void hunt_command(int count, char **words)
{
    hunt_plan plan = {.folder = "findings",
                      .compile.size = sizeof plan.compile,
                      .run_flags = copy_bytes("", 0),
                      .first_seed = 1,
                      .variants = 100,
                      .seconds = 20,
                      .max_instructions = 1000000,
                      .tally = share_memory(sizeof *plan.tally)};
    uint64_t jobs = read_plan(&plan, count, words);
    signal(SIGCHLD, SIG_DFL); /* were it ignored, no child could be waited for */
    for (size_t i = 0; i < plan.scripts.count; i++)
        if (access(plan.scripts.words[i], R_OK) != 0)
            fail_to_read(plan.scripts.words[i]);
    settle_places(&plan);
    plan.shares_per_script = plan.scripts.count >= 2 * jobs ? 1 : jobs;
    make_folder(plan.folder);
    journal done = open_journal(plan.folder);
    catch_interruptions();
    pid_t workers[MOST_JOBS];
    for (uint64_t i = 0; i < jobs; i++) {
        if ((workers[i] = start_apart()) == 0) {
            work_on_scripts(&plan, &done);
            leave(EXIT_SUCCESS);
        }
    }
    int status = await_workers(&plan, workers, jobs);
    summarise(&plan);
    const hunt_tally *tally = plan.tally;
    if (status || interruption)
        leave(status ? status : 128 + interruption);
    if (tally->skipped && !tally->variants && !tally->resumed)
        fail(EXIT_INVALID, NULL, "no script passes unfuzzed, so there is nothing to compare with");
    if (tally->findings)
        leave(EXIT_INVALID);
    close_journal(&done);
    free(plan.places.words);
    free(plan.opt.words);
    free(plan.run_flags);
}
