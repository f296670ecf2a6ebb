/* reader.h - what the parts of the LLVM IR reader share.
 *
 * A module is read in two steps. The first takes in every declaration, and only notes where function bodies,
 * initialisers and metadata begin. The second reads those, knowing every name and attribute of the module.
 * Instructions are built as they are read; there is no syntax tree. */
#ifndef SW_FRONT_LLVM_READER_H
#define SW_FRONT_LLVM_READER_H

#include "front/llvm/types.h"
#include "ir/debug.h"
#include "ir/wide.h"

/* A vector or aggregate is the list of its scalars. An integer of an odd width is zero-extended to the next
 * type, and one above 64 bits is two i64, the low one first. Lists are shared, and never change. */
typedef struct llvm_value {
    llvm_type *type;
    const sw_value *parts;
} llvm_value;

typedef struct llvm_refusal {
    const char *message; /* NULL if there is none */
    sw_place place;
} llvm_refusal;

typedef enum llvm_choice { CHOICE_UNSAID, CHOICE_NO, CHOICE_YES } llvm_choice;

typedef struct llvm_attributes {
    uint16_t permissions;
    uint8_t inlines, flushes, flushes_f32, whole_workgroups; /* llvm_choice */
    uint32_t max_workgroup_size, subgroup_size;
} llvm_attributes;

typedef struct llvm_parameter {
    llvm_type *type;
    llvm_token name;    /* of kind TOKEN_END, but with a place, if it has none */
    llvm_type *pointee; /* of byval or byref */
    uint32_t alignment;
    bool by_value, by_reference, is_restrict, is_read_only;
} llvm_parameter;

/* The metadata that matters here, by node number. */
typedef struct llvm_attachments {
    uint32_t accuracy, required_size, argument_names, argument_types, argument_qualifiers, debug;
    uint16_t memory_flags;
} llvm_attachments;

typedef enum llvm_symbol_kind {
    SYMBOL_VARIABLE,
    SYMBOL_FUNCTION,
    SYMBOL_INTRINSIC,
    SYMBOL_BUILTIN, /* of OpenCL C */
    SYMBOL_ALIAS
} llvm_symbol_kind;

typedef struct llvm_symbol {
    llvm_symbol_kind kind;
    llvm_token name;
    llvm_type *type; /* of a variable's contents, or a function's result */
    uint32_t space;
    uint32_t index; /* of the module's global or function; for an intrinsic, its row plus one once known */
    bool has_body, is_exported, is_weak;
    llvm_lexer body; /* or the initialiser, or what an alias stands for */
    llvm_refusal refusal;

    uint32_t alignment;
    bool is_read_only;

    struct llvm_symbol *target; /* of an alias, once it is known; of a kernel, the function that calls get */
    int64_t addend;

    SW_VECTOR(llvm_parameter) parameters;
    sw_ids attribute_groups;
    llvm_attributes attributes;
    llvm_attachments attachments;
    uint32_t line_count;
    bool is_kernel, is_variadic;
} llvm_symbol;
typedef SW_VECTOR(llvm_symbol *) llvm_symbols;

typedef struct llvm_node {
    llvm_lexer start; /* or its first use, until it is defined */
    bool is_defined;
    const char *text; /* the name in it, once debug.c has asked */
} llvm_node;

/* What may follow an instruction's operands. */
typedef struct llvm_trailer {
    llvm_attachments attachments;
    uint32_t alignment, space;
} llvm_trailer;

/* A value or label of the function being read. */
typedef struct llvm_local {
    const char *name; /* NULL if it goes by a number, which is then the key */
    uint64_t key;
    llvm_value value; /* placeholders until it is defined; a label has no type */
    uint32_t length;
    sw_block block, last_block; /* where it is defined; where a label's block ends */
    bool is_defined;
} llvm_local;

/* A use that cannot be checked until the whole function is known. */
typedef struct llvm_use {
    uint32_t local;
    sw_block block;
    uint32_t incoming; /* for a phi, the label that it comes from */
    bool is_early;     /* it came before the definition */
    sw_place place;
} llvm_use;

typedef struct llvm_incoming {
    uint32_t label;
    const sw_value *parts;
    sw_place place;
} llvm_incoming;

