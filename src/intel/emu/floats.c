/* floats.c - instructions whose sources are floats.
 *
 * They are computed as doubles, in the thread's rounding mode, and rounded again to the destination. A double
 * has more than twice a single's precision, so that gives the correctly rounded sum, product, quotient and
 * root. Nothing here is shared with the compiler's constant folder, whose mistakes it would hide. */
#include <fenv.h>
#include <math.h>

#include "intel/emu/thread.h"

typedef double lanes[SW_EU_CHANNELS];

#define EACH for (unsigned i = 0; i < size; i++)
#define GIVE(formula)           \
    EACH result[i] = (formula); \
    return

void sw_eu_take_rounding(const sw_eu_thread *thread)
{
    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    fesetround(modes[sw_eu_dword(thread, SW_EU_CONTROL) >> SW_INTEL_ROUNDING_SHIFT & 3]);
}

static double from_single(uint32_t bits)
{
    float single;
    memcpy(&single, &bits, sizeof single);
    return single;
}

static uint32_t to_single(double value)
{
    float single = (float)value;
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    return bits;
}

static double from_half(uint32_t bits)
{
    int exponent = bits >> 10 & 31;
    if (exponent == 31)
        return from_single((bits & 0x8000) << 16 | 0x7f800000 | (bits & 0x3ff) << 13);
    double magnitude = ldexp((bits & 0x3ff) + (exponent ? 0x400 : 0), SW_MAX(exponent, 1) - 25);
    return bits & 0x8000 ? -magnitude : magnitude;
}

static uint32_t to_half(double value)
{
    uint32_t sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value))
        return sign | 0x7c00 | (to_single(value) >> 13 & 0x3ff);
    if (fabs(value) >= 65536)
        value = copysign(65535, value); /* the rounding mode decides between the largest half and infinity */
    int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
    return sign |
           (((uint32_t)(exponent + 14) << 10) + (uint32_t)fabs(nearbyint(ldexp(value, 10 - exponent))));
}

/* Conversions keep the denormals of halves in every mode. */
static bool flushes(const sw_eu_thread *thread, const sw_eu_step *step, sw_intel_type type)
{
    uint32_t control = sw_eu_dword(thread, SW_EU_CONTROL);
    bool is_gen12 = thread->core->target->generation == SW_INTEL_GEN12;
    if (type == SW_INTEL_HF)
        return is_gen12 && step->instruction.opcode != SW_INTEL_MOV && !(control & SW_INTEL_HALF_DENORMALS);
    return !is_gen12 || !(control & SW_INTEL_SINGLE_DENORMALS);
}

static void flush(sw_intel_type type, unsigned size, int64_t *bits)
{
    int64_t exponent = type == SW_INTEL_HF ? 0x7c00 : 0x7f800000,
            sign = type == SW_INTEL_HF ? 0x8000 : 0x80000000;
    EACH bits[i] = bits[i] & exponent ? bits[i] : bits[i] & sign;
}

static void widen(const sw_eu_thread *thread, const sw_eu_step *step, sw_intel_type type, int64_t *bits,
                  double *values)
{
    unsigned size = step->instruction.size;
    if (flushes(thread, step, type))
        flush(type, size, bits);
    EACH values[i] = type == SW_INTEL_HF ? from_half((uint32_t)bits[i]) : from_single((uint32_t)bits[i]);
}

bool sw_eu_read_floats(sw_eu_thread *thread, const sw_eu_step *step, unsigned source, uint32_t channels,
                       double *values)
{
    sw_intel_operand given = step->sources[source].given;
    unsigned size = step->instruction.size;
    int64_t bits[SW_EU_CHANNELS];
    if (!sw_eu_read(thread, step, source, channels, bits))
        return false;
    widen(thread, step, given.type, bits, values);
    if (given.modifiers & SW_INTEL_ABSOLUTE)
        EACH values[i] = fabs(values[i]);
    if (given.modifiers & SW_INTEL_NEGATE)
        EACH values[i] = -values[i];
    return true;
}

uint32_t sw_eu_compare(const sw_intel_instruction *instruction, const double *a, const double *b)
{
    enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };
    static const uint8_t accepted[] = {[SW_INTEL_EQ] = EQUAL,
                                       [SW_INTEL_NE] = LESS | GREATER | UNORDERED,
                                       [SW_INTEL_GT] = GREATER,
                                       [SW_INTEL_GE] = GREATER | EQUAL,
                                       [SW_INTEL_LT] = LESS,
                                       [SW_INTEL_LE] = LESS | EQUAL,
                                       [SW_INTEL_UNORDERED] = UNORDERED};
    unsigned size = instruction->size;
    uint32_t truths = 0;
    EACH
    {
        double other = b ? b[i] : 0;
        unsigned order = a[i] < other ? LESS : a[i] > other ? GREATER : a[i] == other ? EQUAL : UNORDERED;
        truths |= (uint32_t)((accepted[instruction->condition] & order) != 0) << i;
    }
    return truths;
}

/* For a minimum or a maximum: a number is preferred to a NaN. */
static uint32_t compare_numbers(const sw_intel_instruction *instruction, const double *a, const double *b)
{
    unsigned size = instruction->size;
    uint32_t truths = sw_eu_compare(instruction, a, b);
    EACH if (isnan(b[i])) truths =
        instruction->condition == SW_INTEL_NE ? truths & ~(1u << i) : truths | 1u << i;
    return truths;
}

