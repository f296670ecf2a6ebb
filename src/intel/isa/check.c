/* check.c - the restrictions on regions and types, which hardware does not report: it computes something
 * else.
 *
 * Where the code of ocloc or Beignet breaks a rule of the manuals and is known to run, the rule is relaxed.
 */
#include "intel/isa/message.h"

#define REQUIRE(condition, problem) \
    do {                            \
        if (!(condition))           \
            return problem;         \
    } while (0)

typedef struct subject {
    const sw_intel_target *target;
    const sw_intel_instruction *instruction;
    sw_intel_operand destination;
    const sw_intel_operand *sources;
    unsigned opcode, size, source_count, traits;
    unsigned execution_bytes;
    bool is_gen12, is_ternary;
} subject;

static unsigned bytes_of(sw_intel_operand operand)
{
    return sw_intel_types[operand.type].bytes;
}

static bool is_float(sw_intel_operand operand)
{
    return sw_intel_types[operand.type].is_float;
}

static bool has_option(const subject *s, unsigned option)
{
    return s->instruction->options & option;
}

static unsigned source_byte(sw_intel_operand source, unsigned channel)
{
    return source.byte + sw_intel_source_offset(source, channel);
}

static unsigned destination_byte(const subject *s, unsigned channel)
{
    return s->destination.byte + channel * s->destination.horizontal * bytes_of(s->destination);
}

static bool is_packed(sw_intel_operand source)
{
    return source.vertical == source.width && source.horizontal == (source.width > 1);
}

static const char *check_control(const subject *s)
{
    const sw_intel_instruction *instruction = s->instruction;
    unsigned first = instruction->first_channel;
    REQUIRE(first % 4 == 0 && first % s->size == 0, "the first channel is no multiple of 4 and of the size");
    bool uses_flag = instruction->predicate != SW_INTEL_ALWAYS ||
                     (instruction->condition != SW_INTEL_NO_CONDITION && s->opcode != SW_INTEL_SEL);
    REQUIRE(!uses_flag || instruction->flag % 2 == 0 || first + s->size <= 16,
            "the channels run past the flag");
    REQUIRE(instruction->condition == SW_INTEL_NO_CONDITION || (s->traits & SW_INTEL_CONDITIONS),
            "the opcode takes no conditional modifier");
    REQUIRE(!has_option(s, SW_INTEL_SATURATE) || (s->traits & SW_INTEL_SATURATES),
            "the opcode cannot saturate");
    REQUIRE(!has_option(s, SW_INTEL_END_OF_THREAD) ||
                sw_intel_opcodes[s->opcode].format == SW_INTEL_FORMAT_SEND,
            "only a send can end a thread");
    if (s->is_gen12)
        REQUIRE(instruction->token_use != SW_INTEL_TOKEN_SET || sw_intel_is_unordered(instruction),
                "only a send or math can set a token");
    else
        REQUIRE(!instruction->distance && !instruction->token_use, "Gen7 has no scoreboard marks");
    REQUIRE(s->is_gen12 || s->size <= 16 || has_option(s, SW_INTEL_NO_MASK), "Gen7 masks only 16 channels");
    REQUIRE(s->opcode != SW_INTEL_JMPI || s->size == 1, "jmpi has one channel");
    return NULL;
}

static const char *check_send(const subject *s)
{
    const sw_intel_instruction *send = s->instruction;
    unsigned first = s->sources[0].number, second = s->sources[1].number;
    bool is_split = s->is_gen12 && !sw_intel_is_null(s->sources[1]);
    REQUIRE(s->sources[0].file == SW_INTEL_GRF && (!is_split || s->sources[1].file == SW_INTEL_GRF),
            "a payload lies in general registers");
    REQUIRE(s->destination.file == SW_INTEL_GRF || sw_intel_is_null(s->destination),
            "a reply goes to general registers");
    REQUIRE(!has_option(s, SW_INTEL_END_OF_THREAD) || (first >= SW_INTEL_FIRST_END_REGISTER &&
                                                       (!is_split || second >= SW_INTEL_FIRST_END_REGISTER)),
            "the payload that ends a thread lies in r112 to r127");
    if (has_option(s, SW_INTEL_DESCRIPTOR_IN_A0 | SW_INTEL_EXTENDED_IN_A0))
        return NULL;
    unsigned first_end = first + sw_intel_payload_length(send, 0);
    unsigned second_end = second + sw_intel_payload_length(send, 1);
    unsigned reply_end = s->destination.number + sw_intel_reply_length(send);
    REQUIRE(SW_MAX(first_end, SW_MAX(second_end, reply_end)) <= SW_INTEL_REGISTERS,
            "a message runs past r127");
    REQUIRE(is_split || second_end == second, "the second payload has a length but no register");
    REQUIRE(!is_split || first_end <= second || second_end <= first, "the two payloads overlap");
    REQUIRE(!s->is_gen12 || reply_end < SW_INTEL_REGISTERS || first_end <= s->destination.number,
            "a reply that overlaps its payload may not reach r127");
    return NULL;
}

