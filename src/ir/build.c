/* build.c - the builder, and its table of numbered values. */
#include "ir/build.h"

#include "ir/fold.h"
#include "ir/known.h"

/* Folds build, and building folds. This keeps a long chain of them off the C stack. */
enum { DEEPEST_FOLD = 12, FIRST_TABLE_CAPACITY = 64 };

typedef struct sw_value_table value_table;

/* All that tells numbered values apart. A constant's bits overlay its first two arguments, and the arguments
 * that an instruction does not have count as zeros, so no loop is needed. The fields are read one by one, as
 * they were written: a wider read so soon afterwards would stall the processor. */
typedef struct inst_key {
    uint32_t first, second, third, immediate;
    uint8_t op, type;
} inst_key;

static inline inst_key key_of(const sw_inst *inst)
{
    return (inst_key){inst->few_args[0],
                      inst->arg_count == 1 ? 0 : inst->few_args[1],
                      inst->arg_count == SW_FEW_ARGS ? inst->few_args[2] : 0,
                      inst->immediate,
                      inst->op,
                      inst->type};
}

static inline uint32_t first_probe(inst_key key)
{
    uint32_t sum = key.first * 0x9e3779b1U + key.second * 0x85ebca77U + key.third * 0xc2b2ae3dU +
                   key.immediate * 0x27d4eb2fU + (key.op * 67U + key.type) * 0x165667b1U;
    return (uint32_t)((sum ^ sum >> 15) * UINT64_C(0xbf58476d1ce4e5b9) >> 32);
}

static inline sw_value *probe(const sw_function *function, const value_table *table, inst_key key)
{
    for (uint32_t at = first_probe(key);; at++) {
        sw_value *slot = &table->slots[at & (table->capacity - 1)];
        if (!*slot)
            return slot;
        inst_key other = key_of(sw_inst_of(function, *slot));
        if (other.first == key.first && other.op == key.op && other.second == key.second &&
            other.type == key.type && other.third == key.third && other.immediate == key.immediate)
            return slot;
    }
}

static SW_OUT_OF_LINE void resize_table(const sw_function *function, sw_arena *arena, value_table *table,
                                        uint32_t capacity)
{
    value_table old = *table;
    table->capacity = capacity;
    table->slots = SW_NEW(arena, sw_value, capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i])
            *probe(function, table, key_of(sw_inst_of(function, old.slots[i]))) = old.slots[i];
}

/* The slot of an equal value, or else an empty one that the caller must fill. */
static inline sw_value *find_slot(const sw_function *function, sw_arena *arena, value_table *table,
                                  inst_key key)
{
    if (SW_RARELY(table->count >= table->capacity / 2))
        resize_table(function, arena, table, SW_MAX(4 * table->capacity, FIRST_TABLE_CAPACITY));
    sw_value *slot = probe(function, table, key);
    table->count += *slot == 0;
    return slot;
}

void sw_expect_numbers(sw_builder *builder, uint32_t count)
{
    resize_table(builder->function, builder->numbers_arena, &builder->numbers,
                 1U << sw_bit_length(SW_MAX(count + count / 2, FIRST_TABLE_CAPACITY - 1)));
}

static inline sw_value intern(sw_function *function, const sw_inst *inst)
{
    sw_value *slot = find_slot(function, function->arena, &function->floating, key_of(inst));
    if (!*slot)
        *slot = sw_new_value(function, inst);
    return *slot;
}

void sw_index_floating_values(sw_function *function)
{
    resize_table(function, function->arena, &function->floating, function->floating.capacity);
}

sw_value sw_constant(sw_function *function, sw_type type, uint64_t bits)
{
    sw_inst inst = {.op = SW_OP_CONSTANT, .type = (uint8_t)type};
    inst.bits = bits & sw_low_mask(sw_type_bits(type));
    return intern(function, &inst);
}

sw_value sw_floating(sw_function *function, sw_op op, sw_type type, uint32_t immediate)
{
    return intern(function, &(sw_inst){.op = (uint8_t)op, .type = (uint8_t)type, .immediate = immediate});
}

