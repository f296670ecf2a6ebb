/* image_operands.c - the optional operands of sampling, fetching, reading and writing: Bias, Lod, Grad and so
 * on. */
#include "spirv/val/images.h"

enum {
    OFFSET_KINDS = SPV_IMAGE_OPERANDS_CONST_OFFSET | SPV_IMAGE_OPERANDS_OFFSET |
                   SPV_IMAGE_OPERANDS_CONST_OFFSETS | SPV_IMAGE_OPERANDS_OFFSETS,
    LEVEL_KINDS = SPV_IMAGE_OPERANDS_BIAS | SPV_IMAGE_OPERANDS_LOD | SPV_IMAGE_OPERANDS_GRAD,
    COHERENCE = SPV_IMAGE_OPERANDS_MAKE_TEXEL_AVAILABLE | SPV_IMAGE_OPERANDS_MAKE_TEXEL_VISIBLE
};

static const char *operand_name(uint32_t bit)
{
    return sw_spirv_enumerant_name(SPV_KIND_IMAGE_OPERANDS, bit);
}

/* The accesses that may have the operand. */
static val_access takers(const sw_validator *v, uint32_t bit, uint32_t mask, val_access access)
{
    bool gather_levels = has_capability(v, SPV_CAPABILITY_IMAGE_GATHER_BIAS_LOD_AMD) && !(access & COMPARES);
    bool storage_levels = has_capability(v, SPV_CAPABILITY_IMAGE_READ_WRITE_LOD_AMD);
    switch (bit) {
    case SPV_IMAGE_OPERANDS_BIAS: return IMPLICIT_LOD | (gather_levels ? GATHERS : 0);
    case SPV_IMAGE_OPERANDS_LOD:
        return EXPLICIT_LOD | FETCHES | (gather_levels ? GATHERS : 0) | (storage_levels ? READS | WRITES : 0);
    case SPV_IMAGE_OPERANDS_GRAD: return EXPLICIT_LOD;
    case SPV_IMAGE_OPERANDS_CONST_OFFSETS: return GATHERS;
    case SPV_IMAGE_OPERANDS_SAMPLE: return FETCHES | READS | WRITES;
    case SPV_IMAGE_OPERANDS_MIN_LOD: return mask & SPV_IMAGE_OPERANDS_GRAD ? SAMPLES : IMPLICIT_LOD;
    case SPV_IMAGE_OPERANDS_MAKE_TEXEL_AVAILABLE: return WRITES;
    case SPV_IMAGE_OPERANDS_MAKE_TEXEL_VISIBLE: return READS;
    default: return access;
    }
}

static bool check_level(sw_validator *v, val_inst *inst, uint32_t word, uint32_t bit, val_pattern pattern,
                        const val_image *image)
{
    return MATCH(word, pattern) &&
           REQUIRE(v, inst, has_levels(image) && !image->multisampled, NULL,
                   "%s needs an image with mip levels, but this one is %s", operand_name(bit),
                   image->multisampled ? "multisampled" : dim_name(image));
}

static bool check_per_axis(sw_validator *v, val_inst *inst, uint32_t word, val_pattern pattern,
                           const val_image *image)
{
    return MATCH(word, pattern) &&
           EXPECT(word, type_at(v, inst, word)->count == plane_size(image),
                  "%u components long for a %s image", plane_size(image), dim_name(image));
}

static bool check_offset(sw_validator *v, val_inst *inst, uint32_t word, val_access access,
                         const val_image *image)
{
    bool anywhere =
        !v->vulkan || v->options.before_hlsl_legalization || v->options.allow_offset_texture_operand;
    return check_per_axis(v, inst, word, INTS | BITS32, image) &&
           REQUIRE(v, inst, anywhere || access & GATHERS, "VUID-RuntimeSpirv-Offset-10213",
                   "only a gather takes an Offset unless the device has maintenance8 "
                   "(--allow-offset-texture-operand): use ConstOffset");
}

static bool check_offsets(sw_validator *v, val_inst *inst, uint32_t word)
{
    val_type *type = type_at(v, inst, word);
    return EXPECT(word,
                  type->opcode == SPV_OP_TYPE_ARRAY && type->count == 4 &&
                      sw_type_fits(type->element, OF_INT | VEC2 | BITS32),
                  "an array of four vectors of two 32-bit integers") &&
           MATCH(word, CONSTANT);
}

