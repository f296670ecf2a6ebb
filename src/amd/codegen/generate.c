/* generate.c - the back end's steps in order, and the register budgets that they work to.
 *
 * Vector registers are allocated first, while the graph is still the one that each lane follows: there a
 * value is alive only where that lane needs it, so the two arms of a divergent branch share registers. */
#include "amd/codegen/generate.h"

#include "amd/codegen/describe.h"
#include "amd/codegen/emit.h"
#include "amd/codegen/masks.h"
#include "amd/codegen/resident.h"
#include "ir/text.h"
#include "machine/allocate.h"
#include "machine/schedule.h"
#include "passes/calls.h"
#include "passes/frame.h"

enum {
    EDGE_REGISTERS = 2,
    FEWEST_VGPRS = 12, /* the widest instruction's operands, and room to shuffle them */
    FEWEST_VGPRS_WITH_GROUPS =
        48, /* a call's arguments, or three groups of eight however the first two lie */
    FEWEST_SGPRS = 24,
    WIDEST_SPREAD = 8,
    VIRTUALS_PER_SPREAD = 96,       /* a short kernel has few chains to overlap */
    MOST_VGPRS_WITHOUT_KERNEL = 64, /* what a kernel with the largest workgroups has */
    DEFAULT_STACK_BYTES = 8192
};

typedef struct generator {
    sw_function *function;
    sw_amd_unit *unit;
    const sw_amd_target *target;
    sw_trace *trace;
    sw_divergence divergence;
    sw_machine machine;
    sw_amd_frame frame;
    sw_amd_kernel kernel;
    uint32_t vgpr_limit;
    sw_bank_allocation vectors, scalars;
    uint32_t lane_vgprs;
} generator;

static void describe_native(sw_buffer *out, const void *record)
{
    const sw_amd_inst *native = record;
    sw_print(out, "%s", native->opcode ? sw_amd_name_of(native->opcode).text : "inputs");
    for (unsigned slot = 0; native->opcode && slot < SW_COUNT_OF(native->sources); slot++) {
        unsigned code = native->sources[slot];
        if (code == SW_AMD_LITERAL || sw_amd_is_inline_constant(code))
            sw_print(out, " [%u]=0x%llx", slot,
                     (unsigned long long)sw_amd_constant_value(code, native->literal,
                                                               sw_amd_info_of(native)->sources[slot]));
    }
    if (native->immediate)
        sw_print(out, " immediate=%d", native->immediate);
}

static void end_pass(generator *state, const char *name)
{
    if (sw_pass_ended(state->trace, name, state->function->name)) {
        sw_print_machine(&state->trace->log, &state->machine, describe_native);
        sw_start_clock(state->trace);
    }
}

static uint32_t within_request(uint32_t limit, uint32_t request, uint32_t fewest)
{
    return request ? SW_MIN(limit, SW_MAX(request, fewest)) : limit;
}

/* All of a workgroup's waves must fit on one compute unit at once. */
static uint32_t kernel_vgpr_limit(const sw_amd_unit *unit, const sw_function *kernel, uint32_t fewest)
{
    const sw_amd_target *target = unit->object.target;
    unsigned waves = (kernel->signature.max_workgroup_size + target->wave_size - 1) / target->wave_size;
    unsigned waves_per_simd = SW_MAX((waves + target->simds - 1) / target->simds, 1);
    return within_request(sw_amd_vgpr_budget(target, waves_per_simd),
                          unit->trace->options->max_vector_registers, fewest);
}

/* What was asked for must have room for VCC and the other named pairs too. */
static uint32_t sgpr_limit(const sw_amd_unit *unit)
{
    const sw_amd_target *target = unit->object.target;
    uint32_t extra = sw_amd_extra_sgprs(target, true, true);
    uint32_t request = unit->trace->options->max_scalar_registers;
    return (within_request(target->max_sgprs + extra, request, FEWEST_SGPRS + extra) - extra) & ~1U;
}

