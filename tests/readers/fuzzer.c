/* fuzzer.c - libFuzzer's entry points.
 *
 * Changing bytes seldom leaves a module valid, and so tests little but the lexer. Most changes here move
 * whole statements (lines, or SPIR-V's instructions) and words instead. */
#define _XOPEN_SOURCE 700
#include <ctype.h>
#include <signal.h>
#include <stdio.h>

#include "trial.h"

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other, size_t other_size,
                                 uint8_t *out, size_t room, unsigned seed);

#ifdef __clang__
#define UNWATCHED __attribute__((no_sanitize("coverage")))
#else
#define UNWATCHED
#endif

enum { WORD = 4, HEADER = 5 * WORD, LONGEST_PIECE = 512, MOST_TRIES = 40 };

static input_form form;
static trial dice;

/* libFuzzer counts time on the clock. This lets a limit on processor time end it as politely. */
static void end_turn(int number)
{
    (void)number;
    raise(SIGTERM);
}

int LLVMFuzzerInitialize(int *count, char ***words)
{
    form = start_trials(*count, *words)->form;
    signal(SIGXCPU, end_turn);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_input(data, size);
    return 0;
}

UNWATCHED static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("%@._-", letter));
}

UNWATCHED static bool is_in_line(char letter)
{
    return letter != '\n';
}

UNWATCHED static sw_string any_run(sw_string all, bool (*belongs)(char))
{
    const char *start = all.text + choose(&dice, (unsigned)all.length), *end = start;
    while (start > all.text && belongs(start[-1]))
        start--;
    while (end < all.text + all.length && belongs(*end))
        end++;
    return (sw_string){start, (size_t)(end - start)};
}

UNWATCHED static sw_string any_word(sw_string all)
{
    if (form == FORM_TEXT)
        return any_run(all, is_in_word);
    return (sw_string){all.text + WORD * choose(&dice, (unsigned)all.length / WORD), WORD};
}

UNWATCHED static sw_string any_statement(sw_string all)
{
    if (form == FORM_TEXT) {
        sw_string line = any_run(all, is_in_line);
        line.length += line.text + line.length < all.text + all.length;
        return line;
    }
    size_t wanted = choose(&dice, (unsigned)all.length);
    for (size_t at = HEADER, length;; at += length) {
        length = at + WORD <= all.length ? WORD * sw_load_little(all.text + at + 2, 2) : 0;
        if (length == 0 || at + length > wanted)
            return (sw_string){all.text + at, SW_MIN(length, all.length - at)};
    }
}

/* A name for a name, a number for a number, and an opcode for one of as many words. */
UNWATCHED static sw_string word_like(sw_string old, sw_string donor)
{
    sw_string word = old;
    for (unsigned tries = 0; tries < MOST_TRIES && old.length > 0; tries++) {
        word = any_word(donor);
        bool is_alike = form == FORM_TEXT ? word.length > 0 && word.text[0] >> 4 == old.text[0] >> 4
                                          : word.text[2] == old.text[2] && word.text[3] == old.text[3];
        if (is_alike && !sw_string_equal(word, old))
            break;
    }
    return word;
}

UNWATCHED static sw_string edge_number(void)
{
    static const uint64_t edges[] = {0,   1,    2,       3,         4,          5,          7,
                                     8,   16,   31,      32,        33,         64,         128,
                                     255, 1024, 1 << 16, INT32_MAX, 1ULL << 31, UINT32_MAX, UINT64_MAX};
    static char text[24];
    uint64_t number = edges[choose(&dice, SW_COUNT_OF(edges))];
    sw_store_little(text, number, WORD);
    if (form != FORM_TEXT)
        return (sw_string){text, WORD};
    return (sw_string){text, (size_t)snprintf(text, sizeof text, "%lld", (long long)number)};
}

UNWATCHED static size_t replace(uint8_t *data, size_t size, size_t room, sw_string old, sw_string with)
{
    char piece[LONGEST_PIECE];
    if (with.length > sizeof piece || size - old.length + with.length > room)
        return size;
    size_t at = (size_t)(old.text - (const char *)data);
    memcpy(piece, with.text, with.length);
    memmove(data + at + with.length, data + at + old.length, size - at - old.length);
    memcpy(data + at, piece, with.length);
    return size - old.length + with.length;
}

UNWATCHED static size_t edit(uint8_t *data, size_t size, size_t room, sw_string donor)
{
    sw_string all = {(const char *)data, size}, word = any_word(all), statement = any_statement(all);
    switch (choose(&dice, 8)) {
    case 0: return replace(data, size, room, statement, sw_string_of(""));
    case 1: return replace(data, size, room, (sw_string){statement.text, 0}, any_statement(donor));
    case 2: return replace(data, size, room, statement, any_statement(donor));
    case 3:
        for (unsigned tries = 0; tries < MOST_TRIES && form == FORM_TEXT; tries++)
            word = word.length > 0 && isdigit((unsigned char)word.text[0]) ? word : any_word(all);
        return replace(data, size, room, word, edge_number());
    default: return replace(data, size, room, word, word_like(word, donor));
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    dice.choices = seed;
    if (form == FORM_BYTES || size <= HEADER || choose(&dice, 4) == 0)
        return LLVMFuzzerMutate(data, size, room);
    return edit(data, size, room, (sw_string){(const char *)data, size});
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other, size_t other_size,
                                 uint8_t *out, size_t room, unsigned seed)
{
    dice.choices = seed;
    if (size <= HEADER || other_size <= HEADER || size > room)
        return 0;
    memcpy(out, data, size);
    if (form != FORM_BYTES)
        return edit(out, size, room, (sw_string){(const char *)other, other_size});
    size_t to = choose(&dice, (unsigned)size), from = choose(&dice, (unsigned)other_size);
    from -= from % WORD, to -= to % WORD;
    memcpy(out + to, other + from, SW_MIN(2 * (size_t)WORD, SW_MIN(size - to, other_size - from)));
    return size;
}
