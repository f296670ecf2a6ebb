/* print.c - an instruction in the syntax of iga64, which assembles it to the same fields. */
#include <stdarg.h>
#include <stdio.h>

#include "intel/isa/isa.h"

typedef struct printer {
    const sw_intel_target *target;
    const sw_intel_instruction *instruction;
    char *text;
    size_t length;
} printer;

SW_PRINTF(2) static void say(printer *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(p->text + p->length, SW_INTEL_TEXT_BYTES - p->length, format, arguments);
    va_end(arguments);
    p->length = SW_MIN(p->length + (size_t)length, SW_INTEL_TEXT_BYTES - 1u);
}

static bool is_gen12(const printer *p)
{
    return p->target->generation == SW_INTEL_GEN12;
}

static void print_flag(printer *p)
{
    say(p, "f%u.%u", p->instruction->flag / 2u, p->instruction->flag % 2u);
}

static void print_predicate(printer *p)
{
    static const char names[SW_INTEL_PREDICATE_COUNT][8] = {
        "",       "",       ".anyv",  ".allv",   ".any2h",  ".all2h",  ".any4h",
        ".all4h", ".any8h", ".all8h", ".any16h", ".all16h", ".any32h", ".all32h"};
    const sw_intel_instruction *instruction = p->instruction;
    bool no_mask = instruction->options & SW_INTEL_NO_MASK;
    if (instruction->predicate == SW_INTEL_ALWAYS) {
        say(p, "%s", no_mask ? "(W) " : "");
        return;
    }
    say(p, "(%s%s", no_mask ? "W&" : "", instruction->options & SW_INTEL_INVERT ? "~" : "");
    print_flag(p);
    say(p, "%s) ", names[instruction->predicate % SW_INTEL_PREDICATE_COUNT]);
}

static void print_mnemonic(printer *p, sw_intel_format format)
{
    static const char math[16][5] = {"", "inv",  "log", "exp",  "sqt",  "rsqt", "sin",  "cos",
                                     "", "fdiv", "pow", "idiv", "iqot", "irem", "invm", ""};
    static const char sync[16][6] = {"nop", "", "allrd", "allwr", [SW_INTEL_SYNC_BAR] = "bar", "host"};
    static const char units[16][5] = {"null", "",    "smpl", "gtwy", "dc2",  "rc",  "urb",
                                      "ts",   "vme", "dcro", "dc0",  "pixi", "dc1", "cre"};
    unsigned function = p->instruction->function % 16u;
    say(p, "%s", sw_intel_opcodes[p->instruction->opcode].mnemonic);
    if (format == SW_INTEL_FORMAT_MATH || format == SW_INTEL_FORMAT_SYNC)
        say(p, ".%s", format == SW_INTEL_FORMAT_MATH ? math[function] : sync[function]);
    else if (format == SW_INTEL_FORMAT_SEND && is_gen12(p))
        say(p, ".%s", units[function]);
    else if (p->instruction->options & SW_INTEL_BRANCH_CONTROL)
        say(p, ".b");
}

static void print_register(printer *p, sw_intel_operand operand, bool has_subregister)
{
    static const char names[16][5] = {"null", "a", "acc", "f",   "ce", "msg", "sp",  "sr",
                                      "cr",   "n", "ip",  "tdr", "tm", "fc",  "arf", "dbg"};
    if (operand.file == SW_INTEL_INDIRECT) {
        say(p, "r[a0.%u,%d]", operand.number, (int32_t)operand.value);
        return;
    }
    bool is_general = operand.file == SW_INTEL_GRF;
    say(p, "%s", is_general ? "r" : names[operand.number >> 4]);
    if (!is_general && (operand.number >> 4 == SW_INTEL_NULL || operand.number == SW_INTEL_IP))
        return;
    say(p, "%u", is_general ? operand.number : operand.number & 15u);
    if (has_subregister)
        say(p, ".%u", operand.byte / (unsigned)sw_intel_types[operand.type].bytes);
}

