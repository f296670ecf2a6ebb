/* text_read.c - reads the text form, a line at a time. The verifier judges what the grammar lets through. */
#include "ir/build.h"
#include "ir/text.h"
#include "ir/text_words.h"
#include "ir/verify.h"

typedef struct phi_input {
    sw_value phi, value;
    sw_block source;
} phi_input;

typedef struct mention {
    sw_string name;
    sw_place place;
    uint32_t id;
} mention;
typedef SW_VECTOR(mention) mentions;

/* What is forgotten at the end of each function. */
typedef struct body {
    sw_function *function;
    sw_block block;
    sw_name_map values, blocks;
    mentions early_values, labels;
    SW_VECTOR(phi_input) phi_inputs;
} body;

typedef struct reader {
    sw_context *context;
    sw_module *module;
    const char *at, *end, *line_start;
    sw_place place; /* of the latest token */
    sw_global *global;
    sw_buffer contents;
    body body;
} reader;

#define FAIL(state, ...) sw_fail((state)->context, SW_INVALID_INPUT, (state)->place, __VA_ARGS__)

/* Tokens */

/* The next character on this line that is not a space, or a new line. */
static char peek(reader *state)
{
    while (state->at < state->end && (*state->at == ' ' || *state->at == '\t' || *state->at == '\r'))
        state->at++;
    state->place.column = (uint32_t)(state->at - state->line_start) + 1;
    return state->at == state->end || *state->at == ';' ? '\n' : *state->at;
}

static bool accept(reader *state, char wanted)
{
    bool found = peek(state) == wanted;
    state->at += found;
    return found;
}

static void expect(reader *state, char wanted)
{
    if (!accept(state, wanted))
        FAIL(state, "expected `%c`", wanted);
}

static void end_line(reader *state)
{
    if (peek(state) != '\n')
        FAIL(state, "expected the end of the line");
    const char *newline =
        state->at < state->end ? memchr(state->at, '\n', (size_t)(state->end - state->at)) : NULL;
    state->at = state->line_start = newline ? newline + 1 : state->end;
    state->place.line++;
}

static sw_string read_characters(reader *state, const char *others, const char *what)
{
    peek(state);
    const char *start = state->at;
    for (; state->at < state->end && *state->at; state->at++) {
        char c = *state->at;
        if (!(c >= 'a' && c <= 'z') && !(c >= 'A' && c <= 'Z') && !(c >= '0' && c <= '9') &&
            !strchr(others, c))
            break;
    }
    if (state->at == start)
        FAIL(state, "expected %s", what);
    return (sw_string){start, (size_t)(state->at - start)};
}

static sw_string read_word(reader *state, const char *what)
{
    return read_characters(state, "_.-", what);
}

static unsigned digit_value(char c)
{
    return c >= '0' && c <= '9' ? (unsigned)(c - '0') : c >= 'a' && c <= 'f' ? (unsigned)(c - 'a' + 10) : 16;
}

static uint64_t number_in(reader *state, sw_string word)
{
    bool negative = word.length > 1 && word.text[0] == '-',
         is_hex = word.length > 2 && !memcmp(word.text, "0x", 2);
    uint64_t base = is_hex ? 16 : 10, number = 0;
    for (size_t i = is_hex ? 2 : negative; i < word.length; i++) {
        unsigned digit = digit_value(word.text[i]);
        if (digit >= base || number > (UINT64_MAX - digit) / base)
            FAIL(state, "expected a number of 64 bits at most, but found `%.*s`", SW_STRING_ARGS(word));
        number = number * base + digit;
    }
    return negative ? 0 - number : number;
}

static uint64_t read_number(reader *state, uint64_t largest)
{
    uint64_t number = number_in(state, read_word(state, "a number"));
    if (number > largest)
        FAIL(state, "expected a number from 0 to %llu", (unsigned long long)largest);
    return number;
}

static uint8_t read_hex_byte(reader *state)
{
    if (state->end - state->at < 2 || digit_value(state->at[0]) > 15 || digit_value(state->at[1]) > 15)
        FAIL(state, "expected two hexadecimal digits");
    state->at += 2;
    return (uint8_t)(digit_value(state->at[-2]) << 4 | digit_value(state->at[-1]));
}

static const char *read_string(reader *state)
{
    sw_buffer text = {.arena = state->module->arena};
    expect(state, '"');
    while (state->at < state->end && *state->at != '"' && *state->at != '\n') {
        char c = *state->at++;
        sw_append_little(&text, c == '\\' ? read_hex_byte(state) : (uint8_t)c, 1);
    }
    expect(state, '"');
    return sw_buffer_text(&text);
}

static unsigned find_word(reader *state, sw_string word, const char *const *words, const char *what)
{
    for (unsigned i = 0; words[i]; i++)
        if (sw_string_is(word, words[i]))
            return i;
    FAIL(state, "`%.*s` is not a known %s", SW_STRING_ARGS(word), what);
}

