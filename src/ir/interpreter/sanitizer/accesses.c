/* accesses.c - one lane's loads, stores, atomics and copies: the checks before, and the shadows after.
 *
 * Global memory has no cells. Other threads work there at the same time, and it is where results are, so
 * unset bits are judged when they arrive. */
#include "ir/interpreter/sanitizer/shadow.h"

static bool is_bulk(const sw_inst *inst)
{
    return inst->op == SW_OP_COPY_MEMORY || inst->op == SW_OP_FILL_MEMORY;
}

static uint64_t access_size(sw_frame *frame, sw_inst *inst, uint64_t lane)
{
    if (is_bulk(inst))
        return sw_arg_row(frame, inst, 2)[lane];
    uint64_t size = inst->type == SW_TYPE_TUPLE ? 4U * inst->access.dwords : sw_stored_bytes(inst->type);
    for (uint32_t i = 1; inst->op == SW_OP_STORE && i < inst->arg_count; i++)
        size += sw_stored_bytes(sw_arg_type(frame, inst, i));
    return size;
}

static bool is_set(sw_sanitizer *self, sw_inst *inst, uint32_t index, uint64_t lane, const char *what)
{
    return !sw_report_if_unset(self, sw_arg_shadows(self, inst, index)[lane], lane, what);
}

static bool can_reach(sw_sanitizer *self, sw_inst *inst, uint32_t index, uint64_t lane)
{
    return is_set(self, inst, index, lane, "an address") &&
           sw_find_target(self, inst, index, lane, access_size(sw_running_frame(self), inst, lane));
}

/* The copy is given up, and its destination must not go on to be reported as unset. */
static bool forgive_destination(const sw_access_target *target)
{
    if (target->cells)
        memset(target->cells, 0, target->size * sizeof(sw_cell));
    return false;
}

bool sw_sanitize_before_access(sw_sanitizer *self, sw_inst *inst, uint64_t lane)
{
    sw_frame *frame = sw_running_frame(self);
    for (uint32_t row = 0; row < sw_rows_of_current(frame); row++)
        sw_result_shadows(self, row)[lane] = (sw_shadow){0};
    if (inst->op == SW_OP_ALLOCATE)
        return is_set(self, inst, 0, lane, "an object's size");
    if (inst->op == SW_OP_LOAD && sw_load_is_unused(self))
        return false;
    if (is_bulk(inst) && (!is_set(self, inst, 2, lane, "a length") || access_size(frame, inst, lane) == 0))
        return false;
    if (!can_reach(self, inst, 0, lane))
        return false;
    return inst->op != SW_OP_COPY_MEMORY || can_reach(self, inst, 1, lane) ||
           forgive_destination(&self->targets[0]);
}

/* Cells */

static sw_shadow read_cells(sw_sanitizer *self, const sw_access_target *target, uint64_t offset,
                            unsigned size)
{
    if (!target->cells)
        return (sw_shadow){0};
    const sw_cell *cells = target->cells + offset;
    sw_shadow shadow = {.tag = cells[0].tag};
    for (unsigned i = 0; i < size; i++) {
        if (!shadow.unset && cells[i].unset)
            shadow.tag = cells[i].tag ? cells[i].tag : sw_origin_of_read(self, target);
        else if (!shadow.unset && cells[i].tag != shadow.tag)
            shadow.tag = 0;
        shadow.unset |= (uint64_t)cells[i].unset << 8 * i;
        shadow.computed |= cells[i].computed;
    }
    return shadow;
}

static void write_cells(sw_cell *cells, unsigned size, sw_shadow shadow)
{
    for (unsigned i = 0; i < size; i++) {
        uint8_t unset = (uint8_t)(shadow.unset >> 8 * i);
        cells[i] = unset || !shadow.unset ? (sw_cell){unset, shadow.computed, shadow.tag} : (sw_cell){0};
    }
}

