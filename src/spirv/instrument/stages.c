/* stages.c - have each entry point note which invocation it is, and list the new variables. */
#include "spirv/functions.h"
#include "spirv/instrument/instrumenter.h"

typedef struct built_in {
    uint32_t name;
    uint8_t components, used; /* how many it has, and how many go in a record */
    bool is_float;            /* then the record has its bits */
} built_in;

static const struct {
    sw_stages stages;
    built_in parts[2];
} identities[] = {
    {SW_STAGE_COMPUTE | SW_STAGES_TASK | SW_STAGES_MESH, {{SPV_BUILT_IN_GLOBAL_INVOCATION_ID, 3, 3, false}}},
    {SW_STAGE_VERTEX, {{SPV_BUILT_IN_VERTEX_INDEX, 1, 1, false}, {SPV_BUILT_IN_INSTANCE_INDEX, 1, 1, false}}},
    {SW_STAGE_FRAGMENT, {{SPV_BUILT_IN_FRAG_COORD, 4, 2, true}}},
    {SW_STAGE_TESSELLATION_CONTROL,
     {{SPV_BUILT_IN_INVOCATION_ID, 1, 1, false}, {SPV_BUILT_IN_PRIMITIVE_ID, 1, 1, false}}},
    {SW_STAGE_TESSELLATION_EVALUATION,
     {{SPV_BUILT_IN_PRIMITIVE_ID, 1, 1, false}, {SPV_BUILT_IN_TESS_COORD, 3, 2, true}}},
    {SW_STAGE_GEOMETRY,
     {{SPV_BUILT_IN_PRIMITIVE_ID, 1, 1, false}, {SPV_BUILT_IN_INVOCATION_ID, 1, 1, false}}},
    {SW_STAGES_RAY_TRACING, {{SPV_BUILT_IN_LAUNCH_ID_KHR, 3, 3, false}}}};

static bool names_built_in(const sw_edit_inst *note, uint32_t name)
{
    return sw_edit_decoration_kind(note) == SPV_DECORATION_BUILT_IN && note->words[note->count - 1] == name;
}

/* A pointer to it, if the entry point has it already, as a variable or as a member of one; otherwise 0. */
static uint32_t put_own_input(sw_instrumenter *self, const sw_edit_inst *entry, uint32_t name)
{
    sw_editor *editor = self->editor;
    for (uint32_t word = sw_edit_interface_start(entry); word < entry->count; word++) {
        uint32_t variable = entry->words[word], type = sw_edit_pointee(editor, variable);
        if (sw_edit_storage(editor, variable) != SPV_STORAGE_CLASS_INPUT)
            continue;
        SW_EDIT_EACH_NOTE (note, editor, variable)
            if (names_built_in(note, name))
                return variable;
        SW_EDIT_EACH_NOTE (note, editor, type)
            if (sw_edit_is_of_member(note) && names_built_in(note, name)) {
                uint32_t pointer = sw_edit_pointer_type(editor, SPV_STORAGE_CLASS_INPUT,
                                                        sw_edit_member_type(editor, type, note->words[2]));
                return SW_PUT(self, ACCESS_CHAIN, pointer, variable, sw_edit_uint(editor, note->words[2]));
            }
    }
    return 0;
}

static uint32_t add_input(sw_instrumenter *self, const built_in *part)
{
    sw_editor *editor = self->editor;
    uint32_t type = part->is_float ? sw_edit_float_type(editor, 32) : sw_word_type(self);
    if (part->components > 1)
        type = sw_edit_vector_type(editor, type, part->components);
    uint32_t variable = sw_edit_add_global(editor, SPV_STORAGE_CLASS_INPUT, type);
    sw_edit_decorate(editor, variable, SW_OPERANDS(SPV_DECORATION_BUILT_IN, part->name));
    return variable;
}

/* The entry points of one function, which lie in a row. */
typedef struct entries {
    sw_edit_inst **items;
    uint32_t count;
} entries;

