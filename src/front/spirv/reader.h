/* reader.h - the state of the SPIR-V front end, and what its files offer each other.
 *
 * The module is valid, which the code relies on. Every value is a list of scalar parts. Constants are worked
 * out once, in a function of their own that is never emitted, and copied into each function that uses them.
 *
 * A shader cannot recurse, and its calls are inlined as they are read. So its variables and buffers are
 * values of one function, and a pointer keeps what is known of it across a call. */
#ifndef SW_FRONT_SPIRV_READER_H
#define SW_FRONT_SPIRV_READER_H

#include "front/spirv/forms.h"
#include "ir/build.h"
#include "ir/debug.h"
#include "spirv/val/validated.h"

typedef const sw_spirv_inst spv_inst;

typedef struct spv_block spv_block; /* joins.h */

typedef struct spv_value {
    const sw_value *parts; /* NULL until it is defined */
    const spv_form *form;
    spv_traits traits;   /* of a pointer */
    uint32_t generation; /* for what is defined outside functions: the function that the parts belong to */
} spv_value;

/* One binding of a shader, which several variables may share. */
typedef struct spv_binding {
    uint64_t key; /* the set, then the binding's number */
    uint32_t first_parameter, count;
    bool is_array, is_storage, is_written, is_restrict;
} spv_binding;

/* What an entry point's execution modes say of floats of one width. */
typedef struct spv_float_mode {
    uint16_t permissions;
    bool rounds_to_zero;
    bool must_flush; /* and not only may */
} spv_float_mode;

typedef struct spv_reader {
    sw_context *context;
    sw_arena *arena; /* for what lasts no longer than one function */
    const sw_compile_options *options;
    sw_valid_module source;
    sw_module *module;
    sw_debug_info *debug;      /* for the sanitizer, which may be given other IR; or NULL */
    bool numbers_instructions; /* their numbers serve as their lines */
    sw_name_map *builtin_functions;
    bool is_shader, is_library;
    bool has_narrow_addresses, has_coherent_memory, has_explicit_workgroups;
    bool has_cleared_block;     /* in workgroup memory, which clears those that share its place too */
    bool has_loose_pointers;    /* a shader's pointer may leave its array, or its type */
    bool has_mixed_float_modes; /* among the entry points that are compiled */
    uint16_t usual_permissions;

    spv_form *forms;                /* by the number of the type's record */
    spv_value *values;              /* by instruction */
    spv_value *constants;           /* likewise, for those before the first function */
    uint32_t first_function;        /* the number of that instruction */
    sw_function *constant_function; /* holds the constants' parts */
    sw_map tables, names;           /* by id: a constant's global, from 1; the number of an OpName */
    sw_name_map entry_names;
    uint32_t workgroup_size; /* the id of the constant that is decorated as that */
    spv_block *blocks;       /* by SPIR-V block */
    sw_loops loops;          /* see sw_spv_loops */
    struct spv_held *held;
    uint32_t *functions;      /* by the number of a SPIR-V function: the IR's, from 1 */
    sw_ids pending_functions; /* those of them that are yet to be read */
    SW_VECTOR(spv_binding) bindings;
    sw_map binding_numbers; /* by key, from 1 */
    uint32_t buffer_count, push_constant_bytes;

    /* The function that is being made. */
    sw_builder *builder;
    uint32_t generation;
    uint64_t work_left;
    sw_map copied_constants;       /* by a value of the constants' function: its copy in this one */
    sw_map phi_inputs;             /* of long phis, by the ids of the phi and of a label */
    spv_float_mode float_modes[3]; /* for f16, f32 and f64 */
    uint32_t shared_block;         /* the global, from 1, that workgroup blocks share */
    bool is_convergent;            /* the current block has an operation across lanes */

    spv_inst *inst;
    uint32_t source_line; /* from OpLine */
} spv_reader;

