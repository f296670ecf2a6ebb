/* functions.c - entry points, and the parameters and calls of a kernel's functions. */
#include "front/builtins/builtins.h"
#include "front/spirv/reader.h"

const char *sw_spv_linkage(const spv_reader *reader, uint32_t id, bool *is_imported)
{
    const sw_spirv_decoration *linkage = decoration_of(reader, id, SPV_DECORATION_LINKAGE_ATTRIBUTES);
    if (!linkage)
        return NULL;
    *is_imported = linkage->inst->words[linkage->inst->count - 1] == SPV_LINKAGE_TYPE_IMPORT;
    return sw_copy_string(reader->module->arena,
                          sw_string_of(sw_spirv_string(reader->arena, linkage->inst, linkage->word)));
}

static const sw_spirv_function *function_numbered(const spv_reader *reader, uint32_t number)
{
    return &reader->source.functions.functions.items[number];
}

spv_inst *sw_spv_next_parameter(spv_inst *inst)
{
    do
        inst++;
    while (inst->opcode != SPV_OP_FUNCTION_PARAMETER && inst->opcode != SPV_OP_LABEL &&
           inst->opcode != SPV_OP_FUNCTION_END);
    return inst->opcode == SPV_OP_FUNCTION_PARAMETER ? inst : NULL;
}

static bool has_attribute(const spv_reader *reader, uint32_t attribute)
{
    sw_spirv_decoration_list list =
        sw_spirv_all_decorations_of(&reader->source.decorations, reader->inst->id);
    SW_EACH (decoration, &list)
        if (decoration->kind == SPV_DECORATION_FUNC_PARAM_ATTR && decoration->value == attribute)
            return true;
    return false;
}

static bool is_passed_by_value(const spv_reader *reader)
{
    return result_form(reader)->kind == FORM_POINTER &&
           has_attribute(reader, SPV_FUNCTION_PARAMETER_ATTRIBUTE_BY_VAL);
}

/* The callee makes the copy, so callers need not know. */
static sw_value copy_of_argument(spv_reader *reader, sw_value original)
{
    const spv_form *pointer = result_form(reader);
    sw_value copy = sw_spv_allocate(reader, pointer->element);
    spv_value target = {.parts = &copy, .form = pointer}, source = {.parts = &original, .form = pointer};
    spv_access to = sw_spv_plain_access(reader, &target, pointer->element),
               from = sw_spv_plain_access(reader, &source, pointer->element);
    sw_spv_copy_bytes(reader, &to, &from,
                      constant(reader, SW_TYPE_I32, pointer->element->sizes[LAYOUT_NATURAL]));
    return sw_convert(reader->builder, SW_OP_SPACE_CAST, pointer->part, copy);
}

/* Other functions than kernels */

static void list_part_types(spv_reader *reader, const spv_form *form, sw_types *list)
{
    sw_spv_new_parts(reader, form);
    spv_leaves leaves = sw_spv_leaves(reader, (spv_view){.form = form});
    SW_EACH (leaf, &leaves)
        SW_PUSH(reader->module->arena, list, (uint8_t)leaf->held);
}

static void describe_function(spv_reader *reader, spv_inst *first, sw_function *function)
{
    uint32_t control = reader->is_library ? 0 : first->words[3]; /* libclc is built with no optimisation */
    function->inlining = control & SPV_FUNCTION_CONTROL_INLINE        ? SW_INLINE_ALWAYS
                         : control & SPV_FUNCTION_CONTROL_DONT_INLINE ? SW_INLINE_NEVER
                                                                      : SW_INLINE_IF_WORTHWHILE;
    list_part_types(reader, form_named(reader, first->type), &function->result_types);
    for (spv_inst *parameter = first; (parameter = sw_spv_next_parameter(parameter));)
        list_part_types(reader, form_named(reader, parameter->type), &function->parameter_types);
}

void sw_spv_define_as(spv_reader *reader, uint32_t number, uint32_t index)
{
    sw_function described = {0}, *declared = reader->module->functions.items[index];
    describe_function(reader, function_numbered(reader, number)->inst, &described);
    if (!sw_have_same_type(&described, declared))
        sw_spv_fail(reader, "the library's %s has another type than its callers expect", declared->name);
    declared->refusal = NULL;
    reader->functions[number] = index + 1;
    SW_PUSH(reader->module->arena, &reader->pending_functions, number);
}

uint32_t sw_spv_need_function(spv_reader *reader, uint32_t number)
{
    if (reader->functions[number])
        return reader->functions[number] - 1;
    const sw_spirv_function *source = function_numbered(reader, number);
    bool is_imported = false;
    const char *name = sw_spv_linkage(reader, source->inst->id, &is_imported);
    bool is_exported = name && !is_imported && !reader->is_library &&
                       !sw_name_map_get(&reader->entry_names, sw_string_of(name));
    if (!is_exported && !is_imported) { /* names need not differ, but symbols must */
        sw_buffer text = {.arena = reader->module->arena};
        name = name ? name : sw_spv_name_of(reader, source->inst->id);
        sw_print(&text, "%s.%u", name ? name : "function", reader->module->functions.count);
        name = sw_buffer_text(&text);
    }
    sw_function *function = sw_add_function(reader->module, name);
    function->is_exported = is_exported && !reader->options->entry_point;
    describe_function(reader, source->inst, function);
    if (source->block_count > 0)
        SW_PUSH(reader->module->arena, &reader->pending_functions, number);
    return (reader->functions[number] = reader->module->functions.count) - 1;
}

