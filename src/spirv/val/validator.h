/* validator.h - what every file of rules works with: the module, its analyses, and a way to report.
 *
 * Rules run only once the layout is right, so sections, functions and blocks are in order. An instruction's
 * rules run only if it has the operands that the grammar asks for, each id in it is defined (earlier, unless
 * a forward reference is allowed there), its result type is a type, and the capabilities, extensions and
 * version allow its opcode and enumerants. Nothing else is promised, but every query here is safe on any id
 * and word.
 *
 * The queries have short names because rules are made of little else. They are private to this folder. */
#ifndef SW_SPIRV_VAL_VALIDATOR_H
#define SW_SPIRV_VAL_VALIDATOR_H

#include "base/bits.h"
#include "base/map.h"
#include "seawall/validate.h"
#include "spirv/decorations.h"
#include "spirv/environment.h"
#include "spirv/flow.h"
#include "spirv/types.h"
#include "spirv/uses.h"

typedef const sw_spirv_inst val_inst;
typedef const sw_spirv_type val_type;
typedef const sw_spirv_decoration val_decoration;
typedef const sw_spirv_entry_point val_entry_point;

enum { SW_FIRST_VENDOR_OPCODE = 4096 };

typedef struct sw_validator {
    sw_arena *arena; /* lasts for the whole validation: never rewind it */
    const sw_spirv_module *module;
    const sw_spirv_environment *environment;
    sw_validate_options
        options; /* with every limit filled in, and what the environment implies switched on */
    bool vulkan, opencl;
    uint32_t version; /* the module's: compare it with SPV_VERSION(1, 4) */
    uint32_t addressing_model, memory_model;
    uint64_t capabilities[SPV_CAPABILITY_LIMIT / 64 + 1]; /* those declared, and all that they imply */
    sw_bits extensions;

    sw_spirv_types types;
    sw_spirv_uses uses;
    sw_spirv_decorations decorations;
    sw_spirv_functions functions;
    sw_spirv_flow flow;
    bool has_doubtful_uses; /* not all are known to be dominated by their definitions */

    struct sw_reports *reports;
    sw_map unique_types, struct_traits; /* for the rules of types */
    struct sw_operation_state
        *operation_state;                 /* NULL until the rules for operations want to keep something */
    struct sw_memory_state *memory_state; /* likewise, for memory, decorations and interfaces */
} sw_validator;

/* Reporting */

/* Records an error and returns false. `inst` is NULL for the module as a whole. `rule` is NULL, or Vulkan's
 * id in full: "VUID-StandaloneSpirv-None-04633"; it is shown only in Vulkan environments.
 *
 * So that one mistake gives one error, a report is dropped if the instruction has one already, or refers to
 * the result of one that has. Messages start in lower case, end without a full stop, and say what was found
 * and what was wanted. The instruction is shown beside them, so they need not name it. */
bool sw_report(sw_validator *v, val_inst *inst, const char *rule, const char *format, ...) SW_PRINTF(4);

/* True if the condition holds. Otherwise it reports, and only then evaluates the message's arguments. */
#define REQUIRE(v, inst, condition, rule, ...) ((condition) || sw_report(v, inst, rule, __VA_ARGS__))

/* Has it, or something that it refers to, been reported? */
bool sw_is_faulty(const sw_validator *v, val_inst *inst);

/* Text for messages. They allocate, so call them only when reporting. Opcodes and enumerants have their
 * names in grammar.h. */
const char *sw_show_id(sw_validator *v, uint32_t id);          /* "%colour", "%12" */
const char *sw_show_type(sw_validator *v, val_type *type);     /* "a vector of 3 32-bit floats", "no type" */
const char *sw_show_stages(sw_validator *v, sw_stages stages); /* "Vertex or Fragment" */

/* What goes before an item in "a, b or c". */
static inline const char *sw_list_separator(size_t index, size_t count)
{
    return index == 0 ? "" : index + 1 == count ? " or " : ", ";
}

/* Entry points. An instruction that none reaches passes these. `what` is the sentence's subject, such as
 * "the Workgroup scope"; NULL stands for the opcode. */

bool sw_require_stages(sw_validator *v, val_inst *inst, sw_stages allowed, const char *rule,
                       const char *what);

/* Each entry point of one of the stages `among` that reaches the instruction needs one of the modes. */
bool sw_require_modes(sw_validator *v, val_inst *inst, sw_stages among, const uint32_t *modes, size_t count,
                      const char *rule, const char *what);

/* The empty record outside functions. */
static inline const sw_spirv_function *function_of(const sw_validator *v, val_inst *inst)
{
    return &v->functions.functions.items[sw_spirv_function_of(&v->functions, inst)];
}

static inline val_inst *mode_of(const sw_validator *v, val_entry_point *entry, uint32_t mode)
{
    return sw_spirv_find_mode(&v->functions, entry, mode);
}

/* What the module declares */

static inline bool has_capability(const sw_validator *v, uint32_t capability)
{
    return capability < SPV_CAPABILITY_LIMIT && v->capabilities[capability / 64] >> capability % 64 & 1;
}

static inline bool has_extension(const sw_validator *v, spv_extension extension)
{
    return sw_bits_has(v->extensions, extension);
}

/* Instructions */

static inline uint32_t word_at(val_inst *inst, uint32_t word)
{
    return sw_spirv_word(inst, word);
}

static inline val_inst *def_of(const sw_validator *v, uint32_t id)
{
    return sw_spirv_def(v->module, id);
}

