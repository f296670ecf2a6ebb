/* variables.c - where each variable lives: in private memory, in a global of the IR, or behind a binding. */
#include "front/spirv/held.h"

enum { WIDEST_ACCESS = 16, SHORTEST_TABLE = 9, LONGEST_CLEARED_BY_PARTS = 16, LARGEST_ALIGNMENT = 1 << 16 };

static bool is_untyped(spv_inst *variable)
{
    return variable->opcode == SPV_OP_UNTYPED_VARIABLE_KHR;
}

const spv_form *sw_spv_form_of_variable(const spv_reader *reader, spv_inst *variable)
{
    return is_untyped(variable) ? form_named(reader, sw_spirv_word(variable, 4))
                                : form_named(reader, variable->type)->element;
}

static uint32_t initialiser_of(spv_inst *variable)
{
    return sw_spirv_word(variable, 4 + is_untyped(variable));
}

static uint32_t alignment_of(const spv_reader *reader, const spv_form *form)
{
    uint32_t asked = decoration_value(reader, reader->inst->id, SPV_DECORATION_ALIGNMENT);
    if (asked > LARGEST_ALIGNMENT)
        sw_spv_refuse(reader, "a variable aligned to more than 64 KiB is not supported");
    return SW_MAX(sw_is_power_of_two(asked) ? asked : 1, form->alignment);
}

static uint32_t checked_size(const spv_reader *reader, const spv_form *form, uint64_t size)
{
    if (form->refusal)
        sw_spv_refuse(reader, "%s are not supported", form->refusal);
    if (reader->is_shader && form->holds_runtime_array) /* nothing would bound its indexes */
        sw_spv_refuse(reader, "a runtime array that is in no buffer is not supported");
    if (size > INT32_MAX)
        sw_spv_refuse(reader, "a variable of 2 GiB or more is not supported");
    return (uint32_t)size;
}

/* Reports find a variable's name by its line, and a binary's variables have none. So each gets one of its
 * own, far past any real line. */
static uint32_t line_with_name(spv_reader *reader)
{
    const char *name = sw_spv_name_of(reader, reader->inst->id);
    sw_buffer text = {.arena = reader->module->arena};
    if (!name && reader->source.assembly)
        return sw_spv_place(reader).line;
    if (!name)
        sw_print(&text, "%%%u", reader->inst->id);
    uint32_t line = reader->source.assembly ? sw_spv_place(reader).line : UINT32_MAX - reader->inst->id;
    sw_debug_entry(reader->debug, line)->name = name ? name : sw_buffer_text(&text);
    return line;
}

sw_value sw_spv_allocate(spv_reader *reader, const spv_form *form)
{
    sw_builder *builder = reader->builder;
    sw_value size = constant(reader, SW_TYPE_I32, checked_size(reader, form, form->sizes[LAYOUT_NATURAL]));
    sw_block block = builder->block;
    builder->block = SW_ENTRY_BLOCK;
    sw_value memory = sw_build_list(builder, SW_OP_ALLOCATE, SW_TYPE_PRIVATE_POINTER,
                                    sw_trailing_zeros(alignment_of(reader, form)), &size, 1);
    builder->block = block;
    if (reader->debug)
        sw_inst_of(builder->function, memory)->line = line_with_name(reader);
    return memory;
}

/* Globals */

static uint32_t add_global(spv_reader *reader, sw_space space, const spv_form *form, uint64_t size)
{
    bool is_imported = false;
    const char *name = sw_spv_linkage(reader, reader->inst->id, &is_imported);
    sw_global global = {.name = name,
                        .place = sw_spv_place(reader),
                        .space = space,
                        .size = checked_size(reader, form, size),
                        .alignment = alignment_of(reader, form),
                        .is_read_only = space == SW_SPACE_CONSTANT,
                        .is_exported = name && !is_imported && !reader->is_library,
                        .is_external = is_imported};
    if (!global.is_exported && !is_imported) { /* names need not differ, but symbols must */
        sw_buffer text = {.arena = reader->module->arena};
        name = sw_spv_name_of(reader, reader->inst->id);
        sw_print(&text, "%s.%u", name ? name : "variable", reader->module->globals.count);
        global.name = sw_buffer_text(&text);
    }
    SW_PUSH(reader->module->arena, &reader->module->globals, global);
    return reader->module->globals.count - 1;
}

