/* emit.c - puts registers into their slots, writes out scalar moves, and lays down the branches. */
#include "amd/codegen/emit.h"

#include "amd/codegen/abi.h"
#include "amd/codegen/writer.h"

typedef struct emitter {
    const sw_machine *machine;
    const sw_amd_target *target;
    sw_amd_lane_store lanes;
    SW_VECTOR(sw_amd_inst) insts;
    sw_ids block_starts;
    uint32_t
        *first_piece; /* by machine block: its number for the assembler; its edges may get blocks after it */
} emitter;

static void add(emitter *state, sw_amd_inst inst)
{
    SW_PUSH(state->machine->arena, &state->insts, inst);
}

static void add_alu(emitter *state, sw_amd_opcode opcode, unsigned result, unsigned a, unsigned b)
{
    sw_amd_inst inst = sw_amd_blank(opcode);
    inst.destinations[0] = (uint16_t)result;
    inst.sources[0] = (uint16_t)a;
    inst.sources[1] = (uint16_t)b;
    inst.literal = state->lanes.save_offset;
    add(state, inst);
}

static void enable_all_lanes(emitter *state, unsigned saved)
{
    add_alu(state, sw_amd_for_masks(state->target, SW_S_OR_SAVEEXEC_B64), saved, SW_AMD_MINUS_ONE,
            SW_AMD_NONE);
}

static void restore_lanes(emitter *state, unsigned saved)
{
    add_alu(state, sw_amd_for_masks(state->target, SW_S_MOV_B64), SW_AMD_EXEC, saved, SW_AMD_NONE);
}

/* ds_bpermute reads only active lanes, so the exchanged copy is permuted with all of them on. RDNA2 has no
 * instruction that joins the halves, other than those for single lanes. */
static void cross_halves(emitter *state, const sw_amd_inst *pseudo)
{
    unsigned spare = pseudo->destinations[1], data = pseudo->sources[1];
    unsigned copy = SW_AMD_VGPR + state->lanes.first_vgpr + state->lanes.count - 1;
    bool has_permute = sw_amd_has_opcode(state->target, SW_V_PERMLANE64_B32);
    for (unsigned lane = 0; lane < 64 && !has_permute; lane++) {
        add_alu(state, SW_V_READLANE_B32, spare, data, SW_AMD_ZERO + (lane ^ 32));
        add_alu(state, SW_V_WRITELANE_B32, copy, spare, SW_AMD_ZERO + lane);
    }
    enable_all_lanes(state, spare);
    if (has_permute)
        add_alu(state, SW_V_PERMLANE64_B32, copy, data, SW_AMD_NONE);
    add_alu(state, SW_DS_BPERMUTE_B32, copy, pseudo->sources[0], copy);
    restore_lanes(state, spare);
    add_alu(state, SW_V_MOV_B32, pseudo->destinations[0], copy, SW_AMD_NONE);
}

static void transfer_lane_store(emitter *state, sw_amd_opcode opcode)
{
    if (!state->lanes.is_saved || state->lanes.count == 0)
        return;
    add_alu(state, SW_S_ADD_I32, SW_AMD_SAVE_ADDRESS, sw_amd_input_register(SW_AMD_INPUT_SAVE_POINTER),
            SW_AMD_LITERAL);
    enable_all_lanes(state, SW_AMD_SAVED_EXEC);
    for (uint32_t i = 0; i < state->lanes.count; i++) {
        sw_amd_inst access = sw_amd_blank(opcode);
        *(opcode == SW_SCRATCH_LOAD_DWORD ? &access.destinations[0] : &access.sources[1]) =
            (uint16_t)(SW_AMD_VGPR + state->lanes.first_vgpr + i);
        access.sources[2] = SW_AMD_SAVE_ADDRESS;
        access.immediate = (int32_t)(4 * i);
        add(state, access);
    }
    restore_lanes(state, SW_AMD_SAVED_EXEC);
}

