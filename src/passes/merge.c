/* merge.c - joining neighbouring loads, and neighbouring stores, into wider ones.
 *
 * A sweep over a block collects groups: accesses of one kind and base that may all move to any of their
 * places. Each group is then sorted by offset and cut into runs, from the lowest address, each as long as it
 * can be. */
#include "passes/merge.h"

#include "base/sort.h"
#include "passes/alias.h"
#include "passes/bytes.h"
#include "passes/pointers.h"

/* A uniform load may read this many bytes that nobody wants, to save an instruction. */
enum { DWORD = 4, MOST_WASTE = 16, OFFSET_BIAS = 1 << 30 };

typedef enum group_kind { LOADS, UNIFORM_LOADS, STORES } group_kind;

typedef struct member {
    sw_value access;
    int32_t offset, end;
    uint32_t time;
} member;

typedef struct group {
    sw_value base;
    group_kind kind;
    uint32_t start;          /* the time of its first member; 0 once it takes no more */
    unsigned alignment_log2; /* the best that is known of any address, which is at `aligned_offset` */
    int32_t aligned_offset;
    SW_VECTOR(member) members;
} group;

/* Members that become one access, and the bytes that it covers. */
typedef struct run {
    const member *first, *end;
    int32_t offset;
    uint32_t size;
} run;

typedef struct merger {
    sw_addressing *addressing;
    sw_function *function;
    sw_arena *arena;
    sw_aliases aliases;
    sw_timeline reads, writes;
    sw_timeline sinkings; /* the stores that may draw earlier ones down past the start of a group of loads */
    uint32_t time, block_start, latest_loads; /* the last is when such a group began */
    SW_VECTOR(group) groups;
    sw_map latest_group; /* by base and kind, counted from 1 */
    sw_keys keys;
    SW_VECTOR(member) sorted;
} merger;

static const sw_access_rules *rules_for(const merger *m, sw_value base)
{
    return &m->addressing->rules->spaces[sw_pointer_space(sw_type_of(m->function, base))];
}

static group *open_group(const merger *m, sw_value base, group_kind kind)
{
    uint32_t number = sw_map_get(&m->latest_group, sw_pair_key(base, kind));
    return number && m->groups.items[number - 1].start > m->block_start ? &m->groups.items[number - 1] : NULL;
}

/* A load goes up as stores come down, so a write that it follows may end up later than it was. */
static uint32_t last_write_before(const merger *m, const sw_location *place)
{
    uint32_t written = sw_last_touch(&m->writes, place);
    if (written <= m->block_start)
        return written;
    uint32_t sunk = sw_last_touch_elsewhere(&m->sinkings, place);
    return SW_MAX(written, sunk);
}

static void join_group(merger *m, sw_value access, const sw_location *place)
{
    const sw_inst *inst = sw_inst_of(m->function, access);
    group_kind kind = inst->op == SW_OP_STORE                                  ? STORES
                      : sw_is_uniform_load(m->addressing, access, place->base) ? UNIFORM_LOADS
                                                                               : LOADS;
    group *open = open_group(m, place->base, kind);
    if (!open || (kind == STORES ? sw_last_touch_elsewhere(&m->reads, place) : last_write_before(m, place)) >
                     open->start) {
        SW_PUSH(m->arena, &m->groups, (group){.base = place->base, .kind = kind, .start = m->time});
        *sw_map_slot(&m->latest_group, sw_pair_key(place->base, kind)) = m->groups.count;
        open = &SW_LAST(&m->groups);
        m->latest_loads = kind == STORES ? m->latest_loads : m->time;
    } else if (kind == STORES && open->start < m->latest_loads) {
        sw_touch_regions(&m->sinkings, place->regions, m->time);
    }
    if (inst->access.alignment_log2 > open->alignment_log2) {
        open->alignment_log2 = inst->access.alignment_log2;
        open->aligned_offset = place->offset;
    }
    SW_PUSH(m->arena, &open->members,
            (member){access, place->offset, place->offset + (int32_t)place->size, m->time});
}

static void visit(merger *m, sw_value value)
{
    sw_effects effects = sw_effects_of(&m->aliases, value);
    const sw_location *place = &effects.place;
    m->time++;
    group *stores = open_group(m, place->base, STORES);
    if (stores && sw_last_touch(&m->writes, place) >= stores->start)
        stores->start = 0;
    if (sw_is_plain_access(sw_inst_of(m->function, value)) && rules_for(m, place->base)->widest_merge)
        join_group(m, value, place);
    if (effects.reads && place->regions & m->aliases.written)
        sw_touch_place(&m->reads, place, m->time);
    if (effects.writes)
        sw_touch_place(&m->writes, place, m->time);
    sw_touch_regions(&m->reads, effects.observes, m->time);
    sw_touch_regions(&m->writes, effects.clobbers, m->time);
}

