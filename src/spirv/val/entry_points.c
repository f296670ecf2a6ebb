/* entry_points.c - entry points and their execution modes. */
#include "spirv/val/memory.h"

enum {
    FRAGMENT = SW_STAGE_FRAGMENT,
    GEOMETRY = SW_STAGE_GEOMETRY,
    TESSELLATION = SW_STAGES_TESSELLATION,
    MESH = SW_STAGES_MESH,
    WORKGROUPS = SW_STAGE_COMPUTE | SW_STAGES_TASK | MESH
};

/* Sets of modes of which an entry point has at most one. */
typedef enum choice {
    NO_CHOICE,
    ORIGIN,
    DEPTH,
    INTERLOCK,
    STENCIL_FRONT,
    STENCIL_BACK,
    SPACING,
    VERTEX_ORDER,
    PRIMITIVE_IN,
    PRIMITIVE_OUT,
    CHOICE_COUNT
} choice;

static const sw_stages stages_that_must_choose[CHOICE_COUNT] = {
    [ORIGIN] = FRAGMENT, [PRIMITIVE_IN] = GEOMETRY, [PRIMITIVE_OUT] = GEOMETRY | SW_STAGE_MESH_EXT};

/* A mode without a row suits any stage. */
static const struct mode_rule {
    uint32_t mode;
    sw_stages stages;
    choice choice;
} mode_rules[] = {
    {SPV_EXECUTION_MODE_ORIGIN_UPPER_LEFT, FRAGMENT, ORIGIN},
    {SPV_EXECUTION_MODE_ORIGIN_LOWER_LEFT, FRAGMENT, ORIGIN},
    {SPV_EXECUTION_MODE_LOCAL_SIZE, WORKGROUPS | SW_STAGE_KERNEL, NO_CHOICE},
    {SPV_EXECUTION_MODE_LOCAL_SIZE_ID, WORKGROUPS | SW_STAGE_KERNEL, NO_CHOICE},
    {SPV_EXECUTION_MODE_LOCAL_SIZE_HINT, SW_STAGE_KERNEL, NO_CHOICE},
    {SPV_EXECUTION_MODE_LOCAL_SIZE_HINT_ID, SW_STAGE_KERNEL, NO_CHOICE},
    {SPV_EXECUTION_MODE_VEC_TYPE_HINT, SW_STAGE_KERNEL, NO_CHOICE},
    {SPV_EXECUTION_MODE_CONTRACTION_OFF, SW_STAGE_KERNEL, NO_CHOICE},
    {SPV_EXECUTION_MODE_INVOCATIONS, GEOMETRY, NO_CHOICE},
    {SPV_EXECUTION_MODE_INPUT_POINTS, GEOMETRY, PRIMITIVE_IN},
    {SPV_EXECUTION_MODE_INPUT_LINES, GEOMETRY, PRIMITIVE_IN},
    {SPV_EXECUTION_MODE_INPUT_LINES_ADJACENCY, GEOMETRY, PRIMITIVE_IN},
    {SPV_EXECUTION_MODE_TRIANGLES, GEOMETRY | TESSELLATION, PRIMITIVE_IN},
    {SPV_EXECUTION_MODE_INPUT_TRIANGLES_ADJACENCY, GEOMETRY, PRIMITIVE_IN},
    {SPV_EXECUTION_MODE_QUADS, TESSELLATION, PRIMITIVE_IN},
    {SPV_EXECUTION_MODE_ISOLINES, TESSELLATION, PRIMITIVE_IN},
    {SPV_EXECUTION_MODE_OUTPUT_POINTS, GEOMETRY | MESH, PRIMITIVE_OUT},
    {SPV_EXECUTION_MODE_OUTPUT_LINE_STRIP, GEOMETRY, PRIMITIVE_OUT},
    {SPV_EXECUTION_MODE_OUTPUT_TRIANGLE_STRIP, GEOMETRY, PRIMITIVE_OUT},
    {SPV_EXECUTION_MODE_OUTPUT_LINES_EXT, MESH, PRIMITIVE_OUT},
    {SPV_EXECUTION_MODE_OUTPUT_TRIANGLES_EXT, MESH, PRIMITIVE_OUT},
    {SPV_EXECUTION_MODE_OUTPUT_VERTICES, GEOMETRY | TESSELLATION | MESH, NO_CHOICE},
    {SPV_EXECUTION_MODE_OUTPUT_PRIMITIVES_EXT, MESH, NO_CHOICE},
    {SPV_EXECUTION_MODE_SPACING_EQUAL, TESSELLATION, SPACING},
    {SPV_EXECUTION_MODE_SPACING_FRACTIONAL_EVEN, TESSELLATION, SPACING},
    {SPV_EXECUTION_MODE_SPACING_FRACTIONAL_ODD, TESSELLATION, SPACING},
    {SPV_EXECUTION_MODE_VERTEX_ORDER_CW, TESSELLATION, VERTEX_ORDER},
    {SPV_EXECUTION_MODE_VERTEX_ORDER_CCW, TESSELLATION, VERTEX_ORDER},
    {SPV_EXECUTION_MODE_POINT_MODE, TESSELLATION, NO_CHOICE},
    {SPV_EXECUTION_MODE_PIXEL_CENTER_INTEGER, FRAGMENT, NO_CHOICE},
    {SPV_EXECUTION_MODE_EARLY_FRAGMENT_TESTS, FRAGMENT, NO_CHOICE},
    {SPV_EXECUTION_MODE_EARLY_AND_LATE_FRAGMENT_TESTS_AMD, FRAGMENT, NO_CHOICE},
    {SPV_EXECUTION_MODE_POST_DEPTH_COVERAGE, FRAGMENT, NO_CHOICE},
    {SPV_EXECUTION_MODE_DEPTH_REPLACING, FRAGMENT, NO_CHOICE},
    {SPV_EXECUTION_MODE_DEPTH_GREATER, FRAGMENT, DEPTH},
    {SPV_EXECUTION_MODE_DEPTH_LESS, FRAGMENT, DEPTH},
    {SPV_EXECUTION_MODE_DEPTH_UNCHANGED, FRAGMENT, DEPTH},
    {SPV_EXECUTION_MODE_STENCIL_REF_REPLACING_EXT, FRAGMENT, NO_CHOICE},
    {SPV_EXECUTION_MODE_STENCIL_REF_UNCHANGED_FRONT_AMD, FRAGMENT, STENCIL_FRONT},
    {SPV_EXECUTION_MODE_STENCIL_REF_GREATER_FRONT_AMD, FRAGMENT, STENCIL_FRONT},
    {SPV_EXECUTION_MODE_STENCIL_REF_LESS_FRONT_AMD, FRAGMENT, STENCIL_FRONT},
    {SPV_EXECUTION_MODE_STENCIL_REF_UNCHANGED_BACK_AMD, FRAGMENT, STENCIL_BACK},
    {SPV_EXECUTION_MODE_STENCIL_REF_GREATER_BACK_AMD, FRAGMENT, STENCIL_BACK},
    {SPV_EXECUTION_MODE_STENCIL_REF_LESS_BACK_AMD, FRAGMENT, STENCIL_BACK},
    {SPV_EXECUTION_MODE_PIXEL_INTERLOCK_ORDERED_EXT, FRAGMENT, INTERLOCK},
    {SPV_EXECUTION_MODE_PIXEL_INTERLOCK_UNORDERED_EXT, FRAGMENT, INTERLOCK},
    {SPV_EXECUTION_MODE_SAMPLE_INTERLOCK_ORDERED_EXT, FRAGMENT, INTERLOCK},
    {SPV_EXECUTION_MODE_SAMPLE_INTERLOCK_UNORDERED_EXT, FRAGMENT, INTERLOCK},
    {SPV_EXECUTION_MODE_SHADING_RATE_INTERLOCK_ORDERED_EXT, FRAGMENT, INTERLOCK},
    {SPV_EXECUTION_MODE_SHADING_RATE_INTERLOCK_UNORDERED_EXT, FRAGMENT, INTERLOCK},
    {SPV_EXECUTION_MODE_NON_COHERENT_COLOR_ATTACHMENT_READ_EXT, FRAGMENT, NO_CHOICE},
    {SPV_EXECUTION_MODE_NON_COHERENT_DEPTH_ATTACHMENT_READ_EXT, FRAGMENT, NO_CHOICE},
    {SPV_EXECUTION_MODE_NON_COHERENT_STENCIL_ATTACHMENT_READ_EXT, FRAGMENT, NO_CHOICE},
    {SPV_EXECUTION_MODE_REQUIRE_FULL_QUADS_KHR, FRAGMENT, NO_CHOICE},
    {SPV_EXECUTION_MODE_QUAD_DERIVATIVES_KHR, FRAGMENT | SW_STAGE_COMPUTE, NO_CHOICE},
};

