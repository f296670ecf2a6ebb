/* isa.h - Intel Gen machine instructions: one record for every generation, and the table of opcodes.
 *
 * A record whose other fields are zero is unpredicated and masked, and starts at channel 0.
 *
 *     format    operands
 *     UNARY, BINARY, TERNARY, MATH
 *               a destination and so many sources. `mad` computes source 0 + source 1 * source 2
 *     SEND      the reply or null; the payload; on Gen12 a second payload or null. See message.h
 *     BRANCH    none: `jip`, and `uip` if the opcode has one, count bytes from this instruction
 *     JUMP      none: `jip` counts bytes from this instruction too, whatever the encoding counts
 *     CALL      the register that takes the return address, and `jip`; RETURN has it as source 0
 *     SYNC      source 0 is null, or an immediate with a bit for each token. WAIT implies n0.0
 *
 * Gen7's three-source instructions are Align16. Their operands are written here as regions all the same:
 * a source is a scalar or packed, and the destination is packed. No other Align16 form is known here. */
#ifndef SW_INTEL_ISA_ISA_H
#define SW_INTEL_ISA_ISA_H

#include "intel/isa/target.h"

enum {
    SW_INTEL_REGISTERS = 128,
    SW_INTEL_REGISTER_BYTES = 32,
    SW_INTEL_INSTRUCTION_BYTES = 16,
    SW_INTEL_COMPACT_BYTES = 8,
    SW_INTEL_TOKENS = 16,
    SW_INTEL_MAX_DISTANCE = 7,
    SW_INTEL_FIRST_END_REGISTER = 112, /* the payload that ends a thread lies here or above */
    SW_INTEL_TEXT_BYTES = 192          /* holds any printed instruction */
};

typedef enum sw_intel_opcode {
#define OP(name, ...) SW_INTEL_##name,
#include "intel/isa/opcodes.def"
    SW_INTEL_OPCODE_COUNT
} sw_intel_opcode;

typedef enum sw_intel_format {
    SW_INTEL_FORMAT_NULLARY,
    SW_INTEL_FORMAT_UNARY,
    SW_INTEL_FORMAT_BINARY,
    SW_INTEL_FORMAT_TERNARY,
    SW_INTEL_FORMAT_MATH,
    SW_INTEL_FORMAT_SEND,
    SW_INTEL_FORMAT_BRANCH,
    SW_INTEL_FORMAT_JUMP,
    SW_INTEL_FORMAT_CALL,
    SW_INTEL_FORMAT_RETURN,
    SW_INTEL_FORMAT_SYNC,
    SW_INTEL_FORMAT_WAIT
} sw_intel_format;

enum sw_intel_trait {
    SW_INTEL_INTEGERS = 1 << 0, /* the types that its sources may have */
    SW_INTEL_FLOATS = 1 << 1,
    SW_INTEL_DWORDS = 1 << 2,    /* its destination is a dword */
    SW_INTEL_MODIFIERS = 1 << 3, /* it takes source modifiers */
    SW_INTEL_LOGIC = 1 << 4,     /* on Gen12, SW_INTEL_NEGATE inverts the bits */
    SW_INTEL_SATURATES = 1 << 5,
    SW_INTEL_CONDITIONS = 1 << 6, /* it takes a conditional modifier */
    SW_INTEL_READS_ACCUMULATOR = 1 << 7,
    SW_INTEL_HAS_UIP = 1 << 8 /* but `else` has none on Gen7 */
};

typedef struct sw_intel_opcode_info {
    char mnemonic[8];
    uint8_t gen7, gen12; /* its numbers, or SW_INTEL_NO_NUMBER */
    uint8_t format;      /* sw_intel_format */
    uint16_t traits;
} sw_intel_opcode_info;
#define SW_INTEL_NO_NUMBER 0xff
extern const sw_intel_opcode_info sw_intel_opcodes[SW_INTEL_OPCODE_COUNT];

