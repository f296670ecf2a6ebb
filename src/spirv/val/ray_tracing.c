/* ray_tracing.c - tracing rays, ray queries, and the hit objects that invocations are reordered by. */
#include "spirv/val/operations.h"

/* An origin, the least distance, a direction and the greatest distance. */
#define RAY FLOAT32X3, FLOAT32, FLOAT32X3, FLOAT32
/* The scene, flags, cull mask, the binding table's offset and stride, the miss shader, and the ray. */
#define TRACE ACCELERATION_STRUCTURE, INT32, INT32, INT32, INT32, INT32, RAY
/* The same, where more of them must be unsigned. */
#define TRACE_TO_OBJECT ACCELERATION_STRUCTURE, INT32, UINT32, UINT32, UINT32, UINT32, RAY
/* The scene, the instance, primitive and geometry that were hit, and the kind of hit. */
#define HIT ACCELERATION_STRUCTURE, INT32, INT32, INT32, UINT32

enum {
    TRACERS = SW_STAGE_RAY_GENERATION | SW_STAGE_CLOSEST_HIT | SW_STAGE_MISS,
    WHICH = INT32 | CONSTANT /* the candidate intersection or the committed one */
};

static bool gives_transform(sw_validator *v, val_inst *inst)
{
    val_type *result = result_type(v, inst);
    return EXPECT(RESULT, is_matrix(result) && result->count == 4 && sw_type_fits(result->element, FLOAT32X3),
                  "a matrix of 4 columns of three 32-bit floats");
}

static bool gives_array(sw_validator *v, val_inst *inst, uint32_t length, val_pattern element)
{
    val_type *result = result_type(v, inst);
    return EXPECT(RESULT,
                  result->opcode == SPV_OP_TYPE_ARRAY && result->count == length &&
                      sw_type_fits(result->element, element),
                  "an array of %u %s32-bit floats", length, element == FLOAT32 ? "" : "vectors of three ");
}

/* A hint and its number of bits are the last operands, from that word. */
static bool check_reorder(sw_validator *v, val_inst *inst, uint32_t word)
{
    return sw_require_stages(v, inst, SW_STAGE_RAY_GENERATION, NULL, NULL) &&
           REQUIRE(v, inst, inst->count != word + 1, NULL, "a Hint needs its number of Bits too") &&
           MATCH(word, INT32) && MATCH(word + 1, INT32);
}

/* These take only a hit object. */
static bool check_property(sw_validator *v, val_inst *inst, val_pattern result)
{
    bool is_nv = inst->opcode < SPV_OP_HIT_OBJECT_RECORD_FROM_QUERY_EXT ||
                 inst->opcode > SPV_OP_HIT_OBJECT_IS_MISS_EXT ||
                 inst->opcode == SPV_OP_HIT_OBJECT_GET_CLUSTER_ID_NV;
    return ONLY_IN(TRACERS) && SIGNATURE(result, is_nv ? HIT_OBJECT_NV : HIT_OBJECT_EXT);
}

