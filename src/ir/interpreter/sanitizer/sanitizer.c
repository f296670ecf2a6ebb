/* sanitizer.c - setting up, and following control: branches, calls, fences and barriers. */
#include "ir/interpreter/sanitizer/shadow.h"

sw_sanitizer *sw_make_sanitizer(sw_interpreter *interpreter, uint32_t subgroups, sw_arena *arena)
{
    const sw_kernel_plan *plan = interpreter->plan;
    const sw_module *module = plan->program->module;
    uint32_t workgroup_bytes = plan->dispatch->workgroup_bytes;
    sw_sanitizer *self = SW_NEW(arena, sw_sanitizer, 1);
    *self = (sw_sanitizer){.interpreter = interpreter,
                           .workgroup_cells = SW_NEW_UNSET(arena, sw_cell, workgroup_bytes),
                           .subgroups = SW_NEW(arena, struct sw_subgroup_shadows, subgroups),
                           .users = SW_NEW(arena, sw_value *, module->functions.count),
                           .races = sw_new_races(arena, workgroup_bytes, plan->subgroup_size),
                           .origins = SW_NEW(arena, sw_unset_origin, SW_ORIGIN_SLOTS)};
    for (uint32_t i = 0; i < subgroups; i++)
        self->subgroups[i] = (struct sw_subgroup_shadows){
            SW_NEW_UNSET(arena, sw_shadow, plan->frame_bytes / sizeof(uint64_t)),
            SW_NEW_UNSET(arena, sw_cell, (size_t)plan->private_bytes * SW_LANES)};
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (plan->is_callable[i] || &plan->program->plans[i] == plan->kernel)
            self->users[i] = sw_find_users(arena, module->functions.items[i]);
    sw_list_objects(self, arena);
    return self;
}

void sw_sanitize_workgroup_start(sw_sanitizer *self)
{
    for (uint32_t i = 0; i < self->interpreter->plan->dispatch->workgroup_bytes; i++)
        self->workgroup_cells[i] = (sw_cell){.unset = UINT8_MAX};
    self->generation++;
    self->origin_count = 0;
    sw_races_barrier(self->races);
}

static void copy_shadows(const sw_sanitizer *self, const uint64_t *to_row, const uint64_t *from_row)
{
    sw_shadow *to = sw_shadows_of(self, to_row), *from = sw_shadows_of(self, from_row);
    sw_each_lane (lane, sw_running_frame(self)->active)
        to[lane] = from[lane];
}

void sw_sanitize_entry(sw_sanitizer *self)
{
    sw_frame *frame = sw_running_frame(self);
    memset(sw_shadows_of(self, frame->rows[0]), 0, sizeof(sw_shadow) * SW_LANES * sw_row_count(frame->plan));
    SW_EACH (value, &frame->plan->floating) {
        const sw_inst *inst = sw_inst_of(frame->plan->function, *value);
        const uint64_t *row = sw_row_of(frame, *value, 0);
        uint32_t tag = sw_tag_of_floating(self, inst);
        if (inst->op == SW_OP_PARAMETER && frame->caller)
            copy_shadows(self, row, sw_argument_of_call(frame->caller, inst->immediate));
        sw_each_lane (lane, tag ? frame->active : 0)
            sw_shadows_of(self, row)[lane].tag = tag;
    }
}

static void demand_set(sw_sanitizer *self, sw_inst *inst, const char *what)
{
    const sw_shadow *shadows = sw_arg_shadows(self, inst, 0);
    sw_each_lane (lane, sw_running_frame(self)->active)
        if (shadows[lane].unset)
            sw_report_if_unset(self, shadows[lane], lane, what);
}

/* A lane sets its second rows again before it next enters a block, so both edges may be served for all. */
static void shadow_edges(const sw_sanitizer *self, sw_frame *frame, sw_block from)
{
    const sw_function *function = frame->plan->function;
    const sw_block_data *data = sw_block_of(function, from);
    for (unsigned edge = 0; edge < sw_successor_count(data); edge++)
        sw_each_phi (phi, function, data->successors[edge])
            copy_shadows(self, sw_row_of(frame, phi, 1),
                         sw_arg_row(frame, sw_inst_of(function, phi), data->phi_positions[edge]));
}

static void shadow_results(const sw_sanitizer *self, sw_frame *frame, sw_inst *inst)
{
    sw_frame *caller = frame->caller;
    for (uint32_t i = 0; i < SW_MIN(sw_rows_of_current(caller), inst->arg_count); i++)
        copy_shadows(self, sw_row_of(caller, caller->current, i), sw_arg_row(frame, inst, i));
}

/* Device libraries write a subgroup's barrier as a fence, since its lanes run together. */
static void synchronise(sw_sanitizer *self, const sw_inst *inst)
{
    uint32_t subgroup = sw_running_subgroup(self);
    if (inst->access.scope == SW_SCOPE_SUBGROUP)
        sw_races_subgroup_barrier(self->races, subgroup);
    if (inst->op != SW_OP_FENCE || inst->access.scope < SW_SCOPE_WORKGROUP)
        return;
    if (inst->access.ordering & SW_ACQUIRE)
        sw_races_hand_over(self->races, subgroup, SW_HANDOVER_ACQUIRE);
    if (inst->access.ordering & SW_RELEASE)
        sw_races_hand_over(self->races, subgroup, SW_HANDOVER_RELEASE);
}

void sw_sanitize_instruction(sw_sanitizer *self, sw_inst *inst)
{
    sw_frame *frame = sw_running_frame(self);
    if (inst->op == SW_OP_BRANCH || inst->op == SW_OP_CALL_INDIRECT)
        demand_set(self, inst, inst->op == SW_OP_BRANCH ? "a branch" : "the function that is called");
    if (inst->op == SW_OP_BRANCH || inst->op == SW_OP_JUMP)
        shadow_edges(self, frame, inst->block);
    else if (inst->op == SW_OP_RETURN && frame->caller)
        shadow_results(self, frame, inst);
    else if (inst->op == SW_OP_FENCE || inst->op == SW_OP_BARRIER)
        synchronise(self, inst);
    else if (inst->op != SW_OP_ALLOCATE && !sw_op_has(inst->op, SW_READS | SW_WRITES | SW_ENDS_BLOCK))
        sw_shadow_value(self, inst);
}

/* A barrier in a function is another one for each place that calls it. */
static bool are_at_same_place(const sw_frame *a, const sw_frame *b)
{
    for (; a && b && a->plan == b->plan && a->current == b->current; a = a->caller)
        b = b->caller;
    return !a && !b;
}

void sw_sanitize_barrier(sw_sanitizer *self, uint32_t count)
{
    sw_interpreter *interpreter = self->interpreter;
    sw_races_barrier(self->races);
    for (interpreter->subgroup = interpreter->subgroups; !interpreter->subgroup->frame;)
        interpreter->subgroup++;
    for (const sw_subgroup *other = interpreter->subgroups; other < interpreter->subgroups + count; other++) {
        bool is_here = are_at_same_place(other->frame, sw_running_frame(self));
        sw_lanes waiting = other->frame ? other->frame->active : 0;
        sw_lanes all = sw_lanes_of(interpreter, other);
        uint32_t lane = sw_trailing_zeros(is_here ? all & ~waiting : all);
        if (lane < SW_LANES) {
            sw_report_barrier(self, other->first_work_item + lane, waiting >> lane & 1 ? other->frame : NULL);
            return;
        }
    }
}
