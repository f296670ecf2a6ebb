/* routines.c - the buffers and functions that instrumenting adds. */
#include "spirv/instrument/instrumenter.h"

enum { RECORD_WORDS = sizeof(sw_access_record) / sizeof(uint32_t) };

static uint32_t word(sw_instrumenter *self, uint32_t value)
{
    return sw_edit_uint(self->editor, value);
}

uint32_t sw_constant_verdict(sw_instrumenter *self, uint32_t first, uint32_t second, uint32_t third)
{
    uint32_t type = sw_words_type(self, 3), words[] = {first, second, third};
    for (unsigned i = 0; i < 3; i++)
        words[i] = word(self, words[i]);
    return sw_edit_declare(self->editor, SPV_OP_CONSTANT_COMPOSITE, type, (sw_operands){words, 3});
}

/* Before SPIR-V 1.4, a vector needs a condition for each component. */
uint32_t sw_put_choice(sw_instrumenter *self, uint32_t condition, uint32_t verdict, uint32_t otherwise)
{
    uint32_t type = sw_edit_vector_type(self->editor, sw_edit_bool_type(self->editor), 3);
    uint32_t conditions = SW_PUT(self, COMPOSITE_CONSTRUCT, type, condition, condition, condition);
    return SW_PUT(self, SELECT, sw_words_type(self, 3), conditions, verdict, otherwise);
}

uint32_t sw_put_is(sw_instrumenter *self, uint32_t verdict, uint32_t error)
{
    uint32_t found = SW_PUT(self, COMPOSITE_EXTRACT, sw_word_type(self), verdict, 0),
             wanted = word(self, error);
    return SW_PUT(self, I_EQUAL, sw_edit_bool_type(self->editor), found, wanted);
}

sw_edit_block *sw_put_block(sw_instrumenter *self, uint32_t label)
{
    self->at =
        sw_edit_end_of(sw_edit_add_block(self->editor, self->at.block->function, self->at.block, label));
    return self->at.block;
}

sw_edit_function *sw_put_function(sw_instrumenter *self, sw_operands signature, uint32_t id)
{
    uint32_t type = sw_edit_declare(self->editor, SPV_OP_TYPE_FUNCTION, 0, signature);
    sw_edit_function *function = sw_edit_add_function(self->editor, type, 0, id);
    self->at = sw_edit_end_of(sw_edit_add_block(self->editor, function, NULL, 0));
    return function;
}

static uint32_t parameter(const sw_edit_function *function, unsigned index)
{
    const sw_edit_inst *inst = function->head.first->next;
    while (index-- > 0)
        inst = inst->next;
    return inst->id;
}

static uint32_t element_type(sw_instrumenter *self, uint32_t binding)
{
    return binding == SW_BINDING_ADDRESSES ? sw_address_type(self) : sw_word_type(self);
}

