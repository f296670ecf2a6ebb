/* generate.c - the back end's steps in order, and the choice between SIMD16 and SIMD8.
 *
 * Flags are allocated first, because one that is spilled becomes a value in another bank. Scalars come next,
 * and vectors get the registers that are left. */
#include "intel/codegen/generate.h"

#include "intel/codegen/describe.h"
#include "intel/codegen/emitter.h"
#include "intel/codegen/selector.h"
#include "ir/text.h"
#include "machine/liveness.h"
#include "machine/schedule.h"
#include "passes/frame.h"

enum {
    FLAGS = 4,
    USUAL_SCALARS = 14, /* what the scheduler expects them to take */
    MOST_SCALARS = 190,
    FEWEST_SCALARS = 22,
    FEWEST_VECTORS = 12, /* the widest instruction's operands, and room to shuffle them */
    DEFAULT_STACK_BYTES = 8192,
    LEAST_SCRATCH_BYTES = 2048,
    MOST_SPILL_BYTES = 4096 * SW_INTEL_REGISTER_BYTES, /* that a scratch message reaches */
    LONGEST_GEN7_BRANCH = INT16_MAX * 8
};

typedef struct generator {
    const sw_intel_target *target;
    sw_function *function;
    sw_trace *trace;
    sw_divergence divergence;
    uint32_t private_bytes;
    bool avoids_scalars;

    sw_machine machine;
    sw_intel_kernel kernel;
    sw_intel_registers registers;
} generator;

static _Noreturn void refuse(const generator *state, const char *what)
{
    sw_fail(sw_context_of(state->function), SW_UNSUPPORTED, state->function->place,
            "%s has %s, which is not supported for %s", state->function->name, what, state->target->name);
}

static void describe_native(sw_buffer *out, const void *record)
{
    static const char *const forms[] = {"",      "product ", "carry ", "ballot ", "pick ",
                                        "lane ", "access ",  "fence ", "barrier "};
    const sw_intel_native *native = record;
    if (native->form == SW_INTEL_BRANCH)
        sw_append_text(out, "branch");
    else
        sw_print(out, "%s%s:%s", forms[native->form], sw_intel_opcodes[native->opcode].mnemonic,
                 sw_intel_types[native->type].name);
    for (unsigned i = 0; i < SW_COUNT_OF(native->sources); i++) {
        const sw_intel_word *source = &native->sources[i];
        if (source->kind > SW_INTEL_VIRTUAL)
            sw_print(out, " [%u]=%s0x%x", i, source->kind == SW_INTEL_NUMBER ? "" : "@", source->number);
    }
}

static void end_pass(generator *state, const sw_machine *machine, const char *name)
{
    if (sw_pass_ended(state->trace, name, state->function->name)) {
        sw_print_machine(&state->trace->log, machine, describe_native);
        sw_start_clock(state->trace);
    }
}

static uint32_t within_request(uint32_t limit, uint32_t request, uint32_t fewest)
{
    return request ? SW_MIN(limit, SW_MAX(request, fewest)) : limit;
}

static sw_bank_allocation allocate(generator *state, sw_machine *machine, sw_bank bank, uint32_t count,
                                   const char *name)
{
    sw_register_file file = {.bank = bank, .count = count, .widest_alignment = 1};
    sw_bank_allocation allocation = sw_allocate_registers(machine, &file);
    end_pass(state, machine, name);
    if (state->trace->options->verify) {
        sw_check_allocation(machine, &file, allocation);
        sw_start_clock(state->trace);
    }
    return allocation;
}

static uint32_t registers_for(uint32_t bytes)
{
    return (uint32_t)(sw_align_up(bytes, SW_INTEL_REGISTER_BYTES) / SW_INTEL_REGISTER_BYTES);
}

/* How many vectors fit above so many scalars. 0 if too few. */
static uint32_t room_for_vectors(generator *state, uint32_t scalars)
{
    sw_intel_registers *registers = &state->registers;
    registers->first_scalar = SW_INTEL_SHARED_DATA + registers_for(state->kernel.shared_bytes);
    registers->first_vector = registers->first_scalar + registers_for(4 * scalars);
    uint32_t end = registers->spills_far ? SW_INTEL_FAR_ADDRESSES : SW_INTEL_STAGING;
    uint32_t room = (end - SW_MIN(registers->first_vector, end)) / registers_for(4 * state->kernel.lanes);
    return room < FEWEST_VECTORS
               ? 0
               : within_request(room, state->trace->options->max_vector_registers, FEWEST_VECTORS) -
                     SW_INTEL_EDGE_REGISTERS;
}

