/* builtins.c - Vulkan's rules for built-in variables: their types, and where they are inputs or outputs.
 *
 * Stages, and the types that depend on the stage, are checked only where code refers to the built-in, because
 * compilers declare more than a shader uses. */
#include "spirv/val/memory.h"

enum {
    ALL = SW_STAGES_ALL,
    VERTEX = SW_STAGE_VERTEX,
    CONTROL = SW_STAGE_TESSELLATION_CONTROL,
    EVALUATION = SW_STAGE_TESSELLATION_EVALUATION,
    GEOMETRY = SW_STAGE_GEOMETRY,
    FRAGMENT = SW_STAGE_FRAGMENT,
    COMPUTE = SW_STAGE_COMPUTE,
    TASK = SW_STAGES_TASK,
    MESH = SW_STAGES_MESH,
    MESH_EXT = SW_STAGE_MESH_EXT,
    RAY_TRACING = SW_STAGES_RAY_TRACING,
    LATER_GEOMETRY = CONTROL | EVALUATION | GEOMETRY,
    LAST_GEOMETRY = VERTEX | EVALUATION | GEOMETRY | MESH,
    BEFORE_RASTER = LAST_GEOMETRY | CONTROL,
    WORKGROUPS = COMPUTE | TASK | MESH,
    HITS = SW_STAGE_ANY_HIT | SW_STAGE_CLOSEST_HIT,
    CANDIDATES = HITS | SW_STAGE_INTERSECTION,
    ALONG_RAY = CANDIDATES | SW_STAGE_MISS
};

enum {
    BOOL,
    ANY_INT,
    INT,
    INT2,
    INT3,
    INT4,
    INTS,
    INT2S,
    INT3S,
    FLOAT,
    FLOAT2,
    FLOAT3,
    FLOAT4,
    FLOATS,
    FLOATS_2,
    FLOATS_4,
    TRIANGLE,
    TRANSFORM,
    SHAPE_MASK = 31,
    PER_VERTEX = 32,    /* a variable may be an array of these */
    PER_PRIMITIVE = 64, /* likewise, in a mesh shader */
    ARRAYED = PER_VERTEX | PER_PRIMITIVE
};

static const struct shape {
    uint16_t scalar, components;
    uint16_t outer, length; /* an array or a matrix, if any; a length of 0 is any */
    char name[56];
} shapes[] = {
    [BOOL] = {SPV_OP_TYPE_BOOL, 1, 0, 0, "a bool"},
    [ANY_INT] = {SPV_OP_TYPE_INT, 1, 0, 0, "an integer"},
    [INT] = {SPV_OP_TYPE_INT, 1, 0, 0, "a 32-bit integer"},
    [INT2] = {SPV_OP_TYPE_INT, 2, 0, 0, "a vector of 2 32-bit integers"},
    [INT3] = {SPV_OP_TYPE_INT, 3, 0, 0, "a vector of 3 32-bit integers"},
    [INT4] = {SPV_OP_TYPE_INT, 4, 0, 0, "a vector of 4 32-bit integers"},
    [INTS] = {SPV_OP_TYPE_INT, 1, SPV_OP_TYPE_ARRAY, 0, "an array of 32-bit integers"},
    [INT2S] = {SPV_OP_TYPE_INT, 2, SPV_OP_TYPE_ARRAY, 0, "an array of vectors of 2 32-bit integers"},
    [INT3S] = {SPV_OP_TYPE_INT, 3, SPV_OP_TYPE_ARRAY, 0, "an array of vectors of 3 32-bit integers"},
    [FLOAT] = {SPV_OP_TYPE_FLOAT, 1, 0, 0, "a 32-bit float"},
    [FLOAT2] = {SPV_OP_TYPE_FLOAT, 2, 0, 0, "a vector of 2 32-bit floats"},
    [FLOAT3] = {SPV_OP_TYPE_FLOAT, 3, 0, 0, "a vector of 3 32-bit floats"},
    [FLOAT4] = {SPV_OP_TYPE_FLOAT, 4, 0, 0, "a vector of 4 32-bit floats"},
    [FLOATS] = {SPV_OP_TYPE_FLOAT, 1, SPV_OP_TYPE_ARRAY, 0, "an array of 32-bit floats"},
    [FLOATS_2] = {SPV_OP_TYPE_FLOAT, 1, SPV_OP_TYPE_ARRAY, 2, "an array of 2 32-bit floats"},
    [FLOATS_4] = {SPV_OP_TYPE_FLOAT, 1, SPV_OP_TYPE_ARRAY, 4, "an array of 4 32-bit floats"},
    [TRIANGLE] = {SPV_OP_TYPE_FLOAT, 3, SPV_OP_TYPE_ARRAY, 3, "an array of 3 vectors of 3 32-bit floats"},
    [TRANSFORM] = {SPV_OP_TYPE_FLOAT, 3, SPV_OP_TYPE_MATRIX, 4, "a matrix of 4 columns of 3 32-bit floats"},
};

