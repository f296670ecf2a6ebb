/* signatures_test.c - a built-in function's name with any types at all gives verified code, or a refusal. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "front/builtins/opencl.h"

enum { TRIES = 40 };

/* clang-format off */
static const struct { const char *name, *shape; } others[] = {
    {"get_global_id", "i:w"}, {"get_work_dim", "w:"}, {"get_sub_group_gt_mask", "W:"}, {"barrier", "v:w"},
    {"mem_fence", "v:w"}, {"isless", "i:ff"}, {"isinf", "i:f"}, {"signbit", "i:f"}, {"any", "w:i"}, {"dot", "f:ff"},
    {"async_work_group_copy", "i:ppii"}, {"async_work_group_strided_copy", "i:ppiii"}, {"__to_local", "p:p"},
    {"get_fence", "w:p"}, {"convert_int4_sat_rtp", "i:f"}, {"convert_float_rtz", "f:i"}, {"vload4", "t:wp"},
    {"vloada_half3", "f:wp"}, {"vstore2", "v:twp"}, {"vstore_half_rtn", "v:fwp"}, {"atomic_add", "t:pt"},
    {"atom_inc", "i:p"}, {"atomic_cmpxchg", "i:pii"}, {"atomic_load_explicit", "t:pww"}, {"atomic_store", "v:pt"},
    {"atomic_fetch_min_explicit", "t:ptw"}, {"atomic_exchange", "t:pt"}, {"atomic_compare_exchange_weak", "b:ppt"},
    {"atomic_flag_clear", "v:p"}, {"atomic_flag_test_and_set", "b:p"}, {"atomic_work_item_fence", "v:www"},
    {"sub_group_barrier", "v:ww"}, {"sub_group_ballot", "W:w"}, {"sub_group_ballot_bit_extract", "w:Ww"},
    {"sub_group_inverse_ballot", "w:W"}, {"sub_group_elect", "w:"}, {"sub_group_non_uniform_all_equal", "w:t"},
    {"sub_group_shuffle_up", "t:tw"}, {"sub_group_broadcast", "t:tw"}, {"sub_group_scan_exclusive_mul", "t:t"},
    {"sub_group_clustered_reduce_logical_or", "w:ww"}, {"work_group_any", "w:w"}, {"work_group_broadcast", "t:tii"},
    {"work_group_reduce_max", "t:t"}};

enum { KINDS = 8, POINTERS = 5 };
static const char *const types[] = {
    "i32",   "i64",    "i8",   "i16",   "<4 x i32>",   "<3 x i16>",  "<16 x i64>",    "<17 x i8>",
    "float", "double", "half", "float", "<4 x float>", "<3 x half>", "<16 x double>", "<2 x float>",
    "ptr", "ptr addrspace(1)", "ptr addrspace(2)", "ptr addrspace(3)", "ptr addrspace(4)", "i1"};
/* clang-format on */

static size_t next(uint64_t *seed, size_t limit)
{
    return (*seed = sw_hash_mix(*seed, 1)) % limit;
}

/* Mostly what the letter of a shape asks for, so that many calls are right or nearly so. */
static const char *pick_type(uint64_t *seed, char letter, size_t kind)
{
    if (next(seed, 8) == 0)
        return types[next(seed, SW_COUNT_OF(types))];
    switch (letter) {
    case 'v': return "void";
    case 'b': return "i1";
    case 'w': return "i32";
    case 'W': return "<4 x i32>";
    case 'p': return types[KINDS + KINDS + next(seed, POINTERS)];
    case 'f': return types[KINDS + kind % KINDS];
    default: return types[letter == 't' ? kind : kind % KINDS];
    }
}

static bool compiles(sw_context *context, const char *name, const char *shape, uint64_t *seed)
{
    size_t kind = next(seed, KINDS + KINDS), wanted = strlen(shape + 2),
           count = next(seed, 8) ? wanted : next(seed, 6);
    const char *result = pick_type(seed, shape[0], kind);
    bool is_void = result[0] == 'v';
    char parameters[256] = "", arguments[256] = "", symbol[64], text[2048];
    for (size_t i = 0, length = 0, used = 0; i < count; i++) {
        const char *type = pick_type(seed, i < wanted ? shape[2 + i] : 'w', kind), *comma = i ? ", " : "";
        length += (size_t)sprintf(parameters + length, "%s%s %%a%zu", comma, type, i);
        used += (size_t)sprintf(arguments + used, next(seed, 4) ? "%s%s %%a%zu" : "%s%s zeroinitializer",
                                comma, type, i);
    }
    sprintf(symbol, "_Z%zu%s%c", strlen(name), name, shape[2] == 'f' ? 'f' : "ij"[next(seed, 2)]);
    int length = sprintf(text,
                         "target triple = \"spir64\"\ndeclare %s @%s(%s)\ndefine %s @f(%s) {\n"
                         "%scall %s @%s(%s)\nret %s %s\n}\n",
                         result, symbol, parameters, result, parameters, is_void ? "" : "%r = ", result,
                         symbol, arguments, result, is_void ? "" : "%r");
    sw_compile_options options = {.size = sizeof options, .target = "gfx900", .verify = true};
    const sw_compiled *compiled;
    sw_status status = sw_compile(context, &(sw_source){"f.ll", text, (size_t)length}, &options, &compiled);
    if (status != SW_OK && status != SW_UNSUPPORTED)
        fail_msg("%s\n%s", sw_context_diagnostic(context, 0)->message, text);
    return status == SW_OK;
}

static void any_types_are_compiled_or_refused(void **state)
{
    (void)state;
    sw_context *context = sw_context_create(NULL);
    uint64_t seed = 1;
    size_t compiled = 0;
    for (unsigned round = 0; round < TRIES; round++) {
        for (const sw_opencl_row *row = sw_opencl_rows; row < sw_opencl_rows + SW_OPENCL_ROW_COUNT; row++)
            compiled += row->name[0] && compiles(context, row->name, row->shape, &seed);
        for (size_t i = 0; i < SW_COUNT_OF(others); i++)
            compiled += compiles(context, others[i].name, others[i].shape, &seed);
    }
    assert_true(compiled / TRIES > 40);
    sw_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_types_are_compiled_or_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
