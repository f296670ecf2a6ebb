/* vector.inc - the vector ALU: fetches sources, runs a formula's loop, and finishes and writes the result.
 *
 * It is compiled once for each kind of host vector unit, with CHOOSE_FORMULA naming its one external function.
 * Loops compute inactive lanes too, which is harmless and keeps them free of branches. */
#include "amd/emu/numbers.h"
#include "amd/emu/wave.h"

#include "amd/emu/loops.inc"

/* Room for one 64-bit value in each lane. */
typedef struct values {
    _Alignas(32) uint32_t words[2 * SW_EMU_LANES];
} values;

/* Replaces each lane's word with an expression of it, called `x`. */
#define TRANSFORM(words, expression)                    \
    for (size_t lane = 0; lane < SW_EMU_LANES; lane++) { \
        const uint32_t x = (words)[lane];               \
        (words)[lane] = (expression);                   \
    }

/* Registers */

/* memcpy may store in narrower pieces than the next loop loads, and the host then stalls on each. */
typedef uint32_t eight_lanes __attribute__((vector_size(32), may_alias));

SW_LANE_INLINE void fill(uint32_t *words, uint32_t value)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < SW_EMU_LANES / 8; i++)
        ((eight_lanes *)words)[i] = (eight_lanes){0} + value;
}

SW_LANE_INLINE void copy(uint32_t *to, const uint32_t *from)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < SW_EMU_LANES / 8; i++)
        ((eight_lanes *)to)[i] = ((const eight_lanes *)from)[i];
}

SW_LANE_INLINE const uint32_t *fetch(const sw_emu_wave *wave, const sw_emu_step *step, unsigned slot, values *room)
{
    if (sw_amd_is_vgpr(step->inst.sources[slot]))
        return sw_emu_vector(wave, step->inst.sources[slot]);
    uint64_t value = sw_emu_scalar_source(wave, step, slot);
    fill(room->words, (uint32_t)value);
    if (step->source_dwords[slot] > 1)
        fill(room->words + SW_EMU_LANES, (uint32_t)(value >> 32));
    return room->words;
}

SW_LANE_INLINE void copy_lanes(uint32_t *restrict to, const uint32_t *restrict from, uint64_t lanes)
{
    if (lanes == SW_EMU_ALL_LANES) {
        copy(to, from);
        return;
    }
    if (lanes == UINT32_MAX) {
#pragma GCC unroll 4
        for (size_t i = 0; i < 32 / 8; i++)
            ((eight_lanes *)to)[i] = ((const eight_lanes *)from)[i];
        return;
    }
    for (size_t first = 0; first < SW_EMU_LANES && lanes >> first; first += 32) {
        uint32_t bits = (uint32_t)(lanes >> first);
#pragma GCC unroll 4
        for (size_t i = 0; i < 32; i++) {
            uint32_t taken = 0 - (uint32_t)((bits & lane_bits[i]) != 0);
            to[first + i] = (from[first + i] & taken) | (to[first + i] & ~taken);
        }
    }
}

SW_LANE_INLINE void write_back(sw_emu_wave *wave, const sw_emu_step *step, const values *result, uint64_t flags,
                               uint64_t lanes)
{
    const sw_amd_inst *inst = &step->inst;
    lane_type type = step->formula.result;
    if (type == TYPE_none) {
        flags = (step->formula.quirks & INVERTED ? ~flags : flags) & lanes;
        for (unsigned i = 0; i < step->writes.count; i++) /* v_cmpx has EXEC there too */
            sw_emu_set_mask(wave, step->writes.items[i].first, flags);
        return;
    }
    uint32_t *destination = sw_emu_vector(wave, inst->destinations[0]);
    copy_lanes(destination, result->words, lanes);
    if (is_wide(type))
        copy_lanes(destination + SW_EMU_LANES, result->words + SW_EMU_LANES, lanes);
    if (inst->destinations[1] != SW_AMD_NONE)
        sw_emu_set_mask(wave, inst->destinations[1], flags & lanes);
}

/* NaNs */

/* Hosts differ in which NaN an operation gives. Here it is the first one among the sources, quieted, and for
 * an invalid operation the negative one that the manual shows. All are held as doubles meanwhile. */
