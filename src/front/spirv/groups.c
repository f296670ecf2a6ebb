/* groups.c - operations across the lanes of a subgroup, and a workgroup's shared copies. */
#include "front/builtins/builtins.h"
#include "front/builtins/work_items.h"
#include "front/spirv/reader.h"
#include "ir/subgroup.h"

typedef enum action {
    ELECT,
    ALL,
    ANY,
    ALL_EQUAL,
    QUAD_ALL,
    QUAD_ANY,
    BALLOT,
    OWN_BIT,
    CHOSEN_BIT,
    COUNT_BITS,
    LOWEST_BIT,
    HIGHEST_BIT,
    FIRST, /* from here on, each component by itself */
    BROADCAST,
    SHUFFLE,
    XOR,
    UP,
    DOWN,
    QUAD,
    SWAP,
    ROTATE,
    COMBINE
} action;

typedef struct row {
    uint16_t opcode;
    uint8_t action, combiner;
    bool lacks_scope;
} row;

/* clang-format off */
#define DOES(name, action) {SPV_OP_GROUP_NON_UNIFORM_##name, action, 0, false}
#define UNSCOPED(name, action) {SPV_OP_##name, action, 0, true}
#define COMBINES(name, combiner) {SPV_OP_GROUP_##name, COMBINE, SW_SCAN_##combiner, false}
#define IN_CORE(name, combiner) COMBINES(NON_UNIFORM_##name, combiner), COMBINES(name, combiner), COMBINES(name##_NON_UNIFORM_AMD, combiner)
#define ADDED(name, combiner) COMBINES(NON_UNIFORM_##name, combiner), COMBINES(name##_KHR, combiner)

static const row rows[] = {
    DOES(ELECT, ELECT),                    DOES(ALL, ALL),                     DOES(ANY, ANY),
    DOES(ALL_EQUAL, ALL_EQUAL),            DOES(BALLOT, BALLOT),               DOES(INVERSE_BALLOT, OWN_BIT),
    DOES(BALLOT_BIT_EXTRACT, CHOSEN_BIT),  DOES(BALLOT_BIT_COUNT, COUNT_BITS), DOES(BALLOT_FIND_LSB, LOWEST_BIT),
    DOES(BALLOT_FIND_MSB, HIGHEST_BIT),    DOES(BROADCAST_FIRST, FIRST),       DOES(BROADCAST, BROADCAST),
    DOES(SHUFFLE, SHUFFLE),                DOES(SHUFFLE_XOR, XOR),             DOES(SHUFFLE_UP, UP),
    DOES(SHUFFLE_DOWN, DOWN),              DOES(QUAD_BROADCAST, QUAD),         DOES(QUAD_SWAP, SWAP),
    DOES(ROTATE_KHR, ROTATE),

    UNSCOPED(SUBGROUP_ALL_KHR, ALL),                    UNSCOPED(SUBGROUP_ANY_KHR, ANY),
    UNSCOPED(SUBGROUP_ALL_EQUAL_KHR, ALL_EQUAL),        UNSCOPED(SUBGROUP_BALLOT_KHR, BALLOT),
    UNSCOPED(SUBGROUP_FIRST_INVOCATION_KHR, FIRST),     UNSCOPED(SUBGROUP_READ_INVOCATION_KHR, BROADCAST),
    UNSCOPED(GROUP_NON_UNIFORM_QUAD_ALL_KHR, QUAD_ALL), UNSCOPED(GROUP_NON_UNIFORM_QUAD_ANY_KHR, QUAD_ANY),
    UNSCOPED(SUBGROUP_SHUFFLE_INTEL, SHUFFLE),          UNSCOPED(SUBGROUP_SHUFFLE_XOR_INTEL, XOR),

    {SPV_OP_GROUP_ALL, ALL, 0, false}, {SPV_OP_GROUP_ANY, ANY, 0, false}, {SPV_OP_GROUP_BROADCAST, BROADCAST, 0, false},

    IN_CORE(I_ADD, ADD),  IN_CORE(U_MIN, UMIN), IN_CORE(S_MIN, SMIN), IN_CORE(F_MIN, FMIN),
    IN_CORE(F_ADD, FADD), IN_CORE(U_MAX, UMAX), IN_CORE(S_MAX, SMAX), IN_CORE(F_MAX, FMAX),
    ADDED(I_MUL, MUL),    ADDED(BITWISE_AND, AND), ADDED(BITWISE_OR, OR), ADDED(BITWISE_XOR, XOR),
    ADDED(F_MUL, FMUL),   ADDED(LOGICAL_AND, AND), ADDED(LOGICAL_OR, OR), ADDED(LOGICAL_XOR, XOR)};
