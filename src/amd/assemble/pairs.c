/* pairs.c - dual issue: two independent vector instructions become one VOPD.
 *
 * The earlier moves down to the later, never the other way, so no wait for a load comes any sooner. Linear,
 * as each instruction looks only a short way back. */
#include "amd/assemble/stream.h"

enum { FURTHEST_PARTNER = 12 };

static bool may_be_half(const sw_amd_inst *inst)
{
    sw_amd_format format = sw_amd_info_of(inst)->format;
    return inst->encoding == SW_AMD_PLAIN && (format == SW_AMD_VOP2 || inst->opcode == SW_V_MOV_B32);
}

static bool may_be_passed(const sw_amd_inst *inst)
{
    return !sw_amd_has_trait(inst, SW_AMD_EFFECT | SW_AMD_ENDS | SW_AMD_READS_M0) &&
           !sw_amd_writes_exec(inst) && inst->opcode != SW_S_SWAPPC_B64 &&
           sw_amd_info_of(inst)->format != SW_AMD_SOPP;
}

static bool needs_result_of(const sw_amd_touched *later, const sw_amd_touched *earlier)
{
    return sw_amd_any_overlap(&earlier->writes, &later->reads) ||
           sw_amd_any_overlap(&earlier->writes, &later->writes);
}

/* `recent` is a ring with what the latest instructions touch. */
static bool can_sink(const sw_amd_touched *recent, uint32_t from, uint32_t to)
{
    const sw_amd_touched *own = &recent[from % FURTHEST_PARTNER];
    for (uint32_t at = from + 1; at <= to; at++) {
        const sw_amd_touched *other = &recent[at % FURTHEST_PARTNER];
        if (needs_result_of(other, own) || (at < to && sw_amd_any_overlap(&own->reads, &other->writes)))
            return false;
    }
    return true;
}

static void find_partner(sw_amd_stream *stream, sw_amd_touched *recent, uint32_t first, uint32_t at)
{
    sw_amd_inst *later = &stream->items[at].inst, dual;
    for (uint32_t from = at - SW_MIN(at - first, FURTHEST_PARTNER - 1U); from < at; from++) {
        sw_amd_inst *earlier = &stream->items[from].inst;
        if (!may_be_half(earlier) || (earlier->destinations[0] ^ later->destinations[0]) % 2 == 0 ||
            !can_sink(recent, from, at))
            continue;
        /* Exchanging sources may avoid a clash of banks. */
        sw_amd_inst mirrored = *later;
        if (!sw_amd_make_dual(stream->target, earlier, later, &dual) &&
            !(sw_amd_is_vgpr(later->sources[0]) && sw_amd_swap_sources(&mirrored) &&
              sw_amd_make_dual(stream->target, earlier, &mirrored, &dual)))
            continue;
        *earlier = sw_amd_blank(SW_AMD_NO_OPCODE);
        *later = dual;
        recent[from % FURTHEST_PARTNER] = (sw_amd_touched){0};
        recent[at % FURTHEST_PARTNER] = sw_amd_touched_by(stream->target, later);
        return;
    }
}

void sw_amd_pair_instructions(sw_amd_stream *stream, uint32_t first)
{
    sw_amd_touched recent[FURTHEST_PARTNER];
    uint32_t kept = first;
    for (uint32_t at = first, run = first; at < stream->count; at++) {
        const sw_amd_inst *inst = &stream->items[at].inst;
        if (!may_be_passed(inst) || (run == at && !may_be_half(inst))) {
            run = at + 1;
            continue;
        }
        recent[at % FURTHEST_PARTNER] = sw_amd_touched_by(stream->target, inst);
        if (may_be_half(inst))
            find_partner(stream, recent, run, at);
    }
    for (uint32_t at = first; at < stream->count; at++)
        if (stream->items[at].inst.opcode != SW_AMD_NO_OPCODE)
            stream->items[kept++] = stream->items[at];
    stream->count = kept;
}
