/* signature_test.c - a kernel's signature and modes. The offsets are those of AMDGPU's data layout. */
#include <setjmp.h>
#include <stdarg.h>

#include "front/llvm/llvm.h"

#include <cmocka.h>

static const char text[] =
    "define amdgpu_kernel void @k(i1 %flag, ptr noalias readonly align 32 %in, <3 x i16>, i128 %wide,\n"
    "    ptr addrspace(3) align 8 %tile, ptr addrspace(4) byref({i8, i32}) align 64 %record) #0\n"
    "    !reqd_work_group_size !0 !kernel_arg_type !{!\"bool\", !\"float*\"} { ret void }\n"
    "attributes #0 = { \"uniform-work-group-size\"=\"true\" \"denormal-fp-math-f32\"=\"preserve-sign\" }\n"
    "!0 = !{i32 8, i32 4, i32 2}";

static void check(sw_context *context, void *unused)
{
    (void)unused;
    static const uint32_t offsets[] = {0, 8, 16, 24, 40, 64}, sizes[] = {1, 8, 8, 16, 4, 8};
    const sw_function *kernel =
        sw_read_llvm(context, sw_string_of(text), NULL, SW_ROBUST_NONE, NULL)->functions.items[0];
    const sw_signature *signature = &kernel->signature;
    const sw_parameter *parameters = signature->parameters.items;
    assert_int_equal(signature->parameters.count, SW_COUNT_OF(offsets));
    for (size_t i = 0; i < SW_COUNT_OF(offsets); i++) {
        assert_int_equal(parameters[i].offset, offsets[i]);
        assert_int_equal(parameters[i].size, sizes[i]);
    }
    assert_true(signature->size == 72 && signature->alignment == 64 && signature->whole_workgroups);
    assert_true(signature->required_size[1] == 4 && signature->max_workgroup_size == 64);
    assert_string_equal(parameters[1].name, "in");
    assert_string_equal(parameters[1].type_name, "float*");
    assert_true(parameters[1].kind == SW_PARAMETER_BUFFER && parameters[1].pointee_alignment == 32);
    assert_true(parameters[1].is_restrict && parameters[1].is_read_only);
    assert_null(parameters[2].name);
    assert_true(parameters[4].kind == SW_PARAMETER_WORKGROUP && parameters[5].kind == SW_PARAMETER_VALUE);
    assert_true(kernel->flushes_f32_denormals && !kernel->flushes_other_denormals);
}

static void signature_and_modes(void **state)
{
    (void)state;
    sw_context *context = sw_context_create(NULL);
    assert_int_equal(sw_guarded_call(context, check, NULL), SW_OK);
    sw_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(signature_and_modes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
