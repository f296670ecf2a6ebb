/* writer.c - making instructions, with operands where the encodings can hold them. */
#include "intel/codegen/writer.h"

#define FLOAT_SIGN UINT32_C(0x80000000)

sw_intel_word sw_intel_half_of(sw_intel_word word, bool is_high)
{
    if (word.kind == SW_INTEL_NUMBER)
        word.number = word.number >> (is_high ? 16 : 0) & 0xffff;
    else
        word.byte = is_high ? 2 : 0;
    return sw_intel_as(word, SW_INTEL_UW);
}

sw_intel_word sw_intel_negated(sw_intel_word word)
{
    if (word.kind == SW_INTEL_NUMBER)
        word.number = word.type == SW_INTEL_F ? word.number ^ FLOAT_SIGN : 0 - word.number;
    else
        word.modifiers ^= SW_INTEL_NEGATE;
    return word;
}

sw_intel_word sw_intel_magnitude(sw_intel_word word)
{
    if (word.kind == SW_INTEL_NUMBER)
        return word.number & FLOAT_SIGN ? sw_intel_negated(word) : word;
    word.modifiers = SW_INTEL_ABSOLUTE;
    return word;
}

bool sw_intel_is_uniform(const sw_intel_writer *writer, sw_intel_word word)
{
    if (word.kind == SW_INTEL_VIRTUAL)
        return sw_virtual_of(writer->machine, word.number)->bank == SW_BANK_SCALAR;
    return word.kind != SW_INTEL_LANE_WORDS;
}

static sw_virtual number_in_bank(sw_intel_writer *writer, uint32_t bits, sw_bank bank)
{
    uint32_t *known = sw_map_slot(&writer->numbers, sw_pair_key(bank, bits));
    if (!*known)
        *known = sw_new_constant(writer->machine, bank, SW_IMMEDIATE, bits);
    return *known;
}

sw_virtual sw_intel_in_bank(sw_intel_writer *writer, sw_intel_word word, sw_bank bank)
{
    if (word.kind == SW_INTEL_NUMBER)
        return number_in_bank(writer, word.number, bank);
    if (word.kind == SW_INTEL_VIRTUAL && sw_virtual_of(writer->machine, word.number)->bank == bank)
        return word.number;
    sw_intel_draft draft;
    sw_intel_begin_alu(writer, &draft, SW_INTEL_MOV, SW_INTEL_UD, word, SW_INTEL_NO_WORD);
    SW_ASSERT(writer->machine->arena->context, draft.native.is_scalar || bank == SW_BANK_VECTOR);
    draft.native.is_scalar = bank == SW_BANK_SCALAR;
    return sw_intel_finish_result(writer, &draft).number;
}

void sw_intel_begin(sw_intel_draft *draft, sw_intel_form form, sw_intel_opcode opcode, sw_intel_type type)
{
    draft->native = (sw_intel_native){
        .form = (uint8_t)form, .opcode = (uint8_t)opcode, .type = (uint8_t)type, .is_scalar = true};
    draft->use_count = draft->definition_count = 0;
}

sw_operand *sw_intel_use(sw_intel_writer *writer, sw_intel_draft *draft, unsigned slot, sw_virtual value)
{
    uint8_t bank = sw_virtual_of(writer->machine, value)->bank;
    draft->native.is_scalar &=
        bank == SW_BANK_FLAG ? sw_intel_is_scalar_flag(writer->machine, value) : bank == SW_BANK_SCALAR;
    draft->uses[draft->use_count] =
        (sw_operand){.value = value, .size = 1, .flags = bank, .slot = (uint8_t)slot};
    return &draft->uses[draft->use_count++];
}

void sw_intel_use_source(sw_intel_writer *writer, sw_intel_draft *draft, unsigned index, sw_intel_word word,
                         bool may_be_number)
{
    if (word.kind == SW_INTEL_NUMBER && !may_be_number) {
        word.number = number_in_bank(writer, word.number, SW_BANK_SCALAR);
        word.kind = SW_INTEL_VIRTUAL;
    }
    if (word.kind == SW_INTEL_VIRTUAL)
        sw_intel_use(writer, draft, SW_INTEL_SOURCE + index, word.number);
    draft->native.is_scalar &= word.kind != SW_INTEL_LANE_WORDS;
    draft->native.sources[index] = word;
}

void sw_intel_use_test(sw_intel_writer *writer, sw_intel_draft *draft, sw_intel_test test)
{
    sw_intel_use(writer, draft, SW_INTEL_PREDICATE, test.flag);
    draft->native.options |= test.is_inverted ? SW_INTEL_INVERT : 0;
}

