/* nest.c - any graph of steps as nested `if`, `else`, `endif` and `while`.
 *
 * A step's region is itself and the steps that hang from it, which follow it. The region has no guard if all
 * its parent's lanes get there. If the parent's branch is the only way in, that branch is the guard.
 * Otherwise each lane notes the step's number in its label as it takes an edge there, and the guard compares
 * labels. So no step runs without a lane, and none is copied. */
#include "intel/codegen/emitter.h"

typedef enum guard { NO_GUARD, THEN_ARM, ELSE_ARM, BY_LABEL } guard;

typedef struct region {
    guard guard;
    uint32_t last;  /* its last step */
    uint32_t start; /* its `if` or `else`, or without one its first instruction */
    bool is_in_loop;
    bool has_else;           /* of a THEN_ARM */
    bool repeats_by_label;   /* of a header whose latch is under a guard */
    bool is_guarded_in_loop; /* some guard lies between it and its loop's header */
} region;

typedef struct nester {
    sw_intel_emitter *emitter;
    const sw_step *steps;
    const sw_machine_block *blocks;
    region *regions;
    uint32_t end;
    bool uses_labels;
} nester;

static guard choose_guard(nester *state, uint32_t at)
{
    const sw_ids *predecessors = &state->blocks[at].predecessors;
    uint32_t parent = state->steps[at].same_lanes_as;
    region *first = &state->regions[parent + 1];
    if (state->steps[at].has_same_lanes)
        return NO_GUARD;
    if (predecessors->count > 1 || predecessors->items[0] != parent)
        return BY_LABEL;
    if (at == parent + 1)
        return THEN_ARM;
    first->has_else = first->guard == THEN_ARM && first->last + 1 == at;
    return first->has_else ? ELSE_ARM : BY_LABEL;
}

static void plan(nester *state)
{
    region *regions = state->regions;
    for (uint32_t at = state->end; at-- > 0;) {
        regions[at].last = SW_MAX(regions[at].last, at);
        region *parent = &regions[state->steps[at].same_lanes_as];
        parent->last = SW_MAX(parent->last, regions[at].last);
    }
    for (uint32_t at = 1; at < state->end; at++) {
        const region *parent = &regions[state->steps[at].same_lanes_as];
        bool is_header = state->steps[at].loop_end != 0;
        regions[at].guard = choose_guard(state, at);
        regions[at].is_in_loop = is_header || parent->is_in_loop;
        regions[at].is_guarded_in_loop =
            !is_header && (regions[at].guard != NO_GUARD || parent->is_guarded_in_loop);
        state->uses_labels |= regions[at].guard == BY_LABEL;
    }
    for (uint32_t at = 1; at < state->end; at++) {
        regions[at].repeats_by_label =
            state->steps[at].loop_end && regions[state->steps[at].loop_end].is_guarded_in_loop;
        state->uses_labels |= regions[at].repeats_by_label;
    }
}

static sw_intel_instruction all_lanes(const nester *state)
{
    return sw_intel_blank(state->emitter, SW_INTEL_MOV, false);
}

/* An instruction for the lanes that go from one step to the other. No flag changes after the branch's. */
static sw_intel_instruction lanes_between(const nester *state, uint32_t from, uint32_t to)
{
    const sw_machine_block *block = &state->blocks[from];
    sw_intel_instruction like = all_lanes(state);
    if (block->edge_count == 1)
        return like;
    const sw_machine_inst *branch = SW_LAST(&block->insts);
    const sw_intel_native *native = branch->native;
    like.predicate = SW_INTEL_EACH;
    like.flag = branch->operands[0].assigned;
    like.options = native->options ^ (block->edges[0].target == to ? 0 : SW_INTEL_INVERT);
    return like;
}

static sw_intel_operand labels(void)
{
    return sw_intel_grf(SW_INTEL_LABELS, 0, SW_INTEL_UD, 1);
}

static void set_labels(nester *state, sw_intel_instruction like, uint32_t step)
{
    sw_intel_put_move(state->emitter, like, labels(), sw_intel_immediate(step, SW_INTEL_UD));
}

