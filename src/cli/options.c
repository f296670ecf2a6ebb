/* options.c - reads a command line into settings. */
#include "options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "allocation.h"
#include "messages.h"
#include "option_table.h"
#include "paths.h"
#include "seawall/spirv.h"

typedef struct parser {
    command which;
    settings chosen;
    uint32_t local_dimensions, offset_dimensions;
    bool wants_launch;
} parser;

static uint64_t number(const option *row, const char *text, uint64_t least, uint64_t most)
{
    uint64_t value;
    if (!is_count(text, &value) || value < least || value > most)
        fail(EXIT_USAGE, NULL, "%s takes a number from %" PRIu64 " to %" PRIu64 ", not `%s`", row->name,
             least, most, text);
    return value;
}

/* Returns how many were given. The others become `least`. */
static uint32_t read_triple(const option *row, const char *text, uint64_t least, uint64_t most,
                            uint64_t values[3])
{
    const char *rest = text;
    values[1] = values[2] = least;
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (!read_count(&rest, &values[axis]) || values[axis] < least || values[axis] > most)
            break;
        if (*rest == '\0')
            return axis + 1;
        if (*rest++ != ',')
            break;
    }
    fail(EXIT_USAGE, NULL,
         "%s takes one to three numbers from %" PRIu64 " to %" PRIu64 " with commas between, not `%s`",
         row->name, least, most, text);
}

static void read_local_size(parser *self, const option *row, const char *text)
{
    uint64_t size[3];
    self->local_dimensions = read_triple(row, text, 1, UINT32_MAX, size);
    for (unsigned axis = 0; axis < 3; axis++)
        self->chosen.launch.workgroup_size[axis] = (uint32_t)size[axis];
}

static sw_robustness read_robustness(const char *scope)
{
    if (scope && strcmp(scope, "private") != 0)
        fail(EXIT_USAGE, NULL, "write --robust or --robust=private, not --robust=%s", scope);
    return scope ? SW_ROBUST_PRIVATE : SW_ROBUST_ALL;
}

/* Reads a number of 32 bits and the mark after it. */
static bool read_field(const char **text, char mark, uint32_t *field)
{
    uint64_t value;
    bool is_right = read_count(text, &value) && value <= UINT32_MAX && *(*text)++ == mark;
    *field = (uint32_t)value;
    return is_right;
}

static sw_specialisation read_specialisation(const char *text)
{
    sw_specialisation read = {.text = text};
    if (!read_field(&read.text, '=', &read.id) || !read.text[0])
        fail(EXIT_USAGE, NULL, "--spec takes ID=VALUE, such as 0=64, 1=0.5 or 2=true, not `%s`", text);
    return read;
}

static sw_descriptor_array read_descriptor_array(const char *text)
{
    sw_descriptor_array read;
    const char *rest = text;
    if (!read_field(&rest, '.', &read.set) || !read_field(&rest, '=', &read.binding) ||
        !read_field(&rest, '\0', &read.length) || read.length == 0)
        fail(EXIT_USAGE, NULL, "--descriptors takes SET.BINDING=N, such as 0.1=4, not `%s`", text);
    return read;
}

static void add_source_flag(settings *chosen, const char *prefix, const char *value)
{
    append_word(&chosen->source_flags, format_text("%s%s", prefix, value));
}

static sw_language read_language(const char *name)
{
    char suffix[8];
    snprintf(suffix, sizeof suffix, ".%s", name);
    sw_language language = sw_language_of_path(suffix);
    if (language == SW_LANGUAGE_NONE)
        fail(EXIT_USAGE, NULL, "-x takes glsl, cl or hip, not `%s`", name);
    return language;
}

/* Checked here, since some kinds of input never come to look at it. */
static const char *known_environment(const char *name)
{
    for (size_t i = 0; sw_spirv_environment_name(i); i++)
        if (strcmp(name, sw_spirv_environment_name(i)) == 0)
            return name;
    fail(EXIT_USAGE, NULL,
         "there is no target environment `%s`; `seawall val --help` lists vulkan1.3 and the others", name);
}

static void set_limit(settings *chosen, measure what, const option *row, const char *value)
{
    chosen->allowed.limits[what] =
        (struct limit){row->name, row->value ? number(row, value, 0, UINT32_MAX) : 0};
}

