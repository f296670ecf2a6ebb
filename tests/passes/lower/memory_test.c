/* memory_test.c - lowered atomics, on a memory that has only GFX9's and a rival that writes to it; and casts.
 */
#include "passes/lower/trial.h"

#define GLOBAL_ADDRESS UINT64_C(0x1234567800)

/* Eight bytes, in every space. */
typedef struct memory {
    uint64_t bytes;
    uint64_t before_update; /* what they were when the last write began */
    unsigned rival_turns;
} memory;

static uint64_t updated(trial *t, const sw_inst *inst, uint64_t old, const uint64_t *args)
{
    unsigned bits = sw_type_bits(inst->type);
    uint64_t with = args[1];
    bool is_less = sw_sign_extend(old, bits) < sw_sign_extend(with, bits);
    sw_scalars on_floats = {SW_OP_FADD, inst->type, inst->type, 0, t->function, {old, with}};
    if (inst->op == SW_OP_COMPARE_SWAP)
        return old == with ? args[2] : old;
    switch (inst->access.atomic) {
    case SW_ATOMIC_SWAP: return with;
    case SW_ATOMIC_ADD: return old + with;
    case SW_ATOMIC_SUB: return old - with;
    case SW_ATOMIC_AND: return old & with;
    case SW_ATOMIC_NAND: return ~(old & with);
    case SW_ATOMIC_OR: return old | with;
    case SW_ATOMIC_XOR: return old ^ with;
    case SW_ATOMIC_SMIN: return is_less ? old : with;
    case SW_ATOMIC_SMAX: return is_less ? with : old;
    case SW_ATOMIC_UMIN: return SW_MIN(old, with);
    case SW_ATOMIC_UMAX: return SW_MAX(old, with);
    case SW_ATOMIC_INCREMENT: return old >= with ? 0 : old + 1;
    case SW_ATOMIC_DECREMENT: return old == 0 || old > with ? with : old - 1;
    case SW_ATOMIC_FMIN: on_floats.op = SW_OP_FMIN; return compute(&on_floats);
    case SW_ATOMIC_FMAX: on_floats.op = SW_OP_FMAX; return compute(&on_floats);
    default: return compute(&on_floats);
    }
}

static uint64_t field_of(uint64_t bytes, uint64_t address, unsigned bits)
{
    return bytes >> address % 8 * 8 & sw_low_mask(bits);
}

static uint64_t with_field(uint64_t bytes, uint64_t address, unsigned bits, uint64_t field)
{
    return bytes ^ (field_of(bytes, address, bits) ^ (field & sw_low_mask(bits))) << address % 8 * 8;
}

static void expect_gfx9_to_have(const sw_inst *inst, sw_type pointer, uint64_t address)
{
    assert_true(sw_type_bits(inst->type) >= 32);
    assert_true(pointer != SW_TYPE_PRIVATE_POINTER && address >> 32 != SW_PRIVATE_APERTURE >> 32);
    assert_int_equal(inst->access.ordering, SW_ACQUIRE_RELEASE);
    assert_int_equal(inst->access.scope, SW_SCOPE_DEVICE);
    if (inst->op == SW_OP_ATOMIC &&
        (inst->access.atomic == SW_ATOMIC_NAND || inst->access.atomic >= SW_ATOMIC_FADD))
        assert_true(inst->access.atomic == SW_ATOMIC_FADD && inst->type == SW_TYPE_F32 &&
                    pointer == SW_TYPE_WORKGROUP_POINTER);
}

static uint64_t access_memory(trial *t, const sw_inst *inst, const uint64_t *args)
{
    memory *m = t->state;
    unsigned bits =
        sw_type_bits(inst->op == SW_OP_STORE ? sw_type_of(t->function, inst->few_args[1]) : inst->type);
    assert_int_equal(args[0] % (bits / 8), 0);
    assert_int_equal((uint32_t)args[0] / 8 * 8, (uint32_t)GLOBAL_ADDRESS);
    if (inst->op == SW_OP_LOAD)
        return field_of(m->bytes, args[0], bits);
    if (inst->op != SW_OP_STORE) {
        expect_gfx9_to_have(inst, sw_type_of(t->function, inst->few_args[0]), args[0]);
        if (m->rival_turns > 0) {
            m->rival_turns--;
            m->bytes ^= UINT64_C(1) << random_bits(t) % 64;
        }
    }
    uint64_t old = field_of(m->bytes, args[0], bits);
    m->before_update = m->bytes;
    m->bytes =
        with_field(m->bytes, args[0], bits, inst->op == SW_OP_STORE ? args[1] : updated(t, inst, old, args));
    return old;
}

static uint64_t pick_address(trial *t, sw_type pointer, unsigned size)
{
    uint64_t address = GLOBAL_ADDRESS + random_bits(t) % 8 / size * size;
    if (pointer == SW_TYPE_GENERIC_POINTER && random_bits(t) % 2)
        return SW_PRIVATE_APERTURE | (uint32_t)address;
    return address & sw_low_mask(sw_type_bits(pointer));
}

