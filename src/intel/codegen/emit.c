/* emit.c - operands in their registers, and the instructions that are not messages or branches. */
#include "intel/codegen/emitter.h"

sw_intel_instruction sw_intel_blank(const sw_intel_emitter *emitter, sw_intel_opcode opcode, bool is_scalar)
{
    return (sw_intel_instruction){.opcode = (uint8_t)opcode,
                                  .size = (uint8_t)(is_scalar ? 1 : emitter->kernel->lanes),
                                  .options = is_scalar ? SW_INTEL_NO_MASK : 0,
                                  .destination = SW_INTEL_NONE,
                                  .sources = {SW_INTEL_NONE, SW_INTEL_NONE, SW_INTEL_NONE}};
}

sw_intel_operand sw_intel_from_lane(sw_intel_operand operand, unsigned lane)
{
    if (operand.file != SW_INTEL_GRF)
        return operand;
    unsigned byte = operand.byte + lane * operand.horizontal * sw_intel_types[operand.type].bytes;
    operand.number = (uint8_t)(operand.number + byte / SW_INTEL_REGISTER_BYTES);
    operand.byte = byte % SW_INTEL_REGISTER_BYTES;
    return operand;
}

sw_intel_instruction sw_intel_part_of(sw_intel_instruction instruction, unsigned first)
{
    instruction.size = SW_MIN(instruction.size, SW_INTEL_PART);
    instruction.first_channel = (uint8_t)first;
    instruction.destination = sw_intel_from_lane(instruction.destination, first);
    for (unsigned i = 0; i < SW_COUNT_OF(instruction.sources); i++)
        instruction.sources[i] = sw_intel_from_lane(instruction.sources[i], first);
    return instruction;
}

static bool is_limited_to_eight(const sw_intel_target *target, const sw_intel_instruction *instruction)
{
    if (instruction->destination.type == SW_INTEL_HF || instruction->sources[0].type == SW_INTEL_HF ||
        (instruction->opcode == SW_INTEL_MATH && instruction->function >= SW_INTEL_QUOTIENT))
        return true;
    return target->generation == SW_INTEL_GEN7 &&
           (instruction->opcode == SW_INTEL_MAD ||
            (instruction->opcode == SW_INTEL_CMP && !sw_intel_is_null(instruction->destination)));
}

static void append(sw_intel_emitter *emitter, sw_intel_instruction instruction)
{
    if (instruction.destination.horizontal == 0) /* a scalar's place: it is aligned to its dword */
        instruction.destination.horizontal = 4 / sw_intel_types[instruction.destination.type].bytes;
    if (instruction.opcode == SW_INTEL_CMP && sw_intel_is_null(instruction.destination) &&
        emitter->target->generation != SW_INTEL_GEN12)
        instruction.options |= SW_INTEL_SWITCH;
    sw_intel_choose_regions(emitter->target, &instruction);
    if (emitter->scoreboard)
        sw_intel_mark_dependencies(emitter->scoreboard, &instruction);
    SW_PUSH(emitter->arena, &emitter->kernel->code, instruction);
}

void sw_intel_put(sw_intel_emitter *emitter, sw_intel_instruction instruction)
{
    if (instruction.size <= SW_INTEL_PART || !is_limited_to_eight(emitter->target, &instruction)) {
        append(emitter, instruction);
        return;
    }
    for (unsigned first = 0; first < instruction.size; first += SW_INTEL_PART)
        append(emitter, sw_intel_part_of(instruction, first));
}

void sw_intel_put_like(sw_intel_emitter *emitter, sw_intel_instruction like, sw_intel_opcode opcode,
                       sw_intel_operand destination, sw_intel_operand a, sw_intel_operand b)
{
    like.opcode = (uint8_t)opcode;
    like.destination = destination;
    like.sources[0] = a;
    like.sources[1] = b;
    like.sources[2] = SW_INTEL_NONE;
    sw_intel_put(emitter, like);
}

sw_intel_operand sw_intel_register(const sw_intel_emitter *emitter, sw_bank bank, sw_location at)
{
    if (bank == SW_BANK_SCALAR)
        return sw_intel_grf(emitter->registers->first_scalar, 4 * at, SW_INTEL_UD, 0);
    return sw_intel_grf(emitter->registers->first_vector, 4 * at * emitter->kernel->lanes, SW_INTEL_UD, 1);
}

