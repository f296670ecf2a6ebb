/* gfx11_hazards.c - the errata of RDNA3 that depend on the order of instructions. docs/amd-hazards.md lists
 * each with its evidence. RDNA2 has none.
 *
 * An instruction that may end a hazard looks back along every path. A search that runs long counts as a
 * find, so the total is linear. Calls and returns cure everything. */
#include "amd/assemble/stream.h"

enum { LONGEST_SEARCH = 96 };
enum { TRANS_VALUS = 5, TRANS_TRANSES = 1, FORWARD_SECOND_VALUS = 4, FORWARD_GAP_VALUS = 2 };

typedef enum verdict { GO_ON, SAFE, FOUND } verdict;

/* What one path has passed so far. */
typedef struct trail {
    sw_amd_spans registers; /* that matter */
    uint8_t valus, transes;
    uint8_t stage, since_write;
} trail;

typedef struct search {
    const sw_amd_stream *stream;
    verdict (*look)(const sw_amd_item *, trail *);
    uint16_t cure; /* the field of s_waitcnt_depctr that ends it, or 0 */
    unsigned steps_left;
} search;

static bool finds(search *s, uint32_t index, trail path)
{
    const sw_amd_item *items = s->stream->items;
    for (;; index--) {
        if (items[index].drains & s->cure)
            return false;
        if (s->steps_left == 0)
            return true;
        s->steps_left--;
        for (uint32_t from = items[index].first_arrival; from; from = items[from - 1].next_arrival)
            if (finds(s, from - 1, path))
                return true;
        if (index == 0 || sw_amd_has_trait(&items[index - 1].inst, SW_AMD_ENDS))
            return false;
        verdict outcome = s->look(&items[index - 1], &path);
        if (outcome != GO_ON)
            return outcome == FOUND;
    }
}

static bool is_valu(const sw_amd_inst *inst)
{
    return sw_amd_is_valu(sw_amd_info_of(inst)->format);
}

static bool writes_any(const sw_amd_item *item, const trail *path)
{
    return sw_amd_any_overlap(sw_amd_writes(&item->registers), path->registers);
}

static verdict look_for_transcendental(const sw_amd_item *item, trail *path)
{
    const sw_amd_inst *inst = &item->inst;
    bool is_trans = sw_amd_has_trait(inst, SW_AMD_TRANS);
    if (is_trans && writes_any(item, path))
        return FOUND;
    path->valus += is_valu(inst);
    path->transes += is_trans;
    return sw_amd_drains_valu(inst) || path->valus > TRANS_VALUS || path->transes > TRANS_TRANSES ? SAFE
                                                                                                  : GO_ON;
}

/* Going backwards: a write of one source, a scalar write of EXEC, and a write of another. */
static verdict look_for_partial_forwarding(const sw_amd_item *item, trail *path)
{
    const sw_amd_inst *inst = &item->inst;
    enum { BEFORE_WRITE, AFTER_WRITE, AFTER_EXEC };
    if (!is_valu(inst)) {
        if (path->stage == AFTER_WRITE && sw_amd_writes_exec(inst))
            path->stage = AFTER_EXEC;
        return sw_amd_drains_valu(inst) ? SAFE : GO_ON;
    }
    bool writes = writes_any(item, path);
    if (writes && path->stage == AFTER_EXEC)
        return FOUND;
    if (writes && path->valus <= FORWARD_SECOND_VALUS) {
        path->stage = AFTER_WRITE;
        path->since_write = 0;
    } else if (++path->since_write > FORWARD_GAP_VALUS) {
        path->stage = BEFORE_WRITE;
    }
    return ++path->valus > FORWARD_SECOND_VALUS && path->stage == BEFORE_WRITE ? SAFE : GO_ON;
}

/* The SGPR pair or VCC that a vector instruction reads as a lane mask, or SW_AMD_NONE. */
static uint16_t lane_mask_of(const sw_amd_inst *inst)
{
    for (unsigned slot = 2; slot < 4; slot++)
        if (sw_amd_info_of(inst)->sources[slot] == SW_AMD_TYPE_MASK && inst->sources[slot] < SW_AMD_TTMP)
            return inst->sources[slot];
    return SW_AMD_NONE;
}