/* The rules are the numbers in ids such as VUID-Position-Position-04318. As in spirv-val, PointSize and
 * PrimitiveId pass as inputs of mesh shaders, and vendors' built-ins without a row are not checked. */
static const struct built_in {
    uint16_t built_in, shape;
    sw_stages inputs, outputs;
    uint16_t stage_rule, storage_rule, type_rule;
} built_ins[] = {
    {SPV_BUILT_IN_POSITION, FLOAT4 | PER_VERTEX, LATER_GEOMETRY, BEFORE_RASTER, 4318, 4319, 4321},
    {SPV_BUILT_IN_POINT_SIZE, FLOAT | PER_VERTEX, LATER_GEOMETRY | MESH, BEFORE_RASTER, 4314, 4315, 4317},
    {SPV_BUILT_IN_CLIP_DISTANCE, FLOATS | PER_VERTEX, LATER_GEOMETRY | FRAGMENT, BEFORE_RASTER, 4187, 4188,
     4191},
    {SPV_BUILT_IN_CULL_DISTANCE, FLOATS | PER_VERTEX, LATER_GEOMETRY | FRAGMENT, BEFORE_RASTER, 4196, 4197,
     4200},
    {SPV_BUILT_IN_VERTEX_INDEX, INT, VERTEX, 0, 4398, 4399, 4400},
    {SPV_BUILT_IN_INSTANCE_INDEX, INT, VERTEX, 0, 4263, 4264, 4265},
    {SPV_BUILT_IN_BASE_VERTEX, INT, VERTEX, 0, 4184, 4185, 4186},
    {SPV_BUILT_IN_BASE_INSTANCE, INT, VERTEX, 0, 4181, 4182, 4183},
    {SPV_BUILT_IN_DRAW_INDEX, INT, VERTEX | TASK | MESH, 0, 4207, 4208, 4209},
    {SPV_BUILT_IN_PRIMITIVE_ID, INT | PER_PRIMITIVE,
     LATER_GEOMETRY | FRAGMENT | CANDIDATES | SW_STAGE_MESH_NV, GEOMETRY | MESH, 4330, 4334, 4337},
    {SPV_BUILT_IN_LAYER, INT | PER_PRIMITIVE, FRAGMENT, LAST_GEOMETRY, 4272, 4274, 4276},
    {SPV_BUILT_IN_VIEWPORT_INDEX, INT | PER_PRIMITIVE, FRAGMENT, LAST_GEOMETRY, 4404, 4406, 4408},
    {SPV_BUILT_IN_PRIMITIVE_SHADING_RATE_KHR, INT | PER_PRIMITIVE, 0, VERTEX | GEOMETRY | MESH, 4484, 4485,
     4486},
    {SPV_BUILT_IN_INVOCATION_ID, INT, CONTROL | GEOMETRY, 0, 4257, 4258, 4259},
    {SPV_BUILT_IN_TESS_LEVEL_OUTER, FLOATS_4, EVALUATION, CONTROL, 4390, 4391, 4393},
    {SPV_BUILT_IN_TESS_LEVEL_INNER, FLOATS_2, EVALUATION, CONTROL, 4394, 4395, 4397},
    {SPV_BUILT_IN_TESS_COORD, FLOAT3, EVALUATION, 0, 4387, 4388, 4389},
    {SPV_BUILT_IN_PATCH_VERTICES, INT, CONTROL | EVALUATION, 0, 4308, 4309, 4310},
    {SPV_BUILT_IN_FRAG_COORD, FLOAT4, FRAGMENT, 0, 4210, 4211, 4212},
    {SPV_BUILT_IN_POINT_COORD, FLOAT2, FRAGMENT, 0, 4311, 4312, 4313},
    {SPV_BUILT_IN_FRONT_FACING, BOOL, FRAGMENT, 0, 4229, 4230, 4231},
    {SPV_BUILT_IN_SAMPLE_ID, INT, FRAGMENT, 0, 4354, 4355, 4356},
    {SPV_BUILT_IN_SAMPLE_POSITION, FLOAT2, FRAGMENT, 0, 4360, 4361, 4362},
    {SPV_BUILT_IN_SAMPLE_MASK, INTS, FRAGMENT, FRAGMENT, 4357, 4358, 4359},
    {SPV_BUILT_IN_FRAG_DEPTH, FLOAT, 0, FRAGMENT, 4213, 4214, 4215},
    {SPV_BUILT_IN_HELPER_INVOCATION, BOOL, FRAGMENT, 0, 4239, 4240, 4241},
    {SPV_BUILT_IN_SHADING_RATE_KHR, INT, FRAGMENT, 0, 4490, 4491, 4492},
    {SPV_BUILT_IN_FRAG_STENCIL_REF_EXT, ANY_INT, 0, FRAGMENT, 4223, 4224, 4225},
    {SPV_BUILT_IN_FULLY_COVERED_EXT, BOOL, FRAGMENT, 0, 4232, 4233, 4234},
    {SPV_BUILT_IN_BARY_COORD_KHR, FLOAT3, FRAGMENT, 0, 4154, 4155, 4156},
    {SPV_BUILT_IN_BARY_COORD_NO_PERSP_KHR, FLOAT3, FRAGMENT, 0, 4160, 4161, 4162},
    {SPV_BUILT_IN_FRAG_SIZE_EXT, INT2, FRAGMENT, 0, 4220, 4221, 4222},
    {SPV_BUILT_IN_FRAG_INVOCATION_COUNT_EXT, INT, FRAGMENT, 0, 4217, 4218, 4219},
    {SPV_BUILT_IN_NUM_WORKGROUPS, INT3, WORKGROUPS, 0, 4296, 4297, 4298},
    {SPV_BUILT_IN_WORKGROUP_SIZE, INT3, WORKGROUPS, 0, 4425, 4426, 4427},
    {SPV_BUILT_IN_WORKGROUP_ID, INT3, WORKGROUPS, 0, 4422, 4423, 4424},
    {SPV_BUILT_IN_LOCAL_INVOCATION_ID, INT3, WORKGROUPS, 0, 4281, 4282, 4283},
    {SPV_BUILT_IN_GLOBAL_INVOCATION_ID, INT3, WORKGROUPS, 0, 4236, 4237, 4238},
    {SPV_BUILT_IN_LOCAL_INVOCATION_INDEX, INT, WORKGROUPS, 0, 4284, 4285, 4286},
    {SPV_BUILT_IN_NUM_SUBGROUPS, INT, WORKGROUPS, 0, 4293, 4294, 4295},
    {SPV_BUILT_IN_SUBGROUP_ID, INT, WORKGROUPS, 0, 4367, 4368, 4369},
    {SPV_BUILT_IN_SUBGROUP_SIZE, INT, ALL, 0, 0, 4382, 4383},
    {SPV_BUILT_IN_SUBGROUP_LOCAL_INVOCATION_ID, INT, ALL, 0, 0, 4380, 4381},
    {SPV_BUILT_IN_SUBGROUP_EQ_MASK, INT4, ALL, 0, 0, 4370, 4371},
    {SPV_BUILT_IN_SUBGROUP_GE_MASK, INT4, ALL, 0, 0, 4372, 4373},
    {SPV_BUILT_IN_SUBGROUP_GT_MASK, INT4, ALL, 0, 0, 4374, 4375},
    {SPV_BUILT_IN_SUBGROUP_LE_MASK, INT4, ALL, 0, 0, 4376, 4377},
    {SPV_BUILT_IN_SUBGROUP_LT_MASK, INT4, ALL, 0, 0, 4378, 4379},
    {SPV_BUILT_IN_DEVICE_INDEX, INT, ALL, 0, 0, 4205, 4206},
    {SPV_BUILT_IN_VIEW_INDEX, INT, ALL & ~COMPUTE, 0, 4401, 4402, 4403},
    {SPV_BUILT_IN_SM_COUNT_NV, INT, ALL, 0, 0, 4363, 4364},
    {SPV_BUILT_IN_SMID_NV, INT, ALL, 0, 0, 4365, 4366},
    {SPV_BUILT_IN_WARPS_PER_SM_NV, INT, ALL, 0, 0, 4418, 4419},
    {SPV_BUILT_IN_WARP_ID_NV, INT, ALL, 0, 0, 4420, 4421},
    {SPV_BUILT_IN_CORE_COUNT_ARM, INT, ALL, 0, 0, 7595, 7596},
    {SPV_BUILT_IN_CORE_MAX_ID_ARM, INT, ALL, 0, 0, 7597, 7598},
    {SPV_BUILT_IN_CORE_ID_ARM, INT, ALL, 0, 0, 7599, 7600},
    {SPV_BUILT_IN_WARP_MAX_ID_ARM, INT, ALL, 0, 0, 7601, 7602},
    {SPV_BUILT_IN_WARP_ID_ARM, INT, ALL, 0, 0, 7603, 7604},
    {SPV_BUILT_IN_PRIMITIVE_POINT_INDICES_EXT, INTS, 0, MESH_EXT, 7041, 7043, 7044},
    {SPV_BUILT_IN_PRIMITIVE_LINE_INDICES_EXT, INT2S, 0, MESH_EXT, 7047, 7049, 7050},
    {SPV_BUILT_IN_PRIMITIVE_TRIANGLE_INDICES_EXT, INT3S, 0, MESH_EXT, 7053, 7055, 7056},
    {SPV_BUILT_IN_CULL_PRIMITIVE_EXT, BOOL | PER_PRIMITIVE, 0, MESH_EXT, 7034, 7035, 7036},
    {SPV_BUILT_IN_LAUNCH_ID_KHR, INT3, RAY_TRACING, 0, 4266, 4267, 4268},
    {SPV_BUILT_IN_LAUNCH_SIZE_KHR, INT3, RAY_TRACING, 0, 4269, 4270, 4271},
    {SPV_BUILT_IN_WORLD_RAY_ORIGIN_KHR, FLOAT3, ALONG_RAY, 0, 4431, 4432, 4433},
    {SPV_BUILT_IN_WORLD_RAY_DIRECTION_KHR, FLOAT3, ALONG_RAY, 0, 4428, 4429, 4430},
    {SPV_BUILT_IN_RAY_TMIN_KHR, FLOAT, ALONG_RAY, 0, 4351, 4352, 4353},
    {SPV_BUILT_IN_RAY_TMAX_KHR, FLOAT, ALONG_RAY, 0, 4348, 4349, 4350},
    {SPV_BUILT_IN_INCOMING_RAY_FLAGS_KHR, INT, ALONG_RAY, 0, 4248, 4249, 4250},
    {SPV_BUILT_IN_CULL_MASK_KHR, INT, ALONG_RAY, 0, 6735, 6736, 6737},
    {SPV_BUILT_IN_OBJECT_RAY_ORIGIN_KHR, FLOAT3, CANDIDATES, 0, 4302, 4303, 4304},
    {SPV_BUILT_IN_OBJECT_RAY_DIRECTION_KHR, FLOAT3, CANDIDATES, 0, 4299, 4300, 4301},
    {SPV_BUILT_IN_INSTANCE_ID, INT, CANDIDATES, 0, 4254, 4255, 4256},
    {SPV_BUILT_IN_INSTANCE_CUSTOM_INDEX_KHR, INT, CANDIDATES, 0, 4251, 4252, 4253},
    {SPV_BUILT_IN_RAY_GEOMETRY_INDEX_KHR, INT, CANDIDATES, 0, 4345, 4346, 4347},
    {SPV_BUILT_IN_OBJECT_TO_WORLD_KHR, TRANSFORM, CANDIDATES, 0, 4305, 4306, 4307},
    {SPV_BUILT_IN_WORLD_TO_OBJECT_KHR, TRANSFORM, CANDIDATES, 0, 4434, 4435, 4436},
    {SPV_BUILT_IN_HIT_T_NV, FLOAT, HITS, 0, 4245, 4246, 4247},
    {SPV_BUILT_IN_HIT_KIND_KHR, INT, HITS, 0, 4242, 4243, 4244},
    {SPV_BUILT_IN_HIT_TRIANGLE_VERTEX_POSITIONS_KHR, TRIANGLE, HITS, 0, 8747, 8748, 8749},
};

