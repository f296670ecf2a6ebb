/* atomic.c - atomics that a target lacks: loops round compare_swap, and plain accesses in private memory. */
#include "passes/lower/expand.h"

static sw_type integer_like(sw_type type)
{
    return sw_integer_type(sw_type_bits(type));
}

bool sw_is_native_atomic(const sw_function *function, const sw_lowering *target, const sw_inst *inst)
{
    sw_space space = sw_pointer_space(sw_type_of(function, inst->few_args[0]));
    unsigned bits = sw_type_bits(inst->type);
    unsigned native = bits == 64 ? target->atomics[space].at_64 : target->atomics[space].at_32;
    return bits >= 32 && (inst->op == SW_OP_COMPARE_SWAP || native >> inst->access.atomic & 1);
}

static sw_value count_up(sw_builder *builder, sw_value old, sw_value limit)
{
    sw_value wraps = sw_compare(builder, SW_OP_UCOMPARE, SW_GREATER_OR_EQUAL, old, limit);
    sw_value zero = sw_constant(builder->function, sw_type_of(builder->function, old), 0);
    return sw_select(builder, wraps, zero, sw_binary_with(builder, SW_OP_ADD, old, 1));
}

/* What the atomic leaves in memory where it found `old`. */
static sw_value updated(sw_builder *builder, const sw_inst *inst, sw_value old)
{
    static const uint8_t plain_ops[SW_ATOMIC_COUNT] = {
        [SW_ATOMIC_ADD] = SW_OP_ADD,   [SW_ATOMIC_SUB] = SW_OP_SUB,   [SW_ATOMIC_AND] = SW_OP_AND,
        [SW_ATOMIC_OR] = SW_OP_OR,     [SW_ATOMIC_XOR] = SW_OP_XOR,   [SW_ATOMIC_SMIN] = SW_OP_SMIN,
        [SW_ATOMIC_SMAX] = SW_OP_SMAX, [SW_ATOMIC_UMIN] = SW_OP_UMIN, [SW_ATOMIC_UMAX] = SW_OP_UMAX,
        [SW_ATOMIC_FADD] = SW_OP_FADD, [SW_ATOMIC_FMIN] = SW_OP_FMIN, [SW_ATOMIC_FMAX] = SW_OP_FMAX,
    };
    sw_value operand = inst->few_args[1];
    if (inst->op == SW_OP_COMPARE_SWAP) {
        sw_value found = sw_to_bits(builder, old), expected = sw_to_bits(builder, operand);
        return sw_select(builder, sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, found, expected),
                         inst->few_args[2], old);
    }
    switch (inst->access.atomic) {
    case SW_ATOMIC_SWAP: return operand;
    case SW_ATOMIC_NAND: return sw_not(builder, sw_binary(builder, SW_OP_AND, old, operand));
    case SW_ATOMIC_INCREMENT: return count_up(builder, old, operand);
    case SW_ATOMIC_DECREMENT: /* zero wraps round to the largest value, and so to the limit */
        return sw_binary(builder, SW_OP_UMIN, sw_binary_with(builder, SW_OP_SUB, old, 1), operand);
    default: return sw_binary(builder, plain_ops[inst->access.atomic], old, operand);
    }
}

sw_value sw_expand_private_atomic(sw_builder *builder, const sw_inst *inst, sw_value pointer)
{
    sw_access plain = {.alignment_log2 = inst->access.alignment_log2};
    sw_value old = sw_load(builder, inst->type, pointer, plain, inst->flags & SW_VOLATILE);
    sw_store(builder, pointer, updated(builder, inst, old), plain, inst->flags & SW_VOLATILE);
    return old;
}

/* The 32 or 64 bits that hold an atomic's value, and the bit where it begins. */
typedef struct container {
    sw_type type;
    sw_value pointer, shift;
} container;

static container find_container(sw_builder *builder, const sw_inst *inst)
{
    sw_function *function = builder->function;
    sw_value pointer = inst->few_args[0];
    sw_type type = sw_integer_type(SW_MAX(sw_type_bits(inst->type), 32));
    if (sw_type_bits(inst->type) >= 32 || inst->access.alignment_log2 >= 2)
        return (container){type, pointer, sw_constant(function, SW_TYPE_I32, 0)};
    sw_value address = sw_to_bits(builder, pointer);
    sw_value byte =
        sw_binary_with(builder, SW_OP_AND, sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, address), 3);
    sw_value aligned = sw_binary_with(builder, SW_OP_AND, address, ~UINT64_C(3));
    aligned = sw_convert(builder, SW_OP_BITCAST, sw_type_of(function, pointer), aligned);
    return (container){type, aligned, sw_binary_with(builder, SW_OP_SHL, byte, 3)};
}

