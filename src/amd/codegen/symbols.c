/* symbols.c - globals as the object writer wants them. */
#include "amd/codegen/symbols.h"

uint32_t sw_amd_symbol_of(sw_amd_symbols *symbols, uint32_t global)
{
    const sw_global *variable = &symbols->source->globals.items[global];
    if (variable->is_external)
        sw_fail(symbols->source->context, SW_UNSUPPORTED, variable->place,
                "@%s is defined in another module, and linking is not supported: link the modules first",
                variable->name);
    if (!symbols->numbers[global]) {
        SW_PUSH(symbols->source->arena, &symbols->globals, global);
        symbols->numbers[global] = symbols->globals.count;
    }
    return symbols->numbers[global] - 1;
}

sw_amd_symbols sw_amd_new_symbols(const sw_module *source, sw_amd_module *object)
{
    sw_amd_symbols symbols = {source, object, SW_NEW(source->arena, uint32_t, source->globals.count), {0}};
    for (uint32_t i = 0; i < source->globals.count; i++) {
        const sw_global *global = &source->globals.items[i];
        if (global->is_exported && !global->is_external && global->space != SW_SPACE_WORKGROUP)
            sw_amd_symbol_of(&symbols, i);
    }
    return symbols;
}

static const sw_amd_pointer *convert_references(sw_amd_symbols *symbols, const sw_global *global)
{
    const sw_module *source = symbols->source;
    sw_amd_pointer *pointers = SW_NEW(source->arena, sw_amd_pointer, global->references.count),
                   *next = pointers;
    SW_EACH (reference, &global->references) {
        if (reference->to_function || source->globals.items[reference->target].space == SW_SPACE_WORKGROUP)
            sw_fail(source->context, SW_UNSUPPORTED, global->place,
                    "@%s holds the address of %s, which is not supported", global->name,
                    reference->to_function ? "a function" : "workgroup memory");
        *next++ = (sw_amd_pointer){reference->offset, sw_amd_symbol_of(symbols, reference->target),
                                   reference->addend};
    }
    return pointers;
}

void sw_amd_finish_symbols(sw_amd_symbols *symbols)
{
    for (uint32_t i = 0; i < symbols->globals.count; i++) {
        const sw_global *global = &symbols->source->globals.items[symbols->globals.items[i]];
        SW_PUSH(symbols->source->arena, &symbols->object->symbols,
                (sw_amd_symbol){.name = global->name,
                                .size = global->size,
                                .alignment = global->alignment,
                                .bytes = global->contents,
                                .pointers = convert_references(symbols, global),
                                .pointer_count = global->references.count,
                                .is_constant = global->is_read_only || global->space == SW_SPACE_CONSTANT,
                                .is_exported = global->is_exported});
    }
}
