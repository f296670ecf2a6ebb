/* images.c - instructions that sample, read, write, query and combine images. */
#include "spirv/val/images.h"

static val_access access_of(uint32_t opcode)
{
    switch (opcode) {
    case SPV_OP_IMAGE_SAMPLE_IMPLICIT_LOD: return IMPLICIT_LOD;
    case SPV_OP_IMAGE_SAMPLE_EXPLICIT_LOD: return EXPLICIT_LOD;
    case SPV_OP_IMAGE_SAMPLE_DREF_IMPLICIT_LOD: return IMPLICIT_LOD | COMPARES;
    case SPV_OP_IMAGE_SAMPLE_DREF_EXPLICIT_LOD: return EXPLICIT_LOD | COMPARES;
    case SPV_OP_IMAGE_SAMPLE_PROJ_IMPLICIT_LOD: return IMPLICIT_LOD | PROJECTS;
    case SPV_OP_IMAGE_SAMPLE_PROJ_EXPLICIT_LOD: return EXPLICIT_LOD | PROJECTS;
    case SPV_OP_IMAGE_SAMPLE_PROJ_DREF_IMPLICIT_LOD: return IMPLICIT_LOD | PROJECTS | COMPARES;
    case SPV_OP_IMAGE_SAMPLE_PROJ_DREF_EXPLICIT_LOD: return EXPLICIT_LOD | PROJECTS | COMPARES;
    case SPV_OP_IMAGE_FETCH: return FETCHES;
    case SPV_OP_IMAGE_GATHER: return GATHERS;
    case SPV_OP_IMAGE_DREF_GATHER: return GATHERS | COMPARES;
    case SPV_OP_IMAGE_READ: return READS;
    case SPV_OP_IMAGE_WRITE: return WRITES;
    case SPV_OP_IMAGE_SPARSE_SAMPLE_IMPLICIT_LOD: return SPARSE | IMPLICIT_LOD;
    case SPV_OP_IMAGE_SPARSE_SAMPLE_EXPLICIT_LOD: return SPARSE | EXPLICIT_LOD;
    case SPV_OP_IMAGE_SPARSE_SAMPLE_DREF_IMPLICIT_LOD: return SPARSE | IMPLICIT_LOD | COMPARES;
    case SPV_OP_IMAGE_SPARSE_SAMPLE_DREF_EXPLICIT_LOD: return SPARSE | EXPLICIT_LOD | COMPARES;
    case SPV_OP_IMAGE_SPARSE_FETCH: return SPARSE | FETCHES;
    case SPV_OP_IMAGE_SPARSE_GATHER: return SPARSE | GATHERS;
    case SPV_OP_IMAGE_SPARSE_DREF_GATHER: return SPARSE | GATHERS | COMPARES;
    case SPV_OP_IMAGE_SPARSE_READ: return SPARSE | READS;
    default: return 0;
    }
}

static bool find_image(sw_validator *v, val_inst *inst, uint32_t word, bool with_sampler, val_image *image)
{
    val_type *type = type_at(v, inst, word);
    *image = image_of(type);
    if (with_sampler)
        return EXPECT(word, type->opcode == SPV_OP_TYPE_SAMPLED_IMAGE, "a sampled image");
    return EXPECT(word, type->opcode == SPV_OP_TYPE_IMAGE, "an image%s",
                  type->opcode == SPV_OP_TYPE_SAMPLED_IMAGE ? ", which OpImage takes from it" : "");
}

static bool check_dim(sw_validator *v, val_inst *inst, const val_image *image, bool allowed, const char *rule)
{
    return REQUIRE(v, inst, allowed, rule, "%s does not work on a %s image",
                   sw_spirv_opcode_name(inst->opcode), dim_name(image));
}

static bool check_single_sample(sw_validator *v, val_inst *inst, const val_image *image)
{
    return REQUIRE(v, inst, !image->multisampled, NULL, "%s does not work on a multisampled image",
                   sw_spirv_opcode_name(inst->opcode));
}

/* Reading and writing texels */

