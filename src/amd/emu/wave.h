/* wave.h - what the emulator's parts share: decoded instructions, waves, and the core that runs them.
 *
 * A core is one host thread's compute unit. It decodes an instruction into a step when a wave first reaches
 * it, so that what is wrong with an instruction is reported only if it runs. Every instruction takes effect
 * at once; waits.c and hazards.c object wherever hardware might have been slower. */
#ifndef SW_AMD_EMU_WAVE_H
#define SW_AMD_EMU_WAVE_H

#include "amd/emu/emulator.h"
#include "amd/isa/isa.h"

enum { SW_EMU_LANES = 64 };
#define SW_EMU_ALL_LANES UINT64_MAX

/* `lane` takes the number of each bit of the mask, from the lowest. */
#define SW_EMU_EACH_LANE(lane, mask)                                                               \
    for (uint64_t rest_ = (mask), lane = 0; rest_ && (lane = (unsigned)__builtin_ctzll(rest_), 1); \
         rest_ &= rest_ - 1)

typedef struct sw_emu_wave sw_emu_wave;
typedef struct sw_emu_step sw_emu_step;

/* Registers */

/* Registers by operand code. The codes of constants are free for other things that can be waited for. */
typedef struct sw_emu_registers {
    uint64_t words[SW_AMD_NONE / 64];
} sw_emu_registers;
enum { SW_EMU_LDS_CONTENTS = SW_AMD_ZERO };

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
sw_emu_name sw_emu_register_name(unsigned code);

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
    SW_EMU_HW_MEMORY_BASES = 15
};

/* Steps */

/* False stops the wave: it has ended, reached a barrier or faulted. */
typedef bool sw_emu_action(sw_emu_wave *wave, const sw_emu_step *step);

typedef struct sw_emu_inputs {
    const uint32_t *sources[3]; /* the upper halves of 64-bit values follow the lower ones */
    uint64_t mask;              /* carries in, or conditions */
    uint32_t ieee, rounding;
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
    uint32_t offset; /* in the code */
    sw_emu_registers touched;
    sw_amd_inst inst;
    uint8_t source_dwords[4];
    uint64_t constants[4]; /* of the sources that are constants */
    union {
        sw_emu_formula formula;
        uint8_t atomic; /* sw_emu_atomic */
    };
    sw_emu_ranges reads, writes;
};

/* Waves */

enum { SW_EMU_VMCNT, SW_EMU_LGKMCNT, SW_EMU_COUNTERS };

typedef struct sw_emu_counter {
    uint64_t issued, finished; /* of the operations that finish in order */
    uint64_t drains;           /* waits for zero, which alone finish the others */
} sw_emu_counter;

typedef struct sw_emu_load {
    const sw_emu_step *step;
    uint64_t tickets[SW_EMU_COUNTERS];
} sw_emu_load;

enum { SW_EMU_HISTORY = 8 };

typedef enum sw_emu_wave_state { SW_EMU_RUNNING, SW_EMU_AT_BARRIER, SW_EMU_ENDED } sw_emu_wave_state;

struct sw_emu_wave {
    struct sw_emu_core *core;
    sw_emu_step *next;
    uint32_t *vectors; /* SW_EMU_LANES words for each register, aligned to a cache line */
    uint32_t scalars[SW_AMD_ZERO];
    uint32_t mode, trap_status;
    bool scc;
    sw_emu_wave_state state;
    uint32_t index; /* in the workgroup */

    uint64_t hazard_history; /* a byte of `hazards_started` for each recent wait state, the latest lowest */
    uint32_t clock;
    const sw_emu_step *recent[SW_EMU_HISTORY]; /* by the clock */

    sw_emu_registers maybe_pending;
    sw_emu_counter counters[SW_EMU_COUNTERS];

    sw_region scratch; /* its size grows as the wave reaches further, so unused stack costs nothing */
    sw_emu_step relocated[SW_EMU_HISTORY]; /* recent steps with M0 added to their registers */
    sw_emu_load loads[SW_AMD_NONE];        /* valid for `maybe_pending` */
};

