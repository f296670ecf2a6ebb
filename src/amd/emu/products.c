/* products.c - dot products and matrix products (WMMA): sections 7.5 and 7.9 of the RDNA3 manual.
 *
 * The manuals do not say how the sums of floats are rounded. Here they are made in doubles, and rounded to
 * nearest at the end. */
#include "amd/emu/numbers.h"
#include "amd/emu/wave.h"

typedef enum element { UNSIGNED, SIGNED, SIGNED_BY_NEG, HALF, BRAIN, SINGLE } element;

typedef struct product {
    uint8_t factor, bits; /* an element, and its width; no bits for another kind of opcode */
    uint8_t sum;          /* the element of the addend and of the result */
} product;

enum { SIDE = 16 };

static product product_of(sw_amd_opcode opcode)
{
    switch (opcode) {
    case SW_V_DOT2C_F32_F16:
    case SW_V_DOT2_F32_F16:
    case SW_V_WMMA_F32_16X16X16_F16: return (product){HALF, 16, SINGLE};
    case SW_V_DOT2_F32_BF16:
    case SW_V_WMMA_F32_16X16X16_BF16: return (product){BRAIN, 16, SINGLE};
    case SW_V_DOT2_F16_F16:
    case SW_V_WMMA_F16_16X16X16_F16: return (product){HALF, 16, HALF};
    case SW_V_DOT2_BF16_BF16:
    case SW_V_WMMA_BF16_16X16X16_BF16: return (product){BRAIN, 16, BRAIN};
    case SW_V_DOT2_I32_I16: return (product){SIGNED, 16, SIGNED};
    case SW_V_DOT2_U32_U16: return (product){UNSIGNED, 16, UNSIGNED};
    case SW_V_DOT4C_I32_I8:
    case SW_V_DOT4_I32_I8: return (product){SIGNED, 8, SIGNED};
    case SW_V_DOT4_U32_U8: return (product){UNSIGNED, 8, UNSIGNED};
    case SW_V_DOT4_I32_IU8:
    case SW_V_WMMA_I32_16X16X16_IU8: return (product){SIGNED_BY_NEG, 8, SIGNED};
    case SW_V_DOT8_I32_I4: return (product){SIGNED, 4, SIGNED};
    case SW_V_DOT8_U32_U4: return (product){UNSIGNED, 4, UNSIGNED};
    case SW_V_DOT8_I32_IU4:
    case SW_V_WMMA_I32_16X16X16_IU4: return (product){SIGNED_BY_NEG, 4, SIGNED};
    default: return (product){0};
    }
}

static bool is_short(element kind)
{
    return kind == HALF || kind == BRAIN;
}

/* Of the low bits. A double holds every element, and every sum of integer products, exactly. */
static double value_of(uint32_t word, element kind, unsigned bits)
{
    switch (kind) {
    case SIGNED: return signed_field(word, bits);
    case HALF: return f32_of(widen_half(word & 0xffff));
    case BRAIN: return f32_of(word << 16);
    case SINGLE: return f32_of(word);
    default: return (double)(word & sw_low_mask(bits));
    }
}

/* Element `index` of a dword of source 0 or 1. */
static double factor_of(const sw_amd_inst *inst, product kind, unsigned slot, uint32_t word, unsigned index)
{
    bool is_packed = sw_amd_info_of(inst)->format == SW_AMD_VOP3P;
    bool negates = (is_packed && kind.bits == 16 && index ? inst->neg_hi : inst->neg) >> slot & 1;
    element type = kind.factor != SIGNED_BY_NEG ? kind.factor : negates ? SIGNED : UNSIGNED;
    double value = value_of(word >> kind.bits * index, type, kind.bits);
    value = inst->abs >> slot & 1 ? fabs(value) : value;
    return negates && is_short(type) ? -value : value;
}

