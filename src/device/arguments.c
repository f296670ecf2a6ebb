/* arguments.c - check a launch's arguments against the kernel's parameters, and give them addresses. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "device/launch.h"
#include "device/printf.h"

static void print_kind(sw_buffer *text, sw_argument_kind kind, size_t size)
{
    switch (kind) {
    case SW_ARGUMENT_VALUE: sw_print(text, "a value of %zu byte%s", size, size == 1 ? "" : "s"); return;
    case SW_ARGUMENT_BUFFER: sw_append_text(text, "a buffer"); return;
    case SW_ARGUMENT_LOCAL: sw_append_text(text, "workgroup (local) memory"); return;
    case SW_ARGUMENT_NULL: sw_append_text(text, "null"); return;
    }
    sw_append_text(text, "of an unknown kind");
}

static void print_argument_name(sw_buffer *text, const sw_kernel_info *kernel, size_t index)
{
    const char *name = index < kernel->parameter_count ? kernel->parameters[index]->name : NULL;
    sw_print(text, "argument %zu", index);
    if (name && name[0])
        sw_print(text, " `%s`", name);
}

static _Noreturn void fail_listing_parameters(sw_launcher *launcher, sw_buffer *text)
{
    const sw_kernel_info *kernel = &launcher->kernel->info;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const sw_parameter_info *parameter = kernel->parameters[i];
        sw_append_text(text, "\n  ");
        print_argument_name(text, kernel, i);
        sw_append_text(text, ": ");
        print_kind(text, parameter->kind, parameter->size);
        if (parameter->type_name)
            sw_print(text, " (%s)", parameter->type_name);
    }
    SW_FAIL_LAUNCH(launcher, "%s", sw_buffer_text(text));
}

static bool suits(const sw_argument *argument, const sw_parameter_info *parameter)
{
    if (parameter->kind == SW_ARGUMENT_VALUE)
        return argument->kind == SW_ARGUMENT_VALUE && argument->size == parameter->size;
    return argument->kind == parameter->kind || argument->kind == SW_ARGUMENT_NULL;
}

void sw_check_arguments(sw_launcher *launcher)
{
    const sw_kernel_info *kernel = &launcher->kernel->info;
    size_t given = launcher->options.arguments ? launcher->options.argument_count : 0;
    sw_buffer text = {.arena = &launcher->context->work};
    size_t addressed = launcher->options.addressed_buffer_count;
    if (addressed > given)
        SW_FAIL_LAUNCH(launcher, "%zu buffers are to be reached by address, but there are %zu arguments",
                       addressed, given);
    for (; addressed > 0; addressed--) {
        const sw_argument *argument = &launcher->options.arguments[--given];
        if (argument->kind != SW_ARGUMENT_BUFFER || !argument->data)
            SW_FAIL_LAUNCH(launcher, "argument %zu is to be reached by its address, so it must be a buffer",
                           given);
    }
    if (given != kernel->parameter_count) {
        sw_print(&text, "kernel %s takes %zu argument%s, but got %zu", kernel->name, kernel->parameter_count,
                 kernel->parameter_count == 1 ? "" : "s", given);
        fail_listing_parameters(launcher, &text);
    }
    for (size_t i = 0; i < given; i++) {
        const sw_argument *argument = &launcher->options.arguments[i];
        if (!suits(argument, kernel->parameters[i])) {
            sw_print(&text, "argument %zu of kernel %s is ", i, kernel->name);
            print_kind(&text, argument->kind, argument->size);
            sw_append_text(&text, ", but must be ");
            print_kind(&text, kernel->parameters[i]->kind, kernel->parameters[i]->size);
            fail_listing_parameters(launcher, &text);
        }
        bool has_bytes = argument->kind == SW_ARGUMENT_VALUE || argument->kind == SW_ARGUMENT_BUFFER;
        if (has_bytes && argument->size > 0 && !argument->data)
            SW_FAIL_LAUNCH(launcher, "argument %zu has a size but no data", i);
    }
}

static int compare_by_data(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)(*(const sw_argument *const *)left)->data;
    uintptr_t b = (uintptr_t)(*(const sw_argument *const *)right)->data;
    return (a > b) - (a < b);
}

sw_byte_span **sw_gather_spans(sw_arena *arena, const sw_argument *arguments, size_t count)
{
    const sw_argument **buffers = SW_NEW(arena, const sw_argument *, count);
    size_t buffer_count = 0;
    for (size_t i = 0; i < count; i++)
        if (arguments[i].kind == SW_ARGUMENT_BUFFER)
            buffers[buffer_count++] = &arguments[i];
    qsort(buffers, buffer_count, sizeof(const sw_argument *), compare_by_data);

    sw_byte_span **spans = SW_NEW(arena, sw_byte_span *, count), *open = NULL;
    for (size_t i = 0; i < buffer_count; i++) {
        uint8_t *data = buffers[i]->data;
        if (!open || (uintptr_t)data - (uintptr_t)open->host >= open->size) {
            open = SW_NEW(arena, sw_byte_span, 1);
            open->host = data;
        }
        open->size = SW_MAX(open->size, (uintptr_t)data - (uintptr_t)open->host + buffers[i]->size);
        spans[buffers[i] - arguments] = open;
    }
    return spans;
}

static uint64_t map_buffer(sw_launcher *launcher, size_t index, sw_byte_span *holder)
{
    sw_arena *arena = &launcher->context->work;
    if (holder->address == 0) {
        sw_buffer name = {.arena = arena};
        print_argument_name(&name, &launcher->kernel->info, index);
        holder->address =
            sw_memory_next_address(&launcher->memory) + (uintptr_t)holder->host % SW_HOST_ALIGNMENT;
        sw_memory_add(arena, &launcher->memory,
                      (sw_region){holder->address, holder->size, holder->host, true, sw_buffer_text(&name)});
    }
    return holder->address + ((uintptr_t)launcher->options.arguments[index].data - (uintptr_t)holder->host);
}

/* Those that have an argument: the caller's, and the buffer for printf. */
static uint32_t count_bound_parameters(const sw_device_kernel *kernel)
{
    return (uint32_t)kernel->info.parameter_count + sw_kernel_prints(&kernel->signature);
}