/* Chooses a step's action. It leaves it NULL for what is not emulated. */
typedef void sw_emu_chooser(sw_emu_step *step);

/* The same for all cores. */
typedef struct sw_emu_program {
    const sw_dispatch *dispatch;
    const sw_amd_target *target;
    const sw_region *code;
    const uint8_t *descriptor;
    uint64_t load_base, entry;
    unsigned vgprs, sgprs;  /* as declared */
    uint32_t max_waves;     /* in a workgroup */
    uint64_t scratch_bytes; /* for each wave */
    const uint8_t *garbage;
    sw_emu_chooser *choose_formula;
} sw_emu_program;

/* Enough for the registers of a wave, or for all workgroup memory. */
enum { SW_EMU_GARBAGE_BYTES = 65536 };

typedef struct sw_emu_sanitizer sw_emu_sanitizer;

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
} sw_emu_core;

static inline uint32_t *sw_emu_vector(const sw_emu_wave *wave, unsigned code)
{
    return wave->vectors + (size_t)(code - SW_AMD_VGPR) * SW_EMU_LANES;
}

static inline uint64_t sw_emu_pair(const sw_emu_wave *wave, unsigned code)
{
    return wave->scalars[code] | (uint64_t)wave->scalars[code + 1] << 32;
}

static inline void sw_emu_set_pair(sw_emu_wave *wave, unsigned code, uint64_t value)
{
    memcpy(&wave->scalars[code], &value, sizeof value);
}

static inline uint64_t sw_emu_exec(const sw_emu_wave *wave)
{
    return sw_emu_pair(wave, SW_AMD_EXEC);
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
    return sw_emu_pair(wave, code == SW_AMD_VCCZ ? SW_AMD_VCC : SW_AMD_EXEC) == 0;
}

static inline sw_fault *sw_emu_fault(const sw_emu_wave *wave)
{
    return &wave->core->worker->fault;
}

/* emulator.c: names the step in a fault, and turns its lane into a work-item. */
void sw_emu_blame(const sw_emu_wave *wave, const sw_emu_step *step, sw_fault *fault);

/* step.c. Whatever returns false or NULL here and below has filled in the fault's status and message. */

/* The step at a device address, perhaps not yet decoded. */
sw_emu_step *sw_emu_jump_target(sw_emu_wave *wave, uint64_t address);
bool sw_emu_decode(sw_emu_wave *wave, sw_emu_step *step);

/* The step with M0 added to its registers, as s_movrel or the indexing mode asks. */
const sw_emu_step *sw_emu_relocate(sw_emu_wave *wave, const sw_emu_step *step);

/* The step's address as a disassembly of the file shows it. */
unsigned long long sw_emu_listed_address(const sw_emu_wave *wave, const sw_emu_step *step);
bool sw_emu_refuse(sw_emu_wave *wave, const char *what);

/* waits.c */
bool sw_emu_check_waits(sw_emu_wave *wave, const sw_emu_step *step);
void sw_emu_issue(sw_emu_wave *wave, const sw_emu_step *step);
sw_emu_action sw_emu_wait;

/* hazards.c */
void sw_emu_classify_hazards(sw_emu_step *step);
bool sw_emu_check_hazards(sw_emu_wave *wave, const sw_emu_step *step);

/* scalar.c, control.c, exchange.c, addressing.c and the builds of vector.inc */
sw_emu_chooser sw_emu_choose_scalar, sw_emu_choose_control, sw_emu_choose_exchange, sw_emu_choose_access;
sw_emu_chooser sw_emu_choose_portable_formula, sw_emu_choose_avx2_formula;

/* Fills `results` with source 0 as DPP moves it, and returns the lanes that take part. */
uint64_t sw_emu_apply_dpp(const sw_emu_wave *wave, const sw_emu_step *step, uint32_t *results);

#endif
