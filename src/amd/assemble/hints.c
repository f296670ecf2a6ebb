/* hints.c - s_clause and s_delay_alu. They change only how RDNA's waves take turns, never a result. */
#include "amd/assemble/stream.h"

enum { FURTHEST_VALU = 4, FURTHEST_TRANS = 3, FURTHEST_SKIP = 5, TRANS_LATENCY = 10 };

/* Instructions may share a clause if this is the same, and not 0. RDNA2 gains nothing from one of stores. */
static unsigned clause_kind(const sw_amd_target *target, const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    uint32_t access = info->traits & SW_AMD_ATOMIC;
    if (info->format == SW_AMD_DS ||
        (access != SW_AMD_LOADS && (access != SW_AMD_STORES || target->generation < SW_AMD_GFX11)))
        return 0;
    return access | info->format;
}

void sw_amd_mark_clauses(sw_amd_stream *stream)
{
    sw_amd_item *items = stream->items;
    for (uint32_t first = 0, end; first < stream->count; first = end) {
        unsigned kind = clause_kind(stream->target, &items[first].inst);
        end = first + 1;
        while (kind && end < stream->count && end - first < stream->target->max_clause &&
               !items[end].first_arrival && sw_amd_additions(&items[end]) == 0 &&
               clause_kind(stream->target, &items[end].inst) == kind)
            end++;
        items[first].clause = (uint8_t)(end - first - 1);
    }
}

/* Vector instructions are numbered as they issue, each kind apart. Those up to `settled` are done with. */
enum unit { VALU, TRANS, UNITS };
typedef struct timeline {
    uint32_t issued[UNITS], settled[UNITS];
    uint32_t position; /* in the code, counting additions */
    struct write {
        uint32_t number, position;
        uint8_t unit; /* UNITS for a scalar instruction */
    } writes[SW_AMD_NONE];
    sw_amd_item *open; /* it has room for a second delay */
    uint32_t open_position;
} timeline;

/* The nearest result that the instruction must wait for, as s_delay_alu names it, or 0. */
static unsigned delay_for(timeline *time, sw_amd_spans reads)
{
    static const uint8_t furthest[UNITS] = {FURTHEST_VALU, FURTHEST_TRANS};
    uint32_t latest[UNITS] = {0};
    bool follows_salu = false;
    SW_EACH (span, &reads) {
        for (const struct write *write = &time->writes[span->first];
             write != &time->writes[span->first + span->count]; write++) {
            if (write->unit == UNITS)
                follows_salu |= write->position + 1 == time->position;
            else if (time->position - write->position <=
                     (write->unit == TRANS ? TRANS_LATENCY : FURTHEST_VALU))
                latest[write->unit] = SW_MAX(latest[write->unit], write->number);
        }
    }
    for (unsigned unit = UNITS; unit-- > 0;) {
        uint32_t distance = time->issued[unit] - latest[unit] + 1;
        if (latest[unit] > time->settled[unit] && distance <= furthest[unit]) {
            time->settled[unit] = latest[unit];
            return (unit == TRANS ? SW_AMD_DELAY_TRANS : SW_AMD_DELAY_VALU) + distance;
        }
    }
    return follows_salu ? SW_AMD_DELAY_SALU + 1 : 0;
}

static void add_delay(timeline *time, sw_amd_item *item, unsigned delay)
{
    uint32_t skip = time->position - time->open_position;
    if (time->open && skip <= FURTHEST_SKIP) {
        time->open->delay = (uint16_t)sw_amd_pack_delay(time->open->delay, skip, delay);
        time->open = NULL;
        return;
    }
    item->delay = (uint16_t)delay;
    time->open = item;
    time->open_position = time->position;
}

/* LLVM names no delay for a mask that is read this way, and nor do we. */
static bool implies_vcc(const sw_amd_inst *inst)
{
    const sw_amd_info *info = sw_amd_info_of(inst);
    return info->format == SW_AMD_VOPD
               ? inst->dual[0] == SW_V_CNDMASK_B32 || inst->dual[1] == SW_V_CNDMASK_B32
               : info->format == SW_AMD_VOP2 && inst->encoding == SW_AMD_PLAIN &&
                     info->sources[2] == SW_AMD_TYPE_MASK;
}

static void follow_alu(timeline *time, sw_amd_item *item)
{
    const sw_amd_info *info = sw_amd_info_of(&item->inst);
    struct write now = {.position = time->position, .unit = UNITS};
    if (sw_amd_is_valu(info->format)) {
        if (implies_vcc(&item->inst))
            time->writes[SW_AMD_VCC].number = time->writes[SW_AMD_VCC + 1].number = 0;
        unsigned delay = delay_for(time, sw_amd_reads(&item->registers));
        if (delay)
            add_delay(time, item, delay);
        now.unit = info->traits & SW_AMD_TRANS ? TRANS : VALU;
        now.number = ++time->issued[now.unit];
    }
    sw_amd_spans writes = sw_amd_writes(&item->registers);
    SW_EACH (span, &writes)
        for (unsigned code = span->first; code < span->first + span->count; code++)
            time->writes[code] = now;
}

/* It follows the code in layout order. Where a branch lands that may be the wrong guess, which is harmless.
 */
void sw_amd_mark_delays(sw_amd_stream *stream)
{
    timeline time = {0};
    for (sw_amd_item *item = stream->items; item != stream->items + stream->count; item++) {
        const sw_amd_info *info = sw_amd_info_of(&item->inst);
        time.position += sw_amd_additions(item);
        if (item->first_arrival || info->format == SW_AMD_PSEUDO ||
            info->traits & (SW_AMD_BRANCH | SW_AMD_ENDS) || item->inst.opcode == SW_S_SWAPPC_B64)
            time.open = NULL;
        if (item->drains & SW_AMD_DEPCTR_VA_VDST || sw_amd_drains_valu(&item->inst))
            memcpy(time.settled, time.issued, sizeof time.settled);
        if (sw_amd_is_valu(info->format) || sw_amd_is_salu(info->format))
            follow_alu(&time, item);
        time.position += !sw_amd_only_asks(&item->inst);
    }
}