static struct mode_rule rule_for(uint32_t mode)
{
    for (size_t i = 0; i < SW_COUNT_OF(mode_rules); i++)
        if (mode_rules[i].mode == mode)
            return mode_rules[i];
    return (struct mode_rule){mode, SW_STAGES_ALL, NO_CHOICE};
}

typedef struct entry_checker {
    sw_validator *v;
    sw_stages *stages; /* by function: of the entry points that start there */
    sw_map modes;      /* those seen */
    val_inst *workgroup_size;
} entry_checker;

/* Modes, one at a time */

static bool is_per_type(uint32_t mode)
{
    return (mode >= SPV_EXECUTION_MODE_DENORM_PRESERVE && mode <= SPV_EXECUTION_MODE_ROUNDING_MODE_RTZ) ||
           (mode >= SPV_EXECUTION_MODE_ROUNDING_MODE_RTP_INTEL &&
            mode <= SPV_EXECUTION_MODE_FLOATING_POINT_MODE_IEEE_INTEL) ||
           mode == SPV_EXECUTION_MODE_FP_FAST_MATH_DEFAULT;
}

static bool check_fast_math_default(sw_validator *v, val_inst *inst)
{
    const uint64_t known = SPV_FP_FAST_MATH_MODE_NOT_NAN | SPV_FP_FAST_MATH_MODE_NOT_INF |
                           SPV_FP_FAST_MATH_MODE_NSZ | SPV_FP_FAST_MATH_MODE_ALLOW_RECIP |
                           SPV_FP_FAST_MATH_MODE_ALLOW_CONTRACT | SPV_FP_FAST_MATH_MODE_ALLOW_REASSOC |
                           SPV_FP_FAST_MATH_MODE_ALLOW_TRANSFORM;
    uint64_t flags;
    if (!is_float(type_named(v, word_at(inst, 3))))
        return sw_report(v, inst, NULL, "%s must be a scalar float type", sw_show_id(v, word_at(inst, 3)));
    if (!is_int32(type_at(v, inst, 4)) || !integer_value(v, word_at(inst, 4), &flags))
        return sw_report(v, inst, NULL,
                         "the flags must be a 32-bit integer constant that cannot be specialized");
    return REQUIRE(v, inst, !(flags & ~known), NULL, "the flags must be fast-math flags other than Fast") &&
           sw_check_fast_math_flags(v, inst, (uint32_t)flags);
}