static double addend_of(const sw_amd_inst *inst, product kind, uint32_t word)
{
    double value = value_of(is_short(kind.sum) && inst->op_sel & 4 ? word >> 16 : word, kind.sum, 32);
    value = (inst->abs | inst->neg_hi) & 4 ? fabs(value) : value;
    return inst->neg & 4 ? -value : value;
}

static uint32_t bits_of(double sum, element kind, bool clamps)
{
    if (kind == SIGNED || kind == UNSIGNED)
        return !clamps          ? (uint32_t)(int64_t)sum
               : kind == SIGNED ? (uint32_t)saturate_i32((int64_t)sum)
                                : saturate_u32((int64_t)sum);
    uint32_t single = isnan(sum)       ? SW_F32_SIGN | SW_F32_INFINITY | SW_F32_QUIET
                      : kind == SINGLE ? f32_bits((float)sum)
                                       : f32_bits(rounded_to_odd(sum));
    if (kind == BRAIN)
        return (single + 0x7fff + (single >> 16 & 1)) >> 16;
    return kind == HALF ? narrow_to_half(single, SW_EMU_TO_NEAREST, 0) : single;
}

static void put_result(uint32_t *place, const sw_amd_inst *inst, product kind, double sum)
{
    unsigned upper = sw_amd_info_of(inst)->traits & SW_AMD_WMMA ? 4 : 8; /* the bit of op_sel */
    uint32_t bits = bits_of(sum, kind.sum, inst->flags & SW_AMD_CLAMPED);
    unsigned shift = inst->op_sel & upper ? 16 : 0;
    *place = is_short(kind.sum) ? (*place & ~(UINT32_C(0xffff) << shift)) | bits << shift : bits;
}

/* Dot products */

/* A source in every lane. `lanes` loses those that DPP leaves out. */
static void fetch(const sw_emu_wave *wave, const sw_emu_step *step, unsigned slot, uint32_t *words,
                  uint64_t *lanes)
{
    const sw_amd_inst *inst = &step->inst;
    unsigned code = sw_amd_info_of(inst)->sources[slot] ? inst->sources[slot] : inst->destinations[0];
    if (slot == 0 && sw_amd_has_dpp(inst)) {
        *lanes = sw_emu_apply_dpp(wave, step, words);
        return;
    }
    SW_EMU_EVERY_LANE (lane, wave->lanes)
        words[lane] = sw_amd_is_vgpr(code) ? sw_emu_vector(wave, code)[lane]
                                           : (uint32_t)sw_emu_scalar_source(wave, step, slot);
}

static uint32_t picked_halves(const sw_amd_inst *inst, product kind, unsigned slot, uint32_t word)
{
    if (sw_amd_info_of(inst)->format == SW_AMD_VOP3P && kind.bits == 16)
        return pack_halves(word >> 16 * (inst->op_sel >> slot & 1),
                           word >> 16 * (inst->op_sel_hi >> slot & 1));
    return word;
}

/* v_dot2_bf16_bf16 has no denormals. */
static double settled(product kind, double value)
{
    return kind.sum == BRAIN && fabs(value) < 0x1p-126 ? copysign(0, value) : value;
}

static bool run_dot(sw_emu_wave *wave, const sw_emu_step *step)
{
    const sw_amd_inst *inst = &step->inst;
    product kind = product_of(inst->opcode);
    uint64_t lanes = sw_emu_exec(wave);
    uint32_t sources[3][SW_EMU_LANES];
    for (unsigned slot = 0; slot < 3; slot++)
        fetch(wave, step, slot, sources[slot], &lanes);
    SW_EMU_EACH_LANE (lane, lanes) {
        uint32_t a = picked_halves(inst, kind, 0, sources[0][lane]);
        uint32_t b = picked_halves(inst, kind, 1, sources[1][lane]);
        double sum = -0.0;
        for (unsigned i = 0; i < 32U / kind.bits; i++)
            sum +=
                settled(kind, factor_of(inst, kind, 0, a, i)) * settled(kind, factor_of(inst, kind, 1, b, i));
        sum += settled(kind, addend_of(inst, kind, sources[2][lane]));
        put_result(&sw_emu_vector(wave, inst->destinations[0])[lane], inst, kind, settled(kind, sum));
    }
    return true;
}

