/* fuzzer.h - what every kind of transformation works with.
 *
 * A kind is a row: its fields, a precondition and an effect. The precondition changes nothing. If it holds,
 * the effect must keep the module valid and its results the same, whatever came before: that is what lets any
 * subsequence of a log be replayed. Neither may draw a random number.
 *
 * C leaves open the order of a call's arguments, and a seed must give the same ids everywhere. So no
 * expression here has two calls that may make an id or draw a number, unless one is an argument of the other.
 *
 * The short names are private to this folder. */
#ifndef SW_SPIRV_FUZZ_FUZZER_H
#define SW_SPIRV_FUZZ_FUZZER_H

#include "spirv/edit/blocks.h"
#include "spirv/edit/declare.h"
#include "spirv/fuzz/facts.h"

typedef SW_VECTOR(sw_transformation) sw_sequence;

typedef struct sw_fuzzer {
    sw_editor *editor;
    sw_arena *scratch; /* lasts for one transformation */
    sw_facts facts;
    sw_sequence applied;
    uint64_t seed, draws;

    bool is_shader, is_compute, is_fragment; /* the last two: of every entry point */
    bool may_diverge;    /* no operation could tell that lanes have parted and met again */
    bool computes[2][2]; /* with floats or integers, of 16 bits or 8 */

    sw_edit_cursor cursor;     /* where `emit` puts instructions */
    uint32_t next_id, last_id; /* those that it has yet to give */

    const sw_edit_function *flow_function;
    sw_edit_flow flow;
    sw_arena_mark after_flow;
} sw_fuzzer;

/* A transformation with its descriptors looked up. All of it is in one function and in reachable blocks. */
typedef struct sw_change {
    uint32_t values[SW_TRANSFORMATION_VALUES];
    sw_operands list;
    sw_edit_block *block;
    sw_edit_inst *at, *end;
    uint32_t word, id, type; /* of a use that some other value could replace */
    sw_edit_inst *before;    /* code that `at` needs goes before this; NULL if there is no such place */
} sw_change;

typedef struct sw_fuzz_kind {
    sw_transformation_kind described;
    uint32_t limits[SW_TRANSFORMATION_VALUES]; /* each value is below its own; 0 for any */
    uint32_t weight;                           /* 0 for those that only a pass of their own makes */
    bool (*holds)(sw_fuzzer *, const sw_change *);
    void (*apply)(sw_fuzzer *, const sw_change *);
    void (*choose)(sw_fuzzer *, sw_change *); /* betters the random values; may be NULL */
} sw_fuzz_kind;

/* Each table ends with a row that has no name. */
extern const sw_fuzz_kind sw_declaration_kinds[], sw_block_kinds[], sw_region_kinds[], sw_synonym_kinds[],
    sw_constant_kinds[], sw_operation_kinds[];

/* apply.c */

const sw_fuzz_kind *sw_fuzz_kind_at(size_t index); /* NULL past the last one */
void sw_start_fuzzer(sw_fuzzer *f, sw_editor *editor, const sw_uniforms *uniforms);
sw_instruction_descriptor sw_describe_instruction(const sw_fuzzer *f, const sw_edit_inst *inst);

/* Fills in the rest from `at`, `end` and `word`. False if they are no subject for the kind. */
bool sw_complete_change(sw_fuzzer *f, const sw_fuzz_kind *kind, sw_change *change);

/* False if it was skipped. Otherwise it joins those `applied`. */
bool sw_try_transformation(sw_fuzzer *f, const sw_transformation *transformation);

/* generate.c */

void sw_generate_transformations(sw_fuzzer *f, uint64_t seed, uint32_t length);
uint32_t sw_draw(sw_fuzzer *f, uint32_t limit);
uint32_t sw_draw_available(sw_fuzzer *f, const sw_edit_inst *before,
                           uint32_t type); /* or 0; 0 for any type */

/* queries.c */

