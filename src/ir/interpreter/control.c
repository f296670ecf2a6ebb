/* control.c - branches, calls and barriers: which lanes do what next. */
#include <stdio.h>

#include "ir/interpreter/sanitizer/sanitizer.h"

/* Subgroups take turns, so that one may wait in a loop for another. */
enum { TIME_SLICE = 1024 };

static uint32_t subgroups_in(const sw_kernel_plan *plan, const uint32_t size[3])
{
    return (size[0] * size[1] * size[2] + plan->subgroup_size - 1) / plan->subgroup_size;
}

void *sw_make_interpreter(const void *plan, sw_arena *arena)
{
    sw_interpreter *self = SW_NEW(arena, sw_interpreter, 1);
    self->plan = plan;
    const sw_dispatch *dispatch = self->plan->dispatch;
    uint32_t count = subgroups_in(self->plan, dispatch->grid.workgroup_size);
    size_t private_bytes = (size_t)self->plan->private_bytes * SW_LANES;
    self->workgroup_bytes =
        sw_allocate_aligned(arena, sw_align_up(dispatch->workgroup_bytes, SW_READ_SLACK), SW_HOST_ALIGNMENT);
    self->subgroups = SW_NEW(arena, sw_subgroup, count);
    for (uint32_t i = 0; i < count; i++)
        self->subgroups[i] =
            (sw_subgroup){.first_work_item = i * self->plan->subgroup_size,
                          .frames = SW_NEW_UNSET(arena, char, self->plan->frame_bytes),
                          .private_bytes = sw_allocate_aligned(arena, private_bytes, SW_HOST_ALIGNMENT),
                          .private_states = SW_NEW_UNSET(arena, uint8_t, private_bytes)};
    if (dispatch->sanitizes)
        self->sanitizer = sw_make_sanitizer(self, count, arena);
    return self;
}

static bool enter_function(sw_interpreter *self, const sw_function_plan *plan, sw_lanes lanes)
{
    sw_subgroup *subgroup = self->subgroup;
    sw_frame *caller = subgroup->frame;
    size_t used = caller ? (size_t)((char *)caller - subgroup->frames) + sw_frame_bytes(caller->plan) : 0;
    if (sw_frame_bytes(plan) > self->plan->frame_bytes - used)
        return sw_fault_report(sw_fault_in_lane(self, sw_trailing_zeros(lanes)),
                               "calls are nested too deeply: the stack has run out");
    sw_frame *frame = (sw_frame *)(subgroup->frames + used);
    *frame = (sw_frame){.plan = plan,
                        .caller = caller,
                        .current = sw_block_of(plan->function, SW_ENTRY_BLOCK)->first,
                        .active = lanes};
    if (caller)
        memcpy(frame->private_top, caller->private_top, sizeof frame->private_top);
    subgroup->frame = frame;
    sw_set_floating_values(self, frame);
    if (self->sanitizer)
        sw_sanitize_entry(self->sanitizer);
    return true;
}

/* Any number, when an indirect call's pointer is no function's address. */
static uint64_t callee_of(sw_frame *frame, sw_inst *call, uint64_t lane)
{
    if (call->op == SW_OP_CALL)
        return call->immediate;
    uint64_t offset = sw_arg_row(frame, call, 0)[lane] - SW_FUNCTION_ADDRESSES;
    return offset % SW_FUNCTION_SPACING == 0 ? offset / SW_FUNCTION_SPACING : UINT64_MAX;
}

static bool call_fits(sw_frame *frame, sw_inst *call, const sw_function *callee)
{
    return call->arg_count - (call->op == SW_OP_CALL_INDIRECT) == callee->parameter_types.count &&
           sw_rows_of_current(frame) <= callee->result_types.count;
}

/* Lanes that call different functions do so one function after another. */
static bool call(sw_interpreter *self, sw_frame *frame, sw_inst *inst)
{
    const sw_interpreted *program = self->plan->program;
    if (frame->callers == 0)
        frame->callers = frame->active;
    uint64_t first = sw_trailing_zeros(frame->callers), callee = callee_of(frame, inst, first);
    if (callee >= program->module->functions.count || !self->plan->is_callable[callee])
        return sw_fault_report(sw_fault_in_lane(self, first), "what is called is not a function's address");
    const sw_function_plan *plan = &program->plans[callee];
    if (!call_fits(frame, inst, plan->function))
        return sw_fault_report(sw_fault_in_lane(self, first), "`%s` is called as a function of another type",
                               plan->function->name);
    sw_lanes lanes = 0;
    sw_each_lane (lane, frame->callers)
        if (callee_of(frame, inst, lane) == callee)
            lanes |= UINT64_C(1) << lane;
    frame->callers &= ~lanes;
    return enter_function(self, plan, lanes);
}

