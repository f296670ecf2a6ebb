/* interleave.c - a last reordering for RDNA, whose waves stall on a vector result that is only just made, and
 * which on GFX11 can issue two independent vector instructions as one.
 *
 * A short window slides over each block, so the time is linear. Memory instructions keep their order, and
 * nothing that needs a load goes before its turn, so no wait for memory comes any sooner. */
#include "amd/assemble/stream.h"

enum { WINDOW = 32, MOST_LOADS = 32 };

/* In vector instructions. The first two are costs too. */
enum { LATENCY = 4, TRANS_LATENCY = 6, MAY_NOT_GO };

/* Registers whose numbers agree modulo 64 count as one, which at worst loses a chance. */
typedef struct registers {
    uint64_t scalars, vectors;
} registers;

/* A set of candidates, each by its index in the stream modulo 64. That is twice the window, so no bit is used
 * again while another candidate still waits for it. */
typedef uint64_t candidates;

typedef struct candidate {
    sw_amd_item item;
    registers reads, writes;
    candidates waits_for;
    bool is_valu, is_trans, is_access, is_lds;
} candidate;

typedef struct users {
    candidates readers, writers;
} users;

struct sw_amd_window {
    sw_amd_stream *stream;
    candidate places[WINDOW];
    users scalars[64], vectors[64];
    candidates waiting, accesses, halves; /* the last two are among the first */
    uint32_t oldest, issued;              /* in the stream: the first that waits, and where the next goes */
    uint64_t fresh[LATENCY];              /* the VGPRs that the latest vector instructions wrote */
    uint64_t slow;                        /* and those of the latest transcendental one, */
    unsigned slow_wait;                   /* for so many more */
    registers loading;
    uint64_t from_lds, from_memory[MOST_LOADS]; /* the VGPRs among those; the second, oldest first */
    unsigned memory_loads;
    bool pairs;
};
typedef sw_amd_window window;

static bool meet(registers a, registers b)
{
    return (a.scalars & b.scalars) | (a.vectors & b.vectors);
}

static registers set_of(sw_amd_spans spans, bool with_scc)
{
    registers set = {(uint64_t)with_scc << SW_AMD_SCC % 64, 0};
    SW_EACH (span, &spans) {
        uint64_t run = sw_low_mask(span->count);
        unsigned at = span->first % 64;
        run = run << at | run >> (-at & 63);
        set.vectors |= sw_amd_is_vgpr(span->first) ? run : 0;
        set.scalars |= sw_amd_is_vgpr(span->first) ? 0 : run;
    }
    return set;
}

static bool may_move(const sw_amd_inst *inst)
{
    sw_amd_format format = sw_amd_info_of(inst)->format;
    return !sw_amd_has_trait(inst, SW_AMD_EFFECT | SW_AMD_ENDS | SW_AMD_READS_M0 | SW_AMD_WRITES_M0) &&
           !sw_amd_writes_exec(inst) && inst->opcode != SW_S_SWAPPC_B64 && inst->opcode != SW_S_GETPC_B64 &&
           format != SW_AMD_SOPP && format != SW_AMD_MUBUF;
}

static candidates bit_of(uint32_t index)
{
    return UINT64_C(1) << index % 64;
}

/* Bit 0 of the result is the oldest candidate. */
static candidates by_age(const window *w, candidates set)
{
    return set >> w->oldest % 64 | set << (-w->oldest & 63);
}

/* Enters a candidate among the users of one bank, or strikes it out, and gives those that it conflicts with.
 */
static inline candidates toggle_user(users *bank, uint64_t reads, uint64_t writes, candidates bit)
{
    candidates conflicts = 0;
    for (reads &= ~writes; reads; reads &= reads - 1) {
        users *of = &bank[sw_trailing_zeros(reads)];
        conflicts |= of->writers;
        of->readers ^= bit;
    }
    for (; writes; writes &= writes - 1) {
        users *of = &bank[sw_trailing_zeros(writes)];
        conflicts |= of->writers | of->readers;
        of->writers ^= bit;
    }
    return conflicts;
}