sw_intel_word sw_intel_define(sw_intel_writer *writer, sw_intel_draft *draft, unsigned slot, unsigned count,
                              unsigned flags)
{
    bool is_scalar = draft->native.is_scalar;
    sw_bank bank = slot == SW_INTEL_FLAG_RESULT ? SW_BANK_FLAG : is_scalar ? SW_BANK_SCALAR : SW_BANK_VECTOR;
    sw_virtual first = sw_new_virtuals(writer->machine, bank, count);
    sw_virtual_of(writer->machine, first)->bits = bank == SW_BANK_FLAG && is_scalar;
    /* Scalars never have to be side by side, so that they never have to move. */
    for (unsigned i = 0; i < count; i++)
        draft->definitions[draft->definition_count++] = (sw_operand){.value = first + i,
                                                                     .size = (uint8_t)(is_scalar ? 1
                                                                                       : i == 0  ? count
                                                                                                 : 0),
                                                                     .flags = (uint8_t)(bank | flags),
                                                                     .slot = (uint8_t)slot};
    return sw_intel_virtual(first);
}

sw_machine_inst *sw_intel_finish(sw_intel_writer *writer, const sw_intel_draft *draft)
{
    sw_machine *machine = writer->machine;
    sw_machine_inst *inst = sw_new_machine_inst(machine, draft->definition_count + draft->use_count);
    inst->native = sw_copy(machine->arena, &draft->native, 1, sizeof draft->native);
    inst->definition_count = draft->definition_count;
    memcpy(inst->operands, draft->definitions, draft->definition_count * sizeof(sw_operand));
    memcpy(inst->operands + draft->definition_count, draft->uses, draft->use_count * sizeof(sw_operand));
    SW_PUSH(machine->arena, writer->insts, inst);
    return inst;
}

sw_intel_word sw_intel_finish_result(sw_intel_writer *writer, sw_intel_draft *draft)
{
    sw_intel_word result = sw_intel_define(writer, draft, SW_INTEL_RESULT, 1, 0);
    sw_intel_finish(writer, draft);
    return result;
}

void sw_intel_begin_alu(sw_intel_writer *writer, sw_intel_draft *draft, sw_intel_opcode opcode,
                        sw_intel_type type, sw_intel_word a, sw_intel_word b)
{
    bool commutes = opcode == SW_INTEL_ADD || opcode == SW_INTEL_MUL || opcode == SW_INTEL_AND ||
                    opcode == SW_INTEL_OR || opcode == SW_INTEL_XOR;
    if (commutes && a.kind == SW_INTEL_NUMBER && a.type == b.type)
        SW_SWAP(sw_intel_word, a, b);
    sw_intel_begin(draft, SW_INTEL_PLAIN, opcode, type);
    sw_intel_use_source(writer, draft, 0, a,
                        opcode == SW_INTEL_MOV && sw_intel_types[a.type].bytes == 4 && type == a.type);
    if (b.kind)
        sw_intel_use_source(writer, draft, 1, b, true);
}

sw_intel_word sw_intel_alu(sw_intel_writer *writer, sw_intel_opcode opcode, sw_intel_type type,
                           sw_intel_word a, sw_intel_word b)
{
    sw_intel_draft draft;
    sw_intel_begin_alu(writer, &draft, opcode, type, sw_intel_as(a, type), sw_intel_as(b, type));
    return sw_intel_finish_result(writer, &draft);
}

sw_intel_word sw_intel_move(sw_intel_writer *writer, sw_intel_type type, sw_intel_word word)
{
    sw_intel_draft draft;
    sw_intel_begin_alu(writer, &draft, SW_INTEL_MOV, type, word, SW_INTEL_NO_WORD);
    return sw_intel_finish_result(writer, &draft);
}

sw_intel_word sw_intel_add(sw_intel_writer *writer, sw_intel_word a, sw_intel_word b)
{
    if (a.kind == SW_INTEL_NUMBER)
        SW_SWAP(sw_intel_word, a, b);
    if (a.kind == SW_INTEL_NUMBER)
        return sw_intel_number(a.number + b.number);
    if (sw_intel_is_number(b, 0) && !a.modifiers)
        return a;
    return sw_intel_alu(writer, SW_INTEL_ADD, SW_INTEL_D, a, b);
}

sw_intel_word sw_intel_subtract(sw_intel_writer *writer, sw_intel_word a, sw_intel_word b)
{
    return sw_intel_add(writer, a, sw_intel_negated(b));
}

static sw_intel_word multiply_by_half(sw_intel_writer *writer, sw_intel_word a, sw_intel_word half)
{
    sw_intel_draft draft;
    sw_intel_begin_alu(writer, &draft, SW_INTEL_MUL, SW_INTEL_UD, a, half);
    return sw_intel_finish_result(writer, &draft);
}

