/* locals.h - a function's variables, the pointers into them, and how each is used. */
#ifndef SW_SPIRV_OPT_LOCALS_H
#define SW_SPIRV_OPT_LOCALS_H

#include "spirv/opt/passes.h"

typedef struct sw_opt_use {
    sw_edit_inst *inst; /* it may have been removed since */
    uint32_t word, next;
} sw_opt_use;

typedef struct sw_opt_pointer {
    sw_edit_inst *def; /* a variable, an access chain or a copy */
    uint32_t uses;     /* the latest */
    uint32_t variable; /* for the promoter */
} sw_opt_pointer;

typedef struct sw_opt_locals {
    sw_optimiser *o;
    sw_edit_function *function;
    SW_VECTOR(sw_opt_pointer) pointers; /* from 1, by each id's `mark` */
    SW_VECTOR(sw_opt_use) uses;         /* from 1 */
    sw_ids variables;                   /* among the pointers */
    SW_VECTOR(sw_edit_inst *) accesses; /* what sw_opt_examine last found: loads, stores and DebugDeclare */
    SW_VECTOR(sw_edit_inst *) derived;  /* and chains and copies, each after its base */
    bool changed;
} sw_opt_locals;

/* In scratch memory. The instructions' marks then rise in their order. OpCopyMemory becomes a load and a
 * store on the way. */
sw_opt_locals sw_opt_find_locals(sw_optimiser *o, sw_edit_function *function);

/* Its number among the pointers, or 0. */
static inline uint32_t sw_opt_pointer_number(const sw_opt_locals *locals, uint32_t id)
{
    uint32_t number = locals->o->editor->ids.items[id].mark;
    return number < locals->pointers.count && locals->pointers.items[number].def->id == id ? number : 0;
}

uint32_t sw_opt_add_pointer(sw_opt_locals *locals, sw_edit_inst *def);
void sw_opt_add_use(sw_opt_locals *locals, uint32_t pointer, sw_edit_inst *inst, uint32_t word);

/* `use` is a copy of each use whose instruction is still there. */
#define SW_OPT_EACH_USE(use, locals, pointer) \
    for (sw_opt_use use = {.next = (locals)->pointers.items[pointer].uses}; sw_opt_next_use(locals, &use);)

static inline bool sw_opt_next_use(const sw_opt_locals *locals, sw_opt_use *use)
{
    while (use->next) {
        *use = locals->uses.items[use->next];
        if (use->inst->block)
            return true;
    }
    return false;
}

/* Is it a plain load or store through the pointer, of the type that it points to? */
bool sw_opt_is_access(const sw_editor *e, sw_opt_use use);
/* Are so many of its first indexes constants in range? */
bool sw_opt_has_constant_indexes(const sw_editor *e, const sw_edit_inst *chain, uint32_t how_many);
/* Has it any that would be lost with the variable, and matter? */
bool sw_opt_has_vital_decorations(const sw_editor *e, uint32_t variable);

typedef struct sw_opt_usage {
    bool escapes;    /* it is used by something other than plain loads and stores */
    bool is_indexed; /* by what is not a constant in range */
    uint32_t whole_stores, partial_stores, whole_loads;
    sw_edit_inst *store; /* one of them */
} sw_opt_usage;

sw_opt_usage sw_opt_examine(sw_opt_locals *locals, uint32_t variable);

/* Each variable that cannot become a value whole, or should not, becomes one for each member. */
void sw_opt_split(sw_opt_locals *locals);

/* If the variable only ever holds a constant, or a copy of read-only memory, that is used instead. */
void sw_opt_bypass(sw_opt_locals *locals, uint32_t variable, sw_opt_usage usage);

#endif
