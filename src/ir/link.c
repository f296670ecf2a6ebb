/* link.c - gives every function and global its place in the whole, and then renumbers the uses. Linear. */
#include "ir/link.h"

#include "base/buffer.h"
#include "ir/build.h"

/* In the order in which they get their names, so that a local one never answers a declaration. */
typedef enum standing { EXPORTED, WEAK, DECLARED, LOCAL, STANDING_COUNT } standing;

typedef struct linker {
    sw_module *whole;
    sw_name_map functions, globals; /* from 1 */
} linker;

typedef struct renumbering {
    uint32_t *functions, *globals;
} renumbering;

static standing standing_of_definition(const sw_link_part *part, const char *name, bool is_exported)
{
    return sw_name_map_get(&part->weak_names, sw_string_of(name)) ? WEAK : is_exported ? EXPORTED : LOCAL;
}

static standing standing_of_function(const sw_link_part *part, const sw_function *function)
{
    if (function->blocks.count == 0 && !(function->refusal && function->is_exported))
        return DECLARED;
    return standing_of_definition(part, function->name, function->is_exported);
}

static standing standing_of_global(const sw_link_part *part, const sw_global *global)
{
    return global->is_external ? DECLARED : standing_of_definition(part, global->name, global->is_exported);
}

/* The index of what a declaration or a weak definition stands for, or else `next`, which then has the name.
 */
static uint32_t claim_name(linker *state, sw_name_map *names, const char **name, standing kind, uint32_t next)
{
    uint32_t taken = sw_name_map_get(names, sw_string_of(*name));
    if (taken && (kind == DECLARED || kind == WEAK))
        return taken - 1;
    if (taken && kind == EXPORTED)
        sw_fail(state->whole->context, SW_INVALID_INPUT, SW_NOWHERE,
                "%s is defined in two of the linked modules", *name);
    sw_buffer other = {.arena = state->whole->arena};
    while (sw_name_map_get(names, sw_string_of(*name))) {
        sw_print(&other, "%s.%u", other.count ? "" : *name, next);
        *name = sw_buffer_text(&other);
    }
    *sw_name_map_slot(names, sw_string_of(*name)) = next + 1;
    return next;
}

static uint32_t place_function(linker *state, sw_function *function, standing kind)
{
    sw_module *whole = state->whole;
    uint32_t index = claim_name(state, &state->functions, &function->name, kind, whole->functions.count);
    if (index == whole->functions.count)
        SW_PUSH(whole->arena, &whole->functions, function);
    const sw_function *chosen = whole->functions.items[index];
    if (chosen->is_kernel != function->is_kernel)
        sw_fail(whole->context, SW_UNSUPPORTED, SW_NOWHERE,
                "naming the kernel %s from another module is not supported", chosen->name);
    if (!chosen->refusal && !sw_have_same_type(chosen, function))
        sw_fail(whole->context, SW_INVALID_INPUT, SW_NOWHERE,
                "%s has different types in two of the linked modules", chosen->name);
    function->module = whole;
    return index;
}

static uint32_t place_global(linker *state, sw_global global, standing kind)
{
    sw_module *whole = state->whole;
    uint32_t index = claim_name(state, &state->globals, &global.name, kind, whole->globals.count);
    if (index == whole->globals.count)
        SW_PUSH(whole->arena, &whole->globals, global);
    if (whole->globals.items[index].space != global.space)
        sw_fail(whole->context, SW_INVALID_INPUT, SW_NOWHERE,
                "%s is in different address spaces in two of the linked modules", global.name);
    return index;
}

static void renumber(const sw_module *part, const renumbering *to)
{
    SW_EACH (function, &part->functions) {
        for (sw_value value = 1; value < (*function)->value_limit; value++) {
            sw_inst *inst = sw_inst_of(*function, value);
            if (inst->op == SW_OP_CALL || inst->op == SW_OP_FUNCTION_ADDRESS ||
                inst->op == SW_OP_GLOBAL_ADDRESS)
                inst->immediate =
                    (inst->op == SW_OP_GLOBAL_ADDRESS ? to->globals : to->functions)[inst->immediate];
        }
        sw_index_floating_values(*function);
    }
    SW_EACH (global, &part->globals)
        SW_EACH (reference, &global->references)
            reference->target = (reference->to_function ? to->functions : to->globals)[reference->target];
}

static void place_all(linker *state, const sw_link_part *part, standing kind, renumbering *to)
{
    const sw_module *module = part->module;
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (standing_of_function(part, module->functions.items[i]) == kind)
            to->functions[i] = place_function(state, module->functions.items[i], kind);
    for (uint32_t i = 0; i < module->globals.count; i++)
        if (standing_of_global(part, &module->globals.items[i]) == kind)
            to->globals[i] = place_global(state, module->globals.items[i], kind);
}

sw_module *sw_link_modules(const sw_link_part *parts, uint32_t count)
{
    sw_arena *arena = parts[0].module->arena;
    linker state = {sw_new_module(arena), {.arena = arena}, {.arena = arena}};
    renumbering *numbers = SW_NEW(arena, renumbering, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t size = parts[i].module->subgroup_size;
        if (size && state.whole->subgroup_size && size != state.whole->subgroup_size)
            sw_fail(arena->context, SW_INVALID_INPUT, SW_NOWHERE,
                    "the linked modules need different subgroup sizes");
        state.whole->subgroup_size |= size;
        numbers[i] = (renumbering){SW_NEW(arena, uint32_t, parts[i].module->functions.count),
                                   SW_NEW(arena, uint32_t, parts[i].module->globals.count)};
    }
    for (standing kind = EXPORTED; kind < STANDING_COUNT; kind++)
        for (uint32_t i = 0; i < count; i++)
            place_all(&state, &parts[i], kind, &numbers[i]);
    for (uint32_t i = 0; i < count; i++)
        renumber(parts[i].module, &numbers[i]);
    return state.whole;
}
