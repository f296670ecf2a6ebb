/* translate.c - source languages, by way of glslang and clang.
 *
 * glslang prints its messages where its output would go, and HIP needs a header, so each translation has a
 * temporary folder. */
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sized.h"
#include "host/hip_header.h"
#include "seawall/host.h"

enum { MOST_OWN_WORDS = 40, LONGEST_OWN_NAME = 32 };

/* What may be in the folder. They are removed in this order. */
typedef enum own_file {
    FILE_OUTPUT,
    FILE_RULE,
    FILE_BASICS,
    FILE_RUNTIME,
    FILE_HIP,
    FILE_FOLDER,
    FILE_COUNT
} own_file;
static const char *const own_names[FILE_COUNT] = {"/out", "/rule", "/basics.h", "/hip/hip_runtime.h",
                                                  "/hip", ""};

typedef struct compiler {
    const char *name, *variable, *package;
    const char *programs[8]; /* the likeliest to work first */
} compiler;

static const compiler glslang = {
    "glslang", "SEAWALL_GLSLANG", "glslang-tools", {"glslang", "glslangValidator"}};
static const compiler clang = {
    "clang",
    "SEAWALL_CLANG",
    "clang-19",
    {"clang-19", "clang-20", "clang-18", "clang-17", "clang-16", "clang-15", "clang"}};

/* The caller sees the first field, which points into the others. */
typedef struct owned_translation {
    sw_translation shown;
    char *data, *messages, *rule;
    const char **includes;
} owned_translation;

typedef struct job {
    const sw_source *source;
    sw_translate_options options;
    owned_translation *result;
    FILE *messages;
    char paths[FILE_COUNT][PATH_MAX + LONGEST_OWN_NAME], target[64],
        renaming[PATH_MAX + 2 * LONGEST_OWN_NAME], source_path[PATH_MAX + LONGEST_OWN_NAME];
    const char **words;
    size_t word_count;
} job;

sw_language sw_language_of_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    char suffix[sizeof "longer"] = "";
    for (size_t i = 0; dot && dot[i + 1] && i + 1 < sizeof suffix; i++)
        suffix[i] = (char)(dot[i + 1] | ('a' ^ 'A')); /* tolower would follow the locale */
    if (strcmp(suffix, "comp") == 0 || strcmp(suffix, "glsl") == 0)
        return SW_LANGUAGE_GLSL;
    return strcmp(suffix, "cl") == 0    ? SW_LANGUAGE_OPENCL_C
           : strcmp(suffix, "hip") == 0 ? SW_LANGUAGE_HIP
                                        : SW_LANGUAGE_NONE;
}

SW_PRINTF(3) static sw_status complain(job *self, sw_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(self->messages, "%s: error: ", self->source->name ? self->source->name : "seawall");
    vfprintf(self->messages, format, arguments);
    fputc('\n', self->messages);
    va_end(arguments);
    return status;
}

#define ADD_WORDS(self, ...) add_words(self, (const char *[]){__VA_ARGS__, NULL})
static void add_words(job *self, const char *const *words)
{
    while (*words)
        self->words[self->word_count++] = *words++;
}

static void add_glslang_words(job *self)
{
    const char *target = self->options.target ? self->options.target : "vulkan1.2";
    bool is_version = strncmp(target, "spv", 3) == 0;
    snprintf(self->target, sizeof self->target, "%s%s", is_version ? "spirv" : "",
             target + (is_version ? 3 : 0));
    if (!self->options.is_file)
        ADD_WORDS(self, "--stdin");
    ADD_WORDS(self, "-V", "--quiet", "-S", "comp");
    if (self->options.lists_includes)
        ADD_WORDS(self, "--depfile", self->paths[FILE_RULE]);
    if (strcmp(target, "vulkan1.1spv1.4") == 0)
        ADD_WORDS(self, "--target-env", "vulkan1.1", "--target-env", "spirv1.4");
    else
        ADD_WORDS(self, "--target-env", self->target);
}

