/* suggest.c - the nearest name by edit distance, ignoring case. */
#include "spirv/suggest.h"

#include "base/buffer.h"
#include "spirv/grammar.h"

enum { LONGEST_NAME = 96, LONGEST_LIST = 8 };

static size_t distance(sw_string name, const char *other)
{
    size_t row[LONGEST_NAME + 1];
    for (size_t i = 0; i <= name.length; i++)
        row[i] = i;
    for (; *other; other++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= name.length; i++) {
            size_t replaced = diagonal + ((name.text[i - 1] | 0x20) != (*other | 0x20));
            diagonal = row[i];
            row[i] = SW_MIN(replaced, SW_MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[name.length];
}

const char *sw_spirv_suggest(sw_arena *arena, unsigned table, sw_string name)
{
    const sw_spirv_entry *entries = sw_spirv_entries + sw_spirv_tables[table].first;
    unsigned count = sw_spirv_tables[table].count;
    const char *best = NULL;
    size_t least = 2 + name.length / 4;
    for (unsigned i = 0; i < count && name.length <= LONGEST_NAME; i++) {
        size_t edits = distance(name, sw_spirv_entry_name(&entries[i]));
        if (edits < least) {
            least = edits;
            best = sw_spirv_entry_name(&entries[i]);
        }
    }
    sw_buffer text = {.arena = arena};
    if (best)
        sw_print(&text, "; did you mean %s?", best);
    for (unsigned i = 0; !best && count <= LONGEST_LIST && i < count; i++)
        sw_print(&text, "%s%s", i ? ", " : "; choose from ", sw_spirv_entry_name(&entries[i]));
    return sw_buffer_text(&text);
}
