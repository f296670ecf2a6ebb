/* gen12.c - where Xe-LP keeps an instruction's fields. */
#include "intel/isa/codec.h"

#define BITS SW_INTEL_BITS
#define R SW_INTEL_RESERVED

static const sw_intel_codes register_types = {11,
                                              {SW_INTEL_UB, SW_INTEL_UW, SW_INTEL_UD, R, SW_INTEL_B,
                                               SW_INTEL_W, SW_INTEL_D, R, R, SW_INTEL_HF, SW_INTEL_F},
                                              "no register of Xe-LP has the type"};
static const sw_intel_codes immediate_types = {11,
                                               {SW_INTEL_UV, SW_INTEL_UW, SW_INTEL_UD, R, SW_INTEL_V,
                                                SW_INTEL_W, SW_INTEL_D, R, SW_INTEL_VF, SW_INTEL_HF,
                                                SW_INTEL_F},
                                               "no immediate of Xe-LP has the type"};
static const sw_intel_codes ternary_strides = {4, {0, 1, 4, 8}, "a vertical stride is not 0, 1, 4 or 8"};
static const sw_intel_codes ternary_steps = {2, {1, 2}, "the destination's stride is not 1 or 2"};

static const struct slot {
    sw_intel_field type;
    uint8_t immediate, indirect, general; /* single bits; a destination lacks the first */
    sw_intel_operand_layout layout;
} destination_slot = {{39, 36}, 0, 35, 50, {{63, 56}, {55, 51}, {63, 60}, {59, 50}, .horizontal = {49, 48}}},
  source_slots[2] = {
      {{43, 40},
       46,
       80,
       66,
       {{79, 72}, {71, 67}, {79, 76}, {75, 66}, {65, 64}, {83, 81}, {87, 84}, {45, 44}}},
      {{91, 88},
       47,
       112,
       98,
       {{111, 104}, {103, 99}, {111, 108}, {107, 98}, {97, 96}, {115, 113}, {119, 116}, {121, 120}}}};

static void transfer_file(sw_intel_codec *codec, uint8_t bit, sw_intel_operand *operand)
{
    if (!codec->decoding && operand->file > SW_INTEL_GRF)
        sw_intel_note_problem(codec, "the operand must be a register, addressed directly");
    operand->file =
        sw_intel_transfer_bit(codec, bit, operand->file == SW_INTEL_GRF) ? SW_INTEL_GRF : SW_INTEL_ARF;
}

static bool transfer_is(sw_intel_codec *codec, uint8_t bit, sw_intel_operand *operand, sw_intel_file file)
{
    bool is = bit != 0 && sw_intel_transfer_bit(codec, bit, operand->file == file);
    if (is)
        operand->file = (uint8_t)file;
    return is;
}

SW_INTEL_FOLDED void transfer_operand(sw_intel_codec *codec, const struct slot *slot,
                                      sw_intel_operand *operand)
{
    bool is_immediate = transfer_is(codec, slot->immediate, operand, SW_INTEL_IMMEDIATE);
    if (!is_immediate && !transfer_is(codec, slot->indirect, operand, SW_INTEL_INDIRECT))
        transfer_file(codec, slot->general, operand);
    sw_intel_transfer_coded(codec, slot->type, is_immediate ? &immediate_types : &register_types,
                            &operand->type);
    sw_intel_transfer_operand(codec, &slot->layout, operand);
}

/* A register with neither type nor region. */
static void transfer_plain(sw_intel_codec *codec, const struct slot *slot, sw_intel_operand *operand,
                           bool has_byte)
{
    transfer_file(codec, slot->general, operand);
    sw_intel_transfer_byte(codec, slot->layout.number, &operand->number);
    if (has_byte)
        sw_intel_transfer_byte(codec, slot->layout.byte, &operand->byte);
    *operand = sw_intel_region(*operand, 8, 8, 1);
}

