/* timing.c - times each wave as if it ran alone, and then lets the waves in flight queue for the units. */
#include "amd/emu/timing.h"

typedef enum unit { NO_UNIT, SCALAR_ALU, VECTOR_ALU, TRANS_ALU, LDS_PORT, MEMORY_PORT, UNIT_COUNT } unit;

typedef enum work {
    IDLE,
    JUMP,
    SCALAR,
    PLAIN,
    WIDE,
    PRODUCT,
    TRANSCENDENTAL,
    DOUBLE,
    MATRIX,
    SCALAR_MEMORY,
    WORKGROUP_MEMORY,
    VECTOR_MEMORY,
    WORK_COUNT
} work;

/* In cycles, for a wave of the generation's usual size. A port is busy so long for each dword of a lane. */
typedef struct cost {
    uint8_t unit;
    uint8_t issue; /* until the wave may go on */
    uint8_t busy;  /* until the unit may */
    uint16_t latency;
} cost;

/* clang-format off */
static const cost costs[WORK_COUNT][SW_AMD_GENERATION_COUNT] = {
    /*                    Vega                       RDNA2                     RDNA3 */
    [IDLE]             = {{NO_UNIT,      4,  0,   0}, {NO_UNIT,      1,  0,   0}, {NO_UNIT,      1,  0,   0}},
    [JUMP]             = {{NO_UNIT,     32,  0,   0}, {NO_UNIT,     32,  0,   0}, {NO_UNIT,     32,  0,   0}},
    [SCALAR]           = {{SCALAR_ALU,   4,  4,   4}, {SCALAR_ALU,   1,  1,   2}, {SCALAR_ALU,   1,  1,   2}},
    [PLAIN]            = {{VECTOR_ALU,   4,  4,   4}, {VECTOR_ALU,   1,  1,   5}, {VECTOR_ALU,   1,  1,   5}},
    [WIDE]             = {{VECTOR_ALU,   8,  8,   8}, {VECTOR_ALU,   2,  2,   6}, {VECTOR_ALU,   2,  2,   6}},
    [PRODUCT]          = {{VECTOR_ALU,  16, 16,  16}, {VECTOR_ALU,   4,  4,   8}, {VECTOR_ALU,   4,  4,   8}},
    [TRANSCENDENTAL]   = {{VECTOR_ALU,  16, 16,  16}, {TRANS_ALU,    1,  4,  10}, {TRANS_ALU,    1,  4,  10}},
    [DOUBLE]           = {{VECTOR_ALU,  64, 64,  64}, {VECTOR_ALU,  16, 16,  22}, {VECTOR_ALU,  32, 32,  38}},
    [MATRIX]           = {[SW_AMD_GFX11] =                                        {VECTOR_ALU,  32, 32,  36}},
    [SCALAR_MEMORY]    = {{SCALAR_ALU,   4,  4,  20}, {SCALAR_ALU,   1,  1,  20}, {SCALAR_ALU,   1,  1,  20}},
    [WORKGROUP_MEMORY] = {{LDS_PORT,     4,  2,  20}, {LDS_PORT,     1,  1,  20}, {LDS_PORT,     1,  1,  20}},
    [VECTOR_MEMORY]    = {{MEMORY_PORT,  4,  4, 320}, {MEMORY_PORT,  1,  1, 320}, {MEMORY_PORT,  1,  1, 320}},
};
/* clang-format on */

enum { STORE_COUNTER = SW_EMU_COUNTERS, QUEUE_COUNT, QUEUE_LENGTH = 64 };

/* When the operations on one of waits.c's counters finish. */
typedef struct queue {
    sw_emu_counter seen;
    uint64_t in_order[QUEUE_LENGTH]; /* by ticket */
    uint64_t others;
} queue;

typedef struct timeline {
    uint64_t now;
    uint64_t free_at[UNIT_COUNT];
    uint64_t ready_at[SW_AMD_NONE]; /* by operand code; a load's result is covered by its wait instead */
    queue queues[QUEUE_COUNT];
} timeline;

struct sw_emu_timing {
    timeline *of_wave;
    uint64_t busy[UNIT_COUNT]; /* with this workgroup */
    unsigned occupancy;
};

