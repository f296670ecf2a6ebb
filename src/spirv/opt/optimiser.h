/* optimiser.h - what the passes share: the state of one run, and what each instruction may do.
 *
 * A pass may leave replacements unsettled, so each resolves an instruction before reading its operands.
 * Blocks always stay in an order in which definitions come before their uses. */
#ifndef SW_SPIRV_OPT_OPTIMISER_H
#define SW_SPIRV_OPT_OPTIMISER_H

#include "spirv/edit/blocks.h"
#include "spirv/edit/copy.h"
#include "spirv/edit/declare.h"

enum { SW_OPT_MOST_MEMBERS = UINT16_MAX - 3 }; /* that one instruction can put together */

enum { SW_OPT_COMMON_OPCODES = 512 };

/* What is remembered of a function between passes. */
typedef struct sw_opt_function {
    sw_edit_flow flow;   /* `blocks` is NULL until it is asked for */
    bool is_stale;       /* something has changed that another round of simplifying may gain from */
    bool has_insertions; /* OpCompositeInsert, when it was last simplified */
} sw_opt_function;

typedef struct sw_optimiser {
    sw_editor *editor;
    sw_arena *scratch;                    /* rewound after each pass */
    SW_VECTOR(sw_opt_function) functions; /* by each function's `mark`, from 1 */

    bool preserve_bindings, preserve_interface, preserve_spec_constants;
    bool legalising;       /* the input may hold opaque values and pointers where Vulkan forbids them */
    uint32_t split_limit;  /* the most members of a variable that is split */
    float narrowing_share; /* a load is narrowed if less than this share of its members is used */
    uint64_t growth_left;  /* in instructions, for inlining and unrolling */
    uint32_t killers[2];   /* the functions that hold only OpTerminateInvocation and only OpKill, once made */

    /* From sw_opt_survey. */
    bool is_structured;      /* a shader */
    bool has_addresses;      /* pointers may be cast and stepped */
    bool has_float_modes;    /* floats are not rounded to nearest, or denormals must be flushed */
    bool has_fragile_memory; /* something is volatile or coherent */
    bool has_buffer_blocks, has_id_decorations, has_sampled_images, has_debug_info, has_private_variables;
    bool has_cooperative_matrices, has_descriptor_arrays, has_sample_shading;
    bool is_beyond_us; /* instructions continue or enable one another, so none may be touched */
    uint32_t int_widths, float_widths; /* the sum of those that can be computed in */
    uint8_t *natures;                  /* by opcode: one more than the nature of all that have it, or 0 */
} sw_optimiser;

void sw_opt_survey(sw_optimiser *o);

sw_opt_function *sw_opt_state(sw_optimiser *o, sw_edit_function *function);

/* Kept until a pass says that it has changed the blocks or branches. */
sw_edit_flow sw_opt_flow(sw_optimiser *o, sw_edit_function *function);
void sw_opt_forget_flow(sw_optimiser *o, sw_edit_function *function);

/* Has it a body, and do we know all that is in it? */
static inline bool sw_opt_may_change(const sw_edit_function *function)
{
    return function->first && !function->has_unknown;
}

