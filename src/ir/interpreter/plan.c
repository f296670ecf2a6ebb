/* plan.c - give values their rows and variables their addresses, and find what each kernel needs. */
#include "base/bits.h"
#include "base/buffer.h"
#include "ir/interpreter/state.h"

#define GLOBAL_GAP (UINT64_C(1) << 24)
enum {
    MOST_GLOBAL_BYTES = 1 << 30,
    MOST_PRIVATE_BYTES = 1 << 20,
    PRIVATE_STACK_BYTES = 64 << 10,
    FRAME_STACK_BYTES = 32 << 20 /* only what is used of it is ever touched */
};

static void note_allocation(sw_function_plan *plan, sw_inst *inst)
{
    uint64_t size = 0;
    if (!sw_is_constant(plan->function, sw_arg_slots(inst)[0], &size) || inst->block != SW_ENTRY_BLOCK)
        plan->needs_stack = true;
    plan->private_bytes += SW_PRIVATE_GAP + size + (UINT64_C(1) << SW_MIN(inst->immediate, 32));
}

/* Uses `first_row` to count each value's rows. */
static void note_use(sw_arena *arena, sw_function_plan *plan, sw_value value)
{
    const sw_inst *inst = sw_inst_of(plan->function, value);
    if (!sw_op_has(inst->op, SW_FLOATING) || plan->first_row[value] > 0)
        return;
    plan->first_row[value] = 1;
    SW_PUSH(arena, &plan->floating, value);
    if (inst->op == SW_OP_FUNCTION_ADDRESS)
        SW_PUSH(arena, &plan->mentions, inst->immediate);
    if (inst->op == SW_OP_GLOBAL_ADDRESS)
        SW_PUSH(arena, &plan->mentions, plan->function->module->functions.count + inst->immediate);
}

static void note_instruction(sw_arena *arena, sw_function_plan *plan, sw_value value)
{
    sw_inst *inst = sw_inst_of(plan->function, value);
    sw_each_arg (arg, plan->function, value) /* this also brings them up to date, once and for all */
        note_use(arena, plan, *arg);
    uint32_t rows = inst->type != SW_TYPE_VOID;
    if (inst->op == SW_OP_PHI)
        rows = 2; /* the second holds what the latest edge brought */
    if (inst->op == SW_OP_LOAD && inst->type == SW_TYPE_TUPLE)
        rows = inst->access.dwords;
    if (inst->op == SW_OP_AMD_WMMA)
        rows = sw_wmma_result_dwords(inst);
    plan->first_row[value] = SW_MAX(plan->first_row[value], rows);
    if (inst->op == SW_OP_EXTRACT) {
        uint32_t *tuple_rows = &plan->first_row[sw_arg_slots(inst)[0]];
        *tuple_rows = SW_MAX(*tuple_rows, inst->immediate + 1);
    }
    if (inst->op == SW_OP_ALLOCATE)
        note_allocation(plan, inst);
    if (inst->op == SW_OP_CALL)
        SW_PUSH(arena, &plan->mentions, inst->immediate);
    plan->needs_stack |= inst->op == SW_OP_CALL || inst->op == SW_OP_CALL_INDIRECT;
}

static bool has_body(const sw_function *function)
{
    return !function->refusal && function->blocks.count > SW_ENTRY_BLOCK;
}

static sw_function_plan plan_function(sw_arena *arena, const sw_function *function)
{
    sw_function_plan plan = {.function = function};
    if (!has_body(function))
        return plan;
    plan.turns = sw_order_blocks(arena, function);
    plan.first_row = SW_NEW(arena, uint32_t, (size_t)function->value_limit + 1);
    sw_each_block (block, function)
        sw_each_inst (value, function, block)
            note_instruction(arena, &plan, value);
    for (uint32_t value = 0, rows = 0; value <= function->value_limit; value++) {
        uint32_t own = plan.first_row[value];
        plan.first_row[value] = rows;
        rows += own;
    }
    return plan;
}