/* clang-format on */

static sw_value own_lane(const spv_reader *reader)
{
    return floating(reader, SW_OP_SUBGROUP_LANE, SW_TYPE_I32, 0);
}

static sw_value ballot(spv_reader *reader, sw_value condition)
{
    return sw_build_list(reader->builder, SW_OP_BALLOT, SW_TYPE_I64, 0, &condition, 1);
}

static sw_value is_empty(spv_reader *reader, sw_value lanes)
{
    return sw_compare_with(reader->builder, SW_OP_UCOMPARE, SW_EQUAL, lanes, 0);
}

/* The lanes of this one's aligned block of so many. */
static sw_value in_cluster(spv_reader *reader, sw_value lanes, uint32_t size)
{
    sw_value start = sw_binary_with(reader->builder, SW_OP_AND, own_lane(reader), -size);
    return sw_binary_with(reader->builder, SW_OP_AND, sw_binary(reader->builder, SW_OP_LSHR, lanes, start),
                          sw_low_mask(size));
}

static sw_value mask_at(spv_reader *reader, uint32_t word)
{
    const sw_value *parts = sw_spv_parts(reader, word, 4);
    sw_value bits =
        sw_binary(reader->builder, SW_OP_JOIN, as_word(reader, parts[0]), as_word(reader, parts[1]));
    return sw_binary(reader->builder, SW_OP_AND, bits, sw_all_lanes(reader->builder));
}

static sw_value bit_of(spv_reader *reader, sw_value bits, sw_value index)
{
    return sw_convert(reader->builder, SW_OP_TRUNCATE, SW_TYPE_I1,
                      sw_binary(reader->builder, SW_OP_LSHR, bits, as_word(reader, index)));
}

/* Reads the group operation at `word`, and a cluster's size two words on, as part of a scan's immediate. */
static uint32_t read_extent(spv_reader *reader, uint32_t word)
{
    uint64_t size = 0;
    switch (word_at(reader, word)) {
    case SPV_GROUP_OPERATION_REDUCE:
    case SPV_GROUP_OPERATION_INCLUSIVE_SCAN: return 0;
    case SPV_GROUP_OPERATION_EXCLUSIVE_SCAN: return SW_SCAN_EXCLUSIVE;
    case SPV_GROUP_OPERATION_CLUSTERED_REDUCE:
        if (!sw_spv_constant_bits(reader, word_at(reader, word + 2), 0, &size) || !sw_is_power_of_two(size))
            sw_spv_fail(reader, "a cluster's size must be a constant power of two");
        return SW_SCAN_CLUSTERED + SW_MIN(sw_trailing_zeros(size), 6) * SW_SCAN_CLUSTER_UNIT;
    default: sw_spv_refuse(reader, "partitioned subgroup operations are not supported");
    }
}

/* Those of the lanes that the group operation at `word` takes in. */
static sw_value within_extent(spv_reader *reader, uint32_t word, sw_value lanes)
{
    uint32_t extent = read_extent(reader, word);
    if (extent & SW_SCAN_CLUSTERED)
        return in_cluster(reader, lanes, 1U << extent / SW_SCAN_CLUSTER_UNIT);
    if (word_at(reader, word) == SPV_GROUP_OPERATION_REDUCE)
        return lanes;
    return sw_binary(reader->builder, SW_OP_AND, lanes,
                     sw_lanes_below(reader->builder, !(extent & SW_SCAN_EXCLUSIVE)));
}

