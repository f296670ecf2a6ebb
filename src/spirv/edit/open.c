/* open.c - sorting a parsed module's instructions into lists. Whatever is out of order stays where it is. */
#include "spirv/edit/editor.h"
#include "spirv/functions.h"

typedef struct opener {
    sw_editor *editor;
    sw_edit_block *list;
    sw_edit_place place;
    uint32_t place_number; /* of `place`, unless it has `moved` */
    bool moved;
} opener;

static sw_edit_section section_of(uint32_t opcode)
{
    switch (opcode) {
    case SPV_OP_CAPABILITY:
    case SPV_OP_CONDITIONAL_CAPABILITY_INTEL: return SW_SECTION_CAPABILITIES;
    case SPV_OP_EXTENSION:
    case SPV_OP_CONDITIONAL_EXTENSION_INTEL: return SW_SECTION_EXTENSIONS;
    case SPV_OP_EXT_INST_IMPORT: return SW_SECTION_IMPORTS;
    case SPV_OP_MEMORY_MODEL:
    case SPV_OP_SAMPLER_IMAGE_ADDRESSING_MODE_NV: return SW_SECTION_MEMORY_MODEL;
    case SPV_OP_ENTRY_POINT:
    case SPV_OP_CONDITIONAL_ENTRY_POINT_INTEL: return SW_SECTION_ENTRY_POINTS;
    case SPV_OP_EXECUTION_MODE:
    case SPV_OP_EXECUTION_MODE_ID: return SW_SECTION_EXECUTION_MODES;
    case SPV_OP_NAME:
    case SPV_OP_MEMBER_NAME: return SW_SECTION_NAMES;
    case SPV_OP_MODULE_PROCESSED: return SW_SECTION_PROCESSES;
    case SPV_OP_LINE:
    case SPV_OP_NO_LINE: return SW_SECTION_DECLARATIONS;
    case SPV_OP_GRAPH_ARM:
    case SPV_OP_GRAPH_ENTRY_POINT_ARM: return SW_SECTION_GRAPHS;
    default: break;
    }
    const sw_spirv_entry *entry = sw_spirv_find_opcode(opcode);
    if (!entry || (opcode >= SPV_OP_ALIAS_DOMAIN_DECL_INTEL && opcode <= SPV_OP_ALIAS_SCOPE_LIST_DECL_INTEL))
        return SW_SECTION_CAPABILITIES; /* which leaves it in the section that has been reached */
    return entry->instruction_class == SPV_CLASS_DEBUG        ? SW_SECTION_SOURCES
           : entry->instruction_class == SPV_CLASS_ANNOTATION ? SW_SECTION_ANNOTATIONS
                                                              : SW_SECTION_DECLARATIONS;
}

static bool set_part(opener *state, unsigned part, sw_edit_inst *inst)
{
    sw_edit_inst *old = state->place.parts[part];
    uint32_t skipped = part == SW_PLACE_LINE ? 1 : 3;
    if (old && inst && old->count == inst->count &&
        memcmp(old->words + skipped, inst->words + skipped, (inst->count - skipped) * sizeof(uint32_t)) == 0)
        return true;
    state->moved |= old != inst;
    state->place.parts[part] = inst;
    return true;
}

static bool lift(opener *state, sw_edit_inst *inst)
{
    if (sw_spirv_is_line(inst->opcode))
        return set_part(state, SW_PLACE_LINE, inst->opcode == SPV_OP_LINE ? inst : NULL);
    if (!sw_edit_is_debug_info(inst))
        return false;
    uint32_t number = inst->words[4];
    if (number == SPV_SHADER_DEBUG_SCOPE || number == SPV_SHADER_DEBUG_NO_SCOPE)
        return set_part(state, SW_PLACE_SCOPE, number == SPV_SHADER_DEBUG_SCOPE ? inst : NULL);
    if (inst->set == SPV_SET_SHADER_DEBUG &&
        (number == SPV_SHADER_DEBUG_LINE || number == SPV_SHADER_DEBUG_NO_LINE))
        return set_part(state, SW_PLACE_DEBUG_LINE, number == SPV_SHADER_DEBUG_LINE ? inst : NULL);
    return false;
}

static void give_place(opener *state, sw_edit_inst *inst)
{
    if (state->moved) {
        state->place_number = state->editor->places.count;
        SW_PUSH(state->editor->arena, &state->editor->places, state->place);
        state->moved = false;
    }
    inst->place = state->place_number;
    if (inst->place && sw_spirv_ends_block(inst->opcode)) {
        state->place = (sw_edit_place){0};
        state->place_number = 0;
    }
}

