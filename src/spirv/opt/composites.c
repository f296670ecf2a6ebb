/* composites.c - following a member back through the instructions that put it in place. */
#include "spirv/opt/fold.h"

enum { LONGEST_CHASE = 128, LONGEST_PATH = 16, MOST_GATHERED = 64 };
#define UNDEFINED_LANE UINT32_MAX

/* A value, or with indexes a part of it. */
typedef struct part {
    uint32_t words[1 + LONGEST_PATH];
    uint32_t count; /* of indexes */
} part;

static void drop_indexes(part *p, uint32_t value, uint32_t how_many)
{
    p->words[0] = value;
    p->count -= how_many;
    for (uint32_t i = 1; i <= p->count; i++)
        p->words[i] = p->words[i + how_many];
}

static uint32_t count_of(const sw_editor *e, uint32_t value)
{
    return sw_edit_member_count(e, sw_edit_def(e, value)->type);
}

static bool step_through_insert(sw_optimiser *o, sw_edit_inst *insert, part *p)
{
    uint32_t length = insert->count - 5u;
    for (uint32_t i = 0; i < SW_MIN(length, p->count); i++) {
        if (insert->words[5 + i] != p->words[1 + i]) {
            p->words[0] = sw_opt_operand(o, insert, 4)->id;
            return true;
        }
    }
    if (length <= p->count)
        drop_indexes(p, sw_opt_operand(o, insert, 3)->id, length);
    return p->words[0] != insert->id;
}

/* A vector may be built from shorter ones. */
static bool step_through_construct(sw_optimiser *o, sw_edit_inst *construct, part *p)
{
    uint32_t count = count_of(o->editor, construct->id), index = p->words[1];
    if (index >= count)
        return false;
    if (count == construct->count - 3u) {
        drop_indexes(p, sw_opt_operand(o, construct, 3 + index)->id, 1);
        return true;
    }
    for (uint32_t word = 3; word < construct->count; word++) {
        uint32_t piece = sw_opt_operand(o, construct, word)->id, lanes = count_of(o->editor, piece);
        if (index < SW_MAX(lanes, 1)) {
            *p = (part){{piece, index}, lanes != 0};
            return true;
        }
        index -= SW_MAX(lanes, 1);
    }
    return false;
}

static bool step_through_shuffle(sw_optimiser *o, sw_edit_inst *shuffle, part *p)
{
    uint32_t lane = sw_edit_word(shuffle, 5 + p->words[1]),
             first = count_of(o->editor, sw_opt_operand(o, shuffle, 3)->id);
    if (!first || !count_of(o->editor, sw_opt_operand(o, shuffle, 4)->id) ||
        p->words[1] >= shuffle->count - 5u)
        return false;
    if (lane == UNDEFINED_LANE)
        *p = (part){{sw_edit_undef(o->editor, sw_edit_member_type(o->editor, shuffle->type, 0))}, 0};
    else
        *p = (part){{shuffle->words[lane < first ? 3 : 4], lane < first ? lane : lane - first}, 1};
    return true;
}

static bool step_through_extract(sw_optimiser *o, sw_edit_inst *extract, part *p)
{
    uint32_t length = extract->count - 4u;
    if (p->count + length > LONGEST_PATH)
        return false;
    memmove(p->words + 1 + length, p->words + 1, p->count * sizeof(uint32_t));
    memcpy(p->words + 1, extract->words + 4, length * sizeof(uint32_t));
    p->words[0] = sw_opt_operand(o, extract, 3)->id;
    p->count += length;
    return true;
}

/* Where the part was put in, or else the last place that it is known to be a part of. */
static part chase(sw_optimiser *o, part p)
{
    bool moved = true;
    for (unsigned step = 0; moved && p.count && step < LONGEST_CHASE; step++) {
        sw_edit_inst *def = sw_edit_def(o->editor, p.words[0]);
        uint32_t member;
        if (o->editor->ids.items[def->id].notes &&
            sw_edit_find_decoration(o->editor, def->id, SPV_DECORATION_NON_UNIFORM))
            break;
        switch (def->opcode) {
        case SPV_OP_COMPOSITE_INSERT: moved = step_through_insert(o, def, &p); break;
        case SPV_OP_COMPOSITE_CONSTRUCT: moved = step_through_construct(o, def, &p); break;
        case SPV_OP_VECTOR_SHUFFLE: moved = step_through_shuffle(o, def, &p); break;
        case SPV_OP_COMPOSITE_EXTRACT: moved = step_through_extract(o, def, &p); break;
        case SPV_OP_COPY_OBJECT: p.words[0] = sw_opt_operand(o, def, 3)->id; break;
        default:
            moved = (member = sw_opt_member_of_constant(o, def->id, p.words[1])) != 0;
            if (moved)
                drop_indexes(&p, member, 1);
        }
    }
    return p;
}

