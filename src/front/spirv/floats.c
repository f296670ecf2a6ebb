/* floats.c - float controls: what may be assumed, what becomes of denormals, and rounding towards zero. */
#include "base/arithmetic.h"
#include "front/spirv/reader.h"

/* Vulkan would allow more, but shaders are written for drivers that keep NaNs and the order of sums. */
enum {
    SHADER_PERMISSIONS = SW_MAY_CONTRACT | SW_MAY_USE_RECIPROCAL,
    INEXACT = SW_MAY_ROUND_LOOSELY | SW_MAY_APPROXIMATE
};

static uint16_t permissions_of_mask(uint64_t mask)
{
    static const struct {
        uint32_t bit;
        uint16_t permissions;
    } rows[] = {{SPV_FP_FAST_MATH_MODE_NOT_NAN, SW_NO_NAN},
                {SPV_FP_FAST_MATH_MODE_NOT_INF, SW_NO_INFINITY},
                {SPV_FP_FAST_MATH_MODE_NSZ, SW_NO_SIGNED_ZERO},
                {SPV_FP_FAST_MATH_MODE_ALLOW_RECIP, SW_MAY_USE_RECIPROCAL},
                {SPV_FP_FAST_MATH_MODE_ALLOW_CONTRACT, SW_MAY_CONTRACT},
                {SPV_FP_FAST_MATH_MODE_ALLOW_REASSOC, SW_MAY_REASSOCIATE},
                {SPV_FP_FAST_MATH_MODE_FAST, SW_FLOAT_PERMISSIONS}};
    uint16_t permissions = 0;
    for (size_t i = 0; i < SW_COUNT_OF(rows); i++)
        permissions |= mask & rows[i].bit ? rows[i].permissions : 0;
    return permissions;
}

/* Kernels share their functions, so one that forbids contraction forbids it for all. So does having none. */
static uint16_t usual_permissions(const spv_reader *reader)
{
    const sw_spirv_functions *functions = &reader->source.functions;
    if (reader->is_shader)
        return SHADER_PERMISSIONS;
    SW_EACH (entry, &functions->entry_points)
        if (sw_spirv_find_mode(functions, entry, SPV_EXECUTION_MODE_CONTRACTION_OFF))
            return 0;
    return functions->entry_points.count > 0 ? SW_MAY_CONTRACT : 0;
}

/* Sets of widths, in which each is its own bit. */
typedef struct controls {
    uint32_t preserved, flushed, truncated;
} controls;

static controls read_modes(spv_reader *reader, const sw_spirv_entry_point *entry)
{
    controls found = {0};
    SW_EACH (number, &reader->source.functions.functions.items[entry->function].modes) {
        spv_inst *mode = &reader->source.module->insts.items[*number];
        uint32_t first = sw_spirv_word(mode, 3);
        uint64_t mask;
        sw_type type = form_named(reader, first)->part;
        if (mode->words[2] == SPV_EXECUTION_MODE_DENORM_PRESERVE)
            found.preserved |= first;
        else if (mode->words[2] == SPV_EXECUTION_MODE_DENORM_FLUSH_TO_ZERO)
            found.flushed |= first;
        else if (mode->words[2] == SPV_EXECUTION_MODE_ROUNDING_MODE_RTZ)
            found.truncated |= first;
        else if (mode->words[2] == SPV_EXECUTION_MODE_FP_FAST_MATH_DEFAULT && sw_is_float(type) &&
                 sw_spv_constant_bits(reader, sw_spirv_word(mode, 4), 0, &mask))
            reader->float_modes[type - SW_TYPE_F16].permissions = permissions_of_mask(mask);
    }
    return found;
}

static void obey(spv_reader *reader, controls found)
{
    reader->builder->function->flushes_f32_denormals = found.flushed & 32;
    reader->builder->function->flushes_other_denormals = found.flushed & (16 | 64);
    for (unsigned i = 0; i < SW_COUNT_OF(reader->float_modes); i++) {
        reader->float_modes[i].rounds_to_zero = found.truncated & 16U << i;
        reader->float_modes[i].must_flush = found.flushed & 16U << i;
    }
}

