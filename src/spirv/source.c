/* source.c - tell the kinds of input apart. */
#include "spirv/source.h"

#include "spirv/assemble.h"
#include "spirv/tokens.h"

sw_spirv_module *sw_spirv_parse_source(sw_arena *arena, const sw_source *source, const char *environment)
{
    sw_string input = {source->data, source->size}, binary;
    if (sw_spirv_is_text(input.text, input.length)) {
        sw_ids words = sw_spirv_assemble_text(
                           arena, input, environment ? sw_spirv_find_environment(environment) : NULL, false)
                           .words;
        binary = (sw_string){(const char *)words.items, words.count * sizeof(uint32_t)};
    } else {
        binary = sw_spirv_read_hexadecimal_module(arena, input);
    }
    binary = binary.length ? binary : input;
    return sw_spirv_parse(arena, binary.text, binary.length, (sw_spirv_parse_options){0});
}
