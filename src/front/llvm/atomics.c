/* atomics.c - fences and atomic operations. One that the IR lacks becomes a loop around compare_swap. */
#include "front/llvm/scalars.h"

enum { NO_ATOMIC = SW_ATOMIC_COUNT };

/* clang-format off */
static const struct { char name[10]; uint8_t ordering; } orderings[] = {
    {"monotonic", SW_RELAXED}, {"unordered", SW_RELAXED}, {"acquire", SW_ACQUIRE}, {"release", SW_RELEASE},
    {"acq_rel", SW_ACQUIRE_RELEASE}, {"seq_cst", SW_SEQUENTIAL},
};

/* By sw_scope. Each may have "one-as" after it, which orders less, and is ignored. */
static const char scopes[][13] = {"singlethread", "wavefront", "workgroup", "agent", ""};

/* `op` is the arithmetic for a loop, where one may be needed. */
static const struct operation {
    char name[10];
    uint8_t atomic, op;
} operations[] = {
    {"xchg", SW_ATOMIC_SWAP, 0}, {"add", SW_ATOMIC_ADD, 0},   {"sub", SW_ATOMIC_SUB, 0},
    {"and", SW_ATOMIC_AND, 0},   {"nand", SW_ATOMIC_NAND, 0}, {"or", SW_ATOMIC_OR, 0},
    {"xor", SW_ATOMIC_XOR, 0},   {"min", SW_ATOMIC_SMIN, 0},  {"max", SW_ATOMIC_SMAX, 0},
    {"umin", SW_ATOMIC_UMIN, 0}, {"umax", SW_ATOMIC_UMAX, 0},
    {"uinc_wrap", SW_ATOMIC_INCREMENT, 0},  {"udec_wrap", SW_ATOMIC_DECREMENT, 0},
    {"fadd", SW_ATOMIC_FADD, SW_OP_FADD},   {"fsub", SW_ATOMIC_FADD, SW_OP_FSUB},
    {"fmin", SW_ATOMIC_FMIN, SW_OP_FMIN},   {"fmax", SW_ATOMIC_FMAX, SW_OP_FMAX},
    {"fminimum", NO_ATOMIC, SW_OP_FMIN},    {"fmaximum", NO_ATOMIC, SW_OP_FMAX},
    {"usub_cond", NO_ATOMIC, SW_OP_SUB},    {"usub_sat", NO_ATOMIC, SW_OP_USUB_SATURATE},
};
/* clang-format on */

static sw_scope read_scope(llvm_reader *reader)
{
    if (!take_word(reader->lexer, "syncscope"))
        return SW_SCOPE_SYSTEM;
    expect_mark(reader->lexer, '(');
    llvm_token whole = expect_token(reader->lexer, TOKEN_STRING, "a scope's name"), name = whole;
    expect_mark(reader->lexer, ')');
    if (name.length >= 6 && memcmp(name.text + name.length - 6, "one-as", 6) == 0)
        name.length -= SW_MIN(name.length, 7);
    for (unsigned scope = 0; scope < SW_COUNT_OF(scopes); scope++)
        if (token_is(&name, scopes[scope]))
            return (sw_scope)scope;
    sw_llvm_refuse(reader, "the synchronisation scope '%.*s' is not supported", TOKEN_ARGS(whole));
}

static uint8_t read_ordering(llvm_reader *reader)
{
    int row = FIND_WORD(reader->lexer, orderings);
    if (!advance_if(reader->lexer, row >= 0))
        sw_llvm_fail_expecting(reader->lexer, "an ordering, like monotonic or seq_cst");
    return orderings[row].ordering;
}

sw_access sw_llvm_read_synchronisation(llvm_reader *reader)
{
    sw_scope scope = read_scope(reader);
    return (sw_access){.scope = (uint8_t)scope, .ordering = read_ordering(reader)};
}