static bool check_parameters(sw_validator *v, val_inst *inst, uint32_t mode)
{
    bool takes_ids = inst->count > 3 && sw_spirv_is_reference(inst->kinds[3]);
    if (takes_ids != (inst->opcode == SPV_OP_EXECUTION_MODE_ID))
        return sw_report(v, inst, NULL,
                         "OpExecutionModeId is for exactly the modes that take ids, and %s takes %s",
                         show_mode(mode), takes_ids ? "them" : "none");
    if (mode == SPV_EXECUTION_MODE_FP_FAST_MATH_DEFAULT)
        return check_fast_math_default(v, inst);
    for (uint32_t word = 3; takes_ids && word < inst->count; word++)
        if (!is_constant(v, word_at(inst, word)))
            return sw_report(v, inst, NULL, "the parameter %s must be a constant",
                             sw_show_id(v, word_at(inst, word)));
    return true;
}

static bool check_mode_for_vulkan(sw_validator *v, val_inst *inst, uint32_t mode, sw_stages stages)
{
    switch (mode) {
    case SPV_EXECUTION_MODE_ORIGIN_LOWER_LEFT:
        return sw_report(v, inst, "VUID-StandaloneSpirv-OriginLowerLeft-04653",
                         "Vulkan's origin is always OriginUpperLeft");
    case SPV_EXECUTION_MODE_PIXEL_CENTER_INTEGER:
        return sw_report(v, inst, "VUID-StandaloneSpirv-PixelCenterInteger-04654",
                         "Vulkan's pixel centres are always at halves");
    case SPV_EXECUTION_MODE_LOCAL_SIZE_ID:
        return REQUIRE(v, inst, v->options.allow_local_size_id, NULL,
                       "LocalSizeId needs Vulkan 1.3, or maintenance4 and --allow-localsizeid");
    case SPV_EXECUTION_MODE_OUTPUT_VERTICES:
    case SPV_EXECUTION_MODE_OUTPUT_PRIMITIVES_EXT:
        return REQUIRE(v, inst, !(stages & SW_STAGE_MESH_EXT) || word_at(inst, 3),
                       mode == SPV_EXECUTION_MODE_OUTPUT_VERTICES ? "VUID-StandaloneSpirv-MeshEXT-07330"
                                                                  : "VUID-StandaloneSpirv-MeshEXT-07331",
                       "a mesh shader's %s must be above zero", show_mode(mode));
    case SPV_EXECUTION_MODE_NON_COHERENT_TILE_ATTACHMENT_READ_QCOM:
        return REQUIRE(v, inst, stages == FRAGMENT, "VUID-StandaloneSpirv-Execution-10687",
                       "this mode is for Fragment entry points");
    case SPV_EXECUTION_MODE_TILE_SHADING_RATE_QCOM:
        return REQUIRE(v, inst, stages == SW_STAGE_COMPUTE, "VUID-StandaloneSpirv-Execution-10688",
                       "this mode is for GLCompute entry points") &&
               REQUIRE(v, inst, sw_is_power_of_two(word_at(inst, 3)) && sw_is_power_of_two(word_at(inst, 4)),
                       NULL, "the rates in x and y must be powers of two");
    default: return true;
    }
}