static uint8_t alignment_at(const group *g, int32_t offset)
{
    return sw_alignment_at(g->alignment_log2, offset - g->aligned_offset);
}

/* The longest run without gaps that the target can do. It has at least one member. */
static run find_run(const merger *m, const group *g, const member *first, const member *end)
{
    const sw_access_rules *rules = rules_for(m, g->base);
    run best = {first, first + 1, first->offset, (uint32_t)(first->end - first->offset)};
    int32_t reach = first->end;
    for (const member *next = first + 1; next != end && next->offset <= reach; next++) {
        reach = SW_MAX(reach, next->end);
        uint32_t size = (uint32_t)(reach - first->offset);
        if (size > rules->widest_merge || next - first > 4 * SW_WIDEST_ACCESS)
            break;
        if (rules->alignments[size] &&
            sw_trailing_zeros(rules->alignments[size]) <= alignment_at(g, first->offset))
            best = (run){first, next + 1, first->offset, size};
    }
    return best;
}

/* Rounds out to the dwords around. The group must know its alignment that well. */
static int32_t dword_start(const group *g, int32_t offset)
{
    return offset - (int32_t)((uint32_t)(offset - g->aligned_offset) % DWORD);
}

static int32_t dword_end(const group *g, int32_t end)
{
    return dword_start(g, end + DWORD - 1);
}

/* Memory between two loads is there, and so is all of the argument block. */
static void find_readable(const merger *m, const group *g, int32_t *start, int32_t *end)
{
    *start = dword_start(g, m->sorted.items[0].offset);
    *end = dword_end(g, SW_LAST(&m->sorted).end);
    if (sw_op_of(m->function, g->base) == SW_OP_ARGUMENT_BLOCK) {
        *start = SW_MIN(*start, 0);
        *end = SW_MAX(*end, (int32_t)(m->function->signature.size / DWORD * DWORD));
    }
}

/* A quadword at an odd dword of a uniform load would have to be copied to an even register. */
static bool splits_quadword(const member *first, const member *last, int32_t offset)
{
    for (; first <= last; first++)
        if (first->end - first->offset == 2 * DWORD && (first->offset - offset) % (2 * DWORD) == DWORD)
            return true;
    return false;
}

/* The longest run that fits a power of two of whole dwords with little waste. It may be empty. */
static run find_uniform_run(const merger *m, const group *g, const member *first, const member *end)
{
    int32_t start = dword_start(g, first->offset), reach = start, wanted = 0, readable_start, readable_end;
    find_readable(m, g, &readable_start, &readable_end);
    run best = {first, first, start, 0};
    for (const member *next = first; next != end && next - first <= 4 * SW_WIDEST_UNIFORM_LOAD; next++) {
        int32_t from = SW_MAX(reach, dword_start(g, next->offset));
        reach = SW_MAX(reach, dword_end(g, next->end));
        if (reach - start > m->addressing->rules->uniform_loads.widest_merge)
            break;
        wanted += reach - from;
        int32_t size = 1 << sw_bit_length((uint64_t)(reach - start - 1));
        int32_t offset = SW_MIN(start, readable_end - size);
        bool pads_over_next = next + 1 != end && next[1].end <= offset + size;
        bool pads_forwards = reach - start < size && next + 1 != end && next[1].offset < offset + size;
        if (size - wanted <= SW_MIN(wanted, MOST_WASTE) && offset >= readable_start &&
            (pads_over_next || !pads_forwards) && !splits_quadword(first, next, offset))
            best = (run){first, next + 1, offset, (uint32_t)size};
    }
    return best;
}

/* Stands where the merged access goes: at the run's first load or last store. */
static sw_builder stand_at(const merger *m, const group *g, const run *r)
{
    const member *chosen = r->first;
    for (const member *each = r->first; each != r->end; each++)
        if ((each->time > chosen->time) == (g->kind == STORES))
            chosen = each;
    return sw_builder_before(m->function, chosen->access);
}

static sw_inst merged_access(const merger *m, const group *g, const run *r, sw_builder *builder)
{
    sw_inst inst = {.op = g->kind == STORES ? SW_OP_STORE : SW_OP_LOAD, .flags = UINT16_MAX, .arg_count = 1};
    builder->literal = true;
    inst.few_args[0] = sw_offset_pointer(builder, g->base, r->offset);
    builder->literal = false;
    inst.access.alignment_log2 = alignment_at(g, r->offset);
    for (const member *each = r->first; each != r->end; each++)
        inst.flags &= sw_inst_of(m->function, each->access)->flags;
    return inst;
}

static sw_value extract(sw_builder *builder, sw_value tuple, uint32_t dword, sw_type type)
{
    return sw_build_list(builder, SW_OP_EXTRACT, type, dword, &tuple, 1);
}