static inline candidates toggle(window *w, const candidate *one, candidates bit)
{
    return toggle_user(w->scalars, one->reads.scalars, one->writes.scalars, bit) |
           toggle_user(w->vectors, one->reads.vectors, one->writes.vectors, bit);
}

static void admit(window *w, uint32_t index)
{
    const sw_amd_item *item = &w->stream->items[index];
    const sw_amd_info *info = sw_amd_info_of(&item->inst);
    candidate *added = &w->places[index % WINDOW];
    candidates bit = bit_of(index);
    added->item = *item;
    added->reads = set_of(sw_amd_reads(&item->registers), info->traits & SW_AMD_READS_SCC);
    added->writes = set_of(sw_amd_writes(&item->registers), info->traits & SW_AMD_WRITES_SCC);
    added->is_valu = sw_amd_is_valu(info->format);
    added->is_trans = info->traits & SW_AMD_TRANS;
    added->is_lds = info->format == SW_AMD_DS;
    added->is_access = info->traits & (SW_AMD_VMCNT | SW_AMD_LGKMCNT);
    added->waits_for = toggle(w, added, bit) | (added->is_access ? w->accesses : 0);
    w->oldest = w->waiting ? w->oldest : index;
    w->waiting |= bit;
    w->accesses |= added->is_access ? bit : 0;
    if (w->pairs && item->inst.encoding == SW_AMD_PLAIN &&
        (info->format == SW_AMD_VOP2 || item->inst.opcode == SW_V_MOV_B32))
        w->halves |= bit;
}

static inline bool may_go(const window *w, uint32_t index)
{
    const candidate *one = &w->places[index % WINDOW];
    return !(one->waits_for & w->waiting) &&
           (index == w->oldest || !(meet(one->reads, w->loading) || meet(one->writes, w->loading)));
}

/* The cycles that it would stall for, or MAY_NOT_GO. */
static inline unsigned cost_of(const window *w, uint32_t index)
{
    const candidate *one = &w->places[index % WINDOW];
    if (!may_go(w, index))
        return MAY_NOT_GO;
    if (one->is_valu && one->reads.vectors & w->slow)
        return TRANS_LATENCY;
    for (unsigned age = 0; age < LATENCY && one->is_valu; age++)
        if (one->reads.vectors & w->fresh[age])
            return LATENCY - age;
    return 0;
}

/* A wait for vector memory is one for all earlier loads too, and a wait for a scalar is one for all scalars.
 * Loads from LDS follow one another so closely that they count as one. */
static void note_waits(window *w, registers reads)
{
    w->loading.scalars = reads.scalars & w->loading.scalars ? 0 : w->loading.scalars;
    w->from_lds = reads.vectors & w->from_lds ? 0 : w->from_lds;
    w->loading.vectors = w->from_lds;
    unsigned done = w->memory_loads;
    for (; done > 0 && !(reads.vectors & w->from_memory[done - 1]); done--)
        w->loading.vectors |= w->from_memory[done - 1];
    w->memory_loads -= done;
    memmove(w->from_memory, w->from_memory + done, w->memory_loads * sizeof *w->from_memory);
}

static void note_load(window *w, const candidate *load)
{
    w->loading.scalars |= load->writes.scalars;
    w->loading.vectors |= load->writes.vectors;
    if (load->is_lds)
        w->from_lds |= load->writes.vectors;
    else if (w->memory_loads == MOST_LOADS)
        w->from_memory[MOST_LOADS - 1] |= load->writes.vectors;
    else if (load->writes.vectors)
        w->from_memory[w->memory_loads++] = load->writes.vectors;
}

static void retire(window *w, uint32_t index)
{
    const candidate *one = &w->places[index % WINDOW];
    if (meet(one->reads, w->loading))
        note_waits(w, one->reads);
    if (one->is_access)
        note_load(w, one);
    if (one->is_trans) {
        w->slow = one->writes.vectors;
        w->slow_wait = TRANS_LATENCY;
    } else if (one->is_valu && w->slow && (one->reads.vectors & w->slow || --w->slow_wait == 0)) {
        w->slow = 0;
    }
    w->fresh[0] |= one->is_valu ? one->writes.vectors : 0;
    toggle(w, one, bit_of(index));
    w->waiting &= ~bit_of(index);
    w->accesses &= w->waiting;
    w->halves &= w->waiting;
    w->oldest += w->waiting ? sw_trailing_zeros(by_age(w, w->waiting)) : 0;
}

