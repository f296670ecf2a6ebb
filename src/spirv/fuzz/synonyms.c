/* synonyms.c - transformations that compute a value again in a roundabout way, and use that instead.
 *
 * A float is only ever moved, since arithmetic may flush it or change a NaN. */
#include "spirv/fuzz/fuzzer.h"

static void use_synonym(sw_fuzzer *f, const sw_change *change, uint32_t synonym)
{
    change->at->words[change->word] = synonym;
    sw_learn_synonym(&f->facts, change->id, synonym);
}

static uint32_t decoy(sw_fuzzer *f, uint32_t type)
{
    return sw_splat(f, type, 0x3f81);
}

static bool is_scalar(const sw_fuzzer *f, uint32_t type)
{
    return sw_scalar_of(f, type)->id == type;
}

static bool may_copy(sw_fuzzer *f, const sw_change *change)
{
    uint32_t id = change->values[0];
    return change->before && sw_is_plain_value(f, id) && sw_is_available(f, id, change->before);
}

static void copy_object(sw_fuzzer *f, const sw_change *change)
{
    uint32_t id = change->values[0];
    sw_learn_synonym(&f->facts, id, EMIT(f, COPY_OBJECT, def_of(f, id)->type, id));
}

static void choose_object(sw_fuzzer *f, sw_change *change)
{
    change->values[0] = change->before ? sw_draw_available(f, change->before, 0) : 0;
}

static bool is_stand_in(sw_fuzzer *f, const sw_change *change, uint32_t id)
{
    return id != change->id && def_of(f, id)->type == change->type && sw_is_plain_value(f, id) &&
           sw_is_available(f, id, change->before);
}

static bool is_synonym(sw_fuzzer *f, const sw_change *change)
{
    uint32_t id = change->values[0];
    return sw_first_synonym(&f->facts, id) == sw_first_synonym(&f->facts, change->id) &&
           is_stand_in(f, change, id);
}

static void replace_use(sw_fuzzer *f, const sw_change *change)
{
    (void)f;
    change->at->words[change->word] = change->values[0];
}

static void choose_synonym(sw_fuzzer *f, sw_change *change)
{
    uint32_t seen = 0;
    for (uint32_t id = sw_first_synonym(&f->facts, change->id); id;
         id = sw_map_get(&f->facts.next_synonyms, id))
        if (is_stand_in(f, change, id) && sw_draw(f, ++seen) == 0)
            change->values[0] = id;
}

static bool is_dead_use(sw_fuzzer *f, const sw_change *change)
{
    return sw_is_dead(f, change->before->block) && is_stand_in(f, change, change->values[0]);
}

static void choose_stranger(sw_fuzzer *f, sw_change *change)
{
    if (sw_is_dead(f, change->before->block))
        change->values[0] = sw_draw_available(f, change->before, change->type);
}

/* Each equals x, in the notation of unknowns.c. The first few suit Booleans too. */
/* clang-format off */
static const char identities[][24] = {
    "x0|", "xx&", "x~~", "xy^y^", "xy&xy~&|", "xy|xy~|&", "xy=yx?",
    "x0+", "x1*", "xnn", "x~1+n", "xy+y-", "yyx--", "xk+y+k-y-", "xy|xy&+y-", "xy^xy&1<+y-", "xy1+*xy*-",
    "xk1+*xk*-", "xs>s<x1s<1-&|", "xs)s<x1s<1-&+", "xs<xt>|Xxs>xt<|", "xs<s>xt>t<|", "xy1|/y1|*xy1|%+",
    "xk1|/k1|*xk1|%+", "xybxy?xybyx?+y-", "xklxk?xklkx?^k^", "x0lx~x?x0l0~0?^"};
/* clang-format on */
enum { BOOLEAN_IDENTITIES = 7 };

static bool has_identity(sw_fuzzer *f, const sw_change *change)
{
    uint32_t opcode = sw_scalar_of(f, change->type)->opcode;
    return sw_has_source(f, change->values[1]) && sw_edit_member_count(f->editor, change->type) <= 4 &&
           (opcode == SPV_OP_TYPE_INT ||
            (opcode == SPV_OP_TYPE_BOOL && change->values[0] < BOOLEAN_IDENTITIES));
}

static uint32_t unknown_of_type(sw_fuzzer *f, uint32_t source, uint32_t type)
{
    const sw_edit_inst *scalar = sw_scalar_of(f, type);
    uint32_t y = sw_emit_unknown(f, source), count = sw_edit_member_count(f->editor, type);
    if (scalar->opcode == SPV_OP_TYPE_BOOL)
        y = sw_emit_formula(f, "y1&0=", uint_type(f), 0, y, 0);
    else if (scalar->words[2] != 32)
        y = EMIT(f, U_CONVERT, scalar->id, y);
    return count ? sw_fuzz_emit(f, SPV_OP_COMPOSITE_CONSTRUCT, type,
                                (sw_operands){(uint32_t[]){y, y, y, y}, count})
                 : y;
}

