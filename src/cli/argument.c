/* argument.c - turn a SPEC into bytes. */
#include "argument.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "allocation.h"
#include "files.h"
#include "messages.h"
#include "paths.h"
#include "words.h"

static const element_type byte_type = {'u', 1};

static _Noreturn void fail_spec(const char *spec, const char *advice)
{
    fail(EXIT_USAGE, NULL, "cannot read --arg `%.60s%s`: %s", spec, strlen(spec) > 60 ? "..." : "", advice);
}

static bool take(const char **text, const char *prefix)
{
    if (strncmp(*text, prefix, strlen(prefix)) != 0)
        return false;
    *text += strlen(prefix);
    return true;
}

static array zeros(element_type type, uint64_t count)
{
    return flat_array((bytes){allocate_zeroed(count, type.size), count * type.size}, type);
}

static array read_array_file(const char *path)
{
    bytes file = read_data(path);
    if (is_npy(file))
        return read_npy(file, path);
    if (has_suffix(path, ".npy") && is_reencoded_npy(file))
        fail(EXIT_INVALID, path,
             "this binary file has been saved as text, as PowerShell's `>` does, and its bytes are lost: "
             "make it again with numpy.save");
    if (has_suffix(path, ".npy"))
        fail(EXIT_INVALID, path, "this is not a NumPy file; to pass its raw bytes, give it another suffix");
    return flat_array(file, byte_type);
}

static array read_hexadecimal(const char *spec, const char *digits)
{
    size_t length = strspn(digits, "0123456789abcdefABCDEF");
    if (digits[length] != '\0' || length % 2 != 0)
        fail_spec(spec, "each byte takes two hexadecimal digits");
    array result = zeros(byte_type, length / 2);
    for (size_t i = 0; i < length / 2; i++) {
        char pair[] = {digits[2 * i], digits[2 * i + 1], '\0'};
        result.contents.data[i] = (uint8_t)strtoul(pair, NULL, 16);
    }
    return result;
}

static size_t count_values(const char *list)
{
    size_t count = 1;
    for (; *list; list++)
        count += *list == ',';
    return count;
}

static void read_values(const char *list, element_type type, uint8_t *into)
{
    for (;; list++, into += type.size) {
        const char *value = list;
        if (!read_element(type, &list, into) || (*list != ',' && *list != '\0'))
            fail(EXIT_USAGE, NULL, "`%.*s` in --arg is not a number that %c%u can hold",
                 (int)strcspn(value, ","), value, type.kind, 8 * type.size);
        if (*list == '\0')
            return;
    }
}

static argument read_vector(element_type type, const char *list)
{
    size_t count = count_values(list);
    array values = zeros(type, count + 1);
    read_values(list, type, values.contents.data);
    values.contents.size -= type.size;
    return (argument){SW_ARGUMENT_VALUE, values, count == 3};
}

static argument read_buffer(const char *spec, element_type type, const char *rest)
{
    uint64_t count;
    if (!read_count(&rest, &count) || !take(&rest, "]") || (*rest != '\0' && *rest != ':'))
        fail_spec(spec, "a buffer is written like f32[1024] or f32[2]:1,2");
    if (count > (UINT64_C(1) << 38) / type.size)
        fail_spec(spec, "the buffer is too large");
    array values = zeros(type, count);
    if (take(&rest, ":")) {
        size_t given = count_values(rest);
        if (count == 0 || (given != count && given != 1))
            fail_spec(spec, "give as many values as the buffer has elements, or one for all");
        read_values(rest, type, values.contents.data);
        for (size_t i = given; i < count; i++)
            memcpy(values.contents.data + i * type.size, values.contents.data, type.size);
    }
    return (argument){.kind = SW_ARGUMENT_BUFFER, .values = values};
}

static bool read_type(const char **text, element_type *type)
{
    uint64_t bits;
    type->kind = **text;
    if (!isalpha((unsigned char)*(*text)++) || !read_count(text, &bits) || bits > 64 || bits % 8 != 0)
        return false;
    type->size = (unsigned)bits / 8;
    return is_element_type(*type);
}

argument read_argument(const char *spec)
{
    const char *rest = spec;
    if (strcmp(spec, "null") == 0)
        return (argument){.kind = SW_ARGUMENT_NULL};
    if (take(&rest, "@"))
        return (argument){.kind = SW_ARGUMENT_BUFFER, .values = read_array_file(rest)};
    if (take(&rest, "bytes:"))
        return (argument){.kind = SW_ARGUMENT_VALUE, .values = read_hexadecimal(spec, rest)};
    if (take(&rest, "local:")) {
        uint64_t size;
        if (!is_count(rest, &size))
            fail_spec(spec, "give the number of bytes, like local:256");
        return (argument){.kind = SW_ARGUMENT_LOCAL, .values = {.contents = {NULL, size}}};
    }
    element_type type;
    if (read_type(&rest, &type)) {
        if (take(&rest, ":"))
            return read_vector(type, rest);
        if (take(&rest, "["))
            return read_buffer(spec, type, rest);
    }
    fail_spec(spec, "write it like i32:7, f32[1024], f32[2]:1,2, bytes:0a00, @FILE, local:256 or null");
}
