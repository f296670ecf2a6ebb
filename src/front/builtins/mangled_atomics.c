/* mangled_atomics.c - the atomic functions of OpenCL 1.1, those of C11, and fences. */
#include "front/builtins/mangled.h"

enum { LOCAL_FENCE = 1 };

static bool constant_operand(const sw_builtin_call *call, uint32_t index, uint64_t *bits)
{
    return index < call->operand_count && call->operands[index].count == 1 &&
           sw_is_constant(call->builder->function, scalar_operand(call, index), bits);
}

sw_scope sw_scope_operand(const sw_builtin_call *call, uint32_t index, sw_scope otherwise)
{
    static const uint8_t scopes[] = {SW_SCOPE_WORK_ITEM, SW_SCOPE_WORKGROUP, SW_SCOPE_DEVICE, SW_SCOPE_SYSTEM,
                                     SW_SCOPE_SUBGROUP};
    uint64_t scope;
    if (index >= call->operand_count)
        return otherwise;
    return constant_operand(call, index, &scope) && scope < SW_COUNT_OF(scopes) ? (sw_scope)scopes[scope]
                                                                                : SW_SCOPE_SYSTEM;
}

/* The strongest, if it is absent or not constant. */
static sw_ordering ordering_operand(const sw_builtin_call *call, uint32_t index)
{
    static const uint8_t orderings[] = {SW_RELAXED, SW_ACQUIRE, SW_ACQUIRE, SW_RELEASE, SW_ACQUIRE_RELEASE};
    uint64_t order;
    return constant_operand(call, index, &order) && order < SW_COUNT_OF(orderings)
               ? (sw_ordering)orderings[order]
               : SW_SEQUENTIAL;
}

static void fence(sw_builder *builder, sw_ordering ordering, sw_scope scope)
{
    if (ordering != SW_RELAXED)
        sw_build(builder, (sw_inst){.access = {.ordering = (uint8_t)ordering, .scope = (uint8_t)scope},
                                    .op = SW_OP_FENCE});
}

/* Programs count on these to order global memory between workgroups, though the standard does not say so. */
bool sw_opencl_fence(sw_builtin_call *call, sw_ordering ordering)
{
    uint64_t flags;
    bool is_local = constant_operand(call, 0, &flags) && flags == LOCAL_FENCE;
    fence(call->builder, ordering, is_local ? SW_SCOPE_WORKGROUP : SW_SCOPE_DEVICE);
    return call->count == 0;
}

/* The operands that are a memory_order come together, and the scope after them. With none it is relaxed. */
static sw_access access_of(const sw_builtin_call *call, sw_type type, uint32_t first_order,
                           uint32_t order_count)
{
    sw_access access = aligned_to(sw_type_bits(type) / 8);
    access.ordering = order_count ? 0 : SW_RELAXED;
    for (uint32_t i = 0; i < order_count; i++)
        access.ordering |= (uint8_t)ordering_operand(call, first_order + i);
    if (access.ordering != SW_RELAXED)
        access.ordering &= (uint8_t)~SW_RELAXED;
    access.scope = (uint8_t)sw_scope_operand(call, first_order + order_count, SW_SCOPE_DEVICE);
    return access;
}

/* With `wanted`, it is a compare_swap. Floats go as bits, except to be added or compared. */
static sw_value exchange(sw_builtin_call *call, sw_access access, sw_value value, sw_value wanted)
{
    sw_builder *builder = call->builder;
    sw_type type = type_of(builder, value);
    if (wanted || access.atomic < SW_ATOMIC_FADD)
        value = to_bits(builder, value);
    sw_inst inst = {.few_args = {scalar_operand(call, 0), value, wanted ? to_bits(builder, wanted) : 0},
                    .access = access,
                    .op = wanted ? SW_OP_COMPARE_SWAP : SW_OP_ATOMIC,
                    .type = (uint8_t)type_of(builder, value),
                    .arg_count = wanted ? 3 : 2};
    return sw_convert(builder, SW_OP_BITCAST, type, sw_build(builder, inst));
}

/* clang-format off */
static const struct operation {
    char name[9];
    uint8_t with_sign, without_sign, on_floats; /* sw_atomic; SW_ATOMIC_COUNT where there is none */
} operations[] = {
#define ROW(name, s, u, f) {name, SW_ATOMIC_##s, SW_ATOMIC_##u, SW_ATOMIC_##f}
    ROW("add",  ADD,  ADD,  FADD),  ROW("sub", SUB,  SUB,  FADD),  ROW("inc", ADD, ADD, COUNT),
    ROW("dec",  SUB,  SUB,  COUNT), ROW("and", AND,  AND,  COUNT), ROW("or",  OR,  OR,  COUNT),
    ROW("xor",  XOR,  XOR,  COUNT), ROW("min", SMIN, UMIN, FMIN),  ROW("max", SMAX, UMAX, FMAX),
    ROW("xchg", SWAP, SWAP, SWAP),  ROW("exchange", SWAP, SWAP, SWAP)};
