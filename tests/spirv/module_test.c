/* module_test.c - the module and its analyses, and sw_spirv_validate on damaged input and without memory. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/map.h"
#include "seawall/validate.h"
#include "spirv/assemble.h"
#include "spirv/decorations.h"
#include "spirv/flow.h"
#include "spirv/types.h"
#include "spirv/uses.h"

#include <cmocka.h>

/* Blocks are numbered in order, so %60 is block 1 and %66 is block 7. */
static const char sample[] =
    "OpCapability Shader OpCapability Int64 OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %1 \"main\" OpExecutionMode %1 LocalSize 4 1 1 OpName %12 \"a longer name\"\n"
    "OpMemberDecorate %12 1 RelaxedPrecision OpDecorate %3 RelaxedPrecision %3 = OpDecorationGroup\n"
    "OpGroupMemberDecorate %3 %12 0 OpGroupDecorate %3 %70\n"
    "%4 = OpTypeVoid %5 = OpTypeFunction %4 %6 = OpTypeBool %7 = OpTypeInt 64 1 %8 = OpTypeFloat 32\n"
    "%9 = OpTypeVector %8 3 %20 = OpConstant %7 5 %21 = OpConstantTrue %6 %11 = OpTypeArray %9 %20\n"
    "%12 = OpTypeStruct %8 %11 %13 = OpTypePointer Function %12\n"
    "%1 = OpFunction %4 None %5 %60 = OpLabel %70 = OpVariable %13 Function OpBranch %61\n"
    "%61 = OpLabel %71 = OpPhi %7 %20 %60 %72 %65 OpLoopMerge %66 %65 None OpBranchConditional %21 %62 %66\n"
    "%62 = OpLabel OpSelectionMerge %64 None OpSwitch %71 %64 0x100000000 %63\n"
    "%63 = OpLabel %73 = OpFunctionCall %4 %2 OpBranch %64 %64 = OpLabel OpBranch %65\n"
    "%65 = OpLabel %72 = OpIAdd %7 %71 %20 OpBranch %61 %66 = OpLabel OpReturn OpFunctionEnd\n"
    "%2 = OpFunction %4 None %5 %67 = OpLabel OpReturn OpFunctionEnd\n";

static const sw_validate_options usual = {.size = sizeof usual};

static struct {
    uint32_t words[256];
    size_t size;
} binary;

static void assemble_sample(sw_context *context, void *unused)
{
    (void)unused;
    sw_ids words = sw_spirv_assemble_text(&context->work, sw_string_of(sample), NULL, true).words;
    binary.size = words.count * sizeof(uint32_t);
    assert_true(binary.size <= sizeof binary.words);
    memcpy(binary.words, words.items, binary.size);
}

static void run(void (*body)(sw_context *, void *))
{
    sw_context *context = sw_context_create(NULL);
    assert_int_equal(sw_guarded_call(context, assemble_sample, NULL), SW_OK);
    assert_int_equal(sw_guarded_call(context, body, NULL), SW_OK);
    sw_context_destroy(context);
}

static sw_spirv_module *parse(sw_context *context, bool keep_unknown)
{
    return sw_spirv_parse(&context->work, binary.words, binary.size,
                          (sw_spirv_parse_options){.keep_unknown = keep_unknown});
}

static void assert_written_back(sw_context *context, const sw_spirv_module *module)
{
    sw_buffer out = {.arena = &context->work};
    sw_spirv_write(module, &out);
    assert_int_equal(out.count, binary.size);
    assert_memory_equal(out.items, binary.words, binary.size);
}

static void round_trips(sw_context *context, void *unused)
{
    (void)unused;
    binary.words[SPV_HEADER_WORDS] = 2 << 16 | 0xfff0; /* no such opcode */
    binary.words[SPV_HEADER_WORDS + 3] = 0x7654321;    /* no such capability */
    for (int order = 0; order < 2; order++) {
        sw_spirv_module *module = parse(context, true);
        assert_int_equal(module->insts.items[1].kinds[1], SW_SPIRV_WORD_UNKNOWN);
        assert_string_equal(sw_spirv_string(&context->work, &module->insts.items[6], 2), "a longer name");
        assert_written_back(context, module);
        for (size_t i = 0; i < binary.size / 4; i++)
            binary.words[i] = __builtin_bswap32(binary.words[i]);
    }
}

static void describes_declarations(sw_context *context, void *unused)
{
    (void)unused;
    sw_spirv_module *module = parse(context, false);
    sw_spirv_types types = sw_spirv_find_types(&context->work, module);
    const sw_spirv_type *structure = sw_spirv_type_of(&types, 70)->element;
    assert_int_equal(structure->holds, SW_HOLDS_STRUCT | SW_HOLDS_ARRAY | SW_HOLDS_FLOAT32);
    assert_int_equal(sw_spirv_member(&types, structure, 1)->count, 5);
    assert_ptr_equal(sw_spirv_member(&types, structure, 1)->element->scalar, sw_spirv_type_named(&types, 8));
    assert_int_equal(sw_spirv_member(&types, structure, 2)->id, 0);
    assert_int_equal(sw_spirv_type_of(&types, UINT32_MAX)->element->element->id, 0);

    sw_spirv_decorations decorations = sw_spirv_find_decorations(&context->work, module);
    assert_int_equal(sw_spirv_all_decorations_of(&decorations, 12).count, 2);
    assert_non_null(sw_spirv_find_decoration(&decorations, 12, 0, SPV_DECORATION_RELAXED_PRECISION));
    assert_non_null(
        sw_spirv_find_decoration(&decorations, 70, SW_SPIRV_NO_MEMBER, SPV_DECORATION_RELAXED_PRECISION));
    assert_null(
        sw_spirv_find_decoration(&decorations, 12, SW_SPIRV_NO_MEMBER, SPV_DECORATION_RELAXED_PRECISION));

    sw_spirv_uses uses = sw_spirv_find_uses(&context->work, module);
    sw_spirv_use_list five = sw_spirv_uses_of(&uses, 20);
    assert_int_equal(five.count, 3);
    assert_int_equal(module->insts.items[five.items[2].inst].id, 72);
    assert_int_equal(five.items[2].word, 4);
    assert_int_equal(sw_spirv_uses_of(&uses, 999).count, 0);
}