/* `block` is each that is reachable by the dominators, in their order. */
#define SW_OPT_EACH_IN_ORDER(block, flow, tree)                                  \
    for (uint32_t block##_at = 1; block##_at < (tree).order.count; block##_at++) \
        for (sw_edit_block *block = (flow).blocks[(tree).order.items[block##_at]]; block; block = NULL)

/* Instructions */

typedef enum sw_opt_nature {
    SW_OPT_PURE,       /* a function of its operands, which may run even where it is not needed */
    SW_OPT_GUARDED,    /* likewise, but only where it would have run: a division, or a read of a texture */
    SW_OPT_IN_BLOCK,   /* equal to its like only in the same block: a derivative, or OpSampledImage */
    SW_OPT_CONVERGENT, /* it depends on the other invocations, and may only be dropped */
    SW_OPT_READS,      /* likewise on memory */
    SW_OPT_VALUE,      /* a phi, a variable or the like, which may only be dropped */
    SW_OPT_DESCRIBES,  /* debug information, which no decision may depend on */
    SW_OPT_FLOW,       /* a branch or a merge instruction */
    SW_OPT_EFFECT      /* anything else, which stays, with all that it uses */
} sw_opt_nature;

sw_opt_nature sw_opt_learn_nature(const sw_optimiser *o, const sw_edit_inst *inst);

static inline sw_opt_nature sw_opt_nature_of(const sw_optimiser *o, const sw_edit_inst *inst)
{
    if (inst->words[0] == (4 << 16 | SPV_OP_LOAD) && !o->has_fragile_memory)
        return SW_OPT_READS;
    unsigned known = inst->opcode < SW_OPT_COMMON_OPCODES ? o->natures[inst->opcode] : 0;
    return known ? (sw_opt_nature)(known - 1) : sw_opt_learn_nature(o, inst);
}

static inline bool sw_opt_is_chain(const sw_edit_inst *inst)
{
    return inst->opcode == SPV_OP_ACCESS_CHAIN || inst->opcode == SPV_OP_IN_BOUNDS_ACCESS_CHAIN;
}

/* A specialisation constant that is not made of others. */
static inline bool sw_opt_is_settable(const sw_edit_inst *inst)
{
    return inst->opcode >= SPV_OP_SPEC_CONSTANT_TRUE && inst->opcode <= SPV_OP_SPEC_CONSTANT;
}

/* A quick test that is true of most instructions which take none. */
static inline bool sw_opt_takes_no_pointer(const sw_edit_inst *inst)
{
    return (inst->opcode >= SPV_OP_S_NEGATE && inst->opcode <= SPV_OP_FWIDTH_COARSE &&
            inst->opcode != SPV_OP_SELECT) ||
           inst->opcode == SPV_OP_VECTOR_SHUFFLE || inst->opcode == SPV_OP_COMPOSITE_EXTRACT;
}

static inline bool sw_opt_is_debug(const sw_edit_inst *inst, uint32_t number)
{
    return sw_edit_is_debug_info(inst) && inst->words[4] == number;
}

/* The definition of the id in a word, which is resolved on the way. */
static inline sw_edit_inst *sw_opt_operand(const sw_optimiser *o, sw_edit_inst *inst, uint32_t word)
{
    const sw_edit_id *id = &o->editor->ids.items[inst->words[word]];
    if (!id->replacement)
        return id->def;
    inst->words[word] = sw_edit_follow_replacements(o->editor, inst->words[word]);
    return sw_edit_def(o->editor, inst->words[word]);
}

/* Can the value stand for the instruction's result, with no decoration lost that matters? */
bool sw_opt_may_forward(const sw_optimiser *o, const sw_edit_inst *inst, uint32_t value);

/* Removes the instruction in favour of the value, or else makes it a copy that keeps its decorations. */
void sw_opt_forward(sw_optimiser *o, sw_edit_inst *inst, uint32_t value);
/* Moves it to where it may run though it would not have, and drops what it promised only of the runs it had.
 */
void sw_opt_speculate(sw_optimiser *o, sw_edit_cursor at, sw_edit_inst *inst);

/* Memory */

/* The variable that a pointer leads into, or else the instruction that it was last traced to. */
sw_edit_inst *sw_opt_root_of(const sw_optimiser *o, uint32_t pointer);

/* Has a load or store no memory operands but its alignment? */
bool sw_opt_is_plain_access(const sw_edit_inst *inst);

/* Might the memory have that decoration, Volatile or Coherent? */
bool sw_opt_may_be(const sw_optimiser *o, const sw_edit_inst *root, uint32_t decoration);

static inline bool sw_opt_is_fragile(const sw_optimiser *o, const sw_edit_inst *root)
{
    return sw_opt_may_be(o, root, SPV_DECORATION_VOLATILE) || sw_opt_may_be(o, root, SPV_DECORATION_COHERENT);
}

/* An index into one must be the same in all the invocations that make an access together. A loop's counter is
 * so inside the loop but not after it, so no such access may move later. */
bool sw_opt_is_descriptor_array(const sw_optimiser *o, const sw_edit_inst *root);

/* Is it an input whose mere use makes a fragment shader run once for each sample? */
bool sw_opt_asks_for_samples(const sw_optimiser *o, const sw_edit_inst *root);

/* Does it hold the same throughout an invocation? */
bool sw_opt_is_read_only(const sw_optimiser *o, const sw_edit_inst *root);

/* What an access chain or a copy would lead to, if its base led to `type`. */
uint32_t sw_opt_type_after_indexes(const sw_editor *editor, uint32_t type, const sw_edit_inst *chain);

/* Gives a chain or a copy the type that follows from its base's. */
void sw_opt_retype_pointer(sw_editor *editor, sw_edit_inst *chain);

/* A variable that holds physical pointers must say whether they alias. */
void sw_opt_mark_aliased(sw_optimiser *o, uint32_t variable);

/* Types */

enum {
    SW_OPT_HOLDS_HANDLE = 1,     /* an opaque value or a logical pointer, which no phi may take */
    SW_OPT_HOLDS_STORED_ONLY = 2 /* a narrow number that the capabilities allow only in memory */
};
uint32_t sw_opt_holdings(const sw_optimiser *o, uint32_t type);

/* The type inside any arrays. */
sw_edit_inst *sw_opt_without_arrays(const sw_optimiser *o, uint32_t type);

#endif