static uint64_t propagated_nan(const sw_emu_formula *formula, const sw_emu_inputs *inputs, size_t lane)
{
    bool is_quotient = formula->quirks & QUOTIENT_NAN;
    for (unsigned i = 0; i < (is_quotient ? 2U : 3U); i++) {
        unsigned slot = is_quotient ? 2 - i : i;
        const uint32_t *source = inputs->sources[slot];
        if (formula->sources[slot] == TYPE_f64 && isnan(LOAD_f64(source)))
            return LOAD_u64(source) | SW_F64_QUIET;
        if (formula->sources[slot] == TYPE_f32 && isnan(LOAD_f32(source)))
            return (uint64_t)(source[lane] & SW_F32_SIGN) << 32 | (uint64_t)source[lane] << 29 | SW_F64_INFINITY |
                   SW_F64_QUIET;
    }
    return SW_F64_SIGN | SW_F64_INFINITY | SW_F64_QUIET;
}

static void settle_nans(const sw_emu_formula *formula, const sw_emu_inputs *inputs, uint32_t *results,
                        uint64_t nans)
{
    if (!is_float(formula->result) || formula->quirks & OWN_NAN)
        return;
    SW_EMU_EACH_LANE (lane, nans) {
        uint64_t nan = propagated_nan(formula, inputs, lane);
        if (formula->result == TYPE_f64)
            STORE_u64(nan);
        else
            STORE_u32((nan >> 32 & SW_F32_SIGN) | (nan >> 29 & ~SW_F32_SIGN));
    }
}

/* The mode */

static bool is_half_width(sw_amd_type type)
{
    return type >= SW_AMD_TYPE_B16 && type <= SW_AMD_TYPE_PK_F16;
}

/* Singles have one field of each kind, and halves and doubles share the next. */
static unsigned mode_field(const sw_emu_wave *wave, unsigned shift, unsigned bits)
{
    return wave->mode >> (shift + (bits == 32 ? 0 : 2)) & 3;
}

static bool keeps_denormals(const sw_emu_wave *wave, const sw_emu_formula *formula, unsigned bits, bool in_result)
{
    if (formula->quirks & FLUSHES && (bits == 32 || !(formula->quirks & MIXED)))
        return false;
    if (formula->quirks & TAKES_DENORMALS && !in_result)
        return true;
    return mode_field(wave, SW_EMU_DENORMAL_SHIFT, bits) >> in_result & 1;
}

static void flush(uint32_t *words, unsigned bits)
{
    if (bits == 16) {
        TRANSFORM(words, flush_f16(x))
    } else if (bits == 32) {
        TRANSFORM(words, flush_f32(x))
    } else {
        uint32_t *upper = words + SW_EMU_LANES;
        TRANSFORM(words, upper[lane] & SW_F64_INFINITY >> 32 ? x : 0)
        TRANSFORM(upper, x & SW_F64_INFINITY >> 32 ? x : x & SW_F32_SIGN)
    }
}

/* Sources */

typedef struct field {
    unsigned shift, bits;
} field;

static field sdwa_field(unsigned select)
{
    if (select < SW_AMD_WORD_0)
        return (field){8 * select, 8};
    return select < SW_AMD_DWORD ? (field){16 * (select - SW_AMD_WORD_0), 16} : (field){0, 32};
}

static void extract(uint32_t *words, field part, bool is_signed)
{
    unsigned above = 32 - part.bits - part.shift, rest = 32 - part.bits;
    if (is_signed) {
        TRANSFORM(words, (uint32_t)((int32_t)(x << above) >> rest))
    } else {
        TRANSFORM(words, x << above >> rest)
    }
}

static unsigned source_bits(const sw_emu_step *step, unsigned slot)
{
    const sw_amd_info *info = sw_amd_info_of(&step->inst);
    if (step->formula.quirks & MIXED)
        return step->inst.op_sel_hi >> slot & 1 ? 16 : 32;
    if (is_half_width(info->sources[slot] ? info->sources[slot] : info->destinations[0]))
        return 16;
    return is_wide(step->formula.sources[slot]) ? 64 : 32;
}