static void check_size(llvm_reader *reader, const llvm_type *type, bool is_supported)
{
    require(reader, type->lane && type->lane->bits >= 8 && sw_is_power_of_two(type->lanes * type->lane->bits),
            type, "a number or pointer of 1, 2, 4 or 8 bytes");
    sw_llvm_read_trailer(reader);
    if (!is_supported || type->size > 8 || is_padded(type))
        sw_llvm_refuse(reader, "an atomic access to %s is not supported", TYPE_TEXT(reader, type));
    if (reader->trailer.alignment && reader->trailer.alignment < type->size)
        sw_llvm_refuse(reader, "an atomic access that is not aligned to its size is not supported");
}

void sw_llvm_check_atomic(llvm_reader *reader, const llvm_type *type)
{
    check_size(reader, type, type->lanes == 1);
}

void sw_llvm_read_fence(llvm_reader *reader)
{
    sw_access access = sw_llvm_read_synchronisation(reader);
    if (access.ordering == SW_RELAXED)
        fail_here(reader, "a fence must be acquire, release, acq_rel or seq_cst");
    sw_build(reader->builder, (sw_inst){.access = access, .op = SW_OP_FENCE});
}

static sw_value as_integer(llvm_reader *reader, llvm_value value)
{
    llvm_bits row = {0};
    sw_llvm_put_bits(reader, &row, value);
    return sw_llvm_take_bits(reader, &row, 8 * (unsigned)value.type->size);
}

static llvm_value from_integer(llvm_reader *reader, llvm_type *type, sw_value bits)
{
    return sw_llvm_take_value(
        reader, &(llvm_bits){.pieces = {&(struct llvm_piece){bits, 8 * (uint32_t)type->size}, 1, 1}}, type);
}

/* `inst` has the pointer, the access and the flags. */
static sw_value build_atomic(llvm_reader *reader, sw_inst inst, sw_value first, sw_value second)
{
    inst.op = second ? SW_OP_COMPARE_SWAP : SW_OP_ATOMIC;
    inst.type = (uint8_t)sw_type_of(reader->builder->function, first);
    inst.access.alignment_log2 = (uint8_t)sw_trailing_zeros(sw_type_bits(inst.type) / 8);
    inst.few_args[1] = first;
    inst.few_args[2] = second;
    inst.arg_count = second ? 3 : 2;
    return sw_build(reader->builder, inst);
}

static sw_value combine(sw_builder *builder, const struct operation *operation, const llvm_type *type,
                        sw_value old, sw_value operand)
{
    old = sw_llvm_open_float(builder, type, old);
    operand = sw_llvm_open_float(builder, type, operand);
    if (type->kind == KIND_FLOAT && operation->atomic == NO_ATOMIC)
        return sw_llvm_close_float(builder, type,
                                   sw_llvm_strict_extreme(builder, operation->op, old, operand));
    sw_value result = sw_binary(builder, operation->op, old, operand);
    if (operation->op == SW_OP_SUB)
        return sw_select(builder, sw_compare(builder, SW_OP_UCOMPARE, SW_LESS, old, operand), old, result);
    return type->kind == KIND_FLOAT ? sw_llvm_close_float(builder, type, result) : result;
}

static llvm_value build_loop(llvm_reader *reader, sw_inst inst, const struct operation *operation,
                             llvm_value operand)
{
    sw_builder *builder = reader->builder;
    llvm_type *type = operand.type;
    sw_type integer = sw_integer_type(8 * (unsigned)type->size);
    sw_access relaxed = {.alignment_log2 = (uint8_t)sw_trailing_zeros(type->size),
                         .ordering = SW_RELAXED,
                         .scope = inst.access.scope};
    sw_value first_guess = sw_load(builder, integer, inst.few_args[0], relaxed, 0);
    sw_block loop = sw_llvm_add_block(reader), after = sw_llvm_add_block(reader);
    sw_jump(builder, loop);
    builder->block = loop;
    sw_value guess = sw_llvm_open_phi(reader, integer), *parts = new_parts(reader, type->lanes);
    llvm_value old = from_integer(reader, type, guess);
    for (uint32_t i = 0; i < type->lanes; i++)
        parts[i] = combine(builder, operation, type->lane, old.parts[i], operand.parts[i]);
    sw_value found = build_atomic(reader, inst, guess, as_integer(reader, (llvm_value){type, parts}));
    sw_branch(builder, sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, found, guess), after, loop);
    sw_change_op(builder->function, guess, SW_OP_PHI);
    sw_add_arg(builder->function, guess, first_guess);
    sw_add_arg(builder->function, guess, found);
    builder->block = after;
    return old;
}