/* By argument. */
static const uint64_t *map_buffers(sw_launcher *launcher)
{
    const sw_launch_options *options = &launcher->options;
    size_t count = count_bound_parameters(launcher->kernel) + options->addressed_buffer_count;
    sw_byte_span **spans = sw_gather_spans(&launcher->context->work, options->arguments, count);
    uint64_t *addresses = SW_NEW(&launcher->context->work, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        if (options->arguments[i].kind == SW_ARGUMENT_BUFFER)
            addresses[i] = map_buffer(launcher, i, spans[i]);
    if (options->tell_addresses)
        options->tell_addresses(options->address_user, addresses);
    return addresses;
}

static uint32_t add_workgroup_memory(sw_launcher *launcher, uint64_t size, uint32_t alignment)
{
    sw_dispatch *dispatch = &launcher->dispatch;
    uint64_t start = sw_align_up(dispatch->workgroup_bytes, sw_is_power_of_two(alignment) ? alignment : 1);
    if (size > SW_MAX_WORKGROUP_BYTES || start + size > SW_MAX_WORKGROUP_BYTES)
        SW_FAIL_LAUNCH(launcher,
                       "%" PRIu64 " bytes of workgroup memory do not fit: there are %d, and %" PRIu64
                       " are taken",
                       size, SW_MAX_WORKGROUP_BYTES, start);
    dispatch->workgroup_bytes = (uint32_t)(start + size);
    dispatch->dynamic_workgroup_bytes = dispatch->workgroup_bytes - launcher->kernel->info.workgroup_bytes;
    return (uint32_t)start;
}

static void note_binding(sw_launcher *launcher, uint32_t index, uint64_t address)
{
    const sw_argument *argument = &launcher->options.arguments[index];
    sw_buffer name = {.arena = &launcher->context->work};
    print_argument_name(&name, &launcher->kernel->info, index);
    SW_PUSH(name.arena, &launcher->dispatch.bindings,
            (sw_binding){sw_buffer_text(&name), launcher->kernel->signature.parameters.items[index].offset,
                         argument->kind == SW_ARGUMENT_LOCAL, address, argument->size});
}

/* A shader has a parameter for each of its buffers' sizes, after those that the caller gives. */
static void tell_buffer_sizes(const sw_signature *signature, const sw_argument *arguments, uint32_t count,
                              uint8_t *block)
{
    for (uint32_t i = 0; count + i < signature->parameters.count; i++) {
        size_t size = arguments[i].kind == SW_ARGUMENT_BUFFER ? arguments[i].size : 0;
        sw_store_little(block + signature->parameters.items[count + i].offset, SW_MIN(size, UINT32_MAX),
                        sizeof(uint32_t));
    }
}

void sw_bind_arguments(sw_launcher *launcher, uint8_t *block)
{
    /* Metadata gives the alignment of the pointer's type, but kernels cast to wider ones. */
    const uint32_t least_alignment = 16;
    sw_check_arguments(launcher);
    const sw_signature *signature = &launcher->kernel->signature;
    const sw_argument *arguments = launcher->options.arguments;
    uint32_t count = count_bound_parameters(launcher->kernel);
    const uint64_t *addresses = map_buffers(launcher);

    launcher->dispatch.workgroup_bytes = launcher->kernel->info.workgroup_bytes;
    launcher->dispatch.unsized_array_bytes = launcher->options.dynamic_workgroup_bytes;
    add_workgroup_memory(launcher, launcher->options.dynamic_workgroup_bytes, 1);
    tell_buffer_sizes(signature, arguments, count, block);
    for (uint32_t i = 0; i < count; i++) {
        const sw_parameter *parameter = &signature->parameters.items[i];
        uint64_t pointer = parameter->kind == SW_PARAMETER_WORKGROUP ? UINT32_MAX : 0; /* null */
        if (arguments[i].kind == SW_ARGUMENT_BUFFER)
            pointer = addresses[i];
        else if (arguments[i].kind == SW_ARGUMENT_LOCAL)
            pointer = add_workgroup_memory(launcher, arguments[i].size,
                                           SW_MAX(parameter->pointee_alignment, least_alignment));
        if (arguments[i].kind == SW_ARGUMENT_BUFFER || arguments[i].kind == SW_ARGUMENT_LOCAL)
            note_binding(launcher, i, pointer);
        if (parameter->kind != SW_PARAMETER_VALUE)
            sw_store_little(block + parameter->offset, pointer, parameter->size);
        else if (parameter->size > 0)
            memcpy(block + parameter->offset, arguments[i].data, parameter->size);
    }
}
