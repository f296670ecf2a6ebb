/* debug.h - what a module's debug information says, for reports at run time and the details of a compile.
 *
 * Instructions and globals already know their line in the file that was read, so that line is the key. */
#ifndef SW_IR_DEBUG_H
#define SW_IR_DEBUG_H

#include "base/context.h"
#include "base/map.h"

typedef struct sw_debug_line {
    const char *file; /* of the source; NULL when its place is unknown */
    sw_place place;
    const char *name; /* of the variable that the line allocates or defines, or NULL */
    const struct sw_debug_line *inlined_at;
} sw_debug_line;

typedef struct sw_debug_info {
    sw_map numbers; /* from a line to its index plus one; the lines live in its arena too */
    SW_VECTOR(sw_debug_line) lines;

    /* With the first, calls that were inlined and SPIR-V's lines and texts are noted too. A SPIR-V binary
     * then sets the second: its instructions' numbers serve as its lines. */
    bool wants_origins, numbers_instructions;
    SW_VECTOR(sw_source) sources;
} sw_debug_info;

static inline sw_debug_line sw_debug_line_at(const sw_debug_info *debug, uint32_t line)
{
    uint32_t number = sw_map_get(&debug->numbers, line);
    return number ? debug->lines.items[number - 1] : (sw_debug_line){0};
}

/* Adds an empty one if the line has none. Valid until another is added. */
static inline sw_debug_line *sw_debug_entry(sw_debug_info *debug, uint32_t line)
{
    uint32_t *number = sw_map_slot(&debug->numbers, line);
    if (!*number) {
        SW_PUSH(debug->numbers.arena, &debug->lines, (sw_debug_line){0});
        *number = debug->lines.count;
    }
    return &debug->lines.items[*number - 1];
}

#endif
