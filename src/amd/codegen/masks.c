/* masks.c - carries out the plan of passes/divergence.h with the execution mask.
 *
 * A step where lanes gather begins by setting EXEC: to what an earlier step had, if all of that step's lanes
 * get here, or else to its tally. The wave skips a step that has no lanes, so scalar instructions run only
 * where some lane would have run them. The exception is a short step that can do no harm and stores nothing
 * that it has loaded, which is quicker to run. */
#include "amd/codegen/masks.h"

#include "amd/codegen/tallies.h"

enum { LONGEST_UNSKIPPED = 6, NO_LANE_EDGE = INT32_MAX };

/* An edge of the wave's graph, to a step that has no block yet. */
typedef struct arrival {
    uint32_t from, index;
    uint32_t lane_position; /* of the lanes' edge that it stands for, among the step's predecessors */
    sw_amd_tallies tallies;
} arrival;

typedef struct step_state {
    SW_VECTOR(arrival) arrivals;
    const sw_moves *first_moves; /* those of its only edge, left for it to make */
    bool is_remembered;          /* a later step wants its lanes */
    sw_amd_value lanes;
    uint32_t block;
    sw_edges carried;    /* of a header: the step and index of each tally with a phi there */
    uint32_t carried_by; /* the last header, plus one, that took this step's tallies */
} step_state;

typedef struct lowering {
    sw_amd_writer *writer;
    const sw_amd_frame *frame;
    const sw_step *steps;
    const sw_machine_block *lane_blocks;
    step_state *states;
    uint32_t at, end;
    sw_amd_tallies tallies;
} lowering;

static sw_machine_block *current_block(const lowering *state)
{
    return &state->writer->machine->blocks.items[state->writer->block];
}

static void start_block(lowering *state)
{
    sw_machine *machine = state->writer->machine;
    SW_PUSH(machine->arena, &machine->blocks, (sw_machine_block){0});
    state->writer->block = machine->blocks.count - 1;
}

static void set_exec(sw_amd_writer *writer, sw_amd_opcode opcode, sw_amd_value a, sw_amd_value b)
{
    sw_amd_draft draft;
    sw_amd_begin(&draft, sw_amd_for_masks(writer->target, opcode));
    draft.native.destinations[0] = SW_AMD_EXEC;
    sw_amd_finish_alu(writer, &draft, (sw_amd_value[]){a, b}, NULL);
}

static void write_moves(lowering *state, const sw_moves *moves)
{
    SW_EACH (move, moves)
        sw_amd_write_vector_move(state->writer, state->frame, move);
}

static bool is_scalar_phi(const lowering *state, const sw_machine_phi *phi)
{
    return sw_virtual_of(state->writer->machine, phi->value)->bank == SW_BANK_SCALAR;
}

/* Where lanes gather, every scalar phi is part of a boolean. Gives the start of the next one, or NULL. */
static const sw_machine_phi *next_boolean(const lowering *state, uint32_t step,
                                          const sw_machine_phi *previous)
{
    const sw_machine_block *block = &state->lane_blocks[step];
    uint32_t start =
        previous ? (uint32_t)(previous - block->phis.items) + state->writer->machine->mask_size : 0;
    for (uint32_t i = start; i < block->phis.count; i++)
        if (is_scalar_phi(state, &block->phis.items[i]))
            return &block->phis.items[i];
    return NULL;
}

/* The end needs no lanes, and nor does a last step that does nothing but lead there. */
static bool gathers(const lowering *state, uint32_t step)
{
    const sw_machine_block *block = &state->lane_blocks[step];
    bool is_idle = step + 1 == state->end && block->insts.count == 0 && block->phis.count == 0 &&
                   block->edge_count == 1 && block->edges[0].target == state->end;
    return state->steps[step].gathers && step != state->end && !is_idle;
}

static bool keeps_tallies(const lowering *state, uint32_t step)
{
    return gathers(state, step) && (!state->steps[step].has_same_lanes || next_boolean(state, step, NULL));
}