static const char *check_register(const subject *s, sw_intel_operand operand, unsigned last_byte)
{
    REQUIRE(operand.byte % bytes_of(operand) == 0, "an operand is not aligned to its type");
    REQUIRE(last_byte < 2 * SW_INTEL_REGISTER_BYTES, "an operand covers more than two registers");
    REQUIRE(operand.file != SW_INTEL_GRF ||
                operand.number + last_byte / SW_INTEL_REGISTER_BYTES < SW_INTEL_REGISTERS,
            "an operand runs past r127");
    if (sw_intel_is_accumulator(operand) && !is_float(operand) && !s->is_gen12)
        REQUIRE(operand.number == SW_INTEL_ACC0 && last_byte < SW_INTEL_REGISTER_BYTES,
                "Gen7 has no acc1 for integers");
    return NULL;
}

static const char *check_region(const subject *s, sw_intel_operand source)
{
    if (s->size == 1 && !s->is_gen12) /* the manual asks for <0;1,0>, but Beignet does without */
        return NULL;
    REQUIRE(source.width <= s->size, "a width exceeds the execution size");
    if (source.vertical == SW_INTEL_ROW_ADDRESSES)
        return source.file == SW_INTEL_INDIRECT ? NULL
                                                : "only an indirect source has an address for each row";
    REQUIRE(!s->is_gen12 || source.width != s->size || !source.horizontal ||
                source.vertical == source.width * source.horizontal,
            "a single row needs a vertical stride of its own length");
    REQUIRE(source.width != 1 || source.horizontal == 0, "a width of 1 needs a horizontal stride of 0");
    REQUIRE(s->size != 1 || source.vertical == 0, "one channel needs a vertical stride of 0");
    REQUIRE(!sw_intel_is_scalar(source) || source.width == 1, "a scalar has a width of 1");
    for (unsigned row = 0; row < s->size && source.file == SW_INTEL_GRF; row += source.width)
        REQUIRE(source_byte(source, row) / SW_INTEL_REGISTER_BYTES ==
                    source_byte(source, row + source.width - 1) / SW_INTEL_REGISTER_BYTES,
                "a row crosses from one register into the next");
    return NULL;
}

static const char *check_immediate(const subject *s, sw_intel_operand source)
{
    REQUIRE(!source.modifiers, "an immediate takes no modifier");
    REQUIRE(!s->is_ternary || bytes_of(source) == 2, "an immediate among three sources has 16 bits");
    if (source.type < SW_INTEL_UV)
        return NULL;
    REQUIRE(s->destination.byte % 16 == 0, "a vector immediate needs a destination aligned to 16 bytes");
    unsigned step = s->destination.horizontal * bytes_of(s->destination);
    REQUIRE(step == bytes_of(source) || (s->is_gen12 && step > bytes_of(source)),
            "a vector immediate needs a destination with the stride of its elements");
    return NULL;
}

static const char *check_source(const subject *s, unsigned index)
{
    sw_intel_operand source = s->sources[index];
    REQUIRE(s->traits & (is_float(source) ? SW_INTEL_FLOATS : SW_INTEL_INTEGERS),
            "the opcode does not take the type");
    REQUIRE(is_float(source) == is_float(s->sources[0]), "the sources mix floats with integers");
    if (source.file == SW_INTEL_IMMEDIATE)
        return check_immediate(s, source);
    REQUIRE(!sw_intel_is_null(source), "a source is null");
    REQUIRE(!source.modifiers || (s->traits & SW_INTEL_MODIFIERS), "the opcode takes no source modifier");
    REQUIRE(!s->is_gen12 || !(s->traits & SW_INTEL_LOGIC) || !(source.modifiers & SW_INTEL_ABSOLUTE),
            "a logical opcode takes no absolute value");
    REQUIRE(!s->is_gen12 || index == 0 || bytes_of(source) > 1, "only the first source may have bytes");
    REQUIRE(s->is_gen12 || index == 0 || source.file != SW_INTEL_ARF, "only the first source may be special");
    REQUIRE(index == 0 || source.vertical != SW_INTEL_ROW_ADDRESSES,
            "only the first source may have row addresses");
    const char *problem = s->is_ternary ? NULL : check_region(s, source);
    if (problem || source.file == SW_INTEL_INDIRECT)
        return problem;
    return check_register(s, source, source_byte(source, s->size - 1));
}

