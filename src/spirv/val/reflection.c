/* reflection.c - NonSemantic.ClspvReflection, which tells a host how to run OpenCL kernels on Vulkan.
 *
 * An operand's name in the grammar says what it must be. */
#include "base/trace.h"
#include "spirv/val/operations.h"

static bool check_reference(sw_validator *v, val_inst *inst, uint32_t word, uint32_t number, const char *name)
{
    val_inst *def = def_at(v, inst, word);
    return REQUIRE(v, inst,
                   is_extended(def) && def->words[EXTENDED_SET] == inst->words[EXTENDED_SET] &&
                       def->words[EXTENDED_NUMBER] == number,
                   NULL, "%s must be the result of %s from the same import", sw_show_operand(v, inst, word),
                   name);
}

static bool check_kernel(sw_validator *v, val_inst *inst)
{
    uint32_t function = sw_spirv_function_named(&v->functions, inst->words[EXTENDED_OPERANDS]);
    const char *name = sw_spirv_string(v->arena, def_at(v, inst, EXTENDED_OPERANDS + 1), 2);
    bool is_named = false, only_computes = true;
    SW_EACH (index, &v->functions.functions.items[function].entry_points) {
        val_entry_point *entry = &v->functions.entry_points.items[*index];
        is_named |= entry->function == function && !strcmp(entry->name, name);
        only_computes &= entry->function != function || entry->stage == SW_STAGE_COMPUTE;
    }
    return REQUIRE(v, inst, is_named && only_computes, NULL,
                   "%s must be a GLCompute entry point called \"%s\"",
                   sw_show_id(v, inst->words[EXTENDED_OPERANDS]), name);
}

static bool check_operand(sw_validator *v, val_inst *inst, uint32_t word, const char *name)
{
    uint32_t opcode = def_at(v, inst, word)->opcode;
    if (sw_is_listed("Kernel,Decl", name))
        return inst->words[EXTENDED_NUMBER] == SPV_CLSPV_KERNEL
                   ? check_kernel(v, inst)
                   : check_reference(v, inst, word, SPV_CLSPV_KERNEL, "Kernel");
    if (strcmp(name, "ArgInfo") == 0)
        return check_reference(v, inst, word, SPV_CLSPV_ARGUMENT_INFO, "ArgumentInfo");
    if (sw_is_listed("Name,Type Name,Attributes,Data,FormatString", name))
        return REQUIRE(v, inst, opcode == SPV_OP_STRING, NULL, "%s must be an OpString",
                       sw_show_operand(v, inst, word));
    return REQUIRE(v, inst, opcode == SPV_OP_CONSTANT && sw_type_fits(type_at(v, inst, word), UINT32), NULL,
                   "%s must be a 32-bit unsigned OpConstant", sw_show_operand(v, inst, word));
}

/* The set's version that brought the instruction, with its operands. */
static uint32_t version_needed(val_inst *inst)
{
    uint32_t number = inst->words[EXTENDED_NUMBER];
    if (number == SPV_CLSPV_KERNEL)
        return inst->count > EXTENDED_OPERANDS + 2 ? 5 : 1;
    return 1u + (number >= SPV_CLSPV_SPEC_CONSTANT_SUBGROUP_MAX_SIZE) +
           (number >= SPV_CLSPV_ARGUMENT_POINTER_PUSH_CONSTANT) +
           (number >= SPV_CLSPV_ARGUMENT_STORAGE_TEXEL_BUFFER) +
           (number >= SPV_CLSPV_CONSTANT_DATA_POINTER_PUSH_CONSTANT);
}

static bool check_version(sw_validator *v, val_inst *inst)
{
    enum { LATEST = 7 };
    const char *name = sw_spirv_string(v->arena, def_at(v, inst, EXTENDED_SET), 2), *dot = strrchr(name, '.');
    uint32_t version = dot && dot[1] && !dot[2] ? (uint32_t)(dot[1] - '0') : 0;
    return REQUIRE(v, inst, version >= version_needed(inst) && version <= LATEST, NULL,
                   "it needs a version of its set from %u to %d, but the import is \"%s\"",
                   version_needed(inst), LATEST, name);
}

bool sw_check_reflection(sw_validator *v, val_inst *inst)
{
    const sw_spirv_entry *entry = sw_spirv_find_extended(SPV_SET_CLSPV, inst->words[EXTENDED_NUMBER]);
    if (!check_version(v, inst) || !MATCH(RESULT, VOID))
        return false;
    if (!entry || entry->value > SPV_CLSPV_PRINTF_BUFFER_POINTER_PUSH_CONSTANT)
        return true;
    for (uint32_t word = EXTENDED_OPERANDS; word < inst->count; word++) {
        uint32_t index = SW_MIN(word - EXTENDED_OPERANDS, entry->operand_count - 1u);
        if (!check_operand(v, inst, word, sw_spirv_grammar_text(sw_spirv_entry_operands(entry)[index].name)))
            return false;
    }
    return true;
}
