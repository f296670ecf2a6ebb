/* small_types.c - 8- and 16-bit types in a shader that has only their storage capabilities.
 *
 * Such a type can lie in the storage classes that those capabilities name. A value of it can be loaded,
 * stored, copied and changed in width, and nothing else. Pointers to it are like any others. */
#include "spirv/val/memory.h"

enum { NEVER = SPV_CAPABILITY_LIMIT };

static const struct {
    uint32_t storage, for_8_bits, for_16_bits;
} storage_capabilities[] = {
    {SPV_STORAGE_CLASS_STORAGE_BUFFER, SPV_CAPABILITY_STORAGE_BUFFER8_BIT_ACCESS,
     SPV_CAPABILITY_STORAGE_BUFFER16_BIT_ACCESS},
    {SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER, SPV_CAPABILITY_STORAGE_BUFFER8_BIT_ACCESS,
     SPV_CAPABILITY_STORAGE_BUFFER16_BIT_ACCESS},
    {SPV_STORAGE_CLASS_UNIFORM, SPV_CAPABILITY_UNIFORM_AND_STORAGE_BUFFER8_BIT_ACCESS,
     SPV_CAPABILITY_UNIFORM_AND_STORAGE_BUFFER16_BIT_ACCESS},
    {SPV_STORAGE_CLASS_PUSH_CONSTANT, SPV_CAPABILITY_STORAGE_PUSH_CONSTANT8,
     SPV_CAPABILITY_STORAGE_PUSH_CONSTANT16},
    {SPV_STORAGE_CLASS_INPUT, NEVER, SPV_CAPABILITY_STORAGE_INPUT_OUTPUT16},
    {SPV_STORAGE_CLASS_OUTPUT, NEVER, SPV_CAPABILITY_STORAGE_INPUT_OUTPUT16},
    {SPV_STORAGE_CLASS_WORKGROUP, SPV_CAPABILITY_WORKGROUP_MEMORY_EXPLICIT_LAYOUT8_BIT_ACCESS_KHR,
     SPV_CAPABILITY_WORKGROUP_MEMORY_EXPLICIT_LAYOUT16_BIT_ACCESS_KHR},
};

static const struct small_type {
    uint32_t holds, width, arithmetic;
    char name[16];
} small_types[] = {
    {SW_HOLDS_INT8, 8, SPV_CAPABILITY_INT8, "8-bit integers"},
    {SW_HOLDS_INT16, 16, SPV_CAPABILITY_INT16, "16-bit integers"},
    {SW_HOLDS_FLOAT16, 16, SPV_CAPABILITY_FLOAT16, "16-bit floats"},
};

static uint32_t capability_to_store(uint32_t storage, uint32_t width)
{
    for (size_t i = 0; i < SW_COUNT_OF(storage_capabilities); i++)
        if (storage_capabilities[i].storage == storage)
            return width == 8 ? storage_capabilities[i].for_8_bits : storage_capabilities[i].for_16_bits;
    return NEVER;
}

bool sw_can_store_width(const sw_validator *v, uint32_t storage, uint32_t width)
{
    return has_capability(v, width == 8 ? SPV_CAPABILITY_INT8 : SPV_CAPABILITY_INT16) ||
           has_capability(v, capability_to_store(storage, width));
}

static void check_variable(sw_validator *v, val_inst *inst, const struct small_type *small)
{
    val_type *data = data_type(v, inst);
    uint32_t storage = word_at(inst, 3);
    bool buffer_block = storage == SPV_STORAGE_CLASS_UNIFORM &&
                        decoration_of(v, unarrayed(data)->id, SPV_DECORATION_BUFFER_BLOCK);
    uint32_t needed =
        capability_to_store(buffer_block ? SPV_STORAGE_CLASS_STORAGE_BUFFER : storage, small->width);
    if (data->holds & small->holds && !has_capability(v, needed))
        sw_report(v, inst, NULL, "%s in %s storage need the capability %s", small->name,
                  show_storage(storage),
                  sw_spirv_enumerant_name(SPV_KIND_CAPABILITY, needed == NEVER ? small->arithmetic : needed));
}

static bool may_take(uint32_t opcode)
{
    return opcode == SPV_OP_STORE || opcode == SPV_OP_COPY_OBJECT || opcode == SPV_OP_F_CONVERT ||
           opcode == SPV_OP_S_CONVERT || opcode == SPV_OP_U_CONVERT || opcode == SPV_OP_DECORATE ||
           opcode == SPV_OP_DECORATE_ID || opcode == SPV_OP_NAME;
}

static void check_instruction(sw_validator *v, val_inst *inst, const struct small_type *small)
{
    val_type *moved = sw_moved_type(v, inst);
    if (is_variable(inst)) {
        check_variable(v, inst, small);
    } else if (moved->holds & small->holds &&
               (inst->opcode == SPV_OP_COPY_MEMORY || is_struct(moved) || is_array(moved))) {
        sw_report(
            v, inst, NULL,
            "without the capability %s, %s can only be loaded and stored as scalars, vectors or matrices",
            sw_spirv_enumerant_name(SPV_KIND_CAPABILITY, small->arithmetic), small->name);
    } else if (result_type(v, inst)->holds & small->holds && is_constant(v, inst->id)) {
        sw_report(v, inst, NULL, "a constant with %s needs the capability %s", small->name,
                  sw_spirv_enumerant_name(SPV_KIND_CAPABILITY, small->arithmetic));
    } else if (result_type(v, inst)->holds & small->holds && inst->opcode != SPV_OP_FUNCTION) {
        sw_spirv_use_list uses = uses_of(v, inst->id);
        SW_EACH (use, &uses)
            if (!may_take(user_of(v, use)->opcode))
                sw_report(
                    v, user_of(v, use), NULL,
                    "without the capability %s, the %s in %s can only be stored, copied or changed in width",
                    sw_spirv_enumerant_name(SPV_KIND_CAPABILITY, small->arithmetic), small->name,
                    sw_show_id(v, inst->id));
    }
}

static inline bool may_matter(const sw_validator *v, val_inst *inst, const struct small_type *small)
{
    return inst->type ? result_type(v, inst)->holds & small->holds || is_variable(inst)
                      : inst->opcode == SPV_OP_STORE || inst->opcode == SPV_OP_COPY_MEMORY;
}

void sw_check_small_types(sw_validator *v)
{
    uint32_t declared = 0;
    for (uint32_t i = 0; i < v->types.count && has_capability(v, SPV_CAPABILITY_SHADER); i++)
        declared |= v->types.records[i].holds;
    for (const struct small_type *small = small_types; small < small_types + SW_COUNT_OF(small_types);
         small++)
        if (declared & small->holds && !has_capability(v, small->arithmetic))
            SW_SPIRV_EACH_INST (inst, v->module)
                if (may_matter(v, inst, small))
                    check_instruction(v, inst, small);
}
