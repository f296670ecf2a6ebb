/* printf.c - formats a kernel's calls to printf. The records are the kernel's, so none of it is trusted. */
#define _POSIX_C_SOURCE 200809L
#include "device/printf.h"

#include <locale.h>
#include <stdio.h>

#include "base/arithmetic.h"
#include "base/printed.h"

enum { ROOM = 4 << 20, WIDEST_FIELD = 1024, LONGEST_FLAGS = 8 };

typedef struct printer {
    const sw_memory *memory;
    const sw_launch_options *options;
    const uint8_t *next, *end; /* of the current record */
} printer;

/* %[flags][width][.precision][vN][length]letter. The argument has its own lanes and bits. */
typedef struct directive {
    char flags[LONGEST_FLAGS + 1], letter;
    int width, precision;
    unsigned most_bits;
} directive;

bool sw_kernel_prints(const sw_signature *signature)
{
    const sw_parameter *last = signature->parameters.count ? &SW_LAST(&signature->parameters) : NULL;
    return last && last->kind == SW_PARAMETER_BUFFER && last->type_name &&
           strcmp(last->type_name, SW_PRINTF_BUFFER_TYPE) == 0;
}

uint8_t *sw_add_printf_argument(sw_launcher *launcher)
{
    sw_launch_options *options = &launcher->options;
    size_t size = SW_PRINTF_HEADER_BYTES + ROOM + SW_PRINTF_LARGEST_RECORD,
           count = launcher->kernel->info.parameter_count;
    if (options->addressed_buffer_count > 0)
        sw_fail(launcher->context, SW_UNSUPPORTED, SW_NOWHERE,
                "buffers beyond the parameters are not supported together with printf");
    sw_argument *arguments = SW_NEW(&launcher->context->work, sw_argument, count + 1);
    for (size_t i = 0; i < count; i++)
        arguments[i] = options->arguments[i];
    uint8_t *buffer = SW_NEW(&launcher->context->results, uint8_t, size);
    sw_store_little(buffer + 4, ROOM, 4);
    arguments[count] = (sw_argument){SW_ARGUMENT_BUFFER, buffer, size};
    options->arguments = arguments;
    if (options->threads == 0) /* so that the lines come in the same order every time */
        options->threads = 1;
    return buffer;
}

static void put(const printer *self, const char *text, size_t length)
{
    if (length > 0)
        self->options->print(self->options->user, text, length);
}

static uint64_t take_word(printer *self)
{
    return self->next < self->end ? sw_load_little((self->next += 8) - 8, 8) : 0;
}

static sw_string string_at(const printer *self, uint64_t address)
{
    const sw_region *region = sw_memory_find(self->memory, address);
    const char *text = region ? (const char *)sw_region_bytes(region, address, 1) : NULL;
    return text ? (sw_string){text, strnlen(text, region->size - (address - region->address))}
                : sw_string_of("(not a constant string)");
}

static char peek(const sw_string *format)
{
    return format->length ? *format->text : '\0';
}

static char take_from(sw_string *format, const char *letters)
{
    char letter = peek(format);
    if (!letter || !strchr(letters, letter))
        return '\0';
    *format = (sw_string){format->text + 1, format->length - 1};
    return letter;
}

static int take_count(sw_string *format)
{
    int count = 0;
    for (char digit; (digit = take_from(format, "0123456789"));)
        count = SW_MIN(10 * count + digit - '0', WIDEST_FIELD);
    return count;
}

static directive take_directive(sw_string *format)
{
    directive found = {.precision = -1, .most_bits = 64};
    for (size_t i = 0; i < LONGEST_FLAGS && (found.flags[i] = take_from(format, "-+ #0")); i++) {
    }
    found.width = take_count(format);
    if (take_from(format, "."))
        found.precision = take_count(format);
    if (take_from(format, "v"))
        take_count(format);
    if (take_from(format, "h"))
        found.most_bits = take_from(format, "h") ? 8 : peek(format) == 'l' ? 32 : 16;
    while (take_from(format, "l")) {
    }
    found.letter = take_from(format, "diouxXfFeEgGaAcsp%");
    return found;
}

