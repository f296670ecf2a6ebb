/* decorations.c - what each decoration may be applied to, how often, and beside which others. */
#include "spirv/val/memory.h"
#include "spirv/val/operations.h"

typedef enum target_kind {
    ANYTHING,
    MEMBERS_ONLY,
    STRUCT,
    ARRAY_OR_POINTER,
    SPEC_CONSTANT,
    VARIABLE,
    OBJECT,
    NOT_TYPE
} target_kind;

static const char target_names[][56] = {
    [MEMBERS_ONLY] = "a member of a struct",
    [STRUCT] = "a struct type",
    [ARRAY_OR_POINTER] = "an array or pointer type",
    [SPEC_CONSTANT] = "a scalar specialization constant",
    [VARIABLE] = "a variable",
    [OBJECT] = "a variable or a parameter that is a pointer",
    [NOT_TYPE] = "something other than a type",
};

enum { NO_MEMBERS = 1, REPEATS = 2 };

/* A decoration without a row may go on anything, once. The later ones are numbered too sparsely for rows. */
static const struct decoration_rule {
    uint8_t target, flags;
} decoration_rules[] = {
    [SPV_DECORATION_RELAXED_PRECISION] = {NOT_TYPE, 0},
    [SPV_DECORATION_SPEC_ID] = {SPEC_CONSTANT, NO_MEMBERS},
    [SPV_DECORATION_BLOCK] = {STRUCT, NO_MEMBERS},
    [SPV_DECORATION_BUFFER_BLOCK] = {STRUCT, NO_MEMBERS},
    [SPV_DECORATION_ROW_MAJOR] = {MEMBERS_ONLY, 0},
    [SPV_DECORATION_COL_MAJOR] = {MEMBERS_ONLY, 0},
    [SPV_DECORATION_ARRAY_STRIDE] = {ARRAY_OR_POINTER, NO_MEMBERS},
    [SPV_DECORATION_MATRIX_STRIDE] = {MEMBERS_ONLY, 0},
    [SPV_DECORATION_GLSL_SHARED] = {STRUCT, NO_MEMBERS},
    [SPV_DECORATION_GLSL_PACKED] = {STRUCT, NO_MEMBERS},
    [SPV_DECORATION_C_PACKED] = {STRUCT, NO_MEMBERS},
    [SPV_DECORATION_NO_PERSPECTIVE] = {OBJECT, 0},
    [SPV_DECORATION_FLAT] = {OBJECT, 0},
    [SPV_DECORATION_PATCH] = {OBJECT, 0},
    [SPV_DECORATION_CENTROID] = {OBJECT, 0},
    [SPV_DECORATION_SAMPLE] = {OBJECT, 0},
    [SPV_DECORATION_INVARIANT] = {VARIABLE, 0},
    [SPV_DECORATION_RESTRICT] = {OBJECT, 0},
    [SPV_DECORATION_ALIASED] = {OBJECT, NO_MEMBERS},
    [SPV_DECORATION_VOLATILE] = {OBJECT, 0},
    [SPV_DECORATION_CONSTANT] = {VARIABLE, NO_MEMBERS},
    [SPV_DECORATION_COHERENT] = {OBJECT, 0},
    [SPV_DECORATION_NON_WRITABLE] = {OBJECT, 0},
    [SPV_DECORATION_NON_READABLE] = {OBJECT, 0},
    [SPV_DECORATION_UNIFORM] = {ANYTHING, NO_MEMBERS},
    [SPV_DECORATION_UNIFORM_ID] = {ANYTHING, NO_MEMBERS},
    [SPV_DECORATION_SATURATED_CONVERSION] = {ANYTHING, NO_MEMBERS},
    [SPV_DECORATION_STREAM] = {OBJECT, 0},
    [SPV_DECORATION_LOCATION] = {VARIABLE, 0},
    [SPV_DECORATION_COMPONENT] = {OBJECT, 0},
    [SPV_DECORATION_INDEX] = {VARIABLE, NO_MEMBERS},
    [SPV_DECORATION_BINDING] = {VARIABLE, NO_MEMBERS},
    [SPV_DECORATION_DESCRIPTOR_SET] = {VARIABLE, NO_MEMBERS},
    [SPV_DECORATION_XFB_BUFFER] = {OBJECT, 0},
    [SPV_DECORATION_XFB_STRIDE] = {OBJECT, 0},
    [SPV_DECORATION_FUNC_PARAM_ATTR] = {ANYTHING, NO_MEMBERS | REPEATS},
    [SPV_DECORATION_FP_ROUNDING_MODE] = {ANYTHING, NO_MEMBERS},
    [SPV_DECORATION_FP_FAST_MATH_MODE] = {ANYTHING, NO_MEMBERS},
    [SPV_DECORATION_LINKAGE_ATTRIBUTES] = {ANYTHING, NO_MEMBERS},
    [SPV_DECORATION_NO_CONTRACTION] = {ANYTHING, NO_MEMBERS},
    [SPV_DECORATION_INPUT_ATTACHMENT_INDEX] = {VARIABLE, NO_MEMBERS},
    [SPV_DECORATION_ALIGNMENT] = {ANYTHING, NO_MEMBERS},
    [SPV_DECORATION_MAX_BYTE_OFFSET] = {ANYTHING, NO_MEMBERS},
    [SPV_DECORATION_ALIGNMENT_ID] = {ANYTHING, NO_MEMBERS},
    [SPV_DECORATION_MAX_BYTE_OFFSET_ID] = {ANYTHING, NO_MEMBERS},
};

