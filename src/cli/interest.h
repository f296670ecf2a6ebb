/* interest.h - asking the user's command whether a module is interesting, for `reduce` and `fuzz --shrink`.
 */
#ifndef SW_CLI_INTEREST_H
#define SW_CLI_INTEREST_H

#include <signal.h>

#include "flags.h"
#include "progress.h"
#include "seawall/reduce.h"

enum { DEFAULT_COMMAND_SECONDS = 60 };

typedef struct examiner {
    word_list command;       /* the module's path is added to it */
    const char *file_prefix; /* if given, each candidate is kept under it; otherwise none is */
    uint64_t seconds;        /* for one run; 0 for no limit */
    const char *unit;        /* of a candidate's length */
    char *folder;
    progress line;
    uint32_t first_length, best_length, timeouts;
    bool has_stopped_at_once; /* before anything was known to be interesting */
    bool has_failed;          /* to write a candidate or to start the command */
} examiner;

/* The rows of spirv-reduce's and spirv-fuzz's flags for the validator. */
#define VALIDATOR_SWITCH(name, field)                                     \
    {                                                                     \
        name, .help = "as for `seawall val`", .set = &(field), .to = true \
    }
#define VALIDATOR_FLAGS(options)                                                            \
    {"--target-env", "NAME", "the rules that modules must keep; default: spv1.6",           \
     .value = &(options).environment},                                                      \
        VALIDATOR_SWITCH("--before-hlsl-legalization", (options).before_hlsl_legalization), \
        VALIDATOR_SWITCH("--relax-block-layout", (options).relax_block_layout),             \
        VALIDATOR_SWITCH("--relax-logical-pointer", (options).relax_logical_pointer),       \
        VALIDATOR_SWITCH("--relax-struct-store", (options).relax_struct_store),             \
        VALIDATOR_SWITCH("--scalar-block-layout", (options).scalar_block_layout),           \
        VALIDATOR_SWITCH("--skip-block-layout", (options).skip_block_layout)

#define TIMEOUT_FLAG(examiner)                                                                             \
    {                                                                                                      \
        "--timeout", "SECONDS", "a longer run of COMMAND is not interesting; default: 60; 0 for no limit", \
            .number = &(examiner).seconds                                                                  \
    }

static inline uint32_t at_most_32_bits(uint64_t number)
{
    return number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

/* Never 0, so that the command gets a process group of its own and can be stopped whole. */
static inline uint32_t milliseconds_in(uint64_t seconds)
{
    return seconds && seconds < UINT32_MAX / 1000 ? (uint32_t)seconds * 1000 : UINT32_MAX;
}

/* The first interrupt sets this, so that the work so far can be saved. A second one ends the program. */
extern volatile sig_atomic_t interruption;
void catch_interruptions(void);

void start_examining(examiner *self);
sw_judge examine;                    /* `user` is the examiner */
void stop_examining(examiner *self); /* exits if there is nothing to save */

/* Once the result is saved: says how far the search came, and exits as a shell expects after an interrupt. */
void conclude_search(const examiner *self, uint32_t steps, sw_search_ending ending, const char *limit_flag);

#endif
