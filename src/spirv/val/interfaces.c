/* interfaces.c - the global variables that each entry point lists and uses. */
#include "spirv/val/memory.h"

enum {
    HITS = SW_STAGE_ANY_HIT | SW_STAGE_CLOSEST_HIT,
    TRACERS = SW_STAGE_RAY_GENERATION | SW_STAGE_CLOSEST_HIT | SW_STAGE_MISS
};

static const struct storage_rule {
    uint32_t storage;
    sw_stages stages;
    bool vulkan_only;
    const char *stage_rule;
    const char *single_rule; /* if an entry point may list only one */
} storage_rules[] = {
    {SPV_STORAGE_CLASS_OUTPUT, SW_STAGES_ALL & ~(SW_STAGE_COMPUTE | SW_STAGES_RAY_TRACING), true,
     "VUID-StandaloneSpirv-None-04644", NULL},
    {SPV_STORAGE_CLASS_WORKGROUP, SW_STAGE_COMPUTE | SW_STAGES_TASK | SW_STAGES_MESH, true,
     "VUID-StandaloneSpirv-None-04645", NULL},
    {SPV_STORAGE_CLASS_TILE_IMAGE_EXT, SW_STAGE_FRAGMENT, true, "VUID-StandaloneSpirv-None-08720", NULL},
    {SPV_STORAGE_CLASS_PUSH_CONSTANT, SW_STAGES_ALL, true, NULL, "VUID-StandaloneSpirv-OpVariable-06673"},
    {SPV_STORAGE_CLASS_RAY_PAYLOAD_KHR, TRACERS, false, "VUID-StandaloneSpirv-RayPayloadKHR-04698", NULL},
    {SPV_STORAGE_CLASS_INCOMING_RAY_PAYLOAD_KHR, HITS | SW_STAGE_MISS, false,
     "VUID-StandaloneSpirv-IncomingRayPayloadKHR-04699", "VUID-StandaloneSpirv-IncomingRayPayloadKHR-04700"},
    {SPV_STORAGE_CLASS_HIT_ATTRIBUTE_KHR, HITS | SW_STAGE_INTERSECTION, false,
     "VUID-StandaloneSpirv-HitAttributeKHR-04701", "VUID-StandaloneSpirv-HitAttributeKHR-04702"},
    {SPV_STORAGE_CLASS_CALLABLE_DATA_KHR, TRACERS | SW_STAGE_CALLABLE, false,
     "VUID-StandaloneSpirv-CallableDataKHR-04704", NULL},
    {SPV_STORAGE_CLASS_INCOMING_CALLABLE_DATA_KHR, SW_STAGE_CALLABLE, false,
     "VUID-StandaloneSpirv-IncomingCallableDataKHR-04705",
     "VUID-StandaloneSpirv-IncomingCallableDataKHR-04706"},
    {SPV_STORAGE_CLASS_SHADER_RECORD_BUFFER_KHR, SW_STAGES_RAY_TRACING, false,
     "VUID-StandaloneSpirv-ShaderRecordBufferKHR-07119", NULL},
    {SPV_STORAGE_CLASS_TASK_PAYLOAD_WORKGROUP_EXT, SW_STAGE_TASK_EXT | SW_STAGE_MESH_EXT, false, NULL, NULL},
    {SPV_STORAGE_CLASS_HIT_OBJECT_ATTRIBUTE_NV, TRACERS, false, NULL, NULL},
    {SPV_STORAGE_CLASS_HIT_OBJECT_ATTRIBUTE_EXT, TRACERS, false, NULL, NULL},
};

static const struct storage_rule *rule_for(const sw_validator *v, uint32_t storage)
{
    for (size_t i = 0; i < SW_COUNT_OF(storage_rules); i++)
        if (storage_rules[i].storage == storage && (v->vulkan || !storage_rules[i].vulkan_only))
            return &storage_rules[i];
    return NULL;
}

