/* inline.c - inlining every call that can be, from the top down, so that the work is in proportion to the
 * result.
 *
 * A callee first gets one return, outside every construct. A block's calls are taken last first, so that
 * splitting it moves each instruction once. */
#include "spirv/opt/calls.h"

typedef struct inliner {
    sw_optimiser *o;
    sw_opt_callee *all;
    bool *is_prepared, *is_queued; /* by function */
    sw_ids queue;
    SW_VECTOR(sw_edit_inst *)
    calls; /* still to be tried; each one's mark says if it is in a continue construct */
    sw_edit_inst *call;
    sw_map places, sites; /* for this call: the callee's places and DebugInlinedAt, to their copies */
} inliner;

/* Debug information */

static uint32_t line_of_call(const inliner *in, const sw_edit_place *place)
{
    const sw_edit_inst *debug_line = place->parts[SW_PLACE_DEBUG_LINE], *line = place->parts[SW_PLACE_LINE];
    uint32_t number = line ? line->words[2] : 0;
    if (place->parts[SW_PLACE_SCOPE]->set != SPV_SET_SHADER_DEBUG)
        return number;
    return debug_line ? debug_line->words[6] : sw_edit_uint(in->o->editor, number);
}

/* The callee's chain of DebugInlinedAt, which may be empty, with this call at its end. */
static uint32_t site_within_call(inliner *in, uint32_t site)
{
    sw_editor *e = in->o->editor;
    sw_ids uncopied = {0};
    for (; !sw_map_get(&in->sites, site) && uncopied.count < e->ids.count;
         site = sw_edit_word(sw_edit_def(e, site), 7)) {
        SW_PUSH(in->o->scratch, &uncopied, site);
        if (!site)
            break;
    }
    const sw_edit_place *place = &e->places.items[in->call->place];
    const sw_edit_inst *scope = place->parts[SW_PLACE_SCOPE];
    uint32_t outer = sw_map_get(&in->sites, site);
    while (uncopied.count) {
        site = SW_POP(&uncopied);
        const sw_edit_inst *old = sw_edit_def(e, site);
        uint32_t words[] = {scope->words[3], SPV_SHADER_DEBUG_INLINED_AT,
                            site ? sw_edit_word(old, 5) : line_of_call(in, place),
                            site ? sw_edit_word(old, 6) : scope->words[5],
                            site ? outer : sw_edit_word(scope, 6)};
        outer = sw_edit_add(e, SW_SECTION_DECLARATIONS, SPV_OP_EXT_INST, scope->type,
                            (sw_operands){words, words[4] ? 5 : 4})
                    ->id;
        *sw_map_slot(&in->sites, site) = outer;
    }
    return outer;
}

static uint32_t place_within_call(inliner *in, uint32_t number)
{
    sw_editor *e = in->o->editor;
    sw_edit_place place = e->places.items[number];
    const sw_edit_inst *scope = place.parts[SW_PLACE_SCOPE];
    if (!scope || !e->places.items[in->call->place].parts[SW_PLACE_SCOPE])
        return number;
    if (sw_map_get(&in->places, number))
        return sw_map_get(&in->places, number);
    /* Places that shared a scope go on sharing one. */
    uint64_t scope_key = sw_pair_key(scope->id, 0);
    uint32_t sibling = sw_map_get(&in->places, scope_key);
    place.parts[SW_PLACE_SCOPE] =
        sibling ? e->places.items[sibling].parts[SW_PLACE_SCOPE]
                : sw_edit_make(e, SPV_OP_EXT_INST, scope->type, 0,
                               SW_OPERANDS(scope->words[3], scope->words[4], scope->words[5],
                                           site_within_call(in, sw_edit_word(scope, 6))));
    SW_PUSH(e->arena, &e->places, place);
    *sw_map_slot(&in->places, scope_key) = e->places.count - 1;
    return *sw_map_slot(&in->places, number) = e->places.count - 1;
}