static struct decoration_rule rule_for(uint32_t kind)
{
    switch (kind) {
    case SPV_DECORATION_RESTRICT_POINTER:
    case SPV_DECORATION_ALIASED_POINTER: return (struct decoration_rule){OBJECT, NO_MEMBERS};
    case SPV_DECORATION_PER_PRIMITIVE_EXT: return (struct decoration_rule){OBJECT, 0};
    case SPV_DECORATION_NO_SIGNED_WRAP:
    case SPV_DECORATION_NO_UNSIGNED_WRAP:
    case SPV_DECORATION_NON_UNIFORM:
    case SPV_DECORATION_COUNTER_BUFFER: return (struct decoration_rule){ANYTHING, NO_MEMBERS};
    case SPV_DECORATION_USER_SEMANTIC: return (struct decoration_rule){ANYTHING, REPEATS};
    default:
        return kind < SW_COUNT_OF(decoration_rules) ? decoration_rules[kind] : (struct decoration_rule){0};
    }
}

static const uint16_t exclusive_pairs[][2] = {
    {SPV_DECORATION_BLOCK, SPV_DECORATION_BUFFER_BLOCK},
    {SPV_DECORATION_RESTRICT, SPV_DECORATION_ALIASED},
    {SPV_DECORATION_RESTRICT_POINTER, SPV_DECORATION_ALIASED_POINTER},
    {SPV_DECORATION_ROW_MAJOR, SPV_DECORATION_COL_MAJOR},
    {SPV_DECORATION_FP_FAST_MATH_MODE, SPV_DECORATION_NO_CONTRACTION},
};

static bool is_target(const sw_validator *v, val_inst *inst, target_kind wanted)
{
    val_type *type = type_named(v, inst->id);
    uint32_t opcode = inst->opcode;
    switch (wanted) {
    case MEMBERS_ONLY: return false;
    case STRUCT: return is_struct(type);
    case ARRAY_OR_POINTER: return is_array(type) || is_pointer(type);
    case SPEC_CONSTANT:
        return opcode == SPV_OP_SPEC_CONSTANT || opcode == SPV_OP_SPEC_CONSTANT_TRUE ||
               opcode == SPV_OP_SPEC_CONSTANT_FALSE || opcode == SPV_OP_SPEC_CONSTANT_DATA_KHR;
    case VARIABLE: return is_variable(inst);
    case OBJECT:
        return (is_variable(inst) || opcode == SPV_OP_FUNCTION_PARAMETER ||
                opcode == SPV_OP_RAW_ACCESS_CHAIN_NV || opcode == SPV_OP_BUFFER_POINTER_EXT) &&
               is_pointer(result_type(v, inst));
    case NOT_TYPE: return !type->opcode;
    default: return true;
    }
}

static bool check_target(sw_validator *v, val_decoration *decoration, val_inst *inst)
{
    struct decoration_rule rule = rule_for(decoration->kind);
    if (decoration->member != SW_SPIRV_NO_MEMBER)
        return REQUIRE(v, decoration->inst, !(rule.flags & NO_MEMBERS), NULL,
                       "%s cannot decorate a member of a struct", show_decoration(decoration->kind));
    return REQUIRE(v, decoration->inst, is_target(v, inst, rule.target), NULL,
                   "%s is for %s, which %s is not", show_decoration(decoration->kind),
                   target_names[rule.target], sw_show_id(v, inst->id));
}

