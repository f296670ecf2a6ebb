/* disassemble.c - the layout of a module's text: its header, headings, indentation and comments. */
#include "spirv/disassemble.h"

#include "base/map.h"
#include "spirv/outline.h"
#include "spirv/print.h"

enum { MARGIN = 15, SPACES_PER_DEPTH = 2, FIRST_COMMENT_COLUMN = 52, LAST_SHARED_COMMENT_COLUMN = 256 };

typedef enum section { NO_SECTION, DEBUG_SECTION, ANNOTATION_SECTION, TYPE_SECTION, SECTION_COUNT } section;

typedef struct page {
    sw_arena *arena;
    const sw_disassemble_options *options;
    sw_spirv_printer printer;
    bool has_heading[SECTION_COUNT];
    uint32_t comment_column; /* of the previous line's comment, or 0 */
    sw_buffer comment;
    SW_VECTOR(sw_buffer) decorations; /* as text, from 1 */
    sw_map decorations_by_id;
} page;

static void print_header(sw_buffer *out, const sw_spirv_module *module)
{
    uint32_t tool = module->generator >> 16;
    sw_print(out, "; SPIR-V\n; Version: %u.%u\n; Generator: ", module->version >> 16,
             SPV_MINOR(module->version));
    if (sw_spirv_generator_name(tool))
        sw_append_text(out, sw_spirv_generator_name(tool));
    else
        sw_print(out, "Unknown(%u)", tool);
    sw_print(out, "; %u\n; Bound: %u\n; Schema: %u\n", module->generator & 0xffff, module->bound,
             module->schema);
}

static section section_of(unsigned opcode)
{
    const sw_spirv_entry *entry = sw_spirv_find_opcode(opcode);
    if (opcode == SPV_OP_DECORATION_GROUP || opcode == SPV_OP_TYPE_FORWARD_POINTER)
        return NO_SECTION;
    switch (entry->instruction_class) {
    case SPV_CLASS_DEBUG: return DEBUG_SECTION;
    case SPV_CLASS_ANNOTATION: return ANNOTATION_SECTION;
    default: return strncmp(sw_spirv_entry_name(entry), "OpType", 6) == 0 ? TYPE_SECTION : NO_SECTION;
    }
}

static void print_heading(page *self, const sw_spirv_inst *inst)
{
    static const char headings[SECTION_COUNT][32] = {[DEBUG_SECTION] = "Debug Information",
                                                     [ANNOTATION_SECTION] = "Annotations",
                                                     [TYPE_SECTION] = "Types, variables and constants"};
    sw_buffer *out = self->printer.out;
    int margin = (int)self->printer.margin;
    section begun = section_of(inst->opcode);
    if (inst->opcode == SPV_OP_FUNCTION) {
        sw_print(out, "%s\n%*s; Function ", self->options->nested_indent ? "\n" : "", margin, "");
        sw_spirv_print_name(&self->printer, inst->id);
        sw_append_text(out, "\n");
    } else if (begun != NO_SECTION && !self->has_heading[begun]) {
        self->has_heading[begun] = true;
        sw_print(out, "\n%*s; %s\n", margin, "", headings[begun]);
    }
}

static sw_buffer *add_to_list(sw_buffer *list)
{
    if (list->count)
        sw_append_text(list, ", ");
    return list;
}

static void note_decoration(page *self, const sw_spirv_inst *inst)
{
    uint32_t *slot = sw_map_slot(&self->decorations_by_id, inst->words[1]);
    if (!*slot) {
        SW_PUSH(self->arena, &self->decorations, (sw_buffer){.arena = self->arena});
        *slot = self->decorations.count;
    }
    sw_spirv_printer aside = self->printer;
    aside.out = add_to_list(&self->decorations.items[*slot - 1]);
    sw_spirv_print_operands(&aside, inst, 2);
}

