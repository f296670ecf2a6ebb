/* module.c - sw_read_spirv: validate, read the types and constants, then the entry points and what they call.
 */
#include "front/spirv/joins.h"
#include "front/spirv/spirv.h"
#include "spirv/tokens.h"

/* A valid module begins with OpCapability, and LLVM IR never does. */
static bool begins_with_opcode(sw_string text)
{
    sw_spirv_lexer lexer = sw_spirv_start_lexer(text);
    sw_spirv_token first;
    return sw_spirv_next_token(&lexer, &first) && first.text.length > 2 &&
           memcmp(first.text.text, "Op", 2) == 0;
}

bool sw_is_spirv(sw_string input)
{
    return sw_spirv_has_magic(input) || begins_with_opcode(input);
}

/* Workgroup memory has an explicit layout if its variables are blocks, and no forms are made yet to ask. */
static bool is_workgroup_block(const spv_reader *reader, spv_inst *variable)
{
    const sw_spirv_types *types = &reader->source.types;
    const sw_spirv_type *type = variable->opcode == SPV_OP_VARIABLE
                                    ? sw_spirv_type_named(types, variable->type)->element
                                    : sw_spirv_type_named(types, sw_spirv_word(variable, 4));
    return variable->words[3] == SPV_STORAGE_CLASS_WORKGROUP &&
           decoration_of(reader, type->id, SPV_DECORATION_BLOCK);
}

static void read_preamble(spv_reader *reader)
{
    const sw_spirv_module *module = reader->source.module;
    for (reader->first_function = 1; reader->first_function < module->insts.count; reader->first_function++) {
        spv_inst *inst = reader->inst = &module->insts.items[reader->first_function];
        if (inst->opcode == SPV_OP_FUNCTION)
            break;
        if (inst->opcode == SPV_OP_CAPABILITY)
            reader->has_loose_pointers |= inst->words[1] == SPV_CAPABILITY_VARIABLE_POINTERS ||
                                          inst->words[1] == SPV_CAPABILITY_ADDRESSES ||
                                          inst->words[1] == SPV_CAPABILITY_UNTYPED_POINTERS_KHR;
        if (is_variable(inst))
            reader->has_explicit_workgroups |= is_workgroup_block(reader, inst);
        if (inst->opcode == SPV_OP_NAME)
            *sw_map_slot(&reader->names, inst->words[1]) = reader->first_function;
        if (inst->opcode == SPV_OP_MEMORY_MODEL) {
            reader->has_narrow_addresses = inst->words[1] == SPV_ADDRESSING_MODEL_PHYSICAL32;
            reader->is_shader = inst->words[2] != SPV_MEMORY_MODEL_OPEN_CL;
        }
    }
    SW_EACH (decoration, &reader->source.decorations.all) {
        reader->has_coherent_memory |=
            decoration->kind == SPV_DECORATION_COHERENT || decoration->kind == SPV_DECORATION_VOLATILE;
        if (decoration->kind == SPV_DECORATION_BUILT_IN && decoration->value == SPV_BUILT_IN_WORKGROUP_SIZE &&
            sw_spirv_declares_constant(definition_of(reader, decoration->target)->opcode))
            reader->workgroup_size = decoration->target;
    }
    reader->has_coherent_memory &= reader->is_shader;
}

static void read_declaration(spv_reader *reader)
{
    uint32_t opcode = reader->inst->opcode;
    const spv_form *form = result_form(reader);
    if (sw_spirv_declares_type(opcode)) {
        sw_spv_declare_type(reader);
    } else if (is_variable(reader->inst)) {
        sw_spv_note_binding(reader);
        sw_spv_declare_global(reader);
    } else if (sw_spirv_declares_constant(opcode) && !form->refusal && form->part_count <= MOST_PARTS) {
        sw_spv_read_instruction(reader); /* the others are refused only if they are used */
    }
}

