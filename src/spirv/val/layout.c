/* layout.c - the order of a module's sections, and of what is in its functions and blocks. */
#include "spirv/val/frame.h"

typedef enum section {
    CAPABILITIES,
    EXTENSIONS,
    IMPORTS,
    MEMORY_MODEL,
    ADDRESSING_MODE,
    ENTRY_POINTS,
    EXECUTION_MODES,
    SOURCES,
    NAMES,
    PROCESSES,
    ANNOTATIONS,
    DECLARATIONS,
    FUNCTIONS,
    GRAPHS
} section;

static const char section_names[][44] = {"capabilities",
                                         "extensions",
                                         "imports of extended instructions",
                                         "memory model",
                                         "sampler addressing mode",
                                         "entry points",
                                         "execution modes",
                                         "strings and sources",
                                         "names",
                                         "OpModuleProcessed instructions",
                                         "decorations",
                                         "types, constants and global variables",
                                         "functions",
                                         "graphs"};

typedef struct layout {
    sw_validator *v;
    section reached;
    val_inst *function;   /* the open one, or NULL */
    val_inst *label;      /* of the open block, or NULL */
    uint32_t blocks;      /* so far in the function */
    bool has_definitions; /* a function with a body has been seen */
    bool in_graph;
    bool past_block_start; /* something other than phis or variables has come in this block */
    bool sound;
} layout;

/* Debug information that describes code, rather than types and the like. */
static bool is_local_debug_info(val_inst *inst)
{
    if (!is_debug_info(inst))
        return false;
    /* The three sets agree on these numbers. */
    uint32_t number = inst->words[4];
    return number == SPV_SHADER_DEBUG_SCOPE || number == SPV_SHADER_DEBUG_NO_SCOPE ||
           number == SPV_SHADER_DEBUG_DECLARE || number == SPV_SHADER_DEBUG_VALUE ||
           (inst->set == SPV_SET_SHADER_DEBUG &&
            (number == SPV_SHADER_DEBUG_LINE || number == SPV_SHADER_DEBUG_NO_LINE ||
             number == SPV_SHADER_DEBUG_FUNCTION_DEFINITION));
}