/* Some of each dword, as another type. */
static sw_intel_operand view(sw_intel_operand dwords, sw_intel_type type, unsigned byte)
{
    if (dwords.file == SW_INTEL_IMMEDIATE)
        return sw_intel_immediate(dwords.value, type);
    dwords.type = (uint8_t)type;
    dwords.byte = (uint8_t)(dwords.byte + byte);
    if (dwords.file == SW_INTEL_GRF)
        dwords.horizontal = (uint8_t)(dwords.horizontal * 4 / sw_intel_types[type].bytes);
    return dwords;
}

static sw_intel_operand place_source(const sw_intel_emitter *emitter, sw_intel_word word,
                                     sw_intel_operand assigned)
{
    switch (word.kind) {
    case SW_INTEL_NOTHING: return SW_INTEL_NONE;
    case SW_INTEL_NUMBER: return sw_intel_immediate(word.number, word.type);
    case SW_INTEL_SPILL_BYTES:
        return sw_intel_immediate(sw_intel_spill_bytes(emitter->registers, emitter->kernel->lanes),
                                  word.type);
    case SW_INTEL_THREAD_BYTES: return sw_intel_immediate(emitter->kernel->private_bytes, word.type);
    case SW_INTEL_LANE_WORDS: return sw_intel_grf(word.number, 0, SW_INTEL_UW, 1);
    case SW_INTEL_ADDRESS_LOW:
    case SW_INTEL_ADDRESS_HIGH: return sw_intel_immediate(0, SW_INTEL_UD);
    case SW_INTEL_PAYLOAD: assigned = sw_intel_grf(0, word.number, SW_INTEL_UD, 0); break;
    default: break;
    }
    assigned.modifiers = word.modifiers;
    return view(assigned, word.type, word.byte);
}

static sw_intel_placed place(const sw_intel_emitter *emitter, const sw_machine_inst *inst)
{
    const sw_intel_native *native = inst->native;
    sw_intel_instruction plain = sw_intel_blank(emitter, native->opcode, native->is_scalar);
    sw_intel_operand slots[SW_INTEL_SLOT_COUNT];
    for (unsigned i = 0; i < SW_INTEL_SLOT_COUNT; i++)
        slots[i] = SW_INTEL_NONE;
    for (const sw_operand *operand = inst->operands + inst->operand_count; operand-- != inst->operands;) {
        if (sw_bank_of(operand) == SW_BANK_FLAG)
            plain.flag = operand->assigned;
        else if (native->form != SW_INTEL_PRODUCT || operand->slot != SW_INTEL_RESULT ||
                 !(operand->flags & SW_DIES))
            slots[operand->slot] = sw_intel_register(emitter, sw_bank_of(operand), operand->assigned);
        if (operand->slot == SW_INTEL_PREDICATE)
            plain.predicate = SW_INTEL_EACH;
    }
    plain.condition = native->condition;
    plain.function = native->function;
    plain.options |= native->options;
    plain.destination = view(slots[SW_INTEL_RESULT], native->type, native->byte);
    for (unsigned i = 0; i < SW_COUNT_OF(plain.sources); i++)
        plain.sources[i] = place_source(emitter, native->sources[i], slots[SW_INTEL_SOURCE + i]);
    return (sw_intel_placed){native, plain, view(slots[SW_INTEL_HIGH_RESULT], native->type, 0),
                             slots[SW_INTEL_DATA], inst};
}

static void emit_plain(sw_intel_emitter *emitter, sw_intel_instruction plain)
{
    sw_intel_operand result = plain.destination;
    if (plain.opcode == SW_INTEL_CMP && sw_intel_is_null(result))
        plain.size = (uint8_t)emitter->kernel->lanes;
    if (plain.opcode == SW_INTEL_NOP) /* it only held the scheduler back */
        return;
    if (plain.opcode != SW_INTEL_MAD || plain.size > 1) {
        sw_intel_put(emitter, plain);
        return;
    }
    /* Three sources leave no room to name every dword of the destination. */
    plain.size = SW_INTEL_PART;
    plain.destination = sw_intel_staging(0, SW_INTEL_F, 1);
    sw_intel_put(emitter, plain);
    sw_intel_put_move(emitter, sw_intel_unmasked(emitter, 1), view(result, SW_INTEL_UD, 0),
                      sw_intel_staging(0, SW_INTEL_UD, 0));
}

