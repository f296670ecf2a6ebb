/* llvm.h - reading LLVM IR text. docs/llvm-ir.md says what is accepted. */
#ifndef SW_FRONT_LLVM_LLVM_H
#define SW_FRONT_LLVM_LLVM_H

#include "ir/debug.h"
#include "ir/ir.h"

/* The text needs no terminating zero, and may be freed afterwards. The module lives in the context's work
 * arena. It is valid and has no unreachable blocks; a function that needs what Seawall lacks has a `refusal`
 * and only a trap for a body. Bad input fails the call. Debug information is added to `debug`, if that is not
 * NULL. `weak_names` is NULL unless the module will be linked, and then gets what sw_link_part describes. */
sw_module *sw_read_llvm(sw_context *context, sw_string text, sw_debug_info *debug, sw_robustness robustness,
                        sw_name_map *weak_names);

#endif
