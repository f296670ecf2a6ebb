/* calls.h - a use of each entry point that takes a context, reduced to a digest of all that it gave.
 *
 * The tests beside this repeat them in harder conditions, and want the same digests. They start in the
 * project's root. */
#ifndef SW_TESTS_LIBRARY_CALLS_H
#define SW_TESTS_LIBRARY_CALLS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/context.h"
#include "seawall/fuzz.h"
#include "seawall/host.h"
#include "seawall/instrument.h"
#include "seawall/optimise.h"
#include "seawall/script.h"
#include "seawall/spirv.h"

static sw_source kernel, shader, amber, object;

typedef struct call call;

typedef struct attempt {
    const call *call;
    sw_context *context;
    sw_status status; /* the first that was not SW_OK */
    uint64_t digest;
} attempt;

struct call {
    const char *name;
    void (*make)(attempt *);
    const sw_source *source;
    sw_compile_options options;
    sw_status wanted;
    bool has_own_memory; /* it makes a program, a script or a second context */
    bool instruments;
    const char *flag;
};

static void absorb(void *user, const char *bytes, size_t size)
{
    attempt *self = user;
    for (size_t i = 0; i < size; i++)
        self->digest = (self->digest ^ (uint8_t)bytes[i]) * UINT64_C(0x100000001b3);
}

static bool works(attempt *self, sw_status status)
{
    const sw_diagnostic *said;
    for (size_t i = 0; (said = sw_context_diagnostic(self->context, i)); i++)
        absorb(self, said->message, strlen(said->message));
    self->status = self->status ? self->status : status;
    return status == SW_OK;
}

/* For a function that takes a source and options, and gives `data` and `size`. */
#define ABSORB_RESULT(self, function, result_type, options)                                 \
    do {                                                                                    \
        const result_type *result;                                                          \
        if (works(self, function((self)->context, (self)->call->source, options, &result))) \
            absorb(self, result->data, result->size);                                       \
    } while (0)

static sw_compile_options options_of(const attempt *self)
{
    sw_compile_options options = self->call->options;
    options.size = sizeof options;
    return options;
}

static void compile(attempt *self)
{
    sw_compile_options options = options_of(self);
    ABSORB_RESULT(self, sw_compile, sw_compiled, &options);
}

static void assemble(attempt *self)
{
    ABSORB_RESULT(self, sw_spirv_assemble, sw_spirv_output, NULL);
}

static void disassemble(attempt *self)
{
    sw_disassemble_options options = {.size = sizeof options, .nested_indent = true, .comments = true};
    ABSORB_RESULT(self, sw_spirv_disassemble, sw_spirv_output, &options);
}

static void disassemble_object(attempt *self)
{
    const char *text;
    if (works(self, sw_disassemble_object(self->context, self->call->source, &text)))
        absorb(self, text, strlen(text));
}

static void validate(attempt *self)
{
    sw_validate_options options = {.size = sizeof options, .environment = self->call->options.environment};
    works(self, sw_spirv_validate(self->context, self->call->source, &options, NULL));
}

static void optimise(attempt *self)
{
    sw_optimise_options options = {.size = sizeof options, .flags = &self->call->flag, .flag_count = 1};
    ABSORB_RESULT(self, sw_spirv_optimise, sw_optimised, &options);
}

static void instrument(attempt *self)
{
    ABSORB_RESULT(self, sw_spirv_instrument, sw_instrumented, NULL);
}

static void fuzz(attempt *self)
{
    sw_fuzz_options options = {.size = sizeof options, .seed = 1, .length = 8};
    ABSORB_RESULT(self, sw_spirv_fuzz, sw_fuzzed, &options);
}

static sw_interest like_every_other(void *user, const sw_candidate *candidate)
{
    (void)user;
    return candidate->step % 2 ? SW_BORING : SW_INTERESTING;
}

static void reduce(attempt *self)
{
    sw_reduce_options options = {.size = sizeof options, .judge = like_every_other, .step_limit = 2};
    ABSORB_RESULT(self, sw_spirv_reduce, sw_reduced, &options);
}

/* Two workgroups, on a thread each. */
static void launch(attempt *self, sw_program *program, const char *name)
{
    uint32_t out[1 + 32] = {0};
    uint64_t by = 7;
    sw_argument arguments[] = {{SW_ARGUMENT_BUFFER, out, sizeof out}, {SW_ARGUMENT_VALUE, &by, sizeof by}};
    sw_launch_options options = {.size = sizeof options,
                                 .kernel = name,
                                 .arguments = arguments,
                                 .argument_count = SW_COUNT_OF(arguments),
                                 .dimensions = 1,
                                 .global_size = {32},
                                 .workgroup_size = {16},
                                 .threads = 2,
                                 .print = absorb,
                                 .user = self,
                                 .profile = true};
    if (works(self, sw_launch(self->context, program, &options, NULL)))
        absorb(self, (const char *)out, sizeof out);
}

static void load_and_launch(attempt *self)
{
    sw_compile_options options = options_of(self);
    sw_program *program;
    if (works(self, sw_program_load(self->context, self->call->source, &options, &program, NULL)))
        launch(self, program, self->call->flag ? self->call->flag : "mixed");
    sw_program_destroy(program);
}

static bool give_shader(void *user, const char *path, sw_source *contents)
{
    (void)user, (void)path;
    *contents = shader;
    return true;
}