static bool check_coordinate(sw_validator *v, val_inst *inst, uint32_t word, val_pattern pattern,
                             uint32_t least)
{
    return MATCH(word, pattern) && EXPECT(word, type_at(v, inst, word)->count >= least,
                                          "at least %u components long for this image", least);
}

static bool check_access_coordinate(sw_validator *v, val_inst *inst, uint32_t word, val_access access,
                                    const val_image *image)
{
    val_pattern pattern = access & FETCHES ? INTS : FLOATS;
    if (access & (READS | WRITES) || inst->opcode == SPV_OP_IMAGE_SAMPLE_EXPLICIT_LOD)
        pattern = NUMBERS;
    /* A storage image's third coordinate holds both the face and the layer. */
    bool merged = image->dim == SPV_DIM_CUBE && access & (READS | WRITES);
    return check_coordinate(v, inst, word, pattern | BITS32,
                            merged ? 3 : plane_size(image) + image->arrayed + !!(access & PROJECTS));
}

static bool check_texel(sw_validator *v, val_inst *inst, val_access access, const val_image *image)
{
    uint32_t word = access & WRITES ? 3 : RESULT;
    val_type *texel = access & WRITES ? type_at(v, inst, word) : result_type(v, inst);
    if (access & SPARSE) {
        if (!EXPECT(RESULT, is_struct(texel) && texel->count == 2 && is_int(member_type(v, texel, 0)),
                    "a structure of an integer residency code and a texel"))
            return false;
        texel = member_type(v, texel, 1);
    }
    bool is_depth = (access & SAMPLES && access & COMPARES) || (access & READS && v->opencl && image->depth);
    bool any_length = access & WRITES || (access & READS && !v->vulkan && !v->opencl);
    val_pattern shape = is_depth ? SCALAR : any_length ? LANES : VEC4;
    bool is_untyped = image->texel->opcode == SPV_OP_TYPE_VOID && !(access & COMPARES);
    return REQUIRE(v, inst, sw_type_fits(texel, shape | (is_depth && access & READS ? OF_FLOAT : OF_NUMBER)),
                   access & READS ? "VUID-StandaloneSpirv-Result-04780" : NULL,
                   "the texel is %s, but must be %s", sw_show_type(v, texel),
                   is_depth     ? "one number, for a depth"
                   : any_length ? "a number or a vector of numbers"
                                : "a vector of four numbers") &&
           REQUIRE(v, inst, is_untyped || texel->scalar == image->texel, NULL,
                   "each component of the texel is %s, but the image's sampled type is %s",
                   sw_show_type(v, texel->scalar), sw_show_type(v, image->texel));
}

static bool check_sampling(sw_validator *v, val_inst *inst, val_access access, const val_image *image)
{
    if (!check_single_sample(v, inst, image))
        return false;
    if (access & PROJECTS &&
        !(check_dim(v, inst, image, image->dim <= SPV_DIM_3D || image->dim == SPV_DIM_RECT, NULL) &&
          REQUIRE(v, inst, !image->arrayed, NULL, "an arrayed image cannot be sampled with projection")))
        return false;
    if (access & GATHERS &&
        !check_dim(v, inst, image,
                   image->dim == SPV_DIM_2D || image->dim == SPV_DIM_CUBE || image->dim == SPV_DIM_RECT,
                   NULL))
        return false;
    if (access & COMPARES)
        return MATCH(5, FLOAT32) && check_dim(v, inst, image, !v->vulkan || image->dim != SPV_DIM_3D,
                                              "VUID-StandaloneSpirv-OpImage-04777");
    return !(access & GATHERS) ||
           (MATCH(5, INT32) && (!v->vulkan || sw_check_pattern(v, inst, 5, CONSTANT,
                                                               "VUID-StandaloneSpirv-OpImageGather-04664")));
}