static sw_amd_tallies count_in(lowering *state, sw_amd_tallies tallies, const sw_machine_edge *edge,
                               sw_amd_value lanes)
{
    sw_amd_writer *writer = state->writer;
    uint32_t index = 0;
    if (!state->steps[edge->target].has_same_lanes)
        tallies = sw_amd_add_to_tally(writer, tallies, (sw_amd_tally){edge->target, index, lanes});
    for (const sw_machine_phi *phi = NULL; (phi = next_boolean(state, edge->target, phi));) {
        sw_amd_value input = sw_amd_pair(phi[0].inputs[edge->position],
                                         writer->machine->mask_size == 2 ? phi[1].inputs[edge->position] : 0);
        uint64_t bits;
        bool is_known = sw_amd_is_number(writer, input, &bits);
        index++;
        if (!is_known || bits != 0)
            tallies = sw_amd_add_to_tally(
                writer, tallies,
                (sw_amd_tally){edge->target, index,
                               is_known ? lanes : sw_amd_mask_alu(writer, SW_S_AND_B64, input, lanes)});
    }
    return tallies;
}

static void close_loop(lowering *state, uint32_t header, arrival way)
{
    sw_machine *machine = state->writer->machine;
    const step_state *target = &state->states[header];
    sw_add_machine_edge(machine, way.from, way.index, target->block);
    sw_machine_phi *phi = machine->blocks.items[target->block].phis.items;
    SW_EACH (lane_phi, &state->lane_blocks[header].phis)
        if (is_scalar_phi(state, lane_phi))
            (phi++)->inputs[1] = lane_phi->inputs[way.lane_position];
    SW_EACH (tally, &target->carried) {
        sw_amd_value lanes = sw_amd_read_tally(state->writer, way.tallies, tally->from, tally->to);
        (phi++)->inputs[1] = lanes.low;
        if (lanes.high)
            (phi++)->inputs[1] = lanes.high;
    }
}

static void go_to(lowering *state, uint32_t step, unsigned index, uint32_t lane_position,
                  sw_amd_tallies tallies)
{
    arrival way = {state->writer->block, index, lane_position, tallies};
    if (step <= state->at)
        close_loop(state, step, way);
    else
        SW_PUSH(sw_machine_scratch(state->writer->machine), &state->states[step].arrivals, way);
}

static bool is_harmless_without_lanes(const sw_machine_inst *inst)
{
    if (inst->traits & SW_IS_MOVE)
        return true;
    const sw_amd_info *info = sw_amd_info_of(inst->native);
    sw_amd_format format = info->format;
    return !sw_is_machine_call(inst) && !(info->traits & SW_AMD_WMMA) && format != SW_AMD_SMEM &&
           format != SW_AMD_SOPP && format != SW_AMD_MUBUF;
}

/* Would running the step with no lanes come to the same as skipping to `beyond`, and sooner? */
static bool needs_no_skip(const lowering *state, uint32_t at, uint32_t beyond)
{
    const sw_step *step = &state->steps[at];
    const sw_machine_block *block = &state->lane_blocks[at];
    if (step->successor_count != 1 || step->next_waiting != beyond || step->successors[0] < beyond ||
        block->insts.count > LONGEST_UNSKIPPED)
        return false;
    bool has_loaded = false;
    SW_EACH (inst, &block->insts) {
        bool may_wait = has_loaded && (*inst)->traits & SW_HAS_EFFECT;
        if (may_wait || !is_harmless_without_lanes(*inst))
            return false;
        has_loaded |= ((*inst)->reads | (*inst)->writes) && (*inst)->definition_count > 0;
    }
    return true;
}

