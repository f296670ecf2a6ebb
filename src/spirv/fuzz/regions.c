/* regions.c - transformations of a stretch of code with one way in and one way on: some instructions of a
 * block, or those from one block to a later one with whole constructs between them. */
#include "spirv/edit/copy.h"
#include "spirv/fuzz/fuzzer.h"

/* A copy doubles its region, so without a limit a short log could fill any memory. */
enum { MOST_COPIED = 200, MOST_PASSED = 32 };

typedef struct region {
    sw_map inside;          /* by id: its results, and the labels of its blocks but for the first */
    sw_ids inputs, outputs; /* values of the function that cross its border, each once */
    uint32_t size;
    bool leaves;                               /* the function, or ends the invocation */
    bool needs_all_lanes;                      /* it has a barrier or a call */
    sw_edit_block *head, *first, *last, *tail; /* once cut out: before it, its own two ends, and after it */
} region;

/* The construct that the block's own instructions run in. */
static uint32_t level_of(const sw_spirv_flow *flow, uint32_t block)
{
    const sw_block_structure *structure = &flow->blocks[block];
    return structure->merge ? flow->constructs.items[structure->inside].parent : structure->inside;
}

static bool reach(sw_fuzzer *f, region *self, sw_ids *found, uint32_t block)
{
    uint32_t *slot = block ? sw_map_slot(&self->inside, sw_edit_label(f->flow.blocks[block])) : NULL;
    if (slot && !*slot) {
        *slot = true;
        SW_PUSH(f->scratch, found, block);
    }
    return block != found->items[0];
}

static bool find_blocks(sw_fuzzer *f, region *self, uint32_t first, uint32_t last)
{
    const sw_spirv_flow *flow = &f->flow.facts;
    if (level_of(flow, first) != level_of(flow, last) || !sw_dominates(&flow->dominators, first, last))
        return false;
    sw_ids found = {0};
    SW_PUSH(f->scratch, &found, first);
    for (uint32_t i = 0; i < found.count; i++) {
        uint32_t block = found.items[i];
        sw_ids successors = sw_list(flow->graph.successors, block);
        if (!sw_dominates(&flow->structural_dominators, first, block))
            return false;
        if (block == last)
            continue;
        SW_EACH (next, &successors)
            if (!reach(f, self, &found, *next))
                return false;
        reach(f, self, &found, flow->blocks[block].merge);
        reach(f, self, &found, flow->blocks[block].continue_target);
    }
    for (uint32_t i = 1; i < found.count; i++) {
        sw_ids predecessors = sw_list(flow->graph.predecessors, found.items[i]);
        SW_EACH (other, &predecessors)
            if (*other == last ||
                (*other != first && !sw_map_get(&self->inside, sw_edit_label(f->flow.blocks[*other]))))
                return false;
    }
    return true;
}

typedef SW_VECTOR(const sw_edit_inst *) inst_list;

/* Puts each of the function's instructions in one of the two lists. False if the end is before the start. */
static bool divide(sw_fuzzer *f, const region *self, const sw_change *change, inst_list *inner,
                   inst_list *outer)
{
    SW_EDIT_EACH (block, change->block->function) {
        bool is_inside = sw_map_get(&self->inside, sw_edit_label(block));
        SW_EDIT_EACH (inst, block) {
            if (inst == change->end && !is_inside)
                return false;
            is_inside ^= inst == change->at || inst == change->end;
            SW_PUSH(f->scratch, is_inside ? inner : outer, inst);
        }
    }
    return true;
}

static sw_ids find_crossings(sw_fuzzer *f, const region *self, const inst_list *users, bool defined_inside)
{
    sw_ids values = {0};
    sw_map seen = {.arena = f->scratch};
    SW_EACH (user, users) {
        SW_EDIT_EACH_REFERENCE (word, *user) {
            const sw_edit_inst *def = def_of(f, (*user)->words[word]);
            if (def->type && def->opcode != SPV_OP_FUNCTION && def->block->function &&
                sw_map_get(&self->inside, def->id) == defined_inside && !(*sw_map_slot(&seen, def->id))++)
                SW_PUSH(f->scratch, &values, def->id);
        }
    }
    return values;
}

