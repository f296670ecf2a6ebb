/* subjects.h - the files of rules. A row `name` is the function sw_check_name, in name.c. */
#ifndef SW_SPIRV_VAL_SUBJECTS_H
#define SW_SPIRV_VAL_SUBJECTS_H

#include "spirv/val/validator.h"

/* These see instructions in the module's order. Each returns whether the OPCODE is among those it checks,
 * whatever it found: after a false, it is not shown that opcode again. Several may check the same opcode.
 * A table in instructions.c says which are shown each class of core opcodes. */
#define SW_INSTRUCTION_SUBJECTS(X) \
    X(debug)                       \
    X(types)                       \
    X(constants)                   \
    X(calls)                       \
    X(branches)                    \
    X(annotations)                 \
    X(variables)                   \
    X(memory)                      \
    X(pointers)                    \
    X(operations)

/* These run once each, afterwards, even if there were errors. */
#define SW_MODULE_SUBJECTS(X) \
    X(whole)                  \
    X(control_flow)           \
    X(entry_points)           \
    X(decorations)            \
    X(block_layouts)          \
    X(interfaces)             \
    X(locations)              \
    X(logical_pointers)       \
    X(builtins)               \
    X(small_types)

#define SW_DECLARE_INSTRUCTION_SUBJECT(name) bool sw_check_##name(sw_validator *v, val_inst *inst);
#define SW_DECLARE_MODULE_SUBJECT(name) void sw_check_##name(sw_validator *v);
SW_INSTRUCTION_SUBJECTS(SW_DECLARE_INSTRUCTION_SUBJECT)
SW_MODULE_SUBJECTS(SW_DECLARE_MODULE_SUBJECT)

#endif
