/* functions.h - functions, their blocks, who calls whom, and the entry points that reach each function.
 *
 * Functions and blocks are numbered from 1 in the module's order. Number 0 is an empty record for "none". */
#ifndef SW_SPIRV_FUNCTIONS_H
#define SW_SPIRV_FUNCTIONS_H

#include "base/graph.h"
#include "spirv/module.h"

/* A set of execution models. */
typedef uint32_t sw_stages;
enum {
    SW_STAGE_VERTEX = 1 << 0,
    SW_STAGE_TESSELLATION_CONTROL = 1 << 1,
    SW_STAGE_TESSELLATION_EVALUATION = 1 << 2,
    SW_STAGE_GEOMETRY = 1 << 3,
    SW_STAGE_FRAGMENT = 1 << 4,
    SW_STAGE_COMPUTE = 1 << 5,
    SW_STAGE_KERNEL = 1 << 6,
    SW_STAGE_TASK_NV = 1 << 7,
    SW_STAGE_MESH_NV = 1 << 8,
    SW_STAGE_RAY_GENERATION = 1 << 9,
    SW_STAGE_INTERSECTION = 1 << 10,
    SW_STAGE_ANY_HIT = 1 << 11,
    SW_STAGE_CLOSEST_HIT = 1 << 12,
    SW_STAGE_MISS = 1 << 13,
    SW_STAGE_CALLABLE = 1 << 14,
    SW_STAGE_TASK_EXT = 1 << 15,
    SW_STAGE_MESH_EXT = 1 << 16,

    SW_STAGE_COUNT = 17,
    SW_STAGES_ALL = (1 << SW_STAGE_COUNT) - 1,
    SW_STAGES_TESSELLATION = SW_STAGE_TESSELLATION_CONTROL | SW_STAGE_TESSELLATION_EVALUATION,
    SW_STAGES_TASK = SW_STAGE_TASK_NV | SW_STAGE_TASK_EXT,
    SW_STAGES_MESH = SW_STAGE_MESH_NV | SW_STAGE_MESH_EXT,
    SW_STAGES_RAY_TRACING = SW_STAGE_RAY_GENERATION | SW_STAGE_INTERSECTION | SW_STAGE_ANY_HIT |
                            SW_STAGE_CLOSEST_HIT | SW_STAGE_MISS | SW_STAGE_CALLABLE
};

sw_stages sw_spirv_stage_of(uint32_t model);  /* 0 for an unknown one */
uint32_t sw_spirv_model_of(sw_stages stages); /* of the lowest in a set that is not empty */

typedef struct sw_spirv_block {
    const sw_spirv_inst *label, *last; /* `last` is the terminator, if the block has one */
    uint32_t function;
} sw_spirv_block;

typedef struct sw_spirv_function {
    const sw_spirv_inst *inst, *last; /* `last` is the OpFunctionEnd, if there is one */
    uint32_t first_block, block_count;
    sw_ids callees;      /* functions, each once */
    sw_ids entry_points; /* those that reach it, as indexes */
    sw_stages stages;    /* theirs */
    sw_ids modes;        /* the numbers of the OpExecutionMode and OpExecutionModeId that name it */
    bool may_recurse;    /* it is on a cycle of calls, or leads to one */
} sw_spirv_function;

typedef struct sw_spirv_entry_point {
    const sw_spirv_inst *inst;
    const char *name;
    uint32_t model;
    sw_stages stage;
    uint32_t function;
    sw_ids interface; /* a view of the instruction's last words */
    sw_ids reached;   /* functions, its own first */
} sw_spirv_entry_point;

typedef struct sw_spirv_functions {
    const sw_spirv_module *module;
    SW_VECTOR(sw_spirv_function) functions;
    SW_VECTOR(sw_spirv_block) blocks;
    SW_VECTOR(sw_spirv_entry_point) entry_points; /* from 0 */
} sw_spirv_functions;

/* Also sets each instruction's `block`. */
sw_spirv_functions sw_spirv_find_functions(sw_arena *arena, sw_spirv_module *module);

/* By function: not 0 if it is on a cycle of calls, or leads to one. */
uint32_t *sw_spirv_find_recursion(sw_arena *arena, const sw_graph *calls);

bool sw_spirv_ends_block(uint32_t opcode);

/* The number of the function that the instruction is in, from OpFunction to OpFunctionEnd, or 0. */
uint32_t sw_spirv_function_of(const sw_spirv_functions *functions, const sw_spirv_inst *inst);

/* The number of the function that the id names, or 0. */
uint32_t sw_spirv_function_named(const sw_spirv_functions *functions, uint32_t id);

/* The first instruction that gives the entry point that mode, or NULL. Its parameters start at word 3. */
const sw_spirv_inst *sw_spirv_find_mode(const sw_spirv_functions *functions,
                                        const sw_spirv_entry_point *entry, uint32_t mode);

#endif