void sw_spv_read_call(spv_reader *reader)
{
    uint32_t number = sw_spirv_function_named(&reader->source.functions, word_at(reader, 3));
    bool is_imported = false;
    const char *name = function_numbered(reader, number)->block_count
                           ? NULL
                           : sw_spv_linkage(reader, word_at(reader, 3), &is_imported);
    if (name && sw_is_opencl_function(sw_string_of(name))) {
        sw_spv_read_builtin(reader, 4, name);
        return;
    }
    uint32_t index = sw_spv_need_function(reader, number);
    const sw_types *types = &reader->module->functions.items[index]->result_types;
    sw_ids args = {0};
    for (uint32_t word = 4; word < reader->inst->count; word++) {
        const spv_value *argument = value_at(reader, word);
        sw_spv_spend(reader, argument->form->part_count);
        for (uint32_t i = 0; i < argument->form->part_count; i++)
            SW_PUSH(reader->arena, &args, argument->parts[i]);
    }
    sw_type type = types->count > 1 ? SW_TYPE_TUPLE : types->count ? types->items[0] : SW_TYPE_VOID;
    sw_value call = sw_build_list(reader->builder, SW_OP_CALL, type, index, args.items, args.count);
    sw_value *result = sw_spv_new_result(reader);
    for (uint32_t i = 0; i < types->count; i++)
        result[i] = types->count == 1
                        ? call
                        : sw_build_list(reader->builder, SW_OP_EXTRACT, types->items[i], i, &call, 1);
}

static void begin(spv_reader *reader, uint32_t number, sw_function *function,
                  const sw_spirv_entry_point *entry)
{
    sw_arena_clear(reader->arena);
    reader->inst = function_numbered(reader, number)->inst;
    function->place = sw_spv_place(reader);
    sw_spv_begin_function(reader, function);
    sw_expect_numbers(reader->builder, (uint32_t)(function_numbered(reader, number)->last - reader->inst));
    sw_spv_set_float_modes(reader, entry);
}

static void read_function(spv_reader *reader, uint32_t number)
{
    sw_function *function = reader->module->functions.items[reader->functions[number] - 1];
    begin(reader, number, function, NULL);
    for (uint32_t next = 0; (reader->inst = sw_spv_next_parameter(reader->inst));) {
        sw_value *parts = sw_spv_new_result(reader);
        for (uint32_t i = 0; i < result_form(reader)->part_count; i++, next++)
            parts[i] = floating(reader, SW_OP_PARAMETER, function->parameter_types.items[next], next);
        if (is_passed_by_value(reader))
            parts[0] = copy_of_argument(reader, parts[0]);
    }
    sw_spv_read_body(reader, number);
}

void sw_spv_read_pending_functions(spv_reader *reader)
{
    while (reader->pending_functions.count > 0)
        read_function(reader, SW_POP(&reader->pending_functions));
}

/* Entry points */

static void describe_pointer(const spv_reader *reader, sw_parameter *parameter)
{
    const spv_form *form = result_form(reader);
    if (form->part == SW_TYPE_PRIVATE_POINTER)
        sw_spv_refuse(reader, "a kernel's parameter that points to private memory is not supported");
    parameter->space = form->part == SW_TYPE_GENERIC_POINTER ? SW_SPACE_GLOBAL : sw_pointer_space(form->part);
    parameter->kind = parameter->space == SW_SPACE_WORKGROUP ? SW_PARAMETER_WORKGROUP : SW_PARAMETER_BUFFER;
    parameter->size = sw_type_bits(sw_pointer_type(parameter->space)) / 8;
    parameter->pointee_alignment = SW_MAX(form->element->alignment, 1);
    parameter->is_restrict = has_attribute(reader, SPV_FUNCTION_PARAMETER_ATTRIBUTE_NO_ALIAS) ||
                             decoration_of(reader, reader->inst->id, SPV_DECORATION_RESTRICT);
    parameter->is_read_only = has_attribute(reader, SPV_FUNCTION_PARAMETER_ATTRIBUTE_NO_WRITE);
}

static sw_parameter add_kernel_parameter(spv_reader *reader, const spv_form *form)
{
    sw_signature *signature = &reader->builder->function->signature;
    sw_parameter parameter = {.name = sw_spv_name_of(reader, reader->inst->id),
                              .size =
                                  (uint32_t)SW_MIN(form->sizes[LAYOUT_NATURAL], SW_LARGEST_ARGUMENTS + 1)};
    if (form->kind == FORM_POINTER)
        describe_pointer(reader, &parameter);
    uint32_t alignment = form->kind == FORM_POINTER ? parameter.size : SW_MAX(form->alignment, 1);
    parameter.offset = (uint32_t)sw_align_up(signature->size, alignment);
    signature->size = parameter.offset + parameter.size;
    signature->alignment = SW_MAX(signature->alignment, alignment);
    if (signature->size > SW_LARGEST_ARGUMENTS)
        sw_spv_refuse(reader, "more than 1 MiB of kernel arguments is not supported");
    SW_PUSH(reader->module->arena, &signature->parameters, parameter);
    return parameter;
}

