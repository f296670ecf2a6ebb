/* recipes.c - the order of the passes in -O, -Os and --legalize-hlsl.
 *
 * Each function goes round again only while something has made it stale, and a few times at most. */
#include "spirv/opt/passes.h"

enum { MOST_ROUNDS = 16, MOST_SWEEPS = 3 };

bool sw_opt_apply(sw_optimiser *o, sw_opt_function_pass *pass, sw_edit_function *function)
{
    sw_arena_mark mark = sw_arena_here(o->scratch);
    bool changed = pass(o, function);
    sw_arena_rewind(o->scratch, mark);
    return changed;
}

static void run(sw_optimiser *o, void (*pass)(sw_optimiser *))
{
    sw_arena_mark mark = sw_arena_here(o->scratch);
    pass(o);
    sw_arena_rewind(o->scratch, mark);
}

static bool has_variables(const sw_edit_function *function)
{
    const sw_edit_inst *inst = function->first->first;
    while (sw_edit_is_debug_info(inst))
        inst = inst->next;
    return inst->opcode == SPV_OP_VARIABLE;
}

static void improve_values(sw_optimiser *o, sw_edit_function *function)
{
    for (unsigned round = 0; round < MOST_ROUNDS && sw_opt_state(o, function)->is_stale; round++) {
        if (o->legalising)
            sw_opt_apply(o, sw_opt_fix_storage_classes, function);
        bool promoted = sw_opt_apply(o, sw_opt_promote, function);
        if (o->legalising)
            sw_opt_apply(o, sw_opt_fix_storage_classes, function);
        bool is_stale = sw_opt_apply(o, sw_opt_simplify, function) && promoted && has_variables(function);
        is_stale |= sw_opt_apply(o, sw_opt_unroll, function);
        is_stale |= o->legalising && sw_opt_apply(o, sw_opt_narrow_loads, function);
        sw_opt_state(o, function)->is_stale |= is_stale;
    }
    if (sw_opt_state(o, function)->has_insertions && sw_opt_apply(o, sw_opt_trim_composites, function))
        sw_opt_apply(o, sw_opt_simplify, function);
    if (o->legalising)
        sw_opt_apply(o, sw_opt_fix_interpolants, function);
}

/* True if there is more to be done. */
static bool improve_flow(sw_optimiser *o, sw_edit_function *function)
{
    bool converted = !o->legalising && sw_opt_apply(o, sw_opt_convert_ifs, function);
    sw_opt_apply(o, sw_opt_merge_blocks, function);
    return sw_opt_state(o, function)->is_stale |= converted;
}

static bool has_kills(const sw_editor *e)
{
    SW_EDIT_EACH (function, e)
        SW_EDIT_EACH (block, function)
            if (block->last->opcode == SPV_OP_KILL || block->last->opcode == SPV_OP_TERMINATE_INVOCATION)
                return true;
    return false;
}

void sw_opt_optimise(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    if (e->first != e->last) {
        if (has_kills(e))
            run(o, sw_opt_wrap_kills);
        run(o, sw_opt_inline);
        run(o, sw_opt_remove_dead_functions);
    }
    run(o, sw_opt_localise_privates);
    SW_EDIT_EACH (function, e)
        sw_opt_state(o, function)->is_stale = true;
    bool again = true;
    for (unsigned sweep = 0; again && sweep < MOST_SWEEPS; sweep++) {
        SW_EDIT_EACH (function, e)
            if (sw_opt_may_change(function) && sw_opt_state(o, function)->is_stale)
                improve_values(o, function);
        run(o, sw_opt_remove_dead_code);
        again = false;
        SW_EDIT_EACH (function, e)
            again |= sw_opt_may_change(function) && improve_flow(o, function);
    }
}

void sw_opt_optimise_for_size(sw_optimiser *o)
{
    sw_opt_optimise(o);
    run(o, sw_opt_remove_dead_members);
    run(o, sw_opt_unify_constants);
    run(o, sw_opt_remove_dead_code);
}

void sw_opt_legalise(sw_optimiser *o)
{
    o->legalising = true;
    o->split_limit = SW_OPT_MOST_MEMBERS;
    sw_opt_optimise(o);
    run(o, sw_opt_flatten_resource_arrays);
    run(o, sw_opt_remove_dead_code);
    run(o, sw_opt_trim_interfaces);
    run(o, sw_opt_fix_extended_opcodes);
    o->legalising = false;
}
