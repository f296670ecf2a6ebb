/* options.c - a build's options. Only those of the specification reach clang. */
#define _POSIX_C_SOURCE 200809L
#include <ctype.h>

#include "program.h"

enum { COMPILING = 1, LINKING = 2 };

/* clang-format off */
static const struct { const char *word; unsigned uses; } known[] = {
    {"-cl-std=CL1.0", COMPILING}, {"-cl-std=CL1.1", COMPILING}, {"-cl-std=CL1.2", COMPILING},
    {"-w", COMPILING}, {"-Werror", COMPILING}, {"-g", COMPILING},
    {"-cl-single-precision-constant",          COMPILING},
    {"-cl-fp32-correctly-rounded-divide-sqrt", COMPILING},
    {"-cl-opt-disable",                        COMPILING},
    {"-cl-mad-enable",                         COMPILING},
    {"-cl-strict-aliasing",                    COMPILING},
    {"-cl-kernel-arg-info",                    COMPILING},
    {"-cl-denorms-are-zero",                   COMPILING | LINKING},
    {"-cl-no-signed-zeros",                    COMPILING | LINKING},
    {"-cl-unsafe-math-optimizations",          COMPILING | LINKING},
    {"-cl-finite-math-only",                   COMPILING | LINKING},
    {"-cl-fast-relaxed-math",                  COMPILING | LINKING},
    {"-create-library",                        LINKING},
    {"-enable-link-options",                   LINKING}};
/* clang-format on */

/* Cuts the next word out in place, without its double quotes. NULL at the end. */
static char *next_word(char **rest)
{
    char *from = *rest;
    while (isspace((unsigned char)*from))
        from++;
    if (!*from)
        return NULL;
    char *word = from, *to = from;
    for (bool is_quoted = false; *from && (is_quoted || !isspace((unsigned char)*from)); from++) {
        if (from[0] == '\\' && from[1] == '"')
            *to++ = *++from;
        else if (*from == '"')
            is_quoted = !is_quoted;
        else
            *to++ = *from;
    }
    *rest = from + (*from != '\0');
    *to = '\0';
    return word;
}

static bool is_known(const char *word, unsigned use)
{
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (known[i].uses & use && strcmp(known[i].word, word) == 0)
            return true;
    return false;
}

cl_int sw_cl_read_options(build_options *options, const char *given, bool for_linking, FILE *log)
{
    *options = (build_options){.text = strdup(given ? given : "")};
    options->words = options->text ? calloc(strlen(options->text) + 1, sizeof *options->words) : NULL;
    if (!options->words)
        return CL_OUT_OF_HOST_MEMORY;
    bool enables_link_options = false;
    for (char *rest = options->text, *word; (word = next_word(&rest));) {
        bool has_value = !for_linking && word[0] == '-' && word[1] && strchr("DIU", word[1]);
        const char *value = has_value && !word[2] ? next_word(&rest) : NULL;
        if (!for_linking && (strcmp(word, "-cl-std=CL2.0") == 0 || strcmp(word, "-cl-std=CL3.0") == 0)) {
            options->newer_language = word;
        } else if (has_value ? !word[2] && !value : !is_known(word, for_linking ? LINKING : COMPILING)) {
            fprintf(log, "error: `%s` %s\n", word,
                    has_value ? "needs a value" : "is not an option of OpenCL 1.2");
            return CL_INVALID_VALUE;
        }
        options->makes_library |= strcmp(word, "-create-library") == 0;
        options->does_not_optimise |= strcmp(word, "-cl-opt-disable") == 0;
        options->describes_arguments |= strcmp(word, "-cl-kernel-arg-info") == 0;
        enables_link_options |= strcmp(word, "-enable-link-options") == 0;
        options->words[options->count++] = word;
        if (value)
            options->words[options->count++] = value;
    }
    if (!enables_link_options || options->makes_library)
        return CL_SUCCESS;
    fputs("error: `-enable-link-options` needs `-create-library`\n", log);
    return CL_INVALID_VALUE;
}

void sw_cl_free_options(build_options *options)
{
    free(options->words);
    free(options->text);
}