static bool may_have_location(uint32_t storage)
{
    return is_input_or_output(storage) || storage == SPV_STORAGE_CLASS_RAY_PAYLOAD_KHR ||
           storage == SPV_STORAGE_CLASS_INCOMING_RAY_PAYLOAD_KHR ||
           storage == SPV_STORAGE_CLASS_HIT_ATTRIBUTE_KHR || storage == SPV_STORAGE_CLASS_CALLABLE_DATA_KHR ||
           storage == SPV_STORAGE_CLASS_INCOMING_CALLABLE_DATA_KHR ||
           storage == SPV_STORAGE_CLASS_SHADER_RECORD_BUFFER_KHR ||
           storage == SPV_STORAGE_CLASS_HIT_OBJECT_ATTRIBUTE_NV ||
           storage == SPV_STORAGE_CLASS_HIT_OBJECT_ATTRIBUTE_EXT ||
           storage == SPV_STORAGE_CLASS_TILE_IMAGE_EXT;
}

static bool require_storage(sw_validator *v, val_decoration *decoration, bool right, const char *rule,
                            const char *wanted)
{
    return REQUIRE(v, decoration->inst, right, rule, "%s is for %s variables, but %s is in %s storage",
                   show_decoration(decoration->kind), wanted, sw_show_id(v, decoration->target),
                   show_storage(type_of(v, decoration->target)->storage));
}

static bool check_for_vulkan(sw_validator *v, val_decoration *decoration, uint32_t storage)
{
    switch (decoration->kind) {
    case SPV_DECORATION_LOCATION:
    case SPV_DECORATION_COMPONENT:
        return require_storage(v, decoration, may_have_location(storage),
                               "VUID-StandaloneSpirv-Location-06672", "Input, Output and ray tracing");
    case SPV_DECORATION_INDEX:
        return require_storage(v, decoration, storage == SPV_STORAGE_CLASS_OUTPUT, NULL, "Output");
    case SPV_DECORATION_BINDING:
    case SPV_DECORATION_DESCRIPTOR_SET:
        return require_storage(
            v, decoration,
            storage == SPV_STORAGE_CLASS_STORAGE_BUFFER || storage == SPV_STORAGE_CLASS_UNIFORM ||
                storage == SPV_STORAGE_CLASS_UNIFORM_CONSTANT ||
                storage == SPV_STORAGE_CLASS_TILE_ATTACHMENT_QCOM,
            "VUID-StandaloneSpirv-DescriptorSet-06491", "StorageBuffer, Uniform and UniformConstant");
    case SPV_DECORATION_INPUT_ATTACHMENT_INDEX:
        return require_storage(v, decoration, storage == SPV_STORAGE_CLASS_UNIFORM_CONSTANT,
                               "VUID-StandaloneSpirv-InputAttachmentIndex-06678", "UniformConstant");
    case SPV_DECORATION_FLAT:
    case SPV_DECORATION_NO_PERSPECTIVE:
    case SPV_DECORATION_CENTROID:
    case SPV_DECORATION_SAMPLE:
        return require_storage(v, decoration, is_input_or_output(storage), "VUID-StandaloneSpirv-Flat-04670",
                               "Input and Output");
    case SPV_DECORATION_PER_VERTEX_KHR:
        return require_storage(v, decoration, storage == SPV_STORAGE_CLASS_INPUT,
                               "VUID-StandaloneSpirv-PerVertexKHR-06777", "Input");
    case SPV_DECORATION_GLSL_SHARED:
    case SPV_DECORATION_GLSL_PACKED:
        return sw_report(v, decoration->inst, "VUID-StandaloneSpirv-GLSLShared-04669",
                         "Vulkan has no shared or packed layout; give offsets and strides");
    case SPV_DECORATION_FP_ROUNDING_MODE:
        return REQUIRE(v, decoration->inst, decoration->value <= SPV_FP_ROUNDING_MODE_RTZ,
                       "VUID-StandaloneSpirv-FPRoundingMode-04675",
                       "Vulkan has only the rounding modes RTE and RTZ");
    default: return true;
    }
}

