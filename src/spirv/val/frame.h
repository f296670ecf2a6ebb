/* frame.h - the steps of a validation that come before and after the subjects' rules. */
#ifndef SW_SPIRV_VAL_FRAME_H
#define SW_SPIRV_VAL_FRAME_H

#include "spirv/assemble.h"
#include "spirv/val/validator.h"

typedef struct sw_error {
    uint32_t inst; /* its number */
    const char *rule, *message;
} sw_error;

typedef struct sw_reports {
    SW_VECTOR(sw_error) errors;
    size_t omitted;
    sw_map missing;
    sw_bits faulty;                    /* by instruction */
    const sw_spirv_assembly *assembly; /* NULL when the input is a binary */
    struct sw_spirv_names *names;      /* made for the first message */
} sw_reports;

/* Fills in the capabilities, extensions and models. */
void sw_read_declarations(sw_validator *v);

/* False if functions and blocks are in too poor an order for any other rule to make sense. */
bool sw_check_layout(sw_validator *v);

/* A missing definition or capability is one mistake, however many instructions want it. True if this one
 * should report it; otherwise it is marked as faulty. An id is its own key. */
bool sw_is_first_want(sw_validator *v, val_inst *inst, uint64_t key);

void sw_check_instructions(sw_validator *v, sw_spirv_module *module);
bool sw_check_defined_once(sw_validator *v, val_inst *inst);

/* Is the word's id defined in time, and of the right sort? */
bool sw_check_reference(sw_validator *v, val_inst *inst, uint32_t word);

/* Do the capabilities, extensions, version and environment allow them? */
bool sw_check_opcode_available(sw_validator *v, val_inst *inst);
bool sw_check_enumerants_available(sw_validator *v, val_inst *inst, uint32_t word);

const char *sw_show_instruction(sw_validator *v, val_inst *inst);

/* The errors with their places, in the context's results. */
const sw_validated *sw_collect_findings(sw_validator *v);

#endif
