/* compile_test.c - the promises of sw_compile itself: options, diagnostics and repeatability. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "seawall/seawall.h"

static const char kernel[] =
    "@table = addrspace(4) constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]\n"
    "define amdgpu_kernel void @first(ptr addrspace(1) %out, i64 %by) {\n"
    "entry:\n  %id = call i32 @llvm.amdgcn.workitem.id.x()\n  br label %loop\n"
    "loop:\n  %i = phi i32 [ 0, %entry ], [ %next, %loop ]\n  %slot = and i32 %i, 3\n"
    "  %at = getelementptr i32, ptr addrspace(4) @table, i32 %slot\n  %step = load i32, ptr addrspace(4) "
    "%at\n"
    "  %next = add i32 %i, %step\n  %more = icmp ult i32 %next, %id\n  br i1 %more, label %loop, label %end\n"
    "end:\n  %wide = zext i32 %next to i64\n  %part = sdiv i64 %by, %wide\n"
    "  store i64 %part, ptr addrspace(1) %out\n  ret void\n}\n"
    "define amdgpu_kernel void @second() {\n  ret void\n}\n";
static const sw_source source = {"two.ll", kernel, sizeof kernel - 1};
static const sw_compile_options usual = {.size = sizeof usual, .target = "gfx900"};

static void *allocate(void *filler, size_t size)
{
    return memset(test_malloc(size), *(int *)filler, size);
}

static void release(void *filler, void *memory, size_t size)
{
    (void)filler, (void)size;
    test_free(memory);
}

static void the_bytes_depend_on_nothing_but_the_input(void **state)
{
    const sw_compile_options options = {.size = sizeof options, .target = *state};
    int fillers[] = {0, 0xa5};
    sw_context *fresh = sw_context_create(&(sw_allocator){allocate, release, &fillers[0]});
    sw_context *used = sw_context_create(&(sw_allocator){allocate, release, &fillers[1]});
    const sw_compiled *expected, *found;
    assert_int_equal(sw_compile(fresh, &source, &options, &expected), SW_OK);
    sw_compile_options watched = options;
    watched.verify = watched.time_passes = true;
    watched.dump_after = "all";
    for (unsigned round = 0; round < 3; round++) {
        assert_int_equal(sw_compile(used, &source, round == 1 ? &watched : &options, &found), SW_OK);
        assert_int_equal(found->size, expected->size);
        assert_memory_equal(found->data, expected->data, expected->size);
    }
    sw_context_destroy(fresh);
    sw_context_destroy(used);
}

static void passes_are_dumped_and_timed_by_name(void **state)
{
    (void)state;
    sw_context *context = sw_context_create(NULL);
    sw_compile_options options = {.size = sizeof options,
                                  .target = "gfx900",
                                  .dump_after = "lower,masks",
                                  .skip = "schedule,place",
                                  .time_passes = true};
    const sw_compiled *result;
    assert_int_equal(sw_compile(context, &source, &options, &result), SW_OK);
    assert_non_null(strstr(result->log, "; first after lower\n"));
    assert_non_null(strstr(result->log, "; second after masks\n"));
    assert_null(strstr(result->log, "after lower-memory"));
    assert_string_equal(result->passes[0].name, "read");
    for (size_t i = 0; i < result->pass_count; i++)
        assert_true(strcmp(result->passes[i].name, "schedule") != 0 &&
                    strcmp(result->passes[i].name, "place") != 0);
    assert_int_equal(result->kernel_count, 2);
    assert_string_equal(result->kernels[1]->name, "second");
    assert_int_equal(result->kernels[1]->instructions, 1);
    sw_context_destroy(context);
}

static void expect_failure(const sw_source *input, const void *options, sw_status status, const char *words)
{
    sw_context *context = sw_context_create(NULL);
    const sw_compiled *result;
    assert_int_equal(sw_compile(context, input, options, &result), status);
    assert_non_null(strstr(sw_context_diagnostic(context, 0)->message, words));
    assert_null(sw_context_diagnostic(context, 1));
    assert_true(!result || result->size == 0);
    sw_context_destroy(context);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    const size_t size = sizeof usual;
    expect_failure(&source, NULL, SW_INVALID_USAGE, "no target");
    expect_failure(&source, &(sw_compile_options){.target = "gfx900"}, SW_INVALID_USAGE, "`size`");
    expect_failure(NULL, &usual, SW_INVALID_USAGE, "no source");
    expect_failure(&source, &(sw_compile_options){.size = size, .target = "gfx9"}, SW_INVALID_USAGE,
                   "gfx900");
    expect_failure(&source, &(sw_compile_options){.size = size, .target = "gfx900", .skip = "lower"},
                   SW_INVALID_USAGE, "`lower`");
    expect_failure(&source,
                   &(sw_compile_options){.size = size, .target = "gfx900", .dump_after = "read,lowr"},
                   SW_INVALID_USAGE, "`lowr`");
    expect_failure(&(sw_source){NULL, "\x03\x02\x23\x07", 4}, &usual, SW_INVALID_INPUT, "header");
    expect_failure(&(sw_source){NULL, "\177ELF", 4}, &usual, SW_INVALID_INPUT, "object file");
}

static void options_of_other_releases_work(void **state)
{
    (void)state;
    struct {
        sw_compile_options known;
        uint64_t later;
    } newer = {usual, 0};
    newer.known.size = sizeof newer;
    sw_compile_options older = {
        .size = offsetof(sw_compile_options, optimisation), .target = "gfx900", .skip = "beyond its size"};
    sw_context *context = sw_context_create(NULL);
    const sw_compiled *result;
    assert_int_equal(sw_compile(context, &source, &older, &result), SW_OK);
    assert_int_equal(sw_compile(context, &source, &newer.known, &result), SW_OK);
    sw_context_destroy(context);
    newer.later = 1;
    expect_failure(&source, &newer, SW_UNSUPPORTED, "too old");

    sw_compile_options later_values[] = {usual, usual, usual};
    later_values[0].optimisation = (sw_optimisation)(SW_OPTIMISE_NOTHING + 1);
    later_values[1].output = (sw_output_kind)(SW_OUTPUT_IR + 1);
    later_values[2].robustness = (sw_robustness)(SW_ROBUST_ALL + 1);
    for (size_t i = 0; i < sizeof later_values / sizeof *later_values; i++)
        expect_failure(&source, &later_values[i], SW_UNSUPPORTED, "this release has no");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(the_bytes_depend_on_nothing_but_the_input, "gfx900"),
        cmocka_unit_test_prestate(the_bytes_depend_on_nothing_but_the_input, "ivb"),
        cmocka_unit_test_prestate(the_bytes_depend_on_nothing_but_the_input, "tgllp"),
        cmocka_unit_test(passes_are_dumped_and_timed_by_name),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(options_of_other_releases_work)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
