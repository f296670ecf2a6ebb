/* intel_metadata.c - read .ze_info, whose keys are those of zeinfo.md in Intel's graphics compiler.
 *
 * The launch packs the arguments into a block, as for any target, and the emulator copies pieces of that
 * block to the places in the payload that are listed here. */
#include "device/intel_metadata.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/map.h"
#include "device/elf.h"
#include "device/yaml.h"

enum { PAYLOAD_BYTES = 4096, MOST_PARAMETERS = 4096 };

typedef struct reader {
    sw_context *context;
    sw_device_kernel *kernel;
    sw_intel_emulated_kernel *emulated;
    uint32_t *next_sources; /* for each parameter, where a piece without a source offset starts */
} reader;

static const struct {
    const char *name;
    sw_intel_payload_kind kind;
} payload_kinds[] = {{"arg_byvalue", SW_INTEL_PAYLOAD_ARGUMENT},
                     {"arg_bypointer", SW_INTEL_PAYLOAD_ARGUMENT},
                     {"buffer_address", SW_INTEL_PAYLOAD_ARGUMENT},
                     {"buffer_offset", SW_INTEL_PAYLOAD_ZERO},
                     {"global_id_offset", SW_INTEL_PAYLOAD_GLOBAL_OFFSET},
                     {"local_size", SW_INTEL_PAYLOAD_LOCAL_SIZE},
                     {"enqueued_local_size", SW_INTEL_PAYLOAD_ENQUEUED_LOCAL_SIZE},
                     {"group_count", SW_INTEL_PAYLOAD_GROUP_COUNT},
                     {"global_size", SW_INTEL_PAYLOAD_GLOBAL_SIZE},
                     {"work_dimensions", SW_INTEL_PAYLOAD_DIMENSIONS},
                     {"private_base_stateless", SW_INTEL_PAYLOAD_PRIVATE_BASE}};

static const char *text_of(const sw_yaml *mapping, const char *key)
{
    const sw_yaml *value = sw_yaml_member(mapping, key);
    return value && value->text ? value->text : "";
}

static bool says(const sw_yaml *mapping, const char *key, const char *text)
{
    return strcmp(text_of(mapping, key), text) == 0;
}

static uint32_t number_in(const reader *self, const char *text, const char *key, uint32_t most)
{
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    if (*end || number > most)
        SW_FAIL_DAMAGED(self->context, "`%s` of kernel %s is `%s`, not a number from 0 to %u", key,
                        self->kernel->info.name, text, most);
    return (uint32_t)number;
}

/* Zero if it is not there. */
static uint32_t number_of(const reader *self, const sw_yaml *mapping, const char *key, uint32_t most)
{
    return number_in(self, text_of(mapping, key), key, most);
}

static void refuse(const reader *self, const char *what, const char *name)
{
    sw_buffer text = {.arena = &self->context->work};
    sw_print(&text, "kernel %s needs %s `%s`, which is not supported", self->kernel->info.name, what, name);
    self->kernel->refusal = sw_buffer_text(&text);
}

static const char *keep(const reader *self, const char *text, size_t length)
{
    return length ? sw_copy_string(&self->context->work, (sw_string){text, length}) : NULL;
}

static sw_parameter *parameter_of(const reader *self, const sw_yaml *mapping, const char *key)
{
    uint32_t index = number_of(self, mapping, key, MOST_PARAMETERS - 1);
    while (self->kernel->signature.parameters.count <= index)
        SW_PUSH(&self->context->work, &self->kernel->signature.parameters, (sw_parameter){0});
    return &self->kernel->signature.parameters.items[index];
}

static void make_pointer(sw_parameter *parameter, const char *space)
{
    bool is_local = strstr(space, "local") != NULL;
    parameter->kind = is_local ? SW_PARAMETER_WORKGROUP : SW_PARAMETER_BUFFER;
    parameter->space = is_local                    ? SW_SPACE_WORKGROUP
                       : strstr(space, "constant") ? SW_SPACE_CONSTANT
                                                   : SW_SPACE_GLOBAL;
    parameter->size = is_local ? 4 : 8;
}

/* A type's name ends in its size, as in `float4;16`. */
static void read_declaration(const reader *self, const sw_yaml *declaration)
{
    sw_parameter *parameter = parameter_of(self, declaration, "index");
    const char *name = text_of(declaration, "name"), *type = text_of(declaration, "type_name");
    const char *size = strrchr(type, ';'), *space = text_of(declaration, "address_qualifier");
    parameter->name = keep(self, name, strlen(name));
    parameter->type_name = keep(self, type, size ? (size_t)(size - type) : strlen(type));
    if (*space && !strstr(space, "private"))
        make_pointer(parameter, space);
    else if (parameter->kind != SW_PARAMETER_VALUE)
        SW_FAIL_DAMAGED(self->context, "argument %s of kernel %s is both a pointer and a value",
                        text_of(declaration, "index"), self->kernel->info.name);
    else if (size)
        parameter->size = number_in(self, size + 1, "type_name", PAYLOAD_BYTES);
}