typedef struct llvm_phi {
    llvm_value value;
    sw_block block;
    uint32_t first_incoming, incoming_count;
    sw_place place;
} llvm_phi;

/* All in the scratch arena. */
typedef struct llvm_body {
    llvm_symbol *symbol; /* NULL while reading an initialiser */
    SW_VECTOR(llvm_local) locals;
    uint32_t *slots, slot_count, local_limit; /* a hash table of those that `by_number` does not have */
    uint32_t *by_number, number_limit;
    uint64_t next_number;
    SW_VECTOR(llvm_use) uses;
    SW_VECTOR(struct llvm_forward {
        uint32_t local;
        const sw_value *parts;
    })
    forwards;
    SW_VECTOR(llvm_phi) phis;
    SW_VECTOR(llvm_incoming) incomings;
    sw_ids labels;  /* by block: the label of the source's block that it is part of */
    uint32_t label; /* the current one */
    bool takes_phis, has_ended;
    sw_value latest_call;
    sw_value *spare_parts, *spare_parts_end;
} llvm_body;

typedef struct llvm_reader {
    llvm_lexer lexer[1]; /* an array, so that its name is a pointer */
    sw_builder builder[1];
    llvm_types types[1];
    sw_context *context;
    sw_module *module;
    llvm_symbols symbols, functions, variables; /* the last two in the module's order */
    sw_name_map symbol_names;
    SW_VECTOR(llvm_attributes) groups;
    SW_VECTOR(llvm_node) nodes;
    sw_map group_numbers, node_numbers;
    bool knows_all_nodes;
    llvm_symbol *initialised; /* the variable whose initialiser is being read */
    sw_edges mentions;        /* from a variable to one whose initialiser names it */
    sw_debug_info *debug;     /* NULL unless it is wanted */
    sw_name_map allocation_lines;
    sw_name_map added_functions; /* by built-in functions; they have no symbols */
    bool calls_builtins;
    sw_name_map *weak_names; /* NULL unless it will be linked */

    llvm_body body;
    sw_place place; /* of the current instruction */
    llvm_trailer trailer;
    unsigned constant_depth;
    jmp_buf *escape;
    llvm_refusal refusal;
} llvm_reader;

#define fail_at(reader, place, ...) sw_fail((reader)->context, SW_INVALID_INPUT, place, __VA_ARGS__)
#define fail_here(reader, ...) fail_at(reader, (reader)->place, __VA_ARGS__)
#define TYPE_TEXT(reader, type) sw_llvm_type_text((reader)->types, type)

/* module.c */

/* Runs a step that may refuse, and gives its refusal. */
llvm_refusal sw_llvm_attempt(llvm_reader *reader, void (*step)(llvm_reader *, llvm_symbol *),
                             llvm_symbol *symbol);
_Noreturn void sw_llvm_refuse(llvm_reader *reader, const char *format, ...) SW_PRINTF(2);
llvm_symbol *sw_llvm_find_symbol(llvm_reader *reader, const llvm_token *name);
bool sw_llvm_at_entity(const llvm_lexer *lexer);
bool sw_llvm_skip_use_order(llvm_lexer *lexer); /* true if a `uselistorder` directive was there */

/* attributes.c */

typedef struct llvm_prefixes {
    bool is_local, is_weak, is_external, is_kernel, is_thread_local;
    llvm_token odd_convention;
} llvm_prefixes;

/* Linkage, visibility, calling convention and the attributes of a result. */
llvm_prefixes sw_llvm_read_prefixes(llvm_reader *reader);
void sw_llvm_read_parameter_attributes(llvm_reader *reader, llvm_parameter *parameter);

/* From the `)` after a function's parameters or a call's arguments. */
void sw_llvm_read_function_attributes(llvm_reader *reader, llvm_symbol *symbol);
void sw_llvm_read_attribute_group(llvm_reader *reader);
void sw_llvm_apply_attributes(llvm_reader *reader, llvm_symbol *symbol, sw_function *function);
uint32_t sw_llvm_read_alignment(llvm_reader *reader);

/* metadata.c */

