/* interpreter.h - run IR as it stands, from before or after any pass.
 *
 * This is the judge of the compiler, so it is written to be plainly right rather than fast, and shares no
 * arithmetic and no graph algorithm with the compiler or an emulator. */
#ifndef SW_IR_INTERPRETER_INTERPRETER_H
#define SW_IR_INTERPRETER_INTERPRETER_H

#include "base/dispatch.h"
#include "ir/debug.h"
#include "ir/ir.h"

typedef struct sw_interpreted sw_interpreted;

/* Adds the module's global variables to `memory`. The module must not change afterwards. `debug` may be
 * empty. */
sw_interpreted *sw_interpreter_load(sw_arena *arena, sw_module *module, const sw_debug_info *debug,
                                    sw_memory *memory);

/* The workgroup memory that a kernel's variables take. `kernel` is the index of a function. */
uint64_t sw_interpreter_workgroup_bytes(const sw_interpreted *program, uint32_t kernel);

/* Fails if the kernel can reach a function that was refused or is not defined. The result lives in `arena`.
 */
sw_executor sw_interpreter_prepare(sw_arena *arena, const sw_dispatch *dispatch,
                                   const sw_interpreted *program, uint32_t kernel);

#endif