static void transfer_arithmetic(sw_intel_codec *codec, sw_intel_instruction *instruction)
{
    transfer_operand(codec, &destination_slot, &instruction->destination);
    transfer_operand(codec, &source_slots[0], &instruction->sources[0]);
    if (sw_intel_source_count(codec->target, instruction) == 1)
        return;
    if (instruction->sources[0].file == SW_INTEL_IMMEDIATE)
        sw_intel_note_problem(codec, "only the last source may be an immediate");
    transfer_operand(codec, &source_slots[1], &instruction->sources[1]);
}

/* One bit says for all the operands whether they are floats. */
static void transfer_ternary_type(sw_intel_codec *codec, uint8_t low, bool is_float,
                                  sw_intel_operand *operand)
{
    if (!codec->decoding && sw_intel_types[operand->type].is_float != is_float)
        sw_intel_note_problem(codec, "three sources cannot mix floats with integers");
    unsigned code = sw_intel_code_of(codec, &register_types, operand->type) & 7;
    code = sw_intel_transfer(codec, BITS(low + 2, low), code);
    operand->type = sw_intel_value_of(codec, &register_types, code | is_float * 8u);
}

static const struct ternary_slot {
    uint8_t type, immediate, modifiers; /* the lowest bit of each; source 1 is never an immediate */
    uint8_t operand;                    /* sixteen bits: the stride, the file, the byte and the register */
    uint8_t vertical[2];                /* source 2 has none */
} ternary_slots[3] = {{40, 46, 44, 64, {35, 43}}, {88, 0, 86, 96, {83, 91}}, {80, 47, 84, 112, {0, 0}}};

static void transfer_ternary_region(sw_intel_codec *codec, const struct ternary_slot *slot,
                                    sw_intel_operand *source)
{
    sw_intel_field stride_field = BITS(slot->operand + 1, slot->operand);
    if (slot->vertical[0] == 0) {
        uint8_t stride = source->width == 1 ? source->vertical : source->horizontal;
        sw_intel_transfer_coded(codec, stride_field, &sw_intel_strides, &stride);
        *source = sw_intel_region(*source, stride, 1, 0);
        return;
    }
    sw_intel_transfer_coded(codec, stride_field, &sw_intel_strides, &source->horizontal);
    unsigned code = sw_intel_code_of(codec, &ternary_strides, source->vertical);
    unsigned low = sw_intel_transfer_bit(codec, slot->vertical[0], code & 1);
    unsigned high = sw_intel_transfer_bit(codec, slot->vertical[1], code & 2);
    source->vertical = ternary_strides.values[high * 2 + low];
    uint8_t width = (uint8_t)SW_MAX(source->vertical / SW_MAX(source->horizontal, 1), 1);
    if (!codec->decoding && width != source->width)
        sw_intel_note_problem(codec, "with three sources, the strides imply another width");
    source->width = width;
}

static void transfer_ternary(sw_intel_codec *codec, sw_intel_instruction *instruction)
{
    sw_intel_operand *destination = &instruction->destination;
    bool is_float = sw_intel_transfer_bit(codec, 39, sw_intel_types[destination->type].is_float);
    transfer_ternary_type(codec, 36, is_float, destination);
    transfer_file(codec, 50, destination);
    sw_intel_transfer_byte(codec, BITS(63, 56), &destination->number);
    sw_intel_transfer_byte(codec, BITS(55, 51), &destination->byte);
    sw_intel_transfer_coded(codec, BITS(48, 48), &ternary_steps, &destination->horizontal);
    for (unsigned i = 0; i < 3; i++) {
        const struct ternary_slot *slot = &ternary_slots[i];
        sw_intel_operand *source = &instruction->sources[i];
        uint8_t at = slot->operand;
        transfer_ternary_type(codec, slot->type, is_float, source);
        if (transfer_is(codec, slot->immediate, source, SW_INTEL_IMMEDIATE)) {
            source->value = sw_intel_transfer(codec, BITS(at + 15, at), source->value);
            continue;
        }
        transfer_file(codec, at + 2, source);
        sw_intel_transfer_byte(codec, BITS(at + 7, at + 3), &source->byte);
        sw_intel_transfer_byte(codec, BITS(at + 15, at + 8), &source->number);
        sw_intel_transfer_byte(codec, BITS(slot->modifiers + 1, slot->modifiers), &source->modifiers);
        transfer_ternary_region(codec, slot, source);
    }
}

