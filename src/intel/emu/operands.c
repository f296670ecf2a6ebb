/* operands.c - moving a channel's values to and from registers, and the flags. */
#include "intel/emu/thread.h"

static unsigned first_flag_bit(const sw_intel_instruction *instruction)
{
    return instruction->flag % 2 * 16u + instruction->first_channel;
}

static uint32_t combine_groups(uint32_t bits, unsigned group, bool needs_all)
{
    uint32_t whole = (uint32_t)sw_low_mask(group), result = 0;
    for (unsigned at = 0; at < SW_EU_CHANNELS; at += group)
        if (needs_all ? (bits >> at & whole) == whole : (bits >> at & whole) != 0)
            result |= whole << at;
    return result;
}

uint32_t sw_eu_predicate(const sw_eu_thread *thread, const sw_intel_instruction *instruction)
{
    unsigned predicate = instruction->predicate;
    if (predicate == SW_INTEL_ALWAYS)
        return UINT32_MAX;
    uint32_t f0 = sw_eu_dword(thread, SW_EU_FLAGS), f1 = sw_eu_dword(thread, SW_EU_FLAGS + 4);
    uint32_t bits = instruction->flag < 2 ? f0 : f1;
    if (predicate >= SW_INTEL_ANY2H)
        bits = combine_groups(bits, 2u << (predicate - SW_INTEL_ANY2H) / 2, predicate % 2);
    else if (predicate != SW_INTEL_EACH)
        bits = predicate == SW_INTEL_ANYV ? f0 | f1 : f0 & f1;
    bits >>= first_flag_bit(instruction);
    return instruction->options & SW_INTEL_INVERT ? ~bits : bits;
}

void sw_eu_set_flags(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels, uint32_t values)
{
    unsigned at = SW_EU_FLAGS + step->instruction.flag / 2 * 4u, shift = first_flag_bit(&step->instruction);
    sw_eu_set_dword(thread, at,
                    (sw_eu_dword(thread, at) & ~(channels << shift)) | (values & channels) << shift);
}

#define GATHER(type)                                         \
    for (unsigned i = 0; i < count; i++) {                   \
        type element;                                        \
        memcpy(&element, from + offsets[i], sizeof element); \
        values[i] = (int64_t)element;                        \
    }                                                        \
    return

static void gather(const uint8_t *from, const uint8_t *offsets, unsigned count, sw_intel_type type,
                   int64_t *values)
{
    switch (type) {
    case SW_INTEL_D: GATHER(int32_t);
    case SW_INTEL_UW:
    case SW_INTEL_HF: GATHER(uint16_t);
    case SW_INTEL_W: GATHER(int16_t);
    case SW_INTEL_UB: GATHER(uint8_t);
    case SW_INTEL_B: GATHER(int8_t);
    default: GATHER(uint32_t);
    }
}

#define SCATTER(type)                                      \
    SW_EU_EACH_CHANNEL (i, channels) {                     \
        type element = (type)values[i];                    \
        memcpy(to + offsets[i], &element, sizeof element); \
    }                                                      \
    return

static void scatter(uint8_t *to, const uint8_t *offsets, uint32_t channels, sw_intel_type type,
                    const int64_t *values)
{
    switch (sw_intel_types[type].bytes) {
    case 1: SCATTER(uint8_t);
    case 2: SCATTER(uint16_t);
    default: SCATTER(uint32_t);
    }
}

/* A sign, three bits of exponent and four of fraction. */
static uint32_t widen_byte_float(uint32_t byte)
{
    return (byte & 0x80) << 24 | (byte & 0x7f ? ((byte & 0x7f) << 19) + (124u << 23) : 0);
}

static int64_t immediate_for(sw_intel_operand immediate, unsigned channel)
{
    switch (immediate.type) {
    case SW_INTEL_D: return sw_sign_extend(immediate.value, 32);
    case SW_INTEL_W: return sw_sign_extend(immediate.value, 16);
    case SW_INTEL_UV: return immediate.value >> channel % 8 * 4 & 15;
    case SW_INTEL_V: return sw_sign_extend(immediate.value >> channel % 8 * 4, 4);
    case SW_INTEL_VF: return widen_byte_float(immediate.value >> channel % 4 * 8);
    default: return immediate.value;
    }
}

/* Where a channel's row of an indirect operand starts. */
static bool follow_address(sw_eu_thread *thread, const sw_eu_step *step, const sw_eu_operand *operand,
                           unsigned channel, unsigned *start)
{
    sw_intel_operand given = operand->given;
    bool is_gen12 = thread->core->target->generation == SW_INTEL_GEN12;
    unsigned number = given.number + (given.vertical == SW_INTEL_ROW_ADDRESSES ? channel / given.width : 0);
    unsigned bytes = sw_intel_types[given.type].bytes;
    if (number >= (is_gen12 ? 16 : 8))
        return SW_EU_FAULT(thread, "there is no address register a0.%u", number);
    *start = (uint16_t)(sw_load_little(&thread->bytes[SW_EU_ADDRESSES + 2 * number], 2) + given.value);
    unsigned place = *start + operand->offsets[channel];
    if (place + bytes > SW_EU_GENERAL_BYTES || place % bytes != 0) {
        thread->core->worker->fault.work_item = step->instruction.first_channel + channel;
        return SW_EU_FAULT(thread, "a0.%u leads to byte %u of the registers, which is %s", number, place,
                           place % bytes ? "misaligned" : "past r127");
    }
    sw_eu_footprint element = {(uint16_t)place, (uint16_t)(place + bytes), 0}, none = {0};
    bool writes = operand == &step->destination;
    return sw_eu_check_footprints(thread, step, writes ? element : none, &element, !writes);
}