/* Copying */

static void copy_instruction(inliner *in, sw_edit_inst *inst, sw_edit_cursor at)
{
    sw_editor *e = in->o->editor;
    if (sw_opt_is_debug(inst, SPV_SHADER_DEBUG_FUNCTION_DEFINITION))
        return;
    sw_edit_inst *copy = sw_edit_copy(e, inst);
    if (in->o->has_debug_info)
        copy->place = place_within_call(in, copy->place);
    if (inst->opcode == SPV_OP_FUNCTION_CALL) {
        copy->mark = inst->mark || in->call->mark;
        SW_PUSH(in->o->scratch, &in->calls, copy);
    }
    if (!sw_spirv_is_variable(inst->opcode)) {
        sw_edit_insert(e, at, copy);
        return;
    }
    sw_edit_block *entry = at.block->function->first;
    sw_edit_insert(e, (sw_edit_cursor){entry, entry->first}, copy);
    uint32_t initialiser = inst->opcode == SPV_OP_VARIABLE ? 4 : 5;
    if (copy->count > initialiser) {
        sw_edit_emit(e, at, SPV_OP_STORE, 0, SW_OPERANDS(copy->id, copy->words[initialiser]));
        sw_edit_remove_words(copy, initialiser, 1);
    }
}

/* Gives the returned value, or 0. */
static uint32_t copy_blocks(inliner *in, const sw_edit_function *callee)
{
    sw_editor *e = in->o->editor;
    sw_edit_empty_loop_header(e, in->call->block);
    sw_edit_block *block = in->call->block, *rest = sw_edit_split_block(e, in->call, 0);
    sw_edit_map(e, sw_edit_label(callee->first), sw_edit_label(block));
    SW_EDIT_EACH (source, callee)
        sw_edit_map_block(e, source);
    uint32_t result = 0;
    SW_EDIT_EACH (source, callee) {
        if (source != callee->first)
            block = sw_edit_add_block(e, block->function, block, sw_edit_copy_of(e, sw_edit_label(source)));
        SW_EDIT_EACH (inst, source)
            copy_instruction(in, inst, sw_edit_end_of(block));
        if (sw_spirv_is_return(block->last->opcode)) {
            result = sw_edit_word(block->last, 1);
            sw_edit_rewrite(e, block->last, SPV_OP_BRANCH, 0, SW_OPERANDS(sw_edit_label(rest)));
        }
    }
    return result;
}

static uint32_t copy_only_block(inliner *in, const sw_edit_block *source)
{
    sw_editor *e = in->o->editor;
    for (sw_edit_inst *inst = source->first; inst != source->last; inst = inst->next)
        copy_instruction(in, inst, sw_edit_before(in->call));
    return sw_edit_copy_of(e, sw_edit_resolved(e, sw_edit_word(source->last, 1)));
}

static void map_parameters(inliner *in, const sw_edit_function *callee)
{
    sw_editor *e = in->o->editor;
    uint32_t word = 4;
    for (const sw_edit_inst *parameter = callee->head.first->next; parameter;
         parameter = parameter->next, word++) {
        uint32_t argument = sw_edit_word(in->call, word);
        if (sw_edit_find_decoration(e, parameter->id, SPV_DECORATION_NON_UNIFORM)) {
            argument = sw_edit_emit(e, sw_edit_before(in->call), SPV_OP_COPY_OBJECT, parameter->type,
                                    SW_OPERANDS(argument))
                           ->id;
            sw_edit_decorate(e, argument, SW_OPERANDS(SPV_DECORATION_NON_UNIFORM));
        }
        sw_edit_map(e, parameter->id, argument);
    }
}

