/* atomics.c - atomic operations, fences and barriers. A scope or semantics that is not constant is taken at
 * its strongest. */
#include "front/builtins/work_items.h"
#include "front/spirv/reader.h"

enum {
    DEVICE_MEMORY = SPV_MEMORY_SEMANTICS_UNIFORM_MEMORY | SPV_MEMORY_SEMANTICS_CROSS_WORKGROUP_MEMORY |
                    SPV_MEMORY_SEMANTICS_IMAGE_MEMORY | SPV_MEMORY_SEMANTICS_ATOMIC_COUNTER_MEMORY
};

static uint64_t constant_or(spv_reader *reader, uint32_t word, uint64_t otherwise)
{
    uint64_t bits;
    return sw_is_constant(reader->builder->function, scalar_at(reader, word), &bits) ? bits : otherwise;
}

sw_scope sw_spv_scope_at(spv_reader *reader, uint32_t word)
{
    switch (constant_or(reader, word, SPV_SCOPE_CROSS_DEVICE)) {
    case SPV_SCOPE_INVOCATION: return SW_SCOPE_WORK_ITEM;
    case SPV_SCOPE_SUBGROUP: return SW_SCOPE_SUBGROUP;
    case SPV_SCOPE_WORKGROUP: return SW_SCOPE_WORKGROUP;
    case SPV_SCOPE_CROSS_DEVICE: return SW_SCOPE_SYSTEM;
    default: return SW_SCOPE_DEVICE;
    }
}

static uint64_t semantics_at(spv_reader *reader, uint32_t word)
{
    return constant_or(reader, word, SPV_MEMORY_SEMANTICS_SEQUENTIALLY_CONSISTENT | DEVICE_MEMORY);
}

/* Without SW_RELAXED. */
static unsigned ordering_of(uint64_t semantics)
{
    return (semantics & SPV_MEMORY_SEMANTICS_SEQUENTIALLY_CONSISTENT ? SW_SEQUENTIAL : 0) |
           (semantics & SPV_MEMORY_SEMANTICS_ACQUIRE_RELEASE ? SW_ACQUIRE_RELEASE : 0) |
           (semantics & SPV_MEMORY_SEMANTICS_ACQUIRE ? SW_ACQUIRE : 0) |
           (semantics & SPV_MEMORY_SEMANTICS_RELEASE ? SW_RELEASE : 0);
}

/* Workgroup memory is seen by no one further away. */
static sw_scope fence_scope(spv_reader *reader, uint32_t word)
{
    sw_scope scope = sw_spv_scope_at(reader, word);
    return semantics_at(reader, word + 1) & DEVICE_MEMORY ? scope : SW_MIN(scope, SW_SCOPE_WORKGROUP);
}

/* Old compilers wrote barriers with no semantics, and meant the memory too. */
static void read_barrier(spv_reader *reader)
{
    sw_scope execution = sw_spv_scope_at(reader, 1), memory = fence_scope(reader, 2);
    if (execution > SW_SCOPE_WORKGROUP)
        sw_spv_refuse(reader, "a barrier for more than a workgroup is not supported");
    sw_fenced_barrier(reader->builder, SW_MAX(execution, SW_SCOPE_SUBGROUP), SW_MAX(memory, execution));
    reader->is_convergent |= execution == SW_SCOPE_SUBGROUP;
}

/* Likewise OpenCL's mem_fence comes with no ordering. */
static void read_fence(spv_reader *reader)
{
    unsigned ordering = ordering_of(semantics_at(reader, 2));
    sw_access access = {.ordering = (uint8_t)(ordering ? ordering : SW_ACQUIRE_RELEASE),
                        .scope = (uint8_t)fence_scope(reader, 1)};
    sw_build(reader->builder, (sw_inst){.op = SW_OP_FENCE, .access = access});
}

/* The pointer is at `word`, with the scope and semantics after it. */
static sw_inst begin_atomic(spv_reader *reader, sw_op op, sw_type type, uint32_t word,
                            uint64_t more_semantics)
{
    uint64_t semantics = semantics_at(reader, word + 2) | more_semantics;
    unsigned ordering = ordering_of(semantics), bytes = sw_type_bits(type) / 8;
    if (ordering != SW_SEQUENTIAL)
        ordering &= op == SW_OP_LOAD ? SW_ACQUIRE : op == SW_OP_STORE ? SW_RELEASE : SW_ACQUIRE_RELEASE;
    return (sw_inst){.few_args = {sw_spv_address(reader, value_at(reader, word), bytes)},
                     .access = {.alignment_log2 = (uint8_t)sw_trailing_zeros(bytes),
                                .ordering = (uint8_t)(ordering ? ordering : SW_RELAXED),
                                .scope = (uint8_t)sw_spv_scope_at(reader, word + 1)},
                     .op = (uint8_t)op,
                     .type = (uint8_t)(op == SW_OP_STORE ? SW_TYPE_VOID : type),
                     .flags = semantics & SPV_MEMORY_SEMANTICS_VOLATILE ? SW_VOLATILE : 0,
                     .arg_count = op == SW_OP_LOAD           ? 1
                                  : op == SW_OP_COMPARE_SWAP ? 3
                                                             : 2};
}

