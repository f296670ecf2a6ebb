/* memory.h - what the rules for memory, decorations and interfaces share. */
#ifndef SW_SPIRV_VAL_MEMORY_H
#define SW_SPIRV_VAL_MEMORY_H

#include "spirv/val/subjects.h"

/* Checks the memory operands that start at the word, which may be past the end, of an instruction that reads,
 * writes or both through the pointer. */
enum { SW_READS = 1, SW_WRITES = 2 };
bool sw_check_memory_operands(sw_validator *v, val_inst *inst, uint32_t word, val_type *pointer,
                              unsigned use);

/* What a load, store or copy moves in one piece; "none" for other instructions. */
val_type *sw_moved_type(const sw_validator *v, val_inst *inst);

bool sw_check_fast_math_flags(sw_validator *v, val_inst *inst, uint32_t flags);

/* What a pointer is derived from by access chains and copies: often a variable. */
val_inst *sw_origin_of(sw_validator *v, uint32_t pointer);

/* Facts that a type has if anything within it has, short of a pointer. */
enum {
    SW_HAS_PLAIN_BOOL = 1 << 0, /* a Boolean outside a structure of built-ins */
    SW_HAS_LAYOUT = 1 << 1,     /* Block, Offset or a stride; seen through pointers that may not have one */
    SW_HAS_BUFFER_POINTER = 1 << 2,
    SW_HAS_WORKGROUP_POINTER = 1 << 3,
    SW_HAS_OTHER_POINTER = 1 << 4, /* a logical one */
    SW_HAS_DESCRIPTOR = 1 << 5,
    SW_HAS_LONG_VECTOR = 1 << 6, /* of more than four components */

    /* These are about a structure's own members only. */
    SW_HAS_BUILT_IN_MEMBER = 1 << 7,
    SW_HAS_INVARIANT_MEMBER = 1 << 8
};
bool sw_type_has(sw_validator *v, val_type *type, unsigned facts);

/* What is left of nested arrays. */
val_type *sw_innermost(sw_validator *v, val_type *type);

bool sw_may_be_laid_out(const sw_validator *v, uint32_t storage);
bool sw_can_store_width(const sw_validator *v, uint32_t storage, uint32_t width); /* 8 or 16 */

/* Types are numbered so that each comes after its parts. */
static inline uint32_t type_number(const sw_validator *v, val_type *type)
{
    return (uint32_t)(type - v->types.records);
}

static inline bool is_variable(val_inst *inst)
{
    return sw_spirv_is_variable(inst->opcode);
}

/* What a variable holds; "none" if an untyped one does not say. */
static inline val_type *data_type(const sw_validator *v, val_inst *variable)
{
    return variable->opcode == SPV_OP_UNTYPED_VARIABLE_KHR ? type_named(v, word_at(variable, 4))
                                                           : result_type(v, variable)->element;
}

static inline bool is_untyped(val_type *type)
{
    return type->opcode == SPV_OP_TYPE_UNTYPED_POINTER_KHR;
}

static inline bool is_logical_pointer(val_type *type)
{
    return is_pointer(type) && type->storage != SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER;
}

static inline bool is_input_or_output(uint32_t storage)
{
    return storage == SPV_STORAGE_CLASS_INPUT || storage == SPV_STORAGE_CLASS_OUTPUT;
}

/* Must what is in that storage class have offsets and strides? */
static inline bool is_laid_out(const sw_validator *v, uint32_t storage)
{
    return storage == SPV_STORAGE_CLASS_UNIFORM || storage == SPV_STORAGE_CLASS_STORAGE_BUFFER ||
           storage == SPV_STORAGE_CLASS_PUSH_CONSTANT ||
           storage == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER ||
           (storage == SPV_STORAGE_CLASS_WORKGROUP && sw_may_be_laid_out(v, storage));
}

static inline bool is_block(const sw_validator *v, val_type *type)
{
    return is_struct(type) && (decoration_of(v, type->id, SPV_DECORATION_BLOCK) ||
                               decoration_of(v, type->id, SPV_DECORATION_BUFFER_BLOCK));
}

static inline bool is_array_of_blocks(const sw_validator *v, val_type *type)
{
    return is_array(type) && is_block(v, type->element);
}

/* Takes off one level of array, as of descriptors or of vertices. */
static inline val_type *unarrayed(val_type *type)
{
    return is_array(type) ? type->element : type;
}

static inline bool is_untyped_chain(uint32_t opcode)
{
    return opcode == SPV_OP_UNTYPED_ACCESS_CHAIN_KHR || opcode == SPV_OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN_KHR ||
           opcode == SPV_OP_UNTYPED_PTR_ACCESS_CHAIN_KHR ||
           opcode == SPV_OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN_KHR;
}

/* One whose first index steps over whole objects. */
static inline bool is_stepping_chain(uint32_t opcode)
{
    return opcode == SPV_OP_PTR_ACCESS_CHAIN || opcode == SPV_OP_IN_BOUNDS_PTR_ACCESS_CHAIN ||
           opcode == SPV_OP_UNTYPED_PTR_ACCESS_CHAIN_KHR ||
           opcode == SPV_OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN_KHR;
}

static inline bool is_access_chain(uint32_t opcode)
{
    return opcode == SPV_OP_ACCESS_CHAIN || opcode == SPV_OP_IN_BOUNDS_ACCESS_CHAIN ||
           is_stepping_chain(opcode) || is_untyped_chain(opcode);
}

/* Where an access chain has its base pointer. */
static inline uint32_t base_word(val_inst *chain)
{
    return is_untyped_chain(chain->opcode) ? 4 : 3;
}

static inline bool is_descriptor(val_type *type)
{
    return type->opcode == SPV_OP_TYPE_IMAGE || type->opcode == SPV_OP_TYPE_SAMPLER ||
           type->opcode == SPV_OP_TYPE_SAMPLED_IMAGE ||
           type->opcode == SPV_OP_TYPE_ACCELERATION_STRUCTURE_KHR || type->opcode == SPV_OP_TYPE_TENSOR_ARM;
}

static inline bool is_heap(const sw_validator *v, val_inst *variable)
{
    val_decoration *built_in = decoration_of(v, variable->id, SPV_DECORATION_BUILT_IN);
    return built_in && (built_in->value == SPV_BUILT_IN_SAMPLER_HEAP_EXT ||
                        built_in->value == SPV_BUILT_IN_RESOURCE_HEAP_EXT);
}

static inline const char *show_storage(uint32_t storage)
{
    return sw_spirv_enumerant_name(SPV_KIND_STORAGE_CLASS, storage);
}

static inline const char *show_decoration(uint32_t kind)
{
    return sw_spirv_enumerant_name(SPV_KIND_DECORATION, kind);
}

static inline const char *show_mode(uint32_t mode)
{
    return sw_spirv_enumerant_name(SPV_KIND_EXECUTION_MODE, mode);
}

#endif
