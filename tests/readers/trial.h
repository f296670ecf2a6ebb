/* trial.h - giving one input to one reader, and noticing whatever goes wrong. See docs/testing.md. */
#ifndef SW_TESTS_READERS_TRIAL_H
#define SW_TESTS_READERS_TRIAL_H

#include "base/common.h"
#include "seawall/validate.h"

typedef enum input_form { FORM_BYTES, FORM_TEXT, FORM_SPIRV_WORDS } input_form;

typedef struct trial {
    sw_context *context, *second; /* the second reads what the first has made */
    sw_source input;
    sw_source module; /* that logs are replayed on, and that is written into scripts */
    uint64_t choices;
    char doing[200]; /* the latest call, much as the command would be told to make it */
} trial;

typedef struct reader {
    const char *name;
    input_form form;
    void (*read)(trial *);
} reader;

void read_llvm(trial *self);
void read_spirv(trial *self);
void read_spirv_text(trial *self);
void read_object(trial *self);
void read_script(trial *self);
void read_array(trial *self);
void read_log_and_facts(trial *self);

/* Takes --reader=NAME, and optionally --module=FILE, --findings=FOLDER and --unpooled. Ignores other words.
 */
const reader *start_trials(int count, char **words);
void try_input(const uint8_t *data, size_t size);
sw_source read_whole_file(const char *path);

/* From 0 to `count` - 1. Choices come from a hash of the input, so a file is all that it takes to repeat
 * them. */
unsigned choose(trial *self, unsigned count);

void describe(trial *self, const char *format, ...) SW_PRINTF(2);

/* Aborts, unless there is a folder for findings: then the first input for each message is kept there. */
void report_finding(trial *self, const char *message);

/* Whether a call succeeded. An internal error is a finding, and so is a failure with no message. */
bool succeeded(trial *self, sw_context *context, sw_status status);

/* The same for a call that has no right to refuse its input. */
bool must_succeed(trial *self, sw_context *context, sw_status status);
void must_be_valid(trial *self, const void *data, size_t size, const sw_validate_options *rules);

#endif
