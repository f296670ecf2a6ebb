/* codec.c - encoding and decoding, and the fields that the generations have in common. */
#include "intel/isa/codec.h"

const char sw_intel_unknown[] = "the instruction is not one that Seawall knows";

#define R SW_INTEL_RESERVED
const sw_intel_codes sw_intel_sizes = {
    6, {1, 2, 4, 8, 16, 32}, "the execution size is not 1, 2, 4, 8, 16 or 32"};
const sw_intel_codes sw_intel_strides = {4, {0, 1, 2, 4}, "a horizontal stride is not 0, 1, 2 or 4"};
const sw_intel_codes sw_intel_widths = {5, {1, 2, 4, 8, 16}, "a width is not 1, 2, 4, 8 or 16"};
const sw_intel_codes sw_intel_vertical_strides = {
    16,
    {0, 1, 2, 4, 8, 16, 32, R, R, R, R, R, R, R, R, SW_INTEL_ROW_ADDRESSES},
    "a vertical stride is reserved"};

int32_t sw_intel_transfer_signed(sw_intel_codec *codec, sw_intel_field field, int32_t value)
{
    unsigned width = sw_intel_field_width(field);
    uint32_t bits = sw_intel_transfer(codec, field, (uint32_t)((uint32_t)value & sw_low_mask(width)));
    int32_t stored = (int32_t)sw_sign_extend(bits, width);
    if (!codec->decoding && stored != value)
        sw_intel_note_problem(codec, "a branch or an offset reaches too far");
    return stored;
}

uint8_t sw_intel_value_of(sw_intel_codec *codec, const sw_intel_codes *codes, unsigned code)
{
    if (code < codes->count && codes->values[code] != SW_INTEL_RESERVED)
        return codes->values[code];
    sw_intel_note_problem(codec, codes->problem);
    return 0;
}

static unsigned number_of(const sw_intel_target *target, unsigned opcode)
{
    return target->generation == SW_INTEL_GEN12 ? sw_intel_opcodes[opcode].gen12
                                                : sw_intel_opcodes[opcode].gen7;
}

static void transfer(sw_intel_codec *codec, sw_intel_instruction *instruction)
{
    sw_intel_transfer_option(codec, 30, instruction, SW_INTEL_BREAKPOINT);
    if (codec->target->generation == SW_INTEL_GEN12)
        sw_intel_transfer_gen12(codec, instruction);
    else
        sw_intel_transfer_gen7(codec, instruction);
    if (instruction->opcode == SW_INTEL_MATH && instruction->function > SW_INTEL_REMAINDER)
        sw_intel_note_problem(codec, sw_intel_unknown);
    if (instruction->predicate >= SW_INTEL_PREDICATE_COUNT)
        sw_intel_note_problem(codec, "the predicate is reserved");
    if (instruction->condition == SW_INTEL_LE + 1 || instruction->condition > SW_INTEL_UNORDERED)
        sw_intel_note_problem(codec, "the conditional modifier is reserved");
}

const char *sw_intel_encode(const sw_intel_target *target, const sw_intel_instruction *instruction,
                            uint8_t bytes[SW_INTEL_INSTRUCTION_BYTES])
{
    if (!sw_intel_has_opcode(target, instruction->opcode))
        return "the processor lacks the opcode";
    sw_intel_codec codec = {.target = target, .bits = {{number_of(target, instruction->opcode), 0}}};
    sw_intel_instruction copy = *instruction;
    transfer(&codec, &copy);
#pragma GCC unroll 16
    for (unsigned i = 0; i < SW_INTEL_INSTRUCTION_BYTES; i++)
        bytes[i] = (uint8_t)(codec.bits.words[i / 8] >> i % 8 * 8);
    return codec.problem;
}

const char *sw_intel_decode(const sw_intel_target *target, const uint8_t *bytes, size_t available,
                            sw_intel_instruction *instruction)
{
    *instruction = (sw_intel_instruction){.size = 1};
    uint64_t first = available >= SW_INTEL_COMPACT_BYTES ? sw_load_little(bytes, 8) : 0;
    bool is_compact = first >> SW_INTEL_COMPACT_BIT & 1;
    if (!is_compact && available < SW_INTEL_INSTRUCTION_BYTES)
        return "the instruction is cut short";
    instruction->options = is_compact ? SW_INTEL_COMPACTED : 0;
    unsigned opcode = 0;
    while (number_of(target, opcode) != (first & 0x7f))
        if (++opcode == SW_INTEL_OPCODE_COUNT)
            return sw_intel_unknown;
    instruction->opcode = (uint8_t)opcode;
    bool is_ternary = sw_intel_opcodes[opcode].format == SW_INTEL_FORMAT_TERNARY;
    if (is_compact && is_ternary && target->generation != SW_INTEL_GEN12)
        return "a three-source instruction has no compact form";
    sw_intel_codec codec = {.target = target, .decoding = true};
    codec.bits = is_compact ? sw_intel_expand(target, first, is_ternary)
                            : (sw_intel_bits){{first, sw_load_little(bytes + 8, 8)}};
    transfer(&codec, instruction);
    return codec.problem;
}
