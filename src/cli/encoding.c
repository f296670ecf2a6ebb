/* encoding.c - from UTF-16 to UTF-8, by iconv. The library cannot count on having that, and only refuses
 * UTF-16. */
#include "encoding.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "allocation.h"

static bool starts_with(bytes contents, const char *mark)
{
    return contents.size >= strlen(mark) && memcmp(contents.data, mark, strlen(mark)) == 0;
}

static bool is_utf16(bytes contents)
{
    return starts_with(contents, "\xff\xfe") || starts_with(contents, "\xfe\xff");
}

bool has_byte_order_mark(bytes contents)
{
    return is_utf16(contents) || starts_with(contents, "\xef\xbb\xbf");
}

void decode_text(bytes *contents)
{
    if (!has_byte_order_mark(*contents))
        return;
    iconv_t decoder = iconv_open("UTF-8", is_utf16(*contents) ? "UTF-16" : "UTF-8");
    if ((intptr_t)decoder == -1)
        return;
    size_t mark = is_utf16(*contents) ? 0 : 3; /* iconv takes UTF-16's byte order from the mark */
    size_t left = contents->size - mark, room = 2 * contents->size;
    char *from = (char *)contents->data + mark, *text = allocate_zeroed(room, 1), *end = text;
    bool is_whole = iconv(decoder, &from, &left, &end, &room) == 0;
    iconv_close(decoder);
    bytes decoded = {(uint8_t *)text, (size_t)(end - text)};
    bool is_text = is_whole && !memchr(text, 0, decoded.size);
    free(is_text ? contents->data : decoded.data);
    if (is_text)
        *contents = decoded;
}