static void copy_phis(lowering *state)
{
    sw_arena *arena = state->writer->machine->arena;
    const step_state *self = &state->states[state->at];
    SW_EACH (phi, &state->lane_blocks[state->at].phis) {
        if (!is_scalar_phi(state, phi))
            continue;
        sw_virtual *inputs = SW_NEW(arena, sw_virtual, (size_t)self->arrivals.count + 1);
        for (uint32_t i = 0; i < self->arrivals.count; i++)
            inputs[i] = phi->inputs[self->arrivals.items[i].lane_position];
        SW_PUSH(arena, &current_block(state)->phis, (sw_machine_phi){.value = phi->value, .inputs = inputs});
    }
}

static void join_arrivals(lowering *state)
{
    sw_machine *machine = state->writer->machine;
    step_state *self = &state->states[state->at];
    self->block = state->writer->block;
    if (self->arrivals.count == 0)
        return;
    sw_amd_tallies *incoming =
        SW_NEW_UNSET(sw_machine_scratch(machine), sw_amd_tallies, self->arrivals.count);
    for (uint32_t i = 0; i < self->arrivals.count; i++) {
        const arrival *way = &self->arrivals.items[i];
        sw_add_machine_edge(machine, way->from, way->index, self->block);
        incoming[i] = sw_amd_tallies_after(way->tallies, state->at - 1);
    }
    if (!state->steps[state->at].gathers)
        copy_phis(state);
    state->tallies = sw_amd_merge_tallies(state->writer, incoming, self->arrivals.count);
}

static void carry_tally(lowering *state, uint32_t step, uint32_t index)
{
    state->tallies = sw_amd_carry_tally(state->writer, state->tallies, step, index);
    SW_PUSH(sw_machine_scratch(state->writer->machine), &state->states[state->at].carried,
            (sw_edge){step, index});
}

static void carry_tallies_of(lowering *state, uint32_t exit)
{
    if (!gathers(state, exit) || state->states[exit].carried_by == state->at + 1)
        return;
    state->states[exit].carried_by = state->at + 1;
    uint32_t index = 0;
    if (!state->steps[exit].has_same_lanes)
        carry_tally(state, exit, index);
    for (const sw_machine_phi *phi = NULL; (phi = next_boolean(state, exit, phi));)
        carry_tally(state, exit, ++index);
}

static void open_uneven_loop(lowering *state)
{
    uint32_t last = state->steps[state->at].loop_end;
    for (const sw_step *step = &state->steps[state->at]; step <= &state->steps[last]; step++)
        for (unsigned i = 0; i < step->successor_count; i++)
            if (step->successors[i] > last)
                carry_tallies_of(state, step->successors[i]);
}

static void define_booleans(lowering *state, sw_amd_tallies tallies)
{
    uint32_t index = 0;
    for (const sw_machine_phi *phi = NULL; (phi = next_boolean(state, state->at, phi));) {
        sw_amd_draft draft;
        sw_amd_begin(&draft, sw_amd_for_masks(state->writer->target, SW_S_MOV_B64));
        sw_amd_use_value(state->writer, &draft, 0, SW_BANK_SCALAR,
                         sw_amd_read_tally(state->writer, tallies, state->at, ++index));
        sw_amd_define(state->writer, &draft, 0, phi->value, state->writer->machine->mask_size);
        sw_amd_finish(state->writer, &draft);
    }
}

static void gather_lanes(lowering *state)
{
    const sw_step *step = &state->steps[state->at];
    sw_amd_tallies all = state->tallies;
    sw_amd_value lanes = step->has_same_lanes ? state->states[step->same_lanes_as].lanes
                                              : sw_amd_read_tally(state->writer, all, state->at, 0);
    set_exec(state->writer, SW_S_MOV_B64, lanes, SW_AMD_NO_VALUE);
    state->tallies = sw_amd_tallies_after(all, state->at);
    if (!step->has_same_lanes && !needs_no_skip(state, state->at, step->next_waiting)) {
        uint32_t guard = state->writer->block;
        current_block(state)->branch = SW_S_CBRANCH_EXECZ;
        go_to(state, step->next_waiting, 0, NO_LANE_EDGE, state->tallies);
        start_block(state);
        sw_add_machine_edge(state->writer->machine, guard, 1, state->writer->block);
    }
    define_booleans(state, all);
}