static void hand_back_results(sw_frame *frame, sw_inst *inst)
{
    sw_frame *caller = frame->caller;
    for (uint32_t i = 0; i < sw_rows_of_current(caller); i++)
        sw_each_lane (lane, frame->active)
            sw_row_of(caller, caller->current, i)[lane] =
                i < inst->arg_count ? sw_arg_row(frame, inst, i)[lane] : SW_UNSPECIFIED;
}

static void take_edge(sw_frame *frame, sw_block from, unsigned successor, sw_lanes lanes)
{
    const sw_function *function = frame->plan->function;
    const sw_block_data *data = sw_block_of(function, from);
    sw_block to = data->successors[successor];
    if (lanes == 0)
        return;
    sw_each_phi (phi, function, to) {
        const uint64_t *input = sw_arg_row(frame, sw_inst_of(function, phi), data->phi_positions[successor]);
        sw_each_lane (lane, lanes)
            sw_row_of(frame, phi, 1)[lane] = input[lane];
    }
    const sw_turns *turns = frame->plan->turns;
    bool repeats = turns[to].entering <= turns[from].entering;
    sw_each_lane (lane, lanes) {
        frame->block[lane] = to;
        frame->turn[lane] = repeats ? turns[to].repeating : turns[to].entering;
    }
    frame->waiting |= lanes;
}

static void wake_earliest_lanes(sw_frame *frame)
{
    uint64_t earliest = sw_trailing_zeros(frame->waiting);
    sw_each_lane (lane, frame->waiting)
        if (frame->turn[lane] < frame->turn[earliest])
            earliest = lane;
    frame->active = 0;
    sw_each_lane (lane, frame->waiting)
        if (frame->turn[lane] == frame->turn[earliest])
            frame->active |= UINT64_C(1) << lane;
    frame->waiting &= ~frame->active;
    frame->current = sw_block_of(frame->plan->function, frame->block[earliest])->first;
}

static void advance(sw_frame *frame)
{
    frame->current = sw_inst_of(frame->plan->function, frame->current)->next;
}

static bool end_block(sw_interpreter *self, sw_frame *frame, sw_inst *inst)
{
    if (inst->op == SW_OP_TRAP)
        return sw_fault_report(sw_fault_in_lane(self, sw_trailing_zeros(frame->active)),
                               "the kernel trapped");
    if (inst->op == SW_OP_JUMP) {
        take_edge(frame, inst->block, 0, frame->active);
    } else if (inst->op == SW_OP_BRANCH) {
        sw_lanes taken = 0;
        sw_each_lane (lane, frame->active)
            taken |= sw_arg_row(frame, inst, 0)[lane] << lane;
        take_edge(frame, inst->block, 0, taken);
        take_edge(frame, inst->block, 1, frame->active & ~taken);
    } else if (frame->caller) {
        hand_back_results(frame, inst);
    }
    if (frame->waiting)
        wake_earliest_lanes(frame);
    else if ((self->subgroup->frame = frame->caller) && frame->caller->callers == 0)
        advance(frame->caller);
    return true;
}

/* As on hardware, a barrier does not wait for lanes that are on their way to the kernel's end. */
static bool arrive_at_barrier(sw_interpreter *self, sw_frame *frame, sw_inst *inst)
{
    sw_subgroup *subgroup = self->subgroup;
    if (inst->access.scope < SW_SCOPE_WORKGROUP) {
        advance(frame);
        return true;
    }
    if (frame->active & ~subgroup->in_step && !self->sanitizer)
        return sw_fault_report(sw_fault_in_lane(self, sw_trailing_zeros(frame->active & ~subgroup->in_step)),
                               "it comes to a barrier, but missed an earlier one that others came to");
    subgroup->in_step = frame->active;
    subgroup->barrier = inst;
    return true;
}

