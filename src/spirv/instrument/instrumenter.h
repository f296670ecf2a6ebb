/* instrumenter.h - what the steps of instrumenting share.
 *
 * Whatever stands for a descriptor (a pointer into it, or an image loaded from it) gets a companion, its
 * "verdict": a uvec3 of the last three words of a record, or with ALL_IS_WELL first. A verdict is worked out
 * where the descriptor is chosen, follows it through phis, selections and calls, and is tested where memory
 * is really touched. The verdict of a whole array of descriptors holds its set and binding instead. */
#ifndef SW_SPIRV_INSTRUMENT_INSTRUMENTER_H
#define SW_SPIRV_INSTRUMENT_INSTRUMENTER_H

#include "seawall/instrument.h"
#include "spirv/edit/blocks.h"
#include "spirv/edit/declare.h"

#define SW_ALL_IS_WELL UINT32_MAX

typedef enum sw_routine {
    SW_ROUTINE_CHECK_DESCRIPTOR, /* (set, binding, index, bound) -> verdict */
    SW_ROUTINE_CHECK_ADDRESS,    /* (64-bit address, size) -> verdict */
    SW_ROUTINE_REPORT,           /* (verdict, instruction number) */
    SW_ROUTINE_COUNT
} sw_routine;

typedef struct sw_spirv_access {
    sw_edit_inst *inst;
    uint32_t verdict;
    uint32_t variable; /* of the descriptor, or 0 if that is not known */
    bool is_escape;    /* it only hands the pointer on, to where no verdict can follow */
} sw_spirv_access;

typedef struct sw_instrumenter {
    sw_editor *editor;
    sw_arena *arena;
    sw_instrument_options options;
    sw_edit_cursor at;                   /* where sw_put puts */
    SW_VECTOR(sw_spirv_access) accesses; /* in the module's order */
    uint32_t routines[SW_ROUTINE_COUNT];
    uint32_t buffers[SW_BINDING_ADDRESSES + 1]; /* these and the routines are 0 until they are needed */
    uint32_t invocation;                        /* a private uvec4: the stage, then the invocation's words */
} sw_instrumenter;

/* The steps, in order. */
void sw_instrument_find(sw_instrumenter *self);         /* verdicts.c */
void sw_instrument_guard(sw_instrumenter *self);        /* guards.c */
void sw_instrument_entry_points(sw_instrumenter *self); /* stages.c */

/* routines.c: the function's id, made on first use. */
uint32_t sw_routine_id(sw_instrumenter *self, sw_routine routine);
uint32_t sw_put_descriptor_count(sw_instrumenter *self, uint32_t set, uint32_t binding);

/* Writing code */

#define SW_PUT(self, opcode, type, ...) \
    (sw_edit_emit((self)->editor, (self)->at, SPV_OP_##opcode, type, SW_OPERANDS(__VA_ARGS__))->id)
#define SW_DO(self, opcode, ...) \
    sw_edit_emit((self)->editor, (self)->at, SPV_OP_##opcode, 0, SW_OPERANDS(__VA_ARGS__))

static inline uint32_t sw_word_type(sw_instrumenter *self)
{
    return sw_edit_int_type(self->editor, 32, false);
}

static inline uint32_t sw_words_type(sw_instrumenter *self, uint32_t count)
{
    return sw_edit_vector_type(self->editor, sw_word_type(self), count);
}

static inline uint32_t sw_address_type(sw_instrumenter *self)
{
    sw_edit_require_capability(self->editor, SPV_CAPABILITY_INT64);
    return sw_edit_int_type(self->editor, 64, false);
}

static inline bool sw_wants_check(const sw_instrumenter *self, sw_access_error error)
{
    return self->options.checks >> error & 1;
}

static inline bool sw_is_physical_pointer(const sw_edit_inst *type)
{
    return (type->opcode == SPV_OP_TYPE_POINTER || type->opcode == SPV_OP_TYPE_UNTYPED_POINTER_KHR) &&
           type->words[2] == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER;
}

uint32_t sw_constant_verdict(sw_instrumenter *self, uint32_t first, uint32_t second, uint32_t third);
uint32_t sw_put_choice(sw_instrumenter *self, uint32_t condition, uint32_t verdict, uint32_t otherwise);
uint32_t sw_put_is(sw_instrumenter *self, uint32_t verdict, uint32_t error);

/* Moves `at` to the end of a new block, which is placed after its present one. `label` may be 0. */
sw_edit_block *sw_put_block(sw_instrumenter *self, uint32_t label);

/* A last function, with `at` in its first block. `signature` is its result type and then its parameters'. */
sw_edit_function *sw_put_function(sw_instrumenter *self, sw_operands signature, uint32_t id);

#endif
