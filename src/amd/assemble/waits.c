/* waits.c - counted waits, so that no instruction touches a register that a load has yet to fill.
 *
 * While a counter's operations finish in order, a load is done once no more are in flight than were issued
 * after it; that number is its age. SMEM and FLAT operations finish in any order, so while one may be in
 * flight only a count of zero proves anything.
 *
 * This is forward dataflow. What is known at a label only ever grows, and the waits of the code after it are
 * worked out afresh whenever it does. A label that keeps changing gets a full wait, which bounds the time. */
#include "amd/assemble/stream.h"
#include "base/bits.h"

enum { VM, LGKM, COUNTERS };
enum { STORES = COUNTERS }; /* RDNA's third counter fills no register, so it is only busy or not */
enum { REGISTERS = SW_AMD_NONE, WORDS = REGISTERS / 64, DONE = 255, MAX_VISITS = 16 };

typedef struct register_set {
    uint64_t words[WORDS];
} register_set;

/* Each has a bit for each counter. */
typedef struct traffic {
    uint8_t busy, unordered;
} traffic;

typedef struct pending {
    uint16_t code;
    uint8_t ages[COUNTERS];
} pending;

/* Where a walk may start: the entry, or the target of a branch. */
typedef struct label {
    uint32_t item;
    uint32_t pending_count;
    pending *pending; /* by rising code */
    traffic traffic;
    uint8_t visits;
    bool is_reached;
    const register_set *used_in_loop; /* when a later branch comes back here */
} label;

typedef struct walker {
    sw_amd_stream *stream;
    label *labels;
    uint32_t label_count;
    uint32_t *label_of; /* by item; set only where there is one */
    sw_bits changed;
    uint32_t first_changed;

    /* Operations are numbered as they issue. Those up to `retired` are known to be done. */
    uint32_t issued[COUNTERS], retired[COUNTERS];
    uint8_t oldest_age[COUNTERS]; /* waiting for less is always safe, and one more means "do not wait" */
    traffic traffic;
    register_set loaded;             /* a superset of the registers that are pending */
    uint32_t (*filled_by)[COUNTERS]; /* by code; set only for those in `loaded` */
} walker;

static uint8_t age_of(const walker *w, unsigned code, unsigned counter)
{
    uint32_t load = w->filled_by[code][counter];
    return load <= w->retired[counter] ? DONE
                                       : (uint8_t)SW_MIN(w->issued[counter] - load, w->oldest_age[counter]);
}

static inline void require(walker *w, unsigned code, uint8_t counts[COUNTERS])
{
    if (!sw_bits_has((sw_bits){w->loaded.words}, code))
        return;
    for (unsigned counter = 0; counter < COUNTERS; counter++) {
        uint8_t age = age_of(w, code, counter);
        if (age != DONE)
            counts[counter] = w->traffic.unordered >> counter & 1 ? 0 : SW_MIN(counts[counter], age);
    }
}

/* A value that is loaded before a loop and used inside would otherwise be waited for on every trip. */
static void require_for_loop(walker *w, const register_set *used, uint8_t counts[COUNTERS])
{
    for (unsigned word = 0; used && word < WORDS; word++)
        for (uint64_t bits = used->words[word] & w->loaded.words[word]; bits; bits &= bits - 1)
            require(w, 64 * word + sw_trailing_zeros(bits), counts);
}

/* These may touch registers that they do not name. */
static bool reaches_any_register(sw_amd_opcode opcode)
{
    switch (opcode) {
    case SW_S_SETPC_B64:
    case SW_S_SWAPPC_B64:
    case SW_S_MOVRELS_B32:
    case SW_S_MOVRELS_B64:
    case SW_S_MOVRELD_B32:
    case SW_S_MOVRELD_B64:
    case SW_S_SET_GPR_IDX_ON: return true;
    default: return false;
    }
}

/* A load may overwrite the result of an earlier one that is sure to land first. RDNA3's manual promises that
 * order only for the counter. */
