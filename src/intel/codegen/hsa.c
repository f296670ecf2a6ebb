/* hsa.c - what AMD's IR reads about its launch, and so do the robust passes, from the thread's payload. */
#include "intel/codegen/rules.h"
#include "passes/bytes.h"
#include "passes/pointers.h"

typedef struct field {
    uint8_t block; /* the op that gives its address */
    uint8_t offset, type, count;
    uint8_t op; /* `mul` for the size of the grid, and `none` for zeros */
} field;

static const field fields[] = {
    {SW_OP_DISPATCH_PACKET, 2, SW_TYPE_I16, 1, SW_OP_DIMENSIONS},
    {SW_OP_DISPATCH_PACKET, 4, SW_TYPE_I16, 3, SW_OP_WORKGROUP_SIZE},
    {SW_OP_DISPATCH_PACKET, 10, SW_TYPE_I16, 1, SW_OP_NONE},
    {SW_OP_DISPATCH_PACKET, 12, SW_TYPE_I32, 3, SW_OP_MUL},
    {SW_OP_DISPATCH_PACKET, 28, SW_TYPE_I32, 1, SW_OP_WORKGROUP_BYTES},
    {SW_OP_HIDDEN_ARGUMENTS, 0, SW_TYPE_I32, 3, SW_OP_WORKGROUP_COUNT},
    {SW_OP_HIDDEN_ARGUMENTS, 12, SW_TYPE_I16, 3, SW_OP_WORKGROUP_SIZE},
    {SW_OP_HIDDEN_ARGUMENTS, 18, SW_TYPE_I16, 3, SW_OP_NONE}, /* every workgroup is whole */
    {SW_OP_HIDDEN_ARGUMENTS, 40, SW_TYPE_I64, 3, SW_OP_GLOBAL_OFFSET},
    {SW_OP_HIDDEN_ARGUMENTS, 64, SW_TYPE_I16, 1, SW_OP_DIMENSIONS},
};

static sw_value value_of_field(sw_builder *builder, const field *row, uint32_t index)
{
    sw_function *kernel = builder->function;
    if (row->op == SW_OP_NONE)
        return sw_constant(kernel, row->type, 0);
    if (row->op == SW_OP_MUL) {
        sw_value count = sw_floating(kernel, SW_OP_WORKGROUP_COUNT, SW_TYPE_I32, index);
        return sw_binary(builder, SW_OP_MUL, count,
                         sw_floating(kernel, SW_OP_WORKGROUP_SIZE, SW_TYPE_I32, index));
    }
    sw_value whole =
        sw_floating(kernel, row->op, row->type == SW_TYPE_I64 ? SW_TYPE_I64 : SW_TYPE_I32, index);
    return sw_convert(builder, SW_OP_TRUNCATE, row->type, whole);
}

/* 0 unless the fields have every byte of it. */
static sw_value read_fields(sw_builder *builder, sw_value pointer, int32_t offset, sw_type type)
{
    sw_based based = sw_peel_offset(builder->function, pointer);
    int32_t start = based.offset + offset, end = start + (int32_t)sw_type_size(type), found = 0;
    sw_part parts[sizeof(uint64_t)];
    uint32_t count = 0;
    for (const field *row = fields; row != fields + SW_COUNT_OF(fields); row++) {
        int32_t size = (int32_t)sw_type_size(row->type);
        for (int32_t i = 0; i < row->count && row->block == sw_op_of(builder->function, based.base); i++) {
            int32_t at = row->offset + i * size, shared = SW_MIN(end, at + size) - SW_MAX(start, at);
            if (shared > 0)
                parts[count++] = (sw_part){value_of_field(builder, row, (uint32_t)i), at};
            found += SW_MAX(shared, 0);
        }
    }
    return found == end - start ? sw_gather_bytes(builder, parts, count, start, type) : 0;
}

/* The device libraries choose between a size and a remainder by choosing the offset. */
static sw_value read_either(sw_builder *builder, sw_value pointer, sw_type type)
{
    const sw_function *kernel = builder->function;
    sw_value choice = sw_op_of(kernel, pointer) == SW_OP_POINTER_ADD ? sw_arg(kernel, pointer, 1) : 0,
             values[2];
    if (sw_op_of(kernel, choice) != SW_OP_SELECT)
        return read_fields(builder, pointer, 0, type);
    for (uint32_t i = 0; i < 2; i++) {
        uint64_t offset;
        if (!sw_is_constant(kernel, sw_arg(kernel, choice, 1 + i), &offset) || offset > UINT8_MAX)
            return 0;
        values[i] = read_fields(builder, sw_arg(kernel, pointer, 0), (int32_t)offset, type);
        if (!values[i])
            return 0;
    }
    return sw_select(builder, sw_arg(kernel, choice, 0), values[0], values[1]);
}

void sw_intel_replace_hsa_loads(sw_function *kernel)
{
    kernel->signature.whole_workgroups = true;
    sw_each_block (block, kernel) {
        sw_each_inst (value, kernel, block) {
            if (sw_op_of(kernel, value) != SW_OP_LOAD ||
                sw_type_of(kernel, sw_arg(kernel, value, 0)) != SW_TYPE_CONSTANT_POINTER ||
                sw_type_of(kernel, value) == SW_TYPE_TUPLE)
                continue;
            sw_builder builder = sw_builder_before(kernel, value);
            sw_value known = read_either(&builder, sw_arg(kernel, value, 0), sw_type_of(kernel, value));
            if (known)
                sw_replace(kernel, value, known);
        }
    }
}
