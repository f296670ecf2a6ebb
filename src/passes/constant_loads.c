/* constant_loads.c - reading a read-only global while compiling. */
#include "passes/constant_loads.h"

#include "passes/bytes.h"
#include "passes/pointers.h"

/* References are in no order, so every load searches them all. None is wider than a generic pointer. */
enum { MOST_REFERENCES = 256, REFERENCE_SIZE = 8 };

static sw_value referenced_address(sw_builder *builder, const sw_reference *reference, sw_type type)
{
    sw_function *function = builder->function;
    sw_value address;
    if (reference->to_function) {
        address = sw_floating(function, SW_OP_FUNCTION_ADDRESS, type, reference->target);
    } else {
        sw_space space = function->module->globals.items[reference->target].space;
        if (space == SW_SPACE_WORKGROUP)
            return 0;
        address = sw_floating(function, SW_OP_GLOBAL_ADDRESS, sw_pointer_type(space), reference->target);
    }
    return sw_convert(builder, SW_OP_SPACE_CAST, type,
                      sw_offset_pointer(builder, address, reference->addend));
}

static sw_value read_global(sw_builder *builder, const sw_global *global, uint64_t offset, sw_type type)
{
    unsigned size = sw_type_size(type);
    if (!global->is_read_only || global->is_external || global->space == SW_SPACE_WORKGROUP ||
        offset + size > global->size || global->references.count > MOST_REFERENCES)
        return 0;
    SW_EACH (reference, &global->references) {
        if (reference->offset >= offset + size || offset >= (uint64_t)reference->offset + REFERENCE_SIZE)
            continue;
        if (reference->offset != offset || size != REFERENCE_SIZE)
            return 0;
        sw_value address =
            referenced_address(builder, reference, sw_is_pointer(type) ? type : SW_TYPE_GENERIC_POINTER);
        return address ? sw_convert(builder, SW_OP_BITCAST, type, address) : 0;
    }
    uint64_t bits = global->contents ? sw_load_little(global->contents + offset, size) : 0;
    return sw_constant(builder->function, type, bits);
}

bool sw_fold_constant_load(sw_function *function, sw_value load)
{
    const sw_inst *inst = sw_inst_of(function, load);
    if (function->module->globals.count == 0 || !sw_is_plain_access(inst))
        return false;
    sw_based based = sw_peel_offset_and_casts(function, sw_arg(function, load, 0));
    const sw_inst *base = sw_inst_of(function, based.base);
    if (base->op != SW_OP_GLOBAL_ADDRESS || based.offset < 0)
        return false;
    sw_builder builder = sw_builder_before(function, load);
    sw_value value = read_global(&builder, &function->module->globals.items[base->immediate],
                                 (uint64_t)based.offset, inst->type);
    if (value)
        sw_replace(function, load, value);
    return value != 0;
}
