/* forward.c - removing loads and stores that need not happen.
 *
 * One sweep in dominator order, in which only a loop's back edge leads backwards. Whatever runs between an
 * access and one that it dominates therefore lies between them in the sweep, or in a loop whose header does.
 * So it is enough to ask when a place was last written, counting a header as writing all that its loop
 * writes. */
#include "passes/forward.h"

#include "ir/flow.h"
#include "passes/alias.h"
#include "passes/bytes.h"
#include "passes/pointers.h"

typedef struct sighting {
    sw_value access;
    uint32_t time;
} sighting;

typedef struct forwarder {
    sw_function *function;
    sw_arena *arena;
    sw_flow flow;
    sw_aliases aliases;
    sw_regions *changed_before;  /* by block: on some path to its start */
    sw_regions *changed_in_loop; /* by header */
    sw_timeline reads, writes;
    sw_map latest; /* by base and offset: a sighting, counted from 1 */
    SW_VECTOR(sighting) sightings;
    uint32_t time;
} forwarder;

static void summarise_blocks(forwarder *f)
{
    const sw_function *function = f->function;
    const sw_ids *order = &f->flow.dominators.order;
    const sw_loops *loops = &f->flow.loops;
    f->changed_before = SW_NEW(f->arena, sw_regions, function->blocks.count);
    f->changed_in_loop = SW_NEW(f->arena, sw_regions, function->blocks.count);
    if (!function->is_kernel)
        f->changed_before[SW_ENTRY_BLOCK] = f->aliases.writable;
    sw_edges edges = {0};
    for (uint32_t i = 0; i < order->count && order->count > 1; i++) {
        sw_block block = order->items[i];
        sw_regions changed = 0;
        sw_each_inst (value, function, block)
            if (sw_has_effect(sw_inst_of(function, value))) {
                sw_effects effects = sw_effects_of(&f->aliases, value);
                changed |= sw_changed_regions(&effects);
            }
        f->changed_in_loop[loops->innermost[block]] |= changed;
        sw_ids successors = sw_list(f->flow.graph.successors, block);
        SW_EACH (to, &successors) {
            f->changed_before[*to] |= changed;
            SW_PUSH(f->arena, &edges, (sw_edge){block, *to});
        }
    }
    sw_spread_sets(f->arena, &edges, f->changed_before, function->blocks.count);
    for (uint32_t i = order->count; i-- > 0;)
        if (loops->innermost[order->items[i]] == order->items[i])
            f->changed_in_loop[loops->outer[order->items[i]]] |= f->changed_in_loop[order->items[i]];
}

static sighting *sighting_at(forwarder *f, const sw_location *place)
{
    uint32_t *slot = sw_map_slot(&f->latest, sw_pair_key(place->base, (uint32_t)place->offset));
    if (!*slot) {
        SW_PUSH(f->arena, &f->sightings, (sighting){0});
        *slot = f->sightings.count;
    }
    return &f->sightings.items[*slot - 1];
}

/* The value that a place still holds from an earlier access, or 0. It may be wider than the place. */
static sw_value held_value(const forwarder *f, const sighting *earlier, const sw_location *place,
                           sw_block block)
{
    const sw_function *function = f->function;
    const sw_inst *inst = sw_inst_of(function, earlier->access);
    if (!earlier->access || !sw_dominates(&f->flow.dominators, inst->block, block) ||
        sw_access_size(function, earlier->access) < place->size ||
        sw_last_touch(&f->writes, place) > earlier->time)
        return 0;
    return inst->op == SW_OP_STORE ? sw_arg(function, earlier->access, 1) : earlier->access;
}

static bool is_overwritten(const forwarder *f, const sighting *earlier, const sw_location *place,
                           sw_block block)
{
    const sw_inst *inst = sw_inst_of(f->function, earlier->access);
    return inst->op == SW_OP_STORE && inst->block == block &&
           sw_access_size(f->function, earlier->access) <= place->size &&
           sw_last_touch(&f->reads, place) < earlier->time;
}

/* True if the access went. */
static bool simplify_access(forwarder *f, sw_value access, const sw_location *place)
{
    sw_function *function = f->function;
    const sw_inst *inst = sw_inst_of(function, access);
    sighting *earlier = sighting_at(f, place);
    sw_value held = held_value(f, earlier, place, inst->block);
    if (inst->op == SW_OP_LOAD && held) {
        sw_builder builder = sw_builder_before(function, access);
        sw_replace(function, access, sw_take_bytes(&builder, held, 0, inst->type));
        return true;
    }
    if (inst->op == SW_OP_STORE && held == sw_arg(function, access, 1)) {
        sw_remove(function, access);
        return true;
    }
    if (inst->op == SW_OP_STORE && is_overwritten(f, earlier, place, inst->block))
        sw_remove(function, earlier->access);
    *earlier = (sighting){access, f->time};
    return false;
}

static bool may_be_invariant(const sw_function *function, sw_value load)
{
    sw_type type = sw_type_of(function, sw_arg(function, load, 0));
    return type == SW_TYPE_GLOBAL_POINTER || type == SW_TYPE_CONSTANT_POINTER;
}

static void sweep_block(forwarder *f, sw_block block)
{
    sw_function *function = f->function;
    const sw_loops *loops = &f->flow.loops;
    sw_regions changed = f->changed_before[block];
    if (loops->irreducible)
        sw_touch_regions(&f->writes, changed, ++f->time);
    else if (loops->innermost[block] == block)
        sw_touch_regions(&f->writes, f->changed_in_loop[block], ++f->time);
    sw_each_inst (value, function, block) {
        sw_inst *inst = sw_inst_of(function, value);
        if (!sw_op_has(inst->op, SW_READS | SW_WRITES))
            continue;
        f->time++;
        sw_effects effects = sw_effects_of(&f->aliases, value);
        if (sw_is_plain_access(inst) && simplify_access(f, value, &effects.place))
            continue;
        if (effects.reads && !effects.writes && !(effects.place.regions & changed) &&
            may_be_invariant(function, value))
            inst->flags |= SW_INVARIANT;
        if (effects.reads && effects.place.regions & f->aliases.written)
            sw_touch_place(&f->reads, &effects.place, f->time);
        if (effects.writes)
            sw_touch_place(&f->writes, &effects.place, f->time);
        sw_touch_regions(&f->reads, effects.observes, f->time);
        sw_touch_regions(&f->writes, effects.clobbers, f->time);
        changed |= sw_changed_regions(&effects);
    }
}

void sw_forward_memory(sw_function *function)
{
    sw_arena *arena = sw_scratch(function);
    forwarder f = {.function = function,
                   .arena = arena,
                   .flow = sw_find_flow_and_loops(function),
                   .aliases = sw_find_aliases(function),
                   .reads.cells.arena = arena,
                   .writes.cells.arena = arena,
                   .latest.arena = arena};
    summarise_blocks(&f);
    SW_EACH (block, &f.flow.dominators.order)
        sweep_block(&f, *block);
}
