/* flow_test.c - random graphs with uniform and divergent branches give the same results compiled as
 * interpreted.
 *
 * Every block has a phi for every variable, so any graph is valid. Each back edge has a counter, which a
 * block before its target resets: loops end, and inner ones can stay uniform inside divergent ones. Some
 * modules have functions made in the same way, which call one another directly and through pointers until
 * fuel runs out. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "amd/random.h"
#include "base/buffer.h"
#include "base/context.h"
#include "seawall/run.h"

enum {
    LANES = 100,
    MOST_BLOCKS = 24,
    MOST_WORDS = 40,
    BOOLEANS = 4,
    COUNTERS = 5,
    FUNCTIONS = 3,
    OUTPUTS = MOST_WORDS + BOOLEANS
};
enum { FIRST_BOOLEAN = MOST_WORDS, FIRST_COUNTER = OUTPUTS, VARIABLES = FIRST_COUNTER + COUNTERS };

typedef struct shape {
    unsigned successors[2], successor_count; /* none: it stores and returns */
    int counter;                             /* of its back edge, which is the first; or -1 */
    unsigned names[VARIABLES];               /* at its end */
} shape;

typedef struct maker {
    uint64_t seed;
    unsigned block_count, word_count, name_count, uniform_share;
    unsigned reset_in[COUNTERS];
    unsigned passed;   /* how many words a call takes and gives, besides a boolean; 0 if there are no calls */
    unsigned function; /* FUNCTIONS for the kernel */
    bool may_recur;
    shape blocks[MOST_BLOCKS];
    sw_buffer bodies[MOST_BLOCKS];
    sw_buffer *out;
} maker;

static unsigned pick(maker *make, unsigned limit)
{
    return (unsigned)below(&make->seed, limit);
}

static unsigned begin(maker *make, const char *type)
{
    sw_print(make->out, "%%v%u:%s = ", ++make->name_count, type);
    return make->name_count;
}

/* Even variables are computed from even ones only, so that they may stay uniform. */
static unsigned some_word(maker *make, bool is_uniform)
{
    return pick(make, make->word_count) & (is_uniform ? ~1U : ~0U);
}

static unsigned some_boolean(maker *make, bool is_uniform)
{
    return FIRST_BOOLEAN + (pick(make, BOOLEANS) & (is_uniform ? ~1U : ~0U));
}

static unsigned new_condition(maker *make, const unsigned *names, bool is_uniform)
{
    unsigned bit = begin(make, "i32");
    sw_print(make->out, "and %%v%u, %u:i32\n", names[some_word(make, is_uniform)], 1U << pick(make, 12));
    unsigned test = begin(make, "i1");
    sw_print(make->out, "ucompare(==) %%v%u, 0:i32\n", bit);
    if (pick(make, 3))
        return test;
    static const char *const logic[] = {"and", "or", "xor"};
    unsigned mixed = begin(make, "i1");
    sw_print(make->out, "%s %%v%u, %%v%u\n", logic[pick(make, 3)], test,
             names[some_boolean(make, is_uniform)]);
    return mixed;
}

static void print_passed(maker *make, const unsigned *names)
{
    for (unsigned i = 0; i < make->passed; i++)
        sw_print(make->out, "%%v%u, ", names[i]);
    sw_print(make->out, "%%v%u", names[FIRST_BOOLEAN + 1]);
}

/* Only odd variables take results, which are divergent. */
static void add_call(maker *make, unsigned *names)
{
    unsigned choices = make->may_recur ? FUNCTIONS : make->function, target = 0;
    if (make->may_recur && pick(make, 3) == 0) {
        target = begin(make, "generic");
        sw_print(make->out, "select %%v%u, function_address(%u):generic, function_address(%u):generic\n",
                 names[some_boolean(make, false)], pick(make, choices), pick(make, choices));
    }
    unsigned call = begin(make, "tuple");
    if (target)
        sw_print(make->out, "call_indirect %%v%u, ", target);
    else
        sw_print(make->out, "call(%u) ", pick(make, choices));
    print_passed(make, names);
    sw_print(make->out, ", %%fuel\n");
    for (unsigned i = 0; i <= make->passed; i++) {
        if (i < make->passed && (i % 2 == 0 || pick(make, 4) == 0))
            continue;
        names[i < make->passed ? i : FIRST_BOOLEAN + 1] = begin(make, i < make->passed ? "i32" : "i1");
        sw_print(make->out, "extract(%u) %%v%u\n", i, call);
    }
}

