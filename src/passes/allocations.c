/* allocations.c - following the pointers into private allocations. */
#include "passes/allocations.h"

#include "ir/known.h"
#include "passes/bytes.h"
#include "passes/pointers.h"

enum { LARGEST_ALLOCATION = 1 << 24 };

/* A choice costs a compare and a select. Beyond these, scratch memory is the lesser evil. */
enum { MOST_CHOICES_FOR_ACCESS = 16, MOST_CHOICES_FOR_ALLOCATION = 256, LONGEST_CHAIN = 8 };

static sw_spot spot_after_add(const sw_function *function, sw_spot from, sw_value distance)
{
    uint64_t bits;
    if (!sw_is_constant(function, distance, &bits)) {
        uint32_t step = 1U << SW_MIN(sw_known_trailing_zeros(function, distance), 24);
        return (sw_spot){from.allocation, from.offset, from.step ? SW_MIN(from.step, step) : step};
    }
    uint64_t offset =
        (uint64_t)sw_sign_extend(bits, sw_type_bits(sw_type_of(function, distance))) + (uint64_t)from.offset;
    if (offset + LARGEST_ALLOCATION > 2 * (uint64_t)LARGEST_ALLOCATION)
        return (sw_spot){0};
    return (sw_spot){from.allocation, (int32_t)offset, from.step};
}

static sw_spot find_spot(const sw_function *function, sw_allocations *found, sw_value value)
{
    sw_op op = sw_op_of(function, value);
    uint64_t size;
    if (op == SW_OP_ALLOCATE && sw_is_constant(function, sw_arg(function, value, 0), &size) &&
        size <= LARGEST_ALLOCATION) {
        SW_PUSH(sw_scratch(function), &found->all, (sw_allocation){.value = value, .size = (uint32_t)size});
        return (sw_spot){.allocation = found->all.count - 1};
    }
    if (op != SW_OP_SPACE_CAST && op != SW_OP_POINTER_ADD && op != SW_OP_GUARD)
        return (sw_spot){0};
    sw_spot from = found->spots[sw_arg(function, value, 0)];
    if (op == SW_OP_GUARD && !from.step)
        from.step = LARGEST_ALLOCATION; /* a choice between one place and none */
    return from.allocation && op == SW_OP_POINTER_ADD
               ? spot_after_add(function, from, sw_arg(function, value, 1))
               : from;
}

/* True if the instruction is a plain access that may lie within an allocation. */
static bool note_use(const sw_function *function, sw_allocations *found, sw_value value)
{
    if (!sw_is_plain_access(sw_inst_of(function, value)))
        return false;
    sw_spot spot = found->spots[sw_arg(function, value, 0)];
    sw_allocation *allocation = &found->all.items[spot.allocation];
    uint32_t size = sw_access_size(function, value);
    uint32_t lowest = (uint32_t)spot.offset & (spot.step - 1);
    if ((uint64_t)lowest + size > allocation->size)
        return false;
    allocation->is_indexed |= spot.step != 0;
    SW_PUSH(sw_scratch(function), &found->uses, (sw_allocation_use){value, spot, size});
    return true;
}

bool sw_has_fixed_allocation(const sw_function *function)
{
    sw_each_inst (value, function, SW_ENTRY_BLOCK)
        if (sw_op_of(function, value) == SW_OP_ALLOCATE)
            return true;
    return false;
}

sw_allocations sw_survey_allocations(const sw_function *function, const sw_dominators *tree)
{
    sw_arena *arena = sw_scratch(function);
    sw_allocations found = {.spots = SW_NEW(arena, sw_spot, function->value_limit)};
    SW_PUSH(arena, &found.all, (sw_allocation){.escapes = true});
    SW_EACH (block, &tree->order)
        sw_each_inst (value, function, *block) {
            if (sw_is_pointer(sw_type_of(function, value)))
                found.spots[value] = find_spot(function, &found, value);
            if (found.spots[value].allocation)
                SW_PUSH(arena, &found.pointers, value);
        }
    SW_EACH (block, &tree->order)
        sw_each_inst (value, function, *block) {
            uint32_t harmless = found.spots[value].allocation || note_use(function, &found, value);
            for (uint32_t i = harmless; i < sw_inst_of(function, value)->arg_count; i++)
                found.all.items[found.spots[sw_arg(function, value, i)].allocation].escapes = true;
        }
    return found;
}