static uint32_t choose(const sw_eu_thread *thread, const sw_intel_instruction *instruction, lanes *sources)
{
    if (instruction->opcode == SW_INTEL_CSEL)
        return sw_eu_compare(instruction, sources[2], NULL);
    if (!instruction->condition)
        return sw_eu_predicate(thread, instruction);
    unsigned size = instruction->size;
    lanes ordered[2]; /* -0 counts as less than +0 */
    for (unsigned source = 0; source < 2; source++)
        EACH ordered[source][i] =
            sources[source][i] == 0 ? copysign(0x1p-200, sources[source][i]) : sources[source][i];
    return compare_numbers(instruction, ordered[0], ordered[1]);
}

static void compute_math(const sw_intel_instruction *instruction, const double *a, const double *b,
                         double *result)
{
    unsigned size = instruction->size;
    switch (instruction->function) {
    case SW_INTEL_INV: GIVE(1 / a[i]);
    case SW_INTEL_LOG: GIVE(log2(a[i]));
    case SW_INTEL_EXP: GIVE(exp2(a[i]));
    case SW_INTEL_SQRT: GIVE(sqrt(a[i]));
    case SW_INTEL_RSQRT: GIVE(1 / sqrt(a[i]));
    case SW_INTEL_SIN: GIVE(sin(a[i]));
    case SW_INTEL_COS: GIVE(cos(a[i]));
    case SW_INTEL_FDIV: GIVE(a[i] * (float)(1 / b[i]));
    default: GIVE(pow(fabs(a[i]), b[i]));
    }
}

/* A sum with a product of halves is near enough to exact in a double; one of singles is not. */
static double fused(const sw_intel_instruction *instruction, double a, double b, double c)
{
    return instruction->destination.type == SW_INTEL_HF ? fma(a, b, c) : fmaf((float)a, (float)b, (float)c);
}

static double nearest_even(double value)
{
    return isinf(value) ? value : copysign(value - remainder(value, 1), value);
}

static void compute(const sw_intel_instruction *instruction, const double *a, const double *b,
                    const double *c, double *result)
{
    unsigned size = instruction->size;
    switch (instruction->opcode) {
    case SW_INTEL_ADD: GIVE(a[i] + b[i]);
    case SW_INTEL_MUL: GIVE(a[i] * b[i]);
    case SW_INTEL_MAC: GIVE(fused(instruction, a[i], b[i], c[i]));
    case SW_INTEL_MAD: GIVE(fused(instruction, b[i], c[i], a[i]));
    case SW_INTEL_LRP: GIVE(b[i] * a[i] + c[i] * (float)(1 - a[i]));
    case SW_INTEL_FRC: GIVE(a[i] - floor(a[i]));
    case SW_INTEL_RNDU: GIVE(ceil(a[i]));
    case SW_INTEL_RNDD: GIVE(floor(a[i]));
    case SW_INTEL_RNDE: GIVE(nearest_even(a[i]));
    case SW_INTEL_RNDZ: GIVE(trunc(a[i]));
    case SW_INTEL_MATH: compute_math(instruction, a, b, result); return;
    default: GIVE(a[i]);
    }
}

/* Hosts differ in the NaN that they give. */
static double settle_nan(lanes *sources, unsigned count, unsigned channel)
{
    for (unsigned i = 0; i < count; i++)
        if (isnan(sources[i][channel]))
            return sources[i][channel];
    return from_single(0x7fc00000);
}

bool sw_eu_finish_floats(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels, double *results)
{
    const sw_intel_instruction *instruction = &step->instruction;
    sw_intel_type type = step->destination.given.type;
    unsigned size = instruction->size;
    int64_t bits[SW_EU_CHANNELS];
    if (!sw_intel_types[type].is_float) {
        EACH bits[i] = isnan(results[i]) ? 0 : (int64_t)fmax(fmin((float)results[i], 0x1p40), -0x1p40);
        return sw_eu_finish_integers(thread, step, channels, bits);
    }
    if (instruction->options & SW_INTEL_SATURATE)
        EACH results[i] = results[i] > 0 ? SW_MIN(results[i], 1) : 0;
    EACH bits[i] = type == SW_INTEL_HF ? to_half(results[i]) : to_single(results[i]);
    if (flushes(thread, step, type))
        flush(type, size, bits);
    if (instruction->condition && instruction->opcode != SW_INTEL_SEL &&
        instruction->opcode != SW_INTEL_CSEL) {
        widen(thread, step, type, bits, results);
        sw_eu_set_flags(thread, step, channels, sw_eu_compare(instruction, results, NULL));
    }
    return sw_eu_write_accumulator(thread, step, channels, bits) && sw_eu_write(thread, step, channels, bits);
}

bool sw_eu_compute_floats(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels)
{
    const sw_intel_instruction *instruction = &step->instruction;
    unsigned size = instruction->size, opcode = instruction->opcode;
    lanes sources[3], results;
    for (unsigned i = 0; i < step->source_count; i++)
        if (!sw_eu_read_floats(thread, step, i, channels, sources[i]))
            return false;
    if (opcode == SW_INTEL_MAC) {
        int64_t bits[SW_EU_CHANNELS];
        if (!sw_eu_read_accumulator(thread, step, bits))
            return false;
        widen(thread, step, instruction->destination.type, bits, sources[2]);
    }
    if (opcode == SW_INTEL_CMP || opcode == SW_INTEL_CMPN)
        return sw_eu_finish_comparison(
            thread, step, channels,
            (opcode == SW_INTEL_CMP ? sw_eu_compare : compare_numbers)(instruction, sources[0], sources[1]));
    if (opcode == SW_INTEL_SEL || opcode == SW_INTEL_CSEL) {
        uint32_t first = choose(thread, instruction, sources);
        EACH results[i] = sources[!(first >> i & 1)][i];
    } else {
        compute(instruction, sources[0], sources[1], sources[2], results);
        EACH results[i] = isnan(results[i]) ? settle_nan(sources, step->source_count, i) : results[i];
    }
    return sw_eu_finish_floats(thread, step, channels, results);
}
