/* script.c - read a script in either syntax, and describe it. */
#include "amber/reader.h"
#include "base/encoding.h"
#include "spirv/assemble.h"
#include "spirv/module.h"
#include "spirv/tokens.h"

/* Empty lines before the text give its messages the script's line numbers. */
static sw_string at_its_line(sw_arena *arena, uint32_t first_line, sw_string code)
{
    sw_buffer text = {.arena = arena};
    memset(sw_append_zeros(&text, first_line), '\n', first_line);
    sw_append(&text, code.text, code.length);
    return (sw_string){(const char *)text.items + 1, text.count - 1};
}

void sw_amber_add_shader(sw_amber_reader *reader, sw_amber_shader shader, sw_amber_notation notation)
{
    sw_script_shader *info = &shader.info;
    sw_arena *scratch = &reader->context->scratch;
    sw_set_source_name(reader->context, info->code.name);
    sw_string code = sw_check_encoding(reader->context, (sw_string){info->code.data, info->code.size});
    if (notation == SW_AMBER_ASSEMBLY) {
        sw_ids words = sw_spirv_assemble_text(reader->arena, at_its_line(scratch, info->first_line, code),
                                              sw_spirv_find_environment(info->environment), false)
                           .words;
        code = sw_spirv_bytes_of(words);
    } else if (notation == SW_AMBER_HEXADECIMAL) {
        code = sw_spirv_read_hexadecimal_module(reader->arena, at_its_line(scratch, info->first_line, code));
        if (code.length == 0)
            sw_fail(reader->context, SW_INVALID_INPUT, (sw_place){info->first_line, 0},
                    "expected SPIR-V's magic number in hexadecimal");
    }
    sw_set_source_name(reader->context, reader->script->name);
    info->code = (sw_source){info->code.name, code.text, code.length};
    info->language = notation == SW_AMBER_GLSL   ? SW_SHADER_GLSL
                     : notation == SW_AMBER_HLSL ? SW_SHADER_HLSL
                                                 : SW_SHADER_SPIRV;
    SW_PUSH(reader->arena, &reader->script->shaders, shader);
}

static void check_bindings(sw_context *context, const sw_script *script)
{
    SW_EACH (pipeline, &script->pipelines)
        SW_EACH (binding, &pipeline->bindings) {
            const sw_amber_buffer *buffer = &script->buffers.items[binding->buffer];
            uint64_t end = binding->offset + (binding->range == UINT64_MAX ? 0 : binding->range);
            if (end > buffer->initial.count)
                sw_fail(context, SW_INVALID_INPUT, binding->place,
                        "the descriptor reaches byte %llu, but buffer `%s` has %u", (unsigned long long)end,
                        buffer->name, buffer->initial.count);
        }
}

/* Writes before the first dispatch become initial contents. Returns which buffers may change after that. */
static bool *settle_buffers(sw_arena *arena, sw_script *script)
{
    bool *changes = SW_NEW(arena, bool, script->buffers.count);
    uint32_t settled = 0;
    for (; settled < script->commands.count && script->commands.items[settled].action == SW_AMBER_WRITE;
         settled++) {
        const sw_amber_command *write = &script->commands.items[settled];
        sw_amber_store_all(write->format, script->buffers.items[write->buffer].initial.items + write->offset,
                           &write->values);
    }
    if (settled > 0)
        script->commands.items += settled;
    script->commands.count -= settled;
    SW_EACH (command, &script->commands)
        if (command->action == SW_AMBER_WRITE || command->action == SW_AMBER_COPY)
            changes[command->buffer] = true;
    SW_EACH (pipeline, &script->pipelines)
        SW_EACH (binding, &pipeline->bindings)
            changes[binding->buffer] |= !binding->is_uniform;
    return changes;
}

static void list_uniforms(sw_arena *arena, sw_script *script, const bool *changes)
{
    SW_EACH (pipeline, &script->pipelines)
        SW_EACH (binding, &pipeline->bindings) {
            size_t size = sw_amber_bound_size(script, binding);
            if (binding->is_uniform && size > 0)
                SW_PUSH(arena, &script->uniforms,
                        (sw_script_uniform){
                            pipeline->shader, binding->set, binding->binding, binding->element,
                            script->buffers.items[binding->buffer].initial.items + binding->offset, size,
                            changes[binding->buffer]});
        }
}

typedef struct read_call {
    const sw_source *source;
    const sw_script_read_options *options;
    sw_script *script;
} read_call;

static void read_script(sw_context *context, void *argument)
{
    read_call *call = argument;
    const sw_source *source = call->source;
    sw_arena *arena = &context->work;
    if (!source || (!source->data && source->size > 0))
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "there is no script to read");
    sw_script *script = SW_NEW(arena, sw_script, 1);
    sw_amber_reader reader = {.context = context, .arena = arena, .script = script};
    sw_read_sized_struct(context, &reader.options, sizeof reader.options, call->options);
    reader.options.environment =
        sw_spirv_require_environment(context,
                                     reader.options.environment ? reader.options.environment : "vulkan1.0")
            ->name;
    sw_set_source_name(context, source->name);
    script->name = source->name ? sw_copy_string(arena, sw_string_of(source->name)) : NULL;
    sw_string text = sw_check_encoding(context, (sw_string){source->data, source->size});
    script->text = (sw_string){sw_copy_string(arena, text), text.length};
    script->is_vkscript = strncmp(script->text.text, "#!amber", strlen("#!amber")) != 0;
    sw_amber_start_reading(&reader, script->text);
    (script->is_vkscript ? sw_read_vkscript : sw_read_amberscript)(&reader);
    if (script->shaders.count == 0 && script->commands.count == 0)
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE, "the script has no shader and no command");
    check_bindings(context, script);
    list_uniforms(arena, script, settle_buffers(&context->scratch, script));
    script->storage = sw_keep_work(context);
    call->script = script;
}

sw_status sw_script_read(sw_context *context, const sw_source *source, const sw_script_read_options *options,
                         sw_script **script)
{
    read_call call = {source, options, NULL};
    sw_status status = sw_guarded_call(context, read_script, &call);
    *script = call.script;
    return status;
}

void sw_script_destroy(sw_script *script)
{
    if (script)
        sw_release_kept(script->storage);
}

const sw_script_shader *sw_script_shader_at(const sw_script *script, size_t index)
{
    return index < script->shaders.count ? &script->shaders.items[index].info : NULL;
}

const sw_script_uniform *sw_script_uniform_at(const sw_script *script, size_t index)
{
    return index < script->uniforms.count ? &script->uniforms.items[index] : NULL;
}
