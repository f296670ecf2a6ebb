/* kernel.h - what a kernel asks of whoever launches it.
 *
 * A front end fills it in, a code object's metadata stores it, and a launch reads it. */
#ifndef SW_BASE_KERNEL_H
#define SW_BASE_KERNEL_H

#include "base/vector.h"

enum { SW_LARGEST_WORKGROUP = 1024, SW_LARGEST_ARGUMENTS = 1 << 20 }; /* in work-items; in bytes */

typedef enum sw_space {
    SW_SPACE_GENERIC,   /* 64-bit addresses that may lead to any of the others */
    SW_SPACE_GLOBAL,    /* 64-bit */
    SW_SPACE_CONSTANT,  /* global memory that nothing writes while the kernel runs */
    SW_SPACE_WORKGROUP, /* 32-bit; null is all ones, because 0 is an address */
    SW_SPACE_PRIVATE,   /* likewise */
    SW_SPACE_COUNT
} sw_space;

typedef enum sw_parameter_kind {
    SW_PARAMETER_VALUE,    /* bytes, copied */
    SW_PARAMETER_BUFFER,   /* a 64-bit address */
    SW_PARAMETER_WORKGROUP /* the 32-bit address of workgroup memory whose size the launch chooses */
} sw_parameter_kind;

typedef struct sw_parameter {
    const char *name;      /* NULL when it has none */
    const char *type_name; /* in the source language, or NULL */
    sw_parameter_kind kind;
    sw_space space;             /* of a pointer */
    uint32_t offset, size;      /* in the argument block */
    uint32_t pointee_alignment; /* of a workgroup pointer */
    bool is_restrict;           /* what is reached through it is reached in no other way */
    bool is_read_only;          /* nothing is written through it */
    const char *qualifiers; /* of its type, in the source language, or NULL. Code objects do not keep them */
} sw_parameter;

typedef struct sw_signature {
    SW_VECTOR(sw_parameter) parameters;
    uint32_t size, alignment;    /* of the argument block, without any hidden arguments */
    uint32_t required_size[3];   /* of a workgroup; zeros when any will do */
    uint32_t max_workgroup_size; /* in work-items */
    bool whole_workgroups;       /* the grid must be a multiple of the workgroup's size */
} sw_signature;

/* The one at this offset in the argument block, or NULL. Where some there have no size, it is the last. */
static inline const sw_parameter *sw_parameter_at(const sw_signature *signature, uint32_t offset)
{
    const sw_parameter *parameters = signature->parameters.items;
    uint32_t low = 0;
    for (uint32_t high = signature->parameters.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (parameters[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && parameters[low - 1].offset == offset ? &parameters[low - 1] : NULL;
}

#endif
