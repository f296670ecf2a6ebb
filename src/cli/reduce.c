/* reduce.c - `seawall reduce`. Its flags are spirv-reduce's, and wrong usage exits with 1 as there. */
#include <stdlib.h>

#include "allocation.h"
#include "commands.h"
#include "files.h"
#include "flags.h"
#include "interest.h"
#include "messages.h"
#include "outputs.h"

enum { DEFAULT_STEP_LIMIT = 2500 };

void reduce_command(int count, char **words)
{
    sw_validate_options validation = {.size = sizeof validation};
    examiner judge = {.seconds = DEFAULT_COMMAND_SECONDS, .unit = "instructions"};
    sw_reduce_options options = {
        .size = sizeof options, .validation = &validation, .judge = examine, .user = &judge};
    const char *path = NULL;
    uint64_t step_limit = DEFAULT_STEP_LIMIT, function = 0;
    const flag flags[] = {
        {"-o", "FILE", "where the smallest interesting module goes", .value = &path},
        {"--step-limit", "N", "run COMMAND on at most so many smaller modules; default: 2500",
         .number = &step_limit},
        {"--target-function", "ID", "change only that function", .number = &function},
        {"--temp-file-prefix", "PREFIX", "keep each module that is tried, as PREFIX0001.spv and so on",
         .value = &judge.file_prefix},
        TIMEOUT_FLAG(judge),
        {"--fail-on-validation-error", .help = "stop if a step that should give a valid module does not",
         .set = &options.fail_on_validation_error, .to = true},
        VALIDATOR_FLAGS(validation)};
    const tool self = {
        "reduce",
        "Finds a smaller valid SPIR-V module that is still interesting.",
        "COMMAND gets a module's path as its last argument, and exits with 0 if it is interesting.\n"
        "An interrupt keeps the best result so far.",
        flags,
        COUNT_OF(flags),
        "[OPTION]... IN -o FILE -- COMMAND...",
        EXIT_INVALID};
    word_list operands = read_flags(&self, count, words);
    if (operands.count < 2 || !path)
        fail(EXIT_INVALID, NULL, "%s is missing: seawall reduce %s",
             !operands.count ? "the input"
             : !path         ? "the output"
                             : "the command",
             self.synopsis);
    check_writable(path, operands.words[0]);
    judge.command = (word_list){operands.words + 1, operands.count - 1};
    options.step_limit = at_most_32_bits(step_limit);
    options.target_function = at_most_32_bits(function);

    bytes input = read_input(operands.words[0]);
    sw_source source = {operands.words[0], input.data, input.size};
    sw_context *context = new_context();
    const sw_reduced *result;
    start_examining(&judge);
    sw_status status = sw_spirv_reduce(context, &source, &options, &result);
    stop_examining(&judge);
    check_call(status == SW_INVALID_USAGE ? SW_INVALID_INPUT : status, context, &source);
    write_outputs(&(output){path, result->data, result->size}, 1);
    conclude_search(&judge, result->steps, result->ending, "--step-limit");
    sw_context_destroy(context);
    free(input.data);
}
