/* messages.c - what the data port does with a send. It does it at once; the scoreboard checks the waits. */
#include <math.h>

#include "intel/emu/thread.h"

enum { REGISTER = SW_INTEL_REGISTER_BYTES, LONGEST = 32 * REGISTER };

typedef struct request {
    sw_eu_thread *thread;
    sw_intel_message message;
    unsigned size; /* of the instruction */
    uint32_t channels;
    uint8_t payload[2 * LONGEST]; /* both, joined */
    const uint8_t *addresses;
    uint8_t *data, *reply;
} request;

static uint32_t header_dword(const request *self, unsigned index)
{
    return (uint32_t)sw_load_little(self->payload + (size_t)4 * index, 4);
}

/* What a header adds to every 32-bit address. */
static uint32_t base_of(const request *self)
{
    bool is_stateless =
        self->message.surface == SW_INTEL_STATELESS || self->message.surface == SW_INTEL_INCOHERENT_STATELESS;
    return self->message.has_header && is_stateless ? header_dword(self, 5) & ~1023u : 0;
}

static inline uint64_t stored_address(const uint8_t *addresses, size_t lane, bool is_wide)
{
    uint64_t address = 0;
    if (is_wide)
        memcpy(&address, addresses + 8 * lane, 8);
    else
        memcpy(&address, addresses + 4 * lane, 4);
    return address;
}

static uint64_t lane_address(const request *self, unsigned lane)
{
    const sw_intel_message *message = &self->message;
    uint64_t address = stored_address(self->addresses, lane, message->wide);
    if (message->wide)
        return address;
    if (message->has_header &&
        (message->kind == SW_INTEL_MESSAGE_BYTES || message->kind == SW_INTEL_MESSAGE_DWORDS))
        address += header_dword(self, 2);
    return (uint32_t)(address * (message->kind == SW_INTEL_MESSAGE_DWORDS ? 4 : 1) + base_of(self));
}

/* `at` counts bytes from the start of the data or the reply. */
static bool transfer(request *self, uint64_t address, unsigned size, unsigned alignment, unsigned at)
{
    sw_eu_access access = {&self->message, address, size, alignment};
    if (!self->message.writes)
        return sw_eu_load(self->thread, access, self->reply + at);
    uint8_t *bytes = sw_eu_writable(self->thread, access);
    if (bytes)
        memcpy(bytes, self->data + at, size);
    return bytes != NULL;
}

static bool transfer_lane(request *self, unsigned lane)
{
    const sw_intel_message *message = &self->message;
    uint64_t address = lane_address(self, lane);
    if (message->kind == SW_INTEL_MESSAGE_BYTES) {
        if (!message->writes)
            sw_fill_garbage(self->reply + (size_t)4 * lane, 4, lane);
        return transfer(self, address, message->count, 1, 4 * lane);
    }
    unsigned size = message->kind == SW_INTEL_MESSAGE_QWORDS ? 8 : 4;
    for (unsigned done = 0, component = 0; done < message->count; component++, address += size)
        if (!(message->skipped >> component & 1) &&
            !transfer(self, address, size, 4, (done++ * message->lanes + lane) * size))
            return false;
    return true;
}

/* The usual message has whole dwords that all lie in one region. Returns the lanes that are left to serve. */
static uint32_t transfer_together(request *self)
{
    const sw_intel_message *message = &self->message;
    uint32_t left = self->channels;
    if (!left || message->skipped & sw_low_mask(message->count) || message->has_header ||
        (message->kind != SW_INTEL_MESSAGE_UNTYPED &&
         !(message->kind == SW_INTEL_MESSAGE_DWORDS && message->wide)))
        return left;
    size_t count = message->count, apart = (size_t)4 * message->lanes;
    bool writes = message->writes, is_wide = message->wide;
    uint8_t *registers = writes ? self->data : self->reply;
    const uint8_t *addresses = self->addresses;
    uint64_t first = stored_address(addresses, sw_trailing_zeros(left), is_wide);
    sw_region near =
        first % 4 ? (sw_region){0} : sw_eu_surroundings(self->thread, (sw_eu_access){message, first, 4, 4});
    for (; left; left &= left - 1) {
        size_t lane = sw_trailing_zeros(left);
        uint64_t address = stored_address(addresses, lane, is_wide);
        uint8_t *bytes = sw_region_bytes(&near, address, 4 * count), *place = registers + 4 * lane;
        if (!bytes || address % 4 != 0)
            break;
        for (size_t i = 0; i < count; i++, bytes += 4, place += apart)
            memcpy(writes ? bytes : place, writes ? place : bytes, 4);
    }
    return left;
}

