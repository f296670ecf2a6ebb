/* tallies.c - short sorted lists, copied on every change. They hold as many masks as are alive. */
#include "amd/codegen/tallies.h"

static uint64_t key_of(const sw_amd_tally *tally)
{
    return sw_pair_key(tally->step, tally->index);
}

/* Where the tally is, or belongs. */
static uint32_t position_of(sw_amd_tallies tallies, uint64_t key)
{
    uint32_t low = 0, high = tallies.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (key_of(&tallies.items[middle]) < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const sw_amd_tally *find(sw_amd_tallies tallies, uint64_t key)
{
    uint32_t at = position_of(tallies, key);
    return at < tallies.count && key_of(&tallies.items[at]) == key ? &tallies.items[at] : NULL;
}

static sw_amd_tallies with_tally(sw_amd_writer *writer, sw_amd_tallies old, sw_amd_tally tally)
{
    uint32_t at = position_of(old, key_of(&tally)), added = find(old, key_of(&tally)) ? 0 : 1;
    sw_amd_tallies copy = {SW_NEW_UNSET(sw_machine_scratch(writer->machine), sw_amd_tally, old.count + added),
                           old.count + added, 0};
    for (uint32_t i = 0; i < old.count; i++)
        copy.items[i < at ? i : i + added] = old.items[i];
    copy.items[at] = tally;
    return copy;
}

sw_amd_value sw_amd_read_tally(sw_amd_writer *writer, sw_amd_tallies tallies, uint32_t step, uint32_t index)
{
    const sw_amd_tally *tally = find(tallies, sw_pair_key(step, index));
    return tally ? tally->lanes : sw_amd_every_lane(writer, false);
}

sw_amd_tallies sw_amd_add_to_tally(sw_amd_writer *writer, sw_amd_tallies tallies, sw_amd_tally gain)
{
    const sw_amd_tally *old = find(tallies, key_of(&gain));
    if (old)
        gain.lanes = sw_amd_mask_alu(writer, SW_S_OR_B64, old->lanes, gain.lanes);
    else if (gain.lanes.code)
        gain.lanes = sw_amd_copy_mask(writer, gain.lanes);
    return with_tally(writer, tallies, gain);
}

sw_amd_tallies sw_amd_tallies_after(sw_amd_tallies tallies, uint32_t step)
{
    uint32_t ended = position_of(tallies, sw_pair_key(step + 1, 0));
    return ended ? (sw_amd_tallies){tallies.items + ended, tallies.count - ended, 0} : tallies;
}

/* The inputs past `count`, up to `room`, are left empty. */
static sw_amd_value add_phis(sw_amd_writer *writer, const sw_amd_tally *tally, const sw_amd_tallies *incoming,
                             uint32_t count, uint32_t room)
{
    sw_machine *machine = writer->machine;
    uint32_t size = machine->mask_size;
    sw_virtual first = sw_new_virtuals(machine, SW_BANK_SCALAR, size);
    sw_virtual *inputs = SW_NEW(machine->arena, sw_virtual, size * (size_t)room);
    for (uint32_t i = 0; i < count; i++) {
        sw_amd_value lanes = sw_amd_read_tally(writer, incoming[i], tally->step, tally->index);
        inputs[i] = lanes.low;
        if (size == 2)
            inputs[room + i] = lanes.high;
    }
    for (uint32_t part = 0; part < size; part++)
        SW_PUSH(machine->arena, &machine->blocks.items[writer->block].phis,
                (sw_machine_phi){.value = first + part, .inputs = inputs + (size_t)part * room});
    return sw_amd_starting_at(first, size);
}

static bool all_agree(const sw_amd_tally *tally, const sw_amd_tallies *incoming, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const sw_amd_tally *other = find(incoming[i], key_of(tally));
        if (!other || other->lanes.low != tally->lanes.low)
            return false;
    }
    return true;
}

sw_amd_tallies sw_amd_merge_tallies(sw_amd_writer *writer, const sw_amd_tallies *incoming, uint32_t count)
{
    sw_amd_tallies merged = incoming[0];
    if (count == 1)
        return merged;
    merged.items =
        sw_copy(sw_machine_scratch(writer->machine), merged.items, merged.count, sizeof *merged.items);
    for (uint32_t i = 1; i < count; i++)
        SW_EACH (tally, &incoming[i])
            if (!find(merged, key_of(tally)))
                merged = with_tally(writer, merged, *tally);
    SW_EACH (tally, &merged)
        if (!all_agree(tally, incoming, count))
            tally->lanes = add_phis(writer, tally, incoming, count, count);
    return merged;
}

sw_amd_tallies sw_amd_carry_tally(sw_amd_writer *writer, sw_amd_tallies tallies, uint32_t step,
                                  uint32_t index)
{
    sw_amd_tally tally = {.step = step, .index = index};
    tally.lanes = add_phis(writer, &tally, &tallies, 1, 2);
    return with_tally(writer, tallies, tally);
}
