/* lines.c - the places in the source that a module's debug instructions give, and the texts that it holds.
 *
 * They are read only for the details of a compile. What is not understood is left out. */
#include "front/spirv/reader.h"

typedef struct scanner {
    spv_reader *reader;
    sw_debug_info *debug;
    sw_arena *arena;
    sw_map strings; /* by id: its place in `texts`, from 1 */
    SW_VECTOR(const char *) texts;
    sw_debug_line current;
    const char *file; /* whose text is being put together */
    sw_buffer text;
} scanner;

/* NULL unless the id is an OpString. */
static const char *string_named(const scanner *self, uint32_t id)
{
    uint32_t number = sw_map_get(&self->strings, id);
    return number ? self->texts.items[number - 1] : NULL;
}

static void begin_text(scanner *self, const char *file)
{
    if (self->file && self->text.count > 0)
        SW_PUSH(self->arena, &self->debug->sources,
                (sw_source){self->file, self->text.items, self->text.count});
    self->file = file;
    self->text = (sw_buffer){.arena = self->arena};
}

/* glslang puts its options before an OpSource's text, and then sets the line back to 1. */
static void add_text(scanner *self, const char *text)
{
    static const char marker[] = "// OpModuleProcessed ", reset[] = "\n#line 1\n";
    const char *end = text && strncmp(text, marker, strlen(marker)) == 0 ? strstr(text, reset) : NULL;
    if (text)
        sw_append_text(&self->text, end && self->text.count == 0 ? end + strlen(reset) : text);
}

static uint32_t count_in(const scanner *self, spv_inst *inst, uint32_t word)
{
    spv_inst *constant = definition_of(self->reader, sw_spirv_word(inst, word));
    return constant->opcode == SPV_OP_CONSTANT ? sw_spirv_word(constant, 3) : 0;
}

static void scan_shader_debug(scanner *self, spv_inst *inst)
{
    uint32_t first = sw_spirv_word(inst, 5);
    switch (sw_spirv_word(inst, 4)) {
    case SPV_SHADER_DEBUG_SOURCE:
        begin_text(self, string_named(self, first));
        add_text(self, string_named(self, sw_spirv_word(inst, 6)));
        break;
    case SPV_SHADER_DEBUG_SOURCE_CONTINUED: add_text(self, string_named(self, first)); break;
    case SPV_SHADER_DEBUG_LINE:
        self->current.file = string_named(self, sw_spirv_word(definition_of(self->reader, first), 5));
        self->current.place = (sw_place){count_in(self, inst, 6), count_in(self, inst, 8)};
        break;
    case SPV_SHADER_DEBUG_NO_LINE: self->current = (sw_debug_line){0}; break;
    default: break;
    }
}

static void scan(scanner *self, spv_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_STRING:
        SW_PUSH(self->arena, &self->texts, sw_spirv_string(self->arena, inst, 2));
        *sw_map_slot(&self->strings, inst->id) = self->texts.count;
        break;
    case SPV_OP_SOURCE:
        begin_text(self, string_named(self, sw_spirv_word(inst, 3)));
        add_text(self, sw_spirv_string(self->arena, inst, 4));
        break;
    case SPV_OP_SOURCE_CONTINUED: add_text(self, sw_spirv_string(self->arena, inst, 1)); break;
    case SPV_OP_LINE:
        self->current.file = string_named(self, inst->words[1]);
        self->current.place = (sw_place){inst->words[2], inst->words[3]};
        break;
    case SPV_OP_NO_LINE:
    case SPV_OP_FUNCTION_END: self->current = (sw_debug_line){0}; break;
    case SPV_OP_EXT_INST:
        if (inst->set == SPV_SET_SHADER_DEBUG)
            scan_shader_debug(self, inst);
        break;
    default: break;
    }
}

void sw_spv_note_lines(spv_reader *reader, sw_debug_info *debug)
{
    const sw_spirv_module *module = reader->source.module;
    scanner self = {.reader = reader,
                    .debug = debug,
                    .arena = reader->module->arena,
                    .strings.arena = reader->module->arena};
    reader->numbers_instructions = debug->numbers_instructions = !reader->source.assembly;
    SW_SPIRV_EACH_INST (inst, module) {
        scan(&self, inst);
        reader->inst = inst;
        if (inst->block && self.current.file && self.current.place.line)
            *sw_debug_entry(debug, sw_spv_line(reader)) = self.current;
    }
    reader->inst = NULL;
    begin_text(&self, NULL);
}
