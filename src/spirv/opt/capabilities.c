/* capabilities.c - removing the capabilities that nothing needs, and the extensions that came only for them.
 *
 * Many are needed for reasons that the grammar does not give, so only those listed here ever go. */
#include "base/bits.h"
#include "spirv/opt/passes.h"

#define CAN(name) SPV_CAPABILITY_##name

/* Besides what the grammar says, a declaration with that opcode needs it, if its word 2 is `width` or that is
 * 0. */
static const struct {
    uint16_t capability, opcodes[2], width;
} trimmable[] = {
    {CAN(INT8), {SPV_OP_TYPE_INT}, 8},
    {CAN(INT16), {SPV_OP_TYPE_INT}, 16},
    {CAN(INT64), {SPV_OP_TYPE_INT}, 64},
    {CAN(INT64_ATOMICS), {SPV_OP_TYPE_INT}, 64},
    {CAN(FLOAT16), {SPV_OP_TYPE_FLOAT}, 16},
    {CAN(FLOAT64), {SPV_OP_TYPE_FLOAT}, 64},
    {CAN(STORAGE_BUFFER8_BIT_ACCESS), {SPV_OP_TYPE_INT, SPV_OP_TYPE_FLOAT}, 8},
    {CAN(UNIFORM_AND_STORAGE_BUFFER8_BIT_ACCESS), {SPV_OP_TYPE_INT, SPV_OP_TYPE_FLOAT}, 8},
    {CAN(STORAGE_PUSH_CONSTANT8), {SPV_OP_TYPE_INT, SPV_OP_TYPE_FLOAT}, 8},
    {CAN(STORAGE_BUFFER16_BIT_ACCESS), {SPV_OP_TYPE_INT, SPV_OP_TYPE_FLOAT}, 16},
    {CAN(UNIFORM_AND_STORAGE_BUFFER16_BIT_ACCESS), {SPV_OP_TYPE_INT, SPV_OP_TYPE_FLOAT}, 16},
    {CAN(STORAGE_PUSH_CONSTANT16), {SPV_OP_TYPE_INT, SPV_OP_TYPE_FLOAT}, 16},
    {CAN(STORAGE_INPUT_OUTPUT16), {SPV_OP_TYPE_INT, SPV_OP_TYPE_FLOAT}, 16},
    {CAN(STORAGE_IMAGE_READ_WITHOUT_FORMAT), {SPV_OP_IMAGE_READ, SPV_OP_IMAGE_SPARSE_READ}, 0},
    {CAN(STORAGE_IMAGE_WRITE_WITHOUT_FORMAT), {SPV_OP_IMAGE_WRITE}, 0},
    {CAN(IMAGE_MS_ARRAY), {SPV_OP_TYPE_IMAGE}, 0},
    {CAN(STORAGE_IMAGE_MULTISAMPLE), {SPV_OP_TYPE_IMAGE}, 0},
    {CAN(STORAGE_IMAGE_EXTENDED_FORMATS), {0}, 0},
    {CAN(IMAGE_GATHER_EXTENDED), {0}, 0},
    {CAN(IMAGE_QUERY), {0}, 0},
    {CAN(MIN_LOD), {0}, 0},
    {CAN(SPARSE_RESIDENCY), {0}, 0},
    {CAN(DERIVATIVE_CONTROL), {0}, 0},
    {CAN(INTERPOLATION_FUNCTION), {0}, 0},
    {CAN(DRAW_PARAMETERS), {0}, 0},
    {CAN(MULTI_VIEW), {0}, 0},
    {CAN(CLIP_DISTANCE), {0}, 0},
    {CAN(CULL_DISTANCE), {0}, 0},
    {CAN(LINKAGE), {0}, 0},
    {CAN(GROUPS), {0}, 0},
    {CAN(GROUP_NON_UNIFORM), {0}, 0},
    {CAN(GROUP_NON_UNIFORM_VOTE), {0}, 0},
    {CAN(GROUP_NON_UNIFORM_ARITHMETIC), {0}, 0},
    {CAN(GROUP_NON_UNIFORM_BALLOT), {0}, 0},
    {CAN(GROUP_NON_UNIFORM_SHUFFLE), {0}, 0},
    {CAN(GROUP_NON_UNIFORM_SHUFFLE_RELATIVE), {0}, 0},
    {CAN(GROUP_NON_UNIFORM_CLUSTERED), {0}, 0},
    {CAN(GROUP_NON_UNIFORM_QUAD), {0}, 0},
    {CAN(DEMOTE_TO_HELPER_INVOCATION), {0}, 0},
    {CAN(SHADER_CLOCK_KHR), {0}, 0},
    {CAN(RAY_QUERY_KHR), {0}, 0},
    {CAN(RAY_TRAVERSAL_PRIMITIVE_CULLING_KHR), {SPV_OP_TYPE_ACCELERATION_STRUCTURE_KHR}, 0},
    {CAN(FRAGMENT_SHADER_SAMPLE_INTERLOCK_EXT), {0}, 0},
    {CAN(FRAGMENT_SHADER_PIXEL_INTERLOCK_EXT), {0}, 0},
    {CAN(FRAGMENT_SHADER_SHADING_RATE_INTERLOCK_EXT), {0}, 0},
    {CAN(COMPUTE_DERIVATIVE_GROUP_QUADS_KHR), {0}, 0},
    {CAN(COMPUTE_DERIVATIVE_GROUP_LINEAR_KHR), {0}, 0},
};

