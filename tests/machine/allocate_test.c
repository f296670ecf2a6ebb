/* allocate_test.c - the allocator satisfies the checker on random loops of constrained instructions, and the
 * checker notices when the allocation is then spoilt. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "amd/random.h"
#include "machine/allocate.h"

enum { PHIS = 12, FIXED_REGISTER = 40 };

typedef enum damage { INTACT, WRONG_REGISTER, NO_EDGE_MOVES, NO_RELOADS } damage;

typedef struct trial {
    uint64_t seed;
    damage damage;
    sw_machine machine;
    sw_ids values;
    bool was_damaged;
    uint32_t spilled;
} trial;

static sw_virtual some_value(trial *run)
{
    if (below(&run->seed, 10) == 0)
        return sw_new_constant(&run->machine, SW_BANK_SCALAR, SW_IMMEDIATE, 7);
    unsigned reach = below(&run->seed, 2) ? SW_MIN(run->values.count, 6) : run->values.count;
    return run->values.items[run->values.count - 1 - below(&run->seed, reach)];
}

static void add_inst(trial *run, uint32_t block)
{
    static const uint8_t sizes[] = {1, 1, 1, 2, 2, 4};
    unsigned results = sizes[below(&run->seed, SW_COUNT_OF(sizes))], kind = below(&run->seed, 10);
    unsigned groups[] = {kind == 0 ? results : sizes[below(&run->seed, SW_COUNT_OF(sizes))], 1, 2};
    sw_machine_inst *inst =
        sw_new_machine_inst(&run->machine, results + (run->values.count ? groups[0] + 3 : 0));
    inst->definition_count = (uint8_t)results;
    sw_virtual first = sw_new_virtuals(&run->machine, SW_BANK_SCALAR, results);
    sw_operand *next = inst->operands;
    for (unsigned i = 0; i < results; i++)
        *next++ = (sw_operand){
            .value = first + i, .size = i ? 0 : (uint8_t)results, .flags = kind == 1 ? SW_EARLY : 0};
    for (unsigned group = 0; run->values.count && group < SW_COUNT_OF(groups); group++) {
        unsigned flags = group == 0 && kind == 0 ? SW_TIED : group == 2 && kind == 2 ? SW_FIXED : 0;
        for (unsigned i = 0; i < groups[group]; i++)
            *next++ = (sw_operand){some_value(run), FIXED_REGISTER, i ? 0 : (uint8_t)groups[group],
                                   i ? 0 : (uint8_t)flags, 0};
    }
    SW_PUSH(run->machine.arena, &run->machine.blocks.items[block].insts, inst);
    for (unsigned i = 0; i < results; i++)
        SW_PUSH(run->machine.arena, &run->values, first + i);
}

static void fill_block(trial *run, uint32_t block)
{
    for (unsigned count = 1 + below(&run->seed, 12); count > 0; count--)
        add_inst(run, block);
}

/* Entry, a loop of a header, an optional block and a latch, then an exit. */
static void make_program(trial *run, sw_arena *arena)
{
    static const uint32_t edges[][3] = {{0, 0, 1}, {1, 0, 2}, {1, 1, 3}, {2, 0, 3}, {3, 0, 1}, {3, 1, 4}};
    sw_machine *machine = &run->machine;
    *machine = sw_new_machine(arena, 2);
    for (unsigned i = 0; i < 5; i++)
        SW_PUSH(arena, &machine->blocks, (sw_machine_block){0});
    for (unsigned i = 0; i < SW_COUNT_OF(edges); i++)
        sw_add_machine_edge(machine, edges[i][0], edges[i][1], edges[i][2]);
    fill_block(run, 0);
    for (unsigned i = 0; i < PHIS; i++) {
        sw_virtual *inputs = SW_NEW(arena, sw_virtual, 2);
        inputs[0] = some_value(run);
        SW_PUSH(arena, &machine->blocks.items[1].phis,
                (sw_machine_phi){sw_new_virtuals(machine, SW_BANK_SCALAR, 1), 0, inputs});
    }
    SW_EACH (phi, &machine->blocks.items[1].phis)
        SW_PUSH(arena, &run->values, phi->value);
    fill_block(run, 1);
    uint32_t above_the_fork = run->values.count;
    fill_block(run, 2);
    run->values.count = above_the_fork;
    fill_block(run, 3);
    SW_EACH (phi, &machine->blocks.items[1].phis)
        phi->inputs[1] = some_value(run);
    fill_block(run, 4);
}

static void spoil(trial *run)
{
    sw_machine_block *latch = &run->machine.blocks.items[3];
    if (run->damage == NO_EDGE_MOVES) {
        run->was_damaged = latch->edges[0].moves.count > 0;
        latch->edges[0].moves.count = 0;
    }
    SW_EACH (inst, &latch->insts) {
        if (run->damage == WRONG_REGISTER && (*inst)->operand_count > 0) {
            (*inst)->operands[(*inst)->operand_count - 3].assigned = FIXED_REGISTER + 9;
            run->was_damaged = true;
        }
    }
}