static bool check_mode(entry_checker *checker, val_inst *inst)
{
    sw_validator *v = checker->v;
    uint32_t function = sw_spirv_function_named(&v->functions, word_at(inst, 1)), mode = word_at(inst, 2);
    sw_stages stages = checker->stages[function], allowed = rule_for(mode).stages;
    if (!function || !stages)
        return sw_report(v, inst, NULL, "%s is not an entry point", sw_show_id(v, word_at(inst, 1)));
    if (stages & ~allowed)
        return sw_report(v, inst, NULL, "%s is for %s entry points, not for %s", show_mode(mode),
                         sw_show_stages(v, allowed), sw_show_stages(v, stages & ~allowed));
    uint64_t key =
        sw_hash_mix(sw_hash_mix(0, sw_pair_key(function, mode)), is_per_type(mode) ? word_at(inst, 3) : 0);
    if ((*sw_map_slot(&checker->modes, key))++)
        return sw_report(v, inst, NULL, "the entry point is given %s twice", show_mode(mode));
    return check_parameters(v, inst, mode) && (!v->vulkan || check_mode_for_vulkan(v, inst, mode, stages));
}

/* An entry point's modes together */

static const char *show_choices(sw_validator *v, choice wanted, sw_stages stage)
{
    sw_buffer text = {.arena = v->arena};
    for (size_t i = 0; i < SW_COUNT_OF(mode_rules); i++)
        if (mode_rules[i].choice == wanted && mode_rules[i].stages & stage)
            sw_print(&text, "%s%s", text.count ? ", " : "", show_mode(mode_rules[i].mode));
    return sw_buffer_text(&text);
}

static void check_choices(sw_validator *v, val_entry_point *entry)
{
    uint32_t counts[CHOICE_COUNT] = {0};
    SW_EACH (number, &v->functions.functions.items[entry->function].modes) {
        val_inst *inst = &v->module->insts.items[*number];
        struct mode_rule rule = rule_for(word_at(inst, 2));
        if (rule.choice && rule.stages & entry->stage && counts[rule.choice]++ &&
            entry->stage != SW_STAGE_MESH_NV)
            sw_report(v, inst, NULL, "an entry point can have only one of %s",
                      show_choices(v, rule.choice, entry->stage));
    }
    for (choice each = 0; each < CHOICE_COUNT; each++)
        if (!counts[each] && stages_that_must_choose[each] & entry->stage)
            sw_report(v, entry->inst, NULL, "a %s entry point needs one of the execution modes %s",
                      sw_show_stages(v, entry->stage), show_choices(v, each, entry->stage));
    if (entry->stage == SW_STAGE_MESH_EXT && !(mode_of(v, entry, SPV_EXECUTION_MODE_OUTPUT_VERTICES) &&
                                               mode_of(v, entry, SPV_EXECUTION_MODE_OUTPUT_PRIMITIVES_EXT)))
        sw_report(v, entry->inst, NULL,
                  "a mesh shader needs the execution modes OutputVertices and OutputPrimitivesEXT");
}

