/* control.c - blocks, branches, and the inlining of a shader's calls.
 *
 * Blocks are read in a preorder of the dominator tree, and so after all that lead forwards to them. Those
 * that nothing reaches are never read. Calls are kept on a stack of frames, not on C's. */
#include "front/spirv/joins.h"
#include "front/switch.h"

typedef struct frame {
    const sw_spirv_function *function;
    spv_inst *call;      /* NULL for the function that is being made */
    uint32_t position;   /* of its current block, in the dominators' order */
    uint32_t trail;      /* the trail's length at the call */
    bool was_convergent; /* the caller's block, before the call, or any of this function's */
} frame;

typedef struct control {
    spv_reader *reader;
    SW_VECTOR(frame) frames;
} control;

static const sw_spirv_block *block_numbered(const spv_reader *reader, uint32_t number)
{
    return &reader->source.functions.blocks.items[number];
}

static sw_block reach(spv_reader *reader, uint32_t block)
{
    sw_block *start = &reader->blocks[block].start;
    return *start ? *start : (*start = sw_add_block(reader->builder->function));
}

/* A block that has no other way in just goes on from this one. */
static void jump_to(spv_reader *reader, uint32_t label)
{
    uint32_t block = definition_of(reader, label)->block;
    if (sw_list(reader->source.flow.graph.predecessors, block).count == 1)
        reader->blocks[block].start = reader->builder->block;
    else
        sw_jump(reader->builder, reach(reader, block));
    sw_spv_arrive(reader, block);
}

/* In a cycle with several ways in, a block that was passed over could still be reached from a later one. */
static void read_branch(spv_reader *reader)
{
    uint32_t if_true = word_at(reader, 2), if_false = word_at(reader, 3);
    sw_value condition = scalar_at(reader, 1);
    uint64_t known = 1;
    if (if_true == if_false || (sw_is_constant(reader->builder->function, condition, &known) &&
                                !sw_spv_loops(reader)->irreducible)) {
        jump_to(reader, known ? if_true : if_false);
        return;
    }
    uint32_t first = definition_of(reader, if_true)->block, second = definition_of(reader, if_false)->block;
    sw_block later = reach(reader, second);
    sw_branch(reader->builder, condition, reach(reader, first), later);
    sw_spv_arrive(reader, first);
    sw_spv_arrive(reader, second);
}

/* The tests lead to a block of their own for each target, which gives its phis one edge from the switch. */
static sw_block landing_for(spv_reader *reader, sw_map *landings, uint32_t label)
{
    sw_builder *builder = reader->builder;
    sw_block *landing = sw_map_slot(landings, label), start = builder->block;
    if (!*landing) {
        builder->block = *landing = sw_add_block(builder->function);
        jump_to(reader, label);
        builder->block = start;
    }
    return *landing;
}

static void read_switch(spv_reader *reader)
{
    sw_value selector = scalar_at(reader, 1);
    unsigned width = sw_type_bits(type_of(reader, selector));
    sw_map landings = {.arena = reader->arena};
    sw_cases cases = {0};
    for (uint32_t word = 3, step = width == 64 ? 3 : 2; word < reader->inst->count; word += step) {
        uint64_t value =
            ((uint64_t)word_at(reader, word + 1) << 32 | word_at(reader, word)) & sw_low_mask(width);
        SW_PUSH(reader->arena, &cases,
                (sw_case){.low = value,
                          .target = landing_for(reader, &landings, word_at(reader, word + step - 1))});
    }
    sw_switch choice = {.builder = reader->builder,
                        .value = {selector, 0},
                        .otherwise = landing_for(reader, &landings, word_at(reader, 2))};
    if (sw_build_switch(&choice, &cases))
        sw_spv_fail(reader, "this switch has two cases for one value");
}

static void read_return(control *state)
{
    spv_reader *reader = state->reader;
    frame *own = &SW_LAST(&state->frames);
    uint32_t count = form_named(reader, own->function->inst->type)->part_count;
    const sw_value *parts = count ? sw_spv_parts(reader, 1, count) : NULL;
    if (own->call)
        sw_spv_note_return(reader, own->function->first_block, (spv_contents){parts, count});
    else
        sw_build_list(reader->builder, SW_OP_RETURN, SW_TYPE_VOID, 0, parts,
                      reader->builder->function->is_kernel ? 0 : count);
}

