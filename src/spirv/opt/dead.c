/* dead.c - removing all that nothing can observe, from the whole module in one sweep.
 *
 * Life spreads from entry points, exports and effects to what they use. Some instructions instead wait on
 * another: a store on its variable, if only this module could read that; and a branch on its construct, which
 * lives when anything in it does. Debug information is looked at last, and never keeps code. */
#include "spirv/opt/calls.h"
#include "spirv/types.h"

/* An instruction's `mark` is LIVE, or else the first of those that wait on it. */
#define LIVE UINT32_MAX

typedef struct waiter {
    sw_edit_inst *inst;
    uint32_t next;
} waiter;

typedef struct collector {
    sw_optimiser *o;
    sw_editor *e;
    SW_VECTOR(waiter) pending; /* each has just come to life, with the first that waited on it */
    SW_VECTOR(waiter) waiters; /* from 1 */
    SW_VECTOR(sw_edit_inst *) descriptions;
    sw_edit_inst **
        *guards; /* by function and block: the merge instruction of the innermost construct, or NULL */
    bool *kept_places;
} collector;

static inline void keep(collector *c, sw_edit_inst *inst)
{
    if (inst->mark != LIVE)
        SW_PUSH(c->o->scratch, &c->pending, (waiter){inst, inst->mark});
    inst->mark = LIVE;
}

static void keep_with(collector *c, sw_edit_inst *inst, sw_edit_inst *other)
{
    if (!other || other->mark == LIVE) {
        keep(c, inst);
        return;
    }
    SW_PUSH(c->o->scratch, &c->waiters, (waiter){inst, other->mark});
    other->mark = c->waiters.count - 1;
}

/* Functions */

static sw_edit_inst *header_of(sw_edit_flow flow, uint32_t construct)
{
    const sw_construct *found = &flow.facts.constructs.items[construct];
    if (found->kind == SW_CONSTRUCT_CASE || found->kind == SW_CONSTRUCT_CONTINUE)
        found = &flow.facts.constructs.items[found->parent];
    return found->header ? sw_edit_merge_of(flow.blocks[found->header]) : NULL;
}

static void keep_ways_into(collector *c, sw_edit_flow flow, uint32_t block, sw_edit_inst *merge)
{
    sw_ids predecessors = sw_list(flow.facts.graph.predecessors, block);
    SW_EACH (from, &predecessors)
        keep_with(c, flow.blocks[*from]->last, merge);
}

/* A selection's header is outside it, but for its branch. A loop that never ends is an effect. */
static void tie_branches(collector *c, sw_edit_function *function)
{
    sw_edit_flow flow = sw_opt_flow(c->o, function);
    sw_edit_inst **guards = c->guards[function->mark] =
        SW_NEW(c->o->scratch, sw_edit_inst *, flow.facts.graph.limit);
    SW_EDIT_EACH (block, function) {
        const sw_block_structure *structure = &flow.facts.blocks[block->number];
        sw_edit_inst *merge = sw_edit_merge_of(block), *inside = header_of(flow, structure->inside);
        guards[block->number] =
            merge && !structure->continue_target ? header_of(flow, structure->around) : inside;
        keep_with(c, block->last, inside);
        if (!merge)
            continue;
        if (structure->continue_target && !sw_is_reachable(&flow.facts.dominators, structure->merge))
            keep(c, merge);
        if (structure->continue_target) {
            keep_ways_into(c, flow, structure->continue_target, merge);
            if (header_of(flow, structure->around))
                keep_with(c, header_of(flow, structure->around), merge);
        }
        keep_ways_into(c, flow, structure->merge, merge);
        sw_ids cases = sw_list(flow.facts.graph.successors, block->number);
        if (structure->switches)
            SW_EACH (target, &cases)
                keep_ways_into(c, flow, *target, merge);
    }
}