static bool find_region(sw_fuzzer *f, const sw_change *change, region *self)
{
    const sw_edit_block *last = change->end->block;
    inst_list inner = {0}, outer = {0};
    *self = (region){.inside.arena = f->scratch};
    if (!sw_can_split_before(f, change->at) || !sw_can_split_before(f, change->end) ||
        !find_blocks(f, self, change->block->number, last->number) ||
        !divide(f, self, change, &inner, &outer))
        return false;
    SW_EACH (each, &inner) {
        const sw_edit_inst *inst = *each;
        if (inst->id)
            *sw_map_slot(&self->inside, inst->id) = true;
        self->leaves |=
            inst == inst->block->last && !sw_edit_next_target(inst, 0) && inst->opcode != SPV_OP_UNREACHABLE;
        self->needs_all_lanes |= inst->opcode == SPV_OP_FUNCTION_CALL ||
                                 sw_spirv_find_opcode(inst->opcode)->instruction_class == SPV_CLASS_BARRIER;
    }
    self->size = inner.count;
    self->inputs = find_crossings(f, self, &inner, false);
    self->outputs = find_crossings(f, self, &outer, true);
    return true;
}

/* Could what it defines be passed on from its end, through a phi or a return? */
static bool has_plain_outputs(sw_fuzzer *f, const sw_change *change, const region *self)
{
    SW_EACH (id, &self->outputs)
        if (!sw_is_plain_value(f, *id) || !sw_is_available(f, *id, change->end))
            return false;
    return true;
}

/* The head and the last block are left without terminators. */
static region cut_out(sw_fuzzer *f, const sw_change *change)
{
    region self;
    find_region(f, change, &self);
    self.head = change->block;
    self.first = sw_split_before(f, change->at);
    self.last = change->end->block;
    self.tail = sw_split_before(f, change->end);
    *sw_map_slot(&self.inside, sw_edit_label(self.first)) = true;
    return self;
}

static bool is_inside(const region *self, const sw_edit_block *block)
{
    return sw_map_get(&self->inside, sw_edit_label(block));
}

/* By the editor's map of copies, in the blocks inside the region or in the others. */
static void rename_values(sw_fuzzer *f, const region *self, const sw_edit_function *function, bool inside)
{
    SW_EDIT_EACH_IN_FUNCTION (inst, function)
        SW_EDIT_EACH_REFERENCE (word, inst)
            if (sw_edit_copy_of(f->editor, inst->words[word]) != inst->words[word] &&
                is_inside(self, inst->block) == inside)
                inst->words[word] = sw_edit_copy_of(f->editor, inst->words[word]);
    sw_edit_forget_copies(f->editor);
}

/* Later code takes each output from a phi. `others` are its values from `other`, or NULL to leave them open.
 */
static void join_outputs(sw_fuzzer *f, const region *self, uint32_t other, const uint32_t *others)
{
    uint32_t *phis = SW_NEW(f->scratch, uint32_t, self->outputs.count);
    for (uint32_t i = 0; i < self->outputs.count; i++)
        sw_edit_map(f->editor, self->outputs.items[i], phis[i] = sw_take_id(f));
    rename_values(f, self, self->head->function, false);
    sw_edit_cursor top = {self->tail, self->tail->first};
    for (uint32_t i = 0; i < self->outputs.count; i++) {
        uint32_t id = self->outputs.items[i], type = def_of(f, id)->type;
        uint32_t value = others        ? others[i]
                         : phis[i] % 2 ? sw_edit_undef(f->editor, type)
                                       : sw_splat(f, type, 0);
        sw_edit_insert(f->editor, top,
                       sw_edit_make(f->editor, SPV_OP_PHI, type, phis[i],
                                    SW_OPERANDS(id, sw_edit_label(self->last), value, other)));
    }
}

/* The wrappers' values are a condition, and whether the way that is taken is that of "false". */

static bool may_wrap_in_loop(sw_fuzzer *f, const sw_change *change)
{
    region self;
    return sw_has_condition(f, change->values[0]) && find_region(f, change, &self);
}

static void wrap_in_loop(sw_fuzzer *f, const sw_change *change)
{
    bool negated = change->values[1];
    region self = cut_out(f, change);
    sw_edit_block *header = sw_start_block(f, self.head), *latch = sw_start_block(f, self.last);
    uint32_t targets[] = {sw_edit_label(self.tail), sw_edit_label(header)};
    EMIT(f, BRANCH_CONDITIONAL, 0, sw_emit_condition(f, change->values[0], !negated), targets[negated],
         targets[!negated]);
    f->cursor = sw_edit_end_of(self.head);
    EMIT(f, BRANCH, 0, sw_edit_label(header));
    f->cursor = sw_edit_end_of(header);
    EMIT(f, LOOP_MERGE, 0, sw_edit_label(self.tail), sw_edit_label(latch), 0);
    EMIT(f, BRANCH, 0, sw_edit_label(self.first));
    f->cursor = sw_edit_end_of(self.last);
    EMIT(f, BRANCH, 0, sw_edit_label(latch));
}

