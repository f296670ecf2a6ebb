/* assemble.c - the assembler's order of steps, and its last one: placing and encoding the instructions. */
#include "amd/assemble/stream.h"
#include "base/bits.h"

enum { SYMBOL_ADDRESS_WORDS = 5, LONG_JUMP_WORDS = 8, SCALAR_READ_WORDS = 2, SHRINKING_ROUNDS = 3 };

typedef struct emitter {
    const sw_amd_stream *stream;
    sw_arena *arena;
    uint32_t *places; /* in dwords, for each item and the end */
    sw_bits is_long;
    uint16_t spare_pair;
    uint8_t *bytes;
    sw_amd_code code;
} emitter;

/* A wave of 64 on GFX11 first reads a scalar, as the pair may have been a lane mask. */
static uint32_t long_jump_words(const sw_amd_target *target)
{
    return LONG_JUMP_WORDS +
           (target->generation == SW_AMD_GFX11 && target->wave_size == 64 ? SCALAR_READ_WORDS : 0);
}

static uint32_t words_of(const emitter *e, uint32_t index)
{
    const sw_amd_inst *inst = &e->stream->items[index].inst;
    if (sw_bits_has(e->is_long, index))
        return long_jump_words(e->stream->target) + (inst->opcode != SW_S_BRANCH);
    return sw_amd_only_asks(inst)                ? 0
           : inst->opcode == SW_P_SYMBOL_ADDRESS ? SYMBOL_ADDRESS_WORDS
                                                 : sw_amd_size(inst);
}

static void place_items(emitter *e)
{
    e->places[0] = 0;
    for (uint32_t i = 0; i < e->stream->count; i++) {
        e->places[i + 1] = e->places[i] + sw_amd_additions(&e->stream->items[i]) + words_of(e, i);
        if (e->places[i + 1] > INT32_MAX / 4)
            sw_fail(e->arena->context, SW_UNSUPPORTED, SW_NOWHERE, "a function with more than 2 GiB of code");
    }
}

/* From the end of a short branch. */
static int32_t distance_of(const emitter *e, uint32_t branch)
{
    const sw_amd_item *item = &e->stream->items[branch];
    return (int32_t)e->places[item->inst.immediate] -
           (int32_t)(e->places[branch] + sw_amd_additions(item) + 1);
}

/* Growing branches one by one can take as many rounds as there are branches. Starting with all of them long
 * is right after any number of rounds, because making one short brings every other nearer to its target. */
static void choose_branch_lengths(emitter *e)
{
    place_items(e);
    if (e->places[e->stream->count] <= INT16_MAX)
        return;
    for (uint32_t i = 0; i < e->stream->count; i++)
        if (sw_amd_has_trait(&e->stream->items[i].inst, SW_AMD_BRANCH))
            sw_bits_add(e->is_long, i);
    for (unsigned round = 0; round < SHRINKING_ROUNDS; round++) {
        place_items(e);
        for (uint32_t i = 0; i < e->stream->count; i++)
            if (sw_bits_has(e->is_long, i) && distance_of(e, i) >= INT16_MIN &&
                distance_of(e, i) <= INT16_MAX)
                sw_bits_remove(e->is_long, i);
    }
    place_items(e);
}

static void count_registers(const sw_amd_target *target, sw_amd_code *code, const sw_amd_registers *registers)
{
    SW_EACH (span, registers) {
        uint32_t first = span->first, end = first + span->count;
        if (sw_amd_is_vgpr(first))
            code->vgprs = SW_MAX(code->vgprs, end - SW_AMD_VGPR);
        else if (first < target->max_sgprs)
            code->sgprs = SW_MAX(code->sgprs, end);
        else if (first < SW_AMD_VCC)
            code->uses_flat_scratch = true;
        else if (first < SW_AMD_TTMP)
            code->uses_vcc = true;
    }
}

