/* sanitizer.h - what the interpreter calls when a launch is sanitized. docs/sanitize.md has the rules. */
#ifndef SW_IR_INTERPRETER_SANITIZER_SANITIZER_H
#define SW_IR_INTERPRETER_SANITIZER_SANITIZER_H

#include "ir/interpreter/state.h"

sw_sanitizer *sw_make_sanitizer(sw_interpreter *interpreter, uint32_t subgroups, sw_arena *arena);
void sw_sanitize_workgroup_start(sw_sanitizer *self);

/* When the running subgroup has a new frame, and before each of its instructions. */
void sw_sanitize_entry(sw_sanitizer *self);
void sw_sanitize_instruction(sw_sanitizer *self, sw_inst *inst);

/* Around one lane's share of a memory instruction. After false, it must read zero and write nothing. */
bool sw_sanitize_before_access(sw_sanitizer *self, sw_inst *inst, uint64_t lane);
void sw_sanitize_after_access(sw_sanitizer *self, sw_inst *inst, uint64_t lane);

/* When each of so many subgroups has ended or waits at a barrier. */
void sw_sanitize_barrier(sw_sanitizer *self, uint32_t count);

/* Moves a fault of the running subgroup to its place in the source, if that is known. */
void sw_sanitize_fault(const sw_sanitizer *self, sw_fault *fault);

#endif