static sw_value read_pointer(llvm_reader *reader)
{
    llvm_value pointer = sw_llvm_read_operand(reader);
    require(reader, pointer.type->kind == KIND_POINTER, pointer.type, "a pointer");
    return pointer.parts[0];
}

llvm_value sw_llvm_read_atomic(llvm_reader *reader)
{
    sw_inst inst = {.flags = take_word(reader->lexer, "volatile") ? SW_VOLATILE : 0};
    int row = FIND_WORD(reader->lexer, operations);
    if (!advance_if(reader->lexer, row >= 0))
        sw_llvm_fail_expecting(reader->lexer, "an atomic operation, like add or xchg");
    const struct operation *operation = &operations[row];
    inst.few_args[0] = read_pointer(reader);
    llvm_value operand = read_next_operand(reader);
    llvm_type *type = operand.type;
    bool on_floats = operation->name[0] == 'f';
    if (operation->atomic != SW_ATOMIC_SWAP)
        require(reader, on_floats ? has_lanes_of(type, KIND_FLOAT) : type->kind == KIND_INTEGER, type,
                on_floats ? "floats" : "an integer");
    inst.access = sw_llvm_read_synchronisation(reader);
    check_size(reader, type, true);
    if (operation->atomic == NO_ATOMIC || (on_floats && (type->lanes > 1 || is_bfloat(type->lane))))
        return build_loop(reader, inst, operation, operand);
    inst.access.atomic = operation->atomic;
    if (!on_floats)
        return from_integer(reader, type, build_atomic(reader, inst, as_integer(reader, operand), 0));
    sw_value value = operation->op == SW_OP_FSUB ? sw_unary(reader->builder, SW_OP_FNEG, operand.parts[0])
                                                 : operand.parts[0];
    return single(reader, type, build_atomic(reader, inst, value, 0));
}

llvm_value sw_llvm_read_compare_swap(llvm_reader *reader)
{
    (void)take_word(reader->lexer, "weak");
    sw_inst inst = {.flags = take_word(reader->lexer, "volatile") ? SW_VOLATILE : 0};
    inst.few_args[0] = read_pointer(reader);
    llvm_value expected = read_next_operand(reader);
    llvm_type *type = expected.type;
    expect_mark(reader->lexer, ',');
    llvm_value wanted = sw_llvm_read_operand_of(reader, type);
    inst.access = sw_llvm_read_synchronisation(reader);
    inst.access.ordering |= read_ordering(reader); /* the one on failure */
    if (inst.access.ordering != SW_RELAXED)
        inst.access.ordering &= (uint8_t)~SW_RELAXED;
    sw_llvm_check_atomic(reader, type);
    sw_value expected_bits = as_integer(reader, expected), *parts = new_parts(reader, 2);
    sw_value found = build_atomic(reader, inst, expected_bits, as_integer(reader, wanted));
    parts[0] = from_integer(reader, type, found).parts[0];
    parts[1] = sw_compare(reader->builder, SW_OP_UCOMPARE, SW_EQUAL, found, expected_bits);
    return (llvm_value){
        holdable(reader, sw_llvm_pair_type(reader->types, type, sw_llvm_integer_type(reader->types, 1))),
        parts};
}