/* It stores all the words that an instruction can have, and the buffer has room for that. */
static void encode(emitter *e, const sw_amd_inst *inst)
{
    uint32_t words[SW_AMD_MAX_WORDS] = {0};
    uint8_t *bytes = e->bytes + e->code.size;
    e->code.size += 4 * sw_amd_encode(e->stream->target, inst, words);
    e->code.instruction_count++;
    for (size_t i = 0; i < SW_AMD_MAX_WORDS; i++)
        memcpy(bytes + 4 * i,
               (uint8_t[]){(uint8_t)words[i], (uint8_t)(words[i] >> 8), (uint8_t)(words[i] >> 16),
                           (uint8_t)(words[i] >> 24)},
               4);
}

/* For an instruction that is no item of the stream. */
static void emit(emitter *e, const sw_amd_inst *inst)
{
    sw_amd_registers registers;
    sw_amd_find_registers(e->stream->target, inst, &registers);
    count_registers(e->stream->target, &e->code, &registers);
    encode(e, inst);
}

static void emit_control(emitter *e, sw_amd_opcode opcode, int32_t immediate)
{
    encode(e, &(sw_amd_inst){.opcode = (uint16_t)opcode, .immediate = immediate});
}

static void emit_scalar(emitter *e, sw_amd_opcode opcode, unsigned result, unsigned a, unsigned b,
                        uint32_t literal)
{
    emit(e, &(sw_amd_inst){.opcode = (uint16_t)opcode,
                           .destinations = {(uint16_t)result},
                           .sources = {(uint16_t)a, (uint16_t)b},
                           .literal = literal});
}

/* After this the vector ALU no longer holds any lane mask. */
static void emit_scalar_read(emitter *e, unsigned code)
{
    sw_amd_inst compare = sw_amd_blank(SW_V_CMP_EQ_U32);
    compare.encoding = SW_AMD_E64;
    compare.destinations[0] = SW_AMD_NULL;
    compare.sources[0] = compare.sources[1] = (uint16_t)code;
    emit(e, &compare);
}

static void emit_symbol_address(emitter *e, const sw_amd_inst *inst)
{
    unsigned low = inst->destinations[0], high = low + 1;
    emit_scalar(e, SW_S_GETPC_B64, low, SW_AMD_NONE, SW_AMD_NONE, 0);
    SW_PUSH(e->arena, &e->code.references, (sw_amd_reference){e->code.size, inst->literal, inst->immediate});
    emit_scalar(e, SW_S_ADD_U32, low, low, SW_AMD_LITERAL, 0);
    emit_scalar(e, SW_S_ADDC_U32, high, high, SW_AMD_LITERAL, 0);
}

/* Addresses are multiples of four, so SCC can ride through the additions in bit 0. */
static void emit_long_branch(emitter *e, const sw_amd_inst *branch)
{
    unsigned low = e->spare_pair, high = low + 1;
    SW_ASSERT(e->arena->context, low % 2 == 0 && low <= SW_AMD_VCC);
    e->code.uses_spare_pair = true;
    if (branch->opcode != SW_S_BRANCH)
        emit_control(e, sw_amd_inverse_branch(branch->opcode), (int32_t)long_jump_words(e->stream->target));
    sw_amd_wait for_dead_loads = SW_AMD_NO_WAIT; /* into the pair, whose results nothing waited for */
    for_dead_loads.lgkm = 0;
    emit_control(e, SW_S_WAITCNT, sw_amd_pack_wait(e->stream->target, for_dead_loads));
    if (long_jump_words(e->stream->target) > LONG_JUMP_WORDS)
        emit_scalar_read(e, low);
    emit_scalar(e, SW_S_GETPC_B64, low, SW_AMD_NONE, SW_AMD_NONE, 0);
    int32_t distance = (int32_t)(4 * e->places[branch->immediate]) - (int32_t)e->code.size;
    emit_scalar(e, SW_S_ADDC_U32, low, low, SW_AMD_LITERAL, (uint32_t)distance);
    emit_scalar(e, SW_S_ADDC_U32, high, high, distance < 0 ? SW_AMD_MINUS_ONE : SW_AMD_ZERO, 0);
    emit_scalar(e, SW_S_BITCMP1_B32, SW_AMD_NONE, low, SW_AMD_ZERO, 0);
    emit_scalar(e, SW_S_BITSET0_B32, low, SW_AMD_ZERO, SW_AMD_NONE, 0);
    emit_scalar(e, SW_S_SETPC_B64, SW_AMD_NONE, low, SW_AMD_NONE, 0);
}

