/* text_print.c - writes modules and functions as text, with blocks in dominator order. */
#include <inttypes.h>

#include "ir/edit.h"
#include "ir/flow.h"
#include "ir/text.h"
#include "ir/text_words.h"

enum { BYTES_PER_LINE = 32, LARGEST_DECIMAL = 1 << 20 };

typedef struct printer {
    sw_buffer *out;
    const sw_function *function;
    uint32_t *value_numbers, *block_numbers; /* NULL to show their own */
    sw_lists predecessors;                   /* in the order printed, when numbering afresh */
} printer;

static void print_string(sw_buffer *out, const char *text)
{
    sw_append_text(out, "\"");
    for (const unsigned char *at = (const unsigned char *)(text ? text : ""); *at; at++) {
        bool plain = *at >= ' ' && *at <= '~' && *at != '"' && *at != '\\';
        sw_print(out, plain ? "%c" : "\\%02x", *at);
    }
    sw_append_text(out, "\"");
}

static void print_word(sw_buffer *out, const char *const *words, uint64_t number)
{
    for (uint64_t i = 0; words && words[i]; i++) {
        if (i == number && *words[i]) {
            sw_append_text(out, words[i]);
            return;
        }
    }
    sw_print(out, "%" PRIu64, number);
}

static void print_types(sw_buffer *out, const char *name, const sw_types *types)
{
    if (types->count > 0)
        sw_print(out, " %s=", name);
    SW_EACH (type, types)
        sw_print(out, "%s%s", type == types->items ? "" : ",", sw_type_table[*type].text);
}

static void print_field(sw_buffer *out, const void *record, const sw_field *field)
{
    const void *member = (const char *)record + field->offset;
    if (field->kind == SW_FIELD_TYPES) {
        print_types(out, field->name, member);
        return;
    }
    uint64_t number = sw_get_field(record, field);
    if (number == 0)
        return;
    sw_print(out, field->kind == SW_FIELD_FLAG ? " %s" : " %s=", field->name);
    switch (field->kind) {
    case SW_FIELD_NUMBER: print_word(out, field->words, number); break;
    case SW_FIELD_SIGNED: sw_print(out, "%" PRId64, (int64_t)number); break;
    case SW_FIELD_ALIGNMENT: sw_print(out, "%" PRIu64, UINT64_C(1) << (number & 63)); break;
    case SW_FIELD_STRING: print_string(out, *(const char *const *)member); break;
    default: break;
    }
}

static void print_fields(sw_buffer *out, const void *record, const sw_field *fields)
{
    for (; fields && fields->name; fields++)
        print_field(out, record, fields);
}

static void print_constant(sw_buffer *out, const sw_inst *inst)
{
    int64_t number =
        inst->type == SW_TYPE_I1 ? (int64_t)inst->bits : sw_sign_extend(inst->bits, sw_type_bits(inst->type));
    if (!sw_is_float(inst->type) && number >= -LARGEST_DECIMAL && number <= LARGEST_DECIMAL)
        sw_print(out, "%" PRId64, number);
    else
        sw_print(out, "0x%" PRIx64, inst->bits);
}

static void print_op(sw_buffer *out, const sw_inst *inst)
{
    sw_append_text(out, sw_op_table[inst->op].text);
    if (sw_is_compare(inst->op) || (inst->immediate != 0 && !sw_access_fields(inst->op))) {
        sw_append_text(out, "(");
        print_word(out, sw_is_compare(inst->op) ? sw_relation_words : NULL, inst->immediate);
        sw_append_text(out, ")");
    }
}

static void print_value(const printer *state, sw_value value)
{
    if (value < state->function->value_limit) {
        value = sw_current(state->function, value);
        const sw_inst *inst = sw_inst_of(state->function, value);
        if (sw_op_has(inst->op, SW_FLOATING)) {
            (inst->op == SW_OP_CONSTANT ? print_constant : print_op)(state->out, inst);
            sw_print(state->out, ":%s", sw_type_table[inst->type].text);
            return;
        }
        value = state->value_numbers ? state->value_numbers[value] : value;
    }
    sw_print(state->out, "%%%" PRIu32, value);
}

static uint32_t block_number(const printer *state, sw_block block)
{
    return state->block_numbers ? state->block_numbers[block] : block;
}

static void print_args(const printer *state, sw_value value)
{
    const sw_function *function = state->function;
    sw_inst *inst = sw_inst_of(function, value);
    bool is_phi = inst->op == SW_OP_PHI && inst->block, sorted = is_phi && state->block_numbers;
    sw_ids sources = {0};
    if (is_phi)
        sources = sorted ? sw_list(state->predecessors, inst->block)
                         : sw_block_of(function, inst->block)->predecessors;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        sw_append_text(state->out, i ? ", " : " ");
        bool has_source = i < sources.count;
        print_value(state, sorted && has_source ? sw_phi_input(function, value, sources.items[i])
                                                : sw_arg_slots(inst)[i]);
        if (has_source)
            sw_print(state->out, " from b%" PRIu32, block_number(state, sources.items[i]));
    }
}

