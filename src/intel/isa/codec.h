/* codec.h - one description of each encoding serves both ways.
 *
 * A layout is a function that passes every member of the record through sw_intel_transfer. When encoding,
 * that stores the value and returns it; when decoding, it returns what the bits hold. */
#ifndef SW_INTEL_ISA_CODEC_H
#define SW_INTEL_ISA_CODEC_H

#include "intel/isa/fields.h"

typedef struct sw_intel_codec {
    const sw_intel_target *target;
    sw_intel_bits bits;
    bool decoding;
    const char *problem; /* the first */
} sw_intel_codec;

/* Where fields and tables are constants, inlining folds them away, and a third of the time to encode. */
#define SW_INTEL_FOLDED static inline __attribute__((always_inline))

#define SW_INTEL_BITS(high, low) ((sw_intel_field){high, low})

static inline void sw_intel_note_problem(sw_intel_codec *codec, const char *problem)
{
    if (!codec->problem)
        codec->problem = problem;
}

SW_INTEL_FOLDED uint32_t sw_intel_transfer(sw_intel_codec *codec, sw_intel_field field, uint32_t value)
{
    if (codec->decoding)
        return sw_intel_get_field(&codec->bits, field);
    if (value > sw_low_mask(sw_intel_field_width(field)))
        sw_intel_note_problem(codec, "a value does not fit its field");
    sw_intel_set_field(&codec->bits, field, value);
    return value;
}

static inline void sw_intel_transfer_byte(sw_intel_codec *codec, sw_intel_field field, uint8_t *member)
{
    *member = (uint8_t)sw_intel_transfer(codec, field, *member);
}

static inline bool sw_intel_transfer_bit(sw_intel_codec *codec, uint8_t bit, bool value)
{
    return sw_intel_transfer(codec, SW_INTEL_BITS(bit, bit), value);
}

static inline void sw_intel_transfer_option(sw_intel_codec *codec, uint8_t bit,
                                            sw_intel_instruction *instruction, unsigned option)
{
    if (sw_intel_transfer_bit(codec, bit, instruction->options & option))
        instruction->options |= (uint16_t)option;
}

int32_t sw_intel_transfer_signed(sw_intel_codec *codec, sw_intel_field field, int32_t value);

/* What each code of a field stands for. */
#define SW_INTEL_RESERVED 0xfe
typedef struct sw_intel_codes {
    uint8_t count, values[16];
    char problem[47];
} sw_intel_codes;
extern const sw_intel_codes sw_intel_sizes, sw_intel_strides, sw_intel_widths, sw_intel_vertical_strides;

SW_INTEL_FOLDED unsigned sw_intel_code_of(sw_intel_codec *codec, const sw_intel_codes *codes, uint8_t value)
{
    for (unsigned code = 0; code < codes->count; code++)
        if (codes->values[code] == value)
            return code;
    if (!codec->decoding)
        sw_intel_note_problem(codec, codes->problem);
    return 0;
}

uint8_t sw_intel_value_of(sw_intel_codec *codec, const sw_intel_codes *codes, unsigned code);

SW_INTEL_FOLDED void sw_intel_transfer_coded(sw_intel_codec *codec, sw_intel_field field,
                                             const sw_intel_codes *codes, uint8_t *member)
{
    if (codec->decoding)
        *member = sw_intel_value_of(codec, codes, sw_intel_get_field(&codec->bits, field));
    else
        sw_intel_set_field(&codec->bits, field, sw_intel_code_of(codec, codes, *member));
}

/* A register operand of one or two sources' layout. A destination has only the first five fields. */
typedef struct sw_intel_operand_layout {
    sw_intel_field number, byte, address, offset, horizontal, width, vertical, modifiers;
} sw_intel_operand_layout;

/* The operand's file and type must have been transferred. */
SW_INTEL_FOLDED void sw_intel_transfer_operand(sw_intel_codec *codec, const sw_intel_operand_layout *layout,
                                               sw_intel_operand *operand)
{
    if (operand->file == SW_INTEL_IMMEDIATE) {
        bool is_word =
            operand->type == SW_INTEL_UW || operand->type == SW_INTEL_W || operand->type == SW_INTEL_HF;
        uint32_t bits = is_word ? (operand->value & 0xffff) * 0x10001 : operand->value;
        *operand = sw_intel_immediate(sw_intel_transfer(codec, SW_INTEL_BITS(127, 96), bits), operand->type);
        return;
    }
    if (operand->file == SW_INTEL_INDIRECT) {
        sw_intel_transfer_byte(codec, layout->address, &operand->number);
        operand->value = (uint32_t)sw_intel_transfer_signed(codec, layout->offset, (int32_t)operand->value);
    } else {
        sw_intel_transfer_byte(codec, layout->number, &operand->number);
        sw_intel_transfer_byte(codec, layout->byte, &operand->byte);
    }
    sw_intel_transfer_coded(codec, layout->horizontal, &sw_intel_strides, &operand->horizontal);
    if (layout->width.high == 0)
        return;
    sw_intel_transfer_coded(codec, layout->width, &sw_intel_widths, &operand->width);
    sw_intel_transfer_coded(codec, layout->vertical, &sw_intel_vertical_strides, &operand->vertical);
    sw_intel_transfer_byte(codec, layout->modifiers, &operand->modifiers);
}

/* Everything but the opcode. */
void sw_intel_transfer_gen7(sw_intel_codec *codec, sw_intel_instruction *instruction);
void sw_intel_transfer_gen12(sw_intel_codec *codec, sw_intel_instruction *instruction);

#endif
