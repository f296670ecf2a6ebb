/* schedule.c - lifts loads, with the arithmetic that makes their addresses, into the registers left over. */
#include "machine/schedule.h"

#include "machine/scheduler.h"

enum {
    LONGEST_LIFT = 96, /* bundles passed: enough to cover a load's latency with a few waves */
    MOST_CARRIED = 12,
    SLACK = 2 /* registers left for the gaps between groups */
};

typedef struct lifter {
    uint32_t budget;
    uint32_t *needed_by, mark; /* by virtual: it has the mark when what is being lifted uses it */
} lifter;

static void need_inputs(lifter *state, const sw_bundle *bundle)
{
    for (uint32_t i = 0; i < bundle->inst_count; i++)
        sw_each_use (use, bundle->insts[i])
            state->needed_by[use->value] = state->mark;
}

static bool is_needed(const lifter *state, const sw_bundle *bundle)
{
    for (uint32_t i = 0; i < bundle->inst_count; i++)
        sw_each_definition (result, bundle->insts[i])
            if (state->needed_by[result->value] == state->mark)
                return true;
    return false;
}

/* Moves the carried bundles, whose indices fall from the load's, to start at `top`. */
static void move_up(sw_bundle *order, uint32_t top, const uint32_t *carried, uint32_t count)
{
    sw_bundle lifted[MOST_CARRIED];
    uint32_t results = order[carried[0]].results, to = carried[0], taken = 0;
    for (uint32_t from = carried[0] + 1; from-- > top;) {
        if (taken < count && carried[taken] == from) {
            lifted[taken++] = order[from];
            continue;
        }
        order[to] = order[from];
        order[to--].pressure += results;
    }
    for (uint32_t i = 0; i < taken; i++) {
        order[to - i] = lifted[i];
        order[to - i].pressure = (top > 0 ? order[top - 1].pressure : 0) + results;
    }
}

static void lift_load(lifter *state, sw_bundle *order, uint32_t index)
{
    const sw_bundle *load = &order[index];
    uint32_t carried[MOST_CARRIED] = {index}, count = 1, top = index;
    uint32_t missed_stores = load->insts[0]->missed_stores;
    state->mark++;
    need_inputs(state, load);
    for (uint32_t at = index; at-- > 0 && index - at <= LONGEST_LIFT;) {
        const sw_bundle *other = &order[at];
        if (other->queue == load->queue || other->is_call)
            break;
        if (other->writes & load->reads && !(load->traits & SW_RISES_FREELY) &&
            (other->writes != SW_GLOBAL_MEMORY || missed_stores-- == 0))
            break;
        if (!is_needed(state, other)) {
            uint32_t crowding = SW_MAX(other->pressure, at > 0 ? order[at - 1].pressure : 0);
            if (load->results > 0 && crowding + load->results > state->budget)
                break;
            top = at;
        } else if (other->queue || other->traits & SW_HAS_EFFECT || count == MOST_CARRIED) {
            break;
        } else {
            carried[count++] = at;
            need_inputs(state, other);
        }
    }
    if (top < index)
        move_up(order, top, carried, count);
}

static void write_back(sw_machine *machine, sw_machine_block *block, const sw_bundles *order)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    sw_arena_mark mark = sw_arena_here(scratch);
    sw_machine_inst **insts = SW_NEW_UNSET(scratch, sw_machine_inst *, block->insts.count);
    uint32_t count = 0;
    SW_EACH (bundle, order)
        for (uint32_t i = 0; i < bundle->inst_count; i++)
            insts[count++] = bundle->insts[i];
    for (uint32_t i = 0; i < count; i++)
        block->insts.items[i] = insts[i];
    sw_arena_rewind(scratch, mark);
}

void sw_schedule(sw_machine *machine, const sw_register_file *file)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    sw_arena_mark mark = sw_arena_here(scratch);
    sw_pressure_scheduler *scheduler = sw_new_pressure_scheduler(machine, file);
    sw_bundles *orders = SW_NEW(scratch, sw_bundles, machine->blocks.count);
    uint32_t peak = 0;
    for (uint32_t block = 0; block < machine->blocks.count; block++) {
        if (machine->blocks.items[block].insts.count > 1)
            orders[block] = sw_order_for_pressure(scheduler, block);
        SW_EACH (bundle, &orders[block])
            peak = SW_MAX(peak, bundle->pressure);
    }
    lifter state = {sw_comfortable_count(file, peak + SLACK) - SLACK,
                    SW_NEW(scratch, uint32_t, machine->virtuals.count), 0};
    for (uint32_t block = 0; block < machine->blocks.count; block++) {
        const sw_bundles *order = &orders[block];
        for (uint32_t i = 0; i < order->count; i++)
            if (order->items[i].queue && !(order->items[i].traits & SW_HAS_EFFECT))
                lift_load(&state, order->items, i);
        write_back(machine, &machine->blocks.items[block], order);
    }
    sw_arena_rewind(scratch, mark);
}
