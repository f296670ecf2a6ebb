/* control.c - blocks, branches, phis, and the inlining of a shader's calls.
 *
 * A block is read once something has branched to it, and so after all that dominate it. Blocks that nothing
 * reaches are never read. Calls are kept on a stack of frames, not on C's. */
#include "front/spirv/reader.h"
#include "front/switch.h"

typedef struct returned {
    sw_block block;
    const sw_value *parts;
} returned;

typedef struct frame {
    uint32_t function;
    spv_inst *call;        /* NULL for the function that is being made */
    uint32_t first_queued; /* its part of the queue begins here */
    bool was_convergent;   /* the caller's block, before the call, or any of this function's */
    SW_VECTOR(returned) returns;
} frame;

typedef struct control {
    spv_reader *reader;
    SW_VECTOR(frame) frames;
    sw_ids queue;      /* of SPIR-V blocks */
    sw_map phi_inputs; /* by the ids of a phi and of a label */
} control;

static const sw_spirv_block *block_numbered(const spv_reader *reader, uint32_t number)
{
    return &reader->source.functions.blocks.items[number];
}

/* Debug instructions may stand among the phis. Start with the label. */
static spv_inst *next_phi(spv_inst *inst)
{
    do
        inst++;
    while (inst->opcode == SPV_OP_LINE || inst->opcode == SPV_OP_NO_LINE || inst->opcode == SPV_OP_EXT_INST);
    return inst->opcode == SPV_OP_PHI ? inst : NULL;
}

static void add_phis(spv_reader *reader, sw_block block, const spv_form *form, sw_value *parts)
{
    spv_leaves leaves = sw_spv_leaves(reader, (spv_view){.form = form});
    SW_EACH (leaf, &leaves)
        *parts++ = sw_add_phi(reader->builder->function, block, leaf->held);
}

static void add_inputs(spv_reader *reader, const sw_value *phis, const sw_value *inputs, uint32_t count)
{
    sw_spv_spend(reader, count);
    for (uint32_t i = 0; i < count; i++) {
        if (type_of(reader, phis[i]) != type_of(reader, inputs[i]))
            sw_spv_refuse(reader, "choosing between pointers of this storage class is not supported");
        sw_add_arg(reader->builder->function, phis[i], inputs[i]);
    }
}

static sw_block reach(control *state, uint32_t label)
{
    spv_reader *reader = state->reader;
    spv_inst *branch = reader->inst, *first = definition_of(reader, label);
    sw_block *block = &reader->blocks[first->block];
    if (*block)
        return *block;
    *block = sw_add_block(reader->builder->function);
    SW_PUSH(reader->arena, &state->queue, first->block);
    for (spv_inst *phi = first; (reader->inst = phi = next_phi(phi));) {
        add_phis(reader, *block, result_form(reader), sw_spv_new_result(reader));
        sw_spv_spend(reader, phi->count);
        for (uint32_t word = 3; word + 1 < phi->count; word += 2)
            *sw_map_slot(&state->phi_inputs, sw_pair_key(phi->id, phi->words[word + 1])) = phi->words[word];
    }
    reader->inst = branch;
    return *block;
}

/* For the edge to the label that was added last. */
static void feed_phis(const control *state, uint32_t label)
{
    spv_reader *reader = state->reader;
    uint32_t from = block_numbered(reader, reader->inst->block)->label->id;
    for (spv_inst *phi = definition_of(reader, label); (phi = next_phi(phi));) {
        uint32_t id = sw_map_get(&state->phi_inputs, sw_pair_key(phi->id, from));
        if (!id)
            sw_spv_fail(reader, "a phi in the target has no value for this branch");
        const spv_value *own = sw_spv_value(reader, phi->id), *input = sw_spv_value(reader, id);
        if (input->form->part_count != own->form->part_count)
            sw_spv_fail(reader, "a phi in the target has a value of another type for this branch");
        add_inputs(reader, own->parts, input->parts, own->form->part_count);
    }
}

static void jump_to(control *state, uint32_t label)
{
    sw_jump(state->reader->builder, reach(state, label));
    feed_phis(state, label);
}

static void read_branch(control *state)
{
    spv_reader *reader = state->reader;
    uint32_t if_true = word_at(reader, 2), if_false = word_at(reader, 3);
    sw_value condition = scalar_at(reader, 1);
    uint64_t known = 1;
    if (if_true == if_false || sw_is_constant(reader->builder->function, condition, &known)) {
        jump_to(state, known ? if_true : if_false);
        return;
    }
    sw_block second = reach(state, if_false), first = reach(state, if_true);
    sw_branch(reader->builder, condition, first, second);
    feed_phis(state, if_true);
    feed_phis(state, if_false);
}