static bool check_component(sw_validator *v, val_decoration *decoration, val_inst *target)
{
    val_inst *inst = decoration->inst;
    val_type *type = result_type(v, target)->element;
    if (decoration->member != SW_SPIRV_NO_MEMBER)
        type = member_type(v, type_named(v, target->id), decoration->member);
    else if (is_variable(target) && !require_storage(v, decoration, is_input_or_output(word_at(target, 3)),
                                                     NULL, "Input and Output"))
        return false;
    if (!v->vulkan)
        return true;
    type = type->holds & SW_HOLDS_RUNTIME_ARRAY ? type : sw_innermost(v, type);
    uint32_t first = decoration->value, count = type->count * (type->width == 64 ? 2 : 1);
    if (!is_int(lane_of(type)) && !is_float(lane_of(type)))
        return sw_report(v, inst, "VUID-StandaloneSpirv-Component-10583",
                         "Component is for numbers, vectors and arrays of them, not for %s",
                         sw_show_type(v, type));
    if (first > 3)
        return sw_report(v, inst, "VUID-StandaloneSpirv-Component-04920",
                         "a location has components 0 to 3, and no %u", first);
    if (type->width == 64 && count > 4)
        return sw_report(v, inst, "VUID-StandaloneSpirv-Component-07703",
                         "%s takes two locations, so it cannot have a Component", sw_show_type(v, type));
    if (type->width == 64 && first % 2)
        return sw_report(v, inst, "VUID-StandaloneSpirv-Component-04923",
                         "a 64-bit value must start at component 0 or 2");
    return REQUIRE(v, inst, first + count <= 4,
                   type->width == 64 ? "VUID-StandaloneSpirv-Component-04922"
                                     : "VUID-StandaloneSpirv-Component-04921",
                   "%s would take components %u to %u, but the last is 3", sw_show_type(v, type), first,
                   first + count - 1);
}

/* NonWritable and NonReadable */
static bool check_access(sw_validator *v, val_decoration *decoration, val_inst *target)
{
    val_type *pointer = result_type(v, target);
    val_type *data = unarrayed(is_variable(target) ? data_type(v, target) : pointer->element);
    uint32_t storage = pointer->storage;
    bool local = is_variable(target) &&
                 (storage == SPV_STORAGE_CLASS_FUNCTION || storage == SPV_STORAGE_CLASS_PRIVATE) &&
                 decoration->kind == SPV_DECORATION_NON_WRITABLE &&
                 (v->version >= SPV_VERSION(1, 4) || v->options.before_hlsl_legalization);
    bool buffer = (storage == SPV_STORAGE_CLASS_UNIFORM || storage == SPV_STORAGE_CLASS_STORAGE_BUFFER ||
                   storage == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER) &&
                  (is_block(v, data) || is_untyped(pointer));
    bool image = (storage == SPV_STORAGE_CLASS_UNIFORM_CONSTANT ||
                  storage == SPV_STORAGE_CLASS_TILE_ATTACHMENT_QCOM) &&
                 ((data->opcode == SPV_OP_TYPE_IMAGE && word_at(data->inst, 7) == 2) ||
                  data->opcode == SPV_OP_TYPE_TENSOR_ARM);
    return REQUIRE(
        v, decoration->inst,
        local || buffer || image || target->opcode == SPV_OP_RAW_ACCESS_CHAIN_NV ||
            target->opcode == SPV_OP_BUFFER_POINTER_EXT,
        NULL, "%s is for storage images, tensors, uniform blocks and storage buffers, and %s is none of them",
        show_decoration(decoration->kind), sw_show_id(v, target->id));
}

static bool is_rounded_store(const sw_validator *v, val_inst *store)
{
    val_type *pointer = type_at(v, store, 1), *lane = lane_of(pointer->element);
    uint32_t storage = pointer->storage;
    return store->opcode == SPV_OP_STORE && is_float(lane) && lane->width == 16 &&
           (storage == SPV_STORAGE_CLASS_STORAGE_BUFFER ||
            storage == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER || storage == SPV_STORAGE_CLASS_UNIFORM ||
            storage == SPV_STORAGE_CLASS_PUSH_CONSTANT || is_input_or_output(storage));
}

