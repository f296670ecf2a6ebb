/* instructions.c - passes that take out instructions, in functions and outside them. */
#include "base/bits.h"
#include "spirv/reduce/reducer.h"
#include "spirv/types.h"

static bool is_debug_information(const sw_edit_inst *inst)
{
    return sw_spirv_find_opcode(inst->opcode)->instruction_class == SPV_CLASS_DEBUG ||
           sw_edit_is_debug_info(inst);
}

static bool shapes_flow(const sw_edit_inst *inst)
{
    const sw_edit_block *block = inst->block;
    return block->label ? inst == block->last || inst == sw_edit_merge_of(block)
                        : block->function && inst->opcode != SPV_OP_EXT_INST;
}

static bool is_code(const sw_edit_inst *inst)
{
    return inst->block->label && !shapes_flow(inst) && !is_debug_information(inst);
}

static bool has_effect(const sw_edit_inst *inst)
{
    return is_code(inst) && (!inst->id || inst->opcode == SPV_OP_FUNCTION_CALL ||
                             sw_spirv_find_opcode(inst->opcode)->instruction_class == SPV_CLASS_ATOMIC);
}

static bool is_value(const sw_edit_inst *inst)
{
    return is_code(inst) && inst->id;
}

/* An instruction that was needed may cease to be, once its result or the pointer that it writes has other
 * users. */
static uint64_t name_of(const sw_edit_uses *uses, const sw_edit_inst *inst)
{
    uint32_t id = inst->id ? inst->id : sw_edit_word(inst, 1);
    uint64_t name = sw_hash_mix(inst->opcode, sw_pair_key(id, sw_edit_uses_of(uses, id).count));
    for (uint32_t word = 2; !inst->id && word < inst->count; word++)
        name = sw_hash_mix(name, inst->words[word]);
    return name;
}

static void offer_to_drop(sw_reducer *r, const sw_edit_uses *uses, sw_edit_inst *inst)
{
    if (may_change(r, inst->block->function) && takes_named(r, name_of(uses, inst)))
        sw_drop(r, inst);
}

static void drop_those(sw_reducer *r, bool (*test)(const sw_edit_inst *))
{
    sw_edit_uses uses = sw_edit_find_uses(r->editor, r->arena);
    SW_EDIT_EACH_IN_MODULE (inst, r->editor)
        if (test(inst))
            offer_to_drop(r, &uses, inst);
}

void sw_reduce_debug_information(sw_reducer *r)
{
    drop_those(r, is_debug_information);
}

void sw_reduce_effects(sw_reducer *r)
{
    drop_those(r, has_effect);
}

void sw_reduce_values(sw_reducer *r)
{
    drop_those(r, is_value);
}

/* What neither the entry points nor the judge need */

typedef struct marker {
    sw_reducer *r;
    sw_bits needed;
    sw_ids pending;
    sw_edit_uses uses;
} marker;

static void need_operands(marker *self, const sw_edit_inst *inst, uint32_t end)
{
    SW_EDIT_EACH_REFERENCE (word, inst)
        if (word < end && sw_bits_add(self->needed, inst->words[word]))
            SW_PUSH(self->r->arena, &self->pending, inst->words[word]);
}

static void need_function(marker *self, const sw_edit_function *function)
{
    SW_EDIT_EACH (inst, &function->head)
        need_operands(self, inst, inst->count);
    SW_EDIT_EACH_IN_FUNCTION (inst, function) {
        if (shapes_flow(inst) || has_effect(inst) ||
            sw_map_get(self->r->refused, name_of(&self->uses, inst))) {
            sw_bits_add(self->needed, inst->id);
            need_operands(self, inst, inst->count);
        }
    }
}

static void follow(marker *self)
{
    while (self->pending.count) {
        const sw_edit_inst *def = sw_edit_def(self->r->editor, SW_POP(&self->pending));
        if (def->opcode == SPV_OP_FUNCTION)
            need_function(self, def->block->function);
        else
            need_operands(self, def, def->count);
    }
}

