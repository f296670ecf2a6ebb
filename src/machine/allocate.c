/* allocate.c - one sweep in dominance order that assigns, splits and spills.
 *
 * A block starts with the registers of a predecessor, and any value may be moved or spilled at any
 * instruction, so no constraint can leave the sweep stuck. SSA makes spilling simple: a value is stored once,
 * after its definition, and is dropped from its register for nothing ever after. Whatever differs across an
 * edge is settled afterwards, in resolve.c. */
#include "machine/allocator.h"
#include "machine/notes.h"

typedef sw_allocator_state allocator;

static inline void note_register(allocator *state, sw_location at)
{
    if (at < state->result.registers)
        return;
    if (at < state->file->count)
        state->result.registers = at + 1;
    state->top = SW_MAX(state->top, at + 1);
}

static inline void occupy(allocator *state, sw_location at, sw_virtual value)
{
    state->owners[at] = value;
    state->owned[at / 64] |= UINT64_C(1) << at % 64;
    state->virtuals[value].home = (uint16_t)(at + 1);
    note_register(state, at);
}

static inline void release(allocator *state, sw_virtual value)
{
    sw_location home = state->virtuals[value].home;
    if (home--) {
        state->owners[home] = 0;
        state->owned[home / 64] &= ~(UINT64_C(1) << home % 64);
        state->virtuals[value].home = 0;
    }
}

static void spill(allocator *state, sw_virtual value)
{
    release(state, value);
    state->virtuals[value].is_spilled = sw_virtual_of(state->machine, value)->kind == SW_VARIABLE;
    state->has_spills |= state->virtuals[value].is_spilled;
}

static void copy_to(allocator *state, sw_location to, sw_virtual value)
{
    sw_location from = sw_home_of(state, value);
    if (sw_virtual_of(state->machine, value)->kind != SW_VARIABLE)
        from = SW_NO_LOCATION;
    else if (from == SW_NO_LOCATION)
        from = SW_FIRST_SLOT;
    SW_PUSH(sw_machine_scratch(state->machine), &state->insts,
            sw_new_move(state->machine, (sw_move){to, from, value}));
    note_register(state, to);
}

static void move_home(allocator *state, sw_location to, sw_virtual value)
{
    copy_to(state, to, value);
    release(state, value);
    occupy(state, to, value);
}

static void evict(allocator *state, sw_location at)
{
    sw_virtual owner = state->owners[at];
    if (!owner)
        return;
    sw_location refuge = sw_find_free_register(state, owner, SW_ANY_LOCK);
    if (refuge == SW_NO_LOCATION || sw_virtual_of(state->machine, owner)->kind != SW_VARIABLE)
        spill(state, owner);
    else
        move_home(state, refuge, owner);
}

static sw_location take_register(allocator *state, sw_virtual value, unsigned locks)
{
    sw_location at = sw_find_free_register(state, value, locks);
    if (at == SW_NO_LOCATION) {
        at = sw_find_victim(state, locks);
        SW_ASSERT(state->machine->arena->context, at != SW_NO_LOCATION);
        spill(state, state->owners[at]);
    }
    return at;
}

static void lock_group(allocator *state, sw_operand *group, sw_location first, unsigned lock)
{
    for (uint32_t i = 0; i < group->size; i++) {
        group[i].assigned = (uint8_t)(first + i);
        state->locks[first + i] |= (uint8_t)lock;
    }
}

static sw_location where_group_stands(const allocator *state, const sw_operand *group)
{
    sw_location first = sw_home_of(state, group->value);
    if (first == SW_NO_LOCATION || first & (sw_group_alignment(state->file, group->size) - 1))
        return SW_NO_LOCATION;
    for (uint32_t i = 1; i < group->size; i++)
        if (sw_home_of(state, group[i].value) != first + i)
            return SW_NO_LOCATION;
    return first;
}

/* A value that lives on keeps its home, so that a loop need not move it back; the window gets a copy. */
static void fill_register(allocator *state, const sw_operand *use)
{
    if (state->owners[use->assigned] == use->value)
        return;
    evict(state, use->assigned);
    sw_location home = sw_home_of(state, use->value);
    bool can_move = use->flags & SW_DIES || sw_is_immediate(state->machine, use->value);
    if (home == SW_NO_LOCATION || (can_move && !state->locks[home]))
        move_home(state, use->assigned, use->value);
    else
        copy_to(state, use->assigned, use->value);
}

static void place_use(allocator *state, sw_operand *group)
{
    sw_location first = group->flags & SW_FIXED ? group->assigned : where_group_stands(state, group);
    if (first == SW_NO_LOCATION)
        first = group->size == 1 ? take_register(state, group->value, SW_ANY_LOCK)
                                 : sw_choose_window(state, group, SW_ANY_LOCK);
    lock_group(state, group, first, SW_LOCKED_FOR_USE);
    for (uint32_t i = 0; i < group->size; i++)
        fill_register(state, &group[i]);
}