static void add_statement(maker *make, unsigned *names)
{
    if (make->passed && (make->may_recur || make->function > 0) && pick(make, 6) == 0) {
        add_call(make, names);
        return;
    }
    static const char *const ops[] = {"add", "xor", "mul", "sub", "umax"};
    unsigned target = pick(make, 4) ? some_word(make, false) : some_boolean(make, false);
    bool is_uniform = target % 2 == 0;
    unsigned a = names[some_word(make, is_uniform)], b = names[some_word(make, is_uniform)],
             kind = pick(make, 6);
    if (target >= FIRST_BOOLEAN && kind == 0) {
        names[target] = begin(make, "i1");
        sw_print(make->out, "xor 0:i1, %u:i1\n", pick(make, 2));
    } else if (target >= FIRST_BOOLEAN) {
        names[target] = new_condition(make, names, is_uniform);
    } else if (kind == 0) {
        SW_SWAP(unsigned, names[target], names[target % 2 == 0 ? 0 : 1]);
    } else if (kind == 1) {
        names[target] = begin(make, "i32");
        sw_print(make->out, "select %%v%u, %%v%u, %%v%u\n", names[some_boolean(make, is_uniform)], a, b);
    } else {
        unsigned sum = begin(make, "i32");
        sw_print(make->out, "%s %%v%u, %%v%u\n", ops[pick(make, SW_COUNT_OF(ops))], a, b);
        names[target] = begin(make, "i32");
        sw_print(make->out, "add %%v%u, %u:i32\n", sum, pick(make, 5000));
    }
}

static void add_stores(maker *make, const unsigned *names)
{
    for (unsigned i = 0; i < OUTPUTS; i = i + 1 == make->word_count ? FIRST_BOOLEAN : i + 1) {
        unsigned word = names[i];
        if (i >= FIRST_BOOLEAN) {
            word = begin(make, "i32");
            sw_print(make->out, "zero_extend %%v%u\n", names[i]);
        }
        unsigned at = begin(make, "global");
        sw_print(make->out, "pointer_add %%row, %u:i64\nstore %%v%u, %%v%u align=4\n", 4 * i, at, word);
    }
    sw_print(make->out, "return\n");
}

static void add_end(maker *make, shape *block)
{
    if (block->successor_count == 0 && make->function < FUNCTIONS) {
        sw_print(make->out, "return ");
        print_passed(make, block->names);
        sw_print(make->out, "\n");
        return;
    }
    if (block->successor_count == 0) {
        add_stores(make, block->names);
        return;
    }
    if (block->successor_count == 1) {
        sw_print(make->out, "jump b%u\n", block->successors[0]);
        return;
    }
    bool is_uniform = pick(make, 4) < make->uniform_share;
    unsigned condition = pick(make, 4) ? new_condition(make, block->names, is_uniform)
                                       : block->names[some_boolean(make, is_uniform)];
    if (block->counter >= 0) {
        unsigned *count = &block->names[FIRST_COUNTER + block->counter], old = *count;
        *count = begin(make, "i32");
        sw_print(make->out, "add %%v%u, 1:i32\n", old);
        unsigned has_fuel = begin(make, "i1"), both = has_fuel;
        sw_print(make->out, "ucompare(<) %%v%u, %u:i32\n", old, 1 + pick(make, 4));
        if (pick(make, 3)) {
            both = begin(make, "i1");
            sw_print(make->out, "and %%v%u, %%v%u\n", has_fuel, condition);
        }
        condition = both;
    }
    sw_print(make->out, "branch %%v%u, b%u, b%u\n", condition, block->successors[0], block->successors[1]);
}

static void choose_graph(maker *make)
{
    int counters = 0;
    for (unsigned i = 0; i + 1 < make->block_count; i++) {
        shape *block = &make->blocks[i];
        unsigned later = make->block_count - 1 - i, kind = pick(make, 12);
        *block = (shape){.successors = {i + 1 + pick(make, pick(make, 2) ? later : SW_MIN(later, 3)), i + 1},
                         .successor_count = 2,
                         .counter = -1};
        if (kind < 3 && i > 0 && counters < COUNTERS) {
            block->successors[0] = i - pick(make, SW_MIN(i, 6));
            make->reset_in[counters] = block->successors[0] - 1;
            block->counter = counters++;
        } else if (kind < 6 || block->successors[0] == i + 1) {
            block->successor_count = kind == 3 && i > 3 ? 0 : 1;
        } else if (kind < 9) {
            SW_SWAP(unsigned, block->successors[0], block->successors[1]);
        }
    }
}

static const char *type_of(unsigned variable)
{
    return variable >= FIRST_BOOLEAN && variable < FIRST_COUNTER ? "i1" : "i32";
}

