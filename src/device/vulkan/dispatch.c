/* dispatch.c - run a shader on the driver: copy the buffers in, dispatch once, wait, and copy them back. */
#include <inttypes.h>

#include "device/vulkan/device.h"
#include "device/vulkan/features.h"

enum { WAIT_SECONDS = 600, SPARE_BYTES = 16 << 10 };

/* Arguments that overlap share one. */
typedef struct device_buffer {
    const sw_byte_span *span;
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
    VkDeviceAddress address;
} device_buffer;

/* Nothing is allocated from the context once the driver has made anything. */
typedef struct dispatcher {
    const sw_launcher *launcher;
    const sw_vulkan_shader *shader;
    sw_device *device;
    SW_VECTOR(device_buffer) buffers;
    uint32_t *buffer_numbers; /* these two by argument */
    uint64_t *addresses;
    bool has_addresses;
    const sw_argument *push_constants; /* or NULL */
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet sets[SW_VULKAN_MAX_SETS];
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkFence fence;
} dispatcher;

#define TRY(call)                  \
    do {                           \
        VkResult result_ = (call); \
        if (result_ != VK_SUCCESS) \
            return result_;        \
    } while (0)

static bool is_bound(const sw_argument *argument)
{
    return argument->kind == SW_ARGUMENT_BUFFER && argument->size > 0;
}

static void check_buffer(const dispatcher *self, uint32_t index, const sw_byte_span *span)
{
    const VkPhysicalDeviceLimits *limits = &self->device->properties.limits;
    const sw_argument *argument = &self->launcher->options.arguments[index];
    bool is_uniform = self->shader->parameters.items[index].resource == SW_RESOURCE_UNIFORM_BUFFER;
    uint32_t most = is_uniform ? limits->maxUniformBufferRange : limits->maxStorageBufferRange;
    uint64_t alignment =
        is_uniform ? limits->minUniformBufferOffsetAlignment : limits->minStorageBufferOffsetAlignment;
    if (argument->size > most)
        sw_fail(self->launcher->context, SW_UNSUPPORTED, SW_NOWHERE,
                "argument %u has %zu bytes, but the device allows %u", index, argument->size, most);
    if ((uint64_t)((uint8_t *)argument->data - span->host) % alignment != 0)
        sw_fail(
            self->launcher->context, SW_UNSUPPORTED, SW_NOWHERE,
            "argument %u starts inside another buffer, where the device allows only multiples of %" PRIu64,
            index, alignment);
}

/* The first buffer is zeros, for the descriptors that have none: Vulkan lets none be empty. */
static void plan(dispatcher *self)
{
    sw_arena *arena = &self->launcher->context->work;
    const sw_argument *arguments = self->launcher->options.arguments;
    size_t count = arguments ? self->launcher->options.argument_count : 0;
    sw_byte_span **spans = sw_gather_spans(arena, arguments, count), *spare = SW_NEW(arena, sw_byte_span, 1);
    *spare = (sw_byte_span){.host = SW_NEW(arena, uint8_t, SPARE_BYTES), .size = SPARE_BYTES};
    SW_PUSH(arena, &self->buffers, (device_buffer){.span = spare});
    self->buffer_numbers = SW_NEW(arena, uint32_t, count);
    self->addresses = SW_NEW(arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++) {
        if (arguments[i].kind == SW_ARGUMENT_VALUE) {
            self->push_constants = &arguments[i];
        } else if (is_bound(&arguments[i])) {
            if (i < self->shader->parameters.count)
                check_buffer(self, i, spans[i]);
            if (spans[i]->address == 0) {
                spans[i]->address = self->buffers.count;
                SW_PUSH(arena, &self->buffers, (device_buffer){.span = spans[i]});
            }
            self->buffer_numbers[i] = (uint32_t)spans[i]->address;
        }
    }
}

static void check_grid(const dispatcher *self)
{
    const uint32_t *limit = self->device->properties.limits.maxComputeWorkGroupCount;
    const sw_grid *grid = &self->launcher->dispatch.grid;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (grid->offset[axis] != 0)
            SW_FAIL_LAUNCH(self->launcher, "a Vulkan device takes no offset");
        if (grid->workgroups[axis] > limit[axis])
            sw_fail(self->launcher->context, SW_UNSUPPORTED, SW_NOWHERE,
                    "there are %u workgroups in %c, but the device allows %u", grid->workgroups[axis],
                    "xyz"[axis], limit[axis]);
    }
}