/* The variable whose reading alone could show the store, or NULL. */
static sw_edit_inst *hidden_target(const collector *c, sw_edit_inst *store)
{
    if (store->opcode == SPV_OP_STORE ? sw_edit_word(store, 3) & SPV_MEMORY_ACCESS_VOLATILE
                                      : store->count > 3)
        return NULL;
    if (store->opcode == SPV_OP_COPY_MEMORY && sw_opt_is_fragile(c->o, sw_opt_root_of(c->o, store->words[2])))
        return NULL;
    sw_edit_inst *root = sw_opt_root_of(c->o, store->words[1]);
    if (root->opcode != SPV_OP_VARIABLE || sw_opt_may_be(c->o, root, SPV_DECORATION_VOLATILE) ||
        sw_edit_find_decoration(c->e, root->id, SPV_DECORATION_LINKAGE_ATTRIBUTES))
        return NULL;
    if (root->words[3] == SPV_STORAGE_CLASS_WORKGROUP)
        return sw_edit_find_decoration(c->e, sw_edit_pointee(c->e, root->id), SPV_DECORATION_BLOCK) ? NULL
                                                                                                    : root;
    return root->words[3] == SPV_STORAGE_CLASS_FUNCTION || root->words[3] == SPV_STORAGE_CLASS_PRIVATE ? root
                                                                                                       : NULL;
}

static void enter_function(collector *c, sw_edit_function *function)
{
    bool has_constructs =
        c->o->is_structured && sw_opt_may_change(function) && function->first != function->last;
    SW_EDIT_EACH (parameter, &function->head)
        keep(c, parameter);
    if (has_constructs)
        tie_branches(c, function);
    SW_EDIT_EACH_IN_FUNCTION (inst, function) {
        sw_opt_nature nature = sw_opt_nature_of(c->o, inst);
        if (c->o->has_sample_shading && inst->opcode == SPV_OP_LOAD &&
            sw_opt_asks_for_samples(c->o, sw_opt_root_of(c->o, inst->words[3])))
            keep(c, inst);
        if (nature <= SW_OPT_VALUE && !function->has_unknown)
            continue;
        if (nature == SW_OPT_DESCRIBES && !function->has_unknown)
            SW_PUSH(c->o->scratch, &c->descriptions, inst);
        else if ((inst->opcode == SPV_OP_STORE || inst->opcode == SPV_OP_COPY_MEMORY) &&
                 !function->has_unknown)
            keep_with(c, inst, hidden_target(c, inst));
        else if (nature == SW_OPT_EFFECT || function->has_unknown ||
                 (nature == SW_OPT_FLOW && !has_constructs))
            keep(c, inst);
    }
}

/* Spreading */

static void keep_operands(collector *c, sw_edit_inst *inst, uint32_t first, uint32_t end)
{
    const uint32_t described = inst->set ? sw_opt_described_word(inst) : 0;
    const uint8_t *kinds = inst->kinds;
    for (uint32_t word = first; word < end; word++) {
        if (sw_spirv_is_reference(kinds[word])) {
            sw_edit_inst *def = sw_opt_operand(c->o, inst, word);
            if (def->mark != LIVE &&
                (word != described || (def->opcode != SPV_OP_VARIABLE && def->opcode != SPV_OP_FUNCTION)))
                keep(c, def);
        } else if (kinds[word] == SW_SPIRV_WORD_UNKNOWN) {
            keep(c, sw_edit_def(c->e, inst->words[word]));
        }
    }
}

/* The same for plain ids, with no branch on whether each is alive already. Gives the first word that is not
 * one. */
static uint32_t keep_leading_operands(collector *c, sw_edit_inst *inst)
{
    SW_RESERVE(c->o->scratch, &c->pending, (size_t)c->pending.count + inst->count);
    uint32_t word = inst->type ? 3 : 1, count = c->pending.count;
    for (; word < inst->count && inst->kinds[word] == SPV_KIND_ID_REF; word++) {
        sw_edit_inst *def = sw_opt_operand(c->o, inst, word);
        c->pending.items[count] = (waiter){def, def->mark};
        count += def->mark != LIVE;
        def->mark = LIVE;
    }
    c->pending.count = count;
    if (inst->type) {
        keep(c, sw_opt_operand(c->o, inst, 1));
        inst->type = inst->words[1];
    }
    return word;
}

static void keep_place(collector *c, uint32_t number)
{
    c->kept_places[number] = true;
    for (unsigned part = 0; part < SW_PLACE_PARTS; part++) {
        sw_edit_inst *inst = c->e->places.items[number].parts[part];
        if (inst)
            keep_operands(c, inst, 1, inst->count);
    }
}

static void spread_in_function(collector *c, sw_edit_inst *inst)
{
    sw_edit_block *block = inst->block;
    sw_edit_inst **guards = c->guards[block->function->mark];
    if (!guards)
        return;
    if (guards[block->number])
        keep(c, guards[block->number]);
    if (inst == block->last && sw_edit_merge_of(block))
        keep(c, inst->previous);
    for (uint32_t word = 4; inst->opcode == SPV_OP_PHI && word < inst->count; word += 2)
        keep(c, sw_edit_def(c->e, inst->words[word])->block->last);
}

