/* triples.c - the reader makes a span's loads in order, so the third is met before the fourth. */
#include "passes/robust/triples.h"

#include "base/bits.h"
#include "ir/edit.h"
#include "passes/pointers.h"

static sw_bits find_used(const sw_function *function)
{
    sw_bits used = sw_bits_new(sw_scratch(function), function->value_limit);
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            sw_each_arg (arg, function, value)
                sw_bits_add(used, *arg);
    return used;
}

/* Which quarter of its span a plain load takes, from 1; or 0. */
static uint32_t quarter_of(const sw_function *function, sw_value value, sw_value *span)
{
    const sw_inst *inst = sw_inst_of(function, value);
    if (inst->op != SW_OP_LOAD || sw_has_effect(inst))
        return 0;
    sw_based address = sw_peel_offset(function, sw_arg(function, value, 0));
    const sw_inst *base = sw_inst_of(function, address.base);
    uint32_t bytes = sw_type_bits(inst->type) / 8;
    *span = address.base;
    return base->op == SW_OP_SPAN && bytes > 0 && base->immediate == 4 * bytes
               ? (uint32_t)address.offset / bytes + 1
               : 0;
}

void sw_narrow_loads_of_three(sw_function *function)
{
    sw_bits used = find_used(function);
    sw_value span = 0, with_used_third = 0;
    sw_each_block (block, function) {
        sw_each_inst (value, function, block) {
            uint32_t quarter = quarter_of(function, value, &span);
            if (quarter == 3 && sw_bits_has(used, value))
                with_used_third = span;
            if (quarter == 4 && span == with_used_third && !sw_bits_has(used, value)) {
                sw_inst_of(function, span)->immediate -= sw_inst_of(function, span)->immediate / 4;
                sw_remove(function, value);
            }
        }
    }
}
