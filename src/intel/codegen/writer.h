/* writer.h - Gen instructions on virtual registers.
 *
 * A vector virtual has a dword for each lane, a scalar one a single dword, and a flag a bit for each lane. An
 * instruction whose operands are all the same in every lane is scalar: it runs once, whatever the mask. */
#ifndef SW_INTEL_CODEGEN_WRITER_H
#define SW_INTEL_CODEGEN_WRITER_H

#include "base/map.h"
#include "intel/isa/message.h"
#include "machine/notes.h"

typedef enum sw_intel_word_kind {
    SW_INTEL_NOTHING,
    SW_INTEL_VIRTUAL,
    SW_INTEL_NUMBER,
    SW_INTEL_PAYLOAD,      /* a scalar, at that byte of the register file */
    SW_INTEL_LANE_WORDS,   /* that register, with a word for each lane */
    SW_INTEL_SPILL_BYTES,  /* these are numbers that are settled later */
    SW_INTEL_THREAD_BYTES, /* of its part of the private buffer */
    SW_INTEL_ADDRESS_LOW,  /* of the global with that index */
    SW_INTEL_ADDRESS_HIGH
} sw_intel_word_kind;

/* A dword of r0 has the address of the thread's scratch space, and below it the thread's number. */
enum {
    SW_INTEL_SCRATCH_POINTER = 5 * 4,
    SW_INTEL_SCRATCH_ALIGNMENT = 1024,
    SW_INTEL_THREAD_NUMBER_MASK = 0x1ff
};

/* A source operand. */
typedef struct sw_intel_word {
    uint32_t number;
    uint8_t kind;
    uint8_t type, byte; /* it reads this sw_intel_type, from that byte of the dword */
    uint8_t modifiers;
} sw_intel_word;

/* What an instruction becomes. All but the first take several. */
typedef enum sw_intel_form {
    SW_INTEL_PLAIN,
    SW_INTEL_PRODUCT, /* both halves of a product, through the accumulator */
    SW_INTEL_CARRY,   /* the sum of two sources, and the third plus its carry */
    SW_INTEL_BALLOT,  /* a bit for each active lane whose source is not zero */
    SW_INTEL_PICK,    /* what lies the second source's bytes beyond the start of the first */
    SW_INTEL_LANE_INDEX,
    SW_INTEL_ACCESS, /* a message; a wide address has two sources */
    SW_INTEL_FENCE,
    SW_INTEL_BARRIER,
    SW_INTEL_BRANCH /* it only keeps the block's condition in a flag */
} sw_intel_form;

/* What a machine operand is for. */
typedef enum sw_intel_slot {
    SW_INTEL_SOURCE, /* and the next two */
    SW_INTEL_RESULT = 3,
    SW_INTEL_HIGH_RESULT,
    SW_INTEL_FLAG_RESULT,
    SW_INTEL_PREDICATE,
    SW_INTEL_DATA,
    SW_INTEL_SLOT_COUNT
} sw_intel_slot;

typedef struct sw_intel_native {
    uint8_t form, opcode, condition, function;
    uint16_t options;
    uint8_t type, byte; /* of the result, in its dword */
    bool is_scalar;
    sw_intel_word sources[3];
    union {
        sw_intel_message message;
        sw_virtual twin; /* of a CARRY: the same sum, from a plain instruction */
    };
} sw_intel_native;

typedef struct sw_intel_writer {
    const sw_intel_target *target;
    uint32_t lanes;
    sw_machine *machine;
    sw_machine_insts *insts; /* where new ones go */
    sw_map numbers;          /* by bank and bits */
} sw_intel_writer;

/* A boolean in a flag. */
typedef struct sw_intel_test {
    sw_virtual flag;
    bool is_inverted;
} sw_intel_test;

enum { SW_INTEL_MOST_OPERANDS = 10 };

/* An instruction being put together: first its uses, which settle whether it is scalar, then its results. */
typedef struct sw_intel_draft {
    sw_intel_native native;
    uint8_t use_count, definition_count;
    sw_operand uses[SW_INTEL_MOST_OPERANDS], definitions[SW_INTEL_MOST_OPERANDS];
} sw_intel_draft;

#define SW_INTEL_NO_WORD ((sw_intel_word){0})

static inline sw_intel_word sw_intel_number(uint32_t bits)
{
    return (sw_intel_word){.number = bits, .kind = SW_INTEL_NUMBER};
}

static inline sw_intel_word sw_intel_virtual(sw_virtual value)
{
    return (sw_intel_word){.number = value, .kind = SW_INTEL_VIRTUAL};
}

static inline sw_intel_word sw_intel_payload(uint32_t byte)
{
    return (sw_intel_word){.number = byte, .kind = SW_INTEL_PAYLOAD};
}

static inline bool sw_intel_is_number(sw_intel_word word, uint32_t bits)
{
    return word.kind == SW_INTEL_NUMBER && word.number == bits;
}