static bool check_parameters(sw_validator *v, val_inst *inst, uint32_t word, uint32_t bit, val_access access,
                             const val_image *image)
{
    switch (bit) {
    case SPV_IMAGE_OPERANDS_BIAS:
    case SPV_IMAGE_OPERANDS_MIN_LOD: return check_level(v, inst, word, bit, FLOAT32, image);
    case SPV_IMAGE_OPERANDS_LOD:
        return check_level(v, inst, word, bit, access & (EXPLICIT_LOD | GATHERS) ? FLOAT32 : INT32, image);
    case SPV_IMAGE_OPERANDS_GRAD:
        return check_per_axis(v, inst, word, FLOATS | BITS32, image) &&
               check_per_axis(v, inst, word + 1, FLOATS | BITS32, image);
    case SPV_IMAGE_OPERANDS_CONST_OFFSET:
        return check_per_axis(v, inst, word, INTS | BITS32 | CONSTANT, image) &&
               REQUIRE(v, inst,
                       !v->opencl ||
                           !(access & (READS | WRITES) || inst->opcode == SPV_OP_IMAGE_SAMPLE_EXPLICIT_LOD),
                       NULL, "OpenCL has no ConstOffset");
    case SPV_IMAGE_OPERANDS_OFFSET: return check_offset(v, inst, word, access, image);
    case SPV_IMAGE_OPERANDS_CONST_OFFSETS: return check_offsets(v, inst, word);
    case SPV_IMAGE_OPERANDS_SAMPLE: return MATCH(word, INT32);
    case SPV_IMAGE_OPERANDS_MAKE_TEXEL_AVAILABLE:
    case SPV_IMAGE_OPERANDS_MAKE_TEXEL_VISIBLE: return sw_check_memory_scope(v, inst, word_at(inst, word));
    default: return true;
    }
}

static bool check_mask(sw_validator *v, val_inst *inst, uint32_t mask, const val_image *image)
{
    uint32_t offsets = mask & OFFSET_KINDS, levels = mask & LEVEL_KINDS;
    return REQUIRE(v, inst, !image->multisampled || mask & SPV_IMAGE_OPERANDS_SAMPLE, NULL,
                   "the image is multisampled, so a Sample operand must say which sample") &&
           REQUIRE(v, inst, image->multisampled || !(mask & SPV_IMAGE_OPERANDS_SAMPLE), NULL,
                   "there is a Sample operand, but the image is not multisampled") &&
           REQUIRE(v, inst, !(offsets & (offsets - 1)), NULL,
                   "only one of Offset, ConstOffset, Offsets and ConstOffsets may be given") &&
           REQUIRE(v, inst, !(levels & SPV_IMAGE_OPERANDS_GRAD) || levels == SPV_IMAGE_OPERANDS_GRAD, NULL,
                   "Grad cannot go with Lod or Bias") &&
           REQUIRE(v, inst, !(offsets & ~(uint32_t)SPV_IMAGE_OPERANDS_OFFSETS) || image->dim != SPV_DIM_CUBE,
                   NULL, "a Cube image takes no %s", operand_name(offsets)) &&
           REQUIRE(v, inst, !(mask & COHERENCE) || mask & SPV_IMAGE_OPERANDS_NON_PRIVATE_TEXEL, NULL,
                   "MakeTexelAvailable and MakeTexelVisible need NonPrivateTexel too");
}

static bool check_signedness(sw_validator *v, val_inst *inst, uint32_t mask, const val_image *image)
{
    bool holds_signed = image->format < SPV_IMAGE_FORMAT_RGBA32UI || image->format == SPV_IMAGE_FORMAT_R64I;
    bool as_signed = mask & SPV_IMAGE_OPERANDS_SIGN_EXTEND ||
                     (!(mask & SPV_IMAGE_OPERANDS_ZERO_EXTEND) && image->texel->is_signed);
    return REQUIRE(v, inst, image->format < SPV_IMAGE_FORMAT_RGBA32I || holds_signed == as_signed,
                   "VUID-StandaloneSpirv-Image-04965",
                   "the format is %s, but the sampled type, SignExtend or ZeroExtend make the access %s",
                   sw_spirv_enumerant_name(SPV_KIND_IMAGE_FORMAT, image->format),
                   as_signed ? "signed" : "unsigned");
}

bool sw_check_image_operands(sw_validator *v, val_inst *inst, uint32_t word, val_access access,
                             const val_image *image)
{
    uint32_t mask = word_at(inst, word++);
    if (!check_mask(v, inst, mask, image) || (v->vulkan && !check_signedness(v, inst, mask, image)))
        return false;
    for (uint32_t rest = mask; rest; rest &= rest - 1) {
        uint32_t bit = rest & -rest;
        if (!REQUIRE(v, inst, access & takers(v, bit, mask, access), NULL, "%s takes no %s operand%s",
                     sw_spirv_opcode_name(inst->opcode), operand_name(bit),
                     bit == SPV_IMAGE_OPERANDS_MIN_LOD && access & EXPLICIT_LOD ? " without Grad" : "") ||
            !check_parameters(v, inst, word, bit, access, image))
            return false;
        const sw_spirv_entry *entry = sw_spirv_find_enumerant(SPV_KIND_IMAGE_OPERANDS, bit);
        word += entry ? entry->operand_count : 0;
    }
    return true;
}
