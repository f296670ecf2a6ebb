/* select_indexed.c - RDNA's v_movrels and v_movreld, for an array in registers whose index is uniform.
 *
 * The IR has no arrays. Reading one is a chain of selects on `index == k` that ends in element 0, and writing
 * one is a row of them, one for each element. Either becomes one instruction on a group of registers. Its
 * index never leaves the group. */
#include "amd/codegen/selector.h"

enum { FEWEST_ELEMENTS = 4, MOST_ELEMENTS = 16, LONGEST_SEARCH = 4 * MOST_ELEMENTS };

/* A select on `index == key << shift`. An index that counts bytes is known to have zeros there. */
typedef struct choice {
    sw_value index, chosen, otherwise;
    uint64_t key;
    unsigned shift;
    uint64_t greatest_key;
} choice;

/* Its index is 0 if the value is anything else. */
static choice read_choice(const sw_amd_selector *selector, sw_value value)
{
    const sw_inst *select = sw_inst_of(selector->function, value);
    if (select->op != SW_OP_SELECT || select->block != selector->block)
        return (choice){0};
    const sw_inst *test = sw_amd_look_into(selector, select->few_args[0], SW_OP_UCOMPARE);
    uint64_t key;
    if (!test || test->immediate != SW_EQUAL ||
        !sw_is_constant(selector->function, test->few_args[1], &key) ||
        sw_type_of(selector->function, test->few_args[0]) != SW_TYPE_I32)
        return (choice){0};
    sw_known known = sw_known_with_memo(selector->function, test->few_args[0], selector->memo);
    unsigned shift = SW_MIN(sw_trailing_zeros(~known.zeros), 31);
    if (key & sw_low_mask(shift))
        return (choice){0};
    return (choice){test->few_args[0],  select->few_args[1], select->few_args[2], key >> shift, shift,
                    known.umax >> shift};
}

/* False if it has yet to be selected, or would have to be copied. */
static bool take_element(const sw_amd_selector *selector, sw_value value, sw_virtual *part)
{
    *part = sw_amd_value_of(selector, value).low;
    return *part && !sw_amd_is_scalar(selector->writer, sw_amd_word(*part));
}

static sw_amd_value element_number(sw_amd_selector *selector, choice any)
{
    sw_amd_value index = sw_amd_value_of(selector, any.index);
    return any.shift
               ? sw_amd_apply(selector->writer, SW_OP_LSHR, index, sw_amd_number(selector->writer, any.shift))
               : index;
}

void sw_amd_set_m0(sw_amd_writer *writer, sw_amd_opcode opcode, sw_amd_value a, sw_amd_value b)
{
    sw_amd_draft draft;
    sw_amd_begin(&draft, opcode);
    draft.native.destinations[0] = SW_AMD_M0;
    sw_amd_finish_alu(writer, &draft, (sw_amd_value[]){a, b}, NULL);
}

void sw_amd_begin_relative_move(sw_amd_draft *draft, sw_amd_opcode opcode, unsigned count)
{
    sw_amd_begin(draft, opcode);
    draft->traits = SW_ATTACHED;
    draft->native.literal = count;
}