static bool must_be_single(const sw_validator *v, const struct storage_rule *rule)
{
    if (rule->storage == SPV_STORAGE_CLASS_PUSH_CONSTANT)
        return !has_capability(v, SPV_CAPABILITY_PUSH_CONSTANT_BANKS_NV);
    return rule->storage == SPV_STORAGE_CLASS_TASK_PAYLOAD_WORKGROUP_EXT || (v->vulkan && rule->single_rule);
}

typedef struct interfaces {
    sw_validator *v;
    sw_map listed;            /* by entry point and variable */
    sw_map built_ins;         /* by entry point, storage class and built-in */
    uint32_t *push_constants; /* by entry point: the one that it uses */
} interfaces;

/* What one entry point's list has had so far. */
typedef struct tally {
    uint32_t by_rule[SW_COUNT_OF(storage_rules)];
    uint32_t built_in_blocks[2]; /* inputs, outputs */
    uint32_t workgroup_blocks, aliased_blocks, other_workgroup_variables;
} tally;

static void check_interpolation(sw_validator *v, val_entry_point *entry, val_inst *variable)
{
    static const uint32_t kinds[] = {SPV_DECORATION_FLAT, SPV_DECORATION_NO_PERSPECTIVE,
                                     SPV_DECORATION_SAMPLE, SPV_DECORATION_CENTROID};
    bool input = word_at(variable, 3) == SPV_STORAGE_CLASS_INPUT;
    if (entry->stage == (input ? SW_STAGE_VERTEX : SW_STAGE_FRAGMENT))
        for (size_t i = 0; i < SW_COUNT_OF(kinds); i++)
            if (decoration_of(v, variable->id, kinds[i]))
                sw_report(v, variable,
                          input ? "VUID-StandaloneSpirv-Flat-06202" : "VUID-StandaloneSpirv-Flat-06201",
                          "a %s is not interpolated, so it cannot be %s",
                          input ? "vertex shader's input" : "fragment shader's output",
                          show_decoration(kinds[i]));
    if (!input || entry->stage != SW_STAGE_FRAGMENT)
        return;
    val_type *data = data_type(v, variable);
    if ((is_int(lane_of(data)) || (is_float(data) && data->width == 64)) &&
        !decoration_of(v, variable->id, SPV_DECORATION_FLAT))
        sw_report(v, variable, "VUID-StandaloneSpirv-Flat-04744",
                  "%s cannot be interpolated, so this input must be Flat", sw_show_type(v, data));
}

static void check_built_ins_once(interfaces *all, uint32_t index, val_inst *variable, uint32_t id)
{
    sw_validator *v = all->v;
    bool output = word_at(variable, 3) == SPV_STORAGE_CLASS_OUTPUT;
    sw_spirv_decoration_list decorations = sw_spirv_all_decorations_of(&v->decorations, id);
    SW_EACH (decoration, &decorations)
        if (decoration->kind == SPV_DECORATION_BUILT_IN &&
            (*sw_map_slot(&all->built_ins, sw_pair_key(index * 2 + output, decoration->value)))++) {
            sw_report(v, variable,
                      output ? "VUID-StandaloneSpirv-OpEntryPoint-09659"
                             : "VUID-StandaloneSpirv-OpEntryPoint-09658",
                      "the entry point \"%s\" has the built-in %s twice among its %s",
                      v->functions.entry_points.items[index].name,
                      sw_spirv_enumerant_name(SPV_KIND_BUILT_IN, decoration->value),
                      output ? "outputs" : "inputs");
            return;
        }
}

