/* logical_pointers.c - what may be done with a pointer that is not an address.
 *
 * A logical pointer normally leads to a variable that is known when compiling. One that is chosen at run time
 * is a "variable pointer": it takes a capability, and there are things that it may not point to. What is
 * known of each pointer flows forwards from its definition, and can change only a few times, so the work is
 * linear. */
#include "spirv/val/memory.h"

enum { VARIABLE = 1, IN_MATRIX = 2, SEVERAL_BUFFERS = 4 };

typedef struct pointer_facts {
    uint32_t buffer; /* the variable that it leads into, if known */
    uint32_t flags;
} pointer_facts;

typedef struct pointer_flow {
    sw_validator *v;
    pointer_facts *facts; /* by instruction */
    sw_ids changed;
} pointer_flow;

static bool makes_variable_pointer(uint32_t opcode)
{
    return opcode == SPV_OP_SELECT || opcode == SPV_OP_PHI || opcode == SPV_OP_FUNCTION_CALL ||
           opcode == SPV_OP_LOAD || opcode == SPV_OP_CONSTANT_NULL || opcode == SPV_OP_PTR_ACCESS_CHAIN ||
           opcode == SPV_OP_UNTYPED_PTR_ACCESS_CHAIN_KHR;
}

static bool check_may_vary(sw_validator *v, val_inst *inst, val_type *pointer)
{
    if (pointer->storage != SPV_STORAGE_CLASS_STORAGE_BUFFER &&
        pointer->storage != SPV_STORAGE_CLASS_WORKGROUP)
        return sw_report(
            v, inst, NULL,
            "%s can handle a logical pointer only to StorageBuffer or Workgroup storage, not to %s",
            sw_spirv_opcode_name(inst->opcode), show_storage(pointer->storage));
    uint32_t needed = pointer->storage == SPV_STORAGE_CLASS_WORKGROUP
                          ? SPV_CAPABILITY_VARIABLE_POINTERS
                          : SPV_CAPABILITY_VARIABLE_POINTERS_STORAGE_BUFFER;
    return REQUIRE(v, inst, has_capability(v, needed), NULL,
                   "%s of this logical pointer needs the capability %s", sw_spirv_opcode_name(inst->opcode),
                   sw_spirv_enumerant_name(SPV_KIND_CAPABILITY, needed));
}

/* Does the instruction treat its operands and its result as plain data? */
static bool computes(uint32_t opcode)
{
    const sw_spirv_entry *entry = sw_spirv_find_opcode(opcode);
    switch (entry ? entry->instruction_class : SPV_CLASS_EXCLUDE) {
    case SPV_CLASS_COMPOSITE: return opcode != SPV_OP_COPY_OBJECT;
    case SPV_CLASS_CONVERSION:
    case SPV_CLASS_ARITHMETIC:
    case SPV_CLASS_BIT:
    case SPV_CLASS_RELATIONAL_AND_LOGICAL:
    case SPV_CLASS_CONSTANT_CREATION:
    case SPV_CLASS_NON_UNIFORM: return true;
    case SPV_CLASS_GROUP: return opcode >= SPV_OP_GROUP_ALL && opcode <= SPV_OP_SUBGROUP_READ_INVOCATION_KHR;
    default: return false;
    }
}

static void check_definition_and_uses(sw_validator *v, val_inst *inst)
{
    val_type *pointer = result_type(v, inst);
    if (makes_variable_pointer(inst->opcode) || inst->opcode == SPV_OP_FUNCTION)
        check_may_vary(v, inst, pointer);
    else if (computes(inst->opcode) || inst->opcode == SPV_OP_IN_BOUNDS_PTR_ACCESS_CHAIN)
        sw_report(v, inst, NULL, "the result of %s cannot be a logical pointer",
                  sw_spirv_opcode_name(inst->opcode));
    sw_spirv_use_list uses = uses_of(v, inst->id);
    SW_EACH (use, &uses) {
        val_inst *user = user_of(v, use);
        switch (user->opcode) {
        case SPV_OP_LOAD:
        case SPV_OP_STORE:
        case SPV_OP_ACCESS_CHAIN:
        case SPV_OP_NAME:
        case SPV_OP_COOPERATIVE_VECTOR_MATRIX_MUL_NV:
        case SPV_OP_COOPERATIVE_VECTOR_MATRIX_MUL_ADD_NV: break;
        case SPV_OP_SELECT:
        case SPV_OP_RETURN_VALUE:
        case SPV_OP_PTR_EQUAL:
        case SPV_OP_PTR_NOT_EQUAL:
        case SPV_OP_PTR_DIFF: check_may_vary(v, user, pointer); break;
        default:
            if (computes(user->opcode))
                sw_report(v, user, NULL, "%s cannot take the logical pointer %s",
                          sw_spirv_opcode_name(user->opcode), sw_show_id(v, inst->id));
        }
    }
}

static pointer_facts *facts_of(const pointer_flow *flow, val_inst *inst)
{
    return &flow->facts[sw_spirv_number(flow->v->module, inst)];
}