static bool check_hit_object(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_HIT_OBJECT_IS_EMPTY_NV:
    case SPV_OP_HIT_OBJECT_IS_EMPTY_EXT:
    case SPV_OP_HIT_OBJECT_IS_HIT_NV:
    case SPV_OP_HIT_OBJECT_IS_HIT_EXT:
    case SPV_OP_HIT_OBJECT_IS_MISS_NV:
    case SPV_OP_HIT_OBJECT_IS_MISS_EXT:
    case SPV_OP_HIT_OBJECT_IS_SPHERE_HIT_NV:
    case SPV_OP_HIT_OBJECT_IS_LSS_HIT_NV: return check_property(v, inst, BOOL);
    case SPV_OP_HIT_OBJECT_GET_HIT_KIND_NV:
    case SPV_OP_HIT_OBJECT_GET_HIT_KIND_EXT:
    case SPV_OP_HIT_OBJECT_GET_PRIMITIVE_INDEX_NV:
    case SPV_OP_HIT_OBJECT_GET_PRIMITIVE_INDEX_EXT:
    case SPV_OP_HIT_OBJECT_GET_GEOMETRY_INDEX_NV:
    case SPV_OP_HIT_OBJECT_GET_GEOMETRY_INDEX_EXT:
    case SPV_OP_HIT_OBJECT_GET_INSTANCE_ID_NV:
    case SPV_OP_HIT_OBJECT_GET_INSTANCE_ID_EXT:
    case SPV_OP_HIT_OBJECT_GET_INSTANCE_CUSTOM_INDEX_NV:
    case SPV_OP_HIT_OBJECT_GET_INSTANCE_CUSTOM_INDEX_EXT:
    case SPV_OP_HIT_OBJECT_GET_SHADER_BINDING_TABLE_RECORD_INDEX_NV:
    case SPV_OP_HIT_OBJECT_GET_SHADER_BINDING_TABLE_RECORD_INDEX_EXT:
    case SPV_OP_HIT_OBJECT_GET_CLUSTER_ID_NV:
    case SPV_OP_HIT_OBJECT_GET_RAY_FLAGS_EXT: return check_property(v, inst, INT32);
    case SPV_OP_HIT_OBJECT_GET_CURRENT_TIME_NV:
    case SPV_OP_HIT_OBJECT_GET_CURRENT_TIME_EXT:
    case SPV_OP_HIT_OBJECT_GET_RAY_T_MIN_NV:
    case SPV_OP_HIT_OBJECT_GET_RAY_T_MIN_EXT:
    case SPV_OP_HIT_OBJECT_GET_RAY_T_MAX_NV:
    case SPV_OP_HIT_OBJECT_GET_RAY_T_MAX_EXT:
    case SPV_OP_HIT_OBJECT_GET_SPHERE_RADIUS_NV: return check_property(v, inst, FLOAT32);
    case SPV_OP_HIT_OBJECT_GET_OBJECT_RAY_ORIGIN_NV:
    case SPV_OP_HIT_OBJECT_GET_OBJECT_RAY_ORIGIN_EXT:
    case SPV_OP_HIT_OBJECT_GET_OBJECT_RAY_DIRECTION_NV:
    case SPV_OP_HIT_OBJECT_GET_OBJECT_RAY_DIRECTION_EXT:
    case SPV_OP_HIT_OBJECT_GET_WORLD_RAY_ORIGIN_NV:
    case SPV_OP_HIT_OBJECT_GET_WORLD_RAY_ORIGIN_EXT:
    case SPV_OP_HIT_OBJECT_GET_WORLD_RAY_DIRECTION_NV:
    case SPV_OP_HIT_OBJECT_GET_WORLD_RAY_DIRECTION_EXT:
    case SPV_OP_HIT_OBJECT_GET_SPHERE_POSITION_NV: return check_property(v, inst, FLOAT32X3);
    case SPV_OP_HIT_OBJECT_GET_SHADER_RECORD_BUFFER_HANDLE_NV:
    case SPV_OP_HIT_OBJECT_GET_SHADER_RECORD_BUFFER_HANDLE_EXT:
        return check_property(v, inst, OF_INT | VEC2 | BITS32);
    case SPV_OP_HIT_OBJECT_GET_OBJECT_TO_WORLD_NV:
    case SPV_OP_HIT_OBJECT_GET_OBJECT_TO_WORLD_EXT:
    case SPV_OP_HIT_OBJECT_GET_WORLD_TO_OBJECT_NV:
    case SPV_OP_HIT_OBJECT_GET_WORLD_TO_OBJECT_EXT:
        return check_property(v, inst, ANY) && gives_transform(v, inst);
    case SPV_OP_HIT_OBJECT_GET_LSS_POSITIONS_NV:
        return check_property(v, inst, ANY) && gives_array(v, inst, 2, FLOAT32X3);
    case SPV_OP_HIT_OBJECT_GET_LSS_RADII_NV:
        return check_property(v, inst, ANY) && gives_array(v, inst, 2, FLOAT32);
    case SPV_OP_HIT_OBJECT_GET_INTERSECTION_TRIANGLE_VERTEX_POSITIONS_EXT:
        return check_property(v, inst, ANY) && gives_array(v, inst, 3, FLOAT32X3);

    case SPV_OP_HIT_OBJECT_RECORD_EMPTY_NV:
    case SPV_OP_HIT_OBJECT_EXECUTE_SHADER_NV:
        return ONLY_IN(TRACERS) && SIGNATURE(HIT_OBJECT_NV, RAY_PAYLOAD);
    case SPV_OP_HIT_OBJECT_GET_ATTRIBUTES_NV:
        return ONLY_IN(TRACERS) && SIGNATURE(HIT_OBJECT_NV, HIT_ATTRIBUTES_NV);
    case SPV_OP_HIT_OBJECT_RECORD_MISS_NV: return ONLY_IN(TRACERS) && SIGNATURE(HIT_OBJECT_NV, UINT32, RAY);
    case SPV_OP_HIT_OBJECT_RECORD_HIT_NV:
        return ONLY_IN(TRACERS) && SIGNATURE(HIT_OBJECT_NV, HIT, UINT32, UINT32, RAY, HIT_ATTRIBUTES_NV);
    case SPV_OP_HIT_OBJECT_RECORD_HIT_WITH_INDEX_NV:
        return ONLY_IN(TRACERS) && SIGNATURE(HIT_OBJECT_NV, HIT, UINT32, RAY, HIT_ATTRIBUTES_NV);
    case SPV_OP_HIT_OBJECT_TRACE_RAY_NV:
        return ONLY_IN(TRACERS) && SIGNATURE(HIT_OBJECT_NV, TRACE_TO_OBJECT, RAY_PAYLOAD);
    case SPV_OP_HIT_OBJECT_TRACE_RAY_MOTION_NV:
        return ONLY_IN(TRACERS) && SIGNATURE(HIT_OBJECT_NV, TRACE_TO_OBJECT, FLOAT32, RAY_PAYLOAD);
    case SPV_OP_HIT_OBJECT_RECORD_EMPTY_EXT:
    case SPV_OP_HIT_OBJECT_EXECUTE_SHADER_EXT:
        return ONLY_IN(TRACERS) && SIGNATURE(HIT_OBJECT_EXT, RAY_PAYLOAD);
    case SPV_OP_HIT_OBJECT_GET_ATTRIBUTES_EXT:
        return ONLY_IN(TRACERS) && SIGNATURE(HIT_OBJECT_EXT, HIT_ATTRIBUTES_EXT);
    case SPV_OP_HIT_OBJECT_RECORD_MISS_EXT:
    case SPV_OP_HIT_OBJECT_RECORD_MISS_MOTION_EXT:
        return ONLY_IN(TRACERS) && SIGNATURE(HIT_OBJECT_EXT, INT32, UINT32, RAY, FLOAT32);
    case SPV_OP_HIT_OBJECT_RECORD_FROM_QUERY_EXT:
        return ONLY_IN(TRACERS) && SIGNATURE(HIT_OBJECT_EXT, RAY_QUERY, INT32, HIT_ATTRIBUTES_EXT);
    case SPV_OP_HIT_OBJECT_SET_SHADER_BINDING_TABLE_RECORD_INDEX_EXT:
        return ONLY_IN(TRACERS) && SIGNATURE(HIT_OBJECT_EXT, INT32);
    case SPV_OP_HIT_OBJECT_TRACE_RAY_EXT:
        return ONLY_IN(TRACERS) && SIGNATURE(HIT_OBJECT_EXT, TRACE_TO_OBJECT, RAY_PAYLOAD);
    case SPV_OP_HIT_OBJECT_TRACE_RAY_MOTION_EXT:
        return ONLY_IN(TRACERS) && SIGNATURE(HIT_OBJECT_EXT, TRACE_TO_OBJECT, FLOAT32, RAY_PAYLOAD);

    case SPV_OP_REORDER_THREAD_WITH_HINT_NV:
    case SPV_OP_REORDER_THREAD_WITH_HINT_EXT: return check_reorder(v, inst, 1);
    case SPV_OP_REORDER_THREAD_WITH_HIT_OBJECT_NV:
        return SIGNATURE(HIT_OBJECT_NV) && check_reorder(v, inst, 2);
    case SPV_OP_REORDER_THREAD_WITH_HIT_OBJECT_EXT:
        return SIGNATURE(HIT_OBJECT_EXT) && check_reorder(v, inst, 2);
    case SPV_OP_HIT_OBJECT_REORDER_EXECUTE_SHADER_EXT:
        return SIGNATURE(HIT_OBJECT_EXT, RAY_PAYLOAD) && check_reorder(v, inst, 3);
    case SPV_OP_HIT_OBJECT_TRACE_REORDER_EXECUTE_EXT:
        return SIGNATURE(HIT_OBJECT_EXT, TRACE_TO_OBJECT, RAY_PAYLOAD) && check_reorder(v, inst, 13);
    case SPV_OP_HIT_OBJECT_TRACE_MOTION_REORDER_EXECUTE_EXT:
        return SIGNATURE(HIT_OBJECT_EXT, TRACE_TO_OBJECT, FLOAT32, RAY_PAYLOAD) && check_reorder(v, inst, 14);
    default: return true;
    }
}

