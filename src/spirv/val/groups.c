/* groups.c - operations across the invocations of a subgroup or a workgroup. */
#include "spirv/val/operations.h"

enum { BALLOT = OF_UNSIGNED | VEC4, IEEE_VALUES = BOOLS | INTS | IEEE_FLOATS };

static bool check_reduction(sw_validator *v, val_inst *inst, val_pattern result)
{
    enum { OPERATION = 4, EXTRA = 6 };
    uint32_t operation = inst->words[OPERATION];
    bool is_partitioned = operation >= SPV_GROUP_OPERATION_PARTITIONED_REDUCE_EXT;
    bool needs_extra = is_partitioned || operation == SPV_GROUP_OPERATION_CLUSTERED_REDUCE;
    return SIGNATURE(result, EXECUTION_SCOPE, ANY, SAME, is_partitioned ? OF_INT | VEC4 : UINT | CONSTANT) &&
           REQUIRE(v, inst, !needs_extra || inst->count > EXTRA, NULL, "%s needs a %s as its last operand",
                   sw_spirv_enumerant_name(SPV_KIND_GROUP_OPERATION, operation),
                   is_partitioned ? "ballot" : "cluster size");
}

static bool check_bit_count(sw_validator *v, val_inst *inst)
{
    return SIGNATURE(UINT, EXECUTION_SCOPE, ANY, BALLOT) &&
           REQUIRE(v, inst, !v->vulkan || inst->words[4] <= SPV_GROUP_OPERATION_EXCLUSIVE_SCAN,
                   "VUID-StandaloneSpirv-OpGroupNonUniformBallotBitCount-04685",
                   "Vulkan counts ballots only with Reduce, InclusiveScan or ExclusiveScan");
}

static bool check_rotate(sw_validator *v, val_inst *inst)
{
    uint64_t size;
    return SIGNATURE(IEEE_VALUES, EXECUTION_SCOPE, SAME, UINT, UINT | CONSTANT) &&
           REQUIRE(v, inst, !integer_value(v, word_at(inst, 6), &size) || sw_is_power_of_two(size), NULL,
                   "the cluster size is %llu, but must be a power of two", (unsigned long long)size);
}

static bool check_event(sw_validator *v, val_inst *inst, uint32_t word, val_type *type)
{
    return EXPECT(word, type->opcode == SPV_OP_TYPE_EVENT, "an event");
}

static bool check_copy(sw_validator *v, val_inst *inst)
{
    val_type *to = type_at(v, inst, 4), *from = type_at(v, inst, 5);
    bool inwards = to->storage == SPV_STORAGE_CLASS_WORKGROUP;
    val_pattern size = INT | (v->addressing_model == SPV_ADDRESSING_MODEL_PHYSICAL64 ? BITS64 : BITS32);
    return check_event(v, inst, RESULT, result_type(v, inst)) &&
           EXPECT(4,
                  (inwards || to->storage == SPV_STORAGE_CLASS_CROSS_WORKGROUP) &&
                      sw_type_fits(to->element, VALUES),
                  "a Workgroup or CrossWorkgroup pointer to a scalar or vector") &&
           EXPECT(5,
                  from->storage ==
                          (inwards ? SPV_STORAGE_CLASS_CROSS_WORKGROUP : SPV_STORAGE_CLASS_WORKGROUP) &&
                      from->element == to->element,
                  "a %s pointer to the destination's type", inwards ? "CrossWorkgroup" : "Workgroup") &&
           MATCH(6, size) && MATCH(7, size) && check_event(v, inst, 8, type_at(v, inst, 8));
}

static bool check_wait(sw_validator *v, val_inst *inst)
{
    val_type *list = type_at(v, inst, 3);
    return MATCH(2, INT32) &&
           EXPECT(3, is_pointer(list) && list->element->opcode == SPV_OP_TYPE_EVENT, "a pointer to events");
}

