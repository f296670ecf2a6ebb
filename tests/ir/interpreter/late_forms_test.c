/* late_forms_test.c - the interpreter on forms that only passes make, so that no source can reach them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "ir/build.h"
#include "ir/interpreter/interpreter.h"

/* Loads four dwords as a tuple and stores them as the last, the middle pair and the first, in one store. */
static sw_module *exchange_ends(sw_context *context, uint64_t address)
{
    sw_module *module = sw_new_module(&context->work);
    sw_function *function = sw_add_function(module, "k");
    function->is_kernel = true;
    sw_builder builder = {.function = function, .block = sw_add_block(function), .literal = true};
    sw_value pointer = sw_constant(function, SW_TYPE_GLOBAL_POINTER, address);
    sw_value tuple = sw_load(&builder, SW_TYPE_TUPLE, pointer, (sw_access){.dwords = 4}, 0);
    sw_value first = sw_build_list(&builder, SW_OP_EXTRACT, SW_TYPE_I32, 0, &tuple, 1);
    sw_value middle = sw_build_list(&builder, SW_OP_EXTRACT, SW_TYPE_I64, 1, &tuple, 1);
    sw_value last = sw_build_list(&builder, SW_OP_EXTRACT, SW_TYPE_F32, 3, &tuple, 1);
    sw_value replaced = sw_unary(&builder, SW_OP_BIT_REVERSE, first);
    sw_value copy = sw_unary(&builder, SW_OP_PER_LANE, replaced);
    sw_build_list(&builder, SW_OP_STORE, SW_TYPE_VOID, 0, (sw_value[]){pointer, last, middle, copy}, 4);
    sw_build_list(&builder, SW_OP_RETURN, SW_TYPE_VOID, 0, NULL, 0);
    sw_replace(function, replaced, first);
    return module;
}

static void run(sw_context *context, void *data)
{
    sw_arena *arena = &context->work;
    sw_memory memory = {0};
    uint64_t address = sw_memory_next_address(&memory);
    sw_memory_add(arena, &memory, (sw_region){address, 16, data, true, "the data"});
    sw_interpreted *program =
        sw_interpreter_load(arena, exchange_ends(context, address), &(sw_debug_info){0}, &memory);
    sw_dispatch dispatch = {
        .memory = &memory, .grid = {.workgroup_size = {1, 1, 1}}, .instruction_limit = 100};
    sw_executor executor = sw_interpreter_prepare(arena, &dispatch, program, 0);
    sw_worker worker = {.dispatch = &dispatch, .workgroup_size = {1, 1, 1}};
    assert_true(executor.run_workgroup(executor.make_state(executor.prepared, arena), &worker));
    assert_int_equal(worker.executed[SW_EXECUTED_VECTOR_MEMORY], 2);
}

static void tuples_wide_stores_and_replaced_values(void **state)
{
    (void)state;
    _Alignas(16) uint32_t data[] = {1, 2, 3, 4};
    const uint32_t expected[] = {4, 2, 3, 1};
    sw_context *context = sw_context_create(NULL);
    assert_int_equal(sw_guarded_call(context, run, data), SW_OK);
    assert_memory_equal(data, expected, sizeof data);
    sw_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tuples_wide_stores_and_replaced_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
