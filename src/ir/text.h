/* text.h - the IR as text, for dumps and tests. docs/ir.md describes it. */
#ifndef SW_IR_TEXT_H
#define SW_IR_TEXT_H

#include "base/buffer.h"
#include "ir/ir.h"

/* A text begins with this word and the version. */
#define SW_IR_TEXT_MAGIC "seawall-ir"
enum { SW_IR_TEXT_VERSION = 1 };

/* For debugging: values and blocks keep their numbers, and the function need not be valid. */
void sw_print_function(sw_buffer *buffer, const sw_function *function);
void sw_print_inst(sw_buffer *buffer, const sw_function *function, sw_value value); /* no new line */

/* Values and blocks are numbered in the order printed, so reading and printing again gives the same text. */
void sw_print_module(sw_buffer *buffer, const sw_module *module);

/* Folds nothing, and verifies every function. The module lives in context->work. */
sw_module *sw_read_ir_text(sw_context *context, sw_string text);

#endif
