/* grammar.h - what Khronos's grammar says of every instruction, operand kind and enumerant.
 *
 * The tables are generated (`make spirv-tables`) and hold no pointers, so they cost nothing at start-up.
 * Their constants are in generated/enums.h: SPV_OP_TYPE_INT, SPV_KIND_ID_REF, SPV_STORAGE_CLASS_UNIFORM,
 * SPV_SET_GLSL_STD_450, SPV_GLSL_STD_450_ROUND, SPV_EXTENSION_KHR_MULTIVIEW, SPV_CLASS_ATOMIC. */
#ifndef SW_SPIRV_GRAMMAR_H
#define SW_SPIRV_GRAMMAR_H

#include "base/common.h"
#include "spirv/generated/enums.h"

#define SPV_MAGIC 0x07230203u
#define SPV_HEADER_WORDS 5

/* As in a module's header. */
#define SPV_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)
#define SPV_MINOR(version) ((version) >> 8 & 0xff)
#define SPV_NO_VERSION UINT32_MAX

typedef enum sw_spirv_category {
    SW_SPIRV_NONE,
    SW_SPIRV_ID,
    SW_SPIRV_LITERAL,
    SW_SPIRV_PAIR,
    SW_SPIRV_VALUE, /* one enumerant, then its parameters */
    SW_SPIRV_MASK   /* an enumerant for each bit, then their parameters from the lowest bit up */
} sw_spirv_category;

typedef enum sw_spirv_quantifier { SW_SPIRV_ONE, SW_SPIRV_OPTIONAL, SW_SPIRV_ANY } sw_spirv_quantifier;

typedef struct sw_spirv_operand_rule {
    uint32_t name;      /* for sw_spirv_grammar_text: "Pointer"; may be empty */
    uint8_t kind;       /* spv_kind */
    uint8_t quantifier; /* sw_spirv_quantifier */
} sw_spirv_operand_rule;

/* An instruction, an extended instruction or an enumerant. Read the offsets through the functions below. */
typedef struct sw_spirv_entry {
    uint32_t value;
    uint32_t name;
    uint16_t operands, capabilities, extensions;
    uint8_t name_length, operand_count, capability_count, extension_count;
    uint8_t first_version, last_version;
    uint8_t instruction_class; /* spv_class */
    bool has_type, has_result;
} sw_spirv_entry;

/* The entries of an operand kind or of an instruction set, sorted by value. */
typedef struct sw_spirv_table {
    uint32_t name;
    uint16_t first, count;
    uint8_t category; /* sw_spirv_category */
    uint8_t pair[2];  /* the kinds in a pair */
} sw_spirv_table;

/* The tables are those of the kinds, those of the extended sets, and these two. */
enum { SW_SPIRV_OPCODE_TABLE = SPV_KIND_COUNT + SPV_SET_COUNT, SW_SPIRV_EXTENSION_TABLE };

/* An entry's name, or one of its aliases. */
typedef struct sw_spirv_spelling {
    uint32_t name;
    uint16_t entry;
    uint8_t length, table;
} sw_spirv_spelling;

enum { SW_SPIRV_PLAIN_OPCODES = 256, SW_SPIRV_PLAIN_WORDS = 8 };

/* The lengths at which a common instruction has only ids and literals of one word, and their kinds. */
typedef struct sw_spirv_plain_form {
    uint8_t kinds[SW_SPIRV_PLAIN_WORDS];
    uint8_t fewest_words, most_words;
    uint8_t result_word; /* 0 without one */
} sw_spirv_plain_form;

extern const sw_spirv_table sw_spirv_tables[];
extern const sw_spirv_entry sw_spirv_entries[];
extern const sw_spirv_operand_rule sw_spirv_operand_rules[];
extern const uint16_t sw_spirv_numbers[];
extern const uint16_t sw_spirv_opcode_entries[SPV_OP_LIMIT];
extern const sw_spirv_plain_form sw_spirv_plain_forms[SW_SPIRV_PLAIN_OPCODES];
extern const sw_spirv_spelling sw_spirv_spellings[];
extern const uint16_t sw_spirv_spelling_slots[SPV_NAME_SLOTS];
extern const uint32_t sw_spirv_generator_names[SPV_GENERATOR_LIMIT];
extern const unsigned char sw_spirv_strings[];

/* Finding entries. Each gives NULL for what the grammar lacks, and names include aliases. */

static inline const sw_spirv_entry *sw_spirv_find_opcode(uint32_t opcode)
{
    unsigned index = opcode < SPV_OP_LIMIT ? sw_spirv_opcode_entries[opcode] : 0;
    return index ? &sw_spirv_entries[index] : NULL;
}
const sw_spirv_entry *sw_spirv_find_enumerant(spv_kind kind, uint32_t value); /* of a mask: 0 or one bit */
const sw_spirv_entry *sw_spirv_find_extended(spv_set set, uint32_t number);