/* It waits for the end of the chain. The other links are pruned, unless they have users of their own. */
static sw_amd_value read_element(sw_amd_selector *selector, sw_value value, choice last)
{
    sw_virtual parts[MOST_ELEMENTS];
    unsigned count = (unsigned)last.key + 1;
    if (read_choice(selector, selector->values[value].user).key == count &&
        selector->values[value].use_count == 1 && count < MOST_ELEMENTS)
        return SW_AMD_NO_VALUE;
    for (unsigned key = count - 1; key > 0; key--) {
        choice link = read_choice(selector, value);
        if (link.index != last.index || link.shift != last.shift || link.key != key ||
            !take_element(selector, link.chosen, &parts[key]))
            return SW_AMD_NO_VALUE;
        value = link.otherwise;
    }
    if (!take_element(selector, value, &parts[0]))
        return SW_AMD_NO_VALUE;
    sw_amd_writer *writer = selector->writer;
    sw_amd_value index = element_number(selector, last);
    if (last.greatest_key >= count) {
        sw_amd_alu2(writer, SW_S_CMP_LT_U32, index, sw_amd_number(writer, count));
        sw_amd_set_m0(writer, SW_S_CSELECT_B32, index, sw_amd_number(writer, 0));
    } else {
        sw_amd_set_m0(writer, SW_S_MOV_B32, index, SW_AMD_NO_VALUE);
    }
    sw_amd_draft draft;
    sw_amd_begin_relative_move(&draft, SW_V_MOVRELS_B32, count);
    sw_amd_use(writer, &draft, 0, SW_BANK_VECTOR, parts, count);
    selector->frame->has_wide_groups = true;
    return sw_amd_finish_with_result(writer, &draft, SW_BANK_VECTOR, 1);
}

/* The selects that follow the first are given their results here. */
static sw_amd_value write_element(sw_amd_selector *selector, sw_value value, choice first)
{
    sw_virtual parts[MOST_ELEMENTS];
    sw_value row[MOST_ELEMENTS];
    unsigned count = 0;
    for (unsigned seen = 0; value && seen < LONGEST_SEARCH && count < MOST_ELEMENTS; seen++) {
        choice next = read_choice(selector, value);
        if (next.index == first.index && next.shift == first.shift && next.chosen == first.chosen &&
            next.key == count && take_element(selector, next.otherwise, &parts[count]))
            row[count++] = value;
        value = sw_inst_of(selector->function, value)->next;
    }
    if (count < FEWEST_ELEMENTS)
        return SW_AMD_NO_VALUE;
    sw_amd_writer *writer = selector->writer;
    sw_amd_value index = element_number(selector, first), element = sw_amd_value_of(selector, first.chosen);
    if (first.greatest_key >= count) { /* then the last is given what it has */
        sw_amd_alu2(writer, SW_S_CMP_LT_U32, index, sw_amd_number(writer, count));
        sw_amd_value is_within = sw_amd_mask_from_scc(writer);
        element = sw_amd_alu3(writer, SW_V_CNDMASK_B32, sw_amd_word(parts[count - 1]), element, is_within);
    }
    element.low = sw_amd_in_bank(writer, element.low, SW_BANK_VECTOR);
    sw_amd_set_m0(writer, SW_S_MIN_U32, index, sw_amd_number(writer, count - 1));
    sw_amd_draft draft;
    sw_amd_begin_relative_move(&draft, SW_V_MOVRELD_B32, count);
    sw_amd_use_value(writer, &draft, 0, SW_BANK_VECTOR, element);
    sw_amd_use(writer, &draft, SW_AMD_NO_SLOT, SW_BANK_VECTOR, parts, count)->flags |= SW_TIED;
    sw_virtual results = sw_amd_finish_with_result(writer, &draft, SW_BANK_VECTOR, count).low;
    for (unsigned i = 0; i < count; i++)
        sw_amd_set_value(selector, row[i], sw_amd_word(results + i));
    selector->frame->has_wide_groups = true;
    return sw_amd_word(results);
}

sw_amd_value sw_amd_select_indexed(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    if (!sw_amd_is_rdna(selector->writer->target) || !selector->frame->has_room_for_groups ||
        inst->type == SW_TYPE_I1 || sw_type_bits(inst->type) > 32)
        return SW_AMD_NO_VALUE;
    if (selector->values[value].low)
        return sw_amd_value_of(selector, value);
    choice own = read_choice(selector, value);
    if (!own.index || own.key >= MOST_ELEMENTS ||
        !sw_amd_is_scalar(selector->writer, sw_amd_value_of(selector, own.index)))
        return SW_AMD_NO_VALUE;
    return own.key == 0                     ? write_element(selector, value, own)
           : own.key + 1 >= FEWEST_ELEMENTS ? read_element(selector, value, own)
                                            : SW_AMD_NO_VALUE;
}
