/* integers.c - instructions whose sources are integers.
 *
 * Sources are widened by their own types and the result is exact, as in the hardware, which has bits to
 * spare. Only then is it cut or saturated to the destination's type. */
#include "intel/emu/thread.h"

typedef int64_t lanes[SW_EU_CHANNELS];

#define EACH for (unsigned i = 0; i < size; i++)
#define GIVE(formula)                    \
    EACH result[i] = (int64_t)(formula); \
    return

static bool is_gen12(const sw_eu_thread *thread)
{
    return thread->core->target->generation == SW_INTEL_GEN12;
}

static bool read_source(sw_eu_thread *thread, const sw_eu_step *step, unsigned source, uint32_t channels,
                        int64_t *values)
{
    unsigned size = step->instruction.size, modifiers = step->sources[source].given.modifiers;
    if (!sw_eu_read(thread, step, source, channels, values))
        return false;
    if (modifiers & SW_INTEL_ABSOLUTE)
        EACH values[i] = values[i] < 0 ? -values[i] : values[i];
    if (modifiers & SW_INTEL_NEGATE) {
        bool inverts =
            is_gen12(thread) && (sw_intel_opcodes[step->instruction.opcode].traits & SW_INTEL_LOGIC);
        EACH values[i] = -values[i] - inverts;
    }
    bool multiplies = step->instruction.opcode == SW_INTEL_MUL || step->instruction.opcode == SW_INTEL_MAC;
    if (multiplies && source == 1 && step->sources[1].given.type <= SW_INTEL_D)
        EACH values[i] &= 0xffff; /* the multiplier has 32 by 16 bits */
    return true;
}

static uint64_t product(int64_t a, int64_t b)
{
    return (uint64_t)a * (uint64_t)b;
}

static uint64_t rotate_left(int64_t value, int64_t count, unsigned bits)
{
    uint64_t field = (uint64_t)value & sw_low_mask(bits);
    return (field << bits | field) >> (bits - ((uint64_t)count & (bits - 1))) & sw_low_mask(bits);
}

static uint32_t reversed(int64_t value)
{
    uint32_t result = 0;
    for (unsigned bit = 0; bit < 32; bit++)
        result |= (uint32_t)(value >> bit & 1) << (31 - bit);
    return result;
}

/* A field that runs past bit 31 ends there. */
static int64_t extract(int64_t width, int64_t offset, int64_t value, bool is_signed)
{
    unsigned bits = (unsigned)SW_MIN(width & 31, 32 - (offset & 31));
    uint64_t field = (uint32_t)value >> (offset & 31) & sw_low_mask(bits);
    return is_signed && bits ? sw_sign_extend(field, bits) : (int64_t)field;
}

static uint64_t insert(int64_t mask, int64_t value, int64_t base)
{
    return ((uint64_t)value << (sw_trailing_zeros((uint32_t)mask) & 31) & (uint64_t)mask) |
           (uint64_t)(base & ~mask);
}

static uint32_t first_from_top(int64_t value)
{
    uint32_t bits = (uint32_t)(value < 0 ? ~value : value);
    return bits ? 32 - sw_bit_length(bits) : UINT32_MAX;
}

static int64_t dot_bytes(int64_t a, int64_t b, const sw_intel_operand *sources)
{
    int64_t sum = 0;
    for (unsigned at = 0; at < 32; at += 8)
        sum += (sources[1].type == SW_INTEL_D ? (int8_t)(a >> at) : a >> at & 255) *
               (sources[2].type == SW_INTEL_D ? (int8_t)(b >> at) : b >> at & 255);
    return sum;
}

static int64_t divide(const sw_intel_instruction *instruction, int64_t a, int64_t b)
{
    if (b == 0)
        return instruction->sources[0].type == SW_INTEL_UD ? (int64_t)UINT32_MAX
               : a < 0                                     ? INT32_MIN
                                                           : INT32_MAX;
    return instruction->function == SW_INTEL_QUOTIENT ? a / b : a % b;
}

