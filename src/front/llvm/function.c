/* function.c - a function's parameters, a kernel's signature, and the loop over a body's blocks. */
#include "base/buffer.h"
#include "front/llvm/reader.h"

enum { MOST_LINES_EXPECTED = 1 << 16 };

static void list_part_types(llvm_reader *reader, const llvm_type *type, sw_types *list)
{
    for (uint32_t i = 0; type->lane && i < type->part_count; i++)
        SW_PUSH(reader->module->arena, list, type->lane->part);
    for (uint32_t i = 0; !type->lane && type->part_count && i < type->count; i++)
        list_part_types(reader, member_of(type, i).type, list);
}

static bool is_passed_in_memory(const llvm_parameter *parameter)
{
    return parameter->by_value || parameter->by_reference;
}

static uint32_t alignment_of_pointee(const llvm_parameter *parameter)
{
    return parameter->alignment ? parameter->alignment : parameter->pointee->alignment;
}

static void add_to_signature(llvm_reader *reader, const llvm_parameter *source, sw_signature *signature)
{
    sw_arena *arena = reader->module->arena;
    const llvm_type *type = is_passed_in_memory(source) ? source->pointee : source->type;
    const llvm_type unpadded = {.kind = KIND_POINTER, .part = type->part, .size = 4, .alignment = 4};
    if (is_padded(type) && !is_passed_in_memory(source))
        type = &unpadded;
    uint32_t alignment = is_passed_in_memory(source) ? alignment_of_pointee(source) : type->alignment;
    uint64_t offset = sw_align_up(signature->size, alignment), number;
    if (offset + type->size > SW_LARGEST_ARGUMENTS)
        sw_llvm_refuse(reader, "more than 1 MiB of kernel arguments is not supported");
    sw_parameter parameter = {.offset = (uint32_t)offset, .size = (uint32_t)type->size};
    if (source->name.kind != TOKEN_END && !sw_llvm_token_number(&source->name, &number))
        parameter.name = sw_copy_string(arena, token_text(&source->name));
    if (type->kind == KIND_POINTER && !is_passed_in_memory(source) && type->part != SW_TYPE_PRIVATE_POINTER) {
        parameter.space = sw_pointer_space(type->part);
        parameter.kind = parameter.space == SW_SPACE_WORKGROUP ? SW_PARAMETER_WORKGROUP : SW_PARAMETER_BUFFER;
        parameter.pointee_alignment = SW_MAX(source->alignment, 1);
        parameter.is_restrict = source->is_restrict;
        parameter.is_read_only = source->is_read_only;
    }
    SW_PUSH(arena, &signature->parameters, parameter);
    signature->size = parameter.offset + parameter.size;
    signature->alignment = SW_MAX(signature->alignment, alignment);
}

static void name_parameters(llvm_reader *reader, uint32_t node, sw_signature *signature, size_t field)
{
    llvm_lexer lexer;
    if (!sw_llvm_open_node(reader, node, &lexer))
        return;
    SW_EACH (parameter, &signature->parameters) {
        if (!take_token(&lexer, '!') || !at_token(&lexer, TOKEN_STRING))
            return;
        *(const char **)((char *)parameter + field) =
            sw_copy_string(reader->module->arena, token_text(&lexer.token));
        sw_llvm_advance(&lexer);
        take_token(&lexer, ',');
    }
}

static void read_required_size(llvm_reader *reader, uint32_t node, sw_signature *signature)
{
    llvm_lexer lexer;
    if (!sw_llvm_open_node(reader, node, &lexer))
        return;
    uint64_t product = 1;
    reader->place = lexer.token.place;
    for (unsigned i = 0; i < 3; i++) {
        sw_llvm_read_type(reader->types, &lexer);
        uint64_t size = sw_llvm_read_count(&lexer, "a workgroup's size");
        if (i < 2 && at_token(&lexer, '}'))
            sw_llvm_refuse(reader, "a required workgroup size of fewer than three numbers is not supported");
        expect_mark(&lexer, i < 2 ? ',' : '}');
        if (size == 0)
            fail_here(reader, "a required workgroup size cannot be 0");
        product *= signature->required_size[i] = (uint32_t)SW_MIN(size, SW_LARGEST_WORKGROUP + 1);
    }
    if (product > SW_LARGEST_WORKGROUP)
        sw_llvm_refuse(reader, "a workgroup of more than %d work-items is not supported",
                       SW_LARGEST_WORKGROUP);
    signature->max_workgroup_size = (uint32_t)product;
}

