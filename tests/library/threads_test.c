/* threads_test.c - many threads at once, each with a context, get what one gets. `make threads` runs it under
 * ThreadSanitizer. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>

#include "calls.h"

enum { THREADS = 8 };

typedef struct worker {
    pthread_t thread;
    size_t number;
    sw_program *program;
    attempt launched;
    const char *wrong_call;
} worker;

static void *make_every_call(void *argument)
{
    worker *self = argument;
    sw_context *context = sw_context_create(NULL);
    for (size_t i = 0; i < SW_COUNT_OF(calls); i++) {
        const call *next = &calls[(i + self->number / 2 * 5) % SW_COUNT_OF(calls)];
        if (!is_right(make_call(next, context)))
            self->wrong_call = next->name;
    }
    sw_context_destroy(context);
    return NULL;
}

static void *launch_shared_program(void *argument)
{
    worker *self = argument;
    self->launched = (attempt){.context = sw_context_create(NULL)};
    launch(&self->launched, self->program, "mixed");
    sw_context_destroy(self->launched.context);
    return NULL;
}

static void run_workers(worker *workers, void *(*work)(void *), sw_program *program)
{
    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){.number = i, .program = program};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
}

static void contexts_share_nothing(void **state)
{
    (void)state;
    worker workers[THREADS];
    run_workers(workers, make_every_call, NULL);
    for (size_t i = 0; i < THREADS; i++)
        if (workers[i].wrong_call)
            fail_msg("%s gave another result among threads", workers[i].wrong_call);
}

/* The interpreter's result, on one thread, is what all must give. */
static void a_program_may_be_launched_from_many_contexts(void **state)
{
    (void)state;
    static const char *const targets[] = {"ref", "gfx900", "gfx1100", "ivb", "tgllp"};
    sw_context *context = sw_context_create(NULL);
    worker alone = {0}, workers[THREADS];
    for (size_t target = 0; target < SW_COUNT_OF(targets); target++) {
        sw_compile_options options = {.size = sizeof options, .target = targets[target]};
        sw_program *program;
        assert_int_equal(sw_program_load(context, &kernel, &options, &program, NULL), SW_OK);
        alone.program = program;
        if (target == 0)
            launch_shared_program(&alone);
        run_workers(workers, launch_shared_program, program);
        for (size_t i = 0; i < THREADS; i++) {
            assert_int_equal(workers[i].launched.status, SW_OK);
            assert_int_equal(workers[i].launched.digest, alone.launched.digest);
        }
        sw_program_destroy(program);
    }
    sw_context_destroy(context);
}

static void *allocate_here(void *user, size_t size)
{
    return pthread_equal(pthread_self(), *(pthread_t *)user) ? malloc(size) : NULL;
}

static void release_here(void *user, void *memory, size_t size)
{
    (void)size;
    assert_true(pthread_equal(pthread_self(), *(pthread_t *)user));
    free(memory);
}

static void only_the_caller_s_thread_uses_the_allocator(void **state)
{
    (void)state;
    pthread_t caller = pthread_self();
    sw_context *context = sw_context_create(&(sw_allocator){allocate_here, release_here, &caller});
    context->pools_nothing = true;
    EACH_CALL (each)
        if (!is_right(make_call(each, context)))
            fail_msg("%s allocates on another thread", each->name);
    sw_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(contexts_share_nothing),
                                       cmocka_unit_test(a_program_may_be_launched_from_many_contexts),
                                       cmocka_unit_test(only_the_caller_s_thread_uses_the_allocator)};
    return cmocka_run_group_tests(tests, record_digests, NULL);
}