static void check_input_or_output(interfaces *all, uint32_t index, val_inst *variable, tally *counts)
{
    sw_validator *v = all->v;
    val_entry_point *entry = &v->functions.entry_points.items[index];
    val_type *data = data_type(v, variable);
    bool output = word_at(variable, 3) == SPV_STORAGE_CLASS_OUTPUT,
         block = sw_type_has(v, data, SW_HAS_BUILT_IN_MEMBER);
    if (block && counts->built_in_blocks[output]++)
        sw_report(v, entry->inst, NULL, "an entry point can have only one block of built-in %s",
                  output ? "outputs" : "inputs");
    if (block && !decoration_of(v, data->id, SPV_DECORATION_BLOCK))
        sw_report(v, data->inst, "VUID-StandaloneSpirv-Location-04919",
                  "a struct of built-ins must be decorated Block");

    if (!v->vulkan)
        return;
    if (data->holds & SW_HOLDS_PHYSICAL_POINTER)
        sw_report(
            v, variable, "VUID-StandaloneSpirv-Input-09557",
            "an input or output cannot hold a PhysicalStorageBuffer pointer; pass the address as integers");
    if (data->holds & (SW_HOLDS_BFLOAT16 | SW_HOLDS_FLOAT8))
        sw_report(v, variable,
                  data->holds & SW_HOLDS_FLOAT8 ? "VUID-StandaloneSpirv-OpTypeFloat-10823"
                                                : "VUID-StandaloneSpirv-OpTypeFloat-10370",
                  "an input or output cannot hold bfloat16 or 8-bit floats");
    if ((block || decoration_of(v, variable->id, SPV_DECORATION_BUILT_IN)) &&
        (decoration_of(v, variable->id, SPV_DECORATION_LOCATION) ||
         decoration_of(v, variable->id, SPV_DECORATION_COMPONENT)))
        sw_report(v, variable, "VUID-StandaloneSpirv-Location-04915",
                  "a built-in cannot have a Location or a Component");
    check_built_ins_once(all, index, variable, variable->id);
    if (block)
        check_built_ins_once(all, index, variable, data->id);
    check_interpolation(v, entry, variable);
}

static void check_listed(interfaces *all, uint32_t index, uint32_t id, tally *counts)
{
    sw_validator *v = all->v;
    val_inst *inst = v->functions.entry_points.items[index].inst, *variable = def_of(v, id);
    uint32_t storage = word_at(variable, 3);
    bool lists_all = v->version >= SPV_VERSION(1, 4),
         again = (*sw_map_slot(&all->listed, sw_pair_key(index, id)))++;
    const struct storage_rule *rule = rule_for(v, storage);
    sw_stages stage = v->functions.entry_points.items[index].stage;
    if (stage & (SW_STAGE_FRAGMENT | SW_STAGE_MESH_EXT) &&
        decoration_of(v, id, SPV_DECORATION_PER_PRIMITIVE_EXT) &&
        storage != (stage == SW_STAGE_FRAGMENT ? SPV_STORAGE_CLASS_INPUT : SPV_STORAGE_CLASS_OUTPUT))
        sw_report(v, variable, NULL,
                  "PerPrimitiveEXT is for the outputs of mesh shaders and the inputs of fragment shaders");
    if (!is_variable(variable) || storage == SPV_STORAGE_CLASS_FUNCTION) {
        sw_report(v, inst, NULL, "%s is listed as an interface, but it is not a global variable",
                  sw_show_id(v, id));
    } else if (again && lists_all) {
        sw_report(v, inst, NULL, "%s is listed twice", sw_show_id(v, id));
    } else if (is_input_or_output(storage)) {
        check_input_or_output(all, index, variable, counts);
    } else if (!lists_all) {
        sw_report(v, inst, NULL,
                  "before SPIR-V 1.4, only Input and Output variables are listed, but %s is in %s storage",
                  sw_show_id(v, id), show_storage(storage));
    } else if (storage == SPV_STORAGE_CLASS_WORKGROUP) {
        bool block = is_struct(data_type(v, variable)) &&
                     decoration_of(v, data_type(v, variable)->id, SPV_DECORATION_BLOCK);
        counts->workgroup_blocks += block;
        counts->aliased_blocks += block && decoration_of(v, id, SPV_DECORATION_ALIASED);
        counts->other_workgroup_variables += !block;
    } else if (rule && must_be_single(v, rule) && counts->by_rule[rule - storage_rules]++) {
        sw_report(v, inst, rule->single_rule,
                  "an entry point can list only one %s variable, and %s is a second", show_storage(storage),
                  sw_show_id(v, id));
    }
}