static bool is_raw_move(const subject *s)
{
    return s->opcode == SW_INTEL_MOV && !has_option(s, SW_INTEL_SATURATE) && !s->sources[0].modifiers &&
           s->sources[0].type < SW_INTEL_F && bytes_of(s->sources[0]) == bytes_of(s->destination);
}

static const char *check_narrowing(const subject *s)
{
    sw_intel_operand to = s->destination;
    unsigned bytes = bytes_of(to), step = bytes * to.horizontal, execution = s->execution_bytes;
    bool from_half = s->sources[0].type == SW_INTEL_HF, to_half = to.type == SW_INTEL_HF;
    if (s->size == 1 || s->is_ternary || (bytes == 1 && is_raw_move(s)))
        return NULL;
    REQUIRE(step > 1, "only a plain move may write packed bytes");
    if ((from_half || to_half) && is_float(to) != is_float(s->sources[0]))
        REQUIRE(step == 4 && to.byte % 4 == 0,
                "between halves and integers, each result takes an aligned dword");
    else if (to_half && execution == 4)
        REQUIRE(step == 4 || (step == 2 && to.byte % 16 == 0),
                "packed halves from singles need an aligned oword");
    else if (execution > bytes)
        REQUIRE((step == execution || (s->is_gen12 && step > execution)) &&
                    to.byte % execution <= (bytes == 1),
                "a narrowing destination is strided and aligned to the execution type");
    return NULL;
}

static const char *check_destination(const subject *s)
{
    sw_intel_operand to = s->destination;
    REQUIRE(to.horizontal != 0, "a destination's stride is never 0");
    REQUIRE(!(s->traits & SW_INTEL_DWORDS) || to.type <= SW_INTEL_D, "the opcode writes dwords");
    REQUIRE(SW_MAX(bytes_of(to), s->execution_bytes) < 8 ||
                (SW_MIN(bytes_of(to), bytes_of(s->sources[0])) > 1),
            "nothing converts between bytes and doubles");
    REQUIRE(s->size * s->execution_bytes <= 2 * SW_INTEL_REGISTER_BYTES,
            "the execution type covers more than two registers");
    const char *problem = check_narrowing(s);
    if (problem || sw_intel_is_null(to) || to.file == SW_INTEL_INDIRECT)
        return problem;
    return check_register(s, to, destination_byte(s, s->size - 1));
}

static const char *check_ternary(const subject *s)
{
    sw_intel_operand to = s->destination;
    if (s->is_gen12) {
        REQUIRE(to.byte % 8 == 0, "the destination of three sources is aligned to 8 bytes");
        for (unsigned i = 0; i < 2; i++)
            REQUIRE(s->sources[i].vertical >= s->sources[i].horizontal,
                    "a vertical stride is below the horizontal");
        sw_intel_operand last = s->sources[2];
        REQUIRE(last.file != SW_INTEL_ARF, "the third source cannot be an accumulator");
        REQUIRE(last.width <= 1 || last.vertical == last.width * last.horizontal,
                "the third source has one stride");
        REQUIRE(s->opcode != SW_INTEL_MAD || is_float(last) || bytes_of(last) == 2,
                "an integer mad multiplies by a word");
        return NULL;
    }
    REQUIRE(to.file == SW_INTEL_GRF && to.horizontal == 1 && to.byte % 16 == 0,
            "Align16 needs a packed destination, aligned to 16 bytes");
    REQUIRE(s->opcode != SW_INTEL_MAD || is_float(to), "Gen7 has mad only for floats");
    for (unsigned i = 0; i < 3; i++) {
        sw_intel_operand source = s->sources[i];
        REQUIRE(source.file == SW_INTEL_GRF && source.type == s->sources[0].type,
                "Align16 needs sources in general registers, all of one type");
        REQUIRE(sw_intel_is_scalar(source) || (is_packed(source) && source.byte % 16 == 0),
                "Align16 needs a source to be scalar, or packed and aligned to 16 bytes");
    }
    REQUIRE(s->target->generation != SW_INTEL_GEN7 || s->size * s->execution_bytes <= SW_INTEL_REGISTER_BYTES,
            "on Ivy Bridge three sources write one register");
    return NULL;
}

