/* lifetimes_test.c - a result lasts as long as docs/api.md says, whatever else has been freed by then.
 *
 * Each use is made twice, and all that can be reached from its result is digested. The second time, memory is
 * overwritten as it is given back, and so are the sources and options once the call has returned. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/context.h"
#include "seawall/details.h"
#include "seawall/fuzz.h"
#include "seawall/instrument.h"
#include "seawall/script.h"
#include "seawall/spirv.h"

#define SHADER                                                                                       \
    "; SPIR-V\n; Version: 1.0\n"                                                                     \
    "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint GLCompute %main \"main\"\n"    \
    "OpExecutionMode %main LocalSize 1 1 1\n%file = OpString \"k.comp\"\n"                           \
    "OpSource GLSL 450 %file \"void main() {}\"\nOpName %main \"main\"\nOpName %data \"data\"\n"     \
    "OpDecorate %block Block\nOpMemberDecorate %block 0 Offset 0\n"                                  \
    "OpDecorate %data DescriptorSet 0\nOpDecorate %data Binding 0\n"                                 \
    "%void = OpTypeVoid\n%type = OpTypeFunction %void\n%int = OpTypeInt 32 1\n"                      \
    "%zero = OpConstant %int 0\n%block = OpTypeStruct %int\n%whole = OpTypePointer Uniform %block\n" \
    "%part = OpTypePointer Uniform %int\n%data = OpVariable %whole Uniform\n"                        \
    "%main = OpFunction %void None %type\n%entry = OpLabel\nOpLine %file 1 1\n"                      \
    "%at = OpAccessChain %part %data %zero\n%value = OpLoad %int %at\n"
#define END "OpReturn\nOpFunctionEnd\n"

static const char kernel[] =
    "define spir_kernel void @k(ptr addrspace(1) %out) !dbg !1 !kernel_arg_type !3 !kernel_arg_type_qual !4 "
    "{\n"
    "  store i32 1, ptr addrspace(1) %out, !dbg !2\n  ret void\n}\n"
    "!0 = !DIFile(filename: \"k.cl\", directory: \".\", source: \"kernel void k() {}\")\n"
    "!1 = distinct !DISubprogram(name: \"k\", file: !0)\n!2 = !DILocation(line: 1, scope: !1)\n"
    "!3 = !{!\"int*\"}\n!4 = !{!\"restrict\"}\n";
static const char script_text[] = "#!amber\nSHADER compute s SPIRV-ASM\n" SHADER END "END\n"
                                  "BUFFER b DATA_TYPE int32 DATA 1 END\nPIPELINE compute p\nATTACH s\n"
                                  "BIND BUFFER b AS uniform DESCRIPTOR_SET 0 BINDING 0\nEND\nRUN p 1 1 1\n";

enum { ROOM = 64 << 20, LENT_ROOM = 1 << 13, ALIGNMENT = 16, SPOILT = 0xa5 };

typedef struct trial {
    sw_context *context;
    const char *target;
    bool spoils;
    uint64_t digest;
    char *memory; /* none is used twice, so what was spoilt stays so */
    size_t used, lent_size;
    _Alignas(ALIGNMENT) char lent[LENT_ROOM];
} trial;

