/* instructions.c - the one walk that checks each instruction's operands and shows it to its subjects.
 *
 * A valid module's operands nearly all pass a quick test here. Only the others meet the rules that can word
 * an error, in ids.c, availability.c and control_flow.c. */
#include "spirv/val/frame.h"
#include "spirv/val/subjects.h"

#define AS_FUNCTION(name) sw_check_##name,
#define AS_NUMBER(name) SUBJECT_##name,
#define TO(name) (1 << SUBJECT_##name)
static bool (*const subjects[])(sw_validator *, val_inst *) = {SW_INSTRUCTION_SUBJECTS(AS_FUNCTION)};
enum { SW_INSTRUCTION_SUBJECTS(AS_NUMBER) SUBJECT_COUNT };

/* What is kept for an opcode: these, and the subjects that have not turned it down. */
enum { ALL_SUBJECTS = (1 << SUBJECT_COUNT) - 1, SEEN = 1 << SUBJECT_COUNT, AVAILABLE = 2 * SEEN };
_Static_assert(AVAILABLE <= UINT16_MAX, "it all fits 16 bits");

/* The subjects that a core opcode is shown to. A class without a row has only operations. */
static const uint16_t audiences[SPV_CLASS_COUNT] = {
    [SPV_CLASS_DEBUG] = TO(debug),
    [SPV_CLASS_ANNOTATION] = TO(annotations),
    [SPV_CLASS_MODE_SETTING] = TO(calls),
    [SPV_CLASS_TYPE_DECLARATION] = TO(types) | TO(operations),
    [SPV_CLASS_CONSTANT_CREATION] = TO(constants),
    [SPV_CLASS_MEMORY] = TO(variables) | TO(memory) | TO(pointers) | TO(operations),
    [SPV_CLASS_FUNCTION] = TO(calls),
    [SPV_CLASS_CONTROL_FLOW] = TO(branches),
};

/* The blocks where an ordinary value may be used, as positions among the dominators. */
typedef struct reach {
    uint32_t first, count;
} reach;

typedef struct walk {
    sw_validator *v;
    uint16_t *opcodes;                   /* by the grammar's entry, from its first opcode's */
    reach *reaches;                      /* by instruction; empty for those that are yet to come */
    uint64_t enumerants[SPV_KIND_COUNT]; /* those that have passed: the low values, or a mask's bits */
} walk;

static bool check_enumerants(walk *state, val_inst *inst, uint32_t word)
{
    spv_kind kind = inst->kinds[word];
    uint32_t value = inst->words[word];
    bool is_mask = sw_spirv_kind_category(kind) == SW_SPIRV_MASK;
    uint64_t bits = is_mask ? value : value < 64 ? UINT64_C(1) << value : 0;
    if ((is_mask || bits) && !(bits & ~state->enumerants[kind]))
        return true;
    bool available = sw_check_enumerants_available(state->v, inst, word);
    state->enumerants[kind] |= available ? bits : 0;
    return available;
}

static bool check_word(walk *state, val_inst *inst, uint32_t word)
{
    spv_kind kind = inst->kinds[word];
    if (sw_spirv_is_reference(kind))
        return sw_check_reference(state->v, inst, word);
    if (kind == SPV_KIND_ID_RESULT)
        return sw_check_defined_once(state->v, inst);
    return sw_spirv_kind_category(kind) < SW_SPIRV_VALUE || check_enumerants(state, inst, word);
}

static inline bool check_operands(walk *state, val_inst *inst, uint32_t number, uint32_t position)
{
    const sw_spirv_module *module = state->v->module;
    const uint32_t *words = inst->words, count = inst->count;
    uint32_t word = 1;
    if (inst->type) {
        uint32_t type = sw_spirv_def_number(module, inst->type);
        if (type < number && state->v->types.numbers[type] && sw_spirv_def_number(module, inst->id) == number)
            word = 3;
    }
    for (; word < count; word++) {
        unsigned kind = inst->kinds[word];
        if (kind == SPV_KIND_ID_REF) {
            reach where = state->reaches[sw_spirv_def_number(module, words[word])];
            if (position - where.first < where.count)
                continue;
        } else if (kind >= SPV_KIND_COUNT || kind == SPV_KIND_LITERAL_INTEGER) {
            continue;
        }
        if (!check_word(state, inst, word))
            return false;
    }
    return true;
}