static bool check_rounding(sw_validator *v, val_decoration *decoration, val_inst *target)
{
    uint32_t opcode = target->opcode;
    if (!has_capability(v, SPV_CAPABILITY_SHADER))
        return REQUIRE(v, decoration->inst,
                       opcode >= SPV_OP_CONVERT_F_TO_U && opcode <= SPV_OP_F_CONVERT &&
                           opcode != SPV_OP_U_CONVERT && opcode != SPV_OP_S_CONVERT,
                       NULL, "FPRoundingMode is for a conversion to or from a float");
    if (opcode != SPV_OP_F_CONVERT)
        return sw_report(v, decoration->inst, NULL,
                         "in a shader, FPRoundingMode is for a conversion by OpFConvert");
    sw_spirv_use_list uses = uses_of(v, target->id);
    SW_EACH (use, &uses) {
        val_inst *user = user_of(v, use);
        if (user->block && user->opcode != SPV_OP_F_CONVERT && !is_non_semantic(user) &&
            !is_rounded_store(v, user))
            return sw_report(v, user, NULL,
                             "%s has an FPRoundingMode, so it can only be stored as 16-bit floats in a "
                             "buffer or an output",
                             sw_show_id(v, target->id));
    }
    return true;
}

static bool can_wrap(uint32_t opcode)
{
    return opcode == SPV_OP_I_ADD || opcode == SPV_OP_I_SUB || opcode == SPV_OP_I_MUL ||
           opcode == SPV_OP_SHIFT_LEFT_LOGICAL || opcode == SPV_OP_S_NEGATE || opcode == SPV_OP_EXT_INST ||
           opcode == SPV_OP_EXT_INST_WITH_FORWARD_REFS_KHR;
}

static bool check_built_in_target(sw_validator *v, val_decoration *decoration, val_inst *target)
{
    bool constant = is_constant(v, target->id);
    if (decoration->value == SPV_BUILT_IN_WORKGROUP_SIZE && has_capability(v, SPV_CAPABILITY_SHADER))
        return REQUIRE(v, decoration->inst, constant, "VUID-WorkgroupSize-WorkgroupSize-04426",
                       "WorkgroupSize is for a constant, which %s is not", sw_show_id(v, target->id));
    return REQUIRE(v, decoration->inst, is_variable(target), NULL,
                   "this built-in is for a variable or a member of a struct, which %s is not",
                   sw_show_id(v, target->id));
}

static bool check_layout_id(sw_validator *v, val_decoration *decoration, val_type *type)
{
    bool stride = decoration->kind == SPV_DECORATION_ARRAY_STRIDE_ID_EXT;
    if (!stride && !sw_type_has(v, type, SW_HAS_DESCRIPTOR))
        return sw_report(v, decoration->inst, NULL,
                         "OffsetIdEXT is for a struct that holds descriptors; use Offset");
    if (!stride && member_decoration_of(v, type->id, decoration->member, SPV_DECORATION_OFFSET))
        return sw_report(v, decoration->inst, NULL, "a member cannot have both Offset and OffsetIdEXT");
    if (stride && (!is_array(type) ||
                   !(is_descriptor(type->element) || type->element->opcode == SPV_OP_TYPE_BUFFER_EXT)))
        return sw_report(v, decoration->inst, NULL, "ArrayStrideIdEXT is for an array type of descriptors");
    return REQUIRE(v, decoration->inst, is_int32(type_of(v, decoration->value)), NULL,
                   "the parameter of %s must be a 32-bit integer", show_decoration(decoration->kind));
}

static bool check_meaning(sw_validator *v, val_decoration *decoration, val_inst *target)
{
    val_inst *inst = decoration->inst;
    bool member = decoration->member != SW_SPIRV_NO_MEMBER;
    switch (decoration->kind) {
    case SPV_DECORATION_BUILT_IN: return member || check_built_in_target(v, decoration, target);
    case SPV_DECORATION_BLOCK: /* even when a group passes it on */
    case SPV_DECORATION_BUFFER_BLOCK: return check_target(v, decoration, target);
    case SPV_DECORATION_COMPONENT: return check_component(v, decoration, target);
    case SPV_DECORATION_NON_WRITABLE:
    case SPV_DECORATION_NON_READABLE: return member || check_access(v, decoration, target);
    case SPV_DECORATION_UNIFORM:
    case SPV_DECORATION_UNIFORM_ID:
        return REQUIRE(v, inst, target->type && result_type(v, target)->opcode != SPV_OP_TYPE_VOID, NULL,
                       "%s is not a value, so it cannot be uniform", sw_show_id(v, target->id)) &&
               (decoration->kind == SPV_DECORATION_UNIFORM ||
                sw_check_execution_scope(v, inst, decoration->value));
    case SPV_DECORATION_FP_ROUNDING_MODE: return check_rounding(v, decoration, target);
    case SPV_DECORATION_FP_FAST_MATH_MODE: return sw_check_fast_math_flags(v, inst, decoration->value);
    case SPV_DECORATION_NO_SIGNED_WRAP:
    case SPV_DECORATION_NO_UNSIGNED_WRAP:
        return REQUIRE(v, inst, can_wrap(target->opcode), NULL,
                       "%s is for integer arithmetic that can wrap, not for %s",
                       show_decoration(decoration->kind), sw_spirv_opcode_name(target->opcode));
    case SPV_DECORATION_COHERENT:
    case SPV_DECORATION_VOLATILE:
        return REQUIRE(v, inst, v->memory_model != SPV_MEMORY_MODEL_VULKAN, NULL,
                       "the Vulkan memory model has no %s decoration; use memory operands on each access",
                       show_decoration(decoration->kind));
    case SPV_DECORATION_ARRAY_STRIDE_ID_EXT: return check_layout_id(v, decoration, type_named(v, target->id));
    case SPV_DECORATION_OFFSET_ID_EXT:
        return !member || check_layout_id(v, decoration, type_named(v, target->id));
    default: return true;
    }
}

