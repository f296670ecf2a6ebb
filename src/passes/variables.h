/* variables.h - putting variables into SSA form.
 *
 * The caller sweeps the blocks twice in dominator order: first to mention each read and write, and then,
 * after sw_place_phis, to perform them. All lives in the scratch arena, and no edge may change meanwhile. */
#ifndef SW_PASSES_VARIABLES_H
#define SW_PASSES_VARIABLES_H

#include "ir/flow.h"

typedef struct sw_variables sw_variables;

/* The variables are numbered from 0. Every block must be reachable. */
sw_variables *sw_new_variables(sw_function *function, const sw_flow *flow, uint32_t count);

void sw_mention_variable(sw_variables *variables, uint32_t variable, sw_block block, bool writes);
void sw_place_phis(sw_variables *variables);

/* Every block must be entered, even one that touches no variable. */
void sw_enter_block(sw_variables *variables, sw_block block);

/* A variable has one type throughout. */
sw_value sw_read_variable(sw_variables *variables, uint32_t variable, sw_type type);
void sw_write_variable(sw_variables *variables, uint32_t variable, sw_value value);

/* Completes the phis, which are placeholders until then. */
void sw_finish_variables(sw_variables *variables);

#endif
