/* launch.c - loads from the hidden arguments of code object version 5, made early so that they merge. */
#include "amd/codegen/launch.h"

#include "ir/build.h"
#include "passes/bytes.h"
#include "passes/pointers.h"

static const struct field {
    sw_op op;
    sw_type type;
    uint32_t offset;
} fields[] = {{SW_OP_WORKGROUP_COUNT, SW_TYPE_I32, 0},
              {SW_OP_WORKGROUP_SIZE, SW_TYPE_I16, 12},
              {SW_OP_GLOBAL_OFFSET, SW_TYPE_I64, 40},
              {SW_OP_DIMENSIONS, SW_TYPE_I16, 64}};

static sw_value load_field(sw_builder *builder, const struct field *field, const sw_inst *inst)
{
    sw_function *function = builder->function;
    uint32_t required = function->signature.required_size[inst->immediate];
    if (field->op == SW_OP_WORKGROUP_SIZE && required)
        return sw_constant(function, SW_TYPE_I32, required);
    uint32_t offset = field->offset + inst->immediate * sw_type_size(field->type);
    sw_value hidden = sw_floating(function, SW_OP_HIDDEN_ARGUMENTS, SW_TYPE_CONSTANT_POINTER, 0);
    sw_value loaded = sw_load(builder, field->type, sw_offset_pointer(builder, hidden, offset),
                              (sw_access){.alignment_log2 = sw_alignment_at(3, offset)}, SW_INVARIANT);
    return sw_convert(builder, SW_OP_ZERO_EXTEND, inst->type, loaded);
}

void sw_amd_load_launch_values(sw_function *function)
{
    bool has_any = false;
    for (size_t i = 0; i < SW_COUNT_OF(fields); i++)
        has_any |= function->has_had_op[fields[i].op];
    if (!has_any)
        return;
    sw_builder builder = sw_builder_before(function, sw_block_of(function, SW_ENTRY_BLOCK)->first);
    for (sw_value value = 1, limit = function->value_limit; value < limit; value++) {
        const sw_inst *inst = sw_inst_of(function, value);
        for (size_t i = 0; !inst->block && i < SW_COUNT_OF(fields); i++)
            if (fields[i].op == inst->op)
                sw_replace(function, value, load_field(&builder, &fields[i], inst));
    }
}
