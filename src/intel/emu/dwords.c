/* dwords.c - a short way for the commonest instructions: those that fill whole registers with dwords.
 *
 * They are computed in 32 bits, 8 channels at a time, in loops that a compiler can vectorise. The results are
 * those of integers.c and floats.c, which take everything else. */
#include <math.h>

#include "intel/emu/thread.h"

enum { GROUP = 8, FLOAT_EXPONENT = 0x7f800000, FLOAT_MAGNITUDE = 0x7fffffff };

typedef union dwords {
    uint32_t u[SW_EU_CHANNELS];
    int32_t s[SW_EU_CHANNELS];
    float f[SW_EU_CHANNELS];
} dwords;

#define EACH                                    \
    for (size_t at = 0; at < size; at += GROUP) \
        for (size_t lane = 0, i = at; lane < GROUP; lane++, i++)
#define GIVE(part, formula)          \
    EACH result.part[i] = (formula); \
    break

static const uint32_t channel_bits[GROUP] = {1, 2, 4, 8, 16, 32, 64, 128};

/* All ones where the channel's bit is set. */
#define SPREAD(bits) (0 - (uint32_t)(((bits) >> at & channel_bits[lane]) != 0))

static void read_bits(sw_eu_thread *thread, const sw_eu_step *step, unsigned source, dwords *restrict values)
{
    const sw_eu_operand *operand = &step->sources[source];
    const uint8_t *from = thread->bytes + operand->start;
    size_t size = step->instruction.size;
    if (operand->shape == SW_EU_PACKED) {
        for (size_t at = 0; at < size; at += GROUP)
            memcpy(values->u + at, from + 4 * at, sizeof(uint32_t[GROUP]));
    } else if (operand->shape == SW_EU_SCATTERED) {
        int64_t wide[SW_EU_CHANNELS];
        sw_eu_read(thread, step, source, 0, wide); /* only an indirect operand can fail */
        EACH values->u[i] = (uint32_t)wide[i];
    } else {
        uint32_t value =
            operand->shape == SW_EU_CONSTANT ? operand->constant : sw_eu_dword(thread, operand->start);
        EACH values->u[i] = value;
    }
}

static void write_bits(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels, const dwords *result)
{
    if (sw_intel_is_null(step->destination.given))
        return;
    uint8_t *to = thread->bytes + step->destination.start;
    if (channels == sw_eu_all_channels(step) && step->instruction.size >= GROUP)
        for (size_t at = 0; at < step->instruction.size; at += GROUP)
            memcpy(to + 4 * at, result->u + at, sizeof(uint32_t[GROUP]));
    else
        SW_EU_EACH_CHANNEL (i, channels)
            sw_eu_set_dword(thread, step->destination.start + 4 * i, result->u[i]);
}

/* `a` and `b` are in the order of signed numbers. */
static uint32_t compare(const sw_intel_instruction *instruction, const dwords *a, const dwords *b)
{
    uint32_t less = 0, greater = 0;
    for (size_t at = 0; at < instruction->size; at += GROUP) {
        uint32_t below = 0, above = 0;
        for (size_t lane = 0; lane < GROUP; lane++) {
            below |= (0 - (uint32_t)(a->s[at + lane] < b->s[at + lane])) & channel_bits[lane];
            above |= (0 - (uint32_t)(a->s[at + lane] > b->s[at + lane])) & channel_bits[lane];
        }
        less |= below << at;
        greater |= above << at;
    }
    switch (instruction->condition) {
    case SW_INTEL_EQ: return ~(less | greater);
    case SW_INTEL_NE: return less | greater;
    case SW_INTEL_GT: return greater;
    case SW_INTEL_GE: return ~less;
    case SW_INTEL_LT: return less;
    default: return ~greater;
    }
}

static void finish_comparison(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels,
                              uint32_t truths)
{
    size_t size = step->instruction.size;
    dwords result;
    EACH result.u[i] = SPREAD(truths);
    sw_eu_set_flags(thread, step, channels, truths);
    write_bits(thread, step, channels, &result);
}

static bool compare_integers(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels)
{
    size_t size = step->instruction.size;
    dwords sources[2];
    for (unsigned source = 0; source < 2; source++) {
        read_bits(thread, step, source, &sources[source]);
        if (step->sources[0].given.type == SW_INTEL_UD)
            EACH sources[source].u[i] ^= UINT32_C(1) << 31;
    }
    finish_comparison(thread, step, channels, compare(&step->instruction, &sources[0], &sources[1]));
    return true;
}

