/* workers.c - run all of a grid's workgroups on threads.
 *
 * Threads take workgroups in order from one counter. After a fault, later workgroups are dropped but earlier
 * ones run to their end, so the fault that is reported is the one that a single thread would have met. */
#define _GNU_SOURCE /* for the processors that this process may use */
#include "device/workers.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "device/faults.h"
#include "device/profile.h"

enum { MAX_THREADS = 256 };

typedef struct work_crew {
    sw_executor executor;
    const sw_launch_options *options;
    uint64_t workgroups;
    _Atomic uint64_t next, done;
    _Atomic uint64_t wanted; /* workgroups from this one on need not run */
    bool cancelled;          /* by the progress callback */
} work_crew;

typedef struct member {
    sw_worker worker; /* first, so that it leads back here */
    work_crew *crew;
    void *state;
    pthread_t thread;
    bool is_launcher, faulted;
    uint64_t current;
    uint64_t totals[SW_EXECUTED_KIND_COUNT];
    char own_cache_line[64];
} member;

uint32_t sw_processor_count(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (uint32_t)CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

static void drop_workgroups_from(work_crew *crew, uint64_t first)
{
    uint64_t wanted = atomic_load(&crew->wanted);
    while (first < wanted && !atomic_compare_exchange_weak(&crew->wanted, &wanted, first)) {
    }
}

static bool is_wanted(sw_worker *worker)
{
    member *self = (member *)worker;
    work_crew *crew = self->crew;
    const sw_launch_options *options = crew->options;
    if (self->is_launcher && options->progress && !crew->cancelled &&
        !options->progress(options->user, atomic_load(&crew->done), crew->workgroups)) {
        crew->cancelled = true;
        drop_workgroups_from(crew, 0);
    }
    return self->current < atomic_load(&crew->wanted);
}

static void aim_at_workgroup(sw_worker *worker, uint64_t number)
{
    const sw_grid *grid = &worker->dispatch->grid;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t id = (uint32_t)(number % grid->workgroups[axis]);
        number /= grid->workgroups[axis];
        worker->workgroup[axis] = id;
        worker->workgroup_size[axis] =
            SW_MIN(grid->workgroup_size[axis], grid->size[axis] - id * grid->workgroup_size[axis]);
    }
    memset(worker->executed, 0, sizeof worker->executed);
    worker->fault = (sw_fault){.status = SW_KERNEL_FAULT};
}

/* Executors compute with the host's floats, which the calling program may have set to flush denormals, to
 * trap or to round another way. They may leave the rounding changed. */
static bool run_workgroup(member *self)
{
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    bool has_finished = self->crew->executor.run_workgroup(self->state, &self->worker);
    fesetenv(&callers);
    return has_finished;
}

static void *work(void *argument)
{
    member *self = argument;
    work_crew *crew = self->crew;
    for (;;) {
        self->current = atomic_fetch_add(&crew->next, 1);
        if (!is_wanted(&self->worker))
            return NULL;
        aim_at_workgroup(&self->worker, self->current);
        if (!run_workgroup(self)) {
            self->faulted = true;
            drop_workgroups_from(crew, self->current);
            return NULL;
        }
        for (unsigned kind = 0; kind < SW_EXECUTED_KIND_COUNT; kind++)
            self->totals[kind] += self->worker.executed[kind];
        atomic_fetch_add(&crew->done, 1);
    }
}

/* Returns how many threads took part: one that cannot be started leaves its share to the others. */
static uint32_t run_crew(member *members, uint32_t count)
{
    uint32_t started = 1;
    while (started < count && pthread_create(&members[started].thread, NULL, work, &members[started]) == 0)
        started++;
    work(&members[0]);
    for (uint32_t i = 1; i < started; i++)
        pthread_join(members[i].thread, NULL);
    return started;
}

static void add_totals(sw_run_statistics *statistics, const uint64_t totals[SW_EXECUTED_KIND_COUNT])
{
    statistics->scalar += totals[SW_EXECUTED_SCALAR];
    statistics->vector += totals[SW_EXECUTED_VECTOR];
    statistics->scalar_memory += totals[SW_EXECUTED_SCALAR_MEMORY];
    statistics->vector_memory += totals[SW_EXECUTED_VECTOR_MEMORY];
    statistics->workgroup_memory += totals[SW_EXECUTED_WORKGROUP_MEMORY];
    statistics->branch += totals[SW_EXECUTED_BRANCH];
    statistics->wait += totals[SW_EXECUTED_WAIT];
    for (unsigned kind = 0; kind < SW_EXECUTED_KIND_COUNT; kind++)
        statistics->instructions += totals[kind];
}

void sw_run_workgroups(sw_context *context, const sw_dispatch *dispatch, sw_executor executor,
                       const sw_launch_options *options, sw_run_statistics *statistics)
{
    const uint32_t *counts = dispatch->grid.workgroups;
    uint64_t workgroups = (uint64_t)counts[0] * counts[1] * counts[2];
    work_crew crew = {
        .executor = executor, .options = options, .workgroups = workgroups, .wanted = workgroups};

    uint32_t count = options->threads ? options->threads : sw_processor_count();
    count = (uint32_t)SW_MIN(SW_MIN(count, MAX_THREADS), workgroups);
    member *members = SW_NEW(&context->work, member, count);
    sw_worker **workers = SW_NEW(&context->work, sw_worker *, count);
    for (uint32_t i = 0; i < count; i++) {
        members[i] = (member){.worker = {.dispatch = dispatch, .is_wanted = is_wanted},
                              .crew = &crew,
                              .state = executor.make_state(executor.prepared, &context->work),
                              .is_launcher = i == 0};
        workers[i] = &members[i].worker;
        if (dispatch->sanitizes)
            workers[i]->findings = SW_NEW(&context->work, sw_findings, 1);
        if (options->profile && executor.describe)
            workers[i]->tallies = SW_NEW(&context->work, sw_tally, executor.code_dwords);
    }

    statistics->threads = run_crew(members, count);
    statistics->workgroups = workgroups;
    if (crew.cancelled)
        sw_fail(context, SW_KERNEL_FAULT, SW_NOWHERE, "kernel %s was stopped by the progress callback",
                dispatch->kernel_name);
    const sw_worker *faulted = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (members[i].faulted && members[i].current == atomic_load(&crew.wanted))
            faulted = workers[i];
        add_totals(statistics, members[i].totals);
        statistics->estimated_cycles += workers[i]->estimated_cycles;
        statistics->occupancy = SW_MAX(statistics->occupancy, workers[i]->occupancy);
    }
    sw_report_faults(context, workers, count, faulted);
    if (options->profile)
        sw_gather_profile(context, executor, workers, count, statistics);
}