bool sw_check_group(sw_validator *v, val_inst *inst)
{
    val_pattern constant_until_1_5 = v->version < SPV_VERSION(1, 5) ? CONSTANT : ANY;
    switch (inst->opcode) {
    case SPV_OP_GROUP_NON_UNIFORM_ELECT: return SIGNATURE(BOOL, EXECUTION_SCOPE);
    case SPV_OP_GROUP_NON_UNIFORM_ALL:
    case SPV_OP_GROUP_NON_UNIFORM_ANY: return SIGNATURE(BOOL, EXECUTION_SCOPE, BOOL);
    case SPV_OP_GROUP_NON_UNIFORM_ALL_EQUAL: return SIGNATURE(BOOL, EXECUTION_SCOPE, IEEE_VALUES);
    case SPV_OP_GROUP_NON_UNIFORM_BROADCAST:
    case SPV_OP_GROUP_NON_UNIFORM_QUAD_BROADCAST:
        return SIGNATURE(IEEE_VALUES, EXECUTION_SCOPE, SAME, UINT | constant_until_1_5);
    case SPV_OP_GROUP_NON_UNIFORM_QUAD_SWAP:
        return SIGNATURE(IEEE_VALUES, EXECUTION_SCOPE, SAME, UINT | CONSTANT);
    case SPV_OP_GROUP_NON_UNIFORM_BROADCAST_FIRST:
    case SPV_OP_GROUP_NON_UNIFORM_SHUFFLE:
    case SPV_OP_GROUP_NON_UNIFORM_SHUFFLE_XOR:
    case SPV_OP_GROUP_NON_UNIFORM_SHUFFLE_UP:
    case SPV_OP_GROUP_NON_UNIFORM_SHUFFLE_DOWN: return SIGNATURE(IEEE_VALUES, EXECUTION_SCOPE, SAME, UINT);
    case SPV_OP_GROUP_NON_UNIFORM_BALLOT: return SIGNATURE(BALLOT, EXECUTION_SCOPE, BOOL);
    case SPV_OP_GROUP_NON_UNIFORM_INVERSE_BALLOT: return SIGNATURE(BOOL, EXECUTION_SCOPE, BALLOT);
    case SPV_OP_GROUP_NON_UNIFORM_BALLOT_BIT_EXTRACT: return SIGNATURE(BOOL, EXECUTION_SCOPE, BALLOT, UINT);
    case SPV_OP_GROUP_NON_UNIFORM_BALLOT_BIT_COUNT: return check_bit_count(v, inst);
    case SPV_OP_GROUP_NON_UNIFORM_BALLOT_FIND_LSB:
    case SPV_OP_GROUP_NON_UNIFORM_BALLOT_FIND_MSB: return SIGNATURE(UINT, EXECUTION_SCOPE, BALLOT);
    case SPV_OP_GROUP_NON_UNIFORM_I_ADD:
    case SPV_OP_GROUP_NON_UNIFORM_I_MUL:
    case SPV_OP_GROUP_NON_UNIFORM_S_MIN:
    case SPV_OP_GROUP_NON_UNIFORM_S_MAX:
    case SPV_OP_GROUP_NON_UNIFORM_BITWISE_AND:
    case SPV_OP_GROUP_NON_UNIFORM_BITWISE_OR:
    case SPV_OP_GROUP_NON_UNIFORM_BITWISE_XOR: return check_reduction(v, inst, INTS);
    case SPV_OP_GROUP_NON_UNIFORM_U_MIN:
    case SPV_OP_GROUP_NON_UNIFORM_U_MAX: return check_reduction(v, inst, UINTS);
    case SPV_OP_GROUP_NON_UNIFORM_F_ADD:
    case SPV_OP_GROUP_NON_UNIFORM_F_MUL:
    case SPV_OP_GROUP_NON_UNIFORM_F_MIN:
    case SPV_OP_GROUP_NON_UNIFORM_F_MAX: return check_reduction(v, inst, IEEE_FLOATS);
    case SPV_OP_GROUP_NON_UNIFORM_LOGICAL_AND:
    case SPV_OP_GROUP_NON_UNIFORM_LOGICAL_OR:
    case SPV_OP_GROUP_NON_UNIFORM_LOGICAL_XOR: return check_reduction(v, inst, BOOLS);
    case SPV_OP_GROUP_NON_UNIFORM_ROTATE_KHR: return check_rotate(v, inst);

    case SPV_OP_GROUP_ALL:
    case SPV_OP_GROUP_ANY: return SIGNATURE(BOOL, ANY, BOOL);
    case SPV_OP_GROUP_BROADCAST: return SIGNATURE(VALUES, ANY, SAME);
    case SPV_OP_GROUP_I_ADD:
    case SPV_OP_GROUP_U_MIN:
    case SPV_OP_GROUP_S_MIN:
    case SPV_OP_GROUP_U_MAX:
    case SPV_OP_GROUP_S_MAX: return SIGNATURE(INTS, ANY, ANY, SAME);
    case SPV_OP_GROUP_F_ADD:
    case SPV_OP_GROUP_F_MIN:
    case SPV_OP_GROUP_F_MAX: return SIGNATURE(IEEE_FLOATS, ANY, ANY, SAME);
    case SPV_OP_GROUP_ASYNC_COPY: return check_copy(v, inst);
    case SPV_OP_GROUP_WAIT_EVENTS: return check_wait(v, inst);
    default: return true;
    }
}