static bool is_valu_reading_scalar(const sw_amd_inst *inst)
{
    for (unsigned slot = 0; slot < 4 && is_valu(inst) && sw_amd_info_of(inst)->sources[slot]; slot++)
        if (inst->sources[slot] < SW_AMD_TTMP)
            return true;
    return false;
}

/* The vector ALU holds a mask until it reads another SGPR. LLVM 19 also trusts a literal or a wait to end
 * that, but Mesa does not. */
static verdict look_for_mask_read(const sw_amd_item *item, trail *path)
{
    const sw_amd_inst *inst = &item->inst;
    if (sw_amd_overlap((sw_amd_span){lane_mask_of(inst), 2}, path->registers.items[0]))
        return FOUND;
    return is_valu_reading_scalar(inst) || inst->opcode == SW_S_SWAPPC_B64 ? SAFE : GO_ON;
}

static verdict look_for_matrix_result(const sw_amd_item *item, trail *path)
{
    const sw_amd_inst *inst = &item->inst;
    if (sw_amd_has_trait(inst, SW_AMD_WMMA) && writes_any(item, path))
        return FOUND;
    return is_valu(inst) ? SAFE : GO_ON;
}

static verdict look_for_compare_into_exec(const sw_amd_item *item, trail *path)
{
    const sw_amd_inst *inst = &item->inst;
    (void)path;
    return !is_valu(inst) || inst->opcode == SW_V_NOP ? GO_ON : sw_amd_writes_exec(inst) ? FOUND : SAFE;
}

static bool follows(const sw_amd_stream *stream, uint32_t index, search kind, sw_amd_spans registers)
{
    kind.stream = stream;
    kind.steps_left = LONGEST_SEARCH;
    return finds(&kind, index, (trail){.registers = registers});
}

typedef struct survey {
    bool has_transcendentals, has_matrices, has_compares_into_exec;
    uint64_t lane_masks; /* in a wave of 64: a bit for each pair that is ever read as one */
} survey;

/* Lists the VGPRs that an instruction reads in `room`, and counts them. */
static sw_amd_spans vgprs_read(const sw_amd_item *item, sw_amd_span *room, unsigned *registers)
{
    sw_amd_spans reads = sw_amd_reads(&item->registers), kept = {room, 0};
    SW_EACH (span, &reads) {
        if (sw_amd_is_vgpr(span->first)) {
            *registers += span->count;
            room[kept.count++] = *span;
        }
    }
    return kept;
}

static void guard_valu(sw_amd_stream *stream, uint32_t index, survey found, bool may_follow_trans)
{
    static const search transcendental = {.look = look_for_transcendental, .cure = SW_AMD_DEPCTR_VA_VDST},
                        forwarding = {.look = look_for_partial_forwarding, .cure = SW_AMD_DEPCTR_VA_VDST};
    sw_amd_item *item = &stream->items[index];
    sw_amd_opcode opcode = item->inst.opcode;
    sw_amd_span room[SW_AMD_MAX_SPANS];
    unsigned vgprs = 0;
    sw_amd_spans reads = vgprs_read(item, room, &vgprs);
    if ((vgprs > 0 && may_follow_trans && follows(stream, index, transcendental, reads)) ||
        (vgprs > 1 && stream->target->wave_size == 64 && follows(stream, index, forwarding, reads)))
        item->drains |= SW_AMD_DEPCTR_VA_VDST;
    reads.count = SW_MIN(reads.count, 2U); /* a matrix product's factors */
    if (sw_amd_has_trait(&item->inst, SW_AMD_WMMA) &&
        follows(stream, index, (search){.look = look_for_matrix_result}, reads))
        item->separates = SW_AMD_BY_NOP;
    bool permutes =
        opcode == SW_V_PERMLANE16_B32 || opcode == SW_V_PERMLANEX16_B32 || opcode == SW_V_PERMLANE64_B32;
    if (permutes && found.has_compares_into_exec &&
        follows(stream, index, (search){.look = look_for_compare_into_exec}, reads))
        item->separates = SW_AMD_BY_MOVE;
}