static uint32_t rewrite(sw_optimiser *o, sw_edit_inst *inst, uint32_t opcode, sw_operands operands)
{
    if (inst->opcode == opcode && inst->count == 3 + operands.count &&
        memcmp(inst->words + 3, operands.items, operands.count * sizeof(uint32_t)) == 0)
        return 0;
    sw_edit_rewrite(o->editor, inst, opcode, inst->type, operands);
    return inst->id;
}

/* What an extraction names; any other value is a part with no indexes. */
static part part_of(sw_optimiser *o, sw_edit_inst *def)
{
    part p = {{def->id}, 0};
    if (def->opcode == SPV_OP_COMPOSITE_EXTRACT)
        step_through_extract(o, def, &p);
    return p;
}

static uint32_t fold_extract(sw_optimiser *o, sw_edit_inst *inst)
{
    sw_edit_inst *whole = sw_edit_def(o->editor, inst->words[3]);
    if (whole->opcode == SPV_OP_COPY_LOGICAL && sw_opt_shape_of(o, inst->type).type &&
        !sw_edit_is_decorated(o->editor, whole->id))
        inst->words[3] = sw_opt_operand(o, whole, 3)->id;
    part p = chase(o, part_of(o, inst));
    if (p.count)
        return rewrite(o, inst, SPV_OP_COMPOSITE_EXTRACT, (sw_operands){p.words, 1 + p.count});
    return p.words[0] == inst->id ? 0 : p.words[0];
}

static uint32_t type_of_part(const sw_editor *e, const part *p)
{
    uint32_t type = sw_edit_def(e, p->words[0])->type;
    for (uint32_t i = 1; i <= p->count; i++)
        type = sw_edit_member_type(e, type, p->words[i]);
    return type;
}

/* Are the members those of one other composite, in order? */
static uint32_t fold_reassembly(sw_optimiser *o, sw_edit_inst *inst, const part *members, uint32_t count)
{
    part whole = members[0];
    if (!whole.count--)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        if (members[i].count != whole.count + 1 || members[i].words[whole.count + 1] != i ||
            memcmp(members[i].words, whole.words, (1 + whole.count) * sizeof(uint32_t)) != 0)
            return 0;
    if (type_of_part(o->editor, &whole) != inst->type)
        return 0;
    return whole.count
               ? rewrite(o, inst, SPV_OP_COMPOSITE_EXTRACT, (sw_operands){whole.words, 1 + whole.count})
               : whole.words[0];
}

/* Do the lanes come from no more than two vectors? */
static uint32_t fold_to_shuffle(sw_optimiser *o, sw_edit_inst *inst, const part *members, uint32_t count)
{
    const sw_editor *e = o->editor;
    uint32_t words[2 + MOST_GATHERED] = {members[0].words[0], members[0].words[0]};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vector = members[i].words[0];
        if (members[i].count != 1 || sw_edit_type_of(e, vector)->opcode != SPV_OP_TYPE_VECTOR)
            return 0;
        if (vector != words[0] && words[1] == words[0])
            words[1] = vector;
        if (vector != words[0] && vector != words[1])
            return 0;
        words[2 + i] = members[i].words[1] + (vector == words[0] ? 0 : count_of(e, words[0]));
    }
    return rewrite(o, inst, SPV_OP_VECTOR_SHUFFLE, (sw_operands){words, 2 + count});
}

/* Is one of its members computed, rather than a constant or a part of something else? */
static bool has_computed_member(const sw_optimiser *o, const sw_edit_inst *construct, uint32_t count)
{
    for (uint32_t word = 3; word < construct->count && construct->count == 3 + count; word++)
        if (sw_edit_def(o->editor, construct->words[word])->opcode != SPV_OP_COMPOSITE_EXTRACT &&
            !sw_opt_is_constant(o, construct->words[word]))
            return true;
    return false;
}

/* Does it rearrange one vector that was loaded or computed? */
static bool is_plain_swizzle(const sw_optimiser *o, const sw_edit_inst *inst, uint32_t count)
{
    const sw_edit_inst *vector = sw_edit_def(o->editor, inst->words[3]);
    bool is_whole = vector->opcode == SPV_OP_LOAD || vector->opcode == SPV_OP_EXT_INST ||
                    vector->opcode > SPV_OP_TRANSPOSE;
    return inst->opcode == SPV_OP_VECTOR_SHUFFLE && inst->words[4] == vector->id && is_whole &&
           (count != count_of(o->editor, vector->id) ||
            (inst->count > 6 && inst->words[5] + 1 != inst->words[6]));
}

