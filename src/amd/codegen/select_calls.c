/* select_calls.c - passing arguments and results, as words in vector registers and then on the stack. */
#include "amd/codegen/selector.h"

#include "amd/codegen/memory_rules.h"

static unsigned words_of(sw_type type)
{
    return sw_type_bits(type) == 64 ? 2 : 1;
}

static void fix(sw_operand *group, sw_amd_input input)
{
    group->flags |= SW_FIXED;
    group->assigned = (uint8_t)sw_amd_input_register(input);
}

/* Neither a load nor a store may pass another, as the callee's frame takes the same place. */
static void begin_stack_access(sw_amd_writer *writer, sw_amd_draft *draft, sw_amd_opcode opcode,
                               sw_amd_value stack, uint32_t word)
{
    uint32_t offset = 4 * (word - SW_WORDS_IN_REGISTERS),
             near = SW_MIN(offset, sw_amd_scratch_reach(writer->target) - 4);
    sw_amd_begin(draft, opcode);
    draft->traits = SW_HAS_EFFECT;
    draft->writes = SW_PRIVATE_MEMORY;
    draft->native.immediate = (int32_t)near;
    sw_amd_use_value(writer, draft, 0, SW_BANK_VECTOR,
                     sw_amd_add(writer, stack, sw_amd_number(writer, offset - near)));
}

static sw_virtual load_word(sw_amd_writer *writer, sw_amd_value stack, uint32_t word)
{
    sw_amd_draft draft;
    begin_stack_access(writer, &draft, SW_SCRATCH_LOAD_DWORD, stack, word);
    return sw_amd_finish_with_result(writer, &draft, SW_BANK_VECTOR, 1).low;
}

static void send_word(sw_amd_writer *writer, sw_amd_draft *sender, sw_amd_value stack, uint32_t word,
                      sw_virtual part)
{
    if (word < SW_WORDS_IN_REGISTERS) {
        fix(sw_amd_use(writer, sender, SW_AMD_NO_SLOT, SW_BANK_VECTOR, &part, 1), SW_AMD_INPUT_WORD + word);
        return;
    }
    sw_amd_draft store;
    begin_stack_access(writer, &store, SW_SCRATCH_STORE_DWORD, stack, word);
    sw_amd_use(writer, &store, 1, SW_BANK_VECTOR, &part, 1);
    sw_amd_finish(writer, &store);
}

/* A boolean goes as 0 or 1. */
static void send(sw_amd_selector *selector, sw_amd_draft *sender, sw_amd_value stack, uint32_t word,
                 sw_value value)
{
    sw_amd_writer *writer = selector->writer;
    sw_amd_value parts = sw_amd_value_of(selector, value);
    if (sw_type_of(selector->function, value) == SW_TYPE_I1)
        parts = sw_amd_choose(selector, value, sw_amd_number(writer, 1), sw_amd_number(writer, 0));
    send_word(writer, sender, stack, word, parts.low);
    if (parts.high)
        send_word(writer, sender, stack, word + 1, parts.high);
}

static sw_amd_value received(sw_amd_writer *writer, sw_type type, const sw_virtual *words)
{
    if (type == SW_TYPE_I1)
        return sw_amd_alu2(writer, SW_V_CMP_NE_U32, sw_amd_number(writer, 0), sw_amd_word(words[0]));
    return sw_amd_pair(words[0], words_of(type) == 2 ? words[1] : 0);
}

void sw_amd_select_parameters(sw_amd_selector *selector, const sw_value *parameters)
{
    sw_amd_writer *writer = selector->writer;
    const sw_types *types = &selector->function->parameter_types;
    for (uint32_t i = 0, word = 0; i < types->count; word += words_of(types->items[i++])) {
        sw_virtual words[2];
        if (!parameters[i])
            continue;
        for (uint32_t at = word; at < word + words_of(types->items[i]); at++)
            words[at - word] =
                at < SW_WORDS_IN_REGISTERS
                    ? sw_amd_input_value(writer, selector->frame, SW_AMD_INPUT_WORD + at).low
                    : load_word(writer, sw_amd_input_value(writer, selector->frame, SW_AMD_INPUT_STACK), at);
        sw_amd_set_value(selector, parameters[i], received(writer, types->items[i], words));
    }
}

/* The lanes that return leave their results in place, and the wave goes back when the last has. */
void sw_amd_select_return(sw_amd_selector *selector, sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    sw_amd_draft draft;
    sw_amd_begin(&draft, SW_AMD_NO_OPCODE);
    draft.traits = SW_HAS_EFFECT | SW_STAYS_LAST;
    sw_amd_value stack = sw_amd_input_value(writer, selector->frame, SW_AMD_INPUT_STACK);
    for (uint32_t i = 0; i < inst->arg_count; i++)
        send(selector, &draft, stack, SW_WORDS_PER_RESULT * i, sw_arg_slots(inst)[i]);
    sw_amd_finish(writer, &draft);
}