static void spread(collector *c)
{
    while (c->pending.count) {
        waiter next = SW_POP(&c->pending);
        sw_edit_inst *inst = next.inst;
        for (uint32_t at = next.next; at; at = c->waiters.items[at].next)
            keep(c, c->waiters.items[at].inst);
        uint32_t rest = keep_leading_operands(c, inst);
        if (rest < inst->count)
            keep_operands(c, inst, rest,
                          inst->opcode == SPV_OP_ENTRY_POINT && !c->o->preserve_interface ? 3 : inst->count);
        if (!c->kept_places[inst->place])
            keep_place(c, inst->place);
        if (c->o->has_id_decorations || c->e->has_unknown)
            SW_EDIT_EACH_NOTE (note, c->e, inst->id)
                keep_operands(c, note, 2, note->count);
        if (inst->opcode == SPV_OP_FUNCTION)
            enter_function(c, inst->block->function);
        else if (inst->block->label)
            spread_in_function(c, inst);
    }
}

/* Roots */

static bool is_kept_by(const sw_optimiser *o, const sw_edit_inst *inst, uint32_t decoration, bool is_variable)
{
    switch (decoration) {
    case SPV_DECORATION_BUILT_IN: return inst->type && !is_variable;
    case SPV_DECORATION_SPEC_ID: return o->preserve_spec_constants;
    case SPV_DECORATION_BINDING:
    case SPV_DECORATION_DESCRIPTOR_SET: return o->preserve_bindings;
    case SPV_DECORATION_LINKAGE_ATTRIBUTES: return sw_opt_is_exported(o, inst->id);
    case SPV_DECORATION_LOCATION: /* which is all that NVIDIA's ray tracing names a payload by */
        return is_variable && inst->words[3] >= SPV_STORAGE_CLASS_CALLABLE_DATA_KHR &&
               sw_edit_has_capability(o->editor, SPV_CAPABILITY_RAY_TRACING_NV);
    default: return false;
    }
}

bool sw_opt_clears_shared_blocks(const sw_optimiser *o, const sw_edit_inst *inst)
{
    bool is_untyped = inst->opcode == SPV_OP_UNTYPED_VARIABLE_KHR;
    if ((inst->opcode != SPV_OP_VARIABLE && !is_untyped) || inst->words[3] != SPV_STORAGE_CLASS_WORKGROUP ||
        inst->count <= 4 + is_untyped)
        return false;
    return sw_edit_find_decoration(
        o->editor, is_untyped ? inst->words[4] : sw_edit_pointee(o->editor, inst->id), SPV_DECORATION_BLOCK);
}

bool sw_opt_must_stay(const sw_optimiser *o, const sw_edit_inst *inst)
{
    bool is_variable = sw_spirv_is_variable(inst->opcode);
    if (!inst->id || (inst->type && !is_variable && inst->opcode != SPV_OP_UNDEF &&
                      !sw_spirv_declares_constant(inst->opcode)))
        return true;
    if (sw_opt_clears_shared_blocks(o, inst) || sw_opt_asks_for_samples(o, inst))
        return true;
    SW_EDIT_EACH_NOTE (note, o->editor, inst->id)
        if (is_kept_by(o, inst, sw_edit_decoration_kind(note), is_variable))
            return true;
    return false;
}

/* The others matter only to what names them. */
static bool describes_module(const sw_edit_inst *inst)
{
    uint32_t number = inst->words[4];
    return number == SPV_SHADER_DEBUG_COMPILATION_UNIT || number == SPV_SHADER_DEBUG_GLOBAL_VARIABLE ||
           (number >= SPV_SHADER_DEBUG_MACRO_DEF && number <= SPV_SHADER_DEBUG_ENTRY_POINT);
}

static void consider_declaration(collector *c, sw_edit_inst *inst)
{
    if (inst->opcode == SPV_OP_TYPE_FORWARD_POINTER)
        keep_with(c, inst, sw_opt_operand(c->o, inst, 1));
    else if (sw_edit_is_debug_info(inst) ? describes_module(inst) : sw_opt_must_stay(c->o, inst))
        keep(c, inst);
}

/* The next stage may read an output that this one never writes. */
static void keep_outputs(collector *c, sw_edit_inst *entry)
{
    for (uint32_t word = sw_edit_interface_start(entry); word < entry->count; word++) {
        sw_edit_inst *variable = sw_opt_operand(c->o, entry, word);
        if (sw_edit_word(variable, 3) == SPV_STORAGE_CLASS_OUTPUT)
            keep(c, variable);
    }
}