void sw_llvm_define_metadata(llvm_reader *reader);
void sw_llvm_check_metadata_defined(llvm_reader *reader);
void sw_llvm_read_attachment(llvm_reader *reader, llvm_attachments *attachments);

/* Puts `lexer` at the first item of a node that is a list, if it is one. */
bool sw_llvm_open_node(const llvm_reader *reader, uint32_t node, llvm_lexer *lexer);

/* Takes a comma, and the trailer if that comes next. True if an operand does. */
bool sw_llvm_read_comma(llvm_reader *reader);

/* Reads the trailer, and gives the builder the permissions that it grants. */
void sw_llvm_read_trailer(llvm_reader *reader);

/* debug.c. The first takes the lexer as it stood before the statement that has just been read. */

void sw_llvm_note_statement(llvm_reader *reader, llvm_lexer lexer);
void sw_llvm_note_variables(llvm_reader *reader);

/* globals.c */

void sw_llvm_read_globals(llvm_reader *reader);
sw_value sw_llvm_address_of(llvm_reader *reader, const llvm_token *name, llvm_type *type);
void sw_llvm_initialise(llvm_reader *reader, sw_global *global, uint64_t offset, sw_value value);

/* values.c */

sw_value *sw_llvm_more_parts(llvm_reader *reader, uint32_t count);
void sw_llvm_check_holdable(llvm_reader *reader, llvm_type *type);
llvm_type *sw_llvm_read_sized_type(llvm_reader *reader);
llvm_value sw_llvm_read_value(llvm_reader *reader, llvm_type *type);
llvm_value sw_llvm_read_operand(llvm_reader *reader); /* a type, then a value */
llvm_value sw_llvm_read_operand_of(llvm_reader *reader, llvm_type *type);

/* With constant zeros, undefined values, placeholders, open phis, or extracts from the latest call. */
llvm_value sw_llvm_filled(llvm_reader *reader, llvm_type *type, sw_op op);
_Noreturn void sw_llvm_fail_type(llvm_reader *reader, const llvm_type *found, const char *wanted);

/* Calls `read` for each member of a constant in brackets, after its type. False if there are no brackets. */
typedef void llvm_member_reader(llvm_reader *reader, llvm_member member, void *state);
bool sw_llvm_read_members(llvm_reader *reader, llvm_type *type, llvm_member_reader *read, void *state);

/* locals.c */

void sw_llvm_begin_locals(llvm_reader *reader, uint32_t expected);
llvm_value sw_llvm_use_local(llvm_reader *reader, llvm_type *type);
uint32_t sw_llvm_use_label(llvm_reader *reader);

/* A name of kind TOKEN_END takes the next number. */
void sw_llvm_define_local(llvm_reader *reader, const llvm_token *name, llvm_value value);
void sw_llvm_define_label(llvm_reader *reader, const llvm_token *name);

/* One more block for the current label. */
sw_block sw_llvm_add_block(llvm_reader *reader);

/* A phi at the end of the current block. It passes for a placeholder, so that nothing folds it too soon. */
sw_value sw_llvm_open_phi(llvm_reader *reader, sw_type type);
void sw_llvm_finish_locals(llvm_reader *reader);

/* function.c */

void sw_llvm_declare_function(llvm_reader *reader, llvm_symbol *symbol);
const char *sw_llvm_callable_name(llvm_reader *reader, const llvm_symbol *kernel);
llvm_symbol *sw_llvm_callable_copy(llvm_reader *reader, llvm_symbol *kernel);
void sw_llvm_read_body(llvm_reader *reader, llvm_symbol *symbol);

/* instructions.c, and the readers that it calls after the opcode. No result is a value with no type. */

bool sw_llvm_at_opcode(const llvm_lexer *lexer);
llvm_value sw_llvm_read_instruction(llvm_reader *reader);
llvm_value sw_llvm_read_constant_expression(llvm_reader *reader);
uint16_t sw_llvm_read_flags(llvm_reader *reader);

/* control.c */
void sw_llvm_read_branch(llvm_reader *reader);
void sw_llvm_read_switch(llvm_reader *reader);
void sw_llvm_read_return(llvm_reader *reader);
llvm_value sw_llvm_read_phi(llvm_reader *reader);

