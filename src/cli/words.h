/* words.h - lists of words, and the numbers in them. */
#ifndef SW_CLI_WORDS_H
#define SW_CLI_WORDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct word_list {
    const char **words;
    size_t count;
} word_list;

/* To a list from malloc, or a zeroed one. */
void append_word(word_list *list, const char *word);

/* Reads a decimal number and moves past it. False if there is none, or it takes more than 64 bits. */
bool read_count(const char **text, uint64_t *count);
/* The same for a word that must hold nothing else. */
bool is_count(const char *word, uint64_t *count);

#endif
