/* choose.c - the allocator's judgement: which register to give, and which value to put out.
 *
 * Low registers come first, since a kernel pays for its highest. The value to spill is the one needed last,
 * as in Belady's rule. */
#include "base/sort.h"
#include "machine/allocator.h"

enum { COPY_COST = 16, OCCUPANCY_COST = 40, WANTED_COST = 4, SPILL_COST = 4096, IMPOSSIBLE = 1 << 30 };

/* The first register from `at` on that has no owner; SW_MOST_REGISTERS if there is none. */
static inline sw_location next_unowned(const sw_allocator_state *state, sw_location at)
{
    for (; at < SW_MOST_REGISTERS; at = (at | 63) + 1) {
        uint64_t unowned = ~state->owned[at / 64] >> at % 64;
        if (unowned)
            return at + sw_trailing_zeros(unowned);
    }
    return SW_MOST_REGISTERS;
}

static bool is_free(const sw_allocator_state *state, sw_location at, unsigned locks)
{
    return !state->owners[at] && !(state->locks[at] & locks);
}

static bool is_wanted_before(const sw_allocator_state *state, sw_location at, uint32_t end)
{
    return state->wanted_at[at] >= state->position && state->wanted_at[at] < end;
}

sw_location sw_find_free_register(const sw_allocator_state *state, sw_virtual value, unsigned locks)
{
    uint32_t end = state->liveness.spans[value].end;
    sw_location wanted = SW_NO_LOCATION;
    for (sw_location at = 0; (at = next_unowned(state, at)) < state->file->count; at++) {
        if (at >= state->comfortable && wanted < state->comfortable)
            break;
        if (state->locks[at] & locks)
            continue;
        if (!is_wanted_before(state, at, end))
            return at;
        wanted = at;
    }
    return wanted;
}

/* A chain stays in the register of the source that it consumes, the last if there are several, as that is a
 * multiply-add's sum. Any other result takes the next in turn, which the latest instructions do not read. */
sw_location sw_rotate_register(sw_allocator_state *state, sw_machine_inst *inst, sw_virtual value,
                               unsigned locks)
{
    uint32_t end = state->liveness.spans[value].end;
    uint32_t count = SW_MIN(state->comfortable,
                            SW_MIN(state->liveness.pressure + state->file->spread, state->file->count));
    sw_location consumed = SW_NO_LOCATION;
    sw_each_use (use, inst)
        if (sw_bank_of(use) == state->file->bank && use->flags & SW_DIES && use->assigned < count &&
            is_free(state, use->assigned, locks) && !is_wanted_before(state, use->assigned, end))
            consumed = use->assigned;
    for (uint32_t tried = 0; tried < count && consumed == SW_NO_LOCATION; tried++) {
        state->turn = state->turn + 1 < count ? state->turn + 1 : 0;
        if (is_free(state, state->turn, locks) && !is_wanted_before(state, state->turn, end))
            return state->turn;
    }
    return consumed;
}

static inline bool window_is_free(const sw_allocator_state *state, sw_location first, uint32_t size,
                                  unsigned locks)
{
    if (first + size > state->file->count || first & (sw_group_alignment(state->file, size) - 1))
        return false;
    for (uint32_t i = 0; i < size; i++)
        if (!is_free(state, first + i, locks))
            return false;
    return true;
}

/* Will each column's register be free by the time that it is needed? */
static bool family_fits(const sw_allocator_state *state, const sw_family *family, sw_location base)
{
    for (uint32_t i = 0; i < family->width; i++) {
        sw_span column = family->columns[i];
        sw_virtual owner = state->owners[base + i];
        if (column.start <= column.end && ((owner && state->liveness.spans[owner].end > column.start) ||
                                           is_wanted_before(state, base + i, column.end)))
            return false;
    }
    return true;
}

static void settle_family(sw_allocator_state *state, const sw_operand *group, unsigned locks)
{
    const sw_member *member = &state->members[group->value];
    sw_family *family = member->family;
    for (sw_location base = 0;
         (base = next_unowned(state, base + member->column) - member->column) + family->width <=
         state->comfortable;
         base++) {
        if ((base + family->aligned_column) & (family->alignment - 1) ||
            !window_is_free(state, base + member->column, group->size, locks) ||
            !family_fits(state, family, base))
            continue;
        family->base = base;
        for (uint32_t i = 0; i < family->width; i++)
            if (family->columns[i].start <= family->columns[i].end)
                state->wanted_at[base + i] = family->columns[i].start;
        return;
    }
}