static void copy_body(lowering *state)
{
    const sw_machine_insts *insts = &state->lane_blocks[state->at].insts;
    if (state->states[state->at].first_moves)
        write_moves(state, state->states[state->at].first_moves);
    SW_RESERVE(state->writer->machine->arena, &current_block(state)->insts,
               (size_t)current_block(state)->insts.count + insts->count + 4);
    SW_EACH (inst, insts) {
        if ((*inst)->traits & SW_IS_MOVE)
            sw_amd_write_vector_move(state->writer, state->frame, (*inst)->move);
        else
            SW_PUSH(state->writer->machine->arena, &current_block(state)->insts, *inst);
    }
}

/* Sends all the active lanes along an edge. */
static void follow_edge(lowering *state, const sw_machine_edge *edge, unsigned index)
{
    write_moves(state, &edge->moves);
    sw_amd_tallies tallies = keeps_tallies(state, edge->target)
                                 ? count_in(state, state->tallies, edge, SW_AMD_EXEC_VALUE)
                                 : state->tallies;
    go_to(state, SW_MIN(edge->target, state->steps[state->at].next_waiting), index, edge->position, tallies);
}

static void branch_together(lowering *state, const sw_machine_block *lane_block)
{
    uint32_t source = state->writer->block;
    current_block(state)->branch = SW_S_CBRANCH_SCC1;
    /* The later target first, so that the other's block can fall into the next step. */
    unsigned later = lane_block->edges[1].target > lane_block->edges[0].target;
    for (unsigned turn = 0; turn < 2; turn++) {
        unsigned index = later ^ turn;
        const sw_machine_edge *edge = &lane_block->edges[index];
        bool needs_block = edge->moves.count > 0 || keeps_tallies(state, edge->target);
        state->writer->block = source;
        if (needs_block) {
            start_block(state);
            sw_add_machine_edge(state->writer->machine, source, index, state->writer->block);
        }
        follow_edge(state, edge, needs_block ? 0 : index);
    }
}

static sw_amd_value narrow_and_remember(sw_amd_writer *writer, sw_amd_value condition, unsigned index)
{
    return sw_amd_mask_alu(writer, index == 0 ? SW_S_AND_SAVEEXEC_B64 : SW_S_ANDN1_SAVEEXEC_B64, condition,
                           SW_AMD_NO_VALUE);
}

/* For the lanes that go and wait. Their moves must touch no other lane's registers that are still in use. */
static void send_to_wait(lowering *state, sw_amd_value condition, unsigned index, bool may_move_early)
{
    sw_amd_writer *writer = state->writer;
    const sw_machine_edge *edge = &state->lane_blocks[state->at].edges[index];
    if (state->lane_blocks[edge->target].predecessors.count == 1) {
        state->states[edge->target].first_moves = &edge->moves;
    } else if (edge->moves.count == 0 || (may_move_early && edge->may_move_early)) {
        write_moves(state, &edge->moves);
    } else {
        sw_amd_value all = narrow_and_remember(writer, condition, index);
        write_moves(state, &edge->moves);
        set_exec(writer, SW_S_MOV_B64, all, SW_AMD_NO_VALUE);
    }
    if (keeps_tallies(state, edge->target))
        state->tallies = count_in(state, state->tallies, edge,
                                  sw_amd_mask_alu(writer, index == 0 ? SW_S_AND_B64 : SW_S_ANDN2_B64,
                                                  SW_AMD_EXEC_VALUE, condition));
}