static bool check_storage_capabilities(sw_validator *v, val_inst *inst, const val_image *image)
{
    uint32_t needed;
    if (image->dim == SPV_DIM_1D)
        needed = SPV_CAPABILITY_IMAGE1D;
    else if (image->dim == SPV_DIM_RECT)
        needed = SPV_CAPABILITY_IMAGE_RECT;
    else if (image->dim == SPV_DIM_BUFFER)
        needed = SPV_CAPABILITY_IMAGE_BUFFER;
    else if (image->dim == SPV_DIM_CUBE && image->arrayed)
        needed = SPV_CAPABILITY_IMAGE_CUBE_ARRAY;
    else if (image->multisampled && image->arrayed)
        needed = SPV_CAPABILITY_IMAGE_MS_ARRAY;
    else
        return true;
    return sw_require_capability(v, inst, needed, "access to a storage image of this kind");
}

static bool is_origin(const sw_validator *v, val_inst *place)
{
    uint64_t x, y;
    return place->opcode == SPV_OP_CONSTANT_NULL ||
           (place->opcode == SPV_OP_CONSTANT_COMPOSITE && integer_value(v, word_at(place, 3), &x) &&
            integer_value(v, word_at(place, 4), &y) && !x && !y);
}

static bool check_storage_access(sw_validator *v, val_inst *inst, val_access access, const val_image *image)
{
    if (!REQUIRE(v, inst, image->sampled != WITH_SAMPLER, NULL,
                 "the image is for sampling (Sampled is 1), but a storage image is needed") ||
        (image->sampled == WITHOUT_SAMPLER && !check_storage_capabilities(v, inst, image)))
        return false;
    if (is_attachment(image))
        return check_dim(v, inst, image, access == READS && image->dim == SPV_DIM_SUBPASS_DATA, NULL) &&
               sw_require_stages(v, inst, SW_STAGE_FRAGMENT, NULL, "reading a subpass input") &&
               REQUIRE(v, inst, is_origin(v, def_at(v, inst, 4)), "VUID-StandaloneSpirv-SubpassData-04660",
                       "a subpass input is read only at the constant (0, 0)");
    return !v->vulkan || image->format != SPV_IMAGE_FORMAT_UNKNOWN ||
           sw_require_capability(v, inst,
                                 access & READS ? SPV_CAPABILITY_STORAGE_IMAGE_READ_WITHOUT_FORMAT
                                                : SPV_CAPABILITY_STORAGE_IMAGE_WRITE_WITHOUT_FORMAT,
                                 "this access to an image of Unknown format");
}

static bool check_fetch(sw_validator *v, val_inst *inst, const val_image *image)
{
    return check_dim(v, inst, image, image->dim != SPV_DIM_CUBE, NULL) &&
           REQUIRE(v, inst, image->sampled == WITH_SAMPLER, NULL,
                   "fetching needs an image whose Sampled is 1");
}

static bool check_access(sw_validator *v, val_inst *inst, val_access access)
{
    val_image image;
    uint32_t first = access & WRITES ? 1 : 3, mask = first + (access & (COMPARES | GATHERS | WRITES) ? 3 : 2);
    if (!find_image(v, inst, first, access & (SAMPLES | GATHERS), &image) ||
        !check_texel(v, inst, access, &image))
        return false;
    bool suits = access & FETCHES            ? check_fetch(v, inst, &image)
                 : access & (READS | WRITES) ? check_storage_access(v, inst, access, &image)
                                             : check_sampling(v, inst, access, &image);
    return suits && check_access_coordinate(v, inst, first + 1, access, &image) &&
           sw_check_image_operands(v, inst, mask, access, &image) &&
           REQUIRE(v, inst, !v->opencl || !(access & WRITES) || inst->count <= mask, NULL,
                   "OpenCL's image writes take no image operands") &&
           (!(access & IMPLICIT_LOD) || sw_require_derivatives(v, inst));
}

static bool check_tile_read(sw_validator *v, val_inst *inst)
{
    val_image image;
    return SIGNATURE(NUMBERS, ANY, INT32) && find_image(v, inst, 3, false, &image) &&
           check_dim(v, inst, &image, image.dim == SPV_DIM_TILE_IMAGE_DATA_EXT, NULL) &&
           EXPECT(RESULT, result_type(v, inst)->scalar == image.texel, "made of the image's sampled type");
}

/* Pointers to texels, for atomics */