static void apply(parser *self, const option *row, const char *value)
{
    settings *chosen = &self->chosen;
    sw_compile_options *compile = &chosen->compile;
    sw_launch_options *launch = &chosen->launch;
    self->wants_launch |= (row->commands & ~(unsigned)TEST) == LAUNCH && self->which == REPORT;
    switch (row->id) {
    case OPTION_TARGET: compile->target = known_target(self->which, value); break;
    case OPTION_DEVICE: chosen->device = value; break;
    case OPTION_OUTPUT:
    case OPTION_PAGE: chosen->output = value; break;
    case OPTION_JOBS: chosen->jobs = (uint32_t)number(row, value, 1, UINT32_MAX); break;
    case OPTION_DEPENDENCIES: chosen->dependency_file = value; break;
    case OPTION_ASSEMBLY: compile->output = SW_OUTPUT_ASSEMBLY; break;
    case OPTION_EMIT_IR: compile->output = SW_OUTPUT_IR; break;
    case OPTION_KERNEL: launch->kernel = compile->entry_point = value; break;
    case OPTION_SPECIALISE:
        chosen->specialisations[compile->specialisation_count++] = read_specialisation(value);
        break;
    case OPTION_DESCRIPTORS:
        chosen->descriptor_arrays[compile->descriptor_array_count++] = read_descriptor_array(value);
        break;
    case OPTION_GLOBAL:
        launch->dimensions = read_triple(row, value, 1, UINT32_MAX, launch->global_size);
        break;
    case OPTION_LOCAL: read_local_size(self, row, value); break;
    case OPTION_OFFSET:
        self->offset_dimensions = read_triple(row, value, 0, UINT64_MAX, launch->global_offset);
        break;
    case OPTION_ARGUMENT: append_word(&chosen->arguments, value); break;
    case OPTION_ADDRESS: append_word(&chosen->addresses, value); break;
    case OPTION_INSTRUMENT: chosen->instruments = true; break;
    case OPTION_PRINT: append_word(&chosen->prints, value); break;
    case OPTION_SAVE: append_word(&chosen->saves, value); break;
    case OPTION_DYNAMIC_LOCAL:
        launch->dynamic_workgroup_bytes = (uint32_t)number(row, value, 0, UINT32_MAX);
        break;
    case OPTION_THREADS: launch->threads = (uint32_t)number(row, value, 1, UINT32_MAX); break;
    case OPTION_MAX_INSTRUCTIONS: launch->max_instructions = number(row, value, 1, UINT64_MAX); break;
    case OPTION_STATISTICS: chosen->statistics = value; break;
    case OPTION_ESTIMATE: launch->estimate = true; break;
    case OPTION_LANGUAGE: chosen->language = read_language(value); break;
    case OPTION_DEFINE:
    case OPTION_INCLUDE: add_source_flag(chosen, row->name, value); break;
    case OPTION_SOURCE_FLAG: add_source_flag(chosen, "", value); break;
    case OPTION_ENVIRONMENT: chosen->environment = known_environment(value); break;
    case OPTION_OPT: append_word(&chosen->optimisations, value); break;
    case OPTION_O0: compile->optimisation = SW_OPTIMISE_NOTHING; break;
    case OPTION_O2: compile->optimisation = SW_OPTIMISE_FULLY; break;
    case OPTION_MAX_VGPRS: compile->max_vector_registers = (uint32_t)number(row, value, 1, UINT32_MAX); break;
    case OPTION_MAX_SGPRS: compile->max_scalar_registers = (uint32_t)number(row, value, 1, UINT32_MAX); break;
    case OPTION_MAX_FLAGS: compile->max_flags = (uint32_t)number(row, value, 1, 4); break;
    case OPTION_NO_SCRATCH: set_limit(chosen, MEASURE_SCRATCH, row, value); break;
    case OPTION_NO_SPILLS: set_limit(chosen, MEASURE_SPILLS, row, value); break;
    case OPTION_MIN_OCCUPANCY: set_limit(chosen, MEASURE_OCCUPANCY, row, value); break;
    case OPTION_MAX_STATIC: set_limit(chosen, MEASURE_INSTRUCTIONS, row, value); break;
    case OPTION_MAX_LOCAL_BYTES: set_limit(chosen, MEASURE_LOCAL_BYTES, row, value); break;
    case OPTION_MAX_CHECKS: set_limit(chosen, MEASURE_BOUNDS_CHECKS, row, value); break;
    case OPTION_STACK_SIZE: compile->stack_bytes = (uint32_t)number(row, value, 1, UINT32_MAX); break;
    case OPTION_SUBGROUP_SIZE: compile->subgroup_size = (uint32_t)number(row, value, 1, 64); break;
    case OPTION_CU_MODE: compile->compute_unit_mode = true; break;
    case OPTION_DUMP_AFTER: compile->dump_after = value; break;
    case OPTION_SKIP_PASS: compile->skip = value; break;
    case OPTION_VERIFY: compile->verify = true; break;
    case OPTION_TIME_PASSES: compile->time_passes = true; break;
    case OPTION_HELP: print_help(self->which);
    case OPTION_ROBUST: break; /* its value is optional, so read_option sees to it */
    case OPTION_SANITIZE: compile->sanitize = true; break;
    }
}

