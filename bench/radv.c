/* radv.c - times Seawall and RADV on the same modules in one process, and prints both compilers' figures.
 *
 * usage: bench-radv TARGET ROUNDS MODULE.spv...
 * A line for each: Seawall's milliseconds, instructions, VGPRs and scratch bytes, then RADV's. radv.py sets
 * the environment that makes RADV the only driver, on a GPU that is not there, with no cache. */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <vulkan/vulkan.h>

#include "seawall/run.h"

enum { MOST_BINDINGS = 128, MOST_STATISTICS = 64, LARGEST_MODULE = 4 << 20, PUSH_CONSTANT_BYTES = 256 };

typedef struct figures {
    double milliseconds;
    unsigned long long instructions, vgprs, scratch; /* bytes for each work-item */
} figures;

static void require(bool condition, const char *otherwise)
{
    if (!condition) {
        fprintf(stderr, "error: %s\n", otherwise);
        exit(EXIT_FAILURE);
    }
}

static void require_success(sw_status status, const sw_context *context)
{
    require(status == SW_OK, status == SW_OK ? "" : sw_context_diagnostic(context, 0)->message);
}

static double cpu_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static VkDevice open_radv(void)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo start = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
    VkInstance instance;
    VkPhysicalDevice physical = VK_NULL_HANDLE;
    uint32_t count = 1;
    require(vkCreateInstance(&start, NULL, &instance) == VK_SUCCESS &&
                vkEnumeratePhysicalDevices(instance, &count, &physical) >= VK_SUCCESS && count == 1,
            "RADV does not start");
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        .pipelineExecutableInfo = VK_TRUE};
    const char *extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo creation = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .pNext = &features,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue,
                                   .enabledExtensionCount = 1,
                                   .ppEnabledExtensionNames = &extension};
    VkDevice device;
    require(vkCreateDevice(physical, &creation, NULL, &device) == VK_SUCCESS, "RADV's device does not open");
    return device;
}

/* Layouts are left for the end of the process to free. */
static VkPipelineLayout make_layout(VkDevice device, sw_context *context, const sw_source *module)
{
    sw_program *program;
    require_success(
        sw_program_load(context, module,
                        &(sw_compile_options){.size = sizeof(sw_compile_options), .target = "ref"}, &program,
                        NULL),
        context);
    const sw_kernel_info *kernel = sw_program_kernel(program, 0);
    VkDescriptorSetLayoutBinding bindings[MOST_BINDINGS];
    VkDescriptorSetLayoutCreateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .pBindings = bindings};
    for (size_t i = 0; i < kernel->parameter_count && kernel->parameters[i]->kind == SW_ARGUMENT_BUFFER;
         i++) {
        const sw_parameter_info *buffer = kernel->parameters[i];
        require(i < MOST_BINDINGS && buffer->set == 0, "only a few buffers in set 0 are measured");
        if (buffer->element > 0 && set.bindingCount > 0) {
            bindings[set.bindingCount - 1].descriptorCount++;
            continue;
        }
        bool is_uniform = buffer->resource == SW_RESOURCE_UNIFORM_BUFFER;
        bindings[set.bindingCount++] = (VkDescriptorSetLayoutBinding){
            buffer->binding,
            is_uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
            VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    sw_program_destroy(program);
    VkDescriptorSetLayout set_layout;
    require(vkCreateDescriptorSetLayout(device, &set, NULL, &set_layout) == VK_SUCCESS,
            "RADV refuses the set");
    VkPipelineLayoutCreateInfo creation = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, PUSH_CONSTANT_BYTES}};
    VkPipelineLayout layout;
    require(vkCreatePipelineLayout(device, &creation, NULL, &layout) == VK_SUCCESS,
            "RADV refuses the layout");
    return layout;
}

