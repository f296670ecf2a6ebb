/* signature.h - the types that an instruction takes and gives, as one line of patterns.
 *
 *     case SPV_OP_SHIFT_LEFT_LOGICAL: return SIGNATURE(INTS, SAME_SIZE_INTS, INTS | SAME_SHAPE);
 *
 * The first pattern is the result's, if there is one. The others are the operands', which for an extended
 * instruction start after its number. An optional operand that is absent passes. Messages are worded from the
 * pattern and from the operand's name in the grammar. */
#ifndef SW_SPIRV_VAL_SIGNATURE_H
#define SW_SPIRV_VAL_SIGNATURE_H

#include "spirv/val/validator.h"

/* Alternatives from each of three groups, then conditions. A group that is left out allows anything. */
typedef uint32_t val_pattern;
enum {
    ANY = 0,

    OF_BOOL = 1 << 0,
    OF_SIGNED = 1 << 1,
    OF_UNSIGNED = 1 << 2,
    OF_IEEE = 1 << 3,
    OF_ENCODED = 1 << 4, /* bfloat16 and the 8-bit floats */
    OF_INT = OF_SIGNED | OF_UNSIGNED,
    OF_FLOAT = OF_IEEE | OF_ENCODED,
    OF_NUMBER = OF_INT | OF_FLOAT,
    COMPONENT_GROUP = OF_BOOL | OF_NUMBER,

    SCALAR = 1 << 5,
    VEC2 = 1 << 6,
    VEC3 = 1 << 7,
    VEC4 = 1 << 8,
    OTHER_VECTOR = 1 << 9, /* of any other length, or of one that is not known yet */
    MATRIX = 1 << 10,
    COOPERATIVE_KHR = 1 << 11,
    COOPERATIVE_NV = 1 << 12,
    VECTOR = VEC2 | VEC3 | VEC4 | OTHER_VECTOR,
    LANES = SCALAR | VECTOR,
    COOPERATIVE = COOPERATIVE_KHR | COOPERATIVE_NV,
    SHAPE_GROUP = LANES | MATRIX | COOPERATIVE,

    BITS8 = 1 << 13,
    BITS16 = 1 << 14,
    BITS32 = 1 << 15,
    BITS64 = 1 << 16,
    WIDTH_GROUP = BITS8 | BITS16 | BITS32 | BITS64,

    /* Likenesses to the result, or with AS_PREVIOUS to the operand before. */
    SAME = 1 << 17,
    SAME_SHAPE = 1 << 18,
    SAME_WIDTH = 1 << 19,
    SAME_COMPONENT = 1 << 20,
    AS_PREVIOUS = 1 << 21,
    LIKENESS_GROUP = SAME | SAME_SHAPE | SAME_WIDTH | SAME_COMPONENT,

    CONSTANT = 1 << 22 /* any constant instruction, a specialisation constant included */
};

/* Patterns that stand alone. */
enum {
    FIRST_ROLE = 1 << 24,
    EXECUTION_SCOPE = FIRST_ROLE,
    VOID,
    HANDLE, /* 64 unsigned bits, in one piece or two */
    ACCELERATION_STRUCTURE,
    RAY_QUERY,
    HIT_OBJECT_NV,
    HIT_OBJECT_EXT,
    RAY_PAYLOAD,
    CALLABLE_DATA,
    HIT_ATTRIBUTES_NV,
    HIT_ATTRIBUTES_EXT
};

enum {
    BOOL = OF_BOOL | SCALAR,
    INT = OF_INT | SCALAR,
    UINT = OF_UNSIGNED | SCALAR,
    FLOAT = OF_FLOAT | SCALAR,
    INT32 = INT | BITS32,
    UINT32 = UINT | BITS32,
    FLOAT32 = FLOAT | BITS32,
    FLOAT32X2 = OF_FLOAT | VEC2 | BITS32,
    FLOAT32X3 = OF_FLOAT | VEC3 | BITS32,
    FLOAT32X4 = OF_FLOAT | VEC4 | BITS32,

    /* A plural is a scalar or a vector. */
    BOOLS = OF_BOOL | LANES,
    INTS = OF_INT | LANES,
    UINTS = OF_UNSIGNED | LANES,
    FLOATS = OF_FLOAT | LANES,
    IEEE_FLOATS = OF_IEEE | LANES,
    NUMBERS = OF_NUMBER | LANES,
    VALUES = OF_BOOL | NUMBERS,

    COMPONENT = SCALAR | SAME_COMPONENT,
    SAME_SIZE_INTS = INTS | SAME_SHAPE | SAME_WIDTH,
    SAME_AS_PREVIOUS = SAME | AS_PREVIOUS
};

enum {
    RESULT = 1
}; /* the word of the result type, which stands for the result wherever a word is asked for */

/* These use the `v` and `inst` in scope. */
#define SIGNATURE(...)                                              \
    sw_check_signature(v, inst, (const val_pattern[]){__VA_ARGS__}, \
                       SW_COUNT_OF(((const val_pattern[]){__VA_ARGS__})))
#define MATCH(word, pattern) sw_check_pattern(v, inst, word, pattern, NULL)
#define EXPECT(word, condition, ...) ((condition) || sw_refuse_type(v, inst, word, NULL, __VA_ARGS__))

bool sw_check_signature(sw_validator *v, val_inst *inst, const val_pattern *patterns, size_t count);
bool sw_check_pattern(sw_validator *v, val_inst *inst, uint32_t word, val_pattern pattern, const char *rule);

/* Reports "Coordinate (%uv) is a 32-bit float, but must be " and the rest. Returns false. */
bool sw_refuse_type(sw_validator *v, val_inst *inst, uint32_t word, const char *rule, const char *format, ...)
    SW_PRINTF(5);

const char *sw_show_operand(sw_validator *v, val_inst *inst, uint32_t word); /* "Coordinate (%uv)" */

/* Of the result, or of the operand at that word. */
val_type *sw_type_in(const sw_validator *v, val_inst *inst, uint32_t word);

/* Is the type among the alternatives of the pattern's three groups? */
bool sw_type_fits(val_type *type, val_pattern pattern);

/* Equal lengths, or for cooperative matrices equal scopes, sizes and uses. What a specialisation constant
 * decides is taken to agree. */
bool sw_same_shape(const sw_validator *v, val_type *a, val_type *b);

/* Do the two ids name constants that are known to differ? */
bool sw_constants_differ(const sw_validator *v, uint32_t a, uint32_t b);

/* The words of the types of cooperative matrices. Only the KHR type has a use. */
enum { MATRIX_SCOPE = 3, MATRIX_ROWS, MATRIX_COLUMNS, MATRIX_USE };

/* OpTypeVector or OpTypeVectorIdEXT. */
static inline bool is_any_vector(val_type *type)
{
    return is_vector(type) || type->opcode == SPV_OP_TYPE_VECTOR_ID_EXT;
}

#endif
