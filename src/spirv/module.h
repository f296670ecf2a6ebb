/* module.h - a SPIR-V module as its instructions, with nothing lost.
 *
 * Ids, order, the header and the byte order are kept, so writing a module gives back the bytes that were
 * read. Words are addressed as in the specification's tables: word 0 holds the opcode, and the result type
 * and id count too. Every query is total: it is safe on any id and any word of any module that could be
 * parsed.
 *
 * The analyses are in uses.h, decorations.h, types.h, functions.h and flow.h. An edit makes them stale. */
#ifndef SW_SPIRV_MODULE_H
#define SW_SPIRV_MODULE_H

#include "base/buffer.h"
#include "base/context.h"
#include "spirv/grammar.h"

enum { SW_SPIRV_USUAL_MAX_BOUND = 0x3fffff };

/* Stand in `kinds` beside the grammar's own. */
enum {
    SW_SPIRV_WORD_UNKNOWN = 254,  /* the grammar does not say what it is */
    SW_SPIRV_WORD_CONTINUED = 255 /* a later word of a string or a wide number; also word 0 */
};

typedef struct sw_spirv_inst {
    uint32_t *words;     /* in the host's byte order */
    uint8_t *kinds;      /* the operand kind of each word; pairs appear as their two parts */
    uint32_t type, id;   /* of the result; 0 without one */
    uint32_t block : 27; /* its number (functions.h); 0 outside blocks */
    uint32_t set : 5;    /* the spv_set that an OpExtInstImport names or an OpExtInst is from; otherwise 0 */
    uint16_t opcode;
    uint16_t count; /* of words */
} sw_spirv_inst;
_Static_assert(sizeof(sw_spirv_inst) <= 32, "two instructions to a cache line");

typedef struct sw_spirv_module {
    sw_arena *arena;
    uint32_t version, generator, bound, schema;
    bool big_endian;
    SW_VECTOR(sw_spirv_inst) insts; /* from 1; number 0 is an OpNop of no words that stands for "none" */
    sw_ids definitions;             /* by id: the first instruction to define it */
} sw_spirv_module;

typedef struct sw_spirv_parse_options {
    uint32_t max_bound; /* 0 for SW_SPIRV_USUAL_MAX_BOUND */
    bool keep_unknown;  /* keep what the grammar lacks as SW_SPIRV_WORD_UNKNOWN, rather than refuse it */
    bool borrow; /* the bytes outlive the module, which will not be edited, so they need not be copied */
    sw_arena *records; /* if not NULL, for all but the words and their kinds, which an editor takes over */
} sw_spirv_parse_options;

/* Fails unless each instruction has the operands that the grammar asks for and no id is 0.
 * Memory is in proportion to the size and the highest id defined, never to the bound that the header claims.
 */
sw_spirv_module *sw_spirv_parse(sw_arena *arena, const void *data, size_t size,
                                sw_spirv_parse_options options);

void sw_spirv_write(const sw_spirv_module *module, sw_buffer *out);

static inline sw_string sw_spirv_bytes_of(sw_ids words)
{
    return (sw_string){(const char *)words.items, words.count * sizeof(uint32_t)};
}

#define SW_SPIRV_EACH_INST(inst, module)                                                            \
    for (const sw_spirv_inst *inst = (module)->insts.items + 1, *inst##_end = sw_spirv_end(module); \
         inst < inst##_end; inst++)

static inline const sw_spirv_inst *sw_spirv_end(const sw_spirv_module *module)
{
    return module->insts.items + module->insts.count;
}

static inline uint32_t sw_spirv_number(const sw_spirv_module *module, const sw_spirv_inst *inst)
{
    return (uint32_t)(inst - module->insts.items);
}

/* Where it starts in the binary, in words. */
static inline uint32_t sw_spirv_offset(const sw_spirv_module *module, const sw_spirv_inst *inst)
{
    return (uint32_t)(inst->words - module->insts.items[0].words);
}

/* The number of the instruction that defines the id, or 0. Analyses keep their facts under it. */
static inline uint32_t sw_spirv_def_number(const sw_spirv_module *module, uint32_t id)
{
    return id < module->definitions.count ? module->definitions.items[id] : 0;
}

/* Never NULL: an undefined id gives the "none" instruction. */
static inline const sw_spirv_inst *sw_spirv_def(const sw_spirv_module *module, uint32_t id)
{
    return &module->insts.items[sw_spirv_def_number(module, id)];
}

/* 0 past the end. */
static inline uint32_t sw_spirv_word(const sw_spirv_inst *inst, uint32_t word)
{
    return word < inst->count ? inst->words[word] : 0;
}

_Static_assert(SPV_KIND_ID_REF - SPV_KIND_ID_RESULT_TYPE == 4, "the five kinds of id are neighbours");

/* Does a word of this kind refer to an id? The result type does; the result does not. */
static inline bool sw_spirv_is_reference(unsigned kind)
{
    return kind - SPV_KIND_ID_RESULT_TYPE <= SPV_KIND_ID_REF - SPV_KIND_ID_RESULT_TYPE &&
           kind != SPV_KIND_ID_RESULT;
}

/* Where the next operand starts, or `count`. */
uint32_t sw_spirv_next_operand(const sw_spirv_inst *inst, uint32_t word);

/* The string that starts at the word; "" if none does. */
const char *sw_spirv_string(sw_arena *arena, const sw_spirv_inst *inst, uint32_t word);

#endif
