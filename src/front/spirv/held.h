/* held.h - a shader's variables that need no memory, because SSA form is built for them as they are read.
 *
 * glslang gives a variable to every named result and every argument. The `promote` pass would find them too,
 * but only after their loads and stores had been made, and too late for their values to fold. */
#ifndef SW_FRONT_SPIRV_HELD_H
#define SW_FRONT_SPIRV_HELD_H

#include "front/spirv/reader.h"

/* The parts of a pointer whose traits say that it is held. */
enum { HELD_VARIABLE, HELD_FIRST_PART, HELD_POINTER_PARTS };

/* Parts are never changed in place, so a copy of the pointer is a snapshot. */
typedef struct spv_contents {
    const sw_value *parts;
    uint32_t count;
} spv_contents;

typedef struct spv_overwrite {
    uint32_t variable;
    const sw_value *before;
} spv_overwrite;

/* A variable, or a parameter that may point to one. */
typedef struct spv_candidate {
    spv_inst *inst;
    const spv_form *form; /* of what it holds */
    bool is_held;
    bool is_set_first; /* a store to all of it dominates its other uses */
    const sw_value *parts;
} spv_candidate;

typedef struct spv_held {
    SW_VECTOR(spv_candidate) candidates; /* from 1 */
    uint32_t *numbers;                   /* by instruction: its candidate, or 0 */

    /* By block: the ids of the candidates whose values meet there. A function's first block, where none can,
     * has those whose values outlive a call. */
    sw_lists meeting;
    SW_VECTOR(spv_overwrite) trail; /* the writes in the blocks that dominate the current one */
} spv_held;

/* held_survey.c: once the constants are read. */
void sw_spv_survey_variables(spv_reader *reader);

/* Gives the form that the chain leads to and adds to `*first`, or NULL unless each index is a constant in
 * range. */
const spv_form *sw_spv_follow_chain(const spv_reader *reader, spv_inst *chain, const spv_form *form,
                                    uint32_t *first);

/* held.c. These two do nothing, and say so, unless the variable or the pointer is held. */
bool sw_spv_hold_variable(spv_reader *reader);
bool sw_spv_read_held(spv_reader *reader);

/* All of the variable that the id points to. No parts, if that is in memory. */
spv_contents sw_spv_contents(spv_reader *reader, uint32_t id);
void sw_spv_set_contents(spv_reader *reader, uint32_t id, const sw_value *parts);

/* Undoes the writes that came after the trail had that length. */
void sw_spv_retrace(spv_reader *reader, uint32_t length);

static inline bool is_plain_chain(spv_inst *inst)
{
    return inst->opcode == SPV_OP_ACCESS_CHAIN || inst->opcode == SPV_OP_IN_BOUNDS_ACCESS_CHAIN;
}

#endif
