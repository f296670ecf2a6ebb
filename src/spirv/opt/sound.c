/* sound.c - what the passes count on, for a module that has not been validated. */
#include "spirv/opt/passes.h"
#include "spirv/types.h"

typedef struct checker {
    const sw_spirv_module *module;
    sw_spirv_functions functions;
    bool has_unknown;
} checker;

static void require(const checker *c, const sw_spirv_inst *inst, bool holds, const char *problem)
{
    if (!holds)
        sw_fail(c->module->arena->context, SW_INVALID_INPUT, SW_NOWHERE,
                "%s at word %u %s; `seawall val` says more", sw_spirv_opcode_name(inst->opcode),
                (uint32_t)(inst->words - c->module->insts.items[0].words), problem);
}

static bool names_block(const sw_spirv_inst *inst, uint32_t word)
{
    switch (inst->opcode) {
    case SPV_OP_PHI: return word > 3 && word % 2 == 0;
    case SPV_OP_BRANCH_CONDITIONAL:
    case SPV_OP_SWITCH: return word > 1;
    case SPV_OP_BRANCH:
    case SPV_OP_SELECTION_MERGE: return true;
    case SPV_OP_LOOP_MERGE: return word <= 2;
    default: return false;
    }
}

static void check_references(const checker *c, const sw_spirv_inst *inst)
{
    for (uint32_t word = 1; word < inst->count; word++) {
        if (!sw_spirv_is_reference(inst->kinds[word]))
            continue;
        const sw_spirv_inst *def = sw_spirv_def(c->module, inst->words[word]);
        require(c, inst,
                def->count || (c->has_unknown &&
                               inst->words[word] < SW_MIN(c->module->bound, SW_SPIRV_USUAL_MAX_BOUND)),
                "names an id that is never defined");
        if (names_block(inst, word))
            require(c, inst, inst->block && sw_spirv_block_named(&c->functions, inst->block, def->id),
                    "names what is not a block of its function");
    }
}

void sw_opt_require_sound(sw_spirv_module *module)
{
    checker c = {module, sw_spirv_find_functions(module->arena, module), false};
    SW_SPIRV_EACH_INST (inst, module)
        c.has_unknown |= !sw_spirv_find_opcode(inst->opcode);
    SW_SPIRV_EACH_INST (inst, module)
        check_references(&c, inst);
}
