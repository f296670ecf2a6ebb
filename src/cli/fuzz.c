/* fuzz.c - `seawall fuzz`: generating, replaying and shrinking sequences of transformations. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "allocation.h"
#include "commands.h"
#include "files.h"
#include "flags.h"
#include "fuzz_files.h"
#include "interest.h"
#include "messages.h"
#include "outputs.h"
#include "paths.h"
#include "words.h"

enum { DEFAULT_STEP_LIMIT = 1000 };

typedef struct request {
    sw_fuzz_options options;
    sw_validate_options validation;
    examiner judge;
    const char *input, *output, *seed, *replay, *shrink, *range, *donors;
} request;

static void check_combination(const request *self, word_list operands)
{
    if (!operands.count || !self->output)
        fail(EXIT_USAGE, NULL, "the %s is missing: seawall fuzz IN -o X.spv",
             operands.count ? "output" : "input");
    if (is_standard_stream(self->output))
        fail(EXIT_USAGE, NULL, "the output must be a file, as its log goes beside it");
    if (!!self->seed + !!self->replay + !!self->shrink > 1)
        fail(EXIT_USAGE, NULL, "give only one of --seed, --replay and --shrink");
    if (self->shrink && operands.count < 2)
        fail(EXIT_USAGE, NULL, "--shrink needs a command: --shrink=LOG -- COMMAND...");
    if (!self->shrink && operands.count > 1)
        fail(EXIT_USAGE, NULL, "there are two inputs, `%s` and `%s`; give one", operands.words[0],
             operands.words[1]);
    if (self->range && !self->replay)
        fail(EXIT_USAGE, NULL, "--replay-range needs --replay");
}

static void read_request(request *self, int count, char **words)
{
    uint64_t step_limit = DEFAULT_STEP_LIMIT, length = 0;
    bool *validate = &self->options.validate_steps;
    const flag flags[] = {
        {"-o", "X.spv", "where the module goes; its log goes in X.transformations_json",
         .value = &self->output},
        {"--seed", "N", "default: a new one, which is printed", .value = &self->seed},
        {"--length", "N", "about how many transformations; default: the seed decides", .number = &length},
        {"--replay", "LOG", "apply the transformations of a log, skipping those that do not apply",
         .value = &self->replay},
        {"--replay-range", "N", "only the first N; if negative, all but the last -N", .value = &self->range},
        {"--shrink", "LOG", "find a short part of a log that COMMAND finds interesting",
         .value = &self->shrink},
        {"--shrinker-step-limit", "N", "run COMMAND on at most so many parts; default: 1000",
         .number = &step_limit},
        {"--shrinker-temp-file-prefix", "PREFIX",
         "keep each module that is tried, as PREFIX0001.spv and so on", .value = &self->judge.file_prefix},
        TIMEOUT_FLAG(self->judge),
        {"--fuzzer-pass-validation", .help = "validate after each transformation, and stop at an error",
         .set = validate, .to = true},
        {"--replay-validation", .help = "the same", .set = validate, .to = true},
        {"--donors", "FILE", "ignored, with a warning: no transformation takes code from other modules",
         .value = &self->donors},
        VALIDATOR_FLAGS(self->validation)};
    const tool syntax = {
        "fuzz",
        "Changes a SPIR-V module without changing what it computes.",
        "For NAME.spv, facts about its uniforms are read from NAME.facts if that exists.\n"
        "COMMAND gets a module's path as its last argument, and exits with 0 if it is interesting.\n"
        "An interrupt keeps the best result so far.",
        flags,
        COUNT_OF(flags),
        "IN -o X.spv [--seed=N | --replay=LOG | --shrink=LOG -- COMMAND...]",
        EXIT_USAGE};
    word_list operands = read_flags(&syntax, count, words);
    check_combination(self, operands);
    if (self->donors)
        warn(NULL, "--donors is ignored: no transformation takes code from other modules");
    self->input = operands.words[0];
    self->judge.command = (word_list){operands.words + 1, operands.count - 1};
    self->options.action = self->shrink ? SW_FUZZ_SHRINK : self->replay ? SW_FUZZ_REPLAY : SW_FUZZ_GENERATE;
    self->options.step_limit = at_most_32_bits(step_limit);
    self->options.length = at_most_32_bits(length);
}

static uint64_t number_in(const char *text, const char *flag_name)
{
    uint64_t number;
    if (!is_count(text, &number))
        fail(EXIT_USAGE, NULL, "%s takes a whole number, not `%s`", flag_name, text);
    return number;
}

static uint64_t choose_seed(const char *given)
{
    if (given)
        return number_in(given, "--seed");
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint32_t seed = (uint32_t)now.tv_nsec ^ (uint32_t)now.tv_sec * 1000003u ^ (uint32_t)getpid() << 16;
    fprintf(stderr, "--seed=%u\n", seed);
    return seed;
}

static size_t count_in_range(const char *range, size_t count)
{
    bool from_end = range && *range == '-';
    uint64_t number = range ? number_in(range + from_end, "--replay-range") : 0;
    size_t part = number < count ? (size_t)number : count;
    return from_end || !number ? count - part : part;
}

static char *with_suffix(const char *path, const char *suffix)
{
    const char *name = file_name_of(path), *dot = strrchr(name, '.');
    return format_text("%.*s%s", (int)(dot && dot != name ? (size_t)(dot - path) : strlen(path)), path,
                       suffix);
}

static const sw_fuzzed *transform(sw_context *context, request *self)
{
    bytes input = read_input(self->input);
    sw_source source = {self->input, input.data, input.size};
    const sw_fuzzed *result;
    if (self->shrink)
        start_examining(&self->judge);
    sw_status status = sw_spirv_fuzz(context, &source, &self->options, &result);
    stop_examining(&self->judge);
    check_call(status, context, &source);
    free(input.data);
    return result;
}

void fuzz_command(int count, char **words)
{
    request self = {.options = {.size = sizeof self.options,
                                .validation = &self.validation,
                                .judge = examine,
                                .user = &self.judge},
                    .validation.size = sizeof self.validation,
                    .judge = {.seconds = DEFAULT_COMMAND_SECONDS, .unit = "transformations"}};
    read_request(&self, count, words);
    const char *given_log = self.shrink ? self.shrink : self.replay;
    char *log_path = with_suffix(self.output, ".transformations_json"),
         *facts_path = with_suffix(self.input, ".facts");
    if (strcmp(log_path, self.output) == 0)
        fail(EXIT_USAGE, self.output, "this is the name of the log; name the module X.spv");
    check_writable(self.output, self.input);
    check_writable(self.output, given_log);
    check_writable(self.output, facts_path);
    check_writable(log_path, given_log);
    fact_list facts = access(facts_path, F_OK) == 0 ? read_facts(facts_path) : (fact_list){0};
    transformation_log log = given_log ? read_log(given_log) : (transformation_log){0};
    self.options.facts = facts.items;
    self.options.fact_count = facts.count;
    self.options.transformations = log.items;
    self.options.transformation_count = count_in_range(self.range, log.count);
    self.options.seed = given_log ? 0 : choose_seed(self.seed);

    sw_context *context = new_context();
    const sw_fuzzed *result = transform(context, &self);
    for (size_t i = 0; i < facts.count; i++)
        if (result->objections[i])
            warn(facts_path, "fact %zu is ignored: %s", facts.numbers[i], result->objections[i]);
    size_t wanted = self.options.transformation_count;
    if (self.replay && result->transformation_count < wanted)
        warn(given_log, "%zu of %zu transformations do not apply, and were skipped",
             wanted - result->transformation_count, wanted);
    char *text = print_log(result);
    write_outputs((output[]){{self.output, result->data, result->size}, {log_path, text, strlen(text)}}, 2);
    /* The command is not asked about a shorter log that gives the same bytes. */
    self.judge.best_length = at_most_32_bits(result->transformation_count);
    if (self.shrink)
        conclude_search(&self.judge, result->steps, result->ending, "--shrinker-step-limit");
    free(text);
    free(log_path);
    free(facts_path);
    free_log(&log);
    free_facts(&facts);
    sw_context_destroy(context);
}
