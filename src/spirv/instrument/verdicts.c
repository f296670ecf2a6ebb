/* verdicts.c - give every descriptor's uses a verdict, and list the accesses that must test one.
 *
 * One sweep does it, as a block comes after those that dominate it. Only phis wait until the end. */
#include "spirv/instrument/instrumenter.h"

typedef struct fact {
    uint32_t verdict;  /* 0 for none */
    uint32_t variable; /* the descriptor's, if only one is possible */
    uint32_t size;     /* of a type: the bytes that an access to it certainly reaches */
    bool is_fixed;     /* of a function: its parameters cannot change */
} fact;

typedef struct tracker {
    sw_instrumenter *self;
    sw_editor *editor;
    fact *facts; /* by the original ids */
    uint32_t fact_count;
    SW_VECTOR(sw_edit_inst *) phis;
} tracker;

static fact *fact_of(const tracker *t, uint32_t id)
{
    return &t->facts[id < t->fact_count ? id : 0];
}

/* Types */

static bool is_array(const sw_edit_inst *type)
{
    return type->opcode == SPV_OP_TYPE_ARRAY || type->opcode == SPV_OP_TYPE_RUNTIME_ARRAY;
}

static bool is_handle(const sw_edit_inst *type)
{
    return type->opcode == SPV_OP_TYPE_IMAGE || type->opcode == SPV_OP_TYPE_SAMPLER ||
           type->opcode == SPV_OP_TYPE_SAMPLED_IMAGE ||
           type->opcode == SPV_OP_TYPE_ACCELERATION_STRUCTURE_KHR || type->opcode == SPV_OP_TYPE_TENSOR_ARM;
}

/* Could the value stand for a descriptor? */
static bool takes_verdict(const tracker *t, uint32_t value)
{
    uint32_t storage = sw_edit_storage(t->editor, value);
    return storage == SPV_STORAGE_CLASS_UNIFORM || storage == SPV_STORAGE_CLASS_STORAGE_BUFFER ||
           storage == SPV_STORAGE_CLASS_UNIFORM_CONSTANT || storage == SPV_STORAGE_CLASS_IMAGE ||
           is_handle(sw_edit_type_of(t->editor, value));
}

/* The array of descriptors that the value points to, or NULL. */
static const sw_edit_inst *descriptor_array(const tracker *t, uint32_t pointer)
{
    const sw_edit_inst *def = sw_edit_def(t->editor, pointer);
    uint32_t pointee = def->opcode == SPV_OP_UNTYPED_VARIABLE_KHR ? sw_edit_word(def, 4)
                                                                  : sw_edit_pointee(t->editor, pointer);
    const sw_edit_inst *type = sw_edit_def(t->editor, pointee);
    if (!is_array(type))
        return NULL;
    uint32_t element = type->words[2];
    return is_handle(sw_edit_def(t->editor, element)) ||
                   sw_edit_find_decoration(t->editor, element, SPV_DECORATION_BLOCK) ||
                   sw_edit_find_decoration(t->editor, element, SPV_DECORATION_BUFFER_BLOCK)
               ? type
               : NULL;
}

/* From the start of the first to the end of the last. */
static uint64_t row_size(uint32_t count, uint64_t stride, uint64_t last)
{
    return (SW_MAX(count, 1) - 1) * stride + last;
}

static uint64_t member_size(const tracker *t, const sw_edit_inst *type, uint32_t index)
{
    const sw_edit_inst *member = sw_edit_def(t->editor, type->words[2 + index]);
    if (member->opcode != SPV_OP_TYPE_MATRIX)
        return member->opcode == SPV_OP_NOP || sw_is_physical_pointer(member) ? sizeof(uint64_t)
                                                                              : fact_of(t, member->id)->size;
    const sw_edit_inst *stride =
        sw_edit_find_member_decoration(t->editor, type->id, index, SPV_DECORATION_MATRIX_STRIDE);
    bool by_rows = sw_edit_find_member_decoration(t->editor, type->id, index, SPV_DECORATION_ROW_MAJOR);
    uint32_t lines = sw_edit_member_count(t->editor, by_rows ? member->words[2] : member->id);
    return row_size(lines, stride ? stride->words[4] : 0, fact_of(t, member->id)->size / SW_MAX(lines, 1));
}

static uint64_t struct_size(const tracker *t, const sw_edit_inst *type)
{
    uint32_t last = 0, start = 0;
    SW_EDIT_EACH_NOTE (note, t->editor, type->id)
        if (note->opcode == SPV_OP_MEMBER_DECORATE && note->words[3] == SPV_DECORATION_OFFSET &&
            note->words[4] >= start) {
            last = note->words[2];
            start = note->words[4];
        }
    return type->count > 2 ? start + member_size(t, type, last) : 0;
}

