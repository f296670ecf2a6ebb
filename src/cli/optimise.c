/* optimise.c - the `opt` command. Its flags and exit statuses are spirv-opt's, so wrong usage exits with 1.
 */
#include "seawall/optimise.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "allocation.h"
#include "commands.h"
#include "files.h"
#include "flags.h"
#include "messages.h"
#include "outputs.h"
#include "validator_flags.h"
#include "words.h"
#include "workspace.h"

typedef struct request {
    const char *input, *output;
    word_list flags; /* for the library */
    sw_validate_options validation;
} request;

static void print_help(void)
{
    puts("usage: seawall opt [OPTION]... [IN] -o OUT\n\n"
         "Optimises a SPIR-V module, binary or text. Passes run in the order given.\n"
         "Without IN, standard input is read. A file named - is standard input or output.\n");
    const int width = 35;
    for (size_t i = 0; sw_optimise_flag(i).name; i++) {
        sw_optimise_flag_info info = sw_optimise_flag(i);
        print_option(info.name, info.value, width, info.help);
    }
    print_option("-Oconfig", "=FILE", width, "take flags from the file, where # starts a comment");
    print_option("--target-env", "=ENVIRONMENT", width, "the rules to validate by; spv1.6 unless given");
    print_option("--max-id-bound", "=N", width, "renumber the ids rather than reach N");
    print_option("-o", "FILE", width, "where the module goes");
    puts("\nThe other options of `seawall val` apply to the input.\n");
    print_environments();
}

/* A file's words. Quotes keep spaces, and are removed. */
static word_list split_words(char *text)
{
    word_list words = {0};
    for (char *at = text; *(at += strspn(at, " \t\r\n"));) {
        if (*at == '#') {
            at += strcspn(at, "\r\n");
            continue;
        }
        char *end = at;
        append_word(&words, at);
        for (bool is_quoted = false; *at && (is_quoted || !strchr(" \t\r\n", *at)); at++) {
            if (*at == '"')
                is_quoted = !is_quoted;
            else
                *end++ = *at;
        }
        at += *at != '\0';
        *end = '\0';
    }
    append_word(&words, NULL);
    return words;
}

static void read_words(request *self, char **words, const char *file);

static void read_file_of_flags(request *self, const char *path)
{
    bytes contents = read_input(path);
    char *text = copy_bytes(contents.data, contents.size);
    word_list words = split_words(text);
    read_words(self, (char **)words.words, path);
    free(words.words);
    free(contents.data);
}

/* The words end with NULL. `file` is the one that they are from, or NULL. */
static void read_words(request *self, char **words, const char *file)
{
    static const char config[] = "-Oconfig=";
    for (; *words; words++) {
        bool is_flag = (*words)[0] == '-' && (*words)[1],
             is_config = strncmp(*words, config, strlen(config)) == 0;
        if (file && (!is_flag || is_config || strcmp(*words, "-o") == 0))
            fail(EXIT_INVALID, file, "`%s` cannot be in a file of flags", *words);
        if (is_config) {
            read_file_of_flags(self, *words + strlen(config));
        } else if (strcmp(*words, "-o") == 0) {
            if (self->output || !(self->output = *++words))
                fail(EXIT_INVALID, NULL, "give -o once, with a file after it");
        } else if (!is_flag) {
            if (self->input)
                fail(EXIT_INVALID, NULL, "there are two inputs, `%s` and `%s`; give one", self->input,
                     *words);
            self->input = *words;
        } else if (!read_validation_flag(&self->validation, &words)) {
            append_word(&self->flags, *words);
            if (strcmp(*words, "--set-spec-const-default-value") == 0 && words[1])
                append_word(&self->flags, *++words);
        }
    }
}

void optimise_command(int count, char **words)
{
    answer_help_or_version(count, words, print_help);
    request self = {.validation = {.size = sizeof self.validation}};
    read_words(&self, words, NULL);
    if (!self.output)
        fail(EXIT_INVALID, NULL, "say where the result goes, with -o FILE");
    workspace work;
    open_workspace(&work, self.input ? self.input : "-");
    sw_optimise_options options = {sizeof options, self.flags.words, self.flags.count, &self.validation};
    const sw_optimised *result;
    sw_status status = sw_spirv_optimise(work.context, &work.source, &options, &result);
    if (status == SW_INVALID_USAGE)
        fail_with_diagnostics(EXIT_INVALID, work.context, &work.source);
    check_call(status, work.context, &work.source);
    fputs(result->log, stderr);
    write_outputs(&(output){self.output, result->data, result->size}, 1);
    leave(EXIT_SUCCESS); /* which is quicker than giving the memory back piece by piece */
}
