/* source.c - telling the kinds of input apart. */
#include "spirv/source.h"

#include "spirv/tokens.h"

sw_string sw_spirv_require_source(sw_context *context, const sw_source *source)
{
    if (!source || (!source->data && source->size))
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "there is no source");
    return (sw_string){source->data, source->size};
}

sw_spirv_binary sw_spirv_to_binary(sw_arena *arena, sw_string input, const sw_spirv_environment *environment,
                                   bool preserve_numeric_ids)
{
    if (!sw_spirv_is_text(input.text, input.length)) {
        sw_string decoded = sw_spirv_read_hexadecimal_module(arena, input);
        return (sw_spirv_binary){decoded.length ? decoded : input, NULL};
    }
    sw_spirv_assembly *assembly = SW_NEW_UNSET(arena, sw_spirv_assembly, 1);
    *assembly = sw_spirv_assemble_text(arena, input, environment, preserve_numeric_ids);
    return (sw_spirv_binary){sw_spirv_bytes_of(assembly->words), assembly};
}

sw_spirv_module *sw_spirv_parse_source(sw_arena *arena, const sw_source *source, const char *environment)
{
    sw_string input = {source->data, source->size};
    sw_spirv_binary binary =
        sw_spirv_to_binary(arena, input, environment ? sw_spirv_find_environment(environment) : NULL, false);
    return sw_spirv_parse(arena, binary.bytes.text, binary.bytes.length, (sw_spirv_parse_options){0});
}