/* report.c. Both name the current instruction. */
_Noreturn void sw_spv_refuse(const spv_reader *reader, const char *format, ...) SW_PRINTF(2);
_Noreturn void sw_spv_fail(const spv_reader *reader, const char *format, ...) SW_PRINTF(2);
sw_place sw_spv_place(const spv_reader *reader);
uint32_t sw_spv_line(const spv_reader *reader); /* for the IR that the current instruction becomes */

/* lines.c */
void sw_spv_note_lines(spv_reader *reader, sw_debug_info *debug);

/* What OpName calls the id, or NULL. It lasts as long as the module. */
const char *sw_spv_name_of(const spv_reader *reader, uint32_t id);

/* forms.c. Pointers come first, because a struct may hold one that is declared after it. */
void sw_spv_declare_pointers(spv_reader *reader);
void sw_spv_declare_type(spv_reader *reader);

/* views.c: one for each part of the form, in the reader's arena. */
spv_leaves sw_spv_leaves(spv_reader *reader, spv_view view);

/* values.c */

_Noreturn void sw_spv_refuse_growth(const spv_reader *reader);

/* Fails once a function has grown too large, as a small module can make it by nesting calls or types. */
static inline void sw_spv_spend(spv_reader *reader, uint64_t work)
{
    if (work > reader->work_left)
        sw_spv_refuse_growth(reader);
    reader->work_left -= work;
}

/* Room for a value's parts. It refuses a form that cannot be held. */
sw_value *sw_spv_new_parts(spv_reader *reader, const spv_form *form);

/* Brings in what is defined outside functions, and refuses what cannot be used. */
const spv_value *sw_spv_seek_value(spv_reader *reader, uint32_t id);

static inline const spv_value *sw_spv_value(spv_reader *reader, uint32_t id)
{
    const spv_value *value = &reader->values[sw_spirv_def_number(reader->source.module, id)];
    return value->generation == reader->generation && !value->traits.matrix_stride
               ? value
               : sw_spv_seek_value(reader, id);
}

/* The parts of the id in one of the current instruction's words, which must be so many. */
const sw_value *sw_spv_parts(spv_reader *reader, uint32_t word, uint32_t count);

/* Defines the current instruction's result. The first gives parts to fill in. */
sw_value *sw_spv_new_result(spv_reader *reader);
void sw_spv_define(spv_reader *reader, const sw_value *parts, spv_traits traits);

/* The bits of a constant's part, once it is specialised. False for any other id. */
bool sw_spv_constant_bits(const spv_reader *reader, uint32_t id, uint32_t part, uint64_t *bits);

/* Makes the builder ready for a function. Its entry block stays open for what must come first. */
void sw_spv_begin_function(spv_reader *reader, sw_function *function);

/* Each of these reads the current instruction, or says that it is not one of its own. */
bool sw_spv_read_constant(spv_reader *reader);   /* constants.c */
bool sw_spv_read_arithmetic(spv_reader *reader); /* arithmetic.c */
bool sw_spv_read_conversion(spv_reader *reader); /* conversions.c */
bool sw_spv_read_composite(spv_reader *reader);  /* composites.c */
bool sw_spv_read_product(spv_reader *reader);    /* products.c */
bool sw_spv_read_pointer(spv_reader *reader);    /* pointers.c */
bool sw_spv_read_access(spv_reader *reader);     /* memory.c */
bool sw_spv_read_atomic(spv_reader *reader);     /* atomics.c */
bool sw_spv_read_group(spv_reader *reader);      /* groups.c */

/* constants.c: zeros, or else undefined values. */
void sw_spv_fill(spv_reader *reader, const spv_form *form, bool is_null, sw_value *parts);

/* instructions.c: any that is not control flow. */
void sw_spv_read_instruction(spv_reader *reader);

/* An extended instruction, or with a symbol a call of that function of OpenCL C. */
void sw_spv_read_builtin(spv_reader *reader, uint32_t first_operand, const char *symbol);

