/* thread.h - the emulator's state, and what its parts offer one another.
 *
 * A thread is the hardware's: one instruction stream for 8, 16 or 32 work-items, which are its channels. A
 * core runs one workgroup's threads in turns, and decodes an instruction into a step when it is first
 * reached. Functions that return bool return false after filling in the worker's fault. */
#ifndef SW_INTEL_EMU_THREAD_H
#define SW_INTEL_EMU_THREAD_H

#include "intel/emu/emulator.h"
#include "intel/isa/message.h"

enum { SW_EU_CHANNELS = 32, SW_EU_BARRIER_ID = 5, SW_EU_LOCAL_SLOT = 3 };

/* Places in a thread's bytes. The general registers come first. */
enum {
    SW_EU_GENERAL_BYTES = SW_INTEL_REGISTERS * SW_INTEL_REGISTER_BYTES,
    SW_EU_ADDRESSES = SW_EU_GENERAL_BYTES,
    SW_EU_ACCUMULATORS = SW_EU_ADDRESSES + 32,
    SW_EU_FLAGS = SW_EU_ACCUMULATORS + 64,
    SW_EU_ENABLES = SW_EU_FLAGS + 8,
    SW_EU_STATE = SW_EU_ENABLES + 8,
    SW_EU_CONTROL = SW_EU_STATE + 16,
    SW_EU_TIME = SW_EU_CONTROL + 16,
    SW_EU_BYTES = SW_EU_TIME + 32
};

/* The bytes from `begin` to `end` of a thread. Bit N of `gaps` leaves out byte `begin` + N. */
typedef struct sw_eu_footprint {
    uint16_t begin, end;
    uint64_t gaps;
} sw_eu_footprint;

/* A bit for each register that it reaches, modulo 64. Footprints that share no bit cannot overlap. */
static inline uint64_t sw_eu_outline(sw_eu_footprint footprint)
{
    unsigned first = footprint.begin / SW_INTEL_REGISTER_BYTES;
    uint64_t bits =
        sw_low_mask((footprint.end + SW_INTEL_REGISTER_BYTES - 1u) / SW_INTEL_REGISTER_BYTES - first);
    return bits << first % 64 | bits >> (0 - first) % 64;
}

/* How a source's channels lie: as dwords side by side, all in one dword, in an immediate, or otherwise. */
typedef enum sw_eu_shape { SW_EU_PACKED, SW_EU_SAME, SW_EU_CONSTANT, SW_EU_SCATTERED } sw_eu_shape;

typedef struct sw_eu_operand {
    sw_intel_operand given; /* but a float that is only copied has an integer's type */
    uint16_t start;         /* of a register that is addressed directly */
    uint8_t offsets[SW_EU_CHANNELS];
    uint8_t shape; /* these two are for dwords.c */
    uint32_t constant;
} sw_eu_operand;

typedef struct sw_eu_thread sw_eu_thread;
typedef struct sw_eu_step sw_eu_step;

/* `channels` are those that the mask and the predicate leave on, from the instruction's first. */
typedef bool sw_eu_action(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels);

struct sw_eu_step {
    sw_intel_instruction instruction;
    sw_eu_action *action;
    uint32_t address, next_address;
    uint8_t kind, source_count; /* sw_executed_kind */
    bool uses_special;          /* it names ce0 or cr0 */
    sw_eu_operand destination, sources[3];
    sw_eu_footprint written, read[3];
    uint64_t written_outline, read_outline;
};

/* Gen12's instructions that may not have finished. */
enum { SW_EU_PIPELINE = 16 };
typedef struct sw_eu_scoreboard {
    const sw_eu_step *in_order[SW_EU_PIPELINE]; /* by their count, modulo that */
    uint32_t issued, finished;
    struct sw_eu_token {
        const sw_eu_step *step;
        sw_eu_footprint written, read[2];
        uint64_t written_outline, read_outline;
        uint32_t channels; /* that were on, or all without the mask */
        uint64_t turn;     /* among the instructions that have set a token */
    } tokens[SW_INTEL_TOKENS];
    uint64_t turns;
    uint32_t reading, writing;              /* a bit for each token */
    uint64_t written_outline, read_outline; /* of all those */
} sw_eu_scoreboard;

typedef enum sw_eu_state { SW_EU_RUNNING, SW_EU_WAITING, SW_EU_ENDED } sw_eu_state;

struct sw_eu_thread {
    uint8_t bytes[SW_EU_BYTES];
    int32_t accumulator_tops[16]; /* an accumulator's dword has 64 bits */
    struct sw_eu_core *core;
    uint32_t index, address; /* of the next instruction */
    const sw_eu_step *latest;
    sw_eu_state state;
    uint32_t active, parked;          /* channels */
    uint32_t resumes[SW_EU_CHANNELS]; /* where each parked one joins in again */
    uint32_t next_resume;             /* the first of those from `address` on */
    bool has_signalled;
    uint32_t notifications; /* barriers that all have reached and it has not waited for */
    sw_region scratch, private_memory;
    sw_eu_scoreboard scoreboard;
};

typedef struct sw_eu_program {
    const sw_dispatch *dispatch;
    const sw_intel_emulated_kernel *kernel;
    const uint8_t *arguments;
    uint8_t garbage[SW_EU_BYTES];
    struct sw_eu_surface {
        bool is_bound;
        uint64_t base;
    } surfaces[SW_INTEL_SURFACES];
} sw_eu_program;

