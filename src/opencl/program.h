/* program.h - what the files that make and build programs share. */
#ifndef SW_OPENCL_PROGRAM_H
#define SW_OPENCL_PROGRAM_H

#include <fenv.h>
#include <stdio.h>

#include "driver.h"

/* The compiler and printf use the host's floats, which the program may have set to flush, to
 * trap or to round another way. Gives what to put back. */
static inline fenv_t reset_floats(void)
{
    fenv_t programs;
    fegetenv(&programs);
    fesetenv(FE_DFL_ENV);
    return programs;
}

/* program.c */
cl_program sw_cl_new_program(cl_context context, const device_list *devices);
bool sw_cl_add_unit(build *to, const void *data, size_t size);
void sw_cl_forget_units(build *self);
void sw_cl_unload(build *self);

/* The first device's for which it is an executable, or NULL. With the program's lock held. */
build *sw_cl_any_executable(cl_program program);

/* kernel.c */
const sw_kernel_info *sw_cl_kernel_named(const sw_program *program,
                                         const char *name); /* NULL for no program too */
uint64_t sw_cl_local_bytes(cl_kernel kernel, const sw_kernel_info *info);
size_t sw_cl_workgroup_limit(cl_device_id device, const sw_kernel_info *info);

/* binary.c: what CL_PROGRAM_BINARIES gives. `to` may be NULL, to learn the size. */
size_t sw_cl_write_binary(const build *from, uint8_t *to);
cl_int sw_cl_read_binary(build *to, const uint8_t *data, size_t size);
bool sw_cl_is_spirv(const void *data, size_t size);

/* options.c */
typedef struct build_options {
    char *text;         /* the words lie in it */
    const char **words; /* for clang */
    size_t count;
    bool makes_library, does_not_optimise, describes_arguments;
    const char *newer_language; /* a -cl-std that the devices lack */
} build_options;

/* Gives CL_INVALID_VALUE for a wrong one. Free them in any case. */
cl_int sw_cl_read_options(build_options *options, const char *given, bool for_linking, FILE *log);
void sw_cl_free_options(build_options *options);

/* translate.c */
typedef struct header_list {
    const cl_program *programs;
    const char **names;
    cl_uint count;
} header_list;

/* Adds clang's IR for the source as a unit. */
bool sw_cl_translate(const blob *source, cl_device_id device, const build_options *options,
                     const header_list *headers, build *to, FILE *log);

/* cache.c: values on disk by key, for any number of processes at once. Failures only lose the value. */
bool sw_cl_look_up(const blob *key, blob *value, blob *messages);
void sw_cl_remember(const blob *key, const blob *value, const blob *messages);

/* load.c. `target` is the device's, or the interpreter. NULL on failure. */
sw_program *sw_cl_load(const build *from, const char *target, bool optimises, FILE *log);
void sw_cl_print_diagnostics(const sw_context *context, FILE *log);

/* keep.c: these write in the settings' folder, if there is one. */
void sw_cl_keep_code(sw_context *context, const sw_source *source, sw_compile_options options);
void sw_cl_keep_launch(const char *target, const sw_run_statistics *statistics);

/* files.c */
#define EMPTY_HASH UINT64_C(0xcbf29ce484222325)
uint64_t sw_cl_hash(uint64_t hash, const void *data, size_t size);

/* Makes the folders on the way, and puts the file there whole or not at all. */
bool sw_cl_write_file(const char *path, const blob *parts, size_t count);

#endif