/* A specialised OpFConvert follows the entry point's modes too, but is worked out only once. */
void sw_spv_set_module_float_modes(spv_reader *reader)
{
    controls first = {0};
    bool is_first = true;
    reader->usual_permissions = usual_permissions(reader);
    SW_EACH (entry, &reader->source.functions.entry_points) {
        if (entry->stage != SW_STAGE_COMPUTE || !is_compiled(reader, entry))
            continue;
        controls own = read_modes(reader, entry);
        first = is_first ? own : first;
        is_first = false;
        reader->has_mixed_float_modes |= own.flushed != first.flushed || own.truncated != first.truncated;
    }
    obey(reader, first);
}

void sw_spv_set_float_modes(spv_reader *reader, const sw_spirv_entry_point *entry)
{
    sw_function *function = reader->builder->function;
    spv_float_mode *modes = reader->float_modes;
    for (unsigned i = 0; i < SW_COUNT_OF(reader->float_modes); i++)
        modes[i].permissions = reader->usual_permissions;
    controls found = entry ? read_modes(reader, entry) : (controls){0};
    if (found.flushed & (16 | 64) && found.preserved & (16 | 64))
        sw_spv_refuse(reader, "different denormal modes for 16-bit and 64-bit floats are not supported");
    if (found.truncated && !reader->is_shader)
        sw_spv_refuse(reader, "RoundingModeRTZ in a kernel is not supported");
    obey(reader, found);
    function->flushes_f32_denormals |= entry && reader->is_shader && !(found.preserved & 32);

    /* Both languages let single precision divide within 2.5 ulp. The quickest way to do so loses denormals.
     */
    modes[0].permissions |= reader->is_shader ? INEXACT : 0;
    modes[1].permissions |=
        reader->is_shader && function->flushes_f32_denormals ? INEXACT : SW_MAY_ROUND_LOOSELY;
    modes[2].permissions &= (uint16_t)~SW_MAY_USE_RECIPROCAL;
}

static sw_type type_that_decides(const spv_reader *reader)
{
    sw_type result = result_form(reader)->part;
    if (reader->inst->opcode >= SPV_OP_S_NEGATE && reader->inst->opcode <= SPV_OP_S_MUL_EXTENDED)
        return result;
    uint32_t word = reader->inst->opcode == SPV_OP_EXT_INST ? 5 : 3;
    if (sw_is_float(result) || word >= reader->inst->count || reader->inst->kinds[word] != SPV_KIND_ID_REF)
        return result;
    return form_named(reader, definition_of(reader, word_at(reader, word))->type)->part;
}

void sw_spv_set_permissions(spv_reader *reader)
{
    uint32_t opcode = reader->inst->opcode;
    bool only_moves = opcode >= SPV_OP_VARIABLE && opcode <= SPV_OP_IN_BOUNDS_PTR_ACCESS_CHAIN;
    sw_type type = reader->inst->id && !only_moves ? type_that_decides(reader) : SW_TYPE_VOID;
    uint16_t *permissions = &reader->builder->permissions;
    *permissions = sw_is_float(type) ? reader->float_modes[type - SW_TYPE_F16].permissions : 0;
    if (!sw_is_float(type))
        return;
    sw_spirv_decoration_list list =
        sw_spirv_all_decorations_of(&reader->source.decorations, reader->inst->id);
    SW_EACH (decoration, &list) {
        if (decoration->kind == SPV_DECORATION_FP_FAST_MATH_MODE)
            *permissions = permissions_of_mask(decoration->value) | (*permissions & INEXACT);
        else if (decoration->kind == SPV_DECORATION_NO_CONTRACTION)
            *permissions &= INEXACT;
    }
    /* A test for a NaN or an infinity is meant, whatever may be assumed elsewhere. */
    if (opcode == SPV_OP_IS_NAN || opcode == SPV_OP_IS_INF)
        *permissions = 0;
}

