/* text_words.h - the vocabulary of the text form, which the printer and the reader share. */
#ifndef SW_IR_TEXT_WORDS_H
#define SW_IR_TEXT_WORDS_H

#include "ir/ir.h"

typedef enum sw_field_kind {
    SW_FIELD_FLAG,      /* a bool: the name alone */
    SW_FIELD_NUMBER,    /* unsigned, or one of `words` */
    SW_FIELD_SIGNED,    /* an int64_t */
    SW_FIELD_ALIGNMENT, /* kept as its log2 */
    SW_FIELD_STRING,
    SW_FIELD_TYPES
} sw_field_kind;

/* A member of a record, written `name=value` and left out when it is zero. Lists end in a nameless one. */
typedef struct sw_field {
    const char *name;
    sw_field_kind kind;
    uint16_t offset, size;
    const char *const *words; /* by value, up to a NULL; "" for a value that is not allowed */
} sw_field;

extern const sw_field sw_global_fields[], sw_reference_fields[], sw_function_fields[], sw_parameter_fields[];
extern const char *const sw_flag_words[];     /* by bit */
extern const char *const sw_relation_words[]; /* by set of sw_relation */

/* The fields of the op's sw_access, or NULL if it has none. */
const sw_field *sw_access_fields(sw_op op);

uint64_t sw_get_field(const void *record, const sw_field *field);
void sw_set_field(void *record, const sw_field *field, uint64_t value);

#endif