/* Vulkan promises that there is one. */
static uint32_t visible_memory_type(const sw_device *device, uint32_t allowed)
{
    const VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t type = 0;
    while (type + 1 < device->memory.memoryTypeCount &&
           (!(allowed >> type & 1) || (device->memory.memoryTypes[type].propertyFlags & wanted) != wanted))
        type++;
    return type;
}

static VkResult make_buffer(const dispatcher *self, device_buffer *made)
{
    const sw_device *device = self->device;
    VkBufferCreateInfo creation = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                   .size = made->span->size,
                                   .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                            VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    creation.usage |= self->has_addresses ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0;
    TRY(device->CreateBuffer(device->logical, &creation, NULL, &made->buffer));
    VkMemoryRequirements needs;
    device->GetBufferMemoryRequirements(device->logical, made->buffer, &needs);
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       .pNext = self->has_addresses ? &flags : NULL,
                                       .allocationSize = needs.size,
                                       .memoryTypeIndex = visible_memory_type(device, needs.memoryTypeBits)};
    TRY(device->AllocateMemory(device->logical, &allocation, NULL, &made->memory));
    TRY(device->BindBufferMemory(device->logical, made->buffer, made->memory, 0));
    VkBufferDeviceAddressInfo which = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = made->buffer};
    if (self->has_addresses)
        made->address = device->GetBufferDeviceAddress(device->logical, &which);
    return device->MapMemory(device->logical, made->memory, 0, VK_WHOLE_SIZE, 0, &made->mapped);
}

static uint64_t offset_in_span(const dispatcher *self, size_t index)
{
    return (uint64_t)((uint8_t *)self->launcher->options.arguments[index].data -
                      self->buffers.items[self->buffer_numbers[index]].span->host);
}

static void copy_arguments(const dispatcher *self)
{
    const sw_launch_options *options = &self->launcher->options;
    for (size_t i = 0; options->arguments && i < options->argument_count; i++)
        if (is_bound(&options->arguments[i]))
            self->addresses[i] =
                self->buffers.items[self->buffer_numbers[i]].address + offset_in_span(self, i);
    if (options->tell_addresses)
        options->tell_addresses(options->address_user, self->addresses);
    SW_EACH (buffer, &self->buffers)
        memcpy(buffer->mapped, buffer->span->host, buffer->span->size);
}

static void write_descriptor(const dispatcher *self, uint32_t index)
{
    const sw_parameter_info *parameter = &self->shader->parameters.items[index];
    const sw_argument *argument = &self->launcher->options.arguments[index];
    const device_buffer *holder = &self->buffers.items[self->buffer_numbers[index]];
    VkDescriptorBufferInfo view = {holder->buffer, 0, VK_WHOLE_SIZE};
    if (is_bound(argument))
        view = (VkDescriptorBufferInfo){holder->buffer, offset_in_span(self, index), argument->size};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = self->sets[parameter->set],
                                  .dstBinding = parameter->binding,
                                  .dstArrayElement = parameter->element,
                                  .descriptorCount = 1,
                                  .descriptorType = sw_vulkan_descriptor_type(parameter),
                                  .pBufferInfo = &view};
    self->device->UpdateDescriptorSets(self->device->logical, 1, &write, 0, NULL);
}

static VkResult make_descriptors(dispatcher *self)
{
    const sw_device *device = self->device;
    const sw_vulkan_shader *shader = self->shader;
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, shader->parameters.count},
                                    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, shader->parameters.count}};
    VkDescriptorPoolCreateInfo creation = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                           .maxSets = shader->set_count,
                                           .poolSizeCount = SW_COUNT_OF(sizes),
                                           .pPoolSizes = sizes};
    TRY(device->CreateDescriptorPool(device->logical, &creation, NULL, &self->descriptor_pool));
    VkDescriptorSetAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorPool = self->descriptor_pool,
                                              .descriptorSetCount = shader->set_count,
                                              .pSetLayouts = shader->set_layouts};
    TRY(device->AllocateDescriptorSets(device->logical, &allocation, self->sets));
    for (uint32_t i = 0; i < shader->parameters.count; i++)
        if (shader->parameters.items[i].kind == SW_ARGUMENT_BUFFER)
            write_descriptor(self, i);
    return VK_SUCCESS;
}