bool sw_spv_rounds_to_zero(const spv_reader *reader, sw_type type)
{
    return sw_is_float(type) && reader->float_modes[type - SW_TYPE_F16].rounds_to_zero;
}

void sw_spv_flush_result(spv_reader *reader)
{
    const spv_float_mode *modes = reader->float_modes;
    if (!modes[0].must_flush && !modes[1].must_flush && !modes[2].must_flush)
        return;
    const sw_value *before = sw_spv_value(reader, reader->inst->id)->parts;
    sw_value *after = sw_spv_new_result(reader);
    for (uint32_t i = 0; i < result_form(reader)->part_count; i++) {
        sw_type type = type_of(reader, before[i]);
        bool flushes = sw_is_float(type) && modes[type - SW_TYPE_F16].must_flush;
        after[i] = flushes ? sw_unary(reader->builder, SW_OP_FCANONICALISE, before[i]) : before[i];
    }
}

static sw_value bits_of(sw_builder *builder, sw_value a)
{
    return sw_convert(builder, SW_OP_BITCAST, sw_integer_type(sw_type_bits(sw_type_of(builder->function, a))),
                      a);
}

/* Dekker's exact error of a sum, with the signs turned so that the sum is positive. */
static sw_value error_of_sum(sw_builder *builder, sw_value a, sw_value b, sw_value magnitude)
{
    sw_value size_a = sw_unary(builder, SW_OP_FABS, a), size_b = sw_unary(builder, SW_OP_FABS, b);
    sw_value bits_a = bits_of(builder, a);
    sw_value signs = sw_binary(builder, SW_OP_XOR, bits_a, bits_of(builder, b));
    sw_value larger = sw_binary(builder, SW_OP_FMAX, size_a, size_b);
    sw_value least = sw_binary(builder, SW_OP_FMIN, size_a, size_b);
    sw_value smaller = sw_binary(builder, SW_OP_FCOPYSIGN, least,
                                 sw_convert(builder, SW_OP_BITCAST, sw_type_of(builder->function, a), signs));
    return sw_binary(builder, SW_OP_FADD, sw_binary(builder, SW_OP_FSUB, larger, magnitude), smaller);
}

static sw_value error_of_product(sw_builder *builder, sw_value a, sw_value b, sw_value magnitude)
{
    sw_value size_a = sw_unary(builder, SW_OP_FABS, a), size_b = sw_unary(builder, SW_OP_FABS, b);
    return sw_ternary(builder, SW_OP_FMA, size_a, size_b, sw_unary(builder, SW_OP_FNEG, magnitude));
}

/* The result went away from zero exactly when the error's sign bit is set, even if the error underflows. */
sw_value sw_spv_float_operation(spv_reader *reader, sw_op op, sw_value a, sw_value b)
{
    sw_builder *builder = reader->builder;
    sw_type type = type_of(reader, a);
    if (!sw_spv_rounds_to_zero(reader, type))
        return sw_binary(builder, op, a, b);
    builder->permissions = 0;
    sw_value nearest = sw_binary(builder, op, a, b), magnitude = sw_unary(builder, SW_OP_FABS, nearest);
    sw_value error =
        op == SW_OP_FMUL
            ? error_of_product(builder, a, b, magnitude)
            : error_of_sum(builder, a, op == SW_OP_FSUB ? sw_unary(builder, SW_OP_FNEG, b) : b, magnitude);
    sw_value is_number = sw_compare(builder, SW_OP_FCOMPARE, SW_ORDERED, error, nearest);
    sw_value went_away =
        sw_binary(builder, SW_OP_AND, is_number,
                  sw_compare_with(builder, SW_OP_SCOMPARE, SW_LESS, bits_of(builder, error), 0));
    sw_value below = sw_binary_with(builder, SW_OP_SUB, bits_of(builder, nearest), 1);
    return sw_select(builder, went_away, sw_convert(builder, SW_OP_BITCAST, type, below), nearest);
}
