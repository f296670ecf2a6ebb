/* common.h - the few definitions that every file wants. */
#ifndef SW_BASE_COMMON_H
#define SW_BASE_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define SW_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define SW_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SW_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SW_RARELY(condition) __builtin_expect(!!(condition), 0)
/* For a rare path, so that the usual one need save no registers. */
#define SW_OUT_OF_LINE __attribute__((noinline))
#define SW_SWAP(type, a, b)  \
    do {                     \
        type swapped_ = (a); \
        (a) = (b);           \
        (b) = swapped_;      \
    } while (0)
#if defined(__MINGW32__) && !defined(__clang__) /* where `printf` would mean Microsoft's, which lacks %zu */
#define SW_PRINTF(format_index) __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#else
#define SW_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#endif

/* Text that belongs to someone else and need not end in a zero. Print it with "%.*s" and SW_STRING_ARGS. */
typedef struct sw_string {
    const char *text;
    size_t length;
} sw_string;
#define SW_STRING_ARGS(string) (int)(string).length, (string).text

static inline sw_string sw_string_of(const char *text)
{
    return (sw_string){text, strlen(text)};
}

static inline bool sw_string_equal(sw_string a, sw_string b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.text, b.text, a.length) == 0);
}

static inline bool sw_string_is(sw_string string, const char *text)
{
    return sw_string_equal(string, sw_string_of(text));
}

static inline bool sw_starts_with(sw_string string, const char *prefix)
{
    return string.length >= strlen(prefix) && memcmp(string.text, prefix, strlen(prefix)) == 0;
}

/* `alignment` is a power of two. */
static inline uint64_t sw_align_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline bool sw_is_power_of_two(uint64_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

/* The lowest `bits` bits, for 0 to 64. */
static inline uint64_t sw_low_mask(unsigned bits)
{
    return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

/* Reads the lowest `bits` bits, 1 to 64, as a signed number. */
static inline int64_t sw_sign_extend(uint64_t value, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << ((bits - 1) & 63);
    return (int64_t)(((value & sw_low_mask(bits)) ^ sign) - sign);
}

/* 64 for zero. */
static inline unsigned sw_trailing_zeros(uint64_t value)
{
    return value ? (unsigned)__builtin_ctzll(value) : 64;
}

/* How many bits it takes to write the value: 0 for zero. */
static inline unsigned sw_bit_length(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static inline unsigned sw_bit_count(uint64_t value)
{
    return (unsigned)__builtin_popcountll(value);
}

/* Files and device memory are little-endian, whatever the host is. */
static inline uint64_t sw_load_little(const void *from, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)((const uint8_t *)from)[i] << 8 * i;
    return value;
}

static inline void sw_store_little(void *to, uint64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        ((uint8_t *)to)[i] = (uint8_t)(value >> 8 * i);
}

#endif
