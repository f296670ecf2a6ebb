/* translate.c - OpenCL C into LLVM IR for one device, by way of clang or the cache. */
#define _GNU_SOURCE
#include <ftw.h>
#include <limits.h>

#include "program.h"

enum { MOST_OWN_WORDS = 8, OPEN_FOLDERS = 16 };

typedef struct translation {
    sw_source source;
    sw_translate_options options;
    const char **words;
    char extensions[1024], folder[PATH_MAX]; /* the second is empty unless there are headers */
} translation;

/* Unless it is told, clang defines the macro of every extension that it knows. */
static void list_extensions(translation *self, cl_device_id device)
{
    int length = snprintf(self->extensions, sizeof self->extensions, "-cl-ext=-all");
    for (const char *name = sw_cl_extensions(device); *name; name += strspn(name, " ")) {
        int size = (int)strcspn(name, " ");
        length += snprintf(self->extensions + length, sizeof self->extensions - (size_t)length, ",+%.*s",
                           size, name);
        name += size;
    }
}

static bool write_headers(translation *self, const header_list *headers, FILE *log)
{
    const char *parent = getenv("TMPDIR");
    snprintf(self->folder, sizeof self->folder, "%s/seawall-XXXXXX", parent && parent[0] ? parent : "/tmp");
    if (!mkdtemp(self->folder)) {
        fprintf(log, "error: cannot make the folder %s\n", self->folder);
        self->folder[0] = '\0';
        return false;
    }
    for (cl_uint i = headers->count; i-- > 0;) { /* the first of a name is the one that counts */
        char path[PATH_MAX];
        if (strstr(headers->names[i], "../") ||
            snprintf(path, sizeof path, "%s/%s", self->folder, headers->names[i]) >= (int)sizeof path ||
            !sw_cl_write_file(path, &headers->programs[i]->source, 1)) {
            fprintf(log, "error: cannot make a header named `%s`\n", headers->names[i]);
            return false;
        }
    }
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

/* Empty when the result could depend on a file, which the key cannot show. */
static blob key_of(const translation *self)
{
    char *text = NULL;
    size_t size = 0;
    FILE *key = memmem(self->source.data, self->source.size, "include", strlen("include"))
                    ? NULL
                    : open_memstream(&text, &size);
    if (!key)
        return (blob){0};
    const char *clang = getenv("SEAWALL_CLANG");
    fprintf(key, "%s %s %d%c", sw_version(), clang ? clang : "", self->options.keeps_accesses, '\0');
    for (size_t i = 0; i < self->options.flag_count; i++)
        fprintf(key, "%s%c", self->words[i], '\0');
    fputc('\0', key);
    fwrite(self->source.data, 1, self->source.size, key);
    bool has_failed = ferror(key);
    return (blob){(uint8_t *)(fclose(key), text), has_failed ? 0 : size};
}

static bool take(const blob *result, const blob *messages, build *to, FILE *log)
{
    fputs(messages->data ? (char *)messages->data : "", log);
    return result->data && sw_cl_add_unit(to, result->data, result->size);
}

static bool translate_afresh(const translation *self, const blob *key, build *to, FILE *log)
{
    sw_translation *made;
    if (sw_translate(&self->source, &self->options, &made) == SW_OUT_OF_MEMORY)
        return false;
    blob result = {(uint8_t *)made->data, made->size};
    blob messages = {(uint8_t *)made->messages, strlen(made->messages)};
    if (key->size > 0 && result.data)
        sw_cl_remember(key, &result, &messages);
    bool is_done = take(&result, &messages, to, log);
    sw_translation_destroy(made);
    return is_done;
}

static bool translate(const translation *self, build *to, FILE *log)
{
    blob key = key_of(self), result = {0}, messages = {0};
    bool is_done = key.size > 0 && sw_cl_look_up(&key, &result, &messages)
                       ? take(&result, &messages, to, log)
                       : translate_afresh(self, &key, to, log);
    free(messages.data);
    free(result.data);
    free(key.data);
    return is_done;
}

bool sw_cl_translate(const blob *source, cl_device_id device, const build_options *options,
                     const header_list *headers, build *to, FILE *log)
{
    if (options->newer_language) {
        fprintf(log, "error: `%s` is not supported: the device has OpenCL C 1.2\n", options->newer_language);
        return false;
    }
    const driver_settings *settings = &device->platform->settings;
    translation self = {.source = {"program", source->data, source->size},
                        .words = calloc(options->count + MOST_OWN_WORDS, sizeof *self.words)};
    bool is_done = self.words && (headers->count == 0 || write_headers(&self, headers, log));
    if (is_done) {
        list_extensions(&self, device);
        const char *own[MOST_OWN_WORDS] = {"-Xclang",
                                           self.extensions,
                                           "-U__IMAGE_SUPPORT__",
                                           "-D__OPENCL_VERSION__=120",
                                           settings->sanitizes ? "-g" : "-g0",
                                           "-I",
                                           self.folder[0] ? self.folder : ".",
                                           "-I."};
        memcpy(self.words, own, sizeof own);
        memcpy(self.words + MOST_OWN_WORDS, options->words, options->count * sizeof *self.words);
        self.options = (sw_translate_options){.size = sizeof self.options,
                                              .language = SW_LANGUAGE_OPENCL_C,
                                              .flags = self.words,
                                              .flag_count = MOST_OWN_WORDS + options->count,
                                              .keeps_accesses = settings->sanitizes || settings->robustness};
        is_done = translate(&self, to, log);
    }
    if (self.folder[0])
        nftw(self.folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(self.words);
    return is_done;
}
