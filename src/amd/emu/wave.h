/* wave.h - what the emulator's parts share: decoded instructions, waves, and the core that runs them.
 *
 * A core is one host thread's compute unit. It decodes an instruction into a step when a wave first reaches
 * it, so that what is wrong with an instruction is reported only if it runs. Every instruction takes effect
 * at once; waits.c, hazards.c, forwarding.c and coherence.c object wherever hardware might have been slower.
 */
#ifndef SW_AMD_EMU_WAVE_H
#define SW_AMD_EMU_WAVE_H

#include "amd/emu/emulator.h"
#include "amd/isa/isa.h"

/* Registers always have room for this many. A wave of 32 uses the first half, and its EXEC ends there. */
enum { SW_EMU_LANES = 64 };
#define SW_EMU_ALL_LANES UINT64_MAX

/* Active or not, up to a count of 32 or 64. Runs of a fixed length are what vectorises. */
#define SW_EMU_EVERY_LANE(lane, count)                                       \
    for (size_t first_ = 0, count_ = (count); first_ < count_; first_ += 32) \
        for (size_t i_ = 0, lane = first_; i_ < 32; i_++, (lane)++)

/* `lane` takes the number of each bit of the mask, from the lowest. */
#define SW_EMU_EACH_LANE(lane, mask)                                                               \
    for (uint64_t rest_ = (mask), lane = 0; rest_ && (lane = (unsigned)__builtin_ctzll(rest_), 1); \
         rest_ &= rest_ - 1)

typedef struct sw_emu_wave sw_emu_wave;
typedef struct sw_emu_step sw_emu_step;

/* Registers */

/* Registers by operand code. The codes of constants are free for other things that can be waited for. */
typedef struct sw_emu_registers {
    uint64_t folded; /* all the words ORed together: two sets that share no bit here share no register */
    uint64_t words[SW_AMD_NONE / 64];
} sw_emu_registers;

static inline void sw_emu_add_register(sw_emu_registers *set, unsigned code)
{
    set->words[code / 64] |= UINT64_C(1) << code % 64;
    set->folded |= UINT64_C(1) << code % 64;
}

enum { SW_EMU_LDS_CONTENTS = SW_AMD_ZERO };

/* A step has this unused code for SW_AMD_NULL. It reads as zero, and a wave has room to write a pair there.
 */
enum { SW_EMU_NOWHERE = SW_AMD_MINUS_ONE + 16 };

typedef struct sw_emu_range {
    uint16_t first, count;
} sw_emu_range;

typedef struct sw_emu_ranges {
    sw_emu_range items[7];
    uint32_t count;
} sw_emu_ranges;

bool sw_emu_ranges_overlap(const sw_emu_ranges *ranges, sw_emu_range range);

typedef struct sw_emu_name {
    char text[24];
} sw_emu_name;
sw_emu_name sw_emu_register_name(const sw_amd_target *target, unsigned code);

/* Fields of the MODE register. */
enum {
    SW_EMU_ROUNDING_SHIFT = 0, /* two bits for singles, then two for halves and doubles */
    SW_EMU_DENORMAL_SHIFT = 4, /* likewise; the lower bit keeps them in sources, the upper in results */
    SW_EMU_DX10_CLAMP = 1 << 8,
    SW_EMU_IEEE = 1 << 9,
    SW_EMU_FP16_OVERFLOW = 1 << 23,
    SW_EMU_GPR_INDEXING = 1 << 27,
    SW_EMU_VSKIP = 1 << 28
};

enum sw_emu_hardware_register {
    SW_EMU_HW_MODE = 1,
    SW_EMU_HW_STATUS = 2,
    SW_EMU_HW_TRAPSTS = 3,
    SW_EMU_HW_ID = 4,
    SW_EMU_HW_MEMORY_BASES = 15,
    SW_EMU_HW_FLAT_SCRATCH = 20, /* and 21. From here on they are RDNA's */
    SW_EMU_HW_ID1 = 23,
    SW_EMU_HW_CYCLES = 29
};

/* Steps */

