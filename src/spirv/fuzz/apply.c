/* apply.c - from a record to a change: descriptors, the checks that all kinds share, and fresh ids. */
#include "spirv/fuzz/fuzzer.h"

/* The code that an effect emits takes its ids from the front of its range, so they do not depend on which
 * types and constants it has to declare. The reach keeps a log from asking for vast tables. */
enum { RESERVED_IDS = 32, ID_REACH = 1 << 20 };

const sw_fuzz_kind *sw_fuzz_kind_at(size_t index)
{
    const sw_fuzz_kind *tables[] = {sw_declaration_kinds, sw_block_kinds,    sw_region_kinds,
                                    sw_synonym_kinds,     sw_constant_kinds, sw_operation_kinds};
    for (size_t i = 0; i < SW_COUNT_OF(tables); i++)
        for (const sw_fuzz_kind *kind = tables[i]; kind->described.name; kind++)
            if (index-- == 0)
                return kind;
    return NULL;
}

const sw_transformation_kind *sw_transformation_kind_at(size_t index)
{
    const sw_fuzz_kind *kind = sw_fuzz_kind_at(index);
    return kind ? &kind->described : NULL;
}

static bool sees_other_lanes(const sw_edit_inst *inst)
{
    switch (sw_spirv_find_opcode(inst->opcode)->instruction_class) {
    case SPV_CLASS_GROUP:
    case SPV_CLASS_NON_UNIFORM:
    case SPV_CLASS_DERIVATIVE:
    case SPV_CLASS_IMAGE:
    case SPV_CLASS_TENSOR:
    case SPV_CLASS_RESERVED:
    case SPV_CLASS_EXCLUDE: return true;
    default: return inst->set == SPV_SET_AMD_BALLOT || inst->opcode == SPV_OP_TYPE_COOPERATIVE_MATRIX_KHR;
    }
}

void sw_start_fuzzer(sw_fuzzer *f, sw_editor *editor, const sw_uniforms *uniforms)
{
    const sw_edit_block *entry_points = &editor->sections[SW_SECTION_ENTRY_POINTS];
    sw_map empty = {.arena = editor->arena};
    *f = (sw_fuzzer){editor, &editor->arena->context->scratch,
                     .facts = {uniforms, empty, empty, empty, empty}};
    f->is_shader = sw_edit_has_capability(editor, SPV_CAPABILITY_SHADER);
    f->is_compute = f->is_fragment = entry_points->first;
    SW_EDIT_EACH (inst, entry_points) {
        f->is_compute &=
            inst->opcode == SPV_OP_ENTRY_POINT && inst->words[1] == SPV_EXECUTION_MODEL_GL_COMPUTE;
        f->is_fragment &=
            inst->opcode == SPV_OP_ENTRY_POINT && inst->words[1] == SPV_EXECUTION_MODEL_FRAGMENT;
    }
    f->may_diverge = true;
    SW_EDIT_EACH_IN_MODULE (inst, editor)
        f->may_diverge &= !sees_other_lanes(inst);
    f->computes[0][0] = sw_edit_has_capability(editor, SPV_CAPABILITY_FLOAT16);
    f->computes[1][0] = sw_edit_has_capability(editor, SPV_CAPABILITY_INT16);
    f->computes[1][1] = sw_edit_has_capability(editor, SPV_CAPABILITY_INT8);
}

/* These two step through a function, labels included. */
static sw_edit_inst *following(const sw_edit_inst *inst)
{
    const sw_edit_block *block = inst->block;
    return inst == block->label ? block->first
           : inst->next         ? inst->next
           : block->next        ? block->next->label
                                : NULL;
}

static const sw_edit_inst *preceding(const sw_edit_inst *inst)
{
    const sw_edit_block *block = inst->block;
    return inst != block->label ? inst->previous ? inst->previous : block->label
           : block->previous    ? block->previous->last
                                : NULL;
}

/* What the input had is there in every subsequence, so a base among that is best, unless getting from it
 * means counting what was added. */
sw_instruction_descriptor sw_describe_instruction(const sw_fuzzer *f, const sw_edit_inst *inst)
{
    sw_instruction_descriptor found = {inst->id, inst->opcode, 0};
    uint32_t skip = 0;
    for (const sw_edit_inst *base = inst; !inst->id && (base = preceding(base));) {
        bool is_original = sw_edit_origin(f->editor, base);
        if (base->opcode == inst->opcode && !is_original && found.base)
            break;
        skip += base->opcode == inst->opcode;
        if (base->id && (!found.base || is_original))
            found = (sw_instruction_descriptor){base->id, inst->opcode, skip};
        if (base->id && (is_original || !sw_edit_origin(f->editor, inst)))
            break;
    }
    return found;
}