/* Where a stride or a length is not known here, it is the least that it could be. */
static uint64_t type_size(const tracker *t, const sw_edit_inst *type)
{
    uint32_t count = sw_edit_member_count(t->editor, type->id);
    const sw_edit_inst *stride;
    switch (type->opcode) {
    case SPV_OP_TYPE_INT:
    case SPV_OP_TYPE_FLOAT: return type->words[2] / 8;
    case SPV_OP_TYPE_POINTER:
    case SPV_OP_TYPE_UNTYPED_POINTER_KHR: return sizeof(uint64_t);
    case SPV_OP_TYPE_VECTOR:
    case SPV_OP_TYPE_MATRIX: return (uint64_t)count * fact_of(t, type->words[2])->size;
    case SPV_OP_TYPE_ARRAY:
        stride = sw_edit_find_decoration(t->editor, type->id, SPV_DECORATION_ARRAY_STRIDE);
        return row_size(count, stride ? stride->words[3] : 0, fact_of(t, type->words[2])->size);
    case SPV_OP_TYPE_STRUCT: return struct_size(t, type);
    default: return 0;
    }
}

/* Verdicts */

static uint32_t put_descriptor_check(const tracker *t, uint32_t set, uint32_t binding, uint32_t index,
                                     uint32_t bound)
{
    uint32_t check = sw_routine_id(t->self, SW_ROUTINE_CHECK_DESCRIPTOR);
    return SW_PUT(t->self, FUNCTION_CALL, sw_words_type(t->self, 3), check, set, binding, index, bound);
}

static bool find_binding(const tracker *t, uint32_t variable, uint32_t *set, uint32_t *binding)
{
    const sw_edit_inst *def = sw_edit_def(t->editor, variable);
    if (!sw_spirv_is_variable(def->opcode) || !takes_verdict(t, variable))
        return false;
    const sw_edit_inst *of_set = sw_edit_find_decoration(t->editor, variable, SPV_DECORATION_DESCRIPTOR_SET);
    const sw_edit_inst *of_binding = sw_edit_find_decoration(t->editor, variable, SPV_DECORATION_BINDING);
    *set = of_set ? of_set->words[3] : 0;
    *binding = of_binding ? of_binding->words[3] : 0;
    return of_set && of_binding;
}

/* 0 if nothing can be wrong. A variable has no place in a function, so its verdict is made at each use. */
static uint32_t put_verdict_of(const tracker *t, uint32_t value)
{
    uint32_t set, binding;
    if (fact_of(t, value)->variable != value || !find_binding(t, value, &set, &binding))
        return fact_of(t, value)->verdict;
    if (descriptor_array(t, value))
        return sw_constant_verdict(t->self, SW_ALL_IS_WELL, set, binding);
    if (!sw_wants_check(t->self, SW_ACCESS_UNWRITTEN_DESCRIPTOR))
        return 0;
    uint32_t words[] = {set, binding, 0, 1};
    for (size_t i = 0; i < SW_COUNT_OF(words); i++)
        words[i] = sw_edit_uint(t->editor, words[i]);
    return put_descriptor_check(t, words[0], words[1], words[2], words[3]);
}

static uint32_t put_some_verdict_of(const tracker *t, uint32_t value)
{
    uint32_t verdict = put_verdict_of(t, value);
    return verdict ? verdict : sw_constant_verdict(t->self, SW_ALL_IS_WELL, 0, 0);
}

static uint32_t put_first_error(const tracker *t, uint32_t one, uint32_t other)
{
    if (!one || !other)
        return one ? one : other;
    return sw_put_choice(t->self, sw_put_is(t->self, one, SW_ALL_IS_WELL), other, one);
}

/* An index is signed. One that 32 bits cannot hold becomes the largest word. */
static uint32_t put_word(const tracker *t, uint32_t integer)
{
    const sw_edit_inst *type = sw_edit_type_of(t->editor, integer);
    uint32_t wanted = sw_word_type(t->self), width = type->words[2];
    if (width == 32)
        return type->id == wanted ? integer : SW_PUT(t->self, BITCAST, wanted, integer);
    uint32_t converted = SW_PUT(t->self, S_CONVERT, wanted, integer);
    if (width < 32)
        return converted;
    uint32_t most = sw_edit_scalar(t->editor, type->id, UINT32_MAX);
    uint32_t fits = SW_PUT(t->self, U_LESS_THAN, sw_edit_bool_type(t->editor), integer, most);
    return SW_PUT(t->self, SELECT, wanted, fits, converted, sw_edit_uint(t->editor, UINT32_MAX));
}

