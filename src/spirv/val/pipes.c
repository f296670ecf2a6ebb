/* pipes.c - OpenCL's pipes. */
#include "spirv/val/operations.h"

enum { EITHER_END = SPV_ACCESS_QUALIFIER_READ_WRITE };

static bool check_pipe(sw_validator *v, val_inst *inst, uint32_t word, uint32_t end)
{
    val_type *type = sw_type_in(v, inst, word);
    uint32_t access = word_at(type->inst, 2);
    return sw_require_type(v, inst, word, SPV_OP_TYPE_PIPE) &&
           EXPECT(word, end == EITHER_END ? access != EITHER_END : access == end, "a %s pipe",
                  end == EITHER_END ? "ReadOnly or WriteOnly"
                                    : sw_spirv_enumerant_name(SPV_KIND_ACCESS_QUALIFIER, end));
}

/* The last two operands are always a packet's size and alignment. */
static bool check_use(sw_validator *v, val_inst *inst, uint32_t word, uint32_t end)
{
    return check_pipe(v, inst, word, end) && MATCH(inst->count - 2u, INT32) && MATCH(inst->count - 1u, INT32);
}

static bool check_reservation(sw_validator *v, val_inst *inst, uint32_t word)
{
    return sw_require_type(v, inst, word, SPV_OP_TYPE_RESERVE_ID);
}

static bool check_transfer(sw_validator *v, val_inst *inst, uint32_t end, bool is_reserved)
{
    uint32_t packet = inst->count - 3u;
    return MATCH(RESULT, INT32) && check_use(v, inst, 3, end) &&
           (!is_reserved || (check_reservation(v, inst, 4) && MATCH(5, INT32))) &&
           EXPECT(packet, type_at(v, inst, packet)->storage == SPV_STORAGE_CLASS_GENERIC,
                  "a Generic pointer");
}

/* A group's have a scope first, so these count their words from the end. */

static bool check_reserve(sw_validator *v, val_inst *inst, uint32_t end)
{
    return check_reservation(v, inst, RESULT) && check_use(v, inst, inst->count - 4u, end) &&
           MATCH(inst->count - 3u, INT32);
}

static bool check_commit(sw_validator *v, val_inst *inst, uint32_t end)
{
    return check_use(v, inst, inst->count - 4u, end) && check_reservation(v, inst, inst->count - 3u);
}

bool sw_check_pipe(sw_validator *v, val_inst *inst)
{
    enum { READER = SPV_ACCESS_QUALIFIER_READ_ONLY, WRITER = SPV_ACCESS_QUALIFIER_WRITE_ONLY };
    switch (inst->opcode) {
    case SPV_OP_READ_PIPE: return check_transfer(v, inst, READER, false);
    case SPV_OP_WRITE_PIPE: return check_transfer(v, inst, WRITER, false);
    case SPV_OP_RESERVED_READ_PIPE: return check_transfer(v, inst, READER, true);
    case SPV_OP_RESERVED_WRITE_PIPE: return check_transfer(v, inst, WRITER, true);
    case SPV_OP_RESERVE_READ_PIPE_PACKETS:
    case SPV_OP_GROUP_RESERVE_READ_PIPE_PACKETS: return check_reserve(v, inst, READER);
    case SPV_OP_RESERVE_WRITE_PIPE_PACKETS:
    case SPV_OP_GROUP_RESERVE_WRITE_PIPE_PACKETS: return check_reserve(v, inst, WRITER);
    case SPV_OP_COMMIT_READ_PIPE:
    case SPV_OP_GROUP_COMMIT_READ_PIPE: return check_commit(v, inst, READER);
    case SPV_OP_COMMIT_WRITE_PIPE:
    case SPV_OP_GROUP_COMMIT_WRITE_PIPE: return check_commit(v, inst, WRITER);
    case SPV_OP_IS_VALID_RESERVE_ID: return MATCH(RESULT, BOOL) && check_reservation(v, inst, 3);
    case SPV_OP_GET_NUM_PIPE_PACKETS:
    case SPV_OP_GET_MAX_PIPE_PACKETS: return MATCH(RESULT, INT32) && check_use(v, inst, 3, EITHER_END);
    case SPV_OP_CONSTANT_PIPE_STORAGE: return sw_require_type(v, inst, RESULT, SPV_OP_TYPE_PIPE_STORAGE);
    case SPV_OP_CREATE_PIPE_FROM_PIPE_STORAGE: return sw_require_type(v, inst, RESULT, SPV_OP_TYPE_PIPE);
    default: return true;
    }
}