static uint32_t cast(sw_fuzzer *f, uint32_t value, uint32_t type)
{
    return def_of(f, value)->type == type ? value : EMIT(f, BITCAST, type, value);
}

static uint32_t unsigned_like(sw_fuzzer *f, uint32_t type)
{
    const sw_edit_inst *scalar = sw_scalar_of(f, type);
    return scalar->opcode == SPV_OP_TYPE_BOOL
               ? type
               : sw_shaped_like(f, sw_edit_int_type(f->editor, scalar->words[2], false), type);
}

static void apply_identity(sw_fuzzer *f, const sw_change *change)
{
    const char *formula = identities[change->values[0]];
    uint32_t type = unsigned_like(f, change->type), x = cast(f, change->id, type);
    uint32_t y = strchr(formula, 'y') ? unknown_of_type(f, change->values[1], type) : 0;
    use_synonym(f, change, cast(f, sw_emit_formula(f, formula, type, x, y, change->values[2]), change->type));
}

static bool may_select(sw_fuzzer *f, const sw_change *change)
{
    return sw_has_condition(f, change->values[0]) && is_scalar(f, change->type);
}

static void send_through_select(sw_fuzzer *f, const sw_change *change)
{
    bool negated = change->values[1];
    uint32_t condition = sw_emit_condition(f, change->values[0], !negated),
             values[] = {change->id, decoy(f, change->type)};
    use_synonym(f, change, EMIT(f, SELECT, change->type, condition, values[negated], values[!negated]));
}

static bool may_cast(sw_fuzzer *f, const sw_change *change)
{
    const sw_edit_inst *scalar = sw_scalar_of(f, change->type);
    return is_scalar(f, change->type) && scalar->opcode != SPV_OP_TYPE_BOOL &&
           (scalar->words[2] == 64 ||
            (scalar->words[2] == 32 && (scalar->opcode == SPV_OP_TYPE_FLOAT || scalar->words[3])));
}

static void send_through_bitcast(sw_fuzzer *f, const sw_change *change)
{
    uint32_t type = def_of(f, change->type)->words[2] == 64 ? sw_edit_vector_type(f->editor, uint_type(f), 2)
                                                            : uint_type(f);
    use_synonym(f, change, cast(f, cast(f, change->id, type), change->type));
}

enum { IN_VECTOR, IN_ARRAY, IN_STRUCTURE, SHAPE_COUNT, PART_COUNT = 3 };

static bool may_compose(sw_fuzzer *f, const sw_change *change)
{
    return change->values[0] != IN_VECTOR || is_scalar(f, change->type);
}

static uint32_t array_of(sw_fuzzer *f, uint32_t type, uint32_t length)
{
    return sw_edit_declare(f->editor, SPV_OP_TYPE_ARRAY, 0,
                           SW_OPERANDS(type, sw_edit_uint(f->editor, length)));
}

static void send_through_composite(sw_fuzzer *f, const sw_change *change)
{
    uint32_t part = change->type, shape = change->values[0], index = change->values[1],
             other = decoy(f, part);
    uint32_t type = shape == IN_VECTOR ? sw_edit_vector_type(f->editor, part, PART_COUNT)
                    : shape == IN_ARRAY
                        ? array_of(f, part, PART_COUNT)
                        : sw_edit_declare(f->editor, SPV_OP_TYPE_STRUCT, 0, SW_OPERANDS(part, part, part));
    uint32_t parts[PART_COUNT] = {other, other, other};
    parts[(index + change->values[2]) % PART_COUNT] = change->id;
    uint32_t whole = sw_fuzz_emit(f, SPV_OP_COMPOSITE_CONSTRUCT, type, (sw_operands){parts, PART_COUNT});
    if (change->values[2])
        whole = EMIT(f, COMPOSITE_INSERT, type, change->id, whole, index);
    use_synonym(f, change, EMIT(f, COMPOSITE_EXTRACT, part, whole, index));
}

/* The first value asks for Private rather than Function, which a kernel lacks. */
static bool may_have_variable(sw_fuzzer *f, const sw_change *change)
{
    return f->is_shader || !change->values[0];
}

static void send_through_variable(sw_fuzzer *f, const sw_change *change)
{
    uint32_t variable = sw_add_variable(f, change->block->function, change->values[0], change->type, 0);
    EMIT(f, STORE, 0, variable, change->id);
    use_synonym(f, change, EMIT(f, LOAD, change->type, variable));
}

static bool may_have_array(sw_fuzzer *f, const sw_change *change)
{
    return may_have_variable(f, change) && sw_has_source(f, change->values[1]);
}