static uint32_t source_offset(const reader *self, const sw_yaml *argument)
{
    uint32_t *next = &self->next_sources[number_of(self, argument, "arg_index", MOST_PARAMETERS - 1)];
    uint32_t offset = sw_yaml_member(argument, "source_offset")
                          ? number_of(self, argument, "source_offset", PAYLOAD_BYTES)
                          : SW_MIN(*next, PAYLOAD_BYTES);
    *next = offset + number_of(self, argument, "size", PAYLOAD_BYTES);
    return offset;
}

/* Declarations are optional, and then the pieces in the payload are all that is known. */
static void read_parameters(reader *self, const sw_yaml *arguments, const sw_yaml *declarations)
{
    sw_signature *signature = &self->kernel->signature;
    SW_YAML_EACH (argument, arguments) {
        if (says(argument, "arg_type", "arg_bypointer")) {
            sw_parameter *parameter = parameter_of(self, argument, "arg_index");
            make_pointer(parameter, text_of(argument, "addrspace"));
            parameter->pointee_alignment = number_of(self, argument, "slm_alignment", SW_MAX_WORKGROUP_BYTES);
            if (says(argument, "addrspace", "image") || says(argument, "addrspace", "sampler"))
                refuse(self, "a parameter of the kind", text_of(argument, "addrspace"));
        } else if (says(argument, "arg_type", "arg_byvalue")) {
            sw_parameter *parameter = parameter_of(self, argument, "arg_index");
            uint32_t end = source_offset(self, argument) + number_of(self, argument, "size", PAYLOAD_BYTES);
            parameter->size =
                parameter->kind == SW_PARAMETER_VALUE ? SW_MAX(parameter->size, end) : parameter->size;
        }
    }
    SW_YAML_EACH (declaration, declarations)
        read_declaration(self, declaration);
    SW_EACH (parameter, &signature->parameters) {
        parameter->offset = signature->size;
        signature->size += (uint32_t)sw_align_up(parameter->size, 8);
    }
    self->kernel->argument_bytes = signature->size;
    memset(self->next_sources, 0, signature->parameters.count * sizeof *self->next_sources);
}

static const sw_parameter *known_parameter(const reader *self, const sw_yaml *mapping)
{
    uint32_t index = number_of(self, mapping, "arg_index", MOST_PARAMETERS - 1);
    if (index >= self->kernel->signature.parameters.count)
        SW_FAIL_DAMAGED(self->context, "kernel %s has no argument %u", self->kernel->info.name, index);
    return &self->kernel->signature.parameters.items[index];
}

static bool is_local_end(const sw_signature *signature, const sw_parameter *parameter)
{
    return parameter == &SW_LAST(&signature->parameters) && parameter->kind == SW_PARAMETER_WORKGROUP &&
           parameter->name && strcmp(parameter->name, SW_INTEL_LOCAL_END_NAME) == 0;
}

static void read_payload_item(const reader *self, const sw_yaml *argument)
{
    size_t row = 0;
    while (!says(argument, "arg_type", payload_kinds[row].name))
        if (++row == SW_COUNT_OF(payload_kinds)) {
            refuse(self, "the argument", text_of(argument, "arg_type"));
            return;
        }
    uint32_t room = PAYLOAD_BYTES - sw_intel_cross_thread_start(self->emulated);
    sw_intel_payload_item item = {.kind = payload_kinds[row].kind,
                                  .offset = number_of(self, argument, "offset", room)};
    item.size = number_of(self, argument, "size", room - item.offset);
    if (item.kind == SW_INTEL_PAYLOAD_ARGUMENT) {
        const sw_parameter *parameter = known_parameter(self, argument);
        uint32_t skipped = says(argument, "arg_type", "arg_byvalue") ? source_offset(self, argument) : 0;
        skipped = SW_MIN(skipped, parameter->size);
        if (is_local_end(&self->kernel->signature, parameter))
            item.kind = SW_INTEL_PAYLOAD_LOCAL_END;
        else if (parameter->kind == SW_PARAMETER_WORKGROUP && !skipped)
            item.kind = SW_INTEL_PAYLOAD_LOCAL_POINTER;
        item.from = parameter->offset + skipped;
        item.from_size = parameter->size - skipped;
    }
    SW_PUSH(&self->context->work, &self->emulated->payload, item);
}

static void read_environment(const reader *self, const sw_yaml *environment)
{
    const sw_intel_target *target = self->emulated->target;
    sw_signature *signature = &self->kernel->signature;
    uint32_t width = number_of(self, environment, "simd_size", 32);
    if (width != 8 && width != 16 && width != 32) {
        refuse(self, "the SIMD width", text_of(environment, "simd_size"));
        width = 8;
    }
    self->emulated->width = width;
    self->emulated->entry = number_of(self, environment, "actual_kernel_start_offset", SW_MAX_IMAGE_BYTES);
    self->emulated->local_bytes = number_of(self, environment, "slm_size", target->local_bytes);
    self->kernel->info.workgroup_bytes = self->emulated->local_bytes;
    signature->max_workgroup_size = SW_MIN(width * target->max_workgroup_threads, target->max_workgroup_size);
    const sw_yaml *size = sw_yaml_first(sw_yaml_member(environment, "required_work_group_size"));
    for (unsigned axis = 0; axis < 3 && size && size->text; axis++, size = size->following)
        signature->required_size[axis] = number_in(self, size->text, "required_work_group_size", UINT16_MAX);
}