/* Between blocks every flag is free. */
static sw_intel_instruction lanes_labelled(nester *state, uint32_t step)
{
    sw_intel_instruction test = all_lanes(state), like = test;
    test.condition = SW_INTEL_EQ;
    sw_intel_put_like(state->emitter, test, SW_INTEL_CMP, SW_INTEL_NONE, labels(),
                      sw_intel_immediate(step, SW_INTEL_UD));
    like.predicate = SW_INTEL_EACH;
    return like;
}

static void emit_moves(nester *state, sw_intel_instruction like, const sw_moves *moves)
{
    sw_intel_emitter *emitter = state->emitter;
    SW_EACH (move, moves) {
        uint32_t first = emitter->kernel->code.count;
        sw_intel_emit_move(emitter, like, move);
        sw_note_emitted_move(emitter->machine, move, first, emitter->kernel->code.count);
    }
}

/* Returns its index. */
static uint32_t put_branch(nester *state, sw_intel_instruction like, sw_intel_opcode opcode)
{
    like.opcode = (uint8_t)opcode;
    sw_intel_put(state->emitter, like);
    state->emitter->kernel->has_branches = true;
    return state->emitter->kernel->code.count - 1;
}

static void aim(nester *state, uint32_t branch, uint32_t jump, uint32_t join)
{
    sw_intel_instruction *instruction = &state->emitter->kernel->code.items[branch];
    instruction->jip = ((int32_t)jump - (int32_t)branch) * SW_INTEL_INSTRUCTION_BYTES;
    instruction->uip = ((int32_t)join - (int32_t)branch) * SW_INTEL_INSTRUCTION_BYTES;
}

static void open_region(nester *state, uint32_t at)
{
    region *self = &state->regions[at];
    if (self->guard == THEN_ARM)
        self->start = put_branch(state, lanes_between(state, at - 1, at), SW_INTEL_IF);
    else if (self->guard == BY_LABEL)
        self->start = put_branch(state, lanes_labelled(state, at), SW_INTEL_IF);
    else if (self->guard == ELSE_ARM)
        self->start = put_branch(state, all_lanes(state), SW_INTEL_ELSE);
    else
        self->start = state->emitter->kernel->code.count;
    if (state->steps[at].loop_end && state->emitter->scoreboard)
        sw_intel_mark_loop(state->emitter->scoreboard);
    if (self->repeats_by_label || (self->guard == BY_LABEL && self->is_in_loop))
        set_labels(state, all_lanes(state), 0);
}

/* A header has all its preheader's lanes, and so no guard. */
static void close_loop(nester *state, uint32_t at)
{
    const region *self = &state->regions[at];
    uint32_t latch = state->steps[at].loop_end;
    emit_moves(state, all_lanes(state), &state->emitter->registers->scalar_blocks[latch].edges[1].moves);
    uint32_t branch = put_branch(
        state, self->repeats_by_label ? lanes_labelled(state, at) : lanes_between(state, latch, at),
        SW_INTEL_WHILE);
    aim(state, branch, self->start, branch);
}

/* Lanes never leave by `break`, so an `endif` always has some, and leads to the next instruction. */
static void close_guard(nester *state, uint32_t at)
{
    const region *self = &state->regions[at];
    uint32_t end = put_branch(state, all_lanes(state), SW_INTEL_ENDIF);
    aim(state, end, end + 1, end);
    bool has_join = self->guard != ELSE_ARM || state->emitter->target->generation == SW_INTEL_GEN12;
    aim(state, self->start, end, has_join ? end : self->start);
    if (self->guard == ELSE_ARM)
        aim(state, state->regions[state->steps[at].same_lanes_as + 1].start, self->start + 1, end);
}

static void close_region(nester *state, uint32_t at)
{
    if (state->steps[at].loop_end)
        close_loop(state, at);
    else if (state->regions[at].guard != NO_GUARD && !state->regions[at].has_else)
        close_guard(state, at);
}