static void fill_block(maker *make, unsigned index)
{
    shape *block = &make->blocks[index];
    make->out = &make->bodies[index];
    for (unsigned i = 0; i < VARIABLES; i++)
        block->names[i] = index * VARIABLES + i;
    for (unsigned i = 0; i < COUNTERS; i++) {
        if (make->reset_in[i] == index) {
            block->names[FIRST_COUNTER + i] = begin(make, "i32");
            sw_print(make->out, "add 0:i32, 0:i32\n");
        }
    }
    for (unsigned count = pick(make, 5); count > 0; count--)
        add_statement(make, block->names);
    add_end(make, block);
}

static void print_types(const maker *make, sw_buffer *out, const char *field)
{
    sw_print(out, " %s=", field);
    for (unsigned i = 0; i < make->passed; i++)
        sw_print(out, "i32,");
    sw_print(out, "i1");
}

static void print_function_start(maker *make, sw_buffer *out)
{
    sw_print(out, "function \"f%u\" inline=%s", make->function, pick(make, 4) ? "never" : "always");
    print_types(make, out, "results");
    print_types(make, out, "parameters");
    sw_print(
        out,
        ",i32\nentry:\n%%fuel:i32 = sub parameter(%u):i32, 1:i32\n%%empty:i1 = ucompare(==) %%fuel, 0:i32\n"
        "branch %%empty, stop, b0\nstop:\nreturn ",
        make->passed + 1);
    for (unsigned i = 0; i < make->passed; i++)
        sw_print(out, "parameter(%u):i32, ", make->passed - 1 - i);
    sw_print(out, "parameter(%u):i1\nb0:\n", make->passed);
}

static void print_start(maker *make, sw_buffer *out)
{
    bool is_kernel = make->function == FUNCTIONS;
    if (is_kernel)
        sw_print(out,
                 "function \"k\" kernel size=12 alignment=8 max_workgroup_size=128\n"
                 "argument kind=buffer space=global size=8\nargument offset=8 size=4\nb0:\n"
                 "%%offset:i64 = umul_wide local_id:i32, %u:i32\n%%row:global = pointer_add "
                 "kernel_parameter:global, %%offset\n"
                 "%%low:i32 = and local_id:i32, 1:i32\n%%fuel:i32 = add %%low, 2:i32\n",
                 4 * OUTPUTS);
    else
        print_function_start(make, out);
    for (unsigned i = 0; i < VARIABLES; i++) {
        char source[32];
        if (i % 2 && !is_kernel && i < make->passed)
            (void)snprintf(source, sizeof source, "parameter(%u):i32", i);
        else
            (void)snprintf(source, sizeof source, "%s:i32",
                           i % 2       ? "local_id"
                           : is_kernel ? "kernel_parameter(8)"
                                       : "subgroup_size");
        if (strcmp(type_of(i), "i1") == 0)
            sw_print(out, "%%v%u:i1 = ucompare(<) %s, %u:i32\n", i, source, pick(make, LANES));
        else
            sw_print(out, "%%v%u:i32 = mul %s, %u:i32\n", i, source,
                     i < FIRST_COUNTER ? pick(make, 100000) : 0);
    }
}

static bool leads_to(const shape *block, unsigned index)
{
    return (block->successor_count > 0 && block->successors[0] == index) ||
           (block->successor_count > 1 && block->successors[1] == index);
}

static void print_phis(const maker *make, sw_buffer *out, const bool *is_reached, unsigned index)
{
    for (unsigned i = 0; i < VARIABLES; i++) {
        const char *separator = "";
        sw_print(out, "%%v%u:%s = phi", index * VARIABLES + i, type_of(i));
        for (unsigned from = 0; from < make->block_count; from++) {
            if (is_reached[from] && leads_to(&make->blocks[from], index)) {
                sw_print(out, "%s %%v%u from b%u", separator, make->blocks[from].names[i], from);
                separator = ",";
            }
        }
        sw_print(out, "\n");
    }
}

static void write_function(sw_context *context, maker *make, sw_buffer *out)
{
    memset(make->blocks, 0, sizeof make->blocks);
    make->block_count = 2 + pick(make, make->passed ? MOST_BLOCKS / 3 : MOST_BLOCKS - 1);
    make->word_count = make->passed <= 4 && pick(make, 4) ? 4 : MOST_WORDS;
    make->uniform_share = pick(make, 4);
    make->name_count = MOST_BLOCKS * VARIABLES;
    choose_graph(make);
    bool is_reached[MOST_BLOCKS] = {true};
    for (unsigned i = 0; i < make->block_count; i++) {
        make->bodies[i] = (sw_buffer){.arena = &context->work};
        fill_block(make, i);
    }
    for (unsigned round = 0; round < make->block_count; round++)
        for (unsigned i = 0; i < make->block_count; i++)
            for (unsigned j = 0; is_reached[i] && j < make->blocks[i].successor_count; j++)
                is_reached[make->blocks[i].successors[j]] = true;
    print_start(make, out);
    for (unsigned i = 0; i < make->block_count; i++) {
        if (!is_reached[i])
            continue;
        if (i > 0) {
            sw_print(out, "b%u:\n", i);
            print_phis(make, out, is_reached, i);
        }
        sw_append(out, make->bodies[i].items, make->bodies[i].count);
    }
}

