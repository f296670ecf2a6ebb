/* sound.c - what the passes count on, for a module that has not been validated.
 *
 * Whole blocks, ids that are defined before they are used and in the right function, and no cycle of types.
 * Where the types are wrong the result means as little as the input, but the passes come to no harm. */
#include "spirv/opt/passes.h"
#include "spirv/types.h"

typedef struct checker {
    const sw_spirv_module *module;
    sw_spirv_functions functions;
    sw_spirv_flow flow;
    uint32_t *awaited_by; /* by block: the phi that has yet to list it */
    bool has_unknown;
} checker;

static void require(const checker *c, const sw_spirv_inst *inst, bool holds, const char *problem)
{
    if (!holds)
        sw_fail(c->module->arena->context, SW_INVALID_INPUT, SW_NOWHERE,
                "%s at word %u %s; `seawall val` says more", sw_spirv_opcode_name(inst->opcode),
                sw_spirv_offset(c->module, inst), problem);
}

static bool may_look_ahead(const sw_spirv_inst *inst, const sw_spirv_inst *def)
{
    return inst->opcode == SPV_OP_PHI || def->opcode == SPV_OP_FUNCTION || (!inst->block && !inst->id) ||
           (def->opcode == SPV_OP_TYPE_POINTER && !inst->type) || (inst->set && def->set);
}

static void check_reference(const checker *c, const sw_spirv_inst *inst, uint32_t word)
{
    const sw_spirv_inst *def = sw_spirv_def(c->module, inst->words[word]);
    uint32_t function = sw_spirv_function_of(&c->functions, def);
    if (sw_spirv_names_block(inst, word)) {
        uint32_t block = inst->block ? sw_spirv_block_named(&c->functions, inst->block, def->id) : 0;
        require(c, inst,
                block && (inst->opcode == SPV_OP_PHI ||
                          block != c->functions.functions.items[function].first_block),
                "names what is not a later block of its function");
    } else if (!def->count) {
        require(c, inst,
                c->has_unknown && inst->words[word] < SW_MIN(c->module->bound, SW_SPIRV_USUAL_MAX_BOUND),
                "names an id that is never defined");
    } else if (inst->kinds[word] == SPV_KIND_ID_RESULT_TYPE) {
        require(c, inst, def < inst && sw_spirv_declares_type(def->opcode),
                "has a result type that is not a type from earlier");
    } else if (inst->block || inst->id) {
        require(c, inst, def < inst || may_look_ahead(inst, def), "names an id before its definition");
        require(c, inst,
                !function || def->opcode == SPV_OP_FUNCTION ||
                    (def->type && function == sw_spirv_function_of(&c->functions, inst)),
                "names a label, or a value of another function");
    }
}

static void check_position(const checker *c, const sw_spirv_inst *inst)
{
    const sw_spirv_block *block = &c->functions.blocks.items[inst->block];
    uint32_t function = sw_spirv_function_of(&c->functions, inst), opcode = inst->opcode;
    if (inst->block) {
        require(c, inst, inst != block->last || sw_spirv_ends_block(opcode) || !sw_spirv_find_opcode(opcode),
                "ends a block, but is not a terminator");
        require(c, inst,
                !sw_spirv_is_merge(opcode) ||
                    (inst + 1 == block->last && sw_spirv_next_target(block->last, 0)),
                "is not just before a branch");
        require(c, inst,
                opcode != SPV_OP_FUNCTION_PARAMETER && !sw_spirv_declares_type(opcode) &&
                    !sw_spirv_declares_constant(opcode),
                "cannot be in a block");
    } else if (function) {
        const sw_spirv_function *around = &c->functions.functions.items[function];
        require(c, inst, around->last->opcode == SPV_OP_FUNCTION_END,
                "is in a function that has no OpFunctionEnd");
        require(c, inst,
                inst == around->inst || inst == around->last || sw_spirv_is_line(opcode) ||
                    (opcode == SPV_OP_FUNCTION_PARAMETER && !inst[-1].block),
                "is in no block");
    }
}

static void check_phi(const checker *c, const sw_spirv_inst *phi)
{
    sw_ids predecessors = sw_list(c->flow.graph.predecessors, phi->block);
    bool agrees = phi->block && phi->count == 3 + 2 * predecessors.count;
    SW_EACH (from, &predecessors)
        c->awaited_by[*from] = phi->id;
    for (uint32_t word = 4; word < phi->count; word += 2) {
        uint32_t *awaited = &c->awaited_by[sw_spirv_def(c->module, phi->words[word])->block];
        agrees &= *awaited == phi->id;
        *awaited = 0;
    }
    require(c, phi, agrees || c->has_unknown, "does not list the blocks that branch to its own");
    for (const sw_spirv_inst *before = phi - 1;
         before->opcode != SPV_OP_PHI && before->opcode != SPV_OP_LABEL; before--)
        require(c, phi, sw_spirv_is_line(before->opcode) || sw_spirv_set_is_debug((spv_set)before->set),
                "is not at the start of its block");
}

static void check_header(const checker *c, const sw_spirv_inst *merge)
{
    const sw_block_structure *header = &c->flow.blocks[merge->block];
    const sw_dominators *tree = &c->flow.structural_dominators;
    bool dominates = sw_dominates(tree, merge->block, header->merge) &&
                     (!header->continue_target || sw_dominates(tree, merge->block, header->continue_target));
    require(c, merge,
            header->merge != merge->block && header->merge != header->continue_target &&
                c->flow.blocks[header->merge].merged_header == merge->block &&
                (dominates || !sw_is_reachable(tree, merge->block)),
            "names blocks that are not its construct's own");
}

void sw_opt_require_sound(sw_spirv_module *module)
{
    checker c = {module, .functions = sw_spirv_find_functions(module->arena, module)};
    c.flow = sw_spirv_find_flow(module->arena, &c.functions);
    c.awaited_by = SW_NEW(module->arena, uint32_t, c.flow.graph.limit);
    SW_SPIRV_EACH_INST (inst, module)
        c.has_unknown |= !sw_spirv_find_opcode(inst->opcode);
    SW_SPIRV_EACH_INST (inst, module) {
        require(&c, inst, !inst->id || (inst->id < module->bound && sw_spirv_def(module, inst->id) == inst),
                "defines an id again, or one past the bound");
        if ((inst->opcode == SPV_OP_ENTRY_POINT || inst->opcode == SPV_OP_CONDITIONAL_ENTRY_POINT_INTEL) &&
            inst->kinds[inst->count - 1] == SW_SPIRV_WORD_UNKNOWN)
            sw_fail(module->arena->context, SW_UNSUPPORTED, SW_NOWHERE,
                    "an entry point of an unknown execution model is not supported");
        check_position(&c, inst);
        for (uint32_t word = 1; word < inst->count; word++)
            if (sw_spirv_is_reference(inst->kinds[word]))
                check_reference(&c, inst, word);
        if (inst->opcode == SPV_OP_PHI)
            check_phi(&c, inst);
        else if (sw_spirv_is_merge(inst->opcode))
            check_header(&c, inst);
    }
}