static inline val_inst *def_at(const sw_validator *v, val_inst *inst, uint32_t word)
{
    return def_of(v, word_at(inst, word));
}

static inline sw_spirv_use_list uses_of(const sw_validator *v, uint32_t id)
{
    return sw_spirv_uses_of(&v->uses, id);
}

static inline val_inst *user_of(const sw_validator *v, const sw_spirv_use *use)
{
    return &v->module->insts.items[use->inst];
}

static inline bool is_extended(val_inst *inst)
{
    return inst->opcode == SPV_OP_EXT_INST || inst->opcode == SPV_OP_EXT_INST_WITH_FORWARD_REFS_KHR;
}

static inline bool is_non_semantic(val_inst *inst)
{
    return is_extended(inst) && sw_spirv_set_is_non_semantic((spv_set)inst->set);
}

static inline bool is_debug_info(val_inst *inst)
{
    return is_extended(inst) && sw_spirv_set_is_debug((spv_set)inst->set);
}

/* Constants */

static inline bool is_constant(const sw_validator *v, uint32_t id)
{
    return sw_spirv_declares_constant(def_of(v, id)->opcode);
}

static inline bool is_spec_constant(const sw_validator *v, uint32_t id)
{
    return sw_spirv_declares_spec_constant(def_of(v, id)->opcode);
}

/* An integer OpConstant or OpConstantNull, extended with zeros. */
static inline bool integer_value(const sw_validator *v, uint32_t id, uint64_t *bits)
{
    return sw_spirv_integer(&v->types, id, false, bits);
}

/* A number narrower than its last word must fill it with zeros or its sign. */
void sw_check_literal(sw_validator *v, val_inst *inst, uint32_t last_word, val_type *type);

/* Decorations: NULL when absent */

static inline val_decoration *decoration_of(const sw_validator *v, uint32_t id, uint32_t kind)
{
    return sw_spirv_find_decoration(&v->decorations, id, SW_SPIRV_NO_MEMBER, kind);
}

static inline val_decoration *member_decoration_of(const sw_validator *v, uint32_t id, uint32_t member,
                                                   uint32_t kind)
{
    return sw_spirv_find_decoration(&v->decorations, id, member, kind);
}

/* Types: never NULL (see types.h) */

static inline val_type *type_named(const sw_validator *v, uint32_t id)
{
    return sw_spirv_type_named(&v->types, id);
}

static inline val_type *type_of(const sw_validator *v, uint32_t value)
{
    return sw_spirv_type_of(&v->types, value);
}

/* The type of the value that the word names. */
static inline val_type *type_at(const sw_validator *v, val_inst *inst, uint32_t word)
{
    return type_of(v, word_at(inst, word));
}

static inline val_type *result_type(const sw_validator *v, val_inst *inst)
{
    return type_named(v, inst->type);
}

static inline val_type *member_type(const sw_validator *v, val_type *type, uint32_t index)
{
    return sw_spirv_member(&v->types, type, index);
}

static inline bool is_bool(val_type *type)
{
    return type->opcode == SPV_OP_TYPE_BOOL;
}

static inline bool is_int(val_type *type)
{
    return type->opcode == SPV_OP_TYPE_INT;
}

static inline bool is_int32(val_type *type)
{
    return is_int(type) && type->width == 32;
}

static inline bool is_unsigned(val_type *type)
{
    return is_int(type) && !type->is_signed;
}

static inline bool is_float(val_type *type)
{
    return type->opcode == SPV_OP_TYPE_FLOAT;
}

static inline bool is_scalar(val_type *type)
{
    return is_bool(type) || is_int(type) || is_float(type);
}

/* OpTypeVector only. */
static inline bool is_vector(val_type *type)
{
    return type->opcode == SPV_OP_TYPE_VECTOR;
}

/* A vector's component, or else the type itself: is_float(lane_of(type)) is "a float scalar or vector". */
static inline val_type *lane_of(val_type *type)
{
    return is_vector(type) ? type->element : type;
}

static inline bool is_matrix(val_type *type)
{
    return type->opcode == SPV_OP_TYPE_MATRIX;
}

/* With a length or without. */
static inline bool is_array(val_type *type)
{
    return type->opcode == SPV_OP_TYPE_ARRAY || type->opcode == SPV_OP_TYPE_RUNTIME_ARRAY;
}

static inline bool is_struct(val_type *type)
{
    return type->opcode == SPV_OP_TYPE_STRUCT;
}

/* Typed or untyped. */
static inline bool is_pointer(val_type *type)
{
    return type->opcode == SPV_OP_TYPE_POINTER || type->opcode == SPV_OP_TYPE_UNTYPED_POINTER_KHR;
}

static inline bool is_cooperative_matrix(val_type *type)
{
    return type->opcode == SPV_OP_TYPE_COOPERATIVE_MATRIX_KHR ||
           type->opcode == SPV_OP_TYPE_COOPERATIVE_MATRIX_NV;
}

/* Does it hold an 8- or 16-bit type that the module may only store, for want of Int8, Int16 or Float16? */
static inline bool holds_storage_only_type(const sw_validator *v, val_type *type)
{
    return (type->holds & SW_HOLDS_INT8 && !has_capability(v, SPV_CAPABILITY_INT8)) ||
           (type->holds & SW_HOLDS_INT16 && !has_capability(v, SPV_CAPABILITY_INT16)) ||
           (type->holds & SW_HOLDS_FLOAT16 && !has_capability(v, SPV_CAPABILITY_FLOAT16));
}

#endif
