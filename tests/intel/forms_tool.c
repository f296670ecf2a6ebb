/* forms_tool.c - instructions for iga_test.py to compare with iga64, one a line: bytes, text, then any
 * problem.
 *
 *     forms_tool TARGET random      seeded forms of every opcode that pass the checker
 *     forms_tool TARGET messages    every message that the target has; the third field describes it
 *     forms_tool TARGET decode      the code on standard input, encoded again */
#include <stdio.h>

#include "amd/random.h"
#include "intel/isa/message.h"

enum { FORMS = 150, ATTEMPTS = 60000 };

static const sw_intel_target *target;
static uint32_t address;
static uint64_t seed = 1;

static void show(const sw_intel_instruction *instruction, const char *remark)
{
    uint8_t bytes[SW_INTEL_INSTRUCTION_BYTES] = {0};
    char text[SW_INTEL_TEXT_BYTES];
    sw_intel_encode(target, instruction, bytes);
    sw_intel_print(target, instruction, address, text);
    for (size_t i = 0; i < sizeof bytes; i++)
        printf("%02x", bytes[i]);
    printf("\t%s\t%s\n", text, remark);
    address +=
        instruction->options & SW_INTEL_COMPACTED ? SW_INTEL_COMPACT_BYTES : SW_INTEL_INSTRUCTION_BYTES;
}

static uint8_t pick(unsigned count)
{
    return (uint8_t)below(&seed, count);
}

static uint8_t seldom(unsigned count)
{
    return pick(4) == 0 ? pick(count) : 0;
}

static sw_intel_operand random_operand(sw_intel_type usual, bool is_source, bool is_ternary)
{
    static const uint8_t specials[] = {SW_INTEL_ACC0, SW_INTEL_A0, SW_INTEL_F0, SW_INTEL_F0 + 1,
                                       SW_INTEL_CR0};
    sw_intel_type type = pick(4) ? usual : pick(is_source ? SW_INTEL_TYPE_COUNT : SW_INTEL_UV);
    unsigned byte = seldom(32) & -(unsigned)sw_intel_types[type].bytes, stride = 1u << seldom(3);
    sw_intel_operand operand = sw_intel_grf(pick(128), byte, type, is_source && !pick(4) ? 0 : stride);
    unsigned file = pick(12);
    if (is_source && file < 3)
        return sw_intel_immediate((uint32_t)next_random(&seed), type);
    if (file == 3)
        operand = sw_intel_arf(specials[is_ternary ? 0 : pick(sizeof specials)], 0, type, operand.horizontal);
    if (file == 4)
        operand = (sw_intel_operand){SW_INTEL_INDIRECT, (uint8_t)type, pick(8), .horizontal = 1,
                                     .value = (pick(128) - 64u) * 8};
    if (file == 5 && !is_source)
        operand = sw_intel_null(type);
    if (is_source && !is_ternary && !pick(4))
        operand = sw_intel_region(operand, file == 4 ? SW_INTEL_ROW_ADDRESSES : 1u << pick(7) >> 1,
                                  1u << pick(5), 1u << pick(4) >> 1);
    operand.modifiers = is_source ? seldom(4) : 0;
    return operand;
}

static void add_marks(sw_intel_instruction *instruction)
{
    static const uint16_t gen7[] = {SW_INTEL_SWITCH, SW_INTEL_ATOMIC, SW_INTEL_NO_DEPENDENCY_CHECK,
                                    SW_INTEL_NO_DEPENDENCY_CLEAR, SW_INTEL_WRITE_ACCUMULATOR};
    static const uint16_t gen12[] = {SW_INTEL_ATOMIC, SW_INTEL_BREAKPOINT, SW_INTEL_WRITE_ACCUMULATOR};
    bool is_gen12 = target->generation == SW_INTEL_GEN12;
    if (sw_intel_opcodes[instruction->opcode].traits & SW_INTEL_INTEGERS &&
        instruction->opcode != SW_INTEL_MATH && !pick(2))
        instruction->options |= is_gen12 ? gen12[pick(SW_COUNT_OF(gen12))] : gen7[pick(SW_COUNT_OF(gen7))];
    instruction->distance = is_gen12 ? seldom(8) : 0;
    instruction->token_use = !is_gen12                            ? 0
                             : sw_intel_is_unordered(instruction) ? SW_INTEL_TOKEN_SET
                                                                  : pick(4);
    instruction->token = instruction->token_use ? pick(16) : 0;
}