static void print_inst(const printer *state, sw_value value)
{
    sw_buffer *out = state->out;
    const sw_inst *inst = sw_inst_of(state->function, value);
    if (sw_op_has(inst->op, SW_FLOATING)) {
        print_value(state, value);
        return;
    }
    if (inst->type != SW_TYPE_VOID) {
        print_value(state, value);
        sw_print(out, ":%s = ", sw_type_table[inst->type].text);
    }
    print_op(out, inst);
    print_args(state, value);
    if (sw_op_has(inst->op, SW_ENDS_BLOCK) && inst->block) {
        const sw_block *successors = sw_block_of(state->function, inst->block)->successors;
        for (unsigned i = 0; i < 2; i++)
            if (successors[i])
                sw_print(out, "%s b%" PRIu32, i || inst->arg_count ? "," : "",
                         block_number(state, successors[i]));
    }
    print_fields(out, &inst->access, sw_access_fields(inst->op));
    for (unsigned bit = 0; sw_flag_words[bit]; bit++)
        if (inst->flags >> bit & 1)
            sw_print(out, " %s", sw_flag_words[bit]);
}

void sw_print_inst(sw_buffer *buffer, const sw_function *function, sw_value value)
{
    print_inst(&(printer){.out = buffer, .function = function}, value);
}

static sw_ids blocks_in_order(const sw_function *function)
{
    sw_dominators dominators = sw_find_flow(function).dominators;
    sw_ids order = dominators.order;
    sw_each_block (block, function)
        if (!sw_is_reachable(&dominators, block))
            SW_PUSH(sw_scratch(function), &order, block);
    return order;
}

static void number_afresh(printer *state, const sw_ids *order)
{
    const sw_function *function = state->function;
    sw_arena *scratch = sw_scratch(function);
    state->value_numbers = SW_NEW(scratch, uint32_t, function->value_limit);
    state->block_numbers = SW_NEW(scratch, uint32_t, function->blocks.count);
    sw_edges edges = {0};
    uint32_t value_count = 0, block_count = 0;
    SW_EACH (block, order) {
        const sw_block_data *data = sw_block_of(function, *block);
        state->block_numbers[*block] = ++block_count;
        sw_each_inst (value, function, *block)
            if (sw_type_of(function, value) != SW_TYPE_VOID)
                state->value_numbers[value] = ++value_count;
        for (unsigned i = 0; i < sw_successor_count(data); i++)
            SW_PUSH(scratch, &edges, (sw_edge){*block, data->successors[i]});
    }
    state->predecessors = sw_group_edges(scratch, &edges, function->blocks.count, true);
}

static void print_record(sw_buffer *out, const char *keyword, const void *record, const sw_field *fields)
{
    sw_append_text(out, keyword);
    print_fields(out, record, fields);
    sw_append_text(out, "\n");
}

static void print_function(sw_buffer *out, const sw_function *function, bool renumber)
{
    sw_append_text(out, "function ");
    print_string(out, function->name);
    print_record(out, "", function, sw_function_fields);
    SW_EACH (parameter, &function->signature.parameters)
        print_record(out, "    argument", parameter, sw_parameter_fields);
    if (function->blocks.count == 0)
        return;

    sw_arena *scratch = sw_scratch(function);
    sw_arena_mark mark = sw_arena_here(scratch);
    printer state = {.out = out, .function = function};
    sw_ids order = blocks_in_order(function);
    if (renumber)
        number_afresh(&state, &order);
    SW_EACH (block, &order) {
        sw_print(out, "b%" PRIu32 ":\n", block_number(&state, *block));
        sw_each_inst (value, function, *block) {
            sw_append_text(out, "    ");
            print_inst(&state, value);
            sw_append_text(out, "\n");
        }
    }
    if (out->arena != scratch)
        sw_arena_rewind(scratch, mark);
}

void sw_print_function(sw_buffer *buffer, const sw_function *function)
{
    print_function(buffer, function, false);
}

static void print_global(sw_buffer *out, const sw_global *global)
{
    sw_append_text(out, "global ");
    print_string(out, global->name);
    print_record(out, "", global, sw_global_fields);
    for (uint32_t i = 0; global->contents && i < global->size; i++) {
        bool ends_line = (i + 1) % BYTES_PER_LINE == 0 || i + 1 == global->size;
        sw_print(out, "%s%02x%s", i % BYTES_PER_LINE ? "" : "    bytes ", global->contents[i],
                 ends_line ? "\n" : "");
    }
    SW_EACH (reference, &global->references)
        print_record(out, "    reference", reference, sw_reference_fields);
}

void sw_print_module(sw_buffer *buffer, const sw_module *module)
{
    sw_print(buffer, SW_IR_TEXT_MAGIC " %d\n", SW_IR_TEXT_VERSION);
    SW_EACH (global, &module->globals)
        print_global(buffer, global);
    SW_EACH (function, &module->functions) {
        sw_append_text(buffer, "\n");
        print_function(buffer, *function, true);
    }
}
