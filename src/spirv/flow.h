/* flow.h - the branches between blocks, dominance, and the constructs of structured control flow.
 *
 * One graph holds all functions: its nodes are the blocks' numbers (functions.h) and a root, `graph.entry`,
 * that leads to each function's first block. A branch to anything but a block of its own function is left
 * out. */
#ifndef SW_SPIRV_FLOW_H
#define SW_SPIRV_FLOW_H

#include "spirv/functions.h"

typedef enum sw_construct_kind {
    SW_CONSTRUCT_NONE,
    SW_CONSTRUCT_SELECTION,
    SW_CONSTRUCT_SWITCH,
    SW_CONSTRUCT_CASE,
    SW_CONSTRUCT_LOOP,
    SW_CONSTRUCT_CONTINUE
} sw_construct_kind;

/* Constructs are numbered from 1, outer ones first; 0 stands for a function's body. A case's parent is its
 * switch and a continue construct's is its loop. A loop that is its own continue target has no separate one.
 */
typedef struct sw_construct {
    sw_construct_kind kind;
    uint32_t header; /* its first block */
    uint32_t parent;
    uint32_t loop;      /* the innermost, itself included */
    uint32_t breakable; /* the innermost loop or switch, itself included */
    uint32_t depth;     /* how many selections, switches and loops, itself included */
    uint32_t continued; /* the innermost loop whose continue construct it is, or is in */
} sw_construct;

typedef struct sw_block_structure {
    uint32_t merge, continue_target; /* the blocks that its merge instruction names */
    uint32_t merged_header;          /* the first header that names it as its merge block */
    uint32_t around;                 /* the construct that it would be in if it were first in none */
    uint32_t inside;                 /* the innermost that it is in, counting those that start with it */
    bool switches;                   /* it is the header of an OpSwitch */
} sw_block_structure;

typedef struct sw_spirv_flow {
    sw_graph graph; /* each edge once */
    sw_dominators dominators;
    sw_dominators
        structural_dominators; /* with edges from headers to their merge blocks and continue targets */
    sw_block_structure *blocks;
    SW_VECTOR(sw_construct) constructs;
} sw_spirv_flow;

/* Near-linear. Where control flow is not well structured, the constructs still nest but mean little. */
sw_spirv_flow sw_spirv_find_flow(sw_arena *arena, const sw_spirv_functions *functions);

/* The same from each branch once, and from `root + 1` blocks with `merge`, `continue_target` and `switches`.
 */
sw_spirv_flow sw_spirv_flow_from(sw_arena *arena, sw_edges edges, sw_block_structure *blocks, uint32_t root);

/* The block that the id names, if it is in the same function as block `from`; otherwise 0. */
uint32_t sw_spirv_block_named(const sw_spirv_functions *functions, uint32_t from, uint32_t id);

/* The word of a terminator's first target after `word`, or 0. Start with 0. */
uint32_t sw_spirv_next_target(const sw_spirv_inst *inst, uint32_t word);

/* Must the id in that word be a label? */
bool sw_spirv_names_block(const sw_spirv_inst *inst, uint32_t word);
/* The block's OpSelectionMerge or OpLoopMerge, or NULL. */
const sw_spirv_inst *sw_spirv_merge_of(const sw_spirv_block *block);

#endif
