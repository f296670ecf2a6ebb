/* statistics.c - figures about compiling and running, as JSON. Keys may be added; `version` rises when one
 * changes or goes. Jansson's setters take a null object or value and fail, so only the last step must check.
 */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "seawall/host.h"

enum { FORMAT_VERSION = 1 };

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

static void describe_compilation(document *self, const sw_compiled *compiled)
{
    json_t *kernels = set(self, self->root, "kernels", json_array());
    for (size_t i = 0; i < compiled->kernel_count; i++)
        describe_kernel(self, append(self, kernels, json_object()), compiled->kernels[i]);
    json_t *passes = compiled->pass_count > 0 ? set(self, self->root, "passes", json_array()) : NULL;
    for (size_t i = 0; i < compiled->pass_count; i++) {
        json_t *pass = append(self, passes, json_object());
        set(self, pass, "name", json_string(compiled->passes[i].name));
        set_count(self, pass, "nanoseconds", compiled->passes[i].nanoseconds);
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
    size_t length = self.has_failed ? 0 : json_dumpb(self.root, NULL, 0, JSON_INDENT(2));
    char *text = length ? calloc(length + 2, 1) : NULL;
    if (text)
        text[json_dumpb(self.root, text, length, JSON_INDENT(2))] = '\n';
    json_decref(self.root);
    return text;
}