static sw_edit_inst *look_up(const sw_fuzzer *f, sw_instruction_descriptor descriptor)
{
    sw_edit_inst *inst = def_of(f, descriptor.base);
    if (!inst->block || !inst->block->label)
        return NULL;
    while (inst && (inst->opcode != descriptor.opcode || descriptor.skip-- > 0))
        inst = following(inst);
    return inst;
}

static bool is_reachable(sw_fuzzer *f, const sw_edit_block *block)
{
    const sw_spirv_flow *flow = sw_fuzz_flow(f, block);
    return sw_is_reachable(&flow->dominators, block->number);
}

static sw_edit_inst *place_before(sw_edit_inst *inst)
{
    if (inst == inst->block->last)
        return sw_edit_bottom_of(inst->block).before;
    return sw_can_insert_before(inst) ? inst : NULL;
}

static bool complete_use(sw_fuzzer *f, sw_change *change)
{
    const sw_edit_inst *inst = change->at;
    if (!sw_is_replaceable(f, inst, change->word))
        return false;
    change->id = inst->words[change->word];
    change->type = def_of(f, change->id)->type;
    if (inst->opcode == SPV_OP_PHI)
        change->before = place_before(sw_edit_block_named(f->editor, inst->words[change->word + 1])->last);
    return change->before && is_reachable(f, change->before->block);
}

bool sw_complete_change(sw_fuzzer *f, const sw_fuzz_kind *kind, sw_change *change)
{
    sw_transformation_subject subject = kind->described.subject;
    if (subject == SW_ON_MODULE)
        return true;
    if (!change->at || (change->at->opcode == SPV_OP_LABEL) != (subject == SW_ON_BLOCK))
        return false;
    change->block = change->at->block;
    if (!is_reachable(f, change->block))
        return false;
    sw_arena_rewind(f->scratch, f->after_flow);
    change->before = place_before(subject == SW_ON_BLOCK ? change->block->last : change->at);
    if (subject == SW_ON_REGION)
        return change->end && change->end->block->function == change->block->function &&
               is_reachable(f, change->end->block);
    return subject != SW_ON_USE || complete_use(f, change);
}

static bool has_sound_numbers(const sw_fuzzer *f, const sw_fuzz_kind *kind, const sw_transformation *self)
{
    for (size_t i = 0; i < SW_TRANSFORMATION_VALUES; i++)
        if (kind->limits[i] && self->values[i] >= kind->limits[i])
            return false;
    const sw_editor *editor = f->editor;
    return self->fresh >= editor->ids.count && self->fresh - editor->first_fresh_id < ID_REACH &&
           self->fresh < SW_SPIRV_USUAL_MAX_BOUND - UINT16_MAX && self->list_count <= UINT16_MAX &&
           (self->list || !self->list_count);
}

bool sw_try_transformation(sw_fuzzer *f, const sw_transformation *transformation)
{
    sw_transformation self = *transformation;
    const sw_fuzz_kind *kind = sw_fuzz_kind_at(self.kind);
    if (!kind || !has_sound_numbers(f, kind, &self))
        return false;
    if (kind->described.subject == SW_ON_BLOCK)
        self.at = (sw_instruction_descriptor){self.at.base, SPV_OP_LABEL, 0};
    if (kind->described.subject == SW_ON_BLOCK && !sw_edit_block_named(f->editor, self.at.base))
        return false;
    sw_change change = {.list = {self.list, (uint32_t)self.list_count},
                        .at = look_up(f, self.at),
                        .end = look_up(f, self.end),
                        .word = self.word};
    memcpy(change.values, self.values, sizeof change.values);
    if (!sw_complete_change(f, kind, &change) || !kind->holds(f, &change))
        return false;

    f->next_id = self.fresh;
    f->last_id = self.fresh + RESERVED_IDS - 1;
    while (f->editor->ids.count <= f->last_id)
        sw_edit_fresh_id(f->editor);
    if (change.before)
        f->cursor = sw_edit_before(change.before);
    kind->apply(f, &change);
    f->flow_function = NULL;
    self.list = sw_copy(f->editor->arena, self.list, self.list_count, sizeof(uint32_t));
    SW_PUSH(f->editor->arena, &f->applied, self);
    return true;
}