/* A descriptor lies in five pieces, listed from its lowest bits. */
SW_INTEL_FOLDED uint32_t transfer_pieces(sw_intel_codec *codec, const sw_intel_field pieces[5],
                                         uint32_t value)
{
    uint32_t whole = 0;
#pragma GCC unroll 5
    for (unsigned i = 0, at = 0; i < 5; at += sw_intel_field_width(pieces[i++])) {
        uint32_t piece = (uint32_t)(value >> at & sw_low_mask(sw_intel_field_width(pieces[i])));
        whole |= sw_intel_transfer(codec, pieces[i], piece) << at;
    }
    return whole;
}

static void transfer_send(sw_intel_codec *codec, sw_intel_instruction *send)
{
    static const sw_intel_field descriptor[5] = {{91, 81}, {121, 113}, {55, 51}, {71, 67}, {123, 122}};
    static const sw_intel_field extended[5] = {{103, 99}, {47, 35}, {65, 64}, {97, 96}, {127, 124}};
    transfer_plain(codec, &destination_slot, &send->destination, false);
    transfer_plain(codec, &source_slots[0], &send->sources[0], false);
    transfer_plain(codec, &source_slots[1], &send->sources[1], false);
    sw_intel_transfer_option(codec, 48, send, SW_INTEL_DESCRIPTOR_IN_A0);
    sw_intel_transfer_option(codec, 49, send, SW_INTEL_EXTENDED_IN_A0);
    if (!(send->options & SW_INTEL_DESCRIPTOR_IN_A0))
        send->descriptor = transfer_pieces(codec, descriptor, send->descriptor);
    if (send->options & SW_INTEL_EXTENDED_IN_A0)
        send->extended = sw_intel_transfer(codec, BITS(42, 40), send->extended);
    else
        send->extended = transfer_pieces(codec, extended, send->extended >> 6) << 6;
}

static void transfer_distance(sw_intel_codec *codec, uint8_t immediate_bit, sw_intel_field field,
                              int32_t *bytes)
{
    if (!sw_intel_transfer_bit(codec, immediate_bit, true))
        sw_intel_note_problem(codec, sw_intel_unknown);
    *bytes = sw_intel_transfer_signed(codec, field, *bytes);
}

static void transfer_sync(sw_intel_codec *codec, sw_intel_operand *tokens)
{
    sw_intel_transfer(codec, destination_slot.layout.horizontal, 1);
    if (!transfer_is(codec, 46, tokens, SW_INTEL_IMMEDIATE))
        return;
    sw_intel_transfer(codec, source_slots[0].type, sw_intel_code_of(codec, &immediate_types, SW_INTEL_UD));
    tokens->value = sw_intel_transfer(codec, BITS(127, 96), tokens->value);
}

static void transfer_scoreboard(sw_intel_codec *codec, sw_intel_instruction *instruction)
{
    static const uint8_t alone[] = {0, 0x40, 0x30, 0x20}; /* by sw_intel_token_use */
    uint8_t beside_distance =
        sw_intel_is_unordered(instruction) ? SW_INTEL_TOKEN_SET : SW_INTEL_TOKEN_DESTINATION;
    unsigned mark = instruction->distance;
    if (instruction->token_use != SW_INTEL_NO_TOKEN)
        mark = (mark ? 0x80 | mark << 4 : alone[instruction->token_use]) | instruction->token;
    sw_intel_instruction stored = {0};
    mark = sw_intel_transfer(codec, BITS(15, 8), mark);
    stored.distance = mark & 0x80 ? mark >> 4 & 7 : mark < 8 ? (uint8_t)mark : 0;
    for (unsigned use = SW_INTEL_TOKEN_SET; use <= SW_INTEL_TOKEN_DESTINATION; use++)
        if (mark & 0x80 ? use == beside_distance : (mark & 0x70) == alone[use])
            stored.token_use = (uint8_t)use;
    bool differs = stored.distance != instruction->distance || stored.token_use != instruction->token_use ||
                   instruction->token >= SW_INTEL_TOKENS;
    if (codec->decoding ? mark >= 8 && stored.token_use == SW_INTEL_NO_TOKEN : differs)
        sw_intel_note_problem(codec, "no scoreboard mark has that distance and that use of a token");
    instruction->distance = stored.distance;
    instruction->token_use = stored.token_use;
    instruction->token = stored.token_use == SW_INTEL_NO_TOKEN ? 0 : mark & 15;
}

