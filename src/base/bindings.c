/* bindings.c - writing and reading the name of a shader's buffer. */
#include "base/bindings.h"

#include "base/buffer.h"

const char *sw_name_of_descriptor(sw_arena *arena, sw_descriptor descriptor, bool is_in_array)
{
    sw_buffer name = {.arena = arena};
    sw_print(&name, "set%u.binding%u", descriptor.set, descriptor.binding);
    if (is_in_array)
        sw_print(&name, "[%u]", descriptor.element);
    return sw_buffer_text(&name);
}

static uint32_t next_number(const char **text)
{
    uint32_t number = 0;
    for (*text += strcspn(*text, "0123456789"); **text >= '0' && **text <= '9'; ++*text)
        number = 10 * number + (uint32_t)(**text - '0');
    return number;
}

sw_descriptor sw_descriptor_named(const char *name)
{
    const char *rest = name ? name : "";
    uint32_t set = next_number(&rest), binding = next_number(&rest);
    return (sw_descriptor){set, binding, next_number(&rest)};
}