/* The value goes in at an unknown index and a decoy beside it. A third access chain finds the value again. */
static void send_through_array(sw_fuzzer *f, const sw_change *change)
{
    uint32_t length = 2 + change->values[2] * change->values[2];
    uint32_t variable =
        sw_add_variable(f, change->block->function, change->values[0], array_of(f, change->type, length), 0);
    uint32_t pointer = sw_edit_pointer_type(f->editor, sw_edit_storage(f->editor, variable), change->type);
    uint32_t y = sw_emit_unknown(f, change->values[1]), other = decoy(f, change->type), chains[3];
    static const char indexes[3][8] = {"yk%", "yk%1+k%", "yk%k+k%"};
    for (size_t i = 0; i < 3; i++)
        chains[i] = EMIT(f, ACCESS_CHAIN, pointer, variable,
                         sw_emit_formula(f, indexes[i], uint_type(f), 0, y, length));
    EMIT(f, STORE, 0, chains[0], change->id);
    EMIT(f, STORE, 0, chains[1], other);
    use_synonym(f, change, EMIT(f, LOAD, change->type, chains[2]));
}

static bool may_branch(sw_fuzzer *f, const sw_change *change)
{
    return sw_has_condition(f, change->values[0]) && sw_can_split_before(f, change->before);
}

static void send_through_phi(sw_fuzzer *f, const sw_change *change)
{
    bool negated = change->values[1];
    sw_edit_block *head = change->before->block, *merge = sw_split_before(f, change->before),
                  *arm = sw_start_block(f, head);
    EMIT(f, BRANCH, 0, sw_edit_label(merge));
    f->cursor = sw_edit_end_of(head);
    sw_emit_selection(f, sw_emit_condition(f, change->values[0], !negated), arm, merge, merge);
    if (negated)
        *sw_map_slot(&f->facts.dead_blocks, sw_edit_label(arm)) = true;
    f->cursor = sw_edit_before(change->before);
    uint32_t values[] = {change->id, decoy(f, change->type)};
    use_synonym(f, change,
                EMIT(f, PHI, change->type, values[negated], sw_edit_label(arm), values[!negated],
                     sw_edit_label(head)));
}

static bool may_loop(sw_fuzzer *f, const sw_change *change)
{
    const sw_edit_inst *type = def_of(f, change->type);
    uint32_t source = change->values[0];
    return type->opcode == SPV_OP_TYPE_INT && type->words[2] == 32 && sw_has_source(f, source) &&
           (source != SW_FROM_INVOCATION_INDEX || f->may_diverge) && sw_can_split_before(f, change->before);
}

/* An element that no compiler can promote to a value, holding `start`. */
static uint32_t keep_in_memory(sw_fuzzer *f, sw_edit_function *function, uint32_t start, uint32_t unknown)
{
    const uint32_t length = 40;
    uint32_t type = uint_type(f), array = sw_add_variable(f, function, false, array_of(f, type, length), 0);
    uint32_t pointer = sw_edit_pointer_type(f->editor, SPV_STORAGE_CLASS_FUNCTION, type);
    uint32_t element =
        EMIT(f, ACCESS_CHAIN, pointer, array, sw_emit_formula(f, "yk%", type, 0, unknown, length));
    EMIT(f, STORE, 0, element, start);
    return element;
}

/* A loop of one to four trips adds a step on each, and what follows takes as many off. It tests at the top:
 * Mesa 22's lavapipe gets many wrong that test at the bottom and hand on a sum, which would bury every other
 * finding. */
static void send_through_loop(sw_fuzzer *f, const sw_change *change)
{
    uint32_t type = uint_type(f), zero = sw_edit_uint(f->editor, 0), step = change->values[1],
             stride = 1 + change->values[2];
    uint32_t start = cast(f, change->id, type), unknown = sw_emit_unknown(f, change->values[0]);
    uint32_t trips = sw_emit_formula(f, "yk&1+", type, 0, unknown, 3);
    uint32_t limit = sw_emit_formula(f, "xk*", type, trips, 0, stride);
    uint32_t element = change->values[3] ? keep_in_memory(f, change->block->function, start, unknown) : 0;
    sw_edit_block *head = change->before->block, *merge = sw_split_before(f, change->before);
    sw_edit_block *header = sw_start_block(f, head), *body = sw_start_block(f, header);
    uint32_t from = sw_edit_label(head), label = sw_edit_label(header), latch = sw_edit_label(body);
    f->cursor = sw_edit_end_of(header);
    uint32_t count = EMIT(f, PHI, type, zero, from, zero, latch);
    uint32_t sum = element ? EMIT(f, LOAD, type, element) : EMIT(f, PHI, type, start, from, start, latch);
    uint32_t goes_on = sw_emit_formula(f, "xyb", type, count, limit, 0);
    EMIT(f, LOOP_MERGE, 0, sw_edit_label(merge), latch, 0);
    EMIT(f, BRANCH_CONDITIONAL, 0, goes_on, latch, sw_edit_label(merge));

    f->cursor = sw_edit_end_of(body);
    def_of(f, count)->words[5] = sw_emit_formula(f, "xk+", type, count, 0, stride);
    uint32_t next_sum = sw_emit_formula(f, "xk+", type, sum, 0, step);
    if (element)
        EMIT(f, STORE, 0, element, next_sum);
    else
        def_of(f, sum)->words[5] = next_sum;
    EMIT(f, BRANCH, 0, label);
    f->cursor = sw_edit_end_of(head);
    EMIT(f, BRANCH, 0, label);
    f->cursor = sw_edit_before(change->before);
    use_synonym(f, change, cast(f, sw_emit_formula(f, "xyk*-", type, sum, trips, step), change->type));
}