static void write_module(sw_context *context, void *argument)
{
    maker *make = argument;
    sw_buffer *out = SW_NEW(&context->results, sw_buffer, 1);
    out->arena = &context->results;
    sw_print(out, "seawall-ir 1\n");
    make->passed = pick(make, 3) ? 0 : pick(make, 3) ? 4 : 20;
    make->may_recur = pick(make, 2);
    for (make->function = make->passed ? 0 : FUNCTIONS; make->function <= FUNCTIONS; make->function++)
        write_function(context, make, out);
    make->out = out;
}

static bool run(sw_context *context, const sw_buffer *text, const sw_compile_options *options,
                uint32_t number, uint32_t *results)
{
    sw_argument arguments[] = {{SW_ARGUMENT_BUFFER, results, sizeof *results * LANES * OUTPUTS},
                               {SW_ARGUMENT_VALUE, &number, sizeof number}};
    sw_launch_options launch = {.size = sizeof launch,
                                .arguments = arguments,
                                .argument_count = 2,
                                .dimensions = 1,
                                .global_size = {LANES},
                                .workgroup_size = {LANES},
                                .threads = 1,
                                .max_instructions = 10000000};
    sw_program *program = NULL;
    memset(results, 0, arguments[0].size);
    bool has_run = sw_program_load(context, &(sw_source){"random", text->items, text->count}, options,
                                   &program, NULL) == SW_OK &&
                   sw_launch(context, program, &launch, NULL) == SW_OK;
    sw_program_destroy(program);
    return has_run;
}

static void check_seed(sw_context *writing, sw_context *running, uint64_t seed)
{
    static const struct {
        const char *target;
        uint32_t lanes;
    } machines[] = {{"gfx900", 64}, {"gfx1030", 32}, {"gfx900", 64}, {"gfx1100", 32}, {"gfx1100", 64}};
    sw_compile_options ways[] = {
        {0},
        {.verify = true},
        {.verify = true, .optimisation = SW_OPTIMISE_NOTHING},
        {.verify = true, .skip = "flatten", .max_vector_registers = 18, .max_scalar_registers = 30}};
    for (unsigned way = 0; way < SW_COUNT_OF(ways); way++) {
        ways[way].size = sizeof *ways;
        ways[way].target = way ? machines[seed % SW_COUNT_OF(machines)].target : "ref";
        ways[way].subgroup_size = machines[seed % SW_COUNT_OF(machines)].lanes;
    }
    maker make = {.seed = seed};
    assert_int_equal(sw_guarded_call(writing, write_module, &make), SW_OK);
    uint32_t number = pick(&make, 3) ? pick(&make, LANES) : (uint32_t)next_random(&make.seed);
    static uint32_t expected[LANES * OUTPUTS], found[LANES * OUTPUTS];
    for (unsigned way = 0; way < SW_COUNT_OF(ways); way++) {
        bool has_run = run(running, make.out, &ways[way], number, way ? found : expected);
        if (!has_run && running->status == SW_OVER_LIMIT) { /* it makes calls */
            ways[way].max_vector_registers = 48;
            has_run = run(running, make.out, &ways[way], number, found);
        }
        if (has_run && (way == 0 || memcmp(expected, found, sizeof found) == 0))
            continue;
        (void)fwrite(make.out->items, 1, make.out->count, stderr);
        fail_msg("seed %llu, way %u, argument %u: %s", (unsigned long long)seed, way, number,
                 has_run ? "the results differ" : sw_context_diagnostic(running, 0)->message);
    }
}

/* SEAWALL_ROUNDS multiplies the number of seeds, for a longer search. */
static void random_graphs_run_as_on_the_interpreter(void **state)
{
    (void)state;
    const char *rounds = getenv("SEAWALL_ROUNDS");
    sw_context *writing = sw_context_create(NULL), *running = sw_context_create(NULL);
    for (uint64_t seed = 0; seed < 600 * (rounds ? strtoull(rounds, NULL, 10) : 1); seed++)
        check_seed(writing, running, seed);
    sw_context_destroy(writing);
    sw_context_destroy(running);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_graphs_run_as_on_the_interpreter)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