/* Where a storage class has a rule of its own in some stages. No stage means neither Input nor Output. */
static const struct finer_rule {
    uint16_t built_in, rule;
    sw_stages stages;
} finer_rules[] = {
    {SPV_BUILT_IN_POSITION, 4320, 0},
    {SPV_BUILT_IN_POINT_SIZE, 4316, 0},
    {SPV_BUILT_IN_CLIP_DISTANCE, 4190, 0},
    {SPV_BUILT_IN_CULL_DISTANCE, 4199, 0},
    {SPV_BUILT_IN_CLIP_DISTANCE, 4189, FRAGMENT},
    {SPV_BUILT_IN_CULL_DISTANCE, 4198, FRAGMENT},
    {SPV_BUILT_IN_LAYER, 4275, FRAGMENT},
    {SPV_BUILT_IN_VIEWPORT_INDEX, 4407, FRAGMENT},
    {SPV_BUILT_IN_PRIMITIVE_ID, 4336, MESH},
    {SPV_BUILT_IN_TESS_LEVEL_OUTER, 4392, EVALUATION},
    {SPV_BUILT_IN_TESS_LEVEL_INNER, 4396, EVALUATION},
};

/* What a MeshEXT shader has one of for each primitive. */
static const struct mesh_output {
    uint16_t built_in;
    uint16_t mode;        /* that it needs; without one, it needs the decoration PerPrimitiveEXT */
    uint16_t needed_rule; /* for either */
    uint16_t array_rule, length_rule, block_length_rule;
} mesh_outputs[] = {
    {SPV_BUILT_IN_PRIMITIVE_POINT_INDICES_EXT, SPV_EXECUTION_MODE_OUTPUT_POINTS, 7042, 7044, 7046, 7046},
    {SPV_BUILT_IN_PRIMITIVE_LINE_INDICES_EXT, SPV_EXECUTION_MODE_OUTPUT_LINES_EXT, 7048, 7050, 7052, 7052},
    {SPV_BUILT_IN_PRIMITIVE_TRIANGLE_INDICES_EXT, SPV_EXECUTION_MODE_OUTPUT_TRIANGLES_EXT, 7054, 7056, 7058,
     7058},
    {SPV_BUILT_IN_CULL_PRIMITIVE_EXT, 0, 7038, 7036, 10589, 10590},
    {SPV_BUILT_IN_LAYER, 0, 7039, 10592, 10593, 10594},
    {SPV_BUILT_IN_PRIMITIVE_ID, 0, 7040, 10595, 10596, 10597},
    {SPV_BUILT_IN_PRIMITIVE_SHADING_RATE_KHR, 0, 7059, 10598, 10599, 10600},
    {SPV_BUILT_IN_VIEWPORT_INDEX, 0, 7060, 10601, 10602, 10603},
};

