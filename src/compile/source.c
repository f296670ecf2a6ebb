/* source.c - tells a source's kind from its content, and hands it to its front end. */
#include "compile/compile.h"
#include "front/builtins/builtins.h"
#include "front/llvm/llvm.h"
#include "front/spirv/spirv.h"
#include "ir/text.h"

static bool starts_with(sw_string text, const char *prefix)
{
    return text.length >= strlen(prefix) && memcmp(text.text, prefix, strlen(prefix)) == 0;
}

sw_module *sw_read_source(sw_context *context, const sw_source *source, const sw_compile_options *options,
                          sw_debug_info *debug)
{
    sw_robustness robustness = options->robustness;
    if ((unsigned)robustness > SW_ROBUST_ALL)
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "there is no robustness %u", (unsigned)robustness);
    sw_string text = {source->size ? source->data : "", source->size};
    if (starts_with(text, "\177ELF"))
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE,
                "this is an object file, which is compiled already: give LLVM IR text or SPIR-V");
    sw_module *module = starts_with(text, SW_IR_TEXT_MAGIC) ? sw_read_ir_text(context, text)
                        : sw_is_spirv(text)                 ? sw_read_spirv(context, source, options)
                                                            : sw_read_llvm(context, text, debug, robustness);
    module->robustness = robustness;
    if (options->library)
        sw_link_spirv_library(module, options->library);
    sw_add_printf_buffers(module);
    return module;
}