static const char *check_gen7_source_split(const subject *s, sw_intel_operand source, bool writes_two)
{
    unsigned half = s->size / 2;
    bool reads_two = source_byte(source, s->size - 1) >= SW_INTEL_REGISTER_BYTES;
    if (writes_two && !reads_two) {
        bool widens_words = bytes_of(source) == 2 && is_packed(source) && bytes_of(s->destination) == 4 &&
                            s->destination.horizontal == 1;
        REQUIRE(sw_intel_is_scalar(source) || widens_words,
                "a destination in two registers needs sources in two");
    } else if (writes_two) {
        REQUIRE(source_byte(source, half - 1) < SW_INTEL_REGISTER_BYTES &&
                    source_byte(source, half) >= SW_INTEL_REGISTER_BYTES,
                "each destination register must come from one source register");
        REQUIRE(s->source_count == 1 ||
                    source_byte(source, half) == SW_INTEL_REGISTER_BYTES + 0u + source.byte,
                "a source must start at the same place in both its registers");
    } else if (reads_two) {
        REQUIRE(destination_byte(s, 0) >= 16 || destination_byte(s, s->size - 1) < 16 ||
                    (destination_byte(s, half - 1) < 16 && destination_byte(s, half) >= 16),
                "from two registers, writes go to one oword or evenly to both");
    }
    return NULL;
}

/* Gen7, and the math unit of Gen12, run an instruction on two registers as two halves. */
static const char *check_split(const subject *s)
{
    if (s->destination.file != SW_INTEL_GRF || s->size == 1 || (s->is_gen12 && s->opcode != SW_INTEL_MATH))
        return NULL;
    bool writes_two = destination_byte(s, s->size - 1) >= SW_INTEL_REGISTER_BYTES;
    REQUIRE(!writes_two || (destination_byte(s, s->size / 2 - 1) < SW_INTEL_REGISTER_BYTES &&
                            destination_byte(s, s->size / 2) >= SW_INTEL_REGISTER_BYTES),
            "writes must be split evenly between two registers");
    if (s->is_gen12)
        return NULL;
    REQUIRE(!writes_two || has_option(s, SW_INTEL_NO_MASK) || s->size == (s->execution_bytes == 8 ? 8 : 16),
            "the second register would take the mask of the wrong channels");
    for (unsigned i = 0; i < s->source_count && s->opcode != SW_INTEL_PLN; i++) {
        const char *problem =
            s->sources[i].file == SW_INTEL_GRF ? check_gen7_source_split(s, s->sources[i], writes_two) : NULL;
        if (problem)
            return problem;
    }
    return NULL;
}

static const char *check_multiply(const subject *s)
{
    sw_intel_operand a = s->sources[0], b = s->sources[1];
    bool is_integer = !is_float(a);
    REQUIRE((s->is_gen12 && !is_integer) || !(sw_intel_is_accumulator(a) || sw_intel_is_accumulator(b)),
            "an accumulator cannot be multiplied");
    if (!is_integer || s->execution_bytes < 4)
        return NULL;
    REQUIRE(bytes_of(a) == 4, "of a dword and a word, the dword is multiplied as the first source");
    REQUIRE(!s->is_gen12 || bytes_of(b) < 4, "Xe-LP multiplies a dword only by a word");
    REQUIRE(!s->is_gen12 || !b.modifiers, "the word that multiplies a dword takes no modifier");
    REQUIRE(!is_float(s->destination), "a product of dwords cannot become a float");
    REQUIRE(!has_option(s, SW_INTEL_SATURATE) && s->instruction->condition == SW_INTEL_NO_CONDITION,
            "a product of dwords neither saturates nor sets a flag");
    return NULL;
}

static const char *check_math(const subject *s)
{
    unsigned function = s->instruction->function;
    bool divides = function >= SW_INTEL_DIVIDE_BOTH;
    REQUIRE(function >= SW_INTEL_INV && function != SW_INTEL_COS + 1, "the math function is reserved");
    REQUIRE(!s->is_gen12 || (function != SW_INTEL_FDIV && function != SW_INTEL_POW),
            "Xe-LP has neither fdiv nor pow");
    REQUIRE(s->destination.file == SW_INTEL_GRF, "math writes general registers");
    REQUIRE(s->size <= (divides || s->destination.type == SW_INTEL_HF ? 8 : 16),
            "math has too many channels");
    REQUIRE(is_float(s->destination) != divides, "the math function does not give the type");
    for (unsigned i = 0; i < s->source_count; i++) {
        sw_intel_operand source = s->sources[i];
        REQUIRE(source.file == SW_INTEL_GRF || (s->is_gen12 && source.file == SW_INTEL_IMMEDIATE),
                "math reads general registers");
        REQUIRE(divides ? source.type <= SW_INTEL_D : source.type == SW_INTEL_F || source.type == SW_INTEL_HF,
                "the math function does not take the type");
        REQUIRE(!divides || !source.modifiers, "integer division takes no source modifier");
    }
    return NULL;
}