/* A block whose only member is an array. */
static uint32_t buffer(sw_instrumenter *self, uint32_t binding)
{
    static const char names[][20] = {"seawall_records", "seawall_descriptors", "seawall_addresses"};
    sw_editor *editor = self->editor;
    if (self->buffers[binding])
        return self->buffers[binding];
    if (editor->version < SPV_VERSION(1, 3))
        sw_edit_require_extension(editor, "SPV_KHR_storage_buffer_storage_class");
    uint32_t array = sw_edit_add(editor, SW_SECTION_DECLARATIONS, SPV_OP_TYPE_RUNTIME_ARRAY, 0,
                                 SW_OPERANDS(element_type(self, binding)))
                         ->id;
    sw_edit_decorate(editor, array,
                     SW_OPERANDS(SPV_DECORATION_ARRAY_STRIDE, binding == SW_BINDING_ADDRESSES ? 8 : 4));
    uint32_t block =
        sw_edit_add(editor, SW_SECTION_DECLARATIONS, SPV_OP_TYPE_STRUCT, 0, SW_OPERANDS(array))->id;
    sw_edit_decorate(editor, block, SW_OPERANDS(SPV_DECORATION_BLOCK));
    sw_edit_add(editor, SW_SECTION_ANNOTATIONS, SPV_OP_MEMBER_DECORATE, 0,
                SW_OPERANDS(block, 0, SPV_DECORATION_OFFSET, 0));
    if (binding != SW_BINDING_RECORDS)
        sw_edit_add(editor, SW_SECTION_ANNOTATIONS, SPV_OP_MEMBER_DECORATE, 0,
                    SW_OPERANDS(block, 0, SPV_DECORATION_NON_WRITABLE));
    uint32_t variable = sw_edit_add_global(editor, SPV_STORAGE_CLASS_STORAGE_BUFFER, block);
    sw_edit_decorate(editor, variable, SW_OPERANDS(SPV_DECORATION_DESCRIPTOR_SET, self->options.set));
    sw_edit_decorate(editor, variable, SW_OPERANDS(SPV_DECORATION_BINDING, binding));
    sw_edit_name(editor, variable, names[binding]);
    return self->buffers[binding] = variable;
}

static uint32_t put_element(sw_instrumenter *self, uint32_t binding, uint32_t index)
{
    uint32_t variable = buffer(self, binding), member = word(self, 0);
    uint32_t pointer =
        sw_edit_pointer_type(self->editor, SPV_STORAGE_CLASS_STORAGE_BUFFER, element_type(self, binding));
    return SW_PUT(self, ACCESS_CHAIN, pointer, variable, member, index);
}

static uint32_t put_load(sw_instrumenter *self, uint32_t binding, uint32_t index)
{
    uint32_t pointer = put_element(self, binding, index);
    return SW_PUT(self, LOAD, element_type(self, binding), pointer);
}

static uint32_t put_sum(sw_instrumenter *self, uint32_t a, uint32_t b)
{
    return SW_PUT(self, I_ADD, sw_word_type(self), a, b);
}

static uint32_t put_lookup(sw_instrumenter *self, uint32_t table, uint32_t index)
{
    return put_load(self, SW_BINDING_DESCRIPTORS, put_sum(self, table, index));
}

uint32_t sw_put_descriptor_count(sw_instrumenter *self, uint32_t set, uint32_t binding)
{
    return put_lookup(self, put_lookup(self, word(self, 1), set), binding);
}

static uint32_t put_verdict(sw_instrumenter *self, sw_access_error error, uint32_t first, uint32_t second)
{
    uint32_t code = word(self, error);
    return SW_PUT(self, COMPOSITE_CONSTRUCT, sw_words_type(self, 3), code, first, second);
}

static sw_edit_function *make_descriptor_check(sw_instrumenter *self)
{
    uint32_t number = sw_word_type(self), boolean = sw_edit_bool_type(self->editor), zero = word(self, 0);
    sw_edit_function *function =
        sw_put_function(self, SW_OPERANDS(sw_words_type(self, 3), number, number, number, number), 0);
    uint32_t set = parameter(function, 0), binding = parameter(function, 1), index = parameter(function, 2),
             bound = parameter(function, 3);
    uint32_t in_range = SW_PUT(self, U_LESS_THAN, boolean, index, bound);
    uint32_t verdict = sw_constant_verdict(self, SW_ALL_IS_WELL, 0, 0);
    if (sw_wants_check(self, SW_ACCESS_UNWRITTEN_DESCRIPTOR)) {
        uint32_t flags =
            put_lookup(self, put_lookup(self, put_load(self, SW_BINDING_DESCRIPTORS, zero), set), binding);
        uint32_t place = SW_PUT(self, SELECT, number, in_range, put_sum(self, flags, index), zero);
        uint32_t is_unwritten =
            SW_PUT(self, I_EQUAL, boolean, put_load(self, SW_BINDING_DESCRIPTORS, place), zero);
        verdict = sw_put_choice(self, is_unwritten,
                                put_verdict(self, SW_ACCESS_UNWRITTEN_DESCRIPTOR, index, zero), verdict);
    }
    SW_DO(self, RETURN_VALUE,
          sw_put_choice(self, in_range, verdict,
                        put_verdict(self, SW_ACCESS_INDEX_OUT_OF_RANGE, index, bound)));
    return function;
}

