/* message.c - descriptors. One function builds them; reading one guesses the message and builds it again. */
#include "intel/isa/message.h"

enum {
    HEADER_BIT = 19,
    SCRATCH_BIT = 18,
    BARRIER_FUNCTION = 4,
    END_FUNCTION = 0x10,
    COMMIT = 0x20,
    NONE = 0xff
};

/* Which generations a row serves. */
enum { IVB = 1 << SW_INTEL_GEN7, HSW = 1 << SW_INTEL_GEN75, XE = 1 << SW_INTEL_GEN12, ALL = IVB | HSW | XE };

/* The data port's message types. Its `variant` marks an unaligned block, or an atomic on floats. */
static const struct message_type {
    uint8_t kind, generations;
    bool wide, variant;
    uint8_t function, read, write;
} message_types[] = {
    {SW_INTEL_MESSAGE_UNTYPED, IVB, false, false, SW_INTEL_DATA_CACHE, 5, 13},
    {SW_INTEL_MESSAGE_UNTYPED, HSW | XE, false, false, SW_INTEL_DATA_CACHE_1, 1, 9},
    {SW_INTEL_MESSAGE_UNTYPED, XE, true, false, SW_INTEL_DATA_CACHE_1, 0x11, 0x19},
    {SW_INTEL_MESSAGE_BYTES, ALL, false, false, SW_INTEL_DATA_CACHE, 4, 12},
    {SW_INTEL_MESSAGE_BYTES, XE, true, false, SW_INTEL_DATA_CACHE_1, 0x10, 0x1a},
    {SW_INTEL_MESSAGE_DWORDS, ALL, false, false, SW_INTEL_DATA_CACHE, 3, 11},
    {SW_INTEL_MESSAGE_DWORDS, ALL, false, false, SW_INTEL_CONSTANT_CACHE, 3, NONE},
    {SW_INTEL_MESSAGE_DWORDS, XE, true, false, SW_INTEL_DATA_CACHE_1, 0x10, 0x1a},
    {SW_INTEL_MESSAGE_QWORDS, XE, true, false, SW_INTEL_DATA_CACHE_1, 0x10, 0x1a},
    {SW_INTEL_MESSAGE_ATOMIC, IVB, false, false, SW_INTEL_DATA_CACHE, 6, 6},
    {SW_INTEL_MESSAGE_ATOMIC, HSW | XE, false, false, SW_INTEL_DATA_CACHE_1, 2, 2},
    {SW_INTEL_MESSAGE_ATOMIC, XE, false, true, SW_INTEL_DATA_CACHE_1, 0x1b, 0x1b},
    {SW_INTEL_MESSAGE_ATOMIC, XE, true, false, SW_INTEL_DATA_CACHE_1, 0x12, 0x12},
    {SW_INTEL_MESSAGE_ATOMIC, XE, true, true, SW_INTEL_DATA_CACHE_1, 0x1d, 0x1d},
    {SW_INTEL_MESSAGE_BLOCK, ALL, false, false, SW_INTEL_DATA_CACHE, 0, 8},
    {SW_INTEL_MESSAGE_BLOCK, ALL, false, true, SW_INTEL_DATA_CACHE, 1, NONE},
    {SW_INTEL_MESSAGE_BLOCK, ALL, false, false, SW_INTEL_CONSTANT_CACHE, 0, NONE},
    {SW_INTEL_MESSAGE_BLOCK, ALL, false, true, SW_INTEL_CONSTANT_CACHE, 1, NONE},
    {SW_INTEL_MESSAGE_BLOCK, XE, true, false, SW_INTEL_DATA_CACHE_1, 0x14, 0x15},
    {SW_INTEL_MESSAGE_BLOCK, XE, true, true, SW_INTEL_DATA_CACHE_1, 0x14, NONE},
    {SW_INTEL_MESSAGE_FENCE, ALL, false, false, SW_INTEL_DATA_CACHE, 7, 7},
};

unsigned sw_intel_atomic_operands(sw_intel_atomic atomic)
{
    if (atomic == SW_INTEL_ATOMIC_COMPARE_WRITE || atomic == SW_INTEL_ATOMIC_FLOAT_COMPARE_WRITE)
        return 2;
    return atomic != SW_INTEL_ATOMIC_INCREMENT && atomic != SW_INTEL_ATOMIC_DECREMENT &&
           atomic != SW_INTEL_ATOMIC_PREDECREMENT;
}

