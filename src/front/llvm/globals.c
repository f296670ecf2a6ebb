/* globals.c - variables, their initial contents, and aliases.
 *
 * Constants here are read as in any function, into one that is thrown away. What the builder has folded them
 * to is then taken as bytes, or as an address and an offset. */
#include "front/llvm/reader.h"

enum { LARGEST_CONTENTS = 256 << 20 };

static void resolve_alias(llvm_reader *reader, llvm_symbol *alias);

static sw_value address_of_symbol(llvm_reader *reader, llvm_symbol *symbol)
{
    sw_builder *builder = reader->builder;
    if (symbol->kind == SYMBOL_FUNCTION && reader->types->is_spir)
        sw_llvm_refuse(reader, "a pointer to a function is not supported on spir64");
    if (symbol->kind == SYMBOL_FUNCTION)
        return sw_floating(builder->function, SW_OP_FUNCTION_ADDRESS, SW_TYPE_GENERIC_POINTER, symbol->index);
    if (symbol->kind == SYMBOL_BUILTIN)
        sw_llvm_refuse(reader, "the address of the built-in function '@%.*s' is not supported",
                       TOKEN_ARGS(symbol->name));
    if (symbol->kind == SYMBOL_INTRINSIC)
        fail_here(reader, "the intrinsic '@%.*s' can only be called", TOKEN_ARGS(symbol->name));
    if (symbol->kind == SYMBOL_ALIAS && !symbol->target && !symbol->refusal.message)
        resolve_alias(reader, symbol);
    if (symbol->refusal.message) {
        reader->place = symbol->refusal.place;
        sw_llvm_refuse(reader, "%s", symbol->refusal.message);
    }
    sw_value address;
    if (symbol->kind == SYMBOL_ALIAS) {
        address = sw_binary_with(builder, SW_OP_POINTER_ADD, address_of_symbol(reader, symbol->target),
                                 (uint64_t)symbol->addend);
    } else {
        sw_space space = reader->module->globals.items[symbol->index].space;
        address = sw_floating(builder->function, SW_OP_GLOBAL_ADDRESS, sw_pointer_type(space), symbol->index);
        if (!reader->body.symbol && reader->initialised)
            SW_PUSH(reader->module->arena, &reader->mentions,
                    (sw_edge){symbol->index, reader->initialised->index});
    }
    return sw_convert(builder, SW_OP_SPACE_CAST, sw_llvm_pointer_type(reader->types, symbol->space)->part,
                      address);
}

sw_value sw_llvm_address_of(llvm_reader *reader, const llvm_token *name, llvm_type *type)
{
    llvm_symbol *symbol = sw_llvm_find_symbol(reader, name);
    sw_value address = address_of_symbol(reader, symbol);
    llvm_type *own = sw_llvm_pointer_type(reader->types, symbol->space);
    if (type != own)
        fail_at(reader, name->place, "'@%.*s' has type %s, but is used as %s", TOKEN_ARGS(*name),
                TYPE_TEXT(reader, own), TYPE_TEXT(reader, type));
    return address;
}

static sw_reference reference_to(llvm_reader *reader, sw_value value)
{
    const sw_function *function = reader->builder->function;
    unsigned bits = sw_type_bits(sw_type_of(function, value));
    for (uint64_t addend = 0, more;; value = sw_arg(function, value, 0)) {
        const sw_inst *inst = sw_inst_of(function, value);
        if (sw_type_bits(inst->type) != bits)
            break;
        if (inst->op == SW_OP_GLOBAL_ADDRESS || inst->op == SW_OP_FUNCTION_ADDRESS)
            return (sw_reference){0, inst->immediate, inst->op == SW_OP_FUNCTION_ADDRESS,
                                  sw_sign_extend(addend, bits)};
        if ((inst->op == SW_OP_POINTER_ADD || inst->op == SW_OP_ADD) &&
            sw_is_constant(function, sw_arg(function, value, 1), &more))
            addend += more;
        else if (inst->op != SW_OP_BITCAST && inst->op != SW_OP_SPACE_CAST)
            break;
    }
    sw_llvm_refuse(
        reader,
        "an initialiser or alias that is neither a number nor an address plus a number is not supported");
}

