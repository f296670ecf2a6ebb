/* validator_flags.c - spirv-val's switches and limits, as tables. */
#include "validator_flags.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "flags.h"
#include "messages.h"
#include "seawall/spirv.h"
#include "words.h"

#define SWITCH(flag, field, help)                        \
    {                                                    \
        flag, offsetof(sw_validate_options, field), help \
    }
static const struct {
    char flag[36];
    size_t offset;
    char help[72];
} switches[] = {
    SWITCH("--relax-logical-pointer", relax_logical_pointer, "allow storing and returning logical pointers"),
    SWITCH("--relax-block-layout", relax_block_layout,
           "VK_KHR_relaxed_block_layout; implied from Vulkan 1.1"),
    SWITCH("--uniform-buffer-standard-layout", uniform_buffer_standard_layout,
           "lay uniform buffers out like storage buffers"),
    SWITCH("--scalar-block-layout", scalar_block_layout, "VK_EXT_scalar_block_layout"),
    SWITCH("--workgroup-scalar-block-layout", workgroup_scalar_block_layout, "the same for Workgroup blocks"),
    SWITCH("--skip-block-layout", skip_block_layout, "do not check the layout of blocks"),
    SWITCH("--relax-struct-store", relax_struct_store,
           "allow storing a structure as another of the same layout"),
    SWITCH("--allow-localsizeid", allow_local_size_id, "allow LocalSizeId before Vulkan 1.3"),
    SWITCH("--allow-offset-texture-operand", allow_offset_texture_operand,
           "allow the image operand Offset outside gathers"),
    SWITCH("--allow-vulkan-32-bit-bitwise", allow_vulkan_32_bit_bitwise,
           "allow bit-field instructions at any width"),
    SWITCH("--before-hlsl-legalization", before_hlsl_legalization, "allow what legalising HLSL will remove"),
};

static const char limit_flags[SW_LIMIT_COUNT][36] = {
    [SW_LIMIT_STRUCT_MEMBERS] = "--max-struct-members",
    [SW_LIMIT_STRUCT_DEPTH] = "--max-struct-depth",
    [SW_LIMIT_LOCAL_VARIABLES] = "--max-local-variables",
    [SW_LIMIT_GLOBAL_VARIABLES] = "--max-global-variables",
    [SW_LIMIT_SWITCH_BRANCHES] = "--max-switch-branches",
    [SW_LIMIT_FUNCTION_ARGUMENTS] = "--max-function-args",
    [SW_LIMIT_CONTROL_FLOW_DEPTH] = "--max-control-flow-nesting-depth",
    [SW_LIMIT_ACCESS_CHAIN_INDEXES] = "--max-access-chain-indexes",
    [SW_LIMIT_ID_BOUND] = "--max-id-bound",
};

void print_validator_switches(int width)
{
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        print_option(switches[i].flag, "", width, switches[i].help);
}

void print_validator_limits(void)
{
    for (size_t i = 0; i < SW_LIMIT_COUNT; i++)
        printf("  %s N\n", limit_flags[i]);
}

/* The value of "--flag VALUE" or "--flag=VALUE", or NULL if the word is not that flag. */
static const char *value_of(const char *name, char ***cursor)
{
    const char *word = **cursor;
    size_t length = strlen(name);
    if (strncmp(word, name, length) != 0 || (word[length] && word[length] != '='))
        return NULL;
    const char *value = word[length] ? word + length + 1 : *++*cursor;
    if (!value)
        fail(EXIT_INVALID, NULL, "%s needs a value", name);
    return value;
}

static const char *known_environment(const char *name)
{
    for (size_t i = 0; sw_spirv_environment_name(i); i++)
        if (strcmp(name, sw_spirv_environment_name(i)) == 0)
            return name;
    fail(EXIT_INVALID, NULL, "unknown target environment `%s`; `seawall val --help` lists them", name);
}

bool read_validation_flag(sw_validate_options *options, char ***cursor)
{
    const char *value = value_of("--target-env", cursor);
    if (value) {
        options->environment = known_environment(value);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (strcmp(**cursor, switches[i].flag) == 0) {
            *(bool *)((char *)options + switches[i].offset) = true;
            return true;
        }
    }
    for (unsigned limit = 0; limit < SW_LIMIT_COUNT; limit++) {
        value = value_of(limit_flags[limit], cursor);
        uint64_t number;
        if (!value)
            continue;
        if (!is_count(value, &number) || number > UINT32_MAX)
            fail(EXIT_INVALID, NULL, "%s takes a number below 2^32, not `%s`", limit_flags[limit], value);
        options->limits[limit] = (uint32_t)number;
        options->limits_given |= 1u << limit;
        return true;
    }
    return false;
}