void sw_llvm_declare_function(llvm_reader *reader, llvm_symbol *symbol)
{
    sw_function *function =
        sw_add_function(reader->module, sw_copy_string(reader->module->arena, token_text(&symbol->name)));
    sw_signature *signature = &function->signature;
    function->place = symbol->name.place;
    function->is_kernel = symbol->is_kernel && symbol->has_body;
    function->is_exported = symbol->is_exported;
    sw_llvm_apply_attributes(reader, symbol, function);
    if (symbol->type != sw_llvm_basic_type(reader->types, BASIC_VOID)) {
        require(reader, !symbol->is_kernel, symbol->type, "void as a kernel's result");
        list_part_types(reader, holdable(reader, symbol->type), &function->result_types);
    }
    SW_EACH (parameter, &symbol->parameters) {
        reader->place = parameter->name.place;
        holdable(reader, parameter->type);
        if (is_passed_in_memory(parameter) &&
            (parameter->type->kind != KIND_POINTER || !parameter->pointee ||
             !sw_llvm_lay_out(reader->types, parameter->pointee, reader->place)))
            fail_here(reader, "byval and byref need a pointer, and a type that has a size");
        if (function->is_kernel)
            add_to_signature(reader, parameter, signature);
        else
            list_part_types(reader, parameter->type, &function->parameter_types);
    }
    if (symbol->is_variadic)
        sw_llvm_refuse(reader, "a function with a variable number of arguments is not supported");
    if (!function->is_kernel)
        return;
    signature->alignment = SW_MAX(signature->alignment, 4);
    name_parameters(reader, symbol->attachments.argument_names, signature, offsetof(sw_parameter, name));
    name_parameters(reader, symbol->attachments.argument_types, signature, offsetof(sw_parameter, type_name));
    name_parameters(reader, symbol->attachments.argument_qualifiers, signature,
                    offsetof(sw_parameter, qualifiers));
    read_required_size(reader, symbol->attachments.required_size, signature);
}

const char *sw_llvm_callable_name(llvm_reader *reader, const llvm_symbol *kernel)
{
    sw_buffer name = {.arena = reader->module->arena};
    sw_print(&name, "%.*s.called", SW_STRING_ARGS(token_text(&kernel->name)));
    return sw_buffer_text(&name);
}

/* OpenCL lets a kernel call another, so that one's body is read a second time. */
llvm_symbol *sw_llvm_callable_copy(llvm_reader *reader, llvm_symbol *kernel)
{
    sw_module *module = reader->module;
    if (kernel->target)
        return kernel->target;
    if (kernel->refusal.message)
        sw_llvm_refuse(reader, "%s", kernel->refusal.message);
    llvm_symbol *copy = kernel->target = sw_copy(module->arena, kernel, 1, sizeof *kernel);
    copy->is_kernel = copy->is_exported = false;
    copy->index = module->functions.count;
    SW_PUSH(module->arena, &reader->functions, copy);
    sw_llvm_declare_function(reader, copy);
    module->functions.items[copy->index]->name = sw_llvm_callable_name(reader, kernel);
    return copy;
}

static llvm_value kernel_argument(llvm_reader *reader, const llvm_parameter *source, uint32_t offset)
{
    sw_builder *builder = reader->builder;
    llvm_type *type = source->type;
    if (is_passed_in_memory(source)) {
        sw_value block = sw_floating(builder->function, SW_OP_ARGUMENT_BLOCK, SW_TYPE_CONSTANT_POINTER, 0);
        sw_value pointer = sw_binary_with(builder, SW_OP_POINTER_ADD, block, offset);
        if (!source->by_value && type->bits != 64)
            sw_llvm_refuse(reader, "a kernel's byref parameter in address space %u is not supported",
                           type->space);
        return single(reader, type,
                      source->by_value ? pointer
                                       : sw_convert(builder, SW_OP_SPACE_CAST, type->part, pointer));
    }
    if (is_padded(type))
        return single(reader, type,
                      sw_floating(builder->function, SW_OP_KERNEL_PARAMETER, type->part, offset));
    if (type->kind != KIND_POINTER || type->part != SW_TYPE_GENERIC_POINTER)
        return sw_llvm_load(reader, &(llvm_memory){0}, offset, type);
    /* The host can only have meant global memory. */
    sw_value pointer = sw_floating(builder->function, SW_OP_KERNEL_PARAMETER, SW_TYPE_GLOBAL_POINTER, offset);
    return single(reader, type, sw_convert(builder, SW_OP_SPACE_CAST, SW_TYPE_GENERIC_POINTER, pointer));
}