static uint32_t count_choices(const sw_function *function, const sw_allocation *allocation,
                              const sw_allocation_use *use)
{
    sw_value pointer = sw_arg(function, use->access, 0);
    for (unsigned i = 0; i < LONGEST_CHAIN && pointer != allocation->value; i++)
        pointer = sw_arg(function, pointer, 0);
    uint32_t lowest = (uint32_t)use->spot.offset & (use->spot.step - 1);
    uint32_t choices = (allocation->size - use->size - lowest) / use->spot.step + 1;
    bool suits =
        pointer == allocation->value && use->spot.step >= use->size && choices <= MOST_CHOICES_FOR_ACCESS;
    return suits ? choices : MOST_CHOICES_FOR_ALLOCATION + 1;
}

/* The part of an access's offset that is not constant. */
static sw_value build_index(sw_builder *builder, sw_value access, sw_value allocation)
{
    sw_function *function = builder->function;
    sw_value index = 0;
    for (sw_value at = sw_arg(function, access, 0); at != allocation; at = sw_arg(function, at, 0)) {
        if (sw_op_of(function, at) != SW_OP_POINTER_ADD ||
            sw_op_of(function, sw_arg(function, at, 1)) == SW_OP_CONSTANT)
            continue;
        sw_value part = sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, sw_arg(function, at, 1));
        index = index ? sw_binary(builder, SW_OP_ADD, index, part) : part;
    }
    return index ? index : sw_constant(function, SW_TYPE_I32, 0);
}

static void expand_use(sw_function *function, const sw_allocation *allocation, const sw_allocation_use *use)
{
    sw_builder builder = sw_builder_before(function, use->access);
    sw_value index = build_index(&builder, use->access, allocation->value), result = 0;
    sw_type type = sw_accessed_type(function, use->access);
    bool loads = sw_op_of(function, use->access) == SW_OP_LOAD;
    sw_value is_allowed = sw_condition_of(function, use->access);
    if (is_allowed) {
        sw_value past_end = sw_constant(function, SW_TYPE_I32, allocation->size - (uint32_t)use->spot.offset);
        index = sw_select(&builder, is_allowed, index, past_end);
        result = sw_constant(function, type, 0);
    }
    for (uint32_t at = (uint32_t)use->spot.offset & (use->spot.step - 1); at + use->size <= allocation->size;
         at += use->spot.step) {
        sw_value pointer = sw_offset_pointer(&builder, allocation->value, at);
        sw_value held = sw_load(&builder, type, pointer, (sw_access){0}, 0);
        sw_value chosen =
            sw_compare_with(&builder, SW_OP_UCOMPARE, SW_EQUAL, index, at - (uint32_t)use->spot.offset);
        if (loads)
            result = result ? sw_select(&builder, chosen, held, result) : held;
        else
            sw_store(&builder, pointer, sw_select(&builder, chosen, sw_arg(function, use->access, 1), held),
                     (sw_access){0}, 0);
    }
    if (loads)
        sw_replace(function, use->access, result);
    else
        sw_remove(function, use->access);
}

bool sw_expand_indexing(sw_function *function, const sw_allocations *allocations, uint32_t *room)
{
    const sw_allocation *all = allocations->all.items;
    uint64_t *choices = SW_NEW(sw_scratch(function), uint64_t, allocations->all.count);
    SW_EACH (use, &allocations->uses)
        if (use->spot.step)
            choices[use->spot.allocation] += count_choices(function, &all[use->spot.allocation], use);
    bool any = false;
    for (uint32_t i = 0; i < allocations->all.count; i++) {
        if (all[i].escapes || choices[i] > MOST_CHOICES_FOR_ALLOCATION || all[i].size > *room)
            choices[i] = 0;
        *room -= choices[i] ? all[i].size : 0;
        any |= choices[i] != 0;
    }
    SW_EACH (use, &allocations->uses)
        if (use->spot.step && choices[use->spot.allocation])
            expand_use(function, &all[use->spot.allocation], use);
    return any;
}