/* Exchanging sources may avoid a clash of banks. */
static bool make_dual(const sw_amd_target *target, const sw_amd_inst *a, const sw_amd_inst *b,
                      sw_amd_inst *dual)
{
    if (sw_amd_make_dual(target, a, b, dual))
        return true;
    sw_amd_inst mirrored = *b;
    return sw_amd_is_vgpr(b->sources[0]) && sw_amd_swap_sources(&mirrored) &&
           sw_amd_make_dual(target, a, &mirrored, dual);
}

/* Makes `item` a pair and gives the partner's index, or else gives `chosen`. */
static uint32_t find_partner(const window *w, uint32_t chosen, sw_amd_item *item)
{
    const sw_amd_inst *own = &w->places[chosen % WINDOW].item.inst;
    for (candidates left = by_age(w, w->halves & ~bit_of(chosen)); left; left &= left - 1) {
        uint32_t index = w->oldest + sw_trailing_zeros(left);
        const sw_amd_inst *other = &w->places[index % WINDOW].item.inst;
        if ((own->destinations[0] ^ other->destinations[0]) % 2 != 0 && may_go(w, index) &&
            make_dual(w->stream->target, own, other, &item->inst)) {
            sw_amd_find_registers(w->stream->target, &item->inst, &item->registers);
            return index;
        }
    }
    return chosen;
}

static uint32_t choose(const window *w)
{
    uint32_t chosen = w->oldest;
    unsigned least = MAY_NOT_GO;
    for (candidates left = by_age(w, w->waiting); left && least > 0; left &= left - 1) {
        uint32_t index = w->oldest + sw_trailing_zeros(left);
        unsigned cost = cost_of(w, index);
        chosen = cost < least ? index : chosen;
        least = SW_MIN(least, cost);
    }
    return chosen;
}

static void issue(window *w)
{
    uint32_t chosen = choose(w);
    sw_amd_item *item = &w->stream->items[w->issued++];
    *item = w->places[chosen % WINDOW].item;
    uint32_t partner = w->halves & bit_of(chosen) ? find_partner(w, chosen, item) : chosen;
    if (w->stream->offsets && partner != chosen)
        w->stream->offsets[w->places[partner % WINDOW].item.given - 1] = SW_AMD_PAIRED_WITH + item->given - 1;
    for (unsigned age = LATENCY; age-- > 0;)
        w->fresh[age] = age ? w->fresh[age - 1] : 0;
    retire(w, SW_MAX(chosen, partner));
    if (partner != chosen)
        retire(w, SW_MIN(chosen, partner));
}

/* It is left empty after each block, so only what it knows of the past need be cleared. */
static window *open_window(sw_amd_stream *stream, uint32_t first)
{
    if (!stream->window)
        stream->window = SW_NEW(stream->scratch, window, 1);
    window *w = stream->window;
    memset(w->fresh, 0, sizeof w->fresh);
    w->stream = stream;
    w->issued = first;
    w->slow = w->from_lds = w->memory_loads = 0;
    w->loading = (registers){0};
    w->pairs = sw_amd_has_opcode(stream->target, SW_V_DUAL) && stream->target->wave_size == 32;
    return w;
}

void sw_amd_interleave(sw_amd_stream *stream, uint32_t first)
{
    window *w = open_window(stream, first);
    for (uint32_t at = first; at < stream->count; at++) {
        bool moves = may_move(&stream->items[at].inst);
        while (w->waiting && (!moves || at - w->oldest == WINDOW))
            issue(w);
        if (moves)
            admit(w, at);
        else
            stream->items[w->issued++] = stream->items[at];
    }
    while (w->waiting)
        issue(w);
    stream->count = w->issued;
}