static sw_reference reference_to(spv_reader *reader, sw_value address, uint64_t offset)
{
    const sw_function *function = reader->constant_function;
    uint64_t addend = 0, more = 0;
    for (sw_op op; (op = sw_op_of(function, address)) != SW_OP_GLOBAL_ADDRESS;
         address = sw_arg(function, address, 0)) {
        if (op == SW_OP_POINTER_ADD && sw_is_constant(function, sw_arg(function, address, 1), &more))
            addend += more;
        else if ((op != SW_OP_SPACE_CAST && op != SW_OP_BITCAST) ||
                 sw_type_bits(sw_type_of(function, address)) != 64)
            sw_spv_refuse(reader, "an initialiser that must be computed at run time is not supported");
    }
    if (sw_type_of(function, address) == SW_TYPE_WORKGROUP_POINTER)
        sw_spv_refuse(reader, "the address of a workgroup variable in an initialiser is not supported");
    return (sw_reference){(uint32_t)offset, sw_inst_of(function, address)->immediate, false, (int64_t)addend};
}

static void fill_global(spv_reader *reader, uint32_t index, uint32_t constant_id)
{
    spv_inst *definition = definition_of(reader, constant_id);
    if (definition->opcode == SPV_OP_CONSTANT_NULL || definition->opcode == SPV_OP_UNDEF)
        return;
    const spv_value *value = &reader->constants[sw_spirv_number(reader->source.module, definition)];
    sw_global *global = &reader->module->globals.items[index];
    if (!value->parts || value->form->sizes[LAYOUT_NATURAL] > global->size)
        sw_spv_refuse(reader, "an initialiser of more than %d scalars, or of another type, is not supported",
                      MOST_PARTS);
    uint8_t *contents = SW_NEW(reader->module->arena, uint8_t, global->size);
    const sw_value *part = value->parts;
    spv_leaves leaves = sw_spv_leaves(reader, (spv_view){.form = value->form});
    SW_EACH (leaf, &leaves) {
        const sw_inst *inst = sw_inst_of(reader->constant_function, *part++);
        bool is_null = sw_is_pointer(leaf->held) && inst->bits == sw_null_bits(leaf->held);
        if (inst->op == SW_OP_CONSTANT)
            sw_store_little(contents + leaf->offset, is_null ? 0 : inst->bits,
                            sw_type_bits(leaf->stored) / 8);
        else if (inst->op != SW_OP_UNDEFINED)
            SW_PUSH(reader->module->arena, &global->references, reference_to(reader, part[-1], leaf->offset));
    }
    global->contents = contents;
}

static void define_pointer(spv_reader *reader, sw_value *parts, spv_traits traits)
{
    const spv_form *form = result_form(reader);
    traits.is_coherent = decoration_of(reader, reader->inst->id, SPV_DECORATION_COHERENT);
    traits.is_volatile = decoration_of(reader, reader->inst->id, SPV_DECORATION_VOLATILE);
    if (form->is_checked)
        parts[form->part_count - 1] = constant(reader, SW_TYPE_I1, 1);
    sw_spv_define(reader, parts, traits);
}

static spv_traits point_at_global(spv_reader *reader, uint32_t index, sw_value *parts)
{
    const sw_global *global = &reader->module->globals.items[index];
    parts[POINTER_BASE] = floating(reader, SW_OP_GLOBAL_ADDRESS, sw_pointer_type(global->space), index);
    return (spv_traits){.alignment_log2 = (uint8_t)sw_trailing_zeros(global->alignment)};
}