static VkResult begin_commands(dispatcher *self)
{
    const sw_device *device = self->device;
    VkCommandPoolCreateInfo creation = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .queueFamilyIndex = device->queue_family};
    TRY(device->CreateCommandPool(device->logical, &creation, NULL, &self->command_pool));
    VkCommandBufferAllocateInfo allocation = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = self->command_pool,
                                              .commandBufferCount = 1};
    TRY(device->AllocateCommandBuffers(device->logical, &allocation, &self->commands));
    return device->BeginCommandBuffer(
        self->commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO});
}

static void record_commands(const dispatcher *self)
{
    const sw_device *device = self->device;
    const sw_vulkan_shader *shader = self->shader;
    const uint32_t *workgroups = self->launcher->dispatch.grid.workgroups;
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    device->CmdBindPipeline(self->commands, VK_PIPELINE_BIND_POINT_COMPUTE, shader->pipeline);
    if (shader->set_count > 0)
        device->CmdBindDescriptorSets(self->commands, VK_PIPELINE_BIND_POINT_COMPUTE, shader->layout, 0,
                                      shader->set_count, self->sets, 0, NULL);
    if (self->push_constants)
        device->CmdPushConstants(self->commands, shader->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                 (uint32_t)self->push_constants->size, self->push_constants->data);
    device->CmdDispatch(self->commands, workgroups[0], workgroups[1], workgroups[2]);
    device->CmdPipelineBarrier(self->commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                               VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

static VkResult run(dispatcher *self)
{
    const sw_device *device = self->device;
    SW_EACH (buffer, &self->buffers)
        TRY(make_buffer(self, buffer));
    copy_arguments(self);
    if (self->shader->set_count > 0)
        TRY(make_descriptors(self));
    TRY(begin_commands(self));
    record_commands(self);
    TRY(device->EndCommandBuffer(self->commands));
    TRY(device->CreateFence(device->logical,
                            &(VkFenceCreateInfo){.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL,
                            &self->fence));
    VkSubmitInfo submission = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &self->commands};
    TRY(device->QueueSubmit(device->queue, 1, &submission, self->fence));
    TRY(device->WaitForFences(device->logical, 1, &self->fence, VK_TRUE,
                              WAIT_SECONDS * UINT64_C(1000000000)));
    SW_EACH (buffer, &self->buffers)
        memcpy(buffer->span->host, buffer->mapped, buffer->span->size);
    return VK_SUCCESS;
}

static void release(const dispatcher *self)
{
    const sw_device *device = self->device;
    device->DestroyFence(device->logical, self->fence, NULL);
    device->DestroyCommandPool(device->logical, self->command_pool, NULL);
    device->DestroyDescriptorPool(device->logical, self->descriptor_pool, NULL);
    SW_EACH (buffer, &self->buffers) {
        device->DestroyBuffer(device->logical, buffer->buffer, NULL);
        device->FreeMemory(device->logical, buffer->memory, NULL);
    }
}

void sw_vulkan_dispatch(sw_launcher *launcher, const sw_program *program, sw_run_statistics *statistics)
{
    (void)statistics; /* a driver counts nothing */
    const sw_vulkan_shader *shader = program->code;
    dispatcher self = {.launcher = launcher, .shader = shader, .device = shader->device};
    sw_choose_grid(launcher);
    sw_check_arguments(launcher);
    self.has_addresses = launcher->options.tell_addresses != NULL;
    if (self.has_addresses && !sw_vulkan_has(self.device, "bufferDeviceAddress"))
        sw_fail(launcher->context, SW_UNSUPPORTED, SW_NOWHERE, "bufferDeviceAddress is not supported on %s",
                self.device->properties.deviceName);
    check_grid(&self);
    plan(&self);
    VkResult result = self.device->is_stuck ? VK_TIMEOUT : run(&self);
    self.device->is_stuck = result == VK_TIMEOUT;
    if (self.device->is_stuck)
        sw_fail(launcher->context, SW_KERNEL_FAULT, SW_NOWHERE, "a dispatch has not ended after %d seconds",
                WAIT_SECONDS);
    release(&self);
    sw_vulkan_check(launcher->context, result, "run the shader");
}