static void read_alias(llvm_reader *reader, llvm_symbol *alias)
{
    *reader->lexer = alias->body;
    llvm_value value =
        alias->type ? sw_llvm_read_value(reader, alias->type) : sw_llvm_read_constant_expression(reader);
    require(reader, value.type->kind == KIND_POINTER, value.type, "a pointer");
    sw_reference reference = reference_to(reader, value.parts[0]);
    alias->target =
        (reference.to_function ? &reader->functions : &reader->variables)->items[reference.target];
    alias->addend = reference.addend;
    alias->space = value.type->space;
}

static void resolve_alias(llvm_reader *reader, llvm_symbol *alias)
{
    llvm_lexer resume = *reader->lexer;
    sw_place place = reader->place;
    if (!alias->has_body)
        fail_at(reader, alias->name.place, "the alias '@%.*s' leads back to itself", TOKEN_ARGS(alias->name));
    if (++reader->constant_depth > LLVM_DEEPEST_NESTING)
        sw_llvm_refuse(reader, "aliases nested more than %d deep are not supported", LLVM_DEEPEST_NESTING);
    alias->has_body = false;
    alias->refusal = sw_llvm_attempt(reader, read_alias, alias);
    reader->constant_depth--;
    reader->place = place;
    *reader->lexer = resume;
}

static uint8_t *contents_of(llvm_reader *reader, sw_global *global)
{
    if (!global->contents && global->size > LARGEST_CONTENTS)
        sw_llvm_refuse(reader,
                       "an initialiser of more than 256 MiB is not supported, unless it is all zeros");
    if (!global->contents)
        global->contents = SW_NEW(reader->module->arena, uint8_t, global->size);
    return (uint8_t *)global->contents;
}

void sw_llvm_initialise(llvm_reader *reader, sw_global *global, uint64_t offset, sw_value value)
{
    const sw_inst *inst = sw_inst_of(reader->builder->function, value);
    if (inst->op == SW_OP_CONSTANT && inst->bits) {
        sw_store_little(contents_of(reader, global) + offset, inst->bits, sw_type_bits(inst->type) / 8);
    } else if (inst->op != SW_OP_CONSTANT && inst->op != SW_OP_UNDEFINED) {
        sw_reference reference = reference_to(reader, value);
        if (sw_type_bits(inst->type) != 64)
            sw_llvm_refuse(reader, "the address of a workgroup variable in an initialiser is not supported");
        reference.offset = (uint32_t)offset;
        contents_of(reader, global);
        SW_PUSH(reader->module->arena, &global->references, reference);
    }
}

/* `state` is the offset of the whole that the member is part of. */
static void read_contents(llvm_reader *reader, llvm_member member, void *state)
{
    llvm_lexer *lexer = reader->lexer;
    sw_global *global = &reader->module->globals.items[reader->initialised->index];
    llvm_type *type = member.type;
    uint64_t offset = *(uint64_t *)state + member.offset;
    if (take_word(lexer, "zeroinitializer") || take_word(lexer, "undef") || take_word(lexer, "poison"))
        return;
    if (at_token(lexer, TOKEN_BYTES) && type->kind == KIND_ARRAY && is_integer_of(type->element, 8) &&
        type->count == lexer->token.length) {
        memcpy(contents_of(reader, global) + offset, lexer->token.text, lexer->token.length);
        sw_llvm_advance(lexer);
    } else if (type->lane || !sw_llvm_read_members(reader, type, read_contents, &offset)) {
        sw_llvm_store(reader, &(llvm_memory){.global = global}, offset, sw_llvm_read_value(reader, type));
    }
}