sw_emu_timing *sw_emu_make_timing(const sw_emu_program *program, sw_arena *arena)
{
    const sw_amd_target *target = program->target;
    unsigned occupancy =
        sw_amd_occupancy(target, program->vgprs, program->sgprs, program->dispatch->workgroup_bytes,
                         program->max_waves * target->wave_size);
    sw_emu_timing *timing = SW_NEW(arena, sw_emu_timing, 1);
    timing->of_wave = SW_NEW_UNSET(arena, timeline, program->max_waves);
    timing->occupancy = SW_MAX(occupancy, 1);
    return timing;
}

void sw_emu_time_workgroup_start(sw_emu_core *core)
{
    memset(core->timing->of_wave, 0, sizeof(timeline) * core->wave_count);
    memset(core->timing->busy, 0, sizeof core->timing->busy);
}

/* One wave */

static work vector_work(const sw_emu_step *step)
{
    const sw_amd_info *info = sw_amd_info_of(&step->inst);
    switch (step->inst.opcode) {
    case SW_V_MUL_LO_U32:
    case SW_V_MUL_HI_U32:
    case SW_V_MUL_HI_I32:
    case SW_V_MAD_U64_U32:
    case SW_V_MAD_I64_I32: return PRODUCT;
    default: break;
    }
    if (info->traits & SW_AMD_WMMA)
        return MATRIX;
    if (info->destinations[0] == SW_AMD_TYPE_F64 || info->sources[0] == SW_AMD_TYPE_F64)
        return DOUBLE;
    if (info->traits & SW_AMD_TRANS)
        return TRANSCENDENTAL;
    return step->source_dwords[1] > 1 ? WIDE : PLAIN;
}

static work work_of(const sw_emu_wave *wave, const sw_emu_step *step)
{
    switch (step->kind) {
    case SW_EXECUTED_SCALAR: return SCALAR;
    case SW_EXECUTED_VECTOR: return vector_work(step);
    case SW_EXECUTED_SCALAR_MEMORY: return SCALAR_MEMORY;
    case SW_EXECUTED_VECTOR_MEMORY: return VECTOR_MEMORY;
    case SW_EXECUTED_WORKGROUP_MEMORY: return WORKGROUP_MEMORY;
    default: return wave->next != step->next && wave->state == SW_EMU_RUNNING ? JUMP : IDLE;
    }
}

static unsigned dwords_moved(const sw_emu_step *step)
{
    unsigned second = step->kind == SW_EXECUTED_WORKGROUP_MEMORY ? step->source_dwords[2] : 0;
    return SW_MAX(step->result_dwords, step->source_dwords[1] + second);
}

static cost cost_of(const sw_emu_wave *wave, const sw_emu_step *step)
{
    cost result = costs[work_of(wave, step)][step->processor->generation];
    if (step->inst.opcode == SW_S_NOP)
        result.issue = (uint8_t)(result.issue * (step->inst.immediate % 16 + 1));
    if (step->inst.opcode == SW_S_DELAY_ALU)
        result.issue = 0; /* the stall that it announces is counted where it happens */
    if (result.unit >= LDS_PORT)
        result.busy = (uint8_t)(result.busy * dwords_moved(step));
    if (result.unit >= VECTOR_ALU && sw_amd_is_rdna(step->processor) && wave->lanes == 64) {
        result.latency = (uint16_t)(result.latency + result.busy);
        result.issue = (uint8_t)(2 * result.issue);
        result.busy = (uint8_t)(2 * result.busy);
    }
    return result;
}

static uint64_t sources_ready_at(const timeline *line, const sw_emu_ranges *reads)
{
    uint64_t time = 0;
    for (const sw_emu_range *range = reads->items; range < reads->items + reads->count; range++)
        for (unsigned code = range->first; code < range->first + range->count; code++)
            time = SW_MAX(time, line->ready_at[code]);
    return time;
}

static void set_results_ready_at(timeline *line, const sw_emu_ranges *writes, uint64_t time)
{
    for (const sw_emu_range *range = writes->items; range < writes->items + writes->count; range++)
        for (unsigned code = range->first; code < range->first + range->count; code++)
            line->ready_at[code] = time;
}