static void put_padded(const printer *self, const directive *how, sw_string text)
{
    bool pads_after = strchr(how->flags, '-');
    if (pads_after)
        put(self, text.text, text.length);
    for (size_t i = text.length; i < (size_t)how->width; i++)
        put(self, " ", 1);
    if (!pads_after)
        put(self, text.text, text.length);
}

static void put_lane(const printer *self, const directive *how, uint64_t kind, uint64_t bits)
{
    unsigned width = (unsigned)(kind / SW_PRINTF_BITS_UNIT % 256);
    char format[LONGEST_FLAGS + 8], text[2 * WIDEST_FIELD];
    bool of_float = strchr("fFeEgGaA", how->letter);
    snprintf(format, sizeof format, "%%%s*.*%s%c", how->flags, of_float ? "" : "ll", how->letter);
    if (how->letter == 's') {
        sw_string string = string_at(self, bits);
        put_padded(self, how, (sw_string){string.text, SW_MIN(string.length, (size_t)how->precision)});
    } else if (how->letter == 'c') {
        put_padded(self, how, (sw_string){&(char){(char)bits}, 1});
    } else if (how->letter == 'p') {
        snprintf(text, sizeof text, "0x%llx", (unsigned long long)bits);
        put_padded(self, how, sw_string_of(text));
    } else if (of_float) {
        double number;
        if (kind & SW_PRINTF_IS_FLOAT && (width == 16 || width == 32))
            bits = sw_float_convert(64, width, bits & sw_low_mask(width), SW_ROUND_TO_EVEN);
        memcpy(&number, &bits, sizeof number);
        snprintf(text, sizeof text, format, how->width, how->precision, number);
        put(self, text, strlen(text));
    } else {
        width = SW_MAX(SW_MIN(width, how->most_bits), 1);
        bits = strchr("di", how->letter) ? (uint64_t)sw_sign_extend(bits, width) : bits & sw_low_mask(width);
        snprintf(text, sizeof text, format, how->width, how->precision, (unsigned long long)bits);
        put(self, text, strlen(text));
    }
}

/* A directive that is wrong, or has no argument, is printed as it stands. */
static void put_record(printer *self)
{
    for (sw_string format = string_at(self, take_word(self)); format.length > 0;) {
        const char *mark = memchr(format.text, '%', format.length);
        size_t plain = mark ? (size_t)(mark - format.text) : format.length;
        put(self, format.text, plain);
        if (!mark)
            break;
        format = (sw_string){mark + 1, format.length - plain - 1};
        directive how = take_directive(&format);
        if (how.letter == '%' || !how.letter || self->next == self->end) {
            put(self, mark, how.letter == '%' ? 1 : (size_t)(format.text - mark));
            continue;
        }
        uint64_t kind = take_word(self);
        for (uint64_t lane = 0; lane < kind % SW_PRINTF_BITS_UNIT; lane++) {
            put(self, ",", lane > 0);
            put_lane(self, &how, kind, take_word(self));
        }
    }
}

void sw_print_records(const uint8_t *buffer, const sw_memory *memory, const sw_launch_options *options)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), own = uselocale(plain);
    uint64_t wanted = sw_load_little(buffer, 4);
    const uint8_t *start = buffer + SW_PRINTF_HEADER_BYTES, *end = start + SW_MIN(wanted, ROOM) / 8 * 8;
    printer self = {memory, options, start, start};
    while (self.end < end) {
        uint64_t words = sw_load_little(self.end, 8);
        if (words < 2 || words > (uint64_t)(end - self.end) / 8)
            break;
        self.next = self.end + 8;
        self.end += 8 * words;
        put_record(&self);
    }
    static const char overflow[] = "\n(printf's buffer of 4 MiB is full; the rest is lost)\n";
    put(&self, overflow, wanted > ROOM ? strlen(overflow) : 0);
    uselocale(own);
    if (plain)
        freelocale(plain);
}