/* The tests lead to a block of their own for each target, which gives its phis one edge from the switch. */
static sw_block landing_for(control *state, sw_map *landings, uint32_t label)
{
    sw_builder *builder = state->reader->builder;
    sw_block *landing = sw_map_slot(landings, label), start = builder->block;
    if (!*landing) {
        builder->block = *landing = sw_add_block(builder->function);
        jump_to(state, label);
        builder->block = start;
    }
    return *landing;
}

static void read_switch(control *state)
{
    spv_reader *reader = state->reader;
    sw_value selector = scalar_at(reader, 1);
    unsigned width = sw_type_bits(type_of(reader, selector));
    sw_map landings = {.arena = reader->arena};
    sw_cases cases = {0};
    for (uint32_t word = 3, step = width == 64 ? 3 : 2; word < reader->inst->count; word += step) {
        uint64_t value =
            ((uint64_t)word_at(reader, word + 1) << 32 | word_at(reader, word)) & sw_low_mask(width);
        SW_PUSH(reader->arena, &cases,
                (sw_case){.low = value,
                          .target = landing_for(state, &landings, word_at(reader, word + step - 1))});
    }
    sw_switch choice = {.builder = reader->builder,
                        .value = {selector, 0},
                        .otherwise = landing_for(state, &landings, word_at(reader, 2))};
    if (sw_build_switch(&choice, &cases))
        sw_spv_fail(reader, "this switch has two cases for one value");
}

static void read_return(control *state)
{
    spv_reader *reader = state->reader;
    frame *own = &SW_LAST(&state->frames);
    uint32_t count =
        form_named(reader, reader->source.functions.functions.items[own->function].inst->type)->part_count;
    const sw_value *parts = count ? sw_spv_parts(reader, 1, count) : NULL;
    if (own->call)
        SW_PUSH(reader->arena, &own->returns, (returned){reader->builder->block, parts});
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
    switch (reader->inst->opcode) {
    case SPV_OP_BRANCH: jump_to(state, word_at(reader, 1)); break;
    case SPV_OP_BRANCH_CONDITIONAL: read_branch(state); break;
    case SPV_OP_SWITCH: read_switch(state); break;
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
            (frame){number, call, state->queue.count, reader->is_convergent, {0}});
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

/* Joins the returns. False if there are none, and so nothing after the call is reached. */
static bool finish_call(spv_reader *reader, const frame *callee)
{
    sw_builder *builder = reader->builder;
    reader->inst = callee->call;
    reader->is_convergent = callee->was_convergent;
    if (callee->returns.count == 1) {
        builder->block = callee->returns.items[0].block;
        sw_spv_define(reader, callee->returns.items[0].parts, sw_spv_unknown_traits(reader));
    } else if (callee->returns.count > 1) {
        sw_block after = sw_add_block(builder->function);
        sw_value *phis = sw_spv_new_result(reader);
        add_phis(reader, after, result_form(reader), phis);
        SW_EACH (way, &callee->returns) {
            builder->block = way->block;
            sw_jump(builder, after);
            add_inputs(reader, phis, way->parts, result_form(reader)->part_count);
        }
        builder->block = after;
    }
    return callee->returns.count > 0;
}

/* The instruction after which to go on, or NULL at the end of everything. */
static spv_inst *find_more(control *state)
{
    spv_reader *reader = state->reader;
    while (state->queue.count == SW_LAST(&state->frames).first_queued) {
        const frame *ended = &SW_POP(&state->frames);
        if (!ended->call || finish_call(reader, ended))
            return ended->call;
    }
    uint32_t block = SW_POP(&state->queue);
    reader->builder->block = reader->blocks[block];
    reader->is_convergent = false;
    return block_numbered(reader, block)->label;
}

void sw_spv_read_body(spv_reader *reader, uint32_t function)
{
    control state = {.reader = reader, .phi_inputs.arena = reader->arena};
    sw_builder *builder = reader->builder;
    sw_block body = builder->block = sw_add_block(builder->function);
    for (spv_inst *last = enter(&state, function, NULL); last;) {
        reader->inst = ++last;
        builder->line = reader->source.assembly || reader->debug ? sw_spv_line(reader) : reader->source_line;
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
