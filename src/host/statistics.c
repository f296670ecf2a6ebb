/* statistics.c - figures about compiling and running, as JSON. Keys may be added; `version` rises when one
 * changes or goes. Jansson's setters take a null object or value and fail, so only the last step must check.
 */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "seawall/details.h"
#include "seawall/host.h"

enum { FORMAT_VERSION = 1, HOT_INSTRUCTIONS = 32 };

typedef struct document {
    json_t *root;
    bool has_failed;
} document;

/* Both give the value, which its parent now owns. */
static json_t *set(document *self, json_t *object, const char *key, json_t *value)
{
    self->has_failed |= json_object_set_new(object, key, value) != 0;
    return self->has_failed ? NULL : value;
}

static json_t *append(document *self, json_t *list, json_t *value)
{
    self->has_failed |= json_array_append_new(list, value) != 0;
    return self->has_failed ? NULL : value;
}

static void set_count(document *self, json_t *object, const char *key, uint64_t count)
{
    set(self, object, key, json_integer((json_int_t)count));
}

/* A kernel's name may be any bytes, but JSON holds only UTF-8. */
static json_t *name_string(const char *name)
{
    json_t *string = json_string(name);
    if (string)
        return string;
    size_t length = strlen(name);
    char *plain = calloc(length + 1, 1);
    for (size_t i = 0; plain && i < length; i++)
        plain[i] = (char)(name[i] & 0x80 ? '?' : name[i]);
    string = json_string(plain);
    free(plain);
    return string;
}

static void describe_kernel(document *self, json_t *object, const sw_kernel_statistics *kernel)
{
    set(self, object, "name", name_string(kernel->name));
    set_count(self, object, "instructions", kernel->instructions);
    set_count(self, object, "code_bytes", kernel->code_bytes);
    set_count(self, object, "vector_registers", kernel->vector_registers);
    set_count(self, object, "scalar_registers", kernel->scalar_registers);
    set_count(self, object, "spilled_vector_values", kernel->spilled_vector_values);
    set_count(self, object, "spilled_scalar_values", kernel->spilled_scalar_values);
    set_count(self, object, "private_bytes", kernel->private_bytes);
    set_count(self, object, "workgroup_bytes", kernel->workgroup_bytes);
    set_count(self, object, "occupancy", kernel->occupancy);
    set_count(self, object, "subgroup_size", kernel->subgroup_size);
    set_count(self, object, "spilled_flags", kernel->spilled_flags);
}

/* Left out when nothing is known. */
static void set_place(document *self, json_t *object, const sw_origin *origin)
{
    if (!origin || !origin->input_line)
        return;
    json_t *place = set(self, object, "place", json_object());
    set_count(self, place, "input_line", origin->input_line);
    for (; origin && origin->file; origin = origin->inlined_at) {
        set(self, place, "file", name_string(origin->file));
        set_count(self, place, "line", origin->line);
        set_count(self, place, "column", origin->column);
        if (origin->inlined_at)
            place = set(self, place, "inlined_at", json_object());
    }
}

static const sw_origin *origin_of(const sw_function_details *function, const sw_instruction *instruction)
{
    return instruction->ir_lines[0] ? function->ir_lines[instruction->ir_lines[0] - 1]->origin : NULL;
}

static void describe_pressure(document *self, json_t *object, const sw_function_details *function,
                              bool is_vector)
{
    uint32_t peak = 0;
    const sw_instruction *at = function->instructions[0];
    for (size_t i = 0; i < function->instruction_count; i++) {
        const sw_instruction *one = function->instructions[i];
        uint32_t pressure = is_vector ? one->vector_pressure : one->scalar_pressure;
        at = pressure > peak ? one : at;
        peak = pressure > peak ? pressure : peak;
    }
    set_count(self, object, "peak", peak);
    set_count(self, object, "budget", is_vector ? function->vector_budget : function->scalar_budget);
    set_count(self, object, "address", function->address + at->offset);
    set_place(self, object, origin_of(function, at));
}

static void describe_spills(document *self, json_t *object, const sw_function_details *function)
{
    json_t *spills = set(self, object, "spills", json_array());
    uint64_t reloads = 0;
    for (size_t i = 0; i < function->instruction_count; i++) {
        const sw_instruction *one = function->instructions[i];
        reloads += one->role == SW_ROLE_RELOAD;
        if (one->role != SW_ROLE_SPILL)
            continue;
        json_t *spill = append(self, spills, json_object());
        set_count(self, spill, "address", function->address + one->offset);
        set_place(self, spill, origin_of(function, one));
    }
    set_count(self, object, "reloads", reloads);
}

static void describe_occupancy(document *self, json_t *object, const sw_function_details *kernel)
{
    json_t *limits = set(self, object, "occupancy_limits", json_object());
    for (size_t i = 0; i < kernel->occupancy_limit_count; i++) {
        const sw_occupancy_limit *limit = kernel->occupancy_limits[i];
        json_t *entry = set(self, limits, limit->resource, json_object());
        set_count(self, entry, "waves", limit->waves);
        set_count(self, entry, "used", limit->used);
        set_count(self, entry, "for_more", limit->for_more);
    }
    set(self, object, "occupancy_limited_by", json_string(kernel->limited_by->resource));
}

