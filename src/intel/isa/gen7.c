/* gen7.c - where Ivy Bridge and Haswell keep an instruction's fields. */
#include "intel/isa/codec.h"

#define BITS SW_INTEL_BITS
#define R SW_INTEL_RESERVED

static const sw_intel_codes files = {
    4, {SW_INTEL_ARF, SW_INTEL_GRF, R, SW_INTEL_IMMEDIATE}, "Gen7 has no message registers"};
static const sw_intel_codes register_types = {
    8,
    {SW_INTEL_UD, SW_INTEL_D, SW_INTEL_UW, SW_INTEL_W, SW_INTEL_UB, SW_INTEL_B, SW_INTEL_DF, SW_INTEL_F},
    "no register of Gen7 has the type"};
static const sw_intel_codes immediate_types = {
    8,
    {SW_INTEL_UD, SW_INTEL_D, SW_INTEL_UW, SW_INTEL_W, SW_INTEL_UV, SW_INTEL_VF, SW_INTEL_V, SW_INTEL_F},
    "no immediate of Gen7 has the type"};
static const sw_intel_codes ternary_types = {
    4, {SW_INTEL_F, SW_INTEL_D, SW_INTEL_UD, SW_INTEL_DF}, "three sources of Gen7 cannot have the type"};

static const struct slot {
    sw_intel_field file, type;
    uint8_t indirect;
    sw_intel_operand_layout layout;
} destination_slot = {{33, 32},
                      {36, 34},
                      63,
                      {{60, 53}, {52, 48}, {60, 58}, {57, 48}, .horizontal = {62, 61}}},
  source_slots[2] = {
      {{38, 37},
       {41, 39},
       79,
       {{76, 69}, {68, 64}, {76, 74}, {73, 64}, {81, 80}, {84, 82}, {88, 85}, {78, 77}}},
      {{43, 42},
       {46, 44},
       111,
       {{108, 101}, {100, 96}, {108, 106}, {105, 96}, {113, 112}, {116, 114}, {120, 117}, {110, 109}}}};

SW_INTEL_FOLDED void transfer_operand(sw_intel_codec *codec, const struct slot *slot,
                                      sw_intel_operand *operand)
{
    uint8_t file = operand->file == SW_INTEL_INDIRECT ? SW_INTEL_GRF : operand->file;
    sw_intel_transfer_coded(codec, slot->file, &files, &file);
    if (file == SW_INTEL_IMMEDIATE && slot == &destination_slot)
        sw_intel_note_problem(codec, "the destination is an immediate");
    if (file != SW_INTEL_IMMEDIATE &&
        sw_intel_transfer_bit(codec, slot->indirect, operand->file == SW_INTEL_INDIRECT))
        file = SW_INTEL_INDIRECT;
    operand->file = file;
    sw_intel_transfer_coded(codec, slot->type,
                            file == SW_INTEL_IMMEDIATE ? &immediate_types : &register_types, &operand->type);
    sw_intel_transfer_operand(codec, &slot->layout, operand);
}

/* An operand that the opcode implies. */
static void imply(sw_intel_codec *codec, const struct slot *slot, sw_intel_operand operand)
{
    if (!codec->decoding)
        transfer_operand(codec, slot, &operand);
}

static void imply_first_two(sw_intel_codec *codec, unsigned number, sw_intel_type type)
{
    imply(codec, &destination_slot, sw_intel_arf(number, 0, type, 1));
    imply(codec, &source_slots[0], sw_intel_region(sw_intel_arf(number, 0, type, 0), 0, 1, 0));
}

static void transfer_arithmetic(sw_intel_codec *codec, sw_intel_instruction *instruction)
{
    sw_intel_operand *sources = instruction->sources;
    transfer_operand(codec, &destination_slot, &instruction->destination);
    transfer_operand(codec, &source_slots[0], &sources[0]);
    if (sw_intel_source_count(codec->target, instruction) == 2) {
        if (sources[0].file == SW_INTEL_IMMEDIATE)
            sw_intel_note_problem(codec, "only the last source may be an immediate");
        transfer_operand(codec, &source_slots[1], &sources[1]);
    } else if (sources[0].file == SW_INTEL_IMMEDIATE) {
        /* The absent source must have the immediate's type. */
        sw_intel_transfer(codec, source_slots[1].type,
                          sw_intel_get_field(&codec->bits, source_slots[0].type));
    } else if (instruction->opcode == SW_INTEL_MATH) {
        imply(codec, &source_slots[1], sw_intel_region(sw_intel_null(sources[0].type), 8, 8, 1));
    }
}