enum { NO_STORAGE = UINT16_MAX };

/* An instruction that refers to a built-in, or to a type or variable that holds it. */
typedef struct reference {
    val_inst *inst;
    val_inst *variable; /* that it is reached through, or NULL */
    uint32_t storage;
} reference;

typedef struct built_in_checker {
    sw_validator *v;
    SW_VECTOR(reference)
    references;     /* to the target in hand: each global one, and the first in each function */
    sw_map seen;    /* by target and global instruction */
    sw_map checked; /* by target and built-in */
} built_in_checker;

static const char *name_of(val_decoration *decoration)
{
    return sw_spirv_enumerant_name(SPV_KIND_BUILT_IN, decoration->value);
}

static const char *rule_id(sw_validator *v, val_decoration *decoration, unsigned number)
{
    sw_buffer text = {.arena = &v->arena->context->results}; /* the finding keeps it, and outlives `v` */
    sw_print(&text, "VUID-%s-%s-%05u", name_of(decoration), name_of(decoration), number);
    return sw_buffer_text(&text);
}

static bool has_shape(val_type *type, unsigned index)
{
    const struct shape *shape = &shapes[index];
    if (shape->outer && (type->opcode != shape->outer || (shape->length && type->count != shape->length)))
        return false;
    type = shape->outer ? type->element : type;
    return lane_of(type)->opcode == shape->scalar && type->count == shape->components &&
           (type->width == 32 || index == BOOL || index == ANY_INT);
}