/* `inst` has three sizes from word 3. Nothing is checked that specialisation could change. */
static void check_sizes(const entry_checker *checker, val_entry_point *entry, val_inst *inst)
{
    sw_validator *v = checker->v;
    uint64_t sizes[3];
    for (uint32_t i = 0; i < 3; i++) {
        sizes[i] = word_at(inst, 3 + i);
        if (inst->opcode != SPV_OP_EXECUTION_MODE && !integer_value(v, word_at(inst, 3 + i), &sizes[i]))
            return;
    }
    if (!sizes[0] || !sizes[1] || !sizes[2])
        sw_report(v, inst, NULL, "a workgroup's size cannot be zero in any dimension");
    if (checker->workgroup_size && inst != checker->workgroup_size) /* the built-in overrides the mode */
        return;
    if (mode_of(v, entry, SPV_EXECUTION_MODE_DERIVATIVE_GROUP_QUADS_KHR) && (sizes[0] % 2 || sizes[1] % 2))
        sw_report(v, inst, "VUID-StandaloneSpirv-DerivativeGroupQuadsKHR-10151",
                  "derivatives in quads need a workgroup of even width and height");
    if (mode_of(v, entry, SPV_EXECUTION_MODE_DERIVATIVE_GROUP_LINEAR_KHR) &&
        sizes[0] * sizes[1] * sizes[2] % 4)
        sw_report(v, inst, "VUID-StandaloneSpirv-DerivativeGroupLinearKHR-10152",
                  "linear derivatives need a workgroup with a multiple of four invocations");
}

static void check_workgroup_size(const entry_checker *checker, val_entry_point *entry)
{
    sw_validator *v = checker->v;
    val_inst *size = mode_of(v, entry, SPV_EXECUTION_MODE_LOCAL_SIZE);
    size = size ? size : mode_of(v, entry, SPV_EXECUTION_MODE_LOCAL_SIZE_ID);
    bool tiled = mode_of(v, entry, SPV_EXECUTION_MODE_TILE_SHADING_RATE_QCOM);
    if (size)
        check_sizes(checker, entry, size);
    if (checker->workgroup_size && checker->workgroup_size->opcode == SPV_OP_CONSTANT_COMPOSITE)
        check_sizes(checker, entry, checker->workgroup_size);
    if (v->vulkan && size && tiled)
        sw_report(v, size, "VUID-StandaloneSpirv-TileShadingRateQCOM-10692",
                  "TileShadingRateQCOM sets the workgroup's size already");
    if (v->vulkan && entry->stage & WORKGROUPS && !size && !tiled && !checker->workgroup_size)
        sw_report(v, entry->inst, "VUID-StandaloneSpirv-None-10685",
                  "the workgroup needs a size: LocalSize, LocalSizeId, or a constant that is the built-in "
                  "WorkgroupSize");
}

static void check_float_controls(sw_validator *v, val_entry_point *entry)
{
    val_inst *defaults = mode_of(v, entry, SPV_EXECUTION_MODE_FP_FAST_MATH_DEFAULT);
    if (defaults && (mode_of(v, entry, SPV_EXECUTION_MODE_CONTRACTION_OFF) ||
                     mode_of(v, entry, SPV_EXECUTION_MODE_SIGNED_ZERO_INF_NAN_PRESERVE)))
        sw_report(v, defaults, NULL,
                  "FPFastMathDefault replaces ContractionOff and SignedZeroInfNanPreserve; drop them");
}

