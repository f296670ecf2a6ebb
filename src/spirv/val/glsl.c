/* glsl.c - the extended instructions of GLSL.std.450. */
#include "spirv/val/operations.h"

enum { FIRST = EXTENDED_OPERANDS, SECOND };

static bool is_exponent(const sw_validator *v, val_type *exponent, val_type *significand)
{
    val_pattern widths = BITS32 | (has_extension(v, SPV_EXTENSION_AMD_GPU_SHADER_INT16) ? BITS16 : 0);
    return sw_type_fits(exponent, INTS | widths) && sw_same_shape(v, exponent, significand);
}

/* Modf and Frexp give their second part through a pointer. */
static bool check_split(sw_validator *v, val_inst *inst, bool gives_exponent)
{
    val_type *result = result_type(v, inst), *pointer = type_at(v, inst, SECOND);
    bool fits = gives_exponent ? is_exponent(v, pointer->element, result) : pointer->element == result;
    return SIGNATURE(FLOATS, SAME) &&
           EXPECT(SECOND, pointer->opcode == SPV_OP_TYPE_POINTER && fits, "a pointer to %s",
                  gives_exponent ? "32-bit integers, as many as the result has components"
                                 : "the result's type");
}

static bool check_split_to_struct(sw_validator *v, val_inst *inst, bool gives_exponent)
{
    val_type *result = result_type(v, inst), *value = type_at(v, inst, FIRST),
             *part = member_type(v, result, 1);
    return MATCH(FIRST, FLOATS) &&
           EXPECT(RESULT,
                  is_struct(result) && result->count == 2 && member_type(v, result, 0) == value &&
                      (gives_exponent ? is_exponent(v, part, value) : part == value),
                  "a structure of %s and %s", sw_show_type(v, value),
                  gives_exponent ? "as many 32-bit integers" : "the same again");
}

static bool check_square(sw_validator *v, val_inst *inst)
{
    val_type *matrix = type_at(v, inst, FIRST);
    return EXPECT(FIRST, matrix->count == matrix->element->count, "square");
}

static bool check_interpolation(sw_validator *v, val_inst *inst, val_pattern place)
{
    /* Before it is made legal, HLSL interpolates the loaded value. */
    val_inst *interpolant = def_at(v, inst, FIRST);
    bool is_loaded = v->options.before_hlsl_legalization && interpolant->opcode == SPV_OP_LOAD;
    val_type *pointer = is_loaded ? type_at(v, interpolant, 3) : type_at(v, inst, FIRST);
    return sw_require_capability(v, inst, SPV_CAPABILITY_INTERPOLATION_FUNCTION, "interpolating an input") &&
           SIGNATURE(FLOATS | BITS32, ANY, place) &&
           EXPECT(FIRST,
                  pointer->storage == SPV_STORAGE_CLASS_INPUT && pointer->element == result_type(v, inst),
                  "an Input pointer to the result's type") &&
           sw_require_stages(v, inst, SW_STAGE_FRAGMENT, NULL, "interpolating an input");
}