static void read_terminator(control *state)
{
    spv_reader *reader = state->reader;
    if (reader->is_convergent && reader->is_shader && reader->inst->opcode != SPV_OP_UNREACHABLE)
        sw_spv_stay_in_loops(reader);
    SW_LAST(&state->frames).was_convergent |= reader->is_convergent;
    reader->blocks[reader->inst->block].trail = reader->held->trail.count;
    switch (reader->inst->opcode) {
    case SPV_OP_BRANCH: jump_to(reader, word_at(reader, 1)); break;
    case SPV_OP_BRANCH_CONDITIONAL: read_branch(reader); break;
    case SPV_OP_SWITCH: read_switch(reader); break;
    case SPV_OP_RETURN:
    case SPV_OP_RETURN_VALUE: read_return(state); break;
    case SPV_OP_UNREACHABLE: sw_build(reader->builder, (sw_inst){.op = SW_OP_UNREACHABLE}); break;
    case SPV_OP_ABORT_KHR: sw_build(reader->builder, (sw_inst){.op = SW_OP_TRAP}); break;
    default: sw_spv_refuse(reader, "%s is not supported", sw_spirv_opcode_name(reader->inst->opcode));
    }
}

/* Nothing branches to a function's first block, so it goes on in the builder's. Gives its label. */
static spv_inst *enter(control *state, uint32_t number, spv_inst *call)
{
    spv_reader *reader = state->reader;
    const sw_spirv_function *function = &reader->source.functions.functions.items[number];
    if (function->block_count == 0)
        sw_spv_refuse(reader, "a shader's call of a function that is defined elsewhere is not supported");
    sw_spv_spend(reader, function->block_count);
    memset(reader->blocks + function->first_block, 0, function->block_count * sizeof *reader->blocks);
    SW_PUSH(reader->arena, &state->frames,
            (frame){function, call, reader->source.flow.dominators.position[function->first_block],
                    reader->held->trail.count, reader->is_convergent});
    reader->is_convergent = false;
    return block_numbered(reader, function->first_block)->label;
}

static spv_inst *inline_call(control *state)
{
    spv_reader *reader = state->reader;
    spv_inst *call = reader->inst, *parameter = definition_of(reader, word_at(reader, 3));
    for (uint32_t word = 4; (parameter = sw_spv_next_parameter(parameter)); word++) {
        sw_spv_parts(reader, word, form_named(reader, parameter->type)->part_count);
        reader->values[sw_spirv_number(reader->source.module, parameter)] = *value_at(reader, word);
    }
    return enter(state, sw_spirv_function_named(&reader->source.functions, call->words[3]), call);
}

/* False if the callee never returns, and so nothing after the call is reached. */
static bool finish_call(spv_reader *reader, const frame *callee)
{
    if (reader->blocks[callee->function->first_block].arrivals.count == 0)
        return false;
    reader->inst = callee->call;
    reader->is_convergent = callee->was_convergent;
    sw_spv_retrace(reader, callee->trail);
    sw_spv_join_returns(reader, callee->function->first_block);
    return true;
}

/* The function's next block that has been reached, or 0. */
static uint32_t next_block(const spv_reader *reader, frame *own)
{
    const sw_dominators *tree = &reader->source.flow.dominators;
    while (own->position < tree->last[own->function->first_block]) {
        uint32_t block = tree->order.items[own->position++];
        if (reader->blocks[block].start)
            return block;
    }
    return 0;
}

/* The instruction after which to go on, or NULL at the end of everything. */
static spv_inst *find_more(control *state)
{
    spv_reader *reader = state->reader;
    uint32_t block;
    while (!(block = next_block(reader, &SW_LAST(&state->frames)))) {
        const frame *ended = &SW_POP(&state->frames);
        if (!ended->call || finish_call(reader, ended))
            return ended->call;
    }
    sw_spv_enter_block(reader, block);
    reader->is_convergent = false;
    return block_numbered(reader, block)->label;
}

void sw_spv_read_body(spv_reader *reader, uint32_t function)
{
    control state = {.reader = reader};
    reader->phi_inputs = (sw_map){.arena = reader->arena};
    reader->held->trail.count = 0;
    sw_builder *builder = reader->builder;
    sw_block body = builder->block = sw_add_block(builder->function);
    for (spv_inst *last = enter(&state, function, NULL); last;) {
        reader->inst = ++last;
        builder->line = reader->source.assembly || reader->numbers_instructions ? sw_spv_line(reader)
                                                                                : reader->source_line;
        if (last == block_numbered(reader, last->block)->last) {
            read_terminator(&state);
            last = find_more(&state);
        } else if (last->opcode == SPV_OP_FUNCTION_CALL && reader->is_shader) {
            last = inline_call(&state);
        } else if (last->opcode != SPV_OP_PHI) {
            sw_spv_read_instruction(reader);
        }
    }
    builder->block = SW_ENTRY_BLOCK;
    sw_jump(builder, body);
}