typedef struct sw_eu_core {
    const sw_eu_program *program;
    const sw_intel_target *target;
    sw_worker *worker;
    sw_eu_step *steps;
    uint32_t step_count, *step_numbers; /* from 1, for each 8 bytes of code */
    sw_eu_thread *threads;
    uint32_t thread_count, signalled;
    sw_region local_memory;
    const sw_region *latest_region;
    uint8_t first_bytes[SW_EU_BYTES]; /* what all threads start with */
} sw_eu_core;

/* Where the threads' private memory starts. With 32-bit addresses, it follows their scratch spaces. */
static inline uint64_t sw_eu_private_window(const sw_intel_target *target)
{
    return target->has_wide_addresses ? SW_SCRATCH_WINDOW : SW_NARROW_WINDOW + (UINT64_C(5) << 26);
}

static inline uint32_t sw_eu_dword(const sw_eu_thread *thread, unsigned at)
{
    uint32_t value;
    memcpy(&value, thread->bytes + at, sizeof value);
    return value;
}

static inline void sw_eu_set_dword(sw_eu_thread *thread, unsigned at, uint32_t value)
{
    memcpy(thread->bytes + at, &value, sizeof value);
}

static inline uint32_t sw_eu_all_channels(const sw_eu_step *step)
{
    return (uint32_t)sw_low_mask(step->instruction.size);
}

#define SW_EU_EACH_CHANNEL(channel, channels)                                   \
    for (uint32_t rest_##channel = (channels), channel;                         \
         rest_##channel && (channel = sw_trailing_zeros(rest_##channel), true); \
         rest_##channel &= rest_##channel - 1)

#define SW_EU_FAULT(thread, ...) sw_fault_report(&(thread)->core->worker->fault, __VA_ARGS__)

/* step.c */

/* Fills in the step as far as it can, even if it then fails. */
bool sw_eu_decode(sw_eu_thread *thread, uint32_t address, sw_eu_step *step);
bool sw_eu_unsupported(sw_eu_thread *thread, const char *what);

/* operands.c */

/* The channels whose predicate holds, from the instruction's first. */
uint32_t sw_eu_predicate(const sw_eu_thread *thread, const sw_intel_instruction *instruction);
void sw_eu_set_flags(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels, uint32_t values);

/* Elements are widened as their type says; a float keeps its bits. Modifiers are not applied. */
bool sw_eu_read(sw_eu_thread *thread, const sw_eu_step *step, unsigned source, uint32_t channels,
                int64_t *values);
bool sw_eu_write(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels, const int64_t *values);

/* The accumulator that an instruction implies has its destination's type and place in a register. */
bool sw_eu_read_accumulator(sw_eu_thread *thread, const sw_eu_step *step, int64_t *values);
bool sw_eu_write_accumulator(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels,
                             const int64_t *values);

/* integers.c and floats.c */

sw_eu_action sw_eu_compute_integers, sw_eu_compute_floats;

/* These convert results to the destination's type, store them, and apply the conditional modifier. */
bool sw_eu_finish_integers(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels, int64_t *results);
bool sw_eu_finish_floats(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels, double *results);
bool sw_eu_finish_comparison(sw_eu_thread *thread, const sw_eu_step *step, uint32_t channels,
                             uint32_t truths);

/* With the modifiers applied, and denormals flushed if the mode says so. */
bool sw_eu_read_floats(sw_eu_thread *thread, const sw_eu_step *step, unsigned source, uint32_t channels,
                       double *values);

/* The channels in which `a` and `b` meet the instruction's condition. `b` may be NULL for zeros. */
uint32_t sw_eu_compare(const sw_intel_instruction *instruction, const double *a, const double *b);

/* Gives the host the thread's rounding mode. */
void sw_eu_take_rounding(const sw_eu_thread *thread);

/* dwords.c */

/* A faster action for an arithmetic step, or NULL. */
sw_eu_action *sw_eu_short_way(sw_eu_thread *thread, sw_eu_step *step);

/* control.c */

sw_eu_action sw_eu_branch, sw_eu_jump, sw_eu_call, sw_eu_return, sw_eu_wait, sw_eu_signal, sw_eu_end;

/* Turns on the channels that are parked at the thread's address. */
void sw_eu_resume_channels(sw_eu_thread *thread);

/* messages.c */

sw_eu_action sw_eu_send;

/* memory.c */

typedef struct sw_eu_access {
    const sw_intel_message *message;
    uint64_t address; /* in the message's surface */
    unsigned size, alignment;
} sw_eu_access;

bool sw_eu_load(sw_eu_thread *thread, sw_eu_access access, void *into);
uint8_t *sw_eu_writable(sw_eu_thread *thread, sw_eu_access access); /* NULL after a fault */

/* The region that the access lies in, at its address in the message's surface. Empty if the message may not
 * use it. Other lanes will mostly lie there too. */
sw_region sw_eu_surroundings(sw_eu_thread *thread, sw_eu_access access);

/* scoreboard.c */

/* Takes the instruction's marks, then checks what it reads and writes. A send's own action does the latter.
 */
bool sw_eu_check_scoreboard(sw_eu_thread *thread, const sw_eu_step *step);
bool sw_eu_check_footprints(sw_eu_thread *thread, const sw_eu_step *step, sw_eu_footprint written,
                            const sw_eu_footprint *read, unsigned read_count);

/* Call it after the instruction has run. */
void sw_eu_note_issued(sw_eu_thread *thread, const sw_eu_step *step);
void sw_eu_hold_token(sw_eu_thread *thread, const sw_eu_step *step, sw_eu_footprint written,
                      const sw_eu_footprint read[2]);

#endif