static inline bool can_share(const sw_function *function, const sw_inst *inst)
{
    if (inst->op == SW_OP_LOAD)
        return !sw_has_effect(inst) && sw_type_of(function, inst->few_args[0]) == SW_TYPE_CONSTANT_POINTER;
    return (sw_op_has(inst->op, SW_PURE) || inst->op == SW_OP_EXTRACT) && inst->arg_count <= SW_FEW_ARGS;
}

static inline sw_value *number_slot(sw_builder *builder, const sw_inst *inst)
{
    if (!builder->numbers_arena || !can_share(builder->function, inst))
        return NULL;
    return find_slot(builder->function, builder->numbers_arena, &builder->numbers, key_of(inst));
}

/* Takes the slot's value in place of `inst`, if the builder's block may use it. */
static inline bool take_shared(const sw_builder *builder, const sw_value *slot, const sw_inst *inst)
{
    if (!slot || !*slot)
        return false;
    sw_inst *earlier = sw_inst_of(builder->function, *slot);
    bool usable = earlier->block == builder->block || earlier->block == SW_ENTRY_BLOCK ||
                  (builder->dominators && sw_dominates(builder->dominators, earlier->block, builder->block));
    if (usable && builder->memo && earlier->flags & ~inst->flags & (SW_NO_UNSIGNED_WRAP | SW_NO_SIGNED_WRAP))
        sw_forget_known(builder->memo);
    if (usable)
        earlier->flags &= inst->flags;
    return usable;
}

sw_builder sw_builder_before(sw_function *function, sw_value value)
{
    const sw_inst *inst = sw_inst_of(function, value);
    return (sw_builder){.function = function, .block = inst->block, .before = value, .line = inst->line};
}

sw_value sw_build_from(sw_builder *builder, sw_inst *inst)
{
    sw_function *function = builder->function;
    if (sw_op_has(inst->op, SW_FLOATING))
        return intern(function, inst);
    sw_args(function, inst);
    if (!builder->literal && builder->fold_depth < DEEPEST_FOLD) {
        builder->fold_depth++;
        sw_value simpler = sw_fold(builder, inst);
        builder->fold_depth--;
        if (simpler)
            return simpler;
    }
    sw_value expanded = builder->expand ? builder->expand(builder, inst) : 0;
    if (expanded)
        return expanded;
    sw_value *slot = number_slot(builder, inst);
    if (take_shared(builder, slot, inst))
        return *slot;
    sw_value value = sw_new_value(function, inst);
    sw_inst_of(function, value)->line = builder->line;
    sw_insert(function, value, builder->block, builder->before);
    if (slot)
        *slot = value;
    return value;
}

sw_value sw_build_list(sw_builder *builder, sw_op op, sw_type type, uint32_t immediate, const sw_value *args,
                       uint32_t count)
{
    sw_inst inst = {.op = (uint8_t)op, .type = (uint8_t)type, .immediate = immediate, .arg_count = count};
    if (count > SW_FEW_ARGS)
        inst.many_args = sw_copy(builder->function->arena, args, count, sizeof *args);
    if (count > 0 && count <= SW_FEW_ARGS) {
        inst.few_args[0] = args[0];
        inst.few_args[1] = count > 1 ? args[1] : 0;
        inst.few_args[2] = count > 2 ? args[2] : 0;
    }
    bool on_floats = sw_is_float(type) || (count > 0 && sw_is_float(sw_type_of(builder->function, args[0])));
    if (on_floats && sw_op_has(op, SW_PURE))
        inst.flags = builder->permissions;
    return sw_build_from(builder, &inst);
}

/* The type that a letter of the op's shape stands for, given the first `count` arguments. */
static sw_type type_of_letter(const sw_function *function, sw_op op, char letter, const sw_value *args,
                              uint32_t count)
{
    switch (letter) {
    case 'v': return SW_TYPE_VOID;
    case 'b': return SW_TYPE_I1;
    case 'w': return SW_TYPE_I32;
    case 'l': return SW_TYPE_I64;
    case 'h': return SW_TYPE_F16;
    case 'd': return SW_TYPE_F64;
    default: break;
    }
    for (uint32_t i = 0; i < count; i++)
        if (sw_op_table[op].shape[2 + i] == letter)
            return sw_type_of(function, args[i]);
    unsigned bits = sw_type_bits(sw_type_of(function, args[0]));
    SW_ASSERT(sw_context_of(function), op == SW_OP_JOIN || op == SW_OP_HIGH_HALF || op == SW_OP_POINTER_ADD);
    return sw_integer_type(op == SW_OP_JOIN ? 2 * bits : op == SW_OP_HIGH_HALF ? bits / 2 : bits);
}

