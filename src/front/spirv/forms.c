/* forms.c - a record for each type, made in the module's order because a length may be a specialised
 * constant. */
#include "front/spirv/reader.h"

enum { POINTER_BYTES = 8, LARGEST_ALIGNMENT = 128 };

static spv_form *form_to_fill(spv_reader *reader, spv_inst *inst)
{
    spv_form *form =
        &reader->forms[reader->source.types.numbers[sw_spirv_number(reader->source.module, inst)]];
    form->inst = inst;
    form->stride = decoration_value(reader, inst->id, SPV_DECORATION_ARRAY_STRIDE);
    return form;
}

/* Pointers */

static sw_type address_type(const spv_reader *reader, uint32_t storage)
{
    switch (storage) {
    case SPV_STORAGE_CLASS_INPUT:
    case SPV_STORAGE_CLASS_PRIVATE:
    case SPV_STORAGE_CLASS_FUNCTION: return SW_TYPE_PRIVATE_POINTER;
    case SPV_STORAGE_CLASS_WORKGROUP: return SW_TYPE_WORKGROUP_POINTER;
    case SPV_STORAGE_CLASS_GENERIC: return SW_TYPE_GENERIC_POINTER;
    case SPV_STORAGE_CLASS_PUSH_CONSTANT: return SW_TYPE_CONSTANT_POINTER;
    case SPV_STORAGE_CLASS_UNIFORM_CONSTANT:
        return reader->is_shader ? SW_TYPE_VOID : SW_TYPE_CONSTANT_POINTER;
    case SPV_STORAGE_CLASS_UNIFORM:
    case SPV_STORAGE_CLASS_STORAGE_BUFFER: return reader->is_shader ? SW_TYPE_GLOBAL_POINTER : SW_TYPE_VOID;
    case SPV_STORAGE_CLASS_CROSS_WORKGROUP:
    case SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER: return SW_TYPE_GLOBAL_POINTER;
    default: return SW_TYPE_VOID;
    }
}

static void declare_pointer(spv_reader *reader, spv_inst *inst)
{
    spv_form *form = form_to_fill(reader, inst);
    uint32_t storage = form->storage = inst->words[2];
    form->kind = FORM_POINTER;
    form->element = form_named(reader, sw_spirv_word(inst, 3));
    form->part = address_type(reader, storage);
    form->holds_pointers = true;
    if (form->part == SW_TYPE_VOID) {
        sw_buffer text = {.arena = reader->module->arena};
        sw_print(&text, "pointers to %s storage", sw_spirv_enumerant_name(SPV_KIND_STORAGE_CLASS, storage));
        form->refusal = sw_buffer_text(&text);
    }
    bool is_private = form->part == SW_TYPE_PRIVATE_POINTER,
         is_workgroup = form->part == SW_TYPE_WORKGROUP_POINTER;
    form->is_in_buffer = storage == SPV_STORAGE_CLASS_UNIFORM ||
                         storage == SPV_STORAGE_CLASS_STORAGE_BUFFER ||
                         storage == SPV_STORAGE_CLASS_PUSH_CONSTANT;
    form->is_checked = reader->is_shader && (is_private || is_workgroup || form->is_in_buffer) &&
                       reader->module->robustness >= (is_private ? SW_ROBUST_PRIVATE : SW_ROBUST_ALL);
    bool is_explicit = is_workgroup ? reader->has_explicit_workgroups : !is_private;
    form->layout = reader->is_shader && is_explicit ? LAYOUT_EXPLICIT : LAYOUT_NATURAL;
    form->part_count = (form->is_in_buffer ? 3 : 1) + form->is_checked;
    form->sizes[LAYOUT_NATURAL] = (uint64_t)POINTER_BYTES * form->part_count;
    form->alignment = POINTER_BYTES;
}

void sw_spv_declare_pointers(spv_reader *reader)
{
    const sw_spirv_types *types = &reader->source.types;
    reader->forms = SW_NEW(reader->module->arena, spv_form, types->count);
    for (uint32_t i = 1; i < types->count; i++)
        if (types->records[i].opcode == SPV_OP_TYPE_POINTER ||
            types->records[i].opcode == SPV_OP_TYPE_UNTYPED_POINTER_KHR)
            declare_pointer(reader, types->records[i].inst);
}

/* Other types */

