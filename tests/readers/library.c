/* library.c - trials of the library's readers, each followed as far as its result can be used. */
#include "seawall/instrument.h"
#include "seawall/optimise.h"
#include "seawall/script.h"
#include "seawall/spirv.h"
#include "trial.h"

#define ONE_OF(self, array) (array)[choose(self, SW_COUNT_OF(array))]

enum { MOST_KERNELS = 2, MOST_ARGUMENTS = 16, BUFFER_BYTES = 1024, MOST_INSTRUCTIONS = 500 };

static void launch(trial *self, sw_program *program, const sw_kernel_info *kernel)
{
    static _Alignas(16) uint8_t buffers[MOST_ARGUMENTS][BUFFER_BYTES];
    sw_argument arguments[MOST_ARGUMENTS];
    size_t count = SW_MIN(kernel->parameter_count, MOST_ARGUMENTS);
    for (size_t i = 0; i < count; i++) {
        const sw_parameter_info *parameter = kernel->parameters[i];
        size_t size = parameter->kind == SW_ARGUMENT_VALUE ? parameter->size % BUFFER_BYTES : BUFFER_BYTES;
        arguments[i] = (sw_argument){parameter->kind, memset(buffers[i], 0, BUFFER_BYTES), size};
        buffers[i][0] = 5;
    }
    sw_launch_options options = {.size = sizeof options,
                                 .kernel = kernel->name,
                                 .arguments = arguments,
                                 .argument_count = count,
                                 .dimensions = 3,
                                 .threads = 1,
                                 .max_instructions = MOST_INSTRUCTIONS,
                                 .estimate = choose(self, 8) == 0,
                                 .profile = choose(self, 8) == 0};
    for (unsigned axis = 0; axis < 3; axis++)
        options.global_size[axis] = SW_MAX(kernel->required_workgroup_size[axis], axis ? 1U : 7U);
    succeeded(self, self->second, sw_launch(self->second, program, &options, NULL));
}

static sw_status load_and_launch(trial *self, const sw_source *source, const sw_compile_options *options)
{
    sw_program *program;
    sw_status status = sw_program_load(self->second, source, options, &program, NULL);
    for (size_t i = 0; program && i < MOST_KERNELS && sw_program_kernel(program, i); i++)
        launch(self, program, sw_program_kernel(program, i));
    sw_program_destroy(program);
    return status;
}

static void interpret(trial *self, const sw_source *source)
{
    sw_compile_options options = {.size = sizeof options, .target = "ref", .sanitize = choose(self, 2)};
    describe(self, "run -t ref%s", options.sanitize ? " --sanitize" : "");
    succeeded(self, self->second, load_and_launch(self, source, &options));
}

static void compile(trial *self, const sw_source *source)
{
    static const char *const targets[] = {"gfx900",  "gfx900", "gfx906", "gfx1030",
                                          "gfx1100", "ivb",    "hsw",    "tgllp"};
    static const char *const robustness[] = {"", " --robust=private", " --robust"};
    if (choose(self, 8) == 0) {
        interpret(self, source);
        return;
    }
    sw_compile_options options = {.size = sizeof options, .target = ONE_OF(self, targets)};
    options.optimisation = choose(self, 8) ? SW_OPTIMISE_FULLY : SW_OPTIMISE_NOTHING;
    options.output = choose(self, 8) ? SW_OUTPUT_OBJECT : SW_OUTPUT_ASSEMBLY;
    options.robustness = (sw_robustness)(choose(self, 4) % SW_COUNT_OF(robustness));
    options.verify = choose(self, 2);
    options.details = choose(self, 8) == 0;
    describe(self, "%s -t %s%s%s%s%s", options.details ? "report" : "compile", options.target,
             options.optimisation ? " -O0" : "", options.output ? " -S" : "", robustness[options.robustness],
             options.verify ? " --verify" : "");
    const sw_compiled *result;
    if (succeeded(self, self->context, sw_compile(self->context, source, &options, &result)) &&
        options.output == SW_OUTPUT_OBJECT && choose(self, 8) == 0)
        must_succeed(self, self->second,
                     load_and_launch(self, &(sw_source){"compiled", result->data, result->size}, NULL));
}

void read_llvm(trial *self)
{
    compile(self, &self->input);
}

void read_object(trial *self)
{
    const char *text;
    bool prints = choose(self, 4) == 0;
    describe(self, prints ? "dis" : "run");
    succeeded(self, self->second,
              prints ? sw_disassemble_object(self->second, &self->input, &text)
                     : load_and_launch(self, &self->input, NULL));
}

static bool holds(const sw_source *input, const char *bytes, size_t size)
{
    for (size_t at = 0; at + size <= input->size; at++)
        if (memcmp((const char *)input->data + at, bytes, size) == 0)
            return true;
    return false;
}

/* Like spirv-val, the validator overlooks misuse of what a decoration group passes on. Spreading the groups
 * brings that to light, and then the input is to blame. */