static bool is_half_vector_format(val_type *texel, uint32_t format)
{
    return (format == SPV_IMAGE_FORMAT_RG16F && sw_type_fits(texel, OF_IEEE | BITS16 | VEC2)) ||
           (format == SPV_IMAGE_FORMAT_RGBA16F && sw_type_fits(texel, OF_IEEE | BITS16 | VEC4));
}

static bool check_pointed_texel(sw_validator *v, val_inst *inst, const val_image *image)
{
    val_type *pointer = result_type(v, inst), *texel = pointer->element;
    bool is_half_vector = has_capability(v, SPV_CAPABILITY_ATOMIC_FLOAT16_VECTOR_NV) &&
                          is_float(image->texel) && is_half_vector_format(texel, image->format);
    bool is_atomic = image->format == SPV_IMAGE_FORMAT_R32F || image->format == SPV_IMAGE_FORMAT_R32I ||
                     image->format == SPV_IMAGE_FORMAT_R32UI || image->format >= SPV_IMAGE_FORMAT_R64UI;
    return EXPECT(RESULT, pointer->storage == SPV_STORAGE_CLASS_IMAGE,
                  "a pointer in the Image storage class") &&
           EXPECT(RESULT, pointer->opcode != SPV_OP_TYPE_POINTER || texel == image->texel || is_half_vector,
                  "a pointer to the image's sampled type, %s", sw_show_type(v, image->texel)) &&
           REQUIRE(v, inst, !v->vulkan || is_atomic || is_half_vector,
                   inst->opcode == SPV_OP_IMAGE_TEXEL_POINTER
                       ? "VUID-StandaloneSpirv-OpImageTexelPointer-04658"
                       : "VUID-StandaloneSpirv-OpUntypedImageTexelPointerEXT-11416",
                   "the image's format is %s, but Vulkan's atomics need R32f, R32i, R32ui, R64i or R64ui",
                   sw_spirv_enumerant_name(SPV_KIND_IMAGE_FORMAT, image->format));
}

static bool check_texel_pointer(sw_validator *v, val_inst *inst)
{
    bool is_typed = inst->opcode == SPV_OP_IMAGE_TEXEL_POINTER;
    uint32_t word = is_typed ? 3 : 4;
    val_type *pointer = type_at(v, inst, word),
             *type = is_typed ? pointer->element : type_named(v, inst->words[3]);
    val_image image = image_of(type);
    uint32_t size = image.dim == SPV_DIM_CUBE ? 3 : plane_size(&image) + image.arrayed;
    uint64_t sample;
    return EXPECT(word, is_pointer(pointer) && type->opcode == SPV_OP_TYPE_IMAGE, "a pointer to an image") &&
           (is_typed || sw_require_type(v, inst, word, SPV_OP_TYPE_UNTYPED_POINTER_KHR)) &&
           check_pointed_texel(v, inst, &image) &&
           check_dim(v, inst, &image,
                     !is_attachment(&image) &&
                         (!image.arrayed || (has_levels(&image) && image.dim != SPV_DIM_3D)),
                     NULL) &&
           check_coordinate(v, inst, word + 1, is_typed ? INTS : INTS | BITS32, size) &&
           MATCH(word + 2, INT) &&
           EXPECT(word + 1, !is_typed || type_at(v, inst, word + 1)->count == size,
                  "%u components long for this image", size) &&
           REQUIRE(v, inst,
                   image.multisampled || (integer_value(v, inst->words[word + 2], &sample) && !sample), NULL,
                   "the image is not multisampled, so the sample must be the constant 0");
}

/* Queries */

static bool check_size(sw_validator *v, val_inst *inst, const val_image *image)
{
    uint32_t size = (image->dim == SPV_DIM_CUBE ? 2 : plane_size(image)) + image->arrayed;
    return MATCH(RESULT, INTS) &&
           EXPECT(RESULT, result_type(v, inst)->count == size, "%u components long for this image", size);
}