static void make_scalar(spv_form *form, sw_type part, uint32_t bytes)
{
    form->kind = FORM_SCALAR;
    form->part = part;
    form->part_count = 1;
    form->sizes[LAYOUT_NATURAL] = form->alignment = bytes;
}

static void declare_number(spv_form *form, spv_inst *inst)
{
    uint32_t width = inst->words[2];
    bool is_float = inst->opcode == SPV_OP_TYPE_FLOAT;
    if (is_float && inst->count > 3)
        form->refusal = width == 16 ? "bfloat16 values" : "8-bit floats";
    else if (!sw_is_power_of_two(width) || width < (is_float ? 16 : 8) || width > 64)
        form->refusal = is_float ? "floats of this width" : "integers of this width";
    else if (is_float)
        make_scalar(form, (sw_type)(SW_TYPE_F16 + sw_trailing_zeros(width / 16)), width / 8);
    else
        make_scalar(form, sw_integer_type(width), width / 8);
    form->is_signed = !is_float && inst->words[3];
}

/* A module is valid even if its constants' defaults give no length. Only using the type is refused. */
static uint32_t length_named(const spv_reader *reader, spv_form *form, uint32_t id)
{
    const spv_form *type = form_named(reader, definition_of(reader, id)->type);
    uint64_t length;
    if (sw_spv_constant_bits(reader, id, 0, &length) && length > 0 &&
        (!type->is_signed || sw_sign_extend(length, sw_type_bits(type->part)) > 0))
        return (uint32_t)SW_MIN(length, UINT32_MAX);
    form->refusal = "arrays and vectors that the specialisation constants leave with no elements";
    return 1;
}

static uint64_t times(uint64_t size, uint64_t count)
{
    return count && size > HUGE_SIZE / count ? HUGE_SIZE : size * count;
}

/* Seawall's addresses have 64 bits, so a 32-bit module would find its members at other offsets. */
static void inherit(const spv_reader *reader, spv_form *form, const spv_form *inner)
{
    form->holds_pointers |= inner->holds_pointers;
    form->holds_runtime_array |= inner->holds_runtime_array;
    if (inner->refusal)
        form->refusal = inner->refusal;
    else if (inner->holds_pointers && reader->has_narrow_addresses)
        form->refusal = "aggregates that hold 32-bit pointers";
}

static void make_sequence(spv_reader *reader, spv_form *form, spv_form_kind kind, uint32_t count)
{
    const spv_form *element = form->element = form_named(reader, word_at(reader, 2));
    bool is_padded = kind == FORM_VECTOR && !reader->is_shader;
    form->kind = kind;
    form->count = count;
    form->holds_runtime_array = count == 0;
    form->part = element->part;
    form->is_signed = element->is_signed;
    form->part_count = (uint32_t)SW_MIN((uint64_t)element->part_count * count, MOST_PARTS + 1);
    form->sizes[LAYOUT_NATURAL] = times(element->sizes[LAYOUT_NATURAL], is_padded && count == 3 ? 4 : count);
    form->alignment = is_padded ? 1U << sw_trailing_zeros(form->sizes[LAYOUT_NATURAL] | LARGEST_ALIGNMENT)
                                : element->alignment;
    form->descriptors = (uint32_t)SW_MIN((uint64_t)element->descriptors * SW_MAX(count, 1), UINT32_MAX);
    inherit(reader, form, element);
    if (kind == FORM_VECTOR && element->kind == FORM_POINTER)
        form->refusal = "vectors of pointers";
}

static void decorate_member(spv_reader *reader, spv_member *member, uint32_t index)
{
    sw_spirv_decoration_list list =
        sw_spirv_decorations_of(&reader->source.decorations, reader->inst->id, index);
    SW_EACH (decoration, &list) {
        switch (decoration->kind) {
        case SPV_DECORATION_OFFSET: member->offsets[LAYOUT_EXPLICIT] = decoration->value; break;
        case SPV_DECORATION_MATRIX_STRIDE: member->traits.matrix_stride = decoration->value; break;
        case SPV_DECORATION_ROW_MAJOR: member->traits.is_row_major = true; break;
        case SPV_DECORATION_COHERENT: member->traits.is_coherent = true; break;
        case SPV_DECORATION_VOLATILE: member->traits.is_volatile = true; break;
        default: break;
        }
    }
}

