/* conventions_test.c - the rules at the top of seawall.h, for every function that takes options. */
#define _GNU_SOURCE
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "seawall/fuzz.h"
#include "seawall/host.h"
#include "seawall/instrument.h"
#include "seawall/optimise.h"
#include "seawall/script.h"
#include "seawall/spirv.h"

static const char shader_text[] = "OpCapability Shader\n"
                                  "OpMemoryModel Logical GLSL450\n"
                                  "OpEntryPoint GLCompute %main \"main\"\n"
                                  "OpExecutionMode %main LocalSize 1 1 1\n"
                                  "%void = OpTypeVoid\n"
                                  "%type = OpTypeFunction %void\n"
                                  "%main = OpFunction %void None %type\n"
                                  "%entry = OpLabel\n"
                                  "OpReturn\n"
                                  "OpFunctionEnd\n";
static const sw_source shader = {"shader", shader_text, sizeof shader_text - 1};
static const char amber_text[] = "#!amber\nBUFFER b DATA_TYPE int32 DATA 1 END\nEXPECT b IDX 0 EQ 1\n";
static const sw_source script_text = {"script", amber_text, sizeof amber_text - 1};

static sw_status expect_diagnostic(const sw_context *context, sw_status status)
{
    assert_int_equal(sw_context_diagnostic(context, 0) != NULL, status != SW_OK);
    return status;
}

/* `usual` is the status of those that need no option, and `needy` that of the others. */
static void call_each(const void *options, sw_status usual, sw_status needy)
{
    sw_context *context = sw_context_create(NULL);
#define EXPECT(status, call) assert_int_equal(expect_diagnostic(context, call), status)
    EXPECT(needy, sw_compile(context, &shader, options, &(const sw_compiled *){NULL}));
    EXPECT(usual, sw_spirv_assemble(context, &shader, options, &(const sw_spirv_output *){NULL}));
    EXPECT(usual, sw_spirv_disassemble(context, &shader, options, &(const sw_spirv_output *){NULL}));
    EXPECT(usual, sw_spirv_validate(context, &shader, options, NULL));
    EXPECT(usual, sw_spirv_optimise(context, &shader, options, &(const sw_optimised *){NULL}));
    EXPECT(usual, sw_spirv_instrument(context, &shader, options, &(const sw_instrumented *){NULL}));
    EXPECT(usual, sw_spirv_fuzz(context, &shader, options, &(const sw_fuzzed *){NULL}));
    EXPECT(needy, sw_spirv_reduce(context, &shader, options, &(const sw_reduced *){NULL}));

    sw_program *program;
    EXPECT(usual, sw_program_load(context, &shader, options, &program, NULL));
    sw_program_destroy(program);
    EXPECT(usual, sw_program_load_instrumented(context, NULL, &shader, options, &program, NULL));
    sw_program_destroy(program);
    EXPECT(SW_OK, sw_program_load(context, &shader, NULL, &program, NULL));
    EXPECT(needy, sw_launch(context, program, options, NULL));
    sw_program_destroy(program);

    sw_script *script;
    EXPECT(usual, sw_script_read(context, &script_text, options, &script));
    sw_script_destroy(script);
    EXPECT(SW_OK, sw_script_read(context, &script_text, NULL, &script));
    EXPECT(usual, sw_script_run(context, script, options, NULL));
    sw_script_destroy(script);
    if (usual != SW_OK)
        EXPECT(usual, sw_device_open(context, options, &(sw_device *){NULL}));
    sw_context_destroy(context);

    sw_translation *translation;
    assert_int_equal(sw_translate(&shader, options, &translation), needy);
    assert_true(translation->messages[0] && !translation->data);
    sw_translation_destroy(translation);
    assert_int_equal(sw_process_run(options).ending, SW_PROCESS_FAILED);
}

static void absent_options_are_the_defaults(void **state)
{
    (void)state;
    call_each(NULL, SW_OK, SW_INVALID_USAGE);
    call_each(&(size_t){sizeof(size_t)}, SW_OK, SW_INVALID_USAGE); /* the oldest struct that could be */
}

static void options_need_their_size(void **state)
{
    (void)state;
    call_each(&(size_t){0}, SW_INVALID_USAGE, SW_INVALID_USAGE);
}

static void a_later_release_s_options_are_refused_only_if_set(void **state)
{
    (void)state;
    size_t newer[128] = {sizeof newer};
    call_each(newer, SW_OK, SW_INVALID_USAGE);
    newer[127] = 1;
    call_each(newer, SW_UNSUPPORTED, SW_UNSUPPORTED);

    sw_context *context = sw_context_create(NULL);
    sw_validate_options rules = {.size = sizeof rules, .limits_given = 1U << SW_LIMIT_COUNT};
    assert_int_equal(sw_spirv_validate(context, &shader, &rules, NULL), SW_UNSUPPORTED);
    sw_context_destroy(context);
}

static void a_failed_call_sets_its_result_to_null(void **state)
{
    (void)state;
    static max_align_t stale;
    sw_context *context = sw_context_create(NULL);
    const void *unsized = &(size_t){0};
#define EXPECT_NULL(type, call)                   \
    do {                                          \
        type *result = (void *)&stale;            \
        assert_int_equal(call, SW_INVALID_USAGE); \
        assert_null(result);                      \
    } while (0)
    EXPECT_NULL(const sw_compiled, sw_compile(context, &shader, unsized, &result));
    EXPECT_NULL(const sw_spirv_output, sw_spirv_assemble(context, &shader, unsized, &result));
    EXPECT_NULL(const sw_spirv_output, sw_spirv_disassemble(context, &shader, unsized, &result));
    EXPECT_NULL(const sw_validated, sw_spirv_validate(context, &shader, unsized, &result));
    EXPECT_NULL(const sw_optimised, sw_spirv_optimise(context, &shader, unsized, &result));
    EXPECT_NULL(const sw_instrumented, sw_spirv_instrument(context, &shader, unsized, &result));
    EXPECT_NULL(const sw_fuzzed, sw_spirv_fuzz(context, &shader, unsized, &result));
    EXPECT_NULL(const sw_reduced, sw_spirv_reduce(context, &shader, unsized, &result));
    EXPECT_NULL(sw_program, sw_program_load(context, &shader, unsized, &result, NULL));
    EXPECT_NULL(sw_program, sw_program_load_instrumented(context, NULL, &shader, unsized, &result, NULL));
    EXPECT_NULL(sw_program, sw_device_load(context, NULL, &shader, unsized, &result));
    EXPECT_NULL(sw_device, sw_device_open(context, unsized, &result));
    EXPECT_NULL(const sw_run_statistics, sw_launch(context, NULL, unsized, &result));
    EXPECT_NULL(sw_script, sw_script_read(context, &script_text, unsized, &result));
    EXPECT_NULL(const sw_script_outcome, sw_script_run(context, NULL, unsized, &result));
    EXPECT_NULL(const sw_source, sw_script_write(context, NULL, 0, &shader, &result));
    sw_context_destroy(context);
}

static void processors_are_counted_by_the_affinity_mask(void **state)
{
    (void)state;
    cpu_set_t all, one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    assert_int_equal(sw_processor_count(), CPU_COUNT(&all));
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(sw_processor_count(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(absent_options_are_the_defaults),
                                       cmocka_unit_test(options_need_their_size),
                                       cmocka_unit_test(a_later_release_s_options_are_refused_only_if_set),
                                       cmocka_unit_test(a_failed_call_sets_its_result_to_null),
                                       cmocka_unit_test(processors_are_counted_by_the_affinity_mask)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