static void allocate_and_check(sw_context *context, void *argument)
{
    trial *run = argument;
    sw_register_file file = {SW_BANK_SCALAR,
                             20 + 4 * below(&run->seed, 5),
                             below(&run->seed, 2) ? 4 : 1,
                             {20},
                             run->seed % 3 ? 0 : 6};
    make_program(run, &context->work);
    sw_bank_allocation allocation = sw_allocate_registers(&run->machine, &file);
    assert_true(allocation.registers <= file.count + 2);
    run->spilled = allocation.spilled_values;
    spoil(run);
    sw_check_allocation(&run->machine, &file, allocation);
}

static void every_allocation_replays(void **state)
{
    (void)state;
    sw_context *context = sw_context_create(NULL);
    unsigned with_spills = 0;
    for (uint64_t seed = 0; seed < 5000; seed++) {
        trial run = {.seed = seed};
        if (sw_guarded_call(context, allocate_and_check, &run) != SW_OK)
            fail_msg("seed %llu: %s", (unsigned long long)seed, sw_context_diagnostic(context, 0)->message);
        with_spills += run.spilled > 0;
    }
    assert_in_range(with_spills, 500, 4900);
    sw_context_destroy(context);
}

/* A few edges only make copies that happen to be in place already. */
static void the_checker_notices_damage(void **state)
{
    (void)state;
    sw_context *context = sw_context_create(NULL);
    unsigned damaged[3] = {0}, noticed[3] = {0};
    for (uint64_t seed = 0; seed < 1000; seed++) {
        trial run = {.seed = seed, .damage = seed % 2 ? WRONG_REGISTER : NO_EDGE_MOVES};
        noticed[run.damage] += sw_guarded_call(context, allocate_and_check, &run) == SW_INTERNAL_ERROR;
        damaged[run.damage] += run.was_damaged;
    }
    assert_int_equal(noticed[WRONG_REGISTER], 500);
    assert_true(damaged[NO_EDGE_MOVES] > 400);
    assert_in_range(noticed[NO_EDGE_MOVES], damaged[NO_EDGE_MOVES] * 9 / 10, damaged[NO_EDGE_MOVES]);
    sw_context_destroy(context);
}

/* Compares that each need a flag while up to six others are alive; some refine one in place. */
static void make_compares(trial *run, sw_arena *arena)
{
    sw_machine *machine = &run->machine;
    *machine = sw_new_machine(arena, 1);
    SW_PUSH(arena, &machine->blocks, (sw_machine_block){0});
    for (unsigned i = 0; i < 40; i++) {
        sw_machine_inst *inst = sw_new_machine_inst(machine, i ? 2 : 1);
        sw_virtual flag = sw_new_virtuals(machine, SW_BANK_FLAG, 1);
        inst->definition_count = 1;
        inst->operands[0] = (sw_operand){.value = flag, .size = 1, .flags = SW_BANK_FLAG};
        if (i > 0)
            inst->operands[1] = (sw_operand){.value = flag - 1 - below(&run->seed, SW_MIN(i, 12)),
                                             .size = 1,
                                             .flags = SW_BANK_FLAG | (below(&run->seed, 3) ? 0 : SW_TIED)};
        SW_PUSH(arena, &machine->blocks.items[0].insts, inst);
    }
}

/* The damage is to use a spilled boolean as if it were still in its flag. */
static void allocate_flags(sw_context *context, void *argument)
{
    trial *run = argument;
    sw_register_file file = {.bank = SW_BANK_FLAG, .count = 1 + below(&run->seed, 4), .widest_alignment = 1};
    make_compares(run, &context->work);
    sw_bank_allocation allocation = sw_allocate_registers(&run->machine, &file);
    assert_true(allocation.registers <= file.count);
    sw_machine_insts *insts = &run->machine.blocks.items[0].insts;
    uint32_t kept = 0;
    SW_EACH (inst, insts)
        if (run->damage == INTACT || !((*inst)->traits & SW_IS_MOVE) || (*inst)->move->from < SW_FIRST_SLOT)
            insts->items[kept++] = *inst;
    run->was_damaged = kept < insts->count;
    insts->count = kept;
    sw_check_allocation(&run->machine, &file, allocation);
}

static void the_checker_covers_flags(void **state)
{
    (void)state;
    sw_context *context = sw_context_create(NULL);
    unsigned damaged = 0;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        trial run = {.seed = seed, .damage = seed % 2 ? NO_RELOADS : INTACT};
        sw_status status = sw_guarded_call(context, allocate_flags, &run);
        assert_int_equal(status, run.was_damaged ? SW_INTERNAL_ERROR : SW_OK);
        damaged += run.was_damaged;
    }
    assert_true(damaged > 400);
    sw_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_allocation_replays),
                                       cmocka_unit_test(the_checker_notices_damage),
                                       cmocka_unit_test(the_checker_covers_flags)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