/* `arrayed` says that the stage has one for each vertex or primitive. */
static bool check_type(sw_validator *v, val_decoration *decoration, const struct built_in *row, bool arrayed)
{
    val_inst *target = def_of(v, decoration->target);
    bool member = decoration->member != SW_SPIRV_NO_MEMBER;
    val_type *type = member                ? member_type(v, type_named(v, target->id), decoration->member)
                     : is_variable(target) ? data_type(v, target)
                                           : result_type(v, target);
    arrayed = arrayed && !member && type->opcode == SPV_OP_TYPE_ARRAY;
    unsigned shape = row->shape & SHAPE_MASK;
    if (!has_shape(type, shape) && !(arrayed && has_shape(type->element, shape)))
        return sw_report(v, decoration->inst, rule_id(v, decoration, row->type_rule),
                         "%s must be %s, but it is %s", name_of(decoration), shapes[shape].name,
                         sw_show_type(v, type));
    bool level =
        row->built_in == SPV_BUILT_IN_TESS_LEVEL_INNER || row->built_in == SPV_BUILT_IN_TESS_LEVEL_OUTER;
    return REQUIRE(v, decoration->inst,
                   !level || member_decoration_of(v, target->id, decoration->member, SPV_DECORATION_PATCH),
                   "VUID-StandaloneSpirv-TessLevelInner-10880", "%s must also be decorated Patch",
                   name_of(decoration));
}