static const option *find_option(command which, const char *word)
{
    if (strcmp(word, "-h") == 0)
        return &option_table[OPTION_HELP];
    size_t length = strcspn(word, "=");
    for (const option *row = option_table; row->name; row++)
        if (row->commands & which && strncmp(row->name, word, length) == 0 && row->name[length] == '\0')
            return row;
    fail(EXIT_USAGE, NULL, "unknown option `%s`; see `seawall %s --help`", word, command_name(which));
}

/* Returns how many words the option took: its value follows an equals sign, or is the next word. */
static int read_option(parser *self, const char *word, const char *next)
{
    /* These are joined to their values, as C compilers and make have them. */
    if (self->which != TEST && (word[1] == 'D' || word[1] == 'I') && word[2]) {
        add_source_flag(&self->chosen, "", word);
        return 1;
    }
    if (self->which == COMPILE && word[1] == 'j' && word[2] >= '0' && word[2] <= '9') {
        apply(self, &option_table[OPTION_JOBS], word + 2);
        return 1;
    }
    const option *row = find_option(self->which, word);
    const char *equals = strchr(word, '='), *value = equals ? equals + 1 : next;
    if (row->value && (!value || !value[0]))
        fail(EXIT_USAGE, NULL, "%s needs a value: %s %s", row->name, row->name, row->value);
    if (row->id == OPTION_ROBUST) {
        self->chosen.compile.robustness = read_robustness(equals ? value : NULL);
        return 1;
    }
    if (!row->value && equals)
        fail(EXIT_USAGE, NULL, "%s takes no value", row->name);
    apply(self, row, row->value ? value : "");
    return row->value && !equals ? 2 : 1;
}

/* An option that asks for safety must not be taken and then do nothing. */
static void check_robustness(const settings *chosen)
{
    sw_robustness robustness = chosen->compile.robustness;
    if (chosen->device && robustness == SW_ROBUST_PRIVATE)
        fail(EXIT_USAGE, NULL,
             "a driver can bound only buffers, so --device cannot go with --robust=private");
    if (chosen->allowed.limits[MEASURE_BOUNDS_CHECKS].option && robustness == SW_ROBUST_NONE)
        fail(EXIT_USAGE, NULL, "--max-bounds-checks counts the checks of --robust, so give that too");
}