static sw_intel_operand accumulator(sw_intel_type type, const sw_intel_instruction *like)
{
    return sw_intel_arf(SW_INTEL_ACC0, 0, type, like->size > 1);
}

static void emit_eight_products(sw_intel_emitter *emitter, sw_intel_instruction like, sw_intel_operand low,
                                sw_intel_operand high)
{
    sw_intel_operand a = like.sources[0], b = like.sources[1], sum = accumulator(a.type, &like);
    sw_intel_put_like(emitter, like, SW_INTEL_MUL, sum, a, view(b, SW_INTEL_UW, 0));
    sw_intel_instruction writing = like;
    writing.options |= SW_INTEL_WRITE_ACCUMULATOR;
    sw_intel_put_like(emitter, writing, SW_INTEL_MACH, high, a, b);
    if (!sw_intel_is_null(low))
        sw_intel_put_move(emitter, like, low, sum);
}

/* The accumulator is read where the destination lies in its register, so a scalar goes by way of the start of
 * one. */
static void emit_scalar_product(sw_intel_emitter *emitter, const sw_intel_placed *placed)
{
    sw_intel_type type = placed->native->type;
    emit_eight_products(emitter, placed->plain, placed->plain.destination, sw_intel_staging(0, type, 1));
    sw_intel_put_move(emitter, placed->plain, placed->high_result, sw_intel_staging(0, type, 0));
}

/* For the upper lanes Ivy Bridge reaches for acc1, which has no integers. So they run as the lower ones. */
static void emit_product(sw_intel_emitter *emitter, const sw_intel_placed *placed)
{
    for (unsigned first = 0; first < placed->plain.size; first += SW_INTEL_PART) {
        sw_intel_instruction part = sw_intel_part_of(placed->plain, first), lower = part;
        sw_intel_operand low = part.destination, high = sw_intel_from_lane(placed->high_result, first);
        if (first == 0 || emitter->target->generation != SW_INTEL_GEN7) {
            emit_eight_products(emitter, part, low, high);
            continue;
        }
        lower.first_channel = 0;
        lower.options |= SW_INTEL_NO_MASK;
        sw_intel_operand staged[] = {sw_intel_staging(0, high.type, 1), sw_intel_staging(1, high.type, 1)};
        emit_eight_products(emitter, lower, sw_intel_is_null(low) ? low : staged[0], staged[1]);
        sw_intel_put_move(emitter, part, high, staged[1]);
        if (!sw_intel_is_null(low))
            sw_intel_put_move(emitter, part, low, staged[0]);
    }
}

static void emit_carry(sw_intel_emitter *emitter, const sw_intel_placed *placed)
{
    sw_intel_instruction like = placed->plain, writing = like;
    writing.options |= SW_INTEL_WRITE_ACCUMULATOR;
    sw_intel_put_like(emitter, writing, SW_INTEL_ADDC, like.destination, like.sources[0], like.sources[1]);
    sw_intel_put_like(emitter, like, SW_INTEL_ADD, placed->high_result, accumulator(SW_INTEL_UD, &like),
                      like.sources[2]);
}

static void emit_ballot(sw_intel_emitter *emitter, const sw_intel_instruction *plain)
{
    sw_intel_instruction once = sw_intel_unmasked(emitter, 1),
                         test = sw_intel_blank(emitter, SW_INTEL_CMP, false);
    test.condition = SW_INTEL_NE;
    test.flag = plain->flag;
    sw_intel_put_move(emitter, once, sw_intel_flag(test.flag, 1), sw_intel_immediate(0, SW_INTEL_UW));
    sw_intel_put_like(emitter, test, SW_INTEL_CMP, SW_INTEL_NONE, plain->sources[0],
                      sw_intel_immediate(0, SW_INTEL_UD));
    sw_intel_put_move(emitter, once, plain->destination, sw_intel_flag(test.flag, 0));
}