static sw_type result_type(spv_reader *reader)
{
    if (result_form(reader)->kind != FORM_SCALAR)
        sw_spv_refuse(reader, "atomic operations on anything but scalars are not supported");
    return result_form(reader)->part;
}

static sw_value modify(spv_reader *reader, sw_atomic operation, sw_value operand)
{
    sw_inst inst = begin_atomic(reader, SW_OP_ATOMIC, type_of(reader, operand), 3, 0);
    inst.access.atomic = (uint8_t)operation;
    inst.few_args[1] = operand;
    return sw_build(reader->builder, inst);
}

static sw_value compare_and_swap(spv_reader *reader)
{
    sw_inst inst = begin_atomic(reader, SW_OP_COMPARE_SWAP, result_type(reader), 3, semantics_at(reader, 6));
    inst.few_args[1] = scalar_at(reader, 8);
    inst.few_args[2] = scalar_at(reader, 7);
    return sw_build(reader->builder, inst);
}

static void store(spv_reader *reader, sw_value value)
{
    sw_inst inst = begin_atomic(reader, SW_OP_STORE, type_of(reader, value), 1, 0);
    inst.few_args[1] = value;
    sw_build(reader->builder, inst);
}

/* clang-format off */
static const struct { uint16_t opcode; uint8_t operation; } modifications[] = {
    {SPV_OP_ATOMIC_EXCHANGE,   SW_ATOMIC_SWAP}, {SPV_OP_ATOMIC_I_ADD,       SW_ATOMIC_ADD},
    {SPV_OP_ATOMIC_I_SUB,      SW_ATOMIC_SUB},  {SPV_OP_ATOMIC_I_INCREMENT, SW_ATOMIC_ADD},
    {SPV_OP_ATOMIC_I_DECREMENT, SW_ATOMIC_SUB}, {SPV_OP_ATOMIC_AND,         SW_ATOMIC_AND},
    {SPV_OP_ATOMIC_OR,         SW_ATOMIC_OR},   {SPV_OP_ATOMIC_XOR,         SW_ATOMIC_XOR},
    {SPV_OP_ATOMIC_S_MIN,      SW_ATOMIC_SMIN}, {SPV_OP_ATOMIC_S_MAX,       SW_ATOMIC_SMAX},
    {SPV_OP_ATOMIC_U_MIN,      SW_ATOMIC_UMIN}, {SPV_OP_ATOMIC_U_MAX,       SW_ATOMIC_UMAX},
    {SPV_OP_ATOMIC_F_MIN_EXT,  SW_ATOMIC_FMIN}, {SPV_OP_ATOMIC_F_MAX_EXT,   SW_ATOMIC_FMAX},
    {SPV_OP_ATOMIC_F_ADD_EXT,  SW_ATOMIC_FADD}};
/* clang-format on */

/* 0 if the instruction is no atomic with a result. */
static sw_value atomic_result(spv_reader *reader)
{
    switch (reader->inst->opcode) {
    case SPV_OP_ATOMIC_LOAD:
        return sw_build(reader->builder, begin_atomic(reader, SW_OP_LOAD, result_type(reader), 3, 0));
    case SPV_OP_ATOMIC_COMPARE_EXCHANGE:
    case SPV_OP_ATOMIC_COMPARE_EXCHANGE_WEAK: return compare_and_swap(reader);
    case SPV_OP_ATOMIC_FLAG_TEST_AND_SET:
        return sw_compare_with(reader->builder, SW_OP_UCOMPARE, SW_NOT_EQUAL,
                               modify(reader, SW_ATOMIC_SWAP, constant(reader, SW_TYPE_I32, 1)), 0);
    default: break;
    }
    for (size_t i = 0; i < SW_COUNT_OF(modifications); i++) {
        if (modifications[i].opcode != reader->inst->opcode)
            continue;
        sw_value one = constant(reader, result_type(reader), 1);
        return modify(reader, modifications[i].operation,
                      reader->inst->count > 6 ? scalar_at(reader, 6) : one);
    }
    return 0;
}

bool sw_spv_read_atomic(spv_reader *reader)
{
    switch (reader->inst->opcode) {
    case SPV_OP_CONTROL_BARRIER: read_barrier(reader); return true;
    case SPV_OP_MEMORY_BARRIER: read_fence(reader); return true;
    case SPV_OP_ATOMIC_STORE: store(reader, scalar_at(reader, 4)); return true;
    case SPV_OP_ATOMIC_FLAG_CLEAR: store(reader, constant(reader, SW_TYPE_I32, 0)); return true;
    default: break;
    }
    sw_value result = atomic_result(reader);
    if (result)
        *sw_spv_new_result(reader) = result;
    return result != 0;
}