sw_intel_lengths sw_intel_message_lengths(const sw_intel_message *message)
{
    unsigned component = message->lanes / 8, data = component * message->count;
    sw_intel_lengths lengths = {message->has_header, (uint8_t)(component << message->wide), 0, 0};
    switch (message->kind) {
    case SW_INTEL_MESSAGE_BYTES: data = component * (message->count > 4 ? 2 : 1); break;
    case SW_INTEL_MESSAGE_QWORDS: data *= 2; break;
    case SW_INTEL_MESSAGE_ATOMIC:
        component <<= message->quadwords;
        lengths.data = (uint8_t)(component * sw_intel_atomic_operands(message->atomic));
        lengths.reply = (uint8_t)(message->writes ? 0 : component);
        return lengths;
    case SW_INTEL_MESSAGE_BLOCK:
    case SW_INTEL_MESSAGE_SCRATCH:
        lengths = (sw_intel_lengths){.header = 1};
        data = message->kind == SW_INTEL_MESSAGE_BLOCK ? (message->count + 1u) / 2 : message->count;
        break;
    case SW_INTEL_MESSAGE_FENCE: return (sw_intel_lengths){.header = 1, .reply = !message->writes};
    case SW_INTEL_MESSAGE_BARRIER:
    case SW_INTEL_MESSAGE_END: return (sw_intel_lengths){.header = 1};
    default: break;
    }
    *(message->writes ? &lengths.data : &lengths.reply) = (uint8_t)data;
    return lengths;
}

static bool has_lanes(const sw_intel_message *message)
{
    return message->kind <= SW_INTEL_MESSAGE_ATOMIC;
}

static unsigned log2_of(unsigned count)
{
    return sw_trailing_zeros(count) & 3;
}

/* Bits 13 to 8 of a data port's descriptor, or NONE. */
static unsigned control_of(const sw_intel_message *m)
{
    bool sixteen = m->lanes == 16, counts = sw_is_power_of_two(m->count) && m->count <= 8;
    if (has_lanes(m) && m->lanes != 8 && !sixteen)
        return NONE;
    switch (m->kind) {
    case SW_INTEL_MESSAGE_UNTYPED: {
        unsigned span = m->count + sw_bit_count(m->skipped),
                 taken = (unsigned)sw_low_mask(span) & ~m->skipped;
        bool fits = m->count > 0 && span <= 4 && sw_bit_length(taken) == span && !(m->writes && m->skipped);
        return fits ? (~taken & 15) | (sixteen ? 0x10u : 0x20u) : NONE;
    }
    case SW_INTEL_MESSAGE_BYTES:
    case SW_INTEL_MESSAGE_DWORDS:
    case SW_INTEL_MESSAGE_QWORDS:
        if (m->wide)
            return counts ? (m->kind - SW_INTEL_MESSAGE_BYTES) | log2_of(m->count) << 2 | sixteen * 0x10u
                          : NONE;
        if (m->kind == SW_INTEL_MESSAGE_DWORDS)
            return m->count == 1 ? 2u | sixteen : NONE;
        return counts && m->count < 8 ? log2_of(m->count) << 2 | sixteen : NONE;
    case SW_INTEL_MESSAGE_ATOMIC:
        if (m->atomic % 16 == 0 || m->atomic > SW_INTEL_ATOMIC_FLOAT_COMPARE_WRITE || (m->wide && sixteen) ||
            (m->quadwords && (!m->wide || m->atomic > 16)))
            return NONE;
        return m->atomic % 16u | (m->wide ? m->quadwords : !sixteen) * 0x10u | !m->writes * 0x20u;
    case SW_INTEL_MESSAGE_BLOCK:
        return counts ? (m->count > 1 ? log2_of(m->count) + 1 : 0) | (m->wide && m->unaligned) * 8u : NONE;
    default: return m->writes ? 0 : COMMIT;
    }
}

static bool serves(const struct message_type *type, const sw_intel_target *target)
{
    return type->generations >> target->generation & 1;
}

static const char *describe_access(const sw_intel_target *target, const sw_intel_message *message,
                                   sw_intel_instruction *send)
{
    bool variant = message->kind == SW_INTEL_MESSAGE_ATOMIC ? message->atomic > 16 : message->unaligned;
    unsigned control = control_of(message);
    if (control == NONE)
        return "no message of the kind has those lanes and that count";
    for (const struct message_type *type = message_types; type < message_types + SW_COUNT_OF(message_types);
         type++) {
        unsigned number = message->writes ? type->write : type->read;
        if (type->kind != message->kind || !serves(type, target) || type->wide != message->wide ||
            type->variant != variant || number == NONE)
            continue;
        bool is_stateless = message->wide && message->surface != SW_INTEL_INCOHERENT_STATELESS;
        send->function = type->function;
        send->descriptor =
            number << 14 | control << 8 | (is_stateless ? SW_INTEL_STATELESS : message->surface);
        return NULL;
    }
    return "the processor has no such message";
}

static const char *describe_scratch(const sw_intel_target *target, const sw_intel_message *message,
                                    sw_intel_instruction *send)
{
    bool is_gen12 = target->generation == SW_INTEL_GEN12;
    if (!sw_is_power_of_two(message->count) || message->count > (is_gen12 ? 8 : 4) || message->offset >= 4096)
        return "no scratch message has that count and that offset";
    unsigned size = is_gen12 ? log2_of(message->count) : message->count - 1u;
    send->function = SW_INTEL_DATA_CACHE;
    send->descriptor = 1u << SCRATCH_BIT | (unsigned)message->writes << 17 |
                       (unsigned)!message->by_owords << 16 | size << 12 | message->offset;
    return NULL;
}

