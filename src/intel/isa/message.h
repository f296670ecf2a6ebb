/* message.h - what a send asks of the data port, the gateway and the thread spawner.
 *
 * A payload is a header if there is one, then the addresses, then the data. On Gen12 the data may be the
 * second payload. Each lane has a dword, so a component takes a register for 8 lanes and two for 16; a wide
 * address takes twice that, with its halves side by side. Components follow one another.
 *
 *     kind       lanes   count                           header
 *     UNTYPED    8, 16   1 to 4 dwords, aligned          none needed
 *     BYTES      8, 16   1, 2 or 4 bytes, in a dword     none needed; the rest of a read's dword is undefined
 *     DWORDS     8, 16   1; addresses count dwords       none needed
 *     ATOMIC     8, 16   1; with wide addresses, 8 lanes none needed; the operands are the data
 *     BLOCK      all     1, 2, 4 or 8 16-byte owords     dword 2 is the address, in owords or `unaligned`
 *     SCRATCH    8, 16   1, 2 or 4 registers, Gen12 8    a copy of r0
 *     FENCE                                              any register; wait for the reply
 *     BARRIER                                            zeros, but for r0.2 & sw_intel_barrier_mask
 *     END                                                a copy of r0, in r112 or above
 *
 * A wide block's address is dwords 0 and 1, in bytes. SCRATCH obeys the mask, with a dword for each channel.
 *
 * With lanes, a header's dword 2 is added to the addresses of BYTES and DWORDS, and its dword 7 masks the
 * lanes of the others. On the stateless surface, dword 5 less its low ten bits is added to any address. In r0
 * that leads to the thread's scratch space. */
#ifndef SW_INTEL_ISA_MESSAGE_H
#define SW_INTEL_ISA_MESSAGE_H

#include "intel/isa/isa.h"

typedef enum sw_intel_shared_function {
    SW_INTEL_GATEWAY = 3,
    SW_INTEL_SPAWNER = 7,
    SW_INTEL_CONSTANT_CACHE = 9,
    SW_INTEL_DATA_CACHE = 10,
    SW_INTEL_DATA_CACHE_1 = 12
} sw_intel_shared_function;

/* Surfaces beyond the binding table. */
enum { SW_INTEL_INCOHERENT_STATELESS = 253, SW_INTEL_LOCAL_MEMORY = 254, SW_INTEL_STATELESS = 255 };

typedef enum sw_intel_message_kind {
    SW_INTEL_MESSAGE_UNTYPED,
    SW_INTEL_MESSAGE_BYTES,
    SW_INTEL_MESSAGE_DWORDS,
    SW_INTEL_MESSAGE_QWORDS, /* wide addresses only, like DWORDS with a count above 1 */
    SW_INTEL_MESSAGE_ATOMIC,
    SW_INTEL_MESSAGE_BLOCK,
    SW_INTEL_MESSAGE_SCRATCH,
    SW_INTEL_MESSAGE_FENCE,
    SW_INTEL_MESSAGE_BARRIER,
    SW_INTEL_MESSAGE_END
} sw_intel_message_kind;

typedef enum sw_intel_atomic {
    SW_INTEL_ATOMIC_AND = 1,
    SW_INTEL_ATOMIC_OR,
    SW_INTEL_ATOMIC_XOR,
    SW_INTEL_ATOMIC_MOVE,
    SW_INTEL_ATOMIC_INCREMENT, /* no operand, like DECREMENT and PREDECREMENT */
    SW_INTEL_ATOMIC_DECREMENT,
    SW_INTEL_ATOMIC_ADD,
    SW_INTEL_ATOMIC_SUBTRACT,
    SW_INTEL_ATOMIC_REVERSE_SUBTRACT,
    SW_INTEL_ATOMIC_SIGNED_MAX,
    SW_INTEL_ATOMIC_SIGNED_MIN,
    SW_INTEL_ATOMIC_UNSIGNED_MAX,
    SW_INTEL_ATOMIC_UNSIGNED_MIN,
    SW_INTEL_ATOMIC_COMPARE_WRITE, /* the expected value, then the new one */
    SW_INTEL_ATOMIC_PREDECREMENT,
    SW_INTEL_ATOMIC_FLOAT_MAX = 17, /* Gen12 */
    SW_INTEL_ATOMIC_FLOAT_MIN,
    SW_INTEL_ATOMIC_FLOAT_COMPARE_WRITE
} sw_intel_atomic;

typedef struct sw_intel_message {
    uint8_t kind;
    uint8_t surface; /* a binding table index, or one of those above; a fence's too, on Gen12 */
    uint8_t lanes, count;
    uint8_t atomic;  /* sw_intel_atomic */
    bool writes;     /* rather than reads; for an atomic, that it has no reply */
    bool wide;       /* A64: 64-bit addresses, on the stateless surface */
    bool has_header; /* the kinds that need one have it whatever this says */
    bool unaligned;  /* a block read whose address counts bytes, and is a multiple of 4 */
    bool quadwords;  /* an atomic on 64 bits, with wide addresses */
    uint8_t skipped; /* UNTYPED: a bit for each dword that is stepped over, below the last one taken */
    bool by_owords;  /* SCRATCH: a channel that is on takes its three neighbours with it */
    uint16_t offset; /* SCRATCH: in registers, below 4096 */
} sw_intel_message;

/* In registers. */
typedef struct sw_intel_lengths {
    uint8_t header, addresses, data, reply;
} sw_intel_lengths;
sw_intel_lengths sw_intel_message_lengths(const sw_intel_message *message);

unsigned sw_intel_atomic_operands(sw_intel_atomic atomic);

/* Makes the instruction a send of the message: it sets the opcode, the function, the descriptors and, for
 * END, the option. Set the operands first: the data is the second payload unless source 1 is null.
 * Returns NULL, or why the target has no such message. */
const char *sw_intel_set_message(const sw_intel_target *target, const sw_intel_message *message,
                                 sw_intel_instruction *send);

/* The reverse. Returns false for a message that is not known here. The lengths are not checked. */
bool sw_intel_get_message(const sw_intel_target *target, const sw_intel_instruction *send,
                          sw_intel_message *message);

/* What a send's descriptors say that it reads and writes, in registers. */
static inline unsigned sw_intel_payload_length(const sw_intel_instruction *send, unsigned source)
{
    return source == 0 ? send->descriptor >> 25 & 15 : send->extended >> 6 & 31;
}

static inline unsigned sw_intel_reply_length(const sw_intel_instruction *send)
{
    return send->descriptor >> 20 & 31;
}

/* The bits of r0.2 that name the workgroup's barrier. */
static inline uint32_t sw_intel_barrier_mask(const sw_intel_target *target)
{
    return target->generation == SW_INTEL_GEN12 ? 0x7f000000 : 0x0f000000;
}

#endif
