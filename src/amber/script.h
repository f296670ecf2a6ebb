/* script.h - a test script as both syntaxes are read: buffers, pipelines, and commands on them. */
#ifndef SW_AMBER_SCRIPT_H
#define SW_AMBER_SCRIPT_H

#include "amber/format.h"
#include "base/kept.h"
#include "seawall/script.h"

#define SW_AMBER_NONE UINT32_MAX

typedef SW_VECTOR(const char *) sw_amber_words;

typedef struct sw_amber_shader {
    sw_script_shader info;
    sw_string definition; /* all of the script's text that declares it */
} sw_amber_shader;

typedef struct sw_amber_buffer {
    const char *name;
    sw_amber_format format;
    sw_buffer initial;
} sw_amber_buffer;

/* One descriptor. A dynamic offset is part of `offset`. */
typedef struct sw_amber_binding {
    uint32_t set, binding, element;
    uint32_t buffer;
    uint64_t offset, range; /* UINT64_MAX reaches to the buffer's end */
    bool is_uniform;
    sw_place place;
} sw_amber_binding;

/* In place of a number of work-items. */
enum { SW_AMBER_SMALLEST_SUBGROUP = 1 << 16, SW_AMBER_LARGEST_SUBGROUP };

typedef struct sw_amber_pipeline {
    sw_place place;
    uint32_t shader;
    const char *entry_point;
    SW_VECTOR(sw_specialisation) specialisations;
    SW_VECTOR(sw_amber_binding) bindings;
    uint32_t push_constants; /* a buffer, or SW_AMBER_NONE */
    uint32_t subgroup_size;  /* 0 for any */
    sw_amber_words optimisations;
} sw_amber_pipeline;

typedef enum sw_amber_comparison {
    SW_AMBER_EQUAL,
    SW_AMBER_NOT_EQUAL,
    SW_AMBER_LESS,
    SW_AMBER_LESS_OR_EQUAL,
    SW_AMBER_GREATER,
    SW_AMBER_GREATER_OR_EQUAL,
    SW_AMBER_NEAR
} sw_amber_comparison;

typedef struct sw_amber_tolerance {
    double size;
    bool is_percentage;
} sw_amber_tolerance;

/* One for every component, or one for each of the first so many. */
typedef struct sw_amber_tolerances {
    sw_amber_tolerance each[4];
    uint32_t count;
} sw_amber_tolerances;

typedef enum sw_amber_action {
    SW_AMBER_DISPATCH,
    SW_AMBER_WRITE,
    SW_AMBER_COPY, /* from `other` */
    SW_AMBER_EXPECT_VALUES,
    SW_AMBER_EXPECT_SAME, /* as `other` */
    SW_AMBER_EXPECT_RMSE, /* from `other`, within the first tolerance */
    SW_AMBER_REPEAT
} sw_amber_action;

typedef struct sw_amber_command {
    sw_amber_action action;
    sw_place place;
    uint32_t pipeline, workgroups[3];
    uint32_t buffer, other;
    uint64_t offset; /* of `values` in the buffer */
    sw_amber_format format;
    sw_amber_values values;
    sw_amber_comparison comparison;
    sw_amber_tolerances tolerances;
    uint32_t repeats, repeated; /* how often, and how many of the commands that follow */
} sw_amber_command;

/* A feature, property or extension, as the script spells it. */
typedef struct sw_amber_requirement {
    const char *name;
    sw_place place;
} sw_amber_requirement;

struct sw_script {
    sw_kept_arena storage; /* holds all of the script, this struct too */
    const char *name;
    sw_string text;
    bool is_vkscript;
    SW_VECTOR(sw_amber_requirement) requirements;
    SW_VECTOR(sw_amber_shader) shaders;
    SW_VECTOR(sw_amber_buffer) buffers;
    SW_VECTOR(sw_amber_pipeline) pipelines;
    SW_VECTOR(sw_amber_command) commands;
    SW_VECTOR(sw_script_uniform) uniforms;
};

static inline size_t sw_amber_bound_size(const sw_script *script, const sw_amber_binding *binding)
{
    return SW_MIN(binding->range, script->buffers.items[binding->buffer].initial.count - binding->offset);
}

#endif
