/* composites.c - instructions that only move parts about, and so mostly make no code. */
#include "front/spirv/reader.h"

static void read_construction(spv_reader *reader, bool replicates)
{
    uint32_t count = result_form(reader)->part_count, done = 0;
    sw_value *result = sw_spv_new_result(reader);
    for (uint32_t word = 3; word < reader->inst->count && done < count; word += !replicates) {
        const spv_value *piece = value_at(reader, word);
        if (piece->form->part_count > count - done || (replicates && piece->form->part_count == 0))
            break;
        memcpy(result + done, piece->parts, piece->form->part_count * sizeof *result);
        done += piece->form->part_count;
    }
    if (done != count)
        sw_spv_fail(reader, "with these specialisation constants the constituents do not fill the type");
}

/* Where the parts begin that the literals from `word` on lead to. A specialised length may have shrunk. */
static uint32_t locate(spv_reader *reader, const spv_form *form, uint32_t word, const spv_form *piece)
{
    uint32_t first = 0;
    for (; word < reader->inst->count; word++) {
        uint32_t index = word_at(reader, word);
        if (index >= form->count)
            sw_spv_fail(reader, "index %u is outside a composite of %u", index, form->count);
        first += first_part_of(form, index);
        form = form_inside(form, index);
    }
    if (form->part_count != piece->part_count)
        sw_spv_fail(reader, "the indexes lead to another type");
    return first;
}

static void read_extraction(spv_reader *reader)
{
    const spv_value *whole = value_at(reader, 3);
    sw_spv_define(reader, whole->parts + locate(reader, whole->form, 4, result_form(reader)),
                  sw_spv_unknown_traits(reader));
}

static void read_insertion(spv_reader *reader)
{
    const spv_form *form = result_form(reader);
    const spv_value *piece = value_at(reader, 3);
    const sw_value *whole = sw_spv_parts(reader, 4, form->part_count);
    sw_value *result = sw_spv_new_result(reader);
    memcpy(result, whole, form->part_count * sizeof *result);
    memcpy(result + locate(reader, form, 5, piece->form), piece->parts,
           piece->form->part_count * sizeof *result);
}

static void read_shuffle(spv_reader *reader)
{
    const spv_value *first = value_at(reader, 3), *second = value_at(reader, 4);
    const spv_form *form = result_form(reader);
    sw_value *result = sw_spv_new_result(reader);
    for (uint32_t i = 0; i < form->part_count; i++) {
        uint32_t index = word_at(reader, 5 + i), later = index - first->form->part_count;
        result[i] = index < first->form->part_count    ? first->parts[index]
                    : later < second->form->part_count ? second->parts[later]
                                                       : sw_undefined(reader->builder->function, form->part);
    }
}

static sw_value is_index(spv_reader *reader, sw_value index, uint32_t wanted)
{
    if (wanted > sw_low_mask(sw_type_bits(type_of(reader, index))))
        return constant(reader, SW_TYPE_I1, 0);
    return sw_compare_with(reader->builder, SW_OP_UCOMPARE, SW_EQUAL, index, wanted);
}

/* OpenCL C's get_global_size(i) and its kin become extractions, and give 1 or 0 beyond the third axis. For
 * any other vector the result is undefined, and this gives no value. */
static sw_value beyond_the_axes(spv_reader *reader, sw_type type)
{
    spv_inst *load = definition_of(reader, word_at(reader, 3));
    const sw_spirv_decoration *built_in = !reader->is_shader && load->opcode == SPV_OP_LOAD
                                              ? decoration_of(reader, load->words[3], SPV_DECORATION_BUILT_IN)
                                              : NULL;
    if (!built_in)
        return 0;
    return constant(reader, type,
                    built_in->value == SPV_BUILT_IN_GLOBAL_SIZE ||
                        built_in->value == SPV_BUILT_IN_NUM_WORKGROUPS ||
                        built_in->value == SPV_BUILT_IN_WORKGROUP_SIZE ||
                        built_in->value == SPV_BUILT_IN_ENQUEUED_WORKGROUP_SIZE);
}

