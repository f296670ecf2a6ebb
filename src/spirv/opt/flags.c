/* flags.c - the table of flags. */
#include "spirv/opt/flags.h"

#include "base/trace.h"
#include "seawall/optimise.h"
#include "spirv/numbers.h"
#include "spirv/opt/passes.h"

/* clang-format off */
/*    name                 on the module                     on each function */
#define ACTIONS(X)                                                                   \
    X(OPTIMISE,            sw_opt_optimise,                  NULL)                   \
    X(SHRINK,              sw_opt_optimise_for_size,         NULL)                   \
    X(LEGALISE,            sw_opt_legalise,                  NULL)                   \
    X(WRAP_KILLS,          sw_opt_wrap_kills,                NULL)                   \
    X(MERGE_RETURNS,       NULL,                             sw_opt_merge_returns)   \
    X(INLINE,              sw_opt_inline,                    NULL)                   \
    X(DEAD_FUNCTIONS,      sw_opt_remove_dead_functions,     NULL)                   \
    X(DEAD_CODE,           sw_opt_remove_dead_code,          NULL)                   \
    X(DEAD_CONSTANTS,      sw_opt_remove_dead_constants,     NULL)                   \
    X(DEAD_VARIABLES,      sw_opt_remove_dead_variables,     NULL)                   \
    X(DEAD_MEMBERS,        sw_opt_remove_dead_members,       NULL)                   \
    X(LOCALISE,            sw_opt_localise_privates,         NULL)                   \
    X(SPLIT,               NULL,                             sw_opt_split_variables) \
    X(PROMOTE,             NULL,                             sw_opt_promote)         \
    X(NARROW,              NULL,                             sw_opt_narrow_loads)    \
    X(SIMPLIFY,            NULL,                             sw_opt_simplify)        \
    X(TRIM,                NULL,                             sw_opt_trim_composites) \
    X(PRUNE,               NULL,                             sw_opt_prune)           \
    X(MERGE_BLOCKS,        NULL,                             sw_opt_merge_blocks)    \
    X(CONVERT_IFS,         NULL,                             sw_opt_convert_ifs)     \
    X(UNROLL,              NULL,                             unroll_all)             \
    X(HOIST,               NULL,                             sw_opt_hoist)           \
    X(FIX_STORAGE,         NULL,                             sw_opt_fix_storage_classes) \
    X(FIX_INTERPOLANTS,    NULL,                             sw_opt_fix_interpolants) \
    X(FIX_OPCODES,         sw_opt_fix_extended_opcodes,      NULL)                   \
    X(FLATTEN_ARRAYS,      sw_opt_flatten_resource_arrays,   NULL)                   \
    X(TRIM_INTERFACES,     sw_opt_trim_interfaces,           NULL)                   \
    X(TRIM_CAPABILITIES,   sw_opt_trim_capabilities,         NULL)                   \
    X(UNIFY_CONSTANTS,     sw_opt_unify_constants,           NULL)                   \
    X(DUPLICATES,          sw_opt_remove_duplicates,         NULL)                   \
    X(FOLD_SPECIALISED,    sw_opt_fold_specialisations,      NULL)                   \
    /* These are safe even where the optimiser is out of its depth. */               \
    X(FREEZE,              sw_opt_freeze_specialisations,    NULL)                   \
    X(STRIP_DEBUG,         sw_opt_strip_debug,               NULL)                   \
    X(STRIP_NON_SEMANTIC,  sw_opt_strip_non_semantic,        NULL)                   \
    X(CLAMP,               sw_opt_clamp_accesses,            NULL)

#define AS_ACTION(name, on_module, on_function) name,
enum { ACTIONS(AS_ACTION) SET_DEFAULTS, NOTHING, SETTING };