/* The multiplier takes 16 bits. Two products and a sum of words run at any width, unlike the accumulator. */
sw_intel_word sw_intel_multiply(sw_intel_writer *writer, sw_intel_word a, sw_intel_word b)
{
    if (a.kind == SW_INTEL_NUMBER && b.type != SW_INTEL_UW)
        SW_SWAP(sw_intel_word, a, b);
    sw_intel_word low = multiply_by_half(writer, a, sw_intel_half_of(b, false));
    if (b.type == SW_INTEL_UW || (b.kind == SW_INTEL_NUMBER && b.number <= UINT16_MAX))
        return low;
    sw_intel_word high = multiply_by_half(writer, a, sw_intel_half_of(b, true));
    if (sw_intel_is_uniform(writer, low)) /* a tied operand might have to move */
        return sw_intel_add(writer, low,
                            sw_intel_alu(writer, SW_INTEL_SHL, SW_INTEL_UD, high, sw_intel_number(16)));
    sw_intel_draft draft;
    sw_intel_begin_alu(writer, &draft, SW_INTEL_ADD, SW_INTEL_UW, sw_intel_half_of(low, true),
                       sw_intel_half_of(high, false));
    draft.uses[0].flags |= SW_TIED;
    draft.native.byte = 2;
    return sw_intel_finish_result(writer, &draft);
}

sw_intel_word sw_intel_extreme(sw_intel_writer *writer, sw_intel_condition condition, sw_intel_type type,
                               sw_intel_word a, sw_intel_word b)
{
    if (a.kind == SW_INTEL_NUMBER)
        SW_SWAP(sw_intel_word, a, b);
    sw_intel_draft draft;
    sw_intel_begin_alu(writer, &draft, SW_INTEL_SEL, type, sw_intel_as(a, type), sw_intel_as(b, type));
    draft.native.condition = (uint8_t)condition;
    return sw_intel_finish_result(writer, &draft);
}

sw_intel_word sw_intel_choose(sw_intel_writer *writer, sw_intel_test test, sw_intel_word a, sw_intel_word b)
{
    if (sw_intel_is_same(a, b))
        return a;
    if (a.kind == SW_INTEL_NUMBER) {
        SW_SWAP(sw_intel_word, a, b);
        test.is_inverted = !test.is_inverted;
    }
    sw_intel_draft draft;
    sw_intel_begin_alu(writer, &draft, SW_INTEL_SEL, SW_INTEL_UD, a, b);
    sw_intel_use_test(writer, &draft, test);
    return sw_intel_finish_result(writer, &draft);
}

static void begin_compare(sw_intel_writer *writer, sw_intel_draft *draft, sw_intel_comparison comparison)
{
    static const uint8_t mirrored[] = {
        [SW_INTEL_EQ] = SW_INTEL_EQ, [SW_INTEL_NE] = SW_INTEL_NE, [SW_INTEL_GT] = SW_INTEL_LT,
        [SW_INTEL_GE] = SW_INTEL_LE, [SW_INTEL_LT] = SW_INTEL_GT, [SW_INTEL_LE] = SW_INTEL_GE};
    if (comparison.a.kind == SW_INTEL_NUMBER)
        comparison = (sw_intel_comparison){mirrored[comparison.condition], comparison.b, comparison.a};
    sw_intel_begin_alu(writer, draft, SW_INTEL_CMP, comparison.a.type, comparison.a, comparison.b);
    draft->native.condition = (uint8_t)comparison.condition;
}

static sw_virtual finish_flag(sw_intel_writer *writer, sw_intel_draft *draft)
{
    sw_virtual flag = sw_intel_define(writer, draft, SW_INTEL_FLAG_RESULT, 1, 0).number;
    sw_intel_finish(writer, draft);
    return flag;
}

sw_intel_test sw_intel_compare(sw_intel_writer *writer, sw_intel_comparison comparison)
{
    sw_intel_draft draft;
    begin_compare(writer, &draft, comparison);
    return (sw_intel_test){finish_flag(writer, &draft), false};
}

sw_intel_word sw_intel_compare_to_mask(sw_intel_writer *writer, sw_intel_comparison comparison)
{
    sw_intel_draft draft;
    begin_compare(writer, &draft, comparison);
    sw_intel_word mask = sw_intel_define(writer, &draft, SW_INTEL_RESULT, 1, 0);
    finish_flag(writer, &draft);
    return mask;
}

sw_intel_test sw_intel_compare_further(sw_intel_writer *writer, sw_intel_test first, bool is_either,
                                       sw_intel_comparison comparison)
{
    SW_ASSERT(writer->machine->arena->context, !first.is_inverted);
    sw_intel_draft draft;
    begin_compare(writer, &draft, comparison);
    sw_intel_use_test(writer, &draft, (sw_intel_test){first.flag, is_either});
    draft.uses[draft.use_count - 1].flags |= SW_TIED;
    return (sw_intel_test){finish_flag(writer, &draft), false};
}

sw_intel_word sw_intel_mask_of_test(sw_intel_writer *writer, sw_intel_test test)
{
    return sw_intel_choose(writer, test, sw_intel_number(UINT32_MAX), sw_intel_number(0));
}

sw_intel_test sw_intel_test_of_mask(sw_intel_writer *writer, sw_intel_word mask)
{
    return sw_intel_compare(writer, (sw_intel_comparison){SW_INTEL_NE, mask, sw_intel_number(0)});
}