static void check_list(interfaces *all, uint32_t index)
{
    sw_validator *v = all->v;
    val_entry_point *entry = &v->functions.entry_points.items[index];
    tally counts = {0};
    SW_EACH (id, &entry->interface)
        check_listed(all, index, *id, &counts);
    if (!counts.workgroup_blocks)
        return;
    if (!sw_may_be_laid_out(v, SPV_STORAGE_CLASS_WORKGROUP))
        sw_report(
            v, entry->inst, NULL,
            "a Workgroup variable can be a block only with the capability WorkgroupMemoryExplicitLayoutKHR");
    if (counts.other_workgroup_variables)
        sw_report(v, entry->inst, NULL, "all or none of an entry point's Workgroup variables must be blocks");
    if (counts.workgroup_blocks > 1 && counts.aliased_blocks < counts.workgroup_blocks)
        sw_report(v, entry->inst, NULL,
                  "its Workgroup blocks share their memory, so each must be decorated Aliased");
}

static void check_used_by(interfaces *all, uint32_t index, val_inst *variable)
{
    sw_validator *v = all->v;
    val_entry_point *entry = &v->functions.entry_points.items[index];
    uint32_t storage = word_at(variable, 3), *pushed = &all->push_constants[index];
    if ((v->version >= SPV_VERSION(1, 4) || is_input_or_output(storage)) &&
        !sw_map_get(&all->listed, sw_pair_key(index, variable->id)))
        sw_report(v, variable, NULL,
                  "the entry point \"%s\" uses this variable, but its OpEntryPoint does not list it",
                  entry->name);
    if (v->vulkan && storage == SPV_STORAGE_CLASS_PUSH_CONSTANT &&
        !has_capability(v, SPV_CAPABILITY_PUSH_CONSTANT_BANKS_NV)) {
        if (*pushed && *pushed != variable->id)
            sw_report(v, variable, "VUID-StandaloneSpirv-OpEntryPoint-06674",
                      "the entry point \"%s\" can use only one block of push constants, and it uses %s too",
                      entry->name, sw_show_id(v, *pushed));
        *pushed = variable->id;
    }
}

/* `inst` is a global variable or a pointer type. Uses come in the module's order, so each function is seen
 * once. */
static void check_uses(interfaces *all, val_inst *inst, uint32_t storage)
{
    sw_validator *v = all->v;
    const struct storage_rule *rule = rule_for(v, storage);
    if (!rule && !is_variable(inst))
        return;
    const sw_spirv_function *function = NULL;
    sw_spirv_use_list uses = uses_of(v, inst->id);
    SW_EACH (use, &uses) {
        val_inst *user = user_of(v, use);
        if (function && function->last && user <= function->last)
            continue;
        function = function_of(v, user);
        if (!function->stages) {
            function = NULL;
            continue;
        }
        if (rule && function->stages & ~rule->stages)
            sw_report(v, user, rule->stage_rule,
                      "%s storage is for %s shaders, but a %s entry point uses it here",
                      show_storage(storage), sw_show_stages(v, rule->stages),
                      sw_show_stages(v, function->stages & ~rule->stages));
        if (is_variable(inst))
            SW_EACH (index, &function->entry_points)
                check_used_by(all, *index, inst);
    }
}

void sw_check_interfaces(sw_validator *v)
{
    uint32_t count = v->functions.entry_points.count;
    interfaces all = {v, {.arena = v->arena}, {.arena = v->arena}, SW_NEW(v->arena, uint32_t, count)};
    for (uint32_t index = 0; index < count; index++)
        check_list(&all, index);
    for (val_inst *inst = v->module->insts.items + 1; inst < sw_spirv_end(v->module) && !inst->block;
         inst++) {
        if (is_variable(inst))
            check_uses(&all, inst, word_at(inst, 3));
        else if (inst->opcode == SPV_OP_TYPE_POINTER)
            check_uses(&all, inst, word_at(inst, 2));
    }
}