static void add_operands(sw_intel_instruction *instruction, sw_intel_format format)
{
    sw_intel_type usual = pick(2) ? SW_INTEL_F : pick(SW_INTEL_UV);
    instruction->function = format == SW_INTEL_FORMAT_MATH ? pick(16) : 0;
    instruction->condition = format == SW_INTEL_FORMAT_MATH || pick(2) ? 0 : pick(10);
    instruction->options |= pick(6) ? 0 : SW_INTEL_SATURATE;
    instruction->destination = random_operand(usual, false, format == SW_INTEL_FORMAT_TERNARY);
    for (unsigned i = 0; i < sw_intel_source_count(target, instruction); i++)
        instruction->sources[i] = random_operand(usual, true, format == SW_INTEL_FORMAT_TERNARY);
}

static void add_message(sw_intel_instruction *send)
{
    static const uint8_t functions[] = {SW_INTEL_GATEWAY, SW_INTEL_DATA_CACHE, SW_INTEL_DATA_CACHE_1};
    send->function = functions[pick(sizeof functions)];
    send->destination = sw_intel_grf(pick(128), 0, SW_INTEL_UD, 1);
    send->sources[0] = sw_intel_grf(pick(128), 0, SW_INTEL_UD, 1);
    send->descriptor = (uint32_t)next_random(&seed) & 0x1fffffff;
    send->options |= pick(8) ? 0 : SW_INTEL_DESCRIPTOR_IN_A0;
    if (target->generation != SW_INTEL_GEN12)
        return;
    send->sources[1] = sw_intel_grf(pick(128), 0, SW_INTEL_UD, 1);
    send->options |= pick(8) ? 0 : SW_INTEL_EXTENDED_IN_A0;
    send->extended =
        send->options & SW_INTEL_EXTENDED_IN_A0 ? pick(8) : (uint32_t)next_random(&seed) & 0xfffff3c0;
}

static sw_intel_instruction random_instruction(sw_intel_opcode opcode)
{
    static const uint8_t syncs[] = {SW_INTEL_SYNC_NOP, SW_INTEL_SYNC_ALLRD, SW_INTEL_SYNC_ALLWR,
                                    SW_INTEL_SYNC_BAR};
    sw_intel_format format = sw_intel_opcodes[opcode].format;
    sw_intel_instruction instruction = {.opcode = (uint8_t)opcode, .size = 1};
    if (format == SW_INTEL_FORMAT_NULLARY)
        return instruction;
    add_marks(&instruction);
    instruction.options |= format == SW_INTEL_FORMAT_JUMP || !pick(3) ? SW_INTEL_NO_MASK : 0;
    if (format == SW_INTEL_FORMAT_SYNC)
        instruction.function = syncs[pick(sizeof syncs)];
    if (instruction.function == SW_INTEL_SYNC_ALLRD)
        instruction.sources[0] = sw_intel_immediate(1 + below(&seed, 0xffff), SW_INTEL_UD);
    if (format == SW_INTEL_FORMAT_SYNC || format == SW_INTEL_FORMAT_WAIT)
        return instruction;
    if (format != SW_INTEL_FORMAT_JUMP) {
        instruction.size = (uint8_t)(1 << pick(6));
        instruction.first_channel = seldom(4) * 8;
    }
    if (opcode != SW_INTEL_ELSE && opcode != SW_INTEL_ENDIF && pick(2)) {
        instruction.predicate = (uint8_t)(1 + seldom(SW_INTEL_ANY32H - 1));
        instruction.options |= pick(2) ? SW_INTEL_INVERT : 0;
    }
    instruction.jip = (pick(4) - 2) * SW_INTEL_INSTRUCTION_BYTES;
    instruction.uip = pick(2) * SW_INTEL_INSTRUCTION_BYTES;
    if (format == SW_INTEL_FORMAT_SEND)
        add_message(&instruction);
    else if (format == SW_INTEL_FORMAT_CALL || format == SW_INTEL_FORMAT_RETURN)
        instruction.destination = instruction.sources[0] =
            sw_intel_grf(pick(128), pick(4) * 8u, SW_INTEL_UD, 1);
    else if (sw_intel_has_destination(&instruction))
        add_operands(&instruction, format);
    instruction.flag = instruction.predicate || instruction.condition ? pick(4) : 0;
    sw_intel_choose_regions(target, &instruction);
    return instruction;
}