static bool may_wrap_in_selection(sw_fuzzer *f, const sw_change *change)
{
    region self;
    return sw_has_condition(f, change->values[0]) && find_region(f, change, &self) &&
           has_plain_outputs(f, change, &self);
}

/* Returns the condition, with the cursor after it in the head. */
static uint32_t make_optional(sw_fuzzer *f, const sw_change *change, const region *self)
{
    EMIT(f, BRANCH, 0, sw_edit_label(self->tail));
    join_outputs(f, self, sw_edit_label(self->head), NULL);
    f->cursor = sw_edit_end_of(self->head);
    return sw_emit_condition(f, change->values[0], !change->values[1]);
}

static void wrap_in_selection(sw_fuzzer *f, const sw_change *change)
{
    bool negated = change->values[1];
    region self = cut_out(f, change);
    sw_emit_selection(f, make_optional(f, change, &self), negated ? self.tail : self.first,
                      negated ? self.first : self.tail, self.tail);
}

static void wrap_in_switch(sw_fuzzer *f, const sw_change *change)
{
    bool negated = change->values[1];
    region self = cut_out(f, change);
    uint32_t condition = make_optional(f, change, &self),
             targets[] = {sw_edit_label(self.tail), sw_edit_label(self.first)};
    uint32_t three = sw_edit_uint(f->editor, 3), five = sw_edit_uint(f->editor, 5);
    uint32_t selector = EMIT(f, SELECT, uint_type(f), condition, three, five);
    EMIT(f, SELECTION_MERGE, 0, targets[0], 0);
    EMIT(f, SWITCH, 0, selector, targets[negated], 3, targets[!negated]);
}

/* Duplicating. Beyond the conditions come coins, one for each source, which may fall either way. */

static bool may_duplicate(sw_fuzzer *f, const sw_change *change)
{
    region self;
    uint32_t condition = change->values[0], source = condition - SW_CONDITION_COUNT;
    return (condition < SW_CONDITION_COUNT ? sw_has_condition(f, condition) : sw_has_source(f, source)) &&
           find_region(f, change, &self) && self.size <= MOST_COPIED && has_plain_outputs(f, change, &self) &&
           (source != SW_FROM_INVOCATION_INDEX || (f->may_diverge && !self.needs_all_lanes));
}

static void duplicate_region(sw_fuzzer *f, const sw_change *change)
{
    sw_editor *editor = f->editor;
    region self = cut_out(f, change);
    sw_edit_function *function = self.head->function;
    EMIT(f, BRANCH, 0, sw_edit_label(self.tail));
    SW_VECTOR(sw_edit_block *) blocks = {0};
    SW_EDIT_EACH (block, function)
        if (is_inside(&self, block))
            SW_PUSH(f->scratch, &blocks, block);
    SW_EACH (block, &blocks) {
        sw_edit_map(editor, sw_edit_label(*block), sw_take_id(f));
        sw_edit_map_block(editor, *block);
    }
    SW_EACH (block, &blocks)
        sw_edit_copy_block(editor, *block, function, self.tail->previous);
    const sw_edit_block *copy =
        sw_edit_block_named(editor, sw_edit_copy_of(editor, sw_edit_label(self.first)));
    uint32_t last = sw_edit_copy_of(editor, sw_edit_label(self.last)),
             *others = SW_NEW(f->scratch, uint32_t, self.outputs.count);
    for (uint32_t i = 0; i < self.outputs.count; i++)
        others[i] = sw_edit_copy_of(editor, self.outputs.items[i]);
    sw_edit_forget_copies(editor);
    join_outputs(f, &self, last, others);

    f->cursor = sw_edit_end_of(self.head);
    uint32_t condition = change->values[0];
    if (condition < SW_CONDITION_COUNT) {
        *sw_map_slot(&f->facts.dead_blocks, sw_edit_label(copy)) = true;
        condition = sw_emit_condition(f, condition, true);
    } else {
        uint32_t unknown = sw_emit_unknown(f, condition - SW_CONDITION_COUNT);
        condition = sw_emit_formula(f, "yk&0=", uint_type(f), 0, unknown, 1u << change->values[1]);
    }
    sw_emit_selection(f, condition, self.first, copy, self.tail);
}

/* Outlining */

/* A shader may pass only a whole variable. */
static bool is_passable(const sw_fuzzer *f, uint32_t id)
{
    uint32_t opcode = def_of(f, id)->opcode, pointee = sw_edit_pointee(f->editor, id);
    if (!pointee)
        return sw_is_plain_value(f, id);
    return !f->is_shader || ((opcode == SPV_OP_VARIABLE || opcode == SPV_OP_FUNCTION_PARAMETER) &&
                             sw_edit_storage(f->editor, id) == SPV_STORAGE_CLASS_FUNCTION &&
                             def_of(f, pointee)->opcode != SPV_OP_TYPE_POINTER);
}