#define SETS(field) SETTING, offsetof(sw_opt_plan, field)
static const struct flag {
    char name[36], value[20];
    uint8_t action, setting;
    char help[72];
} flags[] = {
    {"-O",                                  "", OPTIMISE, 0,          "optimise for speed"},
    {"-Os",                                 "", SHRINK, 0,            "the same, and also drop unused members and repeated constants"},
    {"--legalize-hlsl",                     "", LEGALISE, 0,          "make what an HLSL compiler wrote valid for Vulkan"},
    {"--wrap-opkill",                       "", WRAP_KILLS, 0,        "give OpKill a function of its own where it would stop inlining"},
    {"--merge-return",                      "", MERGE_RETURNS, 0,     "leave each function one return"},
    {"--inline-entry-points-exhaustive",    "", INLINE, 0,            "inline every call that can be"},
    {"--eliminate-dead-functions",          "", DEAD_FUNCTIONS, 0,    "remove the functions that nothing calls"},
    {"--eliminate-dead-code-aggressive",    "", DEAD_CODE, 0,         "remove all that nothing can observe"},
    {"--eliminate-dead-const",              "", DEAD_CONSTANTS, 0,    "remove unused constants"},
    {"--eliminate-dead-variables",          "", DEAD_VARIABLES, 0,    "remove unused global variables"},
    {"--eliminate-dead-members",            "", DEAD_MEMBERS, 0,      "remove the unused members of buffers"},
    {"--private-to-local",                  "", LOCALISE, 0,          "make Private variables local to entry points"},
    {"--scalar-replacement",            "[=N]", SPLIT, 0,             "split local aggregates of up to N members: 100, or 0 for any"},
    {"--ssa-rewrite",                       "", PROMOTE, 0,           "make local variables into values"},
    {"--eliminate-local-single-block",      "", PROMOTE, 0,           "the same"},
    {"--eliminate-local-single-store",      "", PROMOTE, 0,           "the same"},
    {"--eliminate-local-multi-store",       "", PROMOTE, 0,           "the same"},
    {"--convert-local-access-chains",       "", PROMOTE, 0,           "the same"},
    {"--copy-propagate-arrays",             "", PROMOTE, 0,           "the same"},
    {"--reduce-load-size",          "[=SHARE]", NARROW, 0,            "load only the members used, if under that share: 0.9"},
    {"--simplify-instructions",             "", SIMPLIFY, 0,          "fold, share equal values, and remove decided branches"},
    {"--ccp",                               "", SIMPLIFY, 0,          "the same"},
    {"--redundancy-elimination",            "", SIMPLIFY, 0,          "the same"},
    {"--combine-access-chains",             "", SIMPLIFY, 0,          "the same"},
    {"--vector-dce",                        "", TRIM, 0,              "skip insertions that nothing reads"},
    {"--eliminate-dead-inserts",            "", TRIM, 0,              "the same"},
    {"--eliminate-dead-branches",           "", PRUNE, 0,             "remove decided branches and unreachable blocks"},
    {"--cfg-cleanup",                       "", PRUNE, 0,             "the same"},
    {"--merge-blocks",                      "", MERGE_BLOCKS, 0,      "join blocks that always follow one another"},
    {"--if-conversion",                     "", CONVERT_IFS, 0,       "make short branches into selects"},
    {"--loop-unroll",                       "", UNROLL, 0,            "unroll the loops that are marked Unroll"},
    {"--loop-invariant-code-motion",        "", HOIST, 0,             "lift what does not change out of loops"},
    {"--fix-storage-class",                 "", FIX_STORAGE, 0,       "give each pointer the storage class of its variable"},
    {"--interpolate-fixup",                 "", FIX_INTERPOLANTS, 0,  "give InterpolateAt a pointer in place of a loaded value"},
    {"--fix-opextinst-opcodes",             "", FIX_OPCODES, 0,       "use OpExtInstWithForwardRefsKHR just where it is needed"},
    {"--legalize-multidim-array",           "", FLATTEN_ARRAYS, 0,    "give arrays of resources one dimension"},
    {"--remove-unused-interface-variables", "", TRIM_INTERFACES, 0,   "list only what each entry point uses"},
    {"--trim-capabilities",                 "", TRIM_CAPABILITIES, 0, "remove needless capabilities and their extensions"},
    {"--unify-const",                       "", UNIFY_CONSTANTS, 0,   "declare each constant once"},
    {"--remove-duplicates",                 "", DUPLICATES, 0,        "likewise types, decorations, capabilities and imports"},
    {"--set-spec-const-default-value", "=\"ID:VALUE ...\"", SET_DEFAULTS, 0, "change the defaults of specialisation constants"},
    {"--freeze-spec-const",                 "", FREEZE, 0,            "make them ordinary constants"},
    {"--fold-spec-const-op-composite",      "", FOLD_SPECIALISED, 0,  "compute those that are made of ordinary ones"},
    {"--strip-debug",                       "", STRIP_DEBUG, 0,       "remove names, lines, sources and debug information"},
    {"--strip-nonsemantic",                 "", STRIP_NON_SEMANTIC, 0, "remove non-semantic instructions and HLSL's reflection"},
    {"--strip-reflect",                     "", STRIP_NON_SEMANTIC, 0, "the same"},
    {"--graphics-robust-access",            "", CLAMP, 0,             "clamp every index of an access chain"},
    {"--flatten-decorations",               "", NOTHING, 0,           "spread decoration groups, as any other pass does too"},
    {"--compact-ids",                       "", SETS(compacts),       "number the ids from 1, at the end"},
    {"--preserve-bindings",                 "", SETS(preserve_bindings), "keep unused resources"},
    {"--preserve-interface",                "", SETS(preserve_interface), "keep all that an entry point lists"},
    {"--preserve-spec-constants",           "", SETS(preserve_spec_constants), "keep unused specialisation constants"},
    {"--skip-validation",                   "", SETS(skips_validation), "check the input only as far as the optimiser needs"},
    {"--validate-after-all",                "", SETS(validates_each), "validate after each pass"},
    {"--print-all",                         "", SETS(prints_each),    "print the module before each pass and at the end"},
    {"--time-report",                       "", SETS(times_each),     "print the time that each pass takes"},
};
/* clang-format on */