static inline uint16_t *facts_of(const walk *state, uint32_t opcode)
{
    uint16_t *facts =
        &state->opcodes[sw_spirv_opcode_entries[opcode] - sw_spirv_tables[SW_SPIRV_OPCODE_TABLE].first];
    if (!*facts) {
        uint16_t audience = audiences[sw_spirv_find_opcode(opcode)->instruction_class];
        *facts = SEEN | (opcode >= SW_FIRST_VENDOR_OPCODE ? ALL_SUBJECTS
                         : audience                       ? audience
                                                          : TO(operations));
    }
    return facts;
}

static inline void dispatch(sw_validator *v, uint16_t *facts, val_inst *inst)
{
    for (unsigned rest = *facts & ALL_SUBJECTS; rest; rest &= rest - 1)
        if (!subjects[sw_trailing_zeros(rest)](v, inst))
            *facts &= (uint16_t) ~(rest & -rest);
}

/* An OpSpecConstantOp keeps the rules of its operation, so for a moment it is rewritten as that. */
static void dispatch_operation(const walk *state, sw_spirv_inst *inst)
{
    sw_validator *v = state->v;
    sw_spirv_inst original = *inst;
    /* OpenCL's compilers write constant access chains with whatever result type suits them. */
    if (sw_spirv_find_opcode(original.words[3])->instruction_class == SPV_CLASS_MEMORY)
        return;
    inst->opcode = (uint16_t)original.words[3];
    inst->count--;
    inst->words = sw_copy(v->arena, original.words + 1, inst->count, sizeof(uint32_t));
    inst->kinds = sw_copy(v->arena, original.kinds + 1, inst->count, 1);
    memcpy(inst->words, original.words, 3 * sizeof(uint32_t));
    memcpy(inst->kinds, original.kinds, 3);
    dispatch(v, facts_of(state, inst->opcode), inst);
    *inst = original;
}

/* An opcode passes once and for all, but for the two whose operand is what is judged. */
static bool check_available(sw_validator *v, uint16_t *facts, val_inst *inst)
{
    bool available = sw_check_opcode_available(v, inst);
    if (available && inst->opcode != SPV_OP_CAPABILITY && inst->opcode != SPV_OP_EXT_INST_IMPORT)
        *facts |= AVAILABLE;
    return available;
}

/* Empty for a block that nothing reaches. */
static reach reach_from(const sw_dominators *tree, uint32_t block)
{
    uint32_t first = tree->position[block];
    return (reach){first, first ? tree->last[block] - first + 1 : 0};
}

static reach reach_outside_blocks(const sw_validator *v, val_inst *inst)
{
    if (inst->opcode != SPV_OP_FUNCTION_PARAMETER)
        return (reach){0, inst->opcode == SPV_OP_FUNCTION ? 0 : UINT32_MAX};
    const sw_spirv_function *function = function_of(v, inst);
    return reach_from(&v->flow.dominators, function->block_count ? function->first_block : 0);
}

void sw_check_instructions(sw_validator *v, sw_spirv_module *module)
{
    walk state = {v,
                  SW_NEW(v->arena, uint16_t, sw_spirv_tables[SW_SPIRV_OPCODE_TABLE].count),
                  SW_NEW(v->arena, reach, module->insts.count),
                  {0}};
    sw_spirv_inst *inst = module->insts.items + 1;
    reach here = {0};
    for (uint32_t number = 1, end = module->insts.count, block = 0; number < end; number++, inst++) {
        if (inst->block != block)
            here = reach_from(&v->flow.dominators, block = inst->block);
        uint16_t *facts = facts_of(&state, inst->opcode);
        /* A faulty declaration spoils all that are built on it. */
        if (!block && v->reports->errors.count && sw_is_faulty(v, inst)) {
            sw_bits_add(v->reports->faulty, number);
        } else if ((*facts & AVAILABLE || check_available(v, facts, inst)) &&
                   check_operands(&state, inst, number, here.first)) {
            dispatch(v, facts, inst);
            if (inst->opcode == SPV_OP_SPEC_CONSTANT_OP && !sw_is_faulty(v, inst))
                dispatch_operation(&state, inst);
        }
        if (inst->type &&
            (!inst->set || inst->set == SPV_SET_GLSL_STD_450 || inst->set == SPV_SET_OPENCL_STD))
            state.reaches[number] = block ? here : reach_outside_blocks(v, inst);
    }
}
