/* constants.c - constants, and the caller's values for those that can be specialised. */
#include "front/spirv/reader.h"
#include "spirv/numbers.h"

static const sw_specialisation *find_specialisation(const spv_reader *reader)
{
    const sw_spirv_decoration *id = decoration_of(reader, reader->inst->id, SPV_DECORATION_SPEC_ID);
    const sw_compile_options *options = reader->options;
    for (size_t i = options->specialisation_count; id && i-- > 0;)
        if (options->specialisations[i].id == id->value)
            return &options->specialisations[i];
    return NULL;
}

static bool read_literal(const spv_form *form, const char *text, uint64_t *bits)
{
    if (form->part == SW_TYPE_I1) {
        *bits = strcmp(text, "true") == 0 || strcmp(text, "1") == 0;
        return *bits || strcmp(text, "false") == 0 || strcmp(text, "0") == 0;
    }
    sw_spirv_number_type type = sw_spirv_declared_number_type(form->inst->words, form->inst->count);
    if (type.kind == SW_SPIRV_UNSIGNED && text[0] == '-') /* a kernel's integers have no sign */
        type.kind = SW_SPIRV_SIGNED;
    return sw_spirv_read_number(sw_string_of(text), type, bits) == SW_SPIRV_READ;
}

static uint64_t specialised(spv_reader *reader, uint64_t bits)
{
    const sw_specialisation *given = find_specialisation(reader);
    const spv_form *form = result_form(reader);
    if (given && !given->text)
        return form->part == SW_TYPE_I1 ? given->bits != 0 : given->bits;
    if (given && !read_literal(form, given->text, &bits))
        sw_fail(reader->context, SW_INVALID_USAGE, SW_NOWHERE,
                "specialisation constant %u is %s%s, which `%s` is not", given->id,
                form->part == SW_TYPE_I1 ? "true or false" : "an ",
                form->part == SW_TYPE_I1 ? "" : sw_type_table[form->part].text, given->text);
    return bits;
}

static void read_scalar(spv_reader *reader, uint64_t bits)
{
    sw_value *result = sw_spv_new_result(reader);
    result[0] = constant(reader, result_form(reader)->part, specialised(reader, bits));
}

void sw_spv_fill(spv_reader *reader, const spv_form *form, bool is_null, sw_value *parts)
{
    spv_leaves leaves = sw_spv_leaves(reader, (spv_view){.form = form});
    SW_EACH (leaf, &leaves)
        *parts++ =
            is_null ? constant(reader, leaf->held, sw_is_pointer(leaf->held) ? sw_null_bits(leaf->held) : 0)
                    : sw_undefined(reader->builder->function, leaf->held);
}

static void read_filler(spv_reader *reader, bool is_null)
{
    sw_spv_fill(reader, result_form(reader), is_null, sw_spv_new_result(reader));
}

/* It is read as the instruction that it names. */
static void read_operation(spv_reader *reader)
{
    spv_inst *original = reader->inst;
    if (original->words[3] == SPV_OP_F_CONVERT && reader->has_mixed_float_modes)
        sw_spv_refuse(reader, "a specialised OpFConvert is not supported while entry points differ in their "
                              "float controls: compile one at a time");
    sw_spirv_inst operation = *original;
    operation.opcode = (uint16_t)original->words[3];
    operation.count--;
    operation.words++; /* so the operands are where they would be; the type and result are not read there */
    operation.kinds++;
    reader->inst = &operation;
    sw_spv_read_instruction(reader);
    reader->inst = original;
}

bool sw_spv_read_constant(spv_reader *reader)
{
    switch (reader->inst->opcode) {
    case SPV_OP_CONSTANT_TRUE:
    case SPV_OP_SPEC_CONSTANT_TRUE: read_scalar(reader, 1); return true;
    case SPV_OP_CONSTANT_FALSE:
    case SPV_OP_SPEC_CONSTANT_FALSE: read_scalar(reader, 0); return true;
    case SPV_OP_CONSTANT:
    case SPV_OP_SPEC_CONSTANT:
        read_scalar(reader, (uint64_t)word_at(reader, 4) << 32 | word_at(reader, 3));
        return true;
    case SPV_OP_CONSTANT_NULL: read_filler(reader, true); return true;
    case SPV_OP_POISON_KHR:
    case SPV_OP_UNDEF: read_filler(reader, false); return true;
    case SPV_OP_SPEC_CONSTANT_OP: read_operation(reader); return true;
    default: return false;
    }
}