static void declare_struct(spv_reader *reader, spv_form *form)
{
    spv_inst *inst = reader->inst;
    bool is_packed = decoration_of(reader, inst->id, SPV_DECORATION_C_PACKED);
    spv_member *members = SW_NEW(reader->module->arena, spv_member, inst->count - 2U);
    form->kind = FORM_STRUCT;
    form->members = members;
    form->count = inst->count - 2U;
    form->alignment = 1;
    form->descriptors = decoration_of(reader, inst->id, SPV_DECORATION_BLOCK) ||
                        decoration_of(reader, inst->id, SPV_DECORATION_BUFFER_BLOCK);
    uint64_t end = 0;
    for (uint32_t i = 0; i < form->count; i++) {
        const spv_form *inner = form_named(reader, inst->words[2 + i]);
        uint32_t alignment = is_packed ? 1 : SW_MAX(inner->alignment, 1);
        uint64_t offset = sw_align_up(end, alignment);
        members[i] = (spv_member){.form = inner, .first_part = form->part_count, .offsets = {offset, offset}};
        decorate_member(reader, &members[i], i);
        end = SW_MIN(offset + inner->sizes[LAYOUT_NATURAL], HUGE_SIZE);
        uint64_t reach = members[i].offsets[LAYOUT_EXPLICIT] +
                         sw_spv_extent((spv_view){inner, LAYOUT_EXPLICIT, members[i].traits});
        form->sizes[LAYOUT_EXPLICIT] = SW_MIN(SW_MAX(form->sizes[LAYOUT_EXPLICIT], reach), HUGE_SIZE);
        form->alignment = SW_MAX(form->alignment, alignment);
        form->part_count = SW_MIN(form->part_count + inner->part_count, MOST_PARTS + 1);
        inherit(reader, form, inner);
    }
    form->sizes[LAYOUT_NATURAL] = sw_align_up(end, form->alignment);
}

static const char *plural_name(spv_reader *reader)
{
    switch (reader->inst->opcode) {
    case SPV_OP_TYPE_IMAGE:
    case SPV_OP_TYPE_SAMPLED_IMAGE: return "images";
    case SPV_OP_TYPE_SAMPLER: return "samplers";
    case SPV_OP_TYPE_RAY_QUERY_KHR:
    case SPV_OP_TYPE_ACCELERATION_STRUCTURE_KHR: return "ray queries";
    case SPV_OP_TYPE_COOPERATIVE_MATRIX_NV:
    case SPV_OP_TYPE_COOPERATIVE_MATRIX_KHR: return "cooperative matrices";
    default: break;
    }
    sw_buffer text = {.arena = reader->module->arena};
    sw_print(&text, "values of an %s", sw_spirv_opcode_name(reader->inst->opcode));
    return sw_buffer_text(&text);
}

void sw_spv_declare_type(spv_reader *reader)
{
    spv_inst *inst = reader->inst;
    spv_form *form = form_to_fill(reader, inst);
    switch (inst->opcode) {
    case SPV_OP_TYPE_VOID:
    case SPV_OP_TYPE_POINTER:
    case SPV_OP_TYPE_UNTYPED_POINTER_KHR:
    case SPV_OP_TYPE_OPAQUE: break;
    case SPV_OP_TYPE_BOOL: make_scalar(form, SW_TYPE_I1, reader->is_shader ? 4 : 1); break;
    case SPV_OP_TYPE_EVENT: make_scalar(form, SW_TYPE_I64, POINTER_BYTES); break;
    case SPV_OP_TYPE_INT:
    case SPV_OP_TYPE_FLOAT: declare_number(form, inst); break;
    case SPV_OP_TYPE_VECTOR: make_sequence(reader, form, FORM_VECTOR, inst->words[3]); break;
    case SPV_OP_TYPE_VECTOR_ID_EXT:
        make_sequence(reader, form, FORM_VECTOR, length_named(reader, form, inst->words[3]));
        break;
    case SPV_OP_TYPE_MATRIX: make_sequence(reader, form, FORM_MATRIX, inst->words[3]); break;
    case SPV_OP_TYPE_ARRAY:
        make_sequence(reader, form, FORM_ARRAY, length_named(reader, form, inst->words[3]));
        break;
    case SPV_OP_TYPE_RUNTIME_ARRAY: make_sequence(reader, form, FORM_ARRAY, 0); break;
    case SPV_OP_TYPE_STRUCT: declare_struct(reader, form); break;
    default: form->refusal = plural_name(reader);
    }
}
