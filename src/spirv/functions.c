/* functions.c - dividing a module into functions and blocks, and following calls from the entry points. */
#include "spirv/functions.h"

/* Entry points times the functions that each reaches, so a small module could otherwise ask for any amount of
 * memory. */
enum { MOST_REACHED = 1 << 22 };

enum { BLOCK_MASK = (1 << 27) - 1 };

/* In the order of their bits. */
static const uint16_t models[SW_STAGE_COUNT] = {SPV_EXECUTION_MODEL_VERTEX,
                                                SPV_EXECUTION_MODEL_TESSELLATION_CONTROL,
                                                SPV_EXECUTION_MODEL_TESSELLATION_EVALUATION,
                                                SPV_EXECUTION_MODEL_GEOMETRY,
                                                SPV_EXECUTION_MODEL_FRAGMENT,
                                                SPV_EXECUTION_MODEL_GL_COMPUTE,
                                                SPV_EXECUTION_MODEL_KERNEL,
                                                SPV_EXECUTION_MODEL_TASK_NV,
                                                SPV_EXECUTION_MODEL_MESH_NV,
                                                SPV_EXECUTION_MODEL_RAY_GENERATION_KHR,
                                                SPV_EXECUTION_MODEL_INTERSECTION_KHR,
                                                SPV_EXECUTION_MODEL_ANY_HIT_KHR,
                                                SPV_EXECUTION_MODEL_CLOSEST_HIT_KHR,
                                                SPV_EXECUTION_MODEL_MISS_KHR,
                                                SPV_EXECUTION_MODEL_CALLABLE_KHR,
                                                SPV_EXECUTION_MODEL_TASK_EXT,
                                                SPV_EXECUTION_MODEL_MESH_EXT};

sw_stages sw_spirv_stage_of(uint32_t model)
{
    for (unsigned bit = 0; bit < SW_STAGE_COUNT; bit++)
        if (models[bit] == model)
            return 1u << bit;
    return 0;
}

uint32_t sw_spirv_model_of(sw_stages stages)
{
    return models[sw_trailing_zeros(stages) % SW_STAGE_COUNT];
}

bool sw_spirv_ends_block(uint32_t opcode)
{
    switch (opcode) {
    case SPV_OP_BRANCH:
    case SPV_OP_BRANCH_CONDITIONAL:
    case SPV_OP_SWITCH:
    case SPV_OP_RETURN:
    case SPV_OP_RETURN_VALUE:
    case SPV_OP_KILL:
    case SPV_OP_UNREACHABLE:
    case SPV_OP_TERMINATE_INVOCATION:
    case SPV_OP_IGNORE_INTERSECTION_KHR:
    case SPV_OP_TERMINATE_RAY_KHR:
    case SPV_OP_EMIT_MESH_TASKS_EXT:
    case SPV_OP_ABORT_KHR: return true;
    default: return false;
    }
}

uint32_t sw_spirv_function_of(const sw_spirv_functions *functions, const sw_spirv_inst *inst)
{
    if (inst->block)
        return functions->blocks.items[inst->block].function;
    uint32_t low = 0, high = functions->functions.count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (functions->functions.items[middle].inst <= inst)
            low = middle;
        else
            high = middle;
    }
    return inst <= functions->functions.items[low].last ? low : 0;
}

uint32_t sw_spirv_function_named(const sw_spirv_functions *functions, uint32_t id)
{
    const sw_spirv_inst *inst = sw_spirv_def(functions->module, id);
    return inst->opcode == SPV_OP_FUNCTION ? sw_spirv_function_of(functions, inst) : 0;
}

const sw_spirv_inst *sw_spirv_find_mode(const sw_spirv_functions *functions,
                                        const sw_spirv_entry_point *entry, uint32_t mode)
{
    SW_EACH (number, &functions->functions.items[entry->function].modes)
        if (functions->module->insts.items[*number].words[2] == mode)
            return &functions->module->insts.items[*number];
    return NULL;
}

/* Most of a module: what neither begins nor ends a block or a function, nor names a function. */
static bool only_continues(uint32_t opcode)
{
    return opcode > SPV_OP_FUNCTION_CALL
               ? opcode < SPV_OP_LABEL
               : opcode < SPV_OP_FUNCTION && opcode != SPV_OP_ENTRY_POINT && opcode != SPV_OP_EXECUTION_MODE;
}

/* Returns the instructions that name functions, to be looked at once all functions are known. */
static sw_ids divide(sw_arena *arena, sw_spirv_module *module, sw_spirv_functions *found)
{
    sw_ids references = {0};
    uint32_t function = 0, block = 0;
    for (sw_spirv_inst *inst = module->insts.items + 1, *end = inst + module->insts.count - 1; inst < end;
         inst++) {
        /* The last of such a run stands for it below. */
        for (; inst + 1 < end && only_continues(inst->opcode) && only_continues(inst[1].opcode); inst++)
            inst->block = block & BLOCK_MASK;
        switch (inst->opcode) {
        case SPV_OP_FUNCTION:
            function = found->functions.count;
            block = 0;
            SW_PUSH(arena, &found->functions,
                    (sw_spirv_function){.inst = inst, .first_block = found->blocks.count});
            break;
        case SPV_OP_FUNCTION_END: block = 0; break;
        case SPV_OP_LABEL:
            if (function) {
                block = found->blocks.count;
                found->functions.items[function].block_count++;
                SW_PUSH(arena, &found->blocks, (sw_spirv_block){inst, inst, function});
            }
            break;
        case SPV_OP_FUNCTION_CALL:
        case SPV_OP_ENTRY_POINT:
        case SPV_OP_CONDITIONAL_ENTRY_POINT_INTEL:
        case SPV_OP_EXECUTION_MODE:
        case SPV_OP_EXECUTION_MODE_ID: SW_PUSH(arena, &references, sw_spirv_number(module, inst)); break;
        default: break;
        }
        inst->block = block & BLOCK_MASK;
        if (function)
            found->functions.items[function].last = inst;
        if (block)
            found->blocks.items[block].last = inst;
        if (sw_spirv_ends_block(inst->opcode))
            block = 0;
        else if (inst->opcode == SPV_OP_FUNCTION_END)
            function = 0;
    }
    return references;
}

