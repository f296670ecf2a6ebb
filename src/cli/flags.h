/* flags.h - a subcommand's command line and its help, from one table. */
#ifndef SW_CLI_FLAGS_H
#define SW_CLI_FLAGS_H

#include "words.h"

/* Its value follows an equals sign, or is the next word. Exactly one of the four destinations is given. */
typedef struct flag {
    const char *name, *value_name, *help;
    const char **value;
    bool *set, to; /* it takes no value */
    uint64_t *number;
    word_list *list; /* it may be repeated; free the list's `words` */
} flag;

typedef struct tool {
    const char *name, *summary, *footnote;
    const flag *flags;
    size_t flag_count;
    const char *synopsis; /* what follows the name in the help */
    int usage_status;     /* those that stand in for SPIRV-Tools exit as they do */
} tool;

/* Returns the operands, in the place of the first words. Exits after --help, and on wrong usage. */
word_list read_flags(const tool *self, int count, char **words);

/* A line of help. Two spaces always end the option and its value, which is how the manual page and the
 * shells' completions, which are made from the help, tell them from the description. */
void print_option(const char *name, const char *value, int width, const char *help);

void print_usual_options(int width); /* --version and --help */

/* For a command that reads its own words: exits if one of them asks for either. */
void answer_help_or_version(int count, char **words, void (*help)(void));
_Noreturn void leave_after_printing(void);

/* For the help of the SPIR-V tools. */
void print_environments(void);

#endif