/* iga64 has no syntax for swizzles, so these only serve a reader. */
static void print_swizzle(printer *p, sw_intel_operand operand, bool is_destination)
{
    if (operand.swizzle == 0 || (!is_destination && sw_intel_is_scalar(operand)))
        return;
    say(p, ".");
    for (unsigned i = 0; i < 4; i++)
        if (!is_destination || !(operand.swizzle >> i & 1))
            say(p, "%c", "xyzw"[is_destination ? i : (operand.swizzle >> 2 * i & 3) ^ i]);
}

static void print_destination(printer *p)
{
    static const char conditions[16][3] = {"", "eq", "ne", "gt", "ge", "lt", "le", "", "ov", "un"};
    const sw_intel_instruction *instruction = p->instruction;
    if (instruction->condition != SW_INTEL_NO_CONDITION) {
        say(p, " (%s)", conditions[instruction->condition % 16]);
        print_flag(p);
    }
    say(p, " %s", instruction->options & SW_INTEL_SATURATE ? "(sat)" : "");
    print_register(p, instruction->destination, true);
    say(p, "<%u>", instruction->destination.horizontal);
    print_swizzle(p, instruction->destination, true);
    say(p, ":%s", sw_intel_types[instruction->destination.type].name);
}

static void print_region(printer *p, sw_intel_operand source, unsigned index)
{
    if (source.vertical == SW_INTEL_ROW_ADDRESSES)
        say(p, "<%u,%u>", source.width, source.horizontal);
    else if (sw_intel_opcodes[p->instruction->opcode].format != SW_INTEL_FORMAT_TERNARY)
        say(p, "<%u;%u,%u>", source.vertical, source.width, source.horizontal);
    else if (index == 2 || !is_gen12(p))
        say(p,
            index == 2                   ? "<%u>"
            : sw_intel_is_scalar(source) ? "<0;%u>"
                                         : "<2;%u>",
            source.width == 1 ? source.vertical : source.horizontal);
    else
        say(p, "<%u;%u>", source.vertical, source.horizontal);
}

static void print_source(printer *p, unsigned index)
{
    sw_intel_operand source = p->instruction->sources[index];
    bool is_logic = sw_intel_opcodes[p->instruction->opcode].traits & SW_INTEL_LOGIC;
    if (source.file == SW_INTEL_IMMEDIATE && (source.type == SW_INTEL_D || source.type == SW_INTEL_W)) {
        say(p, " %d", (int32_t)sw_sign_extend(source.value, source.type == SW_INTEL_D ? 32 : 16));
    } else if (source.file == SW_INTEL_IMMEDIATE) {
        say(p, " 0x%X", source.value);
    } else {
        const char *negation = is_logic ? "~" : "-";
        say(p, " %s%s", source.modifiers & SW_INTEL_NEGATE ? negation : "",
            source.modifiers & SW_INTEL_ABSOLUTE ? "(abs)" : "");
        print_register(p, source, true);
        print_region(p, source, index);
        print_swizzle(p, source, false);
    }
    say(p, ":%s", sw_intel_types[source.type].name);
}

static void print_plain(printer *p, sw_intel_operand operand, bool has_subregister)
{
    say(p, " ");
    print_register(p, operand, has_subregister);
}

static void print_send(printer *p)
{
    const sw_intel_instruction *send = p->instruction;
    print_plain(p, send->destination, false);
    if (!is_gen12(p))
        say(p, ":%s", sw_intel_types[send->destination.type].name);
    print_plain(p, send->sources[0], false);
    if (is_gen12(p)) {
        print_plain(p, send->sources[1], false);
        say(p, send->options & SW_INTEL_EXTENDED_IN_A0 ? " a0.%u" : " 0x%X", send->extended);
    } else {
        say(p, ":%s 0x%X", sw_intel_types[send->sources[0].type].name,
            send->function | (send->options & SW_INTEL_END_OF_THREAD ? 0x20u : 0));
    }
    if (send->options & SW_INTEL_DESCRIPTOR_IN_A0)
        say(p, " a0.0");
    else
        say(p, " 0x%08X", send->descriptor);
}

