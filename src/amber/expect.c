/* expect.c - compare buffers with expected values, and with one another. */
#include "amber/expect.h"

#include <inttypes.h>
#include <math.h>

/* Amber's, for every comparison of floats that names none. */
static const sw_amber_tolerance usual_tolerance = {1e-6, true};

static sw_amber_tolerance tolerance_at(const sw_amber_command *command, uint32_t index)
{
    const sw_amber_tolerances *given = &command->tolerances;
    uint32_t row = given->count == 1 ? 0 : index % command->format.rows;
    return command->comparison == SW_AMBER_NEAR && row < given->count ? given->each[row] : usual_tolerance;
}

static bool is_near(double actual, double expected, sw_amber_tolerance tolerance)
{
    if (!isfinite(actual) || !isfinite(expected))
        return actual == expected || (isnan(actual) && isnan(expected));
    return fabs(actual - expected) <=
           (tolerance.is_percentage ? tolerance.size / 100 * fabs(expected) : tolerance.size);
}

static bool is_less(sw_amber_format format, uint64_t a, uint64_t b)
{
    if (format.kind == SW_SPIRV_FLOAT)
        return sw_amber_as_double(format, a) < sw_amber_as_double(format, b);
    return format.kind == SW_SPIRV_SIGNED ? (int64_t)a < (int64_t)b : a < b;
}

static bool compares(const sw_amber_command *command, uint32_t index, uint64_t actual)
{
    sw_amber_format format = command->format;
    uint64_t expected = command->values.items[index];
    double a = sw_amber_as_double(format, actual), b = sw_amber_as_double(format, expected);
    bool near = is_near(a, b, tolerance_at(command, index)), is_float = format.kind == SW_SPIRV_FLOAT;
    bool same = is_float ? a == b : actual == expected;
    switch (command->comparison) {
    case SW_AMBER_EQUAL: return is_float ? near : same;
    case SW_AMBER_NOT_EQUAL: return is_float ? !near : !same;
    case SW_AMBER_LESS: return is_less(format, actual, expected);
    case SW_AMBER_LESS_OR_EQUAL: return same || is_less(format, actual, expected);
    case SW_AMBER_GREATER: return is_less(format, expected, actual);
    case SW_AMBER_GREATER_OR_EQUAL: return same || is_less(format, expected, actual);
    case SW_AMBER_NEAR: break;
    }
    return near;
}

static void print_found(sw_buffer *message, const sw_script_buffer *buffer, sw_amber_format format,
                        uint64_t offset)
{
    sw_print(message, "buffer `%s` has ", buffer->name);
    sw_amber_print_value(message, format, sw_amber_load(format, (const uint8_t *)buffer->data + offset));
    sw_print(message, " at byte %" PRIu64 " (element %" PRIu64, offset,
             offset / sw_amber_element_bytes(format));
    if (format.columns > 1)
        sw_print(message, ", column %" PRIu64, offset / format.column_bytes % format.columns);
    if (format.rows > 1)
        sw_print(message, ", component %" PRIu64, offset % format.column_bytes / format.size);
    sw_append_text(message, "), but ");
}

static void print_measure(sw_buffer *message, double value)
{
    sw_amber_print_value(message, SW_AMBER_FLOAT, sw_amber_from_double(value));
}

static void print_expected(sw_buffer *message, const sw_amber_command *command, uint32_t index)
{
    static const char wanted[][16] = {
        "", "anything but ", "less than ", "at most ", "more than ", "at least ", ""};
    sw_print(message, "%s", wanted[command->comparison]);
    sw_amber_print_value(message, command->format, command->values.items[index]);
    sw_append_text(message, " is expected");
    if (command->comparison == SW_AMBER_NEAR) {
        sw_amber_tolerance tolerance = tolerance_at(command, index);
        sw_append_text(message, ", give or take ");
        print_measure(message, tolerance.size);
        sw_append_text(message, tolerance.is_percentage ? "%" : "");
    }
}

static bool count_wrong(sw_buffer *message, uint64_t wrong, uint64_t count)
{
    if (wrong > 1)
        sw_print(message, "; %" PRIu64 " of %" PRIu64 " values are wrong", wrong, count);
    return wrong == 0;
}

static bool has_values(const sw_amber_command *command, const sw_script_buffer *buffer, sw_buffer *message)
{
    sw_amber_format format = command->format;
    uint32_t count = command->values.count, wrong = 0;
    uint64_t end = command->offset + sw_amber_offset(format, count - 1) + format.size;
    if (end > buffer->size) {
        sw_print(message, "the values reach byte %" PRIu64 ", but buffer `%s` has %zu", end, buffer->name,
                 buffer->size);
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint64_t offset = command->offset + sw_amber_offset(format, i);
        if (!compares(command, i, sw_amber_load(format, (const uint8_t *)buffer->data + offset)) &&
            wrong++ == 0) {
            print_found(message, buffer, format, offset);
            print_expected(message, command, i);
        }
    }
    return count_wrong(message, wrong, count);
}

/* Bit for bit, and padding too. */
static bool is_same(sw_amber_format format, const sw_script_buffer *one, const sw_script_buffer *other,
                    sw_buffer *message)
{
    uint64_t count = one->size / format.size, wrong = 0;
    for (uint64_t offset = 0; offset < count * format.size; offset += format.size) {
        const uint8_t *expected = (const uint8_t *)other->data + offset;
        if (memcmp((const uint8_t *)one->data + offset, expected, format.size) != 0 && wrong++ == 0) {
            print_found(message, one, format, offset);
            sw_print(message, "`%s` has ", other->name);
            sw_amber_print_value(message, format, sw_amber_load(format, expected));
        }
    }
    return count_wrong(message, wrong, count);
}

static bool is_close(const sw_amber_command *command, const sw_script_buffer *one,
                     const sw_script_buffer *other, sw_buffer *message)
{
    sw_amber_format format = command->format;
    uint64_t count = one->size / format.column_bytes * format.rows;
    double sum = 0;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t offset = sw_amber_offset(format, i);
        double difference =
            sw_amber_as_double(format, sw_amber_load(format, (const uint8_t *)one->data + offset)) -
            sw_amber_as_double(format, sw_amber_load(format, (const uint8_t *)other->data + offset));
        sum += difference * difference;
    }
    double error = sqrt(sum / (double)SW_MAX(count, 1)), allowed = command->tolerances.each[0].size;
    if (error <= allowed)
        return true;
    sw_print(message, "buffers `%s` and `%s` differ by a root mean square of ", one->name, other->name);
    print_measure(message, error);
    sw_append_text(message, ", but the tolerance is ");
    print_measure(message, allowed);
    return false;
}

bool sw_amber_holds(const sw_amber_command *command, const sw_script_buffer *buffers, sw_buffer *message)
{
    const sw_script_buffer *buffer = &buffers[command->buffer], *other = &buffers[command->other];
    if (command->action == SW_AMBER_EXPECT_VALUES)
        return has_values(command, buffer, message);
    if (command->action == SW_AMBER_EXPECT_SAME)
        return is_same(command->format, buffer, other, message);
    return is_close(command, buffer, other, message);
}
