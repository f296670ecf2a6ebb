/* source.c - tells a source's kind from its content, and hands it to its front end. */
#include "base/buffer.h"
#include "base/encoding.h"
#include "compile/compile.h"
#include "front/builtins/builtins.h"
#include "front/llvm/llvm.h"
#include "front/spirv/spirv.h"
#include "ir/link.h"
#include "ir/text.h"

static bool is_defined_kernel(const sw_function *function)
{
    return function->is_kernel && sw_is_defined(function);
}

static void require_kernel(const sw_module *module, const char *name)
{
    sw_buffer names = {.arena = module->arena};
    SW_EACH (function, &module->functions) {
        if (!is_defined_kernel(*function))
            continue;
        if (strcmp((*function)->name, name) == 0)
            return;
        sw_print(&names, "%s%s", names.count ? ", " : "", (*function)->name);
    }
    sw_fail(module->context, SW_INVALID_USAGE, SW_NOWHERE, "there is no kernel `%s`; the module has %s", name,
            names.count ? sw_buffer_text(&names) : "none");
}

/* The other kernels become declarations, and no function is kept for being exported. */
static sw_module *keep_one_kernel(sw_module *module, const char *name)
{
    if (!name)
        return module;
    require_kernel(module, name);
    SW_EACH (each, &module->functions) {
        sw_function *function = *each;
        if (!function->is_kernel)
            function->is_exported = false;
        else if (strcmp(function->name, name) != 0)
            *function = (sw_function){.module = module,
                                      .arena = function->arena,
                                      .name = function->name,
                                      .place = function->place,
                                      .is_kernel = true};
    }
    return module;
}

static sw_module *read_one(sw_context *context, const sw_source *source, const sw_compile_options *options,
                           sw_debug_info *debug, sw_name_map *weak_names)
{
    sw_string text = sw_check_encoding(context, (sw_string){source->size ? source->data : "", source->size});
    if (sw_starts_with(text, "\177ELF"))
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE,
                "this is an object file, which is compiled already: give LLVM IR text or SPIR-V");
    bool is_ours = sw_starts_with(text, SW_IR_TEXT_MAGIC);
    if (!is_ours && sw_is_spirv(text))
        return sw_read_spirv(context, source, options, debug);
    sw_module *module = is_ours ? sw_read_ir_text(context, text)
                                : sw_read_llvm(context, text, debug, options->robustness, weak_names);
    return keep_one_kernel(module, options->entry_point);
}

/* Any of them may hold the entry point, and a line no longer tells which source it is in. */
static sw_module *read_and_link(sw_context *context, const sw_source *first, sw_compile_options options)
{
    if (!options.linked || options.linked_count >= UINT32_MAX)
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "the options count sources to link, but give none");
    uint32_t count = (uint32_t)options.linked_count + 1;
    sw_link_part *parts = SW_NEW(&context->work, sw_link_part, count);
    const char *entry_point = options.entry_point;
    options.entry_point = NULL;
    for (uint32_t i = count; i-- > 0;) {
        const sw_source *source = i ? &options.linked[i - 1] : first;
        sw_set_source_name(context, source->name);
        parts[i].weak_names.arena = &context->work;
        parts[i].module = read_one(context, source, &options, NULL, &parts[i].weak_names);
    }
    return keep_one_kernel(sw_link_modules(parts, count), entry_point);
}

/* A program that was built against a later release may ask for more than this one has. */
static void require_known(sw_context *context, const char *option, unsigned value, unsigned last)
{
    if (value > last)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "this release has no %s %u", option, value);
}

sw_module *sw_read_source(sw_context *context, const sw_source *source, const sw_compile_options *options,
                          sw_debug_info *debug)
{
    require_known(context, "optimisation", options->optimisation, SW_OPTIMISE_NOTHING);
    require_known(context, "output", options->output, SW_OUTPUT_IR);
    require_known(context, "robustness", options->robustness, SW_ROBUST_ALL);
    sw_module *module = options->linked_count ? read_and_link(context, source, *options)
                                              : read_one(context, source, options, debug, NULL);
    module->robustness = options->robustness;
    if (options->library)
        sw_link_spirv_library(module, options->library);
    sw_add_printf_buffers(module);
    return module;
}