static bool may_outline(sw_fuzzer *f, const sw_change *change)
{
    region self;
    if (!find_region(f, change, &self) || self.leaves || self.inputs.count > MOST_PASSED ||
        self.outputs.count > MOST_PASSED)
        return false;
    SW_EACH (id, &self.inputs)
        if (!is_passable(f, *id))
            return false;
    return has_plain_outputs(f, change, &self);
}

/* The word, and then the ids or their types. */
static sw_operands led_by(sw_fuzzer *f, uint32_t word, sw_ids ids, bool types)
{
    uint32_t *words = SW_NEW(f->scratch, uint32_t, ids.count + 1);
    words[0] = word;
    for (uint32_t i = 0; i < ids.count; i++)
        words[i + 1] = types ? def_of(f, ids.items[i])->type : ids.items[i];
    return (sw_operands){words, ids.count + 1};
}

/* Several outputs come back as a structure. Returns the type. */
static uint32_t return_outputs(sw_fuzzer *f, sw_ids outputs)
{
    if (!outputs.count) {
        sw_fuzz_emit(f, SPV_OP_RETURN, 0, SW_NO_OPERANDS);
        return sw_edit_void_type(f->editor);
    }
    uint32_t value = outputs.items[0];
    if (outputs.count > 1) {
        sw_operands members = {led_by(f, 0, outputs, true).items + 1, outputs.count};
        value =
            sw_fuzz_emit(f, SPV_OP_COMPOSITE_CONSTRUCT,
                         sw_edit_declare(f->editor, SPV_OP_TYPE_STRUCT, 0, members), SW_OPERANDS_IN(outputs));
    }
    EMIT(f, RETURN_VALUE, 0, value);
    return def_of(f, value)->type;
}

static void outline_function(sw_fuzzer *f, const sw_change *change)
{
    sw_editor *editor = f->editor;
    region self = cut_out(f, change);
    uint32_t returned = return_outputs(f, self.outputs);
    uint32_t signature =
        sw_edit_declare(editor, SPV_OP_TYPE_FUNCTION, 0, led_by(f, returned, self.inputs, true));
    sw_edit_function *caller = self.head->function,
                     *callee = sw_edit_add_function(editor, signature, change->values[0], sw_take_id(f));
    SW_EDIT_EACH (block, caller)
        if (is_inside(&self, block))
            sw_edit_move_block(block, callee, block == self.first ? NULL : callee->last);
    const sw_edit_inst *parameter = callee->head.first;
    SW_EACH (id, &self.inputs)
        sw_edit_map(editor, *id, (parameter = parameter->next)->id);
    rename_values(f, &self, callee, true);

    f->cursor = sw_edit_end_of(self.head);
    uint32_t call = sw_fuzz_emit(f, SPV_OP_FUNCTION_CALL, returned,
                                 led_by(f, callee->head.first->id, self.inputs, false));
    for (uint32_t i = 0; i < self.outputs.count; i++) {
        uint32_t id = self.outputs.items[i];
        sw_edit_map(editor, id,
                    self.outputs.count == 1 ? call
                                            : EMIT(f, COMPOSITE_EXTRACT, def_of(f, id)->type, call, i));
    }
    EMIT(f, BRANCH, 0, sw_edit_label(self.tail));
    rename_values(f, &self, caller, false);
}

/* clang-format off */
const sw_fuzz_kind sw_region_kinds[] = {
    {{"wrapInLoop", SW_ON_REGION, {"condition", "negated"}, NULL}, {SW_CONDITION_COUNT, 2}, 6,
     may_wrap_in_loop, wrap_in_loop, NULL},
    {{"wrapInSelection", SW_ON_REGION, {"condition", "negated"}, NULL}, {SW_CONDITION_COUNT, 2}, 5,
     may_wrap_in_selection, wrap_in_selection, NULL},
    {{"wrapInSwitch", SW_ON_REGION, {"condition", "negated"}, NULL}, {SW_CONDITION_COUNT, 2}, 3,
     may_wrap_in_selection, wrap_in_switch, NULL},
    {{"duplicateRegion", SW_ON_REGION, {"condition", "bit"}, NULL}, {SW_CONDITION_COUNT + SW_SOURCE_COUNT, 3}, 6,
     may_duplicate, duplicate_region, NULL},
    {{"outlineFunction", SW_ON_REGION, {"control"}, NULL}, {3}, 4, may_outline, outline_function, NULL},
    {.weight = 0}};
/* clang-format on */