const char *sw_intel_set_message(const sw_intel_target *target, const sw_intel_message *message,
                                 sw_intel_instruction *send)
{
    sw_intel_lengths lengths = sw_intel_message_lengths(message);
    send->opcode = SW_INTEL_SEND;
    if (message->kind == SW_INTEL_MESSAGE_BARRIER || message->kind == SW_INTEL_MESSAGE_END) {
        bool ends = message->kind == SW_INTEL_MESSAGE_END;
        send->function = ends ? SW_INTEL_SPAWNER : SW_INTEL_GATEWAY;
        send->descriptor = ends ? END_FUNCTION : BARRIER_FUNCTION;
        send->options |= ends ? SW_INTEL_END_OF_THREAD : 0;
    } else {
        const char *problem = message->kind == SW_INTEL_MESSAGE_SCRATCH
                                  ? describe_scratch(target, message, send)
                                  : describe_access(target, message, send);
        if (problem)
            return problem;
        send->descriptor |= (uint32_t)lengths.header << HEADER_BIT;
    }
    unsigned second = sw_intel_is_null(send->sources[1]) ? 0 : lengths.data;
    unsigned first = lengths.header + lengths.addresses + lengths.data - second;
    if (second && target->generation != SW_INTEL_GEN12)
        return "a send of Gen7 has one payload";
    if (first > 15 || second > 15 || lengths.reply > 16)
        return "the message is too long";
    send->descriptor |= first << 25 | (uint32_t)lengths.reply << 20;
    send->extended = second << 6;
    return NULL;
}

static sw_intel_message guess(const struct message_type *type, uint32_t descriptor)
{
    unsigned control = descriptor >> 8 & 63;
    sw_intel_message m = {.kind = type->kind, .surface = (uint8_t)descriptor, .count = 1, .wide = type->wide};
    m.writes = type->read == type->write ? !(control & COMMIT) : (descriptor >> 14 & 31) == type->write;
    m.has_header = descriptor >> HEADER_BIT & 1;
    m.lanes = control & (m.wide || m.kind == SW_INTEL_MESSAGE_UNTYPED ? 0x10 : 1) ? 16 : 8;
    if (m.kind == SW_INTEL_MESSAGE_UNTYPED) {
        m.count = (uint8_t)sw_bit_count(~control & 15);
        m.skipped = (uint8_t)(control & sw_low_mask(sw_bit_length(~control & 15)));
    } else if (m.kind == SW_INTEL_MESSAGE_ATOMIC) {
        m.atomic = (uint8_t)((control & 15) + type->variant * 16);
        m.quadwords = m.wide && (control & 0x10);
        m.lanes = m.wide || (control & 0x10) ? 8 : 16;
    } else if (m.kind == SW_INTEL_MESSAGE_BLOCK) {
        m.count = (uint8_t)(1u << (control & 7) >> ((control & 7) > 0));
        m.unaligned = type->variant;
    } else if (m.kind != SW_INTEL_MESSAGE_FENCE) {
        m.count = (uint8_t)(1 << (control >> 2 & 3));
    }
    return m;
}

static bool get_access(const sw_intel_target *target, const sw_intel_instruction *send,
                       sw_intel_message *message)
{
    unsigned number = send->descriptor >> 14 & 31, control = send->descriptor >> 8 & 63;
    for (const struct message_type *type = message_types; type < message_types + SW_COUNT_OF(message_types);
         type++) {
        if (!serves(type, target) || type->function != send->function ||
            (number != type->read && number != type->write))
            continue;
        *message = guess(type, send->descriptor);
        /* A fence's other bits choose the caches that it flushes. */
        if (type->kind == SW_INTEL_MESSAGE_FENCE || control_of(message) == control)
            return true;
    }
    return false;
}

bool sw_intel_get_message(const sw_intel_target *target, const sw_intel_instruction *send,
                          sw_intel_message *message)
{
    uint32_t descriptor = send->descriptor;
    if (send->function == SW_INTEL_SPAWNER || send->function == SW_INTEL_GATEWAY) {
        bool ends = send->function == SW_INTEL_SPAWNER;
        *message = (sw_intel_message){.kind = ends ? SW_INTEL_MESSAGE_END : SW_INTEL_MESSAGE_BARRIER};
        return ends ? (descriptor & 1) == 0 : (descriptor & 7) == BARRIER_FUNCTION;
    }
    if (send->function != SW_INTEL_DATA_CACHE || !(descriptor >> SCRATCH_BIT & 1))
        return get_access(target, send, message);
    unsigned size = descriptor >> 12 & 3;
    *message =
        (sw_intel_message){.kind = SW_INTEL_MESSAGE_SCRATCH,
                           .count = (uint8_t)(target->generation == SW_INTEL_GEN12 ? 1u << size : size + 1),
                           .writes = descriptor >> 17 & 1,
                           .has_header = true,
                           .by_owords = !(descriptor >> 16 & 1),
                           .offset = descriptor & 0xfff};
    return sw_is_power_of_two(message->count);
}
