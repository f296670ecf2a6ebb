/* addresses.c - giving neighbouring accesses one base.
 *
 * Addresses with equal bases and canonical terms differ by a constant, and form a family. The first of a
 * family builds its base from its cheapest terms, and those that it dominates use that. The terms of outer
 * loops are added before those of inner ones, so that the most can be hoisted, and then uniform terms before
 * the others. */
#include "passes/addresses.h"

#include "passes/pointers.h"
#include "passes/terms.h"

/* No offset field could take more back. */
enum { LARGEST_ORIGIN = 1 << 16 };

typedef struct family {
    sw_value root;
    uint32_t term_count;
    const sw_term *terms;
    sw_block block;
    sw_value base;
    uint64_t origin;         /* the constant that `base` includes */
    unsigned alignment_log2; /* of the root and the terms together */
} family;

typedef struct member {
    uint32_t family;
    uint64_t constant;
} member;

typedef struct sharer {
    sw_addressing *addressing;
    sw_function *function;
    sw_arena *arena;
    sw_builder builder;
    sw_address_reader reader;
    SW_VECTOR(family) families;
    SW_VECTOR(member) members;
    sw_map family_by_hash, member_by_pointer; /* counted from 1 */
    bool keeps_apart;                         /* the uniform terms of the address in hand all come first */
} sharer;

static uint32_t loop_depth(const sharer *s, sw_value value)
{
    const sw_loops *loops = &s->addressing->divergence.flow.loops;
    sw_block block = sw_inst_of(s->function, value)->block;
    return block ? loops->depth[loops->innermost[block]] : 0;
}

/* Terms of one rank are summed together, and lower ranks come first. */
static uint64_t rank_of(const sharer *s, const sw_term *term)
{
    uint32_t depth = loop_depth(s, term->value);
    return s->keeps_apart ? sw_pair_key(term->is_divergent, depth) : sw_pair_key(depth, term->is_divergent);
}

static void sort_by_rank(sharer *s, sw_terms *terms, bool apart)
{
    s->keeps_apart = apart;
    for (uint32_t i = 1; i < terms->count; i++)
        for (sw_term *at = &terms->items[i]; at != terms->items && rank_of(s, at - 1) > rank_of(s, at); at--)
            SW_SWAP(sw_term, at[-1], at[0]);
}

static sw_extent total_extent(const sw_term *first, const sw_term *end)
{
    sw_extent total = {0, 0};
    for (; first != end; first++)
        total = sw_add_extents(total, first->extent);
    return total;
}

static sw_value multiply(sw_builder *builder, sw_value value, uint64_t scale)
{
    if (!sw_is_power_of_two(scale))
        return sw_binary_with(builder, SW_OP_MUL, value, scale);
    return scale == 1 ? value : sw_binary_with(builder, SW_OP_SHL, value, sw_trailing_zeros(scale));
}

/* Wide shifts are dear, so a wide sum is shifted once, at the end. */
static sw_value sum_terms(sw_builder *builder, const sw_term *first, const sw_term *end, sw_type type)
{
    unsigned width = sw_type_bits(type), shift = width == 64 ? 63 : 0;
    for (const sw_term *term = first; term != end; term++)
        shift = SW_MIN(shift, sw_trailing_zeros(term->scale));
    sw_value sum = 0;
    for (const sw_term *term = first; term != end; term++) {
        bool subtracts = (sum || width == 64) && sw_sign_extend(term->scale, width) < 0;
        if (subtracts && !sum)
            sum = sw_constant(builder->function, type, 0);
        uint64_t scale = ((subtracts ? 0 - term->scale : term->scale) & sw_low_mask(width)) >> shift;
        sw_value value =
            sw_resize(builder, term->is_signed ? SW_OP_SIGN_EXTEND : SW_OP_ZERO_EXTEND, type, term->value);
        value = multiply(builder, value, scale);
        sum = sum ? sw_binary(builder, subtracts ? SW_OP_SUB : SW_OP_ADD, sum, value) : value;
    }
    return multiply(builder, sum, UINT64_C(1) << shift);
}

static sw_value widen(sw_builder *builder, sw_op extension, sw_value offset)
{
    builder->literal = true;
    offset = sw_convert(builder, extension, SW_TYPE_I64, offset);
    builder->literal = false;
    return offset;
}