static bool may_hold_mask(const sw_amd_stream *stream, uint32_t index, survey found, sw_amd_span scalars)
{
    return found.lane_masks >> scalars.first / 2 & sw_low_mask((scalars.count + 1U) / 2) &&
           follows(stream, index, (search){.look = look_for_mask_read}, (sw_amd_spans){&scalars, 1});
}

/* The wait comes after the write. The pseudo-instruction reads what it writes, so it lets go of the mask
 * first. */
static void guard_mask_write(sw_amd_stream *stream, uint32_t index, survey found)
{
    sw_amd_item *item = &stream->items[index];
    sw_amd_spans writes = sw_amd_writes(&item->registers);
    if (writes.count == 0 || is_valu_reading_scalar(&item->inst))
        return;
    sw_amd_span written = writes.items[writes.count - 1]; /* a carry comes after its sum */
    if (written.first >= SW_AMD_TTMP || !may_hold_mask(stream, index, found, written))
        return;
    if (item->inst.opcode == SW_P_SYMBOL_ADDRESS)
        item->separates = SW_AMD_BY_SCALAR_READ;
    else
        item[1].drains |= !is_valu(&item->inst)        ? SW_AMD_DEPCTR_SA_SDST
                          : written.first < SW_AMD_VCC ? SW_AMD_DEPCTR_VA_SDST
                                                       : SW_AMD_DEPCTR_VA_VCC;
}

static void guard_call_or_return(sw_amd_stream *stream, uint32_t index, survey found)
{
    sw_amd_item *item = &stream->items[index];
    if (stream->target->wave_size == 64 || found.has_transcendentals)
        item->drains |= SW_AMD_DEPCTR_VA_VDST;
    if (may_hold_mask(stream, index, found, (sw_amd_span){0, SW_AMD_TTMP}))
        item->separates = SW_AMD_BY_SCALAR_READ;
    else if (found.has_matrices)
        item->separates = SW_AMD_BY_NOP;
}

void sw_amd_cure_gfx11_hazards(sw_amd_stream *stream)
{
    bool is_wide = stream->target->wave_size == 64;
    survey found = {0};
    for (sw_amd_item *item = stream->items; item != stream->items + stream->count; item++) {
        found.has_transcendentals |= sw_amd_has_trait(&item->inst, SW_AMD_TRANS);
        found.has_matrices |= sw_amd_has_trait(&item->inst, SW_AMD_WMMA);
        found.has_compares_into_exec |= is_valu(&item->inst) && sw_amd_writes_exec(&item->inst);
        if (is_wide && lane_mask_of(&item->inst) != SW_AMD_NONE)
            found.lane_masks |= UINT64_C(1) << lane_mask_of(&item->inst) / 2;
    }
    bool guards_every_valu = is_wide || found.has_matrices || found.has_compares_into_exec;
    unsigned exposed = 0; /* so many more vector instructions may be near a transcendental one */
    for (uint32_t i = 0; i < stream->count; i++) {
        const sw_amd_inst *inst = &stream->items[i].inst;
        if (stream->items[i].first_arrival && found.has_transcendentals)
            exposed = TRANS_VALUS + 1;
        if (is_valu(inst) && (guards_every_valu || exposed))
            guard_valu(stream, i, found, exposed > 0);
        exposed =
            sw_amd_has_trait(inst, SW_AMD_TRANS) ? TRANS_VALUS + 1 : exposed - (exposed && is_valu(inst));
        if (inst->opcode == SW_S_SWAPPC_B64 || inst->opcode == SW_S_SETPC_B64)
            guard_call_or_return(stream, i, found);
        else if (found.lane_masks && (is_valu(inst) || sw_amd_info_of(inst)->format <= SW_AMD_SOPP))
            guard_mask_write(stream, i, found);
    }
}