static bool may_call(sw_fuzzer *f, const sw_change *change)
{
    return sw_has_condition(f, change->values[0]);
}

/* The new function returns early if it is told to. One of its returns gives the value, and the other a decoy.
 */
static void send_through_call(sw_fuzzer *f, const sw_change *change)
{
    bool negated = change->values[1];
    uint32_t condition = sw_emit_condition(f, change->values[0], !negated), type = change->type;
    uint32_t signature = sw_edit_declare(f->editor, SPV_OP_TYPE_FUNCTION, 0,
                                         SW_OPERANDS(type, def_of(f, condition)->type, type));
    sw_edit_function *callee = sw_edit_add_function(f->editor, signature, change->values[2], sw_take_id(f));
    use_synonym(f, change, EMIT(f, FUNCTION_CALL, type, callee->head.first->id, condition, change->id));
    uint32_t values[] = {callee->head.last->id, decoy(f, type)};
    sw_edit_block *entry = sw_edit_add_block(f->editor, callee, NULL, sw_take_id(f)),
                  *early = sw_start_block(f, entry);
    EMIT(f, RETURN_VALUE, 0, values[negated]);
    sw_edit_block *late = sw_start_block(f, early);
    EMIT(f, RETURN_VALUE, 0, values[!negated]);
    f->cursor = sw_edit_end_of(entry);
    sw_emit_selection(f, callee->head.last->previous->id, early, late, late);
}

/* clang-format off */
const sw_fuzz_kind sw_synonym_kinds[] = {
    {{"copyObject", SW_ON_INSTRUCTION, {"object"}, NULL}, {0}, 2, may_copy, copy_object, choose_object},
    {{"replaceWithSynonym", SW_ON_USE, {"synonym"}, NULL}, {0}, 8, is_synonym, replace_use, choose_synonym},
    {{"replaceDeadUse", SW_ON_USE, {"value"}, NULL}, {0}, 6, is_dead_use, replace_use, choose_stranger},
    {{"applyIdentity", SW_ON_USE, {"formula", "source", "literal"}, NULL}, {SW_COUNT_OF(identities), SW_SOURCE_COUNT}, 10,
     has_identity, apply_identity, NULL},
    {{"sendThroughSelect", SW_ON_USE, {"condition", "negated"}, NULL}, {SW_CONDITION_COUNT, 2}, 4,
     may_select, send_through_select, NULL},
    {{"sendThroughBitcast", SW_ON_USE, {NULL}, NULL}, {0}, 1, may_cast, send_through_bitcast, NULL},
    {{"sendThroughComposite", SW_ON_USE, {"shape", "index", "inserted"}, NULL}, {SHAPE_COUNT, PART_COUNT, 2}, 2,
     may_compose, send_through_composite, NULL},
    {{"sendThroughVariable", SW_ON_USE, {"private"}, NULL}, {2}, 2, may_have_variable, send_through_variable, NULL},
    {{"sendThroughArray", SW_ON_USE, {"private", "source", "size"}, NULL}, {2, SW_SOURCE_COUNT, 7}, 3,
     may_have_array, send_through_array, NULL},
    {{"sendThroughPhi", SW_ON_USE, {"condition", "negated"}, NULL}, {SW_CONDITION_COUNT, 2}, 4,
     may_branch, send_through_phi, NULL},
    {{"sendThroughLoop", SW_ON_USE, {"source", "step", "stride", "inMemory"}, NULL}, {SW_SOURCE_COUNT, 0, 3, 2}, 4,
     may_loop, send_through_loop, NULL},
    {{"sendThroughCall", SW_ON_USE, {"condition", "negated", "control"}, NULL}, {SW_CONDITION_COUNT, 2, 3}, 3,
     may_call, send_through_call, NULL},
    {.weight = 0}};
/* clang-format on */
