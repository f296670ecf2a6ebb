/* types.h - a record for each type, and the values of constants.
 *
 * No pointer here is ever NULL: whatever is not a type has the "none" record, whose fields are 0 and whose
 * `element` is itself. Two records are the same type exactly when they are at the same address. */
#ifndef SW_SPIRV_TYPES_H
#define SW_SPIRV_TYPES_H

#include "spirv/module.h"

/* What a type is or has inside it, at any depth, but not behind a pointer. */
enum {
    SW_HOLDS_BOOL = 1 << 0,
    SW_HOLDS_INT8 = 1 << 1,
    SW_HOLDS_INT16 = 1 << 2,
    SW_HOLDS_INT32 = 1 << 3,
    SW_HOLDS_INT64 = 1 << 4,
    SW_HOLDS_FLOAT8 = 1 << 5,
    SW_HOLDS_FLOAT16 = 1 << 6, /* IEEE 754's */
    SW_HOLDS_BFLOAT16 = 1 << 7,
    SW_HOLDS_FLOAT32 = 1 << 8,
    SW_HOLDS_FLOAT64 = 1 << 9,
    SW_HOLDS_MATRIX = 1 << 10,
    SW_HOLDS_ARRAY = 1 << 11,
    SW_HOLDS_SPECIALISED_ARRAY = 1 << 12, /* its length is a specialisation constant */
    SW_HOLDS_RUNTIME_ARRAY = 1 << 13,
    SW_HOLDS_STRUCT = 1 << 14,
    SW_HOLDS_LOGICAL_POINTER = 1 << 15,  /* of any storage class but PhysicalStorageBuffer */
    SW_HOLDS_PHYSICAL_POINTER = 1 << 16, /* of that one */
    SW_HOLDS_UNTYPED_POINTER = 1 << 17,  /* as well as one of those two */
    SW_HOLDS_IMAGE = 1 << 18,            /* an image, sampler or sampled image */
    SW_HOLDS_OTHER_OPAQUE = 1 << 19,     /* an event, pipe, acceleration structure, ray query and so on */
    SW_HOLDS_COOPERATIVE_MATRIX = 1 << 20,
    SW_HOLDS_COOPERATIVE_VECTOR = 1 << 21, /* OpTypeVectorIdEXT */
    SW_HOLDS_VOID = 1 << 22,
    SW_HOLDS_HANDLE = 1 << 23, /* one of the other opaque types that has no null value */

    SW_HOLDS_OPAQUE = SW_HOLDS_IMAGE | SW_HOLDS_OTHER_OPAQUE
};

typedef struct sw_spirv_type sw_spirv_type;
struct sw_spirv_type {
    const sw_spirv_inst *inst;
    /* The component, column, array element, pointee, return type, sampled type, or a sampled image's image.
     * Only through a pointer can it lead to a later type, and so round a cycle. */
    const sw_spirv_type *element;
    /* Of a scalar (itself), vector, matrix, cooperative matrix or cooperative vector. */
    const sw_spirv_type *scalar;
    uint32_t id;
    uint32_t opcode;
    /* 1 for a scalar; else the components, columns, members, parameters or elements. 0 where a specialisation
     * constant decides, or nothing does. Held at UINT32_MAX. */
    uint32_t count;
    uint32_t width;   /* of `scalar`, in bits; 0 for a Boolean */
    uint32_t storage; /* a pointer's storage class; UINT32_MAX for any other type, "none" included */
    uint32_t holds;
    uint32_t depth; /* how deep structures nest in it, through arrays too */
    bool is_signed; /* of `scalar` */
};

typedef struct sw_spirv_types {
    const sw_spirv_module *module;
    const sw_spirv_type *records; /* "none", then the types in the module's order */
    uint32_t count;
    uint32_t *numbers; /* by instruction: the record that it declares, or 0 */
} sw_spirv_types;

sw_spirv_types sw_spirv_find_types(sw_arena *arena, const sw_spirv_module *module);

bool sw_spirv_declares_type(uint32_t opcode);     /* OpTypeForwardPointer does not */
bool sw_spirv_declares_constant(uint32_t opcode); /* specialisation constants too; OpUndef does not */
bool sw_spirv_declares_spec_constant(uint32_t opcode);

/* The type that the id names. */
static inline const sw_spirv_type *sw_spirv_type_named(const sw_spirv_types *types, uint32_t id)
{
    return &types->records[types->numbers[sw_spirv_def_number(types->module, id)]];
}

/* The type of the value that the id names. */
static inline const sw_spirv_type *sw_spirv_type_of(const sw_spirv_types *types, uint32_t id)
{
    return sw_spirv_type_named(types, sw_spirv_def(types->module, id)->type);
}

/* A structure's member, a function type's parameter, or else `element`. "None" past the last member. */
const sw_spirv_type *sw_spirv_member(const sw_spirv_types *types, const sw_spirv_type *type, uint32_t index);

/* The bits, extended with zeros, of an OpConstant or OpConstantNull of an integer type. With `or_default`, an
 * OpSpecConstant's too. False, and 0, for anything else. */
bool sw_spirv_integer(const sw_spirv_types *types, uint32_t id, bool or_default, uint64_t *bits);

#endif