/* The more demanding a use, the earlier it is placed. Placing one again changes nothing. */
enum round { FIXED_USES, GROUPS, SINGLES_IN_REGISTERS, ALL_SINGLES, ROUND_COUNT };

static bool takes_part(const allocator *state, const sw_operand *group, enum round round)
{
    if (group->flags & SW_FIXED)
        return round == FIXED_USES;
    if (group->size > 1)
        return round == GROUPS;
    return round == ALL_SINGLES || (round == SINGLES_IN_REGISTERS && state->virtuals[group->value].home);
}

static SW_OUT_OF_LINE void place_uses(allocator *state, sw_machine_inst *inst)
{
    for (enum round round = 0; round < ROUND_COUNT; round++)
        sw_each_use (use, inst)
            if (use->size && sw_bank_of(use) == state->file->bank && takes_part(state, use, round))
                place_use(state, use);
}

/* The usual case: nothing has to move. Gives the flags of the bank's uses together, or SW_FIXED if something
 * does. */
static inline unsigned use_in_place(const allocator *state, sw_machine_inst *inst, sw_bank bank)
{
    const sw_virtual_state *virtuals = state->virtuals;
    unsigned flags = 0;
    sw_each_use (use, inst) {
        if (sw_bank_of(use) != bank)
            continue;
        flags |= use->flags;
        sw_location home = virtuals[use->value].home;
        if (SW_RARELY(!home || use->flags & SW_FIXED))
            return SW_FIXED;
        if (use->size != 1 && (use->size ? (home - 1) & (sw_group_alignment(state->file, use->size) - 1)
                                         : home != use[-1].assigned + 2U))
            return SW_FIXED;
        use->assigned = (uint8_t)(home - 1);
    }
    return flags;
}

/* A load does not rotate: in half of its address's pair, it would leave a gap that no later address fits. */
static sw_location choose_for_definition(allocator *state, sw_machine_inst *inst, const sw_operand *group,
                                         bool may_be_tied)
{
    if (group->flags & SW_FIXED)
        return group->assigned;
    if (may_be_tied && group == inst->operands)
        sw_each_use (use, inst)
            if (use->flags & SW_TIED)
                return use->assigned;
    unsigned locks = group->flags & SW_EARLY ? SW_ANY_LOCK : SW_LOCKED_FOR_DEFINITION;
    bool preference_holds = group->flags & SW_PREFERRED;
    for (uint32_t i = 0; preference_holds && i < group->size; i++)
        preference_holds =
            !state->owners[group->assigned + i] && !(state->locks[group->assigned + i] & locks);
    const sw_family *family = state->members[group->value].family;
    if (preference_holds && (!family || state->members[group->value].next_start == 0))
        return group->assigned;
    sw_location first = family ? sw_follow_family(state, group, locks) : SW_NO_LOCATION;
    if (first == SW_NO_LOCATION && state->file->spread && group->size == 1 && !inst->queue)
        first = sw_rotate_register(state, inst, group->value, locks);
    if (first != SW_NO_LOCATION)
        return first;
    return group->size == 1 ? take_register(state, group->value, locks)
                            : sw_choose_window(state, group, locks);
}

static inline void define(allocator *state, sw_location at, sw_virtual value)
{
    occupy(state, at, value);
    const sw_member *member = &state->members[value];
    if (!member->family)
        return;
    /* A fixed register, such as an input's, settles a family that has no place yet. */
    if (member->family->width == 1 ||
        (member->family->base == SW_NO_LOCATION && at >= member->column && at < state->file->count))
        member->family->base = at - member->column;
    if (member->family->base + member->column == at)
        state->wanted_at[at] = member->next_start;
}

static void set_locks(allocator *state, const sw_operand *operand, const sw_operand *end, unsigned lock)
{
    for (; operand != end; operand++)
        if (sw_bank_of(operand) == state->file->bank)
            state->locks[operand->assigned] = (uint8_t)(lock ? state->locks[operand->assigned] | lock : 0);
}

static void place_definitions(allocator *state, sw_machine_inst *inst)
{
    sw_each_definition (group, inst) {
        if (!group->size || sw_bank_of(group) != state->file->bank)
            continue;
        lock_group(state, group, choose_for_definition(state, inst, group, true), SW_LOCKED_FOR_DEFINITION);
        for (uint32_t i = 0; i < group->size; i++)
            evict(state, group[i].assigned);
        for (uint32_t i = 0; i < group->size; i++)
            define(state, group[i].assigned, group[i].value);
    }
}