static uint64_t combine_floats(sw_intel_atomic atomic, uint64_t old, uint64_t operand, uint64_t second)
{
    float a, b;
    memcpy(&a, &old, sizeof a);
    memcpy(&b, &operand, sizeof b);
    if (atomic == SW_INTEL_ATOMIC_FLOAT_COMPARE_WRITE)
        return a == b ? second : old;
    return isnan(a) || (atomic == SW_INTEL_ATOMIC_FLOAT_MAX ? b > a : b < a) ? operand : old;
}

static uint64_t combine(sw_intel_atomic atomic, unsigned bits, uint64_t old, uint64_t operand,
                        uint64_t second)
{
    bool is_less = sw_sign_extend(operand, bits) < sw_sign_extend(old, bits);
    switch (atomic) {
    case SW_INTEL_ATOMIC_AND: return old & operand;
    case SW_INTEL_ATOMIC_OR: return old | operand;
    case SW_INTEL_ATOMIC_XOR: return old ^ operand;
    case SW_INTEL_ATOMIC_MOVE: return operand;
    case SW_INTEL_ATOMIC_INCREMENT: return old + 1;
    case SW_INTEL_ATOMIC_DECREMENT:
    case SW_INTEL_ATOMIC_PREDECREMENT: return old - 1;
    case SW_INTEL_ATOMIC_ADD: return old + operand;
    case SW_INTEL_ATOMIC_SUBTRACT: return old - operand;
    case SW_INTEL_ATOMIC_REVERSE_SUBTRACT: return operand - old;
    case SW_INTEL_ATOMIC_SIGNED_MAX: return is_less ? old : operand;
    case SW_INTEL_ATOMIC_SIGNED_MIN: return is_less ? operand : old;
    case SW_INTEL_ATOMIC_UNSIGNED_MAX: return SW_MAX(old, operand);
    case SW_INTEL_ATOMIC_UNSIGNED_MIN: return SW_MIN(old, operand);
    case SW_INTEL_ATOMIC_COMPARE_WRITE: return old == operand ? second : old;
    default: return combine_floats(atomic, old, operand, second);
    }
}

#define UPDATE(type)                                                                                         \
    do {                                                                                                     \
        type seen = __atomic_load_n((type *)place, __ATOMIC_RELAXED);                                        \
        while (!__atomic_compare_exchange_n((type *)place, &seen,                                            \
                                            (type)combine(atomic, size * 8, seen, operands[0], operands[1]), \
                                            false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))                      \
            continue;                                                                                        \
        old = seen;                                                                                          \
    } while (0)

static bool update_lane(request *self, unsigned lane)
{
    sw_intel_atomic atomic = self->message.atomic;
    unsigned size = self->message.quadwords ? 8 : 4;
    uint64_t operands[2] = {0, 0}, old;
    for (unsigned i = 0; i < sw_intel_atomic_operands(atomic); i++)
        operands[i] = sw_load_little(self->data + (size_t)(i * self->message.lanes + lane) * size, size);
    void *place =
        sw_eu_writable(self->thread, (sw_eu_access){&self->message, lane_address(self, lane), size, size});
    if (!place)
        return false;
    if (size == 8)
        UPDATE(uint64_t);
    else
        UPDATE(uint32_t);
    if (!self->message.writes)
        sw_store_little(self->reply + (size_t)lane * size, old - (atomic == SW_INTEL_ATOMIC_PREDECREMENT),
                        size);
    return true;
}

static bool serve_lanes(request *self, unsigned first_channel)
{
    const sw_intel_message *message = &self->message;
    bool is_atomic = message->kind == SW_INTEL_MESSAGE_ATOMIC;
    if (self->size > message->lanes)
        return SW_EU_FAULT(self->thread, "the send has %u channels, but its message has %u", self->size,
                           message->lanes);
    if (message->kind == SW_INTEL_MESSAGE_BYTES && message->count > 4)
        return sw_eu_unsupported(self->thread, "scattered accesses of 8 bytes");
    if (message->has_header && (is_atomic || message->kind == SW_INTEL_MESSAGE_UNTYPED))
        self->channels &= header_dword(self, 7);
    SW_EU_EACH_CHANNEL (lane, transfer_together(self))
        if (!(is_atomic ? update_lane : transfer_lane)(self, lane)) {
            self->thread->core->worker->fault.work_item = first_channel + lane;
            return false;
        }
    return true;
}

/* The mask covers dwords, and starts again when it runs out. A block read ignores it. */
static bool serve_block(request *self)
{
    sw_intel_message *message = &self->message;
    bool is_scratch = message->kind == SW_INTEL_MESSAGE_SCRATCH;
    unsigned bytes = message->count * (is_scratch ? REGISTER : 16u);
    if (is_scratch)
        message->surface = SW_INTEL_STATELESS;
    uint32_t offset = is_scratch ? message->offset * (uint32_t)REGISTER
                                 : header_dword(self, 2) * (message->unaligned ? 1 : 16);
    uint64_t address = message->wide ? sw_load_little(self->payload, 8) : (uint32_t)(offset + base_of(self));
    for (unsigned at = 0; at < bytes; at += 4) {
        unsigned channel = at / 4 % self->size;
        uint32_t deciders = message->by_owords ? 15u << (channel & ~3u) : 1u << channel;
        bool is_on = (!is_scratch && !message->writes) || (self->channels & deciders);
        if (is_on && !transfer(self, address + at, 4, at == 0 && !message->unaligned ? 16 : 4, at))
            return false;
    }
    return true;
}

