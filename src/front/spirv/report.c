/* report.c - messages with the place of the current instruction: its line in text, or its word in a binary.
 */
#include "front/spirv/reader.h"

/* The operation of an OpSpecConstantOp is read from a copy. */
static spv_inst *in_module(const spv_reader *reader)
{
    return reader->inst->id ? definition_of(reader, reader->inst->id) : reader->inst;
}

sw_place sw_spv_place(const spv_reader *reader)
{
    const sw_spirv_assembly *text = reader->source.assembly;
    return text && reader->inst
               ? text->places.items[sw_spirv_number(reader->source.module, in_module(reader))]
               : SW_NOWHERE;
}

uint32_t sw_spv_line(const spv_reader *reader)
{
    return reader->source.assembly        ? sw_spv_place(reader).line
           : reader->numbers_instructions ? sw_spirv_number(reader->source.module, reader->inst)
                                          : reader->source_line;
}

/* A word's number means little to one who wrote GLSL, so this adds what the module knows of its source. */
static void print_binary_place(const spv_reader *reader, sw_buffer *message)
{
    spv_inst *inst = reader->inst, *first = &reader->source.module->insts.items[1];
    const char *name = sw_spv_name_of(reader, inst->id);
    sw_print(message, " (%s", sw_spirv_opcode_name(inst->opcode));
    if (name)
        sw_print(message, " `%.80s`", name);
    sw_print(message, " at word %td", in_module(reader)->words - first->words + SPV_HEADER_WORDS);
    if (reader->source_line)
        sw_print(message, ", from line %u of the source", reader->source_line);
    sw_print(message, ")");
}

static _Noreturn void fail(const spv_reader *reader, sw_status status, sw_buffer *message)
{
    if (reader->inst && !reader->source.assembly)
        print_binary_place(reader, message);
    sw_fail(reader->context, status, sw_spv_place(reader), "%s", sw_buffer_text(message));
}

void sw_spv_refuse(const spv_reader *reader, const char *format, ...)
{
    sw_buffer message = {.arena = reader->arena};
    va_list arguments;
    va_start(arguments, format);
    sw_print_list(&message, format, arguments);
    va_end(arguments);
    fail(reader, SW_UNSUPPORTED, &message);
}

void sw_spv_fail(const spv_reader *reader, const char *format, ...)
{
    sw_buffer message = {.arena = reader->arena};
    va_list arguments;
    va_start(arguments, format);
    sw_print_list(&message, format, arguments);
    va_end(arguments);
    fail(reader, SW_INVALID_INPUT, &message);
}

const char *sw_spv_name_of(const spv_reader *reader, uint32_t id)
{
    uint32_t number = sw_map_get(&reader->names, id);
    const char *name = sw_spirv_string(reader->arena, &reader->source.module->insts.items[number], 2);
    return name[0] ? sw_copy_string(reader->module->arena, sw_string_of(name)) : NULL;
}