static sw_value all_are_equal(spv_reader *reader, const spv_value *value)
{
    sw_builder *builder = reader->builder;
    sw_value differs = constant(reader, SW_TYPE_I1, 0);
    for (uint32_t i = 0; i < value->form->part_count; i++) {
        sw_value own = value->parts[i], first = sw_move_across_lanes(builder, SW_OP_READ_FIRST_LANE, own, 0);
        sw_type type = type_of(reader, own);
        differs = sw_binary(builder, SW_OP_OR, differs,
                            type == SW_TYPE_I1 ? sw_binary(builder, SW_OP_XOR, own, first)
                            : sw_is_float(type)
                                ? sw_compare(builder, SW_OP_FCOMPARE, SW_NOT_EQUAL | SW_UNORDERED, own, first)
                                : sw_compare(builder, SW_OP_UCOMPARE, SW_NOT_EQUAL, own, first));
    }
    return is_empty(reader, ballot(reader, differs));
}

static sw_value whole_result(spv_reader *reader, action what, uint32_t word)
{
    sw_builder *builder = reader->builder;
    switch (what) {
    case ELECT:
        return sw_compare(builder, SW_OP_UCOMPARE, SW_EQUAL, own_lane(reader),
                          sw_move_across_lanes(builder, SW_OP_READ_FIRST_LANE, own_lane(reader), 0));
    case ALL: return is_empty(reader, ballot(reader, sw_not(builder, scalar_at(reader, word))));
    case ANY: return sw_not(builder, is_empty(reader, ballot(reader, scalar_at(reader, word))));
    case QUAD_ALL:
        return is_empty(reader,
                        in_cluster(reader, ballot(reader, sw_not(builder, scalar_at(reader, word))), 4));
    case QUAD_ANY:
        return sw_not(builder,
                      is_empty(reader, in_cluster(reader, ballot(reader, scalar_at(reader, word)), 4)));
    case ALL_EQUAL: return all_are_equal(reader, value_at(reader, word));
    case BALLOT: return ballot(reader, scalar_at(reader, word));
    case OWN_BIT: return bit_of(reader, mask_at(reader, word), own_lane(reader));
    case CHOSEN_BIT: return bit_of(reader, mask_at(reader, word), scalar_at(reader, word + 1));
    case COUNT_BITS:
        return sw_unary(builder, SW_OP_BIT_COUNT, within_extent(reader, word, mask_at(reader, word + 1)));
    case LOWEST_BIT: return sw_unary(builder, SW_OP_TRAILING_ZEROS, mask_at(reader, word));
    default:
        return sw_binary(builder, SW_OP_SUB, constant(reader, SW_TYPE_I64, 63),
                         sw_unary(builder, SW_OP_LEADING_ZEROS, mask_at(reader, word)));
    }
}

static void read_whole(spv_reader *reader, action what, uint32_t word)
{
    const spv_form *form = result_form(reader);
    sw_value *result = sw_spv_new_result(reader), value = whole_result(reader, what, word);
    if (what == BALLOT)
        sw_spv_spread_lanes(reader, value, form, result);
    else
        *result = sw_resize(reader->builder, SW_OP_ZERO_EXTEND, form->part, value);
}

static sw_value rotated_lane(spv_reader *reader, sw_value distance, uint32_t cluster_word)
{
    sw_builder *builder = reader->builder;
    sw_value size = cluster_word < reader->inst->count
                        ? as_word(reader, scalar_at(reader, cluster_word))
                        : floating(reader, SW_OP_SUBGROUP_SIZE, SW_TYPE_I32, 0);
    sw_value low = sw_binary_with(builder, SW_OP_SUB, size, 1);
    sw_value lane = own_lane(reader);
    sw_value cluster = sw_binary(builder, SW_OP_AND, lane, sw_not(builder, low));
    return sw_binary(builder, SW_OP_OR, cluster,
                     sw_binary(builder, SW_OP_AND, sw_binary(builder, SW_OP_ADD, lane, distance), low));
}

