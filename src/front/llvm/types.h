/* types.h - LLVM's types, their layout in memory, and the scalars that hold their values.
 *
 * Equal types are the same record. A typed pointer is the opaque pointer of its address space. */
#ifndef SW_FRONT_LLVM_TYPES_H
#define SW_FRONT_LLVM_TYPES_H

#include "base/map.h"
#include "front/llvm/lexer.h"
#include "ir/ops.h"

enum {
    LLVM_WIDEST_INTEGER = 128,
    LLVM_MOST_PARTS = 2048,    /* scalars in one value */
    LLVM_DEEPEST_NESTING = 100 /* of types and of constants */
};
#define LLVM_HUGE (UINT64_C(1) << 60) /* sizes stop growing here */

typedef enum llvm_kind {
    KIND_INTEGER,
    KIND_FLOAT, /* bfloat too, whose part is an i16 */
    KIND_POINTER,
    KIND_VECTOR,
    KIND_ARRAY,
    KIND_STRUCT,
    KIND_FUNCTION, /* only its result is kept */
    KIND_UNSIZED   /* void, label, metadata and the like */
} llvm_kind;

typedef struct llvm_type llvm_type;

typedef struct llvm_member {
    llvm_type *type;
    uint64_t offset;
    uint32_t first_part;
} llvm_member;

struct llvm_type {
    uint8_t kind;   /* llvm_kind */
    uint8_t part;   /* the sw_type of a scalar's parts */
    uint8_t layout; /* how far laying it out has come */
    uint8_t depth;
    bool has_values; /* it is laid out, and Seawall can hold its values */
    bool is_packed, is_variadic, is_named, is_defined;
    uint32_t id;
    uint32_t bits, space; /* of a scalar; of a pointer, in LLVM's numbering */
    uint32_t lanes;       /* of a vector; 1 for a scalar */
    llvm_type *lane;      /* a vector's element; a scalar itself; else NULL */
    llvm_type *element;   /* of a vector or array; a function's result */
    uint64_t count;       /* of elements or members */
    llvm_member *members;
    sw_string name;
    sw_place place; /* where a named type was first used */

    /* Once it is laid out. */
    uint64_t size; /* with the padding that an array would give it */
    uint32_t alignment;
    uint32_t part_count;
    const llvm_type *lacking; /* the scalar in it that Seawall cannot hold, if any */
};

enum llvm_basic_type {
    BASIC_FLOAT,
    BASIC_HALF,
    BASIC_VOID,
    BASIC_DOUBLE,
    BASIC_BFLOAT,
    BASIC_LABEL,
    BASIC_METADATA,
    BASIC_LIMIT = 12
};

typedef struct llvm_basic_row {
    char name[13];
    uint8_t kind, part, bits;
} llvm_basic_row;

extern const llvm_basic_row sw_llvm_basic_types[BASIC_LIMIT];

/* A type as it was lately written, in a few bytes that end with a bracket. */
typedef struct llvm_spelling {
    uint64_t words[2], masks[2];
    uint32_t length;
    llvm_type *type;
} llvm_spelling;

typedef struct llvm_types {
    sw_arena *arena;
    SW_VECTOR(llvm_type *) all;
    llvm_type *basic[BASIC_LIMIT], *integers[LLVM_WIDEST_INTEGER + 1], *pointers[8];
    llvm_type *latest_vector, *latest_pointee;
    llvm_spelling spellings[4]; /* the latest first */
    sw_map derived, member_lists;
    sw_name_map named, target_names;
    SW_VECTOR(llvm_member) open_members;
    unsigned depth;
    bool is_spir; /* which has other address spaces, and pointers all of 8 bytes */
} llvm_types;

llvm_type *sw_llvm_basic_type(llvm_types *types, unsigned basic);
llvm_type *sw_llvm_integer_type(llvm_types *types, uint32_t bits);
llvm_type *sw_llvm_pointer_type(llvm_types *types, uint32_t space);
llvm_type *sw_llvm_vector_type(llvm_types *types, llvm_type *lane, uint32_t lanes);
llvm_type *sw_llvm_struct_type(llvm_types *types, const llvm_member *members, uint32_t count, bool packed);
llvm_type *sw_llvm_derived_type(llvm_types *types, llvm_kind kind, llvm_type *element, uint64_t count);
llvm_type *sw_llvm_pair_type(llvm_types *types, llvm_type *first, llvm_type *second);

/* The scalar, or a vector of it if `shape` is a vector. */
llvm_type *sw_llvm_type_like(llvm_types *types, const llvm_type *shape, llvm_type *scalar);

/* For types that go by a name, and so equal no other. */
llvm_type *sw_llvm_new_type(llvm_types *types, llvm_type type);
llvm_type *sw_llvm_new_scalar(llvm_types *types, llvm_kind kind, sw_type part, uint32_t bits);
void sw_llvm_set_members(llvm_types *types, llvm_type *type, const llvm_member *members, uint32_t count,
                         bool packed);

/* False if the type has no size. */
bool sw_llvm_lay_out(llvm_types *types, llvm_type *type, sw_place place);

/* For messages. */
const char *sw_llvm_type_text(const llvm_types *types, const llvm_type *type);

_Noreturn void sw_llvm_fail_too_deep(const llvm_types *types, sw_place place);

/* type_syntax.c */

bool sw_llvm_at_type(const llvm_lexer *lexer);
llvm_type *sw_llvm_read_type(llvm_types *types, llvm_lexer *lexer);

/* Takes `addrspace(n)` if it is there, and otherwise gives 0. */
uint32_t sw_llvm_read_space(llvm_lexer *lexer);

/* From `%name = type`. */
void sw_llvm_define_type(llvm_types *types, llvm_lexer *lexer);
void sw_llvm_check_types_defined(const llvm_types *types);

static inline bool has_lanes_of(const llvm_type *type, llvm_kind kind)
{
    return type->lane && type->lane->kind == kind;
}

static inline bool is_integer_of(const llvm_type *type, uint32_t bits)
{
    return type->kind == KIND_INTEGER && type->bits == bits;
}

static inline bool is_bfloat(const llvm_type *type)
{
    return type->kind == KIND_FLOAT && type->part == SW_TYPE_I16;
}

/* A pointer that takes more room than it has bits. opencl.c says what is in the rest. */
static inline bool is_padded(const llvm_type *type)
{
    return type->kind == KIND_POINTER && type->bits == 32 && type->size == 8;
}

static inline bool have_same_shape(const llvm_type *a, const llvm_type *b)
{
    return a->lanes == b->lanes && (a->kind == KIND_VECTOR) == (b->kind == KIND_VECTOR);
}

/* Of a struct, an array or a vector that is laid out. A vector's offsets hold only for whole bytes. */
static inline llvm_member member_of(const llvm_type *type, uint64_t index)
{
    if (type->kind == KIND_STRUCT)
        return type->members[index];
    return (llvm_member){type->element, index * type->element->size,
                         (uint32_t)index * type->element->part_count};
}

#endif