static sw_type read_type(reader *state)
{
    sw_string word = read_word(state, "a type");
    for (sw_type type = SW_TYPE_I1; type < SW_TYPE_COUNT; type++)
        if (sw_string_is(word, sw_type_table[type].text))
            return type;
    FAIL(state, "`%.*s` is not a type", SW_STRING_ARGS(word));
}

/* Fields */

static void read_field(reader *state, void *record, const sw_field *field)
{
    void *member = (char *)record + field->offset;
    if (field->kind != SW_FIELD_FLAG)
        expect(state, '=');
    switch (field->kind) {
    case SW_FIELD_FLAG: sw_set_field(record, field, true); break;
    case SW_FIELD_STRING: *(const char **)member = read_string(state); break;
    case SW_FIELD_ALIGNMENT: {
        uint64_t alignment = read_number(state, UINT64_MAX);
        if (!sw_is_power_of_two(alignment))
            FAIL(state, "an alignment must be a power of two");
        sw_set_field(record, field, sw_trailing_zeros(alignment));
        break;
    }
    case SW_FIELD_TYPES:
        do
            SW_PUSH(state->module->arena, (sw_types *)member, (uint8_t)read_type(state));
        while (accept(state, ','));
        break;
    default:
        sw_set_field(record, field,
                     field->words ? find_word(state, read_word(state, "a word"), field->words, field->name)
                                  : read_number(state, sw_low_mask(8U * field->size)));
    }
}

/* Reads to the end of the line. `flags` is NULL for anything but an instruction. */
static void read_fields(reader *state, void *record, const sw_field *fields, uint16_t *flags)
{
    while (peek(state) != '\n') {
        sw_string word = read_word(state, "a field or the end of the line");
        const sw_field *field = fields;
        while (field && field->name && !sw_string_is(word, field->name))
            field++;
        if (field && field->name)
            read_field(state, record, field);
        else if (flags)
            *flags |= (uint16_t)(1U << find_word(state, word, sw_flag_words, "flag"));
        else
            FAIL(state, "`%.*s` is not a known field", SW_STRING_ARGS(word));
    }
}

/* Instructions */

static sw_inst read_op(reader *state, sw_string word)
{
    sw_inst inst = {.op = SW_OP_UNDEFINED, .line = state->place.line};
    while (inst.op < SW_OP_COUNT && !sw_string_is(word, sw_op_table[inst.op].text))
        inst.op++;
    if (inst.op == SW_OP_COUNT)
        FAIL(state, "`%.*s` is not an operation", SW_STRING_ARGS(word));
    if (!sw_access_fields(inst.op) && accept(state, '(')) {
        inst.immediate = sw_is_compare(inst.op)
                             ? find_word(state, read_characters(state, "<=>?", "a relation"),
                                         sw_relation_words, "relation")
                             : (uint32_t)read_number(state, UINT32_MAX);
        expect(state, ')');
    }
    return inst;
}

static sw_value read_constant(reader *state, sw_string word)
{
    uint64_t bits = number_in(state, word);
    expect(state, ':');
    sw_type type = read_type(state);
    unsigned width = sw_type_bits(type);
    if (bits > sw_low_mask(width) && (int64_t)bits != sw_sign_extend(bits, width))
        FAIL(state, "%.*s does not fit in %s", SW_STRING_ARGS(word), sw_type_table[type].text);
    return sw_constant(state->body.function, type, bits);
}

static sw_value read_value(reader *state)
{
    body *within = &state->body;
    if (accept(state, '%')) {
        sw_string name = read_word(state, "a value's name");
        sw_value *slot = sw_name_map_slot(&within->values, name);
        if (!*slot) {
            *slot = sw_new_value(within->function, &(sw_inst){.op = SW_OP_PLACEHOLDER});
            SW_PUSH(&state->context->scratch, &within->early_values, (mention){name, state->place, *slot});
        }
        return *slot;
    }
    sw_string word = read_word(state, "a value");
    if (word.text[0] == '-' || digit_value(word.text[0]) < 10)
        return read_constant(state, word);
    sw_inst inst = read_op(state, word);
    if (!sw_op_has(inst.op, SW_FLOATING))
        FAIL(state, "`%.*s` needs a line of its own", SW_STRING_ARGS(word));
    expect(state, ':');
    return sw_floating(within->function, inst.op, read_type(state), inst.immediate);
}

static sw_block block_named(reader *state, sw_string name)
{
    body *within = &state->body;
    sw_block *slot = sw_name_map_slot(&within->blocks, name);
    if (!*slot) {
        *slot = sw_add_block(within->function);
        SW_PUSH(&state->context->scratch, &within->labels, (mention){name, state->place, *slot});
    }
    return *slot;
}

