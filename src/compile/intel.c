/* intel.c - the Intel back end as a target of sw_compile. It makes no calls: every function is inlined. */
#include "compile/pipeline.h"
#include "compile/plan.h"
#include "intel/codegen/generate.h"
#include "intel/codegen/rules.h"
#include "passes/calls.h"

static void prepare(sw_module *module, const sw_intel_target *processor)
{
    SW_EACH (function, &module->functions) {
        (*function)->inlining = SW_INLINE_ALWAYS;
        (*function)->is_exported &= (*function)->is_kernel;
        (*function)->flushes_f32_denormals |= processor->generation != SW_INTEL_GEN12;
    }
    /* A host that asks for the size of a subgroup must get one answer for all kernels. */
    if (!module->subgroup_size && sw_find_subgroup_user(module, &(sw_place){0}))
        module->subgroup_size = 16;
}

static void refuse_calls(const sw_function *kernel, const char *target)
{
    sw_each_block (block, kernel) {
        sw_each_inst (value, kernel, block) {
            const sw_inst *inst = sw_inst_of(kernel, value);
            if (inst->op != SW_OP_CALL)
                continue;
            const sw_function *callee = kernel->module->functions.items[inst->immediate];
            sw_fail(sw_context_of(kernel), SW_UNSUPPORTED, sw_place_of(kernel, value),
                    "cannot inline '%s': %s is not supported for %s, which makes no calls", callee->name,
                    callee->closes_cycle  ? "recursion"
                    : callee->frame.grows ? "a function that allocates at run time"
                                          : "so much code",
                    target);
        }
    }
}

static void generate(sw_job *job)
{
    sw_intel_module object = {.target = job->target->processor, .source = job->module};
    prepare(job->module, object.target);
    sw_ids order = sw_plan_module(job);
    SW_EACH (index, &order) {
        sw_function *function = job->module->functions.items[*index];
        if (!function->is_kernel)
            continue;
        refuse_calls(function, object.target->name);
        sw_run_late_passes(job, function);
        sw_report_kernel(job, sw_intel_generate(&object, function, job->trace));
        sw_arena_clear(&job->module->context->scratch);
    }
    bool is_listing = job->trace->options->output == SW_OUTPUT_ASSEMBLY;
    (is_listing ? sw_intel_write_listing : sw_intel_write_object)(&job->output, &object);
}

bool sw_describe_intel_target(size_t index, sw_target *target)
{
    const sw_intel_target *processor = sw_intel_target_at(index);
    if (processor)
        *target = (sw_target){.name = processor->name,
                              .processor = processor,
                              .lowering = &sw_intel_lowering,
                              .memory_rules = &sw_intel_memory_rules,
                              .subgroup_sizes = 8 | 16,
                              .passes = SW_INTEL_PASSES,
                              .load_launch_values = sw_intel_replace_hsa_loads,
                              .generate = generate};
    return processor != NULL;
}
