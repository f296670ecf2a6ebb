/* bounds.c - an offset and a size for every pointer, carried through phis, selects, casts and calls.
 *
 * The bounds never mention the address of a known object, so they do not keep it out of registers. They are
 * made for every pointer, and those that no check uses go as dead code. Linear. */
#include "passes/robust/bounds.h"

#include "base/sort.h"
#include "passes/bytes.h"
#include "passes/pointers.h"
#include "passes/robust/conditions.h"

enum { PACKET_WORKGROUP_BYTES = 28, LONGEST_ADDRESS = 8 };

unsigned sw_bound_count(const sw_module *module, sw_type type)
{
    if (type == SW_TYPE_GENERIC_POINTER)
        return SW_MOST_BOUNDS;
    bool is_covered = type == SW_TYPE_PRIVATE_POINTER ||
                      (type == SW_TYPE_WORKGROUP_POINTER && module->robustness == SW_ROBUST_ALL);
    return is_covered ? 2 : 0;
}

bool sw_needs_checks(const sw_function *function, sw_value pointer)
{
    sw_type type = sw_type_of(function, pointer);
    if (type != SW_TYPE_GENERIC_POINTER)
        return sw_bound_count(function->module, type) > 0;
    for (unsigned i = 0; i < LONGEST_ADDRESS; i++)
        if (sw_op_of(function, pointer) == SW_OP_POINTER_ADD || sw_op_of(function, pointer) == SW_OP_SPAN)
            pointer = sw_arg(function, pointer, 0);
    sw_type origin = sw_type_of(function, sw_uncast(function, pointer));
    return sw_op_of(function, pointer) != SW_OP_KERNEL_PARAMETER && origin != SW_TYPE_GLOBAL_POINTER &&
           origin != SW_TYPE_CONSTANT_POINTER;
}

static sw_type type_of_bound(sw_type pointer, unsigned part)
{
    return part == 0 ? sw_integer_type(sw_type_bits(pointer)) : SW_TYPE_I32;
}

static sw_value word(sw_function *function, uint32_t number)
{
    return sw_constant(function, SW_TYPE_I32, number);
}

/* Where pointers begin */

sw_value sw_load_workgroup_limit(sw_builder *builder)
{
    sw_value packet = sw_floating(builder->function, SW_OP_DISPATCH_PACKET, SW_TYPE_CONSTANT_POINTER, 0);
    return sw_load(builder, SW_TYPE_I32, sw_offset_pointer(builder, packet, PACKET_WORKGROUP_BYTES),
                   (sw_access){.alignment_log2 = 2}, SW_INVARIANT);
}

static sw_value limit_of(sw_tracker *tracker, sw_type type)
{
    sw_function *function = tracker->function;
    if (type == SW_TYPE_PRIVATE_POINTER)
        return sw_floating(function, SW_OP_PRIVATE_LIMIT, SW_TYPE_I32, 0);
    if (!tracker->workgroup_limit) {
        sw_builder entry = sw_builder_before(function, sw_block_of(function, SW_ENTRY_BLOCK)->first);
        tracker->workgroup_limit = sw_load_workgroup_limit(&entry);
    }
    return tracker->workgroup_limit;
}

static sw_value address_of(sw_builder *builder, sw_value pointer)
{
    return sw_convert(builder, SW_OP_BITCAST, SW_TYPE_I32, pointer);
}

static sw_bounds whole_object(sw_function *function, sw_value size)
{
    return (sw_bounds){{word(function, 0), size, 0}};
}

static sw_bounds unknown_object(sw_tracker *tracker, sw_builder *builder, sw_value pointer)
{
    sw_function *function = tracker->function;
    sw_type type = sw_type_of(function, pointer);
    if (type == SW_TYPE_GENERIC_POINTER)
        return (sw_bounds){
            {sw_constant(function, SW_TYPE_I64, 0), word(function, 0), word(function, SW_SPACE_GENERIC)}};
    return (sw_bounds){{address_of(builder, pointer), limit_of(tracker, type), 0}};
}

/* No size comes with workgroup memory that the launch adds. It reaches to the next such argument, if that
 * lies above it, or else to the end. `offset` is where in the argument block to look from. */
