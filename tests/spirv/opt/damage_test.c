/* damage_test.c - sw_spirv_optimise on damaged modules, with validation skipped.
 *
 * Given the paths of other modules, it damages those too. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/map.h"
#include "seawall/optimise.h"
#include "seawall/spirv.h"

#include <cmocka.h>

enum { MOST_WORDS = 1 << 14, HEADER_WORDS = 5 };

static const char sample[] =
    "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %main \"main\" %out %kept\n"
    "OpExecutionMode %main OriginUpperLeft OpDecorate %out Location 0 OpDecorate %twice RelaxedPrecision\n"
    "%void = OpTypeVoid %bool = OpTypeBool %u32 = OpTypeInt 32 0 %v2 = OpTypeVector %u32 2\n"
    "%c0 = OpConstant %u32 0 %c1 = OpConstant %u32 1 %c3 = OpConstant %u32 3 %list = OpTypeArray %v2 %c3\n"
    "%plain = OpTypeFunction %void %unary = OpTypeFunction %u32 %u32 %output = OpTypePointer Output %v2\n"
    "%out = OpVariable %output Output %private = OpTypePointer Private %u32 %kept = OpVariable %private "
    "Private\n"
    "%local = OpTypePointer Function %list %element = OpTypePointer Function %v2\n"
    "%main = OpFunction %void None %plain %start = OpLabel %all = OpVariable %local Function OpBranch %loop\n"
    "%loop = OpLabel %i = OpPhi %u32 %c0 %start %next %again %go = OpULessThan %bool %i %c3\n"
    "OpLoopMerge %after %again Unroll OpBranchConditional %go %again %after\n"
    "%again = OpLabel %r = OpFunctionCall %u32 %f %i %pair = OpCompositeConstruct %v2 %r %i\n"
    "%at = OpAccessChain %element %all %i OpStore %at %pair %next = OpIAdd %u32 %i %c1 OpBranch %loop\n"
    "%after = OpLabel %whole = OpLoad %list %all %one = OpCompositeExtract %v2 %whole 1\n"
    "%turned = OpVectorShuffle %v2 %one %one 1 2 %last = OpCompositeInsert %v2 %c3 %turned 0\n"
    "OpStore %out %last OpReturn OpFunctionEnd\n"
    "%f = OpFunction %u32 None %unary %n = OpFunctionParameter %u32 %top = OpLabel %old = OpLoad %u32 %kept\n"
    "OpSelectionMerge %join None OpSwitch %old %join 1 %early 2 %late %early = OpLabel OpReturnValue %n\n"
    "%late = OpLabel %twice = OpIMul %u32 %n %old OpStore %kept %twice OpBranch %join\n"
    "%join = OpLabel %chosen = OpPhi %u32 %c1 %top %twice %late OpReturnValue %chosen OpFunctionEnd\n";

static char **paths;

static sw_status optimise(sw_context *context, const sw_source *source, const char *first, const char *second)
{
    const char *flags[] = {"--skip-validation", first, second};
    const sw_optimised *result;
    return sw_spirv_optimise(context, source,
                             &(sw_optimise_options){sizeof(sw_optimise_options), flags, 3, NULL}, &result);
}

static const char *any_pass(uint64_t chance)
{
    size_t count = 1;
    while (strcmp(sw_optimise_flag(count).name, "--compact-ids") != 0)
        count++;
    sw_optimise_flag_info flag = sw_optimise_flag(chance % count);
    return flag.value[0] == '=' ? "-O" : flag.name;
}

/* One word becomes another id, or one instruction takes another's opcode. */
static void damage(const uint32_t *original, size_t count, unsigned trials)
{
    static uint32_t words[MOST_WORDS];
    sw_context *context = sw_context_create(NULL);
    for (unsigned trial = 0; trial < trials; trial++) {
        uint64_t chance = sw_hash_mix(count, trial);
        memcpy(words, original, count * sizeof *words);
        uint32_t *victim = &words[HEADER_WORDS + chance % (count - HEADER_WORDS)];
        uint32_t other = words[(chance >> 24) % count];
        *victim =
            *victim >> 16 ? (*victim & 0xffff0000) | (other & 0xffff) : (uint32_t)(chance >> 24) % words[3];
        sw_status status = optimise(context, &(sw_source){NULL, words, count * sizeof *words},
                                    any_pass(chance >> 48), chance >> 47 & 1 ? "-Os" : "--legalize-hlsl");
        if (status != SW_OK && status != SW_INVALID_INPUT && status != SW_UNSUPPORTED)
            fail_msg("trial %u: %s", trial, sw_context_diagnostic(context, 0)->message);
    }
    sw_context_destroy(context);
}

static void damage_is_refused_or_harmless(void **unused)
{
    (void)unused;
    static uint32_t words[MOST_WORDS];
    sw_context *context = sw_context_create(NULL);
    const sw_spirv_output *binary;
    assert_int_equal(sw_spirv_assemble(context, &(sw_source){NULL, sample, strlen(sample)},
                                       &(sw_assemble_options){.size = sizeof(sw_assemble_options)}, &binary),
                     SW_OK);
    damage(binary->data, binary->size / sizeof *words, *paths ? 0 : 6000);
    sw_context_destroy(context);
    for (; *paths; paths++) {
        FILE *file = fopen(*paths, "rb");
        assert_non_null(file);
        size_t count = fread(words, sizeof *words, MOST_WORDS, file);
        fclose(file);
        fprintf(stderr, "%s\n", *paths);
        damage(words, count, 100);
    }
}

int main(int count, char **words)
{
    paths = words + (count > 0);
    const struct CMUnitTest tests[] = {cmocka_unit_test(damage_is_refused_or_harmless)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