/* Matrix products */

/* Lane i holds row i of A, or column i of B, and each further row of lanes repeats the first. */
static bool read_matrix(sw_emu_wave *wave, const sw_emu_step *step, unsigned slot, double matrix[SIDE][SIDE])
{
    const sw_amd_inst *inst = &step->inst;
    product kind = product_of(inst->opcode);
    unsigned in_dword = 32U / kind.bits;
    for (unsigned k = 0; k < SIDE; k++) {
        unsigned code = inst->sources[slot] + k / in_dword;
        const uint32_t *words = sw_emu_vector(wave, code);
        for (unsigned lane = SIDE; lane < wave->lanes && k % in_dword == 0; lane++)
            if (words[lane] != words[lane % SIDE]) {
                sw_emu_fault(wave)->work_item = lane;
                return sw_fault_report(sw_emu_fault(wave),
                                       "lane %u of v%u does not repeat lane %u, as WMMA needs", lane,
                                       code - SW_AMD_VGPR, lane % SIDE);
            }
        for (unsigned i = 0; i < SIDE; i++)
            matrix[i][k] = factor_of(inst, kind, slot, words[i], k % in_dword);
    }
    return true;
}

/* C and D are laid out row after row, through the lanes and then through the registers. EXEC is ignored. */
static bool run_wmma(sw_emu_wave *wave, const sw_emu_step *step)
{
    const sw_amd_inst *inst = &step->inst;
    product kind = product_of(inst->opcode);
    double a[SIDE][SIDE], b[SIDE][SIDE], sums[SIDE * SIDE];
    if (!read_matrix(wave, step, 0, a) || !read_matrix(wave, step, 1, b))
        return false;
    for (unsigned i = 0; i < SIDE * SIDE; i++) {
        uint32_t addend = sw_amd_is_vgpr(inst->sources[2])
                              ? sw_emu_vector(wave, inst->sources[2] + i / wave->lanes)[i % wave->lanes]
                              : (uint32_t)step->constants[2];
        sums[i] = addend_of(inst, kind, addend);
        for (unsigned k = 0; k < SIDE; k++)
            sums[i] += a[i / SIDE][k] * b[i % SIDE][k];
    }
    for (unsigned i = 0; i < SIDE * SIDE; i++)
        put_result(&sw_emu_vector(wave, inst->destinations[0] + i / wave->lanes)[i % wave->lanes], inst, kind,
                   sums[i]);
    return true;
}

/* Section 7.5.1: an inline constant fills both halves, except where op_sel can pick its low one. */
static void widen_constants(sw_emu_step *step, product kind)
{
    const sw_amd_inst *inst = &step->inst;
    for (unsigned slot = 0; slot < 3; slot++) {
        element type = slot < 2 ? kind.factor : kind.sum;
        unsigned code = inst->sources[slot];
        if (!sw_amd_is_inline_constant(code) || !is_short(type) || inst->opcode == SW_V_DOT2_F32_F16)
            continue;
        uint64_t half = type == HALF ? sw_amd_constant_value(code, 0, SW_AMD_TYPE_F16)
                                     : sw_amd_constant_value(code, 0, SW_AMD_TYPE_F32) >> 16;
        step->constants[slot] = half * 0x10001;
    }
}

void sw_emu_choose_product(sw_emu_step *step)
{
    const sw_amd_inst *inst = &step->inst;
    const sw_amd_info *info = sw_amd_info_of(inst);
    product kind = product_of(inst->opcode);
    bool picks_bytes =
        kind.bits < 16 && info->format == SW_AMD_VOP3P && (inst->op_sel || inst->op_sel_hi != 7);
    if (!kind.bits || picks_bytes)
        return;
    widen_constants(step, kind);
    step->action = info->traits & SW_AMD_WMMA ? run_wmma : run_dot;
}