static sw_value replace_field(sw_builder *builder, container word, sw_value bits, sw_value field)
{
    sw_type type = sw_type_of(builder->function, field);
    if (type == word.type)
        return field;
    sw_value mask = sw_constant(builder->function, word.type, sw_low_mask(sw_type_bits(type)));
    sw_value others =
        sw_binary(builder, SW_OP_AND, bits, sw_not(builder, sw_binary(builder, SW_OP_SHL, mask, word.shift)));
    field = sw_convert(builder, SW_OP_ZERO_EXTEND, word.type, field);
    return sw_binary(builder, SW_OP_OR, others, sw_binary(builder, SW_OP_SHL, field, word.shift));
}

static sw_value update_in_loop(sw_builder *builder, const sw_inst *inst, sw_block tail)
{
    sw_function *function = builder->function;
    container word = find_container(builder, inst);
    sw_access access = {.alignment_log2 = word.type == SW_TYPE_I64 ? 3 : 2,
                        .ordering = SW_RELAXED,
                        .scope = inst->access.scope};
    sw_value guess = sw_load(builder, word.type, word.pointer, access, inst->flags & SW_VOLATILE);
    sw_block loop = sw_add_block(function);
    sw_jump(builder, loop);

    builder->block = loop;
    sw_value expected = sw_add_phi(function, loop, word.type);
    sw_add_arg(function, expected, guess);
    sw_value old = sw_binary(builder, SW_OP_LSHR, expected, word.shift);
    old = sw_convert(builder, SW_OP_TRUNCATE, integer_like(inst->type), old);
    old = sw_convert(builder, SW_OP_BITCAST, inst->type, old);
    sw_value desired =
        replace_field(builder, word, expected, sw_to_bits(builder, updated(builder, inst, old)));
    access.ordering = inst->access.ordering;
    sw_value found = sw_build(builder, (sw_inst){.few_args = {word.pointer, expected, desired},
                                                 .access = access,
                                                 .op = SW_OP_COMPARE_SWAP,
                                                 .type = (uint8_t)word.type,
                                                 .flags = inst->flags & SW_VOLATILE,
                                                 .arg_count = 3});
    sw_branch(builder, sw_compare(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, found, expected), loop, tail);
    sw_add_arg(function, expected, found);
    return old;
}

static sw_value update_shared_memory(sw_builder *builder, const sw_inst *inst, sw_block tail)
{
    if (!sw_is_native_atomic(builder->function, sw_target_of(builder), inst))
        return update_in_loop(builder, inst, tail);
    sw_value old = sw_build(builder, *inst);
    sw_jump(builder, tail);
    return old;
}

sw_value sw_expand_atomic(sw_builder *builder, const sw_inst *inst, sw_block tail, bool may_be_private)
{
    if (!may_be_private)
        return update_shared_memory(builder, inst, tail);
    sw_function *function = builder->function;
    sw_block if_private = sw_add_block(function), if_shared = sw_add_block(function);
    sw_value address = sw_to_bits(builder, inst->few_args[0]);
    sw_value aperture = sw_floating(function, SW_OP_APERTURE, SW_TYPE_I32, SW_SPACE_PRIVATE);
    sw_value is_private =
        sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, sw_unary(builder, SW_OP_HIGH_HALF, address), aperture);
    sw_branch(builder, is_private, if_private, if_shared);
    sw_value old = sw_add_phi(function, tail, inst->type);

    builder->block = if_private;
    sw_value pointer = sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, address);
    pointer = sw_convert(builder, SW_OP_BITCAST, SW_TYPE_PRIVATE_POINTER, pointer);
    sw_add_arg(function, old, sw_expand_private_atomic(builder, inst, pointer));
    sw_jump(builder, tail);

    builder->block = if_shared;
    sw_add_arg(function, old, update_shared_memory(builder, inst, tail));
    return old;
}