static void read_dynamic_extraction(spv_reader *reader)
{
    const spv_value *vector = value_at(reader, 3);
    sw_value index = scalar_at(reader, 4), beyond = beyond_the_axes(reader, vector->form->part);
    sw_value found = beyond ? beyond : vector->parts[0];
    for (uint32_t i = !beyond; i < vector->form->part_count; i++)
        found = sw_select(reader->builder, is_index(reader, index, i), vector->parts[i], found);
    *sw_spv_new_result(reader) = found;
}

static void read_dynamic_insertion(spv_reader *reader)
{
    uint32_t count = result_form(reader)->part_count;
    const sw_value *vector = sw_spv_parts(reader, 3, count);
    sw_value component = scalar_at(reader, 4), index = scalar_at(reader, 5),
             *result = sw_spv_new_result(reader);
    for (uint32_t i = 0; i < count; i++)
        result[i] = sw_select(reader->builder, is_index(reader, index, i), component, vector[i]);
}

static void read_transposition(spv_reader *reader)
{
    const spv_form *form = result_form(reader);
    const sw_value *from = sw_spv_parts(reader, 3, form->part_count);
    sw_value *result = sw_spv_new_result(reader);
    for (uint32_t i = 0, rows = form->element->count; i < form->part_count; i++)
        result[i] = from[i % rows * form->count + i / rows];
}

static void read_selection(spv_reader *reader)
{
    uint32_t count = result_form(reader)->part_count, step = value_at(reader, 3)->form->kind == FORM_VECTOR;
    const sw_value *condition = sw_spv_parts(reader, 3, step ? count : 1);
    const sw_value *if_true = sw_spv_parts(reader, 4, count), *if_false = sw_spv_parts(reader, 5, count);
    sw_value *result = sw_spv_new_result(reader);
    for (size_t i = 0; i < count; i++)
        result[i] = sw_select(reader->builder, condition[i * step], if_true[i], if_false[i]);
}

/* `undefined` may differ from one use to the next, and a fence must stop contraction. */
static void read_settled_copy(spv_reader *reader)
{
    uint32_t count = result_form(reader)->part_count;
    const sw_value *from = sw_spv_parts(reader, 3, count);
    sw_value *result = sw_spv_new_result(reader);
    for (uint32_t i = 0; i < count; i++) {
        sw_inst *inst = sw_inst_of(reader->builder->function, from[i]);
        inst->flags &= (uint16_t) ~(SW_MAY_CONTRACT | SW_MAY_REASSOCIATE);
        result[i] = inst->op == SW_OP_UNDEFINED ? constant(reader, inst->type, 0) : from[i];
    }
}

bool sw_spv_read_composite(spv_reader *reader)
{
    switch (reader->inst->opcode) {
    case SPV_OP_CONSTANT_COMPOSITE:
    case SPV_OP_SPEC_CONSTANT_COMPOSITE:
    case SPV_OP_COMPOSITE_CONSTRUCT: read_construction(reader, false); return true;
    case SPV_OP_CONSTANT_COMPOSITE_REPLICATE_EXT:
    case SPV_OP_SPEC_CONSTANT_COMPOSITE_REPLICATE_EXT:
    case SPV_OP_COMPOSITE_CONSTRUCT_REPLICATE_EXT: read_construction(reader, true); return true;
    case SPV_OP_COMPOSITE_EXTRACT: read_extraction(reader); return true;
    case SPV_OP_COMPOSITE_INSERT: read_insertion(reader); return true;
    case SPV_OP_VECTOR_SHUFFLE: read_shuffle(reader); return true;
    case SPV_OP_VECTOR_EXTRACT_DYNAMIC: read_dynamic_extraction(reader); return true;
    case SPV_OP_VECTOR_INSERT_DYNAMIC: read_dynamic_insertion(reader); return true;
    case SPV_OP_TRANSPOSE: read_transposition(reader); return true;
    case SPV_OP_SELECT: read_selection(reader); return true;
    case SPV_OP_FREEZE_KHR:
    case SPV_OP_ARITHMETIC_FENCE_EXT: read_settled_copy(reader); return true;
    case SPV_OP_COPY_OBJECT:
    case SPV_OP_COPY_LOGICAL:
    case SPV_OP_EXPECT_KHR:
        sw_spv_define(reader, sw_spv_parts(reader, 3, result_form(reader)->part_count),
                      value_at(reader, 3)->traits);
        return true;
    default: return false;
    }
}