static void compose_comment(page *self, const sw_spirv_inst *inst)
{
    sw_buffer *comment = &self->comment;
    comment->count = 0;
    if (self->options->offsets) {
        bool colour = self->printer.colour;
        size_t offset = sw_spirv_offset(self->printer.module, inst) * sizeof(uint32_t);
        sw_print(comment, "%s0x%08zx%s", colour ? SW_SPIRV_GREY : "", offset,
                 colour ? SW_SPIRV_NO_COLOUR : "");
    }
    if (!self->options->comments)
        return;
    if (inst->opcode == SPV_OP_NAME)
        sw_print(add_to_list(comment), "id %%%u", inst->words[1]);
    if (inst->opcode == SPV_OP_DECORATE)
        note_decoration(self, inst);
    uint32_t found = sw_map_get(&self->decorations_by_id, inst->id);
    if (found)
        sw_append(add_to_list(comment), self->decorations.items[found - 1].items,
                  self->decorations.items[found - 1].count);
}

/* Of what has been written since `start`, without its colours. */
static uint32_t visible_length(const sw_buffer *out, uint32_t start)
{
    uint32_t length = 0;
    bool in_colour = false;
    for (uint32_t i = start; i < out->count; i++) {
        in_colour |= out->items[i] == '\033';
        length += !in_colour;
        in_colour &= out->items[i] != 'm';
    }
    return length;
}

/* Comments on adjacent lines stay in one column, which moves only to the right. */
static void print_comment(page *self, uint32_t line_start)
{
    sw_buffer *out = self->printer.out;
    if (self->comment.count == 0) {
        self->comment_column = 0;
        return;
    }
    uint32_t length = visible_length(out, line_start), column = (uint32_t)sw_align_up(length + 2, 4);
    column = SW_MAX(column, SW_MAX(self->comment_column, FIRST_COMMENT_COLUMN));
    self->comment_column = SW_MIN(column, LAST_SHARED_COMMENT_COLUMN);
    memset(sw_append_zeros(out, column - length), ' ', column - length);
    sw_append_text(out, "; ");
    SW_EACH (character, &self->comment)
        SW_PUSH(out->arena, out,
                *character == '\n' ? ' ' : *character); /* a decoration's string may hold one */
}

static void print_line(page *self, const sw_spirv_inst *inst, uint32_t depth)
{
    sw_buffer *out = self->printer.out;
    const sw_disassemble_options *options = self->options;
    bool unknown = sw_spirv_is_unknown(inst);
    if (options->comments && !unknown)
        print_heading(self, inst);
    if (options->nested_indent && inst->opcode == SPV_OP_LABEL)
        sw_append_text(out, "\n");
    uint32_t start = out->count;
    sw_spirv_print_inst(&self->printer, inst, options->nested_indent ? depth * SPACES_PER_DEPTH : 0);
    if (unknown) {
        sw_append_text(out, "  ; note: ID bound may be incorrect after reassembly");
    } else if (options->comments || options->offsets) {
        compose_comment(self, inst);
        print_comment(self, start);
    }
    SW_PUSH(out->arena, out, '\n');
}

/* Returns the instruction after them. */
static const sw_spirv_inst *print_blocks(page *self, const sw_spirv_inst *label)
{
    sw_spirv_outline outline =
        sw_spirv_outline_blocks(self->arena, self->printer.module, label, self->options->reorder_blocks);
    const sw_spirv_inst *end = label;
    SW_EACH (block, &outline)
        end = SW_MAX(end, block->end);
    for (const sw_spirv_inst *inst = label; inst < end && self->options->comments; inst++)
        if (!sw_spirv_is_unknown(inst))
            print_heading(self, inst); /* before all the blocks, since they may move */
    SW_EACH (block, &outline)
        for (const sw_spirv_inst *inst = block->label; inst < block->end; inst++)
            print_line(self, inst, block->depth + (inst != block->label));
    return end;
}

void sw_spirv_print_module(sw_arena *arena, const sw_spirv_module *module,
                           const sw_disassemble_options *options, sw_buffer *out)
{
    page self = {.arena = arena,
                 .options = options,
                 .printer = {out, module, options->raw_ids ? NULL : sw_spirv_name_ids(arena, module),
                             options->colour, options->no_indent ? 0 : MARGIN},
                 .comment = {.arena = arena},
                 .decorations_by_id = {.arena = arena}};
    if (!options->no_header)
        print_header(out, module);
    for (const sw_spirv_inst *inst = module->insts.items + 1; inst < sw_spirv_end(module);) {
        if (inst->opcode == SPV_OP_LABEL && (options->nested_indent || options->reorder_blocks))
            inst = print_blocks(&self, inst);
        else
            print_line(&self, inst++, 0);
    }
}