static bool check_mipmapped(sw_validator *v, val_inst *inst, const val_image *image)
{
    return check_dim(v, inst, image, has_levels(image), NULL) &&
           REQUIRE(v, inst, !v->vulkan || image->sampled == WITH_SAMPLER,
                   "VUID-StandaloneSpirv-OpImageQuerySizeLod-04659",
                   "in Vulkan, only an image whose Sampled is 1 has levels to ask about");
}

static bool is_tile_attachment(const sw_validator *v, val_inst *image)
{
    return image->opcode == SPV_OP_LOAD &&
           type_at(v, image, 3)->storage == SPV_STORAGE_CLASS_TILE_ATTACHMENT_QCOM;
}

static bool check_query(sw_validator *v, val_inst *inst)
{
    val_image image;
    if (!find_image(v, inst, 3, inst->opcode == SPV_OP_IMAGE_QUERY_LOD, &image) ||
        !REQUIRE(v, inst, !v->vulkan || !is_tile_attachment(v, def_at(v, inst, 3)),
                 "VUID-StandaloneSpirv-TileAttachmentQCOM-10697", "a tile attachment cannot be queried"))
        return false;
    switch (inst->opcode) {
    case SPV_OP_IMAGE_QUERY_SIZE_LOD:
        return check_mipmapped(v, inst, &image) && check_single_sample(v, inst, &image) &&
               check_size(v, inst, &image) && MATCH(4, INT32);
    case SPV_OP_IMAGE_QUERY_SIZE:
        return check_dim(v, inst, &image, !is_attachment(&image), NULL) && check_size(v, inst, &image) &&
               REQUIRE(v, inst, !has_levels(&image) || image.multisampled || image.sampled != WITH_SAMPLER,
                       NULL, "the image has mip levels, so its size needs OpImageQuerySizeLod");
    case SPV_OP_IMAGE_QUERY_LOD:
        return MATCH(RESULT, OF_FLOAT | VEC2) && check_mipmapped(v, inst, &image) &&
               check_coordinate(v, inst, 4,
                                (has_capability(v, SPV_CAPABILITY_KERNEL) ? NUMBERS : FLOATS) | BITS32,
                                plane_size(&image)) &&
               sw_require_derivatives(v, inst);
    case SPV_OP_IMAGE_QUERY_LEVELS: return MATCH(RESULT, INT) && check_mipmapped(v, inst, &image);
    case SPV_OP_IMAGE_QUERY_SAMPLES:
        return MATCH(RESULT, INT) && check_dim(v, inst, &image, image.dim == SPV_DIM_2D, NULL) &&
               REQUIRE(v, inst, image.multisampled, NULL, "the image is not multisampled");
    default:
        return MATCH(RESULT, INT) &&
               check_dim(v, inst, &image, image.dim != SPV_DIM_TILE_IMAGE_DATA_EXT, NULL);
    }
}

/* Images with samplers */

static bool takes_sampled_image(const sw_validator *v, val_inst *user)
{
    return sw_spirv_find_opcode(user->opcode)->instruction_class == SPV_CLASS_IMAGE ||
           user->opcode == SPV_OP_COPY_OBJECT ||
           (user->opcode == SPV_OP_STORE && has_capability(v, SPV_CAPABILITY_BINDLESS_TEXTURE_NV));
}

static bool check_consumers(sw_validator *v, val_inst *inst)
{
    sw_spirv_use_list uses = uses_of(v, inst->id);
    bool valid = true;
    SW_EACH (use, &uses) {
        val_inst *user = user_of(v, use);
        if (user < inst)
            continue;
        valid &=
            REQUIRE(v, user, user->block == inst->block, NULL,
                    "the sampled image %s is made in another block: repeat its OpSampledImage in this one",
                    sw_show_id(v, inst->id)) &&
            REQUIRE(v, user, takes_sampled_image(v, user), NULL,
                    "the result of OpSampledImage, %s, must go straight to an image instruction",
                    sw_show_id(v, inst->id));
    }
    return valid;
}

static bool differ_only_in_depth(val_type *a, val_type *b)
{
    enum { DEPTH = 4, ACCESS_QUALIFIER = 9 };
    bool same = a->inst->count == b->inst->count;
    for (uint32_t word = 2; word <= ACCESS_QUALIFIER; word++)
        same &= word == DEPTH || word_at(a->inst, word) == word_at(b->inst, word);
    return same;
}