/* Blocks with an explicit layout all begin at one address. */
static uint32_t workgroup_global(spv_reader *reader, const spv_form *form)
{
    uint64_t size = sw_spv_extent((spv_view){form, result_form(reader)->layout, {0}});
    bool is_shared = result_form(reader)->layout == LAYOUT_EXPLICIT && form->descriptors;
    uint32_t index = is_shared && reader->shared_block ? reader->shared_block - 1
                                                       : add_global(reader, SW_SPACE_WORKGROUP, form, size);
    sw_global *global = &reader->module->globals.items[index];
    global->size = SW_MAX(global->size, checked_size(reader, form, size));
    if (reader->is_shader)
        global->alignment = SW_MAX(global->alignment,
                                   is_shared ? WIDEST_ACCESS : 1U << sw_trailing_zeros(size | WIDEST_ACCESS));
    reader->shared_block = is_shared ? index + 1 : reader->shared_block;
    return index;
}

static bool is_cleared(const spv_reader *reader, const spv_form *form)
{
    uint32_t initialiser = initialiser_of(reader->inst);
    if (initialiser && definition_of(reader, initialiser)->opcode != SPV_OP_CONSTANT_NULL)
        sw_spv_refuse(reader, "a workgroup variable's initialiser is supported only if it is OpConstantNull");
    return initialiser || (reader->has_cleared_block && form->descriptors);
}

void sw_spv_declare_global(spv_reader *reader)
{
    const spv_form *form = sw_spv_form_of_variable(reader, reader->inst);
    sw_type type = result_form(reader)->part;
    reader->has_cleared_block |=
        type == SW_TYPE_WORKGROUP_POINTER && form->descriptors && initialiser_of(reader->inst);
    if (reader->is_shader || form->refusal || !sw_is_pointer(type) || type == SW_TYPE_PRIVATE_POINTER ||
        decoration_of(reader, reader->inst->id, SPV_DECORATION_BUILT_IN))
        return; /* it is made, or refused, where it is used */
    uint32_t initialiser = initialiser_of(reader->inst);
    if (type == SW_TYPE_WORKGROUP_POINTER && initialiser &&
        definition_of(reader, initialiser)->opcode != SPV_OP_UNDEF)
        sw_spv_refuse(reader, "an initialiser for a kernel's workgroup variable is not supported");
    uint32_t index = add_global(reader, sw_pointer_space(type), form, form->sizes[LAYOUT_NATURAL]);
    if (initialiser)
        fill_global(reader, index, initialiser);
    sw_value *parts = sw_spv_new_parts(reader, result_form(reader));
    define_pointer(reader, parts, point_at_global(reader, index, parts));
}

/* Private variables */

static bool is_only_loaded(const spv_reader *reader, uint32_t pointer)
{
    sw_spirv_use_list uses = sw_spirv_uses_of(&reader->source.uses, pointer);
    SW_EACH (use, &uses) {
        spv_inst *user = &reader->source.module->insts.items[use->inst];
        if (user->block && user->opcode != SPV_OP_LOAD)
            return false;
    }
    return true;
}

/* glslang indexes a constant array by storing it in a variable first. Gives the constant, if that is all that
 * the variable ever holds. */
static uint32_t only_contents(const spv_reader *reader)
{
    uint32_t contents = initialiser_of(reader->inst);
    sw_spirv_use_list uses = sw_spirv_uses_of(&reader->source.uses, reader->inst->id);
    SW_EACH (use, &uses) {
        spv_inst *user = &reader->source.module->insts.items[use->inst];
        if (user->opcode == SPV_OP_STORE && use->word == 1 && (!contents || contents == user->words[2]))
            contents = user->words[2];
        else if (user->block && user->opcode != SPV_OP_LOAD &&
                 !(is_plain_chain(user) && is_only_loaded(reader, user->id)))
            return 0;
    }
    uint32_t opcode = definition_of(reader, contents)->opcode;
    return opcode == SPV_OP_CONSTANT_COMPOSITE ? contents : 0;
}

