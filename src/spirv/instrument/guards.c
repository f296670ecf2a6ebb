/* guards.c - put each access under a test of its verdict.
 *
 * Accesses are taken last first, so that splitting a block moves each instruction only once. */
#include "spirv/edit/copy.h"
#include "spirv/instrument/instrumenter.h"

/* What a type has inside it. */
enum { HAS_ADDRESS = 1, HAS_INT8 = 2, HAS_INT16 = 4, HAS_FLOAT16 = 8 };

typedef struct guard_maker {
    sw_instrumenter *self;
    sw_editor *editor;
    sw_map contents;    /* by type */
    sw_map zero_makers; /* by type: a function that returns its zero */
    sw_ids unmade;      /* the types whose functions have only an id so far */
} guard_maker;

static uint32_t find_contents(const guard_maker *g, const sw_edit_inst *type)
{
    uint32_t contents = 0;
    if (sw_is_physical_pointer(type))
        return HAS_ADDRESS;
    switch (type->opcode) {
    case SPV_OP_TYPE_INT: return type->words[2] == 8 ? HAS_INT8 : type->words[2] == 16 ? HAS_INT16 : 0;
    case SPV_OP_TYPE_FLOAT: return type->words[2] == 16 && type->count == 3 ? HAS_FLOAT16 : 0;
    case SPV_OP_TYPE_VECTOR:
    case SPV_OP_TYPE_MATRIX:
    case SPV_OP_TYPE_ARRAY:
    case SPV_OP_TYPE_STRUCT:
        for (uint32_t word = 2; word < (type->opcode == SPV_OP_TYPE_STRUCT ? type->count : 3); word++) {
            bool is_address =
                sw_is_physical_pointer(sw_edit_def(g->editor, type->words[word])); /* it may come later */
            contents |= is_address ? HAS_ADDRESS : sw_map_get(&g->contents, type->words[word]);
        }
        return contents;
    default: return 0;
    }
}

/* An address has no null constant, so neither has whatever holds one. */
static uint32_t put_zero(guard_maker *g, uint32_t type)
{
    if (!(sw_map_get(&g->contents, type) & HAS_ADDRESS))
        return sw_edit_null(g->editor, type);
    if (sw_is_physical_pointer(sw_edit_def(g->editor, type)))
        return SW_PUT(g->self, CONVERT_U_TO_PTR, type,
                      sw_edit_scalar(g->editor, sw_address_type(g->self), 0));
    uint32_t *function = sw_map_slot(&g->zero_makers, type);
    if (!*function) {
        *function = sw_edit_fresh_id(g->editor);
        SW_PUSH(g->self->arena, &g->unmade, type);
    }
    return SW_PUT(g->self, FUNCTION_CALL, type, *function);
}

static void make_zero_maker(guard_maker *g, uint32_t type)
{
    uint32_t count = sw_edit_member_count(g->editor, type), previous = 0;
    if (count == 0 || count > UINT16_MAX - 3)
        sw_fail(
            g->self->arena->context, SW_UNSUPPORTED, SW_NOWHERE,
            "checking a load of an array of addresses whose length is huge or specialised is not supported");
    sw_put_function(g->self, SW_OPERANDS(type), sw_map_get(&g->zero_makers, type));
    sw_ids members = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t member = sw_edit_member_type(g->editor, type, i);
        SW_PUSH(g->self->arena, &members,
                i > 0 && member == previous ? SW_LAST(&members) : put_zero(g, member));
        previous = member;
    }
    SW_DO(
        g->self, RETURN_VALUE,
        sw_edit_emit(g->editor, g->self->at, SPV_OP_COMPOSITE_CONSTRUCT, type, SW_OPERANDS_IN(members))->id);
}

/* The capabilities for storing small numbers do not allow a constant or a phi of them. */
static void allow_values_of(const guard_maker *g, uint32_t type)
{
    uint32_t contents = sw_map_get(&g->contents, type);
    if (contents & HAS_INT8)
        sw_edit_require_capability(g->editor, SPV_CAPABILITY_INT8);
    if (contents & HAS_INT16)
        sw_edit_require_capability(g->editor, SPV_CAPABILITY_INT16);
    if (contents & HAS_FLOAT16)
        sw_edit_require_capability(g->editor, SPV_CAPABILITY_FLOAT16);
}

static void guard(guard_maker *g, const sw_spirv_access *access)
{
    sw_instrumenter *self = g->self;
    sw_editor *editor = g->editor;
    sw_edit_inst *inst = access->inst;
    sw_edit_empty_loop_header(editor, inst->block);
    bool is_skipped = !access->is_escape && inst != inst->block->last;
    uint32_t report = sw_routine_id(self, SW_ROUTINE_REPORT),
             number = sw_edit_uint(editor, sw_edit_origin(editor, inst) - 1);
    self->at = sw_edit_end_of(inst->block);
    sw_edit_block *after = sw_edit_split_block(editor, inst, 0);
    uint32_t good = sw_edit_fresh_id(editor), bad = sw_edit_fresh_id(editor);
    uint32_t is_well = sw_put_is(self, access->verdict, SW_ALL_IS_WELL);
    SW_DO(self, SELECTION_MERGE, sw_edit_label(after), 0);
    SW_DO(self, BRANCH_CONDITIONAL, is_well, good, bad);

    sw_put_block(self, good);
    uint32_t result = 0;
    if (is_skipped)
        sw_edit_insert(editor, self->at, inst);
    SW_DO(self, BRANCH, sw_edit_label(after));
    if (is_skipped && inst->id && sw_edit_def(editor, inst->type)->opcode != SPV_OP_TYPE_VOID)
        result = sw_edit_repeat(editor, sw_edit_before(inst), inst)->id;

    sw_put_block(self, bad);
    SW_DO(self, BRANCH, sw_edit_label(after));
    self->at = sw_edit_before(self->at.block->last);
    sw_edit_emit(editor, self->at, SPV_OP_FUNCTION_CALL, sw_edit_void_type(editor),
                 SW_OPERANDS(report, access->verdict, number));
    if (result) { /* the access becomes the phi, so that its uses need not change */
        allow_values_of(g, inst->type);
        sw_edit_rewrite(editor, inst, SPV_OP_PHI, inst->type,
                        SW_OPERANDS(result, good, put_zero(g, inst->type), bad));
        sw_edit_insert(editor, (sw_edit_cursor){after, after->first}, inst);
    }
}

void sw_instrument_guard(sw_instrumenter *self)
{
    guard_maker g = {self, self->editor, {.arena = self->arena}, {.arena = self->arena}, {0}};
    SW_EDIT_EACH (type, &self->editor->sections[SW_SECTION_DECLARATIONS]) {
        uint32_t contents = find_contents(&g, type);
        if (contents)
            *sw_map_slot(&g.contents, type->id) = contents;
    }
    for (uint32_t i = self->accesses.count; i-- > 0;)
        guard(&g, &self->accesses.items[i]);
    while (g.unmade.count > 0)
        make_zero_maker(&g, SW_POP(&g.unmade));
    SW_EDIT_EACH (function, self->editor)
        SW_EDIT_EACH_IN_FUNCTION (inst, function)
            sw_edit_bring_sampled_images(self->editor, inst);
}