static bool check_sampled_image(sw_validator *v, val_inst *inst)
{
    val_type *result = result_type(v, inst);
    val_image image;
    return EXPECT(RESULT, result->opcode == SPV_OP_TYPE_SAMPLED_IMAGE, "a sampled image") &&
           find_image(v, inst, 3, false, &image) &&
           REQUIRE(v, inst, differ_only_in_depth(result->element, type_at(v, inst, 3)), NULL,
                   "the image's type is %s, but the result's is %s, which may differ only in Depth",
                   sw_show_id(v, type_at(v, inst, 3)->id), sw_show_id(v, result->element->id)) &&
           EXPECT(4, type_at(v, inst, 4)->opcode == SPV_OP_TYPE_SAMPLER, "a sampler") &&
           check_consumers(v, inst);
}

static bool check_extraction(sw_validator *v, val_inst *inst)
{
    val_image image;
    val_type *held = type_at(v, inst, 3)->element;
    return find_image(v, inst, 3, true, &image) &&
           EXPECT(RESULT, result_type(v, inst) == held, "%s, the sampled image's image type",
                  sw_show_id(v, held->id));
}

bool sw_check_image(sw_validator *v, val_inst *inst)
{
    val_access access = access_of(inst->opcode);
    if (access)
        return check_access(v, inst, access) && sw_check_not_for_processing(v, inst, access & WRITES ? 1 : 3);
    switch (inst->opcode) {
    case SPV_OP_TYPE_IMAGE: return sw_check_image_type(v, inst);
    case SPV_OP_TYPE_SAMPLED_IMAGE: return sw_check_sampled_image_type(v, inst);
    case SPV_OP_SAMPLED_IMAGE: return check_sampled_image(v, inst);
    case SPV_OP_IMAGE: return check_extraction(v, inst) && sw_check_not_for_processing(v, inst, 3);
    case SPV_OP_IMAGE_TEXEL_POINTER:
    case SPV_OP_UNTYPED_IMAGE_TEXEL_POINTER_EXT: return check_texel_pointer(v, inst);
    case SPV_OP_IMAGE_QUERY_FORMAT:
    case SPV_OP_IMAGE_QUERY_ORDER:
    case SPV_OP_IMAGE_QUERY_SIZE_LOD:
    case SPV_OP_IMAGE_QUERY_SIZE:
    case SPV_OP_IMAGE_QUERY_LOD:
    case SPV_OP_IMAGE_QUERY_LEVELS:
    case SPV_OP_IMAGE_QUERY_SAMPLES: return check_query(v, inst) && sw_check_not_for_processing(v, inst, 3);
    case SPV_OP_COLOR_ATTACHMENT_READ_EXT: return ONLY_IN(SW_STAGE_FRAGMENT) && check_tile_read(v, inst);
    case SPV_OP_DEPTH_ATTACHMENT_READ_EXT: return ONLY_IN(SW_STAGE_FRAGMENT) && SIGNATURE(FLOAT32, INT32);
    case SPV_OP_STENCIL_ATTACHMENT_READ_EXT: return ONLY_IN(SW_STAGE_FRAGMENT) && SIGNATURE(INT32, INT32);
    case SPV_OP_IMAGE_SPARSE_TEXELS_RESIDENT: return SIGNATURE(BOOL, INT);
    case SPV_OP_IMAGE_SPARSE_SAMPLE_PROJ_IMPLICIT_LOD:
    case SPV_OP_IMAGE_SPARSE_SAMPLE_PROJ_EXPLICIT_LOD:
    case SPV_OP_IMAGE_SPARSE_SAMPLE_PROJ_DREF_IMPLICIT_LOD:
    case SPV_OP_IMAGE_SPARSE_SAMPLE_PROJ_DREF_EXPLICIT_LOD:
        return sw_report(v, inst, NULL,
                         "this opcode is reserved: sparse images cannot be sampled with projection");
    default: return sw_check_image_processing(v, inst);
    }
}