static void select_and_schedule(generator *state, sw_intel_writer *writer)
{
    const sw_compile_options *options = state->trace->options;
    sw_intel_selector selector = {.writer = writer,
                                  .kernel = &state->kernel,
                                  .function = state->function,
                                  .divergence = &state->divergence,
                                  .avoids_scalars = state->avoids_scalars,
                                  .private_bytes = state->private_bytes};
    sw_intel_select(&selector);
    end_pass(state, &state->machine, "select");
    sw_register_file vectors = {
        .bank = SW_BANK_VECTOR, .count = room_for_vectors(state, USUAL_SCALARS), .widest_alignment = 1};
    /* The scheduler heeds only vectors, and could stretch the lives of the few scalars that are left. */
    if (options->optimisation != SW_OPTIMISE_NOTHING && !sw_is_listed(options->skip, "schedule") &&
        vectors.count > 0 && !state->avoids_scalars) {
        sw_schedule(&state->machine, &vectors);
        end_pass(state, &state->machine, "schedule");
    }
}

/* The thread may skip any step, so a scalar can be neither moved nor spilled within one. False if one was. */
static bool allocate_scalars(generator *state)
{
    sw_machine chain = sw_intel_chain_blocks(&state->machine, &state->divergence);
    uint32_t request = state->avoids_scalars ? 0 : state->trace->options->max_scalar_registers;
    state->registers.scalars =
        allocate(state, &chain, SW_BANK_SCALAR, within_request(MOST_SCALARS, request, FEWEST_SCALARS),
                 "allocate-scalar");
    state->registers.scalar_blocks = chain.blocks.items;
    for (uint32_t at = 0; at < chain.blocks.count; at++)
        state->machine.blocks.items[at].insts = chain.blocks.items[at].insts;
    return state->registers.scalars.slots == 0;
}

static void allocate_flags_and_scalars(generator *state, uint32_t lanes)
{
    sw_arena *arena = &sw_context_of(state->function)->phase;
    for (;; state->avoids_scalars = true) {
        sw_arena_clear(arena);
        state->machine = sw_new_machine(arena, 1);
        if (state->trace->recorder)
            sw_keep_notes(&state->machine);
        state->kernel = (sw_intel_kernel){
            .source = state->function, .lanes = lanes, .shared_bytes = state->function->signature.size};
        sw_intel_writer writer = {
            .target = state->target, .lanes = lanes, .machine = &state->machine, .numbers.arena = arena};
        select_and_schedule(state, &writer);
        state->registers.flags =
            allocate(state, &state->machine, SW_BANK_FLAG,
                     within_request(FLAGS, state->trace->options->max_flags, 1), "allocate-flags");
        sw_intel_rewrite_flag_moves(&writer);
        if (allocate_scalars(state))
            return;
        if (state->avoids_scalars)
            refuse(state, "more scalar values than fit in registers");
    }
}

static uint64_t thread_bytes(const generator *state)
{
    return sw_intel_spill_bytes(&state->registers, state->kernel.lanes) +
           (uint64_t)state->private_bytes * state->kernel.lanes;
}

/* False if it had better be narrower. */
static bool try_building(generator *state, uint32_t lanes, bool may_narrow)
{
    allocate_flags_and_scalars(state, lanes);
    uint32_t room = room_for_vectors(state, state->registers.scalars.registers);
    if (room == 0 && !may_narrow)
        refuse(state, "so many arguments that too few registers are left");
    if (may_narrow && sw_find_liveness(&state->machine, SW_BANK_VECTOR).pressure >= room)
        return false;
    state->registers.vectors = allocate(state, &state->machine, SW_BANK_VECTOR, room, "allocate-vector");
    bool fits = thread_bytes(state) <= SW_INTEL_MOST_PRIVATE_BYTES &&
                sw_intel_spill_bytes(&state->registers, lanes) <= MOST_SPILL_BYTES;
    if (!fits && !may_narrow)
        refuse(state, "more private memory and spilled values than a thread's scratch space holds");
    return fits;
}

static bool build(generator *state, uint32_t lanes, bool may_narrow)
{
    if (!try_building(state, lanes, may_narrow))
        return false;
    state->registers.spills_far =
        sw_intel_spill_bytes(&state->registers, lanes) > state->target->max_scratch_bytes;
    return !state->registers.spills_far || try_building(state, lanes, may_narrow);
}

static void build_widest(generator *state)
{
    const uint32_t *required = state->function->signature.required_size;
    uint64_t members = (uint64_t)required[0] * required[1] * required[2];
    uint32_t asked = state->function->module->subgroup_size, threads = state->target->max_workgroup_threads;
    if (members > (uint64_t)threads * (asked ? asked : 16))
        refuse(state, "a workgroup of more threads than a barrier can join");
    if (asked || members > (uint64_t)threads * 8)
        build(state, asked ? asked : 16, false);
    else if ((members > 0 && members <= 8) || !build(state, 16, true))
        build(state, 8, false);
}