const sw_spirv_entry *sw_spirv_opcode_named(sw_string name); /* "OpLoad" */
const sw_spirv_entry *sw_spirv_enumerant_named(spv_kind kind, sw_string name);
const sw_spirv_entry *sw_spirv_extended_named(spv_set set, sw_string name);
const sw_spirv_entry *sw_spirv_extension_named(sw_string name); /* its value is an spv_extension */

/* From OpExtInstImport's string. SPV_SET_NON_SEMANTIC is any other whose name begins "NonSemantic.". */
spv_set sw_spirv_set_named(sw_string name);
bool sw_spirv_set_is_non_semantic(spv_set set);

/* The three sets of debug information agree on the numbers that they share. */
static inline bool sw_spirv_set_is_debug(spv_set set)
{
    return set == SPV_SET_PLAIN_DEBUG || set == SPV_SET_OPENCL_DEBUG || set == SPV_SET_SHADER_DEBUG;
}

static inline bool sw_spirv_is_merge(uint32_t opcode)
{
    return opcode == SPV_OP_SELECTION_MERGE || opcode == SPV_OP_LOOP_MERGE;
}

static inline bool sw_spirv_is_return(uint32_t opcode)
{
    return opcode == SPV_OP_RETURN || opcode == SPV_OP_RETURN_VALUE;
}

static inline bool sw_spirv_is_line(uint32_t opcode)
{
    return opcode == SPV_OP_LINE || opcode == SPV_OP_NO_LINE;
}

static inline bool sw_spirv_is_variable(uint32_t opcode)
{
    return opcode == SPV_OP_VARIABLE || opcode == SPV_OP_UNTYPED_VARIABLE_KHR;
}

/* Is it among the operations of OpSpecConstantOp, with some capability or version? */
bool sw_spirv_can_specialise(uint32_t opcode);

/* In either byte order. */
static inline bool sw_spirv_has_magic(sw_string bytes)
{
    uint32_t first = bytes.length >= sizeof first ? (uint32_t)sw_load_little(bytes.text, sizeof first) : 0;
    return first == SPV_MAGIC || first == __builtin_bswap32(SPV_MAGIC);
}

/* Reading an entry */

static inline const char *sw_spirv_grammar_text(uint32_t offset)
{
    return (const char *)sw_spirv_strings + offset;
}

static inline const char *sw_spirv_entry_name(const sw_spirv_entry *entry)
{
    return sw_spirv_grammar_text(entry->name);
}

/* An instruction's operands, with its type and result; an extended instruction's, after its number; or an
 * enumerant's parameters. */
static inline const sw_spirv_operand_rule *sw_spirv_entry_operands(const sw_spirv_entry *entry)
{
    return sw_spirv_operand_rules + entry->operands;
}

/* Any one of them enables the entry. A capability's are instead those that it implies. */
static inline const uint16_t *sw_spirv_entry_capabilities(const sw_spirv_entry *entry)
{
    return sw_spirv_numbers + entry->capabilities;
}

/* Any one of them provides the entry before its first version. */
static inline const uint16_t *sw_spirv_entry_extensions(const sw_spirv_entry *entry)
{
    return sw_spirv_numbers + entry->extensions;
}

static inline uint32_t sw_spirv_unpack_version(uint8_t packed)
{
    return packed == UINT8_MAX ? SPV_NO_VERSION : SPV_VERSION(packed >> 4, packed & 15);
}

/* SPV_NO_VERSION if it is in no version's core. */
static inline uint32_t sw_spirv_first_version(const sw_spirv_entry *entry)
{
    return sw_spirv_unpack_version(entry->first_version);
}

/* SPV_NO_VERSION if it has not been removed. */
static inline uint32_t sw_spirv_last_version(const sw_spirv_entry *entry)
{
    return sw_spirv_unpack_version(entry->last_version);
}

/* Kinds, and names for messages. What the grammar lacks is called "unknown". */

static inline sw_spirv_category sw_spirv_kind_category(spv_kind kind)
{
    return (sw_spirv_category)sw_spirv_tables[kind].category;
}

const char *sw_spirv_kind_name(spv_kind kind);
const char *sw_spirv_opcode_name(uint32_t opcode);
const char *sw_spirv_enumerant_name(spv_kind kind, uint32_t value);
const char *sw_spirv_extension_name(spv_extension extension);

/* The registered tool with that number, the upper half of the header's third word, or NULL. */
const char *sw_spirv_generator_name(uint32_t tool);

#endif