/* What lives across a call moves above the callee's registers, or else to memory. */
static void clear_for_call(allocator *state, uint32_t clobbers)
{
    for (sw_location at = 0; at < clobbers; at++)
        state->locks[at] |= SW_LOCKED_FOR_USE;
    for (sw_location at = 0; at < state->top; at++)
        if (at < clobbers || at >= state->file->count)
            evict(state, at);
    memset(state->locks, 0, clobbers);
    state->result.registers = SW_MAX(state->result.registers, clobbers);
    state->top = SW_MAX(state->top, clobbers);
}

static inline void release_dying(allocator *state, const sw_operand *operand, const sw_operand *end,
                                 sw_bank bank)
{
    for (; operand != end; operand++)
        if ((operand->flags & (SW_DIES | SW_BANK_BITS)) == (SW_DIES | bank))
            release(state, operand->value);
}

static SW_OUT_OF_LINE void allocate_under_locks(allocator *state, sw_machine_inst *inst, bool uses_are_placed)
{
    sw_bank bank = state->file->bank;
    const sw_operand *uses = inst->operands + inst->definition_count,
                     *end = inst->operands + inst->operand_count;
    if (uses_are_placed)
        set_locks(state, uses, end, SW_LOCKED_FOR_USE);
    else
        place_uses(state, inst);
    release_dying(state, uses, end, bank);
    if (sw_is_machine_call(inst))
        clear_for_call(state, inst->clobbers[bank]);
    place_definitions(state, inst);
    set_locks(state, inst->operands, end, 0);
    release_dying(state, inst->operands, end, bank);
}

/* Locks matter only when something may have to move. A single result moves nothing: it takes a free register,
 * or else that of a value which is spilled, and so may still be read by this instruction. */
static inline void allocate_inst(allocator *state, sw_machine_inst *inst, sw_bank bank)
{
    unsigned flags = use_in_place(state, inst, bank), results = 0;
    bool uses_are_placed = !(flags & SW_FIXED);
    sw_operand *result = NULL;
    sw_each_definition (each, inst) {
        if (sw_bank_of(each) == bank) {
            flags |= each->flags & (SW_FIXED | SW_EARLY);
            result = each;
            results++;
        }
    }
    if (results > 1 || flags & (SW_FIXED | SW_EARLY | SW_TIED) || sw_is_machine_call(inst)) {
        allocate_under_locks(state, inst, uses_are_placed);
        return;
    }
    if (flags & SW_DIES)
        release_dying(state, inst->operands + inst->definition_count, inst->operands + inst->operand_count,
                      bank);
    if (result) {
        result->assigned = (uint8_t)choose_for_definition(state, inst, result, false);
        define(state, result->assigned, result->value);
        if (SW_RARELY(result->flags & SW_DIES))
            release(state, result->value);
    }
}

static sw_residences take_snapshot(const allocator *state)
{
    sw_residence found[SW_MOST_REGISTERS];
    uint32_t count = 0;
    for (uint32_t word = 0; word * 64 < state->top; word++) {
        for (uint64_t bits = state->owned[word]; bits; bits &= bits - 1) {
            sw_location at = word * 64 + sw_trailing_zeros(bits);
            found[count++] = (sw_residence){state->owners[at], at};
        }
    }
    return (sw_residences){sw_copy(sw_machine_scratch(state->machine), found, count, sizeof *found), count,
                           count};
}

/* Of the predecessors that have been allocated, the latest: its edge is the likeliest to fall through. */
static void inherit_registers(allocator *state, const sw_machine_block *block, uint32_t *live_marks)
{
    uint32_t source = 0;
    SW_EACH (predecessor, &block->predecessors)
        if (*predecessor < state->block)
            source = SW_MAX(source, *predecessor);
    sw_ids live_in = sw_list(state->liveness.live_in, state->block);
    SW_EACH (value, &live_in)
        live_marks[*value] = state->block;
    uint32_t inherited = 0;
    SW_EACH (residence, &state->blocks[source].on_exit) {
        if (live_marks[residence->value] == state->block) {
            occupy(state, residence->location, residence->value);
            inherited++;
        }
    }
    for (uint32_t i = 0; inherited < live_in.count && i < live_in.count; i++)
        if (!state->virtuals[live_in.items[i]].home)
            spill(state, live_in.items[i]);
}

/* A loop that needs too many registers should not carry what it never uses. */
static void lighten_loop(allocator *state)
{
    uint32_t last = state->blocks[state->block].loop_end, pressure = 0, present = 0;
    if (!last || state->liveness.pressure <= state->file->count)
        return;
    for (uint32_t block = state->block; block <= last; block++)
        pressure = SW_MAX(pressure, state->liveness.pressures[block]);
    for (sw_location at = 0; at < state->top; at++)
        present += state->owners[at] != 0;
    for (pressure -= sw_list(state->liveness.live_in, state->block).count - present;
         pressure > state->file->count; pressure--) {
        sw_location victim = sw_find_victim(state, 0);
        if (victim == SW_NO_LOCATION || sw_distance_to_use(state, state->owners[victim]) < SW_BEYOND_LOOP)
            return;
        spill(state, state->owners[victim]);
    }
}

