/* rules.c - the IR's proved folds, applied to SPIR-V.
 *
 * An instruction that a rule might match gets a twin in a function of the IR, where a vector is its one lane
 * and anything else is a parameter. No twin has a float permission, so only exact rules fire. A fold is taken
 * if it gives a constant, a value that exists, or one instruction that passes over an operand. */
#include "ir/fold.h"
#include "spirv/opt/fold.h"

enum { DEEPEST_PATTERN = 2 };

static sw_value remember(sw_opt_twins *twins, uint32_t id, const sw_inst *twin)
{
    sw_value value = sw_new_value(twins->builder.function, twin);
    while (twins->ids.count <= value)
        SW_PUSH(twins->o->scratch, &twins->ids, 0);
    twins->ids.items[value] = id;
    twins->o->editor->ids.items[id].mark = value;
    return value;
}

static uint32_t id_of(const sw_opt_twins *twins, sw_value value)
{
    return value < twins->ids.count ? twins->ids.items[value] : 0;
}

static bool is_uniform_constant(const sw_optimiser *o, uint32_t id, uint32_t lanes, uint64_t *bits)
{
    uint64_t all[SW_OPT_MOST_LANES];
    if (!sw_opt_read_lanes(o, id, lanes, all))
        return false;
    *bits = all[0];
    for (uint32_t lane = 1; lane < lanes; lane++)
        if (all[lane] != *bits)
            return false;
    return true;
}

static bool make_twin(sw_opt_twins *twins, sw_edit_inst *inst, unsigned depth, sw_inst *twin);

/* What is more than `depth` instructions away is a parameter. */
static sw_value twin_of(sw_opt_twins *twins, sw_edit_inst *def, unsigned depth)
{
    uint32_t known = twins->o->editor->ids.items[def->id].mark;
    if (!def->id || id_of(twins, known) == def->id)
        return def->id ? known : 0;
    sw_opt_shape shape = sw_opt_shape_of(twins->o, def->type);
    uint64_t bits;
    sw_inst twin;
    if (!shape.type)
        return 0;
    if (is_uniform_constant(twins->o, def->id, shape.lanes, &bits) &&
        !sw_opt_has_denormal(shape.type, 1, &bits))
        return sw_constant(twins->builder.function, shape.type, bits);
    if (!depth || !make_twin(twins, def, depth - 1, &twin))
        twin = (sw_inst){.op = SW_OP_PARAMETER, .type = (uint8_t)shape.type};
    return remember(twins, def->id, &twin);
}

/* The IR says what a long shift gives, and may count on it. SPIR-V does not. */
static bool is_defined(const sw_function *function, const sw_inst *twin)
{
    uint64_t bits;
    if (sw_opt_is_shift(twin->op))
        return sw_is_constant(function, twin->few_args[1], &bits) && bits < sw_type_bits(twin->type);
    return twin->op < SW_OP_UDIV || twin->op > SW_OP_SREM ||
           (sw_is_constant(function, twin->few_args[1], &bits) && bits);
}

static bool make_twin(sw_opt_twins *twins, sw_edit_inst *inst, unsigned depth, sw_inst *twin)
{
    sw_opt_operation operation = sw_opt_operation_of(twins->o, inst);
    if (!operation.op || operation.form == SW_OPT_CONSTANTS_ONLY)
        return false;
    sw_function *function = twins->builder.function;
    uint32_t first = sw_opt_first_operand(inst);
    *twin = (sw_inst){.op = operation.op,
                      .type = (uint8_t)sw_opt_shape_of(twins->o, inst->type).type,
                      .immediate = operation.relation,
                      .arg_count = inst->count - first};
    sw_value *args = twin->few_args;
    for (uint32_t i = 0; i < twin->arg_count; i++)
        if (i >= SW_FEW_ARGS || !(args[i] = twin_of(twins, sw_opt_operand(twins->o, inst, first + i), depth)))
            return false;
    if (operation.form >= SW_OPT_FROM_ZERO) {
        twin->arg_count = 2;
        args[1] =
            operation.form == SW_OPT_WITH_ONES ? sw_constant(function, twin->type, UINT64_MAX) : args[0];
        if (operation.form == SW_OPT_FROM_ZERO)
            args[0] = sw_constant(function, twin->type, 0);
    }
    if (!is_defined(function, twin))
        return false;
    if (sw_opt_is_shift(twin->op))
        args[1] = sw_constant(function, SW_TYPE_I32, sw_inst_of(function, args[1])->bits);
    return true;
}

static uint32_t splat(sw_optimiser *o, uint32_t type, uint64_t bits)
{
    uint64_t all[SW_OPT_MOST_LANES];
    for (uint32_t lane = 0; lane < SW_OPT_MOST_LANES; lane++)
        all[lane] = bits;
    return sw_opt_make_lanes(o, type, all);
}

/* Otherwise it is only another way of writing the same, and may need a constant more. */
static bool passes_over_operand(const sw_opt_twins *twins, const sw_inst *old, const sw_inst *fresh)
{
    for (uint32_t i = 0; i < old->arg_count; i++) {
        bool is_kept = !id_of(twins, old->few_args[i]);
        for (uint32_t k = 0; k < fresh->arg_count; k++)
            is_kept |= fresh->few_args[k] == old->few_args[i];
        if (!is_kept)
            return true;
    }
    return false;
}