static void compute(const sw_intel_instruction *instruction, const int64_t *a, const int64_t *b,
                    const int64_t *c, int64_t *result)
{
    unsigned size = instruction->size, bits = sw_intel_types[instruction->sources[0].type].bytes * 8u;
    switch (instruction->opcode) {
    case SW_INTEL_NOT: GIVE(~a[i]);
    case SW_INTEL_AND: GIVE(a[i] & b[i]);
    case SW_INTEL_OR: GIVE(a[i] | b[i]);
    case SW_INTEL_XOR: GIVE(a[i] ^ b[i]);
    case SW_INTEL_SHR: GIVE((uint32_t)a[i] >> (b[i] & 31));
    case SW_INTEL_SHL: GIVE((uint64_t)a[i] << (b[i] & 31));
    case SW_INTEL_ASR: GIVE(a[i] >> (b[i] & 31));
    case SW_INTEL_ROL: GIVE(rotate_left(a[i], b[i], bits));
    case SW_INTEL_ROR: GIVE(rotate_left(a[i], -b[i], bits));
    case SW_INTEL_BFREV: GIVE(reversed(a[i]));
    case SW_INTEL_BFE: GIVE(extract(a[i], b[i], c[i], instruction->destination.type == SW_INTEL_D));
    case SW_INTEL_BFI1: GIVE((uint32_t)(sw_low_mask(a[i] & 31) << (b[i] & 31)));
    case SW_INTEL_BFI2: GIVE(insert(a[i], b[i], c[i]));
    case SW_INTEL_LZD: GIVE(32 - sw_bit_length((uint32_t)a[i]));
    case SW_INTEL_FBH: GIVE(first_from_top(a[i]));
    case SW_INTEL_FBL: GIVE((uint32_t)a[i] ? sw_trailing_zeros((uint32_t)a[i]) : UINT32_MAX);
    case SW_INTEL_CBIT: GIVE(sw_bit_count((uint64_t)a[i] & sw_low_mask(bits)));
    case SW_INTEL_ADD: GIVE(a[i] + b[i]);
    case SW_INTEL_AVG: GIVE((a[i] + b[i] + 1) >> 1);
    case SW_INTEL_MUL: GIVE(product(a[i], b[i]));
    case SW_INTEL_MAC: GIVE(product(a[i], b[i]) + (uint64_t)c[i]);
    case SW_INTEL_MACH: GIVE(product(a[i], b[i] & ~INT64_C(0xffff)) + (uint64_t)c[i]);
    case SW_INTEL_MAD: GIVE(product(b[i], c[i]) + (uint64_t)a[i]);
    case SW_INTEL_ADDC: GIVE((int64_t)(uint32_t)a[i] + (uint32_t)b[i]);
    case SW_INTEL_SUBB: GIVE((int64_t)(uint32_t)a[i] - (uint32_t)b[i]);
    case SW_INTEL_DP4A: GIVE(a[i] + dot_bytes(b[i], c[i], instruction->sources));
    case SW_INTEL_MATH: GIVE(divide(instruction, a[i], b[i]));
    default: GIVE(a[i]);
    }
}

/* Doubles hold every source exactly, so one comparison serves all types. */
static uint32_t compare(const sw_intel_instruction *instruction, const int64_t *a, const int64_t *b)
{
    double differences[SW_EU_CHANNELS];
    unsigned size = instruction->size;
    EACH differences[i] = (double)(a[i] - (b ? b[i] : 0));
    return sw_eu_compare(instruction, differences, NULL);
}

static void set_flags(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels, const int64_t *results)
{
    const sw_intel_type_info *type = &sw_intel_types[step->destination.given.type];
    unsigned size = step->instruction.size, bits = type->bytes * 8u;
    uint32_t overflows = 0;
    lanes stored;
    EACH
    {
        uint64_t low = (uint64_t)results[i] & sw_low_mask(bits);
        stored[i] = type->is_signed ? sw_sign_extend(low, bits) : (int64_t)low;
        overflows |= (uint32_t)(stored[i] != results[i]) << i;
    }
    bool wants_overflow = step->instruction.condition == SW_INTEL_OVERFLOW;
    sw_eu_set_flags(thread, step, channels,
                    wants_overflow ? overflows : compare(&step->instruction, stored, NULL));
}