enum { SW_EMU_VMCNT, SW_EMU_LGKMCNT, SW_EMU_COUNTERS };

/* False stops the wave: it has ended, reached a barrier or faulted. */
typedef bool sw_emu_action(sw_emu_wave *wave, const sw_emu_step *step);

typedef struct sw_emu_inputs {
    const uint32_t *sources[3]; /* the upper halves of 64-bit values follow the lower ones */
    uint64_t mask;              /* carries in, or conditions */
    uint32_t ieee, rounding, lanes;
} sw_emu_inputs;

/* Computes every lane, and returns a bit for each: its carry, its condition, or whether its float is a NaN.
 */
typedef uint64_t sw_emu_loop(const sw_emu_inputs *inputs, uint32_t *restrict results);

typedef struct sw_emu_formula {
    sw_emu_loop *loop;
    uint8_t result, sources[3]; /* the types that the loop computes in */
    uint8_t quirks;
    uint8_t mask_slot; /* the source that is a lane mask, or 0 */
    bool uses_floats;
} sw_emu_formula;

struct sw_emu_step {
    sw_emu_action *action; /* NULL until it is decoded */
    sw_emu_step *next, *target;
    uint64_t hazards_watched; /* see hazards.c */
    uint8_t hazards_started;
    uint8_t kind;     /* sw_executed_kind */
    bool is_relative; /* M0 is added to a register's number */
    uint8_t size;
    uint8_t orderings[SW_EMU_COUNTERS]; /* see waits.c */
    bool is_on_store_counter;
    uint32_t offset; /* in the code */
    sw_emu_registers touched;
    sw_amd_inst inst;
    uint8_t source_dwords[4], result_dwords;
    uint64_t constants[4]; /* of the sources that are constants */
    union {
        sw_emu_formula formula;
        uint8_t atomic;            /* sw_emu_atomic */
        const sw_emu_step *halves; /* of a dual issue */
    };
    sw_emu_ranges reads, writes;
    const sw_amd_target *processor;
    sw_emu_action *followed_action; /* see forwarding.c */
};

/* Waves */

typedef struct sw_emu_counter {
    uint64_t issued, finished; /* of the operations that finish in order */
    uint64_t drains;           /* waits for zero, which alone finish the others */
} sw_emu_counter;

typedef struct sw_emu_load {
    const sw_emu_step *step;
    uint64_t tickets[SW_EMU_COUNTERS];
} sw_emu_load;

enum { SW_EMU_HISTORY = 8, SW_EMU_TRAIL = 8 };

/* What forwarding.c remembers. */
typedef struct sw_emu_trail {
    const sw_emu_step *steps[SW_EMU_TRAIL]; /* the latest vector ALU instructions, by `count` */
    uint32_t count;
    uint8_t unsettled; /* how many of them may still be writing their results */
    uint8_t transcendental,
        then_exec; /* a bit for each, the latest lowest; the latter if EXEC changed next */
    const sw_emu_step *compare, *matrix; /* the latest, if it was a v_cmpx or a WMMA */
    sw_emu_range mask;                   /* the lane mask that was read last */
    uint64_t rewritten_masks;            /* a bit for each pair of SGPRs */
    const sw_emu_step *mask_writer;
} sw_emu_trail;

typedef enum sw_emu_wave_state { SW_EMU_RUNNING, SW_EMU_AT_BARRIER, SW_EMU_ENDED } sw_emu_wave_state;

struct sw_emu_wave {
    struct sw_emu_core *core;
    sw_emu_step *next;
    uint32_t *vectors; /* SW_EMU_LANES words for each register, aligned to a cache line */
    uint32_t lanes;
    uint64_t all_lanes;
    uint32_t scalars[SW_EMU_NOWHERE + 2];
    uint64_t flat_scratch; /* on RDNA, where it is no pair of SGPRs */
    uint32_t mode, trap_status;
    bool scc;
    sw_emu_wave_state state;
    uint32_t index; /* in the workgroup */

    uint64_t hazard_history; /* a byte of `hazards_started` for each recent wait state, the latest lowest */
    uint32_t clock;
    const sw_emu_step *recent[SW_EMU_HISTORY]; /* by the clock */