static const char lacking[] =
    "amd-ext-to-khr,canonicalize-ids,convert-relaxed-to-half,convert-to-sampled-image,"
    "descriptor-array-scalar-replacement,descriptor-composite-scalar-replacement,descriptor-scalar-"
    "replacement,"
    "eliminate-dead-input-components,eliminate-insert-extract,fix-func-call-param,inline-entry-points-opaque,"
    "local-redundancy-elimination,loop-fission,loop-fusion,loop-peeling,loop-peeling-threshold,"
    "loop-unroll-partial,loop-unswitch,modify-maximal-reconvergence,relax-float-ops,"
    "replace-desc-array-access-using-var-index,replace-invalid-opcode,resolve-binding-conflicts,"
    "split-combined-image-sampler,spread-volatile-semantics,strength-reduction,struct-packing,"
    "switch-descriptorset,upgrade-memory-model,workaround-1209";

sw_optimise_flag_info sw_optimise_flag(size_t index)
{
    if (index >= SW_COUNT_OF(flags))
        return (sw_optimise_flag_info){NULL, NULL, NULL};
    return (sw_optimise_flag_info){flags[index].name, flags[index].value, flags[index].help};
}

static const struct flag *find_flag(sw_arena *arena, sw_string name)
{
    for (const struct flag *flag = flags; flag < flags + SW_COUNT_OF(flags); flag++)
        if (sw_string_is(name, flag->name))
            return flag;
    const char *text = sw_copy_string(arena, name);
    if (strncmp(text, "--", 2) == 0 && sw_is_listed(lacking, text + 2))
        sw_fail(arena->context, SW_UNSUPPORTED, SW_NOWHERE, "spirv-opt's pass `%s` is not supported", text);
    sw_fail(arena->context, SW_INVALID_USAGE, SW_NOWHERE, "unknown option `%s`; see `seawall opt --help`",
            text);
}

sw_opt_plan sw_opt_read_flags(sw_arena *arena, const char *const *given, size_t count)
{
    sw_opt_plan plan = {0};
    for (size_t i = 0; i < count; i++) {
        size_t length = strcspn(given[i], "=");
        const struct flag *flag = find_flag(arena, (sw_string){given[i], length});
        const char *value = given[i][length] ? given[i] + length + 1 : NULL;
        if (!value && flag->value[0] == '=' && i + 1 < count)
            value = given[++i];
        if (value ? !flag->value[0] : flag->value[0] == '=')
            sw_fail(arena->context, SW_INVALID_USAGE, SW_NOWHERE, "%s %s", flag->name,
                    value ? "takes no value" : "needs a value");
        plan.legalises |= flag->action == LEGALISE;
        if (flag->action == SETTING)
            *(bool *)((char *)&plan + flag->setting) = true;
        else
            SW_PUSH(arena, &plan.steps, (sw_opt_step){flag->name, value, flag->action});
    }
    return plan;
}

static bool unroll_all(sw_optimiser *o, sw_edit_function *function)
{
    while (sw_opt_apply(o, sw_opt_unroll, function))
        sw_opt_apply(o, sw_opt_simplify, function);
    return true;
}

static uint64_t number_of(const sw_optimiser *o, sw_opt_step step, const char *usual,
                          sw_spirv_number_type type)
{
    uint64_t bits;
    if (sw_spirv_read_number(sw_string_of(step.value ? step.value : usual), type, &bits) != SW_SPIRV_READ)
        sw_fail(o->scratch->context, SW_INVALID_USAGE, SW_NOWHERE, "%s takes a number, not `%s`", step.flag,
                step.value);
    return bits;
}

static void read_limits(sw_optimiser *o, sw_opt_step step)
{
    sw_opt_step usual = {0};
    uint32_t most = (uint32_t)number_of(o, step.action == SPLIT ? step : usual, "100", SW_SPIRV_WORD_TYPE);
    uint32_t share = (uint32_t)number_of(o, step.action == NARROW ? step : usual, "0.9", SW_SPIRV_FLOAT_TYPE);
    o->split_limit = most && most < SW_OPT_MOST_MEMBERS ? most : SW_OPT_MOST_MEMBERS;
    memcpy(&o->narrowing_share, &share, sizeof share);
}

static void perform(sw_optimiser *o, void (*on_module)(sw_optimiser *), sw_opt_function_pass *on_function)
{
    if (on_module)
        on_module(o);
    SW_EDIT_EACH (function, o->editor)
        if (on_function && sw_opt_may_change(function))
            sw_opt_apply(o, on_function, function);
}

void sw_opt_take_step(sw_optimiser *o, sw_opt_step step)
{
    read_limits(o, step);
    if (o->is_beyond_us && step.action < FREEZE)
        return;
    switch (step.action) {
#define AS_CASE(name, on_module, on_function) \
    case name: perform(o, on_module, on_function); break;
        ACTIONS(AS_CASE)
    case SET_DEFAULTS: sw_opt_set_specialisations(o, step.value); break;
    default: break;
    }
    perform(o, sw_opt_mend_indexes, sw_opt_mend_placement);
}
