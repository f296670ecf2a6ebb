/* element.h - the number types of arguments, read from text and printed. They are stored little-endian. */
#ifndef SW_CLI_ELEMENT_H
#define SW_CLI_ELEMENT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct element_type {
    char kind;     /* 'i', 'u' or 'f' */
    unsigned size; /* in bytes */
} element_type;

bool is_element_type(element_type type);

/* Reads one number and moves past it. False if it is malformed or out of the type's range. */
bool read_element(element_type type, const char **text, uint8_t *into);

/* A float gets the fewest digits that read back as the same value. */
void print_element(FILE *stream, element_type type, const uint8_t *from);

#endif