static sw_register_file register_file(const generator *state, sw_bank bank, uint32_t limit)
{
    uint32_t taken = bank == SW_BANK_VECTOR ? state->frame.resident.cell_count : 0;
    sw_register_file file = {.bank = bank,
                             .count = limit - taken - EDGE_REGISTERS,
                             .widest_alignment = bank == SW_BANK_SCALAR ? 4 : 1};
    if (bank == SW_BANK_VECTOR && sw_amd_is_rdna(state->target))
        file.spread = SW_MIN(1 + state->machine.virtuals.count / VIRTUALS_PER_SPREAD, WIDEST_SPREAD);
    unsigned count = 0;
    for (unsigned waves = state->target->max_waves;
         waves > 0 && count + 1 < SW_COUNT_OF(file.occupancy_steps); waves--) {
        unsigned step = bank == SW_BANK_VECTOR ? sw_amd_vgpr_budget(state->target, waves)
                                               : sw_amd_sgpr_budget(state->target, waves) -
                                                     sw_amd_extra_sgprs(state->target, true, true);
        if (step >= taken + FEWEST_VGPRS && (count == 0 || step - taken > file.occupancy_steps[count - 1]))
            file.occupancy_steps[count++] = (uint16_t)(step - taken);
    }
    return file;
}

static sw_bank_allocation allocate(generator *state, const sw_register_file *file, const char *name)
{
    sw_bank_allocation allocation = sw_allocate_registers(&state->machine, file);
    end_pass(state, name);
    if (state->trace->options->verify) {
        sw_check_allocation(&state->machine, file, allocation);
        sw_start_clock(state->trace);
    }
    return allocation;
}

static void select_instructions(generator *state, sw_amd_writer *writer)
{
    sw_arena *scratch = sw_scratch(state->function);
    sw_arena_mark mark = sw_arena_here(scratch);
    sw_amd_selector selector = {.writer = writer,
                                .frame = &state->frame,
                                .symbols = &state->unit->symbols,
                                .function = state->function,
                                .divergence = &state->divergence,
                                .memo = sw_new_known_memo(state->function)};
    sw_amd_select(&selector);
    sw_arena_rewind(scratch, mark);
    sw_amd_drop_unneeded_inputs(&state->frame, sw_prune(&state->machine));
    sw_arena_rewind(scratch, mark);
    end_pass(state, "select");
}

static uint32_t fewest_vgprs(const sw_amd_frame *frame)
{
    return frame->has_wide_groups || frame->called.clobbers[SW_BANK_SCALAR] ? FEWEST_VGPRS_WITH_GROUPS
                                                                            : FEWEST_VGPRS;
}

/* Leaves `kept_back` vector registers for spilled scalars. */
static void build_machine(generator *state, sw_arena *arena, uint32_t kept_back)
{
    const sw_compile_options *options = state->trace->options;
    state->machine = sw_new_machine(arena, state->target->wave_size / 32U);
    if (state->trace->recorder)
        sw_keep_notes(&state->machine);
    state->frame = (sw_amd_frame){.function = state->function,
                                  .callees = &state->unit->callees,
                                  .has_room_for_groups = state->vgpr_limit >= FEWEST_VGPRS_WITH_GROUPS};
    if (options->optimisation != SW_OPTIMISE_NOTHING &&
        state->vgpr_limit > FEWEST_VGPRS_WITH_GROUPS + kept_back)
        state->frame.resident.room = state->vgpr_limit - FEWEST_VGPRS_WITH_GROUPS - kept_back;
    state->kernel = (sw_amd_kernel){0};
    sw_amd_writer writer = {.target = state->target, .machine = &state->machine, .known = {.arena = arena}};
    select_instructions(state, &writer);

    state->vgpr_limit = SW_MAX(state->vgpr_limit, fewest_vgprs(&state->frame));
    if (state->frame.called.clobbers[SW_BANK_SCALAR])
        state->vgpr_limit =
            SW_MAX(state->vgpr_limit, state->unit->callees.vgpr_limit + SW_AMD_MOST_LANE_VGPRS);
    sw_register_file vectors = register_file(state, SW_BANK_VECTOR, state->vgpr_limit - kept_back);
    if (options->optimisation != SW_OPTIMISE_NOTHING && !sw_is_listed(options->skip, "schedule")) {
        sw_schedule(&state->machine, &vectors);
        end_pass(state, "schedule");
    }
    sw_amd_define_vector_inputs(&writer, &state->frame, &state->kernel);
    state->vectors = allocate(state, &vectors, "allocate-vector");
    sw_amd_reserve_spill_slots(&writer, &state->frame, state->vectors.slots);

    sw_amd_lower_to_masks(&writer, &state->frame, &state->divergence);
    sw_amd_define_scalar_inputs(&writer, &state->frame, &state->kernel);
    end_pass(state, "masks");
    sw_register_file scalars = register_file(state, SW_BANK_SCALAR, sgpr_limit(state->unit));
    state->scalars = allocate(state, &scalars, "allocate-scalar");
}