static inline bool sw_intel_is_same(sw_intel_word a, sw_intel_word b)
{
    return a.kind == b.kind && a.number == b.number;
}

static inline sw_intel_word sw_intel_as(sw_intel_word word, sw_intel_type type)
{
    word.type = (uint8_t)type;
    return word;
}

/* The low or the high 16 bits, unsigned. */
sw_intel_word sw_intel_half_of(sw_intel_word word, bool is_high);

/* These go by the word's type. The result serves only as a source of an instruction that takes modifiers. */
sw_intel_word sw_intel_negated(sw_intel_word word);
sw_intel_word sw_intel_magnitude(sw_intel_word word);

bool sw_intel_is_uniform(const sw_intel_writer *writer, sw_intel_word word);

/* A flag that a scalar instruction set has the same bit for every lane, active or not. */
static inline bool sw_intel_is_scalar_flag(const sw_machine *machine, sw_virtual flag)
{
    return sw_virtual_of(machine, flag)->bits != 0;
}

/* The word as a virtual of that bank, copied if need be. Only a scalar word can be in the scalar bank. */
sw_virtual sw_intel_in_bank(sw_intel_writer *writer, sw_intel_word word, sw_bank bank);

void sw_intel_begin(sw_intel_draft *draft, sw_intel_form form, sw_intel_opcode opcode, sw_intel_type type);
sw_operand *sw_intel_use(sw_intel_writer *writer, sw_intel_draft *draft, unsigned slot, sw_virtual value);

/* A number stays an immediate only if `may_be_number`. */
void sw_intel_use_source(sw_intel_writer *writer, sw_intel_draft *draft, unsigned index, sw_intel_word word,
                         bool may_be_number);
void sw_intel_use_test(sw_intel_writer *writer, sw_intel_draft *draft, sw_intel_test test);

/* Makes `count` virtuals side by side, in the bank that the slot and the uses call for, and gives the first.
 */
sw_intel_word sw_intel_define(sw_intel_writer *writer, sw_intel_draft *draft, unsigned slot, unsigned count,
                              unsigned flags);
sw_machine_inst *sw_intel_finish(sw_intel_writer *writer, const sw_intel_draft *draft);

/* Defines the one result, and finishes. */
sw_intel_word sw_intel_finish_result(sw_intel_writer *writer, sw_intel_draft *draft);

/* Begins a plain instruction of one or two sources, as they are typed. It swaps them if that suits a number
 * and keeps the meaning. */
void sw_intel_begin_alu(sw_intel_writer *writer, sw_intel_draft *draft, sw_intel_opcode opcode,
                        sw_intel_type type, sw_intel_word a, sw_intel_word b);

/* A whole instruction whose sources and result have one type. `b` may be no word. */
sw_intel_word sw_intel_alu(sw_intel_writer *writer, sw_intel_opcode opcode, sw_intel_type type,
                           sw_intel_word a, sw_intel_word b);

/* Converts from the word's type. */
sw_intel_word sw_intel_move(sw_intel_writer *writer, sw_intel_type type, sw_intel_word word);

sw_intel_word sw_intel_add(sw_intel_writer *writer, sw_intel_word a, sw_intel_word b);
sw_intel_word sw_intel_subtract(sw_intel_writer *writer, sw_intel_word a, sw_intel_word b);
sw_intel_word sw_intel_multiply(sw_intel_writer *writer, sw_intel_word a, sw_intel_word b);

/* The lesser with SW_INTEL_LT, and the greater with SW_INTEL_GE. */
sw_intel_word sw_intel_extreme(sw_intel_writer *writer, sw_intel_condition condition, sw_intel_type type,
                               sw_intel_word a, sw_intel_word b);
sw_intel_word sw_intel_choose(sw_intel_writer *writer, sw_intel_test test, sw_intel_word a, sw_intel_word b);

/* The sources are typed. A compare can give a flag, or all ones and zeros; then it takes a flag in passing.
 */
typedef struct sw_intel_comparison {
    sw_intel_condition condition;
    sw_intel_word a, b;
} sw_intel_comparison;
sw_intel_test sw_intel_compare(sw_intel_writer *writer, sw_intel_comparison comparison);
sw_intel_word sw_intel_compare_to_mask(sw_intel_writer *writer, sw_intel_comparison comparison);

/* Both, or with `is_either` one of the two: a compare that only the undecided lanes make. */
sw_intel_test sw_intel_compare_further(sw_intel_writer *writer, sw_intel_test first, bool is_either,
                                       sw_intel_comparison comparison);

/* Between a boolean's two forms. */
sw_intel_word sw_intel_mask_of_test(sw_intel_writer *writer, sw_intel_test test);
sw_intel_test sw_intel_test_of_mask(sw_intel_writer *writer, sw_intel_word mask);

#endif
