/* host.h - what the system has: any command, the compilers of source languages, and libclc.
 *
 * It is in the library seawall-run. Nothing here takes a context: memory comes from malloc, results are the
 * caller's to free, and any thread may call. */
#ifndef SEAWALL_HOST_H
#define SEAWALL_HOST_H

#include <signal.h>

#include "seawall/run.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For sw_process_run, which needs `words`. */
typedef struct sw_process_options {
    size_t size;
    const char *const *words; /* the program, which is looked for in PATH, then its arguments, then NULL */
    const void *input;        /* all of its standard input */
    size_t input_size;        /* in bytes */
    uint32_t milliseconds;    /* after so long it is killed, with all that it started; 0 for no limit */
    const volatile sig_atomic_t *stop; /* may be NULL; once it is not zero, the time limit has come */
} sw_process_options;

/* How a program ended. */
typedef enum sw_process_ending {
    SW_PROCESS_EXITED = 0, /* `code` is its exit status */
    SW_PROCESS_SIGNALLED,  /* `code` is the signal */
    SW_PROCESS_TIMED_OUT,
    SW_PROCESS_FAILED /* it could not be started or followed; `code` is errno: ENOENT for no such program */
} sw_process_ending;

/* What a program did. Fixed. */
typedef struct sw_process_result {
    sw_process_ending ending;        /* it says what `code` means */
    int code;                        /* an exit status, a signal or errno */
    char *output, *errors;           /* each has a zero after it; both are NULL only with SW_PROCESS_FAILED */
    size_t output_size, errors_size; /* in bytes, without the zero */
} sw_process_result;

/* Runs a program to its end, with no shell. Of each stream it keeps the first 256 MiB. */
SW_API sw_process_result sw_process_run(const sw_process_options *options);

/* Frees its two streams. */
SW_API void sw_process_result_free(sw_process_result *result);

/* A source language, which another compiler must translate. */
typedef enum sw_language {
    SW_LANGUAGE_NONE = 0,
    SW_LANGUAGE_GLSL,     /* a compute shader; glslang makes SPIR-V of it */
    SW_LANGUAGE_OPENCL_C, /* clang makes LLVM IR for spir64 */
    SW_LANGUAGE_HIP       /* clang makes LLVM IR for amdgcn */
} sw_language;

/* By the suffix: .comp and .glsl, .cl, .hip. */
SW_API sw_language sw_language_of_path(const char *path);

/* For sw_translate, which needs `language`. */
typedef struct sw_translate_options {
    size_t size;
    sw_language language; /* of the source */
    bool is_file;         /* the source's name is its path, and that compiler reads it from there */
    const char *target; /* GLSL: an environment such as vulkan1.1 or spv1.3. HIP: a GPU. NULL for a default */
    const char *const *flags; /* more words for that compiler, such as -DN=4 */
    size_t flag_count;
    bool keeps_accesses;    /* no optimiser may drop an access for being out of bounds */
    bool debug_information; /* so that diagnostics can give the source's own lines */
    uint32_t subgroup_size; /* HIP's warpSize; 0 for the GPU's usual one */
    bool lists_includes;    /* fill the translation's `includes` */
} sw_translate_options;

/* It is the caller's, until sw_translation_destroy. */
typedef struct sw_translation {
    const void *data;     /* what sw_compile takes; NULL on failure */
    size_t size;          /* in bytes */
    const char *messages; /* whole lines: that compiler's errors and warnings, or what to install; or "" */
    const char *const *includes; /* the paths of the other files that it read */
    size_t include_count;
} sw_translation;

/* SW_INVALID_INPUT when that compiler rejects the source, and SW_UNSUPPORTED when it is not installed.
 * `*result` is NULL only with SW_OUT_OF_MEMORY. $SEAWALL_GLSLANG and $SEAWALL_CLANG name the programs;
 * otherwise the usual names are looked for in PATH. */
SW_API sw_status sw_translate(const sw_source *source, const sw_translate_options *options,
                              sw_translation **result);

/* `translation` may be NULL. */
SW_API void sw_translation_destroy(sw_translation *translation);

/* Finds libclc's SPIR-V, for sw_compile_options.library: at $SEAWALL_LIBCLC, or where distributions put it.
 * False if it is not there, or if `program`, which may be NULL, plainly has no use for it. */
SW_API bool sw_libclc_open(const sw_source *program, sw_source *library);

/* Releases what sw_libclc_open gave, whether or not that found anything. */
SW_API void sw_libclc_close(sw_source *library);

/* The document of `--stats`, with a newline at its end. Either part may be NULL. Release it with free().
 * NULL when memory runs out. */
SW_API char *sw_statistics_as_json(const char *target, const sw_compiled *compiled,
                                   const sw_run_statistics *run);

#ifdef __cplusplus
}
#endif
#endif