static llvm_value function_argument(llvm_reader *reader, llvm_type *type, uint32_t *next)
{
    sw_function *function = reader->builder->function;
    sw_value *parts = new_parts(reader, type->part_count);
    for (uint32_t i = 0; i < type->part_count; i++, ++*next)
        parts[i] = sw_floating(function, SW_OP_PARAMETER, function->parameter_types.items[*next], *next);
    return (llvm_value){type, parts};
}

/* The callee makes the copy, so callers need not know. */
static llvm_value copy_of_argument(llvm_reader *reader, const llvm_parameter *parameter, sw_value original)
{
    sw_value size = sw_llvm_size_of(reader, parameter->pointee);
    uint32_t alignment = alignment_of_pointee(parameter);
    sw_value copy = sw_llvm_allocate(reader, parameter->type, size, alignment);
    sw_build(reader->builder,
             (sw_inst){.few_args = {copy, original, size},
                       .access.alignment_log2 = (uint8_t)sw_trailing_zeros(SW_MIN(alignment, 16)),
                       .op = SW_OP_COPY_MEMORY,
                       .flags = SW_DISJOINT,
                       .arg_count = 3});
    return single(reader, parameter->type, copy);
}

static void define_parameters(llvm_reader *reader, const llvm_symbol *symbol)
{
    const sw_signature *signature = &reader->builder->function->signature;
    for (uint32_t i = 0, next = 0; i < symbol->parameters.count; i++) {
        const llvm_parameter *parameter = &symbol->parameters.items[i];
        llvm_value value = symbol->is_kernel
                               ? kernel_argument(reader, parameter, signature->parameters.items[i].offset)
                               : function_argument(reader, parameter->type, &next);
        if (parameter->by_value)
            value = copy_of_argument(reader, parameter, value.parts[0]);
        sw_llvm_define_local(reader, &parameter->name, value);
    }
}

static void read_statement(llvm_reader *reader)
{
    llvm_lexer *lexer = reader->lexer;
    while (take_token(lexer, TOKEN_HASH)) { /* a debug record */
        if (!at_token(lexer, '('))
            sw_llvm_fail_expecting_mark(lexer, '(');
        sw_llvm_skip_brackets(lexer);
    }
    llvm_token name = lexer->token;
    if (take_token(lexer, TOKEN_LOCAL))
        expect_mark(lexer, '=');
    else
        name.kind = TOKEN_END;
    reader->place = lexer->token.place;
    reader->trailer = (llvm_trailer){0};
    reader->builder->line = reader->place.line;
    llvm_value result = sw_llvm_read_instruction(reader);
    if (at_token(lexer, ','))
        sw_llvm_read_trailer(reader);
    if (result.type)
        sw_llvm_define_local(reader, &name, result);
    else if (name.kind != TOKEN_END)
        fail_at(reader, name.place, "this instruction has no result, so it cannot have a name");
}

static void read_and_note_statement(llvm_reader *reader)
{
    llvm_lexer start = *reader->lexer;
    read_statement(reader);
    sw_llvm_note_statement(reader, start);
}

static void read_block(llvm_reader *reader)
{
    llvm_body *body = &reader->body;
    llvm_token name = reader->lexer->token;
    if (!take_token(reader->lexer, TOKEN_LABEL))
        name.kind = TOKEN_END;
    sw_llvm_define_label(reader, &name);
    for (body->has_ended = false; !body->has_ended;)
        (reader->debug ? read_and_note_statement : read_statement)(reader);
    body->locals.items[body->label].last_block = reader->builder->block;
}

void sw_llvm_read_body(llvm_reader *reader, llvm_symbol *symbol)
{
    reader->body = (llvm_body){.symbol = symbol};
    *reader->builder = (sw_builder){.function = reader->module->functions.items[symbol->index],
                                    .line = symbol->name.place.line,
                                    .numbers_arena = &reader->context->scratch};
    uint32_t lines = SW_MIN(symbol->line_count, MOST_LINES_EXPECTED);
    sw_expect_values(reader->builder->function, 2 * lines);
    sw_expect_numbers(reader->builder, lines + lines / 2);
    sw_llvm_begin_locals(reader, symbol->line_count + symbol->parameters.count);
    reader->builder->block = sw_llvm_add_block(reader);
    define_parameters(reader, symbol);
    *reader->lexer = symbol->body;
    sw_llvm_advance(reader->lexer);
    do {
        read_block(reader);
        while (sw_llvm_skip_use_order(reader->lexer))
            ;
    } while (!at_token(reader->lexer, '}'));
    sw_llvm_finish_locals(reader);
}