static section section_of(const layout *state, val_inst *inst)
{
    section declaration_or_code = state->reached <= DECLARATIONS ? DECLARATIONS : FUNCTIONS;
    switch (inst->opcode) {
    case SPV_OP_CAPABILITY:
    case SPV_OP_CONDITIONAL_CAPABILITY_INTEL: return CAPABILITIES;
    case SPV_OP_EXTENSION:
    case SPV_OP_CONDITIONAL_EXTENSION_INTEL: return EXTENSIONS;
    case SPV_OP_EXT_INST_IMPORT: return IMPORTS;
    case SPV_OP_MEMORY_MODEL: return MEMORY_MODEL;
    case SPV_OP_SAMPLER_IMAGE_ADDRESSING_MODE_NV: return ADDRESSING_MODE;
    case SPV_OP_ENTRY_POINT:
    case SPV_OP_CONDITIONAL_ENTRY_POINT_INTEL: return ENTRY_POINTS;
    case SPV_OP_EXECUTION_MODE:
    case SPV_OP_EXECUTION_MODE_ID: return EXECUTION_MODES;
    case SPV_OP_SOURCE:
    case SPV_OP_SOURCE_CONTINUED:
    case SPV_OP_SOURCE_EXTENSION:
    case SPV_OP_STRING: return SOURCES;
    case SPV_OP_NAME:
    case SPV_OP_MEMBER_NAME: return NAMES;
    case SPV_OP_MODULE_PROCESSED: return PROCESSES;
    case SPV_OP_TYPE_FORWARD_POINTER:
    case SPV_OP_TYPE_STRUCT_CONTINUED_INTEL:
    case SPV_OP_CONSTANT_COMPOSITE_CONTINUED_INTEL:
    case SPV_OP_SPEC_CONSTANT_COMPOSITE_CONTINUED_INTEL:
    case SPV_OP_CONSTANT_PIPE_STORAGE:
    case SPV_OP_CONSTANT_STRING_AMDX:
    case SPV_OP_SPEC_CONSTANT_STRING_AMDX:
    case SPV_OP_ASM_TARGET_INTEL:
    case SPV_OP_ASM_INTEL: return DECLARATIONS;
    case SPV_OP_ALIAS_DOMAIN_DECL_INTEL:
    case SPV_OP_ALIAS_SCOPE_DECL_INTEL:
    case SPV_OP_ALIAS_SCOPE_LIST_DECL_INTEL: return state->reached;
    case SPV_OP_VARIABLE:
    case SPV_OP_UNTYPED_VARIABLE_KHR:
    case SPV_OP_LINE:
    case SPV_OP_NO_LINE:
    case SPV_OP_POISON_KHR:
    case SPV_OP_UNDEF: return declaration_or_code;
    case SPV_OP_EXT_INST:
    case SPV_OP_EXT_INST_WITH_FORWARD_REFS_KHR:
        if (is_debug_info(inst))
            return is_local_debug_info(inst) ? FUNCTIONS : DECLARATIONS;
        return is_non_semantic(inst) ? declaration_or_code : FUNCTIONS;
    case SPV_OP_GRAPH_ARM:
    case SPV_OP_GRAPH_ENTRY_POINT_ARM:
    case SPV_OP_GRAPH_INPUT_ARM:
    case SPV_OP_GRAPH_SET_OUTPUT_ARM:
    case SPV_OP_GRAPH_END_ARM: return GRAPHS;
    default: break;
    }
    if (sw_spirv_find_opcode(inst->opcode)->instruction_class == SPV_CLASS_ANNOTATION)
        return ANNOTATIONS;
    bool declares = inst->type ? sw_spirv_declares_constant(inst->opcode)
                               : inst->id && sw_spirv_declares_type(inst->opcode);
    return declares ? DECLARATIONS : FUNCTIONS;
}

static void break_structure(layout *state, val_inst *inst, const char *message)
{
    sw_report(state->v, inst, NULL, "%s", message);
    state->sound = false;
}

static void close_block(layout *state, val_inst *inst)
{
    if (state->label)
        break_structure(state, inst,
                        "the block before this does not end in a branch, a return or another terminator");
    state->label = NULL;
}

static bool check_merge_position(sw_validator *v, val_inst *inst)
{
    bool loop = inst->opcode == SPV_OP_LOOP_MERGE;
    uint32_t next = inst + 1 < sw_spirv_end(v->module) ? inst[1].opcode : SPV_OP_NOP;
    return REQUIRE(v, inst,
                   next == SPV_OP_BRANCH_CONDITIONAL || next == (loop ? SPV_OP_BRANCH : SPV_OP_SWITCH), NULL,
                   "it must come just before the block's OpBranchConditional or %s, not before %s",
                   loop ? "OpBranch" : "OpSwitch", sw_spirv_opcode_name(next));
}

static void place_in_block(layout *state, val_inst *inst)
{
    switch (inst->opcode) {
    case SPV_OP_PHI:
        if (state->blocks == 1)
            sw_report(state->v, inst, NULL,
                      "a function's first block has no predecessors, so it cannot have a phi");
        else if (state->past_block_start)
            sw_report(state->v, inst, NULL, "a phi must come before the other instructions of its block");
        return;
    case SPV_OP_VARIABLE:
    case SPV_OP_UNTYPED_VARIABLE_KHR:
        if (state->blocks > 1 || state->past_block_start)
            sw_report(state->v, inst, NULL,
                      "a function's variables must come at the start of its first block");
        return;
    case SPV_OP_LOOP_MERGE:
    case SPV_OP_SELECTION_MERGE: state->sound = check_merge_position(state->v, inst); break;
    default: break;
    }
    state->past_block_start |= !is_debug_info(inst) || inst->set == SPV_SET_SHADER_DEBUG;
    if (sw_spirv_ends_block(inst->opcode))
        state->label = NULL;
}

