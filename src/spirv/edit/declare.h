/* declare.h - what stands outside functions: types, constants, decorations, capabilities and interfaces.
 *
 * Whatever returns a declaration's id finds an equal one if it can, and otherwise adds one at the end. */
#ifndef SW_SPIRV_EDIT_DECLARE_H
#define SW_SPIRV_EDIT_DECLARE_H

#include "spirv/edit/editor.h"

/* Any type or constant, or an OpUndef. A decorated one is not equal, unless it may be declared only once. */
uint32_t sw_edit_declare(sw_editor *editor, uint32_t opcode, uint32_t type, sw_operands operands);
uint32_t sw_edit_find_declared(sw_editor *editor, uint32_t opcode, uint32_t type,
                               sw_operands operands); /* or 0 */

/* Call it after changing declarations in place. Adding and removing them needs nothing. */
static inline void sw_edit_forget_declared(sw_editor *editor)
{
    editor->declared = (sw_map){0};
}

uint32_t sw_edit_void_type(sw_editor *editor);
uint32_t sw_edit_bool_type(sw_editor *editor);
uint32_t sw_edit_int_type(sw_editor *editor, uint32_t width, bool is_signed);
uint32_t sw_edit_float_type(sw_editor *editor, uint32_t width);
uint32_t sw_edit_vector_type(sw_editor *editor, uint32_t component, uint32_t count);
uint32_t sw_edit_pointer_type(sw_editor *editor, uint32_t storage, uint32_t pointee);

uint32_t sw_edit_scalar(sw_editor *editor, uint32_t type, uint64_t bits); /* a Boolean, integer or float */
uint32_t sw_edit_boolean(sw_editor *editor, bool value);
uint32_t sw_edit_uint(sw_editor *editor, uint32_t value); /* of 32 bits */
uint32_t sw_edit_null(sw_editor *editor, uint32_t type);
uint32_t sw_edit_undef(sw_editor *editor, uint32_t type);

/* Always a new one. */
uint32_t sw_edit_add_global(sw_editor *editor, uint32_t storage, uint32_t pointee);

/* Reading them */

/* The bits, extended with zeros, of a scalar constant that cannot be specialised. False for anything else. */
bool sw_edit_scalar_bits(const sw_editor *editor, uint32_t id, uint64_t *bits);

/* A structure's member, or the element of an array, matrix or vector of any kind; otherwise 0. */
uint32_t sw_edit_member_type(const sw_editor *editor, uint32_t type, uint64_t index);

/* How many of those it has; 0 if that is not fixed. Held at UINT32_MAX. */
uint32_t sw_edit_member_count(const sw_editor *editor, uint32_t type);

/* Of a value whose type is an OpTypePointer; otherwise 0. */
uint32_t sw_edit_pointee(const sw_editor *editor, uint32_t pointer);

/* Of a value whose type is a pointer, typed or not; otherwise UINT32_MAX. */
uint32_t sw_edit_storage(const sw_editor *editor, uint32_t pointer);

/* Names and decorations. Those of a group count as its targets' only after sw_edit_flatten_groups. */

/* `note` is each name and decoration of the id and its members, latest first. The body may remove it. */
#define SW_EDIT_EACH_NOTE(note, editor, id)                                               \
    for (sw_edit_note note##_link = {NULL, (editor)->ids.items[id].notes};                \
         note##_link.next && (note##_link = (editor)->notes.items[note##_link.next], 1);) \
        for (sw_edit_inst *note = note##_link.inst; note && note->block; note = NULL)

static inline bool sw_edit_is_name(const sw_edit_inst *note)
{
    return note->opcode == SPV_OP_NAME || note->opcode == SPV_OP_MEMBER_NAME;
}

/* Then the member is its word 2. */
static inline bool sw_edit_is_of_member(const sw_edit_inst *note)
{
    return note->opcode == SPV_OP_MEMBER_NAME || note->opcode == SPV_OP_MEMBER_DECORATE ||
           note->opcode == SPV_OP_MEMBER_DECORATE_STRING || note->opcode == SPV_OP_MEMBER_DECORATE_ID_EXT;
}

/* The decoration that a note gives; UINT32_MAX for a name. */
static inline uint32_t sw_edit_decoration_kind(const sw_edit_inst *note)
{
    return sw_edit_is_name(note) ? UINT32_MAX : note->words[2 + sw_edit_is_of_member(note)];
}

/* NULL if there is none. */
sw_edit_inst *sw_edit_find_decoration(const sw_editor *editor, uint32_t id, uint32_t kind);
sw_edit_inst *sw_edit_find_member_decoration(const sw_editor *editor, uint32_t id, uint32_t member,
                                             uint32_t kind);
bool sw_edit_is_decorated(const sw_editor *editor, uint32_t id);

/* Does `id` have every decoration that `other` has, with the same parameters? */
bool sw_edit_has_decorations_of(const sw_editor *editor, uint32_t id, uint32_t other);

static inline bool sw_edit_have_same_decorations(const sw_editor *editor, uint32_t a, uint32_t b)
{
    return !(editor->ids.items[a].notes | editor->ids.items[b].notes) ||
           (sw_edit_has_decorations_of(editor, a, b) && sw_edit_has_decorations_of(editor, b, a));
}

/* The operands are the kind and its literal parameters. Nothing is added twice. */
void sw_edit_decorate(sw_editor *editor, uint32_t id, sw_operands decoration);
void sw_edit_copy_note(sw_editor *editor, const sw_edit_inst *note, uint32_t to);
void sw_edit_copy_decorations(sw_editor *editor, uint32_t from, uint32_t to);
/* If `from` has that decoration, which takes no parameters, `to` gets it too. */
void sw_edit_pass_on(sw_editor *editor, uint32_t from, uint32_t to, uint32_t kind);
void sw_edit_name(sw_editor *editor, uint32_t id, const char *name);

/* Gives each target of a decoration group the group's decorations, and removes the groups. */
void sw_edit_flatten_groups(sw_editor *editor);

/* The module's head */

bool sw_edit_has_capability(const sw_editor *editor, uint32_t capability); /* declared or implied */
void sw_edit_require_capability(sw_editor *editor, uint32_t capability);
void sw_edit_require_extension(sw_editor *editor, const char *name);
uint32_t sw_edit_import(sw_editor *editor, const char *name);

/* The word of an OpEntryPoint at which its interface starts. */
uint32_t sw_edit_interface_start(const sw_edit_inst *entry_point);
void sw_edit_add_to_interface(sw_editor *editor, sw_edit_inst *entry_point, uint32_t variable); /* once */

#endif
