/* mend.c - restoring the rules on where a value may be used, after edges have been added or code has moved.
 */
#include "spirv/opt/passes.h"

/* Dominance. A value that no longer dominates a use travels through a variable. A pointer or an image cannot,
 * so it is computed again. */

typedef struct mender {
    sw_optimiser *o;
    sw_edit_function *function;
    sw_dominators tree;
    sw_map variables; /* by value */
    SW_VECTOR(sw_edit_inst *) pending;
} mender;

static bool may_repeat(const mender *m, sw_edit_inst *def)
{
    if (!(sw_opt_holdings(m->o, def->type) & SW_OPT_HOLDS_HANDLE))
        return false;
    return def->opcode == SPV_OP_LOAD ? sw_opt_is_read_only(m->o, sw_opt_root_of(m->o, def->words[3]))
                                      : sw_opt_nature_of(m->o, def) <= SW_OPT_IN_BLOCK;
}

static uint32_t through_variable(mender *m, sw_edit_cursor at, sw_edit_inst *def, uint32_t type,
                                 uint32_t conversion)
{
    sw_editor *e = m->o->editor;
    uint32_t *variable = sw_map_slot(&m->variables, def->id);
    if (!*variable) {
        sw_edit_cursor after = def->opcode == SPV_OP_PHI ? sw_edit_top_of(def->block) : sw_edit_after(def);
        *variable = sw_edit_add_local(e, m->function, type, 0)->id;
        sw_opt_mark_aliased(m->o, *variable);
        uint32_t stored =
            conversion ? sw_edit_emit(e, after, conversion, type, SW_OPERANDS(def->id))->id : def->id;
        sw_edit_emit(e, after, SPV_OP_STORE, 0, SW_OPERANDS(*variable, stored));
    }
    uint32_t value = sw_edit_emit(e, at, SPV_OP_LOAD, type, SW_OPERANDS(*variable))->id;
    if (conversion)
        value = sw_edit_emit(e, at, conversion, def->type, SW_OPERANDS(value))->id;
    sw_edit_pass_on(e, def->id, value, SPV_DECORATION_NON_UNIFORM);
    return value;
}

/* A narrow number that no local variable may hold travels as a wider one. */
static uint32_t fetch_widened(mender *m, sw_edit_cursor at, sw_edit_inst *def)
{
    sw_editor *e = m->o->editor;
    uint32_t count = sw_edit_member_count(e, def->type);
    const sw_edit_inst *scalar = sw_edit_def(e, count ? sw_edit_member_type(e, def->type, 0) : def->type);
    bool is_float = scalar->opcode == SPV_OP_TYPE_FLOAT;
    uint32_t wide = is_float ? sw_edit_float_type(e, 32) : sw_edit_int_type(e, 32, true);
    return through_variable(m, at, def, count ? sw_edit_vector_type(e, wide, count) : wide,
                            is_float ? SPV_OP_F_CONVERT : SPV_OP_S_CONVERT);
}

static uint32_t fetch(mender *m, sw_edit_cursor at, sw_edit_inst *def)
{
    sw_editor *e = m->o->editor;
    if (may_repeat(m, def)) {
        SW_PUSH(m->o->scratch, &m->pending, sw_edit_repeat(e, at, def));
        return SW_LAST(&m->pending)->id;
    }
    if (sw_opt_holdings(m->o, def->type) & SW_OPT_HOLDS_STORED_ONLY)
        return fetch_widened(m, at, def);
    return through_variable(m, at, def, def->type, 0);
}

static void mend_operands(mender *m, sw_edit_inst *inst)
{
    SW_EDIT_EACH_REFERENCE (word, inst) {
        sw_edit_inst *def = sw_opt_operand(m->o, inst, word);
        if (!def->type || !def->block->label)
            continue;
        bool is_phi = inst->opcode == SPV_OP_PHI;
        sw_edit_block *block = is_phi ? sw_opt_operand(m->o, inst, word + 1)->block : inst->block;
        if (!sw_is_reachable(&m->tree, block->number) ||
            sw_dominates(&m->tree, def->block->number, block->number))
            continue;
        if (sw_edit_is_debug_info(inst)) {
            sw_edit_remove(m->o->editor, inst);
            return;
        }
        inst->words[word] =
            fetch(m, is_phi || inst == block->last ? sw_edit_bottom_of(block) : sw_edit_before(inst), def);
    }
}

bool sw_opt_mend_dominance(sw_optimiser *o, sw_edit_function *function)
{
    mender m = {o, function, sw_opt_flow(o, function).facts.dominators, {.arena = o->scratch}, {0}};
    SW_EDIT_EACH_IN_FUNCTION (inst, function) {
        mend_operands(&m, inst);
        while (m.pending.count)
            mend_operands(&m, SW_POP(&m.pending));
    }
    return m.variables.count;
}

