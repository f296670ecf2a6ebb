/* reflect.c - find a valid compute shader's buffers, push constants and workgroup size.
 *
 * It shares nothing with the front end, because a driver must also run what that refuses, and judge it. */
#include <stdlib.h>

#include "device/vulkan/device.h"
#include "spirv/decorations.h"
#include "spirv/functions.h"
#include "spirv/numbers.h"
#include "spirv/types.h"

enum { MAX_DESCRIPTORS = 1 << 16 };
#define UNKNOWN UINT64_MAX

typedef struct reflector {
    sw_context *context;
    const sw_spirv_module *module;
    const sw_compile_options *options;
    sw_vulkan_shader *shader;
    sw_spirv_types types;
    sw_spirv_decorations decorations;
    uint64_t *numbers; /* by instruction: an integer constant's value, or a type's size in a block */
    sw_parameter_info push_constants;
} reflector;

static uint64_t number_of(const reflector *self, uint32_t id)
{
    return self->numbers[sw_spirv_def_number(self->module, id)];
}

static uint32_t known(const reflector *self, uint64_t number, const char *what)
{
    if (number > UINT32_MAX)
        sw_fail(
            self->context, SW_UNSUPPORTED, SW_NOWHERE,
            "%s is too large, or comes from an operation on specialisation constants that is not supported",
            what);
    return (uint32_t)number;
}

/* UNKNOWN without one. */
static uint64_t decoration(const reflector *self, uint32_t id, uint32_t member, uint32_t kind)
{
    const sw_spirv_decoration *found = sw_spirv_find_decoration(&self->decorations, id, member, kind);
    return found ? found->value : UNKNOWN;
}

static uint64_t own_decoration(const reflector *self, uint32_t id, uint32_t kind)
{
    return decoration(self, id, SW_SPIRV_NO_MEMBER, kind);
}

static uint64_t read_specialisation(const reflector *self, const sw_specialisation *given,
                                    const sw_spirv_type *type)
{
    uint64_t bits = given->bits;
    bool is_boolean = type->opcode == SPV_OP_TYPE_BOOL;
    if (!given->text)
        return is_boolean ? bits != 0 : bits;
    sw_string text = sw_string_of(given->text);
    if (is_boolean && (sw_string_is(text, "true") || sw_string_is(text, "false")))
        return text.text[0] == 't';
    sw_spirv_number_type number =
        is_boolean ? SW_SPIRV_WORD_TYPE : sw_spirv_declared_number_type(type->inst->words, type->inst->count);
    if (sw_spirv_read_number(text, number, &bits) != SW_SPIRV_READ)
        sw_fail(self->context, SW_INVALID_USAGE, SW_NOWHERE,
                "`%s` is no value for specialisation constant %u", given->text, given->id);
    return is_boolean ? bits != 0 : bits;
}

/* The last value given for an id counts. */
static uint64_t specialise(const reflector *self, const sw_spirv_inst *inst)
{
    const sw_spirv_type *type = sw_spirv_type_named(&self->types, inst->type);
    uint64_t id = own_decoration(self, inst->id, SPV_DECORATION_SPEC_ID), bits;
    for (size_t i = self->options->specialisation_count; i-- > 0;) {
        if (self->options->specialisations[i].id != id)
            continue;
        sw_buffer *data = &self->shader->specialised_data;
        unsigned size = type->width ? type->width / 8 : sizeof(VkBool32);
        bits = read_specialisation(self, &self->options->specialisations[i], type) & sw_low_mask(8 * size);
        SW_PUSH(data->arena, &self->shader->specialised,
                (VkSpecializationMapEntry){(uint32_t)id, data->count, size});
        sw_append_little(data, bits, size);
        return bits;
    }
    return sw_spirv_integer(&self->types, inst->id, true, &bits) ? bits
                                                                 : inst->opcode == SPV_OP_SPEC_CONSTANT_TRUE;
}

static uint64_t component_of(const reflector *self, uint32_t id, uint32_t index)
{
    const sw_spirv_inst *inst = sw_spirv_def(self->module, id);
    bool is_list =
        inst->opcode == SPV_OP_CONSTANT_COMPOSITE || inst->opcode == SPV_OP_SPEC_CONSTANT_COMPOSITE;
    return is_list ? number_of(self, sw_spirv_word(inst, 3 + index)) : UNKNOWN;
}