static uint8_t *place_global(sw_arena *arena, const sw_global *global, uint64_t address, sw_memory *memory)
{
    uint8_t *bytes = memset(sw_allocate_aligned(arena, global->size, SW_HOST_ALIGNMENT), 0, global->size);
    if (global->contents)
        memcpy(bytes, global->contents, global->size);
    sw_buffer name = {.arena = arena};
    sw_print(&name, "the variable `%s`", global->name);
    bool writable = !global->is_read_only && global->space != SW_SPACE_CONSTANT;
    sw_memory_add(arena, memory, (sw_region){address, global->size, bytes, writable, sw_buffer_text(&name)});
    return bytes;
}

static void write_references(const sw_interpreted *program, const sw_global *global, uint8_t *bytes)
{
    const sw_module *module = program->module;
    SW_EACH (reference, &global->references) {
        if (!reference->to_function && module->globals.items[reference->target].space == SW_SPACE_WORKGROUP)
            sw_fail(module->context, SW_UNSUPPORTED, global->place,
                    "the address of workgroup memory as a variable's initial value is not supported");
        SW_ASSERT(module->context, (uint64_t)reference->offset + 8 <= global->size);
        uint64_t target = reference->to_function
                              ? SW_FUNCTION_ADDRESSES + (uint64_t)reference->target * SW_FUNCTION_SPACING
                              : program->addresses[reference->target];
        sw_store_little(bytes + reference->offset, target + (uint64_t)reference->addend, 8);
    }
}

static void place_globals(sw_arena *arena, sw_interpreted *program, sw_memory *memory)
{
    const sw_module *module = program->module;
    uint64_t next = sw_memory_next_address(memory), total = 0;
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const sw_global *global = &module->globals.items[i];
        if (global->space == SW_SPACE_WORKGROUP || global->is_external)
            continue;
        if ((total += global->size) > MOST_GLOBAL_BYTES)
            sw_fail(module->context, SW_UNSUPPORTED, global->place,
                    "global variables of more than 1 GiB in all are not supported");
        program->addresses[i] = sw_align_up(next, SW_MAX(global->alignment, GLOBAL_GAP));
        next = program->addresses[i] + global->size + GLOBAL_GAP;
    }
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const sw_global *global = &module->globals.items[i];
        if (program->addresses[i])
            write_references(program, global, place_global(arena, global, program->addresses[i], memory));
    }
}

sw_interpreted *sw_interpreter_load(sw_arena *arena, sw_module *module, const sw_debug_info *debug,
                                    sw_memory *memory)
{
    sw_interpreted *program = SW_NEW(arena, sw_interpreted, 1);
    *program = (sw_interpreted){.module = module,
                                .debug = *debug,
                                .plans = SW_NEW(arena, sw_function_plan, module->functions.count),
                                .addresses = SW_NEW(arena, uint64_t, module->globals.count)};
    for (uint32_t i = 0; i < module->functions.count; i++)
        program->plans[i] = plan_function(arena, module->functions.items[i]);
    place_globals(arena, program, memory);
    return program;
}

/* NULL when the symbol is a function. */
static const sw_global *global_of(const sw_module *module, uint32_t symbol)
{
    return symbol < module->functions.count ? NULL : &module->globals.items[symbol - module->functions.count];
}

static void reach(sw_arena *arena, sw_ids *reached, sw_bits seen, uint32_t symbol)
{
    if (sw_bits_add(seen, symbol))
        SW_PUSH(arena, reached, symbol);
}

static sw_ids reachable_symbols(sw_arena *arena, const sw_interpreted *program, uint32_t kernel)
{
    const sw_module *module = program->module;
    sw_ids reached = {0};
    sw_bits seen = sw_bits_new(arena, (size_t)module->functions.count + module->globals.count);
    reach(arena, &reached, seen, kernel);
    for (uint32_t i = 0; i < reached.count; i++) {
        const sw_global *global = global_of(module, reached.items[i]);
        if (global) {
            SW_EACH (reference, &global->references)
                reach(arena, &reached, seen,
                      reference->target + (reference->to_function ? 0 : module->functions.count));
        } else {
            SW_EACH (symbol, &program->plans[reached.items[i]].mentions)
                reach(arena, &reached, seen, *symbol);
        }
    }
    return reached;
}

