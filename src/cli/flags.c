/* flags.c - reading a table's flags, and printing its help. */
#include "flags.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "messages.h"
#include "seawall/spirv.h"

enum { HELP_WIDTH = 100 };

void print_option(const char *name, const char *value, int width, const char *help)
{
    bool is_joined = !value[0] || value[0] == '=' || value[0] == '[';
    int used = printf("  %s%s%s", name, is_joined ? "" : " ", value) - 2;
    printf("%*s  %s\n", used < width ? width - used : 0, "", help);
}

void print_usual_options(int width)
{
    print_option("--version", "", width, "print the version");
    print_option("-h, --help", "", width, "print this");
}

void print_environments(void)
{
    int column = printf("Target environments:");
    for (size_t i = 0; sw_spirv_environment_name(i); i++) {
        if (column + 1 + (int)strlen(sw_spirv_environment_name(i)) > HELP_WIDTH)
            column = printf("\n ") - 1;
        column += printf(" %s", sw_spirv_environment_name(i));
    }
    putchar('\n');
}

void leave_after_printing(void)
{
    _Exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_INVALID);
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "-h") == 0 || strcmp(word, "--help") == 0;
}

static void answer_version(const char *word)
{
    if (strcmp(word, "--version") == 0) {
        printf("seawall %s\n", sw_version());
        leave_after_printing();
    }
}

void answer_help_or_version(int count, char **words, void (*help)(void))
{
    for (int i = 0; i < count; i++) {
        if (asks_for_help(words[i])) {
            help();
            leave_after_printing();
        }
        answer_version(words[i]);
    }
}

static _Noreturn void print_help(const tool *self)
{
    bool has_environment = false;
    int width = 24;
    for (const flag *row = self->flags; row < self->flags + self->flag_count; row++) {
        int needed = (int)(strlen(row->name) + 1 + (row->set ? 0 : strlen(row->value_name)));
        width = needed > width ? needed : width;
    }
    printf("usage: seawall %s %s\n\n%s\n\n", self->name, self->synopsis, self->summary);
    for (const flag *row = self->flags; row < self->flags + self->flag_count; row++) {
        print_option(row->name, row->set ? "" : row->value_name, width, row->help);
        has_environment |= strcmp(row->name, "--target-env") == 0;
    }
    print_usual_options(width);
    printf("\n%s\n", self->footnote);
    if (has_environment)
        print_environments();
    leave_after_printing();
}

static void store_value(const tool *self, const flag *row, const char *value)
{

    if (!value || !*value)
        fail(self->usage_status, NULL, "%s needs a value: %s %s", row->name, row->name, row->value_name);
    if (row->value) {
        *row->value = value;
    } else if (row->list) {
        append_word(row->list, value);
    } else if (!is_count(value, row->number)) {
        fail(self->usage_status, NULL, "%s takes a whole number, not `%s`", row->name, value);
    }
}

/* Returns how many words the option took. */
static int read_flag(const tool *self, const char *word, const char *next)
{
    if (asks_for_help(word))
        print_help(self);
    answer_version(word);
    size_t length = strcspn(word, "=");
    const flag *row = self->flags;
    while (strcmp(row->name, word) != 0 &&
           (strncmp(row->name, word, length) != 0 || row->name[length] != '\0'))
        if (++row == self->flags + self->flag_count)
            fail(self->usage_status, NULL, "unknown option `%s`; see `seawall %s --help`", word, self->name);
    const char *attached = word[strlen(row->name)] ? word + length + 1 : NULL;
    if (!row->set) {
        store_value(self, row, attached ? attached : next);
        return attached ? 1 : 2;
    }
    if (attached && strcmp(attached, "true") != 0 && strcmp(attached, "false") != 0)
        fail(self->usage_status, NULL, "%s takes no value but true or false", row->name);
    if (!attached || strcmp(attached, "true") == 0)
        *row->set = row->to;
    return 1;
}

word_list read_flags(const tool *self, int count, char **words)
{
    size_t operand_count = 0;
    bool flags_ended = false;
    for (int i = 0; i < count;) {
        if (!flags_ended && strcmp(words[i], "--") == 0) {
            flags_ended = true;
            i++;
        } else if (!flags_ended && words[i][0] == '-' && words[i][1] != '\0') {
            i += read_flag(self, words[i], i + 1 < count ? words[i + 1] : NULL);
        } else {
            words[operand_count++] = words[i++];
        }
    }
    return (word_list){(const char **)words, operand_count};
}
