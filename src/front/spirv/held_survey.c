/* held_survey.c - which variables are held, and at which blocks their values meet.
 *
 * A variable is held if it is only loaded, stored, indexed by constants and passed to functions that do no
 * more. Phis are made without knowing whether they are live, so one that would need many for its uses is left
 * in memory. That keeps the work linear. */
#include "base/frontiers.h"
#include "front/spirv/held.h"

enum {
    DEEPEST_CHAIN = 4,
    WORK_FOR_EACH_USE = 48, /* in parts that are copied or given to phis */
    MOST_SHARED = 32        /* of the globals that callees write, each of which burdens every call */
};

typedef struct survey {
    spv_reader *reader;
    spv_held *held;
    sw_arena *arena;
    sw_frontiers frontiers;
    sw_edges passings; /* from a parameter to a candidate that is passed as it */
    sw_edges meetings; /* from a block to a candidate */
    sw_ids calls;      /* the blocks that make one */
    uint32_t shared_count;

    /* Of the current candidate. */
    uint32_t number;
    sw_ids writers;
    uint32_t top; /* the block of a first store to all of it, while that dominates every use */
    uint64_t uses, work;
} survey;

const spv_form *sw_spv_follow_chain(const spv_reader *reader, spv_inst *chain, const spv_form *form,
                                    uint32_t *first)
{
    for (uint32_t word = 4; word < chain->count; word++) {
        uint64_t index;
        if (!sw_spv_constant_bits(reader, chain->words[word], 0, &index) || index >= form->count)
            return NULL;
        *first += first_part_of(form, (uint32_t)index);
        form = form_inside(form, (uint32_t)index);
    }
    return form;
}

static uint32_t candidate_number(const survey *state, spv_inst *inst)
{
    return state->held->numbers[sw_spirv_number(state->reader->source.module, inst)];
}

static void note_write(survey *state, uint32_t block)
{
    if (!state->writers.count || SW_LAST(&state->writers) != block)
        SW_PUSH(state->arena, &state->writers, block);
}

/* The callee is taken to write. */
static bool note_passing(survey *state, spv_inst *call, uint32_t word)
{
    spv_inst *parameter = definition_of(state->reader, call->words[3]);
    for (uint32_t at = 4; parameter && at <= word; at++)
        parameter = sw_spv_next_parameter(parameter);
    if (!parameter)
        return false;
    SW_PUSH(state->arena, &state->passings, (sw_edge){candidate_number(state, parameter), state->number});
    note_write(state, call->block);
    return true;
}

static bool note_uses(survey *state, uint32_t pointer, const spv_form *form, unsigned depth);

static bool note_use(survey *state, spv_inst *user, uint32_t word, const spv_form *form, unsigned depth)
{
    uint32_t unused = 0;
    switch (user->opcode) {
    case SPV_OP_LOAD: return true;
    case SPV_OP_STORE:
        note_write(state, user->block);
        state->work += depth ? state->held->candidates.items[state->number].form->part_count : 0;
        return word == 1;
    case SPV_OP_ACCESS_CHAIN:
    case SPV_OP_IN_BOUNDS_ACCESS_CHAIN:
        form = sw_spv_follow_chain(state->reader, user, form, &unused);
        return form && depth < DEEPEST_CHAIN && note_uses(state, user->id, form, depth + 1);
    case SPV_OP_FUNCTION_CALL: return depth == 0 && note_passing(state, user, word);
    default: return false;
    }
}

/* False if one of them needs memory. A block comes after those that dominate it, so the first use that is
 * listed is the only one that could come before all the others. */
static bool note_uses(survey *state, uint32_t pointer, const spv_form *form, unsigned depth)
{
    const sw_valid_module *source = &state->reader->source;
    sw_spirv_use_list uses = sw_spirv_uses_of(&source->uses, pointer);
    SW_EACH (use, &uses) {
        spv_inst *user = &source->module->insts.items[use->inst];
        if (!sw_is_reachable(&source->flow.dominators, user->block) ||
            (user->opcode == SPV_OP_EXT_INST && sw_spirv_set_is_non_semantic(user->set)))
            continue;
        if (state->uses++ == 0 && user->opcode == SPV_OP_STORE)
            state->top = user->block;
        else if (state->top && !sw_dominates(&source->flow.dominators, state->top, user->block))
            state->top = 0;
        if (!note_use(state, user, use->word, form, depth))
            return false;
    }
    return true;
}

static const sw_spirv_function *function_around(const survey *state, spv_inst *inst)
{
    const sw_spirv_functions *functions = &state->reader->source.functions;
    return &functions->functions.items[sw_spirv_function_of(functions, inst)];
}

static bool is_entry_point(const survey *state, const sw_spirv_function *function)
{
    const sw_spirv_functions *functions = &state->reader->source.functions;
    return function->entry_points.count &&
           functions->entry_points.items[function->entry_points.items[0]].function ==
               function - functions->functions.items;
}

static bool is_written_by_callee(const survey *state)
{
    const sw_spirv_block *blocks = state->reader->source.functions.blocks.items;
    SW_EACH (writer, &state->writers)
        if (!is_entry_point(state, function_around(state, blocks[*writer].label)))
            return true;
    return false;
}

static void add_meeting(survey *state, uint32_t block)
{
    SW_PUSH(state->arena, &state->meetings, (sw_edge){block, state->number});
}