typedef struct needs {
    sw_bits capabilities, extensions;
} needs;

static void need_extensions(sw_bits set, const sw_spirv_entry *entry)
{
    for (unsigned i = 0; entry && i < entry->extension_count; i++)
        sw_bits_add(set, sw_spirv_entry_extensions(entry)[i]);
}

static void need(needs *n, const sw_spirv_entry *entry)
{
    for (unsigned i = 0; entry && i < entry->capability_count; i++)
        sw_bits_add(n->capabilities, sw_spirv_entry_capabilities(entry)[i]);
    need_extensions(n->extensions, entry);
}

static void need_for(needs *n, const sw_edit_inst *inst)
{
    need(n, sw_spirv_find_opcode(inst->opcode));
    if (inst->set && inst->opcode != SPV_OP_EXT_INST_IMPORT)
        need(n, sw_spirv_find_extended((spv_set)inst->set, inst->words[4]));
    for (uint32_t word = 1; word < inst->count; word++) {
        sw_spirv_category category =
            inst->kinds[word] < SPV_KIND_COUNT ? sw_spirv_kind_category(inst->kinds[word]) : SW_SPIRV_NONE;
        if (category == SW_SPIRV_VALUE)
            need(n, sw_spirv_find_enumerant(inst->kinds[word], inst->words[word]));
        for (uint32_t rest = category == SW_SPIRV_MASK ? inst->words[word] : 0; rest; rest &= rest - 1)
            need(n, sw_spirv_find_enumerant(inst->kinds[word], rest & -rest));
    }
    for (size_t i = 0; i < SW_COUNT_OF(trimmable); i++)
        if (inst->opcode &&
            (trimmable[i].opcodes[0] == inst->opcode || trimmable[i].opcodes[1] == inst->opcode) &&
            (!trimmable[i].width || trimmable[i].width == sw_edit_word(inst, 2)))
            sw_bits_add(n->capabilities, trimmable[i].capability);
}

static bool may_go(const needs *n, uint32_t capability)
{
    for (size_t i = 0; i < SW_COUNT_OF(trimmable); i++)
        if (trimmable[i].capability == capability)
            return !sw_bits_has(n->capabilities, capability);
    return false;
}

void sw_opt_trim_capabilities(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    needs n = {sw_bits_new(o->scratch, SPV_CAPABILITY_LIMIT),
               sw_bits_new(o->scratch, SPV_EXTENSION_COUNT + 1)};
    sw_bits orphans = sw_bits_new(o->scratch, SPV_EXTENSION_COUNT + 1);
    if (e->has_unknown || !e->sections[SW_SECTION_ENTRY_POINTS].first)
        return;
    SW_EDIT_EACH_IN_MODULE (inst, e)
        if (inst->opcode != SPV_OP_CAPABILITY)
            need_for(&n, inst);
    /* What one of them implied is declared in its place, and is judged in its turn. */
    for (sw_edit_inst *inst = e->sections[SW_SECTION_CAPABILITIES].first, *next; inst; inst = next) {
        const sw_spirv_entry *entry = sw_spirv_find_enumerant(SPV_KIND_CAPABILITY, inst->words[1]);
        bool goes = may_go(&n, inst->words[1]);
        sw_edit_inst *previous = inst->previous;
        need_extensions(goes ? orphans : n.extensions, entry);
        if (goes)
            sw_edit_remove(e, inst);
        for (unsigned i = 0; goes && i < entry->capability_count; i++)
            sw_edit_require_capability(e, sw_spirv_entry_capabilities(entry)[i]);
        next = !goes ? inst->next : previous ? previous->next : e->sections[SW_SECTION_CAPABILITIES].first;
    }
    SW_EDIT_EACH (inst, &e->sections[SW_SECTION_EXTENSIONS]) {
        const sw_spirv_entry *entry = sw_spirv_extension_named(sw_string_of(sw_edit_string(e, inst, 1)));
        if (entry && sw_bits_has(orphans, entry->value) && !sw_bits_has(n.extensions, entry->value))
            sw_edit_remove(e, inst);
    }
}