static sw_bounds launched_object(sw_tracker *tracker, sw_builder *builder, sw_value pointer, uint32_t offset)
{
    sw_function *function = tracker->function;
    sw_value start = address_of(builder, pointer), end = limit_of(tracker, SW_TYPE_WORKGROUP_POINTER);
    uint32_t earlier = sw_count_below(tracker->launched, offset);
    if (earlier < tracker->launched.count) {
        sw_value next =
            address_of(builder, sw_floating(function, SW_OP_KERNEL_PARAMETER, SW_TYPE_WORKGROUP_POINTER,
                                            tracker->launched.items[earlier]));
        sw_value follows = sw_compare(builder, SW_OP_UCOMPARE, SW_GREATER_OR_EQUAL, next, start);
        end = sw_select(builder, follows, sw_binary(builder, SW_OP_UMIN, next, end), end);
    }
    return whole_object(function, sw_excess(builder, end, start));
}

static sw_bounds bounds_of_parameter(sw_tracker *tracker, const sw_inst *inst)
{
    sw_bounds bounds = {0};
    for (unsigned i = 0; i < sw_bound_count(tracker->function->module, inst->type); i++)
        bounds.parts[i] = sw_floating(tracker->function, SW_OP_PARAMETER, type_of_bound(inst->type, i),
                                      tracker->own->parameters[inst->immediate] + i);
    return bounds;
}

/* A phi or select may put any other pointer in an undefined one's place, so it must reach nothing. */
static sw_bounds no_object(sw_function *function, sw_type type)
{
    return (sw_bounds){{sw_constant(function, type_of_bound(type, 0), 0), word(function, 0),
                        word(function, SW_SPACE_PRIVATE)}};
}

sw_bounds sw_bounds_of(sw_tracker *tracker, sw_builder *builder, sw_value pointer)
{
    sw_function *function = tracker->function;
    const sw_inst *inst = sw_inst_of(function, pointer);
    if (pointer < tracker->value_limit && tracker->bounds[pointer].offset)
        return tracker->bounds[pointer];
    bool is_workgroup = inst->type == SW_TYPE_WORKGROUP_POINTER;
    if (inst->op == SW_OP_PARAMETER)
        return bounds_of_parameter(tracker, inst);
    if (inst->op == SW_OP_UNDEFINED)
        return no_object(function, inst->type);
    if (inst->op == SW_OP_KERNEL_PARAMETER && is_workgroup)
        return launched_object(tracker, builder, pointer, inst->immediate + 1);
    if (inst->op != SW_OP_GLOBAL_ADDRESS || !is_workgroup)
        return unknown_object(tracker, builder, pointer);
    const sw_global *global = &function->module->globals.items[inst->immediate];
    return sw_is_sized_by_launch(global) ? launched_object(tracker, builder, pointer, 0)
                                         : whole_object(function, word(function, global->size));
}

/* How they are passed on */

static sw_bounds select_bounds(sw_builder *builder, sw_value condition, sw_bounds a, sw_bounds b)
{
    sw_bounds chosen = {0};
    for (unsigned i = 0; i < SW_MOST_BOUNDS && a.parts[i] && b.parts[i]; i++)
        chosen.parts[i] = sw_select(builder, condition, a.parts[i], b.parts[i]);
    return chosen;
}

/* A pointer below its object may have wrapped round, which no 64-bit offset can undo: it reaches nothing. */
static sw_bounds widen_bounds(sw_builder *builder, sw_bounds bounds, sw_space space)
{
    sw_function *function = builder->function;
    sw_value is_below = sw_compare_with(builder, SW_OP_SCOMPARE, SW_LESS, bounds.offset, 0);
    sw_value size = sw_select(builder, is_below, word(function, 0), bounds.size);
    return (sw_bounds){
        {sw_convert(builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, bounds.offset), size, word(function, space)}};
}

/* The cast may claim the wrong space, or the pointer have left it, and then the object means nothing. */
static sw_bounds narrow_bounds(sw_tracker *tracker, sw_builder *builder, sw_bounds bounds, sw_value cast)
{
    sw_function *function = tracker->function;
    sw_value low = sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I32, bounds.offset);
    sw_value is_near = sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, bounds.offset,
                                  sw_convert(builder, SW_OP_SIGN_EXTEND, SW_TYPE_I64, low));
    sw_value agrees = sw_compare_with(builder, SW_OP_UCOMPARE, SW_EQUAL, bounds.space,
                                      sw_pointer_space(sw_type_of(function, cast)));
    sw_value holds = sw_binary(builder, SW_OP_AND, agrees, is_near);
    bounds.offset = low;
    builder->before = sw_inst_of(function, cast)->next;
    return select_bounds(builder, holds, bounds, unknown_object(tracker, builder, cast));
}

