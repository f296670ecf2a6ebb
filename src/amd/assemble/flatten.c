/* flatten.c - from blocks to a stream, with encodings chosen and no needless branch.
 *
 * Splitting edges and leaving SSA make many blocks that only lead somewhere else. Branches go straight past
 * them, and what cannot be reached is left out. Linear. */
#include "amd/assemble/stream.h"

#define NOWHERE UINT32_MAX

typedef struct block {
    uint32_t start, branches, end; /* the conditional branches are from `branches` up to `end` */
    uint32_t exit;                 /* where control goes after them */
    uint32_t shortcut;             /* the first block from here that does anything */
    uint32_t item;
    bool is_seen, is_reached, is_loop_header;
} block;

typedef struct flattener {
    sw_amd_stream *stream;
    const sw_amd_inst *insts;
    block *blocks;
    uint32_t block_count;
} flattener;

static bool is_conditional_branch(const sw_amd_inst *inst)
{
    return inst->opcode >= SW_S_CBRANCH_SCC0 && inst->opcode <= SW_S_CBRANCH_EXECNZ;
}

/* The table lists each beside its inverse. */
sw_amd_opcode sw_amd_inverse_branch(sw_amd_opcode opcode)
{
    return SW_S_CBRANCH_SCC0 + ((opcode - SW_S_CBRANCH_SCC0) ^ 1);
}

static uint32_t named_block(const flattener *f, const sw_amd_inst *branch)
{
    SW_ASSERT(f->stream->scratch->context, (uint32_t)branch->immediate < f->block_count);
    return (uint32_t)branch->immediate;
}

static uint32_t target_of(const flattener *f, uint32_t branch)
{
    return f->blocks[named_block(f, &f->insts[branch])].shortcut;
}

static void find_exits(flattener *f, const uint32_t *starts)
{
    for (uint32_t b = 0; b < f->block_count; b++) {
        block *at = &f->blocks[b];
        *at = (block){.start = starts[b], .end = starts[b + 1], .shortcut = NOWHERE};
        const sw_amd_inst *last = at->end > at->start ? &f->insts[at->end - 1] : NULL;
        at->exit = b + 1 == f->block_count || (last && sw_amd_has_trait(last, SW_AMD_ENDS)) ? NOWHERE : b + 1;
        if (last && last->opcode == SW_S_BRANCH) {
            at->exit = named_block(f, last);
            at->end--;
        }
        for (at->branches = at->end;
             at->branches > at->start && is_conditional_branch(&f->insts[at->branches - 1]);)
            at->branches--;
    }
}

/* A ring of empty blocks is an endless loop, which keeps the block where the walk met itself. */
static void find_shortcuts(flattener *f)
{
    block *blocks = f->blocks;
    for (uint32_t b = 0; b < f->block_count; b++) {
        uint32_t last = b;
        for (;
             !blocks[last].is_seen && blocks[last].start == blocks[last].end && blocks[last].exit != NOWHERE;
             last = blocks[last].exit)
            blocks[last].is_seen = true;
        if (blocks[last].shortcut == NOWHERE)
            blocks[last].shortcut = last;
        for (uint32_t on = b; blocks[on].shortcut == NOWHERE; on = blocks[on].exit)
            blocks[on].shortcut = blocks[last].shortcut;
    }
    for (block *at = blocks; at < blocks + f->block_count; at++) {
        if (at->exit != NOWHERE)
            at->exit = blocks[at->exit].shortcut;
        while (at->end > at->branches && target_of(f, at->end - 1) == at->exit)
            at->end--;
    }
}

static void find_reached(flattener *f)
{
    uint32_t *work = SW_NEW_UNSET(f->stream->scratch, uint32_t, f->block_count), pending = 0;
    f->blocks[0].is_reached = true;
    work[pending++] = 0;
    while (pending > 0) {
        uint32_t from = work[--pending];
        const block *at = &f->blocks[from];
        for (uint32_t i = at->branches; i <= at->end; i++) {
            uint32_t to = i < at->end ? target_of(f, i) : at->exit;
            if (to == NOWHERE)
                continue;
            f->blocks[to].is_loop_header |= to <= from;
            if (!f->blocks[to].is_reached)
                work[pending++] = to;
            f->blocks[to].is_reached = true;
        }
    }
}