static void emit_separator(emitter *e, const sw_amd_item *item)
{
    if (item->separates == SW_AMD_BY_SCALAR_READ) {
        const sw_amd_inst *next = &item->inst;
        emit_scalar_read(e, next->opcode == SW_P_SYMBOL_ADDRESS ? next->destinations[0] : next->sources[0]);
        return;
    }
    sw_amd_inst inst = sw_amd_blank(item->separates == SW_AMD_BY_NOP ? SW_V_NOP : SW_V_MOV_B32);
    if (item->separates == SW_AMD_BY_MOVE)
        inst.destinations[0] = inst.sources[0] = item->inst.sources[0];
    emit(e, &inst);
}

static void emit_additions(emitter *e, const sw_amd_item *item)
{
    if (sw_amd_item_waits(item))
        emit_control(e, SW_S_WAITCNT, sw_amd_pack_wait(e->stream->target, item->wait));
    if (item->nops)
        emit_control(e, SW_S_NOP, item->nops - 1);
    if (item->waits_for_stores) {
        sw_amd_inst wait = sw_amd_wait_for_stores();
        emit(e, &wait);
    }
    if (item->drains)
        emit_control(e, SW_S_WAITCNT_DEPCTR, UINT16_MAX & ~item->drains);
    if (item->separates)
        emit_separator(e, item);
    if (item->delay)
        emit_control(e, SW_S_DELAY_ALU, item->delay);
    if (item->clause)
        emit_control(e, SW_S_CLAUSE, item->clause);
}

static void emit_item(emitter *e, uint32_t index)
{
    const sw_amd_item *item = &e->stream->items[index];
    emit_additions(e, item);
    count_registers(e->stream->target, &e->code, &item->registers);
    if (sw_bits_has(e->is_long, index))
        emit_long_branch(e, &item->inst);
    else if (sw_amd_has_trait(&item->inst, SW_AMD_BRANCH))
        emit_control(e, item->inst.opcode, distance_of(e, index));
    else if (item->inst.opcode == SW_P_SYMBOL_ADDRESS)
        emit_symbol_address(e, &item->inst);
    else if (!sw_amd_only_asks(&item->inst))
        encode(e, &item->inst);
}

static void tell_offsets(const emitter *e)
{
    for (uint32_t i = 0; i < e->stream->count; i++) {
        const sw_amd_item *item = &e->stream->items[i];
        if (item->given && !sw_amd_only_asks(&item->inst))
            e->stream->offsets[item->given - 1] = 1 + 4 * (e->places[i] + sw_amd_additions(item));
    }
}

sw_amd_code sw_amd_assemble(sw_arena *arena, const sw_amd_target *target, const sw_amd_function *function)
{
    sw_arena *scratch = &arena->context->scratch;
    SW_ASSERT(arena->context, arena != scratch);
    sw_arena_mark mark = sw_arena_here(scratch);
    sw_amd_stream stream = {.scratch = scratch, .target = target, .offsets = function->offsets};
    sw_amd_flatten(&stream, function);
    sw_amd_insert_waits(&stream);
    if (target->generation == SW_AMD_GFX9)
        sw_amd_insert_wait_states(&stream);
    if (target->generation == SW_AMD_GFX11)
        sw_amd_cure_gfx11_hazards(&stream);
    if (sw_amd_is_rdna(target))
        sw_amd_mark_clauses(&stream);
    if (sw_amd_has_opcode(target, SW_S_DELAY_ALU))
        sw_amd_mark_delays(&stream);

    emitter e = {.stream = &stream,
                 .arena = arena,
                 .places = SW_NEW_UNSET(scratch, uint32_t, stream.count + 1),
                 .is_long = sw_bits_new(scratch, stream.count),
                 .spare_pair = function->spare_pair};
    choose_branch_lengths(&e);
    e.code.bytes = e.bytes = sw_allocate(arena, e.places[stream.count] + SW_AMD_MAX_WORDS, 4);
    for (uint32_t i = 0; i < stream.count; i++)
        emit_item(&e, i);
    if (stream.offsets)
        tell_offsets(&e);
    sw_arena_rewind(scratch, mark);
    return e.code;
}