static void use_script(attempt *self)
{
    sw_script_read_options reading = {.size = sizeof reading, .read_file = give_shader};
    sw_script *script;
    if (!works(self, sw_script_read(self->context, self->call->source, &reading, &script)))
        return;
    sw_compile_options options = options_of(self);
    sw_script_run_options running = {.size = sizeof running,
                                     .modules = &sw_script_shader_at(script, 0)->code,
                                     .compile = &options,
                                     .instrument = self->call->instruments};
    const sw_source *text;
    if (works(self, sw_script_write(self->context, script, 0, running.modules, &text))) {
        absorb(self, text->data, text->size);
        works(self, sw_script_run(self->context, script, &running, NULL));
    }
    sw_script_destroy(script);
}

static void load_instrumented(attempt *self)
{
    sw_compile_options options = options_of(self);
    sw_program *program;
    works(self,
          sw_program_load_instrumented(self->context, NULL, self->call->source, &options, &program, NULL));
    sw_program_destroy(program);
}

static const call calls[] = {
    {"compile for gfx900", compile, &kernel,
     .options = {.target = "gfx900", .verify = true, .details = true}},
    {"compile robustly", compile, &kernel, .options = {.target = "gfx1100", .robustness = SW_ROBUST_ALL}},
    {"compile to assembly", compile, &kernel, .options = {.target = "gfx1030", .output = SW_OUTPUT_ASSEMBLY}},
    {"compile to IR", compile, &kernel, .options = {.target = "gfx900", .output = SW_OUTPUT_IR}},
    {"compile for ivb", compile, &kernel, .options = {.target = "ivb", .output = SW_OUTPUT_ASSEMBLY}},
    {"compile for tgllp", compile, &kernel, .options = {.target = "tgllp", .details = true}},
    {"compile a shader", compile, &shader,
     .options = {.target = "gfx1030", .robustness = SW_ROBUST_ALL, .details = true}},
    {"compile a mistake", compile, &amber, .options = {.target = "gfx900"}, SW_INVALID_INPUT},
    {"assemble", assemble, .source = &shader},
    {"disassemble", disassemble, .source = &shader},
    {"disassemble code", disassemble_object, .source = &object},
    {"validate", validate, &shader, .options = {.environment = "vulkan1.1"}},
    {"validate a mistake", validate, &shader, .options = {.environment = "opencl2.2"}, SW_INVALID_INPUT},
    {"optimise", optimise, &shader, .flag = "-O"},
    {"instrument", instrument, .source = &shader},
    {"fuzz", fuzz, .source = &shader, .has_own_memory = true},
    {"reduce", reduce, .source = &shader, .has_own_memory = true},
    {"run on gfx900", load_and_launch, &kernel, .options = {.target = "gfx900"}, .has_own_memory = true},
    {"run on tgllp", load_and_launch, &kernel, .options = {.target = "tgllp"}, .has_own_memory = true},
    {"interpret", load_and_launch, &kernel, .options = {.target = "ref"}, .has_own_memory = true,
     .flag = "prints"},
    {"sanitize", load_and_launch, &kernel, .options = {.sanitize = true}, .has_own_memory = true},
    {"load instrumented", load_instrumented, &shader, .options = {.target = "ref"}, .has_own_memory = true},
    {"run a script", use_script, &amber, .options = {.target = "gfx1100"}, SW_INVALID_INPUT, true,
     .instruments = true}};

#define EACH_CALL(each) for (const call *each = calls; each < calls + SW_COUNT_OF(calls); each++)

static attempt make_call(const call *which, sw_context *context)
{
    attempt self = {which, context, SW_OK, 1};
    which->make(&self);
    return self;
}

static uint64_t digests[SW_COUNT_OF(calls)];

static bool is_right(attempt made)
{
    return made.status == made.call->wanted && made.digest == digests[made.call - calls];
}

static sw_source read_sample(const char *path)
{
    static char room[1 << 16], *next = room;
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    sw_source source = {path, next, fread(next, 1, (size_t)(room + sizeof room - next), file)};
    next += source.size;
    fclose(file);
    return source;
}

static sw_source compile_sample(void)
{
    static char room[1 << 16];
    sw_context *context = sw_context_create(NULL);
    const sw_compile_options options = {.size = sizeof options, .target = "gfx900"};
    const sw_compiled *result;
    assert_int_equal(sw_compile(context, &kernel, &options, &result), SW_OK);
    assert_in_range(result->size, 1, sizeof room);
    sw_source source = {"object", memcpy(room, result->data, result->size), result->size};
    sw_context_destroy(context);
    return source;
}

/* A group's setup: each call is made once, in a new context. */
static int record_digests(void **state)
{
    (void)state;
    kernel = read_sample("tests/library/kernel.ll");
    shader = read_sample("tests/readers/module.spvasm");
    amber = read_sample("tests/library/script.amber");
    object = compile_sample();
    EACH_CALL (each) {
        sw_context *context = sw_context_create(NULL);
        attempt made = make_call(each, context);
        if (made.status != each->wanted)
            fail_msg("%s: %s", each->name,
                     made.status ? sw_context_diagnostic(context, 0)->message : "no error");
        digests[each - calls] = made.digest;
        sw_context_destroy(context);
    }
    return 0;
}

#endif