static sw_eu_footprint registers_at(sw_intel_operand first, unsigned count)
{
    unsigned begin = first.file == SW_INTEL_GRF ? first.number * (unsigned)REGISTER : 0;
    return (sw_eu_footprint){(uint16_t)begin,
                             (uint16_t)(first.file == SW_INTEL_GRF ? begin + count * REGISTER : 0), 0};
}

static bool take_descriptors(sw_eu_thread *thread, sw_intel_instruction *send)
{
    if (!(send->options & (SW_INTEL_DESCRIPTOR_IN_A0 | SW_INTEL_EXTENDED_IN_A0)))
        return true;
    if (send->options & SW_INTEL_DESCRIPTOR_IN_A0)
        send->descriptor = sw_eu_dword(thread, SW_EU_ADDRESSES) & 0x1fffffff;
    if (send->options & SW_INTEL_EXTENDED_IN_A0)
        send->extended = sw_eu_dword(thread, SW_EU_ADDRESSES + send->extended * 4) & ~63u;
    send->options &= (uint16_t) ~(SW_INTEL_DESCRIPTOR_IN_A0 | SW_INTEL_EXTENDED_IN_A0);
    const char *problem = sw_intel_check(thread->core->target, send);
    return !problem || SW_EU_FAULT(thread, "%s", problem);
}

static bool check_lengths(sw_eu_thread *thread, const sw_intel_instruction *send, sw_intel_lengths lengths)
{
    unsigned given = sw_intel_payload_length(send, 0) + sw_intel_payload_length(send, 1);
    unsigned wanted = lengths.header + lengths.addresses + lengths.data;
    if (given != wanted || sw_intel_reply_length(send) != lengths.reply)
        return SW_EU_FAULT(thread,
                           "the message takes %u registers and gives %u, but its descriptors say %u and %u",
                           wanted, lengths.reply, given, sw_intel_reply_length(send));
    return true;
}

static bool serve(request *self, const sw_eu_step *step)
{
    switch (self->message.kind) {
    case SW_INTEL_MESSAGE_BLOCK:
    case SW_INTEL_MESSAGE_SCRATCH: return !self->channels || serve_block(self);
    case SW_INTEL_MESSAGE_FENCE:
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
        if (self->channels && !self->message.writes)
            sw_fill_garbage(self->reply, REGISTER, step->address);
        return true;
    case SW_INTEL_MESSAGE_BARRIER: return sw_eu_signal(self->thread, step, self->channels);
    case SW_INTEL_MESSAGE_END: return sw_eu_end(self->thread, step, self->channels);
    default: return serve_lanes(self, step->instruction.first_channel);
    }
}

bool sw_eu_send(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels)
{
    sw_intel_instruction send = step->instruction;
    uint8_t discarded[LONGEST];
    request self;
    if (!take_descriptors(thread, &send))
        return false;
    if (!sw_intel_get_message(thread->core->target, &send, &self.message))
        return sw_eu_unsupported(thread, "this message");
    if ((self.message.kind == SW_INTEL_MESSAGE_END) != ((send.options & SW_INTEL_END_OF_THREAD) != 0))
        return SW_EU_FAULT(thread, "a kernel ends with EOT on its message to the thread spawner");
    sw_intel_lengths lengths = sw_intel_message_lengths(&self.message);
    sw_eu_footprint written = registers_at(send.destination, lengths.reply), read[2];
    for (unsigned i = 0; i < 2; i++)
        read[i] = registers_at(send.sources[i], sw_intel_payload_length(&send, i));
    if (!check_lengths(thread, &send, lengths) || !sw_eu_check_footprints(thread, step, written, read, 2))
        return false;
    sw_eu_hold_token(thread, step, written, read);

    size_t first_bytes = (size_t)(read[0].end - read[0].begin);
    memcpy(self.payload, thread->bytes + read[0].begin, first_bytes);
    memcpy(self.payload + first_bytes, thread->bytes + read[1].begin, (size_t)(read[1].end - read[1].begin));
    self.thread = thread;
    self.size = send.size;
    self.channels = channels;
    self.addresses = self.payload + (size_t)lengths.header * REGISTER;
    self.data = self.payload + (size_t)(lengths.header + lengths.addresses) * REGISTER;
    self.reply = written.end ? thread->bytes + written.begin : discarded;
    return serve(&self, step);
}