static marker find_needed(sw_reducer *r, bool by_any_function)
{
    sw_editor *editor = r->editor;
    marker self = {r, sw_bits_new(r->arena, editor->ids.count), {0}, sw_edit_find_uses(editor, r->arena)};
    SW_EDIT_EACH (inst, &editor->sections[SW_SECTION_ENTRY_POINTS])
        need_operands(&self, inst, sw_edit_interface_start(inst));
    SW_EDIT_EACH (inst, &editor->sections[SW_SECTION_EXECUTION_MODES])
        need_operands(&self, inst, inst->count);
    SW_EDIT_EACH (inst, &editor->sections[SW_SECTION_ANNOTATIONS])
        if (inst->opcode == SPV_OP_DECORATE && inst->words[2] == SPV_DECORATION_BUILT_IN &&
            inst->words[3] == SPV_BUILT_IN_WORKGROUP_SIZE)
            need_operands(&self, inst, inst->count);
    SW_EDIT_EACH (function, editor)
        if (by_any_function)
            need_function(&self, function);
    follow(&self);
    return self;
}

static void drop_function(sw_reducer *r, sw_edit_function *function)
{
    SW_EDIT_EACH (inst, &function->tail)
        if (inst->opcode != SPV_OP_FUNCTION_END)
            sw_drop(r, inst);
    sw_edit_remove_function(r->editor, function);
}

void sw_reduce_functions(sw_reducer *r)
{
    sw_bits needed = find_needed(r, false).needed;
    SW_EDIT_EACH (function, r->editor)
        if (!r->target && !sw_bits_has(needed, function->head.first->id) && takes(r))
            drop_function(r, function);
}

void sw_reduce_unused(sw_reducer *r)
{
    marker found = find_needed(r, true);
    SW_EDIT_EACH_IN_MODULE (inst, r->editor)
        if (inst->id && !shapes_flow(inst) && !sw_bits_has(found.needed, inst->id))
            offer_to_drop(r, &found.uses, inst);
}

/* Simpler values */

/* A chain of computations gets shorter, and still leads from its start to its end. */
void sw_reduce_to_operands(sw_reducer *r)
{
    SW_EDIT_EACH_IN_MODULE (inst, r->editor) {
        if (!is_value(inst) || !may_change(r, inst->block->function) ||
            (inst->opcode == SPV_OP_PHI && inst->count != 5))
            continue;
        uint32_t chosen = 0;
        SW_EDIT_EACH_REFERENCE (word, inst) {
            uint32_t id = sw_edit_resolved(r->editor, inst->words[word]);
            const sw_edit_inst *def = sw_edit_def(r->editor, id);
            if (!chosen && def->type == inst->type && def != inst && def->opcode != SPV_OP_FUNCTION &&
                def->block->function)
                chosen = id;
        }
        if (chosen && takes(r)) {
            sw_edit_replace(r->editor, inst->id, chosen);
            sw_edit_remove(r->editor, inst);
        }
    }
}

/* Each becomes the first of its type. */
void sw_reduce_constants(sw_reducer *r)
{
    sw_map firsts = {.arena = r->arena};
    SW_EDIT_EACH (inst, &r->editor->sections[SW_SECTION_DECLARATIONS]) {
        if (r->target || (!sw_spirv_declares_constant(inst->opcode) && inst->opcode != SPV_OP_UNDEF))
            continue;
        uint32_t *first = sw_map_slot(&firsts, inst->type);
        if (!*first) {
            *first = inst->id;
            if (inst->opcode == SPV_OP_CONSTANT_COMPOSITE && takes(r))
                sw_edit_rewrite(r->editor, inst, SPV_OP_CONSTANT_NULL, inst->type, SW_NO_OPERANDS);
        } else if (takes(r)) {
            sw_edit_replace(r->editor, inst->id, *first);
            sw_edit_remove(r->editor, inst);
        }
    }
}

/* Capabilities, entry points, modes, decorations and initialisers. The validator says which are needed. */
void sw_reduce_preamble(sw_reducer *r)
{
    SW_EDIT_EACH_IN_MODULE (inst, r->editor) {
        bool is_early = !inst->block->function && inst->block < &r->editor->sections[SW_SECTION_DECLARATIONS];
        if (!may_change(r, inst->block->function))
            continue;
        if (is_early && inst->opcode != SPV_OP_MEMORY_MODEL && takes(r))
            sw_drop(r, inst);
        else if (inst->opcode == SPV_OP_VARIABLE && inst->count == 5 && takes(r))
            sw_edit_remove_words(inst, 4, 1);
    }
}
