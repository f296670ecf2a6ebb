/* calls.c - the call graph, removing functions that nothing needs, and moving OpKill out of the way. */
#include "spirv/opt/calls.h"

#include "spirv/functions.h"

bool sw_opt_is_exported(const sw_optimiser *o, uint32_t id)
{
    const sw_edit_inst *linkage = sw_edit_find_decoration(o->editor, id, SPV_DECORATION_LINKAGE_ATTRIBUTES);
    return linkage && linkage->words[linkage->count - 1] != SPV_LINKAGE_TYPE_IMPORT;
}

static bool ends_invocation(uint32_t opcode)
{
    return sw_spirv_ends_block(opcode) &&
           (opcode < SPV_OP_BRANCH || opcode > SPV_OP_UNREACHABLE || opcode == SPV_OP_KILL);
}

/* Few opcodes can name a function, and all but one are rare. */
static void find_named_functions(sw_optimiser *o, const sw_edit_inst *inst, sw_ids *marks)
{
    if (inst->opcode != SPV_OP_FUNCTION_CALL && inst->opcode != SPV_OP_ENTRY_POINT &&
        inst->opcode < SPV_OP_ENQUEUE_MARKER && !(inst->set && !sw_edit_is_debug_info(inst)) &&
        !o->editor->has_unknown)
        return;
    for (uint32_t word = 1; word < inst->count; word++) {
        if (inst->kinds[word] != SPV_KIND_ID_REF && inst->kinds[word] != SW_SPIRV_WORD_UNKNOWN)
            continue;
        const sw_edit_function *named = sw_edit_function_named(o->editor, inst->words[word]);
        if (named)
            SW_PUSH(o->scratch, marks, named->mark);
    }
}

static void survey_function(sw_optimiser *o, sw_opt_callee *callee, sw_ids *continued)
{
    sw_edit_function *function = callee->function;
    bool has_loops = false;
    SW_EDIT_EACH (block, function) {
        const sw_edit_inst *merge = sw_edit_merge_of(block);
        has_loops |= o->is_structured && merge && merge->opcode == SPV_OP_LOOP_MERGE;
        callee->kills |= block->last && ends_invocation(block->last->opcode);
    }
    SW_EDIT_EACH_IN_FUNCTION (inst, function) {
        callee->size += !sw_edit_is_debug_info(inst);
        uint32_t before = callee->callees.count;
        find_named_functions(o, inst, &callee->callees);
        if (inst->opcode != SPV_OP_FUNCTION_CALL)
            continue;
        inst->mark = false;
        if (has_loops && callee->callees.count > before) {
            sw_edit_flow flow = sw_opt_flow(o, function);
            inst->mark =
                flow.facts.constructs.items[flow.facts.blocks[inst->block->number].inside].continued != 0;
        }
        if (inst->mark)
            SW_PUSH(o->scratch, continued, callee->callees.items[before]);
    }
}

static void spread(sw_optimiser *o, sw_opt_callee *all, sw_ids pending, size_t flag_offset)
{
    while (pending.count) {
        sw_opt_callee *callee = &all[SW_POP(&pending)];
        bool *flag = (bool *)((char *)callee + flag_offset);
        if (!*flag)
            SW_EACH (next, &callee->callees)
                SW_PUSH(o->scratch, &pending, *next);
        *flag = true;
    }
}

static void find_recursion(sw_optimiser *o, sw_opt_callee *all)
{
    sw_edges edges = {0};
    for (uint32_t mark = 0; mark < o->functions.count; mark++)
        SW_EACH (callee, &all[mark].callees)
            SW_PUSH(o->scratch, &edges, (sw_edge){mark, *callee});
    sw_graph calls = sw_make_graph(o->scratch, &edges, o->functions.count, 0);
    const uint32_t *recursion = sw_spirv_find_recursion(o->scratch, &calls);
    for (uint32_t mark = 0; mark < o->functions.count; mark++)
        all[mark].is_recursive = recursion[mark];
}

sw_opt_callee *sw_opt_survey_calls(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    SW_EDIT_EACH (function, e)
        sw_opt_state(o, function);
    sw_opt_callee *all = SW_NEW(o->scratch, sw_opt_callee, o->functions.count);
    sw_ids roots = {0}, continued = {0};
    for (sw_edit_section section = SW_SECTION_ENTRY_POINTS; section < SW_SECTION_COUNT; section++)
        if (section != SW_SECTION_NAMES && section != SW_SECTION_ANNOTATIONS)
            SW_EDIT_EACH (inst, &e->sections[section])
                find_named_functions(o, inst, &roots);
    SW_EDIT_EACH (function, e) {
        all[function->mark].function = function;
        survey_function(o, &all[function->mark], &continued);
        SW_EDIT_EACH (inst, &function->tail)
            find_named_functions(o, inst, &roots);
        if (sw_opt_is_exported(o, function->head.first->id))
            SW_PUSH(o->scratch, &roots, function->mark);
    }
    SW_EACH (root, &roots)
        all[*root].is_root = true;
    spread(o, all, roots, offsetof(sw_opt_callee, is_needed));
    spread(o, all, continued, offsetof(sw_opt_callee, is_continued));
    find_recursion(o, all);
    return all;
}

void sw_opt_remove_dead_functions(sw_optimiser *o)
{
    const sw_opt_callee *all = sw_opt_survey_calls(o);
    SW_EDIT_EACH (function, o->editor)
        if (!all[function->mark].is_needed)
            sw_edit_remove_function(o->editor, function);
    sw_opt_forget_the_removed(o);
}

static uint32_t killer(sw_optimiser *o, uint32_t opcode)
{
    sw_editor *e = o->editor;
    uint32_t *id = &o->killers[opcode == SPV_OP_KILL];
    if (sw_edit_is_defined(e, *id))
        return *id;
    uint32_t type = sw_edit_declare(e, SPV_OP_TYPE_FUNCTION, 0, SW_OPERANDS(sw_edit_void_type(e)));
    sw_edit_function *function = sw_edit_add_function(e, type, 0, 0);
    sw_edit_emit(e, sw_edit_end_of(sw_edit_add_block(e, function, NULL, 0)), opcode, 0, SW_NO_OPERANDS);
    return *id = function->head.first->id;
}

static void wrap_kills_in(sw_optimiser *o, sw_edit_function *function)
{
    sw_editor *e = o->editor;
    uint32_t type = function->head.first->type;
    bool is_void = sw_edit_def(e, type)->opcode == SPV_OP_TYPE_VOID;
    SW_EDIT_EACH (block, function) {
        sw_edit_inst *end = block->last;
        if (end->opcode != SPV_OP_KILL && end->opcode != SPV_OP_TERMINATE_INVOCATION)
            continue;
        uint32_t callee = killer(o, end->opcode);
        sw_edit_emit(e, sw_edit_before(end), SPV_OP_FUNCTION_CALL, sw_edit_void_type(e), SW_OPERANDS(callee));
        uint32_t value = is_void ? 0 : sw_edit_undef(e, type);
        sw_edit_rewrite(e, end, is_void ? SPV_OP_RETURN : SPV_OP_RETURN_VALUE, 0,
                        (sw_operands){&value, !is_void});
    }
}

void sw_opt_wrap_kills(sw_optimiser *o)
{
    const sw_opt_callee *all = sw_opt_survey_calls(o), *end = all + o->functions.count;
    for (const sw_opt_callee *callee = all; callee < end; callee++)
        if (callee->is_continued && callee->kills && callee->size > 1 && sw_opt_may_change(callee->function))
            wrap_kills_in(o, callee->function);
}