static sw_value source_lane(spv_reader *reader, action what, uint32_t word)
{
    sw_builder *builder = reader->builder;
    sw_value lane = own_lane(reader), given = as_word(reader, scalar_at(reader, word));
    switch (what) {
    case BROADCAST: return sw_move_across_lanes(builder, SW_OP_READ_FIRST_LANE, given, 0);
    case XOR: return sw_binary(builder, SW_OP_XOR, lane, given);
    case UP: return sw_binary(builder, SW_OP_SUB, lane, given);
    case DOWN: return sw_binary(builder, SW_OP_ADD, lane, given);
    case QUAD: return sw_binary(builder, SW_OP_ADD, sw_binary_with(builder, SW_OP_AND, lane, ~3U), given);
    case SWAP: return sw_binary(builder, SW_OP_XOR, lane, sw_binary_with(builder, SW_OP_ADD, given, 1));
    case ROTATE: return rotated_lane(reader, given, word + 1);
    default: return given;
    }
}

static void read_movement(spv_reader *reader, action what, uint32_t word)
{
    uint32_t count = result_form(reader)->part_count;
    const sw_value *from = sw_spv_parts(reader, word, count);
    sw_value lane = what == FIRST ? 0 : source_lane(reader, what, word + 1),
             *result = sw_spv_new_result(reader);
    sw_op op = what == FIRST ? SW_OP_READ_FIRST_LANE : what == BROADCAST ? SW_OP_READ_LANE : SW_OP_SHUFFLE;
    for (uint32_t i = 0; i < count; i++)
        result[i] = sw_move_across_lanes(reader->builder, op, from[i], lane);
}

static sw_value combine_truths(spv_reader *reader, uint32_t combiner, uint32_t word, sw_value truth)
{
    sw_builder *builder = reader->builder;
    sw_value lanes =
        within_extent(reader, word, ballot(reader, combiner == SW_SCAN_AND ? sw_not(builder, truth) : truth));
    if (combiner == SW_SCAN_XOR)
        return sw_convert(builder, SW_OP_TRUNCATE, SW_TYPE_I1, sw_unary(builder, SW_OP_BIT_COUNT, lanes));
    return combiner == SW_SCAN_AND ? is_empty(reader, lanes) : sw_not(builder, is_empty(reader, lanes));
}

static void read_combination(spv_reader *reader, uint32_t combiner, uint32_t word)
{
    const spv_form *form = result_form(reader);
    uint32_t immediate = combiner + read_extent(reader, word);
    const sw_value *from = sw_spv_parts(reader, word + 1, form->part_count);
    sw_op op = word_at(reader, word) == SPV_GROUP_OPERATION_REDUCE ? SW_OP_REDUCE : SW_OP_SCAN;
    sw_value *result = sw_spv_new_result(reader);
    if ((combiner >= SW_SCAN_FADD) != sw_is_float(form->part) || type_of(reader, from[0]) != form->part)
        sw_spv_fail(reader, "the operation does not suit the type of its operand");
    for (uint32_t i = 0; i < form->part_count; i++)
        result[i] = form->part == SW_TYPE_I1
                        ? combine_truths(reader, combiner, word, from[i])
                        : sw_build_list(reader->builder, op, form->part, immediate, &from[i], 1);
    sw_spv_flush_result(reader); /* a lane that is alone gets its own value back */
}

static sw_value as_long(spv_reader *reader, uint32_t word)
{
    return sw_resize(reader->builder, SW_OP_ZERO_EXTEND, SW_TYPE_I64, scalar_at(reader, word));
}