bool sw_check_fast_math_flags(sw_validator *v, val_inst *inst, uint32_t flags)
{
    uint32_t needed = SPV_FP_FAST_MATH_MODE_ALLOW_CONTRACT | SPV_FP_FAST_MATH_MODE_ALLOW_REASSOC;
    return REQUIRE(v, inst, !(flags & SPV_FP_FAST_MATH_MODE_ALLOW_TRANSFORM) || (flags & needed) == needed,
                   NULL, "AllowTransform needs AllowContract and AllowReassoc too");
}

static bool exclude_each_other(uint32_t a, uint32_t b)
{
    for (size_t i = 0; i < SW_COUNT_OF(exclusive_pairs); i++)
        if ((exclusive_pairs[i][0] == a && exclusive_pairs[i][1] == b) ||
            (exclusive_pairs[i][0] == b && exclusive_pairs[i][1] == a))
            return true;
    return false;
}

/* `earlier` holds the kinds that the same target has been given, each once, so it stays short. */
static void check_company(sw_validator *v, val_decoration *decoration, sw_ids *earlier)
{
    uint32_t kind = decoration->kind;
    if (rule_for(kind).flags & REPEATS || decoration->inst->opcode == SPV_OP_DECORATE_ID ||
        decoration->inst->opcode == SPV_OP_MEMBER_DECORATE_ID_EXT)
        return;
    SW_EACH (other, earlier) {
        if (*other == kind) {
            sw_report(v, decoration->inst, NULL, "%s is given the decoration %s twice",
                      sw_show_id(v, decoration->target), show_decoration(kind));
            return;
        }
        if (exclude_each_other(kind, *other))
            sw_report(v, decoration->inst, NULL, "%s cannot be both %s and %s",
                      sw_show_id(v, decoration->target), show_decoration(*other), show_decoration(kind));
    }
    SW_PUSH(v->arena, earlier, kind);
}

/* As in spirv-val, the tables are applied neither to what a group passes on nor to OpDecorateString. */
static void check_decoration(sw_validator *v, val_decoration *decoration, sw_ids *earlier)
{
    val_inst *inst = decoration->inst, *target = def_of(v, decoration->target);
    bool plain = word_at(inst, 1) == target->id && inst->opcode != SPV_OP_DECORATE_STRING &&
                 inst->opcode != SPV_OP_MEMBER_DECORATE_STRING;
    if (plain)
        check_company(v, decoration, earlier);
    if (target->opcode == SPV_OP_DECORATION_GROUP || (plain && !check_target(v, decoration, target)))
        return;
    if (plain && v->vulkan && decoration->member == SW_SPIRV_NO_MEMBER)
        check_for_vulkan(v, decoration, result_type(v, target)->storage);
    check_meaning(v, decoration, target);
}

void sw_check_decorations(sw_validator *v)
{
    sw_ids earlier = {0};
    SW_EACH (decoration, &v->decorations.all) {
        if (decoration == v->decorations.all.items || decoration[-1].target != decoration->target ||
            decoration[-1].member != decoration->member)
            earlier.count = 0;
        if (!sw_is_faulty(v, decoration->inst))
            check_decoration(v, decoration, &earlier);
    }
}
