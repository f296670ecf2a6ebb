/* script.h - reading, running and rewriting AmberScript and VkScript compute tests.
 *
 * A script is read once and never changes. Its shaders become SPIR-V modules, which the caller hands to each
 * run, so a run may use any others in their place. The library compiles no GLSL and opens no file: the caller
 * does both. It is in the library seawall-run. */
#ifndef SEAWALL_SCRIPT_H
#define SEAWALL_SCRIPT_H

#include "seawall/run.h"

#ifdef __cplusplus
extern "C" {
#endif

/* It does not depend on the context that read it, nor on its source. */
typedef struct sw_script sw_script;

/* For sw_script_read. */
typedef struct sw_script_read_options {
    size_t size;
    const char *environment; /* of the shaders for which the script names none; NULL for "vulkan1.0" */

    /* Gives a file that the script names, as it names it. The data need last only until the next call of
     * this, or the end of reading. May be NULL. */
    bool (*read_file)(void *user, const char *path, sw_source *contents);
    void *user; /* for `read_file` */
} sw_script_read_options;

/* A script that draws, traces rays or uses images gives SW_UNSUPPORTED. */
SW_API sw_status sw_script_read(sw_context *context, const sw_source *source,
                                const sw_script_read_options *options, sw_script **script);

/* `script` may be NULL. */
SW_API void sw_script_destroy(sw_script *script);

/* What a script's shader is written in. SPIR-V text is assembled as the script is read. */
typedef enum sw_shader_language { SW_SHADER_SPIRV, SW_SHADER_GLSL, SW_SHADER_HLSL } sw_shader_language;

/* One shader. It belongs to the script. */
typedef struct sw_script_shader {
    const char *name;            /* as the script has it */
    sw_shader_language language; /* of `code` */
    const char *environment;     /* as sw_spirv_environment_name spells it */
    sw_source code;              /* words or text; its name is that of the file that holds it */
    uint32_t first_line;         /* where it starts in that file */
} sw_script_shader;

/* One buffer after a run. */
typedef struct sw_script_buffer {
    const char *name; /* as the script has it */
    const void *data; /* its contents */
    size_t size;      /* in bytes */
} sw_script_buffer;

/* A uniform buffer as one pipeline binds it. */
typedef struct sw_script_uniform {
    size_t shader;                  /* the index of the pipeline's */
    uint32_t set, binding, element; /* the last is its index in an array of buffers */
    const void *data;               /* what the script's first dispatch sees there */
    size_t size;                    /* in bytes */
    bool changes;                   /* a later command may write the buffer */
} sw_script_uniform;

/* The script's shaders. NULL past the last one. */
SW_API const sw_script_shader *sw_script_shader_at(const sw_script *script, size_t index);

/* Its uniform buffers. NULL past the last one. */
SW_API const sw_script_uniform *sw_script_uniform_at(const sw_script *script, size_t index);

/* For sw_script_run, which needs `modules`. */
typedef struct sw_script_run_options {
    size_t size;
    const sw_source *modules;          /* SPIR-V words for each of the script's shaders */
    const sw_compile_options *compile; /* the target and so on, as for sw_program_load; may be NULL */
    sw_device *device;                 /* to run there instead; may be NULL */
    uint32_t threads;                  /* as in sw_launch_options */
    uint64_t max_instructions;         /* likewise */
    bool instrument; /* as with sw_program_load_instrumented; the run then goes on after a fault */
    const char *const *optimisations; /* flags of sw_spirv_optimise, for every shader */
    size_t optimisation_count;
} sw_script_run_options;

/* Belongs to the context, and is valid until its next call. */
typedef struct sw_script_outcome {
    const sw_script_buffer *const *buffers; /* all of the script's, in a fixed order, as the run left them */
    size_t buffer_count;
    size_t expectations, failed_expectations; /* how many were checked, and how many did not hold */
} sw_script_outcome;

/* The run goes on after a failed expectation, and then ends with SW_INVALID_INPUT and a diagnostic for each.
 * `*outcome` is NULL unless the script ran to its end; `outcome` itself may be NULL. */
SW_API sw_status sw_script_run(sw_context *context, const sw_script *script,
                               const sw_script_run_options *options, const sw_script_outcome **outcome);

/* The script's text with one shader replaced by a module, as assembly. It belongs to the context, and is
 * valid until its next call. */
SW_API sw_status sw_script_write(sw_context *context, const sw_script *script, size_t shader,
                                 const sw_source *module, const sw_source **text);

#ifdef __cplusplus
}
#endif
#endif
