/* counter.c - matching a latch's test against phi(first, phi + step). */
#include "passes/counter.h"

enum { LARGEST_COUNT = 1 << 29 };

bool sw_read_small_constant(const sw_function *function, sw_value value, int64_t *number)
{
    const sw_inst *inst = sw_inst_of(function, value);
    if (inst->op != SW_OP_CONSTANT || sw_type_bits(inst->type) < 32)
        return false;
    *number = sw_sign_extend(inst->bits, sw_type_bits(inst->type));
    return *number >= -LARGEST_COUNT && *number <= LARGEST_COUNT;
}

/* What a small constant is added to, or else the value itself. */
static sw_value peel_constant(const sw_function *function, sw_value value, int64_t *constant)
{
    if (sw_op_of(function, value) == SW_OP_ADD &&
        sw_read_small_constant(function, sw_arg(function, value, 1), constant))
        return sw_arg(function, value, 0);
    *constant = 0;
    return value;
}

bool sw_read_counter(const sw_function *function, sw_block header, sw_block latch, unsigned side,
                     sw_counter *counter)
{
    const sw_block_data *bottom = sw_block_of(function, latch);
    sw_value condition = sw_arg(function, bottom->last, 0);
    const sw_inst *compare = sw_inst_of(function, condition);
    if (compare->op != SW_OP_UCOMPARE && compare->op != SW_OP_SCOMPARE)
        return false;
    sw_value phi = peel_constant(function, sw_arg(function, condition, side), &counter->offset);
    if (sw_op_of(function, phi) != SW_OP_PHI || sw_inst_of(function, phi)->block != header)
        return false;

    unsigned way_back = sw_successor_index(function, latch, header);
    unsigned relation = way_back ? compare->immediate ^ SW_ORDERED : compare->immediate;
    counter->phi = phi;
    counter->first = sw_arg(function, phi, !bottom->phi_positions[way_back]);
    counter->next = sw_arg(function, phi, bottom->phi_positions[way_back]);
    counter->limit = sw_arg(function, condition, !side);
    counter->goes_on = side ? sw_mirror_relation(relation) : relation;
    counter->is_signed = compare->op == SW_OP_SCOMPARE;
    return peel_constant(function, counter->next, &counter->step) == phi && counter->step != 0;
}