static sw_amd_item *add(sw_amd_stream *stream, const sw_amd_inst *inst)
{
    sw_amd_item *item = &stream->items[stream->count++];
    memset(item, 0, sizeof *item);
    item->inst = *inst;
    item->wait = SW_AMD_NO_WAIT;
    return item;
}

static void add_branch(sw_amd_stream *stream, sw_amd_opcode opcode, uint32_t target)
{
    sw_amd_item *item = add(stream, &(sw_amd_inst){.opcode = (uint16_t)opcode, .immediate = (int32_t)target});
    sw_amd_find_registers(stream->target, &item->inst, &item->registers);
}

static void add_ordinary(sw_amd_stream *stream, const sw_amd_inst *given)
{
    sw_amd_item *item = add(stream, given);
    sw_amd_inst *inst = &item->inst;
    const char *problem = sw_amd_has_trait(inst, SW_AMD_BRANCH)
                              ? "a branch that does not end its block"
                              : sw_amd_choose_encoding(stream->target, inst);
    if (problem)
        sw_fail(stream->scratch->context, SW_INTERNAL_ERROR, SW_NOWHERE, "cannot encode '%s': it has %s",
                sw_amd_text_of(stream->target, given).text, problem);
    if (inst->opcode == SW_S_WAITCNT)
        inst->literal = 0;
    sw_amd_find_registers(stream->target, inst, &item->registers);
}

static void add_block(flattener *f, uint32_t b, uint32_t next)
{
    sw_amd_stream *stream = f->stream;
    block *at = &f->blocks[b];
    at->item = stream->count;
    for (uint32_t i = at->start; i < at->branches; i++) {
        add_ordinary(stream, &f->insts[i]);
        stream->items[stream->count - 1].given = i + 1;
    }
    if (sw_amd_is_rdna(stream->target))
        sw_amd_interleave(stream, at->item);
    for (uint32_t i = at->branches; i < at->end; i++)
        add_branch(stream, f->insts[i].opcode, target_of(f, i));

    uint32_t exit = at->exit;
    if (exit == NOWHERE) {
        SW_ASSERT(stream->scratch->context,
                  at->end > at->start && sw_amd_has_trait(&f->insts[at->end - 1], SW_AMD_ENDS));
        return;
    }
    if (at->end > at->branches && target_of(f, at->end - 1) == next) {
        stream->count--;
        add_branch(stream, sw_amd_inverse_branch(f->insts[at->end - 1].opcode), exit);
        exit = next;
    }
    if (exit != next)
        add_branch(stream, SW_S_BRANCH, exit);
    else if (f->blocks[next].is_loop_header)
        add(stream, &(sw_amd_inst){.opcode = SW_S_WAITCNT,
                                   .literal = SW_AMD_LOOP_ENTRY,
                                   .immediate = sw_amd_pack_wait(stream->target, SW_AMD_NO_WAIT)});
}

static void link_branches(const flattener *f)
{
    sw_amd_item *items = f->stream->items;
    for (uint32_t i = 0; i < f->stream->count; i++) {
        if (!sw_amd_has_trait(&items[i].inst, SW_AMD_BRANCH))
            continue;
        uint32_t target = f->blocks[items[i].inst.immediate].item;
        items[i].inst.immediate = (int32_t)target;
        items[i].next_arrival = items[target].first_arrival;
        items[target].first_arrival = i + 1;
    }
}

void sw_amd_flatten(sw_amd_stream *stream, const sw_amd_function *function)
{
    uint32_t count = function->block_count;
    SW_ASSERT(stream->scratch->context, count > 0);
    flattener f = {stream, function->insts, SW_NEW_UNSET(stream->scratch, block, count), count};
    stream->items = SW_NEW_UNSET(stream->scratch, sw_amd_item, (size_t)function->block_starts[count] + count);
    find_exits(&f, function->block_starts);
    find_shortcuts(&f);
    find_reached(&f);
    for (uint32_t b = 0, next; b < count; b = next) {
        for (next = b + 1; next < count && !f.blocks[next].is_reached;)
            next++;
        add_block(&f, b, next);
    }
    link_branches(&f);
}