static bool has_decoration_groups(const sw_source *input)
{
    return holds(input, "\x49\0\2\0", 4) || holds(input, "OpDecorationGroup", strlen("OpDecorationGroup"));
}

void must_be_valid(trial *self, const void *data, size_t size, const sw_validate_options *rules)
{
    sw_source made = {"result", data, size};
    sw_status status = sw_spirv_validate(self->second, &made, rules, NULL);
    if (status != SW_OK && !has_decoration_groups(&self->input))
        must_succeed(self, self->second, status);
}

static void optimise(trial *self, const sw_source *module, const sw_validate_options *rules)
{
    static const char *const recipes[] = {"-O", "-O", "-Os", "--legalize-hlsl"};
    const char *flag = ONE_OF(self, recipes);
    sw_optimise_options options = {
        .size = sizeof options, .flags = &flag, .flag_count = 1, .validation = rules};
    const sw_optimised *result;
    describe(self, "opt %s --target-env=%s", flag, rules->environment);
    if (must_succeed(self, self->context, sw_spirv_optimise(self->context, module, &options, &result)))
        must_be_valid(self, result->data, result->size, rules);
}

static void instrument(trial *self, const sw_source *module, const sw_validate_options *rules)
{
    sw_instrument_options options = {.size = sizeof options, .validation = rules};
    const sw_instrumented *result;
    describe(self, "instrument --target-env=%s", rules->environment);
    if (succeeded(self, self->context, sw_spirv_instrument(self->context, module, &options, &result)))
        must_be_valid(self, result->data, result->size, rules);
}

static void disassemble(trial *self, const sw_source *module, bool is_valid)
{
    sw_disassemble_options options = {.size = sizeof options};
    bool *switches[] = {&options.raw_ids, &options.nested_indent, &options.reorder_blocks,
                        &options.offsets, &options.comments,      &options.unknown_opcodes};
    for (size_t i = 0; i < SW_COUNT_OF(switches); i++)
        *switches[i] = choose(self, 3) == 0;
    const sw_spirv_output *text, *words;
    describe(self, "dis%s, and as", options.raw_ids ? " --raw-id" : "");
    sw_status status = sw_spirv_disassemble(self->context, module, &options, &text);
    if (!succeeded(self, self->context, status) || !is_valid)
        return;
    sw_assemble_options keeping = {.size = sizeof keeping, .preserve_numeric_ids = true};
    status = sw_spirv_assemble(self->second, &(sw_source){"text", text->data, text->size}, &keeping, &words);
    must_succeed(self, self->second, status);
}

static void use_module(trial *self, const sw_source *module)
{
    static const char *const environments[] = {"spv1.6",    "spv1.6",    "spv1.6",   "vulkan1.1",
                                               "vulkan1.3", "vulkan1.3", "opencl2.2"};
    sw_validate_options rules = {.size = sizeof rules, .environment = ONE_OF(self, environments)};
    describe(self, "val --target-env=%s", rules.environment);
    bool is_valid = succeeded(self, self->context, sw_spirv_validate(self->context, module, &rules, NULL));
    unsigned next = choose(self, 8);
    if (next == 0 || (!is_valid && next == 1))
        disassemble(self, module, is_valid);
    else if (is_valid && next == 1)
        instrument(self, module, &rules);
    else if (is_valid && next < 5)
        optimise(self, module, &rules);
    else if (is_valid)
        compile(self, module);
}

void read_spirv(trial *self)
{
    use_module(self, &self->input);
}

void read_spirv_text(trial *self)
{
    sw_assemble_options options = {.size = sizeof options, .preserve_numeric_ids = choose(self, 4) == 0};
    const sw_spirv_output *words;
    describe(self, "as%s", options.preserve_numeric_ids ? " --preserve-numeric-ids" : "");
    if (succeeded(self, self->context, sw_spirv_assemble(self->context, &self->input, &options, &words)))
        use_module(self, &self->input);
}

/* No file is opened: each that a script names holds a few numbers, or the script itself. */
static bool give_file(void *user, const char *path, sw_source *contents)
{
    static const char numbers[] = "1 2 3.5 0x10\n-4";
    trial *self = user;
    *contents = choose(self, 4) ? (sw_source){path, numbers, sizeof numbers - 1} : self->input;
    return true;
}

void read_script(trial *self)
{
    sw_script_read_options options = {.size = sizeof options, .read_file = give_file, .user = self};
    sw_script *script;
    describe(self, "test");
    if (!succeeded(self, self->context, sw_script_read(self->context, &self->input, &options, &script)))
        return;
    const sw_source *text;
    if (sw_script_shader_at(script, 0) && choose(self, 8) == 0)
        must_succeed(self, self->context, sw_script_write(self->context, script, 0, &self->module, &text));
    for (size_t i = 0; sw_script_uniform_at(script, i); i++) {
        const sw_script_uniform *uniform = sw_script_uniform_at(script, i);
        self->choices += ((const uint8_t *)uniform->data)[uniform->size - 1];
    }
    sw_script_destroy(script);
}
