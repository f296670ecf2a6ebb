/* npy.c - NumPy's .npy format, versions 1 to 3: a Python dictionary that describes the bytes after it. */
#include "npy.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "allocation.h"
#include "encoding.h"
#include "messages.h"
#include "words.h"

static const char magic[] = "\223NUMPY";
enum { MAGIC_SIZE = 6, VERSION_END = 8 };

typedef struct header {
    const char *path, *next;
    array described;
    bool big_endian, column_major;
} header;

array flat_array(bytes contents, element_type type)
{
    return (array){contents, type, type.kind, 1, {contents.size / type.size}};
}

bool is_npy(bytes file)
{
    return file.size >= MAGIC_SIZE && memcmp(file.data, magic, MAGIC_SIZE) == 0;
}

/* The magic's first byte is no ASCII, so it becomes a longer character, or a byte-order mark comes before it.
 */
bool is_reencoded_npy(bytes file)
{
    for (size_t at = 2; at <= 3 && at + MAGIC_SIZE <= file.size; at++)
        if (memcmp(file.data + at, magic + 1, MAGIC_SIZE - 1) == 0)
            return true;
    return has_byte_order_mark(file);
}

static size_t item_size(const array *of)
{
    return (size_t)of->type.size * (of->numpy_kind == 'c' ? 2 : 1);
}

static bool take(header *self, const char *token)
{
    self->next += strspn(self->next, " \t\r\n");
    if (strncmp(self->next, token, strlen(token)) != 0)
        return false;
    self->next += strlen(token);
    return true;
}

static _Noreturn void fail_wanting(const header *self, const char *wanted)
{
    fail(EXIT_INVALID, self->path, "the .npy header is malformed: expected %s", wanted);
}

static void expect(header *self, const char *token, const char *wanted)
{
    if (!take(self, token))
        fail_wanting(self, wanted);
}

