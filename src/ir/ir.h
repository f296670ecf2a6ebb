/* ir.h - modules, functions, blocks and instructions in scalar SSA form.
 *
 * Front ends take vectors, aggregates and odd integer widths apart, so a value is one scalar for each lane.
 * There are no use lists. Replacing a value leaves a forwarding record, which sw_arg and sw_args follow:
 * always read arguments through them. */
#ifndef SW_IR_IR_H
#define SW_IR_IR_H

#include "base/context.h"
#include "base/map.h"
#include "ir/ops.h"

typedef uint32_t sw_value; /* an instruction and its result; 0 means "none" */
typedef uint32_t sw_block; /* likewise */

enum { SW_ENTRY_BLOCK = 1, SW_FEW_ARGS = 3 };

typedef struct sw_inst {
    union {
        struct {
            sw_value few_args[SW_FEW_ARGS];
            union {
                uint32_t immediate;
                sw_access access;
            };
        };
        sw_value *many_args; /* when there are more than a few; it leaves the immediate alone */
        uint64_t bits;       /* of a constant */
    };
    uint8_t op;     /* sw_op */
    uint8_t type;   /* sw_type */
    uint16_t flags; /* sw_flag */
    uint32_t arg_count;
    uint32_t line;  /* in the file that was read */
    sw_block block; /* 0 when it is floating or removed */
    sw_value previous, next;
} sw_inst;
_Static_assert(sizeof(sw_inst) == 40, "every pass pays for a larger instruction");

/* Phis come first and one instruction ends the block. Its successors differ, and nothing leads to the entry.
 */
typedef struct sw_block_data {
    sw_value first, last;
    sw_block successors[2];    /* 0 where there is none */
    uint32_t phi_positions[2]; /* where this block stands among each successor's predecessors */
    sw_ids predecessors;
} sw_block_data;

typedef SW_VECTOR(uint8_t) sw_types;

typedef enum sw_inlining { SW_INLINE_IF_WORTHWHILE, SW_INLINE_ALWAYS, SW_INLINE_NEVER } sw_inlining;

typedef struct sw_function {
    struct sw_module *module;
    sw_arena *arena;
    const char *name;
    sw_place place;
    bool is_kernel, is_exported;
    sw_inlining inlining;
    bool flushes_f32_denormals, flushes_other_denormals;
    bool zeroes_workgroup_memory; /* a kernel that begins by clearing it, which sw_lower_guards sees to */
    bool is_raw;         /* a shader that was put into SSA form as it was read, and is yet to be simplified */
    bool is_lowered;     /* folds must not bring back an operation or type that the target lacks */
    const char *refusal; /* what it needs that Seawall lacks: an error only if the function is needed */
    sw_place refusal_place;
    sw_signature signature;                 /* of a kernel */
    sw_types parameter_types, result_types; /* of any other function */

    uint32_t call_count; /* these two: from sw_survey_calls */
    bool closes_cycle;
    bool is_address_taken; /* by code or data that is emitted */
    struct {
        uint32_t bytes; /* of the stack that it needs for itself, besides what grows at run time */
        bool grows, is_laid_out;
    } frame;

    SW_VECTOR(sw_block_data) blocks; /* empty when it is only declared; a removed block has no instructions */
    SW_VECTOR(sw_inst *) insts;      /* by value, and some beyond: the records themselves never move */
    uint32_t value_limit;            /* above every value */
    struct sw_value_table {
        sw_value *slots;
        uint32_t count, capacity;
    } floating;
    bool has_had_op[SW_OP_COUNT], has_had_generic_pointer; /* where false, a pass need not search */
    struct sw_flow_cache *flow_cache;                      /* may be NULL */
} sw_function;

/* An address in a global's initial contents. It is as wide as the pointer. */
typedef struct sw_reference {
    uint32_t offset;
    uint32_t target; /* the index of a global or function */
    bool to_function;
    int64_t addend;
} sw_reference;

typedef struct sw_global {
    const char *name;
    sw_place place;
    sw_space space; /* global, constant or workgroup */
    uint32_t size, alignment;
    const uint8_t *contents; /* NULL for zeros, or in workgroup memory for garbage */
    SW_VECTOR(sw_reference) references;
    bool is_read_only, is_exported;
    bool is_external; /* defined elsewhere; in workgroup memory and of size 0, it is what the launch adds */
} sw_global;

static inline bool sw_is_sized_by_launch(const sw_global *global)
{
    return global->space == SW_SPACE_WORKGROUP && global->is_external && global->size == 0;
}

static inline bool sw_is_visible_to_host(const sw_global *global)
{
    return global->is_exported && !global->is_external && global->space != SW_SPACE_WORKGROUP;
}

typedef struct sw_module {
    sw_context *context;
    sw_arena *arena;
    SW_VECTOR(sw_function *) functions;
    SW_VECTOR(sw_global) globals;
    sw_robustness robustness; /* unless it is none, no promise about an index may be believed */
    uint32_t workgroup_sink;  /* a global, counted from 1, that takes the accesses that guards turn away */
    uint32_t subgroup_size;   /* what the source names, or 0; sw_settle_subgroup_size has the last word */
} sw_module;

sw_module *sw_new_module(sw_arena *arena);

/* Declares a function; adding a block defines it. The name must last as long as the module. */
sw_function *sw_add_function(sw_module *module, const char *name);

/* Of two functions that are not kernels. */
bool sw_have_same_type(const sw_function *a, const sw_function *b);

static inline sw_context *sw_context_of(const sw_function *function)
{
    return function->module->context;
}