static void branch_apart(lowering *state, const sw_machine_block *lane_block)
{
    sw_amd_writer *writer = state->writer;
    step_state *self = &state->states[state->at];
    sw_amd_value condition = sw_amd_starting_at(lane_block->condition, writer->machine->mask_size);
    unsigned earlier = lane_block->edges[1].target < lane_block->edges[0].target;
    const sw_machine_edge *near = &lane_block->edges[earlier];
    uint32_t waiting = SW_MIN(state->steps[state->at].next_waiting, lane_block->edges[!earlier].target);
    send_to_wait(state, condition, !earlier, true);
    if (state->steps[near->target].gathers) {
        send_to_wait(state, condition, earlier, false);
        if (self->is_remembered)
            self->lanes = sw_amd_copy_mask(writer, SW_AMD_EXEC_VALUE);
        go_to(state, SW_MIN(near->target, waiting), 0, NO_LANE_EDGE, state->tallies);
        return;
    }
    if (self->is_remembered)
        self->lanes = narrow_and_remember(writer, condition, earlier);
    else
        set_exec(writer, earlier == 0 ? SW_S_AND_B64 : SW_S_ANDN2_B64, SW_AMD_EXEC_VALUE, condition);
    write_moves(state, &near->moves);
    go_to(state, near->target, 0, near->position, state->tallies);
    if (!needs_no_skip(state, near->target, waiting)) {
        current_block(state)->branch = SW_S_CBRANCH_EXECNZ;
        go_to(state, waiting, 1, NO_LANE_EDGE, state->tallies);
    }
}

static void lower_step(lowering *state)
{
    const sw_step *step = &state->steps[state->at];
    const sw_machine_block *lane_block = &state->lane_blocks[state->at];
    sw_note_origin(state->writer->machine, SW_ROLE_CONTROL, 0);
    start_block(state);
    join_arrivals(state);
    if (step->leaves_unevenly)
        open_uneven_loop(state);
    if (gathers(state, state->at))
        gather_lanes(state);
    copy_body(state);
    sw_note_origin(state->writer->machine, SW_ROLE_CONTROL,
                   sw_block_of(state->frame->function, step->block)->last);
    if (step->parts) {
        branch_apart(state, lane_block);
        return;
    }
    if (state->states[state->at].is_remembered)
        state->states[state->at].lanes = sw_amd_copy_mask(state->writer, SW_AMD_EXEC_VALUE);
    if (step->successor_count == 2)
        branch_together(state, lane_block);
    else
        follow_edge(state, &lane_block->edges[0], 0);
}

void sw_amd_lower_to_masks(sw_amd_writer *writer, sw_amd_frame *frame, const sw_divergence *divergence)
{
    sw_machine *machine = writer->machine;
    sw_arena_mark mark = sw_arena_here(sw_machine_scratch(machine));
    lowering state = {.writer = writer,
                      .frame = frame,
                      .steps = divergence->steps,
                      .lane_blocks = machine->blocks.items,
                      .states = SW_NEW(sw_machine_scratch(machine), step_state, divergence->step_count),
                      .end = divergence->step_count - 1};
    memset(&machine->blocks, 0, sizeof machine->blocks);
    SW_RESERVE(machine->arena, &machine->blocks, divergence->step_count + divergence->step_count / 2);
    for (uint32_t at = 1; at < state.end; at++)
        if (gathers(&state, at) && state.steps[at].has_same_lanes)
            state.states[state.steps[at].same_lanes_as].is_remembered = true;
    bool must_restore =
        !frame->function->is_kernel && (state.steps[state.end].gathers || state.steps[state.end - 1].gathers);
    state.states[0].is_remembered |= must_restore;
    /* Nothing arrives at what lies behind an endless loop. */
    for (; state.at < state.end; state.at++)
        if (state.at == 0 || state.states[state.at].arrivals.count > 0)
            lower_step(&state);
    if (state.states[state.end].arrivals.count > 0) {
        start_block(&state);
        join_arrivals(&state);
        if (must_restore)
            set_exec(writer, SW_S_MOV_B64, state.states[0].lanes, SW_AMD_NO_VALUE);
        sw_amd_write_exit(writer, frame);
    }
    sw_arena_rewind(sw_machine_scratch(machine), mark);
}