static void read_initialiser(llvm_reader *reader, llvm_symbol *symbol)
{
    *reader->lexer = symbol->body;
    reader->initialised = symbol;
    if (reader->module->globals.items[symbol->index].space == SW_SPACE_WORKGROUP &&
        !at_word(reader->lexer, "undef") && !at_word(reader->lexer, "poison"))
        sw_llvm_refuse(
            reader, "an initial value for workgroup memory is not supported; use 'poison', and store to it");
    read_contents(reader, (llvm_member){.type = symbol->type}, &(uint64_t){0});
}

static void declare_variable(llvm_reader *reader, llvm_symbol *symbol)
{
    llvm_type *type = symbol->type;
    sw_type pointer = sw_llvm_pointer_type(reader->types, symbol->space)->part;
    bool sized = sw_llvm_lay_out(reader->types, type, symbol->name.place);
    require(reader, sized || !symbol->has_body, type, "a type that has a size");
    if (pointer == SW_TYPE_VOID || pointer == SW_TYPE_PRIVATE_POINTER)
        sw_llvm_refuse(reader, "a global in address space %u is not supported", symbol->space);
    if (type->size >= UINT32_MAX)
        sw_llvm_refuse(reader, "a global of 4 GiB or more is not supported");
    symbol->index = reader->variables.count;
    SW_PUSH(reader->module->arena, &reader->variables, symbol);
    SW_PUSH(
        reader->module->arena, &reader->module->globals,
        (sw_global){.name = sw_copy_string(reader->module->arena, token_text(&symbol->name)),
                    .place = symbol->name.place,
                    .space = pointer == SW_TYPE_GENERIC_POINTER ? SW_SPACE_GLOBAL : sw_pointer_space(pointer),
                    .size = (uint32_t)type->size,
                    .alignment = symbol->alignment ? symbol->alignment : SW_MAX(type->alignment, 1),
                    .is_read_only = symbol->is_read_only,
                    .is_exported = symbol->is_exported,
                    .is_external = !symbol->has_body});
}

/* A variable is refused with any whose address it holds. Nothing is left of their contents. */
static void spread_refusals(llvm_reader *reader, sw_ids *refused)
{
    sw_arena *scratch = &reader->context->scratch;
    sw_lists holders = sw_group_edges(scratch, &reader->mentions, reader->variables.count, false);
    while (refused->count) {
        uint32_t index = SW_POP(refused);
        sw_global *global = &reader->module->globals.items[index];
        global->contents = NULL;
        global->references.count = 0;
        global->is_exported = false;
        sw_ids list = sw_list(holders, index);
        SW_EACH (holder, &list) {
            if (reader->variables.items[*holder]->refusal.message)
                continue;
            reader->variables.items[*holder]->refusal = reader->variables.items[index]->refusal;
            SW_PUSH(scratch, refused, *holder);
        }
    }
}

void sw_llvm_read_globals(llvm_reader *reader)
{
    sw_arena *scratch = &reader->context->scratch;
    sw_arena_mark mark = sw_arena_here(scratch);
    sw_function workshop = {.module = reader->module, .arena = scratch};
    *reader->builder = (sw_builder){.function = &workshop, .block = sw_add_block(&workshop)};
    SW_EACH (symbol, &reader->symbols)
        if ((*symbol)->kind == SYMBOL_VARIABLE && !(*symbol)->refusal.message)
            (*symbol)->refusal = sw_llvm_attempt(reader, declare_variable, *symbol);
    for (uint32_t i = 0; i < reader->symbols.count; i++) {
        llvm_symbol *symbol = reader->symbols.items[i];
        if (symbol->kind == SYMBOL_ALIAS && symbol->has_body && !symbol->refusal.message)
            resolve_alias(reader, symbol);
    }
    sw_ids refused = {0};
    SW_EACH (symbol, &reader->variables) {
        if ((*symbol)->has_body)
            (*symbol)->refusal = sw_llvm_attempt(reader, read_initialiser, *symbol);
        if ((*symbol)->refusal.message)
            SW_PUSH(scratch, &refused, (*symbol)->index);
    }
    if (refused.count)
        spread_refusals(reader, &refused);
    reader->builder->function = NULL;
    sw_arena_rewind(scratch, mark);
}
