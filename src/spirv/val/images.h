/* images.h - what the rules for image types, image instructions and image operands share. */
#ifndef SW_SPIRV_VAL_IMAGES_H
#define SW_SPIRV_VAL_IMAGES_H

#include "spirv/val/operations.h"

/* The operands of an OpTypeImage. */
typedef struct val_image {
    val_type *texel;
    uint32_t dim, depth, arrayed, multisampled, sampled, format;
} val_image;

enum { WITH_SAMPLER = 1, WITHOUT_SAMPLER = 2 }; /* values of `sampled` */

/* What an instruction that reads or writes texels does. */
typedef uint32_t val_access;
enum {
    IMPLICIT_LOD = 1 << 0,
    EXPLICIT_LOD = 1 << 1,
    GATHERS = 1 << 2,
    FETCHES = 1 << 3,
    READS = 1 << 4,
    WRITES = 1 << 5,
    COMPARES = 1 << 6,
    PROJECTS = 1 << 7,
    SPARSE = 1 << 8,
    SAMPLES = IMPLICIT_LOD | EXPLICIT_LOD
};

/* Of an image or sampled image type. */
static inline val_image image_of(val_type *type)
{
    if (type->opcode == SPV_OP_TYPE_SAMPLED_IMAGE)
        type = type->element;
    val_inst *inst = type->inst;
    return (val_image){type->element,    word_at(inst, 3), word_at(inst, 4), word_at(inst, 5),
                       word_at(inst, 6), word_at(inst, 7), word_at(inst, 8)};
}

/* The coordinates that address one layer. */
static inline uint32_t plane_size(const val_image *image)
{
    if (image->dim == SPV_DIM_1D || image->dim == SPV_DIM_BUFFER)
        return 1;
    return image->dim == SPV_DIM_3D || image->dim == SPV_DIM_CUBE ? 3 : 2;
}

static inline bool has_levels(const val_image *image)
{
    return image->dim <= SPV_DIM_CUBE;
}

static inline bool is_attachment(const val_image *image)
{
    return image->dim == SPV_DIM_SUBPASS_DATA || image->dim == SPV_DIM_TILE_IMAGE_DATA_EXT;
}

static inline const char *dim_name(const val_image *image)
{
    return sw_spirv_enumerant_name(SPV_KIND_DIM, image->dim);
}

bool sw_check_image_type(sw_validator *v, val_inst *inst);
bool sw_check_sampled_image_type(sw_validator *v, val_inst *inst);

/* `word` is where the mask is, or would be. */
bool sw_check_image_operands(sw_validator *v, val_inst *inst, uint32_t word, val_access access,
                             const val_image *image);
bool sw_check_image_processing(sw_validator *v, val_inst *inst);
/* Other instructions may not take what is decorated for that. */
bool sw_check_not_for_processing(sw_validator *v, val_inst *inst, uint32_t word);

#endif
