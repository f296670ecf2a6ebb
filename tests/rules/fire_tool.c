/* fire_tool.c - makes random instances of a pattern until its rule fires, and runs each instance that any
 * rule changed, before and after, with the interpreter's arithmetic.
 *
 * Each line of input is a rule's name, how many firings are wanted, how many tries are allowed, and the terms
 * of its pattern, arguments first. A term is a letter and six numbers: type, op, relation, and three earlier
 * terms (from 1) or a constant's halves. The letters are x (any value), C (any constant), = (that constant),
 * u (undefined) and o (an operation). Each line of output is how many times the rule fired. */
#include <stdio.h>
#include <stdlib.h>

#include "ir/flow.h"
#include "ir/fold.h"
#include "ir/trial.h"

enum { MOST_TERMS = 16, ANY_RELATION = 16, RUNS = 8 };

typedef struct term {
    char kind;
    uint32_t type, op, relation, args[3];
} term;

typedef struct pattern {
    char name[64];
    unsigned wanted, tries, count;
    term terms[MOST_TERMS];
} pattern;

typedef struct maker {
    sw_builder builder;
    uint64_t seed, last_constant;
} maker;

static uint64_t random_bits(maker *state)
{
    uint64_t bits = state->seed += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static unsigned below(maker *state, unsigned limit)
{
    return (unsigned)(random_bits(state) % limit);
}

static uint64_t edge_float(maker *state, unsigned width)
{
    uint64_t one = sw_float_one(width), infinity = sw_float_divide(width, one, 0), bits = random_bits(state);
    uint64_t choices[] = {0,
                          0,
                          one,
                          one,
                          infinity,
                          sw_top_bit(width) - 1,
                          1,
                          infinity - 1,
                          bits,
                          sw_float_scale(width, one, (int)below(state, 9) - 4),
                          sw_float_from_integer(width, false, bits & 15)};
    return choices[below(state, SW_COUNT_OF(choices))] ^ (below(state, 2) ? sw_top_bit(width) : 0);
}

static uint64_t edge_bits(maker *state, sw_type type)
{
    unsigned width = sw_type_bits(type), shift = below(state, width), byte = 8 * below(state, 9);
    uint64_t last = state->last_constant, bits = random_bits(state);
    uint64_t choices[] = {0,
                          1,
                          UINT64_MAX,
                          shift,
                          below(state, 70),
                          byte,
                          width - 1,
                          width,
                          width / 2,
                          bits,
                          bits >> shift,
                          UINT64_C(1) << shift,
                          sw_low_mask(shift),
                          ~sw_low_mask(shift),
                          sw_low_mask(byte),
                          sw_top_bit(width),
                          sw_top_bit(width) - 1,
                          last,
                          last + 1,
                          last - 1,
                          width - last,
                          ~last};
    bits = sw_is_float(type) ? edge_float(state, width) : choices[below(state, SW_COUNT_OF(choices))];
    return state->last_constant = bits & sw_low_mask(width);
}

/* A parameter, half the time behind something that makes its bits or its range known. */
static sw_value any_value(maker *state, sw_type type)
{
    static const sw_op veils[] = {SW_OP_AND,  SW_OP_OR,  SW_OP_LSHR, SW_OP_ASHR,
                                  SW_OP_UMIN, SW_OP_SHL, SW_OP_UMAX, SW_OP_SMIN};
    sw_function *function = state->builder.function;
    sw_value value = sw_floating(function, SW_OP_PARAMETER, type, function->parameter_types.count);
    SW_PUSH(function->arena, &function->parameter_types, (uint8_t)type);
    for (unsigned i = 0; i < 2 && sw_is_integer(type) && type != SW_TYPE_I1 && below(state, 2); i++)
        value = sw_binary_with(&state->builder, veils[below(state, SW_COUNT_OF(veils))], value,
                               edge_bits(state, type));
    return value;
}

static sw_value operation(maker *state, const term *wanted, const sw_value *values)
{
    sw_function *function = state->builder.function;
    sw_inst inst = {.op = (uint8_t)wanted->op, .type = (uint8_t)wanted->type, .immediate = wanted->relation};
    for (; inst.arg_count < 3 && wanted->args[inst.arg_count]; inst.arg_count++)
        inst.few_args[inst.arg_count] = values[wanted->args[inst.arg_count] - 1];
    if (wanted->relation == ANY_RELATION)
        inst.immediate = below(state, inst.op == SW_OP_FCOMPARE ? 16 : 8);
    if (inst.op == SW_OP_ADD || inst.op == SW_OP_SUB || inst.op == SW_OP_MUL || inst.op == SW_OP_SHL)
        inst.flags = below(state, 2) ? 0 : random_bits(state) & (SW_NO_SIGNED_WRAP | SW_NO_UNSIGNED_WRAP);
    else if (sw_is_float(inst.type) || sw_is_float(sw_type_of(function, inst.few_args[0])))
        inst.flags = below(state, 2) ? random_bits(state) & SW_FLOAT_PERMISSIONS : 0;
    bool is_compare = inst.op == SW_OP_UCOMPARE || inst.op == SW_OP_SCOMPARE || inst.op == SW_OP_FCOMPARE;
    if ((is_compare || sw_op_has(inst.op, SW_COMMUTES)) && below(state, 2) &&
        sw_op_of(function, inst.few_args[1]) != SW_OP_CONSTANT) {
        SW_SWAP(sw_value, inst.few_args[0], inst.few_args[1]);
        inst.immediate = sw_mirror_relation(inst.immediate);
    }
    return sw_build(&state->builder, inst);
}

static sw_value instantiate(maker *state, const pattern *wanted)
{
    sw_function *function = state->builder.function;
    sw_value values[MOST_TERMS], value = 0;
    for (unsigned i = 0; i < wanted->count; values[i++] = value) {
        const term *part = &wanted->terms[i];
        switch (part->kind) {
        case 'x': value = any_value(state, part->type); break;
        case 'C': value = sw_constant(function, part->type, edge_bits(state, part->type)); break;
        case '=':
            value = sw_constant(function, part->type, (uint64_t)part->args[1] << 32 | part->args[0]);
            break;
        case 'u': value = sw_undefined(function, part->type); break;
        default: value = operation(state, part, values);
        }
    }
    return value;
}

/* Does a float break a promise that an instruction's flags make of it? */
static bool breaks_promise(const trial *run, const sw_inst *inst, sw_value value)
{
    sw_type type = sw_type_of(run->function, value);
    sw_float_kind kind = sw_is_float(type) ? sw_float_kind_of(sw_type_bits(type), value_in(run, value)) : 0;
    return (inst->flags & SW_NO_NAN && kind >= SW_FLOAT_QUIET_NAN) ||
           (inst->flags & SW_NO_INFINITY && kind == SW_FLOAT_INFINITE);
}

static bool agree(const trial *run, sw_value before, sw_value after, bool is_approximate)
{
    const sw_inst *inst = sw_inst_of(run->function, before);
    uint64_t a = value_in(run, before), b = value_in(run, after), sign = sw_top_bit(sw_type_bits(inst->type));
    if (!sw_is_float(inst->type))
        return a == b;
    return is_approximate || without_payload(inst->type, a) == without_payload(inst->type, b) ||
           (inst->flags & SW_NO_SIGNED_ZERO && ((a | b) & ~sign) == 0);
}

/* The folded form was built just before the return, so one run computes both. */
static void compare(maker *state, sw_value before, sw_value after, bool is_approximate, const char *trace)
{
    sw_function *function = state->builder.function;
    uint64_t parameters[MOST_TERMS];
    trial run = {function, parameters, NULL, SW_NEW(function->arena, uint64_t, function->value_limit),
                 NULL,     0,          false};
    for (uint32_t i = 0; i < function->parameter_types.count; i++)
        parameters[i] = edge_bits(state, function->parameter_types.items[i]);
    bool is_void = false;
    sw_each_inst (value, function, SW_ENTRY_BLOCK) {
        const sw_inst *inst = sw_inst_of(function, value);
        execute(&run, value);
        run.is_void |= breaks_promise(&run, inst, value);
        sw_each_arg (arg, function, value)
            run.is_void |= breaks_promise(&run, inst, *arg);
        if (inst->op == SW_OP_SELECT) /* it need not give the zero of an undefined arm */
            run.is_void |= sw_op_of(function, inst->few_args[value_in(&run, inst->few_args[0]) ? 1 : 2]) ==
                           SW_OP_UNDEFINED;
        is_void = value == before ? run.is_void : is_void;
    }
    if (is_void || agree(&run, before, after, is_approximate))
        return;
    sw_buffer text = {.arena = function->arena};
    sw_print_function(&text, function);
    sw_fail(sw_context_of(function), SW_INVALID_INPUT, SW_NOWHERE,
            "%%%u is %#llx but %%%u is %#llx after\n%sin\n%s", (unsigned)before,
            (unsigned long long)value_in(&run, before), (unsigned)after,
            (unsigned long long)value_in(&run, after), trace, sw_buffer_text(&text));
}

static bool try_once(sw_context *context, const pattern *wanted, maker *state, char **approximate)
{
    sw_function *function = sw_add_function(sw_new_module(&context->work), "f");
    function->flushes_f32_denormals = function->flushes_other_denormals = below(state, 4) == 0;
    state->builder = (sw_builder){.function = function, .block = sw_add_block(function), .literal = true};
    sw_value before = instantiate(state, wanted);
    state->builder.before = sw_build_list(&state->builder, SW_OP_RETURN, SW_TYPE_VOID, 0, NULL, 0);

    sw_flow flow = sw_find_flow(function);
    sw_buffer trace = {.arena = &context->work};
    context->rule_trace = &trace;
    state->builder.dominators = &flow.dominators;
    state->builder.literal = false;
    sw_inst root = *sw_inst_of(function, before);
    sw_value after = sw_fold(&state->builder, &root);
    if (!trace.count)
        return false;

    const char *fired = sw_buffer_text(&trace);
    bool is_approximate = false;
    for (; *approximate; approximate++)
        is_approximate |= strstr(fired, *approximate) != NULL;
    sw_verify(function);
    SW_ASSERT(context, sw_type_of(function, after) == root.type);
    for (unsigned i = 0; i < RUNS; i++)
        compare(state, before, after, is_approximate, fired);
    size_t length = strlen(wanted->name), start = strlen("; rule ");
    return strncmp(fired + start, wanted->name, length) == 0 && fired[start + length] == ' ';
}

static bool read_pattern(pattern *wanted)
{
    char line[2048], *at = line;
    if (!fgets(line, sizeof line, stdin))
        return false;
    *wanted = (pattern){0};
    for (size_t i = 0; *at != ' ' && i < sizeof wanted->name - 1; i++)
        wanted->name[i] = *at++;
    wanted->wanted = (unsigned)strtoul(at, &at, 10);
    wanted->tries = (unsigned)strtoul(at, &at, 10);
    while (*at == ' ' && wanted->count < MOST_TERMS) {
        term *part = &wanted->terms[wanted->count++];
        uint32_t *fields[] = {&part->type, &part->op,      &part->relation,
                              part->args,  part->args + 1, part->args + 2};
        part->kind = at[1];
        at += 2;
        for (size_t i = 0; i < SW_COUNT_OF(fields); i++)
            *fields[i] = (uint32_t)strtoul(at, &at, 10);
    }
    return true;
}

static void fire_all(sw_context *context, void *approximate)
{
    maker state = {0};
    for (pattern wanted; read_pattern(&wanted);) {
        unsigned fired = 0;
        for (unsigned i = 0; i < wanted.tries && fired < wanted.wanted; i++) {
            fired += try_once(context, &wanted, &state, approximate);
            sw_arena_clear(&context->work);
            sw_arena_clear(&context->scratch);
        }
        printf("%u\n", fired);
    }
}

/* The arguments name the rules that may change rounding. */
int main(int count, char **arguments)
{
    sw_context *context = sw_context_create(NULL);
    sw_status status = sw_guarded_call(context, fire_all, arguments + (count > 0));
    if (status != SW_OK)
        (void)fprintf(stderr, "%s\n", sw_context_diagnostic(context, 0)->message);
    sw_context_destroy(context);
    return status != SW_OK;
}
