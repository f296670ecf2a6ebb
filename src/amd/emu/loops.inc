/* loops.inc - makes each row of formulas.def into a loop over the lanes, for the C compiler to vectorise.
 *
 * vector.inc includes it. Rows are found by switches rather than arrays, because a table of pointers would
 * have to be relocated at the start of every process, whether or not it emulates anything. */

typedef enum lane_type { TYPE_none, TYPE_u32, TYPE_i32, TYPE_f32, TYPE_u64, TYPE_i64, TYPE_f64 } lane_type;

enum quirk {
    FLUSHES = 1 << 0,         /* denormal sources and results are zero in every mode */
    TAKES_DENORMALS = 1 << 1, /* denormal sources are kept in every mode */
    OWN_ROUNDING = 1 << 2,    /* the rounding mode does not apply */
    OWN_NAN = 1 << 3,         /* a NaN result is already the right one */
    QUOTIENT_NAN = 1 << 4,    /* a NaN result comes from the last source or else the second */
    MIXED = 1 << 5,           /* op_sel_hi says which sources are halves */
    INVERTED = 1 << 6         /* the condition's opposite */
};

#define LOAD_none(from) 0
#define LOAD_u32(from) (from)[lane]
#define LOAD_i32(from) (int32_t)(from)[lane]
#define LOAD_f32(from) f32_of((from)[lane])
#define LOAD_u64(from) ((from)[lane] | (uint64_t)(from)[SW_EMU_LANES + lane] << 32)
#define LOAD_i64(from) (int64_t) LOAD_u64(from)
#define LOAD_f64(from) f64_of(LOAD_u64(from))

#define STORE_none(value) (void)(value)
#define STORE_u32(value) results[lane] = (uint32_t)(value)
#define STORE_i32 STORE_u32
#define STORE_f32(value) results[lane] = f32_bits(value)
#define STORE_u64(value) STORE_u32(value), results[SW_EMU_LANES + lane] = (uint32_t)((uint64_t)(value) >> 32)
#define STORE_i64 STORE_u64
#define STORE_f64(value) STORE_u64(f64_bits(value))

#define IS_NAN_u32 0
#define IS_NAN_i32 0
#define IS_NAN_u64 0
#define IS_NAN_i64 0
#define IS_NAN_f32 (computed != computed)
#define IS_NAN_f64 (computed != computed)

typedef int lane_none;
typedef uint32_t lane_u32;
typedef int32_t lane_i32;
typedef float lane_f32;
typedef uint64_t lane_u64;
typedef int64_t lane_i64;
typedef double lane_f64;

/* Masks are handled 32 lanes at a time through this table, since that is what vectorises. */
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
static const uint32_t lane_bits[32] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                       FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};

#define WITH_THREE(macro, ...) macro(__VA_ARGS__, none, none, none)
#define LOAD_SOURCES(...) WITH_THREE(LOAD_THREE, __VA_ARGS__)
#define LOAD_THREE(A, B, C, ...)          \
    const lane_##A a = LOAD_##A(sources[0]); \
    const lane_##B b = LOAD_##B(sources[1]); \
    const lane_##C c = LOAD_##C(sources[2])
#define SOURCE_TYPES(...) WITH_THREE(THREE_TYPES, __VA_ARGS__)
#define THREE_TYPES(A, B, C, ...) {TYPE_##A, TYPE_##B, TYPE_##C}