bool sw_eu_read(sw_eu_thread *thread, const sw_eu_step *step, unsigned source, uint32_t channels,
                int64_t *values)
{
    const sw_eu_operand *operand = &step->sources[source];
    unsigned size = step->instruction.size, start = 0;
    if (operand->given.file == SW_INTEL_IMMEDIATE) {
        /* A vector's elements line up with the destination's bytes, so dwords take every other nibble. */
        sw_intel_operand to = step->destination.given;
        unsigned stride =
            to.horizontal * sw_intel_types[to.type].bytes / sw_intel_types[operand->given.type].bytes;
        for (unsigned i = 0; i < size; i++)
            values[i] = immediate_for(operand->given, i * stride);
    } else if (operand->given.file == SW_INTEL_INDIRECT) {
        memset(values, 0, size * sizeof *values);
        SW_EU_EACH_CHANNEL (i, channels) {
            if (!follow_address(thread, step, operand, i, &start))
                return false;
            gather(thread->bytes + start, &operand->offsets[i], 1, operand->given.type, &values[i]);
        }
    } else {
        gather(thread->bytes + operand->start, operand->offsets, size, operand->given.type, values);
    }
    return true;
}

static int32_t *top_of(sw_eu_thread *thread, unsigned place)
{
    return &thread->accumulator_tops[(place - SW_EU_ACCUMULATORS) / 4];
}

static void write_directly(sw_eu_thread *thread, const sw_eu_operand *operand, uint32_t channels,
                           const int64_t *values)
{
    scatter(thread->bytes + operand->start, operand->offsets, channels, operand->given.type, values);
    if (sw_intel_is_accumulator(operand->given))
        SW_EU_EACH_CHANNEL (i, channels)
            *top_of(thread, operand->start + operand->offsets[i]) = (int32_t)(values[i] >> 32);
}

bool sw_eu_write(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels, const int64_t *values)
{
    const sw_eu_operand *operand = &step->destination;
    unsigned start = 0;
    if (operand->given.file != SW_INTEL_INDIRECT) {
        write_directly(thread, operand, sw_intel_is_null(operand->given) ? 0 : channels, values);
        return true;
    }
    SW_EU_EACH_CHANNEL (i, channels) {
        if (!follow_address(thread, step, operand, i, &start))
            return false;
        scatter(thread->bytes + start, operand->offsets, 1u << i, operand->given.type, values);
    }
    return true;
}

static bool imply_accumulator(sw_eu_thread *thread, const sw_eu_step *step, sw_eu_operand *accumulator)
{
    sw_intel_operand given = step->instruction.destination;
    unsigned bytes = sw_intel_types[given.type].bytes, step_bytes = bytes * given.horizontal;
    bool has_two = sw_intel_types[given.type].is_float || thread->core->target->generation == SW_INTEL_GEN12;
    *accumulator = (sw_eu_operand){.given = sw_intel_arf(SW_INTEL_ACC0, 0, given.type, 1),
                                   .start = SW_EU_ACCUMULATORS + given.byte};
    for (unsigned i = 0; i < step->instruction.size; i++)
        accumulator->offsets[i] = (uint8_t)(i * step_bytes);
    if (given.byte + (step->instruction.size - 1u) * step_bytes + bytes > (has_two ? 64u : 32u))
        return SW_EU_FAULT(thread, "the channels run past the end of the accumulator");
    return true;
}

bool sw_eu_read_accumulator(sw_eu_thread *thread, const sw_eu_step *step, int64_t *values)
{
    sw_eu_operand accumulator;
    if (!imply_accumulator(thread, step, &accumulator))
        return false;
    gather(thread->bytes + accumulator.start, accumulator.offsets, step->instruction.size,
           accumulator.given.type, values);
    for (unsigned i = 0; i < step->instruction.size && accumulator.given.type <= SW_INTEL_D; i++)
        values[i] = *top_of(thread, accumulator.start + accumulator.offsets[i]) * (INT64_C(1) << 32) +
                    (uint32_t)values[i];
    return true;
}

bool sw_eu_write_accumulator(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels,
                             const int64_t *values)
{
    sw_eu_operand accumulator;
    if (!(step->instruction.options & SW_INTEL_WRITE_ACCUMULATOR))
        return true;
    if (!imply_accumulator(thread, step, &accumulator))
        return false;
    write_directly(thread, &accumulator, channels, values);
    return true;
}