/* Returns the next free word. */
static uint32_t *put_part(sw_instrumenter *self, entries all, const built_in *part, uint32_t *words)
{
    uint32_t pointer = 0;
    for (uint32_t i = 0; i < all.count && !pointer; i++)
        pointer = put_own_input(self, all.items[i], part->name);
    if (!pointer)
        pointer = add_input(self, part);
    const sw_edit_inst *def = sw_edit_def(self->editor, pointer);
    for (uint32_t i = 0; i < all.count; i++)
        sw_edit_add_to_interface(self->editor, all.items[i],
                                 def->opcode == SPV_OP_ACCESS_CHAIN ? def->words[3] : pointer);
    uint32_t type = sw_edit_pointee(self->editor, pointer), value = SW_PUT(self, LOAD, type, pointer);
    uint32_t scalar = sw_edit_member_type(self->editor, type, 0);
    for (uint32_t i = 0; i < part->used; i++) {
        uint32_t component = scalar ? SW_PUT(self, COMPOSITE_EXTRACT, scalar, value, i) : value;
        const sw_edit_inst *found = sw_edit_type_of(self->editor, component);
        uint32_t conversion =
            found->words[2] == 32 || found->opcode != SPV_OP_TYPE_INT ? SPV_OP_BITCAST : SPV_OP_U_CONVERT;
        *words++ = found->id == sw_word_type(self) ? component
                                                   : sw_edit_emit(self->editor, self->at, conversion,
                                                                  sw_word_type(self), SW_OPERANDS(component))
                                                         ->id;
    }
    return words;
}

/* A function that serves several stages may read no stage's inputs. */
static void note_invocation(sw_instrumenter *self, sw_edit_function *function, entries all)
{
    uint32_t zero = sw_edit_uint(self->editor, 0),
             words[] = {sw_edit_uint(self->editor, all.items[0]->words[1]), zero, zero, zero};
    sw_stages stages = 0;
    for (uint32_t i = 0; i < all.count; i++)
        stages |= sw_spirv_stage_of(all.items[i]->words[1]);
    self->at = sw_edit_top_of(function->first);
    for (size_t row = 0; row < SW_COUNT_OF(identities); row++) {
        uint32_t *next = words + 1;
        for (unsigned i = 0; i < 2 && stages && (stages & ~identities[row].stages) == 0; i++)
            if (identities[row].parts[i].used)
                next = put_part(self, all, &identities[row].parts[i], next);
    }
    uint32_t value = sw_edit_emit(self->editor, self->at, SPV_OP_COMPOSITE_CONSTRUCT, sw_words_type(self, 4),
                                  (sw_operands){words, 4})
                         ->id;
    SW_DO(self, STORE, self->invocation, value);
}

static void list_variables(sw_instrumenter *self, sw_edit_inst *entry)
{
    uint32_t variables[] = {self->invocation, self->buffers[0], self->buffers[1], self->buffers[2]};
    for (size_t i = 0; i < SW_COUNT_OF(variables); i++)
        if (variables[i] && self->editor->version >= SPV_VERSION(1, 4))
            sw_edit_add_to_interface(self->editor, entry, variables[i]);
}

void sw_instrument_entry_points(sw_instrumenter *self)
{
    typedef SW_VECTOR(sw_edit_inst *) list;
    uint32_t count = 0;
    SW_EDIT_EACH (function, self->editor)
        function->mark = count++;
    list *lists = SW_NEW(self->arena, list, count);
    SW_EDIT_EACH (entry, &self->editor->sections[SW_SECTION_ENTRY_POINTS]) {
        const sw_edit_function *function = entry->opcode == SPV_OP_ENTRY_POINT
                                               ? sw_edit_function_named(self->editor, entry->words[2])
                                               : NULL;
        if (!function)
            continue;
        SW_PUSH(self->arena, &lists[function->mark], entry);
        list_variables(self, entry);
    }
    SW_EDIT_EACH (function, self->editor)
        if (lists[function->mark].count > 0 && function->first && self->invocation)
            note_invocation(self, function,
                            (entries){lists[function->mark].items, lists[function->mark].count});
}