static void check_complete(const parser *self)
{
    const settings *chosen = &self->chosen;
    uint32_t dimensions = chosen->launch.dimensions;
    if (!chosen->input)
        fail(EXIT_USAGE, NULL, "there is no input file; see `seawall %s --help`", command_name(self->which));
    if (chosen->device && (chosen->compile.target || chosen->compile.sanitize || chosen->statistics))
        fail(EXIT_USAGE, NULL,
             "--device runs the driver's own code, so it cannot go with -t, --sanitize or --stats");
    if (chosen->launch.estimate && !chosen->statistics && self->which == RUN)
        fail(EXIT_USAGE, NULL, "the estimate is part of the statistics: name a file for them with --stats");
    if (self->which & WRITES && !chosen->compile.target)
        fail(EXIT_USAGE, NULL, "name a target with -t: %s", target_list(COMPILE));
    if (self->which & WRITES && !chosen->output)
        fail(EXIT_USAGE, NULL, "name the output file with -o, or standard output with -o -");
    if (chosen->dependency_file && is_standard_stream(chosen->output))
        fail(EXIT_USAGE, NULL, "--depfile says what a file is made from: name that file with -o");
    if (chosen->output && chosen->statistics && chosen->inputs.count == 1 &&
        !has_suffix(chosen->output, "/") && strcmp(chosen->output, chosen->statistics) == 0)
        fail(EXIT_USAGE, NULL, "-o and --stats both name `%s`; give each a file of its own", chosen->output);
    if (has_limits(&chosen->allowed) && chosen->compile.output == SW_OUTPUT_IR)
        fail(EXIT_USAGE, NULL, "the limits are on machine code, and --emit-ir makes none");
    if (self->which == REPORT && chosen->prints.count > 0 && is_standard_stream(chosen->output))
        fail(EXIT_USAGE, NULL, "--print and the page cannot share standard output: name a file with -o");
    if (self->wants_launch && dimensions == 0)
        fail(EXIT_USAGE, NULL, "give the number of work-items with --global X[,Y,Z]");
    if (self->local_dimensions > dimensions || self->offset_dimensions > dimensions)
        fail(EXIT_USAGE, NULL, "%s has more dimensions than --global",
             self->local_dimensions > dimensions ? "--local" : "--offset");
}

settings read_settings(command which, int count, char **words)
{
    parser self = {.which = which,
                   .wants_launch = which == RUN,
                   .chosen = {.compile = {.size = sizeof(sw_compile_options)},
                              .launch = {.size = sizeof(sw_launch_options)}}};
    self.chosen.compile.specialisations = self.chosen.specialisations =
        allocate_zeroed((size_t)count, sizeof(sw_specialisation));
    self.chosen.compile.descriptor_arrays = self.chosen.descriptor_arrays =
        allocate_zeroed((size_t)count, sizeof(sw_descriptor_array));
    bool options_ended = false;
    for (int i = 0; i < count;) {
        if (!options_ended && strcmp(words[i], "--") == 0) {
            options_ended = true;
            i++;
            continue;
        }
        if (!options_ended && words[i][0] == '-' && words[i][1] != '\0') {
            i += read_option(&self, words[i], i + 1 < count ? words[i + 1] : NULL);
            continue;
        }
        append_word(&self.chosen.inputs, words[i]);
        if (which & LAUNCH && self.chosen.input)
            fail(EXIT_USAGE, NULL, "there are two inputs, `%s` and `%s`; give one", self.chosen.input,
                 words[i]);
        self.chosen.input = words[i++];
    }
    check_complete(&self);
    check_robustness(&self.chosen);
    self.chosen.launch.profile = which == REPORT || self.chosen.statistics;
    self.chosen.compile.details = self.chosen.launch.profile || has_limits(&self.chosen.allowed);
    return self.chosen;
}

sw_device *open_device(const settings *chosen, sw_context *context)
{
    sw_device *device = NULL;
    sw_device_options wanted = {sizeof wanted, chosen->device, chosen->compile.robustness == SW_ROBUST_ALL};
    if (chosen->device)
        check_call(sw_device_open(context, &wanted, &device), context, NULL);
    return device;
}

void split_optimisations(word_list *list)
{
    word_list flags = {0};
    for (size_t i = 0; i < list->count; i++)
        for (char *word = strtok((char *)list->words[i], " "); word; word = strtok(NULL, " "))
            append_word(&flags, word);
    free(list->words);
    *list = flags;
}

void free_settings(settings *chosen)
{
    free(chosen->arguments.words);
    free(chosen->prints.words);
    free(chosen->specialisations);
    free(chosen->descriptor_arrays);
    for (size_t i = 0; i < chosen->source_flags.count; i++)
        free((void *)chosen->source_flags.words[i]);
    free(chosen->source_flags.words);
    sw_translation_destroy(chosen->translation);
    free((void *)chosen->untranslated.data);
    sw_libclc_close(&chosen->library);
    free(chosen->saves.words);
    free(chosen->inputs.words);
    free(chosen->optimisations.words);
    free(chosen->addresses.words);
}
