/* statistics.c - figures about compiling and running, as JSON. */
#include "statistics.h"

#include <stdlib.h>
#include <string.h>

#include "report.h"

enum { FORMAT_VERSION = 1 };

/* Returns the value, which the object now owns. */
static json_t *set(json_t *object, const char *key, json_t *value)
{
    return or_out_of_memory(json_object_set_new(object, key, value) == 0 ? value : NULL);
}

static json_t *append(json_t *list, json_t *value)
{
    return or_out_of_memory(json_array_append_new(list, value) == 0 ? value : NULL);
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
    set(object, key, json_integer((json_int_t)count));
}

/* A kernel's name may be any bytes, but JSON holds only UTF-8. */
static json_t *name_string(const char *name)
{
    json_t *string = json_string(name);
    if (string)
        return string;
    size_t length = strlen(name);
    char *plain = allocate_zeroed(length + 1, 1);
    for (size_t i = 0; i < length; i++)
        plain[i] = (char)(name[i] & 0x80 ? '?' : name[i]);
    string = json_string(plain);
    free(plain);
    return string;
}

static void describe_kernel(json_t *object, const sw_kernel_statistics *kernel)
{
    set(object, "name", name_string(kernel->name));
    set_count(object, "instructions", kernel->instructions);
    set_count(object, "code_bytes", kernel->code_bytes);
    set_count(object, "vector_registers", kernel->vector_registers);
    set_count(object, "scalar_registers", kernel->scalar_registers);
    set_count(object, "spilled_vector_values", kernel->spilled_vector_values);
    set_count(object, "spilled_scalar_values", kernel->spilled_scalar_values);
    set_count(object, "private_bytes", kernel->private_bytes);
    set_count(object, "workgroup_bytes", kernel->workgroup_bytes);
    set_count(object, "occupancy", kernel->occupancy);
    set_count(object, "subgroup_size", kernel->subgroup_size);
    set_count(object, "spilled_flags", kernel->spilled_flags);
}

json_t *start_statistics(const char *target, const sw_compiled *compiled)
{
    json_object_seed(1); /* The keys are ours, so there is no need to read the system's randomness. */
    json_t *document = or_out_of_memory(json_object());
    set_count(document, "version", FORMAT_VERSION);
    set(document, "target", json_string(target));
    if (!compiled)
        return document;
    json_t *kernels = set(document, "kernels", json_array());
    for (size_t i = 0; i < compiled->kernel_count; i++)
        describe_kernel(append(kernels, json_object()), compiled->kernels[i]);
    json_t *passes = compiled->pass_count > 0 ? set(document, "passes", json_array()) : NULL;
    for (size_t i = 0; i < compiled->pass_count; i++) {
        json_t *pass = append(passes, json_object());
        set(pass, "name", json_string(compiled->passes[i].name));
        set_count(pass, "nanoseconds", compiled->passes[i].nanoseconds);
    }
    return document;
}

void add_run_statistics(json_t *document, const sw_run_statistics *run)
{
    set(document, "kernel", name_string(run->kernel));
    json_t *size = set(document, "workgroup_size", json_array());
    for (unsigned axis = 0; axis < 3; axis++)
        append(size, json_integer(run->workgroup_size[axis]));
    set_count(document, "workgroups", run->workgroups);
    json_t *executed = set(document, "executed", json_object());
    set_count(executed, "instructions", run->instructions);
    set_count(executed, "scalar", run->scalar);
    set_count(executed, "vector", run->vector);
    set_count(executed, "scalar_memory", run->scalar_memory);
    set_count(executed, "vector_memory", run->vector_memory);
    set_count(executed, "workgroup_memory", run->workgroup_memory);
    set_count(executed, "branch", run->branch);
    set_count(executed, "wait", run->wait);
}

bytes finish_statistics(json_t *document)
{
    char *text = or_out_of_memory(json_dumps(document, JSON_INDENT(2)));
    size_t length = strlen(text);
    json_decref(document);
    text[length] = '\n';
    return (bytes){(uint8_t *)text, length + 1};
}