static bool compute_integers(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels)
{
    const sw_intel_instruction *instruction = &step->instruction;
    size_t size = instruction->size;
    uint32_t first = instruction->opcode == SW_INTEL_SEL ? sw_eu_predicate(thread, instruction) : 0;
    uint32_t multiplier = step->sources[1].given.type <= SW_INTEL_D ? UINT16_MAX : UINT32_MAX;
    dwords a, b, result;
    read_bits(thread, step, 0, &a);
    read_bits(thread, step, step->source_count - 1u, &b);
    if (instruction->sources[0].modifiers)
        EACH a.u[i] = 0 - a.u[i];
    if (instruction->sources[1].modifiers)
        EACH b.u[i] = 0 - b.u[i];
    switch (instruction->opcode) {
    case SW_INTEL_NOT: GIVE(u, ~a.u[i]);
    case SW_INTEL_AND: GIVE(u, a.u[i] & b.u[i]);
    case SW_INTEL_OR: GIVE(u, a.u[i] | b.u[i]);
    case SW_INTEL_XOR: GIVE(u, a.u[i] ^ b.u[i]);
    case SW_INTEL_SHL: GIVE(u, a.u[i] << (b.u[i] & 31));
    case SW_INTEL_SHR: GIVE(u, a.u[i] >> (b.u[i] & 31));
    case SW_INTEL_ASR: GIVE(s, a.s[i] >> (b.u[i] & 31));
    case SW_INTEL_ADD: GIVE(u, a.u[i] + b.u[i]);
    case SW_INTEL_MUL: GIVE(u, a.u[i] * (b.u[i] & multiplier));
    case SW_INTEL_SEL: GIVE(u, b.u[i] ^ ((a.u[i] ^ b.u[i]) & SPREAD(first)));
    default: GIVE(u, a.u[i]);
    }
    write_bits(thread, step, channels, &result);
    return true;
}

/* The channels that hold a NaN or a denormal. What becomes of those is for floats.c to say. */
static uint32_t find_unusual(const dwords *values, size_t size)
{
    uint32_t found = 0;
    for (size_t at = 0; at < size; at += GROUP) {
        uint32_t here = 0;
        for (size_t lane = 0; lane < GROUP; lane++) {
            int32_t magnitude = values->s[at + lane] & FLOAT_MAGNITUDE;
            uint32_t is_unusual =
                (uint32_t)(magnitude > FLOAT_EXPONENT) | ((uint32_t)magnitude - 1 < 0x7fffff);
            here |= (0 - is_unusual) & channel_bits[lane];
        }
        found |= here << at;
    }
    return found;
}

/* Returns the unusual channels. */
static uint32_t read_floats(sw_eu_thread *thread, const sw_eu_step *step, unsigned source, size_t size,
                            dwords *values)
{
    unsigned modifiers = step->sources[source].given.modifiers;
    uint32_t kept = modifiers & SW_INTEL_ABSOLUTE ? FLOAT_MAGNITUDE : UINT32_MAX;
    uint32_t flipped = modifiers & SW_INTEL_NEGATE ? UINT32_C(1) << 31 : 0;
    read_bits(thread, step, source, values);
    if (modifiers)
        EACH values->u[i] = (values->u[i] & kept) ^ flipped;
    return find_unusual(values, size);
}

/* From sign and magnitude to two's complement. */
static int32_t in_order(int32_t bits)
{
    return bits < 0 ? -(bits & FLOAT_MAGNITUDE) : bits;
}

static bool compute_floats(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels)
{
    size_t size = step->instruction.size;
    unsigned opcode = step->instruction.opcode;
    dwords a, b, c, result;
    uint32_t unusual = read_floats(thread, step, 0, size, &a) | read_floats(thread, step, 1, size, &b);
    if (opcode == SW_INTEL_MAD)
        unusual |= read_floats(thread, step, 2, size, &c);
    if (unusual & channels)
        return sw_eu_compute_floats(thread, step, channels);
    switch (opcode) {
    case SW_INTEL_ADD: GIVE(f, a.f[i] + b.f[i]);
    case SW_INTEL_MUL: GIVE(f, a.f[i] * b.f[i]);
    case SW_INTEL_MAD: GIVE(f, fmaf(b.f[i], c.f[i], a.f[i]));
    default:
        EACH a.s[i] = in_order(a.s[i]);
        EACH b.s[i] = in_order(b.s[i]);
        finish_comparison(thread, step, channels, compare(&step->instruction, &a, &b));
        return true;
    }
    if (find_unusual(&result, size) & channels)
        return sw_eu_compute_floats(thread, step, channels);
    write_bits(thread, step, channels, &result);
    return true;
}

