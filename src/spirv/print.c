/* print.c - instructions and their operands.
 *
 * For speed, each operand reserves all the room that it may need and is then written through a bare pointer.
 */
#include "spirv/print.h"

#define RED "\033[31m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"
#define BLUE "\033[34m"

/* Enough for any number or name of the grammar, with its colours and punctuation. */
enum { USUAL_ROOM = 320 };

static inline char *reserve(const sw_spirv_printer *printer, size_t more_than_usual)
{
    sw_buffer *out = printer->out;
    SW_RESERVE(out->arena, out, out->count + more_than_usual + USUAL_ROOM);
    return (char *)out->items + out->count;
}

static void commit(const sw_spirv_printer *printer, const char *end)
{
    printer->out->count = (uint32_t)(end - (const char *)printer->out->items);
}

static char *put(char *to, const char *text, size_t length)
{
    return (char *)memcpy(to, text, length) + length;
}

static char *put_spaces(char *to, size_t count)
{
    return count ? (char *)memset(to, ' ', count) + count : to;
}

static char *put_colour(const sw_spirv_printer *printer, char *to, const char *colour)
{
    return printer->colour ? put(to, colour, strlen(colour)) : to;
}

static char *put_entry(char *to, const sw_spirv_entry *entry, unsigned skipped)
{
    return put(to, sw_spirv_entry_name(entry) + skipped, entry->name_length - skipped);
}

static sw_string name_or_number(const sw_spirv_printer *printer, uint32_t id,
                                char digits[SW_SPIRV_NUMBER_ROOM])
{
    sw_string name = sw_spirv_id_name(printer->names, id);
    return name.length ? name : (sw_string){digits, (size_t)(sw_spirv_format_unsigned(digits, id) - digits)};
}

void sw_spirv_print_name(const sw_spirv_printer *printer, uint32_t id)
{
    char digits[SW_SPIRV_NUMBER_ROOM];
    sw_string name = name_or_number(printer, id, digits);
    sw_append(printer->out, name.text, name.length);
}

/* Each of these returns the end of what it wrote, and leaves room for a colour and a space after it. */

static char *write_id(const sw_spirv_printer *printer, uint32_t id)
{
    sw_string name = sw_spirv_id_name(printer->names, id);
    char *to = put_colour(printer, reserve(printer, name.length), YELLOW);
    *to++ = '%';
    return name.length ? put(to, name.text, name.length) : sw_spirv_format_unsigned(to, id);
}

static char *write_string(const sw_spirv_printer *printer, const sw_spirv_inst *inst, uint32_t word,
                          uint32_t end)
{
    const char *text = sw_spirv_string(printer->out->arena, inst, word);
    char *to = reserve(printer, (size_t)(end - word) * 8);
    *to++ = '"';
    to = put_colour(printer, to, GREEN);
    for (;;) {
        size_t plain = strcspn(text, "\"\\");
        to = put(to, text, plain);
        text += plain;
        if (*text == '\0')
            break;
        *to++ = '\\';
        *to++ = *text++;
    }
    to = put_colour(printer, to, SW_SPIRV_NO_COLOUR);
    *to++ = '"';
    return to;
}

static char *write_number(const sw_spirv_printer *printer, const sw_spirv_inst *inst, uint32_t word,
                          uint32_t end)
{
    sw_spirv_number_type type = sw_spirv_literal_type(printer->module, inst, word);
    char *to = put_colour(printer, reserve(printer, (size_t)(end - word) * sizeof " !4294967295"), RED);
    if (sw_spirv_has_literals(type))
        to = sw_spirv_format_number(to, type, sw_spirv_literal_bits(inst, word, type));
    else
        for (uint32_t i = word; i < end; i++)
            to = sw_spirv_format_unsigned(i > word ? put(to, " !", 2) : put(to, "!", 1), inst->words[i]);
    return put_colour(printer, to, SW_SPIRV_NO_COLOUR);
}

/* By number, if the grammar has no name for it. */
static char *write_entry(const sw_spirv_printer *printer, const sw_spirv_entry *entry, uint32_t value,
                         const char *colour, unsigned skipped)
{
    char *to = put_colour(printer, reserve(printer, 0), colour);
    return entry ? put_entry(to, entry, skipped) : sw_spirv_format_unsigned(to, value);
}

static char *write_mask(const sw_spirv_printer *printer, spv_kind kind, uint32_t mask)
{
    if (mask == 0 && !sw_spirv_find_enumerant(kind, 0)) /* a few masks have no "None" */
        return put(reserve(printer, 0), "!0", 2);
    for (;;) {
        uint32_t bit = mask & (0 - mask);
        char *to = write_entry(printer, sw_spirv_find_enumerant(kind, bit), bit, "", 0);
        if ((mask -= bit) == 0)
            return to;
        *to++ = '|';
        commit(printer, to);
    }
}

