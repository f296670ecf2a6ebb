/* words.c - lists of words, and the numbers in them. */
#include "words.h"

#include <stdlib.h>

#include "allocation.h"

void append_word(word_list *list, const char *word)
{
    list->words = or_out_of_memory(realloc(list->words, (list->count + 1) * sizeof *list->words));
    list->words[list->count++] = word;
}

bool read_count(const char **text, uint64_t *count)
{
    const char *start = *text;
    for (*count = 0; **text >= '0' && **text <= '9'; ++*text)
        if (__builtin_mul_overflow(*count, 10, count) || __builtin_add_overflow(*count, **text - '0', count))
            return false;
    return *text != start;
}

bool is_count(const char *word, uint64_t *count)
{
    return read_count(&word, count) && *word == '\0';
}