bool sw_eu_finish_integers(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels, int64_t *results)
{
    const sw_intel_instruction *instruction = &step->instruction;
    const sw_intel_type_info *type = &sw_intel_types[step->destination.given.type];
    unsigned size = instruction->size, opcode = instruction->opcode;
    if (type->is_float) {
        double floats[SW_EU_CHANNELS];
        EACH floats[i] = (double)results[i];
        return sw_eu_finish_floats(thread, step, channels, floats);
    }
    if ((instruction->options & SW_INTEL_SATURATE) || sw_intel_types[step->sources[0].given.type].is_float) {
        int64_t most = (int64_t)sw_low_mask(type->bytes * 8u - type->is_signed),
                least = type->is_signed ? ~most : 0;
        EACH results[i] = SW_MIN(SW_MAX(results[i], least), most);
    }
    if (instruction->condition && opcode != SW_INTEL_SEL && opcode != SW_INTEL_CSEL)
        set_flags(thread, step, channels, results);
    bool has_own_use = opcode == SW_INTEL_MACH || opcode == SW_INTEL_ADDC || opcode == SW_INTEL_SUBB;
    return (has_own_use || sw_eu_write_accumulator(thread, step, channels, results)) &&
           sw_eu_write(thread, step, channels, results);
}

bool sw_eu_finish_comparison(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels, uint32_t truths)
{
    lanes results;
    unsigned size = step->instruction.size;
    EACH results[i] = -(int64_t)(truths >> i & 1);
    sw_eu_set_flags(thread, step, channels, truths);
    return sw_eu_write(thread, step, channels, results);
}

/* The channels of a sel or csel that take the first source. */
static bool choose(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels, lanes *sources,
                   uint32_t *first)
{
    const sw_intel_instruction *instruction = &step->instruction;
    double deciders[SW_EU_CHANNELS];
    if (instruction->opcode == SW_INTEL_SEL)
        *first = instruction->condition ? compare(instruction, sources[0], sources[1])
                                        : sw_eu_predicate(thread, instruction);
    else if (!sw_intel_types[instruction->sources[2].type].is_float)
        *first = compare(instruction, sources[2], NULL);
    else if (sw_eu_read_floats(thread, step, 2, channels, deciders))
        *first = sw_eu_compare(instruction, deciders, NULL);
    else
        return false;
    return true;
}

/* These three leave one part of their result in the accumulator and the other in the destination. */
static bool share_with_accumulator(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels,
                                   int64_t *results)
{
    const sw_intel_instruction *instruction = &step->instruction;
    unsigned size = instruction->size;
    lanes kept;
    EACH kept[i] = instruction->opcode == SW_INTEL_MACH ? results[i] : results[i] >> 32 & 1;
    /* Without AccWrEn, Gen12's mach completes the low half of the product instead. */
    if (instruction->opcode == SW_INTEL_MACH &&
        (!is_gen12(thread) || (instruction->options & SW_INTEL_WRITE_ACCUMULATOR)))
        EACH results[i] =
            instruction->destination.type == SW_INTEL_D ? results[i] >> 32 : (uint32_t)(results[i] >> 32);
    return sw_eu_write_accumulator(thread, step, channels, kept);
}

bool sw_eu_compute_integers(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels)
{
    const sw_intel_instruction *instruction = &step->instruction;
    unsigned size = instruction->size, opcode = instruction->opcode;
    lanes sources[3], results;
    uint32_t first = 0;
    for (unsigned i = 0; i < step->source_count; i++)
        if (!read_source(thread, step, i, channels, sources[i]))
            return false;
    if ((sw_intel_opcodes[opcode].traits & SW_INTEL_READS_ACCUMULATOR) &&
        !sw_eu_read_accumulator(thread, step, sources[2]))
        return false;
    if (opcode == SW_INTEL_CMP || opcode == SW_INTEL_CMPN)
        return sw_eu_finish_comparison(thread, step, channels, compare(instruction, sources[0], sources[1]));
    if (opcode == SW_INTEL_SEL || opcode == SW_INTEL_CSEL) {
        if (!choose(thread, step, channels, sources, &first))
            return false;
        EACH results[i] = sources[!(first >> i & 1)][i];
        return sw_eu_finish_integers(thread, step, channels, results);
    }
    compute(instruction, sources[0], sources[1], sources[2], results);
    if ((opcode == SW_INTEL_MACH || opcode == SW_INTEL_ADDC || opcode == SW_INTEL_SUBB) &&
        !share_with_accumulator(thread, step, channels, results))
        return false;
    return sw_eu_finish_integers(thread, step, channels, results);
}