static void read_kernel_parameter(spv_reader *reader)
{
    const spv_form *form = result_form(reader);
    sw_value *parts = sw_spv_new_result(reader);
    sw_parameter parameter = add_kernel_parameter(reader, is_passed_by_value(reader) ? form->element : form);
    if (is_passed_by_value(reader)) {
        sw_value block = floating(reader, SW_OP_ARGUMENT_BLOCK, SW_TYPE_CONSTANT_POINTER, 0);
        parts[0] = copy_of_argument(
            reader, sw_binary_with(reader->builder, SW_OP_POINTER_ADD, block, parameter.offset));
    } else if (form->kind == FORM_POINTER) {
        sw_value given =
            floating(reader, SW_OP_KERNEL_PARAMETER, sw_pointer_type(parameter.space), parameter.offset);
        parts[0] = sw_convert(reader->builder, SW_OP_SPACE_CAST, form->part, given);
    } else {
        spv_leaves leaves = sw_spv_leaves(reader, (spv_view){.form = form});
        SW_EACH (leaf, &leaves)
            *parts++ = sw_spv_from_stored(reader, leaf,
                                          floating(reader, SW_OP_KERNEL_PARAMETER, leaf->stored,
                                                   parameter.offset + (uint32_t)leaf->offset));
    }
}

/* A constant that is decorated as the size overrides the execution modes. False if nothing gives one. */
static bool find_required_size(spv_reader *reader, const sw_spirv_entry_point *entry, uint32_t axis,
                               uint64_t *size)
{
    spv_inst *literal = sw_spirv_find_mode(&reader->source.functions, entry, SPV_EXECUTION_MODE_LOCAL_SIZE);
    spv_inst *by_id = sw_spirv_find_mode(&reader->source.functions, entry, SPV_EXECUTION_MODE_LOCAL_SIZE_ID);
    *size = literal ? literal->words[3 + axis] : 0;
    return sw_spv_constant_bits(reader, reader->workgroup_size, axis, size) ||
           (by_id && sw_spv_constant_bits(reader, by_id->words[3 + axis], 0, size)) || literal;
}

static void read_required_size(spv_reader *reader, const sw_spirv_entry_point *entry, sw_signature *signature)
{
    uint64_t size, product = 1;
    signature->max_workgroup_size = reader->is_shader ? 0 : SW_LARGEST_WORKGROUP;
    for (uint32_t axis = 0; axis < 3 && find_required_size(reader, entry, axis, &size); axis++) {
        product *= signature->required_size[axis] = (uint32_t)SW_MIN(size, SW_LARGEST_WORKGROUP + 1);
        signature->max_workgroup_size = (uint32_t)product;
    }
    if (signature->max_workgroup_size == 0)
        sw_spv_fail(reader, "the entry point %s needs a workgroup size of at least 1 in each dimension",
                    entry->name);
    if (product > SW_LARGEST_WORKGROUP)
        sw_spv_refuse(reader, "a workgroup of more than %d work-items is not supported",
                      SW_LARGEST_WORKGROUP);
}

static void read_subgroup_size(spv_reader *reader, const sw_spirv_entry_point *entry)
{
    spv_inst *mode = sw_spirv_find_mode(&reader->source.functions, entry, SPV_EXECUTION_MODE_SUBGROUP_SIZE);
    uint32_t *size = &reader->module->subgroup_size;
    if (mode && *size && *size != mode->words[3])
        sw_spv_refuse(reader,
                      "kernels that need different subgroup sizes are not supported in one compilation");
    *size = mode ? mode->words[3] : *size;
}

void sw_spv_read_entry_point(spv_reader *reader, const sw_spirv_entry_point *entry)
{
    sw_function *kernel =
        sw_add_function(reader->module, sw_copy_string(reader->module->arena, sw_string_of(entry->name)));
    kernel->is_kernel = kernel->is_exported = kernel->signature.whole_workgroups = true;
    kernel->signature.alignment = 4;
    kernel->is_raw = reader->is_shader;
    begin(reader, entry->function, kernel, entry);
    if (function_numbered(reader, entry->function)->block_count == 0)
        sw_spv_refuse(reader, "an entry point with no body is not supported");
    if (reader->is_shader && function_numbered(reader, entry->function)->may_recurse)
        sw_spv_refuse(reader, "recursion in a shader is not supported");
    read_required_size(reader, entry, &kernel->signature);
    read_subgroup_size(reader, entry);
    if (reader->is_shader)
        sw_spv_describe_bindings(reader, &kernel->signature);
    while ((reader->inst = sw_spv_next_parameter(reader->inst)))
        read_kernel_parameter(reader);
    sw_spv_read_body(reader, entry->function);
}
