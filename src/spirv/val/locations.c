/* locations.c - Vulkan's locations and components: every input and output has some, and no two share one. */
#include "spirv/val/memory.h"

enum { LOCATION_LIMIT = 4096 }; /* far beyond any device; later ones are not followed */

/* Sets of locations that are numbered apart. */
enum { OUTPUT = 1, SECOND_INDEX = 2, PATCH = 4, SPACE_COUNT = 8 };

typedef struct footprint {
    uint32_t locations; /* held at LOCATION_LIMIT */
    val_type *unfit;    /* a type within that cannot be given a location */
} footprint;

typedef struct locations {
    sw_validator *v;
    footprint *types;
    val_entry_point *entry;
    sw_map owners;             /* by space, location and component: the variable */
    SW_VECTOR(uint64_t) taken; /* the keys to clear before the next entry point */
} locations;

/* Returns the owner that it had, or 0. */
static uint32_t set_owner(locations *all, unsigned space, uint32_t slot, uint32_t variable)
{
    uint32_t *owner = sw_map_slot(&all->owners, sw_pair_key(space, slot));
    if (*owner)
        return *owner;
    *owner = variable;
    SW_PUSH(all->v->arena, &all->taken, sw_pair_key(space, slot));
    return 0;
}

static bool has_member_locations(const sw_validator *v, val_type *type)
{
    sw_spirv_decoration_list decorations = sw_spirv_all_decorations_of(&v->decorations, type->id);
    SW_EACH (decoration, &decorations)
        if (decoration->kind == SPV_DECORATION_LOCATION)
            return true;
    return false;
}

static uint32_t component_count(val_type *type)
{
    return is_pointer(type) ? 2 : type->count * (type->width == 64 ? 2 : 1);
}

static footprint measure(const locations *all, val_type *type)
{
    const sw_validator *v = all->v;
    footprint result = {0};
    uint64_t count = 0;
    if (is_int(type) || is_float(type) || is_vector(type) ||
        type->storage == SPV_STORAGE_CLASS_PHYSICAL_STORAGE_BUFFER) {
        count = component_count(type) > 4 ? 2 : 1;
    } else if (is_matrix(type) || type->opcode == SPV_OP_TYPE_ARRAY) {
        result = all->types[type_number(v, type->element)];
        count = (uint64_t)result.locations * SW_MAX(type->count, 1);
    } else if (is_struct(type) && !has_member_locations(v, type)) {
        for (uint32_t i = 0; i < type->count; i++) {
            footprint member = all->types[type_number(v, member_type(v, type, i))];
            count += member.locations;
            result.unfit = result.unfit ? result.unfit : member.unfit;
        }
    } else {
        result.unfit = type;
    }
    result.locations = (uint32_t)SW_MIN(count, LOCATION_LIMIT);
    return result;
}

static bool take_component(locations *all, val_inst *variable, unsigned space, uint32_t slot)
{
    uint32_t before = set_owner(all, space, slot, variable->id);
    return REQUIRE(all->v, variable, !before,
                   space & OUTPUT ? "VUID-StandaloneSpirv-OpEntryPoint-08722"
                                  : "VUID-StandaloneSpirv-OpEntryPoint-08721",
                   "component %u of %s location %u of the entry point \"%s\" is taken already, by %s",
                   slot % 4, space & OUTPUT ? "output" : "input", slot / 4, all->entry->name,
                   sw_show_id(all->v, before));
}

static bool take(locations *all, val_inst *variable, unsigned space, val_type *type, uint32_t first,
                 val_decoration *component)
{
    sw_validator *v = all->v;
    footprint whole = all->types[type_number(v, type)];
    if (whole.unfit && is_struct(whole.unfit))
        return sw_report(v, variable, "VUID-StandaloneSpirv-Location-04918",
                         "the members of %s cannot have locations, as the whole has one",
                         sw_show_id(v, whole.unfit->id));
    if (whole.unfit)
        return sw_report(v, variable, NULL, "%s cannot be given a location", sw_show_type(v, whole.unfit));

    /* Scalars and vectors, alone or in arrays, leave the rest of their locations free. */
    val_type *inner = sw_innermost(v, type);
    uint32_t step = SW_MAX(all->types[type_number(v, inner)].locations, 1);
    bool partial = !is_struct(inner) && !is_matrix(inner);
    uint32_t start = partial && component ? component->value % 4 : 0;
    uint32_t count = partial ? SW_MIN(component_count(inner), 8) : step * 4;
    for (uint64_t at = first; at < SW_MIN((uint64_t)first + whole.locations, LOCATION_LIMIT); at += step)
        for (uint32_t i = 0; i < count; i++)
            if (!take_component(all, variable, space, (uint32_t)at * 4 + start + i))
                return false;
    return true;
}