/* Choosing the way */

/* False if the source needs the long way. */
static bool find_shape(sw_eu_thread *thread, sw_eu_step *step, unsigned source)
{
    sw_eu_operand *operand = &step->sources[source];
    unsigned size = step->instruction.size;
    if (operand->given.file == SW_INTEL_IMMEDIATE && operand->given.type < SW_INTEL_UV) {
        int64_t values[SW_EU_CHANNELS];
        operand->shape = SW_EU_CONSTANT;
        sw_eu_read(thread, step, source, 0, values);
        operand->constant = (uint32_t)values[0];
        return true;
    }
    bool is_dword = sw_intel_types[operand->given.type].bytes == 4, is_packed = is_dword, is_same = is_dword;
    for (unsigned i = 0; i < size; i++) {
        is_packed &= operand->offsets[i] == 4 * i;
        is_same &= operand->offsets[i] == 0;
    }
    operand->shape = is_same ? SW_EU_SAME : is_packed ? SW_EU_PACKED : SW_EU_SCATTERED;
    return operand->given.file == SW_INTEL_GRF && (operand->shape != SW_EU_SCATTERED || size >= GROUP);
}

static sw_eu_action *choose_for_integers(const sw_eu_step *step)
{
    const sw_intel_instruction *instruction = &step->instruction;
    sw_intel_operand a = step->sources[0].given, b = step->sources[1].given;
    unsigned modifiers = instruction->sources[0].modifiers | instruction->sources[1].modifiers;
    if (modifiers && (modifiers != SW_INTEL_NEGATE || instruction->opcode != SW_INTEL_ADD))
        return NULL;
    switch (instruction->opcode) {
    case SW_INTEL_CMP: /* the type of the first source must hold every value of the second */
        return (a.type == SW_INTEL_D && b.type != SW_INTEL_UD) ||
                       (a.type == SW_INTEL_UD && !sw_intel_types[b.type].is_signed)
                   ? compare_integers
                   : NULL;
    case SW_INTEL_ASR: return a.type == SW_INTEL_UD ? NULL : compute_integers;
    case SW_INTEL_MOV:
    case SW_INTEL_SEL:
    case SW_INTEL_NOT:
    case SW_INTEL_AND:
    case SW_INTEL_OR:
    case SW_INTEL_XOR:
    case SW_INTEL_SHL:
    case SW_INTEL_SHR:
    case SW_INTEL_ADD:
    case SW_INTEL_MUL: return compute_integers;
    default: return NULL;
    }
}

sw_eu_action *sw_eu_short_way(sw_eu_thread *thread, sw_eu_step *step)
{
    const sw_intel_instruction *instruction = &step->instruction;
    sw_intel_operand to = step->destination.given;
    unsigned opcode = instruction->opcode;
    bool has_floats = step->sources[0].given.type == SW_INTEL_F, compares = opcode == SW_INTEL_CMP;
    if (instruction->options & (SW_INTEL_SATURATE | SW_INTEL_WRITE_ACCUMULATOR) ||
        instruction->condition > (compares ? SW_INTEL_LE : SW_INTEL_NO_CONDITION) ||
        !(to.file == SW_INTEL_GRF || sw_intel_is_null(to)) || to.horizontal != 1 ||
        sw_intel_types[to.type].bytes != 4 || (!compares && (to.type == SW_INTEL_F) != has_floats))
        return NULL;
    for (unsigned i = 0; i < step->source_count; i++) {
        sw_intel_type type = step->sources[i].given.type;
        if ((has_floats ? type != SW_INTEL_F : sw_intel_types[type].is_float) || !find_shape(thread, step, i))
            return NULL;
    }
    if (!has_floats)
        return choose_for_integers(step);
    return compares || opcode == SW_INTEL_ADD || opcode == SW_INTEL_MUL || opcode == SW_INTEL_MAD
               ? compute_floats
               : NULL;
}