static sw_bounds bounds_of_cast(sw_tracker *tracker, sw_builder *builder, sw_value cast)
{
    sw_function *function = tracker->function;
    sw_value source = sw_arg(function, cast, 0);
    sw_type from = sw_type_of(function, source), to = sw_type_of(function, cast);
    if (!sw_bound_count(function->module, from) ||
        (from == SW_TYPE_GENERIC_POINTER) == (to == SW_TYPE_GENERIC_POINTER))
        return (sw_bounds){0};
    sw_bounds bounds = sw_bounds_of(tracker, builder, source);
    return to == SW_TYPE_GENERIC_POINTER ? widen_bounds(builder, bounds, sw_pointer_space(from))
                                         : narrow_bounds(tracker, builder, bounds, cast);
}

static sw_bounds begin_phi(sw_tracker *tracker, sw_value phi)
{
    sw_function *function = tracker->function;
    const sw_inst *inst = sw_inst_of(function, phi);
    sw_bounds bounds = {0};
    for (unsigned i = 0; i < sw_bound_count(function->module, inst->type); i++)
        bounds.parts[i] = sw_add_phi(function, inst->block, type_of_bound(inst->type, i));
    SW_PUSH(sw_scratch(function), &tracker->phis, phi);
    return bounds;
}

void sw_finish_tracking(sw_tracker *tracker)
{
    sw_function *function = tracker->function;
    SW_EACH (phi, &tracker->phis) {
        const sw_inst *inst = sw_inst_of(function, *phi);
        for (uint32_t edge = 0; edge < inst->arg_count; edge++) {
            sw_block source = sw_block_of(function, inst->block)->predecessors.items[edge];
            sw_builder builder = sw_builder_before(function, sw_block_of(function, source)->last);
            sw_bounds input = sw_bounds_of(tracker, &builder, sw_arg(function, *phi, edge));
            for (unsigned i = 0; i < sw_bound_count(function->module, inst->type); i++)
                sw_add_arg(function, tracker->bounds[*phi].parts[i], input.parts[i]);
        }
    }
}

/* Calls */

static uint32_t *extend_types(sw_module *module, sw_types *types)
{
    uint32_t count = types->count, *places = SW_NEW(&module->context->scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        sw_type type = types->items[i];
        places[i] = sw_bound_count(module, type) ? types->count : 0;
        for (unsigned part = 0; part < sw_bound_count(module, type); part++)
            SW_PUSH(module->arena, types, (uint8_t)type_of_bound(type, part));
    }
    return places;
}

sw_extension *sw_extend_signatures(sw_module *module)
{
    sw_extension *all = SW_NEW(&module->context->scratch, sw_extension, module->functions.count);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        sw_function *function = module->functions.items[i];
        all[i].result_count = function->result_types.count;
        all[i].parameters = extend_types(module, &function->parameter_types);
        all[i].results = extend_types(module, &function->result_types);
    }
    return all;
}

static void pass_bounds(sw_tracker *tracker, sw_builder *builder, sw_value user)
{
    sw_function *function = tracker->function;
    uint32_t count = sw_inst_of(function, user)->arg_count;
    for (uint32_t i = sw_op_of(function, user) == SW_OP_CALL_INDIRECT; i < count; i++) {
        sw_value arg = sw_arg(function, user, i);
        unsigned parts = sw_bound_count(function->module, sw_type_of(function, arg));
        sw_bounds bounds = parts ? sw_bounds_of(tracker, builder, arg) : (sw_bounds){0};
        for (unsigned part = 0; part < parts; part++)
            sw_add_arg(function, user, bounds.parts[part]);
    }
}

static sw_bounds extract_bounds(sw_builder *builder, sw_value call, sw_type type, uint32_t place)
{
    sw_bounds bounds = {0};
    for (unsigned i = 0; place && i < sw_bound_count(builder->function->module, type); i++)
        bounds.parts[i] = sw_build_list(builder, SW_OP_EXTRACT, type_of_bound(type, i), place + i, &call, 1);
    return bounds;
}

/* A call that gave one pointer now gives a tuple. Its value becomes the first extract, and keeps its uses. */
static sw_bounds unpack_call(sw_builder *builder, sw_value value)
{
    sw_function *function = builder->function;
    sw_inst *inst = sw_inst_of(function, value);
    sw_value call = sw_new_value(function, inst);
    sw_inst_of(function, call)->type = SW_TYPE_TUPLE;
    sw_insert(function, call, inst->block, value);
    sw_change_op(function, value, SW_OP_EXTRACT);
    inst->arg_count = 1;
    inst->few_args[0] = call;
    inst->immediate = 0;
    return extract_bounds(builder, call, inst->type, 1);
}