/* floats.c */
void sw_spv_set_module_float_modes(spv_reader *reader); /* before the constants are read */
void sw_spv_set_float_modes(spv_reader *reader, const sw_spirv_entry_point *entry); /* which may be NULL */
void sw_spv_set_permissions(spv_reader *reader);                                    /* for the instruction */
bool sw_spv_rounds_to_zero(const spv_reader *reader, sw_type type);

/* Flushes the instruction's result if the entry point demands that, as the operation itself may not. */
void sw_spv_flush_result(spv_reader *reader);

/* fadd, fsub or fmul, in the entry point's rounding mode. */
sw_value sw_spv_float_operation(spv_reader *reader, sw_op op, sw_value a, sw_value b);

/* pointers.c */
spv_view sw_spv_pointee(const spv_value *pointer, const spv_form *form);

/* Takes the constant part off an offset into a buffer. */
uint32_t sw_spv_peel_offset(spv_reader *reader, sw_value *offset);

/* All that is known of a pointer that came from a phi or from memory. */
spv_traits sw_spv_unknown_traits(const spv_reader *reader);

/* A pointer as the 64 bits that a program sees, in which null is 0, and the way back. */
sw_value sw_spv_pointer_bits(sw_builder *builder, sw_value pointer);
sw_value sw_spv_pointer_from_bits(sw_builder *builder, sw_type type, sw_value bits);

/* memory.c */
typedef struct spv_access {
    const spv_value *pointer;
    spv_view view;
    sw_access access; /* its alignment is that of the whole */
    bool is_aligned;  /* an operand gave the alignment */
    uint16_t flags;
} spv_access;

spv_access sw_spv_plain_access(const spv_reader *reader, const spv_value *pointer, const spv_form *form);
void sw_spv_load(spv_reader *reader, const spv_access *from, sw_value *parts);
void sw_spv_store(spv_reader *reader, const spv_access *to, const sw_value *parts);
void sw_spv_copy_bytes(spv_reader *reader, const spv_access *to, const spv_access *from, sw_value size);
sw_value sw_spv_from_stored(spv_reader *reader, const spv_leaf *leaf, sw_value stored);

/* The address of so many bytes at a pointer, with its guard if the module is robust. */
sw_value sw_spv_address(spv_reader *reader, const spv_value *pointer, uint32_t width);

/* atomics.c */
sw_scope sw_spv_scope_at(spv_reader *reader, uint32_t word);

/* variables.c */
void sw_spv_declare_global(spv_reader *reader); /* a kernel's, as the constants are read */
void sw_spv_read_variable(spv_reader *reader);  /* in a function, or on first use of one outside */
sw_value sw_spv_allocate(spv_reader *reader, const spv_form *form);
const spv_form *sw_spv_form_of_variable(const spv_reader *reader, spv_inst *variable);

/* launch.c: the parts of a built-in variable. */
void sw_spv_built_in(spv_reader *reader, uint32_t built_in, const spv_form *form, sw_value *parts);

/* A set of lanes as the components of a vector. */
void sw_spv_spread_lanes(spv_reader *reader, sw_value lanes, const spv_form *form, sw_value *parts);

/* bindings.c: a shader's parameters. */
void sw_spv_note_binding(spv_reader *reader); /* for each variable outside functions */
void sw_spv_describe_bindings(spv_reader *reader, sw_signature *signature);

/* Fills in a pointer to the current variable: a buffer, an array of them, or the push constants. */
void sw_spv_point_at_binding(spv_reader *reader, sw_value *parts);

/* A pointer into an array of buffers has a parameter's number as its offset. This makes it lead into that. */
void sw_spv_open_buffer(spv_reader *reader, bool is_storage, sw_value *parts);

/* functions.c */

