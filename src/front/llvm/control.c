/* control.c - branches, switches, returns and phis. */
#include "front/llvm/scalars.h"

enum { LONGEST_CHAIN = 3 }; /* of tests one after another; more cases are split in two */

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

/* Switches */

typedef struct switch_case {
    uint64_t low, high; /* its value */
    uint64_t more;      /* how many values after it go the same way */
    sw_block target;
    sw_place place;
} switch_case;

static bool is_before(const switch_case *a, const switch_case *b)
{
    return a->high != b->high ? a->high < b->high : a->low < b->low;
}

static void sort_cases(switch_case *cases, switch_case *spare, uint32_t count)
{
    if (count < 2)
        return;
    uint32_t half = count / 2;
    sort_cases(cases, spare, half);
    sort_cases(cases + half, spare, count - half);
    memcpy(spare, cases, half * sizeof *cases);
    for (uint32_t left = 0, right = half, out = 0; left < half; out++)
        cases[out] = right < count && is_before(&cases[right], &spare[left]) ? cases[right++] : spare[left++];
}

/* Joins neighbours that go the same way, drops what the default covers, and gives the new count. */
static uint32_t merge_cases(llvm_reader *reader, switch_case *cases, uint32_t count, sw_block otherwise)
{
    for (uint32_t i = 1; i < count; i++)
        if (!is_before(&cases[i - 1], &cases[i]))
            fail_at(reader, cases[i].place, "this switch has a case for that value already");
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        switch_case *last = &cases[kept ? kept - 1 : 0];
        if (kept && last->target == cases[i].target && last->high == cases[i].high &&
            last->low + last->more + 1 == cases[i].low)
            last->more++;
        else if (cases[i].target != otherwise)
            cases[kept++] = cases[i];
    }
    return kept;
}

static sw_value test_case(sw_builder *builder, llvm_value value, const switch_case *one)
{
    unsigned bits = value.type->bits;
    sw_wide first = sw_llvm_integer(builder, bits, one->low, one->high);
    if (one->more == 0)
        return sw_llvm_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, bits, lane_of(value, 0), first);
    sw_wide distance = sw_llvm_integer_binary(builder, SW_OP_SUB, bits, lane_of(value, 0), first);
    return sw_llvm_compare(builder, SW_OP_UCOMPARE, SW_LESS_OR_EQUAL, bits, distance,
                           sw_llvm_integer(builder, bits, one->more, 0));
}

static void build_tests(llvm_reader *reader, llvm_value value, const switch_case *cases, uint32_t count,
                        sw_block otherwise)
{
    sw_builder *builder = reader->builder;
    while (count > LONGEST_CHAIN) {
        uint32_t half = count / 2;
        sw_block below = sw_llvm_add_block(reader), above = sw_llvm_add_block(reader);
        sw_wide middle = sw_llvm_integer(builder, value.type->bits, cases[half].low, cases[half].high);
        sw_branch(
            builder,
            sw_llvm_compare(builder, SW_OP_UCOMPARE, SW_LESS, value.type->bits, lane_of(value, 0), middle),
            below, above);
        builder->block = below;
        build_tests(reader, value, cases, half, otherwise);
        builder->block = above;
        cases += half;
        count -= half;
    }
    if (count == 0)
        sw_jump(builder, otherwise);
    for (uint32_t i = 0; i < count; i++) {
        sw_block next = i + 1 < count ? sw_llvm_add_block(reader) : otherwise;
        sw_branch(builder, test_case(builder, value, &cases[i]), cases[i].target, next);
        builder->block = next;
    }
}

void sw_llvm_read_switch(llvm_reader *reader)
{
    sw_arena *scratch = &reader->context->scratch;
    sw_function *function = reader->builder->function;
    llvm_value value = sw_llvm_read_operand(reader);
    require(reader, value.type->kind == KIND_INTEGER, value.type, "an integer to switch on");
    expect_mark(reader->lexer, ',');
    sw_block otherwise = read_target(reader), start = reader->builder->block;
    SW_VECTOR(switch_case) cases = {0};
    for (expect_mark(reader->lexer, '['); !take_token(reader->lexer, ']');) {
        switch_case one = {.place = reader->lexer->token.place};
        sw_wide constant = lane_of(sw_llvm_read_operand_of(reader, value.type), 0);
        if (!sw_is_constant(function, constant.low, &one.low) ||
            (constant.high && !sw_is_constant(function, constant.high, &one.high)))
            fail_at(reader, one.place, "a case's value must be a constant");
        expect_mark(reader->lexer, ',');
        one.target = read_target(reader);
        SW_PUSH(scratch, &cases, one);
    }
    sort_cases(cases.items, SW_NEW_UNSET(scratch, switch_case, cases.count / 2), cases.count);
    build_tests(reader, value, cases.items, merge_cases(reader, cases.items, cases.count, otherwise),
                otherwise);
    reader->builder->block = start; /* what dominates this dominates every way out */
}