/* The type that the operands of the new instruction have, or 0 if they cannot all be had. */
static uint32_t operand_type(const sw_opt_twins *twins, const sw_edit_inst *inst, const sw_inst *fresh,
                             sw_opt_form form)
{
    const sw_optimiser *o = twins->o;
    uint32_t type = form == SW_OPT_SAME_TYPES ? inst->type : 0;
    for (uint32_t i = 0; i < fresh->arg_count; i++) {
        bool is_condition = fresh->op == SW_OP_SELECT && i == 0;
        if (sw_op_of(twins->builder.function, fresh->few_args[i]) == SW_OP_CONSTANT && !is_condition)
            continue;
        uint32_t own = sw_edit_def(o->editor, id_of(twins, fresh->few_args[i]))->type;
        if (!own || sw_opt_shape_of(o, own).lanes != sw_opt_shape_of(o, inst->type).lanes ||
            (form == SW_OPT_SAME_TYPES && !is_condition && own != type))
            return 0;
        type = is_condition ? type : own;
    }
    return type;
}

static uint32_t rewrite_as(sw_opt_twins *twins, sw_edit_inst *inst, const sw_inst *fresh)
{
    sw_optimiser *o = twins->o;
    const sw_function *function = twins->builder.function;
    sw_opt_form form;
    uint64_t bits = 0;
    bool on_booleans = sw_type_of(function, fresh->few_args[0]) == SW_TYPE_I1;
    uint32_t opcode = sw_opt_opcode_for(fresh, on_booleans, &form), operands[SW_FEW_ARGS],
             count = fresh->arg_count;
    uint32_t type = opcode && is_defined(function, fresh) ? operand_type(twins, inst, fresh, form) : 0;
    if (!type || (on_booleans && opcode != SPV_OP_SELECT && fresh->type != SW_TYPE_I1))
        return 0;
    if (fresh->op == SW_OP_XOR && sw_is_constant(function, fresh->few_args[1], &bits) &&
        bits == sw_low_mask(sw_type_bits(fresh->type))) {
        opcode = on_booleans ? SPV_OP_LOGICAL_NOT : SPV_OP_NOT;
        count = 1;
    }
    for (uint32_t i = 0; i < count; i++)
        operands[i] = sw_is_constant(function, fresh->few_args[i], &bits) ? splat(o, type, bits)
                                                                          : id_of(twins, fresh->few_args[i]);
    sw_edit_rewrite(o->editor, inst, opcode, inst->type, (sw_operands){operands, count});
    return inst->id;
}

/* Integers that differ only in their sign are one type to the IR. */
static uint32_t as_result(sw_optimiser *o, sw_edit_inst *inst, uint32_t id)
{
    uint32_t type = sw_edit_def(o->editor, id)->type;
    if (type == inst->type)
        return id;
    if (sw_opt_shape_of(o, type).lanes != sw_opt_shape_of(o, inst->type).lanes ||
        sw_edit_is_decorated(o->editor, inst->id) || (inst->opcode == SPV_OP_BITCAST && inst->words[3] == id))
        return 0;
    sw_edit_rewrite(o->editor, inst, SPV_OP_BITCAST, inst->type, SW_OPERANDS(id));
    return inst->id;
}

static bool has_operand(const sw_edit_inst *inst, uint32_t id)
{
    for (uint32_t word = sw_opt_first_operand(inst); word < inst->count; word++)
        if (inst->words[word] == id)
            return true;
    return false;
}

/* A rule that saves an instruction needs a constant, a value that comes twice, or an operand that only turns
 * or converts another. Asking that first spares most instructions a twin. */
static bool has_prospects(const sw_optimiser *o, const sw_edit_inst *inst)
{
    uint32_t first = sw_opt_first_operand(inst), count = inst->count - first;
    for (uint32_t i = 0; i < count && count <= SW_FEW_ARGS; i++) {
        const sw_edit_inst *def = sw_edit_def(o->editor, inst->words[first + i]);
        uint32_t other = inst->words[first + (i + 1) % count];
        if (sw_opt_is_constant(o, def->id) || (count > 1 && def->id == other))
            return true;
        if (sw_opt_may_be_operation(def) &&
            (count == 1 || def->count == sw_opt_first_operand(def) + 1 || has_operand(def, other)))
            return true;
    }
    return false;
}

uint32_t sw_opt_apply_rules(sw_opt_twins *twins, sw_edit_inst *inst)
{
    sw_optimiser *o = twins->o;
    if (!sw_opt_may_be_operation(inst) || !has_prospects(o, inst))
        return 0;
    if (!twins->builder.function) {
        twins->builder.function = sw_add_function(sw_new_module(o->scratch), "");
        twins->builder.block = sw_add_block(twins->builder.function);
    }
    sw_inst twin;
    sw_value simpler = make_twin(twins, inst, DEEPEST_PATTERN, &twin) ? sw_fold(&twins->builder, &twin) : 0;
    if (!simpler)
        return 0;
    const sw_inst *fresh = sw_inst_of(twins->builder.function, simpler);
    if (fresh->op == SW_OP_CONSTANT)
        return sw_opt_has_denormal(fresh->type, 1, &fresh->bits) ? 0 : splat(o, inst->type, fresh->bits);
    if (id_of(twins, simpler))
        return as_result(o, inst, id_of(twins, simpler));
    return !sw_edit_is_decorated(o->editor, inst->id) && passes_over_operand(twins, &twin, fresh)
               ? rewrite_as(twins, inst, fresh)
               : 0;
}