/* The IR's number for a kernel's function, which will be read if it has a body. */
uint32_t sw_spv_need_function(spv_reader *reader, uint32_t number);
void sw_spv_define_as(spv_reader *reader, uint32_t number, uint32_t index);
void sw_spv_read_entry_point(spv_reader *reader, const sw_spirv_entry_point *entry);
void sw_spv_read_pending_functions(spv_reader *reader);
void sw_spv_read_call(spv_reader *reader); /* in a kernel */

/* Start with the OpFunction. NULL after the last. */
spv_inst *sw_spv_next_parameter(spv_inst *inst);

/* The name in an id's LinkageAttributes, or NULL. */
const char *sw_spv_linkage(const spv_reader *reader, uint32_t id, bool *is_imported);

/* control.c: from the function's first block on. Its parameters are defined already. */
void sw_spv_read_body(spv_reader *reader, uint32_t function);

/* reconvergence.c: at the end of a shader's block that has an operation across lanes. */
void sw_spv_stay_in_loops(spv_reader *reader);
const sw_loops *sw_spv_loops(spv_reader *reader); /* of the SPIR-V blocks, found when first needed */

/* module.c: validates the source, and reads all that stands before its functions. */
void sw_spv_open(spv_reader *reader, const sw_source *source);

static inline uint32_t word_at(const spv_reader *reader, uint32_t word)
{
    return sw_spirv_word(reader->inst, word);
}

static inline bool is_compiled(const spv_reader *reader, const sw_spirv_entry_point *entry)
{
    return !reader->options->entry_point || strcmp(reader->options->entry_point, entry->name) == 0;
}

static inline bool is_variable(spv_inst *inst)
{
    return inst->opcode == SPV_OP_VARIABLE || inst->opcode == SPV_OP_UNTYPED_VARIABLE_KHR;
}

static inline spv_inst *definition_of(const spv_reader *reader, uint32_t id)
{
    return sw_spirv_def(reader->source.module, id);
}

static inline const spv_form *form_named(const spv_reader *reader, uint32_t id)
{
    return &reader->forms[reader->source.types.numbers[sw_spirv_def_number(reader->source.module, id)]];
}

static inline const spv_form *result_form(const spv_reader *reader)
{
    return form_named(reader, reader->inst->type);
}

static inline const spv_value *value_at(spv_reader *reader, uint32_t word)
{
    return sw_spv_value(reader, word_at(reader, word));
}

static inline sw_value scalar_at(spv_reader *reader, uint32_t word)
{
    return sw_spv_parts(reader, word, 1)[0];
}

static inline const sw_spirv_decoration *decoration_of(const spv_reader *reader, uint32_t id, uint32_t kind)
{
    return sw_spirv_find_decoration(&reader->source.decorations, id, SW_SPIRV_NO_MEMBER, kind);
}

static inline uint32_t decoration_value(const spv_reader *reader, uint32_t id, uint32_t kind)
{
    const sw_spirv_decoration *found = decoration_of(reader, id, kind);
    return found ? found->value : 0;
}

static inline sw_type type_of(const spv_reader *reader, sw_value value)
{
    return sw_type_of(reader->builder->function, value);
}

static inline sw_value constant(const spv_reader *reader, sw_type type, uint64_t bits)
{
    return sw_constant(reader->builder->function, type, bits);
}

static inline sw_value floating(const spv_reader *reader, sw_op op, sw_type type, uint32_t immediate)
{
    return sw_floating(reader->builder->function, op, type, immediate);
}

static inline sw_value as_word(const spv_reader *reader, sw_value integer)
{
    return sw_resize(reader->builder, SW_OP_ZERO_EXTEND, SW_TYPE_I32, integer);
}

/* An integer operation that carries no-wrap flags. */
static inline sw_value promised(const spv_reader *reader, sw_op op, sw_value a, sw_value b, uint16_t flags)
{
    return sw_build(reader->builder, (sw_inst){.few_args = {a, b},
                                               .op = (uint8_t)op,
                                               .type = (uint8_t)type_of(reader, a),
                                               .flags = flags,
                                               .arg_count = 2});
}

#endif