/* Arrays without a size go last, where the launch's own share begins. `addresses` may be NULL. */
static uint64_t lay_out_workgroup(const sw_module *module, const sw_ids *symbols, uint64_t *addresses)
{
    uint64_t end = 0, unsized_alignment = 1;
    for (int unsized = 0; unsized < 2; unsized++) {
        end = sw_align_up(end, unsized_alignment);
        SW_EACH (symbol, symbols) {
            const sw_global *global = global_of(module, *symbol);
            if (!global || global->space != SW_SPACE_WORKGROUP)
                continue;
            if (global->size == 0)
                unsized_alignment = SW_MAX(unsized_alignment, global->alignment);
            if ((global->size == 0) != unsized)
                continue;
            end = sw_align_up(end, SW_MAX(global->alignment, 1));
            if (addresses)
                addresses[global - module->globals.items] = end;
            end += global->size;
        }
    }
    return end;
}

uint64_t sw_interpreter_workgroup_bytes(const sw_interpreted *program, uint32_t kernel)
{
    sw_arena *scratch = &program->module->context->scratch;
    sw_arena_mark mark = sw_arena_here(scratch);
    sw_ids symbols = reachable_symbols(scratch, program, kernel);
    uint64_t bytes = lay_out_workgroup(program->module, &symbols, NULL);
    sw_arena_rewind(scratch, mark);
    return bytes;
}

static void check_defined(sw_context *context, const sw_module *module, uint32_t symbol)
{
    const sw_global *global = global_of(module, symbol);
    if (global) {
        if (global->is_external && global->space != SW_SPACE_WORKGROUP)
            sw_fail(context, SW_UNSUPPORTED, global->place,
                    "the variable `%s` is defined elsewhere, and linking is not supported", global->name);
        return;
    }
    const sw_function *function = module->functions.items[symbol];
    if (function->refusal)
        sw_fail(context, SW_UNSUPPORTED, function->refusal_place, "%s", function->refusal);
    if (!has_body(function))
        sw_fail(context, SW_UNSUPPORTED, function->place,
                "the function `%s` is defined elsewhere, and linking is not supported", function->name);
}

static void size_stacks(sw_context *context, sw_kernel_plan *plan, const sw_ids *symbols)
{
    uint64_t private_bytes = 0;
    bool needs_stack = false;
    SW_EACH (symbol, symbols) {
        if (global_of(plan->program->module, *symbol))
            continue;
        const sw_function_plan *function = &plan->program->plans[*symbol];
        plan->is_callable[*symbol] = !function->function->is_kernel;
        plan->frame_bytes += sw_frame_bytes(function);
        private_bytes += function->private_bytes;
        needs_stack |= function->needs_stack;
    }
    if (private_bytes > MOST_PRIVATE_BYTES)
        sw_fail(context, SW_UNSUPPORTED, plan->kernel->function->place,
                "more than 1 MiB of private memory for each work-item is not supported");
    plan->private_bytes = (uint32_t)sw_align_up(private_bytes + (needs_stack ? PRIVATE_STACK_BYTES : 0), 16);
    plan->frame_bytes += needs_stack ? FRAME_STACK_BYTES : 0;
}

sw_executor sw_interpreter_prepare(sw_arena *arena, const sw_dispatch *dispatch,
                                   const sw_interpreted *program, uint32_t kernel)
{
    const sw_module *module = program->module;
    sw_ids symbols = reachable_symbols(arena, program, kernel);
    SW_EACH (symbol, &symbols)
        check_defined(arena->context, module, *symbol);

    sw_kernel_plan *plan = SW_NEW(arena, sw_kernel_plan, 1);
    *plan = (sw_kernel_plan){.program = program,
                             .dispatch = dispatch,
                             .kernel = &program->plans[kernel],
                             .addresses =
                                 sw_copy(arena, program->addresses, module->globals.count, sizeof(uint64_t)),
                             .is_reached = SW_NEW(arena, bool, module->globals.count),
                             .is_callable = SW_NEW(arena, bool, module->functions.count),
                             .subgroup_size = module->subgroup_size ? module->subgroup_size : SW_LANES};
    SW_EACH (symbol, &symbols)
        if (global_of(module, *symbol))
            plan->is_reached[*symbol - module->functions.count] = true;
    plan->workgroup_bytes = (uint32_t)lay_out_workgroup(module, &symbols, plan->addresses);
    size_stacks(arena->context, plan, &symbols);
    return (sw_executor){
        .prepared = plan, .make_state = sw_make_interpreter, .run_workgroup = sw_interpret_workgroup};
}