/* The scratch space gets a size that the dispatcher can give. */
static void divide_thread_memory(generator *state)
{
    sw_intel_kernel *kernel = &state->kernel;
    uint32_t bytes = (uint32_t)thread_bytes(state);
    if (sw_intel_has_private_buffer(state->target)) {
        uint32_t near =
            SW_MIN(sw_intel_spill_bytes(&state->registers, kernel->lanes), state->target->max_scratch_bytes);
        kernel->scratch_bytes = (uint32_t)sw_align_up(near, SW_INTEL_SCRATCH_ALIGNMENT);
        kernel->private_bytes = bytes - near;
    } else if (bytes > 0) {
        kernel->scratch_bytes = 1U << sw_bit_length(SW_MAX(bytes, LEAST_SCRATCH_BYTES) - 1);
    }
}

static void assemble(generator *state)
{
    sw_intel_kernel *kernel = &state->kernel;
    sw_intel_emitter emitter = {.target = state->target,
                                .machine = &state->machine,
                                .registers = &state->registers,
                                .kernel = kernel,
                                .arena = state->function->module->arena};
    sw_intel_emit(&emitter, &state->divergence);
    SW_EACH (instruction, &kernel->code) {
        if (state->target->generation != SW_INTEL_GEN12 &&
            (instruction->uip > LONGEST_GEN7_BRANCH || instruction->jip < -LONGEST_GEN7_BRANCH))
            refuse(state, "a branch over more than 16383 instructions");
        const char *problem =
            state->trace->options->verify ? sw_intel_check(state->target, instruction) : NULL;
        if (!problem)
            continue;
        char text[SW_INTEL_TEXT_BYTES];
        sw_intel_print(state->target, instruction, 0, text);
        sw_fail(sw_context_of(state->function), SW_INTERNAL_ERROR, state->function->place,
                "internal error: %s: %s", text, problem);
    }
}

static sw_kernel_statistics statistics_of(const generator *state)
{
    const sw_intel_registers *registers = &state->registers;
    return (sw_kernel_statistics){.name = state->function->name,
                                  .instructions = state->kernel.code.count,
                                  .code_bytes = state->kernel.code.count * SW_INTEL_INSTRUCTION_BYTES,
                                  .vector_registers = registers->vectors.registers,
                                  .scalar_registers = registers->scalars.registers,
                                  .spilled_vector_values = registers->vectors.spilled_values,
                                  .spilled_flags = registers->flags.spilled_values,
                                  .private_bytes = (uint32_t)(thread_bytes(state) / state->kernel.lanes),
                                  .workgroup_bytes = state->kernel.workgroup_bytes,
                                  .occupancy = state->target->unit_threads,
                                  .subgroup_size = state->kernel.lanes};
}

/* Every thread has registers of its own, and the share of workgroup memory is not modelled. */
static void record(const generator *state)
{
    sw_recorder *recorder = state->trace->recorder;
    sw_listing listing = sw_intel_list_code(state->target, &state->kernel, &state->machine);
    sw_function_details *details =
        sw_record_function(recorder, state->function, &state->divergence, state->machine.notes, &listing);
    sw_occupancy_limit threads = {.resource = "hardware", .waves = state->target->unit_threads};
    sw_record_occupancy(recorder, details, &threads, 1);
}

sw_kernel_statistics sw_intel_generate(sw_intel_module *module, sw_function *function, sw_trace *trace)
{
    generator state = {.target = module->target,
                       .function = function,
                       .trace = trace,
                       .divergence = sw_find_divergence_without_jumps(function)};
    uint32_t stack = trace->options->stack_bytes
                         ? SW_MIN(trace->options->stack_bytes, SW_INTEL_MOST_PRIVATE_BYTES)
                         : DEFAULT_STACK_BYTES;
    state.private_bytes = (uint32_t)sw_align_up(function->frame.bytes + (function->frame.grows ? stack : 0),
                                                SW_STACK_ALIGNMENT);
    sw_keep_per_lane(function, &state.divergence);
    if (sw_pass_ended(trace, "divergence", function->name))
        sw_print_function(&trace->log, function);
    build_widest(&state);
    divide_thread_memory(&state);
    assemble(&state);
    if (trace->recorder)
        record(&state);
    SW_PUSH(function->module->arena, &module->kernels, state.kernel);
    sw_arena_clear(&sw_context_of(function)->phase);
    sw_pass_ended(trace, "assemble", NULL);
    return statistics_of(&state);
}