/* Khronos's assembler reads these two sets only by number, and must be able to read our text. */
static const sw_spirv_entry *find_extended(const sw_spirv_inst *inst, uint32_t number)
{
    spv_set set = (spv_set)inst->set;
    return set == SPV_SET_PRINTF || set == SPV_SET_BREAK ? NULL : sw_spirv_find_extended(set, number);
}

static char *write_operand(const sw_spirv_printer *printer, const sw_spirv_inst *inst, uint32_t word,
                           uint32_t end)
{
    spv_kind kind = inst->kinds[word];
    uint32_t value = inst->words[word];
    switch (sw_spirv_kind_category(kind)) {
    case SW_SPIRV_ID: return write_id(printer, value);
    case SW_SPIRV_VALUE: return write_entry(printer, sw_spirv_find_enumerant(kind, value), value, "", 0);
    case SW_SPIRV_MASK: return write_mask(printer, kind, value);
    default: break;
    }
    switch (kind) {
    case SPV_KIND_LITERAL_STRING: return write_string(printer, inst, word, end);
    case SPV_KIND_LITERAL_EXT_INST_INTEGER:
        return write_entry(printer, find_extended(inst, value), value, RED, 0);
    case SPV_KIND_LITERAL_SPEC_CONSTANT_OP_INTEGER:
        return write_entry(printer, sw_spirv_find_opcode(value), value, RED, sizeof "Op" - 1);
    default: return write_number(printer, inst, word, end);
    }
}

/* Leaves a space after each. */
static void print_spaced_operands(const sw_spirv_printer *printer, const sw_spirv_inst *inst, uint32_t word)
{
    for (uint32_t end = word + 1; word < inst->count; word = end++) {
        while (end < inst->count && inst->kinds[end] == SW_SPIRV_WORD_CONTINUED)
            end++;
        if (inst->kinds[word] == SPV_KIND_ID_RESULT)
            continue;
        char *to = put_colour(printer, write_operand(printer, inst, word, end), SW_SPIRV_NO_COLOUR);
        *to++ = ' ';
        commit(printer, to);
    }
}

void sw_spirv_print_operands(const sw_spirv_printer *printer, const sw_spirv_inst *inst, uint32_t word)
{
    if (word >= inst->count || sw_spirv_is_unknown(inst))
        return;
    print_spaced_operands(printer, inst, word);
    printer->out->count--;
}

bool sw_spirv_is_unknown(const sw_spirv_inst *inst)
{
    if (inst->count <= 1)
        return !sw_spirv_find_opcode(inst->opcode);
    return inst->kinds[inst->count - 1] == SW_SPIRV_WORD_UNKNOWN ||
           (inst->opcode == SPV_OP_EXT_INST_IMPORT && inst->set == SPV_SET_UNKNOWN);
}

static void print_unknown(const sw_spirv_printer *printer, const sw_spirv_inst *inst, uint32_t indent)
{
    sw_print(printer->out, "%*sOpUnknown(%u, %u)", (int)(printer->margin + indent), "", inst->opcode,
             inst->count);
    for (uint32_t word = 1; word < inst->count; word++)
        sw_print(printer->out, " %u", inst->words[word]);
}

static char *write_result(const sw_spirv_printer *printer, uint32_t id, size_t room_after)
{
    char digits[SW_SPIRV_NUMBER_ROOM];
    sw_string name = name_or_number(printer, id, digits);
    size_t width = name.length + sizeof "% = " - 1;
    char *to = put_colour(printer, reserve(printer, name.length + printer->margin + room_after), BLUE);
    to = put_spaces(to, printer->margin > width ? printer->margin - width : 0);
    *to++ = '%';
    return put(put_colour(printer, put(to, name.text, name.length), SW_SPIRV_NO_COLOUR), " = ", 3);
}

void sw_spirv_print_inst(const sw_spirv_printer *printer, const sw_spirv_inst *inst, uint32_t indent)
{
    if (sw_spirv_is_unknown(inst)) {
        print_unknown(printer, inst, indent);
        return;
    }
    char *to = inst->id ? write_result(printer, inst->id, indent)
                        : put_spaces(reserve(printer, (size_t)printer->margin + indent), printer->margin);
    to = put_entry(put_spaces(to, indent), sw_spirv_find_opcode(inst->opcode), 0);
    *to++ = ' ';
    commit(printer, to);
    print_spaced_operands(printer, inst, 1);
    printer->out->count--;
}
