/* fold.c - replacing an instruction by something simpler. */
#include "ir/fold.h"

sw_value sw_fold(sw_builder *builder, sw_inst *inst)
{
    uint64_t condition;
    if (inst->op == SW_OP_SELECT && sw_is_constant(builder->function, inst->few_args[0], &condition))
        return inst->few_args[condition ? 1 : 2];
    return 0;
}
