/* editor.h - a SPIR-V module that can be changed: lists of instructions, blocks and functions.
 *
 * Records never move, so pointers to them stay good, even after removal. Words are addressed as in module.h.
 * Each edit takes constant time, because no lists of uses are kept: a replacement is noted now and applied by
 * the next sweep, and a name or decoration whose target has gone is left out on writing.
 *
 * Beside this: declare.h (types, constants, decorations), blocks.h (branches, phis, dominance), copy.h. */
#ifndef SW_SPIRV_EDIT_EDITOR_H
#define SW_SPIRV_EDIT_EDITOR_H

#include "base/map.h"
#include "spirv/module.h"

typedef struct sw_edit_inst sw_edit_inst;
typedef struct sw_edit_block sw_edit_block;
typedef struct sw_edit_function sw_edit_function;

/* A word may be changed in place to another of its kind. Anything else goes through sw_edit_rewrite. */
struct sw_edit_inst {
    uint32_t *words;
    uint8_t *kinds;
    sw_edit_inst *next, *previous; /* NULL at the ends */
    sw_edit_block *block;          /* NULL while it is in no list */
    uint32_t type, id;
    uint16_t opcode, count;
    uint8_t set;     /* as in sw_spirv_inst */
    bool is_indexed; /* see declare.c */
    uint8_t facts;   /* for the editor's user to keep; 0 at first */
    uint32_t place;  /* among the editor's `places` */
    uint32_t mark;   /* for whoever is sweeping; it holds rubbish before */
};
_Static_assert(sizeof(sw_edit_inst) <= 64, "one cache line");

/* A list of instructions: a basic block, a section of the module, or what is before or after a body. */
struct sw_edit_block {
    sw_edit_inst *first, *last;
    sw_edit_inst *label; /* not in the list, though its `block` is this; NULL unless it is a basic block */
    sw_edit_block *next, *previous;
    sw_edit_function *function; /* NULL for a section and for a removed block */
    uint32_t number;            /* set by sw_edit_find_flow */
    uint32_t mark;
};

struct sw_edit_function {
    sw_edit_block head; /* OpFunction, then the parameters */
    sw_edit_block tail; /* OpFunctionEnd, then whatever stands before the next function */
    sw_edit_block *first, *last;
    sw_edit_function *next, *previous;
    bool has_unknown; /* some word in it is SW_SPIRV_WORD_UNKNOWN */
    uint32_t mark;
};

typedef enum sw_edit_section {
    SW_SECTION_CAPABILITIES,
    SW_SECTION_EXTENSIONS,
    SW_SECTION_IMPORTS,
    SW_SECTION_MEMORY_MODEL,
    SW_SECTION_ENTRY_POINTS,
    SW_SECTION_EXECUTION_MODES,
    SW_SECTION_SOURCES,
    SW_SECTION_NAMES,
    SW_SECTION_PROCESSES,
    SW_SECTION_ANNOTATIONS,
    SW_SECTION_DECLARATIONS, /* types, constants and global variables */
    SW_SECTION_GRAPHS,       /* after the functions */
    SW_SECTION_COUNT
} sw_edit_section;

/* The instructions, in no list, that say where in the source another came from. Each may be NULL. */
enum { SW_PLACE_SCOPE, SW_PLACE_DEBUG_LINE, SW_PLACE_LINE, SW_PLACE_PARTS };
typedef struct sw_edit_place {
    sw_edit_inst *parts[SW_PLACE_PARTS]; /* DebugScope, DebugLine, OpLine */
} sw_edit_place;

typedef struct sw_edit_id {
    sw_edit_inst *def;
    uint32_t replacement;
    uint32_t notes; /* its latest name or decoration, among the editor's `notes` */
    uint32_t copy;  /* see copy.h */
    uint32_t mark;
} sw_edit_id;

typedef struct sw_edit_note {
    sw_edit_inst *inst;
    uint32_t next;
} sw_edit_note;

typedef struct sw_editor {
    sw_arena *arena;
    uint32_t version, generator, schema;
    bool big_endian;
    bool has_unknown; /* some word is SW_SPIRV_WORD_UNKNOWN, and so may be an id */
    bool unsettled;   /* a replacement has not been applied */
    sw_edit_block sections[SW_SECTION_COUNT];
    sw_edit_function *first, *last;
    SW_VECTOR(sw_edit_id) ids;       /* their count is the bound */
    SW_VECTOR(sw_edit_place) places; /* from 1 */
    SW_VECTOR(sw_edit_note) notes;   /* from 1 */
    sw_edit_inst *originals;         /* by their number in the parsed module; number 0 is "none" */
    uint32_t original_count, first_fresh_id;
    sw_map declared; /* see declare.c */
    sw_ids copied;   /* see copy.c */
} sw_editor;

/* Opening and writing */

/* Takes over the module's words, so it must not have borrowed them, and is not to be used afterwards.
 * With `lift_places`, line and scope instructions leave the lists for the `place` of what they describe, and
 * are made again on writing. Without it, writing gives back the bytes that were read. */
sw_editor *sw_edit_open(sw_spirv_module *module, bool lift_places);

