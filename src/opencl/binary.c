/* binary.c - a program's binary (docs/opencl.md has the format).
 *
 * It holds what clang made and no machine code, because making that again takes about as long as reading it,
 * and a binary that a program has kept then obeys --robust and works on any device. */
#include "program.h"

enum { FORMAT_VERSION = 1, WORD = 4, HEADER_BYTES = 8 + 3 * WORD, SPIRV_HEADER_BYTES = 5 * WORD };
static const char magic[8] = "SeawallB";

static size_t put(uint8_t *to, size_t at, const void *data, size_t size)
{
    if (to)
        memcpy(to + at, data, size);
    return at + size;
}

static size_t put_word(uint8_t *to, size_t at, size_t value)
{
    return put(
        to, at,
        (uint8_t[]){(uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16), (uint8_t)(value >> 24)},
        WORD);
}

static uint32_t word_at(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

size_t sw_cl_write_binary(const build *from, uint8_t *to)
{
    if (from->type == CL_PROGRAM_BINARY_TYPE_NONE)
        return 0;
    size_t at = put_word(to, put(to, 0, magic, sizeof magic), FORMAT_VERSION);
    at = put_word(to, put_word(to, at, from->type), from->unit_count);
    for (size_t i = 0; i < from->unit_count; i++)
        at = put(to, put_word(to, at, from->units[i].size), from->units[i].data, from->units[i].size);
    return at;
}

bool sw_cl_is_spirv(const void *data, size_t size)
{
    return size >= SPIRV_HEADER_BYTES && size % WORD == 0 &&
           (word_at(data) == 0x07230203 || word_at(data) == 0x03022307);
}

cl_int sw_cl_read_binary(build *to, const uint8_t *data, size_t size)
{
    to->type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    if (sw_cl_is_spirv(data, size) || (size > WORD && memcmp(data, "\177ELF", WORD) == 0))
        return sw_cl_add_unit(to, data, size) ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    if (size < HEADER_BYTES || memcmp(data, magic, sizeof magic) != 0 ||
        word_at(data + sizeof magic) != FORMAT_VERSION)
        return CL_INVALID_BINARY;
    to->type = word_at(data + sizeof magic + WORD);
    uint32_t count = word_at(data + HEADER_BYTES - WORD);
    size_t at = HEADER_BYTES;
    for (; to->unit_count < count && size - at >= WORD && word_at(data + at) <= size - at - WORD;
         at += WORD + word_at(data + at))
        if (!sw_cl_add_unit(to, data + at + WORD, word_at(data + at)))
            return CL_OUT_OF_HOST_MEMORY;
    bool has_type = to->type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                    to->type == CL_PROGRAM_BINARY_TYPE_LIBRARY ||
                    to->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return has_type && count > 0 && to->unit_count == count && at == size ? CL_SUCCESS : CL_INVALID_BINARY;
}