static void emit_native(emitter *state, sw_machine_inst *inst)
{
    sw_amd_inst native = *(const sw_amd_inst *)inst->native;
    for (uint32_t i = 0; i < inst->operand_count; i += inst->operands[i].size) {
        const sw_operand *group = &inst->operands[i];
        uint16_t *slots = i < inst->definition_count ? native.destinations : native.sources;
        if (group->slot != SW_AMD_NO_SLOT)
            slots[group->slot] = group->assigned + (sw_bank_of(group) == SW_BANK_VECTOR ? SW_AMD_VGPR : 0);
    }
    for (unsigned slot = 0; slot < SW_COUNT_OF(native.sources); slot++)
        if (native.sources[slot] >= SW_AMD_SAME_AS_SOURCE)
            native.sources[slot] = native.sources[native.sources[slot] - SW_AMD_SAME_AS_SOURCE];
    if (native.opcode == SW_S_SETPC_B64)
        transfer_lane_store(state, SW_SCRATCH_LOAD_DWORD);
    bool is_idle = (native.opcode == SW_S_MOV_B64 || native.opcode == SW_S_MOV_B32) &&
                   native.destinations[0] == native.sources[0];
    if (native.opcode == SW_P_CROSS_HALVES)
        cross_halves(state, &native);
    else if (native.opcode != SW_AMD_NO_OPCODE && !is_idle)
        add(state, native);
}

/* Makes one 64-bit move of two that fill an aligned pair, from a pair or with an inline constant. */
static bool merge_moves(sw_amd_inst *earlier, const sw_amd_inst *later)
{
    if (earlier->opcode != SW_S_MOV_B32 || (earlier->destinations[0] ^ later->destinations[0]) != 1)
        return false;
    const sw_amd_inst *low = later->destinations[0] & 1 ? earlier : later,
                      *high = low == earlier ? later : earlier;
    unsigned source = low->sources[0];
    if (source == SW_AMD_LITERAL && high->sources[0] == SW_AMD_LITERAL)
        source = sw_amd_inline_constant(sw_pair_key(high->literal, low->literal), SW_AMD_TYPE_B64);
    else if (!sw_amd_is_scalar_register(source) || source % 2 != 0 || high->sources[0] != source + 1)
        source = SW_AMD_NONE;
    if (source == SW_AMD_NONE)
        return false;
    earlier->opcode = SW_S_MOV_B64;
    earlier->destinations[0] = low->destinations[0];
    earlier->sources[0] = (uint16_t)source;
    return true;
}

static sw_amd_inst access_slot(const emitter *state, const sw_move *move)
{
    bool stores = move->to >= SW_FIRST_SLOT;
    uint32_t slot = (stores ? move->to : move->from) - SW_FIRST_SLOT;
    uint32_t vgpr = SW_AMD_VGPR + state->lanes.first_vgpr + slot / state->target->wave_size;
    sw_amd_inst inst = sw_amd_blank(stores ? SW_V_WRITELANE_B32 : SW_V_READLANE_B32);
    inst.destinations[0] = (uint16_t)(stores ? vgpr : move->to);
    inst.sources[0] = (uint16_t)(stores ? move->from : vgpr);
    inst.sources[1] = (uint16_t)(SW_AMD_ZERO + slot % state->target->wave_size);
    return inst;
}

/* None of these touches SCC, so they may stand between its writer and its reader. */
static void emit_move(emitter *state, const sw_move *move)
{
    bool is_constant = move->from == SW_NO_LOCATION;
    if (move->to >= SW_FIRST_SLOT || (move->from >= SW_FIRST_SLOT && !is_constant)) {
        add(state, access_slot(state, move));
        return;
    }
    sw_amd_inst inst = sw_amd_blank(SW_S_MOV_B32);
    inst.destinations[0] = (uint16_t)move->to;
    inst.sources[0] = (uint16_t)(is_constant ? SW_AMD_LITERAL : move->from);
    inst.literal = sw_virtual_of(state->machine, move->value)->bits;
    if (state->insts.count == SW_LAST(&state->block_starts) || !merge_moves(&SW_LAST(&state->insts), &inst))
        add(state, inst);
}

