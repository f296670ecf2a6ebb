/* symbols.c - globals and functions as the object writer wants them. */
#include "amd/codegen/symbols.h"

enum { CODE_ALIGNMENT = 4 };

static uint32_t symbol_of(sw_amd_symbols *symbols, uint32_t entity)
{
    if (!symbols->numbers[entity]) {
        SW_PUSH(symbols->source->arena, &symbols->entities, entity);
        symbols->numbers[entity] = symbols->entities.count;
    }
    return symbols->numbers[entity] - 1;
}

uint32_t sw_amd_symbol_of_global(sw_amd_symbols *symbols, uint32_t global)
{
    const sw_global *variable = &symbols->source->globals.items[global];
    if (variable->is_external)
        sw_fail(symbols->source->context, SW_UNSUPPORTED, variable->place,
                "@%s is defined in another module, and linking is not supported: link the modules first",
                variable->name);
    return symbol_of(symbols, global);
}

uint32_t sw_amd_symbol_of_function(sw_amd_symbols *symbols, uint32_t function)
{
    const sw_function *named = symbols->source->functions.items[function];
    if (named->is_kernel || named->blocks.count == 0)
        sw_fail(symbols->source->context, SW_UNSUPPORTED, named->place,
                "taking the address of @%s is not supported: %s", named->name,
                named->is_kernel ? "it is a kernel" : "it is only declared");
    return symbol_of(symbols, symbols->source->globals.count + function);
}

sw_amd_symbols sw_amd_new_symbols(const sw_module *source, sw_amd_module *object)
{
    sw_amd_symbols symbols = {
        source,
        object,
        SW_NEW(source->arena, uint32_t, (size_t)source->globals.count + source->functions.count),
        {0},
        SW_NEW(source->arena, sw_amd_code, source->functions.count)};
    for (uint32_t i = 0; i < source->globals.count; i++)
        if (sw_is_visible_to_host(&source->globals.items[i]))
            sw_amd_symbol_of_global(&symbols, i);
    return symbols;
}

static uint32_t symbol_of_reference(sw_amd_symbols *symbols, const sw_global *holder,
                                    const sw_reference *reference)
{
    const sw_module *source = symbols->source;
    if (reference->to_function)
        return sw_amd_symbol_of_function(symbols, reference->target);
    if (source->globals.items[reference->target].space == SW_SPACE_WORKGROUP)
        sw_fail(source->context, SW_UNSUPPORTED, holder->place,
                "@%s holds the address of workgroup memory, which is not supported", holder->name);
    return sw_amd_symbol_of_global(symbols, reference->target);
}

static sw_amd_symbol describe_global(sw_amd_symbols *symbols, const sw_global *global)
{
    sw_amd_pointer *pointers = SW_NEW(symbols->source->arena, sw_amd_pointer, global->references.count),
                   *next = pointers;
    SW_EACH (reference, &global->references)
        *next++ = (sw_amd_pointer){reference->offset, symbol_of_reference(symbols, global, reference),
                                   reference->addend};
    return (sw_amd_symbol){.name = global->name,
                           .size = global->size,
                           .alignment = global->alignment,
                           .bytes = global->contents,
                           .pointers = pointers,
                           .pointer_count = global->references.count,
                           .is_constant = global->is_read_only || global->space == SW_SPACE_CONSTANT,
                           .is_exported = global->is_exported};
}

static sw_amd_symbol describe_function(const sw_amd_symbols *symbols, uint32_t index)
{
    const sw_function *function = symbols->source->functions.items[index];
    const sw_amd_code *code = &symbols->codes[index];
    SW_ASSERT(symbols->source->context, code->size > 0);
    return (sw_amd_symbol){.name = function->name,
                           .size = code->size,
                           .alignment = CODE_ALIGNMENT,
                           .code = code,
                           .is_exported = function->is_exported};
}

void sw_amd_finish_symbols(sw_amd_symbols *symbols)
{
    const sw_module *source = symbols->source;
    for (uint32_t i = 0; i < symbols->entities.count; i++) {
        uint32_t entity = symbols->entities.items[i];
        SW_PUSH(source->arena, &symbols->object->symbols,
                entity < source->globals.count ? describe_global(symbols, &source->globals.items[entity])
                                               : describe_function(symbols, entity - source->globals.count));
    }
}
