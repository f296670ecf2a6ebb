/* memory_test.c - the functions of host.h take no context and use malloc, which the linker sends here to
 * fail. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <jansson.h>

#include "seawall/host.h"
#include "wrap.h"

static size_t requests, refused;

static bool is_refused(void)
{
    errno = ++requests == refused ? ENOMEM : errno;
    return requests == refused;
}

WRAP(void *, malloc, (size_t size))
{
    return is_refused() ? NULL : real_malloc(size);
}

WRAP(void *, calloc, (size_t count, size_t size))
{
    return is_refused() ? NULL : real_calloc(count, size);
}

WRAP(void *, realloc, (void *block, size_t size))
{
    return is_refused() ? NULL : real_realloc(block, size);
}

/* `attempt` checks its own result, and says whether it had one. The last is given all that it asks for. */
static void refuse_each(bool (*attempt)(void))
{
    for (refused = 1;; refused++) {
        requests = 0;
        bool worked = attempt();
        if (requests < refused) {
            assert_true(worked);
            break;
        }
    }
    assert_true(refused > 1);
    refused = 0;
}

static bool run_process(void)
{
    sw_process_options options = {.size = sizeof options, .words = (const char *[]){"echo", "said", NULL}};
    sw_process_result result = sw_process_run(&options);
    bool worked = result.ending == SW_PROCESS_EXITED;
    assert_true(worked ? strcmp(result.output, "said\n") == 0 : result.code == ENOMEM);
    sw_process_result_free(&result);
    return worked;
}

static bool translate(void)
{
    static const char text[] = "kernel void k(void) {}";
    sw_translate_options options = {
        .size = sizeof options, .language = SW_LANGUAGE_OPENCL_C, .lists_includes = true};
    sw_translation *result;
    sw_status status = sw_translate(&(sw_source){"k.cl", text, sizeof text - 1}, &options, &result);
    assert_int_equal(status, status == SW_OK && result->size > 0 ? SW_OK : SW_OUT_OF_MEMORY);
    sw_translation_destroy(result);
    return status == SW_OK;
}

static bool write_statistics(void)
{
    const sw_kernel_statistics kernel = {.name = "k"}, *kernels = &kernel;
    char *text = sw_statistics_as_json("gfx900", &(sw_compiled){.kernels = &kernels, .kernel_count = 1},
                                       &(sw_run_statistics){.kernel = "k"});
    bool worked = text != NULL;
    assert_true(!worked || (text[0] == '{' && strstr(text, "\"name\": \"k\"") && strstr(text, "\n}\n")));
    free(text);
    return worked;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    json_set_alloc_funcs(wrapped_malloc, free);
    refuse_each(run_process);
    refuse_each(translate);
    refuse_each(write_statistics);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