static void print_tokens(printer *p, sw_intel_operand tokens)
{
    if (tokens.file != SW_INTEL_IMMEDIATE || tokens.value == 0) {
        say(p, tokens.file == SW_INTEL_IMMEDIATE ? " 0" : " null");
        return;
    }
    for (uint32_t rest = tokens.value; rest != 0; rest &= rest - 1)
        say(p, "%s$%u", rest == tokens.value ? " (" : ",", sw_trailing_zeros(rest));
    say(p, ")");
}

static void print_options(printer *p)
{
    static const struct {
        uint16_t option;
        char name[12];
    } options[] = {{SW_INTEL_WRITE_ACCUMULATOR, "AccWrEn"},
                   {SW_INTEL_ATOMIC, "Atomic"},
                   {SW_INTEL_BREAKPOINT, "Breakpoint"},
                   {SW_INTEL_COMPACTED, "Compacted"},
                   {SW_INTEL_END_OF_THREAD, "EOT"},
                   {SW_INTEL_NO_DEPENDENCY_CHECK, "NoDDChk"},
                   {SW_INTEL_NO_DEPENDENCY_CLEAR, "NoDDClr"},
                   {SW_INTEL_SERIALIZE, "Serialize"},
                   {SW_INTEL_SWITCH, "Switch"}};
    static const char uses[4][5] = {"", "", ".src", ".dst"};
    const sw_intel_instruction *instruction = p->instruction;
    size_t start = p->length;
    for (size_t i = 0; i < SW_COUNT_OF(options); i++)
        if (instruction->options & options[i].option)
            say(p, "%s%s", p->length == start ? " {" : ",", options[i].name);
    if (instruction->distance)
        say(p, "%s@%u", p->length == start ? " {" : ",", instruction->distance);
    if (instruction->token_use != SW_INTEL_NO_TOKEN)
        say(p, "%s$%u%s", p->length == start ? " {" : ",", instruction->token,
            uses[instruction->token_use % 4]);
    if (p->length != start)
        say(p, "}");
}

static void print_operands(printer *p, sw_intel_format format, uint32_t address)
{
    const sw_intel_instruction *instruction = p->instruction;
    switch (format) {
    case SW_INTEL_FORMAT_NULLARY: break;
    case SW_INTEL_FORMAT_WAIT: say(p, " n0.0<0;1,0>:ud"); break;
    case SW_INTEL_FORMAT_SYNC: print_tokens(p, instruction->sources[0]); break;
    case SW_INTEL_FORMAT_SEND: print_send(p); break;
    case SW_INTEL_FORMAT_RETURN: print_plain(p, instruction->sources[0], true); break;
    case SW_INTEL_FORMAT_CALL:
    case SW_INTEL_FORMAT_JUMP:
    case SW_INTEL_FORMAT_BRANCH:
        if (format == SW_INTEL_FORMAT_CALL)
            print_plain(p, instruction->destination, true);
        say(p, " L%u", address + (uint32_t)instruction->jip);
        if (sw_intel_has_uip(p->target, instruction->opcode))
            say(p, " L%u", address + (uint32_t)instruction->uip);
        break;
    default:
        print_destination(p);
        for (unsigned i = 0; i < sw_intel_source_count(p->target, instruction); i++)
            print_source(p, i);
    }
}

void sw_intel_print(const sw_intel_target *target, const sw_intel_instruction *instruction, uint32_t address,
                    char text[SW_INTEL_TEXT_BYTES])
{
    printer p = {target, instruction, text, 0};
    sw_intel_format format = sw_intel_opcodes[instruction->opcode].format;
    text[0] = 0;
    if (format != SW_INTEL_FORMAT_NULLARY)
        print_predicate(&p);
    print_mnemonic(&p, format);
    if (sw_intel_has_destination(instruction) || format == SW_INTEL_FORMAT_BRANCH ||
        format == SW_INTEL_FORMAT_RETURN)
        say(&p, " (%u|M%u)", instruction->size, instruction->first_channel);
    print_operands(&p, format, address);
    print_options(&p);
}
