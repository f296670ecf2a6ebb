/* literals.c - numbers and strings.
 *
 * After a `!` immediate nothing says what the operands are, so the rest of that instruction is "raw":
 * numbers, strings and ids as they come. */
#include "spirv/assembler/assembler.h"

uint64_t sw_as_read_number(assembler *self, sw_string text, sw_spirv_number_type type)
{
    static const char *const kinds[] = {[SW_SPIRV_UNSIGNED] = "unsigned integer",
                                        [SW_SPIRV_SIGNED] = "signed integer",
                                        [SW_SPIRV_FLOAT] = "float"};
    uint64_t bits;
    if (!sw_spirv_has_literals(type))
        FAIL(self, "there are no literals for this %u-bit %s; give each word as !0x...", type.width,
             kinds[type.kind]);
    sw_spirv_reading reading = sw_spirv_read_number(text, type, &bits);
    if (reading == SW_SPIRV_OUT_OF_RANGE)
        FAIL(self, "%.*s is out of range for %u-bit %ss", QUOTED(text), type.width, kinds[type.kind]);
    if (reading == SW_SPIRV_MALFORMED)
        FAIL(self, "%s wants %s here, but found '%.*s'", self->inst.name,
             type.kind == SW_SPIRV_FLOAT ? "a float such as 1.5 or 0x1.8p+0" : "an integer", QUOTED(text));
    return bits;
}

void sw_as_emit_number(assembler *self, sw_spirv_number_type type)
{
    uint64_t bits = sw_as_read_number(self, self->token.text, type);
    emit(self, (uint32_t)bits);
    if (type.width > 32)
        emit(self, (uint32_t)(bits >> 32));
}

void sw_as_emit_constant(assembler *self)
{
    sw_spirv_number_type type = self->symbols.items[self->inst.type].number_type;
    if (type.kind == SW_SPIRV_NO_NUMBER)
        FAIL(self, "the type of %s must be an OpTypeInt or OpTypeFloat that comes before it",
             self->inst.name);
    sw_as_emit_number(self, type);
}

void sw_as_emit_case(assembler *self)
{
    const symbol *selector = &self->symbols.items[self->inst.first_operand];
    sw_spirv_number_type type = self->symbols.items[selector->type].number_type;
    if (type.kind != SW_SPIRV_SIGNED && type.kind != SW_SPIRV_UNSIGNED)
        FAIL(self, "the selector of OpSwitch must be an integer that is defined before it");
    sw_as_emit_number(self, type);
}

/* Copies what lies between a string's quotes, without its escapes, and returns the end of the copy. */
static char *unescape(assembler *self, char *to, sw_string token)
{
    const char *at = token.text + 1, *end = token.text + token.length, *quote = NULL;
    for (;;) {
        if (!quote || quote < at)
            quote = memchr(at, '"', (size_t)(end - at));
        if (!quote)
            FAIL(self, "this string has no closing quote");
        const char *escape = memchr(at, '\\', (size_t)(quote - at));
        size_t length = (size_t)((escape ? escape : quote) - at);
        to = (char *)memcpy(to, at, length) + length;
        if (!escape)
            break;
        *to++ = escape[1];
        at = escape + 2;
    }
    if (quote + 1 < end)
        FAIL(self, "text follows this string's closing quote; write a quote within a string as \\\"");
    return to;
}

void sw_as_emit_string(assembler *self)
{
    sw_string text = self->token.text;
    sw_ids *words = &self->result.words;
    if (!begins_with(text, '"'))
        FAIL(self, "%s wants a string in double quotes here, but found '%.*s'", self->inst.name,
             QUOTED(text));
    if (memchr(text.text, '\0', text.length))
        FAIL(self, "a string cannot hold a zero byte");
    SW_RESERVE(self->arena, words, words->count + text.length / 4 + 1);
    char *bytes = (char *)(words->items + words->count);
    size_t length = (size_t)(unescape(self, bytes, text) - bytes), count = length / 4 + 1;
    memset(bytes + length, 0, 4 * count - length);
    for (size_t i = 0; __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ && i < count; i++)
        words->items[words->count + i] = (uint32_t)sw_load_little(bytes + 4 * i, 4);
    words->count += (uint32_t)count;
}

void sw_as_emit_raw(assembler *self)
{
    sw_string text = self->token.text;
    sw_spirv_number_type integer = {32, begins_with(text, '-') ? SW_SPIRV_SIGNED : SW_SPIRV_UNSIGNED, {0, 0}};
    uint64_t bits;
    if (begins_with(text, '!'))
        emit(self, (uint32_t)sw_as_read_number(self, after_first(text), SW_SPIRV_WORD_TYPE));
    else if (begins_with(text, '%'))
        sw_as_emit_id(self, self->token);
    else if (begins_with(text, '"'))
        sw_as_emit_string(self);
    else if (sw_spirv_read_number(text, integer, &bits) != SW_SPIRV_MALFORMED)
        sw_as_emit_number(self, integer);
    else if (sw_spirv_read_number(text, SW_SPIRV_FLOAT_TYPE, &bits) != SW_SPIRV_MALFORMED)
        sw_as_emit_number(self, SW_SPIRV_FLOAT_TYPE);
    else
        FAIL(self, "only numbers, strings and ids can follow a ! immediate or OpUnknown, not '%.*s'",
             QUOTED(text));
    advance(self);
}