typedef enum sw_intel_type {
    SW_INTEL_UD,
    SW_INTEL_D,
    SW_INTEL_UW,
    SW_INTEL_W,
    SW_INTEL_UB,
    SW_INTEL_B,
    SW_INTEL_F,
    SW_INTEL_HF, /* Gen12 */
    SW_INTEL_DF, /* Gen7 */
    SW_INTEL_UV, /* immediates only: eight nibbles, read as words */
    SW_INTEL_V,
    SW_INTEL_VF, /* immediates only: four 8-bit floats */
    SW_INTEL_TYPE_COUNT
} sw_intel_type;

typedef struct sw_intel_type_info {
    char name[3];
    uint8_t bytes; /* of an element */
    bool is_signed, is_float;
} sw_intel_type_info;
extern const sw_intel_type_info sw_intel_types[SW_INTEL_TYPE_COUNT];

typedef enum sw_intel_file {
    SW_INTEL_ARF, /* the architecture registers, of which number 0 is null */
    SW_INTEL_GRF,
    SW_INTEL_INDIRECT, /* general registers, at a0.`number` plus `value` bytes */
    SW_INTEL_IMMEDIATE
} sw_intel_file;

/* Architecture registers. Add 1 for acc1 or f1. */
enum {
    SW_INTEL_NULL = 0x00,
    SW_INTEL_A0 = 0x10,
    SW_INTEL_ACC0 = 0x20,
    SW_INTEL_F0 = 0x30,
    SW_INTEL_CE0 = 0x40, /* the channels that are on; not on Ivy Bridge */
    SW_INTEL_SR0 = 0x70,
    SW_INTEL_CR0 = 0x80,
    SW_INTEL_N0 = 0x90,
    SW_INTEL_IP = 0xa0,
    SW_INTEL_TDR0 = 0xb0,
    SW_INTEL_TM0 = 0xc0
};

/* The bits of cr0.0. A thread starts with none of them. */
enum {
    SW_INTEL_ROUNDING_SHIFT = 4,        /* two bits: to nearest even, up, down, towards zero */
    SW_INTEL_SINGLE_DENORMALS = 1 << 7, /* Gen12; Gen7 always flushes them */
    SW_INTEL_HALF_DENORMALS = 1 << 10
};

enum sw_intel_modifier { SW_INTEL_ABSOLUTE = 1, SW_INTEL_NEGATE = 2 };

/* As a vertical stride: each row of an indirect source has an address register of its own. */
#define SW_INTEL_ROW_ADDRESSES 0xff

typedef struct sw_intel_operand {
    uint8_t file, type;
    uint8_t number;
    uint8_t byte;                        /* where it starts in the register */
    uint8_t vertical, width, horizontal; /* the region, in elements; a destination has only the last */
    uint8_t modifiers;
    uint8_t swizzle; /* Align16: a source's is xored with .xyzw, a destination's is the channels left out */
    uint32_t value;  /* an immediate's bits, of which a word has 16; or an indirect operand's offset */
} sw_intel_operand;

typedef enum sw_intel_predicate {
    SW_INTEL_ALWAYS,
    SW_INTEL_EACH, /* each channel by its own bit */
    SW_INTEL_ANYV, /* by that bit of f0 and f1 */
    SW_INTEL_ALLV,
    SW_INTEL_ANY2H, /* by its group of bits */
    SW_INTEL_ALL2H,
    SW_INTEL_ANY4H,
    SW_INTEL_ALL4H,
    SW_INTEL_ANY8H,
    SW_INTEL_ALL8H,
    SW_INTEL_ANY16H,
    SW_INTEL_ALL16H,
    SW_INTEL_ANY32H,
    SW_INTEL_ALL32H,
    SW_INTEL_PREDICATE_COUNT
} sw_intel_predicate;

typedef enum sw_intel_condition {
    SW_INTEL_NO_CONDITION,
    SW_INTEL_EQ,
    SW_INTEL_NE,
    SW_INTEL_GT,
    SW_INTEL_GE,
    SW_INTEL_LT,
    SW_INTEL_LE,
    SW_INTEL_OVERFLOW = 8,
    SW_INTEL_UNORDERED
} sw_intel_condition;