static void read_target(reader *state, unsigned side)
{
    body *within = &state->body;
    sw_block target = block_named(state, read_word(state, "a label"));
    if (sw_block_of(within->function, within->block)->successors[0] == target)
        FAIL(state, "a branch's targets must differ");
    sw_add_edge(within->function, within->block, side, target);
}

static void read_args(reader *state, sw_value value)
{
    body *within = &state->body;
    sw_op op = sw_op_of(within->function, value);
    if (op == SW_OP_BRANCH) {
        sw_add_arg(within->function, value, read_value(state));
        for (unsigned side = 0; side < 2; side++) {
            expect(state, ',');
            read_target(state, side);
        }
    } else if (op == SW_OP_JUMP) {
        read_target(state, 0);
    } else if (sw_op_table[op].shape[2] && peek(state) != '\n') {
        do {
            sw_value arg = read_value(state);
            if (op == SW_OP_PHI) {
                if (!sw_string_is(read_word(state, "`from`"), "from"))
                    FAIL(state, "expected `from`");
                SW_PUSH(&state->context->scratch, &within->phi_inputs,
                        (phi_input){value, arg, block_named(state, read_word(state, "a label"))});
            }
            sw_add_arg(within->function, value, op == SW_OP_PHI ? 0 : arg);
        } while (accept(state, ','));
    }
}

static sw_value read_inst(reader *state, sw_string word, sw_type type)
{
    body *within = &state->body;
    sw_function *function = within->function;
    if (!within->block ||
        sw_op_has(sw_op_of(function, sw_block_of(function, within->block)->last), SW_ENDS_BLOCK))
        FAIL(state, "expected a label before this instruction");
    sw_inst made = read_op(state, word);
    made.type = (uint8_t)type;
    sw_value value = sw_new_value(function, &made);
    sw_inst *inst = sw_inst_of(function, value);
    sw_insert(function, value, within->block, 0);
    read_args(state, value);
    read_fields(state, &inst->access, sw_access_fields(inst->op), &inst->flags);
    return value;
}

static void read_definition(reader *state)
{
    sw_string name = read_word(state, "a value's name");
    sw_place place = state->place;
    expect(state, ':');
    sw_type type = read_type(state);
    expect(state, '=');
    sw_value value = read_inst(state, read_word(state, "an operation"), type);
    sw_value *slot = sw_name_map_slot(&state->body.values, name);
    if (*slot && sw_op_of(state->body.function, *slot) != SW_OP_PLACEHOLDER)
        sw_fail(state->context, SW_INVALID_INPUT, place, "%%%.*s is defined twice", SW_STRING_ARGS(name));
    if (*slot)
        sw_replace(state->body.function, *slot, value);
    *slot = value;
}

static void read_label(reader *state, sw_string name)
{
    body *within = &state->body;
    if (!within->function)
        FAIL(state, "expected a function before this label");
    within->block = block_named(state, name);
    if (sw_block_of(within->function, within->block)->first)
        FAIL(state, "block %.*s is defined twice", SW_STRING_ARGS(name));
}

/* Functions and globals */

static void fill_phi(reader *state, const phi_input *input)
{
    sw_function *function = state->body.function;
    sw_inst *phi = sw_inst_of(function, input->phi);
    const sw_block_data *source = sw_block_of(function, input->source);
    unsigned side = sw_successor_index(function, input->source, phi->block);
    if (phi->arg_count != sw_block_of(function, phi->block)->predecessors.count ||
        source->successors[side] != phi->block || sw_arg_slots(phi)[source->phi_positions[side]])
        sw_fail(state->context, SW_INVALID_INPUT, sw_place_of(function, input->phi),
                "a phi needs one argument for each predecessor");
    sw_arg_slots(phi)[source->phi_positions[side]] = input->value;
}

static void finish_function(reader *state)
{
    body *within = &state->body;
    SW_EACH (early, &within->early_values)
        if (sw_op_of(within->function, early->id) == SW_OP_PLACEHOLDER)
            sw_fail(state->context, SW_INVALID_INPUT, early->place, "%%%.*s is not defined",
                    SW_STRING_ARGS(early->name));
    SW_EACH (label, &within->labels)
        if (!sw_block_of(within->function, label->id)->first)
            sw_fail(state->context, SW_INVALID_INPUT, label->place, "block %.*s is empty or not defined",
                    SW_STRING_ARGS(label->name));
    SW_EACH (input, &within->phi_inputs)
        fill_phi(state, input);
    *within =
        (body){.values = {.arena = &state->context->scratch}, .blocks = {.arena = &state->context->scratch}};
}

