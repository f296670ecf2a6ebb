/* text.c - the public calls that assemble and disassemble. */
#include "spirv/disassemble.h"
#include "spirv/print.h"
#include "spirv/source.h"

/* Most modules' text is smaller than this, so it need not be moved as it grows. */
enum { TEXT_BYTES_PER_WORD = 20 };

typedef struct call {
    const sw_source *source;
    const void *options;
    const sw_spirv_output *result;
} call;

static sw_string begin(sw_context *context, const call *self, void *options, size_t size)
{
    sw_string input = sw_spirv_require_source(context, self->source);
    sw_read_sized_struct(context, options, size, self->options);
    return input;
}

static void finish(sw_context *context, call *self, const void *data, size_t size)
{
    self->result = sw_copy(&context->results, &(sw_spirv_output){data, size}, 1, sizeof(sw_spirv_output));
}

static void assemble(sw_context *context, void *argument)
{
    call *self = argument;
    sw_assemble_options options;
    sw_string text = begin(context, self, &options, sizeof options);
    const sw_spirv_environment *environment =
        options.environment ? sw_spirv_require_environment(context, options.environment) : NULL;
    sw_set_source_name(context, self->source->name);
    if (sw_spirv_has_magic(text))
        sw_fail(context, SW_INVALID_INPUT, SW_NOWHERE, "this is a binary module already, not assembly text");
    sw_spirv_assembly assembly =
        sw_spirv_assemble_text(&context->results, text, environment, options.preserve_numeric_ids);
    sw_ids words = assembly.words;
    if (assembly.too_new)
        sw_fail(context, SW_INVALID_INPUT, assembly.too_new_place,
                "%s needs SPIR-V 1.%u, but this module is 1.%u; choose a later target environment",
                sw_spirv_entry_name(assembly.too_new), SPV_MINOR(sw_spirv_first_version(assembly.too_new)),
                SPV_MINOR(words.items[1]));
    finish(context, self, words.items, words.count * sizeof(uint32_t));
}

/* Text must assemble back to the module, or say that it cannot. A wrong id bound is no obstacle. */
static const sw_spirv_module *parse_printable(sw_arena *arena, sw_string binary, bool allow_unknown)
{
    sw_spirv_parse_options options = {.max_bound = UINT32_MAX, .keep_unknown = true};
    const sw_spirv_module *module = sw_spirv_parse(arena, binary.text, binary.length, options);
    options.keep_unknown = false;
    SW_SPIRV_EACH_INST (inst, module) {
        uint32_t word = sw_spirv_offset(module, inst);
        if (!allow_unknown && sw_spirv_is_unknown(inst))
            return sw_spirv_parse(arena, binary.text, binary.length, options); /* which says what it is */
        if (inst->id && sw_spirv_def(module, inst->id) != inst)
            sw_fail(arena->context, SW_INVALID_INPUT, SW_NOWHERE, "%s at word %u defines id %u a second time",
                    sw_spirv_opcode_name(inst->opcode), word, inst->id);
        if (inst->opcode == SPV_OP_SPEC_CONSTANT_OP && !sw_spirv_is_unknown(inst) &&
            !sw_spirv_can_specialise(inst->words[3]))
            sw_fail(arena->context, SW_INVALID_INPUT, SW_NOWHERE,
                    "OpSpecConstantOp at word %u cannot perform %s", word,
                    sw_spirv_opcode_name(inst->words[3]));
    }
    return module;
}

static void disassemble(sw_context *context, void *argument)
{
    call *self = argument;
    sw_disassemble_options options;
    sw_string input = begin(context, self, &options, sizeof options);
    sw_set_source_name(context, self->source->name);
    sw_string binary = sw_spirv_to_binary(&context->work, input, NULL, true).bytes;
    const sw_spirv_module *module = parse_printable(&context->work, binary, options.unknown_opcodes);
    sw_buffer text = {.arena = &context->results};
    SW_RESERVE(text.arena, &text, SW_MIN(binary.length / sizeof(uint32_t) * TEXT_BYTES_PER_WORD, INT32_MAX));
    sw_spirv_print_module(&context->work, module, &options, &text);
    finish(context, self, sw_buffer_text(&text), text.count);
}

static sw_status perform(sw_context *context, void (*body)(sw_context *, void *), call self,
                         const sw_spirv_output **result)
{
    sw_status status = sw_guarded_call(context, body, &self);
    *result = self.result;
    return status;
}

sw_status sw_spirv_assemble(sw_context *context, const sw_source *source, const sw_assemble_options *options,
                            const sw_spirv_output **result)
{
    return perform(context, assemble, (call){source, options, NULL}, result);
}

sw_status sw_spirv_disassemble(sw_context *context, const sw_source *source,
                               const sw_disassemble_options *options, const sw_spirv_output **result)
{
    return perform(context, disassemble, (call){source, options, NULL}, result);
}