/* The operations that sizes are made with, on numbers that are the same signed and unsigned. */
static uint64_t evaluate(const reflector *self, const sw_spirv_inst *inst)
{
    uint32_t operation = inst->words[3];
    if (operation == SPV_OP_COMPOSITE_EXTRACT)
        return inst->count == 6 ? component_of(self, inst->words[4], inst->words[5]) : UNKNOWN;
    uint64_t a = number_of(self, sw_spirv_word(inst, 4)), b = number_of(self, sw_spirv_word(inst, 5));
    if (operation == SPV_OP_SELECT)
        return a == UNKNOWN ? UNKNOWN : a ? b : number_of(self, sw_spirv_word(inst, 6));
    if (a > INT32_MAX || b > INT32_MAX || sw_spirv_type_of(&self->types, inst->words[4])->width < 32)
        return UNKNOWN;
    switch (operation) {
    case SPV_OP_I_ADD: return a + b;
    case SPV_OP_I_SUB: return a - b;
    case SPV_OP_I_MUL: return a * b;
    case SPV_OP_U_DIV:
    case SPV_OP_S_DIV: return b ? a / b : UNKNOWN;
    case SPV_OP_SHIFT_LEFT_LOGICAL: return b < 32 ? a << b : UNKNOWN;
    case SPV_OP_SHIFT_RIGHT_LOGICAL:
    case SPV_OP_SHIFT_RIGHT_ARITHMETIC: return b < 32 ? a >> b : UNKNOWN;
    default: return UNKNOWN;
    }
}

/* Up to the end of the last, without the padding after it. */
static uint64_t extent(uint64_t count, uint64_t stride, uint64_t last)
{
    return count - 1 > UINT32_MAX || stride > UINT32_MAX || last > UINT32_MAX ? UNKNOWN
                                                                              : (count - 1) * stride + last;
}

/* A matrix's layout is its member's, so as a type it counts for nothing, and is added here. */
static uint64_t matrix_size(const reflector *self, const sw_spirv_type *type, uint32_t index)
{
    const sw_spirv_type *matrix = sw_spirv_member(&self->types, type, index);
    while (matrix->opcode == SPV_OP_TYPE_ARRAY)
        matrix = matrix->element;
    if (matrix->opcode != SPV_OP_TYPE_MATRIX)
        return 0;
    uint64_t lines = matrix->count, length = matrix->element->count;
    if (decoration(self, type->id, index, SPV_DECORATION_ROW_MAJOR) != UNKNOWN)
        SW_SWAP(uint64_t, lines, length);
    return extent(lines, decoration(self, type->id, index, SPV_DECORATION_MATRIX_STRIDE),
                  length * matrix->width / 8);
}

static uint64_t struct_size(const reflector *self, const sw_spirv_type *type)
{
    uint64_t start = 0;
    uint32_t last = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        uint64_t offset = decoration(self, type->id, i, SPV_DECORATION_OFFSET);
        last = offset >= start ? i : last;
        start = SW_MAX(start, offset);
    }
    uint64_t size = number_of(self, sw_spirv_member(&self->types, type, last)->id),
             matrix = matrix_size(self, type, last);
    return (start | size | matrix) > UINT32_MAX ? UNKNOWN : start + size + matrix;
}

static uint64_t find_number(const reflector *self, const sw_spirv_inst *inst)
{
    const sw_spirv_type *type = sw_spirv_type_named(&self->types, inst->id);
    uint64_t bits;
    switch (inst->opcode) {
    case SPV_OP_SPEC_CONSTANT:
    case SPV_OP_SPEC_CONSTANT_TRUE:
    case SPV_OP_SPEC_CONSTANT_FALSE: return specialise(self, inst);
    case SPV_OP_SPEC_CONSTANT_OP: return evaluate(self, inst);
    case SPV_OP_TYPE_INT:
    case SPV_OP_TYPE_FLOAT:
    case SPV_OP_TYPE_VECTOR: return (uint64_t)type->count * type->width / 8;
    case SPV_OP_TYPE_MATRIX: return 0;
    case SPV_OP_TYPE_POINTER: return sizeof(VkDeviceAddress);
    case SPV_OP_TYPE_ARRAY:
        return extent(number_of(self, inst->words[3]),
                      own_decoration(self, inst->id, SPV_DECORATION_ARRAY_STRIDE),
                      number_of(self, inst->words[2]));
    case SPV_OP_TYPE_STRUCT: return struct_size(self, type);
    default: return sw_spirv_integer(&self->types, inst->id, false, &bits) ? bits : UNKNOWN;
    }
}