/* A bad index also becomes 0, since a descriptor may be fetched long before it is used. */
static uint32_t put_element_verdict(const tracker *t, sw_edit_inst *chain, uint32_t index_word,
                                    const sw_edit_inst *array, uint32_t of_array)
{
    sw_instrumenter *self = t->self;
    const sw_edit_inst *index = sw_edit_def(t->editor, chain->words[index_word]);
    uint64_t known;
    if (!sw_wants_check(self, SW_ACCESS_UNWRITTEN_DESCRIPTOR) &&
        sw_edit_scalar_bits(t->editor, index->id, &known) &&
        known < sw_edit_member_count(t->editor, array->id))
        return 0;
    uint32_t set = SW_PUT(self, COMPOSITE_EXTRACT, sw_word_type(self), of_array, 1);
    uint32_t binding = SW_PUT(self, COMPOSITE_EXTRACT, sw_word_type(self), of_array, 2);
    uint32_t bound = array->opcode == SPV_OP_TYPE_ARRAY ? put_word(t, array->words[3])
                                                        : sw_put_descriptor_count(self, set, binding);
    uint32_t verdict = put_descriptor_check(t, set, binding, put_word(t, index->id), bound);
    if (index->block->function) {
        uint32_t is_outside = sw_put_is(self, verdict, SW_ACCESS_INDEX_OUT_OF_RANGE);
        uint32_t safe = SW_PUT(self, SELECT, index->type, is_outside,
                               sw_edit_scalar(t->editor, index->type, 0), index->id);
        sw_edit_pass_on(t->editor, index->id, safe, SPV_DECORATION_NON_UNIFORM);
        chain->words[index_word] = safe;
    }
    return verdict;
}

static void derive(const tracker *t, const sw_edit_inst *inst, uint32_t from, uint32_t verdict)
{
    *fact_of(t, inst->id) = (fact){.verdict = verdict, .variable = fact_of(t, from)->variable};
}

static void follow_chain(const tracker *t, sw_edit_inst *chain, uint32_t base_word, uint32_t index_word)
{
    uint32_t base = chain->words[base_word], verdict = put_verdict_of(t, base);
    const sw_edit_inst *array = verdict && index_word < chain->count ? descriptor_array(t, base) : NULL;
    derive(t, chain, base, array ? put_element_verdict(t, chain, index_word, array, verdict) : verdict);
}

static void join(const tracker *t, const sw_edit_inst *inst, uint32_t one, uint32_t other, uint32_t verdict)
{
    derive(t, inst, fact_of(t, one)->variable == fact_of(t, other)->variable ? one : 0, verdict);
}

/* The way of any extension's instruction. It cannot be skipped as an access is, since its result has no zero.
 */
static bool follow_operands(const tracker *t, const sw_edit_inst *inst)
{
    uint32_t from = 0, verdict = 0;
    SW_EDIT_EACH_REFERENCE (word, inst) {
        uint32_t own = put_verdict_of(t, inst->words[word]);
        from = verdict ? (own ? 0 : from) : inst->words[word];
        verdict = put_first_error(t, verdict, own);
    }
    if (verdict)
        derive(t, inst, from, verdict);
    return verdict != 0;
}

/* Does the instruction only make one stand-in for a descriptor from others? Then it gets their verdict. */
static bool follow(tracker *t, sw_edit_inst *inst)
{
    const uint32_t *words = inst->words;
    uint32_t first;
    if (!inst->id || !takes_verdict(t, inst->id))
        return false;
    switch (inst->opcode) {
    case SPV_OP_ACCESS_CHAIN:
    case SPV_OP_IN_BOUNDS_ACCESS_CHAIN: follow_chain(t, inst, 3, 4); return true;
    case SPV_OP_PTR_ACCESS_CHAIN:
    case SPV_OP_IN_BOUNDS_PTR_ACCESS_CHAIN: follow_chain(t, inst, 3, 5); return true;
    case SPV_OP_UNTYPED_ACCESS_CHAIN_KHR:
    case SPV_OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN_KHR: follow_chain(t, inst, 4, 5); return true;
    case SPV_OP_UNTYPED_PTR_ACCESS_CHAIN_KHR:
    case SPV_OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN_KHR: follow_chain(t, inst, 4, 6); return true;
    case SPV_OP_LOAD:
    case SPV_OP_COPY_OBJECT:
    case SPV_OP_BITCAST:
    case SPV_OP_IMAGE:
    case SPV_OP_IMAGE_TEXEL_POINTER: derive(t, inst, words[3], put_verdict_of(t, words[3])); return true;
    case SPV_OP_SAMPLED_IMAGE:
        first = put_verdict_of(t, words[3]);
        join(t, inst, words[3], words[4], put_first_error(t, first, put_verdict_of(t, words[4])));
        return true;
    case SPV_OP_SELECT:
        first = put_some_verdict_of(t, words[4]);
        join(t, inst, words[4], words[5],
             sw_put_choice(t->self, words[3], first, put_some_verdict_of(t, words[5])));
        return true;
    case SPV_OP_PHI:
        derive(
            t, inst, 0,
            sw_edit_emit(t->editor, t->self->at, SPV_OP_PHI, sw_words_type(t->self, 3), SW_NO_OPERANDS)->id);
        SW_PUSH(t->self->arena, &t->phis, inst);
        return true;
    case SPV_OP_FUNCTION_CALL: return false;
    default: return follow_operands(t, inst);
    }
}

