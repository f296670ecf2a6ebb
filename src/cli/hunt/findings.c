/* findings.c - saving findings in their groups. Hunts may share the folder, so each arrives by a rename. */
#define _POSIX_C_SOURCE 200809L
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hunt.h"

enum { LONGEST_GROUP = 100 };

static const char *const kind_names[] = {
    [OUTCOME_WRONG] = "wrong",     [OUTCOME_FAULT] = "fault", [OUTCOME_ERROR] = "error",
    [OUTCOME_INVALID] = "invalid", [OUTCOME_CRASH] = "crash", [OUTCOME_HANG] = "hang"};

void make_folder(const char *path)
{
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        fail(EXIT_INVALID, path, "cannot make the folder: %s", strerror(errno));
}

/* Groups */

static void add_word(char *name, const char *word, size_t length)
{
    size_t used = strlen(name);
    if (used + 1 + length < LONGEST_GROUP)
        snprintf(name + used, LONGEST_GROUP - used, "%s%.*s", used ? "-" : "", (int)length, word);
}

/* Only its plain words: not numbers, ids, paths, or what stands in quotes. */
static void add_gist(char *name, const char *message)
{
    while (*message) {
        size_t length = strcspn(message, " "), letters = 0;
        while (isalpha((unsigned char)message[letters]))
            letters++;
        if (letters && letters + strspn(message + letters, ",:;") == length)
            add_word(name, message, letters);
        message += length + (message[length] == ' ');
    }
}

bool is_alike(const outcome *a, const outcome *b)
{
    char gists[2][LONGEST_GROUP] = {"", ""};
    add_gist(gists[0], a->message);
    add_gist(gists[1], b->message);
    return a->kind == b->kind && (a->kind == OUTCOME_WRONG || strcmp(gists[0], gists[1]) == 0);
}

/* A wrong result or a hang says nothing of its cause, and the kinds that it takes are the best guide to that.
 */
static void name_group(const hunt_plan *plan, const finding *self, char *name)
{
    const char *place = plan->places.words[self->place];
    add_word(name, place, strcspn(place, ":"));
    add_word(name, kind_names[self->what.kind], strlen(kind_names[self->what.kind]));
    if (self->what.kind != OUTCOME_WRONG && self->what.kind != OUTCOME_HANG) {
        add_gist(name, self->what.message);
        return;
    }
    const sw_transformation_kind *kind;
    for (uint32_t index = 0; (kind = sw_transformation_kind_at(index)); index++) {
        bool is_used = false;
        for (size_t i = 0; i < self->variant->transformation_count; i++)
            is_used |= self->variant->transformations[i].kind == index;
        if (is_used)
            add_word(name, kind->name, strlen(kind->name));
    }
}

/* Findings */

static void write_in(const char *folder, const char *name, const void *data, size_t size)
{
    char *path = format_text("%s/%s", folder, name);
    if (!try_to_write_file(path, data, size))
        fail(EXIT_INVALID, path, "cannot write the file: %s", strerror(errno));
    free(path);
}

/* Frees the text. */
static void write_text_in(const char *folder, const char *name, char *text)
{
    write_in(folder, name, text, strlen(text));
    free(text);
}

/* False if the module is too broken to be shown as assembly. */
static bool write_script(const char *folder, const char *name, const finding *self, const void *words,
                         size_t size)
{
    sw_context *context = new_context();
    const sw_source *text;
    sw_source module = {NULL, words, size};
    bool has_text = sw_script_write(context, self->file->script, self->shader, &module, &text) == SW_OK;
    if (has_text)
        write_in(folder, name, text->data, text->size);
    sw_context_destroy(context);
    return has_text;
}

/* Those that lie beside the script or below it. An absolute name works from anywhere. */
static void copy_named_files(const script_file *file, const char *folder)
{
    for (size_t i = 0; i < file->named_files.count; i++) {
        const char *name = file->named_files.words[i];
        bytes contents;
        if (name[0] != '/' && !strstr(name, "..") && try_to_read_named_file(file, name, &contents)) {
            for (const char *end = name; (end = strchr(end + 1, '/'));) {
                char *inner = format_text("%s/%.*s", folder, (int)(end - name), name);
                make_folder(inner);
                free(inner);
            }
            write_in(folder, name, contents.data, contents.size);
            free(contents.data);
        }
    }
}

static char *describe(const hunt_plan *plan, const finding *self, const char *script_name)
{
    const sw_script_shader *shader = sw_script_shader_at(self->file->script, self->shader);
    const char *place = plan->places.words[self->place];
    return format_text("%s: %s\n\nShader `%s` of %s, seed %" PRIu64 ": %zu of %zu transformations.\n%s%s%s\n"
                       "seawall test %s %s %s%s\n",
                       kind_names[self->what.kind], self->what.message, shader->name, self->file->source.name,
                       self->seed, self->variant->transformation_count, self->first_length,
                       plan->optimiser ? "The optimiser was given variant.spv: " : "",
                       plan->optimiser ? plan->optimiser : "", plan->optimiser ? "\n" : "", script_name,
                       place == plan->device ? "--device" : "-t", place, plan->run_flags);
}

static void write_files(const hunt_plan *plan, const finding *self, const char *folder)
{
    const sw_source *original = &self->file->modules[self->shader];
    const char *suffix = has_suffix(self->file->source.name, ".vkscript") ? "vkscript" : "amber";
    char *variant = format_text("variant.%s", suffix), *optimised = format_text("optimised.%s", suffix);
    copy_named_files(self->file, folder);
    write_in(folder, "original.spv", original->data, original->size);
    write_text_in(folder, "original.facts", print_facts(self->variant));
    write_in(folder, "variant.spv", self->variant->data, self->variant->size);
    write_text_in(folder, "variant.transformations_json", print_log(self->variant));
    write_script(folder, variant, self, self->variant->data, self->variant->size);
    const char *to_run = variant;
    if (self->optimised.size) {
        write_in(folder, "optimised.spv", self->optimised.data, self->optimised.size);
        if (write_script(folder, optimised, self, self->optimised.data, self->optimised.size))
            to_run = optimised;
    }
    write_text_in(folder, "about.txt", describe(plan, self, to_run));
    free(variant);
    free(optimised);
}

void save_finding(const hunt_plan *plan, const finding *self)
{
    char name[LONGEST_GROUP] = "";
    name_group(plan, self, name);
    const char *script = file_name_of(self->file->source.name);
    char *group = format_text("%s/%s", plan->folder, name),
         *draft = format_text("%s/.draft-XXXXXX", plan->folder);
    if (!mkdtemp(draft))
        fail(EXIT_INVALID, draft, "cannot make the folder: %s", strerror(errno));
    write_files(plan, self, draft);
    make_folder(group);
    struct stat status;
    if (stat(group, &status) == 0)
        chmod(draft, status.st_mode & 0777);
    char *path = format_text("%s/%.*s-%" PRIu64, group, (int)strcspn(script, "."), script, self->seed);
    while (rename(draft, path) != 0) { /* another script may have the same name */
        if (errno != ENOTEMPTY && errno != EEXIST)
            fail(EXIT_INVALID, path, "cannot make the folder: %s", strerror(errno));
        char *taken = path;
        path = format_text("%s+", taken);
        free(taken);
    }
    clear_for_output();
    printf("%s: %zu transformations: %s\n", path, self->variant->transformation_count, self->what.message);
    fflush(stdout);
    free(path);
    free(draft);
    free(group);
}