static void describes_code(sw_context *context, void *unused)
{
    (void)unused;
    sw_spirv_functions functions = sw_spirv_find_functions(&context->work, parse(context, false));
    assert_int_equal(functions.functions.items[sw_spirv_function_named(&functions, 2)].stages,
                     SW_STAGE_COMPUTE);
    assert_int_equal(
        sw_spirv_find_mode(&functions, functions.entry_points.items, SPV_EXECUTION_MODE_LOCAL_SIZE)->words[3],
        4);

    static const struct {
        sw_construct_kind kind;
        uint32_t header, dominator;
    } wanted[] = {{SW_CONSTRUCT_LOOP, 2, 1}, {SW_CONSTRUCT_SWITCH, 3, 2},   {SW_CONSTRUCT_CASE, 4, 3},
                  {SW_CONSTRUCT_LOOP, 2, 3}, {SW_CONSTRUCT_CONTINUE, 6, 5}, {SW_CONSTRUCT_NONE, 0, 2}};
    sw_spirv_flow flow = sw_spirv_find_flow(&context->work, &functions);
    for (uint32_t block = 2; block <= 7; block++) {
        const sw_construct *construct = &flow.constructs.items[flow.blocks[block].inside];
        assert_int_equal(construct->kind, wanted[block - 2].kind);
        assert_int_equal(construct->header, wanted[block - 2].header);
        assert_int_equal(flow.dominators.parent[block], wanted[block - 2].dominator);
    }
}

static void test_module_and_analyses(void **state)
{
    (void)state;
    run(round_trips);
    run(describes_declarations);
    run(describes_code);
}

typedef struct budget {
    size_t calls_left, largest;
} budget;

static void *allocate(void *user, size_t size)
{
    budget *left = user;
    left->largest = SW_MAX(left->largest, size);
    return left->calls_left && left->calls_left-- ? malloc(size) : NULL;
}

static void release(void *user, void *memory, size_t size)
{
    (void)user, (void)size;
    free(memory);
}

static sw_status validate(const void *data, size_t size, budget *left)
{
    sw_context *context = sw_context_create(&(sw_allocator){allocate, release, left});
    if (!context)
        return SW_OUT_OF_MEMORY;
    sw_status status = sw_spirv_validate(context, &(sw_source){"sample", data, size}, &usual, NULL);
    assert_int_equal(status != SW_OK, sw_context_diagnostic(context, 0) != NULL);
    sw_context_destroy(context);
    return status;
}

static void test_damaged_input_costs_little(void **state)
{
    (void)state;
    run(assemble_sample);
    budget left = {SIZE_MAX, 0};
    assert_int_equal(validate(binary.words, binary.size, &left), SW_OK);
    for (size_t size = 0; size < binary.size; size++)
        assert_int_equal(validate(binary.words, size, &left), SW_INVALID_INPUT);
    binary.words[3] = SW_SPIRV_USUAL_MAX_BOUND;
    assert_int_equal(validate(binary.words, binary.size, &left), SW_OK);
    binary.words[3] = UINT32_MAX;
    assert_int_equal(validate(binary.words, binary.size, &left), SW_INVALID_INPUT);
    assert_true(left.largest < 256 << 10);
}

static void test_any_change_gets_a_verdict(void **state)
{
    (void)state;
    run(assemble_sample);
    uint32_t words[SW_COUNT_OF(binary.words)], count = (uint32_t)binary.size / 4, rejected = 0;
    for (uint64_t seed = 1; seed <= 5000; seed++) {
        memcpy(words, binary.words, binary.size);
        for (uint64_t change = 0; change <= seed % 3; change++) {
            uint64_t random = sw_hash_mix(seed, change);
            uint32_t *word = &words[SPV_HEADER_WORDS + random % (count - SPV_HEADER_WORDS)];
            *word = (*word & 0xffff0000) | (uint32_t)(random >> 32) % (*word >> 16 ? 400 : 75);
        }
        sw_status status = validate(words, binary.size, &(budget){SIZE_MAX, 0});
        assert_true(status == SW_OK || status == SW_INVALID_INPUT);
        rejected += status != SW_OK;
    }
    assert_true(rejected > 4000);
}

static void test_each_allocation_may_fail(void **state)
{
    (void)state;
    sw_status status;
    for (size_t calls = 0;
         (status = validate(sample, strlen(sample) - 15, &(budget){calls, 0})) == SW_OUT_OF_MEMORY;)
        calls++;
    assert_int_equal(status, SW_INVALID_INPUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_module_and_analyses),
        cmocka_unit_test(test_damaged_input_costs_little),
        cmocka_unit_test(test_any_change_gets_a_verdict),
        cmocka_unit_test(test_each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