    sw_emu_registers maybe_pending;
    sw_emu_counter counters[SW_EMU_COUNTERS];
    sw_emu_counter stores;  /* RDNA's vscnt */
    uint64_t private_store; /* the number of the latest among them that reached private memory */
    sw_emu_trail trail;

    sw_region scratch; /* its size grows as the wave reaches further, so unused stack costs nothing */
    sw_emu_step relocated[SW_EMU_HISTORY]; /* recent steps with M0 added to their registers */
    uint32_t relocations;
    sw_emu_load loads[SW_AMD_NONE]; /* valid for `maybe_pending` */
};

/* Chooses a step's action. It leaves it NULL for what is not emulated. */
typedef void sw_emu_chooser(sw_emu_step *step);

/* The same for all cores. */
typedef struct sw_emu_program {
    const sw_dispatch *dispatch;
    const sw_amd_target *target; /* with the wave size and mode of the descriptor */
    const sw_region *code;
    const uint8_t *descriptor;
    uint64_t load_base, entry;
    unsigned vgprs, sgprs;  /* as declared */
    uint32_t max_waves;     /* in a workgroup */
    uint64_t scratch_bytes; /* for each wave */
    bool has_sram_ecc;
    const uint8_t *garbage;
    sw_emu_chooser *choose_formula;
} sw_emu_program;

/* Enough for the registers of a wave, or for all workgroup memory. */
enum { SW_EMU_GARBAGE_BYTES = 65536 };

typedef struct sw_emu_sanitizer sw_emu_sanitizer;
typedef struct sw_emu_coherence sw_emu_coherence;
typedef struct sw_emu_timing sw_emu_timing;

typedef struct sw_emu_core {
    const sw_emu_program *program;
    sw_worker *worker;
    sw_emu_step *steps;
    uint32_t step_count;
    uint32_t *step_numbers; /* by dword of code; 0 for none yet */
    unsigned sgprs_used,
        sgprs_above; /* by the steps so far: numbered ones, and those that VCC and its like take */
    sw_emu_wave *waves;
    uint32_t wave_count;
    sw_region lds;
    const sw_region *latest_region;
    sw_emu_sanitizer *sanitizer; /* or NULL */
    sw_emu_coherence *coherence; /* or NULL */
    sw_emu_timing *timing;       /* or NULL */
} sw_emu_core;

static inline uint32_t *sw_emu_vector(const sw_emu_wave *wave, unsigned code)
{
    return wave->vectors + (size_t)(code - SW_AMD_VGPR) * SW_EMU_LANES;
}

/* `code` may be SW_AMD_NONE. */
static inline const uint32_t *sw_emu_vector_or_zeros(const sw_emu_wave *wave, unsigned code)
{
    static const uint32_t zeros[SW_EMU_LANES];
    return code == SW_AMD_NONE ? zeros : sw_emu_vector(wave, code);
}

static inline uint64_t sw_emu_pair(const sw_emu_wave *wave, unsigned code)
{
    return wave->scalars[code] | (uint64_t)wave->scalars[code + 1] << 32;
}

static inline void sw_emu_set_pair(sw_emu_wave *wave, unsigned code, uint64_t value)
{
    memcpy(&wave->scalars[code], &value, sizeof value);
}

static inline uint64_t sw_emu_mask(const sw_emu_wave *wave, unsigned code)
{
    return sw_emu_pair(wave, code) & wave->all_lanes;
}

static inline void sw_emu_set_mask(sw_emu_wave *wave, unsigned code, uint64_t lanes)
{
    sw_emu_set_pair(wave, code, (sw_emu_pair(wave, code) & ~wave->all_lanes) | lanes);
}

static inline uint64_t sw_emu_exec(const sw_emu_wave *wave)
{
    return sw_emu_mask(wave, SW_AMD_EXEC);
}

/* Private memory is interleaved: a row holds the same dword of every lane. */
static inline uint32_t sw_emu_row_bytes(const sw_emu_wave *wave)
{
    return 4 * wave->lanes;
}