/* A binary search for the last of the table's addresses, from 1 up to `end`, that is not above this one. */
static uint32_t put_search(sw_instrumenter *self, uint32_t address, uint32_t end)
{
    sw_editor *editor = self->editor;
    uint32_t number = sw_word_type(self), boolean = sw_edit_bool_type(editor), one = word(self, 1);
    uint32_t before = sw_edit_label(self->at.block), loop = sw_edit_fresh_id(editor),
             after = sw_edit_fresh_id(editor);
    SW_DO(self, BRANCH, loop);
    sw_put_block(self, loop);
    sw_edit_inst *low = sw_edit_def(editor, SW_PUT(self, PHI, number, one, before));
    sw_edit_inst *high = sw_edit_def(editor, SW_PUT(self, PHI, number, end, before));
    uint32_t middle = SW_PUT(self, SHIFT_RIGHT_LOGICAL, number, put_sum(self, low->id, high->id), one);
    uint32_t is_below =
        SW_PUT(self, U_LESS_THAN, boolean, address, put_load(self, SW_BINDING_ADDRESSES, middle));
    uint32_t new_low = SW_PUT(self, SELECT, number, is_below, low->id, middle);
    uint32_t new_high = SW_PUT(self, SELECT, number, is_below, middle, high->id);
    sw_edit_add_words(editor, low, SW_OPERANDS(new_low, loop));
    sw_edit_add_words(editor, high, SW_OPERANDS(new_high, loop));
    uint32_t goes_on = SW_PUT(self, U_LESS_THAN, boolean, put_sum(self, new_low, one), new_high);
    SW_DO(self, LOOP_MERGE, after, loop, 0);
    SW_DO(self, BRANCH_CONDITIONAL, goes_on, loop, after);
    sw_put_block(self, after);
    return new_low;
}

static sw_edit_function *make_address_check(sw_instrumenter *self)
{
    uint32_t number = sw_word_type(self), wide = sw_address_type(self),
             boolean = sw_edit_bool_type(self->editor);
    sw_edit_function *function = sw_put_function(self, SW_OPERANDS(sw_words_type(self, 3), wide, wide), 0);
    uint32_t address = parameter(function, 0), size = parameter(function, 1);
    uint32_t lengths = SW_PUT(self, U_CONVERT, number, put_load(self, SW_BINDING_ADDRESSES, word(self, 0)));
    uint32_t found = put_search(self, address, lengths);
    uint32_t offset = SW_PUT(self, I_SUB, wide, address, put_load(self, SW_BINDING_ADDRESSES, found));
    uint32_t length = put_load(self, SW_BINDING_ADDRESSES,
                               put_sum(self, lengths, SW_PUT(self, I_SUB, number, found, word(self, 1))));
    uint32_t starts_inside = SW_PUT(self, U_LESS_THAN, boolean, offset, length);
    uint32_t fits = SW_PUT(self, U_LESS_THAN_EQUAL, boolean, size, SW_PUT(self, I_SUB, wide, length, offset));
    uint32_t is_inside = SW_PUT(self, LOGICAL_AND, boolean, starts_inside, fits);
    uint32_t low = SW_PUT(self, U_CONVERT, number, address);
    uint32_t high =
        SW_PUT(self, U_CONVERT, number, SW_PUT(self, SHIFT_RIGHT_LOGICAL, wide, address, word(self, 32)));
    uint32_t stray = put_verdict(self, SW_ACCESS_STRAY_ADDRESS, low, high);
    SW_DO(self, RETURN_VALUE,
          sw_put_choice(self, is_inside, sw_constant_verdict(self, SW_ALL_IS_WELL, 0, 0), stray));
    return function;
}