static bool lands_in_order(const walker *w, const sw_amd_inst *inst)
{
    uint32_t traits = sw_amd_info_of(inst)->traits & (SW_AMD_VMCNT | SW_AMD_LGKMCNT | SW_AMD_TIED);
    return traits == SW_AMD_VMCNT && w->stream->target->generation < SW_AMD_GFX11 &&
           sw_amd_destination_dwords(w->stream->target, inst, 0) && !(w->traffic.unordered >> VM & 1);
}

static void require_for(walker *w, uint32_t index, uint8_t counts[COUNTERS])
{
    const sw_amd_inst *inst = &w->stream->items[index].inst;
    if (inst->opcode == SW_S_WAITCNT) {
        sw_amd_wait asked = sw_amd_unpack_wait(w->stream->target, inst->immediate);
        if (asked.vm < SW_AMD_MAX_VMCNT)
            counts[VM] = SW_MIN(counts[VM], asked.vm);
        if (asked.lgkm < w->stream->target->max_lgkmcnt)
            counts[LGKM] = SW_MIN(counts[LGKM], asked.lgkm);
        if (inst->literal == SW_AMD_LOOP_ENTRY)
            require_for_loop(w, w->labels[w->label_of[index + 1]].used_in_loop, counts);
    } else if (reaches_any_register(inst->opcode)) {
        counts[VM] = counts[LGKM] = 0;
    } else {
        const sw_amd_registers *registers = &w->stream->items[index].registers;
        const sw_amd_span *spans = registers->items;
        for (unsigned i = 0; i < registers->count; i++) {
            uint8_t vm = counts[VM];
            for (unsigned code = spans[i].first; code < spans[i].first + spans[i].count; code++)
                require(w, code, counts);
            if (i == 0 && counts[VM] != vm && lands_in_order(w, inst))
                counts[VM] = vm;
        }
    }
}

/* Returns the count to wait for, or `none`. */
static uint8_t wait_for(walker *w, unsigned counter, uint8_t count, uint8_t none)
{
    if (count == DONE || !(w->traffic.busy >> counter & 1))
        return none;
    if (count == 0) {
        w->traffic.busy &= (uint8_t) ~(1u << counter);
        w->traffic.unordered &= w->traffic.busy;
    }
    if (!(w->traffic.unordered >> counter & 1))
        w->retired[counter] = SW_MAX(w->retired[counter], w->issued[counter] - count);
    return count;
}

static void issue(walker *w, const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    uint8_t counters =
        (uint8_t)(!!(info->traits & SW_AMD_VMCNT) << VM | !!(info->traits & SW_AMD_LGKMCNT) << LGKM);
    if (counters >> VM & 1 && sw_amd_is_rdna(w->stream->target) &&
        !sw_amd_destination_dwords(w->stream->target, inst, 0)) {
        w->traffic.busy |= info->traits & SW_AMD_STORES ? 1 << STORES : 0;
        counters &= (uint8_t) ~(1 << VM);
    }
    w->traffic.busy |= counters;
    if (info->traits & SW_AMD_LGKMCNT && (info->format != SW_AMD_DS || inst->flags & SW_AMD_GDS))
        w->traffic.unordered |= counters;
    if (!(info->traits & SW_AMD_ATOMIC) && !info->destinations[0])
        return; /* it is not known to count, and leaving it out can only make other waits stricter */
    for (unsigned counter = 0; counter < COUNTERS; counter++)
        w->issued[counter] += counters >> counter & 1;
    for (unsigned i = 0; i < sw_amd_destination_dwords(w->stream->target, inst, 0); i++) {
        unsigned code = inst->destinations[0] + i;
        sw_bits_add((sw_bits){w->loaded.words}, code);
        for (unsigned counter = 0; counter < COUNTERS; counter++)
            w->filled_by[code][counter] = counters >> counter & 1 ? w->issued[counter] : 0;
    }
}

static uint32_t list_pending(walker *w, pending *list)
{
    uint32_t count = 0;
    for (unsigned word = 0; word < WORDS; word++) {
        for (uint64_t bits = w->loaded.words[word]; bits; bits &= bits - 1) {
            unsigned code = 64 * word + sw_trailing_zeros(bits);
            list[count] = (pending){(uint16_t)code, {age_of(w, code, VM), age_of(w, code, LGKM)}};
            if ((list[count].ages[VM] & list[count].ages[LGKM]) != DONE)
                count++;
            else
                sw_bits_remove((sw_bits){w->loaded.words}, code);
        }
    }
    return count;
}