static void transfer_dword(sw_intel_codec *codec, sw_intel_field field, uint8_t *byte)
{
    *byte = (uint8_t)(sw_intel_transfer(codec, field, *byte / 4) * 4);
}

static void transfer_ternary(sw_intel_codec *codec, sw_intel_instruction *instruction)
{
    enum { XYZW = 0xe4 };
    sw_intel_operand *destination = &instruction->destination;
    if (instruction->predicate > SW_INTEL_EACH) /* Align16 gives the other codes meanings of its own */
        sw_intel_note_problem(codec, codec->decoding ? sw_intel_unknown : "Align16 has no such predicate");
    sw_intel_transfer_coded(codec, BITS(45, 44), &ternary_types, &destination->type);
    sw_intel_transfer_byte(codec, BITS(63, 56), &destination->number);
    transfer_dword(codec, BITS(55, 53), &destination->byte);
    destination->swizzle = (uint8_t)sw_intel_transfer(codec, BITS(52, 49), destination->swizzle ^ 15u) ^ 15;
    destination->file = SW_INTEL_GRF;
    destination->horizontal = 1;
    for (uint8_t i = 0, at = 64; i < 3; i++, at += 21) {
        sw_intel_operand *source = &instruction->sources[i];
        sw_intel_transfer_coded(codec, BITS(43, 42), &ternary_types, &source->type);
        sw_intel_transfer_byte(codec, BITS(37 + 2 * i, 36 + 2 * i), &source->modifiers);
        bool is_scalar = sw_intel_transfer_bit(codec, at, sw_intel_is_scalar(*source));
        unsigned plain = is_scalar ? 0 : XYZW;
        source->swizzle =
            (uint8_t)(sw_intel_transfer(codec, BITS(at + 8, at + 1), source->swizzle ^ plain) ^ plain);
        transfer_dword(codec, BITS(at + 11, at + 9), &source->byte);
        sw_intel_transfer_byte(codec, BITS(at + 19, at + 12), &source->number);
        source->file = SW_INTEL_GRF;
        *source = is_scalar ? sw_intel_region(*source, 0, 1, 0) : sw_intel_region(*source, 8, 8, 1);
    }
}

static void transfer_send(sw_intel_codec *codec, sw_intel_instruction *send)
{
    transfer_operand(codec, &destination_slot, &send->destination);
    transfer_operand(codec, &source_slots[0], &send->sources[0]);
    sw_intel_operand descriptor = send->options & SW_INTEL_DESCRIPTOR_IN_A0
                                      ? sw_intel_region(sw_intel_arf(SW_INTEL_A0, 0, SW_INTEL_UD, 0), 0, 1, 0)
                                      : sw_intel_immediate(send->descriptor, SW_INTEL_UD);
    transfer_operand(codec, &source_slots[1], &descriptor);
    if (descriptor.file == SW_INTEL_IMMEDIATE)
        send->descriptor = descriptor.value & 0x7fffffff;
    else
        send->options |= SW_INTEL_DESCRIPTOR_IN_A0;
    sw_intel_transfer_option(codec, 127, send, SW_INTEL_END_OF_THREAD);
}

static void transfer_distance(sw_intel_codec *codec, sw_intel_field field, int32_t unit, int32_t from,
                              int32_t *bytes)
{
    int64_t units = sw_intel_transfer_signed(codec, field, (int32_t)(((int64_t)*bytes - from) / unit));
    if (!codec->decoding && units * unit + from != *bytes)
        sw_intel_note_problem(codec, "a branch leads into the middle of an instruction");
    *bytes = (int32_t)(uint32_t)(units * unit + from);
}

static void transfer_branch(sw_intel_codec *codec, sw_intel_instruction *branch)
{
    bool leaves = branch->opcode == SW_INTEL_BREAK || branch->opcode == SW_INTEL_CONT ||
                  branch->opcode == SW_INTEL_HALT;
    imply_first_two(codec, SW_INTEL_NULL, SW_INTEL_D);
    imply(codec, &source_slots[1], sw_intel_immediate(0, leaves ? SW_INTEL_D : SW_INTEL_W));
    transfer_distance(codec, BITS(111, 96), 8, 0, &branch->jip);
    if (sw_intel_has_uip(codec->target, branch->opcode))
        transfer_distance(codec, BITS(127, 112), 8, 0, &branch->uip);
}