static void read_statistics(VkDevice device, VkPipeline pipeline, figures *result)
{
    VkPipelineExecutablePropertiesKHR properties = {.sType =
                                                        VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
    VkPipelineInfoKHR whole = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
    PFN_vkVoidFunction describe = vkGetDeviceProcAddr(device, "vkGetPipelineExecutablePropertiesKHR");
    ((PFN_vkGetPipelineExecutablePropertiesKHR)describe)(device, &whole, &(uint32_t){1}, &properties);

    VkPipelineExecutableStatisticKHR all[MOST_STATISTICS];
    uint32_t count = MOST_STATISTICS;
    for (uint32_t i = 0; i < count; i++)
        all[i] =
            (VkPipelineExecutableStatisticKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    VkPipelineExecutableInfoKHR which = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                         .pipeline = pipeline};
    PFN_vkVoidFunction query = vkGetDeviceProcAddr(device, "vkGetPipelineExecutableStatisticsKHR");
    ((PFN_vkGetPipelineExecutableStatisticsKHR)query)(device, &which, &count, all);
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(all[i].name, "Instructions") == 0)
            result->instructions = all[i].value.u64;
        if (strcmp(all[i].name, "VGPRs") == 0)
            result->vgprs = all[i].value.u64;
        if (strcmp(all[i].name, "Scratch size") == 0)
            result->scratch = all[i].value.u64 / properties.subgroupSize;
    }
}

/* Gathering statistics takes time, so a round does that or is timed. */
static void compile_with_radv(VkDevice device, VkPipelineLayout layout, const sw_source *module,
                              bool is_timed, figures *result)
{
    VkShaderModuleCreateInfo words = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = module->size,
                                      .pCode = module->data};
    VkComputePipelineCreateInfo creation = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .flags = is_timed ? 0 : VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = layout};
    VkPipeline pipeline = VK_NULL_HANDLE;
    double start = cpu_milliseconds();
    require(vkCreateShaderModule(device, &words, NULL, &creation.stage.module) == VK_SUCCESS &&
                vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &creation, NULL, &pipeline) == VK_SUCCESS,
            "RADV refuses the shader");
    if (is_timed)
        result->milliseconds = fmin(result->milliseconds, cpu_milliseconds() - start);
    else
        read_statistics(device, pipeline, result);
    vkDestroyPipeline(device, pipeline, NULL);
    vkDestroyShaderModule(device, creation.stage.module, NULL);
}

static void compile_with_seawall(sw_context *context, const char *target, const sw_source *module,
                                 figures *result)
{
    const sw_compiled *compiled;
    double start = cpu_milliseconds();
    sw_status status =
        sw_compile(context, module,
                   &(sw_compile_options){.size = sizeof(sw_compile_options), .target = target}, &compiled);
    result->milliseconds = fmin(result->milliseconds, cpu_milliseconds() - start);
    require_success(status, context);
    result->instructions = compiled->kernels[0]->instructions;
    result->vgprs = compiled->kernels[0]->vector_registers;
    result->scratch = compiled->kernels[0]->private_bytes;
}

typedef struct shader {
    sw_source module;
    VkPipelineLayout layout;
    figures ours, theirs;
} shader;

static sw_source read_module(const char *path)
{
    FILE *file = fopen(path, "rb");
    void *data = malloc(LARGEST_MODULE);
    require(file && data, "a module cannot be read");
    sw_source module = {path, data, fread(data, 1, LARGEST_MODULE, file)};
    fclose(file);
    return module;
}

static void print_figures(const figures *all, char after)
{
    printf("%f %llu %llu %llu%c", all->milliseconds, all->instructions, all->vgprs, all->scratch, after);
}

/* In a round each compiler takes all the shaders in turn, as when a program makes its pipelines. */
int main(int count, char **words)
{
    require(count > 3, "usage: bench-radv TARGET ROUNDS MODULE.spv...");
    VkDevice device = open_radv();
    sw_context *context = sw_context_create(NULL);
    shader *first = calloc((size_t)count, sizeof *first), *end = first;
    require(context && first, "out of memory");
    for (int i = 3; i < count; i++, end++) {
        *end =
            (shader){read_module(words[i]), .ours.milliseconds = INFINITY, .theirs.milliseconds = INFINITY};
        end->layout = make_layout(device, context, &end->module);
        compile_with_radv(device, end->layout, &end->module, false, &end->theirs);
    }
    for (long round = strtol(words[2], NULL, 10); round > 0; round--) {
        for (shader *each = first; each < end; each++)
            compile_with_seawall(context, words[1], &each->module, &each->ours);
        for (shader *each = first; each < end; each++)
            compile_with_radv(device, each->layout, &each->module, true, &each->theirs);
    }
    for (shader *each = first; each < end; each++) {
        print_figures(&each->ours, ' ');
        print_figures(&each->theirs, '\n');
        free((void *)each->module.data);
    }
    free(first);
    sw_context_destroy(context);
    return EXIT_SUCCESS;
}
