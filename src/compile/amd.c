/* amd.c - the AMD back end as a target of sw_compile. */
#include "amd/codegen/generate.h"
#include "amd/codegen/launch.h"
#include "amd/codegen/lowering.h"
#include "amd/codegen/memory_rules.h"
#include "compile/pipeline.h"
#include "compile/plan.h"

static sw_kernel_statistics statistics_of(const sw_amd_target *target, const sw_amd_kernel *kernel)
{
    sw_amd_register_counts registers = sw_amd_kernel_registers(target, kernel);
    return (sw_kernel_statistics){.name = kernel->name,
                                  .instructions = kernel->code.instruction_count,
                                  .code_bytes = kernel->code.size,
                                  .subgroup_size = target->wave_size,
                                  .vector_registers = registers.vgprs,
                                  .scalar_registers = registers.sgprs,
                                  .spilled_vector_values = kernel->spilled_vgprs,
                                  .spilled_scalar_values = kernel->spilled_sgprs,
                                  .private_bytes = kernel->private_bytes,
                                  .workgroup_bytes = kernel->workgroup_bytes,
                                  .occupancy = sw_amd_occupancy(target, registers.vgprs, registers.sgprs,
                                                                kernel->workgroup_bytes,
                                                                kernel->signature->max_workgroup_size)};
}

static void generate(sw_job *job)
{
    sw_amd_target configured = sw_amd_configure(job->target->processor, job->module->subgroup_size,
                                                !job->trace->options->compute_unit_mode);
    const sw_amd_target *processor = &configured;
    sw_lowering lowering = sw_amd_lowering_for(processor);
    const sw_target *listed = job->target;
    sw_target target = *listed;
    target.lowering = &lowering;
    job->target = &target;
    sw_ids order = sw_plan_module(job);
    sw_amd_unit unit;
    sw_amd_begin_unit(&unit, job->module, &order, processor, job->trace);
    SW_EACH (index, &order) {
        sw_run_late_passes(job, job->module->functions.items[*index]);
        sw_amd_generate(&unit, *index);
        sw_arena_clear(&job->module->context->scratch);
    }
    sw_amd_finish_symbols(&unit.symbols);
    bool is_listing = job->trace->options->output == SW_OUTPUT_ASSEMBLY;
    (is_listing ? sw_amd_write_listing : sw_amd_write_object)(&job->output, &unit.object);
    SW_EACH (kernel, &unit.object.kernels)
        sw_report_kernel(job, statistics_of(processor, kernel));
    job->target = listed;
}

bool sw_describe_amd_target(size_t index, sw_target *target)
{
    const sw_amd_target *processor = sw_amd_target_at(index);
    if (processor)
        *target = (sw_target){.name = processor->name,
                              .processor = processor,
                              .lowering = sw_amd_lowering(),
                              .memory_rules = sw_amd_memory_rules(processor),
                              .subgroup_sizes = processor->wave_size | 64,
                              .usual_subgroup_size = processor->wave_size,
                              .passes = SW_AMD_PASSES,
                              .load_launch_values = sw_amd_load_launch_values,
                              .generate = generate};
    return processor != NULL;
}