/* Keeps the younger age of each register. Returns whether the label's list changed. */
static bool merge_pending(walker *w, label *to)
{
    pending ours[REGISTERS], merged[REGISTERS];
    uint32_t our_count = list_pending(w, ours), count = 0, theirs = 0;
    if (our_count == 0)
        return false;
    for (uint32_t i = 0; i < our_count; i++) {
        while (theirs < to->pending_count && to->pending[theirs].code < ours[i].code)
            merged[count++] = to->pending[theirs++];
        if (theirs < to->pending_count && to->pending[theirs].code == ours[i].code) {
            for (unsigned counter = 0; counter < COUNTERS; counter++)
                ours[i].ages[counter] = SW_MIN(ours[i].ages[counter], to->pending[theirs].ages[counter]);
            theirs++;
        }
        merged[count++] = ours[i];
    }
    while (theirs < to->pending_count)
        merged[count++] = to->pending[theirs++];

    if (count > to->pending_count)
        to->pending = SW_NEW_UNSET(w->stream->scratch, pending, count);
    else if (memcmp(to->pending, merged, count * sizeof *merged) == 0)
        return false;
    memcpy(to->pending, merged, count * sizeof *merged);
    to->pending_count = count;
    return true;
}

static void flow_into(walker *w, uint32_t item)
{
    uint32_t index = w->label_of[item];
    label *to = &w->labels[index];
    if (to->visits == MAX_VISITS)
        return;
    bool is_news = !to->is_reached || w->traffic.busy & ~to->traffic.busy ||
                   w->traffic.unordered & ~to->traffic.unordered;
    to->is_reached = true;
    to->traffic.busy |= w->traffic.busy;
    to->traffic.unordered |= w->traffic.unordered;
    if (merge_pending(w, to) || is_news) {
        sw_bits_add(w->changed, index);
        w->first_changed = SW_MIN(w->first_changed, index);
    }
}

static void start_at(walker *w, const label *from)
{
    w->traffic = from->traffic;
    w->loaded = (register_set){{0}};
    for (unsigned counter = 0; counter < COUNTERS; counter++) {
        w->issued[counter] = DONE; /* an age of DONE then gives operation 0, which has retired */
        w->retired[counter] = 0;
    }
    for (uint32_t i = 0; i < from->pending_count; i++) {
        sw_bits_add((sw_bits){w->loaded.words}, from->pending[i].code);
        for (unsigned counter = 0; counter < COUNTERS; counter++)
            w->filled_by[from->pending[i].code][counter] = DONE - from->pending[i].ages[counter];
    }
}

static void walk(walker *w, label *from)
{
    bool gives_up = ++from->visits == MAX_VISITS;
    start_at(w, from);
    if (gives_up)
        w->traffic.busy = (uint8_t)(1 << VM | 1 << LGKM | sw_amd_is_rdna(w->stream->target) << STORES);
    for (uint32_t i = from->item;; i++) {
        sw_amd_item *item = &w->stream->items[i];
        uint8_t counts[COUNTERS] = {DONE, DONE};
        if (gives_up && i == from->item)
            counts[VM] = counts[LGKM] = 0;
        else if (w->traffic.busy)
            require_for(w, i, counts);
        item->wait.vm = wait_for(w, VM, counts[VM], SW_AMD_MAX_VMCNT);
        item->wait.lgkm = wait_for(w, LGKM, counts[LGKM], SW_AMD_NO_WAIT.lgkm);
        item->waits_for_stores = w->traffic.busy >> STORES & 1 && (item->inst.opcode == SW_S_WAITCNT_VSCNT ||
                                                                   reaches_any_register(item->inst.opcode));
        w->traffic.busy &= (uint8_t) ~(item->waits_for_stores << STORES);

        if (sw_amd_has_trait(&item->inst, SW_AMD_VMCNT | SW_AMD_LGKMCNT))
            issue(w, &item->inst);
        if (sw_amd_has_trait(&item->inst, SW_AMD_BRANCH))
            flow_into(w, (uint32_t)item->inst.immediate);
        if (sw_amd_has_trait(&item->inst, SW_AMD_ENDS))
            return;
        if (item[1].first_arrival) {
            flow_into(w, i + 1);
            return;
        }
    }
}