static void emit_moves(emitter *state, const sw_machine_edge *edge)
{
    SW_EACH (move, &edge->moves) {
        uint32_t first = state->insts.count;
        emit_move(state, move);
        sw_note_emitted_move(state->machine, move, first, state->insts.count);
    }
}

static void emit_branch(emitter *state, sw_amd_opcode opcode, uint32_t piece)
{
    sw_amd_inst branch = sw_amd_blank(opcode);
    branch.immediate = (int32_t)piece;
    add(state, branch);
}

static void start_piece(emitter *state)
{
    SW_PUSH(state->machine->arena, &state->block_starts, state->insts.count);
}

/* The edge that is likelier to fall into the next block. Its moves come last. */
static unsigned near_edge(const sw_machine_block *block, uint32_t index)
{
    return block->edge_count == 2 && block->edges[0].target != index + 1;
}

static bool needs_piece(const sw_machine_block *block, uint32_t index, unsigned edge)
{
    return block->edge_count == 2 && block->edges[edge].moves.count > 0 &&
           (edge == near_edge(block, index) || !block->edges[edge].may_move_early);
}

static void emit_fork(emitter *state, const sw_machine_block *block, uint32_t index)
{
    unsigned near = near_edge(block, index), order[] = {!near, near};
    uint32_t targets[2], next_piece = state->first_piece[index] + 1;
    for (unsigned i = 0; i < 2; i++)
        targets[order[i]] = needs_piece(block, index, order[i])
                                ? next_piece++
                                : state->first_piece[block->edges[order[i]].target];
    if (!needs_piece(block, index, !near))
        emit_moves(state, &block->edges[!near]);
    emit_branch(state, block->branch, targets[0]);
    emit_branch(state, SW_S_BRANCH, targets[1]);
    for (unsigned i = 0; i < 2; i++) {
        if (needs_piece(block, index, order[i])) {
            start_piece(state);
            emit_moves(state, &block->edges[order[i]]);
            emit_branch(state, SW_S_BRANCH, state->first_piece[block->edges[order[i]].target]);
        }
    }
}

static void emit_block(emitter *state, uint32_t index)
{
    const sw_machine_block *block = &state->machine->blocks.items[index];
    start_piece(state);
    if (index == 0)
        transfer_lane_store(state, SW_SCRATCH_STORE_DWORD);
    SW_EACH (inst, &block->insts) {
        uint32_t first = state->insts.count;
        if ((*inst)->traits & SW_IS_MOVE)
            emit_move(state, (*inst)->move);
        else
            emit_native(state, *inst);
        sw_note_emitted(state->machine, *inst, first, state->insts.count);
    }
    if (block->edge_count == 2) {
        emit_fork(state, block, index);
    } else if (block->edge_count == 1) {
        emit_moves(state, &block->edges[0]);
        if (block->edges[0].target != index + 1)
            emit_branch(state, SW_S_BRANCH, state->first_piece[block->edges[0].target]);
    }
}

sw_amd_function sw_amd_emit(const sw_machine *machine, const sw_amd_target *target, sw_amd_lane_store lanes)
{
    uint32_t count = machine->blocks.count, pieces = 0;
    emitter state = {.machine = machine,
                     .target = target,
                     .lanes = lanes,
                     .first_piece = SW_NEW_UNSET(machine->arena, uint32_t, count)};
    size_t expected = 0;
    for (uint32_t index = 0; index < count; index++) {
        const sw_machine_block *block = &machine->blocks.items[index];
        state.first_piece[index] = pieces;
        pieces += 1U + needs_piece(block, index, 0) + needs_piece(block, index, 1);
        expected += block->insts.count + block->edges[0].moves.count + block->edges[1].moves.count +
                    2 * block->edge_count;
    }
    SW_RESERVE(machine->arena, &state.insts, expected);
    for (uint32_t index = 0; index < count; index++)
        emit_block(&state, index);
    start_piece(&state);
    return (sw_amd_function){
        .insts = state.insts.items, .block_starts = state.block_starts.items, .block_count = pieces};
}
