/* alias.c - regions of memory, the pointers that lead to each, and the history of touches. */
#include "passes/alias.h"

#include "passes/pointers.h"

/* Where each kind of region begins. A parameter that is not restrict may lead to any global variable. */
enum {
    FIRST_PRIVATE = 0,
    DYNAMIC_WORKGROUP = 10,
    FIRST_WORKGROUP = 11,
    FIRST_VARIABLE = 20,
    FIRST_RESTRICT = 24,
    READ_ONLY = SW_REGION_COUNT - 1
};

#define REGION(index) (UINT64_C(1) << (index))
#define REGIONS(first, end) (REGION(end) - REGION(first))
#define PRIVATE_REGIONS REGIONS(FIRST_PRIVATE, DYNAMIC_WORKGROUP)
#define WORKGROUP_REGIONS REGIONS(DYNAMIC_WORKGROUP, FIRST_VARIABLE)
#define VARIABLE_REGIONS REGIONS(FIRST_VARIABLE, FIRST_RESTRICT)

static const sw_regions regions_of_space[SW_SPACE_COUNT] = {
    [SW_SPACE_GENERIC] = UINT64_MAX,
    [SW_SPACE_GLOBAL] = ~(PRIVATE_REGIONS | WORKGROUP_REGIONS),
    [SW_SPACE_CONSTANT] = ~(PRIVATE_REGIONS | WORKGROUP_REGIONS),
    [SW_SPACE_WORKGROUP] = WORKGROUP_REGIONS,
    [SW_SPACE_PRIVATE] = PRIVATE_REGIONS,
};

static sw_regions one_among(unsigned first, unsigned end, uint32_t number)
{
    return REGION(first + number % (end - first));
}

static sw_regions regions_of_global(const sw_module *module, uint32_t index)
{
    const sw_global *global = &module->globals.items[index];
    if (global->space == SW_SPACE_WORKGROUP)
        return global->is_external ? REGION(DYNAMIC_WORKGROUP)
                                   : one_among(FIRST_WORKGROUP, FIRST_VARIABLE, index);
    return global->is_read_only ? REGION(READ_ONLY) : one_among(FIRST_VARIABLE, FIRST_RESTRICT, index);
}

static sw_regions regions_of_parameter(const sw_signature *signature, uint32_t offset)
{
    const sw_parameter *parameter = sw_parameter_at(signature, offset);
    if (!parameter || parameter->kind != SW_PARAMETER_BUFFER)
        return UINT64_MAX;
    if (!parameter->is_restrict)
        return VARIABLE_REGIONS;
    uint32_t number = (uint32_t)(parameter - signature->parameters.items);
    return parameter->is_read_only ? REGION(READ_ONLY) : one_among(FIRST_RESTRICT, READ_ONLY, number);
}

static sw_regions own_regions(const sw_function *function, const sw_inst *inst, uint32_t *allocations)
{
    switch (inst->op) {
    case SW_OP_ALLOCATE: return one_among(FIRST_PRIVATE, DYNAMIC_WORKGROUP, (*allocations)++);
    case SW_OP_GLOBAL_ADDRESS: return regions_of_global(function->module, inst->immediate);
    case SW_OP_KERNEL_PARAMETER: return regions_of_parameter(&function->signature, inst->immediate);
    default: return UINT64_MAX;
    }
}

static sw_regions regions_of_address(const sw_aliases *aliases, sw_value pointer)
{
    sw_space space = sw_pointer_space(sw_type_of(aliases->function, pointer));
    sw_regions traced = pointer < aliases->limit ? aliases->pointers[pointer] : UINT64_MAX;
    return space == SW_SPACE_CONSTANT ? 0 : traced & regions_of_space[space] & aliases->writable;
}

static bool is_ordered(const sw_inst *inst)
{
    return inst->flags & SW_VOLATILE || inst->access.ordering != SW_NOT_ATOMIC;
}

static bool is_opaque(sw_op op)
{
    return sw_is_call(op) || op == SW_OP_COPY_MEMORY || op == SW_OP_FILL_MEMORY;
}

sw_aliases sw_find_aliases(const sw_function *function)
{
    sw_arena *arena = sw_scratch(function);
    sw_aliases aliases = {.function = function,
                          .pointers = SW_NEW(arena, sw_regions, function->value_limit),
                          .limit = function->value_limit,
                          .writable =
                              REGION(FIRST_PRIVATE) | REGION(DYNAMIC_WORKGROUP) | REGION(FIRST_VARIABLE)};
    sw_edges edges = {0};
    sw_ids writers = {0};
    uint32_t allocations = 0;
    for (sw_value value = 1; value < function->value_limit; value++) {
        const sw_inst *inst = sw_inst_of(function, value);
        if (inst->block && sw_op_has(inst->op, SW_WRITES))
            SW_PUSH(arena, &writers, value);
        if (!sw_is_pointer(inst->type) || inst->op == SW_OP_REPLACED)
            continue;
        sw_arg_span span = inst->op == SW_OP_SPACE_CAST ? (sw_arg_span){0, 1} : sw_passed_pointers(inst);
        for (uint32_t i = span.first; i < span.end; i++)
            SW_PUSH(arena, &edges, (sw_edge){sw_arg(function, value, i), value});
        if (span.end > 0)
            continue;
        sw_regions own = own_regions(function, inst, &allocations);
        aliases.pointers[value] = own & regions_of_space[sw_pointer_space(inst->type)];
        if (sw_is_power_of_two(own))
            aliases.writable |= own & ~REGION(READ_ONLY);
    }
    sw_spread_sets(arena, &edges, aliases.pointers, function->value_limit);
    SW_EACH (writer, &writers) {
        sw_op op = sw_op_of(function, *writer);
        if (is_opaque(op))
            aliases.written = aliases.writable;
        else if (sw_address_count(op))
            aliases.written |= regions_of_address(&aliases, sw_arg(function, *writer, 0));
    }
    if (!function->is_kernel)
        aliases.written = aliases.writable;
    return aliases;
}

