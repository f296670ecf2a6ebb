/* launch_test.c - the promises of run.h that the command does not exercise. */
#include <fenv.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "seawall/run.h"

#ifdef __SSE__
#include <xmmintrin.h>
#endif

static const char text[] = "@launches = addrspace(1) global i32 0\n"
                           "define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b) {\n"
                           "  %old = atomicrmw add ptr addrspace(1) @launches, i32 1 monotonic\n"
                           "  store i32 %old, ptr addrspace(1) %a\n"
                           "  %from = ptrtoint ptr addrspace(1) %a to i64\n"
                           "  %to = ptrtoint ptr addrspace(1) %b to i64\n"
                           "  %distance = sub i64 %to, %from\n"
                           "  %short = trunc i64 %distance to i32\n"
                           "  store i32 %short, ptr addrspace(1) %b\n"
                           "  ret void\n"
                           "}\n";

static sw_status load(sw_context *context, sw_program **program)
{
    sw_compile_options options = {.size = sizeof options, .target = "ref"};
    return sw_program_load(context, &(sw_source){"k.ll", text, sizeof text - 1}, &options, program, NULL);
}

static sw_launch_options one_work_item(const sw_argument *arguments)
{
    return (sw_launch_options){.size = sizeof(sw_launch_options),
                               .arguments = arguments,
                               .argument_count = 2,
                               .dimensions = 1,
                               .global_size = {1}};
}

static void a_program_outlives_its_context_and_keeps_its_variables(void **state)
{
    (void)state;
    sw_program *program;
    sw_context *context = sw_context_create(NULL);
    assert_int_equal(load(context, &program), SW_OK);
    sw_context_destroy(context);

    const sw_kernel_info *kernel = sw_program_kernel(program, 0);
    assert_string_equal(kernel->name, "k");
    assert_int_equal(kernel->parameter_count, 2);
    assert_int_equal(kernel->parameters[1]->kind, SW_ARGUMENT_BUFFER);
    assert_null(sw_program_kernel(program, 1));
    for (int32_t launches = 0; launches < 3; launches++) {
        int32_t a = -1, b = -1;
        sw_argument arguments[] = {{SW_ARGUMENT_BUFFER, &a, sizeof a}, {SW_ARGUMENT_BUFFER, &b, sizeof b}};
        sw_launch_options options = one_work_item(arguments);
        context = sw_context_create(NULL);
        assert_int_equal(sw_launch(context, program, &options, NULL), SW_OK);
        sw_context_destroy(context);
        assert_int_equal(a, launches);
    }
    sw_program_destroy(program);
}

static void overlapping_buffers_overlap_on_the_device(void **state)
{
    (void)state;
    sw_program *program;
    sw_context *context = sw_context_create(NULL);
    assert_int_equal(load(context, &program), SW_OK);
    int32_t data[8] = {0};
    sw_argument arguments[] = {{SW_ARGUMENT_BUFFER, &data[3], 20}, {SW_ARGUMENT_BUFFER, &data[1], 12}};
    sw_launch_options options = one_work_item(arguments);
    assert_int_equal(sw_launch(context, program, &options, NULL), SW_OK);
    assert_int_equal(data[1], -8);
    sw_program_destroy(program);
    sw_context_destroy(context);
}

static bool stop_after_ten(void *user, uint64_t done, uint64_t total)
{
    *(uint64_t *)user = total;
    return done < 10;
}

static void bad_options_run_nothing_and_progress_can_stop_a_launch(void **state)
{
    (void)state;
    sw_program *program;
    sw_context *context = sw_context_create(NULL);
    assert_int_equal(load(context, &program), SW_OK);
    int32_t a = -1, b;
    sw_argument arguments[] = {{SW_ARGUMENT_BUFFER, &a, sizeof a}, {SW_ARGUMENT_BUFFER, &b, sizeof b}};
    sw_launch_options good = one_work_item(arguments), bad[] = {good, good, good, good, good};
    bad[0].size = 0;
    bad[1].dimensions = 4;
    bad[2].global_size[0] = 0;
    bad[3].global_offset[0] = UINT64_MAX;
    bad[4].arguments = NULL;
    for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++) {
        assert_int_equal(sw_launch(context, program, &bad[i], NULL), SW_INVALID_USAGE);
        assert_non_null(sw_context_diagnostic(context, 0));
    }
    assert_int_equal(a, -1);

    uint64_t total = 0;
    good.global_size[0] = 1000;
    good.workgroup_size[0] = good.threads = 1;
    good.progress = stop_after_ten;
    good.user = &total;
    assert_int_equal(sw_launch(context, program, &good, NULL), SW_KERNEL_FAULT);
    assert_int_equal(total, 1000);
    assert_int_equal(a, 9);
    sw_program_destroy(program);
    sw_context_destroy(context);
}

static void upset_floats(void)
{
    fesetround(FE_DOWNWARD);
#ifdef __SSE__
    _mm_setcsr((_mm_getcsr() | 0x8040) & ~_MM_MASK_MASK); /* flush denormals, and trap on every exception */
#endif
}

static void the_callers_floating_point_state_changes_no_result(void **state)
{
    (void)state;
    static const char sums[] = "define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b) {\n"
                               "  %x = load <2 x float>, ptr addrspace(1) %a, align 4\n"
                               "  %y = load <2 x float>, ptr addrspace(1) %b, align 4\n"
                               "  %sum = fadd <2 x float> %x, %y\n"
                               "  store <2 x float> %sum, ptr addrspace(1) %a, align 4\n"
                               "  ret void\n"
                               "}\n";
    static const char *const targets[] = {"ref", "gfx900", "tgllp"};
    sw_context *context = sw_context_create(NULL);
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        /* 1 plus three quarters of its last place, and two denormals. */
        uint32_t a[] = {0x3f800000, 1}, b[] = {0x33c00000, 2};
        sw_argument arguments[] = {{SW_ARGUMENT_BUFFER, a, sizeof a}, {SW_ARGUMENT_BUFFER, b, sizeof b}};
        sw_compile_options compile = {.size = sizeof compile, .target = targets[i]};
        sw_launch_options options = one_work_item(arguments);
        sw_program *program;
        assert_int_equal(
            sw_program_load(context, &(sw_source){"k.ll", sums, sizeof sums - 1}, &compile, &program, NULL),
            SW_OK);
        upset_floats();
        sw_status status = sw_launch(context, program, &options, NULL);
        int rounding_afterwards = fegetround();
        fesetenv(FE_DFL_ENV);
        assert_int_equal(status, SW_OK);
        assert_int_equal(rounding_afterwards, FE_DOWNWARD);
        assert_int_equal(a[0], 0x3f800001);
        assert_int_equal(a[1], 3);
        sw_program_destroy(program);
    }
    sw_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_outlives_its_context_and_keeps_its_variables),
        cmocka_unit_test(overlapping_buffers_overlap_on_the_device),
        cmocka_unit_test(the_callers_floating_point_state_changes_no_result),
        cmocka_unit_test(bad_options_run_nothing_and_progress_can_stop_a_launch)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