static void begin_function(opener *state)
{
    sw_editor *editor = state->editor;
    sw_edit_function *function = SW_NEW(editor->arena, sw_edit_function, 1);
    function->head.function = function->tail.function = function;
    function->previous = editor->last;
    *(editor->last ? &editor->last->next : &editor->first) = function;
    editor->last = function;
    state->list = &function->head;
}

static void begin_block(opener *state, sw_edit_inst *label)
{
    sw_edit_function *function = state->list->function;
    label->block = state->list = SW_NEW(state->editor->arena, sw_edit_block, 1);
    state->list->label = label;
    state->editor->ids.items[label->id].def = label;
    sw_edit_move_block(state->list, function, function->last);
}

static void add_instruction(opener *state, sw_edit_inst *inst)
{
    sw_editor *editor = state->editor;
    sw_edit_function *function = state->list->function;
    sw_edit_block *graphs = &editor->sections[SW_SECTION_GRAPHS];
    bool in_function = function && state->list != &function->tail;
    if (inst->opcode == SPV_OP_LABEL && in_function) {
        begin_block(state, inst);
        return;
    }
    if (inst->opcode == SPV_OP_FUNCTION && state->list != graphs) {
        begin_function(state);
    } else if (inst->opcode == SPV_OP_FUNCTION_END && in_function) {
        state->list = &function->tail;
    } else if (!in_function) {
        sw_edit_block *section = &editor->sections[section_of(inst->opcode)];
        if (section == graphs || (!function && section > state->list))
            state->list = section;
    }
    if (sw_edit_is_note(inst->opcode) && inst->words[1] >= editor->ids.count)
        sw_fail(editor->arena->context, SW_INVALID_INPUT, SW_NOWHERE,
                "%s names id %u, which is never defined", sw_spirv_opcode_name(inst->opcode), inst->words[1]);
    sw_edit_insert(editor, sw_edit_end_of(state->list), inst);
    /* After one unknown word all are. */
    if (inst->kinds[inst->count - 1] == SW_SPIRV_WORD_UNKNOWN || !sw_spirv_find_opcode(inst->opcode)) {
        editor->has_unknown = true;
        if (in_function)
            function->has_unknown = true;
    }
}

/* Most instructions are ordinary ones in the middle of a block, with the place of the one before. */
static bool append_plainly(const opener *state, sw_edit_inst *inst)
{
    sw_edit_block *block = state->list;
    bool is_ordinary = inst->opcode >= SPV_OP_VARIABLE && inst->opcode <= SPV_OP_PHI;
    if (!is_ordinary || !block->label || !block->last || state->moved ||
        inst->kinds[inst->count - 1] == SW_SPIRV_WORD_UNKNOWN)
        return false;
    inst->block = block;
    inst->place = state->place_number;
    inst->previous = block->last;
    block->last->next = inst;
    block->last = inst;
    if (inst->id)
        state->editor->ids.items[inst->id].def = inst;
    return true;
}

sw_editor *sw_edit_open(sw_spirv_module *module, bool lift_places)
{
    sw_arena *arena = module->arena;
    sw_editor *editor = SW_NEW(arena, sw_editor, 1);
    *editor = (sw_editor){.arena = arena,
                          .version = module->version,
                          .generator = module->generator,
                          .schema = module->schema,
                          .big_endian = module->big_endian,
                          .originals = SW_NEW_UNSET(arena, sw_edit_inst, module->insts.count),
                          .original_count = module->insts.count};
    uint32_t bound = SW_MAX(module->definitions.count, SW_MIN(module->bound, SW_SPIRV_USUAL_MAX_BOUND));
    SW_RESERVE(arena, &editor->ids, (size_t)bound + module->insts.count + 64);
    editor->ids.count = SW_MAX(bound, 1);
    for (sw_edit_id *id = editor->ids.items, *end = id + editor->ids.count; id < end; id++)
        *id = (sw_edit_id){.def = editor->originals};
    editor->first_fresh_id = bound;
    SW_PUSH(arena, &editor->places, (sw_edit_place){0});
    SW_PUSH(arena, &editor->notes, (sw_edit_note){0});
    opener state = {.editor = editor, .list = editor->sections};
    for (uint32_t number = 0; number < module->insts.count; number++) {
        const sw_spirv_inst *from = &module->insts.items[number];
        sw_edit_inst *inst = &editor->originals[number];
        *inst = (sw_edit_inst){.words = from->words,
                               .kinds = from->kinds,
                               .type = from->type,
                               .id = from->id,
                               .opcode = from->opcode,
                               .count = from->count,
                               .set = from->set};
        if (number == 0 || append_plainly(&state, inst) || (lift_places && lift(&state, inst)))
            continue;
        give_place(&state, inst);
        add_instruction(&state, inst);
    }
    return editor;
}