/* Every way of building a composite is judged by where its members come from. */
static uint32_t fold_by_members(sw_optimiser *o, sw_edit_inst *inst)
{
    sw_editor *e = o->editor;
    uint32_t count = sw_edit_member_count(e, inst->type), values[MOST_GATHERED], found = 0, result = 0;
    if (!count || count > MOST_GATHERED || sw_opt_holdings(o, inst->type) & SW_OPT_HOLDS_STORED_ONLY)
        return inst->opcode == SPV_OP_COMPOSITE_CONSTRUCT && count
                   ? sw_opt_constant_of_members(o, inst->type, sw_edit_words_from(inst, 3))
                   : 0;
    if (inst->opcode == SPV_OP_COMPOSITE_CONSTRUCT ? has_computed_member(o, inst, count)
                                                   : is_plain_swizzle(o, inst, count))
        return 0;
    part members[MOST_GATHERED];
    for (uint32_t i = 0; i < count; i++) {
        members[i] = chase(o, (part){{inst->id, i}, 1});
        if (members[i].words[0] == inst->id)
            return 0;
        if (members[i].count)
            continue;
        values[found++] = members[i].words[0];
        if (!sw_edit_find_decoration(e, members[i].words[0], SPV_DECORATION_NON_UNIFORM))
            members[i] = part_of(o, sw_edit_def(e, members[i].words[0]));
    }
    if (found == count && (result = sw_opt_constant_of_members(o, inst->type, (sw_operands){values, count})))
        return result;
    if ((result = fold_reassembly(o, inst, members, count)))
        return result;
    if (sw_edit_def(e, inst->type)->opcode == SPV_OP_TYPE_VECTOR &&
        (result = fold_to_shuffle(o, inst, members, count)))
        return result;
    bool is_shuffled = found == count && inst->opcode == SPV_OP_VECTOR_SHUFFLE && members[0].count;
    for (uint32_t i = 0; i < found; i++)
        if (sw_edit_def(e, values[i])->opcode == SPV_OP_UNDEF && inst->opcode == SPV_OP_COMPOSITE_INSERT)
            return 0;
    return found == count && !is_shuffled && inst->opcode != SPV_OP_COMPOSITE_CONSTRUCT
               ? rewrite(o, inst, SPV_OP_COMPOSITE_CONSTRUCT, (sw_operands){values, count})
               : 0;
}

/* A constant with one of its inner parts changed. It recurses no deeper than LONGEST_PATH. */
static uint32_t with_part(sw_optimiser *o, uint32_t whole, sw_operands path, uint32_t value)
{
    uint32_t count = count_of(o->editor, whole), members[MOST_GATHERED];
    if (!path.count)
        return value;
    if (count > MOST_GATHERED || path.count > LONGEST_PATH || path.items[0] >= count)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        if (!(members[i] = sw_opt_member_of_constant(o, whole, i)))
            return 0;
    members[path.items[0]] =
        with_part(o, members[path.items[0]], (sw_operands){path.items + 1, path.count - 1}, value);
    return sw_opt_constant_of_members(o, sw_edit_def(o->editor, whole)->type, (sw_operands){members, count});
}

static uint32_t fold_insert(sw_optimiser *o, sw_edit_inst *inst)
{
    if (inst->count <= 6)
        return fold_by_members(o, inst);
    bool are_constants = sw_opt_is_constant(o, inst->words[3]) && sw_opt_is_constant(o, inst->words[4]);
    return are_constants ? with_part(o, inst->words[4], sw_edit_words_from(inst, 5), inst->words[3]) : 0;
}

static uint32_t fold_dynamic(sw_optimiser *o, sw_edit_inst *inst)
{
    uint64_t index;
    if (!sw_edit_scalar_bits(o->editor, inst->words[inst->count - 1], &index) ||
        index >= count_of(o->editor, inst->words[3]))
        return 0;
    if (inst->opcode == SPV_OP_VECTOR_EXTRACT_DYNAMIC)
        return rewrite(o, inst, SPV_OP_COMPOSITE_EXTRACT, SW_OPERANDS(inst->words[3], (uint32_t)index));
    return rewrite(o, inst, SPV_OP_COMPOSITE_INSERT,
                   SW_OPERANDS(inst->words[4], inst->words[3], (uint32_t)index));
}

static uint32_t fold_logical_copy(sw_optimiser *o, sw_edit_inst *inst)
{
    sw_edit_inst *def = sw_edit_def(o->editor, inst->words[3]);
    if (def->opcode == SPV_OP_CONSTANT_NULL && !sw_opt_holdings(o, inst->type))
        return sw_edit_null(o->editor, inst->type);
    if (def->opcode != SPV_OP_COPY_LOGICAL)
        return 0;
    const sw_edit_inst *original = sw_opt_operand(o, def, 3);
    return original->type == inst->type ? original->id
                                        : rewrite(o, inst, SPV_OP_COPY_LOGICAL, SW_OPERANDS(original->id));
}

uint32_t sw_opt_fold_composite(sw_optimiser *o, sw_edit_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_COMPOSITE_EXTRACT: return fold_extract(o, inst);
    case SPV_OP_COMPOSITE_INSERT: return fold_insert(o, inst);
    case SPV_OP_COMPOSITE_CONSTRUCT:
    case SPV_OP_VECTOR_SHUFFLE: return fold_by_members(o, inst);
    case SPV_OP_VECTOR_EXTRACT_DYNAMIC:
    case SPV_OP_VECTOR_INSERT_DYNAMIC: return fold_dynamic(o, inst);
    case SPV_OP_COPY_LOGICAL: return fold_logical_copy(o, inst);
    default: return 0;
    }
}
