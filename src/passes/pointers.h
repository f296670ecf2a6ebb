/* pointers.h - where pointers come from, and what accesses do with them. */
#ifndef SW_PASSES_POINTERS_H
#define SW_PASSES_POINTERS_H

#include "base/graph.h"
#include "ir/ir.h"

typedef struct sw_based {
    sw_value base;
    int32_t offset; /* small enough that adding two never overflows */
} sw_based;

/* Both take constant pointer_adds off a pointer. The second looks through space_casts too. */
sw_based sw_peel_offset(const sw_function *function, sw_value pointer);
sw_based sw_peel_offset_and_casts(const sw_function *function, sw_value pointer);

/* Log2 of the alignment that a pointer has by being an allocation, a global or a part of the launch. */
unsigned sw_own_alignment(const sw_function *function, sw_value pointer);

/* Log2 of the alignment at some distance from an aligned address. */
static inline uint8_t sw_alignment_at(unsigned alignment_log2, int64_t distance)
{
    return (uint8_t)SW_MIN(alignment_log2, sw_trailing_zeros((uint64_t)distance));
}

/* How many of an instruction's first arguments are addresses that it accesses. */
static inline unsigned sw_address_count(sw_op op)
{
    return op == SW_OP_COPY_MEMORY ? 2
                                   : op == SW_OP_LOAD || op == SW_OP_STORE || op == SW_OP_ATOMIC ||
                                         op == SW_OP_COMPARE_SWAP || op == SW_OP_FILL_MEMORY;
}

/* Is it a load or store of one scalar, neither volatile nor atomic? */
static inline bool sw_is_plain_access(const sw_inst *inst)
{
    bool scalar = inst->op == SW_OP_LOAD ? inst->type != SW_TYPE_TUPLE
                                         : inst->op == SW_OP_STORE && inst->arg_count == 2;
    return scalar && !(inst->flags & SW_VOLATILE) && inst->access.ordering == SW_NOT_ATOMIC;
}

/* The type that a scalar load, store or atomic moves. */
static inline sw_type sw_accessed_type(const sw_function *function, sw_value access)
{
    return sw_type_of(function,
                      sw_op_of(function, access) == SW_OP_STORE ? sw_arg(function, access, 1) : access);
}

/* The condition of an access's guard, or 0 if it has none or is no access. */
static inline sw_value sw_condition_of(const sw_function *function, sw_value access)
{
    sw_value pointer = sw_address_count(sw_op_of(function, access)) ? sw_arg(function, access, 0) : 0;
    return sw_op_of(function, pointer) == SW_OP_GUARD ? sw_arg(function, pointer, 1) : 0;
}

/* Takes away an access whose guard's condition is false, and says whether it did. */
bool sw_remove_if_forbidden(sw_function *function, sw_value access);

/* What a generic pointer was cast from, or else the pointer itself. */
static inline sw_value sw_uncast(const sw_function *function, sw_value pointer)
{
    return sw_op_of(function, pointer) == SW_OP_SPACE_CAST ? sw_arg(function, pointer, 0) : pointer;
}

/* The bytes that a load, store or atomic moves. */
unsigned sw_access_size(const sw_function *function, sw_value access);

/* The arguments, from `first` to before `end`, that a guard, pointer_add, select or phi passes on. */
typedef struct sw_arg_span {
    uint32_t first, end;
} sw_arg_span;

static inline sw_arg_span sw_passed_pointers(const sw_inst *inst)
{
    switch (inst->op) {
    case SW_OP_GUARD:
    case SW_OP_POINTER_ADD: return (sw_arg_span){0, 1};
    case SW_OP_SELECT: return (sw_arg_span){1, 3};
    case SW_OP_PHI: return (sw_arg_span){0, inst->arg_count};
    default: return (sw_arg_span){0, 0};
    }
}

/* Adds each node's set to the sets of all that it leads to. Quickest when most edges come in their order. */
void sw_spread_sets(sw_arena *arena, const sw_edges *edges, uint64_t *sets, uint32_t limit);

#endif