bool sw_check_glsl(sw_validator *v, val_inst *inst)
{
    switch (inst->words[EXTENDED_NUMBER]) {
    case SPV_GLSL_STD_450_RADIANS:
    case SPV_GLSL_STD_450_DEGREES:
    case SPV_GLSL_STD_450_SIN:
    case SPV_GLSL_STD_450_COS:
    case SPV_GLSL_STD_450_TAN:
    case SPV_GLSL_STD_450_ASIN:
    case SPV_GLSL_STD_450_ACOS:
    case SPV_GLSL_STD_450_ATAN:
    case SPV_GLSL_STD_450_SINH:
    case SPV_GLSL_STD_450_COSH:
    case SPV_GLSL_STD_450_TANH:
    case SPV_GLSL_STD_450_ASINH:
    case SPV_GLSL_STD_450_ACOSH:
    case SPV_GLSL_STD_450_ATANH:
    case SPV_GLSL_STD_450_ATAN2:
    case SPV_GLSL_STD_450_POW:
    case SPV_GLSL_STD_450_EXP:
    case SPV_GLSL_STD_450_LOG:
    case SPV_GLSL_STD_450_EXP2:
    case SPV_GLSL_STD_450_LOG2: return SIGNATURE(FLOATS | BITS16 | BITS32, SAME, SAME);
    case SPV_GLSL_STD_450_S_ABS:
    case SPV_GLSL_STD_450_S_SIGN:
    case SPV_GLSL_STD_450_U_MIN:
    case SPV_GLSL_STD_450_S_MIN:
    case SPV_GLSL_STD_450_U_MAX:
    case SPV_GLSL_STD_450_S_MAX:
    case SPV_GLSL_STD_450_U_CLAMP:
    case SPV_GLSL_STD_450_S_CLAMP:
    case SPV_GLSL_STD_450_FIND_I_LSB: return SIGNATURE(INTS, SAME_SIZE_INTS, SAME_SIZE_INTS, SAME_SIZE_INTS);
    case SPV_GLSL_STD_450_FIND_S_MSB:
    case SPV_GLSL_STD_450_FIND_U_MSB: return SIGNATURE(INTS | BITS32, SAME_SIZE_INTS);
    case SPV_GLSL_STD_450_DETERMINANT:
        return SIGNATURE(FLOAT, MATRIX | SAME_COMPONENT) && check_square(v, inst);
    case SPV_GLSL_STD_450_MATRIX_INVERSE: return SIGNATURE(MATRIX, SAME) && check_square(v, inst);
    case SPV_GLSL_STD_450_MODF: return check_split(v, inst, false);
    case SPV_GLSL_STD_450_FREXP: return check_split(v, inst, true);
    case SPV_GLSL_STD_450_MODF_STRUCT: return check_split_to_struct(v, inst, false);
    case SPV_GLSL_STD_450_FREXP_STRUCT: return check_split_to_struct(v, inst, true);
    case SPV_GLSL_STD_450_LDEXP: return SIGNATURE(FLOATS, SAME, INTS | SAME_SHAPE);
    case SPV_GLSL_STD_450_PACK_SNORM4X8:
    case SPV_GLSL_STD_450_PACK_UNORM4X8: return SIGNATURE(INT32, FLOAT32X4);
    case SPV_GLSL_STD_450_PACK_SNORM2X16:
    case SPV_GLSL_STD_450_PACK_UNORM2X16:
    case SPV_GLSL_STD_450_PACK_HALF2X16: return SIGNATURE(INT32, FLOAT32X2);
    case SPV_GLSL_STD_450_PACK_DOUBLE2X32: return SIGNATURE(FLOAT | BITS64, OF_INT | VEC2 | BITS32);
    case SPV_GLSL_STD_450_UNPACK_SNORM4X8:
    case SPV_GLSL_STD_450_UNPACK_UNORM4X8: return SIGNATURE(FLOAT32X4, INT32);
    case SPV_GLSL_STD_450_UNPACK_SNORM2X16:
    case SPV_GLSL_STD_450_UNPACK_UNORM2X16:
    case SPV_GLSL_STD_450_UNPACK_HALF2X16: return SIGNATURE(FLOAT32X2, INT32);
    case SPV_GLSL_STD_450_UNPACK_DOUBLE2X32: return SIGNATURE(OF_INT | VEC2 | BITS32, FLOAT | BITS64);
    case SPV_GLSL_STD_450_LENGTH:
    case SPV_GLSL_STD_450_DISTANCE:
        return SIGNATURE(FLOAT, LANES | SAME_COMPONENT, LANES | SAME_COMPONENT | SAME_SHAPE | AS_PREVIOUS);
    case SPV_GLSL_STD_450_CROSS: return SIGNATURE(OF_FLOAT | VEC3, SAME, SAME);
    case SPV_GLSL_STD_450_REFRACT: return SIGNATURE(FLOATS, SAME, SAME, FLOAT);
    case SPV_GLSL_STD_450_INTERPOLATE_AT_CENTROID:
    case SPV_GLSL_STD_450_INTERPOLATE_AT_SAMPLE: return check_interpolation(v, inst, INT32);
    case SPV_GLSL_STD_450_INTERPOLATE_AT_OFFSET: return check_interpolation(v, inst, FLOAT32X2);
    case SPV_GLSL_STD_450_I_MIX: return sw_report(v, inst, NULL, "IMix is reserved: use OpSelect");
    default: return SIGNATURE(FLOATS, SAME, SAME, SAME);
    }
}