static void transfer_control(sw_intel_codec *codec, sw_intel_instruction *instruction, sw_intel_format format)
{
    sw_intel_transfer_coded(codec, BITS(18, 16), &sw_intel_sizes, &instruction->size);
    instruction->first_channel =
        (uint8_t)(sw_intel_transfer(codec, BITS(21, 19), instruction->first_channel / 4) * 4);
    sw_intel_transfer_byte(codec, BITS(23, 22), &instruction->flag);
    sw_intel_transfer_byte(codec, BITS(27, 24), &instruction->predicate);
    sw_intel_transfer_option(codec, 28, instruction, SW_INTEL_INVERT);
    sw_intel_transfer_option(codec, 31, instruction, SW_INTEL_NO_MASK);
    sw_intel_transfer_option(codec, 32, instruction, SW_INTEL_ATOMIC);
    bool is_send = format == SW_INTEL_FORMAT_SEND;
    sw_intel_transfer_option(codec, 33, instruction,
                             is_send                            ? SW_INTEL_SERIALIZE
                             : format == SW_INTEL_FORMAT_BRANCH ? SW_INTEL_BRANCH_CONTROL
                                                                : SW_INTEL_WRITE_ACCUMULATOR);
    sw_intel_transfer_option(codec, 34, instruction, is_send ? SW_INTEL_END_OF_THREAD : SW_INTEL_SATURATE);
    if (is_send || format == SW_INTEL_FORMAT_MATH || format == SW_INTEL_FORMAT_SYNC)
        sw_intel_transfer_byte(codec, BITS(95, 92), &instruction->function);
    else if (sw_intel_has_destination(instruction))
        sw_intel_transfer_byte(codec, BITS(95, 92), &instruction->condition);
}

void sw_intel_transfer_gen12(sw_intel_codec *codec, sw_intel_instruction *instruction)
{
    sw_intel_format format = sw_intel_opcodes[instruction->opcode].format;
    transfer_scoreboard(codec, instruction);
    if (format == SW_INTEL_FORMAT_NULLARY)
        return;
    transfer_control(codec, instruction, format);
    if (format == SW_INTEL_FORMAT_BRANCH || format == SW_INTEL_FORMAT_JUMP || format == SW_INTEL_FORMAT_CALL)
        transfer_distance(codec, 46, BITS(127, 96), &instruction->jip);
    if (sw_intel_has_uip(codec->target, instruction->opcode))
        transfer_distance(codec, 47, BITS(95, 64), &instruction->uip);
    switch (format) {
    case SW_INTEL_FORMAT_BRANCH:
    case SW_INTEL_FORMAT_JUMP: break;
    case SW_INTEL_FORMAT_CALL:
        transfer_plain(codec, &destination_slot, &instruction->destination, true);
        break;
    case SW_INTEL_FORMAT_RETURN:
        transfer_plain(codec, &source_slots[0], &instruction->sources[0], true);
        break;
    case SW_INTEL_FORMAT_TERNARY: transfer_ternary(codec, instruction); break;
    case SW_INTEL_FORMAT_SEND: transfer_send(codec, instruction); break;
    case SW_INTEL_FORMAT_SYNC: transfer_sync(codec, &instruction->sources[0]); break;
    default: transfer_arithmetic(codec, instruction); break;
    }
}