static void add_clang_words(job *self)
{
    const char *target = self->options.target;
    if (self->options.language == SW_LANGUAGE_HIP) {
        snprintf(self->target, sizeof self->target, "--offload-arch=%s",
                 target && strncmp(target, "gfx", 3) == 0 ? target
                 : self->options.subgroup_size == 32      ? "gfx1030"
                                                          : "gfx900");
        ADD_WORDS(self, "-fuse-cuid=none"); /* or else a symbol is named after the temporary folder */
        if (self->options.subgroup_size == 64)
            ADD_WORDS(self, "-mwavefrontsize64");
        ADD_WORDS(self, "-x", "hip", "--cuda-device-only", self->target, "-nogpulib", "-nogpuinc",
                  "-fdeclspec", "-std=c++17", "-ffreestanding", "-isystem", self->paths[FILE_FOLDER],
                  "-include", self->paths[FILE_BASICS]);
    } else {
        ADD_WORDS(self, "-x", "cl", "-target", "spir64", "-cl-std=CL1.2", "-cl-kernel-arg-info");
    }
    ADD_WORDS(self, "-S", "-emit-llvm", "-O2");
    if (self->options.debug_information) { /* so that files keep their names, and none is a temporary one */
        snprintf(self->renaming, sizeof self->renaming, "-fdebug-prefix-map=%s=<seawall>",
                 self->paths[FILE_FOLDER]);
        ADD_WORDS(self, "-fdebug-compilation-dir=.", self->renaming);
    }
    if (self->options.lists_includes)
        ADD_WORDS(self, "-MD", "-MF", self->paths[FILE_RULE]);
    if (self->options.keeps_accesses)
        ADD_WORDS(self, "-Xclang", "-disable-llvm-passes");
    if (!self->options.is_file)
        ADD_WORDS(self, "-");
}

static bool write_lines(const char *path, const char *const *lines)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    while (*lines)
        fprintf(file, "%s\n", *lines++);
    bool failed = ferror(file);
    return fclose(file) == 0 && !failed;
}

static bool make_folder(job *self)
{
    const char *parent = getenv("TMPDIR");
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/seawall-XXXXXX", parent && parent[0] ? parent : "/tmp");
    if (!mkdtemp(folder))
        return false;
    for (int i = 0; i < FILE_COUNT; i++)
        snprintf(self->paths[i], sizeof self->paths[i], "%s%s", folder, own_names[i]);
    return self->options.language != SW_LANGUAGE_HIP ||
           (mkdir(self->paths[FILE_HIP], 0700) == 0 && write_lines(self->paths[FILE_BASICS], sw_hip_basics) &&
            write_lines(self->paths[FILE_RUNTIME], sw_hip_runtime));
}

/* glslang writes `ERROR: FILE:LINE: ...`, where FILE may be `stdin`, and then a summary. */
static void relay_glslang(job *self, const char *text)
{
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        bool is_error = strncmp(text, "ERROR: ", 7) == 0, is_warning = strncmp(text, "WARNING: ", 9) == 0;
        const char *place = text + (is_error ? 7 : 9), *end = text + length;
        if ((!is_error && !is_warning) || memmem(text, length, "compilation errors.", 19) ||
            memmem(text, length, "compilation terminated", 22))
            continue;
        const char *rest = memmem(place, (size_t)(end - place), ": ", 2);
        bool has_line = rest && rest > place && rest[-1] >= '0' && rest[-1] <= '9';
        if (!has_line || strncmp(place, "stdin:", 6) == 0) {
            fputs(self->source->name ? self->source->name : "<stdin>", self->messages);
            place += has_line ? strlen("stdin") : 0;
        }
        while (end > place && end[-1] == ' ')
            end--;
        const char *message = has_line ? SW_MIN(rest + 2, end) : place;
        fprintf(self->messages, "%.*s: %s: %.*s\n", has_line ? (int)(rest - place) : 0, place,
                is_error ? "error" : "warning", (int)(end - message), message);
    }
}