static void inline_call(inliner *in, const sw_edit_function *callee)
{
    sw_editor *e = in->o->editor;
    in->places = in->sites = (sw_map){.arena = in->o->scratch};
    map_parameters(in, callee);
    bool is_one_block = callee->first == callee->last && sw_spirv_is_return(callee->first->last->opcode);
    uint32_t result = is_one_block ? copy_only_block(in, callee->first) : copy_blocks(in, callee);
    sw_edit_forget_copies(e);
    if (sw_edit_def(e, in->call->type)->opcode == SPV_OP_TYPE_VOID)
        sw_edit_remove(e, in->call);
    else
        sw_opt_forward(in->o, in->call, result ? result : sw_edit_undef(e, in->call->type));
}

/* Choosing */

/* Would the argument lose what the parameter's decorations give it: a copy, or care with its memory? */
static bool parameters_matter(const inliner *in, const sw_edit_function *callee)
{
    uint32_t word = 4;
    for (const sw_edit_inst *parameter = callee->head.first->next; parameter;
         parameter = parameter->next, word++) {
        SW_EDIT_EACH_NOTE (note, in->o->editor, parameter->id) {
            uint32_t kind = sw_edit_decoration_kind(note);
            if (kind == SPV_DECORATION_FUNC_PARAM_ATTR &&
                note->words[3] == SPV_FUNCTION_PARAMETER_ATTRIBUTE_BY_VAL)
                return true;
            if ((kind == SPV_DECORATION_VOLATILE || kind == SPV_DECORATION_COHERENT) && !in->o->legalising &&
                !sw_opt_may_be(in->o, sw_opt_root_of(in->o, sw_edit_word(in->call, word)), kind))
                return true;
        }
    }
    return false;
}

static bool may_inline(const inliner *in, const sw_opt_callee *callee)
{
    const sw_edit_function *function = callee->function;
    return sw_opt_may_change(function) && !callee->is_recursive && callee->size <= in->o->growth_left &&
           !(function->head.first->words[3] & SPV_FUNCTION_CONTROL_DONT_INLINE) &&
           !(in->call->mark && callee->kills) && !parameters_matter(in, function);
}

static void enqueue(inliner *in, uint32_t mark)
{
    if (!in->is_queued[mark])
        SW_PUSH(in->o->scratch, &in->queue, mark);
    in->is_queued[mark] = true;
}

static void inline_into(inliner *in, sw_edit_function *function)
{
    sw_optimiser *o = in->o;
    SW_EDIT_EACH_IN_FUNCTION (inst, function)
        if (inst->opcode == SPV_OP_FUNCTION_CALL)
            SW_PUSH(o->scratch, &in->calls, inst);
    while (in->calls.count) {
        in->call = SW_POP(&in->calls);
        sw_edit_resolve(o->editor, in->call);
        sw_edit_function *target = sw_edit_function_named(o->editor, in->call->words[3]);
        if (!target)
            continue;
        const sw_opt_callee *callee = &in->all[target->mark];
        if (!may_inline(in, callee)) {
            enqueue(in, target->mark);
            continue;
        }
        if (!in->is_prepared[target->mark])
            sw_opt_merge_ends(o, target, callee->is_continued);
        in->is_prepared[target->mark] = true;
        o->growth_left -= callee->size;
        inline_call(in, target);
        sw_opt_forget_flow(o, function);
    }
    in->is_prepared[function->mark] = false;
}

void sw_opt_inline(sw_optimiser *o)
{
    inliner in = {.o = o, .all = sw_opt_survey_calls(o)};
    in.is_prepared = SW_NEW(o->scratch, bool, o->functions.count);
    in.is_queued = SW_NEW(o->scratch, bool, o->functions.count);
    SW_EDIT_EACH (function, o->editor)
        if (in.all[function->mark].is_root)
            enqueue(&in, function->mark);
    for (uint32_t at = 0; at < in.queue.count; at++) {
        sw_opt_callee *caller = &in.all[in.queue.items[at]];
        if (!caller->callees.count)
            continue;
        if (sw_opt_may_change(caller->function))
            inline_into(&in, caller->function);
        else
            SW_EACH (callee, &caller->callees)
                enqueue(&in, *callee);
    }
}
