/* masked.c - masked loads, stores, gathers and scatters, as a branch around the access to each element. */
#include "front/llvm/intrinsics.h"

typedef struct masked_access {
    llvm_value pointers, mask;
    llvm_value values; /* what is stored, or what a load gives where the mask is off */
    uint32_t alignment;
    bool stores;
} masked_access;

/* LLVM 22 made the alignment an attribute of the pointer. Before, it was the next argument. */
static masked_access read_access(llvm_reader *reader, const llvm_call *call)
{
    bool stores = call->row->op == SW_OP_STORE, has_alignment = call->count == 4;
    if (call->count > 4 || !call->args[call->count - 1].parts)
        fail_here(reader, "llvm.%s takes 3 or 4 values", call->row->name);
    masked_access access = {.pointers = call->args[stores],
                            .mask = call->args[1 + stores + has_alignment],
                            .values = call->args[stores ? 0 : call->count - 1],
                            .alignment = call->alignments[stores],
                            .stores = stores};
    const llvm_type *type = access.values.type, *mask = access.mask.type, *pointers = access.pointers.type;
    require(reader, type->kind == KIND_VECTOR, type, "a vector");
    require(reader, call->result == (stores ? reader->types->basic[BASIC_VOID] : type), call->result,
            "another type as the result");
    require(reader, mask->lane && is_integer_of(mask->lane, 1) && have_same_shape(mask, type), mask,
            "an i1 for each element");
    require(reader,
            has_lanes_of(pointers, KIND_POINTER) &&
                (call->row->detail ? have_same_shape(pointers, type) : pointers->kind == KIND_POINTER),
            pointers, call->row->detail ? "a pointer for each element" : "a pointer");
    if (has_alignment) {
        require(reader, is_integer_of(call->args[1 + stores].type, 32), call->args[1 + stores].type,
                "i32 as the alignment");
        access.alignment = (uint32_t)sw_llvm_immediate(reader, call, 1 + stores);
    }
    if (type->lane->size * 8 != type->lane->bits)
        sw_llvm_refuse(reader, "llvm.%s on %s is not supported", call->row->name, TYPE_TEXT(reader, type));
    return access;
}

/* What was loaded, or no parts. */
static llvm_value access_element(llvm_reader *reader, const masked_access *access, uint32_t index)
{
    llvm_type *lane = access->values.type->lane;
    uint64_t offset = access->pointers.type->kind == KIND_VECTOR ? 0 : index * lane->size;
    llvm_memory memory = {.pointer = lane_of(access->pointers, index).low};
    memory.access.alignment_log2 = (uint8_t)SW_MIN(sw_trailing_zeros(SW_MAX(access->alignment, 1)), 4);
    if (!access->stores)
        return sw_llvm_load(reader, &memory, offset, lane);
    sw_llvm_store(reader, &memory, offset,
                  (llvm_value){lane, access->values.parts + (size_t)index * lane->part_count});
    return (llvm_value){lane, NULL};
}

llvm_value sw_llvm_expand_masked(llvm_reader *reader, const llvm_call *call)
{
    sw_builder *builder = reader->builder;
    masked_access access = read_access(reader, call);
    llvm_type *type = access.values.type;
    sw_value *parts = new_parts(reader, type->part_count);
    for (uint32_t i = 0, part = 0; i < type->lanes; i++) {
        sw_block wanted = sw_llvm_add_block(reader), join = sw_llvm_add_block(reader);
        sw_branch(builder, access.mask.parts[i], wanted, join);
        builder->block = wanted;
        llvm_value loaded = access_element(reader, &access, i);
        sw_jump(builder, join);
        builder->block = join;
        for (uint32_t n = 0; loaded.parts && n < type->lane->part_count; n++, part++) {
            parts[part] = sw_add_phi(builder->function, join, type->lane->part);
            sw_add_arg(builder->function, parts[part], access.values.parts[part]);
            sw_add_arg(builder->function, parts[part], loaded.parts[n]);
        }
    }
    return access.stores ? (llvm_value){0} : (llvm_value){type, parts};
}