typedef enum sw_intel_math_function {
    SW_INTEL_INV = 1,
    SW_INTEL_LOG,
    SW_INTEL_EXP,
    SW_INTEL_SQRT,
    SW_INTEL_RSQRT,
    SW_INTEL_SIN,
    SW_INTEL_COS,
    SW_INTEL_FDIV = 9, /* from here on they have two sources */
    SW_INTEL_POW,
    SW_INTEL_DIVIDE_BOTH, /* the remainder goes in the registers after the quotient */
    SW_INTEL_QUOTIENT,
    SW_INTEL_REMAINDER
} sw_intel_math_function;

typedef enum sw_intel_sync_function {
    SW_INTEL_SYNC_NOP,
    SW_INTEL_SYNC_ALLRD = 2,
    SW_INTEL_SYNC_ALLWR,
    SW_INTEL_SYNC_BAR = 14,
    SW_INTEL_SYNC_HOST
} sw_intel_sync_function;

enum sw_intel_option {
    SW_INTEL_NO_MASK = 1 << 0, /* (W) */
    SW_INTEL_INVERT = 1 << 1,  /* the predicate */
    SW_INTEL_SATURATE = 1 << 2,
    SW_INTEL_WRITE_ACCUMULATOR = 1 << 3, /* AccWrEn */
    SW_INTEL_END_OF_THREAD = 1 << 4,
    SW_INTEL_ATOMIC = 1 << 5,
    SW_INTEL_SWITCH = 1 << 6, /* Gen7, like the next two */
    SW_INTEL_NO_DEPENDENCY_CLEAR = 1 << 7,
    SW_INTEL_NO_DEPENDENCY_CHECK = 1 << 8,
    SW_INTEL_BRANCH_CONTROL = 1 << 9, /* Gen12, like the next three */
    SW_INTEL_SERIALIZE = 1 << 10,
    SW_INTEL_DESCRIPTOR_IN_A0 = 1 << 11, /* in a0.0; Gen7 has this one too */
    SW_INTEL_EXTENDED_IN_A0 = 1 << 12,   /* in the dword of a0 that `extended` numbers */
    SW_INTEL_BREAKPOINT = 1 << 13,
    SW_INTEL_COMPACTED = 1 << 14 /* only the decoder sets it, and the encoder ignores it */
};

/* What an instruction does with a token of Gen12's scoreboard. Beside a distance, a send or math can only
 * set one, and any other instruction can only wait for a result. */
typedef enum sw_intel_token_use {
    SW_INTEL_NO_TOKEN,
    SW_INTEL_TOKEN_SET,        /* $t */
    SW_INTEL_TOKEN_SOURCE,     /* $t.src */
    SW_INTEL_TOKEN_DESTINATION /* $t.dst */
} sw_intel_token_use;

typedef struct sw_intel_instruction {
    uint8_t opcode;
    uint8_t size;          /* the channels that it runs: 1, 2, 4, 8, 16 or 32 */
    uint8_t first_channel; /* of the mask and the flags: a multiple of 4 */
    uint8_t predicate, condition;
    uint8_t flag;     /* for both of those: 0 to 3 are f0.0, f0.1, f1.0 and f1.1 */
    uint8_t function; /* of math or sync; or the shared function that a send goes to */
    uint8_t distance, token_use, token;
    uint16_t options;
    sw_intel_operand destination, sources[3];
    int32_t jip, uip;
    uint32_t descriptor, extended; /* a send's; `extended` is Gen12's, and its low six bits are zero */
} sw_intel_instruction;

/* Making operands */

static inline sw_intel_operand sw_intel_region(sw_intel_operand operand, unsigned vertical, unsigned width,
                                               unsigned horizontal)
{
    operand.vertical = (uint8_t)vertical;
    operand.width = (uint8_t)width;
    operand.horizontal = (uint8_t)horizontal;
    return operand;
}

/* `byte` may run past the register. Use a stride of 0 for a scalar source; a destination's is never 0. */
static inline sw_intel_operand sw_intel_grf(unsigned number, unsigned byte, sw_intel_type type,
                                            unsigned stride)
{
    return (sw_intel_operand){.file = SW_INTEL_GRF,
                              .type = (uint8_t)type,
                              .number = (uint8_t)(number + byte / SW_INTEL_REGISTER_BYTES),
                              .byte = (uint8_t)(byte % SW_INTEL_REGISTER_BYTES),
                              .horizontal = (uint8_t)stride};
}