static sw_location place_phi(allocator *state, sw_virtual value)
{
    sw_location at = sw_follow_family(state, &(sw_operand){.value = value, .size = 1}, 0);
    if (at == SW_NO_LOCATION)
        at = sw_find_free_register(state, value, 0);
    if (at == SW_NO_LOCATION) {
        at = sw_find_victim(state, 0);
        if (sw_distance_to_use(state, state->owners[at]) <= sw_distance_to_use(state, value))
            return SW_NO_LOCATION;
        spill(state, state->owners[at]);
    }
    return at;
}

static void place_phis(allocator *state, sw_machine_block *block)
{
    SW_EACH (phi, &block->phis) {
        if (!sw_is_in_bank(state->machine, phi->value, state->file->bank))
            continue;
        sw_location at = place_phi(state, phi->value);
        if (at == SW_NO_LOCATION)
            spill(state, phi->value);
        else
            define(state, at, phi->value);
    }
    SW_EACH (phi, &block->phis) {
        if (!sw_is_in_bank(state->machine, phi->value, state->file->bank))
            continue;
        phi->location = state->virtuals[phi->value].home ? sw_home_of(state, phi->value) : SW_FIRST_SLOT;
        release(state, phi->value);
    }
    state->blocks[state->block].on_entry = take_snapshot(state);
    SW_EACH (phi, &block->phis)
        if (sw_is_in_bank(state->machine, phi->value, state->file->bank) && phi->location < SW_FIRST_SLOT &&
            state->liveness.spans[phi->value].end > state->position)
            occupy(state, phi->location, phi->value);
}

static void allocate_block(allocator *state, uint32_t *live_marks)
{
    sw_machine_block *block = &state->machine->blocks.items[state->block];
    state->position = state->liveness.block_starts[state->block];
    inherit_registers(state, block, live_marks);
    lighten_loop(state);
    place_phis(state, block);
    state->insts.count = 0;
    sw_bank bank = state->file->bank;
    SW_EACH (inst, &block->insts) {
        state->position++;
        allocate_inst(state, *inst, bank);
        SW_PUSH(sw_machine_scratch(state->machine), &state->insts, *inst);
    }
    if (state->insts.count > block->insts.count) {
        block->insts = state->insts;
        block->insts.items =
            sw_copy(state->machine->arena, state->insts.items, state->insts.count, sizeof(void *));
        block->insts.capacity = block->insts.count;
    }
    sw_residences *on_exit = &state->blocks[state->block].on_exit;
    *on_exit = take_snapshot(state);
    SW_EACH (residence, on_exit)
        state->owners[residence->location] = state->virtuals[residence->value].home = 0;
    memset(state->owned, 0, sizeof state->owned);
}

static sw_block_state *find_loops(const sw_machine *machine)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    sw_block_state *blocks = SW_NEW(scratch, sw_block_state, machine->blocks.count);
    sw_ids open = {0};
    for (uint32_t index = 0; index < machine->blocks.count; index++) {
        SW_EACH (predecessor, &machine->blocks.items[index].predecessors)
            if (*predecessor >= index)
                blocks[index].loop_end = SW_MAX(blocks[index].loop_end, *predecessor);
        while (open.count > 0 && blocks[SW_LAST(&open)].loop_end < index)
            open.count--;
        if (blocks[index].loop_end)
            SW_PUSH(scratch, &open, index);
        blocks[index].loop = open.count > 0 ? SW_LAST(&open) : 0;
    }
    return blocks;
}

sw_bank_allocation sw_allocate_registers(sw_machine *machine, const sw_register_file *file)
{
    sw_arena *scratch = sw_machine_scratch(machine);
    sw_arena_mark mark = sw_arena_here(scratch);
    if (machine->notes)
        sw_note_pressure(machine, file);
    allocator state = {.machine = machine, .file = file, .liveness = sw_find_liveness(machine, file->bank)};
    state.members = sw_find_families(machine, file, &state.liveness);
    state.blocks = find_loops(machine);
    state.virtuals = SW_NEW(scratch, sw_virtual_state, machine->virtuals.count);
    state.comfortable = sw_comfortable_count(file, state.liveness.pressure);
    uint32_t *live_marks = SW_NEW(scratch, uint32_t, machine->virtuals.count);
    SW_EACH (distant, &state.liveness.distant)
        spill(&state, distant->from);
    for (; state.block < machine->blocks.count; state.block++)
        allocate_block(&state, live_marks);
    sw_resolve_allocation(&state);
    sw_arena_rewind(scratch, mark);
    return state.result;
}
