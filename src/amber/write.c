/* write.c - write a script out with a module in place of one of its shaders. */
#include "amber/script.h"
#include "spirv/disassemble.h"

typedef struct write_call {
    const sw_script *script;
    size_t shader;
    const sw_source *module, *text;
} write_call;

static void write_script(sw_context *context, void *argument)
{
    write_call *call = argument;
    const sw_script *script = call->script;
    if (!script || call->shader >= script->shaders.count || !call->module)
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE,
                "there is no such shader, or no module to put in its place");
    sw_set_source_name(context, call->module->name);
    const sw_spirv_module *module =
        sw_spirv_parse(&context->work, call->module->data, call->module->size, (sw_spirv_parse_options){0});
    const sw_amber_shader *shader = &script->shaders.items[call->shader];
    const char *start = script->text.text, *rest = shader->definition.text + shader->definition.length;
    sw_buffer text = {.arena = &context->results};
    sw_append(&text, start, (size_t)(shader->definition.text - start));
    if (script->is_vkscript)
        sw_append_text(&text, "[compute shader spirv]\n");
    else
        sw_print(&text, "SHADER compute %s SPIRV-ASM TARGET_ENV spv1.%u\n", shader->info.name,
                 SPV_MINOR(module->version));
    sw_spirv_print_module(&context->work, module,
                          &(sw_disassemble_options){.size = sizeof(sw_disassemble_options)}, &text);
    sw_append_text(&text, script->is_vkscript ? "\n" : "END");
    sw_append(&text, rest, script->text.length - (size_t)(rest - start));
    const char *whole = sw_buffer_text(&text);
    call->text = sw_copy(&context->results, &(sw_source){NULL, whole, text.count}, 1, sizeof(sw_source));
}

sw_status sw_script_write(sw_context *context, const sw_script *script, size_t shader,
                          const sw_source *module, const sw_source **text)
{
    write_call call = {script, shader, module, NULL};
    sw_status status = sw_guarded_call(context, write_script, &call);
    *text = call.text;
    return status;
}