#define LOOP(name, R, types, result, flag)                                                         \
    static uint64_t name(const sw_emu_inputs *inputs, uint32_t *restrict results)                  \
    {                                                                                              \
        const uint32_t *const sources[3] = {inputs->sources[0], inputs->sources[1], inputs->sources[2]}; \
        const uint32_t ieee = inputs->ieee, rounding = inputs->rounding, lanes = inputs->lanes;    \
        uint64_t flags = 0;                                                                        \
        for (size_t first = 0; first < SW_EMU_LANES; first += 32) {                                \
            uint32_t bits_in = (uint32_t)(inputs->mask >> first), bits_out = 0;                    \
            _Pragma("GCC unroll 4") for (size_t i = 0; i < 32; i++) {                              \
                const size_t lane = first + i;                                                     \
                const uint32_t bit = (bits_in & lane_bits[i]) != 0;                                \
                LOAD_SOURCES types;                                                                \
                const lane_##R computed = (lane_##R)(result);                                      \
                STORE_##R(computed);                                                               \
                bits_out |= lane_bits[i] & (0 - (uint32_t)(flag));                                 \
                (void)a, (void)b, (void)c, (void)bit, (void)ieee, (void)rounding, (void)results;   \
            }                                                                                      \
            flags |= (uint64_t)bits_out << first;                                                  \
            if (lanes == 32) /* a bound that varies would stop the unrolling */                    \
                break;                                                                             \
        }                                                                                          \
        return flags;                                                                              \
    }

#define VALUE(opcode, R, types, quirks, result) LOOP(loop_##opcode, R, types, result, IS_NAN_##R)
#define FLAGGED(opcode, R, types, result, flag) LOOP(loop_##opcode, R, types, result, flag)
#define TEST(opcode, types, condition) LOOP(loop_##opcode, none, types, 0, condition)
#define SATURATED(opcode, R, types, result, flag) LOOP(saturated_##opcode, R, types, result, flag)
#define SAME(...)
#include "amd/emu/formulas.def"

#define FORMULA(opcode, function, R, types, row_quirks) \
    case SW_##opcode:                               \
        return (sw_emu_formula){.loop = (function), .result = TYPE_##R, .sources = SOURCE_TYPES types, .quirks = (row_quirks)};

static sw_emu_formula plain_formula(sw_amd_opcode opcode)
{
    switch (opcode) {
#define VALUE(opcode, R, types, quirks, result) FORMULA(opcode, loop_##opcode, R, types, quirks)
#define FLAGGED(opcode, R, types, result, flag) FORMULA(opcode, loop_##opcode, R, types, OWN_NAN)
#define TEST(opcode, types, condition) FORMULA(opcode, loop_##opcode, none, types, 0)
#define SATURATED(...)
#define SAME(...)
#include "amd/emu/formulas.def"
    default: return (sw_emu_formula){0};
    }
}

static sw_emu_formula saturated_formula(sw_amd_opcode opcode)
{
    switch (opcode) {
#define VALUE(...)
#define FLAGGED(...)
#define TEST(...)
#define SATURATED(opcode, R, types, result, flag) FORMULA(opcode, saturated_##opcode, R, types, 0)
#define SAME(...)
#include "amd/emu/formulas.def"
    default: return (sw_emu_formula){0};
    }
}

static const struct alias {
    uint16_t model; /* 0 for an opcode with formulas of its own */
    uint8_t quirks;
} aliases[SW_AMD_OPCODE_COUNT] = {
#define VALUE(...)
#define FLAGGED(...)
#define TEST(...)
#define SATURATED(...)
#define SAME(opcode, model, quirks) [SW_##opcode] = {SW_##model, quirks},
#include "amd/emu/formulas.def"
};

static bool is_float(lane_type type)
{
    return type == TYPE_f32 || type == TYPE_f64;
}

static bool is_wide(lane_type type)
{
    return type >= TYPE_u64;
}

/* Its loop is NULL if there is none. The clamp bit saturates only opcodes that have nothing to do with floats. */
static sw_emu_formula formula_of(const sw_amd_inst *inst)
{
    struct alias alias = aliases[inst->opcode];
    sw_amd_opcode model = alias.model ? alias.model : inst->opcode;
    sw_emu_formula formula = plain_formula(model);
    formula.uses_floats = is_float(formula.result) || is_float(formula.sources[0]);
    if (inst->flags & SW_AMD_CLAMPED && !formula.uses_floats)
        formula = saturated_formula(model);
    if (alias.model)
        formula.quirks = alias.quirks;
    return formula;
}