static bool check_query(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_RAY_QUERY_INITIALIZE_KHR:
        return SIGNATURE(RAY_QUERY, ACCELERATION_STRUCTURE, INT32, INT32, RAY);
    case SPV_OP_RAY_QUERY_TERMINATE_KHR:
    case SPV_OP_RAY_QUERY_CONFIRM_INTERSECTION_KHR:
    case SPV_OP_RAY_QUERY_GENERATE_INTERSECTION_KHR: return SIGNATURE(RAY_QUERY, FLOAT32);
    case SPV_OP_RAY_QUERY_PROCEED_KHR:
    case SPV_OP_RAY_QUERY_IS_SPHERE_HIT_NV:
    case SPV_OP_RAY_QUERY_IS_LSS_HIT_NV:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_FRONT_FACE_KHR:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_CANDIDATE_AABB_OPAQUE_KHR:
        return SIGNATURE(BOOL, RAY_QUERY, WHICH);
    case SPV_OP_RAY_QUERY_GET_RAY_T_MIN_KHR:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_T_KHR:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_SPHERE_RADIUS_NV:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_LSS_HIT_VALUE_NV: return SIGNATURE(FLOAT32, RAY_QUERY, WHICH);
    case SPV_OP_RAY_QUERY_GET_RAY_FLAGS_KHR:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_TYPE_KHR:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_INSTANCE_CUSTOM_INDEX_KHR:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_INSTANCE_ID_KHR:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_INSTANCE_SHADER_BINDING_TABLE_RECORD_OFFSET_KHR:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_GEOMETRY_INDEX_KHR:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_PRIMITIVE_INDEX_KHR:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_CLUSTER_ID_NV: return SIGNATURE(INT32, RAY_QUERY, WHICH);
    case SPV_OP_RAY_QUERY_GET_WORLD_RAY_ORIGIN_KHR:
    case SPV_OP_RAY_QUERY_GET_WORLD_RAY_DIRECTION_KHR:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_OBJECT_RAY_ORIGIN_KHR:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_OBJECT_RAY_DIRECTION_KHR:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_SPHERE_POSITION_NV: return SIGNATURE(FLOAT32X3, RAY_QUERY, WHICH);
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_BARYCENTRICS_KHR: return SIGNATURE(FLOAT32X2, RAY_QUERY, WHICH);
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_OBJECT_TO_WORLD_KHR:
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_WORLD_TO_OBJECT_KHR:
        return SIGNATURE(ANY, RAY_QUERY, WHICH) && gives_transform(v, inst);
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_TRIANGLE_VERTEX_POSITIONS_KHR:
        return SIGNATURE(ANY, RAY_QUERY, WHICH) && gives_array(v, inst, 3, FLOAT32X3);
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_LSS_POSITIONS_NV:
        return SIGNATURE(ANY, RAY_QUERY, WHICH) && gives_array(v, inst, 2, FLOAT32X3);
    case SPV_OP_RAY_QUERY_GET_INTERSECTION_LSS_RADII_NV:
        return SIGNATURE(ANY, RAY_QUERY, WHICH) && gives_array(v, inst, 2, FLOAT32);
    default: return check_hit_object(v, inst);
    }
}

bool sw_check_ray(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_TRACE_RAY_KHR: return ONLY_IN(TRACERS) && SIGNATURE(TRACE, RAY_PAYLOAD);
    case SPV_OP_REPORT_INTERSECTION_KHR:
        return ONLY_IN(SW_STAGE_INTERSECTION) && SIGNATURE(BOOL, FLOAT32, UINT32);
    case SPV_OP_EXECUTE_CALLABLE_KHR:
        return ONLY_IN(TRACERS | SW_STAGE_CALLABLE) && SIGNATURE(UINT32, CALLABLE_DATA);
    default: return check_query(v, inst);
    }
}
