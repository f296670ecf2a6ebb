/* queries.c - the questions that preconditions ask. */
#include "spirv/fuzz/fuzzer.h"

const sw_spirv_flow *sw_fuzz_flow(sw_fuzzer *f, const sw_edit_block *block)
{
    if (f->flow_function != block->function) {
        sw_arena_clear(f->scratch);
        f->flow_function = block->function;
        f->flow = sw_edit_find_flow(f->editor, f->scratch, block->function);
        f->after_flow = sw_arena_here(f->scratch);
    }
    return &f->flow.facts;
}

bool sw_is_available(sw_fuzzer *f, uint32_t id, const sw_edit_inst *before)
{
    const sw_edit_inst *def = def_of(f, id);
    const sw_edit_block *home = def->block, *block = before->block;
    if (!def->type || def->opcode == SPV_OP_FUNCTION)
        return false;
    if (home == &f->editor->sections[SW_SECTION_DECLARATIONS] || home == &block->function->head)
        return true;
    if (home->function != block->function || !home->label)
        return false;
    if (home != block) {
        const sw_spirv_flow *flow = sw_fuzz_flow(f, block);
        return sw_dominates(&flow->dominators, home->number, block->number);
    }
    while (before && before->previous != def)
        before = before->previous;
    return before;
}

bool sw_is_dead(sw_fuzzer *f, const sw_edit_block *block)
{
    const sw_spirv_flow *flow = sw_fuzz_flow(f, block);
    for (; block; block = f->flow.blocks[flow->dominators.parent[block->number]])
        if (sw_map_get(&f->facts.dead_blocks, sw_edit_label(block)))
            return true;
    return false;
}

bool sw_can_insert_before(const sw_edit_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_LABEL:
    case SPV_OP_PHI:
    case SPV_OP_VARIABLE:
    case SPV_OP_UNTYPED_VARIABLE_KHR:
    case SPV_OP_LINE:
    case SPV_OP_NO_LINE: return false;
    default:
        return !sw_edit_is_debug_info(inst) && !sw_spirv_set_is_non_semantic(inst->set) &&
               (inst != inst->block->last || !sw_edit_merge_of(inst->block));
    }
}

/* A sampled image must be used in the block that makes it, and a function's debug definition must be in its
 * first block. */
bool sw_can_split_before(sw_fuzzer *f, const sw_edit_inst *inst)
{
    if (!inst || !sw_can_insert_before(inst) || is_loop_header(inst->block))
        return false;
    sw_map images = {.arena = f->scratch};
    for (const sw_edit_inst *earlier = inst->previous; earlier; earlier = earlier->previous)
        if (earlier->opcode == SPV_OP_SAMPLED_IMAGE)
            *sw_map_slot(&images, earlier->id) = true;
    for (; inst; inst = inst->next) {
        if (inst->set == SPV_SET_SHADER_DEBUG && inst->words[4] == SPV_SHADER_DEBUG_FUNCTION_DEFINITION)
            return false;
        SW_EDIT_EACH_REFERENCE (word, inst)
            if (sw_map_get(&images, inst->words[word]))
                return false;
    }
    return true;
}

bool sw_is_entry_point(const sw_fuzzer *f, const sw_edit_function *function)
{
    SW_EDIT_EACH (inst, &f->editor->sections[SW_SECTION_ENTRY_POINTS])
        if (inst->words[2] == function->head.first->id)
            return true;
    return false;
}

const sw_edit_inst *sw_scalar_of(const sw_fuzzer *f, uint32_t type)
{
    const sw_edit_inst *def = def_of(f, type);
    while (def->opcode == SPV_OP_TYPE_MATRIX || def->opcode == SPV_OP_TYPE_VECTOR)
        def = def_of(f, def->words[2]);
    return def;
}

bool sw_is_plain_type(const sw_fuzzer *f, uint32_t type)
{
    const sw_edit_inst *scalar = sw_scalar_of(f, type);
    bool is_integer = scalar->opcode == SPV_OP_TYPE_INT;
    if (!is_integer && (scalar->opcode != SPV_OP_TYPE_FLOAT || scalar->count > 3))
        return scalar->opcode == SPV_OP_TYPE_BOOL;
    uint32_t width = scalar->words[2];
    return width == 32 || width == 64 || ((width == 16 || width == 8) && f->computes[is_integer][width == 8]);
}

/* In a shader, only a store may use what has a rounding mode. */
bool sw_is_plain_value(const sw_fuzzer *f, uint32_t id)
{
    const sw_edit_inst *def = def_of(f, id);
    return def->opcode != SPV_OP_FUNCTION && sw_is_plain_type(f, def->type) &&
           !sw_edit_find_decoration(f->editor, id, SPV_DECORATION_FP_ROUNDING_MODE);
}

/* Members are chosen by constants, and so are descriptors and the parts of a stage's interface. */
static bool is_free_index(const sw_fuzzer *f, const sw_edit_inst *chain, uint32_t word)
{
    const sw_editor *editor = f->editor;
    uint32_t storage = sw_edit_storage(editor, chain->words[3]),
             type = sw_edit_pointee(editor, chain->words[3]);
    bool is_buffer = storage == SPV_STORAGE_CLASS_UNIFORM || storage == SPV_STORAGE_CLASS_STORAGE_BUFFER;
    bool is_inside = storage == SPV_STORAGE_CLASS_FUNCTION || storage == SPV_STORAGE_CLASS_PRIVATE ||
                     storage == SPV_STORAGE_CLASS_WORKGROUP;
    for (uint32_t index = 4; index < word; index++) {
        uint64_t member;
        sw_edit_scalar_bits(editor, chain->words[index], &member);
        is_inside |= is_buffer && def_of(f, type)->opcode == SPV_OP_TYPE_STRUCT;
        type = sw_edit_member_type(editor, type, member);
    }
    return word >= 4 && is_inside && type && def_of(f, type)->opcode != SPV_OP_TYPE_STRUCT;
}

bool sw_is_replaceable(const sw_fuzzer *f, const sw_edit_inst *inst, uint32_t word)
{
    if (word >= inst->count || inst->kinds[word] != SPV_KIND_ID_REF ||
        !sw_is_plain_value(f, inst->words[word]))
        return false;
    switch (inst->opcode) {
    case SPV_OP_STORE: return word == 2;
    case SPV_OP_PHI:
    case SPV_OP_BRANCH_CONDITIONAL:
    case SPV_OP_SWITCH:
    case SPV_OP_RETURN_VALUE:
    case SPV_OP_FUNCTION_CALL: return true;
    case SPV_OP_EXT_INST: return inst->set == SPV_SET_GLSL_STD_450 || inst->set == SPV_SET_OPENCL_STD;
    case SPV_OP_ACCESS_CHAIN:
    case SPV_OP_IN_BOUNDS_ACCESS_CHAIN: return is_free_index(f, inst, word);
    default: break;
    }
    switch (sw_spirv_find_opcode(inst->opcode)->instruction_class) {
    case SPV_CLASS_ARITHMETIC:
    case SPV_CLASS_BIT:
    case SPV_CLASS_RELATIONAL_AND_LOGICAL:
    case SPV_CLASS_CONVERSION:
    case SPV_CLASS_COMPOSITE:
    case SPV_CLASS_ATOMIC: return inst->opcode < SPV_OP_PHI; /* extensions have rules of their own */
    default: return false;
    }
}