static void finish_phi(const tracker *t, const sw_edit_inst *phi)
{
    for (uint32_t word = 3; word + 1 < phi->count; word += 2) {
        t->self->at = sw_edit_bottom_of(sw_edit_block_named(t->editor, phi->words[word + 1]));
        uint32_t verdict = put_some_verdict_of(t, phi->words[word]);
        sw_edit_add_words(t->editor, sw_edit_def(t->editor, fact_of(t, phi->id)->verdict),
                          SW_OPERANDS(verdict, phi->words[word + 1]));
    }
}

/* Calls */

static void add_parameters(const tracker *t, sw_edit_function *function)
{
    sw_edit_inst *head = function->head.first, *last = function->head.last;
    const sw_edit_inst *type = sw_edit_def(t->editor, head->words[4]);
    sw_ids signature = {type->words + 2, type->count - 2U, 0};
    t->self->at = sw_edit_end_of(&function->head);
    for (const sw_edit_inst *parameter = head; parameter != last;) {
        parameter = parameter->next;
        if (parameter->opcode != SPV_OP_FUNCTION_PARAMETER || !takes_verdict(t, parameter->id))
            continue;
        SW_PUSH(t->self->arena, &signature, sw_words_type(t->self, 3));
        derive(t, parameter, 0,
               sw_edit_emit(t->editor, t->self->at, SPV_OP_FUNCTION_PARAMETER, SW_LAST(&signature),
                            SW_NO_OPERANDS)
                   ->id);
    }
    if (signature.capacity > 0)
        head->words[4] = sw_edit_declare(t->editor, SPV_OP_TYPE_FUNCTION, 0, SW_OPERANDS_IN(signature));
}

static void add_arguments(const tracker *t, sw_edit_inst *call)
{
    for (uint32_t word = 4, count = call->count; word < count; word++)
        if (takes_verdict(t, call->words[word]))
            sw_edit_add_words(t->editor, call, SW_OPERANDS(put_some_verdict_of(t, call->words[word])));
}

/* Those that others link with, or that an instruction other than a call takes. */
static void find_fixed_functions(const tracker *t)
{
    SW_EDIT_EACH (function, t->editor) {
        uint32_t id = function->head.first->id;
        fact_of(t, id)->is_fixed |=
            !function->first || sw_edit_find_decoration(t->editor, id, SPV_DECORATION_LINKAGE_ATTRIBUTES);
        SW_EDIT_EACH_IN_FUNCTION (inst, function)
            SW_EDIT_EACH_REFERENCE (word, inst)
                if (inst->opcode != SPV_OP_FUNCTION_CALL && !sw_edit_is_debug_info(inst) &&
                    sw_edit_function_named(t->editor, inst->words[word]))
                    fact_of(t, inst->words[word])->is_fixed = true;
    }
}

/* Accesses */

typedef enum use { IGNORES, HANDS_ON, TOUCHES } use;