const sw_spirv_flow *sw_fuzz_flow(sw_fuzzer *f, const sw_edit_block *block); /* also numbers the blocks */
bool sw_is_available(sw_fuzzer *f, uint32_t id, const sw_edit_inst *before);
bool sw_is_dead(sw_fuzzer *f, const sw_edit_block *block);
bool sw_can_insert_before(const sw_edit_inst *inst);
bool sw_can_split_before(sw_fuzzer *f, const sw_edit_inst *inst); /* it may be NULL */
bool sw_is_entry_point(const sw_fuzzer *f, const sw_edit_function *function);

/* Scalars, vectors and matrices that any instruction may take; and values of such types. */
bool sw_is_plain_type(const sw_fuzzer *f, uint32_t type);
bool sw_is_plain_value(const sw_fuzzer *f, uint32_t id);

/* Could any equal value stand there? */
bool sw_is_replaceable(const sw_fuzzer *f, const sw_edit_inst *inst, uint32_t word);

/* The declaration of a plain type's components. */
const sw_edit_inst *sw_scalar_of(const sw_fuzzer *f, uint32_t type);

/* build.c */

uint32_t sw_take_id(sw_fuzzer *f);
uint32_t sw_fuzz_emit(sw_fuzzer *f, uint32_t opcode, uint32_t type, sw_operands operands);
#define EMIT(f, opcode, type, ...) sw_fuzz_emit(f, SPV_OP_##opcode, type, SW_OPERANDS(__VA_ARGS__))

/* Both leave the cursor at the end of a block that lacks its terminator: the old one, and the new one. */
sw_edit_block *sw_split_before(sw_fuzzer *f, sw_edit_inst *inst);
sw_edit_block *sw_start_block(sw_fuzzer *f, sw_edit_block *after);

/* Ends the cursor's block with an OpSelectionMerge and a branch. */
void sw_emit_selection(sw_fuzzer *f, uint32_t condition, const sw_edit_block *if_true,
                       const sw_edit_block *if_false, const sw_edit_block *merge);

uint32_t sw_splat(sw_fuzzer *f, uint32_t type, uint64_t bits); /* a constant of a plain type */
uint32_t sw_shaped_like(sw_fuzzer *f, uint32_t scalar, uint32_t type);
uint32_t sw_add_variable(sw_fuzzer *f, sw_edit_function *function, bool is_private, uint32_t type,
                         uint32_t initialiser);
void sw_list_in_interfaces(sw_fuzzer *f, uint32_t variable);

/* unknowns.c: values that are right whatever the launch, but that a compiler cannot fold. */

enum { SW_FROM_CONSTANT, SW_FROM_WORKGROUP_COUNT, SW_FROM_INVOCATION_INDEX, SW_SOURCE_COUNT };
bool sw_has_source(const sw_fuzzer *f, uint32_t source);
uint32_t sw_emit_unknown(sw_fuzzer *f, uint32_t source); /* any unsigned 32-bit value */

/* A condition is a source and a formula. Number 0 is a constant. */
enum { SW_TRUTH_COUNT = 4, SW_CONDITION_COUNT = 1 + (SW_SOURCE_COUNT - 1) * SW_TRUTH_COUNT };
bool sw_has_condition(const sw_fuzzer *f, uint32_t condition);
uint32_t sw_emit_condition(sw_fuzzer *f, uint32_t condition, bool wanted);

/* A formula in reverse Polish notation on x and y, which have that type: unsigned or Boolean. */
uint32_t sw_emit_formula(sw_fuzzer *f, const char *formula, uint32_t type, uint32_t x, uint32_t y,
                         uint32_t literal);

static inline sw_edit_inst *def_of(const sw_fuzzer *f, uint32_t id)
{
    return sw_edit_def(f->editor, id);
}

static inline bool is_loop_header(const sw_edit_block *block)
{
    const sw_edit_inst *merge = sw_edit_merge_of(block);
    return merge && merge->opcode == SPV_OP_LOOP_MERGE;
}

static inline uint32_t uint_type(sw_fuzzer *f)
{
    return sw_edit_int_type(f->editor, 32, false);
}

#endif