/* clang-format on */

static bool modify(sw_builtin_call *call, sw_mangled symbol, bool has_order)
{
    const struct operation *row = operations;
    while (row < operations + SW_COUNT_OF(operations) && !sw_string_is(symbol.name, row->name))
        row++;
    bool counts = sw_string_is(symbol.name, "inc") || sw_string_is(symbol.name, "dec");
    if (row == operations + SW_COUNT_OF(operations) || !sw_fits_scalar_shape(call, counts ? "i:p" : "t:pt*"))
        return false;
    sw_builder *builder = call->builder;
    sw_access access = access_of(call, call->type, 2, has_order);
    access.atomic = sw_is_float(call->type) ? row->on_floats
                    : symbol.kind == 's'    ? row->with_sign
                                            : row->without_sign;
    if (access.atomic == SW_ATOMIC_COUNT)
        return false;
    sw_value value = counts ? sw_constant(builder->function, call->type, 1) : scalar_operand(call, 1);
    if (access.atomic == SW_ATOMIC_FADD && row->with_sign == SW_ATOMIC_SUB)
        value = negated(builder, value);
    call->results[0] = exchange(call, access, value, 0);
    return true;
}

/* What was found goes where the expected value was. On success that changes nothing. */
static bool compare_exchange(sw_builtin_call *call)
{
    if (!sw_fits_scalar_shape(call, "b:ppt*"))
        return false;
    sw_builder *builder = call->builder;
    sw_value place = scalar_operand(call, 1), wanted = to_bits(builder, scalar_operand(call, 2));
    sw_type type = type_of(builder, wanted);
    sw_access plain = aligned_to(sw_type_bits(type) / 8);
    sw_value expected = sw_load(builder, type, place, plain, 0);
    sw_value found = exchange(call, access_of(call, type, 3, 2), expected, wanted);
    sw_store(builder, place, found, plain, 0);
    call->results[0] = sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, found, expected);
    return true;
}

/* A load cannot release, nor a store acquire. */
static sw_access one_way(sw_access access, sw_ordering forbidden)
{
    if (access.ordering & forbidden)
        access.ordering = SW_SEQUENTIAL;
    return access;
}

static bool load_or_store(sw_builtin_call *call, sw_string name)
{
    sw_builder *builder = call->builder;
    if (sw_string_is(name, "load") && sw_fits_scalar_shape(call, "t:p*")) {
        call->results[0] = sw_load(builder, call->type, scalar_operand(call, 0),
                                   one_way(access_of(call, call->type, 1, 1), SW_RELEASE), 0);
        return true;
    }
    bool clears = sw_string_is(name, "flag_clear"), initialises = sw_string_is(name, "init");
    if (!(clears || initialises || sw_string_is(name, "store")) ||
        !sw_fits_scalar_shape(call, clears ? "v:p*" : "v:pt*"))
        return false;
    sw_value value = clears ? sw_constant(builder->function, SW_TYPE_I32, 0) : scalar_operand(call, 1);
    sw_access access = one_way(access_of(call, type_of(builder, value), clears ? 1 : 2, 1), SW_ACQUIRE);
    sw_store(builder, scalar_operand(call, 0), value,
             initialises ? aligned_to(bits_of(builder, value) / 8) : access, 0);
    return true;
}

bool sw_opencl_atomic(sw_builtin_call *call, sw_mangled symbol)
{
    sw_builder *builder = call->builder;
    sw_string *name = &symbol.name;
    size_t suffix = strlen("_explicit");
    if (name->length > suffix && memcmp(name->text + name->length - suffix, "_explicit", suffix) == 0)
        name->length -= suffix;
    if (sw_string_is(*name, "work_item_fence") && sw_fits_scalar_shape(call, "v:www")) {
        fence(builder, ordering_operand(call, 1), sw_scope_operand(call, 2, SW_SCOPE_DEVICE));
    } else if (sw_string_is(*name, "cmpxchg") && sw_fits_scalar_shape(call, "i:pii")) {
        call->results[0] = exchange(call, access_of(call, call->type, 3, 0), scalar_operand(call, 1),
                                    scalar_operand(call, 2));
    } else if (sw_string_is(*name, "flag_test_and_set") && sw_fits_scalar_shape(call, "b:p*")) {
        sw_value old = exchange(call, access_of(call, SW_TYPE_I32, 1, 1),
                                sw_constant(builder->function, SW_TYPE_I32, 1), 0);
        call->results[0] = sw_compare_with(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, old, 0);
    } else if (take_prefix(name, "compare_exchange_")) {
        return compare_exchange(call);
    } else if (!load_or_store(call, *name)) {
        bool has_order = take_prefix(name, "fetch_") || sw_string_is(*name, "exchange");
        return modify(call, symbol, has_order);
    }
    return true;
}
