/* clamp.c - keeping every index of an access chain within its array, vector or matrix. */
#include "spirv/opt/passes.h"

typedef struct clamper {
    sw_editor *e;
    sw_edit_inst *chain;
    uint32_t type; /* of the index being clamped */
} clamper;

static _Noreturn void refuse(const sw_editor *e, const char *what)
{
    sw_fail(e->arena->context, SW_UNSUPPORTED, SW_NOWHERE, "--graphics-robust-access does not support %s",
            what);
}

static uint32_t emit(const clamper *c, uint32_t opcode, uint32_t type, sw_operands operands)
{
    return sw_edit_emit(c->e, sw_edit_before(c->chain), opcode, type, operands)->id;
}

static uint32_t width_of(const sw_editor *e, uint32_t type)
{
    return sw_edit_word(sw_edit_def(e, type), 2);
}

static uint32_t call_glsl(const clamper *c, uint32_t number, uint32_t a, uint32_t b, uint32_t third)
{
    uint32_t words[] = {sw_edit_import(c->e, "GLSL.std.450"), number, a, b, third};
    return emit(c, SPV_OP_EXT_INST, c->type, (sw_operands){words, third ? 5 : 4});
}

/* The array is the last member of a structure, which this chain or the one before it has just stepped into.
 */
static uint32_t length_at_run_time(const clamper *c, uint32_t word)
{
    sw_editor *e = c->e;
    sw_edit_inst before = *c->chain;
    before.count = (uint16_t)word;
    while (before.count == 4 && (sw_opt_is_chain(&before) || before.opcode == SPV_OP_COPY_OBJECT))
        before = *sw_edit_def(e, before.words[3]);
    if (!sw_opt_is_chain(&before))
        refuse(e, "an array of descriptors with no fixed length");
    before.count--;
    uint32_t structure = sw_opt_type_after_indexes(e, sw_edit_pointee(e, before.words[3]), &before),
             pointer = before.words[3];
    if (before.count > 4) {
        pointer =
            emit(c, SPV_OP_ACCESS_CHAIN, sw_edit_pointer_type(e, sw_edit_storage(e, pointer), structure),
                 sw_edit_words_from(&before, 3));
        sw_edit_copy_decorations(e, before.id, pointer);
    }
    return emit(c, SPV_OP_ARRAY_LENGTH, sw_edit_int_type(e, 32, false),
                SW_OPERANDS(pointer, sw_edit_member_count(e, structure) - 1));
}

/* The last index, or 0 for an empty array, in a type that is wide enough for it and for `*index`. */
static uint32_t last_of(clamper *c, uint32_t length, uint32_t *index)
{
    sw_editor *e = c->e;
    uint32_t index_width = width_of(e, c->type), length_width = width_of(e, sw_edit_def(e, length)->type);
    uint32_t width = SW_MAX(index_width, length_width);
    c->type = sw_edit_int_type(e, width, false);
    if (index_width < width)
        *index = emit(c, SPV_OP_S_CONVERT, c->type, SW_OPERANDS(*index));
    if (length_width < width)
        length = emit(c, SPV_OP_U_CONVERT, c->type, SW_OPERANDS(length));
    uint32_t one = sw_edit_scalar(e, c->type, 1);
    length = call_glsl(c, SPV_GLSL_STD_450_U_CLAMP, length, one,
                       sw_edit_scalar(e, c->type, UINT64_C(1) << (width - 1)));
    return emit(c, SPV_OP_I_SUB, c->type, SW_OPERANDS(length, one));
}

static void clamp_index(clamper *c, uint32_t word, const sw_edit_inst *indexed)
{
    sw_editor *e = c->e;
    uint32_t index = c->chain->words[word], count = sw_edit_member_count(e, indexed->id), last;
    c->type = sw_edit_def(e, index)->type;
    uint32_t width = SW_MIN(SW_MAX(width_of(e, c->type), 1), 64);
    uint64_t bits, known_last = SW_MIN(count - UINT64_C(1), sw_low_mask(width - 1));
    if (sw_edit_scalar_bits(e, index, &bits) && (count || !bits)) {
        if (bits > known_last)
            c->chain->words[word] =
                sw_edit_scalar(e, c->type, sw_sign_extend(bits, width) < 0 ? 0 : known_last);
        return;
    }
    if (count)
        last = sw_edit_scalar(e, c->type, known_last);
    else if (indexed->opcode == SPV_OP_TYPE_RUNTIME_ARRAY)
        last = last_of(c, length_at_run_time(c, word), &index);
    else if (indexed->opcode == SPV_OP_TYPE_ARRAY || indexed->opcode == SPV_OP_TYPE_VECTOR_ID_EXT)
        last = last_of(c, indexed->words[3], &index);
    else
        last = last_of(c,
                       emit(c,
                            indexed->opcode == SPV_OP_TYPE_COOPERATIVE_MATRIX_NV
                                ? SPV_OP_COOPERATIVE_MATRIX_LENGTH_NV
                                : SPV_OP_COOPERATIVE_MATRIX_LENGTH_KHR,
                            sw_edit_int_type(e, 32, false), SW_OPERANDS(indexed->id)),
                       &index);
    uint32_t clamped = call_glsl(c, SPV_GLSL_STD_450_S_CLAMP, index, sw_edit_scalar(e, c->type, 0), last);
    sw_edit_pass_on(e, c->chain->words[word], clamped, SPV_DECORATION_NON_UNIFORM);
    c->chain->words[word] = clamped;
}

static void clamp_chain(sw_editor *e, sw_edit_inst *chain)
{
    clamper c = {e, chain, 0};
    uint32_t type = sw_edit_pointee(e, chain->words[3]);
    for (uint32_t word = 4; word < chain->count && type; word++) {
        const sw_edit_inst *indexed = sw_edit_def(e, type);
        uint64_t index;
        sw_edit_scalar_bits(e, chain->words[word], &index);
        type = sw_edit_member_type(e, type, index);
        if (type && indexed->opcode != SPV_OP_TYPE_STRUCT)
            clamp_index(&c, word, indexed);
    }
}

void sw_opt_clamp_accesses(sw_optimiser *o)
{
    sw_editor *e = o->editor;
    const sw_edit_inst *model = e->sections[SW_SECTION_MEMORY_MODEL].first;
    if (!o->is_structured || !model || model->words[1] != SPV_ADDRESSING_MODEL_LOGICAL)
        refuse(e, "kernels or physical addresses");
    if (sw_edit_has_capability(e, SPV_CAPABILITY_VARIABLE_POINTERS_STORAGE_BUFFER) ||
        sw_edit_has_capability(e, SPV_CAPABILITY_UNTYPED_POINTERS_KHR) ||
        sw_edit_has_capability(e, SPV_CAPABILITY_RAW_ACCESS_CHAINS_NV))
        refuse(e, "variable, untyped or raw pointers");
    if (e->has_unknown || o->is_beyond_us)
        refuse(e, "instructions that Seawall does not know");
    sw_edit_settle(e);
    SW_EDIT_EACH_IN_MODULE (inst, e)
        if (sw_opt_is_chain(inst))
            clamp_chain(e, inst);
}