/* A workgroup runs only this kernel, so it shares no more than the kernel writes. The world beyond may write
 * anything that is not restrict. */
static sw_regions shared_regions(const sw_aliases *aliases, sw_scope scope)
{
    sw_regions foreign = scope > SW_SCOPE_WORKGROUP ? VARIABLE_REGIONS & aliases->writable : 0;
    return (aliases->written | foreign) & ~PRIVATE_REGIONS;
}

sw_effects sw_effects_of(const sw_aliases *aliases, sw_value value)
{
    const sw_function *function = aliases->function;
    const sw_inst *inst = sw_inst_of(function, value);
    if (is_opaque(inst->op))
        return (sw_effects){.observes = aliases->writable, .clobbers = aliases->writable};
    sw_effects effects = {0};
    sw_access access = inst->access;
    if (sw_address_count(inst->op)) {
        sw_value pointer = sw_arg(function, value, 0);
        sw_based based = sw_peel_offset(function, pointer);
        effects.place = (sw_location){regions_of_address(aliases, pointer), based.base, based.offset,
                                      sw_access_size(function, value)};
        effects.reads = inst->op != SW_OP_STORE || is_ordered(inst);
        effects.writes = inst->op != SW_OP_LOAD || is_ordered(inst);
    } else if (inst->op == SW_OP_BARRIER) {
        access.ordering = SW_ACQUIRE_RELEASE;
    } else if (inst->op != SW_OP_FENCE) {
        return effects;
    }
    effects.clobbers = access.ordering & SW_ACQUIRE ? shared_regions(aliases, access.scope) : 0;
    effects.observes = access.ordering & SW_RELEASE ? shared_regions(aliases, access.scope) : 0;
    return effects;
}

enum { CELL_SIZE = 8 };

/* When each of some neighbouring bytes was touched through one base. */
struct sw_cell {
    uint32_t times[CELL_SIZE];
};

static void touch_regions(sw_timeline *timeline, sw_regions regions, sw_value base, uint32_t time)
{
    for (; regions; regions &= regions - 1) {
        struct sw_region_history *history = &timeline->regions[sw_trailing_zeros(regions)];
        if (history->base != base)
            history->elsewhere = history->time;
        history->base = base;
        history->time = time;
    }
}

void sw_touch_regions(sw_timeline *timeline, sw_regions regions, uint32_t time)
{
    touch_regions(timeline, regions, 0, time);
}

void sw_touch_place(sw_timeline *timeline, const sw_location *place, uint32_t time)
{
    if (!place->regions)
        return;
    touch_regions(timeline, place->regions, place->base, time);
    for (uint32_t at = (uint32_t)place->offset, end = at + place->size; at != end;) {
        uint32_t *slot = sw_map_slot(&timeline->cells, sw_pair_key(place->base, at / CELL_SIZE));
        if (!*slot) {
            SW_PUSH(timeline->cells.arena, &timeline->times, (struct sw_cell){{0}});
            *slot = timeline->times.count;
        }
        do
            timeline->times.items[*slot - 1].times[at % CELL_SIZE] = time;
        while (++at != end && at % CELL_SIZE != 0);
    }
}

uint32_t sw_last_touch_elsewhere(const sw_timeline *timeline, const sw_location *place)
{
    uint32_t last = 0;
    for (sw_regions regions = place->regions; regions; regions &= regions - 1) {
        const struct sw_region_history *history = &timeline->regions[sw_trailing_zeros(regions)];
        last = SW_MAX(last, history->base == place->base ? history->elsewhere : history->time);
    }
    return last;
}

uint32_t sw_last_touch(const sw_timeline *timeline, const sw_location *place)
{
    uint32_t last = sw_last_touch_elsewhere(timeline, place);
    for (uint32_t at = (uint32_t)place->offset, end = at + place->size; at != end;) {
        uint32_t slot = sw_map_get(&timeline->cells, sw_pair_key(place->base, at / CELL_SIZE));
        do
            last = slot ? SW_MAX(last, timeline->times.items[slot - 1].times[at % CELL_SIZE]) : last;
        while (++at != end && at % CELL_SIZE != 0);
    }
    return last;
}