static sw_value wide_sum(sw_builder *builder, const sw_term *first, const sw_term *end)
{
    sw_extent extent = total_extent(first, end);
    if (extent.least >= 0 && extent.greatest <= UINT32_MAX)
        return widen(builder, SW_OP_ZERO_EXTEND, sum_terms(builder, first, end, SW_TYPE_I32));
    if (extent.least >= INT32_MIN && extent.greatest <= INT32_MAX)
        return widen(builder, SW_OP_SIGN_EXTEND, sum_terms(builder, first, end, SW_TYPE_I32));
    return sum_terms(builder, first, end, SW_TYPE_I64);
}

static sw_value add_terms(sharer *s, sw_value pointer, const sw_term *first, const sw_term *end)
{
    sw_builder *builder = &s->builder;
    bool is_narrow = sw_type_bits(sw_type_of(s->function, pointer)) == 32;
    sw_op root = sw_op_of(s->function, pointer); /* a variable's address costs nothing if it is added last */
    if (first != end && is_narrow && (root == SW_OP_GLOBAL_ADDRESS || root == SW_OP_ALLOCATE))
        return sw_add_to_address(builder, pointer, sum_terms(builder, first, end, SW_TYPE_I32));
    for (const sw_term *next = first; first != end; first = next) {
        while (next != end && rank_of(s, next) == rank_of(s, first))
            next++;
        pointer = sw_add_to_address(builder, pointer,
                                    is_narrow ? sum_terms(builder, first, next, SW_TYPE_I32)
                                              : wide_sum(builder, first, next));
    }
    return pointer;
}

static bool fits_lane_offset(sw_extent extent)
{
    return extent.greatest - SW_MIN(extent.least, 0) <= UINT32_MAX;
}

/* Builds a uniform pointer and a 32-bit offset for each lane, if the lanes' terms are small enough. */
static bool build_apart(sharer *s, sw_address *address, family *made)
{
    sw_terms *terms = &address->cheapest;
    sort_by_rank(s, terms, true);
    const sw_term *first = terms->items, *end = first + terms->count, *lanes = first;
    while (lanes != end && !lanes->is_divergent)
        lanes++;
    sw_extent extent = total_extent(lanes, end);
    if (lanes == end || sw_differs_here(&s->reader, address->base) || !fits_lane_offset(extent))
        return false;
    sw_value uniform = add_terms(s, address->base, first, lanes);
    sw_value offset = sum_terms(&s->builder, lanes, end, SW_TYPE_I32);
    if (extent.least < 0)
        offset = sw_binary_with(&s->builder, SW_OP_ADD, offset, 0 - (uint64_t)extent.least);
    if (extent.least < -LARGEST_ORIGIN)
        uniform = sw_offset_address(&s->builder, uniform, (uint64_t)extent.least);
    else if (extent.least < 0)
        made->origin = 0 - (uint64_t)extent.least;
    made->base = sw_add_to_address(&s->builder, uniform, widen(&s->builder, SW_OP_ZERO_EXTEND, offset));
    *sw_map_slot(&s->addressing->bases, made->base) |= SW_BASE_HAS_LANE_OFFSET;
    return true;
}

/* Wide terms cost several instructions each. If there are more than the address had, it stays as it was. */
static void build_whole(sharer *s, sw_value pointer, sw_address *address, family *made)
{
    sw_terms *terms = &address->cheapest;
    const sw_term *first = terms->items, *end = first + terms->count;
    sw_extent extent = total_extent(first, end);
    bool is_narrow = sw_type_bits(sw_type_of(s->function, pointer)) == 32 || fits_lane_offset(extent);
    if (!is_narrow && terms->count > address->steps) {
        made->base = pointer;
        made->origin = address->constant;
        return;
    }
    sort_by_rank(s, terms, false);
    made->base = add_terms(s, address->base, first, end);
    if (sw_op_of(s->function, address->base) == SW_OP_ALLOCATE && extent.least >= 0 &&
        extent.greatest <= INT32_MAX)
        *sw_map_slot(&s->addressing->bases, made->base) |= SW_BASE_IS_IN_RANGE;
}

static unsigned alignment_of_sum(sharer *s, const sw_address *address)
{
    unsigned alignment = sw_own_alignment(s->function, address->base);
    for (uint32_t i = 0; i < address->canonical.count && alignment > 0; i++) {
        const sw_term *term = &address->canonical.items[i];
        unsigned zeros = sw_trailing_zeros(~sw_recall_known(&s->reader, term->value).zeros);
        alignment = SW_MIN(alignment, zeros + sw_trailing_zeros(term->scale));
    }
    return alignment;
}