/* How a counter has moved tells what the step issued, or waited for. */
static void follow_counters(timeline *line, const sw_emu_wave *wave, const sw_emu_step *step, uint64_t done)
{
    for (unsigned i = 0; i < QUEUE_COUNT; i++) {
        const sw_emu_counter *counter = i == STORE_COUNTER ? &wave->stores : &wave->counters[i];
        queue *pending = &line->queues[i];
        if (counter->issued != pending->seen.issued)
            pending->in_order[counter->issued % QUEUE_LENGTH] = done;
        else if (i != STORE_COUNTER && step->orderings[i] && dwords_moved(step) > 0)
            pending->others = SW_MAX(pending->others, done);
        if (counter->finished != pending->seen.finished && counter->issued - counter->finished < QUEUE_LENGTH)
            line->now = SW_MAX(line->now, pending->in_order[counter->finished % QUEUE_LENGTH]);
        if (counter->drains != pending->seen.drains)
            line->now = SW_MAX(line->now, pending->others);
        pending->seen = *counter;
    }
}

void sw_emu_time_step(const sw_emu_wave *wave, const sw_emu_step *step)
{
    sw_emu_timing *timing = wave->core->timing;
    timeline *line = &timing->of_wave[wave->index];
    cost price = cost_of(wave, step);
    uint64_t issued = sources_ready_at(line, &step->reads);
    issued = SW_MAX(issued, line->now);
    uint64_t started = SW_MAX(issued, line->free_at[price.unit]);
    line->free_at[price.unit] = started + price.busy;
    timing->busy[price.unit] += price.busy;

    /* A port has a queue, so the wave need not stay for its turn. */
    bool uses_port = price.unit >= LDS_PORT;
    uint64_t done = started + price.latency + (uses_port ? price.busy : 0);
    line->now = (uses_port ? issued : started) + price.issue;
    if (!uses_port && step->kind != SW_EXECUTED_SCALAR_MEMORY)
        set_results_ready_at(line, &step->writes, done);
    follow_counters(line, wave, step, done);
}

/* The workgroup */

static uint64_t latest_time(const sw_emu_core *core)
{
    uint64_t latest = 0;
    for (unsigned i = 0; i < core->wave_count; i++)
        latest = SW_MAX(latest, core->timing->of_wave[i].now);
    return latest;
}

void sw_emu_time_barrier(sw_emu_core *core)
{
    uint64_t latest = latest_time(core);
    for (unsigned i = 0; i < core->wave_count; i++)
        if (core->waves[i].state == SW_EMU_AT_BARRIER)
            core->timing->of_wave[i].now = latest;
}

/* Ports serve a compute unit. Vega's scalar ALU does too, but gives each SIMD every fourth cycle. */
static unsigned simds_sharing(const sw_amd_target *target, unit which)
{
    return which < LDS_PORT ? 1 : target->simds >> target->wgp_mode;
}

/* Mean value analysis: a wave finds each unit with the queue that it would have without that wave. */
static double lifetime_among(unsigned waves, double alone, const double demands[UNIT_COUNT])
{
    double lifetime = alone, queued[UNIT_COUNT] = {0};
    for (unsigned count = 1; count <= waves; count++) {
        lifetime = alone;
        for (unit i = 0; i < UNIT_COUNT; i++)
            lifetime += demands[i] * queued[i];
        for (unit i = 0; i < UNIT_COUNT; i++)
            lifetime = SW_MAX(lifetime, count * demands[i]);
        for (unit i = 0; i < UNIT_COUNT; i++)
            queued[i] = count * demands[i] * (1 + queued[i]) / lifetime;
    }
    return lifetime;
}

void sw_emu_time_workgroup_end(const sw_emu_core *core)
{
    const sw_emu_timing *timing = core->timing;
    const sw_amd_target *target = core->program->target;
    double waves = core->wave_count, alone = 0, demands[UNIT_COUNT];
    for (unsigned i = 0; i < core->wave_count; i++)
        alone += (double)timing->of_wave[i].now / waves;
    for (unit i = 0; i < UNIT_COUNT; i++)
        demands[i] = (double)timing->busy[i] * simds_sharing(target, i) / waves;
    double lifetime = lifetime_among(timing->occupancy, alone, demands);
    core->worker->estimated_cycles += (uint64_t)(lifetime * waves / (timing->occupancy * target->simds)) + 1;
    core->worker->occupancy = timing->occupancy;
}
