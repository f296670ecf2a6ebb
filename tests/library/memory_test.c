/* memory_test.c - any allocation may fail, and a context that is warm needs none.
 *
 *     library_memory_test [N [TEST]]   fails at most about N allocations of a call, evenly spread; 0 for all
 */
#include "calls.h"

static size_t most_failures = 400;

typedef struct supply {
    size_t requests, bytes_held;
    size_t first_refused, last_refused; /* counted from 1 */
} supply;

static void *allocate(void *user, size_t size)
{
    supply *self = user;
    if (++self->requests >= self->first_refused && self->requests <= self->last_refused)
        return NULL;
    self->bytes_held += size;
    return malloc(size);
}

static void release(void *user, void *memory, size_t size)
{
    ((supply *)user)->bytes_held -= size;
    free(memory);
}

static sw_context *unpooled_context(supply *from)
{
    sw_context *context = sw_context_create(&(sw_allocator){allocate, release, from});
    if (context)
        context->pools_nothing = true;
    return context;
}

/* When a single request is refused, a failure that was swallowed shows. When all later ones are too, so does
 * a clean-up that needs memory. */
static void refuse(const call *which, size_t number, bool refuses_the_rest, bool tries_again)
{
    supply memory = {.first_refused = number, .last_refused = refuses_the_rest ? SIZE_MAX : number};
    sw_context *context = unpooled_context(&memory);
    if (context) {
        sw_status status = make_call(which, context).status;
        const sw_diagnostic *last = NULL;
        for (size_t i = 0; sw_context_diagnostic(context, i); i++)
            last = sw_context_diagnostic(context, i);
        if (status != SW_OUT_OF_MEMORY || !last || !strstr(last->message, "out of memory"))
            fail_msg("%s: status %d after allocation %zu failed", which->name, status, number);
        memory.last_refused = 0;
        if (tries_again && !is_right(make_call(which, context)))
            fail_msg("%s: the context is spoilt after allocation %zu failed", which->name, number);
    }
    sw_context_destroy(context);
    if (memory.bytes_held != 0)
        fail_msg("%s: memory is lost when allocation %zu fails", which->name, number);
}

/* Returns how many the call makes. */
static size_t refuse_each(const call *which, bool has_digest)
{
    supply plenty = {0};
    sw_context *context = unpooled_context(&plenty);
    attempt made = make_call(which, context);
    assert_true(has_digest ? is_right(made) : made.status == SW_OK);
    sw_context_destroy(context);
    size_t step = most_failures ? 1 + plenty.requests / most_failures : 1;
    for (size_t number = 1, turn = 0; number <= plenty.requests; number += step, turn++)
        refuse(which, number, turn % 2, has_digest && turn % 15 == 0);
    return plenty.requests;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    size_t total = 0;
    EACH_CALL (each)
        total += refuse_each(each, true);
    print_message("the calls make %zu allocations\n", total);
}

static sw_device *device;

static void open_device(attempt *self)
{
    sw_device *opened;
    if (works(self, sw_device_open(self->context, NULL, &opened)))
        sw_device_close(opened);
}

static void run_on_device(attempt *self)
{
    uint32_t given[12] = {3}, made = 0;
    sw_argument buffers[] = {{SW_ARGUMENT_BUFFER, given, sizeof given},
                             {SW_ARGUMENT_BUFFER, &made, sizeof made}};
    sw_launch_options options = {.size = sizeof options,
                                 .arguments = buffers,
                                 .argument_count = 2,
                                 .dimensions = 1,
                                 .global_size = {1}};
    sw_program *program;
    if (works(self, sw_device_load(self->context, device, &shader, NULL, &program)))
        works(self, sw_launch(self->context, program, &options, NULL));
    sw_program_destroy(program);
}

static void so_may_those_for_a_vulkan_device(void **state)
{
    (void)state;
    sw_context *context = sw_context_create(NULL);
    assert_int_equal(sw_device_open(context, NULL, &device), SW_OK);
    refuse_each(&(call){"open a device", .make = open_device}, false);
    refuse_each(&(call){"run on a device", .make = run_on_device}, false);
    sw_device_close(device);
    sw_context_destroy(context);
}

static void a_warm_context_allocates_nothing(void **state)
{
    (void)state;
    enum { WARMING_ROUNDS = 2, ROUNDS = 6 };
    supply memory = {0}, warm = {0};
    sw_context *context = sw_context_create(&(sw_allocator){allocate, release, &memory});
    for (unsigned round = 0; round < ROUNDS; round++) {
        warm = round <= WARMING_ROUNDS ? memory : warm;
        EACH_CALL (each)
            assert_true(each->has_own_memory || is_right(make_call(each, context)));
    }
    assert_int_equal(memory.requests, warm.requests);
    assert_int_equal(memory.bytes_held, warm.bytes_held);
    sw_context_destroy(context);
}

static void programs_and_scripts_leave_a_context_no_larger(void **state)
{
    (void)state;
    enum { ROUNDS = 12 };
    supply memory = {0};
    size_t most_held[2] = {0}; /* in each half of the rounds */
    sw_context *context = sw_context_create(&(sw_allocator){allocate, release, &memory});
    for (unsigned round = 0; round < ROUNDS; round++)
        EACH_CALL (each) {
            assert_true(is_right(make_call(each, context)));
            most_held[round >= ROUNDS / 2] = SW_MAX(most_held[round >= ROUNDS / 2], memory.bytes_held);
        }
    assert_in_range(most_held[1], 1, most_held[0] + most_held[0] / 16);
    sw_context_destroy(context);
}

int main(int count, char **words)
{
    if (count > 1)
        most_failures = strtoul(words[1], NULL, 10);
    if (count > 2)
        cmocka_set_test_filter(words[2]);
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation_may_fail),
                                       cmocka_unit_test(so_may_those_for_a_vulkan_device),
                                       cmocka_unit_test(a_warm_context_allocates_nothing),
                                       cmocka_unit_test(programs_and_scripts_leave_a_context_no_larger)};
    return cmocka_run_group_tests(tests, record_digests, NULL);
}