/* Even a lane that is off may read through its address, so all of them get a good one first. */
static void emit_pick(sw_intel_emitter *emitter, const sw_intel_instruction *plain)
{
    sw_intel_operand base = plain->sources[0], addresses = sw_intel_arf(SW_INTEL_A0, 0, SW_INTEL_UW, 1);
    sw_intel_operand start =
        sw_intel_immediate(base.number * (uint32_t)SW_INTEL_REGISTER_BYTES + base.byte, SW_INTEL_UW);
    sw_intel_operand picked = {.file = SW_INTEL_INDIRECT,
                               .type = base.type,
                               .width = 1,
                               .vertical = plain->size > 1 ? SW_INTEL_ROW_ADDRESSES : 0};
    if (plain->size > 1)
        sw_intel_put_move(emitter, sw_intel_unmasked(emitter, SW_INTEL_PART), addresses, start);
    for (unsigned first = 0; first < plain->size; first += SW_INTEL_PART) {
        sw_intel_instruction part = sw_intel_part_of(*plain, first);
        sw_intel_put_like(emitter, part, SW_INTEL_ADD, addresses, part.sources[1], start);
        sw_intel_put_move(emitter, part, part.destination, picked);
    }
}

void sw_intel_emit_lane_index(sw_intel_emitter *emitter, const sw_intel_instruction *plain)
{
    sw_intel_operand words = sw_intel_staging(0, SW_INTEL_UW, 1);
    for (unsigned first = 0; first < plain->size; first += SW_INTEL_PART)
        sw_intel_put_move(emitter, sw_intel_unmasked(emitter, SW_INTEL_PART),
                          sw_intel_from_lane(words, first),
                          sw_intel_immediate(first ? 0xfedcba98 : 0x76543210, SW_INTEL_UV));
    sw_intel_put_move(emitter, *plain, plain->destination, words);
}

void sw_intel_emit_move(sw_intel_emitter *emitter, sw_intel_instruction like, const sw_move *move)
{
    const sw_virtual_data *data = sw_virtual_of(emitter->machine, move->value);
    if (move->to >= SW_FIRST_SLOT || (move->from >= SW_FIRST_SLOT && move->from != SW_NO_LOCATION)) {
        sw_intel_emit_spill(emitter, like, move);
        return;
    }
    sw_intel_put_move(emitter, data->bank == SW_BANK_SCALAR ? sw_intel_unmasked(emitter, 1) : like,
                      sw_intel_register(emitter, data->bank, move->to),
                      move->from == SW_NO_LOCATION ? sw_intel_immediate(data->bits, SW_INTEL_UD)
                                                   : sw_intel_register(emitter, data->bank, move->from));
}

void sw_intel_emit_inst(sw_intel_emitter *emitter, const sw_machine_inst *inst)
{
    if (inst->traits & SW_IS_MOVE) {
        sw_intel_emit_move(emitter, sw_intel_blank(emitter, SW_INTEL_MOV, false), inst->move);
        return;
    }
    sw_intel_placed placed = place(emitter, inst);
    switch ((sw_intel_form)placed.native->form) {
    case SW_INTEL_PLAIN: emit_plain(emitter, placed.plain); break;
    case SW_INTEL_PRODUCT:
        (placed.native->is_scalar ? emit_scalar_product : emit_product)(emitter, &placed);
        break;
    case SW_INTEL_CARRY: emit_carry(emitter, &placed); break;
    case SW_INTEL_BALLOT: emit_ballot(emitter, &placed.plain); break;
    case SW_INTEL_PICK: emit_pick(emitter, &placed.plain); break;
    case SW_INTEL_LANE_INDEX: sw_intel_emit_lane_index(emitter, &placed.plain); break;
    case SW_INTEL_ACCESS: sw_intel_emit_access(emitter, &placed); break;
    case SW_INTEL_FENCE: sw_intel_emit_fence(emitter, placed.native->message.surface); break;
    case SW_INTEL_BARRIER: sw_intel_emit_barrier(emitter); break;
    case SW_INTEL_BRANCH: break;
    }
    sw_intel_word first = placed.native->sources[0];
    if (first.kind == SW_INTEL_ADDRESS_LOW || first.kind == SW_INTEL_ADDRESS_HIGH)
        SW_PUSH(emitter->arena, &emitter->kernel->relocations,
                (sw_intel_relocation){emitter->kernel->code.count - 1, first.number,
                                      first.kind == SW_INTEL_ADDRESS_HIGH});
}
