/* amd_metadata.c - read the metadata note of code object versions 4 and 5 (LLVM's AMDGPUUsage). */
#include "device/amd_metadata.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "device/elf.h"
#include "device/messagepack.h"

/* A map of the metadata, with what it takes to complain about it. */
typedef struct record {
    sw_context *context;
    const sw_packed *map;
} record;

static const sw_packed *optional(record from, const char *key, sw_packed_kind kind)
{
    const sw_packed *value = sw_packed_field(from.map, key);
    if (value && value->kind != kind)
        SW_FAIL_DAMAGED(from.context, "`%s` in its metadata has the wrong type", key);
    return value;
}

static const sw_packed *required(record from, const char *key, sw_packed_kind kind)
{
    const sw_packed *value = optional(from, key, kind);
    if (!value)
        SW_FAIL_DAMAGED(from.context, "its metadata lacks `%s`", key);
    return value;
}

static uint32_t bounded(record from, const char *key, const sw_packed *value, uint32_t most)
{
    if (value->kind != SW_PACKED_NUMBER || value->number > most)
        SW_FAIL_DAMAGED(from.context, "`%s` in its metadata is not a number from 0 to %" PRIu32, key, most);
    return (uint32_t)value->number;
}

static uint32_t number(record from, const char *key, uint32_t most)
{
    return bounded(from, key, required(from, key, SW_PACKED_NUMBER), most);
}

static uint32_t number_or(record from, const char *key, uint32_t most, uint32_t otherwise)
{
    return sw_packed_field(from.map, key) ? number(from, key, most) : otherwise;
}

static const char *text(record from, const sw_packed *value)
{
    return value ? sw_copy_string(&from.context->work, value->string) : NULL;
}

static void refuse_argument(record from, sw_device_kernel *kernel, const char *kind)
{
    sw_buffer message = {.arena = &from.context->work};
    sw_print(&message, "kernel %s takes an argument of kind `%s`, which is not supported", kernel->info.name,
             kind);
    kernel->refusal = sw_buffer_text(&message);
}

static void add_hidden_argument(record from, sw_device_kernel *kernel, const char *kind, sw_parameter place)
{
    const sw_hidden_argument *standard;
    for (size_t i = 0; (standard = sw_standard_hidden_argument(i)); i++)
        if (strcmp(standard->name, kind) == 0)
            break;
    if (!standard || strcmp(kind, "hidden_printf_buffer") == 0) {
        refuse_argument(from, kernel, kind);
        return;
    }
    if (place.size > 8)
        SW_FAIL_DAMAGED(from.context, "%s takes %" PRIu32 " bytes", kind, place.size);
    SW_PUSH(&from.context->work, &kernel->hidden,
            (sw_hidden_argument){standard->name, standard->kind, standard->axis, place.offset, place.size});
}

static void read_argument(record from, sw_device_kernel *kernel)
{
    const char *kind = text(from, required(from, ".value_kind", SW_PACKED_STRING));
    sw_parameter parameter = {.name = text(from, optional(from, ".name", SW_PACKED_STRING)),
                              .type_name = text(from, optional(from, ".type_name", SW_PACKED_STRING)),
                              .offset = number(from, ".offset", kernel->argument_bytes)};
    parameter.size = number(from, ".size", kernel->argument_bytes - parameter.offset);
    if (strncmp(kind, "hidden_", strlen("hidden_")) == 0) {
        add_hidden_argument(from, kernel, kind, parameter);
        return;
    }
    if (strcmp(kind, "global_buffer") == 0) {
        parameter.kind = SW_PARAMETER_BUFFER;
    } else if (strcmp(kind, "dynamic_shared_pointer") == 0) {
        parameter.kind = SW_PARAMETER_WORKGROUP;
        parameter.pointee_alignment = number_or(from, ".pointee_align", SW_MAX_WORKGROUP_BYTES, 1);
    } else if (strcmp(kind, "by_value") != 0) {
        refuse_argument(from, kernel, kind);
    }
    if (parameter.kind != SW_PARAMETER_VALUE && parameter.size != 4 && parameter.size != 8)
        SW_FAIL_DAMAGED(from.context, "a pointer argument takes %" PRIu32 " bytes", parameter.size);
    SW_PUSH(&from.context->work, &kernel->signature.parameters, parameter);
    kernel->signature.size = SW_MAX(kernel->signature.size, parameter.offset + parameter.size);
}

static void read_required_size(record from, sw_signature *signature)
{
    const char *key = ".reqd_workgroup_size";
    const sw_packed *sizes = optional(from, key, SW_PACKED_ARRAY);
    if (!sizes)
        return;
    if (sizes->count != 3)
        SW_FAIL_DAMAGED(from.context, "`%s` in its metadata does not have three numbers", key);
    for (unsigned axis = 0; axis < 3; axis++)
        signature->required_size[axis] = bounded(from, key, &sizes->items[axis], SW_LARGEST_WORKGROUP);
}

static sw_device_kernel read_kernel(record from)
{
    sw_device_kernel kernel = {
        .info = {.name = text(from, required(from, ".name", SW_PACKED_STRING)),
                 .workgroup_bytes = number(from, ".group_segment_fixed_size", SW_MAX_WORKGROUP_BYTES),
                 .private_bytes = number(from, ".private_segment_fixed_size", SW_MAX_PRIVATE_BYTES)},
        .signature = {.max_workgroup_size = number(from, ".max_flat_workgroup_size", SW_LARGEST_WORKGROUP),
                      .whole_workgroups = number_or(from, ".uniform_work_group_size", 1, false)},
        .argument_bytes = number(from, ".kernarg_segment_size", SW_MAX_ARGUMENT_BYTES),
        .needs_stack = number_or(from, ".uses_dynamic_stack", 1, false)};
    read_required_size(from, &kernel.signature);
    const sw_packed *arguments = optional(from, ".args", SW_PACKED_ARRAY);
    for (uint32_t i = 0; arguments && i < arguments->count; i++)
        read_argument((record){from.context, &arguments->items[i]}, &kernel);
    return kernel;
}

const char **sw_read_amd_metadata(sw_context *context, sw_program *program, sw_string note)
{
    sw_packed root;
    if (!sw_unpack(&context->scratch, note, &root))
        SW_FAIL_DAMAGED(context, "its metadata is not MessagePack");
    const sw_packed *kernels = required((record){context, &root}, "amdhsa.kernels", SW_PACKED_ARRAY);
    const char **symbols = SW_NEW(&context->scratch, const char *, kernels->count);
    for (uint32_t i = 0; i < kernels->count; i++) {
        record from = {context, &kernels->items[i]};
        SW_PUSH(&context->work, &program->kernels, read_kernel(from));
        symbols[i] = text(from, required(from, ".symbol", SW_PACKED_STRING));
    }
    return symbols;
}