static sw_value build_inferred(sw_builder *builder, sw_op op, const sw_value *args, uint32_t count)
{
    sw_type type = type_of_letter(builder->function, op, sw_op_table[op].shape[0], args, count);
    return sw_build_list(builder, op, type, 0, args, count);
}

sw_value sw_unary(sw_builder *builder, sw_op op, sw_value a)
{
    return build_inferred(builder, op, &a, 1);
}

sw_value sw_binary(sw_builder *builder, sw_op op, sw_value a, sw_value b)
{
    return build_inferred(builder, op, (sw_value[]){a, b}, 2);
}

sw_value sw_ternary(sw_builder *builder, sw_op op, sw_value a, sw_value b, sw_value c)
{
    return build_inferred(builder, op, (sw_value[]){a, b, c}, 3);
}

sw_value sw_binary_with(sw_builder *builder, sw_op op, sw_value a, uint64_t bits)
{
    sw_type type = type_of_letter(builder->function, op, sw_op_table[op].shape[3], &a, 1);
    return sw_binary(builder, op, a, sw_constant(builder->function, type, bits));
}

sw_value sw_convert(sw_builder *builder, sw_op op, sw_type type, sw_value a)
{
    return sw_type_of(builder->function, a) == type ? a : sw_build_list(builder, op, type, 0, &a, 1);
}

sw_value sw_resize(sw_builder *builder, sw_op extension, sw_type type, sw_value a)
{
    bool narrows = sw_type_bits(type) < sw_type_bits(sw_type_of(builder->function, a));
    return sw_convert(builder, narrows ? SW_OP_TRUNCATE : extension, type, a);
}

sw_value sw_compare(sw_builder *builder, sw_op op, unsigned relation, sw_value a, sw_value b)
{
    return sw_build_list(builder, op, SW_TYPE_I1, relation, (sw_value[]){a, b}, 2);
}

sw_value sw_compare_with(sw_builder *builder, sw_op op, unsigned relation, sw_value a, uint64_t bits)
{
    sw_function *function = builder->function;
    return sw_compare(builder, op, relation, a, sw_constant(function, sw_type_of(function, a), bits));
}

sw_value sw_select(sw_builder *builder, sw_value condition, sw_value if_true, sw_value if_false)
{
    return sw_ternary(builder, SW_OP_SELECT, condition, if_true, if_false);
}

sw_value sw_not(sw_builder *builder, sw_value a)
{
    return sw_binary_with(builder, SW_OP_XOR, a, UINT64_MAX);
}

sw_value sw_load(sw_builder *builder, sw_type type, sw_value pointer, sw_access access, uint16_t flags)
{
    return sw_build(builder, (sw_inst){.few_args = {pointer},
                                       .access = access,
                                       .op = SW_OP_LOAD,
                                       .type = (uint8_t)type,
                                       .flags = flags,
                                       .arg_count = 1});
}

void sw_store(sw_builder *builder, sw_value pointer, sw_value value, sw_access access, uint16_t flags)
{
    sw_build(builder, (sw_inst){.few_args = {pointer, value},
                                .access = access,
                                .op = SW_OP_STORE,
                                .flags = flags,
                                .arg_count = 2});
}

void sw_jump(sw_builder *builder, sw_block target)
{
    sw_build_list(builder, SW_OP_JUMP, SW_TYPE_VOID, 0, NULL, 0);
    sw_add_edge(builder->function, builder->block, 0, target);
}

void sw_branch(sw_builder *builder, sw_value condition, sw_block if_true, sw_block if_false)
{
    sw_unary(builder, SW_OP_BRANCH, condition);
    sw_add_edge(builder->function, builder->block, 0, if_true);
    sw_add_edge(builder->function, builder->block, 1, if_false);
}

sw_value sw_number_existing(sw_builder *builder, sw_value value)
{
    const sw_inst *inst = sw_inst_of(builder->function, value);
    sw_value *slot = number_slot(builder, inst);
    if (take_shared(builder, slot, inst))
        return *slot;
    if (slot)
        *slot = value;
    return value;
}
