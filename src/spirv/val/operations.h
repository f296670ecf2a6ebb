/* operations.h - the rules for instructions that compute, by family. operations.c chooses among them.
 *
 * Each returns false once it has reported, and true for an instruction that it has no rule for. */
#ifndef SW_SPIRV_VAL_OPERATIONS_H
#define SW_SPIRV_VAL_OPERATIONS_H

#include "spirv/val/signature.h"

enum { EXTENDED_SET = 3, EXTENDED_NUMBER, EXTENDED_OPERANDS }; /* the words of an OpExtInst */

typedef struct sw_operation_state {
    sw_map matched_types; /* pairs of ids that OpCopyLogical has compared */
    sw_map measured;      /* the OpStrings whose lines have been counted */
    sw_map sources;       /* from a DebugSource's id to its place in `line_lengths`, from 1 */
    SW_VECTOR(sw_ids) line_lengths;
} sw_operation_state;

sw_operation_state *sw_operation_state_of(sw_validator *v);

bool sw_check_arithmetic(sw_validator *v, val_inst *inst);
bool sw_check_bitwise(sw_validator *v, val_inst *inst);
bool sw_check_logic(sw_validator *v, val_inst *inst);
bool sw_check_conversion(sw_validator *v, val_inst *inst);
bool sw_check_composite(sw_validator *v, val_inst *inst);
bool sw_check_image(sw_validator *v, val_inst *inst);
bool sw_check_atomic(sw_validator *v, val_inst *inst);
bool sw_check_barrier(sw_validator *v, val_inst *inst);
bool sw_check_group(sw_validator *v, val_inst *inst);
bool sw_check_pipe(sw_validator *v, val_inst *inst);
bool sw_check_ray(sw_validator *v, val_inst *inst);
bool sw_check_cooperative(sw_validator *v, val_inst *inst);
bool sw_check_tensor(sw_validator *v, val_inst *inst);
bool sw_check_glsl(sw_validator *v, val_inst *inst);
bool sw_check_opencl(sw_validator *v, val_inst *inst);
bool sw_check_debug_info(sw_validator *v, val_inst *inst);
bool sw_check_reflection(sw_validator *v, val_inst *inst);

bool sw_check_scope(sw_validator *v, val_inst *inst, uint32_t id);
bool sw_check_execution_scope(sw_validator *v, val_inst *inst, uint32_t id);
bool sw_check_memory_scope(sw_validator *v, val_inst *inst, uint32_t id);

/* `scope` is the id of the memory scope that goes with the semantics at that word. */
bool sw_check_semantics(sw_validator *v, val_inst *inst, uint32_t word, uint32_t scope);

/* The entry points that reach it must be able to take derivatives. */
bool sw_require_derivatives(sw_validator *v, val_inst *inst);

#define ONLY_IN(stages) sw_require_stages(v, inst, stages, NULL, NULL)

bool sw_require_capability(sw_validator *v, val_inst *inst, uint32_t capability, const char *what);

bool sw_require_type(sw_validator *v, val_inst *inst, uint32_t word, uint32_t opcode);

/* The value at that word must hold no 8- or 16-bit type that the module may only load, store and widen. */
bool sw_require_full_type(sw_validator *v, val_inst *inst, uint32_t word);

/* The value of a 32-bit integer OpConstant or OpConstantNull. */
static inline bool int32_value(const sw_validator *v, uint32_t id, uint32_t *value)
{
    uint64_t bits = 0;
    bool known = is_int32(type_of(v, id)) && integer_value(v, id, &bits);
    *value = (uint32_t)bits;
    return known;
}

/* Is the cooperative matrix known to have that use? */
static inline bool has_use(const sw_validator *v, val_type *matrix, uint32_t use)
{
    uint32_t found;
    return int32_value(v, word_at(matrix->inst, MATRIX_USE), &found) && found == use;
}

#endif