/* Placement. An OpSampledImage must be in the block of each of its users, and debug information must not
 * outlive what it describes. */

static bool describes_nothing(sw_optimiser *o, sw_edit_inst *inst)
{
    SW_EDIT_EACH_REFERENCE (word, inst) {
        const sw_edit_inst *def = sw_opt_operand(o, inst, word);
        if (!def->count || (def->opcode == SPV_OP_SAMPLED_IMAGE && def->block != inst->block))
            return true;
    }
    if (!sw_opt_is_debug(inst, SPV_SHADER_DEBUG_DECLARE))
        return false;
    const sw_edit_inst *declared = sw_opt_operand(o, inst, 6);
    return declared->opcode != SPV_OP_VARIABLE && declared->opcode != SPV_OP_FUNCTION_PARAMETER &&
           !sw_opt_is_debug(declared, SPV_SHADER_DEBUG_INFO_NONE);
}

static bool is_negative(const sw_editor *e, const sw_edit_inst *def)
{
    const sw_edit_inst *type = sw_edit_def(e, def->type);
    return def->opcode == SPV_OP_CONSTANT && type->opcode == SPV_OP_TYPE_INT && type->words[3] &&
           def->words[def->count - 1] >> 31;
}

static uint32_t first_index_of(const sw_edit_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_ACCESS_CHAIN:
    case SPV_OP_IN_BOUNDS_ACCESS_CHAIN: return 4;
    case SPV_OP_PTR_ACCESS_CHAIN:
    case SPV_OP_UNTYPED_ACCESS_CHAIN_KHR:
    case SPV_OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN_KHR: return 5;
    case SPV_OP_UNTYPED_PTR_ACCESS_CHAIN_KHR: return 6;
    default: return 0;
    }
}

/* Such an index is out of range either way, but only as a signed constant is it invalid. */
void sw_opt_mend_indexes(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    bool has_negatives = false;
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_DECLARATIONS])
        has_negatives |= is_negative(e, inst);
    for (sw_edit_function *function = e->first; function && has_negatives && !o->has_addresses;
         function = function->next) {
        SW_EDIT_EACH_IN_FUNCTION (inst, function) {
            uint32_t first = first_index_of(inst);
            for (uint32_t word = first; first && word < inst->count; word++) {
                const sw_edit_inst *index = sw_opt_operand(o, inst, word);
                uint64_t bits;
                if (is_negative(e, index) && sw_edit_scalar_bits(e, index->id, &bits))
                    inst->words[word] = sw_edit_scalar(
                        e, sw_edit_int_type(e, sw_edit_def(e, index->type)->words[2], false), bits);
            }
        }
    }
}

bool sw_opt_mend_placement(sw_optimiser *o, sw_edit_function *function)
{
    if (!o->has_debug_info && (!o->has_sampled_images || function->first == function->last))
        return false;
    SW_EDIT_EACH_IN_FUNCTION (inst, function) {
        if (!sw_edit_is_debug_info(inst)) {
            if (o->has_sampled_images && inst->next)
                sw_edit_bring_sampled_images(o->editor, inst);
        } else if (describes_nothing(o, inst)) {
            sw_edit_remove(o->editor, inst);
        }
    }
    return false;
}

uint32_t sw_opt_described_word(const sw_edit_inst *inst)
{
    if (sw_opt_is_debug(inst, SPV_SHADER_DEBUG_GLOBAL_VARIABLE))
        return 12;
    return sw_opt_is_debug(inst, SPV_SHADER_DEBUG_FUNCTION) && inst->set != SPV_SET_SHADER_DEBUG ? 14 : 0;
}

void sw_opt_forget_the_removed(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    SW_EDIT_EACH (entry, &e->sections[SW_SECTION_ENTRY_POINTS]) {
        uint32_t kept = sw_edit_interface_start(entry);
        for (uint32_t word = kept; word < entry->count; word++)
            if (sw_edit_is_defined(e, entry->words[word]) || entry->kinds[word] != SPV_KIND_ID_REF)
                entry->words[kept++] = entry->words[word];
        sw_edit_remove_words(entry, kept, entry->count - kept);
    }
    const sw_edit_inst *none = NULL;
    for (sw_edit_inst *inst = e->sections[SW_SECTION_DECLARATIONS].first; inst && o->has_debug_info;
         inst = inst->next) {
        uint32_t word = sw_opt_described_word(inst);
        if (sw_opt_is_debug(inst, SPV_SHADER_DEBUG_INFO_NONE))
            none = inst;
        if (!word || word >= inst->count || sw_opt_operand(o, inst, word)->count)
            continue;
        if (!none || none->words[3] != inst->words[3])
            none = sw_edit_emit(e, sw_edit_before(inst), SPV_OP_EXT_INST, inst->type,
                                SW_OPERANDS(inst->words[3], SPV_SHADER_DEBUG_INFO_NONE));
        inst->words[word] = none->id;
    }
}