/* Any call may write such a global, and any function may have to hand it back. */
static bool share_with_callees(survey *state)
{
    if (state->shared_count++ >= MOST_SHARED)
        return false;
    SW_EACH (call, &state->calls)
        note_write(state, *call);
    SW_EACH (function, &state->reader->source.functions.functions)
        if (function->block_count)
            add_meeting(state, function->first_block);
    return true;
}

static bool may_be_held(survey *state, spv_candidate *candidate)
{
    spv_reader *reader = state->reader;
    spv_inst *inst = candidate->inst;
    bool is_parameter = inst->opcode == SPV_OP_FUNCTION_PARAMETER;
    state->writers.count = state->top = 0;
    state->uses = state->work = 0;
    if (!note_uses(state, inst->id, candidate->form, 0))
        return false;
    if (decoration_of(reader, inst->id, SPV_DECORATION_BUILT_IN))
        return !is_parameter && state->writers.count == 0;
    state->top = inst->block ? state->top : 0; /* only a local variable is dead after its function */
    candidate->is_set_first = state->top;
    if (is_parameter && state->writers.count)
        add_meeting(state, function_around(state, inst)->first_block);
    if (form_named(reader, inst->type)->storage == SPV_STORAGE_CLASS_INPUT)
        return false;
    if (!is_parameter && !inst->block && is_written_by_callee(state) && !share_with_callees(state))
        return false;
    if (!is_parameter && !state->top) {
        if (reader->debug) /* only memory can be reported as unset */
            return false;
        state->work += candidate->form->part_count;
    }
    sw_ids joins = sw_find_joins(&state->frontiers, state->writers, state->top);
    SW_EACH (join, &joins)
        state->work += (uint64_t)candidate->form->part_count *
                       sw_list(reader->source.flow.graph.predecessors, *join).count;
    if (state->work > WORK_FOR_EACH_USE * state->uses)
        return false;
    SW_EACH (join, &joins)
        add_meeting(state, *join);
    return true;
}

static void add_candidate(survey *state, spv_inst *inst)
{
    spv_reader *reader = state->reader;
    const spv_form *pointer = form_named(reader, inst->type), *form = pointer->element;
    if (pointer->kind != FORM_POINTER || pointer->part != SW_TYPE_PRIVATE_POINTER || !form->part_count ||
        form->part_count > MOST_PARTS || form->refusal || form->holds_pointers || form->holds_runtime_array)
        return;
    state->held->numbers[sw_spirv_number(reader->source.module, inst)] = state->held->candidates.count;
    SW_PUSH(reader->module->arena, &state->held->candidates, (spv_candidate){.inst = inst, .form = form});
}

static void find_candidates(survey *state)
{
    const sw_valid_module *source = &state->reader->source;
    SW_RESERVE(source->module->arena, &state->held->candidates, 32);
    SW_PUSH(source->module->arena, &state->held->candidates, (spv_candidate){0});
    SW_SPIRV_EACH_INST (inst, source->module) {
        if (inst->opcode == SPV_OP_VARIABLE || inst->opcode == SPV_OP_FUNCTION_PARAMETER)
            add_candidate(state, inst);
        else if (inst->opcode == SPV_OP_FUNCTION_CALL &&
                 sw_is_reachable(&source->flow.dominators, inst->block))
            SW_PUSH(state->arena, &state->calls, inst->block);
    }
}

/* What is passed as a parameter that needs memory needs it too. */
static void release_arguments(survey *state)
{
    spv_candidate *candidates = state->held->candidates.items;
    sw_lists arguments = sw_group_edges(state->arena, &state->passings, state->held->candidates.count, false);
    sw_ids pending = {0};
    for (uint32_t number = 0; number < state->held->candidates.count; number++)
        if (!candidates[number].is_held)
            SW_PUSH(state->arena, &pending, number);
    while (pending.count > 0) {
        sw_ids passed = sw_list(arguments, SW_POP(&pending));
        SW_EACH (number, &passed) {
            if (candidates[*number].is_held)
                SW_PUSH(state->arena, &pending, *number);
            candidates[*number].is_held = false;
        }
    }
}

void sw_spv_survey_variables(spv_reader *reader)
{
    const sw_spirv_flow *flow = &reader->source.flow;
    spv_held *held = reader->held = SW_NEW(reader->module->arena, spv_held, 1);
    survey state = {reader, held, reader->arena,
                    .frontiers = {.arena = reader->arena, .graph = &flow->graph, .tree = &flow->dominators}};
    held->numbers = SW_NEW(reader->module->arena, uint32_t, reader->source.module->insts.count);
    if (reader->is_shader)
        find_candidates(&state);
    for (state.number = 1; state.number < held->candidates.count; state.number++)
        held->candidates.items[state.number].is_held =
            may_be_held(&state, &held->candidates.items[state.number]);
    if (state.passings.count)
        release_arguments(&state);
    sw_edges kept = {state.meetings.items, 0, 0};
    SW_EACH (meeting, &state.meetings)
        if (held->candidates.items[meeting->to].is_held)
            kept.items[kept.count++] = (sw_edge){meeting->from, held->candidates.items[meeting->to].inst->id};
    held->meeting = sw_group_edges(reader->module->arena, &kept, flow->graph.limit, false);
}