static void load(sw_sanitizer *self, const sw_inst *inst, uint64_t lane)
{
    unsigned size = inst->type == SW_TYPE_TUPLE ? 4 : sw_stored_bytes(inst->type);
    for (uint32_t row = 0; row < self->targets[0].size / size; row++)
        sw_result_shadows(self, row)[lane] = read_cells(self, &self->targets[0], (uint64_t)row * size, size);
}

static bool stores_set_bits(const sw_sanitizer *self, sw_inst *store, uint64_t lane)
{
    const sw_function *function = sw_running_frame(self)->plan->function;
    for (uint32_t i = 1; i < store->arg_count; i++) {
        const sw_inst *value = sw_inst_of(function, sw_arg_slots(store)[i]);
        uint64_t all = sw_low_mask(sw_type_bits(value->type));
        if (value->op != SW_OP_UNDEFINED && (sw_arg_shadows(self, store, i)[lane].unset & all) != all)
            return true;
    }
    return false;
}

/* The reader takes a store of a vector or aggregate apart, into neighbours that share its line. */
static bool is_partly_set(const sw_sanitizer *self, sw_inst *store, uint64_t lane)
{
    const sw_function *function = sw_running_frame(self)->plan->function;
    for (int forwards = 0; forwards < 2; forwards++)
        for (sw_inst *part = store; part->op != SW_OP_NONE && part->line == store->line;
             part = sw_inst_of(function, forwards ? part->next : part->previous))
            if (part->op == SW_OP_STORE && stores_set_bits(self, part, lane))
                return true;
    return false;
}

/* Clang computes a vector of three as one of four. */
static bool is_fourth_element(const sw_sanitizer *self, const sw_inst *store)
{
    const sw_function *function = sw_running_frame(self)->plan->function;
    unsigned count = 0;
    for (const sw_inst *part = store; part->op != SW_OP_NONE && part->line == store->line;
         part = sw_inst_of(function, part->previous))
        count += part->op == SW_OP_STORE;
    return count == 4 && sw_inst_of(function, store->next)->line != store->line;
}

static bool may_be_padding(const sw_sanitizer *self, sw_inst *store, sw_shadow shadow, uint64_t lane)
{
    return (!shadow.computed || is_fourth_element(self, store)) && is_partly_set(self, store, lane);
}

static const char result_text[] = "what is written to global memory";

static void store(sw_sanitizer *self, sw_inst *inst, uint64_t lane)
{
    sw_cell *cells = self->targets[0].cells;
    for (uint32_t i = 1; i < inst->arg_count; i++) {
        sw_shadow shadow = sw_arg_shadows(self, inst, i)[lane];
        unsigned size = sw_stored_bytes(sw_arg_type(sw_running_frame(self), inst, i));
        if (cells) {
            write_cells(cells, size, shadow);
            cells += size;
        } else if (shadow.unset && !may_be_padding(self, inst, shadow, lane)) {
            sw_report_if_unset(self, shadow, lane, result_text);
        }
    }
}

static void update(sw_sanitizer *self, sw_inst *inst, uint64_t lane)
{
    const sw_access_target *target = &self->targets[0];
    unsigned size = (unsigned)target->size;
    sw_shadow old = read_cells(self, target, 0, size), spoiler = old, now = {0};
    sw_result_shadows(self, 0)[lane] = old;
    for (uint32_t i = 1; i < inst->arg_count && !spoiler.unset; i++)
        spoiler = sw_arg_shadows(self, inst, i)[lane];
    if (inst->op == SW_OP_ATOMIC && inst->access.atomic == SW_ATOMIC_SWAP)
        now = sw_arg_shadows(self, inst, 1)[lane];
    else if (spoiler.unset)
        now = (sw_shadow){sw_low_mask(8 * size), spoiler.tag, true};
    if (target->cells)
        write_cells(target->cells, size, now);
    else
        sw_report_if_unset(self, now, lane, result_text);
}

