/* reference.c - load a module for the interpreter, with the argument block that a code object would have. */
#include "compile/compile.h"
#include "compile/target.h"
#include "device/program.h"
#include "ir/interpreter/interpreter.h"
#include "passes/robust/robust.h"

static sw_executor prepare(sw_context *context, const sw_program *program, const sw_device_kernel *kernel,
                           const sw_dispatch *dispatch)
{
    return sw_interpreter_prepare(&context->work, dispatch, program->code, (uint32_t)kernel->entry);
}

static sw_device_kernel describe_kernel(sw_context *context, const sw_function *function, uint32_t index,
                                        uint64_t workgroup_bytes)
{
    if (workgroup_bytes > SW_MAX_WORKGROUP_BYTES)
        sw_fail(context, SW_INVALID_INPUT, function->place,
                "kernel %s needs %llu bytes of workgroup memory, but there are only %d", function->name,
                (unsigned long long)workgroup_bytes, SW_MAX_WORKGROUP_BYTES);
    if (function->signature.size > SW_MAX_ARGUMENT_BYTES)
        sw_fail(context, SW_UNSUPPORTED, function->place, "arguments of more than 16 MiB are not supported");
    uint32_t hidden_start = (uint32_t)sw_align_up(function->signature.size, 8);
    sw_device_kernel kernel = {.info = {.name = function->name, .workgroup_bytes = (uint32_t)workgroup_bytes},
                               .signature = function->signature,
                               .argument_bytes = hidden_start + SW_HIDDEN_BYTES,
                               .refusal = function->refusal,
                               .refusal_place = function->refusal_place,
                               .entry = index};
    const sw_hidden_argument *standard;
    for (size_t i = 0; (standard = sw_standard_hidden_argument(i)); i++) {
        SW_PUSH(&context->work, &kernel.hidden, *standard);
        SW_LAST(&kernel.hidden).offset += hidden_start;
    }
    return kernel;
}

/* Where it stands in for a target, to sanitize, it takes that target's size if it can. */
static void settle_subgroup_size(sw_module *module, const char *own_name, const sw_compile_options *options)
{
    sw_target self = {.name = own_name, .subgroup_sizes = 32 | 64, .usual_subgroup_size = 64};
    if (options->target && strcmp(options->target, own_name) != 0 &&
        sw_target_named(module->context, options->target).usual_subgroup_size == 32)
        self.usual_subgroup_size = 32;
    sw_settle_subgroup_size(module, &self, options->subgroup_size);
}

void sw_load_for_interpreter(sw_context *context, sw_program *program, const sw_source *source,
                             const sw_compile_options *options)
{
    sw_debug_info debug = {.numbers.arena = &context->work};
    sw_module *module = sw_read_source(context, source, options, program->sanitizes ? &debug : NULL);
    settle_subgroup_size(module, program->target, options);
    sw_make_robust(module);
    const sw_interpreted *code = sw_interpreter_load(&context->work, module, &debug, &program->memory);
    program->code = code;
    program->prepare = prepare;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const sw_function *function = module->functions.items[i];
        if (function->is_kernel && sw_is_defined(function))
            SW_PUSH(&context->work, &program->kernels,
                    describe_kernel(context, function, i, sw_interpreter_workgroup_bytes(code, i)));
    }
}