/* clang calls a source in memory `<stdin>`. */
static void relay_errors(job *self, const char *text)
{
    const char *name = self->options.is_file ? NULL : self->source->name;
    for (const char *place; name && (place = strstr(text, "<stdin>:")); text = place + strlen("<stdin>"))
        fprintf(self->messages, "%.*s%s", (int)(place - text), text, name);
    fputs(text, self->messages);
}

/* With a zero after it. SW_INVALID_INPUT if it is empty or cannot be read. */
static sw_status read_whole(const char *path, char **data, size_t *size)
{
    FILE *file = fopen(path, "re");
    struct stat status;
    *size = file && fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    *data = calloc(*size + 1, 1);
    bool is_whole = *data && *size && fread(*data, 1, *size, file) == *size;
    if (file)
        fclose(file);
    return is_whole ? SW_OK : *data ? SW_INVALID_INPUT : SW_OUT_OF_MEMORY;
}

/* The next path in a rule for Make, with its escapes undone in place. NULL at the rule's end. */
static const char *take_path(char **text)
{
    char *from = *text;
    while (*from == ' ' || (from[0] == '\\' && from[1] == '\n'))
        from += *from == ' ' ? 1 : 2;
    char *path = from, *to = from;
    for (; *from && *from != ' ' && *from != '\n'; *to++ = *from++)
        from += from[1] &&
                ((from[0] == '\\' && strchr(" #:[]\\", from[1])) || (from[0] == '$' && from[1] == '$'));
    *text = from + (*from == ' ');
    *to = '\0';
    return to > path ? path : NULL;
}

/* The rule also names its target, the source and our own headers. */
static bool is_included(const job *self, const char *path, bool is_first)
{
    const char *folder = self->paths[FILE_FOLDER];
    bool is_source = is_first && (self->options.is_file || strcmp(path, "stdin") == 0);
    return !is_source && !strstr(path, strrchr(folder, '/'));
}

static sw_status read_includes(job *self)
{
    owned_translation *result = self->result;
    size_t size;
    sw_status status = read_whole(self->paths[FILE_RULE], &result->rule, &size);
    char *text = result->rule;
    if (status == SW_INVALID_INPUT)
        return complain(self, SW_UNSUPPORTED, "%s did not list the files that it read", self->words[0]);
    if (status != SW_OK ||
        !(result->shown.includes = result->includes = calloc(size, sizeof *result->includes)))
        return SW_OUT_OF_MEMORY;
    text = strstr(text, ": ") ? strstr(text, ": ") + 1 : text + size;
    bool is_first = true;
    for (const char *path; (path = take_path(&text)); is_first = false)
        if (is_included(self, path, is_first))
            result->includes[result->shown.include_count++] = path;
    return SW_OK;
}

static sw_status read_output(job *self)
{
    size_t size;
    sw_status status = read_whole(self->paths[FILE_OUTPUT], &self->result->data, &size);
    if (status == SW_INVALID_INPUT)
        return complain(self, status, "%s left no output that can be read", self->words[0]);
    if (status == SW_OK && self->options.lists_includes)
        status = read_includes(self);
    if (status == SW_OK) {
        self->result->shown.data = self->result->data;
        self->result->shown.size = size;
    }
    return status;
}

static sw_status judge(job *self, const compiler *tool, const sw_process_result *run)
{
    if (run->ending == SW_PROCESS_FAILED && run->code == ENOENT)
        return complain(
            self, SW_UNSUPPORTED,
            "this source needs %s, and `%s` was not found: install it (Debian's package is %s), or "
            "set %s to its path",
            tool->name, self->words[0], tool->package, tool->variable);
    if (run->ending == SW_PROCESS_FAILED && run->code == ENOMEM)
        return SW_OUT_OF_MEMORY;
    if (run->ending == SW_PROCESS_FAILED)
        return complain(self, SW_UNSUPPORTED, "cannot run `%s`: %s", self->words[0], strerror(run->code));
    if (tool == &glslang)
        relay_glslang(self, run->output);
    relay_errors(self, run->errors);
    if (run->ending != SW_PROCESS_EXITED)
        return complain(self, SW_INVALID_INPUT, "%s was stopped by signal %d", self->words[0], run->code);
    if (run->code == 0)
        return read_output(self);
    if (ftell(self->messages) > 0)
        return SW_INVALID_INPUT;
    fputs(run->output, self->messages);
    return complain(self, SW_INVALID_INPUT, "%s failed with exit status %d", self->words[0], run->code);
}