static void describe_details(document *self, json_t *object, const sw_function_details *function)
{
    if (function->statistics) {
        describe_occupancy(self, object, function);
    } else {
        set(self, object, "name", name_string(function->name));
        set_count(self, object, "instructions", function->instruction_count);
    }
    describe_pressure(self, set(self, object, "vector_pressure", json_object()), function, true);
    describe_pressure(self, set(self, object, "scalar_pressure", json_object()), function, false);
    describe_spills(self, object, function);
    json_t *checks = set(self, object, "bounds_checks", json_array());
    for (size_t i = 0; i < function->bounds_check_count; i++) {
        json_t *check = append(self, checks, json_object());
        set(self, check, "access", json_string(function->bounds_checks[i]->access));
        set(self, check, "memory", json_string(function->bounds_checks[i]->memory));
        set_place(self, check, function->bounds_checks[i]->origin);
    }
}

static void add_details(document *self, json_t *kernels, const sw_details *details)
{
    json_t *others = set(self, self->root, "functions", json_array());
    for (size_t i = 0, next = 0; i < details->function_count && !self->has_failed; i++) {
        const sw_function_details *function = details->functions[i];
        describe_details(self,
                         function->statistics ? json_array_get(kernels, next++)
                                              : append(self, others, json_object()),
                         function);
    }
}

static void describe_compilation(document *self, const sw_compiled *compiled)
{
    json_t *kernels = set(self, self->root, "kernels", json_array());
    for (size_t i = 0; i < compiled->kernel_count; i++)
        describe_kernel(self, append(self, kernels, json_object()), compiled->kernels[i]);
    if (compiled->details)
        add_details(self, kernels, compiled->details);
    json_t *passes = compiled->pass_count > 0 ? set(self, self->root, "passes", json_array()) : NULL;
    for (size_t i = 0; i < compiled->pass_count; i++) {
        json_t *pass = append(self, passes, json_object());
        set(self, pass, "name", json_string(compiled->passes[i].name));
        set_count(self, pass, "nanoseconds", compiled->passes[i].nanoseconds);
    }
}

/* Intel's kernels all start at 0, so there only the one that ran can hold the address. */
static const sw_origin *origin_at(const sw_details *details, const char *kernel, uint64_t address)
{
    for (size_t i = 0; details && i < details->function_count; i++) {
        const sw_function_details *function = details->functions[i];
        if (!function->address && strcmp(function->name, kernel) != 0)
            continue;
        for (size_t k = 0; k < function->instruction_count; k++)
            if (function->address + function->instructions[k]->offset == address)
                return origin_of(function, function->instructions[k]);
    }
    return NULL;
}

/* The most executed first, and of equals the first in the code. Gives how many there are. */
static size_t find_hottest(const sw_run_statistics *run,
                           const sw_executed_instruction *hottest[HOT_INSTRUCTIONS + 1])
{
    size_t count = 0;
    for (size_t i = 0; i < run->profile_count; i++) {
        size_t at = count;
        for (; at > 0 && hottest[at - 1]->executions < run->profile[i]->executions; at--)
            hottest[at] = hottest[at - 1];
        hottest[at] = run->profile[i];
        count += count < HOT_INSTRUCTIONS;
    }
    return count;
}

static void describe_profile(document *self, const sw_details *details, const sw_run_statistics *run)
{
    const sw_executed_instruction *hottest[HOT_INSTRUCTIONS + 1];
    json_t *list = set(self, self->root, "hot_instructions", json_array());
    for (size_t i = 0, count = find_hottest(run, hottest); i < count; i++) {
        json_t *entry = append(self, list, json_object());
        set_count(self, entry, "address", hottest[i]->address);
        set(self, entry, "text", json_string(hottest[i]->text));
        set_count(self, entry, "executions", hottest[i]->executions);
        set_count(self, entry, "active_lanes", hottest[i]->active_lanes);
        set_place(self, entry, origin_at(details, run->kernel, hottest[i]->address));
    }
}

static void describe_run(document *self, const sw_run_statistics *run)
{
    set(self, self->root, "kernel", name_string(run->kernel));
    json_t *size = set(self, self->root, "workgroup_size", json_array());
    for (unsigned axis = 0; axis < 3; axis++)
        append(self, size, json_integer(run->workgroup_size[axis]));
    set_count(self, self->root, "workgroups", run->workgroups);
    json_t *executed = set(self, self->root, "executed", json_object());
    set_count(self, executed, "instructions", run->instructions);
    set_count(self, executed, "scalar", run->scalar);
    set_count(self, executed, "vector", run->vector);
    set_count(self, executed, "scalar_memory", run->scalar_memory);
    set_count(self, executed, "vector_memory", run->vector_memory);
    set_count(self, executed, "workgroup_memory", run->workgroup_memory);
    set_count(self, executed, "branch", run->branch);
    set_count(self, executed, "wait", run->wait);
    if (run->occupancy > 0) {
        json_t *estimated = set(self, self->root, "estimated", json_object());
        set_count(self, estimated, "cycles", run->estimated_cycles);
        set_count(self, estimated, "occupancy", run->occupancy);
    }
}

char *sw_statistics_as_json(const char *target, const sw_compiled *compiled, const sw_run_statistics *run)
{
    json_object_seed(1); /* The keys are ours, so there is no need to read the system's randomness. */
    document self = {json_object(), false};
    set_count(&self, self.root, "version", FORMAT_VERSION);
    set(&self, self.root, "target", json_string(target));
    if (compiled)
        describe_compilation(&self, compiled);
    if (run)
        describe_run(&self, run);
    if (run && run->profile_count > 0)
        describe_profile(&self, compiled ? compiled->details : NULL, run);
    size_t length = self.has_failed ? 0 : json_dumpb(self.root, NULL, 0, JSON_INDENT(2));
    char *text = length ? calloc(length + 2, 1) : NULL;
    bool is_whole = text && json_dumpb(self.root, text, length, JSON_INDENT(2)) == length;
    json_decref(self.root);
    if (!is_whole) {
        free(text);
        return NULL;
    }
    text[length] = '\n';
    return text;
}
