/* instrument.c - sw_spirv_instrument: choose the set, run the steps, and describe what is checked. */
#include "spirv/instrument/instrumenter.h"
#include "spirv/source.h"

enum { ALL_CHECKS = (1 << (SW_ACCESS_STRAY_ADDRESS + 1)) - 1 };

typedef struct instrument_call {
    const sw_source *source;
    const sw_instrument_options *given;
    sw_instrument_options options;
    sw_validate_options validation;
    const sw_instrumented *result;
} instrument_call;

static void choose_set(sw_instrumenter *self)
{
    sw_instrument_options *options = &self->options;
    uint64_t next = 0;
    SW_EDIT_EACH (note, &self->editor->sections[SW_SECTION_ANNOTATIONS]) {
        if (note->opcode != SPV_OP_DECORATE || note->words[2] != SPV_DECORATION_DESCRIPTOR_SET)
            continue;
        next = SW_MAX(next, (uint64_t)note->words[3] + 1);
        if (options->has_set && note->words[3] == options->set)
            sw_fail(self->arena->context, SW_INVALID_USAGE, SW_NOWHERE,
                    "the module uses set %u itself; choose another", options->set);
    }
    if (!options->has_set && next > UINT32_MAX)
        sw_fail(self->arena->context, SW_INVALID_USAGE, SW_NOWHERE,
                "there is no set after the module's last; name one");
    if (!options->has_set)
        options->set = (uint32_t)next;
}

static const char *name_of(const sw_editor *editor, uint32_t id)
{
    SW_EDIT_EACH_NOTE (note, editor, id)
        if (note->opcode == SPV_OP_NAME)
            return sw_edit_string(editor, note, 2);
    return "";
}

static const char *describe_variable(const sw_editor *editor, sw_arena *results, uint32_t variable)
{
    sw_buffer text = {.arena = results};
    const char *name = name_of(editor, variable);
    if (!name[0]) /* GLSL's blocks need no instance name */
        name = name_of(editor, sw_edit_pointee(editor, variable));
    if (name[0])
        sw_print(&text, "`%.100s` (", name);
    sw_print(&text, "set %u, binding %u%s",
             sw_edit_find_decoration(editor, variable, SPV_DECORATION_DESCRIPTOR_SET)->words[3],
             sw_edit_find_decoration(editor, variable, SPV_DECORATION_BINDING)->words[3], name[0] ? ")" : "");
    return sw_buffer_text(&text);
}

static void describe_place(const sw_editor *editor, sw_arena *results, const sw_edit_inst *inst,
                           sw_checked_access *into)
{
    if (!inst->place)
        return;
    const sw_edit_place *place = &editor->places.items[inst->place];
    const sw_edit_inst *line = place->parts[SW_PLACE_LINE], *debug_line = place->parts[SW_PLACE_DEBUG_LINE];
    uint64_t number = line ? sw_edit_word(line, 2) : 0;
    uint32_t file = line ? sw_edit_word(line, 1) : 0;
    if (debug_line && sw_edit_scalar_bits(editor, sw_edit_word(debug_line, 6), &number))
        file = sw_edit_word(sw_edit_def(editor, debug_line->words[5]), 5);
    if (sw_edit_def(editor, file)->opcode != SPV_OP_STRING)
        return;
    into->source_file =
        sw_copy_string(results, sw_string_of(sw_edit_string(editor, sw_edit_def(editor, file), 2)));
    into->source_line = (uint32_t)number;
}

static void describe_accesses(const sw_instrumenter *self, sw_arena *results, sw_instrumented *result)
{
    const sw_checked_access **list = SW_NEW(results, const sw_checked_access *, self->accesses.count);
    SW_EACH (access, &self->accesses) {
        sw_checked_access *described = SW_NEW(results, sw_checked_access, 1);
        described->instruction = sw_edit_origin(self->editor, access->inst) - 1;
        described->operation = sw_spirv_opcode_name(access->inst->opcode);
        if (access->variable)
            described->descriptor = describe_variable(self->editor, results, access->variable);
        describe_place(self->editor, results, access->inst, described);
        list[result->access_count++] = described;
    }
    result->accesses = list;
}

static void instrument(sw_context *context, void *argument)
{
    instrument_call *call = argument;
    sw_set_source_name(context, call->source->name);
    sw_spirv_module *module =
        sw_spirv_parse_source(&context->work, call->source, call->validation.environment);
    sw_instrumenter self = {
        .editor = sw_edit_open(module, true), .arena = &context->work, .options = call->options};
    sw_instrumented *result = SW_NEW(&context->results, sw_instrumented, 1);
    sw_edit_flatten_groups(self.editor);
    choose_set(&self);
    if (sw_edit_has_capability(self.editor, SPV_CAPABILITY_SHADER)) {
        sw_instrument_find(&self);
        describe_accesses(&self, &context->results, result);
        sw_instrument_guard(&self);
        sw_instrument_entry_points(&self);
    }
    sw_string words = sw_edit_write(self.editor, &context->results, (sw_edit_write_options){0});
    result->data = words.text;
    result->size = words.length;
    result->set = self.options.set;
    for (uint32_t binding = 0; binding < SW_COUNT_OF(self.buffers); binding++)
        result->bindings |= (uint32_t)(self.buffers[binding] != 0) << binding;
    call->result = result;
}

/* Only an index that is in range can be looked up among the written ones. */
static void read_options(sw_context *context, void *argument)
{
    instrument_call *call = argument;
    sw_instrument_options *options = &call->options;
    sw_read_sized_struct(context, options, sizeof *options, call->given);
    sw_read_sized_struct(context, &call->validation, sizeof call->validation, options->validation);
    if (options->checks > ALL_CHECKS)
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "an unknown check is asked for");
    if (options->checks == 0)
        options->checks = ALL_CHECKS;
    if (options->checks >> SW_ACCESS_UNWRITTEN_DESCRIPTOR & 1)
        options->checks |= 1 << SW_ACCESS_INDEX_OUT_OF_RANGE;
}

sw_status sw_spirv_instrument(sw_context *context, const sw_source *source,
                              const sw_instrument_options *options, const sw_instrumented **result)
{
    instrument_call call = {.source = source, .given = options};
    sw_status status = sw_guarded_call(context, read_options, &call);
    if (status == SW_OK)
        status = sw_spirv_validate(context, source, &call.validation, NULL);
    if (status == SW_OK)
        status = sw_guarded_call(context, instrument, &call);
    *result = call.result;
    return status;
}