static uint32_t descriptor_count(const reflector *self, const sw_spirv_type *type,
                                 const sw_parameter_info *buffer)
{
    if (type->opcode == SPV_OP_TYPE_ARRAY)
        return known(self, number_of(self, type->inst->words[3]), "the length of an array of buffers");
    if (type->opcode != SPV_OP_TYPE_RUNTIME_ARRAY)
        return 1;
    for (size_t i = 0; i < self->options->descriptor_array_count; i++) {
        const sw_descriptor_array *array = &self->options->descriptor_arrays[i];
        if (array->set == buffer->set && array->binding == buffer->binding)
            return array->length;
    }
    return SW_DEFAULT_DESCRIPTOR_ARRAY_LENGTH;
}

static void add_buffers(reflector *self, const sw_spirv_inst *variable, const sw_spirv_type *type)
{
    uint32_t block = type->opcode == SPV_OP_TYPE_STRUCT ? type->id : type->element->id;
    bool is_uniform = variable->words[3] == SPV_STORAGE_CLASS_UNIFORM &&
                      own_decoration(self, block, SPV_DECORATION_BLOCK) != UNKNOWN;
    uint64_t set = own_decoration(self, variable->id, SPV_DECORATION_DESCRIPTOR_SET);
    uint64_t binding = own_decoration(self, variable->id, SPV_DECORATION_BINDING);
    if (set == UNKNOWN || binding == UNKNOWN)
        return; /* then nothing uses it */
    sw_parameter_info buffer = {.kind = SW_ARGUMENT_BUFFER,
                                .size = sizeof(VkDeviceAddress),
                                .resource =
                                    is_uniform ? SW_RESOURCE_UNIFORM_BUFFER : SW_RESOURCE_STORAGE_BUFFER,
                                .set = (uint32_t)set,
                                .binding = (uint32_t)binding};
    uint32_t count = descriptor_count(self, type, &buffer);
    if ((uint64_t)count + self->shader->parameters.count > MAX_DESCRIPTORS || binding >= MAX_DESCRIPTORS)
        sw_fail(self->context, SW_UNSUPPORTED, SW_NOWHERE,
                "bindings and descriptors beyond %d are not supported", MAX_DESCRIPTORS);
    for (; buffer.element < count; buffer.element++)
        SW_PUSH(&self->context->work, &self->shader->parameters, buffer);
}

static void add_variable(reflector *self, const sw_spirv_inst *variable)
{
    const sw_spirv_type *type = sw_spirv_type_named(&self->types, variable->type)->element;
    uint32_t storage = variable->words[3];
    if (storage == SPV_STORAGE_CLASS_UNIFORM_CONSTANT)
        sw_fail(self->context, SW_UNSUPPORTED, SW_NOWHERE,
                "images, samplers and acceleration structures are not supported");
    if (storage == SPV_STORAGE_CLASS_UNIFORM || storage == SPV_STORAGE_CLASS_STORAGE_BUFFER)
        add_buffers(self, variable, type);
    if (storage == SPV_STORAGE_CLASS_PUSH_CONSTANT) {
        uint32_t size = known(self, number_of(self, type->id), "the size of the push constants");
        self->push_constants =
            (sw_parameter_info){.size = SW_MAX((uint32_t)sw_align_up(size, 4), self->push_constants.size),
                                .resource = SW_RESOURCE_PUSH_CONSTANTS};
    }
}

static int compare_buffers(const void *left, const void *right)
{
    const sw_parameter_info *a = left, *b = right;
    uint64_t one = (uint64_t)a->set << 32 | a->binding << 16 | a->element;
    uint64_t other = (uint64_t)b->set << 32 | b->binding << 16 | b->element;
    return (one > other) - (one < other);
}

