/* findings.c - giving each error its instruction, its function and its line of source. */
#include "base/sort.h"
#include "spirv/val/frame.h"

enum { LONGEST_EXCERPT = 400 };

typedef struct source_place {
    uint32_t file; /* an OpString */
    uint32_t line, column;
} source_place;

typedef SW_VECTOR(sw_string) source_lines;

typedef struct collector {
    sw_validator *v;
    sw_arena *results;
    val_inst *next;     /* the instructions before it have been followed */
    source_place place; /* in force there */
    sw_map file_numbers;
    SW_VECTOR(source_lines) files;
} collector;

static bool is_shader_debug(val_inst *inst, uint32_t number)
{
    return is_extended(inst) && inst->set == SPV_SET_SHADER_DEBUG && inst->words[4] == number;
}

static uint32_t constant_at(const sw_validator *v, val_inst *inst, uint32_t word)
{
    uint64_t value;
    integer_value(v, word_at(inst, word), &value);
    return (uint32_t)value;
}

static void follow_lines(collector *c, val_inst *until)
{
    for (; c->next < until; c->next++) {
        val_inst *inst = c->next;
        if (inst->opcode == SPV_OP_LINE)
            c->place = (source_place){inst->words[1], inst->words[2], inst->words[3]};
        else if (is_shader_debug(inst, SPV_SHADER_DEBUG_LINE))
            c->place = (source_place){word_at(def_at(c->v, inst, 5), 5), constant_at(c->v, inst, 6),
                                      constant_at(c->v, inst, 8)};
        else if (inst->opcode == SPV_OP_NO_LINE || is_shader_debug(inst, SPV_SHADER_DEBUG_NO_LINE) ||
                 sw_spirv_ends_block(inst->opcode))
            c->place = (source_place){0};
    }
}

static const char *string_named(sw_validator *v, uint32_t id)
{
    return def_of(v, id)->opcode == SPV_OP_STRING ? sw_spirv_string(v->arena, def_of(v, id), 2) : "";
}

static const char *text_of_file(sw_validator *v, uint32_t file)
{
    sw_buffer text = {.arena = v->arena};
    bool continuing = false;
    SW_SPIRV_EACH_INST (inst, v->module) {
        if (inst->opcode == SPV_OP_SOURCE && word_at(inst, 3) == file && !text.count) {
            sw_append_text(&text, sw_spirv_string(v->arena, inst, 4));
            continuing = true;
        } else if (is_shader_debug(inst, SPV_SHADER_DEBUG_SOURCE) && word_at(inst, 5) == file &&
                   !text.count) {
            sw_append_text(&text, string_named(v, word_at(inst, 6)));
            continuing = true;
        } else if (continuing && inst->opcode == SPV_OP_SOURCE_CONTINUED) {
            sw_append_text(&text, sw_spirv_string(v->arena, inst, 1));
        } else if (continuing && is_shader_debug(inst, SPV_SHADER_DEBUG_SOURCE_CONTINUED)) {
            sw_append_text(&text, string_named(v, word_at(inst, 5)));
        } else {
            continuing = false;
        }
    }
    return sw_buffer_text(&text);
}

/* glslang puts lines of its own before the source, and then "#line 1". Other directives would make the
 * numbers ambiguous, so a file that has any gives no excerpts. */
static source_lines split_lines(sw_arena *arena, const char *text)
{
    source_lines lines = {0};
    bool restarted = false;
    while (*text) {
        sw_string line = {text, strcspn(text, "\r\n")};
        text += line.length + (text[line.length] == '\r');
        text += *text == '\n';
        SW_PUSH(arena, &lines, line);
        if (strncmp(line.text, "#line ", 6) != 0)
            continue;
        lines.count = 0;
        if (restarted || !sw_string_is(line, "#line 1"))
            break;
        restarted = true;
    }
    return lines;
}

static const char *keep(const collector *c, sw_string text)
{
    text.length = SW_MIN(text.length, LONGEST_EXCERPT);
    return sw_copy_string(c->results, text);
}

static void add_source(collector *c, sw_finding *finding)
{
    source_place place = c->place;
    if (def_of(c->v, place.file)->opcode != SPV_OP_STRING)
        return;
    finding->source_file = keep(c, sw_string_of(string_named(c->v, place.file)));
    finding->source_line = place.line;
    finding->source_column = place.column;
    uint32_t *number = sw_map_slot(&c->file_numbers, place.file);
    if (!*number) {
        SW_PUSH(c->v->arena, &c->files, split_lines(c->v->arena, text_of_file(c->v, place.file)));
        *number = c->files.count;
    }
    source_lines lines = c->files.items[*number - 1];
    if (place.line > 0 && place.line <= lines.count)
        finding->source_text = keep(c, lines.items[place.line - 1]);
}

static const sw_finding *describe(collector *c, const sw_error *error)
{
    sw_validator *v = c->v;
    sw_finding *finding = SW_NEW(c->results, sw_finding, 1);
    finding->message = error->message;
    finding->rule = error->rule ? keep(c, sw_string_of(error->rule)) : NULL;
    if (!error->inst)
        return finding;
    val_inst *inst = &v->module->insts.items[error->inst];
    finding->instruction = keep(c, sw_string_of(sw_show_instruction(v, inst)));
    finding->word = sw_spirv_offset(v->module, inst);
    if (function_of(v, inst)->inst->id)
        finding->function = keep(c, sw_string_of(sw_show_id(v, function_of(v, inst)->inst->id)));
    if (v->reports->assembly && error->inst < v->reports->assembly->places.count)
        finding->line = v->reports->assembly->places.items[error->inst].line;
    follow_lines(c, inst);
    add_source(c, finding);
    return finding;
}

const sw_validated *sw_collect_findings(sw_validator *v)
{
    const sw_reports *reports = v->reports;
    collector c = {v, &v->arena->context->results, v->module->insts.items,
                   .file_numbers = {.arena = v->arena}};
    sw_keys order = {0};
    for (uint32_t i = 0; i < reports->errors.count; i++)
        SW_PUSH(v->arena, &order, sw_pair_key(reports->errors.items[i].inst, i));
    sw_sort_keys(&order);
    const sw_finding **findings = SW_NEW(c.results, const sw_finding *, order.count);
    for (uint32_t i = 0; i < order.count; i++)
        findings[i] = describe(&c, &reports->errors.items[(uint32_t)order.items[i]]);
    sw_validated *result = SW_NEW(c.results, sw_validated, 1);
    *result = (sw_validated){findings, order.count, reports->omitted};
    return result;
}