sw_location sw_follow_family(sw_allocator_state *state, const sw_operand *group, unsigned locks)
{
    const sw_member *member = &state->members[group->value];
    if (!member->family)
        return SW_NO_LOCATION;
    if (member->family->base == SW_NO_LOCATION)
        settle_family(state, group, locks);
    sw_location base = member->family->base;
    bool is_usable =
        base != SW_NO_LOCATION && window_is_free(state, base + member->column, group->size, locks);
    return is_usable ? base + member->column : SW_NO_LOCATION;
}

/* UINT32_MAX if there is none. */
static uint32_t first_use_from(sw_ids uses, uint32_t position)
{
    uint32_t earlier = sw_count_below(uses, position);
    return earlier < uses.count ? uses.items[earlier] : UINT32_MAX;
}

uint32_t sw_distance_to_use(sw_allocator_state *state, sw_virtual value)
{
    if (!state->use_positions.starts)
        state->use_positions = sw_find_use_positions(state->machine, state->file->bank);
    sw_ids uses = sw_list(state->use_positions, value);
    uint32_t *next = &state->virtuals[value].next_use, loop = state->blocks[state->block].loop;
    if (*next < state->position)
        *next = first_use_from(uses, state->position);
    uint32_t loop_start = state->liveness.block_starts[loop];
    uint32_t loop_end = loop ? state->liveness.block_starts[state->blocks[loop].loop_end + 1] : UINT32_MAX;
    if (*next < loop_end)
        return *next - state->position;
    uint32_t again =
        state->liveness.spans[value].start < loop_start ? first_use_from(uses, loop_start) : UINT32_MAX;
    if (again < loop_end)
        return loop_end - state->position + again - loop_start;
    return SW_BEYOND_LOOP + SW_MIN(*next - state->position, (uint32_t)SW_BEYOND_LOOP);
}

/* A constant needs no store, and comes back without touching memory. */
static uint64_t dispensability(sw_allocator_state *state, sw_virtual value)
{
    bool is_constant = sw_virtual_of(state->machine, value)->kind != SW_VARIABLE;
    return (uint64_t)sw_distance_to_use(state, value) << (is_constant ? 4 : 0);
}

sw_location sw_find_victim(sw_allocator_state *state, unsigned locks)
{
    sw_location victim = SW_NO_LOCATION;
    uint64_t best = 0;
    for (sw_location at = 0; at < state->file->count; at++) {
        if (!state->owners[at] || state->locks[at] & locks)
            continue;
        uint64_t score = dispensability(state, state->owners[at]) + 1;
        if (score > best) {
            best = score;
            victim = at;
        }
    }
    return victim;
}

static uint32_t cost_of_register(sw_allocator_state *state, sw_location at, sw_virtual value, unsigned locks)
{
    sw_virtual owner = state->owners[at];
    if (owner == value)
        return 0;
    if (state->locks[at] & locks)
        return IMPOSSIBLE;
    uint32_t cost = COPY_COST + (at >= state->comfortable ? OCCUPANCY_COST : 0);
    if (!owner)
        return cost + (is_wanted_before(state, at, state->liveness.spans[value].end) ? WANTED_COST : 0);
    if (state->liveness.pressures[state->block] >= state->file->count)
        cost += (uint32_t)(SPILL_COST / (1 + dispensability(state, owner)));
    return cost + 2 * COPY_COST;
}

sw_location sw_choose_window(sw_allocator_state *state, const sw_operand *group, unsigned locks)
{
    uint32_t size = group->size, step = sw_group_alignment(state->file, size), least = IMPOSSIBLE;
    /* Beyond this every window is empty, so the first of them speaks for all. */
    uint32_t end = SW_MIN(state->file->count, state->top + size + step);
    sw_location best = SW_NO_LOCATION;
    for (sw_location first = 0; first + size <= end; first += step) {
        uint32_t cost = 0;
        for (uint32_t i = 0; i < size && cost < least; i++)
            cost += cost_of_register(state, first + i, group[i].value, locks);
        if (cost < least) {
            least = cost;
            best = first;
        }
    }
    SW_ASSERT(state->machine->arena->context, best != SW_NO_LOCATION);
    return best;
}
