/* process_test.c - starting programs: their streams, their endings, and stopping them. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "seawall/host.h"

static sw_process_result shell(const char *script, sw_process_options options)
{
    const char *words[] = {"sh", "-c", script, NULL};
    options.size = sizeof options;
    options.words = words;
    return sw_process_run(&options);
}

static void expect(sw_process_result result, sw_process_ending ending, int code, const char *output)
{
    assert_int_equal(result.ending, ending);
    assert_int_equal(result.code, code);
    if (output)
        assert_string_equal(result.output, output);
    sw_process_result_free(&result);
}

static void streams_larger_than_a_pipe_arrive_whole(void **state)
{
    (void)state;
    enum { SIZE = 1 << 20 };
    char *input = malloc(SIZE);
    for (int i = 0; i < SIZE; i++)
        input[i] = (char)(i % 251);
    sw_process_result result =
        shell("tee /dev/stderr", (sw_process_options){.input = input, .input_size = SIZE});
    assert_true(result.output_size == SIZE && result.errors_size == SIZE);
    assert_memory_equal(result.output, input, SIZE);
    assert_memory_equal(result.errors, input, SIZE);
    expect(result, SW_PROCESS_EXITED, 0, NULL);
    expect(shell("exit 3", (sw_process_options){.input = input, .input_size = SIZE}), SW_PROCESS_EXITED, 3,
           "");
    free(input);
}

static void endings_are_told_apart(void **state)
{
    (void)state;
    expect(shell("echo a; kill -TERM $$", (sw_process_options){0}), SW_PROCESS_SIGNALLED, SIGTERM, "a\n");
    const char *absent[] = {"seawall-no-such-program", NULL};
    expect(sw_process_run(&(sw_process_options){sizeof(sw_process_options), .words = absent}),
           SW_PROCESS_FAILED, ENOENT, NULL);
    expect(sw_process_run(&(sw_process_options){.size = sizeof(size_t)}), SW_PROCESS_FAILED, EINVAL, NULL);
}

static void a_program_can_be_stopped(void **state)
{
    (void)state;
    const sw_process_options soon = {.milliseconds = 50};
    const sig_atomic_t stop = 1;
    expect(shell("sleep 1000", soon), SW_PROCESS_TIMED_OUT, 0, "");
    expect(shell("exec >&- 2>&-; sleep 1000", soon), SW_PROCESS_TIMED_OUT, 0, "");
    expect(shell("sleep 1000", (sw_process_options){.stop = &stop}), SW_PROCESS_TIMED_OUT, 0, "");
}

/* The child ends by itself once its output has no reader. */
static void a_child_that_holds_the_streams_is_not_waited_for(void **state)
{
    (void)state;
    expect(shell("(while echo; do sleep 0.01; done) & exit 4", (sw_process_options){0}), SW_PROCESS_EXITED, 4,
           NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(streams_larger_than_a_pipe_arrive_whole),
                                       cmocka_unit_test(endings_are_told_apart),
                                       cmocka_unit_test(a_program_can_be_stopped),
                                       cmocka_unit_test(a_child_that_holds_the_streams_is_not_waited_for)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
