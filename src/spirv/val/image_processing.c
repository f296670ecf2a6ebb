/* image_processing.c - Qualcomm's, which takes images and samplers only from variables decorated for it. */
#include "spirv/val/images.h"

static bool check_loaded_from(sw_validator *v, val_inst *inst, val_inst *load, uint32_t decoration)
{
    return REQUIRE(v, inst, load->opcode == SPV_OP_LOAD && decoration_of(v, word_at(load, 3), decoration),
                   NULL, "%s must be loaded from a variable with the %s decoration", sw_show_id(v, load->id),
                   sw_spirv_enumerant_name(SPV_KIND_DECORATION, decoration));
}

static bool check_processed(sw_validator *v, val_inst *inst, uint32_t word, uint32_t decoration,
                            bool sampler_too)
{
    val_inst *both = def_at(v, inst, word);
    bool is_split = both->opcode == SPV_OP_SAMPLED_IMAGE;
    return check_loaded_from(v, inst, is_split ? def_at(v, both, 3) : both, decoration) &&
           (!sampler_too || check_loaded_from(v, inst, is_split ? def_at(v, both, 4) : both,
                                              SPV_DECORATION_BLOCK_MATCH_SAMPLER_QCOM));
}

static bool check_block_match(sw_validator *v, val_inst *inst, bool sampler_too)
{
    return check_processed(v, inst, 3, SPV_DECORATION_BLOCK_MATCH_TEXTURE_QCOM, sampler_too) &&
           check_processed(v, inst, 5, SPV_DECORATION_BLOCK_MATCH_TEXTURE_QCOM, sampler_too);
}

static bool is_for_processing(const sw_validator *v, val_inst *load)
{
    uint32_t variable = load->opcode == SPV_OP_LOAD ? load->words[3] : 0;
    return decoration_of(v, variable, SPV_DECORATION_WEIGHT_TEXTURE_QCOM) ||
           decoration_of(v, variable, SPV_DECORATION_BLOCK_MATCH_TEXTURE_QCOM) ||
           decoration_of(v, variable, SPV_DECORATION_BLOCK_MATCH_SAMPLER_QCOM);
}

bool sw_check_not_for_processing(sw_validator *v, val_inst *inst, uint32_t word)
{
    if (!has_capability(v, SPV_CAPABILITY_TEXTURE_SAMPLE_WEIGHTED_QCOM) &&
        !has_capability(v, SPV_CAPABILITY_TEXTURE_BLOCK_MATCH_QCOM) &&
        !has_capability(v, SPV_CAPABILITY_TEXTURE_BLOCK_MATCH2_QCOM))
        return true;
    val_inst *source = def_at(v, inst, word);
    bool is_special = source->opcode == SPV_OP_SAMPLED_IMAGE ? is_for_processing(v, def_at(v, source, 3)) ||
                                                                   is_for_processing(v, def_at(v, source, 4))
                                                             : is_for_processing(v, source);
    return REQUIRE(v, inst, !is_special, NULL,
                   "%s is decorated for Qualcomm's image processing, so only those instructions may use it",
                   sw_show_id(v, source->id));
}

bool sw_check_image_processing(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_IMAGE_SAMPLE_WEIGHTED_QCOM:
        return check_processed(v, inst, 5, SPV_DECORATION_WEIGHT_TEXTURE_QCOM, false);
    case SPV_OP_IMAGE_BLOCK_MATCH_SSD_QCOM:
    case SPV_OP_IMAGE_BLOCK_MATCH_SAD_QCOM:
    case SPV_OP_IMAGE_BLOCK_MATCH_GATHER_SSD_QCOM:
    case SPV_OP_IMAGE_BLOCK_MATCH_GATHER_SAD_QCOM: return check_block_match(v, inst, false);
    case SPV_OP_IMAGE_BLOCK_MATCH_WINDOW_SSD_QCOM:
    case SPV_OP_IMAGE_BLOCK_MATCH_WINDOW_SAD_QCOM: return check_block_match(v, inst, true);
    default: return true;
    }
}