/* Does the stage see one of these for each vertex, in an array that takes no more locations? */
static bool is_per_vertex(const locations *all, val_inst *variable, unsigned space)
{
    switch (all->entry->stage) {
    case SW_STAGE_TESSELLATION_CONTROL: return !(space & PATCH);
    case SW_STAGE_TESSELLATION_EVALUATION: return !(space & (PATCH | OUTPUT));
    case SW_STAGE_GEOMETRY: return !(space & OUTPUT);
    case SW_STAGE_FRAGMENT:
        return !(space & OUTPUT) && decoration_of(all->v, variable->id, SPV_DECORATION_PER_VERTEX_KHR);
    default: return false;
    }
}

static bool assign(locations *all, val_inst *variable)
{
    sw_validator *v = all->v;
    uint32_t id = variable->id;
    val_decoration *location = decoration_of(v, id, SPV_DECORATION_LOCATION),
                   *index = decoration_of(v, id, SPV_DECORATION_INDEX);
    unsigned space = (word_at(variable, 3) == SPV_STORAGE_CLASS_OUTPUT ? OUTPUT : 0) |
                     (index && index->value == 1 ? SECOND_INDEX : 0) |
                     (decoration_of(v, id, SPV_DECORATION_PATCH) ? PATCH : 0);
    val_type *type = data_type(v, variable);
    if (index && all->entry->stage != SW_STAGE_FRAGMENT)
        return sw_report(v, variable, NULL, "Index is for the outputs of fragment shaders");
    if (is_per_vertex(all, variable, space))
        type = unarrayed(type);
    if (decoration_of(v, id, SPV_DECORATION_BUILT_IN) || sw_type_has(v, type, SW_HAS_BUILT_IN_MEMBER))
        return true;

    if (all->entry->stage == SW_STAGE_FRAGMENT && is_per_vertex(all, variable, space) &&
        !is_array(data_type(v, variable)))
        return sw_report(v, variable, "VUID-StandaloneSpirv-Input-06778",
                         "a PerVertexKHR input must be an array");
    if (location)
        return take(all, variable, space, type, location->value,
                    decoration_of(v, id, SPV_DECORATION_COMPONENT));
    if (!decoration_of(v, type->id, SPV_DECORATION_BLOCK))
        return sw_report(
            v, variable,
            is_struct(type) ? "VUID-StandaloneSpirv-Location-04917" : "VUID-StandaloneSpirv-Location-04916",
            "an %s that is not a built-in needs a Location decoration", space & OUTPUT ? "output" : "input");
    for (uint32_t i = 0; i < type->count; i++) {
        if (!(location = member_decoration_of(v, type->id, i, SPV_DECORATION_LOCATION)))
            return sw_report(v, variable, "VUID-StandaloneSpirv-Location-04919",
                             "the block has no Location, so each member needs one, but member %u has none",
                             i);
        if (!take(all, variable, space, member_type(v, type, i), location->value,
                  member_decoration_of(v, type->id, i, SPV_DECORATION_COMPONENT)))
            return false;
    }
    return true;
}

void sw_check_locations(sw_validator *v)
{
    const sw_stages graphics =
        SW_STAGE_VERTEX | SW_STAGES_TESSELLATION | SW_STAGE_GEOMETRY | SW_STAGE_FRAGMENT;
    locations all = {.v = v, .owners = {.arena = v->arena}};
    SW_EACH (entry, &v->functions.entry_points) {
        if (!v->vulkan || !(entry->stage & graphics))
            continue;
        if (!all.types) {
            all.types = SW_NEW(v->arena, footprint, v->types.count);
            for (uint32_t i = 0; i < v->types.count; i++)
                all.types[i] = measure(&all, &v->types.records[i]);
        }
        all.entry = entry;
        while (all.taken.count)
            *sw_map_slot(&all.owners, SW_POP(&all.taken)) = 0;
        SW_EACH (id, &entry->interface) {
            val_inst *variable = def_of(v, *id);
            /* Before SPIR-V 1.4 a variable may be listed twice. The space after the last notes those seen. */
            if (is_variable(variable) && is_input_or_output(word_at(variable, 3)) &&
                !sw_is_faulty(v, variable) && !set_owner(&all, SPACE_COUNT, *id, *id))
                assign(&all, variable);
        }
    }
}