void sw_spv_open(spv_reader *reader, const sw_source *source)
{
    sw_arena *arena = reader->module->arena;
    /* Any layout can be compiled, so those that depend on a device's features are allowed. */
    sw_validate_options options = {.size = sizeof options,
                                   .environment = reader->options->environment,
                                   .scalar_block_layout = true,
                                   .workgroup_scalar_block_layout = true,
                                   .allow_local_size_id = true,
                                   .allow_vulkan_32_bit_bitwise = true};
    reader->source = sw_validate_for_use(reader->context, source, &options);
    reader->arena = arena; /* the constants' parts must last */
    reader->tables = reader->names = reader->binding_numbers = (sw_map){.arena = arena};
    reader->entry_names = (sw_name_map){.arena = arena};
    read_preamble(reader);
    reader->values = SW_NEW(arena, spv_value, reader->source.module->insts.count);
    reader->constants = SW_NEW(arena, spv_value, reader->first_function);
    reader->functions = SW_NEW(arena, uint32_t, reader->source.functions.functions.count);
    reader->blocks = SW_NEW_UNSET(arena, spv_block, reader->source.functions.blocks.count);
    reader->constant_function = sw_add_function(reader->module, "constants");
    reader->module->functions.count--;
    sw_spv_begin_function(reader, reader->constant_function);
    sw_spv_declare_pointers(reader);
    sw_spv_set_module_float_modes(reader);
    for (uint32_t number = 1; number < reader->first_function; number++) {
        reader->inst = &reader->source.module->insts.items[number];
        read_declaration(reader);
        reader->constants[number] = reader->values[number];
    }
    reader->arena = &reader->context->phase;
    reader->inst = NULL;
    sw_spv_survey_variables(reader);
}

static _Noreturn void fail_for_want_of_entry_point(spv_reader *reader)
{
    sw_buffer names = {.arena = reader->arena};
    SW_EACH (entry, &reader->source.functions.entry_points) {
        reader->inst = entry->inst;
        if (is_compiled(reader, entry))
            sw_spv_refuse(reader, "the %s stage is not supported: only compute shaders and kernels are",
                          sw_spirv_enumerant_name(SPV_KIND_EXECUTION_MODEL, entry->model));
        sw_print(&names, "%s%s", names.count ? ", " : "", entry->name);
    }
    if (reader->options->entry_point)
        sw_fail(reader->context, SW_INVALID_USAGE, SW_NOWHERE,
                "there is no entry point `%s`; the module has %s", reader->options->entry_point,
                names.count ? sw_buffer_text(&names) : "none");
    sw_spv_refuse(reader, "a shader module with no entry point is not supported");
}

static void read_entry_points(spv_reader *reader)
{
    const sw_spirv_functions *functions = &reader->source.functions;
    sw_stages stage = reader->is_shader ? SW_STAGE_COMPUTE : SW_STAGE_KERNEL;
    SW_EACH (entry, &functions->entry_points)
        *sw_name_map_slot(&reader->entry_names, sw_string_of(entry->name)) = 1;
    SW_EACH (entry, &functions->entry_points)
        if (entry->stage == stage && is_compiled(reader, entry))
            sw_spv_read_entry_point(reader, entry);
    if (reader->module->functions.count == 0 &&
        (reader->is_shader || reader->options->entry_point || functions->entry_points.count))
        fail_for_want_of_entry_point(reader);
}

static void need_exported_functions(spv_reader *reader)
{
    const sw_spirv_functions *functions = &reader->source.functions;
    for (uint32_t number = 1; number < functions->functions.count; number++) {
        bool is_imported = false;
        reader->inst = functions->functions.items[number].inst;
        const char *name = sw_spv_linkage(reader, reader->inst->id, &is_imported);
        if (name && !is_imported && !sw_name_map_get(&reader->entry_names, sw_string_of(name)))
            sw_spv_need_function(reader, number);
    }
}

sw_module *sw_read_spirv(sw_context *context, const sw_source *source, const sw_compile_options *options,
                         sw_debug_info *debug)
{
    if ((options->specialisation_count && !options->specialisations) ||
        (options->descriptor_array_count && !options->descriptor_arrays))
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE,
                "the options count specialisations or arrays, but give none");
    sw_builder builder;
    sw_name_map builtin_functions = {.arena = &context->work};
    spv_reader reader = {.context = context,
                         .options = options,
                         .debug = debug && !debug->wants_origins ? debug : NULL,
                         .module = sw_new_module(&context->work),
                         .builtin_functions = &builtin_functions,
                         .builder = &builder};
    reader.module->robustness = options->robustness;
    sw_spv_open(&reader, source);
    if (debug && debug->wants_origins)
        sw_spv_note_lines(&reader, debug);
    read_entry_points(&reader);
    if (!reader.is_shader && !options->entry_point)
        need_exported_functions(&reader);
    sw_spv_read_pending_functions(&reader);
    sw_arena_clear(reader.arena);
    return reader.module;
}
