/* The library's side of scripts: uniforms, rewriting and damaged text. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "seawall/script.h"

#define MODULE(value)                                                                                  \
    "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\n"      \
    "OpExecutionMode %main LocalSize 1 1 1\nOpDecorate %block BufferBlock\n"                           \
    "OpMemberDecorate %block 0 Offset 0\nOpDecorate %out DescriptorSet 0\nOpDecorate %out Binding 0\n" \
    "%void = OpTypeVoid\n%signature = OpTypeFunction %void\n%uint = OpTypeInt 32 0\n"                  \
    "%block = OpTypeStruct %uint\n%to_block = OpTypePointer Uniform %block\n"                          \
    "%to_uint = OpTypePointer Uniform %uint\n%out = OpVariable %to_block Uniform\n"                    \
    "%zero = OpConstant %uint 0\n%value = OpConstant %uint " value "\n"                                \
    "%main = OpFunction %void None %signature\n%start = OpLabel\n"                                     \
    "%place = OpAccessChain %to_uint %out %zero\nOpStore %place %value\nOpReturn\nOpFunctionEnd\n"

static const char amberscript[] = "#!amber\nSHADER compute seven SPIRV-ASM\n" MODULE(
    "7") "END # of seven\n"
         "SHADER compute eight SPIRV-ASM\n" MODULE(
             "8") "END\n"
                  "BUFFER out DATA_TYPE uint32 SIZE 1 FILL 0\nBUFFER known DATA_TYPE vec3<float> DATA 1 2 3 "
                  "END\n"
                  "PIPELINE compute p\nATTACH seven SPECIALIZE 1 AS float 2\n"
                  "BIND BUFFER out AS storage DESCRIPTOR_SET 0 BINDING 0\n"
                  "BIND BUFFER_ARRAY known out AS uniform DESCRIPTOR_SET 1 BINDING 2 DESCRIPTOR_OFFSET 4 "
                  "0\nEND\n"
                  "DERIVE_PIPELINE q FROM p\nEND\nREPEAT 2\nRUN p 1 1 1\nEND\nEXPECT out IDX 0 TOLERANCE 1% "
                  "EQ 7\n";

static const char vkscript[] = "[require]\nshaderInt16\n[compute shader spirv]\n" MODULE(
    "7") "[test]\nssbo 0 1\nuniform ubo 1:2 mat2 0 1 2 \\\n3 4\nuniform int 0 1\ncompute 1 1 1\n"
         "tolerance 1%\nprobe ssbo uint 0 0 ~= 7\n";

static sw_status read_text(sw_context *context, const char *text, size_t size, sw_script **script)
{
    return sw_script_read(context, &(sw_source){"script", text, size}, NULL, script);
}

/* With `module` for the first shader, or its own. */
static sw_status run(sw_context *context, const sw_script *script, const sw_source *module, bool instrument,
                     const sw_script_outcome **outcome)
{
    sw_source modules[2] = {{0}};
    for (size_t i = 0; i < 2 && sw_script_shader_at(script, i); i++)
        modules[i] = i == 0 && module ? *module : sw_script_shader_at(script, i)->code;
    sw_compile_options compile = {.size = sizeof compile, .target = "ref"};
    sw_script_run_options options = {.size = sizeof options,
                                     .modules = modules,
                                     .compile = &compile,
                                     .threads = 1,
                                     .instrument = instrument};
    return sw_script_run(context, script, &options, outcome);
}

static void uniforms_are_described(void **state)
{
    sw_script *script;
    assert_int_equal(read_text(*state, amberscript, strlen(amberscript), &script), SW_OK);
    const sw_script_uniform *first = sw_script_uniform_at(script, 0),
                            *second = sw_script_uniform_at(script, 1);
    assert_true(first->set == 1 && first->binding == 2 && first->size == 12 && !first->changes);
    assert_memory_equal(first->data, ((float[]){2, 3, 0}), 12);
    assert_true(second->element == 1 && second->changes);
    sw_script_destroy(script);

    assert_int_equal(read_text(*state, vkscript, strlen(vkscript), &script), SW_OK);
    assert_memory_equal(sw_script_uniform_at(script, 0)->data, ((float[]){1, 2, 0, 0, 3, 4, 0, 0}), 32);
    assert_null(sw_script_uniform_at(script, 1));
    sw_script_destroy(script);
}

static void a_shader_is_replaced_in_a_run_and_in_the_text(void **state)
{
    sw_script *donor;
    assert_int_equal(read_text(*state, amberscript, strlen(amberscript), &donor), SW_OK);
    const sw_source *eight = &sw_script_shader_at(donor, 1)->code;
    const char *const texts[] = {amberscript, vkscript};
    for (size_t i = 0; i < 2; i++) {
        sw_script *script, *rewritten;
        const sw_script_outcome *outcome;
        const sw_source *text;
        assert_int_equal(read_text(*state, texts[i], strlen(texts[i]), &script), SW_OK);
        assert_int_equal(run(*state, script, NULL, false, &outcome), SW_OK);
        assert_int_equal(run(*state, script, eight, false, &outcome), SW_INVALID_INPUT);
        assert_true(outcome->expectations == 1 && outcome->failed_expectations == 1);
        assert_memory_equal(outcome->buffers[0]->data, "\x08\0\0", 4);

        sw_context *other = sw_context_create(NULL);
        assert_int_equal(sw_script_write(other, script, 0, eight, &text), SW_OK);
        assert_int_equal(read_text(*state, text->data, text->size, &rewritten), SW_OK);
        assert_int_equal(run(*state, rewritten, NULL, false, &outcome), SW_INVALID_INPUT);
        assert_memory_equal(outcome->buffers[0]->data, "\x08\0\0", 4);
        sw_context_destroy(other);
        sw_script_destroy(rewritten);
        sw_script_destroy(script);
    }
    sw_script_destroy(donor);
}

static void try_text(sw_context *context, const char *text, size_t size)
{
    sw_script *script;
    sw_status status = read_text(context, text, size, &script);
    if (status == SW_OK)
        status = run(context, script, NULL, false, NULL);
    assert_true(status != SW_INTERNAL_ERROR && (status == SW_OK || sw_context_diagnostic(context, 0)));
    sw_script_destroy(script);
}

static void damaged_text_gets_a_message(void **state)
{
    static const char strangers[] = "\n \\#:%[]0-9x\0END";
    const char *const texts[] = {amberscript, vkscript};
    for (size_t i = 0; i < 2; i++) {
        size_t size = strlen(texts[i]);
        char *copy = malloc(size);
        for (size_t at = 0; at < size; at++) {
            memcpy(copy, texts[i], size);
            try_text(*state, copy, at);
            copy[at] = strangers[at % (sizeof strangers - 1)];
            try_text(*state, copy, size);
        }
        free(copy);
    }
}

static int make_context(void **state)
{
    *state = sw_context_create(NULL);
    return 0;
}

static int destroy_context(void **state)
{
    sw_context_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(uniforms_are_described),
                                       cmocka_unit_test(a_shader_is_replaced_in_a_run_and_in_the_text),
                                       cmocka_unit_test(damaged_text_gets_a_message)};
    return cmocka_run_group_tests(tests, make_context, destroy_context);
}