/* The older decorations cannot be mixed with FPFastMathDefault. */
static void check_fast_math_decorations(sw_validator *v)
{
    sw_bits with_defaults = sw_bits_new(v->arena, v->functions.functions.count);
    SW_EACH (entry, &v->functions.entry_points)
        if (mode_of(v, entry, SPV_EXECUTION_MODE_FP_FAST_MATH_DEFAULT))
            SW_EACH (function, &entry->reached)
                sw_bits_add(with_defaults, *function);
    SW_EACH (decoration, &v->decorations.all) {
        bool fast = decoration->kind == SPV_DECORATION_FP_FAST_MATH_MODE &&
                    decoration->value & SPV_FP_FAST_MATH_MODE_FAST;
        if ((fast || decoration->kind == SPV_DECORATION_NO_CONTRACTION) &&
            sw_bits_has(with_defaults, sw_spirv_function_of(&v->functions, def_of(v, decoration->target))))
            sw_report(v, decoration->inst, NULL,
                      "%s cannot be used under an entry point that has FPFastMathDefault",
                      fast ? "the flag Fast" : "NoContraction");
    }
}

static bool check_function(sw_validator *v, val_entry_point *entry)
{
    val_inst *inst = entry->inst, *function = def_at(v, inst, 2);
    if (function->opcode != SPV_OP_FUNCTION)
        return sw_report(v, inst, NULL, "%s is not a function", sw_show_id(v, word_at(inst, 2)));
    if (result_type(v, function)->opcode != SPV_OP_TYPE_VOID)
        return sw_report(v, inst, "VUID-StandaloneSpirv-None-04633", "an entry point must return void");
    if (entry->stage != SW_STAGE_KERNEL && type_named(v, word_at(function, 4))->count)
        return sw_report(v, inst, "VUID-StandaloneSpirv-None-04633",
                         "a shader's entry point cannot have parameters");
    if (v->vulkan && has_capability(v, SPV_CAPABILITY_TILE_SHADING_QCOM) &&
        !(entry->stage & (FRAGMENT | SW_STAGE_COMPUTE)))
        return sw_report(v, inst, "VUID-StandaloneSpirv-TileShadingQCOM-10686",
                         "the capability TileShadingQCOM is for Fragment and GLCompute entry points");
    return REQUIRE(v, inst, !decoration_of(v, function->id, SPV_DECORATION_LINKAGE_ATTRIBUTES), NULL,
                   "an entry point cannot also be imported or exported");
}

void sw_check_entry_points(sw_validator *v)
{
    entry_checker checker = {
        v, SW_NEW(v->arena, sw_stages, v->functions.functions.count), {.arena = v->arena}, NULL};
    SW_EACH (decoration, &v->decorations.all)
        if (decoration->kind == SPV_DECORATION_BUILT_IN && decoration->value == SPV_BUILT_IN_WORKGROUP_SIZE)
            checker.workgroup_size = def_of(v, decoration->target);
    SW_EACH (entry, &v->functions.entry_points)
        checker.stages[entry->function] |= entry->stage;
    for (val_inst *inst = v->module->insts.items + 1; inst < sw_spirv_end(v->module) && !inst->type; inst++) {
        if (inst->opcode == SPV_OP_EXECUTION_MODE || inst->opcode == SPV_OP_EXECUTION_MODE_ID)
            check_mode(&checker, inst);
    }

    sw_name_map names = {.arena = v->arena}; /* to the stages that have taken each */
    sw_stages all = 0;
    SW_EACH (entry, &v->functions.entry_points) {
        uint32_t *taken = sw_name_map_slot(&names, sw_string_of(entry->name));
        if (*taken & entry->stage)
            sw_report(v, entry->inst, NULL, "an earlier %s entry point has the same name",
                      sw_show_stages(v, entry->stage));
        *taken |= entry->stage;
        all |= entry->stage;
        if (all & (SW_STAGE_TASK_NV | SW_STAGE_MESH_NV) && all & (SW_STAGE_TASK_EXT | SW_STAGE_MESH_EXT))
            sw_report(v, entry->inst, "VUID-StandaloneSpirv-MeshEXT-07102",
                      "a module cannot mix NV and EXT task or mesh shaders");
        if (check_function(v, entry)) {
            check_choices(v, entry);
            check_workgroup_size(&checker, entry);
            check_float_controls(v, entry);
        }
    }
    if (has_capability(v, SPV_CAPABILITY_FLOAT_CONTROLS2))
        check_fast_math_decorations(v);
}