/* Makes a fetched source into what the loop wants. `upper` is for the second half of a packed opcode. */
static void adjust_source(const sw_emu_wave *wave, const sw_emu_step *step, unsigned slot, bool upper,
                          uint32_t *words)
{
    const sw_amd_inst *inst = &step->inst;
    lane_type type = step->formula.sources[slot];
    unsigned bits = source_bits(step, slot);
    if (inst->encoding == SW_AMD_SDWA && slot < 2)
        extract(words, sdwa_field(inst->sdwa.source_select[slot]), inst->sext >> slot & 1);
    if (bits == 16)
        extract(words, (field){16 * ((upper ? inst->op_sel_hi : inst->op_sel) >> slot & 1U), 16}, type == TYPE_i32);

    uint32_t *top = bits == 64 ? words + SW_EMU_LANES : words, sign = bits == 16 ? 0x8000 : SW_F32_SIGN;
    uint32_t cleared = inst->abs >> slot & 1 ? sign : 0;
    uint32_t flipped = (upper ? inst->neg_hi : inst->neg) >> slot & 1 ? sign : 0;
    if (cleared | flipped)
        TRANSFORM(top, (x & ~cleared) ^ flipped)
    if (is_float(type) && !keeps_denormals(wave, &step->formula, bits, false))
        flush(words, bits);
    if (is_float(type) && bits == 16)
        TRANSFORM(words, widen_half(x))
}

/* Results */

static double modified(double value, double factor, bool clamps, bool nan_is_zero)
{
    if (isnan(value))
        return clamps && nan_is_zero ? 0 : value;
    if (factor != 1)
        value = value == 0 ? 0 : value * factor;
    return !clamps ? value : value > 0 ? SW_MIN(value, 1) : 0;
}

/* The output modifier is ignored in IEEE mode, and where denormal results are kept. */
static void apply_output_modifiers(const sw_emu_wave *wave, const sw_emu_step *step, unsigned bits,
                                   uint32_t *results)
{
    static const double factors[] = {1, 2, 4, 0.5};
    bool scales = !(wave->mode & SW_EMU_IEEE) && !(mode_field(wave, SW_EMU_DENORMAL_SHIFT, bits) & 2);
    bool clamps = step->inst.flags & SW_AMD_CLAMPED, nan_is_zero = wave->mode & SW_EMU_DX10_CLAMP;
    double factor = factors[scales ? step->inst.omod : 0];
    for (size_t lane = 0; lane < SW_EMU_LANES; lane++) {
        double value = modified(bits == 64 ? LOAD_f64(results) : LOAD_f32(results), factor, clamps, nan_is_zero);
        if (bits == 64 && !isnan(value))
            STORE_f64(value);
        else if (!isnan(value))
            STORE_f32((float)value);
    }
}

static void finish_float(const sw_emu_wave *wave, const sw_emu_step *step, unsigned bits, uint32_t rounding,
                         uint32_t *words)
{
    uint32_t stay_finite = (wave->mode & SW_EMU_FP16_OVERFLOW) != 0;
    if (step->inst.omod || step->inst.flags & SW_AMD_CLAMPED)
        apply_output_modifiers(wave, step, bits, words);
    if (bits == 16)
        TRANSFORM(words, narrow_to_half(x, rounding, stay_finite))
    if (!keeps_denormals(wave, &step->formula, bits, true))
        flush(words, bits);
}

static void finish_short(const sw_emu_step *step, uint32_t *words)
{
    if (!(step->inst.flags & SW_AMD_CLAMPED) || step->formula.uses_floats) {
        TRANSFORM(words, x & 0xffff)
    } else if (step->formula.result == TYPE_i32) {
        TRANSFORM(words, (uint32_t)SW_EMU_CLAMP((int32_t)x, INT16_MIN, INT16_MAX) & 0xffff)
    } else {
        TRANSFORM(words, SW_MIN(x, UINT16_MAX))
    }
}

/* Puts the result in part of its register. On GFX9 the older 16-bit opcodes clear the rest, while those with
 * op_sel and the forms of v_mad_f16 keep it. On RDNA all keep it. */
