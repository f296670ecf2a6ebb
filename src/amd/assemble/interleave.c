/* interleave.c - a last reordering for RDNA, whose waves stall on a vector result that is only just made, and
 * which on GFX11 can issue two independent vector instructions as one.
 *
 * A short window slides over each block, so the time is linear. Memory instructions keep their order, and
 * nothing that needs a load goes before its turn, so no wait for memory comes any sooner. */
#include "amd/assemble/stream.h"

enum { WINDOW = 24, MOST_LOADS = 32 };

/* In vector instructions. The first two are costs too. */
enum { LATENCY = 4, TRANS_LATENCY = 6, MAY_NOT_GO };

/* Registers whose numbers agree modulo 64 count as one, which at worst loses a chance. */
typedef struct registers {
    uint64_t scalars, vectors;
} registers;

typedef struct candidate {
    sw_amd_inst inst;
    registers reads, writes;
    uint32_t bit, waits_for; /* its own, and those of the candidates that must go first */
    uint32_t given;
    bool is_valu, is_trans, is_access, is_lds, may_be_half;
} candidate;

typedef struct window {
    sw_amd_stream *stream;
    candidate places[WINDOW];
    uint8_t order[WINDOW]; /* the places that are taken, oldest first */
    unsigned count;
    uint32_t taken, issued;  /* a bit for each place; where the next instruction goes in the stream */
    uint64_t fresh[LATENCY]; /* the VGPRs that the latest vector instructions wrote */
    uint64_t slow;           /* and those of the latest transcendental one, */
    unsigned slow_wait;      /* for so many more */
    registers loading;
    uint64_t from_lds, from_memory[MOST_LOADS]; /* the VGPRs among those; the second, oldest first */
    unsigned memory_loads;
    bool pairs;
} window;

static bool meet(registers a, registers b)
{
    return (a.scalars & b.scalars) | (a.vectors & b.vectors);
}

static registers set_of(const sw_amd_spans *spans, bool with_scc)
{
    registers set = {(uint64_t)with_scc << SW_AMD_SCC % 64, 0};
    for (const sw_amd_span *span = spans->items; span != spans->items + spans->count; span++) {
        uint64_t run = sw_low_mask(span->count);
        unsigned at = span->first % 64;
        *(sw_amd_is_vgpr(span->first) ? &set.vectors : &set.scalars) |= run << at | run >> 1 >> (63 - at);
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

static void admit(window *w, const sw_amd_inst *inst, uint32_t given)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    sw_amd_touched touched = sw_amd_touched_by(w->stream->target, inst);
    unsigned place = sw_trailing_zeros(~w->taken);
    candidate *added = &w->places[place];
    *added = (candidate){.inst = *inst,
                         .reads = set_of(&touched.reads, info->traits & SW_AMD_READS_SCC),
                         .writes = set_of(&touched.writes, info->traits & SW_AMD_WRITES_SCC),
                         .bit = 1U << place,
                         .given = given,
                         .is_valu = sw_amd_is_valu(info->format),
                         .is_trans = info->traits & SW_AMD_TRANS,
                         .is_lds = info->format == SW_AMD_DS,
                         .is_access = info->traits & (SW_AMD_VMCNT | SW_AMD_LGKMCNT),
                         .may_be_half = w->pairs && inst->encoding == SW_AMD_PLAIN &&
                                        (info->format == SW_AMD_VOP2 || inst->opcode == SW_V_MOV_B32)};
    registers touches = {added->reads.scalars | added->writes.scalars,
                         added->reads.vectors | added->writes.vectors};
    for (unsigned i = 0; i < w->count; i++) {
        const candidate *older = &w->places[w->order[i]];
        if (meet(older->writes, touches) || meet(older->reads, added->writes) ||
            (older->is_access && added->is_access))
            added->waits_for |= older->bit;
    }
    w->taken |= added->bit;
    w->order[w->count++] = (uint8_t)place;
}

/* The cycles that it would stall for, or MAY_NOT_GO. */
static unsigned cost_of(const window *w, unsigned position)
{
    const candidate *one = &w->places[w->order[position]];
    if (one->waits_for || (position > 0 && (meet(one->reads, w->loading) || meet(one->writes, w->loading))))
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

static void retire(window *w, unsigned position)
{
    const candidate *one = &w->places[w->order[position]];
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
    w->taken &= ~one->bit;
    memmove(&w->order[position], &w->order[position + 1], --w->count - position);
    for (unsigned i = position; i < w->count; i++)
        w->places[w->order[i]].waits_for &= ~one->bit;
}

/* Exchanging sources may avoid a clash of banks. */
static bool make_dual(const sw_amd_target *target, const sw_amd_inst *a, const sw_amd_inst *b,
                      sw_amd_inst *dual)
{
    sw_amd_inst mirrored = *b;
    return (a->destinations[0] ^ b->destinations[0]) % 2 != 0 &&
           (sw_amd_make_dual(target, a, b, dual) ||
            (sw_amd_is_vgpr(b->sources[0]) && sw_amd_swap_sources(&mirrored) &&
             sw_amd_make_dual(target, a, &mirrored, dual)));
}

/* Makes `inst` a pair and gives the partner's position, or else gives `chosen`. */
static unsigned find_partner(const window *w, unsigned chosen, sw_amd_inst *inst)
{
    const candidate *own = &w->places[w->order[chosen]];
    for (unsigned i = 0; i < w->count && own->may_be_half; i++) {
        const candidate *other = &w->places[w->order[i]];
        if (i != chosen && other->may_be_half && cost_of(w, i) != MAY_NOT_GO &&
            make_dual(w->stream->target, &own->inst, &other->inst, inst))
            return i;
    }
    return chosen;
}

static void issue(window *w)
{
    unsigned chosen = 0;
    for (unsigned i = 1, least = cost_of(w, 0); i < w->count && least > 0; i++) {
        unsigned cost = cost_of(w, i);
        chosen = cost < least ? i : chosen;
        least = SW_MIN(least, cost);
    }
    sw_amd_item *item = &w->stream->items[w->issued++];
    item->inst = w->places[w->order[chosen]].inst;
    item->given = w->places[w->order[chosen]].given;
    unsigned partner = find_partner(w, chosen, &item->inst);
    if (w->stream->offsets && partner != chosen)
        w->stream->offsets[w->places[w->order[partner]].given - 1] = SW_AMD_PAIRED_WITH + item->given - 1;
    memmove(w->fresh + 1, w->fresh, (LATENCY - 1) * sizeof *w->fresh);
    w->fresh[0] = 0;
    retire(w, SW_MAX(chosen, partner));
    if (partner != chosen)
        retire(w, SW_MIN(chosen, partner));
}

void sw_amd_interleave(sw_amd_stream *stream, uint32_t first)
{
    window w = {.stream = stream,
                .issued = first,
                .pairs = sw_amd_has_opcode(stream->target, SW_V_DUAL) && stream->target->wave_size == 32};
    for (uint32_t at = first; at < stream->count; at++) {
        const sw_amd_inst *inst = &stream->items[at].inst;
        bool moves = may_move(inst);
        while (w.count > (moves ? WINDOW - 1U : 0))
            issue(&w);
        if (moves)
            admit(&w, inst, stream->items[at].given);
        else
            stream->items[w.issued++] = stream->items[at];
    }
    while (w.count > 0)
        issue(&w);
    stream->count = w.issued;
}