static const char *check_compare(const subject *s)
{
    bool to_null = sw_intel_is_null(s->destination);
    REQUIRE(s->instruction->condition != SW_INTEL_NO_CONDITION, "a comparison needs a condition");
    if (s->is_gen12)
        return NULL;
    REQUIRE(to_null || s->destination.file != SW_INTEL_ARF,
            "on Gen7 a comparison cannot write an accumulator");
    REQUIRE(!to_null || has_option(s, SW_INTEL_SWITCH),
            "on Gen7 a comparison to null needs the Switch option");
    bool is_uniform = sw_intel_is_scalar(s->sources[0]) && sw_intel_is_scalar(s->sources[1]);
    REQUIRE(to_null || is_uniform || s->target->generation != SW_INTEL_GEN7 || s->size <= 8 ||
                s->execution_bytes == 2,
            "on Ivy Bridge a comparison that writes a register has at most 8 channels");
    return NULL;
}

static const char *check_opcode(const subject *s)
{
    const sw_intel_instruction *instruction = s->instruction;
    bool is_predicated = instruction->predicate != SW_INTEL_ALWAYS;
    switch (s->opcode) {
    case SW_INTEL_MUL: return check_multiply(s);
    case SW_INTEL_MATH: return check_math(s);
    case SW_INTEL_CMP:
    case SW_INTEL_CMPN: return check_compare(s);
    case SW_INTEL_SEL:
        REQUIRE(is_predicated != (instruction->condition != SW_INTEL_NO_CONDITION),
                "sel needs either a predicate or a condition");
        return NULL;
    case SW_INTEL_CSEL:
        REQUIRE(instruction->condition != SW_INTEL_NO_CONDITION && !is_predicated,
                "csel needs a condition alone");
        return NULL;
    case SW_INTEL_MACH:
    case SW_INTEL_ADDC:
    case SW_INTEL_SUBB:
        REQUIRE(s->size <= 8, "the accumulator holds 8 dwords");
        REQUIRE(s->opcode == SW_INTEL_MACH || s->destination.type == SW_INTEL_UD,
                "a carry comes from unsigned dwords");
        REQUIRE(s->target->generation != SW_INTEL_GEN7 || s->opcode != SW_INTEL_MACH ||
                    instruction->first_channel % 16 < 8,
                "on Ivy Bridge the second quarter of mach would use acc1, which integers lack");
        return NULL;
    case SW_INTEL_F32TO16:
        REQUIRE(s->sources[0].type == SW_INTEL_F && bytes_of(s->destination) == 2,
                "f32to16 takes a float to a word");
        return NULL;
    case SW_INTEL_F16TO32:
        REQUIRE(s->destination.type == SW_INTEL_F && bytes_of(s->sources[0]) == 2,
                "f16to32 takes a word to a float");
        return NULL;
    default: return NULL;
    }
}

static const char *check_arithmetic(subject *s)
{
    s->execution_bytes = sw_intel_types[sw_intel_execution_type(s->target, s->instruction)].bytes;
    const char *problem = NULL;
    for (unsigned i = 0; i < s->source_count && !problem; i++)
        problem = check_source(s, i);
    problem = problem ? problem : check_destination(s);
    problem = problem ? problem : s->is_ternary ? check_ternary(s) : check_split(s);
    return problem ? problem : check_opcode(s);
}

const char *sw_intel_check(const sw_intel_target *target, const sw_intel_instruction *instruction)
{
    const sw_intel_opcode_info *info = &sw_intel_opcodes[instruction->opcode];
    uint8_t bytes[SW_INTEL_INSTRUCTION_BYTES];
    const char *problem = sw_intel_encode(target, instruction, bytes);
    if (problem || info->format == SW_INTEL_FORMAT_NULLARY)
        return problem;
    subject s = {.target = target,
                 .instruction = instruction,
                 .destination = instruction->destination,
                 .sources = instruction->sources,
                 .opcode = instruction->opcode,
                 .size = instruction->size,
                 .source_count = sw_intel_source_count(target, instruction),
                 .traits = info->traits,
                 .is_gen12 = target->generation == SW_INTEL_GEN12,
                 .is_ternary = info->format == SW_INTEL_FORMAT_TERNARY};
    problem = check_control(&s);
    if (!problem && info->format == SW_INTEL_FORMAT_SEND)
        return check_send(&s);
    return problem || !(info->traits & (SW_INTEL_INTEGERS | SW_INTEL_FLOATS)) ? problem
                                                                              : check_arithmetic(&s);
}
