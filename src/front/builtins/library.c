/* library.c - calls to libclc's scalar functions, which are declared here and linked afterwards. */
#include <stdio.h>

#include "base/buffer.h"
#include "front/builtins/opencl.h"

uint32_t sw_find_or_add_function(sw_builder *builder, sw_name_map *functions, const char *name)
{
    sw_module *module = builder->function->module;
    functions->arena = module->arena;
    uint32_t number = sw_name_map_get(functions, sw_string_of(name));
    if (number)
        return number - 1;
    sw_function *function = sw_add_function(module, sw_copy_string(module->arena, sw_string_of(name)));
    function->place = (sw_place){builder->line, builder->line != 0};
    function->flushes_f32_denormals = builder->function->flushes_f32_denormals;
    function->flushes_other_denormals = builder->function->flushes_other_denormals;
    *sw_name_map_slot(functions, sw_string_of(function->name)) = module->functions.count;
    return module->functions.count - 1;
}

/* In the entry block, so that it has a fixed place in the frame. */
static sw_value private_word(const sw_builder *user)
{
    sw_function *function = user->function;
    sw_builder builder = {.function = function,
                          .block = SW_ENTRY_BLOCK,
                          .before = sw_block_of(function, SW_ENTRY_BLOCK)->first,
                          .line = user->line};
    sw_value bytes = sw_constant(function, SW_TYPE_I32, 4);
    return sw_build_list(&builder, SW_OP_ALLOCATE, SW_TYPE_PRIVATE_POINTER, 2, &bytes, 1);
}

static uint32_t declare(sw_builtin_call *call, const char *plain_name, const sw_value *args, size_t count)
{
    sw_builder *builder = call->builder;
    char name[48];
    int length = snprintf(name, sizeof name, "_Z%zu%.16s", strlen(plain_name), plain_name);
    for (size_t i = 0; i < count; i++) {
        sw_type type = type_of(builder, args[i]);
        length += snprintf(name + length, sizeof name - (size_t)length, "%s",
                           type == SW_TYPE_F32   ? "f"
                           : type == SW_TYPE_F64 ? "d"
                           : type == SW_TYPE_I32 ? "i"
                                                 : "Pi");
    }
    uint32_t index = sw_find_or_add_function(builder, call->functions, name);
    sw_module *module = builder->function->module;
    sw_function *function = module->functions.items[index];
    if (function->result_types.count == 0) {
        SW_PUSH(module->arena, &function->result_types, (uint8_t)type_of(builder, args[0]));
        for (size_t i = 0; i < count; i++)
            SW_PUSH(module->arena, &function->parameter_types, (uint8_t)type_of(builder, args[i]));
        sw_buffer refusal = {.arena = module->arena};
        sw_print(&refusal,
                 "OpenCL's `%s` comes from libclc's spirv64-mesa3d-.spv, which is missing: install Debian's "
                 "libclc-15, or name the file in SEAWALL_LIBCLC",
                 plain_name);
        function->refusal = sw_buffer_text(&refusal);
        function->refusal_place = function->place;
    }
    return index;
}

sw_value sw_call_library(sw_opencl_lane *lane, uint32_t number)
{
    sw_builder *builder = lane->call->builder;
    const sw_opencl_row *row = &sw_opencl_rows[number];
    sw_value args[SW_FEW_ARGS] = {0}, word = 0;
    uint32_t count = 0;
    for (const char *letter = row->shape + 2; *letter; letter++, count++)
        args[count] =
            *letter == 'p' ? word = private_word(builder) : at_least_f32(builder, lane->args[count]);
    const char *name = row->name + (strncmp(row->name, "half_", 5) == 0 ? 5 : 0);
    uint32_t index = declare(lane->call, name, args, count);
    sw_value result = sw_build_list(builder, SW_OP_CALL, type_of(builder, args[0]), index, args, count);
    if (word)
        lane->second = sw_load(builder, SW_TYPE_I32, word, aligned_to(4), 0);
    return to_float(builder, lane->call->type, result);
}

/* libclc asks by calling functions that its user is meant to replace. Their own answer is no. */
void sw_answer_library(sw_module *module)
{
    static const char questions[][32] = {"__clc_runtime_has_hw_fma32", "__clc_fp32_subnormals_supported"};
    SW_EACH (each, &module->functions) {
        sw_function *function = *each;
        sw_value end = function->blocks.count ? sw_block_of(function, function->blocks.count - 1)->last : 0;
        if (!end || sw_op_of(function, end) != SW_OP_RETURN || function->result_types.count != 1 ||
            function->result_types.items[0] != SW_TYPE_I1)
            continue;
        for (size_t i = 0; i < SW_COUNT_OF(questions); i++)
            if (strncmp(function->name, questions[i], strlen(questions[i])) == 0)
                sw_arg_slots(sw_inst_of(function, end))[0] = sw_constant(function, SW_TYPE_I1, 1);
    }
}