static void add_entry_point(sw_arena *arena, sw_spirv_functions *found, const sw_spirv_inst *inst)
{
    uint32_t word = inst->opcode == SPV_OP_ENTRY_POINT ? 1 : 2;
    uint32_t interface = sw_spirv_next_operand(inst, word + 2);
    SW_PUSH(arena, &found->entry_points,
            (sw_spirv_entry_point){.inst = inst,
                                   .name = sw_spirv_string(arena, inst, word + 2),
                                   .model = inst->words[word],
                                   .stage = sw_spirv_stage_of(inst->words[word]),
                                   .function = sw_spirv_function_named(found, sw_spirv_word(inst, word + 1)),
                                   .interface = {inst->words + interface, inst->count - interface, 0}});
}

static sw_edges connect(sw_arena *arena, sw_spirv_functions *found, sw_ids references)
{
    sw_edges calls = {0};
    uint32_t *latest_caller = SW_NEW(arena, uint32_t, found->functions.count);
    SW_EACH (number, &references) {
        const sw_spirv_inst *inst = &found->module->insts.items[*number];
        if (inst->opcode == SPV_OP_FUNCTION_CALL) {
            sw_edge call = {sw_spirv_function_of(found, inst),
                            sw_spirv_function_named(found, inst->words[3])};
            if (call.from && call.to && latest_caller[call.to] != call.from) {
                latest_caller[call.to] = call.from;
                SW_PUSH(arena, &calls, call);
            }
        } else if (inst->opcode == SPV_OP_EXECUTION_MODE || inst->opcode == SPV_OP_EXECUTION_MODE_ID) {
            uint32_t function = sw_spirv_function_named(found, inst->words[1]);
            if (function)
                SW_PUSH(arena, &found->functions.items[function].modes, *number);
        } else {
            add_entry_point(arena, found, inst);
        }
    }
    return calls;
}

/* Peels off the functions whose callees are all gone. What stays leads to a cycle. */
uint32_t *sw_spirv_find_recursion(sw_arena *arena, const sw_graph *calls)
{
    uint32_t *waiting = SW_NEW_UNSET(arena, uint32_t, calls->limit);
    sw_ids ready = {0};
    for (uint32_t function = 0; function < calls->limit; function++) {
        waiting[function] = sw_list(calls->successors, function).count;
        if (!waiting[function])
            SW_PUSH(arena, &ready, function);
    }
    while (ready.count) {
        sw_ids callers = sw_list(calls->predecessors, SW_POP(&ready));
        SW_EACH (caller, &callers)
            if (--waiting[*caller] == 0)
                SW_PUSH(arena, &ready, *caller);
    }
    return waiting;
}

static void reach(sw_arena *arena, sw_spirv_functions *found, uint32_t entry_index, uint32_t number)
{
    sw_spirv_entry_point *entry = &found->entry_points.items[entry_index];
    sw_spirv_function *function = &found->functions.items[number];
    if (!number || (function->entry_points.count && SW_LAST(&function->entry_points) == entry_index))
        return;
    function->stages |= entry->stage;
    SW_PUSH(arena, &function->entry_points, entry_index);
    SW_PUSH(arena, &entry->reached, number);
}

sw_spirv_functions sw_spirv_find_functions(sw_arena *arena, sw_spirv_module *module)
{
    const sw_spirv_inst *none = module->insts.items;
    sw_spirv_functions found = {.module = module};
    SW_PUSH(arena, &found.functions, (sw_spirv_function){.inst = none, .last = none});
    SW_PUSH(arena, &found.blocks, (sw_spirv_block){none, none, 0});
    sw_edges edges = connect(arena, &found, divide(arena, module, &found));
    sw_graph calls = sw_make_graph(arena, &edges, found.functions.count, 0);
    const uint32_t *recursion = sw_spirv_find_recursion(arena, &calls);
    for (uint32_t number = 0; number < calls.limit; number++) {
        found.functions.items[number].callees = sw_list(calls.successors, number);
        found.functions.items[number].may_recurse = recursion[number];
    }
    size_t reached = 0;
    for (uint32_t index = 0; index < found.entry_points.count; index++) {
        const sw_spirv_entry_point *entry = &found.entry_points.items[index];
        reach(arena, &found, index, entry->function);
        for (uint32_t i = 0; i < entry->reached.count; i++)
            SW_EACH (callee, &found.functions.items[entry->reached.items[i]].callees)
                reach(arena, &found, index, *callee);
        if ((reached += entry->reached.count) > MOST_REACHED)
            sw_fail(arena->context, SW_UNSUPPORTED, SW_NOWHERE,
                    "entry points that reach more than %d functions between them are not supported",
                    MOST_REACHED);
    }
    return found;
}
