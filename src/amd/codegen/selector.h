/* selector.h - choosing AMD instructions for IR.
 *
 * Instructions are visited in the wave's order, each once. A result is scalar when its inputs are and the
 * scalar unit has the operation. A rule of selection.rules takes the inputs of the instructions that it
 * covers; those were selected too, and are pruned later if nothing else uses them. */
#ifndef SW_AMD_CODEGEN_SELECTOR_H
#define SW_AMD_CODEGEN_SELECTOR_H

#include "amd/codegen/frame.h"
#include "amd/codegen/symbols.h"
#include "ir/known.h"
#include "passes/divergence.h"

typedef struct sw_amd_selected {
    sw_virtual low, high; /* of a tuple: the first of its consecutive virtuals */
    uint32_t use_count : 31, is_combined : 1;
    sw_value user;    /* one of them */
    sw_value sibling; /* of an extract: the next from the same tuple, starting at the tuple's `user` */
} sw_amd_selected;

enum { SW_AMD_REMEMBERED_STORES = 16 };

/* The block's latest plain stores to global memory, since anything else that might write there. */
typedef struct sw_amd_stores {
    sw_value base; /* of them all */
    uint32_t count;
    struct sw_amd_stored {
        int32_t start, end;
    } ring[SW_AMD_REMEMBERED_STORES];
} sw_amd_stores;

typedef struct sw_amd_selector {
    sw_amd_writer *writer;
    sw_amd_frame *frame;
    sw_amd_symbols *symbols;
    const sw_function *function;
    const sw_divergence *divergence;
    sw_amd_selected *values;
    sw_known_memo *memo;
    sw_block block;
    sw_amd_stores stores;
    sw_map widened; /* by block and virtual: twice the virtual with the half that it holds, plus 1 if high */
    struct {
        sw_value value;
        sw_amd_value scaled, flag;
    } last_div_scale;
} sw_amd_selector;

/* Fills the machine with one block for each step. The fields from `block` on are its own. */
void sw_amd_select(sw_amd_selector *selector);

static inline bool sw_amd_is_uniform(const sw_amd_selector *selector, sw_value value)
{
    return !sw_bits_has(selector->divergence->values, value);
}

static inline sw_amd_value sw_amd_value_of(const sw_amd_selector *selector, sw_value value)
{
    return sw_amd_pair(selector->values[value].low, selector->values[value].high);
}

static inline void sw_amd_set_value(sw_amd_selector *selector, sw_value value, sw_amd_value result)
{
    selector->values[value].low = result.low;
    selector->values[value].high = result.high;
}

/* Arguments were brought up to date when their uses were counted. */
static inline sw_amd_value sw_amd_arg(const sw_amd_selector *selector, sw_inst *inst, unsigned index)
{
    return sw_amd_value_of(selector, sw_arg_slots(inst)[index]);
}

/* The value's instruction if it has that op and its inputs may be used here, or else NULL. */
static inline sw_inst *sw_amd_look_into(const sw_amd_selector *selector, sw_value value, sw_op op)
{
    sw_inst *inst = sw_inst_of(selector->function, value);
    return inst->op == op && !sw_outlives_loop(selector->divergence, inst->block, selector->block) ? inst
                                                                                                   : NULL;
}

/* Each takes the ops of one subject, and gives the result. */
typedef sw_amd_value sw_amd_select_function(sw_amd_selector *selector, sw_value value, sw_inst *inst);
sw_amd_select_function sw_amd_select_integer, sw_amd_select_wide, sw_amd_select_resize, sw_amd_select_float,
    sw_amd_select_conversion, sw_amd_select_logic, sw_amd_select_compare, sw_amd_select_choice,
    sw_amd_select_memory, sw_amd_select_lanes, sw_amd_select_call, sw_amd_select_time, sw_amd_select_dot,
    sw_amd_select_matrix_product;

/* select_fixed.c: everything that is the same throughout the function, at the top of the entry block. */
void sw_amd_select_fixed_values(sw_amd_selector *selector);
sw_amd_value sw_amd_symbol_address(sw_amd_writer *writer, uint32_t symbol);

/* select_calls.c. `parameters` has the value of each that is used, or 0. */
void sw_amd_select_parameters(sw_amd_selector *selector, const sw_value *parameters);
void sw_amd_select_return(sw_amd_selector *selector, sw_inst *inst);

/* select_system.c */
void sw_amd_select_trap(sw_amd_writer *writer, const sw_inst *inst);

/* select_integer.c */
sw_amd_value sw_amd_add(sw_amd_writer *writer, sw_amd_value a, sw_amd_value b);
sw_amd_value sw_amd_apply(sw_amd_writer *writer, sw_op op, sw_amd_value a,
                          sw_amd_value b); /* on dwords, in either unit */

/* select_memory.c: a narrow load fills its register with its sign if that is all it is for, else with zeros.
 */
bool sw_amd_loads_with_sign(const sw_amd_selector *selector, sw_value load);

/* select_memory.c: keeps `stores` up to date, for an instruction that has an effect. */
void sw_amd_note_effect(sw_amd_selector *selector, sw_value value, sw_inst *inst);

/* select_indexed.c: for a select with a uniform condition. The result's `low` is 0 if it is an ordinary one.
 */
sw_amd_select_function sw_amd_select_indexed;

/* The move, whose index may reach `count` registers, must be finished straight after M0 is set. */
void sw_amd_set_m0(sw_amd_writer *writer, sw_amd_opcode opcode, sw_amd_value a, sw_amd_value b);
void sw_amd_begin_relative_move(sw_amd_draft *draft, sw_amd_opcode opcode, unsigned count);

/* select_packed.c */
sw_amd_value sw_amd_join_halfwords(sw_amd_selector *selector, sw_value low, sw_value high);

/* select_wide.c */
sw_amd_value sw_amd_add_wide(sw_amd_writer *writer, sw_amd_value a, sw_amd_value b);

/* select_float.c. 0 if there is none. */
sw_amd_opcode sw_amd_float_opcode(sw_op op, sw_type type);

/* `single` is the f32 that `value` made of half of `word`. A multiply-add may read the half instead. */
void sw_amd_note_widened(sw_amd_selector *selector, sw_value value, sw_amd_value single, sw_amd_value word,
                         bool is_high);

/* Finishes a float operation's draft from its three sources. */
sw_amd_value sw_amd_finish_float(sw_amd_selector *selector, sw_amd_draft *draft, const sw_amd_value *sources);

static inline sw_amd_value sw_amd_negated(sw_amd_value value)
{
    value.neg = !value.neg;
    return value;
}

/* A float with the fneg and fabs around it as modifiers. */
sw_amd_value sw_amd_float_source(const sw_amd_selector *selector, sw_value value);

/* select_boolean.c: puts a uniform boolean in SCC. `traits` are for the instruction that does it. */
void sw_amd_set_scc(sw_amd_selector *selector, sw_value condition, unsigned traits);
sw_amd_value sw_amd_choose(sw_amd_selector *selector, sw_value condition, sw_amd_value if_true,
                           sw_amd_value if_false);

_Noreturn void sw_amd_refuse(const sw_amd_selector *selector, sw_value value);

#endif