/* How many scalars spill is known only at the end, so a kernel that overflows both banks is built again. A
 * function always keeps registers back for them, which puts them out of every callee's reach. */
static void build_within_limits(generator *state, sw_arena *arena)
{
    bool is_kernel = state->function->is_kernel;
    for (uint32_t kept_back = is_kernel ? 0 : SW_AMD_MOST_LANE_VGPRS;;) {
        build_machine(state, arena, kept_back);
        state->lane_vgprs = (state->scalars.slots + state->target->wave_size - 1) / state->target->wave_size +
                            state->frame.crosses_halves;
        if (state->vectors.registers + state->lane_vgprs + state->frame.resident.cell_count <=
            state->vgpr_limit)
            return;
        kept_back = SW_MAX(state->lane_vgprs, kept_back + 1);
        uint32_t fewest = fewest_vgprs(&state->frame);
        fewest -= fewest == FEWEST_VGPRS ? EDGE_REGISTERS : SW_AMD_MOST_LANE_VGPRS;
        if (!is_kernel || kept_back + fewest > state->vgpr_limit)
            sw_fail(sw_context_of(state->function), SW_UNSUPPORTED, state->function->place,
                    "%s spills %u scalar registers, more than its %u vector registers can hold; "
                    "spilling them to memory is not supported",
                    state->function->name, state->scalars.slots, state->vgpr_limit);
        sw_arena_clear(arena);
    }
}

static sw_amd_code assemble(generator *state)
{
    sw_amd_lane_store lanes = {.first_vgpr = state->vectors.registers,
                               .count = state->lane_vgprs,
                               .is_saved = !state->function->is_kernel,
                               .save_offset = state->frame.spill_bytes};
    sw_amd_place_resident(&state->frame, state->vectors.registers + state->lane_vgprs);
    sw_amd_close_frame(&state->frame, state->lane_vgprs);
    sw_amd_function code = sw_amd_emit(&state->machine, state->target, lanes);
    code.spare_pair =
        (uint16_t)SW_MIN(sw_align_up(state->scalars.registers, 2), state->target->max_sgprs - 2U);
    const sw_notes *notes = state->machine.notes;
    if (notes)
        code.offsets = SW_NEW(state->machine.arena, uint32_t, code.block_starts[code.block_count]);
    sw_amd_code result = sw_amd_assemble(&sw_context_of(state->function)->work, state->target, &code);
    if (notes) {
        sw_listing listing =
            sw_amd_list_code(&state->unit->symbols, state->function, notes, code.offsets, &result);
        result.details =
            sw_record_function(state->trace->recorder, state->function, &state->divergence, notes, &listing);
    }
    return result;
}

static void add_kernel(generator *state, sw_amd_code code)
{
    const sw_function *function = state->function;
    sw_amd_needs called = state->frame.called;
    if (called.is_unbounded && called.clobbers[SW_BANK_SCALAR])
        sw_amd_merge_needs(&called, &state->unit->callees.all);
    code.vgprs = SW_MAX(code.vgprs, called.vgprs);
    code.sgprs = SW_MAX(code.sgprs, called.sgprs);
    code.uses_vcc |= called.sgprs > 0;
    code.uses_flat_scratch |= called.sgprs > 0;
    sw_amd_kernel *kernel = &state->kernel;
    kernel->name = function->name;
    kernel->signature = &function->signature;
    kernel->code = code;
    kernel->spilled_vgprs = state->vectors.spilled_values;
    kernel->spilled_sgprs = state->scalars.spilled_values;
    kernel->private_bytes = (uint32_t)SW_MIN(sw_amd_private_bytes(&state->frame), UINT32_MAX);
    kernel->workgroup_bytes = (uint32_t)SW_MIN(state->frame.workgroup_bytes, UINT32_MAX);
    kernel->hidden_arguments = state->frame.uses_hidden_arguments;
    kernel->flush_f32_denormals = function->flushes_f32_denormals;
    kernel->flush_f16_f64_denormals = function->flushes_other_denormals;
    SW_PUSH(&sw_context_of(function)->work, &state->unit->object.kernels, *kernel);
    if (code.details)
        sw_amd_record_occupancy(state->trace->recorder, state->target, kernel);
}

