/* simplify.c - folding and numbering in one sweep, then dead code. */
#include "passes/simplify.h"

#include "ir/flow.h"
#include "ir/fold.h"
#include "passes/dead_code.h"

static sw_value simplify_inst(sw_builder *builder, sw_value value, void *state)
{
    (void)state;
    return sw_fold(builder, sw_inst_of(builder->function, value));
}

void sw_simplify(sw_function *function)
{
    sw_flow flow = sw_find_flow(function);
    sw_remove_unreachable_blocks(function, &flow.dominators);
    sw_rewrite(function, &flow.dominators, simplify_inst, NULL);
    sw_remove_dead_code(function);
}

void sw_clean(sw_function *function)
{
    function->is_lowered = true;
    sw_simplify(function);
}
