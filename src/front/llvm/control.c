/* control.c - branches, switches, returns and phis. */
#include "front/llvm/scalars.h"
#include "front/switch.h"

static sw_block read_target(llvm_reader *reader)
{
    expect_word(reader->lexer, "label");
    sw_place place = reader->lexer->token.place;
    uint32_t label = sw_llvm_use_label(reader);
    sw_block block = reader->body.locals.items[label].block;
    if (block == SW_ENTRY_BLOCK)
        fail_at(reader, place, "nothing may branch to a function's first block; put another block before it");
    return block;
}

static void branch(sw_builder *builder, sw_value condition, sw_block if_true, sw_block if_false)
{
    if (if_true == if_false)
        sw_jump(builder, if_true);
    else
        sw_branch(builder, condition, if_true, if_false);
}

void sw_llvm_read_branch(llvm_reader *reader)
{
    if (at_word(reader->lexer, "label")) {
        sw_jump(reader->builder, read_target(reader));
        return;
    }
    llvm_value condition = sw_llvm_read_operand_of(reader, sw_llvm_integer_type(reader->types, 1));
    expect_mark(reader->lexer, ',');
    sw_block if_true = read_target(reader);
    expect_mark(reader->lexer, ',');
    branch(reader->builder, condition.parts[0], if_true, read_target(reader));
}

void sw_llvm_read_return(llvm_reader *reader)
{
    llvm_type *wanted = reader->body.symbol->type, *type = read_type(reader);
    if (type != wanted)
        fail_here(reader, "this returns %s, but the function's result is %s", TYPE_TEXT(reader, type),
                  TYPE_TEXT(reader, wanted));
    const sw_value *parts = type->kind == KIND_UNSIZED ? NULL : sw_llvm_read_value(reader, type).parts;
    sw_build_list(reader->builder, SW_OP_RETURN, SW_TYPE_VOID, 0, parts, type->part_count);
}

static void read_incoming(llvm_reader *reader, llvm_type *type)
{
    llvm_body *body = &reader->body;
    expect_mark(reader->lexer, '[');
    llvm_incoming incoming = {.place = reader->lexer->token.place};
    uint32_t use = body->uses.count;
    incoming.parts = sw_llvm_read_value(reader, type).parts;
    bool is_local = body->uses.count > use;
    expect_mark(reader->lexer, ',');
    incoming.label = sw_llvm_use_label(reader);
    expect_mark(reader->lexer, ']');
    if (is_local)
        body->uses.items[use].incoming = incoming.label;
    SW_PUSH(&reader->context->scratch, &body->incomings, incoming);
}

llvm_value sw_llvm_read_phi(llvm_reader *reader)
{
    llvm_body *body = &reader->body;
    if (!body->takes_phis)
        fail_here(reader,
                  "a phi must come before its block's other instructions, and not in the first block");
    sw_llvm_read_flags(reader);
    llvm_type *type = holdable(reader, read_type(reader));
    llvm_phi phi = {sw_llvm_filled(reader, type, SW_OP_PHI), reader->builder->block, body->incomings.count, 0,
                    reader->place};
    for (bool more = at_token(reader->lexer, '['); more;
         more = sw_llvm_read_comma(reader), phi.incoming_count++)
        read_incoming(reader, type);
    SW_PUSH(&reader->context->scratch, &body->phis, phi);
    return phi.value;
}

static sw_block add_block(void *reader)
{
    return sw_llvm_add_block(reader);
}

void sw_llvm_read_switch(llvm_reader *reader)
{
    sw_arena *scratch = &reader->context->scratch;
    sw_function *function = reader->builder->function;
    llvm_value value = sw_llvm_read_operand(reader);
    require(reader, value.type->kind == KIND_INTEGER, value.type, "an integer to switch on");
    expect_mark(reader->lexer, ',');
    sw_block otherwise = read_target(reader), start = reader->builder->block;
    sw_cases cases = {0};
    for (expect_mark(reader->lexer, '['); !take_token(reader->lexer, ']');) {
        sw_case one = {.place = reader->lexer->token.place};
        sw_wide constant = lane_of(sw_llvm_read_operand_of(reader, value.type), 0);
        if (!sw_is_constant(function, constant.low, &one.low) ||
            (constant.high && !sw_is_constant(function, constant.high, &one.high)))
            fail_at(reader, one.place, "a case's value must be a constant");
        expect_mark(reader->lexer, ',');
        one.target = read_target(reader);
        SW_PUSH(scratch, &cases, one);
    }
    sw_switch choice = {reader->builder, lane_of(value, 0), otherwise, add_block, reader};
    if (value.type->bits == 1)
        choice.value.low = sw_convert(reader->builder, SW_OP_ZERO_EXTEND, SW_TYPE_I8, choice.value.low);
    const sw_case *repeated = sw_build_switch(&choice, &cases);
    if (repeated)
        fail_at(reader, repeated->place, "this switch has a case for that value already");
    reader->builder->block = start; /* what dominates this dominates every way out */
}