static size_t rounded(size_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static void *allocate(void *user, size_t size)
{
    trial *self = user;
    self->used += rounded(size);
    assert_true(self->used < ROOM);
    return self->memory + self->used - rounded(size);
}

static void release(void *user, void *memory, size_t size)
{
    if (((trial *)user)->spoils)
        memset(memory, SPOILT, size);
}

static void *lend(trial *self, const void *data, size_t size)
{
    self->lent_size += rounded(size);
    assert_true(self->lent_size < LENT_ROOM);
    return memcpy(self->lent + self->lent_size - rounded(size), data, size);
}

static const char *lend_text(trial *self, const char *text)
{
    return lend(self, text, strlen(text) + 1);
}

static const sw_source *lend_source(trial *self, const char *text)
{
    return lend(self, &(sw_source){lend_text(self, "name"), lend_text(self, text), strlen(text)},
                sizeof(sw_source));
}

static const sw_compile_options *lend_options(trial *self)
{
    sw_compile_options options = {
        .size = sizeof options, .target = lend_text(self, self->target), .details = true};
    return lend(self, &options, sizeof options);
}

static void see_bytes(trial *self, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        self->digest = (self->digest ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3);
}

#define SEE(self, ...) \
    see_texts(self, (const char *[]){__VA_ARGS__}, SW_COUNT_OF(((const char *[]){__VA_ARGS__})))
static void see_texts(trial *self, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        see_bytes(self, texts[i], texts[i] ? strlen(texts[i]) : 0);
}

static void see_source(trial *self, const sw_source *source)
{
    SEE(self, source->name);
    see_bytes(self, source->data, source->size);
}

static void returns(trial *self, sw_status wanted, sw_status status)
{
    release(self, self->lent, self->lent_size);
    const sw_diagnostic *said = sw_context_diagnostic(self->context, 0);
    if (status != wanted)
        fail_msg("status %d: %s", status, said ? said->message : "");
    if (said)
        SEE(self, said->file, said->message);
}

static void see_function(trial *self, const sw_function_details *function)
{
    SEE(self, function->name, function->statistics->name, function->limited_by->resource);
    for (size_t i = 0; i < function->ir_line_count; i++)
        SEE(self, function->ir_lines[i]->text, function->ir_lines[i]->origin->file);
    for (size_t i = 0; i < function->instruction_count; i++)
        SEE(self, function->instructions[i]->text);
}

static void see_compiled(trial *self, const sw_compiled *compiled)
{
    see_bytes(self, compiled->data, compiled->size);
    SEE(self, compiled->log, compiled->kernels[0]->name);
    see_function(self, compiled->details->functions[0]);
    for (size_t i = 0; i < compiled->details->source_count; i++)
        see_source(self, compiled->details->sources[i]);
}

static void compile(trial *self)
{
    const char *const texts[] = {kernel, SHADER END};
    for (size_t i = 0; i < SW_COUNT_OF(texts); i++) {
        const sw_compiled *compiled;
        returns(self, SW_OK,
                sw_compile(self->context, lend_source(self, texts[i]), lend_options(self), &compiled));
        see_compiled(self, compiled);
    }
}

static void validate(trial *self)
{
    const sw_source *source = lend_source(self, SHADER "OpStore %at %at\n" END);
    const sw_validated *result;
    returns(self, SW_INVALID_INPUT, sw_spirv_validate(self->context, source, NULL, &result));
    const sw_finding *found = result->findings[0];
    SEE(self, found->message, found->instruction, found->function, found->source_file, found->source_text);
}

static void instrument(trial *self)
{
    const sw_instrumented *result;
    returns(self, SW_OK, sw_spirv_instrument(self->context, lend_source(self, SHADER END), NULL, &result));
    see_bytes(self, result->data, result->size);
    assert_int_equal(result->access_count, 1);
    SEE(self, result->accesses[0]->operation, result->accesses[0]->descriptor,
        result->accesses[0]->source_file);
}

static void fuzz(trial *self)
{
    const uint32_t *zero = lend(self, &(uint32_t){0}, sizeof *zero);
    sw_uniform_fact facts[] = {{0, 0, zero, zero, 1, 1}, {0, 7, zero, zero, 1, 1}};
    sw_fuzz_options options = {
        .size = sizeof options, .facts = lend(self, facts, sizeof facts), .fact_count = 2, .length = 8};
    const sw_fuzzed *result;
    returns(self, SW_OK, sw_spirv_fuzz(self->context, lend_source(self, SHADER END), &options, &result));
    see_bytes(self, result->data, result->size);
    SEE(self, result->objections[1]);
    assert_int_equal(result->fact_count, 1);
    see_bytes(self, result->facts[0].path, sizeof *zero);
    see_bytes(self, result->facts[0].words, sizeof *zero);
}

static void renew_context(trial *self)
{
    sw_context_destroy(self->context);
    self->context = sw_context_create(&(sw_allocator){allocate, release, self});
    self->context->pools_nothing = true;
}

/* The program outlasts its context, and the statistics outlast the program. */
static void launch(trial *self)
{
    sw_program *program;
    const sw_compiled *compiled;
    returns(
        self, SW_OK,
        sw_program_load(self->context, lend_source(self, kernel), lend_options(self), &program, &compiled));
    if (compiled)
        see_compiled(self, compiled);
    renew_context(self);
    const sw_kernel_info *info = sw_program_kernel(program, 0);
    const sw_parameter_info *first = info->parameters[0];
    SEE(self, sw_program_target(program), info->name, first->name, first->type_name, first->qualifiers);

    sw_argument out = {SW_ARGUMENT_BUFFER, &(uint32_t){0}, sizeof(uint32_t)};
    sw_launch_options options = {.size = sizeof options,
                                 .kernel = lend_text(self, "k"),
                                 .arguments = &out,
                                 .argument_count = 1,
                                 .dimensions = 1,
                                 .global_size = {1},
                                 .profile = true};
    const sw_run_statistics *statistics;
    sw_status status = sw_launch(self->context, program, &options, &statistics);
    sw_program_destroy(program);
    returns(self, SW_OK, status);
    SEE(self, statistics->kernel);
    for (size_t i = 0; i < statistics->profile_count; i++)
        SEE(self, statistics->profile[i]->text);
}

/* Likewise the script, and the outcome. */
static void run_script(trial *self)
{
    sw_script_read_options reading = {.size = sizeof reading, .environment = lend_text(self, "vulkan1.1")};
    sw_script *script;
    returns(self, SW_OK, sw_script_read(self->context, lend_source(self, script_text), &reading, &script));
    renew_context(self);
    const sw_script_shader *shader = sw_script_shader_at(script, 0);
    SEE(self, shader->name, shader->environment);
    see_source(self, &shader->code);
    see_bytes(self, sw_script_uniform_at(script, 0)->data, sw_script_uniform_at(script, 0)->size);

    sw_script_run_options running = {.size = sizeof running, .modules = &shader->code};
    const sw_script_outcome *outcome;
    sw_status status = sw_script_run(self->context, script, &running, &outcome);
    sw_script_destroy(script);
    returns(self, SW_OK, status);
    SEE(self, outcome->buffers[0]->name);
    see_bytes(self, outcome->buffers[0]->data, outcome->buffers[0]->size);
}

static void write_script(trial *self)
{
    sw_script *script;
    returns(self, SW_OK, sw_script_read(self->context, lend_source(self, script_text), NULL, &script));
    const sw_source *text;
    sw_status status =
        sw_script_write(self->context, script, 0, &sw_script_shader_at(script, 0)->code, &text);
    sw_script_destroy(script);
    returns(self, SW_OK, status);
    see_source(self, text);
}

static uint64_t digest_of(void (*use)(trial *), const char *target, bool spoils)
{
    trial self = {.target = target, .spoils = spoils, .digest = 1, .memory = calloc(ROOM, 1)};
    assert_non_null(self.memory);
    renew_context(&self);
    use(&self);
    sw_context_destroy(self.context);
    free(self.memory);
    return self.digest;
}

static void results_hold_nothing_that_is_borrowed(void **state)
{
    (void)state;
#define USE(function, target)       \
    {                               \
#function, function, target \
    }
    static const struct {
        const char *name;
        void (*use)(trial *);
        const char *target;
    } uses[] = {USE(compile, "gfx900"), USE(compile, "tgllp"), USE(validate, ""),    USE(instrument, ""),
                USE(fuzz, ""),          USE(launch, "gfx900"), USE(launch, "tgllp"), USE(launch, "ref"),
                USE(run_script, ""),    USE(write_script, "")};
    for (size_t i = 0; i < SW_COUNT_OF(uses); i++)
        if (digest_of(uses[i].use, uses[i].target, false) != digest_of(uses[i].use, uses[i].target, true))
            fail_msg("%s %s: a result points into memory that has gone", uses[i].name, uses[i].target);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(results_hold_nothing_that_is_borrowed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