static inline sw_arena *sw_scratch(const sw_function *function)
{
    return &function->module->context->scratch;
}

/* The pointer stays good for the function's life. Value 0 is there too, with op `none`. */
static inline sw_inst *sw_inst_of(const sw_function *function, sw_value value)
{
    return function->insts.items[value];
}

/* Does it take denormals of this float type for zeros? */
static inline bool sw_flushes(const sw_function *function, sw_type type)
{
    return sw_type_bits(type) == 32 ? function->flushes_f32_denormals : function->flushes_other_denormals;
}

/* One that was refused counts, so that whatever needs it is told why. */
static inline bool sw_is_defined(const sw_function *function)
{
    return function->blocks.count > 0 || function->refusal;
}

static inline bool sw_may_call(const sw_function *function)
{
    return function->has_had_op[SW_OP_CALL] || function->has_had_op[SW_OP_CALL_INDIRECT];
}

/* The pointer is good until a block is added. */
static inline sw_block_data *sw_block_of(const sw_function *function, sw_block block)
{
    return &function->blocks.items[block];
}

sw_value sw_follow_replacements(const sw_function *function, sw_value value);

/* What a value that was noted earlier has become. */
static inline sw_value sw_current(const sw_function *function, sw_value value)
{
    bool is_replaced = sw_inst_of(function, value)->op == SW_OP_REPLACED;
    return SW_RARELY(is_replaced) ? sw_follow_replacements(function, value) : value;
}

static inline sw_value sw_bring_up_to_date(const sw_function *function, sw_value *slot)
{
    if (SW_RARELY(sw_inst_of(function, *slot)->op == SW_OP_REPLACED))
        *slot = sw_follow_replacements(function, *slot);
    return *slot;
}

/* Where the arguments are kept, for writing. They may be out of date. */
static inline sw_value *sw_arg_slots(sw_inst *inst)
{
    return SW_RARELY(inst->arg_count > SW_FEW_ARGS) ? inst->many_args : inst->few_args;
}

static inline sw_value sw_arg(const sw_function *function, sw_value value, uint32_t index)
{
    return sw_bring_up_to_date(function, &sw_arg_slots(sw_inst_of(function, value))[index]);
}

/* All the arguments, up to date. They may be written through the pointer. */
static inline sw_value *sw_args(const sw_function *function, sw_inst *inst)
{
    sw_value *args = sw_arg_slots(inst);
    for (sw_value *arg = args, *end = args + inst->arg_count; arg != end; arg++)
        sw_bring_up_to_date(function, arg);
    return args;
}

static inline sw_op sw_op_of(const sw_function *function, sw_value value)
{
    return (sw_op)sw_inst_of(function, value)->op;
}

static inline sw_type sw_type_of(const sw_function *function, sw_value value)
{
    return (sw_type)sw_inst_of(function, value)->type;
}

static inline sw_place sw_place_of(const sw_function *function, sw_value value)
{
    uint32_t line = sw_inst_of(function, value)->line;
    return line ? (sw_place){line, 1} : function->place;
}

static inline bool sw_is_constant(const sw_function *function, sw_value value, uint64_t *bits)
{
    const sw_inst *inst = sw_inst_of(function, value);
    if (inst->op == SW_OP_CONSTANT)
        *bits = inst->bits;
    return inst->op == SW_OP_CONSTANT;
}

/* Must it stay even when nothing uses its result? */
static inline bool sw_has_effect(const sw_inst *inst)
{
    return sw_op_has(inst->op, SW_WRITES | SW_ENDS_BLOCK) ||
           (inst->op == SW_OP_LOAD && (inst->flags & SW_VOLATILE || inst->access.ordering != SW_NOT_ATOMIC));
}

/* May it stand on two paths, with a phi to join the results? */
static inline bool sw_may_be_copied(const sw_inst *inst)
{
    return !sw_op_has(inst->op, SW_CONVERGENT) && inst->op != SW_OP_ALLOCATE && inst->type != SW_TYPE_TUPLE;
}

static inline uint32_t sw_wmma_result_dwords(const sw_inst *inst)
{
    return inst->arg_count - 2 * sw_wmma_factor_dwords(inst->immediate);
}

static inline unsigned sw_successor_count(const sw_block_data *block)
{
    return (block->successors[0] != 0) + (block->successors[1] != 0);
}

/* The body may remove or replace the current instruction and insert before it. */
#define sw_each_inst(value, function, block)                                 \
    for (sw_value value = sw_block_of(function, block)->first, value##_next; \
         value##_next = sw_inst_of(function, value)->next, value != 0; (value) = value##_next)

#define sw_each_phi(value, function, block)                                                        \
    for (sw_value value = sw_block_of(function, block)->first, value##_next;                       \
         value##_next = sw_inst_of(function, value)->next, sw_op_of(function, value) == SW_OP_PHI; \
         (value) = value##_next)

/* Every block that has not been removed, reachable or not, by number. */
#define sw_each_block(block, function) \
    for (sw_block block = sw_next_block(function, 0); (block) != 0; (block) = sw_next_block(function, block))

static inline sw_block sw_next_block(const sw_function *function, sw_block block)
{
    while (++block < function->blocks.count)
        if (function->blocks.items[block].first)
            return block;
    return 0;
}

/* `arg` points at each argument in turn. */
#define sw_each_arg(arg, function, value)                                      \
    for (sw_value *arg = sw_arg_slots(sw_inst_of(function, value)),            \
                  *arg##_end = (arg) + sw_inst_of(function, value)->arg_count; \
         (arg) != arg##_end && (sw_bring_up_to_date(function, arg), true); (arg)++)

#endif