static inline sw_intel_operand sw_intel_arf(unsigned number, unsigned byte, sw_intel_type type,
                                            unsigned stride)
{
    sw_intel_operand operand = sw_intel_grf(number, byte, type, stride);
    operand.file = SW_INTEL_ARF;
    return operand;
}

static inline sw_intel_operand sw_intel_null(sw_intel_type type)
{
    return sw_intel_arf(SW_INTEL_NULL, 0, type, 1);
}

/* One of the four flags as a word of data. */
static inline sw_intel_operand sw_intel_flag(unsigned flag, unsigned stride)
{
    return sw_intel_arf(SW_INTEL_F0 + flag / 2, flag % 2 * 2, SW_INTEL_UW, stride);
}

static inline sw_intel_operand sw_intel_immediate(uint32_t bits, sw_intel_type type)
{
    bool is_word = type == SW_INTEL_UW || type == SW_INTEL_W || type == SW_INTEL_HF;
    return (sw_intel_operand){
        .file = SW_INTEL_IMMEDIATE, .type = (uint8_t)type, .value = is_word ? bits & 0xffff : bits};
}

static inline bool sw_intel_is_accumulator(sw_intel_operand operand)
{
    return operand.file == SW_INTEL_ARF && (operand.number & 0xf0) == SW_INTEL_ACC0;
}

static inline bool sw_intel_is_scalar(sw_intel_operand source)
{
    return source.vertical == 0 && source.horizontal == 0;
}

/* Whatever the low bits of its number. */
static inline bool sw_intel_is_null(sw_intel_operand operand)
{
    return operand.file == SW_INTEL_ARF && (operand.number & 0xf0) == SW_INTEL_NULL;
}

/* Gives a legal region to each source that has only a stride, which a width of 0 marks. The functions above
 * make such sources; call this before any function below. */
void sw_intel_choose_regions(const sw_intel_target *target, sw_intel_instruction *instruction);

/* Asking */

bool sw_intel_has_opcode(const sw_intel_target *target, sw_intel_opcode opcode);
bool sw_intel_has_uip(const sw_intel_target *target, sw_intel_opcode opcode);
bool sw_intel_has_destination(const sw_intel_instruction *instruction);
unsigned sw_intel_source_count(const sw_intel_target *target, const sw_intel_instruction *instruction);

/* The type in which an arithmetic instruction computes: bytes and packed vectors are widened. */
sw_intel_type sw_intel_execution_type(const sw_intel_target *target, const sw_intel_instruction *instruction);

/* Whether Gen12 tracks it with a token rather than by its distance. */
static inline bool sw_intel_is_unordered(const sw_intel_instruction *instruction)
{
    return instruction->opcode == SW_INTEL_SEND || instruction->opcode == SW_INTEL_SENDC ||
           instruction->opcode == SW_INTEL_MATH;
}

/* Where a channel's element lies, in bytes from the operand's first. */
static inline unsigned sw_intel_source_offset(sw_intel_operand source, unsigned channel)
{
    unsigned element = channel / source.width * source.vertical + channel % source.width * source.horizontal;
    return element * sw_intel_types[source.type].bytes;
}

/* Bytes and text. A `const char *` result is NULL for success, and otherwise says what is wrong. */

/* The region and type restrictions. What passes can be encoded. */
const char *sw_intel_check(const sw_intel_target *target, const sw_intel_instruction *instruction);

/* Always the full form. It fails only where a field cannot hold its value. */
const char *sw_intel_encode(const sw_intel_target *target, const sw_intel_instruction *instruction,
                            uint8_t bytes[SW_INTEL_INSTRUCTION_BYTES]);

/* SW_INTEL_COMPACTED tells how many bytes it took. The result is sw_intel_unknown for what may be valid. */
extern const char sw_intel_unknown[];
const char *sw_intel_decode(const sw_intel_target *target, const uint8_t *bytes, size_t available,
                            sw_intel_instruction *instruction);

/* In iga64's syntax. A branch to byte N of the kernel names the label `LN`; `address` is its own place. */
void sw_intel_print(const sw_intel_target *target, const sw_intel_instruction *instruction, uint32_t address,
                    char text[SW_INTEL_TEXT_BYTES]);

#endif
