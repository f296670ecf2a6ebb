/* composites.c - building vectors, matrices, arrays and structures, and taking them apart. */
#include "spirv/val/operations.h"

enum { MAX_INDEXES = 255 };

static bool check_vector_parts(sw_validator *v, val_inst *inst, val_type *result)
{
    uint64_t total = 0;

    if (!REQUIRE(v, inst, inst->count > 4 || !is_vector(result), NULL,
                 "a vector must be built from at least two constituents"))
        return false;
    for (uint32_t word = 3; word < inst->count; word++) {
        val_type *part = type_at(v, inst, word);
        if (!EXPECT(word, part == result->element || (is_vector(part) && part->element == result->element),
                    "%s or a vector of them", sw_show_type(v, result->element)))
            return false;
        total += part->count;
    }
    return REQUIRE(v, inst, !result->count || total == result->count, NULL,
                   "the constituents have %llu components in all, but the result has %u",
                   (unsigned long long)total, result->count);
}

static bool check_part(sw_validator *v, val_inst *inst, uint32_t word, val_type *wanted)
{
    return EXPECT(word, type_at(v, inst, word) == wanted, "%s", sw_show_type(v, wanted));
}

static bool check_construct(sw_validator *v, val_inst *inst)
{
    val_type *result = result_type(v, inst);
    if (is_any_vector(result))
        return check_vector_parts(v, inst, result);
    bool is_sized_array = result->opcode == SPV_OP_TYPE_ARRAY;
    if (!EXPECT(RESULT,
                is_matrix(result) || is_sized_array || is_struct(result) || is_cooperative_matrix(result),
                "a vector, a matrix, an array with a length or a structure"))
        return false;
    if (is_sized_array && !result->count)
        return true;
    uint32_t given = inst->count - 3u, wanted = is_cooperative_matrix(result) ? 1 : result->count;
    if (!REQUIRE(v, inst, given == wanted, NULL, "there are %u constituents, but %s takes %u", given,
                 sw_show_type(v, result), wanted))
        return false;
    for (uint32_t i = 0; i < given; i++)
        if (!check_part(v, inst, 3 + i, member_type(v, result, i)))
            return false;
    return true;
}

static bool check_replicate(sw_validator *v, val_inst *inst)
{
    val_type *result = result_type(v, inst);
    if (!EXPECT(RESULT,
                sw_type_fits(result, VECTOR | MATRIX | COOPERATIVE) || result->opcode == SPV_OP_TYPE_ARRAY ||
                    is_struct(result) || result->opcode == SPV_OP_TYPE_TENSOR_ARM,
                "a composite"))
        return false;
    for (uint32_t i = 0; i < (is_struct(result) ? result->count : 1); i++)
        if (!check_part(v, inst, 3, member_type(v, result, i)))
            return false;
    return true;
}

/* The type that the indexes after the composite at `word` lead to, or NULL after a report. */
static val_type *follow_indexes(sw_validator *v, val_inst *inst, uint32_t word)
{
    val_type *type = type_at(v, inst, word);
    uint32_t count = inst->count - word - 1;
    if (!REQUIRE(v, inst, count >= 1 && count <= MAX_INDEXES, NULL,
                 "there are %u indexes, but there must be from 1 to %d", count, MAX_INDEXES))
        return NULL;
    while (++word < inst->count) {
        uint32_t index = inst->words[word];
        bool is_composite = sw_type_fits(type, VECTOR | MATRIX | COOPERATIVE) || is_array(type) ||
                            is_struct(type) || type->opcode == SPV_OP_TYPE_NODE_PAYLOAD_ARRAY_AMDX;
        bool is_bounded =
            is_struct(type) || is_vector(type) || is_matrix(type) || (is_array(type) && type->count);
        if (!REQUIRE(v, inst, is_composite, NULL, "index %u selects from %s, which is not a composite", index,
                     sw_show_type(v, type)) ||
            !REQUIRE(v, inst, !is_bounded || index < type->count, NULL, "index %u is past the end of %s",
                     index, sw_show_type(v, type)))
            return NULL;
        type = member_type(v, type, index);
    }
    return type;
}

static bool check_extract(sw_validator *v, val_inst *inst)
{
    val_type *part = follow_indexes(v, inst, 3);
    return part && EXPECT(RESULT, result_type(v, inst) == part, "%s, which the indexes select",
                          sw_show_type(v, part));
}

static bool check_insert(sw_validator *v, val_inst *inst)
{
    val_type *part = MATCH(4, SAME) ? follow_indexes(v, inst, 4) : NULL;
    return part &&
           EXPECT(3, type_at(v, inst, 3) == part, "%s, which the indexes select", sw_show_type(v, part));
}

