/* suggest.h - what a misspelt name of the grammar was probably meant to be. */
#ifndef SW_SPIRV_SUGGEST_H
#define SW_SPIRV_SUGGEST_H

#include "base/arena.h"

/* The end of a message: "; did you mean OpLoad?", a short table's names, or "". `table` is as in grammar.h.
 */
const char *sw_spirv_suggest(sw_arena *arena, unsigned table, sw_string name);

#endif
