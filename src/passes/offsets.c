/* offsets.c - bringing the constant of each address within its instruction's field, by moving the rest into a
 * base that neighbouring accesses can share. */
#include "passes/addresses.h"
#include "passes/pointers.h"

/* An earlier access through a base, whose address is therefore in range. */
typedef struct anchor {
    sw_value pointer;
    sw_block block;
    int32_t offset;
} anchor;

typedef struct fitter {
    sw_addressing *addressing;
    sw_builder builder;
    sw_map anchor_by_base; /* counted from 1 */
    SW_VECTOR(anchor) anchors;
} fitter;

static bool fits(const sw_access_rules *rules, int64_t offset)
{
    return offset >= rules->least_offset && offset <= rules->greatest_offset;
}

/* A new anchor is made of integers, so that nothing later takes its constant for an offset. */
static sw_value from_anchor(fitter *f, const sw_access_rules *rules, sw_based based)
{
    sw_builder *builder = &f->builder;
    uint32_t *number = sw_map_slot(&f->anchor_by_base, based.base);
    const anchor *known = *number ? &f->anchors.items[*number - 1] : NULL;
    if (known && sw_dominates(builder->dominators, known->block, builder->block) &&
        fits(rules, based.offset - known->offset))
        return sw_offset_address(builder, known->pointer, (uint64_t)(based.offset - known->offset));
    sw_value pointer = based.base;
    if (based.offset) {
        sw_type type = sw_type_of(builder->function, pointer);
        builder->literal = true;
        pointer = sw_convert(builder, SW_OP_BITCAST, sw_integer_type(sw_type_bits(type)), pointer);
        pointer = sw_binary_with(builder, SW_OP_ADD, pointer, (uint64_t)based.offset);
        pointer = sw_convert(builder, SW_OP_BITCAST, type, pointer);
        builder->literal = false;
    }
    SW_PUSH(f->anchor_by_base.arena, &f->anchors, (anchor){pointer, builder->block, based.offset});
    *number = f->anchors.count;
    return pointer;
}

/* The windows are a fixed grid, so that numbering shares each one's base. */
static sw_value from_window(fitter *f, const sw_access_rules *rules, sw_based based, uint32_t traits)
{
    sw_builder *builder = &f->builder;
    int64_t span = (int64_t)rules->greatest_offset - rules->least_offset + 1;
    int64_t within =
        (((int64_t)based.offset - rules->least_offset) % span + span) % span + rules->least_offset;
    uint64_t excess = (uint64_t)(based.offset - within);
    sw_value base = based.base;
    if (traits & SW_BASE_HAS_LANE_OFFSET)
        base =
            sw_add_to_address(builder, sw_offset_address(builder, sw_arg(builder->function, base, 0), excess),
                              sw_arg(builder->function, base, 1));
    else
        base = sw_offset_address(builder, base, excess);
    return sw_offset_address(builder, base, (uint64_t)within);
}

static sw_access_rules rules_for(const sw_addressing *addressing, sw_value access, sw_value base)
{
    const sw_function *function = addressing->function;
    unsigned size = sw_access_size(function, access),
             alignment_log2 = sw_inst_of(function, access)->access.alignment_log2;
    if (sw_is_uniform_load(addressing, access, base) && alignment_log2 >= 2 && size >= 4)
        return addressing->rules->uniform_loads;
    sw_access_rules rules = addressing->rules->spaces[sw_pointer_space(sw_type_of(function, base))];
    if (rules.pair_reach && size >= 8 && alignment_log2 < sw_trailing_zeros(size))
        rules.greatest_offset = (int32_t)(rules.pair_reach * size / 2 - 1);
    return rules;
}

static void fit_offset(fitter *f, sw_value access)
{
    const sw_function *function = f->addressing->function;
    sw_value *pointer = sw_args(function, sw_inst_of(function, access));
    sw_based based = sw_peel_offset(function, *pointer);
    sw_access_rules rules = rules_for(f->addressing, access, based.base);
    uint32_t traits = sw_map_get(&f->addressing->bases, based.base);
    sw_stand_before(&f->builder, access);
    if (rules.checks_base && (!(traits & SW_BASE_IS_IN_RANGE) || based.offset < 0))
        *pointer = from_anchor(f, &rules, based);
    else if (!fits(&rules, based.offset))
        *pointer = from_window(f, &rules, based, traits);
}

void sw_fit_offsets(sw_addressing *addressing)
{
    sw_function *function = addressing->function;
    fitter f = {.addressing = addressing,
                .builder = sw_address_builder(addressing),
                .anchor_by_base.arena = sw_scratch(function)};
    SW_EACH (block, &addressing->divergence.flow.dominators.order)
        sw_each_inst (value, function, *block)
            if (sw_address_count(sw_op_of(function, value)))
                fit_offset(&f, value);
}