static sw_value take_member(sw_builder *builder, sw_value whole, int32_t offset, sw_type type)
{
    if (sw_type_of(builder->function, whole) != SW_TYPE_TUPLE)
        return sw_take_bytes(builder, whole, (unsigned)offset, type);
    int32_t size = (int32_t)sw_type_size(type);
    if (offset % DWORD == 0 && size >= DWORD)
        return extract(builder, whole, (uint32_t)offset / DWORD, type);
    sw_part parts[3];
    uint32_t count = 0;
    for (int32_t at = offset / DWORD * DWORD; at < offset + size; at += DWORD)
        parts[count++] = (sw_part){extract(builder, whole, (uint32_t)at / DWORD, SW_TYPE_I32), at};
    return sw_gather_bytes(builder, parts, count, offset, type);
}

static void merge_loads(merger *m, const group *g, const run *r)
{
    sw_builder builder = stand_at(m, g, r);
    sw_inst load = merged_access(m, g, r, &builder);
    load.type = (uint8_t)(r->size > DWORD ? SW_TYPE_TUPLE : sw_integer_type(8 * r->size));
    load.access.dwords = r->size > DWORD ? (uint8_t)(r->size / DWORD) : 0;
    sw_value whole = sw_build(&builder, load);
    for (const member *each = r->first; each != r->end; each++) {
        builder = sw_builder_before(m->function, each->access);
        sw_type type = sw_type_of(m->function, each->access);
        sw_replace(m->function, each->access, take_member(&builder, whole, each->offset - r->offset, type));
    }
}

/* A group's stores never overlap. */
static void merge_stores(merger *m, const group *g, const run *r)
{
    sw_function *function = m->function;
    sw_builder builder = stand_at(m, g, r);
    sw_part parts[SW_WIDEST_ACCESS];
    uint32_t count = 0;
    for (const member *each = r->first; each != r->end; each++)
        parts[count++] = (sw_part){sw_arg(function, each->access, 1), each->offset - r->offset};
    sw_inst store = merged_access(m, g, r, &builder);
    sw_value merged = sw_new_value(function, &store);
    for (int32_t at = 0; at < (int32_t)r->size;) {
        sw_type type = sw_integer_type(8 * SW_MIN(r->size, DWORD));
        for (uint32_t i = 0; i < count; i++)
            if (parts[i].offset == at && sw_type_size(sw_type_of(function, parts[i].value)) >= DWORD)
                type = sw_type_of(function, parts[i].value);
        sw_add_arg(function, merged, sw_gather_bytes(&builder, parts, count, at, type));
        at += (int32_t)sw_type_size(type);
    }
    sw_inst_of(function, merged)->line = builder.line;
    sw_insert(function, merged, builder.block, builder.before);
    for (const member *each = r->first; each != r->end; each++)
        sw_remove(function, each->access);
}

static void sort_members(merger *m, const group *g)
{
    m->keys.count = m->sorted.count = 0;
    for (uint32_t i = 0; i < g->members.count; i++)
        SW_PUSH(m->arena, &m->keys, sw_pair_key((uint32_t)(g->members.items[i].offset + OFFSET_BIAS), i));
    sw_sort_keys(&m->keys);
    SW_EACH (key, &m->keys)
        SW_PUSH(m->arena, &m->sorted, g->members.items[(uint32_t)*key]);
}

static void merge_group(merger *m, const group *g)
{
    sort_members(m, g);
    const member *first = m->sorted.items, *end = first + m->sorted.count;
    while (first != end) {
        run r = {first, first, 0, 0};
        if (g->kind == UNIFORM_LOADS && g->alignment_log2 >= 2)
            r = find_uniform_run(m, g, first, end);
        if (r.end == first)
            r = find_run(m, g, first, end);
        if (r.end != first + 1 || r.size != (uint32_t)(first->end - first->offset))
            (g->kind == STORES ? merge_stores : merge_loads)(m, g, &r);
        first = r.end;
    }
}

void sw_merge_accesses(sw_addressing *addressing)
{
    sw_function *function = addressing->function;
    sw_arena *arena = sw_scratch(function);
    merger m = {.addressing = addressing,
                .function = function,
                .arena = arena,
                .aliases = sw_find_aliases(function),
                .reads.cells.arena = arena,
                .writes.cells.arena = arena,
                .latest_group.arena = arena};
    sw_each_block (block, function) {
        m.block_start = m.time;
        sw_each_inst (value, function, block)
            if (sw_op_has(sw_op_of(function, value), SW_READS | SW_WRITES))
                visit(&m, value);
    }
    SW_EACH (each, &m.groups)
        merge_group(&m, each);
    /* A base may itself have been a load. */
    SW_EACH (each, &m.groups) {
        uint32_t traits = sw_map_get(&addressing->bases, each->base);
        *sw_map_slot(&addressing->bases, sw_current(function, each->base)) |= traits;
    }
}
