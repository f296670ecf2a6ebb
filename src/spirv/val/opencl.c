/* opencl.c - the extended instructions of OpenCL.std. */
#include "spirv/val/operations.h"

enum { FIRST = EXTENDED_OPERANDS, SECOND, THIRD, SHORT_LANES = SCALAR | VEC2 | VEC3 | VEC4 };

static bool check_pointer(sw_validator *v, val_inst *inst, uint32_t word, bool only_reads)
{
    uint32_t storage = type_at(v, inst, word)->storage;
    return EXPECT(word,
                  storage == SPV_STORAGE_CLASS_GENERIC || storage == SPV_STORAGE_CLASS_CROSS_WORKGROUP ||
                      storage == SPV_STORAGE_CLASS_WORKGROUP || storage == SPV_STORAGE_CLASS_FUNCTION ||
                      (only_reads && storage == SPV_STORAGE_CLASS_UNIFORM_CONSTANT),
                  "a %sGeneric, CrossWorkgroup, Workgroup or Function pointer",
                  only_reads ? "UniformConstant, " : "");
}

/* An untyped pointer points to whatever is wanted. */
static bool check_pointee(sw_validator *v, val_inst *inst, uint32_t word, bool fits, const char *wanted)
{
    return EXPECT(word, fits || type_at(v, inst, word)->opcode == SPV_OP_TYPE_UNTYPED_POINTER_KHR,
                  "a pointer to %s", wanted);
}

/* The last operand points to where a second result goes. */
static bool check_second_result(sw_validator *v, val_inst *inst, bool is_integer)
{
    uint32_t last = inst->count - 1u;
    val_type *result = result_type(v, inst), *second = type_at(v, inst, last)->element;
    if (!SIGNATURE(FLOATS, SAME, last == THIRD ? SAME : ANY) || !check_pointer(v, inst, last, false))
        return false;
    if (!is_integer)
        return check_pointee(v, inst, last, second == result, "the result's type");
    return check_pointee(v, inst, last, sw_type_fits(second, INTS | BITS32) && second->count == result->count,
                         "32-bit integers, as many as the result has components");
}

static bool check_size(sw_validator *v, val_inst *inst, uint32_t word)
{
    bool is_wide = v->addressing_model == SPV_ADDRESSING_MODEL_PHYSICAL64 ||
                   v->addressing_model == SPV_ADDRESSING_MODEL_PHYSICAL_STORAGE_BUFFER64;
    return REQUIRE(v, inst, v->addressing_model != SPV_ADDRESSING_MODEL_LOGICAL, NULL,
                   "this needs a physical addressing model, which gives size_t its width") &&
           MATCH(word, INT | (is_wide ? BITS64 : BITS32));
}

/* An offset at that word and a pointer after it, to halves or to the components of the data. */
static bool check_place(sw_validator *v, val_inst *inst, uint32_t word, val_type *data, bool of_halves)
{
    val_type *pointee = type_at(v, inst, word + 1)->element;
    return check_size(v, inst, word) && check_pointer(v, inst, word + 1, word == FIRST) &&
           (of_halves
                ? check_pointee(v, inst, word + 1, sw_type_fits(pointee, FLOAT | BITS16), "16-bit floats")
                : check_pointee(v, inst, word + 1, pointee == data->scalar, "the vector's component type"));
}

static bool check_load(sw_validator *v, val_inst *inst, val_pattern data, bool of_halves)
{
    val_type *result = result_type(v, inst);
    return MATCH(RESULT, data) && check_place(v, inst, FIRST, result, of_halves) &&
           EXPECT(RESULT, inst->count <= THIRD || result->count == inst->words[THIRD], "%u components long",
                  inst->words[THIRD]);
}

static bool check_store(sw_validator *v, val_inst *inst, val_pattern data, bool of_halves)
{
    return SIGNATURE(VOID, data) && check_place(v, inst, SECOND, type_at(v, inst, FIRST), of_halves);
}

static bool check_upsample(sw_validator *v, val_inst *inst)
{
    return SIGNATURE(INTS | BITS16 | BITS32 | BITS64, LANES | SAME_SHAPE, SAME_AS_PREVIOUS) &&
           EXPECT(FIRST, 2 * type_at(v, inst, FIRST)->width == result_type(v, inst)->width,
                  "half as wide as the result");
}

static bool check_shuffle(sw_validator *v, val_inst *inst)
{
    enum { EVEN = VECTOR & ~VEC3, MASK = OF_INT | VECTOR | SAME_SHAPE | SAME_WIDTH };
    return SIGNATURE(OF_NUMBER | EVEN, EVEN | SAME_COMPONENT, inst->count > THIRD ? SAME_AS_PREVIOUS : MASK,
                     MASK);
}

static bool check_printf(sw_validator *v, val_inst *inst)
{
    val_type *format = type_at(v, inst, FIRST), *character = format->element;
    if (character->opcode == SPV_OP_TYPE_ARRAY)
        character = character->element;
    bool anywhere = has_extension(v, SPV_EXTENSION_EXT_RELAXED_PRINTF_STRING_ADDRESS_SPACE);
    return MATCH(RESULT, INT32) &&
           (anywhere ? check_pointer(v, inst, FIRST, true)
                     : EXPECT(FIRST, format->storage == SPV_STORAGE_CLASS_UNIFORM_CONSTANT,
                              "a UniformConstant pointer")) &&
           check_pointee(v, inst, FIRST, sw_type_fits(character, INT | BITS8), "8-bit integers");
}