static void show_random(void)
{
    for (sw_intel_opcode opcode = SW_INTEL_NOP; opcode < SW_INTEL_OPCODE_COUNT; opcode++) {
        unsigned shown = sw_intel_has_opcode(target, opcode) ? 0 : FORMS;
        for (unsigned attempt = 0; attempt < ATTEMPTS && shown < FORMS; attempt++) {
            sw_intel_instruction instruction = random_instruction(opcode);
            if (!sw_intel_check(target, &instruction)) {
                show(&instruction, "");
                shown++;
            }
        }
        if (shown == 0)
            printf("\t\tno form of %s is legal\n", sw_intel_opcodes[opcode].mnemonic);
    }
    show(&(sw_intel_instruction){.opcode = SW_INTEL_NOP, .size = 1}, "");
}

static void show_message(sw_intel_message message)
{
    sw_intel_instruction send = {.size = message.lanes,
                                 .destination = sw_intel_grf(40, 0, SW_INTEL_UD, 1),
                                 .sources = {sw_intel_grf(112, 0, SW_INTEL_UD, 1)}};
    sw_intel_message read = {0};
    if (sw_intel_set_message(target, &message, &send))
        return;
    sw_intel_choose_regions(target, &send);
    sw_intel_instruction again = send;
    bool returns = sw_intel_get_message(target, &send, &read) &&
                   !sw_intel_set_message(target, &read, &again) && again.descriptor == send.descriptor &&
                   read.kind == message.kind;
    char remark[64];
    snprintf(remark, sizeof remark, "%d %u %u %u %u %d %d", returns, message.kind, message.lanes,
             message.count, message.atomic, message.writes, message.wide);
    show(&send, remark);
}

static void show_messages(void)
{
    for (unsigned kind = 0; kind <= SW_INTEL_MESSAGE_END; kind++)
        for (unsigned choice = 0; choice < 8; choice++)
            for (uint8_t number = 1; number < 20; number++) {
                bool is_atomic = kind == SW_INTEL_MESSAGE_ATOMIC;
                if (is_atomic || number <= (kind < SW_INTEL_MESSAGE_FENCE ? 8 : 1))
                    show_message((sw_intel_message){
                        (uint8_t)kind, 3, choice & 1 ? 16 : 8, is_atomic ? 1 : number, is_atomic ? number : 0,
                        choice & 2, .wide = choice & 4 && kind < SW_INTEL_MESSAGE_SCRATCH});
            }
}

static void show_decoded(void)
{
    static uint8_t code[1 << 22];
    size_t size = fread(code, 1, sizeof code, stdin);
    while (address < size) {
        sw_intel_instruction instruction;
        const char *problem = sw_intel_decode(target, code + address, size - address, &instruction);
        const char *illegality = problem ? NULL : sw_intel_check(target, &instruction);
        char remark[160];
        snprintf(remark, sizeof remark, "%s%s", problem ? "undecoded: " : "",
                 problem      ? problem
                 : illegality ? illegality
                              : "");
        show(&instruction, remark);
    }
}

int main(int count, char **words)
{
    if (count != 3 || !(target = sw_intel_target_named(words[1])))
        return 2;
    (words[2][0] == 'r' ? show_random : words[2][0] == 'm' ? show_messages : show_decoded)();
    return 0;
}