/* Variables that share a binding are views of one buffer. */
static void order_parameters(reflector *self)
{
    sw_vulkan_shader *shader = self->shader;
    sw_parameter_info *all = shader->parameters.items;
    uint32_t kept = 0;
    if (all)
        qsort(all, shader->parameters.count, sizeof *all, compare_buffers);
    SW_EACH (buffer, &shader->parameters)
        if (kept == 0 || compare_buffers(buffer, &all[kept - 1]) != 0)
            all[kept++] = *buffer;
    shader->parameters.count = kept;
    if (self->push_constants.size > 0)
        SW_PUSH(&self->context->work, &shader->parameters, self->push_constants);
}

static const sw_spirv_entry_point *choose_entry_point(const reflector *self,
                                                      const sw_spirv_functions *functions)
{
    const char *wanted = self->options->entry_point;
    const sw_spirv_entry_point *chosen = NULL;
    SW_EACH (entry, &functions->entry_points) {
        if (entry->stage != SW_STAGE_COMPUTE || (wanted && strcmp(entry->name, wanted) != 0))
            continue;
        if (chosen)
            sw_fail(self->context, SW_INVALID_USAGE, SW_NOWHERE,
                    "name the entry point to run (--kernel), such as %s or %s", chosen->name, entry->name);
        chosen = entry;
    }
    if (!chosen && wanted)
        sw_fail(self->context, SW_INVALID_USAGE, SW_NOWHERE, "there is no compute entry point `%s`", wanted);
    if (!chosen)
        sw_fail(self->context, SW_UNSUPPORTED, SW_NOWHERE,
                "there is no compute entry point, and the other stages are not supported");
    return chosen;
}

static uint64_t workgroup_size(const reflector *self, const sw_spirv_functions *functions,
                               const sw_spirv_entry_point *entry, uint32_t axis)
{
    SW_EACH (found, &self->decorations.all)
        if (found->kind == SPV_DECORATION_BUILT_IN && found->value == SPV_BUILT_IN_WORKGROUP_SIZE)
            return component_of(self, found->target, axis);
    const sw_spirv_inst *mode = sw_spirv_find_mode(functions, entry, SPV_EXECUTION_MODE_LOCAL_SIZE);
    if (mode)
        return mode->words[3 + axis];
    mode = sw_spirv_find_mode(functions, entry, SPV_EXECUTION_MODE_LOCAL_SIZE_ID);
    return mode ? number_of(self, mode->words[3 + axis]) : UNKNOWN;
}

sw_device_kernel sw_vulkan_reflect(sw_context *context, sw_spirv_module *module,
                                   const sw_compile_options *options, sw_vulkan_shader *shader)
{
    sw_arena *scratch = &context->scratch;
    reflector self = {.context = context,
                      .module = module,
                      .options = options,
                      .shader = shader,
                      .types = sw_spirv_find_types(scratch, module),
                      .decorations = sw_spirv_find_decorations(scratch, module),
                      .numbers = SW_NEW(scratch, uint64_t, module->insts.count)};
    sw_spirv_functions functions = sw_spirv_find_functions(scratch, module);
    const sw_spirv_entry_point *entry = choose_entry_point(&self, &functions);
    shader->specialised_data.arena = &context->work;
    for (const sw_spirv_inst *inst = module->insts.items + 1; inst->opcode != SPV_OP_FUNCTION; inst++) {
        self.numbers[sw_spirv_number(module, inst)] = find_number(&self, inst);
        if (inst->opcode == SPV_OP_VARIABLE)
            add_variable(&self, inst);
    }
    order_parameters(&self);

    sw_device_kernel kernel = {.info = {.name = sw_copy_string(&context->work, sw_string_of(entry->name)),
                                        .parameter_count = shader->parameters.count}};
    const sw_parameter_info **list =
        SW_NEW(&context->work, const sw_parameter_info *, shader->parameters.count);
    for (uint32_t i = 0; i < shader->parameters.count; i++)
        list[i] = &shader->parameters.items[i];
    kernel.info.parameters = list;
    kernel.signature.whole_workgroups = true;
    kernel.info.max_workgroup_size = kernel.signature.max_workgroup_size =
        shader->device->properties.limits.maxComputeWorkGroupInvocations;
    for (uint32_t axis = 0; axis < 3; axis++)
        kernel.info.required_workgroup_size[axis] = kernel.signature.required_size[axis] =
            known(&self, workgroup_size(&self, &functions, entry, axis), "the workgroup's size");
    return kernel;
}