static void read_group_copy(spv_reader *reader)
{
    const spv_form *element = value_at(reader, 4)->form->element;
    if (sw_spv_scope_at(reader, 3) != SW_SCOPE_WORKGROUP || !element || element->kind == FORM_NONE)
        sw_spv_refuse(reader, "an asynchronous copy is supported only by a workgroup, and of numbers");
    sw_group_copy copy = {.to = scalar_at(reader, 4),
                          .from = scalar_at(reader, 5),
                          .count = as_long(reader, 6),
                          .stride = as_long(reader, 7),
                          .element_bytes = (uint32_t)element->sizes[LAYOUT_NATURAL],
                          .alignment = element->alignment};
    sw_copy_as_group(reader->builder, reader->builtin_functions, &copy);
    sw_spv_define(reader, sw_spv_parts(reader, 8, 1), (spv_traits){0});
}

static sw_value across_workgroup(spv_reader *reader, const row *how, uint32_t part)
{
    sw_builder *builder = reader->builder;
    const spv_form *form = result_form(reader);
    bool combines = how->action == COMBINE;
    sw_value own = sw_spv_parts(reader, 4 + combines, form->part_count)[part];
    if (form->part == SW_TYPE_I1)
        own = as_word(reader, own);
    if (how->action == BROADCAST) {
        const spv_value *ids = value_at(reader, 5);
        return sw_broadcast_in_workgroup(builder, reader->builtin_functions, own, ids->parts,
                                         SW_MIN(ids->form->part_count, 3));
    }
    uint32_t immediate = combines             ? how->combiner + read_extent(reader, 4)
                         : how->action == ALL ? SW_SCAN_AND
                                              : SW_SCAN_OR;
    sw_op op = combines && word_at(reader, 4) != SPV_GROUP_OPERATION_REDUCE ? SW_OP_SCAN : SW_OP_REDUCE;
    if (immediate & SW_SCAN_CLUSTERED)
        sw_spv_refuse(reader, "clusters of a workgroup are not supported");
    return sw_scan_workgroup(builder, reader->builtin_functions, op, immediate, own);
}

static void read_for_workgroup(spv_reader *reader, const row *how)
{
    const spv_form *form = result_form(reader);
    bool is_uniform = sw_spirv_find_opcode(how->opcode)->instruction_class == SPV_CLASS_GROUP;
    if (!is_uniform || sw_spv_scope_at(reader, 3) != SW_SCOPE_WORKGROUP)
        sw_spv_refuse(reader, "%s is not supported with this scope", sw_spirv_opcode_name(how->opcode));
    sw_value *result = sw_spv_new_result(reader);
    for (uint32_t i = 0; i < form->part_count; i++)
        result[i] = sw_convert(reader->builder, SW_OP_TRUNCATE, form->part, across_workgroup(reader, how, i));
}

static void read_by_row(spv_reader *reader, const row *how)
{
    uint32_t word = how->lacks_scope ? 3 : 4;
    reader->is_convergent = true;
    if (!how->lacks_scope && sw_spv_scope_at(reader, 3) != SW_SCOPE_SUBGROUP)
        read_for_workgroup(reader, how);
    else if (how->action == COMBINE)
        read_combination(reader, how->combiner, word);
    else
        (how->action >= FIRST ? read_movement : read_whole)(reader, how->action, word);
}

bool sw_spv_read_group(spv_reader *reader)
{
    for (const row *how = rows; how != rows + SW_COUNT_OF(rows); how++)
        if (how->opcode == reader->inst->opcode) {
            read_by_row(reader, how);
            return true;
        }
    switch (reader->inst->opcode) {
    case SPV_OP_GROUP_ASYNC_COPY: read_group_copy(reader); return true;
    case SPV_OP_GROUP_WAIT_EVENTS:
        sw_fenced_barrier(reader->builder, SW_SCOPE_WORKGROUP, SW_SCOPE_WORKGROUP);
        return true;
    default: return false;
    }
}
