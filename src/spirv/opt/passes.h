/* passes.h - every pass of the optimiser. Those on one function need sw_opt_may_change, and say if they did.
 */
#ifndef SW_SPIRV_OPT_PASSES_H
#define SW_SPIRV_OPT_PASSES_H

#include "spirv/opt/optimiser.h"

typedef bool sw_opt_function_pass(sw_optimiser *o, sw_edit_function *function);

/* Runs it with scratch memory of its own. */
bool sw_opt_apply(sw_optimiser *o, sw_opt_function_pass *pass, sw_edit_function *function);

/* Fails unless the module is one that the passes can work on. A valid one always is. */
void sw_opt_require_sound(sw_spirv_module *module);

/* The recipes (recipes.c) */
void sw_opt_optimise(sw_optimiser *o);
void sw_opt_optimise_for_size(sw_optimiser *o);
void sw_opt_legalise(sw_optimiser *o);

/* Calls */
void sw_opt_inline(sw_optimiser *o);
void sw_opt_wrap_kills(sw_optimiser *o);
void sw_opt_remove_dead_functions(sw_optimiser *o);
bool sw_opt_merge_returns(sw_optimiser *o, sw_edit_function *function);

/* With `all_ends`, OpUnreachable counts as a return, so that every path leads to the one that is left. */
bool sw_opt_merge_ends(sw_optimiser *o, sw_edit_function *function, bool all_ends);

/* Variables */
void sw_opt_localise_privates(sw_optimiser *o);
bool sw_opt_promote(sw_optimiser *o, sw_edit_function *function);
bool sw_opt_split_variables(sw_optimiser *o, sw_edit_function *function); /* the first half of that */
bool sw_opt_narrow_loads(sw_optimiser *o, sw_edit_function *function);

/* A pointer to the read-only memory that the value is a copy of, made at the cursor; or 0. */
uint32_t sw_opt_pointer_to_value(sw_optimiser *o, sw_edit_cursor at, uint32_t value);

/* Values. Simplifying ends by pruning, since it counts on the branches that constants decide. */
bool sw_opt_simplify(sw_optimiser *o, sw_edit_function *function);
bool sw_opt_trim_composites(sw_optimiser *o, sw_edit_function *function);
void sw_opt_remove_dead_code(sw_optimiser *o);

/* Control flow */
bool sw_opt_prune(sw_optimiser *o, sw_edit_function *function);
bool sw_opt_merge_blocks(sw_optimiser *o, sw_edit_function *function);
bool sw_opt_convert_ifs(sw_optimiser *o, sw_edit_function *function);
bool sw_opt_unroll(sw_optimiser *o, sw_edit_function *function);
bool sw_opt_hoist(sw_optimiser *o, sw_edit_function *function);

/* The label that a block's branch always takes, or 0. */
uint32_t sw_opt_only_target(const sw_optimiser *o, sw_edit_block *block);

/* Mending what other passes leave (mend.c) */
bool sw_opt_mend_dominance(sw_optimiser *o, sw_edit_function *function);
void sw_opt_mend_indexes(sw_optimiser *o);
bool sw_opt_mend_placement(sw_optimiser *o, sw_edit_function *function);

/* Takes variables and functions that have been removed out of interfaces and debug information. */
void sw_opt_forget_the_removed(sw_optimiser *o);

/* The word of the variable or function that debug information names but can do without, or 0. */
uint32_t sw_opt_described_word(const sw_edit_inst *inst);

/* Declarations */
bool sw_opt_must_stay(const sw_optimiser *o, const sw_edit_inst *declaration); /* even if nothing uses it */
/* Is it a Workgroup block with an initialiser? All such blocks share their memory, so the others see it. */
bool sw_opt_clears_shared_blocks(const sw_optimiser *o, const sw_edit_inst *declaration);

void sw_opt_unify_constants(sw_optimiser *o);
void sw_opt_remove_duplicates(sw_optimiser *o);
void sw_opt_remove_dead_constants(sw_optimiser *o);
void sw_opt_remove_dead_variables(sw_optimiser *o);
void sw_opt_remove_dead_members(sw_optimiser *o);
void sw_opt_trim_interfaces(sw_optimiser *o);
void sw_opt_trim_capabilities(sw_optimiser *o);

void sw_opt_freeze_specialisations(sw_optimiser *o);
void sw_opt_fold_specialisations(sw_optimiser *o);
void sw_opt_set_specialisations(sw_optimiser *o, const char *settings);

void sw_opt_strip_debug(sw_optimiser *o);
void sw_opt_strip_non_semantic(sw_optimiser *o);

/* For HLSL (legalise.c) */
bool sw_opt_fix_storage_classes(sw_optimiser *o, sw_edit_function *function);
bool sw_opt_fix_interpolants(sw_optimiser *o, sw_edit_function *function);
void sw_opt_fix_extended_opcodes(sw_optimiser *o);
void sw_opt_flatten_resource_arrays(sw_optimiser *o);

void sw_opt_clamp_accesses(sw_optimiser *o);

#endif
