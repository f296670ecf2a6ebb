/* forms.h - how values of each SPIR-V type are held in scalars, and where those lie in memory. */
#ifndef SW_FRONT_SPIRV_FORMS_H
#define SW_FRONT_SPIRV_FORMS_H

#include "ir/ops.h"
#include "spirv/module.h"

/* What a type's decorations say, or else C's rules in a kernel and the tightest packing in a shader. */
typedef enum spv_layout { LAYOUT_NATURAL, LAYOUT_EXPLICIT, LAYOUT_COUNT } spv_layout;

/* What is known, when compiling, of the memory that a pointer leads to. */
typedef struct spv_traits {
    uint32_t matrix_stride; /* these two: of the matrix that it is, or is an array of */
    bool is_row_major;
    uint32_t component_stride; /* of a column of a row-major matrix; otherwise 0 */
    uint8_t alignment_log2;
    bool is_coherent, is_volatile;
    bool is_held;  /* it leads to a variable that is in no memory (held.h) */
    bool is_table; /* a variable that only ever holds one constant, and so lies in constant memory */
} spv_traits;

typedef struct spv_form spv_form;

typedef struct spv_member {
    const spv_form *form;
    uint32_t first_part;
    uint64_t offsets[LAYOUT_COUNT];
    spv_traits traits;
} spv_member;

typedef enum spv_form_kind {
    FORM_NONE, /* void, or a type that is refused */
    FORM_SCALAR,
    FORM_VECTOR,
    FORM_MATRIX,
    FORM_ARRAY,
    FORM_STRUCT,
    FORM_POINTER
} spv_form_kind;

/* A pointer that can be cast, compared and kept in buffers is its address alone. A shader's other pointers
 * have more parts, up to POINTER_PARTS: `is_in_buffer` and `is_checked` say which. */
enum { POINTER_BASE, POINTER_OFFSET, POINTER_SIZE, POINTER_PARTS = 4 };

enum { MOST_PARTS = 1 << 20 };
#define HUGE_SIZE (UINT64_C(1) << 40)

struct spv_form {
    spv_form_kind kind;
    const sw_spirv_inst *inst;
    const char *refusal;     /* what it is or holds that Seawall lacks, in the plural; or NULL */
    const spv_form *element; /* or pointee; the form of void for an untyped pointer */
    const spv_member *members;
    uint32_t count;      /* of components, columns, elements or members; 0 for a runtime array */
    uint32_t part_count; /* held at MOST_PARTS + 1 */
    sw_type part;        /* of a scalar, vector or matrix, and a pointer's first */
    bool is_signed;
    uint64_t sizes[LAYOUT_COUNT]; /* held at HUGE_SIZE. The explicit one is only a struct's */
    uint32_t alignment;           /* in the natural layout */
    uint32_t stride;              /* what ArrayStride says, or 0 */
    uint32_t descriptors; /* 1 for a block; for arrays of them how many, with 1 for the runtime length */
    bool holds_pointers, holds_runtime_array;

    /* Of a pointer. */
    uint32_t storage;
    spv_layout layout;
    bool is_in_buffer; /* it has an offset from its base, and the buffer's size */
    bool is_checked;   /* its last part says whether every index so far was in range */
};

/* A form at some place in memory. */
typedef struct spv_view {
    const spv_form *form;
    spv_layout layout;
    spv_traits traits;
} spv_view;

/* A scalar part of a value, as it is in memory. */
typedef struct spv_leaf {
    uint64_t offset;
    sw_type held, stored;
    bool is_coherent, is_volatile;
} spv_leaf;
typedef SW_VECTOR(spv_leaf) spv_leaves;

/* The distance between the components, columns or elements of what is no struct. */
uint64_t sw_spv_stride(spv_view view);

/* A member or element. The offset is added to `*offset`. */
spv_view sw_spv_step(spv_view view, uint32_t index, uint64_t *offset);

/* How far its last byte reaches. */
uint64_t sw_spv_extent(spv_view view);

static inline uint32_t first_part_of(const spv_form *form, uint32_t index)
{
    return form->kind == FORM_STRUCT ? form->members[index].first_part : index * form->element->part_count;
}

static inline const spv_form *form_inside(const spv_form *form, uint32_t index)
{
    return form->kind == FORM_STRUCT ? form->members[index].form : form->element;
}

#endif