static void find_references(built_in_checker *checker, val_inst *target)
{
    sw_validator *v = checker->v;
    bool target_is_constant = is_constant(v, target->id);
    checker->references.count = 0;
    SW_PUSH(v->arena, &checker->references,
            (reference){target, is_variable(target) ? target : NULL,
                        is_variable(target) ? word_at(target, 3) : NO_STORAGE});
    for (uint32_t i = 0; i < checker->references.count; i++) {
        reference from = checker->references.items[i];
        if (from.inst->block || function_of(v, from.inst)->block_count)
            continue;
        const sw_spirv_function *last = NULL;
        sw_spirv_use_list uses = uses_of(v, from.inst->id);
        SW_EACH (use, &uses) {
            val_inst *user = user_of(v, use);
            const sw_spirv_function *function = function_of(v, user);
            if (function->block_count
                    ? function == last
                    : !user->id || is_non_semantic(user) ||
                          (*sw_map_slot(&checker->seen, sw_pair_key(target->id, user->id)))++)
                continue;
            last = function;
            val_type *declared = type_named(v, user->id);
            SW_PUSH(
                v->arena, &checker->references,
                (reference){user, is_variable(user) ? user : from.variable,
                            is_pointer(declared) && !target_is_constant ? declared->storage : from.storage});
        }
    }
}

