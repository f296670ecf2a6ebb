/* module.c - reading an instruction's operands, and writing a module. */
#include "spirv/module.h"

_Static_assert(SPV_SET_COUNT <= 32 && (int)SPV_KIND_COUNT < SW_SPIRV_WORD_UNKNOWN, "they fit their fields");

uint32_t sw_spirv_next_operand(const sw_spirv_inst *inst, uint32_t word)
{
    if (word >= inst->count)
        return inst->count;
    do
        word++;
    while (word < inst->count && inst->kinds[word] == SW_SPIRV_WORD_CONTINUED);
    return word;
}

const char *sw_spirv_string(sw_arena *arena, const sw_spirv_inst *inst, uint32_t word)
{
    if (word >= inst->count || inst->kinds[word] != SPV_KIND_LITERAL_STRING)
        return "";
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        return (const char *)(inst->words + word);
    size_t count = sw_spirv_next_operand(inst, word) - word;
    char *text = sw_allocate(arena, count, 4);
    for (size_t i = 0; i < count; i++)
        sw_store_little(text + 4 * i, inst->words[word + i], 4);
    return text;
}

static void write_words(sw_buffer *out, const uint32_t *words, size_t count, bool big_endian)
{
    uint8_t *bytes = sw_append_zeros(out, 4 * count);
    for (size_t i = 0; i < count; i++)
        sw_store_little(bytes + 4 * i, big_endian ? __builtin_bswap32(words[i]) : words[i], 4);
}

void sw_spirv_write(const sw_spirv_module *module, sw_buffer *out)
{
    uint32_t header[] = {SPV_MAGIC, module->version, module->generator, module->bound, module->schema};
    write_words(out, header, SW_COUNT_OF(header), module->big_endian);
    SW_SPIRV_EACH_INST (inst, module)
        write_words(out, inst->words, inst->count, module->big_endian);
}
