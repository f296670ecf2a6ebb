/* dependencies.c - a rule in the part of Make's syntax that Ninja and CMake read too. */
#define _POSIX_C_SOURCE 200809L
#include "dependencies.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "allocation.h"
#include "messages.h"
#include "paths.h"
#include "words.h"

static void print_path(FILE *rule, const char *path)
{
    if (strpbrk(path, "\n\r\t\\;"))
        fail(EXIT_USAGE, path, "--depfile cannot name a file with a line break, tab, backslash or semicolon");
    for (; *path; path++) {
        if (strchr(" #:$", *path))
            fputc(*path == '$' ? '$' : '\\', rule);
        fputc(*path, rule);
    }
}

char *dependency_rule(const settings *chosen)
{
    word_list others = {0};
    for (size_t i = 0; chosen->translation && i < chosen->translation->include_count; i++)
        append_word(&others, chosen->translation->includes[i]);
    if (chosen->compile.library)
        append_word(&others, chosen->compile.library->name);

    char *text = NULL;
    size_t size;
    FILE *rule = or_out_of_memory(open_memstream(&text, &size));
    print_path(rule, chosen->output);
    fputc(':', rule);
    if (!is_standard_stream(chosen->input)) {
        fputc(' ', rule);
        print_path(rule, chosen->input);
    }
    for (size_t i = 0; i < others.count; i++) {
        fputs(" \\\n  ", rule);
        print_path(rule, others.words[i]);
    }
    fputc('\n', rule);
    for (size_t i = 0; i < others.count; i++) { /* An empty rule lets Make go on after the file is deleted. */
        print_path(rule, others.words[i]);
        fputs(":\n", rule);
    }
    free(others.words);
    bool has_failed = ferror(rule);
    return or_out_of_memory(fclose(rule) != 0 || has_failed ? NULL : text);
}
