/* options.h - the command line of `compile`, `run`, `report` and `test`. */
#ifndef SW_CLI_OPTIONS_H
#define SW_CLI_OPTIONS_H

#include "budget.h"
#include "seawall/host.h"
#include "seawall/run.h"
#include "words.h"

typedef enum command { COMPILE = 1, RUN = 2, TEST = 4, REPORT = 8 } command;

typedef struct settings {
    const char *input, *output, *statistics, *dependency_file;
    sw_compile_options compile;
    sw_launch_options launch; /* without its arguments */
    word_list arguments, prints, saves;
    sw_language language;    /* none leaves it to the input's suffix */
    const char *environment; /* of GLSL */
    word_list source_flags;  /* for glslang or clang; each is from malloc */
    const char *device;
    word_list inputs; /* `input` is one of them */
    uint32_t jobs;    /* 0 is one for each processor */
    word_list addresses;
    bool instruments;
    word_list optimisations;
    sw_translation *translation; /* NULL unless the input is in a source language */
    sw_source untranslated;      /* likewise: the input itself, from malloc */
    budget allowed;
    sw_source library;
    sw_specialisation *specialisations;
    sw_descriptor_array *descriptor_arrays;
} settings;

/* Exits after --help, and on wrong usage. */
settings read_settings(command which, int count, char **words);
void free_settings(settings *chosen);

/* Each --opt may hold several flags. They stay where they are, among the command's words. */
void split_optimisations(word_list *list);

/* Gives the name back, or exits with a list of the targets. */
const char *known_target(command which, const char *name);

/* NULL without --device. */
sw_device *open_device(const settings *chosen, sw_context *context);

#endif