static void merge(pointer_flow *flow, val_inst *inst, pointer_facts from)
{
    pointer_facts *to = facts_of(flow, inst), before = *to;
    to->flags |= from.flags | (to->buffer && from.buffer && to->buffer != from.buffer ? SEVERAL_BUFFERS : 0);
    to->buffer = to->buffer ? to->buffer : from.buffer;
    if (to->flags != before.flags || to->buffer != before.buffer)
        SW_PUSH(flow->v->arena, &flow->changed, sw_spirv_number(flow->v->module, inst));
}

static bool enters_matrix(const sw_validator *v, val_inst *chain)
{
    val_type *type =
        is_untyped_chain(chain->opcode) ? type_named(v, word_at(chain, 3)) : type_at(v, chain, 3)->element;
    for (uint32_t word = base_word(chain) + (is_stepping_chain(chain->opcode) ? 2 : 1); word < chain->count;
         word++) {
        uint64_t index;
        if (is_matrix(type))
            return true;
        integer_value(v, word_at(chain, word), &index);
        type = member_type(v, type, (uint32_t)index);
    }
    return false;
}

/* Passes what is known of a pointer to one use of it. A function stands for the pointers that it returns, and
 * a variable that holds a pointer is not followed. */
static void pass_on(pointer_flow *flow, val_inst *inst, const sw_spirv_use *use)
{
    const sw_validator *v = flow->v;
    val_inst *user = user_of(v, use), *to = NULL;
    if (user->opcode == SPV_OP_FUNCTION_CALL && use->word > 3) {
        val_inst *callee = def_at(v, user, 3);
        if (callee->opcode == SPV_OP_FUNCTION && use->word - 3 < sw_spirv_end(v->module) - callee &&
            callee[use->word - 3].opcode == SPV_OP_FUNCTION_PARAMETER)
            to = callee + (use->word - 3);
    } else if (user->opcode == SPV_OP_RETURN_VALUE) {
        to = function_of(v, user)->inst;
    } else if (is_access_chain(user->opcode) || user->opcode == SPV_OP_COPY_OBJECT ||
               user->opcode == SPV_OP_SELECT || user->opcode == SPV_OP_PHI ||
               user->opcode == SPV_OP_FUNCTION_CALL) {
        to = user;
    }
    if (to && is_logical_pointer(result_type(v, to)))
        merge(flow, to, *facts_of(flow, inst));
}

static void check_variable_pointer(sw_validator *v, val_inst *inst, uint32_t flags)
{
    val_type *pointer = result_type(v, inst), *pointee = pointer->element;
    if (is_array_of_blocks(v, pointee))
        sw_report(v, inst, NULL, "a pointer chosen at run time cannot point to an array of blocks");
    if (pointee->holds & SW_HOLDS_MATRIX || flags & IN_MATRIX)
        sw_report(v, inst, NULL,
                  "a pointer chosen at run time cannot point to a matrix, into one, or to what holds one");
    if (flags & SEVERAL_BUFFERS && (inst->opcode == SPV_OP_SELECT || inst->opcode == SPV_OP_PHI) &&
        !has_capability(v, SPV_CAPABILITY_VARIABLE_POINTERS))
        sw_report(v, inst, NULL,
                  "without the capability VariablePointers, the choices must point into the same buffer");
    sw_spirv_use_list uses = uses_of(v, inst->id);
    SW_EACH (use, &uses)
        if (user_of(v, use)->opcode == SPV_OP_ARRAY_LENGTH ||
            user_of(v, use)->opcode == SPV_OP_UNTYPED_ARRAY_LENGTH_KHR)
            sw_report(v, user_of(v, use), NULL,
                      "an array's length cannot be asked through a pointer chosen at run time");
}

static void check_variable_pointers(sw_validator *v)
{
    pointer_flow flow = {.v = v, .facts = SW_NEW(v->arena, pointer_facts, v->module->insts.count)};
    SW_SPIRV_EACH_INST (inst, v->module) {
        if (!is_logical_pointer(result_type(v, inst)))
            continue;
        uint32_t flags = (makes_variable_pointer(inst->opcode) ? VARIABLE : 0) |
                         (is_access_chain(inst->opcode) && enters_matrix(v, inst) ? IN_MATRIX : 0);
        merge(&flow, inst, (pointer_facts){is_variable(inst) ? inst->id : 0, flags});
    }
    while (flow.changed.count) {
        val_inst *inst = &v->module->insts.items[SW_POP(&flow.changed)];
        sw_spirv_use_list uses = uses_of(v, inst->id);
        SW_EACH (use, &uses)
            pass_on(&flow, inst, use);
    }
    SW_SPIRV_EACH_INST (inst, v->module)
        if (facts_of(&flow, inst)->flags & VARIABLE && inst->opcode != SPV_OP_FUNCTION)
            check_variable_pointer(v, inst, facts_of(&flow, inst)->flags);
}

void sw_check_logical_pointers(sw_validator *v)
{
    if (v->options.relax_logical_pointer ||
        (v->addressing_model != SPV_ADDRESSING_MODEL_LOGICAL &&
         v->addressing_model != SPV_ADDRESSING_MODEL_PHYSICAL_STORAGE_BUFFER64))
        return;
    bool any_vary = false;
    SW_SPIRV_EACH_INST (inst, v->module) {
        if (inst->type && is_logical_pointer(result_type(v, inst))) {
            check_definition_and_uses(v, inst);
            any_vary |= makes_variable_pointer(inst->opcode);
        }
    }
    if (any_vary)
        check_variable_pointers(v);
}