/* A source that is not a VGPR, zero-extended; 0 if it is absent. */
static inline uint64_t sw_emu_scalar_source(const sw_emu_wave *wave, const sw_emu_step *step, unsigned slot)
{
    unsigned code = step->inst.sources[slot];
    if (sw_amd_is_scalar_register(code))
        return step->source_dwords[slot] == 1 ? wave->scalars[code] : sw_emu_pair(wave, code);
    if (code < SW_AMD_VCCZ || code > SW_AMD_SCC)
        return step->constants[slot];
    if (code == SW_AMD_SCC)
        return wave->scc;
    return sw_emu_mask(wave, code == SW_AMD_VCCZ ? SW_AMD_VCC : SW_AMD_EXEC) == 0;
}

static inline sw_fault *sw_emu_fault(const sw_emu_wave *wave)
{
    return &wave->core->worker->fault;
}

static inline sw_amd_name sw_emu_mnemonic(const sw_emu_step *step)
{
    return sw_amd_mnemonic(step->processor, step->inst.opcode);
}

/* start.c. The first also sets the program's target, and fails if the descriptor is malformed. */
void sw_emu_read_descriptor(sw_arena *arena, sw_emu_program *program, const sw_amd_emulated_kernel *kernel);
void sw_emu_start_wave(sw_emu_wave *wave);

/* emulator.c: names the step in a fault, and turns its lane into a work-item. */
void sw_emu_blame(const sw_emu_wave *wave, const sw_emu_step *step, sw_fault *fault);

/* step.c. Whatever returns false or NULL here and below has filled in the fault's status and message. */

/* The step at a device address, perhaps not yet decoded. */
sw_emu_step *sw_emu_jump_target(sw_emu_wave *wave, uint64_t address);
bool sw_emu_decode(sw_emu_wave *wave, sw_emu_step *step);

/* Fills in all that follows from `step->inst`. */
bool sw_emu_complete(sw_emu_wave *wave, sw_emu_step *step);

/* The instruction as it was decoded. */
sw_amd_inst sw_emu_instruction(const sw_emu_step *step);

/* Whether `first` writes a VGPR, or else an SGPR, that `second` reads. */
bool sw_emu_writes_a_source(const sw_emu_step *first, const sw_emu_step *second, bool vectors);

/* The step's address as a disassembly of the file shows it. */
unsigned long long sw_emu_listed_address(const sw_emu_wave *wave, const sw_emu_step *step);
bool sw_emu_refuse(sw_emu_wave *wave, const char *what);

/* relative.c: the step with M0 added to its registers, as a movrel or the indexing mode asks. */
const sw_emu_step *sw_emu_relocate(sw_emu_wave *wave, const sw_emu_step *step);
bool sw_emu_is_relative(sw_amd_opcode opcode);

/* waits.c */
void sw_emu_classify_waits(sw_emu_step *step);
bool sw_emu_check_waits(sw_emu_wave *wave, const sw_emu_step *step);
void sw_emu_issue(sw_emu_wave *wave, const sw_emu_step *step);
sw_emu_action sw_emu_wait;

/* hazards.c */
void sw_emu_classify_hazards(sw_emu_step *step);
bool sw_emu_check_hazards(sw_emu_wave *wave, const sw_emu_step *step);

/* forwarding.c: puts its checks in front of the step's action. */
void sw_emu_follow_forwarding(sw_emu_step *step);

/* clauses.c */
bool sw_emu_check_clause(sw_emu_wave *wave, const sw_emu_step *step);

/* scalar.c, control.c, exchange.c, products.c, addressing.c and the builds of vector.inc */
sw_emu_chooser sw_emu_choose_scalar, sw_emu_choose_control, sw_emu_choose_exchange, sw_emu_choose_access;
sw_emu_chooser sw_emu_choose_product, sw_emu_choose_portable_formula, sw_emu_choose_avx2_formula;

/* Fills `results` with source 0 as DPP moves it, and returns the lanes that take part. */
uint64_t sw_emu_apply_dpp(const sw_emu_wave *wave, const sw_emu_step *step, uint32_t *results);

#endif