static bool check_mesh_output(sw_validator *v, val_decoration *decoration, reference at,
                              const struct mesh_output *row)
{
    val_type *type = data_type(v, at.variable);
    bool member = decoration->member != SW_SPIRV_NO_MEMBER;
    if (!is_array(type))
        return sw_report(v, at.variable, rule_id(v, decoration, row->array_rule),
                         "a mesh shader has a %s for each primitive, so this must be an array",
                         name_of(decoration));
    if (!row->mode &&
        !member_decoration_of(v, decoration->target, decoration->member, SPV_DECORATION_PER_PRIMITIVE_EXT) &&
        !decoration_of(v, at.variable->id, SPV_DECORATION_PER_PRIMITIVE_EXT))
        return sw_report(v, decoration->inst, rule_id(v, decoration, row->needed_rule),
                         "in a mesh shader, %s must also be decorated PerPrimitiveEXT", name_of(decoration));
    SW_EACH (index, &function_of(v, at.inst)->entry_points) {
        val_entry_point *entry = &v->functions.entry_points.items[*index];
        val_inst *primitives = mode_of(v, entry, SPV_EXECUTION_MODE_OUTPUT_PRIMITIVES_EXT);
        if (entry->stage != SW_STAGE_MESH_EXT || !primitives)
            continue;
        if (row->mode && !mode_of(v, entry, row->mode))
            return sw_report(v, at.variable, rule_id(v, decoration, row->needed_rule),
                             "%s needs the execution mode %s", name_of(decoration), show_mode(row->mode));
        if (type->count && type->count != word_at(primitives, 3))
            return sw_report(v, at.variable,
                             rule_id(v, decoration, member ? row->block_length_rule : row->length_rule),
                             "the array for %s has %u elements, but OutputPrimitivesEXT is %u",
                             name_of(decoration), type->count, word_at(primitives, 3));
    }
    return true;
}

/* What a few built-ins need beyond the table. */
static bool check_needs(sw_validator *v, val_decoration *decoration, reference at, sw_stages stages)
{
    static const uint32_t depth_replacing = SPV_EXECUTION_MODE_DEPTH_REPLACING;
    uint32_t built_in = decoration->value;
    if (built_in == SPV_BUILT_IN_FRAG_DEPTH)
        return sw_require_modes(v, at.inst, FRAGMENT, &depth_replacing, 1, "VUID-FragDepth-FragDepth-04216",
                                "FragDepth");
    if ((built_in == SPV_BUILT_IN_LAYER || built_in == SPV_BUILT_IN_VIEWPORT_INDEX) &&
        stages & (VERTEX | EVALUATION)) {
        bool layer = built_in == SPV_BUILT_IN_LAYER;
        uint32_t needed = layer ? SPV_CAPABILITY_SHADER_LAYER : SPV_CAPABILITY_SHADER_VIEWPORT_INDEX;
        if (!has_capability(v, needed) && !has_capability(v, SPV_CAPABILITY_SHADER_VIEWPORT_INDEX_LAYER_EXT))
            return sw_report(
                v, at.inst, rule_id(v, decoration, layer ? 4273 : 4405),
                "before the geometry stage, %s needs the capability %s or ShaderViewportIndexLayerEXT",
                name_of(decoration), sw_spirv_enumerant_name(SPV_KIND_CAPABILITY, needed));
    }
    for (size_t i = 0; stages & MESH_EXT && at.variable && i < SW_COUNT_OF(mesh_outputs); i++)
        if (mesh_outputs[i].built_in == built_in)
            return check_mesh_output(v, decoration, at, &mesh_outputs[i]);
    return true;
}

