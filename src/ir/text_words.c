/* text_words.c - the names of flags, relations and fields in the text form. */
#include "ir/text_words.h"

/* clang-format off */
const char *const sw_flag_words[] = {
    "no_nan", "no_infinity", "no_signed_zero", "may_use_reciprocal", "may_contract", "may_approximate",
    "may_reassociate", "may_round_loosely", "no_unsigned_wrap", "no_signed_wrap", "invariant", "streaming",
    "disjoint", "volatile", NULL};
const char *const sw_relation_words[] = {
    "never", "<", "==", "<=", ">", "<>", ">=", "<=>", "?", "?<", "?==", "?<=", "?>", "?<>", "?>=", "always", NULL};

static const char *const spaces[] = {"generic", "global", "constant", "workgroup", "private", NULL};
static const char *const inlinings[] = {"if_worthwhile", "always", "never", NULL};
static const char *const parameter_kinds[] = {"value", "buffer", "workgroup", NULL};
static const char *const scopes[] = {"work_item", "subgroup", "workgroup", "device", "system", NULL};
static const char *const orderings[] = {
    "none", "relaxed", "acquire", "", "release", "", "acquire_release", "", "", "", "", "", "", "", "sequential", NULL};
static const char *const atomics[] = {
    "swap", "add", "sub", "and", "nand", "or", "xor", "smin", "smax", "umin", "umax", "increment", "decrement",
    "fadd", "fmin", "fmax", NULL};
_Static_assert(SW_COUNT_OF(atomics) == SW_ATOMIC_COUNT + 1, "every atomic operation needs a word");

#define FIELD(record, name, kind, member, words) \
    {name, SW_FIELD_##kind, offsetof(record, member), sizeof(((record *)0)->member), words}

const sw_field sw_global_fields[] = {
    FIELD(sw_global, "space",     NUMBER, space,        spaces),
    FIELD(sw_global, "size",      NUMBER, size,         NULL),
    FIELD(sw_global, "alignment", NUMBER, alignment,    NULL),
    FIELD(sw_global, "read_only", FLAG,   is_read_only, NULL),
    FIELD(sw_global, "exported",  FLAG,   is_exported,  NULL),
    FIELD(sw_global, "external",  FLAG,   is_external,  NULL),
    {0}};

const sw_field sw_reference_fields[] = {
    FIELD(sw_reference, "offset",      NUMBER, offset,      NULL),
    FIELD(sw_reference, "target",      NUMBER, target,      NULL),
    FIELD(sw_reference, "to_function", FLAG,   to_function, NULL),
    FIELD(sw_reference, "addend",      SIGNED, addend,      NULL),
    {0}};

const sw_field sw_function_fields[] = {
    FIELD(sw_function, "kernel",                  FLAG,   is_kernel,                    NULL),
    FIELD(sw_function, "exported",                FLAG,   is_exported,                  NULL),
    FIELD(sw_function, "lowered",                 FLAG,   is_lowered,                   NULL),
    FIELD(sw_function, "inline",                  NUMBER, inlining,                     inlinings),
    FIELD(sw_function, "flushes_f32_denormals",   FLAG,   flushes_f32_denormals,        NULL),
    FIELD(sw_function, "flushes_other_denormals", FLAG,   flushes_other_denormals,      NULL),
    FIELD(sw_function, "zeroes_workgroup_memory", FLAG,   zeroes_workgroup_memory,      NULL),
    FIELD(sw_function, "refusal",                 STRING, refusal,                      NULL),
    FIELD(sw_function, "parameters",              TYPES,  parameter_types,              NULL),
    FIELD(sw_function, "results",                 TYPES,  result_types,                 NULL),
    FIELD(sw_function, "size",                    NUMBER, signature.size,               NULL),
    FIELD(sw_function, "alignment",               NUMBER, signature.alignment,          NULL),
    FIELD(sw_function, "required_x",              NUMBER, signature.required_size[0],   NULL),
    FIELD(sw_function, "required_y",              NUMBER, signature.required_size[1],   NULL),
    FIELD(sw_function, "required_z",              NUMBER, signature.required_size[2],   NULL),
    FIELD(sw_function, "max_workgroup_size",      NUMBER, signature.max_workgroup_size, NULL),
    FIELD(sw_function, "whole_workgroups",        FLAG,   signature.whole_workgroups,   NULL),
    {0}};

const sw_field sw_parameter_fields[] = {
    FIELD(sw_parameter, "name",              STRING, name,              NULL),
    FIELD(sw_parameter, "type_name",         STRING, type_name,         NULL),
    FIELD(sw_parameter, "kind",              NUMBER, kind,              parameter_kinds),
    FIELD(sw_parameter, "space",             NUMBER, space,             spaces),
    FIELD(sw_parameter, "offset",            NUMBER, offset,            NULL),
    FIELD(sw_parameter, "size",              NUMBER, size,              NULL),
    FIELD(sw_parameter, "pointee_alignment", NUMBER, pointee_alignment, NULL),
    FIELD(sw_parameter, "restrict",          FLAG,   is_restrict,       NULL),
    FIELD(sw_parameter, "read_only",         FLAG,   is_read_only,      NULL),
    {0}};

#define ACCESS_FIELDS                                               \
    FIELD(sw_access, "align",    ALIGNMENT, alignment_log2, NULL),  \
    FIELD(sw_access, "ordering", NUMBER,    ordering, orderings),   \
    FIELD(sw_access, "scope",    NUMBER,    scope,    scopes)
static const sw_field atomic_fields[] = {FIELD(sw_access, "operation", NUMBER, atomic, atomics), ACCESS_FIELDS, {0}};
static const sw_field plain_fields[] = {FIELD(sw_access, "dwords", NUMBER, dwords, NULL), ACCESS_FIELDS, {0}};
/* clang-format on */

const sw_field *sw_access_fields(sw_op op)
{
    if (op < SW_OP_LOAD || op > SW_OP_BARRIER)
        return NULL;
    return op == SW_OP_ATOMIC ? atomic_fields : plain_fields;
}

/* A number of any of the sizes that fields have. */
typedef union field_number {
    uint8_t byte;
    uint32_t word;
    uint64_t wide;
} field_number;

uint64_t sw_get_field(const void *record, const sw_field *field)
{
    field_number number = {.wide = 0};
    memcpy(&number, (const char *)record + field->offset, field->size);
    return field->size == 1 ? number.byte : field->size == 4 ? number.word : number.wide;
}

void sw_set_field(void *record, const sw_field *field, uint64_t value)
{
    field_number number = {.wide = value};
    if (field->size == 1)
        number.byte = (uint8_t)value;
    else if (field->size == 4)
        number.word = (uint32_t)value;
    memcpy((char *)record + field->offset, &number, field->size);
}