/* SW_ATOMIC_COUNT stands for compare_swap. */
static void try_atomic(trial *t, sw_type pointer, sw_type type, unsigned atomic)
{
    begin(t);
    unsigned bits = sw_type_bits(type);
    bool compares = atomic == SW_ATOMIC_COUNT;
    sw_inst inst = {.op = compares ? SW_OP_COMPARE_SWAP : SW_OP_ATOMIC,
                    .type = (uint8_t)type,
                    .arg_count = compares ? 3 : 2};
    inst.access = (sw_access){(uint8_t)sw_trailing_zeros(bits / 8),
                              SW_ACQUIRE_RELEASE,
                              SW_SCOPE_DEVICE,
                              {compares ? 0 : (uint8_t)atomic}};
    for (uint32_t i = 0; i < inst.arg_count; i++)
        inst.few_args[i] = parameter(t, i == 0 ? pointer : type);
    give_back(t, (sw_value[]){sw_build(&t->builder, inst)}, 1);
    t->access_memory = access_memory;
    lower_for(t, sw_amd_lowering());

    for (unsigned i = 0; i < 200; i++) {
        uint64_t args[] = {pick_address(t, pointer, bits / 8), awkward(t, type), awkward(t, type)};
        memory m = {.bytes = with_field(random_bits(t), args[0], bits, i % 4 ? awkward(t, type) : args[1]),
                    .rival_turns = i % 3};
        t->state = &m;
        uint64_t got = run(t, args).args[0], old = field_of(m.before_update, args[0], bits);
        assert_int_equal(got, old);
        uint64_t wanted = updated(t, &inst, old, args), left = field_of(m.bytes, args[0], bits);
        if (sw_is_float(type) && isnan(as_double(type, wanted)) && isnan(as_double(type, left)))
            wanted = left;
        assert_int_equal(m.bytes, with_field(m.before_update, args[0], bits, wanted));
    }
}

TRIAL(every_atomic_in_every_space)
{
    for (sw_type pointer = SW_TYPE_GENERIC_POINTER; pointer <= SW_TYPE_PRIVATE_POINTER; pointer++)
        for (sw_type type = SW_TYPE_I8; type <= SW_TYPE_F64 && pointer != SW_TYPE_CONSTANT_POINTER; type++)
            for (unsigned atomic = 0; atomic <= SW_ATOMIC_COUNT; atomic++)
                if (atomic == SW_ATOMIC_SWAP ||
                    sw_is_float(type) == (atomic >= SW_ATOMIC_FADD && atomic < SW_ATOMIC_COUNT))
                    try_atomic(t, pointer, type, atomic);
}

static uint64_t cast(trial *t, sw_type to, sw_type from, uint64_t address)
{
    begin(t);
    give_back(t, (sw_value[]){sw_convert(&t->builder, SW_OP_SPACE_CAST, to, parameter(t, from))}, 1);
    lower_for(t, sw_amd_lowering());
    assert_int_equal(count_ops(t, SW_OP_SPACE_CAST), 0);
    return run(t, &address).args[0];
}

TRIAL(casts_keep_null_and_add_the_aperture)
{
    for (sw_type near = SW_TYPE_WORKGROUP_POINTER; near <= SW_TYPE_PRIVATE_POINTER; near++) {
        uint64_t aperture = near == SW_TYPE_PRIVATE_POINTER ? SW_PRIVATE_APERTURE : SW_WORKGROUP_APERTURE;
        assert_int_equal(cast(t, SW_TYPE_GENERIC_POINTER, near, 0), aperture);
        assert_int_equal(cast(t, SW_TYPE_GENERIC_POINTER, near, 40), aperture + 40);
        assert_int_equal(cast(t, SW_TYPE_GENERIC_POINTER, near, UINT32_MAX), 0);
        assert_int_equal(cast(t, near, SW_TYPE_GENERIC_POINTER, aperture), 0);
        assert_int_equal(cast(t, near, SW_TYPE_GENERIC_POINTER, aperture + 40), 40);
        assert_int_equal(cast(t, near, SW_TYPE_GENERIC_POINTER, 0), UINT32_MAX);
    }
}

TRIAL(an_allocation_is_not_tested_for_null)
{
    begin(t);
    sw_value size = sw_constant(t->function, SW_TYPE_I32, 16);
    sw_value object = sw_build_list(&t->builder, SW_OP_ALLOCATE, SW_TYPE_PRIVATE_POINTER, 2, &size, 1);
    sw_value field = sw_binary_with(&t->builder, SW_OP_POINTER_ADD, object, 8);
    give_back(t, (sw_value[]){sw_convert(&t->builder, SW_OP_SPACE_CAST, SW_TYPE_GENERIC_POINTER, field)}, 1);
    lower_for(t, sw_amd_lowering());
    assert_int_equal(count_ops(t, SW_OP_JOIN), 1);
    assert_int_equal(count_ops(t, SW_OP_SELECT), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_atomic_in_every_space),
        cmocka_unit_test(casts_keep_null_and_add_the_aperture),
        cmocka_unit_test(an_allocation_is_not_tested_for_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