static bool check_shuffle(sw_validator *v, val_inst *inst)
{
    val_type *result = result_type(v, inst), *first = type_at(v, inst, 3), *second = type_at(v, inst, 4);
    if (!SIGNATURE(VECTOR, VECTOR | SAME_COMPONENT, VECTOR | SAME_COMPONENT) ||
        !REQUIRE(v, inst, !result->count || inst->count - 5u == result->count, NULL,
                 "%u components are chosen, but the result has %u", inst->count - 5u, result->count))
        return false;
    uint64_t available =
        is_vector(first) && is_vector(second) ? (uint64_t)first->count + second->count : UINT32_MAX;
    for (uint32_t word = 5; word < inst->count; word++)
        if (!REQUIRE(v, inst, inst->words[word] < available || inst->words[word] == UINT32_MAX, NULL,
                     "there is no component %u: the two vectors have %llu between them", inst->words[word],
                     (unsigned long long)available))
            return false;
    return true;
}

static bool check_transpose(sw_validator *v, val_inst *inst)
{
    val_type *result = result_type(v, inst), *matrix = type_at(v, inst, 3);
    return SIGNATURE(MATRIX, MATRIX | SAME_COMPONENT) &&
           EXPECT(RESULT, result->count == matrix->element->count && result->element->count == matrix->count,
                  "a matrix of %u columns and %u rows", matrix->element->count, matrix->count);
}

/* Each pair is compared once in a module: after a mismatch, the module is invalid whatever later copies do.
 */
static bool match_logically(sw_validator *v, val_type *first, val_type *second)
{
    sw_map *seen = &sw_operation_state_of(v)->matched_types;
    sw_ids pending = {0};
    SW_PUSH(v->arena, &pending, first->id);
    SW_PUSH(v->arena, &pending, second->id);
    while (pending.count) {
        val_type *a = type_named(v, pending.items[--pending.count]),
                 *b = type_named(v, pending.items[--pending.count]);
        uint32_t *mark = a == b ? NULL : sw_map_slot(seen, sw_pair_key(a->id, b->id));
        if (!mark || *mark)
            continue;
        bool arrays = a->opcode == SPV_OP_TYPE_ARRAY && word_at(a->inst, 3) == word_at(b->inst, 3);
        if (a->opcode != b->opcode || !(arrays || (is_struct(a) && a->count == b->count)))
            return false;
        *mark = 1;
        for (uint32_t i = 0; i < (arrays ? 1 : a->count); i++) {
            SW_PUSH(v->arena, &pending, member_type(v, a, i)->id);
            SW_PUSH(v->arena, &pending, member_type(v, b, i)->id);
        }
    }
    return true;
}

static bool check_logical_copy(sw_validator *v, val_inst *inst)
{
    val_type *result = result_type(v, inst), *value = type_at(v, inst, 3);
    return REQUIRE(v, inst, result != value, NULL,
                   "the operand has the result's type already: use OpCopyObject") &&
           EXPECT(3, match_logically(v, result, value),
                  "an array or structure that differs from the result's type, %s, only in its decorations",
                  sw_show_id(v, result->id));
}

static bool check_composite(sw_validator *v, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_VECTOR_EXTRACT_DYNAMIC: return SIGNATURE(SCALAR, VECTOR | SAME_COMPONENT, INT);
    case SPV_OP_VECTOR_INSERT_DYNAMIC: return SIGNATURE(VECTOR, SAME, COMPONENT, INT);
    case SPV_OP_VECTOR_SHUFFLE: return check_shuffle(v, inst);
    case SPV_OP_COMPOSITE_CONSTRUCT: return check_construct(v, inst);
    case SPV_OP_COMPOSITE_CONSTRUCT_REPLICATE_EXT: return check_replicate(v, inst);
    case SPV_OP_COMPOSITE_EXTRACT: return check_extract(v, inst);
    case SPV_OP_COMPOSITE_INSERT: return check_insert(v, inst);
    case SPV_OP_TRANSPOSE: return check_transpose(v, inst);
    case SPV_OP_COPY_LOGICAL: return check_logical_copy(v, inst);
    default: return sw_check_cooperative(v, inst);
    }
}

bool sw_check_composite(sw_validator *v, val_inst *inst)
{
    if (inst->opcode == SPV_OP_COPY_OBJECT)
        return MATCH(3, SAME) && EXPECT(RESULT, result_type(v, inst)->opcode != SPV_OP_TYPE_VOID, "a value");
    return check_composite(v, inst) && sw_require_full_type(v, inst, RESULT);
}