/* It counts from the next instruction, and Ivy Bridge reads only 16 bits of it. */
static void transfer_jump(sw_intel_codec *codec, sw_intel_instruction *jump)
{
    imply_first_two(codec, SW_INTEL_IP, SW_INTEL_UD);
    imply(codec, &source_slots[1], sw_intel_immediate(0, SW_INTEL_D));
    if (sw_intel_get_field(&codec->bits, source_slots[1].file) != 3)
        sw_intel_note_problem(codec, sw_intel_unknown);
    bool is_compact = codec->decoding && (jump->options & SW_INTEL_COMPACTED);
    bool is_short = codec->target->generation == SW_INTEL_GEN7;
    transfer_distance(codec, BITS(is_short ? 111 : 127, 96), is_short ? 8 : 1,
                      is_compact ? SW_INTEL_COMPACT_BYTES : SW_INTEL_INSTRUCTION_BYTES, &jump->jip);
    if (is_short && jump->jip < SW_INTEL_INSTRUCTION_BYTES)
        sw_intel_transfer(codec, BITS(127, 112), 0xffff);
}

static void transfer_control(sw_intel_codec *codec, sw_intel_instruction *instruction, sw_intel_format format)
{
    bool is_ternary = format == SW_INTEL_FORMAT_TERNARY;
    if (sw_intel_transfer_bit(codec, 8, is_ternary) != is_ternary)
        sw_intel_note_problem(codec, is_ternary ? "three sources need Align16" : sw_intel_unknown);
    sw_intel_transfer_option(codec, 9, instruction, SW_INTEL_NO_MASK);
    sw_intel_transfer_option(codec, 10, instruction, SW_INTEL_NO_DEPENDENCY_CLEAR);
    sw_intel_transfer_option(codec, 11, instruction, SW_INTEL_NO_DEPENDENCY_CHECK);
    uint32_t quarter = sw_intel_transfer(codec, BITS(13, 12), instruction->first_channel / 8);
    bool nibble = sw_intel_transfer_bit(codec, 47, instruction->first_channel & 4);
    instruction->first_channel = (uint8_t)(quarter * 8 + nibble * 4);
    sw_intel_transfer_option(codec, 14, instruction, SW_INTEL_ATOMIC);
    sw_intel_transfer_option(codec, 15, instruction, SW_INTEL_SWITCH);
    sw_intel_transfer_byte(codec, BITS(19, 16), &instruction->predicate);
    sw_intel_transfer_option(codec, 20, instruction, SW_INTEL_INVERT);
    sw_intel_transfer_coded(codec, BITS(23, 21), &sw_intel_sizes, &instruction->size);
    bool has_function = format == SW_INTEL_FORMAT_MATH || format == SW_INTEL_FORMAT_SEND;
    sw_intel_transfer_byte(codec, BITS(27, 24),
                           has_function ? &instruction->function : &instruction->condition);
    sw_intel_transfer_option(codec, 28, instruction, SW_INTEL_WRITE_ACCUMULATOR);
    sw_intel_transfer_option(codec, 31, instruction, SW_INTEL_SATURATE);
    sw_intel_transfer_byte(codec, is_ternary ? BITS(34, 33) : BITS(90, 89), &instruction->flag);
}

void sw_intel_transfer_gen7(sw_intel_codec *codec, sw_intel_instruction *instruction)
{
    sw_intel_format format = sw_intel_opcodes[instruction->opcode].format;
    if (format == SW_INTEL_FORMAT_NULLARY)
        return;
    transfer_control(codec, instruction, format);
    switch (format) {
    case SW_INTEL_FORMAT_TERNARY: transfer_ternary(codec, instruction); break;
    case SW_INTEL_FORMAT_SEND: transfer_send(codec, instruction); break;
    case SW_INTEL_FORMAT_BRANCH: transfer_branch(codec, instruction); break;
    case SW_INTEL_FORMAT_JUMP: transfer_jump(codec, instruction); break;
    case SW_INTEL_FORMAT_WAIT: imply_first_two(codec, SW_INTEL_N0, SW_INTEL_UD); break;
    default: transfer_arithmetic(codec, instruction); break;
    }
}
