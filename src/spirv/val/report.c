/* report.c - recording errors, and the words for ids, types and stages in them. */
#include <stdarg.h>

#include "spirv/print.h"
#include "spirv/val/frame.h"

enum { MOST_ERRORS = 1000, DEEPEST_DESCRIPTION = 3 };

bool sw_is_faulty(const sw_validator *v, val_inst *inst)
{
    const sw_reports *reports = v->reports;
    if (!reports->errors.count)
        return false;
    if (sw_bits_has(reports->faulty, sw_spirv_number(v->module, inst)))
        return true;
    for (uint32_t word = 1; word < inst->count; word++)
        if (sw_spirv_is_reference(inst->kinds[word]) &&
            sw_bits_has(reports->faulty, sw_spirv_def_number(v->module, inst->words[word])))
            return true;
    return false;
}

bool sw_report(sw_validator *v, val_inst *inst, const char *rule, const char *format, ...)
{
    sw_reports *reports = v->reports;
    uint32_t number = inst ? sw_spirv_number(v->module, inst) : 0;
    if (number) {
        bool follows_from_another = sw_is_faulty(v, inst);
        sw_bits_add(reports->faulty, number);
        if (follows_from_another)
            return false;
    }
    if (reports->errors.count == MOST_ERRORS) {
        reports->omitted++;
        return false;
    }
    sw_buffer message = {.arena = &v->arena->context->results};
    va_list arguments;
    va_start(arguments, format);
    sw_print_list(&message, format, arguments);
    va_end(arguments);
    SW_PUSH(v->arena, &reports->errors,
            (sw_error){number, v->vulkan ? rule : NULL, sw_buffer_text(&message)});
    return false;
}

bool sw_is_first_want(sw_validator *v, val_inst *inst, uint64_t key)
{
    bool first = !sw_is_faulty(v, inst) && !(*sw_map_slot(&v->reports->missing, key))++;
    if (!first)
        sw_bits_add(v->reports->faulty, sw_spirv_number(v->module, inst));
    return first;
}

static sw_spirv_printer printer_to(sw_validator *v, sw_buffer *out)
{
    sw_reports *reports = v->reports;
    if (!reports->names && reports->assembly)
        reports->names =
            sw_spirv_given_names(v->arena, reports->assembly->names.items, reports->assembly->names.count);
    else if (!reports->names)
        reports->names = sw_spirv_name_ids(v->arena, v->module);
    return (sw_spirv_printer){.out = out, .module = v->module, .names = reports->names};
}

const char *sw_show_id(sw_validator *v, uint32_t id)
{
    sw_buffer text = {.arena = v->arena};
    sw_spirv_printer printer = printer_to(v, &text);
    sw_append_text(&text, "%");
    sw_spirv_print_name(&printer, id);
    return sw_buffer_text(&text);
}

const char *sw_show_instruction(sw_validator *v, val_inst *inst)
{
    sw_buffer text = {.arena = v->arena};
    sw_spirv_printer printer = printer_to(v, &text);
    sw_spirv_print_inst(&printer, inst, 0);
    return sw_buffer_text(&text);
}

static const char *article_for_width(uint32_t width)
{
    return width == 8 || width == 11 || width == 18 || width / 10 == 8 ? "an " : "a ";
}

static void print_scalar(sw_buffer *text, val_type *type, bool plural)
{
    if (is_bool(type))
        sw_append_text(text, plural ? "Boolean" : "a Boolean");
    else if (is_float(type) && type->inst->count > 3)
        sw_print(text, "%s%s float", plural ? "" : "a ",
                 sw_spirv_enumerant_name(SPV_KIND_FP_ENCODING, type->inst->words[3]));
    else
        sw_print(text, "%s%u-bit %s", plural ? "" : article_for_width(type->width), type->width,
                 is_float(type)    ? "float"
                 : type->is_signed ? "signed integer"
                                   : "unsigned integer");
    sw_append_text(text, plural ? "s" : "");
}

/* Prints the outermost layer. Returns whether its element should follow, and sets whether there are several.
 */
static bool print_layer(sw_buffer *text, val_type *type, bool *plural)
{
    if (type->opcode == SPV_OP_TYPE_POINTER) {
        sw_print(text, *plural ? "%s pointers to " : "a pointer in %s to ",
                 sw_spirv_enumerant_name(SPV_KIND_STORAGE_CLASS, type->storage));
        return true;
    }
    if (is_vector(type))
        sw_append_text(text, *plural ? "vectors of " : "a vector of ");
    else if (is_matrix(type))
        sw_append_text(text, *plural ? "matrices of " : "a matrix of ");
    else if (type->opcode == SPV_OP_TYPE_ARRAY)
        sw_append_text(text, *plural ? "arrays of " : "an array of ");
    else if (type->opcode == SPV_OP_TYPE_RUNTIME_ARRAY)
        sw_append_text(text, *plural ? "runtime arrays of " : "a runtime array of ");
    else
        return false;
    if (type->count)
        sw_print(text, "%u ", type->count);
    *plural = true;
    return true;
}

const char *sw_show_type(sw_validator *v, val_type *type)
{
    sw_buffer text = {.arena = v->arena};
    bool plural = false;
    for (unsigned depth = 0; depth < DEEPEST_DESCRIPTION && print_layer(&text, type, &plural); depth++)
        type = type->element;
    if (is_scalar(type))
        print_scalar(&text, type, plural);
    else if (!type->id)
        sw_append_text(&text, "no type");
    else if (type->opcode == SPV_OP_TYPE_VOID)
        sw_append_text(&text, "void");
    else
        sw_print(&text, "the %s %s", is_struct(type) ? "structure" : sw_spirv_opcode_name(type->opcode),
                 sw_show_id(v, type->id));
    return sw_buffer_text(&text);
}

const char *sw_show_stages(sw_validator *v, sw_stages stages)
{
    sw_buffer text = {.arena = v->arena};
    size_t index = 0;
    for (sw_stages rest = stages; rest; rest &= rest - 1)
        sw_print(&text, "%s%s", sw_list_separator(index++, sw_bit_count(stages)),
                 sw_spirv_enumerant_name(SPV_KIND_EXECUTION_MODEL, sw_spirv_model_of(rest)));
    return sw_buffer_text(&text);
}