/* vectors.c */
llvm_value sw_llvm_read_extract_element(llvm_reader *reader);
llvm_value sw_llvm_read_insert_element(llvm_reader *reader);
llvm_value sw_llvm_read_shuffle(llvm_reader *reader);
llvm_value sw_llvm_read_extract_value(llvm_reader *reader);
llvm_value sw_llvm_read_insert_value(llvm_reader *reader);

/* memory.c */
llvm_value sw_llvm_read_alloca(llvm_reader *reader);
llvm_value sw_llvm_read_address(llvm_reader *reader, uint16_t flags);
llvm_value sw_llvm_read_load(llvm_reader *reader);
void sw_llvm_read_store(llvm_reader *reader);
sw_value sw_llvm_allocate(llvm_reader *reader, llvm_type *pointer, sw_value bytes, uint32_t alignment);
sw_value sw_llvm_size_of(llvm_reader *reader, const llvm_type *type);

/* With no pointer, a load is from the kernel's arguments, and a store is to the global's initial contents. */
typedef struct llvm_memory {
    sw_value pointer;
    sw_global *global;
    sw_access access;
    uint16_t flags;
} llvm_memory;
llvm_value sw_llvm_load(llvm_reader *reader, const llvm_memory *memory, uint64_t offset, llvm_type *type);
void sw_llvm_store(llvm_reader *reader, const llvm_memory *memory, uint64_t offset, llvm_value value);

/* atomics.c */
sw_access sw_llvm_read_synchronisation(llvm_reader *reader); /* a scope, if any, and an ordering */
void sw_llvm_check_atomic(llvm_reader *reader, const llvm_type *type);
void sw_llvm_read_fence(llvm_reader *reader);
llvm_value sw_llvm_read_atomic(llvm_reader *reader);
llvm_value sw_llvm_read_compare_swap(llvm_reader *reader);

/* opencl.c: pointers that are padded, as types.h has it. */
sw_value sw_llvm_pointer_from_halves(sw_builder *builder, sw_value low, sw_value high);
sw_value sw_llvm_padded_address(sw_builder *builder, sw_value pointer);

/* calls.c */
llvm_value sw_llvm_read_call(llvm_reader *reader);

static inline sw_value *new_parts(llvm_reader *reader, uint32_t count)
{
    llvm_body *body = &reader->body;
    if (!body->spare_parts || count > body->spare_parts_end - body->spare_parts)
        return sw_llvm_more_parts(reader, count);
    return (body->spare_parts += count) - count;
}

/* Refuses a type whose values Seawall cannot hold. */
static inline llvm_type *holdable(llvm_reader *reader, llvm_type *type)
{
    if (!type->has_values)
        sw_llvm_check_holdable(reader, type);
    return type;
}

static inline llvm_type *read_type(llvm_reader *reader)
{
    return sw_llvm_read_type(reader->types, reader->lexer);
}

static inline llvm_value read_next_operand(llvm_reader *reader)
{
    expect_mark(reader->lexer, ',');
    return sw_llvm_read_operand(reader);
}

static inline void require(llvm_reader *reader, bool condition, const llvm_type *found, const char *wanted)
{
    if (!condition)
        sw_llvm_fail_type(reader, found, wanted);
}

static inline llvm_value single(llvm_reader *reader, llvm_type *type, sw_value part)
{
    sw_value *parts = new_parts(reader, 1);
    *parts = part;
    return (llvm_value){type, parts};
}

/* A scalar's `high` is 0 unless it has two parts. A scalar is the same in every lane. */
static inline sw_wide lane_of(llvm_value value, uint32_t lane)
{
    size_t index = value.type->kind == KIND_VECTOR ? lane : 0;
    if (value.type->lane->part_count == 1)
        return (sw_wide){value.parts[index], 0};
    return (sw_wide){value.parts[2 * index], value.parts[2 * index + 1]};
}

static inline void set_lane(sw_value *parts, size_t lane, sw_wide scalar)
{
    if (scalar.high)
        parts[2 * lane + 1] = scalar.high;
    parts[scalar.high ? 2 * lane : lane] = scalar.low;
}

#endif