static void end_function(layout *state, val_inst *inst)
{
    close_block(state, inst);
    if (!state->blocks && state->has_definitions)
        sw_report(state->v, state->function, NULL,
                  "a function without a body must come before those that have one");
    state->has_definitions |= state->blocks > 0;
    state->function = NULL;
}

static void place_in_functions(layout *state, val_inst *inst)
{
    if (sw_spirv_is_line(inst->opcode))
        return;
    if (inst->opcode == SPV_OP_FUNCTION) {
        if (state->function)
            break_structure(state, inst, "the function before this has no OpFunctionEnd");
        state->function = inst;
        state->label = NULL;
        state->blocks = 0;
    } else if (!state->function) {
        if (!is_non_semantic(inst) || is_debug_info(inst))
            break_structure(state, inst, "it must be inside a function");
    } else if (inst->opcode == SPV_OP_FUNCTION_END) {
        end_function(state, inst);
    } else if (inst->opcode == SPV_OP_FUNCTION_PARAMETER) {
        if (state->blocks)
            break_structure(state, inst, "a parameter must come before the function's first block");
    } else if (inst->opcode == SPV_OP_LABEL) {
        close_block(state, inst);
        state->label = inst;
        state->blocks++;
        state->past_block_start = false;
    } else if (state->label) {
        place_in_block(state, inst);
    } else if (!is_debug_info(inst)) {
        break_structure(state, inst, "it must be inside a block, but no OpLabel has opened one");
    }
}

static void place_in_graphs(layout *state, val_inst *inst)
{
    bool outer = inst->opcode == SPV_OP_GRAPH_ARM || inst->opcode == SPV_OP_GRAPH_ENTRY_POINT_ARM;
    if (outer == state->in_graph)
        break_structure(state, inst,
                        outer ? "the graph before this has no OpGraphEndARM" : "it must be inside a graph");
    state->in_graph = inst->opcode != SPV_OP_GRAPH_END_ARM && inst->opcode != SPV_OP_GRAPH_ENTRY_POINT_ARM;
}

/* These need only be in a block, and are most of a module. */
static bool is_ordinary(val_inst *inst)
{
    return (inst->opcode >= SPV_OP_IMAGE_TEXEL_POINTER &&
            inst->opcode <= SPV_OP_IN_BOUNDS_PTR_ACCESS_CHAIN) ||
           (inst->opcode >= SPV_OP_VECTOR_EXTRACT_DYNAMIC && inst->opcode < SPV_OP_PHI);
}

static void place(layout *state, val_inst *inst)
{
    section wanted = section_of(state, inst);
    if (state->in_graph && (is_extended(inst) || inst->opcode == SPV_OP_COMPOSITE_EXTRACT))
        return;
    if (wanted < state->reached) {
        sw_report(state->v, inst, NULL, "it belongs with the %s, which come before the %s",
                  section_names[wanted], section_names[state->reached]);
        state->sound = false;
        return;
    }
    state->reached = wanted;
    if (wanted == FUNCTIONS)
        place_in_functions(state, inst);
    else if (wanted == GRAPHS)
        place_in_graphs(state, inst);
}

bool sw_check_layout(sw_validator *v)
{
    layout state = {.v = v, .sound = true};
    /* After one instruction out of place, there is no telling where the rest were meant to be. */
    for (val_inst *inst = v->module->insts.items + 1, *end = sw_spirv_end(v->module); inst < end; inst++) {
        if (state.label && is_ordinary(inst)) {
            state.past_block_start = true;
            continue;
        }
        if (inst->opcode == inst[-1].opcode && inst[-1].count && state.reached < FUNCTIONS &&
            !is_extended(inst))
            continue; /* it belongs where the one before does */
        place(&state, inst);
        if (!state.sound)
            return false;
    }
    if (state.function)
        break_structure(&state, state.function, "the module ends before this function's OpFunctionEnd");
    else if (state.in_graph)
        break_structure(&state, NULL, "the module ends before the last graph's OpGraphEndARM");
    return state.sound;
}