static bool may_be_arrayed(const sw_validator *v, const struct built_in *row, sw_stages stages)
{
    if (row->shape & PER_VERTEX)
        return !(stages & (VERTEX | FRAGMENT));
    if (row->built_in == SPV_BUILT_IN_PRIMITIVE_SHADING_RATE_KHR)
        return stages == MESH_EXT;
    return has_capability(v, SPV_CAPABILITY_MESH_SHADING_EXT) ||
           has_capability(v, SPV_CAPABILITY_MESH_SHADING_NV);
}

static unsigned storage_rule(const struct built_in *row, sw_stages stages)
{
    for (const struct finer_rule *finer = finer_rules; finer < finer_rules + SW_COUNT_OF(finer_rules);
         finer++)
        if (finer->built_in == row->built_in && (stages ? finer->stages & stages : !finer->stages))
            return finer->rule;
    return row->storage_rule;
}

static bool check_reference(sw_validator *v, val_decoration *decoration, const struct built_in *row,
                            reference at)
{
    sw_stages stages = function_of(v, at.inst)->stages, anywhere = row->inputs | row->outputs;
    sw_stages here = at.storage == SPV_STORAGE_CLASS_INPUT    ? row->inputs
                     : at.storage == SPV_STORAGE_CLASS_OUTPUT ? row->outputs
                     : at.storage == NO_STORAGE               ? anywhere
                                                              : 0;
    if (!here)
        return sw_report(v, at.inst, rule_id(v, decoration, storage_rule(row, 0)),
                         "%s must be in %s storage, not in %s", name_of(decoration),
                         !row->outputs  ? "Input"
                         : !row->inputs ? "Output"
                                        : "Input or Output",
                         show_storage(at.storage));
    if (stages & ~anywhere)
        return sw_report(v, at.inst, rule_id(v, decoration, row->stage_rule),
                         "%s is for %s shaders, but a %s entry point uses it here", name_of(decoration),
                         sw_show_stages(v, anywhere), sw_show_stages(v, stages & ~anywhere));
    if (stages & ~here)
        return sw_report(v, at.inst, rule_id(v, decoration, storage_rule(row, stages & ~here)),
                         "in a %s shader, %s must be an %s", sw_show_stages(v, stages & ~here),
                         name_of(decoration), at.storage == SPV_STORAGE_CLASS_INPUT ? "output" : "input");
    if (stages && row->shape & ARRAYED && !check_type(v, decoration, row, may_be_arrayed(v, row, stages)))
        return false;
    return !stages || check_needs(v, decoration, at, stages);
}

static const struct built_in *row_for(uint32_t built_in)
{
    for (size_t i = 0; i < SW_COUNT_OF(built_ins); i++)
        if (built_ins[i].built_in == built_in)
            return &built_ins[i];
    return NULL;
}

void sw_check_builtins(sw_validator *v)
{
    built_in_checker checker = {.v = v, .seen = {.arena = v->arena}, .checked = {.arena = v->arena}};
    SW_EACH (decoration, &v->decorations.all) {
        val_inst *target = def_of(v, decoration->target);
        if (!v->vulkan || decoration->kind != SPV_DECORATION_BUILT_IN ||
            target->opcode == SPV_OP_DECORATION_GROUP || sw_is_faulty(v, decoration->inst))
            continue;
        if (decoration->value == SPV_BUILT_IN_VERTEX_ID)
            sw_report(v, decoration->inst, "VUID-StandaloneSpirv-BuiltIn-04668",
                      "Vulkan has no VertexId; use VertexIndex");
        const struct built_in *row = row_for(decoration->value);
        if (!row || (!(row->shape & ARRAYED) && !check_type(v, decoration, row, false)))
            continue;
        if ((*sw_map_slot(&checker.checked, sw_pair_key(target->id, decoration->value)))++)
            continue;
        if (!checker.references.count || checker.references.items[0].inst != target)
            find_references(&checker, target);
        SW_EACH (at, &checker.references)
            if (!check_reference(v, decoration, row, *at))
                break;
    }
}
