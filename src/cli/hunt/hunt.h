/* hunt.h - the parts of `seawall hunt`.
 *
 * The command starts a worker for each core. A worker takes a script, fuzzes it and shrinks what it finds,
 * but leaves everything that might crash or hang to a runner. That is a process too, and it lasts until it
 * does one of those or the script is done, so a variant costs no process and no run of glslang. */
#ifndef SW_CLI_HUNT_HUNT_H
#define SW_CLI_HUNT_HUNT_H

#include <stdatomic.h>
#include <stdio.h>

#include "../allocation.h"
#include "../files.h"
#include "../fuzz_files.h"
#include "../interest.h"
#include "../messages.h"
#include "../options.h"
#include "../outputs.h"
#include "../paths.h"
#include "../script_file.h"

/* Shared by all the processes. */
typedef struct hunt_tally {
    atomic_ullong next_share, variants, runs, refusals, findings, flukes, resumed, skipped;
    volatile sig_atomic_t stop; /* a signal may reach only the first process, which passes it on by this */
} hunt_tally;

typedef struct hunt_plan {
    word_list scripts;
    word_list places; /* where variants run: targets, and then the device if there is one */
    const char *device, *environment, *folder;
    const char *optimiser; /* a command line for the shell */
    word_list opt;         /* flags for Seawall's own */
    sw_compile_options compile;
    char *run_flags; /* what `seawall test` needs to run a script the same way, but for the place */
    uint64_t first_seed, variants, length, seconds, max_instructions, shard, shard_count;
    uint64_t shares_per_script;
    hunt_tally *tally;
} hunt_plan;

typedef enum outcome_kind {
    OUTCOME_SAME,
    OUTCOME_REFUSED, /* as unsupported */
    OUTCOME_STOPPED, /* by the user */
    OUTCOME_WRONG,   /* this and the rest are findings */
    OUTCOME_FAULT,
    OUTCOME_ERROR,
    OUTCOME_INVALID,
    OUTCOME_CRASH,
    OUTCOME_HANG
} outcome_kind;

typedef struct outcome {
    outcome_kind kind;
    char message[400];
} outcome;

outcome make_outcome(outcome_kind kind, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool must_stop(const hunt_plan *plan)
{
    return interruption || plan->tally->stop;
}

/* runner.c */

typedef struct runner {
    const hunt_plan *plan;
    const script_file *file;
    int process, socket; /* while it lives; otherwise 0 */
    FILE *errors;        /* what it prints */
} runner;

/* With no module, runs the script as it is, which the later runs are compared with. */
outcome run_apart(runner *self, size_t place, size_t shader, const sw_source *module);
void dismiss_runner(runner *self);
bool send_all(int socket, const void *data, size_t size);

/* trial.c */

typedef struct trial_request {
    size_t place, shader, size; /* the module follows */
} trial_request;
/* What a runner does: answers each request on the socket, until that closes. */
void serve_trials(const hunt_plan *plan, const script_file *file, int socket);

sw_validate_options rules_for(const script_file *file, size_t shader);

/* optimiser.c */

/* Runs the outside optimiser in that folder. Unless it fails, `optimised` is to be freed. */
outcome optimise_outside(const hunt_plan *plan, const char *folder, const char *environment,
                         const sw_source *module, bytes *optimised);

/* journal.c */

typedef struct journal {
    struct journal_entry *entries; /* sorted */
    size_t count;
    int file;
} journal;

/* A key stands for a script, the files that it names, and the options that choose variants and run them. */
journal open_journal(const char *folder);
bool look_up_variant(const journal *self, uint64_t key, uint64_t seed, unsigned *findings);
void note_variant(const journal *self, uint64_t key, uint64_t seed, unsigned findings);
void close_journal(journal *self);

/* findings.c */

typedef struct finding {
    const script_file *file;
    size_t place, shader;
    uint64_t seed;
    outcome what;
    const sw_fuzzed *variant;
    size_t first_length; /* before shrinking */
    bytes optimised;     /* by the outside optimiser; may be empty */
} finding;

void make_folder(const char *path); /* unless it is there */
/* Are the two the same but for numbers and names? */
bool is_alike(const outcome *a, const outcome *b);

/* Makes its folder, whole or not at all, and prints a line about it. */
void save_finding(const hunt_plan *plan, const finding *self);

/* worker.c */

void work_on_scripts(const hunt_plan *plan, const journal *done);

#endif