static void fill(sw_sanitizer *self, sw_inst *inst, uint64_t lane)
{
    const sw_access_target *target = &self->targets[0];
    sw_shadow byte = sw_arg_shadows(self, inst, 1)[lane];
    if (!target->cells)
        sw_report_if_unset(self, byte, lane, result_text);
    for (uint64_t i = 0; target->cells && i < target->size; i++)
        write_cells(target->cells + i, 1, byte.unset ? byte : (sw_shadow){0});
}

static void copy(sw_sanitizer *self, uint64_t lane)
{
    const sw_access_target *to = &self->targets[0], *from = &self->targets[1];
    bool backwards = to->space == from->space && to->address > from->address, any_set = false;
    sw_shadow worst = {0};
    for (uint64_t done = 0; done < to->size; done++) {
        uint64_t at = backwards ? to->size - 1 - done : done;
        sw_shadow byte = read_cells(self, from, at, 1);
        any_set |= byte.unset != UINT8_MAX;
        if (byte.computed || !worst.unset)
            worst = byte;
        if (to->cells)
            write_cells(to->cells + at, 1, byte);
    }
    if (!to->cells && (worst.computed || !any_set))
        sw_report_if_unset(self, worst, lane, result_text);
}

/* Races */

static bool is_atomic(const sw_inst *inst)
{
    return inst->op == SW_OP_ATOMIC || inst->op == SW_OP_COMPARE_SWAP ||
           (!is_bulk(inst) && inst->access.ordering != SW_NOT_ATOMIC);
}

static void touch(sw_sanitizer *self, const sw_inst *inst, const sw_access_target *target, uint64_t lane,
                  bool writes)
{
    if (target->space != SW_SPACE_WORKGROUP || (inst->op == SW_OP_LOAD && sw_load_is_speculative(self, lane)))
        return;
    sw_touch now = {.site = sw_site_of(self, sw_running_frame(self)),
                    .work_item = (uint16_t)(self->interpreter->subgroup->first_work_item + lane),
                    .writes = writes,
                    .is_atomic = is_atomic(inst),
                    .in_lockstep = (inst->flags & SW_VOLATILE) != 0};
    sw_touch rival = sw_races_touch(self->races, now, self->interpreter->workgroup_bytes,
                                    (uint32_t)target->address, (uint32_t)target->size);
    if (rival.time)
        sw_report_race(self, target, now, rival);
}

static void hand_over(sw_sanitizer *self, const sw_inst *inst, sw_handover step, bool applies)
{
    if (applies && is_atomic(inst))
        sw_races_hand_over(self->races, sw_running_subgroup(self), step);
}

static void look_for_races(sw_sanitizer *self, const sw_inst *inst, uint64_t lane)
{
    bool writes = inst->op != SW_OP_LOAD;
    hand_over(self, inst, SW_HANDOVER_READ, inst->op != SW_OP_STORE);
    hand_over(self, inst, SW_HANDOVER_ACQUIRE, inst->op != SW_OP_STORE && inst->access.ordering & SW_ACQUIRE);
    if (inst->op == SW_OP_COPY_MEMORY)
        touch(self, inst, &self->targets[1], lane, false);
    touch(self, inst, &self->targets[0], lane, writes);
    hand_over(self, inst, SW_HANDOVER_RELEASE, writes && inst->access.ordering & SW_RELEASE);
    hand_over(self, inst, SW_HANDOVER_WRITE, writes);
}

void sw_sanitize_after_access(sw_sanitizer *self, sw_inst *inst, uint64_t lane)
{
    switch (inst->op) {
    case SW_OP_ALLOCATE:
        sw_result_shadows(self, 0)[lane].tag = sw_note_private_object(self, inst, lane);
        return;
    case SW_OP_LOAD: load(self, inst, lane); break;
    case SW_OP_STORE: store(self, inst, lane); break;
    case SW_OP_FILL_MEMORY: fill(self, inst, lane); break;
    case SW_OP_COPY_MEMORY: copy(self, lane); break;
    default: update(self, inst, lane);
    }
    look_for_races(self, inst, lane);
}