static void add_function(generator *state, uint32_t index, sw_amd_code code)
{
    const sw_amd_frame *frame = &state->frame;
    uint32_t sgprs = SW_MAX(code.sgprs, SW_MAX(state->scalars.registers, SW_AMD_ABI_SGPRS));
    sw_amd_needs needs = {.inputs = 1U << SW_AMD_INPUT_SAVE_POINTER,
                          .clobbers = {sgprs, state->vectors.registers},
                          .vgprs = state->vectors.registers + state->lane_vgprs,
                          .sgprs = sgprs,
                          .data_bytes = state->function->frame.bytes + frame->called.data_bytes,
                          .saved_bytes = frame->spill_bytes + frame->called.saved_bytes,
                          .is_unbounded = sw_may_recur(state->function),
                          .uses_workgroup_memory = frame->uses_workgroup_memory};
    for (sw_amd_input input = 0; input < SW_AMD_INPUT_WORD; input++)
        if (frame->inputs[input].low && input != SW_AMD_INPUT_RETURN_ADDRESS)
            needs.inputs |= 1U << input;
    sw_amd_merge_needs(&needs, &frame->called);
    sw_amd_unit *unit = state->unit;
    unit->callees.needs[index] = needs;
    sw_amd_merge_needs(&unit->callees.all, &needs);
    unit->symbols.codes[index] = code;
    sw_amd_symbol_of_function(&unit->symbols, index);
}

void sw_amd_begin_unit(sw_amd_unit *unit, const sw_module *module, const sw_ids *order,
                       const sw_amd_target *target, sw_trace *trace)
{
    *unit = (sw_amd_unit){.object = {.target = target}, .trace = trace};
    unit->symbols = sw_amd_new_symbols(module, &unit->object);
    uint32_t limit = UINT32_MAX, fewest = FEWEST_VGPRS_WITH_GROUPS;
    SW_EACH (index, order)
        if (module->functions.items[*index]->is_kernel)
            limit = SW_MIN(limit, kernel_vgpr_limit(unit, module->functions.items[*index], fewest));
    if (limit == UINT32_MAX)
        limit = within_request(MOST_VGPRS_WITHOUT_KERNEL, trace->options->max_vector_registers, fewest);
    unit->callees = sw_amd_survey_callees(module, order, limit, sgpr_limit(unit));
    uint32_t stack_bytes = trace->options->stack_bytes
                               ? SW_MIN(trace->options->stack_bytes, target->max_private_bytes)
                               : DEFAULT_STACK_BYTES;
    unit->callees.stack_bytes = (uint32_t)sw_align_up(stack_bytes, SW_STACK_ALIGNMENT);
}

void sw_amd_generate(sw_amd_unit *unit, uint32_t index)
{
    sw_function *function = unit->symbols.source->functions.items[index];
    sw_context *context = sw_context_of(function);
    generator state = {
        .function = function, .unit = unit, .target = unit->object.target, .trace = unit->trace};
    state.vgpr_limit = function->is_kernel ? kernel_vgpr_limit(unit, function, FEWEST_VGPRS)
                                           : unit->callees.vgpr_limit + SW_AMD_MOST_LANE_VGPRS;
    state.divergence = sw_find_divergence(function);
    sw_keep_per_lane(function, &state.divergence);
    if (sw_pass_ended(unit->trace, "divergence", function->name))
        sw_print_function(&unit->trace->log, function);

    build_within_limits(&state, &context->phase);
    sw_amd_code code = assemble(&state);
    if (function->is_kernel)
        add_kernel(&state, code);
    else
        add_function(&state, index, code);
    sw_arena_clear(&context->phase);
    sw_pass_ended(unit->trace, "assemble", NULL);
}
