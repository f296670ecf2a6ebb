/* image_types.c - the declarations of images and sampled images. */
#include "spirv/val/images.h"

static bool check_texel_type(sw_validator *v, val_inst *inst, val_type *texel)
{
    bool is_void = texel->opcode == SPV_OP_TYPE_VOID, is_long = sw_type_fits(texel, INT | BITS64);
    const char *wanted = NULL;
    if (v->vulkan && !is_long && !sw_type_fits(texel, INT32 | FLOAT32))
        wanted = "a 32-bit float or a 32- or 64-bit integer in Vulkan";
    else if (v->opencl && !is_void)
        wanted = "void in OpenCL";
    else if (!is_void && !sw_type_fits(texel, INT | FLOAT))
        wanted = "an integer, a float or void";
    return REQUIRE(v, inst, !wanted, "VUID-StandaloneSpirv-OpTypeImage-04656",
                   "the sampled type is %s, but must be %s", sw_show_type(v, texel), wanted) &&
           (!is_long ||
            sw_require_capability(v, inst, SPV_CAPABILITY_INT64_IMAGE_EXT, "an image of 64-bit integers"));
}

static bool check_range(sw_validator *v, val_inst *inst, const char *name, uint32_t value, uint32_t most)
{
    return REQUIRE(v, inst, value <= most, NULL, "%s is %u, but can be at most %u", name, value, most);
}

static bool check_attachment(sw_validator *v, val_inst *inst, const val_image *image)
{
    bool is_tile = image->dim == SPV_DIM_TILE_IMAGE_DATA_EXT;
    const char *rule = is_tile ? NULL : "VUID-StandaloneSpirv-OpTypeImage-06214";
    return REQUIRE(v, inst, image->sampled == WITHOUT_SAMPLER, rule, "a %s image needs Sampled to be 2",
                   dim_name(image)) &&
           REQUIRE(v, inst, !image->arrayed || (!is_tile && !v->vulkan), rule, "a %s image cannot be arrayed",
                   dim_name(image)) &&
           REQUIRE(v, inst, image->format == SPV_IMAGE_FORMAT_UNKNOWN, NULL,
                   "a %s image needs the Unknown format", dim_name(image)) &&
           REQUIRE(v, inst, !is_tile || (!image->depth && image->texel->opcode != SPV_OP_TYPE_VOID), NULL,
                   "a tile image needs a Depth of 0 and a sampled type other than void");
}

static bool check_for_opencl(sw_validator *v, val_inst *inst, const val_image *image)
{
    return REQUIRE(v, inst, !image->arrayed || image->dim <= SPV_DIM_2D, NULL,
                   "OpenCL has arrays only of 1D and 2D images") &&
           REQUIRE(v, inst, !image->multisampled && !image->sampled, NULL,
                   "OpenCL needs MS and Sampled to be 0") &&
           REQUIRE(v, inst, inst->count > 9, NULL, "an OpenCL image needs an access qualifier");
}

/* The formats are numbered with the floats first and the two of 64 bits last. */
static val_pattern texels_of_format(uint32_t format)
{
    if (format == SPV_IMAGE_FORMAT_UNKNOWN)
        return ANY;
    if (format <= SPV_IMAGE_FORMAT_R8_SNORM)
        return FLOAT32;
    return format >= SPV_IMAGE_FORMAT_R64UI ? INT | BITS64 : INT32;
}

static bool check_for_vulkan(sw_validator *v, val_inst *inst, const val_image *image)
{
    return REQUIRE(v, inst, image->sampled, "VUID-StandaloneSpirv-OpTypeImage-04657",
                   "Vulkan needs Sampled to be 1 (a sampled image) or 2 (a storage image)") &&
           REQUIRE(v, inst, image->dim != SPV_DIM_RECT, "VUID-StandaloneSpirv-OpTypeImage-09638",
                   "Vulkan has no Rect images") &&
           REQUIRE(v, inst, sw_type_fits(image->texel, texels_of_format(image->format)),
                   "VUID-StandaloneSpirv-Image-04965", "texels in the %s format cannot be read as %s",
                   sw_spirv_enumerant_name(SPV_KIND_IMAGE_FORMAT, image->format),
                   sw_show_type(v, image->texel));
}

bool sw_check_image_type(sw_validator *v, val_inst *inst)
{
    val_image image = image_of(type_named(v, inst->id));
    if (!check_texel_type(v, inst, image.texel) || !check_range(v, inst, "Depth", image.depth, 2) ||
        !check_range(v, inst, "Arrayed", image.arrayed, 1) ||
        !check_range(v, inst, "MS", image.multisampled, 1) ||
        !check_range(v, inst, "Sampled", image.sampled, 2))
        return false;
    bool valid = is_attachment(&image)
                     ? check_attachment(v, inst, &image)
                     : !image.multisampled || image.sampled != WITHOUT_SAMPLER ||
                           sw_require_capability(v, inst, SPV_CAPABILITY_STORAGE_IMAGE_MULTISAMPLE,
                                                 "a multisampled storage image");
    return valid && (!v->opencl || check_for_opencl(v, inst, &image)) &&
           (!v->vulkan || check_for_vulkan(v, inst, &image));
}

bool sw_check_sampled_image_type(sw_validator *v, val_inst *inst)
{
    val_type *type = type_named(v, inst->words[2]);
    val_image image = image_of(type);
    return REQUIRE(v, inst, type->opcode == SPV_OP_TYPE_IMAGE, NULL, "%s is not an OpTypeImage",
                   sw_show_id(v, inst->words[2])) &&
           REQUIRE(v, inst, image.sampled != WITHOUT_SAMPLER, "VUID-StandaloneSpirv-OpTypeSampledImage-06671",
                   "%s is a storage image (Sampled is 2), which takes no sampler", sw_show_id(v, type->id)) &&
           REQUIRE(v, inst, image.dim != SPV_DIM_BUFFER || v->version < SPV_VERSION(1, 6), NULL,
                   "since SPIR-V 1.6, a Buffer image takes no sampler");
}