static void place_result(const sw_emu_wave *wave, const sw_emu_step *step, uint32_t *restrict words)
{
    const sw_amd_inst *inst = &step->inst;
    const sw_amd_info *info = sw_amd_info_of(inst);
    bool is_high = inst->op_sel & 8 || inst->opcode == SW_V_MAD_MIXHI_F16 || inst->opcode == SW_V_FMA_MIXHI_F16;
    bool is_half = is_half_width(info->destinations[0]) ||
                   (inst->opcode == SW_V_SAT_PK_U8_I16 && step->processor->generation == SW_AMD_GFX11);
    field part = {is_high ? 16 : 0, 16};
    unsigned unused = SW_AMD_UNUSED_PRESERVE;
    if (inst->encoding == SW_AMD_SDWA) {
        part = sdwa_field(inst->sdwa.destination_select);
        unused = inst->sdwa.unused;
    } else if (!is_half || !(sw_amd_is_rdna(step->processor) ||
                             info->traits & (SW_AMD_OP_SEL | SW_AMD_TIED | SW_AMD_PLAIN_ONLY))) {
        return;
    }
    const uint32_t *old = sw_emu_vector(wave, inst->destinations[0]);
    uint32_t kept = unused == SW_AMD_UNUSED_PRESERVE ? (uint32_t) ~(sw_low_mask(part.bits) << part.shift) : 0;
    extract(words, (field){0, part.bits}, unused == SW_AMD_UNUSED_SEXT);
    TRANSFORM(words, x << part.shift | (old[lane] & kept))
}

/* Running */

SW_LANE_INLINE sw_emu_inputs common_inputs(const sw_emu_wave *wave, const sw_emu_step *step)
{
    unsigned mask_slot = step->formula.mask_slot;
    return (sw_emu_inputs){.mask = mask_slot ? sw_emu_scalar_source(wave, step, mask_slot) : 0,
                           .ieee = (wave->mode & SW_EMU_IEEE) != 0,
                           .lanes = wave->lanes};
}

/* One pass through the formula. DPP may take lanes out of `*lanes`. */
static uint64_t evaluate(const sw_emu_wave *wave, const sw_emu_step *step, bool upper, values *result,
                         uint64_t *lanes)
{
    const sw_emu_formula *formula = &step->formula;
    sw_emu_inputs inputs = common_inputs(wave, step);
    values rooms[3];
    for (unsigned slot = 0; slot < 3 && formula->sources[slot]; slot++) {
        uint32_t *words = rooms[slot].words;
        const uint32_t *fetched = fetch(wave, step, slot, &rooms[slot]);
        if (slot == 0 && sw_amd_has_dpp(&step->inst))
            *lanes = sw_emu_apply_dpp(wave, step, words);
        else if (fetched != words)
            for (size_t i = 0; i <= is_wide(formula->sources[slot]); i++)
                copy(words + i * SW_EMU_LANES, fetched + i * SW_EMU_LANES);
        adjust_source(wave, step, slot, upper, words);
        inputs.sources[slot] = words;
    }

    bool is_short = is_half_width(sw_amd_info_of(&step->inst)->destinations[0]);
    unsigned bits = is_short ? 16 : is_wide(formula->result) ? 64 : 32;
    if (is_float(formula->result) && !(formula->quirks & OWN_ROUNDING))
        inputs.rounding = mode_field(wave, SW_EMU_ROUNDING_SHIFT, bits);
    if (inputs.rounding != SW_EMU_TO_NEAREST)
        sw_emu_round_as(inputs.rounding);
    uint64_t flags = formula->loop(&inputs, result->words);
    settle_nans(formula, &inputs, result->words, flags & *lanes);
    if (is_float(formula->result))
        finish_float(wave, step, bits, inputs.rounding, result->words);
    else if (is_short)
        finish_short(step, result->words);
    if (inputs.rounding != SW_EMU_TO_NEAREST)
        sw_emu_round_as(SW_EMU_TO_NEAREST);
    return flags;
}

static bool run_general(sw_emu_wave *wave, const sw_emu_step *step)
{
    uint64_t lanes = sw_emu_exec(wave);
    values result;
    uint64_t flags = evaluate(wave, step, false, &result, &lanes);
    if (step->formula.result != TYPE_none)
        place_result(wave, step, result.words);
    write_back(wave, step, &result, flags, lanes);
    return true;
}

