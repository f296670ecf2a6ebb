/* device.c - open the Vulkan loader, choose a device, and make a queue on it. */
#include "device/vulkan/device.h"

#include <dlfcn.h>

#ifdef __APPLE__
#define LOADER "libvulkan.1.dylib"
#else
#define LOADER "libvulkan.so.1"
#endif

typedef struct open_call {
    const sw_device_options *options;
    sw_device made; /* here until it is whole, as a failure frees the arena before it can be released */
    sw_device *device;
} open_call;

void sw_vulkan_check(sw_context *context, VkResult result, const char *doing)
{
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        sw_fail_out_of_memory(context);
    if (result == VK_ERROR_DEVICE_LOST)
        sw_fail(context, SW_KERNEL_FAULT, SW_NOWHERE, "the Vulkan device was lost");
    if (result < VK_SUCCESS)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "the Vulkan driver cannot %s (VkResult %d)", doing,
                result);
}

static _Noreturn void fail_without_driver(sw_context *context)
{
    sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE,
            "there is no device with Vulkan 1.2 or later; lavapipe, in Debian's mesa-vulkan-drivers, needs "
            "no GPU");
}

/* The loader stays open for good: drivers leave threads and exit handlers behind. */
static void make_instance(sw_context *context, sw_device *device)
{
    void *loader = dlopen(LOADER, RTLD_NOW | RTLD_LOCAL);
    void *symbol = loader ? dlsym(loader, "vkGetInstanceProcAddr") : NULL;
    if (!symbol)
        sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE,
                "cannot open " LOADER ": install it (Debian's package is libvulkan1)");
    memcpy(&device->find, &symbol, sizeof symbol);
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "seawall",
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo creation = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
    VkInstance instance;
    VkResult result =
        ((PFN_vkCreateInstance)device->find(NULL, "vkCreateInstance"))(&creation, NULL, &instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        fail_without_driver(context);
    sw_vulkan_check(context, result, "start");
    device->instance = instance;
#define FIND(name) device->name = (PFN_vk##name)device->find(instance, "vk" #name);
    SW_VULKAN_FUNCTIONS(FIND)
}

static int merit(VkPhysicalDeviceType type)
{
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU     ? 3
           : type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? 2
                                                            : 1;
}

static void choose_device(sw_context *context, sw_device *device, const char *wanted)
{
    uint32_t count = 0;
    device->EnumeratePhysicalDevices(device->instance, &count, NULL);
    VkPhysicalDevice *all = SW_NEW(&context->scratch, VkPhysicalDevice, count);
    if (count == 0 || device->EnumeratePhysicalDevices(device->instance, &count, all) < VK_SUCCESS)
        fail_without_driver(context);
    sw_buffer names = {.arena = &context->scratch};
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        device->GetPhysicalDeviceProperties(all[i], &properties);
        if (properties.apiVersion < VK_API_VERSION_1_2)
            continue;
        sw_print(&names, "\n  %s", properties.deviceName);
        if (strstr(properties.deviceName, wanted) &&
            (!device->physical || merit(properties.deviceType) > merit(device->properties.deviceType))) {
            device->physical = all[i];
            device->properties = properties;
        }
    }
    if (names.count == 0)
        fail_without_driver(context);
    if (!device->physical)
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "no Vulkan device has `%s` in its name; there are:%s",
                wanted, sw_buffer_text(&names));
    device->GetPhysicalDeviceMemoryProperties(device->physical, &device->memory);
}

static uint32_t find_compute_family(sw_context *context, const sw_device *device)
{
    uint32_t count = 0;
    device->GetPhysicalDeviceQueueFamilyProperties(device->physical, &count, NULL);
    VkQueueFamilyProperties *families = SW_NEW(&context->scratch, VkQueueFamilyProperties, count);
    device->GetPhysicalDeviceQueueFamilyProperties(device->physical, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT)
            return i;
    sw_fail(context, SW_UNSUPPORTED, SW_NOWHERE, "%s has no compute queue", device->properties.deviceName);
}

static void open_device(sw_context *context, void *argument)
{
    open_call *call = argument;
    sw_device *device = &call->made;
    sw_device_options options;
    sw_read_sized_struct(context, &options, sizeof options, call->options);
    const char *name = options.name ? options.name : "vulkan";
    size_t length = strcspn(name, ":");
    if (!sw_string_is((sw_string){name, length}, "vulkan"))
        sw_fail(context, SW_INVALID_USAGE, SW_NOWHERE, "unknown device `%s`; write vulkan, or vulkan:NAME",
                name);
    make_instance(context, device);
    choose_device(context, device, name + length + (name[length] == ':'));
    device->queue_family = find_compute_family(context, device);

    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = device->queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo creation = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue};
    sw_vulkan_choose_features(context, device, options.robust, &creation);
    VkDevice logical;
    sw_vulkan_check(context, device->CreateDevice(device->physical, &creation, NULL, &logical),
                    "open the device");
    device->logical = logical;
    device->GetDeviceQueue(logical, device->queue_family, 0, &device->queue);
    call->device = sw_copy(&context->work, device, 1, sizeof *device);
    call->device->storage = sw_keep_work(context);
}

static void release(const sw_device *device)
{
    if (device->logical && !device->is_stuck)
        device->DestroyDevice(device->logical, NULL);
    if (device->instance && !device->is_stuck)
        device->DestroyInstance(device->instance, NULL);
}

sw_status sw_device_open(sw_context *context, const sw_device_options *options, sw_device **device)
{
    open_call call = {.options = options};
    sw_status status = sw_guarded_call(context, open_device, &call);
    if (status != SW_OK)
        release(&call.made);
    *device = call.device;
    return status;
}

void sw_device_close(sw_device *device)
{
    if (!device)
        return;
    release(device);
    sw_release_kept(device->storage);
}

const char *sw_device_name(const sw_device *device)
{
    return device->properties.deviceName;
}