static bool step(sw_interpreter *self, sw_frame *frame)
{
    sw_inst *inst = sw_inst_of(frame->plan->function, frame->current);
    uint64_t *executed = self->worker->executed;
    self->clock++;
    if (self->sanitizer)
        sw_sanitize_instruction(self->sanitizer, inst);
    if (sw_op_has(inst->op, SW_ENDS_BLOCK)) {
        executed[SW_EXECUTED_BRANCH]++;
        return end_block(self, frame, inst);
    }
    switch (inst->op) {
    case SW_OP_CALL:
    case SW_OP_CALL_INDIRECT: executed[SW_EXECUTED_BRANCH]++; return call(self, frame, inst);
    case SW_OP_BARRIER: executed[SW_EXECUTED_WAIT]++; return arrive_at_barrier(self, frame, inst);
    case SW_OP_SLEEP: executed[SW_EXECUTED_WAIT]++; break;
    case SW_OP_FENCE:
        executed[SW_EXECUTED_WAIT]++;
        sw_interpret_fence(self);
        break;
    case SW_OP_ALLOCATE:
    case SW_OP_LOAD:
    case SW_OP_STORE:
    case SW_OP_ATOMIC:
    case SW_OP_COMPARE_SWAP:
    case SW_OP_COPY_MEMORY:
    case SW_OP_FILL_MEMORY:
        executed[sw_arg_type(frame, inst, 0) == SW_TYPE_WORKGROUP_POINTER ? SW_EXECUTED_WORKGROUP_MEMORY
                                                                          : SW_EXECUTED_VECTOR_MEMORY]++;
        if (!sw_interpret_memory(self, frame, inst))
            return false;
        break;
    default: executed[SW_EXECUTED_VECTOR]++; sw_interpret_value(self, frame, inst);
    }
    advance(frame);
    return true;
}

static bool locate_fault(sw_interpreter *self)
{
    const sw_frame *frame = self->subgroup->frame;
    sw_fault *fault = &self->worker->fault;
    if (frame) {
        const sw_function *function = frame->plan->function;
        const sw_inst *inst = sw_inst_of(function, frame->current);
        fault->place = inst->line ? (sw_place){inst->line, 0} : function->place;
        (void)snprintf(fault->instruction, sizeof fault->instruction, "%s (function %s)",
                       sw_op_table[inst->op].text, function->name);
        if (self->sanitizer)
            sw_sanitize_fault(self->sanitizer, fault);
    }
    return false;
}

static bool run_time_slice(sw_interpreter *self)
{
    sw_subgroup *subgroup = self->subgroup;
    for (unsigned i = 0; i < TIME_SLICE && subgroup->frame && !subgroup->barrier; i++)
        if (!step(self, subgroup->frame))
            return false;
    sw_fault_in_lane(self, subgroup->frame ? sw_trailing_zeros(subgroup->frame->active) : 0);
    return sw_worker_check_in(self->worker);
}

/* Every subgroup has ended or is at a barrier. */
static bool release_barrier(sw_interpreter *self, uint32_t count)
{
    const sw_inst *barrier = NULL;
    if (self->sanitizer)
        sw_sanitize_barrier(self->sanitizer, count);
    for (self->subgroup = self->subgroups; self->subgroup < self->subgroups + count; self->subgroup++) {
        sw_subgroup *subgroup = self->subgroup;
        if (!subgroup->frame)
            continue;
        if (barrier && barrier != subgroup->barrier && !self->sanitizer)
            return sw_fault_report(sw_fault_in_lane(self, sw_trailing_zeros(subgroup->frame->active)),
                                   "it waits at one barrier while others wait at another, on line %u",
                                   barrier->line);
        barrier = subgroup->barrier;
        subgroup->barrier = NULL;
        advance(subgroup->frame);
    }
    return true;
}

static void start_subgroups(sw_interpreter *self, uint32_t count)
{
    for (self->subgroup = self->subgroups; self->subgroup < self->subgroups + count; self->subgroup++) {
        sw_subgroup *subgroup = self->subgroup;
        subgroup->frame = NULL;
        subgroup->barrier = NULL;
        subgroup->in_step = sw_lanes_of(self, subgroup);
        enter_function(self, self->plan->kernel, subgroup->in_step); /* there is always room for it */
    }
}

bool sw_interpret_workgroup(void *state, sw_worker *worker)
{
    sw_interpreter *self = state;
    uint32_t count = subgroups_in(self->plan, worker->workgroup_size);
    self->worker = worker;
    self->clock = 0;
    sw_fill_garbage(self->workgroup_bytes, sw_align_up(worker->dispatch->workgroup_bytes, SW_READ_SLACK),
                    worker->workgroup[0]);
    if (self->sanitizer)
        sw_sanitize_workgroup_start(self->sanitizer);
    start_subgroups(self, count);
    for (;;) {
        bool any_ran = false, any_waits = false;
        for (self->subgroup = self->subgroups; self->subgroup < self->subgroups + count; self->subgroup++) {
            if (self->subgroup->barrier) {
                any_waits = true;
            } else if (self->subgroup->frame) {
                any_ran = true;
                if (!run_time_slice(self))
                    return locate_fault(self);
            }
        }
        if (!any_ran && !any_waits)
            return true;
        if (!any_ran && !release_barrier(self, count))
            return locate_fault(self);
    }
}