static void put_record(sw_instrumenter *self, uint32_t position, uint32_t verdict, uint32_t instruction)
{
    uint32_t type = sw_words_type(self, 4);
    self->invocation = sw_edit_add_global(self->editor, SPV_STORAGE_CLASS_PRIVATE, type);
    sw_edit_name(self->editor, self->invocation, "seawall_invocation");
    uint32_t invocation = SW_PUT(self, LOAD, type, self->invocation);
    uint32_t values[RECORD_WORDS] = {word(self, RECORD_WORDS), 0, instruction};
    values[1] = word(self, self->options.shader_id);
    for (uint32_t i = 0; i < 7; i++)
        values[3 + i] =
            SW_PUT(self, COMPOSITE_EXTRACT, sw_word_type(self), i < 4 ? invocation : verdict, i % 4);
    for (uint32_t i = 0; i < RECORD_WORDS; i++)
        SW_DO(self, STORE, put_element(self, SW_BINDING_RECORDS, put_sum(self, position, word(self, 1 + i))),
              values[i]);
}

/* A record that does not fit is counted but not written. */
static sw_edit_function *make_report(sw_instrumenter *self)
{
    sw_editor *editor = self->editor;
    uint32_t number = sw_word_type(self), boolean = sw_edit_bool_type(editor), zero = word(self, 0);
    uint32_t verdict = sw_words_type(self, 3), length = word(self, RECORD_WORDS);
    sw_edit_function *function =
        sw_put_function(self, SW_OPERANDS(sw_edit_void_type(editor), verdict, number), 0);
    uint32_t scope =
        word(self, sw_edit_has_capability(editor, SPV_CAPABILITY_VULKAN_MEMORY_MODEL) ? SPV_SCOPE_QUEUE_FAMILY
                                                                                      : SPV_SCOPE_DEVICE);
    uint32_t position =
        SW_PUT(self, ATOMIC_I_ADD, number, put_element(self, SW_BINDING_RECORDS, zero), scope, zero, length);
    uint32_t room = SW_PUT(self, ARRAY_LENGTH, number, buffer(self, SW_BINDING_RECORDS), 0);
    uint32_t starts_inside = SW_PUT(self, U_LESS_THAN, boolean, position, room);
    uint32_t ends_inside = SW_PUT(self, U_LESS_THAN, boolean, put_sum(self, position, length), room);
    uint32_t fits = SW_PUT(self, LOGICAL_AND, boolean, starts_inside, ends_inside);
    uint32_t write = sw_edit_fresh_id(editor), after = sw_edit_fresh_id(editor);
    SW_DO(self, SELECTION_MERGE, after, 0);
    SW_DO(self, BRANCH_CONDITIONAL, fits, write, after);
    sw_put_block(self, write);
    put_record(self, position, parameter(function, 0), parameter(function, 1));
    SW_DO(self, BRANCH, after);
    sw_put_block(self, after);
    sw_edit_emit(editor, self->at, SPV_OP_RETURN, 0, SW_NO_OPERANDS);
    return function;
}

uint32_t sw_routine_id(sw_instrumenter *self, sw_routine routine)
{
    static const char names[][28] = {"seawall_check_descriptor", "seawall_check_address", "seawall_report"};
    if (!self->routines[routine]) {
        sw_edit_cursor at = self->at;
        const sw_edit_function *function = routine == SW_ROUTINE_CHECK_DESCRIPTOR
                                               ? make_descriptor_check(self)
                                           : routine == SW_ROUTINE_CHECK_ADDRESS ? make_address_check(self)
                                                                                 : make_report(self);
        self->routines[routine] = function->head.first->id;
        sw_edit_name(self->editor, self->routines[routine], names[routine]);
        self->at = at;
    }
    return self->routines[routine];
}
