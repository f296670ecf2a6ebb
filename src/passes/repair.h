/* repair.h - puts values back into SSA form after a pass has copied their definitions or moved edges. */
#ifndef SW_PASSES_REPAIR_H
#define SW_PASSES_REPAIR_H

#include "ir/flow.h"

/* `variable_of` gives each value's variable, from 1 to `count`, or 0; those past its end have none. A use of
 * any such value becomes a use of its variable's latest definition. Every block must be reachable. */
void sw_restore_ssa(sw_function *function, sw_ids variable_of, uint32_t count);

/* The same for each value that no longer dominates its uses. The paths that miss it must never be taken. */
void sw_restore_dominance(sw_function *function);

/* `loop_before` names a loop for some of the blocks that its exits lead to, and is otherwise 0. Below each of
 * those, what that loop defines is then used through a phi there, so that its edges can move with little
 * repair. */
void sw_pass_through_phis(sw_function *function, const sw_flow *flow, const sw_block *loop_before);

#endif
