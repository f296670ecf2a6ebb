/* races.c - vector clocks for subgroups, and a short history for each byte of workgroup memory. */
#include "base/races.h"

enum { MOST_SUBGROUPS = 32 };

typedef uint64_t vector_clock[MOST_SUBGROUPS];

/* The latest access, and one by another work-item. */
typedef struct history {
    sw_touch latest, other;
} history;

struct sw_races {
    uint64_t now, latest_barrier;
    uint32_t subgroup_size;
    vector_clock published;
    struct subgroup_clocks {
        vector_clock known, released, observed;
    } subgroups[MOST_SUBGROUPS];
    history *reads, *writes;
};

sw_races *sw_new_races(sw_arena *arena, uint32_t workgroup_bytes, uint32_t subgroup_size)
{
    sw_races *races = SW_NEW(arena, sw_races, 1);
    races->subgroup_size = subgroup_size;
    races->reads = SW_NEW(arena, history, workgroup_bytes);
    races->writes = SW_NEW(arena, history, workgroup_bytes);
    return races;
}

void sw_races_barrier(sw_races *races)
{
    races->latest_barrier = races->now;
}

void sw_races_subgroup_barrier(sw_races *races, uint32_t subgroup)
{
    races->subgroups[subgroup].known[subgroup] = races->now;
}

static void learn(vector_clock learner, const vector_clock teacher)
{
    for (unsigned i = 0; i < MOST_SUBGROUPS; i++)
        learner[i] = SW_MAX(learner[i], teacher[i]);
}

void sw_races_hand_over(sw_races *races, uint32_t subgroup, sw_handover step)
{
    struct subgroup_clocks *clocks = &races->subgroups[subgroup];
    switch (step) {
    case SW_HANDOVER_RELEASE:
        learn(clocks->released, clocks->known);
        clocks->released[subgroup] = races->now;
        break;
    case SW_HANDOVER_WRITE: learn(races->published, clocks->released); break;
    case SW_HANDOVER_READ: learn(clocks->observed, races->published); break;
    case SW_HANDOVER_ACQUIRE: learn(clocks->known, clocks->observed); break;
    }
}

static unsigned subgroup_of(const sw_races *races, sw_touch touch)
{
    return touch.work_item / races->subgroup_size;
}

static bool is_ordered(const sw_races *races, sw_touch earlier, sw_touch later)
{
    return earlier.time <= races->latest_barrier || earlier.work_item == later.work_item ||
           earlier.time <= races->subgroups[subgroup_of(races, later)].known[subgroup_of(races, earlier)] ||
           (earlier.in_lockstep && later.in_lockstep &&
            subgroup_of(races, earlier) == subgroup_of(races, later));
}

static bool conflicts(const sw_races *races, sw_touch earlier, sw_touch later)
{
    bool agree = earlier.writes && later.writes && earlier.value == later.value && !earlier.is_atomic &&
                 !later.is_atomic;
    return !is_ordered(races, earlier, later) && !(earlier.is_atomic && later.is_atomic) && !agree;
}

static void find_rival(const sw_races *races, const history *past, sw_touch touch, sw_touch *rival)
{
    if (!rival->time && conflicts(races, past->latest, touch))
        *rival = past->latest;
    if (!rival->time && conflicts(races, past->other, touch))
        *rival = past->other;
}

/* An access from another subgroup is the one to keep, since less can put it in order. */
static void remember(const sw_races *races, history *past, sw_touch touch)
{
    bool other_is_better = subgroup_of(races, past->latest) == subgroup_of(races, touch) &&
                           subgroup_of(races, past->other) != subgroup_of(races, touch) &&
                           past->other.time > races->latest_barrier;
    if (past->latest.work_item != touch.work_item && !other_is_better)
        past->other = past->latest;
    past->latest = touch;
}

sw_touch sw_races_touch(sw_races *races, sw_touch touch, const uint8_t *memory, uint32_t address,
                        uint32_t size)
{
    sw_touch rival = {0};
    touch.time = ++races->now;
    for (uint32_t at = address; at < address + size; at++) {
        touch.value = memory[at];
        find_rival(races, &races->writes[at], touch, &rival);
        if (touch.writes)
            find_rival(races, &races->reads[at], touch, &rival);
        remember(races, touch.writes ? &races->writes[at] : &races->reads[at], touch);
    }
    return rival;
}

const char *sw_touch_text(sw_touch touch)
{
    if (touch.is_atomic)
        return touch.writes ? "atomic write" : "atomic read";
    return touch.writes ? "write" : "read";
}