static void find_labels(walker *w)
{
    const sw_amd_stream *stream = w->stream;
    w->label_of = SW_NEW_UNSET(stream->scratch, uint32_t, stream->count);
    SW_VECTOR(label) labels = {0};
    for (uint32_t i = 0; i < stream->count; i++) {
        if (i > 0 && !stream->items[i].first_arrival)
            continue;
        w->label_of[i] = labels.count;
        SW_PUSH(stream->scratch, &labels, (label){.item = i});
    }
    w->labels = labels.items;
    w->label_count = labels.count;
}

/* A loop is taken to run from a label to the last branch back to it. Going backwards, `next_use` holds each
 * register's nearest mention, so nesting costs nothing. */
static void find_registers_of_loops(walker *w)
{
    const sw_amd_item *items = w->stream->items;
    uint32_t next_use[REGISTERS], open_from = UINT32_MAX;
    register_set seen = {{0}};
    for (uint32_t i = w->stream->count; i-- > 0;) {
        if (sw_amd_has_trait(&items[i].inst, SW_AMD_BRANCH))
            open_from = SW_MIN(open_from, (uint32_t)items[i].inst.immediate);
        if (i < open_from)
            continue;
        SW_EACH (span, &items[i].registers) {
            for (unsigned code = span->first; code < span->first + span->count; code++) {
                next_use[code] = i;
                sw_bits_add((sw_bits){seen.words}, code);
            }
        }
        if (items[i].first_arrival <= i)
            continue;
        register_set *used = SW_NEW(w->stream->scratch, register_set, 1);
        for (unsigned word = 0; word < WORDS; word++)
            for (uint64_t bits = seen.words[word]; bits; bits &= bits - 1)
                if (next_use[64 * word + sw_trailing_zeros(bits)] < items[i].first_arrival)
                    used->words[word] |= bits & -bits;
        w->labels[w->label_of[i]].used_in_loop = used;
    }
}

/* The wait of an s_waitcnt and that of the next instruction become one, unless a branch lands between. */
static void join_neighbours(sw_amd_stream *stream)
{
    for (sw_amd_item *item = stream->items; item + 1 < stream->items + stream->count; item++) {
        if (!sw_amd_only_asks(&item->inst) || item[1].first_arrival)
            continue;
        item[1].wait.vm = SW_MIN(item[1].wait.vm, item->wait.vm);
        item[1].wait.lgkm = SW_MIN(item[1].wait.lgkm, item->wait.lgkm);
        item[1].waits_for_stores |= item->waits_for_stores;
        item->wait = SW_AMD_NO_WAIT;
        item->waits_for_stores = false;
    }
}

void sw_amd_insert_waits(sw_amd_stream *stream)
{
    uint32_t filled_by[REGISTERS][COUNTERS];
    walker w = {.stream = stream,
                .oldest_age = {SW_AMD_MAX_VMCNT - 1, stream->target->max_lgkmcnt - 1},
                .filled_by = filled_by};
    find_labels(&w);
    find_registers_of_loops(&w);
    w.changed = sw_bits_new(stream->scratch, w.label_count);
    flow_into(&w, 0);
    /* The earliest goes first, so a loop settles before the code after it is walked. */
    while (w.first_changed < w.label_count) {
        uint64_t rest = w.changed.words[w.first_changed / 64] >> w.first_changed % 64;
        if (rest == 0) {
            w.first_changed = (w.first_changed / 64 + 1) * 64;
            continue;
        }
        w.first_changed += sw_trailing_zeros(rest);
        sw_bits_remove(w.changed, w.first_changed);
        walk(&w, &w.labels[w.first_changed]);
    }
    join_neighbours(stream);
}