static void emit_step(nester *state, uint32_t at)
{
    const sw_machine_block *block = &state->blocks[at];
    sw_intel_emitter *emitter = state->emitter;
    SW_EACH (inst, &block->insts) {
        uint32_t first = emitter->kernel->code.count;
        sw_intel_emit_inst(emitter, *inst);
        sw_note_emitted(emitter->machine, *inst, first, emitter->kernel->code.count);
    }
    for (const sw_machine_edge *edge = block->edges; edge != block->edges + block->edge_count; edge++) {
        sw_intel_instruction like = lanes_between(state, at, edge->target);
        const region *target = &state->regions[edge->target];
        emit_moves(state, like, &edge->moves);
        if (edge->target > at ? target->guard == BY_LABEL : target->repeats_by_label)
            set_labels(state, like, edge->target);
    }
    emit_moves(state, all_lanes(state), &state->emitter->registers->scalar_blocks[at].edges[0].moves);
}

static bool uses_floats(const sw_machine *machine)
{
    SW_EACH (block, &machine->blocks) {
        SW_EACH (inst, &block->insts) {
            const sw_intel_native *native = (*inst)->traits & SW_IS_MOVE ? NULL : (*inst)->native;
            if (native && (native->type == SW_INTEL_F || native->sources[0].type == SW_INTEL_F))
                return true;
        }
    }
    return false;
}

static void emit_start(nester *state)
{
    sw_intel_emitter *emitter = state->emitter;
    const sw_function *source = emitter->kernel->source;
    sw_intel_instruction once = sw_intel_unmasked(emitter, 1);
    uint32_t modes = (source->flushes_f32_denormals ? 0 : SW_INTEL_SINGLE_DENORMALS) |
                     (source->flushes_other_denormals ? 0 : SW_INTEL_HALF_DENORMALS);
    if (emitter->target->generation == SW_INTEL_GEN12 && modes && uses_floats(emitter->machine))
        sw_intel_put_like(emitter, once, SW_INTEL_OR, sw_intel_arf(SW_INTEL_CR0, 0, SW_INTEL_UD, 1),
                          sw_intel_arf(SW_INTEL_CR0, 0, SW_INTEL_UD, 0),
                          sw_intel_immediate(modes, SW_INTEL_UW));
    /* Haswell's dispatcher tells a thread its part of local memory, but not the data port. */
    if (emitter->target->generation == SW_INTEL_GEN75 && emitter->kernel->has_local_memory)
        sw_intel_put_move(emitter, once, sw_intel_arf(SW_INTEL_SR0, 4, SW_INTEL_UW, 1),
                          sw_intel_grf(0, 2, SW_INTEL_UW, 0));
    if (emitter->registers->spills_far)
        sw_intel_emit_far_addresses(emitter);
    if (state->uses_labels)
        set_labels(state, all_lanes(state), 0);
}

void sw_intel_emit(sw_intel_emitter *emitter, const sw_divergence *divergence)
{
    nester state = {.emitter = emitter,
                    .steps = divergence->steps,
                    .blocks = emitter->machine->blocks.items,
                    .regions = SW_NEW(sw_machine_scratch(emitter->machine), region, divergence->step_count),
                    .end = divergence->step_count - 1};
    plan(&state);
    size_t count = 0;
    SW_EACH (block, &emitter->machine->blocks)
        count += block->insts.count + 2;
    SW_RESERVE(emitter->arena, &emitter->kernel->code, count + count / 2);
    if (emitter->target->generation == SW_INTEL_GEN12)
        emitter->scoreboard = sw_intel_new_scoreboard(emitter->target, emitter->kernel, emitter->arena);
    emit_start(&state);
    if (emitter->machine->notes)
        sw_add_emitted(emitter->machine, (sw_note){.role = SW_ROLE_SETUP}, 0, emitter->kernel->code.count);
    for (uint32_t at = 0; at < state.end; at++) {
        open_region(&state, at);
        emit_step(&state, at);
        for (uint32_t inner = at; inner != 0 && state.regions[inner].last == at;
             inner = state.steps[inner].same_lanes_as)
            close_region(&state, inner);
    }
    sw_intel_emit_end(emitter);
}
