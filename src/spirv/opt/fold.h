/* fold.h - replacing one instruction by something simpler.
 *
 * A fold gives 0 if it found nothing, the instruction's own id if it rewrote it, or else an equal value of
 * the same type. The operands have been resolved. */
#ifndef SW_SPIRV_OPT_FOLD_H
#define SW_SPIRV_OPT_FOLD_H

#include "ir/build.h"
#include "spirv/opt/optimiser.h"

enum { SW_OPT_MOST_LANES = 16 };

/* A scalar or a vector of numbers or Booleans. */
typedef struct sw_opt_shape {
    sw_type type;    /* SW_TYPE_VOID for any other type */
    uint32_t scalar; /* the id of the scalar type */
    uint32_t lanes;  /* 1 for a scalar */
} sw_opt_shape;

sw_opt_shape sw_opt_shape_of(const sw_optimiser *o, uint32_t type);

/* Constants (constants.c). None of these looks at a specialisation constant's value. */

static inline bool sw_opt_is_constant(const sw_optimiser *o, uint32_t id)
{
    uint32_t opcode = sw_edit_def(o->editor, id)->opcode;
    return opcode >= SPV_OP_CONSTANT_TRUE && opcode <= SPV_OP_CONSTANT_NULL;
}

/* The bits of each lane. False if it is not a scalar or vector constant. */
bool sw_opt_read_lanes(const sw_optimiser *o, uint32_t id, uint32_t lanes, uint64_t *bits);
uint32_t sw_opt_make_lanes(sw_optimiser *o, uint32_t type, const uint64_t *bits);

/* A member of a composite constant or of an OpUndef, or 0. */
uint32_t sw_opt_member_of_constant(sw_optimiser *o, uint32_t id, uint32_t index);

/* The constant with those members, or 0 if one of them is not a constant. */
uint32_t sw_opt_constant_of_members(sw_optimiser *o, uint32_t type, sw_operands members);

/* Arithmetic (arithmetic.c) */

/* The IR's operation for an instruction. */
typedef struct sw_opt_operation {
    uint8_t op; /* sw_op; SW_OP_NONE if there is none */
    uint8_t relation;
    uint8_t form; /* sw_opt_form */
} sw_opt_operation;

typedef enum sw_opt_form {
    SW_OPT_ANY_SIGN,    /* its integer operands may be signed or not */
    SW_OPT_SAME_TYPES,  /* they have the result's type */
    SW_OPT_NEVER_MADE,  /* the IR's operation means more, or the instruction needs more */
    SW_OPT_FROM_ZERO,   /* the operation's first argument is zero */
    SW_OPT_WITH_ONES,   /* its second is all ones */
    SW_OPT_WITH_ITSELF, /* its second is its first */
    SW_OPT_CONSTANTS_ONLY
} sw_opt_form;

bool sw_opt_may_be_operation(const sw_edit_inst *inst); /* judging by its opcode alone */
sw_opt_operation sw_opt_operation_of(const sw_optimiser *o, const sw_edit_inst *inst);

/* The opcode that does the same as the IR's instruction, and its form; 0 if none does. */
uint32_t sw_opt_opcode_for(const sw_inst *inst, bool on_booleans, sw_opt_form *form);

static inline uint32_t sw_opt_first_operand(const sw_edit_inst *inst)
{
    return inst->opcode == SPV_OP_EXT_INST ? 5 : 3;
}

static inline bool sw_opt_is_shift(sw_op op)
{
    return op == SW_OP_SHL || op == SW_OP_LSHR || op == SW_OP_ASHR;
}

bool sw_opt_has_denormal(sw_type type, uint32_t lanes, const uint64_t *bits);

/* The constant that it gives, if all its operands are constants. */
uint32_t sw_opt_evaluate(sw_optimiser *o, const sw_edit_inst *inst);

/* The proved rules (rules.c). Each value of one function that they may look into has a twin in the IR. */
typedef struct sw_opt_twins {
    sw_optimiser *o;
    sw_builder builder;
    sw_ids ids; /* by twin; and each id's `mark` is its twin */
} sw_opt_twins;

uint32_t sw_opt_apply_rules(sw_opt_twins *twins, sw_edit_inst *inst);

/* Building, taking apart and shuffling composites (composites.c) */
uint32_t sw_opt_fold_composite(sw_optimiser *o, sw_edit_inst *inst);

#endif