/* A compiler would take -k.cl for an option, and @k.cl for a file of options. */
static const char *path_of_source(job *self)
{
    const char *name = self->source->name;
    if (name[0] != '-' && name[0] != '@')
        return name;
    snprintf(self->source_path, sizeof self->source_path, "./%s", name);
    return self->source_path;
}

static sw_status run_compiler(job *self, const compiler *tool)
{
    self->word_count = 1;
    (tool == &glslang ? add_glslang_words : add_clang_words)(self);
    if (self->options.debug_information)
        ADD_WORDS(self, "-g");
    for (size_t i = 0; i < self->options.flag_count; i++)
        ADD_WORDS(self, self->options.flags[i]);
    ADD_WORDS(self, "-o", self->paths[FILE_OUTPUT]);
    sw_process_options process = {.size = sizeof process, .words = self->words};
    if (self->options.is_file) {
        ADD_WORDS(self, path_of_source(self));
    } else {
        process.input = self->source->data;
        process.input_size = self->source->size;
    }

    const char *chosen[] = {getenv(tool->variable), NULL};
    const char *const *program = chosen[0] && chosen[0][0] ? chosen : tool->programs;
    sw_process_result run;
    do {
        self->words[0] = *program++;
        run = sw_process_run(&process);
    } while (run.ending == SW_PROCESS_FAILED && run.code == ENOENT && *program);
    if (run.ending == SW_PROCESS_FAILED && run.code == ECHILD && run.errors) {
        /* The host program reaps children itself. Neither compiler leaves its output when it fails. */
        run.ending = SW_PROCESS_EXITED;
        run.code = access(self->paths[FILE_OUTPUT], F_OK) != 0;
    }
    sw_status status = judge(self, tool, &run);
    sw_process_result_free(&run);
    return status;
}

static sw_status translate(job *self, const sw_translate_options *options)
{
    sw_status status = sw_copy_sized_struct(&self->options, sizeof self->options, options);
    if (status != SW_OK)
        return complain(self, status, "%s", sw_sized_struct_objection(status));
    sw_language language = self->options.language;
    if (language < SW_LANGUAGE_GLSL || language > SW_LANGUAGE_HIP ||
        (self->options.is_file && !self->source->name))
        return complain(self, SW_INVALID_USAGE, "translating needs a language, and a file needs a name");
    if (!(self->words = calloc(MOST_OWN_WORDS + self->options.flag_count, sizeof *self->words)))
        return SW_OUT_OF_MEMORY;
    if (!make_folder(self))
        return complain(self, SW_INVALID_USAGE, "cannot make temporary files: %s", strerror(errno));
    return run_compiler(self, language == SW_LANGUAGE_GLSL ? &glslang : &clang);
}

sw_status sw_translate(const sw_source *source, const sw_translate_options *options, sw_translation **result)
{
    owned_translation *made = calloc(1, sizeof *made);
    size_t length;
    job self = {
        .source = source, .result = made, .messages = made ? open_memstream(&made->messages, &length) : NULL};
    sw_status status = self.messages ? translate(&self, options) : SW_OUT_OF_MEMORY;
    for (int i = 0; i < FILE_COUNT && self.paths[i][0]; i++)
        remove(self.paths[i]);
    free(self.words);
    if (!self.messages || fclose(self.messages) != 0 || !made->messages || status == SW_OUT_OF_MEMORY) {
        sw_translation_destroy((sw_translation *)made);
        *result = NULL;
        return SW_OUT_OF_MEMORY;
    }
    made->shown.messages = made->messages;
    *result = &made->shown;
    return status;
}

void sw_translation_destroy(sw_translation *translation)
{
    owned_translation *owned = (owned_translation *)translation;
    if (!owned)
        return;
    free(owned->data);
    free(owned->messages);
    free(owned->rule);
    free(owned->includes);
    free(owned);
}
