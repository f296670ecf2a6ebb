/* plan.c - a search outwards from what is visible, through calls, addresses and initialisers. */
#include "compile/plan.h"

#include "base/bits.h"
#include "compile/pipeline.h"
#include "passes/calls.h"

typedef struct search {
    sw_module *module;
    sw_bits has_function, has_global;
    sw_ids functions, globals; /* in the order found */
} search;

static void need_function(search *state, uint32_t index)
{
    if (sw_is_defined(state->module->functions.items[index]) && sw_bits_add(state->has_function, index))
        SW_PUSH(state->module->arena, &state->functions, index);
}

static void need_address(search *state, bool of_function, uint32_t index)
{
    if (of_function) {
        sw_function *function = state->module->functions.items[index];
        function->is_address_taken = !function->is_kernel;
        need_function(state, index);
    } else if (sw_bits_add(state->has_global, index)) {
        SW_PUSH(state->module->arena, &state->globals, index);
    }
}

static void search_function(search *state, const sw_function *function)
{
    sw_each_block (block, function) {
        sw_each_inst (value, function, block) {
            if (sw_op_of(function, value) == SW_OP_CALL)
                need_function(state, sw_inst_of(function, value)->immediate);
            sw_each_arg (arg, function, value) {
                const sw_inst *inst = sw_inst_of(function, *arg);
                if (inst->op == SW_OP_FUNCTION_ADDRESS || inst->op == SW_OP_GLOBAL_ADDRESS)
                    need_address(state, inst->op == SW_OP_FUNCTION_ADDRESS, inst->immediate);
            }
        }
    }
}

static sw_ids order_found(const search *state)
{
    sw_module *module = state->module;
    sw_ids callees_first = sw_survey_calls(module, &state->functions), order = {0};
    SW_EACH (index, &callees_first)
        if (!module->functions.items[*index]->is_kernel)
            SW_PUSH(module->arena, &order, *index);
    SW_EACH (index, &state->functions)
        if (module->functions.items[*index]->is_kernel)
            SW_PUSH(module->arena, &order, *index);
    return order;
}

sw_ids sw_plan_module(const sw_job *job)
{
    sw_module *module = job->module;
    search state = {module,
                    sw_bits_new(module->arena, module->functions.count),
                    sw_bits_new(module->arena, module->globals.count),
                    {0},
                    {0}};
    bool has_only_kernels = true;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const sw_function *function = module->functions.items[i];
        has_only_kernels &= function->is_kernel || !sw_is_defined(function);
        if (function->is_kernel || function->is_exported)
            need_function(&state, i);
    }
    for (uint32_t i = 0; i < module->globals.count; i++)
        if (sw_is_visible_to_host(&module->globals.items[i]))
            need_address(&state, false, i);
    if (!has_only_kernels) {
        sw_ids all = {0}; /* a function that is reached only through its address may be recursive too */
        for (uint32_t i = 0; i < module->functions.count; i++)
            SW_PUSH(module->arena, &all, i);
        sw_survey_calls(module, &all);
    }
    for (uint32_t functions_done = 0, globals_done = 0;
         functions_done < state.functions.count || globals_done < state.globals.count;) {
        if (functions_done < state.functions.count) {
            sw_function *function = module->functions.items[state.functions.items[functions_done++]];
            sw_run_early_passes(job, function);
            if (!has_only_kernels)
                search_function(&state, function);
            continue;
        }
        const sw_global *global = &module->globals.items[state.globals.items[globals_done++]];
        SW_EACH (reference, &global->references)
            need_address(&state, reference->to_function, reference->target);
    }
    return has_only_kernels ? state.functions : order_found(&state);
}