static void finish_global(reader *state)
{
    sw_global *global = state->global;
    if (global && state->contents.count > 0) {
        if (state->contents.count != global->size)
            sw_fail(state->context, SW_INVALID_INPUT, global->place,
                    "global %s has a size of %u, but %u bytes", global->name, (unsigned)global->size,
                    (unsigned)state->contents.count);
        global->contents = state->contents.items;
    }
    state->global = NULL;
    state->contents = (sw_buffer){.arena = state->module->arena};
}

static void begin_function(reader *state)
{
    sw_function *function = state->body.function = sw_add_function(state->module, read_string(state));
    function->place = function->refusal_place = state->place;
    read_fields(state, function, sw_function_fields, NULL);
}

static void begin_global(reader *state)
{
    sw_global global = {.name = read_string(state)};
    global.place = state->place;
    read_fields(state, &global, sw_global_fields, NULL);
    if (global.space == SW_SPACE_GENERIC || global.space == SW_SPACE_PRIVATE ||
        !sw_is_power_of_two(global.alignment))
        FAIL(state,
             "a global needs a space of global, constant or workgroup, and a power of two as its alignment");
    SW_PUSH(state->module->arena, &state->module->globals, global);
    state->global = &SW_LAST(&state->module->globals);
}

static void read_argument(reader *state)
{
    sw_signature *signature = &state->body.function->signature;
    sw_parameter parameter = {0};
    read_fields(state, &parameter, sw_parameter_fields, NULL);
    if ((uint64_t)parameter.offset + parameter.size > signature->size)
        FAIL(state, "an argument must lie within the function's `size`");
    if (parameter.kind != SW_PARAMETER_VALUE &&
        parameter.size != (parameter.kind == SW_PARAMETER_BUFFER ? 8 : 4))
        FAIL(state, "a buffer argument has a size of 8, and a workgroup one of 4");
    SW_PUSH(state->module->arena, &signature->parameters, parameter);
}

static void read_line(reader *state)
{
    if (accept(state, '%')) {
        read_definition(state);
        return;
    }
    sw_string word = read_word(state, "a function, a global, a label or an instruction");
    if (accept(state, ':')) {
        read_label(state, word);
    } else if (sw_string_is(word, "function") || sw_string_is(word, "global")) {
        finish_function(state);
        finish_global(state);
        (word.text[0] == 'f' ? begin_function : begin_global)(state);
    } else if (state->global && sw_string_is(word, "bytes")) {
        while (peek(state) != '\n')
            sw_append_little(&state->contents, read_hex_byte(state), 1);
    } else if (state->global && sw_string_is(word, "reference")) {
        sw_reference reference = {0};
        read_fields(state, &reference, sw_reference_fields, NULL);
        SW_PUSH(state->module->arena, &state->global->references, reference);
    } else if (state->body.function && sw_string_is(word, "argument")) {
        read_argument(state);
    } else {
        read_inst(state, word, SW_TYPE_VOID);
    }
}

static void check_references(const sw_module *module, const sw_global *global)
{
    SW_EACH (reference, &global->references) {
        bool exists =
            reference->target < (reference->to_function ? module->functions.count : module->globals.count);
        bool is_short = exists && !reference->to_function &&
                        module->globals.items[reference->target].space == SW_SPACE_WORKGROUP;
        if (!exists || (uint64_t)reference->offset + (is_short ? 4 : 8) > global->size)
            sw_fail(module->context, SW_INVALID_INPUT, global->place,
                    "a reference must lie within global %s, and lead to something that exists", global->name);
    }
}

static void read_version(reader *state)
{
    while (peek(state) == '\n' && state->at < state->end)
        end_line(state);
    if (!sw_string_is(read_word(state, "`" SW_IR_TEXT_MAGIC "`"), SW_IR_TEXT_MAGIC))
        FAIL(state, "expected `" SW_IR_TEXT_MAGIC "`");
    if (read_number(state, UINT64_MAX) != SW_IR_TEXT_VERSION)
        sw_fail(state->context, SW_UNSUPPORTED, state->place, "only version %d of the IR text is supported",
                SW_IR_TEXT_VERSION);
    end_line(state);
}

sw_module *sw_read_ir_text(sw_context *context, sw_string text)
{
    const char *start = text.length ? text.text : "";
    sw_arena_mark mark = sw_arena_here(&context->scratch);
    reader state = {.context = context,
                    .module = sw_new_module(&context->work),
                    .at = start,
                    .end = start + text.length,
                    .line_start = start,
                    .place = {1, 1}};
    read_version(&state);
    for (; state.at < state.end; end_line(&state))
        if (peek(&state) != '\n')
            read_line(&state);
    finish_function(&state);
    finish_global(&state);
    sw_arena_rewind(&context->scratch, mark);
    SW_EACH (global, &state.module->globals)
        check_references(state.module, global);
    SW_EACH (function, &state.module->functions)
        sw_verify_input(*function);
    return state.module;
}