static bool read_as_table(spv_reader *reader, const spv_form *form, sw_value *parts)
{
    bool may_be = reader->is_shader && form->part_count >= SHORTEST_TABLE && !form->holds_pointers &&
                  !is_untyped(reader->inst);
    uint32_t contents = may_be ? only_contents(reader) : 0;
    if (!contents)
        return false;
    if (!sw_map_get(&reader->tables, contents)) {
        uint32_t index = add_global(reader, SW_SPACE_CONSTANT, form, form->sizes[LAYOUT_NATURAL]);
        fill_global(reader, index, contents);
        *sw_map_slot(&reader->tables, contents) = index + 1;
    }
    spv_traits traits = point_at_global(reader, sw_map_get(&reader->tables, contents) - 1, parts);
    traits.is_table = true;
    define_pointer(reader, parts, traits);
    return true;
}

static void initialise(spv_reader *reader, const spv_form *form)
{
    uint32_t initialiser = initialiser_of(reader->inst);
    const sw_spirv_decoration *built_in = decoration_of(reader, reader->inst->id, SPV_DECORATION_BUILT_IN);
    spv_access to = sw_spv_plain_access(reader, sw_spv_value(reader, reader->inst->id), form);
    if (built_in) {
        sw_value *parts = sw_spv_new_parts(reader, form);
        sw_spv_built_in(reader, built_in->value, form, parts);
        sw_spv_store(reader, &to, parts);
    } else if (definition_of(reader, initialiser)->opcode == SPV_OP_CONSTANT_NULL &&
               form->part_count > LONGEST_CLEARED_BY_PARTS && !form->holds_pointers) {
        sw_build(reader->builder,
                 (sw_inst){.few_args = {to.pointer->parts[POINTER_BASE], constant(reader, SW_TYPE_I8, 0),
                                        constant(reader, SW_TYPE_I32, form->sizes[LAYOUT_NATURAL])},
                           .access = to.access,
                           .op = SW_OP_FILL_MEMORY,
                           .arg_count = 3});
    } else if (initialiser) {
        sw_spv_store(reader, &to, sw_spv_parts(reader, 4 + is_untyped(reader->inst), form->part_count));
    }
}

void sw_spv_read_variable(spv_reader *reader)
{
    enum { BUFFER_ALIGNMENT_LOG2 = 2 };
    if (sw_spv_hold_variable(reader))
        return;
    const spv_form *pointer = result_form(reader), *form = sw_spv_form_of_variable(reader, reader->inst);
    sw_value *parts = sw_spv_new_parts(reader, pointer);
    bool is_built_in = decoration_of(reader, reader->inst->id, SPV_DECORATION_BUILT_IN);
    if (pointer->is_in_buffer) {
        sw_spv_point_at_binding(reader, parts);
        define_pointer(reader, parts, (spv_traits){.alignment_log2 = BUFFER_ALIGNMENT_LOG2});
    } else if (pointer->part == SW_TYPE_WORKGROUP_POINTER) {
        reader->builder->function->zeroes_workgroup_memory |= is_cleared(reader, form);
        define_pointer(reader, parts, point_at_global(reader, workgroup_global(reader, form), parts));
    } else if (pointer->part != SW_TYPE_PRIVATE_POINTER ||
               (pointer->storage == SPV_STORAGE_CLASS_INPUT && !is_built_in) ||
               (pointer->storage == SPV_STORAGE_CLASS_PRIVATE && !reader->is_shader)) {
        sw_spv_refuse(reader, "%s are not supported",
                      form->refusal ? form->refusal : "variables of this storage class");
    } else if (!read_as_table(reader, form, parts)) {
        parts[POINTER_BASE] = sw_spv_allocate(reader, form);
        define_pointer(
            reader, parts,
            (spv_traits){.alignment_log2 = (uint8_t)sw_trailing_zeros(alignment_of(reader, form))});
        initialise(reader, form);
    }
}