/* Only the extracts that follow an indirect call, one for each result, say what it gives. */
static void place_results(sw_tracker *tracker, sw_value call)
{
    sw_function *function = tracker->function;
    sw_types types = {0};
    for (sw_value at = sw_inst_of(function, call)->next;
         sw_op_of(function, at) == SW_OP_EXTRACT && sw_arg(function, at, 0) == call &&
         sw_inst_of(function, at)->immediate == types.count;
         at = sw_inst_of(function, at)->next)
        SW_PUSH(sw_scratch(function), &types, sw_inst_of(function, at)->type);
    for (uint32_t i = 0, place = types.count; i < types.count; i++) {
        *sw_map_slot(&tracker->result_places, sw_pair_key(call, i)) = place;
        place += sw_bound_count(function->module, types.items[i]);
    }
}

static sw_bounds bounds_of_result(sw_tracker *tracker, sw_builder *builder, sw_value extract)
{
    sw_function *function = tracker->function;
    const sw_inst *inst = sw_inst_of(function, extract);
    sw_value call = sw_arg(function, extract, 0);
    uint32_t place = sw_map_get(&tracker->result_places, sw_pair_key(call, inst->immediate));
    if (sw_op_of(function, call) == SW_OP_CALL) {
        const sw_extension *callee = &tracker->extensions[sw_inst_of(function, call)->immediate];
        place = inst->immediate < callee->result_count ? callee->results[inst->immediate] : 0;
    }
    return extract_bounds(builder, call, inst->type, place);
}

/* The sweep */

/* Empty when the object is not known. */
static sw_bounds derive(sw_tracker *tracker, sw_builder *builder, sw_value value)
{
    sw_function *function = tracker->function;
    sw_inst *inst = sw_inst_of(function, value);
    const sw_value *args = sw_args(function, inst);
    sw_bounds bounds;
    switch (inst->op) {
    case SW_OP_ALLOCATE: return whole_object(function, args[0]);
    case SW_OP_SPAN:
    case SW_OP_GUARD: return sw_bounds_of(tracker, builder, args[0]);
    case SW_OP_POINTER_ADD:
        bounds = sw_bounds_of(tracker, builder, args[0]);
        bounds.offset = sw_binary(builder, SW_OP_ADD, bounds.offset, args[1]);
        return bounds;
    case SW_OP_SELECT:
        bounds = sw_bounds_of(tracker, builder, args[1]);
        return select_bounds(builder, args[0], bounds, sw_bounds_of(tracker, builder, args[2]));
    case SW_OP_PHI: return begin_phi(tracker, value);
    case SW_OP_SPACE_CAST: return bounds_of_cast(tracker, builder, value);
    case SW_OP_CALL:
    case SW_OP_CALL_INDIRECT: return unpack_call(builder, value);
    case SW_OP_EXTRACT: return bounds_of_result(tracker, builder, value);
    default: return (sw_bounds){0};
    }
}

void sw_track(sw_tracker *tracker, sw_builder *builder, sw_value value)
{
    const sw_inst *inst = sw_inst_of(tracker->function, value);
    if (inst->op == SW_OP_CALL || inst->op == SW_OP_CALL_INDIRECT || inst->op == SW_OP_RETURN)
        pass_bounds(tracker, builder, value);
    if (inst->op == SW_OP_CALL_INDIRECT && inst->type == SW_TYPE_TUPLE)
        place_results(tracker, value);
    if (value < tracker->value_limit && sw_bound_count(tracker->function->module, inst->type))
        tracker->bounds[value] = derive(tracker, builder, value);
}

sw_tracker sw_new_tracker(sw_function *function, const sw_extension *extensions, uint32_t index)
{
    sw_arena *scratch = sw_scratch(function);
    sw_tracker tracker = {.function = function,
                          .extensions = extensions,
                          .own = &extensions[index],
                          .bounds = SW_NEW(scratch, sw_bounds, function->value_limit),
                          .value_limit = function->value_limit,
                          .result_places.arena = scratch};
    SW_EACH (parameter, &function->signature.parameters)
        if (parameter->kind == SW_PARAMETER_WORKGROUP)
            SW_PUSH(scratch, &tracker.launched, parameter->offset);
    return tracker;
}
