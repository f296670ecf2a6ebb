/* encoding.c - telling an encoding, or the damage that one has done, from a file's first and last bytes. */
#include "base/encoding.h"

enum { LARGEST_INPUT = 1 << 30, OPENING = 128 };

/* SPIR-V in either byte order, and ELF. */
static bool begins_a_binary(char first)
{
    return first == '\3' || first == '\7' || first == '\177';
}

static bool has_replacement_character(sw_string input)
{
    for (; input.length > 0; input.text++, input.length--)
        if (sw_starts_with(input, "\xef\xbf\xbd"))
            return true;
    return false;
}

/* Such binaries end with a zero byte. PowerShell 7 adds a line end, and replaces whatever is not UTF-8. */
static bool has_gained_a_line_end(sw_string input)
{
    const char *end = input.text + input.length;
    return begins_a_binary(input.text[0]) &&
           (memcmp(end - 3, "\0\r\n", 3) == 0 ||
            (memcmp(end - 2, "\0\n", 2) == 0 && has_replacement_character(input)));
}

static bool is_wide_letter(const char *low, const char *high)
{
    return !*high && ((*low >= ' ' && *low <= '~') || *low == '\t' || *low == '\r' || *low == '\n');
}

/* A comment would swallow the rest of such a file. */
static bool has_only_carriage_returns(sw_string input)
{
    return !memchr(input.text, '\n', input.length) && memchr(input.text, '\r', input.length - 1);
}

/* Strings may hold anything, so it looks no further than the first. */
static bool starts_in_colour(sw_string input)
{
    for (size_t i = 0; i + 1 < SW_MIN(input.length, OPENING) && input.text[i] != '"'; i++)
        if (input.text[i] == '\033' && input.text[i + 1] == '[')
            return true;
    return false;
}

/* NULL if nothing is wrong with these four bytes or more. */
static const char *find_fault(sw_string input, bool has_utf8_mark)
{
    const char *at = input.text;
    bool is_little = sw_starts_with(input, "\xff\xfe"), is_big = sw_starts_with(input, "\xfe\xff");
    if (has_utf8_mark || is_little || is_big ? begins_a_binary(at[is_little ? 2 : 3])
                                             : has_gained_a_line_end(input))
        return "this binary file has been saved as text, as PowerShell's `>` does, and its bytes are lost: "
               "make it again with the tool's own option for an output file, such as -o";
    if (is_little || is_big || (is_wide_letter(at, at + 1) && is_wide_letter(at + 2, at + 3)) ||
        (is_wide_letter(at + 1, at) && is_wide_letter(at + 3, at + 2)))
        return "the text is UTF-16 or UTF-32; save it as UTF-8";
    if (memchr(at, 0, SW_MIN(input.length, OPENING)))
        return NULL;
    if (has_only_carriage_returns(input))
        return "its lines end with CR alone; save it with LF or CRLF";
    return starts_in_colour(input) ? "the text has a terminal's colour codes; make it again without colour"
                                   : NULL;
}

sw_string sw_check_encoding(sw_context *context, sw_string input)
{
    if (input.length > LARGEST_INPUT)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "an input of more than 1 GiB is not supported");
    bool has_mark = sw_starts_with(input, "\xef\xbb\xbf");
    const char *fault = input.length >= 4 ? find_fault(input, has_mark) : NULL;
    if (fault)
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE, "%s", fault);
    return has_mark ? (sw_string){input.text + 3, input.length - 3} : input;
}