static void read_thread_memory(const reader *self, const sw_yaml *buffer)
{
    sw_intel_emulated_kernel *emulated = self->emulated;
    uint32_t lanes = says(buffer, "is_simt_thread", "true") ? emulated->width : 1;
    bool is_scratch = says(buffer, "type", "scratch");
    uint32_t most = is_scratch ? emulated->target->max_scratch_bytes : SW_INTEL_MOST_PRIVATE_BYTES;
    uint32_t bytes = number_of(self, buffer, "size", most / lanes) * lanes;
    if (is_scratch && number_of(self, buffer, "slot", 1) == 0)
        emulated->scratch_bytes = bytes;
    else if (says(buffer, "type", "global"))
        emulated->private_bytes = bytes;
    else
        refuse(self, "memory for each thread of the type", text_of(buffer, "type"));
    self->kernel->info.private_bytes = (emulated->scratch_bytes + emulated->private_bytes) / emulated->width;
}

static void read_kernel(reader *self, const sw_yaml *description, const sw_yaml *declarations)
{
    sw_intel_emulated_kernel *emulated = self->emulated;
    read_environment(self, sw_yaml_member(description, "execution_env"));
    SW_YAML_EACH (argument, sw_yaml_member(description, "per_thread_payload_arguments")) {
        uint32_t axis_bytes = SW_MAX(32, emulated->width * 2);
        if (says(argument, "arg_type", "local_id"))
            emulated->local_id_axes = number_of(self, argument, "size", 3 * axis_bytes) / axis_bytes;
        else
            refuse(self, "the argument", text_of(argument, "arg_type"));
    }
    SW_YAML_EACH (buffer, sw_yaml_member(description, "per_thread_memory_buffers"))
        read_thread_memory(self, buffer);
    const sw_yaml *arguments = sw_yaml_member(description, "payload_arguments");
    read_parameters(self, arguments, declarations);
    SW_YAML_EACH (argument, arguments)
        read_payload_item(self, argument);
    memset(self->next_sources, 0, self->kernel->signature.parameters.count * sizeof *self->next_sources);
    SW_YAML_EACH (entry, sw_yaml_member(description, "binding_table_indices")) {
        const sw_parameter *parameter = known_parameter(self, entry);
        sw_intel_surface surface = {number_of(self, entry, "bti_value", SW_INTEL_SURFACES - 1),
                                    parameter->offset};
        if (parameter->kind == SW_PARAMETER_BUFFER)
            SW_PUSH(&self->context->work, &emulated->surfaces, surface);
    }
    sw_signature *signature = &self->kernel->signature;
    if (signature->parameters.count > 0 && is_local_end(signature, &SW_LAST(&signature->parameters)))
        signature->parameters.count--; /* the emulator supplies it */
}

sw_intel_emulated_kernel *sw_read_intel_metadata(sw_context *context, sw_program *program,
                                                 const sw_intel_target *target, sw_string text)
{
    const sw_yaml *root = sw_read_yaml(&context->scratch, text, "the code object's .ze_info");
    if (strncmp(text_of(root, "version"), "1.", 2) != 0)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "version `%s` of .ze_info is not supported",
                text_of(root, "version"));
    sw_name_map numbers = {.arena = &context->scratch};
    SW_VECTOR(const sw_yaml *) declarations = {0};
    SW_PUSH(&context->scratch, &declarations, NULL);
    SW_YAML_EACH (extra, sw_yaml_member(root, "kernels_misc_info")) {
        *sw_name_map_slot(&numbers, sw_string_of(text_of(extra, "name"))) = declarations.count;
        SW_PUSH(&context->scratch, &declarations, sw_yaml_member(extra, "args_info"));
    }
    SW_VECTOR(sw_intel_emulated_kernel) emulated = {0};
    reader self = {.context = context, .next_sources = SW_NEW(&context->scratch, uint32_t, MOST_PARAMETERS)};
    SW_YAML_EACH (description, sw_yaml_member(root, "kernels")) {
        sw_string name = sw_string_of(text_of(description, "name"));
        if (sw_string_is(name, "Intel_Symbol_Table_Void_Program")) /* ocloc's holder of global symbols */
            continue;
        SW_PUSH(
            &context->work, &program->kernels,
            (sw_device_kernel){.info.name = sw_copy_string(&context->work, name), .entry = emulated.count});
        SW_PUSH(&context->work, &emulated, (sw_intel_emulated_kernel){.target = target});
        self.kernel = &SW_LAST(&program->kernels);
        self.emulated = &SW_LAST(&emulated);
        read_kernel(&self, description, declarations.items[sw_name_map_get(&numbers, name)]);
    }
    return emulated.items;
}