static bool check_prefetch(sw_validator *v, val_inst *inst)
{
    val_type *pointer = type_at(v, inst, FIRST);
    return MATCH(RESULT, VOID) &&
           EXPECT(FIRST, pointer->storage == SPV_STORAGE_CLASS_CROSS_WORKGROUP, "a CrossWorkgroup pointer") &&
           check_pointee(v, inst, FIRST, sw_type_fits(pointer->element, NUMBERS),
                         "numbers or vectors of them") &&
           check_size(v, inst, SECOND);
}

static bool is_integer_function(uint32_t number)
{
    return (number >= SPV_OPENCL_STD_S_ABS && number <= SPV_OPENCL_STD_POPCOUNT) ||
           number >= SPV_OPENCL_STD_U_ABS;
}

bool sw_check_opencl(sw_validator *v, val_inst *inst)
{
    enum { HALF_SOURCE = OF_FLOAT | BITS32 | BITS64 };
    uint32_t number = inst->words[EXTENDED_NUMBER];
    switch (number) {
    case SPV_OPENCL_STD_FRACT:
    case SPV_OPENCL_STD_MODF:
    case SPV_OPENCL_STD_SINCOS: return check_second_result(v, inst, false);
    case SPV_OPENCL_STD_FREXP:
    case SPV_OPENCL_STD_LGAMMA_R:
    case SPV_OPENCL_STD_REMQUO: return check_second_result(v, inst, true);
    case SPV_OPENCL_STD_ILOGB: return SIGNATURE(INTS | BITS32, FLOATS | SAME_SHAPE);
    case SPV_OPENCL_STD_LDEXP:
    case SPV_OPENCL_STD_POWN:
    case SPV_OPENCL_STD_ROOTN: return SIGNATURE(FLOATS, SAME, INTS | BITS32 | SAME_SHAPE);
    case SPV_OPENCL_STD_NAN: return SIGNATURE(FLOATS, SAME_SIZE_INTS);
    case SPV_OPENCL_STD_CROSS: return SIGNATURE(OF_FLOAT | VEC3 | VEC4, SAME, SAME);
    case SPV_OPENCL_STD_DISTANCE:
    case SPV_OPENCL_STD_FAST_DISTANCE:
    case SPV_OPENCL_STD_LENGTH:
    case SPV_OPENCL_STD_FAST_LENGTH: return SIGNATURE(FLOAT, SHORT_LANES | SAME_COMPONENT, SAME_AS_PREVIOUS);
    case SPV_OPENCL_STD_NORMALIZE:
    case SPV_OPENCL_STD_FAST_NORMALIZE: return SIGNATURE(OF_FLOAT | SHORT_LANES, SAME);
    case SPV_OPENCL_STD_U_UPSAMPLE:
    case SPV_OPENCL_STD_S_UPSAMPLE: return check_upsample(v, inst);
    case SPV_OPENCL_STD_S_MAD24:
    case SPV_OPENCL_STD_U_MAD24:
    case SPV_OPENCL_STD_S_MUL24:
    case SPV_OPENCL_STD_U_MUL24: return SIGNATURE(INTS | BITS32, SAME, SAME, SAME);
    case SPV_OPENCL_STD_BITSELECT: return SIGNATURE(NUMBERS, SAME, SAME, SAME);
    case SPV_OPENCL_STD_SELECT: return SIGNATURE(NUMBERS, SAME, SAME, SAME_SIZE_INTS);
    case SPV_OPENCL_STD_VLOADN: return check_load(v, inst, OF_NUMBER | VECTOR, false);
    case SPV_OPENCL_STD_VLOAD_HALF: return check_load(v, inst, FLOAT, true);
    case SPV_OPENCL_STD_VLOAD_HALFN:
    case SPV_OPENCL_STD_VLOADA_HALFN: return check_load(v, inst, OF_FLOAT | VECTOR, true);
    case SPV_OPENCL_STD_VSTOREN: return check_store(v, inst, OF_NUMBER | VECTOR, false);
    case SPV_OPENCL_STD_VSTORE_HALF:
    case SPV_OPENCL_STD_VSTORE_HALF_R: return check_store(v, inst, HALF_SOURCE | SCALAR, true);
    case SPV_OPENCL_STD_VSTORE_HALFN:
    case SPV_OPENCL_STD_VSTORE_HALFN_R:
    case SPV_OPENCL_STD_VSTOREA_HALFN:
    case SPV_OPENCL_STD_VSTOREA_HALFN_R: return check_store(v, inst, HALF_SOURCE | VECTOR, true);
    case SPV_OPENCL_STD_SHUFFLE:
    case SPV_OPENCL_STD_SHUFFLE2: return check_shuffle(v, inst);
    case SPV_OPENCL_STD_PRINTF: return check_printf(v, inst);
    case SPV_OPENCL_STD_PREFETCH: return check_prefetch(v, inst);
    default: return SIGNATURE(is_integer_function(number) ? INTS : FLOATS, SAME, SAME, SAME);
    }
}