typedef struct sw_edit_write_options {
    bool compact;       /* number the ids from 1 in the order of their first mention */
    uint32_t max_bound; /* ids are compacted rather than pass it; 0 for SW_SPIRV_USUAL_MAX_BOUND */
} sw_edit_write_options;

/* The binary, in the byte order that was read. It also settles replacements. */
sw_string sw_edit_write(sw_editor *editor, sw_arena *arena, sw_edit_write_options options);

/* A read-only copy with the same ids, for the analyses of module.h. */
sw_spirv_module *sw_edit_snapshot(sw_editor *editor, sw_arena *arena);

/* Walking */

/* Over an editor's functions, a function's blocks or a block's instructions. The body may remove or move the
 * item, but not the next one; what it adds straight after the item is not visited. */
#define SW_EDIT_EACH(item, list)                                         \
    for (__typeof__(*(list)->first) *item = (list)->first, *item##_next; \
         item && (item##_next = item->next, 1); item = item##_next)

/* The instructions in its blocks, without the labels. `break` leaves only one block. */
#define SW_EDIT_EACH_IN_FUNCTION(inst, function) \
    SW_EDIT_EACH (inst##_block, function)        \
        SW_EDIT_EACH (inst, inst##_block)

/* Every instruction but labels and lifted places, in order. `break` leaves only one list. */
#define SW_EDIT_EACH_IN_MODULE(inst, editor)                           \
    for (sw_edit_block *inst##_list = (editor)->sections; inst##_list; \
         inst##_list = sw_edit_next_list(editor, inst##_list))         \
        SW_EDIT_EACH (inst, inst##_list)
sw_edit_block *sw_edit_next_list(sw_editor *editor, const sw_edit_block *list);

/* `word` counts through the words that refer to ids, the result type among them. */
#define SW_EDIT_EACH_REFERENCE(word, inst)                 \
    for (uint32_t word = 1; word < (inst)->count; word++)  \
        if (!sw_spirv_is_reference((inst)->kinds[word])) { \
        } else

/* Never NULL: an id that is not defined, or whose definition is in no list, gives an OpNop of no words. */
static inline sw_edit_inst *sw_edit_def(const sw_editor *editor, uint32_t id)
{
    return editor->ids.items[id < editor->ids.count ? id : 0].def;
}

static inline bool sw_edit_is_defined(const sw_editor *editor, uint32_t id)
{
    return sw_edit_def(editor, id) != editor->originals;
}

/* The declaration of a value's type. */
static inline sw_edit_inst *sw_edit_type_of(const sw_editor *editor, uint32_t id)
{
    return sw_edit_def(editor, sw_edit_def(editor, id)->type);
}

/* 0 past the end. */
static inline uint32_t sw_edit_word(const sw_edit_inst *inst, uint32_t word)
{
    return word < inst->count ? inst->words[word] : 0;
}

/* For the functions that take a read-only instruction, such as sw_spirv_string. */
static inline sw_spirv_inst sw_edit_view(const sw_edit_inst *inst)
{
    return (sw_spirv_inst){inst->words, inst->kinds,    inst->type,   inst->id,
                           0,           inst->set & 31, inst->opcode, inst->count};
}

const char *sw_edit_string(const sw_editor *editor, const sw_edit_inst *inst, uint32_t word);

/* Its number in the module that was opened, from 1; 0 if it was made since. */
uint32_t sw_edit_origin(const sw_editor *editor, const sw_edit_inst *inst);

/* Making instructions */

/* The words after the result type and id. */
typedef struct sw_operands {
    const uint32_t *items;
    uint32_t count;
} sw_operands;
#define SW_OPERANDS(...)                            \
    ((sw_operands){(const uint32_t[]){__VA_ARGS__}, \
                   sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)})
#define SW_NO_OPERANDS ((sw_operands){NULL, 0})
#define SW_OPERANDS_IN(vector) ((sw_operands){(vector).items, (vector).count})

/* A view of the instruction's words from that one on. */
static inline sw_operands sw_edit_words_from(const sw_edit_inst *inst, uint32_t word)
{
    return (sw_operands){inst->words + word, inst->count - word};
}

/* Adds the words of a string. */
void sw_edit_push_string(sw_arena *arena, sw_ids *words, const char *text);

uint32_t sw_edit_fresh_id(sw_editor *editor);

/* An instruction in no list. `type` is ignored if the opcode has none. `id` is any that is not defined, or 0
 * for a fresh one. */
sw_edit_inst *sw_edit_make(sw_editor *editor, uint32_t opcode, uint32_t type, uint32_t id,
                           sw_operands operands);

/* Changes it in place, keeping its id. The operands may be a view of its own. */
void sw_edit_rewrite(sw_editor *editor, sw_edit_inst *inst, uint32_t opcode, uint32_t type,
                     sw_operands operands);
void sw_edit_add_words(sw_editor *editor, sw_edit_inst *inst, sw_operands words);
void sw_edit_remove_words(sw_edit_inst *inst, uint32_t word, uint32_t count); /* whole operands */

static inline void sw_edit_set_type(sw_edit_inst *inst, uint32_t type)
{
    inst->words[1] = inst->type = type;
}

/* Placing them. Inserting an instruction that is in a list moves it. */

typedef struct sw_edit_cursor {
    sw_edit_block *block;
    sw_edit_inst *before; /* NULL for the end */
} sw_edit_cursor;

static inline sw_edit_cursor sw_edit_before(sw_edit_inst *inst)
{
    return (sw_edit_cursor){inst->block, inst};
}

static inline sw_edit_cursor sw_edit_after(sw_edit_inst *inst)
{
    return (sw_edit_cursor){inst->block, inst->next};
}

static inline sw_edit_cursor sw_edit_end_of(sw_edit_block *block)
{
    return (sw_edit_cursor){block, NULL};
}

sw_edit_inst *sw_edit_insert(sw_editor *editor, sw_edit_cursor at, sw_edit_inst *inst);

/* Makes one with a fresh id and inserts it. In a function it takes the place of its neighbour. */
sw_edit_inst *sw_edit_emit(sw_editor *editor, sw_edit_cursor at, uint32_t opcode, uint32_t type,
                           sw_operands operands);

/* Likewise at the end of a section. */
sw_edit_inst *sw_edit_add(sw_editor *editor, sw_edit_section section, uint32_t opcode, uint32_t type,
                          sw_operands operands);

/* Its id becomes undefined. Its uses are the caller's business. */
void sw_edit_remove(sw_editor *editor, sw_edit_inst *inst);

/* Blocks and functions. An `id` of 0 asks for a fresh one, and an `after` of NULL means first. */

sw_edit_block *sw_edit_add_block(sw_editor *editor, sw_edit_function *function, sw_edit_block *after,
                                 uint32_t id);
void sw_edit_move_block(sw_edit_block *block, sw_edit_function *function, sw_edit_block *after);
void sw_edit_remove_block(sw_editor *editor, sw_edit_block *block); /* with its instructions */

/* A last function, with fresh parameters and no blocks. `type` is its OpTypeFunction. */
sw_edit_function *sw_edit_add_function(sw_editor *editor, uint32_t type, uint32_t control, uint32_t id);
void sw_edit_remove_function(sw_editor *editor, sw_edit_function *function);

/* NULL if the id is not such a thing. */
static inline sw_edit_block *sw_edit_block_named(const sw_editor *editor, uint32_t id)
{
    const sw_edit_inst *def = sw_edit_def(editor, id);
    return def->opcode == SPV_OP_LABEL ? def->block : NULL;
}

static inline sw_edit_function *sw_edit_function_named(const sw_editor *editor, uint32_t id)
{
    const sw_edit_inst *def = sw_edit_def(editor, id);
    return def->opcode == SPV_OP_FUNCTION ? def->block->function : NULL;
}

/* Replacing uses */

/* Every use of `id`, but for the target of a name or decoration, is to become `with`. That happens to an
 * instruction when it is resolved, and to all of them on settling. */
void sw_edit_replace(sw_editor *editor, uint32_t id, uint32_t with);

uint32_t sw_edit_follow_replacements(sw_editor *editor, uint32_t id);
static inline uint32_t sw_edit_resolved(sw_editor *editor, uint32_t id)
{
    return id < editor->ids.count && editor->ids.items[id].replacement
               ? sw_edit_follow_replacements(editor, id)
               : id;
}

void sw_edit_resolve(sw_editor *editor, sw_edit_inst *inst);
void sw_edit_settle(sw_editor *editor); /* sweeps the module, and forgets the replacements */

typedef struct sw_edit_use {
    sw_edit_inst *inst;
    uint32_t word;
} sw_edit_use;
typedef SW_VECTOR(const sw_edit_use) sw_edit_use_list;

/* The uses of every id at one moment, after settling, in order, but not as a name's or decoration's target.
 */
typedef struct sw_edit_uses {
    uint32_t *starts, limit;
    sw_edit_use *items;
} sw_edit_uses;

sw_edit_uses sw_edit_find_uses(sw_editor *editor, sw_arena *arena);

/* A view, for SW_EACH. */
static inline sw_edit_use_list sw_edit_uses_of(const sw_edit_uses *uses, uint32_t id)
{
    const uint32_t *start = &uses->starts[id < uses->limit ? id : 0];
    return (sw_edit_use_list){uses->items + start[0], start[1] - start[0], 0};
}

/* Is it a name or decoration of the id in its word 1? */
static inline bool sw_edit_is_note(uint32_t opcode)
{
    return opcode == SPV_OP_DECORATE || opcode == SPV_OP_MEMBER_DECORATE || opcode == SPV_OP_NAME ||
           opcode == SPV_OP_MEMBER_NAME || opcode == SPV_OP_DECORATE_ID || opcode == SPV_OP_DECORATE_STRING ||
           opcode == SPV_OP_MEMBER_DECORATE_STRING || opcode == SPV_OP_MEMBER_DECORATE_ID_EXT;
}

static inline bool sw_edit_is_debug_info(const sw_edit_inst *inst)
{
    return sw_spirv_set_is_debug((spv_set)inst->set) && inst->opcode != SPV_OP_EXT_INST_IMPORT;
}

#endif
