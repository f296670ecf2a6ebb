/* build.h - making instructions, with folding and value numbering on the way.
 *
 * What comes back may be a constant or an existing value, so never assume that it has the op you asked for.
 */
#ifndef SW_IR_BUILD_H
#define SW_IR_BUILD_H

#include "base/graph.h"
#include "ir/edit.h"

typedef struct sw_builder {
    sw_function *function;
    sw_block block;
    sw_value before; /* new instructions go before this one, or at the block's end when it is 0 */
    uint32_t line;   /* for new instructions */
    uint16_t
        permissions; /* float permissions for new instructions that are made without flags of their own */
    bool literal;    /* make exactly what is asked: no folding */

    /* Numbering, which shares equal pure instructions, is on when `numbers_arena` is set. The builder must
     * then only move forwards through a block. Without dominators it shares from this block and the entry. */
    sw_arena *numbers_arena;
    struct sw_value_table numbers;
    const sw_dominators *dominators;
    unsigned fold_depth;
    struct sw_known_memo *memo; /* for folds; may be NULL */

    /* When set, it sees each instruction that did not fold, and may build something else in its place. */
    sw_value (*expand)(struct sw_builder *builder, const sw_inst *inst);
    const void *expand_state;
} sw_builder;

/* A builder that inserts before an instruction, with its line, and does no numbering. */
sw_builder sw_builder_before(sw_function *function, sw_value value);

/* Moves a builder before an instruction, and gives it that line. */
static inline void sw_stand_before(sw_builder *builder, sw_value value)
{
    const sw_inst *inst = sw_inst_of(builder->function, value);
    builder->block = inst->block;
    builder->before = value;
    builder->line = inst->line;
}

/* Optional: a guess at how many values a builder will number saves growing its table. */
void sw_expect_numbers(sw_builder *builder, uint32_t count);

/* The general way. Needs op, type, arg_count and the arguments; flags and the immediate may be set. */
sw_value sw_build_from(sw_builder *builder, sw_inst *inst); /* which it may change */
static inline sw_value sw_build(sw_builder *builder, sw_inst inst)
{
    return sw_build_from(builder, &inst);
}
sw_value sw_build_list(sw_builder *builder, sw_op op, sw_type type, uint32_t immediate, const sw_value *args,
                       uint32_t count);

/* Floating values: equal ones are the same value. `bits` is cut to the type's width. */
sw_value sw_constant(sw_function *function, sw_type type, uint64_t bits);
sw_value sw_floating(sw_function *function, sw_op op, sw_type type, uint32_t immediate);

/* After the immediates of floating values have been changed. */
void sw_index_floating_values(sw_function *function);

static inline sw_value sw_undefined(sw_function *function, sw_type type)
{
    return sw_floating(function, SW_OP_UNDEFINED, type, 0);
}

/* The result's type follows from the op's shape. */
sw_value sw_unary(sw_builder *builder, sw_op op, sw_value a);
sw_value sw_binary(sw_builder *builder, sw_op op, sw_value a, sw_value b);
sw_value sw_ternary(sw_builder *builder, sw_op op, sw_value a, sw_value b, sw_value c);

/* The second argument is a constant of the type that the op wants there. */
sw_value sw_binary_with(sw_builder *builder, sw_op op, sw_value a, uint64_t bits);

/* Gives `a` itself when it has the type already. */
sw_value sw_convert(sw_builder *builder, sw_op op, sw_type type, sw_value a);

/* Truncates an integer, or extends it by `extension`, to a type of any width. */
sw_value sw_resize(sw_builder *builder, sw_op extension, sw_type type, sw_value a);

sw_value sw_compare(sw_builder *builder, sw_op op, unsigned relation, sw_value a, sw_value b);
sw_value sw_compare_with(sw_builder *builder, sw_op op, unsigned relation, sw_value a, uint64_t bits);
sw_value sw_select(sw_builder *builder, sw_value condition, sw_value if_true, sw_value if_false);
sw_value sw_not(sw_builder *builder, sw_value a);

sw_value sw_load(sw_builder *builder, sw_type type, sw_value pointer, sw_access access, uint16_t flags);
void sw_store(sw_builder *builder, sw_value pointer, sw_value value, sw_access access, uint16_t flags);

/* These end the builder's block and add its edges, whatever the condition. The targets must differ. */
void sw_jump(sw_builder *builder, sw_block target);
void sw_branch(sw_builder *builder, sw_value condition, sw_block if_true, sw_block if_false);

/* Numbers an instruction that is in the builder's block already, and whose arguments are up to date. Gives an
 * equal one that may take its place, or else the same. */
sw_value sw_number_existing(sw_builder *builder, sw_value value);

#endif