static void read_quoted(header *self, char *into, size_t room)
{
    if (!take(self, "'"))
        expect(self, "\"", "a quoted name");
    size_t length =
        strspn(self->next, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_<>|=[]");
    if (length >= room || self->next[length] != self->next[-1])
        fail_wanting(self, "a closing quote");
    memcpy(into, self->next, length);
    into[length] = '\0';
    self->next += length + 1;
}

static void read_type(header *self)
{
    char name[32] = "";
    if (take(self, "["))
        fail(EXIT_UNSUPPORTED, self->path,
             "structured arrays are not supported: save the bytes with tofile()");
    read_quoted(self, name, sizeof name);
    const char *code = name + (name[0] && strchr("<>|=", name[0]));
    uint64_t size = 0;
    bool sized = is_count(code + 1, &size) && size <= 16;
    element_type type = {code[0], (unsigned)size};
    if (code[0] == 'b' && size == 1)
        type.kind = 'u';
    else if (code[0] == 'c' && size % 8 == 0)
        type = (element_type){'f', type.size / 2};
    if (!sized || !is_element_type(type))
        fail(EXIT_UNSUPPORTED, self->path, "the NumPy type `%s` is not supported", name);
    self->big_endian = name[0] == '>';
    self->described.type = type;
    self->described.numpy_kind = code[0];
}

static void read_order(header *self)
{
    self->column_major = take(self, "True");
    if (!self->column_major)
        expect(self, "False", "True or False");
}

static void read_shape(header *self)
{
    array *described = &self->described;
    expect(self, "(", "a shape in brackets");
    for (described->rank = 0; !take(self, ")"); described->rank++) {
        if (described->rank > 0)
            expect(self, ",", "a comma in the shape");
        if (take(self, ")"))
            break;
        if (described->rank == MAX_RANK || !read_count(&self->next, &described->shape[described->rank]))
            fail_wanting(self, "a size in the shape");
        take(self, "L"); /* Python 2's long integers */
    }
}

static void read_dictionary(header *self)
{
    static const struct {
        const char *key;
        void (*read)(header *);
    } fields[] = {{"descr", read_type}, {"fortran_order", read_order}, {"shape", read_shape}};
    const char *wanted = "the keys descr, fortran_order and shape";
    unsigned seen = 0;
    expect(self, "{", "a dictionary");
    for (size_t count = 0; count < COUNT_OF(fields); count++) {
        char key[32];
        size_t index = 0;
        read_quoted(self, key, sizeof key);
        while (index < COUNT_OF(fields) && strcmp(key, fields[index].key) != 0)
            index++;
        if (index == COUNT_OF(fields) || seen >> index & 1)
            fail_wanting(self, wanted);
        seen |= 1U << index;
        expect(self, ":", "a colon");
        fields[index].read(self);
        if (!take(self, ",") && count + 1 < COUNT_OF(fields))
            fail_wanting(self, wanted);
    }
    expect(self, "}", "the dictionary's end");
}

/* Returns where the data starts. */
static size_t read_header(header *self, bytes file)
{
    unsigned version = file.size >= VERSION_END ? file.data[MAGIC_SIZE] : 1;
    if (version < 1 || version > 3)
        fail(EXIT_UNSUPPORTED, self->path, "version %u of the .npy format is not supported", version);
    size_t start = VERSION_END + (version == 1 ? 2 : 4), length = 0;
    for (size_t i = start; file.size >= start && i-- > VERSION_END;)
        length = length << 8 | file.data[i];
    if (file.size < start || length > file.size - start)
        fail(EXIT_INVALID, self->path, "the .npy file ends inside its header");
    char *text = allocate_zeroed(length + 1, 1);
    self->next = memcpy(text, file.data + start, length);
    read_dictionary(self);
    free(text);
    return start + length;
}

static void swap_bytes(array *in)
{
    uint8_t *data = in->contents.data;
    for (size_t at = 0; at < in->contents.size; at += in->type.size)
        for (size_t low = at, high = at + in->type.size - 1; low < high; low++, high--) {
            uint8_t byte = data[low];
            data[low] = data[high];
            data[high] = byte;
        }
}

static void make_row_major(array *in)
{
    size_t size = item_size(in);
    uint8_t *sorted = allocate_zeroed(in->contents.size, 1);
    for (size_t from = 0; from < in->contents.size / size; from++) {
        uint64_t rest = from, to = 0;
        for (unsigned axis = 0; axis < in->rank; axis++) {
            to = to * in->shape[axis] + rest % in->shape[axis];
            rest /= in->shape[axis];
        }
        memcpy(sorted + to * size, in->contents.data + from * size, size);
    }
    free(in->contents.data);
    in->contents.data = sorted;
}

array read_npy(bytes file, const char *path)
{
    header self = {.path = path};
    size_t start = read_header(&self, file);
    array result = self.described;
    size_t size = item_size(&result);
    for (unsigned axis = 0; axis < result.rank; axis++)
        if (__builtin_mul_overflow(size, result.shape[axis], &size))
            fail(EXIT_INVALID, path, "the .npy header describes an array too large to exist");
    if (size != file.size - start)
        fail(EXIT_INVALID, path, "the .npy header describes %zu bytes of data, but %zu follow it", size,
             file.size - start);
    result.contents = (bytes){memmove(file.data, file.data + start, size), size};
    if (self.big_endian)
        swap_bytes(&result);
    if (self.column_major)
        make_row_major(&result);
    return result;
}

bytes write_npy(const array *from)
{
    enum { TEXT_START = VERSION_END + 2, ALIGNMENT = 64, ROOM = 4 * ALIGNMENT + 24 * MAX_RANK };
    char *file = allocate_zeroed(ROOM + from->contents.size, 1);
    int end = TEXT_START;
    end +=
        snprintf(file + end, (size_t)(ROOM - end), "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (",
                 item_size(from) == 1 ? '|' : '<', from->numpy_kind, item_size(from));
    for (unsigned axis = 0; axis < from->rank; axis++)
        end += snprintf(file + end, (size_t)(ROOM - end), "%s%" PRIu64, axis ? ", " : "", from->shape[axis]);
    end += snprintf(file + end, (size_t)(ROOM - end), "%s), }", from->rank == 1 ? "," : "");
    while ((end + 1) % ALIGNMENT != 0)
        file[end++] = ' ';
    file[end++] = '\n';

    const uint8_t version_and_length[] = {1, 0, (uint8_t)(end - TEXT_START),
                                          (uint8_t)((end - TEXT_START) >> 8)};
    memcpy(file, magic, MAGIC_SIZE);
    memcpy(file + MAGIC_SIZE, version_and_length, sizeof version_and_length);
    memcpy(file + end, from->contents.data, from->contents.size);
    return (bytes){(uint8_t *)file, (size_t)end + from->contents.size};
}