static family found_family(sharer *s, sw_value pointer, sw_address *address, bool apart)
{
    const sw_terms *terms = &address->canonical;
    family made = {.root = address->base,
                   .term_count = terms->count,
                   .terms = sw_copy(s->arena, terms->items, terms->count, sizeof *terms->items),
                   .block = s->builder.block,
                   .alignment_log2 = alignment_of_sum(s, address)};
    if (apart && build_apart(s, address, &made))
        return made;
    if (apart)
        sw_read_address(&s->reader, pointer, false, address);
    build_whole(s, pointer, address, &made);
    if (!sw_differs_here(&s->reader, pointer))
        *sw_map_slot(&s->addressing->bases, made.base) |= SW_BASE_IS_UNIFORM;
    return made;
}

static uint64_t hash_address(const sw_address *address)
{
    uint64_t hash = address->base;
    for (uint32_t i = 0; i < address->canonical.count; i++)
        hash = sw_hash_mix(hash + address->canonical.items[i].scale, address->canonical.items[i].value);
    return hash;
}

static bool is_of_family(const sw_address *address, const family *known)
{
    if (address->base != known->root || address->canonical.count != known->term_count)
        return false;
    for (uint32_t i = 0; i < known->term_count; i++) {
        const sw_term *a = &address->canonical.items[i], *b = &known->terms[i];
        if (a->value != b->value || a->is_signed != b->is_signed || a->scale != b->scale)
            return false;
    }
    return true;
}

static bool is_available(const sharer *s, uint32_t number)
{
    const sw_divergence *divergence = &s->addressing->divergence;
    sw_block home = number ? s->families.items[number - 1].block : 0;
    return home && sw_dominates(&divergence->flow.dominators, home, s->builder.block) &&
           !sw_outlives_loop(divergence, home, s->builder.block);
}

static member find_member(sharer *s, sw_value pointer)
{
    uint32_t seen = sw_map_get(&s->member_by_pointer, pointer);
    if (seen && is_available(s, s->members.items[seen - 1].family))
        return s->members.items[seen - 1];
    sw_space space = sw_pointer_space(sw_type_of(s->function, pointer));
    bool apart =
        s->addressing->rules->spaces[space].takes_lane_offset && sw_differs_here(&s->reader, pointer);
    sw_address address;
    sw_read_address(&s->reader, pointer, apart, &address);
    uint32_t *number = sw_map_slot(&s->family_by_hash, hash_address(&address));
    if (!is_available(s, *number) || !is_of_family(&address, &s->families.items[*number - 1])) {
        SW_PUSH(s->arena, &s->families, found_family(s, pointer, &address, apart));
        *number = s->families.count;
    }
    SW_PUSH(s->arena, &s->members, (member){*number, address.constant});
    *sw_map_slot(&s->member_by_pointer, pointer) = s->members.count;
    return SW_LAST(&s->members);
}

static void rebuild_address(sharer *s, sw_value access)
{
    sw_inst *inst = sw_inst_of(s->function, access);
    sw_stand_before(&s->builder, access);
    s->reader.block = inst->block;
    sw_based based = sw_peel_offset(s->function, sw_arg(s->function, access, 0));
    member found = find_member(s, based.base);
    const family *shared = &s->families.items[found.family - 1];
    uint64_t constant = found.constant + (uint64_t)based.offset;
    sw_arg_slots(inst)[0] = sw_offset_address(&s->builder, shared->base, constant - shared->origin);
    uint8_t alignment = sw_alignment_at(shared->alignment_log2, (int64_t)constant);
    inst->access.alignment_log2 = SW_MAX(inst->access.alignment_log2, alignment);
}

void sw_share_bases(sw_addressing *addressing)
{
    sw_function *function = addressing->function;
    sw_arena *arena = sw_scratch(function);
    sharer s = {.addressing = addressing,
                .function = function,
                .arena = arena,
                .builder = sw_address_builder(addressing),
                .reader = sw_new_address_reader(function, &addressing->divergence),
                .family_by_hash.arena = arena,
                .member_by_pointer.arena = arena};
    s.builder.memo = s.reader.memo;
    SW_EACH (block, &addressing->divergence.flow.dominators.order)
        sw_each_inst (value, function, *block)
            if (sw_address_count(sw_op_of(function, value)))
                rebuild_address(&s, value);
}

bool sw_is_uniform_load(const sw_addressing *addressing, sw_value access, sw_value base)
{
    const sw_inst *inst = sw_inst_of(addressing->function, access);
    return inst->op == SW_OP_LOAD && inst->flags & SW_INVARIANT &&
           addressing->rules->uniform_loads.widest_merge &&
           sw_map_get(&addressing->bases, base) & SW_BASE_IS_UNIFORM &&
           !sw_outlives_loop(&addressing->divergence, sw_inst_of(addressing->function, base)->block,
                             inst->block);
}