static bool run_packed(sw_emu_wave *wave, const sw_emu_step *step)
{
    uint64_t lanes = sw_emu_exec(wave);
    values lower, upper;
    evaluate(wave, step, false, &lower, &lanes);
    evaluate(wave, step, true, &upper, &lanes);
    TRANSFORM(lower.words, x | upper.words[lane] << 16)
    write_back(wave, step, &lower, 0, lanes);
    return true;
}

/* Most instructions: whole registers, no modifiers, rounding to nearest and keeping denormals. */
static bool run_plain(sw_emu_wave *wave, const sw_emu_step *step)
{
    const sw_emu_formula *formula = &step->formula;
    if (formula->uses_floats && (wave->mode & 0xff) != 15 << SW_EMU_DENORMAL_SHIFT)
        return run_general(wave, step);
    sw_emu_inputs inputs = common_inputs(wave, step);
    values rooms[3], result;
#pragma GCC unroll 3
    for (unsigned slot = 0; slot < 3; slot++)
        if (formula->sources[slot])
            inputs.sources[slot] = fetch(wave, step, slot, &rooms[slot]);
    uint64_t lanes = sw_emu_exec(wave), flags = formula->loop(&inputs, result.words);
    if (formula->uses_floats && flags & lanes)
        settle_nans(formula, &inputs, result.words, flags & lanes);
    write_back(wave, step, &result, flags, lanes);
    return true;
}

/* v_mqsad_u32_u8 is the one opcode with 128-bit operands, so it has no formula. */
static bool run_wide_sums(sw_emu_wave *wave, const sw_emu_step *step)
{
    values rooms[2];
    const uint32_t *bytes = fetch(wave, step, 0, &rooms[0]), *references = fetch(wave, step, 1, &rooms[1]);
    SW_EMU_EACH_LANE (lane, sw_emu_exec(wave)) {
        uint32_t sums[4];
        for (unsigned i = 0; i < 4; i++)
            sums[i] = sw_emu_vector(wave, step->inst.sources[2] + i)[lane] +
                      sw_emu_byte_distances((uint32_t)(LOAD_u64(bytes) >> 8 * i), references[lane], true);
        for (unsigned i = 0; i < 4; i++)
            sw_emu_vector(wave, step->inst.destinations[0] + i)[lane] = sums[i];
    }
    return true;
}

static bool is_plain(const sw_emu_step *step)
{
    const sw_amd_inst *inst = &step->inst;
    const sw_amd_info *info = sw_amd_info_of(inst);
    return inst->encoding <= SW_AMD_E64 && !(inst->neg | inst->abs | inst->omod | inst->flags) &&
           !is_half_width(info->destinations[0]) && !is_half_width(info->sources[0]) &&
           !(step->formula.quirks & FLUSHES) && inst->opcode != SW_V_SAT_PK_U8_I16;
}

void CHOOSE_FORMULA(sw_emu_step *step)
{
    sw_amd_inst *inst = &step->inst;
    const sw_amd_info *info = sw_amd_info_of(inst);
    if (inst->opcode == SW_V_MQSAD_U32_U8 && !inst->flags && sw_amd_is_vgpr(inst->sources[2]))
        step->action = run_wide_sums;
    step->formula = formula_of(inst);
    if (!step->formula.loop)
        return;
    for (unsigned slot = 2; slot < SW_COUNT_OF(info->sources); slot++)
        if (info->sources[slot] == SW_AMD_TYPE_MASK)
            step->formula.mask_slot = (uint8_t)slot;
    if (step->formula.sources[2] && !info->sources[2]) {
        inst->sources[2] = inst->destinations[0];
        inst->op_sel |= inst->op_sel >> 1 & 4;
    }

    if (inst->opcode == SW_V_PK_FMAC_F16)
        inst->op_sel_hi = 7;

    bool is_packed = info->sources[0] == SW_AMD_TYPE_PK_B16 || info->sources[0] == SW_AMD_TYPE_PK_F16;
    step->action = is_packed ? run_packed : is_plain(step) ? run_plain : run_general;
}