static void keep_roots(collector *c)
{
    sw_editor *e = c->e;
    for (sw_edit_section section = SW_SECTION_ENTRY_POINTS; section < SW_SECTION_COUNT; section++) {
        SW_EDIT_EACH (inst, &e->sections[section]) {
            if (section == SW_SECTION_DECLARATIONS)
                consider_declaration(c, inst);
            else if (inst->opcode != SPV_OP_STRING && !sw_edit_is_note(inst->opcode))
                keep(c, inst);
        }
    }
    SW_EDIT_EACH (entry, &e->sections[SW_SECTION_ENTRY_POINTS])
        keep_outputs(c, entry);
    SW_EDIT_EACH (function, e) {
        if (sw_opt_is_exported(c->o, function->head.first->id))
            keep(c, function->head.first);
        for (sw_edit_inst *inst = function->tail.first; inst && (inst = inst->next);)
            consider_declaration(c, inst);
    }
}

static bool is_in_live_code(const collector *c, const sw_edit_inst *inst)
{
    sw_edit_inst **guards = c->guards[inst->block->function->mark];
    return !guards || !guards[inst->block->number] || guards[inst->block->number]->mark == LIVE;
}

static void keep_descriptions(collector *c)
{
    SW_EACH (description, &c->descriptions) {
        bool is_kept = is_in_live_code(c, *description);
        SW_EDIT_EACH_REFERENCE (word, *description) {
            const sw_edit_inst *def = sw_opt_operand(c->o, *description, word);
            is_kept &= def->count &&
                       (def->mark == LIVE || (!def->block->function && def->opcode != SPV_OP_VARIABLE));
        }
        if (is_kept)
            keep(c, *description);
    }
}

/* Sweeping */

/* A dead construct's header goes straight to its merge block, and pruning then takes what was inside. */
static void sweep_function(collector *c, sw_edit_function *function)
{
    bool bypassed = false;
    SW_EDIT_EACH (block, function) {
        sw_edit_inst *merge = sw_edit_merge_of(block);
        if (merge && merge->mark != LIVE) {
            sw_edit_rewrite(c->e, block->last, SPV_OP_BRANCH, 0, SW_OPERANDS(merge->words[1]));
            block->last->place = c->kept_places[block->last->place] ? block->last->place : 0;
            bypassed = true;
        }
        for (sw_edit_inst *inst = block->first, *next; inst != block->last; inst = next) {
            next = inst->next;
            if (inst->mark != LIVE)
                sw_edit_remove(c->e, inst);
        }
    }
    if (!bypassed)
        return;
    sw_opt_forget_flow(c->o, function);
    sw_opt_prune(c->o, function);
    sw_opt_state(c->o, function)->is_stale = true;
}

static void sweep_list(collector *c, sw_edit_block *list)
{
    SW_EDIT_EACH (inst, list)
        if (inst->mark != LIVE && inst->opcode != SPV_OP_FUNCTION_END)
            sw_edit_remove(c->e, inst);
}

void sw_opt_remove_dead_code(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    SW_EDIT_EACH (function, e)
        sw_opt_state(o, function);
    collector c = {o, e, .guards = SW_NEW(o->scratch, sw_edit_inst **, o->functions.count),
                   .kept_places = SW_NEW(o->scratch, bool, e->places.count)};
    SW_PUSH(o->scratch, &c.waiters, (waiter){0});
    for (sw_edit_block *list = e->sections; list; list = sw_edit_next_list(e, list)) {
        if (list->label)
            list->label->mark = LIVE;
        SW_EDIT_EACH (inst, list)
            inst->mark = 0;
    }
    e->originals->mark = LIVE;
    keep_roots(&c);
    spread(&c);
    keep_descriptions(&c);
    spread(&c);
    e->unsettled = false; /* all that stays has been resolved */
    sweep_list(&c, &e->sections[SW_SECTION_IMPORTS]);
    sweep_list(&c, &e->sections[SW_SECTION_SOURCES]);
    sweep_list(&c, &e->sections[SW_SECTION_DECLARATIONS]);
    SW_EDIT_EACH (function, e) {
        sweep_list(&c, &function->tail);
        if (function->head.first->mark == LIVE)
            sweep_function(&c, function);
        else
            sw_edit_remove_function(e, function);
    }
    sw_opt_forget_the_removed(o);
}