static use use_of(const sw_edit_inst *inst, uint32_t word)
{
    switch (inst->opcode) {
    case SPV_OP_STORE: return word == 1 ? TOUCHES : HANDS_ON;
    case SPV_OP_RETURN_VALUE:
    case SPV_OP_FUNCTION_CALL:
    case SPV_OP_COMPOSITE_CONSTRUCT:
    case SPV_OP_COMPOSITE_INSERT:
    case SPV_OP_VARIABLE: return HANDS_ON;
    case SPV_OP_EXT_INST:
    case SPV_OP_EXT_INST_WITH_FORWARD_REFS_KHR: return inst->set == SPV_SET_GLSL_STD_450 ? TOUCHES : IGNORES;
    case SPV_OP_PTR_EQUAL:
    case SPV_OP_PTR_NOT_EQUAL:
    case SPV_OP_PTR_DIFF:
    case SPV_OP_CONVERT_PTR_TO_U:
    case SPV_OP_BITCAST:
    case SPV_OP_COPY_OBJECT:
    case SPV_OP_PHI:
    case SPV_OP_SELECT: return IGNORES;
    default: return TOUCHES;
    }
}

/* An access through an untyped pointer is as large as its value. */
static uint32_t put_address_verdict(const tracker *t, const sw_edit_inst *inst, uint32_t pointer)
{
    uint32_t type = sw_edit_pointee(t->editor, pointer), wide = sw_address_type(t->self);
    if (!type)
        type = inst->opcode == SPV_OP_STORE ? sw_edit_def(t->editor, inst->words[2])->type : inst->type;
    uint32_t check = sw_routine_id(t->self, SW_ROUTINE_CHECK_ADDRESS),
             size = sw_edit_scalar(t->editor, wide, fact_of(t, type)->size);
    uint32_t address = SW_PUT(t->self, CONVERT_PTR_TO_U, wide, pointer);
    return SW_PUT(t->self, FUNCTION_CALL, sw_words_type(t->self, 3), check, address, size);
}

static void note_access(const tracker *t, sw_edit_inst *inst)
{
    /* Arithmetic on a buffer's address gives a pointer; of accesses, only a load can. */
    bool is_arithmetic =
        inst->opcode != SPV_OP_LOAD && sw_is_physical_pointer(sw_edit_def(t->editor, inst->type));
    sw_spirv_access access = {.inst = inst, .is_escape = true};
    SW_EDIT_EACH_REFERENCE (word, inst) {
        uint32_t value = inst->words[word], verdict = 0;
        use how = use_of(inst, word);
        if (!sw_is_physical_pointer(sw_edit_type_of(t->editor, value)))
            verdict = how == IGNORES || descriptor_array(t, value) ? 0 : put_verdict_of(t, value);
        else if (how == TOUCHES && !is_arithmetic && sw_wants_check(t->self, SW_ACCESS_STRAY_ADDRESS))
            verdict = put_address_verdict(t, inst, value);
        if (!verdict)
            continue;
        access.variable = access.verdict ? 0 : fact_of(t, value)->variable;
        access.verdict = put_first_error(t, access.verdict, verdict);
        access.is_escape &= how == HANDS_ON;
    }
    if (access.verdict)
        SW_PUSH(t->self->arena, &t->self->accesses, access);
}

static void visit(tracker *t, sw_edit_inst *inst, bool checks_descriptors)
{
    t->self->at = sw_edit_before(inst);
    if (inst->opcode == SPV_OP_VARIABLE || (checks_descriptors && follow(t, inst)))
        return;
    if (checks_descriptors && inst->opcode == SPV_OP_FUNCTION_CALL && !fact_of(t, inst->words[3])->is_fixed)
        add_arguments(t, inst);
    else
        note_access(t, inst);
}

void sw_instrument_find(sw_instrumenter *self)
{
    sw_editor *editor = self->editor;
    tracker t = {self, editor, SW_NEW(self->arena, fact, editor->ids.count), editor->ids.count, {0}};
    bool checks_descriptors = false;
    SW_EDIT_EACH (inst, &editor->sections[SW_SECTION_DECLARATIONS]) {
        uint32_t set, binding;
        uint64_t size = type_size(&t, inst);
        fact_of(&t, inst->id)->size = (uint32_t)SW_MIN(size, UINT32_MAX);
        if (sw_wants_check(self, SW_ACCESS_INDEX_OUT_OF_RANGE) &&
            find_binding(&t, inst->id, &set, &binding)) {
            fact_of(&t, inst->id)->variable = inst->id;
            checks_descriptors = true;
        }
    }
    find_fixed_functions(&t);
    SW_EDIT_EACH (function, editor)
        if (checks_descriptors && !fact_of(&t, function->head.first->id)->is_fixed)
            add_parameters(&t, function);
    SW_EDIT_EACH (function, editor)
        if (sw_edit_origin(editor, function->head.first))
            SW_EDIT_EACH_IN_FUNCTION (inst, function)
                visit(&t, inst, checks_descriptors);
    SW_EACH (phi, &t.phis)
        finish_phi(&t, *phi);
}