static void pass_inputs(sw_amd_selector *selector, sw_amd_draft *call, uint32_t inputs, sw_amd_value stack)
{
    sw_amd_writer *writer = selector->writer;
    for (sw_amd_input input = 0; input < SW_AMD_INPUT_WORD; input++) {
        if (!(inputs >> input & 1))
            continue;
        sw_amd_value value = input == SW_AMD_INPUT_STACK ? stack
                             : input == SW_AMD_INPUT_SAVE_POINTER
                                 ? sw_amd_past_spills(writer, selector->frame)
                                 : sw_amd_input_value(writer, selector->frame, input);
        fix(sw_amd_use_value(writer, call, SW_AMD_NO_SLOT,
                             input < SW_AMD_INPUT_LOCAL_ID ? SW_BANK_SCALAR : SW_BANK_VECTOR, value),
            input);
    }
}

/* The call itself if it has one result, or else its extracts. */
static sw_ids results_of(const sw_amd_selector *selector, sw_value call)
{
    const sw_function *function = selector->function;
    sw_ids results = {0};
    if (sw_type_of(function, call) == SW_TYPE_TUPLE)
        for (sw_value extract = selector->values[call].user; extract;
             extract = selector->values[extract].sibling)
            SW_PUSH(sw_scratch(function), &results, extract);
    else if (selector->values[call].use_count > 0)
        SW_PUSH(sw_scratch(function), &results, call);
    return results;
}

static uint32_t first_word(const sw_function *function, sw_value result)
{
    const sw_inst *inst = sw_inst_of(function, result);
    return inst->op == SW_OP_EXTRACT ? SW_WORDS_PER_RESULT * inst->immediate : 0;
}

static void finish_call(sw_amd_selector *selector, sw_amd_draft *call, sw_ids results, sw_amd_value stack)
{
    sw_amd_writer *writer = selector->writer;
    const sw_function *function = selector->function;
    sw_virtual registers[SW_WORDS_IN_REGISTERS] = {0};
    SW_EACH (result, &results) {
        uint32_t first = first_word(function, *result), end = first + words_of(sw_type_of(function, *result));
        for (uint32_t word = first; word < end && word < SW_WORDS_IN_REGISTERS && !registers[word]; word++) {
            registers[word] = sw_new_virtuals(writer->machine, SW_BANK_VECTOR, 1);
            fix(sw_amd_define(writer, call, SW_AMD_NO_SLOT, registers[word], 1), SW_AMD_INPUT_WORD + word);
        }
    }
    sw_amd_finish(writer, call);
    SW_EACH (result, &results) {
        sw_type type = sw_type_of(function, *result);
        sw_virtual words[2];
        for (uint32_t i = 0, word = first_word(function, *result); i < words_of(type); i++, word++)
            words[i] = word < SW_WORDS_IN_REGISTERS ? registers[word] : load_word(writer, stack, word);
        sw_amd_set_value(selector, *result, received(writer, type, words));
    }
}

sw_amd_value sw_amd_select_call(sw_amd_selector *selector, sw_value value, sw_inst *inst)
{
    sw_amd_writer *writer = selector->writer;
    const sw_amd_needs *needs = sw_amd_needs_of_call(selector->frame->callees, inst);
    bool is_indirect = inst->op == SW_OP_CALL_INDIRECT;
    sw_amd_value stack = sw_amd_arg(selector, inst, inst->arg_count - 1);
    sw_amd_draft call;
    sw_amd_begin(&call, SW_S_SWAPPC_B64);
    call.traits = SW_HAS_EFFECT;
    call.writes = SW_ANY_MEMORY;
    call.clobbers[SW_BANK_SCALAR] = (uint8_t)needs->clobbers[SW_BANK_SCALAR];
    call.clobbers[SW_BANK_VECTOR] = (uint8_t)needs->clobbers[SW_BANK_VECTOR];
    call.native.destinations[0] = (uint16_t)sw_amd_input_register(SW_AMD_INPUT_RETURN_ADDRESS);
    for (uint32_t i = is_indirect, word = 0; i + 1 < inst->arg_count; i++) {
        send(selector, &call, stack, word, sw_arg_slots(inst)[i]);
        word += words_of(sw_type_of(selector->function, sw_arg_slots(inst)[i]));
    }
    pass_inputs(selector, &call, needs->inputs, stack);
    sw_amd_use_value(writer, &call, 0, SW_BANK_SCALAR,
                     is_indirect ? sw_amd_arg(selector, inst, 0)
                                 : sw_amd_symbol_address(writer, sw_amd_symbol_of_function(selector->symbols,
                                                                                           inst->immediate)));
    finish_call(selector, &call, results_of(selector, value), stack);
    return sw_amd_value_of(selector, value);
}
